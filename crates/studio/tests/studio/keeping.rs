//! No work is lost.

use eframe::egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use flexure::Spot;

use crate::user::{ROD, Solver, User, bar, farthest, miura};

/// Types at the end of the scene's text, a key at a time.
fn append(user: &mut User, text: &str) {
    user.window.key_press_modifiers(Modifiers::COMMAND, Key::End);
    for letter in text.chars() {
        match letter {
            '\n' => user.window.key_press(Key::Enter),
            '\u{8}' => user.window.key_press(Key::Backspace),
            _ => user.window.event(Event::Text(letter.into())),
        }
        user.frames(4);
    }
    user.wait();
}

fn editing() -> User {
    let mut user = User::with(ROD);
    user.press("Skeleton");
    user.click(Spot::Node(2));
    user.press("Text");
    user
}

fn read(user: &User, name: &str) -> String {
    std::fs::read_to_string(user.folder.path().join(name)).unwrap()
}

#[test]
fn the_editor_keeps_the_keys_as_errors_come_and_go() {
    let mut user = editing();
    append(&mut user, "friction = 0.55\u{8}\n[solver]\ntolerance = 1e-6");
    assert_eq!(user.text(), format!("{ROD}friction = 0.5\n[solver]\ntolerance = 1e-6"));
    assert!(user.sees("Converged"));
}

#[test]
fn keys_do_not_act_behind_a_dialog() {
    let mut user = User::with(ROD);
    user.press("Skeleton");
    user.click(Spot::Node(2));
    user.key(Key::Delete);
    user.click(Spot::Node(1));
    let before = user.text();
    user.press("Help");
    user.key(Key::Delete);
    user.window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    user.wait();
    assert!(user.text() == before && before != ROD);
}

#[test]
fn text_that_is_no_toml_outlives_closing_saving_and_a_crash() {
    let mut user = editing();
    append(&mut user, "up = [1,");
    let typed = user.text();
    assert!(typed.ends_with("up = [1,") && user.sees("(unsaved)"));

    let mut user = user.restarted();
    user.press("Continue");
    assert!(user.text() == typed && user.sees("line 7") && user.sees("(unsaved)"));
    user.press("Text");
    user.tick("Gravity");
    user.press("Save");
    assert_eq!(read(&user, "scene.toml"), typed);
    assert!(!user.restarted().sees("Unsaved work"));
}

#[test]
fn a_draft_goes_when_it_is_discarded_and_not_when_another_scene_is_edited() {
    let mut user = User::with(ROD);
    user.enter("Radius", 0, "70");
    let mut user = user.restarted();
    user.drop_file("other.toml", ROD);
    user.tick("Floor");
    user.drop_file("third.toml", ROD);
    user.press("Discard");
    let mut user = user.restarted();
    assert!(user.sees("scene") && user.window.query_all_by_label("Continue").count() == 1);
    user.press("Continue");
    assert!(user.text().contains("0.07"));
}

#[test]
fn a_faulty_scene_opens_in_the_editor_with_its_error_beside_it() {
    let mut user = User::with(&ROD.replace("circle", "circel"));
    let editor = user.window.get_by_role(Role::MultilineTextInput).rect();
    let message = user.window.get_by_label_contains("line 6").rect();
    assert!(!editor.intersects(message) && user.paints("6 | section.circel = 0.05") && user.paints("^^^^^^"));
    let numbers =
        user.painted().into_iter().filter(|own| editor.contains(own.1) && own.0.parse::<u8>().is_ok());
    assert_eq!(Vec::from_iter(numbers.map(|own| own.0)), ["1", "2", "3", "4", "5", "6", "7"]);
    user.window.get_by_role(Role::MultilineTextInput).focus();
    user.replace_text(ROD);
    user.wait();
    assert!(user.sees("Converged") && user.all(Spot::Node).len() == 4);
}

#[test]
fn an_export_cannot_take_the_name_of_its_input() {
    let mut user = User::new();
    user.drop_file("bar.obj", bar());
    user.press("Export…");
    user.press("Wavefront mesh (.obj)");
    user.press("Write");
    assert!(read(&user, "bar-result.obj").contains("f 1 3 4 2"));
    user.write("Export…", "bar.obj");
    assert!(user.sees("The scene reads the file of this name") && read(&user, "bar.obj") == bar());
}

#[test]
fn an_export_is_of_the_frame_that_is_shown() {
    let mut user = User::with(&miura(2));
    [Key::ArrowLeft, Key::ArrowLeft].into_iter().for_each(|key| user.key(key));
    user.write("Export…", "half.obj");
    let exported = flexure::info(user.folder.path().join("half.obj")).unwrap().positions(0).unwrap();
    let results = user.run();
    assert!(farthest(&exported, &results.positions(2).unwrap()) < 1e-6);
    assert!(farthest(&exported, &results.positions(4).unwrap()) > 1e-3);
}

#[test]
fn an_export_that_fails_says_so_and_blames_no_edit() {
    let mut user = User::with(ROD);
    user.tick("Floor");
    let path = user.write("Export…", "rod.fold");
    assert!(user.sees("Nothing was exported: cannot write") && !user.sees("Undo that") && !path.exists());
    user.press("Dismiss");

    user.enter("Radius", 0, "-1");
    let path = user.write("Export…", "rod.obj");
    assert!(user.sees("Nothing was exported") && !user.sees("Converged") && !path.exists());
    user.press("Undo that");
    assert!(user.text().contains("ground") && user.sees("Converged"));
}

#[test]
fn a_scene_without_its_mesh_asks_for_it_or_uses_the_one_that_is_open() {
    const SCENE: &str = "skin = { file = 'bar.obj', solid = false }\nstatic = {}\n";
    let mut user = User::with(SCENE);
    assert!(user.sees("This scene needs the file bar.obj") && user.sees("Choose the file…"));
    user.drop_file("meshes/bar.obj", bar());
    assert!(user.text().contains("solid = false") && user.sees("Converged"));
    user.press("Save");
    user.drop_file("elsewhere/other.toml", SCENE);
    assert!(user.sees("other") && user.sees("Converged") && user.all(Spot::Vertex).len() == 8);
}

#[test]
fn a_solver_that_dies_is_replaced() {
    let mut user = User::with(&format!("{ROD}material.young = 1e9"));
    user.solver.set(Solver::Dying);
    user.tick("Gravity");
    assert!(user.sees("the solver stopped") && !user.sees("Undo that"));
    user.solver.set(Solver::Working);
    user.press("Try again");
    assert!(user.sees("Converged") && user.position(Spot::Node(3)).z < -0.1);
}
