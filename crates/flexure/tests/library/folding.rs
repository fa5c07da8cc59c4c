//! Folds that end in a state of their pattern: their shape, their layers, their files and the way there.

use crate::common::{crosses, ever_crosses, run};
use flexure::scene::{Generator, Sheet};
use flexure::{DVec3, Example, FoldSummary, Keep, Results, Scene};

fn crane() -> &'static str {
    Example::named("crane").unwrap().text
}

/// A drawing of 100 mm by 100 mm.
fn square(lines: &str, rest: &str) -> String {
    format!(
        "sheet.svg = \"<svg width='100mm' viewBox='0 0 100 100'><rect width='100' height='100' stroke='black'/>{lines}</svg>\"\n{rest}"
    )
}

const LETTER: &str = "<g id='left'><path d='M30 0V100' stroke='blue'/></g><g id='right'><path d='M70 0V100' stroke='blue'/></g>";

fn fold(results: &Results) -> &FoldSummary {
    results.summary.fold().unwrap()
}

fn file(results: &Results, name: &str) -> Vec<u8> {
    results.export(name).unwrap().remove(0).1
}

fn json(results: &Results) -> serde_json::Value {
    serde_json::from_slice(&file(results, "own.fold")).unwrap()
}

fn last_frame(results: &Results) -> serde_json::Value {
    json(results)["file_frames"].as_array().unwrap().last().unwrap().clone()
}

/// Runs a scene whose sheet is a FOLD file.
fn reopened(document: &serde_json::Value, rest: &str) -> Results {
    let mut scene: Scene =
        format!("sheet = {{ file = 'own.fold', panels = 'hinges' }}\n{rest}").parse().unwrap();
    scene.source.attach("own.fold", document.to_string().into_bytes());
    flexure::run(&scene).unwrap()
}

#[track_caller]
fn assert_at_its_targets(results: &Results) {
    let angles = results.fold_angles(results.end()).unwrap();
    assert!(fold(results).arrived && !angles.is_empty());
    assert!(
        angles.iter().zip(results.target_angles()).all(|(angle, target)| (angle - target).abs() < 0.1),
        "{angles:?}"
    );
}

/// The farthest that a vertex moves in each step is in a range of metres.
#[track_caller]
fn assert_moves_within(results: &Results, range: std::ops::Range<f64>) {
    for frame in 0..results.end() {
        let [from, to] = [frame, frame + 1].map(|own| results.positions(own).unwrap());
        let farthest = from.iter().zip(to).map(|(from, to)| from.distance(to)).fold(0.0, f64::max);
        assert!(range.contains(&farthest), "{farthest} m after frame {frame}");
    }
}

#[test]
fn a_twist_that_would_snap_shuts_by_even_moves_clear_of_itself() {
    let results = run("sheet.square-twist = {}\nfold = {}");
    assert_at_its_targets(&results);
    assert_moves_within(&results, 0.002..0.006);
    assert_eq!(fold(&results).illustration.as_ref().unwrap().clear, 1.0);
}

#[test]
fn the_crane_arrives_by_even_moves_and_its_stl_does_not_cross_itself() {
    let results = run(crane());
    assert_at_its_targets(&results);
    assert_eq!(results.summary.layers().unwrap().states.as_deref(), Some("5"));
    assert!(results.summary.to_string().contains("an illustration"));
    assert_moves_within(&results, 0.002..0.03);
    let stl = file(&results, "crane.stl");
    let corners = stl[84..]
        .chunks(50)
        .flat_map(|record| bytemuck::pod_read_unaligned::<[glam::Vec3; 3]>(&record[12..48]));
    let points = Vec::from_iter(corners.map(|corner| corner.as_dvec3()));
    let twins = flexure::first_at_same_place(&points);
    assert!(points.len() > 3 * results.triangles().len() && !crosses(&points, twins.as_chunks().0));
}

#[test]
fn facets_put_a_flap_on_the_side_that_it_folds_to() {
    for (colour, side) in [("blue", 1.0), ("red", -1.0)] {
        let results = run(&square(&format!("<path d='M50 0V100' stroke='{colour}'/>"), "fold.steps = 1"));
        let facets = results.facets(1, &results.positions(1).unwrap(), 1.0);
        let [[a, b, c], [other, ..]] = [facets[0].corners, facets[facets.len() - 1].corners];
        let gap = side * (b - a).cross(c - a).normalize().dot(other - a);
        assert!(facets.len() == 4 && (1e-6..1e-5).contains(&gap), "{gap} m");
    }
}

