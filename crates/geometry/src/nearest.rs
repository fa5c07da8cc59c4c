//! The nearest point on lines and triangles.

use glam::DVec3;
use rstar::{AABB, PointDistance, RTree, RTreeObject};

/// The point of a segment that is nearest to another.
pub fn nearest_on_line([from, to]: [DVec3; 2], point: DVec3) -> DVec3 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from.lerp(to, along.clamp(0.0, 1.0))
}

/// Likewise of a triangle.
pub fn nearest_on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let (normal, sides) = ((b - a).cross(c - a), [[a, b], [b, c], [c, a]]);
    if sides.iter().all(|[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - (point - a).project_onto(normal);
    }
    let nearer = |one: DVec3, other: DVec3| {
        if one.distance_squared(point) <= other.distance_squared(point) { one } else { other }
    };
    sides.into_iter().map(|side| nearest_on_line(side, point)).fold(a, nearer)
}

struct Facet(usize, [DVec3; 3]);

impl RTreeObject for Facet {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        let [a, b, c] = self.1;
        AABB::from_corners(a.min(b).min(c).to_array(), a.max(b).max(c).to_array())
    }
}

impl PointDistance for Facet {
    fn distance_2(&self, &point: &[f64; 3]) -> f64 {
        nearest_on_triangle(self.1, point.into()).distance_squared(point.into())
    }
}

/// Triangles, sorted for finding the nearest.
pub struct Nearest(RTree<Facet>);

/// The nearest point on some triangles.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    /// Where it is.
    pub position: DVec3,
    /// The number of the triangle that it is on.
    pub triangle: usize,
    /// That one's corners.
    pub corners: [DVec3; 3],
}

impl Nearest {
    /// Each has a number of the caller's. There must be one at least, and all must be finite.
    pub fn new(triangles: impl Iterator<Item = (usize, [DVec3; 3])>) -> Self {
        Self(RTree::bulk_load(triangles.map(|(number, corners)| Facet(number, corners)).collect()))
    }

    /// Those of a mesh.
    pub fn of_mesh(positions: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        Self::new(triangles.iter().map(|own| own.map(|vertex| positions[vertex as usize])).enumerate())
    }

    /// To a finite point.
    pub fn to(&self, point: DVec3) -> Foot {
        let &Facet(triangle, corners) = self.0.nearest_neighbor(point.to_array()).expect("it has triangles");
        Foot { position: nearest_on_triangle(corners, point), triangle, corners }
    }
}

impl Foot {
    /// The same place on a triangle with other corners.
    pub fn on(&self, corners: [DVec3; 3]) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner - self.position);
        let shares = [b.cross(c), c.cross(a), a.cross(b)].map(|own| own.length() + f64::MIN_POSITIVE);
        let total: f64 = shares.iter().sum();
        corners.iter().zip(shares).map(|(corner, share)| corner * (share / total)).sum()
    }
}
