//! Forces with no word about the mesh, against closed forms and published benchmarks.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use crate::common::{assert_near, run, run_on};
use flexure::{DVec3, Results, RunSummary, Snapshot, Step};

/// PET with no Poisson's ratio, and its bending stiffness.
const FILM: &str = "young = 4e9, poisson = 0, thickness = 1.25e-4";
const BENDING: f64 = 4e9 * 1.25e-4 * 1.25e-4 * 1.25e-4 / 12.0;

fn rectangle(length: f64, width: f64) -> String {
    format!("v 0 0 0\nv {length} 0 0\nv {length} {width} 0\nv 0 {width} 0\nf 1 2 3 4\n")
}

fn on(obj: &str, material: &str, more: &str) -> Results {
    run_on(obj, &format!("sheet = {{ file = 'sheet.obj', material = {{ {material} }} }}\n{more}"))
}

fn summary(results: &Results) -> &RunSummary {
    results.summary.run.as_ref().unwrap()
}

fn last(results: &Results) -> &Step {
    results.steps.last().unwrap()
}

fn end(results: &Results) -> Snapshot {
    results.snapshot(results.end()).unwrap()
}

/// It is within 5%, and the estimate is not far below its error.
#[track_caller]
fn assert_honest(results: &Results, found: f64, due: f64) {
    let claimed = summary(results).mesh.as_ref().unwrap().mesh_error.unwrap();
    assert!(claimed <= 0.05);
    assert_near(found, due, (2.0 * claimed + 0.005).min(0.05));
}

#[test]
fn the_cantilevers_of_sze_liu_and_lo() {
    let material = "young = 1.2e6, poisson = 0, thickness = 0.1";
    let sheared = on(
        &rectangle(10.0, 1.0),
        material,
        "support = [{ side = '-x' }]\nload = [{ side = '+x', force = [0, 0, 4] }]\nstatic = {}",
    );
    assert_honest(&sheared, end(&sheared).sheet[1].z, 6.698);
    assert_honest(&sheared, 10.0 - end(&sheared).sheet[1].x, 3.286);
    let turned = "{ side = '+x', hold = ['y', 'ry'], turn = [0, -360, 0] }";
    let rolled = on(
        &rectangle(12.0, 1.0),
        material,
        &format!("contact = false\nsupport = [{{ side = '-x' }}, {turned}]\nstatic = {{}}"),
    );
    assert_honest(&rolled, last(&rolled).torque.unwrap(), 50.0 * PI / 3.0);
    assert!(end(&rolled).sheet[1].length() < 0.3);
}

#[test]
fn their_slit_annular_plate() {
    let (mut obj, sectors) = (String::new(), 60);
    for (i, radius) in (0..=sectors).flat_map(|i| [(i, 6.0), (i, 10.0)]) {
        let (sin, cos) = (0.99999 * TAU * f64::from(i) / f64::from(sectors)).sin_cos();
        writeln!(obj, "v {} {} 0", radius * cos, radius * sin).unwrap();
    }
    (0..sectors)
        .for_each(|i| writeln!(obj, "f {} {} {} {}", 2 * i + 1, 2 * i + 2, 2 * i + 4, 2 * i + 3).unwrap());
    // A quarter of the line's load goes to each end, and half to its middle.
    let more = "contact = false\nsupport = [{ vertices = [120, 121] }]\nstatic = {}
        load = [{ vertices = [0, 1], force = [0, 0, 1.6] }, { near = [8, 1e-4, 0], force = [0, 0, 1.6] }]";
    let results = on(&obj, "young = 21e6, poisson = 0, thickness = 0.03", more);
    assert_honest(&results, end(&results).sheet[0].z, 13.891);
    assert_honest(&results, end(&results).sheet[1].z, 17.528);
}

