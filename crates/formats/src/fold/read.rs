//! Reading FOLD. Adjacency, classes and attributes are not read: real files get them wrong.

use flexure_geometry::{Assignment, Crease, Mesh};
use glam::DVec3;
use serde::Deserialize;
use smallvec::SmallVec;

use crate::ReadError;
use crate::text::{decode, quoted};

/// The first frame of a file that has coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// Its geometry.
    pub mesh: Mesh,
    /// Metres to one unit, if the file says.
    pub unit: Option<f64>,
    /// The frames that were passed over.
    pub other_frames: usize,
}

#[derive(Clone, Default, Deserialize)]
struct Frame {
    vertices_coords: Option<Vec<SmallVec<[Option<f64>; 3]>>>,
    edges_vertices: Option<Vec<[Index; 2]>>,
    edges_assignment: Option<Vec<char>>,
    faces_vertices: Option<Vec<SmallVec<[Index; 4]>>>,
    frame_unit: Option<String>,
    frame_parent: Option<Index>,
    frame_inherit: Option<bool>,
    file_frames: Option<Vec<Frame>>,
}

/// JSON has one kind of number, and some writers give indices as `3.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Index(u32);

impl TryFrom<f64> for Index {
    type Error = String;
    fn try_from(number: f64) -> Result<Self, String> {
        let index = number as u32;
        (f64::from(index) == number)
            .then_some(Self(index))
            .ok_or_else(|| format!("{number} is not an index from 0 up"))
    }
}

/// Reads a file.
pub fn read(bytes: &[u8]) -> Result<Fold, ReadError> {
    let text = decode(bytes);
    let mut top: Frame = serde_json::from_str(&text).map_err(|error| syntax_error(&text, &error))?;
    let later = top.file_frames.take().unwrap_or_default();
    let mut frames: Vec<Frame> = std::iter::once(top).chain(later).collect();
    let chosen =
        frames.iter().position(|frame| frame.vertices_coords.as_ref().is_some_and(|list| !list.is_empty()));
    let chosen =
        chosen.ok_or_else(|| ReadError("no frame has `vertices_coords`, so there is no shape".into()))?;

    // Taking each frame out of the list also ends a cycle of parents.
    let mut frame = std::mem::take(&mut frames[chosen]);
    while let (Some(true), Some(Index(number))) = (frame.frame_inherit, frame.frame_parent) {
        let parent = frames.get_mut(number as usize).map(std::mem::take);
        let parent = parent
            .ok_or_else(|| ReadError(format!("`frame_parent` is {number}, but there is no such frame")))?;
        frame = Frame {
            vertices_coords: frame.vertices_coords,
            edges_vertices: frame.edges_vertices.or(parent.edges_vertices),
            edges_assignment: frame.edges_assignment.or(parent.edges_assignment),
            faces_vertices: frame.faces_vertices.or(parent.faces_vertices),
            frame_unit: frame.frame_unit.or(parent.frame_unit),
            ..parent
        };
    }
    let unit = frame.frame_unit.as_deref().map(metres).transpose()?.flatten();
    Ok(Fold { mesh: frame.mesh().map_err(ReadError)?, unit, other_frames: frames.len() - 1 })
}

fn syntax_error(text: &str, error: &serde_json::Error) -> ReadError {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().as_bytes();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    ReadError(match rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") {
        true => format!(
            "line {}, column {}: a number is NaN or infinite; give a finite one",
            error.line(),
            error.column()
        ),
        false => format!("not valid FOLD: {error}"),
    })
}

fn metres(unit: &str) -> Result<Option<f64>, ReadError> {
    Ok(Some(match unit.trim().to_lowercase().as_str() {
        "unit" | "px" | "" => return Ok(None),
        "m" => 1.0,
        "cm" => 1e-2,
        "mm" => 1e-3,
        "um" => 1e-6,
        "nm" => 1e-9,
        "in" => 0.0254,
        "pt" => 0.0254 / 72.0,
        _ => {
            let known = "m, cm, mm, um, nm, in, pt, or unit for none";
            return Err(ReadError(format!(
                "`frame_unit` is {}, whose length is unknown; use {known}",
                quoted(unit)
            )));
        }
    }))
}

