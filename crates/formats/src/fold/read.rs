//! Reading FOLD. Adjacency, classes and attributes are not read: real files get them wrong.

use flexure_geometry::{Assignment, Crease, FaceOrder, Mesh, Role, reached};
use glam::DVec3;
use serde::Deserialize;
use smallvec::SmallVec;

use crate::ReadError;
use crate::text::{decode, quoted};

/// The first frame of a file that has coordinates, and edges or faces.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// Its geometry.
    pub mesh: Mesh,
    /// Of its faces: its own, or else those of the last frame that has the same faces and orders them.
    pub orders: Vec<FaceOrder>,
    /// Metres to one unit, if the file says.
    pub unit: Option<f64>,
    /// Whether its y points down the screen, as Oriedita's and ORIPA's do.
    pub y_down: bool,
    /// Whether it says that it is a folded form, and no crease pattern.
    pub is_folded: bool,
    /// What was passed over.
    pub notes: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
struct Frame {
    vertices_coords: Option<Vec<SmallVec<[Option<f64>; 3]>>>,
    edges_vertices: Option<Vec<[Index; 2]>>,
    edges_assignment: Option<Vec<char>>,
    #[serde(rename = "edges_foldAngle", alias = "edges_foldAngles")]
    edges_angle: Option<Vec<Option<f64>>>,
    file_spec: Option<serde_json::Value>,
    file_creator: Option<serde_json::Value>,
    faces_vertices: Option<Vec<SmallVec<[Index; 4]>>>,
    faces_edges: Option<Vec<SmallVec<[Index; 4]>>>,
    frame_classes: Option<serde_json::Value>,
    #[serde(rename = "faceOrders")]
    face_orders: Option<Vec<(Index, Index, f32)>>,
    frame_unit: Option<String>,
    frame_parent: Option<Index>,
    frame_inherit: Option<bool>,
    file_frames: Option<Vec<Frame>>,
}

/// JSON has one kind of number, and some writers give indices as `3.0`.
#[derive(Clone, Copy, PartialEq, Deserialize)]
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
    let creator =
        top.file_creator.as_ref().and_then(serde_json::Value::as_str).unwrap_or_default().to_lowercase();
    let y_down = ["oriedita", "oripa"].iter().any(|name| creator.starts_with(name));
    let is_old = top.file_spec.as_ref().and_then(serde_json::Value::as_f64) == Some(1.0);
    let later = top.file_frames.take().unwrap_or_default();
    let mut frames: Vec<Frame> = std::iter::once(top).chain(later).collect();
    let placed =
        holding(&frames, |frame| frame.vertices_coords.as_ref().is_some_and(|list| !list.is_empty()));
    let joined = holding(&frames, |frame| {
        frame.edges_vertices.as_ref().is_some_and(|list| !list.is_empty())
            || frame.faces_vertices.as_ref().is_some_and(|list| !list.is_empty())
    });
    let chosen = (0..frames.len()).find(|&i| placed[i] && joined[i]).or(placed.iter().position(|&is| is));
    let chosen =
        chosen.ok_or_else(|| ReadError("no frame has `vertices_coords`, so there is no shape".into()))?;

    // Taking each frame out of the list also ends a cycle of parents.
    let mut frame = std::mem::take(&mut frames[chosen]);
    while let (Some(true), Some(Index(number))) = (frame.frame_inherit, frame.frame_parent) {
        let parent = frames.get_mut(number as usize).map(std::mem::take);
        let parent = parent
            .ok_or_else(|| ReadError(format!("`frame_parent` is {number}, but there is no such frame")))?;
        frame = Frame {
            vertices_coords: frame.vertices_coords.or(parent.vertices_coords),
            faces_edges: frame.faces_edges.or(parent.faces_edges),
            frame_classes: frame.frame_classes.or(parent.frame_classes),
            edges_vertices: frame.edges_vertices.or(parent.edges_vertices),
            edges_assignment: frame.edges_assignment.or(parent.edges_assignment),
            edges_angle: frame.edges_angle.or(parent.edges_angle),
            faces_vertices: frame.faces_vertices.or(parent.faces_vertices),
            face_orders: frame.face_orders.or(parent.face_orders),
            frame_unit: frame.frame_unit.or(parent.frame_unit),
            ..parent
        };
    }
    let (name, mut notes) =
        (frame.frame_unit.as_deref().unwrap_or_default().trim().to_lowercase(), Vec::new());
    let unit = metres(&name);
    if unit.is_none() && !["unit", "px", ""].contains(&&*name) {
        notes.push(format!("the length of its `frame_unit`, {}, is unknown", quoted(&name)));
    }
    notes.extend((frames.len() > 1).then(|| format!("frames passed over: {}", frames.len() - 1)));
    let classes = frame.frame_classes.as_ref().and_then(serde_json::Value::as_array);
    let is = |class: &str| classes.is_some_and(|classes| classes.iter().any(|own| own == class));
    let is_folded = is("foldedForm") && !is("creasePattern");
    let has_same_faces = |other: &Frame| match &other.faces_vertices {
        Some(faces) => Some(faces) == frame.faces_vertices.as_ref(),
        None => other.frame_inherit == Some(true) && other.frame_parent == Some(Index(chosen as u32)),
    };
    let later = frames.into_iter().rev().filter(has_same_faces).find_map(|other| other.face_orders);
    let listed = frame.face_orders.take().filter(|own| !own.is_empty()).or(later).unwrap_or_default();
    let mesh = frame.mesh(is_old).map_err(ReadError)?;
    let orders = orders(&listed, mesh.faces.len()).map_err(ReadError)?;
    Ok(Fold { mesh, orders, unit, y_down, is_folded, notes })
}

