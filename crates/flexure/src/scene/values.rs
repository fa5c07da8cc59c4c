//! Values that a scene can write in more than one way.

use flexure_sheet::Bending;
use glam::{BVec3, DVec3};
use serde::Deserialize;
use serde::de::{Deserializer, Error, IntoDeserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::SheetMaterial;

/// A side of the model: where one coordinate is least or greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Side {
    #[serde(rename = "-x")]
    MinX,
    #[serde(rename = "+x")]
    MaxX,
    #[serde(rename = "-y")]
    MinY,
    #[serde(rename = "+y")]
    MaxY,
    #[serde(rename = "-z")]
    MinZ,
    #[serde(rename = "+z")]
    MaxZ,
}

impl Side {
    pub(crate) fn outward(self) -> DVec3 {
        DVec3::AXES[self as usize / 2] * [-1.0, 1.0][self as usize % 2]
    }
}

/// The selecting keys of a table.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Selector<'a> {
    pub vertices: Option<&'a [u32]>,
    pub nodes: Option<&'a [u32]>,
    pub near: Option<DVec3>,
    pub corners: Option<[DVec3; 2]>,
    pub line: Option<[DVec3; 2]>,
    pub side: Option<Side>,
}

impl Selector<'_> {
    /// Whether it is a box, a line or a side, and nothing else.
    pub fn is_region(&self) -> bool {
        let regions = [self.corners.is_some(), self.line.is_some(), self.side.is_some()];
        self.vertices.or(self.nodes).is_none()
            && self.near.is_none()
            && regions.iter().filter(|&&own| own).count() == 1
    }

    pub fn is_empty(&self) -> bool {
        self.vertices.or(self.nodes).is_none()
            && self.near.is_none()
            && self.corners.or(self.line).is_none()
            && self.side.is_none()
    }
}

pub(super) const AXES: &[&str] = &["x", "y", "z", "rx", "ry", "rz"];

/// The places of some names among those.
pub(super) fn axes<E: Error>(names: &[String]) -> Result<Vec<usize>, E> {
    let place = |name: &String| {
        AXES.iter().position(|own| own == name).ok_or_else(|| Error::unknown_variant(name, AXES))
    };
    names.iter().map(place).collect()
}

/// The motions that a support prevents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    /// Along x, y and z.
    pub moving: BVec3,
    /// About x, y and z. The point masses of a spring sheet have no such motion.
    pub turning: BVec3,
}

impl Hold {
    /// Holds everything.
    pub const FIXED: Self = Self { moving: BVec3::TRUE, turning: BVec3::TRUE };
    /// Holds the position alone.
    pub const HINGED: Self = Self { moving: BVec3::TRUE, turning: BVec3::FALSE };
}

impl Default for Hold {
    fn default() -> Self {
        Self::FIXED
    }
}

impl<'de> Deserialize<'de> for Hold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting(r#""fixed", "hinged", or a list such as ["x", "z"]"#)
            .string(|name| match name {
                "fixed" => Ok(Self::FIXED),
                "hinged" => Ok(Self::HINGED),
                _ if AXES.contains(&name) => {
                    Err(Error::custom(format!("write axes as a list: [\"{name}\"]")))
                }
                _ => Err(Error::unknown_variant(name, &["fixed", "hinged"])),
            })
            .seq(|list| {
                let places = axes::<serde_untagged::de::Error>(&list.deserialize::<Vec<String>>()?)?;
                let listed = |first: usize| BVec3::from([0, 1, 2].map(|i| places.contains(&(first + i))));
                Ok(Self { moving: listed(0), turning: listed(3) })
            })
            .deserialize(deserializer)
    }
}

/// A value at a time.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyframe<T = DVec3> {
    /// In seconds.
    pub time: f64,
    /// The value then.
    pub value: T,
}

/// A vector that may change in time.
#[derive(Clone, Debug, PartialEq)]
pub enum Timeline<T = DVec3> {
    /// One value. What it means in time depends on what it is for.
    Single(T),
    /// Straight lines from zero at time 0 through each keyframe; the last value stays.
    Keyframes(Vec<Keyframe<T>>),
}

/// A number that may change in time.
pub type Amount = Timeline<f64>;

