//! What stays the same through a run, as the window needs it.

use flexure::{Assignment, DVec3, Results, Scene, Surface, Trouble, first_at_same_place, palette};
use flexure_geometry::plane_axes;
use glam::Vec2;

use crate::lines::Lines;
use crate::protocol::{Edge, Fit, Line, Model, Sheet, Troubles};

/// Its mesh starts at `rest`.
pub(super) fn describe(scene: &Scene, results: &Results, rest: &[DVec3]) -> Model {
    let skeleton = results.skeleton().cloned().unwrap_or_default();
    Model {
        rest: rest.into(),
        triangles: results.triangles().into(),
        twins: if results.sheet().is_some() { Vec::new() } else { first_at_same_place(rest) },
        sheet: results.sheet().map(|surface| sheet(scene, results, surface)),
        nodes: skeleton.nodes,
        beams: skeleton.beams,
        is_found: results.has_found_skeleton(),
        has_bones: results.has_bones(),
        clips: results.clips(),
        fit: results.summary.fit.as_ref().map(|own| Fit {
            rows: own.rows,
            columns: own.columns,
            depth: own.depths[0].midpoint(own.depths[1]),
            gap: own.gap,
        }),
        up: results.up(),
        rigidity: results.usual_rigidity().unwrap_or(1.0),
    }
}

fn sheet(scene: &Scene, results: &Results, surface: &Surface) -> Sheet {
    let (rest, Lines { straights, wholes, is_along }) = (&surface.positions, Lines::of(surface));
    let bending = scene.sheet.as_ref().and_then(|sheet| sheet.springs).map(|springs| springs.bending);
    let nearest = |vertex: u32| {
        let gap = |own: &u32| rest[*own as usize].distance(rest[vertex as usize]).to_bits();
        results.carrier(vertex).into_iter().min_by_key(gap)
    };
    let edge = |(edge, (name, whole)): (&flexure::Edge, _)| Edge {
        ends: edge.ends,
        name,
        whole,
        line: match edge.role.assignment {
            Assignment::Border => Line::Border,
            Assignment::Mountain => Line::Mountain,
            Assignment::Valley => Line::Valley,
            Assignment::Unassigned => Line::Hinge,
            Assignment::Flat => Line::None,
        },
        class: bending
            .zip(edge.hinge())
            .map(|(bending, hinge)| bending.class(edge, hinge.map(|i| rest[i as usize])) as u8),
    };
    Sheet {
        edges: surface.edges.iter().zip(straights.into_iter().zip(wholes)).map(edge).collect(),
        named: (0..rest.len() as u32).filter_map(nearest).collect(),
        is_along,
        triangle_edges: surface.triangle_edges.clone(),
        flat: surface.unfolded().iter().map(|corners| corners.map(|corner| corner.as_vec2())).collect(),
        classes: bending
            .iter()
            .flat_map(|bending| bending.classes())
            .map(|(name, stiffness)| (name.into(), stiffness))
            .collect(),
        troubles: troubles(results, surface),
    }
}

/// What reading it found, and what keeps it from folding flat.
fn troubles(results: &Results, surface: &Surface) -> Vec<Troubles> {
    let Some(axes) = surface.front().map(plane_axes) else { return Vec::new() };
    let mut all = flexure_pattern::troubles(surface);
    all.extend(results.summary.sheet.iter().flat_map(|sheet| &sheet.troubles));
    all.sort_by_key(|trouble| trouble.fault);
    let kind = |alike: &[Trouble]| Troubles {
        name: alike[0].fault.plural().into(),
        colour: palette::TROUBLES[alike[0].fault as usize],
        places: alike.iter().map(|own| Vec2::from(axes.map(|axis| axis.dot(own.position) as f32))).collect(),
    };
    all.chunk_by(|a, b| a.fault == b.fault).map(kind).collect()
}
