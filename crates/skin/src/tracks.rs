//! Limbs as smooth curves with closely spaced stations, which the skin rides on.
//!
//! Neighbouring stations differ so little that blending them linearly keeps a twisted limb's girth.

use flexure_frame::Placement;
use glam::{DMat3, DQuat, DVec3};

use crate::Ownership;

/// Stations to a radius; and their number in one track at least, and in all at most.
const DENSITY: f64 = 4.0;
const FEWEST: f64 = 16.0;
const MOST: f64 = 4000.0;
/// The inside of a bend may shorten by this share before the bend is spread out.
const MOST_CROWDING: f64 = 0.7;
const MOST_SWEEPS: usize = 600;

/// What a track does where its beams bend or meet at an angle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bends {
    /// It rounds corners.
    Rounded,
    /// It also spreads a bend that is too tight for the limb.
    Spread,
    /// It turns about the node, so that a knee stays where its joint is.
    Pivoted,
}

/// A beam as part of a track.
pub(crate) struct Leg {
    pub beam: usize,
    pub reversed: bool,
    /// The distance along the track at which it starts.
    pub start: f64,
    pub length: f64,
    from: DVec3,
    pub direction: DVec3,
    pub radius: f64,
    /// How far the joint at its start reaches to either side.
    joint: f64,
}

/// A run of beams with no branch.
pub(crate) struct Track {
    pub legs: Vec<Leg>,
    pub length: f64,
    /// The number of its first station among all.
    pub first: usize,
    /// Its stations at rest, evenly spaced from end to end.
    pub rest: Vec<Station>,
}

#[derive(Clone, Copy)]
pub(crate) struct Station {
    pub place: Placement,
    /// The curve's direction; for a posed station, as it was at rest.
    pub tangent: DVec3,
    radius: f64,
}

/// One for each of some `chains` of nodes and beams, which take in every beam.
pub(crate) fn tracks(
    ownership: &Ownership,
    chains: Vec<(Vec<u32>, Vec<usize>)>,
    rounded: bool,
) -> Vec<Track> {
    let (skeleton, mut tracks) = (ownership.skeleton, Vec::<Track>::new());
    let total: f64 = (0..skeleton.beams.len()).map(|beam| skeleton.span(beam).length()).sum();
    for (nodes, beams) in chains {
        // A distance along a loop would jump, so a loop is two tracks.
        let most = if nodes[0] == nodes[beams.len()] { beams.len().div_ceil(2) } else { beams.len() };
        for (nodes, beams) in nodes.chunks(most).zip(beams.chunks(most)) {
            let (mut legs, mut start) = (Vec::<Leg>::new(), 0.0);
            for (&node, &beam) in nodes.iter().zip(beams) {
                let (reversed, radius) = (
                    skeleton.beams[beam][0] != node,
                    f64::from(ownership.radii[beam]) * ownership.shell.cell,
                );
                let (direction, length) =
                    (skeleton.span(beam) * if reversed { -1.0 } else { 1.0 }).normalize_and_length();
                let joint = legs
                    .last()
                    .filter(|_| rounded)
                    .map_or(0.0, |last| last.radius.midpoint(radius).min(last.length.min(length) / 2.0));
                legs.push(Leg {
                    beam,
                    reversed,
                    start,
                    length,
                    from: skeleton.nodes[node as usize],
                    direction,
                    radius,
                    joint,
                });
                start += length;
            }
            let spacing =
                legs.iter().map(|leg| leg.radius / DENSITY).fold(start / FEWEST, f64::min).max(total / MOST);
            let (first, gaps) = (
                tracks.last().map_or(0, |last| last.first + last.rest.len()),
                (start / spacing).ceil() as usize,
            );
            let mut track = Track { legs, length: start, first, rest: Vec::new() };
            let at_rest = |leg: &Leg, along: f64| Placement {
                position: leg.from + leg.direction * (along * leg.length),
                turn: DMat3::IDENTITY,
                strain: 0.0,
            };
            track.rest =
                (0..=gaps).map(|i| track.station(start * i as f64 / gaps as f64, &at_rest)).collect();
            tracks.push(track);
        }
    }
    tracks
}

/// A station at a share `t` of the way across a joint, turned about its node by a blend of the two bones' rotations. That keeps
/// the limb's girth, as dual quaternions do.
fn pivoted_on(
    [before, after]: [&Leg; 2],
    t: f64,
    rest: Station,
    place: &impl Fn(&Leg, f64) -> Placement,
) -> Station {
    let (inner, outer) = (place(before, 1.0), place(after, 0.0));
    let turn = DMat3::from_quat(DQuat::from_mat3(&inner.turn).slerp(DQuat::from_mat3(&outer.turn), t));
    let position = inner.position.lerp(outer.position, t) + turn * (rest.place.position - after.from);
    Station { place: Placement { position, turn, strain: 0.0 }, ..rest }
}

