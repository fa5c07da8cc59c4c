//! A run in brief, as text or as JSON.

use std::fmt::{self, Display, Formatter};
use std::time::Instant;

use flexure_sheet::SpringCounts;
use flexure_solver::{Integrator, Method, Stop};
use glam::DVec3;
use serde::Serialize;

use crate::{Scene, Step};

/// What was read and what was done. It serialises as one flat object.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The model.
    #[serde(flatten)]
    pub sheet: SheetSummary,
    /// The analysis, if there was one.
    #[serde(flatten)]
    pub run: Option<RunSummary>,
    /// What was mended, assumed or ignored.
    pub notes: Vec<String>,
    /// Where the time went.
    pub seconds: Seconds,
}

/// A sheet in numbers.
#[derive(Clone, Debug, Serialize)]
pub struct SheetSummary {
    /// As in the input.
    pub vertices: usize,
    /// After triangulation.
    pub edges: usize,
    /// Before triangulation.
    pub faces: usize,
    /// After it.
    pub triangles: usize,
    /// Mountain creases.
    pub mountains: usize,
    /// Valley creases.
    pub valleys: usize,
    /// The longest side of the bounding box, in metres.
    pub size: f64,
    /// That box's least and greatest corner.
    pub bounds: [DVec3; 2],
    /// The springs in each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub springs: Option<SpringCounts>,
}

/// How an analysis went.
#[derive(Clone, Debug, Serialize)]
pub struct RunSummary {
    /// The time-stepping scheme.
    pub integrator: Integrator,
    /// The solver.
    pub method: Method,
    /// Steps completed.
    pub steps: usize,
    /// The time that they cover, in seconds.
    pub duration: f64,
    /// Whether every step met the tolerance. A fixed number of iterations makes no such claim.
    pub converged: bool,
    /// None with a fixed number of iterations.
    pub tolerance: Option<f64>,
    /// The largest [error](Step::error) of any step; with a fixed number of iterations, the last step's.
    pub error: f64,
    /// Linear solves, in all.
    pub iterations: usize,
    /// Steps that converged only in pieces.
    pub subdivided_steps: usize,
    /// Of any edge at the end, as a share of its length.
    pub largest_strain: f64,
    /// Why the run stopped early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// Wall-clock seconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Seconds {
    /// Reading or generating the model, and checking it.
    pub read: f64,
    /// The work done once before the first step.
    pub setup: f64,
    /// Stepping.
    pub solve: f64,
    /// Saving frames and writing outputs.
    pub write: f64,
    /// With a fixed number of iterations, finding how far they fell short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<f64>,
}

/// Does some work, and adds the time that it takes to `seconds`.
pub(crate) fn timed<R>(seconds: &mut f64, work: impl FnOnce() -> R) -> R {
    let begun = Instant::now();
    let result = work();
    *seconds += begun.elapsed().as_secs_f64();
    result
}

impl RunSummary {
    /// `steps` begins with the start.
    pub(crate) fn new(scene: &Scene, steps: &[Step], largest_strain: f64, failure: Option<String>) -> Self {
        let last = steps[steps.len() - 1];
        let (tolerance, error) = match scene.solver.settings().stop {
            Stop::Tolerance(tolerance) => {
                (Some(tolerance), steps.iter().map(|step| step.error).fold(0.0, f64::max))
            }
            Stop::Iterations(_) => (None, last.error),
        };
        Self {
            integrator: scene.dynamic.unwrap_or_default().integrator,
            method: scene.solver.method,
            steps: last.step,
            duration: last.time,
            converged: failure.is_none() && tolerance.is_some(),
            tolerance,
            error,
            iterations: steps.iter().map(|step| step.iterations).sum(),
            subdivided_steps: steps.iter().filter(|step| step.substeps > 1).count(),
            largest_strain,
            failure,
        }
    }
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", 1e3 * seconds) } else { format!("{seconds:.2} s") }
}

/// A number to four significant digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.sheet)?;
        self.run.iter().try_for_each(|run| write!(f, "{run}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note     {note}"))?;
        let [read, setup, solve, write] =
            [self.seconds.read, self.seconds.setup, self.seconds.solve, self.seconds.write].map(duration);
        match self.run {
            Some(_) => write!(f, "time     read {read}, set-up {setup}, solve {solve}, write {write}"),
            None => write!(f, "time     read {read}, write {write}"),
        }
    }
}

impl Display for SheetSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { vertices, edges, faces, mountains, valleys, .. } = self;
        writeln!(
            f,
            "sheet    {vertices} vertices, {edges} edges, {faces} faces; {mountains} mountains, {valleys} valleys"
        )?;
        let [x, y, z] = (self.bounds[1] - self.bounds[0]).to_array().map(rounded);
        writeln!(f, "size     {x} × {y} × {z} m")?;
        self.springs.iter().try_for_each(|counts| {
            let classes: Vec<String> =
                counts.0.iter().map(|(class, count)| format!("{count} {class}")).collect();
            writeln!(f, "springs  {}", classes.join(", "))
        })
    }
}

impl Display for RunSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { steps, error, subdivided_steps, .. } = self;
        let integrator = match self.integrator {
            Integrator::ImplicitEuler => "implicit Euler",
            Integrator::TrBdf2 => "TR-BDF2",
        };
        let strain = 100.0 * self.largest_strain;
        writeln!(
            f,
            "motion   {steps} steps of {integrator} over {} s; largest strain at the end {strain:.2}%",
            rounded(self.duration)
        )?;
        let each = self.iterations as f64 / (*steps).max(1) as f64;
        match (&self.failure, self.tolerance) {
            (Some(_), _) => write!(f, "solver   FAILED at step {}", steps + 1)?,
            (None, Some(tolerance)) => {
                write!(f, "solver   converged to {tolerance:e} of the size, in {each:.1} iterations a step")?
            }
            (None, None) => write!(
                f,
                "solver   {each} iterations a step, not to convergence: the last is off by {error:.1e} of the size"
            )?,
        }
        if *subdivided_steps > 0 {
            write!(f, "; {subdivided_steps} steps were subdivided")?;
        }
        writeln!(f)
    }
}
