//! A guard and a ram, which are skinned and animated, and a cottage.

use super::glb::{Model, Pose};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use std::f32::consts::{PI, TAU};

/// How far each goes in a cycle of its walk, in metres.
pub const GUARD_STRIDE: f32 = 0.9;
pub const RAM_STRIDE: f32 = 0.6;
/// The share of a cycle for which a foot is down.
const STANCE: f32 = 0.6;
const SIDES: [(&str, f32); 2] = [("L", 1.0), ("R", -1.0)];

pub fn all() -> [(&'static str, Model); 3] {
    [("guard.glb", guard()), ("ram.glb", ram()), ("cottage.glb", cottage())]
}

/// Three bones, each the child of the last.
fn limb(model: &mut Model, names: [&str; 3], side: &str, mut parent: usize, places: [Vec3; 3]) -> [usize; 3] {
    [0, 1, 2].map(|n| {
        parent = model.bone(&format!("{}.{side}", names[n]), parent, places[n]);
        parent
    })
}

/// Bends a leg so that its foot stays level and is `moved` from its place at rest, as the hip sees it.
fn reach(model: &Model, pose: &mut Pose, leg: [usize; 3], moved: Vec2) {
    let [hip, knee, ankle] = leg.map(|bone| model.at(bone).yz());
    let (upper, lower, wanted) = (knee - hip, ankle - knee, ankle + moved - hip);
    let cosine = (upper.length_squared() + wanted.length_squared() - lower.length_squared())
        / (2.0 * upper.length() * wanted.length());
    let thigh = Vec2::from_angle(cosine.min(1.0).acos().copysign((ankle - hip).angle_to(upper)))
        .rotate(wanted.normalize())
        * upper.length();
    let (first, second) = (upper.angle_to(thigh), lower.angle_to(wanted - thigh));
    for (bone, angle) in leg.into_iter().zip([first, second - first, -second]) {
        pose[bone].0 = Quat::from_rotation_x(angle);
    }
}

/// A foot's height and how far forward it is.
fn step(phase: f32, stride: f32) -> Vec2 {
    let (phase, half) = (phase.rem_euclid(1.0), stride * STANCE / 2.0);
    let swing = (phase - STANCE) / (1.0 - STANCE);
    if swing < 0.0 {
        Vec2::new(0.0, half - stride * phase)
    } else {
        Vec2::new(0.16 * stride * (PI * swing).sin(), -half * (PI * swing).cos())
    }
}

fn guard() -> Model {
    let mut m = Model::default();
    let [tunic, skin, steel, leather, hose, crimson, gold, eye, wood] = [
        ("tunic", 0x2f5fa8),
        ("skin", 0xe9b08a),
        ("steel", 0x9aa4ae),
        ("leather", 0x5a3822),
        ("hose", 0xc9bb98),
        ("crimson", 0xb8282c),
        ("gold", 0xe0ac30),
        ("eye", 0x1c1418),
        ("wood", 0x8a6238),
    ]
    .map(|(name, colour)| m.material(name, colour));
    let root = m.bone("Root", 0, Vec3::ZERO);
    let hips = m.bone("Hips", root, Vec3::Y * 0.66);
    let chest = m.bone("Chest", hips, Vec3::Y * 0.82);
    let head = m.bone("Head", chest, Vec3::Y * 1.16);
    let level = |y: f32, wide: f32, deep: f32, bone: usize| (Vec3::Y * y, [wide, deep], [bone; 2]);
    m.loft(
        tunic,
        12,
        &[
            level(0.5, 0.27, 0.21, hips),
            level(0.76, 0.2, 0.15, hips),
            level(1.0, 0.25, 0.18, chest),
            level(1.12, 0.23, 0.15, chest),
            level(1.18, 0.1, 0.09, chest),
        ],
    );
    m.loft(leather, 12, &[level(0.71, 0.23, 0.18, hips), level(0.8, 0.225, 0.175, hips)]);
    m.ball(gold, hips, vec3(0.0, 0.755, 0.17), vec3(0.06, 0.055, 0.03));
    m.ball(skin, head, vec3(0.0, 1.37, 0.02), vec3(0.23, 0.24, 0.225));
    m.ball(leather, head, vec3(0.0, 1.38, -0.06), vec3(0.24, 0.21, 0.2));
    m.loft(
        steel,
        14,
        &[
            level(1.49, 0.29, 0.29, head),
            level(1.53, 0.25, 0.25, head),
            level(1.63, 0.21, 0.21, head),
            level(1.71, 0.12, 0.12, head),
            level(1.74, 0.03, 0.03, head),
        ],
    );
    let plume = [(1.7, 0.05, 0.04), (1.79, -0.04, 0.06), (1.77, -0.2, 0.065), (1.62, -0.34, 0.03)];
    m.loft(crimson, 6, &plume.map(|(y, z, radius)| (vec3(0.0, y, z), [radius; 2], [head; 2])));
    let [(left_leg, left_arm), (right_leg, right_arm)] = SIDES.map(|(side, x)| {
        m.ball(eye, head, vec3(0.09 * x, 1.37, 0.215), vec3(0.028, 0.045, 0.02));
        let leg = limb(
            &mut m,
            ["Thigh", "Shin", "Foot"],
            side,
            hips,
            [vec3(0.12 * x, 0.64, 0.0), vec3(0.12 * x, 0.36, 0.03), vec3(0.12 * x, 0.09, 0.0)],
        );
        let [hip, knee, ankle] = leg.map(|bone| m.at(bone));
        m.loft(
            hose,
            8,
            &[
                (hip, [0.1; 2], [leg[0]; 2]),
                (knee, [0.08; 2], [leg[0], leg[1]]),
                (knee.lerp(ankle, 0.4), [0.07; 2], [leg[1]; 2]),
            ],
        );
        m.loft(
            leather,
            8,
            &[(knee.lerp(ankle, 0.3), [0.09; 2], [leg[1]; 2]), (ankle, [0.075; 2], [leg[1], leg[2]])],
        );
        m.loft(
            leather,
            8,
            &[-0.08, 0.1, 0.17].map(|z| (vec3(ankle.x, 0.06, z), [0.085 - z / 8.0, 0.065], [leg[2]; 2])),
        );
        let arm = limb(
            &mut m,
            ["Arm", "Forearm", "Hand"],
            side,
            chest,
            [vec3(0.27 * x, 1.08, 0.0), vec3(0.35 * x, 0.86, -0.02), vec3(0.37 * x, 0.78, 0.2)],
        );
        let [shoulder, elbow, wrist] = arm.map(|bone| m.at(bone));
        m.ball(steel, arm[0], shoulder, vec3(0.12, 0.1, 0.12));
        m.loft(
            tunic,
            8,
            &[
                (shoulder, [0.08; 2], [arm[0]; 2]),
                (elbow, [0.075; 2], [arm[0], arm[1]]),
                (wrist, [0.06; 2], [arm[1]; 2]),
            ],
        );
        m.ball(skin, arm[2], wrist + Vec3::Z * 0.04, Vec3::splat(0.075));
        (leg, arm)
    });
    let (grip, boss) = (m.at(right_arm[2]) + Vec3::Z * 0.05, m.at(left_arm[2]) + vec3(0.06, -0.02, 0.06));
    m.holder = Some(m.bone("Spear", right_arm[2], grip));
    let shaft = |y: f32, radius: f32| (grip + vec3(-0.04, 1.0, 0.1) * y, [radius; 2], [0; 2]);
    m.loft(wood, 6, &[shaft(-0.6, 0.024), shaft(0.8, 0.024)]);
    m.loft(steel, 4, &[shaft(0.76, 0.03), shaft(0.85, 0.085), shaft(1.08, 0.005)]);
    m.holder = Some(m.bone("Shield", left_arm[2], boss));
    for (material, radius, depth) in [(gold, 0.29, 0.04), (crimson, 0.23, 0.06), (steel, 0.07, 0.1)] {
        m.loft(
            material,
            14,
            &[0.02, depth].map(|out| (boss + vec3(0.7, 0.0, 0.7) * out, [radius; 2], [0; 2])),
        );
    }

    let stand = |m: &Model, pose: &mut Pose, sunk: f32, feet: [Vec2; 2]| {
        pose[hips].1.y = -sunk;
        [left_leg, right_leg]
            .into_iter()
            .zip(feet)
            .for_each(|(leg, foot)| reach(m, pose, leg, foot + Vec2::X * sunk));
    };
    m.clip("Idle", 2.0, |m, phase, pose| stand(m, pose, 0.02 - 0.02 * (TAU * phase).cos(), [Vec2::ZERO; 2]));
    m.clip("Walk", 1.0, |m, phase, pose| {
        stand(
            m,
            pose,
            0.055 + 0.02 * (2.0 * TAU * phase).cos(),
            [0.0, 0.5].map(|lag| step(phase + lag, GUARD_STRIDE)),
        );
        for (arm, swing) in [(left_arm, 0.35), (right_arm, -0.35)] {
            let turn = Quat::from_rotation_x(swing * (TAU * phase).cos());
            (pose[arm[0]].0, pose[arm[2]].0) = (turn, turn.inverse());
        }
    });
    m.clip("Attack", 0.7, |m, phase, pose| {
        let (lowered, thrust) = ((4.0 * phase.min(1.0 - phase)).min(1.0), (PI * phase).sin().powi(6));
        stand(m, pose, 0.07 * lowered, [-0.15, 0.2].map(|apart| Vec2::Y * apart * lowered));
        pose[chest].0 = Quat::from_rotation_y(0.4 * thrust) * Quat::from_rotation_x(0.2 * thrust);
        pose[right_arm[0]].0 = Quat::from_rotation_x(0.5 * lowered - 1.5 * thrust);
        pose[right_arm[2]].0 = Quat::from_rotation_x(0.95 * lowered + 1.3 * thrust);
    });
    m
}

fn ram() -> Model {
    let mut m = Model::default();
    let [coat, pale, horn, hoof, eye] =
        [("coat", 0x8c6a48), ("pale", 0xe2d8c2), ("horn", 0xcdae72), ("hoof", 0x3a2e28), ("eye", 0x14100e)]
            .map(|(name, colour)| m.material(name, colour));
    let root = m.bone("Root", 0, Vec3::ZERO);
    let body = m.bone("Spine", root, Vec3::Y * 0.68);
    let neck = m.bone("Neck", body, vec3(0.0, 0.72, 0.3));
    let head = m.bone("Head", neck, vec3(0.0, 1.0, 0.48));
    let tail = m.bone("Tail", body, vec3(0.0, 0.8, -0.5));
    let ring = |bone: usize| {
        move |(y, z, wide, deep): (f32, f32, f32, f32)| (vec3(0.0, y, z), [wide, deep], [bone; 2])
    };
    m.loft(
        pale,
        20,
        &[(0.7, -0.55, 0.08, 0.09), (0.69, -0.51, 0.15, 0.16), (0.68, -0.42, 0.185, 0.195)].map(ring(body)),
    );
    let trunk = [
        (0.68, -0.42, 0.185, 0.195),
        (0.68, -0.3, 0.195, 0.2),
        (0.67, -0.1, 0.19, 0.19),
        (0.665, 0.1, 0.205, 0.22),
        (0.68, 0.28, 0.195, 0.235),
        (0.68, 0.4, 0.15, 0.18),
        (0.68, 0.45, 0.08, 0.1),
    ];
    m.loft(coat, 20, &trunk.map(ring(body)));
    m.loft(
        coat,
        14,
        &[(0.7, 0.28, 0.15, 0.17), (0.86, 0.4, 0.115, 0.135), (1.02, 0.48, 0.09, 0.1)].map(ring(neck)),
    );
    m.loft(
        coat,
        14,
        &[
            (1.05, 0.4, 0.06, 0.06),
            (1.05, 0.48, 0.105, 0.11),
            (1.03, 0.58, 0.095, 0.1),
            (0.98, 0.69, 0.065, 0.07),
        ]
        .map(ring(head)),
    );
    m.loft(pale, 14, &[(0.98, 0.69, 0.065, 0.07), (0.95, 0.77, 0.05, 0.05)].map(ring(head)));
    m.loft(
        hoof,
        6,
        &[(0.8, -0.5, 0.035, 0.03), (0.76, -0.58, 0.035, 0.03), (0.68, -0.6, 0.015, 0.015)].map(ring(tail)),
    );
    let mut legs = Vec::new();
    for (side, x) in SIDES {
        m.ball(eye, head, vec3(0.085 * x, 1.06, 0.6), Vec3::splat(0.02));
        let curl = |n: usize| {
            let share = n as f32 / 15.0;
            let round = Vec2::from_angle(0.7 - 5.3 * share) * (0.17 - 0.05 * share);
            (
                vec3(x * (0.06 + 0.17 * share), 1.02 + round.x, 0.42 + round.y),
                [0.062 - 0.045 * share; 2],
                [head; 2],
            )
        };
        m.loft(horn, 10, &Vec::from_iter((0..16).map(curl)));
        for (names, z, bend, thigh, lag) in [
            (["FrontUpLeg", "FrontLeg", "FrontFoot"], 0.27, 0.035, 0.085, 0.75),
            (["BackUpLeg", "BackLeg", "BackFoot"], -0.36, -0.08, 0.125, 0.0),
        ] {
            let places = [vec3(0.12 * x, 0.64, z), vec3(0.11 * x, 0.33, z + bend), vec3(0.11 * x, 0.07, z)];
            let (leg, [hip, knee, ankle]) = (limb(&mut m, names, side, body, places), places);
            m.loft(
                coat,
                12,
                &[
                    (hip, [0.07, thigh], [leg[0]; 2]),
                    (hip.lerp(knee, 0.55), [0.055, 0.7 * thigh], [leg[0]; 2]),
                    (knee, [0.036; 2], [leg[0], leg[1]]),
                    (ankle, [0.028; 2], [leg[1], leg[2]]),
                ],
            );
            m.loft(
                hoof,
                12,
                &[(ankle, [0.033; 2], [leg[2]; 2]), (ankle.with_y(0.0), [0.042; 2], [leg[2]; 2])],
            );
            legs.push((leg, lag + 0.25 * x));
        }
    }
    m.clip("Idle", 3.0, |_, phase, pose| pose[head].0 = Quat::from_rotation_y(0.4 * (TAU * phase).sin()));
    m.clip("Walk", 0.9, |m, phase, pose| {
        pose[body].1.y = -0.03;
        pose[neck].0 = Quat::from_rotation_x(0.1 + 0.04 * (2.0 * TAU * phase).sin());
        legs.iter()
            .for_each(|&(leg, lag)| reach(m, pose, leg, step(phase + lag, RAM_STRIDE) + Vec2::X * 0.03));
    });
    m.clip("Graze", 2.0, |_, phase, pose| {
        (pose[neck].0, pose[neck].1) = (Quat::from_rotation_x(1.75), vec3(0.0, -0.12, 0.05));
        pose[head].0 = Quat::from_rotation_x(-0.85 + 0.1 * (TAU * phase).sin());
    });
    m
}

fn cottage() -> Model {
    let mut m = Model::default();
    let [plaster, timber, tiles, stone, glass] = [
        ("plaster", 0xe0d2b0),
        ("timber", 0x553622),
        ("tiles", 0xa8482e),
        ("stone", 0x85817c),
        ("glass", 0x4c7890),
    ]
    .map(|(name, colour)| m.material(name, colour));
    m.holder = Some(m.bone("Cottage", 0, Vec3::ZERO));
    m.block(stone, vec3(-2.3, 0.0, -1.6), vec3(2.3, 0.45, 1.6));
    let gable = [(0.45, -1.5), (0.45, 1.5), (2.5, 1.5), (4.0, 0.0), (2.5, -1.5)];
    m.prism(plaster, &gable.map(|(y, z)| vec3(-2.2, y, z)), Vec3::X * 4.4);
    m.block(timber, vec3(-2.25, 2.2, -1.55), vec3(2.25, 2.36, 1.55));
    m.block(timber, vec3(-2.25, 0.45, -0.08), vec3(2.25, 3.9, 0.08));
    for x in [-2.17, -0.6, 0.6, 2.17] {
        [-1.47, 1.47]
            .into_iter()
            .for_each(|z| m.block(timber, vec3(x - 0.09, 0.45, z - 0.09), vec3(x + 0.09, 2.4, z + 0.09)));
    }
    m.block(timber, vec3(-0.36, 0.1, 1.5), vec3(0.36, 1.95, 1.63));
    for (_, side) in SIDES {
        for course in [0.0, 0.47, 0.94, 1.41] {
            let edge = [(0.0, 0.0), (-0.5, 0.5), (-0.36, 0.54), (0.08, 0.0)];
            m.prism(
                tiles,
                &edge.map(|(y, z)| vec3(-2.45, 4.06 - course + y, (course + z) * side)),
                Vec3::X * 4.9,
            );
        }
        m.block(glass, vec3(1.38 * side - 0.35, 1.15, -1.52), vec3(1.38 * side + 0.35, 1.85, 1.52));
        m.block(timber, vec3(1.38 * side - 0.45, 1.03, -1.58), vec3(1.38 * side + 0.45, 1.15, 1.58));
        let brace = [(0.45, 1.4), (0.45, 1.2), (2.2, 0.08), (2.2, 0.28)];
        m.prism(timber, &brace.map(|(y, z)| vec3(-2.24, y, z * side)), Vec3::X * 4.48);
    }
    m.holder = Some(m.bone("Chimney", 0, vec3(1.3, 3.0, -0.5)));
    m.block(stone, vec3(1.0, 3.0, -0.8), vec3(1.6, 4.6, -0.2));
    m
}
