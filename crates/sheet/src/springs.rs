//! The mass-spring model of Yu and Sun, 2019: a structural spring on every edge, and a bending spring
//! between the two corners that face each inner edge.

use flexure_geometry::{Assignment, Edge, Surface};
use flexure_solver::Spring;
use glam::DVec3;
use serde::Serialize;

use crate::across::opposite_neighbours;

/// Lengths within this share of each other are equal, so that rounded coordinates class as exact ones do.
const CONGRUENT: f64 = 1e-3;

/// How the two triangles at an edge relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Mirror images across the edge. This wins where both symmetries hold.
    Mirror,
    /// Images under a half turn about its midpoint.
    Point,
    /// Neither.
    Asymmetric,
}

impl Symmetry {
    /// From the lengths of the four outer sides, so folding does not change it.
    pub fn of_hinge([a, b, left, right]: [DVec3; 4]) -> Self {
        let equal = |x: f64, y: f64| (x - y).abs() <= CONGRUENT * x.max(y);
        let (one, other) = ([left.distance(a), left.distance(b)], [right.distance(a), right.distance(b)]);
        match () {
            _ if equal(one[0], other[0]) && equal(one[1], other[1]) => Self::Mirror,
            _ if equal(one[0], other[1]) && equal(one[1], other[0]) => Self::Point,
            _ => Self::Asymmetric,
        }
    }
}

/// The stiffness of the bending springs, in N/m. A class at zero has no springs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are the classes")]
pub enum Bending {
    /// The same at every edge.
    Single(f64),
    /// The paper's two classes; mirror and point symmetry are one.
    Bi { symmetric: f64, asymmetric: f64 },
    /// One class for each [`Symmetry`].
    Tri { mirror: f64, point: f64, asymmetric: f64 },
    /// For freeform sheets, where no two triangles are congruent. `flat` is for all other inner edges.
    ByFold { mountain: f64, valley: f64, flat: f64 },
}

impl Default for Bending {
    fn default() -> Self {
        Self::Single(0.0)
    }
}

impl Bending {
    /// Each class's name and stiffness.
    pub fn classes(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Single(all) => vec![("bending", all)],
            Self::Bi { symmetric, asymmetric } => vec![("symmetric", symmetric), ("asymmetric", asymmetric)],
            Self::Tri { mirror, point, asymmetric } => {
                vec![("mirror", mirror), ("point", point), ("asymmetric", asymmetric)]
            }
            Self::ByFold { mountain, valley, flat } => {
                vec![("mountain", mountain), ("valley", valley), ("flat", flat)]
            }
        }
    }

    /// An inner edge's place in [`Self::classes`].
    pub fn class(self, edge: &Edge, hinge: [DVec3; 4]) -> usize {
        match self {
            Self::Single(_) => 0,
            Self::Bi { .. } => usize::from(Symmetry::of_hinge(hinge) == Symmetry::Asymmetric),
            Self::Tri { .. } => Symmetry::of_hinge(hinge) as usize,
            Self::ByFold { .. } => match edge.role.assignment {
                Assignment::Unassigned => {
                    fold_class(Assignment::of_angle(flexure_geometry::fold_angle(hinge), Assignment::FLAT))
                }
                assignment => fold_class(assignment),
            },
        }
    }
}

fn fold_class(assignment: Assignment) -> usize {
    [Assignment::Mountain, Assignment::Valley].iter().position(|&class| class == assignment).unwrap_or(2)
}

/// The stiffness of every spring, in N/m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringModel {
    /// Along each edge.
    pub stretch: f64,
    /// Across each inner edge.
    pub bending: Bending,
    /// Across each inner vertex, between opposite neighbours; zero for none.
    pub across: f64,
}

/// How many springs each class has, by name. Classes with no stiffness are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpringCounts(pub Vec<(&'static str, usize)>);

impl Serialize for SpringCounts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

impl SpringModel {
    /// The springs, each at rest in the surface's shape.
    pub fn springs(&self, surface: &Surface) -> (Vec<Spring>, SpringCounts) {
        let at = |vertex: u32| surface.positions[vertex as usize];
        let spring = |ends: [u32; 2], stiffness| Spring {
            ends,
            stiffness,
            rest_length: at(ends[0]).distance(at(ends[1])),
        };
        let mut springs = Vec::with_capacity(2 * surface.edges.len());
        springs.extend(surface.edges.iter().map(|edge| spring(edge.ends, self.stretch)));
        let mut counts = vec![("structural", springs.len())];

        let classes = self.bending.classes();
        let mut members = vec![0; classes.len()];
        for (edge, hinge) in surface.edges.iter().filter_map(|edge| Some((edge, edge.hinge()?))) {
            let class = self.bending.class(edge, hinge.map(at));
            if classes[class].1 > 0.0 {
                springs.push(spring([hinge[2], hinge[3]], classes[class].1));
                members[class] += 1;
            }
        }
        counts.extend(
            classes.iter().zip(members).filter(|(class, _)| class.1 > 0.0).map(|(class, n)| (class.0, n)),
        );

        if self.across > 0.0 {
            let pairs = opposite_neighbours(surface);
            counts.push(("across", pairs.len()));
            springs.extend(pairs.into_iter().map(|ends| spring(ends, self.across)));
        }
        (springs, SpringCounts(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flexure_pattern::{Generator, Waterbomb};

    fn counts(bending: Bending, round: impl Fn(DVec3) -> DVec3) -> Vec<(&'static str, usize)> {
        let pattern = Waterbomb { columns: 3.5, angle: 36.0, trim_corner: true, ..Waterbomb::default() };
        let mut mesh = Generator::Waterbomb(pattern).mesh().unwrap().0;
        mesh.positions.iter_mut().for_each(|p| *p = round(*p));
        let (springs, counts) = SpringModel { stretch: 80.0, bending, across: 0.0 }
            .springs(&Surface::new(&mesh, Assignment::FLAT).unwrap().0);
        assert_eq!(springs.len(), counts.0.iter().map(|class| class.1).sum::<usize>());
        counts.0[1..].to_vec()
    }

    #[test]
    fn the_papers_sheet_has_its_classes() {
        let three = Bending::Tri { mirror: 1.0, point: 2.0, asymmetric: 3.0 };
        let due = [("mirror", 45), ("point", 28), ("asymmetric", 69)];
        assert_eq!(counts(three, |p| p), due);
        assert_eq!(counts(three, |p| (p * 1e6).round() / 1e6), due);
        let two = Bending::Bi { symmetric: 5.0, asymmetric: 10.0 };
        assert_eq!(counts(two, |p| p), [("symmetric", 73), ("asymmetric", 69)]);
        assert_eq!(counts(Bending::Single(1.0), |p| p), [("bending", 142)]);
        assert_eq!(counts(Bending::default(), |p| p), []);
    }

    #[test]
    fn a_freeform_sheet_keeps_its_mountains_and_valleys() {
        let warp = |p: DVec3| p * (1.0 + 3.0 * p.x + 2.0 * p.y);
        let by_fold = Bending::ByFold { mountain: 5.0, valley: 10.0, flat: 0.0 };
        assert_eq!(counts(by_fold, warp), [("mountain", 73), ("valley", 69)]);
    }
}
