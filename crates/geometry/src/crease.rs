//! What an edge is, and how far it is folded.

use glam::DVec3;

/// The role of an edge, as in the FOLD format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// The outline, or a slit.
    Border,
    /// Folded away from the front: a negative angle.
    Mountain,
    /// Folded toward the front: a positive angle.
    Valley,
    /// Inside a panel.
    Flat,
    /// A free hinge: a crease with no direction and no spring.
    Unassigned,
}

impl Assignment {
    /// Angles within this many radians of zero are flat. It covers coordinates rounded to six digits.
    pub const FLAT: f64 = 1e-3;

    /// The role that a fold angle implies, if it takes more than `sharp` to be a crease. Both are radians.
    pub fn of_angle(angle: f64, sharp: f64) -> Self {
        match angle {
            _ if angle > sharp => Self::Valley,
            _ if angle < -sharp => Self::Mountain,
            _ => Self::Flat,
        }
    }

    /// The sign of its angle: −1 for a mountain, 1 for a valley, and otherwise 0.
    pub fn sign(self) -> f64 {
        f64::from(self == Self::Valley) - f64::from(self == Self::Mountain)
    }

    /// Of edges that lie on each other, the higher counts: a crease beats a border, and that a guide.
    pub fn rank(self) -> u8 {
        match self {
            Self::Flat => 0,
            Self::Unassigned => 1,
            Self::Border => 2,
            Self::Mountain | Self::Valley => 3,
        }
    }

    /// Whether the sheet is meant to fold here.
    pub fn is_crease(self) -> bool {
        matches!(self, Self::Mountain | Self::Valley | Self::Unassigned)
    }
}

/// What an edge is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Role {
    /// Its kind.
    pub assignment: Assignment,
    /// How far a mountain or valley folds in full, in radians from flat. None if that is not stated.
    pub magnitude: Option<f64>,
    /// Its place in a list of named groups, if it is in one.
    pub group: Option<u32>,
}

impl Role {
    /// The full fold angle in radians, with its sign; 180° unless stated.
    pub fn full_angle(self) -> f64 {
        self.assignment.sign() * self.magnitude.unwrap_or(std::f64::consts::PI)
    }
}

impl From<Assignment> for Role {
    fn from(assignment: Assignment) -> Self {
        Self { assignment, magnitude: None, group: None }
    }
}

/// What a file or a generator says about an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crease {
    /// Its vertices.
    pub ends: [u32; 2],
    /// What it is for.
    pub role: Role,
}

/// The fold angle of a hinge in radians: zero when flat, positive for a valley.
///
/// ```text
///        left
///       /    \       Seen from the front, where (a, b, left) runs counter-clockwise.
///      a ---> b
///       \    /
///       right
/// ```
pub fn fold_angle([a, b, left, right]: [DVec3; 4]) -> f64 {
    let axis = b - a;
    let (left_normal, right_normal) = (axis.cross(left - a), (right - a).cross(axis));
    (left_normal.dot(right - a) * axis.length()).atan2(left_normal.dot(right_normal))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wing_raised_toward_the_front_is_a_valley() {
        for degrees in [-179.0, -60.0, 0.0, 1e-4, 90.0, 179.0_f64] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let hinge = [DVec3::ZERO, DVec3::X * 2.0, DVec3::new(0.3, 3.0, 0.0), DVec3::new(5.0, -cos, sin)];
            assert!((fold_angle(hinge).to_degrees() - degrees).abs() < 1e-10);
        }
    }
}
