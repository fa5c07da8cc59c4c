//! The waterbomb tessellation on square bases.
//!
//! ```text
//! A---E---B
//! | \ | / |    The diagonals are valleys. OE and OF are mountains, as are the sides between bases.
//! |   O   |    Bases join along BD into rows, and each row is shifted by half a base.
//! | / | \ |
//! C---F---D    The eight-crease base also has a mountain across its middle; its rows are not shifted.
//! ```

use std::collections::HashMap;
use std::f64::consts::PI;

use flexure_geometry::{Assignment, Mesh};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{PatternError, crease, named, parameters};
use crate::MOST_VERTICES;

/// A ring of bases closes at two fold angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Closure {
    /// The less folded tube.
    #[serde(alias = "true")]
    Wide,
    /// The more folded tube.
    Narrow,
}

parameters! {
    /// Rows of square waterbomb bases, which run along x and arch up as they fold
    Waterbomb {
        /// Rows of bases
        rows: usize = 5,
        /// Bases in a row; halves are allowed
        columns: f64 = 6.0,
        /// Creases at the centre of a base: 6 or 8
        creases: u32 = 6,
        /// The side of a base, in metres
        base: f64 = 0.05,
        /// Folds it rigidly, until each base's middle crease is this many degrees from flat
        angle: f64 = 0.0,
        /// Folds it until the rows close, and joins them into a tube: wide or narrow
        tube: Option<Closure> = None,
        /// Leaves out the triangle at the last corner, as the sheet in Yu and Sun's paper does
        trim_corner: bool = false,
    }
}

/// One base in the uniform rigid motion, in half bases, with O at the origin and z out of the front.
/// A fold of m puts B at (cos m/2, 1, sin m/2); |OE| = |EB| = 1 then fixes E.
struct Cell {
    corner: DVec3,
    middle: DVec3,
    /// From O to the axis that the sheet curls around. E is a corner of the next row, so B and E are
    /// equally far from that axis.
    radius: f64,
}

impl Cell {
    fn new(angle: f64) -> Self {
        let (sin, cos) = (angle / 2.0).sin_cos();
        let middle = DVec3::new(0.0, cos * cos, 2.0 * sin) / (1.0 + sin * sin);
        let radius = middle.y * middle.y / (2.0 * (middle.z - sin));
        Self { corner: DVec3::new(cos, 1.0, sin), middle, radius }
    }

    /// The angle that half a base spans around the axis.
    fn half_turn(&self) -> f64 {
        self.corner.x.atan2(self.radius + self.corner.z)
    }
}

impl Waterbomb {
    /// The fold of OE and OF in degrees: `angle`, or the one that closes the tube.
    pub fn fold_angle(&self) -> f64 {
        let Some(closure) = self.tube else { return self.angle };
        // A base turns the most at acos(1/3), and not at all when flat or shut.
        let (mut closed, mut open) =
            ((1.0 / 3.0_f64).acos(), if closure == Closure::Wide { 0.0 } else { PI });
        for _ in 0..80 {
            let angle = closed.midpoint(open);
            *(if Cell::new(angle).half_turn() * self.columns > PI { &mut closed } else { &mut open }) = angle;
        }
        closed.to_degrees()
    }

    fn check(&self) -> Result<(), PatternError> {
        let (halves, folded) = (2.0 * self.columns, self.angle != 0.0 || self.tube.is_some());
        let vertices = self.rows as f64 * halves * if self.creases == 8 { 2.0 } else { 1.5 };
        let (parameter, problem) = match () {
            _ if self.rows == 0 => ("rows", "must be at least 1"),
            _ if !(halves >= 1.0 && halves.fract() == 0.0) => {
                ("columns", "must be a positive multiple of 0.5")
            }
            _ if vertices > MOST_VERTICES as f64 => {
                ("rows", "times `columns` gives over 5 million vertices; use fewer")
            }
            _ if self.creases != 6 && self.creases != 8 => ("creases", "must be 6 or 8"),
            _ if !(self.base > 0.0 && self.base.is_finite()) => {
                ("base", "must be a positive length in metres")
            }
            _ if !(0.0..180.0).contains(&self.angle) => {
                ("angle", "must be at least 0 and less than 180 degrees")
            }
            _ if folded && self.creases == 8 => ("creases", "must be 6 for a folded sheet or a tube"),
            _ if self.tube.is_none() => return Ok(()),
            _ if self.angle != 0.0 => ("angle", "is decided by closing the tube; leave it out"),
            _ if self.columns < 5.0 || self.columns.fract() != 0.0 => {
                ("columns", "must be a whole number, at least 5, for a tube to close")
            }
            _ => return Ok(()),
        };
        Err(PatternError { parameter, problem })
    }

