//! A scene with its files read, its selections made and its numbers checked.

use std::sync::Arc;

use flexure_frame::Loading;
use flexure_geometry::Surface;
use flexure_solver::Spring;
use glam::DVec3;

use crate::drive::Actions;
use crate::rig::Rig;
use crate::scene::{Fault, Panels, Scene};
use crate::select::Sites;
use crate::sheet::Sheet;
use crate::structure::Structure;
use crate::summary::{Seconds, Summary, timed};

/// It has a sheet, a structure or both.
///
/// The solver's blocks are the sheet's vertices, its plates' slopes, a position and a rotation for each node,
/// and then a stage's obstacles.
pub(crate) struct Model {
    pub sheet: Option<Sheet>,
    pub structure: Option<Arc<Structure>>,
    /// Those that a structure with a skin was made from, as text.
    tables: String,
    /// The structure's elements, if the scene is stepped.
    pub rig: Option<Rig>,
    /// The first block that is not the sheet's.
    pub first_node: u32,
    /// Those of its first stage.
    pub actions: Arc<Actions>,
    pub gravity: DVec3,
    /// In all stages.
    pub obstacles: usize,
    pub cords: usize,
}

impl Model {
    /// Also gives a sheet's springs. A skin is bound only if the model `moves`. The structure of an
    /// `earlier` model is used again if its tables are the same.
    pub fn new(
        scene: &Scene,
        moves: bool,
        earlier: Option<&Self>,
        seconds: &mut Seconds,
    ) -> Result<(Self, Vec<Spring>), Fault> {
        scene.check()?;
        let (mut springs, mut sheet, mut first_node) = (Vec::new(), None, 0);
        if let Some(table) = &scene.sheet {
            let sheet = sheet.insert(timed(&mut seconds.read, || Sheet::of_scene(table, scene))?);
            if let Some(table) = table.springs {
                let network = timed(&mut seconds.setup, || table.model().springs(&sheet.surface));
                (springs, sheet.springs) = (network.0, Some(network.1));
            }
            let has_slopes = table.springs.is_none() && table.panels == Panels::Plates;
            first_node =
                sheet.surface.positions.len() + usize::from(has_slopes) * sheet.surface.triangles.len();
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
            None if has_frame => Some(Arc::new(Structure::new(scene, sheet.as_ref(), moves, seconds)?)),
            found => found,
        };
        let model =
            timed(&mut seconds.setup, || Self::of(scene, sheet, (structure, tables), first_node as u32))?;
        Ok((model, springs))
    }

    fn of(
        scene: &Scene,
        sheet: Option<Sheet>,
        (structure, tables): (Option<Arc<Structure>>, String),
        first_node: u32,
    ) -> Result<Self, Fault> {
        let stepped = structure.as_ref().filter(|_| scene.is_stepped());
        let mut model = Self {
            rig: stepped.map(|structure| Rig::new(&structure.frame, sheet.as_ref())),
            sheet,
            structure,
            tables,
            first_node,
            actions: Arc::default(),
            gravity: scene.gravity,
            obstacles: scene.all_obstacles().count(),
            cords: scene.all_cords().count(),
        };
        let sites = Sites::at_start(&model);
        model.actions = Arc::new(Actions::new(scene, &scene.first_plan(), &sites, &sites)?);
        Ok(model)
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        self.sheet.as_ref()
    }

    pub fn structure(&self) -> Option<&Structure> {
        self.structure.as_deref()
    }

    /// The blocks of a node's position and rotation. `sheet` says how its vertices are joined by now.
    pub fn blocks_of(&self, node: u32, sheet: Option<&Sheet>) -> [u32; 2] {
        let vertex = self.rig.as_ref().and_then(|rig| rig.vertices[node as usize]).zip(sheet);
        let own = self.first_node + 2 * node;
        [vertex.map_or(own, |(vertex, sheet)| sheet.leaders[vertex as usize]), own + 1]
    }

    /// Where a block is, in the user's terms.
    pub fn describe(&self, block: u32) -> String {
        match (
            block.checked_sub(self.first_node).zip(self.rig.as_ref()),
            self.sheet().map(|sheet| &sheet.surface),
        ) {
            (Some((block, rig)), _) => rig.elements.describe(block),
            (None, surface) => {
                let corner = |surface: &Surface| {
                    Some(surface.triangles.get((block as usize).checked_sub(surface.positions.len())?)?[0])
                };
                format!("at vertex {}", surface.and_then(corner).unwrap_or(block))
            }
        }
    }

    /// How many blocks come before any obstacle's.
    pub fn blocks(&self) -> usize {
        let frame =
            self.rig.as_ref().map(|rig| &rig.elements.fine).or(self.structure().map(|own| &own.frame));
        self.first_node as usize + frame.map_or(0, |frame| 2 * frame.skeleton.nodes.len())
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
        let mut notes = self.sheet().map_or(Vec::new(), |sheet| sheet.notes.clone());
        notes.extend(self.structure().iter().flat_map(|structure| structure.notes.clone()));
        if let (Some(rig), Some(_)) = (&self.rig, &self.sheet) {
            notes.push(format!(
                "vertices at which the frame is joined to the sheet: {}",
                rig.vertices.iter().flatten().count()
            ));
        }
        Summary {
            sheet: self.sheet().map(Sheet::summary),
            frame: self.structure().map(|structure| structure.summary(self.sheet.is_none())),
            run: None,
            layers: None,
            notes,
            seconds,
        }
    }
}
