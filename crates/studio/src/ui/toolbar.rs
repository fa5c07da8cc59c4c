//! The tools, and what the view shows.

use eframe::egui::{ComboBox, Key, Ui};

use super::layout::Pane;
use super::{Workspace, cells};
use crate::protocol::{Colouring, LAST};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Select,
    Box,
    Pin,
    Drag,
    Crease,
    Skeleton,
}

pub struct Button {
    pub tool: Tool,
    pub key: Key,
    label: &'static str,
    tip: &'static str,
}

pub const TOOLS: [Button; 6] = [
    Button {
        tool: Tool::Select,
        key: Key::S,
        label: "Select",
        tip: "Pick creases or a point, to change them",
    },
    Button {
        tool: Tool::Box,
        key: Key::B,
        label: "Box",
        tip: "Select all in a box, to hold, move or load it",
    },
    Button { tool: Tool::Pin, key: Key::P, label: "Pin", tip: "Hold a point, or free it" },
    Button {
        tool: Tool::Drag,
        key: Key::D,
        label: "Drag",
        tip: "Pull a point; or in the flat pattern, move a crease",
    },
    Button { tool: Tool::Crease, key: Key::C, label: "Crease", tip: "Draw creases in the flat pattern" },
    Button { tool: Tool::Skeleton, key: Key::K, label: "Skeleton", tip: "Add, move, split and delete nodes" },
];

impl Workspace {
    fn suits(&self, tool: Tool) -> bool {
        match tool {
            Tool::Crease => self.session.model.sheet.is_some(),
            Tool::Skeleton => !self.skeleton.nodes.is_empty(),
            _ => true,
        }
    }

    fn tools(&self) -> Vec<&'static Button> {
        TOOLS.iter().filter(|own| self.suits(own.tool)).collect()
    }

    pub(super) fn choose(&mut self, tool: Tool) {
        match (self.tool, tool) {
            _ if !self.suits(tool) => return,
            (_, Tool::Skeleton) => self.session.seek(0),
            (Tool::Skeleton, _) => self.session.seek(LAST),
            _ => {}
        }
        if tool == Tool::Crease {
            self.panes.retain(|own| !matches!(own, Pane::Pattern | Pane::Text));
            self.panes.push(Pane::Pattern);
        }
        self.tool = tool;
    }

    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for &Button { tool, key, label, tip } in self.tools() {
                let button = ui.selectable_label(self.tool == tool, label);
                button.on_hover_text(format!("{tip} ({})", key.name())).clicked().then(|| self.choose(tool));
            }
            ui.separator();
            self.view_options(ui);
            let plots = ui.selectable_label(self.panes.contains(&Pane::Plots), "Plots");
            if plots.on_hover_text("Energy, convergence, and force against displacement").clicked() {
                self.toggle(Pane::Plots, ui);
            }
        });
    }

    /// The same tools for a phone.
    pub(super) fn tool_cells(&mut self, ui: &mut Ui) {
        let tools = self.tools();
        cells(ui, tools.len(), |cell| {
            for own in tools {
                cell(own.label, self.tool == own.tool, true).clicked().then(|| self.choose(own.tool));
            }
        });
    }

    pub(super) fn view_options(&mut self, ui: &mut Ui) {
        ui.button("Fit").on_hover_text("Fit the view to the model (F)").clicked().then(|| self.fit());
        let (sheet, before) = (self.session.model.sheet.as_ref(), (self.session.look, self.shows_reactions));
        let colourings = [
            (Colouring::Plain, "Plain", true),
            (Colouring::Strain, "Strain", true),
            (Colouring::Stress, "Stress", self.session.shot.has_stresses),
            (Colouring::Displacement, "Displacement", true),
            (Colouring::FoldAngle, "Fold angle", sheet.is_some()),
            (Colouring::SpringClass, "Spring class", sheet.is_some_and(|sheet| !sheet.classes.is_empty())),
        ];
        let (label, own) = (ui.label("Colour"), &mut self.session.look.colouring);
        let present = colourings.iter().find(|option| option.0 == *own).map_or("", |option| option.1);
        let list =
            ComboBox::from_id_salt("colouring").width(110.0).selected_text(present).show_ui(ui, |ui| {
                for (colouring, name, _) in colourings.into_iter().filter(|option| option.2) {
                    ui.selectable_value(own, colouring, name);
                }
            });
        list.response.labelled_by(label.id).on_hover_text("What the colours show");
        ui.toggle_value(&mut self.shows_reactions, "Reactions")
            .on_hover_text("The force of each support on the model");
        if before != (self.session.look, self.shows_reactions) {
            self.mind_forces();
        }
    }

    pub(super) fn hint(&self) -> &'static str {
        let (is_sheet, is_held) =
            (self.session.model.sheet.is_some(), !self.session.document.holders().is_empty());
        match self.tool {
            _ if !self.session.has_model() => "",
            Tool::Select if is_sheet => "Click a crease to change it. Drag the background to orbit.",
            Tool::Select => "Click a node to hold it, load it or give it a joint.",
            Tool::Box => "Drag a box around what is to be held, moved or loaded.",
            Tool::Pin => "Click a point to pin it, and again to free it.",
            Tool::Drag if !is_held => "Pin a point first, and then pull another.",
            Tool::Drag => "Pull a point, or the tip of an arrow. Drag the background to orbit.",
            Tool::Crease => {
                "Drag across the flat pattern to draw a crease. There, Drag moves one and Delete removes it."
            }
            Tool::Skeleton => {
                "Drag a node to move it. Click a beam to split it, or elsewhere to grow one from the selected node."
            }
        }
    }
}
