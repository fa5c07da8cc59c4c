//! Skeletons and skins, on the built-in shapes.

use std::f64::consts::PI;

use crate::common::run;
use flexure::{DVec3, Example, Results, Scene};
use glam::Vec3Swizzles;

fn ends(results: &Results) -> [Vec<DVec3>; 2] {
    [0, results.times().len() - 1].map(|frame| results.positions(frame).unwrap())
}

#[test]
fn skeletons_are_small_and_centred_with_the_shapes_loops_and_limbs() {
    type Offset = fn(DVec3) -> f64;
    let cases: [(&str, usize, usize, Offset); 3] = [
        ("bar", 0, 2, |node| node.yz().length()),
        ("ring", 1, 0, |node| (node.xz().length() - 0.4).hypot(node.y)),
        ("figure", 0, 5, |node| if node.z > 0.1 { node.y.abs() / 3.0 } else { 0.0 }),
    ];
    for (shape, loops, tips, offset) in cases {
        let results = run(&format!("skin.shape = '{shape}'\nmodes.count = 1"));
        let skeleton = results.skeleton().unwrap();
        assert!((8..=60).contains(&skeleton.nodes.len()) && skeleton.pieces().1 == 1, "{shape}");
        let found = skeleton.beams_at_nodes().iter().filter(|beams| beams.len() == 1).count();
        assert_eq!((skeleton.loops(), found), (loops, tips), "{shape}");
        assert!(skeleton.nodes.iter().all(|&node| offset(node) < 0.012), "{shape}");
    }
}

#[test]
fn sections_from_the_skin_give_the_bars_stiffness() {
    let results = run(
        "skin.shape = 'bar'
        frame = { nodes = [[0, 0, 0], [1, 0, 0]], beams = [[0, 1]] }
        support = [{ nodes = [0] }]\nload = [{ nodes = [1], force = [1, 0, 1] }]\nstatic.geometry = 'linear'",
    );
    let moved = results.state(10).unwrap().positions[1] - DVec3::X;
    let due = DVec3::new(1.0 / 0.12_f64.powi(2), 0.0, 4.0 / 0.12_f64.powi(4)) / 1e6;
    assert!((moved.x / due.x - 1.0).abs() < 0.06 && (moved.z / due.z - 1.0).abs() < 0.12, "{moved}");
}

#[test]
fn a_twisted_bar_keeps_its_girth() {
    let [rest, moved] = ends(&flexure::run(&Example::named("twist").unwrap().scene().unwrap()).unwrap());
    assert!(rest.iter().zip(&moved).all(|(a, b)| (a.yz().length() - b.yz().length()).abs() < 3e-3));
    assert!(rest.iter().zip(&moved).any(|(a, b)| a.yz().distance(b.yz()) > 0.15));
}

#[test]
fn a_bent_bar_follows_the_arc() {
    let results = run("skin.shape = 'bar'
        frame = { nodes = [[0, 0, 0], [0.3, 0, 0], [1, 0, 0]], beams = [[0, 1], [1, 2]], section.circle = 0.06 }
        support = [{ nodes = [0] }, { nodes = [2], hold = ['rz'], turn = [0, 0, 180] }]\nstatic.steps = 1");
    let [rest, moved] = ends(&results);
    let due = |p: DVec3| {
        let (radius, angle) = (1.0 / PI - p.y, PI * p.x);
        DVec3::new(radius * angle.sin(), 1.0 / PI - radius * angle.cos(), p.z)
    };
    assert!(rest.iter().zip(&moved).all(|(&rest, moved)| due(rest).distance(*moved) < 1e-3));
}

#[test]
fn a_right_angle_at_an_elbow_reverses_no_triangle() {
    for turn in [90, -60] {
        let results = run(&format!(
            "skin.shape = 'elbow'\nstatic.steps = 12
             frame.nodes = [[0, 0, 0], [0.4, 0, 0], [0.5, 0, 0], [0.5, 0, 0.1], [0.5, 0, 0.5]]
             frame.beams = [[0, 1], [1, 2], [2, 3], [3, 4]]
             support = [{{ nodes = [0, 1] }}, {{ nodes = [3], hold = ['ry'], turn = [0, {turn}, 0] }}]"
        ));
        let normals = |frame: usize| {
            let points = results.positions(frame).unwrap();
            let corners =
                results.triangles().iter().map(move |triangle| triangle.map(|v| points[v as usize]));
            corners.map(|[a, b, c]| (b - a).cross(c - a))
        };
        // A triangle that reverses does so between two frames.
        for frame in 0..12 {
            let reversed = normals(frame).zip(normals(frame + 1)).filter(|(a, b)| a.dot(*b) <= 0.0).count();
            assert_eq!(reversed, 0, "{turn}°, frame {frame}");
        }
    }
}

/// A hairpin whose prongs, one thick and one thin, almost touch.
#[test]
fn binding_follows_the_inside() {
    let outline = [[0, 0], [100, 0], [100, 20], [10, 20], [10, 21], [100, 21], [100, 25], [0, 25]];
    let mut text = String::new();
    let points: Vec<[f64; 2]> = (0..8 * 20)
        .map(|i| {
            [0, 1].map(|axis| {
                let [from, to] = [outline[i / 20][axis], outline[(i / 20 + 1) % 8][axis]].map(f64::from);
                (from + (to - from) * (i % 20) as f64 / 20.0) / 100.0
            })
        })
        .collect();
    for z in [-0.08, 0.08] {
        points.iter().for_each(|[x, y]| text += &format!("v {x} {y} {z}\n"));
    }
    (1..=160).for_each(|i| text += &format!("f {i} {} {} {}\n", i % 160 + 1, i % 160 + 161, i + 160));
    for cap in [Vec::from_iter((1..=160).rev()), Vec::from_iter(161..=320)] {
        text += &format!("f {}\n", cap.iter().map(i32::to_string).collect::<Vec<_>>().join(" "));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pin.obj"), text).unwrap();
    let mut scene: Scene = "frame.nodes = [[1, 0.1, 0], [0.05, 0.1, 0], [0.05, 0.23, 0], [1, 0.23, 0]]
        frame.beams = [[0, 1], [1, 2], [2, 3]]\nskin = {}\nstatic.steps = 1
        support = [{ nodes = [0, 1, 2] }, { nodes = [3], hold = ['y'], move = [0, 0.3, 0] }]"
        .parse()
        .unwrap();
    scene.skin.as_mut().unwrap().file = Some(folder.path().join("pin.obj"));
    let [rest, moved] = ends(&flexure::run(&scene).unwrap());
    for (rest, moved) in rest.iter().zip(moved).filter(|(rest, _)| rest.x > 0.6) {
        let distance = rest.distance(moved);
        assert!(if rest.y < 0.205 { distance < 1e-4 } else { distance > 0.1 }, "{rest}: {distance}");
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let scene = Example::named("figure").unwrap().scene().unwrap();
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ends(&flexure::run(&scene).unwrap()))
    };
    assert_eq!(on(1), on(3));
}
