//! Strains and stresses: of a mesh by triangle, and of beams.

use flexure_frame::Extremes;
use flexure_geometry::triangle_strains;
use flexure_sheet::Stress;
use glam::DVec3;

use super::Results;
use crate::simulation::Snapshot;

/// The share of a sheet's area that its peaks are taken to cover.
pub(super) const PEAKS: f64 = 0.01;

impl Results {
    /// The strain of each of the mesh's triangles in a snapshot: the largest on either face of a material, or else that
    /// of the most strained edge since the mesh was at `rest`.
    pub fn strains(&self, snapshot: &Snapshot, [rest, now]: [&[DVec3]; 2]) -> Vec<f64> {
        match snapshot.stresses.first().is_some_and(|own| !own.strain.is_nan()) {
            true => snapshot.stresses.iter().map(|own| own.strain).collect(),
            false => triangle_strains(rest, now, self.triangles()),
        }
    }

    /// The von Mises stress of each of those in a snapshot, in pascals: on the worse face of a material, in a solid, or the largest in
    /// a beam's section there. Empty if it has none.
    pub fn stresses(&self, snapshot: &Snapshot) -> Vec<f64> {
        if let Some(at_vertices) = self.skin_stresses(snapshot) {
            let mean =
                |corners: &[u32; 3]| corners.iter().map(|&own| at_vertices[own as usize]).sum::<f64>() / 3.0;
            return self.triangles().iter().map(mean).collect();
        }
        match snapshot.state.as_ref().filter(|_| self.shows_beams()) {
            Some(state) => self.tubes().stresses(self.elements(), state),
            None => snapshot.stresses.iter().map(|own| own.largest()).collect(),
        }
    }

    /// The same at each vertex of a skin, if that is a solid.
    pub fn skin_stresses(&self, snapshot: &Snapshot) -> Option<Vec<f64>> {
        let (posed, embedding) = self.posed(snapshot.state.as_ref()?)?;
        Some(posed.stresses(embedding))
    }

    /// Whether its mesh is that of its beams.
    pub(crate) fn shows_beams(&self) -> bool {
        self.sheet().is_none() && self.skin().is_none()
    }

    /// The most that each beam bears in a snapshot.
    pub fn beam_extremes(&self, snapshot: &Snapshot) -> Vec<Extremes> {
        snapshot
            .state
            .as_ref()
            .filter(|_| self.model.solid().is_none())
            .map_or(Vec::new(), |state| Extremes::of_beams(self.elements(), state))
    }

    /// Whether its snapshots have the stresses of a sheet.
    pub fn has_stresses(&self) -> bool {
        self.model.has_stresses
    }

    /// Whether its mesh has [stresses](Self::stresses) of any kind.
    pub fn shows_stress(&self) -> bool {
        self.has_stresses() || self.shows_beams() || self.model.solid().is_some()
    }

    /// The largest that a legend needs of a value for each triangle. A material's peak at a vertex is too small to see,
    /// and would leave all else in one colour.
    pub fn legend_limit(&self, values: &[f64]) -> f64 {
        let sizes = values.iter().map(|own| own.abs());
        if self.has_stresses() { self.bulk(sizes) } else { sizes.fold(0.0, f64::max) }
    }

    /// For each triangle of a snapshot, its stress over its material's strength. Empty unless all materials have one.
    pub fn utilisations(&self, snapshot: &Snapshot) -> Vec<f64> {
        let stock = self.model.sheet().and_then(|sheet| sheet.stock.as_ref());
        let share =
            |(triangle, own): (usize, &Stress)| Some(own.largest() / stock?.material(triangle).strength?);
        snapshot.stresses.iter().enumerate().map(share).collect::<Option<_>>().unwrap_or_default()
    }

    /// Of a value for each of a sheet's triangles, the largest outside its peaks. At a sharp corner, theory has no
    /// limit to the stress, so only this is the same on any fine mesh.
    pub(crate) fn bulk(&self, values: impl Iterator<Item = f64>) -> f64 {
        let Some(surface) = self.sheet() else { return 0.0 };
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| surface.positions[corner as usize]);
            (b - a).cross(c - a).length()
        };
        let mut values = Vec::from_iter(values.zip(surface.triangles.iter().map(area)));
        values.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut left = PEAKS * values.iter().map(|own| own.1).sum::<f64>();
        let is_beyond = |&(_, area): &(f64, f64)| {
            left -= area;
            left <= 0.0
        };
        values.into_iter().find(is_beyond).map_or(0.0, |own| own.0)
    }
}
