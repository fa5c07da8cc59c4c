//! Loads along beams, shear, joints, stresses and contact between beams, against closed forms.

use std::f64::consts::{PI, TAU};

use crate::common::{assert_near, run};
use flexure::{DVec3, Error, Numbers, Results, State};

const YOUNG: f64 = 2e11;
const STEEL: &str = "frame.material = { young = 2e11, poisson = 0.25, density = 8000 }\n";
/// It does not shear, and has an EI of 1.6e7 in the xz plane.
const GIRDER: &str = "frame.section = { area = 5e-3, iy = 8e-5, iz = 6e-5, j = 2e-5 }\n";
const BENDING: f64 = YOUNG * 8e-5;
const LINEAR: &str = "static.geometry = 'linear'";

fn text(nodes: &str, beams: &str, rest: &str) -> String {
    let section = if rest.contains("frame.section") { "" } else { GIRDER };
    format!("frame.nodes = [{nodes}]\nframe.beams = [{beams}]\n{STEEL}{section}{rest}")
}

fn frame(nodes: &str, beams: &str, rest: &str) -> Results {
    run(&text(nodes, beams, rest))
}

/// One beam along x, 6 m long.
fn span(rest: &str) -> Results {
    frame("[0, 0, 0], [6, 0, 0]", "[0, 1]", rest)
}

fn portal(rest: &str) -> Result<Results, Error> {
    flexure::run(&text("[0, 0, 0], [0, 0, 4], [6, 0, 4], [6, 0, 0]", "[0, 1], [1, 2], [2, 3]", rest).parse()?)
}

fn end(results: &Results) -> State {
    results.state(results.end()).unwrap()
}

fn array(results: &Results, name: &str) -> Vec<f64> {
    let found = results.arrays().into_iter().find(|own| own.name == name).unwrap().numbers();
    let Ok(Numbers::Reals(numbers)) = found else { panic!("{name}") };
    numbers
}

fn extremes(results: &Results, beam: usize) -> flexure::Extremes {
    results.summary.run.as_ref().unwrap().beams.as_ref().unwrap().beam_extremes[beam]
}

#[test]
fn a_load_acts_over_the_part_of_a_beam_that_it_is_put_on() {
    // From a to b on a cantilever, the tip falls by q [x³ (4L − x)] / 24 EI.
    let due = |a: f64, b: f64| (b.powi(3) * (24.0 - b) - a.powi(3) * (24.0 - a)) / (b - a) / (24.0 * BENDING);
    for (region, [a, b]) in [
        ("line = [[0, 0, 0], [6, 0, 0]]", [0.0, 6.0]),
        ("line = [[4.3, 0, 0], [1.1, 0, 0]]", [1.1, 4.3]),
        ("box = [[2.2, -1, -1], [9, 1, 1]]", [2.2, 6.0]),
        ("side = '+z'", [0.0, 6.0]),
        ("near = [2.3, 0, 0.05]", [2.3, 2.3 + 1e-7]),
        ("box = [[5.95, -1, -1], [9, 1, 1]]", [6.0 - 1e-7, 6.0]),
    ] {
        for analysis in [LINEAR, "static = {}"] {
            let state = end(&span(&format!(
                "support = [{{ nodes = [0] }}]\nload = [{{ {region}, force = [0, 0, -1e3] }}]\n{analysis}"
            )));
            assert_near(-state.positions[1].z, 1e3 * due(a, b), 1e-4);
            assert_near(-state.reactions[0][1].y, 1e3 * a.midpoint(b), 1e-4);
        }
    }
}

#[test]
fn a_spread_couple_and_a_support_between_nodes_act_there() {
    let bent = span(&format!(
        "support = [{{ nodes = [0] }}]\nload = [{{ side = '+z', couple = [0, 6e3, 0] }}]\n{LINEAR}"
    ));
    assert_near(-end(&bent).positions[1].z, 1e3 * 216.0 / (3.0 * BENDING), 4e-3);
    let held = span(&format!(
        "support = [{{ near = [2.5, 0, 0] }}]\nload = [{{ nodes = [1], force = [0, 0, 1e3] }}]\n{LINEAR}"
    ));
    assert_near(end(&held).positions[1].z, 1e3 * 3.5_f64.powi(3) / (3.0 * BENDING), 1e-8);
}

