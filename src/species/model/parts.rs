//! Tells a model's head, trunk, limbs, tail and held things apart: by its nodes' names where they say, and otherwise by
//! the skeleton's shape and its mirror symmetry.

use super::Anchor;
use super::surface::{Sample, bounds, mean, utmost};
use crate::mesh::{Armature, Posture, paint};
use crate::species::Part;
use glam::{DVec3, DVec4};

/// In the model's size: two nodes are mirror images within the first, if each is at least the second off the middle.
const MIRRORED: f64 = 0.04;
const OFF_MIDDLE: f64 = 0.025;
/// A foot that hangs from the root, as in a rig with inverse kinematics, is this near the end of its leg.
const AT_THE_END: f64 = 0.09;
/// A limb is a leg if it comes within this share of the model's height of its lowest point.
const LEG_REACH: f64 = 0.14;
/// No skeleton has more nodes than this, but a village in one file may.
const MAX_SKELETON: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct MeshPart {
    pub kind: Part,
    /// The node that it starts at.
    pub top: usize,
    /// At rest, the way from the model's middle to its side, or zero if it is on neither.
    pub side: DVec3,
    /// A leg's lowest point.
    pub foot: Option<Anchor>,
    /// Points of a leg's sole, from heel to toe.
    pub sole: Vec<Anchor>,
    /// Along its middle, from its root.
    pub spine: Vec<Station>,
    /// The ends of what stands up from a head.
    pub tips: Vec<Station>,
}

#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub at: Anchor,
    /// In H.
    pub radius: f64,
    pub material: usize,
}

pub struct Parts {
    pub parts: Vec<MeshPart>,
    pub of_node: Vec<u8>,
    /// The way that the model seems to face, if anything tells.
    pub front: Option<DVec3>,
}

/// A name's words in lower case, as in `LeftUpLeg`, `upper_arm.L` or `Tail02`.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        match words.last_mut() {
            _ if !letter.is_alphabetic() => {}
            Some(word) if last.is_alphabetic() && !(last.is_lowercase() && letter.is_uppercase()) => {
                word.extend(letter.to_lowercase())
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
        last = letter;
    }
    words
}

struct Skeleton<'a> {
    armature: &'a Armature,
    names: Vec<Vec<String>>,
    /// For each node, the sum of its samples' places by area, and that area.
    flesh: Vec<DVec4>,
    /// Whether it or anything that hangs from it has any.
    bears: Vec<bool>,
    size: f64,
}

