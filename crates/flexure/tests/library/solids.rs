//! Meshes as solids, against elasticity.

use std::f64::consts::TAU;

use crate::common::{assert_near, run, run_on};
use flexure::{DVec3, Results};

const SOLID: &str = "skin.file = 'sheet.obj'\nframe.material.poisson = 0.0\n";

/// A prism along y over an outline in x and z. Its faces' indices count backward.
fn prism(outline: &[[f64; 2]], [from, to]: [f64; 2]) -> String {
    let count = outline.len() as i32;
    let mut text = String::from_iter(
        [from, to].iter().flat_map(|y| outline.iter().map(move |[x, z]| format!("v {x} {y} {z}\n"))),
    );
    let at = |i: i32, end: i32| i % count + (end - 2) * count;
    (0..count)
        .for_each(|i| text += &format!("f {} {} {} {}\n", at(i, 0), at(i, 1), at(i + 1, 1), at(i + 1, 0)));
    let cap = |ends: Vec<i32>| format!("f {}\n", Vec::from_iter(ends.iter().map(i32::to_string)).join(" "));
    text + &cap((0..count).map(|i| at(i, 0)).collect()) + &cap((0..count).rev().map(|i| at(i, 1)).collect())
}

fn block([from, to]: [f64; 2], width: f64, height: f64) -> String {
    prism(&[[from, 0.0], [to, 0.0], [to, height], [from, height]], [0.0, width])
}

/// Clamps the least x, and pushes the greatest by a slight force. Gives the move for each newton.
fn compliance(obj: &str, force: [f64; 3], more: &str) -> (f64, Results) {
    let results = run_on(
        obj,
        &format!(
            "{SOLID}support = [{{ side = '-x' }}]\nload = [{{ side = '+x', force = {force:?} }}]\nstatic.steps = 1\n{more}"
        ),
    );
    (results.steps[1].displacement.unwrap() / DVec3::from(force).length(), results)
}

#[test]
fn a_block_shears_and_a_strip_bends_and_sounds() {
    let (moved, results) = compliance(&block([0.0, 0.15], 0.1, 0.1), [0.0, 0.0, 1.0], "");
    assert_near(moved, 4.0 * 0.15_f64.powi(3) / 1e2 + 1.2 * 0.15 / (0.5e6 * 0.01), 0.03);
    assert_near(results.summary.frame.unwrap().mass, 1.5, 1e-6);
    let strip = block([0.0, 0.2], 0.03, 0.002);
    for geometry in ["exact", "linear"] {
        let (moved, _) = compliance(&strip, [0.0, 0.0, 1e-6], &format!("static.geometry = '{geometry}'"));
        assert_near(moved, 4.0 * 8e-3 / (1e6 * 0.03 * 8e-9), 0.01);
    }
    let hertz = |root: f64| root * root / 0.04 * (1e3 * 4e-6 / 12.0_f64).sqrt() / TAU;
    for (support, root) in [("support = [{ side = '-x' }]", 1.875104), ("", 4.730041)] {
        assert_near(
            run_on(&strip, &format!("{SOLID}{support}\nmodes.count = 1")).frequencies().unwrap()[0],
            hertz(root),
            0.01,
        );
    }
    let column = run_on(
        &strip,
        &format!(
            "{SOLID}support = [{{ side = '-x' }}]\nload = [{{ side = '+x', force = [-1, 0, 0] }}]\nbuckling = {{}}"
        ),
    );
    assert_near(column.buckling_factors().unwrap()[0], TAU * TAU / 16.0 * 2e-5 / 0.04, 0.01);
}

