//! What a fold reached, and what a curve found.

use flexure_geometry::Surface;
use flexure_sheet::Route;
use glam::DVec3;
use serde::Serialize;

use super::LayerSummary;
use crate::Step;
use crate::results::degrees;

/// A crease folded the wrong way by fewer degrees than this is only flat.
const REVERSED: f64 = 1.0;
/// And one within this many of its target has arrived.
const SHORT: f64 = 2.0;
/// A fold whose angles do not agree has arrived if its progress is this near to 1, and one that touches was not
/// blocked if it is above this.
const NEAR_ENOUGH: f64 = 0.2;
const UNHINDERED: f64 = 0.98;
/// Every fold counts its states, for no more steps than take a few milliseconds.
const BRIEFLY: u64 = 500_000;

/// How far the creases went, at the end of the last fold.
#[derive(Clone, Debug, Serialize)]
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
    /// Σ angle × target / Σ target², which is 1 if all arrived.
    pub progress: f64,
    /// The least and the greatest angle, in degrees, of the creases that aim at a mountain.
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

/// A crease that is not at its target.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CreaseAngle {
    /// Its ends.
    pub vertices: [u32; 2],
    /// In degrees.
    pub angle: f64,
    /// In degrees.
    pub target: f64,
}

/// A force-displacement curve in brief.
#[derive(Clone, Debug, Serialize)]
pub struct CurveSummary {
    /// Whether its forces are pressures, in pascals.
    pub by_pressure: bool,
    /// The least and the greatest force, in newtons.
    pub force_range: [f64; 2],
    /// Where the sheet would stay with no load, in the order met.
    pub stable_states: Vec<StableState>,
}

/// A minimum of energy along a curve.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StableState {
    /// In metres.
    pub displacement: f64,
    /// The elastic energy there, in joules.
    pub energy: f64,
}

fn range(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

impl FoldSummary {
    /// Its layers were to end in one `state`, counted from 1.
    pub(crate) fn new(
        surface: &Surface,
        positions: &[DVec3],
        targets: Vec<f64>,
        is_touching: bool,
        (route, state): (&Route, u64),
    ) -> Self {
        let creases = surface.creases().map(|edge| (edge, degrees(edge, positions))).zip(targets);
        let creases =
            creases.map(|((edge, angle), target)| CreaseAngle { vertices: edge.ends, angle, target });
        let aimed: Vec<CreaseAngle> = creases.filter(|crease| crease.target.abs() > 0.0).collect();
        let sum =
            |of: fn(&CreaseAngle) -> f64| aimed.iter().map(|crease| of(crease) * crease.target).sum::<f64>();
        let toward = |sign: f64| {
            range(aimed.iter().filter(|crease| crease.target.signum() == sign).map(|crease| crease.angle))
        };
        let mut reversed: Vec<CreaseAngle> = aimed
            .iter()
            .copied()
            .filter(|crease| crease.angle * crease.target.signum() < -REVERSED)
            .collect();
        reversed.sort_by(|a, b| b.angle.abs().total_cmp(&a.angle.abs()));
        let lack = |crease: &CreaseAngle| (crease.target - crease.angle) * crease.target.signum();
        let mut short =
            Vec::from_iter(aimed.iter().copied().filter(|crease| is_touching && lack(crease) > SHORT));
        short.sort_by(|a, b| lack(b).total_cmp(&lack(a)));
        let progress =
            if aimed.is_empty() { 1.0 } else { sum(|crease| crease.angle) / sum(|crease| crease.target) };
        let hindrance = match &route.state {
            Some(state) if !state.layers.is_ordered() => Some("its layers have no order"),
            Some(state) if (route.is_in_state || progress < UNHINDERED) && !state.is_possible() => {
                Some("the shape that it asks for passes through itself")
            }
            _ if !short.is_empty() && progress < UNHINDERED && !route.is_on_its_branch => {
                Some("it was blocked on the way")
            }
            _ if !reversed.is_empty() => Some("creases went the wrong way"),
            _ => ((progress - 1.0).abs() > NEAR_ENOUGH)
                .then_some("its angles agree on no shape that it can take"),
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
            short,
            progress,
            mountain_angles: toward(-1.0),
            valley_angles: toward(1.0),
            reversed,
        }
    }
}

impl CurveSummary {
    pub(super) fn new(steps: &[Step], by_pressure: bool) -> Self {
        let force_range = range(steps.iter().filter_map(|step| step.force)).unwrap_or_default();
        let (point, slight) = (
            |step: &Step| Option::zip(step.displacement, step.force),
            1e-7 * (force_range[1] - force_range[0]),
        );
        // The force rises through zero. It is the slope of the energy, so a parabola gives that.
        let crossing = |(i, pair): (usize, &[Step])| {
            let ((from, before), (to, after)) = (point(&pair[0])?, point(&pair[1])?);
            let crosses =
                if before.abs() <= slight { i == 0 } else { before * after < 0.0 || after.abs() <= slight };
            let displacement =
                if before.abs() <= slight { 0.0 } else { from + (to - from) * before / (before - after) };
            let energy =
                pair[0].elastic_energy + if by_pressure { 0.0 } else { before * (displacement - from) / 2.0 };
            let is_stable =
                pair.iter().all(|step| step.stable == Some(true)) && (after - before) * (to - from) > 0.0;
            (crosses && is_stable).then_some(StableState { displacement, energy: energy.max(0.0) })
        };
        Self {
            by_pressure,
            force_range,
            stable_states: steps.windows(2).enumerate().filter_map(crossing).collect(),
        }
    }
}
