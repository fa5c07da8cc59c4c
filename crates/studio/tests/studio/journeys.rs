//! Whole jobs.

use eframe::egui::{Role, ViewportEvent, vec2};
use egui_kittest::kittest::Queryable;
use flexure::{DVec3, Spot};

use crate::user::{PLEATS, User, bar, last};

#[test]
fn open_fold_pin_drag_and_save() {
    let mut user = User::threaded();
    assert!(user.sees("drag its Fold slider"));
    user.drop_file("pleats.svg", PLEATS);
    let slider = user.window.get_by_role_and_label(Role::Slider, "Fold").rect();
    user.drag(slider.center(), slider.center() - vec2(0.2 * slider.width(), 0.0));
    let folded = user.repeat("folded.toml");
    let angles = folded.fold_angles(folded.times().len() - 1).unwrap();
    assert!(angles.iter().all(|angle| (35.0..65.0).contains(&angle.abs())), "{angles:?}");

    let flat = folded.positions(0).unwrap();
    let corner = |x: f64, y: f64| {
        Spot::Vertex(flat.iter().position(|p| p.distance(DVec3::new(x, y, 0.0)) < 1e-6).unwrap() as u32)
    };
    let (pins, pulled) = ([corner(0.0, 0.0), corner(0.0, -0.1)], corner(0.15, -0.1));
    user.press("Pin");
    pins.into_iter().for_each(|pin| user.click(pin));
    let (pinned, from) = (pins.map(|pin| user.position(pin)), user.on_screen(pulled));
    user.press("Drag");
    user.drag(from, from + vec2(-20.0, -50.0));
    assert!(user.on_screen(pulled).distance(from + vec2(-20.0, -50.0)) < 1.0 && user.sees("Converged"));
    assert_eq!(pins.map(|pin| user.position(pin)), pinned);

    let dragged = last(&user.repeat("dragged.toml"));
    assert!((0..).zip(dragged).all(|(vertex, due)| user.position(Spot::Vertex(vertex)).distance(due) < 1e-7));
    user.press("Undo");
    assert!(user.on_screen(pulled).distance(from) < 1.0);
    user.press("Redo");
    assert!(user.on_screen(pulled).distance(from) > 50.0);
}

#[test]
fn creases_change_direction_and_stage() {
    let mut user = User::new();
    user.drop_file("pleats.svg", PLEATS.replace("<path", "<path opacity='0.5'"));
    let ends = user
        .repeat("plain.toml")
        .sheet()
        .unwrap()
        .creases()
        .next()
        .unwrap()
        .ends
        .map(|end| user.on_screen(Spot::Vertex(end)));
    let middle = ends[0].lerp(ends[1], 0.5);
    user.click_at(middle);
    user.choose("Direction", "valley");
    user.choose("Stage", "2");
    let results = user.repeat("staged.toml");
    let near = |frame: usize, due: [f64; 2]| {
        results.fold_angles(frame).unwrap().iter().zip(due).all(|(angle, due)| (angle - due).abs() < 0.1)
    };
    assert!(near(20, [0.0, 90.0]) && near(40, [90.0, 90.0]));
}

#[test]
fn a_pattern_opens_fully_folded_or_says_why_not() {
    let mut user = User::new();
    user.drop_file("pleats.svg", PLEATS);
    let shut = user.repeat("shut.toml");
    assert!(shut.fold_angles(shut.end()).unwrap().iter().all(|angle| angle.abs() > 179.0));
    assert!(user.sees("Converged"));
    let rolled = "<svg width='100mm' viewBox='0 0 100 100'><rect width='100' height='100' stroke='black'/>\
        <path d='M40 0V100M60 0V100' stroke='blue'/></svg>";
    user.drop_file("rolled.svg", rolled);
    assert!(user.sees("its layers have no order") && !user.sees("Converged"));
}

