//! A stage's schedule, on the blocks and the parameters of its system.

use std::collections::BTreeMap;
use std::sync::Arc;

use flexure_frame::{Elements, Loading, Node};
use flexure_sheet::Fields;
use flexure_solver::{Drive, Hand, Parameter, Parameters, View};
use glam::{DQuat, DVec3};

use crate::model::Dof;
use crate::schedule::{Action, Grasp, Schedule};

/// A point with weight.
pub(super) struct Mass {
    pub block: u32,
    /// In kilograms.
    pub mass: f64,
    /// Where it was before the first stage.
    pub start: DVec3,
}

/// Where a system has each part of a model. A sheet's vertices are its first blocks.
#[derive(Default)]
pub(super) struct Driver {
    pub schedule: Arc<Schedule>,
    /// How many blocks the sheet and the frame have. They come first.
    pub own_blocks: u32,
    /// For each node of the frame's elements, and for each obstacle.
    pub nodes: Vec<Node>,
    pub obstacles: Vec<u32>,
    pub masses: Vec<Mass>,
    /// Whether gravity is a load, as in equilibrium, and not an acceleration.
    pub is_weighed: bool,
    /// The time step under way, for the whole of which a hand either holds on or does not.
    pub step: [f64; 2],
    pub sheet: Option<Fields>,
    /// The support that clamps each edge.
    pub clamps: BTreeMap<usize, usize>,
    pub added: Option<Parameter<f64>>,
    pub pressures: Option<Parameter<f64>>,
    pub pulls: Option<Parameter<f64>>,
    pub hands: Option<Parameter<Hand>>,
    pub muscles: Option<Parameter<DQuat>>,
    pub seams: Option<Parameter<f64>>,
    /// The forces that are spread along beams, and then gravity if weight is.
    pub sag: Option<Parameter<DVec3>>,
}

impl Driver {
    pub fn block(&self, dof: Dof) -> u32 {
        match dof {
            Dof::Vertex(vertex) => vertex,
            Dof::Node(node) => self.nodes[node as usize].position,
            Dof::Rotation(node) => self.nodes[node as usize].rotation,
        }
    }

    pub fn spread_forces(&self) -> impl Iterator<Item = &Action> {
        self.schedule.forces.iter().filter(|own| !own.spread.is_empty())
    }

    /// What acts along a frame's elements at a time.
    pub fn loading(&self, elements: &Elements, time: f64) -> Loading {
        let gravity = self.schedule.gravity.at(time);
        let (spread_gravity, mut spread) = (gravity * f64::from(self.is_weighed), Vec::new());
        if self.sag.is_some() {
            spread.extend(elements.weight().into_iter().map(|(_, mass)| spread_gravity * mass));
        }
        for action in self.spread_forces() {
            let force = action.track.at(time);
            action.spread.iter().for_each(|&(element, share)| spread[element] += force * share);
        }
        Loading { lumped_gravity: gravity - spread_gravity, spread }
    }

    /// What holds each block where it is, beyond the loads and its weight.
    pub fn reactions(&self, view: View) -> Vec<DVec3> {
        let (mut reactions, time) = (view.needed_forces(), view.state.time);
        let mut subtract = |block: u32, force: DVec3| reactions[block as usize] -= force;
        self.report([&self.schedule.forces, &self.schedule.couples], time, &mut subtract);
        self.weigh(time, &mut subtract);
        reactions
    }

