//! A sheet as panels joined by creases, whatever triangles the panels are cut into.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};

use crate::Surface;

/// A crease between two panels. One that ends inside a panel has that panel on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanelCrease {
    /// Its place among the surface's edges.
    pub edge: usize,
    /// On its left and on its right, as in [`fold_angle`](crate::fold_angle).
    pub panels: [usize; 2],
}

/// The graph of panels and creases.
#[derive(Clone, Debug, PartialEq)]
pub struct PanelGraph {
    /// The panel that each triangle is part of.
    pub of_triangle: Vec<u32>,
    /// In the order of their edges.
    pub creases: Vec<PanelCrease>,
    /// For each panel, its places in `creases`.
    pub around: Vec<Vec<usize>>,
}

/// Where the panels go when their creases turn.
#[derive(Clone, Debug)]
pub struct Placement {
    /// Each panel's rigid motion.
    pub motions: Vec<DAffine3>,
    /// The widest tear between the two sides of a crease, in metres.
    pub tear: f64,
}

impl PanelGraph {
    /// Merges triangles across all edges that are no crease.
    pub fn new(surface: &Surface) -> Self {
        let (of_triangle, count) = surface.regions(|edge| !edge.role.assignment.is_crease());
        let (mut creases, mut around) = (Vec::new(), vec![Vec::new(); count]);
        for (edge, triangles) in surface.triangles_beside().into_iter().enumerate() {
            if let ([Some(left), Some(right)], true) =
                (triangles, surface.edges[edge].role.assignment.is_crease())
            {
                let panels = [left, right].map(|triangle| of_triangle[triangle as usize] as usize);
                panels.iter().for_each(|&panel| around[panel].push(creases.len()));
                creases.push(PanelCrease { edge, panels });
            }
        }
        Self { of_triangle, creases, around }
    }

    /// Walks a spanning tree, and turns each panel about the crease to its parent by that edge's `turn`, in
    /// radians (belcastro and Hull 2002). The other creases close loops. Gives `None` as soon as the two sides
    /// of one disagree by more than `most` radians. The first panel of each piece stays where it is.
    pub fn place(&self, surface: &Surface, turn: impl Fn(usize) -> f64, most: f64) -> Option<Placement> {
        let (mut motions, mut queue, mut tear) = (vec![None; self.around.len()], VecDeque::new(), 0.0);
        for root in 0..motions.len() {
            if motions[root].is_none() {
                queue.push_back((root, *motions[root].insert(DAffine3::IDENTITY)));
            }
            while let Some((panel, motion)) = queue.pop_front() {
                for &crease in &self.around[panel] {
                    let PanelCrease { edge, panels: [left, right] } = self.creases[crease];
                    let [a, b] = surface.edges[edge].ends.map(|end| surface.positions[end as usize]);
                    // A valley lifts the left wing by a right-handed turn about the edge.
                    let (other, axis) = if panel == left { (right, a - b) } else { (left, b - a) };
                    let about = DAffine3::from_axis_angle(axis.normalize(), turn(edge));
                    let reached = motion * DAffine3 { translation: a - about.matrix3 * a, ..about };
                    let Some(known) = motions[other] else {
                        queue.push_back((other, *motions[other].insert(reached)));
                        continue;
                    };
                    if !known.matrix3.abs_diff_eq(reached.matrix3, most) {
                        return None;
                    }
                    let gap =
                        |end: DVec3| known.transform_point3(end).distance(reached.transform_point3(end));
                    tear = gap(a).max(gap(b)).max(tear);
                }
            }
        }
        Some(Placement { motions: motions.into_iter().flatten().collect(), tear })
    }

    /// Each vertex at the mean of the places that its triangles give it.
    pub fn positions(&self, surface: &Surface, placement: &Placement) -> Vec<DVec3> {
        let mut sums = vec![(DVec3::ZERO, 0.0); surface.positions.len()];
        for (corners, &panel) in surface.triangles.iter().zip(&self.of_triangle) {
            for corner in corners.map(|corner| corner as usize) {
                let place = placement.motions[panel as usize].transform_point3(surface.positions[corner]);
                sums[corner] = (sums[corner].0 + place, sums[corner].1 + 1.0);
            }
        }
        let mean = |((sum, count), &own): ((DVec3, f64), _)| if count > 0.0 { sum / count } else { own };
        sums.into_iter().zip(&surface.positions).map(mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::{Assignment, Crease, Mesh};

    /// Four square panels around vertex 4.
    fn quarters() -> Surface {
        let positions = (0..9).map(|i| DVec3::new(f64::from(i % 3), f64::from(i / 3), 0.0)).collect();
        let faces = [0, 1, 3, 4].map(|i| [i, i + 1, i + 4, i + 3]).iter().collect();
        let creases = [1, 3, 5, 7].map(|end| Crease { ends: [4, end], role: Assignment::Valley.into() });
        Surface::new(&Mesh { positions, faces, creases: creases.into(), ..Mesh::default() }, 0.1).unwrap().0
    }

    #[test]
    fn angles_that_agree_are_reached_and_others_are_refused() {
        let (surface, graph) = (quarters(), PanelGraph::new(&quarters()));
        assert_eq!((graph.around.len(), graph.creases.len()), (4, 4));
        let upright = |edge: usize| [[1, 4], [4, 7]].contains(&surface.edges[edge].ends);
        let half = |edge: usize| if upright(edge) { 1.0 } else { 0.0 };
        let placement = graph.place(&surface, half, 1e-9).unwrap();
        let positions = graph.positions(&surface, &placement);
        for crease in &graph.creases {
            assert!((surface.edges[crease.edge].fold_angle(&positions) - half(crease.edge)).abs() < 1e-12);
        }
        assert!(graph.place(&surface, |_| PI, 1e-9).unwrap().tear < 1e-12);
        assert!(graph.place(&surface, |_| 1.0, 0.1).is_none());
    }
}
