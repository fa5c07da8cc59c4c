//! Contact as the solver sees it.
//!
//! A step that stops at the first new pair would find them one at a time. So every pair in a step's way gets
//! a *brace*: a stiffness along its normal with no force, which slows the next step as it nears them. A brace
//! is the force that the pair is expected to carry over the distance left, as in interior-point methods. It
//! goes once the pair touches or no longer approaches, and so leaves no trace in the answer.

use std::collections::BTreeMap;

use flexure_solver::{ABSENT, AddTerm, Block, Contact, Stress, Tangent, outer};
use glam::DVec3;

use crate::body::{Body, Point};
use crate::friction::Grip;
use crate::pair::{DEEPER, Key, LANDING, Pair};
use crate::search::Search;
use crate::touch::Touch;

/// With all pairs above this share of their range, the barrier is softened again.
const SHALLOW: f64 = 0.99;
/// ε in friction, over the size of the bodies.
const GIVE: f64 = 2e-5;
/// Of the change in friction forces, over their limits.
const FRICTION_TOLERANCE: f64 = 3e-3;

/// How F, the barrier's scale, follows the loads.
#[derive(Clone, Copy, Debug)]
pub struct Firmness {
    /// The least and the most that it may be, in newtons.
    pub limits: [f64; 2],
    /// It rises until every pair keeps this share of its range at a minimum, and half of that on the way.
    pub kept: f64,
}

impl Firmness {
    /// What is kept by layers that are left to give. A coarse mesh cannot bend around those in a tight fold, and
    /// forcing them apart would wreck it.
    const GIVING: f64 = 0.05;

    /// For a fold, of a sheet that some forces bend and crush.
    pub fn giving([bending, crushing]: [f64; 2]) -> Self {
        Self { limits: [10.0 * bending, crushing], kept: Self::GIVING }
    }
}

/// Where two bodies touch, or a sheet touches itself.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The two, in the order given.
    pub bodies: [usize; 2],
    /// In metres.
    pub position: DVec3,
    /// Along the normal, in newtons.
    pub force: f64,
}

#[derive(Clone, Copy)]
struct Brace {
    touch: Touch,
    /// In newtons.
    force: f64,
}

impl Brace {
    fn stiffness(&self) -> f64 {
        self.force / Self::slack(&self.touch)
    }

    /// How much nearer it may come in a step.
    fn slack(touch: &Touch) -> f64 {
        if touch.depth() > 1.0 {
            touch.clearance - LANDING * touch.pair.range
        } else {
            (1.0 - DEEPER) * touch.clearance
        }
    }
}

/// The contact among some bodies.
pub struct Contacts {
    search: Search,
    frictions: Vec<f64>,
    firmness: Firmness,
    /// What a sheet keeps from itself. That is less if it starts squeezed.
    kept_within: Option<f64>,
    force: f64,
    give: f64,
    /// The points as the solve began, in the tracked state, and at the end of the last sweep.
    begun: Vec<DVec3>,
    now: Vec<DVec3>,
    ahead: Vec<DVec3>,
    /// In the tracked state, ordered by their keys.
    touches: Vec<Touch>,
    /// The force on each that the step under way predicts, over F.
    loads: Vec<f64>,
    braces: BTreeMap<Key, Brace>,
    grips: Vec<Grip>,
    /// The slip of each grip as the solve began.
    slips: BTreeMap<Key, DVec3>,
    /// The share of the way that grips follow the normal forces, and how far they were from those last.
    pace: (f64, f64),
}

fn position<'a>(points: &'a [Point], x: &'a [Block]) -> impl Fn(u32) -> DVec3 + Copy + 'a {
    |point| x[points[point as usize].block as usize].vector() + points[point as usize].offset
}

fn gather(points: &[Point], x: &[Block], positions: &mut Vec<DVec3>) {
    positions.clear();
    positions.extend((0..points.len() as u32).map(position(points, x)));
}

