//! The checks on a scene's numbers that need no geometry.

use std::ops::RangeInclusive;

use flexure_solver::{Settings, Stop};
use glam::DVec3;

use super::{Dynamic, Fault, Picture, Scene, Solver, Springs, Timeline};

const MOST_STEPS: usize = 10_000_000;
const MOST_ITERATIONS: usize = 1_000_000;
const PIXELS: RangeInclusive<usize> = 64..=8192;
/// Numbers stay within this and its reciprocal, so that their products stay within floating point.
const LARGEST: f64 = 1e30;

type Checked = Result<(), Fault>;

fn require(holds: bool, key: &str, problem: &str) -> Checked {
    let name = key.rsplit('.').find(|step| step.parse::<usize>().is_err()).unwrap_or(key);
    if holds { Ok(()) } else { Err(Fault::new(key, format!("`{name}` {problem}"))) }
}

fn finite(key: &str, value: f64) -> Checked {
    require(!value.is_nan(), key, "is NaN; give a finite number")?;
    require(value.abs() <= LARGEST, key, "is infinite or beyond 1e30; give a finite number in SI units")
}

fn vectors<'a>(key: &str, values: impl IntoIterator<Item = &'a DVec3>) -> Checked {
    values.into_iter().flat_map(DVec3::to_array).try_for_each(|value| finite(key, value))
}

fn positive(key: &str, value: f64, meaning: &str) -> Checked {
    finite(key, value)?;
    require(value > 0.0, key, &format!("must be positive, not {value}; give {meaning}"))?;
    require(value >= 1.0 / LARGEST, key, &format!("is below 1e-30; give {meaning}"))
}

fn not_negative(key: &str, value: f64) -> Checked {
    finite(key, value)?;
    require(value >= 0.0, key, &format!("cannot be negative, as {value} is; give 0 for none"))
}

fn count(key: &str, value: usize, range: RangeInclusive<usize>) -> Checked {
    require(
        range.contains(&value),
        key,
        &format!("must be from {} to {}, not {value}", range.start(), range.end()),
    )
}

impl Scene {
    pub(crate) fn check(&self) -> Checked {
        vectors("gravity", [&self.gravity])?;
        require(self.contact != Some(true), "contact", "is not available; remove it or set it to false")?;
        if let Some(sheet) = &self.sheet {
            sheet
                .size
                .iter()
                .try_for_each(|&size| positive("sheet.size", size, "the longest side in metres"))?;
            sheet
                .springs
                .iter()
                .try_for_each(Springs::check)
                .map_err(|fault| fault.under("sheet.springs"))?;
        }
        for (i, support) in self.supports.iter().enumerate() {
            let key = |name: &str| format!("support.{i}.{name}");
            vectors(&key("near"), &support.near)?;
            vectors(&key("box"), support.r#box.iter().flatten())?;
            require(
                support.hold.moving.any(),
                &key("hold"),
                r#"holds nothing of a vertex; list "x", "y" or "z""#,
            )?;
            if let Some(timeline) = &support.r#move {
                timeline.check(&key("move"))?;
                for keyframe in timeline.keyframes(1.0) {
                    let loose = keyframe.value * DVec3::from(!support.hold.moving);
                    require(
                        loose == DVec3::ZERO,
                        &key("move"),
                        "goes along an axis that is not held; add it to `hold`",
                    )?;
                    require(
                        keyframe.time > 0.0 || keyframe.value == DVec3::ZERO,
                        &key("move"),
                        "must be zero at time 0",
                    )?;
                }
            }
        }
        for (i, load) in self.loads.iter().enumerate() {
            let key = |name: &str| format!("load.{i}.{name}");
            vectors(&key("near"), &load.near)?;
            vectors(&key("box"), load.r#box.iter().flatten())?;
            require(load.force.is_some(), &key("force"), "is missing; add `force = [x, y, z]`, in newtons")?;
            load.force.iter().try_for_each(|timeline| timeline.check(&key("force")))?;
        }
        self.dynamic.iter().try_for_each(Dynamic::check).map_err(|fault| fault.under("dynamic"))?;
        self.solver.check().map_err(|fault| fault.under("solver"))?;
        self.picture.check().map_err(|fault| fault.under("picture"))
    }
}

impl Springs {
    fn check(&self) -> Checked {
        positive("mass", self.mass, "the sheet's total mass in kilograms")?;
        positive("stretch", self.stretch, "the stiffness of an edge in N/m")?;
        for (class, stiffness) in self.bending.classes() {
            not_negative(&format!("bending.{class}"), stiffness)?;
        }
        not_negative("across", self.across)
    }
}

impl Timeline {
    fn check(&self, key: &str) -> Checked {
        let mut earlier = -1.0;
        for (i, keyframe) in self.keyframes(0.0).iter().enumerate() {
            let time = format!("{key}.{i}.time");
            vectors(key, [&keyframe.value])?;
            not_negative(&time, keyframe.time)?;
            require(keyframe.time > earlier, &time, "must be later than the keyframe before it")?;
            earlier = keyframe.time;
        }
        Ok(())
    }
}

impl Dynamic {
    fn check(&self) -> Checked {
        positive("time_step", self.time_step, "the length of a step in seconds")?;
        count("steps", self.steps, 1..=MOST_STEPS)?;
        count("save_every", self.save_every, 1..=MOST_STEPS)?;
        not_negative("damping", self.damping)
    }
}

impl Solver {
    fn check(&self) -> Checked {
        let both = self.tolerance.is_some() && self.iterations.is_some();
        require(!both, "iterations", "takes the place of `tolerance`; keep one of them")?;
        self.tolerance
            .iter()
            .try_for_each(|&share| positive("tolerance", share, "a share of the model's size"))?;
        self.iterations
            .iter()
            .try_for_each(|&iterations| count("iterations", iterations, 1..=MOST_ITERATIONS))
    }

    pub(crate) fn settings(&self) -> Settings {
        let stop = self.iterations.map(Stop::Iterations).or(self.tolerance.map(Stop::Tolerance));
        Settings { method: self.method, stop: stop.unwrap_or(Settings::default().stop) }
    }
}

impl Picture {
    pub(crate) fn check(&self) -> Checked {
        self.size.iter().flatten().try_for_each(|&pixels| count("size", pixels, PIXELS))?;
        self.view.iter().flatten().try_for_each(|&degrees| finite("view", degrees))
    }
}
