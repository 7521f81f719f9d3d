//! A renderer that is used again and again: its history never shows, and its memory stays flat.

use crate::support::*;
use dotform::spec::*;
use dotform::{Backend, Buffer, Change, Film, Id, Painter, Pixels, Renderer, Request, Scene, Timing};

const SMALL: &str = "canvas.size = [112, 72]\nsun.azimuth = 190\n";
/// Flat ground, scenery with water, and a landscape.
const PLACES: [&str; 3] = [
    "camera = { elevation = 35, px_per_m = 12 }",
    "camera = { elevation = 50, px_per_m = 10 }\n\
     region = [{ material = 'water', points = [[0, 0], [6, 0], [4, -4]] }, { material = 'sand', course = [[-9, 1, 2], [9, 3, 1]] }]",
    "camera = { projection = 'landscape', px_per_m = 9, distance = 12 }\nridge = [{}, { form = 'forest' }]\n\
     region = { material = 'water', course = [[-9, -4, 2], [9, 3, 3]] }",
];
const LIFE: &str = "scatter = [\
    { kind = 'tree', count = 2, height = [2, 4], area = [-5, -1, 5, 4] },\
    { kind = 'stone', count = 12, length = [0.2, 1.6], pile = true, area = [-4, -3, 0, 1] },\
    { kind = 'log', count = 2, length = [2, 14], spacing = 0, area = [-4, -4, 4, 4] },\
    { species = ['bear', 'cat', 'person'], pose = 'walk', count = 9, spacing = 0, area = [-5, -4, 5, 4] }]";

fn renderer(backend: Backend) -> Renderer {
    Renderer::new(&options(backend, Painter::Auto)).unwrap()
}

fn rgba(renderer: &mut Renderer, scene: &Scene, request: &Request) -> Vec<u8> {
    let mut rgba = vec![7; 4 * (scene.size().0 * scene.size().1) as usize];
    renderer.render_into(scene, request, Pixels::Rgba(&mut rgba)).unwrap();
    rgba
}

/// One random edit. Values come from short lists, so that earlier looks return.
fn edit(
    scene: &mut Scene,
    kept: &mut Renderer,
    scroll: &mut [i32; 2],
    dice: &mut Dice,
) -> dotform::Result<()> {
    let ids: Vec<Id> = scene.ids().collect();
    let (id, n) = (ids[dice.below(ids.len())], dice.below(6));
    let (at, share) = ([0, 1].map(|_| dice.below(17) as f64 / 2.0 - 4.0), n as f64 / 6.0);
    let kind = scene.object(id)?.kind;
    match dice.below(24) {
        0..=3 => {
            *scroll = scroll.map(|old| old / 2 + dice.below(41) as i32 - 20);
            scene.scroll_to(*scroll)
        }
        4..=6 => scene.move_to(id, [at[0], at[1], [0.0, 0.0, 0.5, -0.2][n % 4]]),
        7 if !["tube", "stamp"].contains(&kind) => scene.turn_to(id, 60.0 * n as f64),
        8 if kind == "figure" => scene.set_pose(id, ["walk", "run", "sit"][n % 3], share),
        9 if kind == "figure" => scene.update(&[id], Change::new().size_px(&[[2.0, 7.0, 16.0][n % 3]])),
        10 if ids.len() > 12 => scene.remove(id),
        11 => scene
            .add(Stone::new().at(at).seed(1).length(1.0).material(["granite", "basalt"][n % 2]).snap(n < 4))
            .map(drop),
        12 => {
            let cat = Figure::new("cat").at(at).vary(0.0).size_px(14.0);
            let cats = [
                cat.clone().stamps(HungStamp::new("heart")),
                cat.clone().style(Style::Thick),
                cat.clone().coat("usual"),
                cat,
            ];
            scene.add(cats[n % 4].clone()).map(drop)
        }
        13 => scene
            .add(Tube::new().points(&[[at[0], at[1], 1.0, 0.3], [at[0] + 1.0, at[1], share, 0.2]]))
            .map(drop),
        14 => scene.add(Stamp::new(["z", "heart"][n % 2]).at(at)).map(drop),
        15 => scene.set(Sun::new().hour([Hour::Morning, Hour::Noon, Hour::Dusk, Hour::Overcast][n % 4])),
        16 => scene.set(Sun::new().azimuth([190.0, 20.0][n % 2]).elevation([25.0, 50.0][n / 3])),
        17 => scene.set(
            [
                Camera::new().px_per_m(9.0 + 3.0 * (n / 3) as f64),
                Camera::new().azimuth(30.0 * (n / 3) as f64),
            ][n % 2]
                .clone(),
        ),
        18 => scene.set(
            [Camera::new().elevation(20.0 + 15.0 * (n / 3) as f64), Camera::new().target([at[0] / 4.0, 0.0])]
                [n % 2]
                .clone(),
        ),
        19 if n < 3 => scene.set(Crowd::new().builds(1 + n as u32)),
        19 => scene.unset::<Crowd>(),
        20 => scene.set(
            Outline::new().style([OutlineStyle::Outer, OutlineStyle::Inner, OutlineStyle::None][n.min(2)]),
        ),
        21 if n < 4 => scene.set(Ground::new().material(["grass", "gravel", "clear", "none"][n])),
        21 => scene.set(Canvas::new().size([100 + 12 * (n as u32 - 4), 72])),
        22 => scene.set_material(
            ["granite", "bear.coat", "sky"][n % 3],
            Material::new().color(["#c8b8a0", "#302828"][n / 3]),
        ),
        _ => {
            kept.set_cache_bytes([0, 12_000, 40_000, 150_000, 64 << 20, 64 << 20][n]);
            Ok(())
        }
    }
}

