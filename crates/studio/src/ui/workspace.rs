//! An open scene: its views, its panels, and what is selected.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, CentralPanel, Key, Panel, ScrollArea, TextEdit, Ui, Window};
use flexure::{DVec3, Handle, Spot};

use super::gestures::Drag;
use super::pattern::PatternView;
use super::plots::Plotted;
use crate::camera::Camera;
use crate::render::Triangles;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Select,
    Pin,
    Drag,
    Skeleton,
}

pub struct Workspace {
    pub session: Session,
    pub camera: Camera,
    pub(super) tool: Tool,
    /// The selection: some creases by their ends, or else one point.
    pub(super) creases: BTreeSet<[u32; 2]>,
    pub(super) point: Option<Spot>,
    pub(super) drag: Option<Drag>,
    /// Whether the camera still follows the model, as it does until the user moves it or takes hold.
    pub(super) follows: bool,
    pub(super) pattern: PatternView,
    pub(super) plotted: Option<Plotted>,
    /// The force that an arrow of the standard length stands for, in newtons.
    pub(super) newtons: Option<f64>,
    /// What the triangles were made from, and they.
    pub(super) drawn: ((u64, BTreeSet<[u32; 2]>), Arc<Triangles>),
    /// The scene's text while it is shown, with the revision that it is of and why it cannot be read.
    pub(super) text: Option<(String, u64, Option<String>)>,
}

impl Workspace {
    pub fn new(session: Session) -> Self {
        let (mut camera, is_sheet) = (Camera::default(), session.model.sheet.is_some());
        camera.up = session.model.up;
        camera.angles = session
            .document
            .numbers("picture.view")
            .first_chunk()
            .copied()
            .unwrap_or(if is_sheet { camera.angles } else { [15.0, 12.0] });
        let mut workspace = Self {
            session,
            camera,
            tool: if is_sheet { Tool::Select } else { Tool::Drag },
            creases: BTreeSet::new(),
            point: None,
            drag: None,
            follows: true,
            pattern: PatternView::default(),
            plotted: None,
            newtons: None,
            drawn: Default::default(),
            text: None,
        };
        workspace.fit();
        workspace
    }

    pub fn position(&self, spot: Spot) -> Option<DVec3> {
        match spot {
            Spot::Vertex(vertex) => {
                self.session.shot.positions.get(vertex as usize).map(|position| position.as_dvec3())
            }
            Spot::Node(node) => self.session.shot.scenery.nodes.get(node as usize).copied(),
        }
    }

    /// The support or hand that holds a point. A node on a sheet is held by way of its vertex.
    pub(super) fn holder(&self, spot: Spot) -> Option<&Handle> {
        let is_there = |&(own, point): &(Option<Spot>, DVec3)| {
            own == Some(spot) || (matches!(spot, Spot::Node(_)) && Some(point) == self.position(spot))
        };
        self.session.shot.scenery.supports.iter().rfind(|handle| handle.points.iter().any(is_there))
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

    pub fn show(&mut self, ui: &mut Ui) {
        let (now, is_down) = ui.input(|input| (input.time, input.pointer.primary_down()));
        self.session.is_in_gesture = is_down || self.drag.is_some();
        self.shortcuts(ui);
        self.forget_what_is_gone();
        Panel::right("inspector")
            .default_size(312.0)
            .min_size(300.0)
            .show(ui, |ui| ScrollArea::vertical().show(ui, |ui| self.inspector(ui)));
        Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        if self.plotted.is_some() {
            Panel::bottom("plots").resizable(true).default_size(190.0).show(ui, |ui| self.plots(ui));
        }
        Panel::top("tools").show(ui, |ui| self.toolbar(ui));
        if self.session.model.sheet.is_some() {
            Panel::left("pattern").resizable(true).default_size(300.0).show(ui, |ui| self.flat_pattern(ui));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport(ui));
        self.scene_text(ui.ctx());
        if !self.session.is_in_gesture && !ui.ctx().egui_wants_keyboard_input() {
            self.session.document.commit();
        }
        if self.session.pump(now) || self.drag.is_some() {
            ui.ctx().request_repaint();
        }
    }

    fn forget_what_is_gone(&mut self) {
        let edges = self.session.model.sheet.as_ref().map_or(&[][..], |sheet| &sheet.edges);
        self.creases.retain(|ends| edges.iter().any(|edge| edge.ends == *ends));
        if !self.session.is_provisional() {
            self.point = self.point.filter(|&spot| self.position(spot).is_some());
        }
    }

    fn shortcuts(&mut self, ui: &Ui) {
        if ui.ctx().egui_wants_keyboard_input() {
            return;
        }
        let (pressed, frame) = (
            |key| ui.input(|input| input.key_pressed(key) && input.modifiers.is_none()),
            self.session.shot.frame,
        );
        let tools =
            [(Key::S, Tool::Select), (Key::P, Tool::Pin), (Key::D, Tool::Drag), (Key::K, Tool::Skeleton)];
        tools.into_iter().filter(|&(key, _)| pressed(key)).for_each(|(_, tool)| self.choose(tool));
        let seeks = [
            (Key::ArrowRight, frame + 1),
            (Key::ArrowLeft, frame.saturating_sub(1)),
            (Key::Home, 0),
            (Key::End, crate::protocol::LAST),
        ];
        seeks.into_iter().filter(|&(key, _)| pressed(key)).for_each(|(_, frame)| self.session.seek(frame));
        match () {
            () if pressed(Key::Space) => self.session.toggle_playing(),
            () if pressed(Key::F) => self.fit(),
            () if pressed(Key::Delete) || pressed(Key::Backspace) => self.delete_node(),
            () if pressed(Key::Escape) && !self.session.is_idle() => self.session.stop(),
            () if pressed(Key::Escape) => (self.creases, self.point) = Default::default(),
            () => {}
        }
    }

    pub(super) fn choose(&mut self, tool: Tool) {
        match (self.tool, tool) {
            (_, Tool::Skeleton) if self.session.model.nodes.is_empty() => return,
            (_, Tool::Skeleton) => self.session.seek(0),
            (Tool::Skeleton, _) => self.session.seek(crate::protocol::LAST),
            _ => {}
        }
        self.tool = tool;
    }

    pub fn toggle_text(&mut self) {
        self.text = self.text.is_none().then(|| (String::new(), u64::MAX, None));
    }

    fn scene_text(&mut self, context: &egui::Context) {
        let (Some((text, revision, problem)), document, mut is_open) =
            (&mut self.text, &mut self.session.document, true)
        else {
            return;
        };
        if *revision != document.revision {
            (*text, *revision, *problem) = (document.text(), document.revision, None);
        }
        Window::new("Scene text").open(&mut is_open).default_size([520.0, 480.0]).show(context, |ui| {
            problem.iter().for_each(|problem| _ = super::problem(ui, problem, None));
            let editor = TextEdit::multiline(text).code_editor().desired_width(f32::INFINITY);
            if ScrollArea::vertical().show(ui, |ui| ui.add(editor)).inner.changed() {
                (*problem, *revision) = (document.set_text(text).err(), document.revision);
            }
        });
        self.text.take_if(|_| !is_open);
    }
}
