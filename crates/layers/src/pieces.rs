//! A folded sheet as convex pieces in planes.
//!
//! Two convex pieces overlap in one patch at most, so one bit says which is above. Panels that are not convex can
//! weave through each other, and are left in several pieces.

use std::f64::consts::PI;

use flexure_geometry::{Bounds, Sets, Surface, plane_axes};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::convex::{Line, Outline, sides};
use crate::{Shape, is_shut};

/// Directions within this many radians are one. Drawn angles slip by that much.
pub(crate) const SLIP: f64 = 0.02;
/// A corner that turns the wrong way by fewer radians than this is straight.
const STRAIGHT: f64 = 1e-4;

/// A plane in which pieces lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub origin: DVec3,
    pub normal: DVec3,
    axes: [DVec3; 2],
}

impl Plane {
    fn new(origin: DVec3, normal: DVec3) -> Self {
        Self { origin, normal, axes: plane_axes(normal) }
    }

    pub fn flatten(&self, point: DVec3) -> DVec2 {
        DVec2::from(self.axes.map(|axis| axis.dot(point - self.origin)))
    }

    pub fn raise(&self, point: DVec2, height: f64) -> DVec3 {
        self.origin + self.axes[0] * point.x + self.axes[1] * point.y + self.normal * height
    }
}

/// Where a piece goes on into another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hinge {
    pub piece: u32,
    /// The first of the surface's edges along it.
    pub edge: u32,
    /// As in [`Shape::angles`].
    pub angle: f64,
}

/// One side of a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub vertices: [u32; 2],
    pub ends: [DVec2; 2],
    pub line: Line,
    /// None on the border.
    pub hinge: Option<Hinge>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub plane: usize,
    /// Whether its front faces along the plane's normal.
    pub is_face_up: bool,
    pub outline: Outline,
    /// From each corner to the next.
    pub sides: Vec<Side>,
    pub triangles: Vec<u32>,
    /// The least and the greatest coordinates.
    pub bounds: [DVec2; 2],
}

impl Piece {
    pub fn lines(&self) -> impl Iterator<Item = Line> + Clone {
        self.sides.iter().map(|side| side.line)
    }

    /// How deep a polygon reaches inside all of its sides.
    #[inline(always)]
    pub fn reach(&self, outline: &[DVec2]) -> f64 {
        self.lines().map(|line| line.reach(outline.iter().copied())).fold(f64::MAX, f64::min)
    }
}

/// A region's border: each vertex, with the edge from it to the next. It runs as the triangles wind.
type Rim = SmallVec<[(u32, u32); 4]>;

