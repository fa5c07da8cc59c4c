//! From the stroked shapes of a drawing program to the lines of a crease pattern. SVG and DXF share it.

mod dashes;
mod meaning;

use std::collections::HashMap;
use std::f64::consts::PI;

use flexure_geometry::{Assignment, Drawing, Role};
use glam::{DVec2, dvec2};
use kurbo::{BezPath, PathEl, PathSeg, Rect, Shape};
pub(crate) use meaning::{BLACK, Colour, by_name};
use meaning::{VALLEY_GREY, by_hue, is_black};

use crate::ReadError;

pub(crate) const MOST_LINES: usize = 5_000_000;
/// How far the pieces of a curve may stray from it, over the drawing's size.
const FLATNESS: f64 = 2e-5;

/// What a file of loose lines holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    /// Its lines, with y turned upward.
    pub drawing: Drawing,
    /// Whether the file's own y points down.
    pub y_down: bool,
    /// Metres to one unit, if it is sized in a real length.
    pub unit: Option<f64>,
    /// Each line whose colour means nothing: that colour as #rrggbb, and a point on it.
    pub unknown: Vec<(String, DVec2)>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dashes {
    Solid,
    Even,
    /// Long and short in turn.
    Dotted,
}

impl Dashes {
    /// From the lengths that are drawn in one period of a pattern that has gaps.
    pub fn of(lengths: impl Iterator<Item = f64>) -> Self {
        let (least, most) =
            lengths.fold((f64::MAX, 0.0), |(least, most), own| (own.min(least), own.max(most)));
        if most > 1.5 * least { Self::Dotted } else { Self::Even }
    }
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub colour: Colour,
    /// Of a full fold.
    pub share: f64,
    pub dashes: Dashes,
    /// What the name of its layer says that it is.
    pub named: Option<Assignment>,
    pub group: Option<u32>,
}

pub(crate) struct Stroke {
    pub path: BezPath,
    pub pen: Pen,
}

/// A straight piece of a stroke.
#[derive(Clone, Copy)]
struct Piece {
    ends: [DVec2; 2],
    pen: Pen,
    /// The number of its stroke.
    stroke: u32,
}

/// The shapes of a file as they are found, with y up.
#[derive(Default)]
pub(crate) struct Strokes {
    pub all: Vec<Stroke>,
    groups: HashMap<String, u32>,
    segments: usize,
}

fn too_many() -> ReadError {
    ReadError("its shapes make over 5 million straight lines".into())
}

impl Strokes {
    pub fn group(&mut self, name: &str) -> u32 {
        let next = self.groups.len() as u32;
        self.groups.get(name).copied().unwrap_or_else(|| *self.groups.entry(name.into()).or_insert(next))
    }

    pub fn push(&mut self, path: BezPath, pen: Pen) -> Result<(), ReadError> {
        if !path.is_finite() || !Rect::new(-1e30, -1e30, 1e30, 1e30).contains_rect(path.control_box()) {
            return Err(ReadError("a coordinate is NaN, infinite or beyond 1e30".into()));
        }
        self.segments += path.elements().len().saturating_sub(1);
        self.all.extend((path.elements().len() > 1).then_some(Stroke { path, pen }));
        if self.segments > MOST_LINES { Err(too_many()) } else { Ok(()) }
    }

    /// The straight pieces, and whether some are of curves.
    fn pieces(&self, size: f64) -> Result<(Vec<Piece>, bool), ReadError> {
        let (mut pieces, mut curved) = (Vec::new(), false);
        for (stroke, &Stroke { ref path, pen }) in (0..).zip(&self.all) {
            for segment in path.segments() {
                let (mut from, count) = (kurbo::ParamCurve::start(&segment), pieces.len());
                kurbo::flatten(segment.path_elements(0.0), (FLATNESS * size).max(1e-100), |piece| {
                    if let PathEl::LineTo(to) = piece {
                        let ends = [std::mem::replace(&mut from, to), to].map(|end| dvec2(end.x, end.y));
                        pieces.extend((ends[0].distance(ends[1]) > 1e-100).then_some(Piece {
                            ends,
                            pen,
                            stroke,
                        }));
                    }
                });
                if count > MOST_LINES {
                    return Err(too_many());
                }
                curved |= !matches!(segment, PathSeg::Line(_)) && pieces.len() > count + 3;
            }
        }
        Ok((pieces, curved))
    }