fn history_never_shows(backend: Backend, frames: usize) {
    for (seed, place) in (0..).zip(PLACES) {
        let (mut scene, mut dice) = (scene(&format!("{SMALL}{place}\n{LIFE}")), Dice(seed));
        let (mut kept, mut scroll) = (renderer(backend), [0; 2]);
        for frame in 0..frames {
            edit(&mut scene, &mut kept, &mut scroll, &mut dice).unwrap();
            let request = [Request::default(), Request::at(dice.below(4) as f64 / 4.0)][dice.below(3) / 2];
            if frame % 5 == 0 {
                kept.pick(&scene, request.time, [dice.below(100) as i32, dice.below(72) as i32]).unwrap();
            }
            // With an array of the rasterizer's, a fresh renderer shares no drawing even within the picture.
            let buffers = &[Buffer::Object, Buffer::Shaded];
            let fresh = renderer(backend).render_with(&scene, &request.with(buffers)).unwrap();
            let ours = kept.render_with(&scene, &request.with(&buffers[..1])).unwrap();
            assert!(ours.0 == fresh.0 && ours.1.object == fresh.1.object, "seed {seed}, frame {frame}");
        }
    }
}

#[test]
fn after_any_edits_pans_hours_and_evictions_a_frame_is_a_fresh_renderers_on_the_cpu() {
    history_never_shows(Backend::Cpu, 400);
}

#[test]
fn after_any_edits_pans_hours_and_evictions_a_frame_is_a_fresh_renderers_on_the_shaders() {
    history_never_shows(Backend::Gpu, 100);
}

