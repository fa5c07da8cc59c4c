//! Points that ride in a solid's elements, and the strain there.

use flexure_geometry::Bounds;
use glam::{DMat3, DQuat, DVec3, IVec3};
use rayon::prelude::*;

use crate::Solid;
use crate::element::Field;
use crate::rays::ORDER;

/// An element with less than this share of its cell is too small to say whether it is crushed.
const SLIVER: f64 = 0.2;

/// For each of some points, its element, and its place in that.
pub struct Embedding(Vec<(u32, DVec3)>);

/// A solid in one state.
pub struct Posed<'a> {
    solid: &'a Solid,
    /// Of each element: how far its points have moved, and how its frame is turned.
    fields: Vec<(Field, DMat3)>,
}

impl Solid {
    /// The elements in a cell.
    fn within(&self, cell: IVec3) -> std::ops::Range<usize> {
        let [first, end] = [cell, cell + IVec3::Z].map(|own| {
            self.elements.partition_point(|element| element.cell.as_ivec3().to_array() < own.to_array())
        });
        first..end
    }

    /// Embeds points that are on or near the surface. Each has the normal there, as the triangles wind, or else zero.
    pub fn embed(&self, points: &[DVec3], normals: impl Fn(usize) -> DVec3 + Sync) -> Embedding {
        let of_element = |own: &crate::solid::Element| {
            Bounds::around(self.samples[own.samples.clone()].iter().map(|own| self.grid.turn * own.position))
        };
        let reaches = Vec::from_iter(self.elements.iter().map(of_element));
        let embed = |(i, &point): (usize, &DVec3)| {
            let own = self.grid.turn * point;
            let cell = self.grid.cell_at(own);
            let (spacing, here) =
                (self.grid.bounds(cell).sides().max_element() / ORDER as f64, self.within(cell.as_ivec3()));
            // Across a narrow gap the nearest sample may be on the other side, which faces the other way.
            let gap = |element: usize| {
                let (samples, normal) =
                    (self.samples[self.elements[element].samples.clone()].iter(), normals(i));
                let gaps = samples.map(|own| {
                    own.position.distance(point) + 2.0 * spacing * f64::from(own.normal.dot(normal) < -0.2)
                });
                let outside = (self.elements[element].place(own).abs().max_element() - 1.0).max(0.0);
                gaps.fold(self.centre(element).distance(point) + spacing, f64::min) + outside * spacing
            };
            let nearest = |all: &mut dyn Iterator<Item = usize>| {
                all.map(|own| (gap(own), own)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
            };
            let element =
                match here.clone().filter(|&element| reaches[element].contains(own, spacing)).count() {
                    1 if here.len() == 1 => here.start,
                    0 => {
                        let mut around = (0..27).flat_map(|i| {
                            self.within(cell.as_ivec3() + IVec3::new(i / 9, i / 3 % 3, i % 3) - 1)
                        });
                        nearest(&mut around).unwrap_or_else(|| self.nearest(point))
                    }
                    _ => nearest(&mut here.clone()).unwrap_or(here.start),
                };
            (element as u32, self.elements[element].place(own))
        };
        Embedding(points.par_iter().with_min_len(256).enumerate().map(embed).collect())
    }

    /// The element whose centroid is nearest to a point.
    pub fn nearest(&self, point: DVec3) -> usize {
        let gap = |&element: &usize| self.centre(element).distance_squared(point);
        (0..self.elements.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
    }

    /// With its nodes at some positions, and each element's frame turned by a rotation vector; in linear theory by none.
    pub fn posed(&self, nodes: &[DVec3], rotations: Option<&[DVec3]>) -> Posed<'_> {
        let field = |(i, element): (usize, &crate::solid::Element)| {
            let turn =
                rotations.map_or(DMat3::IDENTITY, |own| DMat3::from_quat(DQuat::from_scaled_axis(own[i])));
            (Field::new(element.nodes.map(|node| nodes[node as usize] - self.nodes[node as usize])), turn)
        };
        Posed { solid: self, fields: self.elements.iter().enumerate().map(field).collect() }
    }
}

impl Embedding {
    /// That of a point.
    pub fn element(&self, point: usize) -> usize {
        self.0[point].0 as usize
    }
}

impl Posed<'_> {
    /// Moves the points that were embedded from their `rest` positions.
    pub fn apply(&self, embedding: &Embedding, rest: &[DVec3]) -> Vec<DVec3> {
        let moved = |(&(element, place), &rest): (&(u32, DVec3), &DVec3)| {
            let (own, (field, turn)) =
                (&self.solid.elements[element as usize], &self.fields[element as usize]);
            // A point far outside its cell, such as a speck, is carried rigidly from there.
            let near = place.clamp(DVec3::splat(-1.5), DVec3::splat(1.5));
            let beyond = self.solid.grid.turn.transpose_mul_vec3((place - near) * own.bounds.sides() / 2.0);
            rest + field.at(near) + turn * beyond - beyond
        };
        embedding.0.par_iter().zip(rest).with_min_len(2048).map(moved).collect()
    }

    /// The deformation gradient at a place in an element, or at the nearest in its cell.
    fn gradient(&self, (element, place): (u32, DVec3)) -> DMat3 {
        let slopes = self.fields[element as usize].0.slopes(place.clamp(DVec3::NEG_ONE, DVec3::ONE));
        let scale = DMat3::from_diagonal(2.0 / self.solid.elements[element as usize].bounds.sides());
        DMat3::IDENTITY + slopes * scale * self.solid.grid.turn
    }

    /// The same at a point that was embedded.
    pub fn gradient_at(&self, embedding: &Embedding, point: usize) -> DMat3 {
        self.gradient(embedding.0[point])
    }

    /// Von Mises's stress at each of those, in pascals: √6 μ times the size of the strain, less its mean.
    pub fn stresses(&self, embedding: &Embedding) -> Vec<f64> {
        let shear = self.solid.material.young / (2.0 + 2.0 * self.solid.material.poisson);
        let stress = |&own: &(u32, DVec3)| {
            let unturned = self.fields[own.0 as usize].1.transpose() * self.gradient(own);
            let strain = (unturned + unturned.transpose()) / 2.0;
            let deviator = strain - DMat3::IDENTITY * (strain.diagonal().element_sum() / 3.0);
            shear * (6.0 * deviator.to_cols_array().iter().map(|own| own * own).sum::<f64>()).sqrt()
        };
        embedding.0.par_iter().with_min_len(1024).map(stress).collect()
    }

    /// The centroid of any element that is turned inside out there.
    pub fn inverted(&self) -> Option<DVec3> {
        let solid = self.solid;
        let is_inverted = |&element: &usize| {
            let own = &solid.elements[element];
            own.moments.share() > SLIVER
                && self
                    .gradient((element as u32, own.place(solid.grid.turn * solid.centre(element))))
                    .determinant()
                    <= 0.0
        };
        (0..solid.elements.len()).find(is_inverted).map(|element| solid.centre(element))
    }
}