/// The planes; the pieces, in order of their plane and then of their least x; and the piece of each triangle.
pub(crate) fn cut(shape: Shape) -> (Vec<Plane>, Vec<Piece>, Vec<u32>) {
    let Shape { surface, positions, angles, .. } = shape;
    let beside = surface.triangles_beside();
    let (planes, plane_of) = planes(shape, &beside);
    let piece = |(rim, triangles): (Rim, Vec<u32>)| {
        let (first, plane) = (triangles[0] as usize, plane_of[triangles[0] as usize]);
        let is_face_up = doubled_area(surface.triangles[first], positions).dot(planes[plane].normal) > 0.0;
        let points = rim.iter().map(|&(vertex, _)| planes[plane].flatten(positions[vertex as usize]));
        let bounds = Bounds::around(points.map(|point| point.extend(0.0)));
        let bounds = [bounds.min.truncate(), bounds.max.truncate()];
        (Piece { plane, is_face_up, outline: Outline::new(), sides: Vec::new(), triangles, bounds }, rim)
    };
    let mut pieces = Vec::from_iter(convex_regions(shape, &beside).into_iter().map(piece));
    pieces.sort_by(|(a, _), (b, _)| a.plane.cmp(&b.plane).then(a.bounds[0].x.total_cmp(&b.bounds[0].x)));
    let mut piece_of = vec![0; surface.triangles.len()];
    for (number, (piece, _)) in (0..).zip(&pieces) {
        piece.triangles.iter().for_each(|&triangle| piece_of[triangle as usize] = number);
    }

    for (number, (piece, rim)) in (0..).zip(&mut pieces) {
        let at = |vertex: u32| planes[piece.plane].flatten(positions[vertex as usize]);
        let mut spans = Vec::from_iter(sides(rim).map(|[(from, edge), (to, _)]| {
            let mut others = beside[edge as usize].iter().flatten().map(|&other| piece_of[other as usize]);
            let hinge = others.find(|&other| other != number);
            let hinge = hinge.map(|piece| Hinge { piece, edge, angle: angles[edge as usize] });
            (if piece.is_face_up { [from, to] } else { [to, from] }, hinge)
        }));
        if !piece.is_face_up {
            spans.reverse();
        }
        // Edges in a straight line toward one neighbour are one side.
        let goes_on = |([a, b], one): ([u32; 2], Option<Hinge>),
                       ([_, c], next): ([u32; 2], Option<Hinge>)| {
            let is_straight = (at(b) - at(a)).angle_to(at(c) - at(b)).abs() < STRAIGHT;
            let sense = |hinge: Hinge| (hinge.piece, hinge.angle.to_bits());
            is_straight && one.map(sense) == next.map(sense)
        };
        let corner = sides(&spans).position(|[one, next]| !goes_on(one, next));
        spans.rotate_left(corner.map_or(0, |last| last + 1));
        let side = |run: &[([u32; 2], Option<Hinge>)]| {
            let vertices = [run[0].0[0], run[run.len() - 1].0[1]];
            let (ends, hinges) = (vertices.map(at), run.iter().filter_map(|span| span.1));
            let hinge = hinges.min_by_key(|hinge| hinge.edge);
            Side { vertices, ends, line: Line::through(ends[0], ends[1]), hinge }
        };
        piece.sides = spans.chunk_by(|&one, &next| goes_on(one, next)).map(side).collect();
        piece.outline = piece.sides.iter().map(|side| side.ends[0]).collect();
    }
    (planes, pieces.into_iter().map(|(piece, _)| piece).collect(), piece_of)
}

/// Along a triangle's front normal.
pub(crate) fn doubled_area(corners: [u32; 3], positions: &[DVec3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| positions[corner as usize]);
    (b - a).cross(c - a)
}

/// The sets of triangles that are joined across the edges whose angle `passes`.
fn regions(
    angles: &[f64],
    beside: &[[Option<u32>; 2]],
    count: usize,
    passes: fn(f64) -> bool,
) -> Vec<Vec<u32>> {
    let mut sets = Sets::new(count);
    for (&angle, both) in angles.iter().zip(beside) {
        if let ([Some(left), Some(right)], true) = (*both, passes(angle)) {
            sets.join(left, right);
        }
    }
    let (labels, count) = sets.labels();
    let mut regions = vec![Vec::new(); count];
    (0..).zip(labels).for_each(|(triangle, label)| regions[label as usize].push(triangle));
    regions
}

/// The planes, and that of each triangle. Flat and shut edges keep a plane, and other parts may lie in it too.
fn planes(shape: Shape, beside: &[[Option<u32>; 2]]) -> (Vec<Plane>, Vec<usize>) {
    let Shape { surface: Surface { triangles, .. }, positions, angles, slack } = shape;
    // A normal is ranked by its share in a direction that no model favours.
    let (oblique, near) = (DVec3::new(0.27, 0.46, 0.85).normalize(), 4.0 * slack + 1e-6 * shape.size());
    let fit = |region: Vec<u32>| {
        let corners = || region.iter().map(|&triangle| triangles[triangle as usize]);
        let first = doubled_area(triangles[region[0] as usize], positions);
        let areas = corners().map(|own| doubled_area(own, positions));
        let normal = areas.map(|own| own * own.dot(first).signum()).sum::<DVec3>().normalize_or(DVec3::Z);
        let sum: DVec3 = corners().flatten().map(|corner| positions[corner as usize]).sum();
        (Plane::new(sum / (3 * region.len()) as f64, normal * normal.dot(oblique).signum()), region)
    };
    let level = regions(angles, beside, triangles.len(), |angle| angle == 0.0 || is_shut(angle));
    let mut fitted = Vec::from_iter(level.into_iter().map(fit));
    fitted.sort_by(|a, b| a.0.normal.dot(oblique).total_cmp(&b.0.normal.dot(oblique)));
    let (mut planes, mut plane_of) = (Vec::<Plane>::new(), vec![0; triangles.len()]);
    for (own, region) in fitted {
        let first =
            planes.partition_point(|plane| plane.normal.dot(oblique) < own.normal.dot(oblique) - SLIP);
        let holds = |plane: &Plane| {
            let mut corners = region.iter().flat_map(|&triangle| triangles[triangle as usize]);
            corners.all(|corner| plane.normal.dot(positions[corner as usize] - plane.origin).abs() <= near)
                && plane.normal.cross(own.normal).length() < SLIP
        };
        let plane = planes[first..].iter().position(holds).map_or(planes.len(), |nth| first + nth);
        planes.extend((plane == planes.len()).then_some(own));
        region.iter().for_each(|&triangle| plane_of[triangle as usize] = plane);
    }
    (planes, plane_of)
}

