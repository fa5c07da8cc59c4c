//! Runs scenes for the window, which never waits for it.

use std::time::Duration;

use flexure::scene::{Colouring as Tint, Skin, Stage};
use flexure::{Assignment, DVec3, Error, Keep, Results, Run, Scene, first_at_same_place};
use web_time::Instant;

use crate::protocol::{Colouring, Edge, Files, LAST, Line, Load, Model, Reply, Request, Sheet, Shot};

/// It replies after the first step that ends later than this, so that the window shows progress.
const TURN: Duration = Duration::from_millis(25);

/// The side of the studio that solves.
#[derive(Default)]
pub struct Engine {
    scene: Scene,
    run: Option<Run>,
    /// If the scene could be set up but not solved, how it starts.
    still: Option<Results>,
    files: Files,
    /// The mesh as it starts.
    rest: Vec<DVec3>,
    steps_sent: usize,
    /// Of the run, as of the model that was sent.
    restarts: usize,
    is_concluded: bool,
}

impl Engine {
    /// Does what is asked, or as much of it as fits in a moment.
    pub fn serve(&mut self, request: Request) -> Reply {
        let mut reply = Reply::default();
        let outcome = self.work(&request, &mut reply);
        reply.problem = outcome.err().map(|error| error.to_string()).or(self
            .run
            .as_ref()
            .and_then(Run::failure)
            .map(String::from));
        // On finer elements a run starts over, and a sheet or a bare frame has another mesh.
        if let Some(run) = self.run.as_ref().filter(|run| run.restarts() != self.restarts) {
            (self.restarts, self.steps_sent) = (run.restarts(), 0);
            if let (None, Ok(rest)) = (&self.scene.skin, run.results().positions(0)) {
                (reply.model, self.rest) = (Some(describe(&self.scene, run.results(), &rest)), rest);
            }
        }
        reply.first_step = self.steps_sent;
        if let Some(results) = self.results() {
            reply.steps = results.steps[self.steps_sent..].into();
            reply.shot = self.shot(results, &request).ok();
        }
        self.steps_sent += reply.steps.len();
        reply
    }

    fn results(&self) -> Option<&Results> {
        self.run.as_ref().map(Run::results).or(self.still.as_ref())
    }

    fn work(&mut self, request: &Request, reply: &mut Reply) -> Result<(), Error> {
        let begun = Instant::now();
        if let Some(load) = &request.load {
            self.load(load, reply)?;
        }
        let Some(run) = &mut self.run else { return Ok(()) };
        if let Some((key, value)) = &request.steer {
            reply.cannot_steer = run.set(key, *value).is_err();
            return if reply.cannot_steer { Ok(()) } else { run.step().map(drop) };
        }
        let wanted = if request.export.is_some() { LAST } else { request.frame };
        while !run.is_finished() && run.results().times().len() <= wanted {
            // A failure stays with the run.
            if run.step().is_err() || begun.elapsed() > TURN {
                break;
            }
        }
        if run.is_finished() && !std::mem::replace(&mut self.is_concluded, true) {
            run.conclude()?;
        }
        if let Some((path, view)) = request.export.as_ref().filter(|_| run.is_finished()) {
            let picture = &mut run.results_mut().picture;
            picture.view = Some(*view);
            picture.colour = match request.colouring {
                Colouring::Strain => Tint::Strain,
                Colouring::Stress => Tint::Stress,
                _ => Tint::Paper,
            };
            reply.exported = Some(Vec::new());
            reply.exported = Some(crate::platform::export(run.results(), path)?);
        }
        Ok(())
    }