impl Frame {
    fn mesh(self) -> Result<Mesh, String> {
        let mut mesh = Mesh::default();
        for (vertex, coordinates) in self.vertices_coords.iter().flatten().enumerate() {
            // JavaScript writes NaN as null.
            let axis = |axis: usize| coordinates.get(axis).map_or(0.0, |number| number.unwrap_or(f64::NAN));
            if (3..coordinates.len()).any(|extra| axis(extra) != 0.0) {
                return Err(format!(
                    "vertex {vertex} has {} coordinates; give two or three, with decimal points",
                    coordinates.len()
                ));
            }
            mesh.positions.push(DVec3::new(axis(0), axis(1), axis(2)));
        }
        let faces = self.faces_vertices.iter().flatten();
        mesh.faces =
            faces.map(|face| face.iter().map(|index| index.0).collect::<SmallVec<[u32; 4]>>()).collect();

        let (edges, count) = (self.edges_vertices.unwrap_or_default(), mesh.positions.len());
        if let Some((i, Index(vertex))) =
            edges.as_flattened().iter().enumerate().find(|(_, end)| end.0 as usize >= count)
        {
            return Err(format!(
                "edge {} uses vertex {vertex}, but there are only {count} vertices, counted from 0",
                i / 2
            ));
        }
        let letters = self.edges_assignment.unwrap_or_default();
        if !letters.is_empty() && letters.len() != edges.len() {
            return Err(format!(
                "`edges_assignment` has {} entries for {} edges; give one each",
                letters.len(),
                edges.len()
            ));
        }
        for (edge, (ends, letter)) in edges.iter().zip(letters).enumerate() {
            let assignment = match letter.to_ascii_uppercase() {
                'B' | 'C' => Assignment::Border,
                'M' => Assignment::Mountain,
                'V' => Assignment::Valley,
                'F' | 'J' => Assignment::Flat,
                'U' => Assignment::Unassigned,
                _ => return Err(format!("edge {edge} is assigned {letter:?}; use B, M, V, F, U, C or J")),
            };
            mesh.creases.push(Crease { ends: ends.map(|end| end.0), assignment });
        }
        Ok(mesh)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = r#"{"frame_unit": "mm", "vertices_coords": [[0,0,0],[1,0,0],[1,1,0],[0,1,0]],
        "edges_vertices": [[0,2]], "edges_assignment": ["V"], "faces_vertices": [[0,1,2],[0,2,3]]}"#;

    #[test]
    fn files_as_people_save_them_read_as_the_clean_one() {
        let inherited = r#"{"frame_unit": "mm", "edges_vertices": [[0,2.0]], "edges_assignment": ["v"],
            "edges_foldAngle": [null], "faces_vertices": [[0,1,2],[0,2,3]], "app:note": {"a": 1}, "file_frames":
            [{"frame_parent": 0, "frame_inherit": true, "vertices_coords": [[0,0],[1.0,0],[1,1e0],[0,1]]}]}"#;
        let clean = read(CLEAN.as_bytes()).unwrap();
        assert_eq!((clean.unit, clean.mesh.creases[0].assignment), (Some(1e-3), Assignment::Valley));
        for form in [format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")), inherited.into()] {
            let fold = read(form.as_bytes()).unwrap();
            assert_eq!((fold.mesh, fold.unit), (clean.mesh.clone(), clean.unit));
        }
    }

    #[test]
    fn faults_name_their_cause() {
        let cases = [
            ("[1,1,0]", "[1,NaN,0]", "NaN"),
            ("[1,1,0]", "[1,5,1,5,0]", "vertex 2 has 5 coordinates"),
            ("[[0,2]]", "[[0,7]]", "edge 0 uses vertex 7"),
            ("[[0,2]]", "[[0,-2]]", "-2 is not an index"),
            (r#"["V"]"#, r#"["V","M"]"#, "2 entries for 1 edges"),
            ("mm", "furlong", "`furlong`"),
        ];
        for (from, to, message) in cases {
            let error = read(CLEAN.replace(from, to).as_bytes()).unwrap_err().0;
            assert!(error.contains(message), "{error}");
        }
    }
}
