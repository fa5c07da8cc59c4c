//! The first screen: what to try, the tessellations, and the examples.

use std::io::Cursor;

use eframe::egui::{
    self, Color32, ColorImage, Rect, RichText, Role, ScrollArea, Sense, StrokeKind, TextureHandle,
    TextureOptions, Ui, WidgetInfo, pos2, vec2,
};
use flexure::EXAMPLES;
use flexure::scene::Generator;

use super::ACCENT;
use crate::edits::folding;

/// The thumbnails side by side, the generators' and then the examples'. `docs/pictures/make.py` draws them.
const THUMBNAILS: &[u8] = include_bytes!("../../../../docs/pictures/gallery.png");
const COLUMNS: usize = 6;
const CARD: [f32; 2] = [176.0, 132.0];

pub enum Choice {
    Open,
    /// With its name and its text.
    Scene(&'static str, String),
}

#[derive(Default)]
pub struct Gallery(Option<TextureHandle>);

fn thumbnails() -> Option<ColorImage> {
    let mut decoder = png::Decoder::new(Cursor::new(THUMBNAILS));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let info = reader.next_frame(&mut pixels).ok()?;
    Some(ColorImage::from_rgb([info.width as usize, info.height as usize], &pixels))
}

impl Gallery {
    pub fn show(&mut self, ui: &mut Ui) -> Option<Choice> {
        let texture = self.0.get_or_insert_with(|| {
            ui.ctx().load_texture("gallery", thumbnails().unwrap_or_default(), TextureOptions::LINEAR)
        });
        let mut choice = None;
        let content = |ui: &mut Ui| {
            ui.label(RichText::new("Fold it, pin it, pull it").size(28.0).strong());
            ui.label(RichText::new("Pick a tessellation and drag its Fold slider. Or pick the figure, and pull one of its hands.").size(15.0));
            ui.horizontal(|ui| {
                if ui.button(RichText::new("Open your own file…").size(15.0)).on_hover_text("A scene, a crease pattern or a mesh").clicked() {
                    choice = Some(Choice::Open);
                }
                ui.weak("or drop it here: SVG, DXF, FOLD, CP and OPX patterns; OBJ, STL, PLY, OFF and glTF meshes; TOML scenes");
            });
            section(ui, "Tessellations", |ui| {
                for (i, kind) in Generator::KINDS.iter().enumerate() {
                    let name = kind.default.name();
                    if card(
                        ui,
                        texture,
                        i,
                        &format!("{}{}", name[..1].to_uppercase(), name[1..].replace('-', " ")),
                        kind.title,
                    ) {
                        choice = Some(Choice::Scene(name, folding(&format!("{name} = {{}}"), 0.5)));
                    }
                }
            });
            section(ui, "Examples", |ui| {
                for (i, example) in (Generator::KINDS.len()..).zip(EXAMPLES) {
                    if card(ui, texture, i, example.title(), &format!("flexure run {}", example.name)) {
                        choice = Some(Choice::Scene(example.name, example.text.into()));
                    }
                }
            });
        };
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| egui::Frame::new().inner_margin(20).show(ui, content));
        choice
    }
}

fn section(ui: &mut Ui, title: &str, cards: impl FnOnce(&mut Ui)) {
    ui.add_space(14.0);
    ui.heading(title);
    ui.horizontal_wrapped(cards);
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, texture: &TextureHandle, nth: usize, title: &str, tip: &str) -> bool {
    let lines = if nth < Generator::KINDS.len() { 26.0 } else { 54.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(CARD[0], CARD[1] + lines), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
    let (painter, visuals) = (ui.painter_at(rect), ui.style().interact(&response));
    let cell =
        vec2(1.0 / COLUMNS as f32, 1.0 / (Generator::KINDS.len() + EXAMPLES.len()).div_ceil(COLUMNS) as f32);
    let source =
        Rect::from_min_size(pos2((nth % COLUMNS) as f32 * cell.x, (nth / COLUMNS) as f32 * cell.y), cell);
    painter.rect_filled(rect, 4, visuals.weak_bg_fill);
    painter.image(texture.id(), Rect::from_min_size(rect.min, CARD.into()), source, Color32::WHITE);
    let text = painter.layout(
        title.into(),
        egui::FontId::proportional(12.5),
        ui.visuals().text_color(),
        CARD[0] - 14.0,
    );
    painter.galley(rect.min + vec2(7.0, CARD[1] + 5.0), text, Color32::PLACEHOLDER);
    let rim = if response.hovered() || response.has_focus() {
        (2.0, ACCENT)
    } else {
        (1.0, ui.visuals().widgets.noninteractive.bg_stroke.color)
    };
    painter.rect_stroke(rect, 4, rim, StrokeKind::Inside);
    response.on_hover_text(tip).on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

#[test]
fn there_is_a_thumbnail_for_every_card() {
    let [width, height] = thumbnails().unwrap().resolution();
    assert_eq!(
        height * COLUMNS * 4 / (3 * width),
        (Generator::KINDS.len() + EXAMPLES.len()).div_ceil(COLUMNS)
    );
}
