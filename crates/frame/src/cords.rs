//! Cords that slide through eyelets and only pull: E = k max(0, L − L₀)² / 2, over the whole length L.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Ramp, Slot, Stress, Tangent, outer};
use glam::{DMat3, DVec3};

/// A cord this slack, as a share of its length, still counts as stiff, so that one which starts taut does. Any
/// more than rounding would hold back a cord that is going slack.
const TAUT: f64 = 1e-14;

/// What a cord passes through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eyelet {
    /// A point of the model.
    Block(u32),
    /// A point fixed in space.
    Anchor(DVec3),
}

/// One cord.
#[derive(Clone, Debug)]
pub struct Cord {
    /// From one end to the other.
    pub eyelets: Vec<Eyelet>,
    /// In N/m.
    pub stiffness: f64,
    /// L₀ at the two ends of the ramp.
    pub lengths: [f64; 2],
}

impl Cord {
    /// Where its eyelets are.
    pub fn path(&self, position: impl Fn(u32) -> DVec3) -> Vec<DVec3> {
        let place = |eyelet: &Eyelet| match *eyelet {
            Eyelet::Block(block) => position(block),
            Eyelet::Anchor(point) => point,
        };
        self.eyelets.iter().map(place).collect()
    }

    /// L.
    pub fn length(path: &[DVec3]) -> f64 {
        path.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    /// Its blocks, each with its place on the path.
    fn blocks(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let block = |(i, eyelet): (usize, &Eyelet)| {
            if let Eyelet::Block(block) = *eyelet { Some((i, block)) } else { None }
        };
        self.eyelets.iter().enumerate().filter_map(block)
    }

    fn path_at(&self, x: &[Block]) -> Vec<DVec3> {
        self.path(|block| x[block as usize].vector())
    }
}

/// The gradient of L at an eyelet.
fn rate(path: &[DVec3], i: usize) -> DVec3 {
    [i.wrapping_sub(1), i + 1]
        .iter()
        .filter_map(|&j| path.get(j))
        .map(|&next| (path[i] - next).normalize_or_zero())
        .sum()
}

/// How far L exceeds its linear prediction over a step.
fn excess(cord: &Cord, step: Stress) -> f64 {
    let (from, to) = (cord.path_at(step.from), cord.path_at(step.to));
    Cord::length(&to)
        - Cord::length(&from)
        - (0..to.len()).map(|i| rate(&from, i).dot(to[i] - from[i])).sum::<f64>()
}

/// Some cords, as an energy.
pub struct Cords {
    cords: Vec<Cord>,
    /// For each cord, the slot of each pair of its blocks.
    slots: Vec<Vec<Slot>>,
    ramp: Ramp,
}

impl Cords {
    /// At their first lengths.
    pub fn new(cords: Vec<Cord>) -> Self {
        Self { cords, slots: Vec::new(), ramp: Ramp::STILL }
    }

    /// Sets each one's length at the two ends of a ramp.
    pub fn aim(&mut self, ramp: Ramp, lengths: impl Fn(usize) -> [f64; 2]) {
        self.ramp = ramp;
        self.cords.iter_mut().enumerate().for_each(|(i, cord)| cord.lengths = lengths(i));
    }

    fn stretch(&self, cord: &Cord, path: &[DVec3], time: f64) -> f64 {
        Cord::length(path) - self.ramp.at(time, cord.lengths)
    }
}

impl Energy for Cords {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        for cord in &self.cords {
            cord.blocks()
                .for_each(|(_, a)| cord.blocks().filter(|&(_, b)| b < a).for_each(|(_, b)| visit(a, b)));
        }
    }

    fn arrange(&mut self, layout: &Layout) {
        for cord in &mut self.cords {
            for eyelet in &mut cord.eyelets {
                if let Eyelet::Block(block) = eyelet {
                    *block = layout.places[*block as usize];
                }
            }
            let pairs =
                cord.blocks().flat_map(|(_, a)| cord.blocks().map(move |(_, b)| layout.pattern.slot(a, b)));
            self.slots.push(pairs.collect());
        }
    }

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for cord in &self.cords {
            let path = cord.path_at(x);
            let stretch = self.stretch(cord, &path, time).max(0.0);
            cord.blocks().for_each(|(i, block)| {
                part.add(gradient, block, rate(&path, i) * (cord.stiffness * stretch))
            });
            total += cord.stiffness * stretch * stretch / 2.0;
        }
        if part.index == 0 { total } else { 0.0 }
    }

    fn add_hessian(&self, _: &Part, At { x, time }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for (cord, slots) in self.cords.iter().zip(&self.slots) {
            let path = cord.path_at(x);
            let stretch = self.stretch(cord, &path, time);
            if stretch < -TAUT * Cord::length(&path) {
                continue;
            }
            let tension =
                cord.stiffness * (stretch - tangent.stress.map_or(0.0, |step| excess(cord, step))).max(0.0);
            let sideways = |i: usize, j: usize| {
                let (along, length) = path
                    .get(j)
                    .map_or_else(Default::default, |&other| (other - path[i]).normalize_and_length());
                if length > 0.0 {
                    (DMat3::IDENTITY - outer(along, along)) * (tension / length)
                } else {
                    DMat3::ZERO
                }
            };
            let pairs = cord.blocks().flat_map(|row| cord.blocks().map(move |column| (row, column)));
            for (((i, _), (j, _)), &slot) in pairs.zip(slots).filter(|((row, column), _)| row.1 >= column.1) {
                let turning = match i.abs_diff(j) {
                    0 => sideways(i, i.wrapping_sub(1)) + sideways(i, i + 1),
                    1 => -sideways(i, j),
                    _ => DMat3::ZERO,
                };
                columns.add(slot, outer(rate(&path, i) * cord.stiffness, rate(&path, j)) + turning);
            }
        }
    }

    fn add_excess(&self, part: &Part, step: Stress, time: f64, forces: &mut [Block]) {
        for cord in &self.cords {
            let path = cord.path_at(step.from);
            if self.stretch(cord, &path, time) >= -TAUT * Cord::length(&path) {
                let tension = cord.stiffness * excess(cord, step);
                cord.blocks().for_each(|(i, block)| part.add(forces, block, rate(&path, i) * tension));
            }
        }
    }
}
