//! The shapes that a cross-section can have, as drawn in a beam's y and z.

use glam::{DVec2, dvec2};

/// A section's shape. A `size` is its width along y and its height along z. All lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Profile {
    /// Not known. The solid ellipse that has its radii of gyration stands for it.
    Unknown,
    /// A solid one has a wall as thick as its radius.
    Round {
        radius: f64,
        wall: f64,
    },
    Rectangle {
        size: DVec2,
    },
    /// With its web along z.
    I {
        size: DVec2,
        web: f64,
        flange: f64,
    },
    /// With its web along z, and open toward +y.
    Channel {
        size: DVec2,
        web: f64,
        flange: f64,
    },
    /// With its legs toward +y and +z.
    Angle {
        size: DVec2,
        wall: f64,
    },
    Box {
        size: DVec2,
        wall: f64,
    },
}

/// A rectangle, by its least and its greatest corner.
pub(crate) type Plate = [DVec2; 2];

impl Profile {
    /// The rectangles that it is made of, from the least corner of the box around it. None, if it is rounded.
    pub(crate) fn plates(self) -> Vec<Plate> {
        let flanged = |size: DVec2, flange: f64, webs: &[[f64; 2]]| {
            let webs = webs.iter().map(|&[from, to]| [dvec2(from, flange), dvec2(to, size.y - flange)]);
            let flanges = [[DVec2::ZERO, size.with_y(flange)], [dvec2(0.0, size.y - flange), size]];
            webs.chain(flanges).collect()
        };
        match self {
            Self::Unknown | Self::Round { .. } => Vec::new(),
            Self::Rectangle { size } => vec![[DVec2::ZERO, size]],
            Self::I { size, web, flange } => {
                flanged(size, flange, &[[-web, web].map(|own| (size.x + own) / 2.0)])
            }
            Self::Channel { size, web, flange } => flanged(size, flange, &[[0.0, web]]),
            Self::Box { size, wall } => flanged(size, wall, &[[0.0, wall], [size.x - wall, size.x]]),
            Self::Angle { size, wall } => {
                vec![[DVec2::ZERO, size.with_y(wall)], [dvec2(0.0, wall), size.with_x(wall)]]
            }
        }
    }

    /// The corners of those plates' outline, counter-clockwise; and those of any hole, which match them one to one.
    pub(crate) fn corners(self) -> [Vec<DVec2>; 2] {
        let around = |[a, b]: Plate| vec![a, dvec2(b.x, a.y), b, dvec2(a.x, b.y)];
        // Up its side toward +y, with a web that ends at some y.
        let side = |size: DVec2, web: f64, flange: f64| {
            let [low, high] = [flange, size.y - flange];
            [size.with_y(0.0), size.with_y(low), dvec2(web, low), dvec2(web, high), size.with_y(high), size]
        };
        let outline = match self {
            Self::Unknown | Self::Round { .. } => Vec::new(),
            Self::Rectangle { size } => around([DVec2::ZERO, size]),
            Self::Box { size, wall } => {
                return [around([DVec2::ZERO, size]), around([DVec2::splat(wall), size - wall])];
            }
            Self::I { size, web, flange } => {
                let side = side(size, size.x.midpoint(web), flange);
                [side, side.map(|corner| size - corner)].concat()
            }
            Self::Channel { size, web, flange } => {
                [&side(size, web, flange)[..], &[size.with_x(0.0), DVec2::ZERO]].concat()
            }
            Self::Angle { size, wall } => {
                [&side(size, wall, wall)[..3], &[size.with_x(wall), size.with_x(0.0), DVec2::ZERO]].concat()
            }
        };
        [outline, Vec::new()]
    }
}

/// For a shear force along one axis, through plates about their centroid: the area that resists it, in m², and the
/// largest stress that a newton of it gives, in pascals.
///
/// Jourawski's stress is τ = V Q / (I b), with Q the first moment of all beyond a level, and b the breadth there. The
/// area is the one that stores the same energy: I² / ∫ Q² / b.
pub(crate) fn shearing(plates: &[Plate], axis: usize) -> [f64; 2] {
    let mut levels = Vec::from_iter(plates.as_flattened().iter().map(|corner| corner[axis]).chain([0.0]));
    levels.sort_by(f64::total_cmp);
    let (mut first, mut second, mut energy, mut peak) = (0.0, 0.0, 0.0, 0.0_f64);
    for band in levels.windows(2).filter(|band| band[0] < band[1]) {
        let crossed = plates.iter().filter(|[low, high]| low[axis] <= band[0] && band[1] <= high[axis]);
        let breadth: f64 = crossed.map(|[low, high]| high[1 - axis] - low[1 - axis]).sum();
        let moment = |level: f64| first - breadth * (level * level - band[0] * band[0]) / 2.0;
        let depth = band[1] - band[0];
        energy +=
            crate::GAUSS.iter().map(|(t, weight)| weight * moment(band[0] + t * depth).powi(2)).sum::<f64>()
                * (depth / breadth);
        peak = peak.max(first.max(moment(band[1])) / breadth);
        second += breadth * (band[1].powi(3) - band[0].powi(3)) / 3.0;
        first = moment(band[1]);
    }
    [second * second / energy, peak / second]
}
