//! What a fold reached, and what a curve found.

use flexure_geometry::Surface;
use flexure_sheet::Route;
use serde::Serialize;

use super::LayerSummary;
use crate::simulation::{CreaseAngle, Measure, Step};

/// A crease folded the wrong way by fewer degrees than this is only flat.
const REVERSED: f64 = 1.0;
/// And one within this many of its target has arrived.
const SHORT: f64 = 2.0;
/// A fold whose angles do not agree has arrived if the share of its way that it went is this near to 1, and one
/// that touches was not blocked if it is above this.
const NEAR_ENOUGH: f64 = 0.2;
const UNHINDERED: f64 = 0.98;
/// A way of fewer degrees than this for each crease is too short to take shares of.
const LEAST_WAY: f64 = 3.0;
/// Every fold counts its states, for no more steps than take a few milliseconds.
const BRIEFLY: u64 = 500_000;

/// How the last fold went, and where the creases are at the end of the run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FoldSummary {
    /// Whether it ended in the shape that the pattern asks for.
    pub arrived: bool,
    /// If not, why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hindrance: Option<&'static str>,
    /// The order of its layers, if any lie together.
    #[serde(flatten)]
    pub layers: Option<LayerSummary>,
    /// If the frames on the way are not those of a real fold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub illustration: Option<IllustrationSummary>,
    /// 1 − |angles − targets| / |angles at the start − targets|, or 0 if that is less. It is 1 only if all have
    /// arrived.
    pub progress: f64,
    /// The least and the greatest angle, in degrees, of the creases whose target is a mountain.
    pub mountain_angles: Option<[f64; 2]>,
    /// Likewise at a valley.
    pub valley_angles: Option<[f64; 2]>,
    /// Those that went the wrong way, the worst first.
    pub reversed: Vec<CreaseAngle>,
    /// If the sheet touches anything, those that fell short, the worst first.
    pub short: Vec<CreaseAngle>,
}

/// Frames that only show how a sheet comes to its end.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct IllustrationSummary {
    /// Of any edge in any of them, as a share of its length.
    pub largest_strain: f64,
    /// The share of them that is free of crossings.
    pub clear: f64,
    /// If the way was tried with contact, the share of it that the creases went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with_contact: Option<f64>,
}

/// A force-displacement curve in brief.
#[derive(Clone, Debug, Serialize)]
pub struct CurveSummary {
    /// Whether a pressure drives it.
    pub by_pressure: bool,
    /// The least and the greatest force, in newtons, if that is its load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub force_range: Option<[f64; 2]>,
    /// Likewise any pressure, in pascals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pressure_range: Option<[f64; 2]>,
    /// Likewise the torque of a support that turns, in newton metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub torque_range: Option<[f64; 2]>,
    #[serde(skip)]
    pub(crate) measure: Measure,
    /// The displacements after which it jumped, in metres; or its angles or volumes, if it is plotted by those.
    pub jumps: Vec<f64>,
    /// Where the sheet would stay with no load, in the order met.
    pub stable_states: Vec<StableState>,
}

/// A minimum of energy along a curve.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StableState {
    /// In metres; or its angle or volume, if the curve is plotted by that.
    pub displacement: f64,
    /// The elastic energy there, in joules.
    pub energy: f64,
}

