//! Rows of the inspector that each edit one key. Every one has a label, a unit and a tooltip.

use std::ops::RangeInclusive;

use eframe::egui::{
    CollapsingHeader, ComboBox, DragValue, Grid, Label, RichText, Slider, SliderClamping, Ui,
};
use flexure::DVec3;

use super::is_clicked_once;
use crate::document::{Document, tidy};

/// How a number is shown.
pub struct Quantity<'a> {
    pub label: &'a str,
    pub tip: &'a str,
    pub unit: &'a str,
    /// The unit in SI.
    pub worth: f64,
    /// What the slider spans, in the unit. Any number can be typed.
    pub range: RangeInclusive<f64>,
}

impl<'a> Quantity<'a> {
    pub fn new(label: &'a str, unit: &'a str, range: RangeInclusive<f64>, tip: &'a str) -> Self {
        let worth = match unit {
            "mm" | "g" | "ms" => 1e-3,
            "%" => 1e-2,
            "MPa" => 1e6,
            _ => 1.0,
        };
        Self { label, tip, unit, worth, range }
    }

    /// Gives the new value, if the user changed it. With a `step`, that is a multiple of it.
    pub fn edit(&self, ui: &mut Ui, value: f64, step: Option<f64>) -> Option<f64> {
        let (label, before) = (ui.label(self.label).on_hover_text(self.tip), value / self.worth);
        let (mut shown, written) =
            (before, |own: f64| if step.is_some() { own.to_string() } else { short(own) });
        let is_wide = *self.range.start() > 0.0 && self.range.end() / self.range.start() >= 100.0;
        let slider = Slider::new(&mut shown, self.range.clone())
            .logarithmic(is_wide)
            .clamping(SliderClamping::Never)
            .step_by(step.unwrap_or(0.0))
            .custom_formatter(|number, _| written(number))
            .custom_parser(|text| typed(text, &written(before)));
        let suffix =
            if matches!(self.unit, "" | "°" | "%") { self.unit.into() } else { format!(" {}", self.unit) };
        let response = ui
            .add(slider.suffix(suffix).update_while_editing(false))
            .labelled_by(label.id)
            .on_hover_text(self.tip);
        ui.end_row();
        Some(tidy(shown * self.worth)).filter(|&new| response.changed() && new != tidy(value))
    }

    pub fn number(&self, ui: &mut Ui, document: &mut Document, key: &str, default: f64) {
        self.edit(ui, document.number(key).unwrap_or(default), None)
            .into_iter()
            .for_each(|value| document.set(key, value));
    }

    pub fn count(&self, ui: &mut Ui, document: &mut Document, key: &str, default: usize) {
        self.edit(ui, document.number(key).unwrap_or(default as f64), Some(1.0))
            .into_iter()
            .for_each(|value| document.set(key, value as i64));
    }
}

/// The number in a field, unless that still has the text that it was shown with, which may have been rounded.
fn typed(text: &str, shown: &str) -> Option<f64> {
    let number = text.trim().replace('−', "-").parse().ok();
    number.filter(|own: &f64| own.is_finite() && text.trim() != shown)
}

/// A number to three digits.
pub fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().unwrap_or(number) + 0.0;
    if rounded != 0.0 && !(1e-3..1e6).contains(&rounded.abs()) {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, rows: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open);
    header.show_unindented(ui, |ui| Grid::new(title).num_columns(2).min_col_width(92.0).show(ui, rows));
    ui.separator();
}

/// Gives the new choice, if the user changed it.
pub fn list<'a>(ui: &mut Ui, label: &str, tip: &str, present: &str, options: &[&'a str]) -> Option<&'a str> {
    let (named, mut chosen) = (ui.label(label).on_hover_text(tip), None);
    let list = ComboBox::from_id_salt(label).selected_text(present).show_ui(ui, |ui| {
        for &option in options {
            if ui.selectable_label(option == present, option).clicked() && option != present {
                chosen = Some(option);
            }
        }
    });
    list.response.labelled_by(named.id).on_hover_text(tip);
    chosen
}

/// The same as a row.
pub fn choice<'a>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    present: &str,
    options: &[&'a str],
) -> Option<&'a str> {
    (list(ui, label, tip, present, options), ui.end_row()).0
}

/// A row that only says something.
pub fn fact(ui: &mut Ui, label: &str, text: impl ToString) {
    ui.label(label);
    ui.add(Label::new(text.to_string()).wrap());
    ui.end_row();
}

/// A row with a button. Gives whether that was clicked.
pub fn action(ui: &mut Ui, label: &str, tip: &str) -> bool {
    ui.label("");
    (is_clicked_once(&ui.button(label).on_hover_text(tip)), ui.end_row()).0
}

/// The first option is the default.
pub fn word(ui: &mut Ui, document: &mut Document, key: &str, (label, tip): (&str, &str), options: &[&str]) {
    choice(ui, label, tip, document.word(key).unwrap_or(options[0]), options)
        .into_iter()
        .for_each(|chosen| document.set(key, chosen));
}

/// Gives the new state, if the user changed it.
pub fn switch(ui: &mut Ui, label: &str, tip: &str, mut is_on: bool) -> Option<bool> {
    let named = ui.label(label).on_hover_text(tip);
    let response = ui.checkbox(&mut is_on, "").labelled_by(named.id).on_hover_text(tip);
    ui.end_row();
    response.changed().then_some(is_on)
}

/// Gives the new vector, if the user changed it. A drag changes it by about `scale`.
pub fn components(ui: &mut Ui, label: &str, tip: &str, mut vector: DVec3, scale: f64) -> Option<DVec3> {
    let (named, before) = (ui.label(label).on_hover_text(tip), vector);
    let fields = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let number = DragValue::new(&mut vector[axis])
                .speed(scale / 100.0)
                .custom_formatter(|number, _| short(number))
                .custom_parser(|text| typed(text, &short(before[axis])));
            ui.add(number.update_while_editing(false))
                .labelled_by(named.id)
                .on_hover_text(format!("{tip}, along {name}"));
        }
    };
    ui.horizontal(fields);
    ui.end_row();
    (vector != before && vector.is_finite()).then_some(vector)
}
