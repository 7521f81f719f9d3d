//! Reads how a species is painted: colours, patches, marks and its glyph.

use super::read_body::{DEGREES, NEAR, joint, material, named, sizes};
use super::{
    Coat, Facing, Glyph, GlyphTail, Joint, Ladder, Letter, Mark, MarkKind, Paint, Patch, Pose, Sprite, Tube,
};
use crate::error::Result;
use crate::grid::Rect;
use crate::input::{Bounds, Entry, Node, Table, unknown};
use crate::palette::Ramp;
use crate::stamp::Stamp;
use glam::{DVec3, IVec2, ivec2};

const MAX_ART: i32 = 256;

/// Of a figure's six steps, the first two are its deepest shadow.
fn ramp(node: &Node) -> Result<Ramp> {
    Ramp::listed(node, Some(2), true)
}

/// The first is the coat: what a tube is made of unless it says otherwise.
pub fn materials(file: &Table) -> Result<Vec<(String, Ramp)>> {
    let listed = file.need("materials")?;
    if listed.entries()?.is_empty() {
        return Err(listed.error("a species needs at least one material"));
    }
    listed.entries()?.iter().map(|entry| Ok((entry.label.name()?, ramp(&entry.node)?))).collect()
}

pub fn coats(file: &Table, materials: &[(String, Ramp)]) -> Result<Vec<Coat>> {
    let coat = |entry: &Entry| {
        let mut coat = Coat { name: entry.label.name()?, share: 0.0, ramps: Vec::new() };
        for Entry { key, label, node } in entry.node.entries()? {
            match key.as_str() {
                "share" => coat.share = node.number(Bounds::SHARE)?,
                _ => coat.ramps.push((material(label, materials)?, ramp(node)?)),
            }
        }
        Ok(coat)
    };
    file.named("coats")?.iter().map(coat).collect()
}

/// For each tube, whether one of `nodes` names it.
fn chosen_tubes(nodes: &[Node], tubes: &[Tube]) -> Result<Vec<bool>> {
    let mut chosen = vec![false; tubes.len()];
    for node in nodes {
        named(node, "tube or leg", tubes.iter().map(|tube| &tube.name))?
            .into_iter()
            .for_each(|tube| chosen[tube] = true);
    }
    Ok(chosen)
}

pub fn patches(
    file: &Table,
    joints: &[Joint],
    tubes: &[Tube],
    materials: &[(String, Ramp)],
) -> Result<Vec<Patch>> {
    let patch = |entry: &Entry| {
        let table = entry.node.table("on joint at radii tilt material step from under")?;
        let origin = table
            .read("joint", |node| joint(node, joints, 1.0))?
            .map_or(DVec3::ZERO, |joint| joints[joint].at);
        Ok(Patch {
            on: chosen_tubes(table.need("on")?.one_or_more(), tubes)?,
            centre: origin + table.need("at")?.point(NEAR)?,
            radii: table.need("radii")?.numbers::<3>("[x, y, z]", Bounds(0.001, 20.0))?.into(),
            tilt: table.number("tilt", DEGREES, 0.0)?.to_radians().sin_cos(),
            material: table.read("material", |node| material(node, materials))?,
            step: table.read("step", |node| node.whole(-5, 5))?.unwrap_or(0) as i8,
            sizes: sizes(&table)?,
        })
    };
    file.named("patches")?.iter().map(patch).collect()
}

pub fn paint(file: &Table, tubes: &[Tube]) -> Result<Paint> {
    let table = file.section("paint", "deep tufts")?;
    let deep = table.read("deep", |node| node.whole(0, 6))?.unwrap_or(1) as i8;
    Ok(Paint { deep, tufts: chosen_tubes(table.each("tufts"), tubes)? })
}

/// What the characters of a species' stamps stand for.
pub struct Letters<'a> {
    known: &'a [Entry],
    materials: &'a [(String, Ramp)],
}

