//! A Godot 4 `SpriteFrames` resource, as text. Godot reads no sheet JSON by itself.

use super::{Play, SpriteSheet};
use std::io::{self, Write};

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Godot takes `image` from the resource's own folder, so the two can be put anywhere in a project.
pub fn write(sheet: &SpriteSheet, image: &str, out: &mut dyn Write) -> io::Result<()> {
    let (layout, scale) = (&sheet.layout, sheet.layout.scale);
    let (cell, pivot) = (layout.cell * scale, layout.pivot * scale);
    writeln!(out, "[gd_resource type=\"SpriteFrames\" load_steps={} format=3]\n", sheet.cels.len() + 2)?;
    writeln!(out, "[ext_resource type=\"Texture2D\" path={} id=\"1\"]\n", quoted(image))?;
    for (n, corner) in layout.corners.iter().map(|corner| corner * scale).enumerate() {
        writeln!(out, "[sub_resource type=\"AtlasTexture\" id=\"frame_{n}\"]\natlas = ExtResource(\"1\")")?;
        writeln!(out, "region = Rect2({}, {}, {}, {})\n", corner.x, corner.y, cell.x, cell.y)?;
    }
    // A redirected name plays the tag that it is sent to. A ping-pong is written out.
    let offered = sheet.tags.iter().map(|tag| (&tag.label, tag));
    let named: Vec<_> =
        offered.chain(sheet.redirects.iter().map(|(label, to)| (label, &sheet.tags[*to]))).collect();
    let list = |tag: &super::Tag, item: &dyn Fn(usize) -> String| {
        tag.unrolled().into_iter().map(item).collect::<Vec<_>>().join(", ")
    };
    let (mut animations, mut travels) = (Vec::new(), Vec::new());
    for (label, tag) in named {
        let (name, speed) = (quoted(&label.name()), 1000.0 / f64::from(tag.milliseconds));
        let frames =
            list(tag, &|n| format!("{{\"duration\": 1.0, \"texture\": SubResource(\"frame_{n}\")}}"));
        let looped = tag.play != Play::Once;
        animations.push(format!(
            "{{\n\"frames\": [{frames}],\n\"loop\": {looped},\n\"name\": &{name},\n\"speed\": {speed:?}\n}}"
        ));
        let travel =
            list(tag, &|n| format!("Vector2i{:?}", <(i32, i32)>::from(sheet.cels[n].travel * scale)));
        travels.push(format!("{name}: [{travel}]"));
    }
    writeln!(out, "[resource]\nanimations = [{}]", animations.join(", "))?;
    writeln!(out, "metadata/pivot = Vector2i({}, {})", pivot.x, pivot.y)?;
    writeln!(out, "metadata/travel = {{\n{}\n}}", travels.join(",\n"))
}
