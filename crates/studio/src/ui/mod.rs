//! The parts of the window.

mod controls;
mod creases;
mod dialogs;
mod gallery;
mod gestures;
mod inspector;
mod menu;
mod overlay;
mod pattern;
mod picking;
mod plots;
mod points;
mod skeleton;
mod timeline;
mod viewport;
mod workspace;

pub use dialogs::Dialog;
use eframe::egui::{self, Color32, Context, Frame, RichText, TextStyle, Ui, vec2};
pub use gallery::{Choice, Gallery};
pub use viewport::install_renderer;
pub use workspace::Workspace;

const ACCENT: Color32 = Color32::from_rgb(38, 118, 196);
const ALARM: Color32 = Color32::from_rgb(232, 48, 96);

fn colour([red, green, blue]: crate::render::Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn style(context: &Context) {
    context.all_styles_mut(|style| {
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(8.0, 6.0), vec2(8.0, 3.0));
        (style.spacing.slider_width, style.spacing.combo_width) = (84.0, 140.0);
        (style.visuals.selection.bg_fill, style.visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color =
            Color32::from_gray(if style.visuals.dark_mode { 205 } else { 45 });
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.0));
    });
}

/// Shows a message of failure. Returns whether its button was pressed.
pub fn problem(ui: &mut Ui, message: &str, button: Option<&str>) -> bool {
    let frame = Frame::new().fill(ALARM.gamma_multiply(0.12)).corner_radius(4).inner_margin(8);
    let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
    let content = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.add(egui::Label::new(RichText::new(first).strong()).selectable(true).wrap());
        if !rest.is_empty() {
            ui.add(egui::Label::new(RichText::new(rest).monospace()).selectable(true).truncate());
        }
        button.is_some_and(|label| ui.button(label).clicked())
    };
    frame.show(ui, content).inner
}
