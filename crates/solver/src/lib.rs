//! Minimisers and time steps for a sum of energies over blocks of unknowns.
//!
//! A [`System`] is the fixed part: masses, held axes and a list of [`Energy`] terms. A [`State`] is all that changes,
//! and a [`Drive`] all that acts from outside. A [`Motion`] steps a state through time, [`Statics`] follows its
//! equilibrium under load, and [`Statics::modes`] and [`Statics::buckling`] find its spectrum. Nothing here knows about
//! paper, beams or files.

mod block;
mod contact;
mod derivatives;
mod diffusion;
mod drive;
mod energy;
mod hands;
mod hessian;
mod interrupt;
mod minimise;
mod motion;
mod newton;
mod normal;
mod objective;
mod parallel;
mod pencil;
mod rigid;
mod sparse;
mod spectrum;
mod springs;
mod state;
mod statics;
mod store;
mod system;
mod terms;
mod turning;

pub use block::{Block, crossing, outer};
pub use contact::{AddTerm, Contact, ContactState, Touch};
pub use derivatives::derivative_errors;
pub use diffusion::Diffusion;
pub use drive::Drive;
pub use energy::{At, Energy, Layout, Restraint, Step, Tangent};
pub use hands::{Hand, Hands};
pub use interrupt::Interrupt;
pub use minimise::{Method, Settings, Shortfall, Stop};
pub use motion::{Integrator, Motion, StepFailure, Stepping};
pub use newton::Breakdown;
pub use normal::NormalMatrix;
pub use parallel::{Part, vectorised};
pub use rigid::{Driven, LoosePiece, RigidMotion};
pub use sparse::{Columns, Pattern, Slot};
pub use spectrum::{Mode, SpectrumError};
pub use springs::{Spring, Springs};
pub use state::{State, View, Work};
pub use statics::{Accuracy, Checkpoint, Curve, Guard, Mechanism, Pose, Settling, Statics, Unsettled};
pub use store::{History, Memory, Parameter, Parameters};
pub use system::{Assembly, Kind, System, TooLarge, Unknown};
pub use terms::{ABSENT, Stencil, Term, Terms};
