//! A stage's obstacles, cords and hands, put in their places.

use std::f64::consts::{FRAC_PI_2, TAU};

use flexure_contact::Shape;
use flexure_frame::{Cord, Eyelet};
use flexure_geometry::{Bounds, plane_axes};
use glam::DVec3;

use super::{Clock, Track};
use crate::model::{Dof, Sites, Skin};
use crate::numbers::rounded;
use crate::scene::{self, Fault, Keyed, Scene, Selector};

pub(crate) const FRICTION: f64 = 0.3;
/// A sewing thread's EA, in newtons.
const THREAD: f64 = 1000.0;
/// A flat obstacle is drawn back to just touch if it cuts into the model's surface, or by this share of its size
/// into the middle of a sheet. So a sheet at z = 0 can lie on the ground at z = 0.
const SUNK: f64 = 1e-5;
/// The facets around a ball or a bar in a picture.
const FACETS: u32 = 48;

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub key: String,
    /// Its place among all of the scene's.
    pub number: usize,
    pub movement: Track<DVec3>,
    pub shape: Shape,
    pub friction: f64,
}

fn rectangle(centre: DVec3, normal: DVec3, [width, height]: [f64; 2]) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let [along, across] = plane_axes(normal);
    let corner = |[x, y]: [f64; 2]| centre + along * (x * width) + across * (y * height);
    ([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(corner).into(), vec![[0, 1, 2], [0, 2, 3]])
}

impl Obstacle {
    pub fn new(
        Keyed { key, table, .. }: &Keyed<scene::Obstacle>,
        number: usize,
        clock: &Clock,
        sites: &Sites,
        scene: &Scene,
    ) -> Result<Self, Fault> {
        let balls = sites.balls();
        let balls = balls.iter().copied();
        let bounds = Bounds::around(balls.clone().map(|([centre, _], _)| centre));
        let flat = |point: Option<DVec3>, normal: Option<DVec3>| {
            let normal = normal.unwrap_or(-scene.gravity).normalize_or(DVec3::Z);
            let lowest = |share: f64| {
                balls
                    .clone()
                    .map(|([centre, arm], radius)| centre.dot(normal) + share * (arm.dot(normal) - radius))
                    .fold(f64::MAX, f64::min)
            };
            // A hair into the surface, so that it counts as touching from the start.
            let (touching, own) = (lowest(1.0 - 1e-7), point.unwrap_or(bounds.centre()));
            let is_sunk = (touching..=lowest(0.0) + SUNK * bounds.diagonal()).contains(&own.dot(normal));
            (
                if is_sunk || point.is_none() { own + normal * (touching - own.dot(normal)) } else { own },
                normal,
            )
        };
        let shape = match table {
            scene::Obstacle { ground: Some(ground), .. } => {
                let (point, normal) = flat(ground.point, ground.normal);
                Shape::Ground(point, normal)
            }
            scene::Obstacle { plate: Some(plate), .. } => {
                let (centre, normal) = flat(plate.centre, plate.normal);
                let reach = balls
                    .clone()
                    .map(|([point, arm], radius)| (point + arm - centre).cross(normal).length() + radius);
                let (vertices, triangles) =
                    rectangle(centre, normal, plate.size.unwrap_or([2.8 * reach.fold(0.0, f64::max); 2]));
                Shape::Mesh(vertices, triangles)
            }
            scene::Obstacle { sphere: Some(sphere), .. } => Shape::Capsule([sphere.centre; 2], sphere.radius),
            scene::Obstacle { cylinder: Some(cylinder), .. } => {
                Shape::Capsule(cylinder.ends, cylinder.radius)
            }
            scene::Obstacle { mesh, .. } => {
                let file = mesh.as_ref().map(|mesh| (mesh.file.clone(), mesh.size, mesh.centre));
                let (file, size, centre) = file.unwrap_or_default();
                let table = scene::Skin { file: Some(file), size, ..scene::Skin::default() };
                let mut skin = Skin::of_scene(&table, &scene.source).map_err(|fault| fault.under("mesh"))?;
                let shift = centre.map_or(DVec3::ZERO, |centre| centre - skin.bounds().centre());
                skin.positions.iter_mut().for_each(|position| *position += shift);
                Shape::Mesh(skin.positions, skin.triangles)
            }
        };
        Ok(Self {
            key: key.clone(),
            number,
            movement: clock.ramped(table.r#move.as_ref()),
            shape,
            friction: table.friction.unwrap_or(FRICTION),
        })
    }

    /// Triangles that show it where it starts. The ground reaches a little beyond `around`.
    pub fn shown(&self, around: Bounds) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        match self.shape {
            Shape::Mesh(ref vertices, ref triangles) => (vertices.clone(), triangles.clone()),
            Shape::Ground(point, normal) => {
                let sides =
                    plane_axes(normal).map(|axis| around.sides().dot(axis.abs()) + 0.3 * around.diagonal());
                rectangle(around.centre() - (around.centre() - point).project_onto(normal), normal, sides)
            }
            Shape::Capsule(ends, radius) => {
                let (axis, quarter) = ((ends[1] - ends[0]).normalize_or(DVec3::Z), FACETS / 4);
                let [x, y] = plane_axes(axis);
                let vertex = |i: u32| {
                    let (ring, is_upper) = (i / FACETS, i / FACETS > quarter);
                    let (rise, width) = (FRAC_PI_2
                        * (f64::from(ring - u32::from(is_upper)) / f64::from(quarter) - 1.0))
                        .sin_cos();
                    let (sin, cos) = (TAU * f64::from(i % FACETS) / f64::from(FACETS)).sin_cos();
                    ends[usize::from(is_upper)] + (axis * rise + (x * cos + y * sin) * width) * radius
                };
                let quad = |i: u32| {
                    let next = i - i % FACETS + (i + 1) % FACETS;
                    [[i, next, next + FACETS], [i, next + FACETS, i + FACETS]]
                };
                (
                    (0..(2 * quarter + 2) * FACETS).map(vertex).collect(),
                    (0..(2 * quarter + 1) * FACETS).flat_map(quad).collect(),
                )
            }
        }
    }
}

