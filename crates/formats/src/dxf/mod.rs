//! Crease patterns in DXF, which CAD programs and cutters exchange. A line's layer or its colour says what it is.

mod read;
mod records;
mod shapes;
mod write;

pub use read::read;
pub use write::write;

/// The name under which a line carries its fold angle, as extended data.
const APPLICATION: &str = "FLEXURE";
