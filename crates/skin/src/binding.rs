//! Tying each vertex to places on the tracks.
//!
//! Each patch starts with all its weight on one track, and with the linear function that gives the
//! distance along its beam. Both diffuse over the shell, for about a third of the limb's radius, so
//! branches blend and corners are rounded, while a straight limb keeps its exact coordinate. Vertices
//! interpolate from the corners of their patch's cell, which only linked patches share.

use flexure_geometry::Sets;
use flexure_solver::Diffusion;
use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;
use serde::Deserialize;

use crate::Ownership;
use crate::ownership::{along, distance};
use crate::tracks::{Bends, Track, tracks};

/// How far weights spread, over the distance to the beam.
const SPREAD: f32 = 0.35;
/// This much is taken off every weight, which cuts their long tails without a jump.
const TAIL: f32 = 0.03;
/// Vertices that are bound, and later moved, together.
pub(crate) const BATCH: usize = 8192;

/// How the skin passes from one beam to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Joints {
    /// Along a C1 Hermite curve, with branches blended.
    #[default]
    Hermite,
    /// Each vertex rides on its nearest beam alone, which wrinkles the skin at corners.
    Sharp,
}

/// Weights on a station and on the next.
#[derive(Clone, Copy)]
pub(crate) struct Influence {
    pub station: u32,
    pub weights: [f32; 2],
}

/// The influences on some vertices, end to end, and where each vertex's begin.
pub(crate) struct Batch {
    pub influences: Vec<Influence>,
    pub starts: Vec<u32>,
}

/// A mesh tied to a skeleton. Vertices at the same place are tied alike, so seams never open.
pub struct Binding {
    pub(crate) tracks: Vec<Track>,
    pub(crate) batches: Vec<Batch>,
    pub(crate) bends: Bends,
    /// Motion is worked out in f32, from offsets to this point.
    pub(crate) centre: DVec3,
}

/// A track's weight w, and w times the distance along it, at the corners of a cell.
type Corners = (usize, [[f32; 8]; 2]);

fn corner(number: usize) -> IVec3 {
    IVec3::new(number as i32 & 1, number as i32 >> 1 & 1, number as i32 >> 2)
}

impl Binding {
    /// Binds the vertices that the shell was made from.
    pub fn new(ownership: &Ownership, positions: &[DVec3], joints: Joints) -> Self {
        let (shell, tracks) =
            (ownership.shell, tracks(ownership, ownership.skeleton.chains(), joints == Joints::Hermite));
        let cells = at_corners(ownership, &diffused(ownership, &tracks));
        let influence = |track: &Track, distance: f32, weight: f32| {
            let gaps = track.rest.len() as f32 - 1.0;
            let place = (distance * (shell.cell / track.length) as f32 * gaps).clamp(0.0, gaps);
            let station = place.min(gaps - 1.0) as u32;
            Influence {
                station: track.first as u32 + station,
                weights: [station as f32 + 1.0 - place, place - station as f32].map(|w| w * weight),
            }
        };
        let bind = |twins: &[u32]| {
            let (mut batch, mut found) = (Batch { influences: Vec::new(), starts: vec![0] }, Vec::new());
            for &vertex in twins {
                let (point, patch) =
                    (shell.to_cells(positions[vertex as usize]), shell.patch_of[vertex as usize] as usize);
                let t = (point - shell.patches[patch].cell.as_vec3()).clamp(Vec3::ZERO, Vec3::ONE);
                let shares: [f32; 8] =
                    std::array::from_fn(|k| (t - 1.0 + corner(k).as_vec3()).abs().element_product());
                let mix = |values: &[f32; 8]| {
                    values.iter().zip(shares).map(|(value, share)| value * share).sum::<f32>()
                };
                found.clear();
                found.extend(
                    cells[patch]
                        .iter()
                        .map(|(track, [weights, distances])| (&tracks[*track], mix(weights), mix(distances))),
                );
                let (strongest, most, sum) =
                    found.iter().copied().fold(found[0], |a, b| if b.1 > a.1 { b } else { a });
                if joints == Joints::Sharp {
                    let distance = nearest_on(ownership, strongest, sum / most, point);
                    batch.influences.push(influence(strongest, distance, 1.0));
                } else {
                    let tail = TAIL.min(most / 2.0);
                    found.retain(|entry| entry.1 > tail);
                    let total: f32 = found.iter().map(|entry| entry.1 - tail).sum();
                    batch.influences.extend(found.iter().map(|&(track, weight, sum)| {
                        influence(track, sum / weight, (weight - tail) / total)
                    }));
                }
                batch.starts.push(batch.influences.len() as u32);
            }
            batch
        };
        let batches = shell.twins.par_chunks(BATCH).map(bind).collect();
        Self::of(
            ownership,
            tracks,
            batches,
            if joints == Joints::Hermite { Bends::Spread } else { Bends::Rounded },
        )
    }

