//! Load paths, free motions, the balance of energy, and what a result says of itself.

use std::f64::consts::PI;

use crate::common::{assert_near, run, run_on};
use flexure::{Error, Results, RunSummary, scene::Integrator};

fn summary(results: &Results) -> &RunSummary {
    results.summary.run.as_ref().unwrap()
}

fn last_force(results: &Results) -> f64 {
    results.steps.last().unwrap().force.unwrap()
}

/// A rectangle, in millimetres.
fn rectangle(length: u32, width: u32) -> String {
    format!(
        r#"sheet.svg = '<svg xmlns="http://www.w3.org/2000/svg" width="{length}mm" height="{width}mm" viewBox="0 0 {length} {width}"><rect width="{length}" height="{width}" fill="none" stroke="black"/></svg>'"#
    )
}

#[test]
fn a_sheet_buckles_to_the_elastica_in_any_number_of_steps() {
    let force = |analysis: &str| {
        last_force(&run(&format!(
            "{}\nsheet.refine = 4\n{analysis}
             support = [{{ side = '-x', hold = 'hinged' }}, {{ side = '+x', hold = 'hinged', move = [-0.15, 0, 0] }}]",
            rectangle(594, 420)
        )))
    };
    // Shortened by a quarter, the elastica carries 1.145 times Euler's load.
    let euler = PI * PI * 3e9 * 1e-12 / (12.0 * 0.91) * 0.42 / 0.594_f64.powi(2);
    let at_once = force("static.steps = 1");
    assert_near(at_once, 1.145 * euler, 0.03);
    for analysis in ["static.steps = 10", "static.steps = 100", "curve = {}"] {
        assert_near(force(analysis), at_once, 1e-3);
    }
}

#[test]
fn a_curve_takes_a_cosine_beam_to_its_second_state() {
    let nodes =
        (0..9).map(|i| [0.0075 * f64::from(i), 0.0, 0.0015 * (1.0 - (PI * f64::from(i) / 4.0).cos())]);
    let (nodes, beams) = (Vec::from_iter(nodes), Vec::from_iter((0..8).map(|i| [i, i + 1])));
    let results = run(&format!(
        "frame = {{ nodes = {nodes:?}, beams = {beams:?}, section.rectangle = [0.005, 0.0005], material.young = 2e9 }}
         support = [{{ nodes = [0, 8] }}, {{ nodes = [4], hold = ['y', 'z', 'rx', 'ry', 'rz'], move = [0, 0, -0.0063] }}]
         curve = {{}}"
    ));
    let mut signs = Vec::from_iter(results.steps[1..].iter().map(|step| step.force.unwrap() > 0.0));
    signs.dedup();
    assert_eq!(signs, [true, false, true]);
    assert_near(results.steps.last().unwrap().displacement.unwrap(), 0.0063, 1e-9);
}

#[test]
fn an_arch_jumps_under_a_load_and_its_curve_does_not() {
    let pressed = |analysis: &str| {
        run(&format!(
            "frame = {{ nodes = [[0, 0, 0], [0.5, 0, 0.012], [1, 0, 0]], beams = [[0, 1], [1, 2]], section.circle = 0.005, material.young = 2e11 }}
             support = [{{ nodes = [0, 2], hold = ['x', 'y', 'z', 'rx', 'rz'] }}, {{ nodes = [1], hold = ['y', 'ry'] }}]
             load = [{{ nodes = [1], force = [0, 0, -200] }}]\n{analysis} = {{}}"
        ))
    };
    let [loaded, traced] = ["static", "curve"].map(pressed);
    let jumps = |results: &Results| results.steps.iter().filter(|step| step.jumped).count();
    assert_eq!([jumps(&loaded), jumps(&traced)], [1, 0]);
    assert!(traced.steps.iter().any(|step| step.stable == Some(false)));
    assert_near(summary(&traced).largest_move.unwrap(), summary(&loaded).largest_move.unwrap(), 1e-2);
}

const CUBE: &str = "v 0 0 0\nv .1 0 0\nv .1 .1 0\nv 0 .1 0\nv 0 0 .1\nv .1 0 .1\nv .1 .1 .1\nv 0 .1 .1
f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

#[test]
fn an_inflated_cube_stays_in_place_and_its_pressure_is_no_force() {
    let results = run_on(
        CUBE,
        "sheet = { file = 'sheet.obj', refine = 2, material = { preset = 'pet', thickness = 1e-5 } }
         load = [{ pressure = 200 }]\nstatic = {}",
    );
    assert!((0.001..0.01).contains(&summary(&results).largest_move.unwrap()));
    let last = results.steps.last().unwrap();
    assert!(last.elastic_energy > 0.0 && last.force.is_none());
    assert_near(last.pressure.unwrap().abs(), 200.0, 1e-9);
    assert!(summary(&results).curve.as_ref().unwrap().force_range.is_none());
}

