//! The same model moved, turned, renumbered, and scaled with its units gives the same answer.

use fastrand::Rng;
use flexure::scene::{Generator, Miura, Shape};
use flexure::{DVec3, Results, Scene};
use flexure_geometry::{Bounds, Mesh};
use glam::{DAffine3, DQuat, DVec4};

/// Another way to write a model down.
struct Disguise {
    turn: DQuat,
    shift: DVec3,
    /// Of lengths. Moduli and densities stay, so forces go as its square, times as it, and gravity inversely.
    scale: f64,
    /// The new number of each point.
    numbers: Vec<usize>,
    random: Rng,
}

impl Disguise {
    /// Seed 0 changes nothing.
    fn new(seed: u64, points: usize) -> Self {
        let (mut random, mut numbers) = (Rng::with_seed(seed), Vec::from_iter(0..points));
        let mut draw = || if seed == 0 { 0.0 } else { 2.0 * random.f64() - 1.0 };
        let turn = DQuat::from_vec4(DVec4::new(draw(), draw(), draw(), draw()).normalize_or(DVec4::W));
        let scale = 1e3_f64.powf(draw());
        let shift = 30.0 * scale * DVec3::new(draw(), draw(), draw());
        random.shuffle(&mut numbers[..if seed == 0 { 0 } else { points }]);
        Self { turn, shift, scale, numbers, random }
    }

    fn point(&self, point: impl Into<DVec3>) -> [f64; 3] {
        (self.turn * point.into() * self.scale + self.shift).into()
    }

    /// Of a quantity that goes as a power of length.
    fn vector(&self, vector: [f64; 3], power: i32) -> [f64; 3] {
        (self.turn * DVec3::from(vector) * self.scale.powi(power)).into()
    }

    fn points(&self, points: &[DVec3]) -> Vec<[f64; 3]> {
        let mut placed = vec![[0.0; 3]; points.len()];
        points.iter().zip(&self.numbers).for_each(|(&point, &number)| placed[number] = self.point(point));
        placed
    }

    /// In any order, and each from any corner.
    fn elements<'a>(&self, elements: impl Iterator<Item = &'a [u32]>) -> Vec<Vec<usize>> {
        let mut random = self.random.clone();
        let mut all = Vec::from_iter(elements.map(|corners| {
            let mut corners = Vec::from_iter(corners.iter().map(|&corner| self.numbers[corner as usize]));
            let first = random.usize(..corners.len());
            corners.rotate_left(first);
            corners
        }));
        random.shuffle(&mut all);
        all
    }

    fn fold_file(&self, mesh: &Mesh) -> String {
        let edges = Vec::from_iter(
            mesh.creases.iter().map(|crease| crease.ends.map(|end| self.numbers[end as usize])),
        );
        let angles = Vec::from_iter(mesh.creases.iter().map(|crease| crease.role.full_angle().to_degrees()));
        format!(
            r#"{{"frame_unit": "m", "vertices_coords": {:?}, "faces_vertices": {:?}, "edges_vertices": {edges:?},
            "edges_foldAngle": {angles:?}}}"#,
            self.points(&mesh.positions),
            self.elements(mesh.faces.iter())
        )
    }

    fn obj_file(&self, mesh: &Mesh) -> String {
        let vertices = self.points(&mesh.positions).into_iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let face =
            |corners: Vec<usize>| String::from_iter(corners.iter().map(|corner| format!(" {}", corner + 1)));
        vertices
            .chain(self.elements(mesh.faces.iter()).into_iter().map(|own| format!("f{}\n", face(own))))
            .collect()
    }

    fn undone(&self, points: &[DVec3]) -> Vec<DVec3> {
        self.numbers
            .iter()
            .map(|&number| self.turn.inverse() * (points[number] - self.shift) / self.scale)
            .collect()
    }
}

fn run(text: &str, name: &str, file: String) -> Results {
    let mut scene: Scene = text.parse().unwrap_or_else(|error| panic!("{error}"));
    scene.source.attach(name, file.into_bytes());
    flexure::run(&scene).unwrap_or_else(|error| panic!("{error}"))
}

fn last(results: Results) -> Vec<DVec3> {
    results.positions(results.times().len() - 1).unwrap()
}

/// To within a share of the farthest move.
fn assert_invariant(rest: &[DVec3], share: f64, solve: impl Fn(&Disguise) -> Vec<DVec3>) {
    let gap = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
    let [plain, others @ ..] =
        [0, 1, 2, 3, 4].map(|seed| Disguise::new(seed, rest.len())).map(|own| own.undone(&solve(&own)));
    let moved = gap(&plain, rest);
    assert!(moved > 0.02 * Bounds::around(rest.iter().copied()).diagonal(), "it hardly moves");
    let gaps = others.map(|other| gap(&plain, &other) / moved);
    assert!(gaps.iter().all(|&gap| gap < share), "{gaps:?}");
}

