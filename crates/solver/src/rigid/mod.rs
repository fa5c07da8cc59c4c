//! Rigid motions that nothing resists.
//!
//! A connected piece has six, and each held axis rules out one combination of them. If the loads look the same after
//! such a motion, equilibrium does not decide it, and it is held at zero: forces are relieved of it as inertia would
//! relieve them, and steps are projected so that the piece as a whole neither turns nor drifts.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`body`] | A piece in one shape: its twists, and the resultants of forces on it |
//! | [`hold`] | Holding undriven motions at zero during a solve |
//! | [`loose`] | Telling the caller which pieces are free, and what loads do to them |

mod body;
mod hold;
mod loose;

pub(crate) use body::Piece;
pub(crate) use hold::Hold;
pub use loose::{Driven, LoosePiece, RigidMotion};

/// A motion is free if supports stop less than this share of it, and undriven if loads do less than this share of the
/// work that they could. It covers coordinates rounded to six digits.
pub(crate) const NEGLIGIBLE: f64 = 1e-5;