    /// The sheet, with its vertices in the order of their flat y and then x.
    pub fn mesh(&self) -> Result<Mesh, PatternError> {
        self.check()?;
        let triangles = self.grid_triangles();
        let around = if self.tube.is_some() { (2.0 * self.columns) as u32 } else { u32::MAX };
        let key = |[x, y]: [u32; 2]| [y, x % around];
        let mut points: Vec<[u32; 2]> = triangles.as_flattened().iter().map(|&point| key(point)).collect();
        points.sort_unstable();
        points.dedup();
        let numbers: HashMap<[u32; 2], u32> = points.iter().copied().zip(0..).collect();

        let cell = Cell::new(self.fold_angle().to_radians());
        let mut mesh = Mesh { groups: named(&["diagonals", "middles", "sides", "rows"]), ..Mesh::default() };
        mesh.positions.extend(points.iter().map(|&[y, x]| self.place(&cell, x, y) * self.base / 2.0));
        for corners in triangles {
            let face = corners.map(|point| numbers[&key(point)]);
            mesh.faces.push(&face);
            for (from, to) in [(0, 1), (1, 2), (2, 0)].into_iter().filter(|&(from, to)| face[from] < face[to])
            {
                let ([x, y], span) =
                    (corners[from], [0, 1].map(|axis| corners[from][axis].abs_diff(corners[to][axis])));
                let (assignment, group) = match span {
                    [1, 1] => (Assignment::Valley, 0),
                    [0, _] if self.is_centre(x, y.min(corners[to][1]) / 2) => (Assignment::Mountain, 1),
                    [0, _] => (Assignment::Mountain, 2),
                    _ => (Assignment::Mountain, if y % 2 == 1 { 1 } else { 3 }),
                };
                mesh.creases.push(crease([from, to].map(|corner| face[corner] as usize), assignment, group));
            }
        }
        Ok(mesh)
    }

    /// Whether a column of the grid, counted in half bases, runs through the centres of a row.
    fn is_centre(&self, x: u32, row: u32) -> bool {
        (x + if self.creases == 6 { row } else { 0 }) % 2 == 1
    }

    /// Counter-clockwise triangles on the grid of half bases.
    fn grid_triangles(&self) -> Vec<[[u32; 2]; 3]> {
        let mut triangles = Vec::new();
        for row in 0..self.rows as u32 {
            for x in 0..(2.0 * self.columns) as u32 {
                let (centre, side) = if self.is_centre(x, row) { (x, x + 1) } else { (x + 1, x) };
                let y = 2 * row;
                let mut rim = vec![[centre, y], [side, y], [side, y + 2], [centre, y + 2]];
                if self.creases == 8 {
                    rim.insert(2, [side, y + 1]);
                }
                let turn = usize::from(side < centre);
                triangles.extend(rim.windows(2).map(|pair| [[centre, y + 1], pair[turn], pair[1 - turn]]));
            }
        }
        triangles.truncate(triangles.len() - usize::from(self.trim_corner));
        triangles
    }

