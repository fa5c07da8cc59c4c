//! The tables of what stands around a model: obstacles, cords and hands.

use std::path::PathBuf;

use glam::DVec3;
use serde::Deserialize;

use super::check::{Checked, not_negative, positive, require, vectors};
use super::{Amount, Keyframe, Timeline};

const MOST_EYELETS: usize = 200;

/// A rigid thing in the model's way. Exactly one of the first six keys gives its shape.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "the shapes' types say it")]
pub struct Obstacle {
    pub ground: Option<Ground>,
    pub plate: Option<Plate>,
    pub sphere: Option<Sphere>,
    pub cylinder: Option<Cylinder>,
    pub mesh: Option<ObstacleMesh>,
    pub bore: Option<Bore>,
    /// Coulomb's coefficient. Default: 0.3.
    pub friction: Option<f64>,
    /// How far it moves from its start. A single value is reached at the end.
    pub r#move: Option<Timeline>,
}

/// An endless floor or wall.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ground {
    /// A point on it. Default: it just touches the model.
    pub point: Option<DVec3>,
    /// Toward the model. Default: against gravity, or z.
    pub normal: Option<DVec3>,
}

/// A thin rectangle.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plate {
    /// Default: it just touches the model, opposite its middle.
    #[serde(alias = "center")]
    pub centre: Option<DVec3>,
    /// Toward the model. Default: against gravity, or z.
    pub normal: Option<DVec3>,
    /// Along the direction in it that is nearest to x, and across that. Default: wider than the model.
    pub size: Option<[f64; 2]>,
}

/// A ball.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sphere {
    /// In metres.
    #[serde(alias = "center")]
    pub centre: DVec3,
    /// In metres.
    pub radius: f64,
}

/// A round bar. Its ends are rounded too.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cylinder {
    /// Of its axis.
    pub ends: [DVec3; 2],
    /// In metres.
    pub radius: f64,
}

/// An endless round hole that the model is inside, as in the crimper of a stent.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bore {
    /// The direction that it runs in.
    pub axis: DVec3,
    /// A point on that. Default: the model's middle.
    #[serde(alias = "center")]
    pub centre: Option<DVec3>,
    /// In metres. Default: it just touches the model.
    pub radius: Option<f64>,
    /// What its radius loses. A single value is reached at the end.
    pub shrink: Option<Amount>,
}

/// The surface of a mesh.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObstacleMesh {
    /// An OBJ, STL, PLY, OFF, glTF or GLB file, relative to the scene file.
    pub file: PathBuf,
    /// Scales it so that its longest side is this long.
    pub size: Option<f64>,
    /// Moves the middle of its bounding box here.
    #[serde(alias = "center")]
    pub centre: Option<DVec3>,
}

/// A line that only pulls, and slides freely through the points that it passes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cord {
    /// From one end to the other.
    pub through: Vec<Eyelet>,
    /// EA: the tension that would double its length, in newtons. Default: 1000, a sewing thread.
    pub stiffness: Option<f64>,
    /// With no tension. Default: it starts just taut.
    pub length: Option<f64>,
    /// How much of it is drawn in. A single value is reached at the end.
    pub pull: Option<Amount>,
}

/// A point that a cord passes, or a hand holds.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eyelet {
    /// A sheet's, by index.
    Vertex(u32),
    /// A frame's, by index.
    Node(u32),
    /// The vertex or node nearest to a point.
    Near(DVec3),
    /// A point fixed in space.
    Anchor(DVec3),
}

/// Takes hold of one point during a motion, draws it along a path by a stiff spring, and lets go.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hand {
    /// What it holds.
    pub on: Eyelet,
    /// Where it is, from when it takes hold until it lets go.
    pub path: Vec<Keyframe>,
    /// Whether it holds on at the end of the path.
    #[serde(default)]
    pub stays: bool,
    /// In N/m. Default: the whole model would swing on it at 25 Hz.
    pub stiffness: Option<f64>,
}

