//! Crease-pattern generators, and the springs of a folded sheet. Nothing here knows about files.

mod across;
mod springs;
mod waterbomb;

pub use springs::{Bending, SpringCounts, SpringModel, Symmetry};
pub use waterbomb::{Closure, Waterbomb};

/// A generator's parameter that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{parameter}` {problem}")]
pub struct PatternError {
    /// Its name.
    pub parameter: &'static str,
    /// What is wrong, and what to do.
    pub problem: String,
}

/// The most vertices that a generator makes.
pub const MOST_VERTICES: usize = 5_000_000;
