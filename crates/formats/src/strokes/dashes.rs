//! Rows of dashes that are drawn one by one, as for a cutter that perforates.
//!
//! A crease that changes direction along a line also leaves gaps between its like pieces. But other lines end
//! there, and the gaps between dashes are bare.

use std::collections::HashSet;

use flexure_geometry::Sets;
use glam::DVec2;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use super::meaning::is_black;
use super::{Dashes, Pen, Piece};

/// Over the drawing's size. Black slits that are longer than half of this are meant as slits.
const LONGEST: f64 = 0.1;
/// Over the longer of the dashes beside it.
const WIDEST_GAP: f64 = 4.0;
/// The sine of the most that a row turns at a dash.
const TURN: f64 = 0.12;
/// Over the drawing's size.
const ROUNDING: f64 = 1e-4;
/// How many of the nearest ends or lines are looked at.
const NEAREST: usize = 24;

type Tree = RTree<GeomWithData<Line<[f64; 2]>, usize>>;

fn tree(lines: impl Iterator<Item = [DVec2; 2]>) -> Tree {
    let entry = |(i, [a, b]): (usize, [DVec2; 2])| GeomWithData::new(Line::new(a.into(), b.into()), i);
    RTree::bulk_load(lines.enumerate().map(entry).collect())
}

/// A gap between two ends. End `2 i` is the start of piece `i`.
struct Link {
    ends: [usize; 2],
    gap: f64,
    is_bare: bool,
}

fn place(pieces: &[Piece], end: usize) -> DVec2 {
    pieces[end / 2].ends[end % 2]
}

fn length(piece: &Piece) -> f64 {
    piece.ends[0].distance(piece.ends[1])
}

/// Joins each row into a line, which runs on to what it stops short of. Gives their count, and whether any is curved.
pub(super) fn join(pieces: &mut Vec<Piece>, size: f64, may_join: impl Fn(Pen) -> bool) -> (usize, bool) {
    let is_dash = |piece: &Piece| may_join(piece.pen) && length(piece) <= LONGEST * size;
    if !has_lone_ends(pieces, size, is_dash) {
        return (0, false);
    }
    let (mut links, mut sets) = (links(pieces, size, is_dash), Sets::new(pieces.len()));
    links.iter().for_each(|link| _ = sets.join(link.ends[0] as u32 / 2, link.ends[1] as u32 / 2));
    let leaders = sets.leaders();
    links.sort_by_key(|link| leaders[link.ends[0] / 2]);

    // For each end in a row, the one across its gap; and the row's usual gap.
    let (mut across, mut usual) = (vec![None; 2 * pieces.len()], vec![None; pieces.len()]);
    for row in links.chunk_by(|a, b| leaders[a.ends[0] / 2] == leaders[b.ends[0] / 2]) {
        let Some(gap) = usual_gap(pieces, row, size) else { continue };
        for &Link { ends: [a, b], .. } in row.iter().filter(|link| link.gap <= 3.0 * gap) {
            (across[a], across[b], usual[a / 2], usual[b / 2]) = (Some(b), Some(a), Some(gap), Some(gap));
        }
    }

    let (mut joined, mut tips, mut rows, mut are_bent) = (Vec::new(), Vec::new(), 0, false);
    let mut is_taken = vec![false; pieces.len()];
    // Rows start at their ends; what is left then is closed loops.
    for start in (0..across.len()).filter(|&end| across[end].is_none()).chain(0..across.len()) {
        let Some(gap) = usual[start / 2].filter(|_| !is_taken[start / 2]) else { continue };
        let (mut points, mut next) = (Vec::new(), Some(start));
        while let Some(end) = next.filter(|end| !std::mem::replace(&mut is_taken[end / 2], true)) {
            points.extend([place(pieces, end), place(pieces, end ^ 1)]);
            next = across[end ^ 1];
        }
        let (first, last, mut own) = (points[0], points[points.len() - 1], pieces[start / 2]);
        // The first and the last dash may be cut short.
        let inner = points.as_chunks::<2>().0.iter().skip(1).rev().skip(1);
        own.pen.dashes = Dashes::of(inner.map(|&[a, b]| a.distance(b)));
        let is_on_chord =
            |point: &DVec2| (last - first).normalize().perp_dot(point - first).abs() <= 5.0 * ROUNDING * size;
        match next {
            Some(_) => points.push(first),
            None if points.iter().all(is_on_chord) => points = vec![first, last],
            None => {}
        }
        points.dedup();
        let begun = joined.len();
        joined.extend(points.windows(2).map(|ends| Piece { ends: [ends[0], ends[1]], ..own }));
        if next.is_none() && joined.len() > begun {
            let reach = 1.5 * gap + length(&own);
            tips.extend([(2 * begun, reach), (2 * joined.len() - 1, reach)]);
        }
        (rows, are_bent) = (rows + 1, are_bent || points.len() > 2);
    }
    joined.extend(pieces.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(piece, _)| *piece));
    if rows > 0 {
        lengthen(&mut joined, &tips, size);
        *pieces = joined;
    }
    (rows, are_bent)
}

