//! A scene with its files read, its selections made and its numbers checked.

use std::sync::Arc;

use flexure_frame::Loading;
use flexure_solver::Spring;
use glam::DVec3;

use crate::drive::Actions;
use crate::scene::{Fault, Scene};
use crate::select::Places;
use crate::sheet::Sheet;
use crate::structure::Structure;
use crate::summary::{Seconds, Summary, timed};

pub(crate) enum Body {
    Sheet(Box<Sheet>),
    Frame(Box<Structure>),
}

pub(crate) struct Model {
    pub body: Body,
    /// Those of its first stage.
    pub actions: Arc<Actions>,
    pub gravity: DVec3,
}

impl Model {
    /// Also gives a sheet's springs. A skin is bound only if the model `moves`.
    pub fn new(scene: &Scene, moves: bool, seconds: &mut Seconds) -> Result<(Self, Vec<Spring>), Fault> {
        scene.check()?;
        let mut springs = Vec::new();
        let body = match &scene.sheet {
            Some(table) => {
                let mut sheet = Box::new(timed(&mut seconds.read, || Sheet::of_scene(table, scene))?);
                if let Some(table) = table.springs {
                    let network = timed(&mut seconds.setup, || table.model().springs(&sheet.surface));
                    (springs, sheet.springs) = (network.0, Some(network.1));
                }
                Body::Sheet(sheet)
            }
            None if scene.frame.is_some() || scene.skin.is_some() => {
                Body::Frame(Box::new(Structure::new(scene, moves, seconds)?))
            }
            None => {
                return Err(Fault::new(
                    "",
                    "there is nothing to simulate; add a [sheet], [frame] or [skin] table",
                ));
            }
        };
        let actions = timed(&mut seconds.setup, || {
            let places = Places::of(&body);
            Actions::new(&scene.first_plan(), &places, &places).map(Arc::new)
        })?;
        Ok((Self { body, actions, gravity: scene.gravity }, springs))
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        if let Body::Sheet(sheet) = &self.body { Some(sheet) } else { None }
    }

    pub fn structure(&self) -> Option<&Structure> {
        if let Body::Frame(structure) = &self.body { Some(structure) } else { None }
    }

    pub fn loading(&self) -> Loading<'_> {
        Loading {
            held: &self.actions.held,
            drive: &*self.actions,
            gravity: self.gravity,
            corners: &self.actions.corners,
        }
    }

    /// Against gravity; or else a flat pattern's front, or as the skin's format has it, or z.
    pub fn up(&self) -> DVec3 {
        let skin = self.structure().and_then(|structure| structure.skin.as_ref());
        let own = || self.sheet().and_then(|sheet| sheet.surface.front()).or(skin.map(|skin| skin.up()));
        (-self.gravity).try_normalize().or_else(own).unwrap_or(DVec3::Z)
    }

    pub fn summary(&self, seconds: Seconds) -> Summary {
        let notes = match &self.body {
            Body::Sheet(sheet) => sheet.notes.clone(),
            Body::Frame(structure) => structure.notes.clone(),
        };
        Summary {
            sheet: self.sheet().map(Sheet::summary),
            frame: self.structure().map(Structure::summary),
            run: None,
            notes,
            seconds,
        }
    }
}