#[test]
fn a_clamped_miura_ori_is_as_stiff_as_a_shell_of_order_four() {
    let scene = |accuracy: &str| {
        format!(
            "support = [{{ side = '-y' }}, {{ side = '+y', move = [0, -1e-7, 0] }}]\nstatic.steps = 1
            [sheet]\n{accuracy}\nmiura = {{ rows = 4, columns = 4, angle = 70 }}
            material = {{ preset = 'pet', crease_stiffness = 0.03 }}"
        )
    };
    let (usual, fine) = (run(&scene("")), run(&scene("accuracy = 0.005")));
    assert_honest(&usual, last(&usual).force.unwrap(), last(&fine).force.unwrap());
    assert_near(last(&fine).force.unwrap() / 1e-7, 2023.0, 0.005);
}

#[test]
fn a_strip_buckles_and_goes_on_as_the_elastica() {
    let column =
        "support = [{ side = '-x' }]\nload = [{ side = '+x', force = [-1e-3, 0, 0] }]\nbuckling.count = 2";
    let results = on(&rectangle(0.1, 0.02), FILM, column);
    let euler = PI * PI * BENDING * 0.02 / 0.04 / 1e-3;
    assert_honest(&results, results.buckling_factors().unwrap()[0], euler);
    assert_honest(&results, results.buckling_factors().unwrap()[1], 9.0 * euler);
    // With its ends a quarter of its length nearer, 4 K² is 11.306.
    let ends = "support = [{ side = '-x', hold = 'hinged' }, { side = '+x', hold = 'hinged', move = [-0.05, 0, 0] }]";
    let results = on(&rectangle(0.2, 0.1), FILM, &format!("{ends}\nstatic = {{}}"));
    assert_honest(&results, last(&results).force.unwrap(), 11.306 * BENDING * 0.1 / 0.04);
}

#[test]
fn a_plate_has_its_deflections_and_its_modes() {
    let (square, material) =
        (rectangle(0.1, 0.1), "young = 4e9, poisson = 0.3, thickness = 1e-3, density = 1000");
    let (bending, rim) = (4.0 / 12.0 / 0.91, |hold: &str| {
        let sides = ["-x", "+x", "-y", "+y"].map(|side| format!("{{ side = '{side}', hold = '{hold}' }}"));
        format!("support = [{}]", sides.join(", "))
    });
    let pressed =
        on(&square, material, &format!("{}\nload = [{{ pressure = 1 }}]\nstatic.steps = 1", rim("fixed")));
    assert_honest(&pressed, last(&pressed).displacement.unwrap(), 0.001_265 * 1e-4 / bending);
    let lifted: f64 = end(&pressed).support_reactions.iter().map(|[force, _]| force.z).sum();
    assert_near(lifted, -0.01, 1e-4);
    // The middle is no vertex of the file.
    let load = "load = [{ near = [0.05, 0.05, 0], force = [0, 0, 0.01] }]\nstatic.steps = 1";
    let poked = on(&square, material, &format!("{}\n{load}", rim("hinged")));
    assert_honest(&poked, last(&poked).displacement.unwrap(), 0.0116 * 1e-4 / bending);
    let modes = on(&square, material, &format!("{}\nmodes.count = 4", rim("hinged")));
    for (&found, waves) in modes.frequencies().unwrap().iter().zip([2.0, 5.0, 5.0, 8.0]) {
        assert_honest(&modes, found, waves * PI / 0.02 * bending.sqrt());
    }
}

#[test]
fn a_cantilever_has_its_stresses_and_its_reactions_on_any_mesh() {
    let more =
        "support = [{ side = '-x' }]\nload = [{ side = '+x', force = [0.1, 0, 1e-3] }]\nstatic.steps = 1";
    for (mesh, within) in [("", 0.01), (", refine = 4", 0.08)] {
        let material = "young = 4e9, poisson = 0, thickness = 0.01, strength = 1e6";
        let scene = format!("sheet = {{ file = 'sheet.obj', material = {{ {material} }}{mesh} }}\n{more}");
        let results = run_on(&rectangle(0.1, 0.02), &scene);
        let (snapshot, stress) = (end(&results), summary(&results).stress.clone().unwrap());
        // Pulling gives 500 Pa, and lifting 300 Pa at the root. It squeezes the front.
        let root = snapshot.stresses.iter().max_by(|a, b| a.back.total_cmp(&b.back)).unwrap();
        assert_near(root.back, 800.0, within);
        assert_near(root.front + root.back, 1000.0, 0.05);
        assert_near(stress.surface_strain, 800.0 / 4e9, within);
        assert_near(stress.margin.unwrap(), 1250.0, within);
        let [force, couple] = snapshot.support_reactions[0];
        assert!(
            force.abs_diff_eq(DVec3::new(-0.1, 0.0, -1e-3), 1e-6)
                && couple.abs_diff_eq(DVec3::Y * 1e-4, 1e-7)
        );
    }
}

