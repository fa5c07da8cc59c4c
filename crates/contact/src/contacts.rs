//! Contact as the solver sees it: a [barrier](crate::barrier) on each pair that touches,
//! [friction](crate::friction), and a [prediction](crate::prediction) of the pairs to come.

use flexure_solver::{ABSENT, AddTerm, Block, Contact, ContactState, Layout, Step, Tangent, outer};
use glam::{DMat3, DVec3};

use crate::barrier::Firmness;
use crate::body::{Body, Point};
use crate::friction::{Friction, Term};
use crate::pair::Pair;
use crate::prediction::Prediction;
use crate::search::Search;
use crate::touch::Touch;

/// The contact among some bodies. All but its constants is workspace, which each solve sets up from a state.
pub struct Contacts {
    /// Of each body.
    coefficients: Vec<f64>,
    /// Between two bodies, and within one once its start has been seen.
    between: Firmness,
    within: Option<Firmness>,
    size: f64,
    search: Search,
    /// How many points there are, if any of them rolls.
    rolled: Option<u32>,
    /// The points at the present iterate, and at the end of the last step.
    now: Vec<DVec3>,
    ahead: Vec<DVec3>,
    /// Whether the search has all the pairs that are near at the present iterate.
    is_searched: bool,
    /// There, ordered by their keys.
    touches: Vec<Touch>,
    /// F, in newtons.
    scale: f64,
    friction: Friction,
    prediction: Prediction,
}

/// Where each point is, and after the last the r ψ of each, for [friction](crate::friction).
fn position<'a>(points: &'a [Point], x: &'a [Block]) -> impl Fn(u32) -> DVec3 + Copy + 'a {
    |i| match points.get(i as usize) {
        Some(point) => x[point.block as usize].vector() + point.arm(x),
        None => Some(&points[i as usize - points.len()])
            .filter(|point| point.rolls)
            .map_or(DVec3::ZERO, |point| x[point.turning[0] as usize].vector() * (point.core + point.skin)),
    }
}

fn gather(points: &[Point], rolled: Option<u32>, x: &[Block], positions: &mut Vec<DVec3>) {
    positions.clear();
    positions.extend((0..points.len() as u32 + rolled.unwrap_or(0)).map(position(points, x)));
}

/// Where a term's forces act: at each point, its block, and any turning block with the arm from there.
struct Mounts([(u32, Option<(u32, DVec3)>); 4]);

impl Mounts {
    fn scatter(&self, forces: [DVec3; 4], sums: &mut [Block]) {
        for ((block, turning), force) in self.0.into_iter().zip(forces) {
            let both =
                [(block, force)].into_iter().chain(turning.map(|(block, arm)| (block, arm.cross(force))));
            both.for_each(|(block, own)| {
                sums.get_mut(block as usize).into_iter().for_each(|sum| *sum += own.into())
            });
        }
    }

    /// Reports a Hessian by the points that are `involved`. Their gradient, which is asked for only if any is on an
    /// arm, swings with that.
    fn add(
        &self,
        involved: [bool; 4],
        entry: &dyn Fn(usize, usize) -> DMat3,
        gradient: impl FnOnce() -> [DVec3; 4],
        add: AddTerm,
    ) {
        let blocks: [u32; 8] = std::array::from_fn(|i| match self.0[i % 4] {
            _ if !involved[i % 4] => ABSENT,
            (block, _) if i < 4 => block,
            (_, turning) => turning.map_or(ABSENT, |own| own.0),
        });
        if blocks[4..] == [ABSENT; 4] {
            return add(&blocks[..4], entry);
        }
        let (arms, gradient) = (self.0.map(|own| own.1.unwrap_or_default().1), gradient());
        let turned = |arm: DVec3, own: DMat3| {
            DMat3::from_cols(arm.cross(own.x_axis), arm.cross(own.y_axis), arm.cross(own.z_axis))
        };
        add(&blocks, &|i, j| {
            let (arm, rate, mut own) = (arms[i % 4], gradient[i % 4], entry(i % 4, j % 4));
            if j >= 4 {
                own = turned(arms[j - 4], own.transpose()).transpose();
            }
            match (i >= 4, i == j) {
                (false, _) => own,
                (true, false) => turned(arm, own),
                (true, true) => {
                    turned(arm, own) + (outer(arm, rate) + outer(rate, arm)) / 2.0
                        - DMat3::IDENTITY * arm.dot(rate)
                }
            }
        });
    }
}

