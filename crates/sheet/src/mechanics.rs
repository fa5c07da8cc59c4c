//! A sheet of real material: its rest shape, and the energies that follow from it.

use flexure_geometry::{Edge, Surface};
use flexure_solver::{ABSENT, Assembly, Kind, Terms, Unknown, View};
use glam::{BVec3, DVec3};

use crate::guide::Guide;
use crate::hinges::{Hinge, Hinges};
use crate::membrane::{Flat, Membrane};
use crate::plate::{self, Plate};
use crate::{Fields, Material, Panels};

/// How many times stiffer a rigid panel is in bending.
const RIGID: f64 = 1e4;

/// What holds an edge at an angle.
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

/// A sheet's rest shape and constants. Vertex i is the solver's block i; any slopes come after the vertices.
#[derive(Clone, Debug)]
pub struct Mechanics {
    material: Material,
    has_slopes: bool,
    /// For each triangle, its shape at rest and its slopes now.
    flats: Vec<Flat>,
    slopes: Vec<DVec3>,
    /// Whether each triangle is rigid.
    pub rigid: Vec<bool>,
    /// One for each edge.
    pub joints: Vec<Joint>,
}

impl Mechanics {
    /// At rest in the surface's shape, with its mountains and valleys of one stiffness.
    pub fn new(surface: &Surface, material: Material, panels: Panels, crease_stiffness: f64) -> Self {
        let joint = |edge: &Edge| {
            let assignment = edge.role.assignment;
            let crease = assignment.is_crease().then(|| crease_stiffness * assignment.sign().abs());
            // Folded shut, a crease is at either end of its range, and its assignment says which.
            Joint { crease, target: 0.0, angle: edge.role.full_angle() / 2.0, wall: None }
        };
        let mut mechanics = Self {
            material,
            has_slopes: panels == Panels::Plates,
            flats: Vec::new(),
            rigid: vec![panels == Panels::Rigid; surface.triangles.len()],
            slopes: Vec::new(),
            joints: surface.edges.iter().map(joint).collect(),
        };
        mechanics.rest_at(surface);
        mechanics
    }

    /// Makes the surface's shape the rest shape.
    pub fn rest_at(&mut self, surface: &Surface) {
        let corners =
            surface.triangles.iter().map(|triangle| triangle.map(|v| surface.positions[v as usize]));
        self.flats = corners.map(Flat::new).collect();
        self.slopes = vec![DVec3::ZERO; if self.has_slopes { self.flats.len() } else { 0 }];
        for (joint, edge) in self.joints.iter_mut().zip(&surface.edges) {
            let angle = edge.fold_angle_near(&surface.positions, joint.angle);
            *joint = Joint { target: angle, angle, wall: None, ..*joint };
        }
    }

    /// Follows a surface whose border edges were joined. Those become creases, at rest as they meet.
    pub fn rejoin(&mut self, old: &Surface, new: &Surface, crease_stiffness: f64) {
        let mut joints = vec![self.joints[0]; new.edges.len()];
        for (&from, &to) in old.triangle_edges.as_flattened().iter().zip(new.triangle_edges.as_flattened()) {
            let (edge, angle) = (&new.edges[to as usize], new.edges[to as usize].fold_angle(&new.positions));
            joints[to as usize] = match old.edges[from as usize].wings.is_none() && edge.wings.is_some() {
                true => Joint { crease: Some(crease_stiffness), target: angle, angle, wall: None },
                false => self.joints[from as usize],
            };
        }
        self.joints = joints;
    }

    /// Clamps the border edges that `is_clamped` names, as they lie now unless they are clamped already, and
    /// frees the others.
    pub fn clamp(&mut self, surface: &Surface, is_clamped: impl Fn(&Edge) -> bool) {
        for (triangle, (corners, edges)) in surface.triangles.iter().zip(&surface.triangle_edges).enumerate()
        {
            for side in (0..3).filter(|&side| surface.edges[edges[side] as usize].wings.is_none()) {
                let joint = &mut self.joints[edges[side] as usize];
                if !is_clamped(&surface.edges[edges[side] as usize]) {
                    joint.wall = None;
                } else if joint.wall.is_none() {
                    let [start, wing] =
                        [side, (side + 2) % 3].map(|i| surface.positions[corners[i] as usize]);
                    let slope = self.slopes.get(triangle).map_or(0.0, |slopes| slopes[side]);
                    *joint = Joint { crease: None, target: -slope, angle: 0.0, wall: Some(start - wing) };
                }
            }
        }
    }

