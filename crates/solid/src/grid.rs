//! The planes that cut a shape into cells.
//!
//! A quadratic cell bends as any wall through it does, but cannot kink. So planes lie on large flat faces, and crowd
//! where the shape narrows and widens again, as at a notch or a neck.

use std::collections::{BTreeMap, HashSet};

use flexure_geometry::Bounds;
use glam::{DMat3, DVec3, UVec3};

/// At a detail of 1: the cells along the longest side, and about the most in all. The first of each is for a slender shape,
/// and the second for one that would have more than that.
const ALONG: [f64; 2] = [32.0, 16.0];
const CELLS: [f64; 2] = [100.0, 280.0];
/// Faces of one direction set an axis if they are this share of the area, and those of one level a plane if they are
/// this share of what faces that way. So many planes at most.
const ALIGNED: f64 = 0.05;
const FLAT: f64 = 0.02;
const MOST_FLATS: usize = 12;
/// The cells for each factor of e by which the cross-section of a neck changes; and the most times that they crowd.
const CROWDING: f64 = 2.0;
const MOST_CROWDED: f64 = 8.0;
/// The steps at which a cross-section is measured, and the points of the surface by which cells are counted.
const STEPS: usize = 256;
const POINTS: f64 = 6000.0;
/// Planes are one if they are nearer than this share of the size.
const SAME: f64 = 1e-4;

/// What is wanted of a grid.
#[derive(Clone, Debug)]
pub struct Plan {
    /// From the mesh's axes to the grid's, unless its flat faces have their own.
    pub axes: DMat3,
    /// Cells are about this many times smaller than usual.
    pub detail: f64,
    /// Boxes whose faces should be planes, where those are parallel.
    pub boxes: Vec<Bounds>,
}

pub(crate) struct Grid {
    /// From the mesh's axes to its own.
    pub turn: DMat3,
    /// Along each, in order.
    pub planes: [Vec<f64>; 3],
}

/// Along the normal, with the area as its length.
fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// Axes along the two directions at right angles that the most area faces, as far as there are such.
fn aligned(faces: impl Iterator<Item = DVec3>, fallback: DMat3) -> DMat3 {
    let (mut directions, mut whole) = (std::collections::HashMap::<_, DVec3>::new(), 0.0);
    for face in faces {
        let face = face * face.dot(DVec3::new(1.0, 0.618, 0.377)).signum();
        *directions.entry((face.normalize_or_zero() * 100.0).round().as_ivec3()).or_default() += face;
        whole += face.length();
    }
    let mut large = Vec::from_iter(directions.into_iter().filter(|own| own.1.length() > ALIGNED * whole));
    large.sort_by(|a, b| b.1.length().total_cmp(&a.1.length()).then(a.0.to_array().cmp(&b.0.to_array())));
    let Some(z) = large.first().map(|own| own.1.normalize()) else { return fallback };
    let across = large.iter().map(|own| own.1.normalize()).find(|own| own.dot(z).abs() < 0.01);
    let x = across.unwrap_or_else(|| fallback.row(usize::from(fallback.row(0).dot(z).abs() > 0.7)));
    let x = x.reject_from_normalized(z).normalize();
    DMat3::from_cols(x, z.cross(x), z).transpose()
}

/// What a shape is like along one axis.
struct Profile {
    /// The ends, and the levels between that must be planes.
    levels: Vec<f64>,
    /// For each step from end to end, the cells that a neck there asks for.
    crowding: Vec<f64>,
}

impl Profile {
    fn new(
        corners: impl Iterator<Item = [DVec3; 3]>,
        axis: usize,
        bounds: Bounds,
        wanted: impl Iterator<Item = f64>,
    ) -> Self {
        let ([low, high], same) = ([bounds.min[axis], bounds.max[axis]], SAME * bounds.diagonal());
        let step = |level: f64| (((level - low) / (high - low) * STEPS as f64) as usize).min(STEPS - 1);
        // By the divergence theorem, the cross-section changes by the area that faces along the axis.
        let (mut changes, mut flats, mut whole) = (vec![0.0; STEPS], BTreeMap::<i64, (f64, f64)>::new(), 0.0);
        for corners in corners {
            let (area, levels) = (facing(corners)[axis], DVec3::from(corners.map(|corner| corner[axis])));
            let steps = &mut changes[step(levels.min_element())..=step(levels.max_element())];
            let share = area / steps.len() as f64;
            steps.iter_mut().for_each(|own| *own += share);
            whole += area.abs();
            if area.abs() > 0.9999 * facing(corners).length()
                && levels.max_element() - levels.min_element() < same
            {
                flats.entry((levels.x / same).round() as i64).or_insert((levels.x, 0.0)).1 += area.abs();
            }
        }
        let mut flats = Vec::from_iter(flats.into_values().filter(|own| own.1 > FLAT * whole));
        flats.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut levels = vec![low, high];
        for level in flats.into_iter().take(MOST_FLATS).map(|own| own.0).chain(wanted) {
            levels.extend(
                (low < level && level < high && levels.iter().all(|own| (own - level).abs() > 2.0 * same))
                    .then_some(level),
            );
        }
        levels.sort_by(f64::total_cmp);
        let summed = changes.iter().scan(0.0, |sum, change| Some(*sum + change).inspect(|&next| *sum = next));
        let sections = Vec::from_iter(summed.map(f64::abs));
        let floor = 0.02 * sections.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let widest = |part: &[f64]| part.iter().copied().fold(0.0, f64::max) + floor;
        let neck =
            |i: usize| ((sections[i] + floor) / widest(&sections[..=i]).min(widest(&sections[i..]))).ln();
        // A flat face has its plane already, and so has a gap.
        let is_plain =
            |i: usize| levels.iter().all(|&own| step(own).abs_diff(i) > 1) && sections[i] > floor / 100.0;
        let change = |i: usize| (neck(i) - neck(i - 1)).abs();
        Self {
            crowding: (0..STEPS).map(|i| if is_plain(i) { CROWDING * change(i) } else { 0.0 }).collect(),
            levels,
        }
    }

