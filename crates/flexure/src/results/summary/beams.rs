//! What a frame's beams bear.

use std::fmt::{self, Display, Formatter};

use flexure_frame::{Beam, Extremes, Profile};
use serde::Serialize;

use crate::numbers::rounded;
use crate::results::Results;

/// Of a frame with more beams, the text gives this many of the most stressed.
const MOST_BEAMS: usize = 8;
/// A force below this share of the largest is rounding. A couple counts as a force at the size of the frame.
const TRACE: f64 = 1e-6;
/// So are all, if no beam is strained by this much.
const LEAST_STRAIN: f64 = 1e-10;

/// A frame's beams, over all the steps that the scene saves.
#[derive(Clone, Debug, Serialize)]
pub struct BeamSummary {
    /// The most that each bears along it.
    pub beam_extremes: Vec<Extremes>,
    /// Whether any section is known only by its properties, so that its stress is that of an ellipse.
    pub beam_stress_is_estimated: bool,
    #[serde(skip)]
    pub(super) size: f64,
    /// The force below which there is none, in newtons.
    #[serde(skip)]
    pub(super) least: f64,
}

/// Tension, compression, shear, moment and torque, each as a force at some size.
fn forces(own: &Extremes, size: f64) -> [f64; 5] {
    [own.tension[1], -own.tension[0], own.shear, own.moment / size, own.torque / size]
}

impl BeamSummary {
    pub(super) fn new(results: &Results) -> Option<Self> {
        let frame = &results.model.structure().filter(|own| own.skin.is_none())?.frame;
        let is_strained = |(own, beam): (&Extremes, &Beam)| own.stress > LEAST_STRAIN * beam.material.young;
        let is_idle = results.shows_beams() && !results.envelope.iter().zip(&frame.beams).any(is_strained);
        let size = frame.size();
        let most = results.envelope.iter().flat_map(|own| forces(own, size)).fold(0.0, f64::max);
        Some(Self {
            beam_extremes: results.envelope.clone(),
            beam_stress_is_estimated: frame.beams.iter().any(|beam| beam.section.profile == Profile::Unknown),
            size,
            least: if is_idle { f64::INFINITY } else { TRACE * most },
        })
    }
}

impl Display for BeamSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut beams = Vec::from_iter(self.beam_extremes.iter().enumerate());
        if beams.len() > MOST_BEAMS {
            beams.sort_by(|a, b| b.1.stress.total_cmp(&a.1.stress));
        }
        if self.least == f64::INFINITY || self.least == 0.0 {
            return Ok(());
        }
        for &(beam, own) in beams.iter().take(MOST_BEAMS) {
            let kinds = [
                ("tension", "N"),
                ("compression", "N"),
                ("shear", "N"),
                ("moment", "N·m"),
                ("torque", "N·m"),
            ];
            let borne = kinds.into_iter().zip(forces(own, self.size)).filter(|own| own.1 > self.least).map(
                |((name, unit), force)| {
                    format!(
                        "{name} {} {unit}, ",
                        rounded(if unit == "N" { force } else { force * self.size })
                    )
                },
            );
            match String::from_iter(borne) {
                borne if borne.is_empty() => writeln!(f, "beam {beam:<3} bears nothing")?,
                borne => {
                    let (stress, place) = (rounded(own.stress / 1e6), 100.0 * own.stress_at);
                    writeln!(f, "beam {beam:<3} {borne}stress {stress} MPa at {place:.0}% of its length")?
                }
            }
        }
        if beams.len() > MOST_BEAMS {
            writeln!(
                f,
                "beams    those are the most stressed of {}; `-o NAME.beams.csv` has all",
                beams.len()
            )?;
        }
        if self.beam_stress_is_estimated {
            writeln!(
                f,
                "stress   is an ESTIMATE where a section has no shape: that of an ellipse with its properties"
            )?;
        }
        Ok(())
    }
}
