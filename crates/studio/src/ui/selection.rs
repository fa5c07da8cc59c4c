//! What is selected, and which of the document's tables act there.

use eframe::egui::Rect;
use flexure::{DVec3, Spot};
use flexure_geometry::Bounds;

use super::Workspace;
use crate::document::tidied;
use crate::edits::Place;
use crate::protocol::Mark;

/// As shares of the model's size: how far from a node that was found in a skin a point still means it, and how deep a
/// side is shown before a run has said.
const NEAR: f64 = 0.1;
const SIDE: f64 = 0.01;

#[derive(Clone, PartialEq)]
pub enum Selected {
    Point(Spot),
    Region(Place),
}

impl Selected {
    /// As the user knows it.
    pub fn place(&self) -> Place {
        match self {
            Self::Point(spot) => (*spot).into(),
            Self::Region(place) => place.clone(),
        }
    }
}

impl Workspace {
    /// Whether the scene must name the nodes by where they are.
    fn is_found(&self) -> bool {
        self.session.model.is_found && !self.session.document.has("frame.nodes")
    }

    /// What a new table must select.
    pub(super) fn place_for(&mut self, selected: &Selected) -> Place {
        match *selected {
            // A later stage would look for the place among nodes that have moved.
            Selected::Point(Spot::Node(_)) if self.is_found() && self.session.document.stages().len() > 1 => {
                self.session.document.edit_skeleton(&self.skeleton, |_, _| ());
                self.keep_selection();
                selected.place()
            }
            Selected::Point(Spot::Node(node)) if self.is_found() => {
                Place::Near(tidied(self.skeleton.nodes[node as usize]))
            }
            _ => selected.place(),
        }
    }

    /// Where the last run found a place. That is the same for any table, whatever its number is by now.
    fn mark_at(&self, place: &Place) -> Option<&Mark> {
        let shot = &self.session.shot;
        shot.supports.iter().chain(&shot.loads).find(|mark| mark.place == *place)
    }

    /// The points that a table means.
    pub(super) fn spots_in(&self, place: &Place) -> Vec<Spot> {
        let nodes = (0..).map(Spot::Node).zip(self.skeleton.nodes.iter().copied());
        match *place {
            Place::Vertices(_) | Place::Nodes(_) => place.spots(),
            Place::All => nodes.map(|own| own.0).collect(),
            // A solid is held by its surface, and its nodes only ride along.
            Place::Near(point) if self.is_found() => {
                let gaps = nodes
                    .map(|own| (own.1.distance(point), own.0))
                    .filter(|own| own.0 < NEAR * self.camera.size);
                Vec::from_iter(gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1))
            }
            Place::Box(corners) if self.is_found() => {
                nodes.filter(|own| Bounds::around(corners).contains(own.1, 0.0)).map(|own| own.0).collect()
            }
            _ => self
                .mark_at(place)
                .iter()
                .flat_map(|mark| &mark.handle.points)
                .filter_map(|own| own.0)
                .collect(),
        }
    }

    /// Where it is shown.
    pub(super) fn points_in(&self, place: &Place) -> Vec<DVec3> {
        let (model, shot) = (&self.session.model, &self.session.shot);
        let stride = model.rest.len().div_ceil(2000).max(1);
        let mesh =
            model.rest.iter().zip(&shot.positions).step_by(stride).map(|own| (*own.0, own.1.as_dvec3()));
        match (place, self.mark_at(place).filter(|_| place.spots().is_empty())) {
            (_, Some(mark)) => mark.handle.points.iter().map(|own| own.1).collect(),
            (&Place::Box(corners), None) => {
                mesh.filter(|own| Bounds::around(corners).contains(own.0, 0.0)).map(|own| own.1).collect()
            }
            (Place::Side(side), None) => {
                let axis = DVec3::AXES[["x", "y"].iter().position(|axis| side.ends_with(axis)).unwrap_or(2)];
                let height =
                    |own: &(DVec3, DVec3)| own.1.dot(if side.starts_with('-') { -axis } else { axis });
                let least =
                    mesh.clone().map(|own| height(&own)).fold(f64::MIN, f64::max) - SIDE * self.camera.size;
                mesh.filter(|own| height(own) >= least).map(|own| own.1).collect()
            }
            _ => self.spots_in(place).into_iter().filter_map(|spot| self.position(spot)).collect(),
        }
    }

    /// The last of some tables that acts on a selection.
    pub(super) fn table_on(&self, tables: Vec<String>, selected: &Selected) -> Option<String> {
        tables.into_iter().rfind(|table| match (self.session.document.place(table), selected) {
            (place, Selected::Region(own)) => place == *own,
            // A node on a sheet is held by way of its vertex.
            (place, &Selected::Point(spot)) => {
                self.spots_in(&place).into_iter().any(|own| match (own, spot) {
                    (Spot::Vertex(_), Spot::Node(_)) => {
                        self.position(own) == self.position(spot).map(|node| node.as_vec3().as_dvec3())
                    }
                    _ => own == spot,
                })
            }
        })
    }

    /// The support or the hand that holds it.
    pub(super) fn holder(&self, selected: &Selected) -> Option<String> {
        self.table_on(self.session.document.holders(), selected)
    }

    /// Selects what is seen in a part of the screen, whether it is in front or not.
    pub(super) fn select_within(&mut self, rect: Rect) {
        let (model, shot, project) = (&self.session.model, &self.session.shot, self.camera.projector());
        let is_inside = |point: DVec3| rect.contains(project(point).0);
        let vertices = (0..).zip(&shot.positions).filter(|own| is_inside(own.1.as_dvec3())).map(|own| own.0);
        let place = match &model.sheet {
            Some(sheet) => {
                let mut is_used = vec![false; shot.positions.len()];
                model.triangles.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
                Place::Vertices(
                    vertices
                        .filter(|&own: &u32| is_used[own as usize] && sheet.named[own as usize] == own)
                        .collect(),
                )
            }
            None if self.is_found() => {
                let Bounds { min, max } = Bounds::around(vertices.map(|own| model.rest[own as usize]));
                let margin = 1e-4 * self.camera.size;
                if min.is_finite() {
                    Place::Box([min - margin, max + margin].map(tidied))
                } else {
                    Place::Nodes(Vec::new())
                }
            }
            None => Place::Nodes(
                (0..).zip(self.nodes()).filter(|own| is_inside(*own.1)).map(|own| own.0).collect(),
            ),
        };
        self.creases.clear();
        self.selected = match (&place, &place.spots()[..]) {
            (_, &[only]) => Some(Selected::Point(only)),
            (Place::Box(_), _) | (_, [_, ..]) => Some(Selected::Region(place)),
            _ => None,
        };
    }
}
