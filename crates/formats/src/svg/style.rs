//! The few CSS properties that a crease pattern needs, cascaded as a browser would.

use roxmltree::Node;
use simplecss::{AttributeOperator, Declaration, DeclarationTokenizer, PseudoClass, StyleSheet};
use svgtypes::{Color, Length, LengthUnit, Paint};

use crate::text::quoted;

const PROPERTIES: [&str; 7] =
    ["color", "stroke", "stroke-opacity", "opacity", "stroke-dasharray", "visibility", "display"];

#[derive(Clone, Copy)]
pub(super) struct Style {
    colour: Color,
    pub stroke: Option<Color>,
    stroke_opacity: f64,
    /// The element's own. That of a group around it, such as a dimmed layer, does not count.
    opacity: f64,
    /// The count of numbers in the dash pattern.
    pub dashes: usize,
    pub visible: bool,
    pub displayed: bool,
}

struct Element<'a>(Node<'a, 'a>);

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}

impl Style {
    pub const INITIAL: Self = Self {
        colour: Color { red: 0, green: 0, blue: 0, alpha: 255 },
        stroke: None,
        stroke_opacity: 1.0,
        opacity: 1.0,
        dashes: 0,
        visible: true,
        displayed: true,
    };

    /// The share of a full fold.
    pub fn alpha(&self) -> f64 {
        self.opacity * self.stroke_opacity * self.stroke.map_or(0.0, |colour| f64::from(colour.alpha) / 255.0)
    }

    /// The style of a child element.
    pub fn of<'a>(self, node: Node<'a, 'a>, sheet: &StyleSheet<'a>) -> Result<Self, String> {
        // Attributes yield to rules, which are in order of specificity, and those to the element's own style.
        let mut values = PROPERTIES.map(|name| (node.attribute(name), false));
        let rules = sheet.rules.iter().filter(|rule| rule.selector.matches(&Element(node)));
        let own = DeclarationTokenizer::from(node.attribute("style").unwrap_or_default());
        for Declaration { name, value, important } in
            rules.flat_map(|rule| rule.declarations.iter().copied()).chain(own)
        {
            if let Some(i) =
                PROPERTIES.iter().position(|&known| known == name).filter(|&i| important || !values[i].1)
            {
                values[i] = (Some(value), important);
            }
        }
        let mut style = Self { opacity: 1.0, ..self };
        for (name, (value, _)) in PROPERTIES.into_iter().zip(values) {
            let Some(value) = value.map(str::trim).filter(|&value| value != "inherit") else { continue };
            let unreadable = || format!("`{name}` is {}, which cannot be read", quoted(value));
            let share = || match value.parse() {
                Ok(Length { number, unit: LengthUnit::None }) if !value.contains(',') => {
                    Ok(number.clamp(0.0, 1.0))
                }
                Ok(Length { number, unit: LengthUnit::Percent }) => Ok((number / 100.0).clamp(0.0, 1.0)),
                _ => Err(unreadable()),
            };
            match name {
                "color" => style.colour = value.parse().unwrap_or(style.colour),
                "stroke" => {
                    style.stroke = match Paint::from_str(value).map_err(|_| unreadable())? {
                        Paint::Color(colour) => Some(colour),
                        Paint::CurrentColor => Some(style.colour),
                        Paint::None => None,
                        // A gradient has no one colour, and counts as one that means nothing.
                        _ => Some(Color::white()),
                    }
                }
                "stroke-opacity" => style.stroke_opacity = share()?,
                "opacity" => style.opacity = share()?,
                "stroke-dasharray" => {
                    let lengths = svgtypes::LengthListParser::from(value).map_while(Result::ok);
                    style.dashes = lengths.filter(|length| length.number > 0.0).count();
                }
                "visibility" => style.visible = value == "visible",
                _ => style.displayed = value != "none",
            }
        }
        Ok(style)
    }
}
