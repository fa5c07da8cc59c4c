//! Contact, obstacles, cords and sheets on frames, against closed forms and a brute-force test.

use std::f64::consts::PI;

use crate::common::{assert_near, ever_crosses, run};
use flexure::{Error, Example, Results, Scene};

const G: f64 = 9.81;

fn end(results: &Results) -> flexure::Snapshot {
    results.snapshot(results.times().len() - 1).unwrap()
}

/// Squares of 0.1 m, one above another.
fn squares(heights: &[f64], more: &str) -> Result<Results, Error> {
    let folder = tempfile::tempdir().unwrap();
    let square = |(i, z): (usize, &f64)| {
        let [low, high] = [0.0, 0.1].map(|x| x + 0.003 * i as f64);
        format!("v {low} 0 {z}\nv {high} 0 {z}\nv {high} 0.1 {z}\nv {low} 0.1 {z}\nf -4 -3 -2 -1\n")
    };
    std::fs::write(
        folder.path().join("squares.obj"),
        String::from_iter(heights.iter().enumerate().map(square)),
    )
    .unwrap();
    let text = format!(
        "sheet = {{ file = 'squares.obj', material = {{ thickness = 1e-3, density = 1000 }} }}\n{more}"
    );
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();
    flexure::run(&Scene::load(folder.path().join("scene.toml"))?)
}

#[test]
fn a_block_slips_beyond_its_angle_of_friction_and_not_before() {
    let slid = |slope: f64| {
        let (sin, cos) = slope.atan().sin_cos();
        let scene = format!(
            "gravity = [{}, 0, {}]\nobstacle = [{{ ground = {{ point = [0, 0, 0], normal = [0, 0, 1] }}, friction = 0.5 }}]
             dynamic = {{ time_step = 0.005, steps = 200 }}",
            G * sin,
            -G * cos
        );
        (end(&squares(&[0.0], &scene).unwrap()).sheet[0].x, G * (sin - 0.5 * cos) / 2.0)
    };
    assert!(slid(0.49).0 < 5e-5);
    [(0.52, 0.1), (0.8, 0.02)]
        .into_iter()
        .for_each(|(slope, share)| assert_near(slid(slope).0, slid(slope).1, share));
}

#[test]
fn a_stack_is_as_high_as_its_sheets_and_the_ground_carries_its_weight() {
    let (heights, floor) = (
        [0.002, 0.006, 0.011, 0.017],
        "gravity = [0, 0, -9.81]\nobstacle = [{ ground.point = [0, 0, 0] }]\n",
    );
    for analysis in ["static.steps = 2", "dynamic = { time_step = 0.01, steps = 30 }"] {
        let last = end(&squares(&heights, &format!("{floor}{analysis}")).unwrap());
        assert_near(last.sheet[12].z + 0.0005, 0.004, 0.05);
        assert_near(last.obstacle_forces[0].z, 4.0 * 0.01 * G, 1e-3);
    }
}

#[test]
fn a_fast_sheet_does_not_tunnel() {
    let scene = "gravity = [0, 0, -1e5]\nobstacle = [{ plate.centre = [0.05, 0.05, 0] }]\ndynamic = { time_step = 0.01, steps = 4 }";
    let last = end(&squares(&[0.3, 0.6], scene).unwrap());
    assert!((0.0..last.sheet[4].z).contains(&last.sheet[0].z) && last.sheet[4].z < 0.002);
}

#[test]
fn a_start_that_intersects_is_refused_with_its_faces_and_the_way_out() {
    let message = squares(&[0.01, 0.01], "static = {}").unwrap_err().to_string();
    assert!(message.contains("face 2") && message.contains("contact = false"), "{message}");
    let ball = "obstacle = [{ sphere = { centre = [0.05, 0.04, 0], radius = 0.02 } }]\nstatic = {}";
    assert!(squares(&[0.01], ball).unwrap_err().to_string().contains("obstacle 0"));
}

