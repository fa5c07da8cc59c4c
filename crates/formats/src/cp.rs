//! The `.cp` of ORIPA, Oriedita and Box Pleating Studio: a line of `type x0 y0 x1 y1` for each segment.

use flexure_geometry::{Assignment, Drawing};
use glam::dvec2;

use crate::ReadError;
use crate::text::{at_line, decode, lines, number, words};

/// The kinds of line that both of ORIPA's formats have. Any other is a guide.
pub(crate) fn assignment(kind: f64) -> Assignment {
    match kind {
        1.0 => Assignment::Border,
        2.0 => Assignment::Mountain,
        3.0 => Assignment::Valley,
        _ => Assignment::Flat,
    }
}

/// Reads a file, and turns its y upward.
pub fn read(bytes: &[u8]) -> Result<Drawing, ReadError> {
    let (text, mut drawing) = (decode(bytes), Drawing::default());
    if text.trim_start().starts_with('{') {
        return Err(ReadError("this is FOLD under another name; end its name in .fold".into()));
    }
    let text = text.as_bytes();
    for line in lines(text) {
        let numbers: Result<Vec<f64>, _> = words(line).map(number).collect();
        match numbers.map_err(|problem| at_line(text, line, problem))?[..] {
            [] => {}
            [kind, x0, y0, x1, y1] if (kind + x0 + y0 + x1 + y1).is_finite() => {
                drawing.push([dvec2(x0, -y0), dvec2(x1, -y1)], assignment(kind).into());
            }
            _ => return Err(at_line(text, line, "expected five finite numbers: type x0 y0 x1 y1")),
        }
    }
    Ok(drawing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_numbers_are_read_and_faults_name_their_line() {
        let drawing = read(b"2\t-0.0 2.5E1 1 1\r\n\r\n4 0 0 1 1").unwrap();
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
