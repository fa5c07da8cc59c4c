//! The flat pattern beside the 3D view.

use eframe::egui::{Color32, Mesh, Pos2, Rect, Sense, Ui, Vec2, pos2, vec2};
use flexure::{Spot, palette};

use super::picking::on_sheet;
use super::viewport::magnification;
use super::{Workspace, colour};
use crate::protocol::Colouring;
use crate::render::{self, SELECTED};

/// With more triangles than this in view, their lines would be all that shows.
const MOST_LINED: usize = 20_000;

#[derive(Clone, Copy)]
pub struct PatternView {
    /// From the view that fits.
    shift: Vec2,
    zoom: f32,
}

impl Default for PatternView {
    fn default() -> Self {
        Self { shift: Vec2::ZERO, zoom: 1.0 }
    }
}

impl Workspace {
    pub(super) fn flat_pattern(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        ui.weak("Flat pattern").on_hover_text(
            "Mountains are red and valleys blue. Drag to pan, scroll to zoom, and double-click to fit",
        );
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let (rect, view) = (response.rect, &mut self.pattern);
        if let Some(at) = response.hover_pos() {
            let factor = (view.zoom * magnification(ui)).clamp(0.5, 500.0) / view.zoom;
            (view.zoom, view.shift) =
                (view.zoom * factor, (view.shift - (at - rect.center())) * factor + (at - rect.center()));
        }
        view.shift += response.drag_delta();
        if response.double_clicked() {
            *view = PatternView::default();
        }
        let (view, model, shot) = (*view, &self.session.model, &self.session.shot);
        let Some(sheet) = &model.sheet else { return };
        let bounds =
            sheet.flat.as_flattened().iter().fold(Rect::NOTHING, |bounds, corner| {
                bounds.union(Rect::from_pos(pos2(corner.x, -corner.y)))
            });
        let scale = view.zoom * ((rect.size() - Vec2::splat(20.0)) / bounds.size()).min_elem();
        let place = |x: f32, y: f32| rect.center() + view.shift + (pos2(x, -y) - bounds.center()) * scale;
        let corners = |triangle: usize| sheet.flat[triangle].map(|corner| place(corner.x, corner.y));
        let pick = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .map(|at| on_sheet(model, at, |i| corners(i).map(|corner| (corner, 0.0))))
            .unwrap_or_default();
        let (spot, crease) = self.meant(pick);

        let (mut paper, mut vertices, colours) =
            (Mesh::default(), vec![None::<Pos2>; shot.positions.len()], render::scale(shot));
        let seen = Vec::from_iter(
            (0..sheet.flat.len()).filter(|&i| Rect::from_points(&corners(i)).intersects(rect)),
        );
        for &triangle in &seen {
            let first = paper.vertices.len() as u32;
            for (corner, vertex) in corners(triangle).into_iter().zip(model.triangles[triangle]) {
                paper.colored_vertex(
                    corner,
                    if shot.values.0 == Colouring::FoldAngle {
                        Color32::GRAY
                    } else {
                        colour(palette::FRONT)
                    },
                );
                vertices[vertex as usize] = Some(corner);
            }
            paper.add_triangle(first, first + 1, first + 2);
        }
        painter.add(paper);
        let thinning = (scale * (bounds.area() / sheet.flat.len() as f32).sqrt() / 10.0).min(1.0);
        for &triangle in seen.iter().filter(|_| seen.len() <= MOST_LINED) {
            for (side, &edge) in sheet.triangle_edges[triangle].iter().enumerate() {
                let (ends, (own, width)) = (
                    sheet.edges[edge as usize].ends,
                    render::ink(sheet, edge as usize, &shot.values, colours.as_ref()),
                );
                let stroke = match (self.creases.contains(&ends), crease == Some(ends)) {
                    (false, false) => (0.6 * width * thinning, colour(own)),
                    (is_selected, _) => (if is_selected { 4.0 } else { 2.5 }, colour(SELECTED)),
                };
                painter.line_segment([corners(triangle)[side], corners(triangle)[(side + 1) % 3]], stroke);
            }
        }
        for (position, what) in sheet.troubles.iter().take(500) {
            let at = place(position.x as f32, position.y as f32);
            painter.circle_stroke(at, 6.0, (1.5, Color32::from_rgb(230, 120, 0)));
            ui.interact(
                Rect::from_center_size(at, vec2(12.0, 12.0)),
                response.id.with(at.x.to_bits() ^ at.y.to_bits().rotate_left(7)),
                Sense::hover(),
            )
            .on_hover_text(what);
        }
        self.mark_points(&painter, spot, |spot| {
            if let Spot::Vertex(vertex) = spot { *vertices.get(vertex as usize)? } else { None }
        });
        if response.clicked() {
            self.click(pick, ui.input(|input| input.modifiers.shift), None);
        }
    }
}
