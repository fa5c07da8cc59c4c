//! Cutting polygons into triangles.

use earcut::Earcut;
use glam::DVec3;

/// Appends a polygon's triangles, wound as it is. Returns false if it has no area or crosses itself,
/// and then appends a fan.
pub(crate) fn triangulate(positions: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) -> bool {
    let at = |i: usize| positions[corners[i] as usize] - positions[corners[0] as usize];
    let fan = (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]);
    if corners.len() <= 3 {
        triangles.extend(fan);
        return corners.len() == 3;
    }
    let normal = (2..corners.len()).map(|i| at(i - 1).cross(at(i))).sum::<DVec3>().normalize_or(DVec3::Z);
    if let [a, b, c, d] = *corners {
        // The diagonal whose thinner triangle is the fatter. Ties go to the first, despite rounding.
        let fatness = |[i, j, k]: [usize; 3]| {
            let (u, v) = (at(j) - at(i), at(k) - at(i));
            u.cross(v).dot(normal) / (u.length_squared() + v.length_squared() + u.distance_squared(v))
        };
        let first = fatness([0, 1, 2]).min(fatness([0, 2, 3]));
        let second = fatness([1, 2, 3]).min(fatness([1, 3, 0]));
        triangles.extend(if second > first + 1e-5 { [[b, c, d], [b, d, a]] } else { [[a, b, c], [a, c, d]] });
        return first.max(second) > 0.0;
    }

    let (u, v) = normal.any_orthonormal_pair();
    let flat: Vec<[f64; 2]> = (0..corners.len()).map(|i| [at(i).dot(u), at(i).dot(v)]).collect();
    let mut indices: Vec<u32> = Vec::new();
    Earcut::new().earcut_slice(&flat, &[], &mut indices);
    if indices.len() != 3 * (corners.len() - 2) {
        triangles.extend(fan);
        return false;
    }
    earcut::refine(&mut indices, &flat);
    triangles.extend(indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|i| corners[i as usize])));
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concave_polygons_keep_their_area_corners_and_winding() {
        let dart = [[0.0, 0.0], [2.0, 1.0], [0.0, 2.0], [1.0, 1.0]];
        let ell = [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
        for (outline, area) in [(&dart[..], 1.0), (&ell[..], 3.0)] {
            for side in [1.0, -1.0] {
                let positions: Vec<DVec3> =
                    outline.iter().map(|&[x, y]| DVec3::new(x, side * y, 0.0)).collect();
                let mut triangles = Vec::new();
                assert!(triangulate(&positions, &Vec::from_iter(0..outline.len() as u32), &mut triangles));
                let corners = triangles.iter().map(|triangle| triangle.map(|i| positions[i as usize]));
                let areas: Vec<f64> = corners.map(|[a, b, c]| side * (b - a).cross(c - a).z / 2.0).collect();
                assert_eq!(areas.len(), outline.len() - 2);
                assert!(areas.iter().all(|&part| part > 0.1));
                assert!((areas.iter().sum::<f64>() - area).abs() < 1e-12);
            }
        }
    }
}