    /// A grid point's position, in half bases. The whole bases of the first row start and end level.
    fn place(&self, cell: &Cell, x: u32, y: u32) -> DVec3 {
        if cell.radius > 1e9 {
            return DVec3::new(x.into(), y.into(), 0.0);
        }
        let (row, outer) = (y / 2, cell.radius + cell.middle.z);
        let (radius, below_centre) = match y % 2 {
            1 => (cell.radius, 0.0),
            _ if self.is_centre(x, row) => (outer, cell.middle.y),
            _ => (outer, 1.0),
        };
        let on_circle = |radius: f64, x: f64| {
            let (sin, cos) = ((x - self.columns.floor()) * cell.half_turn()).sin_cos();
            radius * DVec3::new(sin, 0.0, cos)
        };
        let along = f64::from(row) * (1.0 + cell.middle.y) + 1.0 - below_centre;
        let origin = if self.tube.is_some() { DVec3::ZERO } else { on_circle(outer, 0.0) };
        on_circle(radius, x.into()) - origin + DVec3::Y * along
    }
}

#[cfg(test)]
mod tests {
    use flexure_geometry::Surface;

    use super::*;

    fn surface(pattern: Waterbomb) -> Surface {
        let (surface, repairs) = Surface::new(&pattern.mesh().unwrap(), Assignment::FLAT).unwrap();
        assert_eq!(repairs, Default::default());
        surface
    }

    #[test]
    fn the_papers_sheet_has_its_counts() {
        let sheet =
            surface(Waterbomb { columns: 3.5, angle: 36.0, trim_corner: true, ..Waterbomb::default() });
        assert_eq!((sheet.positions.len(), sheet.edges.len(), sheet.triangles.len()), (67, 170, 104));
    }

    #[test]
    fn folding_is_rigid_and_meets_the_closed_form() {
        let flat = surface(Waterbomb::default());
        for angle in [0.01, 30.0, 90.0, 150.0_f64] {
            let folded = surface(Waterbomb { angle, ..Waterbomb::default() });
            assert!(flat.strains(&folded.positions).all(|strain| strain.abs() < 1e-10));
            let t = (angle.to_radians() / 2.0).tan();
            for edge in flat.creases() {
                let span =
                    (flat.positions[edge.ends[1] as usize] - flat.positions[edge.ends[0] as usize]) / 0.025;
                let (half_tangent, assignment) = match span.abs().round().to_array() {
                    [1.0, 1.0, _] => (2.0_f64.sqrt() * t, Assignment::Valley),
                    [1.0, 0.0, _] => (-2.0 * t, Assignment::Mountain),
                    [0.0, 1.0, _] => (-t, Assignment::Mountain),
                    _ => (-t * (3.0 + 4.0 * t * t), Assignment::Mountain),
                };
                assert!((edge.fold_angle(&folded.positions) - 2.0 * half_tangent.atan()).abs() < 1e-8);
                assert_eq!(edge.role.assignment, assignment);
            }
        }
    }

    #[test]
    fn tubes_close_without_strain() {
        let cases =
            [(5.0, Closure::Wide, 49.9797), (6.0, Closure::Narrow, 114.0627), (12.0, Closure::Wide, 15.5528)];
        for (columns, closure, angle) in cases {
            let pattern = Waterbomb { columns, tube: Some(closure), base: 2.0, ..Waterbomb::default() };
            assert!((pattern.fold_angle() - angle).abs() < 1e-4);
            let tube = surface(pattern);
            assert_eq!(tube.edges.iter().filter(|edge| edge.wings.is_none()).count(), 4 * columns as usize);
            let squares = tube.edges.iter().map(|edge| edge.length(&tube.positions).powi(2));
            assert!(
                squares
                    .into_iter()
                    .all(|square| [1.0, 2.0, 4.0].iter().any(|due| (square - due).abs() < 1e-10))
            );
        }
    }

    #[test]
    fn the_eight_crease_base_alternates() {
        let base = surface(Waterbomb { rows: 1, columns: 1.0, creases: 8, ..Waterbomb::default() });
        let count = |assignment| base.creases().filter(|edge| edge.role.assignment == assignment).count();
        assert_eq!((base.triangles.len(), count(Assignment::Mountain), count(Assignment::Valley)), (8, 4, 4));
    }
}