impl Skeleton<'_> {
    fn says(&self, node: usize, any: &[&str]) -> bool {
        self.names[node].iter().any(|word| any.contains(&word.as_str()))
    }

    fn fleshy(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.flesh.len()).filter(|&node| self.flesh[node].w > 0.0)
    }

    fn middle(&self, node: usize) -> DVec3 {
        self.flesh[node].truncate() / self.flesh[node].w
    }

    /// For each node 1 if it is on the left, −1 on the right, or 0; the way to the left; and whether names said so.
    fn sides(&self) -> (Vec<f64>, DVec3, bool) {
        let named =
            |node| f64::from(self.says(node, &["l", "left"])) - f64::from(self.says(node, &["r", "right"]));
        let [left, right] = [1.0, -1.0].map(|side| {
            self.fleshy().filter(|&node| named(node) == side).map(|node| self.flesh[node]).sum::<DVec4>()
        });
        if left.w > 0.0 && right.w > 0.0 {
            return (
                (0..self.names.len()).map(named).collect(),
                nearest_axis(left.truncate() / left.w - right.truncate() / right.w),
                true,
            );
        }
        // What it holds may pull the mean off its middle line, but one of its largest nodes lies on that.
        let mut largest: Vec<usize> = self.fleshy().collect();
        largest.sort_by(|&a, &b| self.flesh[b].w.total_cmp(&self.flesh[a].w));
        let mirrored = |(axis, central): (DVec3, usize)| {
            let aside = |node: usize| (self.middle(node) - self.middle(central)).dot(axis);
            let has_twin = |node: usize| {
                let image = self.middle(node) - 2.0 * aside(node) * axis;
                self.fleshy().any(|other| {
                    let is_alike = (self.flesh[other].w / self.flesh[node].w).ln().abs() < 0.2;
                    other != node && is_alike && self.middle(other).distance(image) < MIRRORED * self.size
                })
            };
            let is_sided = |node: usize| {
                self.flesh[node].w > 0.0 && aside(node).abs() > OFF_MIDDLE * self.size && has_twin(node)
            };
            (
                (0..self.names.len())
                    .map(|node| if is_sided(node) { aside(node).signum() } else { 0.0 })
                    .collect::<Vec<_>>(),
                axis,
                false,
            )
        };
        let pairs = |own: &(Vec<f64>, _, _)| own.0.iter().filter(|&&side| side != 0.0).count();
        let planes = largest.iter().take(3).flat_map(|&node| [(DVec3::X, node), (DVec3::Y, node)]);
        planes.map(mirrored).max_by_key(pairs).unwrap_or((vec![0.0; self.names.len()], DVec3::Y, false))
    }

    /// By name, or else the node on the middle line that lies farthest forward and up, if the model has limbs.
    fn head(&self, sides: &[f64], forward: DVec3) -> Option<usize> {
        let named = (0..sides.len()).find(|&node| {
            self.bears[node] && sides[node] == 0.0 && self.says(node, &["head", "skull", "face"])
        });
        // A bone of that name may move only the snout.
        let is_small = |node: usize, parent: usize| {
            let within = self.armature.subtrees(|own| own == node);
            self.fleshy().filter(|&own| within[own]).map(|own| self.flesh[own].w).sum::<f64>()
                < 0.6 * self.flesh[parent].w
        };
        let is_neck = |parent: usize| {
            self.armature.nodes.iter().filter(|own| own.parent == Some(parent)).count() == 1
                && self.fleshy().any(|own| self.flesh[own].w > self.flesh[parent].w)
        };
        let named = named.map(|node| {
            self.armature.nodes[node]
                .parent
                .filter(|&parent| is_neck(parent) && is_small(node, parent))
                .unwrap_or(node)
        });
        let (in_limb, way) = (self.armature.subtrees(|node| sides[node] != 0.0), forward + DVec3::Z);
        let largest = self.fleshy().map(|node| self.flesh[node].w).fold(0.0, f64::max);
        let central = self.fleshy().filter(|&node| !in_limb[node] && self.flesh[node].w > 0.05 * largest);
        let foremost =
            central.clone().max_by(|&a, &b| self.middle(a).dot(way).total_cmp(&self.middle(b).dot(way)));
        named.or(foremost.filter(|_| in_limb.contains(&true) && central.count() > 1))
    }
}

/// Of ±x and ±y.
fn nearest_axis(way: DVec3) -> DVec3 {
    if way.x.abs() > way.y.abs() { DVec3::X * way.x.signum() } else { DVec3::Y * way.y.signum() }
}

