//! The shape cut into slices, as a fine skeleton through their middles.

use std::collections::{BTreeMap, BTreeSet};

use flexure_geometry::Skeleton;
use glam::DVec3;

use crate::Shell;
use crate::balls::Ball;
use crate::branches::Branches;

/// Rounds of moving each node to the middle of its slice, and each patch to the nearest node.
const FITS: usize = 8;
/// The flatness above which a region is part of a slab.
const FLAT: f64 = 0.4;
/// A loop is at least this many radii around.
const SMALLEST_LOOP: f64 = 5.0;

pub(crate) struct Regions<'a> {
    shell: &'a Shell,
    balls: Vec<Ball>,
    pub graph: Skeleton,
    /// Half of each slice's width: its balls' radius, and for a slab their spread as well.
    pub radii: Vec<f64>,
    /// That spread's share of it.
    flatness: Vec<f64>,
    /// The region of each patch.
    of_patch: Vec<u32>,
}

impl<'a> Regions<'a> {
    pub fn new(shell: &'a Shell, detail: f64) -> Self {
        let Branches { balls, points, nearest, thickest } = Branches::new(shell, detail as f32);
        let mut regions = Self {
            shell,
            balls,
            graph: Skeleton::default(),
            radii: Vec::new(),
            flatness: Vec::new(),
            of_patch: Vec::new(),
        };
        // A slice is about as long as its radius. A slab's is its breadth, known only once it is cut.
        let least = (0.015 * f64::from(shell.size) / detail).max(1.5);
        let mut lengths: Vec<f64> = points
            .iter()
            .map(|&(patch, _)| least.max(0.7 * f64::from(regions.balls[patch as usize].radius)))
            .collect();
        for _ in 0..4 {
            let of_point = regions.slice(&points, &lengths);
            regions.of_patch = nearest.source.iter().map(|&point| of_point[point as usize]).collect();
            let breadths = regions
                .means(|patch| DVec3::X * f64::from(nearest.distance[patch] - regions.balls[patch].radius));
            // A slab's slices stay long as its path runs into a corner.
            let (mut slab, at) =
                (vec![0.0; points.len()], |point: usize| regions.balls[points[point].0 as usize].centre);
            for (point, &(_, parent)) in points.iter().enumerate() {
                let inherited =
                    slab[parent as usize] - 0.3 * f64::from(at(point).distance(at(parent as usize)));
                slab[point] = inherited.max(1.5 * breadths[of_point[point] as usize].unwrap_or_default().x);
                lengths[point] = lengths[point].max(slab[point]);
            }
        }
        regions.centre();
        regions.add_loops(&thickest.distance);
        for _ in 0..2 {
            regions.fit();
            regions.trim_tips();
        }
        regions.fit();
        regions.smooth();
        regions.extend_tips();
        regions
    }

    /// Walks out along the tree, and starts a region at each length. Returns each point's region.
    fn slice(&mut self, points: &[(u32, u32)], lengths: &[f64]) -> Vec<u32> {
        let at = |point: usize| self.balls[points[point].0 as usize].centre.as_dvec3();
        let (mut graph, mut starts, mut of_point) =
            (Skeleton { nodes: vec![at(0)], beams: Vec::new() }, vec![0], vec![0]);
        for (point, &(_, parent)) in points.iter().enumerate().skip(1) {
            let mut region = of_point[parent as usize];
            if at(point).distance(at(starts[region as usize]))
                > lengths[point].max(lengths[starts[region as usize]])
            {
                graph.beams.push([region, starts.len() as u32]);
                region = starts.len() as u32;
                graph.nodes.push(at(point));
                starts.push(point);
            }
            of_point.push(region);
        }
        self.graph = graph;
        of_point
    }

    /// The mean of a quantity over each region that has patches. The thickest part counts the most.
    fn means(&self, quantity: impl Fn(usize) -> DVec3) -> Vec<Option<DVec3>> {
        let mut sums = vec![(DVec3::ZERO, 0.0); self.graph.nodes.len()];
        for (patch, &region) in self.of_patch.iter().enumerate() {
            let (weight, sum) = (
                f64::from(self.shell.patches[patch].area * (self.balls[patch].radius + 0.3).powi(2)),
                &mut sums[region as usize],
            );
            *sum = (sum.0 + quantity(patch) * weight, sum.1 + weight);
        }
        sums.into_iter().map(|(sum, total)| (total > 0.0).then(|| sum / total)).collect()
    }

