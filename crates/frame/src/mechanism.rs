//! Motions that nothing resists.
//!
//! Joints are rigid, so the only such motions are rigid ones of a whole connected piece. Each held axis
//! rules out one combination of that piece's six; what is left is free.

use flexure_solver::Drive;
use glam::DVec3;
use nalgebra::{Matrix6, Vector6};

use crate::{Elements, FrameError, Loading};

/// A motion is free if supports stop less than this share of it, and unloaded if loads do less than this
/// share of the work that they could. It covers coordinates rounded to six digits.
const NEGLIGIBLE: f64 = 1e-5;

/// A rigid motion of one piece: the velocity at its centre, and the spin times its size.
type Twist = Vector6<f64>;

struct Piece {
    /// Its nodes, the user's first.
    nodes: Vec<u32>,
    centre: DVec3,
    size: f64,
    /// Orthonormal under the masses.
    free: Vec<Twist>,
}

/// A frame's loads in statics, weight included, with the free motions that they must leave alone.
pub(crate) struct Loads<'a> {
    elements: &'a Elements,
    loading: Loading<'a>,
    pub masses: Vec<f64>,
    /// Those that can move freely.
    pieces: Vec<Piece>,
}

impl Piece {
    /// What a twist does to one of its blocks.
    fn motion(&self, twist: &Twist, block: u32, nodes: &[DVec3]) -> DVec3 {
        let (velocity, spin) =
            (DVec3::from_slice(twist.as_slice()), DVec3::from_slice(&twist.as_slice()[3..]) / self.size);
        [velocity + spin.cross(nodes[block as usize / 2] - self.centre), spin][block as usize % 2]
    }

    fn blocks(&self) -> impl Iterator<Item = u32> + Clone {
        self.nodes.iter().flat_map(|&node| [2 * node, 2 * node + 1])
    }

    fn find_free(&mut self, loading: &Loading, nodes: &[DVec3], masses: &[f64]) {
        let (mut stopped, mut inertia) = (Matrix6::zeros(), Matrix6::zeros());
        for block in self.blocks() {
            let motions: [DVec3; 6] = std::array::from_fn(|i| self.motion(&Twist::ith(i, 1.0), block, nodes));
            let held = loading.held.get(block as usize).map_or(DVec3::ZERO, |&held| held.into());
            let weights = held * [1.0, self.size * self.size][block as usize % 2];
            stopped += Matrix6::from_fn(|i, j| (motions[i] * weights).dot(motions[j]));
            inertia += Matrix6::from_fn(|i, j| motions[i].dot(motions[j]) * masses[block as usize]);
        }
        let eigen = stopped.symmetric_eigen();
        let unstopped = (0..6).filter(|&i| eigen.eigenvalues[i] <= NEGLIGIBLE * NEGLIGIBLE / 10.0);
        for mut twist in unstopped.map(|i| eigen.eigenvectors.column(i).into_owned()) {
            self.free.iter().for_each(|other| twist -= other * other.dot(&(inertia * twist)));
            self.free.push(twist / twist.dot(&(inertia * twist)).sqrt());
        }
    }

    /// The user's node that a twist moves the most, and what it does.
    fn describe(&self, twist: &Twist, elements: &Elements) -> (u32, String) {
        let nodes = &elements.fine.skeleton.nodes;
        let joints = self.nodes.iter().copied().filter(|&node| (node as usize) < elements.joints);
        let speed = |node: u32| self.motion(twist, 2 * node, nodes).length();
        let farthest = joints
            .clone()
            .fold(self.nodes[0], |best, node| if speed(node) > 1.001 * speed(best) { node } else { best });
        let (spin, small) = (self.motion(twist, 1, nodes), 1e-4 * twist.norm());
        let named = |direction: DVec3| {
            let unit = (direction.normalize() * 1e3).round() / 1e3 + 0.0;
            let axis =
                ["x", "y", "z"].into_iter().zip(unit.abs().to_array()).find(|&(_, share)| share == 1.0);
            axis.map_or(format!("({}, {}, {})", unit.x, unit.y, unit.z), |(name, _)| name.into())
        };
        let moving = format!(
            "node {farthest} is free to move along {}",
            named(self.motion(twist, 2 * farthest, nodes))
        );
        let still = joints.clone().find(|&node| speed(node) <= small);
        let pivot = still.map_or(String::new(), |node| format!(" through node {node}"));
        let text = match (spin.length() * self.size > small, speed(farthest) > small) {
            (false, _) => moving,
            (true, true) => format!("{moving}, as the frame turns about {}{pivot}", named(spin)),
            (true, false) => format!("node {farthest} is free to spin about {}", named(spin)),
        };
        (farthest, text)
    }
}

