//! The faces of a planar graph, and which of them are paper.
//!
//! A constrained Delaunay triangulation covers everything, so a face is the triangles that no line parts.
//! That needs no special case for holes, islands, slits or loose ends.

use std::collections::HashMap;
use std::f64::consts::PI;

use flexure_geometry::{Assignment, Role, Sets, reached};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation, mitigate_underflow};

use crate::TraceError;
use crate::snap::Graph;

/// The face around everything.
const OUTSIDE: usize = 0;
/// The cosine of the most that a crease turns where it runs on.
const STRAIGHT: f64 = 0.94;

struct Vertex(Point2<f64>, u32);

impl HasPosition for Vertex {
    type Scalar = f64;
    fn position(&self) -> Point2<f64> {
        self.0
    }
}

pub(crate) struct Paper {
    /// Counter-clockwise.
    pub triangles: Vec<[u32; 3]>,
    pub faces: usize,
    pub holes: usize,
    /// For each of the graph's edges, on how many sides it has paper.
    pub sides: Vec<usize>,
}

/// If `inner_borders_fold`, those become mountains.
pub(crate) fn paper(graph: &mut Graph, inner_borders_fold: bool) -> Result<Paper, TraceError> {
    let (mut vertices, mut places) = (Vec::new(), vec![0; graph.points.len()]);
    for (i, _) in graph.degrees().into_iter().enumerate().filter(|&(_, degree)| degree > 0) {
        places[i] = vertices.len();
        vertices.push(Vertex(mitigate_underflow(graph.points[i].to_array().into()), i as u32));
    }
    let (constraints, mut tangled) =
        (graph.edges.iter().map(|edge| edge.ends.map(|end| places[end as usize])), None);
    let points: Vec<_> = vertices.iter().map(|vertex| vertex.1).collect();
    let mesh = ConstrainedDelaunayTriangulation::<Vertex>::try_bulk_load_cdt(
        vertices,
        constraints.collect(),
        |ends| {
            tangled = Some(graph.points[points[ends[0]] as usize]);
        },
    );
    let mesh = mesh.map_err(|_| TraceError::NotFinite)?;
    if let Some(place) = tangled {
        return Err(TraceError::Tangled(place));
    }

    // Spade's face 0 is the outside.
    let lines: HashMap<[u32; 2], usize> = graph.edges.iter().map(|edge| edge.ends).zip(0..).collect();
    let (mut sets, mut beside) = (Sets::new(mesh.num_all_faces()), vec![[OUTSIDE; 2]; graph.edges.len()]);
    for edge in mesh.undirected_edges().map(|edge| edge.as_directed()) {
        let ([a, b], both) =
            (edge.vertices().map(|end| end.data().1), [edge.face().index(), edge.rev().face().index()]);
        match lines.get(&[a.min(b), a.max(b)]) {
            Some(&line) => beside[line] = both,
            None => _ = sets.join(both[0] as u32, both[1] as u32),
        }
    }
    let (face_of, count) = sets.labels();
    beside.as_flattened_mut().iter_mut().for_each(|side| *side = face_of[*side] as usize);
    let mut areas = vec![0.0; count];
    mesh.inner_faces().for_each(|triangle| areas[face_of[triangle.index()] as usize] += triangle.area());

    if inner_borders_fold {
        fold_inner_borders(graph, &beside);
    }
    let (is_paper, holes) = classify(graph, &beside, &areas);
    let triangles = mesh.inner_faces().filter(|triangle| is_paper[face_of[triangle.index()] as usize]);
    Ok(Paper {
        triangles: triangles.map(|triangle| triangle.vertices().map(|corner| corner.data().1)).collect(),
        faces: is_paper.iter().filter(|&&is| is).count(),
        holes,
        sides: beside.iter().map(|faces| faces.iter().filter(|&&face| is_paper[face]).count()).collect(),
    })
}

/// All but the outline, and shapes that stand alone, which are holes and slits.
fn fold_inner_borders(graph: &mut Graph, beside: &[[usize; 2]]) {
    let links = graph.edges.iter().flat_map(|edge| [edge.ends, [edge.ends[1], edge.ends[0]]]);
    let anchors = graph
        .edges
        .iter()
        .zip(beside)
        .filter(|(edge, faces)| edge.role.assignment.is_crease() || faces.contains(&OUTSIDE));
    let is_joined =
        reached(graph.points.len(), links.collect(), anchors.map(|(edge, _)| edge.ends[0]).collect());
    for (edge, faces) in graph.edges.iter_mut().zip(beside) {
        if edge.role.assignment == Assignment::Border
            && !faces.contains(&OUTSIDE)
            && is_joined[edge.ends[0] as usize]
        {
            edge.role = Role { assignment: Assignment::Mountain, magnitude: Some(PI), ..edge.role };
        }
    }
}

