//! What the inner lines of figures and of models share.

/// Figures have them from this size.
pub const LINES_FROM: f64 = 18.0;
/// Two colours that are less than this apart in lightness (L*) would merge.
pub const ALIKE: f32 = 16.0;

/// Of the pixels that would be on a line, those in runs of three or more: each with two more of the line in its `ring`,
/// and those two.
pub fn in_runs(
    wanted: impl Iterator<Item = usize>,
    is_wanted: impl Fn(usize) -> bool,
    ring: impl Fn(usize) -> [usize; 8],
) -> Vec<usize> {
    let mut kept = Vec::with_capacity(64);
    for n in wanted {
        let beside = || ring(n).into_iter().filter(|&other| is_wanted(other));
        if beside().count() >= 2 {
            kept.extend(beside().chain([n]));
        }
    }
    kept
}
