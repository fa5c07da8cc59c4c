//! The search against looking at every pair, and the barrier against differences.

use flexure_geometry::{Mesh, Surface};
use flexure_solver::{Assembly, Contact, Kind, System, Unknown, derivative_errors};
use glam::{BVec3, DVec3, dvec3};

use crate::patch::Patch;
use crate::{Bar, Body, Contacts, Firmness, Search, Shape};

fn random(rng: &mut fastrand::Rng) -> DVec3 {
    dvec3(rng.f64(), rng.f64(), rng.f64()) - 0.5
}

/// Separate triangles, which lie far apart when they are open.
fn soup(corners: &[DVec3], thickness: f64) -> (Surface, Body) {
    let faces = Vec::from_iter((0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let mesh = Mesh { positions: corners.into(), faces: faces.iter().collect(), ..Mesh::default() };
    let surface = Surface::new(&mesh, 0.0).unwrap().0;
    let open = Vec::from_iter(
        corners.iter().enumerate().map(|(i, corner)| corner + DVec3::X * 10.0 * (i / 3) as f64),
    );
    let body = Body::sheet(&surface, &open, |_| thickness, &[]);
    (surface, body)
}

/// The distances between all parts of different triangles.
fn distances(surface: &Surface, at: &[DVec3]) -> Vec<f64> {
    let faces = (0..at.len() as u32)
        .flat_map(|p| surface.triangles.iter().map(move |&[a, b, c]| ([p, a, b, c], true)));
    let ends = || surface.edges.iter().map(|edge| edge.ends);
    let crosses = ends()
        .flat_map(|[p, q]| ends().filter(move |&[a, _]| p < a).map(move |[a, b]| ([p, q, a, b], false)));
    let pairs = faces.chain(crosses).filter(|(points, _)| points[0] / 3 != points[3] / 3);
    pairs
        .map(|(points, is_triangle)| Patch::new(points.map(|i| at[i as usize]), is_triangle).gap().1)
        .collect()
}

#[test]
fn the_nearest_place_is_no_farther_than_any_other() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..2000 {
        let mut points = [(); 4].map(|()| random(&mut rng));
        if case % 10 == 1 {
            points[3] = points[2] + (points[1] - points[0]) * 0.7;
        }
        let patch = Patch::new(points, case % 2 == 0);
        let places = (0..=20)
            .flat_map(|u| (0..=20).map(move |v| [u, v]))
            .filter(|[u, v]| !patch.is_triangle || u + v <= 20);
        let sampled = places
            .map(|place| patch.at(place.map(|i| f64::from(i) / 20.0)).length())
            .fold(f64::MAX, f64::min);
        assert!((sampled - 0.1..=sampled + 1e-12).contains(&patch.gap().1), "case {case}");
    }
}

#[test]
fn a_sweep_finds_every_close_pair_and_stops_before_any_crossing() {
    let (mut rng, mut stopped, mut close) = (fastrand::Rng::with_seed(2), 0, 0);
    for _ in 0..12 {
        let cells =
            (0..3 * 64).map(|i| dvec3(f64::from(i / 3 % 4), f64::from(i / 12 % 4), f64::from(i / 48)));
        let from = Vec::from_iter(cells.map(|cell| cell + 0.99 * random(&mut rng)));
        let (surface, body) = soup(&from, 0.3);
        let mut search = Search::new(&[body]);
        search.sweep(&from, &from);
        assert_eq!(
            search.near_pairs(),
            distances(&surface, &from).iter().filter(|&&distance| distance < 0.3).count()
        );
        close += search.near_pairs();

        let to = Vec::from_iter(from.iter().map(|from| from + 3.0 * random(&mut rng) + 50.0));
        let mut search = Search::new(&[soup(&from, 0.002).1]);
        let share = search.sweep(&from, &to);
        let at = |time: f64| Vec::from_iter(from.iter().zip(&to).map(|(from, to)| from.lerp(*to, time)));
        assert!((0..=30).all(|i| search.clash(&at(share * f64::from(i) / 30.0), true).is_none()));
        assert!(distances(&surface, &at(share)).iter().any(|&distance| distance < 0.002), "it stopped early");
        stopped += usize::from(search.clash(&to, false).is_some());
    }
    assert!(stopped > 6 && close > 100);
}

#[test]
fn the_barrier_and_friction_have_their_derivatives() {
    let mut rng = fastrand::Rng::with_seed(3);
    for case in 0..40 {
        let lower = [dvec3(0.0, 0.0, 0.0), dvec3(1.0, 0.0, 0.0), dvec3(0.3, 1.0, 0.0)];
        // Every other case has edges that are almost parallel.
        let (shift, jitter) = (random(&mut rng).with_z(0.3), if case % 2 == 0 { 0.3 } else { 0.02 });
        let corners = [lower, lower.map(|corner| corner + shift + jitter * random(&mut rng))].concat();
        let bodies = [
            soup(&corners, 0.6).1,
            Body::obstacle(&Shape::Ground(-0.2 * DVec3::Z, DVec3::Z), 6, 0.5),
            Body::obstacle(&Shape::Capsule([dvec3(-1.0, 0.2, 0.9), dvec3(0.6, 0.5, 0.9)], 0.3), 6, 0.5),
        ];
        let point = |&start: &DVec3| Unknown { start, mass: 1.0, kind: Kind::Position, held: BVec3::FALSE };
        let outside = Unknown { kind: Kind::Outside, held: BVec3::TRUE, ..point(&DVec3::ZERO) };
        let mut assembly = Assembly::default();
        assembly.unknowns.extend(corners.iter().map(point).chain([outside]));
        let contacts = || {
            Box::new(Contacts::new(
                Search::new(&bodies),
                &bodies,
                Firmness { limits: [1.0; 2], kept: 0.0 },
                1e4,
            ))
        };
        let start = Vec::from_iter(assembly.unknowns.iter().map(|own| own.start.into()));
        assert!(!contacts().is_clear(flexure_solver::Step { from: &start, to: &start }));
        let errors = derivative_errors(System::new(assembly), Some(contacts()), None);
        assert!(errors.iter().all(|&error| error < 1e-5), "case {case}: {errors:?}");
    }
}

#[test]
fn bars_that_roll_or_swing_their_rails_have_their_derivatives() {
    let mut rng = fastrand::Rng::with_seed(4);
    for case in 0..20 {
        let mut assembly = Assembly::default();
        let mut bar = |beam: usize, span: DVec3, rail: DVec3| {
            let ends = [-span, span].map(|end| {
                // Those that are turned start apart, and then touch.
                let rest = end + DVec3::Z * 0.7 * beam as f64;
                let starts = [
                    (rest.with_z(0.58 * beam as f64), Kind::Position),
                    (0.02 * random(&mut rng), Kind::Turn),
                ];
                (
                    starts.map(|(start, kind)| {
                        assembly.block(Unknown { start, mass: 1.0, kind, held: BVec3::FALSE })
                    }),
                    rest,
                )
            });
            Bar {
                ends,
                rails: [[-rail; 2], [rail; 2]],
                radius: 0.3,
                rolls: rail == DVec3::ZERO,
                beam,
                is_on_sheet: false,
            }
        };
        let bars = vec![
            bar(0, DVec3::X, DVec3::Y * 0.2 * f64::from(case % 2)),
            bar(1, dvec3(0.3, 1.0, 0.0), DVec3::ZERO),
        ];
        let bodies = [Body::beams(bars, |_| 1.0).on_itself(Some(0.5))];
        let contacts =
            Contacts::new(Search::new(&bodies), &bodies, Firmness { limits: [1.0; 2], kept: 0.0 }, 1e4);
        let errors = derivative_errors(System::new(assembly), Some(Box::new(contacts)), None);
        // Friction's own swing with a rail is left out.
        assert!(errors[0] < 1e-5 && errors[1] < [1e-5, 1e-2][case as usize % 2], "case {case}: {errors:?}");
    }
}
