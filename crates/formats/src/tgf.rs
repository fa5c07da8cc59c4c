//! The trivial graph format as libigl uses it for skeletons: lines of `id x y z`, a `#`, and lines of two ids.

use std::collections::HashMap;
use std::io::{self, Write};

use flexure_geometry::Skeleton;

use crate::ReadError;
use crate::text::{self, at_line, quoted};

/// Reads the nodes, in the file's order, and the beams. Further columns are passed over.
pub fn read(bytes: Vec<u8>) -> Result<Skeleton, ReadError> {
    let text = text::unmarked(bytes);
    let (mut skeleton, mut numbers, mut in_edges) = (Skeleton::default(), HashMap::new(), false);
    for line in text::lines(&text) {
        let (mut words, here) = (text::words(line), |problem: String| at_line(&text, line, problem));
        let Some(id) = words.next() else { continue };
        if id.starts_with(b"#") {
            in_edges = !skeleton.nodes.is_empty();
        } else if in_edges {
            let node = |id: &[u8]| {
                numbers.get(id).copied().ok_or_else(|| here(format!("there is no node {}", quoted(id))))
            };
            skeleton.beams.push([node(id)?, node(words.next().unwrap_or_default())?]);
        } else if numbers.insert(id, skeleton.nodes.len() as u32).is_none() {
            skeleton.nodes.push(text::point(&text, &mut words).map_err(here)?.0);
        } else {
            return Err(here(format!(
                "node {} is listed twice; a line with `#` must come before the edges",
                quoted(id)
            )));
        }
    }
    Ok(skeleton)
}

/// Writes a skeleton, with ids from 1.
pub fn write(out: &mut dyn Write, skeleton: &Skeleton) -> io::Result<()> {
    (1..)
        .zip(&skeleton.nodes)
        .try_for_each(|(id, node)| writeln!(out, "{id} {} {} {}", node.x, node.y, node.z))?;
    writeln!(out, "#")?;
    skeleton.beams.iter().try_for_each(|[a, b]| writeln!(out, "{} {}", a + 1, b + 1))?;
    writeln!(out, "#")
}
