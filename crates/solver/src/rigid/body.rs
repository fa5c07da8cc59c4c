//! A connected piece, taken as a rigid body.

use flexure_geometry::Sets;
use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::NEGLIGIBLE;
use crate::block::{Block, outer};
use crate::energy::{Energy, Restraint};
use crate::system::{Kind, System};

/// The velocity at a piece's centre, and its spin times its size; or the force and the couple that work on those.
pub(super) type Twist = Vector6<f64>;

pub(super) fn twist(linear: DVec3, angular: DVec3) -> Twist {
    Twist::from_iterator(linear.to_array().into_iter().chain(angular.to_array()))
}

pub(super) fn halves(twist: &Twist) -> [DVec3; 2] {
    [0, 3].map(|first| DVec3::from_slice(&twist.as_slice()[first..]))
}

/// The matrix that acts on the spin alone.
pub(super) fn on_spin(matrix: DMat3) -> Matrix6<f64> {
    Matrix6::from_fn(|i, j| if i.min(j) < 3 { 0.0 } else { matrix.col(j - 3)[i - 3] })
}

/// The projector onto a symmetric matrix's eigenvectors whose values are `wanted`.
pub(super) fn eigenspace(matrix: Matrix6<f64>, wanted: impl Fn(f64) -> bool) -> Matrix6<f64> {
    let eigen = matrix.symmetric_eigen();
    let vectors = (0..6).filter(|&i| wanted(eigen.eigenvalues[i])).map(|i| eigen.eigenvectors.column(i));
    vectors.map(|vector| vector * vector.transpose()).sum()
}

/// The projector onto the twists that are not `stopped`, which is a sum of rows times themselves.
pub(super) fn unstopped(stopped: Matrix6<f64>) -> Matrix6<f64> {
    eigenspace(stopped, |value| value <= NEGLIGIBLE * NEGLIGIBLE / 10.0)
}

pub(super) fn rank(projector: &Matrix6<f64>) -> usize {
    projector.trace().round() as usize
}

/// Points, directors and turning blocks that energies join, by their places in the solver's order.
pub(crate) struct Piece {
    pub places: Vec<u32>,
    restraints: Vec<(u32, Restraint)>,
}

impl Piece {
    /// Those of a system that supports leave some motion. Its energies are not yet arranged.
    pub fn loose(system: &System, energies: &[Box<dyn Energy>]) -> Vec<Self> {
        let mut sets = Sets::new(system.blocks());
        for energy in energies {
            energy.couplings(&mut |a, b| _ = sets.join(system.places[a as usize], system.places[b as usize]));
        }
        let (leaders, mut pieces) = (sets.leaders(), std::collections::BTreeMap::new());
        for (place, kind) in (0..)
            .zip(&system.kinds)
            .filter(|own| matches!(own.1, Kind::Position | Kind::Turn | Kind::Director))
        {
            let piece = pieces.entry(leaders[place as usize]);
            let (piece, has_point) =
                piece.or_insert((Self { places: Vec::new(), restraints: Vec::new() }, false));
            piece.places.push(place);
            *has_point |= *kind == Kind::Position;
        }
        for energy in energies {
            energy.restraints(&mut |block, restraint| {
                let place = system.places[block as usize];
                let piece = pieces.get_mut(&leaders[place as usize]);
                piece.into_iter().for_each(|(piece, _)| piece.restraints.push((place, restraint)));
            });
        }
        let is_loose = |piece: &Self| {
            (piece.places[0] as usize) < system.free()
                && rank(&unstopped(Body::new(system, piece, &system.start.x).stopped)) > 0
        };
        pieces.into_values().filter(|own| own.1).map(|own| own.0).filter(is_loose).collect()
    }
}

/// A block of a [`Body`]. A twist moves it by `share` v + ω × `arm`, or turns it by `spin` ω.
pub(super) struct Member {
    pub place: usize,
    pub mass: f64,
    pub share: f64,
    pub arm: DVec3,
    pub spin: f64,
    pub free_axes: DVec3,
}

impl Member {
    pub fn motion(&self, [velocity, spin]: [DVec3; 2]) -> DVec3 {
        velocity * self.share + spin.cross(self.arm) + spin * self.spin
    }

    pub fn wrench(&self, force: DVec3) -> [DVec3; 2] {
        [force * self.share, self.arm.cross(force) + force * self.spin]
    }