/// Whether each frame has something, of its own or from its parents.
fn holding(frames: &[Frame], has: impl Fn(&Frame) -> bool) -> Vec<bool> {
    let inheriting = (0..).zip(frames).filter(|(_, frame)| frame.frame_inherit == Some(true));
    let links = inheriting.filter_map(|(child, frame)| Some([frame.frame_parent?.0, child]));
    let owners = (0..).zip(frames).filter(|(_, frame)| has(frame)).map(|(number, _)| number);
    reached(frames.len(), links.collect(), owners.collect())
}

/// The corners of a face, each where one of its edges meets the one before.
fn corners(face: &[Index], edges: &[[Index; 2]]) -> Option<SmallVec<[u32; 4]>> {
    let ends = |i: usize| edges.get(face[i % face.len()].0 as usize);
    let corner = |i: usize| {
        ends(i)?.iter().find(|end| ends(i + face.len() - 1).is_some_and(|before| before.contains(end)))
    };
    (0..face.len()).map(|i| corner(i).map(|own| own.0)).collect()
}

/// A sign of 0 says that the order is not known.
fn orders(listed: &[(Index, Index, f32)], faces: usize) -> Result<Vec<FaceOrder>, String> {
    let order = |(entry, &(Index(f), Index(g), sign)): (usize, _)| match f.max(g) {
        face if face as usize >= faces => Err(format!(
            "`faceOrders` entry {entry} uses face {face}, but there are only {faces} faces, counted from 0"
        )),
        _ => Ok(FaceOrder { faces: [f, g], is_in_front: sign > 0.0 }),
    };
    listed.iter().enumerate().filter(|(_, own)| own.2 != 0.0).map(order).collect()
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

/// FOLD's own units, and their names in full.
fn metres(unit: &str) -> Option<f64> {
    Some(match unit.replace("metre", "meter").trim_end_matches('s') {
        "m" | "meter" => 1.0,
        "cm" | "centimeter" => 1e-2,
        "mm" | "millimeter" => 1e-3,
        "um" | "µm" | "micrometer" => 1e-6,
        "nm" | "nanometer" => 1e-9,
        "in" | "inch" | "inche" => 0.0254,
        "pt" | "point" => 0.0254 / 72.0,
        "ft" | "foot" | "feet" => 0.3048,
        _ => return None,
    })
}

impl Frame {
    fn mesh(self, is_old: bool) -> Result<Mesh, String> {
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
        for (number, face) in self
            .faces_edges
            .iter()
            .flatten()
            .enumerate()
            .filter(|_| self.faces_vertices.as_ref().is_none_or(Vec::is_empty))
        {
            let broken =
                || format!("the edges of face {number} in `faces_edges` do not follow each other around it");
            mesh.faces.push(&corners(face, &edges).ok_or_else(broken)?);
        }
        let (letters, mut angles) =
            (self.edges_assignment.unwrap_or_default(), self.edges_angle.unwrap_or_default());
        for (key, length) in [("edges_assignment", letters.len()), ("edges_foldAngle", angles.len())] {
            if length != 0 && length != edges.len() {
                return Err(format!("`{key}` has {length} entries for {} edges; give one each", edges.len()));
            }
        }
        let largest = angles.iter().flatten().fold(0.0, |most: f64, angle| most.max(angle.abs()));
        if is_old && largest > 0.0 && largest <= std::f64::consts::PI + 1e-3 {
            return Err(
                "no fold angle exceeds π, and a FOLD 1.0 file may be in radians; give degrees, and set \
                        `file_spec` to 1.2"
                    .into(),
            );
        }
        // Angles that are all zero describe the flat sheet, and say nothing of its folding.
        if largest == 0.0 && !letters.is_empty() {
            angles.clear();
        }
        for (edge, ends) in edges.iter().enumerate() {
            let role = role(letters.get(edge).copied(), angles.get(edge).copied());
            let role = role.map_err(|problem| format!("edge {edge} {problem}"))?;
            mesh.creases.extend(role.map(|role| Crease { ends: ends.map(|end| end.0), role }));
        }
        if mesh.faces.is_empty() && mesh.creases.is_empty() {
            let role = Assignment::Unassigned.into();
            mesh.creases.extend(edges.iter().map(|ends| Crease { ends: ends.map(|end| end.0), role }));
        }
        Ok(mesh)
    }
}

/// An angle of null makes a crease a free hinge, as in Origami Simulator.
fn role(letter: Option<char>, degrees: Option<Option<f64>>) -> Result<Option<Role>, String> {
    let angle = degrees.flatten().map(f64::to_radians);
    let by_angle = angle.map(|angle| Assignment::of_angle(angle, 0.0));
    let assignment = match (letter.map(|letter| letter.to_ascii_uppercase()), by_angle) {
        _ if degrees.flatten().is_some_and(|degrees| degrees.abs() > 180.001) => {
            return Err("has a fold angle beyond ±180°".into());
        }
        (None, None) => return Ok(None),
        (Some('B' | 'C'), _) => Assignment::Border,
        (Some('M' | 'V'), _) if degrees == Some(None) => Assignment::Unassigned,
        (Some('M'), Some(Assignment::Valley)) | (Some('V'), Some(Assignment::Mountain)) => {
            return Err(
                "has an angle against its letter; a mountain's is negative, and a valley's positive".into()
            );
        }
        (Some('M'), _) => Assignment::Mountain,
        (Some('V'), _) => Assignment::Valley,
        (Some('F' | 'J'), _) => Assignment::Flat,
        (Some('U'), None | Some(Assignment::Flat)) => Assignment::Unassigned,
        (Some('U') | None, Some(assignment)) => assignment,
        (Some(letter), _) => return Err(format!("is assigned {letter:?}; use B, M, V, F, U, C or J")),
    };
    Ok(Some(Role {
        assignment,
        magnitude: angle.filter(|_| assignment.sign() != 0.0).map(f64::abs),
        group: None,
    }))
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
        assert_eq!((clean.unit, clean.mesh.creases[0].role.assignment), (Some(1e-3), Assignment::Valley));
        let in_child = CLEAN
            .replace(r#""edges_v"#, r#""file_frames": [{"frame_parent": 0, "frame_inherit": true, "edges_v"#)
            + "]}";
        for form in [
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
            inherited.into(),
            in_child,
            CLEAN.replace("mm", "Millimetres"),
        ] {
            let fold = read(form.as_bytes()).unwrap();
            assert_eq!((fold.mesh, fold.unit), (clean.mesh.clone(), clean.unit));
        }
    }

    #[test]
    fn a_unit_of_its_own_is_none() {
        let fold = read(CLEAN.replace("mm", "grid").as_bytes()).unwrap();
        assert!(fold.unit.is_none() && fold.notes[0].contains("`grid`"));
    }

    #[test]
    fn faults_name_their_cause() {
        let cases = [
            ("[1,1,0]", "[1,NaN,0]", "NaN"),
            ("[1,1,0]", "[1,5,1,5,0]", "vertex 2 has 5 coordinates"),
            ("[[0,2]]", "[[0,7]]", "edge 0 uses vertex 7"),
            ("[[0,2]]", "[[0,-2]]", "-2 is not an index"),
            (r#"["V"]"#, r#"["V","M"]"#, "2 entries for 1 edges"),
            (r#"["V"]"#, r#"["V"], "edges_foldAngle": [-90]"#, "edge 0 has an angle against its letter"),
            (r#"["V"]"#, r#"["V"], "edges_foldAngles": [1.57], "file_spec": 1"#, "radians"),
            (r#""faces_vertices""#, r#""faces_edges""#, "face 0 in `faces_edges`"),
        ];
        for (from, to, message) in cases {
            let error = read(CLEAN.replace(from, to).as_bytes()).unwrap_err().0;
            assert!(error.contains(message), "{error}");
        }
    }
}
