//! Joints: where a beam's end may turn or slide against its node.
//!
//! Everything is measured in the joint's axes, which turn with the node. With (v, w) the quaternion from there to the
//! end, and d the way between the two:
//!
//! ```text
//! 2 vᵢ                 about an axis that is held; it is zero however far the others have turned
//! 2 atan2(vᵢ, w)       about one that is free
//! dᵢ                   along any
//! ```
//!
//! What is held, or is beyond a limit, meets a penalty: a spring that is far stiffer than the beam.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::Beam;
use crate::dual::{Dual, Vector};
use crate::law::{Ends, Law, Rates, Strains};

/// The penalties on turning and on moving, over the beam's own stiffness. A joint adds about the inverses to its flexibility.
const PENALTIES: [f64; 2] = [1e5, 1e4];

/// A motion that a joint allows. Its units are radians or metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Freedom {
    /// Of a spring that brings it back.
    pub stiffness: f64,
    /// The least and the most that it may be.
    pub limits: [f64; 2],
}

impl Freedom {
    /// With no spring and no limit.
    pub const LOOSE: Self = Self { stiffness: 0.0, limits: [f64::NEG_INFINITY, f64::INFINITY] };
}

/// How one beam's end is joined to its node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// That node.
    pub node: u32,
    /// That beam.
    pub beam: usize,
    /// From its own axes to the fixed ones, at rest.
    pub axes: DQuat,
    /// About its x, y and z, and then along them. None is held.
    pub freedoms: [Option<Freedom>; 6],
    /// Whether supports and loads at the node act on this end as well.
    pub is_peer: bool,
    /// Its penalty on turning over the beam's own stiffness, if that is not the usual.
    pub firmness: Option<f64>,
}

impl Joint {
    /// Whether the end can leave the node.
    pub fn slides(&self) -> bool {
        self.freedoms[3..].iter().any(Option::is_some)
    }

