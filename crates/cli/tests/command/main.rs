//! The program as a user runs it.

mod designs;
mod errors;
mod files;
mod meshes;
mod outputs;
mod patterns;
mod safety;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const SCENE: &str = r#"gravity = [0, 0, -10]
[sheet]
file = "sheet.obj"
[sheet.springs]
mass = 0.01
stretch = 80
bending = 5
[[support]]
vertices = [0, 1]
[dynamic]
time_step = 0.02
steps = 4
"#;
const SHEET: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0.5\nv 0 1 0\nf 1 2 4\nf 2 3 4\n";

/// A folder that starts with `scene.toml` and `sheet.obj`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("scene.toml", SCENE);
        folder.write("sheet.obj", SHEET);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The exit status, standard output and standard error.
    fn call(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flexure"));
        let done = command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap();
        (
            done.status.code().unwrap(),
            String::from_utf8(done.stdout).unwrap(),
            String::from_utf8(done.stderr).unwrap(),
        )
    }

    fn summary(&self, arguments: &str) -> Value {
        let (status, out, error) = self.call(&format!("{arguments} --json"));
        assert_eq!(status, 0, "{error}");
        serde_json::from_str(&out).unwrap()
    }

    /// An array's shape and values, read by another implementation of the format.
    fn array<T: npyz::Deserialize>(&self, archive: &str, name: &str) -> (Vec<u64>, Vec<T>) {
        let mut archive = zip::ZipArchive::new(std::fs::File::open(self.path(archive)).unwrap()).unwrap();
        let array = npyz::NpyFile::new(archive.by_name(&format!("{name}.npy")).unwrap()).unwrap();
        (array.shape().to_vec(), array.into_vec().unwrap())
    }
}

#[test]
fn an_example_is_written_once_and_runs_as_the_built_in_one() {
    let folder = Folder::new();
    assert!(folder.call("example").1.starts_with("waterbomb"));
    folder.summary("example paper -o mine.toml");
    let (mine, built_in) = (folder.summary("run mine.toml"), folder.summary("run paper --threads 1"));
    assert_eq!(mine["springs"], serde_json::json!({ "structural": 170, "symmetric": 73, "asymmetric": 69 }));
    assert_eq!(mine["error"], built_in["error"]);
    assert_eq!(folder.call("example tube -o mine.toml").0, 2);
    assert_eq!(folder.text("mine.toml"), folder.call("example paper").1);
}

#[test]
fn a_pattern_reads_back_from_both_formats() {
    let folder = Folder::new();
    for shape in ["--tube narrow", "--creases 8", "--angle 30 --columns 2.5"] {
        let made = folder.summary(&format!("pattern waterbomb {shape} -o a.FOLD -o a.obj"));
        let (fold, obj) = (folder.summary("info a.FOLD"), folder.summary("info a.obj"));
        for key in ["vertices", "edges", "faces", "size"] {
            assert!(made[key] == fold[key] && made[key] == obj[key], "{shape}: {key}");
        }
        assert!(made["mountains"] == fold["mountains"] && made["valleys"] == fold["valleys"]);
    }
}

#[test]
fn a_sheet_split_at_a_seam_moves_as_the_whole_one() {
    let folder = Folder::new();
    folder.summary("run scene.toml -o whole.npz");
    folder.write("sheet.obj", &SHEET.replace("f 2 3 4", "v 1 0 0\nv 0 1 0\nv 9 9 9\nf 5 6 3"));
    assert_eq!(folder.summary("run scene.toml -o split.npz")["notes"].as_array().unwrap().len(), 3);
    let (whole, split) =
        (folder.array::<f64>("whole.npz", "positions").1, folder.array::<f64>("split.npz", "positions").1);
    let (whole, split) = (&whole[4 * 12..], &split[4 * 21..]);
    assert!(whole.iter().zip(split).all(|(a, b)| (a - b).abs() < 1e-9));
    assert_eq!(split[12..], [&split[3..6], &split[9..12], &[9.0; 3]].concat());
}

#[test]
fn units_come_from_the_size_then_the_file_then_the_default() {
    let folder = Folder::new();
    let square = r#""vertices_coords": [[0,0],[400,0],[400,200],[0,200]], "faces_vertices": [[0,1,2,3]]"#;
    folder.write("plain.fold", &format!("{{{square}}}"));
    folder.write("mm.fold", &format!(r#"{{"frame_unit": "mm", {square}}}"#));
    folder.write("scene.toml", &SCENE.replace(r#""sheet.obj""#, "'mm.fold'\nsize = 2"));
    for (file, size) in [("plain.fold", 0.15), ("mm.fold", 0.4), ("scene.toml", 2.0), ("sheet.obj", 1.0)] {
        assert!((folder.summary(&format!("info {file}"))["size"].as_f64().unwrap() - size).abs() < 1e-12);
    }
}

#[test]
fn ribs_do_not_jam_at_their_hub_on_a_fine_mesh() {
    let folder = Folder::new();
    folder.summary("example umbrella -o ribs.toml");
    folder.write("ribs.toml", &folder.text("ribs.toml").replace("[sheet]", "[sheet]\naccuracy = 0.015"));
    let (_, out, _) = folder.call("run ribs.toml");
    assert!(out.contains(" to 1.03") && !out.contains("touches"), "{out}");
}
