//! What a sheet or a solid bears, and how far its mesh can be trusted.

use std::fmt::{self, Display, Formatter};

use glam::DVec3;
use serde::Serialize;

use crate::error::Error;
use crate::numbers::{brief, rounded};
use crate::results::Results;
use crate::results::stresses::PEAKS;
use crate::simulation::{ACCURACY, Simulation, asked_accuracy};

/// The mesh of a material that was loaded.
#[derive(Clone, Debug, Serialize)]
pub struct MeshSummary {
    /// How many quadratic elements the program chose; none on a fixed mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<usize>,
    /// Its estimate of the relative error that they leave in forces, moves, frequencies and buckling loads. For a
    /// motion, that is the error of the lowest modes.
    pub mesh_error: Option<f64>,
    /// The error that was allowed, unless the scene fixes the mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
}

/// The worst that a material bore in any frame that was kept.
#[derive(Clone, Debug, Serialize)]
pub struct StressSummary {
    /// Von Mises's on either face, in pascals.
    pub largest_stress: f64,
    /// Where that was, on the sheet as it starts.
    pub largest_stress_at: DVec3,
    /// In that frame, the stress that 99% of the sheet stayed below. Unlike a peak at a sharp corner, it converges.
    pub bulk_stress: f64,
    /// The largest strain of either face, by stretching and bending together.
    pub surface_strain: f64,
    /// The least ratio of strength to stress, if the materials have a strength. Below 1, the sheet yields or tears.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// In N·m for each metre.
    pub largest_crease_moment: f64,
    /// What creases took by yielding, in joules.
    pub plastic_work: f64,
    #[serde(skip)]
    size: f64,
}

/// The peak on a solid's skin at the end.
#[derive(Clone, Debug, Serialize)]
pub struct SolidSummary {
    /// Von Mises's, in pascals.
    pub largest_stress: f64,
    /// Where that is, on the skin at rest.
    pub largest_stress_at: DVec3,
    #[serde(skip)]
    size: f64,
}

impl SolidSummary {
    pub(super) fn new(results: &Results) -> Result<Option<Self>, Error> {
        let Some((skin, (filling, _))) = results.skin().zip(results.model.solid()) else { return Ok(None) };
        let stresses = results.skin_stresses(&results.snapshot(results.end())?).unwrap_or_default();
        let peak = skin
            .triangles
            .as_flattened()
            .iter()
            .map(|&own| own as usize)
            .max_by(|&a, &b| stresses[a].total_cmp(&stresses[b]));
        Ok(peak.map(|own| Self {
            largest_stress: stresses[own],
            largest_stress_at: skin.positions[own],
            size: filling.solid.size(),
        }))
    }
}

impl Display for SolidSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "stress   up to {} MPa near {}",
            rounded(self.largest_stress / 1e6),
            brief(self.largest_stress_at, self.size)
        )
    }
}

impl MeshSummary {
    pub(super) fn new(simulation: &Simulation) -> Option<Self> {
        let scene = &simulation.scene;
        let (sheet, table) =
            simulation.model.sheet().zip(scene.sheet.as_ref()).filter(|_| scene.has_material())?;
        scene.plans().iter().any(|plan| plan.analysis.is_loaded()).then(|| Self {
            elements: sheet.mesh.as_ref().map(|mesh| mesh.elements()),
            mesh_error: simulation.mesh_error,
            accuracy: table.is_adaptive().then(|| asked_accuracy(scene).unwrap_or(ACCURACY)),
        })
    }
}

impl StressSummary {
    pub(super) fn new(results: &Results) -> Result<Option<Self>, Error> {
        let Some(surface) = results.sheet().filter(|_| results.has_stresses()) else { return Ok(None) };
        let mut own = Self {
            largest_stress: 0.0,
            largest_stress_at: DVec3::ZERO,
            bulk_stress: 0.0,
            surface_strain: 0.0,
            margin: None,
            largest_crease_moment: 0.0,
            plastic_work: results.steps.iter().map(|step| step.plastic_work).fold(0.0, f64::max),
            size: surface.bounds().diagonal(),
        };
        let mut worst = 0;
        for frame in 0..=results.end() {
            let snapshot = results.snapshot(frame)?;
            for (stress, corners) in snapshot.stresses.iter().zip(&surface.triangles) {
                own.surface_strain = own.surface_strain.max(stress.strain);
                if stress.largest() > own.largest_stress {
                    let middle =
                        corners.iter().map(|&corner| surface.positions[corner as usize]).sum::<DVec3>() / 3.0;
                    (own.largest_stress, own.largest_stress_at, worst) = (stress.largest(), middle, frame);
                }
            }
            own.margin = results
                .utilisations(&snapshot)
                .into_iter()
                .map(f64::recip)
                .filter(|own| own.is_finite())
                .chain(own.margin)
                .reduce(f64::min);
            own.largest_crease_moment =
                snapshot.crease_moments.iter().map(|own| own.abs()).fold(own.largest_crease_moment, f64::max);
        }
        own.bulk_stress = results.bulk(results.snapshot(worst)?.stresses.iter().map(|own| own.largest()));
        Ok((own.largest_stress > 0.0).then_some(own))
    }
}

impl Display for MeshSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let percent =
            |share: f64| format!("{:.*}%", if share < 0.001 { 2 } else { 1 }, (100.0 * share).max(0.01));
        match *self {
            Self { elements: Some(elements), mesh_error: Some(error), accuracy: Some(accuracy) }
                if error > accuracy =>
            {
                writeln!(
                    f,
                    "mesh     NOT WITHIN {}: {elements} elements leave an error of about {}, and finer ones would take too \
                 long or be smaller than the sheet is thick",
                    percent(accuracy),
                    percent(error)
                )
            }
            Self { elements: Some(elements), mesh_error: Some(error), .. } => {
                writeln!(f, "mesh     {elements} elements, with an error of about {}", percent(error))
            }
            Self { elements: Some(elements), .. } => {
                writeln!(f, "mesh     {elements} elements; their error is NOT KNOWN")
            }
            Self { accuracy: Some(_), .. } => writeln!(
                f,
                "mesh     the pattern's own, as its layers lie together or a finer one would take too long; its error is NOT KNOWN"
            ),
            _ => writeln!(f, "mesh     fixed by `refine` or `panels`, so its error is not known"),
        }
    }
}

impl Display for StressSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (stress, place) = (rounded(self.largest_stress / 1e6), brief(self.largest_stress_at, self.size));
        let (bulk, share) = (rounded(self.bulk_stress / 1e6), 100.0 * (1.0 - PEAKS));
        writeln!(
            f,
            "stress   up to {stress} MPa near {place}, and below {bulk} MPa on {share}% of the sheet"
        )?;
        write!(f, "strain   of a face up to {}%", rounded(100.0 * self.surface_strain))?;
        self.margin.iter().try_for_each(|&margin| match margin < 1.0 {
            true => write!(f, "; the peak stress is {} TIMES THE STRENGTH", rounded(margin.recip())),
            false => write!(f, "; the strength is {} times the peak stress", rounded(margin)),
        })?;
        writeln!(f)?;
        if self.largest_crease_moment > 0.0 {
            write!(f, "moments  in creases up to {} N·m/m", rounded(self.largest_crease_moment))?;
            (self.plastic_work > 0.0)
                .then(|| write!(f, "; yielding took {} J", rounded(self.plastic_work)))
                .transpose()?;
            writeln!(f)?;
        }
        Ok(())
    }
}
