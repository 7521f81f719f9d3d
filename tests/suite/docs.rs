//! Runs the manual's examples, each page in a folder of its own that holds a copy of `scenes/` and a `walk.bvh`.
//!
//! A fenced block whose language is followed by a file's name is added to that file. Any other block of TOML is a
//! scene. Lines of an `sh` block that start with `dotform` are run, and so is each such line that is indented as code.

use crate::support::*;
use std::path::{Path, PathBuf};

/// These never end, or are there to take time.
const NOT_RUN: [&str; 2] = ["dotform preview", "dotform bench"];

fn pages() -> Vec<PathBuf> {
    let mut pages: Vec<PathBuf> = files_under(&repository("docs"));
    pages.retain(|path| path.extension().is_some_and(|end| end == "md"));
    pages.push(repository("README.md"));
    pages
}

fn shell(folder: &Folder, line: &str) -> Ran {
    let binaries = Path::new(env!("CARGO_BIN_EXE_dotform")).parent().unwrap().to_owned();
    let usual = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&usual))).unwrap();
    Ran::from(
        std::process::Command::new("bash").args(["-c", line]).env("PATH", path).current_dir(folder.path("")),
    )
}

/// The failures of one page, and how many examples it has.
fn follow(page: &Path) -> (Vec<String>, usize) {
    let (folder, text) = (Folder::with(&[("walk.bvh", SMALL_BVH)]), std::fs::read_to_string(page).unwrap());
    for file in files_under(&repository("scenes")) {
        let name = file.strip_prefix(repository("")).unwrap().to_str().unwrap();
        folder.write(name, std::fs::read(&file).unwrap());
    }
    let (mut failures, mut count) = (Vec::new(), 0);
    let mut run = |line: &str, shown: &str| {
        let ran = shell(&folder, line);
        failures.extend((ran.code != 0).then(|| format!("{}:\n{shown}\n{}", page.display(), ran.err)));
        count += 1;
    };
    let (mut scenes, mut named) = (Vec::new(), std::collections::BTreeSet::new());
    for (n, part) in text.replace("\\\n", "").split("```").enumerate() {
        let (fence, body) = if n % 2 == 1 { part.split_once('\n').unwrap() } else { ("prose", part) };
        match fence.split_once(' ') {
            Some((language, name)) => {
                named.extend((language == "toml").then(|| name.to_owned()));
                folder.write(name, std::fs::read_to_string(folder.path(name)).unwrap_or_default() + body)
            }
            None if fence == "toml" => scenes.push(body.to_owned()),
            None if fence == "sh" || fence == "prose" => {
                let code = body
                    .lines()
                    .filter_map(|line| line.strip_prefix(if fence == "sh" { "" } else { "    " }));
                for line in code.filter(|line| line.starts_with("dotform ")) {
                    if !NOT_RUN.iter().any(|start| line.starts_with(start)) {
                        run(line, line);
                    }
                }
            }
            None => {}
        }
    }
    // These come last, since a page may show a scene before the files that it uses.
    for scene in scenes {
        folder.write("example.toml", &scene);
        run("dotform check example.toml", &scene);
    }
    for name in named {
        run(&format!("dotform check {name} || dotform list {name}"), &name);
    }
    (failures, count)
}

#[test]
fn every_example_in_the_manual_works() {
    let (failures, counts): (Vec<_>, Vec<_>) = pages().iter().map(|page| follow(page)).unzip();
    assert!(failures.concat().is_empty(), "{}", failures.concat().join("\n"));
    assert!(counts.iter().sum::<usize>() >= 40);
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let mut broken = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (name, place) = link.split_once('#').unwrap_or((link, ""));
            let file = if name.is_empty() { page.clone() } else { page.with_file_name(name) };
            let headed =
                |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == place);
            if !(file.exists() && (place.is_empty() || std::fs::read_to_string(&file).is_ok_and(headed))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
