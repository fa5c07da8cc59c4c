//! Picking, setting and drawing creases.

use eframe::egui::{Key, Role, vec2};
use egui_kittest::kittest::Queryable;
use flexure::{DVec3, Spot};

use crate::user::{PLEATS, User, drawn, example, farthest, last, miura};

/// Each crease's ends in whole millimetres, and its target in whole degrees, in order.
fn creases(user: &User) -> Vec<([[i32; 2]; 2], i32)> {
    let (results, round) = (user.run(), |own: f64| own.round() as i32);
    let flat = results.positions(0).unwrap();
    let mut all =
        Vec::from_iter(results.creases().into_iter().zip(results.target_angles()).map(|(ends, angle)| {
            let mut ends = ends.map(|end| (1e3 * flat[end as usize]).truncate().to_array().map(round));
            ends.sort();
            (ends, round(angle))
        }));
    all.sort();
    all
}

fn number(user: &User, label: &str) -> f64 {
    user.field(label, 0).value().unwrap().split([' ', '°', '%']).next().unwrap().parse().unwrap()
}

#[test]
fn the_stiffness_that_is_shown_is_the_materials() {
    for material in ["paper", "steel"] {
        let mut user = User::with(&format!("sheet.material = '{material}'\n{}", drawn(PLEATS)));
        user.click_flat(50.0, -50.0);
        let due = flexure::still(&user.scene()).unwrap().crease_stiffness().unwrap();
        assert!((number(&user, "Stiffness") / due - 1.0).abs() < 0.01 && (due / 0.01 - 1.0).abs() > 0.1);
    }
}

#[test]
fn an_angle_keeps_each_creases_direction_even_through_zero() {
    let mut user = User::with(&drawn(PLEATS));
    let angles = |user: &User| Vec::from_iter(creases(user).into_iter().map(|own| own.1));
    user.click_flat(50.0, -50.0);
    user.tick("Select more");
    user.click_flat(100.0, -50.0);
    assert_eq!(user.chosen("Direction"), "mixed");
    user.meanwhile(|user| ["0", "100"].into_iter().for_each(|angle| user.enter("Full angle", 0, angle)));
    assert_eq!(angles(&user), [-50, 50]);

    user.choose("Direction", "mountain");
    let slider = user.window.get_by_role_and_label(Role::Slider, "Full angle").rect();
    user.drag(slider.center(), slider.left_center() - vec2(20.0, 0.0));
    user.enter("Full angle", 0, "60");
    assert_eq!(angles(&user), [-30, -30]);
}

#[test]
fn the_trays_stages_are_shown_and_changed() {
    let mut user = User::with(example("stages").rsplit_once("[[stage]]").unwrap().0);
    for (x, y, stage) in [(80.0, -10.0, "1"), (80.0, -30.0, "2"), (30.0, -60.0, "3")] {
        user.click_flat(x, y);
        assert_eq!(user.chosen("Stage"), stage);
    }
    user.choose("Stage", "1");
    user.click_flat(80.0, -10.0);
    user.choose("Stage", "3");
    user.enter("Fold", 0, "50");
    let results = user.run();
    let angles = |frame: usize| {
        let mut angles =
            Vec::from_iter(results.fold_angles(frame).unwrap().iter().map(|own| own.round() as i32));
        angles.sort();
        angles
    };
    assert_eq!([angles(10), angles(30)], [[-45, 0, 0, 0, 0, 45], [-45, -45, 45, 45, 45, 45]]);
}

#[test]
fn a_click_picks_all_of_a_curved_or_a_refined_crease() {
    let mut user = User::with(&example("curved").replace("amount = 0.5", "amount = 0.1\nsteps = 1"));
    user.click_flat(80.0, -20.0);
    user.choose("Direction", "valley");
    let all = creases(&user);
    let first = Vec::from_iter(all.iter().filter(|own| own.0[0][1] > -35));
    assert!(first.len() > 10 && first.iter().all(|own| own.1 > 0) && all.iter().any(|own| own.1 < 0));

    let mut user = User::with(&format!("sheet.refine = 2\n{}", drawn(PLEATS)));
    user.click_flat(50.0, -25.0);
    user.enter("Full angle", 0, "40");
    assert_eq!(creases(&user).iter().filter(|own| own.1 == -20).count(), 4);
    user.enter("Refine", 0, "0");
    assert_eq!(creases(&user)[0], ([[50, -100], [50, 0]], -20));
}

