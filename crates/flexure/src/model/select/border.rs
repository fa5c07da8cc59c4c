//! A sheet's border: where it runs on, and which of it is a side.

use std::collections::{BTreeMap, BTreeSet};

use flexure_geometry::{Assignment, Sets, reached};
use glam::DVec3;

use super::{MARGIN, Owner, Places};

/// The cosines of the most that a border turns where it runs straight on, and within a row of listed vertices.
const STRAIGHT: f64 = 0.985;
pub(super) const IN_A_ROW: f64 = 0.2;

impl Places<'_> {
    /// Each vertex at which two edges of the border meet, and turn by less than the angle of this `cosine`.
    pub(super) fn border_joints(&self, cosine: f64) -> impl Iterator<Item = (u32, [usize; 2])> {
        let mut at = BTreeMap::<u32, Vec<usize>>::new();
        for (i, (ends, _)) in self.lines.iter().enumerate().filter(|(_, line)| line.1) {
            ends.iter().for_each(|&end| at.entry(end).or_default().push(i));
        }
        let away = |vertex: u32, line: usize| {
            let [a, b] = self.lines[line].0;
            (self.positions[(a + b - vertex) as usize] - self.positions[vertex as usize]).normalize()
        };
        let pairs =
            at.into_iter().filter_map(|(vertex, lines)| Some((vertex, <[usize; 2]>::try_from(lines).ok()?)));
        pairs.filter(move |&(vertex, [one, other])| -away(vertex, one).dot(away(vertex, other)) > cosine)
    }

    /// Gives how far each is behind the outermost.
    pub(super) fn depths(&self, outward: DVec3) -> impl Fn(u32) -> f64 {
        let outermost = self.points().map(|(_, position)| position.dot(outward)).fold(f64::MIN, f64::max);
        move |i| outermost - self.positions[i as usize].dot(outward)
    }

    /// The outermost, and each straight run of border that goes on from them across the direction, and stays within its
    /// own length of the outermost. So the zigzag border of a folded sheet is one side. A run ends at a crease, and
    /// none goes round the corner of a square end, unless it stays about level with that, as a channel's flange does.
    pub(super) fn along_side(&self, outward: DVec3) -> Vec<u32> {
        let (depth, margin) = (self.depths(outward), MARGIN * self.bounds().diagonal());
        let (mut runs, mut is_creased) = (Sets::new(self.lines.len()), vec![false; self.positions.len()]);
        if let Owner::Sheet(sheet) = self.body {
            let inner = sheet.named_surface().edges.iter().filter(|edge| edge.wings.is_some());
            let creases = inner.filter(|edge| edge.role.assignment != Assignment::Flat);
            creases.flat_map(|edge| edge.ends).for_each(|end| is_creased[end as usize] = true);
        }
        for (_, [one, other]) in
            self.border_joints(STRAIGHT).filter(|&(vertex, _)| !is_creased[vertex as usize])
        {
            runs.join(one as u32, other as u32);
        }
        // Each run's length, its depth, and whether it goes across.
        let (runs, mut extents) = (runs.leaders(), vec![(0.0, 0.0, true); self.lines.len()]);
        for (&run, &(ends, _)) in runs.iter().zip(&self.lines).filter(|(_, line)| line.1) {
            let (length, [a, b], own) = (self.length(ends), ends.map(&depth), &mut extents[run as usize]);
            *own = (own.0 + length, a.max(b).max(own.1), own.2 && (a - b).abs() < 0.7 * length);
        }
        let in_a_row = BTreeSet::from_iter(self.border_joints(IN_A_ROW).map(|(vertex, _)| vertex));
        for (_, lines) in self.border_joints(-1.0).filter(|(vertex, _)| !in_a_row.contains(vertex)) {
            let is_outermost = lines.map(|line| self.lines[line].0.iter().all(|&end| depth(end) <= margin));
            for i in (0..2).filter(|&i| is_outermost[1 - i]) {
                let (length, deepest, is_across) = &mut extents[runs[lines[i]] as usize];
                *is_across &= *deepest < (1.0 - STRAIGHT * STRAIGHT).sqrt() * *length;
            }
        }
        let runs_across = |&(&run, line): &(&u32, &([u32; 2], bool))| {
            let (length, deepest, is_across) = extents[run as usize];
            line.1 && is_across && deepest < 0.7 * length
        };
        let links = runs
            .iter()
            .zip(&self.lines)
            .filter(runs_across)
            .flat_map(|(_, &([a, b], _))| [[a, b], [b, a]])
            .collect();
        let outermost = self.points().map(|(i, _)| i).filter(|&i| depth(i) <= margin).collect();
        let is_on_side = reached(self.positions.len(), links, outermost);
        (0..).zip(is_on_side).filter(|own| own.1).map(|own| own.0).collect()
    }
}
