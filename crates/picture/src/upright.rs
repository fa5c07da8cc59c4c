//! Which way up to show a flat shape.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_8, PI};

use glam::DVec2;

/// The cells along a side of the grid that a shape is sampled on, and the directions that are tried.
const CELLS: usize = 96;
const DIRECTIONS: usize = 240;
/// A shape has an axis if this share of it lies on its own mirror image.
const SYMMETRIC: f64 = 0.93;

/// How many layers cover each cell.
struct Grid {
    layers: Vec<f64>,
    low: DVec2,
    cell: f64,
}

impl Grid {
    fn new(triangles: &[[DVec2; 3]]) -> Self {
        let corners = || triangles.as_flattened().iter().copied();
        let (low, high) = (corners().fold(DVec2::MAX, DVec2::min), corners().fold(DVec2::MIN, DVec2::max));
        let mut grid =
            Self { layers: vec![0.0; CELLS * CELLS], low, cell: (high - low).max_element() / CELLS as f64 };
        for &[a, b, c] in triangles {
            let [from, to] =
                [a.min(b).min(c), a.max(b).max(c)].map(|end| ((end - low) / grid.cell).as_usizevec2());
            for row in from.y..CELLS.min(to.y + 1) {
                for cell in row * CELLS + from.x..row * CELLS + CELLS.min(to.x + 1) {
                    let point = grid.point(cell);
                    let sides =
                        [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from) > 0.0);
                    grid.layers[cell] += f64::from(sides == [sides[0]; 3]);
                }
            }
        }
        grid
    }

    /// Just off the cell's middle, where a diagonal crease would pass.
    fn point(&self, cell: usize) -> DVec2 {
        self.low + DVec2::new((cell % CELLS) as f64 + 0.501, (cell / CELLS) as f64 + 0.5) * self.cell
    }

    fn at(&self, point: DVec2) -> f64 {
        let place = (point - self.low) / self.cell;
        let is_inside = place.min_element() >= 0.0 && place.max_element() < CELLS as f64;
        if is_inside { self.layers[place.y as usize * CELLS + place.x as usize] } else { 0.0 }
    }
}

/// The unit direction to show as up. That is along the shape's axis of symmetry if it has one, and otherwise across
/// its length; square to its edges as far as may be, and with its bulk at the bottom.
pub fn upright(triangles: &[[DVec2; 3]]) -> DVec2 {
    let grid = Grid::new(triangles);
    let covered =
        Vec::from_iter((0..CELLS * CELLS).map(|i| (grid.point(i), grid.layers[i])).filter(|own| own.1 > 0.0));
    let count = covered.len().max(1) as f64;
    let (centre, layers) = (
        covered.iter().map(|own| own.0).sum::<DVec2>() / count,
        covered.iter().map(|own| own.1).sum::<f64>(),
    );
    let sides = || triangles.iter().flat_map(|&[a, b, c]| [b - a, c - b, a - c]);
    let squareness =
        sides().map(|side| DVec2::from_angle(4.0 * side.to_angle()) * side.length()).sum::<DVec2>();
    let lengthwise = covered.iter().map(|own| (own.0 - centre).rotate(own.0 - centre)).sum::<DVec2>();

    // Outlines can have several axes, and then the layers inside decide.
    let score = |angle: f64| {
        let mirror = |point: DVec2| {
            centre + DVec2::from_angle(2.0 * angle).rotate((point - centre) * DVec2::new(1.0, -1.0))
        };
        let shared = covered.iter().map(|&(point, own)| own.min(grid.at(mirror(point))));
        let (outline, inside) = shared.fold((0.0, 0.0), |sums, own| (sums.0 + own.min(1.0), sums.1 + own));
        let square = squareness.normalize_or_zero().dot(DVec2::from_angle(4.0 * angle));
        (outline / count >= SYMMETRIC)
            .then(|| (angle, outline / count + 0.3 * inside / layers + 0.01 * square))
    };
    let axes = (0..DIRECTIONS).filter_map(|nth| score(PI * nth as f64 / DIRECTIONS as f64));
    let (angle, within) = match axes.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((axis, _)) => (axis, 2.0 * PI / DIRECTIONS as f64),
        None => (lengthwise.to_angle() / 2.0 + FRAC_PI_2, FRAC_PI_8),
    };
    // Most models are drawn on multiples of 22.5°.
    let off =
        |side: DVec2| (side.to_angle() - angle + FRAC_PI_8 / 2.0).rem_euclid(FRAC_PI_8) - FRAC_PI_8 / 2.0;
    let longest =
        sides().filter(|&side| off(side).abs() < within).max_by(|a, b| a.length().total_cmp(&b.length()));
    let up = DVec2::from_angle(angle + longest.map_or(0.0, off));
    let heights = || covered.iter().map(|own| (own.0 - centre).dot(up));
    if heights().fold(0.0, f64::max) + heights().fold(0.0, f64::min) < 0.0 { -up } else { up }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_house_stands_on_its_floor_however_it_is_turned() {
        let house = [
            [[-2.0, 0.0], [2.0, 0.0], [2.0, 1.0]],
            [[-2.0, 0.0], [2.0, 1.0], [-2.0, 1.0]],
            [[-2.0, 1.0], [2.0, 1.0], [0.0, 2.3]],
        ];
        for turn in [0.0, 0.7, 2.0, 4.4].map(DVec2::from_angle) {
            let turned = house.map(|corners| corners.map(|corner| turn.rotate(DVec2::from(corner))));
            assert!(upright(&turned).distance(turn.perp()) < 1e-9);
        }
    }
}