#[test]
fn contact_that_does_not_touch_changes_nothing_on_a_fine_thick_sheet() {
    let scene = |contact: bool| {
        format!(
            "contact = {contact}\nfold = {{ amount = 0.5, steps = 2 }}
             sheet = {{ miura = {{ rows = 2, columns = 2 }}, refine = 2, material.thickness = 0.008 }}"
        )
    };
    let kept = run(&scene(true));
    assert!(kept.fold_angles(2).unwrap().iter().all(|angle| angle.abs() > 60.0));
    assert_eq!(end(&kept), end(&run(&scene(false))));
}

#[test]
fn a_blocked_fold_converges_and_says_where_and_which_creases() {
    let scene = |contact: bool| {
        format!(
            "contact = {contact}\nfold = {{ amount = 0.5, steps = 5, strain = 0.005 }}
             sheet = {{ waterbomb = {{ rows = 2, columns = 8 }}, panels = 'hinges' }}"
        )
    };
    let (kept, free) = (run(&scene(true)), run(&scene(false)));
    assert!(!ever_crosses(&kept) && ever_crosses(&free));
    let [kept, free] = [kept, free].map(|results| results.summary.run.unwrap());
    assert!(
        kept.converged && !kept.contact.unwrap().touching.is_empty() && !kept.fold.unwrap().short.is_empty()
    );
    assert!(free.contact.unwrap().intersects);
}

#[test]
fn random_folds_and_drops_never_intersect() {
    let mut rng = fastrand::Rng::with_seed(5);
    for case in 0..16 {
        let kind = ["miura", "waterbomb", "yoshimura"][case % 3];
        let sheet = format!("[sheet]\n{kind} = {{ rows = {}, columns = {} }}", rng.u32(2..5), rng.u32(3..7));
        let fold =
            format!("[[stage]]\nfold = {{ amount = {}, steps = 4, strain = 0.005 }}", 0.3 + 0.7 * rng.f64());
        let drop = format!(
            "[[stage]]\nobstacle = [{{ ground = {{}} }}]\ndynamic = {{ time_step = {}, steps = 8 }}",
            0.005 + 0.04 * rng.f64()
        );
        let gravity = format!("gravity = [{}, {}, -30]", 20.0 * rng.f64(), 20.0 * rng.f64());
        let results = run(&match case % 2 {
            0 => format!("{gravity}\n{sheet}\npanels = 'hinges'\n{fold}\n{drop}"),
            _ => format!(
                "{gravity}\n{sheet}\nsprings = {{ mass = 0.02, stretch = 50, bending = 0.1 }}\n{drop}"
            ),
        });
        assert!(!ever_crosses(&results), "case {case}");
        if case % 2 == 0 {
            assert!(results.fold_angles(4).unwrap().iter().any(|angle| angle.abs() > 20.0), "case {case}");
        }
    }
}

/// A strip that is creased along its length, and reverse-folded across all its layers. `half` has the creases on
/// one side of its spine, true for a valley.
fn reverse_fold(half: &[bool], slope: f64, is_inside: bool, rest: &str) -> Results {
    let creases = [half, &[false], &Vec::from_iter(half.iter().rev().copied())].concat();
    let width = creases.len() + 1;
    let height = |x: usize| 6.0 + slope * ((x + width / 2) % 2) as f64;
    let mut text = format!("1 0 0 {width} 0\n1 0 12 {width} 12\n1 0 0 0 12\n1 {width} 0 {width} 12\n");
    let mut line = |is_valley: bool, (x, y): (usize, f64), (to_x, to_y): (usize, f64)| {
        text += &format!("{} {x} {y} {to_x} {to_y}\n", 2 + u8::from(is_valley));
    };
    for (x, &is_valley) in (1..).zip(&creases) {
        line(is_valley, (x, 0.0), (x, height(x)));
        line(is_valley != (x == width / 2), (x, height(x)), (x, 12.0));
    }
    for x in 0..width {
        line((x.min(width - 1 - x) % 2 == 1) != is_inside, (x, height(x)), (x + 1, height(x + 1)));
    }
    let mut scene: Scene =
        format!("sheet = {{ file = 'strip.cp', panels = 'hinges' }}\nfold.strain = 0.005\n{rest}")
            .parse()
            .unwrap();
    scene.source.attach("strip.cp", text.into_bytes());
    flexure::run(&scene).unwrap()
}

