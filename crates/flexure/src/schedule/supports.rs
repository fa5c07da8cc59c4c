//! Which support holds each axis, and how it moves that.

use std::collections::BTreeMap;

use glam::{BVec3, DVec3};

use super::{Action, Schedule, Track, only_nodes_turn};
use crate::model::{Dof, Sites};
use crate::scene::{Fault, Keyed, Plan};

/// Two piecewise linear functions agree if they do at every keyframe of either.
fn agree(one: &Track<DVec3>, other: &Track<DVec3>, axis: usize) -> bool {
    one.0.iter().chain(&other.0).all(|keyframe| {
        let [a, b] = [one, other].map(|track| track.at(keyframe.time)[axis]);
        (a - b).abs() <= 1e-12 * a.abs()
    })
}

impl Schedule {
    pub(super) fn add_supports<'a>(
        &mut self,
        plan: &Plan,
        among: impl Fn(bool) -> &'a Sites<'a>,
        now: &Sites,
    ) -> Result<(), Fault> {
        // The support that holds each axis, and its place among the moves or the turns. Of two that agree, it is the first.
        let mut holders = BTreeMap::<Dof, [Option<(&str, usize)>; 3]>::new();
        for Keyed { key, table: support, shared } in &plan.supports {
            let of_frame = among(*shared).means_frame(support.selector());
            let places = now.places(of_frame);
            let mut selected = among(*shared)
                .places(of_frame)
                .select(support.selector())
                .map_err(|fault| fault.under(key))?;
            selected.iter_mut().for_each(|place| *place = places.leader(*place));
            selected.sort_unstable();
            selected.dedup();
            if !of_frame && support.turn.is_some() {
                return Err(only_nodes_turn(key, "turn"));
            }
            if !of_frame && support.hold.turning.any() {
                self.clamps.extend(selected.iter().map(|&vertex| (vertex, support.hold.turning)));
            }
            let kinds = [
                ("move", ["x", "y", "z"], support.hold.moving, &support.r#move, &mut self.moves, false),
                ("turn", ["rx", "ry", "rz"], support.hold.turning, &support.turn, &mut self.turns, true),
            ];
            for (name, axis_names, held, timeline, actions, is_turning) in
                kinds.into_iter().filter(|kind| of_frame || !kind.5)
            {
                let (track, unit) = (
                    self.clock.ramped(timeline.as_ref()),
                    if is_turning { 1.0_f64.to_radians() } else { 1.0 },
                );
                let mut shares = Vec::new();
                for &place in &selected {
                    let (dof, mut axes) = (now.dof(of_frame, place, is_turning), DVec3::ZERO);
                    for axis in (0..3).filter(|&axis| held.test(axis)) {
                        let (holder, nth) =
                            *holders.entry(dof).or_default()[axis].get_or_insert((key, actions.len()));
                        match actions.get(nth) {
                            None => axes[axis] = unit,
                            Some(other) if agree(&track, &other.track, axis) => {}
                            Some(_) => {
                                let (holder, axis, noun) =
                                    (holder.replace('.', " "), axis_names[axis], places.noun);
                                let problem = format!(
                                    "{holder} also holds {axis} of {noun} {place}, and moves it differently; select it in only one"
                                );
                                return Err(Fault::new(key, problem));
                            }
                        }
                    }
                    shares.push((dof, axes));
                }
                actions.push(Action { key: format!("{key}.{name}"), shares, track });
            }
        }
        self.held = holders
            .into_iter()
            .map(|(dof, axes)| (dof, BVec3::from(axes.map(|holder| holder.is_some()))))
            .collect();
        Ok(())
    }
}
