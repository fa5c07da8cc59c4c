//! The forces along a frame's beams, drawn on it at rest: `.diagram.png`.

use std::io;
use std::path::Path;

use flexure_frame::Diagrams;
use flexure_geometry::Bounds;
use flexure_picture::{Camera, Drawing, Finish, Image, Mark, Solid, View, palette};
use glam::{DVec2, DVec3};

use super::staging::Staging;
use super::view::view;
use crate::Results;
use crate::numbers::rounded;

const SIZE: [usize; 2] = [1400, 1000];
/// How far the largest value reaches from its beam: at most these shares of the frame's size, and of its mean beam.
const REACH: [f64; 2] = [0.1, 0.2];
/// About how many strips a diagram has in all; and the most beams that get their peaks written.
const STRIPS: f64 = 400.0;
const MOST_LABELS: usize = 24;
/// A kind of force below this share of the largest is rounding.
const TRACE: f64 = 1e-6;

/// One kind of force. It gives its value from a section's force, couple and stress, and any way in the beam's own axes
/// that it is drawn toward.
struct Kind {
    title: &'static str,
    unit: &'static str,
    of: fn([DVec3; 2], f64) -> (f64, Option<DVec3>),
}

fn across(own: DVec3) -> (f64, Option<DVec3>) {
    (own.with_x(0.0).length(), Some(own.with_x(0.0).normalize_or_zero()))
}

const KINDS: [Kind; 5] = [
    Kind {
        title: "Moment on the side in tension",
        unit: "N·m",
        of: |[_, couple], _| across(DVec3::X.cross(couple)),
    },
    Kind { title: "Shear", unit: "N", of: |[force, _], _| across(-force) },
    Kind { title: "Tension", unit: "N", of: |[force, _], _| (force.x, None) },
    Kind { title: "Torque", unit: "N·m", of: |[_, couple], _| (couple.x, None) },
    Kind { title: "Stress", unit: "MPa", of: |_, stress| (stress / 1e6, None) },
];

/// A place on a beam, a value there, and the way that it is drawn.
type Ordinate = (DVec3, f64, DVec3);

/// For each beam, both ends of each strip. A value may jump between two elements.
fn ordinates(results: &Results, diagrams: &mut Diagrams, kind: &Kind, view: View) -> Vec<Vec<[Ordinate; 2]>> {
    let elements = results.elements();
    let whole: f64 = (0..elements.fine.beams.len()).map(|element| elements.length(element)).sum();
    let eye = DVec3::from(DVec3::AXES.map(|axis| view.turn(axis).z));
    let mut of_element = |element: usize| {
        let ([start, end], axes) = (elements.fine.skeleton.ends(element), elements.fine.beams[element].axes);
        let (side, strips) = (
            eye.cross(end - start).normalize_or(axes * DVec3::Z),
            (STRIPS * elements.length(element) / whole).ceil().max(2.0),
        );
        let ordinate = |t: f64| {
            let (forces, stress) = diagrams.within(element, t);
            let (value, way) = (kind.of)(forces, stress);
            (start.lerp(end, t), value, way.map_or(side, |way| axes * way))
        };
        let all = Vec::from_iter((0..=strips as u32).map(|i| f64::from(i) / strips).map(ordinate));
        Vec::from_iter(all.windows(2).map(|own| [own[0], own[1]]))
    };
    (0..elements.beams()).map(|beam| elements.of_beam(beam).flat_map(&mut of_element).collect()).collect()
}

fn largest(beams: &[Vec<[Ordinate; 2]>]) -> f64 {
    beams.iter().flatten().flatten().map(|own| own.1.abs()).fold(0.0, f64::max)
}

/// The places along a beam that are worth their number: its peak, and any other crest of over a tenth of that.
fn crests(strips: &[[Ordinate; 2]]) -> Vec<Ordinate> {
    let all = strips.as_flattened();
    let peak = all.iter().map(|own| own.1.abs()).fold(0.0, f64::max);
    let (mut crests, mut rest) = (Vec::new(), all);
    // A run is a crest if it is level to the figures that are written, and higher than what is beside it.
    let mut before = 0.0;
    while let Some(first) = rest.first() {
        let (run, later) =
            rest.split_at(rest.iter().take_while(|own| (own.1 - first.1).abs() <= 1e-3 * peak).count());
        let height = first.1.abs();
        if height > 0.1 * peak && height > before && later.first().is_none_or(|next| next.1.abs() < height) {
            let top = run.iter().map(|own| own.1.abs()).fold(0.0, f64::max);
            crests.push((run[0].0.midpoint(run[run.len() - 1].0), top * first.1.signum(), first.2));
        }
        (before, rest) = (height, later);
    }
    crests
}

