//! The order of a folded sheet's layers, in brief.

use flexure_geometry::{PanelGraph, Surface};
use flexure_layers::Layers;
use glam::DVec3;
use serde::Serialize;

/// The orders that layers can have.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LayerSummary {
    /// The one that a fold ended in, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<u64>,
    /// How many there are, in decimal digits; none if they were too many to count.
    pub states: Option<String>,
    /// If there is none, the middles of a few panels of the pattern that have no order among themselves.
    pub conflict: Vec<DVec3>,
    /// If creases poke through each other, and that was taken for slips of the drawing: by how many metres at most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slip: Option<f64>,
    /// The triangles of those.
    #[serde(skip)]
    pub(crate) conflicting: Vec<u32>,
}

impl LayerSummary {
    /// Counting stops after as many steps as `effort`.
    pub(crate) fn new(surface: &Surface, layers: &Layers, state: Option<u64>, effort: u64) -> Self {
        let (mut conflicting, mut conflict) = (layers.conflict().unwrap_or_default(), Vec::new());
        if !conflicting.is_empty() {
            let graph = PanelGraph::new(surface);
            let panel = |&triangle: &u32| graph.of_triangle[triangle as usize];
            conflicting.sort_by_key(panel);
            conflict.extend(conflicting.chunk_by(|a, b| panel(a) == panel(b)).map(|triangles| {
                let corners = triangles.iter().flat_map(|&triangle| surface.triangles[triangle as usize]);
                corners.map(|corner| surface.positions[corner as usize]).sum::<DVec3>()
                    / (3 * triangles.len()) as f64
            }));
        }
        let states = layers.states(effort).map(|count| count.to_string());
        Self {
            state: state.filter(|_| layers.is_ordered()),
            states,
            conflict,
            slip: layers.give(),
            conflicting,
        }
    }
}
