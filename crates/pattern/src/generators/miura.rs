//! The Miura-ori, with its rigid motion in the notation of Schenk and Guest (2013).

use flexure_geometry::{Assignment, Mesh};
use glam::dvec3;

use super::{PatternError, crease, grid, lengths, named, parameters, require};

parameters! {
    /// Parallelograms between straight lines along y and zigzags along x
    Miura {
        /// Parallelograms along y
        rows: usize = 8,
        /// Parallelograms along x
        columns: usize = 8,
        /// A parallelogram's side on a straight line, in metres
        straight: f64 = 0.02,
        /// Its side on a zigzag, in metres
        zigzag: f64 = 0.02,
        /// Its acute angle, in degrees
        acute: f64 = 60.0,
        /// Folds it rigidly, until the zigzags are this many degrees from flat
        angle: f64 = 0.0,
    }
}

impl Miura {
    pub(super) fn mesh(&self) -> Result<Mesh, PatternError> {
        let Self { rows, columns, straight, zigzag, acute, angle } = *self;
        grid([("rows", rows), ("columns", columns)], 1.0)?;
        lengths([("straight", straight), ("zigzag", zigzag)])?;
        require((1.0..=89.0).contains(&acute), "acute", "must be from 1 to 89 degrees")?;
        require((0.0..180.0).contains(&angle), "angle", "must be at least 0 and less than 180 degrees")?;
        let ((sin, cos), tilt) = (acute.to_radians().sin_cos(), angle.to_radians() / 2.0);
        let (rise, run) = (tilt.sin() * sin, (1.0 - (tilt.sin() * sin).powi(2)).sqrt());

        let mut mesh = Mesh { groups: named(&["straight", "zigzag"]), ..Mesh::default() };
        let fold = |odd: usize| [Assignment::Valley, Assignment::Mountain][odd % 2];
        for (j, i) in (0..=rows).flat_map(|j| (0..=columns).map(move |i| (j, i))) {
            let (own, above) = (mesh.positions.len(), mesh.positions.len() + columns + 1);
            let along = dvec3(0.0, j as f64 * run, (j % 2) as f64 * rise) * straight;
            mesh.positions
                .push(along + dvec3(i as f64 * tilt.cos() * sin, (i % 2) as f64 * cos, 0.0) * zigzag / run);
            mesh.creases.extend((j < rows).then(|| crease([own, above], fold(i + j + 1), 0)));
            mesh.creases.extend((i < columns).then(|| crease([own, own + 1], fold(j), 1)));
            if i < columns && j < rows {
                mesh.faces.push(&[own, own + 1, above + 1, above].map(|corner| corner as u32));
            }
        }
        Ok(mesh)
    }
}
