//! What a released version stored still opens. The files in `released/` are its own examples and outputs, and never change.

use std::path::{Path, PathBuf};

use flexure::{DVec3, Results, Scene, Simulation};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/released/a1aa2b3").join(name)
}

fn opened(name: &str) -> Results {
    flexure::info(stored("results").join(name)).unwrap_or_else(|error| panic!("{error}"))
}

/// Of its triangles, rising.
fn areas(results: &Results) -> Vec<f64> {
    let positions = results.positions(0).unwrap();
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / 2.0;
    let mut areas = Vec::from_iter(
        results.triangles().iter().map(|own| area(own.map(|vertex| positions[vertex as usize]))),
    );
    areas.sort_by(f64::total_cmp);
    areas
}

#[test]
fn its_scenes_are_ready_to_run() {
    let scenes = Vec::from_iter(stored("scenes").read_dir().unwrap().map(|entry| entry.unwrap().path()));
    assert_eq!(scenes.len(), 24);
    for path in scenes {
        Scene::load(&path)
            .and_then(|scene| Simulation::new(&scene))
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn its_results_open_whole() {
    // Six parallelograms with sides of 20 mm at 60°, which the fold strained by 0.4%.
    let due = 0.02 * 0.02 * 60.0_f64.to_radians().sin() / 2.0;
    for name in ["pattern.svg", "pattern.fold", "folded.fold"] {
        let sheet = opened(name).summary.sheet.unwrap();
        assert_eq!([sheet.vertices, sheet.mountains, sheet.valleys], [12, 5, 2], "{name}");
    }
    for name in
        ["pattern.svg", "folded.obj", "folded.stl", "folded.ply", "folded.off", "folded.gltf", "folded.glb"]
    {
        let areas = areas(&opened(name));
        assert!(areas.len() == 12 && areas.iter().all(|own| (own / due - 1.0).abs() < 0.01), "{name}");
    }
    assert_eq!(opened("posed.tgf").skeleton().unwrap().beams.len(), 10);
    let box_area: f64 = areas(&opened("posed.rig.glb")).iter().sum();
    assert!((box_area - 0.42).abs() < 1e-6);
}
