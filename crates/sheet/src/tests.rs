//! Each energy's derivatives against finite differences, on a crumpled patch.

use flexure_geometry::{Mesh, Surface};
use flexure_pattern::{Generator, Miura};
use flexure_solver::{Assembly, Kind, Parameters, System, Unknown, derivative_errors};
use glam::{BVec3, DVec3};

use crate::guide::Guide;
use crate::{
    Cavity, Filling, Grain, Layering, Material, Mechanics, Panels, Pattern, Preset, Pressure, Stock, Ties,
    Yielding,
};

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

/// Three panels on one line, of which one faces the other way, and a fourth beside them.
fn junction() -> Surface {
    let positions = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.4, 1.0, 0.0],
        [0.5, -0.7, 0.6],
        [0.6, -0.5, -0.9],
        [1.4, 0.9, 0.1],
    ];
    let faces = [[0, 1, 2], [1, 0, 3], [0, 1, 4], [2, 1, 5]];
    let mesh = Mesh {
        positions: positions.map(DVec3::from).into(),
        faces: faces.iter().collect(),
        ..Mesh::default()
    };
    Surface::new(&mesh, 0.5).unwrap().0
}

#[test]
fn panels_creases_junctions_and_clamps() {
    let grain = Some(Grain { across: 9.0, shear: 4.0, angle: 0.4 });
    let material =
        Material { young: 20.0, poisson: 0.3, density: 1.0, thickness: 0.7, grain, strength: None };
    for panels in [Some(Panels::Plates), Some(Panels::Hinges), None] {
        for (coarse, is_guided, yields) in
            [(patch(), true, false), (patch(), false, true), (junction(), false, false)]
        {
            let mut surface = coarse.clone();
            surface.positions.iter_mut().for_each(|position| *position *= 3.0);
            let surface = if panels.is_none() { surface.refined() } else { surface };
            let yielding = yields.then_some(Yielding { angle: 0.3, hardening: 0.2 });
            let stock = Stock { materials: vec![(material, 0.8)], of_triangles: Vec::new(), yielding };
            let (mut mechanics, mut assembly) =
                (Mechanics::new(&surface, stock, panels), vertices(&surface.positions));
            mechanics.clamp(&surface, |_| true);
            let fields = mechanics.add_to(&mut assembly, &surface, true);
            let (mut rates, torsion) = (assembly.parameters.clone(), fields.torsion);
            rates[fields.softening].fill(bytemuck::Zeroable::zeroed());
            rates[torsion.walls].iter_mut().for_each(|wall| *wall = wall.cross(DVec3::new(0.3, 0.5, 0.7)));
            assembly.parameters[torsion.targets].fill(1.0);
            if is_guided {
                assembly.parameters[torsion.guide][0] =
                    Guide { floor: 0.5, shut: 3.0, stiffness: [3.0, 7.0] };
            }
            // A guide acts only in folds, which have no power.
            assert_derivatives(assembly, (!is_guided).then_some(rates));
        }
    }
}

#[test]
fn a_quadratic_shell_that_nothing_holds() {
    let (surface, material) =
        (patch().refined(), Material { thickness: 0.3, young: 20.0, ..Preset::Paper.into() });
    let stock = Stock { materials: vec![(material, 0.01)], of_triangles: Vec::new(), yielding: None };
    let mut assembly = vertices(&surface.positions);
    Mechanics::new(&surface, stock, None).add_to(&mut assembly, &surface, true);
    assert_derivatives(assembly, None);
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
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| (face, 1.5));
    for count in [4, 2] {
        let mut assembly = vertices(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]);
        let pressures = Pressure::add(&mut assembly, [&faces[..count]].into_iter());
        assembly.parameters[pressures][0] = 2.0;
        Ties::add(&mut assembly, &[[0, 3]], 0.5);
        assert_derivatives(assembly, None);
    }
}

#[test]
fn a_gas_and_a_liquid_under_a_lid() {
    let positions = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::new(1.0, 1.0, 0.0), DVec3::Z];
    for filling in [Filling::Gas { air: 3.0, chamber: 0.1 }, Filling::Liquid { stiffness: 5.0 }] {
        let faces = [[0, 4, 1], [1, 4, 3], [3, 4, 2], [2, 4, 0]].map(|face| (face, 1.0));
        let (cavity, mut assembly) =
            (Cavity::new(faces.into(), &positions, 5, Some(filling)), vertices(&positions));
        assert!((cavity.sealed - 1.0 / 3.0).abs() < 1e-15);
        let (added, mut rates) = (cavity.add_to(&mut assembly).unwrap(), assembly.parameters.clone());
        rates[added][0] = 1.0;
        assert_derivatives(assembly, matches!(filling, Filling::Liquid { .. }).then_some(rates));
    }
}