#[test]
fn a_creased_strip_opens_as_its_arms_allow() {
    let (rest, stiffness, pull) = (2.0 * PI / 3.0, 0.03, 1.0);
    let (x, z) = (0.2 * (rest / 2.0).cos(), 0.2 * (rest / 2.0).sin());
    let corners = [[-x, z], [0.0, 0.0], [x, z]].map(|[x, z]| format!("v {x} 0 {z}\nv {x} 0.02 {z}\n"));
    let more = "support = [{ vertices = [0, 1], hold = 'hinged' }, { vertices = [4, 5], hold = ['z'] }]
        load = [{ side = '+x', force = [0.02, 0, 0] }]\nstatic = {}";
    let results = on(
        &(corners.concat() + "f 1 3 4 2\nf 3 5 6 4"),
        &format!("{FILM}, crease_stiffness = {stiffness}"),
        more,
    );
    let (moment, angle) =
        (-results.crease_moments(end(&results))[0], results.fold_angles(10).unwrap()[0].to_radians());
    assert_near(moment, stiffness * (rest - angle), 1e-3);
    assert_honest(&results, moment, 2.0 * (BENDING * pull).sqrt() * (angle / 4.0).sin());
}

#[test]
fn a_crease_that_has_yielded_keeps_a_set() {
    let obj =
        "v 0 0 0\nv 0 0.02 0\nv 0.05 0 0\nv 0.05 0.02 0\nv 0.06 0 0\nv 0.06 0.02 0\nf 1 3 4 2\nf 3 5 6 4";
    for mesh in ["", ", refine = 2", ", panels = 'rigid'"] {
        let results = run_on(obj, &format!(
            "sheet = {{ file = 'sheet.obj', material = {{ {FILM}, crease_stiffness = 0.01, crease_yield = 20, crease_hardening = 0.25 }}{mesh} }}
            crease = [{{ edges = [[2, 3]], angle = 0 }}]
            support = [{{ box = [[0, 0, 0], [0.05, 1, 0]] }}]
            stage = [{{ load = [{{ side = '+x', force = [0, 0, 0.015] }}], static = {{}} }}, {{ static = {{}} }}]"
        ));
        let moment = results.crease_moments(results.snapshot(10).unwrap())[0];
        // Beyond the yield angle, the moment gains a quarter as much for each degree of flow.
        let flow = 4.0 * (moment / 0.01 - 20.0_f64.to_radians());
        let tip = end(&results).sheet[4];
        assert!(flow > 0.3);
        assert_near(tip.z.atan2(tip.x - 0.05), flow, 0.01);
        assert_near(last(&results).plastic_work, 2e-4 * flow * (20.0_f64.to_radians() + flow / 8.0), 0.01);
        assert!(last(&results).elastic_energy < 1e-3 * last(&results).plastic_work);
    }
}