impl<T: Copy> Timeline<T> {
    /// As keyframes, with a single value reached at `time`.
    pub(crate) fn keyframes(&self, time: f64) -> Vec<Keyframe<T>> {
        match self {
            &Self::Single(value) => vec![Keyframe { time, value }],
            Self::Keyframes(list) => list.clone(),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FORMS: &str = "a number, or a list of { time = t, value = v }";
        let amount = UntaggedEnumVisitor::new()
            .expecting(FORMS)
            .i64(|number| Ok(Self::Single(number as f64)))
            .f64(|number| Ok(Self::Single(number)))
            .seq(|list| list.deserialize().map(Self::Keyframes))
            .deserialize(deserializer)?;
        if amount == Self::Keyframes(Vec::new()) {
            Err(Error::custom(format!("expected {FORMS}")))
        } else {
            Ok(amount)
        }
    }
}

/// Reads a table, or the name of a preset.
pub(super) fn material<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<SheetMaterial>, D::Error> {
    UntaggedEnumVisitor::new()
        .expecting("the name of a preset, or a table")
        .string(|name| {
            Ok(SheetMaterial {
                preset: Some(Deserialize::deserialize(name.into_deserializer())?),
                ..SheetMaterial::default()
            })
        })
        .map(|table| table.deserialize())
        .deserialize(deserializer)
        .map(Some)
}

impl<'de> Deserialize<'de> for Timeline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FORMS: &str = "[x, y, z], or a list of { time = t, value = [x, y, z] }";
        let items = UntaggedEnumVisitor::new()
            .expecting(FORMS)
            .seq(|list| list.deserialize::<Vec<NumberOr<Keyframe>>>());
        let (mut numbers, mut keyframes) = (Vec::new(), Vec::new());
        for item in items.deserialize(deserializer)? {
            match item {
                NumberOr::Number(number) => numbers.push(number),
                NumberOr::Table(keyframe) => keyframes.push(keyframe),
            }
        }
        match (numbers.len(), keyframes.len()) {
            (3, 0) => Ok(Self::Single(DVec3::from_slice(&numbers))),
            (0, 1..) => Ok(Self::Keyframes(keyframes)),
            _ => Err(Error::custom(format!("expected {FORMS}"))),
        }
    }
}

enum NumberOr<T> {
    Number(f64),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NumberOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a number or a table")
            .i64(|number| Ok(Self::Number(number as f64)))
            .f64(|number| Ok(Self::Number(number)))
            .map(|table| table.deserialize().map(Self::Table))
            .deserialize(deserializer)
    }
}

pub(super) fn bending<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bending, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Classes {
        symmetric: Option<f64>,
        mirror: Option<f64>,
        point: Option<f64>,
        asymmetric: Option<f64>,
        mountain: Option<f64>,
        valley: Option<f64>,
        flat: Option<f64>,
    }
    let given: Classes = match NumberOr::deserialize(deserializer)? {
        NumberOr::Number(stiffness) => return Ok(Bending::Single(stiffness)),
        NumberOr::Table(classes) => classes,
    };
    match (
        [given.symmetric, given.mirror, given.point, given.asymmetric],
        [given.mountain, given.valley, given.flat],
    ) {
        ([Some(symmetric), None, None, Some(asymmetric)], [None, None, None]) => {
            Ok(Bending::Bi { symmetric, asymmetric })
        }
        ([None, Some(mirror), Some(point), Some(asymmetric)], [None, None, None]) => {
            Ok(Bending::Tri { mirror, point, asymmetric })
        }
        ([None, None, None, None], [Some(mountain), Some(valley), flat]) => {
            Ok(Bending::ByFold { mountain, valley, flat: flat.unwrap_or(mountain.max(valley)) })
        }
        _ => Err(Error::custom(
            "give `bending` one whole set of classes: { symmetric, asymmetric }, { mirror, point, asymmetric } \
             or { mountain, valley }",
        )),
    }
}

/// One value for all beams or axes, or one for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Each<T>(pub Vec<T>);

impl<T> Each<T> {
    pub(crate) fn of(&self, nth: usize) -> &T {
        &self.0[nth.min(self.0.len() - 1)]
    }
}

/// Reads a table, or a list of them.
pub(super) fn tables<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Each<T>>, D::Error> {
    let one = UntaggedEnumVisitor::new()
        .expecting("a table, or a list with one for each beam")
        .map(|table| Ok(vec![table.deserialize()?]));
    one.seq(|list| list.deserialize()).deserialize(deserializer).map(|values| Some(Each(values)))
}

/// Reads a number or a list of numbers, or a list of those.
pub(super) fn each<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Each<T>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected one value of the right length, or a list of them")]
    enum Given<T> {
        One(T),
        Many(Vec<T>),
    }
    Ok(Some(Each(match Given::deserialize(deserializer)? {
        Given::One(value) => vec![value],
        Given::Many(values) => values,
    })))
}

/// How many times larger a picture shows moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exaggeration {
    /// Enough to see them.
    Auto,
    /// So many.
    Times(f64),
}

impl<'de> Deserialize<'de> for Exaggeration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting(r#"a number, or "auto""#)
            .i64(|times| Ok(Self::Times(times as f64)))
            .f64(|times| Ok(Self::Times(times)))
            .string(|name| {
                (name == "auto").then_some(Self::Auto).ok_or_else(|| Error::unknown_variant(name, &["auto"]))
            })
            .deserialize(deserializer)
    }
}
