//! A sheet's geometry, from a file or the generator, in metres.

use std::path::Path;

use flexure_formats::{fold, obj};
use flexure_geometry::{Assignment, Bounds, Mesh, Surface, SurfaceError, weld_seams};
use flexure_sheet::SpringCounts;
use glam::DVec3;

use crate::error::{Error, LARGEST_MESH, extension, read_file};
use crate::scene::{self, Fault, Source, Waterbomb};
use crate::summary::SheetSummary;

/// The longer side of a flat pattern that states no unit: common origami paper.
const PAPER_SIDE: f64 = 0.15;

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub surface: Surface,
    /// The vertex that each one moves with: itself, unless it was welded to another.
    pub leaders: Vec<u32>,
    /// Whether each vertex belongs to a triangle. The others have no mass.
    pub used: Vec<bool>,
    /// What was mended, assumed or ignored.
    pub notes: Vec<String>,
    /// Of its springs, if it has them.
    pub springs: Option<SpringCounts>,
    faces: usize,
}

impl Sheet {
    pub fn of_scene(sheet: &scene::Sheet, source: &Source) -> Result<Self, Fault> {
        match (&sheet.file, &sheet.waterbomb) {
            (Some(file), None) => {
                Self::read(&source.resolve(file), sheet.size).map_err(|error| Fault::new("file", error))
            }
            (None, Some(pattern)) => {
                Self::generate(pattern, sheet.size).map_err(|fault| fault.under("waterbomb"))
            }
            _ => Err(Fault::new("", "[sheet] needs either a `file` or a `waterbomb` table, and not both")),
        }
    }

    pub fn generate(pattern: &Waterbomb, size: Option<f64>) -> Result<Self, Fault> {
        let mesh = pattern.mesh().map_err(|error| Fault::new(error.parameter, &error))?;
        let closed = format!("the tube closes at an angle of {:.4}°", pattern.fold_angle());
        let notes = Vec::from_iter(pattern.tube.map(|_| closed));
        Self::new(mesh, None, size, notes).map_err(|error| Fault::new("", error))
    }

    pub fn read(path: &Path, mut size: Option<f64>) -> Result<Self, Error> {
        let (mut notes, bytes) = (Vec::new(), read_file(path, LARGEST_MESH)?);
        let (mesh, leaders) = match extension(path).as_str() {
            "fold" => {
                let fold::Fold { mut mesh, unit, other_frames } =
                    fold::read(&bytes).map_err(|error| Error::in_file(path, error))?;
                mesh.positions.iter_mut().for_each(|position| *position *= unit.unwrap_or(1.0));
                if unit.is_none() && size.is_none() && mesh.is_flat() {
                    notes.push(format!(
                        "the pattern states no unit, so its longer side is taken as {PAPER_SIDE} m"
                    ));
                    size = Some(PAPER_SIDE);
                }
                notes.extend((other_frames > 0).then(|| format!("frames passed over: {other_frames}")));
                (mesh, None)
            }
            "obj" => {
                let mut mesh = obj::read(bytes).map_err(|error| Error::in_file(path, error))?.mesh;
                let leaders = weld_seams(&mut mesh);
                (mesh, Some(leaders))
            }
            _ => return Err(Error::in_file(path, "a sheet must be a .fold or .obj file")),
        };
        let counting = if leaders.is_some() && !mesh.faces.is_empty() {
            " (counting from 0, where OBJ counts from 1)"
        } else {
            ""
        };
        Self::new(mesh, leaders, size, notes)
            .map_err(|error| Error::in_file(path, format!("{error}{counting}")))
    }

    fn new(
        mesh: Mesh,
        leaders: Option<Vec<u32>>,
        size: Option<f64>,
        mut notes: Vec<String>,
    ) -> Result<Self, SurfaceError> {
        let (mut surface, repairs) = Surface::new(&mesh)?;
        if let Some(size) = size {
            let scale = size / surface.bounds().sides().max_element();
            surface.positions.iter_mut().for_each(|position| *position *= scale);
        }
        let leaders = leaders.unwrap_or_else(|| (0..mesh.positions.len() as u32).collect());
        let used = surface.used();
        let welded = (0..).zip(&leaders).filter(|&(vertex, &leader)| vertex != leader).count();
        let counted = [
            (repairs.polygons, "polygons cut into triangles"),
            (repairs.flipped, "triangles turned over to match their neighbours"),
            (repairs.stray_edges, "edges ignored because they border no face"),
            (welded, "vertices welded to close seams"),
            (
                used.iter().filter(|&&used| !used).count() - welded,
                "vertices left still because no face uses them",
            ),
        ];
        notes.extend(
            counted.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}")),
        );
        notes.extend(
            repairs.one_sided.then(|| "the sheet is one-sided, so its front changes at a seam".into()),
        );
        Ok(Self { surface, leaders, used, notes, springs: None, faces: mesh.faces.len() })
    }

    /// The vertices that belong to a triangle, and where they start.
    pub fn vertices(&self) -> impl Iterator<Item = (u32, DVec3)> + Clone {
        (0..).zip(self.surface.positions.iter().copied()).filter(|&(vertex, _)| self.used[vertex as usize])
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices().map(|(_, position)| position))
    }

    pub fn summary(&self) -> SheetSummary {
        let edges = &self.surface.edges;
        let count = |assignment| edges.iter().filter(|edge| edge.assignment == assignment).count();
        let bounds = self.bounds();
        SheetSummary {
            vertices: self.surface.positions.len(),
            edges: edges.len(),
            faces: self.faces,
            triangles: self.surface.triangles.len(),
            mountains: count(Assignment::Mountain),
            valleys: count(Assignment::Valley),
            size: bounds.sides().max_element(),
            bounds: [bounds.min, bounds.max],
            springs: self.springs.clone(),
        }
    }
}
