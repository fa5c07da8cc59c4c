//! What acts on a model in one stage: its tables, resolved to the model's points and to functions of time.

mod bore;
mod cavity;
mod clip;
mod props;
mod supports;
mod track;

use std::collections::BTreeMap;

pub(crate) use cavity::Enclosure;
pub(crate) use clip::Playback;
use flexure_frame::Spread;
use flexure_sheet::Weighted;
use glam::{BVec3, DVec3};
pub(crate) use props::{FRICTION, Grasp, Line, Obstacle};
pub(crate) use supports::Holder;
pub(crate) use track::{Clock, Track};

use crate::model::{Dof, Sites};
use crate::scene::{Analysis, Fault, Keyed, Keyframe, Plan, Scene, Timeline};

/// Points that each get a multiple of one vector, which changes in time.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    /// The key that it comes from, such as `support.0.move`.
    pub key: String,
    pub shares: Vec<(Dof, DVec3)>,
    /// The elements that it lies along, if those points are their ends.
    pub spread: Spread,
    pub track: Track<DVec3>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pressure {
    pub key: String,
    pub triangles: Vec<Weighted>,
    /// In pascals.
    pub track: Track<f64>,
}

/// How far some creases are folded.
#[derive(Clone, Debug)]
pub(crate) struct Amount {
    pub key: String,
    /// Their targets, as a share of their full angles.
    pub track: Track<f64>,
    /// How far they have left their targets of the stage before, from 0 to 1.
    pub departure: Track<f64>,
    /// Each one's edge, its target as the stage begins, and its full angle, in radians.
    pub creases: Vec<(usize, f64, f64)>,
}

impl Amount {
    /// Each crease's edge, and its target at a time.
    pub fn targets(&self, time: f64) -> impl Iterator<Item = (usize, f64)> {
        let (share, left) = (self.track.at(time), 1.0 - self.departure.at(time));
        self.creases.iter().map(move |&(edge, start, full)| (edge, full * share + start * left))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub clock: Clock,
    /// The axes that supports hold.
    pub held: BTreeMap<Dof, BVec3>,
    pub supports: Vec<Holder>,
    /// One of each for each of those, whether it stays or not.
    pub moves: Vec<Action>,
    pub turns: Vec<Action>,
    pub forces: Vec<Action>,
    pub couples: Vec<Action>,
    pub pressures: Vec<Pressure>,
    pub cavity: Option<Enclosure>,
    pub gravity: Track<DVec3>,
    /// A bore is one for each of its jaws.
    pub obstacles: Vec<Obstacle>,
    pub cords: Vec<Line>,
    pub hands: Vec<Grasp>,
    pub clip: Option<Playback>,
    /// A later one outranks an earlier.
    pub amounts: Vec<Amount>,
}

impl Schedule {
    /// All but the creases' amounts. The scene's own tables select among the places at the `start`, and a stage's among
    /// those `now`.
    pub fn new(scene: &Scene, plan: &Plan, start: &Sites, now: &Sites) -> Result<Self, Fault> {
        let (clock, among) = (Clock::new(plan), |shared: bool| if shared { start } else { now });
        let mut own =
            Self { gravity: gravity(scene.gravity, plan, &clock), clock: clock.clone(), ..Self::default() };
        own.add_supports(plan, among, now)?;
        for Keyed { key, table: load, shared } in &plan.loads {
            let (of_frame, carried) = (among(*shared).means_frame(load.selector()), *shared && plan.carried);
            let kinds = [
                ("force", &load.force, &mut own.forces, false),
                ("couple", &load.couple, &mut own.couples, true),
            ];
            for (name, timeline, actions, is_turning) in kinds {
                let Some(timeline) = timeline else { continue };
                let (shares, spread) = among(*shared)
                    .shares(now, load.selector(), is_turning)
                    .map_err(|fault| fault.under(key))?;
                if is_turning && !of_frame {
                    let problem =
                        "`couple` acts on a frame's nodes; to twist a sheet, give a support a `turn`";
                    return Err(Fault::new(format!("{key}.{name}"), problem));
                }
                let (key, shares) = (
                    format!("{key}.{name}"),
                    shares.into_iter().map(|(dof, own)| (dof, DVec3::splat(own))).collect(),
                );
                actions.push(Action { key, shares, spread, track: clock.applied(timeline, carried) });
            }
            if let (Some(timeline), Some((selecting, sheet))) =
                (&load.pressure, among(*shared).sheet.zip(now.sheet))
            {
                let selected = selecting.triangles(load.selector()).map_err(|fault| fault.under(key))?;
                let triangles = sheet.weighted(&selected);
                own.pressures.push(Pressure {
                    key: format!("{key}.pressure"),
                    triangles,
                    track: clock.applied(timeline, carried),
                });
            }
        }
        for (number, keyed) in &plan.obstacles {
            let obstacles = match &keyed.table.bore {
                Some(bore) => bore::jaws(keyed, bore, *number, &clock, among(keyed.shared)),
                None => {
                    Obstacle::new(keyed, *number, &clock, among(keyed.shared), scene).map(|own| vec![own])
                }
            };
            own.obstacles.extend(obstacles.map_err(|fault| fault.under(&keyed.key))?);
        }
        if let Some((keyed, sheet)) = plan.cavity.as_ref().zip(now.sheet) {
            own.add_cavity(keyed, sheet, plan.carried)?;
        }
        for (number, keyed) in &plan.cords {
            let line = Line::new(keyed, *number, &clock, among(keyed.shared), now);
            own.cords.push(line.map_err(|fault| fault.under(&keyed.key))?);
        }
        for keyed in &plan.hands {
            own.hands
                .push(Grasp::new(keyed, among(keyed.shared), now).map_err(|fault| fault.under(&keyed.key))?);
        }
        Ok(own)
    }

    pub fn held(&self, dof: Dof) -> BVec3 {
        self.held.get(&dof).copied().unwrap_or(BVec3::FALSE)
    }

    /// Whether any support or obstacle moves.
    pub fn has_moves(&self) -> bool {
        let supports = self.moves.iter().chain(&self.turns).map(|action| &action.track);
        !supports.chain(self.obstacles.iter().map(|obstacle| &obstacle.movement)).all(Track::is_still)
    }

    /// Whether nothing acts but supports and obstacles that stay.
    pub fn is_idle(&self) -> bool {
        let acting = self.forces.len()
            + self.couples.len()
            + self.pressures.len()
            + self.cavity.iter().len()
            + self.cords.len()
            + self.clip.iter().len()
            + self.amounts.len();
        acting == 0 && self.gravity.is_still() && !self.has_moves()
    }
}

/// A motion and a curve have all of it from the start, as has a stage that follows a loaded one. In any other it
/// comes on steadily until the first keyframe.
fn gravity(full: DVec3, plan: &Plan, clock: &Clock) -> Track<DVec3> {
    match plan.analysis {
        _ if full == DVec3::ZERO || !plan.analysis.is_loaded() => Track::default(),
        Analysis::Dynamic(_) | Analysis::Curve(_) => clock.applied(&Timeline::Single(full), true),
        _ if plan.carried => clock.applied(&Timeline::Single(full), true),
        _ => Track(vec![Keyframe { time: clock.breakpoints[0], value: full }]),
    }
}
