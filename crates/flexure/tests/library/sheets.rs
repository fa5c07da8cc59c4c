//! Sheets of real materials against closed forms.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use crate::common::assert_near;
use flexure::{DVec3, Error, Example, Results, RunSummary};

/// A plate with a bending stiffness of 1 N·m and a mass of 1 kg/m², as an SVG in millimetres.
fn plate([width, height]: [f64; 2], lines: &str, poisson: f64, rest: &str) -> String {
    let young = 12e9 * (1.0 - poisson * poisson);
    format!(
        "sheet.svg = \"<svg width='{width}mm' viewBox='0 0 {width} {height}'><rect width='{width}' height='{height}' \
         stroke='black'/>{lines}</svg>\"
         sheet.material = {{ young = {young}, poisson = {poisson}, density = 1000, thickness = 1e-3 }}\n{rest}"
    )
}

fn try_run(scene: &str) -> Result<Results, Error> {
    flexure::run(&scene.parse()?)
}

fn run(scene: &str) -> Results {
    try_run(scene).unwrap_or_else(|error| panic!("{error}"))
}

fn example(name: &str) -> &'static str {
    Example::named(name).unwrap().text
}

fn summary(results: &Results) -> &RunSummary {
    results.summary.run.as_ref().unwrap()
}

fn end(results: &Results) -> Vec<DVec3> {
    results.positions(results.times().len() - 1).unwrap()
}

/// An example with panels that do not bend.
fn rigid(name: &str) -> String {
    example(name).replacen("[sheet]", "[sheet]\npanels = 'rigid'", 1)
}

fn rim(hold: &str) -> String {
    format!(
        "support = [{}]",
        ["-x", "+x", "-y", "+y"].map(|side| format!("{{ side = '{side}', hold = '{hold}' }}")).join(",")
    )
}

/// Timoshenko's centre deflections, in q a⁴ / D. The guide line makes the mesh irregular.
#[test]
fn a_square_plate_under_pressure_converges_to_plate_theory() {
    let guides = "<path d='M0 0L500 500L1000 270M500 500L130 1000' stroke='gray'/>";
    for (hold, due) in [("hinged", 0.00406235), ("fixed", 0.00126532)] {
        let errors = [3, 4].map(|refine| {
            let tables = format!(
                "sheet.refine = {refine}\n{}\nload = [{{ pressure = 1e-3 }}]\nstatic.steps = 1",
                rim(hold)
            );
            let centre = end(&run(&plate([1e3; 2], guides, 0.3, &tables)))
                .into_iter()
                .map(|p| p.z)
                .fold(0.0, f64::max);
            (centre / (1e-3 * due) - 1.0).abs()
        });
        assert!(errors[1] < 0.07 && errors[1] < errors[0] / 3.0, "{hold}: {errors:?}");
    }
}

#[test]
fn a_hinged_plate_has_its_frequencies_and_swings_at_the_first() {
    let scene = |analysis: &str| {
        plate([1e3; 2], "", 0.3, &format!("sheet.refine = 4\n{}\n{analysis}", rim("hinged")))
    };
    let modes = run(&scene("modes.count = 3"));
    for (&found, waves) in modes.frequencies().unwrap().iter().zip([2.0, 5.0, 5.0]) {
        assert_near(found, PI * PI * waves / TAU, 0.04);
    }
    let step = 0.01 / modes.frequencies().unwrap()[0];
    let swing =
        run(&scene(&format!("gravity = [0, 0, -1e-3]\ndynamic = {{ time_step = {step}, steps = 70 }}")));
    let lowest = swing.steps.iter().min_by(|a, b| a.gravity_energy.total_cmp(&b.gravity_energy)).unwrap();
    assert!(
        lowest.step.abs_diff(50) <= 1 && swing.steps[70].total_energy.abs() < 0.01 * lowest.elastic_energy
    );
}

#[test]
fn a_free_plate_leaves_out_its_rigid_motions() {
    let results = run(&plate([1e3; 2], "", 0.3, "sheet.refine = 4\nmodes.count = 1"));
    assert_near(results.frequencies().unwrap()[0], 13.468 / TAU, 0.02);
    assert!(results.summary.notes[0].ends_with(": 6"));
}

#[test]
fn a_line_load_stretches_a_strip_and_narrows_it() {
    let tables = "sheet.refine = 2\nsupport = [{ side = '-x', hold = ['x', 'z'] }, { near = [0, 0, 0] }]
        load = [{ line = [[1, 0, 0], [1, -0.2, 0]], force = [20, 0, 0] }]\nstatic.steps = 1";
    let results = run(&plate([1e3, 200.0], "", 0.3, tables));
    let strain = 20.0 / 0.2 / (12e6 * 0.91);
    for (rest, now) in results.positions(0).unwrap().into_iter().zip(end(&results)) {
        assert!((now - rest).distance(rest * DVec3::new(strain, -0.3 * strain, 0.0)) < 1e-3 * strain);
    }
}

