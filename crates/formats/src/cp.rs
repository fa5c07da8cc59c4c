//! The `.cp` of ORIPA, Oriedita and Box Pleating Studio: a line of `type x0 y0 x1 y1` for each segment.

use flexure_geometry::Assignment;
use glam::dvec2;

use crate::text::{at_line, decode, lines, number, words};
use crate::{Lines, ReadError};

/// The kinds of line that both of ORIPA's formats have. Any other is a guide.
pub(crate) fn assignment(kind: f64) -> Assignment {
    match kind {
        1.0 => Assignment::Border,
        2.0 => Assignment::Mountain,
        3.0 => Assignment::Valley,
        _ => Assignment::Flat,
    }
}

/// From lines as `x0 y0 x1 y1`, with y down. ORIPA saves some with NaN ends, and does not draw them.
pub(crate) fn drawn(all: Vec<(Assignment, [f64; 4])>) -> Lines {
    let (mut lines, count) = (Lines { y_down: true, ..Lines::default() }, all.len());
    for (assignment, [x0, y0, x1, y1]) in
        all.into_iter().filter(|(_, ends)| !ends.iter().any(|own| own.is_nan()))
    {
        lines.drawing.push([dvec2(x0, -y0), dvec2(x1, -y1)], assignment.into());
    }
    let dropped = count - lines.drawing.lines.len();
    lines.notes.extend((dropped > 0).then(|| format!("lines dropped because their ends are NaN: {dropped}")));
    lines
}

/// Reads a file, and turns its y upward.
pub fn read(bytes: &[u8]) -> Result<Lines, ReadError> {
    let (text, mut all) = (decode(bytes), Vec::new());
    if text.trim_start().starts_with('{') {
        return Err(ReadError("this is FOLD under another name; end its name in .fold".into()));
    }
    let text = text.as_bytes();
    for line in lines(text) {
        let numbers: Result<Vec<f64>, _> = words(line).map(number).collect();
        match numbers.map_err(|problem| at_line(text, line, problem))?[..] {
            [] => {}
            [kind, x0, y0, x1, y1] => all.push((assignment(kind), [x0, y0, x1, y1])),
            _ => return Err(at_line(text, line, "expected five numbers: type x0 y0 x1 y1")),
        }
    }
    Ok(drawn(all))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_numbers_are_read_and_faults_name_their_line() {
        let drawing = read(b"2\t-0.0 2.5E1 1 1\r\n\r\n4 0 0 1 1\n3 NaN 0 1 1").unwrap().drawing;
        let kinds = Vec::from_iter(drawing.lines.iter().map(|line| line.role.assignment));
        assert_eq!(
            (drawing.points[0], kinds),
            (dvec2(0.0, -25.0), vec![Assignment::Mountain, Assignment::Flat])
        );
        for (text, cause) in
            [("1 0 0 1 1\n2 0,5 0 1 1", "line 2: `0,5`"), ("1 0 0 1", "line 1"), (" {}", ".fold")]
        {
            assert!(read(text.as_bytes()).unwrap_err().0.contains(cause));
        }
    }
}