#[test]
fn creases_are_drawn_moved_and_deleted_and_the_fold_follows() {
    let mut user = User::new();
    user.press("Draw a pattern");
    user.press("Crease");
    user.press("Mountain");
    // These snap to the border at a right angle, and to the middles of two lines.
    user.meanwhile(|user| {
        user.drag(user.flat(30.0, 1.5), user.flat(31.0, 148.0));
        user.drag(user.flat(111.0, 1.0), user.flat(149.0, 76.0));
    });
    let corner = ([[112, 0], [150, 75]], -90);
    assert_eq!(creases(&user), [([[30, 0], [30, 150]], -90), ([[75, 0], [75, 150]], 90), corner]);

    user.press("Drag");
    user.drag(user.flat(30.0, 50.0), user.flat(45.0, 60.0));
    user.drag(user.flat(75.0, 150.0), user.flat(95.0, 149.0));
    assert_eq!(creases(&user), [([[45, 0], [45, 150]], -90), ([[75, 0], [95, 150]], 90), corner]);

    user.press("Select");
    user.click_flat(45.0, 40.0);
    user.key(Key::Delete);
    assert_eq!(creases(&user), [([[75, 0], [95, 150]], 90), corner]);
    let results = user.run();
    assert!(farthest(&user.all(Spot::Vertex), &last(&results)) < 1e-7);
    assert!(results.fold_angles(results.end()).unwrap().iter().all(|angle| (angle.abs() - 90.0).abs() < 0.1));
}

#[test]
fn the_fold_follows_a_crease_that_is_being_moved_and_one_undo_takes_it_back() {
    let mut user = User::with(&drawn(PLEATS));
    let (text, folded, to) = (user.text(), user.all(Spot::Vertex), user.flat(25.0, -30.0));
    user.press("Drag");
    user.pull(user.flat(50.0, -30.0), to);
    let preview = user.all(Spot::Vertex);
    assert!(user.sees("Preview") && farthest(&preview, &folded) > 0.01);
    user.window.drop_at(to);
    user.wait();
    assert!(user.sees("Converged") && farthest(&user.all(Spot::Vertex), &preview) < 1e-4);
    user.press("Undo");
    assert_eq!(user.text(), text);
}

#[test]
fn drawing_on_a_tessellation_keeps_its_creases_its_groups_and_its_pins() {
    let mut user = User::with(&format!("support = [{{ vertices = [8] }}]\n{}", miura(2)));
    user.click_flat(300.0_f64.sqrt(), 20.0);
    user.enter("Full angle", 0, "170");
    let (before, pinned) = (creases(&user), |user: &User| -> DVec3 {
        flexure::still(&user.scene()).unwrap().positions(0).unwrap()
            [user.scene().supports[0].vertices.clone().unwrap()[0] as usize]
    });
    let pin = pinned(&user);
    user.press("Crease");
    user.drag(user.flat(0.0, 10.0), user.flat(8.66, 5.0));
    let after = creases(&user);
    assert!(after.len() == before.len() + 1 && before.iter().all(|own| after.contains(own)), "{after:?}");
    assert!(pinned(&user).distance(pin) < 1e-7);
    assert_eq!(user.run().summary.sheet.unwrap().groups, ["straight", "zigzag"]);
}

#[test]
fn troubles_are_marked() {
    let square = |lines: &str| {
        drawn(&format!(
            "<svg width='100mm' viewBox='0 0 100 100'><rect width='100' height='100' stroke='black'/>{lines}</svg>"
        ))
    };
    for (lines, trouble) in [
        ("<path d='M50 0V100M0 50H20' stroke='red'/>", "dangling creases: 1"),
        ("<path d='M50 0V100M0 50H100' stroke='red'/>", "Maekawa's condition: 1"),
        (
            "<path d='M50 0V100M0 50H50' stroke='red'/><path d='M50 50L100 20' stroke='blue'/>",
            "Kawasaki's condition: 1",
        ),
    ] {
        assert!(User::with(&square(lines)).sees(trouble), "{trouble}");
    }
}

#[test]
fn a_models_states_are_stepped_through() {
    let letter = PLEATS.replace("red", "blue");
    let mut user = User::with(&drawn(&letter).replace("amount = 0.5", "amount = 1.0"));
    assert!(user.sees("State 1 of 2") && user.sees("Layers apart"));
    user.enter("Layers apart", 0, "50");
    assert_eq!(number(&user, "Layers apart"), 50.0);
    let orders = |user: &User| user.run().export("letter.fold").unwrap().remove(0).1;
    let first = orders(&user);
    ["Next", "Next"].into_iter().for_each(|button| user.press(button));
    assert!(user.sees("State 2 of 2") && user.sees("Converged") && orders(&user) != first);
}
