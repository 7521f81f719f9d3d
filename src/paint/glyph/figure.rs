//! A small figure is drawn by placing pixels from its posed rig. Traced, it would be a smudge.

use super::stamp::nearer_by_row;
use super::{figure_above, figure_projected, figure_side, figure_views};
use crate::grid::round;
use crate::model::{Figure, ramp, stature};
use crate::paint::bitmap::Run;
use crate::paint::islands::bridges;
use crate::paint::sprite::{Dot, Mark, PaintContext, Sprite};
use crate::palette::Ink;
use crate::scene::{self, DOT_UNDER};
use crate::species::{Bearing, Facing, Glyph, Letter, Part, Pose, Sheen, Species, Station, Tube};
use crate::stamp::Stamp;
use glam::{DVec3, FloatExt, IVec2, ivec2};

/// From this elevation it is seen from above.
const ABOVE: f64 = 65.0;
/// Between these sizes a head has come to need the room that a body gives up to it.
const HEAD_ROOM: (f64, f64) = (6.0, 9.0);
/// A smaller glyph would come apart if it pitched.
const PITCHES_FROM: f64 = 5.0;
/// From this size a level glyph has its solids.
const SOLIDS_FROM: f64 = 6.0;

/// A glyph in the making. It faces right, with y down and the ground just below row −1.
pub struct Drawing<'a> {
    pub figure: &'a Figure,
    pub spec: &'a scene::Figure,
    pub species: &'a Species,
    pub rules: &'a Glyph,
    pub pose: &'a Pose,
    pub bearing: Bearing,
    /// The share of its height that the body keeps, when it gives the rest to the head.
    pub stature: f64,
    pub torso: &'a [Station],
    /// The camera's, in radians.
    pub elevation: f64,
    pub pixels: Vec<(IVec2, Letter)>,
    pub shadow: Vec<IVec2>,
}

impl<'a> Drawing<'a> {
    pub fn has(&self, at: IVec2) -> bool {
        self.pixels.iter().any(|pixel| pixel.0 == at)
    }

    pub fn over(&mut self, at: IVec2, letter: Letter) {
        match self.pixels.iter_mut().find(|pixel| pixel.0 == at) {
            Some(pixel) => pixel.1 = letter,
            None => self.pixels.push((at, letter)),
        }
    }

    pub fn under(&mut self, at: IVec2, letter: Letter) {
        if !self.has(at) {
            self.pixels.push((at, letter));
        }
    }

    pub fn stamp(&mut self, stamp: &Stamp<Letter>, anchor: IVec2) {
        for &(at, letter) in &stamp.pixels {
            if letter.behind { self.under(anchor + at, letter) } else { self.over(anchor + at, letter) }
        }
    }

