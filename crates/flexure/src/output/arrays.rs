//! Results as arrays, and `.npz` files of those.

use std::cell::OnceCell;
use std::io;
use std::path::Path;

use bytemuck::Pod;
use flexure_formats::npz::Archive;
use flexure_frame::{Diagrams, Geometry, State};
use glam::DVec3;

use super::staging::Staging;
use crate::{Error, Results, Snapshot, Step, Surface};

/// The places along a beam that its diagrams are given at.
const STATIONS: usize = 21;

/// One of the arrays of some results. Its numbers are worked out when they are asked for.
pub struct Array<'a> {
    /// As in a `.npz` file.
    pub name: &'static str,
    /// The last axis runs fastest.
    pub shape: Vec<usize>,
    rows: Rows<'a>,
}

enum Rows<'a> {
    /// Fetches one place of the first axis.
    Fetched(Box<dyn Fn(usize) -> io::Result<Vec<f64>> + 'a>),
    Indices(Vec<u32>),
}

/// All the numbers of an [`Array`].
#[allow(missing_docs, reason = "the names say it")]
pub enum Numbers {
    Reals(Vec<f64>),
    Indices(Vec<i64>),
}

impl<'a> Array<'a> {
    /// `T` must be made of f64.
    fn rows<T: Pod>(
        name: &'static str,
        shape: &[usize],
        row: impl Fn(usize) -> io::Result<Vec<T>> + 'a,
    ) -> Self {
        Self {
            name,
            shape: shape.into(),
            rows: Rows::Fetched(Box::new(move |i| row(i).map(bytemuck::cast_vec))),
        }
    }

    fn list(name: &'static str, values: Vec<f64>) -> Self {
        Self::rows(name, &[values.len()], move |i| Ok(vec![values[i]]))
    }

    fn indices<const N: usize>(name: &'static str, rows: &[[u32; N]]) -> Self {
        Self { name, shape: vec![rows.len(), N], rows: Rows::Indices(rows.as_flattened().into()) }
    }

    /// Works them out.
    pub fn numbers(&self) -> Result<Numbers, Error> {
        match &self.rows {
            Rows::Indices(indices) => {
                Ok(Numbers::Indices(indices.iter().map(|&index| index.into()).collect()))
            }
            Rows::Fetched(row) => {
                let mut all = Vec::with_capacity(self.shape.iter().product());
                let fetched = (0..self.shape[0]).try_for_each(|i| row(i).map(|row| all.extend(row)));
                fetched
                    .map_err(|cause| Error::Input(format!("cannot read `{}` back: {cause}", self.name)))?;
                Ok(Numbers::Reals(all))
            }
        }
    }
}

