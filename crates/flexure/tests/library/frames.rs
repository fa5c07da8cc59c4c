//! Frames against closed forms.

use std::f64::consts::{PI, TAU};

use crate::common::assert_near;
use flexure::{DVec3, Error, Results, State};

/// A round steel rod along x, 2 m long and 1 cm in radius, with a node at its middle. It hardly shears.
const ROD: &str = "frame.nodes = [[0, 0, 0], [1, 0, 0], [2, 0, 0]]
    frame.beams = [[0, 1], [1, 2]]
    frame.section = { circle = 0.01, shear_areas = [1e9, 1e9] }
    frame.material = { young = 2e11, poisson = 0.25, density = 8000 }\n";
const BENDING: f64 = 2e11 * PI * 1e-8 / 4.0;
const TWISTING: f64 = BENDING * 0.8;
const LINE_DENSITY: f64 = 8000.0 * PI * 1e-4;

fn try_rod(rest: &str) -> Result<Results, Error> {
    flexure::run(&format!("{ROD}{rest}").parse()?)
}

fn rod(rest: &str) -> Results {
    try_rod(rest).unwrap_or_else(|error| panic!("{error}"))
}

fn end(results: &Results) -> State {
    results.state(results.times().len() - 1).unwrap()
}

#[test]
fn a_cantilever_under_its_weight_has_the_textbook_sag_and_forces() {
    let state = end(&rod("gravity = [0, 0, -10]\nsupport = [{ nodes = [0] }]\nstatic.geometry = 'linear'"));
    let weight = 10.0 * LINE_DENSITY;
    assert_near(state.positions[2].z, -weight * 16.0 / (8.0 * BENDING), 1e-9);
    assert_near(state.reactions[0][0].z, 2.0 * weight, 1e-9);
    assert_near(state.reactions[0][1].y, -2.0 * weight, 1e-9);
    let [shear, moment] = state.forces[1][0];
    assert_near(shear.z, -weight, 1e-9);
    assert_near(moment.y, weight / 2.0, 1e-9);
}

#[test]
fn a_rectangle_is_stiff_along_its_height() {
    let scene = ROD.replace("circle = 0.01", "rectangle = [0.01, 0.03]")
        + "support = [{ nodes = [0] }]\nload = [{ nodes = [2], force = [0, 1, 1] }]\nstatic.geometry = 'linear'";
    let tip = end(&flexure::run(&scene.parse().unwrap()).unwrap()).positions[2];
    assert_near(tip.z, 8.0 / (3.0 * 2e11 * 0.01 * 27e-6 / 12.0), 1e-8);
    assert_near(tip.y, 9.0 * tip.z, 1e-8);
}

#[test]
fn a_couple_rolls_a_rod_into_circles() {
    for (geometry, turns) in [("exact", 0.5), ("exact", 2.25), ("rotation-field", 1.25)] {
        let angle = TAU * turns;
        let state = end(&rod(&format!(
            "contact = false\nsupport = [{{ nodes = [0] }}]\nload = [{{ nodes = [2], couple = [0, 0, {}] }}]
             static = {{ steps = 1, geometry = '{geometry}' }}",
            BENDING * angle / 2.0
        )));
        let tip = DVec3::new(angle.sin(), 1.0 - angle.cos(), 0.0) * 2.0 / angle;
        assert!(state.positions[2].distance(tip) < 1e-4, "{geometry}: {}", state.positions[2]);
        assert_near(state.rotations[2].z, angle, 1e-5);
    }
}

#[test]
fn a_prescribed_twist_takes_the_torque_of_the_section() {
    let state = end(&rod("support = [{ nodes = [0] }, { nodes = [2], turn = [400, 0, 0] }]\nstatic = {}"));
    assert_near(state.rotations[1].x, 200_f64.to_radians(), 1e-6);
    assert_near(state.reactions[2][1].x, TWISTING * 400_f64.to_radians() / 2.0, 1e-5);
}

/// The elastica whose tip has turned 60°: P / P_Euler = 1.1517, with the tip 0.5932 of the length aside.
#[test]
fn a_straight_column_past_its_limit_buckles_to_the_elastica() {
    let force = 1.1517 * PI * PI * BENDING / 16.0;
    let results = rod(&format!(
        "support = [{{ nodes = [0] }}]\nload = [{{ nodes = [2], force = [-{force}, 0, 0] }}]\nstatic.steps = 4"
    ));
    let tip = end(&results).positions[2];
    assert_near(tip.y.hypot(tip.z), 2.0 * 0.5932, 1e-3);
    assert!(results.summary.notes[0].contains("buckled"));
}

