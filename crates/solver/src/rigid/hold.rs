//! Holding the rigid motions that nothing drives.

use glam::{DMat3, DVec3};
use nalgebra::Matrix6;

use super::NEGLIGIBLE;
use super::body::{Body, Member, Twist, eigenspace, on_spin, rank, twist, unstopped};
use crate::block::{Block, crossing, outer};
use crate::contact::Contact;
use crate::objective::Objective;
use crate::sparse::Matrix;
use crate::system::System;

/// As [`NEGLIGIBLE`], for contact. A barrier on a mesh is slightly bumpy, and pushes along a level surface by about
/// this share.
const BUMPS: f64 = 1e-3;
/// Contact resists a motion if that would change its forces this many times over within the piece's size. Turning the
/// forces changes them about once, and closing a gap thousands of times.
const RESISTING: f64 = 30.0;
/// Where a piece could keep either from turning or from drifting, as on a pin that moves, drift counts this much.
const DRIFT: f64 = 1e-6;

impl Body {
    /// Those of some `free` twists that contact resists at `x`, where it has some `forces`. Its stiffness is found
    /// by differences.
    fn resisted_by(
        &self,
        free: Matrix6<f64>,
        (system, contact): (&System, &dyn Contact),
        x: &[Block],
        forces: &[Block],
    ) -> Matrix6<f64> {
        let ((resultant, all), step) = (self.load(forces), 1e-9 * self.size);
        let stiffness = |twist: Twist| {
            let (mut moved, mut forces) = (x.to_vec(), vec![Block::ZERO; forces.len()]);
            self.add(&(free * twist * step), |_| 1.0, &mut moved);
            system.turn(x, &mut moved);
            contact.add_gradient(&moved, &mut forces);
            free * (self.load(&forces).0 - resultant) * (self.size / (step * all))
        };
        // One twist in no special direction shows whether a piece touches only itself.
        if all == 0.0 || stiffness(Twist::from_fn(|i, _| (2.0 + i as f64).ln())).norm() <= RESISTING {
            return Matrix6::zeros();
        }
        let matrix = Matrix6::from_columns(&[0, 1, 2, 3, 4, 5].map(|i| stiffness(Twist::ith(i, 1.0))));
        eigenspace((matrix + matrix.transpose()) / 2.0, |value| value > RESISTING)
    }

    /// The matrix that takes a step's momentum to the `free` twist that is most of it, with `drift` counting for
    /// some share.
    fn fit(&self, free: &Matrix6<f64>, drift: f64) -> Matrix6<f64> {
        let inertia = |own: &Member| {
            (DMat3::IDENTITY * own.spin.powi(2) - crossing(own.arm) * crossing(own.arm)) * own.mass
        };
        let mass: f64 = self.members.iter().map(|own| own.mass * own.share).sum();
        let weights = Matrix6::from_diagonal(&twist(DVec3::splat(drift), DVec3::ONE));
        let inertia = on_spin(self.members.iter().map(inertia).sum())
            + Matrix6::from_diagonal(&twist(DVec3::splat(mass), DVec3::ZERO));
        let normal = free * weights * inertia * free + (Matrix6::identity() - free) * mass;
        free * normal.try_inverse().unwrap_or_default() * free * weights
    }

    /// As many places and axes as there are `free` twists, which would stop those if they were held.
    fn pins(&self, mut free: Matrix6<f64>) -> Vec<(usize, DVec3)> {
        let most = |measure: &dyn Fn(&Member) -> f64| {
            self.members
                .iter()
                .fold(&self.members[0], |best, own| if measure(own) > measure(best) { own } else { best })
        };
        let first = most(&|own| own.arm.length_squared() * own.share);
        let second = most(&|own| own.arm.distance_squared(first.arm) * own.share);
        let third =
            most(&|own| (own.arm - first.arm).cross(second.arm - first.arm).length_squared() * own.share);
        let candidates = [first, second, third, most(&|own| own.spin * own.free_axes.element_sum())];
        let axes = candidates.into_iter().flat_map(|own| DVec3::AXES.map(|axis| (own, axis)));
        let mut pins = Vec::new();
        for _ in 0..rank(&free) {
            let rows =
                axes.clone().map(|(own, axis)| (own.place, axis, free * own.row(axis * own.free_axes)));
            let Some((place, axis, row)) = rows.max_by(|a, b| a.2.norm().total_cmp(&b.2.norm())) else {
                break;
            };
            free -= row * row.transpose() / row.norm_squared();
            pins.push((place, axis));
        }
        pins
    }
}

/// The rigid motions that a solve holds at zero.
#[derive(Default)]
pub(crate) struct Hold {
    /// Each with the projector onto those twists, and their [fit](Body::fit).
    bodies: Vec<(Body, Matrix6<f64>, Matrix6<f64>)>,
}

