//! Values that change in time, and the clock of the stage that they change in.

use std::ops::{Add, Mul, Sub};

use crate::scene::{Analysis, Keyframe, Plan, Timeline};

/// A curve may need its loads and moves beyond the whole, so their ramp runs on to this multiple.
const BEYOND: f64 = 1024.0;

/// A number or a vector.
pub(crate) trait Linear:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self>
{
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Linear for T {}

/// Straight lines from zero at time 0 through each keyframe. The last value stays.
#[derive(Clone, Debug, Default)]
pub(crate) struct Track<T>(pub Vec<Keyframe<T>>);

impl<T: Linear> Track<T> {
    /// Whether it has no keyframes, and so stays at zero.
    pub fn is_still(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, time: f64) -> T {
        let next = self.0.partition_point(|keyframe| keyframe.time <= time);
        let from = self.0[..next].last().copied().unwrap_or(Keyframe { time: 0.0, value: T::default() });
        let toward = |to: &Keyframe<T>| {
            from.value + (to.value - from.value) * ((time - from.time) / (to.time - from.time))
        };
        self.0.get(next).map_or(from.value, toward)
    }

    /// Makes it go from where it is at one time to a value at another, and stay there.
    pub fn steer(&mut self, [from, to]: [f64; 2], value: T) {
        self.0 = vec![Keyframe { time: from, value: self.at(from) }, Keyframe { time: to, value }];
    }
}

/// When things happen in a stage.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    /// The rising, positive times of all keyframes, and of the end. Everything is linear between them.
    pub breakpoints: Vec<f64>,
    pub end: f64,
    /// The multiple of a single value that its ramp runs on to.
    multiple: f64,
    is_dynamic: bool,
}

fn times<T: Copy>(timeline: &Option<Timeline<T>>) -> impl Iterator<Item = f64> {
    timeline.iter().flat_map(|own| own.keyframes(0.0)).map(|keyframe| keyframe.time)
}

impl Clock {
    pub fn new(plan: &Plan) -> Self {
        let vectors =
            (plan.supports.iter().flat_map(|(_, support)| [&support.table.r#move, &support.table.turn]))
                .chain(plan.loads.iter().flat_map(|load| [&load.table.force, &load.table.couple]))
                .chain(plan.obstacles.iter().map(|(_, obstacle)| &obstacle.table.r#move));
        let numbers = (plan.loads.iter().map(|load| &load.table.pressure))
            .chain(plan.cords.iter().map(|(_, cord)| &cord.table.pull))
            .chain(
                plan.obstacles.iter().flat_map(|(_, obstacle)| &obstacle.table.bore).map(|bore| &bore.shrink),
            )
            .chain(plan.cavity.iter().flat_map(|cavity| [&cavity.table.added, &cavity.table.pressure]))
            .chain(plan.creases.iter().map(|crease| &crease.table.amount));
        let keyframes = Vec::from_iter(vectors.flat_map(times).chain(numbers.flat_map(times)));
        let (end, multiple) = match plan.analysis {
            Analysis::Dynamic(dynamic) => (dynamic.time_step * dynamic.steps as f64, 1.0),
            Analysis::Curve(_) => (1.0, BEYOND),
            _ => (keyframes.iter().copied().filter(|&time| time > 0.0).reduce(f64::max).unwrap_or(1.0), 1.0),
        };
        let mut clock = Self {
            breakpoints: vec![end],
            end,
            multiple,
            is_dynamic: matches!(plan.analysis, Analysis::Dynamic(_)),
        };
        clock.add_breakpoints(keyframes);
        clock
    }

    pub fn add_breakpoints(&mut self, times: impl IntoIterator<Item = f64>) {
        self.breakpoints.extend(times.into_iter().filter(|&time| time > 0.0));
        self.breakpoints.sort_by(f64::total_cmp);
        self.breakpoints.dedup();
    }

    /// The track of a move, a pull or a crease's amount. A single value is reached at the end.
    pub fn ramped<T: Linear>(&self, timeline: Option<&Timeline<T>>) -> Track<T> {
        let keyframes = timeline.into_iter().flat_map(|own| own.keyframes(self.end * self.multiple));
        Track(
            keyframes
                .map(|keyframe| Keyframe { value: keyframe.value * self.multiple, ..keyframe })
                .collect(),
        )
    }

    /// The track of a load. A single value acts from the start of a motion, or if it is `carried` already.
    pub fn applied<T: Linear>(&self, timeline: &Timeline<T>, carried: bool) -> Track<T> {
        if carried || self.is_dynamic {
            Track(timeline.keyframes(-BEYOND))
        } else {
            self.ramped(Some(timeline))
        }
    }
}
