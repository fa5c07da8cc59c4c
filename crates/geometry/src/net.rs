//! The flat sheet that a surface is made from.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use crate::tabs::Outline;
use crate::{Assignment, Bounds, Crease, Edge, Role, Sets, Surface, plane_axes};

/// A cut whose lips come to lie within this share of its length is no cut. It covers a solved sheet's strain.
const CLOSED: f64 = 0.02;
/// How much longer a cut through a panel counts than one along a crease.
const THROUGH_A_PANEL: f64 = 100.0;

/// Why a surface cannot be laid flat.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum NetError {
    #[error("laid flat, this sheet would overlap itself, so no one flat piece makes it; cut it into parts")]
    Overlaps(DVec3),
    #[error(
        "three or more faces of this sheet meet along a line, so no one flat piece makes it; cut it into parts"
    )]
    Junction,
}

/// Two borders of a net that are glued together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// As in [`Surface::corners_of`]. They run in opposite directions.
    pub sides: [u32; 2],
    /// The edge that they make.
    pub role: Role,
}

/// A flat, level sheet, with its front toward +z. Its creases have the angles that give it its shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Net {
    /// Its triangles are those of the shape, in their order.
    pub surface: Surface,
    /// Where it was cut open.
    pub seams: Vec<Seam>,
}

impl Net {
    /// A flat sheet stays as it is. Any other is unrolled, after the shortest cuts that let it lie flat.
    pub fn new(shape: &Surface) -> Result<Self, NetError> {
        if let Some(front) = shape.front() {
            let [right, up] = plane_axes(front);
            let positions = shape.positions.iter().map(|own| DVec3::new(own.dot(right), own.dot(up), 0.0));
            return Ok(Self {
                surface: Surface { positions: positions.collect(), ..shape.clone() },
                seams: Vec::new(),
            });
        }
        shape.junctions().next().map_or(Ok(()), |_| Err(NetError::Junction))?;
        Self::cut(shape, &possible_cuts(shape))
    }

    /// Unrolls a shape that may be cut along the edges that are marked.
    pub fn cut(shape: &Surface, cuts: &[bool]) -> Result<Self, NetError> {
        let laid = side_by_side(shape, squared(shape.unfolded_between(cuts)));
        let (at, next) = (|side: u32| laid[side as usize], |side: u32| side - side % 3 + (side + 1) % 3);
        let (mut corners, mut seams) = (Sets::new(laid.len()), Vec::new());
        for (side, twin) in (0..).zip(shape.twins()).filter(|(side, twin)| side < twin) {
            let pairs = [[side, next(twin)], [next(side), twin]];
            if pairs.iter().all(|&[a, b]| at(a).distance(at(b)) <= CLOSED * at(side).distance(at(next(side))))
            {
                pairs.iter().for_each(|&[a, b]| _ = corners.join(a, b));
            } else {
                seams.push(Seam {
                    sides: [side, twin],
                    role: as_it_lies(shape, &shape.edges[shape.edge_of(side)]),
                });
            }
        }
        // A vertex keeps its number on one lip, and gets a new one on each other.
        let (mut positions, mut numbers) = (vec![None; shape.positions.len()], vec![u32::MAX; laid.len()]);
        let leaders = corners.leaders();
        for (&vertex, &leader) in shape.triangles.as_flattened().iter().zip(&leaders) {
            if numbers[leader as usize] == u32::MAX {
                let number = positions[vertex as usize].map_or(vertex as usize, |_| positions.len());
                positions.resize(positions.len().max(number + 1), None);
                (positions[number], numbers[leader as usize]) = (Some(at(leader).extend(0.0)), number as u32);
            }
        }
        let triangles =
            leaders.as_chunks().0.iter().map(|own: &[u32; 3]| own.map(|leader| numbers[leader as usize]));
        let positions = positions.into_iter().map(|own| own.unwrap_or(laid[0].extend(0.0))).collect();
        let mut surface = Surface::of_triangles(positions, triangles.collect(), shape.groups.clone());
        for side in 0..laid.len() as u32 {
            let (edge, role) = (surface.edge_of(side), as_it_lies(shape, &shape.edges[shape.edge_of(side)]));
            if surface.edges[edge].wings.is_some() {
                surface.edges[edge].role = role;
            }
        }
        let outline = Outline::of(&surface);
        let rim = (0..laid.len() as u32).filter(|&side| surface.edges[surface.edge_of(side)].wings.is_none());
        match rim.into_iter().find(|&side| outline.is_crossed_by([at(side), at(next(side))])) {
            Some(side) => Err(NetError::Overlaps(shape.positions[shape.corners_of(side)[0] as usize])),
            None => Ok(Self { surface, seams }),
        }
    }