    /// The posed tubes of one part, each with its stations.
    pub fn tubes(&self, part: Part) -> impl Iterator<Item = (&'a Tube, &'a [Station])> + use<'a> {
        let (species, rig) = (self.species, &self.figure.rig);
        rig.tubes
            .iter()
            .map(move |(index, stations)| (&species.tubes[*index], &rig.stations[stations.clone()]))
            .filter(move |(tube, _)| tube.part == part && tube.solid.is_none())
    }

    /// A point of the figure's own axes, with z toward the viewer. Only a glyph from above, or a projected one, is
    /// seen as the camera sees it.
    pub fn seen(&self, own: DVec3) -> DVec3 {
        let is_level = !self.rules.projected && self.elevation < ABOVE.to_radians();
        let own = if self.rules.projected { self.figure.turned(self.species, own) } else { own };
        let ((sin, cos), (rise, fall)) =
            (self.figure.heading.sin_cos(), if is_level { (0.0, 1.0) } else { self.elevation.sin_cos() });
        let (across, away, up) = (
            (cos * own.x - sin * own.y) * if cos < -1e-9 { -1.0 } else { 1.0 },
            sin * own.x + cos * own.y,
            own.z * self.stature,
        );
        DVec3::new(across, -away * rise - up * fall, up * rise - away * fall) * self.figure.height
    }

    /// Gives the top row of a head's stamp to what is worn on the head.
    pub fn cover_head(&mut self, stamp: &Stamp<Letter>, anchor: IVec2) {
        let (species, rig) = (self.species, &self.figure.rig);
        let mut tubes = rig.tubes.iter().map(|own| &species.tubes[own.0]);
        let Some(hat) = tubes.rfind(|tube| tube.part == Part::Head && tube.shown.prop.is_some()) else {
            return;
        };
        let top = stamp.pixels.iter().map(|pixel| pixel.0.y).min();
        for (at, _) in stamp.pixels.iter().filter(|pixel| Some(pixel.0.y) == top) {
            self.over(anchor + at, self.letter_of(hat, 0));
        }
    }

    /// A tube in its own material, well lit.
    pub fn letter_of(&self, tube: &Tube, span: usize) -> Letter {
        let material = tube.materials[span.min(tube.materials.len() - 1)];
        Letter {
            material: material as u8,
            step: self.species.materials[material].1.main_step(),
            behind: false,
        }
    }

    /// Draws a line from the nearest pixel so far to any part that stands apart.
    fn join_up(&mut self) {
        let mut runs: Vec<Run> =
            self.pixels.iter().map(|(at, _)| Run { y: at.y, start: at.x, end: at.x + 1 }).collect();
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let joins = next.y == run.y && next.start <= run.end;
            run.end = if joins { next.end } else { run.end };
            joins
        });
        for (at, beside) in bridges(&runs) {
            let letter =
                self.pixels.iter().find(|pixel| pixel.0 == beside).map_or(self.rules.body, |pixel| pixel.1);
            self.under(at, letter);
        }
    }
}

/// A figure's glyph, and whether it is to be mirrored.
fn draw<'a>(figure: &'a Figure, spec: &'a scene::Figure, elevation: f64) -> (Drawing<'a>, bool) {
    let species = &*spec.breed.species;
    let mut drawing = Drawing {
        figure,
        spec,
        species,
        rules: &species.glyph,
        pose: &species.poses[spec.pose],
        bearing: spec.key().bearing,
        stature: 1.0.lerp(stature(species, figure.size), ramp(figure.size, HEAD_ROOM)),
        torso: &[],
        elevation: elevation.to_radians(),
        pixels: Vec::with_capacity(64),
        shadow: Vec::with_capacity(24),
    };
    drawing.torso = drawing.tubes(Part::Body).next().map_or(&[], |(_, stations)| stations);
    let facing = Facing::of(figure.heading);
    if let Some(sprite) = species.glyph.sprite(figure.size, spec.pose, facing) {
        let frame = &sprite.frames[(spec.phase * sprite.frames.len() as f64) as usize % sprite.frames.len()];
        drawing.pixels.clone_from(&frame.pixels);
        drawing.shadow.extend((frame.rect.min.x..frame.rect.max.x).map(|x| ivec2(x, 0)));
        return (drawing, sprite.facing != facing);
    }
    let is_projected = species.glyph.projected || drawing.torso.is_empty();
    match facing {
        _ if figure.size < DOT_UNDER => figure_views::dot(&mut drawing),
        _ if is_projected => figure_projected::draw(&mut drawing),
        _ if elevation >= ABOVE => figure_above::draw(&mut drawing),
        Facing::Front | Facing::Back => figure_views::head_on(&mut drawing, facing),
        Facing::Left | Facing::Right => figure_side::draw(&mut drawing),
    }
    if figure.size >= SOLIDS_FROM && !is_projected {
        figure_projected::add_solids(&mut drawing);
    }
    drawing.join_up();
    (drawing, figure.heading.cos() < -1e-9)
}

