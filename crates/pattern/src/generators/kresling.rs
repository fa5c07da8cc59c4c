//! The Kresling tower: regular polygons joined by triangles, which twists as it is pressed.

use std::f64::consts::TAU;

use flexure_geometry::{Assignment, Mesh};
use glam::{DVec2, dvec2, dvec3};

use super::{PatternError, crease, grid, lengths, named, parameters, require};

parameters! {
    /// A tower that twists as it collapses, and can be stable at two heights
    Kresling {
        /// Sides of the polygon
        sides: usize = 6,
        /// Cells, one on another
        storeys: usize = 1,
        /// From the axis to a corner, in metres
        radius: f64 = 0.03,
        /// Of one cell as it stands, in metres
        height: f64 = 0.045,
        /// Degrees by which each polygon is turned from the one below, as it stands
        twist: f64 = 30.0,
        /// Gives the standing tower around z, with a lid on each end, in place of its flat pattern
        tube: bool = false,
    }
}

impl Kresling {
    pub(super) fn mesh(&self) -> Result<Mesh, PatternError> {
        let Self { sides, storeys, radius, height, twist, tube } = *self;
        grid([("storeys", storeys), ("sides", sides)], 1.0)?;
        lengths([("radius", radius), ("height", height)])?;
        require(sides >= 3, "sides", "must be at least 3")?;
        let (step, twist) = (TAU / sides as f64, twist.to_radians());
        require(
            twist >= 0.0 && twist + step < TAU / 2.0,
            "twist",
            "must be from 0 up to 180 − 360 / sides degrees",
        )?;
        let corner = |turn: f64, z: f64| (DVec2::from_angle(turn) * radius).extend(z);
        let [side, mountain, valley] = [(step, 0.0), (twist, height), (twist + step, height)]
            .map(|(turn, z)| corner(turn, z).distance(corner(0.0, 0.0)));
        let lean = (valley.powi(2) - mountain.powi(2) - side.powi(2)) / (2.0 * side);
        let up = dvec2(lean, (mountain.powi(2) - lean.powi(2)).sqrt());

        let mut mesh = Mesh { groups: named(&["rings", "mountains", "valleys"]), ..Mesh::default() };
        let around = sides + usize::from(!tube);
        let at = |i: usize, j: usize| j * around + i % around;
        for (j, i) in (0..=storeys).flat_map(|j| (0..around).map(move |i| (j, i))) {
            mesh.positions.push(match tube {
                true => corner(i as f64 * step + j as f64 * twist, j as f64 * height),
                false => dvec3(i as f64 * side, 0.0, 0.0) + up.extend(0.0) * j as f64,
            });
            let [a, b, c, d] = [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)];
            mesh.creases.extend((i < sides).then(|| crease([a, b], Assignment::Mountain, 0)));
            if i < sides && j < storeys {
                mesh.creases
                    .extend([crease([a, d], Assignment::Mountain, 1), crease([a, c], Assignment::Valley, 2)]);
                [[a, b, c], [a, c, d]]
                    .iter()
                    .for_each(|face| mesh.faces.push(&face.map(|corner| corner as u32)));
            }
        }
        if tube {
            mesh.faces.push(&Vec::from_iter((0..sides).rev().map(|i| at(i, 0) as u32)));
            mesh.faces.push(&Vec::from_iter((0..sides).map(|i| at(i, storeys) as u32)));
        }
        Ok(mesh)
    }
}
