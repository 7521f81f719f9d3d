//! The optional one-pixel outline. It follows the sides of pixels, so it steps on diagonals, and where it
//! would turn a square corner the corner's pixel is left out.

use super::band::Fragment;
use super::rules::Composed;
use crate::grid::SIDES;
use crate::paint::EdgeRule;
use crate::scene::Outline;
use glam::IVec2;

impl Composed<'_> {
    /// The object whose outline passes through a pixel.
    fn edge_of(&self, at: IVec2, outer: bool) -> Option<Fragment> {
        let outlined = |fragment: &Fragment| !matches!(fragment.rule, EdgeRule::Plain | EdgeRule::Dot);
        let stands_over = |near: &Fragment, far: Option<Fragment>| {
            far.is_none_or(|far| far.id != near.id && far.is_behind(near))
        };
        let own = self.fragment(at);
        if outer {
            let beside = SIDES.iter().filter_map(|&side| self.fragment(at + side)).filter(outlined);
            beside.filter(|near| stands_over(near, own)).min_by_key(|near| (near.depth, near.id))
        } else {
            own.filter(outlined)
                .filter(|own| SIDES.iter().any(|&side| stands_over(own, self.fragment(at + side))))
        }
    }

    pub(super) fn outlined(&self, at: IVec2, outline: &Outline) -> Option<Fragment> {
        let Some(edge) = self.edge_of(at, outline.outer) else { return self.set_off(at) };
        let on_line =
            |side: IVec2| self.edge_of(at + side, outline.outer).is_some_and(|other| other.id == edge.id);
        let inside = |side: IVec2| self.fragment(at + side).filter(|other| other.id == edge.id);
        // The elbow of an L, between its arms `a` and `b`.
        for (a, b) in SIDES
            .into_iter()
            .map(|a| (a, a.perp()))
            .filter(|&(a, b)| on_line(a) && on_line(b) && !on_line(a + b))
        {
            match (outline.outer, inside(-a), inside(-b)) {
                (true, Some(beside), Some(_)) if inside(a + b).is_none() => return Some(beside),
                (false, None, None) if inside(a + b).is_some() => {
                    return self.fragment(at - a).or(self.fragment(at - b));
                }
                _ => {}
            }
        }
        Some(Fragment {
            ink: self.prepared.scene.materials.ink(outline.material.unwrap_or(edge.ink.material()), 0),
            ..edge
        })
    }
}
