//! Scenes built and changed in code are the ones that their files would be, and are checked alike.

use crate::support::*;
use dotform::spec::*;
use dotform::{Backend, Change, ErrorKind, Film, Id, Painter, Scene, Timing};

fn drawn(scene: &Scene) -> Drawn {
    Drawn::new(scene, Backend::Cpu, Painter::Auto)
}

fn rgba(scene: &Scene) -> Vec<u8> {
    drawn(scene).picture.rgba()
}

fn complaint<T>(outcome: dotform::Result<T>) -> String {
    let error = outcome.err().expect("it is refused");
    assert_eq!(error.kind(), ErrorKind::Input);
    error.to_string()
}

#[test]
fn the_builder_makes_what_a_file_with_every_kind_of_entry_does() {
    let folder = Folder::with(&[("a.csv", "east,y,team\n-300,100,a\n-200,150,b\n"), ("a.bvh", SMALL_BVH)]);
    folder.write(
        "a.toml",
        r##"
        seed = 5
        canvas.size = [160, 100]
        camera = { projection = "landscape", px_per_m = 12, horizon = 0.3, target = [0, 1], pan = [1, 0], follow = "rex" }
        sun = { hour = "golden", azimuth = 200 }
        ground = { material = "moss", texture = "grass" }
        region = [{ name = "lake", material = "water", points = [[1, 1], [5, 1], [4, 5]], rough = 0.2 }]
        sky.clouds = 0.6
        ridge = [{ form = "hills", skyline = [[0, 4], [80, 12], [160, 3]] }]
        outline.style = "inner"
        materials = { moss = "#4a7040", "bear.coat" = { color = "#a08060" } }
        animation = { frames = 30, fps = 10, loop = false }
        crowd.headings = 8
        tube = [{ points = [[0, -2, 1, 0.2], [1, -2, 1, 0.1]], style = "thick", shadow = "soft" }]
        stone = [{ at = [2, -1], facets = 4, length = 1 }, { at = [2, -1], pile = true }]
        log = [{ at = [-3, 0], butt = "roots", tip = "broken" }]
        tree = [{ at = [-4, 6], crown = "round", height = 3 }]
        stamp = [{ stamp = "heart", at = [0, 0, 2] }]
        bvh = [{ file = "a.bvh", at = [3, -2], repeat = true }]
        [[figure]]
        species = "bear"
        name = "rex"
        path = [[3, 0]]
        timeline = [{ time = 1, pose = "run" }, { time = 2, heading = 90 }]
        stamps = [{ stamp = "z", offset = [2, 3] }]
        [[scatter]]
        kind = "stone"
        count = 12
        length = { from = 0.1, to = 0.6, skew = 1 }
        facets = [0, 8]
        material = ["basalt", "granite"]
        region = "ground"
        area = [-5, -3, 5, 3]
        shape = "ellipse"
        [[table]]
        kind = "tube"
        file = "a.csv"
        unit = "cm"
        radius = 0.3
        columns.x = "east"
        color_by = "team"
        colors.a = "#ff0000"
        "##,
    );
    let camera =
        Camera::new().projection(Projection::Landscape).px_per_m(12.0).horizon(0.3).target([0.0, 1.0]);
    let lake = Region::new().name("lake").material("water").points(&[[1.0, 1.0], [5.0, 1.0], [4.0, 5.0]]);
    let tube = Tube::new().points(&[[0.0, -2.0, 1.0, 0.2], [1.0, -2.0, 1.0, 0.1]]);
    let rex =
        Figure::new("bear").name("rex").path(&[[3.0, 0.0]]).stamps(HungStamp::new("z").offset([2.0, 3.0]));
    let pebble =
        Stone::new().length(Skewed::new(0.1..=0.6, 1.0)).facets(0..=8).material(["basalt", "granite"]);
    let balls = Table::new(folder.path("a.csv"), Tube::new()).unit(Unit::Centimetre.metres()).radius(0.3);
    let built = Scene::builder()
        .seed(5)
        .canvas(Canvas::new().size([160, 100]))
        .camera(camera.pan([1.0, 0.0]).follow("rex"))
        .sun(Sun::new().hour(Hour::Golden).azimuth(200.0))
        .ground(Ground::new().material("moss").texture(Texture::Grass))
        .region(lake.rough(0.2))
        .sky(Sky::new().clouds(0.6))
        .ridge(Ridge::new().form(Relief::Hills).skyline(&[[0.0, 4.0], [80.0, 12.0], [160.0, 3.0]]))
        .outline(Outline::new().style(OutlineStyle::Inner))
        .material("moss", Material::new().color("#4a7040"))
        .material("Bear.Coat", Material::new().color("#a08060"))
        .animation(Animation::new().frames(30).fps(10.0).looped(false))
        .crowd(Crowd::new().headings(8))
        .tube(tube.style(Style::Thick).shadow(Shadow::Soft))
        .stone(Stone::new().at([2.0, -1.0]).facets(4).length(1.0))
        .stone(Stone::new().at([2.0, -1.0]).pile(true))
        .log(Log::new().at([-3.0, 0.0]).butt(End::Roots).tip(End::Broken))
        .tree(Tree::new().at([-4.0, 6.0]).crown(Crown::Round).height(3.0))
        .stamp(Stamp::new("heart").at([0.0, 0.0, 2.0]))
        .bvh(Bvh::new(folder.path("a.bvh")).at([3.0, -2.0]).repeat(true))
        .figure(rex.timeline(Command::new(1.0).pose("run")).timeline(Command::new(2.0).heading(90.0)))
        .scatter(Scatter::new(12, pebble).region("ground").area([-5.0, -3.0, 5.0, 3.0]).shape(Shape::Ellipse))
        .table(balls.column("x", "east").color_by("team").color("a", "#ff0000"))
        .build()
        .unwrap();
    let films = [built, Scene::load(folder.path("a.toml")).unwrap()]
        .map(|scene| Film::new(&scene, &Timing::default()).unwrap());
    for frame in [0, 14, 29] {
        assert!(drawn(&films[0].frame(frame)) == drawn(&films[1].frame(frame)), "frame {frame}");
    }
    assert_eq!(films[0].frame(0).object_count(), 22);
}

