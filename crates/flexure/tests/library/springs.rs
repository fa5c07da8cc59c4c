//! Spring sheets, from scene to result.

use flexure::scene::{Integrator, Method, Solver, Waterbomb};
use flexure::{DVec3, EXAMPLES, Example, Scene, Simulation};

fn paper(steps: usize) -> Scene {
    let mut scene = Example::named("paper").unwrap().scene().unwrap();
    scene.dynamic.as_mut().unwrap().steps = steps;
    scene
}

fn end(scene: &Scene) -> Vec<DVec3> {
    let results = flexure::run(scene).unwrap();
    results.positions(results.times().len() - 1).unwrap()
}

fn farthest(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

/// The published step, written out: project each spring, then solve (M/h² + L) x = M y/h² + J d.
#[test]
fn local_global_is_the_published_method() {
    let results = flexure::run(&paper(1)).unwrap();
    let (surface, h) = (results.sheet().unwrap(), 1.0 / 30.0);
    let (start, inertia) = (&surface.positions, 0.01 / 67.0 / (h * h));
    let mut springs: Vec<([u32; 2], f64)> = surface.edges.iter().map(|edge| (edge.ends, 80.0)).collect();
    let bending =
        |edge: &flexure::Edge| if edge.role.assignment == flexure::Assignment::Valley { 10.0 } else { 5.0 };
    springs.extend(surface.edges.iter().filter_map(|edge| Some((edge.wings?, bending(edge)))));
    let is_free = |vertex: usize| vertex != 0 && vertex != 6;
    let y: Vec<DVec3> = (0..67).map(|v| start[v] - DVec3::Z * 10.0 * h * h * f64::from(is_free(v))).collect();

    let mut x = y.clone();
    for _ in 0..15 {
        let mut rows: Vec<(Vec<f64>, DVec3)> = (0..67)
            .map(|v| ((0..67).map(|u| inertia * f64::from(u == v)).collect(), y[v] * inertia))
            .collect();
        for &(ends, k) in &springs {
            for [a, b] in [ends, [ends[1], ends[0]]].map(|ends| ends.map(|end| end as usize)) {
                if is_free(a) {
                    rows[a].0[a] += k;
                    rows[a].0[b] -= k;
                    rows[a].1 += (x[a] - x[b]).normalize() * start[a].distance(start[b]) * k;
                }
            }
        }
        for pivot in 0..67 {
            let (row, rhs) = rows[pivot].clone();
            for (_, (other, other_rhs)) in rows.iter_mut().enumerate().filter(|(i, _)| *i != pivot) {
                let factor = other[pivot] / row[pivot];
                other.iter_mut().zip(&row).for_each(|(entry, above)| *entry -= factor * above);
                *other_rhs -= rhs * factor;
            }
        }
        x = rows.iter().enumerate().map(|(v, (row, rhs))| rhs / row[v]).collect();
    }
    assert!(farthest(&results.positions(1).unwrap(), &x) < 1e-8);
}

#[test]
fn every_method_converges_to_the_same_step_and_the_measured_error_is_the_distance_to_it() {
    let solved =
        |method, tolerance| Scene { solver: Solver { method, tolerance, iterations: None }, ..paper(1) };
    let exact = end(&solved(Method::Newton, Some(1e-12)));
    let published = flexure::run(&paper(1)).unwrap();
    let [low, high] = published.summary.sheet.as_ref().unwrap().bounds;
    for method in [Method::Auto, Method::LocalGlobal, Method::LBfgs, Method::Newton] {
        assert!(farthest(&end(&solved(method, None)), &exact) < 1e-5 * low.distance(high), "{method:?}");
    }
    let error = farthest(&published.positions(1).unwrap(), &exact) / low.distance(high);
    let run = published.summary.run.unwrap();
    assert!(!run.converged && error > 0.01 && (run.error / error - 1.0).abs() < 0.05);
}

#[test]
fn random_sheets_meet_the_tolerance_at_every_step() {
    let mut random = fastrand::Rng::with_seed(5);
    for case in 0..40 {
        let mut scene = Scene { solver: Solver::default(), ..paper(8) };
        let (sheet, dynamic) = (scene.sheet.as_mut().unwrap(), scene.dynamic.as_mut().unwrap());
        let (rows, columns) = (random.usize(1..8), f64::from(random.u32(6..14)) / 2.0);
        sheet.waterbomb =
            Some(Waterbomb { rows, columns, angle: 120.0 * random.f64(), ..Waterbomb::default() });
        sheet.springs.as_mut().unwrap().stretch = 10.0_f64.powf(1.0 + 7.0 * random.f64().powi(2));
        dynamic.time_step = 10.0_f64.powf(-1.0 - 2.0 * random.f64());
        dynamic.integrator = [Integrator::ImplicitEuler, Integrator::TrBdf2][case % 2];
        let mut simulation = Simulation::new(&scene).unwrap();
        for _ in 0..8 {
            let mut step = simulation.step().unwrap();
            simulation.measure(&mut step);
            assert!(step.relative_error.is_some() && step.error <= 1e-5, "case {case}: {step:?}");
        }
    }
}

#[test]
fn the_default_integrator_keeps_a_swing_that_implicit_euler_loses() {
    let lost = |integrator| {
        let mut scene = Scene { solver: Solver::default(), ..paper(60) };
        let dynamic = scene.dynamic.as_mut().unwrap();
        (dynamic.integrator, dynamic.damping, dynamic.time_step) = (integrator, 0.0, 1.0 / 60.0);
        let steps = flexure::run(&scene).unwrap().steps;
        steps[60].total_energy / steps.iter().map(|step| step.gravity_energy).fold(0.0, f64::min)
    };
    assert!(lost(Integrator::default()).abs() < 0.02 && lost(Integrator::ImplicitEuler) > 0.4);
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let mut scene = Scene { solver: Solver::default(), ..paper(2) };
    scene.sheet.as_mut().unwrap().waterbomb =
        Some(Waterbomb { rows: 40, columns: 40.0, angle: 20.0, ..Waterbomb::default() });
    let [one, two, five] = [1, 2, 5]
        .map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap().install(|| end(&scene)));
    assert!(one == two && one == five);
}

