//! The 3D view.

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::{
    Color32, CursorIcon, FontId, PaintCallback, PointerButton, Pos2, Response, Sense, Ui, UiBuilder, Vec2,
    vec2,
};
use eframe::{egui_glow, glow};
use flexure::Spot;

use super::picking::{Pick, reach};
use super::toolbar::Tool;
use super::{Workspace, colour, is_clicked_once};
use crate::render::{Renderer, SELECTED, Triangles};

thread_local! {
    /// It belongs to the thread of the graphics context, which is the one that paints.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

pub fn install_renderer(gl: &glow::Context) -> Result<(), String> {
    Renderer::new(gl).map(|renderer| RENDERER.set(Some(renderer)))
}

/// What the wheel or two fingers do to a view: how much larger it gets, about where, and how far it moves.
pub fn zooming(ui: &Ui, response: &Response) -> Option<(f32, Pos2, Vec2)> {
    let (touch, wheel) = ui.input(|input| {
        (input.multi_touch(), input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp())
    });
    match touch {
        Some(own) => response.rect.contains(own.start_pos).then_some((
            own.zoom_delta,
            own.center_pos,
            own.translation_delta,
        )),
        None => response.hover_pos().filter(|_| wheel != 1.0).map(|at| (wheel, at, Vec2::ZERO)),
    }
}

impl Workspace {
    pub(super) fn viewport(&mut self, ui: &mut Ui, has_editor: bool) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let rect = response.rect;
        self.camera.rect = rect;
        self.steer_view(ui, &response);
        let hovered = self.point_at(ui, &response);
        let ground = if ui.visuals().dark_mode { [44, 48, 56] } else { [252, 252, 253] };
        painter.rect_filled(rect, 0, colour(ground));

        if self.drawn.0.0 != self.session.shots || self.drawn.0.1 != self.creases {
            let (model, shot) = (&self.session.model, &self.session.shot);
            let is_selected = |edge: usize| {
                model.sheet.as_ref().is_some_and(|sheet| self.creases.contains(&sheet.edges[edge].name))
            };
            self.drawn = (
                (self.session.shots, self.creases.clone()),
                Arc::new(Triangles::new(model, shot, is_selected)),
            );
            if self.follows
                && self.points().any(|point| !rect.shrink(8.0).contains(self.camera.project(point)))
            {
                self.fit();
            }
        }
        let (triangles, camera) = (self.drawn.1.clone(), self.camera);
        let draw = egui_glow::CallbackFn::new(move |info, painter| {
            RENDERER.with_borrow_mut(|renderer| {
                renderer.iter_mut().for_each(|renderer| {
                    renderer.draw(painter.gl(), &triangles, camera, info.pixels_per_point)
                })
            });
        });
        painter.add(PaintCallback { rect, callback: Arc::new(draw) });

        let (spot, crease) = self.meant(hovered);
        for edge in self.session.model.sheet.iter().zip(crease).flat_map(|(sheet, whole)| sheet.crease(whole))
        {
            if let [Some(from), Some(to)] = edge.ends.map(|end| self.position(Spot::Vertex(end))) {
                painter.line_segment([from, to].map(|end| camera.project(end)), (2.5, colour(SELECTED)));
            }
        }
        self.draw_over(&painter, spot);
        let (font, weak) = (FontId::proportional(13.0), ui.visuals().weak_text_color());
        let hint = painter.layout(self.hint().into(), font, weak, rect.width() - 90.0);
        painter.galley(rect.left_bottom() + vec2(12.0, -10.0 - hint.size().y), hint, Color32::PLACEHOLDER);
        self.status(&mut ui.new_child(UiBuilder::new().max_rect(rect.shrink(10.0))), has_editor);
    }

    /// Acts on drags, on the wheel and on pinches.
    fn steer_view(&mut self, ui: &Ui, response: &Response) {
        let (origin, shifted, now) =
            ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift, input.time));
        if let Some((factor, about, shift)) = zooming(ui, response) {
            self.follows = false;
            self.camera.magnify(factor.into(), about);
            self.camera.pan(shift);
        }
        if self.is_pinching {
            return self.end_drag();
        }
        if let Some(from) = origin.filter(|_| response.drag_started_by(PointerButton::Primary) && !shifted) {
            self.begin_drag(from, reach(ui));
        }
        match (self.drag.is_some(), response.interact_pointer_pos()) {
            (true, at) => {
                at.into_iter().for_each(|at| self.continue_drag(at, now));
                (!response.dragged()).then(|| self.end_drag());
            }
            (false, Some(_))
                if response.dragged() && (shifted || response.dragged_by(PointerButton::Middle)) =>
            {
                self.follows = false;
                self.camera.pan(response.drag_delta());
            }
            (false, _) => self.camera.orbit(response.drag_delta()),
        }
    }

    /// Acts on a click, and gives what the pointer is over.
    fn point_at(&mut self, ui: &Ui, response: &Response) -> Pick {
        let at = response.hover_pos().or(response.interact_pointer_pos());
        let Some(at) = at.filter(|_| !response.dragged() && !self.is_pinching) else {
            return Pick::default();
        };
        let pick = self.pick(at, reach(ui));
        if !self.is_editable() {
            ui.ctx().set_cursor_icon(if self.session.problem.is_some() {
                CursorIcon::NotAllowed
            } else {
                CursorIcon::Progress
            });
        } else if is_clicked_once(response) {
            self.click(pick, ui.input(|input| input.modifiers.shift), Some(at));
        } else if self.load_at(at, reach(ui)).is_some() || (self.tool == Tool::Drag && pick.point.is_some()) {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        }
        pick
    }
}