impl Hand {
    pub(super) fn check(&self) -> Checked {
        require(
            !matches!(self.on, Eyelet::Anchor(_)),
            "on",
            "must be a `vertex`, a `node` or `near` a point",
        )?;
        require(!self.path.is_empty(), "path", "is empty; give at least one { time, value }")?;
        self.stiffness.iter().try_for_each(|&stiffness| positive("stiffness", stiffness, "it in N/m"))?;
        Timeline::Keyframes(self.path.clone()).check("path", false)
    }
}

impl Obstacle {
    pub(crate) fn shrink(&self) -> Option<&Amount> {
        self.bore.as_ref()?.shrink.as_ref()
    }

    pub(crate) fn is_still(&self) -> bool {
        self.r#move.is_none() && self.shrink().is_none()
    }

    pub(super) fn check(&self) -> Checked {
        let Self { ground, plate, sphere, cylinder, ref mesh, ref bore, .. } = *self;
        let shapes = [
            ground.is_some(),
            plate.is_some(),
            sphere.is_some(),
            cylinder.is_some(),
            mesh.is_some(),
            bore.is_some(),
        ];
        require(
            shapes.iter().filter(|&&given| given).count() == 1,
            "ground",
            "or `plate`, `sphere`, `cylinder`, `mesh` or `bore` must give its shape; give one, such as `ground = {}`",
        )?;
        let flats =
            [("ground", ground.map(|g| [g.point, g.normal])), ("plate", plate.map(|p| [p.centre, p.normal]))];
        for (key, [point, normal]) in flats.into_iter().filter_map(|(key, given)| Some((key, given?))) {
            vectors(key, point.iter().chain(&normal))?;
            require(
                normal.is_none_or(|normal| normal.try_normalize().is_some()),
                &format!("{key}.normal"),
                "is zero; give a direction",
            )?;
        }
        let (sides, size) = (plate.and_then(|plate| plate.size), mesh.as_ref().and_then(|mesh| mesh.size));
        let lengths = [
            ("plate.size", sides.map(|sides| sides[0])),
            ("plate.size", sides.map(|sides| sides[1])),
            ("sphere.radius", sphere.map(|sphere| sphere.radius)),
            ("cylinder.radius", cylinder.map(|cylinder| cylinder.radius)),
            ("mesh.size", size),
            ("bore.radius", bore.as_ref().and_then(|bore| bore.radius)),
        ];
        lengths.iter().try_for_each(|&(key, length)| {
            length.map_or(Ok(()), |length| positive(key, length, "it in metres"))
        })?;
        vectors("sphere.centre", sphere.iter().map(|sphere| &sphere.centre))?;
        vectors("cylinder.ends", cylinder.iter().flat_map(|cylinder| &cylinder.ends))?;
        vectors("mesh.centre", mesh.iter().flat_map(|mesh| &mesh.centre))?;
        if let Some(Bore { axis, centre, shrink, .. }) = bore {
            vectors("bore", centre.iter().chain([axis]))?;
            require(axis.try_normalize().is_some(), "bore.axis", "is zero; give a direction")?;
            require(self.r#move.is_none(), "move", "is not for a bore, which stays; give it a `shrink`")?;
            shrink.iter().try_for_each(|timeline| timeline.check("bore.shrink", true))?;
        }
        self.friction.iter().try_for_each(|&friction| not_negative("friction", friction))?;
        self.r#move.iter().try_for_each(|timeline| timeline.check("move", true))
    }
}

impl Cord {
    pub(super) fn check(&self) -> Checked {
        require(
            (2..=MOST_EYELETS).contains(&self.through.len()),
            "through",
            "must list from 2 to 200 points, such as [{ vertex = 0 }, { anchor = [0, 0, 1] }]",
        )?;
        for eyelet in &self.through {
            if let Eyelet::Near(point) | Eyelet::Anchor(point) = eyelet {
                vectors("through", [point])?;
            }
        }
        self.stiffness.iter().try_for_each(|&stiffness| positive("stiffness", stiffness, "EA in newtons"))?;
        self.length.iter().try_for_each(|&length| positive("length", length, "it in metres"))?;
        self.pull.iter().try_for_each(|timeline| timeline.check("pull", true))
    }
}