fn draw(results: &Results, kind: &Kind, beams: &[Vec<[Ordinate; 2]>], view: View, size: [usize; 2]) -> Image {
    let (elements, most) = (results.elements(), largest(beams));
    let mean = (0..elements.fine.beams.len()).map(|element| elements.length(element)).sum::<f64>()
        / beams.len() as f64;
    let reach = (REACH[0] * elements.fine.size()).min(REACH[1] * mean) / most.max(f64::MIN_POSITIVE);
    let tip = |&(place, value, way): &Ordinate| place + way * (value * reach);
    let strips = || beams.iter().flatten();
    let positions = Vec::from_iter(strips().flat_map(|[a, b]| [a.0, b.0, tip(b), tip(a)]));
    let triangles = [false, true].map(|is_negative| {
        let firsts = (0..).step_by(4).zip(strips()).filter(|(_, [a, b])| (a.1 + b.1 < 0.0) == is_negative);
        Vec::from_iter(firsts.flat_map(|(i, _)| [[i, i + 1, i + 2], [i, i + 2, i + 3]]))
    });
    let skeleton = &elements.fine.skeleton;
    let mut marks =
        Vec::from_iter((0..skeleton.beams.len()).map(|i| skeleton.ends(i)).map(|[a, b]| Mark::Bone(a, b)));
    let least = if beams.len() <= MOST_LABELS { 0.01 } else { 0.999 } * most;
    let crests = beams.iter().flat_map(|own| crests(own)).filter(|own| own.1.abs() >= least);
    marks.extend(crests.take(3 * MOST_LABELS).map(|own| Mark::Label(tip(&own), rounded(own.1))));
    let seen = Bounds::around(positions.iter().map(|&point| view.turn(point)));
    let (normals, margin) = (vec![DVec3::ZERO; positions.len()], 0.04 * seen.diagonal());
    let solids =
        [(&triangles[0], palette::MOUNTAIN), (&triangles[1], palette::VALLEY)].map(|(triangles, colour)| {
            Solid { positions: &positions, triangles, finish: Finish::Glass(&normals, colour), values: None }
        });
    let camera = Camera::fit(view, seen.min - margin, seen.max + margin, size, false);
    Drawing { solids: &solids, marks: &marks, caption: &format!("{}, {}", kind.title, kind.unit) }
        .render(&camera, 3)
}

/// A panel for each kind of force that the frame bears at the end.
pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let state =
        results.bearing_beams().and_then(|_| results.state_at(results.still_frame().min(results.end())))?;
    let (elements, mut diagrams) = (results.elements(), Diagrams::new(results.elements(), &state));
    let view = view(results, &elements.fine.skeleton.nodes);
    let mut panels =
        Vec::from_iter(KINDS.iter().map(|kind| (kind, ordinates(results, &mut diagrams, kind, view))));
    let as_force = |(kind, beams): &(&Kind, Vec<_>)| match kind.unit {
        "N" => Some(largest(beams)),
        "N·m" => Some(largest(beams) / elements.fine.size()),
        _ => None,
    };
    let least = TRACE * panels.iter().filter_map(as_force).fold(0.0, f64::max);
    panels.retain(|panel| as_force(panel).is_none_or(|force| force > least));
    let ([width, height], seen) = (
        results.picture.size.unwrap_or(SIZE),
        Bounds::around(elements.fine.skeleton.nodes.iter().map(|&node| view.turn(node))),
    );
    let panel = |columns: usize| [width / columns, height / panels.len().div_ceil(columns)];
    let zoom = |columns: &usize| {
        (DVec2::from(panel(*columns).map(|own| own as f64))
            / (seen.sides().truncate() + 0.2 * seen.diagonal()))
        .min_element()
    };
    let columns = (1..=panels.len()).max_by(|a, b| zoom(a).total_cmp(&zoom(b))).unwrap_or(1);
    let size = panel(columns);
    let images = Vec::from_iter(panels.iter().map(|(kind, beams)| draw(results, kind, beams, view, size)));
    to.file(path, |out| Image::grid(&images, columns).write_png(out))
}
