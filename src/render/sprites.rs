//! Finds the layers that a band needs: in the cache, or else by tracing and painting all that are missing together.
//!
//! A layer's key takes in everything that its pixels depend on, so what was kept never shows in the picture.

use super::bvh::Bounds;
use super::cache::{Cache, Kept};
use super::shading::{Casters, Shading};
use super::{Cost, Stopwatch};
use crate::compose::{Compositor, Instance, Placed};
use crate::device::Commands;
use crate::digest::{Digest, Key, KeyMap, key_of};
use crate::error::Result;
use crate::grid::Rect;
use crate::lock::lock;
use crate::model::{PreparedScene, Subject};
use crate::paint::{self, EdgeRule, Layer};
use crate::pool::{self, SHARE};
use crate::raster::{Aspect, Body, Piece, Rasterizer, SunAxes, Traced, Windows, Work};
use rayon::prelude::*;
use std::sync::{Arc, Mutex};

/// What is known of a look without building its body again.
#[derive(Clone, Copy)]
pub struct Extent {
    windows: Windows,
    rule: EdgeRule,
    /// From its anchor, in its own pixels.
    pub sun: Bounds,
    /// Two bodies that agree in this and in `sun` have the same shapes.
    checksum: f64,
    /// Whether it casts shadows on other objects, and whether theirs can fall on it.
    pub casts: bool,
    pub receives: bool,
}

/// An object in or near a band. There is one for each of the compositor's instances.
pub struct Member {
    /// `None` where no drawing is to be kept or shared.
    pub look: Option<Key>,
    pub extent: Extent,
}

/// A member's number, and its object as the rasterizer and the painters take it.
type Model = (usize, Body, Subject);

impl Extent {
    fn of(prepared: &PreparedScene, body: &Body, subject: &Subject) -> Self {
        let (object, setting) = (&prepared.objects[body.id as usize - 1], &prepared.camera.setting);
        let (sun, checksum) = SunAxes::new(setting).map(|sun| sun.bounds(body)).unwrap_or_default();
        Self {
            windows: Windows::of(setting, body),
            rule: EdgeRule::of(object, subject),
            sun,
            checksum,
            casts: !body.shapes.is_empty() && !prepared.camera.in_crowd(object),
            receives: !body.probes.is_empty() || body.shapes.iter().any(|shape| shape.visible),
        }
    }
}

/// Where two objects of one shape stand in one place, the first hides the second, and rounding alone would say which shades
/// the other. So the second is left out of the shadows between objects.
fn hide_doubles(members: &mut [Member], instances: &[Instance]) {
    let mut seen = KeyMap::default();
    for (Member { extent, .. }, instance) in
        members.iter_mut().zip(instances).filter(|own| own.0.extent.casts)
    {
        let [[x, y, z], [a, b, c]] = [instance.frame.world, extent.sun[1]].map(|at| at.to_array());
        if seen.insert(key_of(&[x, y, z, a, b, c, extent.checksum].map(f64::to_bits)), ()).is_some() {
            (extent.casts, extent.receives) = (false, false);
        }
    }
}

fn layer_key(look: Option<Key>, shading: Shading, piece: &Piece) -> Option<Key> {
    let (look, light) = match (piece.aspect, shading) {
        (Aspect::Shadow, _) => (look?, 0),
        (Aspect::Seen, Shading::Whole(shaded)) => (look?, 1 + Key::from(shaded)),
        (Aspect::Seen, Shading::Traced(casters)) => (look?, casters?),
    };
    let [min, max] =
        [piece.keep.min, piece.keep.max].map(|at| u64::from(at.x as u32) << 32 | u64::from(at.y as u32));
    Some(key_of(&[look as u64, (look >> 64) as u64, light as u64, (light >> 64) as u64, min, max]))
}

/// The pieces that are to be drawn, in order of member.
#[derive(Default)]
struct Missing {
    /// Each one's `body` is a member's number.
    pieces: Vec<Piece>,
    keys: Vec<Option<Key>>,
    /// Each a piece's place in those lists, and a member that waits for it, in order of piece.
    waiting: Vec<(usize, u32)>,
}

/// The work of one band.
pub struct Sprites<'a> {
    pub prepared: &'a PreparedScene<'a>,
    pub region: Rect,
    pub cache: &'a mut Cache,
    pub compositor: &'a mut Compositor,
    pub rasterizer: &'a mut Rasterizer,
    pub device: Option<&'a mut Commands>,
    pub cost: &'a mut Cost,
    pub clock: &'a mut Stopwatch,
}

