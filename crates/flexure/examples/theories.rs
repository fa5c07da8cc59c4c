//! Draws one loaded elbow by each theory, side by side.
//!
//! `cargo run --release --example theories -- theories.png`

use std::error::Error;
use std::fs::File;

use flexure::{Image, Scene};

const ELBOW: &str = "skin.shape = 'elbow'
    frame.nodes = [[0, 0, 0], [0.5, 0, 0], [0.5, 0, 0.5]]
    frame.beams = [[0, 1], [1, 2]]
    frame.section = { circle = 0.07 }
    support = [{ nodes = [0] }]
    load = [{ nodes = [2], force = [100, 0, 0] }]
    picture = { size = [480, 300], view = [0, 10] }";

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name the picture to write")?;
    let mut images = Vec::new();
    for (label, geometry, joints) in [
        ("Linear", "linear", "hermite"),
        ("Rotation field, sharp joints", "rotation-field", "sharp"),
        ("Rotation field, Hermite joints", "rotation-field", "hermite"),
        ("Exact", "exact", "hermite"),
    ] {
        let scene: Scene =
            format!("{ELBOW}\nskin.joints = '{joints}'\nstatic = {{ steps = 1, geometry = '{geometry}' }}")
                .parse()?;
        images.extend(flexure::run(&scene)?.draw(&[1], label)?);
    }
    Ok(Image::grid(&images, 4).write_png(&mut File::create(path)?)?)
}