impl<'a> Letters<'a> {
    pub fn read(file: &Table<'a>, materials: &'a [(String, Ramp)]) -> Result<Self> {
        let letters = Self { known: file.named("letters")?, materials };
        for entry in letters.known {
            if !entry.key.parse().is_ok_and(char::is_alphanumeric) {
                return Err(entry.label.expected("one letter"));
            }
            letters.letter(&entry.node)?;
        }
        Ok(letters)
    }

    /// A material and a step, such as "coat 3", and then perhaps "behind".
    fn letter(&self, node: &Node) -> Result<Letter> {
        let text = node.word()?;
        let (name, step, behind) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => (name, "0", false),
            [name, step] => (name, step, false),
            [name, step, "behind"] => (name, step, true),
            _ => return Err(node.expected("a material and a step, such as \"coat 3\"")),
        };
        let material = self.material(name).map_err(|cause| node.error(cause))?;
        let steps = self.materials[material].1.len();
        let step = step.parse().ok().filter(|&step| step < steps);
        let step =
            step.ok_or_else(|| node.expected(format!("a step of `{name}` from 0 to {}", steps - 1)))?;
        Ok(Letter { material: material as u8, step, behind })
    }

    fn material(&self, name: &str) -> Result<usize, String> {
        let names = || self.materials.iter().map(|material| material.0.as_str());
        names().position(|known| known == name).ok_or_else(|| unknown("material", name, names()))
    }

    /// Rows end at `/` or a line's end. `.` is empty, and `+` an empty pixel that is the anchor; without one
    /// the anchor is the first pixel.
    fn art(&self, node: &Node) -> Result<Stamp<Letter>> {
        let (mut stamp, mut anchor) = (Stamp { pixels: Vec::new(), rect: Rect::default() }, IVec2::ZERO);
        let text = node.word()?;
        for (y, row) in (0..).zip(text.split(['/', '\n']).map(str::trim).filter(|row| !row.is_empty())) {
            for (x, character) in (0..).zip(row.chars()) {
                if x.max(y) >= MAX_ART {
                    return Err(
                        node.error(format!("art typed in place may have {MAX_ART} pixels a side at most"))
                    );
                }
                stamp.rect = stamp.rect.union(Rect::of_pixel(ivec2(x, y)));
                match (character, self.known.iter().find(|entry| entry.key.starts_with(character))) {
                    ('.', _) => {}
                    ('+', _) => anchor = ivec2(x, y),
                    (_, Some(entry)) => stamp.pixels.push((ivec2(x, y), self.letter(&entry.node)?)),
                    (_, None) => {
                        return Err(node.error(format!("`{character}` is not among this species' [letters]")));
                    }
                }
            }
        }
        Ok(stamp.moved(-anchor))
    }

    /// A table from least sizes to art.
    fn ladder(&self, table: &Table, key: &str) -> Result<Ladder> {
        let rung = |entry: &Entry| {
            let size: u16 = entry.key.parse().map_err(|_| entry.label.expected("a size in whole pixels"))?;
            Ok((f64::from(size), self.art(&entry.node)?))
        };
        let mut rungs: Vec<_> = table.named(key)?.iter().map(rung).collect::<Result<_>>()?;
        rungs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Ladder(rungs))
    }

    /// A stamp file, such as a retouched text dump. Its ground is left out.
    fn stamp_file(&self, node: &Node) -> Result<Stamp<Letter>> {
        Stamp::parse(&*node.open()?, |name| {
            if ["clear", "none"].contains(&name) {
                return Ok(vec![None; 10]);
            }
            // `bear.coat`, or `bear.coat.brown` for one of its coats.
            let material =
                self.material(name).or_else(|_| self.material(name.split('.').nth(1).unwrap_or(name)))?;
            let letter = |step| Some(Letter { material: material as u8, step, behind: false });
            Ok((0..self.materials[material].1.len()).map(letter).collect())
        })
    }
}

