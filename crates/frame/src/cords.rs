//! Cords that slide through eyelets and only pull: E = k max(0, L − L₀)² / 2, over the whole length L.

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Parameters, Part, Restraint, Slot, Step,
    Tangent, outer,
};
use glam::{DMat3, DVec3};

/// A cord this slack, as a share of its length, still counts as stiff, so that one which starts taut does. Any
/// more than rounding would hold back a cord that is going slack.
const TAUT: f64 = 1e-14;

/// What a cord passes through. `P` names a point of the model: for the solver, by its block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eyelet<P = u32> {
    /// A point of the model.
    Point(P),
    /// A point fixed in space.
    Anchor(DVec3),
}

/// One cord.
#[derive(Clone, Debug)]
pub struct Cord<P = u32> {
    /// From one end to the other.
    pub eyelets: Vec<Eyelet<P>>,
    /// In N/m.
    pub stiffness: f64,
    /// L₀, unless a drive draws some in.
    pub length: f64,
}

impl<P: Copy> Cord<P> {
    /// Where its eyelets are.
    pub fn path(&self, position: impl Fn(P) -> DVec3) -> Vec<DVec3> {
        let place = |eyelet: &Eyelet<P>| match *eyelet {
            Eyelet::Point(point) => position(point),
            Eyelet::Anchor(point) => point,
        };
        self.eyelets.iter().map(place).collect()
    }

    /// The same cord on the solver's blocks.
    pub fn on(&self, block: impl Fn(P) -> u32) -> Cord {
        let eyelet = |eyelet: &Eyelet<P>| match *eyelet {
            Eyelet::Point(point) => Eyelet::Point(block(point)),
            Eyelet::Anchor(point) => Eyelet::Anchor(point),
        };
        Cord {
            eyelets: self.eyelets.iter().map(eyelet).collect(),
            stiffness: self.stiffness,
            length: self.length,
        }
    }

    /// In newtons, with so much of it `pulled` in.
    pub fn tension(&self, position: impl Fn(P) -> DVec3, pulled: f64) -> f64 {
        self.stiffness * (Cord::length(&self.path(position)) - self.length + pulled).max(0.0)
    }
}

impl Cord {
    /// L.
    pub fn length(path: &[DVec3]) -> f64 {
        path.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    /// Its blocks, each with its place on the path.
    fn blocks(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let block = |(i, eyelet): (usize, &Eyelet)| {
            if let Eyelet::Point(block) = *eyelet { Some((i, block)) } else { None }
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
fn excess(cord: &Cord, step: Step) -> f64 {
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
    /// How much of each is drawn in, in metres.
    pulls: Parameter<f64>,
}

impl Cords {
    /// Adds cords, and gives how much of each is drawn in.
    pub fn add(assembly: &mut Assembly, cords: Vec<Cord>) -> Parameter<f64> {
        let pulls = assembly.parameters.add(cords.iter().map(|_| 0.0));
        assembly.add(Self { cords, slots: Vec::new(), pulls });
        pulls
    }

    /// Each cord with its path, and L − L₀.
    fn stretched<'a>(&'a self, at: At<'a>) -> impl Iterator<Item = (&'a Cord, Vec<DVec3>, f64)> {
        self.cords.iter().zip(&at.parameters[self.pulls]).map(move |(cord, pull)| {
            let path = cord.path_at(at.x);
            let stretch = Cord::length(&path) - (cord.length - pull);
            (cord, path, stretch)
        })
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
                if let Eyelet::Point(block) = eyelet {
                    *block = layout.places[*block as usize];
                }
            }
            let pairs =
                cord.blocks().flat_map(|(_, a)| cord.blocks().map(move |(_, b)| layout.pattern.slot(a, b)));
            self.slots.push(pairs.collect());
        }
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for (cord, path, stretch) in self.stretched(at).filter(|own| own.2 > 0.0) {
            cord.blocks().for_each(|(i, block)| {
                part.add(gradient, block, rate(&path, i) * (cord.stiffness * stretch))
            });
            total += cord.stiffness * stretch * stretch / 2.0;
        }
        if part.index == 0 { total } else { 0.0 }
    }

    fn add_hessian(&self, _: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for ((cord, path, stretch), slots) in self.stretched(at).zip(&self.slots) {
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

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        for (cord, path, _) in
            self.stretched(at).filter(|(_, path, stretch)| *stretch >= -TAUT * Cord::length(path))
        {
            let tension = cord.stiffness * excess(cord, Step { from: at.x, to });
            cord.blocks().for_each(|(i, block)| part.add(forces, block, rate(&path, i) * tension));
        }
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        self.stretched(at)
            .zip(&rates[self.pulls])
            .map(|((cord, _, stretch), rate)| cord.stiffness * stretch.max(0.0) * rate)
            .sum()
    }

    /// What an anchor can hold depends on which way it is pulled, so that is left to the solve.
    fn restraints(&self, visit: &mut dyn FnMut(u32, Restraint)) {
        let anchored = self.cords.iter().filter(|cord| cord.blocks().count() < cord.eyelets.len());
        anchored.flat_map(Cord::blocks).for_each(|(_, block)| visit(block, Restraint::Position));
    }
}

#[cfg(test)]
mod tests {
    use flexure_solver::{Hand, Hands, Kind, System, Unknown, derivative_errors};

    use super::*;

    #[test]
    fn cords_and_hands_have_their_derivatives() {
        let (mut random, mut assembly) = (fastrand::Rng::with_seed(1), Assembly::default());
        let mut point = || DVec3::new(random.f64(), random.f64(), random.f64());
        assembly.unknowns.extend((0..4).map(|_| Unknown {
            start: point(),
            mass: 1.0,
            kind: Kind::Position,
            held: glam::BVec3::FALSE,
        }));
        let [a, b, c, d] = [0, 1, 2, 3].map(Eyelet::Point);
        // One through a point twice, one from an anchor, and one that is slack.
        let paths =
            [(vec![a, b, c, a, d], 0.5), (vec![Eyelet::Anchor(point()), d, b], 0.1), (vec![a, c], 9.0)];
        let pulls = Cords::add(
            &mut assembly,
            paths.map(|(eyelets, length)| Cord { eyelets, stiffness: 3.0, length }).into(),
        );
        let hands = Hands::add(&mut assembly, vec![(1, 2.0), (2, 5.0)]);
        let mut rates = assembly.parameters.clone();
        rates[pulls].fill(0.3);
        rates[hands].fill(Hand { position: point(), grip: 0.0 });
        assembly.parameters[hands][0] = Hand { position: point(), grip: 1.0 };
        let errors = derivative_errors(System::new(assembly), None, Some(rates));
        assert!(errors.iter().all(|&error| error < 1e-7), "{errors:?}");
    }
}
