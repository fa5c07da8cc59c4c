//! Keeps the engine at work on what the window wants to show. Only one request is out at a time, and each is
//! made from the latest wishes, so a slow solve never builds up a queue.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use flexure::{Spot, Step, Value};
use glam::Vec3;

use crate::document::Document;
use crate::edits::{Place, Pose};
use crate::platform;
use crate::protocol::{Died, Export, Exported, LAST, Link, Load, Look, Model, Reply, Request, Shot};

/// A solve that an edit has outdated is stopped after this many seconds.
const PATIENCE: f64 = 0.3;
/// A loading plays in this many seconds, and a mode swings once in this many.
const PLAYING_TIME: f64 = 2.0;
const SWING_TIME: f64 = 1.5;
/// The revision of an engine that must start over, though it has its files.
const STALE: u64 = u64::MAX;

/// Starts an engine.
pub type Connect = Rc<dyn Fn() -> Box<dyn Link>>;

/// What the engine was last told to load.
#[derive(Default)]
struct Sent {
    /// The document's; none if the engine has lost its state or its files are stale.
    revision: Option<u64>,
    text: String,
    numbering: String,
    time: f64,
    /// Whether its run only approximates the scene, and whether it is steered to.
    is_rough: bool,
    is_steered: bool,
}

pub struct Session {
    pub document: Document,
    connect: Connect,
    link: Box<dyn Link>,
    /// What is shown. It stays until something newer is complete.
    pub model: Model,
    pub shot: Shot,
    /// Of the document that they came from.
    numbering: String,
    /// Rises whenever they change, and whenever the model does.
    pub shots: u64,
    pub models: u64,
    pub steps: Vec<Step>,
    pub problem: Option<String>,
    /// The texts that have had one.
    faulty: BTreeSet<String>,
    /// The frame that is wanted.
    pub frame: usize,
    pub is_playing: bool,
    pub look: Look,
    /// The `move`, `turn` or `force` that the steps are to be of, and where it acts.
    pub followed: Option<(&'static str, Place)>,
    export: Option<Export>,
    /// The file that the last export wrote, with any notes on it; or why it wrote none.
    pub exported: Option<Result<(PathBuf, Vec<String>), String>>,
    /// Whether something waits for the run to end, whichever frame is shown.
    pub awaits_end: bool,
    /// Whether a button is down, so that more edits are likely.
    pub is_in_gesture: bool,
    steer: Option<(String, Value)>,
    sent: Sent,
    cannot_steer: bool,
    /// The revision at which it was stopped, if it still is.
    stopped: Option<u64>,
    /// When the request that is out was sent, and whether it loads.
    pending: Option<(f64, bool)>,
    /// What the engine last said, while it catches up with what is shown.
    latest: Option<(Option<Model>, Shot)>,
    played_at: f64,
}

impl Session {
    pub fn new(connect: Connect, document: Document) -> Self {
        Self {
            document,
            link: connect(),
            connect,
            model: Model::default(),
            shot: Shot::default(),
            numbering: String::new(),
            shots: 0,
            models: 0,
            steps: Vec::new(),
            problem: None,
            faulty: BTreeSet::new(),
            frame: 0,
            is_playing: true,
            look: Look::default(),
            followed: None,
            export: None,
            exported: None,
            awaits_end: false,
            is_in_gesture: false,
            steer: None,
            sent: Sent::default(),
            cannot_steer: false,
            stopped: None,
            pending: None,
            latest: None,
            played_at: 0.0,
        }
    }

    /// Whether there is a model to show.
    pub fn has_model(&self) -> bool {
        self.models > 0
    }

    /// Whether a vertex or a node that is shown has the same number in the document as it stands.
    pub fn is_numbered_alike(&self) -> bool {
        self.has_model() && self.numbering == self.document.numbering()
    }

    /// Whether the engine has done all that is wanted of it.
    pub fn is_idle(&self) -> bool {
        self.is_stopped()
            || (self.pending.is_none()
                && !self.is_outdated()
                && self.has_arrived()
                && self.steer.is_none()
                && self.export.is_none())
    }

    /// Whether what is shown is no result of the scene as it stands.
    pub fn is_provisional(&self) -> bool {
        self.sent.is_rough || self.is_behind()
    }

    /// Whether it is not even a preview of that.
    pub fn is_behind(&self) -> bool {
        self.is_outdated()
            || self.latest.is_some()
            || self.pending.is_some_and(|(_, loads)| loads)
            || (self.frame == LAST && !self.has_arrived())
    }

    /// Whether the run of the scene as it stands has ended, or else a preview's, if that will do.
    pub fn has_ended(&self, may_be_preview: bool) -> bool {
        let is_current = !self.is_behind() && (may_be_preview || !self.sent.is_rough);
        is_current && (self.shot.is_finished() || self.problem.is_some())
    }

