//! A checked triangle mesh with its edges.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::DVec3;

use crate::edges::{Side, by_edge, sorted_sides};
use crate::triangulate::triangulate;
use crate::{Assignment, Bounds, Crease, Mesh, Role, fold_angle};

/// A triangle lower than this share of its longest side has no usable normal.
const THINNEST: f64 = 1e-9;
/// Each pair of the faces at a junction gets a spring.
const MOST_AT_A_JUNCTION: usize = 32;

/// Why a mesh is not a sheet. Vertices and faces are counted from 0, in the mesh's order.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SurfaceError {
    #[error("there are no faces; export the sheet with its faces")]
    NoFaces,
    #[error("vertex {0} is NaN, infinite or beyond 1e30; give it finite coordinates")]
    NotFinite(usize),
    #[error("face {face} uses vertex {vertex}, but there are only {count} vertices, counted from 0")]
    BadIndex { face: usize, vertex: u32, count: usize },
    #[error("face {face} is degenerate: vertices {corners:?} enclose no area; move them apart or remove it")]
    Degenerate { face: usize, corners: Vec<u32> },
    #[error("face {0} crosses itself or has no area; split it into triangles")]
    Tangled(usize),
    #[error("{count} faces meet at the edge between vertices {} and {}, and at most {MOST_AT_A_JUNCTION} may; remove or detach some", ends[0], ends[1])]
    Crowded { ends: [u32; 2], count: usize },
    #[error("faces {} and {} have the same corners; remove one", .0[0], .0[1])]
    Doubled([u32; 2]),
}

/// An edge and the triangles beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Its vertices, the lower first.
    pub ends: [u32; 2],
    /// On an inner edge, the corners that face it: the left one, then the right, as in [`fold_angle`].
    pub wings: Option<[u32; 2]>,
    /// What it is for.
    pub role: Role,
}

impl Edge {
    /// The ends and then the wings of an inner edge.
    pub fn hinge(&self) -> Option<[u32; 4]> {
        self.wings.map(|[left, right]| [self.ends[0], self.ends[1], left, right])
    }

    /// In radians; zero on the border.
    pub fn fold_angle(&self, positions: &[DVec3]) -> f64 {
        self.hinge().map_or(0.0, |hinge| fold_angle(hinge.map(|vertex| positions[vertex as usize])))
    }

    /// The same, give or take whole turns, as near as it can be to `centre`.
    pub fn fold_angle_near(&self, positions: &[DVec3], centre: f64) -> f64 {
        let angle = self.fold_angle(positions);
        angle + TAU * ((centre - angle) / TAU).round()
    }

    /// The distance between its ends.
    pub fn length(&self, positions: &[DVec3]) -> f64 {
        positions[self.ends[0] as usize].distance(positions[self.ends[1] as usize])
    }
}

/// What was changed or left out to make a mesh into a surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repairs {
    /// Faces with more than three corners, which were cut into triangles.
    pub polygons: usize,
    /// Triangles turned over to match most of their piece.
    pub flipped: usize,
    /// Whether some piece, like a Möbius strip, has no consistent front.
    pub one_sided: bool,
    /// Listed edges that are the side of no face.
    pub stray_edges: usize,
    /// Vertices added to open slits.
    pub parted: usize,
}

/// Triangles with area, that wind one way. Where three or more meet along a line, which is a *junction*, each has an
/// edge of its own there, with no wings.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// The mesh's vertices, in its order, and then any that were added. Some may belong to no triangle.
    pub positions: Vec<DVec3>,
    /// Each counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Ordered by their ends.
    pub edges: Vec<Edge>,
    /// For each triangle, the edge from each corner to the next.
    pub triangle_edges: Vec<[u32; 3]>,
    /// The names of the edges' groups.
    pub groups: Vec<String>,
}

impl Surface {
    /// Checks, triangulates and orients a mesh, and opens its slits. An edge that the mesh does not
    /// describe is a crease if it is folded by more than `sharp` radians.
    pub fn new(mesh: &Mesh, sharp: f64) -> Result<(Self, Repairs), SurfaceError> {
        Self::with_faces(mesh, sharp).map(|(surface, repairs, _)| (surface, repairs))
    }

