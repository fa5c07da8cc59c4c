//! The table of a joint between beams.

use flexure_frame::Freedom;
use glam::DVec3;
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use serde_untagged::UntaggedEnumVisitor;

use super::check::{Checked, each, not_negative, require, vectors};
use super::values::{self, AXES};
use super::{Analysis, Each, Geometry, Scene, Side, selecting};

selecting! {
    /// Lets the beams at some nodes turn or slide against each other. With no selection, it is at every node.
    Joint {
        /// What it allows.
        pub free: Option<Free>,
        /// That of a pin or a slider, at rest.
        pub axis: Option<DVec3>,
        /// Only these beams are set free of the node, and of any support there. Default: all are, of each other.
        pub beams: Option<Vec<u32>>,
        /// Of a spring, in N·m per radian or in N/m: one for all that is free, or one for each. Default: none.
        #[serde(deserialize_with = "values::each")]
        pub stiffness: Option<Each<f64>>,
        /// Likewise the least and the most that it moves, in degrees or in metres.
        #[serde(deserialize_with = "values::each")]
        pub limits: Option<Each<[f64; 2]>>,
    }
}

/// What a joint allows.
#[derive(Clone, Debug, PartialEq)]
pub enum Free {
    /// Turning about its `axis`.
    Pin,
    /// Moving along its `axis`.
    Slider,
    /// Some of x, y, z, rx, ry and rz, by their places from 0 to 5. A ball is the last three.
    Axes(Vec<usize>),
}

impl<'de> Deserialize<'de> for Free {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting(r#""pin", "ball", "slider", or a list such as ["ry"]"#)
            .string(|name| match name {
                "pin" => Ok(Self::Pin),
                "slider" => Ok(Self::Slider),
                "ball" => Ok(Self::Axes(vec![3, 4, 5])),
                _ if AXES.contains(&name) => {
                    Err(Error::custom(format!("write axes as a list: [\"{name}\"]")))
                }
                _ => Err(Error::unknown_variant(name, &["pin", "ball", "slider"])),
            })
            .seq(|list| values::axes(&list.deserialize::<Vec<String>>()?).map(Self::Axes))
            .deserialize(deserializer)
    }
}

impl Joint {
    /// The places of what is free, in its own axes. An `axis` is their x.
    fn free_axes(&self) -> &[usize] {
        match &self.free {
            Some(Free::Pin) => &[3],
            Some(Free::Slider) => &[0],
            Some(Free::Axes(axes)) => axes,
            None => &[],
        }
    }

    pub(super) fn check(&self) -> Checked {
        self.selector().check()?;
        let count = self.free_axes().len();
        require(count > 0, "free", r#"must say what the joint allows, such as ["ry"] or "ball""#)?;
        let is_named = matches!(self.free, Some(Free::Pin | Free::Slider));
        require(is_named || self.axis.is_none(), "axis", r#"is for `free = "pin"` or "slider""#)?;
        require(!is_named || self.axis.is_some(), "free", "needs the direction of an `axis` beside it")?;
        vectors("axis", &self.axis)?;
        require(
            self.axis.is_none_or(|axis| axis.try_normalize().is_some()),
            "axis",
            "is zero; give a direction",
        )?;
        require(
            self.beams.as_ref().is_none_or(|beams| !beams.is_empty()),
            "beams",
            "is empty; list some, or leave it out",
        )?;
        let lengths = [
            ("stiffness", self.stiffness.as_ref().map(|own| own.0.len())),
            ("limits", self.limits.as_ref().map(|own| own.0.len())),
        ];
        for (key, length) in lengths {
            let fits = length.is_none_or(|length| length == 1 || length == count);
            require(fits, key, &format!("must be one for all that is free, or one for each of the {count}"))?;
        }
        self.stiffness.iter().flat_map(|each| &each.0).try_for_each(|&own| not_negative("stiffness", own))?;
        let holds_rest =
            self.limits.iter().flat_map(|each| &each.0).all(|&[least, most]| least <= 0.0 && most >= 0.0);
        require(
            holds_rest,
            "limits",
            "must be [least, most], with 0 between them: a joint is measured from its start",
        )
    }

    /// As a [frame's joint](flexure_frame::Joint) has them.
    pub(crate) fn freedoms(&self) -> [Option<Freedom>; 6] {
        let mut freedoms = [None; 6];
        for (nth, &axis) in self.free_axes().iter().enumerate() {
            let unit = if axis < 3 { 1.0 } else { 1.0_f64.to_radians() };
            freedoms[(axis + 3) % 6] = Some(Freedom {
                stiffness: self.stiffness.as_ref().map_or(0.0, |each| *each.of(nth)),
                limits: self
                    .limits
                    .as_ref()
                    .map_or(Freedom::LOOSE.limits, |each| each.of(nth).map(|own| own * unit)),
            });
        }
        freedoms
    }
}

impl Scene {
    /// Whether any static loading is by this theory.
    pub(crate) fn has_geometry(&self, geometry: Geometry) -> bool {
        self.plans()
            .iter()
            .any(|plan| matches!(plan.analysis, Analysis::Static(table) if table.geometry == geometry))
    }

    pub(super) fn check_joints(&self) -> Checked {
        require(
            self.joints.is_empty() || self.frame.is_some() || self.skin.is_some(),
            "joint",
            "is between beams, and there is no [frame]",
        )?;
        require(
            self.joints.is_empty() || !self.has_geometry(Geometry::RotationField),
            "joint",
            r#"has no rotation field; use the "exact" or the "linear" geometry"#,
        )?;
        each("joint", &self.joints, |joint| {
            joint.check()?;
            let is_linear = self.has_geometry(Geometry::Linear);
            require(
                joint.limits.is_none() || !is_linear,
                "limits",
                r#"are not linear; use the "exact" geometry"#,
            )
        })
    }
}