#[test]
fn one_renderer_draws_unlike_scenes_as_fresh_ones_do() {
    let mut kept = renderer(Backend::Cpu);
    let folder = Folder::with(&[]);
    for (n, extra) in
        ["", "seed = 1", "materials.granite = ['#222', '#888', '#eee']", "materials.wood = '#f00'", ""]
            .iter()
            .enumerate()
    {
        folder.write(
            "fox.toml",
            format!("extends = 'cat'\nname = 'fox'\nbuild.length = {}", 1.0 - n as f64 / 40.0),
        );
        let fox = format!("figure = {{ species = {:?}, size_px = 24 }}", folder.path("fox.toml"));
        let scene = scene(&format!("{SMALL}{}\n{extra}\n{fox}\n{LIFE}", PLACES[0]));
        assert!(kept.render(&scene).unwrap() == renderer(Backend::Cpu).render(&scene).unwrap(), "{extra}");
    }
}

#[test]
fn memory_is_flat_over_ten_thousand_frames_of_coming_and_going() {
    const BUDGET: usize = 200_000;
    let mut scene = scene("canvas.size = [48, 32]\ncamera.px_per_m = 8\nstone = {}");
    let (mut kept, mut last, mut peaks) = (renderer(Backend::Cpu), None, [[0; 2]; 2]);
    kept.set_cache_bytes(BUDGET);
    for frame in 0..10_000 {
        let elk =
            Figure::new("elk").heading(f64::from(frame)).name(&format!("n{}", frame % 2)).path(&[[1.0, 0.0]]);
        last.replace(scene.add(elk).unwrap()).into_iter().for_each(|id| scene.remove(id).unwrap());
        scene.scroll_to([frame % 7, frame % 5]).unwrap();
        rgba(&mut kept, &scene, &Request::at(0.5));
        let peak = &mut peaks[usize::from(frame >= 2000)];
        peak[0] = peak[0].max(kept.cache_bytes());
        if frame % 1000 == 999 {
            peak[1] = peak[1].max(format!("{scene:?}").len());
        }
    }
    assert!(peaks[0][0] > BUDGET && peaks[1][0] < 2 * BUDGET, "{peaks:?}");
    assert!((0..2).all(|n| peaks[1][n] * 100 <= peaks[0][n] * 102), "{peaks:?}");
}

#[test]
fn a_time_gives_the_films_frame_and_what_lies_between() {
    let scene = scene(&format!("{SMALL}{}\n{LIFE}\nanimation = {{ frames = 40, fps = 29.97 }}", PLACES[1]));
    let (film, mut kept) = (Film::new(&scene, &Timing::default()).unwrap(), renderer(Backend::Cpu));
    for frame in [0, 1, 7, 39] {
        let (seconds, still) = (f64::from(frame) / 29.97, kept.render(&film.frame(frame)).unwrap().rgba());
        assert!(rgba(&mut kept, &scene, &Request::at(seconds)) == still, "frame {frame}");
    }
    let walker = scene.ids().last().unwrap();
    let x = |frames: f64| film.at(frames / 29.97).unwrap().object(walker).unwrap().at[0];
    assert!(x(3.0) != x(4.0) && (x(3.5) - x(3.0).midpoint(x(4.0))).abs() < 1e-9);
    for wrong in [-1.0, f64::NAN, 1e300] {
        assert!(
            kept.render_with(&scene, &Request::at(wrong))
                .unwrap_err()
                .to_string()
                .starts_with("a time runs from 0")
        );
    }
    assert_eq!(rgba(&mut kept, &scene, &Request::at(1e9)).len(), 112 * 72 * 4);
}

