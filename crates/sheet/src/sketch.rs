//! Shapes made by geometry alone, from panels that do not quite fit together.

use flexure_geometry::{PanelGraph, Surface, best_rotation};
use flexure_solver::{Diffusion, outer};
use glam::{DMat3, DQuat, DVec3};

/// What holds each unknown where it is, beside links of about 1. It takes up the motion of the whole.
const ANCHOR: f64 = 1e-6;
const AVERAGING_ROUNDS: usize = 4;

/// Fits vertices to their panels' rotations, and those to the vertices (Sorkine and Alexa 2007).
pub(crate) struct Stitcher<'a> {
    surface: &'a Surface,
    graph: &'a PanelGraph,
    /// Each side of each triangle, with the cotangent of the corner that faces it.
    links: Vec<([u32; 2], f64)>,
    laplacian: Diffusion,
}

fn span(points: &[DVec3], [a, b]: [u32; 2]) -> DVec3 {
    points[b as usize] - points[a as usize]
}

impl<'a> Stitcher<'a> {
    pub fn new(surface: &'a Surface, graph: &'a PanelGraph) -> Option<Self> {
        let cotangent = |[a, b, c]: [u32; 3]| {
            let [u, v] = [a, b].map(|end| span(&surface.positions, [c, end]));
            ([a, b], u.dot(v) / u.cross(v).length())
        };
        let corners = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let links = Vec::from_iter(corners.map(cotangent));
        Some(Self {
            laplacian: Diffusion::new(&links, &vec![ANCHOR; surface.positions.len()])?,
            surface,
            graph,
            links,
        })
    }

    fn sides(&self) -> impl Iterator<Item = (&([u32; 2], f64), usize)> {
        self.links.iter().zip(self.graph.of_triangle.iter().flat_map(|&panel| [panel as usize; 3]))
    }

    /// Moves the vertices to where they strain panels with some rotations the least.
    pub fn stitch(&mut self, positions: &mut [DVec3], rotations: &[DMat3]) {
        let mut moves = vec![DVec3::ZERO; positions.len()];
        for (&(ends, weight), panel) in self.sides() {
            let pull =
                (rotations[panel] * span(&self.surface.positions, ends) - span(positions, ends)) * weight;
            moves[ends[0] as usize] -= pull;
            moves[ends[1] as usize] += pull;
        }
        self.laplacian.solve(&mut moves);
        positions.iter_mut().zip(moves).for_each(|(position, moved)| *position += moved);
    }

    /// Each panel's rotation with the vertices at some positions.
    pub fn rotations(&self, positions: &[DVec3]) -> Vec<DMat3> {
        let mut products = vec![DMat3::ZERO; self.graph.around.len()];
        for (&(ends, weight), panel) in self.sides() {
            products[panel] += outer(span(positions, ends) * weight, span(&self.surface.positions, ends));
        }
        products.into_iter().map(best_rotation).collect()
    }
}

/// The vertices at each of some steps, given each edge's `turn` at a share of the way. The panels' rotations
/// are those that best agree across the creases (Chatterjee and Govindu 2013). Quaternions tell a whole turn from
/// none, so no crease is left wound through itself.
pub fn turning(
    surface: &Surface,
    graph: &PanelGraph,
    turn: impl Fn(usize, f64) -> f64,
    steps: usize,
) -> Option<Vec<Vec<DVec3>>> {
    let size = surface.bounds().diagonal();
    let creases = Vec::from_iter(graph.creases.iter().filter(|crease| crease.panels[0] != crease.panels[1]));
    let length = |edge: usize| surface.edges[edge].length(&surface.positions) / size;
    let links =
        Vec::from_iter(creases.iter().map(|own| (own.panels.map(|panel| panel as u32), length(own.edge))));
    let (mut laplacian, mut stitcher) =
        (Diffusion::new(&links, &vec![ANCHOR; graph.around.len()])?, Stitcher::new(surface, graph)?);
    let (mut rotations, mut positions) =
        (vec![DQuat::IDENTITY; graph.around.len()], surface.positions.clone());
    let step = |step: usize| {
        for _ in 0..AVERAGING_ROUNDS {
            let mut moves = vec![DVec3::ZERO; rotations.len()];
            for (crease, &(_, weight)) in creases.iter().zip(&links) {
                let [left, right] = crease.panels;
                let axis = -span(&surface.positions, surface.edges[crease.edge].ends).normalize();
                let turn = DQuat::from_axis_angle(axis, turn(crease.edge, step as f64 / steps as f64));
                let off = (rotations[left] * turn * rotations[right].inverse()).xyz() * 2.0 * weight;
                moves[right] += off;
                moves[left] -= off;
            }
            laplacian.solve(&mut moves);
            rotations
                .iter_mut()
                .zip(moves)
                .for_each(|(own, moved)| *own = (DQuat::from_scaled_axis(moved) * *own).normalize());
        }
        stitcher.stitch(&mut positions, &Vec::from_iter(rotations.iter().map(|&own| DMat3::from_quat(own))));
        positions.clone()
    };
    Some((0..=steps).map(step).collect())
}
