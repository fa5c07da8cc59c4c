//! Stopping a solve from another thread.
//!
//! Every iteration of every method evaluates the objective or factorises, and those look here. It then unwinds, so that no loop
//! in between needs a way out of its own.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static WATCHED: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A signal to stop. Its clones are the same signal.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Stops whatever this guards, now and later.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Does some work on this thread. Gives `None` if it was stopped, which leaves what it worked on unusable.
    pub fn guard<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let outer = WATCHED.replace(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        WATCHED.set(outer);
        outcome.map_or_else(|cause| if cause.is::<Self>() { None } else { resume_unwind(cause) }, Some)
    }
}

pub(crate) fn poll() {
    if WATCHED.with_borrow(|watched| watched.as_ref().is_some_and(|signal| signal.0.load(Relaxed))) {
        resume_unwind(Box::new(Interrupt::default()));
    }
}
