//! Times the search for close pairs and a safe step, for `benchmarks/contact.py`.
//!
//! Usage: `sweep FOLDER THICKNESS`, where the folder holds `from.npy`, `to.npy` and `triangles.npy`.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use flexure_contact::{Body, Search};
use flexure_geometry::{Mesh, Surface};
use glam::DVec3;

fn rows<T: npyz::Deserialize + Copy>(path: &Path) -> Result<Vec<[T; 3]>, Box<dyn Error>> {
    Ok(npyz::NpyFile::new(&std::fs::read(path)?[..])?.into_vec::<T>()?.as_chunks().0.into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, thickness] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: sweep FOLDER THICKNESS".into());
    };
    let points = |name| {
        rows(&Path::new(folder).join(name)).map(|rows| Vec::from_iter(rows.into_iter().map(DVec3::from)))
    };
    let (from, to, triangles) =
        (points("from.npy")?, points("to.npy")?, rows::<u32>(&Path::new(folder).join("triangles.npy"))?);
    let mesh = Mesh { positions: from.clone(), faces: triangles.iter().collect(), ..Mesh::default() };
    let thickness: f64 = thickness.parse()?;
    let mut search = Search::new(&[Body::sheet(&Surface::new(&mesh, 0.0)?.0, &from, |_| thickness, &[])]);
    let mut share = 0.0;
    let mut seconds = rayon::scope(|_| {
        [(); 5].map(|()| {
            let begun = Instant::now();
            share = search.sweep(&from, &to);
            begun.elapsed().as_secs_f64()
        })
    });
    seconds.sort_by(f64::total_cmp);
    println!("{} {share} {}", seconds[2], search.near_pairs());
    Ok(())
}
