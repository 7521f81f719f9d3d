//! Draws a mesh's triangles into the samples of one piece, keeping the nearest at each. They are mostly smaller than a
//! pixel, so there are no tile lists: each walks its own few pixels, with a lane for each sample.

use super::ray::{Bits, Mask, Real};
use super::skin::Vertex;
use crate::grid::Rect;
use crate::mesh::{Mesh, Texel, Triangle, paint};
use crate::raster::held;
use crate::raster::layout::{LANES, MAX_SNAPPED, NORMAL_BIAS, NORMAL_UNIT, SAMPLES, SNAP, SUBPIXEL};
use fearless_simd::{i32x16, prelude::*};
use glam::{IVec2, Vec3, ivec2};

/// Within a triangle that spans less than this, and the pixels round it, no edge function passes 31 bits.
const SMALL: i32 = 1 << 14;
const TWO_TO_32: f32 = 4_294_967_296.0;
/// A pixel's first and last sample lie this far inside it.
const INSET: i32 = SUBPIXEL / 8;

type Whole<S> = i32x16<S>;

/// What is nearest at each sample of a pixel.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Nearest {
    pub z: [i32; LANES],
    pub normal: [u32; LANES],
    /// The triangle's, with the texel of this sample.
    pub paint: [u32; LANES],
}

/// A piece's pixels in row order. Whoever reads one leaves it empty again, so only those that were drawn are cleared.
#[derive(Default)]
pub struct Samples {
    pub rect: Rect,
    pub cover: Vec<u16>,
    pub nearest: Vec<Nearest>,
}

impl Samples {
    pub fn start(&mut self, rect: Rect, seen: bool) {
        self.rect = rect;
        self.cover.resize(self.cover.len().max(rect.area()), 0);
        let empty = Nearest { z: [i32::MIN; LANES], normal: [0; LANES], paint: [0; LANES] };
        self.nearest.resize(self.nearest.len().max(if seen { rect.area() } else { 0 }), empty);
    }

    pub fn bytes(&self) -> usize {
        held(&self.cover) + held(&self.nearest)
    }
}

#[inline(always)]
fn snapped(vertex: &Vertex) -> IVec2 {
    let snap = |fine: i32| (fine.wrapping_add(1 << (SNAP - 1)) >> SNAP).clamp(-MAX_SNAPPED, MAX_SNAPPED);
    ivec2(snap(vertex[0]), snap(vertex[1]))
}

#[inline(always)]
fn cross(a: IVec2, b: IVec2) -> i64 {
    i64::from(a.x) * i64::from(b.y) - i64::from(a.y) * i64::from(b.x)
}

/// Rounded as the shader rounds it, which has it as two halves.
#[inline(always)]
fn rounded(whole: i64) -> f32 {
    ((whole - i64::from(whole as i32)) >> 32) as f32 * TWO_TO_32 + whole as i32 as f32
}

#[inline(always)]
fn packed_normal([a, b, c]: [&Vertex; 3]) -> u32 {
    let from_first = |own: &Vertex| Vec3::from([0, 1, 2].map(|n| own[n].wrapping_sub(a[n]) as f32));
    let normal = from_first(b).cross(from_first(c));
    let parts = normal * (1.0 / normal.dot(normal).max(1e-30).sqrt() * NORMAL_UNIT) + NORMAL_BIAS;
    parts.x as u32 | (parts.y as u32) << 10 | (parts.z as u32) << 20
}

const fn sample_offsets(axis: usize) -> [i32; LANES] {
    let (mut offsets, mut n) = ([0; LANES], 0);
    while n < LANES {
        offsets[n] = ([SAMPLES[n].0, SAMPLES[n].1][axis] * SUBPIXEL as f32) as i32;
        n += 1;
    }
    offsets
}

