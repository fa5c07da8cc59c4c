//! An open scene: its views, its tools, and what is selected.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{Context, Key, Popup, Ui};
use flexure::{DVec3, Skeleton, Spot};

use super::gestures::Drag;
use super::layout::Pane;
use super::pattern::PatternView;
use super::pins::Pin;
use super::plots::Plotted;
use super::selection::Selected;
use super::sketch::Sketch;
use super::toolbar::{TOOLS, Tool};
use crate::camera::Camera;
use crate::protocol::{Colouring, LAST};
use crate::render::Triangles;
use crate::session::Session;

pub struct Workspace {
    pub session: Session,
    pub camera: Camera,
    pub pattern: PatternView,
    /// Those that wait for the run to end.
    pub pins: Vec<Pin>,
    /// The key whose file the user wants to choose.
    pub wanted_file: Option<String>,
    pub(super) tool: Tool,
    /// The selection: some creases by their names, or else some points.
    pub(super) creases: BTreeSet<[u32; 2]>,
    pub(super) selected: Option<Selected>,
    /// Whether a click adds a crease to those, as with Shift.
    pub(super) adds: bool,
    /// The document's, as of those and the pins.
    numbering: String,
    /// The frame at rest as the document has it, and the revision and the model that it is of.
    pub(super) skeleton: Skeleton,
    seen: (u64, u64),
    pub(super) drag: Option<Drag>,
    pub(super) sketch: Sketch,
    /// Whether a second finger has joined the gesture under way, which then only moves a view.
    pub(super) is_pinching: bool,
    /// Whether the camera still follows the model, as it does until the user moves it or takes hold.
    pub(super) follows: bool,
    /// What is open beside the view, in the order that it was opened.
    pub(super) panes: Vec<Pane>,
    pub(super) is_editor_new: bool,
    pub(super) plotted: Plotted,
    pub(super) shows_reactions: bool,
    /// The force that an arrow of the standard length stands for, in newtons.
    pub(super) newtons: Option<f64>,
    /// What the triangles were made from, and they.
    pub(super) drawn: ((u64, BTreeSet<[u32; 2]>), Arc<Triangles>),
}

