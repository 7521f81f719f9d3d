//! Triangles as the rasterizer takes them.

use super::armature::Posture;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use std::sync::atomic::{AtomicU64, Ordering};

/// The fields of [`Triangle::paint`], as shifts and bits. The lowest byte is a [`Texel`].
pub mod paint {
    pub const MATERIAL: u32 = 3;
    pub const SHELL: u32 = 8;
    pub const PART: u32 = 13;
    pub const MAX_SHELLS: u32 = 1 << (PART - SHELL);
    pub const MAX_PARTS: usize = 64;
    /// It belongs to a closed shell, and so is never seen from behind.
    pub const ONE_SIDED: u32 = 1 << 19;
    /// Its map has holes.
    pub const HOLES: u32 = 1 << 20;
    /// The cells along an edge of its map, or 0 if it has none.
    pub const MAP_SIDE: u32 = 22;
}

/// A material, above three bits that say how much lighter or darker than that the model is here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texel(pub u8);

impl Texel {
    pub const HOLE: Self = Self(u8::MAX);
    /// The tone of a material's own colour, and the lightness in OKLab from one tone to the next.
    pub const EVEN: u8 = 4;
    pub const TONE_STEP: f32 = 0.04;

    pub fn new(material: usize, lighter: f32) -> Self {
        let tone = (f32::from(Self::EVEN) + lighter / Self::TONE_STEP).round().clamp(0.0, 7.0);
        Self((material as u8) << paint::MATERIAL | tone as u8)
    }

    pub fn material(self) -> usize {
        usize::from(self.0 >> paint::MATERIAL)
    }
}

/// Seen from outside a closed shell, its corners run anticlockwise.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Triangle {
    pub corners: [u32; 3],
    pub paint: u32,
    /// Where its map starts in [`Mesh::maps`].
    pub map: u32,
}

impl Triangle {
    pub fn map_side(&self) -> u32 {
        self.paint >> paint::MAP_SIDE
    }

    /// Where a cell of its map lies in [`Mesh::maps`]. Columns run toward its second corner, and rows toward its third.
    #[inline]
    pub fn cell(&self, column: u32, row: u32) -> usize {
        let (side, row) = (self.map_side(), row.min(self.map_side() - 1));
        (self.map + row * (2 * side + 1 - row) / 2 + column.min(side - 1 - row)) as usize
    }

    /// Its commonest.
    pub fn texel(&self) -> Texel {
        Texel(self.paint as u8)
    }

    /// Each cell of a map, in order, as the shares of the second and the third corner at its middle.
    pub fn cells(side: u32) -> impl Iterator<Item = [f32; 2]> {
        (0..side).flat_map(move |row| {
            (0..side - row).map(move |column| {
                // The last of a row is cut in half by the far edge.
                let middle = if column + row + 1 == side { 1.0 / 3.0 } else { 0.5 };
                [column, row].map(|n| (n as f32 + middle) / side as f32)
            })
        })
    }
}

/// One term of a vertex: a point in its bone's axes, with 1 as its fourth number, all times its weight. For a morph
/// target it is a step, with 0 as its fourth.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Influence {
    pub point: [f32; 4],
    pub bone: u32,
}

/// A node that vertices hang from, or one morph target's effect under it.
#[derive(Clone, Copy, Debug)]
pub struct Bone {
    pub node: usize,
    pub morph: Option<usize>,
    /// Its points are measured from here in the node's axes, which keeps them small.
    pub origin: DVec3,
    /// The middle of a box round its points, and half that box's size.
    pub middle: Vec3,
    pub half: Vec3,
}

#[derive(Debug, Default)]
pub struct Mesh {
    /// No other that this process has made has the same.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "a device keeps meshes by it"))]
    pub serial: u64,
    pub bones: Vec<Bone>,
    /// Where each vertex's influences start, and where the last one's end.
    pub starts: Vec<u32>,
    pub influences: Vec<Influence>,
    pub triangles: Vec<Triangle>,
    /// Texels, padded to whole words.
    pub maps: Vec<u8>,
}

