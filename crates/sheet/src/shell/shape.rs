//! The strains of a quadratic triangle, and their derivatives.
//!
//! Its blocks are its corners, the middles of its sides, and a *wing* for each side: a director that points out across
//! it, in the surface. Side i runs from corner i to corner j, and faces corner k. It has the chord c, and the bow β,
//! which is four times the offset of its middle from the chord's. With δ = βⱼ − βₖ, the surface's derivative along c is
//! c + β at corner i, c − β at j, and c + δ at k.
//!
//! Half the square of that is quadratic. It is replaced by the linear function with the same mean over the
//! triangle, and the same mean and slope along the side (Regge interpolation), so that a thin triangle can bend
//! without stretching.

use flexure_solver::{Block, crossing};
use glam::{DMat3, DVec3};

use crate::angle::Angle;

/// Where each kind of block starts.
const MIDDLES: usize = 3;
const WINGS: usize = 6;

/// Where each kind of strain starts. Each has one for each side. `STRETCH` has three such, one for each corner.
pub(super) const STRETCH: usize = 0;
/// The bow along the corners' normal, times twice the area.
pub(super) const SAG: usize = 9;
/// The wing's angle above the corners' plane, which is the mean of the surface's slope across the side.
pub(super) const SLOPE: usize = 12;
/// The wing times the chord. It stands for how that slope changes along the side.
pub(super) const LEAN: usize = 15;
/// Half the square of the wing's length, which means nothing, and is kept by a weak spring.
pub(super) const SPAN: usize = 18;

/// Strains, or the stresses that work on them.
pub(super) type Strains = [f64; 21];

/// c, β and δ as sums of the corners i and j and the middles i, j and k.
const SUMS: [[f64; 5]; 3] =
    [[-1.0, 1.0, 0.0, 0.0, 0.0], [-2.0, -2.0, 4.0, 0.0, 0.0], [2.0, -2.0, 0.0, 4.0, -4.0]];

/// The corners i, j and k of each side.
const AROUND: [[usize; 3]; 3] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];

/// The blocks of [`SUMS`].
#[inline(always)]
fn summed([i, j, k]: [usize; 3]) -> [usize; 5] {
    [i, j, MIDDLES + i, MIDDLES + j, MIDDLES + k]
}

pub(super) struct Shape {
    chords: [DVec3; 3],
    bows: [DVec3; 3],
    wings: [DVec3; 3],
    /// Twice the corners' area, along their normal.
    normal: DVec3,
    slopes: [Angle; 3],
}

/// Each side's chord and bow.
#[inline(always)]
pub(crate) fn sides(points: [DVec3; 6]) -> [[DVec3; 3]; 2] {
    let bow =
        |[i, j, _]: [usize; 3]| ((points[MIDDLES + i] - points[i]) + (points[MIDDLES + i] - points[j])) * 2.0;
    [AROUND.map(|[i, j, _]| points[j] - points[i]), AROUND.map(bow)]
}

impl Shape {
    /// A neighbour's wing serves as this one's when its `sign` turns it round.
    #[inline(always)]
    pub fn new(blocks: &[u32; 9], signs: [f64; 3], x: &[Block]) -> Self {
        let at = |i: usize| x[blocks[i] as usize].vector();
        let [chords, bows] = sides([at(0), at(1), at(2), at(3), at(4), at(5)]);
        let wings = [at(WINGS) * signs[0], at(WINGS + 1) * signs[1], at(WINGS + 2) * signs[2]];
        let slopes = [
            Angle::new(chords[0], -chords[2], wings[0]),
            Angle::new(chords[1], -chords[0], wings[1]),
            Angle::new(chords[2], -chords[1], wings[2]),
        ];
        Self { chords, bows, wings, normal: chords[0].cross(chords[1]), slopes }
    }

    #[inline(always)]
    pub fn strains(&self) -> Strains {
        let mut strains = [0.0; _];
        for [i, j, k] in AROUND {
            let (c, bow, delta, wing) =
                (self.chords[i], self.bows[i], self.bows[j] - self.bows[k], self.wings[i]);
            let (straight, bowed) = (c.length_squared() / 2.0, bow.length_squared());
            strains[STRETCH + 3 * i + i] = straight + bowed / 6.0 + c.dot(bow);
            strains[STRETCH + 3 * j + i] = straight + bowed / 6.0 - c.dot(bow);
            strains[STRETCH + 3 * k + i] = straight - bowed / 12.0 + delta.dot(c + delta / 4.0);
            strains[SAG + i] = bow.dot(self.normal);
            strains[SLOPE + i] = libm::atan2(self.slopes[i].phase.y, self.slopes[i].phase.x);
            (strains[LEAN + i], strains[SPAN + i]) = (wing.dot(c), wing.length_squared() / 2.0);
        }
        strains
    }

