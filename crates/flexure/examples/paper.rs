//! Repeats the experiments of Yu and Sun (2019): draws figures 5 to 10, and prints table 1 and the
//! numbers behind the figures.
//!
//! `cargo run --release --example paper -- FOLDER`

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use flexure::scene::{Bending, Method, Solver};
use flexure::{Example, Image, Scene, Simulation};
use flexure_picture::{Axis, Pen, Plot, Series};

type Outcome<T> = Result<T, Box<dyn Error>>;

const BI_BENDING: Bending = Bending::Bi { symmetric: 5.0, asymmetric: 10.0 };
const ITERATIONS: [usize; 9] = [1, 5, 10, 15, 20, 30, 40, 60, 100];
const FRAMES: [usize; 3] = [30, 60, 90];

/// The paper gives its mass as "10 g", and no size.
#[derive(Clone, Copy)]
struct Reading {
    name: &'static str,
    mass: f64,
    base: f64,
}

const READINGS: [Reading; 2] = [
    Reading { name: "0.01 kg, 5 cm bases", mass: 0.01, base: 0.05 },
    Reading { name: "mass 10, bases of 5", mass: 10.0, base: 5.0 },
];

fn scene(reading: Reading, bending: Bending, iterations: usize) -> Outcome<Scene> {
    let mut scene = Example::named("paper")?.scene()?;
    let sheet = scene.sheet.as_mut().ok_or("no sheet")?;
    sheet.waterbomb.as_mut().ok_or("no pattern")?.base = reading.base;
    let springs = sheet.springs.as_mut().ok_or("no springs")?;
    (springs.mass, springs.bending) = (reading.mass, bending);
    scene.solver.iterations = Some(iterations);
    scene.picture.size = Some([400, 330]);
    Ok(scene)
}

/// The relative and the absolute error, averaged over the paper's frames.
fn errors(scene: &Scene) -> Outcome<[f64; 2]> {
    let (mut simulation, mut sums) = (Simulation::new(scene)?, [0.0; 2]);
    let size = flexure_geometry::Bounds::around(simulation.positions()).diagonal();
    for _ in 0..FRAMES[2] {
        let mut step = simulation.step()?;
        if FRAMES.contains(&step.step) {
            simulation.measure(&mut step);
            sums[0] += step.relative_error.ok_or("the converged step was not found")?;
            sums[1] += step.error * size;
        }
    }
    Ok(sums.map(|sum| sum / FRAMES.len() as f64))
}

/// A row of the paper's frames for each kind of bending.
fn shapes(path: &Path, kinds: &[(&str, Bending)]) -> Outcome<()> {
    let mut images = Vec::new();
    for &(name, bending) in kinds {
        let mut drifts = Vec::new();
        for (i, reading) in READINGS.into_iter().enumerate() {
            let results = flexure::run(&scene(reading, bending, 15)?)?;
            let (start, end) = (results.fold_angles(0)?, results.fold_angles(90)?);
            drifts.push(start.iter().zip(&end).map(|(a, b)| (a - b).abs()).sum::<f64>() / start.len() as f64);
            if i == 0 {
                images.extend(results.draw(&FRAMES, &format!("{name}, "))?);
            }
        }
        println!("| {name} | {:.1}° | {:.1}° |", drifts[0], drifts[1]);
    }
    Ok(Image::grid(&images, FRAMES.len()).write_png(File::create(path)?)?)
}

/// Two figures, relative and absolute error, each with a plot for each reading.
fn convergence(paths: [&Path; 2], kinds: &[(&str, Bending)]) -> Outcome<()> {
    let mut plots = [Vec::new(), Vec::new()];
    for reading in READINGS {
        let mut curves = [Vec::new(), Vec::new()];
        for &(name, bending) in kinds {
            let measured = ITERATIONS.map(|count| errors(&scene(reading, bending, count)?));
            let measured = measured.into_iter().collect::<Outcome<Vec<_>>>()?;
            let largest = measured.iter().map(|error| error[0]).fold(0.0, f64::max);
            println!(
                "| {} | {name} | {:.1e} | {:.1e} | {largest:.1e} |",
                reading.name, measured[3][0], measured[3][1]
            );
            for (which, curves) in curves.iter_mut().enumerate() {
                let points =
                    ITERATIONS.iter().zip(&measured).map(|(&count, error)| (count as f64, error[which]));
                curves.push(Series { name: name.into(), points: points.collect(), pen: Pen::Line });
            }
        }
        for ((plots, series), label) in
            plots.iter_mut().zip(&curves).zip(["Relative error", "Absolute error"])
        {
            let (x, y) =
                (Axis { label: "Iterations", logarithmic: false }, Axis { label, logarithmic: true });
            plots.push(Plot { title: reading.name, x, y, series }.render(540, 380));
        }
    }
    paths
        .iter()
        .zip(&plots)
        .try_for_each(|(path, plots)| Ok(Image::grid(plots, 2).write_png(File::create(path)?)?))
}

fn frame_rates() -> Outcome<()> {
    let fixed = [10, 15, 20, 30, 40].map(|count| Solver {
        method: Method::LocalGlobal,
        iterations: Some(count),
        tolerance: None,
    });
    let converged = [Method::Newton, Method::Auto].map(|method| Solver { method, ..Solver::default() });
    for reading in READINGS {
        print!("| {} |", reading.name);
        for &solver in fixed.iter().chain(&converged) {
            let (scene, mut least) =
                (Scene { solver, ..scene(reading, Bending::Single(10.0), 1)? }, f64::INFINITY);
            for _ in 0..20 {
                least = least.min(flexure::run(&scene)?.summary.seconds.solve);
            }
            print!(" {:.0} |", (90.0 / least / 100.0).round() * 100.0);
        }
        println!();
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder to write the figures to")?;
    fs::create_dir_all(&folder)?;
    let figure = |number: u32| Path::new(&folder).join(format!("figure-{number}.png"));
    let heading =
        |columns: &[&str]| println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
    let single = [("k = 10", 10.0), ("k = 20", 20.0), ("k = 100", 100.0), ("k = 500", 500.0)]
        .map(|(name, k)| (name, Bending::Single(k)));
    let (none, one, two) =
        (("No bending", Bending::Single(0.0)), ("Single bending", single[0].1), ("Bi-bending", BI_BENDING));

    heading(&["Mean drift of the creases by frame 90", READINGS[0].name, READINGS[1].name]);
    shapes(&figure(5), &[none, one])?;
    shapes(&figure(8), &[two])?;
    for (numbers, kinds) in [([6, 7], &single[..]), ([9, 10], &[one, two])] {
        heading(&[
            "Reading",
            "Bending",
            "Relative error at 15",
            "Absolute error at 15",
            "Largest relative error",
        ]);
        convergence([&figure(numbers[0]), &figure(numbers[1])], kinds)?;
    }
    heading(&["Frames a second", "10", "15", "20", "30", "40", "Newton", "auto"]);
    frame_rates()
}
