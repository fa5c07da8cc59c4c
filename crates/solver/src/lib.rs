//! Minimisers and time steps for a sum of energies over blocks of unknowns.
//!
//! A [`System`] is the fixed part: masses, held axes and a list of [`Energy`] terms. A [`Motion`]
//! steps it through time, each step being a minimisation by the chosen [`Method`]. Nothing here
//! knows about paper or files.

mod block;
mod energy;
mod minimise;
mod motion;
mod parallel;
mod sparse;
mod springs;
mod system;

pub use block::Block;
pub use energy::{Energy, Layout, Tangent};
pub use minimise::{Accuracy, Method, Settings, Stop};
pub use motion::{Drive, Integrator, Motion, StepFailure, StepReport, Stepping};
pub use parallel::Part;
pub use sparse::{Columns, Pattern, Slot};
pub use springs::{Spring, Springs};
pub use system::{System, TooLarge, Unknown};
