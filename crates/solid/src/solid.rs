//! A mesh's inside, as elements on shared nodes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flexure_frame::{Material, Node};
use flexure_geometry::{Bounds, Sets};
use glam::{DMat3, DVec3, UVec3};
use rayon::prelude::*;

use crate::element::{Moments, NODES, node};
use crate::energy::Tie;
use crate::grid::Grid;
use crate::grip::Region;
use crate::lids::closed;
use crate::pieces::pieces;
use crate::rays::Rays;
use crate::{Grip, Plan, Sample, Ties};

/// The void in a cell has this share of the stiffness that the shape's mean wall has there, or its nodes would be loose.
const VOID: f64 = 1e-4;

pub(crate) struct Element {
    pub cell: UVec3,
    /// Of that, in the grid's axes.
    pub bounds: Bounds,
    pub moments: Moments,
    pub nodes: [u32; NODES],
    pub samples: Range<usize>,
}

impl Element {
    /// A point in the grid's axes, in its own coordinates.
    pub fn place(&self, point: DVec3) -> DVec3 {
        2.0 * (point - self.bounds.centre()) / self.bounds.sides()
    }

    pub fn volume(&self) -> f64 {
        self.moments.share() * self.bounds.sides().element_product()
    }
}

/// An elastic body. Its unknowns are its nodes, and a frame of axes for each element, which has that element's mass.
pub struct Solid {
    pub(crate) grid: Grid,
    pub(crate) material: Material,
    /// In the order of their cells.
    pub(crate) elements: Vec<Element>,
    /// At rest. Some lie outside the shape.
    pub nodes: Vec<DVec3>,
    /// Its whole surface, element by element.
    pub samples: Vec<Sample>,
    /// One for each element; and then those that join loose parts, each with the element whose frame it is on.
    ties: Vec<(Arc<Tie>, usize)>,
}

impl Solid {
    /// The triangles are welded, and wind alike within each part. Gives `None` if they enclose nothing, as a sheet does not.
    pub fn new(positions: &[DVec3], triangles: &[[u32; 3]], material: Material, plan: &Plan) -> Option<Self> {
        let (grid, own) = Grid::new(positions, triangles, plan)?;
        let (own, triangles) = closed(own, triangles);
        let rays: Vec<Rays> =
            (0..3).into_par_iter().map(|axis| Rays::new(&grid, &own, &triangles, axis)).collect();
        if rays.iter().map(|own| own.spans.len() as f64 - own.lost.len() as f64).sum::<f64>() <= 0.0 {
            return None;
        }
        let (pieces, joined) = pieces(&grid, &rays);
        if pieces.is_empty() {
            return None;
        }
        // Twice a cell, plus a node's place in it, is the same from every cell that has that node.
        let key = |piece: u32, i: usize| 2 * pieces[piece as usize].cell.as_ivec3() + node(i);
        let mut sets = Sets::new(NODES * pieces.len());
        for (&[a, b], i) in joined.iter().flat_map(|pair| (0..NODES).map(move |i| (pair, i))) {
            let same = (0..NODES).find(|&j| key(a, i) == key(b, j));
            same.into_iter()
                .for_each(|j| _ = sets.join(a * NODES as u32 + i as u32, b * NODES as u32 + j as u32));
        }
        let (labels, count) = sets.labels();
        let (mut nodes, mut samples, mut elements) = (vec![DVec3::ZERO; count], Vec::new(), Vec::new());
        for (piece, &own) in pieces.into_iter().zip(labels.as_chunks().0) {
            let (bounds, first, element) = (grid.bounds(piece.cell), samples.len(), elements.len() as u32);
            for (i, &label) in own.iter().enumerate() {
                nodes[label as usize] =
                    grid.turn.transpose() * (bounds.centre() + node(i).as_dvec3() * bounds.sides() / 2.0);
            }
            samples.extend(piece.samples.into_iter().map(|own| Sample { element, ..own }));
            elements.push(Element {
                cell: piece.cell,
                bounds,
                moments: piece.moments,
                nodes: own,
                samples: first..samples.len(),
            });
        }
        let mut solid = Self { grid, material, elements, nodes, samples, ties: Vec::new() };
        let wall = 2.0 * solid.volume() / solid.samples.iter().map(|own| own.area).sum::<f64>();
        solid.ties = (0..solid.elements.len())
            .into_par_iter()
            .map(|element| (Arc::new(solid.tie(element, wall)), element))
            .collect();
        solid.join_loose_parts();
        Some(solid)
    }

