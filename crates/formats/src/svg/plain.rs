//! A file written again with only what can bear on a line, checked, and with its layers' names noted.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use quick_xml::escape::escape;
use roxmltree::{Node, NodeId};
use svgtypes::{Length, NumberListParser, PathParser, ViewBox};

use super::style::{self, Variables, unreadable};
use crate::ReadError;
use crate::xml::at_node;

pub(super) const DEEPEST: usize = 200;
/// Each is tried on every element.
const MOST_RULES: usize = 2000;
/// With each `use` of one counted again. It is usvg's own limit.
const MOST_ELEMENTS: usize = 1_000_000;
/// Likewise the bytes of paths.
const MOST_DATA: usize = 200_000_000;
/// usvg compares every pair of the regions that clip.
const MOST_CLIPS: usize = 50_000;
/// An arc is cut into more pieces the larger it is, without end.
const LARGEST: f64 = 1e12;

const CONTAINERS: &[&str] = &[
    "svg",
    "g",
    "a",
    "switch",
    "use",
    "symbol",
    "defs",
    "clipPath",
    "mask",
    "linearGradient",
    "radialGradient",
];
const SHAPES: &[&str] = &["line", "rect", "circle", "ellipse", "polygon", "polyline", "path"];
/// They draw no line, but a `switch` may choose them.
const OTHERS: &[&str] = &["text", "image", "stop"];
const LENGTHS: &[&str] = &["x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height"];
const VERBATIM: &[&str] = &[
    "class",
    "clipPathUnits",
    "d",
    "href",
    "maskContentUnits",
    "maskUnits",
    "offset",
    "points",
    "preserveAspectRatio",
    "requiredExtensions",
    "requiredFeatures",
    "systemLanguage",
    "viewBox",
];

pub(super) struct Plain<'a> {
    pub text: String,
    /// What each `id` is called.
    pub names: HashMap<Cow<'a, str>, &'a str>,
    pub oriedita: bool,
    seen: HashSet<&'a str>,
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|own| own.name() == name).map(|own| own.value())
}

