//! Which creases, faces and borders of a sheet a table means.

use flexure_geometry::{Assignment, Bounds, Edge, Refinement, Surface, nearest_on_triangle};
use glam::DVec3;

use super::Sheet;
use crate::model::select::{Places, distance_to_line};
use crate::scene::{Crease, Direction, Fault, Seam, Selector};

/// The distance to the triangle that is nearest to a point, and that triangle.
pub(super) fn nearest_triangle(surface: &Surface, point: DVec3) -> (f64, usize) {
    let gap = |corners: &[u32; 3]| {
        nearest_on_triangle(corners.map(|vertex| surface.positions[vertex as usize]), point).distance(point)
    };
    surface.triangles.iter().map(gap).zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

impl Sheet {
    fn ends(&self, edge: &Edge) -> [DVec3; 2] {
        edge.ends.map(|end| self.surface.positions[end as usize])
    }

    /// Places in the surface's edges.
    pub fn creases(&self, table: &Crease) -> Result<Vec<usize>, Fault> {
        let (edges, places, selector) = (&self.surface.edges, Places::of_sheet(self), table.selector());
        let between = |selector: Selector| {
            let selected = places.select(selector)?;
            let is_within = |&i: &usize| edges[i].ends.iter().all(|end| selected.binary_search(end).is_ok());
            Ok::<_, Fault>(Vec::from_iter((0..edges.len()).filter(is_within)))
        };
        let mut found = match (&table.edges, selector.near) {
            (Some(_), _) if !selector.is_empty() => {
                return Err(Fault::new("edges", "`edges` selects by itself; remove the other key"));
            }
            (Some(pairs), _) => {
                let mut found = Vec::new();
                for (i, pair) in pairs.iter().enumerate() {
                    let ends = places.listed(pair).map_err(|fault| fault.under(format!("edges.{i}")))?;
                    // Refining, or a crossing, may have cut the edge into several.
                    let line = Some([0, 1].map(|end| self.surface.positions[ends[end] as usize]));
                    let pieces = self
                        .surface
                        .find_edge([ends[0], ends[1]])
                        .map_or_else(|| between(Selector { line, ..selector }), |edge| Ok(vec![edge]))?;
                    if pieces.is_empty() {
                        return Err(Fault::new(
                            format!("edges.{i}"),
                            format!("no edge joins vertices {} and {}", pair[0], pair[1]),
                        ));
                    }
                    found.extend(pieces);
                }
                found
            }
            (None, Some(point)) if (Selector { near: None, ..selector }).is_empty() => {
                self.crease_near(point)
            }
            (None, _) if selector.is_empty() => (0..edges.len()).collect(),
            (None, _) => between(selector)?,
        };
        let group = table.group.as_ref().map(|name| {
            let place = self.surface.groups.iter().position(|group| group == name);
            let known = || self.groups().join(", ");
            place.ok_or_else(|| {
                Fault::new("group", format!("there is no group `{name}`; this sheet has [{}]", known()))
            })
        });
        let (group, creates) =
            (group.transpose()?, table.angle.is_some() && (table.edges.is_some() || table.line.is_some()));
        let assignment = table.assignment.map(|direction| match direction {
            Direction::Mountain => Assignment::Mountain,
            Direction::Valley => Assignment::Valley,
            Direction::Unassigned => Assignment::Unassigned,
        });
        found.retain(|&i| {
            let Edge { role, wings, .. } = edges[i];
            (role.assignment.is_crease() || (creates && wings.is_some()))
                && assignment.is_none_or(|wanted| wanted == role.assignment)
                && group.is_none_or(|wanted| role.group == Some(wanted as u32))
        });
        match found.is_empty() {
            true => Err(Fault::new(
                "",
                "this selects no crease; `flexure info SCENE -o NAME.png` draws the sheet",
            )),
            false => Ok(found),
        }
    }

    /// The nearest crease, from one junction to the next.
    fn crease_near(&self, point: DVec3) -> Vec<usize> {
        let (edges, mut at) = (&self.surface.edges, vec![Vec::new(); self.surface.positions.len()]);
        let lines = || (0..edges.len()).filter(|&i| edges[i].role.assignment != Assignment::Flat);
        lines().for_each(|i| edges[i].ends.iter().for_each(|&end| at[end as usize].push(i)));
        let gaps = lines()
            .filter(|&i| edges[i].role.assignment.is_crease())
            .map(|i| (distance_to_line(self.ends(&edges[i]), point), i));
        let (mut pending, mut found) = (
            Vec::from_iter(gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, i)| i)),
            std::collections::BTreeSet::new(),
        );
        while let Some(i) = pending.pop() {
            if found.insert(i) {
                pending.extend(
                    edges[i]
                        .ends
                        .iter()
                        .map(|&end| &at[end as usize])
                        .filter(|both| both.len() == 2)
                        .flatten(),
                );
            }
        }
        found.into_iter().collect()
    }

    /// The triangles whose corners are all selected; with `near` the nearest panel's; and with nothing, all.
    pub fn triangles(&self, selector: Selector) -> Result<Vec<usize>, Fault> {
        let (triangles, all) = (&self.surface.triangles, 0..self.surface.triangles.len());
        if selector.is_empty() {
            return Ok(all.collect());
        }
        let selected = Places::of_sheet(self).select(selector)?;
        if let Some(point) = selector.near {
            let nearest = nearest_triangle(&self.surface, point).1;
            let (panels, _) = self.surface.regions(|edge| !edge.role.assignment.is_crease());
            return Ok(all.filter(|&i| panels[i] == panels[nearest]).collect());
        }
        let found = Vec::from_iter(
            all.filter(|&i| triangles[i].iter().all(|corner| selected.binary_search(corner).is_ok())),
        );
        match found.is_empty() {
            true => Err(Fault::new("", "this selects no whole face; widen it, or use `near`")),
            false => Ok(found),
        }
    }

    /// The vertices that a seam joins.
    pub fn pairs(&self, seam: &Seam) -> Result<Vec<[u32; 2]>, Fault> {
        let pairs = self.pattern_pairs(seam)?;
        let Some(mesh) = &self.mesh else { return Ok(pairs) };
        Ok(Refinement { surface: self.surface.clone(), carriers: mesh.carriers.clone() }.matched(&pairs))
    }

    fn pattern_pairs(&self, seam: &Seam) -> Result<Vec<[u32; 2]>, Fault> {
        let (places, at) = (Places::of_sheet(self), |vertex: u32| self.surface.positions[vertex as usize]);
        if let Some(pairs) = &seam.vertices {
            let pair = |(i, pair): (usize, &[u32; 2])| {
                places
                    .listed(pair)
                    .map(|ends| [ends[0], ends[1]])
                    .map_err(|fault| fault.under(format!("vertices.{i}")))
            };
            return pairs.iter().enumerate().map(pair).collect();
        }
        let key = if seam.sides.is_some() { "sides" } else { "lines" };
        let border = |i: usize| {
            let (side, line) = (seam.sides.map(|sides| sides[i]), seam.lines.map(|lines| lines[i]));
            let mut vertices = places
                .named(Selector { side, line, ..Selector::default() })
                .map_err(|fault| Fault::new(key, fault.problem))?;
            let longest =
                DVec3::AXES[Bounds::around(vertices.iter().map(|&vertex| at(vertex))).sides().max_position()];
            let along = line.map_or(longest, |[from, to]| to - from);
            vertices.sort_by(|&a, &b| at(a).dot(along).total_cmp(&at(b).dot(along)));
            Ok::<_, Fault>(vertices)
        };
        let (one, other) = (border(0)?, border(1)?);
        if one.len() != other.len() {
            return Err(Fault::new(
                key,
                format!("the borders have {} and {} vertices, and must match", one.len(), other.len()),
            ));
        }
        Ok(one.into_iter().zip(other).map(Into::into).collect())
    }
}
