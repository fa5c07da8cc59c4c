//! Where a scene's tables take hold of a solid.
//!
//! Each place is a node with a [`Grip`], which supports and loads act on as on any frame's. After the skeleton's own nodes
//! come those grips, then the frames of the solid's elements, and then its nodes.

use std::collections::BTreeMap;

use flexure_geometry::{Bounds, Skeleton};
use flexure_solid::{Grip, Solid};
use glam::DVec3;

use super::select::Places;
use crate::numbers::rounded;
use crate::scene::{Hold, Scene, Selector};

/// As shares of the size: a face is flat to the first, and the side of a shape that has no such face is as deep as the second.
const FLAT: f64 = 1e-4;
const CAP: f64 = 0.015;
/// Likewise the radius of the patch that is `near` a point, and how far a box may miss the samples of the surface.
const PATCH: f64 = 0.035;
const MISS: f64 = 0.005;
/// A group of samples with less than this share of the largest one's area joins another.
const SMALL_GROUP: f64 = 0.2;

/// A table's selection, and whether it is held rigidly.
type Key = (Selector<'static>, bool);

/// What one of those has hold of.
pub(crate) struct Held {
    /// Each with its share of the area.
    pub nodes: Vec<(u32, f64)>,
    samples: Vec<u32>,
}

pub(crate) struct Grips {
    /// One for each of the first nodes.
    pub grips: Vec<Grip>,
    held: Vec<(Key, Held)>,
}

fn key(selector: Selector, is_rigid: bool) -> Option<Key> {
    let Selector { near, corners, line, side, .. } = selector;
    let own = Selector { near, corners, line, side, ..Selector::default() };
    (own == selector).then_some((own, is_rigid && near.is_none()))
}

/// The samples of the surface that a table selects. None, if it means the skeleton's nodes.
fn selected(solid: &Solid, nodes: &Places, selector: Selector) -> Option<Vec<u32>> {
    let all = (0..).zip(&solid.samples).map(|(i, sample)| (i, sample.position));
    let among = |is_wanted: &dyn Fn(DVec3) -> bool| {
        Vec::from_iter(all.clone().filter(|own| is_wanted(own.1)).map(|own| own.0))
    };
    let found = match (selector.near, selector.corners.map(Bounds::around), selector.side) {
        (Some(point), None, None) if selector.line.is_none() => {
            let nearest = all
                .clone()
                .map(|own| own.1)
                .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))?;
            (nearest.distance(point) < nodes.nearest(point)?.0)
                .then(|| among(&|own| own.distance(nearest) < PATCH * solid.size()))
        }
        (None, Some(region), None) if selector.is_region() => {
            let is_spared = |&margin: &f64| margin < MISS || nodes.named(selector).is_err();
            let tries = [FLAT / 10.0, MISS].into_iter().filter(is_spared);
            tries
                .map(|margin| among(&|own| region.contains(own, margin * solid.size())))
                .find(|own| !own.is_empty())
        }
        (None, None, Some(side)) if selector.is_region() => {
            let outermost = all.clone().map(|own| own.1.dot(side.outward())).fold(f64::MIN, f64::max);
            let [flat, cap] = [FLAT, CAP]
                .map(|depth| among(&|own| own.dot(side.outward()) >= outermost - depth * solid.size()));
            Some(if area(solid, &flat) > 0.1 * area(solid, &cap) { flat } else { cap })
        }
        _ => None,
    };
    found.filter(|own| !own.is_empty())
}

/// Some samples, by which of some nodes each is nearest to.
fn grouped(solid: &Solid, samples: impl Iterator<Item = u32>, nodes: &[DVec3]) -> BTreeMap<usize, Vec<u32>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for sample in samples {
        let gap = |&node: &usize| nodes[node].distance_squared(solid.samples[sample as usize].position);
        groups
            .entry((0..nodes.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0))
            .or_default()
            .push(sample);
    }
    groups
}

fn area(solid: &Solid, samples: &[u32]) -> f64 {
    samples.iter().map(|&own| solid.samples[own as usize].area).sum()
}

