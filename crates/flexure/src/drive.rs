//! A scene's supports and loads, resolved to vertices and functions of time.

use flexure_solver::Drive;
use glam::{BVec3, DVec3};

use crate::scene::{Fault, Keyframe, Scene};
use crate::sheet::Sheet;

/// Vertices that each get a multiple of one vector, which changes in time.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub vertices: Vec<(u32, DVec3)>,
    pub keyframes: Vec<Keyframe>,
}

impl Action {
    pub fn at(&self, time: f64) -> DVec3 {
        let next = self.keyframes.partition_point(|keyframe| keyframe.time <= time);
        let from =
            self.keyframes[..next].last().copied().unwrap_or(Keyframe { time: 0.0, value: DVec3::ZERO });
        let toward = |to: &Keyframe| from.value.lerp(to.value, (time - from.time) / (to.time - from.time));
        self.keyframes.get(next).map_or(from.value, toward)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    /// For each vertex, the axes that a support holds.
    pub held: Vec<BVec3>,
    moves: Vec<Action>,
    pub forces: Vec<Action>,
}

impl Actions {
    /// `duration` is when a single move is reached, in seconds.
    pub fn new(scene: &Scene, sheet: &Sheet, duration: f64) -> Result<Self, Fault> {
        let mut actions = Self::default();
        // The support that holds each axis of each vertex. Where two agree, the first one does the moving.
        let mut holders = vec![[None::<u32>; 3]; sheet.used.len()];
        let mut timelines: Vec<Action> = Vec::new();
        for (i, support) in scene.supports.iter().enumerate() {
            let here = |fault: Fault| fault.under(format!("support.{i}"));
            let keyframes =
                support.r#move.as_ref().map_or(Vec::new(), |timeline| timeline.keyframes(duration));
            let mut action = Action { vertices: Vec::new(), keyframes };
            for vertex in support.selector().select(sheet).map_err(here)? {
                let mut axes = DVec3::ZERO;
                for axis in (0..3).filter(|&axis| support.hold.moving.test(axis)) {
                    let holder = *holders[vertex as usize][axis].get_or_insert(i as u32) as usize;
                    if holder == i {
                        axes[axis] = 1.0;
                    } else if !agree(&action, &timelines[holder], axis) {
                        let problem = format!(
                            "support {holder} also holds vertex {vertex} along {}, and moves it differently; \
                             select it in only one",
                            ["x", "y", "z"][axis]
                        );
                        return Err(here(Fault::new("", problem)));
                    }
                }
                action.vertices.push((vertex, axes));
            }
            timelines.push(action);
        }
        actions.moves = timelines.into_iter().filter(|action| !action.keyframes.is_empty()).collect();
        actions.held = holders.iter().map(|axes| BVec3::from(axes.map(|holder| holder.is_some()))).collect();

        for (i, load) in scene.loads.iter().enumerate() {
            let shares = load.selector().shares(sheet).map_err(|fault| fault.under(format!("load.{i}")))?;
            actions.forces.push(Action {
                vertices: shares.into_iter().map(|(vertex, share)| (vertex, DVec3::splat(share))).collect(),
                keyframes: load.force.as_ref().map_or(Vec::new(), |timeline| timeline.keyframes(0.0)),
            });
        }
        Ok(actions)
    }
}

/// Two piecewise linear functions agree if they do at every keyframe of either.
fn agree(one: &Action, other: &Action, axis: usize) -> bool {
    let mut times = one.keyframes.iter().chain(&other.keyframes).map(|keyframe| keyframe.time);
    times.all(|time| {
        let (a, b) = (one.at(time)[axis], other.at(time)[axis]);
        (a - b).abs() <= 1e-12 * a.abs()
    })
}

fn report(actions: &[Action], time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
    for action in actions {
        let value = action.at(time);
        action.vertices.iter().for_each(|&(vertex, multiple)| apply(vertex, value * multiple));
    }
}

impl Drive for Actions {
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        report(&self.forces, time, apply);
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        report(&self.moves, time, apply);
    }
}
