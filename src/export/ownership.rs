//! A file that goes beside an output, and that the user did not name, replaces only one that dotform wrote.

use crate::error::{Error, Result};
use std::io::Read;
use std::path::Path;

/// An array is known by its header, and any other file by all that it holds.
const ARRAY_HEADER: u64 = 256;
const MAX_BYTES: u64 = 1 << 30;

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// An editor would not compress it to just the same bytes.
fn is_our_png(bytes: &[u8]) -> Option<bool> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&size| size as u64 <= MAX_BYTES)?];
    reader.next_frame(&mut pixels).ok()?;
    let (info, mut again) = (reader.info(), Vec::new());
    let indexed = info.palette.as_ref().map(|palette| crate::palette::Indexed {
        colours: palette.as_chunks().0.to_vec(),
        clear: info.trns.is_some(),
        index: Vec::new(),
    });
    let mut writer = super::png::encoder(&mut again, info.size(), indexed.as_ref()).write_header().ok()?;
    writer.write_image_data(&pixels).and_then(|()| writer.finish()).ok()?;
    Some(again == bytes)
}

/// Aseprite gives a colour profile to all that it saves, so a sheet that was retouched there is no longer ours.
fn is_our_aseprite(bytes: &[u8]) -> Option<bool> {
    let file = aseprite::AsepriteFile::from_reader(bytes).ok()?;
    let has_our_names = file.layers().last()?.name == "figure" && file.slices().first()?.name == "pivot";
    Some(has_our_names && file.color_profile().is_none())
}

fn is_ours(ending: &str, bytes: &[u8]) -> bool {
    let json = || serde_json::from_slice::<serde_json::Value>(bytes).unwrap_or_default();
    match ending {
        "json" if bytes.starts_with(b"{\"materials\":[") => json()["objects"].is_array(),
        "json" => json()["meta"]["app"] == "dotform",
        "tres" => holds(bytes, "\nmetadata/pivot = ") && holds(bytes, "\nmetadata/travel = "),
        "js" | "html" => {
            holds(bytes, "\nlive({\"")
                && bytes.trim_ascii_end().ends_with(if ending == "js" {
                    b"})();"
                } else {
                    b"</script>\n</html>"
                })
        }
        // NumPy leaves no comma after the last side.
        "npy" => holds(bytes, ", ), }"),
        "png" => is_our_png(bytes) == Some(true),
        "aseprite" => is_our_aseprite(bytes) == Some(true),
        _ => false,
    }
}

pub fn check_side_file(path: &Path) -> Result<()> {
    let (ending, mut bytes) = (crate::input::extension(path), Vec::new());
    let most = if ending == "npy" { ARRAY_HEADER } else { MAX_BYTES };
    let mut read = || std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    if !path.is_file() || read().is_ok() && (bytes.is_empty() || is_ours(&ending, &bytes)) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} would be replaced, and dotform did not write it: move it away, or give the output another name",
        path.display()
    )))
}
