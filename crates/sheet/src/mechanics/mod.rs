//! A sheet of real material: its rest shape, and the energies that follow from it.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`linear`] | Flat triangles on a fixed mesh: a membrane, hinges, and Morley's plate |
//! | [`quadratic`] | The [shell](crate::shell), each of whose elements is four triangles of the surface |
//! | [`reading`] | Stresses and moments in a state |
//! | [`errors`] | How well quadratic elements resolve one |
//! | [`scales`] | Masses, and the sizes of its forces and frequencies |

mod errors;
mod linear;
mod quadratic;
mod reading;
mod scales;

pub use errors::ElementError;
use flexure_geometry::{Edge, Surface};
use flexure_solver::{Assembly, View};
use glam::{DVec2, DVec3};
use linear::Linear;
use quadratic::Quadratic;
pub use reading::Reading;

use crate::flat::Flat;
use crate::guide::Guide;
use crate::softening::Firmness;
use crate::torsion::{Set, Torsion};
use crate::{Fields, Material, Panels, Yielding};

/// How many times stiffer a rigid panel is in bending.
const RIGID: f64 = 1e4;

/// What holds an edge at an angle, or two of the triangles at a junction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// A crease's stiffness in N·m per radian per metre, which is zero for a free hinge. None inside a panel.
    pub crease: Option<f64>,
    /// The angle at which it is at rest, in radians.
    pub target: f64,
    /// The angle that it has, which counts whole turns.
    pub angle: f64,
    /// On a clamped border, from the edge's start into the wall.
    wall: Option<DVec3>,
}

/// What a sheet is made of.
#[derive(Clone, Debug)]
pub struct Stock {
    /// Each with the stiffness of a crease in it, in N·m per radian per metre.
    pub materials: Vec<(Material, f64)>,
    /// Each triangle's place among those. Empty if all have the first.
    pub of_triangles: Vec<u32>,
    /// None if creases never yield.
    pub yielding: Option<Yielding>,
}

impl Stock {
    /// What a triangle is made of.
    pub fn material(&self, triangle: usize) -> &Material {
        &self.materials[self.place(triangle)].0
    }

    fn place(&self, triangle: usize) -> usize {
        self.of_triangles.get(triangle).map_or(0, |&own| own as usize)
    }

    /// Half of a crease's give is in each of its triangles.
    fn crease_stiffness(&self, link: Link) -> f64 {
        let [left, right] = [link.left, link.right.unwrap_or(link.left)]
            .map(|side| self.materials[self.place(side.triangle)].1);
        if left == right { left } else { 2.0 * left * right / (left + right) }
    }
}

/// A triangle's side, from its corner of that number to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    triangle: usize,
    nth: usize,
}

impl Side {
    /// Its start, its end, and the corner that it faces.
    fn corners(self, surface: &Surface) -> [u32; 3] {
        [0, 1, 2].map(|i| surface.triangles[self.triangle][(self.nth + i) % 3])
    }
}

/// The sides that a joint is between.
#[derive(Clone, Copy)]
struct Link {
    left: Side,
    right: Option<Side>,
    /// Of a crease's stiffness. At a junction of n, each panel's half of it goes to their mean, so each pair has 2 / n.
    share: f64,
}

impl Link {
    /// One for each edge, and then one for each pair at each junction.
    fn all(surface: &Surface) -> Vec<Self> {
        let mut links = vec![None::<Self>; surface.edges.len()];
        for (side, &edge) in surface.triangle_edges.as_flattened().iter().enumerate() {
            let (side, link) = (Side { triangle: side / 3, nth: side % 3 }, &mut links[edge as usize]);
            *link = Some(link.map_or(Self { left: side, right: None, share: 1.0 }, |own| Self {
                right: Some(side),
                ..own
            }));
        }
        let mut links = Vec::from_iter(links.into_iter().flatten());
        for line in surface.junctions() {
            for (a, b) in line.clone().flat_map(|a| (a + 1..line.end).map(move |b| (a, b))) {
                links.push(Self {
                    left: links[a].left,
                    right: Some(links[b].left),
                    share: 2.0 / line.len() as f64,
                });
            }
        }
        links
    }

    /// Whether the right triangle faces the other way, as at the join of a Möbius strip.
    fn is_reversed(self, surface: &Surface) -> bool {
        self.right.is_some_and(|right| right.corners(surface)[0] == self.left.corners(surface)[0])
    }
}

#[derive(Clone, Debug)]
enum Elements {
    Linear(Linear),
    Quadratic(Quadratic),
}

/// A sheet's rest shape and constants. Vertex i is the solver's block i; any slopes or wings come after the vertices.
#[derive(Clone, Debug)]
pub struct Mechanics {
    /// What it is made of.
    pub stock: Stock,
    elements: Elements,
    /// Each triangle's shape at rest; and if any has a grain, the direction of that from its first side.
    flats: Vec<Flat>,
    grains: Vec<DVec2>,
    /// Whether each triangle is rigid.
    pub rigid: Vec<bool>,
    /// One for each edge, and then those of the junctions.
    pub joints: Vec<Joint>,
    /// One for each of those, if creases yield.
    sets: Vec<Set>,
}

