//! A run in brief, as text or as JSON.

mod beams;
mod design;
mod folding;
mod layers;
mod loading;
mod model;
mod text;

use flexure_frame::Geometry;
use flexure_pattern::Trouble;
use flexure_sheet::SpringCounts;
use flexure_solver::{Integrator, Method, Stop};
use glam::DVec3;
use serde::Serialize;

pub use beams::BeamSummary;
pub use design::{FitSummary, RigidSummary};
pub use folding::{CurveSummary, FoldSummary, IllustrationSummary, StableState};
pub use layers::LayerSummary;
pub use loading::{MeshSummary, SolidSummary, StressSummary};

use super::Results;
use crate::error::Error;
use crate::scene::Analysis;
use crate::seconds::Seconds;
use crate::simulation::{ContactSummary, Simulation};

/// What was read and what was done. It serialises as one flat object.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The model, if it is a sheet.
    #[serde(flatten)]
    pub sheet: Option<SheetSummary>,
    /// The model, if it is a frame.
    #[serde(flatten)]
    pub frame: Option<FrameSummary>,
    /// The analysis, if there was one.
    #[serde(flatten)]
    pub run: Option<RunSummary>,
    /// The orders of a pattern's layers, if they were asked for. A fold has its own.
    #[serde(flatten)]
    pub layers: Option<LayerSummary>,
    /// How the sheet was fitted to a surface, if it was.
    #[serde(flatten)]
    pub fit: Option<FitSummary>,
    /// Its rigid motions. Only [`info`](crate::info) looks for those.
    #[serde(flatten)]
    pub rigid: Option<RigidSummary>,
    /// What was mended, assumed or ignored.
    pub notes: Vec<String>,
    /// Where the time went.
    pub seconds: Seconds,
}

impl Summary {
    /// The order of its layers, after a fold or a count.
    pub fn layers(&self) -> Option<&LayerSummary> {
        self.layers.as_ref().or(self.fold().and_then(|fold| fold.layers.as_ref()))
    }

    /// How its creases ended, after a fold.
    pub fn fold(&self) -> Option<&FoldSummary> {
        self.run.as_ref()?.fold.as_ref()
    }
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
    /// Creases with no direction and no spring.
    pub free_hinges: usize,
    /// The names of the creases' groups.
    pub groups: Vec<String>,
    /// The longest side of the bounding box, in metres.
    pub size: f64,
    /// That box's least and greatest corner.
    pub bounds: [DVec3; 2],
    /// The springs in each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub springs: Option<SpringCounts>,
    /// Places to look at, by kind. Only [`info`](crate::info) looks for vertices that cannot fold flat.
    pub troubles: Vec<Trouble>,
}

/// A frame in numbers.
#[derive(Clone, Debug, Serialize)]
pub struct FrameSummary {
    /// Without those that the solver adds inside beams.
    pub nodes: usize,
    /// Likewise.
    pub beams: usize,
    /// Independent loops.
    pub loops: usize,
    /// In kilograms.
    pub mass: f64,
    /// The longest side of the bounding box of the skin, or else of the nodes, in metres. None
    /// beside a sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    /// That box's least and greatest corner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[DVec3; 2]>,
    /// Where the nodes are, if the skeleton is what was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_positions: Option<Vec<DVec3>>,
    /// Its skin.
    #[serde(flatten)]
    pub skin: Option<SkinSummary>,
}

/// A skin in numbers.
#[derive(Clone, Debug, Serialize)]
pub struct SkinSummary {
    /// As in the input, with each copy of an instanced mesh counted.
    pub vertices: usize,
    /// After triangulation.
    pub triangles: usize,
    /// Of its solid; none if beams carry it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<usize>,
}

