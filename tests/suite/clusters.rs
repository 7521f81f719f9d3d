//! Shards, and the schedulers that run them.

use crate::batches::{CAT, STONE, contents, jobs};
use crate::support::*;

fn folder() -> Folder {
    Folder::with(&[
        ("scenes/a.toml", CAT),
        ("scenes/b.toml", STONE),
        ("scenes/c.toml", CAT),
        ("scenes/d.toml", STONE),
    ])
}

#[test]
fn three_shards_put_together_are_the_whole_batch() {
    let folder = folder();
    for (name, work, count) in [("stills", "--sweep seed=1..5", 20), ("films", "--frames 4", 16)] {
        folder.ok(&format!("batch scenes {work} -o {name}"));
        let (mut together, mut ended) = (std::collections::BTreeMap::new(), 0);
        // Each machine may list the scenes in its own order.
        for (shard, scenes) in
            ["scenes", "scenes/d.toml scenes", "scenes/c.toml scenes/a.toml scenes"].iter().enumerate()
        {
            let ran = folder.ok(&format!("batch {scenes} {work} -o {name}{shard} --shard {shard}/3 --json"));
            assert!((1..count / 2 + 1).contains(&jobs(&ran.out).len()));
            ended += jobs(&ran.out).len();
            together.extend(contents(&folder, &format!("{name}{shard}")));
        }
        assert!(ended == count && together == contents(&folder, name));
    }
    assert!(folder.ok("batch scenes/a.toml -o idle --shard 2/9").err.contains("0 failed"));
}

#[test]
fn shards_of_render_split_a_films_numbered_frames() {
    let folder = folder();
    folder.ok("render scenes/a.toml --frames 4 -o whole/%d.png");
    for count in [3, 5] {
        for shard in 0..count {
            folder.ok(&format!("render scenes/a.toml --frames 4 -o {count}/%d.png --shard {shard}/{count}"));
            assert_eq!(contents(&folder, &count.to_string()).len(), 4 * (shard + 1) / count);
        }
        assert!(contents(&folder, &count.to_string()) == contents(&folder, "whole"));
    }
    assert_eq!(folder.run("render scenes/a.toml -o a.gif --shard 0/2").code, 2);
}

#[test]
fn auto_takes_its_index_from_slurm_or_kubernetes() {
    let folder = folder();
    let run = |shard: &str, variables: &[(&str, &str)]| {
        let mut command = folder.command(&format!("batch scenes -o out --json --shard {shard}"));
        command
            .env_remove("SLURM_ARRAY_TASK_ID")
            .env_remove("JOB_COMPLETION_INDEX")
            .envs(variables.iter().copied());
        let ran = Ran::from(&mut command);
        (ran.code, jobs(&ran.out).iter().map(|job| job["scene"].to_string()).collect::<String>())
    };
    let (task, least) = ("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_MIN");
    assert_eq!(run("auto/4", &[(task, "2"), (least, "2")]), run("2/4", &[]));
    assert_eq!(run("auto/4", &[(task, "4"), (least, "1")]), run("0/4", &[]));
    assert_eq!(run("auto/4", &[("JOB_COMPLETION_INDEX", "3")]), run("3/4", &[]));
    assert!(run("3/4", &[]).0 == 0 && run("3/4", &[]) != run("2/4", &[]));
    for variables in [&[][..], &[(task, "4"), (least, "0")], &[(task, "x")]] {
        assert_eq!(run("auto/4", variables), (2, String::new()));
    }
}

/// The software driver is listed twice, which makes twin adapters.
#[cfg(target_os = "linux")]
#[test]
fn the_manuals_line_of_gnu_parallel_gives_each_adapter_a_worker() {
    let (folder, manual) = (folder(), std::fs::read_to_string(repository("docs/batches.md")).unwrap());
    let line =
        manual.replace("\\\n", "").lines().find(|line| line.starts_with("parallel ")).unwrap().to_owned();
    let drivers = files_under("/usr/share/vulkan/icd.d".as_ref());
    let software = drivers.iter().filter(|path| path.to_string_lossy().contains("lvp")).max();
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_dotform")).parent().unwrap();
    let mut shell = std::process::Command::new("bash");
    shell.args([
        "-c",
        &format!("{line} && dotform devices --indices && dotform batch scenes -o whole --backend gpu"),
    ]);
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    if let Some(driver) = software {
        ["one.json", "two.json"].iter().for_each(|name| folder.write(name, std::fs::read(driver).unwrap()));
        let twins = std::env::join_paths([folder.path("one.json"), folder.path("two.json")]).unwrap();
        shell.env("VK_ICD_FILENAMES", &twins).env("VK_DRIVER_FILES", &twins);
    }
    let ran = Ran::from(shell.env("PARALLEL_HOME", folder.path("")).current_dir(folder.path("")));
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(software.is_none() || ran.out == "0\n1\n", "{}", ran.out);
    let reports = ran
        .out
        .lines()
        .map(|index| jobs(&String::from_utf8(folder.read(&format!("gpu-{index}.jsonl"))).unwrap()));
    let done: Vec<_> = reports.flatten().collect();
    assert!(done.len() == 4 && done.iter().all(|job| job["status"] == "done" && job["backend"] == "gpu"));
    assert!(contents(&folder, "out") == contents(&folder, "whole"));
}

#[test]
fn a_software_adapter_needs_no_allotment_and_starts_without_a_word_from_mesa() {
    let folder = folder();
    let mut command = folder.command("render scenes/b.toml -o b.png --backend gpu");
    let ran = Ran::from(command.env_remove("XDG_RUNTIME_DIR").env("CUDA_VISIBLE_DEVICES", "0"));
    assert!(ran.code == 0 && ran.err.lines().count() == 1, "{}", ran.err);
    let unmatched = folder.run("batch scenes -o out --adapter nonesuch");
    assert!(
        unmatched.code == 2 && unmatched.err.contains("no adapter matches") && !folder.path("out").exists()
    );
}

#[cfg(unix)]
#[test]
fn some_tasks_of_a_slurm_array_run_again_as_the_shards_that_they_were() {
    let folder = folder();
    let task = |index: u32, array: &[u32]| {
        let mut script = std::process::Command::new(repository("cluster/slurm-array.sh"));
        script.args(["scenes", "--sweep", "seed=1..4", "-o", "out", "--json"]).current_dir(folder.path(""));
        let values = [index, array[0], array[array.len() - 1], array.len() as u32, 7];
        for (name, value) in ["TASK_ID", "TASK_MIN", "TASK_MAX", "TASK_COUNT", "JOB_ID"].iter().zip(values) {
            script.env(format!("SLURM_ARRAY_{name}"), value.to_string());
        }
        let ran = Ran::from(script.env("DOTFORM", env!("CARGO_BIN_EXE_dotform")).env_remove("SHARDS"));
        (ran.code, jobs(&ran.out).iter().map(|job| job["output"].to_string()).collect::<Vec<_>>())
    };
    assert_eq!(task(2, &[2, 5]), (2, Vec::new()));
    let first = [2, 5].map(|index| task(index, &[0, 1, 2, 3, 4, 5, 6, 7]));
    assert!(first[0].0 == 0 && first[0].1.len() == 2 && first[0] != first[1]);
    assert_eq!([2, 5].map(|index| task(index, &[2, 5])), first);
}
