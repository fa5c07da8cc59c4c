//! All the points of a model that something can act on.

use glam::DVec3;

use super::Model;
use super::select::Places;
use super::sheet::Sheet;
use crate::scene::Selector;

/// Three degrees of freedom. A node that is pinned to the sheet has its vertex's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dof {
    /// The position of a sheet's vertex.
    Vertex(u32),
    /// The position of a frame's node.
    Node(u32),
    /// Its rotation.
    Rotation(u32),
}

/// A model's places at one time.
pub(crate) struct Sites<'a> {
    model: &'a Model,
    /// With its seams joined by then.
    pub sheet: Option<&'a Sheet>,
    vertices: Option<Places<'a>>,
    joints: Option<Places<'a>>,
    /// Those of the frame's elements.
    nodes: &'a [DVec3],
}

impl<'a> Sites<'a> {
    pub fn at_start(model: &'a Model) -> Self {
        Self::new(
            model,
            model.sheet(),
            model.rig.as_ref().map_or(&[], |rig| &rig.elements.fine.skeleton.nodes),
        )
    }

    pub fn new(model: &'a Model, sheet: Option<&'a Sheet>, nodes: &'a [DVec3]) -> Self {
        let joints = model
            .structure()
            .map(|structure| Places::of_frame(&structure.frame.skeleton, nodes, structure.extracted));
        Self { model, sheet, vertices: sheet.map(Places::of_sheet), joints, nodes }
    }

    /// Whether a table means the frame. With a sheet too, it does if it names nodes, or is nearest to one, or
    /// selects nothing of the sheet.
    pub fn means_frame(&self, selector: Selector) -> bool {
        let (Some(sheet), Some(frame)) = (&self.vertices, &self.joints) else { return self.joints.is_some() };
        match selector {
            Selector { nodes: Some(_), .. } => true,
            Selector { vertices: Some(_), .. } => false,
            Selector { near: Some(point), .. } => {
                frame.nearest(point).map(|found| found.0) <= sheet.nearest(point).map(|found| found.0)
            }
            _ => sheet.select(selector).is_err() && frame.select(selector).is_ok(),
        }
    }

    /// The frame's, or else the sheet's.
    pub fn places(&self, of_frame: bool) -> &Places<'a> {
        let [first, second] =
            if of_frame { [&self.joints, &self.vertices] } else { [&self.vertices, &self.joints] };
        first.as_ref().or(second.as_ref()).expect("a model has a sheet or a frame")
    }

    /// The position of one of those, or a node's rotation.
    pub fn dof(&self, of_frame: bool, place: u32, is_turning: bool) -> Dof {
        match (of_frame, is_turning) {
            (false, _) => Dof::Vertex(self.places(false).leader(place)),
            (true, true) => Dof::Rotation(place),
            (true, false) => self.model.pin(place, self.sheet).map_or(Dof::Node(place), Dof::Vertex),
        }
    }

    /// Balls that the model is the hull of.
    pub fn balls(&self) -> impl Iterator<Item = (DVec3, f64)> + Clone {
        let vertices = self.sheet.into_iter().flat_map(|sheet| {
            let thickness = sheet.thicknesses();
            sheet.vertices().map(move |(vertex, point)| (point, thickness(vertex) / 2.0))
        });
        let beams = self
            .model
            .rig
            .iter()
            .flat_map(|rig| rig.elements.fine.skeleton.beams.iter().zip(&rig.elements.fine.beams));
        vertices.chain(
            beams.flat_map(|(ends, beam)| ends.map(|end| (self.nodes[end as usize], beam.section.radius()))),
        )
    }
}
