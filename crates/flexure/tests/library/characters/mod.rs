//! Bones, rigs and clips.

mod figures;
mod files;

use std::f64::consts::TAU;

use crate::common::{assert_near, run};
use figures::{Gltf, animal, hand, tube};
use files::{played, save, scene, with};
use flexure::{DVec3, Example, Results};
use glam::dvec3;
use serde_json::json;

/// The pelvis goes back and down.
const SIT: &str = "skin.shape = 'figure'\nframe.bones = true\nstatic = {}
    support = [{ box = [[-1, -1, -1], [1, 1, 0.1]] }, { near = [0, 0, 0.52], move = [0, 0.2, -0.2] }]";

fn nodes(results: &Results, frame: usize) -> Vec<DVec3> {
    results.state(frame).unwrap().positions[..results.skeleton().unwrap().nodes.len()].into()
}

/// Where the node that starts nearest to a point ends.
fn end_of(results: &Results, point: DVec3) -> DVec3 {
    let rest = &results.skeleton().unwrap().nodes;
    let node = (0..rest.len()).min_by(|&a, &b| rest[a].distance(point).total_cmp(&rest[b].distance(point)));
    nodes(results, results.times().len() - 1)[node.unwrap()]
}

fn last(results: &Results) -> Vec<DVec3> {
    results.positions(results.times().len() - 1).unwrap()
}

fn farthest(one: &[DVec3], other: &[DVec3]) -> f64 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

fn refusal(file: &Gltf, text: &str) -> String {
    let scene = scene("skin.glb", file.bytes(), text);
    flexure::run(&scene).unwrap_err().to_string()
}

#[test]
fn a_symmetric_mesh_has_a_symmetric_skeleton_that_reaches_its_ends() {
    for bones in [false, true] {
        let results = run(&format!("skin.shape = 'figure'\nframe.bones = {bones}\nstatic.steps = 1"));
        let nodes = &results.skeleton().unwrap().nodes;
        let gap = |point: DVec3| nodes.iter().map(|node| node.distance(point)).fold(f64::MAX, f64::min);
        assert!(nodes.iter().all(|&node| gap(node * dvec3(-1.0, 1.0, 1.0)) < 2e-3));
        let ends = [dvec3(0.389, -0.023, 0.536), dvec3(0.123, -0.103, 0.022), dvec3(0.0, -0.005, 0.995)];
        assert!(ends.iter().all(|&end| gap(end) < 0.025), "{:?}", ends.map(gap));
    }
}

#[test]
fn a_figure_sits_with_straight_bones_and_its_knees_in_front() {
    let results = run(SIT);
    let (skeleton, end) = (results.skeleton().unwrap(), nodes(&results, results.times().len() - 1));
    for (beam, &[a, b]) in skeleton.beams.iter().enumerate() {
        assert_near(end[a as usize].distance(end[b as usize]), skeleton.span(beam).length(), 0.01);
    }
    for side in [-1.0, 1.0] {
        let [hip, knee, ankle] = [[0.045, 0.47], [0.09, 0.26], [0.11, 0.05]]
            .map(|[x, z]| end_of(&results, dvec3(x * side, 0.0, z)));
        assert!(
            (knee - hip).normalize().y < -0.9 && (ankle - knee).normalize().z < -0.9,
            "{hip} {knee} {ankle}"
        );
    }
}

#[test]
fn a_knee_and_an_elbow_fold_one_way() {
    // The figure faces −y. Its trunk and a thigh are held, or all but a forearm.
    let limbs = [
        ("[[-1, -1, 0.3], [1, 1, 1]]", dvec3(0.11, 0.0, 0.05), 1.0),
        ("[[-1, -1, 0], [0.15, 1, 1]]", dvec3(0.3, 0.0, 0.6), -0.4),
    ];
    for (held, end, folding) in limbs {
        let moved = |force: f64| {
            let results = run(&format!(
                "skin.shape = 'figure'\nframe.bones = true\nsupport = [{{ box = {held} }}]
                 load = [{{ near = {end}, force = [0, {}, 0] }}]\nstatic = {{}}",
                100.0 * force
            ));
            (end_of(&results, end).y - end.y) * force.signum()
        };
        let [folded, stopped] = [moved(folding), moved(-folding)];
        assert!(folded > 0.07 && stopped < 0.3 * folded, "{folded} and {stopped}");
    }
}