impl<'a> Plain<'a> {
    /// The `view` becomes its size, so that usvg does not scale it.
    pub fn of(root: Node<'a, 'a>, view: Option<ViewBox>) -> Result<Self, ReadError> {
        let mut ids = HashMap::new();
        for node in root.descendants() {
            node.attribute("id").into_iter().for_each(|id| _ = ids.entry(id).or_insert(node));
        }
        weigh(root, &ids, &mut HashMap::new(), 0)?;
        // Oriedita draws its pattern with `line` alone, but for small marks on the vertices.
        let oriedita = ids.get("crease-pattern").is_some_and(|layer| {
            layer
                .children()
                .filter(Node::is_element)
                .all(|own| matches!(own.tag_name().name(), "line" | "rect" | "circle"))
        });

        let styles = root.descendants().filter(|node| node.has_tag_name("style"));
        let texts =
            styles.flat_map(|node| node.children()).filter(Node::is_text).filter_map(|node| node.text());
        let given = style::uncommented(&String::from_iter(texts));
        let variables =
            Variables::from_iter(style::rules(&given).flat_map(|(_, block)| style::variables(block)));
        let (mut sheet, mut rules) = (String::new(), 0);
        for (selectors, block) in style::rules(&given) {
            let block = style::block(block, &variables)
                .map_err(|problem| ReadError(format!("in its CSS, {problem}")))?;
            if !block.is_empty() {
                rules += selectors.split(',').count();
                _ = write!(sheet, "{}{{{block}}}", selectors.replace(":root", "svg"));
            }
        }
        if rules > MOST_RULES {
            return Err(ReadError("it has over 2,000 CSS rules; export it with styles as attributes".into()));
        }
        let mut plain = Self { text: String::new(), names: HashMap::new(), oriedita, seen: HashSet::new() };
        let size = view.map(|view| format!(r#" width="{}" height="{}""#, view.w, view.h));
        plain.element(
            root,
            (&size.unwrap_or_default(), &format!("<style>{}</style>", escape(&sheet))),
            &variables,
        )?;
        Ok(plain)
    }

    /// With some more `attributes` and a `last` child.
    fn element(
        &mut self,
        node: Node<'a, 'a>,
        (attributes, last): (&str, &str),
        inherited: &Variables,
    ) -> Result<(), ReadError> {
        let (tag, id) = (node.tag_name().name(), node.attribute("id").unwrap_or_default());
        let is_svg = node.tag_name().namespace() == node.document().root_element().tag_name().namespace();
        // Oriedita adds captions, and pictures of the folded model.
        let is_extra = self.oriedita && (id == "text" || id.starts_with("folded-figure"));
        if !is_svg || is_extra || ![CONTAINERS, SHAPES, OTHERS].iter().any(|tags| tags.contains(&tag)) {
            return Ok(());
        }
        let (own, here) = (style::uncommented(node.attribute("style").unwrap_or_default()), |problem| {
            at_node(node, problem)
        });
        let mut variables = Cow::Borrowed(inherited);
        style::variables(&own).for_each(|(name, value)| _ = variables.to_mut().insert(name, value));

        _ = write!(self.text, "<{tag}{attributes}");
        let label = attribute(node, "label").or(attribute(node, "data-name"));
        let is_first = !id.is_empty() && self.seen.insert(id);
        if label.is_some() || !id.is_empty() {
            let key: Cow<str> =
                if is_first { id.into() } else { format!("layer {}", node.id().get()).into() };
            self.attribute("id", &key);
            self.names.insert(key, label.unwrap_or(id));
        }
        let is_drawn = !OTHERS[..2].contains(&tag);
        for (name, value) in node.attributes().map(|own| (own.name(), own)).filter_map(|(name, own)| {
            let is_link = name == "href"
                && is_drawn
                && node.attribute("href").is_none_or(|plain| std::ptr::eq(plain, own.value()));
            (is_link || (name != "href" && own.namespace().is_none())).then(|| (name, own.value()))
        }) {
            if style::is_property(name) {
                let plain = style::value(name, value, &variables).map_err(here)?;
                if plain.is_none() && name == "transform" && value.contains('(') {
                    return Err(here(unreadable(name, value)));
                }
                plain.iter().for_each(|value| self.attribute(name, value));
            } else if is_drawn && (VERBATIM.contains(&name) || LENGTHS.contains(&name)) {
                let is_replaced = !attributes.is_empty() && matches!(name, "width" | "height");
                if !is_replaced && !matches!(value.trim(), "" | "auto" | "null") {
                    check(name, value).map_err(here)?;
                    self.attribute(name, value.trim());
                }
            } else if name.starts_with("data-") || name.starts_with("system") || name.starts_with("required")
            {
                self.attribute(name, value);
            }
        }
        let block = style::block(&own, &variables).map_err(here)?;
        (!block.is_empty()).then(|| self.attribute("style", &block));
        self.text.push('>');
        for child in node.children().filter(|child| child.is_element() && CONTAINERS.contains(&tag)) {
            self.element(child, ("", ""), &variables)?;
        }
        _ = write!(self.text, "{last}</{tag}>");
        Ok(())
    }

    fn attribute(&mut self, name: &str, value: &str) {
        _ = write!(self.text, r#" {name}="{}""#, escape(value));
    }
}

/// usvg would put a shape with a bad number in the wrong place, or cut it short.
fn check(name: &str, value: &str) -> Result<(), String> {
    let is_large = match name {
        "d" if value.trim() != "none" => {
            let error = PathParser::from(value).find_map(Result::err);
            error.map_or(Ok(()), |error| Err(format!("a path's `d` cannot be read: {error}")))?;
            let lists = value.split(|letter: char| letter.is_alphabetic() && !"eE".contains(letter));
            lists
                .flat_map(|list| NumberListParser::from(list).map_while(Result::ok))
                .any(|own| own.abs() > LARGEST)
        }
        "points" => NumberListParser::from(value)
            .try_fold(false, |is_large, own| own.map(|own| is_large || own.abs() > LARGEST))
            .map_err(|_| unreadable(name, value))?,
        _ if LENGTHS.contains(&name) => {
            value.trim().parse::<Length>().map_err(|_| unreadable(name, value))?.number.abs() > LARGEST
        }
        _ => false,
    };
    if is_large { Err(format!("`{name}` has a number beyond 1e12")) } else { Ok(()) }
}

/// The elements, bytes of paths and regions that clip in an element, with all that it uses; and how deep they nest.
fn weigh(
    node: Node,
    ids: &HashMap<&str, Node>,
    known: &mut HashMap<NodeId, [usize; 4]>,
    depth: usize,
) -> Result<[usize; 4], ReadError> {
    let too_deep = || at_node(node, "elements nest over 200 deep, or refer to themselves");
    if let Some(&weight) = known.get(&node.id()) {
        return if depth + weight[3] > DEEPEST { Err(too_deep()) } else { Ok(weight) };
    }
    if depth > DEEPEST {
        return Err(too_deep());
    }
    let data = node.attribute("d").or(node.attribute("points")).map_or(0, str::len);
    let mut weight =
        [1, data, usize::from(matches!(node.tag_name().name(), "svg" | "symbol" | "clipPath" | "mask")), 0];
    let link = attribute(node, "href").filter(|_| node.has_tag_name("use"));
    // What clips a clip nests within it.
    let is_clip = node.ancestors().any(|own| matches!(own.tag_name().name(), "clipPath" | "mask"));
    let clips = node
        .attributes()
        .filter(|_| is_clip)
        .filter_map(|own| own.value().split_once("url(")?.1.split(')').next());
    let used =
        link.into_iter().chain(clips).filter_map(|link| ids.get(link.trim().strip_prefix('#')?)).copied();
    for child in node.children().filter(Node::is_element).chain(used) {
        let own = weigh(child, ids, known, depth + 1)?;
        weight = [weight[0] + own[0], weight[1] + own[1], weight[2] + own[2], weight[3].max(own[3] + 1)];
        if weight[0] > MOST_ELEMENTS || weight[1] > MOST_DATA || weight[2] > MOST_CLIPS {
            let limits = "a million elements, 200 MB of paths, or 50,000 symbols and clips";
            return Err(ReadError(format!("with every use counted, it has over {limits}; use DXF or FOLD")));
        }
    }
    known.extend(node.has_attribute("id").then_some((node.id(), weight)));
    Ok(weight)
}