    /// Its inner edges.
    pub fn creases(&self) -> impl Iterator<Item = Crease> {
        let inner = self.surface.edges.iter().filter(|edge| edge.wings.is_some());
        inner.map(|&Edge { ends, role, .. }| Crease { ends, role })
    }
}

/// An edge's role, with the angle that it is folded to. One that lies open keeps its own.
fn as_it_lies(shape: &Surface, edge: &Edge) -> Role {
    let angle = edge.fold_angle_near(&shape.positions, edge.role.full_angle() / 2.0);
    match edge.role.assignment.is_crease() && angle.abs() > Assignment::FLAT {
        true => {
            Role { assignment: Assignment::of_angle(angle, 0.0), magnitude: Some(angle.abs()), ..edge.role }
        }
        false => edge.role,
    }
}

/// Triangles, turned to fit in a small box. That is sought along a sample of their sides, and at every degree.
fn squared(laid: Vec<[DVec2; 3]>) -> Vec<[DVec2; 3]> {
    let sides = laid.iter().step_by(laid.len().div_ceil(30)).flat_map(|&[a, b, c]| [b - a, c - b, a - c]);
    let bearings = sides.map(DVec2::to_angle).chain((0..90).map(|degrees| f64::from(degrees).to_radians()));
    let boxed = |turn: DVec2| {
        let sides =
            Bounds::around(laid.as_flattened().iter().map(|&own| turn.rotate(own).extend(0.0))).sides();
        (sides.x * sides.y, turn)
    };
    let turns = bearings.map(|bearing| boxed(DVec2::from_angle(-bearing)));
    let turn = turns.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec2::X, |own| own.1);
    laid.into_iter().map(|own| own.map(|corner| turn.rotate(corner))).collect()
}

/// The corners of all triangles, with separate pieces in a row.
fn side_by_side(shape: &Surface, mut laid: Vec<[DVec2; 3]>) -> Vec<DVec2> {
    let (pieces, count) = shape.regions(|_| true);
    let mut boxes = vec![[DVec2::MAX, DVec2::MIN]; count];
    for (corners, &piece) in laid.iter().zip(&pieces) {
        let [low, high] = &mut boxes[piece as usize];
        corners.iter().for_each(|&corner| (*low, *high) = (low.min(corner), high.max(corner)));
    }
    let shifts = Vec::from_iter(boxes.iter().scan(0.0, |x, [low, high]| {
        Some(DVec2::X * std::mem::replace(x, *x + 1.05 * (high.x - low.x)) - low)
    }));
    laid.iter_mut()
        .zip(pieces)
        .for_each(|(own, piece)| *own = own.map(|corner| corner + shifts[piece as usize]));
    laid.into_flattened()
}

/// The tree of shortest paths from a rim to every vertex (Dijkstra), along which rims cost nothing. The triangles stay
/// joined around it, and of its branches only those open that lead to another rim or to a vertex that is not flat.
fn possible_cuts(shape: &Surface) -> Vec<bool> {
    let mut around = vec![Vec::new(); shape.positions.len()];
    for (i, edge) in shape.edges.iter().enumerate() {
        edge.ends.iter().for_each(|&end| around[end as usize].push(i));
    }
    let cost = |edge: &Edge| match edge.role.assignment {
        Assignment::Border => 0.0,
        Assignment::Flat => THROUGH_A_PANEL * edge.length(&shape.positions),
        _ => edge.length(&shape.positions),
    };
    let (mut is_reached, mut cuts) = (vec![false; around.len()], vec![false; shape.edges.len()]);
    let rims = shape.edges.iter().filter(|edge| edge.wings.is_none());
    for seed in rims.chain(&shape.edges).map(|edge| edge.ends[0]) {
        // Positive numbers are in the order of their bits. A rim wins a tie, or two paths to it would part the sheet.
        let mut heap = BinaryHeap::from([Reverse((0, false, seed, None))]);
        while let Some(Reverse((distance, _, vertex, way))) = heap.pop() {
            if !std::mem::replace(&mut is_reached[vertex as usize], true) {
                way.into_iter().for_each(|edge: usize| cuts[edge] = true);
                heap.extend(around[vertex as usize].iter().map(|&i| {
                    let edge @ Edge { ends: [a, b], .. } = shape.edges[i];
                    Reverse((
                        (f64::from_bits(distance) + cost(&edge)).to_bits(),
                        edge.wings.is_some(),
                        a + b - vertex,
                        Some(i),
                    ))
                }));
            }
        }
    }
    cuts
}
