//! Nothing of the user's is lost, and no work is begun that could not be saved.

use crate::batches::{CAT, STONE, contents};
use crate::films::refused;
use crate::support::*;
use std::process::Stdio;

const WOLF: &str = r#"{"name": "wolf", "extends": "cougar"}"#;
const SHEET: &str = "sheet cat --size 12 --poses sit --directions 1";

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::with(&[
        ("wolf.json", WOLF),
        ("s.toml", "canvas.size = [20, 20]\nstamp.stamp = 'flag.txt'"),
        ("flag.txt", "r1\n\nr = red\n"),
        ("run.txt", "frame,x,y\n0,0,0\n1,1,0\n"),
        ("p.hex", "102030\nffffff\n"),
        ("own.toml", "canvas.size = [20, 20]\npalette = 'own.png'"),
    ]);
    for name in ["pal.png", "own.png", "1.png"] {
        folder.ok(&format!("palette s.toml -o {name}"));
    }
    std::fs::hard_link(folder.path("pal.png"), folder.path("alias.png")).unwrap();
    let before = contents(&folder, "");
    for arguments in [
        "sheet wolf.json --size 12 -o wolf.png",
        "sheet cat --palette pal.png -o pal.png",
        "render s.toml --palette pal.png -o pal.png",
        "render s.toml --palette pal.png -o alias.png",
        "render s.toml -o ./flag.txt",
        "render run.txt -o run.txt",
        "render s.toml --palette 1.png --frames 3 -o %d.png",
        "palette s.toml --palette p.hex -o p.hex",
        "study ladder cat --palette pal.png -o pal.png",
        "compare s.toml --palette pal.png -o pal.png",
        "batch s.toml -o out --report s.toml",
        "batch s.toml -o out --report flag.txt",
    ] {
        refused(&folder, arguments, &["is an input"]);
        assert!(contents(&folder, "") == before, "{arguments}");
    }
    refused(&folder, "batch own.toml -o .", &["is an input"]);
    assert_eq!(folder.read("own.png"), before["own.png"]);
}

#[test]
fn a_side_file_replaces_only_one_of_ours_and_a_sheet_is_whole_or_as_it_was() {
    let all = format!("{SHEET} --normals --aseprite --godot --html --shadow separate -o cat.png");
    let folder = Folder::with(&[("s.toml", STONE)]);
    for arguments in [all.as_str(), "render s.toml -o s.png --buffers arrays"] {
        let before = contents(&folder, "");
        folder.ok(arguments);
        folder.ok(&format!("{arguments} --set hour=dusk"));
        let ours = contents(&folder, "");
        let sides = ours
            .iter()
            .filter(|own| !before.contains_key(own.0) && !["cat.png", "s.png"].contains(&&**own.0));
        assert!(sides.clone().count() >= 9);
        for (name, bytes) in sides {
            folder.write(name, "{\"mine\": true}");
            let theirs = contents(&folder, "");
            refused(&folder, arguments, &[name, "dotform did not write it"]);
            assert!(contents(&folder, "") == theirs, "{name}");
            folder.write(name, bytes);
        }
    }
    std::fs::remove_file(folder.path("cat.html"))
        .and_then(|()| std::fs::create_dir(folder.path("cat.html")))
        .unwrap();
    let before = contents(&folder, "");
    assert!(folder.run(&all).code != 0 && contents(&folder, "") == before);
}