#[test]
fn a_shallow_arch_snaps_through_and_carries_the_load() {
    let scene = ROD.replace("[1, 0, 0]", "[1, 0, 0.08]")
        + "support = [{ nodes = [0, 2], hold = ['x', 'y', 'z', 'rx'] }, { nodes = [1], hold = ['y'] }]
           load = [{ nodes = [1], force = [0, 0, -8000] }]\nstatic = {}";
    let state = end(&flexure::run(&scene.parse().unwrap()).unwrap());
    assert!(state.positions[1].z < -0.06);
    assert_near(state.reactions[0][0].z + state.reactions[2][0].z, 8000.0, 1e-5);
}

#[test]
fn a_free_motion_is_reported_and_a_loaded_one_refused() {
    let hinges = "support = [{ nodes = [0, 2], hold = 'hinged' }]\nstatic = {}\n";
    let results = rod(&format!("{hinges}load = [{{ nodes = [1], force = [0, 0, 1] }}]"));
    assert!(results.summary.notes[0].contains("spin about x"));
    assert_near(end(&results).positions[1].z, 8.0 / (48.0 * BENDING), 1e-3);
    assert!(end(&results).rotations[1].x.abs() < 1e-9);

    let swung = "support = [{ nodes = [0], hold = 'hinged' }]\nload = [{ nodes = [2], force = [0, 0, 1] }]\ncurve = {}";
    assert!(try_rod(swung).unwrap_err().to_string().contains("mechanism: node 2 is free to move along z"));
    let error = try_rod(&format!("{hinges}load = [{{ nodes = [1], couple = [1, 0, 0] }}]")).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error, Error::Analysis { .. }), "{message}");
    assert!(message.contains("mechanism") && message.contains("node 0 is free to spin about x"), "{message}");
}

fn hertz(root: f64) -> f64 {
    root * root / 4.0 * (BENDING / LINE_DENSITY).sqrt() / TAU
}

#[test]
fn modes_come_in_the_pairs_of_a_round_rod() {
    for (support, roots) in
        [("support = [{ nodes = [0] }]", [1.875104, 4.694091]), ("", [4.730041, 7.853205])]
    {
        let results = rod(&format!("{support}\nmodes.count = 4"));
        for (mode, &found) in results.frequencies().unwrap().iter().enumerate() {
            assert_near(found, hertz(roots[mode / 2]), 1e-3);
        }
    }
}

#[test]
fn a_clamped_column_buckles_at_four_euler_loads() {
    let results = rod("support = [{ nodes = [0] }, { nodes = [2], hold = ['y', 'z', 'rx', 'ry', 'rz'] }]
        load = [{ nodes = [2], force = [-100, 0, 0] }]\nbuckling = {}");
    assert_near(100.0 * results.buckling_factors().unwrap()[0], PI * PI * BENDING, 1e-4);
}

#[test]
fn a_sudden_load_swings_a_rod_to_twice_its_sag_in_half_a_period() {
    let step = 1.0 / hertz(1.875104) / 100.0;
    let results = rod(&format!(
        "gravity = [0, 0, -10]\nsupport = [{{ nodes = [0] }}]\ndynamic = {{ time_step = {step}, steps = 75 }}"
    ));
    let height = |frame: usize| results.state(frame).unwrap().positions[2].z;
    let lowest = (0..=75).min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap();
    assert!(lowest.abs_diff(50) <= 2, "{lowest}");
    assert_near(height(lowest), -2.0 * 10.0 * LINE_DENSITY * 16.0 / (8.0 * BENDING), 0.03);
    let (last, most) = (results.steps[75], results.steps[50].elastic_energy);
    assert!(last.total_energy.abs() < 0.01 * most);
}

#[test]
fn a_hinged_rod_swings_as_a_pendulum() {
    // From level to straight down takes K(1/√2) √(2L / 3g).
    let quarter = 1.854075 * (4.0_f64 / 30.0).sqrt();
    let state = end(&rod(&format!(
        "gravity = [0, 0, -10]\nsupport = [{{ nodes = [0], hold = 'hinged' }}]
         dynamic = {{ time_step = {}, steps = 40 }}",
        quarter / 40.0
    )));
    assert!(state.positions[2].distance(DVec3::NEG_Z * 2.0) < 0.01, "{}", state.positions[2]);
}
