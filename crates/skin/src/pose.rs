//! Moving a bound mesh.

use flexure_frame::{Geometry, Placement};
use flexure_solver::vectorised;
use glam::{DAffine3, DMat3, DVec3, Mat4};
use rayon::prelude::*;

use crate::Binding;
use crate::binding::{BATCH, Batch, Influence};
use crate::tracks::{Bends, Station};

/// The columns of the matrix that takes a point's offset from the centre to its displacement.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Shift([f32; 16]);

/// A binding's stations, placed on a deformed frame.
pub struct Pose<'a> {
    binding: &'a Binding,
    shifts: Vec<Shift>,
}

impl Binding {
    /// `place` gives the section at a share of a beam's length.
    pub fn pose(&self, geometry: Geometry, place: impl Fn(usize, f64) -> Placement + Sync) -> Pose<'_> {
        let bends = if geometry == Geometry::Linear { Bends::Rounded } else { self.bends };
        let map = |(Station { place, tangent, .. }, rest): (Station, &Station)| {
            let stretch = DMat3::from_cols(tangent * tangent.x, tangent * tangent.y, tangent * tangent.z)
                * place.strain;
            let linear =
                place.turn + if geometry == Geometry::Linear { stretch } else { place.turn * stretch };
            DAffine3::from_mat3_translation(linear, place.position - linear * rest.place.position)
        };
        let stations =
            self.tracks.iter().flat_map(|track| track.posed(&place, bends).into_iter().zip(&track.rest));
        let shift = |map: DAffine3| {
            let moved = DAffine3::from_mat3_translation(
                map.matrix3 - DMat3::IDENTITY,
                map.transform_point3(self.centre) - self.centre,
            );
            Shift(Mat4::from(moved.as_affine3a()).to_cols_array())
        };
        Pose { binding: self, shifts: stations.map(map).map(shift).collect() }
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
        mapped_normal(map, normal)
    }
}

/// What a deformation gradient makes of a surface normal, by its cofactors (Nanson's formula). It keeps its length.
pub fn mapped_normal(map: DMat3, normal: DVec3) -> DVec3 {
    let cofactors = DMat3::from_cols(
        map.y_axis.cross(map.z_axis),
        map.z_axis.cross(map.x_axis),
        map.x_axis.cross(map.y_axis),
    );
    (cofactors * normal).normalize_or_zero() * normal.length()
}
