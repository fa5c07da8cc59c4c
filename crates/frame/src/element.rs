//! One straight Euler-Bernoulli element, for rotations of any size.
//!
//! Everything is measured in the frame half way between the two ends' frames. With (v, w) the
//! quaternion from one end to the other, θ its angle, and d the chord:
//!
//! ```text
//! k = (θ/2) / sin(θ/2)        β = (k − 1) / |v|²
//! φ = 2 k v                   twist and bend over the length
//! γ = (k d − β (v·d) v) / L   the chord, straightened as if the element were a helix
//! ε = γx − 1 + 0.6 (γy² + γz²)
//! E = φ·Cφ / 2L + EA L ε² / 2 + 6 (EIz γy² + EIy γz²) / L
//! ```
//!
//! So arcs and helices are exact. γy and γz are the S-shaped part of a cubic, whose bowing the 0.6
//! counts; for small motions the element is the usual cubic one, geometric stiffness included.

use glam::{DQuat, DVec3};

use crate::Beam;
use crate::dual::{Dual, Vector};

/// Terms of the series for k. It is exact to rounding at any angle that a resolved element has.
const TERMS: usize = 14;

/// Twist, bends about y and z, stretch, and the slopes γy and γz; or the stresses that go with them.
pub(crate) type Strains<T> = [T; 6];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    pub axes: DQuat,
    pub length: f64,
    /// Each strain's stress, over it.
    pub stiffness: Strains<f64>,
    pub linear: bool,
}

/// Where an element's ends are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    /// From the start to the end.
    pub chord: DVec3,
    /// Each end's rotation, as a vector for a linear element and as a quaternion for an exact one.
    pub turns: [DVec3; 2],
    pub orientations: [DQuat; 2],
}

/// Changes of the chord, and small turns of the two ends about the fixed axes.
pub(crate) type Rates<const N: usize> = [[DVec3; N]; 3];

/// The quantities of the module's formulas.
pub(crate) struct Kinematics<const N: usize> {
    pub strains: Strains<Dual<N>>,
    middle: DQuat,
    /// How the middle frame turns, in itself. Its value is zero.
    spin: Vector<N>,
    v: Vector<N>,
    d: Vector<N>,
    /// 1 / (1 + w)
    inverse: Dual<N>,
    /// k and β, each with its derivative by w.
    k: [Dual<N>; 2],
    beta: [Dual<N>; 2],
}

/// (k − 1) / u and its first two derivatives, as a series in u = 1 − w.
#[inline(always)]
fn series(u: f64) -> [f64; 3] {
    const COEFFICIENTS: [f64; TERMS] = {
        let (mut all, mut n) = ([1.0 / 3.0; TERMS], 1);
        while n < TERMS {
            all[n] = all[n - 1] * (n + 1) as f64 / (2 * n + 3) as f64;
            n += 1;
        }
        all
    };
    COEFFICIENTS.iter().rev().fold([0.0; 3], |[p, dp, ddp], c| [p * u + c, dp * u + p, ddp * u + 2.0 * dp])
}

impl Element {
    pub fn new(beam: &Beam, length: f64, linear: bool) -> Self {
        let (c, axial) = (beam.rigidities() / length, beam.material.young * beam.section.area * length);
        Self { axes: beam.axes, length, stiffness: [c.x, c.y, c.z, axial, 12.0 * c.z, 12.0 * c.y], linear }
    }

    #[inline(always)]
    pub fn kinematics<const N: usize>(&self, ends: &Ends, rates: &Rates<N>) -> Kinematics<N> {
        let [a, b] = if self.linear { [self.axes; 2] } else { ends.orientations.map(|q| q * self.axes) };
        let (middle, relative) = ((a + b).normalize(), a.inverse() * b);
        let local = |value: DVec3, rates: [DVec3; N]| Vector::new(value, rates).turned(middle.inverse());
        let [start, end] = if self.linear { ends.turns } else { [DVec3::ZERO; 2] };
        let (chord, start, end) = (local(ends.chord, rates[0]), local(start, rates[1]), local(end, rates[2]));
        let (mean, difference, one) = ((start + end) * 0.5, end - start, Dual::constant(1.0));
        if self.linear {
            let (d, zero) = (Vector::constant(DVec3::X * self.length), Dual::constant(0.0));
            let ([tx, ty, tz], [x, y, z]) = (difference.0, ((chord + d.cross(mean)) * self.length.recip()).0);
            let (strains, none) = ([tx, ty, tz, x + -1.0, y, z], Vector::constant(DVec3::ZERO));
            return Kinematics {
                strains,
                middle,
                spin: none,
                v: none,
                d,
                inverse: one * 0.5,
                k: [one, zero],
                beta: [zero; 2],
            };
        }

        // The first-order changes of w, v and the middle frame under the ends' turns.
        let (fixed, share) = (Vector::constant(relative.xyz()), (1.0 + relative.w).recip());
        let along = fixed.dot(difference);
        let u = along * 0.5 + (1.0 - relative.w);
        let v = fixed + (difference - fixed * (along * share)) * 0.5;
        let spin = mean + difference.cross(fixed) * (0.5 * share);
        let d = chord + Vector::constant(chord.value()).cross(spin);

        let [p, dp, ddp] = series(u.value);
        let (p, dp, inverse) = (u.through(p, dp), u.through(dp, ddp), u.through(share, share * share));
        let k = [u * p + 1.0, (p + u * dp) * -1.0];
        let beta = [p * inverse, (dp + p * inverse) * inverse * -1.0];
        let [tx, ty, tz] = (v * (k[0] * 2.0)).0;
        let [x, y, z] = ((d * k[0] - v * (beta[0] * v.dot(d))) * self.length.recip()).0;
        Kinematics {
            strains: [tx, ty, tz, x + (y * y + z * z) * 0.6 + -1.0, y, z],
            middle,
            spin,
            v,
            d,
            inverse,
            k,
            beta,
        }
    }

