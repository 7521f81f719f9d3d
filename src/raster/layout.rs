//! The records that the kernels read and write. `shaders/layout.wgsl` declares the same ones, and a test
//! holds the two to one layout. Constants are defined here only.

use super::shape::{DEPTH_UNITS, FOLD, LUMPS, MIN_RADIUS};
use bytemuck::{Pod, Zeroable};

/// A tile is 4 × 4 pixels: one workgroup of a shader, one vector of its twin.
pub const TILE: i32 = 4;
pub const LANES: usize = 16;

/// The (column, row) of each sample within its pixel. Sample n is bit n of a coverage mask, and they are
/// ranked by distance from the centre, so the lowest set bit is the sample that gives depth and normal.
#[rustfmt::skip]
const SAMPLE_CELLS: [(u32, u32); 16] = [
    (1, 1), (2, 1), (1, 2), (2, 2),
    (1, 0), (2, 0), (0, 1), (3, 1), (0, 2), (3, 2), (1, 3), (2, 3),
    (0, 0), (3, 0), (0, 3), (3, 3),
];

/// Each sample's offset from its pixel's corner.
pub const SAMPLES: [(f32, f32); 16] = {
    let mut offsets = [(0.0, 0.0); 16];
    let mut n = 0;
    while n < 16 {
        offsets[n] = (SAMPLE_CELLS[n].0 as f32 * 0.25 + 0.125, SAMPLE_CELLS[n].1 as f32 * 0.25 + 0.125);
        n += 1;
    }
    offsets
};

/// The samples whose column is odd, whose column is 2 or 3, and the same two for rows.
pub const SAMPLE_BITS: [u32; 4] = {
    let mut masks = [0; 4];
    let mut n = 0;
    while n < 16 {
        let (column, row) = SAMPLE_CELLS[n];
        masks[0] |= (column & 1) << n;
        masks[1] |= (column >> 1) << n;
        masks[2] |= (row & 1) << n;
        masks[3] |= (row >> 1) << n;
        n += 1;
    }
    masks
};

pub const ALL_SAMPLES: u32 = 0xffff;
/// Set above the samples in `Hits::cover` where another body keeps the sun off.
pub const SHADED: u32 = 1 << 16;
/// An object claims a pixel with this many samples.
pub const CLAIM: u32 = 8;
/// Each axis of a packed normal has ten bits, and this is a component of 1.
pub const NORMAL_UNIT: f32 = 511.0;
/// Stands for infinity, which shaders may not hold.
pub const FAR: f32 = 1e30;
/// Past its fold, the warp's slope is this share of the slope at the centre: (1 + √`FOLD`) / 2.
pub const FOLDED: f32 = 0.7;
/// Even steps in the search along a ray through a rough stone.
pub const SEARCH_STEPS: u32 = 24;
/// Farther than this from where it was measured, a sample near a smooth stone's surface is measured itself.
pub const LINEAR_REACH: f32 = 0.16;
/// A later cone must be this many pixels nearer to win. Two that share a ball would otherwise be told apart by
/// rounding, which differs from one GPU to the next.
pub const TIE: f32 = 1.0 / 1024.0;
/// Workgroups to a row of a dispatch: a dimension holds only 65,535.
pub const GROUPS_WIDE: u32 = 1024;

/// What a tile's list holds. Each kind has its own pipeline, so that simple tiles run short code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Cones,
    CutCones,
    Stones,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Cones, Self::CutCones, Self::Stones];
}

/// The constants above, as WGSL.
pub fn wgsl_constants() -> String {
    let whole = [
        ("TILE", TILE as u32),
        ("LANES", LANES as u32),
        ("LUMPS", LUMPS as u32),
        ("ALL_SAMPLES", ALL_SAMPLES),
        ("SHADED", SHADED),
        ("CLAIM", CLAIM),
        ("SEARCH_STEPS", SEARCH_STEPS),
        ("GROUPS_WIDE", GROUPS_WIDE),
        ("CONES", Kind::Cones as u32),
        ("STONES", Kind::Stones as u32),
    ];
    let real = [
        ("NORMAL_UNIT", NORMAL_UNIT),
        ("FAR", FAR),
        ("FOLD", FOLD as f32),
        ("FOLDED", FOLDED),
        ("TIE", TIE),
        ("LINEAR_REACH", LINEAR_REACH),
        ("DEPTH_UNITS", DEPTH_UNITS as f32),
        ("MIN_RADIUS", MIN_RADIUS as f32),
    ];
    let mut lines: Vec<_> = whole.iter().map(|(name, value)| format!("const {name} = {value}u;")).collect();
    lines.extend(real.iter().map(|(name, value)| format!("const {name}: f32 = {value:?};")));
    lines.push(format!("const SAMPLE_BITS = vec4<u32>{:?};", <(u32, u32, u32, u32)>::from(SAMPLE_BITS)));
    for (group, four) in SAMPLES.chunks(4).enumerate() {
        let (x, y) =
            ((four[0].0, four[1].0, four[2].0, four[3].0), (four[0].1, four[1].1, four[2].1, four[3].1));
        lines.push(format!("const SAMPLES_X{group} = vec4f{x:?}; const SAMPLES_Y{group} = vec4f{y:?};"));
    }
    lines.join("\n") + "\n"
}

macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
        )*

        /// Each record's name, size, and the names and offsets of its fields.
        #[cfg(test)]
        pub fn records() -> Vec<(&'static str, usize, Vec<(&'static str, usize)>)> {
            vec![$((
                stringify!($name),
                size_of::<$name>(),
                vec![$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            )),*]
        }
    };
}

records! {
    /// Takes view axes to a primitive's *ray axes*, in which it is round and rays still run along z.
    /// A row (a, b, c, d) gives a·x + b·y + c·z + d, and c is 0 in the first two.
    struct Basis {
        x: [f32; 4],
        y: [f32; 4],
        z: [f32; 4],
    }

    /// In ray axes, the balls at (t·length, 0, t·dz) of radius `radius` + t·dr, for t from 0 to 1.
    struct RayCone {
        basis: Basis,
        length: f32,
        dz: f32,
        radius: f32,
        dr: f32,
        /// The ball that a ray at x passes deepest within has t = `t0` + `t1`·x.
        t0: f32,
        t1: f32,
        /// A = dr² − length², its reciprocal, and 1/(dz² − A) or 0 if one ball holds the other.
        a: f32,
        over_a: f32,
        over_side: f32,
        /// 1 if one ball hides the other's outline.
        end_on: u32,
        first_plane: u32,
        planes: u32,
        /// 1 if a plane bounds it from in front, so that where a ray leaves it matters.
        cut_in_front: u32,
        tag: u32,
        /// A pixel is clear of the outline if the squared half-chord at its middle is farther than this from 0.
        /// Only the twin asks: a GPU's lanes would wait for those that are not.
        rim: f32,
        pad: u32,
    }

    struct RayStone {
        basis: Basis,
        /// The ray axes as vectors in the stone's unit axes.
        axes: [[f32; 4]; 3],
        /// (v, w) adds w·exp(4·d·v) to the radius in direction d.
        lumps: [[f32; 4]; LUMPS],
        lopsided: [f32; 2],
        exponent: f32,
        bound: f32,
        wear: f32,
        /// Half a pixel, in ray axes.
        half_pixel: f32,
        /// 1 if it is so near a ball in ray axes that it needs no search.
        smooth_dome: u32,
        /// Halvings round the deepest of a search's even steps, and narrowings toward the surface.
        refinements: u32,
        narrowings: u32,
        first_plane: u32,
        planes: u32,
        /// How many of the planes are cuts. One more may follow, which is the ground.
        facets: u32,
        tag: u32,
        pad: [u32; 3],
    }

    /// In ray axes, bounds z by `z` − `x`·x − `y`·y: from above if `facing` is positive, else from below.
    /// `facing` is also the distance in pixels from the plane for each unit of z.
    struct Plane {
        x: f32,
        y: f32,
        z: f32,
        facing: f32,
    }

    /// Sixteen pixels of one body, and the primitives that may touch them.
    struct Tile {
        /// The first pixel, in the body's view axes.
        corner: [i32; 2],
        first: u32,
        count: u32,
        body: u32,
        kind: u32,
    }

    /// What a tile shows of its body, drawn alone.
    struct Hits {
        cover: [u32; LANES],
        z: [f32; LANES],
        normal: [u32; LANES],
        /// The index of the winning shape in its body.
        tag: [u32; LANES],
    }

    /// The samples of a tile that lie in its body's shadow on the ground.
    struct Footprint {
        cover: [u32; LANES],
    }

    /// A point in a body's view axes that asks for sunlight.
    struct Probe {
        point: [f32; 3],
        body: u32,
    }

    /// The tiles that lie on one square of the canvas. From `first`, the list has `seen` triples of a tile's
    /// index and its body's depth and zoom, then the indices of `shadows` footprints.
    struct Stack {
        corner: [i32; 2],
        first: u32,
        seen: u32,
        shadows: u32,
        pad: u32,
    }

    /// A square of the canvas after the depth test.
    struct Resolved {
        /// One more than the index of the tile that owns the pixel, or 0.
        owner: [u32; LANES],
        /// Samples on any object in the low half, ground samples in shadow in the high half.
        cover: [u32; LANES],
    }

    /// A grid over the scene as the sun sees it, with z toward the sun.
    struct SunView {
        from_view: [[f32; 4]; 3],
        /// The grid's corner, in `DEPTH_UNITS`. Like the bodies' origins it wraps: only differences count.
        corner: [i32; 2],
        cells: [i32; 2],
        over_side: f32,
        pad: [u32; 3],
    }

    /// One dispatch: `count` pieces of work from `first`, and of each one's list `take` entries after `skip`.
    struct DispatchParams {
        first: u32,
        count: u32,
        skip: u32,
        take: u32,
    }
}