    fn load(&mut self, load: &Load, reply: &mut Reply) -> Result<(), Error> {
        let (earlier, _) = (self.run.take().filter(|_| load.files.is_none()), self.still.take());
        self.files = load.files.clone().unwrap_or_else(|| std::mem::take(&mut self.files));
        (self.steps_sent, self.restarts, self.is_concluded) = (0, 0, false);
        self.scene = Scene::parse(&load.text, load.path.as_deref())?;
        let scene = &mut self.scene;
        self.files.iter().for_each(|(name, bytes)| scene.source.attach(name, bytes.clone()));
        if load.is_quick {
            let stages = scene.stages.iter_mut().map(|Stage { fold, r#static, .. }| (fold, r#static));
            for (fold, loading) in stages.chain([(&mut scene.fold, &mut scene.r#static)]) {
                fold.iter_mut().for_each(|fold| fold.steps = 1);
                loading.iter_mut().for_each(|loading| loading.steps = 1);
            }
        }
        let (keep, earlier) = (Keep::frames(), earlier.as_ref().map(Run::results));
        // While it is dragged, a skin is on its beams and touches nothing; unless its tables select no node of those.
        let skin = scene.skin.clone().filter(|_| load.is_quick).map(|own| Skin { solid: Some(false), ..own });
        let preview = skin.and_then(|skin| {
            Run::new(&Scene { skin: Some(skin), contact: Some(false), ..scene.clone() }, &keep, earlier).ok()
        });
        let outcome =
            preview.map_or_else(|| Run::new(scene, &keep, earlier), Ok).map(|run| self.run = Some(run));
        if outcome.is_err() {
            self.still = flexure::still(&self.scene).ok();
        }
        let is_same = |results: &Results| {
            earlier.is_some_and(|earlier| std::ptr::eq(earlier.triangles(), results.triangles()))
        };
        if let Some(results) = self.results().filter(|results| !is_same(results)) {
            let rest = results.positions(0)?;
            (reply.model, self.rest) = (Some(describe(&self.scene, results, &rest)), rest);
        }
        outcome
    }

    fn shot(&self, results: &Results, request: &Request) -> Result<Shot, Error> {
        let (times, run) = (results.times(), self.run.as_ref());
        let frame = match request.frame {
            _ if request.steer.is_some() => results.end(),
            LAST => (results.end() + 1).min(times.len() - 1),
            frame => frame.min(times.len() - 1),
        };
        let snapshot = results.swung(frame, request.swing)?;
        let mesh = results.mesh_of(&snapshot);
        let values = match (request.colouring, results.sheet()) {
            (Colouring::Strain, _) => results
                .strains(&snapshot, [&self.rest, &mesh])
                .iter()
                .map(|strain| 100.0 * *strain as f32)
                .collect(),
            (Colouring::Stress, _) => {
                snapshot.stresses.iter().map(|own| own.largest().max(0.0) as f32 / 1e6).collect()
            }
            (Colouring::Displacement, _) => {
                mesh.iter().zip(&self.rest).map(|(now, rest)| 1e3 * now.distance(*rest) as f32).collect()
            }
            (Colouring::FoldAngle, Some(sheet)) => {
                sheet.edges.iter().map(|edge| edge.fold_angle(&mesh).to_degrees() as f32).collect()
            }
            _ => Vec::new(),
        };
        let around = mesh
            .iter()
            .step_by(mesh.len().div_ceil(2000))
            .chain(self.rest.iter().step_by(mesh.len().div_ceil(2000)));
        let around = around.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], &point| {
            [low.min(point), high.max(point)]
        });
        let (first, begun) = results.last_stage();
        let motion = self.scene.stages.last().map_or(self.scene.dynamic, |stage| stage.dynamic);
        let every = motion.map_or(1, |motion| motion.save_every);
        let narrow = |points: &[DVec3]| points.iter().map(|point| point.as_vec3()).collect();
        Ok(Shot {
            frame,
            positions: narrow(&mesh),
            facets: results.facets(frame, &mesh),
            scenery: results.scenery(frame, &snapshot, around),
            values: (request.colouring, values),
            caption: results.caption(frame),
            stage_time: times[frame] - begun,
            stage_start: narrow(&results.snapshot(first)?.sheet),
            frames: times.len(),
            end: results.end(),
            expected: self.scene.steps() / every + 1,
            interval: motion.map(|motion| motion.time_step * every as f64),
            is_steerable: run.is_some(),
            summary: run.is_none_or(Run::is_finished).then(|| results.summary.to_string()),
            caveat: caveat(results, frame),
        })
    }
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

fn describe(scene: &Scene, results: &Results, rest: &[DVec3]) -> Model {
    let sheet = results.sheet().map(|surface| {
        let bending = scene.sheet.as_ref().and_then(|sheet| sheet.springs).map(|springs| springs.bending);
        let named = |ends: [u32; 2]| {
            let [a, b] = ends.map(|end| results.carrier(end));
            [a[0].min(b[0]), a[2].max(b[2])]
        };
        let nearest = |vertex: u32| {
            let gap = |own: &u32| rest[*own as usize].distance(rest[vertex as usize]).to_bits();
            results.carrier(vertex).into_iter().min_by_key(gap)
        };
        let edge = |edge: &flexure::Edge| Edge {
            ends: named(edge.ends),
            line: match edge.role.assignment {
                Assignment::Border => Line::Border,
                Assignment::Mountain => Line::Mountain,
                Assignment::Valley => Line::Valley,
                Assignment::Unassigned => Line::Hinge,
                Assignment::Flat => Line::None,
            },
            angle: edge.role.full_angle().to_degrees(),
            class: bending
                .zip(edge.hinge())
                .map(|(bending, hinge)| bending.class(edge, hinge.map(|i| rest[i as usize])) as u8),
        };
        let troubles = results.summary.sheet.iter().flat_map(|sheet| &sheet.troubles);
        Sheet {
            edges: surface.edges.iter().map(edge).collect(),
            named: (0..rest.len() as u32).filter_map(nearest).collect(),
            triangle_edges: surface.triangle_edges.clone(),
            flat: surface.unfolded().iter().map(|corners| corners.map(|corner| corner.as_vec2())).collect(),
            classes: bending
                .iter()
                .flat_map(|bending| bending.classes())
                .map(|(name, stiffness)| (name.into(), stiffness))
                .collect(),
            troubles: troubles.map(|trouble| (trouble.position, trouble.fault.plural().into())).collect(),
        }
    });
    let skeleton = results.skeleton().cloned().unwrap_or_default();
    Model {
        triangles: results.triangles().into(),
        twins: if sheet.is_some() { Vec::new() } else { first_at_same_place(rest) },
        sheet,
        nodes: skeleton.nodes,
        beams: skeleton.beams,
        up: results.up(),
        has_stresses: results.has_stresses(),
        rigidity: results.usual_rigidity().unwrap_or(1.0),
    }
}
