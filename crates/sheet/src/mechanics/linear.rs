//! A sheet as flat triangles.

use std::f64::consts::TAU;

use flexure_geometry::{Surface, fold_angle};
use flexure_solver::{ABSENT, Assembly, At, Kind, Terms, Unknown};
use glam::{BVec3, DVec3};

use super::reading::Reading;
use super::{Link, Mechanics, RIGID, Side};
use crate::hinges::{self, Hinge, Hinges};
use crate::membrane::{Membrane, Patch};
use crate::plate::{self, Plate};
use crate::softening::{Firmness, Stretching};
use crate::torsion::{Spring, Torsion};
use crate::{Fields, Panels};

#[derive(Clone, Debug)]
pub(super) struct Linear {
    has_slopes: bool,
    /// Of each triangle now, if they have them.
    pub slopes: Vec<DVec3>,
}

impl Linear {
    pub fn new(panels: Panels) -> Self {
        Self { has_slopes: panels == Panels::Plates, slopes: Vec::new() }
    }

    pub fn rest(&mut self, surface: &Surface) {
        self.slopes = vec![DVec3::ZERO; if self.has_slopes { surface.triangles.len() } else { 0 }];
    }

    /// In line with the triangle of a side.
    pub fn wall(surface: &Surface, side: Side) -> DVec3 {
        let [start, _, wing] = side.corners(surface).map(|corner| surface.positions[corner as usize]);
        start - wing
    }

    /// Each joint's angle now, and the target that would put it at rest.
    pub fn angles(&self, mechanics: &Mechanics, surface: &Surface) -> Vec<[f64; 2]> {
        let at = |side: Side| side.corners(surface).map(|corner| surface.positions[corner as usize]);
        let own = |(link, joint): (Link, &super::Joint)| match link.right {
            Some(right) => {
                let [start, end, left] = at(link.left);
                let angle = fold_angle([start, end, left, at(right)[2]]);
                [angle + TAU * ((joint.angle - angle) / TAU).round(); 2]
            }
            None => [0.0, 0.0 - self.slopes.get(link.left.triangle).map_or(0.0, |own| own[link.left.nth])],
        };
        Link::all(surface).into_iter().zip(&mechanics.joints).map(own).collect()
    }

    /// No element is kept flat by supports.
    pub fn add_to(
        &self,
        mechanics: &Mechanics,
        assembly: &mut Assembly,
        surface: &Surface,
        (torsion, firmness): (Torsion, Firmness),
    ) -> Vec<bool> {
        let Mechanics { flats, stock, rigid, .. } = mechanics;
        // A slope bows its triangle by about a tenth of its width.
        assembly.unknowns.extend(self.slopes.iter().enumerate().map(|(triangle, &start)| Unknown {
            start,
            mass: mechanics.mass(triangle) * flats[triangle].area() / 100.0,
            kind: Kind::Slopes,
            held: BVec3::splat(rigid[triangle]),
        }));
        assembly.add(Membrane { terms: patches(mechanics, surface).collect(), firmness });
        assembly.add(Hinges { terms: self.hinges(mechanics, surface, &Link::all(surface)), torsion });
        let plate = |triangle: usize| {
            let material = stock.material(triangle);
            let stiffness = plate::remainder(flats[triangle], material.moduli()) * material.bending();
            ([(surface.positions.len() + triangle) as u32], stiffness)
        };
        assembly.add(Plate((0..self.slopes.len()).map(plate).collect()));
        Vec::new()
    }

