//! What is shown is so.

use eframe::egui::Key;
use flexure::Spot;

use crate::user::{ROD, User, folding};

#[test]
fn progress_stops_at_the_last_frame() {
    let mut user = User::with(ROD);
    user.meanwhile(|user| {
        user.write("Export…", "rod.gif");
        assert!(user.sees("Not converged yet: frame 10 of 10"));
    });
}

#[test]
fn a_field_that_is_only_clicked_keeps_its_value() {
    let mut user = User::with(&folding("waterbomb = { rows = 1, columns = 1.5, base = 0.0512345 }"));
    let text = user.text();
    for label in ["Base", "Columns"] {
        user.field(label, 0).click();
        user.wait();
        user.key(Key::Enter);
    }
    assert_eq!(user.text(), text);

    let mut user = User::with(&format!("load = [{{ nodes = [3], force = [0, 0, -0.0123456] }}]\n{ROD}"));
    user.press("Select");
    user.click(Spot::Node(3));
    user.field("Force, N", 2).click();
    user.wait();
    user.enter("Force, N", 0, "0.01");
    assert!(user.text().contains("[0.01, 0.0, -0.0123456]"));
}
