//! Walking around vertices and along rims.
//!
//! A *side* is three times a triangle plus a corner, and runs from that corner to the next.

use crate::{Edge, Surface};

/// A walk around an inner vertex, clockwise from the front; or along a rim, with the sheet on its left.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// The sides that it crosses, in order. Each starts on the vertex or the rim, and the walk goes to its right.
    pub spokes: Vec<u32>,
    /// The sides of the rim, in order. None around a vertex.
    pub rim: Vec<u32>,
}

impl Surface {
    /// A side's start, its end, and the corner that it faces.
    pub fn corners_of(&self, side: u32) -> [u32; 3] {
        [0, 1, 2].map(|i| self.triangles[side as usize / 3][(side as usize + i) % 3])
    }

    /// A side's place in `edges`.
    pub fn edge_of(&self, side: u32) -> usize {
        self.triangle_edges.as_flattened()[side as usize] as usize
    }

    /// For each side, the other one on its edge. A border's is itself.
    pub fn twins(&self) -> Vec<u32> {
        let (mut twins, mut seen) =
            (Vec::from_iter(0..3 * self.triangles.len() as u32), vec![None; self.edges.len()]);
        for side in 0..twins.len() {
            twins.swap(side, *seen[self.edge_of(side as u32)].get_or_insert(side));
        }
        twins
    }

    /// All its loops. An edge that no walk `passes` counts as a rim on both of its sides.
    pub fn loops(&self, passes: impl Fn(&Edge) -> bool) -> Vec<Loop> {
        let twins = self.twins();
        let (mut is_seen, mut loops) = (vec![false; twins.len()], Vec::new());
        for first in 0..twins.len() as u32 {
            let (mut side, mut own) = (first, Loop::default());
            while !std::mem::replace(&mut is_seen[side as usize], true) {
                if twins[side as usize] != side && passes(&self.edges[self.edge_of(side)]) {
                    own.spokes.push(side);
                    side = twins[side as usize];
                } else {
                    own.rim.push(side);
                }
                side = side - side % 3 + (side + 1) % 3;
            }
            loops.extend((own.spokes.len() + own.rim.len() > 0).then_some(own));
        }
        loops
    }

    /// How many handles it has, such as a torus's one, from all its `loops` and by Euler's formula.
    pub fn handles(&self, loops: &[Loop]) -> usize {
        let inner = self.edges.iter().filter(|edge| edge.wings.is_some()).count();
        (2 * self.regions(|_| true).1 + inner).saturating_sub(loops.len() + self.triangles.len()).div_ceil(2)
    }
}
