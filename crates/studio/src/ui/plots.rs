//! Energy, convergence and force, as the run goes.

use eframe::egui::Ui;
use egui_plot::{AxisHints, Corner, HoverPosition, Legend, Line, Plot, Points};
use flexure::{Measure, Step, palette};

use super::controls::{list, short};
use super::{Workspace, colour};
use crate::edits::Place;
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

    pub(super) fn plot(&mut self, plotted: Plotted) {
        self.plotted = plotted;
        self.mind_forces();
    }

    /// Says whose force is plotted, and offers the others.
    fn choose_followed(&mut self, ui: &mut Ui) {
        let (session, document) = (&self.session, &self.session.document);
        let Some((key, place)) = &session.shot.followed else { return };
        let title = |name: &str, place: &Place| format!("the {name} of {place}");
        let present = match (place, key.rsplit_once('.')) {
            (Place::All, _) | (_, None) => key.clone(),
            (_, Some((_, name))) => title(name, place),
        };
        let kinds = [("support", "move"), ("support", "turn"), ("load", "force")];
        let tables = kinds
            .into_iter()
            .flat_map(|(kind, name)| document.acting(kind).into_iter().map(move |own| (own, name)));
        let tables = Vec::from_iter(tables.filter(|(table, name)| document.has(&format!("{table}.{name}"))));
        let titles = Vec::from_iter(tables.iter().map(|(table, name)| title(name, &document.place(table))));
        let options = Vec::from_iter(titles.iter().map(String::as_str));
        let chosen = list(ui, "Follows", "What the force and the displacement are of", &present, &options);
        if document.word("sheet.panels") == Some("hinges") {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "Panels on hinges give a shape, and not true forces",
            );
        }
        if let Some((table, name)) =
            options.iter().position(|&own| Some(own) == chosen).map(|nth| &tables[nth])
        {
            self.follow(table, name);
            self.session.rerun();
        }
    }

    pub(super) fn plots(&mut self, ui: &mut Ui) {
        let tabs = [
            (Plotted::Energy, "Energy", "In the model, against time"),
            (Plotted::Convergence, "Convergence", "Each step's error, and the iterations that it took"),
            (Plotted::Force, "Force", "Against displacement, of what was last pulled or loaded"),
        ];
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            for (own, label, tip) in tabs {
                ui.selectable_label(self.plotted == own, label)
                    .on_hover_text(tip)
                    .clicked()
                    .then(|| self.plot(own));
            }
        });
        if self.plotted == Plotted::Force {
            ui.horizontal_wrapped(|ui| self.choose_followed(ui));
        }
        let ([x, y], series): (_, &[Series]) = match self.plotted {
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
        let present = steps
            .get((shot.frame * steps.len().saturating_sub(1)).div_ceil(shot.frames.saturating_sub(1).max(1)));
        let plot = Plot::new(y).x_axis_label(x).legend(Legend::default().position(Corner::LeftTop));
        plot.custom_y_axes(vec![
            AxisHints::new_y()
                .label(y)
                .min_thickness(48.0)
                .label_spacing(8.0..=14.0)
                .formatter(|mark, _| short(mark.value)),
        ])
        .label_formatter(|hovered| {
            let (name, at) = match *hovered {
                HoverPosition::NearDataPoint { plot_name, position, .. } => (plot_name, position),
                HoverPosition::Elsewhere { position } => ("", position),
            };
            Some(format!("{name}\n{x}: {}\n{y}: {}", short(at.x), short(at.y)).trim().into())
        })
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
