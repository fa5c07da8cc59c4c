//! Naming what the author of a scene really did wrong, where the parser names only where it gave up.

use toml::de::{DeTable, DeValue};

use super::Scene;
use super::reading::{Slip, read};
use crate::error::BACKSLASH;

/// In a user's words.
pub(super) fn explain(Slip { message, span }: &Slip, text: &str) -> String {
    let message = message.replace("field `", "key `").replace("variant `", "value `");
    let span = span.clone().unwrap_or_default();
    let (before, (own, after)) = (
        text.get(..span.start).unwrap_or_default(),
        text.get(span.start..).unwrap_or_default().split_at_checked(span.len()).unwrap_or_default(),
    );
    let line =
        [before.rsplit('\n').next(), Some(own), after.lines().next()].map(Option::unwrap_or_default).concat();
    if let Some(problem) = typography(line.split('#').next().unwrap_or_default(), own) {
        return problem;
    }
    if message.starts_with("unknown ") {
        return unknown(&message);
    }
    let has_comma = |text: &[u8]| text.windows(3).any(|own| matches!(own, [b'0'..=b'9', b',', b'0'..=b'9']));
    if message.starts_with("this list") && has_comma(own.as_bytes()) {
        return format!("{message}; if a number has a decimal comma, write a decimal point");
    }
    if text.as_bytes().get(span.start.saturating_sub(1)..span.start + 2).is_some_and(has_comma) {
        return "a number has a decimal comma; write a decimal point".into();
    }
    if line.contains('\\')
        && (message.contains("escape") || message.contains("unicode") || message.contains("hex"))
    {
        return BACKSLASH.into();
    }
    let start = before.rfind(['=', ',', '[', '\n']).map_or(0, |at| at + 1);
    if let Some(unit) = unit(text[start..].split([',', ']', '}', '#', '\n']).next().unwrap_or_default()) {
        return format!(
            "a number takes no unit such as `{unit}`; give it bare, in metres, kilograms, seconds, newtons, pascals or degrees"
        );
    }
    let plain = [
        ("u32", "a whole number from 0 up"),
        ("u64", "a whole number from 0 up"),
        ("usize", "a whole number from 0 up"),
        ("f64", "a number"),
    ];
    plain.iter().fold(message, |message, (jargon, plain)| {
        message.replace(&format!("expected {jargon}"), &format!("expected {plain}"))
    })
}

/// What a word processor or a PDF puts in, in the part at fault or outside the strings of its line.
fn typography(line: &str, own: &str) -> Option<String> {
    let own = if own.contains('\n') { "" } else { own };
    line.split(['"', '\'']).step_by(2).chain([own]).flat_map(str::chars).find_map(|letter| match letter {
        '\u{2010}'..='\u{2015}' | '−' => {
            Some(format!("`{letter}` is a typographic minus; type a plain `-`"))
        }
        '\u{2018}'..='\u{201f}' | '«' | '»' => {
            Some(format!("`{letter}` is a typographic quote; type a plain `\"`"))
        }
        '\u{a0}' | '\u{2009}' | '\u{202f}' => {
            Some("this line has a typographic space; type a plain one".into())
        }
        _ => None,
    })
}

/// What follows the number in a value such as `0.1 mm`.
fn unit(value: &str) -> Option<&str> {
    let value = value.trim().trim_matches(['"', '\'']);
    let ends = value.char_indices().map(|(at, _)| at).take(40);
    let end = ends
        .filter(|&end| {
            value[..end].ends_with(|last: char| last.is_ascii_digit()) && value[..end].parse::<f64>().is_ok()
        })
        .last()?;
    let unit = value[end..].trim();
    let is_unit =
        unit.starts_with(|first: char| first.is_alphabetic() || "°%".contains(first)) && unit.len() <= 12;
    (is_unit && value.parse::<f64>().is_err()).then_some(unit)
}

/// From serde's "unknown key `a`, expected one of `b`, `c`".
fn unknown(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (given, (head, expected)) =
        (names.next().unwrap_or_default(), message.split_once(", expected ").unwrap_or((message, "")));
    if message.starts_with("unknown key") && is_top_level(given) {
        return format!(
            "`{given}` is not a key of this table; as a key of the whole scene, it goes above the first [table]"
        );
    }
    let given = given.to_lowercase();
    let distance = |name: &str| {
        let (edits, length) = (strsim::damerau_levenshtein(&given, name), name.len().max(given.len()));
        let is_part = given.len() >= 4
            && (name.starts_with(&given) || name.split(['_', '-']).any(|word| word == given));
        let is_longer = name.len() >= 4 && given.starts_with(name);
        (is_part || is_longer || edits < length && edits <= (length / 3).max(1)).then_some(edits)
    };
    let near = Vec::from_iter(names.filter_map(|name| Some((distance(name)?, name))));
    let least = near.iter().map(|own| own.0).min();
    let nearest = Vec::from_iter(near.iter().filter(|own| Some(own.0) == least).map(|own| own.1));
    match nearest.is_empty() {
        true => message.into(),
        false => format!("{head}; did you mean `{}`? Expected {expected}", nearest.join("` or `")),
    }
}

fn is_top_level(key: &str) -> bool {
    let is_known = |slip: Slip| !slip.message.starts_with("unknown field");
    DeTable::parse(&format!("{key} = 1"))
        .is_ok_and(|table| read::<Scene>(&DeValue::Table(table.into_inner())).err().is_none_or(is_known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slip_is_named() {
        let cases = [
            ("gravity = [0, 0, -9,81]", "length of 4, and needs 3; if a number has a decimal comma"),
            ("gravity = [0, 0]", "length of 2, and needs 3"),
            ("[[support]]\nbox = [[0, 0, 0], [1, 1, 1, 1]]", "line 2: this list has a length of 4"),
            ("[[load]]\nforce = [{ time = 1, value = [1, 2, 3, 4] }]", "length of 4"),
            ("[frame]\nbeams = [[0, 1, 2]]", "length of 3, and needs 2"),
            ("[static]\nsteps = 10.5", "a whole number"),
            ("[support]\nside = '-x'", "[[support]]"),
            ("[[sheet]]\nfile = 'a'", "as in [sheet]"),
            ("[sheet]\nsize = 0.1 mm", "no unit such as `mm`"),
            ("[sheet]\nsize = '1e-1mm'", "no unit such as `mm`"),
            ("sheet = { miura = { angle = 30° } }", "no unit such as `°`"),
            ("gravity = [0, 0, −9.81]", "typographic minus"),
            ("[[support]]\nside = \"–x\"", "typographic minus"),
            ("[sheet]\nfile = “a.svg”", "typographic quote"),
            ("[sheet]\nfile = \"C:\\Users\\me\\a.svg\"", "backslash"),
            ("[sheet]\nfile = \"C:\\models\\a.svg\"", "backslash"),
            ("[static]\ngravity = [0, 0, -10]", "above the first [table]"),
            ("[[support]]\nside = 'y'", "did you mean `-y` or `+y`?"),
            ("[sheet.material]\nyield = 1", "did you mean `crease_yield`?"),
            ("[sheet.material]\nyuong = 1", "did you mean `young`?"),
            ("[frame.material]\nyield = 1", "unknown key `yield`, expected"),
        ];
        for (text, cause) in cases {
            let message = text.parse::<Scene>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn a_whole_number_may_have_a_point() {
        let scene: Scene =
            "version = 1.0\nstatic.steps = 10.0\nsupport = [{ nodes = [2e0] }]".parse().unwrap();
        assert_eq!((scene.r#static.unwrap().steps, &scene.supports[0].nodes), (10, &Some(vec![2])));
    }
}
