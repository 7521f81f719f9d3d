//! What the compositor's shaders read. `shaders/band.wgsl` declares the same records, and a test holds the two to one
//! layout.

use crate::compose::band::Band;
use crate::compose::rules::{DARK, MIN_CONTRAST, POCKET, SHADE};
use crate::device::{Shaders, records};
use crate::paint::{BLOCK, Dots, EdgeRule, Fringe, Mark, Marks, flag};
use crate::raster::{CLAIM, DEPTH_UNITS};

/// Pixels to a side of the squares for which layers are listed.
pub const BIN: i32 = 32;
pub const RULE_BITS: u32 = 3;
/// Bits of the `mode` of `finish`: colours in place of inks, and the number of each pixel's instance as well.
pub const WRITE_COLOURS: u32 = 1;
pub const WRITE_OWNERS: u32 = 2;

pub static SHADERS: Shaders = Shaders {
    name: "compositor",
    source: || {
        let words = |bytes: usize| bytes as u32 / 4;
        let mark = |mark: Mark| u32::from(flag::of(mark));
        let whole = [
            ("BIN", BIN as u32),
            ("BLOCK", BLOCK as u32),
            ("MARGIN", Band::MARGIN as u32),
            ("CLAIM", CLAIM),
            ("DOTS_WORDS", words(size_of::<Dots>())),
            ("MARKS_WORDS", words(size_of::<Marks>())),
            ("FRINGE_WORDS", words(size_of::<Fringe>())),
            ("CAST", flag::CAST.into()),
            ("COVERED", flag::COVERED.into()),
            ("STONY", flag::STONY.into()),
            ("DARK", DARK.into()),
            ("MARK_FAINT", mark(Mark::Faint)),
            ("MARK_SHADOW", mark(Mark::Shadow)),
            ("MARK_DEEP", mark(Mark::Deep)),
            ("MARK_SOFT_CONTACT", mark(Mark::SoftContact)),
            ("MARK_CONTACT", mark(Mark::Contact)),
            ("RULE_BITS", RULE_BITS),
            ("RULE_PLAIN", EdgeRule::Plain as u32),
            ("RULE_STONE", EdgeRule::Stone as u32),
            ("RULE_FIGURE", EdgeRule::Figure as u32),
            ("RULE_GLYPH", EdgeRule::Glyph as u32),
            ("RULE_DOT", EdgeRule::Dot as u32),
            ("RULE_TREE", EdgeRule::Tree as u32),
            ("RULE_MODEL", EdgeRule::Model as u32),
            ("SHADE", SHADE.into()),
            ("POCKET", POCKET.into()),
            ("WRITE_COLOURS", WRITE_COLOURS),
            ("WRITE_OWNERS", WRITE_OWNERS),
        ];
        Shaders::constants(&whole, &[("DEPTH_UNITS", DEPTH_UNITS as f32), ("MIN_CONTRAST", MIN_CONTRAST)])
            + concat!(
                include_str!("../../../shaders/band.wgsl"),
                include_str!("../../../shaders/rules.wgsl"),
                include_str!("../../../shaders/outline.wgsl"),
                include_str!("../../../shaders/finish.wgsl"),
            )
    },
};

records! {
    /// A layer of the atlas at its place on the canvas.
    struct Placement {
        min: [i32; 2],
        max: [i32; 2],
        /// Of its instance's anchor. The depth is in two parts, the second under 2²⁴.
        pixel: [i32; 2],
        depth: [i32; 2],
        zoom: f32,
        /// Its first word in the atlas.
        layer: u32,
        /// Its instance's number, and in the low bits its rule.
        owner: u32,
        haze: u32,
    }

    /// The part of the canvas that is being composed.
    struct Frame {
        corner: [i32; 2],
        /// Bins start a margin before the corner.
        bins: [i32; 2],
        size: [u32; 2],
        /// The background's texel for the corner. Texels wrap round, so a pan leaves most where they are.
        scroll: [u32; 2],
        /// Words to a row of the picture.
        stride: u32,
        /// Whether the ground takes shadows, and whether an outline lies outside its object.
        solid: u32,
        outer: u32,
        /// 0 if each object is outlined in its own darkest step.
        outline_ink: u32,
        /// What a step of haze adds to an ink.
        haze_inks: u32,
        /// How many there are, and where their inks start in the table.
        surfaces: u32,
        ramps: u32,
        pad: u32,
    }
}