fn miura(angle: f64) -> Mesh {
    Generator::Miura(Miura { rows: 3, columns: 4, angle, ..Miura::default() }).mesh().unwrap().0
}

#[test]
fn a_fold() {
    let mesh = miura(0.0);
    assert_invariant(&mesh.positions, 1e-3, |own| {
        let text = format!(
            "sheet = {{ file = 'a.fold', material.thickness = {:e} }}\nfold = {{ amount = 0.5, steps = 2 }}",
            1e-4 * own.scale
        );
        // Nothing holds it, so it is put back on the plane of three of its vertices.
        let folded = last(run(&text, "a.fold", own.fold_file(&mesh)));
        let [now, start] = [
            [0, 4, 15].map(|i| folded[own.numbers[i]]),
            [0, 4, 15].map(|i| own.point(mesh.positions[i]).into()),
        ]
        .map(|[a, b, c]| {
            let [x, z] = [b - a, (b - a).cross(c - a)].map(DVec3::normalize);
            DAffine3::from_cols(x, z.cross(x), z, a)
        });
        folded.into_iter().map(|point| (start * now.inverse()).transform_point3(point)).collect()
    });
}

#[test]
fn loaded_sheets() {
    let mesh = miura(50.0);
    // The program's own mesh depends on the numbering, and its answers agree only as far as it promises.
    for (table, share) in [(Some("refine = 0"), 1e-3), (Some("accuracy = 0.05"), 0.1), (None, 1e-3)] {
        assert_invariant(&mesh.positions, share, |own| {
            let scale = own.scale;
            let model = match table {
                Some(key) => {
                    format!("sheet.{key}\nsheet.material.thickness = {:e}\nstatic.steps = 2", 1e-4 * scale)
                }
                None => format!(
                    "sheet.springs = {{ mass = {:e}, stretch = {:e}, bending = {scale:e} }}
                     dynamic = {{ steps = 4, time_step = {:e} }}",
                    0.01 * scale.powi(3),
                    80.0 * scale,
                    0.01 * scale
                ),
            };
            let text = format!(
                "sheet.file = 'a.fold'\n{model}\ngravity = {:?}\nsupport = [{{ vertices = {:?} }}]
                 load = [{{ near = {:?}, force = {:?} }}]",
                own.vector([0.0, 0.0, -9.8], -1),
                &own.numbers[..5],
                own.point(mesh.positions[19]),
                own.vector([0.01, 0.0, -0.02], 2)
            );
            last(run(&text, "a.fold", own.fold_file(&mesh)))
        });
    }
}

#[test]
fn a_frame() {
    let nodes = [[0.0, 0.0, 0.0], [1.0, 0.1, 0.2], [1.2, 0.9, 0.0], [0.1, 1.0, 0.4], [2.0, 0.5, 0.6]]
        .map(DVec3::from);
    assert_invariant(&nodes, 1e-3, |own| {
        let beams = own.elements([[0, 1], [1, 2], [2, 3], [3, 0], [2, 4]].iter().map(|beam| &beam[..]));
        let text = format!(
            "frame = {{ nodes = {:?}, beams = {beams:?}, up = {:?}, section.rectangle = {:?}, material.young = 1e9 }}
             gravity = {:?}\nsupport = [{{ nodes = [{}] }}]\nload = [{{ nodes = [{}], force = {:?} }}]\nstatic.steps = 1",
            own.points(&nodes),
            own.vector([0.0, 0.0, 1.0], 0),
            [0.02 * own.scale, 0.04 * own.scale],
            own.vector([0.0, 0.0, -9.8], -1),
            own.numbers[0],
            own.numbers[4],
            own.vector([3.0, 9.0, -20.0], 2)
        );
        run(&text, "", String::new()).state(1).unwrap().positions
    });
}

#[test]
fn skins() {
    // Where a shape is symmetric, its skeleton may be either mirror image.
    let mut mesh = Shape::Elbow.mesh();
    mesh.positions.iter_mut().for_each(|p| p.y *= 1.0 + 0.5 * p.x + p.y);
    let nodes = [[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 0.0, 0.5]];
    // A found skeleton may be cut into beams at other places.
    for (is_given, share) in [(true, 1e-3), (false, 1e-2)] {
        assert_invariant(&mesh.positions, share, |own| {
            let nodes = nodes.map(|node| own.point(node));
            let frame = if is_given {
                format!("frame = {{ nodes = {nodes:?}, beams = [[0, 1], [1, 2]] }}")
            } else {
                String::new()
            };
            let text = format!(
                "skin.file = 'a.obj'\n{frame}\nsupport = [{{ near = {:?} }}]\nload = [{{ near = {:?}, force = {:?} }}]
                 static.steps = 1",
                own.point([-0.1, 0.0, 0.0]),
                own.point([0.5, 0.0, 0.6]),
                own.vector([0.0, 6.0, 3.0], 2)
            );
            last(run(&text, "a.obj", own.obj_file(&mesh)))
        });
    }
}
