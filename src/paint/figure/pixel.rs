//! What the painter knows of one pixel of a figure.

use crate::species::Part;
use glam::Vec3;

/// What a pixel is of, as the bits of a word: so one load tells sixteen pixels' rules all of that. It is 0 if the pixel is
/// empty, and its lowest byte is its tube.
pub mod label {
    use crate::species::Part;

    pub const TUBE: u32 = 0xff;
    /// Any pixel that is on has one of these three. A mark is a stamp's pixel, whose tone is a step as it stands.
    pub const TRACED: u32 = 1 << 8;
    pub const STROKE: u32 = 1 << 9;
    pub const MARK: u32 = 1 << 10;
    pub const ON: u32 = TRACED | STROKE | MARK;
    pub const FAR: u32 = 1 << 11;
    pub const SHADED: u32 = 1 << 12;
    /// It is of a solid, whose faces and corners are kept as they are.
    pub const HARD: u32 = 1 << 13;
    /// It is of the figure's rider or its mount, and only there so that the rules know what lies beside.
    pub const FOREIGN: u32 = 1 << 14;
    /// It is of the first span of its tube.
    pub const ROOT: u32 = 1 << 15;
    /// Its tube's tones end in tufts.
    pub const TUFTED: u32 = 1 << 16;
    /// A patch may reach its span.
    pub const PATCHED: u32 = 1 << 17;
    /// It would be on an inner line.
    pub const LINED: u32 = 1 << 18;

    pub const fn of(part: Part) -> u32 {
        1 << (24 + part as u32)
    }

    pub const BODY: u32 = of(Part::Body);
    pub const NECK: u32 = of(Part::Neck);
    pub const HEAD: u32 = of(Part::Head);
    pub const LIMB: u32 = of(Part::Limb);
    pub const TAIL: u32 = of(Part::Tail);
    pub const ANTLER: u32 = of(Part::Antler);
    pub const PROP: u32 = of(Part::Prop);
    pub const PART: u32 = 0xff << 24;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Label(pub u32);

impl Label {
    /// Whether it has any of these bits.
    #[inline(always)]
    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    pub fn on(self) -> bool {
        self.0 != 0
    }

    pub fn traced(self) -> bool {
        self.has(label::TRACED)
    }

    pub fn is(self, part: Part) -> bool {
        self.has(label::of(part))
    }

    pub fn tube(self) -> usize {
        (self.0 & label::TUBE) as usize
    }

    /// Traced, and not of a solid.
    pub fn is_flesh(self) -> bool {
        self.0 & (label::TRACED | label::HARD) == label::TRACED
    }

    /// The flesh of the body, the neck or the head.
    pub fn is_mass(self) -> bool {
        self.is_flesh() && self.has(label::BODY | label::NECK | label::HEAD)
    }

    /// The same, with these bits set or cleared.
    pub fn with(self, bits: u32, set: bool) -> Self {
        Self(self.0 & !bits | if set { bits } else { 0 })
    }
}

/// A pixel's material in its lowest byte, then the steps that a patch adds, and in its high half its span.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coat(pub u32);

impl Coat {
    pub const MATERIAL: u32 = 0xff;
    pub const SHIFT: u32 = 0xff00;

    pub fn new(span: usize, material: u8, shift: i8) -> Self {
        Self((span as u32) << 16 | u32::from(shift as u8) << 8 | u32::from(material))
    }

    pub fn span(self) -> usize {
        (self.0 >> 16) as usize
    }

    pub fn material(self) -> u8 {
        self.0 as u8
    }

    pub fn shift(self) -> i8 {
        (self.0 >> 8) as i8
    }

    /// The same, with these parts of another.
    pub fn with(self, parts: u32, other: Self) -> Self {
        Self(self.0 & !parts | other.0 & parts)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    pub label: Label,
    pub coat: Coat,
    pub tone: i32,
    pub z: f32,
    pub normal: Vec3,
}
