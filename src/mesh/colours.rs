//! Turns textures, vertex colours and base colours into a few materials on the triangles.
//!
//! Most game models are painted from an atlas of gradients. Clustering their texels would cut each gradient into
//! bands and merge skin with leather, so an island of one hue counts as one colour, and keeps its gradient as tones.

use super::cluster::{Clusters, Material, Swatch};
use super::document::{Document, Finish, Geometry};
use super::geometry::{Mesh, Texel, Triangle, paint};
use super::shells::Sets;
use super::weld::Face;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;

/// A map has this many cells to the model's longest side, but no more than so many to a texel, and all maps together
/// about so many.
const CELLS_ACROSS: f64 = 384.0;
const CELLS_TO_A_TEXEL: f32 = 4.0;
const MAX_CELLS: f64 = 4e6;
/// An island is of one colour if its a and b in OKLab span less than the first, its L less than the second, and L
/// never jumps by the third from a cell to the next.
const ONE_HUE: f32 = 0.1;
const ONE_GRADIENT: f32 = 0.42;
const EDGE: f32 = 0.12;

/// What colours one triangle.
struct Source<'a> {
    finish: &'a Finish,
    uvs: [Vec2; 3],
    colours: [Vec4; 3],
}

/// A point's colour in OKLab, and whether light has no say in it. `None` is a hole.
type Cell = Option<(Vec3, bool)>;

impl<'a> Source<'a> {
    fn of(document: &'a Document, face: &Face) -> Self {
        let surface = &document.surfaces[face.surface as usize];
        let Geometry { uvs, colours, .. } = &*surface.geometry;
        Self {
            finish: &document.finishes[surface.finish],
            uvs: face.corners.map(|corner| uvs.get(corner as usize).copied().unwrap_or_default()),
            colours: face.corners.map(|corner| colours.get(corner as usize).copied().unwrap_or(Vec4::ONE)),
        }
    }

    /// The most cells along an edge that could show anything.
    fn detail(&self) -> f32 {
        let (Finish { texture, glow_texture, .. }, [a, b, c]) = (self.finish, self.uvs);
        let spans = texture
            .iter()
            .chain(glow_texture)
            .flat_map(|own| [a - b, b - c, c - a].map(|step| own.span(step)));
        let blend = if self.colours == [self.colours[0]; 3] { 1.0 } else { 32.0 };
        spans.fold(blend, |most, span| most.max(span * CELLS_TO_A_TEXEL))
    }

    fn at(&self, [u, v]: [f32; 2]) -> Cell {
        let (finish, [a, b, c], [first, second, third]) = (self.finish, self.uvs, self.colours);
        let (uv, tint) = (a + (b - a) * u + (c - a) * v, first + (second - first) * u + (third - first) * v);
        let base = finish.colour * tint * finish.texture.as_ref().map_or(Vec4::ONE, |own| own.at(uv));
        let glow = finish.glow * finish.glow_texture.as_ref().map_or(Vec3::ONE, |own| own.at(uv).truncate());
        let [r, g, b] = (base.truncate() + glow).to_array().map(|n| if n > 0.0 { n.min(1.0) } else { 0.0 });
        let lab = oklab::linear_srgb_to_oklab(oklab::LinearRgb { r, g, b });
        let glows = glow.max_element() > 0.1_f32.max(0.5 * base.truncate().max_element());
        (base.w >= finish.cutoff || finish.cutoff <= 0.0)
            .then_some((Vec3::new(lab.l, lab.a, lab.b), finish.unlit || glows))
    }
}

/// For each face, the first of those that it joins without a seam in the texture or the vertex colours.
fn islands(document: &Document, mesh: &Mesh, faces: &[Face]) -> Vec<u32> {
    let (mut sets, mut firsts) = (Sets::new(faces.len()), HashMap::new());
    for (index, (face, triangle)) in (0..).zip(faces.iter().zip(&mesh.triangles)) {
        let source = Source::of(document, face);
        if source.finish.texture.is_none()
            && document.surfaces[face.surface as usize].geometry.colours.is_empty()
        {
            continue;
        }
        for corner in 0..3 {
            let (uv, colour) =
                (source.uvs[corner].to_array().map(f32::to_bits), source.colours[corner].element_sum());
            let key = (face.surface, triangle.corners[corner], uv, colour.to_bits());
            sets.join(index, *firsts.entry(key).or_insert(index));
        }
    }
    (0..faces.len() as u32).map(|index| sets.first(index)).collect()
}

#[derive(Clone, Copy)]
struct Island {
    min: Vec3,
    max: Vec3,
    sum: Vec4,
    has_edges: bool,
}

