//! The law of a torsion spring: E = K (θ − target − set)² / 2, with a fold's [guide](crate::guide) beside it.
//!
//! A crease of stiffness k may yield, with linear hardening (Simo and Hughes 1998, chapter 1). After a total flow Γ it
//! bears the moment k (y + H Γ), and has taken the work k (y Γ + H Γ² / 2). A step's own flow is the one that makes the
//! sum of that work and E least. So the sum is convex, has a continuous slope, and is the same once the flow is
//! committed.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use bytemuck::{Pod, Zeroable};
use flexure_solver::{At, History, Memory, Parameter, Parameters};
use glam::{DVec2, DVec3};

use crate::guide::Guide;

/// When creases yield.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Yielding {
    /// From rest, at first, in radians.
    pub angle: f64,
    /// What that gains for each radian of flow.
    pub hardening: f64,
}

impl Yielding {
    /// What a flow takes, for a stiffness of 1.
    #[inline(always)]
    pub(crate) fn work(&self, flow: f64) -> f64 {
        flow * (self.angle + self.hardening * flow / 2.0)
    }
}

/// What yielding has left in a crease, in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Set {
    /// How far it rests from its target.
    pub angle: f64,
    /// How far it has yielded, either way.
    pub flow: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Spring {
    /// Its place among the [joints](crate::Joint).
    pub joint: u32,
    /// In N·m per radian: the whole, and a crease's own, which any give of its panels is in series with. The second
    /// is zero if it is no crease.
    pub stiffness: f64,
    pub crease: f64,
}

/// Where a state keeps the numbers of a sheet's springs.
#[derive(Clone, Copy, Debug)]
pub struct Torsion {
    /// The angle at which each joint is at rest, in radians.
    pub targets: Parameter<f64>,
    /// The angle that each joint with a spring has, which counts whole turns.
    pub angles: Memory<f64>,
    /// From each clamp into its wall. The first is zero, and stands for none.
    pub(crate) walls: Parameter<DVec3>,
    pub(crate) guide: Parameter<Guide>,
    /// Empty if creases never yield.
    pub(crate) sets: Memory<Set>,
    /// None while they do not.
    pub(crate) yielding: Option<Yielding>,
}

/// The same numbers, in one state.
#[derive(Clone, Copy)]
pub(crate) struct Law<'a> {
    targets: &'a [f64],
    pub angles: &'a [f64],
    pub walls: &'a [DVec3],
    guide: Guide,
    sets: &'a [Set],
    yielding: Option<Yielding>,
}

/// The angle of a `phase` that is within half a turn of `centre`.
#[inline(always)]
pub(crate) fn near(phase: DVec2, centre: f64) -> f64 {
    let angle = libm::atan2(phase.y, phase.x);
    if (centre - angle).abs() < PI { angle } else { angle + TAU * ((centre - angle) / TAU).round() }
}

impl Torsion {
    pub(crate) fn law<'a>(&self, At { parameters, history, .. }: At<'a>) -> Law<'a> {
        Law {
            targets: &parameters[self.targets],
            angles: &history[self.angles],
            walls: &parameters[self.walls],
            guide: parameters[self.guide][0],
            sets: &history[self.sets],
            yielding: self.yielding,
        }
    }

    /// Makes the flow of some springs lasting, at their angles.
    pub(crate) fn commit(
        &self,
        springs: impl Iterator<Item = (Spring, f64)>,
        parameters: &Parameters,
        history: &mut History,
    ) {
        let Some(yielding) = self.yielding else { return };
        for (spring, angle) in springs {
            let set = &mut history[self.sets][spring.joint as usize];
            let flow = spring.flow(angle - parameters[self.targets][spring.joint as usize], *set, yielding);
            *set = Set { angle: set.angle + flow, flow: set.flow + flow.abs() };
        }
    }
}

impl Spring {
    /// How far it yields in a step that ends `off` its target.
    #[inline(always)]
    fn flow(&self, off: f64, set: Set, Yielding { angle, hardening }: Yielding) -> f64 {
        let (moment, bearable) =
            (self.stiffness * (off - set.angle), self.crease * (angle + hardening * set.flow));
        let excess = if self.crease > 0.0 { moment - moment.clamp(-bearable, bearable) } else { 0.0 };
        excess / (self.stiffness + hardening * self.crease)
    }
}

impl Law<'_> {
    /// A spring's angle, taken to have moved less than half a turn from the middle of its way to the target.
    #[inline(always)]
    pub fn angle(&self, spring: &Spring, phase: DVec2) -> f64 {
        let (last, target) = (self.angles[spring.joint as usize], self.targets[spring.joint as usize]);
        near(phase, last + ((target - last) / 2.0).clamp(-FRAC_PI_2, FRAC_PI_2))
    }

    /// Twice the energy, the moment and the stiffness at an angle.
    #[inline(always)]
    pub fn at(&self, spring: &Spring, angle: f64) -> [f64; 3] {
        let target = self.targets[spring.joint as usize];
        let (mut off, mut work, mut share) = (angle - target, 0.0, 1.0);
        if let Some(&set) = self.sets.get(spring.joint as usize) {
            let flow = self.yielding.map_or(0.0, |yielding| spring.flow(off, set, yielding));
            off -= set.angle + flow;
            work = self.yielding.map_or(0.0, |yielding| spring.crease * yielding.work(set.flow + flow.abs()));
            if let Some(Yielding { hardening, .. }) = self.yielding.filter(|_| flow != 0.0) {
                share = hardening * spring.crease / (spring.stiffness + hardening * spring.crease);
            }
        }
        let (past, guide) = self.guide.overstep(angle, target, spring.crease > 0.0);
        let [energy, moment, stiffness] =
            [off * off + guide * past * past, off + guide * past, share + guide]
                .map(|own| own * spring.stiffness);
        [energy + 2.0 * work, moment, stiffness]
    }
}
