//! How a total is shared among the places that a table selects.

use super::{Owner, Places, lines_of};
use crate::model::Sheet;
use crate::scene::{Fault, Selector};

impl Places<'_> {
    /// Each with its share of a total. A list shares equally. A region shares by the area that it covers
    /// or, if it has none, by length; a line or a side always by length.
    pub fn shares(&self, selector: Selector) -> Result<Vec<(u32, f64)>, Fault> {
        let selected =
            if selector.vertices.is_some() { self.named(selector) } else { self.select(selector) }?;
        Ok(self.shared_among(selected, selector))
    }

    /// The same for those that are `selected` already.
    pub fn shared_among(&self, selected: Vec<u32>, selector: Selector) -> Vec<(u32, f64)> {
        let (positions, triangles, mesh) = match self.body {
            Owner::Sheet(Sheet { surface, mesh, .. }) => {
                (&surface.positions[..], &surface.triangles[..], mesh.as_ref())
            }
            Owner::Frame(..) => (self.positions, &[][..], None),
        };
        let lines = || {
            if let Owner::Sheet(sheet) = self.body { lines_of(&sheet.surface) } else { self.lines.clone() }
        };
        // A quadratic element's corners take no share of its area, and a third of each half of its sides.
        let is_middle = |vertex: u32| mesh.is_some_and(|mesh| mesh.is_middle(vertex));
        let mut weights = vec![0.0; selected.len()];
        let spread = |weights: &mut [f64], corners: &[u32], measure: &dyn Fn(u32) -> f64| {
            if corners.iter().all(|corner| selected.binary_search(corner).is_ok()) {
                let places = corners.iter().flat_map(|corner| selected.binary_search(corner));
                places.for_each(|i| weights[i] += measure(selected[i]));
            }
        };
        let is_empty = |weights: &[f64]| weights.iter().all(|&weight| weight == 0.0);
        for triangle in triangles.iter().filter(|_| selector.corners.is_some()) {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            spread(&mut weights, triangle, &|own| {
                (b - a).cross(c - a).length() * f64::from(mesh.is_none() || is_middle(own))
            });
        }
        // A side goes by its border first, since a zigzag also has inner edges between its vertices.
        for border_only in [selector.side.is_some(), false] {
            if (selector.corners.or(selector.line).is_some() || selector.side.is_some()) && is_empty(&weights)
            {
                let is_wanted = |&&([a, b], on_border): &&([u32; 2], bool)| {
                    (on_border || !border_only) && !(is_middle(a) && is_middle(b))
                };
                for (ends @ [a, b], _) in lines().iter().filter(is_wanted) {
                    let length = positions[*a as usize].distance(positions[*b as usize]);
                    spread(&mut weights, ends, &|own| length * (1.0 + f64::from(is_middle(own))));
                }
            }
        }
        if is_empty(&weights) {
            weights
                .iter_mut()
                .zip(&selected)
                .for_each(|(weight, &own)| *weight = f64::from((own as usize) < self.positions.len()));
        }
        let total: f64 = weights.iter().sum();
        selected.into_iter().zip(weights).map(|(i, weight)| (i, weight / total)).collect()
    }
}
