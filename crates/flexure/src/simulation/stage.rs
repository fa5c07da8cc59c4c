//! One stage under way.

use std::sync::Arc;

use flexure_frame::{Eyelet, Loading, check_held};
use flexure_geometry::Sets;
use flexure_layers::Refusal;
use flexure_sheet::{Aim, Folded, Folding, Halt, Pressure, Route};
use flexure_solver::{
    Care, Drive, Energy, Mode, Motion, Settled, Settling, Statics, StepFailure, StepReport, Stepping, Stop,
    TooLarge, Tracer, Unknown, Unsettled, View, Watch,
};
use glam::{BVec3, DVec3};

use super::Step;
use super::aims::Aims;
use super::bodies::{Bodies, Mass};
use super::gauge::Gauge;
use super::live::{Closing, Live};
use crate::drive::{Action, Actions};
use crate::model::Model;
use crate::scene::{Analysis, Dynamic, Fault, Plan, Scene, Timeline};

/// A curve may take this many times the steps of a straight one.
const MOST_WINDING: usize = 40;
/// Modes that are asked for beyond those wanted, at most, to get past motions that nothing resists.
const MOST_FREE_MOTIONS: usize = 200;

pub(super) enum Engine {
    Motion(Box<Motion>),
    Statics(Box<Statics>, Course),
}

/// How equilibrium is followed.
pub(super) enum Course {
    /// With the blocks that it starts from.
    Fold(Box<Folding>, Vec<Unknown>),
    Static,
    Curve(Box<Tracer>),
}

/// Why a step failed.
pub(super) enum Failure {
    Motion(StepFailure),
    Unsettled(Unsettled),
    Refused(Refusal),
    Other(String),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Unsettled(unsettled) => Self::Unsettled(unsettled),
            Halt::Refused(refusal) => Self::Refused(refusal),
            Halt::TooLarge(error) => Self::Other(error.to_string()),
        }
    }
}

pub(super) struct Running {
    pub engine: Engine,
    pub actions: Arc<Actions>,
    pub aims: Aims,
    pub gauge: Option<Gauge>,
    /// Seams to join at its end.
    pub closing: Option<Closing>,
    pub steps: usize,
    pub done: usize,
    pub masses: Vec<Mass>,
    /// Whether it may begin out of equilibrium.
    unsettled: bool,
    shift: f64,
}

fn too_large(error: TooLarge) -> Fault {
    Fault::new("", format!("{error}; use a coarser one"))
}

fn stepping(scene: &Scene, Dynamic { integrator, time_step, damping, .. }: Dynamic) -> Stepping {
    Stepping { integrator, time_step, damping, gravity: scene.gravity, solver: scene.solver.settings() }
}

impl Running {
    /// `is_first` if the model has not moved from its rest shape, and `is_last` if no stage follows.
    pub fn new(
        (scene, model, plan, [is_first, is_last]): (&Scene, &Model, &Plan, [bool; 2]),
        bodies: &mut Bodies,
        (mut actions, mut aims): (Actions, Aims),
        closing: Option<Closing>,
    ) -> Result<Self, Fault> {
        let mut energies = Vec::<Box<dyn Energy>>::new();
        if let Some(live) = &bodies.sheet {
            if !aims.faces.is_empty() {
                energies.push(Box::new(Pressure::new(&aims.faces, &live.sheet.surface.positions)));
            }
            energies.extend(
                closing.iter().filter_map(|closing| live.ties(closing)).map(|ties| Box::new(ties) as _),
            );
        }
        let (system, masses, unknowns) = bodies.assemble(model, (&actions, &plan.analysis), energies);
        let mut system =
            bodies.guard(system, (scene, model), (&actions, &plan.analysis), (closing.as_ref(), &masses))?;
        aims.apply(&mut system, &actions, [0.0, actions.corners[0]]);
        let is_weighed = !matches!(plan.analysis, Analysis::Static(_)) || plan.carried;
        let (mut shift, mut gauge) = (0.0, None);
        let engine = if let Analysis::Dynamic(dynamic) = plan.analysis {
            let mut motion = Motion::new(system, stepping(scene, dynamic)).map_err(too_large)?;
            (0..).zip(&bodies.velocities).for_each(|(block, &velocity)| motion.launch(block, velocity));
            Engine::Motion(Box::new(motion))
        } else {
            if plan.analysis.is_loaded() && scene.gravity != DVec3::ZERO {
                let blocks = masses.iter().map(|&(block, mass, _)| (block, DVec3::splat(mass))).collect();
                let keyframes = Timeline::Single(scene.gravity).keyframes(if is_weighed {
                    f64::MIN
                } else {
                    actions.corners[0]
                });
                actions.weight = Some(Action { key: "gravity".into(), blocks, keyframes });
            }
            let Stop::Tolerance(tolerance) = scene.solver.settings().stop else {
                return Err(Fault::new("solver", "give a `tolerance`"));
            };
            shift = bodies.shift(model);
            let statics =
                Statics::new(system, Settling { tolerance, shift, linear: false }).map_err(too_large)?;
            gauge = Gauge::new(&actions, &aims)
                .filter(|_| matches!(plan.analysis, Analysis::Static(_) | Analysis::Curve(_)));
            let course = match plan.analysis {
                Analysis::Fold(fold) | Analysis::Close(_, fold) => {
                    let is_alone =
                        model.rig.is_none() && actions.obstacles.is_empty() && actions.cords.is_empty();
                    let is_plain = actions.corners.len() == 1 && actions.moving().count() == 0;
                    aims.pattern.take_if(|_| !(is_alone && is_plain));
                    let aim = Aim {
                        strain: fold.strain.unwrap_or(0.0),
                        frames: fold.steps,
                        has_contact: scene.contact != Some(false),
                        is_preceded: !is_first,
                        is_followed: !is_last,
                    };
                    Course::Fold(Box::new(Folding::new(aim)), unknowns)
                }
                Analysis::Curve(_) if gauge.is_none() => {
                    return Err(Fault::new(
                        format!("{}curve", plan.prefix),
                        "a curve needs a force, a pressure, a cord that is pulled, or something that moves",
                    ));
                }
                Analysis::Curve(curve) => Course::Curve(Box::new(Tracer::new(&statics, curve.steps))),
                _ => Course::Static,
            };
            Engine::Statics(Box::new(statics), course)
        };
        let unsettled = plan.analysis.is_loaded() && (!is_first || is_weighed || !actions.cords.is_empty());
        Ok(Self {
            engine,
            actions: Arc::new(actions),
            aims,
            gauge,
            closing,
            steps: plan.analysis.steps(),
            done: 0,
            masses,
            unsettled,
            shift,
        })
    }

