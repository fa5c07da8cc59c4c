//! What the XML formats share.

use roxmltree::{Document, Node, ParsingOptions};

use crate::ReadError;

/// In bytes.
const MOST_EXPANDED: usize = 200_000_000;

/// Illustrator's files have a document type, with entities.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, ReadError> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|entity| {
        let (_, quoted) = entity.split_at(entity.find(['"', '\''])?);
        quoted[1..].split(&quoted[..1]).next()
    });
    // An entity within another can multiply it by up to 255, where the parser stops.
    let (longest, nests) =
        values.fold((0, false), |(longest, nests), own| (own.len().max(longest), nests || own.contains('&')));
    if longest > 0
        && (longest * if nests { 255 } else { 1 }).saturating_mul(text.matches('&').count()) > MOST_EXPANDED
    {
        return Err(ReadError(
            "its entities could expand to over 200 MB; save it as plain SVG or XML".into(),
        ));
    }
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .map_err(|error| ReadError(format!("not valid XML: {error}")))
}

/// A problem with an element, with the number of its line.
pub(crate) fn at_node(node: Node, problem: impl std::fmt::Display) -> ReadError {
    ReadError(format!("line {}: {problem}", node.document().text_pos_at(node.range().start).row))
}

#[test]
fn entities_are_read_unless_they_would_fill_the_memory() {
    let text = |length, uses| {
        format!("<!DOCTYPE a [<!ENTITY b '{}'>]><a>{}</a>", "x".repeat(length), "&b;".repeat(uses))
    };
    assert_eq!(parse(&text(2, 2)).unwrap().root_element().text(), Some("xxxx"));
    assert!(parse(&text(100_000, 100_000)).unwrap_err().0.contains("200 MB"));
}
