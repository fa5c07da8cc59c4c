//! Minimisers and time steps for a sum of energies over blocks of unknowns.
//!
//! A [`System`] is the fixed part: masses, held axes and a list of [`Energy`] terms. A [`Motion`] steps
//! it through time, [`Statics`] follows its equilibrium under load, and [`View::modes`] and
//! [`System::buckling`] find its spectrum. Nothing here knows about paper, beams or files.

mod block;
mod contact;
mod derivatives;
mod diffusion;
mod drive;
mod energy;
mod hands;
mod interrupt;
mod minimise;
mod motion;
mod parallel;
mod sparse;
mod spectrum;
mod springs;
mod statics;
mod system;
mod terms;
mod turning;
mod view;

pub use block::{Block, crossing, outer};
pub use contact::{AddTerm, Contact};
pub use derivatives::derivative_errors;
pub use diffusion::Diffusion;
pub use drive::Drive;
pub use energy::{At, Energy, Layout, Ramp, Stress, Tangent};
pub use hands::Hands;
pub use interrupt::Interrupt;
pub use minimise::{Accuracy, Method, Settings, Stop};
pub use motion::{Integrator, Motion, StepFailure, StepReport, Stepping};
pub use parallel::{Part, vectorised};
pub use sparse::{Columns, Pattern, Slot};
pub use spectrum::{Mode, SpectrumError};
pub use springs::{Spring, Springs};
pub use statics::{Care, Pose, Settled, Settling, Statics, Tracer, Unsettled, Watch};
pub use system::{Kind, System, TooLarge, Unknown};
pub use terms::{ABSENT, Stencil, Term, Terms};
pub use view::View;
