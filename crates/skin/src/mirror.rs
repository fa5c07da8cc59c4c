//! Giving a skeleton the mirror symmetries of its shape.
//!
//! A plane of symmetry passes through the centre of area, square to a principal axis. One half of the skeleton is kept, with
//! the nodes near the plane moved onto it, and reflected.

use flexure_geometry::{Sets, Skeleton};
use glam::{DVec3, IVec3, Vec3};

use crate::Shell;

/// A shape is symmetric if all but this share of its patches have a reflection within so many cells of another.
const STRAYS: f64 = 0.01;
const NEAR: f32 = 1.0;
/// A node is on the plane if it is nearer than a share of the shape's radius there. The first that keeps the loops is taken.
const SHARES: [f64; 3] = [0.4, 0.7, 1.0];

/// In cells.
#[derive(Clone, Copy)]
struct Plane {
    point: DVec3,
    normal: DVec3,
}

impl Plane {
    fn height(self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    fn reflect(self, point: DVec3) -> DVec3 {
        point - self.normal * (2.0 * self.height(point))
    }
}

/// Those of the principal planes that the shape is symmetric about. Where two axes spread alike they are not to be trusted, so
/// if there are none, the mesh's own axes are tried.
fn planes(shell: &Shell) -> Vec<Plane> {
    let weighted =
        shell.patches.iter().map(|patch| patch.centre.as_dvec3().extend(1.0) * f64::from(patch.area));
    let sum: glam::DVec4 = weighted.sum();
    // Patches are in the order of their cells.
    let has_patch = |point: Vec3| {
        let cell = point.floor().as_ivec3();
        (0..9).map(|i| cell + IVec3::new(i / 3 - 1, i % 3 - 1, -1)).any(|low| {
            let first = shell.patches.partition_point(|patch| patch.cell.to_array() < low.to_array());
            let column = shell.patches[first..]
                .iter()
                .take_while(|patch| patch.cell.to_array() <= [low.x, low.y, low.z + 2]);
            column.into_iter().any(|patch| patch.centre.distance(point) < NEAR)
        })
    };
    let is_symmetric = |plane: &Plane| {
        let mut strays =
            shell.patches.iter().filter(|patch| !has_patch(plane.reflect(patch.centre.as_dvec3()).as_vec3()));
        strays.nth((STRAYS * shell.patches.len() as f64) as usize).is_none()
    };
    let among = |normals: [DVec3; 3]| {
        Vec::from_iter(
            normals
                .map(|normal| Plane { point: sum.truncate() / sum.w, normal })
                .into_iter()
                .filter(is_symmetric),
        )
    };
    Some(among(DVec3::AXES))
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| among(DVec3::AXES.map(|axis| shell.turn * axis)))
}

