//! The tables of sheets.

use std::path::PathBuf;

use glam::DVec3;
use serde::Deserialize;

use super::check::{Checked, finite, not_negative, positive, require, vectors};
use super::{
    Amount, Bending, Design, Generator, Kresling, Miura, Panels, Resch, SheetMaterial, Side, SquareTwist,
    Waterbomb, Yoshimura, selecting, values,
};

const MOST_REFINEMENTS: usize = 10;

/// A sheet's shape, from a file, one generator or a design, and its mechanics.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "the generators' types say it")]
pub struct Sheet {
    /// A crease pattern or a mesh, relative to the scene file. Its shape is the start and the rest shape.
    pub file: Option<PathBuf>,
    /// The text of an SVG pattern, in place of a file.
    pub svg: Option<String>,
    pub waterbomb: Option<Waterbomb>,
    pub miura: Option<Miura>,
    pub yoshimura: Option<Yoshimura>,
    pub kresling: Option<Kresling>,
    pub resch: Option<Resch>,
    #[serde(rename = "square-twist")]
    pub square_twist: Option<SquareTwist>,
    pub design: Option<Design>,
    /// Scales the sheet, or a design's surface, so that its longest side is this long.
    pub size: Option<f64>,
    /// Points of a drawing that are within this share of its diagonal are one. Default: judged from its lines.
    pub tolerance: Option<f64>,
    /// The relative error that the program's own mesh may leave. Default: 0.05.
    pub accuracy: Option<f64>,
    /// Fixes the mesh: each triangle is cut into four, this many times.
    pub refine: Option<usize>,
    /// An edge that the file does not describe is a crease if it is folded by more than this many degrees.
    /// Default: 20, or with springs any at all.
    pub sharp: Option<f64>,
    /// The mass-spring model.
    pub springs: Option<Springs>,
    /// A real material. With neither, the sheet is office paper.
    #[serde(deserialize_with = "values::material")]
    pub material: Option<SheetMaterial>,
    /// Fixes the mesh too, and says how a material's flat triangles bend. Default with `refine`: as plates.
    pub panels: Option<Panels>,
    /// Coulomb's coefficient of the sheet on itself, except while it is folded. Default: 0.3.
    pub friction: Option<f64>,
}

/// Masses at the vertices, and springs between them. Stiffnesses are in N/m.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Springs {
    /// In total, shared equally by the vertices.
    pub mass: f64,
    /// Of the spring along each edge.
    pub stretch: f64,
    /// Of the spring across each inner edge. Default: none.
    #[serde(default, deserialize_with = "values::bending")]
    pub bending: Bending,
    /// Of the springs across each inner vertex. Default: none.
    #[serde(default)]
    pub across: f64,
    /// For contact, in metres. Default: a thousandth of the sheet's longest side.
    pub thickness: Option<f64>,
}

/// Which way a crease folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Direction {
    Mountain,
    Valley,
    Unassigned,
}

selecting! {
    /// Sets something for the creases that are selected, or for all. It selects on the sheet as it starts.
    Crease {
        /// Selects those between pairs of vertices.
        pub edges: Option<Vec<[u32; 2]>>,
        /// Keeps only those that fold this way.
        pub assignment: Option<Direction>,
        /// Keeps only those in this group: a layer of an SVG, or a family of a generator.
        pub group: Option<String>,
        /// In N·m per radian per metre; 0 for a free hinge.
        pub stiffness: Option<f64>,
        /// Their full fold, in degrees. With `edges` or `line`, it makes creases of edges inside panels.
        pub angle: Option<f64>,
        /// Their target, as a share of that. A single value is reached at the end.
        pub amount: Option<Amount>,
    }
}

selecting! {
    /// Makes the faces that are selected rigid. `near` selects a whole panel.
    Rigid {}
}

selecting! {
    /// Gives the faces that are selected another material. `near` selects a whole panel.
    Panel {
        /// A preset, or constants in place of the sheet's.
        #[serde(deserialize_with = "values::material")]
        pub material: Option<SheetMaterial>,
    }
}

