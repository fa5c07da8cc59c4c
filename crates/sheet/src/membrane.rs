//! Stretching in a sheet's plane: triangles of constant Green strain.
//!
//! With u and v the images of a triangle's two axes at rest, the strains are (u² − 1)/2, (v² − 1)/2 and u·v.

use bytemuck::{Pod, Zeroable};
use flexure_solver::{
    Assembly, At, Block, Columns, Energy, History, Layout, Memory, Parameter, Parameters, Part, Step,
    Tangent, Terms, outer, vectorised,
};
use glam::{DMat3, DVec2, DVec3, dvec3};

/// A softened triangle is stiffened at this strain, well before it would collapse at 0.5.
const MOST_STRAIN: f64 = 0.3;

/// A triangle at rest, in its own plane, with its first corner at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flat(pub [DVec2; 2]);

impl Flat {
    pub fn new([a, b, c]: [DVec3; 3]) -> Self {
        let (along, length) = (b - a).normalize_and_length();
        Self([DVec2::X * length, DVec2::new((c - a).dot(along), (c - a).cross(along).length())])
    }

    pub fn area(self) -> f64 {
        self.0[0].perp_dot(self.0[1]) / 2.0
    }

    /// From each corner to the next.
    pub fn sides(self) -> [DVec2; 3] {
        [self.0[0], self.0[1] - self.0[0], -self.0[1]]
    }

    /// The gradient of each corner's shape function.
    pub fn gradients(self) -> [DVec2; 3] {
        [1, 2, 0].map(|side| self.sides()[side].perp() / (2.0 * self.area()))
    }
}

/// What a fold puts in place of the material's resistance to stretching.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Softening {
    /// A triangle's stiffness, over the one at which it gives as easily as the creases.
    pub firmness: f64,
    /// The most that it may be, over its true one.
    pub ceiling: f64,
}

#[derive(Clone, Copy)]
struct Patch {
    triangle: u32,
    gradients: [DVec2; 3],
    /// Area times the sheet's stretching stiffness, in joules: the true one, and the one at a firmness of 1.
    real: f64,
    soft: f64,
}

pub(crate) struct Membrane {
    terms: Terms<Patch, 3>,
    poisson: f64,
    softening: Parameter<Softening>,
    /// How many times each softened triangle has been stiffened, to keep it from being crushed.
    rises: Memory<f64>,
}

impl Membrane {
    /// Each triangle comes with its true stiffness in N/m, and the one that it has at a firmness of 1.
    pub fn add(
        assembly: &mut Assembly,
        triangles: impl ExactSizeIterator<Item = ([u32; 3], Flat, [f64; 2])>,
        poisson: f64,
    ) -> Parameter<Softening> {
        let softening = assembly.parameters.add([Softening { firmness: f64::MAX, ceiling: 1.0 }]);
        let rises = assembly.history.add(std::iter::repeat_n(1.0, triangles.len()));
        let term = |(triangle, (corners, flat, stiffness)): (u32, (_, Flat, [f64; 2]))| {
            let [real, soft] = stiffness.map(|stiffness| stiffness * flat.area());
            (corners, Patch { triangle, gradients: flat.gradients(), real, soft })
        };
        assembly.add(Self { terms: (0..).zip(triangles).map(term).collect(), poisson, softening, rises });
        softening
    }

    /// Gives the stiffness that each triangle has in a state.
    #[inline(always)]
    fn stiffness<'a>(&self, at: At<'a>) -> impl Fn(&Patch) -> f64 + use<'a> {
        let (softening, rises) = (at.parameters[self.softening][0], &at.history[self.rises]);
        move |patch| patch.stiffness(softening, rises[patch.triangle as usize])
    }

    #[inline(always)]
    fn stress(&self, stiffness: f64, strain: DVec3) -> DVec3 {
        let poisson = self.poisson;
        dvec3(strain.x + poisson * strain.y, strain.y + poisson * strain.x, (1.0 - poisson) / 2.0 * strain.z)
            * stiffness
    }
}

impl Patch {
    #[inline(always)]
    fn stiffness(&self, Softening { firmness, ceiling }: Softening, rise: f64) -> f64 {
        (self.real * ceiling).min(self.soft * firmness * rise)
    }

    #[inline(always)]
    fn axes(&self, corners: [u32; 3], x: &[Block]) -> [DVec3; 2] {
        let first = x[corners[0] as usize];
        let (b, c) = ((x[corners[1] as usize] - first).vector(), (x[corners[2] as usize] - first).vector());
        let [_, by_b, by_c] = self.gradients;
        [b * by_b.x + c * by_c.x, b * by_b.y + c * by_c.y]
    }

