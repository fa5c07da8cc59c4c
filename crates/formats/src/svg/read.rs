//! Reading the stroked shapes of an SVG.

use kurbo::{Affine, BezPath, Point, Rect, Shape};
use svgtypes::{Align, AspectRatio, Length, ViewBox};
use usvg::tiny_skia_path::PathSegment;
use usvg::{FillRule, Group, MaskType, Node, Paint, Transform};

use super::clip::{Patch, Region};
use super::plain::{DEEPEST, Plain};
use super::style::{pixels_in, unreadable};
use crate::ReadError;
use crate::strokes::{BLACK, Colour, Dashes, Lines, Pen, Stroke, Strokes, by_name};
use crate::text::decode;
use crate::xml::{at_node, parse};

/// Metres to one CSS pixel.
const PIXEL: f64 = 0.0254 / 96.0;
/// usvg wraps a shape in a group to give it an opacity. This marks the file's own groups.
const MARKING: &str = "svg,g,a,switch,use,symbol{isolation:isolate}";
const SHOWING: &str = "*{display:inline !important;visibility:visible !important;opacity:1 !important;stroke-opacity:1 !important}";
/// Pairs of a piece of a line and a side of what clips it.
const MOST_CLIPPING: usize = 500_000_000;

/// Reads a file.
pub fn read(bytes: &[u8]) -> Result<Lines, ReadError> {
    let text = decode(bytes);
    let document = parse(&text)?;
    let root = document.root_element();
    if !root.has_tag_name("svg") {
        return Err(at_node(root, "this is not SVG: its outermost element must be <svg>"));
    }
    let page = Page::of(root).map_err(|problem| at_node(root, problem))?;
    let plain = Plain::of(root, page.view)?;
    let mut strokes = drawn(&plain, &page, "")?;
    let (shown, off_page) = (strokes.all.len(), page.drop_those_beside(&mut strokes.all));
    if plain.oriedita {
        drop_marks(&mut strokes.all);
    }
    let mut lines = Lines { unit: page.unit, y_down: true, ..strokes.into_lines(plain.oriedita)? };
    lines
        .notes
        .extend((off_page > 0).then(|| format!("shapes ignored because they are off the page: {off_page}")));
    if !lines.drawing.lines.iter().any(|line| line.role.assignment.is_crease()) {
        match (shown, drawn(&plain, &page, SHOWING)?.all.len().saturating_sub(shown)) {
            (0, 0) => lines.notes.push("only strokes count, and not filled shapes or pictures".into()),
            (0, _) => {
                return Err(ReadError(
                    "all its lines are hidden; show their layers, and save it again".into(),
                ));
            }
            (_, 0) => {}
            (_, hidden) => lines.notes.push(format!("shapes ignored because they are hidden: {hidden}")),
        }
    }
    Ok(lines)
}

/// usvg works in single precision. The shortest decimal that it rounds to is most likely what the file had.
fn widened(number: f32) -> f64 {
    zmij::Buffer::new().format(number).parse().unwrap_or(f64::NAN)
}