    /// How far twists move it along an axis, with a turn counted as the arc at the body's size.
    pub fn row(&self, axis: DVec3) -> Twist {
        let [force, couple] = self.wrench(if self.spin > 0.0 { axis / self.spin } else { axis });
        twist(force, couple)
    }
}

/// A piece in one shape, about its centre of mass.
pub(super) struct Body {
    pub members: Vec<Member>,
    pub centre: DVec3,
    pub size: f64,
    /// By its supports and restraints.
    pub stopped: Matrix6<f64>,
}

impl Body {
    pub fn new(system: &System, piece: &Piece, x: &[Block]) -> Self {
        let places = piece.places.iter().map(|&place| place as usize);
        let points = places.clone().filter(|&place| system.kinds[place] == Kind::Position);
        let centre = points.clone().map(|place| x[place].vector() * system.masses[place]).sum::<DVec3>()
            / points.clone().map(|place| system.masses[place]).sum::<f64>();
        let farthest = points.map(|place| x[place].vector().distance_squared(centre)).fold(0.0, f64::max);
        let size = (2.0 * farthest.sqrt()).max(f64::EPSILON * system.size);
        let member = |place: usize| {
            let (share, arm, spin) = match system.kinds[place] {
                Kind::Position => (1.0, x[place].vector() - centre, 0.0),
                Kind::Director => (0.0, x[place].vector(), 0.0),
                _ => (0.0, DVec3::ZERO, 1.0),
            };
            let free_axes = 1.0 - system.held_axes(place).vector();
            Member { place, mass: system.masses[place], share, arm: arm / size, spin: spin / size, free_axes }
        };
        let (members, mut stopped) = (Vec::from_iter(places.map(member)), Matrix6::zeros());
        let mut stop = |member: &Member, axes: DVec3| {
            for row in
                DVec3::AXES.into_iter().filter(|axis| axis.dot(axes) > 0.0).map(|axis| member.row(axis))
            {
                stopped += row * row.transpose();
            }
        };
        members
            .iter()
            .filter(|own| own.free_axes != DVec3::ONE)
            .for_each(|own| stop(own, 1.0 - own.free_axes));
        let restrained = |wanted| piece.restraints.iter().filter(move |own| own.1 == wanted);
        restrained(Restraint::Position).for_each(|&(place, _)| stop(&member(place as usize), DVec3::ONE));
        stopped += on_spin(DMat3::IDENTITY * restrained(Restraint::Rotation).count() as f64);
        Self { members, centre, size, stopped }
    }

    /// The resultant of a vector on each member that `vectors` reaches, times a `weight`.
    pub fn resultant(&self, vectors: &[Block], weight: impl Fn(&Member) -> DVec3) -> Twist {
        let wrenches = self
            .members
            .iter()
            .filter_map(|own| Some(own.wrench(vectors.get(own.place)?.vector() * weight(own))));
        let [force, couple] = wrenches.fold([DVec3::ZERO; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        twist(force, couple)
    }

    /// Each member's force along its free axes, with a couple counted as a force at the body's size.
    pub fn forces<'a>(&'a self, forces: &'a [Block]) -> impl Iterator<Item = DVec3> {
        self.members.iter().map(|own| forces[own.place].vector() * own.free_axes * (own.share + own.spin))
    }

    /// The resultant of some forces, and the most that it could be.
    pub fn load(&self, forces: &[Block]) -> (Twist, f64) {
        (self.resultant(forces, |own| own.free_axes), self.forces(forces).map(DVec3::length).sum())
    }

    /// The turns that some loads resist. One that keeps its direction is the same only after a turn about that
    /// direction.
    pub fn stopped_by(&self, forces: &[Block]) -> Matrix6<f64> {
        let across = |force: DVec3| DMat3::IDENTITY * force.length_squared() - outer(force, force);
        on_spin(self.forces(forces).map(across).sum()) / self.load(forces).1.powi(2).max(f64::MIN_POSITIVE)
    }

    /// Adds a twist's motion, times a `weight`, along the free axes.
    pub fn add(&self, twist: &Twist, weight: impl Fn(&Member) -> f64, vectors: &mut [Block]) {
        let twist = halves(twist);
        for member in &self.members {
            if let Some(vector) = vectors.get_mut(member.place) {
                *vector += (member.motion(twist) * member.free_axes * weight(member)).into();
            }
        }
    }
}
