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

// Data flows one way: each module imports only those above it.
mod error;
mod grid;
mod random;

mod input;
mod palette;
mod stamp;

mod species;

mod scene;

mod motion;

mod raster;

mod model;

mod paint;

mod render;

mod export;

mod guide;
mod jobs;

pub use error::{Error, ErrorKind, Result};
pub use export::{SheetFiles, SheetShadow, SpriteSheet};
pub use guide::{Document, Inventory, SpeciesSummary};
pub use jobs::{
    Agreement, Benchmark, Comparison, Preview, Sheet, Study, StudyKind, StudySheet, Take, bench, compare,
};
pub use model::Painter;
pub use raster::{Adapter, adapters};
pub use render::{Backend, Buffers, Film, Legend, LegendObject, Options, Picture, Renderer, Timing};
pub use scene::{Overrides, Scene};
