//! What a fold puts in place of the material's resistance to stretching.

use bytemuck::{Pod, Zeroable};
use flexure_solver::{Assembly, At, History, Memory, Parameter, Parameters};

/// A softened triangle is stiffened at this strain, well before it would collapse at 0.5.
const MOST_STRAIN: f64 = 0.3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Softening {
    /// A triangle's stiffness, over the one at which it gives as easily as the creases.
    pub firmness: f64,
    /// The most that it may be, over its true one.
    pub ceiling: f64,
}

/// A triangle's area times its stretching stiffness, in joules.
#[derive(Clone, Copy)]
pub(crate) struct Stretching {
    pub triangle: u32,
    /// The true one, and the one at a firmness of 1.
    pub real: f64,
    pub soft: f64,
}

impl Stretching {
    #[inline(always)]
    fn under(&self, Softening { firmness, ceiling }: Softening, rise: f64) -> f64 {
        (self.real * ceiling).min(self.soft * firmness * rise)
    }
}

/// Where a state keeps the softening of some triangles.
#[derive(Clone, Copy)]
pub(crate) struct Firmness {
    pub softening: Parameter<Softening>,
    /// How many times each has been stiffened, to keep it from being crushed.
    rises: Memory<f64>,
}

impl Firmness {
    /// They start as the real material.
    pub fn add(assembly: &mut Assembly, triangles: usize) -> Self {
        Self {
            softening: assembly.parameters.add([Softening { firmness: f64::MAX, ceiling: 1.0 }]),
            rises: assembly.history.add(std::iter::repeat_n(1.0, triangles)),
        }
    }

    /// Gives the stiffness that each has in a state.
    #[inline(always)]
    pub fn at<'a>(&self, at: At<'a>) -> impl Fn(&Stretching) -> f64 + use<'a> {
        let (softening, rises) = (at.parameters[self.softening][0], &at.history[self.rises]);
        move |own| own.under(softening, rises[own.triangle as usize])
    }

    /// A moment could crush a softened triangle, so one whose strain is too large is stiffened. Returns whether any
    /// was.
    pub fn follow(
        &self,
        strains: impl Iterator<Item = (Stretching, f64)>,
        parameters: &Parameters,
        history: &mut History,
    ) -> bool {
        let (softening, rises, mut has_changed) =
            (parameters[self.softening][0], &mut history[self.rises], false);
        for (own, strain) in strains.take_while(|_| softening.firmness < f64::MAX) {
            let (excess, rise) = (strain / MOST_STRAIN, &mut rises[own.triangle as usize]);
            if excess > 1.0 && own.under(softening, *rise) < own.real {
                (*rise, has_changed) = (*rise * 1.5 * excess, true);
            }
        }
        has_changed
    }
}