    /// The strain of a step's own axes, which is all that the linear prediction misses.
    #[inline(always)]
    fn excess(&self, corners: [u32; 3], step: Step) -> ([DVec3; 2], DVec3, DVec3) {
        let (from, to) = (self.axes(corners, step.from), self.axes(corners, step.to));
        (from, strain(to), strain([to[0] - from[0], to[1] - from[1]]) + dvec3(0.5, 0.5, 0.0))
    }

    #[inline(always)]
    fn push(&self, part: &Part, corners: [u32; 3], [u, v]: [DVec3; 2], stress: DVec3, forces: &mut [Block]) {
        let (on_u, on_v) = (u * stress.x + v * stress.z, v * stress.y + u * stress.z);
        for (corner, gradient) in corners.into_iter().zip(self.gradients) {
            part.add(forces, corner, on_u * gradient.x + on_v * gradient.y);
        }
    }
}

#[inline(always)]
fn strain([u, v]: [DVec3; 2]) -> DVec3 {
    dvec3((u.length_squared() - 1.0) / 2.0, (v.length_squared() - 1.0) / 2.0, u.dot(v))
}

/// A stress with its principal compressions scaled by `softening`.
#[inline(always)]
fn softened(stress: DVec3, softening: f64) -> DVec3 {
    if softening == 1.0 {
        return stress;
    }
    let (mean, half) = ((stress.x + stress.y) / 2.0, (stress.x - stress.y) / 2.0);
    let radius = (half * half + stress.z * stress.z).sqrt();
    let (most, least) =
        ((mean + radius).max((mean + radius) * softening), (mean - radius).max((mean - radius) * softening));
    dvec3(1.0, 1.0, 0.0) * ((most + least) / 2.0)
        + dvec3(half, -half, stress.z) * ((most - least) / (2.0 * radius + 1e-300))
}

impl Energy for Membrane {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at @ At { x, .. }: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let (stiffness, mut total) = (self.stiffness(at), 0.0);
                for term in self.terms.of(part) {
                    let axes = term.data.axes(term.blocks, x);
                    let stress = self.stress(stiffness(&term.data), strain(axes));
                    total += term.share * stress.dot(strain(axes));
                    term.data.push(part, term.blocks, axes, stress, gradient);
                }
                total / 2.0
            },
        )
    }

    fn add_hessian(
        &self,
        part: &Part,
        at @ At { x, .. }: At,
        tangent: Tangent,
        columns: &mut Columns<DMat3>,
    ) {
        let (poisson, shear, stiffness) = (self.poisson, (1.0 - self.poisson) / 2.0, self.stiffness(at));
        vectorised(
            #[inline(always)]
            || {
                for (term, stencil) in self.terms.stencils(part) {
                    let (patch, [u, v]) = (&term.data, term.data.axes(term.blocks, x));
                    let strain = match tangent.stress.map(|step| patch.excess(term.blocks, step)) {
                        Some((_, reached, excess)) => reached - excess,
                        None => strain([u, v]),
                    };
                    let stiffness = stiffness(patch);
                    let stress = softened(self.stress(stiffness, strain), tangent.softening);
                    let (hard_u, hard_v) = (u * stiffness, v * stiffness);
                    stencil.add::<3>(
                        columns,
                        #[inline(always)]
                        |i, j| {
                            let (a, b) = (patch.gradients[i], patch.gradients[j]);
                            let (xx, yy, xy, yx) = (a.x * b.x, a.y * b.y, a.x * b.y, a.y * b.x);
                            let taut = stress.x * xx + stress.y * yy + stress.z * (xy + yx);
                            outer(hard_u, u * (xx + shear * yy) + v * (poisson * xy + shear * yx))
                                + outer(hard_v, v * (yy + shear * xx) + u * (poisson * yx + shear * xy))
                                + DMat3::from_diagonal(DVec3::splat(taut))
                        },
                    );
                }
            },
        );
    }

    /// A moment could crush a softened triangle, so one that gives too much is stiffened.
    fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        let (softening, rises, mut has_changed) =
            (parameters[self.softening][0], &mut history[self.rises], false);
        for term in self.terms.all().take_while(|_| softening.firmness < f64::MAX) {
            let (patch, rise) = (&term.data, &mut rises[term.data.triangle as usize]);
            let excess = strain(patch.axes(term.blocks, x)).length() / MOST_STRAIN;
            if excess > 1.0 && patch.stiffness(softening, *rise) < patch.real {
                (*rise, has_changed) = (*rise * 1.5 * excess, true);
            }
        }
        has_changed
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let (step, stiffness) = (Step { from: at.x, to }, self.stiffness(at));
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.of(part) {
                    let (axes, _, excess) = term.data.excess(term.blocks, step);
                    term.data.push(
                        part,
                        term.blocks,
                        axes,
                        self.stress(stiffness(&term.data), excess),
                        forces,
                    );
                }
            },
        );
    }
}
