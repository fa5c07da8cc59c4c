//! Cutting strokes down to what shows through clips and masks.

use kurbo::{BezPath, Line, ParamCurve, ParamCurveDeriv, PathEl, PathSeg, Point, Shape};

/// A filled shape that shows what is under it, or hides that again.
pub(super) struct Patch {
    outline: BezPath,
    even_odd: bool,
    shows: bool,
}

impl Patch {
    pub fn new(path: &BezPath, even_odd: bool, shows: bool) -> Self {
        let (mut outline, size) = (BezPath::new(), path.control_box().size().max_side());
        let close = |outline: &mut BezPath| {
            if matches!(outline.elements().last(), Some(PathEl::LineTo(_))) {
                outline.close_path();
            }
        };
        kurbo::flatten(path, (2e-5 * size).max(1e-100), |piece| {
            if matches!(piece, PathEl::MoveTo(_)) {
                close(&mut outline);
            }
            outline.push(piece);
        });
        close(&mut outline);
        Self { outline, even_odd, shows }
    }
}

/// Patches in the order that they are painted.
pub(super) struct Region(pub Vec<Patch>);

impl Region {
    pub fn sides(&self) -> usize {
        self.0.iter().map(|patch| patch.outline.elements().len()).sum()
    }

    fn shows(&self, point: Point) -> bool {
        let covers = |patch: &&Patch| {
            let winding = patch.outline.winding(point);
            if patch.even_odd { winding % 2 != 0 } else { winding != 0 }
        };
        self.0.iter().rfind(covers).is_some_and(|patch| patch.shows)
    }

    /// A line along the rim stays if either side of it shows, `half` its width away.
    pub fn clip(&self, path: &BezPath, half: f64) -> BezPath {
        let mut kept = Vec::new();
        for segment in path.segments() {
            let sides = self.0.iter().flat_map(|patch| patch.outline.segments());
            let crossings =
                sides.flat_map(|side| segment.intersect_line(Line::new(side.start(), side.end())));
            let mut stops =
                Vec::from_iter(crossings.map(|own| own.segment_t.clamp(0.0, 1.0)).chain([0.0, 1.0]));
            stops.sort_by(f64::total_cmp);
            stops.dedup();
            let shows = |span: &[f64]| {
                let middle = span[0].midpoint(span[1]);
                let along = match segment {
                    PathSeg::Line(line) => line.p1 - line.p0,
                    curve => curve.to_cubic().deriv().eval(middle).to_vec2(),
                };
                let aside = along.normalize().turn_90() * half;
                [aside, -aside].into_iter().any(|aside| self.shows(segment.eval(middle) + aside))
            };
            let spans = Vec::from_iter(stops.windows(2).map(|span| (span[0], span[1], shows(span))));
            let runs = spans.chunk_by(|a, b| a.2 == b.2).filter(|run| run[0].2);
            kept.extend(runs.map(|run| match (run[0].0, run[run.len() - 1].1) {
                (0.0, 1.0) => segment,
                (from, to) => segment.subsegment(from..to),
            }));
        }
        BezPath::from_path_segments(kept.into_iter())
    }
}
