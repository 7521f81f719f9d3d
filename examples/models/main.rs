//! Makes the models in `scenes/models`, which the manual and the tests use.
//!
//!     cargo run --example models -- scenes/models

mod cast;
mod glb;

fn main() -> std::io::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or(".".into()));
    cast::all().into_iter().try_for_each(|(name, model)| std::fs::write(folder.join(name), model.to_glb()))
}
