//! Moving a found skeleton's nodes to where a body has its joints.
//!
//! A mesh at rest shows where a limb leaves the body, and where a foot turns. The joints between go by proportion.

use flexure_geometry::Skeleton;
use glam::DVec3;

use crate::anatomy::{Anatomy, BENT, Kind, Limb};
use crate::mirror::symmetric_again;
use crate::{Shell, Tree};

/// A limb has joints of its own if it is this many radii long.
const SLENDER: f64 = 4.0;
/// It meets the body where its section widens by this factor within its own width. A shoulder or a hip is so many radii
/// farther in, and so is a knuckle.
const FLARE: f64 = 1.4;
const SOCKET: f64 = 1.5;
const KNUCKLE: f64 = 2.5;
/// The shares of an arm's length at its wrist, and of a finger's at its two hinges.
const WRIST: f64 = 0.73;
const PHALANGES: [f64; 2] = [0.45, 0.74];
/// In radians. A hinge is left at least so bent, so that a push along the limb folds it.
const UNLOCKED: f64 = 0.1;

/// The same skeleton with three bones in each arm, leg and finger, and two or more in each part of the trunk.
pub fn jointed(shell: &Shell, skeleton: &Skeleton) -> Skeleton {
    let anatomy = Anatomy::new(skeleton, &Tree::central(skeleton));
    let mut own = Skeleton { nodes: skeleton.nodes.clone(), beams: Vec::new() };
    for limb in &anatomy.limbs {
        let (mut nodes, radius) = (limb.nodes.clone(), shell.clearance(limb.at(0.6)));
        let inner = match limb.kind {
            Kind::Paired if limb.length() > SLENDER * radius => Some(of_pair(shell, &anatomy, limb).to_vec()),
            Kind::Digit { curl, .. } => {
                let (knuckle, share) = socket(shell, limb, KNUCKLE);
                let whole = knuckle.distance(limb.at(share)) + (1.0 - share) * limb.length();
                let [first, second] = PHALANGES.map(|own| limb.at(1.0 - (1.0 - own) * whole / limb.length()));
                let (tip, axis) = (limb.at(1.0), (first - knuckle).cross(curl).normalize_or_zero());
                let first = unlocked([knuckle, first, tip], axis, 1.5 * UNLOCKED);
                Some(vec![knuckle, first, unlocked([first, second, tip], axis, UNLOCKED)])
            }
            Kind::Single if !limb.is_tip && limb.beams.len() == 1 && limb.length() > 2.0 * radius => {
                Some(vec![limb.at(0.5)])
            }
            _ => None,
        };
        if let Some(inner) = inner {
            let first = own.nodes.len() as u32;
            own.nodes.extend(inner);
            nodes.splice(1..limb.beams.len(), first..own.nodes.len() as u32);
        }
        own.beams.extend(nodes.windows(2).map(|pair| [pair[0], pair[1]]));
    }
    symmetric_again(shell, own.welded())
}

/// A shoulder, a hip or a knuckle, and the share of the limb's length from which it is clear of the body.
fn socket(shell: &Shell, limb: &Limb, radii: f64) -> (DVec3, f64) {
    let (mut share, step) = (0.6, (shell.cell / 2.0 / limb.length()).max(0.005));
    let outward = |share: f64| (limb.at(share + 0.25) - limb.at(share)).normalize_or(DVec3::X);
    let widest = |share: f64| shell.girth(limb.at(share), outward(share)).into_iter().fold(0.0, f64::max);
    let flares = |share: f64| {
        let width = widest(share).min(limb.length());
        widest((share - width.max(2.0 * shell.cell) / limb.length()).max(0.0)) > FLARE * width
    };
    while share > 0.15 && !flares(share) {
        share -= step;
    }
    let depth = (radii * shell.clearance(limb.at(share))).min(0.6 * share * limb.length());
    (limb.at(share) - outward(share) * depth, share)
}

/// The shoulder, the elbow and the wrist, or those of a leg.
fn of_pair(shell: &Shell, anatomy: &Anatomy, limb: &Limb) -> [DVec3; 3] {
    let (base, clear) = socket(shell, limb, SOCKET);
    let start = clear - base.distance(limb.at(clear)) / limb.length();
    // A limb that ends in a fork has its hand's digits beyond it.
    let wrist = start + (1.0 - start) * if limb.is_tip { WRIST } else { 0.92 };
    let last = limb.foot().map_or(wrist, |(ankle, _)| limb.distances[ankle] / limb.length());
    let end = limb.at(last);
    let bend = |point: &DVec3| (*point - base).angle_between(end - *point);
    let is_midway =
        |&i: &usize| (0.3..0.7).contains(&((limb.distances[i] / limb.length() - start) / (last - start)));
    let corners =
        (1..limb.beams.len()).filter(is_midway).map(|i| limb.points[i]).filter(|own| bend(own) > BENT);
    let middle = corners.max_by(|a, b| bend(a).total_cmp(&bend(b))).unwrap_or(limb.at(start.midpoint(last)));
    let axis = anatomy.hinge(limb, [base, middle, end]);
    [base, axis.map_or(middle, |axis| unlocked([base, middle, end], axis, UNLOCKED)), end]
}

/// The middle of three points, moved until they bend about an axis by at least some radians. An offset h from the middle of a
/// chord c bends it by 4 h / c.
fn unlocked([base, middle, end]: [DVec3; 3], axis: DVec3, bend: f64) -> DVec3 {
    let (outward, chord) = (end - base).cross(axis).normalize_and_length();
    middle + outward * (bend * chord / 4.0 - (middle - base).dot(outward)).max(0.0)
}
