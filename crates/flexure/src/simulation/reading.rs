//! What a simulation says of its present state.

use std::sync::PoisonError;

use flexure_frame::{Coarseness, Geometry, State};
use flexure_geometry::Surface;
use flexure_sheet::{Fields, Mechanics, Reading, Route, Stress};
use flexure_solver::Work;
use glam::DVec3;
use serde::Serialize;

use super::stage::{Engine, Stage};
use super::{Simulation, Snapshot, Step};
use crate::model::Dof;
use crate::scene::Analysis;

/// A crease and its target.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CreaseAngle {
    /// Its ends, or those of the scene's own edge that it is part of.
    pub vertices: [u32; 2],
    /// In degrees.
    pub angle: f64,
    /// In degrees.
    pub target: f64,
}

impl Simulation {
    /// A force or an energy; or NaN in a fold that finds only a shape, where it would not be the material's.
    pub(super) fn if_material(&self, value: f64) -> f64 {
        if self.stage.as_ref().and_then(Stage::folding).is_none_or(|own| own.is_material()) {
            value
        } else {
            f64::NAN
        }
    }

    /// If it has a sheet of one, and a stage.
    pub(super) fn material(&self) -> Option<(&Mechanics, &Surface, &Fields)> {
        let live = self.bodies.sheet.as_ref()?;
        Some((live.mechanics()?, &live.sheet.surface, self.stage.as_ref()?.driver.sheet.as_ref()?))
    }

    fn read_sheet(&self) -> Option<Reading> {
        let (mechanics, surface, fields) = self.material().filter(|_| self.model.has_stresses)?;
        Some(mechanics.read(surface, fields, self.stage.as_ref()?.view()))
    }

    /// The present state, and the `work` that reaching it took.
    pub(crate) fn record(&self, work: Work) -> Step {
        let Work { steps: substeps, iterations, factorisations, has_jumped: jumped, error, .. } = work;
        let (step, time, lost_energy) = (self.steps, self.time(), self.lost_energy);
        let mut step = Step {
            step,
            time,
            lost_energy,
            substeps,
            iterations,
            factorisations,
            jumped,
            error,
            ..Step::default()
        };
        let Some(stage @ Stage { driver, .. }) = &self.stage else { return step };
        let (view, gravity) = (stage.view(), driver.schedule.gravity.at(stage.view().state.time));
        step.plastic_work = self
            .material()
            .map_or(0.0, |(own, surface, fields)| own.plastic_work(surface, fields, view.state));
        (step.elastic_energy, step.touches) = (
            self.if_material(view.state.elastic_energy - step.plastic_work),
            view.state.contact.touches.len(),
        );
        if let Some(own) = &driver.schedule.cavity {
            let (volume, time) = (own.cavity.volume(|vertex| view.position(vertex)), view.state.time);
            let given = || Some(driver.schedule.pressures.last()?.track.at(time));
            (step.volume, step.pressure) =
                (Some(volume), own.cavity.pressure(volume, own.added.at(time)).or_else(given));
        }
        if gravity != DVec3::ZERO {
            let fallen = driver.masses.iter().map(|own| (own.start - view.position(own.block)) * own.mass);
            step.gravity_energy = fallen.sum::<DVec3>().dot(gravity) + 0.0;
        }
        match (&stage.engine, stage.probe) {
            (Engine::Motion(motion), _) => {
                (step.kinetic_energy, step.lost_energy) =
                    (motion.kinetic_energy(), lost_energy + motion.lost_energy())
            }
            (Engine::Statics(statics, _), Some(probe)) => {
                probe.read(
                    view,
                    driver,
                    || self.read_sheet().map_or(Vec::new(), |own| own.clamps),
                    &mut step,
                );
                step.stable = statics.is_stable();
            }
            _ => {}
        }
        Step { total_energy: step.kinetic_energy + step.elastic_energy + step.gravity_energy, ..step }
    }

