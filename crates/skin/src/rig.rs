//! A binding cut down to a small hierarchy of joints, which glTF can play and an animator can key.

use flexure_frame::Placement;
use flexure_geometry::Skeleton;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;

use crate::binding::entry;
use crate::{Binding, Tree};

/// Skeletal animation in viewers allows about this many joints, and four on a vertex.
const MOST_JOINTS: usize = 250;
/// A beam that bends has a joint for each such share of the skeleton's size, and for each such turn in radians.
const LONGEST: f64 = 0.125;
const MOST_TURN: f64 = 0.35;

/// How a joint rides on a frame. Each of its places is a beam, and a share of that one's length.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    /// The place that carries it, and where that is at rest.
    pivot: ((usize, f64), DVec3),
    /// The place that it turns with.
    middle: (usize, f64),
}

impl Seat {
    /// On a beam, between two shares of its length.
    pub fn along(skeleton: &Skeleton, beam: usize, [from, to]: [f64; 2]) -> Self {
        let [start, end] = skeleton.ends(beam);
        Self { pivot: ((beam, from), start.lerp(end, from)), middle: (beam, from.midpoint(to)) }
    }

    /// On the places that are nearest to a joint, and to the middle of what that moves.
    pub fn near(skeleton: &Skeleton, pivot: DVec3, middle: DVec3) -> Self {
        let nearest = |point: DVec3| {
            let foot = |beam: usize| {
                let (start, span) = (skeleton.ends(beam)[0], skeleton.span(beam));
                let share = ((point - start).dot(span) / span.length_squared()).clamp(0.0, 1.0);
                ((beam, share), start + span * share)
            };
            (0..skeleton.beams.len())
                .map(foot)
                .min_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)))
                .unwrap_or_default()
        };
        Self { pivot: nearest(pivot), middle: nearest(middle).0 }
    }

    /// Its rigid motion from rest. `place` gives the section at a share of a beam's length.
    pub fn moved(&self, place: impl Fn(usize, f64) -> Placement) -> DAffine3 {
        let ((beam, share), rest) = self.pivot;
        let turn = DMat3::from_quat(turn(place(self.middle.0, self.middle.1)));
        DAffine3::from_mat3_translation(turn, place(beam, share).position - turn * rest)
    }
}

/// Linear theory's I + θ× becomes a rotation about θ.
fn turn(place: Placement) -> DQuat {
    DQuat::from_mat3(&place.turn).normalize()
}

/// One joint of a [`Rig`].
pub struct RigJoint {
    /// `root`, or else its limb's number and its own along that, such as `limb2_1`.
    pub name: String,
    /// An earlier one.
    pub parent: Option<usize>,
    /// Its frame at rest, with y along its limb.
    pub rest: DAffine3,
    /// What moves it.
    pub seat: Seat,
}

/// A root, and a chain of joints for each limb.
pub struct Rig {
    /// The root comes first.
    pub joints: Vec<RigJoint>,
    /// For each vertex, four joints and their weights.
    pub weights: Vec<([u16; 4], [f32; 4])>,
}

impl Rig {
    /// How many joints each beam needs to follow a pose, if it is no bone. A number may have a fraction.
    pub fn needs(skeleton: &Skeleton, place: impl Fn(usize, f64) -> Placement) -> Vec<f64> {
        const PARTS: usize = 16;
        let size = flexure_geometry::Bounds::around(skeleton.nodes.iter().copied()).diagonal();
        let of_beam = |beam: usize| {
            let turns: [DQuat; PARTS + 1] =
                std::array::from_fn(|i| turn(place(beam, i as f64 / PARTS as f64)));
            let turned: f64 = turns.windows(2).map(|pair| pair[0].angle_between(pair[1])).sum();
            (skeleton.span(beam).length() / (LONGEST * size)).max(turned / MOST_TURN)
        };
        (0..skeleton.beams.len()).map(of_beam).collect()
    }
}

