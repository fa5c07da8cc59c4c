//! The first screen: what to try, the tessellations, and the examples.

use std::io::Cursor;

use eframe::egui::{
    self, Button, Color32, ColorImage, Rect, RichText, Role, ScrollArea, Sense, StrokeKind, TextureHandle,
    TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use flexure::EXAMPLES;
use flexure::scene::Generator;

use super::{ACCENT, is_clicked_once, is_narrow};
use crate::document::Document;
use crate::edits::{Drawing, fitting, folding};

/// The thumbnails side by side, the generators' and then the examples'. `docs/pictures/make.py` draws them.
const THUMBNAILS: &[u8] = include_bytes!("../../../../docs/pictures/gallery.png");
const COLUMNS: usize = 6;
const CARD: [f32; 2] = [176.0, 132.0];

pub enum Choice {
    Open,
    /// With the number of its draft, if it is one.
    Document(Box<Document>, Option<u128>),
    Discard(u128),
}

fn scene(name: &str, text: &str) -> Option<Choice> {
    Some(Choice::Document(Document::new(text, name, None, Vec::new()).into(), None))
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
    pub fn show(&mut self, ui: &mut Ui, drafts: &[(u128, Document)]) -> Option<Choice> {
        let texture = self.0.get_or_insert_with(|| {
            ui.ctx().load_texture("gallery", thumbnails().unwrap_or_default(), TextureOptions::LINEAR)
        });
        let mut choice = None;
        let content = |ui: &mut Ui| {
            choice = welcome(ui).or(offer(ui, drafts));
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
                        choice = scene(name, &folding(&format!("{name} = {{}}"), 0.5));
                    }
                }
            });
            section(ui, "Examples", |ui| {
                for (i, example) in (Generator::KINDS.len()..).zip(EXAMPLES) {
                    if card(ui, texture, i, example.title(), &format!("flexure run {}", example.name)) {
                        choice = scene(example.name, example.text);
                    }
                }
            });
        };
        let margin = if is_narrow(ui.ctx()) { 4 } else { 20 };
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| egui::Frame::new().inner_margin(margin).show(ui, content));
        choice
    }
}

fn welcome(ui: &mut Ui) -> Option<Choice> {
    let large = |text| RichText::new(text).size(15.0);
    ui.label(RichText::new("Fold it, pin it, pull it").size(28.0).strong());
    ui.label(large(
        "Pick a tessellation and drag its Fold slider. Or pick the figure, and pull one of its hands.",
    ));
    let buttons = ui.horizontal_wrapped(|ui| {
        [
            ("Open your own file…", "A scene, a crease pattern or a mesh"),
            ("Draw a pattern", "On a square, with the Crease tool"),
            ("Fit a surface", "A pattern that folds to a dome, or to a mesh of your own"),
        ]
        .map(|(label, tip)| ui.button(large(label)).on_hover_text(tip).clicked())
    });
    ui.weak("Open or drop SVG, DXF, FOLD, CP and OPX patterns; OBJ, STL, PLY, OFF and glTF meshes; or TOML scenes.");
    match buttons.inner {
        [true, ..] => Some(Choice::Open),
        [.., true] => scene("fit", &fitting("dome")),
        [_, true, _] => scene(
            "pattern",
            &folding(&format!("svg = {}", toml_edit::Value::from(Drawing::card().svg())), 0.5),
        ),
        _ => None,
    }
}

fn offer(ui: &mut Ui, drafts: &[(u128, Document)]) -> Option<Choice> {
    let mut choice = None;
    if !drafts.is_empty() {
        ui.add_space(14.0);
        ui.heading("Unsaved work");
    }
    for (id, draft) in drafts {
        ui.horizontal(|ui| {
            if ui
                .add(Button::selectable(true, "Continue"))
                .on_hover_text("As it was when the studio closed")
                .clicked()
            {
                choice = Some(Choice::Document(draft.with_text(draft.text()).unsaved().into(), Some(*id)));
            }
            if is_clicked_once(&ui.button("Discard").on_hover_text("Delete this draft")) {
                choice = Some(Choice::Discard(*id));
            }
            ui.label(&draft.name);
        });
    }
    choice
}

fn section(ui: &mut Ui, title: &str, cards: impl FnOnce(&mut Ui)) {
    ui.add_space(14.0);
    ui.heading(title);
    ui.horizontal_wrapped(cards);
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, texture: &TextureHandle, nth: usize, title: &str, tip: &str) -> bool {
    let lines = if nth < Generator::KINDS.len() { 26.0 } else { 54.0 };
    // A phone has room for two side by side.
    let size = Vec2::from(CARD) * ((ui.max_rect().width() - 10.0) / (2.0 * CARD[0])).min(1.0);
    let (rect, response) = ui.allocate_exact_size(size + vec2(0.0, lines), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
    let (painter, visuals) = (ui.painter_at(rect), ui.style().interact(&response));
    let cell =
        vec2(1.0 / COLUMNS as f32, 1.0 / (Generator::KINDS.len() + EXAMPLES.len()).div_ceil(COLUMNS) as f32);
    let source =
        Rect::from_min_size(pos2((nth % COLUMNS) as f32 * cell.x, (nth / COLUMNS) as f32 * cell.y), cell);
    painter.rect_filled(rect, 4, visuals.weak_bg_fill);
    painter.image(texture.id(), Rect::from_min_size(rect.min, size), source, Color32::WHITE);
    let text = painter.layout(
        title.into(),
        egui::FontId::proportional(12.5),
        ui.visuals().text_color(),
        size.x - 14.0,
    );
    painter.galley(rect.min + vec2(7.0, size.y + 5.0), text, Color32::PLACEHOLDER);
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
