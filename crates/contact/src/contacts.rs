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

/// The least share of its range that a pair is left with at a minimum, and on the way there, before the
/// barrier is stiffened; and the share above which it is softened again.
const DEEPEST: [f64; 2] = [0.5, 0.93];
const SHALLOW: f64 = 0.99;
/// ε in friction, over the size of the bodies.
const GIVE: f64 = 2e-5;

/// The least and the most that F, the barrier's scale, may be, in newtons. Between them it follows the loads.
#[derive(Clone, Copy, Debug)]
pub struct Firmness(pub [f64; 2]);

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
        if touch.depth() > 1.0 { touch.clearance - LANDING * touch.pair.range } else { (1.0 - DEEPER) * touch.clearance }
    }
}

/// The contact among some bodies.
pub struct Contacts {
    search: Search,
    frictions: Vec<f64>,
    firmness: Firmness,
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
}

fn position<'a>(points: &'a [Point], x: &'a [Block]) -> impl Fn(u32) -> DVec3 + Copy + 'a {
    |point| x[points[point as usize].block as usize].vector() + points[point as usize].offset
}

fn gather(points: &[Point], x: &[Block], positions: &mut Vec<DVec3>) {
    positions.clear();
    positions.extend((0..points.len() as u32).map(position(points, x)));
}

impl Contacts {
    /// `search` is among these bodies, whose extent is about `size`.
    pub fn new(search: Search, bodies: &[Body], firmness: Firmness, size: f64) -> Self {
        Self {
            search,
            frictions: bodies.iter().map(|body| body.friction.unwrap_or(0.0)).collect(),
            firmness,
            force: firmness.0[0],
            give: GIVE * size,
            begun: Vec::new(),
            now: Vec::new(),
            ahead: Vec::new(),
            touches: Vec::new(),
            loads: Vec::new(),
            braces: BTreeMap::new(),
            grips: Vec::new(),
            slips: BTreeMap::new(),
        }
    }