impl Binding {
    /// Cuts each beam into as many joints as it `needs`. With none they are bones, which have one each and blend only near their
    /// ends. Gives `None` if there are more beams than glTF can number.
    pub fn rig(&self, skeleton: &Skeleton, needs: Option<&[f64]>) -> Option<Rig> {
        let wanted = needs.map_or(0.0, |own| own.iter().sum());
        let allowed = (MOST_JOINTS.saturating_sub(skeleton.beams.len() + 1) as f64 / wanted).min(1.0);
        let count = |beam: usize| needs.map_or(1, |own| ((own[beam] * allowed).round() as usize).max(1));
        let (joints, numbers) = hierarchy(skeleton, count);
        u16::try_from(joints.len()).ok()?;

        // Each station as a blend of two joints, across the nearest boundary between them.
        let mut blends = Vec::new();
        for track in &self.tracks {
            // Each joint, where it starts along the track, and how far it lets a blend reach.
            let mut pieces = Vec::new();
            for leg in &track.legs {
                let own = &numbers[leg.beam];
                let length = leg.length / own.len() as f64;
                let reach = if needs.is_some() { length / 2.0 } else { leg.radius.min(length / 2.0) };
                let piece = |i: usize| {
                    (
                        own[if leg.reversed { own.len() - 1 - i } else { i }],
                        leg.start + length * i as f64,
                        reach,
                    )
                };
                pieces.extend((0..own.len()).map(piece));
            }
            for distance in
                (0..track.rest.len()).map(|i| track.length * i as f64 / (track.rest.len() - 1) as f64)
            {
                let own = pieces.partition_point(|piece| piece.1 <= distance).max(1) - 1;
                let across = |next: usize| {
                    let (before, after) = (pieces[next - 1], pieces[next]);
                    let share = 0.5 + (distance - after.1) / (2.0 * before.2.min(after.2));
                    (0.0..1.0)
                        .contains(&share)
                        .then_some([(before.0, 1.0 - share as f32), (after.0, share as f32)])
                };
                let blend = (own.max(1)..pieces.len().min(own + 2)).find_map(across);
                blends.push(blend.unwrap_or([(pieces[own].0, 1.0), (0, 0.0)]));
            }
        }
        let strongest = |vertex: usize| {
            let mut list: Vec<(usize, f32)> = Vec::new();
            for influence in self.influences(vertex) {
                for (blend, weight) in blends[influence.station as usize..].iter().zip(influence.weights) {
                    blend.iter().for_each(|&(joint, share)| *entry(&mut list, joint) += weight * share);
                }
            }
            list.retain(|item| item.1 > 0.0);
            list.sort_by(|a, b| b.1.total_cmp(&a.1));
            list.resize(4, (0, 0.0));
            let total: f32 = list.iter().map(|item| item.1).sum();
            (std::array::from_fn(|i| list[i].0 as u16), std::array::from_fn(|i| list[i].1 / total))
        };
        let vertices = self.batches.iter().map(|batch| batch.starts.len() - 1).sum();
        Some(Rig { weights: (0..vertices).into_par_iter().map(strongest).collect(), joints })
    }
}

/// The joints, with `count` on each beam; and those of each beam, from its start to its end.
fn hierarchy(skeleton: &Skeleton, count: impl Fn(usize) -> usize) -> (Vec<RigJoint>, Vec<Vec<usize>>) {
    let tree = Tree::central(skeleton);
    let is_reversed = |beam: usize| tree.ends[beam] != skeleton.beams[beam];
    let seat = |beam: usize, shares: [f64; 2]| {
        Seat::along(skeleton, beam, shares.map(|own| if is_reversed(beam) { 1.0 - own } else { own }))
    };
    let rest = DAffine3::from_translation(skeleton.nodes[tree.root as usize]);
    let mut joints =
        vec![RigJoint { name: "root".into(), parent: None, rest, seat: seat(tree.order[0], [0.0; 2]) }];
    let mut numbers = vec![Vec::new(); skeleton.beams.len()];
    for (limb, beams) in (1..).zip(tree.runs()) {
        let first = joints.len();
        for beam in beams {
            let mut parent =
                tree.parent(beam).and_then(|inner| numbers[inner].iter().copied().max()).unwrap_or(0);
            let ([inner, outer], count) =
                (tree.ends[beam].map(|node| skeleton.nodes[node as usize]), count(beam));
            let axes = DQuat::from_rotation_arc(DVec3::Y, (outer - inner).normalize());
            for shares in (0..count).map(|i| [i, i + 1].map(|own| own as f64 / count as f64)) {
                numbers[beam].push(joints.len());
                joints.push(RigJoint {
                    name: format!("limb{limb}_{}", joints.len() - first + 1),
                    parent: Some(std::mem::replace(&mut parent, joints.len())),
                    rest: DAffine3::from_rotation_translation(axes, inner.lerp(outer, shares[0])),
                    seat: seat(beam, shares),
                });
            }
            if is_reversed(beam) {
                numbers[beam].reverse();
            }
        }
    }
    (joints, numbers)
}