    /// Where that run left a point, unless it failed.
    pub fn pose(&self, spot: Spot) -> Pose {
        let pose = match spot {
            Spot::Vertex(vertex) => self.shot.vertex_moves.get(vertex as usize).map(|&own| [own, Vec3::ZERO]),
            Spot::Node(node) => self.shot.node_moves.get(node as usize).copied(),
        };
        let [moved, turned] =
            pose.filter(|_| self.problem.is_none()).unwrap_or_default().map(|own| own.as_dvec3());
        Pose { moved, turned }
    }

    /// Whether a request has been out for long enough to notice.
    pub fn is_slow(&self, now: f64) -> bool {
        self.pending.is_some_and(|(sent, _)| now - sent > PATIENCE)
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped == Some(self.document.revision)
    }

    pub fn is_exporting(&self) -> bool {
        self.export.is_some()
    }

    /// Whether the problem came with the last edit.
    pub fn can_undo_problem(&self) -> bool {
        self.faulty.contains(self.document.text())
            && self.document.neighbour(-1).is_some_and(|text| !self.faulty.contains(text))
    }

    fn is_outdated(&self) -> bool {
        self.sent.revision != Some(self.document.revision) || (self.sent.is_rough && !self.is_in_gesture)
    }

    fn newest(&self) -> &Shot {
        self.latest.as_ref().map_or(&self.shot, |(_, shot)| shot)
    }

    fn has_arrived(&self) -> bool {
        let shot = self.newest();
        shot.frame == self.frame
            || (shot.is_finished() && self.frame >= shot.frames && shot.frame >= shot.end)
            || self.sent.is_steered
            || self.is_failed()
    }

    /// Whether the scene could not even be set up.
    fn is_failed(&self) -> bool {
        self.problem.is_some() && self.steps.is_empty() && self.latest.is_none()
    }

    /// Whether a steered step can be taken now. A motion keeps to its clock.
    pub fn is_ready_to_steer(&self, now: f64) -> bool {
        self.pending.is_none()
            && self.steer.is_none()
            && !self.is_outdated()
            && self.has_arrived()
            && self.is_due(now)
    }

    fn is_due(&self, now: f64) -> bool {
        let usual = PLAYING_TIME / self.shot.expected.max(self.shot.frames).max(1) as f64;
        now - self.played_at >= 0.9 * self.shot.interval.unwrap_or(usual)
    }

    /// Makes an edit that only sets one key to this value, and shows it by a step of the run under way if it can.
    pub fn steer(&mut self, key: &str, value: Value, edit: impl FnOnce(&mut Document)) {
        let is_current = self.sent.revision == Some(self.document.revision);
        let is_quick = self.sent.is_rough || (self.shot.is_steerable && !self.is_behind());
        edit(&mut self.document);
        if is_current && is_quick && self.is_in_gesture && !self.cannot_steer {
            (self.sent.revision, self.sent.is_rough) = (Some(self.document.revision), true);
            self.steer = Some((key.into(), value));
        }
    }

    /// Shows a frame, and stays there.
    pub fn seek(&mut self, frame: usize) {
        (self.frame, self.is_playing, self.stopped) = (frame, false, None);
    }

    pub fn toggle_playing(&mut self) {
        (self.is_playing, self.stopped) = (!self.is_playing, None);
        if self.is_playing {
            self.frame =
                if self.shot.is_finished() && self.shot.frame == self.shot.end { 0 } else { self.shot.frame };
        }
    }

    /// Writes a file of the frame that is wanted, once the run has ended. Any picture is seen from two angles.
    pub fn start_export(&mut self, path: PathBuf, view: [f64; 2]) {
        (self.export, self.exported) = (Some(Export { path, frame: self.frame, view }), None);
        self.stopped = None;
    }

    /// Runs the scene again; during a gesture, as a preview.
    pub fn rerun(&mut self) {
        (self.sent.revision, self.stopped) = (self.sent.revision.and(Some(STALE)), None);
    }

    /// Reads the scene's files again too.
    pub fn reload(&mut self) {
        self.document.reread();
        (self.sent.revision, self.stopped) = (None, None);
    }

    /// Stops solving, until the next edit or play.
    pub fn stop(&mut self) {
        if self.pending.is_some() {
            self.replace_engine();
        }
        if self.export.take().is_some() {
            self.exported = Some(Err("the solve was stopped".into()));
        }
        (self.stopped, self.is_playing) = (Some(self.document.revision), false);
    }

    fn replace_engine(&mut self) {
        (self.link, self.sent.revision, self.pending, self.latest) = ((self.connect)(), None, None, None);
    }

