//! The factor against the matrix that it came from, on graphs of many shapes.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::*;

fn grid(sides: [u32; 3]) -> (usize, Vec<[u32; 2]>) {
    let (count, strides) = (sides.iter().product(), [1, sides[0], sides[0] * sides[1]]);
    let links = |v: u32| {
        (0..3).filter(move |&k| !(v / strides[k]).is_multiple_of(sides[k])).map(move |k| [v, v - strides[k]])
    };
    (count as usize, (0..count).flat_map(links).collect())
}

fn graphs() -> Vec<(usize, Vec<[u32; 2]>)> {
    let mut random = fastrand::Rng::with_seed(1);
    let tangle = (0..900).map(|_| [random.u32(..300), random.u32(..300)]).filter(|[a, b]| a != b).collect();
    let wheel = (1..400).flat_map(|v| [[0, v], [v, v % 399 + 1]]).collect();
    let clique = (0..70).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    let islands = (0..500).filter(|v| v % 7 > 0).map(|v| [v, v - 1]).collect();
    let grids = [[0, 1, 1], [1, 1, 1], [17, 1, 1], [999, 1, 1], [70, 65, 1], [9, 10, 11]].map(grid);
    grids
        .into_iter()
        .chain([(300, tangle), (400, wheel), (70, clique), (500, islands), (90, vec![])])
        .collect()
}

/// A = shift · I + Σ over links of a random definite coupling. Returns how far a solve is from the
/// vector that its right-hand side was made from, or `None` if the matrix is refused. It may be
/// indefinite if the shift is below −0.01.
fn solve_error<E: Entry + std::ops::Neg<Output = E>>(
    (count, links): &(usize, Vec<[u32; 2]>),
    precision: Precision,
    shift: f64,
    coupling: impl Fn(DVec3) -> (E, DMat3),
) -> Option<f64> {
    let graph = Graph::new(*count, |visit| links.iter().for_each(|&[a, b]| visit(a, b)));
    let (order, tree) = dissect(&graph);
    let pattern = Pattern::new(&graph, &order);
    let mut places = vec![usize::MAX; *count];
    order.iter().enumerate().for_each(|(place, &vertex)| places[vertex as usize] = place);

    let mut random = fastrand::Rng::with_seed(2);
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5;
    let x: Vec<Block> = (0..*count).map(|_| vector().into()).collect();
    let mut rhs: Vec<Block> = x.iter().map(|&x| x * shift).collect();
    let mut matrix = Matrix::<E>::new(&pattern);
    let mut columns = matrix.columns(&pattern);
    (0..*count as u32).for_each(|block| columns.add_diagonal(block, E::uniform(shift)));
    for [a, b] in links.iter().map(|link| link.map(|end| places[end as usize])) {
        let (entry, dense) = coupling(vector());
        columns.add_between([a as u32, b as u32], pattern.slot(a as u32, b as u32), entry);
        let force = Block::from(dense * (x[a] - x[b]).vector());
        rhs[a] += force;
        rhs[b] -= force;
    }
    let (mut factor, mut left) = (cholesky::<E>(&pattern, &tree, precision).unwrap(), x.clone());
    factor.factorise(&pattern, &matrix, shift < -0.01).map(|_| {
        factor.subtract_solution(&rhs, DVec3::ONE.into(), &mut left);
        left.iter().map(|block| block.length_squared()).sum::<f64>().sqrt()
    })
}

fn scalar(v: DVec3) -> (f64, DMat3) {
    (v.length(), DMat3::IDENTITY * v.length())
}

fn block(v: DVec3) -> (DMat3, DMat3) {
    let outer = DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    (outer, outer)
}

#[test]
fn a_solve_undoes_the_matrix() {
    for graph in graphs() {
        for (precision, within) in [(Precision::Single, 1e-3), (Precision::Double, 1e-11)] {
            assert!(solve_error(&graph, precision, 0.1, scalar).unwrap() < within, "{} blocks", graph.0);
            assert!(solve_error(&graph, precision, 0.1, block).unwrap() < within, "{} blocks", graph.0);
        }
    }
}

#[test]
fn an_indefinite_matrix_is_solved_only_on_request() {
    assert!(solve_error(&grid([70, 65, 1]), Precision::Double, -0.05, scalar).unwrap() < 1e-7);
    assert!(solve_error(&grid([9, 10, 11]), Precision::Double, -0.02, block).unwrap() < 1e-7);
    assert_eq!(solve_error(&grid([70, 65, 1]), Precision::Double, -1e-6, scalar), None);
    assert_eq!(solve_error(&grid([9, 10, 11]), Precision::Single, -1e-3, block), None);
}

#[test]
fn negative_pivots_count_the_eigenvalues_below_a_shift() {
    let sides = [23, 31, 1];
    let (count, links) = grid(sides);
    let graph = Graph::new(count, |visit| links.iter().for_each(|&[a, b]| visit(a, b)));
    let (order, tree) = dissect(&graph);
    let pattern = Pattern::new(&graph, &order);
    let place = |vertex: u32| order.iter().position(|&own| own == vertex).unwrap() as u32;
    // A grid's Laplacian has the sums of those of its two sides, each for three axes.
    let along = |side: u32| (0..side).map(move |k| 2.0 - 2.0 * (PI * f64::from(k) / f64::from(side)).cos());
    let eigenvalues = Vec::from_iter(along(sides[0]).flat_map(|a| along(sides[1]).map(move |b| a + b)));
    for shift in [-0.1, 0.005, 0.037, 0.61, 3.3, 8.5] {
        let mut matrix = Matrix::<DMat3>::new(&pattern);
        let mut columns = matrix.columns(&pattern);
        (0..count as u32).for_each(|block| columns.add_diagonal(block, DMat3::uniform(-shift)));
        for [a, b] in links.iter().map(|link| link.map(place)) {
            columns.add_between([a, b], pattern.slot(a, b), DMat3::IDENTITY);
        }
        let below = 3 * eigenvalues.iter().filter(|&&own| own < shift).count();
        let mut factor = cholesky::<DMat3>(&pattern, &tree, Precision::Double).unwrap();
        assert_eq!(factor.factorise(&pattern, &matrix, true), Some(below), "at {shift}");
    }
}

#[test]
fn a_grid_fills_in_as_n_log_n() {
    let bytes_each = |side: u32| {
        let (count, links) = grid([side, side, 1]);
        let graph = Graph::new(count, |visit| links.iter().for_each(|&[a, b]| visit(a, b)));
        let (order, tree) = dissect(&graph);
        let factor = cholesky::<f64>(&Pattern::new(&graph, &order), &tree, Precision::Single).unwrap();
        factor.cost().bytes as f64 / count as f64
    };
    // A banded ordering would take four times as much for each block.
    assert!(bytes_each(200) < 1.7 * bytes_each(50));
}
