//! The checks on a scene's numbers that need no geometry.

use std::ops::RangeInclusive;

use flexure_solver::{Settings, Stop};
use glam::DVec3;

use super::{
    Analysis, Dynamic, Fault, Hold, Load, Method, Picture, Scene, Solver, Springs, Support, Timeline,
};

const MOST_STEPS: usize = 10_000_000;
const MOST_ITERATIONS: usize = 1_000_000;
const MOST_MODES: usize = 200;
const PIXELS: RangeInclusive<usize> = 64..=8192;
/// Numbers stay within this and its reciprocal, so that their products stay within floating point.
const LARGEST: f64 = 1e30;

pub(super) type Checked = Result<(), Fault>;

pub(super) fn require(holds: bool, key: &str, problem: &str) -> Checked {
    let name = key.rsplit('.').find(|step| step.parse::<usize>().is_err()).unwrap_or(key);
    if holds { Ok(()) } else { Err(Fault::new(key, format!("`{name}` {problem}"))) }
}

pub(super) fn finite(key: &str, value: f64) -> Checked {
    require(!value.is_nan(), key, "is NaN; give a finite number")?;
    require(value.abs() <= LARGEST, key, "is infinite or beyond 1e30; give a finite number in SI units")
}

pub(super) fn vectors<'a>(key: &str, values: impl IntoIterator<Item = &'a DVec3>) -> Checked {
    values.into_iter().flat_map(DVec3::to_array).try_for_each(|value| finite(key, value))
}

pub(super) fn positive(key: &str, value: f64, meaning: &str) -> Checked {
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
        self.frame.iter().try_for_each(|frame| frame.check()).map_err(|fault| fault.under("frame"))?;
        if let Some(size) = self.skin.as_ref().and_then(|skin| skin.size) {
            positive("skin.size", size, "the longest side in metres")?;
        }
        let is_sheet = self.sheet.is_some();
        for (name, present) in [("frame", self.frame.is_some()), ("skin", self.skin.is_some())] {
            require(!(is_sheet && present), name, "cannot share a scene with a sheet; remove one of them")?;
        }
        self.supports.iter().enumerate().try_for_each(|(i, support)| {
            support.check(is_sheet).map_err(|fault| fault.under(format!("support.{i}")))
        })?;
        for (i, load) in self.loads.iter().enumerate() {
            load.check(is_sheet, self.dynamic.is_none()).map_err(|fault| fault.under(format!("load.{i}")))?;
        }
        for (nth, (name, analysis)) in self.analyses().enumerate() {
            require(nth == 0, name, "is a second analysis; keep one in each scene")?;
            let checked = match analysis {
                Analysis::Dynamic(dynamic) => dynamic.check(),
                _ if is_sheet => {
                    return require(
                        false,
                        name,
                        "is for frames; for a spring sheet, use [dynamic] with `damping`",
                    );
                }
                Analysis::Static(table) => count("steps", table.steps, 1..=MOST_STEPS),
                Analysis::Modes(modes) | Analysis::Buckling(modes) => count("count", modes, 1..=MOST_MODES),
            };
            checked.map_err(|fault| fault.under(name))?;
        }
        let is_newton = matches!(self.solver.method, Method::Auto | Method::Newton);
        require(is_sheet || is_newton, "solver.method", r#"must be "auto" or "newton" for a frame"#)?;
        require(
            is_sheet || self.solver.iterations.is_none(),
            "solver.iterations",
            "is for spring sheets; a frame is solved to a tolerance",
        )?;
        self.solver.check().map_err(|fault| fault.under("solver"))?;
        self.picture.check().map_err(|fault| fault.under("picture"))
    }
}

const ONLY_NODES_TURN: &str = "acts on a frame's nodes; a sheet's vertices do not turn";

impl Support {
    fn check(&self, on_sheet: bool) -> Checked {
        vectors("near", &self.near)?;
        vectors("box", self.r#box.iter().flatten())?;
        let Hold { moving, turning } = self.hold;
        require(
            moving.any() || (turning.any() && !on_sheet),
            "hold",
            r#"holds nothing; list "x", "y" or "z""#,
        )?;
        require(!on_sheet || self.turn.is_none(), "turn", ONLY_NODES_TURN)?;
        for (key, timeline, held) in [("move", &self.r#move, moving), ("turn", &self.turn, turning)] {
            timeline.iter().try_for_each(|timeline| timeline.check(key, true))?;
            let mut keyframes = timeline.iter().flat_map(|timeline| timeline.keyframes(1.0));
            let within = keyframes.all(|keyframe| keyframe.value * DVec3::from(!held) == DVec3::ZERO);
            require(within, key, "uses an axis that is not held; add it to `hold`")?;
        }
        Ok(())
    }
}

impl Load {
    fn check(&self, on_sheet: bool, from_zero: bool) -> Checked {
        vectors("near", &self.near)?;
        vectors("box", self.r#box.iter().flatten())?;
        require(
            self.force.is_some() || self.couple.is_some(),
            "force",
            "is missing; add `force = [x, y, z]`, in newtons",
        )?;
        require(!on_sheet || self.couple.is_none(), "couple", ONLY_NODES_TURN)?;
        self.force.iter().try_for_each(|timeline| timeline.check("force", from_zero))?;
        self.couple.iter().try_for_each(|timeline| timeline.check("couple", from_zero))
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
    fn check(&self, key: &str, from_zero: bool) -> Checked {
        let mut earlier = -1.0;
        for (i, keyframe) in self.keyframes(1.0).iter().enumerate() {
            let time = format!("{key}.{i}.time");
            vectors(key, [&keyframe.value])?;
            not_negative(&time, keyframe.time)?;
            require(keyframe.time > earlier, &time, "must be later than the keyframe before it")?;
            require(
                !from_zero || keyframe.time > 0.0 || keyframe.value == DVec3::ZERO,
                key,
                "must be zero at time 0",
            )?;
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