impl Mesh {
    pub fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn influences_of(&self, vertex: usize) -> &[Influence] {
        &self.influences[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    /// The node that weighs most on some vertices.
    pub fn heaviest_node(&self, vertices: &[u32]) -> usize {
        let all = || vertices.iter().flat_map(|&vertex| self.influences_of(vertex as usize));
        let weight = |bone: u32| all().filter(|own| own.bone == bone).map(|own| own.point[3]).sum::<f32>();
        // A vertex's heaviest influence comes first.
        let firsts = vertices.iter().map(|&vertex| self.influences_of(vertex as usize)[0].bone);
        self.bones[firsts.max_by(|&a, &b| weight(a).total_cmp(&weight(b))).unwrap_or(0) as usize].node
    }

    /// For each bone, what takes its points to a posture's axes.
    pub fn bone_matrices(&self, posture: &Posture) -> Vec<DAffine3> {
        let matrix = |bone: &Bone| {
            let node = posture.nodes[bone.node];
            match bone.morph {
                Some(morph) => DAffine3::from_mat3(node.matrix3 * posture.morphs[morph]),
                None => DAffine3 { translation: node.transform_point3(bone.origin), ..node },
            }
        };
        self.bones.iter().map(matrix).collect()
    }

    pub fn point(&self, matrices: &[DAffine3], vertex: usize) -> DVec3 {
        let term = |own: &Influence| {
            let (point, matrix) = (Vec4::from(own.point).as_dvec4(), &matrices[own.bone as usize]);
            matrix.matrix3 * point.truncate() + matrix.translation * point.w
        };
        self.influences_of(vertex).iter().map(term).sum()
    }

    /// Where every vertex lies.
    pub fn points(&self, posture: &Posture) -> Vec<DVec3> {
        let matrices = self.bone_matrices(posture);
        (0..self.vertices()).map(|vertex| self.point(&matrices, vertex)).collect()
    }

    /// An upper bound on `direction`·p over all its points. Each is a mean of points that lie in their bones' boxes.
    #[inline]
    pub fn reach(&self, matrices: &[DAffine3], direction: DVec3) -> f64 {
        let (mut farthest, mut morphed) = (f64::MIN, 0.0);
        for (bone, matrix) in self.bones.iter().zip(matrices) {
            let own = matrix.matrix3.transpose_mul_vec3(direction);
            let reach = own.dot(bone.middle.as_dvec3()) + own.abs().dot(bone.half.as_dvec3());
            match bone.morph {
                Some(_) => morphed += reach.max(0.0),
                None => farthest = farthest.max(reach + direction.dot(matrix.translation)),
            }
        }
        farthest + morphed
    }

    /// A mesh of these triangles, with only the vertices and bones that they use.
    pub fn with_triangles(&self, mut triangles: Vec<Triangle>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let mut mesh =
            Self { serial: MADE.fetch_add(1, Ordering::Relaxed), starts: vec![0], ..Self::default() };
        for triangle in triangles.iter_mut().filter(|triangle| triangle.map_side() > 0) {
            let (side, first) = (triangle.map_side(), mesh.maps.len() as u32);
            mesh.maps
                .extend_from_slice(&self.maps[triangle.map as usize..][..(side * (side + 1) / 2) as usize]);
            triangle.map = first;
        }
        mesh.maps.resize(mesh.maps.len().next_multiple_of(4), 0);
        let (mut vertices, mut bones) = (vec![u32::MAX; self.vertices()], vec![u32::MAX; self.bones.len()]);
        let mut boxes: Vec<[Vec3; 2]> = Vec::new();
        for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
            let old = *corner as usize;
            if vertices[old] == u32::MAX {
                vertices[old] = mesh.vertices() as u32;
                for &Influence { point, bone } in self.influences_of(old) {
                    let new = &mut bones[bone as usize];
                    if *new == u32::MAX {
                        *new = mesh.bones.len() as u32;
                        mesh.bones.push(self.bones[bone as usize]);
                        boxes.push([Vec3::MAX, Vec3::MIN]);
                    }
                    let at = Vec3::from_slice(&point) / if point[3] > 0.0 { point[3] } else { 1.0 };
                    let [min, max] = &mut boxes[*new as usize];
                    (*min, *max) = (min.min(at), max.max(at));
                    mesh.influences.push(Influence { point, bone: *new });
                }
                mesh.starts.push(mesh.influences.len() as u32);
            }
            *corner = vertices[old];
        }
        for (bone, [min, max]) in mesh.bones.iter_mut().zip(boxes) {
            (bone.middle, bone.half) = (min.midpoint(max), (max - min) / 2.0);
        }
        Self { triangles, ..mesh }
    }
}