/// Two cards, one above the other.
const CARDS: &str = "v 0 0 0\nv .1 0 0\nv .1 .1 0\nv 0 .1 0\nf 1 2 3 4
v .01 .02 .001\nv .08 .02 .001\nv .08 .07 .001\nv .01 .07 .001\nf 5 6 7 8\n";

#[test]
fn level_cards_without_friction_do_not_slide() {
    let results = run_on(
        CARDS,
        "gravity = [0, 0, -9.81]\nsheet = { file = 'sheet.obj', material = 'card', friction = 0 }
         obstacle = [{ ground = {}, friction = 0 }]\nstatic = {}",
    );
    assert!(summary(&results).largest_move.unwrap() < 0.001);
}

#[test]
fn a_card_slides_on_another_as_coulomb_says_and_the_summary_names_the_integrator() {
    let slid = |friction: f64| {
        let results = run_on(
            CARDS,
            &format!(
                "gravity = [2, 0, -10]\nsheet = {{ file = 'sheet.obj', material.thickness = 1e-3, friction = {friction} }}
                 support = [{{ vertices = [0, 1, 2, 3] }}]\ndynamic = {{ time_step = 0.001, steps = 150 }}"
            ),
        );
        assert_eq!(summary(&results).integrator, Some(Integrator::ImplicitEuler));
        results.positions(150).unwrap()[4].x - 0.01
    };
    assert_near(slid(0.1), (2.0 - 0.1 * 10.0) * 0.15 * 0.15 / 2.0, 0.1);
    assert!(slid(0.4) < 2e-4);
}

#[test]
fn a_tube_between_smooth_plates_stays_in_place_in_any_number_of_steps() {
    let force = |steps: usize| {
        let results = run(&format!(
            "sheet.waterbomb = {{ rows = 5, columns = 8, base = 0.03, tube = 'wide' }}\nsheet.refine = 0\nstatic.steps = {steps}
             obstacle = [{{ plate.normal = [0, 1, 0], friction = 0 }}, {{ plate.normal = [0, -1, 0], friction = 0, move = [0, -5e-4, 0] }}]"
        ));
        assert!(summary(&results).largest_move.unwrap() < 0.003);
        last_force(&results)
    };
    assert_near(force(1), force(20), 0.01);
}

const ELBOW: &str = "frame = { nodes = [[0, 0, 0], [0.5, 0, 0], [0.5, 0.3, 0.1]], beams = [[0, 1], [1, 2]], section.circle = 0.02 }";

#[test]
fn a_frame_that_is_dragged_by_a_hinge_does_not_turn() {
    let results = run(&format!(
        "{ELBOW}\nsupport = [{{ nodes = [2], hold = 'hinged', move = [-0.2, 0.4, 0.1] }}]\nstatic = {{}}"
    ));
    let state = results.state(results.times().len() - 1).unwrap();
    assert!(state.positions[0].distance([-0.2, 0.4, 0.1].into()) < 1e-5, "{}", state.positions[0]);
}

#[test]
fn a_coarsely_stepped_swing_gains_no_energy_and_says_what_it_lost() {
    for time_step in [0.01, 0.1, 0.3] {
        let results = run(&format!(
            "{ELBOW}\ngravity = [0, 0, -9.81]\nsupport = [{{ nodes = [0], hold = 'hinged' }}]
             dynamic = {{ time_step = {time_step}, steps = 100 }}"
        ));
        let most = results.steps.iter().map(|step| -step.gravity_energy).fold(0.0, f64::max);
        for step in &results.steps {
            assert!(step.total_energy < 2e-3 * most, "{step:?}");
            assert!((step.total_energy + step.lost_energy).abs() < 1e-2 * most, "{step:?}");
        }
    }
}

/// A steel rod of 2 m between a pin and a roller, in a tension of so many times Euler's load.
fn strut(tension: f64, analysis: &str) -> Results {
    let euler = PI * PI * 2e11 * PI * 1e-8 / 4.0 / 4.0;
    run(&format!(
        "frame = {{ nodes = [[0, 0, 0], [2, 0, 0]], beams = [[0, 1]], section.circle = 0.01, material = {{ young = 2e11, density = 7850 }} }}
         support = [{{ nodes = [0], hold = ['x', 'y', 'z', 'rx'] }}, {{ nodes = [1], hold = ['y', 'z'] }}]
         load = [{{ nodes = [1], force = [{}, 0, 0] }}]\n{analysis} = {{}}",
        tension * euler
    ))
}

