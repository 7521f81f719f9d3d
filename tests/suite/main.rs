//! Black-box tests, through the library's public API and the command. They are one binary, which links once.

mod support;

mod animation;
mod batches;
mod building;
mod clusters;
mod commands;
mod crowds;
mod device;
mod docs;
mod figures;
mod films;
mod formats;
mod fuzz;
mod glyphs;
mod ground;
mod landscape;
mod limits;
mod live;
mod logs;
mod palettes;
mod pictures;
mod promises;
mod resuming;
mod scene_files;
mod sheets;
mod species_files;
mod start;
mod stones;
mod tables;
