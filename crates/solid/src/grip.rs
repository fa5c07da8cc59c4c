//! How a frame of axes takes hold of a solid: by the mean motion of some of it, or rigidly.

use std::collections::BTreeMap;
use std::sync::Arc;

use flexure_solver::{crossing, outer};
use glam::{DMat3, DVec3};

use crate::Solid;
use crate::element::{NODES, shapes};
use crate::energy::Tie;

/// How many times stiffer a tie is than the material that it holds.
const FIRMNESS: f64 = 200.0;

/// For each node of a solid, the integral of its shape function over some region, and of that times the position.
#[derive(Default)]
pub(crate) struct Region(BTreeMap<u32, (f64, DVec3)>);

impl Region {
    pub fn add(&mut self, parts: impl Iterator<Item = (u32, (f64, DVec3))>) {
        for (node, (weight, moment)) in parts {
            let own = self.0.entry(node).or_default();
            *own = (own.0 + weight, own.1 + moment);
        }
    }

    /// A tie that holds a frame at its centroid to its mean move and its best-fitting turn, as a distributing coupling does.
    /// So a force on the frame is spread evenly, and the region strains freely. It has the inertia of a unit mass.
    pub fn tie(&self, nodes: &[DVec3], young: f64, volume: f64) -> Tie {
        let whole: f64 = self.0.values().map(|own| own.0).sum();
        let centre = self.0.values().map(|own| own.1).sum::<DVec3>() / whole;
        let side = volume.cbrt();
        let all = self
            .0
            .iter()
            .map(|(&node, &(weight, moment))| (node, weight / whole, (moment - centre * weight) / whole));
        let all = Vec::from_iter(all.filter(|own| own.1.abs() + own.2.length() / side > 1e-9));
        let rest = Vec::from_iter(all.iter().map(|own| nodes[own.0 as usize]));
        let spread: DMat3 = all.iter().zip(&rest).map(|(own, &rest)| outer(rest - centre, own.2)).sum();
        let inertia = DMat3::IDENTITY * spread.diagonal().element_sum() - spread;
        let turns = Vec::from_iter(all.iter().map(|own| inertia.inverse() * crossing(own.2)));
        let entry = |i: usize, j: usize| {
            (DMat3::IDENTITY * (all[i].1 * all[j].1 * side) + turns[i].transpose() * turns[j] * volume)
                * (FIRMNESS * young)
        };
        let stiffness = (0..all.len().pow(2)).map(|i| entry(i / all.len(), i % all.len())).collect();
        Tie { points: all.iter().map(|own| own.0).collect(), rest, centre, stiffness, inertia }
    }
}

/// A frame of axes that has hold of a solid.
#[derive(Clone)]
pub struct Grip {
    /// Where it is at rest.
    pub centre: DVec3,
    pub(crate) ties: Vec<Arc<Tie>>,
}

impl Solid {
    /// The integrals of an element's shape functions over its material. A trace of its whole cell gives the slimmest a turn.
    pub(crate) fn region(&self, element: usize) -> impl Iterator<Item = (u32, (f64, DVec3))> {
        let (own, back) = (&self.elements[element], self.grid.turn.transpose());
        let (middle, half) = (own.bounds.centre(), own.bounds.sides() / 2.0);
        let scaled = own
            .moments
            .padded(1e-3 * own.moments.share())
            .of_shapes()
            .map(|(weight, moment)| (weight, back * (middle * weight + half * moment)));
        own.nodes.into_iter().zip(
            scaled.map(|(weight, moment)| (weight * half.element_product(), moment * half.element_product())),
        )
    }

    /// One that follows an element from some place: the material just there, or in a cell that is mostly void, its mean motion.
    pub fn riding(&self, element: usize, centre: DVec3) -> Grip {
        let own = &self.elements[element];
        let around = || {
            let (mut region, middle) = (Region::default(), own.place(self.grid.turn * centre));
            for step in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let place = middle.clamp(DVec3::NEG_ONE, DVec3::ONE) + step / 2.0;
                let position =
                    self.grid.turn.transpose() * (own.bounds.centre() + place * own.bounds.sides() / 2.0);
                region
                    .add(own.nodes.into_iter().zip(shapes(place).map(|weight| (weight, position * weight))));
            }
            region
        };
        let region = (own.moments.share() > 0.5).then(around);
        Grip { centre, ties: vec![self.following(&[element], region, Some(centre))] }
    }

    /// A tie to a `surface` of some elements; or if that is too nearly a line to have a turn, to their material.
    pub(crate) fn following(
        &self,
        elements: &[usize],
        surface: Option<Region>,
        centre: Option<DVec3>,
    ) -> Arc<Tie> {
        let volume: f64 = elements.iter().map(|&own| self.elements[own].volume()).sum();
        let has_turn = |Tie { inertia, .. }: &Tie| {
            inertia.determinant()
                > 1e-5 * inertia.diagonal().element_sum().max(1e-3 * volume.powf(2.0 / 3.0)).powi(3)
        };
        let tie = surface
            .map(|own| own.tie(&self.nodes, self.material.young, volume))
            .filter(has_turn)
            .unwrap_or_else(|| {
                let mut region = Region::default();
                elements.iter().for_each(|&element| region.add(self.region(element)));
                region.tie(&self.nodes, self.material.young, volume)
            });
        Arc::new(Tie { centre: centre.unwrap_or(tie.centre), inertia: DMat3::ZERO, ..tie })
    }

    /// One that follows the mean motion of some of its [samples](Self::samples), from their middle or from some `centre`.
    pub fn averaging(&self, samples: &[u32], centre: Option<DVec3>) -> Grip {
        let (mut region, mut elements) = (Region::default(), Vec::new());
        for sample in samples.iter().map(|&own| self.samples[own as usize]) {
            let element = &self.elements[sample.element as usize];
            let weights =
                shapes(element.place(self.grid.turn * sample.position)).map(|own| own * sample.area);
            region
                .add(element.nodes.into_iter().zip(weights.map(|weight| (weight, sample.position * weight))));
            elements.push(sample.element as usize);
        }
        elements.dedup();
        let tie = self.following(&elements, Some(region), centre);
        Grip { centre: tie.centre, ties: vec![tie] }
    }

    /// One that holds each of some samples, as a stiff bed of springs would.
    pub fn clamping(&self, samples: &[u32]) -> Grip {
        // A few points in a row would leave it free to turn.
        if samples.len() <= 2 * crate::rays::ORDER {
            return self.averaging(samples, None);
        }
        let samples = Vec::from_iter(samples.iter().map(|&own| self.samples[own as usize]));
        let centre = samples.iter().map(|own| own.position * own.area).sum::<DVec3>()
            / samples.iter().map(|own| own.area).sum::<f64>();
        let tie = |samples: &[crate::Sample]| {
            let element = &self.elements[samples[0].element as usize];
            let (firmness, mut products) =
                (FIRMNESS * self.material.young / element.volume().cbrt(), [0.0; NODES * NODES]);
            for sample in samples {
                let own = shapes(element.place(self.grid.turn * sample.position));
                products
                    .iter_mut()
                    .enumerate()
                    .for_each(|(i, sum)| *sum += own[i / NODES] * own[i % NODES] * sample.area);
            }
            let stiffness = products.map(|own| DMat3::IDENTITY * (own * firmness)).into();
            let rest = element.nodes.map(|node| self.nodes[node as usize]).into();
            Arc::new(Tie { points: element.nodes.into(), rest, centre, stiffness, inertia: DMat3::ZERO })
        };
        Grip { centre, ties: samples.chunk_by(|a, b| a.element == b.element).map(tie).collect() }
    }
}
