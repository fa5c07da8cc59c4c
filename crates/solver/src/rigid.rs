//! Rigid motions that nothing resists.
//!
//! A connected piece has six, and each held axis rules out one combination of them. If the loads look the same after
//! such a motion, equilibrium does not decide it, and it is held at zero: forces are relieved of it as inertia would
//! relieve them, and steps are projected so that the piece as a whole neither turns nor drifts.

use flexure_geometry::Sets;
use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use crate::block::{Block, crossing, outer};
use crate::contact::Contact;
use crate::drive::Drive;
use crate::energy::{At, Energy, Restraint};
use crate::objective::Objective;
use crate::sparse::Matrix;
use crate::state::View;
use crate::system::{Kind, System};

/// A motion is free if supports stop less than this share of it, and undriven if loads do less than this share of the
/// work that they could. It covers coordinates rounded to six digits.
const NEGLIGIBLE: f64 = 1e-5;
/// The same for contact. A barrier on a mesh is slightly bumpy, and pushes along a level surface by about this share.
const BUMPS: f64 = 1e-3;
/// Contact resists a motion if that would change its forces this many times over within the piece's size. Turning the
/// forces changes them about once, and closing a gap thousands of times.
const RESISTING: f64 = 30.0;
/// Where a piece could keep either from turning or from drifting, as on a pin that moves, drift counts this much.
const DRIFT: f64 = 1e-6;

/// The velocity at a piece's centre, and its spin times its size; or the force and the couple that work on those.
type Twist = Vector6<f64>;

fn twist(linear: DVec3, angular: DVec3) -> Twist {
    Twist::from_iterator(linear.to_array().into_iter().chain(angular.to_array()))
}

fn halves(twist: &Twist) -> [DVec3; 2] {
    [0, 3].map(|first| DVec3::from_slice(&twist.as_slice()[first..]))
}

/// The matrix that acts on the spin alone.
fn on_spin(matrix: DMat3) -> Matrix6<f64> {
    Matrix6::from_fn(|i, j| if i.min(j) < 3 { 0.0 } else { matrix.col(j - 3)[i - 3] })
}

/// The projector onto the twists that are not `stopped`, which is a sum of rows times themselves.
fn unstopped(stopped: Matrix6<f64>) -> Matrix6<f64> {
    let eigen = stopped.symmetric_eigen();
    let free = (0..6).filter(|&i| eigen.eigenvalues[i] <= NEGLIGIBLE * NEGLIGIBLE / 10.0);
    free.map(|i| eigen.eigenvectors.column(i) * eigen.eigenvectors.column(i).transpose()).sum()
}

fn rank(projector: &Matrix6<f64>) -> usize {
    projector.trace().round() as usize
}

/// Points and turning blocks that energies join, by their places in the solver's order.
pub(crate) struct Piece {
    places: Vec<u32>,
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
        for (place, kind) in
            (0..).zip(&system.kinds).filter(|own| matches!(own.1, Kind::Position | Kind::Turn))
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

/// A point or a turning block of a [`Body`]. A twist moves it by `share` v + ω × `arm`, or turns it by `spin` ω.
struct Member {
    place: usize,
    mass: f64,
    share: f64,
    arm: DVec3,
    spin: f64,
    free_axes: DVec3,
}

impl Member {
    fn motion(&self, [velocity, spin]: [DVec3; 2]) -> DVec3 {
        velocity * self.share + spin.cross(self.arm) + spin * self.spin
    }

    fn wrench(&self, force: DVec3) -> [DVec3; 2] {
        [force * self.share, self.arm.cross(force) + force * self.spin]
    }