/// Each flat region whole if it is convex. Any other is merged from its triangles for as long as they stay convex
/// (Hertel and Mehlhorn 1983).
fn convex_regions(shape: Shape, beside: &[[Option<u32>; 2]]) -> Vec<(Rim, Vec<u32>)> {
    let Shape { surface, positions, angles, .. } = shape;
    let convex_rim = |triangles: &[u32]| {
        let sides_of = |&triangle: &u32| {
            let (corners, edges) =
                (surface.triangles[triangle as usize], surface.triangle_edges[triangle as usize]);
            [0, 1, 2].map(|i| (corners[i], (corners[(i + 1) % 3], edges[i])))
        };
        let is_inner = |edge: u32| {
            let is_own = |side: &Option<u32>| side.is_some_and(|own| triangles.binary_search(&own).is_ok());
            beside[edge as usize].iter().all(is_own)
        };
        let outer = Vec::from_iter(triangles.iter().flat_map(sides_of).filter(|side| !is_inner(side.1.1)));
        let (mut next, mut rim) = (FxHashMap::from_iter(outer.iter().copied()), Rim::new());
        let mut vertex = outer.first()?.0;
        while let Some((to, edge)) = next.remove(&vertex) {
            rim.push((std::mem::replace(&mut vertex, to), edge));
        }
        let front = doubled_area(surface.triangles[triangles[0] as usize], positions).normalize_or_zero();
        let spans = sides(&rim).map(|[from, to]| positions[to.0 as usize] - positions[from.0 as usize]);
        let turn = |[u, v]: [DVec3; 2]| u.cross(v).dot(front).atan2(u.dot(v));
        let is_convex = sides(&Vec::from_iter(spans)).all(|both| (-STRAIGHT..PI).contains(&turn(both)));
        (triangles.len() == 1 || rim.len() == outer.len() && is_convex).then_some(rim)
    };
    let mut convex = Vec::new();
    for region in regions(angles, beside, surface.triangles.len(), |angle| angle == 0.0) {
        if let Some(rim) = convex_rim(&region) {
            convex.push((rim, region));
            continue;
        }
        let (mut sets, mut parts) =
            (Sets::new(region.len()), Vec::from_iter(region.iter().map(|&own| vec![own])));
        for edge in region.iter().flat_map(|&triangle| surface.triangle_edges[triangle as usize]) {
            let part = |side: Option<u32>| Some(sets.leader(region.binary_search(&side?).ok()? as u32));
            let [Some(one), Some(other)] = beside[edge as usize].map(part) else { continue };
            if one != other {
                let mut both = [one, other].map(|part| &parts[part as usize][..]).concat();
                both.sort_unstable();
                if convex_rim(&both).is_some() {
                    sets.join(one, other);
                    (parts[one.min(other) as usize], parts[one.max(other) as usize]) = (both, Vec::new());
                }
            }
        }
        convex.extend(parts.into_iter().filter_map(|part| Some((convex_rim(&part)?, part))));
    }
    convex
}