/// How an analysis went.
#[derive(Clone, Debug, Serialize)]
pub struct RunSummary {
    /// The name of its table in the scene; of the last, if there are several.
    pub analysis: &'static str,
    /// The names of all of them.
    pub stages: Vec<&'static str>,
    /// How the last fold went, and where its creases are at the end.
    #[serde(flatten)]
    pub fold: Option<FoldSummary>,
    /// What a sheet's last loading found.
    #[serde(flatten)]
    pub curve: Option<CurveSummary>,
    /// What touches what at the end.
    #[serde(flatten)]
    pub contact: Option<ContactSummary>,
    /// How far the mesh of a material can be trusted.
    #[serde(flatten)]
    pub mesh: Option<MeshSummary>,
    /// What that material bore.
    #[serde(flatten)]
    pub stress: Option<StressSummary>,
    /// What a solid bears.
    #[serde(flatten)]
    pub solid: Option<SolidSummary>,
    /// What the beams of a frame with no skin bear.
    #[serde(flatten)]
    pub beams: Option<BeamSummary>,
    /// The force of each support at the end, and its couple about the middle of what it holds.
    pub support_reactions: Vec<[DVec3; 2]>,
    /// The scheme that took most of the last motion's steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub integrator: Option<Integrator>,
    /// How many of them implicit Euler took, and how many there were. It takes any that touch, or would gain energy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub euler_steps: Option<[usize; 2]>,
    /// What the integrator itself took from all motions, in joules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_energy: Option<f64>,
    /// The theory of the last static loading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geometry: Option<Geometry>,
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
    /// The largest [error](crate::Step::error) of any step; with a fixed number of iterations, the last step's.
    pub error: f64,
    /// Linear solves, in all.
    pub iterations: usize,
    /// Steps that converged only in pieces.
    pub subdivided_steps: usize,
    /// Of any edge of a sheet at the end, as a share of its length. Bending is no part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_strain: Option<f64>,
    /// Of any vertex of a sheet or a skin, or any point of a bare frame, at the end, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_move: Option<f64>,
    /// In hertz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequencies: Option<Vec<f64>>,
    /// Multiples of the loads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buckling_factors: Option<Vec<f64>>,
    /// Why the run stopped early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl RunSummary {
    pub(crate) fn new(
        simulation @ Simulation { scene, .. }: &Simulation,
        results: &mut Results,
        (fold, contact): (Option<FoldSummary>, Option<ContactSummary>),
        failure: Option<String>,
    ) -> Result<Self, Error> {
        let moved = |results: &Results| -> Result<_, Error> {
            let (start, end) = match results.sheet().is_some() || results.skin().is_some() {
                true => (results.positions(0)?, results.positions(results.end())?),
                false => (results.axis_points(0)?, results.axis_points(results.end())?),
            };
            Ok(Some(start.iter().zip(&end).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)))
        };
        let largest_move = results.timed(moved)?;
        let (stress, support_reactions) =
            (results.timed(StressSummary::new)?, results.snapshot(results.end())?.support_reactions);
        let solid = results.timed(SolidSummary::new)?;
        let analyses = Vec::from_iter(scene.plans().into_iter().map(|plan| plan.analysis));
        let stages = Vec::from_iter(analyses.iter().map(Analysis::name));
        let (steps, last) = (&results.steps, results.steps.last().copied().unwrap_or_default());
        let (tolerance, error) = match scene.solver.settings().stop {
            Stop::Tolerance(tolerance) => {
                (Some(tolerance), steps.iter().map(|step| step.error).fold(0.0, f64::max))
            }
            Stop::Iterations(_) => (None, last.error),
        };
        let ends = results.chapters.iter().skip(1).map(|chapter| chapter.first_step).chain([last.step]);
        let motions = results.chapters.iter().zip(ends).filter_map(|(chapter, end)| match chapter.analysis {
            Analysis::Dynamic(table) => {
                Some((table.integrator, [chapter.euler_steps, end - chapter.first_step]))
            }
            _ => None,
        });
        let motion = motions.last();
        Ok(Self {
            analysis: stages.last().copied().unwrap_or_default(),
            stages,
            fold,
            contact,
            mesh: MeshSummary::new(simulation),
            stress,
            solid,
            beams: BeamSummary::new(results),
            support_reactions,
            curve: results.curve().map(CurveSummary::new),
            integrator: motion
                .map(|(asked, [euler, all])| if 2 * euler > all { Integrator::ImplicitEuler } else { asked }),
            euler_steps: motion.map(|(_, counts)| counts),
            lost_energy: motion.map(|_| last.lost_energy),
            geometry: analyses.iter().rev().find_map(|analysis| {
                if let Analysis::Static(table) = analysis { Some(table.geometry) } else { None }
            }),
            method: scene.solver.method,
            steps: last.step,
            duration: last.time,
            converged: failure.is_none() && tolerance.is_some(),
            tolerance,
            error,
            iterations: steps.iter().map(|step| step.iterations).sum(),
            subdivided_steps: steps.iter().filter(|step| step.substeps > 1).count(),
            largest_strain: results.strain,
            largest_move,
            frequencies: results.frequencies().map(Vec::from),
            buckling_factors: results.buckling_factors().map(Vec::from),
            failure,
        })
    }
}