#[test]
fn with_no_frames_kept_it_ends_in_the_same_place_at_once() {
    let quick = flexure::run_with(&crane().parse().unwrap(), &Keep::default(), |_| ()).unwrap();
    assert_eq!(quick.positions(1).unwrap(), run(crane()).positions(20).unwrap());
    assert_eq!(quick.summary.run.unwrap().iterations, 0);
}

#[test]
fn a_tessellation_shuts_with_no_frame_that_crosses() {
    for name in ["miura", "waterbomb", "resch"] {
        let results =
            flexure::run(&Scene::folding(Sheet::from(Generator::named(name).unwrap()), 1.0)).unwrap();
        assert_at_its_targets(&results);
        assert!(fold(&results).illustration.is_none() && !ever_crosses(&results), "{name}");
    }
}

#[test]
fn a_crane_that_is_partly_folded_never_crosses_itself() {
    let results = run(&crane().replace("[fold]", "[fold]\namount = 0.6"));
    assert!(!ever_crosses(&results));
    let angles = results.fold_angles(20).unwrap().into_iter().zip(results.target_angles());
    let [along, whole] =
        angles.fold([0.0; 2], |sum, (angle, target)| [sum[0] + angle * target, sum[1] + target * target]);
    assert!(along / whole > 0.5, "{}", results.summary);
    assert!(results.summary.run.as_ref().unwrap().largest_strain.unwrap() <= 0.01);
}

#[test]
fn each_state_has_its_own_picture_and_survives_in_its_file() {
    let [first, second] =
        [1, 2].map(|state| run(&square(LETTER, &format!("fold = {{ state = {state}, steps = 1 }}"))));
    assert_ne!(file(&first, "own.png"), file(&second, "own.png"));
    assert_ne!(last_frame(&first)["faceOrders"], last_frame(&second)["faceOrders"]);
    let again = reopened(&json(&second), "fold.steps = 1");
    assert_eq!(last_frame(&again)["faceOrders"], last_frame(&second)["faceOrders"]);
    let refused = flexure::run(&square(LETTER, "fold.state = 3").parse().unwrap()).unwrap_err();
    assert!(
        matches!(&refused, flexure::Error::Input(message) if message.contains("from 1 to 2")),
        "{refused}"
    );
}

#[test]
fn a_saved_fold_is_its_pattern_and_then_frames_whose_panels_are_flat() {
    let (results, letters) = (run(&crane().replace("[fold]", "[fold]\nsteps = 3")), "edges_assignment");
    let document = json(&results);
    assert_eq!(document["frame_classes"][0], "creasePattern");
    let flat = |frame: &serde_json::Value| {
        Vec::from_iter(frame[letters].as_array().unwrap().iter().map(|own| own == "F"))
    };
    assert!(flat(&document).contains(&true));
    assert!(document["file_frames"].as_array().unwrap().iter().all(|frame| flat(frame) == flat(&document)));
    assert_at_its_targets(&reopened(&document, "fold.steps = 1"));
}

#[test]
fn a_folded_form_keeps_the_order_that_its_file_gives() {
    let folded = run(&square("<path d='M40 0V100' stroke='blue'/>", "fold.steps = 1"));
    let (mut document, last) = (json(&folded), last_frame(&folded));
    ["vertices_coords", "faceOrders"].into_iter().for_each(|key| document[key] = last[key].clone());
    // The flap's own weight, from either side, can lift it but not take it through the rest.
    let lifted = [-1.0, 1.0].map(|side| {
        let held = folded
            .positions(0)
            .unwrap()
            .iter()
            .enumerate()
            .filter(|(_, own)| own.x > 0.039)
            .map(|own| own.0)
            .collect::<Vec<_>>();
        let rest = format!(
            "gravity = [0, 0, {}]\nsupport = [{{ vertices = {held:?} }}]\nstatic.steps = 1",
            100.0 * side
        );
        reopened(&document, &rest).summary.run.unwrap().largest_move.unwrap()
    });
    assert!(lifted[0] < 1e-4 && lifted[1] > 0.005, "{lifted:?}");
}

#[test]
fn free_hinges_get_directions_where_the_pattern_lies_flat() {
    let results = run(&square("<path d='M50 0V100M0 50H100' stroke='magenta'/>", "fold = {}"));
    assert_at_its_targets(&results);
    assert_eq!(results.target_angles().iter().sum::<f64>().abs(), 360.0);
    assert_eq!(results.summary.layers().unwrap().states.as_deref(), Some("8"));
}