/// The part above a plane, and its reflection. Nodes within their `reach` of the plane go onto it.
fn doubled(skeleton: &Skeleton, plane: Plane, reach: impl Fn(usize) -> f64) -> Skeleton {
    let mut half = Skeleton { nodes: skeleton.nodes.clone(), beams: Vec::new() };
    let mut heights = Vec::from_iter(half.nodes.iter().map(|&node| plane.height(node)));
    for (i, (node, height)) in half.nodes.iter_mut().zip(&mut heights).enumerate() {
        if height.abs() <= reach(i) {
            *node -= plane.normal * std::mem::take(height);
        }
    }
    for &ends in &skeleton.beams {
        let [a, b] = ends.map(|node| heights[node as usize]);
        if a * b < 0.0 {
            let [start, end] = ends.map(|node| half.nodes[node as usize]);
            half.beams.push([ends[usize::from(b > 0.0)], half.nodes.len() as u32]);
            half.nodes.push(start.lerp(end, a / (a - b)));
            heights.push(0.0);
        } else if a + b >= 0.0 {
            half.beams.push(ends);
        }
    }
    // What led only into the other half is now a stub.
    let were_tips = Vec::from_iter(skeleton.beams_at_nodes().iter().map(|beams| beams.len() == 1));
    loop {
        let (at, before) = (half.beams_at_nodes(), half.beams.len());
        let is_stub = |node: usize| at[node].len() == 1 && were_tips.get(node) == Some(&false);
        half.beams.retain(|ends| {
            ends.iter().any(|&node| heights[node as usize] != 0.0)
                || !ends.iter().any(|&node| is_stub(node as usize))
        });
        if half.beams.len() == before {
            break;
        }
    }
    let (count, mut whole, mut sets) = (heights.len() as u32, half.clone(), Sets::new(2 * heights.len()));
    whole.nodes.extend(half.nodes.iter().map(|&node| plane.reflect(node)));
    whole.beams.extend(half.beams.iter().map(|ends| ends.map(|node| node + count)));
    (0..count)
        .filter(|&node| heights[node as usize] == 0.0)
        .for_each(|node| _ = sets.join(node, node + count));
    // Two nodes that faced each other across the plane are now one.
    for ends in half
        .beams
        .iter()
        .filter(|ends| half.nodes[ends[0] as usize].distance(half.nodes[ends[1] as usize]) < 0.25)
    {
        if ends.iter().all(|&node| heights[node as usize] == 0.0) {
            sets.join(ends[0], ends[1]);
        }
    }
    whole.merged(sets)
}

/// A skeleton in cells, made symmetric about each plane that its shape is, unless that would break it or change its loops.
/// The half that has the more tips is kept.
pub(crate) fn symmetric(shell: &Shell, skeleton: Skeleton) -> Skeleton {
    mirrored(shell, skeleton, &SHARES)
}

/// The same for one in the mesh's units that was symmetric, and whose nodes have since been moved along their limbs.
pub(crate) fn symmetric_again(shell: &Shell, mut skeleton: Skeleton) -> Skeleton {
    skeleton.nodes.iter_mut().for_each(|node| *node = shell.to_cells(*node).as_dvec3());
    let mut own = mirrored(shell, skeleton, &[0.01]);
    own.nodes.iter_mut().for_each(|node| *node = shell.to_mesh(*node));
    own
}

fn mirrored(shell: &Shell, skeleton: Skeleton, shares: &[f64]) -> Skeleton {
    let about = |skeleton: Skeleton, plane: Plane| {
        let radius = |node: &DVec3| {
            let around = shell
                .patches
                .iter()
                .filter(|patch| patch.ball.centre.distance(node.as_vec3()) < patch.ball.radius + 1.0);
            f64::from(around.map(|patch| patch.ball.radius).fold(1.0, f32::max))
        };
        let (mut radii, at) = (Vec::from_iter(skeleton.nodes.iter().map(radius)), skeleton.beams_at_nodes());
        // A tip is at the surface, and goes by the limb that it ends.
        for [tip, before] in skeleton
            .beams
            .iter()
            .flat_map(|&[a, b]| [[a, b], [b, a]])
            .map(|ends| ends.map(|node| node as usize))
        {
            if at[tip].len() == 1 && at[before].len() == 2 {
                radii[tip] = radii[tip].max(radii[before]);
            }
        }
        let merit = |own: &Skeleton| {
            let tips = own.beams_at_nodes().iter().filter(|beams| beams.len() == 1).count();
            (tips, (0..own.beams.len()).map(|beam| own.span(beam).length()).sum::<f64>())
        };
        let with = |share: f64| {
            let halves = [plane, Plane { normal: -plane.normal, ..plane }]
                .map(|own| doubled(&skeleton, own, |node| share * radii[node]));
            let sound =
                halves.into_iter().filter(|own| own.pieces().1 == 1 && own.loops() == skeleton.loops());
            sound.reduce(|a, b| if merit(&b) > merit(&a) { b } else { a })
        };
        shares.iter().copied().find_map(with).unwrap_or(skeleton)
    };
    planes(shell).into_iter().fold(skeleton, about)
}