/// Twice the area between an edge and a point, which is positive on the triangle's side.
struct Edge<S: Simd> {
    from: IVec2,
    along: IVec2,
    /// From a pixel's corner to each of its samples, wrapped to 32 bits.
    steps: Whole<S>,
    /// 0 if the samples on the edge are this triangle's, and 1 if they are its neighbour's.
    least: f32,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new([x, y]: [Whole<S>; 2], from: IVec2, to: IVec2) -> Self {
        let along = to - from;
        let owns = (along.y < 0) | (along.y == 0) & (along.x > 0);
        Self { from, along, steps: y * along.x - x * along.y, least: f32::from(!owns) }
    }

    #[inline(always)]
    fn at<const LARGE: bool>(&self, [x, y]: [Whole<S>; 2], corner: IVec2) -> Real<S> {
        let whole = cross(self.along, corner - self.from);
        let low = (self.steps + whole as i32).to_float::<Real<S>>();
        if !LARGE {
            return low;
        }
        let steps =
            y.to_float::<Real<S>>() * self.along.x as f32 - x.to_float::<Real<S>>() * self.along.y as f32;
        ((steps + whole as f32 - low) * (1.0 / TWO_TO_32) + 0.5).floor() * TWO_TO_32 + low
    }

    /// Whether all of a pixel is on the far side.
    #[inline(always)]
    fn excludes(&self, corner: IVec2) -> bool {
        let innermost = ivec2(i32::from(self.along.y < 0), i32::from(self.along.x > 0)) * SUBPIXEL;
        cross(self.along, corner + innermost - self.from) < 0
    }
}

/// A triangle that may cover a sample, with its corners in the order that makes its area positive.
struct Setup<'a> {
    triangle: &'a Triangle,
    vertices: [&'a Vertex; 3],
    corners: [IVec2; 3],
    swapped: bool,
    over_area: f32,
    pixels: Rect,
}

impl Setup<'_> {
    /// One of the vertices' numbers, at the points where the second and the third corner weigh so much.
    #[inline(always)]
    fn across<S: Simd>(&self, part: usize, [second, third]: [Real<S>; 2]) -> Whole<S> {
        let [a, b, c] = [self.vertices[0][part], self.vertices[1][part], self.vertices[2][part]];
        let rates = [b.wrapping_sub(a) as f32 * self.over_area, c.wrapping_sub(a) as f32 * self.over_area];
        (second * rates[0]).to_int::<Whole<S>>() + (third * rates[1]).to_int::<Whole<S>>() + a
    }

    /// The paint of each sample in `inside`, from the triangle's map.
    #[inline(always)]
    fn mapped<S: Simd>(&self, maps: &[u8], weights: [Real<S>; 2], inside: Mask<S>) -> Bits<S> {
        let (side, simd) = (self.triangle.map_side(), weights[0].simd);
        let [second, third] = if self.swapped { [weights[1], weights[0]] } else { weights };
        let rate = side as f32 * self.over_area;
        let (columns, rows): ([i32; LANES], [i32; LANES]) =
            ((second * rate).to_int::<Whole<S>>().into(), (third * rate).to_int::<Whole<S>>().into());
        let (mut paints, mut lanes) = ([0; LANES], inside.to_bitmask());
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let cell = self.triangle.cell(columns[lane] as u32, rows[lane] as u32);
            paints[lane] = self.triangle.paint & !0xff | u32::from(maps[cell]);
        }
        Bits::load_array(simd, paints)
    }

    #[inline(always)]
    fn draw<S: Simd, const SEEN: bool, const LARGE: bool>(
        &self,
        simd: S,
        maps: &[u8],
        samples: &mut Samples,
    ) {
        let offsets = [
            Whole::load_array(simd, const { sample_offsets(0) }),
            Whole::load_array(simd, const { sample_offsets(1) }),
        ];
        let ([a, b, c], triangle) = (self.corners, self.triangle);
        let edges = [Edge::new(offsets, b, c), Edge::new(offsets, c, a), Edge::new(offsets, a, b)];
        let is_sunk = (self.vertices[0][3] | self.vertices[1][3] | self.vertices[2][3]) < 0;
        let is_mapped = triangle.paint & paint::HOLES != 0 || SEEN && triangle.map_side() > 0;
        let normal = if SEEN { packed_normal(self.vertices) } else { 0 };
        for y in self.pixels.min.y..self.pixels.max.y {
            let first = samples.rect.offset(self.pixels.min.with_y(y));
            for (n, x) in (first..).zip(self.pixels.min.x..self.pixels.max.x) {
                let corner = ivec2(x, y) * SUBPIXEL;
                if LARGE
                    && (edges[0].excludes(corner) || edges[1].excludes(corner) || edges[2].excludes(corner))
                {
                    continue;
                }
                let weights = [edges[1].at::<LARGE>(offsets, corner), edges[2].at::<LARGE>(offsets, corner)];
                let mut inside = edges[0].at::<LARGE>(offsets, corner).simd_ge(edges[0].least)
                    & weights[0].simd_ge(edges[1].least)
                    & weights[1].simd_ge(edges[2].least);
                if is_sunk {
                    inside &= self.across(3, weights).simd_ge(0);
                }
                let mut paint = Bits::splat(simd, triangle.paint);
                if is_mapped {
                    paint = self.mapped(maps, weights, inside);
                    inside &= (paint & 0xff).simd_ne(u32::from(Texel::HOLE.0));
                }
                samples.cover[n] |= inside.to_bitmask() as u16;
                if SEEN {
                    let (old, z) = (&mut samples.nearest[n], self.across(2, weights));
                    let old_z = Whole::load_array(simd, old.z);
                    // The later of two wins a tie.
                    let wins = inside & z.simd_ge(old_z);
                    old.z = wins.select(z, old_z).into();
                    old.normal =
                        wins.select(Bits::splat(simd, normal), Bits::load_array(simd, old.normal)).into();
                    old.paint = wins.select(paint, Bits::load_array(simd, old.paint)).into();
                }
            }
        }
    }
}

