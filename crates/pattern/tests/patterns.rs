//! Tracing and generating, on drawings whose answer is known.

use flexure_geometry::Assignment::{self, Border, Flat, Mountain, Valley};
use flexure_geometry::{Drawing, Surface};
use flexure_pattern::{
    Fault, Generator, Kresling, Miura, SquareTwist, TraceError, Yoshimura, trace, troubles,
};
use glam::{DVec2, Vec3Swizzles, dvec2};

fn add(drawing: &mut Drawing, assignment: Assignment, points: &[[f64; 2]]) {
    points.windows(2).for_each(|pair| drawing.push([pair[0].into(), pair[1].into()], assignment.into()));
}

fn square(drawing: &mut Drawing, [x, y]: [f64; 2], side: f64) {
    add(drawing, Border, &[[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]);
}

fn surface(drawing: &Drawing) -> (Surface, usize) {
    let traced = trace(drawing).unwrap().compact();
    (Surface::new(&traced.mesh, Assignment::FLAT).unwrap().0, traced.faces)
}

fn generated(generator: Generator) -> Surface {
    let (surface, repairs) = Surface::new(&generator.mesh().unwrap().0, Assignment::FLAT).unwrap();
    assert_eq!((repairs.flipped, repairs.stray_edges), (0, 0), "{generator:?}");
    surface
}

fn area(surface: &Surface) -> f64 {
    let corners = surface.triangles.iter().map(|triangle| triangle.map(|v| surface.positions[v as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn shuffled_doubled_and_sloppy_lines_give_the_clean_pattern() {
    let mut random = fastrand::Rng::with_seed(4);
    for (side, slip) in [(4, 0.0), (4, 1e-5), (4, 0.02), (10, 0.04), (70, 0.01)] {
        let clean = generated(Generator::Miura(Miura { rows: side, columns: side, ..Miura::default() }));
        let mut edges: Vec<_> = clean.edges.iter().filter(|edge| edge.role.assignment != Flat).collect();
        edges.extend(edges.clone().into_iter().step_by(7));
        random.shuffle(&mut edges);
        let mut drawing = Drawing::default();
        for edge in edges {
            let mut slipped = |end: u32| {
                clean.positions[end as usize].xy() / 0.02
                    + (dvec2(random.f64(), random.f64()) * 2.0 - 1.0) * slip
            };
            drawing.push(edge.ends.map(&mut slipped), edge.role.assignment.into());
        }
        let (found, faces) = surface(&drawing);
        let counts = |surface: &Surface| (surface.positions.len(), surface.creases().count());
        assert_eq!((counts(&found), faces), (counts(&clean), side * side), "{side}, {slip}");
    }
}

#[test]
fn fine_pleats_stay_apart_and_long_lines_are_split() {
    let (mut drawing, turn) = (Drawing::default(), DVec2::from_angle(0.6));
    square(&mut drawing, [0.0; 2], 1.0);
    (1..3000)
        .for_each(|i| add(&mut drawing, Valley, &[[f64::from(i) / 3e3, 0.0], [f64::from(i) / 3e3, 1.0]]));
    add(&mut drawing, Mountain, &[[-0.1, 0.5], [1.1, 0.5]]);
    drawing.points.iter_mut().for_each(|point| *point = turn.rotate(*point));
    assert_eq!(surface(&drawing).1, 6000);
}

#[test]
fn holes_islands_and_slits() {
    let mut drawing = Drawing::default();
    [([0.0, 0.0], 10.0), ([1.0, 1.0], 3.0), ([2.0, 2.0], 1.0), ([20.0, 0.0], 2.0)]
        .into_iter()
        .for_each(|(corner, side)| square(&mut drawing, corner, side));
    add(&mut drawing, Valley, &[[5.0, 0.0], [5.0, 10.0]]);
    add(&mut drawing, Border, &[[7.0, 2.0], [7.0, 8.0]]);
    let (sheet, faces) = surface(&drawing);
    assert_eq!((faces, area(&sheet), sheet.regions(|_| true).1), (4, 100.0 - 9.0 + 1.0 + 4.0, 3));
    assert_eq!(sheet.positions.iter().filter(|p| p.xy() == dvec2(7.0, 5.0)).count(), 2);
}

#[test]
fn a_gap_in_the_outline_is_refused_with_its_place() {
    let mut drawing = Drawing::default();
    add(&mut drawing, Border, &[[0.0, 0.3], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    add(&mut drawing, Valley, &[[0.5, 0.0], [0.5, 1.0]]);
    assert!(matches!(trace(&drawing), Err(TraceError::Open(place)) if place.x == 0.0));
}

#[test]
fn each_trouble_is_found_at_its_vertex() {
    let faults = |spokes: &[(Assignment, [f64; 2])]| {
        let mut drawing = Drawing::default();
        square(&mut drawing, [-1.0; 2], 2.0);
        spokes.iter().for_each(|&(assignment, end)| add(&mut drawing, assignment, &[[0.0; 2], end]));
        Vec::from_iter(troubles(&surface(&drawing).0).iter().map(|trouble| trouble.fault))
    };
    let [left, right, down] = [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0]].map(|end| (Mountain, end));
    assert_eq!(faults(&[left]), [Fault::Dangling]);
    assert_eq!(faults(&[left, right, down, (Valley, [0.0, 1.0])]), []);
    assert_eq!(faults(&[left, right, down, (Mountain, [0.0, 1.0])]), [Fault::Maekawa]);
    assert_eq!(faults(&[left, right, down, (Valley, [0.3, 1.0])]), [Fault::Kawasaki]);
}

#[test]
fn generated_patterns_are_sound_and_their_folded_forms_unstrained() {
    let twists =
        Generator::SquareTwist(SquareTwist { rows: 2, columns: 3, twist: 30.0, ..SquareTwist::default() });
    for generator in Generator::KINDS.map(|kind| kind.default).into_iter().chain([twists]) {
        let sheet = generated(generator);
        assert_eq!((troubles(&sheet), sheet.front()), (Vec::new(), Some(glam::DVec3::Z)), "{generator:?}");
    }
    let (yoshimura, kresling) = (Yoshimura::default(), Kresling { storeys: 2, ..Kresling::default() });
    let lids = 3.0 * 3.0_f64.sqrt() * kresling.radius.powi(2);
    let pairs = [
        ([0.0, 100.0].map(|angle| Generator::Miura(Miura { angle, ..Miura::default() })), 0.0),
        ([false, true].map(|tube| Generator::Yoshimura(Yoshimura { tube, ..yoshimura })), 0.0),
        ([false, true].map(|tube| Generator::Kresling(Kresling { tube, ..kresling })), lids),
    ];
    for (generators, extra) in pairs {
        let [flat, folded] = generators.map(generated);
        assert!((area(&flat) + extra - area(&folded)).abs() < 1e-12, "{generators:?}");
        let agrees =
            |edge: &flexure_geometry::Edge| edge.fold_angle(&folded.positions) * edge.role.full_angle() > 0.0;
        assert!(folded.creases().all(agrees), "{generators:?}");
    }
}
