//! Solving without holding the interpreter, and turning errors into exceptions.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use flexure::{Error, Interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::results::Results;

/// How often it looks for Ctrl-C, and tells of progress.
const PULSE: Duration = Duration::from_millis(100);

/// The exception for an error. The classes are Python's, so that they pickle.
pub fn raised(py: Python, error: Error) -> PyErr {
    let message = error.to_string();
    let exception = py.import("flexure._errors").and_then(|classes| match error {
        Error::Analysis { partial, .. } => {
            classes.call_method1("analysis_error", (message, partial.map(|results| Results::from(*results))))
        }
        Error::Output { .. } => classes.call_method1("OutputError", (message,)),
        _ => classes.call_method1("InputError", (message,)),
    });
    exception.map_or_else(|failure| failure, PyErr::from_value)
}

/// Does some work on another thread, while this one waits for a signal, which stops the work.
pub fn patiently<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    patiently_in(py, None, |_| Ok(()), |_| work())
}

/// The same, in a `pool` other than the shared one. It `tell`s how far the work has reported to be, and an
/// exception from that stops it too.
pub fn patiently_in<T: Send>(
    py: Python,
    pool: Option<rayon::ThreadPool>,
    tell: impl Fn(usize) -> PyResult<()>,
    work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (interrupt, done, (sender, receiver)) = (Interrupt::default(), AtomicUsize::new(0), channel());
    let receiver = Mutex::new(receiver);
    let wait = || {
        py.detach(|| {
            receiver.lock().map_or(Err(RecvTimeoutError::Disconnected), |own| own.recv_timeout(PULSE))
        })
    };
    std::thread::scope(|scope| {
        let (interrupt, done) = (&interrupt, &done);
        scope.spawn(move || {
            let guarded = || flexure::interruptible(interrupt, || work(&|step| done.store(step, Relaxed)));
            sender
                .send(match &pool {
                    Some(pool) => pool.install(guarded),
                    None => guarded(),
                })
                .is_ok()
        });
        let mut stopped = None;
        loop {
            match (wait(), stopped.take()) {
                (Err(RecvTimeoutError::Timeout), cause) => {
                    stopped =
                        cause.or_else(|| py.check_signals().and_then(|()| tell(done.load(Relaxed))).err());
                    stopped.iter().for_each(|_| interrupt.raise());
                }
                (_, Some(cause)) => return Err(cause),
                (Ok(Some(outcome)), None) => return outcome.map_err(|error| raised(py, error)),
                _ => return Err(PyRuntimeError::new_err("the solver stopped unexpectedly")),
            }
        }
    })
}
