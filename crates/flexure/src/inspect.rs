//! The jobs that simulate nothing, and give [`Results`] of one frame.

use std::path::Path;
use std::sync::Arc;

use flexure_frame::{Elements, State};

use crate::error::extension;
use crate::frames::Frames;
use crate::model::{Body, Model};
use crate::results::{Content, Record};
use crate::scene::{Each, Frame, Section, Skin, Waterbomb};
use crate::sheet::Sheet;
use crate::summary::timed;
use crate::{Error, Results, Scene, Seconds};

/// Reads a sheet, a mesh, a skeleton or a scene. The summary says what was mended or ignored.
///
/// An OBJ is read as a sheet if it can be one, and otherwise as a mesh.
pub fn info(path: impl AsRef<Path>) -> Result<Results, Error> {
    let (path, mut seconds) = (path.as_ref(), Seconds::default());
    let mut as_sheet = || {
        let sheet = timed(&mut seconds.read, || Sheet::read(path, None))?;
        let mut results = still(Model::bare(Body::Sheet(Box::new(sheet))), &Scene::default(), seconds)?;
        results.inputs.push(path.into());
        Ok(results)
    };
    match extension(path).as_str() {
        "toml" => of_scene(&timed(&mut seconds.read, || Scene::load(path))?, seconds, |scene, fault| {
            scene.source.error(fault)
        }),
        "fold" => as_sheet(),
        "obj" => as_sheet().or_else(|error: Error| {
            let mut results = of_mesh(path, None)
                .or_else(|_| of_skeleton(path))
                .map_err(|_| Error::Input(error.to_string()))?;
            results.summary.notes.push(format!("it cannot be a sheet: {error}"));
            Ok(results)
        }),
        "tgf" => of_skeleton(path),
        "stl" | "ply" | "off" | "gltf" | "glb" => of_mesh(path, None),
        _ => Err(Error::in_file(
            path,
            "unknown kind of file; give a .toml, .fold, .obj, .stl, .ply, .off, .gltf, .glb or .tgf",
        )),
    }
}

/// The skeleton that a scene with this skin would use: the file's own, unless a `detail` is given or it
/// has none; or else one found in it.
pub fn skeleton(mesh: impl AsRef<Path>, detail: Option<f64>) -> Result<Results, Error> {
    let mut results = of_mesh(mesh.as_ref(), detail)?;
    let nodes = results.skeleton().map(|skeleton| skeleton.nodes.clone());
    results.summary.frame.iter_mut().for_each(|frame| frame.node_positions.clone_from(&nodes));
    results.content = Content::Skeleton;
    Ok(results)
}

/// Generates a waterbomb sheet.
pub fn pattern(waterbomb: &Waterbomb) -> Result<Results, Error> {
    let mut seconds = Seconds::default();
    let sheet = timed(&mut seconds.read, || Sheet::generate(waterbomb, None))
        .map_err(|fault| Error::Input(fault.problem))?;
    still(Model::bare(Body::Sheet(Box::new(sheet))), &Scene::default(), seconds)
}

fn of_mesh(path: &Path, detail: Option<f64>) -> Result<Results, Error> {
    let (skin, frame) =
        (Skin { file: Some(path.into()), ..Skin::default() }, Frame { detail, ..Frame::default() });
    of_scene(
        &Scene { skin: Some(skin), frame: Some(frame), ..Scene::default() },
        Seconds::default(),
        |_, fault| Error::Input(fault.problem),
    )
}

/// A skeleton file has no sections, so its beams are shown as hairs.
fn of_skeleton(path: &Path) -> Result<Results, Error> {
    let section = Some(Each(vec![Section { circle: Some(1e-20), ..Section::default() }]));
    let frame = Some(Frame { file: Some(path.into()), section, ..Frame::default() });
    let mut results = of_scene(&Scene { frame, ..Scene::default() }, Seconds::default(), |_, fault| {
        Error::Input(fault.problem)
    })?;
    results.summary.frame.iter_mut().for_each(|frame| frame.mass = 0.0);
    Ok(results)
}

fn of_scene(
    scene: &Scene,
    mut seconds: Seconds,
    explain: fn(&Scene, crate::scene::Fault) -> Error,
) -> Result<Results, Error> {
    let (model, _) =
        rayon::scope(|_| Model::new(scene, false, &mut seconds)).map_err(|fault| explain(scene, fault))?;
    still(model, scene, seconds)
}

fn still(model: Model, scene: &Scene, seconds: Seconds) -> Result<Results, Error> {
    let mut record = Record { seconds, ..Record::new(Frames::new(std::env::temp_dir())) };
    match &model.body {
        Body::Sheet(sheet) => record.frames.push(0.0, sheet.surface.positions.iter().copied())?,
        Body::Frame(structure) => {
            record.elements = Elements::even(&structure.frame, 0);
            record.frames.push(0.0, State::at_rest(&record.elements).pack())?;
        }
    }
    Ok(Results::new(Arc::new(model), record, scene))
}