    /// With cells that are at most about `side` long.
    fn planes(&self, side: f64) -> Vec<f64> {
        let (low, step) =
            (self.levels[0], (self.levels[self.levels.len() - 1] - self.levels[0]) / STEPS as f64);
        // How many cells there are before each step.
        let mut counts = vec![0.0];
        self.crowding.iter().for_each(|own| {
            counts.push(counts[counts.len() - 1] + own.clamp(step / side, MOST_CROWDED * step / side))
        });
        let count_at = |level: f64| {
            let i = (((level - low) / step) as usize).min(STEPS - 1);
            counts[i] + (counts[i + 1] - counts[i]) * ((level - low) / step - i as f64)
        };
        let level_at = |count: f64| {
            let i = counts.partition_point(|&own| own <= count).clamp(1, STEPS) - 1;
            low + step * (i as f64 + (count - counts[i]) / (counts[i + 1] - counts[i]))
        };
        let mut planes = vec![low];
        for ends in self.levels.windows(2) {
            let [from, to] = [ends[0], ends[1]].map(count_at);
            let cells = (to - from + 0.3).round().max(1.0);
            planes.extend(
                (1..cells as u32)
                    .map(|i| level_at(from + (to - from) * f64::from(i) / cells))
                    .chain([ends[1]]),
            );
        }
        planes
    }
}

impl Grid {
    /// Also gives the positions in its axes. None, if the shape is flat.
    pub fn new(positions: &[DVec3], triangles: &[[u32; 3]], plan: &Plan) -> Option<(Self, Vec<DVec3>)> {
        let turn = aligned(
            triangles.iter().map(|own| facing(own.map(|vertex| positions[vertex as usize]))),
            plan.axes,
        );
        let own = Vec::from_iter(positions.iter().map(|&position| turn * position));
        let corners = || triangles.iter().map(|corners| corners.map(|vertex| own[vertex as usize]));
        let bounds = Bounds::around(corners().flatten());
        if bounds.sides().min_element() < SAME * bounds.diagonal() {
            return None;
        }
        let profiles = [0, 1, 2].map(|axis| {
            let boxes = plan.boxes.iter().filter(|_| turn.row(axis).abs().max_element() > 0.99999);
            Profile::new(
                corners(),
                axis,
                bounds,
                boxes.flat_map(|own| [own.min, own.max]).map(|own| turn.row(axis).dot(own)),
            )
        });
        let (points, volume) = (
            scattered(corners),
            corners().map(|own| facing(own).dot(own[0] - bounds.centre()) / 3.0).sum::<f64>().abs(),
        );
        let mut side = bounds.sides().max_element() / (ALONG[0] * plan.detail);
        loop {
            let grid = Self { turn, planes: profiles.each_ref().map(|own| own.planes(side)) };
            let cut = HashSet::<_>::from_iter(points.iter().map(|&point| grid.cell_at(point))).len() as f64;
            let all: f64 = grid.planes.iter().map(|own| own.len() as f64 - 1.0).product();
            let count = cut.max(cut / 2.0 + all * volume / bounds.sides().element_product());
            let is_stout = side * ALONG[1] * plan.detail >= bounds.sides().max_element();
            if count <= CELLS[usize::from(is_stout)] * plan.detail.powi(2)
                || side > bounds.sides().max_element() / 4.0
            {
                return Some((grid, own));
            }
            side *= 1.08;
        }
    }

    /// The cell along an axis that a level is in, or the nearest.
    pub fn place(&self, axis: usize, level: f64) -> u32 {
        let planes = &self.planes[axis];
        planes[1..planes.len() - 1].partition_point(|&own| own <= level) as u32
    }

    pub fn cell_at(&self, point: DVec3) -> UVec3 {
        UVec3::from([0, 1, 2].map(|axis| self.place(axis, point[axis])))
    }

    pub fn bounds(&self, cell: UVec3) -> Bounds {
        let corner = |cell: UVec3| DVec3::from([0, 1, 2].map(|axis| self.planes[axis][cell[axis] as usize]));
        Bounds { min: corner(cell), max: corner(cell + 1) }
    }

    /// The diagonal of all of it.
    pub fn size(&self) -> f64 {
        DVec3::from(self.planes.each_ref().map(|own| own[own.len() - 1] - own[0])).length()
    }
}

/// Points that are spread evenly over some triangles.
fn scattered<I: Iterator<Item = [DVec3; 3]>>(corners: impl Fn() -> I) -> Vec<DVec3> {
    let (each, mut area, mut points) =
        (corners().map(|own| facing(own).length()).sum::<f64>() / POINTS, 0.0, Vec::new());
    for [a, b, c] in corners() {
        area += facing([a, b, c]).length();
        while (points.len() as f64 + 0.5) * each < area {
            // The plastic number's sequence fills a square evenly, and half of that is folded onto the rest.
            let [u, v] = [0.754_877_666, 0.569_840_291].map(|own| (own * points.len() as f64).fract());
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            points.push(a + (b - a) * u + (c - a) * v);
        }
    }
    points
}