impl Contacts {
    /// `search` is among these bodies, of which the obstacles come last. Their extent is about `size`.
    pub fn new(search: Search, bodies: &[Body], firmness: Firmness, size: f64) -> Self {
        let points = search.points.len();
        Self {
            search,
            frictions: bodies.iter().map(|body| body.friction).collect(),
            firmness,
            kept_within: None,
            force: firmness.limits[0],
            give: GIVE * size,
            begun: Vec::new(),
            now: Vec::with_capacity(points),
            ahead: Vec::with_capacity(points),
            touches: Vec::new(),
            loads: Vec::new(),
            braces: BTreeMap::new(),
            grips: Vec::new(),
            slips: BTreeMap::new(),
            pace: (1.0, f64::INFINITY),
        }
    }

    /// All that touches in the last accepted state.
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.touches.iter().map(|touch| {
            let bodies = self.bodies(&touch.pair);
            let own = (0..2).map(|i| self.now[touch.pair.points[i] as usize] * touch.weights[i].max(0.0));
            let position =
                own.sum::<DVec3>() - touch.normal * self.search.points[touch.pair.points[0] as usize].core;
            Place { bodies, position, force: touch.push().0 * self.force }
        })
    }

    fn bodies(&self, pair: &Pair) -> [usize; 2] {
        [0, 3].map(|i| self.search.body(pair.points[i]))
    }

    fn blocks(&self, pair: &Pair, involved: [bool; 4]) -> [u32; 4] {
        [0, 1, 2, 3]
            .map(|i| if involved[i] { self.search.points[pair.points[i] as usize].block } else { ABSENT })
    }

    fn scatter(&self, pair: &Pair, vectors: [DVec3; 4], sums: &mut [Block]) {
        for (block, vector) in self.blocks(pair, [true; 4]).into_iter().zip(vectors) {
            sums.get_mut(block as usize).into_iter().for_each(|sum| *sum += vector.into());
        }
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

    fn friction_forces(&self, positions: &[DVec3]) -> impl Iterator<Item = DVec3> {
        self.grips.iter().map(|grip| grip.gradient(|point| positions[point as usize]).1)
    }

    /// The grips that the present normal forces call for.
    fn fresh_grips(&self) -> Vec<Grip> {
        let grip = |&Touch { pair, weights, normal, .. }: &Touch, push: f64| {
            // Obstacles come after what they meet.
            let friction = self.frictions[self.search.body(pair.points[0].max(pair.points[3]))];
            let limit = friction * push * self.force;
            let grip = Grip { pair, weights, normal, limit, give: self.give, anchor: DVec3::ZERO };
            let slip = self.slips.get(&pair.key()).copied().unwrap_or_default();
            (limit > 0.0)
                .then(|| Grip { anchor: grip.weighed(|point| self.begun[point as usize]) - slip, ..grip })
        };
        self.touches.iter().filter_map(|touch| grip(touch, touch.expected())).collect()
    }

    /// Moves the grips toward those that the normal forces call for. Returns whether that changed them.
    ///
    /// Friction changes the normal forces in turn, and may do so by more than it changed itself. So the share
    /// of the way that is gone halves whenever the difference fails to shrink.
    fn regrip(&mut self, minimum: bool) -> bool {
        let mut grips = BTreeMap::new();
        grips.extend(self.grips.iter().map(|&grip| (grip.pair.key(), (grip, grip.limit, 0.0))));
        for grip in self.fresh_grips() {
            let old = grips.get(&grip.pair.key()).map_or(0.0, |own| own.1);
            grips.insert(grip.pair.key(), (grip, old, grip.limit));
        }
        let used =
            |grip: Grip| Grip { limit: 1.0, ..grip }.gradient(|point| self.now[point as usize]).1.length();
        let change: f64 =
            grips.values().map(|&(grip, old, new)| (new - old).abs() * used(grip).max(0.1)).sum();
        let (limit, (pace, last)): (f64, _) = (grips.values().map(|own| own.2).sum(), &mut self.pace);
        if minimum && change > 0.7 * std::mem::replace(last, change) {
            *pace /= 2.0;
        }
        if *pace * change <= FRICTION_TOLERANCE * limit {
            return false;
        }
        let pace = if limit == 0.0 { 1.0 } else { *pace };
        let moved =
            grips.into_values().map(|(grip, old, new)| Grip { limit: old + (new - old) * pace, ..grip });
        self.grips = moved.filter(|grip| grip.limit > 0.0).collect();
        true
    }
}