    /// The same, with the mesh's face that each triangle came from.
    pub fn with_faces(mesh: &Mesh, sharp: f64) -> Result<(Self, Repairs, Vec<u32>), SurfaceError> {
        let (mut triangles, mut faces) = checked_triangles(mesh)?;
        let sides = sorted_sides(mesh.positions.len(), &triangles);
        check_edges(&sides, &triangles, &faces)?;
        let polygons = mesh.faces.iter().filter(|face| face.len() > 3).count();
        let mut repairs = Repairs { polygons, ..Repairs::default() };
        orient(&sides, &mut triangles, &mut repairs);
        drop(sides);

        let mut surface = Self::of_triangles(mesh.positions.clone(), triangles, mesh.groups.clone());
        let mut first_faces = vec![None; surface.edges.len()];
        for (edges, &face) in surface.triangle_edges.iter().zip(&faces) {
            for &index in edges {
                let edge = &mut surface.edges[index as usize];
                match first_faces[index as usize].replace(face) {
                    Some(other) if other == face => edge.role = Assignment::Flat.into(),
                    Some(_) => {
                        edge.role = Assignment::of_angle(edge.fold_angle(&mesh.positions), sharp).into()
                    }
                    None => {}
                }
            }
        }
        let mut ranks = vec![0; surface.edges.len()];
        for &Crease { ends, role } in &mesh.creases {
            match surface.find_edge(ends).map(|index| (&mut surface.edges[index], &mut ranks[index])) {
                Some((edge, rank)) if edge.wings.is_some() && role.assignment.rank() >= *rank => {
                    (edge.role, *rank) = (role, role.assignment.rank());
                }
                Some(_) => {}
                None => repairs.stray_edges += 1,
            }
        }
        // A crease that is folded already, and states no angle, is folded in full.
        for edge in surface.edges.iter_mut().filter(|edge| edge.role.magnitude.is_none()) {
            if edge.role.assignment.sign() != 0.0 {
                let magnitude = edge.fold_angle(&mesh.positions).abs();
                edge.role.magnitude = (magnitude > Assignment::FLAT).then_some(magnitude);
            }
        }
        let surface = surface.slit(&mut faces).unwrap_or(surface);
        repairs.parted = surface.positions.len() - mesh.positions.len();
        Ok((surface, repairs, faces))
    }

    /// Finds the edges of sound triangles, and calls them all borders.
    pub fn of_triangles(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>, groups: Vec<String>) -> Self {
        let (mut edges, mut triangle_edges) = (Vec::new(), vec![[0; 3]; triangles.len()]);
        let all = sorted_sides(positions.len(), &triangles);
        for sides in by_edge(&all).flat_map(|sides| sides.chunks(if sides.len() > 2 { 1 } else { 2 })) {
            for side in sides {
                triangle_edges[side.triangle()][side.side as usize % 3] = edges.len() as u32;
            }
            let ([start, _, near], ends) = (sides[0].corners(&triangles), sides[0].ends);
            let far = sides.get(1).map(|other| other.corners(&triangles)[2]);
            let wings = far.map(|far| if start == ends[0] { [near, far] } else { [far, near] });
            edges.push(Edge { ends, wings, role: Assignment::Border.into() });
        }
        Self { positions, triangles, edges, triangle_edges, groups }
    }

    /// If it is flat and not folded over, the unit normal on the front of its first triangle.
    pub fn front(&self) -> Option<DVec3> {
        self.plane()
            .filter(|_| self.edges.iter().all(|edge| edge.fold_angle(&self.positions).abs() < TAU / 4.0))
    }

    /// The same, even if it is folded flat.
    pub fn plane(&self) -> Option<DVec3> {
        let used = self.positions.iter().zip(self.used()).filter(|(_, used)| *used);
        let normal = crate::common_plane(&Vec::from_iter(used.map(|(&position, _)| position)))?;
        let [a, b, c] = self.triangles[0].map(|vertex| self.positions[vertex as usize]);
        Some(normal * (b - a).cross(c - a).dot(normal).signum())
    }

    /// The place in `edges` of the edge between two vertices.
    pub fn find_edge(&self, [a, b]: [u32; 2]) -> Option<usize> {
        self.edges.binary_search_by_key(&[a.min(b), a.max(b)], |edge| edge.ends).ok()
    }

