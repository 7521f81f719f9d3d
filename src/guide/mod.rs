//! What helps a user to write files: starters, schemas, and a list of what is built in.

mod inventory;
mod schema;
mod starter;

pub use inventory::{ClipSummary, Inventory, ModelSummary, SpeciesSummary};
pub use schema::Document;
pub use starter::Starter;
