//! x
#![allow(dead_code, unused_imports)]
mod error;
mod grid;
mod random;
mod raster;