#[test]
fn a_notch_has_the_compliance_and_the_stress_of_its_neck() {
    // Paros and Weisbord's hinge: a radius of 5 mm leaves 1 mm, at 70 mm from the load.
    let notch = (0..=24)
        .map(|i| TAU / 2.0 * f64::from(i) / 24.0)
        .map(|angle| [0.03 - 0.005 * angle.cos(), 0.0055 - 0.005 * angle.sin()]);
    let upper = Vec::from_iter([[0.0, 0.0055]].into_iter().chain(notch).chain([[0.1, 0.0055]]));
    let outline = Vec::from_iter(upper.iter().map(|&[x, z]| [x, -z]).chain(upper.iter().rev().copied()));
    let (moved, results) = compliance(&prism(&outline, [0.0, 0.01]), [0.0, 0.0, 1e-5], "");
    assert_near(
        moved,
        9.0 * TAU * 0.005_f64.sqrt() / (4.0 * 1e6 * 0.01 * 1e-3_f64.powf(2.5)) * 0.07 * 0.07,
        0.15,
    );
    let peak = results.summary.run.unwrap().solid.unwrap();
    assert_near(peak.largest_stress, 6.0 * 1e-5 * 0.07 / (0.01 * 1e-6), 0.15);
    assert!((peak.largest_stress_at.x - 0.03).abs() < 1e-3);
}

#[test]
fn dirt_changes_nothing() {
    let clean = block([0.0, 0.4], 0.04, 0.03);
    let (due, _) = compliance(&clean, [0.0, 0.0, 1e-3], "");
    let reversed = |line: &str| match line.strip_prefix("f ") {
        Some(corners) => format!("f {}\n", Vec::from_iter(corners.split(' ').rev()).join(" ")),
        None => format!("{line}\n"),
    };
    let inside_out = String::from_iter(clean.lines().map(reversed));
    let without = |gone: &[usize]| {
        let kept = clean.lines().enumerate().filter(|(nth, _)| !gone.contains(nth));
        String::from_iter(kept.map(|(_, line)| format!("{line}\n")))
    };
    for (what, dirty) in [
        ("a speck", format!("{clean}v 0.9 0.5 0.5\nv 0.901 0.5 0.5\nv 0.9 0.501 0.5\nf -1 -2 -3\nv 7 7 7\n")),
        ("doubled", clean.repeat(2)),
        ("two-sided", clean.clone() + &inside_out),
        ("inside out", inside_out),
        ("overlapping", block([0.0, 0.25], 0.04, 0.03) + &block([0.15, 0.4], 0.04, 0.03)),
        ("abutting", block([0.0, 0.2], 0.04, 0.03) + &block([0.2, 0.4], 0.04, 0.03)),
        ("open at both ends", without(&[9, 11])),
        ("holed", without(&[13])),
    ] {
        let (moved, results) = compliance(&dirty, [0.0, 0.0, 1e-3], "");
        let mass = results.summary.frame.unwrap().mass;
        assert!(
            (moved / due - 1.0).abs() < 0.01 && (mass / 0.48 - 1.0).abs() < 1e-3,
            "{what}: {}, {mass}",
            moved / due
        );
    }
}

#[test]
fn prongs_in_one_cell_move_apart() {
    // The slit between them is a fiftieth of a cell wide, and slants.
    let fork = prism(
        &[
            [0.0, 0.0],
            [0.3, 0.0],
            [0.3, 0.022],
            [0.05, 0.0198],
            [0.05, 0.0202],
            [0.29, 0.0226],
            [0.29, 0.04],
            [0.0, 0.04],
        ],
        [0.0, 0.02],
    );
    let (_, results) = compliance(&fork, [0.0, 0.0, -0.02], "");
    let [rest, end] = [0, 1].map(|frame| results.positions(frame).unwrap());
    let [pulled, other] = [1, 6].map(|vertex| end[vertex].z - rest[vertex].z);
    assert!(pulled < -0.005 && other / pulled < 0.2, "{pulled} {other}");
}