    /// How far twists move it along an axis, with a turn counted as the arc at the body's size.
    fn row(&self, axis: DVec3) -> Twist {
        let [force, couple] = self.wrench(axis / (self.share + self.spin));
        twist(force, couple)
    }
}

/// A piece in one shape, about its centre of mass.
struct Body {
    members: Vec<Member>,
    centre: DVec3,
    size: f64,
    /// By its supports and restraints.
    stopped: Matrix6<f64>,
}

impl Body {
    fn new(system: &System, piece: &Piece, x: &[Block]) -> Self {
        let places = piece.places.iter().map(|&place| place as usize);
        let points = places.clone().filter(|&place| system.kinds[place] == Kind::Position);
        let centre = points.clone().map(|place| x[place].vector() * system.masses[place]).sum::<DVec3>()
            / points.clone().map(|place| system.masses[place]).sum::<f64>();
        let farthest = points.map(|place| x[place].vector().distance_squared(centre)).fold(0.0, f64::max);
        let size = (2.0 * farthest.sqrt()).max(f64::EPSILON * system.size);
        let member = |place: usize| {
            let (share, free_axes) =
                (f64::from(system.kinds[place] == Kind::Position), 1.0 - system.held_axes(place).vector());
            let arm = (x[place].vector() - centre) * (share / size);
            Member { place, mass: system.masses[place], share, arm, spin: (1.0 - share) / size, free_axes }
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
    fn resultant(&self, vectors: &[Block], weight: impl Fn(&Member) -> DVec3) -> Twist {
        let wrenches = self
            .members
            .iter()
            .filter_map(|own| Some(own.wrench(vectors.get(own.place)?.vector() * weight(own))));
        let [force, couple] = wrenches.fold([DVec3::ZERO; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        twist(force, couple)
    }

    /// Each member's force along its free axes, with a couple counted as a force at the body's size.
    fn forces<'a>(&'a self, forces: &'a [Block]) -> impl Iterator<Item = DVec3> {
        self.members.iter().map(|own| forces[own.place].vector() * own.free_axes * (own.share + own.spin))
    }

    /// The resultant of some forces, and the most that it could be.
    fn load(&self, forces: &[Block]) -> (Twist, f64) {
        (self.resultant(forces, |own| own.free_axes), self.forces(forces).map(DVec3::length).sum())
    }

    /// The turns that some loads resist. One that keeps its direction is the same only after a turn about that direction.
    fn stopped_by(&self, forces: &[Block]) -> Matrix6<f64> {
        let across = |force: DVec3| DMat3::IDENTITY * force.length_squared() - outer(force, force);
        on_spin(self.forces(forces).map(across).sum()) / self.load(forces).1.powi(2).max(f64::MIN_POSITIVE)
    }

    /// Those of some `free` twists that contact resists at `x`, where it has some `forces`. Its stiffness is found by differences.
    fn resisted_by(
        &self,
        free: Matrix6<f64>,
        contact: &dyn Contact,
        x: &[Block],
        forces: &[Block],
    ) -> Matrix6<f64> {
        let ((resultant, all), step) = (self.load(forces), 1e-9 * self.size);
        let stiffness = |twist: Twist| {
            let (mut moved, mut forces) = (x.to_vec(), vec![Block::ZERO; forces.len()]);
            self.add(&(free * twist * step), |_| 1.0, &mut moved);
            contact.add_gradient(&moved, &mut forces);
            free * (self.load(&forces).0 - resultant) * (self.size / (step * all))
        };
        // One twist in no special direction shows whether a piece touches only itself.
        if all == 0.0 || stiffness(Twist::from_fn(|i, _| (2.0 + i as f64).ln())).norm() <= RESISTING {
            return Matrix6::zeros();
        }
        let matrix = Matrix6::from_columns(&[0, 1, 2, 3, 4, 5].map(|i| stiffness(Twist::ith(i, 1.0))));
        let eigen = ((matrix + matrix.transpose()) / 2.0).symmetric_eigen();
        let resisted = (0..6).filter(|&i| eigen.eigenvalues[i] > RESISTING);
        resisted.map(|i| eigen.eigenvectors.column(i) * eigen.eigenvectors.column(i).transpose()).sum()
    }

    /// Adds a twist's motion, times a `weight`, along the free axes.
    fn add(&self, twist: &Twist, weight: impl Fn(&Member) -> f64, vectors: &mut [Block]) {
        let twist = halves(twist);
        for member in &self.members {
            if let Some(vector) = vectors.get_mut(member.place) {
                *vector += (member.motion(twist) * member.free_axes * weight(member)).into();
            }
        }
    }

    /// The matrix that takes a step's momentum to the `free` twist that is most of it, with `drift` counting for some share.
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
        let first = most(&|own| own.arm.length_squared());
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
            let resisted = objective
                .contact()
                .map_or(Matrix6::zeros(), |own| body.resisted_by(unstopped(stopped), own, x, &contact));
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

/// A piece that supports leave free to move as a whole.
#[derive(Clone, Debug)]
pub struct LoosePiece {
    /// Its points and turning blocks, in order.
    pub blocks: Vec<u32>,
    /// How many motions it has.
    pub freedoms: usize,
    /// The one that loads drive, or else any.
    pub motion: RigidMotion,
    /// How they drive it.
    pub driven: Driven,
}

/// What loads do to a [`LoosePiece`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driven {
    /// Nothing.
    Not,
    /// They swing it, and it may come to hang.
    Swung,
    /// They carry it away or spin it, and nothing but contact could stop that.
    Endlessly,
}

/// A motion whose greatest speed is about 1.
#[derive(Clone, Copy, Debug)]
pub struct RigidMotion {
    centre: DVec3,
    velocity: DVec3,
    /// Its angular velocity, times the piece's size.
    pub spin: DVec3,
    size: f64,
}

impl RigidMotion {
    /// Of a point.
    pub fn velocity(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.centre) / self.size
    }
}

impl View<'_> {
    /// The pieces that can move freely, and what a drive does to each at the worst of some `times`.
    pub fn loose_pieces(&self, drive: &dyn Drive, times: &[f64]) -> Vec<LoosePiece> {
        let (system, mut parameters) = (self.system, self.state.parameters.clone());
        let mut blocks = vec![0; system.blocks()];
        (0..).zip(&system.places).for_each(|(block, &place)| blocks[place as usize] = block);
        let bodies =
            Vec::from_iter(system.pieces.iter().map(|piece| Body::new(system, piece, &self.state.x)));
        let mut worst = vec![(Driven::Not, None); bodies.len()];
        for &time in times.iter().filter(|_| !bodies.is_empty()) {
            let [mut dead, mut all] = [(); 2].map(|()| vec![Block::ZERO; system.blocks()]);
            system.gather_forces(drive, time, &mut dead);
            drive.parameters(time, &mut parameters);
            system.add_forces(system.loads(), At { parameters: &parameters, ..self.state.at() }, &mut all);
            all.iter_mut().zip(&dead).for_each(|(all, &dead)| *all = dead - *all);
            // Only forces can bring it to hang.
            system.turning.iter().for_each(|&place| dead[place as usize] = Block::ZERO);
            for (body, worst) in bodies.iter().zip(&mut worst) {
                let (resultant, most) = body.load(&all);
                let along = |stopped| {
                    Some(unstopped(stopped) * resultant).filter(|own| own.norm() > NEGLIGIBLE * most)
                };
                let drift = along(body.stopped + on_spin(DMat3::IDENTITY));
                let driven = match (
                    drift.or_else(|| along(body.stopped + body.stopped_by(&dead))),
                    along(body.stopped),
                ) {
                    (Some(endless), _) => (Driven::Endlessly, Some(endless)),
                    (None, Some(turn)) => (Driven::Swung, Some(turn)),
                    (None, None) => continue,
                };
                *worst = if driven.0 > worst.0 { driven } else { *worst };
            }
        }
        let piece = |(body, (driven, along)): (&Body, (Driven, Option<Twist>))| {
            let free = unstopped(body.stopped);
            let along = along.unwrap_or_else(|| free.column(free.diagonal().imax()).into_owned());
            let ([velocity, spin], &Body { centre, size, .. }) = (halves(&along.normalize()), body);
            let mut blocks = Vec::from_iter(body.members.iter().map(|own| blocks[own.place]));
            blocks.sort_unstable();
            LoosePiece {
                blocks,
                freedoms: rank(&free),
                motion: RigidMotion { centre, velocity, spin, size },
                driven,
            }
        };
        bodies.iter().zip(worst).map(piece).filter(|piece| piece.freedoms > 0).collect()
    }
}