    /// Each vertex's share of the mass, in kilograms.
    pub fn masses(&self, surface: &Surface) -> Vec<f64> {
        let mut masses = vec![0.0; surface.positions.len()];
        for (corners, flat) in surface.triangles.iter().zip(&self.flats) {
            corners.iter().for_each(|&corner| masses[corner as usize] += self.mass(*flat) / 3.0);
        }
        masses
    }

    fn mass(&self, flat: Flat) -> f64 {
        flat.area() * self.material.thickness * self.material.density
    }

    /// The blocks that come after the vertices.
    fn slopes(&self) -> impl Iterator<Item = Unknown> {
        // A slope bows its triangle by about a tenth of its width.
        self.slopes.iter().zip(&self.flats).zip(&self.rigid).map(|((&start, &flat), &rigid)| Unknown {
            start,
            mass: self.mass(flat) * flat.area() / 100.0,
            kind: Kind::Slopes,
            held: BVec3::splat(rigid),
        })
    }

    /// The stiffness in N/m at which a triangle gives about as easily as the creases do.
    pub(crate) fn soft_stretching(&self) -> impl Fn(Flat) -> f64 + use<> {
        let springs =
            self.joints.iter().filter_map(|joint| joint.crease).filter(|&stiffness| stiffness > 0.0);
        let (sum, count) = springs.fold((0.0, 0.0), |(sum, count), stiffness| (sum + stiffness, count + 1.0));
        let bending = self.material.bending();
        move |flat: Flat| {
            let width =
                2.0 * flat.area() / flat.sides().map(|side| side.length()).into_iter().fold(0.0, f64::max);
            (if count > 0.0 { sum / count } else { bending / width }) / width
        }
    }

    /// Adds any slopes, the membrane, the hinges and any plate to an assembly that has just the vertices.
    pub fn add_to(&self, assembly: &mut Assembly, surface: &Surface) -> Fields {
        assembly.unknowns.extend(self.slopes());
        let (Material { poisson, .. }, bending) = (self.material, self.material.bending());
        let (real, soft) = (self.material.stretching(), self.soft_stretching());
        let patches = surface
            .triangles
            .iter()
            .zip(&self.flats)
            .map(|(&corners, &flat)| (corners, flat, [real, soft(flat)]));
        let mut beside = vec![[None; 2]; surface.edges.len()];
        for (side, &edge) in surface.triangle_edges.as_flattened().iter().enumerate() {
            let both = &mut beside[edge as usize];
            both[usize::from(both[0].is_some())] = Some((side / 3, side % 3));
        }
        let terms: Terms<Hinge, 6> = beside
            .into_iter()
            .enumerate()
            .filter_map(|(edge, sides)| self.hinge(surface, edge, sides))
            .collect();
        let fields = Fields {
            targets: assembly.parameters.add(self.joints.iter().map(|joint| joint.target)),
            angles: assembly.history.add(self.joints.iter().map(|joint| joint.angle)),
            guide: assembly.parameters.add([Guide::default()]),
            softening: Membrane::add(assembly, patches, poisson),
            real_firmness: self.flats.iter().map(|&flat| real / soft(flat)).fold(0.0, f64::max),
            creases: terms.all().filter(|term| term.data.is_crease).map(|term| term.data.edge).collect(),
        };
        assembly.add(Hinges { terms, targets: fields.targets, angles: fields.angles, guide: fields.guide });
        let plates = (surface.positions.len() as u32..).zip(&self.flats).take(self.slopes.len());
        assembly.add(Plate(
            plates.map(|(block, &flat)| ([block], plate::remainder(flat, poisson) * bending)).collect(),
        ));
        fields
    }

