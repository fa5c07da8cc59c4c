//! A frame's elements, and where they are pinned to a sheet.

use std::collections::HashMap;

use flexure_frame::Elements;
use glam::DVec3;

use super::select::Places;
use super::{Filling, Grips, Sheet, Structure};
use crate::scene::{Scene, Selector};

pub(crate) struct Rig {
    pub elements: Elements,
    /// For each of their nodes, the vertex that it is.
    pub vertices: Vec<Option<u32>>,
    /// If they only ride in a solid.
    pub grips: Option<Grips>,
    /// What those hold, in words.
    pub notes: Vec<String>,
    /// As they were asked for.
    pub densities: Vec<f64>,
}

impl Rig {
    /// A beam is cut at each vertex that it passes through, and shares that vertex. It is also cut where the
    /// scene's tables act, and has at least its density of elements to a metre.
    pub fn new(
        scene: &Scene,
        Structure { frame, filling, .. }: &Structure,
        sheet: Option<&Sheet>,
        densities: Vec<f64>,
    ) -> Self {
        if let Some(Filling { solid, .. }) = filling.as_ref().filter(|_| scene.wants_solid()) {
            let (grips, mut elements) = (
                Grips::new(scene, solid, &frame.skeleton),
                Elements::new(frame, |_| Vec::new(), vec![0.0; densities.len()]),
            );
            elements.fine.skeleton.nodes.extend(grips.added_nodes(solid, &frame.skeleton));
            let (vertices, notes) =
                (vec![None; elements.fine.skeleton.nodes.len()], grips.notes(scene, solid));
            return Self { elements, vertices, grips: Some(grips), notes, densities };
        }
        let places = sheet.map(Places::of_sheet);
        let own = Places::of_skeleton(&frame.skeleton, false);
        let (margin, cuts) =
            (places.as_ref().unwrap_or(&own).line_margin(), own.cuts(scene, places.as_ref()));
        let points = || sheet.into_iter().flat_map(Sheet::vertices);
        let stops = |beam: usize| {
            let ends = frame.skeleton.ends(beam);
            let on = places
                .iter()
                .flat_map(|places| places.select(Selector { line: Some(ends), ..Selector::default() }));
            let mut stops = Vec::from_iter(
                on.flatten().filter_map(|vertex| Some(sheet?.surface.positions[vertex as usize])),
            );
            for &cut in cuts.get(&beam).into_iter().flatten() {
                stops.extend(stops.iter().all(|stop| stop.distance(cut) > margin).then_some(cut));
            }
            stops.retain(|point| ends.iter().all(|end| end.distance(*point) > margin));
            stops.sort_by(|a, b| a.distance(ends[0]).total_cmp(&b.distance(ends[0])));
            stops.dedup();
            stops
        };
        let elements = Elements::new(frame, stops, densities.clone());
        let key = |point: DVec3| point.to_array().map(f64::to_bits);
        let mut at = HashMap::new();
        points().for_each(|(vertex, point)| _ = at.entry(key(point)).or_insert(vertex));
        let slides = |node: u32| elements.joint_of(node).is_some_and(|joint| joint.slides());
        let vertex = |(node, &point): (u32, &DVec3)| at.get(&key(point)).copied().filter(|_| !slides(node));
        let vertices = (0..).zip(&elements.fine.skeleton.nodes).map(vertex).collect();
        Self { elements, vertices, grips: None, notes: Vec::new(), densities }
    }
}

impl Rig {
    /// The node that each of a structure's spheres rides on.
    pub fn mounts(&self, structure: &Structure) -> impl Iterator<Item = u32> {
        let skeleton = &self.elements.fine.skeleton;
        structure.spheres.iter().map(move |sphere| {
            let gap = |&node: &u32| skeleton.nodes[node as usize].distance_squared(sphere.centre);
            let of_beam = || {
                self.elements
                    .of_beam(sphere.beam)
                    .flat_map(|own| skeleton.beams[own])
                    .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            };
            self.grips
                .as_ref()
                .map(|own| (own.grips.len() + sphere.element) as u32)
                .or_else(of_beam)
                .unwrap_or(0)
        })
    }
}