    /// Where each vertex of a sheet, or else each node of a frame, is now, in the input's order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let (stage, live) = (self.stage.as_ref(), self.bodies.sheet.as_ref());
        let joints = self.model.rig.as_ref().map_or(0, |rig| rig.elements.own_nodes);
        let fitted = stage.filter(|stage| stage.rotation_field.is_some()).and_then(|_| self.state());
        (0..live.map_or(joints, |live| live.sheet.leaders.len())).map(move |i| match (live, &fitted) {
            (Some(live), _) => stage
                .and_then(|stage| live.position(&stage.view(), i))
                .unwrap_or(live.sheet.surface.positions[i]),
            (None, Some(state)) => state.positions[i],
            (None, None) => stage.map_or(self.bodies.positions[i], |stage| {
                stage.view().position(stage.driver.nodes[i].position)
            }),
        })
    }

    /// How fast each moves, in m/s; zero along the axes that a support holds, and in equilibrium.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = DVec3> {
        (0..self.positions().len()).map(|i| match &self.stage {
            Some(Stage { engine: Engine::Motion(motion), driver, .. }) => motion.velocity(
                self.bodies.joined().map_or_else(|| driver.nodes[i].position, |sheet| sheet.leaders[i]),
            ),
            _ => DVec3::ZERO,
        })
    }

    /// A frame's shape and forces now. Its first positions and rotations are those of the scene's nodes.
    /// Reactions leave out the inertia of the supported nodes themselves.
    pub fn state(&self) -> Option<State> {
        let elements = &self.model.rig.as_ref()?.elements;
        let Some(stage @ Stage { driver, .. }) = &self.stage else {
            let (positions, rotations) = (self.bodies.positions.clone(), self.bodies.rotations.clone());
            return Some(State { positions, rotations, ..State::at_rest(elements) });
        };
        let mut state = self.read_frame(None)?;
        if let Some(field) = &stage.rotation_field {
            field.lock().unwrap_or_else(PoisonError::into_inner).rebuild(elements, &mut state);
        }
        let (reactions, sheet) = (driver.reactions(stage.view()), self.bodies.joined());
        let held = |dof: Dof| {
            DVec3::select(driver.schedule.held(dof), reactions[driver.block(dof) as usize], DVec3::ZERO)
        };
        for (node, own) in (0..).zip(&mut state.reactions) {
            let all = |is_turning: bool| [node].into_iter().chain(elements.peers(node, is_turning));
            let positions = all(false).map(|end| self.model.position_of(end, sheet));
            *own = [positions.map(held).sum(), all(true).map(Dof::Rotation).map(held).sum()];
        }
        // What acts on a solid's surface counts at the nearest node.
        for grip in
            (elements.own_nodes..self.model.solid().map_or(0, |own| own.1.grips.len())).map(|own| own as u32)
        {
            let ([force, couple], rest) =
                ([Dof::Node(grip), Dof::Rotation(grip)].map(held), &elements.fine.skeleton.nodes);
            let gap = |&node: &usize| rest[node].distance_squared(rest[grip as usize]);
            let node = (0..elements.own_nodes).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            let ([all, turning], arm) =
                (state.reactions[node], state.positions[grip as usize] - state.positions[node]);
            state.reactions[node] = [all + force, turning + couple + arm.cross(force)];
        }
        Some(state)
    }

    /// The same without its reactions, and before any rotation field is fitted.
    pub(crate) fn read_frame(&self, coarseness: Option<&mut Coarseness>) -> Option<State> {
        let (rig, stage @ Stage { driver, .. }) = self.model.rig.as_ref().zip(self.stage.as_ref())?;
        let loading = driver.loading(&rig.elements, stage.view().state.time);
        let view = (stage.view(), &driver.nodes[..]);
        Some(match self.model.solid() {
            Some(_) => State::unloaded(&rig.elements, view, stage.geometry),
            None => State::read(&rig.elements, view, stage.geometry, &loading, coarseness),
        })
    }

    /// Takes in how well the frame's elements resolve the present equilibrium, if they may be cut finer.
    pub(super) fn measure_coarseness(&mut self) {
        let is_due =
            |stage: &Stage| matches!(stage.engine, Engine::Statics(..)) && stage.geometry != Geometry::Linear;
        if let Some(mut coarseness) = self.coarseness.take_if(|_| self.stage.as_ref().is_some_and(is_due)) {
            self.read_frame(Some(&mut coarseness));
            self.coarseness = Some(coarseness);
        }
    }

    /// All that results keep of the present state.
    pub fn snapshot(&self) -> Snapshot {
        let sheet = self.bodies.sheet.iter().flat_map(|_| self.positions()).collect();
        let mut snapshot = Snapshot::at_rest(&self.model, sheet, self.state());
        let Some(stage @ Stage { driver, .. }) = &self.stage else { return snapshot };
        let (view, schedule, share) = (stage.view(), &driver.schedule, self.if_material(1.0));
        let is_held = !schedule.obstacles.is_empty() || !schedule.supports.is_empty();
        let (reactions, reading) =
            (if is_held && !share.is_nan() { driver.reactions(view) } else { Vec::new() }, self.read_sheet());
        for (obstacle, &block) in schedule.obstacles.iter().zip(&driver.obstacles).rev() {
            snapshot.obstacle_moves[obstacle.number] = view.position(block);
            snapshot.obstacle_forces[obstacle.number] += reactions.get(block as usize).unwrap_or(&DVec3::NAN);
        }
        for (i, support) in schedule.supports.iter().enumerate() {
            let walls = reading.as_ref().map_or(&[][..], |own| &own.clamps);
            snapshot.support_reactions[support.number] =
                if share.is_nan() { [DVec3::NAN; 2] } else { driver.reaction(i, view, &reactions, walls) };
        }
        if let Some(((reading, start), live)) =
            reading.zip(self.model.sheet()).zip(self.bodies.sheet.as_ref())
        {
            let creases = start
                .surface
                .edges
                .iter()
                .zip(live.edges_of(start))
                .filter(|own| own.0.role.assignment.is_crease());
            let slope = |edge: usize| {
                let angle = reading.angles.get(edge)?;
                Some(angle - live.sheet.surface.edges[edge].fold_angle_near(&snapshot.sheet, *angle))
            };
            let own = |(_, edge): (_, usize)| (reading.moments[edge] * share, slope(edge).unwrap_or(0.0));
            (snapshot.crease_moments, snapshot.crease_slopes) = creases.map(own).unzip();
            let scaled = |own: &Stress| Stress {
                front: own.front * share,
                back: own.back * share,
                strain: own.strain * share,
            };
            snapshot.stresses = reading.stresses.iter().map(scaled).collect();
        }
        for line in &schedule.cords {
            let tension =
                line.cord.tension(|dof| view.position(driver.block(dof)), line.pull.at(view.state.time));
            snapshot.cord_tensions[line.number] = tension * share;
        }
        snapshot
    }

    /// The largest change in the length of a sheet's edge, over its length at rest.
    pub fn largest_strain(&self) -> Option<f64> {
        Some(self.bodies.sheet.as_ref()?.largest_strain(self.stage.as_ref()?.view()))
    }

    /// The target of each crease of a material now, in degrees; NaN for a free hinge.
    pub fn target_angles(&self) -> Option<Vec<f64>> {
        Some(self.creases()?.into_iter().map(|crease| crease.target).collect())
    }

    /// Each crease of a material. Its angle counts whole turns.
    pub(crate) fn creases(&self) -> Option<Vec<CreaseAngle>> {
        let (start, live) = self.model.sheet().zip(self.bodies.sheet.as_ref())?;
        let (mut joints, edges) = (live.mechanics()?.joints.clone(), live.edges_of(start));
        if let Some((stage, fields)) =
            self.stage.as_ref().and_then(|stage| Some((stage, stage.driver.sheet.as_ref()?)))
        {
            let state = stage.view().state;
            joints
                .iter_mut()
                .zip(&state.history[fields.torsion.angles])
                .for_each(|(joint, &angle)| joint.angle = angle);
            let targets = stage.driver.schedule.amounts.iter().flat_map(|amount| amount.targets(state.time));
            targets.for_each(|(edge, target)| joints[edge].target = target);
        }
        let creases =
            start.surface.edges.iter().zip(edges).filter(|(edge, _)| edge.role.assignment.is_crease());
        let crease = |(vertices, joint): (_, flexure_sheet::Joint)| {
            let target = if joint.crease == Some(0.0) { f64::NAN } else { joint.target.to_degrees() + 0.0 };
            CreaseAngle { vertices, angle: joint.angle.to_degrees(), target }
        };
        Some(creases.map(|(edge, own)| crease((start.named_edge(edge.ends), joints[own]))).collect())
    }

    /// If a fold has just ended, its route and the state that it was to end in.
    pub(crate) fn folded(&self) -> Option<(&Route, u64)> {
        let Analysis::Fold(fold) = self.plans[self.begun - 1].analysis else { return None };
        Some((&self.stage.as_ref().filter(|stage| stage.is_finished())?.folding()?.route, fold.state))
    }

    pub(crate) fn is_touching(&self) -> bool {
        self.stage.as_ref().is_some_and(|stage| !stage.view().state.contact.touches.is_empty())
    }

    /// Whether the present stage began with layers that lie together.
    pub(crate) fn is_layered(&self) -> bool {
        self.bodies.sheet.as_ref().is_some_and(|live| live.layered.is_some())
    }
}