#[test]
fn code_gets_a_files_message_with_the_key_in_place_of_the_line() {
    let build = Scene::builder;
    for (built, text, key) in [
        (build().stone(Stone::new().exponent(9.5)), "stone.exponent = 9.5", "stone.exponent"),
        (
            build().stone(Stone::new()).stone(Stone::new().length(f64::NAN)),
            "stone.length = nan",
            "stone.2.length",
        ),
        (build().stone(Stone::new().length(0.1..=0.2)), "stone.length = [0.1, 0.2]", "stone.length"),
        (build().figure(Figure::new("bare")), "figure.species = 'bare'", "figure.species"),
        (build().figure(Figure::default()), "figure = {}", "figure"),
        (
            build().figure(Figure::new("cat").pose("fly")),
            "figure = { species = 'cat', pose = 'fly' }",
            "figure.pose",
        ),
        (build().log(Log::new().tip(End::Roots)), "log.tip = 'roots'", "log.tip"),
        (build().canvas(Canvas::new().size([0, 9])), "canvas.size = [0, 9]", "canvas.size"),
        (build().sky(Sky::new()), "sky = {}", "sky"),
        (build().crowd(Crowd::new().phases(0)), "crowd.phases = 0", "crowd.phases"),
        (
            build().scatter(Scatter::new(1, Tube::new())),
            "scatter = { kind = 'tube', count = 1 }",
            "scatter.kind",
        ),
        (
            build().scatter(Scatter::new(3, Log::new().at([0.0; 2]))),
            "scatter = { kind = 'log', at = [0, 0] }",
            "scatter.at",
        ),
        (
            build().material("x", Material::new().color("red")),
            "materials.x.color = 'red'",
            "materials.x.color",
        ),
    ] {
        let (ours, theirs) = (complaint(built.build()), complaint(Scene::from_toml(text)));
        assert_eq!(ours, format!("{key}: {}", theirs.lines().next().unwrap()));
    }
}

const FIELD: &str = "canvas.size = [120, 80]\ncamera = { elevation = 30, px_per_m = 14 }\n";

#[test]
fn an_added_object_is_the_one_at_the_end_of_its_list_and_takes_the_next_id() {
    let mut ours = scene(&format!("{FIELD}stone.at = [-3, 0]\nfigure = {{ species = 'elk', at = [2, 2] }}"));
    let stone = ours.add(Stone::new().at([-1.0, -2.0]).length(1.2)).unwrap();
    let bears = ours.add_all([0.0, 2.0].map(|x| Figure::new("bear").at([x, -1.0]))).unwrap();
    let logs = ours.add_all([Scatter::new(2, Log::new().length(1.0)).area([-4.0, 2.0, 0.0, 4.0])]).unwrap();
    assert_eq!((stone, bears, logs), (Id(3), vec![Id(4), Id(5)], vec![Id(6), Id(7)]));
    let theirs = scene(&format!(
        "{FIELD}stone = [{{ at = [-3, 0] }}, {{ at = [-1, -2], length = 1.2 }}]\n\
         figure = [{{ species = 'elk', at = [2, 2] }}, {{ species = 'bear', at = [0, -1] }}, {{ species = 'bear', at = [2, -1] }}]\n\
         scatter = {{ kind = 'log', count = 2, length = 1, area = [-4, 2, 0, 4] }}"
    ));
    assert!(rgba(&ours) == rgba(&theirs));
}

