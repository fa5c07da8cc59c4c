//! Being interrupted while files are written.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Holds Ctrl-C back while some `work` is done, which gets its number, so that it can stop and clear up.
pub(crate) fn deferred<T>(work: impl FnOnce(&AtomicUsize) -> T) -> T {
    let (caught, is_over) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        _ = flag::register_usize(signal, caught.clone(), signal as usize);
        _ = flag::register_conditional_default(signal, is_over.clone());
    }
    let outcome = work(&caught);
    is_over.store(true, SeqCst);
    if let signal @ 1.. = caught.load(SeqCst) {
        _ = low_level::emulate_default_handler(signal as i32);
    }
    outcome
}