    /// Visits each strain with a block and its rate by that. A pair may repeat. Wings are as this triangle has them.
    #[inline(always)]
    pub fn rates(&self, mut visit: impl FnMut(usize, usize, DVec3)) {
        for around @ [i, j, k] in AROUND {
            let (c, bow, delta, wing) =
                (self.chords[i], self.bows[i], self.bows[j] - self.bows[k], self.wings[i]);
            let blocks = summed(around);
            for (corner, by_chord, by_bow) in [(i, c + bow, bow / 3.0 + c), (j, c - bow, bow / 3.0 - c)] {
                for n in 0..3 {
                    visit(STRETCH + 3 * corner + i, blocks[n], by_chord * SUMS[0][n] + by_bow * SUMS[1][n]);
                }
            }
            for n in 0..5 {
                let rate =
                    (c + delta) * SUMS[0][n] + bow * (SUMS[1][n] / -6.0) + (c + delta / 2.0) * SUMS[2][n];
                visit(STRETCH + 3 * k + i, blocks[n], rate);
            }
            for (n, [corner, next, _]) in AROUND.into_iter().enumerate() {
                visit(SAG + i, blocks[n], self.normal * SUMS[1][n]);
                visit(SAG + i, corner, bow.cross(self.chords[next]));
            }
            // The wing moves with the side's start.
            let [start, end, apex, tip] = self.slopes[i].gradient();
            for (block, rate) in [(i, start + tip), (j, end), (k, apex), (WINGS + i, tip)] {
                visit(SLOPE + i, block, rate);
            }
            for (block, rate) in [(i, -wing), (j, wing), (WINGS + i, c)] {
                visit(LEAN + i, block, rate);
            }
            visit(SPAN + i, WINGS + i, wing);
        }
    }

    /// The second derivative of the stretches times their `stresses`. It is alike on each axis.
    #[inline(always)]
    pub fn tautness(stresses: &Strains) -> [[f64; 6]; 6] {
        let mut matrix = [[0.0; 6]; 6];
        for around @ [i, ..] in AROUND {
            let [a, b, c] = around.map(|corner| stresses[STRETCH + 3 * corner + i]);
            let blocks = summed(around);
            for m in 0..5 {
                let [chord, bow, delta] = SUMS.map(|sum| sum[m]);
                let row = [
                    (a + b + c) * chord + (a - b) * bow + c * delta,
                    (a - b) * chord + ((a + b) / 3.0 - c / 6.0) * bow,
                    c * (chord + delta / 2.0),
                ];
                for n in 0..5 {
                    matrix[blocks[m]][blocks[n]] +=
                        row[0] * SUMS[0][n] + row[1] * SUMS[1][n] + row[2] * SUMS[2][n];
                }
            }
        }
        matrix
    }

    /// Adds the same for all other strains to the lower triangle of a matrix.
    #[inline(always)]
    pub fn add_curvature(&self, stresses: &Strains, matrix: &mut [[DMat3; 9]; 9]) {
        let (mut pulls, mut bow) = ([0.0; 6], DVec3::ZERO);
        for around @ [i, j, k] in AROUND {
            for (n, point) in summed(around).into_iter().enumerate() {
                pulls[point] += SUMS[1][n] * stresses[SAG + i];
            }
            bow += self.bows[i] * stresses[SAG + i];
            let (mut own, wing) = ([[DMat3::ZERO; 4]; 4], WINGS + i);
            self.slopes[i].add_curvature(stresses[SLOPE + i], &mut own);
            // The wing's tip moves with the side's start.
            let (lean, tip) = (DMat3::IDENTITY * stresses[LEAN + i], own[3]);
            matrix[i][i] += own[0][0] + tip[0] + tip[0].transpose() + tip[3];
            matrix[j][j] += own[1][1];
            matrix[k][k] += own[2][2];
            add_pair(matrix, j, i, own[1][0] + tip[1].transpose());
            add_pair(matrix, k, i, own[2][0]);
            add_pair(matrix, k, j, own[2][1]);
            matrix[wing][i] += tip[0] + tip[3] - lean;
            matrix[wing][j] += tip[1] + lean;
            matrix[wing][wing] += tip[3] + DMat3::IDENTITY * stresses[SPAN + i];
        }
        for [corner, next, _] in AROUND {
            add_pair(matrix, next, corner, crossing(bow));
            for (point, pull) in pulls.into_iter().enumerate() {
                add_pair(matrix, point, corner, crossing(self.chords[next] * pull));
            }
        }
    }
}

/// Adds an entry and its mirror image to the lower triangle of a symmetric matrix.
#[inline(always)]
pub(super) fn add_pair<const N: usize>(
    matrix: &mut [[DMat3; N]; N],
    row: usize,
    column: usize,
    entry: DMat3,
) {
    if row >= column {
        matrix[row][column] += entry;
    }
    if row <= column {
        matrix[column][row] += entry.transpose();
    }
}