#[test]
fn moved_turned_and_reposed_objects_are_as_if_written_so() {
    let with = |tube: &str, stone: &str, elk: &str| {
        scene(&format!(
            "{FIELD}tube.points = {tube}\nstone = {{ {stone} }}\nfigure = {{ species = 'elk', {elk} }}"
        ))
    };
    let mut ours = with("[[0, 0, 1, 0.25], [1, 0, 1, 0.25]]", "", "pose = 'lie'");
    ours.move_to(Id(1), [-3.0, 1.0, 0.5]).unwrap();
    ours.update(
        &[Id(2), Id(3)],
        Change::new().at(&[[2.0, -1.0], [-1.0, 0.0]]).heading(&[40.0]).size_px(&[12.0, 30.0]),
    )
    .unwrap();
    ours.set_pose(Id(3), "Trot", 0.25).unwrap();
    ours.turn_to(Id(3), 200.0).unwrap();
    let (stone, elk) = (
        "at = [2, -1], heading = 40, size_px = 12",
        "at = [-1, 0], heading = 200, size_px = 30, pose = 'trot', phase = 0.25",
    );
    assert!(drawn(&ours) == drawn(&with("[[-3, 1, 0.5, 0.25], [-2, 1, 0.5, 0.25]]", stone, elk)));
    ours.set_chains(Id(1), &[vec![[3.0, 2.0, 1.0, 0.5]]]).unwrap();
    assert!(drawn(&ours) == drawn(&with("[[3, 2, 1, 0.5]]", stone, elk)));
    let elk = ours.object(Id(3)).unwrap();
    assert_eq!((elk.species, elk.pose, elk.phase, elk.heading), (Some("elk"), Some("trot"), 0.25, 200.0));
}

#[test]
fn removing_leaves_every_other_id_and_motion_as_it_was() {
    let mut ours = scene(&format!(
        "{FIELD}stone = [{{ at = [-3, -2] }}, {{ at = [3, -2] }}]\nfigure = {{ species = 'cat', name = 'tom', path = [[2, -1]] }}\n\
         scatter = {{ species = 'elk', count = 3, wander = 2, area = [-4, 1, 4, 4] }}\nanimation.frames = 60"
    ));
    let places = |scene: &Scene, ids: &[u32]| {
        let frame = Film::new(scene, &Timing::default()).unwrap().frame(50);
        ids.iter().map(|&id| frame.object(Id(id)).unwrap().at).collect::<Vec<_>>()
    };
    let before = places(&ours, &[2, 3, 4, 6]);
    ours.remove_all(&[Id(1), Id(5)]).unwrap();
    assert_eq!(places(&ours, &[2, 3, 4, 6]), before);
    assert_eq!((ours.add(Stone::new()).unwrap(), ours.find("Tom")), (Id(7), Some(Id(3))));
    let seen = drawn(&ours);
    let listed: Vec<u32> = seen.buffers.legend.objects.iter().map(|object| object.id).collect();
    assert_eq!((listed, ours.object_count()), (vec![2, 3, 4, 6, 7], 5));
    assert_eq!((1..=7).filter(|&id| seen.mask(id).is_empty()).collect::<Vec<_>>(), [1, 5]);
    assert!(seen.buffers.id.contains(&7) && !seen.buffers.id.contains(&1));
    ours.remove_all(&ours.ids().collect::<Vec<_>>()).unwrap();
    assert_eq!((ours.find("tom"), ours.add(Log::new()).unwrap()), (None, Id(8)));
    assert!(!drawn(&ours).mask(8).is_empty());
}

