//! Drawing, moving and deleting creases in the flat pattern.

use eframe::egui::{Painter, PointerButton, Response, Ui};
use flexure::{Assignment, palette};
use glam::DVec2;

use super::overlay::dot;
use super::picking::reach;
use super::toolbar::Tool;
use super::{Workspace, colour};
use crate::edits::Drawing;
use crate::protocol::LAST;
use crate::render::SELECTED;

pub struct Sketch {
    /// That of the creases to be drawn.
    direction: Assignment,
    /// The document's, and the revision that it is of.
    drawing: Option<(u64, Option<Drawing>)>,
    /// What is being dragged, and where the pointer is.
    held: Option<(Held, DVec2)>,
}

#[derive(Clone, Copy)]
enum Held {
    /// A new crease, which starts here.
    New(DVec2),
    /// The ends of the creases that meet here.
    Ends(DVec2),
    /// A whole crease, and where it was taken.
    Crease(u32, DVec2),
}

impl Default for Sketch {
    fn default() -> Self {
        Self { direction: Assignment::Valley, drawing: None, held: None }
    }
}

impl Held {
    /// What a drawing becomes if this is let go at a point.
    fn dropped(self, drawing: &Drawing, at: DVec2, reach: f64, direction: Assignment) -> Drawing {
        let mut new = drawing.clone();
        match self {
            Self::New(from) => new.add([from, drawing.snap(at, Some(from), reach)], direction),
            Self::Ends(from) => new.move_end(from, drawing.without_ends(from).snap(at, None, reach)),
            Self::Crease(whole, from) => new.move_crease(whole, at - from, reach),
        }
        new
    }
}

impl Workspace {
    /// The document's sheet as lines, if it starts flat.
    pub(super) fn drawing(&mut self) -> Option<&Drawing> {
        let (document, last) = (&self.session.document, &mut self.sketch.drawing);
        last.take_if(|own| own.0 != document.revision);
        last.get_or_insert_with(|| (document.revision, document.drawing())).1.as_ref()
    }

    fn redraw(&mut self, drawing: &Drawing) {
        self.session.document.redraw(drawing);
        self.session.seek(LAST);
    }

    pub(super) fn delete_creases(&mut self) {
        if !self.creases.is_empty()
            && let Some(mut drawing) = self.drawing().cloned()
        {
            drawing.strokes.retain(|stroke| !self.creases.contains(&stroke.name));
            self.redraw(&drawing);
        }
    }

    pub(super) fn sketch_options(&mut self, ui: &mut Ui) {
        if self.drawing().is_none() {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "Creases can be drawn only on a sheet that starts flat.",
            );
            return;
        }
        for (direction, label) in [(Assignment::Valley, "Valley"), (Assignment::Mountain, "Mountain")] {
            ui.selectable_value(&mut self.sketch.direction, direction, label)
                .on_hover_text("What a new crease is");
        }
    }

    /// Acts on the pointer in the flat view, and shows what would come of it. Gives whether it has the drag.
    pub(super) fn sketch(&mut self, ui: &Ui, response: &Response, painter: &Painter) -> bool {
        let (view, tool, direction) = (self.pattern, self.tool, self.sketch.direction);
        let pointer = response.interact_pointer_pos().or(response.hover_pos()).map(|at| view.point(at));
        let (mut held, origin) = (self.sketch.held.take(), ui.input(|input| input.pointer.press_origin()));
        let is_wanted = matches!(tool, Tool::Crease | Tool::Drag)
            && !self.is_pinching
            && (pointer.is_some() || held.is_some());
        let Some(drawing) = is_wanted.then(|| self.drawing()).flatten() else { return false };
        let reach = f64::from(reach(ui) / view.scale());
        let taken = |at: DVec2| match tool {
            Tool::Crease => Some(Held::New(drawing.snap(at, None, reach))),
            _ => (drawing.end_near(at, reach).map(Held::Ends))
                .or_else(|| Some(Held::Crease(drawing.crease_near(at, reach)?, at))),
        };
        if let Some(from) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            held = taken(view.point(from)).zip(pointer);
        }
        let Some((held, last)) = held else {
            if let Some(Held::New(at) | Held::Ends(at)) =
                pointer.filter(|_| !response.dragged()).and_then(taken)
            {
                dot(painter, view.place(at), 4.0, colour(SELECTED));
            }
            return false;
        };
        let at = pointer.unwrap_or(last);
        let new = held.dropped(drawing, at, reach, direction);
        let changed = new
            .strokes
            .iter()
            .enumerate()
            .filter(|(i, own)| drawing.strokes.get(*i).is_none_or(|old| old.ends != own.ends));
        let changed = Vec::from_iter(changed.map(|own| own.1).filter(|own| own.ends[0] != own.ends[1]));
        for stroke in &changed {
            let ends = stroke.ends.map(|end| view.place(end));
            let ink = if stroke.role.assignment == Assignment::Mountain {
                palette::MOUNTAIN
            } else {
                palette::VALLEY
            };
            painter.line_segment(ends, (2.5, colour(ink)));
            ends.into_iter()
                .filter(|_| changed.len() <= 16)
                .for_each(|end| dot(painter, end, 4.0, colour(SELECTED)));
        }
        match response.dragged() {
            true => self.sketch.held = Some((held, at)),
            false if changed.is_empty() => {}
            false => self.redraw(&new),
        }
        true
    }
}
