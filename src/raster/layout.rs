//! The records that the kernels read and write. `shaders/layout.wgsl` declares the same ones, and a test
//! holds the two to one layout. Constants are defined here only.

use super::shape::LUMPS;
use crate::device::records;
use glam::DAffine3;

/// A tile is 4 × 4 pixels.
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
/// Added to a component before it is cut to a whole number. It is a little off the half, because a level facet seen
/// from 30° has a component of just ½, and rounding would scatter its pixels between two values, and creases with them.
pub const NORMAL_BIAS: f32 = NORMAL_UNIT + 0.5 + 1.0 / 256.0;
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
/// No sample lies within 0.125 of a tile's rim. The rest of that is room for rounding.
pub const RIM: f32 = 0.1;
/// An outline is widened by this share of its distance from the anchor.
pub const ROUNDING: f32 = 1e-6;
/// Primitives are binned this much wider under the sun, for the rounding in a point's cell; in small cells, less.
pub const SUN_SLACK: f32 = 1.0;
/// Set in `Solid::cuts` of a shape that only casts a shadow.
pub const HIDDEN: u32 = 1 << 31;

/// A mesh is skinned to this many parts of a pixel. On screen its vertices are then snapped to `SUBPIXEL` parts, which
/// have `SNAP` bits fewer, and held within `MAX_SNAPPED` of those.
pub const FINE: i32 = SUBPIXEL << SNAP;
pub const SUBPIXEL: i32 = 256;
pub const SNAP: u32 = 3;
pub const MAX_SNAPPED: i32 = 1 << 24;
/// In pixels: a mesh shows this far into the ground, so that what lies flat on it shows whatever the rounding.
pub const GROUND_SLACK: f64 = 1.0 / 64.0;
/// In pixels: a mesh shades only what is this far behind it, so that tiles side by side do not shade each other.
pub const SHADOW_BIAS: f32 = 0.125;
/// Triangles or boxes to a box, in the tree that rays to the sun go through.
pub const BRANCHES: u32 = 8;
/// To a pixel of a mesh. Samples of any further labels count only as covered.
pub const MAX_FRAGMENTS: usize = 4;

/// A pixel of a mesh as the painter gets it is a link to the next of its piece, a head whose low half is its samples,
/// and three words for each fragment: its label over its samples, its mean normal, and its mean depth over its tone.
pub mod fragment {
    /// The shifts of the pixel's place in its piece.
    pub const COLUMN: u32 = 16;
    pub const ROW: u32 = 24;
    /// Set above the normal of a pixel's last fragment.
    pub const LAST: u32 = 1 << 30;
    /// A tone is in eighths.
    pub const TONE_BITS: u32 = 6;
    pub const DEPTH_BIAS: u32 = 1 << 25;
}

/// A tile as it comes back from a device is a head, perhaps its samples, and then each pixel that its body claims. The head's
/// low half has a bit for each of those. A block's tiles lie end to end, before a word that says how long they are. Its link is
/// that word's place, or 0 if it has no tiles.
pub mod packed {
    /// The shifts of the tile's place in its block.
    pub const COLUMN: u32 = 16;
    pub const ROW: u32 = 22;
    /// Sixteen half words of samples follow the head. Without them a pixel has all if it is claimed, or else none.
    pub const SAMPLES: u32 = 1 << 28;
    /// A pixel is its normal, depth and tag. Without this the last two share a word, the tag in its low bits.
    pub const WIDE: u32 = 1 << 29;
    pub const TAG_BITS: u32 = 11;
    /// Set above a pixel's normal.
    pub const SHADED: u32 = 1 << 30;
}

/// Bits of `Block::mode`.
pub mod mode {
    /// Hidden shapes are left out, and depths and normals are wanted.
    pub const SEEN: u32 = 1;
    /// All samples are wanted.
    pub const SAMPLES: u32 = 2;
    /// It is prepared for the sun's grid, so its primitives are tagged with their body.
    pub const CASTER: u32 = 4;
}

/// What a pipeline's lists hold, so that simple tiles run short code. This is the shaders' `VARIANT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cones,
    CutCones,
    Stones,
}

