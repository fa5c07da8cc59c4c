//! From the tree of medial paths to a small, centred skeleton with the shape's loops.

use std::collections::{BTreeMap, BTreeSet};

use flexure_geometry::{Sets, Skeleton};
use glam::{DVec3, DVec4};

use crate::Shell;
use crate::branches::Branches;

/// At a detail of 1.
const MOST_NODES: f64 = 100.0;
const BEAMS_ACROSS: f64 = 8.0;

/// One connected skeleton along the middle of the shape. `detail` is 1 for a skeleton to work with by
/// hand; 2 finds limbs half as large, and cuts beams half as long.
pub fn extract(shell: &Shell, detail: f64) -> Skeleton {
    let mut tried = detail;
    loop {
        let mut regions = Regions::new(shell, tried);
        regions.trim_tips();
        regions.smooth();
        regions.extend_tips(shell);
        let mut skeleton = regions.simplified(f64::from(shell.size), tried);
        if skeleton.beams.is_empty() {
            skeleton = axis_of(shell);
        }
        if skeleton.nodes.len() as f64 <= (MOST_NODES * detail).max(10.0) {
            skeleton.nodes.iter_mut().for_each(|node| *node = shell.to_mesh(*node));
            return skeleton;
        }
        tried *= 0.75;
    }
}

/// The shape cut into slices about a radius long, as a fine skeleton through their middles.
struct Regions {
    graph: Skeleton,
    radii: Vec<f64>,
    /// The region of each patch.
    of_patch: Vec<u32>,
}

impl Regions {
    fn new(shell: &Shell, detail: f64) -> Self {
        let Branches { balls, points, nearest, thickest } = Branches::new(shell, detail as f32);
        let (mut graph, mut starts, mut of_point) =
            (Skeleton::default(), vec![balls[points[0].0 as usize]], vec![0]);
        for &(patch, parent) in &points[1..] {
            let (ball, mut region) = (balls[patch as usize], of_point[parent as usize]);
            let length = (0.7 * ball.radius.max(starts[region as usize].radius))
                .max(0.015 * shell.size / detail as f32)
                .max(1.5);
            if ball.centre.distance(starts[region as usize].centre) > length {
                graph.beams.push([region, starts.len() as u32]);
                region = starts.len() as u32;
                starts.push(ball);
            }
            of_point.push(region);
        }
        let of_patch: Vec<u32> = nearest.source.iter().map(|&point| of_point[point as usize]).collect();

        // The thickest part of a slice decides its middle.
        let mut sums = vec![(DVec4::ZERO, 0.0); starts.len()];
        for ((ball, patch), &region) in balls.iter().zip(&shell.patches).zip(&of_patch) {
            let (weight, sum) =
                (f64::from(patch.area * (ball.radius + 0.3).powi(2)), &mut sums[region as usize]);
            *sum = (sum.0 + ball.centre.extend(ball.radius).as_dvec4() * weight, sum.1 + weight);
        }
        let radii;
        (graph.nodes, radii) =
            sums.iter().map(|&(sum, total)| (sum.truncate() / total, sum.w / total)).unzip();

        let mut touching: BTreeMap<[u32; 2], f32> = BTreeMap::new();
        for (a, others) in shell.inside.iter().enumerate() {
            for b in others.iter().map(|&b| b as usize).filter(|&b| of_patch[a] < of_patch[b]) {
                let thinness = (balls[a].radius + balls[b].radius + 0.5).powi(-2);
                let gap =
                    graph.nodes[of_patch[a] as usize].distance(graph.nodes[of_patch[b] as usize]) as f32;
                let cost = thickest.distance[a] + thickest.distance[b] + gap * thinness;
                touching
                    .entry([of_patch[a], of_patch[b]])
                    .and_modify(|least| *least = least.min(cost))
                    .or_insert(cost);
            }
        }
        close_loops(&mut graph, touching.into_iter().collect());
        Self { graph, radii, of_patch }
    }

    /// A path runs into the corner of a blunt end. Tips that lie within a thicker region go into it.
    fn trim_tips(&mut self) {
        let at = self.graph.beams_at_nodes();
        let (mut into, mut cut) = (Vec::from_iter(0..self.radii.len() as u32), BTreeSet::new());
        for (nodes, beams) in self.tip_chains() {
            let (tip, whole) = (nodes[0] as usize, at[nodes[nodes.len() - 1] as usize].len() == 1);
            let swallows = |&i: &usize| {
                let (radius, gap) = (
                    self.radii[nodes[i] as usize],
                    self.graph.nodes[tip].distance(self.graph.nodes[nodes[i] as usize]),
                );
                let blunt = radius > 1.25 * self.radii[tip] || (i + 1 == nodes.len() && !whole);
                blunt && gap + self.radii[tip] < 1.75 * radius
            };
            let kept =
                (1..if whole { nodes.len().div_ceil(2) } else { nodes.len() }).rfind(swallows).unwrap_or(0);
            nodes[..kept].iter().for_each(|&node| into[node as usize] = nodes[kept]);
            cut.extend(beams[..kept].iter().copied());
        }
        self.graph.beams = (0..self.graph.beams.len())
            .filter(|beam| !cut.contains(beam))
            .map(|beam| self.graph.beams[beam])
            .collect();
        self.of_patch.iter_mut().for_each(|region| *region = into[*region as usize]);
    }

