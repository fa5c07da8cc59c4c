//! Solving without holding the interpreter, and turning errors into exceptions.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use flexure::{Error, Interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::results::Results;

/// How often it looks for Ctrl-C, and tells of progress.
const PULSE: Duration = Duration::from_millis(100);

/// The threads of this process. A forked child has none of its parent's, and would wait for rayon's global pool for
/// ever. Python forks only while it holds the interpreter, so never while this is locked.
pub fn shared_pool(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *known {
        Some((process, pool)) if process == std::process::id() => Ok(pool),
        _ => Ok(known.insert((std::process::id(), Box::leak(Box::new(new_pool(0)?)))).1),
    }
}

/// With 0 threads, it has the usual number.
pub fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Does some brief work on those threads, without holding the interpreter.
pub fn briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    let pool = shared_pool(py)?;
    py.detach(|| pool.install(work)).map_err(|error| raised(py, error))
}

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
    patiently_in(py, shared_pool(py)?, |_| Ok(()), |_| work())
}

/// The same, in any `pool`. It `tell`s how far the work has reported to be, and an
/// exception from that stops it too.
pub fn patiently_in<T: Send>(
    py: Python,
    pool: &ThreadPool,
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
            sender.send(pool.install(guarded)).is_ok()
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
