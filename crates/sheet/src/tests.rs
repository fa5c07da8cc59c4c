//! Each energy's derivatives against finite differences, on a crumpled patch.

use flexure_geometry::Surface;
use flexure_pattern::{Generator, Miura};
use flexure_solver::{Assembly, Kind, Parameters, System, Unknown, derivative_errors};
use glam::{BVec3, DVec3};

use crate::guide::Guide;
use crate::{Layering, Material, Mechanics, Panels, Pattern, Pressure, Ties};

fn patch() -> Surface {
    let miura = Miura { rows: 2, columns: 2, straight: 1.0, zigzag: 1.0, angle: 70.0, ..Miura::default() };
    Surface::new(&Generator::Miura(miura).mesh().unwrap().0, 0.0).unwrap().0
}

fn vertices(positions: &[DVec3]) -> Assembly {
    let mut assembly = Assembly::default();
    assembly.unknowns.extend(positions.iter().map(|&start| Unknown {
        start,
        mass: 1.0,
        kind: Kind::Position,
        held: BVec3::FALSE,
    }));
    assembly
}

/// With all blocks moved at random.
#[track_caller]
fn assert_derivatives(mut assembly: Assembly, rates: Option<Parameters>) {
    let mut random = fastrand::Rng::with_seed(8);
    assembly.unknowns.iter_mut().for_each(|unknown| {
        unknown.start += (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) / 5.0
    });
    let errors = derivative_errors(System::new(assembly), None, rates);
    assert!(errors.iter().all(|&error| error < 1e-7), "{errors:?}");
}

#[test]
fn the_membrane_hinges_clamps_and_plate() {
    for (panels, is_guided) in [(Panels::Plates, true), (Panels::Hinges, true), (Panels::Plates, false)] {
        let (surface, material) =
            (patch(), Material { young: 20.0, poisson: 0.3, density: 1.0, thickness: 0.7 });
        let (mut mechanics, mut assembly) =
            (Mechanics::new(&surface, material, panels, 0.8), vertices(&surface.positions));
        mechanics.clamp(&surface, |edge| edge.ends[1] < 3);
        let fields = mechanics.add_to(&mut assembly, &surface);
        let mut rates = assembly.parameters.clone();
        rates[fields.softening].fill(bytemuck::Zeroable::zeroed());
        assembly.parameters[fields.targets].fill(1.0);
        if is_guided {
            assembly.parameters[fields.guide][0] = Guide { floor: 0.5, shut: 3.0, stiffness: [3.0, 7.0] };
        }
        // A guide acts only in folds, which have no power.
        assert_derivatives(assembly, (!is_guided).then_some(rates));
    }
}

#[test]
fn layers_that_have_sunk_into_each_other() {
    let flat = Miura { rows: 2, columns: 2, straight: 1.0, zigzag: 1.0, ..Miura::default() };
    let surface = Surface::new(&Generator::Miura(flat).mesh().unwrap().0, 0.0).unwrap().0;
    let state = Pattern::new(surface.clone(), Default::default(), 0).folded().unwrap().unwrap();
    let mut assembly = vertices(&state.positions);
    Layering::add(&mut assembly, &surface, &state, 2.0);
    assert_derivatives(assembly, None);
}

#[test]
fn ties_and_the_pressure_on_a_closed_and_an_open_shell() {
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    for count in [4, 2] {
        let mut assembly = vertices(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]);
        let pressures = Pressure::add(&mut assembly, [&faces[..count]].into_iter());
        assembly.parameters[pressures][0] = 2.0;
        Ties::add(&mut assembly, &[[0, 3]], 0.5);
        assert_derivatives(assembly, None);
    }
}
