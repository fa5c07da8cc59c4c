//! Holding and loading one vertex or node.

use eframe::egui::Ui;
use flexure::{DVec3, Spot};

use super::controls::{choice, components};
use super::workspace::{Tool, Workspace};
use crate::document::vector;
use crate::edits::parent;
use crate::protocol::LAST;

impl Workspace {
    /// The force of an arrow of the standard length: that of a load in the scene, or one that bends it visibly.
    pub(super) fn newtons(&self) -> f64 {
        let (session, size) = (&self.session, self.camera.size);
        let given = session.shot.scenery.loads.iter().map(|load| {
            let largest = session
                .document
                .numbers(&load.key)
                .into_iter()
                .map(f64::abs)
                .fold(load.value.length(), f64::max);
            largest / if load.key.ends_with("couple") { size } else { 1.0 }
        });
        let usual = if session.model.sheet.is_some() { 0.2 } else { session.model.rigidity / (size * size) };
        match (self.newtons, given.fold(0.0, f64::max)) {
            (Some(fixed), _) => fixed,
            (None, 0.0) => usual,
            (None, largest) => largest,
        }
    }

    /// Before a table can name a node, the scene must list the skeleton.
    pub(super) fn list_skeleton(&mut self) {
        let (model, document) = (&self.session.model, &mut self.session.document);
        if document.has("skin") && !document.has("frame.nodes") && !document.has("frame.file") {
            document.set_skeleton(&model.nodes, &Vec::from_iter(model.beams.iter().copied().zip(0..)));
        }
    }

    /// Holds a point where it is, and gives the key of its support or hand.
    pub(super) fn hold(&mut self, spot: Spot, hold: &str) -> Option<String> {
        self.list_skeleton();
        let (now, session) = (self.position(spot)?, &mut self.session);
        if session.shot.interval.is_some() && session.shot.stage_time > 0.0 {
            let key = session.document.grasp(spot, session.shot.stage_time, now);
            session.document.set(&format!("{}.stays", parent(&key)), true);
            return Some(parent(&key).into());
        }
        let start = match spot {
            Spot::Vertex(vertex) => session.shot.stage_start.get(vertex as usize)?.as_dvec3(),
            Spot::Node(node) => *session.model.nodes.get(node as usize)?,
        };
        let moved = Some(now - start).filter(|moved| moved.length() > 1e-5 * self.camera.size);
        let key = session.document.hold(spot, hold, moved.unwrap_or_default());
        if session.shot.interval.is_none() {
            session.seek(LAST);
        }
        Some(key)
    }

    /// Frees a point, with any others that its support holds. A hand lets go now, if it has held on for a while.
    pub(super) fn release(&mut self, spot: Spot) {
        let Some(key) = self.holder(spot).map(|handle| handle.key.clone()) else { return };
        let (now, time, document) = (
            self.position(spot).unwrap_or_default(),
            self.session.shot.stage_time,
            &mut self.session.document,
        );
        let last =
            document.each(&key).pop().and_then(|keyframe| document.number(&format!("{keyframe}.time")));
        if key.ends_with("path") && last.is_some_and(|last| last < time * (1.0 - 1e-6)) {
            document.add_keyframe(&key, time, now);
            document.remove(&format!("{}.stays", parent(&key)));
        } else {
            document.remove(parent(&key));
        }
    }

    pub(super) fn selected_point(&mut self, ui: &mut Ui, spot: Spot) {
        let (noun, index) = match spot {
            Spot::Vertex(vertex) => ("Vertex", vertex),
            Spot::Node(node) => ("Node", node),
        };
        _ = (ui.label(noun), ui.label(index.to_string()), ui.end_row());
        let holder = self.holder(spot).map(|handle| parent(&handle.key).to_string());
        let present =
            holder.as_ref().map_or("free", |key| match self.session.document.get(&format!("{key}.hold")) {
                None if key.contains("support") => "fixed",
                hold => hold.map_or("hinged", |hold| hold.as_str().unwrap_or("some axes")),
            });
        match (
            choice(
                ui,
                "Support",
                "Fixed holds its place and its direction; hinged only its place",
                present,
                &["free", "fixed", "hinged"],
            ),
            holder,
        ) {
            (Some("free"), _) => self.release(spot),
            (Some(hold), Some(key)) if key.contains("support") => {
                self.session.document.set(&format!("{key}.hold"), hold)
            }
            (Some(hold), None) => _ = self.hold(spot, hold),
            _ => {}
        }
        let kinds = [("force", "Force, N", 1.0), ("couple", "Couple, N·m", self.camera.size)];
        for (kind, label, arm) in kinds.into_iter().take(if noun == "Node" { 2 } else { 1 }) {
            self.load_rows(ui, spot, (kind, label), arm);
        }
        if noun == "Node" && self.tool == Tool::Skeleton {
            ui.label("");
            ui.button("Delete node")
                .on_hover_text("Joins its two neighbours, if it has two (Delete)")
                .clicked()
                .then(|| self.delete_node());
            ui.end_row();
        }
    }

    fn load_rows(&mut self, ui: &mut Ui, spot: Spot, (kind, label): (&str, &str), arm: f64) {
        let (scale, loads) = (self.newtons() * arm, &self.session.shot.scenery.loads);
        let load = loads
            .iter()
            .find(|load| load.key.ends_with(kind) && load.points.iter().any(|point| point.0 == Some(spot)));
        match load.map(|load| (load.key.clone(), load.value)) {
            Some((key, shown)) => {
                let document = &mut self.session.document;
                let value = document.numbers(&key).first_chunk().map_or(shown, |&given| DVec3::from(given));
                components(ui, label, "The total, fixed in direction", value, scale)
                    .into_iter()
                    .for_each(|new| document.set(&key, vector(new)));
                ui.label("");
                if ui
                    .button(format!("Remove {kind}"))
                    .on_hover_text("From every point that it acts on")
                    .clicked()
                {
                    document.remove(&key);
                    if !["force", "couple", "pressure"]
                        .iter()
                        .any(|other| document.has(&format!("{}.{other}", parent(&key))))
                    {
                        document.remove(parent(&key));
                    }
                }
            }
            None => {
                ui.label("");
                if ui
                    .button(format!("Add {kind}"))
                    .on_hover_text("Then drag its handle in the view")
                    .clicked()
                {
                    // A force points down the screen, and a couple's ring faces the eye.
                    let direction = self.camera.rotation().transpose()
                        * if kind == "force" { DVec3::NEG_Y } else { DVec3::Z };
                    self.newtons = Some(scale / arm);
                    self.list_skeleton();
                    self.session.document.load(spot, kind, direction * (0.6 * scale));
                    self.session.seek(LAST);
                }
            }
        }
        ui.end_row();
    }
}
