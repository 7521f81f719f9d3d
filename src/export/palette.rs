//! A scene's palette, in each format that palettes are read from.

use super::{format_of, write_file};
use crate::error::Result;
use crate::palette::{PAINT_NET_COLOURS, Palette, hex};
use crate::scene::Scene;
use std::io::{self, Write};
use std::path::Path;

type Encoder = fn(&Palette, &mut dyn Write) -> io::Result<()>;
const FORMATS: [(&str, Encoder); 5] =
    [("gpl", gimp), ("pal", jasc), ("hex", hex_list), ("txt", paint_net), ("png", strip)];

impl Scene {
    /// Its colours: in ramp order, or in the order of the palette file that it uses.
    pub fn palette(&self) -> &[[u8; 3]] {
        &self.palette.colours
    }

    /// Writes its colours as GIMP `.gpl`, JASC `.pal`, `.hex`, Paint.NET `.txt` or a `.png` strip.
    pub fn save_palette(&self, path: impl AsRef<Path>) -> Result<()> {
        let encode = format_of(path.as_ref(), &FORMATS)?;
        self.check_output(&path)?;
        write_file(path.as_ref(), |out| encode(&self.palette, out))
    }

    /// What to know of the file that [`save_palette`](Self::save_palette) writes under this name, if anything.
    pub fn palette_remark(&self, path: impl AsRef<Path>) -> Option<String> {
        let count = self.palette.colours.len();
        (crate::input::extension(path.as_ref()) == "txt" && count > PAINT_NET_COLOURS).then(|| {
            format!("Paint.NET loads only the first {PAINT_NET_COLOURS} of these {count} colours; a .gpl or a .png strip has no such limit")
        })
    }
}

/// Each colour is named after the first step that has it.
fn gimp(palette: &Palette, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "GIMP Palette\nName: dotform\n#")?;
    for (place, [r, g, b]) in palette.colours.iter().enumerate() {
        let step_of = |(name, steps): &(String, Vec<_>)| {
            Some(format!("{name} {}", steps.iter().position(|&own| own == Some(place))?))
        };
        writeln!(
            out,
            "{r:3} {g:3} {b:3}\t{}",
            palette.ramps.iter().find_map(step_of).unwrap_or_else(|| "unused".into())
        )?;
    }
    Ok(())
}

fn jasc(palette: &Palette, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "JASC-PAL\r\n0100\r\n{}\r\n", palette.colours.len())?;
    palette.colours.iter().try_for_each(|[r, g, b]| write!(out, "{r} {g} {b}\r\n"))
}

fn hex_list(palette: &Palette, out: &mut dyn Write) -> io::Result<()> {
    palette.colours.iter().try_for_each(|&colour| writeln!(out, "{}", hex(colour)))
}

fn paint_net(palette: &Palette, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "; paint.net Palette File")?;
    palette.colours.iter().try_for_each(|&colour| writeln!(out, "FF{}", hex(colour).to_uppercase()))
}

fn strip(palette: &Palette, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, palette.colours.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&palette.colours.concat())?;
    Ok(writer.finish()?)
}
