//! Moves a mesh's vertices by its bones, into one view. Each product is cut to a whole number before it is added, so
//! nothing can be fused or reordered.

use crate::mesh::Mesh;
use fearless_simd::{f32x4, i32x4, prelude::*};

/// x, y, z and the height over the ground, in `FINE` parts of a pixel.
pub type Vertex = [i32; 4];

#[inline(always)]
pub fn skin<S: Simd>(simd: S, mesh: &Mesh, matrices: &[[[f32; 4]; 4]], vertices: &mut Vec<Vertex>) {
    vertices.clear();
    vertices.reserve(mesh.vertices());
    for ends in mesh.starts.windows(2) {
        let mut sum = i32x4::splat(simd, 0);
        for influence in &mesh.influences[ends[0] as usize..ends[1] as usize] {
            for (&column, part) in matrices[influence.bone as usize].iter().zip(influence.point) {
                sum += (f32x4::load_array(simd, column) * part).to_int::<i32x4<S>>();
            }
        }
        vertices.push(sum.into());
    }
}
