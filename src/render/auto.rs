//! Tells `auto` when to change back ends, from what pictures have cost on each.
//!
//! Only tracing and composing can move, so only they are counted. Costs are kept for each size of work, as a GPU that
//! wins on large pictures loses on small ones, where it is mostly waited for.

use std::collections::BTreeMap;

/// Seconds to open a device and compile its pipelines.
const START: f64 = 0.5;
/// Until it has been measured at a size, a GPU is taken to cost these seconds and this share of the CPU's time, and the
/// CPU these seconds to a traced pixel, as one core.
const ROUND_TRIPS: f64 = 0.002;
const GPU_SHARE: f64 = 0.25;
const CPU_RATE: f64 = 2e-8;
/// A pixel of the canvas is this share of the work of a traced one.
const CANVAS_SHARE: f64 = 0.15;
/// The other back end must take less than this share of the time, so that noise changes nothing.
const WORTH_IT: f64 = 0.8;

/// What one picture took, without any compiling.
#[derive(Clone, Copy)]
pub struct Measured {
    pub traced_pixels: usize,
    pub canvas_pixels: usize,
    pub seconds: f64,
}

#[derive(Default)]
pub struct Auto {
    /// For each power of two of work, the seconds to a unit of it on the CPU and on the GPU.
    rates: BTreeMap<i32, [Option<f64>; 2]>,
    drawn: u64,
    /// The work of the last picture, and that of the first since the back end was taken, which kept nothing.
    last: f64,
    cold: Option<f64>,
    /// Whether a GPU has been looked for in vain.
    pub no_gpu: bool,
    /// Whether the next picture is to be drawn on the other back end.
    pub changes: bool,
}

fn size_of_work(work: f64) -> i32 {
    work.max(1.0).log2() as i32
}

impl Auto {
    fn seconds(&self, work: f64, on_gpu: bool) -> f64 {
        let size = size_of_work(work);
        if on_gpu {
            let measured = self.rates.get(&size).and_then(|rates| rates[1]);
            return measured
                .map_or_else(|| ROUND_TRIPS + GPU_SHARE * self.seconds(work, false), |rate| rate * work);
        }
        let measured = self.rates.iter().filter_map(|(other, rates)| Some((other.abs_diff(size), rates[0]?)));
        work * measured
            .min_by_key(|own| own.0)
            .map_or(CPU_RATE / rayon::current_num_threads() as f64, |own| own.1)
    }

    /// Takes in a picture, and says whether the next should be drawn on the other back end. `pictures` is how many
    /// there will be in all. If that is unknown, as many are expected again as there have been.
    pub fn should_change(
        &mut self,
        picture: Measured,
        on_gpu: bool,
        is_open: bool,
        pictures: Option<u64>,
    ) -> bool {
        let work = picture.traced_pixels as f64 + CANVAS_SHARE * picture.canvas_pixels as f64;
        let (rate, new) = (
            &mut self.rates.entry(size_of_work(work)).or_default()[usize::from(on_gpu)],
            picture.seconds / work,
        );
        // A slow picture may be bad luck, and a quick one cannot be good luck.
        *rate = Some(rate.map_or(new, |old| new.min(old + (new - old) / 4.0)));
        self.drawn += 1;
        let steady = work.min(std::mem::replace(&mut self.last, work));
        let Some(cold) = self.cold.replace(self.cold.unwrap_or(work)) else { return false };

        let left = pictures.filter(|&all| all >= self.drawn).map_or(self.drawn, |all| all - self.drawn);
        let (here, there) = (self.seconds(steady, on_gpu), self.seconds(steady, !on_gpu));
        // Each back end has its own drawings.
        let change =
            if on_gpu || is_open { 0.0 } else { START } + (self.seconds(cold, !on_gpu) - there).max(0.0);
        let changes =
            (on_gpu || !self.no_gpu) && there < WORTH_IT * here && (here - there) * left as f64 > change;
        self.cold.take_if(|_| changes);
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The back end of each picture, as runs. A back end costs so many seconds and so many to a pixel.
    fn runs(gpu: [f64; 2], work: &[(usize, usize)], told: bool) -> Vec<(bool, usize)> {
        let all: Vec<usize> = work.iter().flat_map(|&(count, pixels)| vec![pixels; count]).collect();
        let (mut auto, mut on_gpu, mut is_open, mut used) = (Auto::default(), false, false, Vec::new());
        for (n, &traced_pixels) in all.iter().enumerate() {
            let [fixed, rate] = if on_gpu { gpu } else { [0.0, 1e-8] };
            let seconds = (fixed + rate * traced_pixels as f64) * [1.0, 1.1, 0.95][n % 3];
            used.push(on_gpu);
            let picture = Measured { traced_pixels, canvas_pixels: 0, seconds };
            on_gpu ^= auto.should_change(picture, on_gpu, is_open, told.then_some(all.len() as u64));
            is_open |= on_gpu;
        }
        used.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
    }

    const QUICK: [f64; 2] = [0.001, 1e-9];

    #[test]
    fn tiny_pictures_and_short_jobs_never_start_a_gpu() {
        assert_eq!(runs(QUICK, &[(100_000, 4000)], true), [(false, 100_000)]);
        assert_eq!(runs(QUICK, &[(20, 2_000_000)], true), [(false, 20)]);
    }

    #[test]
    fn a_long_job_moves_at_once_or_if_its_length_is_unknown_once_it_would_have_paid() {
        assert_eq!(runs(QUICK, &[(500, 2_000_000)], true), [(false, 2), (true, 498)]);
        let unknown = runs(QUICK, &[(500, 2_000_000)], false);
        assert!(unknown.len() == 2 && (30..50).contains(&unknown[0].1), "{unknown:?}");
    }

    #[test]
    fn a_slow_gpu_is_tried_once_and_a_change_of_work_is_followed() {
        assert_eq!(runs([0.01, 2e-8], &[(500, 2_000_000)], true), [(false, 2), (true, 2), (false, 496)]);
        let changing = runs(QUICK, &[(200, 2_000_000), (200, 4000), (200, 2_000_000)], true);
        assert_eq!(changing.iter().map(|run| run.0).collect::<Vec<_>>(), [false, true, false, true]);
        assert!(changing[1..].iter().all(|run| run.1 > 190), "{changing:?}");
    }
}
