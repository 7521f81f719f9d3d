//! A batch that is run again: after a change, a signal or a full disk.

use crate::batches::{CAT, STONE, contents, jobs};
use crate::support::*;

#[test]
fn a_rerun_redoes_what_changed_and_nothing_else() {
    let folder = Folder::with(&[
        ("s/plain.toml", STONE),
        ("s/species.toml", "canvas.size = [40, 30]\nfigure.species = '../kin/cub.toml'"),
        ("s/palette.toml", &format!("palette = 'p.hex'\n{STONE}")),
        ("s/table.toml", "canvas.size = [40, 30]\ntable = { kind = 'stone', file = 't.csv' }"),
        ("s/stamp.toml", "canvas.size = [40, 30]\nstamp.stamp = 'z.txt'"),
        ("s/bvh.toml", "canvas.size = [40, 30]\nbvh.file = 'w.bvh'"),
        ("kin/cub.toml", "name = 'cub'\nextends = 'lion.toml'"),
        ("kin/lion.toml", "name = 'lion'\nextends = 'cougar'\nheight = 1"),
        ("s/p.hex", "000000\n808080\nffffff"),
        ("s/t.csv", "x,y\n0,1\n1,1"),
        ("s/z.txt", "r1\nr = red"),
        ("s/w.bvh", SMALL_BVH),
        ("own.hex", "000000\n808080\nffffff"),
    ]);
    let redone = |flags: &str| {
        let jobs = jobs(&folder.ok(&format!("batch s -o out --json {flags}")).out);
        assert!(jobs.len() == 6 && jobs.iter().all(|job| job["backend"] == "cpu"));
        let done = jobs.iter().filter(|job| job["status"] == "done");
        done.map(|job| job["output"].as_str().unwrap()[4..].replace(".png", "")).collect::<Vec<_>>().join(" ")
    };
    let all = "bvh palette plain species stamp table";
    assert_eq!([redone(""), redone("")], [all, ""]);
    // Each change keeps the file's length and its date.
    let change = |name: &str, from: &str, to: &str| {
        let date = folder.path(name).metadata().unwrap().modified().unwrap();
        folder.write(name, String::from_utf8(folder.read(name)).unwrap().replace(from, to));
        std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_modified(date).unwrap();
    };
    for (name, from, to, job) in [
        ("s/plain.toml", "40", "41", "plain"),
        ("kin/lion.toml", "1", "2", "species"),
        ("s/p.hex", "80", "70", "palette"),
        ("s/t.csv", "1,1", "2,1", "table"),
        ("s/z.txt", "r1", "r2", "stamp"),
        ("s/w.bvh", "0 1 0", "1 1 0", "bvh"),
    ] {
        change(name, from, to);
        assert_eq!(redone(""), job);
    }
    folder.write("s/plain.toml", folder.read("s/plain.toml"));
    std::fs::remove_file(folder.path("out/table.png")).unwrap();
    folder.write("out/stamp.png", "");
    assert_eq!(redone(""), "stamp table");
    for flags in ["--seed 3", "--scale 2", "--painter glyph", "--set hour=dusk", "--palette own.hex"] {
        assert_eq!([redone(flags), redone(flags)], [all, ""], "{flags}");
    }
    change("own.hex", "80", "70");
    assert_eq!([redone("--palette own.hex"), redone(""), redone("--force"), redone("--buffers b")], [all; 4]);
    std::fs::remove_file(folder.path("b/plain/depth.npy")).unwrap();
    assert_eq!([redone("--buffers b"), redone("")], ["plain", ""]);
    assert!(
        Ran::from(folder.command("batch . -o ../out").current_dir(folder.path("s")))
            .err
            .contains("6 up to date")
    );

    let before = contents(&folder, "out");
    folder.write("kin/lion.toml", "broken");
    assert!(folder.run("batch s -o out").code == 2 && contents(&folder, "out") == before);
}

#[cfg(unix)]
mod signals {
    use super::*;
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    const BATCH: &str = "batch a.toml b.toml --sweep seed=1..200 --backend cpu --jobs 2";

    /// Sends a signal some time after the first job is done. Returns the signal that the batch ended by.
    fn interrupt(folder: &Folder, arguments: &str, signal: i32, micros: u64) -> Option<i32> {
        let mut child = folder.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        lines.find(|line| line.as_ref().unwrap().starts_with('['));
        std::thread::sleep(std::time::Duration::from_micros(micros));
        match signal {
            9 => child.kill().unwrap(),
            _ => drop(
                Command::new("bash")
                    .args(["-c", &format!("kill -{signal} {}", child.id())])
                    .status()
                    .unwrap(),
            ),
        }
        lines.for_each(drop);
        child.wait().unwrap().signal()
    }