impl Drawing<'_> {
    /// Its pixels round the anchor, as they are shown.
    fn inks(&self, context: &PaintContext, mirror: bool) -> impl Iterator<Item = (IVec2, Ink)> {
        let Drawing { spec, species, .. } = *self;
        let darker = if context.shaded(0) { 1 + i32::from(species.paint.deep > 0) } else { 0 };
        // A shirt is a pixel or two of a glyph, which is too little to tell a colour by, so its trousers take that too.
        let legs = species
            .tubes
            .iter()
            .find(|tube| tube.leg.is_some() && spec.tint.is_some())
            .map(|tube| tube.materials[0]);
        self.pixels.iter().map(move |&(at, letter)| {
            let (step, own) = (i32::from(letter.step), usize::from(letter.material));
            let darker = if species.paint.sheens[own] == Sheen::Unlit { 0 } else { darker };
            let material = if Some(own) == legs { spec.breed.main } else { own };
            (
                mirrored(at, mirror),
                spec.ink(
                    context.materials,
                    material,
                    (step - darker).max(step.min(species.paint.deep.into())),
                ),
            )
        })
    }
}

fn mirrored(at: IVec2, mirror: bool) -> IVec2 {
    if mirror { ivec2(-1 - at.x, at.y) } else { at }
}

pub fn paint(context: &PaintContext, figure: &Figure, spec: &scene::Figure) -> Sprite {
    let elevation = context.prepared.camera.elevation;
    let (drawing, mirror) = draw(figure, spec, elevation);
    let mut inks: Vec<(IVec2, Ink)> = drawing.inks(context, mirror).collect();
    if let Some((rider, spec)) = figure.rider.as_deref().zip(spec.rider()) {
        let (own, is_mirrored) = draw(rider, &spec, elevation);
        let way = drawing.seen(figure.seat(drawing.species).0) - own.seen(rider.skeleton.joints[0].at);
        let way =
            way.truncate().round().as_ivec2() * ivec2(if figure.heading.cos() < -1e-9 { -1 } else { 1 }, 1);
        // A glyph's back is rounded up to a whole row, which would swallow so small a rider.
        let way = way - IVec2::Y * i32::from(elevation < ABOVE);
        let seated = own.inks(context, is_mirrored).map(|(at, ink)| (at + way, ink));
        // From the front, the mount's head comes first.
        let place =
            if Facing::of(figure.heading) == Facing::Front && elevation < ABOVE { 0 } else { inks.len() };
        inks.splice(place..place, seated);
    }

    // A level glyph pitches a column at a time.
    let is_level = !drawing.rules.projected && !drawing.species.is_upright() && figure.size >= PITCHES_FROM;
    let rate = if is_level && elevation < ABOVE { figure.pitch_on_screen(drawing.elevation) } else { 0.0 };
    let pitched = |at: IVec2| at - IVec2::Y * round(rate * (f64::from(at.x) + 0.5));
    let origin = (context.body.frame.fraction + 0.5).floor().as_ivec2();
    let rows_up = -context.view_from_local.matrix3.z_axis.y;
    let sunk = context.clearance(DVec3::ZERO).map_or(0.0, |height| height.min(0.0) * rows_up);
    let nearer = nearer_by_row(context);
    let buried = context.is_buried(DVec3::Z * figure.height);
    let dot = |(at, ink): (IVec2, Ink)| {
        let z =
            if elevation >= ABOVE { figure.height } else { 0.2 * figure.height - f64::from(at.y) * nearer };
        (origin + pitched(at), Dot { ink, z: z as f32 })
    };
    let dots: Vec<_> = inks
        .into_iter()
        .filter(|(at, _)| !buried && (sunk > -0.5 || f64::from(at.y) < sunk))
        .map(dot)
        .collect();
    let marks = match context.clearance(DVec3::ZERO).filter(|_| !buried) {
        Some(height) => drawing
            .shadow
            .iter()
            .map(|&at| if height < 1.0 { pitched(mirrored(at, mirror)) } else { mirrored(at, mirror) })
            .map(|at| (origin + at + IVec2::Y * round(height * rows_up), Mark::Shadow))
            .collect(),
        None => Vec::new(),
    };
    Sprite::placed(&dots, marks)
}
