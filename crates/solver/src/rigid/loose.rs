//! Pieces that supports leave free, and what loads do to them.

use glam::{DMat3, DVec3};

use super::NEGLIGIBLE;
use super::body::{Body, Twist, halves, on_spin, rank, unstopped};
use crate::block::Block;
use crate::drive::Drive;
use crate::energy::At;
use crate::state::View;

/// A piece that supports leave free to move as a whole.
#[derive(Clone, Debug)]
pub struct LoosePiece {
    /// Its blocks, in order.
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
    /// The loads on all blocks at a time: those that keep their direction, and all.
    pub(crate) fn loads(&self, drive: &dyn Drive, time: f64) -> [Vec<Block>; 2] {
        let (system, mut parameters) = (self.system, self.state.parameters.clone());
        let [mut dead, mut all] = [(); 2].map(|()| vec![Block::ZERO; system.blocks()]);
        system.gather_forces(drive, time, &mut dead);
        drive.parameters(time, &mut parameters);
        system.add_forces(system.loads(), At { parameters: &parameters, ..self.state.at() }, &mut all);
        all.iter_mut().zip(&dead).for_each(|(all, &dead)| *all = dead - *all);
        [dead, all]
    }

    /// The pieces that can move freely, and what a drive does to each at the worst of some `times`.
    pub fn loose_pieces(&self, drive: &dyn Drive, times: &[f64]) -> Vec<LoosePiece> {
        let system = self.system;
        let mut blocks = vec![0; system.blocks()];
        (0..).zip(&system.places).for_each(|(block, &place)| blocks[place as usize] = block);
        let bodies =
            Vec::from_iter(system.pieces.iter().map(|piece| Body::new(system, piece, &self.state.x)));
        let mut worst = vec![(Driven::Not, None); bodies.len()];
        for &time in times.iter().filter(|_| !bodies.is_empty()) {
            let [mut dead, all] = self.loads(drive, time);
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
