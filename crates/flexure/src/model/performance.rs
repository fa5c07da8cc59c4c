//! A glTF's clip, as poses of the bones of a frame.

use flexure_formats::gltf::{Armature, Clip, Document, Local};
use flexure_frame::{Elements, Frame};
use flexure_geometry::Skeleton;
use flexure_skin::{Articulation, Bones, Tree};
use glam::{DAffine3, DQuat, DVec3};

use crate::scene::{self, Fault};

/// A clip is a cycle if no bone ends more than this many radians from how it began.
const SEAM: f64 = 0.1;
/// A clip is remarked on if it takes a joint off its bone's end by this share of the frame's size.
const STRETCHED: f64 = 0.02;

/// Where bones are.
pub(crate) struct Posture {
    /// Of the root node, in metres.
    pub root: DVec3,
    /// Of each beam, from rest.
    pub turns: Vec<DQuat>,
}

pub(crate) struct Performance {
    pub name: String,
    clip: Clip,
    armature: Armature,
    /// Metres to one of the file's units.
    scale: f64,
    skeleton: Skeleton,
    pub tree: Tree,
    /// How far the root goes in each cycle, if the clip is one.
    stride: Option<DVec3>,
    /// For each beam, whether it swings, and is not driven.
    pub are_loose: Vec<bool>,
    /// The joint at the start of each loose bone, with its stiffness in N·m/rad.
    pub muscles: Vec<(Articulation, f64)>,
}

/// How each beam is turned when an armature's joints make some `moves`. One that is scaled to nothing is not.
pub(super) fn turns(armature: &Armature, moves: &[DAffine3]) -> Vec<DQuat> {
    let turn = |moved: DAffine3| {
        let own =
            (moved.matrix3.determinant() != 0.0).then(|| moved.to_scale_rotation_translation().1.normalize());
        own.filter(|own| own.is_finite()).unwrap_or_default()
    };
    armature.bones.iter().map(|&joint| turn(moves[joint])).collect()
}

/// At most a dozen.
fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names = Vec::from_iter(names.map(|name| format!("`{name}`")));
    names[..names.len().min(12)].join(", ") + if names.len() > 12 { ", …" } else { "" }
}

impl Performance {
    pub(super) fn new(
        table: &scene::Skin,
        (document, scale): (&Document, f64),
        frame: &Frame,
        (tree, bones): (Tree, &Bones),
        notes: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let (name, names) = (table.clip.clone().unwrap_or_default(), document.clip_names());
        let number = names.iter().position(|own| *own == name).ok_or_else(|| {
            let others = if names.is_empty() { "none at all".into() } else { listed(names.iter()) };
            Fault::new("clip", format!("the file has no clip `{name}`; it has {others}"))
        })?;
        let clip = document
            .clip(number)
            .map_err(|error| Fault::new("clip", format!("`{name}` cannot be played: {error}")))?;
        let armature = Armature { weights: Vec::new(), ..document.armature().clone() };
        let are_loose = loose(table, (&armature, &clip), (&tree, bones))?;
        let swinging = bones.articulations.iter().filter(|own| are_loose[own.beams[1]]);
        let muscles = swinging.map(|own| (*own, own.stiffness(frame))).collect();
        let skeleton = frame.skeleton.clone();
        let mut own = Self { name, clip, armature, scale, skeleton, tree, stride: None, are_loose, muscles };
        let [first, last] = [0.0, own.duration()].map(|time| own.posture(time));
        let is_cycle = own.duration() > 0.0
            && first.turns.iter().zip(&last.turns).all(|(a, b)| a.angle_between(*b) < SEAM);
        own.stride = is_cycle.then(|| last.root - first.root);
        notes.extend(own.remarks(frame.size()));
        Ok(own)
    }

    fn remarks(&self, size: f64) -> impl Iterator<Item = String> {
        let (name, mut firsts) = (&self.name, Vec::new());
        for beam in self.tree.order.iter().copied().filter(|&beam| self.are_loose[beam]) {
            let joint = &self.armature.joints[self.armature.bones[beam]].name;
            firsts.extend(
                (self.tree.parent(beam).is_none_or(|own| !self.are_loose[own]) && !firsts.contains(&joint))
                    .then_some(joint),
            );
        }
        let end = if self.stride.is_some() { "repeats" } else { "then stays" };
        let swings = if firsts.is_empty() {
            "nothing swings".into()
        } else {
            format!("it swings from {}", listed(firsts.into_iter()))
        };
        let played = format!(
            "`{name}` lasts {:.3} s and {end}; {swings}, which `skin.loose` can change",
            self.duration()
        );
        let is_stretched = |time: f64| {
            let (moves, nodes) = (self.armature.moves(&self.pose(time)), self.nodes(&self.posture(time)));
            let own = |(ends, &joint): (&[u32; 2], &usize)| {
                self.carried(moves[joint], ends[0]).distance(nodes[ends[0] as usize])
            };
            self.skeleton.beams.iter().zip(&self.armature.bones).map(own).any(|gap| gap > STRETCHED * size)
        };
        let stretched = (0..8).any(|i| is_stretched(self.duration() * f64::from(i) / 8.0));
        [played]
            .into_iter()
            .chain(stretched.then(|| format!("`{name}` stretches bones; here they keep their lengths")))
    }

