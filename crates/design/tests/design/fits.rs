use std::f64::consts::{PI, TAU};

use flexure_design::Tessellation::{Miura, Waterbomb};
use flexure_design::{Brief, Fit, FitError, Shape, Target, Tessellation};
use flexure_geometry::{Assignment, Nearest, PanelGraph, best_motion};
use glam::{DQuat, DVec3, dvec3};

type Mesh = (Vec<DVec3>, Vec<[u32; 3]>);

fn grid(place: impl Fn(f64, f64) -> DVec3) -> Mesh {
    let points = (0..41 * 41).map(|i| place(f64::from(i % 41) / 40.0, f64::from(i / 41) / 40.0));
    let corners = (0..40 * 41).filter(|i| i % 41 < 40);
    (points.collect(), corners.flat_map(|i| [[i, i + 1, i + 42], [i, i + 42, i + 41]]).collect())
}

fn patch(height: impl Fn(f64, f64) -> f64) -> Mesh {
    grid(|s, t| dvec3(s - 0.5, t - 0.5, height(s - 0.5, t - 0.5)))
}

/// Of a unit sphere, out to some radians from its pole.
fn cap(angle: f64) -> Mesh {
    grid(|s, t| DQuat::from_rotation_z(TAU * s) * DQuat::from_rotation_y(angle * t) * DVec3::Z)
}

fn brief(kind: Tessellation) -> Brief {
    Brief { kind, rows: None, columns: None, depth: None, folds_flat: false }
}

fn fit(brief: Brief, (positions, triangles): Mesh) -> Result<Fit, FitError> {
    Fit::new(&brief, Target::new(positions, triangles)?)
}

/// Turns the pattern's panels by its own angles, and holds what that gives to the target.
#[track_caller]
fn assert_folds_to_its_target(fit: &Fit, gap: f64) {
    let (flat, size) = (&fit.net.surface, fit.shape.bounds().diagonal());
    assert!(flat.front().unwrap().z > 0.999 && flat.regions(|_| true).1 == 1);
    let graph = PanelGraph::new(flat);
    let placement = graph.place(flat, |edge| flat.edges[edge].role.full_angle(), 1e-8).unwrap();
    let (folded, fitted) = (graph.positions(flat, &placement), fit.folded());
    let motion = best_motion(&folded, &fitted, &vec![1.0; folded.len()]);
    assert!(
        folded
            .iter()
            .zip(&fitted)
            .all(|(&own, &due)| motion.transform_point3(own).distance(due) < 1e-8 * size)
    );
    let target = Nearest::of_mesh(&fit.target.surface.positions, &fit.target.surface.triangles);
    let ridges = Vec::from_iter(fit.shape.positions.iter().zip(&fit.is_ridge).filter(|own| *own.1));
    let resting = ridges.iter().filter(|own| target.to(*own.0).position.distance(*own.0) < gap * size);
    // Those at a rounded rim reach past it.
    assert!(4 * resting.count() > 3 * ridges.len());
}

#[test]
fn both_tessellations_fold_to_discs_and_tubes_and_keep_their_creases() {
    let others = [patch(|_, y| 0.07 * (6.0 * y).sin()), patch(|x, _| -x * x), patch(|x, y| x * y), cap(0.8)];
    for (nth, mesh) in Shape::ALL.map(|own| own.1.mesh()).into_iter().chain(others).enumerate() {
        for (kind, due) in [(Waterbomb, &[[2, 4], [4, 2]]), (Miura, &[[1, 3], [3, 1]])] {
            let fit =
                fit(brief(kind), mesh.clone()).unwrap_or_else(|error| panic!("{kind:?} on {nth}: {error}"));
            assert_folds_to_its_target(&fit, 2e-3);
            assert_eq!(fit.net.seams.is_empty(), !fit.target.is_tube());
            for fan in fit.shape.loops(|_| true).iter().filter(|own| own.rim.is_empty()) {
                let roles =
                    fan.spokes.iter().map(|&side| fit.shape.edges[fit.shape.edge_of(side)].role.assignment);
                let counts = [Assignment::Mountain, Assignment::Valley]
                    .map(|due| roles.clone().filter(|&own| own == due).count());
                assert!(due.contains(&counts));
            }
        }
    }
}

#[test]
fn a_plane_gets_the_rows_the_columns_and_the_depth_that_are_asked_for() {
    let asked = Brief { rows: Some(5), columns: Some(8), depth: Some(0.07), ..brief(Miura) };
    let fit = fit(asked, patch(|_, _| 0.0)).unwrap();
    let mut xs = Vec::from_iter(fit.shape.positions.iter().map(|own| (100.0 * own.x).round() as i32));
    xs.sort_unstable();
    assert_eq!((xs.len(), xs.chunk_by(|a, b| b - a < 3).count()), (6 * 9, 9));
    for (own, &is_ridge) in fit.shape.positions.iter().zip(&fit.is_ridge) {
        assert!((own.z + if is_ridge { 0.0 } else { 0.07 }).abs() < 1e-3);
    }
}

