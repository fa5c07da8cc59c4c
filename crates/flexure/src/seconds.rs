//! Where a run's time goes.

use serde::Serialize;
use web_time::Instant;

/// Wall-clock seconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Seconds {
    /// Reading or generating the model, and checking it.
    pub read: f64,
    /// The work done once before the first step, such as finding a skeleton.
    pub setup: f64,
    /// Stepping.
    pub solve: f64,
    /// Saving frames and writing outputs.
    pub write: f64,
    /// Tying a skin to its frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bind: Option<f64>,
    /// Moving a skin, for the summary and the outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin: Option<f64>,
    /// With a fixed number of iterations, finding how far they fell short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<f64>,
}

/// Does some work, and adds the time that it takes to `seconds`.
pub(crate) fn timed<R>(seconds: &mut f64, work: impl FnOnce() -> R) -> R {
    let begun = Instant::now();
    let result = work();
    *seconds += begun.elapsed().as_secs_f64();
    result
}
