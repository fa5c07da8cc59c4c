//! A screen 390 points wide, and fingers.

use eframe::egui::{Event, Pos2, Rect, Role, TouchDeviceId, TouchId, TouchPhase, vec2};
use egui_kittest::kittest::Queryable;
use flexure::Spot;

use crate::user::{User, miura};

fn phone() -> User {
    let mut user = User::on_a_phone();
    user.drop_file("scene.toml", miura(2));
    user
}

fn span(user: &User) -> Rect {
    Rect::from_points(&Vec::from_iter((0..9).map(|vertex| user.on_screen(Spot::Vertex(vertex)))))
}

fn touch(user: &mut User, finger: u64, phase: TouchPhase, pos: Pos2) {
    user.window.event(Event::Touch {
        device_id: TouchDeviceId(0),
        id: TouchId(finger),
        phase,
        pos,
        force: None,
    });
    user.frames(1);
}

#[track_caller]
fn assert_reachable(user: &User, labels: &[&str]) {
    for label in labels {
        let rect = user.window.get_all_by_label(label).last().unwrap().rect();
        let screen = Rect::from_min_size(Pos2::ZERO, vec2(390.0, 780.0));
        assert!(screen.contains_rect(rect) && rect.height() >= 30.0, "{label} is at {rect}");
    }
}

#[test]
fn the_model_has_room_and_every_button_is_on_the_screen() {
    let mut user = phone();
    assert!(
        span(&user).width() > 180.0
            && user.window.get_by_role_and_label(Role::Slider, "Fold").rect().right() < 390.0
    );
    assert_reachable(
        &user,
        &["Select", "Box", "Pin", "Drag", "Crease", "Play", "Undo", "Pattern", "Plots", "Text"],
    );
    user.press("Export…");
    assert_reachable(&user, &["Write", "Cancel", "Browse…"]);
    user.press("Cancel");
    user.press("Menu");
    assert_reachable(&user, &["Gallery", "Open…", "Save as…"]);
    user.press("Help");
    assert_reachable(&user, &["Close"]);
}

#[test]
fn a_pinch_zooms_and_does_nothing_else() {
    let mut user = phone();
    user.press("Pin");
    let (before, text, thumb) = (span(&user), user.text(), user.on_screen(Spot::Vertex(4)));
    // The first finger is the pointer too. One pinch moves it, and the other does not.
    for way in [vec2(-4.0, 0.0), vec2(0.0, 0.0)] {
        user.pull(thumb, thumb);
        touch(&mut user, 0, TouchPhase::Start, thumb);
        touch(&mut user, 1, TouchPhase::Start, thumb + vec2(80.0, 0.0));
        for step in (0..=5_u8).map(f32::from) {
            user.window.hover_at(thumb + way * step);
            touch(&mut user, 0, TouchPhase::Move, thumb + way * step);
            touch(&mut user, 1, TouchPhase::Move, thumb + vec2(80.0 + 4.0 * step, 0.0));
        }
        [1, 0].into_iter().for_each(|finger| touch(&mut user, finger, TouchPhase::End, thumb));
        user.window.drop_at(thumb + way * 5.0);
        user.wait();
    }
    let growth = span(&user).size() / before.size();
    assert!((growth - vec2(1.875, 1.875)).length() < 0.01 && user.text() == text, "{growth}");
}

#[test]
fn a_finger_may_rest_before_it_pulls() {
    let mut user = phone();
    user.press("Drag");
    let from = user.on_screen(Spot::Vertex(2));
    let to = from - vec2(0.0, 20.0);
    user.pull(from, from);
    touch(&mut user, 0, TouchPhase::Start, from);
    user.frames(75);
    user.window.hover_at(to);
    touch(&mut user, 0, TouchPhase::Move, to);
    touch(&mut user, 0, TouchPhase::End, to);
    user.window.drop_at(to);
    user.wait();
    assert!(user.on_screen(Spot::Vertex(2)).distance(to) < 1.0 && user.text().contains("move"));
}