impl Results {
    /// The arrays that a `.npz` file of these results holds.
    pub fn arrays(&self) -> Vec<Array<'_>> {
        let (frames, model) = (self.times().len(), &self.model);
        let mut arrays = vec![Array::list("times", self.times().into())];
        let sheet = self.sheet().map(|surface| (["positions", "triangles"], surface.positions.len()));
        let skin = self.skin().map(|skin| (["skin_positions", "skin_triangles"], skin.positions.len()));
        if let Some(([positions, triangles], vertices)) = sheet.or(skin) {
            arrays.push(Array::rows(positions, &[frames, vertices, 3], |frame| self.mesh_at(frame)));
            arrays.push(Array::indices(triangles, self.triangles()));
        }
        let creases = self.creases();
        if self.sheet().is_some() {
            arrays.extend([
                Array::indices("creases", &creases),
                Array::list("target_angles", self.target_angles()),
                Array::rows("fold_angles", &[frames, creases.len()], |frame| self.fold_angles_at(frame)),
            ]);
        }
        if let Some(fitted) = model.fitted() {
            let Surface { positions, triangles, .. } = &fitted.fit.target.surface;
            arrays.extend([
                Array::rows("surface_positions", &[positions.len(), 3], |vertex| Ok(vec![positions[vertex]])),
                Array::indices("surface_triangles", triangles),
                Array::list("surface_heights", fitted.heights.clone()),
            ]);
        }
        if let Some(surface) = self.sheet().filter(|_| self.has_stresses()) {
            let (triangles, creases) = (surface.triangles.len(), creases.len());
            let of_snapshot = |name, shape: &[usize], part: fn(&Self, Snapshot) -> Vec<f64>| {
                Array::rows(name, shape, move |frame| Ok(part(self, self.snapshot_at(frame)?)))
            };
            let shape = [frames, triangles];
            arrays.extend([
                of_snapshot("stresses", &shape, |_, own| {
                    own.stresses.iter().map(|own| own.largest()).collect()
                }),
                of_snapshot("face_stresses", &[frames, triangles, 2], |_, own| {
                    own.stresses.iter().flat_map(|own| [own.front, own.back]).collect()
                }),
                of_snapshot("surface_strains", &shape, |_, own| {
                    own.stresses.iter().map(|own| own.strain).collect()
                }),
                of_snapshot("crease_moments", &[frames, creases], Self::crease_moments),
            ]);
            let mut materials =
                model.sheet().into_iter().flat_map(|sheet| &sheet.stock).flat_map(|stock| &stock.materials);
            let is_known = materials.all(|(material, _)| material.strength.is_some());
            arrays.extend(
                is_known
                    .then(|| of_snapshot("utilisations", &shape, |results, own| results.utilisations(&own))),
            );
        }
        if model.supports > 0 && !self.steps.is_empty() {
            arrays.push(Array::rows("support_reactions", &[frames, model.supports, 6], |frame| {
                Ok(self.snapshot_at(frame)?.support_reactions)
            }));
        }
        if let Some(skeleton) = self.skeleton() {
            let (nodes, beams) = (skeleton.nodes.len(), skeleton.beams.len());
            let of_state = |name, shape: &[usize], part: fn(&State, usize) -> &[DVec3]| {
                Array::rows(name, shape, move |frame| Ok(part(&self.state_at(frame)?, nodes).to_vec()))
            };
            let (elements, end) = (self.elements(), OnceCell::new());
            let own = move |beam: usize| elements.beam(beam);
            arrays.extend([
                of_state("node_positions", &[frames, nodes, 3], |state, nodes| &state.positions[..nodes]),
                of_state("node_rotations", &[frames, nodes, 3], |state, nodes| &state.rotations[..nodes]),
                of_state("node_reactions", &[frames, nodes, 6], |state, _| state.reactions.as_flattened()),
                of_state("beam_forces", &[frames, beams, 2, 6], |state, _| {
                    state.forces.as_flattened().as_flattened()
                }),
                Array::indices("beams", &skeleton.beams),
                Array::rows("beam_axes", &[beams, 3, 3], move |beam| {
                    Ok(DVec3::AXES.map(|axis| own(beam).axes * axis).into())
                }),
                Array::rows("beam_sections", &[beams, 4], move |beam| {
                    Ok([own(beam).section].map(|s| [s.area, s.iy, s.iz, s.j]).into())
                }),
                Array::rows("beam_stresses", &[frames, beams], |frame| {
                    Ok(self.beam_extremes(&self.snapshot_at(frame)?).iter().map(|own| own.stress).collect())
                }),
                Array::rows("beam_diagrams", &[beams, STATIONS, 7], move |beam| {
                    let state = match end.get() {
                        Some(state) => state,
                        None => self.state_at(self.end()).map(|state| end.get_or_init(|| state))?,
                    };
                    let mut diagrams = Diagrams::new(elements, state);
                    let stations = (0..STATIONS).map(|i| diagrams.at(beam, i as f64 / (STATIONS - 1) as f64));
                    Ok(stations.map(|([f, m], stress)| [f.x, f.y, f.z, m.x, m.y, m.z, stress]).collect())
                }),
            ]);
            if let Some(skin) = self.skin().filter(|_| model.solid().is_some()) {
                // Its skeleton bears nothing.
                arrays.retain(|own| !["beam_forces", "beam_stresses", "beam_diagrams"].contains(&own.name));
                arrays.push(Array::rows("skin_stresses", &[frames, skin.positions.len()], |frame| {
                    Ok(self.skin_stresses(&self.snapshot_at(frame)?).unwrap_or_default())
                }));
            }
            let joints = Vec::from_iter(elements.joints().map(|(_, joint)| [joint.node, joint.beam as u32]));
            let moves = Array::rows("joint_moves", &[frames, joints.len(), 6], |frame| {
                let moves = elements.joint_moves(&self.state_at(frame)?, self.geometry == Geometry::Linear);
                Ok(moves.into_iter().map(|[along, about]| [along, about * 1.0_f64.to_degrees()]).collect())
            });
            arrays.extend(
                [Array::indices("joints", &joints), moves].into_iter().filter(|_| !joints.is_empty()),
            );
        }
        if model.obstacles > 0 {
            let shape = [frames, model.obstacles, 3];
            arrays.push(Array::rows("obstacle_moves", &shape, |frame| {
                Ok(self.snapshot_at(frame)?.obstacle_moves)
            }));
            arrays.push(Array::rows("obstacle_forces", &shape, |frame| {
                Ok(self.snapshot_at(frame)?.obstacle_forces)
            }));
        }
        if model.cords > 0 {
            arrays.push(Array::rows("cord_tensions", &[frames, model.cords], |frame| {
                Ok(self.snapshot_at(frame)?.cord_tensions)
            }));
        }
        arrays.extend(self.frequencies().map(|values| Array::list("frequencies", values.into())));
        arrays.extend(self.buckling_factors().map(|values| Array::list("buckling_factors", values.into())));
        if let Some(steps) = self.curve() {
            type Column = (&'static str, fn(&Step) -> Option<f64>);
            let columns: [Column; 6] = [
                ("displacements", |step| step.displacement),
                ("forces", |step| step.force),
                ("angles", |step| step.angle),
                ("torques", |step| step.torque),
                ("volumes", |step| step.volume),
                ("pressures", |step| step.pressure),
            ];
            arrays.extend(columns.into_iter().filter_map(|(name, of)| {
                Some(Array::list(name, steps.iter().map(of).collect::<Option<_>>()?))
            }));
            arrays.push(Array::list("jumps", steps.iter().map(|step| f64::from(step.jumped)).collect()));
        }
        arrays
    }
}

pub(super) fn npz(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| {
        let mut archive = Archive::new(out);
        results.arrays().iter().try_for_each(|Array { name, shape, rows }| match rows {
            Rows::Fetched(row) => archive.reals(name, shape, row),
            Rows::Indices(indices) => archive.indices(name, shape, indices),
        })?;
        archive.finish()
    })
}