#[test]
fn a_box_holds_the_surface_in_it_and_says_so() {
    let bridge = prism(
        &[
            [0.0, 0.0],
            [0.05, 0.0],
            [0.05, 0.2],
            [0.35, 0.2],
            [0.35, 0.0],
            [0.4, 0.0],
            [0.4, 0.25],
            [0.0, 0.25],
        ],
        [0.0, 0.05],
    );
    let results = run_on(
        &bridge,
        &format!(
            "{SOLID}gravity = [0, 0, -1]\nsupport = [{{ box = [[-1, -1, -1], [1, 1, 0.005]] }}]\nstatic.steps = 1"
        ),
    );
    assert!(
        results.summary.notes[0].contains("0.007 m² of the surface, in 2 places"),
        "{:?}",
        results.summary.notes
    );
    assert_near(results.summary.run.as_ref().unwrap().support_reactions[0][0].z, 2.0, 1e-4);
    assert_near(results.state(1).unwrap().reactions.iter().map(|own| own[0].z).sum(), 2.0, 1e-4);
    assert!(results.positions(1).unwrap()[4].distance(DVec3::new(0.35, 0.0, 0.0)) < 1e-6);
}

#[test]
fn a_couple_bends_a_solid_into_an_arc() {
    let results = run_on(
        &block([0.0, 1.0], 0.05, 0.02),
        &format!(
            "{SOLID}support = [{{ side = '-x' }}]\nload = [{{ side = '+x', couple = [0, {}, 0] }}]\nstatic.steps = 2",
            TAU / 2.0 / 30.0
        ),
    );
    let tip = results.positions(2).unwrap()[1];
    assert!(tip.distance(DVec3::new(0.0, 0.0, 0.02 - 4.0 / TAU)) < 0.01, "{tip}");
}

#[test]
fn a_skin_rests_on_the_floor_as_a_solid_or_on_beams() {
    for route in ["", "skin.solid = false"] {
        let results = run(&format!(
            "skin.shape = 'bar'\n{route}\ngravity = [0, 0, -10]\nobstacle = [{{ ground.point = [0, 0, -0.08] }}]\nstatic.steps = 1"
        ));
        let lowest =
            results.positions(results.end()).unwrap().iter().map(|own| own.z).fold(f64::MAX, f64::min);
        assert!((lowest + 0.08).abs() < 1.5e-3, "{route}: {lowest}");
        let summary = results.summary;
        assert_near(
            summary.run.unwrap().contact.unwrap().obstacle_forces[0].z,
            10.0 * summary.frame.unwrap().mass,
            1e-3,
        );
    }
}

#[test]
fn a_skin_meets_itself() {
    let clamp = prism(
        &[
            [0.0, 0.0],
            [0.4, 0.0],
            [0.4, 0.04],
            [0.04, 0.04],
            [0.04, 0.08],
            [0.4, 0.08],
            [0.4, 0.12],
            [0.0, 0.12],
        ],
        [0.0, 0.04],
    );
    for (contact, range) in [("", -0.002..0.004), ("contact = false", -1.0..-0.02)] {
        let pinch = "support = [{ side = '-z' }]\nload = [{ near = [0.38, 0.02, 0.12], force = [0, 0, -1] }]\nstatic.steps = 2";
        let end = run_on(&clamp, &format!("{SOLID}{contact}\n{pinch}")).positions(2).unwrap();
        assert!(range.contains(&(end[5].z - end[2].z)), "{contact}: {}", end[5].z - end[2].z);
    }
}

#[test]
fn a_solid_swings_to_twice_its_sag() {
    let (strip, held) = (
        block([0.0, 0.2], 0.03, 0.03),
        format!("{SOLID}gravity = [0, 0, -1]\nsupport = [{{ side = '-x' }}]\n"),
    );
    let sag = run_on(&strip, &format!("{held}static.steps = 1")).positions(1).unwrap()[1].z;
    let period = run_on(&strip, &format!("{held}modes.count = 1")).frequencies().unwrap()[0].recip();
    let swung = run_on(&strip, &format!("{held}dynamic = {{ steps = 16, time_step = {} }}", period / 32.0));
    assert_near(swung.positions(16).unwrap()[1].z, 2.0 * sag, 0.03);
}