#[test]
fn a_changed_setting_is_as_if_written_so_and_keeps_the_other_keys() {
    let folder =
        Folder::with(&[("p.hex", "101018\n303848\n506040\n709050\n908070\nc0b090\ne8e0d0\n804030\n")]);
    let objects =
        "scatter = { species = 'bear', count = 6, area = [-4, -2, 4, 3], spacing = 0 }\nstone.at = [1, -2]";
    for palette in [String::new(), format!("palette = {:?}", folder.path("p.hex"))] {
        let mut ours = scene(&format!("{FIELD}{palette}\nsun.azimuth = 100\noutline = {{}}\n{objects}"));
        ours.set(Canvas::new().size([90, 70])).unwrap();
        ours.set(Camera::new().projection(Projection::Landscape).azimuth(20.0)).unwrap();
        ours.set(Sky::new().haze(0.0)).unwrap();
        ours.set(Sun::new().hour(Hour::Dusk)).unwrap();
        ours.set_material("mud", Material::new().color("#604830")).unwrap();
        ours.set_material("bear.coat", Material::new().color("#d0d0c0")).unwrap();
        ours.set(Ground::new().material("mud")).unwrap();
        ours.unset::<Outline>().unwrap();
        let theirs = scene(&format!(
            "canvas.size = [90, 70]\ncamera = {{ elevation = 30, px_per_m = 14, projection = 'landscape', azimuth = 20 }}\n\
             {palette}\nsun = {{ azimuth = 100, hour = 'dusk' }}\nground.material = 'mud'\nsky.haze = 0\n\
             materials = {{ mud = '#604830', 'bear.coat' = '#d0d0c0' }}\n{objects}"
        ));
        assert!(rgba(&ours) == rgba(&theirs), "{palette}");
    }
}

#[test]
fn a_wrong_change_names_its_key_and_row_and_leaves_the_scene_as_it_was() {
    let folder = Folder::with(&[("a.csv", "frame,x,y\n0,2,2\n1,3,2\n")]);
    let mut ours = scene(&format!(
        "{FIELD}tube = {{}}\nstone.at = [2, -2]\nfigure = [{{ species = 'bear' }}, {{ species = 'cat', path = [[2, 0]] }}]\n\
         table = {{ species = 'elk', file = {:?} }}",
        folder.path("a.csv")
    ));
    let (before, both) = (drawn(&ours), [Id(3), Id(4)]);
    for (outcome, expected) in [
        (
            ours.update(&both, Change::new().at(&[[1.0, 1.0], [f64::NAN, 0.0]])),
            "at[1]: expected a number from",
        ),
        (
            ours.update(&both, Change::new().at(&[[1.0, 1.0]]).phase(&[0.5, 1.5])),
            "phase[1]: expected a number from 0 to 1",
        ),
        (ours.update(&both, Change::new().heading(&[1.0; 3])), "heading: expected one value or 2, found 3"),
        (ours.update(&both, Change::new().phase(&[])), "phase: expected one value or 2, found 0"),
        (ours.update(&both, Change::new().pose(&["rear"])), "pose[0]: unknown cat pose `rear`"),
        (ours.update(&[Id(3), Id(9)], Change::new().at(&[[1.0, 1.0]])), "there is no object 9"),
        (ours.set_pose(Id(2), "walk", 0.0), "object 2, a stone, has no `pose`"),
        (ours.turn_to(Id(1), 9.0), "object 1, a tube, has no `heading`"),
        (ours.turn_to(Id(4), 9.0), "object 4, a figure, faces along its `path`"),
        (ours.move_to(Id(5), [0.0, 0.0]), "object 5, a figure, takes its places from a file"),
        (ours.set_chains(Id(1), &[vec![]]), "tube.chains: expected at least one point"),
        (ours.remove_all(&[Id(2), Id(0)]), "there is no object 0"),
        (
            ours.add_all([Figure::new("cougar"), Figure::new("cougar").vary(9.0)]).map(drop),
            "figure.2.vary: expected",
        ),
        (
            ours.add_all([Scatter::new(900, Log::new()).area([0.0, 0.0, 1.0, 1.0])]).map(drop),
            "scatter.count: 900 of these",
        ),
        (ours.set(Camera::new().px_per_m(9.0).horizon(0.5)), "camera.horizon: `horizon` goes with"),
        (ours.set(Camera::new().follow("nobody")), "camera.follow: unknown name `nobody`"),
        (ours.set(Ground::new().material("cheese")), "ground.material: unknown material"),
        (
            ours.set_material("granite", Material::new().steps(&["#000", "#fff"])),
            "materials.granite: expected 9 steps",
        ),
        (ours.scroll_to([i32::MIN, 0]), "a view may scroll by"),
    ] {
        let said = complaint(outcome);
        assert!(said.starts_with(expected), "{said}");
    }
    assert!(drawn(&ours) == before);
    assert_eq!(ours.add(Stone::new()).unwrap(), Id(6));
}