impl Contact for Contacts {
    fn arrange(&mut self, places: &[u32]) {
        self.search.points.iter_mut().for_each(|point| point.block = places[point.block as usize]);
    }

    fn is_clear(&mut self, step: Stress) -> bool {
        gather(&self.search.points, step.from, &mut self.now);
        let is_safe = self.sweep(step) == 1.0;
        let mut near = self.search.near.drain(..);
        is_safe
            && near.all(|pair| pair.clearance(&pair.patch(|point| self.ahead[point as usize])) >= pair.range)
    }

    fn begin(&mut self, x: &[Block]) {
        self.braces.clear();
        self.pace = (1.0, f64::INFINITY);
        self.loads.clear();
        gather(&self.search.points, x, &mut self.ahead);
        if self.ahead == self.now {
            let carried = |grip: &Grip| (grip.pair.key(), grip.carried(|point| self.now[point as usize]));
            self.slips = self.grips.iter().map(carried).collect();
        } else {
            self.search.sweep(&self.ahead, &self.ahead);
            self.track(x);
        }
        let ([within, between], kept) = (self.deepest(), self.firmness.kept);
        self.kept_within.get_or_insert(if within < kept {
            (within * within).max(Firmness::GIVING)
        } else {
            kept
        });
        if within.min(between) > SHALLOW {
            self.force = (self.force / 1.5).max(self.firmness.limits[0]);
        }
        self.begun.clone_from(&self.now);
        self.grips = self.fresh_grips();
    }

    fn end(&mut self) {
        self.braces.clear();
    }

    fn sweep(&mut self, step: Stress) -> f64 {
        gather(&self.search.points, step.to, &mut self.ahead);
        self.search.sweep(&self.now, &self.ahead)
    }

    fn brace(&mut self, straight: &[Block], work: Option<f64>) -> bool {
        let approach =
            |touch: &Touch| touch.approach(&touch.pair.patch(position(&self.search.points, straight)));
        let load = |touch: &Touch| touch.push().0 + touch.push().1 * approach(touch);
        self.loads = self.touches.iter().map(load).collect();
        self.braces.retain(|_, brace| {
            let share = approach(&brace.touch) / Brace::slack(&brace.touch);
            brace.force *= share.min(20.0);
            share > 0.1
        });
        // A pair that its own linear prediction does not bring near was stopped by the step's curvature.
        let stopping = self.search.near.iter().filter(|pair| pair.share < 1.0);
        let touches = Vec::from_iter(stopping.map(|pair| Touch::new(pair, |point| self.now[point as usize])));
        let is_foreseen = |touch: &&Touch| approach(touch) > 0.9 * Brace::slack(touch);
        let new = Vec::from_iter(
            touches.iter().filter(is_foreseen).filter(|touch| !self.braces.contains_key(&touch.pair.key())),
        );
        for &&touch in &new {
            // The force at which these pairs together would take up the work of the part that they forbid.
            let slack = Brace::slack(&touch);
            let approach = approach(&touch).max(1.5 * slack);
            let force = work.map_or(self.force, |work| {
                work.abs() * (approach - slack) / (new.len() as f64 * approach.powi(2))
            });
            self.braces.insert(touch.pair.key(), Brace { touch, force });
        }
        let first = touches.iter().min_by(|a, b| a.pair.share.total_cmp(&b.pair.share));
        first.is_some_and(|first| {
            is_foreseen(&first) && first.pair.share * approach(first) > 0.5 * Brace::slack(first)
        })
    }

