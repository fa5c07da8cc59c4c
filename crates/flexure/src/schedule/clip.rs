//! A clip over one stage. It holds the root's position, and the rotations of the bones that it drives; the others have muscles
//! that pull toward its pose.

use flexure_frame::Elements;
use glam::{BVec3, DQuat, DVec3, DVec4};

use super::{Schedule, Track};
use crate::model::{Dof, Model, Performance};
use crate::scene::{Analysis, Fault, Keyframe, Plan, Scene};

/// Keys are whole time steps apart, and so many to a second if steps are short.
const KEYS_A_SECOND: f64 = 240.0;
/// Of all bones together.
const MOST_KEYS: usize = 20_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Playback {
    /// The seconds into the clip at which it begins, and that it goes on for.
    begun: f64,
    duration: f64,
    /// What it holds, and how far those have moved or turned.
    pub moves: Vec<(Vec<Dof>, Track<DVec3>)>,
    /// Each one's two nodes, its stiffness in N·m/rad, and its target as a quaternion.
    pub muscles: Vec<([u32; 2], f64, Track<DVec4>)>,
    /// How fast each of the elements' nodes moves and turns as a motion begins.
    pub velocities: Vec<[DVec3; 2]>,
}

impl Playback {
    /// The clip's time at one of the stage's.
    pub fn time(&self, time: f64) -> f64 {
        self.begun + time.min(self.duration)
    }

    /// Those of its muscles.
    pub fn targets(&self, time: f64) -> impl Iterator<Item = DQuat> {
        self.muscles.iter().map(move |own| DQuat::from_vec4(own.2.at(time)).normalize())
    }
}

/// The rotation vector of the shorter way from one orientation to another.
fn between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    (turn * turn.w.signum()).to_scaled_axis()
}

/// The time step and the number of steps. A clip goes on only in a motion.
fn steps(plan: &Plan) -> (f64, usize) {
    if let Analysis::Dynamic(own) = plan.analysis { (own.time_step, own.steps) } else { (1.0, 0) }
}

/// Of all the elements of a beam, from its start to its end.
fn nodes(elements: &Elements, beam: usize) -> impl DoubleEndedIterator<Item = u32> {
    elements.of_beam(beam).flat_map(|element| elements.fine.skeleton.beams[element])
}

impl Schedule {
    /// Comes after the supports, which may hold only what is loose.
    pub fn add_clip(&mut self, scene: &Scene, plan: &Plan, model: &Model) -> Result<(), Fault> {
        let Some((performance, elements)) = model.performance().zip(model.elements()) else { return Ok(()) };
        let mut driven = Vec::new();
        for beam in (0..elements.beams()).filter(|&beam| !performance.are_loose[beam]) {
            let dofs =
                nodes(elements, beam).flat_map(|node| [model.position_of(node, None), Dof::Rotation(node)]);
            if let Some(dof) = dofs.into_iter().find(|&dof| self.held(dof).any()) {
                let holder = self
                    .moves
                    .iter()
                    .chain(&self.turns)
                    .find(|own| own.shares.iter().any(|own| own.0 == dof));
                let key = holder.and_then(|own| own.key.rsplit_once('.')).map_or("skin.clip", |own| own.0);
                return Err(Fault::new(
                    key,
                    "this holds a bone that the clip drives; remove it, or name that bone's joint in `skin.loose`",
                ));
            }
            driven.push(beam);
        }
        let begun = scene.plans()[..plan.stage.unwrap_or(0)]
            .iter()
            .map(steps)
            .map(|(step, count)| step * count as f64)
            .sum();
        let playback =
            Playback::new(performance, elements, &driven, begun, steps(plan)).ok_or_else(|| {
                Fault::new(plan.key("dynamic.steps"), "are too many for a clip; take fewer, or longer ones")
            })?;
        self.held.extend(playback.moves.iter().flat_map(|own| &own.0).map(|&dof| (dof, BVec3::TRUE)));
        self.clip = Some(playback);
        Ok(())
    }
}

impl Playback {
    /// From some seconds into the clip. None if it would have too many keys.
    fn new(
        performance: &Performance,
        elements: &Elements,
        driven: &[usize],
        begun: f64,
        (step, count): (f64, usize),
    ) -> Option<Self> {
        let apart = ((KEYS_A_SECOND * step).recip() as usize).clamp(1, count.max(1));
        let (duration, keys, step) = (step * count as f64, count.div_ceil(apart), step * apart as f64);
        (keys.saturating_mul(elements.beams()) <= MOST_KEYS).then_some(())?;

        // The beams of one bone share a node, which only the first turns.
        let mut is_taken = vec![false; elements.fine.skeleton.nodes.len()];
        let mut moves = vec![(vec![Dof::Node(performance.tree.root)], Track::default())];
        for &beam in driven {
            let own =
                nodes(elements, beam).filter(|&node| !std::mem::replace(&mut is_taken[node as usize], true));
            moves.push((own.map(Dof::Rotation).collect(), Track::default()));
        }
        let end_at = |beam: usize, node: u32| {
            let is_there = |&end: &u32| elements.joint_of(end).map_or(end, |joint| joint.node) == node;
            nodes(elements, beam).find(is_there).unwrap_or(node)
        };
        let muscles = performance.muscles.iter();
        let mut muscles = Vec::from_iter(muscles.map(|(own, stiffness)| {
            (own.beams.map(|beam| end_at(beam, own.node)), *stiffness, Track::default())
        }));

        let mut last = performance.posture(begun);
        for time in (0..=keys).map(|key| key as f64 * step) {
            let now = performance.posture(begun + time);
            // A turning block holds the sum of its small turns, so each key adds the turn since the last.
            let turns = driven.iter().map(|&beam| between(last.turns[beam], now.turns[beam]));
            for ((_, track), change) in
                moves.iter_mut().zip([now.root - last.root].into_iter().chain(turns)).filter(|_| time > 0.0)
            {
                track.0.push(Keyframe { time, value: track.at(time) + change });
            }
            for ((.., track), (own, _)) in muscles.iter_mut().zip(&performance.muscles) {
                let target = DVec4::from(now.turns[own.beams[0]].inverse() * now.turns[own.beams[1]]);
                track.0.push(Keyframe { time, value: target * target.dot(track.at(time)).signum() });
            }
            last = now;
        }
        let [before, after] = [begun, begun + step].map(|time| performance.placed(elements, time));
        let velocities =
            before.iter().zip(after).map(|(a, b)| [b.0 - a.0, between(a.1, b.1)].map(|own| own / step));
        Some(Self { begun, duration, moves, muscles, velocities: velocities.filter(|_| count > 0).collect() })
    }
}
