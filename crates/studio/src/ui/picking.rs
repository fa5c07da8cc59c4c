//! What is under the pointer.

use eframe::egui::Pos2;
use flexure::Spot;

use super::Workspace;
use crate::protocol::{Line, Model};

/// In screen points.
pub const REACH: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub struct Pick {
    /// The nearest one, and whether it is within reach.
    pub point: Option<(Spot, bool)>,
    pub crease: Option<[u32; 2]>,
    /// A beam, and the share of the way along it.
    pub beam: Option<(usize, f64)>,
}

/// The distance to a line, and the share of the way along it.
fn to_line(at: Pos2, [from, to]: [Pos2; 2]) -> (f32, f32) {
    let share = ((at - from).dot(to - from) / from.distance_sq(to).max(1e-12)).clamp(0.0, 1.0);
    (from.lerp(to, share).distance(at), share)
}

fn nearest<T>(candidates: impl Iterator<Item = (f32, T)>) -> Option<(f32, T)> {
    candidates.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// On a sheet, whose triangles' corners have these places on the screen and depths.
pub fn on_sheet(model: &Model, at: Pos2, corners: impl Fn(usize) -> [(Pos2, f32); 3]) -> Pick {
    let Some(sheet) = &model.sheet else { return Pick::default() };
    // A triangle that the pointer is in counts by its depth there; any other by how far off it is, behind all those.
    let rank = |triangle: usize| {
        let own = corners(triangle);
        let weights = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (own[i].0 - at).rot90().dot(own[j].0 - at));
        let total: f32 = weights.iter().sum();
        if weights.iter().all(|weight| weight * total > 0.0) {
            return Some((-(0..3).map(|i| weights[i] * own[i].1).sum::<f32>() / total - 1e5, triangle));
        }
        let off = (0..3).map(|i| to_line(at, [own[i].0, own[(i + 1) % 3].0]).0).fold(f32::MAX, f32::min);
        (off < REACH).then_some((off, triangle))
    };
    let Some((_, triangle)) = nearest((0..model.triangles.len()).filter_map(rank)) else {
        return Pick::default();
    };
    let (own, edges) = (
        corners(triangle).map(|corner| corner.0),
        sheet.triangle_edges[triangle].map(|edge| sheet.edges[edge as usize]),
    );
    let vertex = nearest((0..3).map(|i| (own[i].distance(at), model.triangles[triangle][i])));
    let creases = (0..3).filter(|&i| !matches!(edges[i].line, Line::Border | Line::None));
    let crease = nearest(creases.map(|i| (to_line(at, [own[i], own[(i + 1) % 3]]).0, edges[i].ends)));
    Pick {
        point: vertex.map(|(distance, vertex)| {
            let named = sheet.named[vertex as usize];
            (Spot::Vertex(named), named == vertex && distance < 0.6 * REACH)
        }),
        crease: crease.filter(|&(distance, _)| distance < REACH).map(|(_, ends)| ends),
        beam: None,
    }
}

impl Workspace {
    /// In the 3D view. Nodes show through everything, and so come first.
    pub(super) fn pick(&self, at: Pos2) -> Pick {
        let (model, shot, project) = (&self.session.model, &self.session.shot, self.camera.projector());
        let nodes = Vec::from_iter(shot.scenery.nodes.iter().map(|&node| project(node).0));
        let beams = model.beams.iter().enumerate().filter_map(|(beam, &[start, end])| {
            let (distance, share) = to_line(at, [*nodes.get(start as usize)?, *nodes.get(end as usize)?]);
            Some((distance, (beam, f64::from(share))))
        });
        let beam = nearest(beams).filter(|&(distance, _)| distance < REACH).map(|(_, beam)| beam);
        match nearest(nodes.iter().map(|node| node.distance(at)).zip(0..))
            .filter(|&(distance, _)| distance < 1.3 * REACH)
        {
            Some((_, node)) => Pick { point: Some((Spot::Node(node), true)), ..Pick::default() },
            None => Pick {
                beam,
                ..on_sheet(model, at, |i| {
                    model.triangles[i].map(|corner| project(shot.positions[corner as usize].as_dvec3()))
                })
            },
        }
    }
}
