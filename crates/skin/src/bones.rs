//! A skeleton as bones: where it has joints, and how far each turns.

use flexure_frame::{Frame, Freedom, Joint};
use flexure_geometry::Skeleton;
use glam::{DMat3, DQuat, DVec3};

use crate::Tree;
use crate::anatomy::{Anatomy, Kind, Limb};

/// Bones are this many times as stiff as their material, whose give is in the joints.
const STIFFER: f64 = 100.0;
/// A limit is this many times as stiff as a bone. It gives a little, as a ligament does, so a pose that is just out of reach
/// is still found.
const FIRMNESS: f64 = 2.0;
/// In degrees: how far a joint swings and twists. These are of a spine, a shoulder or a hip, and a wrist, an ankle or a thumb.
const SPINE: [f64; 2] = [40.0, 30.0];
const SOCKET: [f64; 2] = [120.0, 45.0];
const WRIST: [f64; 2] = [60.0, 30.0];
/// The least and the most that an elbow or a knee is bent, and a finger. One that went quite straight would lock.
const ELBOW: [f64; 2] = [3.0, 150.0];
const FINGER: [f64; 2] = [3.0, 100.0];
/// How far a knuckle bends back, and to either side.
const KNUCKLE: f64 = 20.0;
/// A turn that has been seen is allowed with this much to spare. A hinge stays one if it strays by under a fifth of that.
const SPARE: f64 = 10.0;

/// The turns that a joint allows its outer bone.
#[derive(Clone, Copy, Debug)]
struct Play {
    /// The bone folds about x, and twists about y.
    axes: DQuat,
    /// About each of those, in degrees. None is held.
    limits: [Option<[f64; 2]>; 3],
}

impl Play {
    fn ball(along: DVec3, [swing, twist]: [f64; 2]) -> Self {
        let axes = DQuat::from_rotation_arc(DVec3::Y, along.normalize());
        Self { axes, limits: [swing, twist, swing].map(|own| Some([-own, own])) }
    }

    /// Between two bones, with a `range` that is measured from their being in line.
    fn hinge(axis: DVec3, [before, after]: [DVec3; 2], range: [f64; 2]) -> Option<Self> {
        let x = axis.try_normalize()?;
        let y = after.reject_from_normalized(x).try_normalize()?;
        let bend = before.cross(y).dot(x).atan2(before.dot(y)).to_degrees();
        let limits = [Some([(range[0] - bend).min(0.0), (range[1] - bend).max(0.0)]), None, None];
        Some(Self { axes: DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))), limits })
    }

    /// That at one of a limb's inner points.
    fn within(anatomy: &Anatomy, limb: &Limb, i: usize) -> Self {
        let span = |i: usize| limb.points[i + 1] - limb.points[i];
        let (spans, ball) = ([span(i - 1), span(i)], |range| Self::ball(span(i), range));
        // The first beam is the body's. The elbow is between the two longest of the others.
        let shorter = |&i: &usize| span(i - 1).length().min(span(i).length());
        let elbow = (2..limb.beams.len()).max_by(|a, b| shorter(a).total_cmp(&shorter(b))).unwrap_or(2);
        match limb.kind {
            Kind::Paired if i == elbow => {
                let axis = anatomy.hinge(limb, [i - 1, i, i + 1].map(|i| limb.points[i]));
                axis.and_then(|axis| Self::hinge(axis, spans, ELBOW)).unwrap_or(ball(SOCKET))
            }
            Kind::Paired if i + 1 == elbow => ball(SOCKET),
            Kind::Paired if i > elbow => ball(WRIST),
            Kind::Digit { is_thumb: true, .. } if i == 1 => ball(WRIST),
            Kind::Digit { curl, .. } if i == 1 => {
                let limits = [Some([-KNUCKLE, 90.0]), None, Some([-KNUCKLE, KNUCKLE])];
                Self::hinge(span(i).cross(curl), spans, FINGER)
                    .map_or(ball(WRIST), |own| Self { limits, ..own })
            }
            Kind::Digit { curl, .. } => {
                Self::hinge(span(1).cross(curl), spans, FINGER).unwrap_or(ball(WRIST))
            }
            _ => ball(SPINE),
        }
    }
}

/// A joint between two bones.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    /// Where it is.
    pub node: u32,
    /// A beam of the inner bone, and one of the outer.
    pub beams: [usize; 2],
    /// Whether it is the inner that is set free of the node. So it mostly is, and a support there holds the outer.
    frees_inner: bool,
    /// The beams that give its spring. A digit's are all those of its last joint, so that it curls evenly.
    sprung: [usize; 2],
    play: Play,
}

