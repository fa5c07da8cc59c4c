//! Springs that turn one node toward an orientation against another, which a drive sets.
//!
//! With the orientations a and b, the target t, and (v, w) = b (a t)⁻¹:
//!
//! ```text
//! E = 2 k |v|² = 2 k sin²(φ / 2)      the couple on b is 2 k w v, and that on a its opposite
//! ```

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Parameters, Part, Tangent, Terms, crossing,
    outer,
};
use glam::{DMat3, DQuat};

#[derive(Clone, Copy)]
struct Muscle {
    number: usize,
    /// k, in N·m/rad.
    stiffness: f64,
    orientations: [u32; 2],
}

/// All of a model's.
pub struct Muscles {
    terms: Terms<Muscle, 2>,
    targets: Parameter<DQuat>,
}

impl Muscles {
    /// Adds some, each between two turning blocks, with its stiffness in N·m/rad. Gives their targets.
    pub fn add(assembly: &mut Assembly, springs: Vec<([u32; 2], f64)>) -> Parameter<DQuat> {
        let targets = assembly.parameters.add(springs.iter().map(|_| DQuat::IDENTITY));
        let term =
            |(number, (blocks, stiffness))| (blocks, Muscle { number, stiffness, orientations: [0; 2] });
        assembly.add(Self { terms: springs.into_iter().enumerate().map(term).collect(), targets });
        targets
    }

    /// (v, w), which is linear in the target.
    fn error(&self, muscle: &Muscle, x: &[Block], parameters: &Parameters) -> DQuat {
        let [a, b] = muscle.orientations.map(|block| x[block as usize].orientation());
        b * parameters[self.targets][muscle.number].conjugate() * a.conjugate()
    }
}

impl Energy for Muscles {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
        self.terms
            .all_mut()
            .for_each(|term| term.data.orientations = term.blocks.map(|block| layout.orientation(block)));
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for term in self.terms.of(part) {
            let (error, twice) = (self.error(&term.data, at.x, at.parameters), 2.0 * term.data.stiffness);
            part.add(gradient, term.blocks[0], error.xyz() * (-twice * error.w));
            part.add(gradient, term.blocks[1], error.xyz() * (twice * error.w));
            total += twice * error.xyz().length_squared() * term.share;
        }
        total
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for (term, stencil) in self.terms.stencils(part) {
            let error = self.error(&term.data, at.x, at.parameters);
            let (v, w, share) = (error.xyz(), error.w, tangent.softening);
            let own = DMat3::IDENTITY * (1.0 - share * v.length_squared()) - outer(v, v) * share;
            let across = -own - crossing(v) * (share * w);
            stencil.add::<2>(columns, |i, j| (if i == j { own } else { across }) * term.data.stiffness);
        }
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        let of_muscle = |own: &Muscle| {
            4.0 * own.stiffness
                * self.error(own, at.x, at.parameters).xyz().dot(self.error(own, at.x, rates).xyz())
        };
        self.terms.all().map(|term| of_muscle(&term.data)).sum()
    }
}
