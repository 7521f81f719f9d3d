//! Frames that wait on disk for the last of them. A film's file has one palette, and theirs may change as they come.

use crate::palette::{Ink, MAX_MATERIALS, MaterialId, Palette};
use crate::render::Picture;
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use glam::IVec2;
use std::fs::File;
use std::io::{self, Read, Seek, Write};

pub struct Spool {
    out: DeflateEncoder<File>,
    size: IVec2,
    /// All the ramps so far.
    palette: Palette,
    /// The latest frame's palette, and what each of its inks is in ours.
    latest: (Palette, Vec<Ink>),
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        let (size, palette, latest) = Default::default();
        Ok(Self {
            out: DeflateEncoder::new(tempfile::tempfile()?, Compression::fast()),
            size,
            palette,
            latest,
        })
    }

    fn take_in(&mut self, theirs: &Palette) -> io::Result<Vec<Ink>> {
        if self.palette.ramps.is_empty() {
            self.palette = theirs.clone();
            return Ok(theirs.table(|ink| ink));
        }
        let (Palette { colours, ramps }, mut ids) = (&mut self.palette, Vec::new());
        for (name, steps) in &theirs.ramps {
            let wanted = || steps.iter().map(|step| step.map(|place| theirs.colours[place]));
            let is_same = |own: &(String, Vec<Option<usize>>)| {
                own.0 == *name && own.1.iter().map(|step| step.map(|place| colours[place])).eq(wanted())
            };
            ids.push(ramps.iter().position(is_same).unwrap_or(ramps.len()));
            if ids.last() == Some(&ramps.len()) {
                let mut place = |colour| {
                    let found = colours.iter().position(|&own| own == colour).unwrap_or(colours.len());
                    colours.extend((found == colours.len()).then_some(colour));
                    found
                };
                ramps.push((name.clone(), wanted().map(|step| step.map(&mut place)).collect()));
            }
        }
        if ramps.len() > MAX_MATERIALS {
            return Err(io::Error::other(format!(
                "a film may have {MAX_MATERIALS} materials at most, all its frames together"
            )));
        }
        Ok(theirs.table(|ink| Ink::new(MaterialId(ids[usize::from(ink.material().0)] as u16), ink.step())))
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        if self.latest.0 != picture.palette {
            self.latest = (picture.palette.clone(), self.take_in(&picture.palette)?);
        }
        self.size = picture.size;
        let inks = super::film::looked_up(picture, picture.rect(), &self.latest.1);
        self.out.write_all(bytemuck::cast_slice(&inks))
    }

    pub fn pictures(self) -> io::Result<impl Iterator<Item = Picture>> {
        let mut file = self.out.finish()?;
        file.rewind()?;
        let (mut frames, size) = (DeflateDecoder::new(file), self.size);
        Ok(std::iter::from_fn(move || {
            let mut inks = vec![Ink::NONE; size.element_product() as usize];
            frames.read_exact(bytemuck::cast_slice_mut(&mut inks)).ok()?;
            Some(Picture { size, inks, palette: self.palette.clone(), anchor: None })
        }))
    }
}