/// The space inside a sheet, with a flat lid on each opening. With neither `added` nor `pressure`, air is sealed in it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cavity {
    /// The volume that is pumped in, in m³. A single value is reached at the end.
    pub added: Option<Amount>,
    /// Its pressure above that outside, in pascals, as for a load.
    pub pressure: Option<Amount>,
    /// The pressure of the air that is sealed in, and of that outside. Default: 101,325 Pa.
    pub air: Option<f64>,
    /// The volume of a rigid chamber that is sealed with it, in m³. Default: 0.
    pub chamber: Option<f64>,
}

/// Two borders to draw together and join. One of `sides`, `lines` and `vertices` pairs their vertices, on
/// the sheet as it starts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seam {
    /// Two opposite sides.
    pub sides: Option<[Side; 2]>,
    /// Two straight lines, each from the end that meets the other's first.
    pub lines: Option<[[DVec3; 2]; 2]>,
    /// Pairs of indices.
    pub vertices: Option<Vec<[u32; 2]>>,
    /// Of the crease that it becomes, which is at rest as it closes. Default: the material's.
    pub stiffness: Option<f64>,
}

impl From<Generator> for Sheet {
    fn from(generator: Generator) -> Self {
        let mut sheet = Self::default();
        match generator {
            Generator::Waterbomb(pattern) => sheet.waterbomb = Some(pattern),
            Generator::Miura(pattern) => sheet.miura = Some(pattern),
            Generator::Yoshimura(pattern) => sheet.yoshimura = Some(pattern),
            Generator::Kresling(pattern) => sheet.kresling = Some(pattern),
            Generator::Resch(pattern) => sheet.resch = Some(pattern),
            Generator::SquareTwist(pattern) => sheet.square_twist = Some(pattern),
        }
        sheet
    }
}

impl From<PathBuf> for Sheet {
    fn from(file: PathBuf) -> Self {
        Self { file: Some(file), ..Self::default() }
    }
}

impl Sheet {
    pub(crate) fn generators(&self) -> Vec<Generator> {
        let tables = [
            self.waterbomb.map(Generator::Waterbomb),
            self.miura.map(Generator::Miura),
            self.yoshimura.map(Generator::Yoshimura),
            self.kresling.map(Generator::Kresling),
            self.resch.map(Generator::Resch),
            self.square_twist.map(Generator::SquareTwist),
        ];
        tables.into_iter().flatten().collect()
    }

    /// Whether it leaves its mesh to the program.
    pub(crate) fn is_adaptive(&self) -> bool {
        self.refine.is_none() && self.panels.is_none() && self.springs.is_none()
    }

    pub(super) fn check(&self) -> Checked {
        self.size.iter().try_for_each(|&size| positive("size", size, "the longest side in metres"))?;
        self.friction.iter().try_for_each(|&friction| not_negative("friction", friction))?;
        require(
            self.tolerance.is_none_or(|tolerance| (1e-9..=0.1).contains(&tolerance)),
            "tolerance",
            "must be from 1e-9 to 0.1; it is a share of the drawing's diagonal",
        )?;
        require(self.refine <= Some(MOST_REFINEMENTS), "refine", "must be from 0 to 10")?;
        require(
            self.sharp.is_none_or(|sharp| (0.0..=180.0).contains(&sharp)),
            "sharp",
            "must be from 0 to 180 degrees",
        )?;
        if let Some(accuracy) = self.accuracy {
            require(
                (1e-4..=0.5).contains(&accuracy),
                "accuracy",
                "must be from 0.0001 to 0.5; it is a share, and not a percentage",
            )?;
            require(
                self.is_adaptive(),
                "accuracy",
                "is for a mesh that the program chooses; leave out `refine`, `panels` and `springs`",
            )?;
        }
        if let Some(springs) = &self.springs {
            require(self.material.is_none(), "material", "takes the place of `springs`; keep one of them")?;
            require(
                self.panels.is_none_or(|panels| panels == Panels::Plates),
                "panels",
                "is for a material, and this sheet has `springs`",
            )?;
            springs.check().map_err(|fault| fault.under("springs"))?;
        }
        self.material.unwrap_or_default().check().map_err(|fault| fault.under("material"))
    }
}

