//! Energy, convergence and force, as the run goes.

use eframe::egui::Ui;
use egui_plot::{AxisHints, Corner, Legend, Line, Plot, Points};
use flexure::{Measure, Step, palette};

use super::controls::short;
use super::{Workspace, colour};
use crate::render::{Colour, SELECTED};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plotted {
    Energy,
    Convergence,
    Force,
}

type Series = (&'static str, Colour, fn(&Step) -> Option<[f64; 2]>);

impl Workspace {
    pub(super) fn usual_plot(&self) -> Plotted {
        if self.session.steps.iter().any(|step| step.displacement.is_some()) {
            Plotted::Force
        } else {
            Plotted::Energy
        }
    }

    pub(super) fn plots(&mut self, ui: &mut Ui) {
        let Some(plotted) = &mut self.plotted else { return };
        let tabs = [
            (Plotted::Energy, "Energy", "In the model, against time"),
            (Plotted::Convergence, "Convergence", "Each step's error, and the iterations that it took"),
            (Plotted::Force, "Force", "Against displacement, of whatever drives a loading"),
        ];
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            tabs.into_iter()
                .for_each(|(own, label, tip)| _ = ui.selectable_value(plotted, own, label).on_hover_text(tip))
        });
        let ([x, y], series): (_, &[Series]) = match plotted {
            Plotted::Energy => (
                ["Time, s", "Energy, J"],
                &[
                    ("Elastic", palette::BONE, |step| {
                        Some([step.time, step.elastic_energy]).filter(|own| own[1].is_finite())
                    }),
                    ("Kinetic", palette::LOAD, |step| Some([step.time, step.kinetic_energy])),
                    ("Gravity", palette::CORD, |step| Some([step.time, step.gravity_energy])),
                    ("Total", palette::MOUNTAIN, |step| {
                        Some([step.time, step.total_energy]).filter(|own| own[1].is_finite())
                    }),
                ],
            ),
            Plotted::Convergence => (
                ["Step", "Power of ten"],
                &[
                    ("Error over size", palette::BONE, |step| {
                        (step.error > 0.0).then(|| [step.step as f64, step.error.log10()])
                    }),
                    ("Iterations", palette::LOAD, |step| {
                        (step.iterations > 0).then(|| [step.step as f64, (step.iterations as f64).log10()])
                    }),
                ],
            ),
            Plotted::Force => (
                self.session
                    .steps
                    .iter()
                    .rev()
                    .find_map(Step::point)
                    .map_or(Measure::Force, |own| own.0)
                    .axes()
                    .0,
                &[("Load", palette::BONE, |step| {
                    step.point().map(|(measure, [travel, load])| [measure.axes().1 * travel, load])
                })],
            ),
        };
        let (steps, shot) = (&self.session.steps, &self.session.shot);
        let present = steps.get(
            (shot.frame * steps.len().saturating_sub(1))
                .div_ceil(self.session.progress()[0].saturating_sub(1).max(1)),
        );
        let plot = Plot::new(y).x_axis_label(x).legend(Legend::default().position(Corner::LeftTop));
        plot.custom_y_axes(vec![
            AxisHints::new_y()
                .label(y)
                .min_thickness(48.0)
                .label_spacing(8.0..=14.0)
                .formatter(|mark, _| short(mark.value)),
        ])
        .allow_scroll(false)
        .show(ui, |plot| {
            for &(name, own, point) in series {
                plot.line(
                    Line::new(name, Vec::from_iter(steps.iter().filter_map(point)))
                        .color(colour(own))
                        .width(1.8),
                );
                plot.points(
                    Points::new("", Vec::from_iter(present.and_then(point)))
                        .radius(3.5)
                        .color(colour(SELECTED)),
                );
            }
        });
    }
}