impl Mechanics {
    /// At rest in the surface's shape. With no `panels`, each four triangles are a quadratic element, as
    /// [`Surface::refined`] makes them.
    pub fn new(surface: &Surface, stock: Stock, panels: Option<Panels>) -> Self {
        let joint = |(i, link): (usize, Link)| {
            let (role, stiffness) =
                (surface.edges.get(i).map(|edge| edge.role), stock.crease_stiffness(link));
            let crease = role.map_or(Some(stiffness * link.share), |role| {
                role.assignment.is_crease().then(|| stiffness * role.assignment.sign().abs())
            });
            // Folded shut, a crease is at either end of its range, and its assignment says which.
            Joint { crease, target: 0.0, angle: role.map_or(0.0, |role| role.full_angle() / 2.0), wall: None }
        };
        let joints = Vec::from_iter(Link::all(surface).into_iter().enumerate().map(joint));
        let has_grain = stock.materials.iter().any(|(material, _)| material.grain.is_some());
        let grain = |(triangle, bearing): (usize, f64)| {
            DVec2::from_angle(bearing + stock.material(triangle).grain.map_or(0.0, |grain| grain.angle))
        };
        let mut mechanics = Self {
            elements: match panels {
                Some(panels) => Elements::Linear(Linear::new(panels)),
                None => Elements::Quadratic(Quadratic::new(surface, &joints)),
            },
            flats: Vec::new(),
            grains: has_grain
                .then(|| surface.bearings())
                .into_iter()
                .flatten()
                .enumerate()
                .map(grain)
                .collect(),
            rigid: vec![panels == Some(Panels::Rigid); surface.triangles.len()],
            sets: vec![Set::default(); if stock.yielding.is_some() { joints.len() } else { 0 }],
            joints,
            stock,
        };
        mechanics.rest_at(surface);
        mechanics
    }

    fn flat(&self, triangle: usize, corners: [DVec3; 3]) -> Flat {
        Flat::new(corners, self.grains.get(triangle).copied().unwrap_or(DVec2::X))
    }

    /// Makes the surface's shape the rest shape.
    pub fn rest_at(&mut self, surface: &Surface) {
        let corners =
            surface.triangles.iter().map(|triangle| triangle.map(|v| surface.positions[v as usize]));
        self.flats = corners.enumerate().map(|(triangle, corners)| self.flat(triangle, corners)).collect();
        match &mut self.elements {
            Elements::Linear(own) => own.rest(surface),
            Elements::Quadratic(own) => own.rest(surface),
        }
        self.joints.iter_mut().for_each(|joint| joint.wall = None);
        self.relax(surface, |_| true);
    }

    /// Puts some joints at rest as they are.
    fn relax(&mut self, surface: &Surface, is_chosen: impl Fn(usize) -> bool) {
        let angles = match &self.elements {
            Elements::Linear(own) => own.angles(self, surface),
            Elements::Quadratic(own) => own.angles(self, surface),
        };
        for (i, [angle, target]) in angles.into_iter().enumerate().filter(|&(i, _)| is_chosen(i)) {
            self.joints[i] = Joint { angle, target, ..self.joints[i] };
            self.sets.get_mut(i).into_iter().for_each(|set| set.angle = 0.0);
        }
    }

    /// Follows a surface whose border edges were joined. Those become creases, at rest as they meet, with this
    /// `stiffness` or their material's.
    pub fn rejoin(&mut self, old: &Surface, new: &Surface, stiffness: Option<f64>) {
        let sides = |link: Link| (link.left, link.right);
        let before =
            std::collections::BTreeMap::from_iter(Link::all(old).into_iter().map(sides).zip(0_usize..));
        let (links, mut is_new) = (Link::all(new), Vec::new());
        let joint = |&link: &Link| {
            let crease = Some(stiffness.unwrap_or_else(|| self.stock.crease_stiffness(link) * link.share));
            let kept = before.get(&sides(link));
            is_new.push(kept.is_none());
            let joint =
                kept.map_or(Joint { crease, target: 0.0, angle: 0.0, wall: None }, |&i| self.joints[i]);
            (joint, kept.and_then(|&i| self.sets.get(i)).copied().unwrap_or_default())
        };
        (self.joints, self.sets) = links.iter().map(joint).unzip();
        self.sets.retain(|_| self.stock.yielding.is_some());
        self.relax(new, |i| is_new[i]);
    }