impl Hold {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// Finds them at a point. With `is_linear`, loads do not turn with the model, and so restrain nothing.
    pub fn update(&mut self, objective: &Objective, x: &[Block], is_linear: bool) {
        let system = &*objective.system;
        self.bodies.clear();
        if system.pieces.is_empty() || objective.inertia > 0.0 {
            return;
        }
        let [mut followers, mut contact] = [(); 2].map(|()| vec![Block::ZERO; system.blocks()]);
        system.add_forces(system.loads(), objective.at(x), &mut followers);
        objective.contact().into_iter().for_each(|own| _ = own.add_gradient(x, &mut contact));
        let mut gripped = vec![false; system.pieces.len()];
        if let Some(contact) = objective.contact() {
            let piece =
                |place: u32| system.pieces.iter().position(|own| own.places.binary_search(&place).is_ok());
            contact.grips(&mut |blocks| {
                let [one, other] = blocks.map(piece);
                one.into_iter().chain(other).filter(|_| one != other).for_each(|piece| gripped[piece] = true);
            });
        }
        // Friction holds a piece by itself.
        for (piece, _) in system.pieces.iter().zip(gripped).filter(|own| !own.1) {
            let body = Body::new(system, piece, if is_linear { &system.start.x } else { x });
            let (mut stopped, (resultant, all)) = (body.stopped, body.load(&objective.forces));
            if all > 0.0 && !is_linear {
                stopped +=
                    body.stopped_by(&objective.forces) + resultant * resultant.transpose() / (all * all);
            }
            let resisted = objective.contact().map_or(Matrix6::zeros(), |own| {
                body.resisted_by(unstopped(stopped), (system, own), x, &contact)
            });
            stopped += resisted;
            let [(follows, most_follows), (pushes, most_pushes)] =
                [&followers, &contact].map(|own| body.load(own));
            // Each part of a twist that contact or a pressure drives is released in turn.
            let mut released = Twist::zeros();
            let slight = NEGLIGIBLE * (all + most_follows) + BUMPS * most_pushes;
            let free = loop {
                let free = unstopped(stopped + Matrix6::from_diagonal(&released));
                let driven = (free * (follows + pushes)).abs();
                if driven.max() <= slight || released[driven.imax()] > 0.0 {
                    break free;
                }
                released[driven.imax()] = 1.0;
            };
            if rank(&free) > 0 {
                // A slide along a contact has a trace of turn in it, which must not be used to undo a real one.
                let fit = body.fit(&free, if rank(&resisted) > 0 { 1.0 } else { DRIFT });
                self.bodies.push((body, free, fit));
            }
        }
    }

    /// Takes them out of a step.
    pub fn project(&self, step: &mut [Block]) {
        for (body, _, fit) in &self.bodies {
            body.add(&-(fit * body.resultant(step, |own| DVec3::splat(own.mass))), |_| 1.0, step);
        }
    }

    /// Takes what would drive them out of some forces. It is the transpose of [`Self::project`].
    pub fn relieve(&self, forces: &mut [Block]) {
        for (body, _, fit) in &self.bodies {
            body.add(
                &-(fit.transpose() * body.resultant(forces, |own| own.free_axes)),
                |own| own.mass,
                forces,
            );
        }
    }

    /// Whether a `loss` of stiffness under load leaves all of them at least neutral.
    pub fn is_steady(&self, system: &System, loss: &Matrix<DMat3>) -> bool {
        self.bodies.iter().all(|(body, free, _)| {
            let (mut lost, mut most) =
                (Matrix6::zeros(), NEGLIGIBLE * loss.largest_diagonal(&system.pattern));
            for i in 0..6 {
                let [mut motion, mut forces] = [(); 2].map(|()| vec![Block::ZERO; system.free()]);
                body.add(&free.column(i).into_owned(), |_| 1.0, &mut motion);
                loss.times(&system.pattern, &motion, &mut forces);
                lost.set_column(i, &(free * body.resultant(&forces, |own| own.free_axes)));
                most += system.total(&forces);
            }
            lost.symmetric_eigenvalues().max() <= NEGLIGIBLE * most
        })
    }

    /// Adds springs that stop them and carry no load, so that a Hessian is not singular.
    pub fn pin(&self, system: &System, matrix: &mut Matrix<DMat3>) {
        for (place, axis) in self.bodies.iter().flat_map(|(body, free, _)| body.pins(*free)) {
            let diagonal = matrix.diagonal(&system.pattern, place).diagonal().abs()
                * (1.0 - system.held_axes(place).vector());
            matrix
                .columns(&system.pattern)
                .add_diagonal(place as u32, outer(axis, axis) * diagonal.max_element());
        }
    }
}
