//! Crease patterns in SVG, in Origami Simulator's conventions: a line's colour says what it is, and its
//! opacity how far it folds.
//!
//! `plain` rewrites a file in the SVG that usvg knows, usvg works out what is drawn, and `read` takes its strokes.

mod clip;
mod plain;
mod read;
mod style;
mod write;

pub use read::read;
pub use write::write;