#[test]
fn a_grain_runs_through_the_flat_pattern() {
    let (cos, sin) = (0.75, 0.25);
    let young = 1.0 / (cos * cos / 6.8e9 + sin * sin / 3.1e9 + (1.0 / 2.2e9 - 0.46 / 6.8e9) * cos * sin);
    for mesh in ["", ", refine = 4"] {
        let sheet = format!(
            "sheet = {{ file = 'sheet.obj', material = {{ young = [6.8e9, 3.1e9], shear = 2.2e9, poisson = 0.23, grain = 30 }}{mesh} }}
            static.steps = 1\n"
        );
        let pulled = "support = [{ side = '-x' }, { side = '+x', hold = ['x'], move = [1e-6, 0, 0] }]";
        // The same strip, stood on its edge.
        for obj in
            [rectangle(0.4, 0.01), "v 0 0 0\nv 0.4 0 0\nv 0.4 0.006 0.008\nv 0 0.006 0.008\nf 1 2 3 4".into()]
        {
            let results = run_on(&obj, &(sheet.clone() + pulled));
            assert_near(last(&results).force.unwrap(), young * 1e-6 * 1e-6 / 0.4, 0.03);
        }
        let bent = run_on(
            &rectangle(0.4, 0.01),
            &(sheet + "support = [{ side = '-x' }]\nload = [{ side = '+x', force = [0, 0, 1e-8] }]"),
        );
        assert_near(last(&bent).displacement.unwrap(), 1e-8 * 0.064 * 4.0 / (young * 0.01 * 1e-12), 0.05);
    }
}

#[test]
fn a_box_means_what_it_covers_of_a_face() {
    let tip = "load = [{ side = '+x', force = [0, 0, 1e-5] }]\nstatic.steps = 1";
    let due = |length: f64| 1e-5 * length.powi(3) / (3.0 * BENDING * 0.02);
    let held = on(
        &rectangle(0.1, 0.02),
        FILM,
        &format!("support = [{{ box = [[-1, -1, -1], [0.03, 1, 1]] }}]\n{tip}"),
    );
    assert_honest(&held, last(&held).displacement.unwrap(), due(0.07));
    let panel = "panel = [{ box = [[-1, -1, -1], [0.05, 1, 1]], material = { thickness = 2.5e-4 } }]";
    let thicker = on(&rectangle(0.1, 0.02), FILM, &format!("support = [{{ side = '-x' }}]\n{panel}\n{tip}"));
    assert_honest(&thicker, last(&thicker).displacement.unwrap(), due(0.05) * (1.0 + 7.0 / 8.0));
}

#[test]
fn a_side_and_a_hinge_are_the_same_on_any_mesh() {
    let held = ["", ", refine = 0", ", refine = 2"].map(|mesh| {
        let results = run(&format!(
            "sheet = {{ miura = {{ rows = 2, columns = 4, angle = 70 }}{mesh} }}
            gravity = [0, 0, -10]\nsupport = [{{ side = '-y' }}]\nstatic.steps = 1"
        ));
        let (start, end) = (results.positions(0).unwrap(), end(&results).sheet);
        start
            .iter()
            .zip(&end)
            .filter(|(start, end)| start == end)
            .map(|(start, _)| start.y)
            .fold(f64::MIN, f64::max)
    });
    assert!(held[0] == held[1] && held[1] == held[2], "{held:?}");
    let forces = [0, 2].map(|refine| {
        let results = run_on(
            "v 0 0 0\nv 0 0.02 0\nv 0.05 0 0\nv 0.05 0.02 0\nv 0.06 0 0.01\nv 0.06 0.02 0.01\nf 1 3 4 2\nf 3 5 6 4",
            &format!(
                "sheet = {{ file = 'sheet.obj', panels = 'hinges', refine = {refine} }}\nrigid = [{{}}]\nstatic.steps = 1
                support = [{{ side = '-z' }}, {{ side = '+z', hold = ['z'], move = [0, 0, 1e-4] }}]"
            ),
        );
        last(&results).force.unwrap()
    });
    assert_near(forces[1], forces[0], 1e-3);
}