    /// Says what each is.
    pub fn into_lines(mut self, oriedita: bool) -> Result<Lines, ReadError> {
        // A name that is on all of a drawing of several colours is its title.
        let first = self.all.first().map(|stroke| stroke.pen);
        let all = |test: &dyn Fn(Pen, Pen) -> bool| {
            first.is_some_and(|pen| self.all.iter().all(|own| test(own.pen, pen)))
        };
        if all(&|a, b| a.named == b.named) && !all(&|a, b| (a.colour, a.dashes) == (b.colour, b.dashes)) {
            self.all.iter_mut().for_each(|stroke| stroke.pen.named = None);
        }
        let boxes = self.all.iter().map(|stroke| stroke.path.bounding_box());
        let size = boxes.reduce(|a, b| a.union(b)).unwrap_or(Rect::ZERO).size().to_vec2().length();
        let ((mut pieces, curved), mut lines) = (self.pieces(size)?, Lines::default());
        drop(self.all);

        let dialect = Dialect::of(&pieces, oriedita);
        let may_join = |pen: Pen| match dialect.meaning(pen) {
            Some(Assignment::Border) => dialect.monochrome && pen.named.is_none() && is_black(pen.colour),
            meaning => meaning.is_some(),
        };
        let (rows, are_bent) = dashes::join(&mut pieces, size, may_join);
        lines.notes.extend((rows > 0).then(|| format!("rows of dashes joined into lines: {rows}")));

        let (dialect, mut last_unknown) = (Dialect::of(&pieces, oriedita), None);
        for &Piece { ends, pen, stroke } in &pieces {
            match dialect.meaning(pen) {
                Some(assignment) => {
                    let magnitude = (assignment.sign() != 0.0).then_some(pen.share * PI);
                    lines.drawing.push(ends, Role { assignment, magnitude, group: pen.group });
                }
                None if last_unknown.replace(stroke) == Some(stroke) => {}
                None => {
                    let [red, green, blue] = pen.colour;
                    lines
                        .unknown
                        .push((format!("#{red:02x}{green:02x}{blue:02x}"), ends[0].midpoint(ends[1])));
                }
            }
        }
        lines.notes.extend(dialect.note());
        let mut colours = Vec::from_iter(lines.unknown.iter().map(|(colour, _)| colour.as_str()));
        colours.sort_unstable();
        colours.dedup();
        colours.truncate(8);
        let ignored = format!("lines were ignored for their colour: {}", colours.join(", "));
        lines.notes.extend((!colours.is_empty()).then_some(ignored));

        lines.drawing.curved = curved || are_bent;
        lines.drawing.inner_borders_fold = dialect.solid_mountains && !dialect.cuts_differ;
        lines.drawing.groups = vec![String::new(); self.groups.len()];
        self.groups.into_iter().for_each(|(name, place)| lines.drawing.groups[place as usize] = name);
        Ok(lines)
    }
}

/// What the whole file says about its own conventions.
#[derive(Clone, Copy)]
struct Dialect {
    oriedita: bool,
    /// With no red or blue, dashes tell mountains from valleys, or else one grey does.
    monochrome: bool,
    grey_valleys: bool,
    dashed: bool,
    /// Where valleys are dashed and nothing else is a mountain, solid lines are.
    solid_mountains: bool,
    /// Whether cuts have a layer or a colour of their own.
    cuts_differ: bool,
}

impl Dialect {
    fn of(pieces: &[Piece], oriedita: bool) -> Self {
        let any = |test: &dyn Fn(Pen) -> bool| pieces.iter().any(|piece| test(piece.pen));
        let is_open = |pen: Pen| pen.named.is_none_or(|named| named == Assignment::Unassigned);
        let hue = |pen: Pen| by_hue(pen.colour, oriedita);
        let monochrome = !any(&|pen| is_open(pen) && hue(pen).is_some_and(|kind| kind.sign() != 0.0));
        let has =
            |dashes| monochrome && any(&|pen| is_open(pen) && is_black(pen.colour) && pen.dashes == dashes);
        let grey_valleys = monochrome && any(&|pen| is_open(pen) && pen.colour == VALLEY_GREY);
        let (even, dotted) = (has(Dashes::Even), has(Dashes::Dotted));
        let creases_have_layers = any(&|pen| pen.named.is_some_and(Assignment::is_crease));
        Self {
            oriedita,
            monochrome,
            grey_valleys,
            dashed: even || dotted,
            solid_mountains: even && !dotted && !grey_valleys && !creases_have_layers,
            cuts_differ: any(&|pen| {
                pen.named.or(hue(pen).filter(|_| !is_black(pen.colour))) == Some(Assignment::Border)
            }),
        }
    }

    fn meaning(self, pen: Pen) -> Option<Assignment> {
        let is_black = is_black(pen.colour);
        let by_look = match pen.dashes {
            _ if self.grey_valleys && pen.colour == VALLEY_GREY => Some(Assignment::Valley),
            _ if self.grey_valleys && is_black => Some(Assignment::Mountain),
            Dashes::Even if self.monochrome && is_black => Some(Assignment::Valley),
            Dashes::Dotted if self.monochrome && is_black => Some(Assignment::Mountain),
            _ if self.solid_mountains && self.cuts_differ && is_black => Some(Assignment::Mountain),
            _ => by_hue(pen.colour, self.oriedita),
        };
        match pen.named {
            Some(Assignment::Unassigned) if self.dashed && is_black && pen.dashes == Dashes::Solid => {
                Some(Assignment::Mountain)
            }
            Some(Assignment::Unassigned) => by_look.filter(|kind| kind.is_crease()).or(pen.named),
            named => named.or(by_look),
        }
    }

    fn note(self) -> Option<String> {
        let rule = match () {
            () if self.grey_valleys => "black as mountains and grey as valleys",
            () if self.solid_mountains => {
                "solid lines as mountains and dashes as valleys; put any slits in a layer named `cut`"
            }
            () if self.dashed => "dash-dot as mountains and dashes as valleys",
            () => return None,
        };
        Some(format!("with no red or blue, it takes {rule}"))
    }
}