#[test]
fn tension_raises_a_frequency_and_compression_lowers_it() {
    let unloaded = PI / 8.0 * 0.005 * (2e11_f64 / 7850.0).sqrt();
    for tension in [3.0, -0.75_f64] {
        assert_near(
            strut(tension, "modes").frequencies().unwrap()[0],
            unloaded * (1.0 + tension).sqrt(),
            5e-3,
        );
    }
}

#[test]
fn nothing_buckles_under_tension() {
    assert!(strut(1.0, "buckling").buckling_factors().unwrap().iter().all(|factor| !factor.is_finite()));
    assert_near(strut(-1.0, "buckling").buckling_factors().unwrap()[0], 1.0, 1e-3);
}

#[test]
fn a_beam_crushed_through_itself_fails_with_its_strain() {
    let scene = "frame = { nodes = [[0, 0, 0], [0.1, 0, 0]], beams = [[0, 1]], section.circle = 0.1, material.young = 1e6 }
        support = [{ nodes = [0] }]\nload = [{ nodes = [1], force = [-40000, 0, 0] }]\nstatic = {}";
    let error = flexure::run(&scene.parse().unwrap()).unwrap_err();
    assert!(matches!(error, Error::Analysis { .. }) && error.to_string().contains("strain"), "{error}");
}

#[test]
fn stability_is_not_claimed_under_a_couple() {
    let stable = |load: &str| {
        let scene = format!(
            "{ELBOW}\nsupport = [{{ nodes = [0] }}]\nload = [{{ nodes = [2], {load} }}]\nstatic = {{}}"
        );
        run(&scene).steps.last().unwrap().stable
    };
    assert_eq!(stable("force = [0, 0, -0.1]"), Some(true));
    assert_ne!(stable("force = [0, 0, -0.01], couple = [0.1, 0.1, 0]"), Some(false));
}

#[test]
fn a_fold_that_finds_only_a_shape_has_no_energy() {
    let energy = |fold: &str| {
        let scene = format!(
            "sheet.waterbomb = {{ rows = 2, columns = 2 }}\nfold = {{ amount = 0.3, steps = 2{fold} }}"
        );
        run(&scene).steps.last().unwrap().elastic_energy
    };
    assert!(energy(", strain = 0.005").is_nan() && energy("") > 0.0);
}

#[test]
fn progress_is_not_whole_while_a_crease_is_held_from_a_target_of_zero() {
    let progress = |supports: &str| {
        let results = run_on(
            "v 0 0 0\nv 0 .1 0\nv -.1 .05 0\nv 0 .05 .1\nf 1 2 3\nf 2 1 4\n",
            &format!(
                "sheet.file = 'sheet.obj'\nfold.amount = 0\nsupport = [{{ vertices = {supports}, hold = 'hinged' }}]"
            ),
        );
        results.summary.fold().unwrap().progress
    };
    assert!(progress("[0, 1, 2]") > 0.99 && progress("[0, 1, 2, 3]") < 0.01);
}

#[test]
fn fold_angles_agree_with_the_positions_after_whole_turns() {
    let results = run_on(
        "v 0 0 0\nv 0 .1 0\nv -.1 .05 0\nv 0 .05 .1\nf 1 2 3\nf 2 1 4\n",
        "contact = false\ngravity = [0, 0, -9.81]\nsheet.file = 'sheet.obj'\ncrease = [{ stiffness = 0 }]\nrigid = [{}]
         support = [{ vertices = [0, 1, 2] }]\nload = [{ vertices = [3], force = [-0.001, 0, 0] }]
         dynamic = { time_step = 0.01, steps = 60 }",
    );
    let tips = Vec::from_iter((0..=60).map(|frame| results.positions(frame).unwrap()[3]));
    assert!(tips.iter().any(|tip| tip.x < 0.0 && tip.z < -0.03), "the flap swings through the panel");
    assert!(results.steps.iter().all(|step| step.elastic_energy < 1e-6), "the force crumples no corner");
    for (frame, tip) in tips.iter().enumerate() {
        let gap = results.fold_angles(frame).unwrap()[0].abs() - tip.z.atan2(tip.x).abs().to_degrees();
        assert!(gap.abs() < 6.0, "{gap}° in frame {frame}");
    }
}
