//! A sheet as quadratic elements.
//!
//! Element e is the triangles 4e to 4e + 3. The first three each have one of its corners first, then the middle of the
//! side that starts there, and then that of the side that ends there.

use std::collections::BTreeMap;

use flexure_geometry::Surface;
use flexure_solver::{ABSENT, Assembly, At, Block, Kind, Term, Terms, Unknown};
use glam::{BVec3, DVec3};

use super::reading::Reading;
use super::{Joint, Link, Mechanics, RIGID, Side};
use crate::Fields;
use crate::shell::creases::{Crease, Creases, Fold};
use crate::shell::{Element, Shell};
use crate::softening::{Firmness, Stretching};
use crate::torsion::{Spring, Torsion, near};

/// A wing's mass, over its element's. It stands for no real mass, and only keeps steps in proportion.
const WING_MASS: f64 = 1e-4;

/// An element's side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flank {
    /// Its place among the wings.
    pub wing: u32,
    /// Whether that is the neighbour's, and whether the neighbour then faces the other way.
    is_borrowed: bool,
    pub is_reversed: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Quadratic {
    pub flanks: Vec<[Flank; 3]>,
    /// As they are now. Each is about as long as its side.
    pub wings: Vec<DVec3>,
    /// Each element's nine blocks at rest. A seam may join its vertices to others after that.
    rest: Vec<[DVec3; 9]>,
}

/// An element's corners, and the middles of its sides.
pub(super) fn points(surface: &Surface, element: usize) -> [u32; 6] {
    let [a, b, c] = [0, 1, 2].map(|i| surface.triangles[4 * element + i]);
    [a[0], b[0], c[0], a[1], b[1], c[1]]
}

impl Side {
    /// The element and the side of it that this is half of; None if it is inside one.
    fn flank(self) -> Option<(usize, usize)> {
        let (element, corner) = (self.triangle / 4, self.triangle % 4);
        (corner < 3 && self.nth != 1).then_some((element, (corner + self.nth) % 3))
    }

    /// The other half of that.
    fn other_half(self) -> Self {
        let corner = (self.triangle % 4 + if self.nth == 0 { 1 } else { 2 }) % 3;
        Self { triangle: self.triangle / 4 * 4 + corner, nth: 2 - self.nth }
    }
}

/// Each link between elements or to nothing, by the first half of its left side, with the joints of both halves.
fn flank_links(surface: &Surface) -> Vec<(Link, [usize; 2])> {
    let links = Link::all(surface);
    let at_junctions = links.iter().enumerate().skip(surface.edges.len());
    let at_junctions = BTreeMap::from_iter(at_junctions.map(|(i, link)| ((link.left, link.right), i)));
    let halves = |(i, &link): (usize, &Link)| {
        let (left, right) = (link.left.other_half(), link.right.map(Side::other_half));
        let of_edge = || surface.triangle_edges[left.triangle][left.nth] as usize;
        (link, [i, at_junctions.get(&(left, right)).copied().unwrap_or_else(of_edge)])
    };
    links
        .iter()
        .enumerate()
        .filter(|(_, own)| own.left.nth == 0 && own.left.flank().is_some())
        .map(halves)
        .collect()
}

impl Quadratic {
    /// With flat panels. Two elements share a wing unless a crease is between them.
    pub fn new(surface: &Surface, joints: &[Joint]) -> Self {
        let unset = Flank { wing: 0, is_borrowed: false, is_reversed: false };
        let (mut flanks, mut count) = (vec![[unset; 3]; surface.triangles.len() / 4], 0);
        for (link, [joint, _]) in
            flank_links(surface).into_iter().filter(|own| own.1[0] < surface.edges.len())
        {
            let sides = [Some(link.left), link.right].into_iter().filter_map(|side| side?.flank());
            for (nth, (element, side)) in sides.enumerate() {
                let is_borrowed = nth == 1 && joints[joint].crease.is_none();
                count += u32::from(!is_borrowed);
                let is_reversed = is_borrowed && link.is_reversed(surface);
                flanks[element][side] = Flank { wing: count - 1, is_borrowed, is_reversed };
            }
        }
        let own = Self { flanks, wings: vec![DVec3::ZERO; count as usize], rest: Vec::new() };
        Self { wings: own.flat_wings(surface, &surface.positions), ..own }
    }