    /// The same on bones, whose corners are not spread along their limbs.
    pub fn on_bones(self) -> Self {
        Self { bends: Bends::Pivoted, ..self }
    }

    /// Binds them to bones by a rig's own `weights`: each vertex, beam and weight, in the order of the vertices. One that has
    /// none goes with its patch.
    pub fn weighted(ownership: &Ownership, weights: &[(u32, usize, f32)]) -> Self {
        let beams =
            ownership.skeleton.beams.iter().enumerate().map(|(beam, ends)| (ends.to_vec(), vec![beam]));
        let tracks = tracks(ownership, beams.collect(), false);
        let influence = |beam: usize, weight: f32| Influence {
            station: (tracks[beam].first + (tracks[beam].rest.len() - 1) / 2) as u32,
            weights: [weight, 0.0],
        };
        let bind = |(number, patches): (usize, &[u32])| {
            let mut batch = Batch { influences: Vec::new(), starts: vec![0] };
            for (vertex, &patch) in ((number * BATCH) as u32..).zip(patches) {
                let [first, end] =
                    [vertex, vertex + 1].map(|next| weights.partition_point(|own| own.0 < next));
                let total: f32 = weights[first..end].iter().map(|own| own.2).sum();
                if total.is_normal() {
                    batch
                        .influences
                        .extend(weights[first..end].iter().map(|own| influence(own.1, own.2 / total)));
                } else {
                    batch.influences.push(influence(ownership.owners[patch as usize], 1.0));
                }
                batch.starts.push(batch.influences.len() as u32);
            }
            batch
        };
        let batches = ownership.shell.patch_of.par_chunks(BATCH).enumerate().map(bind).collect();
        Self::of(ownership, tracks, batches, Bends::Pivoted)
    }

    fn of(ownership: &Ownership, tracks: Vec<Track>, batches: Vec<Batch>, bends: Bends) -> Self {
        let nodes = &ownership.skeleton.nodes;
        Self { tracks, batches, bends, centre: nodes.iter().sum::<DVec3>() / nodes.len() as f64 }
    }

    pub(crate) fn influences(&self, vertex: usize) -> &[Influence] {
        let (batch, i) = (&self.batches[vertex / BATCH], vertex % BATCH);
        &batch.influences[batch.starts[i] as usize..batch.starts[i + 1] as usize]
    }
}

/// The distance along a track of its nearest point to `point`, near a first guess. Both are in cells.
fn nearest_on(ownership: &Ownership, track: &Track, guess: f32, point: Vec3) -> f32 {
    let own = &track.legs[track.leg_at(f64::from(guess) * ownership.shell.cell)];
    let beam = ownership.slide(own.beam, point);
    let leg = track.legs.iter().find(|leg| leg.beam == beam).unwrap_or(own);
    let share = f64::from(along(ownership.segments[leg.beam], point).clamp(0.0, 1.0));
    ((leg.start + leg.length * if leg.reversed { 1.0 - share } else { share }) / ownership.shell.cell) as f32
}

/// A track's weight w at a patch, and w times the distance along it as a linear function of position.
#[derive(Clone, Copy)]
struct Field {
    track: usize,
    weight: f32,
    at_centre: f32,
    slope: Vec3,
}

