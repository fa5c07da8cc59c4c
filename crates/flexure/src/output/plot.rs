//! A run as a plot: `.plot.png`.

use std::io;
use std::path::Path;

use flexure_picture::{Axis, Pen, Plot, Series};

use super::staging::Staging;
use crate::{Results, Step};

const SIZE: [usize; 2] = [900, 600];

/// Force against displacement if a stage has them, and otherwise energy against time.
pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let series = |name: &str, pen, points| Series { name: name.into(), points, pen };
    let (labels, mut curves) = match results.curve() {
        Some((chapter, steps)) => {
            let point =
                |step: &Step| (1e3 * step.displacement.unwrap_or_default(), step.force.unwrap_or_default());
            // A stretch is stable if both its ends are.
            let stretches = |stable: bool| {
                let is_wanted = |i: usize| {
                    steps
                        .get(i..i + 2)
                        .is_some_and(|ends| ends.iter().all(|end| end.stable == Some(true)) == stable)
                };
                let ends = |i: usize| {
                    if is_wanted(i) {
                        vec![point(&steps[i]), point(&steps[i + 1])]
                    } else {
                        vec![(f64::NAN, 0.0)]
                    }
                };
                (0..steps.len()).flat_map(ends).collect()
            };
            let states = results
                .summary
                .run
                .iter()
                .flat_map(|run| run.curve.iter().flat_map(|curve| &curve.stable_states));
            let curves = vec![
                series("Stable", Pen::Line, stretches(true)),
                series("Unstable", Pen::Dashes, stretches(false)),
                series(
                    "Stable with no load",
                    Pen::Dots,
                    states.map(|state| (1e3 * state.displacement, 0.0)).collect(),
                ),
            ];
            (
                if chapter.by_pressure {
                    ["Largest move, mm", "Pressure, Pa"]
                } else {
                    ["Displacement, mm", "Force, N"]
                },
                curves,
            )
        }
        None if results.steps.len() < 2 => {
            return Err(io::Error::other("a plot shows the steps of a run, and there are none"));
        }
        None => {
            let energy = |name, of: fn(&Step) -> f64| {
                series(name, Pen::Line, results.steps.iter().map(|step| (step.time, of(step))).collect())
            };
            let mut curves = vec![
                energy("Elastic", |step| step.elastic_energy),
                energy("Kinetic", |step| step.kinetic_energy),
                energy("Gravity", |step| step.gravity_energy),
            ];
            curves.retain(|curve| curve.points.iter().any(|point| point.1 != 0.0));
            curves.extend((curves.len() != 1).then(|| energy("Total", |step| step.total_energy)));
            (["Time, s", "Energy, J"], curves)
        }
    };
    curves.retain(|curve| curve.points.iter().any(|point| point.0.is_finite()));
    let ([x, y], [width, height]) =
        (labels.map(|label| Axis { label, logarithmic: false }), results.picture.size.unwrap_or(SIZE));
    to.file(path, |out| Plot { title: "", x, y, series: &curves }.render(width, height).write_png(out))
}
