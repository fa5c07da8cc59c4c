//! Minimisers and time steps for a sum of energies over blocks of unknowns.
//!
//! A [`System`] is the fixed part: masses, held axes and a list of [`Energy`] terms. A [`Motion`] steps
//! it through time, [`Statics`] follows its equilibrium under load, and [`System::modes`] and
//! [`System::buckling`] find its spectrum. Nothing here knows about paper, beams or files.

mod block;
mod diffusion;
mod drive;
mod energy;
mod minimise;
mod motion;
mod parallel;
mod sparse;
mod spectrum;
mod springs;
mod statics;
mod system;
mod turning;

pub use block::Block;
pub use diffusion::Diffusion;
pub use drive::Drive;
pub use energy::{At, Energy, Layout, Stress, Tangent};
pub use minimise::{Accuracy, Method, Settings, Stop};
pub use motion::{Integrator, Motion, StepFailure, StepReport, Stepping};
pub use parallel::{Part, vectorised};
pub use sparse::{Columns, Pattern, Slot};
pub use spectrum::{Mode, SpectrumError};
pub use springs::{Spring, Springs};
pub use statics::{Settled, Settling, Statics, Unsettled};
pub use system::{System, TooLarge, Unknown};
