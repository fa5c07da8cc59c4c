//! ORIPA's `.opx`: a Java bean in XML, which leaves out every property that is zero.

use flexure_geometry::Assignment;

use crate::text::{decode, number};
use crate::xml::{at_node, parse};
use crate::{Lines, ReadError, cp};

/// Reads a file, and turns its y upward.
pub fn read(bytes: &[u8]) -> Result<Lines, ReadError> {
    let (text, mut all) = (decode(bytes), Vec::new());
    let document = parse(&text)?;
    let is_line = |node: &roxmltree::Node| {
        node.has_tag_name("object") && node.attribute("class") == Some("oripa.OriLineProxy")
    };
    for line in document.descendants().filter(is_line) {
        let property = |name: &str| {
            let holder = line.children().find(|child| child.attribute("property") == Some(name));
            let Some(value) = holder.and_then(|holder| holder.first_element_child()) else { return Ok(0.0) };
            number(value.text().unwrap_or_default().trim().as_bytes())
                .map_err(|problem| at_node(value, problem))
        };
        let kind = property("type")?;
        let assignment = if kind == 4.0 { Assignment::Unassigned } else { cp::assignment(kind) };
        all.push((assignment, [property("x0")?, property("y0")?, property("x1")?, property("y1")?]));
    }
    Ok(cp::drawn(all))
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn properties_go_by_name_and_default_to_zero() {
        let text = r#"<java><array class="oripa.OriLineProxy"><void><object class="oripa.OriLineProxy">
            <void property="y1"><double>2.0</double></void><void property="type"><int>4</int></void>
            </object></void></array></java>"#;
        let drawing = read(text.as_bytes()).unwrap().drawing;
        assert_eq!(drawing.points, [dvec2(0.0, 0.0), dvec2(0.0, -2.0)]);
        assert_eq!(drawing.lines[0].role.assignment, Assignment::Unassigned);
        assert!(read(text.replace("2.0", "2,0").as_bytes()).unwrap_err().0.starts_with("line 2"));
    }
}
