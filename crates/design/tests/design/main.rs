//! Fits, freedoms and prints, against what is known of them.

mod fits;
mod linkages;
mod making;

use flexure_geometry::{Assignment, Surface};
use flexure_pattern::{Closure, Generator, Miura, Waterbomb};

fn generated(generator: Generator) -> Surface {
    Surface::new(&generator.mesh().unwrap().0, Assignment::FLAT).unwrap().0
}

fn miura(columns: usize, rows: usize, angle: f64) -> Surface {
    generated(Generator::Miura(Miura { rows, columns, angle, ..Miura::default() }))
}

fn tube() -> Surface {
    generated(Generator::Waterbomb(Waterbomb { rows: 3, tube: Some(Closure::Wide), ..Waterbomb::default() }))
}

/// A unit cube with creases on its twelve edges.
fn cube() -> Surface {
    let positions = (0..8).map(|i| [1, 2, 4].map(|bit| f64::from(i & bit != 0)).into()).collect();
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let mesh = flexure_geometry::Mesh { positions, faces: faces.iter().collect(), ..Default::default() };
    Surface::new(&mesh, 0.1).unwrap().0
}
