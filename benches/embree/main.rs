//! Races Embree on the herd's thousand figures as raw tubes, with no ground and no shadows.
//!
//! Embree does visibility only, and is told for free which pixels are empty. It needs Debian's `libembree-dev`.
//! `DOTFORM_MODEL` names a model with a clip called `walk`, to take the ram's place in the crowd of models.

mod peer;

use dotform::spec::{Camera, Canvas, Crowd, Ground, Hour, Sun, Tube};
use dotform::{Backend, Change, Id, Options, Overrides, Pixels, Renderer, Request, Scene, Timing};
use glam::{Vec2, vec2};
use peer::{Curves, Embree};
use std::error::Error;
use std::num::NonZeroU32;
use std::time::Instant;

const HERD: &str = include_str!("../../scenes/herd.toml");
/// Every contender runs once in each round, so that a busy spell on the machine slows them all.
const ROUNDS: usize = 5;
const RUNS_A_ROUND: NonZeroU32 = NonZeroU32::new(3).unwrap();
/// Of each live run.
const FRAMES: u32 = 48;
/// The share of covered samples on which the two may differ.
const TOLERANCE: f64 = 1e-4;

type Figures = [Vec<Vec<[f64; 4]>>];

fn camera_setting(herd: &toml::Table, key: &str) -> f64 {
    herd["camera"][key].as_integer().expect("a whole number") as f64
}

/// The herd's canvas and camera round these tubes. Overcast casts no shadows.
fn raw_scene(herd: &toml::Table, figures: &Figures, size: (u32, u32)) -> dotform::Result<Scene> {
    let camera =
        Camera::new().elevation(camera_setting(herd, "elevation")).px_per_m(camera_setting(herd, "px_per_m"));
    let scene = Scene::builder().canvas(Canvas::new().size(size.into())).camera(camera);
    let scene = scene.sun(Sun::new().hour(Hour::Overcast)).ground(Ground::new().material("none"));
    figures.iter().fold(scene, |scene, chains| scene.tube(Tube::new().chains(chains))).build()
}

/// Moves 10,000 people through their handles and draws them, at 60 frames to a second of their time. Returns the
/// median of the second half of the frames, moving included.
fn people() -> dotform::Result<f64> {
    let mut scene = Scene::from_toml(include_str!("../workloads/people.toml"))?;
    let ids: Vec<Id> = scene.ids().collect();
    let (mut at, mut phase, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for &id in &ids {
        let own = scene.object(id)?;
        let ((sin, cos), cycles) = (own.heading.to_radians().sin_cos(), (60.0 * own.cycle).recip());
        at.push([own.at[0], own.at[1]]);
        phase.push(own.phase);
        steps.push([cos * own.stride * cycles, sin * own.stride * cycles, cycles]);
    }
    let (mut renderer, mut rgba) = (Renderer::new(&options(Backend::Cpu))?, vec![0; 4 * 1920 * 1080]);
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let start = Instant::now();
        for ((at, phase), step) in at.iter_mut().zip(&mut phase).zip(&steps) {
            (*at, *phase) = ([at[0] + step[0], at[1] + step[1]], (*phase + step[2]).fract());
        }
        scene.update(&ids, Change::new().at(&at).phase(&phase))?;
        renderer.render_into(&scene, &Request::default(), Pixels::Rgba(&mut rgba))?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let half = times.len() / 2;
    Ok(*times[half..].select_nth_unstable_by(half / 2, f64::total_cmp).1)
}

fn models() -> Result<Scene, Box<dyn Error>> {
    let mut overrides = Overrides::default();
    if let Some(path) = std::env::var_os("DOTFORM_MODEL") {
        overrides.values.push(("scatter.species".into(), format!("{:?}", std::path::absolute(path)?)));
    }
    Ok(Scene::load_with(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads/models.toml"), &overrides)?)
}

/// The same tubes in pixels, by the camera's documented formula.
fn project(herd: &toml::Table, figures: &Figures, (width, height): (u32, u32)) -> Curves {
    let setting = |key: &str| camera_setting(herd, key);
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
    let (raw, curves) = (raw_scene(&settings, &figures, size)?, project(&settings, &figures, size));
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

    let (mut crowd, mut timing) = (herd.clone(), Timing::default());
    let models = models()?;
    let mut model_crowd = models.clone();
    for scene in [&mut crowd, &mut model_crowd] {
        scene.set(Crowd::new().headings(16).phases(12).builds(4))?;
    }
    timing.frames = Some(FRAMES);
    let (mut rows, mut kept) = (Vec::<(&str, Vec<f64>)>::new(), 0);
    let (mut adapter, mut traffic) = (String::new(), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        std::hint::black_box(embree.coverage(&curves, &wanted, size.0 as usize));
        let peer = start.elapsed().as_secs_f64() * 1e3;
        let cold = |scene, backend| dotform::bench(scene, &options(backend), RUNS_A_ROUND);
        let gpu = cold(&raw, Backend::Gpu)?;
        let kind = if gpu.hardware { "hardware" } else { "software" };
        adapter = format!("{} ({kind})", gpu.adapter.unwrap_or_default());
        let (cpu, whole) = (cold(&raw, Backend::Cpu)?, cold(&herd, Backend::Gpu)?);
        let warm = dotform::bench_texture(&crowd, &options(Backend::Gpu), &timing)?;
        traffic = [whole.device, warm.device].map(|device| device.expect("the shaders ran")).to_vec();
        let live = dotform::bench_frames(&crowd, &options(Backend::Cpu), &timing)?;
        kept = live.cache_bytes;
        let round = [
            ("Embree, tree and rays", peer),
            ("raster_ms, raw tubes, CPU", cpu.raster_ms),
            ("the same with compose_ms, CPU", cpu.raster_ms + cpu.compose_ms),
            ("raster_ms, raw tubes, shaders", gpu.raster_ms),
            (
                "frame_ms, the figures posed, shadowed and painted, CPU",
                cold(&figures_only, Backend::Cpu)?.frame_ms,
            ),
            ("frame_ms, the same with the herd's stones and logs, CPU", cold(&herd, Backend::Cpu)?.frame_ms),
            ("host_ms, that whole herd, shaders", traffic[0].host_ms),
            ("live_ms, the herd as a crowd, CPU", live.live_ms),
            ("host_ms, the crowd into a texture, shaders", traffic[1].host_ms),
            ("a frame of 10,000 people moved through their handles, CPU", people()?),
            ("frame_ms, 1,000 models of 32 px, CPU", cold(&models, Backend::Cpu)?.frame_ms),
            (
                "host_ms, those models, shaders",
                cold(&models, Backend::Gpu)?.device.expect("the shaders ran").host_ms,
            ),
            (
                "live_ms, those models as a crowd, CPU",
                dotform::bench_frames(&model_crowd, &options(Backend::Cpu), &timing)?.live_ms,
            ),
        ];
        rows.resize(round.len(), Default::default());
        for (row, (name, time)) in rows.iter_mut().zip(round) {
            row.0 = name;
            row.1.push(time);
        }
    }
    rows.iter_mut().for_each(|row| row.1.sort_by(f64::total_cmp));
    println!("\n      ms  times faster");
    for (name, times) in &rows {
        println!("{:8.1}  {:12.1}  {name}", times[ROUNDS / 2], rows[0].1[ROUNDS / 2] / times[ROUNDS / 2]);
    }
    println!("\nThe crowd's renderer holds {:.1} MiB.", kept as f64 / f64::from(1 << 20));
    println!("The shaders ran on {adapter}.\nThe whole herd: {:?}\nThe crowd: {:?}", traffic[0], traffic[1]);
    Ok(())
}
