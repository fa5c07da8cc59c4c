//! A model in numbers.

use flexure_geometry::{Assignment, Bounds, Surface};

use super::{FitSummary, FrameSummary, SheetSummary, SkinSummary, Summary};
use crate::model::{Model, Sheet, Skin, Structure};
use crate::seconds::Seconds;

impl Model {
    pub fn summary(&self, seconds: Seconds) -> Summary {
        let mut notes = self.sheet().map_or(Vec::new(), |sheet| sheet.notes.clone());
        notes.extend(self.structure().iter().flat_map(|structure| structure.notes.clone()));
        notes.extend(self.rig.iter().flat_map(|rig| rig.notes.clone()));
        if let (Some(rig), Some(_)) = (&self.rig, &self.sheet) {
            notes.push(format!(
                "vertices at which the frame is joined to the sheet: {}",
                rig.vertices.iter().flatten().count()
            ));
        }
        let frame = self.structure().map(|structure| {
            structure.summary(self.sheet.is_none(), self.solid().map(|own| own.0.solid.elements()))
        });
        let fit = self.fitted().map(|own| FitSummary::new(&own.fit));
        Summary {
            fit,
            rigid: None,
            sheet: self.sheet().map(Sheet::summary),
            frame,
            run: None,
            layers: None,
            notes,
            seconds,
        }
    }
}

impl Sheet {
    fn summary(&self) -> SheetSummary {
        let surface @ Surface { edges, .. } = self.named_surface();
        let count = |assignment| edges.iter().filter(|edge| edge.role.assignment == assignment).count();
        let bounds = self.bounds();
        SheetSummary {
            vertices: surface.positions.len(),
            edges: edges.len(),
            faces: self.faces,
            triangles: surface.triangles.len(),
            mountains: count(Assignment::Mountain),
            valleys: count(Assignment::Valley),
            free_hinges: count(Assignment::Unassigned),
            groups: self.groups(),
            size: bounds.sides().max_element(),
            bounds: [bounds.min, bounds.max],
            springs: self.springs.clone(),
            troubles: self.troubles.clone(),
        }
    }
}

impl Structure {
    /// A frame gives its extent if it is `alone`, and otherwise the sheet does. A solid has some `elements`.
    fn summary(&self, alone: bool, elements: Option<usize>) -> FrameSummary {
        let skeleton = &self.frame.skeleton;
        let bounds =
            self.skin.as_ref().map_or_else(|| Bounds::around(skeleton.nodes.iter().copied()), Skin::bounds);
        FrameSummary {
            nodes: skeleton.nodes.len(),
            beams: skeleton.beams.len(),
            loops: skeleton.loops(),
            mass: self.frame.mass(),
            size: alone.then(|| bounds.sides().max_element()),
            bounds: alone.then_some([bounds.min, bounds.max]),
            node_positions: None,
            skin: self.skin.as_ref().map(|skin| SkinSummary {
                vertices: skin.positions.len(),
                triangles: skin.triangles.len(),
                elements,
            }),
        }
    }
}
