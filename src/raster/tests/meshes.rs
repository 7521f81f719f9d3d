//! Meshes against the oracle, and the back ends against each other.

use super::*;
use crate::mesh::{Bone, Influence, Mesh, Texel, Triangle, paint};
use std::sync::Arc;

/// Each vertex hangs from three bones, which all lie near `place`. Every third triangle has a map, with holes if asked.
fn skinned(seed: Seed, points: &[DVec3], corners: &[[u32; 3]], flags: u32, stray: f64) -> Vec<Shape> {
    let bone = |node| Bone {
        node,
        morph: None,
        origin: DVec3::ZERO,
        middle: glam::Vec3::ZERO,
        half: glam::Vec3::ZERO,
    };
    let mut mesh = Mesh { bones: (0..3).map(bone).collect(), starts: vec![0], ..Mesh::default() };
    for at in points {
        let shares = (at.normalize_or_zero() + 1.5) / (at.normalize_or_zero() + 1.5).element_sum();
        let influence =
            |bone: u32| Influence { point: (at.extend(1.0) * shares[bone as usize]).as_vec4().into(), bone };
        mesh.influences.extend((0..3).map(influence));
        mesh.starts.push(mesh.influences.len() as u32);
    }
    let texel = |n: i32| {
        if flags & paint::HOLES != 0 && n % 3 == 0 { Texel::HOLE.0 } else { seed.at(n).below(200) as u8 }
    };
    mesh.maps = (0..15).map(texel).collect();
    let triangle = |(n, &corners): (u32, &[u32; 3])| {
        let paint = if n % 3 == 0 { 5 << paint::MAP_SIDE | flags } else { flags & !paint::HOLES };
        Triangle { corners, paint: paint | ((n % 5) << paint::PART) | (n % 120), map: 0 }
    };
    let mesh = mesh.with_triangles((0..).zip(corners).map(triangle).collect());
    let matrix = |bone: &Bone| {
        let seed = seed.of("bone").at(bone.node as i64);
        DAffine3::from_rotation_translation(
            DQuat::from_scaled_axis(seed.direction() * 0.3 * stray),
            seed.of("shift").direction() * stray,
        )
    };
    vec![Shape::mesh(Posed {
        bones: mesh.bones.iter().map(matrix).collect(),
        mesh: Arc::new(mesh),
        two_sided: false,
    })]
}

/// The triangles of a grid of vertices with so many to a row.
fn quads(columns: u32, rows: u32, wraps: bool) -> Vec<[u32; 3]> {
    let quad = |n: u32| {
        let next = n / columns * columns + (n + 1) % columns;
        [[n, next, next + columns], [n, next + columns, n + columns]]
    };
    (0..columns * (rows - 1)).filter(|n| wraps || (n + 1) % columns != 0).flat_map(quad).collect()
}

/// A closed and lumpy ball.
fn ball(seed: Seed) -> Vec<Shape> {
    let radius = seed.of("size").between(2.0, 9.0);
    let point = |n: i32| {
        let (round, rise) =
            (DVec2::from_angle(f64::from(n % 8) * std::f64::consts::FRAC_PI_4), f64::from(n / 8 - 3) / 3.0);
        (round * (1.0 - rise * rise).sqrt() * seed.at(n).between(0.8, 1.1)).extend(rise) * radius
    };
    skinned(seed, &(0..56).map(point).collect::<Vec<_>>(), &quads(8, 7, true), paint::ONE_SIDED, 1.0)
}

/// Loose triangles, from slivers to some that are far larger than the canvas.
fn soup(seed: Seed, flags: u32) -> Vec<Shape> {
    let point = |n: i32| {
        seed.at(n).direction()
            * [0.4, 3.0, 6.0, 9.0, 9.0, 700.0][seed.at(n / 3).of("far").below(if n < 3 { 6 } else { 5 })]
    };
    let corners: Vec<[u32; 3]> = (0..8).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    skinned(seed, &(0..24).map(point).collect::<Vec<_>>(), &corners, flags, 1.0)
}

fn among_others(seed: Seed, _: &Case) -> Vec<Shape> {
    match seed.of("kind").below(5) {
        0 => stone(seed, 0.12, 0.18, 2.0),
        1 => vec![Shape::cone(cone(seed))],
        2 => soup(seed, paint::HOLES),
        _ => ball(seed),
    }
}

#[test]
fn closed_and_open_meshes_match_the_oracle() {
    agree(&cases("balls", 10, |seed, _| ball(seed)), 0.02);
    agree(&cases("soups", 15, |seed, _| soup(seed, 0)), 0.02);
}

