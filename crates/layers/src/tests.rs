//! Counts against published sequences and a plain search, and stacks against a plain test for crossings.

use std::f64::consts::PI;

use flexure_geometry::{Assignment, Crease, FaceOrder, Mesh, PanelGraph, Sets, Surface};
use glam::{DVec3, dvec3};

use crate::{Given, Layers, Refusal, Shape, Stack};

struct Folded {
    surface: Surface,
    positions: Vec<DVec3>,
    angles: Vec<f64>,
}

impl Folded {
    /// Each crease has its ends, and its angle or NaN.
    fn new(points: &[[f64; 2]], faces: &[Vec<u32>], creases: &[([u32; 2], f64)]) -> Self {
        let mesh = Mesh {
            positions: points.iter().map(|&[x, y]| dvec3(x, y, 0.0)).collect(),
            faces: faces.iter().collect(),
            creases: creases
                .iter()
                .map(|&(ends, _)| Crease { ends, role: Assignment::Unassigned.into() })
                .collect(),
            ..Mesh::default()
        };
        let surface = Surface::new(&mesh, 0.1).unwrap().0;
        let (graph, mut angles) = (PanelGraph::new(&surface), vec![0.0; surface.edges.len()]);
        creases.iter().for_each(|&(ends, angle)| angles[surface.find_edge(ends).unwrap()] = angle);
        let placement =
            graph.place(&surface, |edge| if angles[edge].is_nan() { PI } else { angles[edge] }, 1e-9);
        Self { positions: graph.positions(&surface, &placement.unwrap()), surface, angles }
    }

    /// Rectangles of some widths, in rows of height 1. `angle` is given each crease's number.
    fn map(widths: &[f64], rows: u32, angle: impl Fn(usize) -> f64) -> Self {
        let xs = Vec::from_iter((0..=widths.len()).map(|i| widths[..i].iter().sum::<f64>()));
        let points = Vec::from_iter((0..=rows).flat_map(|y| xs.iter().map(move |&x| [x, f64::from(y)])));
        let (stride, mut faces, mut ends) = (xs.len() as u32, Vec::new(), Vec::new());
        for corner in (0..rows * stride).filter(|corner| corner % stride + 1 < stride) {
            faces.push(vec![corner, corner + 1, corner + stride + 1, corner + stride]);
            ends.extend((corner % stride > 0).then_some([corner, corner + stride]));
            ends.extend((corner >= stride).then_some([corner, corner + 1]));
        }
        Self::new(&points, &faces, &Vec::from_iter(ends.into_iter().zip((0..).map(angle))))
    }

