//! One stage under way.

use std::sync::Mutex;

use flexure_frame::{Geometry, RotationField, State};
use flexure_sheet::{Brief, Folded, Folding, Pattern};
use flexure_solver::{
    Accuracy, Curve, Driven, Guard, Motion, Settling, Statics, Stepping, Stop, System, TooLarge, Unknown,
    View, Work,
};

use super::bodies::Bodies;
use super::contact::Solids;
use super::driver::Driver;
use super::failure::Failure;
use super::live::{Closing, Live};
use super::mechanism;
use super::probe::Probe;
use crate::model::{Dof, Model, Sites};
use crate::scene::{Analysis, Dynamic, Fault, Plan, Scene};
use crate::schedule::Schedule;

/// Linear theory costs one factor however exactly it is solved.
const LINEAR_TOLERANCE: f64 = 1e-9;
/// A beam that is shortened by about a half meets itself, which is then why a solve fails.
const JAMMED: f64 = 0.45;

pub(super) enum Engine {
    Motion(Box<Motion>),
    Statics(Box<Statics>, Course),
}

/// How equilibrium is followed.
pub(super) enum Course {
    Static,
    Curve(Box<Curve>),
    Fold(Box<Fold>),
}

pub(super) struct Fold {
    pub folding: Folding,
    /// The blocks that it starts from.
    unknowns: Vec<Unknown>,
    /// If only supports that stay act beside the creases, whose targets run along one ramp.
    pub pattern: Option<Pattern>,
}

/// What a stage is made from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub scene: &'a Scene,
    pub model: &'a Model,
    pub plan: &'a Plan,
    /// Whether the model has not moved from its rest shape, and whether no stage follows.
    pub is_first: bool,
    pub is_last: bool,
}

pub(super) struct Stage {
    pub engine: Engine,
    pub driver: Driver,
    pub probe: Option<Probe>,
    /// Seams to join at its end.
    pub closing: Option<Closing>,
    pub geometry: Geometry,
    pub rotation_field: Option<Mutex<RotationField>>,
    pub steps: usize,
    pub done: usize,
    /// Whether it may begin out of equilibrium.
    is_unsettled: bool,
    /// Whether loads may swing a frame that supports leave free, until it hangs.
    may_swing: bool,
    /// What is said of a linkage that nothing loads. It is held at zero, unless it topples.
    linkage: Option<String>,
}

impl Stage {
    pub fn new(setting: Setting, bodies: &mut Bodies, closing: Option<Closing>) -> Result<Self, Fault> {
        let Setting { scene, model, plan, is_first, .. } = setting;
        let (analysis, geometry) = (&plan.analysis, plan.analysis.geometry());
        let mut schedule = Schedule::new(scene, plan, &Sites::at_start(model), &bodies.sites(model))?;
        schedule.add_clip(scene, plan, model)?;
        let mut pattern = None;
        if let Some((live, start)) = bodies.sheet.as_mut().zip(model.sheet()) {
            (schedule.amounts, pattern) = live.set_creases(plan, &schedule.clock, start)?;
        }
        let probe =
            Probe::new(&schedule).filter(|_| matches!(analysis, Analysis::Static(_) | Analysis::Curve(_)));
        if probe.is_none() && matches!(analysis, Analysis::Curve(_)) {
            let problem = "a curve needs a force, a pressure, a cord that is pulled, a volume, or something that moves or turns";
            return Err(Fault::new(plan.key("curve"), problem));
        }
        let (assembly, driver) = bodies.assemble(model, schedule, analysis, closing.as_ref());
        let unknowns = if analysis.is_loaded() { Vec::new() } else { assembly.unknowns.clone() };
        let system = System::new(assembly);
        let contact = Solids { scene, model, bodies, driver: &driver, analysis, closing: closing.as_ref() }
            .contact(&system)?;
        let too_large = |error: TooLarge| Fault::new("", format!("{error}; use a coarser one"));
        let engine = if let Analysis::Dynamic(Dynamic { integrator, time_step, damping, .. }) = *analysis {
            let stepping = Stepping {
                integrator,
                time_step,
                damping,
                gravity: scene.gravity,
                solver: scene.solver.settings(),
            };
            let mut motion = Motion::new(system, contact, &driver, stepping).map_err(too_large)?;
            (0..).zip(&bodies.velocities).for_each(|(block, &velocity)| motion.launch(block, velocity));
            Engine::Motion(Box::new(motion))
        } else {
            let settling = settling(setting, bodies, &driver.schedule, &system);
            let statics = Statics::new(system, contact, &driver, settling).map_err(too_large)?;
            let course = course(setting, &driver.schedule, &statics, pattern, unknowns);
            Engine::Statics(Box::new(statics), course)
        };
        let schedule = &driver.schedule;
        let fitted = model.rig.as_ref().filter(|_| geometry == Geometry::RotationField);
        let rotation_field = fitted.map(|rig| {
            let field = RotationField::new(&rig.elements, |node| schedule.held(Dof::Node(node as u32)));
            field.map(Mutex::new).ok_or_else(|| {
                Fault::new("static.geometry", "the beams' lengths are too unequal to fit a rotation field")
            })
        });
        let starts_loaded = schedule.gravity.at(0.0) != glam::DVec3::ZERO || !schedule.cords.is_empty();
        Ok(Self {
            is_unsettled: analysis.is_loaded() && (!is_first || starts_loaded || is_touching(&engine)),
            may_swing: !is_first || !schedule.cords.is_empty() || !schedule.obstacles.is_empty(),
            linkage: None,
            rotation_field: rotation_field.transpose()?,
            engine,
            driver,
            probe,
            closing,
            geometry,
            steps: analysis.steps(),
            done: 0,
        })
    }

