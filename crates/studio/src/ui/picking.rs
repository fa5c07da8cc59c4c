//! What is under the pointer.

use eframe::egui::{Pos2, Ui};
use flexure::Spot;

use super::Workspace;
use super::toolbar::Tool;
use crate::protocol::{Line, Model};

#[derive(Clone, Copy, Default)]
pub struct Pick {
    /// The nearest one, and whether it is within reach.
    pub point: Option<(Spot, bool)>,
    /// The number of a whole crease.
    pub crease: Option<u32>,
    /// A beam, and the share of the way along it.
    pub beam: Option<(usize, f64)>,
}

/// A triangle's corners on the screen, each with its depth toward the eye.
type Seen = [(Pos2, f32); 3];

/// How far off a thing can be picked, in screen points. A finger is blunter than a mouse.
pub fn reach(ui: &Ui) -> f32 {
    if ui.input(|input| input.has_touch_screen()) { 16.0 } else { 10.0 }
}

/// The distance to a line, and the share of the way along it.
fn to_line(at: Pos2, [from, to]: [Pos2; 2]) -> (f32, f32) {
    let share = ((at - from).dot(to - from) / from.distance_sq(to).max(1e-12)).clamp(0.0, 1.0);
    (from.lerp(to, share).distance(at), share)
}

fn nearest<T>(candidates: impl Iterator<Item = (f32, T)>) -> Option<(f32, T)> {
    candidates.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The foremost of some triangles that the pointer is in, or else the nearest within reach.
pub fn foremost(at: Pos2, reach: f32, triangles: impl Iterator<Item = (Seen, usize)>) -> Option<usize> {
    let rank = |(own, triangle): (Seen, usize)| {
        let weights = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (own[i].0 - at).rot90().dot(own[j].0 - at));
        let total: f32 = weights.iter().sum();
        if weights.iter().all(|weight| weight * total > 0.0) {
            return Some((false, -(0..3).map(|i| weights[i] * own[i].1).sum::<f32>() / total, triangle));
        }
        let off = (0..3).map(|i| to_line(at, [own[i].0, own[(i + 1) % 3].0]).0).fold(f32::MAX, f32::min);
        (off < reach).then_some((true, off, triangle))
    };
    triangles.filter_map(rank).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|own| own.2)
}

/// On or beside one of a sheet's triangles, whose corners have these places on the screen.
pub fn on_sheet(
    model: &Model,
    (at, reach): (Pos2, f32),
    hit: usize,
    corners: impl Fn(usize) -> [Pos2; 3],
) -> Pick {
    let Some(sheet) = &model.sheet else { return Pick::default() };
    let vertex = nearest(corners(hit).into_iter().map(|own| own.distance(at)).zip(model.triangles[hit]));
    // On a fine mesh, a crease within reach may be a neighbour's.
    let is_beside =
        |other: &usize| model.triangles[*other].iter().any(|own| model.triangles[hit].contains(own));
    let creases = (0..model.triangles.len()).filter(is_beside).flat_map(|triangle| {
        let (own, edges) =
            (corners(triangle), sheet.triangle_edges[triangle].map(|edge| sheet.edges[edge as usize]));
        let sides = (0..3).filter(move |&i| !matches!(edges[i].line, Line::Border | Line::None));
        sides.map(move |i| (to_line(at, [own[i], own[(i + 1) % 3]]).0, edges[i].whole))
    });
    Pick {
        point: vertex.map(|(distance, vertex)| {
            let (named, is_along) = (sheet.named[vertex as usize], sheet.is_along[vertex as usize]);
            (Spot::Vertex(named), named == vertex && !is_along && distance < 0.6 * reach)
        }),
        crease: nearest(creases).filter(|&(distance, _)| distance < reach).map(|(_, whole)| whole),
        beam: None,
    }
}

impl Workspace {
    /// Whether what is clicked on can be named in the document.
    pub(super) fn is_editable(&self) -> bool {
        let document = &self.session.document;
        let is_listed = self.tool == Tool::Skeleton && document.has("frame.beams");
        !document.is_broken() && (is_listed || self.session.is_numbered_alike())
    }

    /// In the 3D view. Nodes show through everything, and so come first.
    pub(super) fn pick(&self, at: Pos2, reach: f32) -> Pick {
        if !self.is_editable() {
            return Pick::default();
        }
        let (model, shot, project) = (&self.session.model, &self.session.shot, self.camera.projector());
        let nodes = Vec::from_iter(self.nodes().iter().map(|&node| project(node).0));
        if let Some((_, node)) =
            nearest(nodes.iter().map(|node| node.distance(at)).zip(0..)).filter(|own| own.0 < 1.3 * reach)
        {
            return Pick { point: Some((Spot::Node(node), true)), ..Pick::default() };
        }
        let beams = self.skeleton.beams.iter().enumerate().filter_map(|(beam, &[start, end])| {
            let (distance, share) = to_line(at, [*nodes.get(start as usize)?, *nodes.get(end as usize)?]);
            Some((distance, (beam, f64::from(share))))
        });
        let seen =
            |i: usize| model.triangles[i].map(|corner| project(shot.positions[corner as usize].as_dvec3()));
        // Layers that lie together are told apart by their facets.
        let count = if model.sheet.is_some() && shot.facets.is_empty() { model.triangles.len() } else { 0 };
        let facets = shot
            .facets
            .iter()
            .map(|own| (own.corners.map(|corner| project(corner.as_dvec3())), own.triangle));
        let hit = foremost(at, reach, (0..count).map(|i| (seen(i), i)).chain(facets));
        Pick {
            beam: nearest(beams).filter(|&(distance, _)| distance < reach).map(|(_, beam)| beam),
            ..hit
                .map(|hit| on_sheet(model, (at, reach), hit, |i| seen(i).map(|own| own.0)))
                .unwrap_or_default()
        }
    }

    /// The point or the crease that a click would act on.
    pub(super) fn meant(&self, pick: Pick) -> (Option<Spot>, Option<u32>) {
        let takes_any = !matches!(self.tool, Tool::Select | Tool::Crease);
        let spot = pick.point.filter(|&(_, is_near)| is_near || takes_any).map(|(spot, _)| spot);
        (spot, pick.crease.filter(|_| spot.is_none()))
    }
}
