//! Moving a bound mesh.

use flexure_frame::{Geometry, Placement};
use flexure_solver::vectorised;
use glam::{DAffine3, DMat3, DQuat, DVec3, Mat4};
use rayon::prelude::*;

use crate::binding::{BATCH, Batch, Influence, entry};
use crate::tracks::Station;
use crate::{Binding, Joints};

/// Skeletal animation in viewers allows about this many joints, and four on a vertex.
const MOST_JOINTS: usize = 250;

/// The columns of the matrix that takes a point's offset from the centre to its displacement.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Shift([f32; 16]);

/// A binding's stations, placed on a deformed frame.
pub struct Pose<'a> {
    binding: &'a Binding,
    /// For each station, where it takes the space around it.
    maps: Vec<DAffine3>,
    shifts: Vec<Shift>,
}

/// A binding cut down to what glTF can play.
pub struct Rig {
    /// The stations that serve as joints, and each one's frame at rest, with x along its limb.
    pub joints: Vec<(usize, DAffine3)>,
    /// For each vertex, four joints and their weights.
    pub weights: Vec<([u16; 4], [f32; 4])>,
}

impl Binding {
    /// `place` gives the section at a share of a beam's length.
    pub fn pose(&self, geometry: Geometry, place: impl Fn(usize, f64) -> Placement + Sync) -> Pose<'_> {
        let spread_bends = self.joints == Joints::Hermite && geometry != Geometry::Linear;
        let map = |(Station { place, tangent, .. }, rest): (Station, &Station)| {
            let stretch = DMat3::from_cols(tangent * tangent.x, tangent * tangent.y, tangent * tangent.z)
                * place.strain;
            let linear =
                place.turn + if geometry == Geometry::Linear { stretch } else { place.turn * stretch };
            DAffine3::from_mat3_translation(linear, place.position - linear * rest.place.position)
        };
        let stations = self
            .tracks
            .iter()
            .flat_map(|track| track.posed(&place, spread_bends).into_iter().zip(&track.rest));
        let maps: Vec<DAffine3> = stations.map(map).collect();
        let shift = |map: &DAffine3| {
            let moved = DAffine3::from_mat3_translation(
                map.matrix3 - DMat3::IDENTITY,
                map.transform_point3(self.centre) - self.centre,
            );
            Shift(Mat4::from(moved.as_affine3a()).to_cols_array())
        };
        Pose { binding: self, shifts: maps.iter().map(shift).collect(), maps }
    }

    /// Keeps every few stations as joints, and each vertex's four strongest.
    pub fn rig(&self) -> Rig {
        let stations: usize = self.tracks.iter().map(|track| track.rest.len()).sum();
        let stride = stations.div_ceil(MOST_JOINTS.saturating_sub(2 * self.tracks.len()).max(1));
        // Each station as a blend of the joints before and after it.
        let (mut joints, mut blends) = (Vec::new(), Vec::new());
        for track in &self.tracks {
            let last = track.rest.len() - 1;
            for (i, station) in track.rest.iter().enumerate() {
                if i % stride == 0 || i == last {
                    let axes = DQuat::from_rotation_arc(DVec3::X, station.tangent);
                    joints.push((
                        track.first + i,
                        DAffine3::from_rotation_translation(axes, station.place.position),
                    ));
                }
                let before = joints[joints.len() - 1].0 - track.first;
                blends
                    .push((joints.len() - 1, (i - before) as f32 / (last - before).clamp(1, stride) as f32));
            }
        }
        let strongest = |vertex: usize| {
            let mut list: Vec<(usize, f32)> = Vec::new();
            for influence in self.influences(vertex) {
                for (&(joint, share), weight) in
                    blends[influence.station as usize..].iter().zip(influence.weights)
                {
                    *entry(&mut list, joint) += weight * (1.0 - share);
                    *entry(&mut list, joint + 1) += weight * share;
                }
            }
            list.retain(|item| item.1 > 0.0);
            list.sort_by(|a, b| b.1.total_cmp(&a.1));
            list.resize(4, (0, 0.0));
            let total: f32 = list.iter().map(|item| item.1).sum();
            (std::array::from_fn(|i| list[i].0 as u16), std::array::from_fn(|i| list[i].1 / total))
        };
        let vertices = self.batches.iter().map(|batch| batch.starts.len() - 1).sum();
        Rig { weights: (0..vertices).into_par_iter().map(strongest).collect(), joints }
    }
}

impl Pose<'_> {
    #[inline(always)]
    fn blend(&self, influences: &[Influence]) -> Mat4 {
        let mut sum = [0.0; 16];
        for influence in influences {
            let ([a, b], pair) = (influence.weights, &self.shifts[influence.station as usize..][..2]);
            for ((sum, first), second) in sum.iter_mut().zip(pair[0].0).zip(pair[1].0) {
                *sum += first * a + second * b;
            }
        }
        Mat4::from_cols_array(&sum)
    }

    /// Moves the vertices that were bound from their `rest` positions.
    pub fn apply(&self, rest: &[DVec3]) -> Vec<DVec3> {
        let mut moved = bytemuck::zeroed_vec::<DVec3>(rest.len());
        let batches = moved.par_chunks_mut(BATCH).zip(rest.par_chunks(BATCH)).zip(&self.binding.batches);
        batches.for_each(|((moved, rest), Batch { influences, starts })| {
            vectorised(
                #[inline(always)]
                || {
                    for ((moved, &rest), range) in moved.iter_mut().zip(rest).zip(starts.windows(2)) {
                        let shift = self.blend(&influences[range[0] as usize..range[1] as usize]);
                        *moved = rest
                            + (shift * (rest - self.binding.centre).as_vec3().extend(1.0))
                                .truncate()
                                .as_dvec3();
                    }
                },
            );
        });
        moved
    }

    /// What becomes of a surface normal at a vertex. It keeps its length.
    pub fn turn_normal(&self, vertex: usize, normal: DVec3) -> DVec3 {
        let map = DMat3::from_mat4(self.blend(self.binding.influences(vertex)).as_dmat4()) + DMat3::IDENTITY;
        let cofactors = DMat3::from_cols(
            map.y_axis.cross(map.z_axis),
            map.z_axis.cross(map.x_axis),
            map.x_axis.cross(map.y_axis),
        );
        (cofactors * normal).normalize_or_zero() * normal.length()
    }

    /// The frame of each of a rig's joints.
    pub fn joints(&self, rig: &Rig) -> Vec<DAffine3> {
        rig.joints.iter().map(|&(station, rest)| self.maps[station] * rest).collect()
    }
}
