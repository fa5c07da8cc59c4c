//! FOLD 1.2, the JSON format for crease patterns and folded forms.

mod read;
mod write;

pub use read::{Fold, read};
pub use write::write;
