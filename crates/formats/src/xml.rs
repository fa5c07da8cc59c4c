//! What the XML formats share.

use roxmltree::{Document, Node, ParsingOptions};

use crate::ReadError;

/// Illustrator's files have a document type, with entities.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, ReadError> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .map_err(|error| ReadError(format!("not valid XML: {error}")))
}

/// A problem with an element, with the number of its line.
pub(crate) fn at_node(node: Node, problem: impl std::fmt::Display) -> ReadError {
    ReadError(format!("line {}: {problem}", node.document().text_pos_at(node.range().start).row))
}