    /// Moves each node to the middle of its region, and measures the region across its beams.
    fn centre(&mut self) {
        let middles = self.means(|patch| self.balls[patch].centre.as_dvec3());
        self.graph.nodes.iter_mut().zip(middles).for_each(|(node, middle)| *node = middle.unwrap_or(*node));
        let at = self.graph.beams_at_nodes();
        let sizes = self.means(|patch| {
            let (region, ball) = (self.of_patch[patch] as usize, self.balls[patch]);
            let offset = ball.centre.as_dvec3() - self.graph.nodes[region];
            let aside = at[region].iter().map(|&beam| {
                offset.reject_from_normalized(self.graph.span(beam).normalize_or_zero()).length()
            });
            DVec3::new(ball.radius.into(), aside.fold(offset.length(), f64::min), 0.0)
        });
        // Balls scatter a little in any solid, so a small scatter counts for less.
        let measure = |size: Option<DVec3>| {
            let DVec3 { x: depth, y: scatter, .. } = size.unwrap_or(DVec3::X);
            let spread = 1.6 * scatter * (scatter / (depth + 0.05)).min(1.0);
            (depth + spread + 0.05, spread)
        };
        (self.radii, self.flatness) =
            sizes.into_iter().map(measure).map(|(radius, spread)| (radius, spread / radius)).unzip();
    }

    /// Lloyd's iteration along slabs, with patches passing only between regions that a beam joins. It would
    /// zigzag, so nodes are also drawn into line.
    fn fit(&mut self) {
        let (at, chains) = (self.graph.beams_at_nodes(), self.graph.chains());
        for _ in 0..FITS {
            for (region, ball) in self.of_patch.iter_mut().zip(&self.balls) {
                let ends = at[*region as usize].iter().map(|&beam| self.graph.beams[beam]);
                let ends = ends
                    .filter(|ends| {
                        ends.iter()
                            .all(|&node| self.flatness[node as usize] > FLAT && at[node as usize].len() <= 2)
                    })
                    .flatten();
                let gap =
                    |node: u32| self.graph.nodes[node as usize].distance_squared(ball.centre.as_dvec3());
                *region = ends.fold(*region, |best, node| if gap(node) < gap(best) { node } else { best });
            }
            self.centre();
            self.straighten(&chains, |flatness| 0.7 * flatness * flatness);
        }
    }

    /// Moves the inner nodes of chains sideways, by a share of the way to the line of their neighbours.
    fn straighten(&mut self, chains: &[(Vec<u32>, Vec<usize>)], share: impl Fn(f64) -> f64) {
        let old = self.graph.nodes.clone();
        for three in chains.iter().flat_map(|(nodes, _)| nodes.windows(3)) {
            let ([before, own, after], node) = ([0, 1, 2].map(|i| old[three[i] as usize]), three[1] as usize);
            let sideways =
                (before.midpoint(after) - own).reject_from_normalized((after - before).normalize_or_zero());
            self.graph.nodes[node] += sideways * share(self.flatness[node]);
        }
    }

    /// `remoteness` is each patch's cost of reaching the tree.
    fn add_loops(&mut self, remoteness: &[f32]) {
        let Self { shell, balls, graph, of_patch, radii, .. } = self;
        let mut touching: BTreeMap<[u32; 2], f32> = BTreeMap::new();
        for (a, others) in shell.inside.iter().enumerate() {
            for b in others.iter().map(|&b| b as usize).filter(|&b| of_patch[a] < of_patch[b]) {
                let thinness = (balls[a].radius + balls[b].radius + 0.5).powi(-2);
                let gap =
                    graph.nodes[of_patch[a] as usize].distance(graph.nodes[of_patch[b] as usize]) as f32;
                let cost = remoteness[a] + remoteness[b] + gap * thinness;
                touching
                    .entry([of_patch[a], of_patch[b]])
                    .and_modify(|least| *least = least.min(cost))
                    .or_insert(cost);
            }
        }
        // Region i + 1 is at the end of beam i, and its parent has a lower number.
        let is_wide = |[mut a, mut b]: [u32; 2]| {
            let (radius, mut around) = (
                radii[a as usize].max(radii[b as usize]),
                graph.nodes[a as usize].distance(graph.nodes[b as usize]),
            );
            while a != b {
                let beam = a.max(b) as usize - 1;
                (a, b, around) = (a.min(b), graph.beams[beam][0], around + graph.span(beam).length());
            }
            around > SMALLEST_LOOP * radius
        };
        let touching =
            touching.into_iter().map(|(ends, cost)| (ends, if is_wide(ends) { cost } else { 0.0 })).collect();
        close_loops(graph, touching);
    }