    /// The places in `edges` of each junction's.
    pub fn junctions(&self) -> impl Iterator<Item = Range<usize>> {
        let lines = self.edges.chunk_by(|a, b| a.ends == b.ends);
        let places = lines.scan(0, |next, line| Some(std::mem::replace(next, *next + line.len())..*next));
        places.filter(|line| line.len() > 1)
    }

    /// Whether each edge is on the outline, or on the lip of a slit.
    pub fn borders(&self) -> Vec<bool> {
        let mut borders = Vec::from_iter(self.edges.iter().map(|edge| edge.wings.is_none()));
        self.junctions().for_each(|line| borders[line].fill(false));
        borders
    }

    /// For each edge, the triangles on its left and on its right, as in [`fold_angle`].
    pub fn triangles_beside(&self) -> Vec<[Option<u32>; 2]> {
        let mut beside = vec![[None; 2]; self.edges.len()];
        for (triangle, (corners, edges)) in (0..).zip(self.triangles.iter().zip(&self.triangle_edges)) {
            for (i, edge) in edges.map(|edge| edge as usize).into_iter().enumerate() {
                let is_right = self.edges[edge].wings.is_some_and(|[_, right]| right == corners[(i + 2) % 3]);
                beside[edge][usize::from(is_right)] = Some(triangle);
            }
        }
        beside
    }

    /// The inner edges at which the sheet is meant to fold.
    pub fn creases(&self) -> impl Iterator<Item = &Edge> + Clone {
        self.edges.iter().filter(|edge| edge.role.assignment.is_crease())
    }

    /// The area of a triangle.
    pub fn area(&self, triangle: usize) -> f64 {
        let [a, b, c] = self.triangles[triangle].map(|vertex| self.positions[vertex as usize]);
        (b - a).cross(c - a).length() / 2.0
    }

    /// Whether each vertex belongs to a triangle.
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
        used
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.triangles.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]))
    }

    /// Each edge's change in length at `positions`, over its length at rest.
    pub fn strains<'a>(&'a self, positions: &'a [DVec3]) -> impl Iterator<Item = f64> + 'a {
        self.edges.iter().map(|edge| edge.length(positions) / edge.length(&self.positions) - 1.0)
    }
}

/// The triangles, and the face that each came from.
fn checked_triangles(mesh: &Mesh) -> Result<(Vec<[u32; 3]>, Vec<u32>), SurfaceError> {
    let positions = &mesh.positions;
    if let Some(vertex) = positions.iter().position(|p| !p.abs().cmplt(DVec3::splat(1e30)).all()) {
        return Err(SurfaceError::NotFinite(vertex));
    }
    if mesh.faces.is_empty() {
        return Err(SurfaceError::NoFaces);
    }
    let (mut triangles, mut faces) = (Vec::new(), Vec::new());
    for (face, corners) in mesh.faces.iter().enumerate() {
        if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= positions.len()) {
            return Err(SurfaceError::BadIndex { face, vertex, count: positions.len() });
        }
        if corners.len() < 3 {
            return Err(SurfaceError::Degenerate { face, corners: corners.to_vec() });
        }
        if !triangulate(positions, corners, &mut triangles) {
            return Err(SurfaceError::Tangled(face));
        }
        for triangle in &triangles[faces.len()..] {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            if (b - a).cross(c - a).length() <= THINNEST * longest {
                return Err(SurfaceError::Degenerate { face, corners: triangle.to_vec() });
            }
        }
        faces.resize(triangles.len(), face as u32);
    }
    Ok((triangles, faces))
}

fn check_edges(sides: &[Side], triangles: &[[u32; 3]], faces: &[u32]) -> Result<(), SurfaceError> {
    for sides in by_edge(sides) {
        if sides.len() > MOST_AT_A_JUNCTION {
            return Err(SurfaceError::Crowded { ends: sides[0].ends, count: sides.len() });
        }
        for (nth, one) in sides.iter().enumerate() {
            let is_twin = |other: &&Side| one.corners(triangles)[2] == other.corners(triangles)[2];
            if let Some(other) = sides[nth + 1..].iter().find(is_twin) {
                return Err(SurfaceError::Doubled([faces[one.triangle()], faces[other.triangle()]]));
            }
        }
    }
    Ok(())
}