    /// One for each joint that has a spring.
    fn hinges(&self, mechanics: &Mechanics, surface: &Surface, links: &[Link]) -> Terms<Hinge, 6> {
        let (Mechanics { flats, stock, rigid, joints, .. }, walls) = (mechanics, mechanics.wall_numbers());
        let laws = Vec::from_iter(stock.materials.iter().map(|(own, _)| (own.moduli(), own.bending())));
        let hinge = |(i, &link @ Link { left, right, .. }): (usize, &Link)| {
            let (crease, [start, end, wing], sides) =
                (joints[i].crease, left.corners(surface), [Some(left), right]);
            (right.is_some() || walls[i] != 0).then_some(())?;
            let mut blocks =
                [start, end, wing, right.map_or(start, |own| own.corners(surface)[2]), ABSENT, ABSENT];
            let own = crease.map(|stiffness| stiffness * flats[left.triangle].sides()[left.nth].length());
            let mut compliance = own.map_or(0.0, f64::recip);
            for (slopes, Side { triangle, nth }) in blocks[4..].iter_mut().zip(sides.into_iter().flatten()) {
                let share = match (rigid[triangle], self.has_slopes) {
                    (true, _) => RIGID.recip(),
                    (false, false) => f64::from(crease.is_none()),
                    (false, true) => {
                        *slopes = (surface.positions.len() + triangle) as u32;
                        plate::HINGED / link.share
                    }
                };
                let (moduli, bending) = laws[stock.place(triangle)];
                compliance += plate::compliance(flats[triangle], moduli, nth) * share / bending;
            }
            let hinge = Hinge {
                spring: Spring { joint: i as u32, stiffness: compliance.recip(), crease: own.unwrap_or(0.0) },
                sides: sides.map(|side| side.map_or(0, |side| side.nth as u8)),
                is_reversed: link.is_reversed(surface),
                is_stiff: crease.is_none() && sides.iter().flatten().all(|side| rigid[side.triangle]),
                wall: walls[i],
            };
            compliance.is_finite().then_some((blocks, hinge))
        };
        links.iter().enumerate().filter_map(hinge).collect()
    }

    /// The moments on a triangle's sides fix its curvature.
    pub fn read(&self, mechanics: &Mechanics, surface: &Surface, fields: &Fields, at: At) -> Reading {
        let (links, law) = (Link::all(surface), fields.torsion.law(at));
        let (mut reading, mut moments) = (Reading::new(surface), vec![DVec3::ZERO; surface.triangles.len()]);
        for term in self.hinges(mechanics, surface, &links).all() {
            let ((shape, [_, moment, _]), hinge) = (hinges::evaluate(term, &law, at.x), &term.data);
            let Link { left, right, .. } = links[hinge.spring.joint as usize];
            moments[left.triangle][left.nth] += moment;
            let theirs = if hinge.is_reversed { -moment } else { moment };
            right.into_iter().for_each(|side| moments[side.triangle][side.nth] += theirs);
            let length = mechanics.flats[left.triangle].sides()[left.nth].length();
            let couple = law.walls[hinge.wall as usize].cross(shape.gradient()[3]) * moment;
            reading.add_joint(hinge.spring.joint, moment / length, couple);
        }
        let stress = |(triangle, ((corners, patch), moments)): (usize, (([u32; 3], Patch), DVec3))| {
            let (flat, material) = (mechanics.flats[triangle], mechanics.stock.material(triangle));
            let work = plate::curvature(flat).transpose()
                * patch.moduli.matrix()
                * (flat.area() * material.bending());
            material.stress(patch.strain(corners, at.x), work.inverse() * moments)
        };
        reading.stresses = patches(mechanics, surface).zip(moments).enumerate().map(stress).collect();
        reading
    }
}

fn patches(mechanics: &Mechanics, surface: &Surface) -> impl Iterator<Item = ([u32; 3], Patch)> {
    let (soft, stock) = (mechanics.soft_stretching(), &mechanics.stock);
    let laws = Vec::from_iter(stock.materials.iter().map(|(own, _)| (own.moduli(), own.stretching())));
    (0..).zip(surface.triangles.iter().zip(&mechanics.flats)).map(move |(triangle, (&corners, &flat))| {
        let (moduli, real) = laws[stock.place(triangle as usize)];
        let stretching = Stretching { triangle, real: real * flat.area(), soft: soft(flat) * flat.area() };
        (corners, Patch { gradients: flat.gradients(), stretching, moduli })
    })
}
