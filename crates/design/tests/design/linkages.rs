use flexure_design::Linkage;
use flexure_geometry::{Assignment, Crease, Mesh, Surface};
use flexure_pattern::{Generator, Kresling, Waterbomb};
use glam::{DVec2, DVec3};

use crate::{cube, generated, miura, tube};

fn freedoms(surface: &Surface) -> usize {
    Linkage::new(surface).unwrap().freedoms().unwrap()
}

fn folds_rigidly(surface: &Surface) -> bool {
    Linkage::new(surface).unwrap().folds_rigidly().unwrap()
}

/// One vertex, with creases at some degrees that are mountains or valleys.
fn vertex(creases: &[(f64, char)]) -> Surface {
    let count = creases.len() as u32;
    let rim = creases.iter().map(|own| DVec2::from_angle(own.0.to_radians()).extend(0.0));
    let role = |letter| if letter == 'M' { Assignment::Mountain } else { Assignment::Valley }.into();
    let mesh = Mesh {
        positions: rim.chain([DVec3::ZERO]).collect(),
        faces: (0..count).map(|i| [count, i, (i + 1) % count]).collect(),
        creases: (0..).zip(creases).map(|(i, own)| Crease { ends: [i, count], role: role(own.1) }).collect(),
        ..Mesh::default()
    };
    Surface::new(&mesh, 0.1).unwrap().0
}

fn shaken(mut surface: Surface, by: DVec3) -> Surface {
    let mut random = fastrand::Rng::with_seed(3);
    surface
        .positions
        .iter_mut()
        .for_each(|own| *own += by * DVec3::from_array([(); 3].map(|()| random.f64() - 0.5)));
    surface
}

#[test]
fn freedoms_are_those_of_the_theory() {
    for count in 4..9 {
        let flat =
            vertex(&Vec::from_iter((0..count).map(|i| (360.0 * i as f64 / count as f64 + i as f64, 'M'))));
        assert_eq!((freedoms(&flat), freedoms(&shaken(flat, DVec3::Z))), (count - 2, count - 3));
    }
    for (columns, rows) in [(2, 2), (5, 4), (60, 70)] {
        assert_eq!(
            (freedoms(&miura(columns, rows, 0.0)), freedoms(&miura(columns, rows, 70.0))),
            (columns + rows - 2, 1)
        );
    }
    let bases = |angle| generated(Generator::Waterbomb(Waterbomb { angle, ..Waterbomb::default() }));
    let border = bases(0.0).borders().into_iter().filter(|&own| own).count();
    assert_eq!((freedoms(&bases(0.0)), freedoms(&bases(50.0))), (bases(0.0).positions.len() - 3, border - 3));
    assert_eq!((freedoms(&shaken(miura(4, 4, 70.0), DVec3::splat(2e-3))), freedoms(&cube())), (0, 0));
    // Six digits of a file do not lock it.
    assert_eq!(freedoms(&shaken(miura(8, 8, 70.0), DVec3::splat(1e-6))), 1);
}

#[test]
fn a_tube_has_six_fewer_than_its_rims_have_edges() {
    let tube = tube();
    let border = tube.borders().into_iter().filter(|&own| own).count();
    assert_eq!(freedoms(&shaken(tube, DVec3::splat(2e-3))), border - 6);
}

#[test]
fn only_some_mountains_and_valleys_fold_rigidly() {
    let four =
        |letters: &str| vertex(&Vec::from_iter([0.0, 50.0, 170.0, 300.0].into_iter().zip(letters.chars())));
    // The odd crease is beside the smallest sector (Abel and others 2016).
    assert_eq!(
        ["VMMM", "MVMM", "MMVM", "MMMM", "MMVV"].map(|own| folds_rigidly(&four(own))),
        [true, true, false, false, false]
    );
    assert!(
        folds_rigidly(&miura(9, 7, 0.0))
            && folds_rigidly(&shaken(miura(9, 7, 0.0), 1e-6 * DVec3::ONE.with_z(0.0)))
    );
    assert!(!folds_rigidly(&shaken(miura(4, 4, 0.0), 2e-3 * DVec3::ONE.with_z(0.0))));
    for generator in [Generator::Waterbomb(Waterbomb::default()), Generator::Kresling(Kresling::default())] {
        assert!(folds_rigidly(&generated(generator)));
    }
}

#[test]
fn motions_strain_nothing() {
    let flat = miura(5, 4, 0.0);
    let frames = Linkage::new(&flat).unwrap().motion();
    assert!(
        frames.len() > 20
            && frames.iter().flat_map(|own| flat.strains(own)).all(|strain| strain.abs() < 1e-8)
    );
    assert!(
        flat.creases()
            .all(|edge| edge.role.assignment.sign() * edge.fold_angle(&frames[frames.len() - 1]) > 2.5)
    );

    let folded = generated(Generator::Waterbomb(Waterbomb { angle: 50.0, ..Waterbomb::default() }));
    for shape in Linkage::new(&folded).unwrap().shapes(3) {
        let near = Vec::from_iter(folded.positions.iter().zip(&shape).map(|(from, to)| from.lerp(*to, 1e-4)));
        assert!(shape != folded.positions && folded.strains(&near).all(|strain| strain.abs() < 1e-7));
    }
}
