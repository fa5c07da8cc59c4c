//! A tree of paths along the medial axis that reaches every limb.
//!
//! From the largest ball, it repeatedly finds the ball that sticks out farthest and joins it by a path
//! that keeps to the thickest way. A path is kept if it runs along a limb, and not across a slab.

use crate::Shell;
use crate::balls::Ball;
use crate::paths::Paths;

/// A limb sticks out by at least this share of the size, and of the radius of the ball that it leaves.
const SHORTEST_LIMB: f32 = 0.04;
const PROTRUSION: f32 = 0.95;
/// The patches of a limb lie, on average, within this share of its length from its path.
const SLENDER: f32 = 0.16;
const MOST_TRIES: usize = 400;

pub(crate) struct Branches {
    /// Each patch's ball, smoothed.
    pub balls: Vec<Ball>,
    /// The tree's points, each a patch with the point before it. The root is its own parent.
    pub points: Vec<(u32, u32)>,
    /// From each patch to the nearest point.
    pub nearest: Paths,
    /// The same, with thin ways counting as long.
    pub thickest: Paths,
}

/// Noise in the normals scatters the balls; a large neighbour is the more likely to be right.
fn smoothed(shell: &Shell) -> Vec<Ball> {
    let smooth = |balls: Vec<Ball>, _| {
        let mean = |(patch, own): (usize, &Ball)| {
            let reach = 2.0 * own.radius + 2.0;
            let near = shell.inside[patch]
                .iter()
                .map(|&other| &balls[other as usize])
                .filter(|ball| ball.centre.distance(own.centre) < reach);
            let weighted = near.chain([own]).map(|ball| (ball.centre.extend(ball.radius), ball.radius + 0.1));
            let (sum, total) = weighted.fold((glam::Vec4::ZERO, 0.0), |(sum, total), (ball, weight)| {
                (sum + ball * weight, total + weight)
            });
            Ball { centre: sum.truncate() / total, radius: sum.w / total }
        };
        balls.iter().enumerate().map(mean).collect()
    };
    (0..2).fold(shell.patches.iter().map(|patch| patch.ball).collect(), smooth)
}

impl Branches {
    pub fn new(shell: &Shell, detail: f32) -> Self {
        let balls = smoothed(shell);
        let length = |a: usize, b: usize| balls[a].centre.distance(balls[b].centre) + 1e-3;
        let cost = |a: usize, b: usize| length(a, b) / (balls[a].radius + balls[b].radius + 0.5).powi(2);
        // Among equal balls, such as those of an open sheet, the root is the most central.
        let middle = balls.iter().map(|ball| ball.centre).sum::<glam::Vec3>() / balls.len() as f32;
        let merit = |patch: &usize| balls[*patch].radius - 0.01 * balls[*patch].centre.distance(middle);
        let root = (0..balls.len()).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(0) as u32;

        let (mut points, mut nearest, mut thickest) = (vec![(root, 0)], Paths::new(shell), Paths::new(shell));
        nearest.spread(shell, [(root, 0.0, 0)], length);
        thickest.spread(shell, [(root, 0.0, 0)], cost);
        let (mut dismissed, mut limbs) = (vec![false; balls.len()], 0);
        for _ in 0..MOST_TRIES {
            let base = |patch: usize| balls[points[nearest.source[patch] as usize].0 as usize];
            let reach = |patch: usize| nearest.distance[patch] + balls[patch].radius - base(patch).radius;
            // A path is never straight, so the plain distance must show a protrusion too.
            let sticks_out = |patch: usize| {
                let (ball, base) = (balls[patch], base(patch));
                let least = (SHORTEST_LIMB * shell.size / detail)
                    .max(PROTRUSION * base.radius / detail.sqrt())
                    .max(2.0);
                !dismissed[patch]
                    && reach(patch) > least
                    && ball.centre.distance(base.centre) + ball.radius - base.radius > 0.9 * least
            };
            let Some(tip) = (0..balls.len())
                .filter(|&patch| sticks_out(patch))
                .max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
            else {
                break;
            };

            let (mut path, mut patch) = (Vec::new(), tip);
            while nearest.distance[patch] > 0.4 * base(patch).radius && thickest.next[patch] as usize != patch
            {
                path.push(patch as u32);
                patch = thickest.next[patch] as usize;
            }
            path.reverse();
            let (first, mut grown) = (points.len() as u32, nearest.clone());
            let sources = || path.iter().zip(first..).map(|(&patch, point)| (patch, 0.0, point));
            let taken = grown.spread(shell, sources(), length);
            if path.is_empty()
                || (limbs >= 2
                    && breadth(shell, &grown, &taken, first, path.len())
                        > SLENDER * nearest.distance[tip] * detail.sqrt())
            {
                taken.iter().chain([&(tip as u32)]).for_each(|&patch| dismissed[patch as usize] = true);
                continue;
            }
            thickest.spread(shell, sources(), cost);
            points.extend(path.iter().copied().zip(std::iter::once(nearest.source[patch]).chain(first..)));
            (nearest, limbs) = (grown, limbs + 1);
        }
        Self { balls, points, nearest, thickest }
    }
}

/// The median, along a new path, of the mean distance of the patches that each stretch has taken. A
/// mean over all of them would count a whole further limb as breadth.
fn breadth(shell: &Shell, paths: &Paths, taken: &[u32], first: u32, points: usize) -> f32 {
    let mut stretches = vec![(0.0, 0.0); points.min(7)];
    for patch in taken.iter().map(|&patch| patch as usize) {
        let (stretch, area) =
            ((paths.source[patch] - first) as usize * points.min(7) / points, shell.patches[patch].area);
        stretches[stretch] =
            (stretches[stretch].0 + paths.distance[patch] * area, stretches[stretch].1 + area);
    }
    let mut means: Vec<f32> = stretches.iter().map(|(sum, area)| sum / area.max(1e-20)).collect();
    means.sort_by(f32::total_cmp);
    means[means.len() / 2]
}
