//! Races Embree.
fn main() {}
