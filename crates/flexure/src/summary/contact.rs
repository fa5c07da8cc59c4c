//! What touches what at the end of a run.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::Serialize;

use crate::Snapshot;

/// Touches are gathered into cells of about this share of the model's size.
const CELL: f64 = 0.15;

/// Contact, obstacles and cords in one state.
#[derive(Clone, Debug, Serialize)]
pub struct ContactSummary {
    /// Whether the sheet passes through itself, which it can with contact off, or as a fold to a model that paper
    /// cannot quite take.
    pub intersects: bool,
    /// Where it touches, the hardest first.
    pub touching: Vec<Touching>,
    /// What each obstacle puts on the model, in newtons.
    pub obstacle_forces: Vec<DVec3>,
    /// In newtons.
    pub cord_tensions: Vec<f64>,
    #[serde(skip)]
    pub(super) size: f64,
}

/// A region in which the model touches something.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Touching {
    /// None where the sheet touches itself.
    pub obstacle: Option<usize>,
    /// Of the hardest touch in it.
    pub position: DVec3,
    /// The sum of the normal forces, in newtons.
    pub force: f64,
}

impl ContactSummary {
    pub(crate) fn new(
        places: impl Iterator<Item = (Option<usize>, DVec3, f64)>,
        size: f64,
        intersects: bool,
        now: Snapshot,
    ) -> Self {
        let mut cells = BTreeMap::new();
        for (obstacle, position, force) in places {
            let cell = (obstacle, (position / (CELL * size)).round().as_i64vec3().to_array());
            let (hardest, own) =
                cells.entry(cell).or_insert((0.0, Touching { obstacle, position, force: 0.0 }));
            own.force += force;
            if force > *hardest {
                (*hardest, own.position) = (force, position);
            }
        }
        let mut touching = Vec::from_iter(cells.into_values().map(|(_, own)| own));
        touching.sort_by(|a, b| b.force.total_cmp(&a.force));
        Self {
            intersects,
            touching,
            obstacle_forces: now.obstacle_forces,
            cord_tensions: now.cord_tensions,
            size,
        }
    }
}