const FLAP: &str = "<path d='M100 0V100' stroke='blue'/>";

#[test]
fn a_crease_follows_its_keyframes_and_carries_its_moment() {
    let scene = |tables: &str| {
        let held =
            "sheet.panels = 'rigid'\nsupport = [{ box = [[0, 0, 0], [0.1, -0.1, 0]], hold = 'hinged' }]";
        plate([200.0, 100.0], FLAP, 0.0, &format!("{held}\n{tables}"))
    };
    let cycled = run(&scene(
        "contact = false\ncrease = [{ amount = [{ time = 1, value = 1 }, { time = 2, value = -0.5 }] }]\nstatic.steps = 4",
    ));
    for (frame, due) in [(1, 90.0), (2, 180.0), (3, 45.0), (4, -90.0)] {
        assert_near(cycled.fold_angles(frame).unwrap()[0], due, 1e-4);
    }
    // k l θ = F a cos θ
    let force = 0.02 * 0.1 * 1.0 / (0.1 * 1.0_f64.cos());
    let loaded = run(&scene(&format!(
        "crease = [{{ stiffness = 0.02 }}]\nload = [{{ side = '+x', force = [0, 0, {force}] }}]\nstatic = {{}}"
    )));
    assert_near(loaded.fold_angles(10).unwrap()[0].to_radians(), 1.0, 1e-4);
    let hanging = run(&scene("crease = [{ stiffness = 0 }]\ngravity = [0, 0, -10]\nstatic = {}"));
    assert_near(hanging.fold_angles(10).unwrap()[0], -90.0, 1e-4);
    assert!(hanging.target_angles()[0].is_nan());
}

#[test]
fn an_unheld_sheet_under_load_is_a_mechanism() {
    let error = try_run("sheet.miura = {}\ngravity = [0, 0, -10]\nstatic = {}").unwrap_err();
    assert!(
        matches!(error, Error::Analysis { .. })
            && error.to_string().contains("mechanism: vertex 0 is free to move along z")
    );
}

#[test]
fn the_miura_narrows_by_its_closed_form() {
    let points = end(&run(example("miura")));
    let sin = 60.0_f64.to_radians().sin();
    let run = (points[54].y - points[0].y) / (6.0 * 0.02);
    let tilt = ((1.0 - run * run).sqrt() / sin).asin();
    assert_near(points[8].x - points[0].x, 8.0 * 0.02 * tilt.cos() * sin / run, 2e-3);
    assert!(tilt.cos() * sin / run < 0.9 * sin);
}

#[test]
fn a_flat_sheet_folds_rigidly_to_compatible_angles() {
    let straight = 2.0 * (0.5 * 60.0_f64.to_radians().tan()).atan().to_degrees();
    let creases = |group: &str, angle: f64| {
        format!(
            "{{ group = '{group}', assignment = 'valley', angle = {angle} }}, {{ group = '{group}', assignment = 'mountain', angle = -{angle} }}"
        )
    };
    let folded = run(&format!(
        "sheet.miura = {{}}\ncrease = [{}, {}]\nfold.steps = 2",
        creases("zigzag", 120.0),
        creases("straight", straight)
    ));
    let resch = run("contact = false\nsheet.resch.rings = 1\nfold.steps = 1");
    for results in [folded, resch] {
        let angles = results.fold_angles(results.times().len() - 1).unwrap();
        assert!(
            angles.iter().zip(results.target_angles()).all(|(angle, target)| (angle - target).abs() < 0.01)
        );
        assert!(summary(&results).largest_strain.unwrap() < 1e-7);
    }
}

/// With equal stiffness K on each crease, U = 2K (A − A₀)² + 2K (B − B₀)² has a second minimum.
#[test]
fn the_eight_crease_base_has_its_second_state() {
    let equal = format!(
        "[[crease]]\ngroup = 'middles'\nstiffness = 0.002\n[[crease]]\ngroup = 'diagonals'\nstiffness = {}\n[[crease]]",
        0.002 / SQRT_2
    );
    let results = run(&rigid("bistable").replacen("[[crease]]", &equal, 1));
    let states = &summary(&results).curve.as_ref().unwrap().stable_states;
    let height = |degrees: f64| -0.05 * degrees.to_radians().cos();
    assert_eq!(states.len(), 2);
    assert_near(states[1].displacement, height(104.0819) - height(45.0), 2e-3);
    assert_near(states[1].energy, 2.78932 * 0.002 * 0.05, 2e-3);
}

