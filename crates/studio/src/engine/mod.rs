//! Runs scenes for the window, which never waits for it.

mod model;
mod shot;

use std::time::Duration;

use flexure::scene::{Colouring as Tint, Panels, Stage};
use flexure::{DVec3, Error, Keep, Results, Run, Scene};
use web_time::Instant;

use crate::document::Document;
use crate::protocol::{Colouring, Export, Exported, LAST, Load, Reply, Request};

/// It replies after the first step that ends later than this, so that the window shows progress.
const TURN: Duration = Duration::from_millis(25);

/// The side of the studio that solves.
#[derive(Default)]
pub struct Engine {
    document: Document,
    scene: Scene,
    run: Option<Run>,
    /// If the scene could be set up but not solved, how it starts.
    still: Option<Results>,
    /// Why there is no run, or why it has no summary.
    fault: Option<String>,
    is_quick: bool,
    /// The mesh as it starts.
    rest: Vec<DVec3>,
    steps_sent: usize,
    /// Of the run, as of the model that was sent.
    restarts: usize,
    is_concluded: bool,
}

impl Engine {
    /// Does what is asked, or as much of it as fits in a moment.
    pub fn serve(&mut self, request: Request) -> Reply {
        let mut reply = Reply::default();
        if let Err(error) = self.work(&request, &mut reply) {
            self.fault = Some(error.to_string());
        }
        reply.problem = self.fault.clone().or(self.run.as_ref().and_then(Run::failure).map(String::from));
        if let Some(export) =
            request.export.as_ref().filter(|_| self.run.as_ref().is_none_or(Run::is_finished))
        {
            reply.exported = Some(self.export(export, request.look.colouring));
        }
        // On finer elements a run starts over, and a sheet or a bare frame has another mesh.
        if let Some(run) = self.run.as_ref().filter(|run| run.restarts() != self.restarts) {
            (self.restarts, self.steps_sent) = (run.restarts(), 0);
            if let (None, Ok(rest)) = (&self.scene.skin, run.results().positions(0)) {
                (reply.model, self.rest) = (Some(model::describe(&self.scene, run.results(), &rest)), rest);
            }
        }
        // A stage's first step puts its force into the record of the state that it starts from.
        reply.first_step = self.steps_sent.saturating_sub(1);
        if let Some(results) = self.results() {
            reply.steps = results.steps[reply.first_step..].into();
            reply.shot = self.shot(results, &request).ok();
        }
        self.steps_sent = reply.first_step + reply.steps.len();
        reply
    }

    fn results(&self) -> Option<&Results> {
        self.run.as_ref().map(Run::results).or(self.still.as_ref())
    }

    fn work(&mut self, request: &Request, reply: &mut Reply) -> Result<(), Error> {
        let begun = Instant::now();
        if let Some(load) = &request.load {
            self.load(load, reply)?;
        }
        let Some(run) = &mut self.run else { return Ok(()) };
        // A failure stays with the run.
        if let Some((key, value)) = &request.steer {
            reply.cannot_steer = run.set(key, *value).is_err();
            (!reply.cannot_steer).then(|| run.step());
            return Ok(());
        }
        let wanted = if request.goes_on { LAST } else { request.frame };
        while !run.is_finished() && run.results().times().len() <= wanted {
            if run.step().is_err() || begun.elapsed() > TURN {
                break;
            }
        }
        if run.is_finished() && !std::mem::replace(&mut self.is_concluded, true) {
            run.conclude()?;
        }
        Ok(())
    }

    fn export(&mut self, export: &Export, colouring: Colouring) -> Result<Exported, String> {
        let run = self.run.as_mut().ok_or("the scene cannot run; mend it, and export again")?;
        let results = run.results_mut();
        results.still = Some(shot::resolved(results, export.frame));
        results.picture.view = Some(export.view);
        results.picture.colour = match colouring {
            Colouring::Strain => Tint::Strain,
            Colouring::Stress if results.shows_stress() => Tint::Stress,
            _ => Tint::Paper,
        };
        crate::platform::export(results, &export.path).map_err(|error| error.to_string())
    }

    fn load(&mut self, load: &Load, reply: &mut Reply) -> Result<(), Error> {
        let earlier = self.run.take().filter(|_| load.files.is_none());
        let files = load.files.clone().unwrap_or_else(|| std::mem::take(&mut self.document.files));
        let (document, rest) =
            (Document::new(&load.text, "", load.path.clone(), files), std::mem::take(&mut self.rest));
        *self = Self { document, rest, is_quick: load.is_quick, ..Self::default() };
        self.scene = self.document.scene()?;
        let (keep, earlier) = (Keep::frames(), earlier.as_ref().map(Run::results));
        // A preview cannot be set up if the tables select nothing of its coarser model.
        let preview = load.is_quick.then(|| Run::new(&preview(&self.scene), &keep, earlier).ok()).flatten();
        let outcome = preview.map_or_else(|| Run::new(&self.scene, &keep, earlier), Ok);
        let outcome = outcome.map(|run| self.run.insert(run).follow(load.follow.clone()));
        if outcome.is_err() {
            self.still = flexure::still(&self.scene).ok();
        }
        let is_same = |results: &Results| {
            earlier.is_some_and(|earlier| std::ptr::eq(earlier.triangles(), results.triangles()))
        };
        if let Some(results) = self.results().filter(|results| !is_same(results)) {
            let rest = results.positions(0)?;
            (reply.model, self.rest) = (Some(model::describe(&self.scene, results, &rest)), rest);
        }
        outcome
    }
}

/// A scene that goes straight to each equilibrium. A sheet whose mesh the program would choose is on hinges, and a skin
/// is on its beams and touches nothing.
fn preview(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    let stages = scene.stages.iter_mut().map(|Stage { fold, r#static, .. }| (fold, r#static));
    for (fold, loading) in stages.chain([(&mut scene.fold, &mut scene.r#static)]) {
        fold.iter_mut().for_each(|fold| fold.steps = 1);
        loading.iter_mut().for_each(|loading| loading.steps = 1);
    }
    if let Some(sheet) = scene.sheet.as_mut().filter(|own| own.springs.is_none() && own.refine.is_none()) {
        (sheet.panels, sheet.accuracy) = (sheet.panels.or(Some(Panels::Hinges)), None);
    }
    if let Some(skin) = &mut scene.skin {
        (skin.solid, scene.contact) = (Some(false), Some(false));
    }
    scene
}