#[test]
fn open_fix_load_and_export() {
    let mut user = User::new();
    user.drop_file("bar.obj", bar());
    let nodes =
        Vec::from_iter((0..).map(Spot::Node).take_while(|&node| user.studio().locate(node).is_some()));
    let along = |a: &&Spot, b: &&Spot| user.position(**a).x.total_cmp(&user.position(**b).x);
    let (root, tip) = (*nodes.iter().min_by(along).unwrap(), *nodes.iter().max_by(along).unwrap());
    let rest = user.position(tip);
    user.press("Select");
    user.click(tip);
    user.press("Add force");
    assert!(user.sees("mechanism"));
    user.click(root);
    user.choose("Support", "fixed");
    let sag = rest.y - user.position(tip).y;
    assert!(sag > 0.02 && user.sees("Converged"));

    let exported = std::fs::read_to_string(user.write("Export…", "bent.obj")).unwrap();
    let heights =
        exported.lines().filter_map(|line| line.strip_prefix("v ")?.split(' ').nth(1)?.parse::<f64>().ok());
    assert!(heights.fold(0.0, f64::min) < -0.9 * sag && exported.contains("f 1 3 4 2"));
    user.choose("Geometry", "linear");
    assert!(rest.y - user.position(tip).y > sag);
}

#[test]
fn a_skeleton_is_split_grown_moved_and_cut() {
    let mut user = User::new();
    user.drop_file("rod.toml", "support = [{ nodes = [1] }] # the far end\n[frame]\nnodes = [[0, 0, 0], [1, 0, 0]]\nbeams = [[0, 1]]\nsection.circle = 0.01\n[static]");
    user.press("Skeleton");
    let middle = user.on_screen(Spot::Node(0)).lerp(user.on_screen(Spot::Node(1)), 0.5);
    user.click_at(middle);
    user.click_at(middle - vec2(0.0, 100.0));
    user.drag(user.on_screen(Spot::Node(3)), middle - vec2(0.0, 150.0));
    assert!(user.on_screen(Spot::Node(3)).distance(middle - vec2(0.0, 150.0)) < 1.0);
    user.click(Spot::Node(0));
    user.press("Delete node");
    assert_eq!(user.repeat("edited.toml").skeleton().unwrap().beams, [[1, 0], [1, 2]]);
    assert!(
        std::fs::read_to_string(user.folder.path().join("edited.toml"))
            .unwrap()
            .contains("nodes = [0] }] # the far end")
    );
}

#[test]
fn a_drag_during_a_motion_is_replayed() {
    let mut user = User::new();
    user.drop_file("cloth.toml", "sheet.miura = { rows = 3, columns = 3, angle = 30 }\nsheet.springs = { mass = 0.01, stretch = 80, bending = 5 }\ndynamic = { steps = 5, damping = 5 }");
    user.press("Drag");
    let (from, rest) = (user.on_screen(Spot::Vertex(0)), user.position(Spot::Vertex(15)));
    user.drag(from, from + vec2(-60.0, 0.0));
    assert!(user.position(Spot::Vertex(15)).distance(rest) > 1e-3);
    assert!(last(&user.repeat("pulled.toml"))[15].distance(user.position(Spot::Vertex(15))) < 1e-7);
}

#[test]
fn a_bad_file_or_closing_loses_no_work() {
    let mut user = User::new();
    user.press("Miura");
    let before = user.position(Spot::Vertex(3));
    user.drop_file("bad.fold", "{ \"vertices_coords\": [[0, 0], [1,");
    assert!(user.sees("bad.fold") && user.position(Spot::Vertex(3)) == before);

    user.tick("Contact");
    user.window
        .input_mut()
        .viewports
        .values_mut()
        .for_each(|viewport| viewport.events.push(ViewportEvent::Close));
    user.wait();
    assert!(user.sees("Save your changes?"));
    user.press("Cancel");
    assert!(user.sees("(unsaved)"));
}