impl Island {
    /// Its one colour, if it has only one.
    fn colour(&self) -> Option<Vec3> {
        let span = self.max - self.min;
        (!self.has_edges && span.x < ONE_GRADIENT && span.yz().max_element() < ONE_HUE && self.sum.w > 0.0)
            .then(|| self.sum.truncate() / self.sum.w)
    }
}

/// Gives each triangle its texel or its map, and returns the materials that those count in.
pub fn learn(document: &Document, mesh: &mut Mesh, points: &[DVec3], faces: &[Face]) -> Vec<Material> {
    let (min, max) =
        points.iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let size = (max - min).max_element().max(1e-30);
    let measure = |(triangle, face): (&Triangle, &Face)| {
        let [a, b, c] = triangle.corners.map(|corner| points[corner as usize] / size);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        (
            (b - a).cross(c - a).length().max(1e-16) as f32,
            Source::of(document, face).detail().min((longest * CELLS_ACROSS) as f32),
        )
    };
    let (areas, details): (Vec<f32>, Vec<f32>) = mesh.triangles.par_iter().zip(faces).map(measure).unzip();
    let coarser =
        (details.iter().map(|&side| f64::from(side * side) / 2.0).sum::<f64>() / MAX_CELLS).sqrt().max(1.0);
    let side = |index: usize| ((details[index] / coarser as f32).ceil() as u32).max(1);
    let cells_of = |index: usize| {
        let source = Source::of(document, &faces[index]);
        Triangle::cells(side(index)).map(move |at| source.at(at))
    };
    let all: Vec<Cell> = (0..faces.len()).into_par_iter().flat_map_iter(cells_of).collect();
    let triangles = || {
        (0..faces.len()).scan(&all[..], |rest, index| {
            Some((index, rest.split_off(..(side(index) * (side(index) + 1) / 2) as usize)?))
        })
    };

    let firsts = islands(document, mesh, faces);
    let mut islands =
        vec![Island { min: Vec3::MAX, max: Vec3::MIN, sum: Vec4::ZERO, has_edges: false }; faces.len()];
    for (index, cells) in triangles() {
        let island = &mut islands[firsts[index] as usize];
        for &(lab, _) in cells.iter().flatten() {
            (island.min, island.max) = (island.min.min(lab), island.max.max(lab));
            island.sum += lab.extend(1.0) * areas[index] / cells.len() as f32;
        }
        let mut rest = cells;
        for row in (1..=side(index) as usize).rev().filter_map(|length| rest.split_off(..length)) {
            let jumps =
                |pair: &[Cell]| pair[0].zip(pair[1]).is_some_and(|(a, b)| (a.0.x - b.0.x).abs() > EDGE);
            island.has_edges |= row.windows(2).any(jumps);
        }
    }
    let swatch = |index: usize, (lab, unlit): (Vec3, bool)| {
        let (finish, even) = (
            document.surfaces[faces[index].surface as usize].finish,
            islands[firsts[index] as usize].colour(),
        );
        Swatch {
            lab: even.unwrap_or(lab),
            painted: even.is_none(),
            textured: document.finishes[finish].texture.is_some(),
            unlit,
            finish,
        }
    };
    let swatches = triangles().flat_map(|(index, cells)| {
        let area = areas[index] / cells.len() as f32;
        cells.iter().flatten().map(move |&cell| (swatch(index, cell), area))
    });
    let mut clusters = Clusters::new(swatches, &document.finishes);

    let mut maps = Vec::new();
    for (index, cells) in triangles() {
        let (triangle, first, mut counts, mut lighter) =
            (&mut mesh.triangles[index], maps.len(), [0_u32; 32], 0.0);
        for cell in cells {
            let texel = cell.map_or(Texel::HOLE, |cell| {
                let material = clusters.nearest(&swatch(index, cell));
                lighter += cell.0.x - clusters.materials[material].lab.x;
                Texel::new(material, cell.0.x - clusters.materials[material].lab.x)
            });
            counts[texel.material()] += 1;
            maps.push(texel.0);
        }
        let commonest =
            (0..clusters.materials.len()).rev().max_by_key(|&material| counts[material]).unwrap_or(0);
        triangle.paint |= u32::from(Texel::new(commonest, lighter / cells.len() as f32).0);
        if counts[commonest] as usize == cells.len() {
            maps.truncate(first);
        } else {
            triangle.paint |=
                side(index) << paint::MAP_SIDE | if cells.contains(&None) { paint::HOLES } else { 0 };
            triangle.map = first as u32;
        }
    }
    // The inside of a shell shows through its holes.
    if all.contains(&None) {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.paint &= !paint::ONE_SIDED);
    }
    mesh.maps = maps;
    clusters.materials
}