/// The constants above, as WGSL.
#[cfg(feature = "gpu")]
pub fn wgsl_constants() -> String {
    use super::shape::{DEPTH_UNITS, FOLD, MIN_RADIUS};
    use crate::mesh::{Texel, paint};
    // Four bits for each of a pixel's samples in row order, which hold its rank.
    let ranks: u64 =
        (0..).zip(SAMPLE_CELLS).map(|(rank, (column, row))| rank << (4 * (4 * row + column))).sum();
    let whole = [
        ("TILE", TILE as u32),
        ("LANES", LANES as u32),
        ("LUMPS", LUMPS as u32),
        ("ALL_SAMPLES", ALL_SAMPLES),
        ("SHADED", SHADED),
        ("CLAIM", CLAIM),
        ("SEARCH_STEPS", SEARCH_STEPS),
        ("HIDDEN", HIDDEN),
        ("PACKED_COLUMN", packed::COLUMN),
        ("PACKED_ROW", packed::ROW),
        ("PACKED_SAMPLES", packed::SAMPLES),
        ("PACKED_WIDE", packed::WIDE),
        ("PACKED_TAG_BITS", packed::TAG_BITS),
        ("PACKED_SHADED", packed::SHADED),
        ("MODE_SEEN", mode::SEEN),
        ("MODE_SAMPLES", mode::SAMPLES),
        ("MODE_CASTER", mode::CASTER),
        ("FINE", FINE as u32),
        ("SUBPIXEL", SUBPIXEL as u32),
        ("SNAP", SNAP),
        ("MAX_SNAPPED", MAX_SNAPPED as u32),
        ("BRANCHES", BRANCHES),
        ("MAX_FRAGMENTS", MAX_FRAGMENTS as u32),
        ("FRAGMENT_COLUMN", fragment::COLUMN),
        ("FRAGMENT_ROW", fragment::ROW),
        ("FRAGMENT_LAST", fragment::LAST),
        ("FRAGMENT_TONE_BITS", fragment::TONE_BITS),
        ("FRAGMENT_DEPTH_BIAS", fragment::DEPTH_BIAS),
        ("PAINT_MATERIAL", paint::MATERIAL),
        ("ONE_SIDED", paint::ONE_SIDED),
        ("HOLES", paint::HOLES),
        ("MAP_SIDE", paint::MAP_SIDE),
        ("HOLE", Texel::HOLE.0.into()),
        ("SAMPLE_RANKS_0", ranks as u32),
        ("SAMPLE_RANKS_1", (ranks >> 32) as u32),
        ("CONES", Kind::Cones as u32),
        ("STONES", Kind::Stones as u32),
    ];
    let real = [
        ("NORMAL_UNIT", NORMAL_UNIT),
        ("NORMAL_BIAS", NORMAL_BIAS),
        ("FAR", FAR),
        ("FOLD", FOLD as f32),
        ("FOLDED", FOLDED),
        ("TIE", TIE),
        ("RIM", RIM),
        ("ROUNDING", ROUNDING),
        ("SHADOW_BIAS", SHADOW_BIAS),
        ("LINEAR_REACH", LINEAR_REACH),
        ("DEPTH_UNITS", DEPTH_UNITS as f32),
        ("MIN_RADIUS", MIN_RADIUS as f32),
    ];
    let mut lines = vec![crate::device::Shaders::constants(&whole, &real)];
    lines.push(format!("const SAMPLE_BITS = vec4<u32>{:?};", <(u32, u32, u32, u32)>::from(SAMPLE_BITS)));
    for (group, four) in SAMPLES.chunks(4).enumerate() {
        let (x, y) =
            ((four[0].0, four[1].0, four[2].0, four[3].0), (four[0].1, four[1].1, four[2].1, four[3].1));
        lines.push(format!("const SAMPLES_X{group} = vec4f{x:?}; const SAMPLES_Y{group} = vec4f{y:?};"));
    }
    lines.join("\n") + "\n"
}

/// The samples of a tile that lie in its body's shadow on the ground. The shaders use the first part of `Hits`.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub cover: [u16; LANES],
    /// A bit for each lane.
    pub claimed: u32,
}

impl View {
    pub fn new(from_local: &DAffine3) -> Self {
        let (DAffine3 { matrix3, translation }, to_local) = (from_local, from_local.matrix3.inverse());
        Self {
            from_local: [0, 1, 2].map(|n| matrix3.row(n).extend(translation[n]).as_vec4().to_array()),
            to_local: [0, 1, 2].map(|n| to_local.col(n).extend(0.0).as_vec4().to_array()),
        }
    }
}

