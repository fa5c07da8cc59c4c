//! Pins do what was clicked, however far the solver has come.

use eframe::egui::{Key, Role, vec2};
use egui_kittest::kittest::Queryable;
use flexure::{DVec3, Spot};

use crate::user::{ROD, User, example, farthest, last, miura};

/// The vertices of the last stage's supports.
fn pinned(user: &User) -> Vec<u32> {
    let scene = user.scene();
    let supports = scene.stages.last().map_or(&scene.supports, |stage| &stage.supports);
    supports.iter().flat_map(|own| own.vertices.clone().unwrap()).collect()
}

/// Clicks on a Miura-ori's vertex in the flat pattern.
fn click(user: &mut User, column: u8, row: u8) {
    user.click_flat(
        f64::from(column) * 300.0_f64.sqrt(),
        f64::from(row) * 20.0 + f64::from(column % 2) * 10.0,
    );
}

/// A Miura-ori of 4 by 4, with the pin tool and pins at its vertices 0, 4 and 20.
fn three_pins() -> User {
    let mut user = User::with(&miura(4));
    user.press("Pin");
    [(0, 0), (4, 0), (0, 4)].into_iter().for_each(|(column, row)| click(&mut user, column, row));
    assert_eq!(pinned(&user), [0, 4, 20]);
    user
}

#[test]
fn pins_that_are_set_during_a_solve_move_nothing() {
    let mut user = User::with(&miura(24));
    let folded = user.all(Spot::Vertex);
    user.press("Pin");
    user.meanwhile(|user| {
        [(0, 0), (24, 0), (12, 24)].into_iter().for_each(|(column, row)| click(user, column, row))
    });
    assert_eq!(pinned(&user), [0, 24, 612]);
    assert!(!user.text().contains("move") && farthest(&user.all(Spot::Vertex), &folded) < 1e-6);
}

#[test]
fn nor_does_one_that_is_set_at_an_earlier_frame() {
    let mut user = three_pins();
    let folded = user.all(Spot::Vertex);
    [Key::Home, Key::ArrowRight].into_iter().for_each(|key| user.key(key));
    click(&mut user, 2, 2);
    assert_eq!(pinned(&user), [0, 4, 20, 12]);
    assert!(!user.text().contains("move") && farthest(&user.all(Spot::Vertex), &folded) < 1e-6);
}

#[test]
fn the_pins_that_are_freed_during_a_solve_are_those_that_go() {
    let mut user = three_pins();
    user.meanwhile(|user| [0, 4].into_iter().for_each(|column| click(user, column, 0)));
    assert_eq!(pinned(&user), [20]);
}

#[test]
fn a_double_click_frees_one_pin() {
    let mut user = three_pins();
    user.meanwhile(|user| user.double_click_at(user.flat(0.0, 0.0)));
    assert_eq!(pinned(&user), [4, 20]);
}

#[test]
fn pins_that_are_set_after_a_motion_hold_from_its_start() {
    let mut user = User::with(example("waterbomb"));
    user.press("Pin");
    [0, 1].into_iter().for_each(|vertex| user.click(Spot::Vertex(vertex)));
    assert_eq!(pinned(&user), [6, 1]);
    let start = user.all(Spot::Vertex);
    user.press("Play");
    let end = user.all(Spot::Vertex);
    assert!((0.05..1.0).contains(&farthest(&start, &end)) && [start[1], start[6]] == [end[1], end[6]]);
}

fn bent_rod() -> User {
    User::with(&format!("load = [{{ nodes = [3], force = [0, 0, -0.8] }}]\n{ROD}"))
}

#[test]
fn a_posed_node_keeps_its_place_and_its_direction() {
    let mut user = bent_rod();
    let posed = user.all(Spot::Node);
    user.press("Pin");
    user.click(Spot::Node(2));
    assert!(user.scene().supports[1].turn.is_some() && posed[3].z < -1.0);
    assert!(farthest(&user.all(Spot::Node), &posed) < 1e-3);
}

#[test]
fn a_pin_waits_for_the_pose_of_the_scene_as_it_stands_and_so_does_saving() {
    let mut user = bent_rod();
    let expected = flexure::run(&user.text().replace("-0.8", "0.4").parse().unwrap()).unwrap();
    user.press("Select");
    user.click(Spot::Node(3));
    user.meanwhile(|user| {
        user.enter("Force, N", 2, "0.4");
        user.press("Pin");
        user.click(Spot::Node(2));
        user.press("Save");
        user.key(Key::Home);
    });
    let saved = flexure::Scene::load(user.folder.path().join("scene.toml")).unwrap();
    assert_eq!(saved.supports.len(), 2);
    user.key(Key::End);
    assert!(farthest(&user.all(Spot::Node), &expected.state(expected.end()).unwrap().positions) < 1e-3);
}

#[test]
fn a_pull_that_ends_before_the_solve_does_is_kept() {
    let mut user = bent_rod();
    let from = user.on_screen(Spot::Node(2));
    user.meanwhile(|user| {
        user.press("Reload");
        user.drag(from, from - vec2(0.0, 30.0));
    });
    assert!(user.on_screen(Spot::Node(2)).distance(from - vec2(0.0, 30.0)) < 1.0);
}

#[test]
fn pins_and_creases_stay_on_the_paper_as_it_gains_and_loses_cells() {
    let mut user = three_pins();
    user.press("Select");
    user.click_flat(2.0 * 300.0_f64.sqrt(), 30.0);
    user.enter("Full angle", 0, "170");
    let places = |user: &User| {
        let (scene, flat) = (user.scene(), flexure::still(&user.scene()).unwrap().positions(0).unwrap());
        let named = pinned(user).into_iter().chain(scene.creases[0].edges.clone().unwrap().concat());
        Vec::from_iter(named.map(|vertex| flat[vertex as usize]))
    };
    let before = places(&user);
    user.meanwhile(|user| {
        [("Columns", "6"), ("Rows", "5")].into_iter().for_each(|own| user.enter(own.0, 0, own.1))
    });
    assert_eq!((places(&user), pinned(&user)), (before.clone(), vec![0, 4, 28]));

    // A slider may pass through a size that has no room for them.
    let slider = user.window.get_by_role_and_label(Role::Slider, "Columns").rect();
    let (left, right) = (slider.left_center(), slider.left_center() + vec2(22.0, 0.0));
    user.pull(right, left);
    assert!(!user.text().contains("vertices = [4]"));
    user.window.hover_at(right);
    user.window.drop_at(right);
    user.wait();
    assert_eq!(places(&user), before);
    user.enter("Columns", 0, "3");
    assert_eq!(pinned(&user), [0, 16]);
}

#[test]
fn going_back_to_the_fold_keeps_pins_and_pulls_for_later() {
    let mut user = three_pins();
    let (folded, from) = (user.all(Spot::Vertex), user.on_screen(Spot::Vertex(24)));
    user.press("Drag");
    user.drag(from, from - vec2(0.0, 25.0));
    let pulled: Vec<DVec3> = user.all(Spot::Vertex);
    user.choose("Kind", "fold");
    assert_eq!((user.chosen("Kind"), pinned(&user)), ("fold".into(), vec![0, 4, 20, 24]));
    assert!(
        farthest(&user.all(Spot::Vertex), &folded) < 1e-5 && farthest(&last(&user.run()), &folded) < 1e-5
    );
    user.choose("Kind", "static");
    assert!(farthest(&user.all(Spot::Vertex), &pulled) < 1e-7 && farthest(&pulled, &folded) > 1e-3);
}