    #[test]
    fn killed_at_twenty_moments_a_batch_ends_with_the_same_bytes() {
        let folder = Folder::with(&[("a.toml", CAT), ("b.toml", STONE)]);
        folder.ok(&format!("{BATCH} -o calm --buffers calm"));
        let (calm, resumed) = (contents(&folder, "calm"), format!("{BATCH} -o out --buffers out"));
        let (mut dice, mut before, mut killed) = (Dice(20), 0, 0);
        for round in 0..24 {
            let signal = if round < 20 { 9 } else { [2, 15][round % 2] };
            killed +=
                usize::from(interrupt(&folder, &resumed, signal, dice.below(4000) as u64) == Some(signal));
            let now = contents(&folder, "out");
            // A file that was being replaced may be left, whole, under a hidden name.
            let whole = |(name, bytes): (&String, &Vec<u8>)| {
                calm.get(name) == Some(bytes) || name.contains(".dotform-")
            };
            assert!(now.iter().all(whole), "round {round}");
            let finished = now.keys().filter(|name| name.ends_with(".png")).count();
            assert!(finished >= std::mem::replace(&mut before, finished));
        }
        assert!(killed >= 12 && !folder.ok(&resumed).err.contains(" 0 up to date"), "{killed}");
        assert!(contents(&folder, "out") == calm);
    }

    #[test]
    fn a_film_that_is_stopped_part_way_leaves_nothing() {
        let folder = Folder::with(&[
            ("a.toml", &format!("{CAT}animation.frames = 1")),
            ("b.toml", &format!("{CAT}animation.frames = 100000")),
        ]);
        for signal in [2, 9] {
            let arguments = format!("batch a.toml b.toml --format gif -j 1 -o {signal}");
            assert_eq!(interrupt(&folder, &arguments, signal, 50_000), Some(signal));
            let left = contents(&folder, &signal.to_string()).into_keys();
            let left: Vec<String> =
                left.filter(|name| cfg!(target_os = "linux") || !name.starts_with(".dotform-")).collect();
            assert_eq!(left, [".dotform/a.gif.done", "a.gif"]);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn as_a_containers_first_process_it_ends_on_sigterm() {
        let contained = ["--map-root-user", "--pid", "--fork", env!("CARGO_BIN_EXE_dotform")];
        if !Command::new("unshare")
            .args(contained)
            .arg("--version")
            .output()
            .is_ok_and(|ran| ran.status.success())
        {
            let warning = b"NOT TESTED: signals to process 1, as `unshare` may not make a namespace here\n";
            return std::io::Write::write_all(&mut std::io::stderr(), warning).unwrap();
        }
        for arguments in ["batch a.toml --format frames -o out", "render a.toml -o out/a/%04d.png"] {
            let folder = Folder::with(&[("a.toml", &format!("{CAT}animation.frames = 100000"))]);
            let mut command = Command::new("unshare");
            command.args(contained).args(arguments.split(' ')).current_dir(folder.path(""));
            let mut child = command.stderr(Stdio::null()).spawn().unwrap();
            while !folder.path("out/a/0000.png").exists() && child.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            let kill =
                format!("kill -TERM $(grep -ls '^PPid:.{}$' /proc/[0-9]*/status | cut -d/ -f3)", child.id());
            assert!(Command::new("bash").args(["-c", &kill]).status().unwrap().success());
            assert_eq!(child.wait().unwrap().code(), Some(128 + 15), "{arguments}");
        }
    }

    /// A limit on the size of a file fails a write part way, as a full disk does, and needs no mount.
    #[test]
    fn a_write_that_runs_out_of_room_costs_only_its_own_job() {
        let folder = Folder::with(&[("s/large.toml", STONE), ("s/small.toml", CAT)]);
        folder.ok("batch s/large.toml -o out");
        let earlier = folder.read("out/large.png");
        folder.write("s/large.toml", "canvas.size = [900, 900]\nground.material = 'gravel'\nstone = [{}]");
        let line =
            format!("trap '' XFSZ; ulimit -f 4; exec '{}' batch s -o out", env!("CARGO_BIN_EXE_dotform"));
        let ran = Ran::from(Command::new("bash").args(["-c", &line]).current_dir(folder.path("")));
        assert!(ran.code == 1 && ran.err.contains("cannot write out/large.png"), "{}", ran.err);
        assert_eq!(folder.read("out/large.png"), earlier);
        assert!(contents(&folder, "out").keys().eq([".dotform/small.png.done", "large.png", "small.png"]));
        assert!(folder.ok("batch s -o out").err.contains("1 done, 1 up to date"));
    }
}
