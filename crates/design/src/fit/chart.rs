//! A conformal map from the unit square to the target, so that square cells stay square.
//!
//! A tube, and a disc with four corners, fill the square: each coordinate is harmonic, and runs from one border to the
//! opposite one or once around. Any other disc is flattened with a free border (Sawhney and Crane 2017), and the square
//! is the box around that.

use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

use flexure_geometry::{Bounds, Nearest, Surface};
use flexure_solver::Diffusion;
use glam::{DVec2, DVec3};

use super::Target;

/// Holds a value, beside links of about 1.
const FIXED: f64 = 1e9;
/// A corner turns within this share of the rim's length to either side, by this many radians from a right angle at most.
const CORNER: [f64; 2] = [0.015, 0.6];

pub(super) struct Chart<'a> {
    surface: &'a Surface,
    /// The triangles in the square.
    flat: Nearest,
    /// Whether the first coordinate comes round to where it began.
    pub is_tube: bool,
}

/// The cotangent Laplacian of a surface.
struct Laplacian<'a> {
    surface: &'a Surface,
    /// For each edge.
    links: Vec<([u32; 2], f64)>,
    /// The sum of the angles at each vertex.
    angles: Vec<f64>,
}

impl<'a> Laplacian<'a> {
    fn new(surface: &'a Surface) -> Self {
        let (mut links, mut angles) = (
            Vec::from_iter(surface.edges.iter().map(|edge| (edge.ends, 0.0))),
            vec![0.0; surface.positions.len()],
        );
        for side in 0..3 * surface.triangles.len() as u32 {
            let corners = surface.corners_of(side);
            let [a, b, c] = corners.map(|vertex| surface.positions[vertex as usize]);
            // All three corners of a sliver share one least area, which keeps its energy positive.
            let least = 1e-5 * (a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a));
            let (cos, sin) = ((a - c).dot(b - c), (a - c).cross(b - c).length());
            links[surface.edge_of(side)].1 += cos / sin.max(least) / 2.0;
            angles[corners[2] as usize] += sin.atan2(cos);
        }
        Self { surface, links, angles }
    }

    /// Its factor with some vertices fixed.
    fn fixing(&self, vertices: impl Iterator<Item = u32>) -> Option<Diffusion> {
        let mut anchors = Vec::from_iter(self.surface.used().into_iter().map(|used| f64::from(!used)));
        vertices.for_each(|vertex| anchors[vertex as usize] = FIXED);
        Diffusion::new(&self.links, &anchors)
    }

    /// The harmonic function that is 0 on one line of vertices and 1 on another.
    fn between(&self, lines: [&[u32]; 2]) -> Option<Vec<f64>> {
        let mut values = vec![DVec3::ZERO; self.angles.len()];
        lines[1].iter().for_each(|&vertex| values[vertex as usize].x = FIXED);
        self.fixing(lines.concat().into_iter())?.solve(&mut values);
        Some(values.iter().map(|own| own.x).collect())
    }

    /// For each side, where its start is on a tube. The first coordinate is the harmonic one that gains 1 across a strip
    /// of triangles from rim to rim, and is continuous within each triangle.
    fn around(&self, rims: &[Vec<u32>], lines: [&[u32]; 2]) -> Option<Vec<DVec2>> {
        let (surface, twins) = (self.surface, self.surface.twins());
        let (mut entries, mut queue) = (vec![None; surface.triangles.len()], VecDeque::from([rims[0][0]]));
        while let Some(side) = queue.pop_front() {
            if entries[side as usize / 3].is_none() {
                entries[side as usize / 3] = Some(side);
                queue.extend((0..3).map(|i| twins[(side - side % 3 + i) as usize]));
            }
        }
        let (mut jumps, mut exit) = (vec![0.0; twins.len()], rims[1][0]);
        loop {
            let entry = entries[exit as usize / 3]?;
            (jumps[exit as usize], jumps[entry as usize]) = (-1.0, 1.0);
            if entry == rims[0][0] {
                break;
            }
            exit = twins[entry as usize];
        }
        let mut values = vec![DVec3::ZERO; self.angles.len()];
        for (side, jump) in (0..).zip(&jumps).filter(|&(side, _)| side <= twins[side as usize]) {
            let ([from, to, _], pull) =
                (surface.corners_of(side), jump * self.links[surface.edge_of(side)].1);
            values[from as usize].x += pull;
            values[to as usize].x -= pull;
        }
        self.fixing([lines[0][0]].into_iter())?.solve(&mut values);
        let along = self.between(lines)?;
        let place = |(side, &vertex): (usize, &u32)| {
            DVec2::new(
                values[vertex as usize].x + jumps[side - side % 3..side].iter().sum::<f64>(),
                along[vertex as usize],
            )
        };
        Some(surface.triangles.as_flattened().iter().enumerate().map(place).collect())
    }

    /// The four corners of a rim, by their places in it, if it has just those.
    fn corners(&self, rim: &[u32], lengths: &[f64]) -> Option<[usize; 4]> {
        let (count, reach) = (rim.len(), CORNER[0] * lengths.iter().sum::<f64>());
        let turn = |i: usize| PI - self.angles[rim[i % count] as usize];
        let within = |i: usize, reach: f64| {
            let way = |step: usize| {
                let (mut at, mut gone) = (i, 0.0);
                std::iter::from_fn(move || {
                    let next = (at + step) % count;
                    gone += lengths[if step == 1 { at } else { next }];
                    at = next;
                    (gone < reach).then_some(at)
                })
            };
            way(1).chain(way(count - 1)).chain([i])
        };
        let mut turns = Vec::from_iter((0..count).map(|i| within(i, reach).map(turn).sum::<f64>()));
        let mut corners = Vec::new();
        while let Some(peak) = (0..count)
            .max_by(|&a, &b| turns[a].abs().total_cmp(&turns[b].abs()))
            .filter(|&i| turns[i].abs() > PI / 4.0)
        {
            (corners.len() < 4 && (turns[peak] - PI / 2.0).abs() < CORNER[1]).then_some(())?;
            let corner = within(peak, reach).max_by(|&a, &b| turn(a).total_cmp(&turn(b)))?;
            within(corner, 2.0 * reach).for_each(|i| turns[i] = 0.0);
            corners.push(corner);
        }
        corners.sort_unstable();
        corners.try_into().ok()
    }

    /// Flattens a disc and keeps the lengths along its rim, which then takes up the curvature that flows to it.
    fn flattened(&self, rim: &[u32], lengths: &[f64]) -> Option<Vec<DVec2>> {
        let mut factor = self.fixing(rim.iter().copied())?;
        let mut values = Vec::from_iter(self.angles.iter().map(|angle| DVec3::X * (TAU - angle)));
        rim.iter().for_each(|&vertex| values[vertex as usize].x -= PI);
        factor.solve(&mut values);
        let sides = Vec::from_iter(rim.iter().zip(lengths).scan(0.0, |bearing, (&vertex, &length)| {
            *bearing += FIXED * values[vertex as usize].x;
            Some(DVec2::from_angle(*bearing) * length)
        }));
        let (slip, mut at) = (sides.iter().sum::<DVec2>() / lengths.iter().sum::<f64>(), DVec2::ZERO);
        values.fill(DVec3::ZERO);
        for (&vertex, side) in rim.iter().zip(&sides) {
            values[vertex as usize] = FIXED * at.extend(0.0);
            at += side - slip * side.length();
        }
        factor.solve(&mut values);

        // The square is turned to suit the rim, or else the axes. Four times an angle is the same for all its sides.
        let fourfold = |span: DVec2| DVec2::from_angle(4.0 * span.to_angle()) * span.length();
        let stride = rim.len().div_ceil(64);
        let chords = (0..rim.len()).map(|i| [i, (i + stride) % rim.len()].map(|own| rim[own] as usize));
        let (mut lean, mut axes) = (DVec2::ZERO, [DVec2::ZERO; 3]);
        for [from, to] in chords {
            let span = (values[to] - values[from]).truncate();
            lean += fourfold(span);
            let middle = self.surface.positions[from].midpoint(self.surface.positions[to]);
            axes.iter_mut().zip(middle.to_array()).for_each(|(axis, own)| *axis -= span.perp() * own);
        }
        let axis = axes.into_iter().map(fourfold).sum::<DVec2>().normalize_or_zero();
        let turn = DVec2::from_angle(
            -(lean / stride as f64 + 0.05 * axis * lengths.iter().sum::<f64>()).to_angle() / 4.0,
        );
        let places = Vec::from_iter(values.iter().map(|own| turn.rotate(own.truncate())));
        let bounds = Bounds::around(rim.iter().map(|&vertex| places[vertex as usize].extend(0.0)));
        Some(places.iter().map(|own| (own - bounds.min.truncate()) / bounds.sides().truncate()).collect())
    }

    /// Where each vertex of a disc is.
    fn within(&self, rim: &[u32]) -> Option<Vec<DVec2>> {
        let at = |i: usize| self.surface.positions[rim[i % rim.len()] as usize];
        let lengths = Vec::from_iter((0..rim.len()).map(|i| at(i).distance(at(i + 1))));
        let Some([a, b, c, d]) = self.corners(rim, &lengths) else { return self.flattened(rim, &lengths) };
        let u = self.between([&[&rim[d..], &rim[..=a]].concat(), &rim[b..=c]])?;
        Some(u.into_iter().zip(self.between([&rim[a..=b], &rim[c..=d]])?).map(DVec2::from).collect())
    }
}

