//! Lays out the title, the clock, the scale bar, the legend and the names. Places count in the font's own pixels.

use super::font::{HEIGHT, LINE, Text};
use super::numbers;
use crate::grid::{Grid, Rect, around, pixel_at};
use crate::model::PreparedScene;
use crate::palette::{Ink, MaterialId};
use crate::scene::spec::Corner;
use crate::scene::{ColourKey, Kind, Object, Overlay, Reading};
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};

const MARGIN: i32 = 5;
/// Within the legend's panel, and after a swatch.
const PADDING: i32 = 4;
/// A scale bar is at most this share of the canvas, and a legend this share wide.
const BAR_SHARE: f64 = 0.25;
const LEGEND_SHARE: f64 = 0.45;
const MAX_NAME: i32 = 100;
/// Names keep clear of each other on a grid of this side.
const CELL: i32 = 2;
/// Steps of the lettering's material.
const DARK: i32 = 0;
const GREY: i32 = 2;
pub const LIGHT: i32 = 3;

pub struct Lettering<'a> {
    prepared: &'a PreparedScene<'a>,
    overlay: &'a Overlay,
    /// The canvas's pixels to each of the font's.
    pub scale: i32,
    size: IVec2,
    /// Later ones lie over earlier ones.
    pub patches: Vec<(Rect, Ink)>,
    /// What names keep clear of.
    taken: Vec<Rect>,
    pub remarks: Vec<String>,
}

/// A line of the legend.
enum Entry {
    Heading(Text),
    Swatch(MaterialId, Text),
    Range(Vec<MaterialId>, [Text; 2]),
}

impl Entry {
    fn width(&self) -> i32 {
        match self {
            Self::Heading(text) => text.width,
            Self::Swatch(_, text) => HEIGHT + PADDING + text.width,
            Self::Range(steps, [low, high]) => {
                low.width + 2 * PADDING + PADDING * steps.len() as i32 + high.width
            }
        }
    }
}

impl<'a> Lettering<'a> {
    pub fn new(prepared: &'a PreparedScene, overlay: &'a Overlay) -> Self {
        let scene = prepared.scene;
        let scale = overlay.text_scale.unwrap_or((scene.size.min_element() / 360).max(1));
        let (patches, taken, remarks) = Default::default();
        let mut own = Self { prepared, overlay, scale, size: scene.size / scale, patches, taken, remarks };
        let reading = scene.time.reading.unwrap_or(Reading::Seconds { now: 0.0, step: 0.1 });
        let clock = overlay.clock.then(|| Text::new(&numbers::clock(reading)));
        // The title's room goes in steps, or it would be broken anew whenever the clock gained a digit.
        let room =
            own.size.x - 2 * MARGIN - clock.as_ref().map_or(0, |clock| (clock.width / 40 + 1) * 40 + MARGIN);
        for (n, line) in (0..).zip(Text::wrapped(&overlay.title, room)) {
            own.write(&line, ivec2(MARGIN, MARGIN + n * LINE));
        }
        clock.iter().for_each(|clock| own.write(clock, ivec2(own.size.x - MARGIN - clock.width, MARGIN)));
        overlay.scale_bar.into_iter().for_each(|metres| own.scale_bar(metres));
        match &overlay.legend {
            Some(Some(key)) => own.legend(std::slice::from_ref(key)),
            Some(None) => own.legend(&scene.colour_keys),
            None => {}
        }
        if overlay.names {
            own.names();
        }
        own
    }

    fn ink(&self, step: i32) -> Ink {
        self.prepared.scene.materials.ink(self.overlay.material, step)
    }

    /// In the font's pixels.
    fn fill(&mut self, rect: Rect, ink: Ink) {
        self.patches.push((Rect::new(rect.min * self.scale, rect.max * self.scale), ink));
    }

    fn letters(&mut self, text: &Text, corner: IVec2, step: i32) {
        text.pixels.iter().for_each(|&at| self.fill(Rect::of_pixel(corner + at), self.ink(step)));
        if let Some(letter) = text.missing.filter(|_| self.remarks.is_empty()) {
            self.remarks.push(format!(
                "the overlay's font has no {letter:?}: letters that it lacks are drawn as boxes"
            ));
        }
    }