#[test]
fn a_portal_under_a_spread_load_has_the_textbook_moments() {
    let results = portal(&format!(
        "frame.section = {{ area = 50, iy = 8e-5, iz = 6e-5, j = 2e-5 }}
         support = [{{ side = '-z', hold = ['x', 'y', 'z', 'rx', 'rz'] }}]
         load = [{{ side = '+z', force = [0, 0, -6e4] }}]\n{LINEAR}"
    ))
    .unwrap();
    // With pinned feet, the knee's is q L² / 4 (2k + 3), where k is the height over the span.
    let knee = 1e4 * 36.0 / (4.0 * (4.0 / 3.0 + 3.0));
    assert_near(extremes(&results, 0).moment, knee, 1e-5);
    assert_near(extremes(&results, 1).moment, 45e3 - knee, 1e-5);
    assert_near(extremes(&results, 1).stress_at, 0.5, 1e-5);
    let diagrams = array(&results, "beam_diagrams");
    assert_near(diagrams[(21 + 5) * 7 + 4], knee - 0.75 * 45e3, 1e-5);
    let table = String::from_utf8(results.export("a.csv").unwrap().remove(0).1).unwrap();
    let column =
        table.lines().next().unwrap().split(',').position(|own| own == "support_0_reaction_fz").unwrap();
    assert_near(table.lines().last().unwrap().split(',').nth(column).unwrap().parse().unwrap(), 6e4, 1e-6);
}

#[test]
fn one_element_shows_the_sag_and_the_stress_between_its_nodes() {
    // The far beam makes the frame so large that the span is not cut.
    let results = frame(
        "[0, 0, 0], [6, 0, 0], [0, 100, 0], [0, 100, 1]",
        "[0, 1], [2, 3]",
        &format!(
            "frame.section = {{ rectangle = [0.05, 0.2] }}\ngravity = [0, 0, -10]
             support = [{{ nodes = [0, 1], hold = ['x', 'y', 'z', 'rx'] }}, {{ nodes = [2] }}]\n{LINEAR}"
        ),
    );
    let sag = 5.0 * 800.0 * 1296.0 / (384.0 * YOUNG * 0.05 * 8e-3 / 12.0)
        + 800.0 * 36.0 / (8.0 * 8e10 * 0.01 / 1.2);
    assert_near(results.summary.run.as_ref().unwrap().largest_move.unwrap(), sag, 1e-6);
    assert_near(extremes(&results, 0).stress, 800.0 * 36.0 / 8.0 / (0.05 * 0.04 / 6.0), 1e-6);
}

#[test]
fn a_deep_beam_shears_as_timoshenko_has_it() {
    let deep = "frame.section = { rectangle = [3, 1.5] }\n";
    let (bending, shear, area) = (YOUNG * 3.0 * 3.375 / 12.0, 8e10 * 4.5 / 1.2, 4.5);
    let tip = end(&span(&format!(
        "{deep}support = [{{ nodes = [0] }}]\nload = [{{ nodes = [1], force = [0, 0, 1e6] }}]\nstatic = {{}}"
    )));
    assert_near(tip.positions[1].z, 1e6 * (72.0 / bending + 6.0 / shear), 1e-5);

    let pins = "support = [{ nodes = [0], hold = ['x', 'y', 'z', 'rx'] }, { nodes = [1], hold = ['y', 'z', 'rx'] }]\n";
    let (wave, gyration) = (PI / 6.0, 2.25 / 12.0);
    // The lesser root of a ω⁴ − b ω² + c, for a half wave.
    let mass = 8000.0 * area;
    let (a, b) = (mass * mass * gyration / shear, mass * (1.0 + wave * wave * (gyration + bending / shear)));
    let square = (b - (b * b - 4.0 * a * bending * wave.powi(4)).sqrt()) / (2.0 * a);
    assert_near(
        span(&format!("{deep}{pins}modes.count = 1")).frequencies().unwrap()[0],
        square.sqrt() / TAU,
        1e-3,
    );

    let column =
        span(&format!("{deep}{pins}load = [{{ nodes = [1], force = [-1e9, 0, 0] }}]\nbuckling = {{}}"));
    assert_near(
        1e9 * column.buckling_factors().unwrap()[0],
        (1.0 / (bending * wave * wave) + 1.0 / shear).recip(),
        5e-3,
    );
}