#[test]
fn meshes_hide_and_shade_cones_and_stones_and_the_reverse() {
    agree(&cases("among others", 10, among_others), 0.02);
}

#[test]
fn coverage_is_within_half_a_percent_of_the_oracles() {
    let (mut samples, mut wrong, mut back_ends) = (0, [0; 2], back_ends());
    for case in cases("coverage", 6, |seed, _| ball(seed)) {
        let world = oracle::World { elevation: case.elevation, sun: None, bodies: &case.bodies };
        let truth: Vec<u8> = case.canvas.pixels().map(|pixel| world.pixel(pixel).coverage).collect();
        samples += truth.iter().map(|&count| usize::from(count)).sum::<usize>();
        for ((_, back_end), wrong) in back_ends.iter_mut().zip(&mut wrong) {
            *wrong += case
                .draw(back_end)
                .coverage()
                .iter()
                .zip(&truth)
                .map(|(a, b)| usize::from(a.abs_diff(*b)))
                .sum::<usize>();
        }
    }
    println!("{wrong:?} of {samples} samples differ");
    assert!(samples > 10_000 && wrong.iter().all(|wrong| wrong * 200 < samples));
}

#[test]
fn no_sample_falls_between_two_triangles() {
    for (n, step) in (0..).zip([0.25, 0.31, 1.0, 7.3, 90.0, 4000.0]) {
        let seed = Seed(9).at(n);
        let side = (44.0 / step) as i32 + 4;
        // Where they are not moved, vertices and edges lie right on samples.
        let stray = if n % 2 == 0 { 0.0 } else { 0.25 };
        let point = |n: i32| {
            (ivec2(n % side - side / 2, n / side - side / 2).as_dvec2().extend(0.0)
                + seed.at(n).direction() * stray)
                * step
                + 0.125
        };
        let points: Vec<DVec3> = (0..side * side).map(point).collect();
        let mut case = Case {
            elevation: 90.0,
            sun: Some(DVec3::Z),
            canvas: Rect::new(IVec2::ZERO, ivec2(40, 40)),
            bodies: vec![],
        };
        case.add(
            DVec3::Z * 2000.0,
            true,
            skinned(seed, &points, &quads(side as u32, side as u32, false), 0, 0.0),
        );
        for (name, mut back_end) in back_ends() {
            let drawn = case.draw(&mut back_end);
            assert!(
                drawn.coverage().iter().chain(&drawn.footprint()).all(|&count| count == 16),
                "{name}, {step} px apart"
            );
        }
    }
}

#[test]
fn every_back_end_gives_the_same_fragments_however_it_rounds() {
    let fragments = |case: &Case, (rasterizer, device): &mut BackEnd| {
        let (setting, mut pieces, mut all) = (case.setting(), Vec::new(), Vec::new());
        for (index, body) in case.bodies.iter().enumerate() {
            Windows::of(&setting, body)
                .pieces(index, case.canvas.shift(-body.frame.pixel), |piece| pieces.push(piece));
        }
        let list = |traced: &Traced| {
            let plain = |own: Fragment| Fragment { normal: glam::Vec3::ZERO, ..own };
            let mut own: Vec<_> = traced
                .fragments()
                .map(|(at, samples, own)| (at.to_array(), samples, own.map(plain).collect::<Vec<_>>()))
                .collect();
            own.sort_by_key(|own| own.0);
            (own, traced.samples())
        };
        let work = Work { setting: &setting, bodies: &case.bodies, pieces: &pieces, all_samples: true };
        rasterizer.draw(device.as_mut(), work, list, |some| all.extend(some)).unwrap();
        all
    };
    let [(_, mut twin), (_, shaders)] = back_ends();
    let jittered = (Rasterizer::default(), Some(Commands::new(Arc::new(Gpu::jittered()), false)));
    let plain = (Rasterizer { level: Level::baseline(), ..Rasterizer::default() }, None);
    let mut others = [shaders, jittered, plain];
    others[0].0.budget.pieces = 3;
    for case in
        cases("same", 8, |seed, _| if seed.unit() < 0.5 { ball(seed) } else { soup(seed, paint::HOLES) })
    {
        let wanted = fragments(&case, &mut twin);
        assert!(wanted.iter().flat_map(|piece| &piece.0).any(|pixel| pixel.2.len() > 2));
        (0..)
            .zip(&mut others)
            .for_each(|(n, other)| assert!(fragments(&case, other) == wanted, "back end {n}"));
    }
}
