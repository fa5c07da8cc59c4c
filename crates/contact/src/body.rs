//! The things that may touch.

use flexure_geometry::{Sets, Surface};
use flexure_solver::{ABSENT, Block};
use glam::DVec3;

use crate::beams::Beams;

/// Two parts of one sheet keep at most this share of their distance within it. Otherwise a thick sheet
/// would touch itself across every crease and fine triangle.
pub(crate) const WITHIN: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// It is at this block plus the offset, which turns with any turning block.
    pub block: u32,
    pub offset: DVec3,
    /// That block, and the one that holds its orientation.
    pub turning: [u32; 2],
    /// Whether friction acts on the surface around it, so that it rolls.
    pub rolls: bool,
    /// Where it was before anything moved.
    pub start: DVec3,
    /// Where it was when the body was made, or for a sheet where it lay open.
    pub rest: DVec3,
    /// The radius that nothing enters, and the depth beyond it in which the barrier acts.
    pub core: f64,
    pub skin: f64,
    /// Edges and triangles whose points share this number are joined there.
    pub kin: u32,
    /// The connected piece of a sheet, or the first bar, that it is of.
    pub piece: u32,
    /// How far it is from a seam that is closing.
    pub to_seam: f64,
}

impl Point {
    pub fn new(block: u32, rest: DVec3, core: f64, skin: f64) -> Self {
        let (offset, turning, to_seam) = (DVec3::ZERO, [ABSENT; 2], f64::INFINITY);
        Self {
            block,
            offset,
            turning,
            rolls: false,
            start: rest,
            rest,
            core,
            skin,
            kin: 0,
            piece: 0,
            to_seam,
        }
    }

    /// From its block to it.
    #[inline(always)]
    pub fn arm(&self, x: &[Block]) -> DVec3 {
        let turned = x.get(self.turning[1] as usize).filter(|_| self.offset != DVec3::ZERO);
        turned.map_or(self.offset, |own| own.orientation() * self.offset)
    }
}

/// An obstacle's shape, in metres.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// All that is behind a point, against a unit normal.
    Ground(DVec3, DVec3),
    /// All within a radius of a straight line, whose ends may be one point.
    Capsule([DVec3; 2], f64),
    /// Vertices and triangles.
    Mesh(Vec<DVec3>, Vec<[u32; 3]>),
}

/// A sheet, some beams or an obstacle. Obstacles do not meet each other.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) points: Vec<Point>,
    pub(crate) edges: Vec<[u32; 2]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// Of the ground through its one point.
    pub(crate) normal: Option<DVec3>,
    /// With any body before it, and with itself.
    pub(crate) friction: f64,
    pub(crate) is_obstacle: bool,
    /// And any other that does, beside the obstacles.
    pub(crate) meets_itself: bool,
    pub(crate) beams: Option<Beams>,
}

impl Body {
    /// A sheet whose vertex i is block i. `open` is its shape with as little as possible touching, and `seams`
    /// are the pairs of vertices that are being drawn together. It has some `thickness` at each vertex.
    pub fn sheet(
        surface: &Surface,
        open: &[DVec3],
        thickness: impl Fn(u32) -> f64,
        seams: &[[u32; 2]],
    ) -> Self {
        let (mut kin, mut pieces) = (Sets::new(open.len()), Sets::new(open.len()));
        let edges = Vec::from_iter(surface.edges.iter().map(|edge| edge.ends));
        seams.iter().for_each(|&[a, b]| _ = kin.join(a, b));
        edges.iter().for_each(|&[a, b]| _ = pieces.join(a, b));
        let point = |(vertex, &rest)| Point {
            kin: kin.leader(vertex),
            piece: pieces.leader(vertex),
            ..Point::new(vertex, rest, 0.0, thickness(vertex) / 2.0)
        };
        let mut points = Vec::from_iter((0..).zip(open).map(point));

        let mut reached = vec![f64::INFINITY; open.len()];
        seams.as_flattened().iter().for_each(|&vertex| reached[vertex as usize] = 0.0);
        let mut is_spreading = !seams.is_empty();
        while std::mem::take(&mut is_spreading) {
            for [a, b] in
                edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).map(|ends| ends.map(|end| end as usize))
            {
                let length = open[a].distance(open[b]);
                points[a].to_seam = points[a].to_seam.min(reached[a] + length / 8.0);
                if reached[a] + length < reached[b].min(thickness(b as u32) / WITHIN) {
                    (reached[b], is_spreading) = (reached[a] + length, true);
                }
            }
        }
        Self { points, edges, triangles: surface.triangles.clone(), meets_itself: true, ..Self::default() }
    }

    /// The same, with a coefficient of friction on itself; or with none, passing through all but obstacles.
    pub fn on_itself(self, friction: Option<f64>) -> Self {
        Self { meets_itself: friction.is_some(), friction: friction.unwrap_or_default(), ..self }
    }

    /// The same sheet, which was at these positions when its beams were at rest.
    pub fn starting_at(mut self, positions: &[DVec3]) -> Self {
        self.points.iter_mut().zip(positions).for_each(|(point, &start)| point.start = start);
        self
    }

    /// The bar that one of the points of some [beams](Self::beams) is of.
    pub fn bar_of(&self, point: u32) -> usize {
        self.points[point as usize].piece as usize
    }

    /// An obstacle that moves by a block, with its coefficient of friction.
    pub fn obstacle(shape: &Shape, block: u32, friction: f64) -> Self {
        let points = |at: &[DVec3], radius: f64| {
            at.iter().map(|&offset| Point { offset, ..Point::new(block, offset, radius, 0.0) }).collect()
        };
        let bare = Self { friction, is_obstacle: true, ..Self::default() };
        match *shape {
            Shape::Ground(point, normal) => {
                Self { points: points(&[point], 0.0), normal: Some(normal), ..bare }
            }
            Shape::Capsule([a, b], radius) if a == b => Self { points: points(&[a], radius), ..bare },
            Shape::Capsule(ends, radius) => {
                Self { points: points(&ends, radius), edges: vec![[0, 1]], ..bare }
            }
            Shape::Mesh(ref vertices, ref triangles) => {
                let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
                let mut edges =
                    Vec::from_iter(sides.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]));
                edges.sort_unstable();
                edges.dedup();
                Self { points: points(vertices, 0.0), edges, triangles: triangles.clone(), ..bare }
            }
        }
    }
}
