//! Moves and loads that are typed, and the forces that come of them.

use eframe::egui::{Rect, vec2};
use egui_kittest::kittest::Queryable;
use flexure::scene::Timeline;
use flexure::{DVec3, Spot};

use crate::user::{PLEATS, ROD, User, bar, drawn, farthest, last, miura};

#[test]
fn a_double_click_adds_one_force_which_shows_at_once() {
    let mut user = User::with(ROD);
    user.press("Select");
    user.click(Spot::Node(3));
    user.meanwhile(|user| {
        user.double_click_at(user.window.get_by_label("Add force").rect().center());
        assert!(user.sees("Remove force") && user.painted().iter().any(|own| own.0.ends_with(" N")));
    });
    assert_eq!(user.scene().loads.len(), 1);
}

#[test]
fn a_side_is_held_and_another_moved_by_what_is_typed() {
    let mut user = User::with(&miura(2));
    let folded = user.all(Spot::Vertex);
    user.meanwhile(|user| {
        user.choose("Selected", "side -x");
        user.choose("Support", "fixed");
        user.choose("Selected", "side +x");
        user.enter("Move, mm", 0, "-2");
    });
    let moved = Vec::from_iter(last(&user.run()).iter().zip(folded).map(|(now, then)| now - then));
    assert!(moved[3].length() < 1e-6 && moved[5].distance(DVec3::new(-0.002, 0.0, 0.0)) < 1e-6, "{moved:?}");
}

#[test]
fn a_box_of_nodes_is_loaded_and_the_reaction_balances_it() {
    let mut user = User::with(ROD);
    let around = Rect::from_points(&[2, 3].map(|node| user.on_screen(Spot::Node(node)))).expand(20.0);
    user.press("Box");
    user.drag(around.min, around.max);
    user.press("Add force");
    user.enter("Force, N", 2, "-0.25");
    let load = &user.scene().loads[0];
    assert!(
        load.nodes == Some(vec![2, 3]) && matches!(load.force, Some(Timeline::Single(own)) if own.z == -0.25)
    );
    user.press("Reactions");
    assert!(user.paints("0.25 N, 0.6"));
}

#[test]
fn a_box_on_a_mesh_holds_its_solid_which_shows_its_stress() {
    let mut user = User::new();
    user.drop_file("bar.obj", bar());
    let nodes = user.all(Spot::Node);
    let tip = (0..nodes.len()).max_by(|&a, &b| nodes[a].x.total_cmp(&nodes[b].x)).unwrap();
    let end = Rect::from_points(&[0, 2, 4, 6].map(|corner| user.on_screen(Spot::Vertex(corner)))).expand(8.0);
    user.press("Box");
    user.drag(end.min, end.max);
    user.choose("Support", "fixed");
    user.enter("To, mm", 0, "50");
    assert_eq!(user.scene().supports[0].r#box.unwrap()[1].x, 0.05);

    let from = user.on_screen(Spot::Node(tip as u32));
    user.press("Drag");
    user.pull(from, from + vec2(0.0, 40.0));
    assert!(user.sees("Preview") && user.on_screen(Spot::Node(tip as u32)).distance(from) > 35.0);
    user.meanwhile(|user| {
        user.window.drop_at(from + vec2(0.0, 40.0));
        user.wait();
        assert!(user.sees("Refining the preview"));
    });
    let results = user.run();
    assert!(results.is_finely_meshed() && farthest(&user.all(Spot::Vertex), &last(&results)) < 1e-6);
    user.choose("Colour", "Stress");
    assert!(user.sees("Converged") && user.paints("Stress, MPa"));
}

#[test]
fn the_force_plot_follows_the_pull_and_says_so() {
    let pins = "support = [{ nodes = [0] }, { nodes = [1], hold = 'hinged', move = [0, 0, -0.01] }]";
    let mut user = User::with(&ROD.replace("support = [{ nodes = [0] }]", pins));
    let from = user.on_screen(Spot::Node(3));
    user.drag(from, from + vec2(0.0, 60.0));
    user.press("Plots");
    assert_eq!(user.chosen("Follows"), "the move of node 3");

    // The axis runs as far as the pull does, and a hover gives the numbers.
    let travel = |user: &mut User| {
        let title = user.painted().into_iter().find(|own| own.0 == "Displacement, mm").unwrap().1;
        user.window.hover_at(title + vec2(300.0, -60.0));
        user.wait();
        let hovered = user.painted().into_iter().find(|own| own.0.contains("Force, N: ")).unwrap().0;
        hovered.split_once("Displacement, mm: ").unwrap().1.lines().next().unwrap().parse::<f64>().unwrap()
    };
    assert!(travel(&mut user) > 100.0);
    user.choose("Follows", "the move of node 1");
    assert!(travel(&mut user) < 11.0 && user.chosen("Follows") == "the move of node 1");
}

#[test]
fn forces_are_found_on_the_programs_mesh_after_a_preview_on_hinges() {
    let mut user = User::with(&drawn(&PLEATS.replace("<path", "<path opacity='0.5'")));
    user.choose("Selected", "side -x");
    user.choose("Support", "fixed");
    user.choose("Selected", "side +x");
    user.enter("Move, mm", 0, "-1");
    user.press("Plots");
    assert!(user.scene().sheet.unwrap().panels.is_none() && !user.sees("not true forces"));

    let (fine, from) = (user.all(Spot::Vertex).len(), user.on_screen(Spot::Vertex(7)));
    user.press("Drag");
    user.pull(from, from - vec2(12.0, 0.0));
    assert!(user.sees("Preview") && user.all(Spot::Vertex).len() == 8 && fine > 50);
    user.window.drop_at(from - vec2(12.0, 0.0));
    user.wait();
    assert!(user.all(Spot::Vertex).len() > 50 && !user.sees("Preview"));
}

#[test]
fn a_folded_pattern_can_have_springs() {
    let mut user = User::with(&drawn(PLEATS));
    user.press("Material");
    user.choose("Made of", "springs");
    user.choose("Kind", "dynamic");
    let results = user.run();
    let folded = results.positions(4).unwrap();
    assert!(user.scene().sheet.unwrap().springs.is_some() && farthest(&last(&results), &folded) < 1e-5);
    assert!(results.fold_angles(results.end()).unwrap().iter().all(|angle| (angle.abs() - 90.0).abs() < 0.1));
    user.choose("Selected", "side -x");
    user.choose("Support", "fixed");
    user.tick("Gravity");
    assert!((1e-3..0.3).contains(&farthest(&last(&user.run()), &folded)));
}