#[test]
fn a_pattern_that_folds_flat_meets_kawasakis_condition() {
    for kind in [Waterbomb, Miura] {
        let faults = |folds_flat| {
            let fit = fit(Brief { folds_flat, ..brief(kind) }, Shape::Dome.mesh()).unwrap();
            assert_folds_to_its_target(&fit, 5e-3);
            let mut shut = fit.net.surface;
            shut.edges.iter_mut().for_each(|edge| edge.role.magnitude = None);
            flexure_pattern::troubles(&shut).len()
        };
        assert!(faults(true) == 0 && faults(false) > 0);
    }
}

#[test]
fn a_scan_with_any_winding_scale_and_blemishes_gets_the_same_fit() {
    let (points, triangles) = Shape::Dome.mesh();
    let clean = fit(brief(Waterbomb), (points.clone(), triangles.clone())).unwrap();
    // Loose triangles in millimetres, inside out, with a pinhole, a doubled face and a crumb.
    let loose =
        triangles.iter().enumerate().filter(|own| own.0 != 4000).map(|own| own.1).chain([&triangles[7]]);
    let mut points =
        Vec::from_iter(loose.flat_map(|&[a, b, c]| [a, c, b]).map(|own| 1e3 * points[own as usize]));
    points.extend(DVec3::AXES);
    let triangles = (0..points.len() as u32 / 3).map(|own| [0, 1, 2].map(|i| 3 * own + i)).collect();
    let scanned = fit(brief(Waterbomb), (points, triangles)).unwrap();
    assert_eq!((scanned.counts, scanned.target.notes.len()), (clean.counts, 2));
    assert!(scanned.axis.distance(DVec3::Z) < 1e-2);
    let area = |fit: &Fit| (0..fit.shape.triangles.len()).map(|own| fit.shape.area(own)).sum::<f64>();
    assert!((area(&scanned) / area(&clean) / 1e6 - 1.0).abs() < 1e-3);
}

#[test]
fn where_there_is_no_fit_the_error_says_where() {
    let spike = |x: f64, y: f64| 0.8 * (-((x - 0.2).powi(2) + (y + 0.1).powi(2)) / 0.004).exp();
    for kind in [Waterbomb, Miura] {
        let Err(FitError::TooCurved(_, place, ..)) = fit(brief(kind), patch(spike)) else {
            panic!("{kind:?}")
        };
        assert!(place.truncate().distance(glam::dvec2(0.2, -0.1)) < 0.25, "{place}");
    }
}

#[test]
fn other_surfaces_and_counts_are_refused_by_name() {
    let ring = |s: f64, t: f64| {
        DQuat::from_rotation_z(TAU * s) * (3.0 * DVec3::X + DQuat::from_rotation_y(TAU * t) * DVec3::X)
    };
    let (mut torus, mut sieve) = (grid(ring), patch(|_, _| 0.0));
    torus.1.drain(..40);
    let is_hole = |own: DVec3| own.abs().distance(dvec3(0.25, 0.25, 0.0)) < 0.1;
    sieve.1.retain(|own| !is_hole(sieve.0[own[0] as usize]));
    let twisted = |s: f64, t: f64| {
        DQuat::from_rotation_z(TAU * s)
            * (3.0 * DVec3::X + DQuat::from_rotation_y(PI * s) * DVec3::X * (t - 0.5))
    };
    let cases = [
        (brief(Waterbomb), cap(PI), "is closed"),
        (brief(Waterbomb), torus, "has a handle"),
        (brief(Waterbomb), sieve, "5 separate borders"),
        (brief(Waterbomb), grid(twisted), "one-sided"),
        (
            brief(Waterbomb),
            (vec![DVec3::ZERO, DVec3::X, 2.0 * DVec3::X], vec![[0, 1, 2]]),
            "no faces with an area",
        ),
        (Brief { columns: Some(15), ..brief(Miura) }, Shape::Vase.mesh(), "must be even"),
        (Brief { rows: Some(0), ..brief(Miura) }, Shape::Dome.mesh(), "at least 1"),
        (Brief { rows: Some(usize::MAX), ..brief(Miura) }, Shape::Dome.mesh(), "at most"),
        (Brief { depth: Some(10.0), ..brief(Miura) }, Shape::Dome.mesh(), "is in metres"),
    ];
    for (brief, mesh, due) in cases {
        let message = fit(brief, mesh).map(drop).unwrap_err().to_string();
        assert!(message.contains(due), "{message}");
    }
}
