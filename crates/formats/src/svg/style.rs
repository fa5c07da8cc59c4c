//! CSS as browsers take it, put in the older form that usvg reads. That stops at the first declaration that it
//! does not know, and lets a bad value outrank a good one.

use std::collections::HashMap;
use std::fmt::Write;

use svgtypes::{Length, LengthListParser, LengthUnit, Paint, Transform};

use crate::text::quoted;

/// Those that bear on where a line is, what it looks like, and what clips it.
const PROPERTIES: &[&str] = &[
    "clip-path",
    "clip-rule",
    "color",
    "display",
    "fill",
    "fill-rule",
    "font-size",
    "mask",
    "mask-type",
    "opacity",
    "overflow",
    "stop-color",
    "stop-opacity",
    "stroke",
    "stroke-dasharray",
    "stroke-opacity",
    "stroke-width",
    "transform",
    "transform-origin",
    "visibility",
];
/// In bytes, of a value with its variables filled in, and of one within another.
const LONGEST_VALUE: usize = 10_000;
const DEEPEST_VARIABLE: usize = 8;

/// The values of custom properties.
pub(super) type Variables<'a> = HashMap<&'a str, &'a str>;

pub(super) fn is_property(name: &str) -> bool {
    PROPERTIES.contains(&name)
}

/// The pixels in one of a unit that is a real length.
pub(super) fn pixels_in(unit: LengthUnit) -> Option<f64> {
    Some(match unit {
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc => 16.0,
        _ => return None,
    })
}

pub(super) fn unreadable(name: &str, value: &str) -> String {
    let advice = if value.contains(',') && !value.contains('.') { "; write decimal points" } else { "" };
    format!("`{name}` is {}, which cannot be read{advice}", quoted(value))
}

/// Splits at any of some marks, outside brackets and quotes. Each part ends with its mark.
fn parts<'a>(text: &'a str, marks: &'a str) -> impl Iterator<Item = &'a str> {
    let (mut depth, mut quote) = (0, None);
    text.split_inclusive(move |letter| {
        match (letter, quote) {
            ('"' | '\'', None) => quote = Some(letter),
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('(' | '{', _) => depth += 1,
            (')' | '}', _) => depth = (depth - 1).max(0),
            _ => {}
        }
        depth == 0 && quote.is_none() && marks.contains(letter)
    })
}

/// A function's name and its arguments.
fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    let (name, arguments) = text.trim().strip_suffix(')')?.split_once('(')?;
    Some((name, parts(arguments, ",").map(|own| own.trim_end_matches(',').trim()).collect()))
}

pub(super) fn uncommented(text: &str) -> String {
    let mut pieces = text.split("/*");
    let first = pieces.next().into_iter();
    first.chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1))).collect()
}

fn declarations(block: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = parts(block, ";").filter_map(|own| own.trim_end_matches(';').split_once(':'));
    pairs.map(|(name, value)| (name.trim(), value.trim()))
}

pub(super) fn variables(block: &str) -> impl Iterator<Item = (&str, &str)> {
    declarations(block).filter(|(name, _)| name.starts_with("--"))
}

/// Each rule's selectors and declarations. Those that depend on the medium are left out.
pub(super) fn rules(sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    let rules = parts(sheet, "};").filter_map(|rule| rule.strip_suffix('}')?.split_once('{'));
    rules
        .map(|(selectors, block)| (selectors.trim(), block))
        .filter(|(selectors, _)| !selectors.starts_with('@'))
}

/// The declarations that count.
pub(super) fn block(text: &str, variables: &Variables) -> Result<String, String> {
    let mut plain = String::new();
    for (name, given) in declarations(text) {
        let (name, (given, rank)) = (name.to_lowercase(), given.split_once('!').unwrap_or((given, "")));
        if is_property(&name)
            && let Some(value) = value(&name, given, variables)?
        {
            _ = write!(plain, "{name}:{value}{};", if rank.is_empty() { "" } else { " !important" });
        }
    }
    Ok(plain)
}

fn filled(text: &str, variables: &Variables) -> Option<String> {
    let mut text = text.trim().to_string();
    for _ in 0..DEEPEST_VARIABLE {
        let Some(start) = text.find("var(") else { return Some(text) };
        let used = parts(&text[start..], ")").next()?;
        let (name, fallback) =
            used[4..].strip_suffix(')').map(|own| own.split_once(',').unwrap_or((own, "")))?;
        let value = variables.get(name.trim()).copied().unwrap_or(fallback).trim().to_string();
        if value.len() > LONGEST_VALUE {
            break;
        }
        text.replace_range(start..start + used.len(), &value);
    }
    None
}

