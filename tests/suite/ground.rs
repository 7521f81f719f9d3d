//! The ground, the light that falls on it, outlines, and the study sheets.

use crate::stones::{beside, dump, stage};
use crate::support::*;
use dotform::{Backend, Painter, Study, StudyKind};

/// Stones of every class, and logs of both painters, one of them longer than the canvas.
const LITTER: &str = "
[[stone]]\nlength = 2.6\nat = [-2, 1]
[[log]]\nlength = 30\ndiameter = 0.55\nheading = 8\nat = [0, -2]
[[log]]\nlength = 3\nbutt = 'roots'\ntip = 'broken'\nheading = 100\nat = [2, 0]\npile = true
[[scatter]]\nkind = 'log'\ncount = 6\nlength = 1.2\ndiameter = [0.04, 0.18]\narea = [-4, -4, 4, 4]
[[scatter]]\nkind = 'stone'\ncount = 90\nlength = [0.08, 1.2]\narea = [-4, -4, 4, 4]\nspacing = 0.7";

#[test]
fn every_ground_is_quiet_at_every_scale() {
    for ground in ["grass", "gravel", "sand", "snow", "plain"] {
        for scale in [1, 8, 24, 60, 400] {
            let drawn = draw(&format!(
                "canvas.size = [400, 240]\ncamera.px_per_m = {scale}\nground.material = '{ground}'"
            ));
            let step = |pixel: Pixel| drawn.paint(pixel).1;
            let inner: Vec<Pixel> =
                drawn.pixels().filter(|&(x, y)| (1..399).contains(&x) && (1..239).contains(&y)).collect();
            let share = |is: &dyn Fn(Pixel) -> bool| {
                100.0 * inner.iter().filter(|&&pixel| is(pixel)).count() as f64 / inner.len() as f64
            };
            let marked = share(&|pixel| !matches!(step(pixel), 5 | 6));
            let lone = share(&|pixel| beside(pixel).iter().all(|&other| step(other) != step(pixel)));
            println!("{ground} at {scale} px/m: {marked:.1} % outside the field's steps, {lone:.2} % lone");
            assert!(marked < 4.0 && lone < 0.5);
            assert_eq!((20.0..80.0).contains(&share(&|pixel| step(pixel) == 6)), ground != "plain");
        }
    }
}

#[test]
fn panning_and_cropping_change_no_pixel() {
    for (ground, extra) in [
        ("gravel", ""),
        ("grass", "outline.style = 'outer'"),
        ("sand", "sun.hour = 'golden'"),
        ("snow", "outline.style = 'inner'"),
    ] {
        // From 30°, a metre to the right is 24 columns and a metre away is 12 rows.
        let view = |(width, height): Pixel, (right, up): Pixel| {
            let target = [f64::from(right) / 24.0, f64::from(up) / 12.0];
            draw(&format!(
                "canvas.size = [{width}, {height}]\ncamera = {{ px_per_m = 24, elevation = 30, target = {target:?} }}\n\
                 ground.material = '{ground}'\n{extra}\n{LITTER}"
            ))
        };
        let whole = view((260, 160), (0, 0));
        for (size, pan) in
            [((100, 60), (0, 0)), ((90, 50), (-47, 13)), ((120, 34), (61, -21)), ((2, 2), (7, 5))]
        {
            let (part, corner) = (view(size, pan), (130 - size.0 / 2 + pan.0, 80 - size.1 / 2 - pan.1));
            let changed =
                part.pixels().find(|&(x, y)| part.paint((x, y)) != whole.paint((x + corner.0, y + corner.1)));
            assert_eq!(changed, None, "{ground}, {size:?} at {pan:?}");
        }
    }
}

#[test]
fn the_hour_changes_colours_and_moves_no_pixel() {
    let hours = ["morning", "dawn", "noon", "golden", "dusk", "overcast"].map(|hour| {
        draw(&format!("canvas.size = [120, 90]\ncamera.px_per_m = 24\nsun = {{ hour = '{hour}', elevation = 30 }}\n{LITTER}"))
    });
    for (n, drawn) in hours.iter().enumerate().skip(1) {
        assert!(hours[..n].iter().all(|other| other.picture.rgba() != drawn.picture.rgba()));
        assert_eq!(drawn.buffers.step == hours[0].buffers.step, n < 5);
        assert_eq!(drawn.buffers.footprint.iter().any(|&samples| samples > 0), n < 5);
    }
}

#[test]
fn a_shadow_lowers_the_ground_by_two_steps_and_always_to_a_shadow_step() {
    let bare =
        "canvas.size = [100, 60]\ncamera.px_per_m = 24\nground.material = 'gravel'\nsun.azimuth = 180\n";
    let (lit, shadowed) = (draw(bare), draw(&format!("{bare}[[tube]]\npoints = [[-17.3, 0, 10, 4]]")));
    assert!(lit.buffers.step.contains(&7));
    assert_eq!(
        shadowed.buffers.step,
        lit.buffers.step.iter().map(|step| (step - 2).min(4)).collect::<Vec<_>>()
    );
}