    /// Its wings, if its elements are flat with their vertices at some positions. One that is shared takes their mean.
    pub fn flat_wings(&self, surface: &Surface, positions: &[DVec3]) -> Vec<DVec3> {
        let mut sums = vec![(DVec3::ZERO, 0.0); self.wings.len()];
        for (element, flanks) in self.flanks.iter().enumerate() {
            let corners = points(surface, element).map(|point| positions[point as usize]);
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(DVec3::Z);
            for (i, flank) in flanks.iter().enumerate() {
                let (chord, (sum, length)) =
                    (corners[(i + 1) % 3] - corners[i], &mut sums[flank.wing as usize]);
                (*sum, *length) = (*sum + chord.cross(normal) * flank.sign(), chord.length());
            }
        }
        sums.into_iter().map(|(sum, length)| sum.normalize_or(DVec3::Z) * length).collect()
    }

    /// All its blocks as they are now.
    fn state(&self, surface: &Surface) -> Vec<Block> {
        surface.positions.iter().chain(&self.wings).map(|&own| own.into()).collect()
    }

    pub fn blocks(&self, surface: &Surface, element: usize) -> [u32; 9] {
        let (points, first) = (points(surface, element), surface.positions.len() as u32);
        std::array::from_fn(|i| if i < 6 { points[i] } else { first + self.flanks[element][i - 6].wing })
    }

    pub fn rest(&mut self, surface: &Surface) {
        let x = self.state(surface);
        let own = |element: usize| self.blocks(surface, element).map(|block| x[block as usize].vector());
        self.rest = (0..self.flanks.len()).map(own).collect();
    }

    pub fn element_of(&self, wing: u32) -> Option<usize> {
        self.flanks.iter().position(|flanks| flanks.iter().any(|flank| flank.wing == wing))
    }

    pub fn rest_points(&self, element: usize) -> [DVec3; 6] {
        std::array::from_fn(|i| self.rest[element][i])
    }

    /// Half the chord that a side is half of, at rest.
    pub fn half_length(&self, side: Side) -> f64 {
        side.flank()
            .map_or(0.0, |(element, i)| self.rest[element][i].distance(self.rest[element][(i + 1) % 3]) / 2.0)
    }

    /// In line with the wing of a side.
    pub fn wall(&self, side: Side) -> DVec3 {
        side.flank()
            .map_or(DVec3::ZERO, |(element, side)| self.wings[self.flanks[element][side].wing as usize])
    }

