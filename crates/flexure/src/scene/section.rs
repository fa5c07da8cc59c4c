//! The table of a beam's cross-section.

use flexure_frame::{Profile, Section as Properties};
use glam::dvec2;
use serde::Deserialize;

use super::Fault;
use super::check::{positive, require};

/// A cross-section: one named shape, or all of `area`, `iy`, `iz` and `j`. A width is along the beam's y, and a height
/// along its z.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    /// A radius.
    pub circle: Option<f64>,
    /// The outer radius, and the thickness of the wall.
    pub tube: Option<[f64; 2]>,
    /// The width and the height.
    pub rectangle: Option<[f64; 2]>,
    /// The width, the height, and the thicknesses of the web and of the flanges.
    pub i: Option<[f64; 4]>,
    /// Likewise. It opens toward +y.
    pub channel: Option<[f64; 4]>,
    /// The width, the height and the thickness. Its legs point toward +y and +z.
    pub angle: Option<[f64; 3]>,
    /// The width, the height and the thickness of the wall.
    pub r#box: Option<[f64; 3]>,
    /// In m².
    pub area: Option<f64>,
    /// ∫z² dA, in m⁴.
    pub iy: Option<f64>,
    /// ∫y² dA, in m⁴.
    pub iz: Option<f64>,
    /// The torsion constant, in m⁴.
    pub j: Option<f64>,
    /// The areas that resist shear along y and z, in m². Default: a named shape's own; any other does not shear.
    pub shear_areas: Option<[f64; 2]>,
}

/// A key's profile, from its lengths. `make` also says whether the walls fit.
fn named<const N: usize>(
    key: &str,
    lengths: Option<[f64; N]>,
    order: &str,
    make: impl Fn([f64; N]) -> (Profile, bool),
) -> Result<Option<Profile>, Fault> {
    let Some(lengths) = lengths else { return Ok(None) };
    lengths.iter().try_for_each(|&length| positive(key, length, "it in metres"))?;
    let (profile, fits) = make(lengths);
    require(fits, key, &format!("has walls too thick for its size; give [{order}]")).map(|()| Some(profile))
}

impl Section {
    pub(crate) fn properties(&self) -> Result<Properties, Fault> {
        const FLANGED: &str = "width, height, web, flange";
        let profiles = [
            named("circle", self.circle.map(|own| [own]), "", |[radius]| {
                (Profile::Round { radius, wall: radius }, true)
            })?,
            named("tube", self.tube, "outer radius, wall", |[radius, wall]| {
                (Profile::Round { radius, wall }, wall <= radius)
            })?,
            named("rectangle", self.rectangle, "", |size| (Profile::Rectangle { size: size.into() }, true))?,
            named("i", self.i, FLANGED, |[y, z, web, flange]| {
                (Profile::I { size: dvec2(y, z), web, flange }, web < y && 2.0 * flange < z)
            })?,
            named("channel", self.channel, FLANGED, |[y, z, web, flange]| {
                (Profile::Channel { size: dvec2(y, z), web, flange }, web < y && 2.0 * flange < z)
            })?,
            named("angle", self.angle, "width, height, thickness", |[y, z, wall]| {
                (Profile::Angle { size: dvec2(y, z), wall }, wall < y.min(z))
            })?,
            named("box", self.r#box, "width, height, wall", |[y, z, wall]| {
                (Profile::Box { size: dvec2(y, z), wall }, 2.0 * wall < y.min(z))
            })?,
        ];
        let general = [("area", self.area), ("iy", self.iy), ("iz", self.iz), ("j", self.j)];
        let areas = self.shear_areas.into_iter().flatten().map(|own| ("shear_areas", Some(own)));
        for (key, value) in general.into_iter().chain(areas) {
            value.iter().try_for_each(|&value| positive(key, value, "it in metres, or their powers"))?;
        }
        let own = match (&Vec::from_iter(profiles.into_iter().flatten())[..], general.map(|entry| entry.1)) {
            (&[profile], [None, None, None, None]) => Properties::of(profile),
            ([], [Some(area), Some(iy), Some(iz), Some(j)]) => Properties::general(area, iy, iz, j),
            _ => {
                return Err(Fault::new(
                    "",
                    "a section needs one of `circle`, `tube`, `rectangle`, `i`, `channel`, `angle` and `box`, or all of \
                     `area`, `iy`, `iz` and `j`",
                ));
            }
        };
        Ok(Properties { shear_areas: self.shear_areas.map_or(own.shear_areas, Into::into), ..own })
    }
}