/// Unless it is `SEEN`, only coverage is drawn. `facing` is as `Posed::facing` gives it, and `places` is for scratch.
#[inline(always)]
pub fn triangles<S: Simd, const SEEN: bool>(
    simd: S,
    mesh: &Mesh,
    vertices: &[Vertex],
    facing: i32,
    places: &mut Vec<IVec2>,
    samples: &mut Samples,
) {
    places.clear();
    places.extend(vertices.iter().map(snapped));
    // Which way a triangle faces cannot be foretold, so a few are first sorted out with no branch.
    for some in mesh.triangles.chunks(64) {
        let (mut kept, mut count) = ([(0_u8, 0_i64); 65], 0);
        for (n, triangle) in some.iter().enumerate() {
            let [a, b, c] = triangle.corners;
            let area =
                cross(places[b as usize] - places[a as usize], places[c as usize] - places[a as usize]);
            kept[count] = (n as u8, area);
            count += usize::from(
                (area != 0) & ((triangle.paint & paint::ONE_SIDED == 0) | (area * i64::from(facing) >= 0)),
            );
        }
        for &(n, area) in &kept[..count] {
            let (triangle, swapped) = (&some[usize::from(n)], area < 0);
            let [a, b, c] =
                [0, 1 + usize::from(swapped), 2 - usize::from(swapped)].map(|n| triangle.corners[n] as usize);
            let (corners, vertices) =
                ([places[a], places[b], places[c]], [&vertices[a], &vertices[b], &vertices[c]]);
            let (min, max) =
                (corners[0].min(corners[1]).min(corners[2]), corners[0].max(corners[1]).max(corners[2]));
            let shift = SUBPIXEL.ilog2();
            let pixels =
                Rect::new((min + (INSET - 1)) >> shift, ((max - INSET) >> shift) + 1).intersect(samples.rect);
            if pixels.is_empty() || (vertices[0][3] & vertices[1][3] & vertices[2][3]) < 0 {
                continue;
            }
            let setup =
                Setup { triangle, vertices, corners, swapped, over_area: 1.0 / rounded(area.abs()), pixels };
            match (max - min).max_element() < SMALL {
                true => setup.draw::<S, SEEN, false>(simd, &mesh.maps, samples),
                false => setup.draw::<S, SEEN, true>(simd, &mesh.maps, samples),
            }
        }
    }
}
