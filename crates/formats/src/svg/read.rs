//! Reading the stroked shapes of an SVG.

use std::collections::HashMap;

use flexure_geometry::{Assignment, Drawing, Role};
use glam::{DVec2, dvec2};
use kurbo::{Affine, BezPath, ParamCurve, PathEl, PathSeg, Rect, Shape};
use roxmltree::Node;
use simplecss::StyleSheet;
use svgtypes::{Color, Length, ViewBox};

use super::colours::{Dialect, VALLEY_GREY, by_hue};
use super::shapes::{PIXEL, attribute, outline, pixels_in, placement};
use super::style::Style;
use crate::ReadError;
use crate::text::decode;
use crate::xml::{at_node, parse};

const DEEPEST: usize = 200;
/// Each is tried on every element.
const MOST_RULES: usize = 2000;
/// Elements, with each `use` of one counted again, and a long path as one for every four of its pieces.
pub(super) const MOST_ELEMENTS: usize = 5_000_000;
/// How far the pieces of a curve may stray from it, over the drawing's size.
const FLATNESS: f64 = 2e-5;

/// What an SVG holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Svg {
    /// Its lines, with y turned upward.
    pub drawing: Drawing,
    /// Metres to one unit, if it is sized in a real length.
    pub unit: Option<f64>,
    /// Each shape whose colour means nothing: that colour as #rrggbb, and a point on it.
    pub unknown: Vec<(String, DVec2)>,
    /// What was assumed.
    pub notes: Vec<String>,
}

struct Stroke {
    path: BezPath,
    colour: Color,
    style: Style,
    group: Option<u32>,
}

struct Reader<'a> {
    sheet: StyleSheet<'a>,
    ids: HashMap<&'a str, Node<'a, 'a>>,
    view: ViewBox,
    oriedita: bool,
    groups: HashMap<&'a str, u32>,
    strokes: Vec<Stroke>,
    visited: usize,
}

/// Reads a file.
pub fn read(bytes: &[u8]) -> Result<Svg, ReadError> {
    let text = decode(bytes);
    let document = parse(&text)?;
    let root = document.root_element();
    if !root.has_tag_name("svg") {
        return Err(at_node(root, "this is not SVG: its outermost element must be <svg>"));
    }
    let (view, unit) = page(root).map_err(|problem| at_node(root, problem))?;
    let mut sheet = StyleSheet::new();
    let styles = root.descendants().filter(|node| node.has_tag_name("style"));
    styles
        .flat_map(|node| node.children())
        .filter_map(|node| node.text())
        .for_each(|css| sheet.parse_more(css));
    if sheet.rules.len() > MOST_RULES {
        return Err(ReadError("it has over 2,000 CSS rules; export it with styles as attributes".into()));
    }
    let ids: HashMap<_, _> =
        root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let oriedita = ids.contains_key("crease-pattern");
    let mut reader =
        Reader { sheet, ids, view, oriedita, groups: HashMap::new(), strokes: Vec::new(), visited: 0 };
    // SVG's y points down.
    reader.visit(root, (Style::INITIAL, Affine::FLIP_Y, None), 0)?;
    Ok(Svg { unit, ..reader.finish()? })
}

/// The page in user units, and the metres to one of them.
fn page(root: Node) -> Result<(ViewBox, Option<f64>), String> {
    let sides =
        ["width", "height"].map(|name| root.attribute(name).and_then(|side| side.parse::<Length>().ok()));
    let real = sides.map(|side| side.and_then(|side| Some(side.number * pixels_in(side.unit)?)));
    let Some(view) = attribute::<ViewBox>(root, "viewBox")? else {
        let [width, height] = [0, 1].map(|i| real[i].or(sides[i].map(|side| side.number)).unwrap_or(100.0));
        return Ok((ViewBox::new(0.0, 0.0, width, height), real[0].or(real[1]).map(|_| PIXEL)));
    };
    let scales =
        real.into_iter().zip([view.w, view.h]).filter_map(|(real, units)| Some(PIXEL * real? / units));
    Ok((view, scales.filter(|&scale| scale > 0.0).reduce(f64::min)))
}

impl<'a> Reader<'a> {
    fn visit(
        &mut self,
        node: Node<'a, 'a>,
        (style, affine, mut group): (Style, Affine, Option<u32>),
        depth: usize,
    ) -> Result<(), ReadError> {
        self.visited += 1;
        if depth > DEEPEST || self.visited > MOST_ELEMENTS {
            return Err(at_node(
                node,
                "elements nest over 200 deep, refer to themselves, or number over 5 million",
            ));
        }
        let (here, name) = (|problem| at_node(node, problem), node.tag_name().name());
        let id = node.attribute("id").unwrap_or_default();
        // Oriedita adds marks on vertices, captions, and pictures of the folded model.
        let is_extra = matches!(name, "rect" | "circle") || id == "text" || id.starts_with("folded-figure");
        let path = outline(node, self.view).map_err(here)?;
        let is_container = matches!(name, "svg" | "g" | "a" | "switch" | "use");
        if (self.oriedita && is_extra) || !(is_container || path.is_some()) {
            return Ok(());
        }
        let style = style.of(node, &self.sheet).map_err(here)?;
        let affine = affine * placement(node, self.view).map_err(here)?;
        if !style.displayed {
            return Ok(());
        }
        if let Some(path) = path {
            let colour = style.stroke.filter(|_| style.visible && !path.is_empty());
            self.visited += path.elements().len() / 4;
            let path = affine * path;
            if !path.is_finite() || path.control_box().size().max_side() > 1e30 {
                return Err(here("a coordinate is NaN, infinite or beyond 1e30".into()));
            }
            self.strokes.extend(colour.map(|colour| Stroke { path, colour, style, group }));
            return Ok(());
        }
        let named = |key: &str| {
            node.attributes().find(|attribute| attribute.name() == key).map(|found| found.value())
        };
        if let ("g", Some(label)) = (name, named("label").or(named("data-name")).or(named("id"))) {
            let next = self.groups.len() as u32;
            group = Some(*self.groups.entry(label).or_insert(next));
        }
        let used =
            named("href").filter(|_| name == "use").and_then(|link| self.ids.get(link.strip_prefix('#')?));
        let (single, parent) = match used.copied() {
            Some(symbol) if symbol.has_tag_name("symbol") => (None, symbol),
            used => (used, node),
        };
        let mut children = single.into_iter().chain(parent.children().filter(Node::is_element));
        children.try_for_each(|child| self.visit(child, (style, affine, group), depth + 1))
    }

