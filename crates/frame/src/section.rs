//! Cross-sections.

use std::f64::consts::PI;

/// A cross-section in a beam's own y and z, which must be its principal axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// In m².
    pub area: f64,
    /// ∫z² dA, in m⁴.
    pub iy: f64,
    /// ∫y² dA, in m⁴.
    pub iz: f64,
    /// Saint-Venant's torsion constant, in m⁴.
    pub j: f64,
}

impl Section {
    /// A solid circle.
    pub fn circle(radius: f64) -> Self {
        Self::tube(radius, radius)
    }

    /// A round tube of an outer `radius`.
    pub fn tube(radius: f64, wall: f64) -> Self {
        let inner = radius - wall;
        let area = PI * wall * (radius + inner);
        let moment = area * (radius * radius + inner * inner) / 4.0;
        Self::rounded(area, moment, moment)
    }

    /// Any section, with the torsion constant of an ellipse or elliptical tube that has its moments.
    pub fn rounded(area: f64, iy: f64, iz: f64) -> Self {
        Self { area, iy, iz, j: 4.0 * iy * iz / (iy + iz) }
    }

    /// A solid rectangle, `width` along y and `height` along z.
    pub fn rectangle(width: f64, height: f64) -> Self {
        let (area, long, short) = (width * height, width.max(height), width.min(height));
        // Saint-Venant's series; the terms fall as the fifth power.
        let odd = (1..200).step_by(2).map(f64::from);
        let series: f64 = odd.map(|n| (n * PI * long / (2.0 * short)).tanh() / n.powi(5)).sum();
        let j = long * short.powi(3) / 3.0 * (1.0 - 192.0 / PI.powi(5) * short / long * series);
        Self { area, iy: area * height * height / 12.0, iz: area * width * width / 12.0, j }
    }

    /// The radius of the round bar that stands for it in contact.
    pub fn radius(&self) -> f64 {
        (self.area / PI).sqrt().max(self.half_axes()[0].min(self.half_axes()[1]))
    }

    /// The half-axes, along y and z, of the solid ellipse that has its radii of gyration.
    pub fn half_axes(&self) -> [f64; 2] {
        [self.iz, self.iy].map(|moment| 2.0 * (moment / self.area).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn torsion_constants_meet_the_tables() {
        assert!((Section::rectangle(1.0, 1.0).j - 0.140577).abs() < 1e-6);
        assert!((Section::rectangle(1.0, 2.0).j - 0.457363).abs() < 1e-6);
        assert!((Section::tube(2.0, 1.0).j - PI * 15.0 / 2.0).abs() < 1e-12);
    }
}
