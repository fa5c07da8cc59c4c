//! Crease patterns: generated, traced from loose lines, and checked. Nothing here knows about physics or files.
//!
//! [`trace`] turns a drawing into a mesh in four steps: choose a tolerance, snap the lines into a planar
//! graph, respace its curves, and find which of its faces are paper.

mod curves;
mod faces;
mod generators;
mod snap;
mod tolerance;
mod trace;
mod trouble;

pub use generators::{
    Closure, Generator, Kind, Kresling, Miura, Parameter, PatternError, Resch, SquareTwist, Waterbomb,
    Yoshimura,
};
pub use trace::{TraceError, Traced, trace};
pub use trouble::{Fault, Trouble, troubles};

/// The most vertices that a generator makes, or that the crossings of a drawing may.
pub const MOST_VERTICES: usize = 5_000_000;
