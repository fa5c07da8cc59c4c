//! The serendipity brick of twenty nodes, integrated over any part of its cell.
//!
//! Its shape functions and their slopes are sums of twenty monomials in the cell's own coordinates, from −1 to 1. So
//! all of its integrals follow from the part's moments ∫ ξⁱ ηʲ ζᵏ, up to the fourth power of each.

use std::sync::LazyLock;

use flexure_frame::Material;
use glam::{DMat3, DVec3, IVec3};
use nalgebra::{SMatrix, SVector};

pub(crate) const NODES: usize = 20;
/// At a half, no motion of the volume would be left to solve for.
const MOST_POISSON: f64 = 0.499;

type Square = SMatrix<f64, NODES, NODES>;

/// Of each monomial. The first four are 1, ξ, η and ζ.
const POWERS: [[usize; 3]; NODES] = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 1, 0],
    [1, 0, 1],
    [0, 1, 1],
    [1, 1, 1],
    [2, 0, 0],
    [2, 1, 0],
    [2, 0, 1],
    [2, 1, 1],
    [0, 2, 0],
    [1, 2, 0],
    [0, 2, 1],
    [1, 2, 1],
    [0, 0, 2],
    [1, 0, 2],
    [0, 1, 2],
    [1, 1, 2],
];

/// Where a node is in its cell: at a corner, or in the middle of an edge.
pub(crate) fn node(i: usize) -> IVec3 {
    IVec3::from(POWERS[i].map(|power| [-1, 1, 0][power]))
}

fn monomials(at: DVec3) -> SVector<f64, NODES> {
    let powers = at.to_array().map(|own| [1.0, own, own * own]);
    SVector::from(POWERS.map(|[i, j, k]| powers[0][i] * powers[1][j] * powers[2][k]))
}

/// From values at the nodes to the coefficients of the monomials: of the function, and of its slope along each axis.
static BASIS: LazyLock<(Square, [Square; 3])> = LazyLock::new(|| {
    let values = Square::from_fn(|i, j| monomials(node(i).as_dvec3())[j]).try_inverse().unwrap_or_default();
    let slope = |axis: usize| {
        let is_next = |i: usize, j: usize| {
            (0..3).all(|own| POWERS[i][own] + usize::from(own == axis) == POWERS[j][own])
        };
        Square::from_fn(|i, j| if is_next(i, j) { POWERS[j][axis] as f64 } else { 0.0 }) * values
    };
    (values, [0, 1, 2].map(slope))
});

/// Each node's shape function at a place.
pub(crate) fn shapes(at: DVec3) -> [f64; NODES] {
    BASIS.0.tr_mul(&monomials(at)).into()
}

/// A vector at each place of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Field([DVec3; NODES]);

impl Field {
    /// The one that has some values at the nodes.
    pub fn new(values: [DVec3; NODES]) -> Self {
        Self(std::array::from_fn(|i| (0..NODES).map(|j| values[j] * BASIS.0[(i, j)]).sum()))
    }

    pub fn at(&self, at: DVec3) -> DVec3 {
        self.0.iter().zip(&monomials(at)).map(|(own, &share)| own * share).sum()
    }

    /// Its slope along each of the cell's own coordinates.
    pub fn slopes(&self, at: DVec3) -> DMat3 {
        // It is quadratic along each, so central differences are exact.
        let [x, y, z] = DVec3::AXES.map(|axis| (self.at(at + axis) - self.at(at - axis)) / 2.0);
        DMat3::from_cols(x, y, z)
    }
}

/// Those of a part of a cell, whose whole volume is 8.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments([[[f64; 5]; 5]; 5]);

/// ∫ξⁱ between two ends.
fn integrals([from, to]: [f64; 2]) -> [f64; 5] {
    std::array::from_fn(|i| (to.powi(i as i32 + 1) - from.powi(i as i32 + 1)) / (i + 1) as f64)
}

impl Moments {
    fn add(&mut self, [x, y, z]: [[f64; 5]; 3], weight: f64) {
        for (plane, x) in self.0.iter_mut().zip(x) {
            for (row, y) in plane.iter_mut().zip(y) {
                row.iter_mut().zip(z).for_each(|(own, z)| *own += weight * x * y * z);
            }
        }
    }