/// Most patterns have no short piece that touches no other's ends, and need no search.
fn has_lone_ends(pieces: &[Piece], size: f64, is_dash: impl Fn(&Piece) -> bool) -> bool {
    let cell = |point: DVec2| (point / (ROUNDING * size)).round().as_i64vec2();
    let mut cells =
        Vec::from_iter(pieces.iter().flat_map(|piece| piece.ends.map(|end| cell(end).to_array())));
    cells.sort_unstable();
    let lone: HashSet<_> =
        cells.chunk_by(|a, b| a == b).filter(|own| own.len() == 1).map(|own| own[0]).collect();
    pieces
        .iter()
        .any(|piece| is_dash(piece) && piece.ends.iter().all(|&end| lone.contains(&cell(end).to_array())))
}

/// Between ends that point at each other, where each is the other's nearest.
fn links(pieces: &[Piece], size: f64, is_dash: impl Fn(&Piece) -> bool) -> Vec<Link> {
    let ends = (0..2 * pieces.len()).filter(|end| is_dash(&pieces[end / 2]));
    let ends =
        RTree::bulk_load(ends.map(|end| GeomWithData::new(place(pieces, end).to_array(), end)).collect());
    let outward = |end: usize| (place(pieces, end) - place(pieces, end ^ 1)).normalize();
    let mut nearest = vec![None; 2 * pieces.len()];
    for &GeomWithData { data: end, .. } in &ends {
        let faces = |&other: &usize| {
            let (span, [own, next]) =
                (place(pieces, other) - place(pieces, end), [end, other].map(|end| &pieces[end / 2]));
            let stray = TURN * span.length() + ROUNDING * size;
            own.pen == next.pen
                && other / 2 != end / 2
                && span.length() <= WIDEST_GAP * length(own).max(length(next))
                && outward(end).dot(outward(other)) < 2.0 * TURN * TURN - 1.0
                && span.dot(outward(end)) >= -ROUNDING * size
                && [end, other].iter().all(|&end| outward(end).perp_dot(span).abs() <= stray)
        };
        let others = ends.nearest_neighbor_iter(place(pieces, end).to_array());
        nearest[end] = others.take(NEAREST).map(|entry| entry.data).find(faces);
    }
    let lines = tree(pieces.iter().map(|piece| piece.ends));
    let link = |a: usize| {
        let b = nearest[a].filter(|&b| a < b && nearest[b] == Some(a))?;
        let gap = place(pieces, a).distance(place(pieces, b));
        let is_bare = |end: usize| {
            let mut near = lines.locate_within_distance(place(pieces, end).to_array(), (gap / 4.0).powi(2));
            near.all(|line| line.data == end / 2)
        };
        Some(Link { ends: [a, b], gap, is_bare: gap > 10.0 * ROUNDING * size && is_bare(a) && is_bare(b) })
    };
    (0..nearest.len()).filter_map(link).collect()
}

/// None if these are no dashes.
fn usual_gap(pieces: &[Piece], row: &[Link], size: f64) -> Option<f64> {
    let median = |of: &dyn Fn(&Link) -> f64| {
        let mut values = Vec::from_iter(row.iter().filter(|link| link.is_bare).map(of));
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    let longer = |link: &Link| length(&pieces[link.ends[0] / 2]).max(length(&pieces[link.ends[1] / 2]));
    let (gap, dash) = (median(&|link| link.gap)?, median(&longer)?);
    let (bare, pen) = (row.iter().filter(|link| link.is_bare).count(), pieces[row[0].ends[0] / 2].pen);
    // The slits of kirigami are black too, but long, with narrow bridges between them.
    let may_be_slits = is_black(pen.colour) && pen.named.is_none();
    let are_slits = may_be_slits && (bare < 4 || dash > LONGEST * size / 2.0 || gap < 0.3 * dash);
    (bare >= 2 && 2 * bare >= row.len() && !are_slits).then_some(gap)
}

/// Takes each of some ends to the first line within its reach, or to where it would meet another of them.
fn lengthen(pieces: &mut [Piece], tips: &[(usize, f64)], size: f64) {
    let outward = |pieces: &[Piece], end: usize| (place(pieces, end) - place(pieces, end ^ 1)).normalize();
    let mut longest = Vec::from_iter(pieces.iter().map(|piece| piece.ends));
    tips.iter().for_each(|&(end, reach)| longest[end / 2][end % 2] += reach * outward(pieces, end));
    let lines = tree(longest.iter().copied());
    for &(end, reach) in tips {
        let (from, along) = (place(pieces, end), outward(pieces, end));
        let distance = |other: usize| {
            let [a, b] = longest[other];
            let sine = along.perp_dot((b - a).normalize());
            let (own, share) = (
                (a - from).perp_dot(b - a) / along.perp_dot(b - a),
                (a - from).perp_dot(along) / along.perp_dot(b - a),
            );
            let slack = ROUNDING * size / a.distance(b);
            (sine.abs() > TURN
                && (-ROUNDING * size..=reach).contains(&own)
                && (-slack..=1.0 + slack).contains(&share))
            .then_some(own)
        };
        let near = lines.nearest_neighbor_iter(from.to_array()).take(NEAREST);
        let first =
            near.filter(|line| line.data != end / 2).filter_map(|line| distance(line.data)).reduce(f64::min);
        pieces[end / 2].ends[end % 2] += first.unwrap_or(0.0) * along;
    }
}
