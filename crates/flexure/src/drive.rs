//! A scene's supports and loads, resolved to the solver's blocks and functions of time.

use std::ops::Mul;

use flexure_solver::Drive;
use glam::{BVec3, DVec3};

use crate::props::{Grasp, Line, Prop};
use crate::scene::{Analysis, Fault, Keyed, Keyframe, Plan, Scene, Timeline};
use crate::select::Sites;

/// Blocks that each get a multiple of one vector, which changes in time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Action {
    /// The key that it comes from, such as `support.0.move`.
    pub key: String,
    pub blocks: Vec<(u32, DVec3)>,
    pub keyframes: Vec<Keyframe>,
}

impl Action {
    /// Its value, and the sum of its shares of something on its blocks, both along its largest value.
    pub fn measure(&self, time: f64, of_block: impl Fn(u32) -> DVec3) -> [f64; 2] {
        let values = self.keyframes.iter().map(|keyframe| keyframe.value);
        let largest =
            values.fold(DVec3::ZERO, |most, value| if value.length() > most.length() { value } else { most });
        let sum: DVec3 = self.blocks.iter().map(|&(block, share)| of_block(block) * share).sum();
        [self.at(time), sum].map(|vector| vector.dot(largest.normalize_or_zero()))
    }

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
    /// For a sheet, the vertices that supports hold against turning, and about which axes.
    pub clamps: Vec<(u32, BVec3)>,
    /// Of supports and obstacles. One that stays has no keyframes.
    pub moves: Vec<Action>,
    pub forces: Vec<Action>,
    pub obstacles: Vec<Prop>,
    pub cords: Vec<Line>,
    pub hands: Vec<Grasp>,
    /// Gravity on each vertex and node, in equilibrium.
    pub weight: Option<Action>,
    /// The rising, positive times of all keyframes, and of the end.
    pub corners: Vec<f64>,
    /// The time at which a single value is reached, and the multiple of it that is reached then.
    ramp: (f64, f64),
    is_dynamic: bool,
}

/// A curve may need its loads and moves beyond the whole, so their ramp runs on to this multiple.
const BEYOND: f64 = 1024.0;

impl Actions {
    /// The keyframes of a move or a crease's target.
    pub fn ramped<T: Copy>(&self, timeline: &Timeline<T>) -> Vec<Keyframe>
    where
        DVec3: Mul<T, Output = DVec3>,
    {
        let (time, multiple) = self.ramp;
        timeline
            .keyframes(time)
            .into_iter()
            .map(|key| Keyframe { value: multiple * key.value, ..key })
            .collect()
    }

    /// The keyframes of a load. A single value acts from the start of a motion, or if it is `carried` already.
    pub fn applied<T: Copy>(&self, timeline: &Timeline<T>, carried: bool) -> Vec<Keyframe>
    where
        DVec3: Mul<T, Output = DVec3>,
    {
        if carried || self.is_dynamic { timeline.keyframes(-BEYOND) } else { self.ramped(timeline) }
    }

    /// The time at which the analysis ends.
    pub fn end(&self) -> f64 {
        self.ramp.0 / self.ramp.1
    }

