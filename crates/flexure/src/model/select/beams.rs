//! Places along a frame's beams: where they are cut so that a table acts where it is put, and what it then selects.

use std::collections::BTreeMap;

use flexure_frame::Spread;
use flexure_geometry::Bounds;
use glam::DVec3;

use super::{MARGIN, Owner, Places, distance_to_line, nearest_on_line};
use crate::scene::{Scene, Selector};

/// A box that reaches past a node by less than this share of the frame's extent is only a margin around it.
const OVERSHOOT: f64 = 0.02;
/// A couple that is spread along a beam acts at this many places or more, which leaves its deflection within 0.4%.
const COUPLE_PIECES: u32 = 8;

impl Places<'_> {
    /// The beams, or the elements that those are cut into.
    fn pieces(&self) -> impl Iterator<Item = [u32; 2]> {
        let fine = self.elements().map(|own| &own.fine.skeleton.beams);
        fine.into_iter()
            .flatten()
            .copied()
            .chain(self.lines.iter().filter(move |_| fine.is_none()).map(|own| own.0))
    }

    fn ends(&self, nodes: [u32; 2]) -> [DVec3; 2] {
        nodes.map(|node| self.positions[node as usize])
    }

    /// The piece nearest to a point, and the place on it; unless a node of the frame's own is about as near. That is, no
    /// farther from the place than the point itself is.
    pub fn between_nodes(&self, point: DVec3) -> Option<(usize, DVec3)> {
        let feet = self.pieces().map(|nodes| nearest_on_line(self.ends(nodes), point)).enumerate();
        let (piece, foot) =
            feet.min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)))?;
        let node = self.positions[self.nearest(point)?.1 as usize];
        (node.distance(foot) > foot.distance(point).max(self.line_margin())).then_some((piece, foot))
    }

    /// The one that a table acts on `near` a point, which on a frame may be between its own nodes.
    pub fn near(&self, point: DVec3) -> Option<(f64, u32)> {
        let Some((elements, (element, _))) =
            self.elements().and_then(|own| Some((own, self.between_nodes(point)?)))
        else {
            return self.nearest(point);
        };
        let ends = elements.fine.skeleton.beams[element]
            .map(|node| elements.joint_of(node).map_or(node, |own| own.node));
        ends.map(|node| (self.positions[node as usize].distance(point), node))
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Gives the shares of a straight piece between which it lies in a table's region.
    fn coverage(&self, selector: Selector) -> impl Fn([DVec3; 2]) -> Option<[f64; 2]> {
        let (exact, margin) = (MARGIN * self.bounds().diagonal(), self.line_margin());
        let outermost = |outward: DVec3| self.points().map(|own| own.1.dot(outward)).fold(f64::MIN, f64::max);
        let side = selector.side.map(|side| (side.outward(), outermost(side.outward())));
        let (region, line) = (selector.corners.map(Bounds::around), selector.line);
        move |ends @ [start, end]| {
            let (span, mut within) = (end - start, [0.0_f64, 1.0_f64]);
            let mut clip = |[a, b]: [f64; 2]| within = [within[0].max(a.min(b)), within[1].min(a.max(b))];
            match (region, line, side) {
                (Some(Bounds { min, max }), ..) => (0..3).for_each(|axis| {
                    clip([min - exact, max + exact].map(|own| (own - start)[axis] / span[axis]))
                }),
                (_, Some(line), _) => clip(line.map(|own| (own - start).dot(span) / span.length_squared())),
                (.., Some((outward, outermost)))
                    if ends.iter().all(|end| end.dot(outward) >= outermost - exact) => {}
                _ => return None,
            }
            let is_on =
                |line| within.iter().all(|&share| distance_to_line(line, start + span * share) <= margin);
            let is_long = (within[1] - within[0]) * span.length() > (2.0 * margin).min(span.length() / 2.0);
            (is_long && line.is_none_or(is_on)).then_some(within)
        }
    }

    /// Gives whether a box that covers some length of a beam, and one or both of its ends, is only a margin.
    fn overshoot(&self, selector: Selector) -> impl Fn(f64, [bool; 2]) -> bool {
        let most = selector.corners.map_or(0.0, |_| OVERSHOOT * self.bounds().sides().max_element());
        move |length, [has_start, has_end]| length < most && has_start != has_end
    }

    /// For each beam of a skeleton, where it must have a node. What selects some of a `sheet` means that.
    pub fn cuts(&self, scene: &Scene, sheet: Option<&Places>) -> BTreeMap<usize, Vec<DVec3>> {
        let mut cuts = BTreeMap::<_, Vec<_>>::new();
        for point in scene.near_points() {
            let rival = sheet.and_then(|sheet| sheet.nearest(point)).map_or(f64::INFINITY, |own| own.0);
            let found = self
                .between_nodes(point)
                .filter(|(_, foot)| foot.distance(point) + self.line_margin() < rival);
            found.into_iter().for_each(|(beam, foot)| cuts.entry(beam).or_default().push(foot));
        }
        let loads = scene.all_loads().filter(|load| load.selector().is_region());
        for load in loads.filter(|load| sheet.is_none_or(|sheet| sheet.select(load.selector()).is_err())) {
            let (covered, is_margin) = (self.coverage(load.selector()), self.overshoot(load.selector()));
            let pieces = if load.couple.is_some() { COUPLE_PIECES } else { 1 };
            for (beam, ends @ [start, end]) in self.pieces().map(|nodes| self.ends(nodes)).enumerate() {
                let Some([from, to]) = covered(ends) else { continue };
                if !is_margin((to - from) * start.distance(end), [from == 0.0, to == 1.0]) {
                    let shares = (0..=pieces).map(|i| from + (to - from) * f64::from(i) / f64::from(pieces));
                    cuts.entry(beam).or_default().extend(shares.map(|share| start.lerp(end, share)));
                }
            }
        }
        cuts
    }

    /// The elements that lie in a table's region, each with its share of a total on each metre. It may be empty.
    pub fn spread(&self, selector: Selector) -> Spread {
        let (Owner::Frame(_, Some(elements)), true) = (self.body, selector.is_region()) else {
            return Vec::new();
        };
        let (covered, is_margin, mut within) =
            (self.coverage(selector), self.overshoot(selector), Vec::new());
        let is_within = |&element: &usize| {
            covered(self.ends(elements.fine.skeleton.beams[element]))
                .is_some_and(|[from, to]| to - from > 0.5)
        };
        let length = |own: &[usize]| own.iter().map(|&element| elements.length(element)).sum::<f64>();
        for all in (0..elements.beams()).map(|beam| elements.of_beam(beam)) {
            let own = Vec::from_iter(all.clone().filter(is_within));
            if !is_margin(length(&own), [all.start, all.end - 1].map(|end| own.contains(&end))) {
                within.extend(own);
            }
        }
        let share = length(&within).recip();
        within.into_iter().map(|element| (element, share)).collect()
    }
}
