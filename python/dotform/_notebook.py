"""Pictures and films in Jupyter."""

import base64

# A small picture is shown up to this wide and this high.
ROOM = (960, 540)
TYPES = {".png": "image/png", ".apng": "image/apng", ".gif": "image/gif", ".mp4": "video/mp4", ".webm": "video/webm"}


def zoom(size: tuple[int, int]) -> int:
    return max(1, min(ROOM[0] // size[0], ROOM[1] // size[1], 8))


def html(data: bytes, ending: str, size: tuple[int, int]) -> str:
    """An element that holds a file's bytes, and shows them with hard edges."""
    source = f"data:{TYPES[ending]};base64,{base64.b64encode(data).decode()}"
    shared = f'src="{source}" width="{size[0] * zoom(size)}" style="image-rendering: pixelated; max-width: 100%"'
    return f"<video {shared} controls autoplay loop muted></video>" if "video" in TYPES[ending] else f"<img {shared}>"