/// Solves (L + A) u = A u₀ for each track, where A is 1 / spread².
fn diffused(ownership: &Ownership, tracks: &[Track]) -> Vec<Vec<Field>> {
    let (shell, patches) = (ownership.shell, &ownership.shell.patches);
    let centre = |patch: u32| patches[patch as usize].centre;
    let links: Vec<_> = shell
        .links
        .iter()
        .map(|&[a, b]| ([a, b], f64::from(centre(a).distance_squared(centre(b)).min(3.0) + 0.5).recip()))
        .collect();
    let spreads = patches
        .iter()
        .zip(&ownership.owners)
        .map(|(patch, &beam)| SPREAD * distance(ownership.segments[beam], patch.centre) + 0.5);
    let anchors: Vec<f64> = spreads.map(|spread| f64::from(spread).powi(-2)).collect();
    // Every patch is anchored, so this fails only for want of memory; the fields then stay sharp.
    let mut diffusion = Diffusion::new(&links, &anchors);

    let mut owned = vec![Vec::new(); ownership.segments.len()];
    ownership.owners.iter().enumerate().for_each(|(patch, &beam)| owned[beam].push(patch));
    let mut fields = vec![Vec::new(); patches.len()];
    for (number, track) in tracks
        .iter()
        .enumerate()
        .filter(|(_, track)| track.legs.iter().any(|leg| !owned[leg.beam].is_empty()))
    {
        let [mut slopes, mut others] = [(); 2].map(|()| vec![DVec3::ZERO; patches.len()]);
        for leg in &track.legs {
            let from = ownership.segments[leg.beam][usize::from(leg.reversed)].as_dvec3();
            let direction = shell.turn * leg.direction;
            for &patch in &owned[leg.beam] {
                let anchor = if diffusion.is_some() { anchors[patch] } else { 1.0 };
                slopes[patch] = direction * anchor;
                others[patch] = DVec3::new(1.0, leg.start / shell.cell - direction.dot(from), 0.0) * anchor;
            }
        }
        diffusion.iter_mut().for_each(|diffusion| {
            [&mut slopes, &mut others].into_iter().for_each(|values| diffusion.solve(values))
        });
        for (patch, (slope, other)) in slopes.into_iter().zip(others).enumerate() {
            if other.x > 0.005
                || (other.x > 0.0 && track.legs.iter().any(|leg| leg.beam == ownership.owners[patch]))
            {
                let at_centre = (other.y + slope.dot(patches[patch].centre.as_dvec3())) as f32;
                fields[patch].push(Field {
                    track: number,
                    weight: other.x as f32,
                    at_centre,
                    slope: slope.as_vec3(),
                });
            }
        }
    }
    fields
}

/// For each patch, the fields at the corners of its cell: the mean over the linked patches that meet there.
fn at_corners(ownership: &Ownership, fields: &[Vec<Field>]) -> Vec<Vec<Corners>> {
    let patches = &ownership.shell.patches;
    let mut sets = Sets::new(8 * patches.len());
    for &[a, b] in &ownership.shell.links {
        for k in 0..8 {
            let seen = corner(k) + patches[a as usize].cell - patches[b as usize].cell;
            if seen.min_element() >= 0 && seen.max_element() <= 1 {
                sets.join(8 * a + k as u32, 8 * b + seen.dot(IVec3::new(1, 2, 4)) as u32);
            }
        }
    }
    let (labels, count) = sets.labels();
    let mut sums = vec![(0.0_f32, Vec::<(usize, [f32; 2])>::new()); count];
    for (i, &label) in labels.iter().enumerate() {
        let (patch, (members, list)) = (&patches[i / 8], &mut sums[label as usize]);
        let offset = (patch.cell + corner(i % 8)).as_vec3() - patch.centre;
        *members += 1.0;
        for field in &fields[i / 8] {
            let [weight, distance] = entry(list, field.track);
            (*weight, *distance) =
                (*weight + field.weight, *distance + field.at_centre + field.slope.dot(offset));
        }
    }
    let of_patch = |labels: &[u32]| {
        let mut corners: Vec<Corners> = Vec::new();
        for (k, (members, list)) in labels.iter().map(|&label| &sums[label as usize]).enumerate() {
            for &(track, [weight, distance]) in list {
                let [weights, distances] = entry(&mut corners, track);
                (weights[k], distances[k]) = (weight / members, distance / members);
            }
        }
        corners
    };
    labels.par_chunks(8).map(of_patch).collect()
}

/// The value for a key in a short list, added if it is not there.
pub(crate) fn entry<T: Default>(list: &mut Vec<(usize, T)>, key: usize) -> &mut T {
    let at = list.iter().position(|item| item.0 == key).unwrap_or_else(|| {
        list.push((key, T::default()));
        list.len() - 1
    });
    &mut list[at].1
}
