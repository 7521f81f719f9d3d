"""The `dotform` command."""

import os
import signal
import sys
import tempfile

from . import _native


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # Python's own handler would hold Ctrl-C back until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Headless Mesa prints an error that means nothing if this is missing.
    os.environ["XDG_RUNTIME_DIR"] = os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir()
    return _native.command(["dotform", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
