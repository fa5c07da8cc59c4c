//! What an editor of a scene must know of its model.

use glam::DVec3;

use super::Results;
use crate::scene::Crease;

impl Results {
    /// The places among the [sheet's](Self::sheet) edges of those that a table selects; none, if it is at fault.
    pub fn selected_creases(&self, table: &Crease) -> Vec<usize> {
        self.model.sheet().and_then(|sheet| sheet.creases(table).ok()).unwrap_or_default()
    }

    /// That which the sheet's material gives its creases, in N·m per radian per metre.
    pub fn crease_stiffness(&self) -> Option<f64> {
        Some(self.model.sheet()?.stock.as_ref()?.materials[0].1)
    }

    /// If its sheet was fitted to a surface, where its vertices are on that, but for any that refining added.
    pub fn fitted_positions(&self) -> Option<&[DVec3]> {
        Some(&self.model.fitted()?.positions)
    }

    /// Whether its skeleton was found in its skin, so that a scene must name the nodes by their places.
    pub fn has_found_skeleton(&self) -> bool {
        self.model.structure().is_some_and(|own| own.extracted)
    }

    /// Whether it is solved on a mesh that the program chose, or as a solid.
    pub fn is_finely_meshed(&self) -> bool {
        self.model.solid().is_some() || self.model.sheet().is_some_and(|sheet| sheet.mesh.is_some())
    }

    /// Whether its skin's beams are bones.
    pub fn has_bones(&self) -> bool {
        self.model.has_bones()
    }

    /// The name and the seconds of each clip in its skin's file.
    pub fn clips(&self) -> Vec<(String, f64)> {
        let Some(document) = self.skin().and_then(|skin| skin.document()) else { return Vec::new() };
        let timed = |(number, name)| document.clip(number).ok().map(|own| (name, own.span[1] - own.span[0]));
        document.clip_names().into_iter().enumerate().filter_map(timed).collect()
    }
}