#[test]
fn fingers_curl_to_the_palm_and_not_back() {
    let moved = |force: f64| {
        let text = format!(
            "support = [{{ nodes = [0] }}]\nload = [{{ near = [0, 0.9, 0], force = [0, 0, {force}] }}]\nstatic = {{}}"
        );
        end_of(&with(&hand(), &text), dvec3(0.0, 0.9, 0.0)).z.abs()
    };
    let [curled, stopped] = [moved(40.0), moved(-40.0)];
    assert!(curled > 0.3 && stopped < 0.6 * curled, "{curled} and {stopped}");
}

#[test]
fn a_joint_table_outranks_a_bones_own() {
    let results = with(
        &tube(),
        "support = [{ nodes = [0] }]\nload = [{ nodes = [2], force = [0, 2, 0] }]\nstatic = {}
         joint = [{ nodes = [1], free = ['rz'], stiffness = 0.1, limits = [0, 70] }]",
    );
    let bone = end_of(&results, DVec3::X * 0.6) - end_of(&results, DVec3::X * 0.3);
    assert_near(bone.angle_between(DVec3::X).to_degrees(), 70.0, 0.01);
}

#[test]
fn a_gltfs_joints_are_bones_unless_the_scene_says_otherwise() {
    let kink = |frame: &str| {
        let results = with(
            &tube(),
            &format!("{frame}\nsupport = [{{ nodes = [0] }}]\nload = [{{ nodes = [2], force = [0, 5, 0] }}]"),
        );
        end_of(&results, DVec3::X * 0.3).y / end_of(&results, DVec3::X * 0.6).y
    };
    assert!(kink("static = {}") < 0.05);
    // A cantilever's middle moves 5/16 as far as its end.
    for frame in [
        "static = {}\nframe.bones = false",
        "static.geometry = 'linear'",
        "static = {}\nframe.section.circle = 0.05",
    ] {
        assert_near(kink(frame), 5.0 / 16.0, 0.1);
    }
}

#[test]
fn a_gltf_keeps_its_rig_and_gains_a_clip() {
    for frame in ["", "skin.size = 3.0", "frame.bones = false", "frame.detail = 1"] {
        let (file, scale) = (tube(), if frame.contains("size") { 3.0 } else { 1.0 });
        let text = format!(
            "{frame}\nsupport = [{{ near = [0, 0, 0] }}, {{ near = [9, 0, 0], hold = ['y'], move = [0, 0.3, 0] }}]\nstatic = {{}}"
        );
        let results = with(&file, &text);
        let (json, bytes) = save(&results);
        for key in ["nodes", "skins", "meshes", "scenes"] {
            assert_eq!(json[key], file.json[key], "{key}");
        }
        assert_eq!(
            (&json["animations"][0], &json["animations"][1]["name"]),
            (&file.json["animations"][0], &json!("Flexure"))
        );
        let shown = Vec::from_iter(played(&bytes, 1, 2.0).into_iter().map(|point| point * scale));
        let gap = farthest(&shown, &last(&results));
        assert!(gap < if frame.starts_with("frame") { 0.03 } else { 4e-3 }, "{frame}: {gap}");
        let (again, _) = save(&flexure::run(&scene("skin.glb", bytes, &text)).unwrap());
        assert_eq!(again["animations"][2]["name"], "Flexure 2");
    }
}

#[test]
fn another_mesh_gets_a_small_named_hierarchy_that_plays_the_run() {
    let [figure, twist] = ["figure", "twist"].map(|name| Example::named(name).unwrap().text);
    for (example, most) in [(SIT, 25), (figure, 50), (twist, 50)] {
        let results = run(example);
        let (json, bytes) = save(&results);
        let joints = json["skins"][0]["joints"].as_array().unwrap().len();
        let names = std::collections::HashSet::<_>::from_iter(
            (0..joints).map(|i| json["nodes"][i]["name"].as_str().unwrap()),
        );
        let children: usize =
            (0..joints).filter_map(|i| json["nodes"][i]["children"].as_array()).map(Vec::len).sum();
        assert!(joints <= most && names.len() == joints && children == joints - 1, "{example}: {joints}");
        let upright = Vec::from_iter(last(&results).into_iter().map(|p| dvec3(p.x, p.z, -p.y)));
        let gap = farthest(&played(&bytes, 0, 2.0), &upright);
        assert!(gap < 0.025, "{example}: {gap}");
    }
}