    /// An element's, in a shape whose walls are about so thick.
    fn tie(&self, element: usize, wall: f64) -> Tie {
        let (own, turn, mut region) = (&self.elements[element], self.grid.turn, Region::default());
        region.add(self.region(element));
        let mean = region.tie(&self.nodes, self.material.young, own.volume());
        let samples = self.samples[own.samples.clone()].iter();
        let across: f64 = samples
            .clone()
            .map(|sample| (turn * sample.normal * own.bounds.sides()).length() * sample.area)
            .sum();
        let void = VOID * (wall * samples.map(|sample| sample.area).sum::<f64>() / across).min(1.0).powi(3);
        let mut stiffness = own.moments.padded(void).stiffness(own.bounds.sides() / 2.0, self.material);
        stiffness.iter_mut().for_each(|entry| *entry = turn.transpose() * *entry * turn);
        let places = Vec::from_iter(
            mean.points.iter().flat_map(|point| own.nodes.iter().position(|node| node == point)),
        );
        for (i, &entry) in mean.stiffness.iter().enumerate() {
            stiffness[places[i / places.len()] * NODES + places[i % places.len()]] += entry;
        }
        let (rest, inertia) = (
            own.nodes.map(|node| self.nodes[node as usize]).into(),
            mean.inertia * (self.material.density * own.volume()),
        );
        Tie { points: own.nodes.into(), rest, stiffness, inertia, centre: mean.centre }
    }

    /// For each of some elements, the part that it is in, by the nodes that they share; and how many parts there are.
    fn parts(&self, elements: &[usize]) -> (Vec<u32>, usize) {
        let (mut sets, mut firsts) = (Sets::new(elements.len()), BTreeMap::new());
        for (i, &element) in (0..).zip(elements) {
            self.elements[element]
                .nodes
                .iter()
                .for_each(|node| _ = sets.join(i, *firsts.entry(node).or_insert(i)));
        }
        sets.labels()
    }

    /// Ties each part that touches no other across its shortest gap, as Prim would.
    fn join_loose_parts(&mut self) {
        let (parts, _) = self.parts(&Vec::from_iter(0..self.elements.len()));
        let (mut outside, mut part) =
            (Vec::from_iter((0..parts.len()).map(|own| (f64::INFINITY, own, 0))), parts[0]);
        loop {
            for (_, joined, _) in Vec::from_iter(outside.extract_if(.., |own| parts[own.1] == part)) {
                for own in &mut outside {
                    let gap = self.centre(own.1).distance(self.centre(joined));
                    *own = if gap < own.0 { (gap, own.1, joined) } else { *own };
                }
            }
            let Some(&(_, element, joined)) = outside.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return;
            };
            let tie = self.following(&[element], None, Some(self.centre(joined)));
            self.ties.push((tie, joined));
            part = parts[element];
        }
    }

    /// In how many separate places some of its samples are, which are in order.
    pub fn places(&self, samples: &[u32]) -> usize {
        let mut elements =
            Vec::from_iter(samples.iter().map(|&own| self.samples[own as usize].element as usize));
        elements.dedup();
        self.parts(&elements).1
    }

    /// How many elements it has.
    pub fn elements(&self) -> usize {
        self.elements.len()
    }

    /// The diagonal of the box around it, along its grid.
    pub fn size(&self) -> f64 {
        self.grid.size()
    }

    /// In m³.
    pub fn volume(&self) -> f64 {
        self.elements.iter().map(Element::volume).sum()
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.volume() * self.material.density
    }

    /// The square of an angular frequency that rounding cannot give a rigid motion of it.
    pub fn rounding(&self) -> f64 {
        let trace = |Tie { points, stiffness, .. }: &Tie| {
            stiffness.iter().step_by(points.len() + 1).map(|own| own.diagonal().element_sum()).sum::<f64>()
        };
        1e-14 * self.ties.iter().map(|own| trace(&own.0)).sum::<f64>() / self.mass()
    }

    /// Where an element's frame is at rest: at its centroid.
    pub fn centre(&self, element: usize) -> DVec3 {
        self.ties[element].0.centre
    }

    /// The mass at that frame, and its mean moment of inertia.
    pub fn masses(&self, element: usize) -> [f64; 2] {
        let inertia: DMat3 = self.ties[element].0.inertia;
        [self.elements[element].volume() * self.material.density, inertia.diagonal().element_sum() / 3.0]
    }

    /// Its energy, and that of some grips. Those and its elements have the blocks of their `frames`, and its nodes have
    /// those from `first` on.
    pub fn energy<'a>(
        &self,
        grips: impl Iterator<Item = (&'a Grip, Node)>,
        frames: &[Node],
        first: u32,
        is_linear: bool,
    ) -> Ties {
        let gripping = grips.flat_map(|(grip, frame)| grip.ties.iter().map(move |tie| (tie.clone(), frame)));
        Ties::new(
            self.ties.iter().map(|(tie, element)| (tie.clone(), frames[*element])).chain(gripping),
            first,
            is_linear,
        )
    }
}
