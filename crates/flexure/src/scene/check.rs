//! The checks on a scene's numbers that need no geometry.

use std::ops::{Mul, RangeInclusive};

use flexure_solver::{Settings, Stop};
use glam::DVec3;

use super::sheet::SHARE;
use super::{
    Analysis, Dynamic, Exaggeration, Fault, Geometry, Hold, Load, Method, Picture, Scene, Selector, Solver,
    Stage, Support, Timeline,
};

const MOST_STEPS: usize = 10_000_000;
const MOST_FOLD_STEPS: usize = 10_000;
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

pub(super) fn elastic(young: f64, poisson: f64, density: f64) -> Checked {
    positive("young", young, "Young's modulus in pascals")?;
    positive("density", density, "it in kg/m³")?;
    finite("poisson", poisson)?;
    require(poisson > -1.0 && poisson <= 0.5, "poisson", "must be above −1 and at most 0.5")
}

pub(super) fn not_negative(key: &str, value: f64) -> Checked {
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
        self.sheet.iter().try_for_each(|sheet| sheet.check()).map_err(|fault| fault.under("sheet"))?;
        self.frame.iter().try_for_each(|frame| frame.check()).map_err(|fault| fault.under("frame"))?;
        if let Some(size) = self.skin.as_ref().and_then(|skin| skin.size) {
            positive("skin.size", size, "the longest side in metres")?;
        }
        require(
            self.sheet.is_none() || self.skin.is_none(),
            "skin",
            "cannot share a scene with a sheet; remove one of them",
        )?;
        let has_vertices = self.frame.as_ref().is_some_and(|frame| frame.vertices.is_some());
        require(
            self.sheet.is_some() || !has_vertices,
            "frame.vertices",
            "are a sheet's, and there is none; give `nodes`",
        )?;
        let has_springs = self.sheet.as_ref().is_some_and(|sheet| sheet.springs.is_some());
        require(self.rigid.is_empty() || self.has_material(), "rigid", FOR_MATERIAL)?;
        each("rigid", &self.rigid, |faces| faces.selector().check())?;
        require(self.panels.is_empty() || self.has_material(), "panel", FOR_MATERIAL)?;
        let material = self.sheet.as_ref().and_then(|sheet| sheet.material).unwrap_or_default();
        each("panel", &self.panels, |panel| panel.check(material))?;
        let own = self.own_tables();
        self.check_stage(&own, true)?;
        each("stage", &self.stages, |stage| self.check_stage(stage, false))?;
        self.check_order(&own)?;
        self.check_joints()?;
        self.check_character()?;
        let is_newton = matches!(self.solver.method, Method::Auto | Method::Newton);
        let only_moves = has_springs
            && self.frame.is_none()
            && self.all_cords().count() == 0
            && self.plans().iter().all(|plan| matches!(plan.analysis, Analysis::Dynamic(_)));
        require(
            only_moves || is_newton,
            "solver.method",
            r#"must be "auto" or "newton", except for a spring sheet in motion"#,
        )?;
        require(
            only_moves || self.solver.iterations.is_none(),
            "solver.iterations",
            "is for a spring sheet in motion; all else is solved to a tolerance",
        )?;
        self.solver.check().map_err(|fault| fault.under("solver"))?;
        self.make.check().map_err(|fault| fault.under("make"))?;
        self.picture.check().map_err(|fault| fault.under("picture"))
    }

    pub(crate) fn has_material(&self) -> bool {
        self.sheet.as_ref().is_some_and(|sheet| sheet.springs.is_none())
    }

    /// Checks a stage, or the scene's own tables if it is `shared`.
    fn check_stage(&self, stage: &Stage, shared: bool) -> Checked {
        let (is_sheet, first) =
            (self.sheet.is_some(), self.stages.first().filter(|_| shared).unwrap_or(stage));
        each("support", &stage.supports, |support| support.check(self.frame.is_none() && is_sheet))?;
        each("load", &stage.loads, |load| load.check(is_sheet, first.dynamic.is_none()))?;
        each("obstacle", &stage.obstacles, |obstacle| obstacle.check())?;
        each("cord", &stage.cords, |cord| cord.check())?;
        each("hand", &stage.hands, |hand| hand.check())?;
        require(
            stage.hands.is_empty() || stage.dynamic.is_some(),
            "hand",
            "acts in a motion; put it beside a `dynamic`, or use a support",
        )?;
        each("crease", &stage.creases, |crease| crease.check(shared))?;
        each("seam", &stage.seams, |seam| seam.check())?;
        let cavity = stage.cavity.iter().try_for_each(|cavity| cavity.check(first.dynamic.is_none()));
        cavity.map_err(|fault| fault.under("cavity"))?;
        for (name, count) in [("seam", stage.seams.len()), ("cavity", stage.cavity.iter().len())] {
            require(count == 0 || self.has_material(), name, FOR_MATERIAL)?;
        }
        let has_creases = self.has_material() || first.fold.is_some();
        require(
            stage.creases.is_empty() || has_creases,
            "crease",
            "is for a [sheet] of a material, or a fold",
        )?;
        require(is_sheet || !stage.rest, "rest", "is for sheets")?;
        for (nth, analysis) in stage.analyses().enumerate() {
            let name = analysis.name();
            require(nth == 0, name, "is a second analysis; put each in a [[stage]] of its own")?;
            match analysis {
                Analysis::Fold(_) => {
                    require(is_sheet, name, "is for a [sheet], and not for frames")?;
                    require(
                        stage.loads.is_empty(),
                        "load",
                        "does not act in a fold; fold in one [[stage]], and load in the next",
                    )?;
                }
                Analysis::Curve(_) => {
                    let keyframed = stage.is_keyframed() || self.own_tables().is_keyframed();
                    require(
                        !keyframed,
                        name,
                        "scales all loads and moves together; give them without keyframes",
                    )?;
                }
                Analysis::Buckling(_) => require(
                    self.is_plain_frame()
                        || (self.sheet.is_some()
                            && self.obstacles.len()
                                + stage.obstacles.len()
                                + self.cords.len()
                                + stage.cords.len()
                                == 0),
                    name,
                    "is for a sheet with no obstacle or cord, or a frame alone in one stage; a [curve] shows where anything else buckles",
                )?,
                Analysis::Static(table) => {
                    require(
                        self.is_plain_frame() || table.geometry == Geometry::Exact,
                        "static.geometry",
                        r#"must be "exact", except for a frame alone, in one stage"#,
                    )?;
                }
                _ => {}
            }
            analysis.check().map_err(|fault| fault.under(name))?;
        }
        Ok(())
    }

    fn own_tables(&self) -> Stage {
        Stage {
            supports: self.supports.clone(),
            loads: self.loads.clone(),
            obstacles: self.obstacles.clone(),
            cords: self.cords.clone(),
            hands: self.hands.clone(),
            creases: self.creases.clone(),
            seams: self.seams.clone(),
            cavity: self.cavity.clone(),
            ..self.own_stage()
        }
    }

    fn check_order(&self, own: &Stage) -> Checked {
        let Some(last) = self.stages.len().checked_sub(1) else { return Ok(()) };
        own.analyses().try_for_each(|analysis| {
            require(false, analysis.name(), "must be in a [[stage]], as the others are")
        })?;
        for (i, stage) in self.stages.iter().enumerate() {
            let acts = stage.analyses().next().is_some() || stage.rest || !stage.seams.is_empty();
            require(
                acts,
                &format!("stage.{i}"),
                "does nothing; give it a `fold`, `static`, `curve`, `dynamic`, `modes`, `seam` or `rest`",
            )?;
            require(
                self.has_material()
                    || stage.fold.is_none()
                    || self.stages[..i].iter().flat_map(Stage::analyses).all(|own| !own.is_loaded()),
                &format!("stage.{i}.fold"),
                "must come before springs are loaded or moved, since they cannot fold",
            )?;
            for (name, spectrum) in [("modes", stage.modes), ("buckling", stage.buckling)] {
                require(
                    spectrum.is_none() || (i == last && !stage.rest),
                    &format!("stage.{i}.{name}"),
                    "must come last",
                )?;
            }
        }
        const ONCE: &str = "would start over in every stage; move it into the one that it is for";
        each("support", &own.supports, |support| {
            require(last == 0 || (support.r#move.is_none() && support.turn.is_none()), "move", ONCE)
        })?;
        each("obstacle", &own.obstacles, |obstacle| {
            require(
                last == 0 || obstacle.is_still(),
                if obstacle.bore.is_some() { "bore.shrink" } else { "move" },
                ONCE,
            )
        })?;
        each("cord", &own.cords, |cord| require(last == 0 || cord.pull.is_none(), "pull", ONCE))?;
        require(
            last == 0 || own.cavity.as_ref().is_none_or(|cavity| cavity.added.is_none()),
            "cavity.added",
            ONCE,
        )?;
        require(last == 0 || !own.is_keyframed(), "load", ONCE)
    }
}

const FOR_MATERIAL: &str = "is for a [sheet] of a material, and not for springs or frames";

pub(super) fn each<T>(name: &str, tables: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    tables
        .iter()
        .enumerate()
        .try_for_each(|(i, table)| check(table).map_err(|fault| fault.under(format!("{name}.{i}"))))
}

impl Stage {
    fn is_keyframed(&self) -> bool {
        let moves = self.supports.iter().flat_map(|support| [&support.r#move, &support.turn]);
        let mut vectors = moves
            .chain(self.loads.iter().flat_map(|load| [&load.force, &load.couple]))
            .chain(self.obstacles.iter().map(|obstacle| &obstacle.r#move));
        let mut numbers = (self.loads.iter().map(|load| &load.pressure))
            .chain(self.cords.iter().map(|cord| &cord.pull))
            .chain(self.obstacles.iter().flat_map(|obstacle| &obstacle.bore).map(|bore| &bore.shrink))
            .chain(self.cavity.iter().flat_map(|cavity| [&cavity.added, &cavity.pressure]))
            .chain(self.creases.iter().map(|crease| &crease.amount));
        vectors.any(|line| matches!(line, Some(Timeline::Keyframes(_))))
            || numbers.any(|line| matches!(line, Some(Timeline::Keyframes(_))))
    }
}

impl Analysis {
    fn check(&self) -> Checked {
        match *self {
            Self::Dynamic(dynamic) => dynamic.check(),
            Self::Modes(modes) | Self::Buckling(modes) => count("count", modes, 1..=MOST_MODES),
            Self::Fold(fold) => {
                require(fold.amount.is_none_or(|amount| amount.abs() <= 1.0), "amount", SHARE)?;
                fold.strain
                    .iter()
                    .try_for_each(|&strain| positive("strain", strain, "a share of an edge's length"))?;
                require(fold.state > 0, "state", "is counted from 1")?;
                count("steps", fold.steps, 1..=MOST_FOLD_STEPS)
            }
            _ => count("steps", self.steps(), 1..=MOST_STEPS),
        }
    }
}

impl Selector<'_> {
    pub(super) fn check(&self) -> Checked {
        vectors("near", &self.near)?;
        vectors("box", self.corners.iter().flatten())?;
        vectors("line", self.line.iter().flatten())
    }
}

impl Support {
    fn check(&self, on_sheet: bool) -> Checked {
        self.selector().check()?;
        let Hold { moving, turning } = self.hold;
        require(
            moving.any() || (turning.any() && !on_sheet),
            "hold",
            r#"holds nothing; list "x", "y" or "z""#,
        )?;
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
        self.selector().check()?;
        require(
            self.force.is_some() || self.couple.is_some() || self.pressure.is_some(),
            "force",
            "is missing; add `force = [x, y, z]`, in newtons",
        )?;
        require(
            on_sheet || self.pressure.is_none(),
            "pressure",
            "acts on a sheet's faces; give a frame a `force`",
        )?;
        self.pressure.iter().try_for_each(|timeline| timeline.check("pressure", from_zero))?;
        self.force.iter().try_for_each(|timeline| timeline.check("force", from_zero))?;
        self.couple.iter().try_for_each(|timeline| timeline.check("couple", from_zero))
    }
}

impl<T: Copy> Timeline<T>
where
    DVec3: Mul<T, Output = DVec3>,
{
    pub(super) fn check(&self, key: &str, from_zero: bool) -> Checked {
        let mut earlier = -1.0;
        for (i, keyframe) in self.keyframes(1.0).iter().enumerate() {
            let time = format!("{key}.{i}.time");
            let value = DVec3::ONE * keyframe.value;
            vectors(key, [&value])?;
            not_negative(&time, keyframe.time)?;
            require(keyframe.time > earlier, &time, "must be later than the keyframe before it")?;
            require(
                !from_zero || keyframe.time > 0.0 || value == DVec3::ZERO,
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
        if let Some(Exaggeration::Times(times)) = self.exaggerate {
            positive("exaggerate", times, "how many times larger to show moves")?;
        }
        self.view.iter().flatten().try_for_each(|&degrees| finite("view", degrees))
    }
}
