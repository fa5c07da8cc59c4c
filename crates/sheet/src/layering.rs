//! Contact between layers that lie together.
//!
//! A barrier needs a gap to start from, and a flat-folded sheet has none. But its order says which side each layer
//! is on. So each pair of neighbouring triangles has a one-sided spring, E = k min(0, g)² / 2, at the corners of
//! the patch in which they overlap. g is their gap, with that sign. The corners
//! and the normal lag behind the state, as in segment-to-segment contact (Puso and Laursen 2004).

use bytemuck::{Pod, Zeroable};
use flexure_geometry::{FaceOrder, Surface};
use flexure_layers::{area, intersection};
use flexure_solver::{
    Assembly, At, Block, Columns, Energy, History, Layout, Memory, Parameters, Part, Tangent, Term, Terms,
    outer,
};
use glam::{DMat2, DMat3, DVec2, DVec3};

use crate::FoldedState;

/// A patch is found anew once its corners have moved against each other by this share of its triangles' size.
const STALE: f64 = 1e-3;
/// The cosine between two triangles below which they no longer lie on each other.
const PARTED: f64 = 0.1;
/// Triangles that meet again, this far on each other's wrong side over their size, have changed sides.
const ROUND_THE_BACK: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Spring {
    /// The gap is the normal times the six corners, weighed by these.
    weights: [f64; 6],
    /// In N/m.
    stiffness: f64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Pair {
    /// 1 if the two triangles face the same way, and −1 if not.
    facing: f64,
    /// 1 if the first is on the side that the second faces, and −1 if not.
    side: f64,
    /// That of the smaller triangle, in metres.
    size: f64,
    /// The corners, from the first, when the patch was last found.
    seen: [DVec3; 6],
    /// From the second triangle toward the first.
    normal: DVec3,
    springs: [Spring; 6],
    count: u64,
}

/// What keeps a folded sheet's layers in their order.
pub struct Layering {
    /// Each with its place among the pairs.
    terms: Terms<usize, 6>,
    pairs: Memory<Pair>,
    stiffness: f64,
}

fn doubled_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

fn corners(term: &Term<usize, 6>, x: &[Block]) -> [DVec3; 6] {
    term.blocks.map(|block| (x[block as usize] - x[term.blocks[0] as usize]).vector())
}

fn weighed(weights: &[f64; 6], corners: &[DVec3; 6]) -> DVec3 {
    weights.iter().zip(corners).map(|(weight, corner)| weight * corner).sum()
}

impl Pair {
    fn new(
        surface: &Surface,
        state: &FoldedState,
        FaceOrder { faces, is_in_front }: FaceOrder,
    ) -> ([u32; 6], Self) {
        let [[a, b, c], [d, e, f]] = faces.map(|face| surface.triangles[face as usize]);
        let [one, other] =
            [[a, b, c], [d, e, f]].map(|own| doubled_area(own.map(|i| state.positions[i as usize])));
        let pair = Self {
            facing: one.dot(other).signum(),
            side: if is_in_front { 1.0 } else { -1.0 },
            size: one.length().min(other.length()).sqrt(),
            seen: [DVec3::NAN; 6],
            normal: DVec3::ZERO,
            springs: Default::default(),
            count: 1,
        };
        ([a, b, c, d, e, f], pair)
    }

    /// Puts a spring at each corner of the patch, as seen along the mean normal.
    fn project(&mut self, corners: [DVec3; 6], stiffness: f64) {
        let [one, other] = [0, 3].map(|i| [corners[i], corners[i + 1], corners[i + 2]]);
        let (normals, was_apart) = (
            [doubled_area(one) * self.facing, doubled_area(other)].map(DVec3::normalize_or_zero),
            self.count == 0,
        );
        (self.seen, self.count) = (corners, 0);
        if normals[0].dot(normals[1]) < PARTED {
            return;
        }
        let mean = (normals[0] + normals[1]).normalize();
        let (right, up) = mean.any_orthonormal_pair();
        let [one, other] =
            [one, other].map(|own| own.map(|corner| DVec2::new(corner.dot(right), corner.dot(up))));
        let patch = intersection(&one, &other);
        let shares = |[a, b, c]: [DVec2; 3], point: DVec2| {
            let along = DMat2::from_cols(b - a, c - a).inverse() * (point - a);
            [1.0 - along.x - along.y, along.x, along.y]
        };
        // A sliver's springs fade, so that they come and go without a jolt.
        let stiffness = stiffness * (area(&patch).abs().sqrt() / self.size);
        for &point in patch.iter().take(6).filter(|_| stiffness > 0.0) {
            let ([a, b, c], [d, e, f]) = (shares(one, point), shares(other, point));
            self.springs[self.count as usize] = Spring { weights: [a, b, c, -d, -e, -f], stiffness };
            self.count += 1;
        }
        self.normal = mean * self.side;
        if was_apart
            && self.count > 0
            && self.gaps(&corners).all(|(_, gap)| gap < -ROUND_THE_BACK * self.size)
        {
            (self.side, self.normal) = (-self.side, -self.normal);
        }
    }

    fn gaps(&self, corners: &[DVec3; 6]) -> impl Iterator<Item = (&Spring, f64)> {
        self.springs[..self.count as usize]
            .iter()
            .map(|spring| (spring, self.normal.dot(weighed(&spring.weights, corners))))
    }
}

impl Layering {
    /// Adds it. A pair that overlaps in full has a `stiffness` in N/m.
    pub fn add(assembly: &mut Assembly, surface: &Surface, state: &FoldedState, stiffness: f64) {
        let pair = |order| {
            let (blocks, mut pair) = Pair::new(surface, state, order);
            pair.project(blocks.map(|corner| state.positions[corner as usize]), stiffness);
            (blocks, Pair { seen: [DVec3::NAN; 6], ..pair })
        };
        let (blocks, pairs): (Vec<_>, Vec<_>) =
            state.layers.neighbours(surface, &state.positions).map(pair).unzip();
        let pairs = assembly.history.add(pairs);
        assembly.add(Self { terms: blocks.into_iter().zip(0..).collect(), pairs, stiffness });
    }

    /// The sides that a state's neighbouring layers are on when the sheet is at `positions`, where that is plain.
    pub(crate) fn orders_at(surface: &Surface, state: &FoldedState, positions: &[DVec3]) -> Vec<FaceOrder> {
        let seen = |order: FaceOrder| {
            let (blocks, mut pair) = Pair::new(surface, state, order);
            let corners = blocks.map(|corner| positions[corner as usize]);
            pair.project(corners, 1.0);
            let gap: f64 = pair.gaps(&corners).map(|(_, gap)| gap).sum();
            (gap.abs() > 1e-7 * pair.size)
                .then_some(FaceOrder { is_in_front: gap * pair.side > 0.0, ..order })
        };
        state.layers.neighbours(surface, &state.positions).filter_map(seen).collect()
    }
}

impl Energy for Layering {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, At { x, history, .. }: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for term in self.terms.of(part) {
            let pair = &history[self.pairs][term.data];
            for (spring, gap) in pair.gaps(&corners(term, x)).filter(|(_, gap)| *gap < 0.0) {
                let force = spring.stiffness * gap;
                total += term.share * force * gap / 2.0;
                for (&block, weight) in term.blocks.iter().zip(spring.weights) {
                    part.add(gradient, block, pair.normal * (force * weight));
                }
            }
        }
        total
    }

    fn add_hessian(&self, part: &Part, At { x, history, .. }: At, _: Tangent, columns: &mut Columns<DMat3>) {
        for (term, stencil) in self.terms.stencils(part) {
            let (pair, mut stiffness, mut is_pressed) =
                (&history[self.pairs][term.data], [[0.0; 6]; 6], false);
            for (spring, _) in pair.gaps(&corners(term, x)).filter(|(_, gap)| *gap < 1e-9 * pair.size) {
                for (row, weight) in stiffness.iter_mut().zip(spring.weights) {
                    row.iter_mut()
                        .zip(spring.weights)
                        .for_each(|(own, other)| *own += spring.stiffness * weight * other);
                }
                is_pressed = true;
            }
            if is_pressed {
                let along = outer(pair.normal, pair.normal);
                stencil.add::<6>(columns, |i, j| along * stiffness[i][j]);
            }
        }
    }

    fn follow(&self, x: &[Block], _: &Parameters, history: &mut History) -> bool {
        let mut changed = false;
        for term in self.terms.all() {
            let pair = &mut history[self.pairs][term.data];
            let (now, near) = (corners(term, x), STALE * pair.size);
            if !now.iter().zip(&pair.seen).all(|(now, seen)| now.distance(*seen) <= near) {
                pair.project(now, self.stiffness);
                changed = true;
            }
        }
        changed
    }
}
