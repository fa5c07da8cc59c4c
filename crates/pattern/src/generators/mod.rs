//! Tessellations from a few numbers. Each lies in the xy plane when flat, with its front toward +z.

mod kresling;
mod miura;
mod resch;
mod square_twist;
mod waterbomb;
mod yoshimura;

use flexure_geometry::{Assignment, Crease, Drawing, Mesh, Role};
use serde::{Deserialize, Serialize};

pub use kresling::Kresling;
pub use miura::Miura;
pub use resch::Resch;
pub use square_twist::SquareTwist;
pub use waterbomb::{Closure, Waterbomb};
pub use yoshimura::Yoshimura;

use crate::MOST_VERTICES;

/// A generator's parameter that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{parameter}` {problem}")]
pub struct PatternError {
    /// Its name.
    pub parameter: &'static str,
    /// What is wrong, and what to do.
    pub problem: &'static str,
}

/// One of a generator's parameters, for a front to offer.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its key in a scene.
    pub name: &'static str,
    /// What it means.
    pub help: &'static str,
}

/// One of the generators, for a front to offer.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// What it makes.
    pub title: &'static str,
    /// Its parameters.
    pub parameters: &'static [Parameter],
    /// Their defaults.
    pub default: Generator,
}

/// Declares a generator's parameters, with their help and defaults, once for scenes and all fronts.
macro_rules! parameters {
    (#[doc = $title:literal] $name:ident { $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr,)* }) => {
        #[doc = $title]
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
        }

        impl $name {
            const DEFAULT: Self = Self { $($field: $default,)* };
            pub(super) const KIND: super::Kind = super::Kind {
                title: $title.trim_ascii(),
                parameters: &[$(super::Parameter { name: stringify!($field), help: concat!($($help),+).trim_ascii() }),*],
                default: super::Generator::$name(Self::DEFAULT),
            };
        }

        impl Default for $name {
            fn default() -> Self {
                Self::DEFAULT
            }
        }
    };
}
use parameters;

/// A generator with its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the types say it")]
pub enum Generator {
    Waterbomb(Waterbomb),
    Miura(Miura),
    Yoshimura(Yoshimura),
    Kresling(Kresling),
    Resch(Resch),
    SquareTwist(SquareTwist),
}

impl Generator {
    /// All of them.
    pub const KINDS: [Kind; 6] =
        [Waterbomb::KIND, Miura::KIND, Yoshimura::KIND, Kresling::KIND, Resch::KIND, SquareTwist::KIND];

    /// The one of that name, with its defaults.
    pub fn named(name: &str) -> Option<Self> {
        Self::KINDS.into_iter().map(|kind| kind.default).find(|generator| generator.name() == name)
    }

    /// Its name in a scene and on the command line.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Waterbomb(_) => "waterbomb",
            Self::Miura(_) => "miura",
            Self::Yoshimura(_) => "yoshimura",
            Self::Kresling(_) => "kresling",
            Self::Resch(_) => "resch",
            Self::SquareTwist(_) => "square-twist",
        }
    }

    /// The sheet, with its vertices in the order of their flat y and then x, and how many faces it has
    /// before triangulation.
    pub fn mesh(&self) -> Result<(Mesh, usize), PatternError> {
        let counted = |mesh: Mesh| {
            let faces = mesh.faces.len();
            (mesh, faces)
        };
        match self {
            Self::Waterbomb(pattern) => pattern.mesh().map(counted),
            Self::Miura(pattern) => pattern.mesh().map(counted),
            Self::Yoshimura(pattern) => pattern.mesh().map(counted),
            Self::Kresling(pattern) => pattern.mesh().map(counted),
            Self::Resch(pattern) => traced(&pattern.drawing()?),
            Self::SquareTwist(pattern) => traced(&pattern.drawing()?),
        }
    }
}

fn traced(drawing: &Drawing) -> Result<(Mesh, usize), PatternError> {
    let unusable = |_| PatternError { parameter: "size", problem: "of a cell is too small or large to draw" };
    crate::trace(drawing)
        .map(|traced| (traced.faces, traced.compact().mesh))
        .map(|(faces, mesh)| (mesh, faces))
        .map_err(unusable)
}

fn require(holds: bool, parameter: &'static str, problem: &'static str) -> Result<(), PatternError> {
    if holds { Ok(()) } else { Err(PatternError { parameter, problem }) }
}

fn lengths<const N: usize>(lengths: [(&'static str, f64); N]) -> Result<(), PatternError> {
    let check = |(name, length): (_, f64)| {
        require((1e-20..1e20).contains(&length), name, "must be a positive length in metres")
    };
    lengths.into_iter().try_for_each(check)
}

/// Checks a grid of cells that have about `each` vertices.
fn grid(counts: [(&'static str, usize); 2], each: f64) -> Result<(), PatternError> {
    counts.iter().try_for_each(|&(name, count)| require(count > 0, name, "must be at least 1"))?;
    let vertices = (counts[0].1 as f64 + 1.0) * (counts[1].1 as f64 + 1.0) * each;
    require(vertices <= MOST_VERTICES as f64, counts[0].0, "gives over 5 million vertices; use fewer")
}

/// A full fold in a group.
fn role(assignment: Assignment, group: u32) -> Role {
    Role { assignment, magnitude: Some(std::f64::consts::PI), group: Some(group) }
}

fn crease(ends: [usize; 2], assignment: Assignment, group: u32) -> Crease {
    Crease { ends: ends.map(|end| end as u32), role: role(assignment, group) }
}

fn named(groups: &[&str]) -> Vec<String> {
    groups.iter().map(|&name| name.into()).collect()
}
