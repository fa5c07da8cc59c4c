//! One straight Timoshenko element, for rotations of any size.
//!
//! Everything is measured in the frame half way between the two ends' frames. With (v, w) the
//! quaternion from one end to the other, θ its angle, and d the chord:
//!
//! ```text
//! k = (θ/2) / sin(θ/2)        β = (k − 1) / |v|²
//! φ = 2 k v                   twist and bend over the length
//! γ = (k d − β (v·d) v) / L   the chord, straightened as if the element were a helix
//! ε = γx − 1 + Σ (b − 0.4 b² + 0.5 (1 − b)² γx) γ²
//! E = φ·Cφ / 2L + EA L ε² / 2 + Σ 6 b EI γ² / L
//! ```
//!
//! So arcs and helices are exact. The sums are over γy and γz. Of each, a share b = 1 / (1 + 12 EI / G Aₛ L²) is the
//! S-shaped part of a cubic, whose bowing ε counts, and the rest is shear. For small motions the element is the usual
//! one (Przemieniecki 1968), with Engesser's geometric stiffness. That alone would let any stub shear apart under a
//! thrust of G Aₛ, so the factor γx leads over to Haringx's as it is crushed.

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::dual::{Dual, Vector};
use crate::law::{Ends, Law, Rates, Strains};
use crate::{Beam, GAUSS};

/// Terms of the series for k. It is exact to rounding at any angle that a resolved element has.
const TERMS: usize = 14;

/// Its strains are the twist, the bends about y and z, the stretch, and the slopes γy and γz.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    axes: DQuat,
    length: f64,
    /// Each strain's stress, over it.
    stiffness: Strains<f64>,
    /// b, for γy and γz.
    bending: DVec2,
    line_density: f64,
    /// Of its sections about x, y and z, in kg·m²/m.
    line_inertias: DVec3,
    linear: bool,
}

/// The quantities of the module's formulas.
pub(crate) struct Kinematics<const N: usize> {
    gamma: [Dual<N>; 3],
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
        let (c, bending) = (beam.rigidities() / length, beam.bending_shares(length));
        let axial = beam.material.young * beam.section.area * length;
        let stiffness = [c.x, c.y, c.z, axial, 12.0 * c.z * bending.x, 12.0 * c.y * bending.y];
        let (line_density, line_inertias) = (beam.line_density(), beam.line_inertias());
        Self { axes: beam.axes, length, stiffness, bending, line_density, line_inertias, linear }
    }

    /// For γy and γz, the two terms of what ε has of its square.
    #[inline(always)]
    fn bowing(&self) -> [[f64; 2]; 2] {
        self.bending
            .to_array()
            .map(|b| if self.linear { [0.0; 2] } else { [b - 0.4 * b * b, 0.5 * (1.0 - b) * (1.0 - b)] })
    }
}

impl Law for Element {
    type Kinematics<const N: usize> = Kinematics<N>;

    #[inline(always)]
    fn kinematics<const N: usize>(&self, ends: &Ends, rates: &Rates<N>) -> (Strains<Dual<N>>, Kinematics<N>) {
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
            let (inverse, k, beta) = (one * 0.5, [one, zero], [zero; 2]);
            return (
                strains,
                Kinematics { gamma: [x, y, z], middle, spin: none, v: none, d, inverse, k, beta },
            );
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
        let [[a, b], [c, e]] = self.bowing();
        let stretch = x + y * y * (x * b + a) + z * z * (x * e + c) + -1.0;
        ([tx, ty, tz, stretch, y, z], Kinematics { gamma: [x, y, z], middle, spin, v, d, inverse, k, beta })
    }

    #[inline(always)]
    fn response(&self, which: usize, strain: f64) -> [f64; 3] {
        [strain * strain / 2.0, strain, 1.0].map(|own| own * self.stiffness[which])
    }

    #[inline(always)]
    fn forces<const N: usize>(&self, kinematics: &Kinematics<N>, s: Strains<Dual<N>>) -> [Vector<N>; 3] {
        let Kinematics { gamma: [x, y, z], middle, spin, v, d, inverse, k, beta } = *kinematics;
        let [[a, b], [c, e]] = self.bowing();
        let by_gamma =
            Vector([y * y * b + z * z * e + 1.0, y * (x * b + a) * 2.0, z * (x * e + c) * 2.0]) * s[3];
        let couple = Vector([s[0], s[1], s[2]]);
        let n = Vector([by_gamma.0[0], s[4] + by_gamma.0[1], s[5] + by_gamma.0[2]]) * self.length.recip();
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

    #[inline(always)]
    fn fixed_chord(&self) -> Option<DVec3> {
        self.linear.then(|| self.axes * DVec3::X * self.length)
    }

    /// Bending has the consistent mass. Stretch and twist take the mean of lumped and consistent, whose errors cancel.
    fn mass(&self) -> [[DMat3; 4]; 4] {
        let (length, axes, b) = (self.length, DMat3::from_quat(self.axes), self.bending.extend(0.0));
        // Deflections and slopes are along y and z. A move gives the first, and a turn θ the slope θ × x.
        let across = [
            DMat3::from_cols(DVec3::ZERO, DVec3::X, DVec3::Y),
            DMat3::from_cols(DVec3::ZERO, -DVec3::Y, DVec3::X),
        ];
        let rotary = DVec3::new(self.line_inertias.z, self.line_inertias.y, 0.0);
        let shapes = GAUSS.map(|(t, weight)| {
            let (arch, wave, bulge) =
                (t * (1.0 - t), b * (t * (1.0 - t) * (1.0 - 2.0 * t)), b * (6.0 * t * (1.0 - t)));
            let deflections =
                [1.0 - t + wave, (wave + arch) * (length / 2.0), t - wave, (wave - arch) * (length / 2.0)];
            (weight, deflections, [-bulge / length, 1.0 - t - bulge / 2.0, bulge / length, t - bulge / 2.0])
        });
        let entry = |i: usize, j: usize| {
            let products = shapes.iter().map(|(weight, deflections, slopes)| {
                (deflections[i] * deflections[j] * self.line_density + slopes[i] * slopes[j] * rotary)
                    * weight
            });
            let bending = across[i % 2].transpose() * DMat3::from_diagonal(products.sum()) * across[j % 2];
            let along =
                [self.line_density, self.line_inertias.x][i % 2] * [5.0, 0.0, 1.0, 0.0][i.abs_diff(j)] / 12.0;
            let lumped =
                DMat3::IDENTITY * (f64::from(i == j && i.is_multiple_of(2)) * self.line_density / 2.0);
            axes * (bending + DMat3::from_diagonal(DVec3::X * along) - lumped) * axes.transpose() * length
        };
        std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::law::assert_derivatives;
    use crate::{Material, Profile, Section};

    fn element(linear: bool) -> Element {
        let material = Material { young: 50.0, ..Material::default() };
        let axes = Beam::axes_toward(DVec3::new(1.0, 2.0, 2.0), DVec3::Z).unwrap();
        let section = Section::of(Profile::Rectangle { size: DVec2::new(0.3, 0.9) });
        Element::new(&Beam { axes, section, material }, 3.0, linear)
    }

    #[test]
    fn forces_and_their_rates_meet_finite_differences() {
        let mut random = fastrand::Rng::with_seed(6);
        (0..40).for_each(|case| {
            assert_derivatives(&element(case % 4 == 0), DVec3::new(1.0, 2.0, 2.0), &mut random)
        });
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
