//! Meshes go in, and come back in their own format with only their shape changed.

use crate::Folder;

/// A square prism along x in four lengths, with a texture, two materials and shared normals.
fn prism() -> String {
    let mut text = String::from("# mine\nmtllib look.mtl\no prism\n");
    for x in 0..=4 {
        for (y, z) in [(0.0, 0.0), (0.4, 0.0), (0.4, 0.4), (0.0, 0.4)] {
            text += &format!("v {x} {y} {z} 0.5 0.25 1\nvt 0.{x} {y}\n");
        }
    }
    text += "vn 0 0 -1\nvn 0 1 0\nvn 0 0 1\nvn 0 -1 0\n";
    for ring in 0..4 {
        text += ["usemtl red\n", "usemtl blue\n"][ring % 2];
        for side in 0..4 {
            let [a, b] = [side, (side + 1) % 4].map(|corner| 4 * ring + corner + 1);
            text +=
                &format!("f {}\n", [a, b, b + 4, a + 4].map(|v| format!("{v}/{v}/{}", side + 1)).join(" "));
        }
    }
    text + "f 4 3 2 1\nf 17 18 19 20\n"
}

fn bend(folder: &Folder, file: &str, outputs: &str) -> serde_json::Value {
    let supports = "support = [{ side = '-x' }, { side = '+x', hold = ['z'], move = [0, 0, 1] }]";
    folder.write("bend.toml", &format!("skin.file = '{file}'\n{supports}\nstatic.steps = 2"));
    folder.summary(&format!("run bend.toml {outputs}"))
}

fn with_prism() -> Folder {
    let folder = Folder::new();
    folder.write("prism.obj", &prism());
    folder.write("look.mtl", "newmtl red\nmap_Kd red.png\nnewmtl blue\nmap_Kd ../secret.png\n");
    folder.write("red.png", "pixels");
    folder
}

#[test]
fn an_obj_keeps_all_but_positions_and_normals() {
    let folder = with_prism();
    std::fs::create_dir(folder.path("out")).unwrap();
    bend(&folder, "prism.obj", "-o out/bent.obj");
    let unshaped = |text: &str| -> Vec<String> {
        let word = |(i, word): (usize, &str), line: &str| match line.split(' ').next() {
            Some("v") if (1..=3).contains(&i) => String::new(),
            Some("f") => word.split('/').take(2).collect::<Vec<_>>().join("/"),
            _ => word.into(),
        };
        let lines = text.lines().filter(|line| !line.starts_with("vn "));
        lines.map(|line| line.split(' ').enumerate().map(|each| word(each, line) + " ").collect()).collect()
    };
    let bent = folder.text("out/bent.obj");
    assert_eq!(unshaped(&bent), unshaped(&prism()));
    assert!(bent.lines().filter(|line| line.starts_with("vn ")).count() > 4);
    assert_eq!(
        (folder.text("out/red.png"), folder.text("out/look.mtl")),
        ("pixels".into(), folder.text("look.mtl"))
    );
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 3);
}

#[test]
fn every_format_bends_alike_and_reads_back() {
    let folder = with_prism();
    let bounds = |summary: &serde_json::Value| {
        serde_json::from_value::<[[f64; 3]; 2]>(summary["bounds"].clone()).unwrap().concat()
    };
    bend(&folder, "prism.obj", "-o bent.obj");
    let due = bounds(&folder.summary("skeleton bent.obj"));
    for format in ["stl", "ply", "off", "gltf", "glb"] {
        folder.summary(&format!("skeleton prism.obj -o prism.{format}"));
        assert_eq!(bend(&folder, &format!("prism.{format}"), &format!("-o bent.{format}"))["triangles"], 36);
        let found = bounds(&folder.summary(&format!("skeleton bent.{format}")));
        assert!(found.iter().zip(&due).all(|(a, b)| (a - b).abs() < 0.02), "{format}: {found:?}");
    }
}

#[test]
fn a_saved_skeleton_gives_the_same_result_and_allows_indices() {
    let folder = with_prism();
    let nodes = folder.summary("skeleton prism.obj -o bones.tgf -o bones.obj")["nodes"].as_u64().unwrap();
    let scene = |frame: &str| {
        let load = format!("load = [{{ nodes = [{}], force = [0, 50, 0] }}]", nodes - 1);
        format!("skin.file = 'prism.obj'\n{frame}\nsupport = [{{ nodes = [0] }}]\n{load}\nstatic = {{}}")
    };
    folder.write("bend.toml", &scene(""));
    let (status, _, message) = folder.call("run bend.toml");
    assert!(status == 2 && message.contains("near = "), "{message}");
    let moves = ["tgf", "obj"].map(|format| {
        folder.write("bend.toml", &scene(&format!("frame.file = 'bones.{format}'")));
        folder.summary("run bend.toml")["largest_move"].as_f64().unwrap()
    });
    assert!(moves[0] > 0.1 && (moves[0] - moves[1]).abs() < 1e-6);
}

#[test]
fn a_rigged_glb_has_a_skin_and_an_animation_and_brings_its_skeleton() {
    let folder = with_prism();
    bend(&folder, "prism.obj", "-o bent.rig.glb");
    let file = gltf::Gltf::from_slice(&folder.read("bent.rig.glb")).unwrap();
    assert_eq!((file.skins().count(), file.animations().count()), (1, 1));
    let summary = folder.summary("skeleton bent.rig.glb");
    assert_eq!(summary["triangles"], 36);
}

#[test]
fn a_cut_off_file_is_refused_by_name() {
    let folder = with_prism();
    for format in ["stl", "ply", "off", "glb", "gltf"] {
        let name = format!("prism.{format}");
        folder.summary(&format!("skeleton prism.obj -o {name}"));
        let bytes = folder.read(&name);
        std::fs::write(folder.path(&name), &bytes[..bytes.len() * 3 / 4]).unwrap();
        let (status, _, message) = folder.call(&format!("skeleton {name}"));
        assert!(status == 2 && message.contains(&name), "{message}");
    }
}