    pub fn view(&self) -> View<'_> {
        self.engine.view()
    }

    /// If it is a fold.
    pub fn folding(&self) -> Option<&Folding> {
        if let Engine::Statics(_, Course::Fold(fold)) = &self.engine { Some(&fold.folding) } else { None }
    }

    pub fn is_curve(&self) -> bool {
        matches!(self.engine, Engine::Statics(_, Course::Curve(_)))
    }

    pub fn is_finished(&self) -> bool {
        if self.is_curve() { self.view().state.time >= 1.0 } else { self.done >= self.steps }
    }

    /// The time since it began. That of a curve may run backward, so it counts its steps.
    pub fn clock(&self) -> f64 {
        if self.is_curve() { self.done as f64 / self.steps as f64 } else { self.view().state.time }
    }

    /// The times at which the next step begins and ends.
    pub fn next_step(&self) -> [f64; 2] {
        let end = self.driver.schedule.clock.end;
        match &self.engine {
            Engine::Motion(motion) => [motion.time(), motion.time() + motion.time_step()],
            Engine::Statics(..) => {
                [0, 1].map(|ahead| end * ((self.done + ahead) as f64 / self.steps.max(1) as f64))
            }
        }
    }

    /// Refuses loads that drive a mechanism, and finds the equilibrium that it starts from. Gives a note on each
    /// piece that is free and undriven.
    pub fn settle(&mut self, model: &Model) -> Result<Vec<String>, Failure> {
        let (Engine::Statics(statics, Course::Static | Course::Curve(_)), driver) =
            (&mut self.engine, &self.driver)
        else {
            return Ok(Vec::new());
        };
        let (mut notes, has_obstacles, times) =
            (Vec::new(), !driver.obstacles.is_empty(), &driver.schedule.clock.breakpoints);
        for piece in statics.view().loose_pieces(driver, times) {
            let may_rest = has_obstacles
                || (piece.driven != Driven::Not && model.rig.is_some() && statics.is_in_the_way(&piece));
            let motion = || mechanism::describe(model, driver, statics.view(), &piece);
            match piece.driven {
                Driven::Endlessly if may_rest => statics.guard = Guard::Always,
                Driven::Swung if self.may_swing || may_rest || mechanism::has_sheet(model, &piece) => {}
                Driven::Endlessly | Driven::Swung => return Err(Failure::Mechanism(motion())),
                // Modes leave them out, and say so themselves.
                Driven::Not if has_obstacles || self.steps == 0 || notes.len() == 5 => {}
                Driven::Not => {
                    let more = if piece.freedoms > 1 {
                        format!(", one of {} free motions", piece.freedoms)
                    } else {
                        String::new()
                    };
                    notes.push(format!("{}{more}; nothing loads that, so it is held at zero", motion()));
                }
            }
        }
        let jointed = model
            .elements()
            .filter(|own| own.joints().len() > 0 && !self.may_swing && statics.guard != Guard::Always);
        if let Some((elements, found)) =
            jointed.and_then(|own| Some((own, statics.mechanism(driver, times)?)))
        {
            let motion = mechanism::of_nodes(elements, driver, &found);
            match mechanism::describe_linkage(elements, &motion) {
                _ if elements.meets_a_limit(&motion) => {}
                told if found.is_driven => return Err(Failure::Mechanism(told)),
                told => {
                    notes.extend(
                        (self.steps > 0).then(|| {
                            format!("{told}; nothing drives that as it starts, so it is held at zero")
                        }),
                    );
                    self.linkage = Some(told);
                }
            }
        }
        if std::mem::take(&mut self.is_unsettled) {
            statics.minimise(driver, 0.0, Accuracy::Forces)?;
        }
        Ok(notes)
    }

    /// Takes one step.
    pub fn step(&mut self, model: &Model, live: Option<&Live>) -> Result<Work, Failure> {
        let outcome = self.advance(live);
        let (is_linear, share) =
            (self.geometry != Geometry::Exact, if outcome.is_ok() { 1.0 } else { JAMMED });
        if let Some(elements) = model.elements().filter(|_| model.solid().is_some()) {
            let state = State::unloaded(elements, (self.view(), &self.driver.nodes), self.geometry);
            let posed = model.posed([&state.positions, &state.rotations], is_linear).filter(|_| !is_linear);
            return posed
                .and_then(|own| own.inverted())
                .map_or(outcome, |place| Err(Failure::Inverted(place)));
        }
        let crushed =
            model.elements().and_then(|own| own.crushed(self.view(), &self.driver.nodes, is_linear, share));
        crushed.map_or(outcome, |(beam, strain)| Err(Failure::Crushed { beam, strain }))
    }

    fn advance(&mut self, live: Option<&Live>) -> Result<Work, Failure> {
        let [begun, time] = self.next_step();
        self.driver.step = [begun, time];
        let driver = &self.driver;
        let work = match &mut self.engine {
            Engine::Motion(motion) => motion.step(driver)?,
            Engine::Statics(statics, Course::Curve(curve)) => curve.step(statics, driver)?,
            Engine::Statics(statics, course) => {
                let (clock, mut work) = (&driver.schedule.clock, Work::default());
                for stop in
                    clock.breakpoints.iter().copied().filter(|&own| begun < own && own < time).chain([time])
                {
                    work += match (
                        &mut *course,
                        live.and_then(|live| Some((live, live.mechanics()?, driver.sheet.as_ref()?))),
                    ) {
                        (Course::Fold(fold), Some((live, mechanics, fields))) => {
                            let (surface, pattern) = (&live.sheet.surface, fold.pattern.as_ref());
                            let sheet = Folded {
                                surface,
                                mechanics,
                                fields,
                                unknowns: &fold.unknowns,
                                drive: driver,
                                pattern,
                            };
                            fold.folding.advance(statics, sheet, [stop, clock.end])?
                        }
                        _ => statics.advance(driver, stop)?,
                    };
                }
                work
            }
        };
        if let Some(told) = self.linkage.clone().filter(|_| work.snaps > 0) {
            return Err(Failure::Mechanism(told));
        }
        self.done += 1;
        Ok(work)
    }
}

