//! A whole-number height for each piece.
//!
//! Pieces that share no patch may be ordered in a cycle, as the flaps of a box are, and then have no such heights.
//! So where a search down through the order comes back on itself, one piece of the cycle is cut in two, between
//! what is over it and what is under it.

use crate::Layers;
use crate::convex::{Line, Outline, clipped, girth};

/// A convex part of a piece.
#[derive(Clone, Debug)]
pub(super) struct Fragment {
    pub piece: u32,
    pub outline: Outline,
    /// The cuts that bound it, beside the piece's own sides.
    pub cuts: Vec<Line>,
    /// The longest chain of fragments under it.
    pub level: u32,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Waiting,
    OnThePath,
    Done,
}

struct Search<'a> {
    layers: &'a Layers,
    fragments: Vec<Fragment>,
    of_piece: Vec<Vec<usize>>,
}

/// The fragments of each piece, with their levels.
pub(super) fn fragments(layers: &Layers) -> Vec<Vec<Fragment>> {
    let whole = (0..).zip(&layers.overlay.pieces).map(|(piece, own)| Fragment {
        piece,
        outline: own.outline.clone(),
        cuts: Vec::new(),
        level: 0,
        progress: Progress::Waiting,
    });
    let of_piece = (0..layers.overlay.pieces.len()).map(|piece| vec![piece]).collect();
    let (mut search, mut root) = (Search { layers, fragments: whole.collect(), of_piece }, 0);
    while let Some(fragment) = search.fragments.get(root) {
        if fragment.progress == Progress::Done { root += 1 } else { search.descend(root) }
    }
    search.of_piece.iter().map(|own| own.iter().map(|&i| search.fragments[i].clone()).collect()).collect()
}

impl Search<'_> {
    fn lines(&self, fragment: usize) -> impl Iterator<Item = Line> {
        let Fragment { piece, cuts, .. } = &self.fragments[fragment];
        self.layers.overlay.piece(*piece).lines().chain(cuts.iter().copied())
    }

    /// Whether two fragments overlap, given that their pieces do.
    fn overlap(&self, a: usize, b: usize) -> bool {
        let enters = |own: usize, other: usize| {
            let corners = self.fragments[own].outline.iter().copied();
            self.lines(other).all(|line| line.reach(corners.clone()) > self.layers.overlay.tolerance)
        };
        (self.fragments[a].cuts.is_empty() && self.fragments[b].cuts.is_empty())
            || (enters(a, b) && enters(b, a))
    }

    fn is_over(&self, a: usize, b: usize) -> bool {
        self.layers.over.has(self.fragments[a].piece, self.fragments[b].piece) && self.overlap(a, b)
    }

    /// Depth first. A step of the path holds the pieces under it that are not done with yet.
    fn descend(&mut self, root: usize) {
        let (mut path, mut next) = (Vec::<(usize, Vec<u32>)>::new(), Some(root));
        loop {
            if let Some(fragment) = next.take() {
                (self.fragments[fragment].progress, self.fragments[fragment].level) =
                    (Progress::OnThePath, 0);
                path.push((fragment, self.layers.over.row(self.fragments[fragment].piece).collect()));
            }
            let Some((own, pending)) = path.last_mut() else { return };
            let own = *own;
            let Some(&piece) = pending.last() else {
                self.fragments[own].progress = Progress::Done;
                path.pop();
                continue;
            };
            let (mut level, mut returns_to) = (self.fragments[own].level, None);
            for &lower in self.of_piece[piece as usize].iter().filter(|&&lower| self.overlap(own, lower)) {
                match self.fragments[lower].progress {
                    Progress::Done => level = level.max(self.fragments[lower].level + 1),
                    Progress::Waiting => next = Some(lower),
                    Progress::OnThePath => returns_to = Some(lower),
                }
            }
            self.fragments[own].level = level;
            if next.is_some() {
                continue;
            }
            let cycle =
                returns_to.map(|first| path.iter().map(|step| step.0).skip_while(move |&own| own != first));
            match cycle.and_then(|cycle| self.cut(cycle.collect())) {
                Some(cut) => {
                    let undone = path.drain(path.iter().position(|step| step.0 == cut).unwrap_or(0)..);
                    undone.for_each(|(own, _)| self.fragments[own].progress = Progress::Waiting);
                }
                None => _ = path.last_mut().and_then(|step| step.1.pop()),
            }
        }
    }

    /// Cuts a fragment of a cycle, in which each is over the next, and gives it. Layers in conflict stay whole.
    fn cut(&mut self, long: Vec<usize>) -> Option<usize> {
        self.layers.outcome.as_ref().ok()?;
        // A shortcut leaves a cycle, and one with none has no three in a row that share a patch.
        let mut cycle = vec![*long.last()?];
        let mut rest = &long[..long.len() - 1];
        while !rest.is_empty() && (cycle.len() < 3 || !self.is_over(cycle[cycle.len() - 1], cycle[0])) {
            let farthest = rest.iter().rposition(|&other| self.is_over(cycle[cycle.len() - 1], other))?;
            cycle.push(rest[farthest]);
            rest = &rest[farthest + 1..];
        }
        let (mut best, tolerance) = (None, self.layers.overlay.tolerance);
        for i in 0..cycle.len() {
            let [higher, own, lower] = [0, 1, 2].map(|ahead| cycle[(i + ahead) % cycle.len()]);
            let outline = &self.fragments[own].outline;
            for (one, other) in [(higher, lower), (lower, higher)] {
                let patch = clipped(outline, self.lines(other));
                for line in self.lines(one).filter(|line| line.reach(patch.iter().copied()) <= tolerance) {
                    let thinner = girth(&line.clip(outline)).min(girth(&line.reversed().clip(outline)));
                    if thinner > best.map_or(tolerance / 4.0, |(_, _, most)| most) {
                        best = Some((own, line, thinner));
                    }
                }
            }
        }
        let (own, line, _) = best?;
        let [kept, added] = [line, line.reversed()].map(|line| {
            let Fragment { piece, outline, cuts, .. } = &self.fragments[own];
            let cuts = [cuts, &[line][..]].concat();
            Fragment {
                piece: *piece,
                outline: line.clip(outline),
                cuts,
                level: 0,
                progress: Progress::Waiting,
            }
        });
        self.of_piece[added.piece as usize].push(self.fragments.len());
        self.fragments[own] = kept;
        self.fragments.push(added);
        Some(own)
    }
}
