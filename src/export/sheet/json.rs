//! A sheet's data: Aseprite's hash form, with what Phaser and PixiJS need to load it unchanged, and a block of
//! our own.

use super::{Cel, Play, SpriteSheet, Tag};
use glam::IVec2;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::io::{self, Write};

const VERSION: u32 = 1;

/// An object that keeps its keys in the order given. `json!` would sort them, and put "10" before "2".
struct Ordered(Vec<(String, Value)>);

impl Serialize for Ordered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Serialize)]
struct File {
    frames: Ordered,
    animations: Ordered,
    meta: Value,
    dotform: Value,
}

/// `ending` follows each tag's name, so that a sheet of shadows can be loaded beside its figures.
pub fn write(sheet: &SpriteSheet, image: &str, ending: &str, out: &mut dyn Write) -> io::Result<()> {
    let (layout, scale) = (&sheet.layout, sheet.layout.scale);
    let (cell, pivot, size) = (layout.cell * scale, layout.pivot * scale, layout.size * scale);
    let name = |tag: &Tag| tag.label.name() + &ending.replace('-', "_");
    let area = |at: IVec2| json!({ "x": at.x, "y": at.y, "w": cell.x, "h": cell.y });
    let anchor = pivot.as_dvec2() / cell.as_dvec2();
    let frame = |tag: &Tag, n: usize| {
        json!({
            "frame": area(layout.corners[n] * scale),
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": area(IVec2::ZERO),
            "sourceSize": { "w": cell.x, "h": cell.y },
            "duration": tag.milliseconds,
            "anchor": { "x": anchor.x, "y": anchor.y },
        })
    };
    let frame_tag = |tag: &Tag| {
        let direction = if tag.play == Play::PingPong { "pingpong" } else { "forward" };
        let mut entry = json!({ "name": name(tag), "from": tag.cels.start, "to": tag.cels.end - 1, "direction": direction });
        if tag.play == Play::Once {
            entry["repeat"] = "1".into();
        }
        entry
    };
    let about_tag = |tag: &Tag| {
        let label = &tag.label;
        let about = json!({
            "species": label.species,
            "pose": label.pose,
            "direction": label.direction,
            "heading": label.heading,
            "loop": tag.play != Play::Once,
        });
        (name(tag), about)
    };
    let about_cel = |cel: &Cel| {
        let points =
            cel.points.iter().map(|point| (point.name.clone(), json!((pivot + point.at * scale).to_array())));
        json!({
            "travel": (cel.travel * scale).to_array(),
            "points": Value::from_iter(points),
            "planted": Value::from_iter(cel.points.iter().filter(|point| point.planted).map(|point| point.name.as_str())),
        })
    };
    let redirect = |(from, to): &(super::Label, usize)| {
        (from.name() + &ending.replace('-', "_"), name(&sheet.tags[*to]))
    };
    let file = File {
        frames: Ordered(
            sheet
                .tags
                .iter()
                .flat_map(|tag| tag.cels.clone().map(move |n| (n.to_string(), frame(tag, n))))
                .collect(),
        ),
        animations: Ordered(
            sheet
                .tags
                .iter()
                .map(|tag| (name(tag), tag.unrolled().iter().map(usize::to_string).collect()))
                .collect(),
        ),
        meta: json!({
            "app": "dotform",
            "version": env!("CARGO_PKG_VERSION"),
            "image": image,
            "format": "RGBA8888",
            "size": { "w": size.x, "h": size.y },
            "scale": "1",
            "frameTags": Value::from_iter(sheet.tags.iter().map(frame_tag)),
            "slices": [{
                "name": "pivot",
                "color": "#0000ffff",
                "keys": [{ "frame": 0, "bounds": area(IVec2::ZERO), "pivot": { "x": pivot.x, "y": pivot.y } }],
            }],
        }),
        dotform: json!({
            "version": VERSION,
            "px_per_m": sheet.px_per_m * f64::from(scale),
            "elevation": sheet.elevation,
            "pivot": pivot.to_array(),
            "tags": Value::from_iter(sheet.tags.iter().map(about_tag)),
            "redirects": Value::from_iter(sheet.redirects.iter().map(redirect)),
            "frames": Value::from_iter(sheet.cels.iter().map(about_cel)),
        }),
    };
    serde_json::to_writer(&mut *out, &file)?;
    writeln!(out)
}