/// `given` has the part that the user starts at each node, if any, and `rigid` whether it carries a mesh with no skin
/// on a model that otherwise has one. Only a model that moves is searched.
pub fn find(
    armature: &Armature,
    rest: &Posture,
    samples: &[Sample],
    given: &[Option<Part>],
    rigid: &[bool],
    moves: bool,
) -> Parts {
    let ([low, high], count) = (bounds(samples.iter().map(|own| own.at)), armature.nodes.len());
    let (mut flesh, mut bears) = (vec![DVec4::ZERO; count], vec![false; count]);
    samples
        .iter()
        .filter(|_| moves && count <= MAX_SKELETON)
        .for_each(|own| flesh[own.node] += own.at.extend(1.0) * own.area);
    for (index, node) in armature.nodes.iter().enumerate().rev() {
        bears[index] |= flesh[index].w > 0.0;
        if let Some(parent) = node.parent {
            bears[parent] |= bears[index];
        }
    }
    let names = armature.nodes.iter().map(|node| words(&node.name)).collect();
    let skeleton = Skeleton { armature, names, flesh, bears, size: (high - low).max_element() };
    let (sides, left, is_named) = skeleton.sides();
    let head = skeleton.head(&sides, left.cross(DVec3::Z)).filter(|_| !given.contains(&Some(Part::Head)));

    let trunk = MeshPart::default();
    let (mut parts, mut of_node) = (vec![trunk], Vec::<u8>::with_capacity(count));
    for (index, node) in armature.nodes.iter().enumerate() {
        let above = node.parent.map_or(0, |parent| of_node[parent]);
        let starts = given[index].or(match parts[usize::from(above)].kind {
            _ if !skeleton.bears[index] => None,
            Part::Body if head == Some(index) => Some(Part::Head),
            Part::Body if sides[index] != 0.0 => Some(Part::Limb),
            Part::Body if skeleton.says(index, &["tail"]) => Some(Part::Tail),
            Part::Head if skeleton.says(index, &["horn", "horns", "antler", "antlers"]) => Some(Part::Antler),
            Part::Limb if rigid[index] => Some(Part::Prop),
            _ => None,
        });
        of_node.push(match starts.filter(|_| parts.len() < paint::MAX_PARTS) {
            None => above,
            Some(Part::Body) => 0,
            Some(kind) => {
                let side =
                    if kind == Part::Prop { parts[usize::from(above)].side } else { left * sides[index] };
                parts.push(MeshPart { kind, top: index, side, ..MeshPart::default() });
                parts.len() as u8 - 1
            }
        });
    }
    join_loose_feet(&skeleton, samples, &parts, &mut of_node);
    for index in (1..parts.len() as u8).rev() {
        if !of_node.contains(&index) {
            parts.remove(index.into());
            of_node.iter_mut().for_each(|own| *own -= u8::from(*own > index));
        }
    }
    for (index, part) in (0..).zip(&mut parts).filter(|(_, part)| part.kind == Part::Limb) {
        let own = || samples.iter().filter(|own| of_node[own.node] == index);
        let Some(lowest) =
            utmost(own(), |own| -own.at.z).filter(|own| own.at.z < low.z + LEG_REACH * (high.z - low.z))
        else {
            continue;
        };
        let toward = |slant: f64| {
            utmost(own(), |own| slant * own.at.x - own.at.z).map(|own| Anchor::new(rest, own.node, own.at))
        };
        part.foot = Some(Anchor::new(rest, lowest.node, lowest.at));
        part.sole = [-0.5, -0.1, 0.1, 0.5].into_iter().filter_map(toward).collect();
    }
    // A head that is well out in front is surer than a rigger's left and right.
    let middle_of = |kind: Part| {
        mean(samples.iter().filter(|own| parts[usize::from(of_node[own.node])].kind == kind), |own| own.at)
    };
    let ahead = head.map_or(DVec3::ZERO, |_| (middle_of(Part::Head) - middle_of(Part::Body)).with_z(0.0));
    let front = (ahead.length() > 0.15 * skeleton.size)
        .then(|| nearest_axis(ahead))
        .or(is_named.then(|| left.cross(DVec3::Z)));
    Parts { parts, of_node, front }
}

/// In a rig with inverse kinematics a foot hangs from the root, and would be a limb of its own.
fn join_loose_feet(skeleton: &Skeleton, samples: &[Sample], parts: &[MeshPart], of_node: &mut [u8]) {
    let under_flesh = skeleton.armature.subtrees(|node| skeleton.flesh[node].w > 0.0);
    let is_loose = |(index, part): (u8, &MeshPart)| {
        let hangs_free = skeleton.armature.nodes[part.top].parent.is_some_and(|parent| !under_flesh[parent]);
        let is_one_bone = skeleton.fleshy().filter(|&node| of_node[node] == index).count() == 1;
        part.kind == Part::Limb && (skeleton.says(part.top, &["foot"]) || hangs_free && is_one_bone)
    };
    let loose: Vec<bool> = (0..).zip(parts).map(is_loose).collect();
    for (index, part) in (0..).zip(parts).filter(|own| loose[usize::from(own.0)]) {
        let is_leg = |own: &&Sample| {
            let other = usize::from(of_node[own.node]);
            parts[other].kind == Part::Limb && parts[other].side == part.side && !loose[other]
        };
        // It may be a whole shin, which meets its leg at the top.
        let top = utmost(samples.iter().filter(|own| of_node[own.node] == index), |own| own.at.z);
        let top = top.map_or(DVec3::ZERO, |own| own.at);
        let nearest = utmost(samples.iter().filter(is_leg), |own| -own.at.distance(top));
        if let Some(leg) = nearest
            .filter(|own| own.at.distance(top) < AT_THE_END * skeleton.size)
            .map(|own| of_node[own.node])
        {
            of_node.iter_mut().filter(|own| **own == index).for_each(|own| *own = leg);
        }
    }
}
