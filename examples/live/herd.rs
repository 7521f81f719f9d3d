//! The game: a herd that walks for ever, moved through its handles.

use dotform::spec::{Camera, Canvas, Crowd, Figure};
use dotform::{Change, Id, Renderer, Result, Scene};

/// Whoever passes this many metres from the middle comes back on the other side.
const HALF_FIELD: f64 = 38.0;
const ZOOMS: [f64; 9] = [4.0, 6.0, 9.0, 13.0, 18.0, 25.0, 35.0, 50.0, 70.0];
const SPECIES: [&str; 4] = ["elk", "bear", "cougar", "person"];

struct Walker {
    id: Id,
    at: [f64; 2],
    phase: f64,
    /// In metres a second, and cycles a second.
    velocity: [f64; 2],
    rate: f64,
}

impl Walker {
    /// `None` for what does not walk.
    fn of(scene: &Scene, id: Id) -> Option<Self> {
        let own = scene.object(id).ok().filter(|own| own.stride > 0.0)?;
        let ((sin, cos), speed) = (own.heading.to_radians().sin_cos(), own.stride / own.cycle);
        let (at, velocity) = ([own.at[0], own.at[1]], [speed * cos, speed * sin]);
        Some(Self { id, at, phase: own.phase, velocity, rate: own.cycle.recip() })
    }
}

pub struct Herd {
    pub scene: Scene,
    walkers: Vec<Walker>,
    zoom: usize,
    scroll: [f64; 2],
    added: usize,
}

impl Herd {
    pub fn new() -> Result<Self> {
        let mut scene = Scene::from_toml(include_str!("../../scenes/herd.toml"))?;
        scene.set(Crowd::new())?;
        let walkers = scene.ids().filter_map(|id| Walker::of(&scene, id)).collect();
        Ok(Self { scene, walkers, zoom: 5, scroll: [0.0; 2], added: 0 })
    }

    pub fn animals(&self) -> usize {
        self.walkers.len()
    }

    pub fn step(&mut self, seconds: f64) -> Result<()> {
        for Walker { at, phase, velocity, rate, .. } in &mut self.walkers {
            *at = [0, 1].map(|n| {
                (at[n] + velocity[n] * seconds + HALF_FIELD).rem_euclid(2.0 * HALF_FIELD) - HALF_FIELD
            });
            *phase = (*phase + *rate * seconds).fract();
        }
        let (ids, (at, phase)): (Vec<Id>, (Vec<_>, Vec<_>)) =
            self.walkers.iter().map(|walker| (walker.id, (walker.at, walker.phase))).unzip();
        self.scene.update(&ids, Change::new().at(&at).phase(&phase))
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        self.scene.set(Canvas::new().size(size))
    }

    /// Moves the view right and down, in pixels.
    pub fn pan(&mut self, by: [f64; 2]) -> Result<()> {
        self.scroll = [0, 1].map(|n| self.scroll[n] + by[n]);
        self.scene.scroll_to(self.scroll.map(|pixels| pixels.round() as i32))
    }

    /// Zooms in or out by some steps, and keeps the ground under a pixel where it is.
    pub fn zoom(&mut self, steps: isize, pixel: [f64; 2], renderer: &mut Renderer) -> Result<()> {
        let ground = renderer.viewport(&self.scene, None)?.to_ground(pixel);
        self.zoom = self.zoom.saturating_add_signed(steps).min(ZOOMS.len() - 1);
        self.scene.set(Camera::new().px_per_m(ZOOMS[self.zoom]))?;
        let viewport = renderer.viewport(&self.scene, None)?;
        let moved = ground.and_then(|ground| viewport.to_screen(ground)).unwrap_or(pixel);
        self.pan([moved[0] - pixel[0], moved[1] - pixel[1]])
    }

    /// Removes the animal at a pixel, or else adds one there.
    pub fn click(&mut self, pixel: [f64; 2], renderer: &mut Renderer) -> Result<()> {
        let picked = renderer.pick(&self.scene, None, pixel.map(|n| n.floor() as i32))?;
        if let Some(place) = self.walkers.iter().position(|walker| Some(walker.id) == picked) {
            return self.scene.remove(self.walkers.remove(place).id);
        }
        let Some(at) = renderer.viewport(&self.scene, None)?.to_ground(pixel) else { return Ok(()) };
        let (species, heading) = (SPECIES[self.added % SPECIES.len()], 337.5 * (self.added + 1) as f64);
        let id = self.scene.add(Figure::new(species).pose("walk").at(at).heading(heading))?;
        self.walkers.extend(Walker::of(&self.scene, id));
        self.added += 1;
        Ok(())
    }
}