impl Sprites<'_> {
    /// Gives the compositor its instances, and the layers that the cache has unless `all` are to be traced. Returns the other
    /// pieces, each with the index of its body among those that come with them.
    fn find(&mut self, all: bool) -> (Missing, Vec<Body>, Vec<Subject>) {
        let (prepared, keyed) =
            (self.prepared, self.cache.keeps_anything() || self.prepared.scene.crowd.is_some());
        let (mut members, mut models) = self.members(keyed && !all);
        hide_doubles(&mut members, &self.compositor.instances);
        self.clock.lap(&mut self.cost.build);

        let instances = &self.compositor.instances[..];
        let casters = Casters::new(prepared, instances, &members);
        let mut shadings = casters.as_ref().map_or_else(
            || vec![Shading::Whole(false); members.len()],
            |casters| casters.shadings(&mut self.cache.casters),
        );
        for (shading, own) in shadings.iter_mut().zip(instances) {
            if prepared.base(own.index as usize).is_some_and(|base| base.is_shaded) {
                *shading = Shading::Whole(true);
            }
        }
        let (found, Missing { mut pieces, keys, waiting }) = self.look_up(&members, &shadings);
        let seen = pieces.iter().filter(|piece| piece.aspect == Aspect::Seen).map(|piece| piece.body);
        let mut traced: Vec<usize> = seen.filter(|&n| matches!(shadings[n], Shading::Traced(_))).collect();
        traced.dedup();
        let casts =
            casters.filter(|_| !traced.is_empty()).map(|casters| casters.of(&traced)).unwrap_or_default();
        self.clock.lap(&mut self.cost.raster);

        let mut needed = casts.clone();
        needed.resize(members.len(), false);
        pieces.iter().for_each(|piece| needed[piece.body] = true);
        models.retain(|model| std::mem::take(&mut needed[model.0]));
        models.extend(self.build((0..needed.len()).filter(|&n| needed[n]).collect(), |_, _| ()).0);
        models.sort_by_key(|model| model.0);
        pieces.iter_mut().for_each(|piece| piece.body = models.partition_point(|model| model.0 < piece.body));
        let lit = |(n, body, subject): Model| {
            let shaded = if let Shading::Whole(shaded) = shadings[n] { Some(shaded) } else { None };
            let key = members[n].look.filter(|_| self.cache.keeps_anything());
            (Body { key, shaded, shades_none: casts.get(n) != Some(&true), ..body }, subject)
        };
        let (bodies, subjects): (Vec<Body>, Vec<Subject>) = models.into_iter().map(lit).unzip();
        self.compositor.add(prepared, found.into_iter().flatten(), 0);
        self.clock.lap(&mut self.cost.build);
        (Missing { pieces, keys, waiting }, bodies, subjects)
    }

    /// Gives the compositor its instances and layers. If `take` is given, every object is traced, and it is given
    /// each piece.
    pub fn gather(mut self, take: Option<&mut (dyn FnMut(&Traced) + Send)>) -> Result<()> {
        let (objects, all) = (self.prepared.objects.len(), take.is_some());
        let (Missing { pieces, keys, waiting }, bodies, subjects) = pool::within(objects, || self.find(all));
        let Self { prepared, cache, compositor, rasterizer, device, cost, clock, .. } = self;
        let (mut first, mut waiting, take) = (0, &waiting[..], take.map(Mutex::new));
        let work = Work {
            setting: &prepared.camera.setting,
            bodies: &bodies,
            pieces: &pieces,
            all_samples: take.is_some(),
        };
        let paint = |traced: &Traced| {
            take.iter().for_each(|take| lock(take)(traced));
            Arc::new(paint::paint(prepared, &subjects[traced.piece.body], traced))
        };
        let painting = rasterizer.draw(device, work, paint, |layers| {
            let served;
            (served, waiting) = waiting.split_at(waiting.partition_point(|own| own.0 < first + layers.len()));
            let placed = served.iter().map(|&(piece, member)| (member, layers[piece - first].clone()));
            compositor.add(prepared, placed, layers.iter().map(|layer| layer.bytes()).sum());
            for (key, layer) in keys[first..].iter().zip(layers) {
                key.iter().for_each(|&key| cache.insert(key, Kept::Layer(layer.clone())));
                first += 1;
            }
        })?;
        let traced = pieces.iter().filter(|piece| !bodies[piece.body].shapes.is_empty());
        cost.traced_pixels += traced.map(|piece| piece.window.area()).sum::<usize>();
        clock.lap(&mut cost.raster);
        (cost.raster, cost.paint) = (cost.raster.saturating_sub(painting), cost.paint + painting);
        // Freeing so many small lists takes one thread as long as a stage.
        bodies.into_par_iter().zip(subjects).with_min_len(SHARE).for_each(drop);
        clock.lap(&mut cost.build);
        Ok(())
    }

    /// Each is measured while it is still in the cache of the core that built it.
    fn build<T: Send>(
        &mut self,
        numbers: Vec<usize>,
        measure: impl Fn(&Body, &Subject) -> T + Sync,
    ) -> (Vec<Model>, Vec<T>) {
        let (prepared, instances) = (self.prepared, &self.compositor.instances);
        let model = |n: usize| {
            let (body, subject) = prepared.body(instances[n].index as usize);
            let measured = measure(&body, &subject);
            ((n, body, subject), measured)
        };
        let (models, measured): (Vec<Model>, _) = numbers.into_par_iter().map(model).unzip();
        self.cost.primitives += models.iter().map(|model| model.1.shapes.len()).sum::<usize>();
        (models, measured)
    }

    /// Lists the instances, and returns their members and the models that were built to learn their extents.
    fn members(&mut self, keyed: bool) -> (Vec<Member>, Vec<Model>) {
        let (prepared, cache) = (self.prepared, &*self.cache);
        let place = |digest: &mut Digest, index: u32| {
            let object = &prepared.objects[index as usize];
            let (frame, haze) =
                (prepared.frame(index as usize), prepared.haze(prepared.camera.scale_at(object.at)) as u8);
            let look = keyed.then(|| prepared.look(index as usize, &frame, digest));
            (Instance { index, frame, rule: EdgeRule::Plain, haze }, (look, None))
        };
        let (near, mut known) = (prepared.near(self.region), Vec::new());
        let placed = near.into_par_iter().with_min_len(SHARE).map_init(Digest::default, place);
        placed.unzip_into_vecs(&mut self.compositor.instances, &mut known);
        // In a loop of its own, the processor waits for many places in the cache at once.
        known
            .par_iter_mut()
            .with_min_len(SHARE)
            .for_each(|(look, extent)| *extent = look.and_then(|look| cache.extent(look)).copied());

        // Of those that share a new look, the first is built.
        let (mut firsts, mut new) = (KeyMap::default(), Vec::new());
        let mut source = |(n, (look, _)): (usize, &(Option<Key>, Option<Extent>))| {
            let mut add = || {
                new.push(n);
                new.len() - 1
            };
            look.map_or_else(|| None, |look| Some(*firsts.entry(look).or_insert_with(&mut add)))
                .unwrap_or_else(add)
        };
        let sources: Vec<usize> =
            known.iter().enumerate().filter(|(_, own)| own.1.is_none()).map(&mut source).collect();
        let (models, extents) = self.build(new, |body, subject| Extent::of(prepared, body, subject));
        firsts.into_iter().for_each(|(look, n)| self.cache.insert(look, Kept::Extent(extents[n])));
        let mut built = sources.into_iter().map(|n| extents[n]);
        let member = |((look, extent), instance): ((Option<Key>, Option<Extent>), &mut Instance)| {
            let extent = extent.or_else(|| built.next()).expect("each unknown look was built");
            instance.rule = extent.rule;
            Member { look, extent }
        };
        (known.into_iter().zip(&mut self.compositor.instances).map(member).collect(), models)
    }

    /// The layers that the cache has, and the pieces of the others.
    fn look_up(&self, members: &[Member], shadings: &[Shading]) -> (Vec<Vec<Placed>>, Missing) {
        let (instances, cache, region) = (&self.compositor.instances, &*self.cache, self.region);
        let prepared = self.prepared;
        let share = |(share, members): (usize, &[Member])| {
            let mut wanted = Vec::with_capacity(2 * members.len());
            for (n, Member { look, extent }) in (share * SHARE..).zip(members) {
                let bend = prepared.base(instances[n].index as usize).map_or(0, |base| base.bend);
                extent.windows.pieces(n, region.grow(bend).shift(-instances[n].frame.pixel), |piece| {
                    wanted.push((layer_key(*look, shadings[n], &piece), piece));
                });
            }
            // Each of these loops is short, so that the processor waits for many places in memory at once.
            let layers: Vec<Option<&Arc<Layer>>> =
                wanted.iter().map(|(key, _)| cache.layer((*key)?)).collect();
            let mut shown = Vec::with_capacity(wanted.len());
            shown.extend(wanted.iter().zip(&layers).filter_map(|((_, piece), layer)| {
                layer.filter(|layer| !layer.is_empty()).map(|layer| (piece.body as u32, layer))
            }));
            let found: Vec<Placed> = shown.into_iter().map(|(n, layer)| (n, layer.clone())).collect();
            let missed: Vec<_> =
                wanted.into_iter().zip(layers).filter(|own| own.1.is_none()).map(|own| own.0).collect();
            (found, missed)
        };
        let (found, missed): (Vec<_>, Vec<_>) = members.par_chunks(SHARE).enumerate().map(share).unzip();
        let (mut missing, mut firsts) = (Missing::default(), KeyMap::default());
        for (key, piece) in missed.into_iter().flatten() {
            let next = missing.pieces.len();
            let place = key.map_or(next, |key| *firsts.entry(key).or_insert(next));
            missing.waiting.push((place, piece.body as u32));
            if place == next {
                missing.pieces.push(piece);
                missing.keys.push(key);
            }
        }
        missing.waiting.sort_by_key(|own| own.0);
        (found, missing)
    }
}
