//! A frame's elements, and where they are pinned to a sheet.

use std::collections::HashMap;

use flexure_frame::{Elements, Frame};
use glam::DVec3;

use super::select::{Places, distance_to_line};
use super::sheet::Sheet;

pub(crate) struct Rig {
    pub elements: Elements,
    /// For each of their nodes, the vertex that it is.
    pub vertices: Vec<Option<u32>>,
}

impl Rig {
    /// A beam is cut at each vertex that it passes through, and shares that vertex. It has at least its
    /// density of elements to a metre.
    pub fn new(frame: &Frame, sheet: Option<&Sheet>, densities: Vec<f64>) -> Self {
        let margin = sheet.map_or(0.0, |sheet| Places::of_sheet(sheet).line_margin());
        let points = || sheet.into_iter().flat_map(Sheet::vertices);
        let stops = |beam: usize| {
            let ends = frame.skeleton.ends(beam);
            let is_inner = |point: &DVec3| {
                distance_to_line(ends, *point) <= margin
                    && ends.iter().all(|end| end.distance(*point) > margin)
            };
            let mut stops = Vec::from_iter(points().map(|(_, point)| point).filter(is_inner));
            stops.sort_by(|a, b| a.distance(ends[0]).total_cmp(&b.distance(ends[0])));
            stops.dedup();
            stops
        };
        let elements = Elements::new(frame, stops, densities);
        let key = |point: DVec3| point.to_array().map(f64::to_bits);
        let mut at = HashMap::new();
        points().for_each(|(vertex, point)| _ = at.entry(key(point)).or_insert(vertex));
        let vertices = elements.fine.skeleton.nodes.iter().map(|&node| at.get(&key(node)).copied()).collect();
        Self { elements, vertices }
    }
}