impl Grips {
    /// A fixed support clamps all that it selects as one. Anything else has a grip for each stretch of the skeleton, so that
    /// four hooves are held one by one. A node that a table names has hold of the surface around it.
    pub fn new(scene: &Scene, solid: &Solid, skeleton: &Skeleton) -> Self {
        let grips = skeleton.nodes.iter().map(|&node| solid.riding(solid.nearest(node), node)).collect();
        let (mut own, places) = (Self { grips, held: Vec::new() }, Places::of_skeleton(skeleton, true));
        let supports = scene.all_supports().map(|own| (own.selector(), own.hold == Hold::FIXED));
        let loads = scene.all_loads().map(|own| (own.selector(), false));
        let points =
            scene.near_points().map(|point| (Selector { near: Some(point), ..Selector::default() }, false));
        // A later stage selects among the nodes once those have moved.
        let mut named = Vec::from_iter((0..skeleton.nodes.len() as u32).filter(|_| scene.stages.len() > 1));
        for key @ (selector, is_rigid) in
            supports.chain(loads).chain(points).filter_map(|own| key(own.0, own.1))
        {
            match selected(solid, &places, selector) {
                _ if own.held.iter().any(|other| other.0 == key) => {}
                Some(samples) => {
                    let nodes = own.add(
                        solid,
                        &samples,
                        if is_rigid || selector.near.is_some() { &[] } else { &skeleton.nodes },
                        is_rigid,
                    );
                    own.held.push((key, Held { nodes, samples }));
                }
                None => named.extend(places.named(selector).unwrap_or_default()),
            }
        }
        let bands = if named.is_empty() {
            BTreeMap::new()
        } else {
            grouped(solid, 0..solid.samples.len() as u32, &skeleton.nodes)
        };
        for (node, band) in bands.into_iter().filter(|own| named.contains(&(own.0 as u32))) {
            own.grips[node] = solid.averaging(&band, Some(skeleton.nodes[node]));
        }
        own
    }

    /// Adds grips on some samples, in groups by any `nodes`. Gives each with its share of the area.
    fn add(&mut self, solid: &Solid, samples: &[u32], nodes: &[DVec3], is_rigid: bool) -> Vec<(u32, f64)> {
        let groups = grouped(solid, samples.iter().copied(), nodes);
        let least = SMALL_GROUP * groups.values().map(|own| area(solid, own)).fold(0.0, f64::max);
        let large = Vec::from_iter(
            groups
                .iter()
                .filter(|own| area(solid, own.1) >= least)
                .flat_map(|own| nodes.get(*own.0))
                .copied(),
        );
        let mut shares = Vec::new();
        for group in grouped(solid, samples.iter().copied(), &large).into_values() {
            shares.push((self.grips.len() as u32, area(solid, &group) / area(solid, samples)));
            self.grips.push(if is_rigid { solid.clamping(&group) } else { solid.averaging(&group, None) });
        }
        shares
    }

    /// What a table has hold of, unless that is the skeleton's nodes.
    pub fn held(&self, selector: Selector, is_rigid: bool) -> Option<&Held> {
        let key = key(selector, is_rigid)?;
        self.held.iter().find(|own| own.0 == key).map(|own| &own.1)
    }

    /// Where all nodes after the skeleton's are at rest.
    pub fn added_nodes(&self, solid: &Solid, skeleton: &Skeleton) -> impl Iterator<Item = DVec3> {
        let frames = (0..solid.elements()).map(|element| solid.centre(element));
        self.grips[skeleton.nodes.len()..]
            .iter()
            .map(|own| own.centre)
            .chain(frames)
            .chain(solid.nodes.iter().copied())
    }

    /// What each support holds of the surface, in words.
    pub fn notes(&self, scene: &Scene, solid: &Solid) -> Vec<String> {
        let held = scene.all_supports().map(|own| self.held(own.selector(), own.hold == Hold::FIXED));
        let note = |(i, held): (usize, Option<&Held>)| match held {
            Some(Held { samples, .. }) => {
                let places = match solid.places(samples) {
                    1 => "one place".into(),
                    count => format!("{count} places"),
                };
                format!("support {i} holds {} m² of the surface, in {places}", rounded(area(solid, samples)))
            }
            None => format!("support {i} holds the skeleton, and the surface around it there"),
        };
        held.enumerate().map(note).collect()
    }

    /// At most `count` points of the surface at rest that a grip has hold of; none for any other node.
    pub fn marks(&self, solid: &Solid, node: u32, count: usize) -> Vec<DVec3> {
        let alone =
            self.held.iter().map(|own| &own.1).find(|own| own.nodes.len() == 1 && own.nodes[0].0 == node);
        let samples = alone.map_or(&[][..], |own| &own.samples);
        samples
            .iter()
            .step_by(samples.len().div_ceil(count).max(1))
            .map(|&own| solid.samples[own as usize].position)
            .collect()
    }
}
