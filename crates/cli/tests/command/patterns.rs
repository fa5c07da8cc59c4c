//! Crease patterns go in, and come out folded or ready to cut.

use crate::Folder;

const CROSS: &str = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'>
<rect width='2' height='2' fill='none' stroke='black'/><path d='M0 0L2 2M2 0L0 2' stroke='blue'/>
<path d='M0 1H2' stroke='red'/></svg>";

#[test]
fn one_pattern_folds_alike_from_each_format() {
    let folder = Folder::new();
    let lines = [
        (1, [0, 0, 2, 0]),
        (1, [2, 0, 2, 2]),
        (1, [2, 2, 0, 2]),
        (1, [0, 2, 0, 0]),
        (3, [0, 0, 2, 2]),
        (3, [2, 0, 0, 2]),
        (2, [0, 1, 2, 1]),
    ];
    let bean = |(kind, [x0, y0, x1, y1]): (i32, [i32; 4])| {
        let values = [("type", kind), ("x0", x0), ("y0", y0), ("x1", x1), ("y1", y1)];
        let properties =
            values.map(|(name, value)| format!("<void property='{name}'><int>{value}</int></void>"));
        format!("<object class='oripa.OriLineProxy'>{}</object>", properties.concat())
    };
    folder.write("a.svg", CROSS);
    folder.write("a.cp", &lines.map(|(kind, [a, b, c, d])| format!("{kind} {a} {b} {c} {d}\n")).concat());
    folder.write("a.opx", &format!("<java>{}</java>", lines.map(bean).concat()));
    folder.summary("info a.svg -o a.fold -o again.svg");
    let mut faceless: serde_json::Value = serde_json::from_str(&folder.text("a.fold")).unwrap();
    faceless.as_object_mut().unwrap().remove("faces_vertices");
    folder.write("faceless.fold", &faceless.to_string());
    let fold = |name: &str| {
        let summary = folder.summary(&format!("fold {name} --amount 0.5 --steps 1"));
        assert_eq!((&summary["faces"], &summary["reversed"]), (&6.into(), &serde_json::json!([])), "{name}");
        ["size", "progress", "largest_move"].map(|key| summary[key].as_f64().unwrap())
    };
    let due = fold("a.svg");
    for name in ["a.cp", "a.opx", "a.fold", "again.svg", "faceless.fold"] {
        assert!(fold(name).iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-5), "{name}");
    }
}

#[test]
fn every_generator_is_written_at_its_true_size_with_its_groups_and_angles() {
    let folder = Folder::new();
    for kind in ["waterbomb", "miura", "yoshimura", "kresling", "resch", "square-twist"] {
        let made = folder.summary(&format!("pattern {kind} -o a.svg -o a.npz"));
        let read = folder.summary("info a.svg -o b.npz");
        assert!(["faces", "mountains", "valleys"].iter().all(|&key| made[key] == read[key]), "{kind}");
        assert!((made["size"].as_f64().unwrap() - read["size"].as_f64().unwrap()).abs() < 1e-7, "{kind}");
        let [before, after] =
            ["a.npz", "b.npz"].map(|name| folder.array::<f64>(name, "target_angles").1.iter().sum::<f64>());
        assert!(
            (before - after).abs() < 1e-3
                && made["groups"].as_array().unwrap().len() == read["groups"].as_array().unwrap().len()
        );
    }
}

#[test]
fn info_marks_trouble_and_a_name_stays_text() {
    let folder = Folder::new();
    let extra = "<g id='&lt;a&quot;&amp;'><path d='M1 0V0.4' stroke='red'/></g><path d='M0 0H1' stroke='pink'/></svg>";
    folder.write("a.svg", &CROSS.replace("</svg>", extra));
    let summary = folder.summary("info a.svg -o a.png -o b.svg");
    let faults =
        Vec::from_iter(summary["troubles"].as_array().unwrap().iter().map(|trouble| &trouble["fault"]));
    assert_eq!(faults, ["dangling", "unknown-colour"]);
    assert_eq!(folder.summary("info b.svg")["groups"][0], "<a\"&");
}

#[test]
fn bad_patterns_and_options_exit_2_with_the_place() {
    let folder = Folder::new();
    folder.write("open.svg", &CROSS.replace("<rect width='2' height='2'", "<path d='M0.7 0H0V2H2V0H1.3'"));
    folder.write("empty.cp", "");
    let cases = [
        ("fold open.svg", "open.svg: at (0.7, 0), the outline is open"),
        ("fold empty.cp", "empty.cp: there are no lines"),
        ("fold miura --amount 60", "not a percentage"),
        ("pattern miura --acute 95", "`acute` must be from 1 to 89"),
    ];
    for (arguments, cause) in cases {
        let (status, _, message) = folder.call(arguments);
        assert!(status == 2 && message.contains(cause), "{message}");
    }
}

#[test]
fn states_are_counted_and_chosen() {
    let folder = Folder::new();
    folder.write("a.svg", &CROSS.replace("blue", "magenta").replace("<path d='M0 1H2' stroke='red'/>", ""));
    assert_eq!(folder.summary("info a.svg --states")["states"], "8");
    let summary = folder.summary("fold a.svg --state 8");
    assert_eq!((&summary["arrived"], &summary["state"]), (&true.into(), &8.into()));
}
