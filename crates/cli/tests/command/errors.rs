//! Bad input names its cause, and loses nothing.

use crate::{Folder, SCENE, SHEET};

fn refused(folder: &Folder, arguments: &str, words: &[&str]) {
    folder.write("out.npz", "earlier");
    let (status, _, message) = folder.call(&format!("{arguments} -o out.npz"));
    assert!(status == 2 && words.iter().all(|word| message.contains(word)), "{words:?} in {message}");
    assert_eq!(folder.text("out.npz"), "earlier");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn scene_errors_point_at_their_line() {
    let cases = [
        ("stretch", "strech", "line 6", "did you mean `stretch`?"),
        ("sheet.obj", "gone.obj", "line 3", "gone.obj: no such file"),
        ("[0, 1]", "[0,\n 4]", "line 10", "there is no vertex 4"),
        ("[0, 1]", "[-1]", "line 9", "a whole number"),
        ("-10", "nan", "line 1", "`gravity` is NaN"),
        ("0.01", "0", "line 5", "`mass` must be positive"),
        ("0.01", "0,01", "line 5", "decimal comma"),
        ("0.02", "-0.02", "line 11", "`time_step` must be positive"),
        ("= 5", "= { symmetric = 5 }", "line 7", "one whole set"),
        ("= 5", "= { symmetric = 5, asymetric = 1 }", "line 7", "did you mean `asymmetric`?"),
        ("= 5", "= { mountain = 5, valley = -1 }", "line 7", "`valley` cannot be negative"),
        ("vertices = [0, 1]", "box = [[5, 5, 5], [6, 6, 6]]", "line 9", "holds no vertex"),
        ("vertices = [0, 1]", "", "line 8", "exactly one of"),
        ("[0, 1]", "[0]\nhold = ['z']\nmove = [1, 0, 0]", "line 11", "not held"),
        ("[0, 1]", "[0]\n[[support]]\nside = '-y'\nmove = [1, 0, 0]", "line 10", "moves it differently"),
        ("gravity", "version = 2\nlater", "line 1", "upgrade Flexure"),
        ("steps = 4", "steps = 4\n[solver]\nmethod = 'lbfgs'", "line 14", "did you mean `l-bfgs`?"),
    ];
    let folder = Folder::new();
    for (from, to, line, cause) in cases {
        folder.write("scene.toml", &SCENE.replace(from, to));
        refused(&folder, "run scene.toml", &[&format!("scene.toml, {line}:"), cause]);
    }
}

#[test]
fn mesh_errors_name_the_file_and_the_element() {
    let cases = [
        ("1 1 0.5", "0.5 0.5 0", "face 1 is degenerate"),
        ("1 1 0.5", "1 NaN 0", "line 3: a coordinate in `1 NaN 0`"),
        ("f 2 3 4", "f 2 3 4\nv 1 1 -1\nf 2 5 4", "vertices 1 and 3 is non-manifold"),
        ("f 2 3 4", "f 2 3 8", "uses vertex 8"),
    ];
    let folder = Folder::new();
    for (from, to, cause) in cases {
        folder.write("sheet.obj", &SHEET.replace(from, to));
        refused(&folder, "run scene.toml", &["sheet.obj", cause]);
    }
}

#[test]
fn bad_arguments_are_refused() {
    let folder = Folder::new();
    refused(&folder, "run scene.toml -o out.xyz", &["out.xyz", "unknown kind"]);
    refused(&folder, "run scene.toml -o nowhere/out.png", &["nowhere/out.png", "folder does not exist"]);
    refused(&folder, "run scene.toml -o sheet.obj", &["would replace an input"]);
    refused(&folder, "info sheet.obj -o ./sheet.obj", &["would replace an input"]);
    refused(&folder, "info sheet.obj -o a.png -o steps.csv", &["steps.csv", "nothing was run"]);
    refused(&folder, "pattern waterbomb --columns 4 --tube", &["`columns`", "at least 5"]);
    refused(&folder, "pattern waterbomb --rows 99999999", &["5 million"]);
    assert_eq!(folder.text("sheet.obj"), SHEET);
}

#[test]
fn a_failed_step_exits_1_and_saves_the_frames_before_it() {
    let folder = Folder::new();
    let blow = "[[load]]\nvertices = [2]\nforce = [{ time = 0.04, value = [0, 0, 0] }, { time = 0.041, value = [1e29, 3e28, 1e27] }]";
    folder.write("scene.toml", &format!("{SCENE}{blow}"));
    let (status, summary, message) = folder.call("run scene.toml -o out.npz");
    assert!(
        status == 1 && message.contains("step 3 did not converge") && message.contains("vertex"),
        "{message}"
    );
    assert!(summary.contains("FAILED"));
    assert_eq!(folder.array::<f64>("out.npz", "positions").0, [3, 4, 3]);
}