/// For each piece that borders part from the rest, whether it is a hole that creases were drawn across: it lies in
/// one larger piece, and each of its creases that reaches its rim runs on in that.
fn crossed_holes(graph: &Graph, beside: &[[usize; 2]], pieces: &[u32], areas: &[f64]) -> Vec<bool> {
    let (mut sizes, mut around) = (vec![0.0; areas.len()], vec![Vec::new(); areas.len()]);
    pieces.iter().zip(areas).for_each(|(&piece, area)| sizes[piece as usize] += area);
    let (mut is_on_rim, mut spokes) = (vec![false; graph.points.len()], Vec::new());
    let sides = || {
        graph.edges.iter().zip(beside).map(|(edge, faces)| (edge, faces.map(|face| pieces[face] as usize)))
    };
    for (edge, [a, b]) in sides().filter(|(_, [a, b])| a != b) {
        around[a].push(b);
        around[b].push(a);
        edge.ends.iter().for_each(|&end| is_on_rim[end as usize] = true);
    }
    for (edge, [piece, _]) in sides().filter(|(edge, _)| edge.role.assignment != Assignment::Border) {
        let along = (graph.ends(edge)[1] - graph.ends(edge)[0]).normalize();
        let both = [(edge.ends[0], piece, along), (edge.ends[1], piece, -along)];
        spokes.extend(both.into_iter().filter(|spoke| is_on_rim[spoke.0 as usize]));
    }
    spokes.sort_by_key(|spoke| spoke.0);
    let mut is_crossed = vec![None; areas.len()];
    for at_vertex in spokes.chunk_by(|a, b| a.0 == b.0) {
        for &(_, piece, along) in at_vertex {
            let runs_on = at_vertex.iter().any(|other| other.1 != piece && other.2.dot(along) < -STRAIGHT);
            is_crossed[piece] = Some(runs_on && is_crossed[piece] != Some(false));
        }
    }
    for others in &mut around {
        others.sort_unstable();
        others.dedup();
    }
    let is_within = |piece: usize| {
        // Islands in it have no other neighbour.
        let mut outer = around[piece]
            .iter()
            .filter(|&&other| other == OUTSIDE || sizes[other] > sizes[piece] || around[other].len() > 1);
        matches!((outer.next(), outer.next()), (Some(&outer), None) if outer != OUTSIDE && sizes[outer] > sizes[piece])
    };
    (0..areas.len())
        .map(|piece| piece != OUTSIDE && is_crossed[piece] == Some(true) && is_within(piece))
        .collect()
}

/// Whether each face is paper, and how many are holes.
fn classify(graph: &Graph, beside: &[[usize; 2]], areas: &[f64]) -> (Vec<bool>, usize) {
    let (mut pieces, mut known) = (Sets::new(areas.len()), vec![None; areas.len()]);
    let mut neighbours = vec![Vec::new(); areas.len()];
    for (edge, &[a, b]) in graph.edges.iter().zip(beside) {
        if edge.role.assignment == Assignment::Border {
            neighbours[a].push(b);
            neighbours[b].push(a);
        } else {
            pieces.join(a as u32, b as u32);
            (known[a], known[b]) = (Some(true), Some(true));
        }
    }
    // Lines that run past the outline enclose scraps. But where most is outside it, there is no outline.
    let pieces = pieces.leaders();
    let scraps = || (1..areas.len()).filter(|&face| pieces[face] as usize == OUTSIDE);
    if scraps().map(|face| areas[face]).sum::<f64>() < areas[1..].iter().sum::<f64>() / 2.0 {
        scraps().for_each(|face| known[face] = Some(false));
    }
    known[OUTSIDE] = Some(false);
    let is_crossed = crossed_holes(graph, beside, &pieces, areas);
    (0..areas.len())
        .filter(|&face| is_crossed[pieces[face] as usize])
        .for_each(|face| known[face] = Some(false));

    // A face with nothing but borders is the opposite of the one beside it, paper deciding first.
    let mut queue: Vec<usize> = (0..areas.len()).filter(|&face| known[face].is_some()).collect();
    queue.sort_by_key(|&face| known[face] != Some(true));
    let (mut next, mut holes) = (0, is_crossed.iter().filter(|&&is| is).count());
    while let Some(&face) = queue.get(next) {
        next += 1;
        for &other in &neighbours[face] {
            if known[other].is_none() {
                known[other] = known[face].map(|is_paper| !is_paper);
                holes += usize::from(known[other] == Some(false));
                queue.push(other);
            }
        }
    }
    (known.into_iter().map(|is_paper| is_paper == Some(true)).collect(), holes)
}