/// None for one that a browser would pass over. A decimal comma is an error, since its author meant a number.
pub(super) fn value(name: &str, given: &str, variables: &Variables) -> Result<Option<String>, String> {
    let Some(value) = filled(given, variables) else { return Ok(None) };
    let lower = value.to_lowercase();
    let is_valid = match name {
        _ if lower == "inherit" => return Ok(Some(lower)),
        "stroke" | "fill" | "color" | "stop-color" => return Ok(paint(&value)),
        "transform" => return Ok(transform(&value)),
        "opacity" | "stroke-opacity" | "stop-opacity" | "stroke-width" if value.contains(',') => {
            return Err(unreadable(name, &value));
        }
        "opacity" | "stroke-opacity" | "stop-opacity" | "stroke-width" => value.parse::<Length>().is_ok(),
        "stroke-dasharray" => lower == "none" || LengthListParser::from(&*value).all(|own| own.is_ok()),
        "visibility" => return Ok(["visible", "hidden", "collapse"].contains(&&*lower).then_some(lower)),
        "display" => return Ok((!lower.is_empty()).then_some(lower)),
        _ => true,
    };
    Ok((is_valid && !value.is_empty()).then_some(value))
}

fn paint(value: &str) -> Option<String> {
    if let Some(("light-dark", both)) = call(value) {
        return both.first().filter(|light| !light.starts_with("light-dark")).and_then(|light| paint(light));
    }
    let Ok(colour) = color::parse_color(value) else {
        let value = if value.eq_ignore_ascii_case("currentcolor") { "currentColor" } else { value };
        return Paint::from_str(value).is_ok().then(|| value.into());
    };
    let colour = colour.to_alpha_color::<color::Srgb>().to_rgba8();
    Some(format!("rgba({},{},{},{})", colour.r, colour.g, colour.b, f64::from(colour.a) / 255.0))
}

/// SVG's own form, from CSS's with its units.
fn transform(value: &str) -> Option<String> {
    if value.parse::<Transform>().is_ok() {
        return Some(value.into());
    }
    let number = |text: &str| {
        let angles = [("deg", 1.0), ("grad", 0.9), ("rad", 1.0_f64.to_degrees()), ("turn", 360.0)];
        let angle =
            |(unit, degrees): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * degrees);
        angles.into_iter().find_map(angle).or_else(|| match text.parse().ok()? {
            Length { number, unit: LengthUnit::None | LengthUnit::Px } => Some(number),
            Length { number, unit } => Some(number * pixels_in(unit)?),
        })
    };
    let step = |text: &str| {
        let (name, arguments) = call(text)?;
        let numbers = arguments.into_iter().map(number).collect::<Option<Vec<f64>>>()?;
        Some(match (&*name.to_lowercase(), &numbers[..]) {
            ("translate" | "translatex", [x]) => format!("translate({x})"),
            ("translatey", [y]) => format!("translate(0,{y})"),
            ("translate", [x, y]) | ("translate3d", [x, y, _]) => format!("translate({x},{y})"),
            ("translatez", [_]) => "scale(1)".into(),
            ("scale", [both]) => format!("scale({both})"),
            ("scalex", [x]) => format!("scale({x},1)"),
            ("scaley", [y]) => format!("scale(1,{y})"),
            ("scale", [x, y]) | ("scale3d", [x, y, _]) => format!("scale({x},{y})"),
            ("rotate" | "rotatez", [angle]) => format!("rotate({angle})"),
            ("skew" | "skewx", [angle]) => format!("skewX({angle})"),
            ("skewy", [angle]) => format!("skewY({angle})"),
            ("skew", [x, y]) => format!("matrix(1,{},{},1,0,0)", y.to_radians().tan(), x.to_radians().tan()),
            ("matrix", [a, b, c, d, e, f]) => format!("matrix({a},{b},{c},{d},{e},{f})"),
            _ => return None,
        })
    };
    if value == "none" { Some("scale(1)".into()) } else { parts(value, ")").map(step).collect() }
}