    /// Each with its blocks. Those that are `held_flat` are rigid.
    pub fn elements<'a>(
        &'a self,
        mechanics: &'a Mechanics,
        surface: &'a Surface,
        held_flat: &'a [bool],
    ) -> impl Iterator<Item = ([u32; 9], Element)> {
        let soft = mechanics.soft_stretching();
        self.rest.iter().zip(&self.flanks).enumerate().map(move |(element, (rest, flanks))| {
            let (first, material) = (4 * element, mechanics.stock.material(4 * element));
            let flat = mechanics.flat(first, [rest[0], rest[1], rest[2]]);
            let [real, soft] = [material.stretching(), soft(flat)].map(|own| own * flat.area());
            let own = Element {
                flat,
                moduli: material.moduli(),
                stretching: Stretching { triangle: first as u32, real, soft },
                bending: material.bending()
                    * if mechanics.rigid[first] || held_flat[element] { RIGID } else { 1.0 },
                signs: flanks.map(Flank::sign),
                is_reversed: flanks.map(|flank| flank.is_reversed),
                rest: [0.0; _],
            };
            (
                self.blocks(surface, element),
                own.resting(&std::array::from_fn(|i| i as u32), &rest.map(Block::from)),
            )
        })
    }

    /// One for each crease, free hinge and clamp.
    fn creases(&self, mechanics: &Mechanics, surface: &Surface) -> impl Iterator<Item = ([u32; 4], Crease)> {
        let walls = mechanics.wall_numbers();
        flank_links(surface).into_iter().filter_map(move |(link, joints)| {
            let wing =
                |side: Side| side.flank().map(|(element, side)| self.blocks(surface, element)[6 + side]);
            let ((element, side), wall) = (link.left.flank()?, walls[joints[0]]);
            let [start, end] = [side, (side + 1) % 3].map(|i| points(surface, element)[i]);
            let length = 2.0 * self.half_length(link.left);
            let spring = |joint: usize| {
                let crease = mechanics.joints[joint].crease.map(|stiffness| stiffness * length / 2.0);
                let clamp = (wall != 0).then(|| RIGID * mechanics.stock.material(4 * element).bending());
                Some(Spring {
                    joint: joint as u32,
                    stiffness: crease.or(clamp)?,
                    crease: crease.unwrap_or(0.0),
                })
            };
            let leans =
                [-1.0, if link.is_reversed(surface) { 1.0 } else { -1.0 }].map(|own| own / (length * length));
            let crease = Crease { springs: [spring(joints[0])?, spring(joints[1])?], leans, wall };
            Some(([start, end, wing(link.left)?, link.right.and_then(wing).unwrap_or(ABSENT)], crease))
        })
    }

    /// Those that hold anything.
    fn springs(&self, mechanics: &Mechanics, surface: &Surface) -> Terms<Crease, 4> {
        self.creases(mechanics, surface)
            .filter(|own| own.1.springs.iter().any(|own| own.stiffness > 0.0))
            .collect()
    }

    /// Each joint's angle now, and the target that would put it at rest.
    pub fn angles(&self, mechanics: &Mechanics, surface: &Surface) -> Vec<[f64; 2]> {
        let (x, walls) = (self.state(surface), Vec::from_iter(mechanics.walls()));
        let mut angles = vec![[0.0; 2]; mechanics.joints.len()];
        for term in Terms::from_iter(self.creases(mechanics, surface)).all() {
            let (fold, joints) =
                (Fold::new(term, &x, &walls), term.data.springs.map(|own| own.joint as usize));
            let own = fold.angles(near(fold.angle.phase, mechanics.joints[joints[0]].angle));
            (0..2).for_each(|i| angles[joints[i]] = [own[i]; 2]);
        }
        angles
    }

    /// Gives the elements that supports keep flat, by holding all their points across them.
    pub fn add_to(
        &self,
        mechanics: &Mechanics,
        assembly: &mut Assembly,
        surface: &Surface,
        (torsion, firmness): (Torsion, Firmness),
    ) -> Vec<bool> {
        let is_held = |element: usize| {
            let points = points(surface, element).map(|point| assembly.unknowns[point as usize]);
            let normal =
                (points[1].start - points[0].start).cross(points[2].start - points[0].start).normalize();
            points.iter().all(|point| (normal * DVec3::from(point.held)).length_squared() > 0.999)
        };
        let held_flat = Vec::from_iter((0..self.flanks.len()).map(is_held));
        let wing = |&start: &DVec3| Unknown { start, mass: 0.0, kind: Kind::Director, held: BVec3::FALSE };
        assembly.unknowns.extend(self.wings.iter().map(wing));
        for element in 0..self.flanks.len() {
            let mass = WING_MASS * 4.0 * mechanics.mass(4 * element);
            self.blocks(surface, element)[6..]
                .iter()
                .for_each(|&wing| assembly.unknowns[wing as usize].mass += mass);
        }
        assembly.add(Shell::new(self.elements(mechanics, surface, &held_flat), firmness));
        assembly.add(Creases { terms: self.springs(mechanics, surface), torsion });
        held_flat
    }

    pub fn read(&self, mechanics: &Mechanics, surface: &Surface, fields: &Fields, at: At) -> Reading {
        let (mut reading, law) = (Reading::new(surface), fields.torsion.law(at));
        reading.angles.resize(mechanics.joints.len(), 0.0);
        for term @ Term { data: crease, .. } in Terms::from_iter(self.creases(mechanics, surface)).all() {
            let fold = Fold::new(term, at.x, law.walls);
            crease
                .springs
                .iter()
                .zip(fold.angles(near(fold.angle.phase, 0.0)))
                .for_each(|(own, angle)| reading.angles[own.joint as usize] = angle);
            let length =
                at.x[term.blocks[0] as usize].vector().distance(at.x[term.blocks[1] as usize].vector()) / 2.0;
            let lever = law.walls[crease.wall as usize].cross(fold.angle.gradient()[3]);
            for (spring, [_, moment, _]) in
                crease.springs.iter().zip(fold.evaluate(crease, &law)).filter(|own| own.0.stiffness > 0.0)
            {
                reading.add_joint(spring.joint, moment / length, lever * moment);
            }
        }
        for (nth, (blocks, element)) in self.elements(mechanics, surface, &fields.held_flat).enumerate() {
            let ([strain, curvature], material) =
                (element.fields_at(&blocks, at.x), mechanics.stock.material(4 * nth));
            let share = if fields.held_flat[nth] { 0.0 } else { element.bending / material.bending() };
            let between = |i: usize, j: usize| {
                material.stress(strain[i].midpoint(strain[j]), curvature[i].midpoint(curvature[j]) * share)
            };
            let middles = [0, 1, 2].map(|i| between(i, (i + 1) % 3));
            reading
                .stresses
                .extend([0, 1, 2].map(|i| between(i, i).max(middles[i]).max(middles[(i + 2) % 3])));
            reading.stresses.push(middles[0].max(middles[1]).max(middles[2]));
        }
        reading
    }
}

impl Flank {
    pub fn sign(self) -> f64 {
        if self.is_borrowed { -1.0 } else { 1.0 }
    }
}