impl Workspace {
    pub fn new(session: Session) -> Self {
        let document = &session.document;
        let pane = match session.problem.is_some() && document.missing().is_empty() {
            true => (document.path.is_some() || !session.has_model()).then_some(Pane::Text),
            false => (document.analysis() == "fold").then_some(Pane::Settings),
        };
        Self {
            numbering: document.numbering(),
            session,
            camera: Camera::default(),
            pattern: PatternView::default(),
            pins: Vec::new(),
            wanted_file: None,
            tool: Tool::Select,
            creases: BTreeSet::new(),
            selected: None,
            adds: false,
            skeleton: Skeleton::default(),
            seen: (0, 0),
            drag: None,
            sketch: Sketch::default(),
            is_pinching: false,
            follows: true,
            panes: Vec::from_iter(pane),
            is_editor_new: true,
            plotted: Plotted::Energy,
            shows_reactions: false,
            newtons: None,
            drawn: Default::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.session.is_idle() && !self.session.is_playing && self.pins.is_empty()
    }

    pub fn is_unsaved(&self) -> bool {
        self.session.document.is_unsaved() || !self.pins.is_empty()
    }

    /// Where the nodes are shown. While they are edited, that is where the document has them.
    pub(super) fn nodes(&self) -> &[DVec3] {
        if self.tool == Tool::Skeleton { &self.skeleton.nodes } else { &self.session.shot.scenery.nodes }
    }

    pub fn position(&self, spot: Spot) -> Option<DVec3> {
        match spot {
            Spot::Vertex(vertex) => {
                self.session.shot.positions.get(vertex as usize).map(|position| position.as_dvec3())
            }
            Spot::Node(node) => self.nodes().get(node as usize).copied(),
        }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = DVec3> + Clone {
        let (shot, triangles) = (&self.session.shot, &self.session.model.triangles);
        let corners = triangles.iter().step_by(triangles.len().div_ceil(20_000).max(1)).flatten();
        corners
            .map(|&corner| shot.positions[corner as usize].as_dvec3())
            .chain(shot.scenery.cords.iter().flatten().copied())
    }

    pub(super) fn fit(&mut self) {
        let mut camera = self.camera;
        camera.fit(self.points());
        self.camera = camera;
    }

    /// It takes the keys unless a dialog has them.
    pub fn show(&mut self, ui: &mut Ui, has_keys: bool) {
        let (is_pressed, is_pinching) =
            ui.input(|input| (input.pointer.any_pressed(), input.multi_touch().is_some()));
        self.is_pinching = is_pinching || (self.is_pinching && !is_pressed);
        if is_pressed {
            self.session.document.commit();
        }
        self.catch_up(ui.ctx());
        if has_keys && !ui.ctx().egui_wants_keyboard_input() && !Popup::is_any_open(ui.ctx()) {
            self.shortcuts(ui);
        }
        self.lay_out(ui);
    }

    /// Keeps the engine at work.
    pub fn pump(&mut self, context: &Context) {
        self.catch_up(context);
        self.place_pins();
        self.session.awaits_end = !self.pins.is_empty();
        if !self.session.is_in_gesture && !context.egui_wants_keyboard_input() {
            self.session.document.commit();
        }
        let shots = self.session.shots;
        if self.session.pump(context.input(|input| input.time))
            || self.drag.is_some()
            || self.session.shots != shots
        {
            context.request_repaint();
        }
    }

    /// Follows what has changed in the document and in the model.
    fn catch_up(&mut self, context: &Context) {
        let session = &mut self.session;
        session.is_in_gesture = context.input(|input| input.pointer.primary_down()) || self.drag.is_some();
        let (document, model) = (&session.document, &session.model);
        let seen = std::mem::replace(&mut self.seen, (document.revision, session.models));
        if seen == self.seen {
            return;
        }
        self.skeleton = document.skeleton(&model.rest).unwrap_or_else(|| model.skeleton());
        if std::mem::replace(&mut self.numbering, document.numbering()) != self.numbering {
            (self.creases, self.selected, self.pins) = Default::default();
        }
        if seen.1 == 0 && session.has_model() {
            let usual = if model.sheet.is_some() { self.camera.angles } else { [15.0, 12.0] };
            self.camera.angles = document.numbers("picture.view").first_chunk().copied().unwrap_or(usual);
            self.camera.up = model.up;
            self.tool = if model.sheet.is_some() { Tool::Select } else { Tool::Drag };
            self.fit();
        }
    }

    /// Keeps the selection through the edit just made, which has given it its new numbers.
    pub(super) fn keep_selection(&mut self) {
        self.numbering = self.session.document.numbering();
    }

    /// Leaves the mesh to the program if any force is on show, or is about to be.
    pub(super) fn mind_forces(&mut self) {
        let is_plotted = self.panes.contains(&Pane::Plots) && self.plotted == Plotted::Force;
        if is_plotted || self.shows_reactions || self.session.look.colouring == Colouring::Stress {
            self.session.document.ask_for_forces();
        }
    }

    /// Undoes or redoes a gesture.
    pub fn travel(&mut self, gestures: isize) {
        if gestures > 0 || self.pins.pop().is_none() {
            self.session.document.travel(gestures);
        }
    }

    pub fn can_travel(&self, gestures: isize) -> bool {
        self.session.document.neighbour(gestures).is_some() || (gestures < 0 && !self.pins.is_empty())
    }

    fn shortcuts(&mut self, ui: &Ui) {
        let (pressed, frame) = (
            |key| ui.input(|input| input.key_pressed(key) && input.modifiers.is_none()),
            self.session.shot.frame,
        );
        TOOLS.iter().filter(|own| pressed(own.key)).for_each(|own| self.choose(own.tool));
        let seeks = [
            (Key::ArrowRight, frame + 1),
            (Key::ArrowLeft, frame.saturating_sub(1)),
            (Key::Home, 0),
            (Key::End, LAST),
        ];
        seeks.into_iter().filter(|&(key, _)| pressed(key)).for_each(|(_, frame)| self.session.seek(frame));
        match () {
            () if pressed(Key::Space) => self.session.toggle_playing(),
            () if pressed(Key::F) => self.fit(),
            () if pressed(Key::Delete) || pressed(Key::Backspace) => {
                self.delete_node();
                self.delete_creases();
            }
            () if pressed(Key::Escape) && !self.session.is_idle() => self.session.stop(),
            () if pressed(Key::Escape) => (self.creases, self.selected) = Default::default(),
            () => {}
        }
    }
}
