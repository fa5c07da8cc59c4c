//! What fills a skin: its solid, and the balls that stand for it in contact.

use flexure_frame::Material;
use flexure_geometry::{Bounds, vertex_normals};
use flexure_skin::{Ownership, Shell};
use flexure_solid::{Embedding, Plan, Solid};
use glam::DVec3;

use super::Skin;
use crate::scene::Scene;

/// Balls that start nearer than this many times their radii together are of one stretch of the surface: if they face each
/// other, and if they do not.
const NEIGHBOURS: [f64; 2] = [1.15, 3.0];
/// They do if the way out of each is within the angle of this cosine from the way to the other.
const FACING: f64 = 0.4;

/// A ball just inside a skin.
#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
    /// The way to where it touches the skin.
    outward: DVec3,
    /// That it rides on, and likewise the element of any solid.
    pub beam: usize,
    pub element: usize,
}

impl Sphere {
    /// Whether two are kept apart.
    pub fn meets(&self, other: &Self) -> bool {
        let way = other.centre - self.centre;
        let are_facing = way.dot(self.outward).min(-way.dot(other.outward)) > FACING * way.length();
        way.length() > NEIGHBOURS[usize::from(!are_facing)] * (self.radius + other.radius)
    }
}

pub(crate) struct Filling {
    pub solid: Solid,
    /// Of the skin's vertices.
    pub embedding: Embedding,
}

/// The boxes of a scene's supports, which a solid is cut along.
pub(super) fn boxes(scene: &Scene) -> Vec<Bounds> {
    scene.all_supports().filter_map(|support| support.r#box).map(Bounds::around).collect()
}

/// None, if the skin encloses nothing.
pub(super) fn solid(scene: &Scene, skin: &Skin, shell: &Shell, material: Material) -> Option<Solid> {
    let detail = scene.frame.as_ref().and_then(|frame| frame.detail).unwrap_or(1.0);
    Solid::new(
        &skin.positions,
        &shell.triangles,
        material,
        &Plan { axes: shell.axes(), detail, boxes: boxes(scene) },
    )
}

impl Filling {
    pub fn new(solid: Solid, skin: &Skin, shell: &Shell) -> Self {
        let normals = vertex_normals(&skin.positions, &shell.triangles);
        Self {
            embedding: solid.embed(&skin.positions, |vertex| normals[shell.twins()[vertex] as usize]),
            solid,
        }
    }
}

pub(super) fn spheres(ownership: &Ownership, filling: Option<&Filling>) -> Vec<Sphere> {
    let sphere = |([point, outward], radius, beam): ([DVec3; 2], f64, usize)| Sphere {
        centre: point - outward * radius,
        radius,
        outward,
        beam,
        element: 0,
    };
    let mut spheres = Vec::from_iter(ownership.spheres().into_iter().map(sphere));
    if let Some(Filling { solid, .. }) = filling {
        let within = Vec::from_iter(spheres.iter().map(|own| own.centre + own.outward * (own.radius / 2.0)));
        let embedding = solid.embed(&within, |_| DVec3::ZERO);
        spheres.iter_mut().enumerate().for_each(|(i, own)| own.element = embedding.element(i));
    }
    spheres
}
