//! The Yoshimura pattern: rows of triangles whose bases are valleys and whose legs are mountains.

use std::f64::consts::PI;

use flexure_geometry::{Assignment, Mesh};
use glam::dvec3;

use super::{PatternError, crease, grid, lengths, named, parameters, require};

parameters! {
    /// The diamonds of a buckled cylinder
    Yoshimura {
        /// Rows of triangles, two to a diamond
        rows: usize = 8,
        /// Diamonds in a row
        columns: usize = 6,
        /// A diamond's width, along its valley, in metres
        width: f64 = 0.03,
        /// The height of a row when flat, in metres
        height: f64 = 0.012,
        /// Closes it into a tube around y
        tube: bool = false,
    }
}

impl Yoshimura {
    pub(super) fn mesh(&self) -> Result<Mesh, PatternError> {
        let Self { rows, columns, width, height, tube } = *self;
        grid([("rows", rows), ("columns", columns)], 1.0)?;
        lengths([("width", width), ("height", height)])?;
        // Each ring is a regular polygon, whose corners stand out from the next one's sides.
        let half = PI / columns as f64;
        let (radius, overhang) = (width / 2.0 / half.sin(), width / 2.0 * (half / 2.0).tan());
        require(!tube || columns >= 3, "columns", "must be at least 3 for a tube")?;
        require(!tube || height > overhang, "height", "is too small for the tube to close")?;

        // A row's vertices, in half widths. A flat sheet has straight sides.
        let stops = |j: usize| {
            (0..2 * columns + usize::from(!tube))
                .filter(move |&x| (x + j).is_multiple_of(2) || (!tube && x % (2 * columns) == 0))
        };
        let (mut mesh, mut below) =
            (Mesh { groups: named(&["bases", "legs"]), ..Mesh::default() }, Vec::new());
        for j in 0..=rows {
            let mut row: Vec<(usize, usize)> = stops(j).zip(mesh.positions.len()..).collect();
            mesh.positions.extend(stops(j).map(|x| match (tube, (x as f64 * half).sin_cos()) {
                (true, (sin, cos)) => {
                    dvec3(radius * sin, j as f64 * (height.powi(2) - overhang.powi(2)).sqrt(), radius * cos)
                }
                _ => dvec3(x as f64 * width / 2.0, j as f64 * height, 0.0),
            }));
            row.extend(tube.then(|| (row[0].0 + 2 * columns, row[0].1)));
            mesh.creases
                .extend(row.windows(2).map(|pair| crease([pair[0].1, pair[1].1], Assignment::Valley, 0)));
            let (mut low, mut high): (&[(usize, usize)], _) = (&below, &row[..]);
            while j > 0 && low.len() + high.len() > 2 {
                let corners = [low[0].1, high[0].1];
                let takes_low =
                    high.len() == 1 || (low.len() > 1 && low[1].0 + low[0].0 < high[1].0 + high[0].0);
                let side = if takes_low { &mut low } else { &mut high };
                *side = &side[1..];
                mesh.faces.push(&[corners[0], side[0].1, corners[1]].map(|corner| corner as u32));
                mesh.creases.push(crease(corners, Assignment::Mountain, 1));
            }
            below = row;
        }
        Ok(mesh)
    }
}
