//! A FOLD file as a mesh. Its edges are trusted before its faces.

use std::collections::HashMap;

use flexure_formats::fold::{self, Fold};
use flexure_geometry::{
    Assignment, Drawing, FaceOrder, Mesh, Surface, SurfaceError, common_plane, plane_axes,
};
use flexure_pattern::trace;
use glam::{DVec2, DVec3, dvec2};

use super::read::{Raw, placed};

/// A flat pattern's faces are traced from its edges if it has none, or some are missing or disagree with those.
pub(crate) fn of_fold(bytes: &[u8], tolerance: Option<f64>) -> Result<Raw, String> {
    let Fold { mut mesh, mut orders, unit, y_down, is_folded, mut notes } =
        fold::read(bytes).map_err(|error| error.0)?;
    let holes = drop_holes(&mut mesh, &mut orders);
    notes
        .extend((holes > 0).then(|| format!("faces with only borders around them, taken as holes: {holes}")));
    let normal = common_plane(&mesh.positions).filter(|_| !mesh.creases.is_empty());
    let Some((normal, facing)) = normal.and_then(|normal| Some((normal, facing(&mesh, normal)?))) else {
        return Ok(Raw { faces: mesh.faces.len(), mesh, orders, unit, notes, ..Raw::default() });
    };
    if is_folded && mesh.faces.is_empty() {
        return Err(
            "this is a folded form with no faces, and not a crease pattern; export the pattern".into()
        );
    }
    let retraced = match agreement(&mesh) {
        Agreement::Whole => None,
        Agreement::Gaps => {
            traced(&mesh, normal, y_down, tolerance).ok().filter(|raw| raw.faces > mesh.faces.len())
        }
        Agreement::None => Some(traced(&mesh, normal, y_down, tolerance)?),
    };
    let Some(mut raw) = retraced else {
        // Mountains and valleys are as they were seen on the screen, whichever way the faces run.
        if y_down && facing > 0.0 && !is_folded && orders.is_empty() {
            mesh.faces = mesh.faces.iter().map(|face| Vec::from_iter(face.iter().rev().copied())).collect();
        }
        return Ok(Raw { faces: mesh.faces.len(), mesh, orders, unit, notes, ..Raw::default() });
    };
    raw.notes.extend(
        (!mesh.faces.is_empty())
            .then(|| "its faces disagree with its edges, so they were traced anew".into()),
    );
    raw.notes.extend((!orders.is_empty()).then(|| "the order of its old faces was passed over".into()));
    raw.notes.extend(notes);
    Ok(Raw { unit, ..raw })
}

fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    face.iter().zip(face.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

fn unordered([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The area of a flat mesh's faces as seen along a normal, with its sign. None if it is folded flat, so that
/// neighbours lie on the same side of an edge. Its lines then cross where the paper's do not.
fn facing(mesh: &Mesh, normal: DVec3) -> Option<f64> {
    let at =
        |vertex: u32| mesh.positions.get(vertex as usize).map_or(DVec3::ZERO, |own| own - mesh.positions[0]);
    let area = |face: &[u32]| sides(face).map(|[a, b]| at(a).cross(at(b)).dot(normal) / 2.0).sum::<f64>();
    let mut lefts = Vec::new();
    for (face, area) in mesh.faces.iter().map(|face| (face, area(face))) {
        lefts.extend(sides(face).map(|[a, b]| if area > 0.0 { [a, b] } else { [b, a] }));
    }
    lefts.sort_unstable();
    let is_shut =
        |[a, b]: [u32; 2]| lefts.get(lefts.partition_point(|&own| own < [a, b]) + 1) == Some(&[a, b]);
    let mut creases = mesh.creases.iter().filter(|crease| crease.role.assignment.is_crease());
    let is_folded = creases.any(|crease| is_shut(crease.ends) || is_shut([crease.ends[1], crease.ends[0]]));
    (!is_folded).then(|| mesh.faces.iter().map(area).sum())
}

/// Programs that trace faces also list holes, and the outside. Each side of those is a border with a face beyond it.
fn drop_holes(mesh: &mut Mesh, orders: &mut Vec<FaceOrder>) -> usize {
    let borders = mesh.creases.iter().filter(|crease| crease.role.assignment == Assignment::Border);
    let mut uses: HashMap<_, usize> = borders.map(|crease| (unordered(crease.ends), 0)).collect();
    mesh.faces
        .iter()
        .flat_map(sides)
        .for_each(|side| _ = uses.entry(unordered(side)).and_modify(|count| *count += 1));
    let is_hole =
        |face: &[u32]| !face.is_empty() && sides(face).all(|side| uses.get(&unordered(side)) > Some(&1));
    let (mut kept, count) = (0, mesh.faces.len());
    let numbers = Vec::from_iter(mesh.faces.iter().map(|face| {
        (!is_hole(face)).then(|| {
            kept += 1;
            kept - 1
        })
    }));
    if kept == 0 || kept as usize == count {
        return 0;
    }
    mesh.faces =
        mesh.faces.iter().zip(&numbers).filter_map(|(face, number)| number.and(Some(face))).collect();
    let renumbered = |order: &FaceOrder| {
        Some(FaceOrder {
            faces: [numbers[order.faces[0] as usize]?, numbers[order.faces[1] as usize]?],
            ..*order
        })
    };
    *orders = orders.iter().filter_map(renumbered).collect();
    count - kept as usize
}

/// Of the faces with the edges.
enum Agreement {
    Whole,
    /// An edge that is no border has a face on only one side.
    Gaps,
    None,
}

fn agreement(mesh: &Mesh) -> Agreement {
    let is_slit = |face: &[u32]| {
        (1..face.len()).any(|i| face[i..].iter().take(64).any(|&corner| corner == face[i - 1]))
    };
    let inner = || mesh.creases.iter().filter(|crease| crease.role.assignment != Assignment::Border);
    // With no outline, the edges do not say where the paper is.
    if inner().count() == mesh.creases.len() && !mesh.faces.is_empty() {
        return Agreement::Whole;
    }
    match Surface::new(mesh, 0.0) {
        Ok((_, repairs)) if repairs.stray_edges > 0 => Agreement::None,
        Ok((surface, _)) => {
            let mut edges = inner().filter_map(|crease| surface.find_edge(crease.ends));
            if edges.any(|edge| surface.edges[edge].wings.is_none()) {
                Agreement::Gaps
            } else {
                Agreement::Whole
            }
        }
        Err(SurfaceError::NoFaces | SurfaceError::Tangled(_)) => Agreement::None,
        Err(_) if mesh.faces.iter().any(|face| face.len() > 4 && is_slit(face)) => Agreement::None,
        Err(_) => Agreement::Whole,
    }
}

fn traced(mesh: &Mesh, normal: DVec3, y_down: bool, tolerance: Option<f64>) -> Result<Raw, String> {
    let ([right, up], level) = (plane_axes(normal), normal * normal.dot(mesh.positions[0]));
    let up = if y_down { -up } else { up };
    let in_space = |point: DVec2| level + right * point.x + up * point.y;
    let points = mesh.positions.iter().map(|position| dvec2(position.dot(right), position.dot(up))).collect();
    let traced = trace(&Drawing { points, lines: mesh.creases.clone(), tolerance, ..Drawing::default() });
    let mut raw = Raw::from(traced.map_err(|error| placed(error, in_space))?);
    let troubles = raw.troubles.iter_mut().map(|trouble| &mut trouble.position);
    raw.mesh.positions.iter_mut().chain(troubles).for_each(|point| *point = in_space(point.truncate()));
    Ok(raw)
}