    /// The steps of an edge, and of what it goes round.
    fn tones(&self) -> [i32; 2] {
        if super::is_pale(self.prepared.scene) { [LIGHT, DARK] } else { [DARK, LIGHT] }
    }

    /// With an edge, so that it reads over anything.
    fn write(&mut self, text: &Text, corner: IVec2) {
        let [edge, letters] = self.tones();
        text.pixels.iter().for_each(|&at| self.fill(Rect::of_pixel(corner + at).grow(1), self.ink(edge)));
        self.letters(text, corner, letters);
        self.taken.push(Rect::new(corner, corner + ivec2(text.width, HEIGHT)).grow(2));
    }

    /// It is true across the picture, and in a landscape for the ground that it lies on.
    fn scale_bar(&mut self, metres: Option<f64>) {
        let (camera, row) = (&self.prepared.camera, self.size.y - MARGIN - 1);
        let under = camera.ground_at(dvec2(0.0, f64::from(row * self.scale) + 0.5));
        let px_per_m = under.map_or(camera.px_per_m, |at| camera.scale_at(at.extend(0.0)));
        let width = f64::from(self.prepared.scene.size.x - 2 * MARGIN * self.scale).max(1.0);
        let metres = metres.unwrap_or_else(|| numbers::round_length(BAR_SHARE * width / px_per_m));
        let (pixels, label) = ((metres * px_per_m).round(), numbers::length(metres));
        if !(1.0..=width).contains(&pixels) {
            return self
                .remarks
                .push(format!("a `scale_bar` of {label} is left out: it would be {pixels} px long"));
        }
        let (scale, corner) = (self.scale, ivec2(MARGIN, row) * self.scale);
        let bar = Rect::new(corner - IVec2::Y * scale, corner + ivec2(pixels as i32, scale));
        self.patches.extend([bar.grow(scale), bar].into_iter().zip(self.tones().map(|step| self.ink(step))));
        self.taken.push(Rect::new(bar.min / scale, bar.max / scale).grow(2));
        let label = Text::new(&label);
        self.write(
            &label,
            ivec2(MARGIN + (pixels as i32 / scale - label.width).max(0) / 2, row - HEIGHT - 4),
        );
    }

    fn legend(&mut self, keys: &[ColourKey]) {
        let widest = (f64::from(self.size.x) * LEGEND_SHARE) as i32;
        let fits = ((self.size.y - 2 * MARGIN - 2 * PADDING) / LINE - 1).max(2) as usize;
        let (mut entries, mut count) = (Vec::new(), 0);
        for ColourKey { title, colours, range } in keys {
            let heading = (!title.is_empty()).then(|| Entry::Heading(Text::within(title, widest)));
            let ends = range.map(|ends| ends.map(|end| Text::new(&numbers::amount(end))));
            let strip = ends.map(|ends| Entry::Range(colours.iter().map(|own| own.1).collect(), ends));
            let classes = if range.is_some() { &[] } else { &colours[..] };
            count += heading.iter().chain(&strip).count() + classes.len();
            let swatch =
                |(label, material): &(String, _)| Entry::Swatch(*material, Text::within(label, widest));
            entries.extend(heading.into_iter().chain(strip).chain(classes.iter().take(fits).map(swatch)));
        }
        if count > fits {
            entries.truncate(fits - 1);
            entries.push(Entry::Heading(Text::new(&format!("+{} more", count - entries.len()))));
        }
        let Some(width) = entries.iter().map(Entry::width).max() else {
            return self.remarks.push(
                "the `legend` is empty: give a table a `color_by`, or give it labels and colours".into(),
            );
        };
        let inner = ivec2(width, LINE * (entries.len() as i32 - 1) + HEIGHT);
        let corner = self.clear_corner(inner + 2 * PADDING) + PADDING;
        let panel = Rect::new(corner, corner + inner).grow(PADDING);
        // Its corners are cut by a pixel.
        for inset in [IVec2::X, IVec2::Y] {
            self.fill(Rect::new(panel.min + inset, panel.max - inset), self.ink(DARK));
        }
        self.taken.push(panel.grow(1));
        for (n, entry) in (0..).zip(&entries) {
            self.entry(entry, corner + IVec2::Y * n * LINE);
        }
    }