/// Makes any triangles wind as most of their neighbours do, across the edges that only two share.
pub fn orient_triangles(vertices: usize, triangles: &mut [[u32; 3]]) {
    orient(&sorted_sides(vertices, triangles), triangles, &mut Repairs::default());
}

/// Turns over the triangles that disagree with most of their connected piece.
fn orient(sides: &[Side], triangles: &mut [[u32; 3]], repairs: &mut Repairs) {
    // Neighbours that wind alike run along their shared edge in opposite directions.
    let clash = |one: Side, other: Side| one.corners(triangles)[0] == other.corners(triangles)[0];
    let pairs = || by_edge(sides).filter_map(|sides| <[Side; 2]>::try_from(sides).ok());
    if !pairs().any(|[one, other]| clash(one, other)) {
        return;
    }
    let mut neighbours = vec![None; sides.len()];
    for [one, other] in pairs() {
        neighbours[one.side as usize] = Some((other.triangle(), clash(one, other)));
        neighbours[other.side as usize] = Some((one.triangle(), clash(one, other)));
    }
    let mut reversed = vec![None; triangles.len()];
    for seed in 0..triangles.len() {
        if reversed[seed].is_some() {
            continue;
        }
        reversed[seed] = Some(false);
        let (mut piece, mut visited) = (vec![(seed, false)], 0);
        while let Some(&(triangle, own)) = piece.get(visited) {
            visited += 1;
            for &(next, clash) in neighbours[3 * triangle..][..3].iter().flatten() {
                match reversed[next] {
                    Some(known) => repairs.one_sided |= known != own ^ clash,
                    None => piece.push((next, *reversed[next].insert(own ^ clash))),
                }
            }
        }
        let majority = 2 * piece.iter().filter(|(_, own)| *own).count() > piece.len();
        for &(triangle, _) in piece.iter().filter(|(_, own)| *own != majority) {
            triangles[triangle].swap(1, 2);
            repairs.flipped += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fan around vertex 0, whose last blade is raised.
    fn fan(faces: &[&[u32]]) -> Result<(Surface, Repairs), SurfaceError> {
        let points = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 1.0]];
        let positions = points.map(DVec3::from).to_vec();
        Surface::new(&Mesh { positions, faces: faces.iter().collect(), ..Mesh::default() }, Assignment::FLAT)
    }

    #[test]
    fn the_odd_triangle_is_turned_over() {
        let (clean, _) = fan(&[&[0, 1, 2], &[0, 2, 3], &[0, 3, 4]]).unwrap();
        let (mended, repairs) = fan(&[&[0, 2, 1], &[0, 2, 3], &[0, 3, 4]]).unwrap();
        assert_eq!((&mended, repairs.flipped), (&clean, 1));
        let creases: Vec<_> = clean.creases().map(|edge| (edge.ends, edge.role.assignment)).collect();
        assert_eq!(creases, [([0, 3], Assignment::Valley)]);
    }

    #[test]
    fn each_fault_has_its_own_error() {
        use SurfaceError::*;
        assert_eq!(fan(&[]).unwrap_err(), NoFaces);
        assert_eq!(fan(&[&[0, 1, 9]]).unwrap_err(), BadIndex { face: 0, vertex: 9, count: 5 });
        assert_eq!(
            fan(&[&[0, 1, 2], &[0, 1, 3]]).unwrap_err(),
            Degenerate { face: 1, corners: vec![0, 1, 3] }
        );
        assert_eq!(fan(&[&[0, 1, 2], &[2, 1, 0]]).unwrap_err(), Doubled([0, 1]));
    }

    #[test]
    fn three_faces_on_a_line_are_a_junction() {
        let (surface, _) = fan(&[&[0, 1, 2], &[0, 2, 3], &[0, 2, 4]]).unwrap();
        let lines = |surface: &Surface| Vec::from_iter(surface.junctions().map(|line| line.len()));
        assert_eq!((lines(&surface), lines(&surface.refined())), (vec![3], vec![3, 3]));
        assert_eq!(surface.borders().iter().filter(|&&own| own).count(), 6);
    }
}