#[test]
fn indices_and_rgba_are_the_picture_and_only_the_arrays_asked_for_are_made() {
    let (scene, mut kept) =
        (scene(&format!("{SMALL}{}\nground.material = 'clear'\n{LIFE}", PLACES[0])), renderer(Backend::Cpu));
    let (picture, all) = kept.render_with_buffers(&scene).unwrap();
    let mut indices = vec![0; 112 * 72];
    let frame = kept.render_into(&scene, &Request::default(), Pixels::Indexed(&mut indices)).unwrap();
    let coloured: Vec<u8> = indices.iter().flat_map(|&index| frame.palette[usize::from(index)]).collect();
    assert!(coloured == picture.rgba() && frame.buffers.is_none() && frame.palette[0] == [0; 4]);
    let mut bytes = vec![0; 4 * 112 * 72];
    let request = Request::default().with(&[Buffer::Depth, Buffer::Step]);
    let some = kept.render_into(&scene, &request, Pixels::Rgba(&mut bytes)).unwrap().buffers.unwrap();
    assert!(bytes == coloured && some.depth == all.depth && some.step == all.step);
    assert!(
        some.id.is_empty() && some.normal.is_empty() && some.object.is_empty() && some.material.is_empty()
    );
    let folder = Folder::with(&[]);
    some.save(folder.path("")).unwrap();
    assert_eq!(
        files_under(&folder.path("")),
        ["depth.npy", "legend.json", "step.npy"].map(|name| folder.path(name))
    );
    let short = kept.render_into(&scene, &request, Pixels::Rgba(&mut indices)).unwrap_err();
    assert_eq!(short.to_string(), "a picture of 112 × 72 takes 32256 bytes, not 8064");
}

#[test]
fn picking_gives_the_object_array_and_screen_and_world_convert_both_ways() {
    for place in PLACES {
        let (mut scene, mut kept) =
            (scene(&format!("{SMALL}{place}\noutline = {{}}\n{LIFE}")), renderer(Backend::Cpu));
        scene.remove(Id(3)).unwrap();
        scene.set(Camera::new().azimuth(25.0).target([0.5, -1.0, 0.7])).unwrap();
        scene.scroll_to([9, -4]).unwrap();
        let painted = kept.render_with(&scene, &Request::at(0.4).with(&[Buffer::Object])).unwrap().1.object;
        let (viewport, mut hits) = (kept.viewport(&scene, Some(0.4)).unwrap(), 0);
        for n in (0..painted.len()).step_by(37) {
            let pixel = [n as i32 % 112, n as i32 / 112];
            assert_eq!(
                kept.pick(&scene, Some(0.4), pixel).unwrap().map_or(0, |id| id.0),
                painted[n],
                "{pixel:?}"
            );
            hits += usize::from(painted[n] != 0);
            let middle = pixel.map(|n| f64::from(n) + 0.5);
            let back = viewport.to_ground(middle).map(|ground| viewport.to_screen(ground).unwrap());
            assert_eq!(back.is_none(), place.contains("landscape") && pixel[1] < 29 + 4, "{pixel:?}");
            assert!(
                back.is_none_or(|back| (back[0] - middle[0]).hypot(back[1] - middle[1]) < 1e-3),
                "{pixel:?} {back:?}"
            );
        }
        assert!(hits > 20 && kept.pick(&scene, None, [-1, i32::MAX]).unwrap().is_none());
        let ball = scene.add(Tube::new().points(&[[2.0, -3.0, 4.0, 0.3]])).unwrap();
        let pixel = viewport.to_screen([2.0, -3.0, 4.0]).unwrap().map(|n| n as i32);
        assert_eq!(kept.pick(&scene, Some(0.4), pixel).unwrap(), Some(ball), "{pixel:?}");
    }
}

#[test]
fn bench_plays_frames_and_reports_what_it_keeps() {
    let folder = Folder::with(&[("a.toml", &format!("{SMALL}{}\n{LIFE}", PLACES[0]))]);
    let report =
        folder.ok("bench a.toml --frames 8 --fps 30 --json --backend cpu --set crowd.phases=4").json();
    let number = |key: &str| report[key].as_f64().unwrap();
    assert!(
        number("first_ms") > 0.0
            && number("live_ms") <= number("live_worst_ms")
            && number("cache_bytes") > 1e4
    );
    assert_eq!((number("frames"), number("objects")), (8.0, 25.0));
    for wrong in ["--frames 0", "--frames 3 --runs 2", "--fps 30"] {
        assert_eq!(folder.run(&format!("bench a.toml {wrong}")).code, 2, "{wrong}");
    }
}
