//! Which objects may shade each one. A painter works a shadow into its drawing, so a drawing can be used again only
//! while all of those keep their looks and their places beside it.

use super::bvh::{Bounds, Bvh};
use super::sprites::Member;
use crate::compose::Instance;
use crate::digest::{Key, KeyMap, key_of};
use crate::model::PreparedScene;
use crate::pool::SHARE;
use crate::raster::{Body, Shape, SunAxes, shaded_probes};
use crate::scene::Kind;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

/// Boxes are this many pixels wider, for the rounding of origins and rays.
const SLACK: f64 = 1.0;
/// One of a crowd is in shadow if its back is: the point this many H over its anchor.
const BACK: f64 = 0.8;
/// An object with more casters than this, and one for every so many of its pixels, is cheaper to draw than to key.
const MAX_CASTERS: f64 = 64.0;
const PIXELS_TO_A_CASTER: f64 = 8.0;
/// A speck is cheaper to draw sooner: it may have this many, and as many again for each pixel.
const SPECK_CASTERS: f64 = 8.0;

/// The shadows that fall on an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    /// All of it is in shadow, or none.
    Whole(bool),
    /// It takes a ray from each pixel. The key stands for all that those may meet, unless that is too much to list.
    Traced(Option<Key>),
}

/// The members of one band, as the sun sees them.
pub struct Casters<'a> {
    prepared: &'a PreparedScene<'a>,
    instances: &'a [Instance],
    members: &'a [Member],
    sun: SunAxes,
    tree: Bvh,
}

fn placed(sun: &SunAxes, instance: &Instance, [min, max]: Bounds) -> Bounds {
    let (anchor, zoom) = (sun.from_local * instance.frame.world, f64::from(instance.frame.stance.zoom));
    let slack = SLACK * zoom.max(1.0);
    [anchor + min * zoom - slack, anchor + max * zoom + slack]
}

impl<'a> Casters<'a> {
    /// `None` if nothing casts a shadow on another object.
    pub fn new(
        prepared: &'a PreparedScene,
        instances: &'a [Instance],
        members: &'a [Member],
    ) -> Option<Self> {
        let sun = SunAxes::new(&prepared.camera.setting).filter(|_| members.len() > 1)?;
        let casters = (0..).zip(instances.iter().zip(members)).filter(|(_, (_, member))| member.extent.casts);
        let boxes: Vec<_> =
            casters.map(|(n, (instance, member))| (placed(&sun, instance, member.extent.sun), n)).collect();
        (!boxes.is_empty()).then(|| Self { prepared, instances, members, sun, tree: Bvh::new(boxes) })
    }

    /// Where one of a crowd asks for the sun.
    fn back(&self, number: usize) -> Option<DVec3> {
        let (object, camera) =
            (&self.prepared.objects[self.instances[number].index as usize], &self.prepared.camera);
        let Kind::Figure(figure) = &object.kind else { return None };
        let height = || object.size(camera.scale_at(object.at)) / figure.breed.species.size;
        camera.in_crowd(object).then(|| DVec3::Z * BACK * height())
    }

    /// Visits the other members that may shade one. Returns false if it gave up, as they are too many.
    fn visit(&self, number: usize, mut visit: impl FnMut(usize)) -> bool {
        let own = self.members[number].extent.sun;
        let pixels = (own[1] - own[0]).truncate().element_product();
        let back = self.back(number);
        let speck = if back.is_none() { SPECK_CASTERS * (1.0 + pixels) } else { MAX_CASTERS };
        let mut left = MAX_CASTERS.min(speck) + pixels / PIXELS_TO_A_CASTER;
        let own = back.map_or(own, |back| [self.sun.from_local * back; 2]);
        self.tree.casters(&placed(&self.sun, &self.instances[number], own), &mut |other| {
            if other as usize != number {
                visit(other as usize);
            }
            left -= 1.0;
            left > 0.0
        })
    }

    fn traced(&self, number: usize) -> Shading {
        // One of a crowd needs no key, as it is then settled as a whole.
        let in_crowd =
            self.prepared.camera.in_crowd(&self.prepared.objects[self.instances[number].index as usize]);
        let (frame, mut key, mut found) =
            (&self.instances[number].frame, (!in_crowd).then_some(0_u128), false);
        let listed = self.visit(number, |other| {
            found = true;
            let (theirs, look) = (&self.instances[other].frame, self.members[other].look);
            key = key.zip(look).map(|(sum, look)| {
                let [x, y, z] =
                    self.sun.origin(theirs).wrapping_sub(self.sun.origin(frame)).to_array().map(|n| n as u64);
                let [own, zoom] = [frame, theirs].map(|frame| u64::from(frame.stance.zoom.to_bits()));
                sum.wrapping_add(key_of(&[look as u64, (look >> 64) as u64, x, y, z, own, zoom]))
            });
        });
        if found { Shading::Traced(key.filter(|_| listed)) } else { Shading::Whole(false) }
    }

    /// One for each member. `kept` has the shapes of some looks, and is left with those that the rays of a crowd needed.
    pub fn shadings(&self, kept: &mut KeyMap<Vec<Shape>>) -> Vec<Shading> {
        let numbers = (0..self.members.len()).into_par_iter().with_min_len(SHARE);
        let shading =
            |n: usize| if self.members[n].extent.receives { self.traced(n) } else { Shading::Whole(false) };
        let mut shadings: Vec<Shading> = numbers.map(shading).collect();

        // One ray settles each of a crowd.
        let asks = |n: &usize| shadings[*n] != Shading::Whole(false) && self.back(*n).is_some();
        let asking: Vec<usize> = (0..shadings.len()).filter(asks).collect();
        let mut old = std::mem::take(kept);
        if asking.is_empty() {
            return shadings;
        }
        let casters: Vec<usize> = (0..).zip(self.of(&asking)).filter(|own| own.1).map(|own| own.0).collect();
        let body = |&n: &usize| Body {
            frame: self.instances[n].frame,
            shapes: self.members[n].look.and_then(|look| old.remove(&look)).unwrap_or_default(),
            ..Body::default()
        };
        let mut bodies: Vec<Body> = casters.iter().map(body).collect();
        let new: Vec<_> =
            bodies.iter_mut().zip(&casters).filter(|(body, _)| body.shapes.is_empty()).collect();
        new.into_par_iter().for_each(|(body, &n)| {
            body.shapes = self.prepared.body(self.instances[n].index as usize).0.shapes
        });
        let probe = |&n: &usize| Body {
            frame: self.instances[n].frame,
            probes: self.back(n).into_iter().collect(),
            ..Body::default()
        };
        bodies.extend(asking.iter().map(probe));
        let shaded = shaded_probes(&self.prepared.camera.setting, &bodies);
        asking.into_iter().zip(shaded).for_each(|(n, shaded)| shadings[n] = Shading::Whole(shaded));
        kept.extend(
            casters
                .into_iter()
                .zip(bodies)
                .filter_map(|(n, body)| Some((self.members[n].look?, body.shapes))),
        );
        shadings
    }

    /// For each member, whether it may shade any of these.
    pub fn of(&self, receivers: &[usize]) -> Vec<bool> {
        let casts: Vec<AtomicBool> = self.members.iter().map(|_| AtomicBool::new(false)).collect();
        let mark = |&n: &usize| self.visit(n, |other| casts[other].store(true, Ordering::Relaxed));
        match receivers.par_iter().with_min_len(SHARE).all(mark) {
            true => casts.into_iter().map(AtomicBool::into_inner).collect(),
            false => self.members.iter().map(|member| member.extent.casts).collect(),
        }
    }
}
