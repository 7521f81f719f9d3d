//! Races Embree on the herd's thousand figures as raw tubes, with no ground and no shadows.
//!
//! Embree does visibility only, and is told for free which pixels are empty. It needs Debian's `libembree-dev`.

mod peer;

use dotform::{Backend, Options, Renderer, Scene};
use glam::{Vec2, vec2};
use peer::{Curves, Embree};
use std::error::Error;
use std::num::NonZeroU32;
use std::time::Instant;

const HERD: &str = include_str!("../../scenes/herd.toml");
/// Every contender runs once in each round, so that a busy spell on the machine slows them all.
const ROUNDS: usize = 7;
const RUNS_A_ROUND: NonZeroU32 = NonZeroU32::new(3).unwrap();
/// The share of covered samples on which the two may differ.
const TOLERANCE: f64 = 1e-4;

type Figures = [Vec<Vec<[f64; 4]>>];

/// The herd's canvas and camera round these tubes. Overcast casts no shadows.
fn raw_scene(herd: &toml::Table, figures: &Figures) -> dotform::Result<Scene> {
    let settings = format!(
        "canvas = {}\ncamera = {}\nsun.hour = 'overcast'\nground.material = 'none'\n",
        herd["canvas"], herd["camera"]
    );
    let tubes = figures.iter().map(|chains| format!("[[tube]]\nchains = {chains:?}\n"));
    Scene::from_toml(&(settings + &tubes.collect::<String>()))
}

/// The same tubes in pixels, by the camera's documented formula.
fn project(herd: &toml::Table, figures: &Figures, (width, height): (u32, u32)) -> Curves {
    let setting = |key: &str| herd["camera"][key].as_integer().expect("a whole number") as f64;
    let (k, (sin, cos)) = (setting("px_per_m"), setting("elevation").to_radians().sin_cos());
    let mut curves = Curves::default();
    for chain in figures.iter().flatten() {
        curves.cones.extend((curves.spheres.len() as u32..).take(chain.len() - 1));
        curves.spheres.extend(chain.iter().map(|&[x, y, z, radius]| {
            let (column, row) =
                (f64::from(width) / 2.0 + k * x, f64::from(height) / 2.0 - k * (y * sin + z * cos));
            [column, row, k * (y * cos - z * sin), k * radius].map(|n| n as f32)
        }));
    }
    curves
}

/// The pixels that a cone may touch.
fn touched(curves: &Curves, (width, height): (u32, u32)) -> Vec<bool> {
    let mut touched = vec![false; (width * height) as usize];
    for &cone in &curves.cones {
        let [a, b] = [0, 1].map(|n| curves.spheres[cone as usize + n]);
        let (from, to, reach) = (Vec2::from_slice(&a), Vec2::from_slice(&b), a[3].max(b[3]) + 0.54);
        let (min, max) = ((from.min(to) - reach).as_uvec2(), (from.max(to) + reach).as_uvec2());
        for (x, y) in
            (min.y..height.min(max.y + 1)).flat_map(|y| (min.x..width.min(max.x + 1)).map(move |x| (x, y)))
        {
            let point = vec2(x as f32, y as f32) + 0.5;
            let t = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
            touched[(y * width + x) as usize] |= point.distance(from.lerp(to, t)) <= reach;
        }
    }
    touched
}

fn options(backend: Backend) -> Options {
    let mut options = Options::default();
    options.backend = backend;
    options
}

fn main() -> Result<(), Box<dyn Error>> {
    let threads = rayon::current_num_threads();
    let embree = Embree::open(threads).map_err(|cause| format!("install Debian's libembree-dev: {cause}"))?;
    let (herd, settings) = (Scene::from_toml(HERD)?, HERD.parse::<toml::Table>()?);
    let (figures, size) = (herd.figure_chains(), herd.size());
    let (raw, curves) = (raw_scene(&settings, &figures)?, project(&settings, &figures, size));
    let wanted = touched(&curves, size);
    let mut figures_only = settings.clone();
    let scatters = figures_only["scatter"].as_array_mut().expect("the herd is scattered");
    scatters.retain(|scatter| scatter["kind"].as_str() == Some("figure"));
    let figures_only = Scene::from_toml(&figures_only.to_string())?;
    println!(
        "{} figures, {} cones, {} × {}, {threads} threads",
        figures.len(),
        curves.cones.len(),
        size.0,
        size.1
    );

    let theirs = embree.coverage(&curves, &wanted, size.0 as usize);
    let covered: u64 = theirs.iter().map(|&samples| u64::from(samples)).sum();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let (_, ours) = Renderer::new(&options(backend))?.render_with_buffers(&raw)?;
        let differ: u64 = theirs.iter().zip(&ours.coverage).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        println!("{backend:?}: {differ} of {covered} covered samples differ from Embree's");
        if differ as f64 > TOLERANCE * covered as f64 {
            return Err("the coverage does not agree".into());
        }
    }

    let (mut rounds, mut adapter) = (Vec::new(), String::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        std::hint::black_box(embree.coverage(&curves, &wanted, size.0 as usize));
        let peer = start.elapsed().as_secs_f64() * 1e3;
        let time = |scene, backend| dotform::bench(scene, &options(backend), RUNS_A_ROUND);
        let (cpu, gpu, whole) =
            (time(&raw, Backend::Cpu)?, time(&raw, Backend::Gpu)?, time(&herd, Backend::Cpu)?);
        adapter = format!(
            "{} ({})",
            gpu.adapter.unwrap_or_default(),
            if gpu.hardware { "hardware" } else { "software" }
        );
        rounds.push([
            peer,
            cpu.raster_ms,
            gpu.raster_ms,
            time(&figures_only, Backend::Cpu)?.frame_ms,
            whole.frame_ms,
        ]);
    }
    let medians = [0, 1, 2, 3, 4].map(|n| {
        rounds.sort_by(|a, b| a[n].total_cmp(&b[n]));
        rounds[ROUNDS / 2][n]
    });
    let shaders = format!("raster_ms, raw tubes, shaders on {adapter}");
    let names = [
        "Embree, tree and rays",
        "raster_ms, raw tubes, CPU",
        &shaders,
        "frame_ms, the figures posed, shadowed and painted, CPU",
        "frame_ms, the same with the herd's stones and logs, CPU",
    ];
    println!("\n      ms  times faster");
    for (name, time) in names.iter().zip(medians) {
        println!("{time:8.1}  {:12.1}  {name}", medians[0] / time);
    }
    Ok(())
}