/// What a point of a table is `now`, and where it is `among` the sites that it selects on.
fn resolve(eyelet: &scene::Eyelet, among: &Sites, now: &Sites) -> Result<(Eyelet<Dof>, DVec3), Fault> {
    let selector = match *eyelet {
        scene::Eyelet::Vertex(ref vertex) => {
            Selector { vertices: Some(std::slice::from_ref(vertex)), ..Selector::default() }
        }
        scene::Eyelet::Node(ref node) => {
            Selector { nodes: Some(std::slice::from_ref(node)), ..Selector::default() }
        }
        scene::Eyelet::Near(point) => Selector { near: Some(point), ..Selector::default() },
        scene::Eyelet::Anchor(point) => return Ok((Eyelet::Anchor(point), point)),
    };
    let of_frame = among.means_frame(selector);
    let place = match among.gripped(selector, false) {
        Some(grips) => grips[0].0,
        None => among.places(of_frame).select(selector).map_err(|fault| Fault::new("", fault.problem))?[0],
    };
    let point = among.places(of_frame).positions[place as usize];
    Ok((Eyelet::Point(now.dof(of_frame, place, false)), point))
}

/// A hand.
#[derive(Clone, Debug)]
pub(crate) struct Grasp {
    /// Of its path.
    pub key: String,
    pub on: Dof,
    pub path: Track<DVec3>,
    pub stays: bool,
    pub stiffness: Option<f64>,
}

impl Grasp {
    pub fn new(
        Keyed { key, table, .. }: &Keyed<scene::Hand>,
        among: &Sites,
        now: &Sites,
    ) -> Result<Self, Fault> {
        let Eyelet::Point(on) = resolve(&table.on, among, now).map_err(|fault| fault.under("on"))?.0 else {
            return Err(Fault::new(
                "on",
                "a hand takes hold of the model; give a `vertex`, a `node` or `near`",
            ));
        };
        Ok(Self {
            key: format!("{key}.path"),
            on,
            path: Track(table.path.clone()),
            stays: table.stays,
            stiffness: table.stiffness,
        })
    }

    /// It waits at the start of its path.
    pub fn position(&self, time: f64) -> DVec3 {
        self.path.at(self.path.0.first().map_or(time, |first| first.time.max(time)))
    }

    /// Whether it holds on between two times.
    pub fn holds(&self, [from, to]: [f64; 2]) -> bool {
        let (ends, middle) = (self.path.0.first().zip(self.path.0.last()), from.midpoint(to));
        ends.is_some_and(|(first, last)| first.time <= middle && (self.stays || middle <= last.time))
    }
}

/// A cord.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Of its pull.
    pub key: String,
    /// Its place among all of the scene's.
    pub number: usize,
    pub cord: Cord<Dof>,
    /// In metres.
    pub pull: Track<f64>,
}

impl Line {
    /// It selects `among` some sites, and takes its length there.
    pub fn new(
        Keyed { key, table, .. }: &Keyed<scene::Cord>,
        number: usize,
        clock: &Clock,
        among: &Sites,
        now: &Sites,
    ) -> Result<Self, Fault> {
        let (mut eyelets, mut path) = (Vec::new(), Vec::new());
        for (i, eyelet) in table.through.iter().enumerate() {
            let (eyelet, point) =
                resolve(eyelet, among, now).map_err(|fault| fault.under(format!("through.{i}")))?;
            eyelets.push(eyelet);
            path.push(point);
        }
        if let Some(i) = path.windows(2).position(|ends| ends[0] == ends[1]) {
            return Err(Fault::new(
                format!("through.{}", i + 1),
                "this point is where the one before it is; remove one",
            ));
        }
        let length = table.length.unwrap_or(Cord::length(&path));
        if table.pull.iter().flat_map(|pull| pull.keyframes(1.0)).any(|key| key.value >= length) {
            return Err(Fault::new(
                "pull",
                format!("the cord is only {} m long; pull less", rounded(length)),
            ));
        }
        let cord = Cord { eyelets, stiffness: table.stiffness.unwrap_or(THREAD) / length, length };
        Ok(Self { key: format!("{key}.pull"), number, cord, pull: clock.ramped(table.pull.as_ref()) })
    }
}
