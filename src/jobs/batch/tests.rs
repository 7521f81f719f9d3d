//! Batches on a device that is really destroyed, and properties of shards and sweeps.

use super::*;
use crate::device::Gpu;
use crate::device::fault_injection::{LOSE_NEW_DEVICES, alone};
use crate::random::Seed;
use crate::render::Backend;
use std::sync::atomic::Ordering;

/// Twelve jobs on the GPU back end. `meddle` is told how many have ended.
fn twelve(workers: usize, mut meddle: impl FnMut(usize) + Send) -> Vec<(JobReport, Vec<u8>)> {
    let folder = tempfile::tempdir().unwrap();
    let scene = "canvas.size = [48, 32]\nfigure = [{ species = 'cat' }]\nstone = [{ at = [0.5, 0.5] }]";
    std::fs::write(folder.path().join("a.toml"), scene).unwrap();
    let mut batch = Batch::new([folder.path()], folder.path().join("out"));
    (batch.options.backend, batch.workers) = (Backend::Gpu, workers.try_into().ok());
    batch.sweeps.push("seed=10..21".parse().unwrap());
    let mut jobs = Vec::new();
    let ended = |job: &JobReport, _: &Tally| {
        jobs.push((job.clone(), std::fs::read(&job.output).unwrap_or_else(|_| panic!("{job:?}"))));
        meddle(jobs.len());
    };
    assert_eq!(batch.run(&AtomicBool::new(false), ended).unwrap().done, 12);
    jobs.sort_by(|a, b| a.0.output.cmp(&b.0.output));
    jobs
}

fn destroy() {
    Gpu::open(None).iter().for_each(|gpu| gpu.destroy());
}

#[test]
fn a_lost_device_is_opened_again_and_changes_no_byte() {
    alone(|| {
        let calm = twelve(1, |_| {});
        // With several workers it is lost in the middle of their jobs.
        for workers in [1, 4] {
            let jobs = twelve(workers, |ended| (ended == 3).then(destroy).unwrap_or_default());
            for ((job, bytes), (_, wanted)) in jobs.iter().zip(&calm) {
                assert!(bytes == wanted, "other bytes: {job:?}");
                assert_eq!(job.backend, Some("gpu"), "{job:?}");
            }
            let notes: Vec<&String> = jobs.iter().flat_map(|job| &job.0.notes).collect();
            assert!(
                !notes.is_empty() && notes.iter().all(|note| note.contains("a second try worked")),
                "{notes:?}"
            );
        }
    });
}

#[test]
fn a_device_that_stays_lost_is_left_for_the_cpu_and_one_that_comes_back_is_taken_again() {
    alone(|| {
        for (back_after, expected) in [(3, "ggcggggggggg"), (8, "ggcccccccccc")] {
            let jobs = twelve(1, |ended| {
                LOSE_NEW_DEVICES.store((2..back_after).contains(&ended), Ordering::Relaxed);
                (ended == 2).then(destroy);
            });
            assert_eq!(jobs.iter().map(|job| &job.0.backend.unwrap()[..1]).collect::<String>(), expected);
            assert!(jobs[2].0.adapter.is_none() && jobs[2].0.notes[0].contains("falling back to the CPU"));
        }
    });
}

#[test]
fn shards_take_each_number_once_and_evenly() {
    for seed in (0..300).map(|n| Seed(7).at(n)) {
        let (count, first) = (1 + seed.at(0).below(9) as u32, seed.at(1).below(20));
        let numbers = first..first + seed.at(2).below(60);
        let shards = || (0..count).map(|index| Shard::new(index, count).unwrap());
        let mut taken: Vec<usize> = shards().flat_map(|shard| shard.among(numbers.clone())).collect();
        taken.sort_unstable();
        assert!(taken.into_iter().eq(numbers.clone()));
        let fair = numbers.end / count as usize;
        assert!(shards().all(|shard| (fair..=fair + 1).contains(&shard.among(0..numbers.end).count())));
        let frames = numbers.start as u32..numbers.end as u32;
        assert!(shards().flat_map(|shard| shard.part(frames.clone())).eq(frames.clone()));
    }
    let odd = Shard::new(0, 2).unwrap().among(0..1000).filter(|n| n % 2 == 1).count();
    assert!((200..300).contains(&odd), "{odd}");
}

#[test]
fn a_sweep_lists_its_values_exactly() {
    let values = |text: &str| {
        text.parse::<Sweep>()
            .map(|sweep| (0..sweep.len()).map(|n| sweep.value(n)).collect::<Vec<_>>().join("|"))
    };
    for (text, expected) in [
        ("seed=8..10,20", "8|9|10|20"),
        (" Heading = -90..100:90", "-90|0|90"),
        ("phase=0..0.3:.1", "0|0.1|0.2|0.3"),
        ("x=-0.5..0.5:0.25", "-0.5|-0.25|0|0.25|0.5"),
        ("canvas.size=[64, 64], [8,8]", "[64, 64]|[8,8]"),
        ("figure.species=../wolf.toml,\"a,b\"", "../wolf.toml|\"a,b\""),
        ("seed=18446744073709551614..18446744073709551615", "18446744073709551614|18446744073709551615"),
    ] {
        assert_eq!(values(text).unwrap(), expected);
    }
    for text in
        ["seed", "=1", "seed=", "seed=1,,2", "seed=5..1", "seed=1..5:0", "seed=1..", "seed=1-5", "x=0..1e9"]
    {
        assert!(values(text).is_err(), "{text}");
    }
    for seed in (0..20_000).map(|n| Seed(8).at(n)) {
        let parts =
            ["..", ":", ",", "-", ".", "0", "1", "7", "99999999999999999999", "[", "]", "\"", "é", " ", "="];
        let text: String = (0..seed.below(9) as i64).map(|n| parts[seed.at(n).below(parts.len())]).collect();
        if let Ok(sweep) = format!("a={text}").parse::<Sweep>() {
            let last = sweep.value(sweep.len() - 1);
            assert!(!last.is_empty() && !sweep::label(&last).contains(['/', '\\', ' ', '"']), "{text}");
        }
    }
}
