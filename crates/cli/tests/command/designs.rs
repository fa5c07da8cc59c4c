//! From a surface to files that can be folded, cut and printed.

use serde_json::Value;

use crate::Folder;

fn number(summary: &Value, key: &str) -> f64 {
    summary[key].as_f64().unwrap()
}

/// The distance from each vertex of an OBJ to their middle, rising.
fn radii(obj: &str) -> Vec<f64> {
    let vertex = |line: &str| {
        flexure::DVec3::from_slice(&Vec::from_iter(line.split(' ').map(|own| own.parse().unwrap())))
    };
    let points = Vec::from_iter(obj.lines().filter_map(|line| line.strip_prefix("v ")).map(vertex));
    let middle = points.iter().sum::<flexure::DVec3>() / points.len() as f64;
    let mut radii = Vec::from_iter(points.iter().map(|own| own.distance(middle)));
    radii.sort_by(f64::total_cmp);
    radii
}

#[test]
fn each_file_of_a_design_folds_to_its_shape() {
    let folder = Folder::new();
    for fit in ["waterbomb --surface vase --rows 3 --columns 9", "miura --surface saddle --rows 10"] {
        let summary =
            folder.summary(&format!("design {fit} --tabs 0 -o a.fold -o a.svg -o a.dxf -o due.obj"));
        assert!(number(&summary, "gap") < 0.002);
        for name in ["a.fold", "a.svg", "a.dxf"] {
            assert_eq!(folder.summary(&format!("fold {name} -o own.obj"))["arrived"], true);
            let [own, due] = ["own.obj", "due.obj"].map(|name| radii(&folder.text(name)));
            assert!(
                own.len() == due.len() && own.iter().zip(due).all(|(own, due)| (own - due).abs() < 1e-5),
                "{fit} {name}"
            );
        }
    }
}

#[test]
fn a_tube_is_unrolled_with_tabs_and_a_flat_folded_model_gives_its_pattern() {
    let folder = Folder::new();
    let tube = folder.summary("pattern kresling --tube -o tabbed.svg");
    folder.summary("pattern kresling --tube --tabs 0 -o bare.dxf");
    let [tabbed, bare] = ["tabbed.svg", "bare.dxf"].map(|name| folder.summary(&format!("info {name}")));
    let creases = |own: &Value| number(own, "mountains") + number(own, "valleys");
    assert!(creases(&tabbed) == creases(&tube) && bare["faces"] == tube["faces"]);
    assert_eq!(number(&tabbed, "faces") - number(&bare, "faces"), creases(&tube) - creases(&bare));

    let flat = folder.summary("pattern miura --rows 2 --columns 3");
    folder.summary("pattern miura --rows 2 --columns 3 --angle 179.9999 -o shut.svg");
    assert!((number(&folder.summary("info shut.svg"), "size") - number(&flat, "size")).abs() < 1e-6);
}

#[test]
fn perforated_creases_are_rows_of_cuts() {
    let folder = Folder::new();
    folder.summary(
        "pattern miura --rows 2 --columns 2 --straight 0.03 --zigzag 0.03 --perforate -o a.svg -o a.dxf",
    );
    assert_eq!(
        [folder.text("a.svg").matches("<line").count(), folder.text("a.dxf").matches("\nLINE\n").count()],
        [4 * 10 + 8; 2]
    );
}

#[test]
fn a_print_names_the_panels_that_are_too_small() {
    let folder = Folder::new();
    let lines =
        "<path d='M20 0V30M22 0V30' stroke='red'/><rect width='40' height='30' stroke='black' fill='none'/>";
    folder.write("a.svg", &format!("<svg xmlns='http://www.w3.org/2000/svg' width='40mm' height='30mm' viewBox='0 0 40 30'>{lines}</svg>"));
    let notes =
        |options: &str| folder.summary(&format!("info a.svg -o a.print.stl{options}"))["notes"].to_string();
    assert!(
        notes("").contains("1 of 3 panels are too small")
            && !notes(" --thickness 0.0005").contains("too small")
    );
}

#[test]
fn info_counts_freedoms_and_shows_them() {
    let folder = Folder::new();
    folder.summary("pattern miura --rows 4 --columns 5 -o flat.fold");
    folder.summary("pattern miura --rows 4 --columns 5 --angle 60 -o folded.fold");
    let [flat, folded] =
        ["flat", "folded"].map(|name| folder.summary(&format!("info {name}.fold --motions -o {name}.obj")));
    assert_eq!((&flat["freedoms"], &flat["folds_rigidly"]), (&7.into(), &true.into()));
    assert_eq!((&folded["freedoms"], &folded["folds_rigidly"]), (&1.into(), &Value::Null));
    assert!(radii(&folder.text("flat.obj")).last() < radii(&folder.text("folded.obj")).last());
}

#[test]
fn the_tutorials_shell_bears_its_load() {
    let (folder, page) = (Folder::new(), include_str!("../../../../docs/tutorials.md"));
    folder.write("shell.toml", page.split("# shell.toml").nth(1).unwrap().split("```").next().unwrap());
    let summary = folder.summary("run shell.toml -o shell.svg -o shell.print.stl");
    assert!(
        summary["support_reactions"][0][0][2].as_f64().unwrap() > 0.1
            && number(&summary, "largest_move") < 0.02
    );
}

#[test]
fn what_cannot_be_designed_or_made_says_why_and_writes_nothing() {
    let folder = Folder::new();
    let cases = [
        ("design miura --surface vase --rows 2 --columns 8 --depth 0.1", "too curved"),
        ("design miura --surface dom", "one of the surfaces dome, saddle, vase"),
        ("design miura --surface sheet.obj -o sheet.obj", "would replace an input"),
        ("design waterbomb --depth 10", "`depth` is in metres"),
        ("design waterbomb --size -1", "`size` must be positive"),
        ("pattern miura --thickness 2 -o a.print.stl", "every panel is too small"),
        ("pattern miura --film 0.01 -o a.print.stl", "at most half"),
        ("pattern miura --perforate 1e-12", "ten million cuts"),
    ];
    for (arguments, cause) in cases {
        let (status, _, message) = folder.call(&format!("{arguments} -o a.svg"));
        assert!(
            status == 2 && message.contains(cause) && !folder.path("a.svg").exists(),
            "{arguments}: {message}"
        );
    }
}
