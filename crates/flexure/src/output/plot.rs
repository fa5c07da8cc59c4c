//! A run as a plot: `.plot.png`.

use std::io;
use std::path::Path;

use flexure_picture::{Axis, Pen, Plot, Series};

use super::staging::Staging;
use crate::{Measure, Results, Step};

const SIZE: [usize; 2] = [900, 600];

/// What lies between two points of a curve.
#[derive(Clone, Copy, PartialEq)]
enum Stretch {
    Stable,
    Unchecked,
    Unstable,
    Jump,
}

impl Stretch {
    fn between(from: &Step, to: &Step) -> Self {
        match [from.stable, to.stable] {
            _ if to.jumped => Self::Jump,
            [Some(false), _] | [_, Some(false)] => Self::Unstable,
            [Some(true), Some(true)] => Self::Stable,
            _ => Self::Unchecked,
        }
    }
}

/// A stage's load against how far it has gone, if one has those, and otherwise energy against time.
pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let series = |name: &str, pen, points| Series { name: name.into(), points, pen };
    let (labels, mut curves) = match results.curve() {
        Some(steps) => {
            let (labels, unit) = steps[0].point().map_or(Measure::Force, |own| own.0).axes();
            let point = |step: &Step| {
                step.point().map_or((f64::NAN, 0.0), |(_, [travel, load])| (unit * travel, load))
            };
            let stretches = |wanted: Stretch| {
                let ends = |ends: &[Step]| match Stretch::between(&ends[0], &ends[1]) == wanted {
                    true => vec![point(&ends[0]), point(&ends[1])],
                    false => vec![(f64::NAN, 0.0)],
                };
                steps.windows(2).flat_map(ends).collect()
            };
            let states = results
                .summary
                .run
                .iter()
                .flat_map(|run| run.curve.iter().flat_map(|curve| &curve.stable_states));
            let curves = vec![
                series("Stable", Pen::Line, stretches(Stretch::Stable)),
                series("Stability not checked", Pen::Line, stretches(Stretch::Unchecked)),
                series("Unstable", Pen::Dashes, stretches(Stretch::Unstable)),
                series("Jump", Pen::Dashes, stretches(Stretch::Jump)),
                series(
                    "Stable with no load",
                    Pen::Dots,
                    states.map(|state| (unit * state.displacement, 0.0)).collect(),
                ),
            ];
            (labels, curves)
        }
        None if results.steps.len() < 2 => {
            return Err(io::Error::other("a plot shows the steps of a run, and there are none"));
        }
        None if results.steps.iter().all(|step| step.elastic_energy.is_nan()) => {
            return Err(io::Error::other(
                "a fold with a `strain` finds only a shape, and has no energy to plot; leave `strain` out",
            ));
        }
        None => {
            let energy = |name, of: fn(&Step) -> f64| {
                series(name, Pen::Line, results.steps.iter().map(|step| (step.time, of(step))).collect())
            };
            let mut curves = vec![
                energy("Elastic", |step| step.elastic_energy),
                energy("Kinetic", |step| step.kinetic_energy),
                energy("Gravity", |step| step.gravity_energy),
                energy("Taken by yielding", |step| step.plastic_work),
            ];
            curves.retain(|curve| curve.points.iter().any(|point| point.1 != 0.0));
            curves.extend((curves.len() != 1).then(|| energy("Total", |step| step.total_energy)));
            let has_lost = results.steps.iter().any(|step| step.lost_energy != 0.0);
            curves.extend(has_lost.then(|| energy("Lost to the integrator", |step| step.lost_energy)));
            (["Time, s", "Energy, J"], curves)
        }
    };
    curves.retain(|curve| curve.points.iter().any(|point| point.0.is_finite()));
    let ([x, y], [width, height]) =
        (labels.map(|label| Axis { label, logarithmic: false }), results.picture.size.unwrap_or(SIZE));
    to.file(path, |out| Plot { title: "", x, y, series: &curves }.render(width, height).write_png(out))
}
