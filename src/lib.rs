//! dotform turns 3D scenes of animals, stones and logs into pixel art that looks drawn.
//!
//! Load a [`Scene`], make a [`Renderer`] once, and call it for each [`Picture`]:
//!
//! ```
//! use dotform::{Options, Renderer, Scene};
//!
//! let scene = Scene::from_toml(
//!     r#"
//!     canvas.size = [64, 48]
//!     figure = [{ species = "bear", pose = "walk", size_px = 32 }]
//!     "#,
//! )?;
//! let picture = Renderer::new(&Options::default())?.render(&scene)?;
//! assert_eq!(picture.paint_at(32, 20).map(|(material, _step)| material), Some("bear.coat"));
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("bear.png");
//! picture.enlarged(4)?.save(path)?;
//! # Ok::<(), dotform::Error>(())
//! ```
//!
//! A scene can be [built in code](spec), [changed](Scene::update) between frames, and drawn [into your own
//! memory](Renderer::render_into). A renderer keeps what it has drawn, so a frame costs what has changed.
//!
//! # A simulation's own tubes
//!
//! A scene is cheap to clone, so read the setting once and add each frame's tubes to a copy. Give the camera a
//! `px_per_m`, or it frames each picture anew.
//!
//! ```
//! use dotform::{Options, Renderer, Scene};
//!
//! let pond = Scene::from_toml("canvas.size = [96, 54]\ncamera.px_per_m = 24\nmaterials.eel = '#d8a040'")?;
//! let mut renderer = Renderer::new(&Options::default())?;
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = folder.path();
//! for frame in 0..12 {
//!     let phase = f64::from(frame) / 12.0 * std::f64::consts::TAU;
//!     let joint = |n: f64| [1.5 - 0.3 * n, 0.25 * (phase - 0.7 * n).sin(), 0.3, 0.2 - 0.015 * n];
//!     let spine: Vec<[f64; 4]> = (0..11).map(f64::from).map(joint).collect();
//!
//!     let mut scene = pond.clone();
//!     let id = scene.add_tube(&spine, "eel")?;
//!     let (picture, buffers) = renderer.render_with_buffers(&scene)?;
//!     assert!(buffers.object.contains(&id));
//!     picture.save(folder.join(format!("{frame:04}.png")))?;
//! }
//! # Ok::<(), dotform::Error>(())
//! ```
//!
//! # A sprite sheet
//!
//! ```
//! use dotform::{Options, Renderer, Sheet, SheetFiles};
//!
//! let mut sheet = Sheet::new("cat");
//! (sheet.size, sheet.directions, sheet.poses) = (24.0, 4, vec![("walk".into(), Some(8))]);
//! let drawn = sheet.draw(&mut Renderer::new(&Options::default())?, |_done, _total| ())?;
//! assert_eq!(drawn.frames(), 32);
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("cat.png");
//! let png_and_json = drawn.save(path, &SheetFiles::default())?;
//! assert_eq!(png_and_json.len(), 2);
//! # Ok::<(), dotform::Error>(())
//! ```
//!
//! A scene that moves is a [`Film`]. Every failure is an [`Error`] whose text is written for the user.

// Data flows one way: each module imports only those above it.
mod digest;
mod error;
mod grid;
mod lock;
mod pool;
mod random;

mod input;
mod palette;
mod stamp;

#[cfg_attr(not(feature = "models"), allow(dead_code, reason = "some of it is for the readers"))]
mod mesh;

mod species;

mod scene;

mod motion;

mod device;

mod raster;

mod model;

mod paint;

mod compose;

mod render;

mod export;

mod guide;
mod jobs;

#[doc(hidden)]
pub mod binding;
#[cfg(target_os = "unknown")]
#[doc(hidden)]
pub mod browser;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

/// Runs the examples on the manual's page about the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

pub use device::{Adapter, adapters};
pub use error::{Error, ErrorKind, Result};
pub use export::{SheetFiles, SheetShadow, SpriteSheet};
pub use guide::{ClipSummary, Document, Inventory, ModelSummary, SpeciesSummary, Starter};
#[cfg(feature = "preview")]
pub use jobs::Preview;
pub use jobs::{
    Agreement, Batch, BatchFormat, Benchmark, Comparison, DeviceBenchmark, FilmWriter, JobReport, JobStatus,
    LiveBenchmark, Shard, Sheet, Study, StudyKind, StudySheet, Sweep, Take, Tally, bench, bench_frames,
    bench_texture, compare,
};
pub use model::{ObjectInfo, Painter, Viewport};

pub use render::{
    Backend, Buffer, Buffers, Film, Frame, Legend, LegendCamera, LegendObject, Options, Picture, Pixels,
    Renderer, Request, Timing,
};
pub use scene::{Change, Id, Overrides, Scene, spec};
/// The version whose devices and textures a [`Renderer`] takes.
#[cfg(feature = "gpu")]
pub use wgpu;