    /// Where a panel of a size goes: in the legend's corner, under the title and the clock or over the scale bar.
    fn clear_corner(&self, size: IVec2) -> IVec2 {
        let (corner, first) = (self.overlay.legend_corner, IVec2::splat(MARGIN - 1));
        let is_left = matches!(corner, Corner::TopLeft | Corner::BottomLeft);
        let is_top = matches!(corner, Corner::TopLeft | Corner::TopRight);
        let start = IVec2::select([is_left, is_top].into(), first, self.size - first - size);
        let mut places = (0..self.size.y - size.y).map(|n| start + IVec2::Y * if is_top { n } else { -n });
        let is_clear =
            |at: &IVec2| self.taken.iter().all(|own| !own.grow(1).touches(Rect::new(*at, *at + size)));
        places.find(is_clear).filter(|at| at.y >= 0 && at.y + size.y <= self.size.y).unwrap_or(start)
    }

    fn entry(&mut self, entry: &Entry, corner: IVec2) {
        let materials = &self.prepared.scene.materials;
        let main =
            |material: MaterialId| materials.ink(material, materials.ramp(material).main_step().into());
        match entry {
            Entry::Heading(text) => self.letters(text, corner, GREY),
            Entry::Swatch(material, text) => {
                self.fill(Rect::new(corner, corner + HEIGHT), main(*material));
                self.letters(text, corner + IVec2::X * (HEIGHT + PADDING), LIGHT);
            }
            Entry::Range(steps, [low, high]) => {
                let at = |n: i32| corner + IVec2::X * (low.width + PADDING * (n + 1));
                for (n, &material) in (0..).zip(steps) {
                    self.fill(Rect::new(at(n), at(n + 1) + IVec2::Y * HEIGHT), main(material));
                }
                self.letters(low, corner, LIGHT);
                self.letters(high, at(steps.len() as i32 + 1), LIGHT);
            }
        }
    }

    /// The middle of the row below an object. It does not follow the pose, so a name holds still.
    fn under(&self, object: &Object) -> DVec2 {
        let camera = &self.prepared.camera;
        let (middle, px_per_m) = (camera.corner(object.middle()), camera.scale_at(object.at));
        let Kind::Tube(tube) = &object.kind else {
            return middle + DVec2::Y * object.size(px_per_m) * 0.1 * camera.elevation.to_radians().sin();
        };
        let low = |point: &[f64; 4]| camera.screen(DVec3::from_slice(point)).y + point[3] * px_per_m;
        middle.with_y(tube.chains.iter().flatten().map(low).fold(f64::MIN, f64::max))
    }

    /// A name that would lie on another, or on the rest of the overlay, is left out.
    fn names(&mut self) {
        let (scene, canvas) = (self.prepared.scene, Rect::new(IVec2::ZERO, self.size));
        let mut taken: Grid<bool> = Grid::new(canvas.cells(CELL));
        let cells = |rect: Rect| rect.intersect(canvas).cells(CELL).pixels();
        self.taken.iter().flat_map(|&rect| cells(rect)).for_each(|at| taken.set(at, true));
        let mut any = false;
        for (index, object) in self.prepared.objects.iter().enumerate() {
            let Some(name) = scene.name_of(scene.id_of(index)) else { continue };
            any = true;
            if object.absent || !self.prepared.camera.shows(object.at) {
                continue;
            }
            let under = self.under(object).clamp(DVec2::NEG_ONE, DVec2::splat(1e6));
            let top = pixel_at(under / f64::from(self.scale));
            if !canvas.contains(top) || around().any(|step| taken.get((top + step + IVec2::Y * 5) / CELL)) {
                continue;
            }
            let text = Text::within(name, MAX_NAME);
            let last = self.size - ivec2(text.width + 1, HEIGHT + 3);
            let corner = (top + ivec2(-text.width / 2, 3)).min(last).max(IVec2::ONE);
            let rect = Rect::new(corner, corner + ivec2(text.width, HEIGHT + 1)).grow(1);
            if !cells(rect).any(|at| taken.get(at)) {
                cells(rect).for_each(|at| taken.set(at, true));
                self.write(&text, corner);
            }
        }
        if !any {
            self.remarks
                .push("`names` shows nothing: give figures a `name`, or a table a column of them".into());
        }
    }
}