fn range(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

impl FoldSummary {
    /// The creases came `from` some angles, and its layers were to end in one `state`, counted from 1.
    pub(crate) fn new(
        surface: &Surface,
        creases: (&[CreaseAngle], &[f64]),
        is_touching: bool,
        (route, state): (&Route, u64),
    ) -> Self {
        let mut own = Self::default();
        let went = own.describe(creases, is_touching);
        let hindrance = match &route.state {
            Some(state) if !state.layers.is_ordered() => Some("its layers have no order"),
            Some(state) if (route.is_in_state || went < UNHINDERED) && !state.is_possible() => {
                Some("the shape that it asks for passes through itself")
            }
            _ if !own.short.is_empty() && went < UNHINDERED && !route.is_on_its_branch => {
                Some("it was blocked on the way")
            }
            _ if !own.reversed.is_empty() => Some("creases went the wrong way"),
            _ => {
                ((went - 1.0).abs() > NEAR_ENOUGH).then_some("its angles agree on no shape that it can take")
            }
        };
        let layers = route
            .state
            .as_ref()
            .filter(|own| own.layers.overlap() && (route.is_in_state || !own.layers.is_ordered()));
        Self {
            arrived: hindrance.is_none(),
            hindrance,
            layers: layers.map(|own| LayerSummary::new(surface, &own.layers, Some(state), BRIEFLY)),
            illustration: route.illustration.map(|own| IllustrationSummary {
                largest_strain: own.strain,
                clear: own.clear,
                with_contact: own.with_contact,
            }),
            ..own
        }
    }

    /// Says where the creases are now. Gives the share of their way that they have gone, as projected onto that way.
    pub(crate) fn describe(&mut self, (creases, from): (&[CreaseAngle], &[f64]), is_touching: bool) -> f64 {
        let ways = creases
            .iter()
            .zip(from)
            .filter(|(own, _)| !own.target.is_nan())
            .map(|(own, from)| [own.target - own.angle, own.target - from]);
        let sum = |i: usize, j: usize| ways.clone().map(|way| way[i] * way[j]).sum::<f64>();
        let whole = sum(1, 1).max(LEAST_WAY.powi(2) * ways.clone().count().max(1) as f64);
        self.progress = (1.0 - (sum(0, 0) / whole).sqrt()).max(0.0);

        let targeted = creases.iter().copied().filter(|crease| crease.target.abs() > 0.0);
        let toward = |sign: f64| {
            range(targeted.clone().filter(|own| own.target.signum() == sign).map(|own| own.angle))
        };
        (self.mountain_angles, self.valley_angles) = (toward(-1.0), toward(1.0));
        self.reversed =
            targeted.clone().filter(|crease| crease.angle * crease.target.signum() < -REVERSED).collect();
        self.reversed.sort_by(|a, b| b.angle.abs().total_cmp(&a.angle.abs()));
        let lack = |crease: &CreaseAngle| (crease.target - crease.angle) * crease.target.signum();
        self.short = targeted.filter(|crease| is_touching && lack(crease) > SHORT).collect();
        self.short.sort_by(|a, b| lack(b).total_cmp(&lack(a)));
        // The program's mesh may have cut a crease into pieces.
        for list in [&mut self.reversed, &mut self.short] {
            let mut seen = std::collections::BTreeSet::new();
            list.retain(|crease| seen.insert(crease.vertices));
        }
        1.0 - sum(0, 1) / whole
    }
}

impl CurveSummary {
    pub(super) fn new(steps: &[Step]) -> Self {
        let ([least, most], measure) = (
            range(steps.iter().filter_map(Step::load)).unwrap_or_default(),
            steps[0].point().map_or(Measure::Force, |own| own.0),
        );
        let (point, slight) =
            (|step: &Step| step.point().map(|(_, [travel, load])| (travel, load)), 1e-7 * (most - least));
        // What takes the product of the two to work.
        let unit = match measure {
            Measure::Force | Measure::Volume => 1.0,
            Measure::Torque => 1.0_f64.to_radians(),
            Measure::Pressure => 0.0,
        };
        // The force rises through zero. It is the slope of the energy, so a parabola gives that.
        let crossing = |(i, pair): (usize, &[Step])| {
            let ((from, before), (to, after)) = (point(&pair[0])?, point(&pair[1])?);
            let crosses =
                if before.abs() <= slight { i == 0 } else { before * after < 0.0 || after.abs() <= slight };
            let displacement =
                if before.abs() <= slight { from } else { from + (to - from) * before / (before - after) };
            let energy = pair[0].elastic_energy + unit * before * (displacement - from) / 2.0;
            let is_stable =
                pair.iter().all(|step| step.stable == Some(true)) && (after - before) * (to - from) > 0.0;
            (crosses && is_stable && !pair[1].jumped)
                .then_some(StableState { displacement, energy: energy.max(0.0) })
        };
        Self {
            by_pressure: matches!(measure, Measure::Pressure | Measure::Volume),
            measure,
            torque_range: range(steps.iter().filter_map(|step| step.torque)),
            force_range: range(steps.iter().filter_map(|step| step.force)),
            pressure_range: range(steps.iter().filter_map(|step| step.pressure)),
            jumps: steps
                .windows(2)
                .filter(|pair| pair[1].jumped)
                .filter_map(|pair| Some(point(&pair[0])?.0))
                .collect(),
            stable_states: steps.windows(2).enumerate().filter_map(crossing).collect(),
        }
    }
}