    /// In seconds.
    fn duration(&self) -> f64 {
        self.clip.span[1] - self.clip.span[0]
    }

    /// How many times the clip has ended, some seconds after it began.
    fn cycles(&self, time: f64) -> f64 {
        self.stride.map_or(0.0, |_| (time / self.duration()).floor())
    }

    /// The clip's own, some seconds after it began.
    pub fn pose(&self, time: f64) -> Vec<Local> {
        self.clip.pose(self.clip.span[0] + time - self.cycles(time) * self.duration())
    }

    /// Where one of the armature's moves takes a node.
    fn carried(&self, moved: DAffine3, node: u32) -> DVec3 {
        let rest = self.skeleton.nodes[node as usize];
        Some(moved.transform_point3(rest / self.scale) * self.scale)
            .filter(|own| own.is_finite())
            .unwrap_or(rest)
    }

    /// The same of the bones. A cycle goes on from where the last one left its root.
    pub fn posture(&self, time: f64) -> Posture {
        let moves = self.armature.moves(&self.pose(time));
        let root = self.carried(moves[self.armature.bones[self.tree.order[0]]], self.tree.root);
        Posture {
            root: root + self.stride.unwrap_or_default() * self.cycles(time),
            turns: turns(&self.armature, &moves),
        }
    }

    /// Where a posture has the skeleton's nodes.
    fn nodes(&self, posture: &Posture) -> Vec<DVec3> {
        let (rest, mut nodes) = (&self.skeleton.nodes, vec![posture.root; self.skeleton.nodes.len()]);
        for &beam in &self.tree.order {
            let [inner, outer] = self.tree.ends[beam].map(|node| node as usize);
            nodes[outer] = nodes[inner] + posture.turns[beam] * (rest[outer] - rest[inner]);
        }
        nodes
    }

    /// The position and the rotation of each of the elements' nodes, some seconds after the clip began.
    pub fn placed(&self, elements: &Elements, time: f64) -> Vec<(DVec3, DQuat)> {
        let (posture, fine) = (self.posture(time), &elements.fine.skeleton);
        let nodes = self.nodes(&posture);
        let mut placed = Vec::from_iter(
            (0..fine.nodes.len()).map(|i| (nodes.get(i).copied().unwrap_or_default(), DQuat::IDENTITY)),
        );
        for (beam, &turn) in posture.turns.iter().enumerate() {
            let inner = self.tree.ends[beam][0] as usize;
            for node in
                elements.of_beam(beam).flat_map(|element| fine.beams[element]).map(|node| node as usize)
            {
                placed[node] = (nodes[inner] + turn * (fine.nodes[node] - fine.nodes[inner]), turn);
            }
        }
        placed
    }
}

/// For each beam, whether it swings. The bone at the root never does, and all that is beyond a loose bone does.
fn loose(
    table: &scene::Skin,
    (armature, clip): (&Armature, &Clip),
    (tree, bones): (&Tree, &Bones),
) -> Result<Vec<bool>, Fault> {
    let name = |beam: usize| &armature.joints[armature.bones[beam]].name;
    let mut are_loose = vec![false; tree.ends.len()];
    if let Some(names) = &table.loose {
        for (i, wanted) in names.iter().enumerate() {
            let mut known = Vec::from_iter(
                tree.order.iter().filter(|&&beam| tree.parent(beam).is_some()).map(|&beam| name(beam)),
            );
            if !known.contains(&wanted) {
                let likeness =
                    |own: &String| strsim::sorensen_dice(&own.to_lowercase(), &wanted.to_lowercase());
                known.dedup();
                known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
                let problem = format!(
                    "`{wanted}` is no joint that starts a bone beyond the root; those are {}",
                    listed(known.into_iter())
                );
                return Err(Fault::new(format!("loose.{i}"), problem));
            }
        }
        are_loose.iter_mut().enumerate().for_each(|(beam, own)| *own = names.contains(name(beam)));
    } else {
        // Whether the clip moves each joint, or any beyond it.
        let mut are_keyed = Vec::from_iter((0..armature.joints.len()).map(|joint| clip.animates(joint)));
        for (i, parent) in
            armature.joints.iter().enumerate().rev().filter_map(|(i, own)| Some((i, own.parent?)))
        {
            are_keyed[parent] |= are_keyed[i];
        }
        are_loose
            .iter_mut()
            .enumerate()
            .for_each(|(beam, own)| *own = bones.are_single[beam] || !are_keyed[armature.bones[beam]]);
    }
    for &beam in &tree.order {
        are_loose[beam] = tree.parent(beam).is_some_and(|parent| are_loose[parent] || are_loose[beam]);
    }
    Ok(are_loose)
}
