//! What several tests share.

use flexure::{DVec3, Results, Scene};

pub fn run(text: &str) -> Results {
    run_on("", text)
}

/// Runs a scene that reads `sheet.obj`.
pub fn run_on(obj: &str, text: &str) -> Results {
    let mut scene: Scene = text.parse().unwrap_or_else(|error| panic!("{error}"));
    scene.source.attach("sheet.obj", obj.as_bytes().to_vec());
    flexure::run(&scene).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
pub fn assert_near(found: f64, due: f64, share: f64) {
    assert!((found - due).abs() <= share * due.abs(), "{found}, and {due} is due");
}

/// Whether any edge goes through any triangle that it shares no vertex with, as the two sides of a seam do.
pub fn crosses(points: &[DVec3], triangles: &[[u32; 3]]) -> bool {
    let volume = |[a, b, c, d]: [u32; 4]| {
        let to = |i: u32| points[i as usize] - points[a as usize];
        to(b).cross(to(c)).dot(to(d))
    };
    let mut edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    edges.any(|[p, q]| {
        let is_apart = |corner: &u32| {
            [p, q].iter().all(|&end| points[end as usize].distance(points[*corner as usize]) > 1e-6)
        };
        triangles.iter().filter(|corners| corners.iter().all(is_apart)).any(|&[a, b, c]| {
            let sides = [volume([p, q, a, b]), volume([p, q, b, c]), volume([p, q, c, a])];
            volume([a, b, c, p]) * volume([a, b, c, q]) < -1e-36
                && (sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0))
        })
    })
}

pub fn ever_crosses(results: &Results) -> bool {
    (0..results.times().len()).any(|frame| crosses(&results.positions(frame).unwrap(), results.triangles()))
}
