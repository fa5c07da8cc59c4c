//! Every output format, read back and compared with the arrays.

use std::io::Cursor;

use serde_json::Value;

use crate::Folder;

/// Runs the scene, and gives the positions of all frames.
fn written(outputs: &str) -> (Folder, Vec<f64>) {
    let folder = Folder::new();
    folder.summary(&format!("run scene.toml -o a.npz {outputs}"));
    let (shape, positions) = folder.array("a.npz", "positions");
    assert_eq!(shape, [5, 4, 3]);
    (folder, positions)
}

fn close(found: impl IntoIterator<Item = f32>, due: &[f64]) -> bool {
    let found: Vec<f32> = found.into_iter().collect();
    found.len() == due.len() && found.iter().zip(due).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-6)
}

#[test]
fn fold_has_every_frame_with_the_angles_reached() {
    let (folder, positions) = written("-o a.fold");
    assert_eq!(folder.array::<i64>("a.npz", "creases"), (vec![1, 2], vec![1, 3]));
    let angles: Vec<f64> = folder.array("a.npz", "fold_angles").1;
    assert!((angles[0] - 0.5_f64.sqrt().atan().to_degrees()).abs() < 1e-12 && angles[4] != angles[0]);
    let file: Value = serde_json::from_slice(&folder.read("a.fold")).unwrap();
    let crease = file["edges_vertices"]
        .as_array()
        .unwrap()
        .iter()
        .position(|ends| *ends == Value::from([1, 3]))
        .unwrap();
    let frames: Vec<&Value> = std::iter::once(&file).chain(file["file_frames"].as_array().unwrap()).collect();
    assert_eq!(frames.len(), 5);
    for ((frame, due), angle) in frames.iter().zip(positions.chunks(12)).zip(angles) {
        assert_eq!(frame["vertices_coords"], Value::from(Vec::from_iter(due.chunks(3))));
        assert_eq!(
            (&frame["edges_foldAngle"][crease], &frame["edges_assignment"][crease]),
            (&angle.into(), &"V".into())
        );
    }
}

#[test]
fn meshes_have_the_last_frame() {
    let (folder, positions) = written("-o a.obj -o a.ply -o a.stl");
    let last = &positions[48..];
    let obj = folder.text("a.obj");
    let coordinates = obj.lines().filter_map(|line| line.strip_prefix("v ")).flat_map(|line| line.split(' '));
    assert_eq!(Vec::from_iter(coordinates.map(|word| word.parse::<f64>().unwrap())), last);
    let ply = folder.read("a.ply");
    let body = ply[ply.len() - 96 - 26..].as_chunks::<8>().0;
    assert_eq!(Vec::from_iter(body[..12].iter().map(|&bytes| f64::from_le_bytes(bytes))), last);
    let stl = folder.read("a.stl");
    assert_eq!((stl.len(), stl[80]), (184, 2));
    assert!(close(
        stl[146..182].as_chunks::<4>().0.iter().map(|&bytes| f32::from_le_bytes(bytes)),
        &last[3..]
    ));
}

#[test]
fn glb_morphs_through_the_frames() {
    let (folder, positions) = written("-o a.glb");
    let file = gltf::Gltf::from_slice(&folder.read("a.glb")).unwrap();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| file.blob.as_deref());
    let start: Vec<f32> = reader.read_positions().unwrap().flatten().collect();
    let targets = reader
        .read_morph_targets()
        .flat_map(|(offsets, ..)| offsets.unwrap().flatten().zip(&start).map(|(a, b)| a + b));
    assert!(close(start.iter().copied().chain(targets), &positions));
    let channel = file.animations().next().unwrap().channels().next().unwrap();
    assert!(close(
        channel.reader(|_| file.blob.as_deref()).read_inputs().unwrap(),
        &[0.0, 0.02, 0.04, 0.06, 0.08]
    ));
}

#[test]
fn paraview_names_stay_text_and_old_frames_go() {
    let (folder, _) = written("-o a&'b.pvd");
    assert_eq!(folder.text("a&'b.pvd").matches("a&amp;&apos;b_frames/frame_").count(), 5);
    folder.write("a&'b_frames/mine.txt", "");
    folder.summary("info sheet.obj -o a&'b.pvd");
    assert_eq!(std::fs::read_dir(folder.path("a&'b_frames")).unwrap().count(), 2);
}

#[test]
fn csv_has_a_row_for_the_start_and_each_step() {
    let table = written("-o a.csv").0.text("a.csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let last =
        |name| rows[5][rows[0].iter().position(|&column| column == name).unwrap()].parse::<f64>().unwrap();
    assert!(rows.len() == 6 && last("error") <= 1e-5 && last("iterations") > 0.0);
    assert!(last("total_energy").abs() < 0.05 * last("kinetic_energy"));
}

fn pixels(folder: &Folder, name: &str) -> Vec<u8> {
    let mut pixels = vec![0; 200 * 150 * 3];
    png::Decoder::new(Cursor::new(folder.read(name))).read_info().unwrap().next_frame(&mut pixels).unwrap();
    pixels
}

fn drawn(pixels: &[u8]) -> usize {
    pixels.iter().filter(|&&channel| channel != 255).count()
}

#[test]
fn pictures_are_framed_and_animated() {
    let (folder, _) = written("-o a.png -o a.gif --pixels 200 150");
    let pixels = pixels(&folder, "a.png");
    assert!(drawn(&pixels[..600]) == 0 && drawn(&pixels) > pixels.len() / 10);
    let frames: Vec<_> =
        gif::Decoder::new(Cursor::new(folder.read("a.gif"))).unwrap().into_iter().flatten().collect();
    assert!(frames.len() == 5 && frames[0].buffer != frames[4].buffer);
}

#[test]
fn a_sheet_is_not_shown_edge_on() {
    let (folder, (y, x)) = (Folder::new(), 35.0_f64.to_radians().sin_cos());
    folder.write("upright.obj", &format!("v 0 0 0\nv {y} -{x} 0\nv 0 0 1\nf 1 2 3\n"));
    folder.write("upright.toml", "sheet.file = 'upright.obj'\ndynamic.steps = 1\ngravity = [0, 0, -1]");
    folder.summary("run upright.toml -o a.png --pixels 200 150");
    folder.summary("run upright.toml -o b.png --pixels 200 150 --view 35 28");
    assert!(drawn(&pixels(&folder, "a.png")) > 10 * drawn(&pixels(&folder, "b.png")));
}