#[cfg(unix)]
#[test]
fn an_output_goes_through_a_link_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("s.toml", STONE), ("game/a.png", "old")]);
    symlink("game/a.png", folder.path("a.png"))
        .and_then(|()| symlink("game/b.png", folder.path("b.png")))
        .unwrap();
    std::fs::set_permissions(folder.path("game/a.png"), PermissionsExt::from_mode(0o640)).unwrap();
    for name in ["a.png", "b.png"] {
        folder.ok(&format!("render s.toml -o {name}"));
        assert!(
            folder.path(name).is_symlink() && folder.read(&format!("game/{name}")).starts_with(b"\x89PNG")
        );
    }
    assert_eq!(folder.path("a.png").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn what_a_reader_of_the_files_would_trip_on_is_a_remark() {
    let many: String = (0..97).map(|n| format!("{:06x}\n", n * 0x020202)).collect();
    let folder = Folder::with(&[("s.toml", CAT), ("many.hex", &many)]);
    for (arguments, remark, is_said) in [
        ("render s.toml --frames 5 -o f/%02d.png", "older frames", false),
        ("render s.toml --frames 5 --range 0-1 -o f/%02d.png", "older frames", false),
        (
            "render s.toml --frames 3 -o f/%02d.png",
            "older frames remain past this film's end (2, from f/03.png)",
            true,
        ),
        ("render s.toml --frames 2 --fps 60 -o a.apng", "browsers", false),
        ("render s.toml --frames 2 --fps 120 -o a.apng", "browsers", true),
        ("palette s.toml --palette many.hex -o p.gpl", "Paint.NET", false),
        ("palette s.toml --palette many.hex -o p.txt", "Paint.NET loads only the first 96", true),
    ] {
        assert_eq!(folder.ok(arguments).err.contains(remark), is_said, "{arguments}");
    }
}

#[test]
fn a_batch_does_not_read_its_own_report_and_logs_names_as_text() {
    let folder = Folder::with(&[("in/a.toml", STONE)]);
    for _ in 0..2 {
        let ran = folder.ok("batch in -o out --report in/report.json --json");
        assert_eq!(ran.out.lines().count(), 1, "{}", ran.out);
    }
    if cfg!(unix) {
        folder.write("in/b\u{1b}[2J\nforged.toml", "nonsense");
        let log = folder.run("batch in -o out").err;
        assert!(
            log.contains("b\\u001b[2J\\u000aforged")
                && !log.contains(['\u{1b}'])
                && !log.contains("\nforged"),
            "{log}"
        );
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_work_nor_its_status() {
    let folder = Folder::with(&[("good.toml", STONE)]);
    let status = |arguments: &str| {
        let (_, writer) = std::io::pipe().unwrap();
        folder.command(arguments).stdout(writer).stderr(Stdio::null()).status().unwrap().code()
    };
    assert_eq!([status("check nope.toml good.toml"), status("check good.toml nope.toml")], [Some(2); 2]);
    assert_eq!(status("sheet cat --poses sit --size 8,12,16 -o p.png"), Some(0));
    assert!([8, 12, 16].iter().all(|size| folder.path(&format!("p-{size}.json")).exists()));
}

/// To draw any of these would take minutes.
#[test]
fn what_could_not_be_saved_is_refused_before_it_is_drawn() {
    let folder = Folder::with(&[("s.toml", "canvas.size = [2048, 2048]\nfigure.species = 'bear'")]);
    for (arguments, cause) in [
        ("render s.toml --frames 2000 -o a.aseprite", "an Aseprite file holds"),
        ("render s.toml --frames 2000 --scale 9 -o a.apng --buffers arrays", "from 1 to 8 times"),
        ("render s.toml --scale 9 -o a.png --buffers arrays", "from 1 to 8 times"),
        ("sheet bear --size 256 --directions 64 --scale 64 -o a.png", "a side may have"),
        ("sheet bear --size 256 --directions 64 --scale 0 -o a.png", "scale"),
    ] {
        refused(&folder, arguments, &[cause]);
        assert_eq!(contents(&folder, "").len(), 1, "{arguments}");
    }
}

#[test]
fn arrays_that_are_saved_band_by_band_are_those_held_whole() {
    let text = "canvas.size = [4096, 1100]\ncamera = { px_per_m = 60, target = [0, 7] }\nground.material = 'plain'\n\
                stone = [{ at = [0, 14] }, { at = [1, -5], length = 6 }]";
    let folder = Folder::with(&[("s.toml", text)]);
    folder.ok("render s.toml -o s.png --buffers banded --backend cpu");
    let whole = draw(text).buffers;
    whole.save(folder.path("whole")).unwrap();
    assert!(
        whole.legend.objects[1].bounds.is_some_and(|own| own[1] < 1024 && own[3] > 1024),
        "{:?}",
        whole.legend.objects[1].bounds
    );
    assert!(contents(&folder, "banded") == contents(&folder, "whole"));
}

#[test]
fn a_mascots_page_names_its_script_as_a_url() {
    let folder = Folder::with(&[]);
    folder.ok(&format!("{SHEET} --html -o cat#1%.png"));
    assert!(String::from_utf8(folder.read("cat#1%.html")).unwrap().contains("cat%231%25.js"));
}
