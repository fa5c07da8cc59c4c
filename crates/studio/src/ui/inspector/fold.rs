//! The inspector's rows for a fold, and for the layers that it ends in.

use eframe::egui::{Button, Ui};
use flexure::Value;

use crate::protocol::LAST;
use crate::session::Session;
use crate::ui::controls::Quantity;

pub fn rows(ui: &mut Ui, session: &mut Session) {
    let slider =
        Quantity::new("Fold", "%", 0.0..=100.0, "The share of its full angle that each crease aims at");
    if let Some(amount) = session.document.amount().and_then(|own| slider.edit(ui, own, None)) {
        session.seek(LAST);
        match &session.document.amounts()[..] {
            [(key, _)] => session.steer(key, Value::Number(amount), |document| document.set_amount(amount)),
            _ => session.document.set_amount(amount),
        }
    }
    session
        .document
        .folds()
        .pop()
        .into_iter()
        .for_each(|last| state(ui, session, &format!("{last}fold.state")));
    if !session.shot.facets.is_empty() {
        let slider =
            Quantity::new("Layers apart", "%", 0.0..=100.0, "Shows their order. It changes only the picture");
        session.look.spread = slider.edit(ui, session.look.spread, None).unwrap_or(session.look.spread);
    }
}

/// Steps through the orders that the layers can have.
fn state(ui: &mut Ui, session: &mut Session, key: &str) {
    let given = session.document.number(key).map(|own| own as i64);
    if session.shot.states.is_none() && given.is_none() {
        return;
    }
    let (state, count) = (given.unwrap_or(1), session.shot.states.clone().flatten());
    let is_last = count.as_ref().and_then(|own| own.parse().ok()).is_some_and(|count: i64| state >= count);
    let counted = match count {
        Some(digits) if digits.len() > 9 => format!("{state} of about 1e{}", digits.len() - 1),
        count => format!("{state} of {}", count.as_deref().unwrap_or("many")),
    };
    ui.label(format!("State {counted}")).on_hover_text("Which order its layers end in");
    ui.horizontal(|ui| {
        for (label, step, is_enabled) in [("Previous", -1, state > 1), ("Next", 1, !is_last)] {
            if ui
                .add_enabled(is_enabled, Button::new(label))
                .on_hover_text("Another order of the layers")
                .clicked()
            {
                session.document.set(key, state.saturating_add(step));
                session.seek(LAST);
            }
        }
    });
    ui.end_row();
}