#[test]
fn an_obj_keeps_its_uvs_and_materials_on_a_rig() {
    let folder = tempfile::tempdir().unwrap();
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 .2 0\nv 0 0 .2\nvt 0 0\nvt 1 0\nvt 0 .25\nvt .5 .5
        usemtl wood\nf 1/1 3/3 2/2\nf 1/-1 2/2 4/3\nusemtl glass\nf 2 3 4\nf 1 4 3\n";
    let library = "newmtl glass\nKd 0 0.5 1\nd 0.25\nnewmtl wood\nKd 0 0 0\nmap_Kd -s 1 1 1 oak grain.png\n";
    let image = b"\x89PNG and so on";
    for (name, bytes) in [("a.obj", obj.as_bytes()), ("a.mtl", library.as_bytes()), ("oak grain.png", image)]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut scene: flexure::Scene = "skin = {}\nstatic.steps = 1".parse().unwrap();
    scene.skin.as_mut().unwrap().file = Some(folder.path().join("a.obj"));
    let (json, bytes) = save(&flexure::run(&scene).unwrap());
    let [wood, glass] = [0, 1].map(|i| &json["materials"][i]);
    assert_eq!(
        (&wood["name"], &wood["pbrMetallicRoughness"]["baseColorTexture"]["index"]),
        (&json!("wood"), &json!(0))
    );
    assert_eq!(glass["pbrMetallicRoughness"]["baseColorFactor"], json!([0.0, 0.5, 1.0, 0.25]));
    assert_eq!(files::view(&json, &bytes, &json["images"][0]), image);
    // The first vertex is on a seam.
    let uvs = &json["accessors"]
        [json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"].as_u64().unwrap() as usize];
    assert_eq!(
        files::view(&json, &bytes, uvs),
        bytemuck::cast_slice::<f32, u8>(
            [[0.0_f32, 1.0], [0.0, 0.75], [1.0, 1.0], [0.5, 0.5], [0.0, 0.75]].as_flattened()
        )
    );
}

#[test]
fn a_clip_is_followed_and_repeats_while_a_tail_swings() {
    let (file, motion) = (
        animal(),
        "skin.clip = 'Trot'\nframe.material.young = 4e6\ndynamic = { time_step = 0.025, steps = 60 }",
    );
    let [exact, swinging] = ["skin.loose = []", ""].map(|loose| with(&file, &format!("{loose}\n{motion}")));
    let (json, bytes) = save(&swinging);
    assert_eq!(json["animations"][1]["name"], "Trot Flexure");
    let (rest, mut swing) = (played(&file.bytes(), 0, 0.0), 0.0_f64);
    for (frame, &time) in exact.times().iter().enumerate() {
        // Each cycle of a second goes half a metre.
        let cycles = (time + 1e-9).floor();
        let keyed = Vec::from_iter(
            played(&file.bytes(), 0, time - cycles).into_iter().map(|p| p + DVec3::Z * 0.5 * cycles),
        );
        let [exact, swung] = [&exact, &swinging].map(|own| own.positions(frame).unwrap());
        assert!(farthest(&exact, &keyed) < 4e-3, "{time}: {}", farthest(&exact, &keyed));
        assert!(farthest(&played(&bytes, 1, time), &swung) < 4e-3, "{time}");
        for ((rest, exact), swung) in rest.iter().zip(exact).zip(swung) {
            assert!(rest.z < -0.08 || exact.distance(swung) < 4e-3, "{rest} at {time}");
            swing = swing.max(exact.distance(swung));
        }
    }
    assert!((0.03..0.4).contains(&swing), "{swing}");
}

#[test]
fn a_loose_bone_swings_about_the_clips_pose_as_it_would_about_its_rest() {
    let period = |clip: &str| {
        let results = with(
            &tube(),
            &format!(
                "{clip}\nload = [{{ nodes = [3], force = [0, 0, 0.1] }}]\ndynamic = {{ time_step = 0.002, steps = 150 }}"
            ),
        );
        let heights = Vec::from_iter((0..=150).map(|frame| nodes(&results, frame)[3].z));
        2.0 * results.times()[heights.windows(2).skip(5).position(|pair| pair[1] < pair[0]).unwrap() + 5]
    };
    let due = period("support = [{ nodes = [0, 1] }]");
    assert_near(period("skin.clip = 'Bent'\nskin.loose = ['hand']"), due, 0.05);
    // A rod of mass m on a spring of EI / L: ω² = 3 EI / m L³, for a square of side 0.1 and a length of about 0.38.
    assert_near(TAU / due, (3.0 * 1e6 * 1e-4 / 12.0 / (10.0 * 0.38_f64.powi(3) * 0.33)).sqrt(), 0.15);
}

#[test]
fn a_clip_waits_outside_a_motion() {
    let stages = "stage = [{ dynamic = { time_step = 0.025, steps = 10 } }, { static.steps = 1 }, { dynamic = { time_step = 0.05, steps = 10 } }]";
    let results = with(&animal(), &format!("skin.clip = 'Trot'\nskin.loose = []\n{stages}"));
    assert!(farthest(&last(&results), &played(&animal().bytes(), 0, 0.75)) < 4e-3);
}

#[test]
fn slips_with_clips_and_bones_are_named() {
    let cases = [
        ("skin.clip = 'Run'", "no clip `Run`; it has `Trot`"),
        ("skin.clip = 'Trot'\nskin.loose = ['Tail']", "those are `tail"),
        ("skin.loose = ['tail1']", "is for a `clip`"),
        ("skin.clip = 'Trot'\nframe.detail = 1", "remove the frame's"),
        ("skin.clip = 'Trot'\nframe.bones = false", "drives bones"),
        ("skin.clip = 'Trot'\nsupport = [{ nodes = [0] }]", "holds a bone that the clip drives"),
    ];
    for (text, message) in cases {
        let found = refusal(&animal(), &format!("{text}\ndynamic = {{}}"));
        assert!(found.contains(message), "{found}");
    }
    assert!(refusal(&animal(), "frame.bones = true\nstatic.geometry = 'linear'").contains("not linear"));
    let mut broken = animal();
    broken.json["animations"][0]["samplers"][0]["interpolation"] = "CUBICSPLINE".into();
    assert!(refusal(&broken, "skin.clip = 'Trot'\ndynamic = {}").contains("values for"));
    with(&broken, "static = {}");
}

#[test]
fn a_skeleton_that_is_not_in_its_skin_is_told_of() {
    let text = |nodes: &str| format!("frame = {{ nodes = {nodes}, beams = [[0, 1]] }}\nstatic.steps = 1");
    assert!(refusal(&tube(), &text("[[0, 5, 0], [1, 5, 0]]")).contains("does not lie in its skin"));
    let said = |nodes: &str| with(&tube(), &text(nodes)).summary.to_string();
    assert!(said("[[0, 0, 0], [0, 1, 0]]").contains("lies outside its skin"));
    assert!(said("[[0, 0, 0], [0.01, 0, 0]]").contains("far smaller"));
    assert!(!said("[[0, 0, 0], [1, 0, 0]]").contains("its skin"));
}

#[test]
fn default_morph_weights_count_and_are_not_added_twice() {
    let mut file = tube().unrigged();
    let mesh = &mut file.json["meshes"][0];
    mesh["primitives"][0]["targets"] =
        json!([{ "POSITION": mesh["primitives"][0]["attributes"]["POSITION"] }]);
    mesh["weights"] = json!([1.0]);
    let length = |results: &Results| last(results).iter().map(|point| point.x).fold(0.0, f64::max);
    assert_near(length(&with(&file, "static.steps = 1")), 2.0, 1e-6);
    file.json["nodes"][0]["weights"] = json!([0.5]);
    let results = with(&file, "static.steps = 1");
    for name in ["a.glb", "a.rig.glb"] {
        let again = scene("skin.glb", results.export(name).unwrap().remove(0).1, "static.steps = 1");
        assert_near(length(&flexure::run(&again).unwrap()), 1.5, 1e-5);
    }
}

#[test]
fn a_mirrored_node_stays_right_side_out() {
    let mut file = tube().unrigged();
    file.json["nodes"][0]["scale"] = json!([1, 1, -1]);
    let (_, bytes) = save(&with(&file, "static.steps = 1"));
    let results = flexure::run(&scene("skin.glb", bytes, "static.steps = 1")).unwrap();
    let points = last(&results);
    let volumes = results
        .triangles()
        .iter()
        .map(|own| own.map(|i| points[i as usize]))
        .map(|[a, b, c]| a.cross(b).dot(c) / 6.0);
    assert_near(volumes.sum(), 0.01, 1e-4);
}

#[test]
fn a_buffer_has_any_name_within_the_models_folder() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), tube());
    std::fs::create_dir(folder.path().join("model")).unwrap();
    for (name, is_read) in [("data", true), ("tube.dat", true), ("../outside.bin", false)] {
        let path = folder.path().join("model/tube.gltf");
        file.json["buffers"][0]["uri"] = name.into();
        std::fs::write(&path, file.json.to_string()).unwrap();
        std::fs::write(path.with_file_name(name), &file.buffer).unwrap();
        let mut scene: flexure::Scene = "skin = {}\nstatic.steps = 1".parse().unwrap();
        scene.skin.as_mut().unwrap().file = Some(path);
        assert_eq!(flexure::run(&scene).is_ok(), is_read, "{name}");
    }
}
