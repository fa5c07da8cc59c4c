//! Where a workspace's parts go: side by side, or on a phone one at a time under the view.

use eframe::egui::{CentralPanel, Panel, ScrollArea, Ui};

use super::{Workspace, cells, is_narrow};

/// What is shown beside the view. A wide window always has the first two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Pattern,
    Settings,
    Plots,
    Text,
}

impl Workspace {
    /// Opens a pane, or closes it if it was the last to be opened or the window has room for all.
    pub(super) fn toggle(&mut self, pane: Pane, ui: &Ui) {
        let is_shown =
            if is_narrow(ui.ctx()) { self.panes.last() == Some(&pane) } else { self.panes.contains(&pane) };
        self.panes.retain(|&own| own != pane && !is_narrow(ui.ctx()));
        if !is_shown {
            self.panes.push(pane);
            match pane {
                Pane::Plots => self.plot(self.usual_plot()),
                Pane::Text => self.is_editor_new = true,
                _ => {}
            }
        }
    }

    pub(super) fn lay_out(&mut self, ui: &mut Ui) {
        if is_narrow(ui.ctx()) { self.stack(ui) } else { self.spread(ui) }
    }

    fn pane(&mut self, ui: &mut Ui, pane: Pane) {
        match pane {
            Pane::Pattern => self.flat_pattern(ui),
            Pane::Settings => _ = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.inspector(ui)),
            Pane::Plots => self.plots(ui),
            Pane::Text => self.editor(ui),
        }
    }

    fn spread(&mut self, ui: &mut Ui) {
        let width = ui.available_width();
        Panel::right("inspector")
            .default_size(312.0)
            .min_size(300.0)
            .show(ui, |ui| self.pane(ui, Pane::Settings));
        let has_editor = self.panes.contains(&Pane::Text);
        if has_editor {
            Panel::left("text").resizable(true).default_size(0.33 * width).show(ui, |ui| self.editor(ui));
        }
        Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        if self.panes.contains(&Pane::Plots) {
            Panel::bottom("plots").resizable(true).default_size(210.0).show(ui, |ui| self.plots(ui));
        }
        Panel::top("tools").show(ui, |ui| self.toolbar(ui));
        if self.session.model.sheet.is_some() && !has_editor {
            Panel::left("pattern")
                .resizable(true)
                .default_size(0.22 * width)
                .show(ui, |ui| self.flat_pattern(ui));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, has_editor));
    }

    fn stack(&mut self, ui: &mut Ui) {
        Panel::bottom("tabs").show(ui, |ui| self.tabs(ui));
        let pane = self.panes.last().copied();
        // The keyboard takes half of the screen.
        if pane == Some(Pane::Text) {
            CentralPanel::default().show(ui, |ui| self.editor(ui));
            return;
        }
        Panel::top("tool cells").show(ui, |ui| self.tool_cells(ui));
        if let Some(pane) = pane {
            let room = ui.available_size();
            let panel = match room.x > room.y {
                true => Panel::right("side pane").exact_size(0.5 * room.x),
                false => Panel::bottom("pane").exact_size(0.42 * room.y),
            };
            panel.resizable(false).show(ui, |ui| self.pane(ui, pane));
        }
        Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, false));
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let tabs = [
            (Pane::Pattern, "Pattern"),
            (Pane::Settings, "Settings"),
            (Pane::Plots, "Plots"),
            (Pane::Text, "Text"),
        ];
        let (tabs, mut chosen) = (&tabs[usize::from(self.session.model.sheet.is_none())..], None);
        cells(ui, tabs.len(), |cell| {
            for &(pane, label) in tabs {
                chosen =
                    chosen.or(cell(label, self.panes.last() == Some(&pane), true).clicked().then_some(pane));
            }
        });
        chosen.into_iter().for_each(|pane| self.toggle(pane, ui));
    }
}
