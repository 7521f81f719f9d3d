//! A camera that follows a group, and what a number means to it.

use crate::films::{Reel, refused};
use crate::support::*;

/// `2` and `1` walk east side by side, and `3` walks away west until frame 20.
fn walkers(camera: &str) -> Folder {
    let rows = (0..40).map(|n| {
        let x = f64::from(n) * 0.1;
        format!("{n},2,{x},1\n{n},1,{x},-1\n")
            + &if n < 20 { format!("{n},3,{},0\n", -x) } else { String::new() }
    });
    Folder::with(&[
        ("a.csv", &format!("frame,name,x,y\n{}", String::from_iter(rows))),
        ("scene.toml", &format!("camera = {{ {camera} }}\ntable = {{ file = 'a.csv', species = 'person' }}")),
    ])
}

fn columns(folder: &Folder, id: usize) -> Vec<f64> {
    let mut reel = Reel::of(folder);
    (0..40)
        .map(|frame| reel.frame(frame).buffers.legend.objects[id - 1].pixel.map_or(f64::NAN, |at| at[0]))
        .collect()
}

#[test]
fn a_group_stays_in_the_middle_and_the_view_does_not_jump_when_one_of_it_goes() {
    let pair = columns(&walkers("px_per_m = 20, follow = ['1', '2']"), 1);
    assert!(pair[..34].iter().all(|column| (column - 160.0).abs() <= 1.0), "{pair:?}");
    let all = columns(&walkers("px_per_m = 20, follow = true"), 1);
    assert!(all.windows(2).all(|step| (step[1] - step[0]).abs() < 4.0), "{all:?}");
    assert!(all[12] > 172.0 && (all[30] - 160.0).abs() <= 1.0, "{all:?}");
}

#[test]
fn with_no_scale_all_of_a_group_is_framed_and_a_scatters_name_in_a_list_is_all_of_it() {
    let folder = walkers("follow = true");
    assert!((1..=3).all(|id| columns(&folder, id)[..20].iter().all(|column| (4.0..316.0).contains(column))));
    let herd = |follow: &str| {
        let scatter =
            "scatter = { species = 'elk', count = 6, name = 'herd', pose = 'walk', area = [0, 0, 30, 9] }";
        let mut reel =
            Reel::new(&scene(&format!("animation.frames = 90\ncamera.follow = {follow}\n{scatter}")));
        reel.frame(89).buffers.legend.objects.iter().filter(|own| own.bounds.is_some()).count()
    };
    assert!(herd("['herd']") == 6 && herd("'herd'") < 6);
}

#[test]
fn a_number_is_an_id_and_a_remark_tells_of_an_agent_of_that_name() {
    let said = walkers("follow = 1").ok("check scene.toml").err;
    assert!(said.contains("`follow = \"1\"` follows the one that is named 1"), "{said}");
    assert!(!walkers("follow = '1'").ok("check scene.toml").err.contains("follow"));
    refused(&walkers("follow = ['1', 'x']"), "check scene.toml", &["unknown name `x`", "scene.toml:1"]);
}