/// In the order in which they are drawn.
pub fn marks(file: &Table, letters: &Letters) -> Result<Vec<Mark>> {
    const KINDS: [(&str, MarkKind); 4] = [
        ("ear", MarkKind::Ear),
        ("nose", MarkKind::Nose),
        ("eye", MarkKind::Eye),
        ("crest", MarkKind::Crest),
    ];
    let mark = |entry: &Entry| {
        let table = entry.node.table("kind at stamps front shut")?;
        Ok(Mark {
            kind: table.get("kind").unwrap_or(&entry.label).choice("kind of mark", &KINDS)?,
            at: table.need("at")?.point(NEAR)?,
            stamps: letters.ladder(&table, "stamps")?,
            front: letters.ladder(&table, "front")?,
            shut: letters.ladder(&table, "shut")?,
        })
    };
    let mut marks: Vec<Mark> = file.named("marks")?.iter().map(mark).collect::<Result<_>>()?;
    marks.sort_by_key(|mark| mark.kind);
    Ok(marks)
}

fn sprite(node: &Node, letters: &Letters, poses: &[Pose]) -> Result<Sprite> {
    let table = node.table("size pose facing art file")?;
    let typed = table.each("art").iter().map(|art| Ok(letters.art(art)?.standing()));
    let frames: Vec<_> =
        typed.chain(table.each("file").iter().map(|file| letters.stamp_file(file))).collect::<Result<_>>()?;
    if frames.is_empty() {
        return Err(node.error("a sprite needs `art` or `file`"));
    }
    Ok(Sprite {
        size: table.need("size")?.whole(1, 1024)? as i32,
        pose: table.need("pose")?.among("pose", poses.iter().map(|pose| pose.name.as_str()))?,
        facing: table.choice(
            "facing",
            &[
                ("right", Facing::Right),
                ("left", Facing::Left),
                ("front", Facing::Front),
                ("back", Facing::Back),
            ],
        )?,
        frames,
    })
}

pub fn glyph(file: &Table, letters: &Letters, poses: &[Pose]) -> Result<Glyph> {
    let table = file.section(
        "glyph",
        "under least_depth leg_share thick_legs_from far_legs_from far_legs_apart round_front croup_from top body belly \
         leg far_leg neck rear front tail head head_front head_back head_down sprites",
    )?;
    let letter = |table: &Table, key: &str| table.read(key, |node| letters.letter(node));
    let size = |key: &str| table.number(key, Bounds::PIXELS, f64::MAX);
    let end = |node: &Node| {
        let table = node.table("share ink")?;
        Ok((table.need("share")?.number(Bounds::SHARE)?, letters.letter(table.need("ink")?)?))
    };
    let body = letter(&table, "body")?
        .unwrap_or(Letter { step: letters.materials[0].1.main_step(), ..Letter::default() });
    let tail = |node: &Node| {
        let table = node.table("from ink tip")?;
        Ok(GlyphTail {
            from: table.number("from", Bounds::PIXELS, 4.0)?,
            letter: letter(&table, "ink")?.unwrap_or(body),
            tip: letter(&table, "tip")?,
        })
    };
    let leg = letter(&table, "leg")?.unwrap_or(body);
    let head = |key: &str| letters.ladder(&table, key);
    Ok(Glyph {
        under: table.number("under", Bounds(0.0, 64.0), 10.0)?,
        least_depth: table.number("least_depth", Bounds::SHARE, 0.55)?,
        leg_share: table.number("leg_share", Bounds(0.0, 2.0), 0.85)?,
        thick_legs_from: size("thick_legs_from")?,
        far_legs_from: size("far_legs_from")?,
        far_legs_apart: table.number("far_legs_apart", Bounds::PIXELS, 1.6)?,
        round_front: table.flag("round_front", false)?,
        croup_from: size("croup_from")?,
        top: letter(&table, "top")?.unwrap_or(body),
        body,
        belly: letter(&table, "belly")?,
        leg,
        far_leg: letter(&table, "far_leg")?.unwrap_or(Letter { step: leg.step.saturating_sub(1), ..leg }),
        neck: letter(&table, "neck")?.unwrap_or(body),
        rear: table.read("rear", end)?,
        front: table.read("front", end)?,
        tail: table.read("tail", tail)?,
        heads: [head("head")?, head("head_front")?, head("head_back")?],
        head_down: head("head_down")?,
        sprites: table
            .each("sprites")
            .iter()
            .map(|node| sprite(node, letters, poses))
            .collect::<Result<_>>()?,
    })
}
