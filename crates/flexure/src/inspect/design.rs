//! Fitting a tessellation to a surface.

use std::sync::Arc;

use super::{add_frames, still, terse};
use crate::error::Error;
use crate::results::{Content, Results};
use crate::scene::{Design, Fold, Scene, Sheet};
use crate::seconds::{Seconds, timed};

/// Fits a tessellation to a surface, whose longest side is first scaled to any `size`. The frames run from the flat
/// pattern to the fitted shape; those between are a sketch.
pub fn design(design: Design, size: Option<f64>) -> Result<Results, Error> {
    design_in(&Scene { sheet: Some(Sheet { design: Some(design), size, ..Sheet::default() }), ..terse() })
}

/// The same for the design of a scene's sheet. The rest of the scene only provides its files.
pub fn design_in(scene: &Scene) -> Result<Results, Error> {
    let table = scene.sheet.as_ref().and_then(|sheet| Some((sheet.design.clone()?, sheet.size)));
    let (design, size) = table.ok_or_else(|| Error::Input("there is no [sheet.design] to fit".into()))?;
    let sheet = Sheet { design: Some(Design { folded: false, ..design }), size, ..Sheet::default() };
    let mut results = still(&Scene { sheet: Some(sheet), source: scene.source.clone(), ..Scene::default() })?;
    // A scene counts the fit as reading its sheet. Here it is the job.
    let Seconds { read, solve, .. } = &mut results.summary.seconds;
    std::mem::swap(read, solve);
    let sheet = Arc::get_mut(&mut results.model).and_then(|model| model.sheet.as_mut());
    let Some((fitted, sheet)) = sheet.and_then(|sheet| Some((sheet.fitted.clone()?, sheet))) else {
        return Ok(results);
    };
    (sheet.up, results.content) = (Some(fitted.fit.axis), Content::Shapes);
    let way =
        timed(&mut results.summary.seconds.write, || rayon::scope(|_| fitted.fit.way(Fold::default().steps)));
    add_frames(&mut results, way).map(|()| results)
}