    pub fn view(&self) -> View<'_> {
        match &self.engine {
            Engine::Motion(motion) => motion.view(),
            Engine::Statics(statics, _) => statics.view(),
        }
    }

    /// How it came to its end, if it is a fold.
    pub fn route(&self) -> Option<&Route> {
        if let Engine::Statics(_, Course::Fold(folding, _)) = &self.engine {
            Some(&folding.route)
        } else {
            None
        }
    }

    pub fn is_finished(&self) -> bool {
        match self.engine {
            Engine::Statics(_, Course::Curve(_)) => self.view().time >= 1.0,
            _ => self.done >= self.steps,
        }
    }

    /// The time since it began. That of a curve or a fold may run backward, so they count their steps.
    pub fn clock(&self) -> f64 {
        match self.engine {
            Engine::Statics(_, Course::Curve(_) | Course::Fold(..)) => {
                self.actions.end() * (self.done as f64 / self.steps as f64)
            }
            _ => self.view().time,
        }
    }

    /// Finds the equilibrium that it starts from.
    pub fn settle(&mut self, model: &Model, bodies: &Bodies) -> Result<Settled, Failure> {
        let Engine::Statics(statics, _) = &mut self.engine else { return Ok(Settled::default()) };
        match Self::check_held(model, bodies, (&self.actions, &self.aims), statics.view().system.at_start()) {
            Err(_) if !self.actions.obstacles.is_empty() => statics.watch = Watch::Always,
            held => held?,
        }
        if !std::mem::take(&mut self.unsettled) {
            return Ok(Settled::default());
        }
        statics.relax(&*self.actions, 0.0, Care::Forces).map_err(Failure::Unsettled)
    }

    /// Refuses loads that would carry a piece of the model away.
    fn check_held(
        model: &Model,
        bodies: &Bodies,
        (actions, aims): (&Actions, &Aims),
        start: View,
    ) -> Result<(), Failure> {
        if actions.forces.is_empty() && actions.weight.is_none() && aims.faces.is_empty() {
            return Ok(());
        }
        let is_bare = model.sheet().is_none() && actions.cords.is_empty() && actions.obstacles.is_empty();
        if let Some(rig) =
            model.rig.as_ref().filter(|rig| is_bare && bodies.positions == rig.elements.fine.skeleton.nodes)
        {
            let loading = Loading {
                held: &actions.held,
                drive: actions,
                gravity: DVec3::ZERO,
                corners: &actions.corners,
            };
            return check_held(&rig.elements, loading).map_err(|error| Failure::Other(error.to_string()));
        }
        let (mut sets, mut holds) = (Sets::new(actions.held.len()), actions.held.clone());
        bodies
            .joined()
            .iter()
            .flat_map(|sheet| &sheet.surface.edges)
            .for_each(|edge| _ = sets.join(edge.ends[0], edge.ends[1]));
        for ends in model.rig.iter().flat_map(|rig| &rig.elements.fine.skeleton.beams) {
            let [[a, _], [b, _]] = ends.map(|node| model.blocks_of(node, bodies.joined()));
            sets.join(a, b);
        }
        // What a cord can hold depends on which way it is pulled, so that is left to the solve.
        for eyelet in actions.cords.iter().flat_map(|line| &line.cord.eyelets) {
            if let &Eyelet::Block(block) = eyelet {
                holds[block as usize] = BVec3::TRUE;
            }
        }
        let (pieces, mut held) = (sets.leaders(), vec![BVec3::FALSE; holds.len()]);
        pieces.iter().zip(holds).for_each(|(&piece, axes)| held[piece as usize] |= axes);
        let turns = (model.first_node as usize + 1..held.len()).step_by(2);
        turns.for_each(|block| held[block] = BVec3::TRUE);
        for &time in &actions.corners {
            let mut totals = vec![(DVec3::ZERO, 0.0); pieces.len()];
            let mut add = |vertex: u32, force: DVec3| {
                let total = &mut totals[pieces[vertex as usize] as usize];
                *total = (total.0 + force, total.1 + force.length());
            };
            actions.forces(time, &mut add);
            for (faces, pressure) in aims.faces.iter().zip(&aims.pressures) {
                for (first, [a, b, c]) in faces.iter().map(|face| (face[0], face.map(|v| start.position(v))))
                {
                    add(first, (b - a).cross(c - a) * pressure.at(time).x / 2.0);
                }
            }
            for (vertex, (net, all)) in totals.into_iter().enumerate() {
                let free = (net * DVec3::from(!held[vertex])).abs();
                if free.max_element() > 1e-9 * all {
                    return Err(Failure::Other(format!(
                        "the model is a mechanism: it is free to move along {} {}, and the loads drive it. \
                         Add a support, or hold more axes of one",
                        ["x", "y", "z"][free.max_position()],
                        model.describe(vertex as u32)
                    )));
                }
            }
        }
        Ok(())
    }

    /// Takes one step, and gives what it took and how often it snapped.
    pub fn step(&mut self, live: Option<&Live>) -> Result<(Step, usize), Failure> {
        let [_, time] = self.next_step();
        if self.done >= self.steps
            && matches!(self.engine, Engine::Statics(_, Course::Static | Course::Fold(..)))
        {
            self.add_corners(self.next_step());
        }
        let (actions, now, clock) = (&*self.actions, self.view().time, self.clock());
        let (statics, course) = match &mut self.engine {
            Engine::Statics(statics, course) => (statics, course),
            Engine::Motion(motion) => {
                self.aims.apply(motion.system_mut(), actions, [now, time]);
                let StepReport { iterations, factorisations, substeps, error } =
                    motion.step(actions).map_err(Failure::Motion)?;
                self.done += 1;
                return Ok((Step { iterations, factorisations, substeps, error, ..Step::default() }, 0));
            }
        };
        let mut work = Settled::default();
        if let Course::Curve(tracer) = course {
            if self.done >= MOST_WINDING * self.steps.max(50) || now < -10.0 {
                return Err(Failure::Other(format!(
                    "the curve wanders, and is at {:.0}% of the loading after {} points; [static] jumps past such states",
                    100.0 * now,
                    self.done
                )));
            }
            work = tracer.step(statics, actions).map_err(Failure::Unsettled)?;
        } else {
            let mut from = clock;
            for stop in actions
                .corners
                .iter()
                .copied()
                .filter(|&corner| clock < corner && corner < time)
                .chain([time])
            {
                // A ramp runs from corner to corner, so that it holds beyond the step too.
                let next =
                    actions.corners.partition_point(|&corner| corner <= from).min(actions.corners.len() - 1);
                let ramp =
                    [next.checked_sub(1).map_or(0.0, |last| actions.corners[last]), actions.corners[next]];
                self.aims.apply(statics.system_mut(), actions, ramp);
                from = stop;
                work += match (
                    &mut *course,
                    live.and_then(|live| Some((&live.sheet.surface, live.mechanics()?))),
                ) {
                    (Course::Fold(folding, unknowns), Some((surface, mechanics))) => {
                        let sheet = Folded {
                            surface,
                            mechanics,
                            unknowns,
                            drive: actions,
                            pattern: self.aims.pattern.as_ref(),
                        };
                        folding.advance(statics, sheet, [stop, actions.end()])?
                    }
                    _ => statics.advance(actions, stop).map_err(Failure::Unsettled)?,
                };
            }
        }
        self.done += 1;
        let Settled { iterations, factorisations, error, snaps, .. } = work;
        let substeps = if matches!(course, Course::Fold(..)) { 1 } else { work.steps };
        Ok((Step { iterations, factorisations, substeps, error, ..Step::default() }, snaps))
    }

    /// The lowest modes about the present state, and how many free motions were left out.
    pub fn modes(&self, count: usize) -> Result<(Vec<Mode>, usize), Failure> {
        let (shift, mut extra) =
            (1e3 * self.shift, if self.actions.held.iter().any(|axes| axes.any()) { 0 } else { 6 });
        loop {
            let mut modes =
                self.view().modes(count + extra, shift).map_err(|error| Failure::Other(error.to_string()))?;
            let (found, free) =
                (modes.len(), modes.iter().take_while(|mode| mode.value < self.shift).count());
            if free <= extra || found < count + extra {
                modes.drain(..free);
                modes.truncate(count);
                return Ok((modes, free));
            }
            if extra >= MOST_FREE_MOTIONS {
                return Err(Failure::Other(
                    "over 200 of its motions meet no stiffness; give its hinges some".into(),
                ));
            }
            extra = if free < found { free } else { 2 * free + 4 }.min(MOST_FREE_MOTIONS);
        }
    }
}
