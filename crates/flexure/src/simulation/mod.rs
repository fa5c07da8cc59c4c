//! A scene, set up and ready to step through its stages.

mod adaptation;
mod bodies;
mod clip;
mod contact;
mod creases;
mod driver;
mod failure;
mod live;
mod mechanism;
mod probe;
mod reading;
mod snapshot;
mod spectrum;
mod stage;
mod steering;
mod step;
mod survey;
mod touching;

use std::sync::Arc;

use adaptation::Earlier;
pub(crate) use adaptation::{ACCURACY, asked_accuracy};
use bodies::Bodies;
use flexure_frame::{Coarseness, Geometry};
use flexure_solver::Integrator;
use live::Live;
pub use reading::CreaseAngle;
pub use snapshot::Snapshot;
use stage::{Engine, Setting, Stage};
pub use steering::Value;
pub use step::{Measure, Step};
use survey::Survey;
pub use touching::{ContactSummary, Touching};

use crate::error::Error;
use crate::model::{Cut, Model, Sheet, Sites};
use crate::scene::{Analysis, Fault, Plan, Scene};
use crate::schedule::Schedule;
use crate::seconds::{Seconds, timed};

/// Elements across a frame: where all that is asked is equilibrium or vibration, and it is cut finer as those need; and
/// otherwise. The second leaves the lowest frequency of a cantilever with lumped masses within 0.1%, and resolves
/// tipping sideways, which no strain gives warning of.
const ACROSS: [f64; 2] = [12.0, 32.0];

/// A stage, as results remember it.
#[derive(Clone)]
pub(crate) struct Chapter {
    pub analysis: Analysis,
    /// The step and the time that it starts from.
    pub first_step: usize,
    pub time: f64,
    pub schedule: Arc<Schedule>,
    /// Those of its steps that implicit Euler took.
    pub euler_steps: usize,
}

impl Chapter {
    /// What would act first on a model that is only shown.
    pub fn shown(scene: &Scene, model: &Model) -> Result<Self, Error> {
        let (plan, sites) = (scene.first_plan(), Sites::at_start(model));
        let schedule =
            Arc::new(Schedule::new(scene, &plan, &sites, &sites).map_err(|fault| scene.source.error(fault))?);
        Ok(Self { analysis: Analysis::Rest, first_step: 0, time: 0.0, schedule, euler_steps: 0 })
    }
}

/// A scene under way, to step from a loop of your own. Without contact, a step of a motion allocates nothing.
///
/// ```
/// let mut simulation = flexure::Simulation::new(&flexure::EXAMPLES[0].scene()?)?;
/// while simulation.time() < 0.1 {
///     assert!(simulation.step()?.error <= 1e-5);
/// }
/// assert_eq!(simulation.positions().len(), 67);
/// # Ok::<(), flexure::Error>(())
/// ```
pub struct Simulation {
    pub(crate) scene: Scene,
    pub(crate) model: Arc<Model>,
    pub(crate) seconds: Seconds,
    /// The stages that have begun.
    pub(crate) chapters: Vec<Chapter>,
    pub(crate) notes: Vec<String>,
    pub(crate) snaps: usize,
    /// Each crease's angle in degrees, as the last stage that sets targets began.
    pub(crate) departure: Vec<f64>,
    /// How often it has started over on finer elements, and how often those of its frame were.
    pub(crate) restarts: usize,
    cuts: usize,
    /// The relative error that the program's mesh of its sheet leaves, by estimate, once that is known.
    pub(crate) mesh_error: Option<f64>,
    /// The key that loadings are to be plotted by, in place of the usual.
    pub(crate) to_follow: Option<String>,
    plans: Vec<Plan>,
    /// The plans that have begun.
    begun: usize,
    bodies: Bodies,
    /// None only before the first stage that takes steps, or if there is none.
    stage: Option<Stage>,
    /// Whether it has found the equilibrium that it starts from.
    is_settled: bool,
    steps: usize,
    /// In the stages that have ended.
    lost_energy: f64,
    /// Of its frame, if it may start over on finer elements.
    coarseness: Option<Coarseness>,
    /// Likewise of its sheet.
    survey: Option<Survey>,
    /// What the last mesh that got to the end gave, and how many have failed since.
    earlier: Option<Earlier>,
    failures: usize,
}