    fn timed(plan: &Plan) -> Self {
        let vectors = plan.supports.iter().flat_map(|support| [&support.table.r#move, &support.table.turn]);
        let vectors = vectors
            .chain(plan.loads.iter().flat_map(|load| [&load.table.force, &load.table.couple]))
            .chain(plan.obstacles.iter().map(|(_, obstacle)| &obstacle.table.r#move))
            .flatten();
        let numbers = plan
            .loads
            .iter()
            .map(|load| &load.table.pressure)
            .chain(plan.cords.iter().map(|(_, cord)| &cord.table.pull))
            .chain(plan.creases.iter().map(|crease| &crease.table.amount));
        let keyframes = vectors
            .flat_map(|line| line.keyframes(0.0))
            .chain(numbers.flatten().flat_map(|line| line.keyframes(0.0)));
        let mut corners: Vec<f64> =
            keyframes.map(|keyframe| keyframe.time).filter(|&time| time > 0.0).collect();
        let (end, multiple) = match plan.analysis {
            Analysis::Dynamic(dynamic) => (dynamic.time_step * dynamic.steps as f64, 1.0),
            Analysis::Curve(_) => (1.0, BEYOND),
            _ => (corners.iter().copied().reduce(f64::max).unwrap_or(1.0), 1.0),
        };
        corners.push(end);
        corners.sort_by(f64::total_cmp);
        corners.dedup();
        let is_dynamic = matches!(plan.analysis, Analysis::Dynamic(_));
        Self { corners, ramp: (end * multiple, multiple), is_dynamic, ..Self::default() }
    }

    /// The scene's own tables select among the places at the `start`, and a stage's among those `now`.
    pub fn new(scene: &Scene, plan: &Plan, start: &Sites, now: &Sites) -> Result<Self, Fault> {
        let (mut actions, among) = (Self::timed(plan), |shared: bool| if shared { start } else { now });
        actions.hold(plan, among, now)?;
        for Keyed { key, table: load, shared } in &plan.loads {
            let of_frame = among(*shared).means_frame(load.selector());
            for (name, timeline, turning) in [("force", &load.force, false), ("couple", &load.couple, true)] {
                let Some(timeline) = timeline else { continue };
                let shares = among(*shared)
                    .places(of_frame)
                    .shares(load.selector())
                    .map_err(|fault| fault.under(key))?;
                let block = |&(place, share): &(u32, f64)| {
                    Some((now.places(of_frame).block(place, turning)?, DVec3::splat(share)))
                };
                let key = format!("{key}.{name}");
                let blocks =
                    shares.iter().map(block).collect::<Option<_>>().ok_or_else(|| only_nodes_turn(&key))?;
                actions.forces.push(Action {
                    key,
                    blocks,
                    keyframes: actions.applied(timeline, *shared && plan.carried),
                });
            }
        }
        for (block, (number, Keyed { key, table, shared })) in
            (now.model.blocks() as u32..).zip(&plan.obstacles)
        {
            let prop = Prop::new(table, (*number, block), among(*shared), scene)
                .map_err(|fault| fault.under(key))?;
            actions.obstacles.push(Prop { key: key.clone(), ..prop });
            let keyframes = table.r#move.as_ref().map_or(Vec::new(), |line| actions.ramped(line));
            actions.moves.push(Action {
                key: format!("{key}.move"),
                blocks: vec![(block, DVec3::ONE)],
                keyframes,
            });
        }
        for (number, Keyed { key, table, shared }) in &plan.cords {
            let keyframes = table.pull.as_ref().map_or(Vec::new(), |line| actions.ramped(line));
            let pull = Action { key: format!("{key}.pull"), blocks: Vec::new(), keyframes };
            actions.cords.push(
                Line::new(table, (*number, pull), among(*shared), now).map_err(|fault| fault.under(key))?,
            );
        }
        for Keyed { key, table, shared } in &plan.hands {
            actions.hands.push(
                Grasp::new(table, format!("{key}.path"), among(*shared), now)
                    .map_err(|fault| fault.under(key))?,
            );
        }
        Ok(actions)
    }

    fn hold<'a>(
        &mut self,
        plan: &Plan,
        among: impl Fn(bool) -> &'a Sites<'a>,
        now: &Sites,
    ) -> Result<(), Fault> {
        // The move that holds each axis of each block. Where two agree, the first one does the moving.
        let mut holders = vec![[None::<u32>; 3]; now.model.blocks()];
        for Keyed { key, table: support, shared } in &plan.supports {
            let of_frame = among(*shared).means_frame(support.selector());
            let (places, here) = (now.places(of_frame), |fault: Fault| fault.under(key));
            let mut selected = among(*shared).places(of_frame).select(support.selector()).map_err(here)?;
            selected.iter_mut().for_each(|place| *place = places.leader(*place));
            selected.sort_unstable();
            selected.dedup();
            if !of_frame && support.turn.is_some() {
                return Err(only_nodes_turn(&format!("{key}.turn")));
            }
            if !of_frame && support.hold.turning.any() {
                self.clamps.extend(selected.iter().map(|&vertex| (vertex, support.hold.turning)));
            }
            let kinds = [
                ("move", support.hold.moving, &support.r#move, 1.0),
                ("turn", support.hold.turning, &support.turn, 1.0_f64.to_radians()),
            ];
            for (kind, (name, held, timeline, unit)) in
                kinds.into_iter().enumerate().take(1 + usize::from(of_frame))
            {
                let keyframes = timeline.as_ref().map_or(Vec::new(), |line| self.ramped(line));
                let mut action = Action { key: format!("{key}.{name}"), blocks: Vec::new(), keyframes };
                for (place, block) in
                    selected.iter().filter_map(|&place| Some((place, places.block(place, kind == 1)?)))
                {
                    let mut axes = DVec3::ZERO;
                    for axis in (0..3).filter(|&axis| held.test(axis)) {
                        let holder = *holders[block as usize][axis].get_or_insert(self.moves.len() as u32);
                        match self.moves.get(holder as usize) {
                            None => axes[axis] = unit,
                            Some(other) if agree(&action, other, axis) => {}
                            Some(other) => {
                                let other =
                                    other.key.rsplit_once('.').unwrap_or_default().0.replace('.', " ");
                                let (noun, axis) =
                                    (places.noun, ["x", "y", "z", "rx", "ry", "rz"][3 * kind + axis]);
                                let problem = format!(
                                    "{other} also holds {axis} of {noun} {place}, and moves it differently; select it in only one"
                                );
                                return Err(here(Fault::new("", problem)));
                            }
                        }
                    }
                    action.blocks.push((block, axes));
                }
                self.moves.push(action);
            }
        }
        self.held = holders.iter().map(|axes| BVec3::from(axes.map(|holder| holder.is_some()))).collect();
        Ok(())
    }

    /// The first support or obstacle that moves, among `moves`.
    pub fn driving_move(&self) -> Option<usize> {
        self.moves.iter().position(|action| !action.keyframes.is_empty() && action.key.ends_with("move"))
    }

    /// The last force, among `forces`.
    pub fn driving_force(&self) -> Option<usize> {
        self.forces.iter().rposition(|action| action.key.ends_with("force"))
    }

    /// The supports and obstacles that do move.
    pub fn moving(&self) -> impl Iterator<Item = &Action> {
        self.moves.iter().filter(|action| !action.keyframes.is_empty())
    }
}

fn only_nodes_turn(key: &str) -> Fault {
    let name = key.rsplit('.').next().unwrap_or(key);
    Fault::new(key, format!("`{name}` acts on a frame's nodes; a sheet's vertices do not turn"))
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
    for action in actions.iter().filter(|action| !action.keyframes.is_empty()) {
        let value = action.at(time);
        action.blocks.iter().for_each(|&(block, multiple)| apply(block, value * multiple));
    }
}

impl Drive for Actions {
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        report(&self.forces, time, apply);
        report(self.weight.as_slice(), time, apply);
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        report(&self.moves, time, apply);
    }
}
