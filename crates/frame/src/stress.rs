//! The stress in a cross-section, from the forces on it.
//!
//! The normal stress is σ = N / A + My z / Iy − Mz y / Iz. It is greatest at a corner, and shear where the outline
//! crosses a neutral axis, so von Mises's √(σ² + 3τ²) is looked for at those places.

use glam::{DVec2, DVec3, dvec2};

use crate::profile::shearing;
use crate::section::centred_plates;
use crate::{Profile, Section};

/// A place on an outline, with the shear stress there for each N·m of torque, and for each newton along y and z.
#[derive(Clone, Copy, Debug)]
struct Gauge {
    at: DVec2,
    twisting: f64,
    shearing: DVec2,
}

/// The places at which a section's stress may be greatest.
#[derive(Clone, Debug)]
pub(crate) struct Gauges {
    pub section: Section,
    /// A rounded section has one, with its half-axes and its greatest shear.
    gauges: Vec<Gauge>,
}

impl Gauges {
    pub fn new(section: Section) -> Self {
        let rounded = |at: DVec2, twisting: f64, shearing: f64| {
            vec![Gauge {
                at,
                twisting: twisting / section.j,
                shearing: DVec2::splat(shearing / section.area),
            }]
        };
        // At a corner, and on the sides that y and z cross.
        let walled = |twisting: [f64; 3]| {
            let (plates, [corners, _]) = (centred_plates(section.profile), section.outline(0));
            let gauge = |at: DVec2, twisting: f64, shearing: DVec2| Gauge {
                at: section.untilted(at),
                twisting,
                shearing,
            };
            let mut gauges = Vec::from_iter(corners.iter().map(|&at| gauge(at, twisting[0], DVec2::ZERO)));
            for axis in 0..2 {
                let peak =
                    DVec2::from_angle(-section.tilt).rotate(DVec2::AXES[axis]) * shearing(&plates, axis)[1];
                let sides = corners.iter().zip(corners.iter().cycle().skip(1));
                let crossings =
                    sides.filter(|(a, b)| a[axis] * b[axis] < 0.0).map(|(a, _)| a * DVec2::AXES[1 - axis]);
                gauges.extend(crossings.map(|at| gauge(at, twisting[2 - axis], peak)));
            }
            gauges
        };
        let gauges = match section.profile {
            Profile::Round { radius, wall } => {
                let inner = 1.0 - wall / radius;
                rounded(DVec2::splat(radius), radius, 4.0 / 3.0 * (1.0 + inner / (1.0 + inner * inner)))
            }
            Profile::Unknown => {
                let half = section.half_axes();
                let of_ellipse = 2.0 * half.element_product() * half.max_element() / half.length_squared();
                // An open wall has J = A t² / 3.
                rounded(half, of_ellipse.min((3.0 * section.j / section.area).sqrt()), 4.0 / 3.0)
            }
            Profile::Rectangle { size } => {
                // Roark's fit to Saint-Venant's series on the long side, and one to Timoshenko's table on the short.
                let ratio = size.min_element() / size.max_element();
                let fit = [0.91, -1.8023, 0.8865, 0.6095, 1.0].iter().fold(0.0, |sum, own| sum * ratio + own);
                let long = 3.0 * fit / (section.area * size.min_element());
                let short = long * (0.742 + 0.258 * ratio * ratio);
                walled(if size.y > size.x { [0.0, long, short] } else { [0.0, short, long] })
            }
            Profile::I { web, flange, .. } | Profile::Channel { web, flange, .. } => {
                walled([flange, web, flange].map(|wall| wall / section.j))
            }
            Profile::Angle { wall, .. } => walled([wall / section.j; 3]),
            Profile::Box { size, wall } => {
                walled([(2.0 * (size - wall).element_product() * wall).recip(); 3])
            }
        };
        Self { section, gauges }
    }

    /// The largest, in pascals, under a force and a couple in the section's own axes.
    pub fn stress(&self, [force, couple]: [DVec3; 2]) -> f64 {
        let Section { area, iy, iz, .. } = self.section;
        let (axial, slope, shear) =
            (force.x / area, dvec2(-couple.z / iz, couple.y / iy), dvec2(force.y, force.z));
        let square = |normal: f64, shear: f64| normal * normal + 3.0 * shear * shear;
        let of_gauge = |own: &Gauge| {
            square(axial + slope.dot(own.at), couple.x.abs() * own.twisting + shear.dot(own.shearing).abs())
        };
        match self.gauges[..] {
            [Gauge { at, twisting, shearing }] => {
                let twisted = couple.x.abs() * twisting;
                square(axial.abs() + (slope * at).length(), twisted)
                    .max(square(axial, twisted + (shear * shearing).length()))
            }
            _ => self.gauges.iter().map(of_gauge).fold(0.0, f64::max),
        }
        .sqrt()
    }
}

#[test]
fn stresses_meet_the_textbook() {
    let stress = |profile: Profile, force: [f64; 3], couple: [f64; 3]| {
        Gauges::new(Section::of(profile)).stress([force.into(), couple.into()])
    };
    let (root, pi, none) = (3.0_f64.sqrt(), std::f64::consts::PI, [0.0; 3]);
    let (round, oblong) =
        (Profile::Round { radius: 1.0, wall: 1.0 }, Profile::Rectangle { size: dvec2(1.0, 2.0) });
    let (size, wall) = (DVec2::ONE, 1e-4);
    let cases = [
        (stress(round, none, [4.0, 3.0, 4.0]), (20.0_f64.powi(2) + 3.0 * 64.0).sqrt() / pi),
        (stress(round, [0.0, 3.0, 0.0], none), root * 4.0 / pi),
        (stress(oblong, [2.0, 0.0, 0.0], [0.0, 2.0, -1.0]), 1.0 + 3.0 + 3.0),
        (stress(oblong, [0.0, 0.0, 2.0], none), root * 1.5),
        (stress(oblong, none, [1.0, 0.0, 0.0]), root / (0.246 * 2.0)),
        (stress(Profile::Box { size, wall }, none, [1.0, 0.0, 0.0]), root / (2.0 * wall)),
        (
            stress(Profile::I { size, web: wall, flange: wall }, [0.0, 0.0, 1.0], none),
            root * 15.0 / 14.0 / wall,
        ),
        (stress(Profile::Channel { size, web: wall, flange: wall }, none, [0.0, 0.0, 1.0]), 2.0 / wall),
    ];
    assert!(cases.iter().all(|(found, due)| (found / due - 1.0).abs() < 5e-3), "{cases:?}");
}