impl Track {
    pub fn leg_at(&self, distance: f64) -> usize {
        self.legs.partition_point(|leg| leg.start <= distance).max(1) - 1
    }

    /// The legs of the joint that reaches to a distance, if any does, and the share of the way across it.
    fn joint_at(&self, distance: f64) -> Option<([&Leg; 2], f64)> {
        let own = self.leg_at(distance);
        let i = (own.max(1)..self.legs.len().min(own + 2))
            .find(|&i| (distance - self.legs[i].start).abs() < self.legs[i].joint)?;
        let after = &self.legs[i];
        Some(([&self.legs[i - 1], after], 0.5 + (distance - after.start) / (2.0 * after.joint)))
    }

    /// Around each node, a cubic Hermite curve joins the two beams' curves with no corner.
    fn station(&self, distance: f64, place: &impl Fn(&Leg, f64) -> Placement) -> Station {
        let on = |leg: &Leg, distance: f64| place(leg, (distance - leg.start) / leg.length);
        let leg = &self.legs[self.leg_at(distance)];
        let mut placed = on(leg, distance);
        let Some(([before, after], t)) = self.joint_at(distance) else {
            return Station { place: placed, tangent: leg.direction, radius: leg.radius };
        };
        let width = 2.0 * after.joint;
        let (a, b) = (on(before, after.start - after.joint), on(after, after.start + after.joint));
        let slope = |place: Placement, leg: &Leg| place.turn * leg.direction * ((1.0 + place.strain) * width);
        placed.position = a.position.lerp(b.position, t * t * (3.0 - 2.0 * t))
            + (slope(a, before) * (1.0 - t) - slope(b, after) * t) * (t * (1.0 - t));
        placed.strain = a.strain + (b.strain - a.strain) * t;
        let tangent = before.direction.lerp(after.direction, t).normalize_or(leg.direction);
        Station { place: placed, tangent, radius: before.radius + (after.radius - before.radius) * t }
    }

    /// The stations in a pose, which `place` gives for a beam and a share of its length.
    pub fn posed(&self, place: &impl Fn(usize, f64) -> Placement, bends: Bends) -> Vec<Station> {
        let on_leg = |leg: &Leg, along: f64| place(leg.beam, if leg.reversed { 1.0 - along } else { along });
        let gaps = (self.rest.len() - 1) as f64;
        let station = |(i, rest): (usize, &Station)| {
            let distance = self.length * i as f64 / gaps;
            let pivoted = self.joint_at(distance).filter(|_| bends == Bends::Pivoted);
            pivoted.map_or_else(
                || self.station(distance, &on_leg),
                |(legs, t)| pivoted_on(legs, t, *rest, &on_leg),
            )
        };
        let stations = self.rest.iter().enumerate().map(station).collect();
        if bends == Bends::Spread { self.uncrowded(stations) } else { stations }
    }

    /// A bend tighter than the limb's radius would fold its inner side over. Such bends alone are spread
    /// along the limb, by diffusion, until they fit or can get no better.
    fn uncrowded(&self, mut stations: Vec<Station>) -> Vec<Station> {
        let crowding = |pair: &[Station]| {
            let [a, b] = [0, 1].map(|i| pair[i].place.turn * pair[i].tangent);
            let advance = (pair[1].place.position - pair[0].place.position).dot(a.midpoint(b));
            pair[0].radius * a.distance(b) / advance.max(1e-3 * self.length / self.rest.len() as f64)
        };
        // What is already tight at rest may stay as tight.
        let allowed: Vec<f64> =
            self.rest.windows(2).map(|pair| (1.1 * crowding(pair)).max(MOST_CROWDING)).collect();
        let (mut best, mut least) = (stations.clone(), f64::INFINITY);
        for _ in 0..MOST_SWEEPS {
            let excess: Vec<f64> =
                stations.windows(2).zip(&allowed).map(|(pair, allowed)| crowding(pair) / allowed).collect();
            let worst = excess.iter().copied().fold(0.0, f64::max);
            if worst < least {
                best.clone_from(&stations);
                least = worst;
            }
            if worst <= 1.0 {
                break;
            }
            let old = stations.clone();
            for i in 1..stations.len() - 1 {
                let share = 0.6 * (excess[i - 1].max(excess[i]) * 5.0 - 4.0).clamp(0.0, 1.0);
                if share > 0.0 {
                    let ([a, own, b], rest) =
                        ([i - 1, i, i + 1].map(|i| old[i].place), |i: usize| self.rest[i].place.position);
                    let [qa, q, qb] = [a, own, b].map(|place| DQuat::from_mat3(&place.turn));
                    let middle = a.position.midpoint(b.position)
                        + own.turn * (rest(i) - rest(i - 1).midpoint(rest(i + 1)));
                    stations[i].place.position = own.position.lerp(middle, share);
                    stations[i].place.turn = DMat3::from_quat(q.lerp(qa.lerp(qb, 0.5), share));
                }
            }
        }
        best
    }
}
