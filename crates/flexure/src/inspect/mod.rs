//! The jobs that simulate nothing, and give [`Results`] from geometry alone.

mod design;
mod rigid;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use design::{design, design_in};
use flexure_frame::State;
use flexure_layers::Refusal;
use glam::DVec3;
pub use rigid::motions;

use crate::error::{Error, extension};
use crate::model::{Cut, Input, Model};
use crate::results::{Content, Keep, LayerSummary, Results};
use crate::scene::{Each, Frame, Generator, Scene, Section, Sheet, Skin, Source};
use crate::seconds::{Seconds, timed};
use crate::simulation::{Chapter, Snapshot};

/// The steps that a count of states may take, which is about half a minute.
const THOROUGHLY: u64 = 2_000_000_000;
/// Reads a crease pattern, a mesh, a skeleton or a scene. The summary says what was mended or ignored, and
/// where a pattern has trouble, and how it can move with rigid panels.
///
/// An OBJ is read as a sheet if it can be one, and otherwise as a mesh.
pub fn info(path: impl AsRef<Path>) -> Result<Results, Error> {
    let mut results = read(path.as_ref())?;
    rigid::link(&mut results, false).map(|()| results)
}

/// Adds shapes of its sheet after the start.
fn add_frames(results: &mut Results, shapes: Vec<Vec<DVec3>>) -> Result<(), Error> {
    let (start, count) =
        (results.snapshot(0)?, if results.content == Content::Shapes { shapes.len() } else { 1 });
    (1..).zip(shapes).try_for_each(|(nth, sheet)| {
        results.frames.push(f64::from(nth) / count as f64, Snapshot { sheet, ..start.clone() }.pack())
    })
}

fn read(path: &Path) -> Result<Results, Error> {
    let mut loading = 0.0;
    let mut results = match Input::of(path) {
        Some(Input::Scene) => still(&timed(&mut loading, || Scene::load(path))?),
        Some(Input::Pattern) => of_sheet(PathBuf::from(path).into()),
        Some(Input::Mesh) if extension(path) == "obj" => {
            of_sheet(PathBuf::from(path).into()).or_else(|error: Error| {
                let mut results = still(&around_mesh(path, None))
                    .or_else(|_| of_skeleton(path))
                    .map_err(|_| Error::Input(error.to_string()))?;
                results.summary.notes.push(format!("it cannot be a sheet: {error}"));
                Ok(results)
            })
        }
        Some(Input::Skeleton) => of_skeleton(path),
        Some(Input::Mesh) => still(&around_mesh(path, None)),
        None => Err(Input::refusal(path, Input::ALL)),
    }?;
    let troubles = timed(&mut loading, || results.sheet().map(flexure_pattern::troubles));
    if let (Some(sheet), Some(troubles)) = (&mut results.summary.sheet, troubles) {
        sheet.troubles.extend(troubles);
        sheet.troubles.sort_by_key(|trouble| trouble.fault);
    }
    results.summary.seconds.read += loading;
    Ok(results)
}

/// As [`info`], and counts the orders that the layers of a sheet can have once it is folded.
pub fn states(path: impl AsRef<Path>) -> Result<Results, Error> {
    let (mut results, path) = (info(&path)?, path.as_ref());
    let model = results.model.clone();
    let sheet = model
        .sheet()
        .ok_or_else(|| Error::in_file(path, "only a sheet has layers; give a crease pattern"))?;
    let count = || {
        let mut pattern = sheet.pattern();
        pattern.direct_free_hinges()?;
        let state = pattern.folded()?;
        Ok(state.map(|state| LayerSummary::new(&sheet.surface, &state.layers, None, THOROUGHLY)))
    };
    let counted: Result<_, Refusal> = timed(&mut results.summary.seconds.solve, || rayon::scope(|_| count()));
    let counted = counted.map_err(|refusal| Error::in_file(path, refusal))?;
    results
        .summary
        .notes
        .extend(counted.is_none().then(|| "its angles agree on no shape, so it has no states".into()));
    results.summary.layers =
        Some(counted.unwrap_or(LayerSummary { states: Some("0".into()), ..LayerSummary::default() }));
    Ok(results)
}

/// The skeleton that a scene with this skin would use: the file's own, unless a `detail` is given or it
/// has none; or else one found in it.
pub fn skeleton(mesh: impl AsRef<Path>, detail: Option<f64>) -> Result<Results, Error> {
    skeleton_in(&around_mesh(mesh.as_ref(), detail))
}

/// The skeleton of a scene that has a frame or a skin.
pub fn skeleton_in(scene: &Scene) -> Result<Results, Error> {
    let mut results = still(scene)?;
    let nodes = results.skeleton().map(|skeleton| skeleton.nodes.clone());
    results.summary.frame.iter_mut().for_each(|frame| frame.node_positions.clone_from(&nodes));
    results.content = Content::Skeleton;
    Ok(results)
}

/// Generates a tessellation.
pub fn pattern(generator: Generator) -> Result<Results, Error> {
    of_sheet(generator.into())
}

fn terse() -> Scene {
    Scene { source: Source::terse(), ..Scene::default() }
}

fn of_sheet(sheet: Sheet) -> Result<Results, Error> {
    still(&Scene { sheet: Some(sheet), ..terse() })
}

fn around_mesh(path: &Path, detail: Option<f64>) -> Scene {
    let (skin, frame) =
        (Skin { file: Some(path.into()), ..Skin::default() }, Frame { detail, ..Frame::default() });
    Scene { skin: Some(skin), frame: Some(frame), ..terse() }
}

/// A skeleton file has no sections, so its beams are shown as hairs.
fn of_skeleton(path: &Path) -> Result<Results, Error> {
    let section = Some(Each(vec![Section { circle: Some(1e-20), ..Section::default() }]));
    let frame = Some(Frame { file: Some(path.into()), section, ..Frame::default() });
    let mut results = still(&Scene { frame, ..terse() })?;
    results.summary.frame.iter_mut().for_each(|frame| frame.mass = 0.0);
    Ok(results)
}

/// A scene as it starts, with no analysis run.
pub fn still(scene: &Scene) -> Result<Results, Error> {
    let mut seconds = Seconds::default();
    let (model, _) = rayon::scope(|_| Model::new(scene, (Cut::Shown, None), None, &mut seconds))
        .map_err(|fault| scene.source.error(fault))?;
    let (state, sheet) = (model.rig.as_ref().map(|rig| State::at_rest(&rig.elements)), model.sheet());
    let start =
        Snapshot::at_rest(&model, sheet.map_or(Vec::new(), |sheet| sheet.surface.positions.clone()), state);
    let chapter = timed(&mut seconds.setup, || Chapter::shown(scene, &model))?;
    let mut results = Results::new(Arc::new(model), scene, vec![chapter], &Keep::default(), seconds);
    results.frames.push(0.0, start.pack()).map(|()| results)
}