    /// Adds a line along an axis between two ends, at some place along the next axis and the one after.
    pub fn add_line(&mut self, axis: usize, ends: [f64; 2], across: [f64; 2], weight: f64) {
        let [first, second] = across.map(|own| std::array::from_fn(|i| own.powi(i as i32)));
        let mut factors = [integrals(ends), first, second];
        factors.rotate_right(axis);
        self.add(factors, weight);
    }

    /// The same with some `share` of the whole cell added.
    pub fn padded(mut self, share: f64) -> Self {
        self.add([integrals([-1.0, 1.0]); 3], share);
        self
    }

    /// Of the cell's volume.
    pub fn share(&self) -> f64 {
        self.0[0][0][0] / 8.0
    }

    /// The integral of each product of two monomials.
    fn products(&self) -> Square {
        Square::from_fn(|i, j| {
            let [x, y, z] = [0, 1, 2].map(|axis| POWERS[i][axis] + POWERS[j][axis]);
            self.0[x][y][z]
        })
    }

    /// For each node, the integral of its shape function, and of that times the cell's own coordinates.
    pub fn of_shapes(&self) -> [(f64, DVec3); NODES] {
        let all = self.products().fixed_rows::<4>(0) * BASIS.0;
        std::array::from_fn(|i| (all[(0, i)], DVec3::new(all[(1, i)], all[(2, i)], all[(3, i)])))
    }

    /// The stiffness between each two nodes of a cell with some `half` sides, in its axes, row by row.
    ///
    /// E = ∫ μ ε:ε + λ p² / 2, where p is the linear function nearest to the change of volume. With that change itself,
    /// rubber would lock (Hughes 1980).
    pub fn stiffness(&self, half: DVec3, material: Material) -> Vec<DMat3> {
        let poisson = material.poisson.min(MOST_POISSON);
        let shear = material.young / (2.0 + 2.0 * poisson);
        let (lame, products) =
            (2.0 * shear * poisson / (1.0 - 2.0 * poisson), self.products() * half.element_product());
        let slopes = [0, 1, 2].map(|axis| BASIS.1[axis] / half[axis]);
        let weighed = slopes.map(|own| products * own);
        // Through the factor of the linear functions' products, rounding cannot make that part negative.
        let factor =
            products.fixed_view::<4, 4>(0, 0).into_owned().cholesky().map(|own| own.l()).unwrap_or_default();
        let fitted =
            weighed.map(|own| factor.solve_lower_triangular(&own.fixed_rows::<4>(0)).unwrap_or_default());
        let pair = |a: usize, b: usize| {
            (slopes[a].transpose() * weighed[b] * shear, fitted[a].transpose() * fitted[b] * lame)
        };
        let pairs: [[_; 3]; 3] = std::array::from_fn(|a| std::array::from_fn(|b| pair(a, b)));
        let entry = |at: (usize, usize)| {
            let own = DMat3::from_cols_array_2d(&std::array::from_fn(|b| {
                std::array::from_fn(|a| pairs[b][a].0[at] + pairs[a][b].1[at])
            }));
            own + DMat3::IDENTITY * (0..3).map(|axis| pairs[axis][axis].0[at]).sum::<f64>()
        };
        (0..NODES * NODES).map(|i| entry((i / NODES, i % NODES))).collect()
    }
}

#[test]
fn a_part_of_a_cell_stores_the_energy_of_a_uniform_strain() {
    let (mut moments, half) = (Moments::default(), DVec3::new(1.0, 2.0, 0.5));
    for (a, b) in crate::rays::GAUSS.into_iter().flat_map(|a| crate::rays::GAUSS.map(|b| (a, b))) {
        moments.add_line(1, [-0.2, 0.3 + 0.1 * a.0], [a.0, b.0], a.1 * b.1);
    }
    let stiffness = moments.stiffness(half, Material { young: 2.5, poisson: 0.25, density: 1.0 });
    // A stretch along x, a shear, and a turn.
    let moved = |i: usize| {
        DMat3::from_cols(DVec3::new(1.0, 3.0, 0.0), DVec3::new(-1.0, 0.0, 0.0), DVec3::ZERO)
            * (node(i).as_dvec3() * half)
    };
    let energy: f64 =
        stiffness.iter().enumerate().map(|(i, own)| moved(i / NODES).dot(own * moved(i % NODES)) / 2.0).sum();
    assert!((energy - 2.0 * (3.0 + 0.5)).abs() < 1e-10, "{energy}");
}
