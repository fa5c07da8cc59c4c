//! A scene with its files read and its numbers checked. Nothing in it changes as the scene runs.

mod character;
mod filling;
mod grips;
mod input;
mod joints;
mod performance;
mod rig;
mod select;
mod sheet;
mod sites;
mod skin;
mod structure;

use std::sync::Arc;

pub(crate) use filling::Filling;
use flexure_frame::Elements;
use flexure_solid::Posed;
use flexure_solver::Spring;
use glam::DVec3;
pub(crate) use grips::Grips;
pub(crate) use input::companion;
pub use input::{Input, buffers_of};
pub(crate) use performance::Performance;
pub(crate) use rig::Rig;
pub(crate) use sheet::{Fitted, Indicator, Sheet};
pub(crate) use sites::{Dof, Sites};
pub(crate) use skin::Skin;
pub(crate) use structure::Structure;

use crate::scene::{self, Fault, Plan, Scene};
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
    pub supports: usize,
    /// Whether a stage finds the stresses of a sheet's material.
    pub has_stresses: bool,
}

impl Model {
    /// Also gives a sheet's springs. Its `sheet` is read unless it is given. The structure of an `earlier` model is
    /// used again if its tables are the same.
    pub fn new(
        scene: &Scene,
        (cut, mut sheet): (Cut, Option<Sheet>),
        earlier: Option<&Self>,
        seconds: &mut Seconds,
    ) -> Result<(Self, Vec<Spring>), Fault> {
        scene.check()?;
        let (mut springs, is_shown) = (Vec::new(), matches!(cut, Cut::Shown));
        if let Some(table) = scene.sheet.as_ref().filter(|_| sheet.is_none()) {
            let read = timed(&mut seconds.read, || Sheet::of_scene(table, scene))?;
            let sheet = sheet.insert(timed(&mut seconds.setup, || read.meshed(scene, is_shown))?);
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
        let tables = if scene.skin.is_some() {
            let skin = scene.skin.clone().map(|own| scene::Skin { solid: None, ..own });
            format!("{:?}", (&scene.frame, skin, &scene.joints, filling::boxes(scene), scene.is_exact()))
        } else {
            String::new()
        };
        let same = earlier.filter(|earlier| !tables.is_empty() && earlier.tables == tables);
        let structure = match same.and_then(|earlier| earlier.structure.clone()) {
            None if has_frame => Some(Arc::new(Structure::new(scene, sheet.as_ref(), !is_shown, seconds)?)),
            found => found,
        };
        let rig = structure.as_ref().map(|structure| {
            let frame = &structure.frame;
            let densities = match cut {
                Cut::Shown => vec![0.0; frame.beams.len()],
                Cut::Across(count) => vec![count / frame.size(); frame.beams.len()],
                Cut::Densities(densities) => densities,
            };
            timed(&mut seconds.setup, || Rig::new(scene, structure, sheet.as_ref(), densities))
        });
        let (obstacles, cords) = (scene.all_obstacles().count(), scene.all_cords().count());
        let has_stresses = !is_shown && scene.has_material() && scene.plans().iter().any(Plan::is_physical);
        let (gravity, supports) = (scene.gravity, scene.all_supports().count());
        Ok((
            Self { sheet, structure, tables, rig, gravity, obstacles, cords, supports, has_stresses },
            springs,
        ))
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        self.sheet.as_ref()
    }

    pub fn fitted(&self) -> Option<&Fitted> {
        self.sheet()?.fitted.as_deref()
    }

    /// Those of its frame, as a [`Cut`] gives them.
    pub fn densities(&self) -> Vec<f64> {
        self.rig.as_ref().map_or(Vec::new(), |rig| rig.densities.clone())
    }

    pub fn elements(&self) -> Option<&Elements> {
        self.rig.as_ref().map(|rig| &rig.elements)
    }

    /// If its skin is a solid: that, and the grips on it.
    pub fn solid(&self) -> Option<(&Filling, &Grips)> {
        self.structure()?.filling.as_ref().zip(self.rig.as_ref()?.grips.as_ref())
    }

    /// That solid in a state of its nodes. Their rotations count unless the theory `is_linear`.
    pub fn posed(&self, [positions, rotations]: [&[DVec3]; 2], is_linear: bool) -> Option<Posed<'_>> {
        let (Filling { solid, .. }, Grips { grips, .. }) = self.solid()?;
        Some(solid.posed(
            &positions[grips.len() + solid.elements()..],
            (!is_linear).then_some(&rotations[grips.len()..]),
        ))
    }

    pub fn structure(&self) -> Option<&Structure> {
        self.structure.as_deref()
    }

    /// If so, its beams stay about straight, and never need a finer cut.
    pub fn has_bones(&self) -> bool {
        self.structure().and_then(|own| own.skin.as_ref()).is_some_and(|skin| skin.character.has_bones)
    }

    /// The clip that drives it, if one does.
    pub fn performance(&self) -> Option<&Performance> {
        self.structure()?.skin.as_ref()?.character.performance.as_ref()
    }

    /// The vertex that a node is pinned to, if any. `sheet` says how the vertices are joined by now.
    fn pin(&self, node: u32, sheet: Option<&Sheet>) -> Option<u32> {
        Some(sheet?.leaders[self.rig.as_ref()?.vertices[node as usize]? as usize])
    }

    /// What a node's position is: its own, that of the node that it turns on, or a vertex.
    pub fn position_of(&self, node: u32, sheet: Option<&Sheet>) -> Dof {
        let leader = self.elements().map_or(node, |own| own.leader(node));
        self.pin(leader, sheet).map_or(Dof::Node(leader), Dof::Vertex)
    }

    /// Against gravity; or else a fitted surface's axis, a flat pattern's front, or as the skin's format has it, or z.
    pub fn up(&self) -> DVec3 {
        let skin = self.structure().and_then(|structure| structure.skin.as_ref());
        let own = || {
            self.sheet().and_then(|sheet| sheet.up.or(sheet.surface.front())).or(skin.map(|skin| skin.up()))
        };
        (-self.gravity).try_normalize().or_else(own).unwrap_or(DVec3::Z)
    }
}