    /// Takes any reply, and sends the next request. Returns whether it should be called again soon.
    pub fn pump(&mut self, now: f64) -> bool {
        match self.link.receive() {
            Ok(reply) => reply.into_iter().for_each(|reply| self.take(reply, now)),
            // It is not asked the same again unless the user says so, since that would most likely end the same way.
            Err(Died) => {
                self.replace_engine();
                self.stop();
                self.problem =
                    Some("the solver stopped, most likely for lack of memory; try a coarser model".into());
            }
        }
        self.cannot_steer &= self.is_in_gesture;
        // During a gesture a run gives way only to a preview, or none would ever get far enough to show.
        let gives_way = !self.is_in_gesture || (self.wants_preview() && !self.sent.is_rough);
        if self.is_slow(now) && self.is_outdated() && gives_way {
            self.replace_engine();
        }
        if self.pending.is_some() || self.is_stopped() {
            return self.pending.is_some();
        }
        let load = self.is_outdated().then(|| self.load(now));
        if self.is_playing && load.is_none() && self.has_arrived() && self.is_due(now) {
            self.is_playing = !(self.shot.is_finished() && self.shot.frame >= self.shot.end);
            (self.frame, self.played_at) = (if self.is_playing { self.shot.frame + 1 } else { LAST }, now);
        }
        let steer = if load.is_none() && self.has_arrived() { self.steer.take() } else { None };
        let goes_on = self.export.is_some() || (self.awaits_end && !self.has_ended(true));
        let is_wanted = load.is_some() || steer.is_some() || !self.has_arrived() || goes_on;
        let is_swinging = self.shot.frame > self.shot.end;
        if is_wanted || (!self.is_failed() && (is_swinging || self.shot.look != self.look)) {
            if steer.is_some() {
                (self.sent.is_steered, self.played_at) = (true, now);
            }
            self.pending = Some((now, load.is_some()));
            let swing = (now * std::f64::consts::TAU / SWING_TIME).sin();
            let export = self.export.clone().filter(|_| !self.sent.is_rough);
            self.link.send(Request {
                load,
                steer,
                frame: self.frame,
                goes_on,
                swing,
                look: self.look,
                export,
            });
        }
        self.pending.is_some() || self.is_playing
    }

    /// The preview of a motion would be the whole motion.
    fn wants_preview(&self) -> bool {
        self.is_in_gesture && self.frame == LAST
    }

    fn load(&mut self, now: f64) -> Load {
        let (document, is_quick) = (&self.document, self.wants_preview());
        let files = self.sent.revision.is_none().then(|| document.files.clone());
        let follow = self.followed.as_ref().and_then(|(name, place)| document.key_at(place, name));
        self.sent = Sent {
            revision: Some(document.revision),
            text: document.text().into(),
            numbering: document.numbering(),
            time: now,
            is_rough: is_quick,
            is_steered: false,
        };
        self.steer = None;
        self.exported.take_if(|own| own.is_ok());
        Load { text: document.text().into(), path: document.path.clone(), files, is_quick, follow }
    }

    fn take(&mut self, reply: Reply, now: f64) {
        if self.pending.take().is_some_and(|(_, loads)| loads) {
            self.latest = self.latest.take().filter(|_| reply.shot.is_some());
        }
        self.steps.truncate(reply.first_step);
        self.steps.extend(reply.steps);
        if reply.cannot_steer {
            self.cannot_steer = true;
            self.rerun();
        }
        if let Some((outcome, export)) = reply.exported.and_then(|own| Some((own, self.export.take()?))) {
            self.exported = Some(outcome.and_then(|Exported { unwritten, notes }| {
                unwritten.iter().try_for_each(|own| platform::save(&own.0, &own.1))?;
                Ok((export.path, notes))
            }));
        }
        self.problem = reply.problem;
        if self.problem.is_some() && !self.sent.is_rough {
            self.faulty.insert(self.sent.text.clone());
        }
        let Some(shot) = reply.shot else {
            self.is_playing = false;
            return;
        };
        self.latest = Some((reply.model.or(self.latest.take().and_then(|(model, _)| model)), shot));
        // After an edit, the old picture stays until the new run has come as far. That of another model cannot be
        // clicked on, and so stays only for a moment.
        let is_obsolete =
            self.numbering != self.sent.numbering && !self.is_in_gesture && now - self.sent.time > PATIENCE;
        if (self.has_arrived() || !self.has_model() || is_obsolete)
            && let Some((model, shot)) = self.latest.take()
        {
            self.models += u64::from(model.is_some());
            self.model = model.unwrap_or_else(|| std::mem::take(&mut self.model));
            (self.shot, self.shots) = (shot, self.shots + 1);
            self.numbering.clone_from(&self.sent.numbering);
        }
    }

    /// The frame that the engine is at, and about which will be the last.
    pub fn progress(&self) -> [usize; 2] {
        let shot = self.newest();
        let last = if shot.is_finished() {
            shot.frames - 1
        } else {
            shot.expected.saturating_sub(1).max(shot.frames)
        };
        [shot.frames.min(last), last]
    }
}
