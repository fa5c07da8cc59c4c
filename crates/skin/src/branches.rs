//! A tree of paths along the medial axis that reaches every limb.
//!
//! From the largest ball, it repeatedly finds the ball that sticks out farthest and joins it by a path
//! that keeps to the thickest way. A path is kept if it runs along a limb, and not across a slab.

use glam::Vec3;

use crate::Shell;
use crate::balls::Ball;
use crate::paths::Paths;

/// A limb sticks out by at least this share of the size, and of the radius of the ball that it leaves.
const SHORTEST_LIMB: f32 = 0.04;
const LEAST_PROTRUSION: f32 = 0.35;
/// A cube's corner sticks out by 0.73 of that radius, and by about twice its own girth. A limb
/// passes one of these.
const PROTRUSION: f32 = 0.9;
const OWN_PROTRUSION: f32 = 2.6;
/// The patches of a limb lie, on average, within this share of its length from its path.
const SLENDER: f32 = 0.3;
/// The corner of a slab tapers, and passes as a limb only if it is this slender.
const SHARP: f32 = 0.1;
/// A path is judged in this many stretches.
const STRETCHES: usize = 7;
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
        let middle = balls.iter().map(|ball| ball.centre).sum::<Vec3>() / balls.len() as f32;
        let merit = |patch: &usize| balls[*patch].radius - 0.03 * balls[*patch].centre.distance(middle);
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
                    .max(LEAST_PROTRUSION * base.radius / detail.sqrt())
                    .max(2.0);
                !dismissed[patch]
                    && reach(patch) > least
                    && ball.centre.distance(base.centre) + ball.radius - base.radius > 0.9 * least
            };
            // The second limb leads away from the first, so that a slab is crossed from end to end.
            let away = if limbs == 1 { 0.5 } else { 0.0 };
            let merit = |patch: usize| {
                reach(patch)
                    + away * balls[patch].centre.distance(balls[points[points.len() - 1].0 as usize].centre)
            };
            let Some(tip) = (0..balls.len())
                .filter(|&patch| sticks_out(patch))
                .max_by(|&a, &b| merit(a).total_cmp(&merit(b)))
            else {
                break;
            };

            let (mut path, mut patch) = (Vec::new(), tip);
            while nearest.distance[patch] > 0.5 * base(patch).radius && thickest.next[patch] as usize != patch
            {
                path.push(patch as u32);
                patch = thickest.next[patch] as usize;
            }
            path.reverse();
            let (first, mut grown) = (points.len() as u32, nearest.clone());
            let sources = || path.iter().zip(first..).map(|(&patch, point)| (patch, 0.0, point));
            let taken = grown.spread(shell, sources(), length);
            let (from, end) = (base(patch), balls[tip]);
            let protrusion = (end.centre.distance(from.centre) + end.radius - from.radius) * detail.sqrt();
            let stretches = Stretches::new(
                shell,
                &grown,
                &taken,
                first,
                &Vec::from_iter(path.iter().map(|&patch| balls[patch as usize].centre)),
            );
            let protrudes =
                protrusion > PROTRUSION * from.radius || protrusion > OWN_PROTRUSION * stretches.girth();
            // A limb that curls back, as a hook does, is long though its tip is near.
            let protrudes = protrudes || reach(tip) > 3.0 * from.radius.max(stretches.girth());
            // The balls of a stubby limb stray from its path too, but not by more than their own size.
            let depth = path.iter().map(|&patch| balls[patch as usize].radius).sum::<f32>()
                / path.len().max(1) as f32;
            let slender = if stretches.tapers() { SHARP } else { SLENDER };
            let is_broad =
                stretches.breadth() > (slender * nearest.distance[tip] * detail.sqrt()).max(1.5 * depth);
            let is_slab = stretches.is_webbed() || (limbs >= 2 && is_broad);
            if path.is_empty() || !protrudes || (limbs > 0 && is_slab) {
                let close = taken
                    .iter()
                    .map(|&patch| patch as usize)
                    .filter(|&patch| grown.distance[patch] < 0.3 * nearest.distance[tip]);
                close.chain([tip]).for_each(|patch| dismissed[patch] = true);
                continue;
            }
            thickest.spread(shell, sources(), cost);
            points.extend(path.iter().copied().zip(std::iter::once(nearest.source[patch]).chain(first..)));
            (nearest, limbs) = (grown, limbs + 1);
        }
        Self { balls, points, nearest, thickest }
    }
}

/// What each stretch of a new path has taken.
struct Stretches([Stretch; STRETCHES]);

#[derive(Clone, Copy, Default)]
struct Stretch {
    area: f32,
    /// Area times distance from the path.
    moment: f32,
    /// Area times the distance of the surface itself from the path.
    girth: f32,
    /// Whether it touches what the path did not take.
    borders: bool,
}

impl Stretches {
    fn new(shell: &Shell, paths: &Paths, taken: &[u32], first: u32, points: &[Vec3]) -> Self {
        let mut stretches = [Stretch::default(); STRETCHES];
        for patch in taken.iter().map(|&patch| patch as usize) {
            let (point, area) = ((paths.source[patch] - first) as usize, shell.patches[patch].area);
            // By how far along it is, since a path may take long strides.
            let along =
                points[point].distance(points[0]) / points[0].distance(points[points.len() - 1]).max(1e-6);
            let share = along.min(1.0).midpoint(point as f32 / points.len() as f32);
            let own = &mut stretches[((share * STRETCHES as f32) as usize).min(STRETCHES - 1)];
            own.girth += area * shell.patches[patch].centre.distance(points[point]);
            own.area += area;
            own.moment += area * paths.distance[patch];
            own.borders |= shell.inside[patch].iter().any(|&other| paths.source[other as usize] < first);
        }
        Self(stretches)
    }

    /// A mean would count a whole further limb, or the rest of a loop, as part of this one.
    fn median(&self, total: fn(&Stretch) -> f32) -> f32 {
        let mut means = Vec::from_iter(
            self.0.iter().filter(|stretch| stretch.area > 0.0).map(|stretch| total(stretch) / stretch.area),
        );
        means.sort_by(f32::total_cmp);
        means.get(means.len().saturating_sub(1) / 2).copied().unwrap_or(f32::INFINITY)
    }

    /// The median distance of the balls from the path.
    fn breadth(&self) -> f32 {
        self.median(|stretch| stretch.moment)
    }

    /// Whether it is much narrower near its tip than at its widest.
    fn tapers(&self) -> bool {
        let breadth = |stretch: &Stretch| stretch.moment / stretch.area.max(1e-6);
        breadth(&self.0[STRETCHES - 2]) < 0.55 * self.0[1..].iter().map(breadth).fold(0.0, f32::max)
    }

    /// The median distance of the surface from the path.
    fn girth(&self) -> f32 {
        self.median(|stretch| stretch.girth)
    }

    /// Whether it is joined to the rest along its outer half. A limb is joined at its base, and an arc of
    /// a loop at its tip too. Beams side by side in one slab would tear it.
    fn is_webbed(&self) -> bool {
        self.0[STRETCHES / 2..STRETCHES - 1].iter().all(|stretch| stretch.borders || stretch.area == 0.0)
    }
}
