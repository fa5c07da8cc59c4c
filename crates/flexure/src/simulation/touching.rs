//! What touches what.

use std::collections::BTreeMap;

use flexure_contact::Crossings;
use glam::DVec3;
use serde::Serialize;

use super::Simulation;
use super::contact::Solid;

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
    /// The least share of their thickness that any layers keep, where they touch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub least_gap: Option<f64>,
    /// What each obstacle puts on the model, in newtons.
    pub obstacle_forces: Vec<DVec3>,
    /// In newtons.
    pub cord_tensions: Vec<f64>,
    #[serde(skip)]
    pub(crate) size: f64,
}

/// A region in which the model touches something.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Touching {
    /// None where the model touches itself.
    pub obstacle: Option<usize>,
    /// Of the hardest touch in it.
    pub position: DVec3,
    /// The sum of the normal forces, in newtons. NaN in a fold that finds only a shape.
    pub force: f64,
    /// The least share of their thickness that the layers keep there.
    pub gap: f64,
}

impl Simulation {
    /// What touches what now.
    pub fn contact(&self) -> ContactSummary {
        let (mut cells, size) =
            (BTreeMap::new(), self.stage.as_ref().map_or(1.0, |stage| stage.view().system.size()));
        for (driver, touch) in self
            .stage
            .iter()
            .flat_map(|stage| stage.view().state.contact.touches.iter().map(|own| (&stage.driver, own)))
        {
            let (obstacle, position) = (
                Solid::obstacle(driver, touch.bodies).map(|i| driver.schedule.obstacles[i].number),
                touch.position,
            );
            let cell = cells.entry((obstacle, (position / (CELL * size)).round().as_i64vec3().to_array()));
            let (hardest, own) = cell.or_insert((0.0, Touching { obstacle, position, force: 0.0, gap: 1.0 }));
            (own.force, own.gap) = (own.force + touch.force, own.gap.min(touch.gap));
            if touch.force > *hardest {
                (*hardest, own.position) = (touch.force, position);
            }
        }
        let mut touching = Vec::from_iter(cells.into_values().map(|(_, own)| own));
        touching.sort_by(|a, b| b.force.total_cmp(&a.force));
        touching.iter_mut().for_each(|own| own.force = self.if_material(own.force));
        let (now, least_gap) = (self.snapshot(), touching.iter().map(|own| own.gap).reduce(f64::min));
        let intersects = self.intersects(&now.sheet);
        ContactSummary {
            intersects,
            touching,
            least_gap,
            obstacle_forces: now.obstacle_forces,
            cord_tensions: now.cord_tensions,
            size,
        }
    }

    fn intersects(&self, positions: &[DVec3]) -> bool {
        let route = self.stage.as_ref().and_then(|stage| Some(&stage.folding()?.route));
        let state = route.filter(|route| route.is_in_state).and_then(|route| route.state.as_ref());
        let may_cross = self.scene.contact == Some(false)
            || route.is_some_and(|route| route.crosses || self.is_layered());
        match (state, self.bodies.joined().filter(|_| may_cross)) {
            (Some(state), _) => !state.is_possible(),
            (None, sheet) => {
                sheet.is_some_and(|sheet| Crossings::new(positions, &sheet.surface.triangles).any(positions))
            }
        }
    }
}