fn affine(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> Affine {
    Affine::new([sx, ky, kx, sy, tx, ty].map(widened))
}

fn outline(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(widened(point.x), widened(point.y));
    let mut outline = BezPath::new();
    for segment in path.data().segments() {
        match segment {
            PathSegment::MoveTo(to) => outline.move_to(point(to)),
            PathSegment::LineTo(to) => outline.line_to(point(to)),
            PathSegment::QuadTo(by, to) => outline.quad_to(point(by), point(to)),
            PathSegment::CubicTo(one, other, to) => outline.curve_to(point(one), point(other), point(to)),
            PathSegment::Close => outline.close_path(),
        }
    }
    outline
}

/// A gradient has no one colour, and counts as one that means nothing.
fn colour(paint: &Paint) -> Colour {
    if let Paint::Color(own) = paint { [own.red, own.green, own.blue] } else { [255; 3] }
}

struct Page {
    view: Option<ViewBox>,
    /// From usvg's coordinates to the file's own, with y up and the same scale both ways.
    placement: Affine,
    /// In usvg's coordinates, if it has a size.
    frame: Option<Rect>,
    /// Metres to one of the file's units.
    unit: Option<f64>,
}

impl Page {
    fn of(root: roxmltree::Node) -> Result<Self, String> {
        let sides = ["width", "height"].map(|name| root.attribute(name)?.trim().parse::<Length>().ok());
        let is_real = sides.iter().flatten().any(|side| pixels_in(side.unit).is_some());
        let pixels = sides.map(|side| {
            let side = side.filter(|side| side.number > 0.0 && side.unit != svgtypes::LengthUnit::Percent)?;
            Some(side.number * pixels_in(side.unit).unwrap_or(1.0))
        });
        let Some(text) = root.attribute("viewBox") else {
            let frame = pixels[0].zip(pixels[1]).map(|size| Rect::from_origin_size(Point::ZERO, size));
            return Ok(Self { view: None, placement: Affine::FLIP_Y, frame, unit: is_real.then_some(PIXEL) });
        };
        let view: ViewBox = text.trim().parse().map_err(|_| unreadable("viewBox", text))?;
        let fit: AspectRatio =
            root.attribute("preserveAspectRatio").and_then(|own| own.parse().ok()).unwrap_or_default();
        let (scale, stretch) =
            match (pixels[0].map(|side| side / view.w), pixels[1].map(|side| side / view.h)) {
                (Some(x), Some(y)) if fit.align == Align::None => (Some(x), y / x),
                (Some(x), Some(y)) => (Some(if fit.slice { x.max(y) } else { x.min(y) }), 1.0),
                (x, y) => (x.or(y), 1.0),
            };
        let origin = [view.x, view.y].map(|own| widened(own as f32));
        Ok(Self {
            view: Some(view),
            placement: Affine::scale_non_uniform(1.0, -stretch) * Affine::translate((origin[0], origin[1])),
            frame: Some(Rect::new(0.0, 0.0, view.w, view.h)),
            unit: scale.filter(|_| is_real).map(|scale| scale * PIXEL),
        })
    }

    /// Drops the sketches that lie beside a page, and counts them. A pattern that runs over its edge is kept whole.
    fn drop_those_beside(&self, strokes: &mut Vec<Stroke>) -> usize {
        let Some(frame) = self.frame.map(|frame| self.placement.transform_rect_bbox(frame)) else { return 0 };
        let (frame, count) = (frame.inflate(0.01 * frame.width(), 0.01 * frame.height()), strokes.len());
        let is_on = |stroke: &Stroke| frame.overlaps(stroke.path.bounding_box());
        let mut on = strokes.iter().filter(|stroke| is_on(stroke)).peekable();
        if on.peek().is_some() && on.all(|stroke| frame.contains_rect(stroke.path.bounding_box())) {
            strokes.retain(is_on);
        }
        count - strokes.len()
    }
}

/// Oriedita marks vertices with small squares and circles.
fn drop_marks(strokes: &mut Vec<Stroke>) {
    let side = |stroke: &Stroke| stroke.path.control_box().size().max_side();
    let whole = strokes.iter().map(|stroke| stroke.path.control_box()).reduce(|a, b| a.union(b));
    let largest = 0.03 * whole.unwrap_or_default().size().max_side();
    strokes.retain(|stroke| stroke.path.elements().len() == 2 || side(stroke) > largest);
}

/// What shows, under some more `css`.
fn drawn(plain: &Plain, page: &Page, css: &str) -> Result<Strokes, ReadError> {
    let style_sheet = Some(format!("{MARKING}{css}"));
    let options = usvg::Options {
        style_sheet,
        font_size: 16.0,
        max_depth: 2 * DEEPEST as u32 + 2,
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(&plain.text, &options, &usvg::Resolvers::default())
        .map_err(|error| ReadError(format!("it cannot be drawn: {error}")))?;
    let mut walk = Walk { plain, strokes: Strokes::default(), regions: Vec::new(), clipping: 0 };
    let pen = Pen { colour: BLACK, share: 1.0, dashes: Dashes::Solid, named: None, group: None };
    walk.group(tree.root(), page.placement, pen)?;
    Ok(walk.strokes)
}

struct Walk<'a> {
    plain: &'a Plain<'a>,
    strokes: Strokes,
    /// All that clip the present group.
    regions: Vec<Region>,
    clipping: usize,
}

impl Walk<'_> {
    fn group(&mut self, group: &Group, outer: Affine, mut pen: Pen) -> Result<(), ReadError> {
        if group.opacity().get() == 0.0 {
            return Ok(());
        }
        let (placement, known) = (outer * affine(group.transform()), self.regions.len());
        // The opacity of a dimmed layer says nothing of its creases.
        pen.share = if group.isolate() { 1.0 } else { pen.share * widened(group.opacity().get()) };
        if let Some(name) = self.plain.names.get(group.id()) {
            (pen.named, pen.group) = (by_name(name).or(pen.named), Some(self.strokes.group(name)));
        }
        let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
        let masks = std::iter::successors(group.mask(), |mask| mask.mask());
        let clips = clips.map(|clip| (clip.root(), placement * affine(clip.transform()), false));
        for (root, placement, by_light) in
            clips.chain(masks.map(|mask| (mask.root(), placement, mask.kind() == MaskType::Luminance)))
        {
            let mut region = Region(Vec::new());
            patches(root, placement, by_light, &mut region.0);
            self.spend(50 * region.sides())?;
            self.regions.push(region);
        }
        for child in group.children() {
            match child {
                Node::Group(inner) => self.group(inner, placement, pen)?,
                Node::Path(path) if path.is_visible() => self.path(path, placement, pen)?,
                _ => {}
            }
        }
        self.regions.truncate(known);
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), ReadError> {
        self.clipping = self.clipping.saturating_add(work);
        if self.clipping > MOST_CLIPPING {
            return Err(ReadError("its clips are too intricate; apply them, and save it again".into()));
        }
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, placement: Affine, pen: Pen) -> Result<(), ReadError> {
        let Some(stroke) = path.stroke().filter(|stroke| stroke.opacity().get() > 0.0) else { return Ok(()) };
        let pattern =
            stroke.dasharray().filter(|lengths| lengths.iter().skip(1).step_by(2).any(|&gap| gap > 0.0));
        let pen = Pen {
            colour: colour(stroke.paint()),
            share: pen.share * widened(stroke.opacity().get()),
            dashes: pattern.map_or(Dashes::Solid, |lengths| {
                Dashes::of(lengths.iter().step_by(2).map(|&own| own.into()))
            }),
            named: self.plain.names.get(path.id()).and_then(|name| by_name(name)).or(pen.named),
            ..pen
        };
        let mut outline = placement * outline(path);
        let half = f64::from(stroke.width().get()) * placement.determinant().abs().sqrt() / 2.0;
        let half = half.min(1e-3 * outline.control_box().size().max_side());
        for nth in 0..self.regions.len() {
            self.spend(self.regions[nth].sides().saturating_mul(outline.elements().len()))?;
            outline = self.regions[nth].clip(&outline, half);
        }
        self.strokes.push(outline, pen)
    }
}

