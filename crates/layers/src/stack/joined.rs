//! The layers as one surface that does not cross itself.
//!
//! Each fragment is drawn back from all of its sides by one margin, and lifted to its level. Along each hinge a tab
//! reaches out again, and a strip joins it to the tab of the neighbour. The more levels a shut crease spans, the
//! farther its tabs reach, so it wraps the creases inside it. Small holes stay open at the vertices.
//!
//! ```text
//!     ═════════──────────┐
//!     ═════════────┐     │      ═ fragments   ─ tabs   │ strips
//!     ═════════────┘     │
//!     ═════════──────────┘
//! ```

use flexure_geometry::{Bounds, Sets};
use glam::DVec2;

use super::levels::Fragment;
use super::{Cover, Stack};
use crate::convex::{Line, clipped, sides};
use crate::is_shut;
use crate::overlay::Overlay;

/// The usual margin, over the model's size and over the girth of its thinnest piece; and the most over the latter.
const MARGIN: [f64; 3] = [2e-3, 0.1, 0.3];
/// The tallest stack, over the model's size.
const TALLEST: f64 = 0.02;
/// What is left of the margin at a hinge that is not shut. A shut one leaves from twice this to all of it.
const RAMP: f64 = 0.25;

/// A stretch of a fragment's side, between two places along its line.
#[derive(Clone, Copy)]
struct Span {
    fragment: usize,
    side: usize,
    along: [f64; 2],
}

/// A fragment that has been drawn back.
struct Core<'a> {
    fragment: &'a Fragment,
    /// Counter-clockwise.
    sides: Vec<CoreSide>,
}

struct CoreSide {
    /// Before it was drawn back.
    line: Line,
    along: [f64; 2],
    /// Where tabs begin and end, and the vertex there.
    stops: Vec<(f64, u32)>,
}

/// For each side of each piece, one line for all the sides that coincide with it. A drawing's slips would otherwise
/// be larger than the steps between nested creases.
fn shared_lines(overlay: &Overlay) -> Vec<Vec<Line>> {
    let mut firsts = vec![0];
    overlay.pieces.iter().for_each(|piece| firsts.push(firsts[firsts.len() - 1] + piece.sides.len() as u32));
    let numbered = |piece: u32| (firsts[piece as usize]..).zip(&overlay.piece(piece).sides);
    let all = Vec::from_iter(overlay.pieces.iter().flat_map(|piece| &piece.sides));
    let mut sets = Sets::new(all.len());
    for [a, b] in overlay.overlaps.pairs().filter(|[a, b]| a < b) {
        for (i, one) in numbered(a) {
            numbered(b)
                .filter(|(_, other)| overlay.coincide(one, other))
                .for_each(|(j, _)| _ = sets.join(i, j));
        }
    }
    // The least-squares line through the ends of each set.
    let (labels, count) = sets.labels();
    let mut ends = vec![Vec::new(); count];
    all.iter().zip(&labels).for_each(|(side, &label)| ends[label as usize].extend(side.ends));
    let fit = |ends: &Vec<DVec2>| {
        let centre = ends.iter().sum::<DVec2>() / ends.len() as f64;
        let doubled: DVec2 = ends.iter().map(|end| (end - centre).rotate(end - centre)).sum();
        let direction = DVec2::from_angle(doubled.to_angle() / 2.0);
        Line::through(centre, centre + direction * direction.dot(ends[1] - ends[0]).signum())
    };
    let lines = Vec::from_iter(ends.iter().map(fit));
    let of_piece =
        |ends: &[u32]| (ends[0]..ends[1]).map(|side| lines[labels[side as usize] as usize]).collect();
    firsts.windows(2).map(of_piece).collect()
}

impl<'a> Core<'a> {
    fn new(fragment: &'a Fragment, lines: &[Line], margin: f64) -> Self {
        let lines = Vec::from_iter(lines.iter().chain(&fragment.cuts).copied());
        let mut outline = clipped(&fragment.outline, lines.iter().map(|line| line.inset(margin)));
        outline.dedup_by(|a, b| a.distance(*b) < margin / 4.0);
        if outline.len() > 1 && outline[0].distance(outline[outline.len() - 1]) < margin / 4.0 {
            outline.pop();
        }
        let side = |ends: [DVec2; 2]| {
            let off = |line: &Line| ends.iter().map(|&end| (line.depth(end) - margin).abs()).sum::<f64>();
            let line = *lines.iter().min_by(|a, b| off(a).total_cmp(&off(b)))?;
            Some(CoreSide { line, along: ends.map(|end| line.along(end)), stops: Vec::new() })
        };
        Self { fragment, sides: sides(&outline).filter_map(side).filter(|_| outline.len() > 2).collect() }
    }