    /// The force that a support puts on the model, and its couple about its middle, from the `reactions` of all blocks
    /// and the couples of the sheet's `walls`.
    pub fn reaction(
        &self,
        support: usize,
        view: View,
        reactions: &[DVec3],
        walls: &[(usize, DVec3)],
    ) -> [DVec3; 2] {
        let Schedule { supports, moves, turns, .. } = &*self.schedule;
        let points = moves[support]
            .shares
            .iter()
            .map(|&(dof, axes)| (view.position(self.block(dof)), reactions[self.block(dof) as usize] * axes));
        let middle: DVec3 =
            points.clone().zip(&supports[support].weights).map(|(own, weight)| own.0 * weight).sum();
        let of_nodes = turns[support]
            .shares
            .iter()
            .map(|&(dof, axes)| reactions[self.block(dof) as usize] * DVec3::from(axes.cmpne(DVec3::ZERO)));
        let of_walls =
            walls.iter().filter(|(edge, _)| self.clamps.get(edge) == Some(&support)).map(|own| own.1);
        let couples = points
            .clone()
            .map(|(point, force)| (point - middle).cross(force))
            .chain(of_nodes)
            .chain(of_walls);
        [points.map(|own| own.1).sum(), couples.sum()]
    }

    fn report(&self, actions: [&[Action]; 2], time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        for action in actions.into_iter().flatten().filter(|action| !action.track.is_still()) {
            let value = action.track.at(time);
            action.shares.iter().for_each(|&(dof, share)| apply(self.block(dof), value * share));
        }
    }

    fn weigh(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        let gravity = self.schedule.gravity.at(time);
        self.masses
            .iter()
            .take_while(|_| gravity != DVec3::ZERO)
            .for_each(|own| apply(own.block, gravity * own.mass));
    }
}

fn fill<T: bytemuck::Pod>(
    parameters: &mut Parameters,
    field: Option<Parameter<T>>,
    values: impl IntoIterator<Item = T>,
) {
    if let Some(field) = field {
        parameters[field].iter_mut().zip(values).for_each(|(own, value)| *own = value);
    }
}

impl Drive for Driver {
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        self.report([&self.schedule.forces, &self.schedule.couples], time, apply);
        if self.is_weighed {
            self.weigh(time, apply);
        }
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        self.report([&self.schedule.moves, &self.schedule.turns], time, apply);
        for (i, (support, moves)) in self.schedule.supports.iter().zip(&self.schedule.moves).enumerate() {
            let Some(rotation) = self.schedule.rotation(i, time) else { continue };
            let points = moves.shares.iter().zip(&support.arms);
            points.for_each(|(&(dof, axes), &arm)| apply(self.block(dof), (rotation * arm - arm) * axes));
        }
        for (dofs, track) in self.schedule.clip.iter().flat_map(|clip| &clip.moves) {
            dofs.iter().for_each(|&dof| apply(self.block(dof), track.at(time)));
        }
        let moving =
            self.schedule.obstacles.iter().zip(&self.obstacles).filter(|(own, _)| !own.movement.is_still());
        moving.for_each(|(obstacle, &block)| apply(block, obstacle.movement.at(time)));
    }

    fn parameters(&self, time: f64, parameters: &mut Parameters) {
        let Schedule { pressures, cords, hands, amounts, gravity, .. } = &*self.schedule;
        fill(parameters, self.pressures, pressures.iter().map(|own| own.track.at(time)));
        fill(parameters, self.pulls, cords.iter().map(|line| line.pull.at(time)));
        let hand = |own: &Grasp| Hand { position: own.position(time), grip: f64::from(own.holds(self.step)) };
        fill(parameters, self.hands, hands.iter().map(hand));
        fill(parameters, self.muscles, self.schedule.clip.iter().flat_map(|clip| clip.targets(time)));
        fill(parameters, self.seams, [1.0 - time]);
        fill(
            parameters,
            self.sag,
            self.spread_forces().map(|own| &own.track).chain([gravity]).map(|own| own.at(time)),
        );
        fill(parameters, self.added, self.schedule.cavity.iter().map(|own| own.added.at(time)));
        if let Some(fields) = &self.sheet {
            fields.turn_walls(parameters, |edge| self.schedule.rotation(*self.clamps.get(&edge)?, time));
            let targets = &mut parameters[fields.torsion.targets];
            amounts
                .iter()
                .flat_map(|amount| amount.targets(time))
                .for_each(|(edge, target)| targets[edge] = target);
        }
    }
}
