//! Pictures, animations and plots, drawn without a display or a graphics card.
//!
//! A [`Drawing`] seen through a [`Camera`] gives an [`Image`].

mod animation;
mod camera;
mod drawing;
mod image;
mod legend;
mod marks;
mod plot;
mod raster;
mod upright;

pub use animation::write_gif;
pub use camera::{Camera, View};
pub use drawing::{Colour, Drawing, Finish, Ink, Mark, Solid, palette};
pub use image::Image;
pub use legend::Scale;
pub use plot::{Axis, Pen, Plot, Series};
pub use upright::upright;
