//! A palette as the indices of one byte.

use super::Palette;

/// At most 256 colours, and each ink's place among them.
pub struct Indexed {
    pub colours: Vec<[u8; 3]>,
    /// Whether index 0 is transparent.
    pub clear: bool,
    /// By `Ink::index`.
    pub index: Vec<u8>,
}

impl Indexed {
    /// The whole palette, if it fits.
    pub fn whole(palette: &Palette) -> Option<Self> {
        Self::keeping(palette, (0..palette.colours.len()).collect())
    }

    /// The red, green, blue and alpha of each index.
    pub fn rgba(&self) -> Vec<[u8; 4]> {
        let clear = |index: usize| self.clear && index == 0;
        self.colours
            .iter()
            .enumerate()
            .map(|(index, &[r, g, b])| [r, g, b, if clear(index) { 0 } else { 255 }])
            .collect()
    }

    /// Those of a palette's colours whose places are `kept`, in order, if they fit.
    pub fn keeping(palette: &Palette, kept: Vec<usize>) -> Option<Self> {
        let clear = palette.ramps.iter().any(|(_, steps)| steps.contains(&None));
        let colours: Vec<_> = clear
            .then_some([0; 3])
            .into_iter()
            .chain(kept.iter().map(|&place| palette.colours[place]))
            .collect();
        let slot =
            |place: usize| kept.binary_search(&place).map_or(0, |slot| (slot + usize::from(clear)) as u8);
        (colours.len() <= 256).then(|| Self {
            colours,
            clear,
            index: palette.table(|ink| palette.place(ink).map_or(0, slot)),
        })
    }
}