    /// A square with a flap on each side, each of which covers over half of it.
    fn flaps() -> Self {
        let mut points = vec![[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let (mut faces, mut creases) = (vec![vec![0, 1, 2, 3]], Vec::new());
        for (side, [x, y]) in (0..).zip([[0.0, -0.8], [0.8, 0.0], [0.0, 0.8], [-0.8, 0.0]]) {
            let ends = [side, (side + 1) % 4];
            let tips = ends.map(|end| [points[end as usize][0] + x, points[end as usize][1] + y]);
            points.extend(tips);
            faces.push(vec![ends[1], ends[0], 4 + 2 * side, 5 + 2 * side]);
            creases.push((ends, PI));
        }
        Self::new(&points, &faces, &creases)
    }

    fn try_layers(&self, given: &Given, state: u64) -> Result<Layers, Refusal> {
        let Self { surface, positions, angles } = self;
        Layers::new(Shape { surface, positions, angles, slack: 0.0 }, given, state)
    }

    fn layers(&self, state: u64) -> Layers {
        self.try_layers(&Given::default(), state).unwrap()
    }

    fn states(&self) -> u64 {
        self.layers(0).states(u64::MAX).unwrap().try_into().unwrap()
    }

    fn orders(&self, layers: &Layers) -> Vec<FaceOrder> {
        layers.face_orders(&self.surface, &self.positions).collect()
    }

    /// Its stack is one piece, about as large as the paper, and no edge meets a triangle that it is not joined to.
    #[track_caller]
    fn assert_stacks(&self, layers: &Layers) {
        let cover = Stack::new(layers, &self.surface, &self.positions).joined(0.01);
        let (points, triangles) = (cover.positions(&self.surface, &self.positions, 1.0), &cover.triangles);
        let area = |points: &[DVec3], triangles: &[[u32; 3]]| {
            triangles.iter().map(|&own| crate::pieces::doubled_area(own, points).length()).sum::<f64>()
        };
        assert!(
            (area(&points, triangles) / area(&self.positions, &self.surface.triangles) - 1.0).abs() < 0.15
        );
        let mut sets = Sets::new(points.len());
        for [p, q] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            sets.join(p, q);
            for corners in triangles.iter().filter(|own| !own.contains(&p) && !own.contains(&q)) {
                let ([from, to], [a, b, c]) =
                    ([p, q].map(|i| points[i as usize]), corners.map(|i| points[i as usize]));
                let normal = (b - a).cross(c - a).normalize();
                let [above, below] = [from, to].map(|end| (end - a).dot(normal));
                let through = from.lerp(to, above / (above - below));
                let is_inside = [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|(u, v)| (v - u).cross(through - u).dot(normal) > 0.0);
                assert!(
                    !(above * below <= 0.0 && (above - below).abs() > 1e-12 && is_inside),
                    "at {through}"
                );
            }
        }
        assert_eq!(sets.labels().1, 1);
    }
}

/// The foldings of a strip of labelled stamps, and of maps, are OEIS A000136 and A001415 to A001418.
#[test]
fn strips_and_maps_have_their_published_counts() {
    let count = |columns: usize, rows: u32| Folded::map(&vec![1.0; columns], rows, |_| f64::NAN).states();
    assert_eq!([2, 3, 4, 5, 6, 7, 8].map(|stamps| count(stamps, 1)), [2, 6, 16, 50, 144, 462, 1392]);
    assert_eq!([2, 3, 4, 5].map(|columns| count(columns, 2)), [8, 60, 320, 1980]);
    assert_eq!(count(3, 3), 1368);
}

/// Tries every order of a strip's panels from the bottom up, and gives the orders of those that overlap.
fn plain_count(widths: &[f64], valleys: &[bool]) -> u64 {
    let mut ends = vec![0.0];
    widths
        .iter()
        .enumerate()
        .for_each(|(i, width)| ends.push(ends[i] + if i % 2 == 0 { *width } else { -width }));
    let (count, span) = (widths.len(), |i: usize| [ends[i].min(ends[i + 1]), ends[i].max(ends[i + 1])]);
    let mut found = std::collections::BTreeSet::new();
    for code in 0..count.pow(count as u32) {
        let level = |i: usize| code / count.pow(i as u32) % count;
        if (0..count).any(|i| (0..i).any(|j| level(i) == level(j))) {
            continue;
        }
        let is_sound = |i: usize| {
            let is_between =
                |k: usize| k != i && k != i + 1 && (level(k) > level(i)) != (level(k) > level(i + 1));
            let is_through = |k: usize| is_between(k) && span(k)[0] < ends[i + 1] && ends[i + 1] < span(k)[1];
            let is_linked = |k: usize| {
                k != i && k % 2 == i % 2 && ends[k + 1] == ends[i + 1] && is_between(k) != is_between(k + 1)
            };
            (level(i + 1) > level(i)) == (valleys[i] == i.is_multiple_of(2))
                && !(0..count).any(is_through)
                && !(0..count - 1).any(is_linked)
        };
        if (0..count - 1).all(is_sound) {
            let pairs = (0..count).flat_map(|i| (0..i).map(move |j| (i, j)));
            let overlapping = pairs.filter(|&(i, j)| span(i)[0].max(span(j)[0]) < span(i)[1].min(span(j)[1]));
            found.insert(Vec::from_iter(overlapping.map(|(i, j)| level(i) > level(j))));
        }
    }
    found.len() as u64
}

#[test]
fn random_strips_have_the_states_that_a_plain_search_finds_and_each_stacks() {
    let (mut rng, mut impossible) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..60 {
        let widths = [(); 6].map(|()| f64::from(rng.u8(1..5)));
        let valleys = [(); 5].map(|()| rng.bool());
        let strip = Folded::map(&widths, 1, |crease| if valleys[crease] { PI } else { -PI });
        assert_eq!(strip.states(), plain_count(&widths, &valleys), "{widths:?} {valleys:?}");
        (0..strip.states()).for_each(|state| strip.assert_stacks(&strip.layers(state)));
        impossible += usize::from(strip.states() == 0);
    }
    assert!((5..55).contains(&impossible));
}

/// Neighbouring flaps overlap and opposite ones do not, so each of four pairs is free. Two of the states are cycles.
#[test]
fn the_flaps_of_a_box_cover_each_other_in_every_way_and_stack_in_all() {
    let (flaps, mut seen) = (Folded::flaps(), Vec::new());
    assert_eq!(flaps.states(), 16);
    for layers in (0..16).map(|state| flaps.layers(state)) {
        flaps.assert_stacks(&layers);
        let orders = flaps.orders(&layers);
        assert!(!seen.contains(&orders));
        let again = flaps.try_layers(&Given { orders: orders.clone(), face_of: Vec::new() }, 0).unwrap();
        assert_eq!((flaps.orders(&again), again.states(u64::MAX)), (orders.clone(), Some(1_u8.into())));
        seen.push(orders);
    }
    assert_eq!(flaps.try_layers(&Given::default(), 16).unwrap_err(), Refusal::NoSuchState(16));
}

#[test]
fn a_conflict_names_just_its_panels() {
    // Panels 2 and 4 are both folded onto the narrow one between them.
    let strip = Folded::map(&[1.0, 2.0, 3.0, 1.0, 3.0, 2.0], 1, |crease| [PI, -PI, PI, PI, -PI][crease]);
    let mut triangles = strip.layers(0).conflict().unwrap();
    triangles.sort_unstable();
    assert_eq!((strip.states(), triangles), (0, vec![4, 5, 6, 7, 8, 9]));
}

#[test]
fn layers_that_bend_together_or_apart_are_ordered() {
    let bent = |angles: [f64; 3]| Folded::map(&[1.0; 4], 1, |crease| angles[crease]);
    // A doubled strip, bent as one; with its halves bent away from each other; and through each other.
    for (angles, states) in [([1.0, PI, -1.0], 1), ([-1.0, PI, -1.0], 1), ([1.0, PI, 1.0], 0)] {
        let strip = bent(angles);
        assert_eq!(strip.states(), states, "{angles:?}");
        (0..states).for_each(|state| strip.assert_stacks(&strip.layers(state)));
    }
    // A strip wound twice around a square can have either end inside.
    let wound = Folded::map(&[1.0; 8], 1, |_| PI / 2.0);
    assert_eq!(wound.states(), 2);
    wound.assert_stacks(&wound.layers(1));
}

#[test]
fn a_slip_of_the_hand_is_forgiven_and_a_feature_is_not() {
    let letter = |middle: f64| Folded::map(&[1.0, middle, 1.0], 1, |_| PI).layers(0);
    assert!(letter(1.0).give().is_none() && letter(0.99).give().is_some() && !letter(0.9).is_ordered());
}