impl Springs {
    fn check(&self) -> Checked {
        positive("mass", self.mass, "the sheet's total mass in kilograms")?;
        positive("stretch", self.stretch, "the stiffness of an edge in N/m")?;
        for (class, stiffness) in self.bending.classes() {
            not_negative(&format!("bending.{class}"), stiffness)?;
        }
        self.thickness.iter().try_for_each(|&thickness| positive("thickness", thickness, "it in metres"))?;
        not_negative("across", self.across)
    }
}

impl Crease {
    pub(super) fn check(&self, shared: bool) -> Checked {
        self.selector().check()?;
        let sets = self.stiffness.is_some() || self.angle.is_some() || self.amount.is_some();
        require(sets, "amount", "is missing; give these creases an `amount`, an `angle` or a `stiffness`")?;
        self.stiffness.iter().try_for_each(|&stiffness| not_negative("stiffness", stiffness))?;
        if let Some(angle) = self.angle {
            finite("angle", angle)?;
            require(angle.abs() <= 180.0, "angle", "must be from −180 to 180 degrees")?;
            require(
                shared,
                "angle",
                "belongs to the scene's own [[crease]]; in a stage, give an `amount` of it",
            )?;
        }
        self.amount.iter().try_for_each(|amount| {
            amount.check("amount", false)?;
            let keyframes = amount.keyframes(1.0);
            require(
                keyframes[0].time > 0.0,
                "amount",
                "starts from where the crease is; give times above 0",
            )?;
            require(keyframes.iter().all(|key| key.value.abs() <= 1.0), "amount", SHARE)
        })
    }
}

pub(super) const SHARE: &str = "must be from −1 to 1; it is a share of the full fold, and not a percentage";

impl Panel {
    pub(super) fn check(&self, sheet: SheetMaterial) -> Checked {
        self.selector().check()?;
        require(
            self.material.is_some(),
            "material",
            "is missing; give a preset, or a table such as { thickness = 2e-4 }",
        )?;
        let own = self.material.unwrap_or_default();
        let yields = [own.crease_yield, own.crease_hardening].map(|own| own.into_iter());
        let is_alike = yields
            .into_iter()
            .zip([sheet.crease_yield, sheet.crease_hardening])
            .all(|(mut own, all)| own.all(|own| Some(own) == all));
        require(
            is_alike,
            "material.crease_yield",
            "and `crease_hardening` are the same for all creases; give them in `sheet.material`",
        )?;
        own.over(sheet).check().map_err(|fault| fault.under("material"))
    }
}

impl Cavity {
    pub(super) fn check(&self, from_zero: bool) -> Checked {
        let ways = [self.added.is_some(), self.pressure.is_some(), self.air.or(self.chamber).is_some()];
        require(
            ways.iter().filter(|&&given| given).count() <= 1,
            if self.added.is_some() { "added" } else { "pressure" },
            "fills the cavity by itself; give one of `added`, `pressure`, and the `air` and `chamber` of a sealed one",
        )?;
        self.added.iter().try_for_each(|timeline| timeline.check("added", true))?;
        self.pressure.iter().try_for_each(|timeline| timeline.check("pressure", from_zero))?;
        self.air.iter().try_for_each(|&air| positive("air", air, "its pressure in pascals"))?;
        self.chamber.iter().try_for_each(|&chamber| not_negative("chamber", chamber))
    }
}

impl Seam {
    pub(super) fn check(&self) -> Checked {
        let ways = [self.sides.is_some(), self.lines.is_some(), self.vertices.is_some()];
        require(
            ways.iter().filter(|&&given| given).count() == 1,
            "sides",
            "or `lines` or `vertices` must say what to join; give one",
        )?;
        vectors("lines", self.lines.iter().flatten().flatten())?;
        self.stiffness.iter().try_for_each(|&stiffness| not_negative("stiffness", stiffness))
    }
}

impl Springs {
    pub(crate) fn model(&self) -> flexure_sheet::SpringModel {
        flexure_sheet::SpringModel { stretch: self.stretch, bending: self.bending, across: self.across }
    }
}