impl<'a> Loads<'a> {
    pub fn new(elements: &'a Elements, loading: Loading<'a>) -> Self {
        let (skeleton, masses) = (&elements.fine.skeleton, elements.masses(false));
        let (labels, count) = skeleton.pieces();
        let mut members = vec![Vec::new(); count];
        (0..).zip(labels).for_each(|(node, label)| members[label as usize].push(node));
        let piece = |nodes: Vec<u32>| {
            let bounds =
                flexure_geometry::Bounds::around(nodes.iter().map(|&node| skeleton.nodes[node as usize]));
            let mut piece =
                Piece { nodes, centre: bounds.centre(), size: bounds.diagonal(), free: Vec::new() };
            piece.find_free(&loading, &skeleton.nodes, &masses);
            piece
        };
        let pieces = members.into_iter().map(piece).filter(|piece| !piece.free.is_empty()).collect();
        Self { elements, loading, masses, pieces }
    }

    /// How many motions are free.
    pub fn freedoms(&self) -> usize {
        self.pieces.iter().map(|piece| piece.free.len()).sum()
    }

    /// A note on each piece that can move freely.
    pub fn notes(&self) -> Vec<String> {
        let note = |piece: &Piece| {
            let more = if piece.free.len() > 1 {
                format!(", one of {} free motions", piece.free.len())
            } else {
                String::new()
            };
            format!(
                "{}{more}; nothing loads that, so it is held at zero",
                piece.describe(&piece.free[0], self.elements).1
            )
        };
        self.pieces.iter().take(5).map(note).collect()
    }

    /// The error that names a free motion, if the loads drive one.
    pub fn check(&self) -> Result<(), FrameError> {
        for &time in self.loading.corners.iter().filter(|_| !self.pieces.is_empty()) {
            let forces = self.applied(time);
            for piece in &self.pieces {
                let driven = self.acceleration(piece, &forces);
                let blocks = piece.blocks().map(|block| (forces[block as usize], block));
                let work: f64 =
                    blocks.clone().map(|(force, block)| force.dot(self.motion(piece, &driven, block))).sum();
                let most: f64 =
                    blocks.map(|(force, block)| force.length() / [1.0, piece.size][block as usize % 2]).sum();
                if work > NEGLIGIBLE * most * driven.norm() {
                    return Err(self.mechanism(piece, &driven));
                }
            }
        }
        Ok(())
    }

    /// The error for the first free motion, if there is one.
    pub fn any_mechanism(&self) -> Option<FrameError> {
        self.pieces.first().map(|piece| self.mechanism(piece, &piece.free[0]))
    }

    fn mechanism(&self, piece: &Piece, twist: &Twist) -> FrameError {
        let (node, motion) = piece.describe(twist, self.elements);
        FrameError::Mechanism { node, motion }
    }

    fn motion(&self, piece: &Piece, twist: &Twist, block: u32) -> DVec3 {
        piece.motion(twist, block, &self.elements.fine.skeleton.nodes)
    }

    fn acceleration(&self, piece: &Piece, forces: &[DVec3]) -> Twist {
        let work = |twist| {
            piece
                .blocks()
                .map(|block| forces[block as usize].dot(self.motion(piece, twist, block)))
                .sum::<f64>()
        };
        piece.free.iter().map(|twist| twist * work(twist)).sum()
    }

    fn applied(&self, time: f64) -> Vec<DVec3> {
        let gravity = self.loading.gravity * self.loading.weight_at(time);
        let mut forces: Vec<DVec3> =
            self.masses.chunks(2).flat_map(|masses| [gravity * masses[0], DVec3::ZERO]).collect();
        self.loading.drive.forces(time, &mut |block, force| forces[block as usize] += force);
        forces
    }
}

/// Refuses loads that drive a free motion of a frame at rest.
pub fn check_held(elements: &Elements, loading: Loading) -> Result<(), FrameError> {
    Loads::new(elements, loading).check()
}

impl Drive for Loads<'_> {
    /// What little of the loads would drive a free motion is taken out as inertia would take it.
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        let forces = self.applied(time);
        (0..)
            .zip(&forces)
            .filter(|(_, force)| **force != DVec3::ZERO)
            .for_each(|(block, &force)| apply(block, force));
        for piece in &self.pieces {
            let driven = self.acceleration(piece, &forces);
            piece.blocks().for_each(|block| {
                apply(block, self.motion(piece, &driven, block) * -self.masses[block as usize])
            });
        }
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        self.loading.drive.moves(time, apply);
    }
}