#[test]
fn shadow_on_grass_stays_green() {
    let colours = scene("").palette().to_vec();
    assert!(
        colours[3..5].iter().all(|&[red, green, blue]| green > blue + 20 && blue < red + 12),
        "{colours:x?}"
    );
}

#[test]
fn an_outline_is_one_pixel_wide_closed_and_without_doubled_corners() {
    for (seed, style) in (0..24).zip(["outer", "inner"].into_iter().cycle()) {
        let entry = if seed < 16 {
            "[[stone]]\nlength = 22"
        } else {
            "[[log]]\nlength = 30\ndiameter = 8\nstubs = 0"
        };
        let text = |outline: &str| {
            format!("{}{outline}\n{entry}\nseed = {seed}\nheading = {}", stage((50, 50), 45, ""), seed * 45)
        };
        let (plain, drawn) =
            (draw(&text("")), draw(&text(&format!("outline = {{ style = '{style}', material = 'ink' }}"))));
        let line: Mask = drawn.pixels().filter(|&pixel| drawn.paint(pixel).0 == "ink").collect();
        let (body, picture) = (&drawn.mask(1) - &line, dump(&drawn));
        assert!(
            body.iter().flat_map(|&pixel| beside(pixel)).all(|pixel| drawn.mask(1).contains(&pixel)),
            "{picture}"
        );
        assert!(if style == "outer" {
            plain.mask(1).is_subset(&body)
        } else {
            line.is_subset(&plain.mask(1))
        });
        for &pixel in &line {
            let [up, left, right, down] = beside(pixel).map(|other| line.contains(&other));
            assert!(!((up || down) && (left || right)), "a doubled corner at {pixel:?}:\n{picture}");
        }
    }
}

#[test]
fn both_back_ends_paint_the_river_bar_alike() {
    let scene = dotform::Scene::load(repository("scenes/river-bar.toml")).unwrap();
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| Drawn::new(&scene, backend, Painter::Auto));
    let differing = cpu.pixels().filter(|&pixel| cpu.paint(pixel) != gpu.paint(pixel)).count();
    assert!(1000 * differing <= cpu.buffers.object.iter().filter(|&&id| id != 0).count(), "{differing}");
}

#[test]
fn a_hand_off_study_says_how_well_the_painters_agree() {
    for (subject, hand_off, least) in [("log", 4.5, 0.95), ("stone", 5.0, 0.65)] {
        let sheet =
            Study::new(StudyKind::Handoff, subject).draw(&options(Backend::Cpu, Painter::Auto)).unwrap();
        let at_hand_off = sheet.agreements.iter().find(|row| row.size_px == hand_off).unwrap();
        assert!(
            at_hand_off.overlap > least && (0.85..1.15).contains(&at_hand_off.area_ratio),
            "{at_hand_off:?}"
        );
    }
}

#[test]
fn a_studys_cells_hold_their_shadows_on_unbroken_ground() {
    let sheet = |ground: &str, sizes: &[f64]| {
        let mut study = Study::new(StudyKind::Ladder, "stone");
        (study.sizes, study.elevations, study.headings) = (sizes.to_vec(), vec![45.0], vec![0.0]);
        (study.ground, study.hour) = (Some(ground.into()), Some("golden".into()));
        let picture = study.draw(&options(Backend::Cpu, Painter::Auto)).unwrap().picture;
        let row = |y: u32| -> Vec<u8> {
            let paints = (0..picture.size().0).filter_map(|x| picture.paint_at(x, y));
            paints.filter(|paint| paint.0 != "label").map(|paint| paint.1).collect()
        };
        (0..picture.size().1).map(row).filter(|row| !row.is_empty()).collect::<Vec<_>>()
    };
    let rows = sheet("plain", &[40.0]);
    assert!(rows.iter().all(|row| row[row.len() - 1] == 5) && rows[0].iter().all(|&step| step == 5));
    // The bottom row is bare, so it is the same wherever the cells are cut.
    assert_eq!(sheet("gravel", &[40.0, 12.0, 20.0]).last(), sheet("gravel", &[20.0, 40.0, 12.0]).last());
}

#[test]
fn the_study_command_draws_each_sheet_and_refuses_what_it_cannot() {
    let folder = Folder::with(&[]);
    for arguments in
        ["ladder log --sizes 12,3", "poses stone", "poses cat", "handoff bear --sizes 8 --elevations 30"]
    {
        folder.ok(&format!("study {arguments} -o out.txt --backend cpu"));
        let subject =
            arguments.split(' ').nth(1).unwrap().replace("log", "wood").replace("stone", "sandstone");
        let key = String::from_utf8(folder.read("out.txt")).unwrap();
        assert!(key.contains(&format!("= {subject}")) && key.contains("= label"), "{arguments}");
    }
    for (arguments, cause) in [
        ("ladder stone --sizes 500", "from 0.5 to 128"),
        ("ladder baer", "did you mean `bear`"),
        ("ladder log --pose rotten", "sawn, broken, roots"),
        ("ladder stone --hour teatime", "golden"),
        ("ladder stone --variant cub", "only a species"),
    ] {
        let ran = folder.run(&format!("study {arguments} -o bad.png"));
        assert!(ran.code == 2 && ran.err.contains(cause) && !folder.path("bad.png").exists(), "{}", ran.err);
    }
}
