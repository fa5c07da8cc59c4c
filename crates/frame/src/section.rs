//! Cross-sections.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, dvec2};

use crate::Profile;
use crate::profile::{Plate, shearing};

/// Cowper's (1966) share of a solid circle's area that resists shear, at a Poisson's ratio of 0. A rectangle's is 5/6.
const ROUND_SHEAR: f64 = 6.0 / 7.0;

/// A cross-section in a beam's own y and z, which are its principal axes.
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
    /// The areas that resist shear along y and z, in m². They are infinite in an Euler-Bernoulli beam.
    pub shear_areas: DVec2,
    /// Its shape.
    pub profile: Profile,
    /// How far its principal axes are turned about x from those that the profile is drawn in, in radians.
    pub tilt: f64,
}

/// The area of some plates, and their centroid.
fn centroid(plates: &[Plate]) -> (f64, DVec2) {
    let areas = plates.iter().map(|&[low, high]| ((high - low).element_product(), low.midpoint(high)));
    let area: f64 = areas.clone().map(|own| own.0).sum();
    (area, areas.map(|(own, middle)| middle * own).sum::<DVec2>() / area)
}

impl Section {
    /// One that is known only by these, and does not shear.
    pub fn general(area: f64, iy: f64, iz: f64, j: f64) -> Self {
        Self { area, iy, iz, j, shear_areas: DVec2::INFINITY, profile: Profile::Unknown, tilt: 0.0 }
    }

    /// Any solid section, which twists and shears as an ellipse with its moments does.
    pub fn rounded(area: f64, iy: f64, iz: f64) -> Self {
        let shear_areas = DVec2::splat(ROUND_SHEAR * area);
        Self { shear_areas, ..Self::general(area, iy, iz, 4.0 * iy * iz / (iy + iz)) }
    }

    /// A solid circle.
    pub fn circle(radius: f64) -> Self {
        Self::of(Profile::Round { radius, wall: radius })
    }

    /// That of a known profile, whose walls fit within it.
    pub fn of(profile: Profile) -> Self {
        if let Profile::Round { radius, wall } = profile {
            let (inner, area) = (radius - wall, PI * wall * (2.0 * radius - wall));
            let (moment, ratio) = (area * (radius * radius + inner * inner) / 4.0, (inner / radius).powi(2));
            let share = ROUND_SHEAR / (1.0 + 20.0 / 7.0 * ratio / (1.0 + ratio).powi(2));
            return Self {
                profile,
                shear_areas: DVec2::splat(share * area),
                ..Self::rounded(area, moment, moment)
            };
        }
        let (area, plates) = (centroid(&profile.plates()).0, centred_plates(profile));
        // ∫y² dA and ∫z² dA, and ∫yz dA.
        let (mut squares, mut product) = (DVec2::ZERO, 0.0);
        for &[low, high] in &plates {
            let (sides, middle) = (high - low, low.midpoint(high));
            squares += (middle * middle + sides * sides / 12.0) * sides.element_product();
            product += middle.element_product() * sides.element_product();
        }
        let is_tilted = matches!(profile, Profile::Angle { .. });
        let difference =
            if (squares.x - squares.y).abs() > 1e-12 * squares.x { squares.x - squares.y } else { 0.0 };
        let tilt = if is_tilted { (2.0 * product / difference).atan() / 2.0 } else { 0.0 };
        let mixed = |own: DVec2| own.lerp(dvec2(own.y, own.x), tilt.sin().powi(2));
        let moments = mixed(squares) + dvec2(1.0, -1.0) * product * (2.0 * tilt).sin();
        let shear_areas = mixed(DVec2::from([0, 1].map(|axis| shearing(&plates, axis)[0])).recip()).recip();
        Self { area, iy: moments.y, iz: moments.x, j: torsion_constant(profile), shear_areas, profile, tilt }
    }

    /// The half-axes, along y and z, of the solid ellipse that has its radii of gyration.
    pub fn half_axes(&self) -> DVec2 {
        DVec2::from([self.iz, self.iy].map(|moment| 2.0 * (moment / self.area).sqrt()))
    }

    /// Whether it rolls.
    pub fn is_round(&self) -> bool {
        matches!(self.profile, Profile::Round { .. })
    }

    /// From the axes that its profile is drawn in, about its centroid, to its own.
    pub(crate) fn untilted(&self, point: DVec2) -> DVec2 {
        DVec2::from_angle(-self.tilt).rotate(point)
    }

    /// Its [corners](Profile::corners) about its centroid, as they are drawn. A rounded one has so many `sides`.
    pub(crate) fn outline(&self, sides: usize) -> [Vec<DVec2>; 2] {
        let ellipse = |half_axes: DVec2| {
            let around = (0..sides).filter(|_| half_axes.x > 0.0);
            around.map(|side| DVec2::from_angle(TAU * side as f64 / sides as f64) * half_axes).collect()
        };
        match self.profile {
            Profile::Unknown => [self.half_axes(), DVec2::ZERO].map(ellipse),
            Profile::Round { radius, wall } => [radius, radius - wall].map(DVec2::splat).map(ellipse),
            profile => {
                let centre = centroid(&profile.plates()).1;
                profile.corners().map(|corners| corners.into_iter().map(|corner| corner - centre).collect())
            }
        }
    }

