//! Black-box tests, through the library's public API and the command. They are one binary, which links once.

mod reels;
mod support;

mod animation;
mod commands;
mod figures;
mod glyphs;
mod ground;
mod logs;
mod palettes;
mod promises;
mod scene_files;
mod sheets;
mod species_files;
mod start;
mod stones;
mod tables;