impl Simulation {
    /// Reads the scene's files, and does all the work that comes before the first step. If the program is to choose a
    /// sheet's mesh, that includes running the scene as it is written.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        let first = Self::set_up(scene, (Cut::Across(ACROSS[1]), None), None, Seconds::default())?;
        Ok(Self { coarseness: None, ..first.rehearsed()? })
    }

    /// One that says at its end whether it needs [finer](Self::finer) elements.
    pub(crate) fn refinable(scene: &Scene, earlier: Option<&Model>) -> Result<Self, Error> {
        let plans = scene.plans();
        let can_restart = |plan: &Plan| {
            matches!(plan.analysis, Analysis::Static(_) | Analysis::Modes(_)) && plan.obstacles.is_empty()
        };
        let cut = Cut::Across(ACROSS[usize::from(!plans.iter().all(can_restart))]);
        let first = Self::set_up(scene, (cut, None), earlier, Seconds::default())?;
        if plans.iter().any(|plan| matches!(plan.analysis, Analysis::Dynamic(_))) {
            first.rehearsed()
        } else {
            Ok(first)
        }
    }

    fn set_up(
        scene: &Scene,
        meshes: (Cut, Option<Sheet>),
        earlier: Option<&Model>,
        mut seconds: Seconds,
    ) -> Result<Self, Error> {
        let (model, springs) =
            Model::new(scene, meshes, earlier, &mut seconds).map_err(|fault| scene.source.error(fault))?;
        let simulation = timed(&mut seconds.setup, || {
            let mut simulation = Self::of(scene, model, springs)?;
            simulation.move_on().map(|()| simulation)
        });
        Ok(Self { seconds, ..simulation.map_err(|fault| scene.source.error(fault))? })
    }

    fn of(scene: &Scene, model: Model, springs: Vec<flexure_solver::Spring>) -> Result<Self, Fault> {
        let (plans, sheet) = (scene.plans(), model.sheet().zip(scene.sheet.as_ref()));
        let live = sheet.map(|(sheet, table)| Live::new(scene, table, sheet, springs)).transpose()?;
        if plans.is_empty() {
            return Err(Fault::new(
                "",
                "there is no analysis; add a [fold], [static], [curve], [dynamic], [modes] or [buckling] table",
            ));
        }
        // A later stage's mistakes are found now, as far as they do not depend on the shape that it meets.
        for (plan, sheet) in plans.iter().skip(1).filter_map(|plan| Some((plan, model.sheet()?))) {
            plan.creases.iter().try_for_each(|crease| {
                sheet.creases(&crease.table).map(drop).map_err(|fault| fault.under(&crease.key))
            })?;
        }
        Ok(Self {
            scene: scene.clone(),
            seconds: Seconds::default(),
            chapters: Vec::new(),
            notes: Vec::new(),
            snaps: 0,
            departure: Vec::new(),
            restarts: 0,
            cuts: 0,
            mesh_error: None,
            to_follow: None,
            earlier: None,
            failures: 0,
            survey: model.sheet().and_then(|sheet| sheet.mesh.as_ref()).map(|_| Survey::default()),
            plans,
            begun: 0,
            bodies: Bodies::new(&model, live).posed(&model),
            stage: None,
            is_settled: false,
            steps: 0,
            lost_energy: 0.0,
            coarseness: model
                .elements()
                .filter(|_| model.solid().is_none() && !model.has_bones())
                .map(Coarseness::new),
            model: Arc::new(model),
        })
    }

    /// Ends the present stage, and begins the next that has anything to solve.
    fn move_on(&mut self) -> Result<(), Fault> {
        let time = self.time();
        self.end_stage()?;
        while self.stage.is_none() && self.begun < self.plans.len() {
            self.stage = self.begin_stage()?;
            self.begun += 1;
        }
        self.aim_probe();
        if let Some(schedule) = self.schedule().cloned() {
            if !schedule.amounts.is_empty() {
                self.departure = self.creases().into_iter().flatten().map(|crease| crease.angle).collect();
            }
            let analysis = self.plans[self.begun - 1].analysis.clone();
            self.chapters.push(Chapter { analysis, first_step: self.steps, time, schedule, euler_steps: 0 });
        }
        self.is_settled = false;
        Ok(())
    }

    fn end_stage(&mut self) -> Result<(), Fault> {
        let Some(stage) = self.stage.take() else { return Ok(()) };
        self.survey.iter_mut().for_each(Survey::end_stage);
        self.bodies.follow(&self.model, stage.view(), &stage.driver);
        self.bodies.velocities.clear();
        if let Engine::Motion(motion) = &stage.engine {
            self.lost_energy += motion.lost_energy();
            self.bodies.velocities.extend((0..stage.driver.own_blocks).map(|block| motion.velocity(block)));
        }
        let Some(live) = &mut self.bodies.sheet else { return Ok(()) };
        if let Some(folding) = stage.folding().filter(|_| self.scene.contact != Some(false)) {
            // Layers that a fold has parted can have a barrier again.
            let earlier = live.layered.take().filter(|_| live.is_crowded());
            live.layered = folding.route.layered().cloned().or(earlier);
        }
        stage.closing.iter().try_for_each(|closing| live.join(closing))
    }

    /// None for a stage that is done at once.
    fn begin_stage(&mut self) -> Result<Option<Stage>, Fault> {
        let (scene, model, plan) = (&self.scene, &*self.model, &self.plans[self.begun]);
        let mut closing = None;
        match (&plan.analysis, model.sheet().zip(self.bodies.sheet.as_mut())) {
            (Analysis::Rest, Some((_, live))) => {
                live.rest();
                return Ok(None);
            }
            (Analysis::Close(seams, _), Some((start, live))) => {
                let closing = closing.insert(live.closing(start, seams)?);
                if live.is_closed(closing) {
                    return live.join(closing).map(|()| None);
                }
            }
            (analysis, Some((_, live))) if analysis.is_loaded() => {
                scene.sheet.iter().flat_map(|sheet| sheet.springs).for_each(|table| live.take_springs(table))
            }
            _ => {}
        }
        let setting = Setting {
            scene,
            model,
            plan,
            is_first: self.steps == 0,
            is_last: self.begun + 1 == self.plans.len(),
        };
        Stage::new(setting, &mut self.bodies, closing).map(Some)
    }

    fn is_stage_finished(&self) -> bool {
        self.stage.as_ref().is_none_or(Stage::is_finished)
    }

    /// Whether it has taken all the steps that the scene asks for. All but a curve can go on beyond them.
    pub fn is_finished(&self) -> bool {
        self.is_stage_finished() && self.begun == self.plans.len()
    }

    /// If a stage has finished and another follows, begins that and finds the equilibrium that it starts
    /// from. [`Self::step`] does so by itself.
    pub(crate) fn prepare(&mut self) -> Result<bool, Error> {
        if self.is_stage_finished() && self.begun < self.plans.len() {
            self.move_on().map_err(|fault| self.scene.source.error(fault))?;
        }
        let (Some(stage), false) = (&mut self.stage, self.is_settled) else { return Ok(false) };
        let notes = stage.settle(&self.model).map_err(|failure| self.explain(failure))?;
        self.notes.extend(Vec::from_iter(notes.into_iter().filter(|note| !self.notes.contains(note))));
        self.is_settled = true;
        Ok(true)
    }

    /// Advances by one step, in smaller pieces if it does not converge whole. If even those fail, the
    /// state stays at the last that converged.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.prepare()?;
        let Some(stage) = self.stage.as_mut().filter(|stage| !(stage.is_curve() && stage.is_finished()))
        else {
            return Err(Error::Input("the scene has no more steps".into()));
        };
        let outcome = stage.step(&self.model, self.bodies.sheet.as_ref());
        if let (Engine::Motion(motion), Some(chapter), Ok(_)) =
            (&stage.engine, self.chapters.last_mut(), &outcome)
        {
            chapter.euler_steps += usize::from(motion.integrator() == Integrator::ImplicitEuler);
        }
        self.measure_coarseness();
        let work = outcome.map_err(|failure| self.explain(failure))?;
        (self.steps, self.snaps) = (self.steps + 1, self.snaps + work.snaps);
        let step = self.record(work);
        self.survey_state(&step);
        Ok(step)
    }

    /// Puts the true error into the `step` of a motion just taken, by solving it to convergence on the side.
    /// That costs a converged step, and leaves the motion as it is.
    pub fn measure(&mut self, step: &mut Step) {
        if let Some(Stage { engine: Engine::Motion(motion), .. }) = &mut self.stage
            && let Some(shortfall) = motion.measure()
        {
            (step.error, step.relative_error) = (shortfall.error, Some(shortfall.relative));
        }
    }

    /// What acts now.
    pub(crate) fn schedule(&self) -> Option<&Arc<Schedule>> {
        self.stage.as_ref().map(|stage| &stage.driver.schedule)
    }

    /// The theory of the present stage.
    pub(crate) fn geometry(&self) -> Geometry {
        self.stage.as_ref().map_or(Geometry::Exact, |stage| stage.geometry)
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.chapters.last().map_or(0.0, |chapter| chapter.time)
            + self.stage.as_ref().map_or(0.0, Stage::clock)
    }

    /// Whether the scene keeps a frame of the last step.
    pub(crate) fn is_frame_due(&self) -> bool {
        match (&self.plans[self.begun - 1].analysis, &self.stage) {
            (Analysis::Dynamic(dynamic), Some(stage)) => {
                stage.done % dynamic.save_every == 0 || stage.is_finished()
            }
            _ => true,
        }
    }
}