    fn track(&mut self, x: &[Block]) -> bool {
        gather(&self.search.points, x, &mut self.ahead);
        let slipped: f64 = match self.grips.is_empty() {
            true => 0.0,
            false => self
                .friction_forces(&self.now)
                .zip(self.friction_forces(&self.ahead))
                .map(|(a, b)| a.distance(b))
                .sum(),
        };
        std::mem::swap(&mut self.now, &mut self.ahead);
        let at = |point: u32| self.now[point as usize];
        let mut touches = Vec::from_iter(
            self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0),
        );
        touches.sort_unstable_by_key(|touch| touch.pair.key());
        self.search.near.clear();
        self.search.near.extend(touches.iter().map(|touch| touch.pair));
        let find = |touches: &[Touch], pair: &Pair| {
            touches.binary_search_by_key(&pair.key(), |touch| touch.pair.key()).ok()
        };
        let (mut loads, mut is_steady) = (vec![None; touches.len()], true);
        for (old, load) in self.touches.iter().zip(self.loads.drain(..)) {
            match find(&touches, &old.pair) {
                Some(i) => loads[i] = Some(load),
                // Only the step's curvature lifted it off.
                None if load > 0.0 => {
                    _ = self.braces.insert(old.pair.key(), Brace { touch: *old, force: load * self.force })
                }
                None => is_steady = false,
            }
        }
        self.braces.retain(|_, brace| {
            brace.touch = Touch::new(&brace.touch.pair, at);
            let landed = find(&touches, &brace.touch.pair).filter(|_| brace.touch.is_whole());
            landed.inspect(|&i| *loads[i].get_or_insert(0.0) += brace.force / self.force).is_none()
        });
        for (touch, load) in touches.iter_mut().zip(loads) {
            load.into_iter().for_each(|load| touch.expect(load));
        }
        is_steady &= self.braces.is_empty() && touches.iter().all(Touch::is_settled);
        self.touches = touches;
        is_steady && slipped <= 0.01 * self.grips.iter().map(|grip| grip.limit).sum::<f64>()
    }

    fn adapt(&mut self, minimum: bool) -> bool {
        let regrips = self.regrip(minimum);
        let (before, kept) = (self.force, self.firmness.kept);
        for (deepest, kept) in self.deepest().into_iter().zip([self.kept_within.unwrap_or(kept), kept]) {
            if deepest < if minimum { kept } else { kept / 2.0 } {
                // Force goes as 1 / y² − 1. At a minimum, aim for well above what is needed.
                let rise = if minimum { 2.5 * (deepest.powi(-2) - 1.0) / (kept.powi(-2) - 1.0) } else { 4.0 };
                self.force = (before * rise).max(self.force).min(self.firmness.limits[1]);
            }
        }
        regrips || self.force != before
    }

    fn is_touching(&self) -> bool {
        !(self.touches.is_empty() && self.grips.is_empty())
    }

    fn add_gradient(&self, x: &[Block], gradient: &mut [Block]) -> f64 {
        let (at, mut total) = (position(&self.search.points, x), 0.0);
        for touch in
            self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0)
        {
            let (energy, rates) = touch.gradient();
            total += energy * self.force;
            self.scatter(&touch.pair, rates.map(|rate| rate * self.force), gradient);
        }
        for grip in &self.grips {
            let (energy, force) = grip.gradient(at);
            total += energy;
            self.scatter(&grip.pair, grip.weights.map(|weight| force * weight), gradient);
        }
        total
    }

    fn add_hessian(&self, x: &[Block], tangent: Tangent, add: AddTerm) {
        for touch in &self.touches {
            add(self.blocks(&touch.pair, touch.involved()), &touch.hessian(self.force, tangent.softening));
        }
        let mut add_weighed = |pair: &Pair, weights: [f64; 4], stiffness: glam::DMat3| {
            add(self.blocks(pair, weights.map(|weight| weight != 0.0)), &|i, j| {
                stiffness * (weights[i] * weights[j])
            });
        };
        for brace @ Brace { touch, .. } in self.braces.values() {
            add_weighed(&touch.pair, touch.weights, outer(touch.normal, touch.normal) * brace.stiffness());
        }
        let step = tangent.stress.map(|step| [step.from, step.to].map(|x| position(&self.search.points, x)));
        for grip in &self.grips {
            add_weighed(
                &grip.pair,
                grip.weights,
                grip.hessian(position(&self.search.points, x), step, tangent.softening),
            );
        }
    }

    fn add_excess(&self, step: Stress, forces: &mut [Block]) {
        let touches = self.touches.iter().map(|touch| (touch, touch.push().1 * self.force));
        for (touch, stiffness) in
            touches.chain(self.braces.values().map(|brace| (&brace.touch, brace.stiffness())))
        {
            let excess = touch.excess(&touch.pair.patch(position(&self.search.points, step.to)));
            let force = touch.normal * (excess * stiffness);
            self.scatter(&touch.pair, touch.weights.map(|weight| force * weight), forces);
        }
    }
}