    /// All that touches in the last accepted state.
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.touches.iter().map(|touch| {
            let bodies = [0, 3].map(|i| self.search.body(touch.pair.points[i]));
            let own = (0..2).map(|i| self.now[touch.pair.points[i] as usize] * touch.weights[i].max(0.0));
            let position = own.sum::<DVec3>() - touch.normal * self.search.points[touch.pair.points[0] as usize].core;
            Place { bodies, position, force: touch.push().0 * self.force }
        })
    }

    fn blocks(&self, pair: &Pair, involved: [bool; 4]) -> [u32; 4] {
        [0, 1, 2, 3].map(|i| if involved[i] { self.search.points[pair.points[i] as usize].block } else { ABSENT })
    }

    fn scatter(&self, pair: &Pair, vectors: [DVec3; 4], sums: &mut [Block]) {
        for (block, vector) in self.blocks(pair, [true; 4]).into_iter().zip(vectors) {
            sums.get_mut(block as usize).into_iter().for_each(|sum| *sum += vector.into());
        }
    }

    fn deepest(&self) -> f64 {
        let firm = self.touches.iter().filter(|touch| touch.is_whole());
        firm.map(Touch::depth).fold(1.0, f64::min)
    }

    fn friction_forces(&self, positions: &[DVec3]) -> impl Iterator<Item = DVec3> {
        self.grips.iter().map(|grip| grip.gradient(|point| positions[point as usize]).1)
    }

    /// The grips that the present normal forces call for.
    fn fresh_grips(&self) -> Vec<Grip> {
        let grip = |&Touch { pair, weights, normal, .. }: &Touch, push: f64| {
            let friction: f64 = [0, 3].iter().map(|&i| self.frictions[self.search.body(pair.points[i])]).sum();
            let limit = friction * push * self.force;
            let grip = Grip { pair, weights, normal, limit, give: self.give, anchor: DVec3::ZERO };
            let slip = self.slips.get(&pair.key()).copied().unwrap_or_default();
            (limit > 0.0).then(|| Grip { anchor: grip.weighed(|point| self.begun[point as usize]) - slip, ..grip })
        };
        self.touches.iter().filter_map(|touch| grip(touch, touch.push().0)).collect()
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
        is_safe && near.all(|pair| pair.clearance(&pair.patch(|point| self.ahead[point as usize])) >= pair.range)
    }

    fn begin(&mut self, x: &[Block]) {
        self.braces.clear();
        self.loads.clear();
        gather(&self.search.points, x, &mut self.ahead);
        if self.ahead == self.now {
            let carried = |grip: &Grip| (grip.pair.key(), grip.carried(|point| self.now[point as usize]));
            self.slips = self.grips.iter().map(carried).collect();
        } else {
            self.search.sweep(&self.ahead, &self.ahead);
            self.track(x);
        }
        if self.deepest() > SHALLOW {
            self.force = (self.force / 1.5).max(self.firmness.0[0]);
        }
        self.begun.clone_from(&self.now);
        self.grips = self.fresh_grips();
    }

    fn sweep(&mut self, step: Stress) -> f64 {
        gather(&self.search.points, step.to, &mut self.ahead);
        self.search.sweep(&self.now, &self.ahead)
    }

    fn brace(&mut self, straight: &[Block], work: Option<f64>) -> bool {
        let approach = |touch: &Touch| touch.approach(&touch.pair.patch(position(&self.search.points, straight)));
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
        let new = Vec::from_iter(touches.iter().filter(is_foreseen).filter(|touch| !self.braces.contains_key(&touch.pair.key())));
        for &&touch in &new {
            // The force at which these pairs together would take up the work of the part that they forbid.
            let slack = Brace::slack(&touch);
            let approach = approach(&touch).max(1.5 * slack);
            let force = work.map_or(self.force, |work| work.abs() * (approach - slack) / (new.len() as f64 * approach.powi(2)));
            self.braces.insert(touch.pair.key(), Brace { touch, force });
        }
        let first = touches.iter().min_by(|a, b| a.pair.share.total_cmp(&b.pair.share));
        if std::env::var_os("TRACE").is_some() && let Some(t) = first { eprintln!("   lim {:?}{:?} sh {:.3} y {:.3} r {:.1e} whole {} app/sl {:.1} w {:.2?}", t.pair.kind, t.pair.points, t.pair.share, t.depth(), t.pair.range, t.is_whole(), approach(t) / Brace::slack(t), t.weights); }
        first.is_some_and(|first| is_foreseen(&first) && first.pair.share * approach(first) > 0.5 * Brace::slack(first))
    }

    fn track(&mut self, x: &[Block]) -> bool {
        gather(&self.search.points, x, &mut self.ahead);
        let slipped: f64 = match self.grips.is_empty() {
            true => 0.0,
            false => self.friction_forces(&self.now).zip(self.friction_forces(&self.ahead)).map(|(a, b)| a.distance(b)).sum(),
        };
        std::mem::swap(&mut self.now, &mut self.ahead);
        let at = |point: u32| self.now[point as usize];
        let mut touches = Vec::from_iter(self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0));
        touches.sort_unstable_by_key(|touch| touch.pair.key());
        self.search.near.clear();
        self.search.near.extend(touches.iter().map(|touch| touch.pair));
        let find = |touches: &[Touch], pair: &Pair| touches.binary_search_by_key(&pair.key(), |touch| touch.pair.key()).ok();
        let (mut loads, mut is_steady) = (vec![None; touches.len()], true);
        for (old, load) in self.touches.iter().zip(self.loads.drain(..)) {
            match find(&touches, &old.pair) {
                Some(i) => loads[i] = Some(load),
                // Only the step's curvature lifted it off.
                None if load > 0.0 => _ = self.braces.insert(old.pair.key(), Brace { touch: *old, force: load * self.force }),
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
        if std::env::var_os("TRACE").is_some() { eprintln!("      touches {} braces {} deepest {:.3} F {:.2e} steady {is_steady}", touches.len(), self.braces.len(), self.deepest(), self.force); }
        self.touches = touches;
        is_steady && slipped <= 0.01 * self.grips.iter().map(|grip| grip.limit).sum::<f64>()
    }

    fn adapt(&mut self, minimum: bool) -> bool {
        let grips = self.fresh_grips();
        let mut changes = BTreeMap::<Key, DVec3>::new();
        for (grip, sign) in self.grips.iter().map(|grip| (grip, -1.0)).chain(grips.iter().map(|grip| (grip, 1.0))) {
            *changes.entry(grip.pair.key()).or_default() += grip.gradient(|point| self.now[point as usize]).1 * sign;
        }
        let (change, limit) = (changes.values().map(|change| change.length()).sum::<f64>(), grips.iter().map(|grip| grip.limit).sum::<f64>());
        let regrips = change > 2e-3 * limit || (self.grips.is_empty() != grips.is_empty());
        if regrips {
            self.grips = grips;
        }
        let (deepest, before) = (self.deepest(), self.force);
        if deepest < DEEPEST[usize::from(minimum)] {
            // At a minimum, by what should leave 97% of the range.
            let rise = if minimum { (deepest.powi(-2) - 1.0) / 0.063 } else { 4.0 };
            self.force = (self.force * rise).min(self.firmness.0[1]);
        }
        regrips || self.force != before
    }

    fn is_touching(&self) -> bool {
        !(self.touches.is_empty() && self.grips.is_empty())
    }

    fn add_gradient(&self, x: &[Block], gradient: &mut [Block]) -> f64 {
        let (at, mut total) = (position(&self.search.points, x), 0.0);
        for touch in self.search.near.iter().map(|pair| Touch::new(pair, at)).filter(|touch| touch.depth() < 1.0) {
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
            add(self.blocks(pair, weights.map(|weight| weight != 0.0)), &|i, j| stiffness * (weights[i] * weights[j]));
        };
        for brace @ Brace { touch, .. } in self.braces.values() {
            add_weighed(&touch.pair, touch.weights, outer(touch.normal, touch.normal) * brace.stiffness());
        }
        let step = tangent.stress.map(|step| [step.from, step.to].map(|x| position(&self.search.points, x)));
        for grip in &self.grips {
            add_weighed(&grip.pair, grip.weights, grip.hessian(position(&self.search.points, x), step, tangent.softening));
        }
    }

    fn add_excess(&self, step: Stress, forces: &mut [Block]) {
        let touches = self.touches.iter().map(|touch| (touch, touch.push().1 * self.force));
        for (touch, stiffness) in touches.chain(self.braces.values().map(|brace| (&brace.touch, brace.stiffness()))) {
            let excess = touch.excess(&touch.pair.patch(position(&self.search.points, step.to)));
            let force = touch.normal * (excess * stiffness);
            self.scatter(&touch.pair, touch.weights.map(|weight| force * weight), forces);
        }
    }
}