records! {
    /// A cone or a stone in its body's local axes. It is a cone with a circular section, or a unit stone, in the space
    /// that `round` takes those to.
    struct Solid {
        /// Its first ball or its centre, and the radius of that or of its bound.
        start: [f32; 4],
        /// To its second ball, where it is round, and the change in radius.
        step: [f32; 4],
        /// Columns. Their fourth numbers are the ground's normal, where it is round.
        round: [[f32; 4]; 3],
        /// The rows from this record to its stone's `Dome`, and then to its cuts.
        extra: u32,
        cuts: u32,
        tag: u32,
        /// Each shape has room for its cuts and for the ground.
        planes_before: u32,
    }

    /// What a stone has that no view changes.
    struct Dome {
        /// (v, w) adds w·exp(4·d·v) to the radius in direction d.
        lumps: [[f32; 4]; LUMPS],
        lopsided: [f32; 2],
        exponent: f32,
        wear: f32,
        /// 1 if it is so near a ball in ray axes that it needs no search.
        smooth_dome: u32,
        /// Halvings round the deepest of a search's even steps, and narrowings toward the surface.
        refinements: u32,
        narrowings: u32,
        pad: u32,
    }

    /// The rows of a map from local axes to a view's, and the columns of its inverse.
    struct View {
        from_local: [[f32; 4]; 3],
        to_local: [[f32; 4]; 3],
    }

    /// Some shapes of one body, to be prepared in one view and binned into a rectangle of squares.
    struct Block {
        view: View,
        /// In the view, the corner of its first square.
        corner: [f32; 2],
        cells: [i32; 2],
        slope: [f32; 2],
        ground: f32,
        mode: u32,
        body: u32,
        /// The row of its first `Solid`, and the invocation that takes that.
        solids: u32,
        first_item: u32,
        /// Where its primitives and their planes go.
        first: u32,
        first_plane: u32,
        /// In `masks`, a word for each square that says whether it has become a tile, and then for each square
        /// `words` words with a bit for each primitive.
        flags: u32,
        masks: u32,
        words: u32,
        /// Its word in `links`.
        link: u32,
        pad: [u32; 3],
    }

    /// A region of a view that holds a primitive: a box, crossed with the strip where |`strip`·(x, y, 1)| is at most
    /// `half_width`.
    struct Outline {
        min: [f32; 2],
        max: [f32; 2],
        strip: [f32; 3],
        half_width: f32,
    }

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
        dome: Dome,
        bound: f32,
        /// Half a pixel, in ray axes.
        half_pixel: f32,
        first_plane: u32,
        planes: u32,
        /// How many of the planes are cuts. One more may follow, which is the ground.
        facets: u32,
        tag: u32,
        pad: [u32; 2],
    }

    /// In ray axes, bounds z by `z` − `x`·x − `y`·y: from above if `facing` is positive, else from below.
    /// `facing` is also the distance in pixels from the plane for each unit of z.
    struct Plane {
        x: f32,
        y: f32,
        z: f32,
        facing: f32,
    }

    /// A square of a block that some primitive may touch.
    struct MaskedTile {
        /// The first pixel, in the body's view axes.
        corner: [i32; 2],
        /// Its bits in `masks`, and the primitive that the first stands for.
        mask: u32,
        words: u32,
        first: u32,
        body: u32,
        link: u32,
        /// Its place in its block as a packed head has that, and its block's `mode`.
        head: u32,
    }

    /// What a tile shows of its body, drawn alone.
    struct Hits {
        cover: [u32; LANES],
        z: [f32; LANES],
        normal: [u32; LANES],
        /// The index of the winning shape in its body.
        tag: [u32; LANES],
    }



    /// A mesh in one view: a piece of it, or all of it as the sun sees it.
    struct MeshInstance {
        /// How many vertices, triangles and squares come before its own in a dispatch, and then its own triangles.
        firsts: [u32; 4],
        /// A piece's first pixel, and its size. For the sun, `size` is the levels of its tree and the boxes under the top.
        corner: [i32; 2],
        size: [i32; 2],
        /// In `meshes`.
        starts: u32,
        influences: u32,
        triangles: u32,
        maps: u32,
        /// Its first in `bones`.
        bones: u32,
        /// In `scratch`: its vertices, and its samples or boxes.
        skinned: u32,
        samples: u32,
        facing: i32,
        mode: u32,
        body: u32,
        /// Its tiles' word in `links`. Its fragments have the next.
        link: u32,
        pad: u32,
    }

    /// A point in a body's view axes that asks for sunlight.
    struct Probe {
        point: [f32; 3],
        body: u32,
    }

    /// A grid over the scene as the sun sees it, with z toward the sun.
    struct SunView {
        from_view: [[f32; 4]; 3],
        /// The grid's corner, in `DEPTH_UNITS`. Like the bodies' origins it wraps: only differences count.
        corner: [i32; 2],
        cells: [i32; 2],
        over_side: f32,
        /// In pixels: how much wider primitives are binned.
        slack: f32,
        pad: [u32; 2],
    }


}
