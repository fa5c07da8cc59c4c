//! Keeps the engine at work on what the window wants to show. Only one request is out at a time, and each is
//! made from the latest wishes, so a slow solve never builds up a queue.

use std::path::PathBuf;

use flexure::{Step, Value};

use crate::document::Document;
use crate::platform::{self, Link};
use crate::protocol::{Colouring, LAST, Load, Model, Reply, Request, Shot};

/// A solve that an edit has outdated is stopped after this many seconds.
const PATIENCE: f64 = 0.3;
/// A loading plays in this many seconds, and a mode swings once in this many.
const PLAYING_TIME: f64 = 2.0;
const SWING_TIME: f64 = 1.5;

pub struct Session {
    pub document: Document,
    link: Link,
    /// What is shown. It stays until something newer is complete.
    pub model: Model,
    pub shot: Shot,
    /// Rises whenever they change, and whenever the model does.
    pub shots: u64,
    pub models: u64,
    pub steps: Vec<Step>,
    pub problem: Option<String>,
    /// The frame that is wanted.
    pub frame: usize,
    pub is_playing: bool,
    pub colouring: Colouring,
    pub export: Option<(PathBuf, [f64; 2])>,
    /// The last export that was written.
    pub exported: Option<PathBuf>,
    /// Whether a button is down, so that more edits are likely.
    pub is_in_gesture: bool,
    steer: Option<(String, Value)>,
    /// The revision that the engine has; none if it has lost its state or its files are stale.
    loaded: Option<u64>,
    /// Whether the engine's run only approximates that revision, and whether it is steered to.
    is_rough: bool,
    is_steered: bool,
    cannot_steer: bool,
    is_stopped: bool,
    /// The revision when it was stopped.
    stopped_at: u64,
    /// When the request that is out was sent, and whether it loads.
    pending: Option<(f64, bool)>,
    /// What the engine last said, while it catches up with what is shown.
    latest: Option<(Option<Model>, Shot)>,
    played_at: f64,
}

impl Session {
    pub fn new(link: Link, document: Document) -> Self {
        Self {
            document,
            link,
            model: Model::default(),
            shot: Shot::default(),
            shots: 0,
            models: 0,
            steps: Vec::new(),
            problem: None,
            frame: 0,
            is_playing: true,
            colouring: Colouring::Plain,
            export: None,
            exported: None,
            is_in_gesture: false,
            steer: None,
            loaded: None,
            is_rough: false,
            is_steered: false,
            cannot_steer: false,
            is_stopped: false,
            stopped_at: 0,
            pending: None,
            latest: None,
            played_at: 0.0,
        }
    }

    /// Whether there is a model to show.
    pub fn has_model(&self) -> bool {
        self.models > 0
    }

    /// Whether the engine has done all that is wanted of it.
    pub fn is_idle(&self) -> bool {
        self.is_stopped
            || (self.pending.is_none()
                && !self.is_outdated()
                && self.has_arrived()
                && self.steer.is_none()
                && self.export.is_none())
    }

    /// Whether what is shown is no result of the scene as it stands.
    pub fn is_provisional(&self) -> bool {
        self.is_rough
            || self.is_outdated()
            || self.latest.is_some()
            || self.pending.is_some_and(|(_, loads)| loads)
    }

