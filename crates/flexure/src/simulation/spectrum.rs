//! The modes that a last stage asks for.

use std::f64::consts::TAU;

use flexure_solver::Mode;

use super::failure::Failure;
use super::stage::Engine;
use super::{Simulation, Snapshot};
use crate::error::Error;
use crate::scene::Analysis;

/// How far a mode is shown displaced, in sizes of the model; and the most that it is shown turned, in radians.
const AMPLITUDE: [f64; 2] = [0.08, 0.8];

impl Simulation {
    /// Each mode's frequency or buckling factor, and its displaced shape. Empty unless the present stage asks for them.
    pub(crate) fn spectrum(&mut self) -> Result<Vec<(f64, Snapshot)>, Error> {
        let modes = self.find_modes().map_err(|failure| self.explain(failure))?;
        self.survey_modes(&modes);
        Ok(modes.iter().map(|mode| (mode.value, self.displaced(mode))).collect())
    }

    fn find_modes(&mut self) -> Result<Vec<Mode>, Failure> {
        let (analysis, Some(stage)) = (&self.plans[self.begun - 1].analysis, &mut self.stage) else {
            return Ok(Vec::new());
        };
        if matches!(analysis, Analysis::Modes(_)) && !stage.driver.schedule.is_idle() {
            let work = stage.step(&self.model, self.bodies.sheet.as_ref())?;
            self.snaps += work.snaps;
            self.survey_state(&self.record(work));
        }
        let (analysis, Some(stage)) = (&self.plans[self.begun - 1].analysis, &mut self.stage) else {
            return Ok(Vec::new());
        };
        let (Engine::Statics(statics, _), driver) = (&mut stage.engine, &stage.driver) else {
            return Ok(Vec::new());
        };
        let mut prestress = Vec::new();
        let mut cut = self.model.rig.as_ref().map(|rig| &rig.elements).zip(self.coarseness.as_mut());
        let (count, modes) = match *analysis {
            Analysis::Modes(count) => {
                let (mut modes, free) = statics.modes(driver, count).map_err(Failure::Spectrum)?;
                self.notes.extend(
                    (free > 0)
                        .then(|| format!("motions that nothing resists, left out of the modes: {free}")),
                );
                let highest = modes.last().map_or(0.0, |mode| mode.value);
                cut.iter_mut().for_each(|(elements, coarseness)| coarseness.add_vibration(elements, highest));
                modes.iter_mut().for_each(|mode| mode.value = mode.value.sqrt() / TAU);
                (count, modes)
            }
            Analysis::Buckling(count) => {
                let (modes, response) =
                    statics.buckling(driver, driver.schedule.clock.end, count).map_err(Failure::Spectrum)?;
                let highest = modes.last().map_or(0.0, |mode| mode.value);
                let moved = |node: u32| response[driver.nodes[node as usize].position as usize] * highest;
                cut.iter_mut().for_each(|(elements, coarseness)| coarseness.add_buckling(elements, moved));
                prestress = response;
                (count, modes)
            }
            _ => return Ok(Vec::new()),
        };
        cut.into_iter()
            .filter(|_| modes.len() < count)
            .for_each(|(elements, coarseness)| coarseness.add_missing_modes(elements));
        self.measure_coarseness();
        self.survey_response(&prestress);
        Ok(modes)
    }

    fn displaced(&self, Mode { shape, .. }: &Mode) -> Snapshot {
        let (mut snapshot, Some(stage)) = (self.snapshot(), &self.stage) else { return Snapshot::default() };
        let (nodes, vertices) = (
            stage.driver.nodes.iter(),
            self.bodies.joined().into_iter().flat_map(|sheet| sheet.leaders.iter().copied()),
        );
        let (points, turns) =
            (vertices.chain(nodes.clone().map(|node| node.position)), nodes.map(|node| node.rotation));
        let most = |blocks: &mut dyn Iterator<Item = u32>| {
            blocks.map(|block| shape[block as usize].length()).fold(f64::MIN_POSITIVE, f64::max)
        };
        let scale = (AMPLITUDE[0] * stage.view().system.size() / most(&mut points.clone()))
            .min(AMPLITUDE[1] / most(&mut turns.clone()));
        let of_nodes = snapshot
            .state
            .iter_mut()
            .flat_map(|state| state.positions.iter_mut().chain(&mut state.rotations));
        let all = snapshot.sheet.iter_mut().chain(of_nodes).zip(points.chain(turns));
        all.for_each(|(own, block)| *own += shape[block as usize] * scale);
        snapshot
    }
}