    /// The chains from each free end.
    fn tip_chains(&self) -> Vec<(Vec<u32>, Vec<usize>)> {
        let at = self.graph.beams_at_nodes();
        let reversed = |(nodes, beams): &(Vec<u32>, Vec<usize>)| {
            (nodes.iter().rev().copied().collect(), beams.iter().rev().copied().collect())
        };
        let both_ways = self.graph.chains().into_iter().flat_map(|chain| [reversed(&chain), chain]);
        both_ways.filter(|(nodes, _)| at[nodes[0] as usize].len() == 1).collect()
    }

    /// Taubin's two passes, which take out jitter and do not shrink a ring.
    fn smooth(&mut self) {
        let chains = self.graph.chains();
        for share in [0.5, -0.5, 0.5, -0.5] {
            let old = self.graph.nodes.clone();
            for three in chains.iter().flat_map(|(nodes, _)| nodes.windows(3)) {
                let [before, own, after] = [0, 1, 2].map(|i| old[three[i] as usize]);
                let along = (after - before).normalize_or_zero();
                self.graph.nodes[three[1] as usize] +=
                    (before.midpoint(after) - own).reject_from_normalized(along) * share;
            }
        }
    }

    /// Carries each tip straight on, almost to the end of the shape, where a user expects to pull.
    fn extend_tips(&mut self, shell: &Shell) {
        for (nodes, _) in self.tip_chains() {
            let (tip, radius) = (self.graph.nodes[nodes[0] as usize], self.radii[nodes[0] as usize]);
            let along = (tip - self.graph.nodes[nodes[2.min(nodes.len() - 1)] as usize]).normalize_or_zero();
            let own = shell.patches.iter().zip(&self.of_patch).filter(|&(_, &region)| region == nodes[0]);
            let offsets =
                own.flat_map(|(patch, _)| patch.facets()).map(|facet| facet.centre.as_dvec3() - tip);
            // The end lies ahead on the axis, unless the shape is open there.
            let (mut ahead, mut rim) = (f64::INFINITY, 0.0_f64);
            for offset in offsets.filter(|offset| offset.dot(along) > 0.0) {
                let aside = offset.reject_from_normalized(along).length();
                ahead = if aside < (0.4 * radius).max(0.8) && offset.dot(along) > aside {
                    ahead.min(offset.dot(along))
                } else {
                    ahead
                };
                rim = if aside < 1.5 * radius + 1.0 { rim.max(offset.dot(along)) } else { rim };
            }
            let further = ahead.min(rim) - 0.15 * radius;
            if further > 0.1 {
                self.graph.beams.push([nodes[0], self.graph.nodes.len() as u32]);
                self.graph.nodes.push(tip + along * further);
                self.radii.push(radius);
            }
        }
    }

    /// Keeps branch nodes and tips, and as few others as follow the bends and bound the length of a beam.
    fn simplified(&self, size: f64, detail: f64) -> Skeleton {
        let (mut skeleton, mut sets) =
            (Skeleton { nodes: self.graph.nodes.clone(), beams: Vec::new() }, Sets::new(self.radii.len()));
        let (at, chains) = (self.graph.beams_at_nodes(), self.graph.chains());
        let ends =
            |nodes: &[u32]| [nodes[0].min(nodes[nodes.len() - 1]), nodes[0].max(nodes[nodes.len() - 1])];
        for (nodes, _) in &chains {
            let [a, b] = ends(nodes).map(|node| node as usize);
            let parallel =
                a == b || chains.iter().filter(|(other, _)| ends(other) == ends(nodes)).count() > 1;
            let near =
                self.graph.nodes[a].distance(self.graph.nodes[b]) < 0.9 * self.radii[a].min(self.radii[b]);
            if nodes.len() == 2 && near && !parallel && at[a].len() > 2 && at[b].len() > 2 {
                skeleton.nodes[a] = skeleton.nodes[a].midpoint(skeleton.nodes[b]);
                sets.join(a as u32, b as u32);
            }
            self.cut(nodes, if parallel { 3 } else { 1 }, size, detail, &mut skeleton.beams);
        }
        renumbered(&skeleton.merged(sets))
    }