/// The filled shapes of a clip or a mask. In a mask that goes `by_light`, dark ones hide.
fn patches(group: &Group, outer: Affine, by_light: bool, found: &mut Vec<Patch>) {
    let placement = outer * affine(group.transform());
    for child in group.children() {
        match child {
            Node::Group(inner) => patches(inner, placement, by_light, found),
            Node::Path(path) if path.is_visible() => found.extend(path.fill().map(|fill| {
                let shows = !by_light || colour(fill.paint()) != BLACK;
                Patch::new(&(placement * outline(path)), fill.rule() == FillRule::EvenOdd, shows)
            })),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use flexure_geometry::Drawing;
    use glam::dvec2;

    use super::*;

    fn svg(size: &str, body: &str) -> Result<Lines, ReadError> {
        read(format!("<svg xmlns='http://www.w3.org/2000/svg' {size}>\n{body}</svg>").as_bytes())
    }

    #[test]
    fn each_programs_way_gives_the_same_half_folded_mountain() {
        let ways = [
            "<line x1='1' y1='2' x2='5' y2='2' stroke='#F00' opacity='0.5'/>",
            "<style>.a{stroke:#ed1c24} .b{opacity:.5}</style><polyline class='a b' points='1,2,5,2'/>",
            "<g transform='translate(1 2)' opacity='0.1'><path style='stroke:red;stroke-opacity:50%' d='m0 0h4'/></g>",
            "<g stroke='crimson' transform='scale(2)'><path opacity='.5' d='M.5 1L2.5 1'/></g>",
            "<defs><path id='a' d='M0 0H4' opacity='.5'/></defs><use href='#a' x='1' y='2' stroke='red'/>",
            "<path d='M1 2H5' stroke='#000' stroke-dasharray='9 2 1 2' opacity='.5'/>",
            "<path d='M1 2H5' style='stroke:light-dark(rgb(255, 0, 0), rgb(0, 0, 255));opacity:.5;isolation:isolate'/>",
            "<style>/* ; */:root{--m:red}@media print{path{stroke:blue}}path{-x:[];stroke:var(--m)}</style><path d='M1 2H5' opacity='.5'/>",
            "<g stroke='red'><path d='M0 0H4' stroke='null' style='TRANSFORM:translateX(1px) translateY(2px) rotate(0deg);opacity:.5'/></g>",
            "<path d='M1 2H5' style='stroke:color(display-p3 1 0 0);stroke:nonsense;stroke-opacity:var(--no, .5)'/>",
            "<mask id='m' maskUnits='userSpaceOnUse'><path d='M1 0H9V9H1' fill='#fff'/><path d='M5 0H9V9H5'/></mask>\
             <path d='M-3 2H13' stroke='red' opacity='.5' mask='url(#m)'/>",
            "<g xmlns:i='urn:inkscape' i:label='Mountain folds'><path d='M1 2H5' stroke='blue' opacity='.5'/></g>",
            "<marker id='m'><path d='M0 0L1 1' stroke='blue'/></marker><path d='M1 2H5' stroke='red' opacity='.5' marker-end='url(#m)'/>",
        ];
        let hidden = "<g style='display:none'><circle r='1' stroke='blue'/></g><rect width='9' height='9'/>\
                      <path d='M50 50H60' stroke='blue'/>";
        for way in ways {
            let Drawing { points, lines, .. } =
                svg("viewBox='-1 0 9 9'", &format!("{way}{hidden}")).unwrap().drawing;
            assert_eq!(points, [dvec2(1.0, -2.0), dvec2(5.0, -2.0)], "{way}");
            assert_eq!(lines[0].role.full_angle().to_degrees(), -90.0, "{way}");
        }
    }

    #[test]
    fn only_a_real_length_gives_a_unit() {
        let unit = |size| svg(size, "").unwrap().unit.map(|unit| (unit * 1e9).round() / 1e6);
        assert_eq!(unit("width='20cm' height='1in' viewBox='0 0 400 10'"), Some(0.5));
        assert_eq!(
            unit("width='20cm' height='1in' viewBox='0 0 400 10' preserveAspectRatio='xMinYMin slice'"),
            Some(2.54)
        );
        assert_eq!(unit("width='20mm'"), Some(0.264583));
        assert_eq!(unit("width='20px' height='100%' viewBox='0 0 400 10'"), None);
    }

    #[test]
    fn faults_name_their_line() {
        let doubling =
            (0..40).map(|i| format!("<g id='a{}'><use href='#a{i}'/><use href='#a{i}'/></g>", i + 1));
        let cases = [
            ("<line x1='0,5' stroke='red'/>", "line 2: `x1` is `0,5`"),
            ("<line style='opacity:0,5'/>", "write decimal points"),
            ("<path d='M0 0L1' stroke='red'/>", "line 2: a path's `d`"),
            ("<g id='a'><use href='#a'/></g>", "refer to themselves"),
            ("<path d='M5 1A1e120 2 0 0 1 7 1' stroke='red'/>", "line 2: `d` has a number beyond"),
            (&String::from_iter(doubling), "a million elements"),
            ("<g>", "not valid XML"),
        ];
        for (body, cause) in cases {
            let message = svg("", body).unwrap_err().0;
            assert!(message.contains(cause), "{message}");
        }
    }
}