    /// A path runs into the corner of a blunt end. Tips that lie within a thicker region go into it.
    fn trim_tips(&mut self) {
        let at = self.graph.beams_at_nodes();
        let (mut into, mut cut) = (Vec::from_iter(0..self.radii.len() as u32), BTreeSet::new());
        for (nodes, beams) in self.tip_chains() {
            let (tip, whole) = (nodes[0] as usize, at[nodes[nodes.len() - 1] as usize].len() == 1);
            let swallows = |&i: &usize| {
                let (node, is_fork) = (nodes[i] as usize, i + 1 == nodes.len() && !whole);
                // A stub takes its region from the fork, which makes that look thinner than it is.
                let around = at[node].iter().filter(|_| is_fork).flat_map(|&beam| self.graph.beams[beam]);
                let radius = around.map(|other| self.radii[other as usize]).fold(self.radii[node], f64::max);
                let blunt =
                    is_fork || self.depth(node) > 1.25 * self.depth(tip) || radius > 1.25 * self.radii[tip];
                let reach = 1.7 + self.flatness[tip].powi(2) * self.flatness[node];
                blunt
                    && self.graph.nodes[tip].distance(self.graph.nodes[node]) + self.depth(tip)
                        < reach * radius + 0.5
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

    /// The radius of a region's balls.
    fn depth(&self, region: usize) -> f64 {
        self.radii[region] * (1.0 - self.flatness[region])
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
        [0.5, -0.5, 0.5, -0.5].into_iter().for_each(|share| self.straighten(&chains, |_| share));
    }

    /// Carries each tip straight on, almost to the end of the shape, where a user expects to pull.
    fn extend_tips(&mut self) {
        for (nodes, _) in self.tip_chains() {
            let (tip, radius) = (self.graph.nodes[nodes[0] as usize], self.radii[nodes[0] as usize]);
            let along = (tip - self.graph.nodes[nodes[2.min(nodes.len() - 1)] as usize]).normalize_or_zero();
            let own =
                self.shell.patches.iter().zip(&self.of_patch).filter(|&(_, &region)| region == nodes[0]);
            // The end lies ahead on the axis, unless the shape is open there.
            let (mut ahead, mut rim, mut edge) = (f64::INFINITY, 0.0_f64, f64::NAN);
            for facet in own.clone().flat_map(|(patch, _)| patch.facets()) {
                let offset = facet.centre.as_dvec3() - tip;
                let (forward, aside) = (offset.dot(along), offset.reject_from_normalized(along).length());
                if forward > 0.0
                    && aside < (0.4 * radius).max(0.8)
                    && facet.normal.as_dvec3().dot(along) > 0.5
                {
                    ahead = ahead.min(forward);
                }
                edge = if aside < 1.0 { edge.max(forward) } else { edge };
                rim = if aside < 1.5 * radius + 1.0 { rim.max(forward) } else { rim };
            }
            let further = ahead.min(rim).min(edge) - 0.15 * self.depth(nodes[0] as usize);
            // A limb that tapers or curves, as a hand or a snout does, goes on beyond where its axis comes out.
            let forward = |point: DVec3| (point - tip).dot(along);
            let centres = own.map(|(patch, _)| patch.centre.as_dvec3());
            let farthest = centres.clone().map(forward).fold(0.0, f64::max);
            let last = centres.filter(|&centre| forward(centre) > farthest - (0.35 * radius).max(1.0));
            let end = match farthest > further.max(0.0) + (0.5 * radius).max(1.5) {
                true => last.clone().sum::<DVec3>() / last.count() as f64,
                false => tip + along * further.max(0.0),
            };
            if end.distance(tip) > 0.1 {
                self.graph.beams.push([nodes[0], self.graph.nodes.len() as u32]);
                self.graph.nodes.push(end);
                self.radii.push(radius);
                self.flatness.push(0.0);
            }
        }
    }
}

/// Regions that touch with no beam between them either lie side by side, or close a loop. Pairs that are
/// a few steps apart over known ground are side by side, and become known ground. When none is left, the
/// cheapest other pair is a real loop. Pairs with no cost are side by side in any case.
fn close_loops(graph: &mut Skeleton, mut touching: Vec<([u32; 2], f32)>) {
    let mut known = vec![BTreeSet::new(); graph.nodes.len()];
    let learn = |known: &mut [BTreeSet<u32>], [a, b]: [u32; 2]| {
        _ = known[a as usize].insert(b) & known[b as usize].insert(a)
    };
    graph.beams.iter().for_each(|&ends| learn(&mut known, ends));
    touching.sort_by(|a, b| a.1.total_cmp(&b.1));
    while !touching.is_empty() {
        let before = touching.len();
        touching.retain(|&([a, b], cost)| {
            let (one, other) = (&known[a as usize], &known[b as usize]);
            let near = cost == 0.0
                || one.contains(&b)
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
