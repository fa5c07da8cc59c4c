//! Drawing, moving and deleting creases in the flat pattern.

use std::rc::Rc;

use eframe::egui::{Painter, PointerButton, Response, Ui};
use flexure::{Assignment, palette};
use glam::DVec2;

use super::overlay::dot;
use super::pattern::PatternView;
use super::picking::reach;
use super::toolbar::Tool;
use super::{Workspace, colour};
use crate::edits::{Drawing, Stroke};
use crate::protocol::LAST;
use crate::render::SELECTED;

/// More strokes than this are a curve, which dots would hide.
const MOST_DOTTED: usize = 16;

pub struct Sketch {
    /// That of the creases to be drawn.
    direction: Assignment,
    /// The document's, and the revision that it is of.
    drawing: Option<(u64, Option<Rc<Drawing>>)>,
    drag: Option<Drag>,
}

struct Drag {
    held: Held,
    /// The drawing as it was taken hold of.
    before: Rc<Drawing>,
    /// Where the pointer is, and where it was when the document last followed it.
    at: DVec2,
    written: Option<DVec2>,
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
        Self { direction: Assignment::Valley, drawing: None, drag: None }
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
    pub(super) fn drawing(&mut self) -> Option<Rc<Drawing>> {
        let (document, last) = (&self.session.document, &mut self.sketch.drawing);
        last.take_if(|own| own.0 != document.revision);
        last.get_or_insert_with(|| (document.revision, document.drawing().map(Rc::new))).1.clone()
    }

    pub(super) fn delete_creases(&mut self) {
        if !self.creases.is_empty()
            && let Some(mut drawing) = self.drawing().map(Rc::unwrap_or_clone)
        {
            drawing.strokes.retain(|stroke| !self.creases.contains(&stroke.name));
            self.session.document.redraw(&drawing);
            self.session.seek(LAST);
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

    /// What the tool would take hold of at a point.
    fn grip(&mut self, at: DVec2, reach: f64) -> Option<(Held, Rc<Drawing>)> {
        let drawing = matches!(self.tool, Tool::Crease | Tool::Drag).then(|| self.drawing()).flatten()?;
        let held = match self.tool {
            Tool::Crease => Held::New(drawing.snap(at, None, reach)),
            _ => (drawing.end_near(at, reach).map(Held::Ends))
                .or_else(|| Some(Held::Crease(drawing.crease_near(at, reach)?, at)))?,
        };
        Some((held, drawing))
    }

    /// Acts on the pointer in the flat view, and shows what would come of it. Gives whether it has the drag.
    pub(super) fn sketch(&mut self, ui: &Ui, response: &Response, painter: &Painter) -> bool {
        let (view, origin) = (self.pattern, ui.input(|input| input.pointer.press_origin()));
        let pointer = response.interact_pointer_pos().or(response.hover_pos()).map(|at| view.point(at));
        let reach = f64::from(reach(ui) / view.scale());
        if let Some(at) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let at = view.point(at);
            self.sketch.drag =
                self.grip(at, reach).map(|(held, before)| Drag { held, before, at, written: None });
        }
        let Some(mut drag) = self.sketch.drag.take().filter(|_| !self.is_pinching) else {
            let hovered = pointer.filter(|_| !response.dragged()).and_then(|at| self.grip(at, reach));
            if let Some((Held::New(at) | Held::Ends(at), _)) = hovered {
                dot(painter, view.place(at), 4.0, colour(SELECTED));
            }
            return false;
        };
        drag.at = pointer.unwrap_or(drag.at);
        let new = drag.held.dropped(&drag.before, drag.at, reach, self.sketch.direction);
        let changed = new.changed_since(&drag.before);
        paint_strokes(painter, view, &changed);
        // The fold follows a move as fast as it can be solved. A new crease dangles until it is finished.
        let follows = !matches!(drag.held, Held::New(_)) && self.session.is_idle();
        if (follows || !response.dragged()) && drag.written.replace(drag.at) != Some(drag.at) {
            self.session.document.retry(|document| _ = (!changed.is_empty()).then(|| document.redraw(&new)));
            self.session.seek(LAST);
        }
        self.sketch.drag = response.dragged().then_some(drag);
        true
    }
}

fn paint_strokes(painter: &Painter, view: PatternView, strokes: &[Stroke]) {
    for stroke in strokes {
        let (ends, is_mountain) =
            (stroke.ends.map(|end| view.place(end)), stroke.role.assignment == Assignment::Mountain);
        painter
            .line_segment(ends, (2.5, colour(if is_mountain { palette::MOUNTAIN } else { palette::VALLEY })));
        if strokes.len() <= MOST_DOTTED {
            ends.into_iter().for_each(|end| dot(painter, end, 4.0, colour(SELECTED)));
        }
    }
}
