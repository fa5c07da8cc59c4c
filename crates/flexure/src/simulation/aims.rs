//! What a stage changes inside the energies: the creases' targets, pressures, cords and hands.

use flexure_frame::Cords;
use flexure_layers::Refusal;
use flexure_sheet::{Hinges, Pattern, Pressure};
use flexure_solver::{Hands, Ramp, System};
use glam::DVec3;

use super::live::{Law, Live};
use crate::drive::{Action, Actions};
use crate::scene::{Analysis, Fault, Keyed, Keyframe, Plan, Timeline};
use crate::sheet::Sheet;

#[derive(Default)]
pub(super) struct Aims {
    /// Each one's x is a share of the full angle, and its y the share of the way there from the stage's start.
    pub schedules: Vec<Action>,
    /// For each edge: its schedule if it has one, its target at the start, and its full angle. Empty if none has.
    edges: Vec<(Option<u32>, f64, f64)>,
    /// Each one's x is in pascals.
    pub pressures: Vec<Action>,
    /// The triangles that each acts on.
    pub faces: Vec<Vec<[u32; 3]>>,
    /// What a fold folds.
    pub pattern: Option<Pattern>,
}

/// Why a fold's layers were not ordered.
pub(super) fn refused(plan: &Plan, refusal: Refusal) -> Fault {
    Fault::new(format!("{}fold.state", plan.prefix), refusal)
}

impl Aims {
    /// Also gives the creases the stiffness that the stage's tables set.
    pub fn new(plan: &Plan, actions: &Actions, start: &Sheet, live: &mut Live) -> Result<Self, Fault> {
        let mut aims = Self::default();
        for Keyed { key, table: load, shared } in &plan.loads {
            let Some(pressure) = &load.pressure else { continue };
            let triangles = if *shared { start } else { &live.sheet }
                .triangles(load.selector())
                .map_err(|fault| fault.under(key))?;
            aims.faces.push(triangles.into_iter().map(|i| live.sheet.surface.triangles[i]).collect());
            aims.pressures.push(Action {
                key: format!("{key}.pressure"),
                blocks: Vec::new(),
                keyframes: actions.applied(pressure, *shared && plan.carried),
            });
        }
        let edges = live.edges_of(start);
        if let Analysis::Fold(fold) = plan.analysis {
            aims.pattern = live.pattern(fold.state - 1);
        }
        let Law::Material { mechanics, crease_stiffness } = &mut live.law else { return Ok(aims) };
        let mut chosen = Vec::new();
        for Keyed { key, table, .. } in &plan.creases {
            let selected = start.creases(table).map_err(|fault| fault.under(key))?;
            selected.iter().for_each(|&i| {
                mechanics.joints[edges[i]].crease = table.stiffness.or(mechanics.joints[edges[i]].crease)
            });
            chosen.extend(table.amount.clone().map(|amount| (format!("{key}.amount"), amount, selected)));
        }
        if let Analysis::Fold(fold) = plan.analysis {
            let all =
                || (0..edges.len()).filter(|&i| start.surface.edges[i].role.assignment.is_crease()).collect();
            let amount = fold.amount.or(chosen.is_empty().then_some(1.0));
            let sets_stiffness = plan.creases.iter().any(|own| own.table.stiffness.is_some());
            if let Some(pattern) = aims.pattern.as_mut().filter(|_| amount.is_some() && !sets_stiffness)
                && pattern.direct_free_hinges().map_err(|refusal| refused(plan, refusal))?
            {
                for &edge in &edges {
                    if mechanics.joints[edge].crease == Some(0.0) {
                        mechanics.joints[edge].crease = Some(*crease_stiffness);
                    }
                }
            }
            chosen.splice(
                ..0,
                amount.map(|amount| (format!("{}fold.amount", plan.prefix), Timeline::Single(amount), all())),
            );
        }
        if !chosen.is_empty() {
            aims.edges = mechanics.joints.iter().map(|joint| (None, joint.target, 0.0)).collect();
        }
        for (name, amount, selected) in chosen {
            let arrived = actions.ramped(&Timeline::Single(1.0))[0].value.x;
            let key = |key: Keyframe| Keyframe { value: DVec3::new(key.value.x, arrived, 0.0), ..key };
            for i in selected {
                let own = &mut aims.edges[edges[i]];
                let directed =
                    aims.pattern.as_ref().filter(|_| start.surface.edges[i].role.assignment.sign() == 0.0);
                let full = directed
                    .map_or(start.surface.edges[i].role.full_angle(), |pattern| pattern.full[edges[i]]);
                *own = (Some(aims.schedules.len() as u32), own.1, full);
            }
            aims.schedules.push(Action {
                key: name,
                blocks: Vec::new(),
                keyframes: actions.ramped(&amount).into_iter().map(key).collect(),
            });
        }
        Ok(aims)
    }

    /// An edge's target in radians, if this stage sets any.
    pub fn target(&self, edge: usize, time: f64) -> Option<f64> {
        let &(schedule, start, full) = self.edges.get(edge)?;
        let shares = schedule.map_or(DVec3::ZERO, |schedule| self.schedules[schedule as usize].at(time));
        Some(full * shares.x + start * (1.0 - shares.y))
    }

    /// Makes the energies follow, in straight lines between two times.
    pub fn apply(&self, system: &mut System, actions: &Actions, times: [f64; 2]) {
        if let Some(hands) = system.energy_mut::<Hands>() {
            hands.aim(Ramp(times), |hand| actions.hands[hand].way(times));
        }
        if let Some(cords) = system.energy_mut::<Cords>() {
            cords.aim(Ramp(times), |cord| times.map(|time| actions.cords[cord].length(time)));
        }
        if let Some(hinges) = system.energy_mut::<Hinges>().filter(|_| !self.edges.is_empty()) {
            hinges.aim(Ramp(times), |edge| times.map(|time| self.target(edge, time).unwrap_or_default()));
        }
        if let Some(pressure) = system.energy_mut::<Pressure>() {
            pressure.aim(Ramp(times), |load| times.map(|time| self.pressures[load].at(time).x));
        }
    }
}
