//! A crease pattern as loose lines.

use glam::DVec2;

use crate::{Crease, Role};

/// Lines in a plane, with y up, which may cross, overlap and almost meet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// The lines' ends, in the file's own units.
    pub points: Vec<DVec2>,
    /// In the order drawn.
    pub lines: Vec<Crease>,
    /// The names of their groups.
    pub groups: Vec<String>,
    /// Whether some lines are short pieces of curves.
    pub curved: bool,
    /// Whether mountains are drawn as borders are, so that only their place tells them apart.
    pub inner_borders_fold: bool,
    /// Points within this share of its diagonal are one. If it is not given, it is judged from the lines.
    pub tolerance: Option<f64>,
}

impl Drawing {
    /// Adds a line with ends of its own.
    pub fn push(&mut self, ends: [DVec2; 2], role: Role) {
        let first = self.points.len() as u32;
        self.points.extend(ends);
        self.lines.push(Crease { ends: [first, first + 1], role });
    }
}
