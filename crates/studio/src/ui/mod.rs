//! The parts of the window.

mod controls;
mod dialogs;
mod editor;
mod gallery;
mod gestures;
mod inspector;
mod layout;
mod legend;
mod menu;
mod overlay;
mod pattern;
mod picking;
mod pins;
mod plots;
mod selection;
mod sketch;
mod status;
mod timeline;
mod toolbar;
mod viewport;
mod workspace;

pub use dialogs::{Dialog, Writing};
use eframe::egui::{
    self, Button, Color32, Context, Frame, Label, Response, RichText, ScrollArea, Style, TextStyle, Ui, vec2,
};
pub use gallery::{Choice, Gallery};
pub use viewport::install_renderer;
pub use workspace::Workspace;

const ACCENT: Color32 = Color32::from_rgb(38, 118, 196);
const ALARM: Color32 = Color32::from_rgb(232, 48, 96);
/// A window narrower than this has no room for panels side by side.
const NARROW: f32 = 860.0;

fn colour([red, green, blue]: crate::render::Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

fn is_narrow(context: &Context) -> bool {
    context.content_rect().width() < NARROW
}

/// A narrow window is taken for a phone's, and gets controls that a finger can hit.
pub fn style(ui: &mut Ui) {
    let height = if is_narrow(ui.ctx()) { 30.0 } else { 18.0 };
    let apply = |style: &mut Style| {
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(8.0, 6.0), vec2(8.0, 3.0));
        (style.spacing.slider_width, style.spacing.combo_width) = (84.0 + 5.0 * (height - 18.0), 140.0);
        style.spacing.interact_size.y = height;
        (style.visuals.selection.bg_fill, style.visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color =
            Color32::from_gray(if style.visuals.dark_mode { 205 } else { 45 });
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.0));
    };
    ui.ctx().all_styles_mut(apply);
    // Or a finger that rests before it pulls would be a right click.
    ui.ctx().options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    apply(ui.style_mut());
}

/// Whether it was clicked. The rest of a double click is not another, since what it would land on has changed.
fn is_clicked_once(response: &Response) -> bool {
    response.clicked() && !response.double_clicked() && !response.triple_clicked()
}

/// A row of buttons that share the width equally. `row` adds each by the function that it is given.
fn cells(ui: &mut Ui, count: usize, row: impl FnOnce(&mut dyn FnMut(&str, bool, bool) -> Response)) {
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 0.0);
        let size = vec2(ui.available_width() / count as f32, 36.0);
        row(&mut |label, is_selected, is_enabled| {
            ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, Button::selectable(is_selected, label)))
                .inner
        });
    });
}

/// Shows a message of failure. Returns whether its button was pressed.
pub fn problem(ui: &mut Ui, message: &str, button: Option<&str>) -> bool {
    let fill = ui.visuals().panel_fill.lerp_to_gamma(ALARM, 0.12);
    let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
    let content = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(first).strong()).selectable(true).wrap());
        if !rest.is_empty() {
            // An excerpt's carets are under their words only if it is not wrapped.
            let excerpt = Label::new(RichText::new(rest).monospace()).selectable(true).extend();
            ScrollArea::horizontal().id_salt("excerpt").show(ui, |ui| ui.add(excerpt));
        }
        button.is_some_and(|label| is_clicked_once(&ui.button(label)))
    };
    Frame::new().fill(fill).corner_radius(4).inner_margin(8).show(ui, content).inner
}