    /// The ends and the radius of the largest stadium in the box around it. One that is nearly a circle is taken as one.
    pub(crate) fn stadium(&self) -> ([DVec2; 2], f64) {
        let [outline, _] = self.outline(4);
        let [low, high] =
            [DVec2::min, DVec2::max].map(|most| outline.iter().copied().fold(DVec2::ZERO, most));
        let (half, radius) = ((high - low) / 2.0, (high - low).min_element() / 2.0);
        let reach = if half.max_element() > 1.1 * radius { half - radius } else { DVec2::ZERO };
        let middle = if (low + high).length() > 1e-9 * radius { low.midpoint(high) } else { DVec2::ZERO };
        ([middle - reach, middle + reach].map(|end| self.untilted(end)), radius)
    }
}

pub(crate) fn centred_plates(profile: Profile) -> Vec<Plate> {
    let plates = profile.plates();
    let centre = centroid(&plates).1;
    plates.into_iter().map(|plate| plate.map(|corner| corner - centre)).collect()
}

/// Thin open walls give Σ b t³ / 3 along their middle lines, and a closed one adds Bredt's 4 A² t / perimeter.
fn torsion_constant(profile: Profile) -> f64 {
    let open =
        |walls: [(f64, f64); 2]| walls.iter().map(|(breadth, wall)| breadth * wall.powi(3) / 3.0).sum();
    match profile {
        Profile::Unknown | Profile::Round { .. } => f64::NAN,
        Profile::Rectangle { size } => {
            let (long, short) = (size.max_element(), size.min_element());
            // Saint-Venant's series; the terms fall as the fifth power.
            let odd = (1..200).step_by(2).map(f64::from);
            let series: f64 = odd.map(|n| (n * PI * long / (2.0 * short)).tanh() / n.powi(5)).sum();
            long * short.powi(3) / 3.0 * (1.0 - 192.0 / PI.powi(5) * short / long * series)
        }
        Profile::I { size, web, flange } => open([(2.0 * size.x, flange), (size.y - flange, web)]),
        Profile::Channel { size, web, flange } => {
            open([(2.0 * size.x - web, flange), (size.y - flange, web)])
        }
        Profile::Angle { size, wall } => open((size - wall / 2.0).to_array().map(|leg| (leg, wall))),
        Profile::Box { size, wall } => {
            let middle = size - wall;
            2.0 * middle.element_product().powi(2) * wall / middle.element_sum()
                + open(middle.to_array().map(|side| (2.0 * side, wall)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near<const N: usize>(found: [f64; N], due: [f64; N], share: f64) {
        assert!(found.iter().zip(due).all(|(found, due)| (found / due - 1.0).abs() < share), "{found:?}");
    }

    #[test]
    fn solid_sections_meet_the_tables() {
        let [square, oblong] =
            [1.0, 2.0].map(|height| Section::of(Profile::Rectangle { size: dvec2(1.0, height) }));
        assert_near([square.j, oblong.j], [0.140577, 0.457363], 1e-5);
        assert_near(oblong.shear_areas.into(), [2.0 * 5.0 / 6.0; 2], 1e-12);
        assert_near([Section::of(Profile::Round { radius: 2.0, wall: 1.0 }).j], [PI * 15.0 / 2.0], 1e-12);
        let thin = Section::of(Profile::Round { radius: 1.0, wall: 1e-3 });
        assert_near([thin.shear_areas.x], [thin.area / 2.0], 1e-5);
    }

    #[test]
    fn thin_sections_meet_their_closed_forms() {
        let (size, wall) = (DVec2::ONE, 1e-4);
        let per_wall = |own: Section| [own.area / wall, own.iy / wall, own.iz / wall];
        let i = Section::of(Profile::I { size, web: wall, flange: wall });
        assert_near(per_wall(i), [3.0, 7.0 / 12.0, 1.0 / 6.0], 1e-3);
        assert_near([i.j, i.shear_areas.x], [wall.powi(3), 5.0 / 3.0 * wall], 1e-3);
        let channel = Section::of(Profile::Channel { size, web: wall, flange: wall });
        assert_near(per_wall(channel), [3.0, 7.0 / 12.0, 1.0 / 3.0], 1e-3);
        let tube = Section::of(Profile::Box { size, wall });
        assert_near(per_wall(tube), [4.0, 2.0 / 3.0, 2.0 / 3.0], 1e-3);
        assert_near([tube.j], [wall], 1e-3);
        // Its y turns to the line between its tips.
        let angle = Section::of(Profile::Angle { size, wall });
        assert_near(per_wall(angle), [2.0, 1.0 / 12.0, 1.0 / 3.0], 1e-3);
        assert_near([angle.tilt, angle.shear_areas.y], [-PI / 4.0, 5.0 / 6.0 * wall], 0.1);
    }

    #[test]
    fn an_outline_holds_the_area_about_its_principal_axes() {
        let (size, web, flange) = (dvec2(2.0, 3.0), 0.2, 0.3);
        let profiles = [
            Profile::I { size, web, flange },
            Profile::Channel { size, web, flange },
            Profile::Angle { size, wall: web },
            Profile::Box { size, wall: web },
        ];
        for section in profiles.map(Section::of) {
            let mut sums = [0.0; 3];
            for (corners, sign) in section.outline(0).iter().zip([1.0, -1.0]) {
                for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                    let [a, b] = [a, b].map(|corner| section.untilted(corner));
                    let (area, squares) = (sign * a.perp_dot(b) / 2.0, (a * a + a * b + b * b) / 6.0);
                    sums = [sums[0] + area, sums[1] + area * squares.y, sums[2] + area * squares.x];
                }
            }
            assert_near(sums, [section.area, section.iy, section.iz], 1e-12);
        }
    }
}
