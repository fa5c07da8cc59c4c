//! A sheet's masses, and the sizes of its strains, forces and frequencies.

use flexure_geometry::Surface;
use glam::DVec3;

use super::{Elements, Mechanics};
use crate::flat::Flat;
use crate::{Material, shell};

/// Each corner's share of a quadratic element's mass. The weight that does the right work has none there, but a point
/// needs some.
const CORNER: f64 = 0.02;

impl Mechanics {
    /// Each vertex's share of the mass, in kilograms.
    pub fn masses(&self, surface: &Surface) -> Vec<f64> {
        let mut masses = vec![0.0; surface.positions.len()];
        for (triangle, corners) in surface.triangles.iter().enumerate() {
            let shares = match self.elements {
                Elements::Quadratic(_) if triangle % 4 < 3 => {
                    [4.0 * CORNER, 0.5 - 2.0 * CORNER, 0.5 - 2.0 * CORNER]
                }
                _ => [1.0 / 3.0; 3],
            };
            corners
                .iter()
                .zip(shares)
                .for_each(|(&corner, share)| masses[corner as usize] += self.mass(triangle) * share);
        }
        masses
    }

    pub(super) fn mass(&self, triangle: usize) -> f64 {
        let material = self.stock.material(triangle);
        self.flats[triangle].area() * material.thickness * material.density
    }

    /// The least of some constant among its materials.
    fn least(&self, constant: impl Fn(&Material) -> f64) -> f64 {
        self.stock.materials.iter().map(|(material, _)| constant(material)).fold(f64::MAX, f64::min)
    }

    fn springs(&self) -> impl Iterator<Item = f64> {
        self.joints.iter().filter_map(|joint| joint.crease).filter(|&stiffness| stiffness > 0.0)
    }

    /// The stiffness in N/m at which a triangle gives about as easily as the creases do.
    pub(crate) fn soft_stretching(&self) -> impl Fn(Flat) -> f64 + use<> {
        let (sum, count) =
            self.springs().fold((0.0, 0.0), |(sum, count), stiffness| (sum + stiffness, count + 1.0));
        let bending = self.bending();
        move |flat: Flat| {
            let width =
                2.0 * flat.area() / flat.sides().map(|side| side.length()).into_iter().fold(0.0, f64::max);
            (if count > 0.0 { sum / count } else { bending / width }) / width
        }
    }

    /// The largest change in the length of an edge, over its length at rest.
    pub fn largest_strain(&self, surface: &Surface, position: impl Fn(u32) -> DVec3) -> f64 {
        let range = |(least, most): (f64, f64), square: f64| (square.min(least), square.max(most));
        let (least, most) = match &self.elements {
            Elements::Linear(_) => {
                let of_triangle = |(corners, flat): (&[u32; 3], &Flat)| {
                    let (corners, sides) = (corners.map(&position), flat.sides());
                    [0, 1, 2].map(|i| {
                        corners[i].distance_squared(corners[(i + 1) % 3]) / sides[i].length_squared()
                    })
                };
                surface.triangles.iter().zip(&self.flats).flat_map(of_triangle).fold((1.0, 1.0), range)
            }
            Elements::Quadratic(own) => {
                // The mean square of a parabola's speed.
                let squares = |points: [DVec3; 6]| {
                    let [chords, bows] = shell::sides(points);
                    DVec3::from(
                        [0, 1, 2].map(|i| chords[i].length_squared() + bows[i].length_squared() / 3.0),
                    )
                };
                let of_element = |element: usize| {
                    let now = squares(super::quadratic::points(surface, element).map(&position));
                    (now / squares(own.rest_points(element))).to_array()
                };
                (0..surface.triangles.len() / 4).flat_map(of_element).fold((1.0, 1.0), range)
            }
        };
        f64::max(1.0 - least.sqrt(), most.sqrt() - 1.0)
    }

    /// Of its thinnest material, in metres.
    pub fn thickness(&self) -> f64 {
        self.least(|material| material.thickness)
    }

    /// The stiffness of its weakest membrane, in N/m.
    pub fn stretching(&self) -> f64 {
        self.least(Material::stretching)
    }

    /// Likewise in bending, in N·m.
    pub fn bending(&self) -> f64 {
        self.least(Material::bending)
    }

    /// About the force that folds a crease or bends a panel by a radian, and the one that crushes it, in newtons.
    pub fn forces(&self) -> [f64; 2] {
        let width =
            (2.0 * self.flats.iter().map(|flat| flat.area()).sum::<f64>() / self.flats.len() as f64).sqrt();
        let (creases, plate) = (self.joints.iter().filter_map(|joint| joint.crease), self.bending() / width);
        [
            plate.max(creases.clone().sum::<f64>() / creases.count().max(1) as f64),
            self.stretching() * self.thickness(),
        ]
    }

    /// Far below the square of the lowest angular frequency, and above rounding.
    pub fn shift(&self, surface: &Surface) -> f64 {
        let (mass, size) =
            ((0..self.flats.len()).map(|i| self.mass(i)).sum::<f64>(), surface.bounds().diagonal());
        let area: f64 = self.flats.iter().map(|flat| flat.area()).sum();
        let weakest = self
            .springs()
            .map(|k| k * (area / self.flats.len() as f64).sqrt())
            .fold(self.bending(), f64::min);
        let stiffness = |(triangle, flat): (usize, &Flat)| {
            let slimness = flat.area() * flat.gradients().map(|g| g.length_squared()).iter().sum::<f64>();
            self.stock.material(triangle).stretching() * slimness
        };
        let highest = self.flats.iter().enumerate().map(stiffness).sum::<f64>() / mass;
        (1e-2 * weakest * area / (mass * size.powi(4))).max(1e-14 * highest)
    }
}