impl Contacts {
    /// `search` is among these bodies, of which the obstacles come last. Their extent is about `size`.
    pub fn new(search: Search, bodies: &[Body], firmness: Firmness, size: f64) -> Self {
        let points = search.points.len();
        Self {
            coefficients: bodies.iter().map(|body| body.friction).collect(),
            between: firmness,
            within: None,
            size,
            rolled: search.points.iter().any(|point| point.rolls).then_some(points as u32),
            search,
            now: Vec::with_capacity(points),
            ahead: Vec::with_capacity(points),
            is_searched: false,
            touches: Vec::new(),
            scale: 0.0,
            friction: Friction::default(),
            prediction: Prediction::default(),
        }
    }

    fn bodies(&self, pair: &Pair) -> [usize; 2] {
        [0, 3].map(|i| self.search.body(pair.points[i]))
    }

    /// Those of a pair's barrier.
    fn mounts(&self, pair: &Pair, x: &[Block]) -> Mounts {
        let mount = |point: &Point| {
            (
                point.block,
                (point.turning[0] != ABSENT && point.offset != DVec3::ZERO)
                    .then(|| (point.turning[0], point.arm(x))),
            )
        };
        Mounts(pair.points.map(|point| mount(&self.search.points[point as usize])))
    }

    /// Those of its friction, which acts on the surface of what rolls.
    fn grips_of(&self, term: &Term, x: &[Block]) -> Mounts {
        let mut mounts = self.mounts(&term.pair, x);
        for ((mount, point), weight) in mounts.0.iter_mut().zip(term.pair.points).zip(term.weights) {
            if let Point { rolls: true, turning, core, skin, .. } = self.search.points[point as usize] {
                let arm = mount.1.unwrap_or_default().1 - term.normal * ((core + skin) * weight.signum());
                mount.1 = Some((turning[0], arm));
            }
        }
        mounts
    }

    /// The least share of its range that a pair keeps: within one body, and between two.
    fn deepest(&self) -> [f64; 2] {
        let mut deepest = [1.0; 2];
        for touch in self.touches.iter().filter(|touch| touch.is_whole()) {
            let [one, other] = self.bodies(&touch.pair);
            let own = &mut deepest[usize::from(one != other)];
            *own = touch.depth().min(*own);
        }
        deepest
    }

    /// μ N at each pair that touches.
    fn friction_limits(&self) -> Vec<f64> {
        // Obstacles come after what they meet, and beams after a sheet.
        let coefficient =
            |pair: &Pair| self.coefficients[self.search.body(pair.points[0].max(pair.points[3]))];
        self.touches.iter().map(|touch| coefficient(&touch.pair) * touch.expected() * self.scale).collect()
    }
}

impl Contact for Contacts {
    fn arrange(&mut self, layout: &Layout) {
        for point in &mut self.search.points {
            point.block = layout.places[point.block as usize];
            if let Some(&place) = layout.places.get(point.turning[0] as usize) {
                point.turning = [place, layout.orientation(place)];
            }
        }
    }

    fn is_clear(&mut self, step: Step) -> bool {
        gather(&self.search.points, self.rolled, step.from, &mut self.now);
        let is_safe = self.limit(step.to) == 1.0;
        self.is_searched = false;
        let mut near = self.search.near.drain(..);
        is_safe
            && near.all(|pair| pair.clearance(&pair.patch(|point| self.ahead[point as usize])) >= pair.range)
    }

    fn begin(&mut self, x: &[Block], state: &ContactState) {
        gather(&self.search.points, self.rolled, x, &mut self.ahead);
        if !std::mem::replace(&mut self.is_searched, true) || self.ahead != self.now {
            self.search.sweep(&self.ahead, &self.ahead);
        }
        (self.touches, self.friction, self.prediction) = Default::default();
        self.follow(x);
        let [within, between] = self.deepest();
        self.within.get_or_insert(self.between.sparing(within));
        self.scale = self.between.eased(state.barrier, within.min(between));
        self.friction = Friction::new(
            (self.size, self.rolled),
            &self.now,
            &state.slips,
            self.touches.iter().zip(self.friction_limits()),
        );
    }

    fn state(&self, x: &[Block]) -> ContactState {
        let place = |touch: &Touch| {
            let own = (0..2).map(|i| self.now[touch.pair.points[i] as usize] * touch.weights[i].max(0.0));
            let position =
                own.sum::<DVec3>() - touch.normal * self.search.points[touch.pair.points[0] as usize].core;
            let gap = if touch.is_whole() { touch.depth() } else { 1.0 };
            flexure_solver::Touch {
                bodies: self.bodies(&touch.pair),
                position,
                force: touch.push().0 * self.scale,
                gap,
            }
        };
        let (touches, slips) = (self.touches.iter().map(place).collect(), self.friction.slips(&self.now));
        let mut state = ContactState { touches, gradient: Vec::new(), barrier: self.scale, slips };
        if state.is_touching() {
            state.gradient.resize(x.len(), Block::default());
            self.add_gradient(x, &mut state.gradient);
        }
        state
    }

