//! What a simulation says of its present state.

use std::f64::consts::TAU;

use flexure_contact::{Contacts, Crossings};
use flexure_frame::State;
use flexure_sheet::Route;
use flexure_solver::Mode;
use glam::DVec3;

use super::gauge::reactions;
use super::stage::{Course, Engine, Running};
use super::{Simulation, Step};
use crate::Error;
use crate::frames::Snapshot;
use crate::results::directed;
use crate::scene::Analysis;
use crate::summary::{ContactSummary, FoldSummary};

/// How far a mode is shown displaced, in sizes of the model.
const AMPLITUDE: f64 = 0.08;

impl Running {
    fn contacts(&self) -> Option<&Contacts> {
        self.view().system.contact()
    }

    fn touches(&self) -> usize {
        self.contacts().map_or(0, |contacts| contacts.places().len())
    }
}

impl Simulation {
    fn gravity(&self, running: &Running) -> DVec3 {
        match running.engine {
            Engine::Motion(_) => self.model.gravity,
            _ => running.actions.weight.as_ref().map_or(DVec3::ZERO, |weight| weight.at(running.view().time)),
        }
    }

    /// Fills in the state of a step that has its work.
    pub(crate) fn record(&self, work: Step) -> Step {
        let mut step = Step { step: self.steps, time: self.time(), ..work };
        let Some(running) = &self.running else { return step };
        let view = running.view();
        (step.elastic_energy, step.touches) = (view.elastic_energy, running.touches());
        step.gravity_energy = match &running.engine {
            Engine::Motion(motion) if self.chapters.len() == 1 => motion.gravity_energy(),
            _ => {
                let risen =
                    running.masses.iter().map(|&(block, mass, start)| (start - view.position(block)) * mass);
                risen.sum::<DVec3>().dot(self.gravity(running)) + 0.0
            }
        };
        if let Engine::Motion(motion) = &running.engine {
            step.kinetic_energy = motion.kinetic_energy();
        }
        if let Some(gauge) = running.gauge {
            [step.displacement, step.force] =
                gauge.read(view, (&running.actions, &running.aims), &running.masses).map(Some);
            step.stable = Some(
                !matches!(&running.engine, Engine::Statics(_, Course::Curve(tracer)) if !tracer.is_stable()),
            );
        }
        Step { total_energy: step.kinetic_energy + step.elastic_energy + step.gravity_energy, ..step }
    }

