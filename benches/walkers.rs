//! 5,000 people of 9 px walk in circles at 640 × 360, as a crowd. It prints the median milliseconds of a warm frame, from
//! their new places to RGBA. `walkers.py` runs it beside the same from Python.

use dotform::spec::{Camera, Canvas, Crowd, Figure};
use dotform::{Backend, Change, Options, Renderer, Scene};
use std::time::Instant;

const COUNT: u32 = 5000;
const FRAMES: u32 = 240;

fn main() -> dotform::Result<()> {
    let (canvas, camera) = (Canvas::new().size([640, 360]), Camera::new().px_per_m(5.0));
    let mut scene = Scene::builder().canvas(canvas).camera(camera).crowd(Crowd::new()).build()?;
    let ids = scene.add_all((0..COUNT).map(|_| Figure::new("person").pose("walk").size_px(9.0)))?;
    let mut options = Options::default();
    options.backend = Backend::Cpu;
    let (mut renderer, mut times, mut sum) = (Renderer::new(&options)?, Vec::new(), 0);
    for frame in 0..FRAMES {
        let angles = Vec::from_iter((0..COUNT).map(|n| f64::from(n * 37 + frame * 2)));
        let place = |(n, angle): (u32, &f64)| {
            let (sin, cos) = angle.to_radians().sin_cos();
            [f64::from(n % 100) * 1.2 - 60.0 + 3.0 * sin, f64::from(n / 100) * 1.9 - 48.0 - 3.0 * cos]
        };
        let at = Vec::from_iter((0..).zip(&angles).map(place));
        let phases = Vec::from_iter((0..COUNT).map(|n| f64::from((n + frame) % 12) / 12.0));
        let start = Instant::now();
        scene.update(&ids, Change::new().at(&at).heading(&angles).phase(&phases))?;
        let rgba = renderer.render(&scene)?.rgba();
        times.push(start.elapsed());
        sum = rgba.iter().map(|&byte| u64::from(byte)).sum();
    }
    let warm = &mut times[FRAMES as usize / 2..];
    warm.sort_unstable();
    println!("{} {sum}", warm[warm.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}
