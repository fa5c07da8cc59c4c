//! Times a drag from a request to the new positions, for `benchmarks/studio.py`.
//!
//! Usage: `drag SCENE KEY X Y Z`. The key goes from its value in the scene, which is written `VALUE` there, by
//! these small steps. A scene that cannot be steered is loaded again for each, as the studio does.

use std::error::Error;
use std::time::Instant;

use flexure::{DVec3, Value};
use flexure_studio::{Engine, Load, Request};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, key, x, y, z] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: drag SCENE KEY X Y Z".into());
    };
    let (text, step) = (std::fs::read_to_string(path)?, DVec3::new(x.parse()?, y.parse()?, z.parse()?));
    let value = |nth: u32| {
        if key.ends_with("amount") {
            Value::Number(0.3 + step.x * f64::from(nth))
        } else {
            Value::Vector(step * f64::from(nth))
        }
    };
    let load = |nth: u32| {
        let written = match value(nth) {
            Value::Number(number) => number.to_string(),
            Value::Vector(vector) => format!("{:?}", vector.to_array()),
        };
        Some(Load {
            text: text.replace("VALUE", &written),
            path: Some(path.into()),
            files: None,
            is_quick: true,
        })
    };
    let mut seconds = rayon::scope(|_| {
        let mut engine = Engine::default();
        let mut serve = |load, steer| {
            engine
                .serve(Request { load, steer, frame: usize::MAX, ..Request::default() })
                .problem
                .map_or(Ok(()), Err)
        };
        serve(load(0), None)?;
        (0..5).try_for_each(|_| serve(None, None))?;
        let time = |nth: u32| {
            let begun = Instant::now();
            if text.contains("[skin]") {
                serve(load(nth), None)
            } else {
                serve(None, Some((key.clone(), value(nth))))
            }?;
            Ok(begun.elapsed().as_secs_f64())
        };
        (1..=60).map(time).collect::<Result<Vec<f64>, String>>()
    })?;
    seconds.sort_by(f64::total_cmp);
    println!("{} {}", seconds[30], seconds[56]);
    Ok(())
}
