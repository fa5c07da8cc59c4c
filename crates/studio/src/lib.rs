//! The studio: fold, pin and pull by hand, on the desktop and in a browser.
//!
//! All that the user does is an edit to a scene's TOML, the *document*. The *engine* runs that text on another
//! thread, or in a web worker, and the *session* asks it for one picture's worth at a time. So what is saved is
//! what was run. During a drag the engine only steers a preview; the release runs the scene again.
//!
//! What is shown may be behind the document, so an edit finds its table by the *place* that it selects, in the document.

mod app;
mod camera;
mod document;
mod drafts;
mod edits;
mod engine;
mod lines;
#[cfg_attr(target_family = "wasm", path = "platform/web.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "platform/desktop.rs")]
mod platform;
mod protocol;
mod render;
mod session;
mod ui;

pub use app::Studio;
pub use engine::Engine;
#[cfg(not(target_family = "wasm"))]
pub use platform::open_window;
pub use platform::{Store, connect};
pub use protocol::{Died, Export, Link, Load, Reply, Request};