impl<'a> Chart<'a> {
    /// Gives `None` if the target is too large or too ill-shaped to solve on.
    pub fn new(target @ Target { surface, rims, .. }: &'a Target) -> Option<Self> {
        let laplacian = Laplacian::new(surface);
        let lines = Vec::from_iter(
            rims.iter().map(|rim| Vec::from_iter(rim.iter().map(|&side| surface.corners_of(side)[0]))),
        );
        let places = match &lines[..] {
            [one, other] => laplacian.around(rims, [one, other])?,
            _ => {
                let places = laplacian.within(&lines[0])?;
                surface.triangles.as_flattened().iter().map(|&vertex| places[vertex as usize]).collect()
            }
        };
        places.iter().all(|own| own.is_finite()).then_some(())?;
        // On a tube, a triangle is there once for each turn that brings some of it into the square.
        let copies = |(triangle, &corners): (usize, &[DVec2; 3])| {
            let [low, high] = [f64::min, f64::max]
                .map(|most| corners.iter().map(|own| own.x.floor()).fold(corners[0].x.floor(), most));
            let turns = if target.is_tube() { low as i32..=high as i32 } else { 0..=0 };
            turns.map(move |turn| (triangle, corners.map(|own| own.extend(0.0) - DVec3::X * f64::from(turn))))
        };
        let flat = Nearest::new(places.as_chunks().0.iter().enumerate().flat_map(copies));
        Some(Self { surface, flat, is_tube: target.is_tube() })
    }

    /// The step from a place to the nearest one that is on the target, and the point there.
    fn nearest(&self, place: DVec2) -> (DVec2, DVec3) {
        let place = if self.is_tube { place.with_x(place.x.rem_euclid(1.0)) } else { place };
        let foot = self.flat.to(place.extend(0.0));
        let corners =
            self.surface.triangles[foot.triangle].map(|vertex| self.surface.positions[vertex as usize]);
        (foot.position.truncate() - place, foot.on(corners))
    }

    pub fn covers(&self, place: DVec2) -> bool {
        self.nearest(place).0.length() < 1e-6
    }

    /// Beyond its rim, the target goes on as its own reflection in the nearest point there.
    pub fn at(&self, place: DVec2) -> DVec3 {
        let (step, point) = self.nearest(place);
        if step.length() < 1e-12 { point } else { 2.0 * point - self.nearest(place + 2.0 * step).1 }
    }
}
