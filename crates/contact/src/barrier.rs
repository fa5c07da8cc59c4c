//! How F, the barrier's scale, follows the loads, after the adaptive stiffness of Li et al. 2020.
//!
//! A pair that keeps a share y of its range is pushed apart by F (1 / y² − 1) / 2.

/// With all pairs above this share of their range, the barrier is softened again.
const SHALLOW: f64 = 0.99;

/// What a barrier is asked to keep.
#[derive(Clone, Copy, Debug)]
pub struct Firmness {
    /// The least and the most that F may be, in newtons.
    pub limits: [f64; 2],
    /// It rises until every pair keeps this share of its range at a minimum, and half of that on the way.
    pub kept: f64,
}

impl Firmness {
    /// What is kept by layers that are left to give. A coarse mesh cannot bend around those in a tight fold, and
    /// forcing them apart would wreck it.
    const GIVING: f64 = 0.05;

    /// For a fold, of a sheet that some forces bend and crush.
    pub fn giving([bending, crushing]: [f64; 2]) -> Self {
        Self { limits: [10.0 * bending, crushing], kept: Self::GIVING }
    }

    /// For pairs that start with the `least` of them squeezed, and are not to be forced apart.
    pub(crate) fn sparing(self, least: f64) -> Self {
        Self { kept: if least < self.kept { (least * least).max(Self::GIVING) } else { self.kept }, ..self }
    }

    /// F as a solve begins, given the `least` share that a pair keeps.
    pub(crate) fn eased(self, scale: f64, least: f64) -> f64 {
        (if least > SHALLOW { scale / 1.5 } else { scale }).max(self.limits[0])
    }

    /// F after an iteration, which may have reached a `minimum`.
    pub(crate) fn raised(self, scale: f64, least: f64, minimum: bool) -> f64 {
        let rise = match minimum {
            // Well above what is needed, so that the next minimum is the last.
            true if least < self.kept => 2.5 * (least.powi(-2) - 1.0) / (self.kept.powi(-2) - 1.0),
            false if least < self.kept / 2.0 => 4.0,
            _ => return scale,
        };
        (scale * rise).min(self.limits[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_rise_keeps_the_gap_under_any_load_within_the_limit() {
        let firmness = Firmness { limits: [1.0, 1e6], kept: 0.93 };
        let gap = |load: f64, scale: f64| (1.0 + 2.0 * load / scale).sqrt().recip();
        for load in [0.01, 1.0, 1e4] {
            let scale = firmness.raised(1.0, gap(load, 1.0), true);
            assert!((0.93..0.995).contains(&gap(load, scale)), "{load}");
            assert_eq!(firmness.raised(scale, gap(load, scale), true), scale);
        }
        assert_eq!(firmness.raised(1.0, gap(1e9, 1.0), true), 1e6);
        assert_eq!([3.0, 1.2].map(|scale| firmness.eased(scale, 1.0)), [2.0, 1.0]);
    }
}
