//! Skeletons, joints and clips.

use eframe::egui::{Key, vec2};
use flexure::{DVec3, Spot};

use crate::user::{ROD, User, example, farthest, last};

#[test]
fn edits_to_a_skeleton_that_follow_each_other_during_a_solve_all_count() {
    let mut user = User::with(&format!("load = [{{ nodes = [3], force = [0, 0, -0.01] }}]\n{ROD}"));
    user.press("Skeleton");
    user.meanwhile(|user| {
        let middle = user.on_screen(Spot::Node(0)).lerp(user.on_screen(Spot::Node(1)), 0.5);
        user.click_at(middle);
        user.click_at(middle - vec2(0.0, 80.0));
        user.click(Spot::Node(2));
        user.key(Key::Delete);
    });
    let (scene, results) = (user.scene(), user.run());
    assert_eq!(results.skeleton().unwrap().beams, [[0, 3], [1, 2], [3, 1], [3, 4]]);
    assert_eq!(scene.loads[0].nodes, Some(vec![2]));
}

#[test]
fn a_joint_lets_a_beam_turn_against_its_spring() {
    let mut user = User::with(&format!("load = [{{ nodes = [3], force = [0, 0, -0.01] }}]\n{ROD}"));
    let stiff = user.position(Spot::Node(3)).z;
    user.press("Select");
    user.click(Spot::Node(2));
    user.choose("Joint", "pin");
    assert!(user.sees("mechanism") && user.scene().joints[0].axis == Some(DVec3::Y));
    user.enter("Spring", 0, "0.5");
    assert!((user.position(Spot::Node(3)).z - stiff + 0.02).abs() < 1e-4);
    user.choose("Joint", "rigid");
    assert!(user.scene().joints.is_empty() && user.position(Spot::Node(3)).z == stiff);
}

#[test]
fn a_joint_keeps_its_beam_when_that_is_split() {
    let mut user = User::with(example("linkage"));
    user.press("Skeleton");
    user.click_at(user.on_screen(Spot::Node(2)).lerp(user.on_screen(Spot::Node(3)), 0.5));
    assert!(user.scene().joints[1].beams == Some(vec![3]) && user.sees("Converged"));
}

#[test]
fn a_bare_frame_shows_its_stress() {
    let mut user = User::with(example("pivot"));
    user.choose("Colour", "Stress");
    let results = user.run();
    let peak = results.legend_limit(&results.stresses(&results.snapshot(results.end()).unwrap())) / 1e6;
    assert!(user.paints("Stress, MPa") && user.paints(&flexure::Scale::rising("", peak).limit().to_string()));
}

#[test]
fn a_clip_is_chosen_and_played() {
    let bent = "skin = { shape = 'bar', solid = false }\nstatic.steps = 2
        support = [{ side = '-x' }, { side = '+x', hold = ['z'], move = [0, 0, 0.3] }]";
    let rigged = flexure::run(&bent.parse().unwrap()).unwrap().export("bar.rig.glb").unwrap().remove(0).1;
    let mut user = User::new();
    user.drop_file("bar.glb", rigged);
    let rest = user.all(Spot::Vertex);
    user.choose("Clip", "Flexure");
    assert!(user.chosen("Kind") == "dynamic" && farthest(&user.all(Spot::Vertex), &rest) > 0.1);
    assert!(farthest(&user.all(Spot::Vertex), &last(&user.run())) < 1e-6);
}
