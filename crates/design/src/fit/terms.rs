//! What a fit demands of its vertices, and what it would like.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use flexure_geometry::{Assignment, fold_angle};
use flexure_sheet::Angle;
use glam::DVec3;

use super::layout::Layout;

/// The most vertices in a term: a waterbomb's vertex and its six neighbours.
pub(super) const WIDEST: usize = 7;
/// Within this many radians of 0 and π, [`opening`] goes on in a straight line, so that a fit can start beyond them.
const MARGIN: f64 = 0.08;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// The angles around a vertex sum to 2π, so that it comes from a flat sheet.
    Developable,
    /// Their alternating sum is 0, so that it can fold flat (Kawasaki).
    Kawasaki,
    /// A hinge inside a panel is flat.
    Planar,
    /// A crease, folded toward a sign, would like to have this opening.
    Fold(f64, f64),
    /// Likewise the corner of a panel.
    Corner(f64),
}

pub(super) struct Term {
    pub kind: Kind,
    /// A vertex and then its neighbours in order; or a hinge's four.
    pub stencil: Vec<u32>,
}

/// ln tan(θ/2), and its rate. It runs over all numbers as θ runs from 0 to π, so a wish for some value of it is also a
/// barrier at both ends.
fn opening(angle: f64) -> (f64, f64) {
    let within = angle.clamp(MARGIN, PI - MARGIN);
    let tan = (within / 2.0).tan();
    let rate = (tan + tan.recip()) / 2.0;
    (tan.ln() + rate * (angle - within), rate)
}

/// The angle between two arms, and its gradients by their ends.
fn corner(u: DVec3, w: DVec3) -> (f64, [DVec3; 2]) {
    let across = u.cross(w);
    let (sin, normal) = (across.length(), across.normalize_or_zero());
    (sin.atan2(u.dot(w)), [-normal.cross(u) / u.length_squared(), normal.cross(w) / w.length_squared()])
}

impl Term {
    /// All those of a layout. Each wishes to be as it is on a plane.
    pub fn all(layout @ Layout { surface, lattice, .. }: &Layout, folds_flat: bool) -> Vec<Self> {
        let mut terms = Vec::new();
        for fan in surface.loops(|_| true).iter().filter(|own| own.rim.is_empty()) {
            let creases = fan
                .spokes
                .iter()
                .filter(|&&side| surface.edges[surface.edge_of(side)].role.assignment.is_crease());
            let ends = creases.map(|&side| surface.corners_of(side)[1]);
            let stencil = Vec::from_iter([surface.corners_of(fan.spokes[0])[0]].into_iter().chain(ends));
            terms.extend(folds_flat.then(|| Self { kind: Kind::Kawasaki, stencil: stencil.clone() }));
            terms.push(Self { kind: Kind::Developable, stencil });
        }
        for (hinge, assignment) in
            surface.edges.iter().filter_map(|edge| Some((edge.hinge()?, edge.role.assignment)))
        {
            let kind = match assignment {
                Assignment::Flat => Kind::Planar,
                own => Kind::Fold(own.sign(), opening(fold_angle(lattice.together(hinge)).abs()).0),
            };
            terms.push(Self { kind, stencil: hinge.into() });
        }
        for face in &layout.faces {
            terms.extend((0..face.len()).map(|i| {
                let stencil = [0, 1, face.len() - 1]
                    .map(|step| lattice.leaders[face[(i + step) % face.len()] as usize]);
                let [own, next, last] = lattice.together(stencil);
                Self {
                    kind: Kind::Corner(opening(corner(next - own, last - own).0).0),
                    stencil: stencil.into(),
                }
            }));
        }
        terms
    }

    /// Whether it must be met, and is no mere wish.
    pub fn is_demand(&self) -> bool {
        !matches!(self.kind, Kind::Fold(..) | Kind::Corner(_))
    }

    /// How far it is from being met, and the gradient of that.
    pub fn residual(&self, positions: &[DVec3]) -> (f64, [DVec3; WIDEST]) {
        let (count, mut gradient) = (self.stencil.len(), [DVec3::ZERO; WIDEST]);
        let arm = |i: usize| positions[self.stencil[i] as usize] - positions[self.stencil[0] as usize];
        let mut add_corner = |[i, j]: [usize; 2], measure: &dyn Fn(f64) -> (f64, f64)| {
            let (angle, [u, w]) = corner(arm(i), arm(j));
            let (value, rate) = measure(angle);
            [(i, u), (j, w), (0, -u - w)].into_iter().for_each(|(own, by)| gradient[own] += by * rate);
            value
        };
        let mut add_fan = |odd: f64| {
            let sign = |i: usize| if i % 2 == 1 { odd } else { 1.0 };
            (1..count)
                .map(|i| add_corner([i, i % (count - 1) + 1], &|own| (sign(i) * own, sign(i))))
                .sum::<f64>()
        };
        let residual = match self.kind {
            Kind::Developable => add_fan(1.0) - TAU,
            Kind::Kawasaki => add_fan(-1.0),
            Kind::Corner(wish) => add_corner([1, 2], &opening) - wish,
            Kind::Planar | Kind::Fold(..) => {
                let hinge = Angle::new(arm(1), arm(2), arm(3));
                let (residual, rate) = match (self.kind, hinge.phase.to_angle()) {
                    (Kind::Fold(sign, wish), angle) => {
                        let (own, rate) = opening((sign * angle + FRAC_PI_2).rem_euclid(TAU) - FRAC_PI_2);
                        (own - wish, sign * rate)
                    }
                    (_, angle) => (angle, 1.0),
                };
                gradient[..4].copy_from_slice(&hinge.gradient().map(|own| own * rate));
                residual
            }
        };
        (residual, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_meet_finite_differences() {
        let mut random = fastrand::Rng::with_seed(1);
        let kinds = [
            (Kind::Developable, 7),
            (Kind::Kawasaki, 5),
            (Kind::Planar, 4),
            (Kind::Fold(-1.0, 0.3), 4),
            (Kind::Corner(0.2), 3),
        ];
        for (kind, count) in kinds.into_iter().cycle().take(50) {
            let mut point = || DVec3::from_array([(); 3].map(|()| random.f64()));
            let (points, steps): (Vec<_>, Vec<_>) = (0..count).map(|_| (point(), point())).unzip();
            let term = Term { kind, stencil: (0..count).collect() };
            let at = |h: f64| {
                term.residual(&Vec::from_iter(points.iter().zip(&steps).map(|(own, step)| own + step * h)))
            };
            let rate: f64 = at(0.0).1.iter().zip(&steps).map(|(own, step)| own.dot(*step)).sum();
            assert!(((at(1e-6).0 - at(-1e-6).0) / 2e-6 - rate).abs() < 1e-5 * (1.0 + rate.abs()), "{kind:?}");
        }
    }
}