    fn limit(&mut self, to: &[Block]) -> f64 {
        gather(&self.search.points, self.rolled, to, &mut self.ahead);
        self.search.sweep(&self.now, &self.ahead)
    }

    fn predict(&mut self, straight: &[Block], work: Option<f64>) -> bool {
        let approach =
            |touch: &Touch| touch.approach(&touch.pair.patch(position(&self.search.points, straight)));
        let stopping = self.search.near.iter().filter(|pair| pair.share < 1.0);
        let stopping =
            Vec::from_iter(stopping.map(|pair| Touch::new(pair, |point| self.now[point as usize])));
        self.prediction.update([&self.touches, &stopping], approach, work, self.scale)
    }

    fn follow(&mut self, x: &[Block]) -> bool {
        gather(&self.search.points, self.rolled, x, &mut self.ahead);
        let is_gripping = self.friction.is_steady([&self.now, &self.ahead]);
        std::mem::swap(&mut self.now, &mut self.ahead);
        let at = |point: u32| self.now[point as usize];
        let mut touches = Vec::from_iter(
            self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0),
        );
        touches.sort_unstable_by_key(|touch| touch.pair.key());
        self.search.near.clear();
        self.search.near.extend(touches.iter().map(|touch| touch.pair));
        let has_landed = self.prediction.land(&self.touches, &mut touches, at, self.scale);
        self.touches = touches;
        is_gripping && has_landed && self.touches.iter().all(Touch::is_settled)
    }

    fn adapt(&mut self, minimum: bool) -> bool {
        let (limits, before) = (self.friction_limits(), self.scale);
        let has_changed = self.friction.update(&self.now, self.touches.iter().zip(limits), minimum);
        let firmnesses = [self.within.unwrap_or(self.between), self.between].into_iter().zip(self.deepest());
        self.scale = firmnesses.map(|(own, least)| own.raised(before, least, minimum)).fold(before, f64::max);
        has_changed || self.scale != before
    }

    fn grips(&self, visit: &mut dyn FnMut([u32; 2])) {
        let blocks = |pair: &Pair| [0, 3].map(|i| self.search.points[pair.points[i] as usize].block);
        self.friction.terms.iter().for_each(|term| visit(blocks(&term.pair)));
    }

    fn add_gradient(&self, x: &[Block], gradient: &mut [Block]) -> f64 {
        let (at, mut total) = (position(&self.search.points, x), 0.0);
        for touch in
            self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0)
        {
            let (energy, rates) = touch.gradient();
            total += energy * self.scale;
            self.mounts(&touch.pair, x).scatter(rates.map(|rate| rate * self.scale), gradient);
        }
        for term in &self.friction.terms {
            let (energy, force) = term.gradient(at);
            total += energy;
            self.grips_of(term, x).scatter(term.weights.map(|weight| force * weight), gradient);
        }
        total
    }

    fn add_hessian(&self, x: &[Block], tangent: Tangent, add: AddTerm) {
        for touch in &self.touches {
            let gradient = || touch.gradient().1.map(|rate| rate * (self.scale * tangent.softening));
            self.mounts(&touch.pair, x).add(
                touch.involved(),
                &touch.hessian(self.scale, tangent.softening),
                gradient,
                add,
            );
        }
        let mut add_weighed = |mounts: Mounts, weights: [f64; 4], stiffness: DMat3| {
            let entry = |i: usize, j: usize| stiffness * (weights[i] * weights[j]);
            mounts.add(weights.map(|weight| weight != 0.0), &entry, Default::default, add);
        };
        for (touch, stiffness) in self.prediction.springs() {
            add_weighed(
                self.mounts(&touch.pair, x),
                touch.weights,
                outer(touch.normal, touch.normal) * stiffness,
            );
        }
        let step = tangent.stress.map(|step| [step.from, step.to].map(|x| position(&self.search.points, x)));
        for term in &self.friction.terms {
            add_weighed(
                self.grips_of(term, x),
                term.weights,
                term.hessian(position(&self.search.points, x), step, tangent.softening),
            );
        }
    }

    fn add_excess(&self, to: &[Block], forces: &mut [Block]) {
        let touches = self.touches.iter().map(|touch| (touch, touch.push().1 * self.scale));
        for (touch, stiffness) in touches.chain(self.prediction.springs()) {
            let excess = touch.excess(&touch.pair.patch(position(&self.search.points, to)));
            let force = touch.normal * (excess * stiffness);
            self.mounts(&touch.pair, to).scatter(touch.weights.map(|weight| force * weight), forces);
        }
    }
}
