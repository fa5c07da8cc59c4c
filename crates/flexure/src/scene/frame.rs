//! The tables of frames and skins.

use std::path::PathBuf;

use glam::DVec3;
use serde::Deserialize;

use super::check::{Checked, elastic, not_negative, require, vectors};
use super::{Each, Fault, Geometry, Joints, Material, Scene, Section, Shape, values};

const DETAILS: std::ops::RangeInclusive<f64> = 0.1..=10.0;

/// Beams joined at nodes. With neither `nodes` nor `file`, they come from the skin.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Frame {
    /// Their positions.
    pub nodes: Option<Vec<DVec3>>,
    /// Vertices of the sheet that are nodes too. They are numbered after `nodes`.
    pub vertices: Option<Vec<u32>>,
    /// The nodes at the start and end of each.
    pub beams: Option<Vec<[u32; 2]>>,
    /// A skeleton as OBJ lines, TGF or a glTF skin, in the same units as the skin's file.
    pub file: Option<PathBuf>,
    /// Finds a skeleton in the skin at this detail, even if the skin has its own. Default: 1.
    pub detail: Option<f64>,
    /// A beam's x runs along it, y = up × x, and z = x × y. Default: z, or with sections from the skin
    /// their own axes.
    #[serde(deserialize_with = "values::each")]
    pub up: Option<Each<DVec3>>,
    /// Default: measured from the skin.
    #[serde(deserialize_with = "values::tables")]
    pub section: Option<Each<Section>>,
    /// Default: rubber.
    #[serde(deserialize_with = "values::tables")]
    pub material: Option<Each<Material>>,
    /// Coulomb's coefficient of the beams on each other and on a sheet. Default: 0.3.
    pub friction: Option<f64>,
    /// Whether the beams in a skin are stiff bones between joints with limits. Default: if they are a glTF's own joints.
    pub bones: Option<bool>,
}

/// A mesh that a frame carries.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skin {
    /// An OBJ, STL, PLY, OFF, glTF or GLB file, relative to the scene file.
    pub file: Option<PathBuf>,
    /// A built-in mesh, in place of a file.
    pub shape: Option<Shape>,
    /// Scales the mesh so that its longest side is this long.
    pub size: Option<f64>,
    /// Whether a mesh with no skeleton is solved as a solid, or on the beams that are found in it. Default: as a solid.
    pub solid: Option<bool>,
    /// Default: Hermite.
    pub joints: Joints,
    /// The name of an animation in a glTF, which drives its bones.
    pub clip: Option<String>,
    /// The joints that swing about the clip's pose, each with all beyond it. Default: limbs with no twin, such as a tail, and
    /// what the clip leaves still.
    pub loose: Option<Vec<String>>,
}

impl Frame {
    /// The ends of the beams that it lists, among a sheet's `vertices`. Any that are not there are left out.
    pub(crate) fn lines(&self, vertices: &[DVec3]) -> Vec<[DVec3; 2]> {
        let on_sheet = self.vertices.iter().flatten().map_while(|&vertex| vertices.get(vertex as usize));
        let nodes = Vec::from_iter(self.nodes.iter().flatten().chain(on_sheet));
        let ends = |&[a, b]: &[u32; 2]| Some([**nodes.get(a as usize)?, **nodes.get(b as usize)?]);
        self.beams.iter().flatten().filter_map(ends).collect()
    }
}

impl<T> Each<T> {
    /// Applies a check to each value, and places its fault.
    pub(crate) fn try_map<U>(
        &self,
        key: &str,
        check: impl Fn(&T) -> Result<U, Fault>,
    ) -> Result<Each<U>, Fault> {
        let place = |i: usize| if self.0.len() > 1 { format!("{key}.{i}") } else { key.into() };
        self.0
            .iter()
            .enumerate()
            .map(|(i, value)| check(value).map_err(|fault| fault.under(place(i))))
            .collect::<Result<_, _>>()
            .map(Each)
    }
}

impl Frame {
    pub(super) fn check(&self) -> Checked {
        let is_listed = self.nodes.is_some() || self.vertices.is_some();
        require(is_listed || self.beams.is_none(), "beams", "needs `nodes`; list them too")?;
        require(self.beams.is_some() || !is_listed, "nodes", "needs `beams`; list them too")?;
        require(!is_listed || self.file.is_none(), "file", "takes the place of `nodes`; keep one of them")?;
        for (i, node) in self
            .nodes
            .iter()
            .flatten()
            .enumerate()
            .filter(|(_, node)| !node.abs().cmple(DVec3::splat(1e30)).all())
        {
            vectors(&format!("nodes.{i}"), [node])?;
        }
        if let Some(detail) = self.detail {
            require(DETAILS.contains(&detail), "detail", "must be from 0.1 to 10")?;
            require(
                self.nodes.is_none() && self.file.is_none(),
                "detail",
                "is for a skeleton found in the skin; remove it",
            )?;
        }
        for up in self.up.iter().flat_map(|ups| &ups.0) {
            vectors("up", [up])?;
            require(*up != DVec3::ZERO, "up", "is zero; give a direction")?;
        }
        self.friction.iter().try_for_each(|&friction| not_negative("friction", friction))?;
        let check = |material: &Material| elastic(material.young, material.poisson, material.density);
        self.material.iter().try_for_each(|materials| materials.try_map("material", check).map(drop))
    }
}

impl Scene {
    /// Whether every stage is in exact geometry, as limits need.
    pub(crate) fn is_exact(&self) -> bool {
        self.plans().iter().all(|plan| plan.analysis.geometry() == Geometry::Exact)
    }

    pub(super) fn check_character(&self) -> Checked {
        let bones = self.frame.as_ref().and_then(|frame| frame.bones);
        if bones == Some(true) {
            require(self.skin.is_some(), "frame.bones", "are for a [skin]; give a bare frame a [[joint]]")?;
            require(
                self.is_exact(),
                "frame.bones",
                r#"have limits, which are not linear; use the "exact" geometry"#,
            )?;
        }
        let Some(skin) = &self.skin else { return Ok(()) };
        if skin.clip.is_none() {
            return require(skin.loose.is_none(), "skin.loose", "is for a `clip`; name one, or remove this");
        }
        require(bones != Some(false), "skin.clip", "drives bones; remove `frame.bones = false`")?;
        require(self.is_exact(), "skin.clip", r#"needs the "exact" geometry"#)
    }
}