impl Articulation {
    /// Widens its limits to take in a turn of the outer bone against the inner, about the axes that they have at rest.
    pub fn allow(&mut self, turn: DQuat) {
        let own = self.play.axes.inverse() * turn * self.play.axes;
        for (limits, part) in self.play.limits.iter_mut().zip((own.xyz() * own.w.signum()).to_array()) {
            let angle = (2.0 * part.atan2(own.w.abs())).to_degrees();
            if angle.abs() > SPARE / 5.0 {
                let [least, most] = limits.get_or_insert([0.0; 2]);
                if angle < 0.0 { *least = least.min(angle - SPARE) } else { *most = most.max(angle + SPARE) }
            }
        }
    }

    /// In N·m/rad: that of half of each of its beams in bending, 1 / k = Σ L / 2 EI. The `frame` is not yet [stiffened](Bones::stiffen).
    pub fn stiffness(&self, frame: &Frame) -> f64 {
        let give = |beam: usize| {
            let own = &frame.beams[beam];
            frame.skeleton.span(beam).length()
                / (2.0 * own.material.young * (own.section.iy * own.section.iz).sqrt())
        };
        (give(self.sprung[0]) + give(self.sprung[1])).recip()
    }

    /// As a frame has it, with a spring of some stiffness.
    pub fn joint(&self, stiffness: f64) -> Joint {
        let freedom = |[least, most]: [f64; 2]| {
            let limits = if self.frees_inner { [-most, -least] } else { [least, most] };
            Freedom { stiffness, limits: limits.map(f64::to_radians) }
        };
        let ([x, y, z], beam) =
            (self.play.limits.map(|own| own.map(freedom)), self.beams[usize::from(!self.frees_inner)]);
        Joint {
            node: self.node,
            beam,
            axes: self.play.axes,
            freedoms: [x, y, z, None, None, None],
            is_peer: false,
            firmness: Some(FIRMNESS),
        }
    }
}

/// All the joints of a skeleton. The beams that leave a node are one bone.
pub struct Bones {
    /// In no order.
    pub articulations: Vec<Articulation>,
    /// For each beam, whether it is part of a last limb that is neither one of a pair nor a digit, as a tail is.
    pub are_single: Vec<bool>,
}

impl Bones {
    /// A rig gives each beam's `owner`, and has a joint at every node. With none, a palm is one bone.
    pub fn new(skeleton: &Skeleton, tree: &Tree, owners: Option<&[usize]>) -> Self {
        let (anatomy, mut articulations) = (Anatomy::new(skeleton, tree), Vec::new());
        let mut are_single = vec![false; skeleton.beams.len()];
        for limb in &anatomy.limbs {
            limb.beams[1..]
                .iter()
                .for_each(|&beam| are_single[beam] = limb.is_tip && limb.kind == Kind::Single);
            if limb.kind == Kind::Palm && owners.is_none() {
                continue;
            }
            for (i, (&inner, &node)) in (1..).zip(limb.beams.iter().zip(&limb.nodes[1..])) {
                let outer = tree.outgoing[node as usize].first().or(tree.incoming[node as usize].first());
                let Some(&outer) = outer.filter(|&&outer| outer != inner) else { continue };
                let play = match i < limb.beams.len() {
                    true => Play::within(&anatomy, limb, i),
                    false => Play::ball(
                        skeleton.span(inner),
                        if limb.kind == Kind::Paired { WRIST } else { SPINE },
                    ),
                };
                let (beams, is_digit) = ([inner, outer], matches!(limb.kind, Kind::Digit { .. }));
                let sprung = limb.beams.last_chunk().filter(|_| is_digit).copied().unwrap_or(beams);
                articulations.push(Articulation { node, beams, frees_inner: true, sprung, play });
            }
        }
        // Joints of a rig that are at one place share a node.
        for &beam in &tree.order {
            let node = tree.ends[beam][0];
            let first = tree.outgoing[node as usize][0];
            if owners.is_some_and(|owners| owners[beam] != owners[first]) {
                let (play, beams) = (Play::ball(skeleton.span(beam), SPINE), [first, beam]);
                articulations.push(Articulation { node, beams, frees_inner: false, sprung: beams, play });
            }
        }
        Self { articulations, are_single }
    }

    /// Makes a frame's beams bones, and gives it their `joints` at the nodes where it has none.
    pub fn stiffen(frame: &mut Frame, mut joints: Vec<Joint>) {
        joints.retain(|own| frame.joints.binary_search_by_key(&own.node, |given| given.node).is_err());
        frame.joints.extend(joints);
        frame.joints.sort_by_key(|own| (own.node, own.beam));
        frame.beams.iter_mut().for_each(|beam| beam.material.young *= STIFFER);
    }
}
