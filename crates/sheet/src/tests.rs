//! Each energy's derivatives against finite differences, on a crumpled patch.

use flexure_geometry::Surface;
use flexure_pattern::{Generator, Miura};
use flexure_solver::{Energy, Kind, Ramp, System, Unknown, derivative_errors};
use glam::{BVec3, DVec3};

use crate::hinges::Guide;
use crate::{Hinges, Layering, Material, Mechanics, Panels, Pattern, Pressure, Ties};

fn patch() -> Surface {
    let miura = Miura { rows: 2, columns: 2, straight: 1.0, zigzag: 1.0, angle: 70.0, ..Miura::default() };
    Surface::new(&Generator::Miura(miura).mesh().unwrap().0, 0.0).unwrap().0
}

/// The vertices, moved at random from the surface's, and then any `others`.
fn system(surface: &Surface, others: Vec<Unknown>, energies: Vec<Box<dyn Energy>>) -> System {
    let vertex = |&start: &DVec3| Unknown { start, mass: 1.0, kind: Kind::Position, held: BVec3::FALSE };
    let (mut unknowns, mut random) =
        (Vec::from_iter(surface.positions.iter().map(vertex).chain(others)), fastrand::Rng::with_seed(8));
    unknowns.iter_mut().for_each(|unknown| {
        unknown.start += (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) / 5.0
    });
    System::new(&unknowns, energies)
}

#[test]
fn the_membrane_hinges_clamps_and_plate() {
    for panels in [Panels::Plates, Panels::Hinges] {
        let (surface, material) =
            (patch(), Material { young: 20.0, poisson: 0.3, density: 1.0, thickness: 0.7 });
        let mut mechanics = Mechanics::new(&surface, material, panels, 0.8);
        mechanics.clamp(&surface, |edge| edge.ends[1] < 3);
        let mut system = system(&surface, mechanics.slopes().collect(), mechanics.energies(&surface));
        let hinges = system.energy_mut::<Hinges>().unwrap();
        hinges.aim(Ramp::STILL, |_| [1.0; 2]);
        hinges.guide = Guide { floor: 0.5, shut: 3.0, stiffness: [3.0, 7.0] };
        assert!(derivative_errors(&mut system).iter().all(|&error| error < 1e-7), "{panels:?}");
    }
}

#[test]
fn layers_that_have_sunk_into_each_other() {
    let flat = Miura { rows: 2, columns: 2, straight: 1.0, zigzag: 1.0, ..Miura::default() };
    let mut surface = Surface::new(&Generator::Miura(flat).mesh().unwrap().0, 0.0).unwrap().0;
    let state = Pattern::new(surface.clone(), Default::default(), 0).folded().unwrap().unwrap();
    let layering = Layering::new(&surface, &state, 2.0);
    surface.positions.clone_from(&state.positions);
    let errors = derivative_errors(&mut system(&surface, Vec::new(), vec![Box::new(layering)]));
    assert!(errors.iter().all(|&error| error < 1e-7), "{errors:?}");
}

#[test]
fn ties_and_the_pressure_in_a_closed_shell() {
    let mut surface = patch();
    surface.positions = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    let mut pressure = Pressure::new(&[vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]], &surface.positions);
    pressure.aim(Ramp::STILL, |_| [2.0; 2]);
    let energies: Vec<Box<dyn Energy>> =
        vec![Box::new(pressure), Box::new(Ties::new(&[[0, 3]], &surface.positions, 0.5))];
    assert!(derivative_errors(&mut system(&surface, Vec::new(), energies)).iter().all(|&error| error < 1e-7));
}