    fn finish(self) -> Result<Svg, ReadError> {
        let Self { strokes, oriedita, .. } = self;
        let is_fold =
            |stroke: &Stroke| by_hue(stroke.colour, oriedita).is_some_and(|kind| kind.sign() != 0.0);
        let monochrome = !strokes.iter().any(is_fold);
        let grey_valleys = monochrome && strokes.iter().any(|stroke| stroke.colour == VALLEY_GREY);
        let (dialect, mut svg) = (Dialect { oriedita, monochrome, grey_valleys }, Svg::default());
        let boxes = strokes.iter().map(|stroke| stroke.path.bounding_box());
        let size = boxes.reduce(|a, b| a.union(b)).unwrap_or(Rect::ZERO).size().to_vec2().length();
        let point = |point: kurbo::Point| dvec2(point.x, point.y);
        for Stroke { path, colour, style, group } in strokes {
            let Some(assignment) = dialect.meaning(colour, style.dashes) else {
                let name = format!("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue);
                svg.unknown.extend(path.segments().next().map(|segment| (name, point(segment.eval(0.5)))));
                continue;
            };
            let magnitude = (assignment.sign() != 0.0).then(|| style.alpha() * std::f64::consts::PI);
            for segment in path.segments() {
                let (mut from, count) = (segment.start(), svg.drawing.lines.len());
                kurbo::flatten(segment.path_elements(0.0), (FLATNESS * size).max(1e-100), |piece| {
                    if let PathEl::LineTo(to) = piece {
                        let ends = [std::mem::replace(&mut from, to), to].map(point);
                        svg.drawing.push(ends, Role { assignment, magnitude, group });
                    }
                });
                if count > MOST_ELEMENTS {
                    return Err(ReadError("its shapes make over 5 million straight lines".into()));
                }
                svg.drawing.curved |=
                    !matches!(segment, PathSeg::Line(_)) && svg.drawing.lines.len() > count + 3;
            }
        }
        if monochrome && svg.drawing.lines.iter().any(|line| line.role.assignment == Assignment::Valley) {
            let rule =
                if grey_valleys { "black as mountains and grey" } else { "dash-dot as mountains and dashes" };
            svg.notes.push(format!("with no red or blue, it takes {rule} as valleys"));
        }
        svg.drawing.groups = vec![String::new(); self.groups.len()];
        self.groups.into_iter().for_each(|(name, place)| svg.drawing.groups[place as usize] = name.into());
        Ok(svg)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(size: &str, body: &str) -> Result<Svg, ReadError> {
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
        ];
        let hidden = "<g style='display:none'><circle r='1' stroke='blue'/></g><rect width='9' height='9'/>";
        for way in ways {
            let Drawing { points, lines, .. } = svg("", &format!("{way}{hidden}")).unwrap().drawing;
            assert_eq!(points, [dvec2(1.0, -2.0), dvec2(5.0, -2.0)], "{way}");
            assert_eq!(lines[0].role.full_angle().to_degrees(), -90.0, "{way}");
        }
    }

    #[test]
    fn only_a_real_length_gives_a_unit() {
        let unit = |size| svg(size, "").unwrap().unit.map(|unit| (unit * 1e9).round() / 1e6);
        assert_eq!(unit("width='20cm' height='1in' viewBox='0 0 400 10'"), Some(0.5));
        assert_eq!(unit("width='20mm'"), Some(0.264583));
        assert_eq!(unit("width='20px' height='100%' viewBox='0 0 400 10'"), None);
    }

    #[test]
    fn faults_name_their_line() {
        let cases = [
            ("<line x1='0,5' stroke='red'/>", "line 2: `x1` is `0,5`"),
            ("<path d='M0 0L1' stroke='red'/>", "line 2: a path's `d`"),
            ("<g id='a'><use href='#a'/></g>", "refer to themselves"),
            ("<path d='M5 1A1e120 2 0 0 1 7 1' stroke='red'/>", "line 2: a path with arcs"),
            ("<g>", "not valid XML"),
        ];
        for (body, cause) in cases {
            let message = svg("", body).unwrap_err().0;
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(svg("", "<line x2='2' stroke='pink'/>").unwrap().unknown, [("#ffc0cb".into(), DVec2::X)]);
    }
}
