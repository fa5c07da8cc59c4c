//! From the tree of medial paths to a small, centred skeleton with the shape's loops.

use flexure_geometry::{Sets, Skeleton};
use glam::DVec3;

use crate::Shell;
use crate::mirror::symmetric;
use crate::regions::Regions;

/// At a detail of 1.
const MOST_NODES: f64 = 100.0;
const BEAMS_ACROSS: f64 = 8.0;

/// One connected skeleton along the middle of the shape, and as symmetric. `detail` is 1 for a skeleton to work with by
/// hand; 2 finds limbs half as large, and cuts beams half as long.
pub fn extract(shell: &Shell, detail: f64) -> Skeleton {
    let mut tried = detail;
    loop {
        let mut skeleton = Regions::new(shell, tried).simplified(f64::from(shell.size), tried);
        if skeleton.beams.is_empty() {
            skeleton = axis_of(shell);
        }
        skeleton = symmetric(shell, skeleton);
        if skeleton.nodes.len() as f64 <= (MOST_NODES * detail).max(10.0) {
            skeleton.nodes.iter_mut().for_each(|node| *node = shell.to_mesh(*node));
            return renumbered(&skeleton);
        }
        tried *= 0.75;
    }
}

impl Regions<'_> {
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
            let near = self.graph.nodes[a].distance(self.graph.nodes[b])
                < self.radii[a].midpoint(self.radii[b]) / detail;
            if nodes.len() <= 3 && near && !parallel && at[a].len() > 2 && at[b].len() > 2 {
                let leaders = [a, b].map(|node| sets.leader(node as u32) as usize);
                skeleton.nodes[leaders[0].min(leaders[1])] =
                    skeleton.nodes[leaders[0]].midpoint(skeleton.nodes[leaders[1]]);
                sets.join(a as u32, b as u32);
            } else {
                self.cut(nodes, if parallel { 3 } else { 1 }, size, detail, &mut skeleton.beams);
            }
        }
        skeleton.merged(sets)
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
    let axis = (0..30).fold(DVec3::new(1.0, 0.03, 0.02), spread);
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