    /// Clamps the border edges that `is_clamped` names, as they lie now unless they are clamped already, and
    /// frees the others.
    pub fn clamp(&mut self, surface: &Surface, is_clamped: impl Fn(&Edge) -> bool) {
        let wanted = Vec::from_iter(
            surface
                .edges
                .iter()
                .zip(surface.borders())
                .map(|(edge, is_border)| is_border && is_clamped(edge)),
        );
        if self.joints.iter().zip(&wanted).all(|(joint, &wanted)| joint.wall.is_some() == wanted) {
            return;
        }
        let mut is_new = vec![false; self.joints.len()];
        for (i, (link, wanted)) in Link::all(surface).into_iter().zip(wanted).enumerate() {
            let wall = || match &self.elements {
                Elements::Linear(_) => Linear::wall(surface, link.left),
                Elements::Quadratic(own) => own.wall(link.left),
            };
            is_new[i] = wanted && self.joints[i].wall.is_none();
            self.joints[i].wall = wanted.then(|| self.joints[i].wall.unwrap_or_else(wall));
        }
        self.relax(surface, |i| is_new[i]);
    }

    /// Adds its inner blocks and its energies to an assembly that has just the vertices. Creases yield only if it
    /// `is_loaded`.
    pub fn add_to(&self, assembly: &mut Assembly, surface: &Surface, is_loaded: bool) -> Fields {
        let clamps = Vec::from_iter((0..).zip(&self.joints).filter_map(|(i, joint)| Some((i, joint.wall?))));
        let torsion = Torsion {
            targets: assembly.parameters.add(self.joints.iter().map(|joint| joint.target)),
            angles: assembly.history.add(self.joints.iter().map(|joint| joint.angle)),
            walls: assembly.parameters.add(self.walls()),
            guide: assembly.parameters.add([Guide::default()]),
            sets: assembly.history.add(self.sets.iter().copied()),
            yielding: self.stock.yielding.filter(|_| is_loaded),
        };
        let (firmness, soft) = (Firmness::add(assembly, self.flats.len()), self.soft_stretching());
        let held_flat = match &self.elements {
            Elements::Linear(own) => own.add_to(self, assembly, surface, (torsion, firmness)),
            Elements::Quadratic(own) => own.add_to(self, assembly, surface, (torsion, firmness)),
        };
        let real =
            self.flats.iter().enumerate().map(|(i, &flat)| self.stock.material(i).stretching() / soft(flat));
        let creases = (0..surface.edges.len() as u32).filter(|&i| self.joints[i as usize].crease > Some(0.0));
        Fields {
            torsion,
            clamps,
            softening: firmness.softening,
            real_firmness: real.fold(0.0, f64::max),
            creases: creases.collect(),
            held_flat,
            held: assembly.unknowns[..surface.positions.len()].iter().map(|own| own.held).collect(),
        }
    }

    /// As in [`Torsion`].
    fn walls(&self) -> impl Iterator<Item = DVec3> {
        [DVec3::ZERO].into_iter().chain(self.joints.iter().filter_map(|joint| joint.wall))
    }

    /// Each joint's place among those.
    fn wall_numbers(&self) -> Vec<u32> {
        let number = |count: &mut u32, joint: &Joint| {
            *count += u32::from(joint.wall.is_some());
            Some(joint.wall.map_or(0, |_| *count))
        };
        self.joints.iter().scan(0, number).collect()
    }

    /// The blocks after the vertices, if its panels are flat with their vertices at some positions.
    pub(crate) fn flat_blocks(&self, surface: &Surface, positions: &[DVec3]) -> Vec<DVec3> {
        match &self.elements {
            Elements::Linear(own) => vec![DVec3::ZERO; own.slopes.len()],
            Elements::Quadratic(own) => own.flat_wings(surface, positions),
        }
    }

    /// The vertex that one of its blocks is, or is beside.
    pub fn vertex_near(&self, surface: &Surface, block: u32) -> u32 {
        let Some(inner) = (block as usize).checked_sub(surface.positions.len()) else { return block };
        let triangle = match &self.elements {
            Elements::Linear(_) => Some(inner),
            Elements::Quadratic(own) => own.element_of(inner as u32).map(|element| 4 * element),
        };
        triangle.and_then(|own| surface.triangles.get(own)).map_or(block, |corners| corners[0])
    }

    /// Takes up the inner blocks, the angles and the history of a state that these energies reached.
    pub fn follow(&mut self, surface: &Surface, fields: &Fields, view: View) {
        let inner = match &mut self.elements {
            Elements::Linear(own) => &mut own.slopes,
            Elements::Quadratic(own) => &mut own.wings,
        };
        (surface.positions.len() as u32..).zip(inner).for_each(|(block, own)| *own = view.position(block));
        let (state, torsion) = (view.state, &fields.torsion);
        self.joints
            .iter_mut()
            .zip(&state.history[torsion.angles])
            .for_each(|(joint, &angle)| joint.angle = angle);
        for (&(edge, _), &wall) in fields.clamps.iter().zip(&state.parameters[torsion.walls][1..]) {
            self.joints[edge as usize].wall = Some(wall);
        }
        self.sets.copy_from_slice(&state.history[torsion.sets]);
    }
}
