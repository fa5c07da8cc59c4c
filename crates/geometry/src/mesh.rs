//! Geometry as a file holds it.

use glam::DVec3;

use crate::Crease;

/// Faces with any number of corners, stored end to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polygons {
    corners: Vec<u32>,
    /// Where each face ends among them. Empty while all are triangles.
    ends: Vec<u32>,
}

impl Polygons {
    /// Adds a face.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        if corners.len() != 3 || !self.ends.is_empty() {
            self.ends.extend((self.ends.len()..self.len()).map(|face| 3 * (face as u32 + 1)));
            self.ends.push((self.corners.len() + corners.len()) as u32);
        }
        self.corners.extend_from_slice(corners);
    }

    /// Adds many triangles.
    pub fn extend(&mut self, triangles: Vec<[u32; 3]>) {
        match self.is_empty() {
            true => self.corners = triangles.into_flattened(),
            false => triangles.iter().for_each(|triangle| self.push(triangle)),
        }
    }

    /// How many faces there are.
    pub fn len(&self) -> usize {
        if self.ends.is_empty() { self.corners.len() / 3 } else { self.ends.len() }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each face's corners.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> + Clone {
        let start = |face: usize| self.ends.get(face.wrapping_sub(1)).map_or(3 * face, |&end| end as usize);
        (0..self.len()).map(move |face| &self.corners[start(face)..start(face + 1)])
    }

    /// The corners of all faces.
    pub fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// The corners of all faces, to renumber.
    pub fn corners_mut(&mut self) -> &mut [u32] {
        &mut self.corners
    }
}

impl<F: AsRef<[u32]>> FromIterator<F> for Polygons {
    fn from_iter<I: IntoIterator<Item = F>>(faces: I) -> Self {
        let mut polygons = Self::default();
        faces.into_iter().for_each(|face| polygons.push(face.as_ref()));
        polygons
    }
}

/// Two faces that lie together, as in FOLD's `faceOrders`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaceOrder {
    /// Their numbers.
    pub faces: [u32; 2],
    /// Whether the first is on the side that the second faces.
    pub is_in_front: bool,
}

/// Vertices, faces and what is known about the edges, none of it checked yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// In the file's own units.
    pub positions: Vec<DVec3>,
    /// Each seen counter-clockwise from its front.
    pub faces: Polygons,
    /// Edges that are not listed get their role from their fold angle.
    pub creases: Vec<Crease>,
    /// The names of the creases' groups.
    pub groups: Vec<String>,
}

impl Mesh {
    /// Its positions, and its faces as n − 2 triangles for each of n corners. Indices must be in range.
    pub fn into_triangles(self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let Self { positions, mut faces, .. } = self;
        if faces.ends.is_empty() {
            faces.corners.shrink_to_fit();
            return (positions, bytemuck::cast_vec(faces.corners));
        }
        let mut triangles = Vec::with_capacity(faces.corners.len().saturating_sub(2 * faces.len()));
        faces.iter().for_each(|face| _ = crate::triangulate::triangulate(&positions, face, &mut triangles));
        (positions, triangles)
    }
}

/// A unit normal of the plane that holds all the points, to a millionth of their spread, if one does. Its
/// largest component is positive.
pub fn common_plane(positions: &[DVec3]) -> Option<DVec3> {
    let origin = *positions.first()?;
    let offsets = || positions.iter().map(|&p| p - origin);
    let longest = |a: &DVec3, b: &DVec3| a.length_squared().total_cmp(&b.length_squared());
    let axis = offsets().max_by(longest)?;
    let normal = offsets().map(|p| axis.cross(p)).max_by(longest)?.normalize_or(DVec3::Z);
    let is_flat = offsets().all(|p| p.dot(normal).abs() <= 1e-6 * axis.length());
    is_flat.then(|| normal * normal[normal.abs().max_position()].signum())
}

/// Two unit vectors in a plane, the first as near to x as it can be, that turn counter-clockwise about its normal.
pub fn plane_axes(normal: DVec3) -> [DVec3; 2] {
    let first =
        if normal.x.abs() < 0.9 { DVec3::X } else { DVec3::Y }.reject_from_normalized(normal).normalize();
    [first, normal.cross(first)]
}

/// Each vertex's unit normal: the mean over its triangles, by area. Zero if it has none.
pub fn vertex_normals(positions: &[DVec3], triangles: &[[u32; 3]]) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}

/// For each triangle, the strain of its most strained side, with its sign. Sides of no length have none.
pub fn triangle_strains(rest: &[DVec3], now: &[DVec3], triangles: &[[u32; 3]]) -> Vec<f64> {
    let strain = |a: usize, b: usize| now[a].distance(now[b]) / rest[a].distance(rest[b]) - 1.0;
    let larger = |a: f64, b: f64| if b.is_finite() && b.abs() > a.abs() { b } else { a };
    let corners = triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize));
    corners
        .map(|[a, b, c]| [strain(a, b), strain(b, c), strain(c, a)].into_iter().fold(0.0, larger))
        .collect()
}
