//! Feeds bytes to the reader that `KIND` names, and what it gives to the next stage. `fuzz/run` starts it.

#![no_main]

use std::sync::LazyLock;

use flexure::Scene;
use flexure::scene::Sheet;
use flexure_formats::{Deformed, MeshFile, ReadError, gltf, obj, off, ply, stl, tgf};
use flexure_geometry::{Assignment, Drawing, Surface};
use glam::dvec2;

static KIND: LazyLock<String> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    std::env::var("KIND").expect("set KIND")
});

fn mesh(read: Result<MeshFile, ReadError>) {
    let Ok(file) = read else { return };
    let deformed = Deformed { positions: &file.mesh.positions, normal: &|_, normal| normal };
    _ = file.write(&mut std::io::sink(), deformed, true);
    _ = Surface::new(&file.mesh, 0.3);
    _ = file.mesh.into_triangles();
}

fn pattern(name: String, bytes: &[u8]) {
    let mut scene = Scene { sheet: Some(Sheet::from(std::path::PathBuf::from(&name))), ..Scene::default() };
    scene.source.attach(name, bytes);
    _ = flexure::still(&scene);
}

/// Lines on a coarse grid with slight slips, so that they often meet, overlap and almost meet.
fn drawing(bytes: &[u8]) {
    use Assignment::{Border, Flat, Mountain, Unassigned, Valley};
    let mut drawing = Drawing { curved: bytes.len() % 5 == 4, ..Drawing::default() };
    for &[kind, ref ends @ ..] in bytes.as_chunks::<5>().0 {
        let slip = 10.0_f64.powi(-i32::from(kind >> 4));
        let [a, b, c, d] = ends.map(|byte| f64::from(byte >> 4) + slip * f64::from(byte & 15));
        let assignment = [Border, Mountain, Valley, Flat, Unassigned][usize::from(kind & 15) % 5];
        drawing.push([dvec2(a, b), dvec2(c, d)], assignment.into());
    }
    if let Ok(Ok((surface, _))) =
        flexure_pattern::trace(&drawing).map(|traced| Surface::new(&traced.mesh, 0.3))
    {
        flexure_pattern::troubles(&surface);
    }
}

/// A large model is slow by right, so it is only parsed.
fn scene(bytes: &[u8]) {
    let Ok(scene) = Scene::decode(bytes).parse::<Scene>() else { return };
    let is_small = |sheet: &Sheet| {
        let counts = [
            sheet.waterbomb.map(|own| own.rows as f64 * own.columns),
            sheet.miura.map(|own| own.rows as f64 * own.columns as f64),
            sheet.yoshimura.map(|own| own.rows as f64 * own.columns as f64),
            sheet.kresling.map(|own| own.sides as f64 * own.storeys as f64),
            sheet.square_twist.map(|own| 4.0 * own.rows as f64 * own.columns as f64),
            sheet.design.as_ref().map(|own| (own.rows.max(own.columns).unwrap_or(20) as f64).powi(2)),
            sheet.resch.map(|own| 20.0 * (own.rings as f64).powi(2)),
        ];
        sheet.refine <= Some(2) && counts.into_iter().flatten().all(|count| count < 200.0)
    };
    if scene.sheet.iter().all(is_small) && scene.skin.is_none() && scene.inputs().is_empty() {
        _ = flexure::still(&scene);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match KIND.as_str() {
    "obj" => mesh(obj::read(bytes.into())),
    "off" => mesh(off::read(bytes.into())),
    "ply" => mesh(ply::read(bytes.into())),
    "stl" => mesh(stl::read(bytes.into())),
    "gltf" => mesh(gltf::read(bytes.into(), &|_| Ok(vec![1; 64]))),
    "tgf" => _ = tgf::read(bytes.into()).map(|skeleton| skeleton.welded()),
    "drawing" => drawing(bytes),
    "toml" => scene(bytes),
    extension => pattern(format!("pattern.{extension}"), bytes),
});