#[test]
fn the_kresling_cell_has_its_second_state_under_either_control() {
    let by_move = rigid("kresling");
    let by_force = by_move.replace(
        "[[support]]\nside = \"+z\"\nhold = [\"z\"]\nmove = [0.0, 0.0, -0.025]",
        "[[load]]\nside = '+z'\nforce = [0, 0, -300]",
    );
    for (scene, has_unstable) in [(&by_move, false), (&by_force, true)] {
        let results = run(scene);
        let second = summary(&results).curve.as_ref().unwrap().stable_states[1];
        assert_near(second.displacement, 0.03 * (1.5 - 0.719687), 1e-3);
        assert_eq!(results.steps.iter().any(|step| step.stable == Some(false)), has_unstable);
    }
}

/// A shallow roof, pressed at its ridge through a soft strip: the point that is moved has to come back.
#[test]
fn a_curve_follows_snap_back() {
    let folder = tempfile::tempdir().unwrap();
    let roof = "v -1 0 0\nv -1 1 0\nv 0 0 0.1\nv 0 1 0.1\nv 1 0 0\nv 1 1 0\nf 1 3 4 2\nf 3 5 6 4";
    std::fs::write(folder.path().join("roof.obj"), format!("{roof}\nv 0 -0.3 0.1\nf 7 3 1")).unwrap();
    let mut scene: flexure::Scene = "sheet = { sharp = 1, panels = 'hinges', material = { young = 1e6, poisson = 0, thickness = 0.01, crease_stiffness = 0 } }
        crease = [{ edges = [[0, 2]], angle = 1, stiffness = 1.5 }]
        support = [{ vertices = [6], hold = ['z'], move = [0, 0, -0.26] }, { vertices = [0, 1, 4, 5], hold = 'hinged' }]
        curve = {}".parse().unwrap();
    scene.sheet.as_mut().unwrap().file = Some(folder.path().join("roof.obj"));
    let steps = flexure::run(&scene).unwrap().steps;
    let goes_back =
        |pair: &[flexure::Step]| pair[1].displacement < pair[0].displacement && pair[1].stable == Some(false);
    assert!(steps.windows(2).any(goes_back));
    assert_eq!(steps.last().unwrap().displacement, Some(0.26));
}

#[test]
fn a_seam_closes_a_tube_into_one_piece() {
    let creases = "<path d='M100 0V100M200 0V100M300 0V100' stroke='blue' opacity='0.45'/>";
    let results = run(&plate(
        [400.0, 100.0],
        creases,
        0.0,
        "[[stage]]\nfold.steps = 2\nseam = [{ sides = ['-x', '+x'] }]\nrest = true
        [[stage]]\nmodes.count = 1",
    ));
    let (start, closed) = (results.positions(0).unwrap(), results.positions(3).unwrap());
    assert!(closed[0].distance(closed[4]) < 1e-7 && start[0].distance(start[4]) > 0.39);
    assert!(results.summary.notes[0].ends_with(": 6"));
    let total: f64 = results.fold_angles(3).unwrap().iter().sum();
    assert!((total.to_radians() - 3.0 * FRAC_PI_2).abs() < 0.3);
}

#[test]
fn stages_fold_in_turn_and_a_dropped_sheet_keeps_its_rest_shape() {
    let tray = example("stages");
    let results = run(tray);
    let folded =
        |frame: usize| results.fold_angles(frame).unwrap().iter().filter(|angle| angle.abs() > 85.0).count();
    assert_eq!([0, 10, 20, 30].map(folded), [0, 2, 4, 6]);

    let dropped = run("sheet.miura = { rows = 2, columns = 2 }\ngravity = [0, 0, -10]
        stage = [{ fold = { amount = 0.5, steps = 1 }, rest = true }, { dynamic = { time_step = 0.05, steps = 2 } }, { dynamic = { time_step = 0.1, steps = 1 } }]");
    for (before, after) in dropped.positions(1).unwrap().into_iter().zip(end(&dropped)) {
        assert!((after - before).distance(DVec3::Z * -0.2) < 1e-6);
    }
}

#[test]
fn a_fold_is_the_same_at_any_size_and_on_any_number_of_threads() {
    let fold = |cells: usize, size: f64, threads: usize| {
        let miura = flexure::scene::Miura { rows: cells, columns: cells, ..Default::default() };
        let sheet =
            flexure::scene::Sheet { size: Some(size), ..flexure::scene::Generator::Miura(miura).into() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let scene = flexure::Scene { contact: Some(false), ..flexure::Scene::folding(sheet, 0.4) };
        pool.install(|| flexure::run(&scene).unwrap().fold_angles(20).unwrap())
    };
    // Work is shared out only above 4,000 vertices.
    assert_eq!(fold(66, 0.1, 1), fold(66, 0.1, 3));
    assert!(fold(4, 0.1, 1).iter().zip(fold(4, 10.0, 1)).all(|(small, large)| (small - large).abs() < 0.05));
}
