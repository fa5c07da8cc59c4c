//! The rigid motion that best takes some points to others.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use nalgebra::Matrix4;

/// The rotation R that maximises Σ toᵢ · R fromᵢ, given Σ toᵢ fromᵢᵀ. It is the leading eigenvector of a 4 × 4
/// matrix, read as a quaternion (Horn 1987), so it is never a reflection, even for points in one plane.
pub fn best_rotation(products: DMat3) -> DMat3 {
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = products.to_cols_array_2d();
    let form = Matrix4::from([
        [xx - yy - zz, xy + yx, zx + xz, yz - zy],
        [xy + yx, yy - xx - zz, yz + zy, zx - xz],
        [zx + xz, yz + zy, zz - xx - yy, xy - yx],
        [yz - zy, zx - xz, xy - yx, xx + yy + zz],
    ]);
    let eigen = (form / form.amax().max(f64::MIN_POSITIVE)).symmetric_eigen();
    let leading = eigen.eigenvectors.column(eigen.eigenvalues.imax());
    DMat3::from_quat(DQuat::from_xyzw(leading[0], leading[1], leading[2], leading[3]).normalize())
}

/// The motion that minimises Σ weight |to − motion(from)|².
pub fn best_motion(from: &[DVec3], to: &[DVec3], weights: &[f64]) -> DAffine3 {
    let total: f64 = weights.iter().sum();
    let centre = |points: &[DVec3]| points.iter().zip(weights).map(|(p, w)| p * w).sum::<DVec3>() / total;
    let (origin, goal) = (centre(from), centre(to));
    let product = |((from, to), weight): ((&DVec3, &DVec3), &f64)| {
        let (from, to) = (from - origin, (to - goal) * weight);
        DMat3::from_cols(to * from.x, to * from.y, to * from.z)
    };
    let rotation = best_rotation(from.iter().zip(to).zip(weights).map(product).sum());
    DAffine3::from_mat3_translation(rotation, goal - rotation * origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_motion_is_recovered_from_points_in_one_plane() {
        let from = [DVec3::ZERO, DVec3::X, DVec3::Y * 2.0, DVec3::new(3.0, 1.0, 0.0)];
        for turn in [DVec3::ZERO, DVec3::X * std::f64::consts::PI, DVec3::new(0.3, -2.0, 1.0)] {
            let motion = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(turn), DVec3::ONE);
            let found = best_motion(&from, &from.map(|p| motion.transform_point3(p)), &[1.0, 2.0, 3.0, 4.0]);
            assert!(found.abs_diff_eq(motion, 1e-9));
        }
    }
}
