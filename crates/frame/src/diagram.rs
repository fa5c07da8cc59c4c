//! The forces and the stress along a beam.

use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::stress::Gauges;
use crate::{Elements, State};

/// The places along an element that are tried for its peak stress, beside those where a moment is stationary.
const TRIES: usize = 4;

/// The most that a beam bears anywhere along it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Extremes {
    /// The least and the greatest, in newtons. Compression is negative.
    pub tension: [f64; 2],
    /// In newtons, along y and z together.
    pub shear: f64,
    /// In newton metres, about y and z together.
    pub moment: f64,
    /// In newton metres.
    pub torque: f64,
    /// Von Mises's, in pascals.
    pub stress: f64,
    /// Where that is, as a share of the way from its start.
    pub stress_at: f64,
}

impl Extremes {
    /// Before anything is included.
    pub const NONE: Self = Self {
        tension: [f64::INFINITY, f64::NEG_INFINITY],
        shear: 0.0,
        moment: 0.0,
        torque: 0.0,
        stress: 0.0,
        stress_at: 0.0,
    };

    /// Takes in those of another place or time. A stress that is level keeps its first place, despite rounding.
    pub fn include(&mut self, other: Self) {
        *self = Self {
            tension: [self.tension[0].min(other.tension[0]), self.tension[1].max(other.tension[1])],
            shear: self.shear.max(other.shear),
            moment: self.moment.max(other.moment),
            torque: self.torque.max(other.torque),
            stress: self.stress.max(other.stress),
            stress_at: if other.stress > (1.0 + 1e-6) * self.stress {
                other.stress_at
            } else {
                self.stress_at
            },
        };
    }

    /// Those of each beam in a state.
    pub fn of_beams(elements: &Elements, state: &State) -> Vec<Self> {
        let beams = (0..elements.beams()).into_par_iter().with_min_len(1024);
        beams.map_init(|| Diagrams::new(elements, state), Diagrams::extremes).collect()
    }
}

/// Reads the forces in the beams of a state.
pub struct Diagrams<'a> {
    elements: &'a Elements,
    state: &'a State,
    /// Of the last beam that was read. Most share their sections.
    gauges: Option<Gauges>,
}

impl<'a> Diagrams<'a> {
    /// The state is one of these elements.
    pub fn new(elements: &'a Elements, state: &'a State) -> Self {
        Self { elements, state, gauges: None }
    }

    /// What the load along an element adds to its moment at a share t of its length, over t (1 − t). M′ = −x × F.
    fn sagging(&self, element: usize) -> DVec3 {
        let [[first, _], [last, _]] = self.state.element_forces[element];
        DVec3::X.cross(last - first) * (self.elements.length(element) / 2.0)
    }

    /// The force and the couple at a share of an element's length, as [`State::forces`] has them; and the stress there.
    pub fn within(&mut self, element: usize, t: f64) -> ([DVec3; 2], f64) {
        let ([start, end], section) =
            (self.state.element_forces[element], self.elements.fine.beams[element].section);
        let forces =
            [start[0].lerp(end[0], t), start[1].lerp(end[1], t) + self.sagging(element) * (t * (1.0 - t))];
        self.gauges.take_if(|own| own.section != section);
        (forces, self.gauges.get_or_insert_with(|| Gauges::new(section)).stress(forces))
    }

    /// The same at a share of a beam's length.
    pub fn at(&mut self, beam: usize, along: f64) -> ([DVec3; 2], f64) {
        let (element, t) = self.elements.locate(beam, along);
        self.within(element, t)
    }

    fn extremes(&mut self, beam: usize) -> Extremes {
        let mut own = Extremes::NONE;
        for element in self.elements.of_beam(beam) {
            let ([[_, start], [_, end]], sagging) =
                (self.state.element_forces[element], self.sagging(element));
            let (stationary, [from, to]) =
                (0.5 + (end - start) / (2.0 * sagging), self.elements.shares(element));
            // Where the moments run straight, the peak is at an end.
            let tries = if sagging.length() > 1e-6 * start.length() { TRIES } else { 1 };
            let even = (0..=tries).map(|i| i as f64 / tries as f64);
            for t in even.chain([stationary.y, stationary.z]).filter(|t| (0.0..=1.0).contains(t)) {
                let ([force, couple], stress) = self.within(element, t);
                let (shear, moment, stress_at) =
                    (force.with_x(0.0).length(), couple.with_x(0.0).length(), from + (to - from) * t);
                own.include(Extremes {
                    tension: [force.x; 2],
                    shear,
                    moment,
                    torque: couple.x.abs(),
                    stress,
                    stress_at,
                });
            }
        }
        own
    }
}