    /// Where each vertex of a sheet, or else each node of a frame, is now, in the input's order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let (view, live) = (self.running.as_ref().map(Running::view), self.bodies.sheet.as_ref());
        let joints = self.model.rig.as_ref().map_or(0, |rig| rig.elements.joints);
        (0..live.map_or(joints, |live| live.sheet.leaders.len())).map(move |i| match live {
            Some(live) => {
                view.and_then(|view| live.position(&view, i)).unwrap_or(live.sheet.surface.positions[i])
            }
            None => view.map_or(self.bodies.positions[i], |view| view.position(2 * i as u32)),
        })
    }

    /// How fast each moves, in m/s; zero along the axes that a support holds, and in equilibrium.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = DVec3> {
        (0..self.positions().len()).map(|i| match &self.running {
            Some(Running { engine: Engine::Motion(motion), .. }) => {
                motion.velocity(self.bodies.joined().map_or(2 * i as u32, |sheet| sheet.leaders[i]))
            }
            _ => DVec3::ZERO,
        })
    }

    /// A frame's shape and forces now. Its first positions and rotations are those of the scene's nodes.
    /// Reactions leave out the inertia of the supported nodes themselves.
    pub fn state(&self) -> Option<State> {
        let (elements, blocks) =
            (&self.model.rig.as_ref()?.elements, |node| self.model.blocks_of(node, self.bodies.joined()));
        let Some(running) = &self.running else {
            let (positions, rotations) = (self.bodies.positions.clone(), self.bodies.rotations.clone());
            return Some(State { positions, rotations, ..State::at_rest(elements) });
        };
        let mut state = elements.state_in(running.view(), blocks, self.gravity(running));
        let mut reactions = reactions(running.view(), &running.actions);
        if let Engine::Motion(_) = running.engine {
            running
                .masses
                .iter()
                .for_each(|&(block, mass, _)| reactions[block as usize] -= self.model.gravity * mass);
        }
        let held = |block: u32| {
            DVec3::select(running.actions.held[block as usize], reactions[block as usize], DVec3::ZERO)
        };
        (0..).zip(&mut state.reactions).for_each(|(node, own)| *own = blocks(node).map(held));
        Some(state)
    }

    /// All that results keep of the present state.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::at_rest(
            &self.model,
            self.bodies.sheet.iter().flat_map(|_| self.positions()).collect(),
            self.state(),
        );
        let Some(running) = &self.running else { return snapshot };
        let (view, actions) = (running.view(), &running.actions);
        let needed = if actions.obstacles.is_empty() { Vec::new() } else { view.needed_forces() };
        for prop in &actions.obstacles {
            snapshot.obstacle_moves[prop.number] = view.position(prop.block);
            snapshot.obstacle_forces[prop.number] = needed[prop.block as usize];
        }
        actions.cords.iter().for_each(|line| snapshot.cord_tensions[line.number] = line.tension(view));
        snapshot
    }

    /// The largest change in the length of a sheet's edge, over its length at rest.
    pub fn largest_strain(&self) -> Option<f64> {
        Some(self.bodies.sheet.as_ref()?.largest_strain(self.running.as_ref()?.view()))
    }

    /// The angle that each crease of a material aims at now, in degrees; NaN for a free hinge.
    pub fn target_angles(&self) -> Option<Vec<f64>> {
        let (start, live) = self.model.sheet().zip(self.bodies.sheet.as_ref())?;
        let (joints, edges) = (&live.mechanics()?.joints, live.edges_of(start));
        let target = |edge: usize| {
            let aimed =
                self.running.as_ref().and_then(|running| running.aims.target(edge, running.view().time));
            if joints[edge].crease == Some(0.0) {
                f64::NAN
            } else {
                aimed.unwrap_or(joints[edge].target).to_degrees() + 0.0
            }
        };
        let creases =
            start.surface.edges.iter().zip(edges).filter(|(edge, _)| edge.role.assignment.is_crease());
        Some(creases.map(|(_, edge)| target(edge)).collect())
    }

    /// How far the creases went and by what route, if a fold has just ended.
    pub(crate) fn folded(&self) -> Option<(FoldSummary, Route)> {
        let Analysis::Fold(fold) = self.plans[self.begun - 1].analysis else { return None };
        let running = self.running.as_ref().filter(|running| running.is_finished())?;
        let (route, targets) = (running.route()?, self.target_angles()?);
        let (surface, positions) =
            (directed(&self.model.sheet()?.surface, &targets), Vec::from_iter(self.positions()));
        let is_touching = running.touches() > 0;
        Some((
            FoldSummary::new(&surface, &positions, targets, is_touching, (route, fold.state)),
            route.clone(),
        ))
    }

    /// Whether the present stage began with layers that lie together.
    pub(crate) fn is_layered(&self) -> bool {
        self.bodies.sheet.as_ref().is_some_and(|live| live.layered.is_some())
    }

    /// What touches what now.
    pub fn contact(&self) -> ContactSummary {
        let running = self.running.as_ref();
        let places =
            running.and_then(Running::contacts).into_iter().flat_map(Contacts::places).map(|place| {
                let prop =
                    place.bodies.iter().find_map(|body| running?.actions.obstacles.get(body.checked_sub(2)?));
                (prop.map(|prop| prop.number), place.position, place.force)
            });
        let route = running.and_then(Running::route);
        let state = route.filter(|route| route.is_in_state).and_then(|route| route.state.as_ref());
        let may_cross = self.scene.contact == Some(false)
            || route.is_some_and(|route| route.crosses || self.is_layered());
        let intersects = match (state, self.bodies.joined().filter(|_| may_cross)) {
            (Some(state), _) => !state.is_possible(),
            (None, sheet) => sheet.is_some_and(|sheet| {
                let positions = Vec::from_iter(self.positions());
                Crossings::new(&positions, &sheet.surface.triangles).any(&positions)
            }),
        };
        ContactSummary::new(
            places,
            running.map_or(1.0, |running| running.view().system.size()),
            intersects,
            self.snapshot(),
        )
    }

    /// If the present stage asks for modes: each one's frequency and displaced shape, and the free motions left out.
    pub(crate) fn modes(&mut self) -> Result<(Vec<(f64, Snapshot)>, usize), Error> {
        let (&Analysis::Modes(count), Some(running)) =
            (&self.plans[self.begun - 1].analysis, &mut self.running)
        else {
            return Ok(Default::default());
        };
        let (loaded, size) = (running.step(self.bodies.sheet.as_ref()), running.view().system.size());
        let (modes, free) =
            loaded.and_then(|_| running.modes(count)).map_err(|failure| self.explain(failure))?;
        let (sheet, base) = (self.bodies.joined(), self.snapshot());
        let nodes = (0..self.bodies.positions.len() as u32).map(|node| self.model.blocks_of(node, sheet));
        let vertices = sheet.into_iter().flat_map(|sheet| sheet.leaders.iter().copied());
        let shown = |Mode { value, shape }: Mode| {
            let points = vertices.clone().chain(nodes.clone().map(|blocks| blocks[0]));
            let turns = nodes.clone().map(|blocks| blocks[1]);
            let reach = |block: u32| shape[block as usize].length();
            let farthest =
                points.clone().map(reach).chain(turns.clone().map(|block| 0.1 * size * reach(block)));
            let (scale, mut snapshot) =
                (AMPLITUDE * size / farthest.fold(f64::MIN_POSITIVE, f64::max), base.clone());
            let of_nodes = snapshot
                .state
                .iter_mut()
                .flat_map(|state| state.positions.iter_mut().chain(&mut state.rotations));
            let all = snapshot.sheet.iter_mut().chain(of_nodes).zip(points.chain(turns));
            all.for_each(|(own, block)| *own += shape[block as usize] * scale);
            (value.sqrt() / TAU, snapshot)
        };
        Ok((modes.into_iter().map(shown).collect(), free))
    }
}