#[test]
fn reverse_folds_that_touch_and_let_go_converge() {
    for half in [&[false][..], &[false, true], &[true, false, false], &[false, true, false]] {
        for (slope, is_inside) in
            [0.3, 1.0, 2.0].into_iter().flat_map(|slope| [(slope, false), (slope, true)])
        {
            let results = reverse_fold(half, slope, is_inside, "fold.amount = 0.99");
            assert!(results.summary.run.as_ref().unwrap().failure.is_none() && !ever_crosses(&results));
            let angles = results.fold_angles(results.times().len() - 1).unwrap();
            assert!(angles.iter().any(|angle| angle.abs() > 90.0), "{half:?} {slope} {is_inside}");
        }
    }
}

#[test]
fn a_pattern_that_must_stretch_on_the_way_ends_flat() {
    let results = reverse_fold(&[false; 3], 1.0, true, "contact = false");
    let angles = results.fold_angles(results.times().len() - 1).unwrap();
    assert!(angles.iter().zip(results.target_angles()).all(|(angle, target)| (angle - target).abs() < 0.1));
    assert!(results.summary.run.unwrap().fold.unwrap().arrived);
}

#[test]
fn a_later_stage_does_not_force_a_tight_fold_open() {
    let results = run(
        "sheet = { square-twist = { rows = 1, columns = 1 }, size = 0.15, material = 'pet', panels = 'hinges' }
         stage = [{ fold = { amount = 0.66, steps = 4 }, rest = true }, { static.steps = 1 }]",
    );
    let [folded, later] = [4, results.times().len() - 1].map(|frame| results.fold_angles(frame).unwrap());
    assert!(folded.iter().all(|angle| angle.abs() > 150.0), "{folded:?}");
    assert!(folded.iter().zip(&later).all(|(a, b)| (a - b).abs() < 5.0), "{folded:?} {later:?}");
    let gap = results.summary.run.as_ref().unwrap().contact.as_ref().unwrap().least_gap.unwrap();
    assert!(gap < 0.9 && results.summary.to_string().contains("squeezed"), "{}", results.summary);
}

#[test]
fn the_lips_of_a_slit_do_not_pass_through_each_other() {
    let scene = |contact: bool| {
        format!(
            r#"contact = {contact}
            sheet.svg = '<svg xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm" viewBox="0 0 100 100" fill="none"><rect width="100" height="100" stroke="black"/><path d="M50 0V70" stroke="lime"/></svg>'
            sheet.refine = 1
            support = [{{ side = "-y" }}, {{ near = [0, 0, 0], hold = "hinged", move = [0.02, -0.005, 0.01] }}, {{ near = [0.1, 0, 0], hold = "hinged", move = [-0.02, -0.005, 0.012] }}]
            static.steps = 5"#
        )
    };
    assert!(!ever_crosses(&run(&scene(true))) && ever_crosses(&run(&scene(false))));
}

const ROD: &str = "[frame]\nnodes = [[0, 0, 0], [1, 0, 0]]\nbeams = [[0, 1]]\nsection.circle = 0.01
    material = { young = 1e10, poisson = 0.3, density = 1000 }\n";
const BENDING: f64 = 1e10 * PI * 1e-8 / 4.0;

#[test]
fn a_bar_bends_a_beam_as_a_capsule() {
    let bar = "obstacle = [{ cylinder = { ends = [[0.5, -1, 0.031], [0.5, 1, 0.031]], radius = 0.02 }, friction = 0, move = [0, 0, -0.021] }]";
    let last = end(&run(&format!("support = [{{ nodes = [0] }}]\nstatic = {{}}\n{bar}\n{ROD}")));
    assert_near(-last.obstacle_forces[0].z, 3.0 * BENDING * 0.02 / 0.125, 0.02);
    assert_near(last.state.unwrap().reactions[0][0].z, -last.obstacle_forces[0].z, 1e-4);
}

