//! All the points of a model that something can act on.

use flexure_frame::Spread;
use glam::{DQuat, DVec3};

use super::select::Places;
use super::sheet::Sheet;
use super::{Filling, Model};
use crate::scene::{Fault, Selector};

/// A grip that has moved by this share of the size is no longer where a later stage selects.
const ASTRAY: f64 = 0.05;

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
    frame: Option<Places<'a>>,
    /// How the nodes of the frame's elements are turned. It is empty if none is.
    rotations: &'a [DVec3],
}

impl<'a> Sites<'a> {
    pub fn at_start(model: &'a Model) -> Self {
        Self::new(
            model,
            model.sheet(),
            [model.rig.as_ref().map_or(&[], |rig| &rig.elements.fine.skeleton.nodes), &[]],
        )
    }

    pub fn new(model: &'a Model, sheet: Option<&'a Sheet>, [nodes, rotations]: [&'a [DVec3]; 2]) -> Self {
        let frame = model
            .structure()
            .zip(model.elements())
            .map(|(own, elements)| Places::of_frame(own, elements, nodes));
        Self { model, sheet, vertices: sheet.map(Places::of_sheet), frame, rotations }
    }

    /// Whether a table means the frame. With a sheet too, it does if it names nodes, or is nearest to one, or
    /// selects nothing of the sheet.
    pub fn means_frame(&self, selector: Selector) -> bool {
        let (Some(sheet), Some(frame)) = (&self.vertices, &self.frame) else { return self.frame.is_some() };
        match selector {
            Selector { nodes: Some(_), .. } => true,
            Selector { vertices: Some(_), .. } => false,
            Selector { near: Some(point), .. } => {
                let rival = sheet.nearest(point).map(|found| found.0);
                frame.nearest(point).map(|found| found.0) <= rival
                    || frame.near(point).map(|found| found.0) < rival
            }
            _ => {
                sheet.select(selector).is_err()
                    && (frame.select(selector).is_ok() || !frame.spread(selector).is_empty())
            }
        }
    }

    /// The frame's, or else the sheet's.
    pub fn places(&self, of_frame: bool) -> &Places<'a> {
        let [first, second] =
            if of_frame { [&self.frame, &self.vertices] } else { [&self.vertices, &self.frame] };
        first.as_ref().or(second.as_ref()).expect("a model has a sheet or a frame")
    }

    /// The position of one of those, or a node's rotation.
    pub fn dof(&self, of_frame: bool, place: u32, is_turning: bool) -> Dof {
        match (of_frame, is_turning) {
            (false, _) => Dof::Vertex(self.places(false).leader(place)),
            (true, true) => Dof::Rotation(place),
            (true, false) => self.model.position_of(place, self.sheet),
        }
    }

    /// The same of the other beams' ends at a joint there, as far as those are apart from it and share what acts on it.
    pub fn peers(&self, of_frame: bool, place: u32, is_turning: bool) -> impl Iterator<Item = Dof> + Clone {
        let peers = self
            .model
            .elements()
            .filter(|_| of_frame)
            .into_iter()
            .flat_map(move |own| own.peers(place, is_turning));
        peers.map(move |end| self.dof(true, end, is_turning))
    }

    /// The grips that a table has on a solid, each with its share; unless the solid has moved away from where it selected them.
    pub fn gripped(&self, selector: Selector, is_rigid: bool) -> Option<&'a [(u32, f64)]> {
        let (Filling { solid, .. }, grips) = self.model.solid()?;
        let is_there = |&(node, _): &(u32, f64)| {
            self.places(true).positions[node as usize].distance(grips.grips[node as usize].centre)
                < ASTRAY * solid.size()
        };
        Some(&grips.held(selector, is_rigid)?.nodes[..]).filter(|nodes| nodes.iter().all(is_there))
    }

    /// How a load is shared among what it selects here, as that is `now`; and the elements that it lies along.
    pub fn shares(
        &self,
        now: &Self,
        selector: Selector,
        is_turning: bool,
    ) -> Result<(Vec<(Dof, f64)>, Spread), Fault> {
        if let Some(grips) = self.gripped(selector, false) {
            return Ok((
                grips.iter().map(|&(node, share)| (now.dof(true, node, is_turning), share)).collect(),
                Vec::new(),
            ));
        }
        let (of_frame, mut shares) = (self.means_frame(selector), Vec::new());
        let spread =
            if self.model.solid().is_some() { Vec::new() } else { self.places(of_frame).spread(selector) };
        if let Some(elements) = self.model.elements().filter(|_| !spread.is_empty()) {
            for &(element, share) in &spread {
                let half = share * elements.length(element) / 2.0;
                shares.extend(
                    elements.fine.skeleton.beams[element].map(|end| (now.dof(true, end, is_turning), half)),
                );
            }
            return Ok((shares, spread));
        }
        for (place, share) in self.places(of_frame).shares(selector)? {
            let all = [now.dof(of_frame, place, is_turning)]
                .into_iter()
                .chain(now.peers(of_frame, place, is_turning));
            let share = share / all.clone().count() as f64;
            shares.extend(all.map(|dof| (dof, share)));
        }
        Ok((shares, spread))
    }

    /// Balls that the model is the hull of, each as the point that it is fixed to, the way from there, and its radius.
    pub fn balls(&self) -> Vec<([DVec3; 2], f64)> {
        let vertices = self.sheet.into_iter().flat_map(|sheet| {
            let thickness = sheet.thicknesses();
            sheet.vertices().map(move |(vertex, point)| ([point, DVec3::ZERO], thickness(vertex) / 2.0))
        });
        let on = |node: u32, arm: DVec3, radius: f64| {
            let turn =
                DQuat::from_scaled_axis(self.rotations.get(node as usize).copied().unwrap_or_default());
            ([self.places(true).positions[node as usize], turn * arm], radius)
        };
        let mut balls = Vec::from_iter(vertices);
        let Some((structure, rig)) = self.model.structure().zip(self.model.rig.as_ref()) else {
            return balls;
        };
        let skeleton = &rig.elements.fine.skeleton;
        for (sphere, node) in structure.spheres.iter().zip(rig.mounts(structure)) {
            let ([centre, arm], radius) =
                on(node, sphere.centre - skeleton.nodes[node as usize], sphere.radius);
            balls.push(([centre + arm, DVec3::ZERO], radius));
        }
        for hull in if structure.skin.is_none() { rig.elements.hulls() } else { Vec::new() } {
            let ends =
                hull.rails.into_iter().flat_map(|rail| skeleton.beams[hull.element].into_iter().zip(rail));
            balls.extend(ends.map(|(node, arm)| on(node, arm, hull.radius)));
        }
        balls
    }
}