    #[inline(always)]
    pub fn stresses<const N: usize>(&self, kinematics: &Kinematics<N>) -> Strains<Dual<N>> {
        let mut stresses = kinematics.strains;
        stresses.iter_mut().zip(self.stiffness).for_each(|(stress, stiffness)| *stress = *stress * stiffness);
        stresses
    }

    /// The energy's gradient: the force on the end, whose opposite is on the start, and the couples on
    /// the start and the end.
    #[inline(always)]
    pub fn forces<const N: usize>(&self, kinematics: &Kinematics<N>, s: Strains<Dual<N>>) -> [Vector<N>; 3] {
        let Kinematics { strains, middle, spin, v, d, inverse, k, beta } = *kinematics;
        let bowing = s[3] * if self.linear { 0.0 } else { 1.2 };
        let couple = Vector([s[0], s[1], s[2]]);
        let n = Vector([s[3], s[4] + bowing * strains[4], s[5] + bowing * strains[5]]) * self.length.recip();
        let (vn, vd) = (v.dot(n), v.dot(d));
        let force = n * k[0] - v * (beta[0] * vn);
        let by_v = couple * (k[0] * 2.0) - (d * vn + n * vd) * beta[0];
        let by_w = k[1] * (couple.dot(v) * 2.0 + n.dot(d)) - beta[1] * vd * vn;
        let by_middle = force.cross(d);
        let apart = by_v - v * (v.dot(by_v) * inverse + by_w) + v.cross(by_middle) * inverse;
        let mut forces = [force, (by_middle - apart) * 0.5, (by_middle + apart) * 0.5];
        for force in &mut forces {
            *force = (*force + spin.cross(Vector::constant(force.value()))).turned(middle);
        }
        forces
    }

    /// The strains, the energy and its gradient.
    #[inline(always)]
    pub fn evaluate(&self, ends: &Ends) -> (Strains<f64>, f64, [DVec3; 3]) {
        let kinematics = self.kinematics::<0>(ends, &[[]; 3]);
        let (strains, stresses) = (kinematics.strains.map(|strain| strain.value), self.stresses(&kinematics));
        let energy =
            strains.iter().zip(stresses).map(|(strain, stress)| strain * stress.value).sum::<f64>() / 2.0;
        (strains, energy, self.forces(&kinematics, stresses).map(|force| force.value()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Material, Section};

    fn element(linear: bool) -> Element {
        let material = Material { young: 50.0, ..Material::default() };
        let axes = Beam::axes_toward(DVec3::new(1.0, 2.0, 2.0), DVec3::Z).unwrap();
        Element::new(&Beam { axes, section: Section::rectangle(0.3, 0.5), material }, 3.0, linear)
    }

    fn moved(ends: &Ends, [chord, start, end]: [DVec3; 3], by: f64) -> Ends {
        let turn = |i: usize, turn: DVec3| DQuat::from_scaled_axis(turn * by) * ends.orientations[i];
        let turns = [ends.turns[0] + start * by, ends.turns[1] + end * by];
        Ends { chord: ends.chord + chord * by, turns, orientations: [turn(0, start), turn(1, end)] }
    }

    #[test]
    fn forces_and_their_rates_meet_finite_differences() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut vectors = || [(); 3].map(|()| DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5);
        for case in 0..40 {
            let element = element(case % 4 == 0);
            let rest = Ends {
                chord: DVec3::new(1.0, 2.0, 2.0),
                turns: [DVec3::ZERO; 2],
                orientations: [DQuat::IDENTITY; 2],
            };
            let (ends, along) = (moved(&rest, vectors(), 1.5), vectors());
            let kinematics = element.kinematics(&ends, &along.map(|rate| [rate]));
            let forces = element.forces(&kinematics, element.stresses(&kinematics));
            let [ahead, behind] = [1e-6, -1e-6].map(|by| element.evaluate(&moved(&ends, along, by)));
            let work: f64 = forces.iter().zip(along).map(|(force, rate)| force.value().dot(rate)).sum();
            assert!((work - (ahead.1 - behind.1) / 2e-6).abs() < 1e-7, "case {case}");
            for (i, force) in forces.iter().enumerate() {
                assert!(force.rate(0).distance((ahead.2[i] - behind.2[i]) / 2e-6) < 1e-7, "case {case}");
            }
        }
    }

    #[test]
    fn a_turned_arc_has_only_its_bend() {
        let (element, whole, angle) =
            (element(false), DQuat::from_scaled_axis(DVec3::new(2.0, -1.0, 3.0)), 1.0_f64);
        let chord = whole * element.axes * DVec3::new(angle.sin(), 1.0 - angle.cos(), 0.0) * 3.0 / angle;
        let orientations = [whole, whole * DQuat::from_axis_angle(element.axes * DVec3::Z, angle)];
        let (strains, ..) = element.evaluate(&Ends { chord, turns: [DVec3::ZERO; 2], orientations });
        assert!(
            strains
                .iter()
                .zip([0.0, 0.0, angle, 0.0, 0.0, 0.0])
                .all(|(found, due)| (found - due).abs() < 1e-14)
        );
    }
}