#[test]
fn three_panels_share_a_crease() {
    let blades = [0.0, 1.0, 2.0]
        .map(|i: f64| (i * TAU / 3.0).sin_cos())
        .map(|(z, x)| format!("v {} 0 {}\nv {} 0.02 {}\n", 0.05 * x, 0.05 * z, 0.05 * x, 0.05 * z));
    let obj = format!("v 0 0 0\nv 0 0.02 0\n{}f 1 3 4 2\nf 1 5 6 2\nf 2 8 7 1", blades.concat());
    for mesh in ["", ", refine = 3"] {
        let results = run_on(
            &obj,
            &format!(
                "sheet = {{ file = 'sheet.obj', material = {{ {FILM}, crease_stiffness = 0.03 }}{mesh} }}
            rigid = [{{ box = [[-1, -1, -1], [0, 1, 1]] }}]\nsupport = [{{ box = [[-1, -1, -1], [0, 1, 1]] }}]
            load = [{{ side = '+x', force = [0, 0, 1e-5] }}]\nstatic.steps = 1"
            ),
        );
        // Each panel has twice the crease's stiffness to their mean, and two of them are held.
        let due = 1e-5 / 0.02 * (0.05 * 0.05 / 0.04 + 0.05_f64.powi(3) / (3.0 * BENDING));
        assert_near(last(&results).displacement.unwrap(), due, 0.02);
    }
}

#[test]
fn a_cavity_is_pumped_pressed_or_sealed() {
    let film = |cavity: &str| {
        let rim = "support = [{ side = '-x' }, { side = '+x' }, { side = '-y' }, { side = '+y' }]";
        on(&rectangle(0.1, 0.1), "preset = 'pet'", &format!("{rim}\nstatic = {{}}\n{cavity}"))
    };
    let pressed = film("cavity.pressure = 2000");
    assert_honest(&pressed, last(&pressed).displacement.unwrap(), 2.03e-3);
    let pumped = film(&format!("cavity.added = {}", last(&pressed).volume.unwrap()));
    assert_near(last(&pumped).pressure.unwrap(), 2000.0, 0.05);
    let sealed = film("cavity.chamber = 1e-4\nload = [{ pressure = -5000 }]");
    let (volume, pressure) = (last(&sealed).volume.unwrap(), last(&sealed).pressure.unwrap());
    assert_near((101_325.0 + pressure) * (1e-4 + volume), 10.1325, 1e-9);
    // The film carries the rest, and its volume goes as the cube root of that.
    assert_near(-volume, last(&pressed).volume.unwrap() * ((5000.0 - pressure) / 2000.0).cbrt(), 0.05);
}

