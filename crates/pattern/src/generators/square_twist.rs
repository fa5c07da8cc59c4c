//! The square twist: a square of mountains that turns as four pleats close around it. Neighbouring twists
//! are mirror images.

use std::f64::consts::FRAC_PI_2;

use flexure_geometry::{Assignment, Drawing};
use glam::{DVec2, dvec2};

use super::{PatternError, grid, lengths, named, parameters, require, role};

parameters! {
    /// Squares that turn as the pleats between them close
    SquareTwist {
        /// Twists along y
        rows: usize = 1,
        /// Twists along x
        columns: usize = 1,
        /// The side of the paper that one twist takes, in metres
        cell: f64 = 0.08,
        /// Degrees between a pleat and the side of its square
        twist: f64 = 45.0,
    }
}

impl SquareTwist {
    pub(super) fn drawing(&self) -> Result<Drawing, PatternError> {
        let Self { rows, columns, cell, twist } = *self;
        grid([("rows", rows), ("columns", columns)], 8.0)?;
        lengths([("cell", cell)])?;
        require((5.0..=45.0).contains(&twist), "twist", "must be from 5 to 45 degrees")?;
        let mut drawing = Drawing { groups: named(&["squares", "pleats"]), ..Drawing::default() };
        let corner = DVec2::from_angle((twist - 45.0).to_radians()) / 4.0;
        let lines = [
            (corner.perp(), role(Assignment::Mountain, 0)),
            (dvec2(0.5, corner.y), role(Assignment::Mountain, 1)),
            (dvec2(corner.x, 0.5), role(Assignment::Valley, 1)),
        ];
        for (j, i) in (0..rows).flat_map(|j| (0..columns).map(move |i| (j, i))) {
            let (centre, mirror) =
                (dvec2(i as f64, j as f64) + 0.5, 1.0 - 2.0 * dvec2((i % 2) as f64, (j % 2) as f64));
            for turn in (0..4).map(|k| DVec2::from_angle(f64::from(k) * FRAC_PI_2).round()) {
                for (end, role) in lines {
                    drawing
                        .push([corner, end].map(|point| (centre + turn.rotate(point) * mirror) * cell), role);
                }
            }
        }
        let outline = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
            .map(|p| p * dvec2(columns as f64, rows as f64) * cell);
        (0..4).for_each(|k| drawing.push([outline[k], outline[(k + 1) % 4]], Assignment::Border.into()));
        Ok(drawing)
    }
}
