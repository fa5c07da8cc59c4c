//! Which support holds each axis, and how it moves that.

use std::collections::BTreeMap;

use glam::{BVec3, DQuat, DVec3};

use super::{Action, Schedule, Track};
use crate::model::{Dof, Sites};
use crate::scene::{Fault, Hold, Keyed, Plan};

/// A support, beside its move and its turn.
#[derive(Clone, Debug)]
pub(crate) struct Holder {
    /// Its place among all of the scene's.
    pub number: usize,
    /// The weight of each point of its move in their middle.
    pub weights: Vec<f64>,
    /// The axes that it keeps from turning about.
    pub turning: BVec3,
    /// On a sheet, from that middle to each of those points as the stage begins. Its turn moves them.
    pub arms: Vec<DVec3>,
}

impl Schedule {
    /// How far a support has turned, if it ever does.
    pub fn rotation(&self, support: usize, time: f64) -> Option<DQuat> {
        let track = &self.turns[support].track;
        (!track.is_still()).then(|| DQuat::from_scaled_axis(track.at(time) * 1.0_f64.to_radians()))
    }
}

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
        // The support that holds each axis, and its place among the moves or the turns. Of two that agree, it is
        // the first.
        let mut holders = BTreeMap::<Dof, [Option<(&str, usize)>; 3]>::new();
        for &(number, Keyed { ref key, table: ref support, ref shared }) in &plan.supports {
            let of_frame = among(*shared).means_frame(support.selector());
            let places = now.places(of_frame);
            let (selected, weights): (Vec<u32>, Vec<f64>) = match among(*shared)
                .gripped(support.selector(), support.hold == Hold::FIXED)
            {
                Some(grips) => grips.iter().copied().unzip(),
                None => {
                    let held =
                        among(*shared).places(of_frame).held(support.selector(), support.hold.turning.any());
                    let mut selected = held.map_err(|fault| fault.under(key))?;
                    selected.iter_mut().for_each(|place| *place = places.leader(*place));
                    selected.sort_unstable();
                    selected.dedup();
                    places.shared_among(selected, support.selector()).into_iter().unzip()
                }
            };
            let points =
                now.sheet.filter(|_| !of_frame).into_iter().flat_map(|sheet| {
                    selected.iter().map(|&vertex| sheet.surface.positions[vertex as usize])
                });
            let middle: DVec3 = points.clone().zip(&weights).map(|(point, weight)| point * weight).sum();
            let arms = points.map(|point| point - middle).collect();
            let swings = Vec::from_iter(
                self.supports
                    .iter()
                    .zip(&self.turns)
                    .map(|(own, turn)| !own.arms.is_empty() && !turn.track.is_still()),
            );
            let is_swung = !of_frame && support.turn.is_some();
            self.supports.push(Holder { number, weights, turning: support.hold.turning, arms });
            let kinds = [
                ("move", ["x", "y", "z"], support.hold.moving, &support.r#move, &mut self.moves, false),
                ("turn", ["rx", "ry", "rz"], support.hold.turning, &support.turn, &mut self.turns, true),
            ];
            for (name, axis_names, held, timeline, actions, is_turning) in kinds {
                let (track, unit) = (
                    self.clock.ramped(timeline.as_ref()),
                    if is_turning { 1.0_f64.to_radians() } else { 1.0 },
                );
                let mut shares = Vec::new();
                let own = selected.iter().filter(|_| of_frame || !is_turning).copied();
                let peers = own
                    .clone()
                    .flat_map(|place| now.peers(of_frame, place, is_turning).map(move |dof| (place, dof)));
                for (place, dof) in
                    own.map(|place| (place, now.dof(of_frame, place, is_turning))).chain(peers)
                {
                    let mut axes = DVec3::ZERO;
                    for axis in (0..3).filter(|&axis| held.test(axis)) {
                        let (holder, nth) =
                            *holders.entry(dof).or_default()[axis].get_or_insert((key, actions.len()));
                        match actions.get(nth) {
                            None => axes[axis] = unit,
                            Some(other) if agree(&track, &other.track, axis) && !is_swung && !swings[nth] => {
                            }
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
                actions.push(Action { key: format!("{key}.{name}"), shares, spread: Vec::new(), track });
            }
        }
        self.held = holders
            .into_iter()
            .map(|(dof, axes)| (dof, BVec3::from(axes.map(|holder| holder.is_some()))))
            .collect();
        Ok(())
    }
}