    /// The hinge at an edge, if it has a spring. `beside` is its triangles, each with its side there.
    fn hinge(
        &self,
        surface: &Surface,
        edge: usize,
        beside: [Option<(usize, usize)>; 2],
    ) -> Option<([u32; 6], Hinge)> {
        let (joint, (first, side)) = (self.joints[edge], beside[0]?);
        let corner =
            |(triangle, side): (usize, usize), nth: usize| surface.triangles[triangle][(side + nth) % 3];
        let [start, end, left] = [0, 1, 2].map(|nth| corner((first, side), nth));
        let mut blocks =
            [start, end, left, beside[1].map_or(start, |other| corner(other, 2)), ABSENT, ABSENT];
        let mut compliance = joint
            .crease
            .map_or(0.0, |stiffness| (stiffness * self.flats[first].sides()[side].length()).recip());
        for (slopes, (triangle, side)) in blocks[4..].iter_mut().zip(beside.into_iter().flatten()) {
            let share = match (self.rigid[triangle], self.has_slopes) {
                (true, _) => RIGID.recip(),
                (false, false) => f64::from(joint.crease.is_none()),
                (false, true) => {
                    *slopes = (surface.positions.len() + triangle) as u32;
                    plate::HINGED
                }
            };
            compliance += plate::compliances(self.flats[triangle])[side] * share / self.material.bending();
        }
        let hinge = Hinge {
            edge: edge as u32,
            sides: beside.map(|side| side.map_or(0, |(_, side)| side as u8)),
            is_reversed: beside[1].is_some_and(|other| corner(other, 0) == start),
            is_crease: joint.crease.is_some(),
            is_stiff: joint.crease.is_none()
                && beside.iter().flatten().all(|&(triangle, _)| self.rigid[triangle]),
            stiffness: compliance.recip(),
            wall: joint.wall.or(beside[1].map(|_| DVec3::ZERO))?,
        };
        compliance.is_finite().then_some((blocks, hinge))
    }

    /// Takes up the slopes and angles of a state that these energies reached.
    pub fn follow(&mut self, surface: &Surface, fields: &Fields, view: View) {
        (surface.positions.len() as u32..)
            .zip(&mut self.slopes)
            .for_each(|(block, slopes)| *slopes = view.position(block));
        self.joints
            .iter_mut()
            .zip(&view.state.history[fields.angles])
            .for_each(|(joint, &angle)| joint.angle = angle);
    }

    /// The largest change in the length of an edge, over its length at rest.
    pub fn largest_strain(&self, surface: &Surface, position: impl Fn(u32) -> DVec3) -> f64 {
        let of_triangle = |(corners, flat): (&[u32; 3], &Flat)| {
            let (corners, sides) = (corners.map(&position), flat.sides());
            [0, 1, 2].map(|i| corners[i].distance_squared(corners[(i + 1) % 3]) / sides[i].length_squared())
        };
        let squares = surface.triangles.iter().zip(&self.flats).flat_map(of_triangle);
        let (least, most) =
            squares.fold((1.0, 1.0), |(least, most), square| (square.min(least), square.max(most)));
        f64::max(1.0 - least.sqrt(), most.sqrt() - 1.0)
    }

    /// In metres.
    pub fn thickness(&self) -> f64 {
        self.material.thickness
    }

    /// About the force that folds a crease or bends a panel by a radian, and the one that crushes it, in newtons.
    pub fn forces(&self) -> [f64; 2] {
        let width =
            (2.0 * self.flats.iter().map(|flat| flat.area()).sum::<f64>() / self.flats.len() as f64).sqrt();
        let (creases, plate) =
            (self.joints.iter().filter_map(|joint| joint.crease), self.material.bending() / width);
        [
            plate.max(creases.clone().sum::<f64>() / creases.count().max(1) as f64),
            self.stretching() * self.thickness(),
        ]
    }

    /// The stiffness of the membrane, in N/m.
    pub fn stretching(&self) -> f64 {
        self.material.stretching()
    }

    /// Far below the square of the lowest angular frequency, and above rounding.
    pub fn shift(&self, surface: &Surface) -> f64 {
        let (mass, size) =
            (self.flats.iter().map(|&flat| self.mass(flat)).sum::<f64>(), surface.bounds().diagonal());
        let area: f64 = self.flats.iter().map(|flat| flat.area()).sum();
        let springs =
            self.joints.iter().filter_map(|joint| joint.crease).filter(|&stiffness| stiffness > 0.0);
        let weakest = springs
            .map(|k| k * (area / self.flats.len() as f64).sqrt())
            .fold(self.material.bending(), f64::min);
        let slimness =
            |flat: &Flat| flat.area() * flat.gradients().map(|g| g.length_squared()).iter().sum::<f64>();
        let highest = self.material.stretching() * self.flats.iter().map(slimness).sum::<f64>() / mass;
        (1e-2 * weakest * area / (mass * size.powi(4))).max(1e-14 * highest)
    }
}
