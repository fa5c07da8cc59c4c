//! The 3D view, and the bar of tools over it.

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::{
    self, Align2, Color32, ComboBox, CursorIcon, FontId, PaintCallback, PointerButton, Response, Sense, Ui,
    UiBuilder, vec2,
};
use eframe::{egui_glow, glow};

use super::colour;
use super::picking::Pick;
use super::workspace::{Tool, Workspace};
use crate::protocol::Colouring;
use crate::render::{Renderer, SELECTED, Triangles};

thread_local! {
    /// It belongs to the thread of the graphics context, which is the one that paints.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

pub fn install_renderer(gl: &glow::Context) -> Result<(), String> {
    Renderer::new(gl).map(|renderer| RENDERER.set(Some(renderer)))
}

impl Workspace {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        let tools = [
            (Tool::Select, "Select", "Pick creases or a point, to change them (S)"),
            (Tool::Pin, "Pin", "Hold a point, or free it (P)"),
            (Tool::Drag, "Drag", "Pull a point (D)"),
            (Tool::Skeleton, "Skeleton", "Add, move, split and delete nodes (K)"),
        ];
        let sheet = self.session.model.sheet.as_ref();
        let colourings = [
            (Colouring::Plain, "Plain", true),
            (Colouring::Strain, "Strain", true),
            (Colouring::Stress, "Stress", self.session.model.has_stresses),
            (Colouring::Displacement, "Displacement", true),
            (Colouring::FoldAngle, "Fold angle", sheet.is_some()),
            (Colouring::SpringClass, "Spring class", sheet.is_some_and(|sheet| !sheet.classes.is_empty())),
        ];
        ui.horizontal(|ui| {
            for (tool, label, tip) in
                tools.into_iter().take(if self.session.model.nodes.is_empty() { 3 } else { 4 })
            {
                ui.selectable_label(self.tool == tool, label)
                    .on_hover_text(tip)
                    .clicked()
                    .then(|| self.choose(tool));
            }
            ui.separator();
            ui.button("Fit").on_hover_text("Fit the view to the model (F)").clicked().then(|| self.fit());
            let (label, own) = (ui.label("Colour"), &mut self.session.colouring);
            let list = ComboBox::from_id_salt("colouring").width(110.0).selected_text(
                colourings.iter().find(|option| option.0 == *own).map_or("", |option| option.1),
            );
            let options = |ui: &mut Ui| {
                colourings
                    .iter()
                    .filter(|option| option.2)
                    .for_each(|&(colouring, name, _)| _ = ui.selectable_value(own, colouring, name))
            };
            list.show_ui(ui, options).response.labelled_by(label.id).on_hover_text("What the colours show");
            if ui
                .selectable_label(self.plotted.is_some(), "Plots")
                .on_hover_text("Energy, convergence, and force against displacement")
                .clicked()
            {
                self.plotted = self.plotted.is_none().then(|| self.usual_plot());
            }
        });
    }

    fn hint(&self) -> &'static str {
        let (is_sheet, is_held) =
            (self.session.model.sheet.is_some(), !self.session.shot.scenery.supports.is_empty());
        match self.tool {
            Tool::Select if is_sheet => "Click a crease to change it. Drag the background to orbit.",
            Tool::Select => "Click a node to hold it or load it.",
            Tool::Pin => "Click a point to pin it, and again to free it.",
            Tool::Drag if !is_held => "Pin a point first, and then pull another.",
            Tool::Drag => "Pull a point, or the tip of an arrow. Drag the background to orbit.",
            Tool::Skeleton => {
                "Drag a node to move it. Click a beam to split it, or elsewhere to grow one from the selected node."
            }
        }
    }

    pub(super) fn viewport(&mut self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        self.camera.rect = response.rect;
        let hovered = self.steer_view(ui, &response);
        painter.rect_filled(
            response.rect,
            0,
            if ui.visuals().dark_mode {
                Color32::from_rgb(44, 48, 56)
            } else {
                Color32::from_rgb(252, 252, 253)
            },
        );

        if self.drawn.0.0 != self.session.shots || self.drawn.0.1 != self.creases {
            let (model, shot) = (&self.session.model, &self.session.shot);
            let is_selected = |edge: usize| {
                model.sheet.as_ref().is_some_and(|sheet| self.creases.contains(&sheet.edges[edge].ends))
            };
            self.drawn = (
                (self.session.shots, self.creases.clone()),
                Arc::new(Triangles::new(model, shot, is_selected)),
            );
            if self.follows
                && self.points().any(|point| !response.rect.shrink(8.0).contains(self.camera.project(point)))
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
        painter.add(PaintCallback { rect: response.rect, callback: Arc::new(draw) });

        let (spot, crease) = self.meant(hovered);
        if let Some([Some(from), Some(to)]) =
            crease.map(|ends| ends.map(|end| self.position(flexure::Spot::Vertex(end))))
        {
            painter.line_segment([from, to].map(|end| camera.project(end)), (2.5, colour(SELECTED)));
        }
        self.draw_over(&painter, spot);
        painter.text(
            response.rect.left_bottom() + vec2(12.0, -10.0),
            Align2::LEFT_BOTTOM,
            self.hint(),
            FontId::proportional(13.0),
            ui.visuals().weak_text_color(),
        );
        ui.scope_builder(UiBuilder::new().max_rect(response.rect.shrink(10.0)), |ui| self.status(ui));
    }

    /// The point or the crease that a click would act on.
    pub(super) fn meant(&self, pick: Pick) -> (Option<flexure::Spot>, Option<[u32; 2]>) {
        let spot =
            pick.point.filter(|&(_, is_near)| is_near || self.tool != Tool::Select).map(|(spot, _)| spot);
        (spot, pick.crease.filter(|_| spot.is_none()))
    }

    /// Acts on the pointer, and gives what it is over.
    fn steer_view(&mut self, ui: &Ui, response: &Response) -> Pick {
        let (origin, shifted, now) =
            ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift, input.time));
        if let Some(from) = origin.filter(|_| response.drag_started_by(PointerButton::Primary) && !shifted) {
            self.begin_drag(from);
        }
        match (self.drag.is_some(), response.interact_pointer_pos().filter(|_| response.dragged())) {
            (true, Some(at)) => self.continue_drag(at, now),
            (true, None) => self.end_drag(),
            (false, Some(_)) if shifted || response.dragged_by(PointerButton::Middle) => {
                self.follows = false;
                self.camera.pan(response.drag_delta());
            }
            (false, Some(_)) => self.camera.orbit(response.drag_delta()),
            (false, None) => {}
        }
        let Some(at) =
            response.hover_pos().or(response.interact_pointer_pos()).filter(|_| !response.dragged())
        else {
            return Pick::default();
        };
        let factor = magnification(ui);
        if factor != 1.0 {
            self.follows = false;
            self.camera.magnify(factor.into(), at);
        }
        let pick = self.pick(at);
        if self.load_at(at).is_some() || (self.tool == Tool::Drag && pick.point.is_some()) {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        }
        if response.clicked() {
            self.click(pick, shifted, Some(at));
        }
        pick
    }

    /// Says how far what is shown can be trusted.
    fn status(&mut self, ui: &mut Ui) {
        let ([solved, expected], now) = (self.session.progress(), ui.input(|input| input.time));
        let session = &mut self.session;
        if let Some(problem) = &session.problem {
            let can_undo = session.document.can_travel(-1);
            let backed = egui::Frame::new().fill(ui.visuals().panel_fill).corner_radius(4);
            backed
                .show(ui, |ui| super::problem(ui, problem, can_undo.then_some("Undo that")))
                .inner
                .then(|| session.document.travel(-1));
            return;
        }
        ui.horizontal(|ui| {
            let warn = ui.visuals().warn_fg_color;
            if session.is_stopped() {
                ui.colored_label(warn, "Stopped. This is not the scene's result; play to go on.");
            } else if session.is_in_gesture && session.is_provisional() {
                ui.colored_label(warn, "Preview: not yet the converged result of the scene");
            } else if session.is_provisional() || session.export.is_some() || session.is_slow(now) {
                ui.spinner();
                ui.colored_label(
                    warn,
                    format!("Not converged yet: solving frame {solved} of {}", expected.saturating_sub(1)),
                );
                ui.button("Stop").on_hover_text("Stop solving (Escape)").clicked().then(|| session.stop());
            } else if session.document.has("solver.iterations") {
                ui.colored_label(warn, "A fixed number of iterations: not converged");
            } else {
                match &session.shot.caveat {
                    Some(caveat) => ui.colored_label(warn, caveat),
                    None => ui.weak("Converged"),
                };
                session.exported.iter().for_each(|path| _ = ui.weak(format!("· wrote {}", path.display())));
            }
        });
    }
}

/// By the wheel or a pinch.
pub fn magnification(ui: &Ui) -> f32 {
    ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp())
}
