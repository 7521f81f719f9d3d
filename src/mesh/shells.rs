//! Finds which triangles hang together, and which of those shells are closed. A closed one needs only its near side
//! drawn. Any other is seen from both sides, whatever its file says.

use super::geometry::{Mesh, paint};
use super::weld::Face;
use crate::random::Seed;
use glam::DVec3;

/// Sets that can be joined.
pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least member of a member's set.
    pub fn first(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

#[derive(Clone, Copy, Default)]
struct Shell {
    /// 0 if every edge is run along as often one way as the other.
    unpaired: u64,
    volume: f64,
    number: Option<u32>,
}

/// Gives each triangle its shell's number, and turns closed shells the right way out.
pub fn mark(mesh: &mut Mesh, points: &[DVec3], faces: &mut [Face]) {
    let (mut sets, mut shells, mut count) =
        (Sets::new(points.len()), vec![Shell::default(); points.len()], 0);
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.corners) {
        sets.join(a, b);
        sets.join(a, c);
    }
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.corners) {
        let first = sets.first(a) as usize;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let balance = Seed(from.into()).at(to).0.wrapping_sub(Seed(to.into()).at(from).0);
            shells[first].unpaired = shells[first].unpaired.wrapping_add(balance);
        }
        let [a, b, c] = [a, b, c].map(|corner| points[corner as usize] - points[first]);
        shells[first].volume += a.dot(b.cross(c));
    }
    for (triangle, face) in mesh.triangles.iter_mut().zip(faces) {
        let shell = &mut shells[sets.first(triangle.corners[0]) as usize];
        let number = *shell.number.get_or_insert_with(|| {
            count += 1;
            count % paint::MAX_SHELLS
        });
        triangle.paint = number << paint::SHELL | if shell.unpaired == 0 { paint::ONE_SIDED } else { 0 };
        if shell.volume < 0.0 {
            triangle.corners.swap(1, 2);
            face.corners.swap(1, 2);
        }
    }
}
