//! The command line: one file a command. Results go to standard output, and remarks to standard error.

mod batch;
mod bench;
mod check;
mod compare;
mod completions;
mod devices;
mod flags;
mod list;
mod new;
mod palette;
#[cfg(feature = "preview")]
mod preview;
mod render;
mod schema;
mod sheet;
mod signals;
mod study;

use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

/// The input or the call is wrong.
const WRONG_INPUT: u8 = 2;

/// Turns 3D models, scenes and logs into pixel art that looks drawn
#[derive(Parser)]
#[command(
    version,
    after_help = "To start:\n  dotform new scene.toml\n  dotform render scene.toml -o scene.png --scale 4"
)]
enum Command {
    Render(render::Render),
    Sheet(Box<sheet::Sheet>),
    Batch(Box<batch::Batch>),
    #[cfg(feature = "preview")]
    Preview(preview::Preview),
    Compare(compare::Compare),
    Bench(bench::Bench),
    Check(check::Check),
    Devices(devices::Devices),
    Study(study::Study),
    Palette(palette::Palette),
    New(new::New),
    List(list::List),
    Schema(schema::Schema),
    Completions(completions::Completions),
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] crate::Error),
    #[error("cannot write to standard output: {0}")]
    Print(#[from] std::io::Error),
    #[error("{0}")]
    Call(String),
}

type Outcome = Result<ExitCode, Failure>;

pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("DOTFORM_LOG", "off")).try_init().ok();
    let command = Command::parse_from(arguments);
    if !matches!(command, Command::Batch(_)) {
        signals::end_at_once();
    }
    let outcome = match command {
        Command::Render(command) => command.run(),
        Command::Sheet(command) => command.run(),
        Command::Batch(command) => command.run(),
        #[cfg(feature = "preview")]
        Command::Preview(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Devices(command) => command.run(),
        Command::Study(command) => command.run(),
        Command::Palette(command) => command.run(),
        Command::New(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    outcome.unwrap_or_else(|failure| {
        remark(format_args!("error: {failure}"));
        let wrong = matches!(&failure, Failure::Call(_))
            || matches!(&failure, Failure::Library(error) if error.kind() == crate::ErrorKind::Input);
        if wrong { WRONG_INPUT.into() } else { ExitCode::FAILURE }
    })
}

/// Names and quoted lines come from users' files, and must not steer a terminal. Control characters but those that are `kept`
/// are written out, as JSON would have them.
fn escaped(text: impl Display, kept: &[char]) -> String {
    let (text, mut shown) = (text.to_string(), String::new());
    for character in text.chars() {
        match character.is_control() && !kept.contains(&character) {
            true => shown += &format!("\\u{:04x}", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

fn one_line(text: impl Display) -> String {
    escaped(text, &[])
}

/// If the pipe is closed, whoever was reading has all that they wanted. The work goes on, and its status stands.
fn print(text: impl Display) -> Outcome {
    match writeln!(std::io::stdout().lock(), "{}", escaped(text, &['\n', '\t'])) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn print_json(report: &impl serde::Serialize) -> Outcome {
    print(serde_json::to_string_pretty(report).map_err(std::io::Error::from)?)
}

/// A closed standard error is no reason to lose a picture.
fn remark(text: impl Display) {
    writeln!(std::io::stderr().lock(), "{}", escaped(text, &['\n', '\t'])).ok();
}

fn notes(texts: impl IntoIterator<Item = impl Display>) {
    texts.into_iter().for_each(|text| remark(format_args!("note: {text}")));
}

/// A bar on standard error that shows only in a terminal, and leaves nothing behind.
fn bar(length: usize, things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"));
    let style = style.expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}