#[test]
fn a_column_keeps_its_section_whichever_way_it_leans() {
    for lean in ["0, 0", "1e-4, 0", "0, 1e-4", "-0.1, 0.2"] {
        let rest = format!(
            "frame.section = {{ i = [0.1, 0.3, 0.01, 0.01] }}\nsupport = [{{ nodes = [0] }}]\n{LINEAR}"
        );
        let axes = array(&frame(&format!("[0, 0, 0], [{lean}, 4]"), "[0, 1]", &rest), "beam_axes");
        assert!(axes[4] > 0.99, "{lean}: {axes:?}");
    }
}

#[test]
fn an_angle_that_is_pushed_down_moves_sideways_too() {
    let rest = "frame.section = { angle = [0.1, 0.1, 1e-3] }\nsupport = [{ nodes = [0] }]\nload = [{ nodes = [1], force = [0, 0, 1] }]\n";
    let tip = end(&span(&format!("{rest}{LINEAR}"))).positions[1];
    assert_near(tip.y / tip.z, 0.6, 1e-2);
}

#[test]
fn a_pin_passes_on_only_the_couple_of_its_spring() {
    let (nodes, beams) = ("[0, 0, 0], [2, 0, 0], [6, 0, 0]", "[0, 1], [1, 2]");
    for analysis in [LINEAR, "static = {}"] {
        let hinged = "support = [{ nodes = [0, 2] }]\njoint = [{ nodes = [1], free = ['ry'] }]\nload = [{ nodes = [1], force = [0, 0, 1e3] }]\n";
        let state = end(&frame(nodes, beams, &format!("{hinged}{analysis}")));
        assert_near(state.positions[1].z, 1e3 / (3.0 * BENDING) / (1.0 / 8.0 + 1.0 / 64.0), 1e-4);
        let sprung = "support = [{ nodes = [0] }]\njoint = [{ near = [2, 0, 0], free = 'pin', axis = [0, -2, 0], stiffness = 1e6 }]
            load = [{ nodes = [2], force = [0, 0, 100] }]\n";
        let results = frame(nodes, beams, &format!("{sprung}{analysis}"));
        assert_near(end(&results).positions[2].z, 100.0 * (72.0 / BENDING + 16.0 / 1e6), 1e-4);
        assert_near(array(&results, "joint_moves")[63], 4e-4_f64.to_degrees(), 1e-4);
    }
}

#[test]
fn a_slider_runs_against_its_spring_until_its_limit() {
    for (force, moved) in [(50.0, 0.05), (5e3, 0.1), (-5e3, -0.02)] {
        let results = span(&format!(
            "support = [{{ nodes = [0] }}]\nload = [{{ nodes = [1], force = [{force}, 0, 0] }}]\nstatic = {{}}
             joint = [{{ nodes = [0], beams = [0], free = ['x'], stiffness = 1e3, limits = [-0.02, 0.1] }}]"
        ));
        assert_near(end(&results).positions[1].x - 6.0, moved + force * 6.0 / (YOUNG * 5e-3), 1e-5);
        assert_near(end(&results).reactions[0][0].x, -force, 1e-5);
    }
}

#[test]
fn a_space_truss_on_balls_bears_only_tension() {
    let (nodes, beams) = (
        "[3, 0, 0], [-1.5, 2.6, 0], [-1.5, -2.6, 0], [0, 0, 4]",
        "[0, 3], [1, 3], [2, 3], [0, 1], [1, 2], [2, 0]",
    );
    let truss = "joint = [{ free = 'ball' }]\nsupport = [{ side = '-z', hold = 'hinged' }]\nload = [{ nodes = [3], force = [0, 0, -1.2e4] }]\n";
    for analysis in [LINEAR, "static = {}"] {
        let results = frame(nodes, beams, &format!("{truss}{analysis}"));
        assert_near(extremes(&results, 0).tension[0], -5e3, 1e-4);
        assert!(
            extremes(&results, 0).moment < 1e-3 && results.summary.notes.is_empty(),
            "{}",
            results.summary
        );
    }
    let euler = PI * PI * YOUNG * 6e-5 / 25.0;
    assert_near(
        frame(nodes, beams, &format!("{truss}buckling = {{}}")).buckling_factors().unwrap()[0],
        euler / 5e3,
        5e-3,
    );
    let modes = frame(
        nodes,
        beams,
        "joint = [{ free = 'ball' }]\nsupport = [{ side = '-z', hold = 'hinged' }]\nmodes.count = 1",
    );
    assert_near(
        modes.frequencies().unwrap()[0],
        PI / 2.0 / 5.2_f64.powi(2) * (YOUNG * 6e-5 / 40.0).sqrt(),
        5e-2,
    );
}