    /// Whether it passes on no couple at all.
    pub(crate) fn is_ball(&self) -> bool {
        self.freedoms[..3].iter().all(|own| *own == Some(Freedom::LOOSE))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Coupling {
    axes: DQuat,
    freedoms: [Option<Freedom>; 6],
    /// In N·m/rad, and in N/m.
    penalties: [f64; 2],
    linear: bool,
}

/// The quantities of the module's formulas.
pub(crate) struct Kinematics<const N: usize> {
    frame: DQuat,
    /// How that turns, in itself. Its value is zero.
    spin: Vector<N>,
    v: Vector<N>,
    w: Dual<N>,
    d: Vector<N>,
    /// 2 / (vᵢ² + w²)
    inverses: [Dual<N>; 3],
}

impl Coupling {
    /// That of a joint on a beam of some length.
    pub fn new(joint: &Joint, beam: &Beam, length: f64, linear: bool) -> Self {
        // An end that cannot slide shares its node's position.
        let axial = f64::from(joint.slides()) * beam.material.young * beam.section.area;
        let penalties =
            [beam.rigidities().max_element() * joint.firmness.unwrap_or(PENALTIES[0]), axial * PENALTIES[1]]
                .map(|own| own / length);
        Self { axes: joint.axes, freedoms: joint.freedoms, penalties, linear }
    }
}

impl Law for Coupling {
    type Kinematics<const N: usize> = Kinematics<N>;

    #[inline(always)]
    fn kinematics<const N: usize>(&self, ends: &Ends, rates: &Rates<N>) -> (Strains<Dual<N>>, Kinematics<N>) {
        let [frame, other] =
            if self.linear { [self.axes; 2] } else { ends.orientations.map(|q| q * self.axes) };
        let local = |value: DVec3, rates: [DVec3; N]| Vector::new(value, rates).turned(frame.inverse());
        let (chord, spin, none) =
            (local(ends.chord, rates[0]), local(DVec3::ZERO, rates[1]), Vector::constant(DVec3::ZERO));
        let (turn, summed) =
            (local(DVec3::ZERO, rates[2]) - spin, frame.inverse() * (ends.turns[1] - ends.turns[0]));
        if self.linear {
            let ([a, b, c], [x, y, z], one) =
                ((turn + Vector::constant(summed)).0, chord.0, Dual::constant(1.0));
            return (
                [a, b, c, x, y, z],
                Kinematics { frame, spin: none, v: none, w: one, d: none, inverses: [one * 2.0; 3] },
            );
        }
        let relative = frame.inverse() * other;
        let fixed = Vector::constant(relative.xyz());
        let (v, w) =
            (fixed + (turn * relative.w + turn.cross(fixed)) * 0.5, turn.dot(fixed) * -0.5 + relative.w);
        let d = chord + Vector::constant(chord.value()).cross(spin);
        let inverses = v.0.map(|own| {
            let square = own * own + w * w + 1e-12;
            square.through(2.0 / square.value, -2.0 / square.value.powi(2))
        });
        // A quaternion tells two turns apart, and about a pin the sum of the small turns tells the rest.
        let is_pin = self.freedoms[..3].iter().flatten().count() == 1;
        let angle = |i: usize| {
            let own = 2.0 * v.0[i].value.atan2(w.value);
            let whole = if is_pin { 2.0 * TAU * ((summed[i] - own) / (2.0 * TAU)).round() } else { 0.0 };
            Dual { value: own + whole, ..(v.0[i] * w.value - w * v.0[i].value) * inverses[i].value }
        };
        let [a, b, c] = [0, 1, 2].map(|i| if self.freedoms[i].is_some() { angle(i) } else { v.0[i] * 2.0 });
        ([a, b, c, d.0[0], d.0[1], d.0[2]], Kinematics { frame, spin, v, w, d, inverses })
    }

    #[inline(always)]
    fn response(&self, which: usize, strain: f64) -> [f64; 3] {
        let penalty = self.penalties[which / 3];
        let Freedom { stiffness, limits } =
            self.freedoms[which].unwrap_or(Freedom { stiffness: penalty, ..Freedom::LOOSE });
        let beyond = strain - strain.clamp(limits[0], limits[1]);
        let energy = (stiffness * strain * strain + penalty * beyond * beyond) / 2.0;
        [energy, stiffness * strain + penalty * beyond, stiffness + f64::from(beyond != 0.0) * penalty]
    }

    #[inline(always)]
    fn forces<const N: usize>(&self, kinematics: &Kinematics<N>, s: Strains<Dual<N>>) -> [Vector<N>; 3] {
        let Kinematics { frame, spin, v, w, d, inverses } = *kinematics;
        let (mut by_v, mut by_w) = (Vector([s[0], s[1], s[2]]) * 2.0, Dual::constant(0.0));
        for i in (0..3).filter(|&i| self.freedoms[i].is_some()) {
            (by_v.0[i], by_w) = (s[i] * inverses[i] * w, by_w - s[i] * inverses[i] * v.0[i]);
        }
        let (force, couple) = (Vector([s[3], s[4], s[5]]), (by_v * w + v.cross(by_v) - v * by_w) * 0.5);
        [force, force.cross(d) - couple, couple]
            .map(|own| (own + spin.cross(Vector::constant(own.value()))).turned(frame))
    }

    #[inline(always)]
    fn fixed_chord(&self) -> Option<DVec3> {
        self.linear.then_some(DVec3::ZERO)
    }
}

#[test]
fn forces_and_their_rates_meet_finite_differences() {
    let mut random = fastrand::Rng::with_seed(7);
    for case in 0..64 {
        let freedom =
            |i: usize| (case >> i & 1 == 1).then_some(Freedom { stiffness: 0.7, limits: [-0.1, 0.2] });
        let axes = DQuat::from_scaled_axis(DVec3::new(1.0, 0.5, -2.0));
        let coupling = Coupling {
            axes,
            freedoms: std::array::from_fn(freedom),
            penalties: [3.0, 5.0],
            linear: case % 5 == 0,
        };
        crate::law::assert_derivatives(&coupling, DVec3::ZERO, &mut random);
    }
}