#[test]
fn a_pattern_with_no_order_says_so_first_and_shows_where() {
    let results = run(&square("<path d='M40 0V100M60 0V100' stroke='blue'/>", "fold.steps = 2"));
    assert!(
        results.summary.to_string().starts_with("NO ORDER")
            && !fold(&results).arrived
            && !ever_crosses(&results)
    );
    assert_eq!(results.summary.layers().unwrap().conflict.len(), 3);
    let pixels = results.draw(&[0], "").unwrap().remove(0).pixels;
    assert!(pixels.contains(&flexure::palette::CONFLICT));
}

#[test]
fn stages_decide_which_flap_is_on_top() {
    let orders = |groups: [&str; 2]| {
        let stage =
            |group| format!("[[stage]]\ncrease = [{{ group = '{group}', amount = 1 }}]\nfold = {{}}\n");
        let results = run(&square(LETTER, &groups.map(stage).concat()));
        assert_at_its_targets(&results);
        // Triangles on the left flap and on the right; both lie face down.
        let on = |x: f64| {
            let start = results.positions(0).unwrap();
            let touches =
                |corners: &&[u32; 3]| corners.iter().any(|&own| (start[own as usize].x - x).abs() < 1e-6);
            Vec::from_iter(
                (0..).zip(results.triangles()).filter(|own| touches(&own.1)).map(|own: (i64, _)| own.0),
            )
        };
        let listed: Vec<[i64; 3]> =
            serde_json::from_value(last_frame(&results)["faceOrders"].clone()).unwrap();
        let of_flaps = listed
            .iter()
            .filter(|own| own[..2].iter().all(|face| [on(0.0), on(0.1)].concat().contains(face)));
        of_flaps.map(|&[f, _, sign]| on(0.0).contains(&f) == (sign < 0)).next().unwrap()
    };
    assert!(orders(["right", "left"]) && !orders(["left", "right"]));
}

#[test]
fn a_chosen_state_holds_when_a_stage_follows() {
    // Driving gives one of two mirror images its second state, with the layers apart. The other must be put in it.
    let is_put_in_it = |lines| {
        let orders = |rest| last_frame(&run(&square(lines, rest)))["faceOrders"].clone();
        orders("stage = [{ fold.state = 2 }, { static.steps = 1 }]") == orders("fold.state = 2")
    };
    let mirrored =
        ["<path d='M30 0V100M65 0V100' stroke='blue'/>", "<path d='M35 0V100M70 0V100' stroke='blue'/>"];
    assert_ne!(is_put_in_it(mirrored[0]), is_put_in_it(mirrored[1]));
}

#[test]
fn a_square_folded_in_half_twice_closes() {
    let lines = "<g id='first'><path d='M50 0V100' stroke='blue'/></g>\
        <g id='second'><path d='M0 50H50' stroke='red'/><path d='M50 50H100' stroke='blue'/></g>";
    let stage = |group| format!("{{ crease = [{{ group = '{group}', amount = 1 }}], fold = {{}} }}");
    assert_at_its_targets(&run(&square(
        lines,
        &format!("stage = [{}, {}]", stage("first"), stage("second")),
    )));
}

#[test]
fn a_folded_crane_is_dropped_and_keeps_its_shape() {
    let stages = "[[stage]]\nfold.steps = 1\n[[stage]]\nobstacle = [{ ground = {} }]\ndynamic = { time_step = 0.01, steps = 8 }";
    let text = crane()
        .replace("[fold]\nstrain = 0.005", stages)
        .replace("[sheet]", "gravity = [0, 0, -9.81]\n[sheet]");
    let results = run(&text);
    let [before, after] = [1, 9].map(|frame| results.fold_angles(frame).unwrap());
    assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 15.0));
    assert!(results.snapshot(9).unwrap().obstacle_forces[0].dot(DVec3::Z) > 0.0);
}

#[test]
fn a_steered_fold_ends_in_its_state_and_opens_again() {
    let mut simulation =
        flexure::Simulation::new(&square(LETTER, "fold = { amount = 0.3, steps = 1 }").parse().unwrap())
            .unwrap();
    for amount in [0.3, 1.0, 1.0, 0.5, 0.4_f64] {
        simulation.set("fold.amount", amount).unwrap();
        simulation.step().unwrap();
        let points = Vec::from_iter(simulation.positions());
        let width = 0.04 + 0.06 * (amount * std::f64::consts::PI).cos();
        assert!((points[0].distance(points[3]) - width.abs()).abs() < 1e-4, "at {amount}");
    }
}
