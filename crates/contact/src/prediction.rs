//! Contact that is about to happen.
//!
//! A step that stops at the first new pair would find them one at a time. So every pair in a step's way gets a
//! *predicted-contact stiffness* along its normal, with no force, which slows the next step as it nears them. That
//! is the force that the pair is expected to carry over the distance left, as in interior-point methods. It goes
//! once the pair touches or no longer approaches, and so leaves no trace in the answer.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::pair::{DEEPER, Key, LANDING};
use crate::touch::Touch;

/// How much nearer a pair may come in a step.
fn slack(touch: &Touch) -> f64 {
    if touch.depth() > 1.0 {
        touch.clearance - LANDING * touch.pair.range
    } else {
        (1.0 - DEEPER) * touch.clearance
    }
}

#[derive(Default)]
pub(crate) struct Prediction {
    /// Pairs that do not touch, with the force that each is expected to carry, in newtons.
    pairs: BTreeMap<Key, (Touch, f64)>,
    /// The force that the step under way predicts on each pair that does, over F.
    loads: Vec<f64>,
}

impl Prediction {
    /// Each pair, with its stiffness in N/m.
    pub fn springs(&self) -> impl Iterator<Item = (&Touch, f64)> {
        self.pairs.values().map(|(touch, force)| (touch, force / slack(touch)))
    }

    /// Takes in a step, which brings each pair nearer by its `approach` and was limited by those that are `stopping`.
    /// Returns whether its linear part explains the first of those.
    pub fn update(
        &mut self,
        [touches, stopping]: [&[Touch]; 2],
        approach: impl Fn(&Touch) -> f64,
        work: Option<f64>,
        scale: f64,
    ) -> bool {
        self.loads = touches.iter().map(|touch| touch.push().0 + touch.push().1 * approach(touch)).collect();
        self.pairs.retain(|_, (touch, force)| {
            let share = approach(touch) / slack(touch);
            *force *= share.min(20.0);
            share > 0.1
        });
        // A pair that its own linear prediction does not bring near was stopped by the step's curvature.
        let is_foreseen = |touch: &&Touch| approach(touch) > 0.9 * slack(touch);
        let new = Vec::from_iter(
            stopping.iter().filter(is_foreseen).filter(|touch| !self.pairs.contains_key(&touch.pair.key())),
        );
        for &&touch in &new {
            // The force at which these pairs together would take up the work of the part that they forbid.
            let approach = approach(&touch).max(1.5 * slack(&touch));
            let force = work.map_or(scale, |work| {
                work.abs() * (approach - slack(&touch)) / (new.len() as f64 * approach.powi(2))
            });
            self.pairs.insert(touch.pair.key(), (touch, force));
        }
        let first = stopping.iter().min_by(|a, b| a.pair.share.total_cmp(&b.pair.share));
        first.is_some_and(|first| {
            is_foreseen(&first) && first.pair.share * approach(first) > 0.5 * slack(first)
        })
    }

    /// Hands what was predicted on to the `touches` of a new iterate, from the `old` ones. Both are ordered by
    /// their keys. Returns whether no pair has let go, and none is left to come.
    pub fn land(
        &mut self,
        old: &[Touch],
        touches: &mut [Touch],
        at: impl Fn(u32) -> DVec3 + Copy,
        scale: f64,
    ) -> bool {
        let find = |own: &Touch| touches.binary_search_by_key(&own.pair.key(), |touch| touch.pair.key()).ok();
        let (mut loads, mut is_steady) = (vec![None; touches.len()], true);
        for (old, load) in old.iter().zip(self.loads.drain(..)) {
            match find(old) {
                Some(i) => loads[i] = Some(load),
                // Only the step's curvature lifted it off.
                None if load > 0.0 => _ = self.pairs.insert(old.pair.key(), (*old, load * scale)),
                None => is_steady = false,
            }
        }
        self.pairs.retain(|_, (touch, force)| {
            *touch = Touch::new(&touch.pair, at);
            let landed = find(touch).filter(|_| touch.is_whole());
            landed.inspect(|&i| *loads[i].get_or_insert(0.0) += *force / scale).is_none()
        });
        touches
            .iter_mut()
            .zip(loads)
            .for_each(|(touch, load)| load.into_iter().for_each(|load| touch.expect(load)));
        is_steady && self.pairs.is_empty()
    }
}