#[test]
fn a_kresling_cell_has_its_volume_under_lids() {
    let results =
        run("sheet.kresling = { sides = 6, radius = 0.03, height = 0.025, twist = 30, tube = true }
        support = [{ side = '-z' }, { side = '+z' }]\ncavity.added = 1e-9\nstatic.steps = 1");
    let (twist, sector) = (PI / 6.0, TAU / 6.0);
    let due = 9e-4 * 0.025 * (2.0 * sector.sin() + (twist + sector).sin() - twist.sin());
    assert_near(results.steps[0].volume.unwrap(), due, 1e-9);
}

#[test]
fn a_bore_squeezes_a_tube_by_its_hoop_stress() {
    let mut obj = String::new();
    for (i, y) in (0..48).flat_map(|i| [(i, 0.0), (i, 0.002)]) {
        let (sin, cos) = (TAU * f64::from(i) / 48.0).sin_cos();
        writeln!(obj, "v {} {y} {}", 0.01 * cos, 0.01 * sin).unwrap();
    }
    (0..48).for_each(|i| {
        writeln!(obj, "f {} {} {} {}", 2 * i + 1, 2 * i + 2, (2 * i + 3) % 96 + 1, (2 * i + 2) % 96 + 1)
            .unwrap()
    });
    let bore = "obstacle = [{ bore = { axis = [0, 1, 0], shrink = 1e-4 }, friction = 0 }]\nstatic.steps = 4";
    let results = on(&obj, "young = 1e6, poisson = 0, thickness = 1e-3", bore);
    let strain = 1.0 - end(&results).sheet[0].with_y(0.0).length() / 0.01;
    assert!(strain > 0.006);
    assert_near(last(&results).force.unwrap(), TAU * 1e6 * 1e-3 * 0.002 * strain, 0.03);
}

#[test]
fn a_motion_swings_at_its_lowest_frequency() {
    let more =
        "gravity = [0, 0, -0.1]\nsupport = [{ side = '-x' }]\ndynamic = { time_step = 0.004, steps = 50 }";
    let results = on(&rectangle(0.1, 0.02), &format!("{FILM}, density = 1390"), more);
    let heights = Vec::from_iter((0..=50).map(|frame| results.positions(frame).unwrap()[1].z));
    let lowest = (0..=50).min_by(|&a, &b| heights[a].total_cmp(&heights[b])).unwrap();
    assert_near(0.004 * lowest as f64, PI / (351.6 * (BENDING / (1390.0 * 1.25e-4)).sqrt()), 0.08);
    assert!(summary(&results).mesh.as_ref().unwrap().mesh_error.unwrap() < 0.05);
}

#[test]
fn a_sheet_is_joined_along_a_seam_and_along_a_beam() {
    let tube = "support = [{ vertices = [0, 2, 4] }]\nload = [{ box = [[-1, 0.099, -1], [1, 1, 1]], force = [0, 1e-3, 0] }]";
    let obj =
        "v 0 0 0\nv 0 0.1 0\nv 0.02 0 0\nv 0.02 0.1 0\nv 0.04 0 0\nv 0.04 0.1 0\nv 0.06 0 0\nv 0.06 0.1 0
        f 1 3 4 2\nf 3 5 6 4\nf 5 7 8 6";
    let rolled = on(obj, FILM, &format!(
        "crease = [{{ edges = [[2, 3], [4, 5]], angle = 115 }}]
        [[stage]]\nfold.steps = 4\nseam = [{{ vertices = [[0, 6], [1, 7]] }}]\nrest = true\n[[stage]]\nstatic.steps = 1\n{tube}"
    ));
    assert!(end(&rolled).sheet[1].distance(end(&rolled).sheet[7]) == 0.0);
    assert_near(last(&rolled).displacement.unwrap(), 1e-3 * 0.1 / (4e9 * 1.25e-4 * 0.06), 0.05);
    // The beams run across its faces, and carry the sheet's weight as a spread load.
    let more = "gravity = [0, 0, -0.001]\nsupport = [{ nodes = [0, 2] }]\nstatic.steps = 1
        frame = { nodes = [[0, 0.005, 0], [0.1, 0.005, 0], [0, 0.015, 0], [0.1, 0.015, 0]], beams = [[0, 1], [2, 3]], section = { circle = 1e-3 }, material = { young = 1e9, poisson = 0.3, density = 1e-3 } }";
    let carried =
        on(&rectangle(0.1, 0.02), "young = 1e6, poisson = 0, thickness = 1e-4, density = 1000", more);
    assert_near(
        -end(&carried).state.unwrap().positions[1].z,
        1e-6 * 1e-4 / (8.0 * 1e9 * PI * 1e-12 / 4.0),
        0.05,
    );
}

#[test]
fn a_mesh_that_cannot_get_there_says_so() {
    let results = run_on(
        &rectangle(0.01, 0.01),
        "sheet = { file = 'sheet.obj', accuracy = 0.001, material = { thickness = 1e-3 } }\nsupport = [{ side = '-x' }]
        load = [{ vertices = [2], force = [1, 1, 0] }]\nstatic.steps = 1",
    );
    assert!(results.summary.to_string().contains("NOT WITHIN 0.1%"), "{}", results.summary);
}

#[test]
fn a_side_holds_the_flanges_of_a_channel_whose_end_is_not_quite_square() {
    let section = [[1e-4, 0.0, 0.02], [0.0; 3], [0.0, 0.03, 0.0], [1e-4, 0.03, 0.02]];
    let corners = section.map(|[x, y, z]| format!("v {x} {y} {z}\nv 0.1 {y} {z}\n")).concat();
    let more =
        "support = [{ side = '-x' }]\nload = [{ side = '+x', force = [0, 0, 0.01] }]\nstatic.steps = 1";
    let results = on(&(corners + "f 1 2 4 3\nf 3 4 6 5\nf 5 6 8 7"), FILM, more);
    let [before, after] = [0, 1].map(|frame| results.positions(frame).unwrap());
    assert_eq!([0, 2, 4, 6].map(|root| after[root]), [0, 2, 4, 6].map(|root| before[root]));
    assert!(after[1].z > before[1].z);
}