#[test]
fn a_linkage_is_named_if_loads_drive_it_and_sways_to_any_limits() {
    let pinned = |more: &str, force: &str| {
        portal(&format!(
            "support = [{{ side = '-z', hold = ['x', 'y', 'z', 'rx', 'rz'] }}]\njoint = [{{ side = '+z', free = ['ry']{more} }}]
             load = [{{ nodes = [1], force = [{force}] }}]\nstatic = {{}}"
        ))
    };
    for force in ["100, 0, 0", "0, 0, -1000"] {
        let message = pinned("", force).unwrap_err().to_string();
        assert!(message.contains("mechanism: the joints leave node 1 free to move along x"), "{message}");
    }
    assert_near(
        end(&pinned(", limits = [-5, 5]", "10, 0, 0").unwrap()).positions[1].x,
        4.0 * 5.0_f64.to_radians().sin(),
        1e-4,
    );
}

#[test]
fn linkages_go_through_whole_turns_and_change_points() {
    let rod = "frame.section = { circle = 0.01 }\njoint = [{ free = ['ry'] }]\n";
    for steps in [1, 40] {
        let parallel = format!(
            "{rod}support = [{{ nodes = [0], turn = [0, 400, 0] }}, {{ nodes = [3], hold = ['x', 'y', 'z', 'rx', 'rz'] }}]\nstatic.steps = {steps}"
        );
        let state =
            end(&frame("[0, 0, 0], [0, 0, 1], [2, 0, 1], [2, 0, 0]", "[0, 1], [1, 2], [2, 3]", &parallel));
        assert!(state.positions[2].distance(state.positions[1] + 2.0 * DVec3::X) < 1e-4, "{steps}");
    }
    // With the crank square to the slide, its couple is the force times its length.
    let crank = format!(
        "{rod}support = [{{ nodes = [0], turn = [0, 1080, 0] }}, {{ nodes = [2], hold = ['y', 'z'] }}]
         load = [{{ nodes = [2], force = [-10, 0, 0] }}]\nstatic = {{}}"
    );
    let results = frame("[0, 0, 0], [0, 0, 0.05], [0.2, 0, 0]", "[0, 1], [1, 2]", &crank);
    assert_near(results.steps[10].torque.unwrap(), 0.5, 1e-4);
    assert_near(array(&results, "joint_moves")[64], -1080.0, 1e-4);
}

