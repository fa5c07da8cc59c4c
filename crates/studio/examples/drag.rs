//! Times a drag from a request to the new positions, for `benchmarks/studio.py`.
//!
//! Usage: `drag SCENE KEY X Y Z`. The key goes from its value in the scene, which is written `VALUE` there, by
//! these small steps. As in the studio, they steer a preview.

use std::error::Error;
use std::time::Instant;

use flexure::{DVec3, Value};
use flexure_studio::{Engine, Load, Request};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, key, x, y, z] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: drag SCENE KEY X Y Z".into());
    };
    let (text, step) = (std::fs::read_to_string(path)?, DVec3::new(x.parse()?, y.parse()?, z.parse()?));
    let is_number = key.ends_with("amount");
    let value =
        |nth: f64| if is_number { Value::Number(0.3 + step.x * nth) } else { Value::Vector(step * nth) };
    let text = text.replace("VALUE", if is_number { "0.3" } else { "[0, 0, 0]" });
    let load = Load { text, path: Some(path.into()), is_quick: true, ..Load::default() };
    let mut seconds = rayon::scope(|_| {
        let mut engine = Engine::default();
        let mut serve = |load, steer| {
            engine
                .serve(Request { load, steer, frame: usize::MAX, ..Request::default() })
                .problem
                .map_or(Ok(()), Err)
        };
        serve(Some(load), None)?;
        (0..5).try_for_each(|_| serve(None, None))?;
        let time = |nth: u32| {
            let begun = Instant::now();
            serve(None, Some((key.clone(), value(nth.into()))))?;
            Ok(begun.elapsed().as_secs_f64())
        };
        (1..=60).map(time).collect::<Result<Vec<f64>, String>>()
    })?;
    seconds.sort_by(f64::total_cmp);
    println!("{} {}", seconds[30], seconds[56]);
    Ok(())
}