impl Engine {
    fn view(&self) -> View<'_> {
        match self {
            Self::Motion(motion) => motion.view(),
            Self::Statics(statics, _) => statics.view(),
        }
    }
}

fn is_touching(engine: &Engine) -> bool {
    engine.view().state.contact.touches.iter().any(|touch| touch.gap < 0.999)
}

fn settling(
    Setting { scene, model, plan, .. }: Setting,
    bodies: &Bodies,
    schedule: &Schedule,
    system: &System,
) -> Settling {
    let (tolerance, duration) = (scene.solver.tolerance.unwrap_or(Stop::USUAL), schedule.clock.end);
    match plan.analysis.geometry() {
        Geometry::Exact => {
            Settling { tolerance, shift: bodies.shift(model, system.is_loose()), linear: false, duration }
        }
        _ => {
            let is_jointed = model.elements().is_some_and(|own| own.joints().len() > 0);
            let shift = if is_jointed { bodies.shift(model, true) } else { 0.0 };
            Settling { tolerance: tolerance.min(LINEAR_TOLERANCE), shift, linear: true, duration }
        }
    }
}

fn course(
    setting: Setting,
    schedule: &Schedule,
    statics: &Statics,
    pattern: Option<Pattern>,
    unknowns: Vec<Unknown>,
) -> Course {
    match setting.plan.analysis {
        Analysis::Fold(fold) | Analysis::Close(_, fold) => {
            let is_alone =
                setting.model.rig.is_none() && schedule.obstacles.is_empty() && schedule.cords.is_empty();
            let is_plain = schedule.clock.breakpoints.len() == 1 && !schedule.has_moves();
            let brief = Brief {
                strain: fold.strain.unwrap_or(0.0),
                frames: fold.steps,
                has_contact: setting.scene.contact != Some(false),
                is_preceded: !setting.is_first,
                is_followed: !setting.is_last,
            };
            let pattern = pattern.filter(|_| is_alone && is_plain);
            Course::Fold(Box::new(Fold { folding: Folding::new(brief, statics), unknowns, pattern }))
        }
        Analysis::Curve(curve) => Course::Curve(Box::new(Curve::new(curve.steps))),
        _ => Course::Static,
    }
}
