//! A scene's supports and loads, resolved to the solver's blocks and functions of time.

use flexure_solver::Drive;
use glam::{BVec3, DVec3};

use crate::scene::{Fault, Keyframe, Scene, Timeline};
use crate::select::Places;

/// Blocks that each get a multiple of one vector, which changes in time.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub blocks: Vec<(u32, DVec3)>,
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
    /// For each block, the axes that a support holds.
    pub held: Vec<BVec3>,
    moves: Vec<Action>,
    pub forces: Vec<Action>,
    /// The rising, positive times of all keyframes, and of the end.
    pub corners: Vec<f64>,
}

impl Actions {
    pub fn new(scene: &Scene, places: &Places) -> Result<Self, Fault> {
        let supports = scene.supports.iter().flat_map(|support| [&support.r#move, &support.turn]);
        let timelines =
            supports.chain(scene.loads.iter().flat_map(|load| [&load.force, &load.couple])).flatten();
        let mut corners: Vec<f64> = timelines
            .flat_map(|timeline| timeline.keyframes(0.0))
            .map(|keyframe| keyframe.time)
            .filter(|&time| time > 0.0)
            .collect();
        let last = corners.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let end = scene.dynamic.map_or(last, |dynamic| dynamic.time_step * dynamic.steps as f64);
        corners.push(end);
        corners.sort_by(f64::total_cmp);
        corners.dedup();
        let keyframes = |timeline: &Option<Timeline>, time: f64| {
            timeline.as_ref().map_or(Vec::new(), |timeline| timeline.keyframes(time))
        };
        let block = |place: u32, kind: usize| place * places.blocks as u32 + kind as u32;

        // The move that holds each axis of each block. Where two agree, the first one does the moving.
        let mut holders = vec![[None::<u32>; 3]; places.positions.len() * places.blocks];
        let mut moves: Vec<Action> = Vec::new();
        for (i, support) in scene.supports.iter().enumerate() {
            let here = |fault: Fault| fault.under(format!("support.{i}"));
            let selected = places.select(support.selector()).map_err(here)?;
            let kinds = [
                (support.hold.moving, &support.r#move, 1.0),
                (support.hold.turning, &support.turn, 1.0_f64.to_radians()),
            ];
            for (kind, (held, timeline, unit)) in kinds.into_iter().enumerate().take(places.blocks) {
                let mut action = Action { blocks: Vec::new(), keyframes: keyframes(timeline, end) };
                for &place in &selected {
                    let mut axes = DVec3::ZERO;
                    for axis in (0..3).filter(|&axis| held.test(axis)) {
                        let holder = *holders[block(place, kind) as usize][axis]
                            .get_or_insert(moves.len() as u32) as usize;
                        if holder == moves.len() {
                            axes[axis] = unit;
                        } else if !agree(&action, &moves[holder], axis) {
                            let (other, noun, axis) = (
                                holder / places.blocks,
                                places.noun,
                                ["x", "y", "z", "rx", "ry", "rz"][3 * kind + axis],
                            );
                            let problem = format!(
                                "support {other} also holds {axis} of {noun} {place}, and moves it differently; select it in only one"
                            );
                            return Err(here(Fault::new("", problem)));
                        }
                    }
                    action.blocks.push((block(place, kind), axes));
                }
                moves.push(action);
            }
        }
        moves.retain(|action| !action.keyframes.is_empty());

        let (mut forces, full_at) = (Vec::new(), if scene.dynamic.is_some() { 0.0 } else { end });
        for (i, load) in scene.loads.iter().enumerate() {
            let shares = places.shares(load.selector()).map_err(|fault| fault.under(format!("load.{i}")))?;
            for (kind, timeline) in
                [&load.force, &load.couple].into_iter().enumerate().filter(|(_, timeline)| timeline.is_some())
            {
                let blocks =
                    shares.iter().map(|&(place, share)| (block(place, kind), DVec3::splat(share))).collect();
                forces.push(Action { blocks, keyframes: keyframes(timeline, full_at) });
            }
        }
        let held = holders.iter().map(|axes| BVec3::from(axes.map(|holder| holder.is_some()))).collect();
        Ok(Self { held, moves, forces, corners })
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
        action.blocks.iter().for_each(|&(block, multiple)| apply(block, value * multiple));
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