#[test]
fn measuring_and_keeping_frames_do_not_change_the_motion() {
    let keep = flexure::Keep { frames_in: None, errors: true };
    let measured = flexure::run_with(&paper(5), &keep, |_| ()).unwrap();
    assert!(measured.steps[1..].iter().all(|step| step.relative_error.is_some()));
    assert_eq!(measured.positions(1).unwrap(), end(&paper(5)));
}

fn strip(tables: &str) -> Scene {
    let sheet = "sheet.waterbomb = { rows = 2, columns = 2, angle = 40 }
                 sheet.springs = { mass = 0.5, stretch = 100, bending = 10 }
                 dynamic = { time_step = 0.1, steps = 10 }";
    format!("{sheet}\n{tables}").parse().unwrap()
}

#[test]
fn a_total_force_accelerates_the_centre_of_mass_however_it_is_spread() {
    for place in
        ["vertices = [0, 3, 3]", "near = [0, 0, 9]", "box = [[9, 9, 9], [-9, -9, -9]]", "side = '+y'"]
    {
        let results = flexure::run(&strip(&format!("load = [{{ {place}, force = [0.02, 0, 0] }}]"))).unwrap();
        let centre =
            |frame| results.positions(frame).map(|x| x.iter().sum::<DVec3>() / x.len() as f64).unwrap();
        assert!((centre(10) - centre(0)).distance(DVec3::X * 0.02) < 2e-5, "{place}");
    }
}

#[test]
fn supports_follow_their_keyframes_along_the_whole_zigzag_side() {
    let scene = strip(
        "support = [
            { side = '-y', move = [{ time = 0.2, value = [0, 0, 0.01] }, { time = 0.6, value = [0, 0, -0.01] }] },
            { side = '+y', hold = ['y'], move = [0, 0.005, 0] },
        ]",
    );
    let results = flexure::run(&scene).unwrap();
    let start = results.positions(0).unwrap();
    for (frame, height) in [(1, 0.005), (2, 0.01), (4, 0.0), (6, -0.01), (10, -0.01)] {
        let moved: Vec<DVec3> =
            results.positions(frame).unwrap().iter().zip(&start).map(|(a, b)| a - b).collect();
        assert!(moved[..5].iter().all(|shift| shift.distance(DVec3::Z * height) < 1e-15));
        let far = &moved[moved.len() - 5..];
        assert!(far.iter().all(|shift| (shift.y - 0.0005 * frame as f64).abs() < 1e-15 && shift.z != 0.0));
    }
}

#[test]
fn the_built_in_scenes_are_the_example_files_and_each_runs() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
    let mut files: Vec<String> =
        folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let mut built_in: Vec<String> = EXAMPLES.iter().map(|example| format!("{}.toml", example.name)).collect();
    files.sort();
    built_in.sort();
    assert_eq!(files, built_in);
    for example in EXAMPLES {
        let run = flexure::run(&example.scene().unwrap()).unwrap().summary.run.unwrap();
        assert_eq!(run.converged, example.name != "paper", "{}", example.name);
    }
}

#[test]
fn saving_into_a_missing_folder_is_refused_and_makes_none() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), "sheet.miura = {}\ndynamic.steps = 1");
    let results = flexure::run(&scene.parse().unwrap()).unwrap();
    for name in ["nowhere/a.obj", "nowhere/a.pvd"] {
        let error = results.save(folder.path().join(name)).unwrap_err();
        assert!(error.to_string().contains("its folder does not exist"), "{error}");
    }
    assert!(!folder.path().join("nowhere").exists());
}

#[test]
fn springs_are_at_rest_in_the_shape_that_a_fold_leaves() {
    let run = |stages: &str| {
        let sheet = "sheet.miura = { rows = 2, columns = 2 }\nsheet.springs = { mass = 0.01, stretch = 80, bending = 5 }";
        flexure::run(&format!("{sheet}\nstage = [{stages}]").parse()?)
    };
    let results =
        run("{ fold = { amount = 0.5, steps = 1, strain = 0.005 } }, { dynamic.steps = 5 }").unwrap();
    let [flat, folded, end] = [0, 1, 6].map(|frame| results.positions(frame).unwrap());
    assert!(farthest(&flat, &folded) > 5e-3 && farthest(&folded, &end) < 1e-9);
    assert!(results.target_angles().iter().all(|angle| (angle.abs() - 90.0).abs() < 1e-9));
    let refusal: flexure::Error = run("{ static = {} }, { fold = {} }").unwrap_err();
    assert!(refusal.to_string().contains("must come before springs"));
}
