//! The tools whose logs are known by their looks, and what those leave unsaid.

use crate::input::{Csv, extension};

#[derive(Clone, Copy, Default)]
pub struct Tool {
    /// Empty if the log is of no known tool.
    pub name: &'static str,
    /// Its header has all of these stems.
    signs: &'static [&'static str],
    /// Headings run clockwise from +y.
    pub compass: bool,
    /// Places are in a picture's axes, with y down.
    pub y_down: bool,
    /// Of its lengths, if the file states none.
    pub unit: Option<&'static str>,
    /// A row is left out if the column of this stem holds this word.
    pub hidden: Option<(&'static str, &'static str)>,
    pub in_sections: bool,
    /// A row with no name belongs to no track.
    pub drops_unnamed: bool,
    /// Its comments may give a rate, and its z may be how tall each walker is.
    pub of_walkers: bool,
}

pub const SWC_COLUMNS: [&str; 7] = ["joint", "", "x", "y", "z", "radius", "parent"];

fn by_header() -> [Tool; 8] {
    let tool = |name, signs| Tool { name, signs, ..Tool::default() };
    [
        Tool {
            compass: true,
            hidden: Some(("visible", "false")),
            ..tool("Movebank", &["locationlong", "locationlat"])
        },
        Tool { compass: true, hidden: Some(("hidden", "true")), ..tool("NetLogo", &["who", "xcor", "ycor"]) },
        Tool { y_down: true, drops_unnamed: true, ..tool("TrackMate", &["trackid", "quality", "positionx"]) },
        Tool { y_down: true, unit: Some("px"), ..tool("DeepLabCut", &["coords", "x", "y"]) },
        Tool { y_down: true, unit: Some("px"), ..tool("SLEAP", &["track", "frameidx", "instancescore"]) },
        tool("Vadere", &["pedestrianid"]),
        tool("Pathfinder", &["t", "id", "name", "active", "x"]),
        tool("Mesa", &["step", "agentid"]),
    ]
}

fn comments(csv: &Csv) -> impl Iterator<Item = String> {
    csv.above().map(|row| row.join(" ").to_lowercase()).filter(|line| line.starts_with('#'))
}

/// From a comment such as `# framerate: 25 fps`.
pub fn frame_rate(csv: &Csv) -> Option<f64> {
    let rate = |line: String| {
        let after = line.split_once("framerate")?.1.trim_start_matches([':', '=', ' ']).replace(',', ".");
        after.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.parse().ok()
    };
    comments(csv).find_map(rate).filter(|rate| (1e-6..=1e6).contains(rate))
}

impl Tool {
    pub fn of_header(stems: &[String]) -> Option<Self> {
        by_header()
            .into_iter()
            .find(|tool| tool.signs.iter().all(|sign| stems.iter().any(|stem| stem == sign)))
    }

    pub fn of(csv: &Csv, stems: &[String]) -> Self {
        let mentions = |word: &str| comments(csv).any(|line| line.contains(word));
        if extension(&csv.path) == "swc" {
            Self { name: "SWC", unit: Some("um"), ..Self::default() }
        } else if let Some(tool) = Self::of_header(stems) {
            Self { in_sections: csv.above().any(|row| row[0].eq_ignore_ascii_case("turtles")), ..tool }
        } else if mentions("petrack") {
            Self { name: "PeTrack", of_walkers: true, ..Self::default() }
        } else if mentions("jpscore") || frame_rate(csv).is_some() {
            Self { name: "JuPedSim", of_walkers: true, ..Self::default() }
        } else {
            Self::default()
        }
    }
}
