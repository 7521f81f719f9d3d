//! A small stone is a tick: a few pixels of light, dark and shadow.

use crate::model::Stone;
use crate::paint::sprite::{Dot, Mark, PaintContext, Sprite};
use crate::paint::stone::IN_SHADOW;
use crate::palette::{MaterialId, Scale};
use glam::ivec2;

/// From each size, some ticks to choose among. Rows run from the top, with the sun on the left; a digit is a
/// step, and `s` shadowed ground.
const TICKS: [(f64, &[&str]); 7] = [
    (10.0, &["...7777... .7777766.. 777766532. 766655432s .5544322ss ..3332sss."]),
    (8.0, &["..777... .777663. 7766542s .55432ss ..33sss."]),
    (6.0, &[".777.. 776653 .5542s ..3ss.", "..77.. 77763. 66542s .333ss"]),
    (4.0, &[".77.. 7654s .33ss", "776.. 6653s .43ss", ".76.. 7653s 543ss"]),
    (3.0, &["776. 543s", ".77. 653s", "76.. 543s"]),
    (2.0, &["76. s3s", "76s", "7.. 53s"]),
    (0.0, &["7"]),
];

pub fn paint(context: &PaintContext, stone: &Stone, material: MaterialId) -> Sprite {
    let ticks = TICKS.iter().find(|(from, _)| stone.size >= *from).map_or(TICKS[6].1, |ticks| ticks.1);
    let rows: Vec<&str> = ticks[context.object.seed.of("tick").below(ticks.len())].split(' ').collect();
    let (inks, shaded) = (context.materials.inks(material, Scale::ROCK), context.shaded(0));
    let (mut dots, mut marks) = (Vec::new(), Vec::new());
    if context.is_buried(stone.top()) {
        return Sprite::default();
    }
    // It is centred where the traced stone would be.
    let middle = context.view(stone.top() * 0.4);
    let top = crate::grid::round(middle.y - rows.len() as f64 / 2.0);
    for (y, row) in (top..).zip(&rows) {
        let left = -((row.len() as i32 - 1) / 2).max(1);
        for (x, character) in (left..).zip(row.chars()) {
            let at = ivec2(crate::grid::round(middle.x) + if context.sun_side() > 0 { -1 - x } else { x }, y);
            match character.to_digit(10).map(|step| step as usize) {
                Some(step) => {
                    let ink = inks[if shaded { IN_SHADOW[step].into() } else { step }];
                    dots.push((at, Dot { ink, z: (middle.z + stone.size / 4.0) as f32 }));
                }
                None if character == 's' && context.is_grounded(1.0) => marks.push((at, Mark::Shadow)),
                None => {}
            }
        }
    }
    Sprite::placed(&dots, marks)
}
