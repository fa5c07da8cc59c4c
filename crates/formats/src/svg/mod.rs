//! Crease patterns in SVG, in Origami Simulator's conventions: a line's colour says what it is, and its
//! opacity how far it folds.

mod colours;
mod read;
mod shapes;
mod style;
mod write;

pub use read::{Svg, read};
pub use write::write;
