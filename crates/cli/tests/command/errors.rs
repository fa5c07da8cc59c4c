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
        ("f 2 3 4", "f 2 3 4\nf 4 3 2", "faces 1 and 2 have the same corners"),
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

#[test]
fn files_beyond_the_limits_are_refused() {
    let fan = String::from_iter((0..2001).map(|i| format!("2 0 0 {i} 1000\n")));
    let vertices = "element vertex 4000000000000\nproperty float x\nproperty float y\nproperty float z";
    let copies = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}, {"mesh": 0}], "accessors": [{"count": 15e6}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}"#;
    let cases = [
        ("a.cp", fan, "at (0, 0), over 2,000 lines meet"),
        ("a.svg", format!("<svg>{}{}</svg>", "<g>".repeat(50_000), "</g>".repeat(50_000)), "200 deep"),
        ("a.svg", format!("<svg><style>{}</style></svg>", ".a{stroke:red}".repeat(2001)), "2,000 CSS rules"),
        ("a.fold", r#"{"file_frames":["#.repeat(1000), "recursion limit"),
        ("a.toml", format!("a = {}", "[".repeat(1000)), "recursion"),
        ("a.ply", format!("ply\nformat binary_little_endian 1.0\n{vertices}\nend_header\n"), "promises"),
        ("a.off", "OFF\n4000000000 4000000000 0\n".into(), "promises"),
        ("a.gltf", copies.into(), "20 million vertices"),
    ];
    let folder = Folder::new();
    for (name, text, cause) in cases {
        folder.write(name, &text);
        let (status, _, message) = folder.call(&format!("info {name}"));
        assert!(
            status == 2 && message.contains(cause),
            "{name}: {}",
            message.lines().next().unwrap_or_default()
        );
    }
}

#[test]
fn names_in_any_script_and_case_work() {
    let folder = Folder::new();
    folder.write("纸 张.OBJ", &format!("\u{feff}{}", SHEET.replace('\n', "\r\n\r\n").replace(' ', "\t")));
    folder.write(
        "场景.TOML",
        &format!("\u{feff}{}", SCENE.replace("sheet.obj", "纸 张.OBJ").replace('\n', "\r\n")),
    );
    folder.summary("run scene.toml -o clean.npz");
    folder.summary("run 场景.TOML -o 结果.NPZ");
    assert_eq!(folder.read("clean.npz"), folder.read("结果.NPZ"));
}

/// A limit on the size of files stands in for the disk.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_closed_pipe_harms_no_earlier_result() {
    let folder = Folder::new();
    let shell = |script: &str| {
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", script, env!("CARGO_BIN_EXE_flexure")])
            .current_dir(folder.path(""))
            .output()
            .unwrap()
    };
    folder.write("a.csv", "earlier");
    folder.write("a.png", "earlier");
    let full = shell("trap '' XFSZ; ulimit -f 8; exec $0 run scene.toml -o a.csv -o a.png");
    assert!(
        full.status.code() == Some(2) && String::from_utf8_lossy(&full.stderr).contains("cannot write a.png")
    );
    assert_eq!([folder.text("a.csv"), folder.text("a.png")], ["earlier"; 2]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4);
    assert!(
        shell("$0 run scene.toml -o a.csv | true").stderr.is_empty()
            && folder.text("a.csv").starts_with("step")
    );
}
