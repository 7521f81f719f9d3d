//! A bounding volume hierarchy over boxes as the sun sees them, which finds what may shade what.

use glam::DVec3;

/// Boxes to a leaf.
const LEAF: usize = 4;
/// Halves of this many or more are sorted on two cores.
const SHARED: usize = 256;

/// The least and greatest corners, with z toward the sun.
pub type Bounds = [DVec3; 2];

/// Each node halves its parent's items, so the tree needs no links.
pub struct Bvh {
    items: Vec<(Bounds, u32)>,
    /// A node's box lies at the place of the first item of its second half, which no other node has.
    nodes: Vec<Bounds>,
}

fn build(items: &mut [(Bounds, u32)], nodes: &mut [Bounds]) {
    if items.len() <= LEAF {
        return;
    }
    let [min, max] = items
        .iter()
        .fold([DVec3::MAX, DVec3::MIN], |[min, max], (own, _)| [min.min(own[0]), max.max(own[1])]);
    let (half, axis) = (items.len() / 2, usize::from(max.y - min.y > max.x - min.x));
    let middle = |item: &(Bounds, u32)| item.0[0][axis] + item.0[1][axis];
    items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
    nodes[half] = [min, max];
    let ((first, second), (before, after)) = (items.split_at_mut(half), nodes.split_at_mut(half));
    if half < SHARED {
        build(first, before);
        build(second, after);
    } else {
        rayon::join(|| build(first, before), || build(second, after));
    }
}

/// Whether some of `caster` may lie between some of `receiver` and the sun.
#[inline]
fn may_shade([min, max]: &Bounds, receiver: &Bounds) -> bool {
    (min.x <= receiver[1].x) & (min.y <= receiver[1].y) & max.cmpge(receiver[0]).all()
}

impl Bvh {
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Self {
        let mut nodes = vec![Bounds::default(); items.len()];
        build(&mut items, &mut nodes);
        Self { items, nodes }
    }

    /// Visits each item that may shade a box, for as long as `visit` says to go on. Returns whether it got to the end.
    pub fn casters(&self, receiver: &Bounds, visit: &mut impl FnMut(u32) -> bool) -> bool {
        self.search(0, self.items.len(), receiver, visit)
    }

    fn search(
        &self,
        first: usize,
        count: usize,
        receiver: &Bounds,
        visit: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        if count <= LEAF {
            return self.items[first..][..count]
                .iter()
                .all(|(own, item)| !may_shade(own, receiver) || visit(*item));
        }
        let half = count / 2;
        !may_shade(&self.nodes[first + half], receiver)
            || self.search(first, half, receiver, visit)
                && self.search(first + half, count - half, receiver, visit)
    }
}
