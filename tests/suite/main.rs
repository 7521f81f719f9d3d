//! Black-box tests, through the library's public API and the command. They are one binary, which links once.

mod support;

mod animation;
mod commands;
mod docs;
mod figures;
mod formats;
mod glyphs;
mod ground;
mod logs;
mod palettes;
mod promises;
mod reels;
mod scene_files;
mod sheets;
mod species_files;
mod start;
mod stones;
mod tables;
