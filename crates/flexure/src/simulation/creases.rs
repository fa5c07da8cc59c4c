//! What a stage does to a sheet's creases.

use flexure_layers::Refusal;
use flexure_sheet::Pattern;

use super::live::{Law, Live};
use crate::model::Sheet;
use crate::scene::{Analysis, Fault, Keyed, Keyframe, Plan, Timeline};
use crate::schedule::{Amount, Clock, Track};

/// Why a fold's layers were not ordered.
pub(super) fn refused(plan: &Plan, refusal: Refusal) -> Fault {
    Fault::new(plan.key("fold.state"), refusal)
}

impl Live {
    /// Gives the creases the stiffness that a stage's tables set. Gives their amounts, and for a fold its pattern.
    pub fn set_creases(
        &mut self,
        plan: &Plan,
        clock: &Clock,
        start: &Sheet,
    ) -> Result<(Vec<Amount>, Option<Pattern>), Fault> {
        let fold = if let Analysis::Fold(fold) = plan.analysis { Some(fold) } else { None };
        let (edges, mut pattern) = (self.edges_of(start), fold.and_then(|fold| self.pattern(fold.state - 1)));
        let Law::Material(mechanics) = &mut self.law else {
            return Ok(Default::default());
        };
        let mut chosen = Vec::new();
        for Keyed { key, table, .. } in &plan.creases {
            let selected = start.creases(table).map_err(|fault| fault.under(key))?;
            for &i in &selected {
                mechanics.joints[edges[i]].crease = table.stiffness.or(mechanics.joints[edges[i]].crease);
            }
            chosen.extend(table.amount.clone().map(|amount| (format!("{key}.amount"), amount, selected)));
        }
        if let Some(amount) = fold.and_then(|fold| fold.amount.or(chosen.is_empty().then_some(1.0))) {
            if let Some(pattern) =
                pattern.as_mut().filter(|_| plan.creases.iter().all(|own| own.table.stiffness.is_none()))
                && pattern.direct_free_hinges().map_err(|refusal| refused(plan, refusal))?
            {
                let free = edges.iter().filter(|&&edge| mechanics.joints[edge].crease == Some(0.0));
                Vec::from_iter(free)
                    .into_iter()
                    .for_each(|&edge| mechanics.joints[edge].crease = Some(mechanics.stock.materials[0].1));
            }
            let all =
                (0..edges.len()).filter(|&i| start.surface.edges[i].role.assignment.is_crease()).collect();
            chosen.insert(0, (plan.key("fold.amount"), Timeline::Single(amount), all));
        }
        let crease = |i: usize| {
            let (role, joint) = (start.surface.edges[i].role, mechanics.joints[edges[i]]);
            let directed = pattern.as_ref().filter(|_| role.assignment.sign() == 0.0);
            joint.crease.map(|_| {
                (edges[i], joint.target, directed.map_or(role.full_angle(), |pattern| pattern.full[edges[i]]))
            })
        };
        let amount = |(key, amount, selected): (String, Timeline<f64>, Vec<usize>)| {
            let (track, whole) = (clock.ramped(Some(&amount)), clock.ramped(Some(&Timeline::Single(1.0))));
            let departure = Track(vec![Keyframe { time: track.0[0].time, value: whole.0[0].value }]);
            Amount { key, track, departure, creases: selected.into_iter().filter_map(crease).collect() }
        };
        Ok((chosen.into_iter().map(amount).collect(), pattern))
    }
}
