//! From a drawing to a mesh.

use flexure_geometry::{Assignment, Bounds, Crease, Drawing, Mesh};
use glam::DVec2;

use crate::faces::{Paper, paper};
use crate::snap::Graph;
use crate::tolerance::{EXACT, choose};
use crate::{Fault, Trouble, curves};

/// Why a drawing is no crease pattern. Places are in its own units, with y up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum TraceError {
    #[error("there are no lines; draw the outline in black, mountains in red and valleys in blue")]
    NoLines,
    #[error("a coordinate is NaN, infinite or beyond 1e30; give finite ones")]
    NotFinite,
    #[error("its lines cross in over 5 million places")]
    TooManyCrossings,
    #[error("its lines enclose no area; draw a closed outline around them")]
    NoPaper,
    #[error("the outline is open; join its loose end to the rest")]
    Open(DVec2),
    #[error("lines are too tangled to part; redraw them")]
    Tangled(DVec2),
    #[error("over 2,000 lines meet")]
    Crowded(DVec2),
}

impl TraceError {
    /// Where the trouble is, if it is in one place.
    pub fn place(self) -> Option<DVec2> {
        if let Self::Open(place) | Self::Tangled(place) | Self::Crowded(place) = self {
            Some(place)
        } else {
            None
        }
    }
}

/// A drawing's paper as triangles.
#[derive(Clone, Debug, PartialEq)]
pub struct Traced {
    /// Its front faces +z. Its vertices are the drawing's points and then the crossings, unless it has curves.
    pub mesh: Mesh,
    /// For each vertex, the one that it was merged into, or itself.
    pub leaders: Vec<u32>,
    /// Before triangulation.
    pub faces: usize,
    /// What was mended or ignored.
    pub notes: Vec<String>,
    /// Where a mountain and a valley lay on each other, and lines outside the paper.
    pub troubles: Vec<Trouble>,
}

/// Merges what almost meets, splits what crosses, and triangulates the faces that are paper.
pub fn trace(drawing: &Drawing) -> Result<Traced, TraceError> {
    let ends = drawing.lines.iter().flat_map(|line| line.ends).map(|end| drawing.points[end as usize]);
    if !drawing.points.iter().all(|point| point.abs().cmplt(DVec2::splat(1e30)).all()) {
        return Err(TraceError::NotFinite);
    }
    let size = Bounds::around(ends.map(|point| point.extend(0.0))).diagonal();
    if drawing.lines.is_empty() || size < 1e-30 {
        return Err(TraceError::NoLines);
    }
    let exact = Graph::after(1, drawing, EXACT * size)?;
    let tolerance = drawing.tolerance.map_or_else(|| choose(drawing, &exact, size), |share| share * size);
    let mut graph = Graph::new(drawing, tolerance)?;
    let count = |graph: &Graph| graph.degrees().iter().filter(|&&degree| degree > 0).count();
    let (merged, doubled) = (count(&exact).saturating_sub(count(&graph)), graph.doubled);
    drop(exact);
    let at = |fault: Fault| move |point: DVec2| Trouble { fault, position: point.extend(0.0), vertex: None };
    let mut troubles: Vec<Trouble> = graph.conflicts.iter().copied().map(at(Fault::Conflict)).collect();
    if drawing.curved {
        graph = Graph::new(&curves::respaced(&graph, size), tolerance / 4.0)?;
    }

    let Paper { triangles, faces, holes, sides } = paper(&mut graph, drawing.inner_borders_fold)?;
    let with_sides = |count: usize| graph.edges.iter().zip(&sides).filter(move |&(_, &sides)| sides == count);
    // A gap lets the outside in, up to a crease or right through.
    if faces == 0 || with_sides(1).any(|(edge, _)| edge.role.assignment.sign() != 0.0) {
        let degrees = graph.degrees();
        let borders = with_sides(0).filter(|(edge, _)| edge.role.assignment == Assignment::Border);
        let length = |edge: &Crease| graph.ends(edge)[0].distance(graph.ends(edge)[1]);
        let mut ends = borders.filter(|(edge, _)| length(edge) > 0.01 * size).flat_map(|(edge, _)| edge.ends);
        if let Some(end) = ends.find(|&end| degrees[end as usize] == 1) {
            return Err(TraceError::Open(graph.points[end as usize]));
        }
    }
    if faces == 0 {
        return Err(TraceError::NoPaper);
    }
    let outside = with_sides(0).filter(|(edge, _)| edge.role.assignment.is_crease());
    troubles.extend(
        outside.map(|(edge, _)| graph.ends(edge)[0].midpoint(graph.ends(edge)[1])).map(at(Fault::Outside)),
    );

    let counted = [
        (merged, format!("points merged within {:.1e} of its diagonal", tolerance / size)),
        (doubled, "doubled edges dropped".into()),
        (with_sides(0).count(), "edges ignored because they are off the paper".into()),
        (holes, "shapes with only borders around them, taken as holes".into()),
    ];
    let notes =
        counted.into_iter().filter(|&(count, _)| count > 0).map(|(count, what)| format!("{what}: {count}"));
    let mesh = Mesh {
        positions: graph.points.iter().map(|point| point.extend(0.0)).collect(),
        faces: triangles.iter().collect(),
        creases: graph
            .edges
            .iter()
            .zip(&sides)
            .filter(|&(_, &sides)| sides > 0)
            .map(|(&edge, _)| edge)
            .collect(),
        groups: drawing.groups.clone(),
    };
    Ok(Traced { mesh, notes: notes.collect(), leaders: graph.leaders, faces, troubles })
}

impl Traced {
    /// Drops the vertices that no triangle uses, and numbers the rest by y and then x, so that the order in
    /// which lines were drawn does not matter.
    pub fn compact(mut self) -> Self {
        let mut used = self.mesh.faces.corners().to_vec();
        let mesh = &mut self.mesh;
        let bounds = Bounds::around(used.iter().map(|&vertex| mesh.positions[vertex as usize]));
        used.sort_unstable();
        used.dedup();
        used.sort_by_cached_key(|&vertex| {
            let place = ((mesh.positions[vertex as usize] - bounds.min) / (1e-6 * bounds.diagonal())).round();
            (place.y as u64, place.x as u64)
        });
        let mut numbers = vec![0; mesh.positions.len()];
        (0..).zip(&used).for_each(|(number, &vertex)| numbers[vertex as usize] = number);
        mesh.positions = used.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
        let ends = mesh.creases.iter_mut().flat_map(|crease| &mut crease.ends);
        mesh.faces
            .corners_mut()
            .iter_mut()
            .chain(ends)
            .for_each(|vertex| *vertex = numbers[*vertex as usize]);
        Self { leaders: (0..used.len() as u32).collect(), ..self }
    }
}
