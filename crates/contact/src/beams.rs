//! Beams as a body, and how near they may come to each other and to a sheet.
//!
//! Beams are built into each other and into their sheet, so a pair keeps at most some share of the distance that it
//! starts at. Two beams that start crossed, as bracing does, go on passing through each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flexure_solver::ABSENT;
use glam::DVec3;

use crate::body::{Body, Point, WITHIN};
use crate::pair::Pair;

/// The share of a bar's radius over which its barrier acts.
const SKIN: f64 = 0.1;

/// A straight stretch of a beam: all within a radius of the strip between two rails, which may be one. If its ends
/// are one too, it is a ball.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    /// At each end, the blocks of its position and its rotation, and where it is at rest.
    pub ends: [([u32; 2], DVec3); 2],
    /// For each rail, the way to it from each of those, at rest.
    pub rails: [[DVec3; 2]; 2],
    /// In metres.
    pub radius: f64,
    /// Whether it is round.
    pub rolls: bool,
    /// The beam that it is part of.
    pub beam: usize,
    /// Whether it is built onto the sheet, itself or by way of others.
    pub is_on_sheet: bool,
}

impl Bar {
    fn is_ball(&self) -> bool {
        self.ends[0] == self.ends[1]
    }
}

#[derive(Clone)]
pub(crate) struct Beams {
    bars: Arc<[Bar]>,
    kept: Arc<dyn Fn([usize; 2]) -> f64 + Send + Sync>,
    /// Beams that start crossed, in both orders.
    crossed: BTreeSet<[usize; 2]>,
}

impl Body {
    /// `kept` gives the most that two bars keep of the distance that they start at: 1 unless they are built together.
    pub fn beams(bars: Vec<Bar>, kept: impl Fn([usize; 2]) -> f64 + Send + Sync + 'static) -> Self {
        let (mut body, mut kin) = (Self::default(), BTreeMap::new());
        // Each rail's last point, which the next bar of the same beam begins with.
        let mut lasts = [0; 2];
        for (piece, bar) in (0..).zip(&bars) {
            let is_flat = bar.rails[0] != bar.rails[1];
            let is_sequel = piece > 0 && bars[piece as usize - 1].beam == bar.beam;
            let mut point = |rail: usize, end: usize| {
                let (([block, turn], rest), offset) = (bar.ends[end], bar.rails[rail][end]);
                let turning = [if bar.rolls || offset != DVec3::ZERO { turn } else { ABSENT }, ABSENT];
                let kin = *kin.entry(block).or_insert(body.points.len() as u32);
                let point = Point::new(block, rest + offset, (1.0 - SKIN) * bar.radius, SKIN * bar.radius);
                body.points.push(Point { offset, turning, rolls: bar.rolls, kin, piece, ..point });
                body.points.len() as u32 - 1
            };
            let mut ends = |end: usize| [point(0, end), if is_flat { point(1, end) } else { 0 }];
            let [a, b] = if is_sequel { lasts } else { ends(0) };
            let [c, d] = if bar.is_ball() { [a, b] } else { ends(1) };
            body.edges.push([a, c]);
            if is_flat {
                body.edges.extend([[b, d], [a, d], [c, d]].into_iter().chain((!is_sequel).then_some([a, b])));
                body.triangles.extend([[a, c, d], [b, a, d]]);
            }
            lasts = [c, d];
        }
        Self {
            beams: Some(Beams { bars: bars.into(), kept: Arc::new(kept), crossed: BTreeSet::new() }),
            ..body
        }
    }
}

impl Beams {
    /// Whether no bar has a length.
    pub fn are_balls(&self) -> bool {
        self.bars.iter().all(Bar::is_ball)
    }

    /// Whether any bar is a line, with no face.
    pub fn has_lines(&self) -> bool {
        self.bars.iter().any(|bar| bar.rails[0] == bar.rails[1])
    }

    /// Takes in that two bars start through each other.
    pub fn cross(&mut self, bars: [u32; 2]) {
        let [one, other] = bars.map(|bar| self.bars[bar as usize].beam);
        if (self.kept)(bars.map(|bar| bar as usize)) == 1.0 {
            self.crossed.extend([[one, other], [other, one]]);
        }
    }

    /// A pair of a bar and some `other` bar, or else the sheet, as thick as its `start` allows. None if they pass.
    pub fn thinned(
        &self,
        pair: Pair,
        bar: u32,
        other: Option<u32>,
        start: impl Fn(u32) -> DVec3,
    ) -> Option<Pair> {
        let share = match other.map(|other| [bar as usize, other as usize]) {
            Some(bars) if self.crossed.contains(&bars.map(|bar| self.bars[bar].beam)) => return None,
            Some(bars) => Some((self.kept)(bars)).filter(|&share| share > 0.0)?,
            None if self.bars[bar as usize].is_on_sheet => WITHIN,
            None => 1.0,
        };
        let (distance, thickness) = (pair.patch(start).gap().1, pair.floor + pair.range);
        match distance < if share < 1.0 { thickness } else { pair.floor } {
            // Strangers that overlap are left to be found crossed.
            true => other.filter(|_| share == 1.0).map(|_| pair),
            false => {
                let scale = (share * distance / thickness).min(1.0);
                Some(Pair { floor: pair.floor * scale, range: pair.range * scale, ..pair })
            }
        }
    }
}
