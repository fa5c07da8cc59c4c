//! The scene's text. Every key that is typed goes into the document, whether it makes sense yet or not.

use eframe::egui::{Align2, Id, Margin, Panel, ScrollArea, TextEdit, TextStyle, Ui, pos2};

use super::{ALARM, Workspace, is_narrow};

/// The width of the line numbers.
const GUTTER: i8 = 42;

/// It is fixed, so that the editor keeps the keys as messages come and go around it.
fn id() -> Id {
    Id::unique("scene text")
}

/// The line that a message is about.
fn line_in(message: &str) -> Option<usize> {
    message.split_once(", line ")?.1.split_once(':')?.0.parse().ok()
}

impl Workspace {
    pub(super) fn editor(&mut self, ui: &mut Ui) {
        // It takes the keys once the click that opened it is over, or they would act as shortcuts. On a phone that would
        // bring up a keyboard over the text.
        if !ui.input(|input| input.pointer.any_click())
            && std::mem::take(&mut self.is_editor_new)
            && !is_narrow(ui.ctx())
        {
            ui.memory_mut(|memory| memory.request_focus(id()));
        }
        if self.session.problem.is_some() {
            Panel::bottom("fault")
                .show_separator_line(false)
                .frame(Default::default())
                .show(ui, |ui| self.fault(ui));
        }
        let (faulty, document) =
            (self.session.problem.as_deref().and_then(line_in), &mut self.session.document);
        let (mut text, room) = (document.text().to_owned(), ui.available_size());
        let editor =
            TextEdit::multiline(&mut text).id(id()).code_editor().desired_width(room.x).min_size(room);
        let editor = editor.margin(Margin { left: GUTTER, ..Margin::same(4) });
        let is_changed = ScrollArea::vertical().id_salt("text").auto_shrink(false).show(ui, |ui| {
            let (output, font) = (editor.show(ui), TextStyle::Monospace.resolve(ui.style()));
            let lines = output.galley.rows.split_inclusive(|row| row.ends_with_newline);
            for (number, rows) in (1..).zip(lines) {
                let rect =
                    rows[0].rect().union(rows[rows.len() - 1].rect()).translate(output.galley_pos.to_vec2());
                let colour = if faulty == Some(number) { ALARM } else { ui.visuals().weak_text_color() };
                if faulty == Some(number) {
                    ui.painter().rect_filled(
                        rect.with_max_x(ui.max_rect().right()),
                        0,
                        ALARM.gamma_multiply(0.15),
                    );
                }
                if ui.clip_rect().y_range().intersects(rect.y_range()) {
                    let at = pos2(output.galley_pos.x - 8.0, rect.top());
                    ui.painter().text(at, Align2::RIGHT_TOP, number, font.clone(), colour);
                }
            }
            output.response.changed()
        });
        if is_changed.inner {
            document.set_text(&text);
        }
    }
}
