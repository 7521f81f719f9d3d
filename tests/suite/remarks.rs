//! Messages name the true cause, and no key or flag is passed over in silence.

use crate::batches::STONE;
use crate::films::refused;
use crate::support::*;

#[test]
fn a_file_of_the_wrong_kind_is_called_what_it_is() {
    let folder =
        Folder::with(&[("s.toml", STONE), ("walk.txt", SMALL_BVH), ("p.gpl", "GIMP Palette\n1 2 3\n")]);
    folder.write("a.png", draw(STONE).picture.to_png());
    folder.write("a.npy", b"\x93NUMPY\x01\0\x76\0{'descr': '<f8'}\0\0\0\0");
    folder.write("noise.toml", (0..=255).collect::<Vec<u8>>());
    folder.write("array.toml", "table = { kind = 'stone', file = 'a.npy' }");
    folder.write("walk.toml", "table = { kind = 'stone', file = 'walk.txt' }");
    folder.write("bvh.toml", "bvh.file = 'a.png'");
    folder.write("figure.toml", "figure.species = './a.png'");
    folder.write("stamp.toml", "stamp.stamp = 'lfs.png'");
    folder.write("lfs.png", "version https://git-lfs.github.com/spec/v1\nsize 9\n");
    for (arguments, wanted) in [
        ("check a.png", "a.png is a PNG file"),
        ("check noise.toml", "noise.toml is a binary file, not a scene"),
        ("check p.gpl", "p.gpl is a palette, not a scene"),
        ("check array.toml", "a.npy is a NumPy array, not a table"),
        ("check walk.toml", "walk.txt is motion capture, not a table"),
        ("check bvh.toml", "a.png is a PNG file"),
        ("check figure.toml", "not a species"),
        ("check stamp.toml", "a Git LFS pointer"),
        ("check s.toml --palette s.toml", "not a palette"),
    ] {
        refused(&folder, arguments, &[wanted]);
    }
}

#[test]
fn a_key_is_suggested_only_if_it_is_close() {
    let message =
        |key: &str| dotform::Scene::from_toml(&format!("stone.{key} = 1")).err().unwrap().to_string();
    for (key, meant) in [("lenght", "length"), ("size", "size_px"), ("materials", "material")] {
        assert!(message(key).contains(&format!("did you mean `{meant}`")), "{}", message(key));
    }
    for key in ["speed_limit", "mass", "label", "shine"] {
        assert!(!message(key).contains("did you mean"), "{}", message(key));
    }
}

#[test]
fn a_key_or_flag_that_cannot_act_is_a_remark() {
    let folder = Folder::with(&[
        ("s.toml", STONE),
        ("pin.toml", "materials.granite.pin = [0, 0, 0, 0, 1, 1, 2, 2, 2]\n[[stone]]"),
        ("pile.toml", "scatter = { kind = 'stone', count = 3, pile = true, spacing = 2 }"),
    ]);
    let (sheet, study) =
        ("sheet cat --poses sit --directions 1 -o a.png", "stone --sizes 5 --headings 0 -o b.png");
    for (arguments, remark) in [
        ("check pin.toml".into(), "`pin` does nothing"),
        ("check pile.toml".into(), "`spacing` keeps nothing apart"),
        (format!("{sheet} --seed 3"), "a seed does nothing"),
        (format!("{sheet} --set canvas.size=[9,9]"), "`canvas.size` does nothing"),
        (format!("study handoff {study} --painter glyph"), "a painter does nothing"),
        (format!("study ladder {study} --json"), "--json has no figures"),
        ("compare s.toml --backend cpu".into(), "--backend does nothing"),
        ("render s.toml -o s.png --backend cpu --adapter 0".into(), "adapter"),
    ] {
        let said = folder.run(&arguments).err;
        assert!(said.contains(remark), "{arguments}: {said}");
    }
    let drawn = |flags: &str| {
        assert!(!folder.ok(&format!("{sheet} {flags}")).err.contains("nothing"));
        folder.read("a.png")
    };
    assert!(
        drawn("--set camera.px_per_m=90") == drawn("--px-per-m 90") && drawn("--px-per-m 90") != drawn("")
    );
}

#[test]
fn what_is_too_large_is_told_by_the_key_that_made_it_so() {
    let folder = Folder::with(&[
        (
            "bear.toml",
            "canvas.size = [64, 64]\ncamera = { px_per_m = 20, target = [0, 0, 0] }\nfigure = { species = 'bear', size_px = 2000 }",
        ),
        ("tree.toml", "tree.size_px = 4000"),
    ]);
    let said = folder.ok("render bear.toml -o a.png").err;
    assert!(said.contains("too large for the canvas") && said.contains("lower `size_px`"), "{said}");
    refused(&folder, "render tree.toml -o a.png", &["lower `size_px`"]);
}
