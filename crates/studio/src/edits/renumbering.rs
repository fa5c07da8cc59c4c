//! Keeping tables on their points when those get other numbers.

use std::sync::Arc;

use flexure::scene::{Crease, Generator};
use flexure::{DVec3, Results, Surface};
use flexure_geometry::plane_axes;
use toml_edit::Value;

use crate::document::{Document, SURFACE, indices, list, name_of};

/// A vertex is still there if one is within this share of its shortest edge.
const SAME: f64 = 0.2;

/// The kinds of table that can name points.
const NAMING: [&str; 9] = ["support", "load", "cord", "hand", "joint", "crease", "rigid", "panel", "seam"];

/// A flat sheet's vertices as its pattern shows them, and any other's as they are.
pub fn laid(surface: &Surface) -> Vec<DVec3> {
    let axes = surface.front().map(plane_axes);
    let lay = |&own: &DVec3| axes.map_or(own, |[right, up]| DVec3::new(own.dot(right), own.dot(up), 0.0));
    surface.positions.iter().map(lay).collect()
}

/// How near another must be to each vertex, to be the same.
fn reaches(surface: &Surface) -> Vec<f64> {
    let mut reach = vec![f64::MAX; surface.positions.len()];
    for (edge, end) in surface.edges.iter().flat_map(|edge| edge.ends.map(|end| (edge, end as usize))) {
        reach[end] = reach[end].min(SAME * edge.length(&surface.positions));
    }
    reach
}

/// The edges that a pair of vertices means, if they are creases or `may_be_flat`.
pub fn edges_between(sheet: &Results, ends: [u32; 2], may_be_flat: bool) -> Vec<usize> {
    let angle = may_be_flat.then_some(0.0);
    sheet.selected_creases(&Crease { edges: Some(vec![ends]), angle, ..Crease::default() })
}

impl Document {
    /// All that decides how its vertices and nodes are numbered.
    pub fn numbering(&self) -> String {
        let generators = Generator::KINDS.map(|kind| format!("sheet.{}", kind.default.name()));
        let others = "sheet.svg sheet.tolerance sheet.refine skin.shape frame.beams frame.detail frame.bones";
        let design = ["kind", "rows", "columns", "depth", "flat_foldable", "folded"]
            .map(|own| format!("sheet.design.{own}"));
        let keys = generators.iter().chain(&design).map(String::as_str).chain(others.split(' '));
        let files = ["sheet.file", "skin.file", "frame.file", SURFACE].map(|key| self.word(key).map(name_of));
        keys.filter_map(|key| Some(format!("{key}{}", self.get(key)?)))
            .chain(files.into_iter().flatten())
            .collect()
    }

    /// Passes each index or pair of indices at a key through a function. Gives whether any are left.
    fn rewrite(&mut self, key: &str, renamed: &dyn Fn(&[u32]) -> Option<Vec<u32>>) -> bool {
        let (old, width) = (self.indices(key), self.indices(&format!("{key}.0")).len());
        let new = Vec::from_iter(old.chunks(width.max(1)).filter_map(renamed));
        match width {
            _ if new.is_empty() || new.concat() == old => {}
            0 => self.set(key, i64::from(new[0][0])),
            1 => self.set(key, indices(new.concat())),
            _ => self.set(key, list(new.iter().cloned().map(indices))),
        }
        old.is_empty() || !new.is_empty()
    }

    /// Rewrites some keys of every table, and of the points of cords. A table that is left with nothing goes.
    pub(super) fn rename(&mut self, names: &[&str], renamed: &dyn Fn(&[u32]) -> Option<Vec<u32>>) {
        for table in NAMING.map(|kind| self.all(kind)).concat().into_iter().rev() {
            let holders =
                [vec![table.clone(), format!("{table}.on")], self.each(&format!("{table}.through"))].concat();
            let mut keys =
                holders.iter().flat_map(|own| names.iter().map(move |name| format!("{own}.{name}")));
            if !keys.all(|key| self.rewrite(&key, renamed)) {
                self.remove(&table);
            }
        }
    }

    /// Sets or removes a key that changes which vertices there are.
    pub fn recount(&mut self, key: &str, value: Option<Value>) {
        self.retry(|own| {
            own.remesh(&[], |own| match value {
                Some(value) => own.set(key, value),
                None => _ = own.remove(key),
            })
        });
    }

    /// Makes an edit that gives the sheet other vertices. Tables stay where they were on the paper, or follow the
    /// points that have `moved` from one place to another. From one fit to another, they go to the nearest vertex.
    pub fn remesh(&mut self, moved: &[[DVec3; 2]], edit: impl FnOnce(&mut Self)) {
        let names_any = self.has("frame.vertices") || NAMING.iter().any(|kind| !self.all(kind).is_empty());
        // While a sheet is at fault, its tables keep the numbers of the last that was not.
        let before = names_any.then(|| self.texts().find_map(|text| self.unfolded(text))).flatten();
        edit(self);
        let Some((before, after)) = before.and_then(|before| Some((before, self.unfolded(self.text())?)))
        else {
            return;
        };
        let Some((old, new)) = before.sheet().zip(after.sheet()) else { return };
        let fits = before.fitted_positions().zip(after.fitted_positions()).filter(|(old, new)| old != new);
        let (from, to, reach) = match fits {
            Some((from, to)) => (from.into(), to.into(), vec![f64::MAX; from.len()]),
            None => (laid(old), laid(new), reaches(old)),
        };
        let used = new.used();
        // Where it was, and then where it went.
        let heirs = |vertex: u32| {
            let nearest = |(&place, &reach): (&DVec3, &f64)| {
                let gaps =
                    to.iter().map(|own| own.distance(place)).zip(0..).filter(|own| used[own.1 as usize]);
                gaps.filter(|own| own.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
            };
            let (was, reach) = (from.get(vertex as usize), reach.get(vertex as usize));
            let went = moved.iter().find(|own| Some(&own[0]) == was).map(|own| &own[1]);
            [was, went].map(|place| place.zip(reach).and_then(nearest))
        };
        let point = |vertex: &u32| heirs(*vertex).into_iter().flatten().next();
        self.rename(&["vertices", "vertex"], &|own| own.iter().map(point).collect());
        self.rename(&["edges"], &|own| {
            let ends: [u32; 2] = own.try_into().ok()?;
            let ([a, b], was_flat) = (ends.map(heirs), edges_between(&before, ends, false).is_empty());
            let mut pairs =
                a.into_iter().flatten().flat_map(|a| b.into_iter().flatten().map(move |b| [a, b]));
            pairs.find(|&pair| !edges_between(&after, pair, was_flat).is_empty()).map(Vec::from)
        });
        // Beams count these, so none can go.
        self.rewrite("frame.vertices", &|own| Some(vec![point(&own[0]).unwrap_or(own[0])]));
    }

    /// The sheet of one of its texts, with any generator's own fold undone.
    fn unfolded(&self, text: &str) -> Option<Arc<Results>> {
        let mut flat = self.with_text(text);
        Generator::KINDS
            .iter()
            .for_each(|kind| _ = flat.remove(&format!("sheet.{}.angle", kind.default.name())));
        flat.outline()
    }
}
