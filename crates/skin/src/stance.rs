//! A mesh's own axes. A grid laid along them cuts it alike however it is moved, turned or numbered.

use flexure_solver::outer;
use glam::{DMat3, DVec3};

/// How much the largest triangle's normal counts. It decides between axes that spread alike, as a square bar's do.
const TIE_BREAK: f64 = 1e-4;

pub(crate) struct Stance {
    pub area: f64,
    /// Of the area.
    pub centre: DVec3,
    /// From the mesh's axes to the principal axes of its area, of which x spreads the most.
    pub turn: DMat3,
}

impl Stance {
    /// Gives `None` if the triangles have no area.
    pub fn new(positions: &[DVec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let origin = positions[triangles.first()?[0] as usize];
        let (mut area, mut first, mut second, mut largest) = (0.0, DVec3::ZERO, DMat3::ZERO, DVec3::ZERO);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize] - origin);
            let normal = (b - a).cross(c - a) / 2.0;
            let (own, sum) = (normal.length(), a + b + c);
            // Over a triangle, ∫ x xᵀ dA = A (Σ v vᵀ + Σv Σvᵀ) / 12.
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (own / 12.0);
            (area, first) = (area + own, first + sum * (own / 3.0));
            largest = if normal.length_squared() > largest.length_squared() { normal } else { largest };
        }
        let centre = first / area;
        let (spread, facing) = (second / area - outer(centre, centre), largest.try_normalize()?);
        let spread = spread / spread.diagonal().element_sum() + outer(facing, facing) * TIE_BREAK;
        if !spread.is_finite() {
            return None;
        }
        let eigen = nalgebra::Matrix3::from(spread.to_cols_array_2d()).symmetric_eigen();
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
        let axes = order.map(|nth| DVec3::from_slice(eigen.eigenvectors.column(nth).as_slice()));
        let [_, y, x] = axes.map(|axis| axis * axis.dot(largest).signum());
        Some(Self { area, centre: origin + centre, turn: DMat3::from_cols(x, y, x.cross(y)).transpose() })
    }
}
