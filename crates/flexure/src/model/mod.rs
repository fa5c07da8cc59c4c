//! A scene with its files read and its numbers checked. Nothing in it changes as the scene runs.

mod input;
mod rig;
mod select;
mod sheet;
mod sites;
mod skin;
mod structure;

use std::sync::Arc;

use flexure_solver::Spring;
use glam::DVec3;
pub(crate) use input::companion;
pub use input::{Input, buffers_of};
pub(crate) use rig::Rig;
pub(crate) use sheet::Sheet;
pub(crate) use sites::{Dof, Sites};
pub(crate) use skin::Skin;
pub(crate) use structure::Structure;

use crate::scene::{Fault, Scene};
use crate::seconds::{Seconds, timed};

/// How finely a frame is cut into elements.
pub(crate) enum Cut {
    /// Not at all, since it is only shown. Nor is its skin bound.
    Shown,
    /// Into about this many across the whole.
    Across(f64),
    /// Into so many to a metre, for each beam.
    Densities(Vec<f64>),
}

/// It has a sheet, a structure or both.
pub(crate) struct Model {
    pub sheet: Option<Sheet>,
    pub structure: Option<Arc<Structure>>,
    /// Those that a structure with a skin was made from, as text.
    tables: String,
    /// The structure's elements.
    pub rig: Option<Rig>,
    pub gravity: DVec3,
    /// In all stages.
    pub obstacles: usize,
    pub cords: usize,
}

impl Model {
    /// Also gives a sheet's springs. The structure of an `earlier` model is used again if its tables are the same.
    pub fn new(
        scene: &Scene,
        cut: Cut,
        earlier: Option<&Self>,
        seconds: &mut Seconds,
    ) -> Result<(Self, Vec<Spring>), Fault> {
        scene.check()?;
        let (mut springs, mut sheet) = (Vec::new(), None);
        if let Some(table) = &scene.sheet {
            let sheet = sheet.insert(timed(&mut seconds.read, || Sheet::of_scene(table, scene))?);
            if let Some(table) = table.springs {
                let network = timed(&mut seconds.setup, || table.model().springs(&sheet.surface));
                (springs, sheet.springs) = (network.0, Some(network.1));
            }
        }
        let has_frame = scene.frame.is_some() || scene.skin.is_some();
        if !has_frame && sheet.is_none() {
            return Err(Fault::new(
                "",
                "there is nothing to simulate; add a [sheet], [frame] or [skin] table",
            ));
        }
        let tables =
            if scene.skin.is_some() { format!("{:?}", (&scene.frame, &scene.skin)) } else { String::new() };
        let same = earlier.filter(|earlier| !tables.is_empty() && earlier.tables == tables);
        let structure = match same.and_then(|earlier| earlier.structure.clone()) {
            None if has_frame => {
                Some(Arc::new(Structure::new(scene, sheet.as_ref(), !matches!(cut, Cut::Shown), seconds)?))
            }
            found => found,
        };
        let rig = structure.as_ref().map(|structure| {
            let frame = &structure.frame;
            let densities = match cut {
                Cut::Shown => vec![0.0; frame.beams.len()],
                Cut::Across(count) => vec![count / frame.size(); frame.beams.len()],
                Cut::Densities(densities) => densities,
            };
            timed(&mut seconds.setup, || Rig::new(frame, sheet.as_ref(), densities))
        });
        let (obstacles, cords) = (scene.all_obstacles().count(), scene.all_cords().count());
        Ok((Self { sheet, structure, tables, rig, gravity: scene.gravity, obstacles, cords }, springs))
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        self.sheet.as_ref()
    }

    pub fn structure(&self) -> Option<&Structure> {
        self.structure.as_deref()
    }

    /// The vertex that a node is pinned to, if any. `sheet` says how the vertices are joined by now.
    pub fn pin(&self, node: u32, sheet: Option<&Sheet>) -> Option<u32> {
        Some(sheet?.leaders[self.rig.as_ref()?.vertices[node as usize]? as usize])
    }

    /// Against gravity; or else a flat pattern's front, or as the skin's format has it, or z.
    pub fn up(&self) -> DVec3 {
        let skin = self.structure().and_then(|structure| structure.skin.as_ref());
        let own = || self.sheet().and_then(|sheet| sheet.surface.front()).or(skin.map(|skin| skin.up()));
        (-self.gravity).try_normalize().or_else(own).unwrap_or(DVec3::Z)
    }
}