    /// Cuts a run of nodes into at least `least` beams, at its sharpest bends first.
    fn cut(&self, nodes: &[u32], least: usize, size: f64, detail: f64, beams: &mut Vec<[u32; 2]>) {
        let at = |i: usize| self.graph.nodes[nodes[i] as usize];
        let (last, span) = (nodes.len() - 1, at(nodes.len() - 1) - at(0));
        let strays = |i: usize| {
            let allowed = (0.25 * self.radii[nodes[i] as usize]).max(0.006 * size) / detail;
            (at(i) - at(0)).reject_from_normalized(span.normalize_or_zero()).length() / allowed
        };
        // A cut within a radius of a node would add a stub of a beam.
        let apart = |&i: &usize| {
            at(i).distance(at(0)).min(at(i).distance(at(last))) > 0.8 * self.radii[nodes[i] as usize] / detail
        };
        let pieces = (span.length() * BEAMS_ACROSS * detail / size).ceil().max(least as f64);
        let bend = (1..last)
            .filter(apart)
            .max_by(|&a, &b| strays(a).total_cmp(&strays(b)))
            .filter(|&i| strays(i) > 1.0);
        let even = |i: usize| (at(i).distance(at(0)) - span.length() * (pieces / 2.0).floor() / pieces).abs();
        match bend.or_else(|| {
            (1..last)
                .filter(|i| pieces > 1.0 && (least > 1 || apart(i)))
                .min_by(|&a, &b| even(a).total_cmp(&even(b)))
        }) {
            Some(i) => [&nodes[..=i], &nodes[i..]]
                .into_iter()
                .for_each(|part| self.cut(part, least.max(2) - 1, size, detail, beams)),
            None => beams.push([nodes[0], nodes[last]]),
        }
    }
}

/// Regions that touch with no beam between them either lie side by side, or close a loop. Pairs that are
/// a few steps apart over known ground are side by side, and become known ground. When none is left, the
/// cheapest other pair is a real loop.
fn close_loops(graph: &mut Skeleton, mut touching: Vec<([u32; 2], f32)>) {
    let mut known = vec![BTreeSet::new(); graph.nodes.len()];
    let learn = |known: &mut [BTreeSet<u32>], [a, b]: [u32; 2]| {
        _ = known[a as usize].insert(b) & known[b as usize].insert(a)
    };
    graph.beams.iter().for_each(|&ends| learn(&mut known, ends));
    touching.sort_by(|a, b| a.1.total_cmp(&b.1));
    while !touching.is_empty() {
        let before = touching.len();
        touching.retain(|&([a, b], _)| {
            let (one, other) = (&known[a as usize], &known[b as usize]);
            let near = one.contains(&b)
                || one.iter().any(|&next| other.contains(&next) || !known[next as usize].is_disjoint(other));
            if near {
                learn(&mut known, [a, b]);
            }
            !near
        });
        if touching.len() == before {
            graph.beams.push(touching[0].0);
            learn(&mut known, touching[0].0);
        }
    }
}

/// For a shape with no limb, two beams along the axis in which it spreads the most.
fn axis_of(shell: &Shell) -> Skeleton {
    let weighted = || shell.patches.iter().map(|patch| (patch.centre.as_dvec3(), f64::from(patch.area)));
    let centre = weighted().map(|(point, area)| point * area).sum::<DVec3>()
        / weighted().map(|(_, area)| area).sum::<f64>();
    let spread = |axis: DVec3, _| {
        weighted()
            .map(|(p, area)| (p - centre) * ((p - centre).dot(axis) * area))
            .sum::<DVec3>()
            .normalize_or(axis)
    };
    let axis = (0..30).fold(DVec3::new(0.02, 0.03, 1.0), spread);
    let reach =
        |side: f64| 0.85 * weighted().map(|(point, _)| side * (point - centre).dot(axis)).fold(0.5, f64::max);
    Skeleton {
        nodes: vec![centre - axis * reach(-1.0), centre, centre + axis * reach(1.0)],
        beams: vec![[0, 1], [1, 2]],
    }
}

/// Numbers the nodes along each limb in turn, from the tip that is lowest along the longest side.
fn renumbered(skeleton: &Skeleton) -> Skeleton {
    let at = skeleton.beams_at_nodes();
    let axis = flexure_geometry::Bounds::around(skeleton.nodes.iter().copied()).sides().max_position();
    let rank = |&node: &usize| (at[node].len() > 1, skeleton.nodes[node][axis]);
    let mut pending = Vec::from_iter(
        (0..at.len()).min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)),
    );
    let (mut numbers, mut ordered) = (vec![None; at.len()], Skeleton::default());
    while let Some(node) = pending.pop() {
        if numbers[node].is_none() {
            let own = *numbers[node].insert(ordered.nodes.len() as u32);
            ordered.nodes.push(skeleton.nodes[node]);
            for other in at[node]
                .iter()
                .map(|&beam| (skeleton.beams[beam][0] + skeleton.beams[beam][1]) as usize - node)
            {
                numbers[other]
                    .map_or_else(|| pending.push(other), |earlier| ordered.beams.push([earlier, own]));
            }
        }
    }
    ordered
}
