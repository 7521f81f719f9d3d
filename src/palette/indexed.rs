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
    /// The whole palette if it fits, else the colours that any step has if those do.
    pub fn whole(palette: &Palette) -> Option<Self> {
        Self::keeping(palette, (0..palette.colours.len()).collect()).or_else(|| Self::of_ramps(palette))
    }

    /// The colours that any step has, if they fit.
    pub fn of_ramps(palette: &Palette) -> Option<Self> {
        Self::among(palette, palette.ramps.iter().flat_map(|ramp| &ramp.1).flatten().copied())
    }

    /// The colours at some places, in the palette's order, if they fit.
    pub fn among(palette: &Palette, places: impl Iterator<Item = usize>) -> Option<Self> {
        Self::keeping(palette, Vec::from_iter(std::collections::BTreeSet::from_iter(places)))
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
    fn keeping(palette: &Palette, kept: Vec<usize>) -> Option<Self> {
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