#[test]
fn a_cord_pulls_and_never_pushes() {
    let pulled = |pull: f64| {
        let cord = format!(
            "cord = [{{ through = [{{ node = 1 }}, {{ anchor = [1, 0, 2] }}], stiffness = 400, pull = {pull} }}]"
        );
        end(&run(&format!("support = [{{ nodes = [0] }}]\nstatic = {{}}\n{cord}\n{ROD}")))
    };
    assert_near(pulled(0.01).cord_tensions[0], 0.01 / (2.0 / 400.0 + 1.0 / (3.0 * BENDING)), 1e-3);
    assert_eq!(pulled(-0.01).cord_tensions, [0.0]);
}

#[test]
fn a_cord_that_is_just_taut_on_a_stressed_sheet_tightens_or_goes_slack() {
    for (amount, pull) in
        [0.2, 0.25, 0.3, 0.35, 0.4, 0.45].into_iter().flat_map(|own| [(own, 0.01), (own, -0.01)])
    {
        let results = run(&format!(
            "sheet = {{ resch.rings = 1, size = 0.15, material = 'card', refine = 0 }}
             [[stage]]
             fold = {{ amount = {amount}, steps = 1 }}
             [[stage]]
             support = [{{ side = '-y' }}]
             cord = [{{ through = [{{ near = [0, 9, 0] }}, {{ anchor = [0, 0, 0.15] }}], pull = {pull} }}]
             static.steps = 1"
        ));
        assert_eq!(end(&results).cord_tensions[0] > 0.0, pull > 0.0, "{amount} {pull}");
    }
}

#[test]
fn a_sheet_and_a_beam_carry_each_other() {
    let sheet = r#"sheet.svg = '<svg xmlns="http://www.w3.org/2000/svg" width="1000mm" height="20mm" viewBox="0 -10 1000 20" fill="none"><rect y="-10" width="1000" height="20" stroke="black"/><path d="M0 0H1000" stroke="yellow"/></svg>'
        sheet.refine = 3
        sheet.material = { young = 1e10, poisson = 0, thickness = 0.01 }"#;
    let scene = "support = [{ nodes = [0] }, { side = '-x' }]\nload = [{ vertices = [TIP], force = [0, 0, -1] }]\nstatic.steps = 1";
    let alone = run(&format!("{sheet}\nstatic.steps = 1"));
    let middle = alone.sheet().unwrap().bounds().centre();
    let tip = alone.positions(0).unwrap().iter().position(|p| p.distance(middle.with_x(1.0)) < 1e-6).unwrap();
    let rod = ROD.replace("[[0, 0, 0], [1, 0, 0]]", &format!("[[0, {0}, 0], [1, {0}, 0]]", middle.y));
    let last = end(&run(&format!("{sheet}\n{}\n{rod}", scene.replace("TIP", &tip.to_string()))));
    assert_near(-last.sheet[tip].z, 1.0 / (3.0 * (BENDING + 1e10 * 0.02 * 1e-6 / 12.0)), 0.01);
    assert_eq!(last.state.unwrap().positions[1], last.sheet[tip]);
}

#[test]
fn the_examples_with_contact_never_intersect() {
    for name in ["crush", "wheel", "gripper", "umbrella", "popup", "stent"] {
        // Every edge is tried against every triangle, so only the small ones get the mesh that they need.
        let mut scene = Example::named(name).unwrap().scene().unwrap();
        let is_large = ["crush", "wheel", "stent"].contains(&name);
        scene.sheet.iter_mut().for_each(|sheet| sheet.refine = is_large.then_some(0));
        assert!(!ever_crosses(&flexure::run(&scene).unwrap()), "{name}");
    }
}