    /// Whether a request has been out for long enough to notice.
    pub fn is_slow(&self, now: f64) -> bool {
        self.pending.is_some_and(|(sent, _)| now - sent > PATIENCE)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    fn is_outdated(&self) -> bool {
        self.loaded != Some(self.document.revision) || (self.is_rough && !self.is_in_gesture)
    }

    fn has_arrived(&self) -> bool {
        let shot = self.latest.as_ref().map_or(&self.shot, |(_, shot)| shot);
        shot.frame == self.frame
            || (shot.is_finished() && self.frame >= shot.frames && shot.frame >= shot.end)
            || self.is_steered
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
        now - self.played_at
            >= 0.9
                * self
                    .shot
                    .interval
                    .unwrap_or(PLAYING_TIME / self.shot.expected.max(self.shot.frames).max(1) as f64)
    }

    /// Makes an edit that only sets one key to this value, and shows it by a step of the run under way if it can.
    pub fn steer(&mut self, key: &str, value: Value, edit: impl FnOnce(&mut Document)) {
        let is_current = self.loaded == Some(self.document.revision);
        edit(&mut self.document);
        if is_current && self.is_in_gesture && self.shot.is_steerable && !self.cannot_steer {
            (self.loaded, self.is_rough, self.steer) =
                (Some(self.document.revision), true, Some((key.into(), value)));
        }
    }

    /// Shows a frame, and stays there.
    pub fn seek(&mut self, frame: usize) {
        (self.frame, self.is_playing, self.is_stopped) = (frame, false, false);
    }

    pub fn toggle_playing(&mut self) {
        (self.is_playing, self.is_stopped) = (!self.is_playing, false);
        if self.is_playing {
            self.frame =
                if self.shot.is_finished() && self.shot.frame == self.shot.end { 0 } else { self.shot.frame };
        }
    }

    /// Writes a file once the run has ended, with any picture seen from two angles.
    pub fn start_export(&mut self, path: PathBuf, view: [f64; 2]) {
        (self.export, self.exported, self.is_stopped) = (Some((path, view)), None, false);
    }

    /// Reads the scene's files again.
    pub fn reload(&mut self) {
        (self.loaded, self.is_stopped) = (None, false);
    }

    /// Stops solving, until the next edit or play.
    pub fn stop(&mut self) {
        self.interrupt();
        (self.is_stopped, self.is_playing, self.export, self.frame) = (true, false, None, self.shot.frame);
        self.stopped_at = self.document.revision;
    }

    fn interrupt(&mut self) {
        if self.pending.take().is_some() {
            self.link.restart();
            (self.loaded, self.latest) = (None, None);
        }
    }

    /// Takes any reply, and sends the next request. Returns whether it should be called again soon.
    pub fn pump(&mut self, now: f64) -> bool {
        if let Some(reply) = self.link.receive() {
            self.take(reply);
        }
        self.is_stopped &= self.stopped_at == self.document.revision;
        self.cannot_steer &= self.is_in_gesture;
        if self.is_slow(now) && self.is_outdated() && !self.is_in_gesture {
            self.interrupt();
        }
        let is_swinging = self.shot.frame > self.shot.end;
        if self.pending.is_some() || self.is_stopped {
            return self.pending.is_some();
        }
        let load = self.is_outdated().then(|| self.load());
        if self.is_playing && load.is_none() && self.has_arrived() && self.is_due(now) {
            self.is_playing = !(self.shot.is_finished() && self.shot.frame >= self.shot.end);
            (self.frame, self.played_at) = (if self.is_playing { self.shot.frame + 1 } else { LAST }, now);
        }
        let steer = if load.is_none() && self.has_arrived() { self.steer.take() } else { None };
        let is_wanted = load.is_some() || steer.is_some() || !self.has_arrived() || self.export.is_some();
        if is_wanted || (!self.is_failed() && (is_swinging || self.shot.values.0 != self.colouring)) {
            if steer.is_some() {
                (self.is_steered, self.played_at) = (true, now);
            }
            self.pending = Some((now, load.is_some()));
            let swing = (now * std::f64::consts::TAU / SWING_TIME).sin();
            self.link.send(Request {
                load,
                steer,
                frame: self.frame,
                swing,
                colouring: self.colouring,
                export: self.export.clone(),
            });
        }
        self.pending.is_some() || self.is_playing
    }

    fn load(&mut self) -> Load {
        let (document, is_quick) = (&self.document, self.is_in_gesture && self.frame == LAST);
        let files = self.loaded.replace(document.revision).is_none().then(|| document.files.clone());
        (self.is_rough, self.is_steered, self.steer) = (is_quick, false, None);
        Load { text: document.text(), path: document.path.clone(), files, is_quick }
    }

    fn take(&mut self, reply: Reply) {
        if self.pending.take().is_some_and(|(_, loads)| loads) {
            self.latest = self.latest.take().filter(|_| reply.shot.is_some());
        }
        self.steps.truncate(reply.first_step);
        self.steps.extend(reply.steps);
        if reply.cannot_steer {
            (self.cannot_steer, self.loaded) = (true, Some(u64::MAX));
        }
        if let Some(files) = reply.exported {
            files.iter().for_each(|(path, bytes)| _ = platform::save(path, bytes));
            self.exported = self.export.take().map(|(path, _)| path).filter(|_| reply.problem.is_none());
        }
        self.problem = reply.problem;
        let Some(shot) = reply.shot else {
            (self.is_playing, self.export) = (false, None);
            return;
        };
        self.export = self.export.take().filter(|_| !self.steps.is_empty() || shot.end + 1 < shot.frames);
        self.latest = Some((reply.model.or(self.latest.take().and_then(|(model, _)| model)), shot));
        // After an edit, the old picture stays until the new run has come as far.
        if (self.has_arrived() || !self.has_model())
            && let Some((model, shot)) = self.latest.take()
        {
            self.models += u64::from(model.is_some());
            self.model = model.unwrap_or_else(|| std::mem::take(&mut self.model));
            (self.shot, self.shots) = (shot, self.shots + 1);
        }
    }

    /// The frames that the engine has solved, and about how many there will be.
    pub fn progress(&self) -> [usize; 2] {
        let shot = self.latest.as_ref().map_or(&self.shot, |(_, shot)| shot);
        [shot.frames, if shot.is_finished() { shot.frames } else { shot.expected.max(shot.frames + 1) }]
    }
}
