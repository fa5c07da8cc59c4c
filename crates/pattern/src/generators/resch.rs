//! Ron Resch's triangular pattern. Each large triangle folds into a three-finned tuck, and the small ones
//! between them close up into a flat front.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_6};

use flexure_geometry::{Assignment, Drawing, Role};
use glam::DVec2;

use super::{PatternError, grid, lengths, named, parameters, role};

parameters! {
    /// Ron Resch's triangles, with a star-shaped tuck behind every corner
    Resch {
        /// Rings of tucks around the middle one
        rings: usize = 2,
        /// The side of a triangle of the front, in metres
        side: f64 = 0.02,
    }
}

impl Resch {
    pub(super) fn drawing(&self) -> Result<Drawing, PatternError> {
        grid([("rings", self.rings); 2], 12.0)?;
        lengths([("side", self.side)])?;
        // From a tuck's centre to the middle of a side. Its corners are twice as far, on its neighbours' sides.
        let (inner, rings) = (self.side / 3.0_f64.sqrt(), self.rings as i64);
        let toward = |k: i64| DVec2::from_angle(FRAC_PI_6 + k as f64 * FRAC_PI_3);
        let mountain =
            |angle: f64, group| Role { magnitude: Some(angle), ..role(Assignment::Mountain, group) };
        let mut drawing = Drawing { groups: named(&["rims", "fins", "stems"]), ..Drawing::default() };
        let cells = (-rings..=rings).flat_map(|i| (-rings..=rings).map(move |j| (i, j)));
        for (i, j) in cells.filter(|(i, j)| (i + j).abs() <= rings) {
            let centre = (toward(0) * i as f64 + toward(1) * j as f64) * 3.0 * inner;
            let rim = |k: i64| centre + toward(k) * inner * (1 + k % 2) as f64;
            for k in 0..6 {
                drawing.push([rim(k), rim(k + 1)], mountain(FRAC_PI_2, 0));
                let spoke = if k % 2 == 1 { role(Assignment::Valley, 1) } else { mountain(FRAC_PI_3, 2) };
                drawing.push([centre, rim(k)], spoke);
            }
        }
        Ok(drawing)
    }
}
