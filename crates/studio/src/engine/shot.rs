//! One frame of a run, as the window draws it.

use flexure::{DVec3, Error, Handle, Results, Run, Snapshot};
use flexure_geometry::Bounds;
use glam::{DQuat, Vec3};

use super::Engine;
use crate::document::parent;
use crate::protocol::{Colouring, LAST, Mark, Request, Shot};

/// Layers are drawn up to this many times as far apart as a depth buffer needs.
const MOST_SPREAD: f64 = 500.0;

impl Engine {
    pub(super) fn shot(&self, results: &Results, request: &Request) -> Result<Shot, Error> {
        let (times, run, look) = (results.times(), self.run.as_ref(), request.look);
        let frame = if request.steer.is_some() { results.end() } else { resolved(results, request.frame) };
        let snapshot = results.swung(frame, request.swing)?;
        let mesh = results.mesh_of(&snapshot);
        let values = self.values(results, look.colouring, &snapshot, &mesh);
        let stride = mesh.len().div_ceil(2000).max(1);
        let around = Bounds::around(
            [&mesh, &self.rest].into_iter().flat_map(|own| own.iter().step_by(stride).copied()),
        );
        let mut scenery = results.scenery(frame, &snapshot, [around.min, around.max]);
        let supports = self.document.all("support");
        let mark = |handle: Handle| {
            let number = supports.iter().position(|key| key == parent(&handle.key));
            let reaction =
                number.and_then(|own| snapshot.support_reactions.get(own)).filter(|own| own[0].is_finite());
            Mark { place: self.document.place(parent(&handle.key)), reaction: reaction.copied(), handle }
        };
        let (stage_start, begun) = results.last_stage();
        let is_finished = run.is_none_or(Run::is_finished);
        let (vertex_moves, node_moves) =
            if is_finished && request.steer.is_none() { moves(results)? } else { Default::default() };
        let motion = self.scene.stages.last().map_or(self.scene.dynamic, |stage| stage.dynamic);
        let every = motion.map_or(1, |motion| motion.save_every.max(1));
        let followed = run.and_then(|run| run.simulation()?.followed());
        Ok(Shot {
            frame,
            positions: mesh.iter().map(|point| point.as_vec3()).collect(),
            facets: results.facets(frame, &mesh, 1.0 + MOST_SPREAD * look.spread),
            supports: scenery.supports.drain(..).map(mark).collect(),
            loads: scenery.loads.drain(..).map(mark).collect(),
            scenery,
            look,
            limit: match look.colouring {
                Colouring::Strain | Colouring::Stress => results.legend_limit(&values),
                _ => values.iter().copied().fold(0.0, f64::max),
            },
            values: values.into_iter().map(|value| value as f32).collect(),
            has_stresses: results.shows_stress(),
            caption: results.caption(frame),
            stage_time: times[frame] - begun,
            vertex_moves,
            node_moves,
            frames: times.len(),
            stage_start,
            end: results.end(),
            expected: self.scene.steps() / every + 1,
            interval: motion.map(|motion| motion.time_step * every as f64),
            is_steerable: run.is_some() && (self.is_quick || motion.is_some() || !results.is_finely_meshed()),
            is_preview: self.is_quick || request.steer.is_some(),
            followed: followed.map(|key| (key.clone(), self.document.place(parent(&key)))),
            states: results.summary.layers().filter(|own| own.state.is_some()).map(|own| own.states.clone()),
            summary: is_finished.then(|| results.summary.to_string()),
            caveat: caveat(results, frame),
        })
    }

    fn values(
        &self,
        results: &Results,
        colouring: Colouring,
        snapshot: &Snapshot,
        mesh: &[DVec3],
    ) -> Vec<f64> {
        match (colouring, results.sheet()) {
            (Colouring::Strain, _) => {
                results.strains(snapshot, [&self.rest, mesh]).iter().map(|own| 100.0 * own).collect()
            }
            (Colouring::Stress, _) => {
                results.stresses(snapshot).iter().map(|own| own.max(0.0) / 1e6).collect()
            }
            (Colouring::Displacement, _) => {
                mesh.iter().zip(&self.rest).map(|(now, rest)| 1e3 * now.distance(*rest)).collect()
            }
            (Colouring::FoldAngle, Some(sheet)) => {
                sheet.edges.iter().map(|edge| edge.fold_angle(mesh).to_degrees()).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The frame that there is for one that is wanted. The last means the first mode, if there are any.
pub(super) fn resolved(results: &Results, frame: usize) -> usize {
    (if frame == LAST { results.end() + 1 } else { frame }).min(results.times().len() - 1)
}

/// What the last stage has done to the vertices of a sheet, and to the nodes of a frame.
fn moves(results: &Results) -> Result<(Vec<Vec3>, Vec<[Vec3; 2]>), Error> {
    let (start, end) = (results.snapshot(results.last_stage().0)?, results.snapshot(results.end())?);
    let vertices = start.sheet.iter().zip(&end.sheet).map(|(start, end)| (end - start).as_vec3()).collect();
    let (start, end) = (start.state.unwrap_or_default(), end.state.unwrap_or_default());
    let node = |node: usize| {
        let [from, to] = [&start, &end].map(|state| DQuat::from_scaled_axis(state.rotations[node]));
        let turn = to * from.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis().map(f64::to_degrees);
        [end.positions[node] - start.positions[node], turn].map(|own| own.as_vec3())
    };
    Ok((vertices, (0..results.skeleton().map_or(0, |own| own.nodes.len())).map(node).collect()))
}

fn caveat(results: &Results, frame: usize) -> Option<String> {
    let mesh = results.summary.run.as_ref().and_then(|run| run.mesh.as_ref());
    if let Some((error, _)) =
        mesh.and_then(|own| own.mesh_error.zip(own.accuracy)).filter(|(error, allowed)| error > allowed)
    {
        return Some(format!("The mesh leaves an error of about {:.0}%", 100.0 * error));
    }
    let fold = results.summary.fold()?;
    let is_on_the_way = (results.last_stage().0 + 1..results.end()).contains(&frame);
    match fold.illustration {
        Some(_) if is_on_the_way => Some("An illustration of the way, not a real fold".into()),
        _ => fold.hindrance.map(|why| format!("The fold did not arrive: {why}")),
    }
}
