//! Times the studio's engine from opening a scene to the end of an export, for `benchmarks/jobs.py`.
//!
//! Usage: `job SCENE OUTPUT`.

use std::error::Error;
use std::time::Instant;

use flexure_studio::{Engine, Export, Load, Request};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, output] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: job SCENE OUTPUT".into());
    };
    let (begun, text, mut engine) = (Instant::now(), std::fs::read_to_string(path)?, Engine::default());
    let mut load = Some(Load { text, path: Some(path.into()), ..Load::default() });
    rayon::scope(|_| {
        loop {
            let export = Some(Export { path: output.into(), frame: usize::MAX, view: [35.0, 28.0] });
            let reply =
                engine.serve(Request { load: load.take(), goes_on: true, export, ..Request::default() });
            if let Some(outcome) = reply.exported {
                return reply.problem.map_or(outcome.map(drop), Err);
            }
        }
    })?;
    println!("{}", begun.elapsed().as_secs_f64());
    Ok(())
}
