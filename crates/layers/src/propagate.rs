//! All that follows from the creases' directions without a choice.

use std::collections::VecDeque;

use crate::overlay::{Above, Overlay, Rule};
use crate::pieces::Side;
use crate::rows::{Rows, members};

/// What is known of the order among some of an overlay's pieces.
pub(crate) struct Known<'a> {
    pub overlay: &'a Overlay,
    /// The pairs that count.
    pub overlaps: &'a Rows,
    /// For each piece, those that it is over, and those that it is under.
    pub over: Rows,
    pub under: Rows,
    /// Whether two inferences clashed. The first stands.
    pub is_contradictory: bool,
    /// What is known, and has not been followed up.
    queue: VecDeque<Above>,
}

impl<'a> Known<'a> {
    /// Starts from the creases and what is `given`. With `to_the_end`, goes on past a contradiction.
    pub fn new(overlay: &'a Overlay, overlaps: &'a Rows, given: &[Above], to_the_end: bool) -> Self {
        let (over, under) = (overlaps.blank(), overlaps.blank());
        let mut known =
            Self { overlay, overlaps, over, under, is_contradictory: false, queue: VecDeque::new() };
        for (a, piece) in (0..).zip(&overlay.pieces) {
            // Only a crease sets a pair outright: between its own two pieces, or if it is bent, against any.
            let is_bent =
                |side: &Side| side.hinge.is_some_and(|own| overlay.piece(own.piece).plane != piece.plane);
            let partners = match piece.sides.iter().any(is_bent) {
                true => Vec::from_iter(overlaps.row(a)),
                false => {
                    piece.sides.iter().filter_map(|side| Some(side.hinge?.piece)).filter(|&b| a < b).collect()
                }
            };
            for b in partners.into_iter().filter(|&b| overlaps.has(a, b)) {
                overlay.rules([a, b], &mut |rule| known.apply(rule));
            }
        }
        given.iter().for_each(|&above| known.apply(&[above]));
        while let Some(above) = known.queue.pop_front().filter(|_| to_the_end || !known.is_contradictory) {
            overlay.rules(above, &mut |rule| known.apply(rule));
            known.close(above);
        }
        known
    }

    #[inline(always)]
    pub fn value(&self, [a, b]: Above) -> Option<bool> {
        if self.over.has(a, b) { Some(true) } else { self.under.has(a, b).then_some(false) }
    }

    #[inline(always)]
    fn set(&mut self, [a, b]: Above) {
        match self.value([a, b]) {
            Some(holds) => self.is_contradictory |= !holds,
            None => {
                self.over.set(a, b);
                self.under.set(b, a);
                self.queue.push_back([a, b]);
            }
        }
    }

    /// A rule's statements that are still open, and whether an odd number of them must hold. Gives `None` if the
    /// rule does not count.
    #[inline(always)]
    pub fn remainder(&self, rule: Rule) -> Option<([Above; 4], usize, bool)> {
        let (mut open, mut count, mut is_odd) = ([[0; 2]; 4], 0, rule.len() == 1);
        for &[a, b] in rule {
            match self.value([a, b]) {
                Some(holds) => is_odd ^= holds,
                None if self.overlaps.has(a, b) => (open[count], count) = ([a, b], count + 1),
                None => return None,
            }
        }
        Some((open, count, is_odd))
    }

    #[inline(always)]
    fn apply(&mut self, rule: Rule) {
        match self.remainder(rule) {
            Some((_, 0, is_odd)) => self.is_contradictory |= is_odd,
            Some(([[a, b], ..], 1, is_odd)) => self.set(if is_odd { [a, b] } else { [b, a] }),
            _ => {}
        }
    }

    /// Transitivity, 64 pieces at a time: where all three share a patch, what is under b is under a too, and what
    /// is over a is over b.
    fn close(&mut self, [a, b]: Above) {
        let (band, mut patch) = (self.overlaps.shared_band(a, b), None);
        let words = |rows, piece| Rows::words(rows, piece, &band);
        let [meets_a, meets_b] = [a, b].map(|piece| words(self.overlaps, piece));
        let [under_a, under_b] = [a, b].map(|piece| words(&self.over, piece));
        let [over_a, over_b] = [a, b].map(|piece| words(&self.under, piece));
        let mut found = Vec::new();
        for (i, word) in band.clone().enumerate() {
            let (lower, higher) =
                (under_b[i] & meets_a[i] & !under_a[i], over_a[i] & meets_b[i] & !over_b[i]);
            if lower | higher != 0 {
                let patch = patch.get_or_insert_with(|| self.overlay.patch([a, b]));
                let shares = |&c: &u32| self.overlay.covers(c, patch);
                found.extend(members(word, lower).filter(shares).map(|c| [a, c]));
                found.extend(members(word, higher).filter(shares).map(|c| [c, b]));
            }
        }
        found.into_iter().for_each(|above| self.set(above));
    }
}