    /// Its side that runs the farthest along a line between two places, and the shares of that way where it does.
    fn side_along(&self, line: Line, [from, to]: [f64; 2], within: f64) -> Option<(usize, [f64; 2])> {
        let stretch = |(nth, side): (usize, &CoreSide)| {
            let ends = side.along.map(|along| side.line.point(along, 0.0));
            let is_on = side.line.normal.dot(line.normal) > 0.9
                && ends.iter().all(|&end| line.depth(end).abs() <= within);
            let [a, b] = ends.map(|end| ((line.along(end) - from) / (to - from)).clamp(0.0, 1.0));
            is_on.then_some((nth, [a.min(b), a.max(b)]))
        };
        let length = |(_, [from, to]): &(usize, [f64; 2])| to - from;
        self.sides.iter().enumerate().filter_map(stretch).max_by(|a, b| length(a).total_cmp(&length(b)))
    }
}

impl Stack<'_> {
    /// The surface, with its layers a `thickness` apart if the model has room for that.
    pub fn joined(&self, thickness: f64) -> Cover {
        let (overlay, lines) = (&self.layers.overlay, shared_lines(&self.layers.overlay));
        let (margin, gap) = self.spacing(thickness);
        let (mut cores, mut firsts) = (Vec::new(), vec![0]);
        for (fragments, lines) in self.fragments.iter().zip(&lines) {
            cores.extend(fragments.iter().map(|fragment| Core::new(fragment, lines, margin)));
            firsts.push(cores.len());
        }
        let mut cover = Cover::default();
        for (spans, is_shut) in self.hinges(&cores, &firsts, &lines, margin) {
            let [one, other] = spans.map(|span| cores[span.fragment].fragment);
            let top = f64::from(self.tops[overlay.piece(one.piece).plane] + 1);
            let wrapped = f64::from(one.level.abs_diff(other.level)) / top;
            let left = margin * if is_shut { 1.0 - (1.0 - 2.0 * RAMP) * wrapped } else { RAMP };
            // Across the hinge: a fragment's side, its tab's, the other tab's, and the other fragment's.
            let rails = [(0, margin), (0, left), (1, left), (1, margin)].map(|(nth, depth)| {
                let Span { fragment, side, along } = spans[nth];
                let Core { fragment, sides } = &mut cores[fragment];
                along.map(|along| {
                    let point = self.raise(fragment, sides[side].line.point(along, depth), gap);
                    let vertex = cover.add(self.sheet, &overlay.piece(fragment.piece).triangles, point);
                    sides[side].stops.extend((depth == margin).then_some((along, vertex)));
                    vertex
                })
            });
            let is_face_up = overlay.piece(one.piece).is_face_up;
            for [[a, b], [c, d]] in rails.array_windows().copied() {
                cover.triangles.extend([[b, a, c], [b, c, d]].map(|corners| wound(corners, is_face_up)));
            }
        }
        for Core { fragment, sides: own } in cores.iter_mut().filter(|core| !core.sides.is_empty()) {
            let piece = overlay.piece(fragment.piece);
            let mut add = |point| cover.add(self.sheet, &piece.triangles, self.raise(fragment, point, gap));
            let (mut rim, mut centre) = (Vec::new(), DVec2::ZERO);
            for side in own.iter_mut() {
                let corner = side.line.point(side.along[0], margin);
                side.stops.sort_by(|a, b| a.0.total_cmp(&b.0));
                rim.extend([add(corner)].into_iter().chain(side.stops.iter().map(|stop| stop.1)));
                centre += corner;
            }
            let centre = add(centre / own.len() as f64);
            cover.triangles.extend(sides(&rim).map(|[a, b]| wound([centre, a, b], piece.is_face_up)));
        }
        cover
    }

    /// The margin, and the gap between levels, in metres.
    fn spacing(&self, thickness: f64) -> (f64, f64) {
        let ((surface, positions), overlay) = (self.sheet, &self.layers.overlay);
        let corners = surface.triangles.as_flattened().iter().map(|&corner| positions[corner as usize]);
        let (size, depth) = (Bounds::around(corners).diagonal(), self.depth() as f64);
        // It must also take up what the drawing slips by, as far as that leaves every piece.
        let slips = self
            .layers
            .give()
            .unwrap_or((2.0 * self.layers.slack).min(overlay.slips))
            .min(MARGIN[2] * overlay.thinnest);
        let margin = (MARGIN[0] * size).min(MARGIN[1] * overlay.thinnest).max(slips);
        // Mesh files have single precision, and the step from one level's crease to the next must outlast it.
        let farthest = positions
            .iter()
            .map(|position| position.abs().max_element())
            .fold(surface.bounds().diagonal(), f64::max);
        let margin = margin.max(2.0 * depth * f64::from(f32::EPSILON) * farthest);
        // The strips add at most a tenth to the area, and where planes meet they stay clear of each other's layers.
        let (mut strips, mut tallest) = (0.0, TALLEST * size);
        for (piece, fragments) in overlay.pieces.iter().zip(&self.fragments) {
            for (side, hinge) in piece.sides.iter().filter_map(|side| Some((side, side.hinge?))) {
                let levels = fragments[0].level.abs_diff(self.fragments[hinge.piece as usize][0].level);
                strips += side.ends[0].distance(side.ends[1]) * f64::from(levels) / 2.0;
                if overlay.piece(hinge.piece).plane != piece.plane {
                    tallest = tallest.min(RAMP * margin * (hinge.angle / 2.0).cos());
                }
            }
        }
        let area: f64 = overlay.pieces.iter().map(|piece| crate::area(&piece.outline)).sum();
        (margin, thickness.min(tallest / depth).min(0.1 * area / strips))
    }

    /// The pairs of spans to join, with their ends in step, and whether the hinge between them is shut.
    /// `firsts` has the place of each piece's first core.
    fn hinges(
        &self,
        cores: &[Core],
        firsts: &[usize],
        lines: &[Vec<Line>],
        margin: f64,
    ) -> Vec<([Span; 2], bool)> {
        let (overlay, mut hinges) = (&self.layers.overlay, Vec::new());
        let of_piece = |piece: u32| firsts[piece as usize]..firsts[piece as usize + 1];
        // Each side of a hinge comes as a fragment, a line, and the places of the hinge's two ends along it.
        let mut join = |both: [(usize, Line, [f64; 2]); 2], is_shut: bool| {
            let spans = both.map(|(fragment, line, ends)| {
                cores[fragment].side_along(line, ends, overlay.tolerance + margin / 8.0)
            });
            let [Some((first, [a, b])), Some((second, [c, d]))] = spans else { return };
            let (from, to) = (a.max(c), b.min(d));
            let unit = margin / (both[0].2[1] - both[0].2[0]);
            // A tab that reaches far keeps well away from the corners, where it could meet another crease's strip.
            let clearance = (if is_shut { unit } else { 8.0 * unit }).min((to - from) / 3.0);
            if to - from > unit {
                let span = |(fragment, line, [start, end]): (usize, Line, [f64; 2]), side: usize| {
                    let place = |share: f64| line.point(start + (end - start) * share, 0.0);
                    let own = cores[fragment].sides[side].line;
                    Span {
                        fragment,
                        side,
                        along: [from + clearance, to - clearance].map(|at| own.along(place(at))),
                    }
                };
                hinges.push(([span(both[0], first), span(both[1], second)], is_shut));
            }
        };
        for (a, piece) in (0..).zip(&overlay.pieces) {
            for (side, &line) in piece.sides.iter().zip(&lines[a as usize]) {
                let Some(hinge) = side.hinge.filter(|hinge| a < hinge.piece) else { continue };
                let mut theirs = overlay.piece(hinge.piece).sides.iter().zip(&lines[hinge.piece as usize]);
                let Some((_, &other)) =
                    theirs.find(|(own, _)| own.hinge.is_some_and(|own| own.edge == hinge.edge))
                else {
                    continue;
                };
                let plane = &overlay.planes[overlay.piece(hinge.piece).plane];
                let ends =
                    side.vertices.map(|vertex| other.along(plane.flatten(self.sheet.1[vertex as usize])));
                for (one, two) in of_piece(a).flat_map(|one| of_piece(hinge.piece).map(move |two| (one, two)))
                {
                    join(
                        [(one, line, side.ends.map(|end| line.along(end))), (two, other, ends)],
                        is_shut(hinge.angle),
                    );
                }
            }
            for (one, two) in of_piece(a)
                .flat_map(|one| of_piece(a).filter(move |&two| one < two).map(move |two| (one, two)))
            {
                // Two fragments of a piece meet only along the cut that first parted them.
                let mut cuts = cores[one].fragment.cuts.iter().zip(&cores[two].fragment.cuts);
                if let Some((&line, &other)) = cuts.find(|(line, other)| line.normal != other.normal) {
                    let along = || piece.outline.iter().map(|&corner| line.along(corner));
                    let (from, to) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
                    join([(one, line, [from, to]), (two, other, [-from, -to])], false);
                }
            }
        }
        hinges
    }
}

fn wound([a, b, c]: [u32; 3], is_face_up: bool) -> [u32; 3] {
    if is_face_up { [a, b, c] } else { [a, c, b] }
}
