//! The flat pattern beside the 3D view.

use eframe::egui::{
    Color32, Mesh, Painter, Pos2, Rect, Response, RichText, Sense, Ui, UiBuilder, Vec2, pos2,
};
use flexure::{Spot, palette};
use glam::DVec2;

use super::picking::{foremost, on_sheet, reach};
use super::toolbar::Tool;
use super::viewport::zooming;
use super::{Workspace, colour, is_clicked_once};
use crate::protocol::{Colouring, Sheet};
use crate::render::{self, SELECTED};

/// With more triangles than this in view, their lines would be all that shows.
const MOST_LINED: usize = 20_000;
/// Likewise rings, around each kind of trouble.
const MOST_RINGED: usize = 2000;

#[derive(Clone, Copy)]
pub struct PatternView {
    /// Where it is on the screen, and the pattern's own box with y down.
    rect: Rect,
    bounds: Rect,
    /// From the view that fits.
    shift: Vec2,
    zoom: f32,
}

impl Default for PatternView {
    fn default() -> Self {
        Self { rect: Rect::ZERO, bounds: Rect::ZERO, shift: Vec2::ZERO, zoom: 1.0 }
    }
}

impl PatternView {
    /// Screen points to a metre.
    pub fn scale(&self) -> f32 {
        self.zoom * ((self.rect.size() - Vec2::splat(28.0)) / self.bounds.size()).min_elem()
    }

    pub fn place(&self, point: DVec2) -> Pos2 {
        self.rect.center()
            + self.shift
            + (pos2(point.x as f32, -point.y as f32) - self.bounds.center()) * self.scale()
    }

    pub fn point(&self, at: Pos2) -> DVec2 {
        let own = self.bounds.center() + (at - self.rect.center() - self.shift) / self.scale();
        DVec2::new(own.x.into(), (-own.y).into())
    }

    fn corners(&self, sheet: &Sheet, triangle: usize) -> [Pos2; 3] {
        sheet.flat[triangle].map(|corner| self.place(corner.as_dvec2()))
    }

    fn steer(&mut self, ui: &Ui, response: &Response, may_pan: bool) {
        if let Some((factor, about, shift)) = zooming(ui, response) {
            let (factor, arm) =
                ((self.zoom * factor).clamp(0.5, 500.0) / self.zoom, about - self.rect.center());
            (self.zoom, self.shift) = (self.zoom * factor, (self.shift - arm) * factor + arm + shift);
        }
        if may_pan {
            self.shift += response.drag_delta();
        }
    }
}

impl Workspace {
    pub(super) fn flat_pattern(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            ui.weak("Flat pattern").on_hover_text(
                "Mountains are red and valleys blue. Drag to pan, scroll or pinch to zoom, and double-click beside it to fit",
            );
            (self.tool == Tool::Crease).then(|| self.sketch_options(ui));
        });
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let (model, reach) = (&self.session.model, reach(ui));
        let Some(sheet) = &model.sheet else { return };
        let corners =
            sheet.flat.as_flattened().iter().map(|corner| Rect::from_pos(pos2(corner.x, -corner.y)));
        (self.pattern.rect, self.pattern.bounds) = (response.rect, corners.fold(Rect::NOTHING, Rect::union));
        let view = self.pattern;
        let at = response.hover_pos().or(response.interact_pointer_pos()).filter(|_| self.is_editable());
        let pick = at.and_then(|at| {
            let triangles = (0..sheet.flat.len()).map(|i| (view.corners(sheet, i).map(|own| (own, 0.0)), i));
            Some(on_sheet(model, (at, reach), foremost(at, reach, triangles)?, |i| view.corners(sheet, i)))
        });
        self.paint_pattern(&painter, sheet, self.meant(pick.unwrap_or_default()));
        key_to_troubles(ui, response.rect, sheet);
        let is_sketching = self.sketch(ui, &response, &painter);
        self.pattern.steer(ui, &response, !is_sketching && !self.is_pinching);
        if is_clicked_once(&response) && !self.is_pinching {
            self.click(pick.unwrap_or_default(), ui.input(|input| input.modifiers.shift), None);
        } else if response.double_clicked() && pick.is_none() {
            (self.pattern.shift, self.pattern.zoom) = (Vec2::ZERO, 1.0);
        }
    }

    fn paint_pattern(&self, painter: &Painter, sheet: &Sheet, (spot, crease): (Option<Spot>, Option<u32>)) {
        let (view, model, shot) = (self.pattern, &self.session.model, &self.session.shot);
        let (mut paper, mut vertices, colours) =
            (Mesh::default(), vec![None::<Pos2>; shot.positions.len()], render::scale(shot));
        let triangles = (0..sheet.flat.len()).map(|i| (i, view.corners(sheet, i)));
        let seen = Vec::from_iter(triangles.filter(|own| Rect::from_points(&own.1).intersects(view.rect)));
        let ground =
            if shot.look.colouring == Colouring::FoldAngle { Color32::GRAY } else { colour(palette::FRONT) };
        for &(triangle, corners) in &seen {
            let first = paper.vertices.len() as u32;
            for (corner, vertex) in corners.into_iter().zip(model.triangles[triangle]) {
                paper.colored_vertex(corner, ground);
                vertices[vertex as usize] = Some(corner);
            }
            paper.add_triangle(first, first + 1, first + 2);
        }
        painter.add(paper);
        let thinning = (view.scale() * (view.bounds.area() / sheet.flat.len() as f32).sqrt() / 10.0).min(1.0);
        for &(triangle, corners) in seen.iter().filter(|_| seen.len() <= MOST_LINED) {
            for (side, &edge) in sheet.triangle_edges[triangle].iter().enumerate() {
                let (own, (ink, width)) =
                    (sheet.edges[edge as usize], render::ink(sheet, edge as usize, shot, colours.as_ref()));
                let stroke = match (self.creases.contains(&own.name), crease == Some(own.whole)) {
                    (false, false) => (0.6 * width * thinning, colour(ink)),
                    (is_selected, _) => (if is_selected { 4.0 } else { 2.5 }, colour(SELECTED)),
                };
                painter.line_segment([corners[side], corners[(side + 1) % 3]], stroke);
            }
        }
        for troubles in &sheet.troubles {
            for place in troubles.places.iter().take(MOST_RINGED) {
                painter.circle_stroke(view.place(place.as_dvec2()), 6.0, (1.8, colour(troubles.colour)));
            }
        }
        let at = |spot| if let Spot::Vertex(vertex) = spot { *vertices.get(vertex as usize)? } else { None };
        self.mark_points(painter, spot, at, |place| {
            self.spots_in(place).into_iter().filter_map(at).collect()
        });
    }
}

/// Says what the rings mean. It lies over the pattern, so that the view does not jump as they come and go.
fn key_to_troubles(ui: &mut Ui, rect: Rect, sheet: &Sheet) {
    let mut ui = ui.new_child(UiBuilder::new().max_rect(rect));
    for troubles in &sheet.troubles {
        let text = RichText::new(format!("{}: {}", troubles.name, troubles.places.len()));
        ui.label(text.small().color(Color32::WHITE).background_color(colour(troubles.colour)));
    }
}