#[test]
fn a_joint_that_cannot_be_meant_says_why() {
    for (joint, words) in [
        ("nodes = [0], free = 'ball'", "no two beams meet here"),
        ("near = [3, 0, 4], free = 'ball'", "between a beam's nodes"),
        ("nodes = [1], beams = [2], free = 'ball'", "beam 2 has no end at"),
        ("nodes = [1], free = 'pin'", "`axis`"),
        ("nodes = [1]", "must say what the joint allows"),
        ("free = ['ry'], limits = [10, 20]", "with 0 between them"),
        ("free = 'ball', stiffness = [1, 2]", "each of the 3"),
    ] {
        let message = portal(&format!("joint = [{{ {joint} }}]\nstatic = {{}}")).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_beam_pushed_across_another_takes_it_along_unless_they_start_crossed() {
    // Each is a section, the height of the upper beam, and the gap between the two.
    for (section, height, gap) in [
        ("circle = 0.01", 0.03, 0.01),
        ("rectangle = [0.005, 0.02]", 0.03, 0.01),
        ("rectangle = [0.03, 0.004]", 0.03, 0.026),
        ("circle = 0.01", 0.0, 0.03),
        ("rectangle = [0.005, 0.02]", 0.003, 0.03),
    ] {
        let results = frame(
            &format!("[-0.5, 0, 0], [0, 0, 0], [0.5, 0, 0], [0, -0.5, {height}], [0, 0.5, {height}]"),
            "[0, 1], [1, 2], [3, 4]",
            &format!(
                "frame.section = {{ {section} }}\nstatic = {{}}
                 support = [{{ nodes = [0], hold = ['x', 'y', 'z', 'rx'] }}, {{ nodes = [2], hold = ['y', 'z', 'rx'] }},
                            {{ nodes = [3], hold = ['x', 'y', 'z', 'ry'], move = [0, 0, -0.03] }},
                            {{ nodes = [4], hold = ['x', 'z', 'ry'], move = [0, 0, -0.03] }}]"
            ),
        );
        let moved = -end(&results).positions[1].z;
        assert!((moved - (0.03 - gap) / 2.0).abs() < 3e-4, "{section}: {moved}");
    }
}

#[test]
fn two_rods_twisted_together_wind_round_each_other() {
    let results = frame(
        "[0, -0.006, 0], [0.15, -0.006, 0], [0.3, -0.006, 0], [0, 0.006, 0], [0.15, 0.006, 0], [0.3, 0.006, 0], [0.3, 0, 0]",
        "[0, 1], [1, 2], [3, 4], [4, 5], [2, 6], [6, 5]",
        "frame.section = { circle = 0.004 }\nstatic.steps = 2
         support = [{ nodes = [0, 3] }, { nodes = [6], hold = ['y', 'z', 'rx', 'ry', 'rz'], turn = [200, 0, 0] }]",
    );
    let state = end(&results);
    assert_near(state.positions[1].distance(state.positions[4]), 0.008, 0.02);
}

#[test]
fn a_round_rod_rolls_down_a_slope_and_a_flat_one_stays() {
    for (section, moved) in [
        ("circle = 0.01", 2.0 / 3.0 * 0.04),
        ("tube = [0.01, 1e-4]", 0.02),
        ("rectangle = [0.03, 0.01]", 0.0),
    ] {
        let results = frame(
            "[0, 0, 0], [0.3, 0, 0]",
            "[0, 1]",
            &format!(
                "frame.section = {{ {section} }}\ngravity = [0, 2, -10]\nobstacle = [{{ ground.normal = [0, 0, 1] }}]
                 dynamic = {{ time_step = 0.004, steps = 50 }}"
            ),
        );
        assert!(
            (end(&results).positions[0].y - moved).abs() < 1e-3,
            "{section}: {}",
            end(&results).positions[0]
        );
    }
}

#[test]
fn a_beam_meets_a_sheet() {
    let mut scene = String::from(
        "sheet = { file = 'sheet.obj', refine = 2, material = 'card' }\nstatic.steps = 3
         frame = { nodes = [[0.08, -0.02, 0.004], [0.08, 0.07, 0.004]], beams = [[0, 1]], section = { circle = 0.002 } }
         support = [{ side = '-x' }, { nodes = [0, 1], move = [0, 0, -0.012] }]\n",
    );
    for (contact, range) in [("", -0.02..-0.011), ("contact = false", -1e-9..1e-9)] {
        scene += contact;
        let results =
            crate::common::run_on("v 0 0 0\nv 0.1 0 0\nv 0.1 0.05 0\nv 0 0.05 0\nf 1 2 3 4", &scene);
        assert!(range.contains(&results.positions(3).unwrap()[1].z), "{}", results.summary);
    }
}

#[test]
fn a_large_linear_frame_is_solved_in_full_however_slender() {
    // The second is too ill-conditioned for single precision.
    for length in [0.5, 30.0] {
        let nodes = Vec::from_iter(
            (0..1200).map(|i| format!("[{}, {}, 0]", length * f64::from(i % 60) / 59.0, i / 60)),
        );
        let beams = Vec::from_iter((0..1200).filter(|i| i % 60 > 0).map(|i| format!("[{}, {i}]", i - 1)));
        let rest = format!(
            "support = [{{ side = '-x' }}]\nload = [{{ side = '+x', force = [0, 0, 2e4] }}]\n{LINEAR}"
        );
        let state = end(&frame(&nodes.join(","), &beams.join(","), &rest));
        assert_near(state.positions[59].z, 1e3 * length.powi(3) / (3.0 * BENDING), 1e-4);
    }
}
