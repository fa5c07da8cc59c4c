//! A lattice laid on the target, which is where a fit starts.

use flexure_geometry::{Assignment, Mesh, Surface};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::chart::Chart;
use super::lattice::Lattice;
use super::{Brief, FitError, Tessellation};

/// The target is surveyed on a grid of this many places a side.
const SURVEY: u32 = 16;
/// A tessellation is turned if the target curves this many times more across its curl than along it.
const WORTH_TURNING: f64 = 1.2;
/// The share of the way that a seat moves to the mean level of the places a cell away.
const LEVELLED: f64 = 0.7;
const MOST_CELLS: usize = 250_000;

/// Where a vertex is laid.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub position: DVec3,
    /// Of the target, smoothed over two cells, and out of the front.
    pub normal: DVec3,
    /// The root of a cell's area there.
    pub cell: f64,
    /// Whether it rests on the target.
    pub is_ridge: bool,
}

pub(super) struct Layout {
    pub lattice: Lattice,
    pub seats: Vec<Seat>,
    /// The faces that lie on the target, with a tube's seam still open.
    pub faces: Vec<Vec<u32>>,
    /// Those with the seam joined. It has the lattice's vertices, and its creases have their directions.
    pub surface: Surface,
    /// Columns and rows.
    pub counts: [usize; 2],
    /// Whether the columns follow each other along the lattice's y.
    pub is_turned: bool,
}

/// Means over the target, along each of the chart's axes.
#[derive(Default)]
struct Survey {
    /// The length of a line across the square, and its share along x and along y.
    lengths: DVec2,
    headings: [DVec2; 2],
    /// How far such a line turns toward the normal, and how far it turns either way, in radians.
    turns: DVec2,
    windings: DVec2,
}

impl Survey {
    fn new(chart: &Chart) -> Option<Self> {
        let (step, mut sums, mut count) = (1.0 / f64::from(SURVEY), Self::default(), 0.0);
        let places = (0..SURVEY * SURVEY)
            .map(|i| (DVec2::new(f64::from(i % SURVEY), f64::from(i / SURVEY)) + 0.5) * step);
        for place in places.filter(|&place| chart.covers(place)) {
            let middle = chart.at(place);
            let arms = DVec2::AXES
                .map(|axis| [middle - chart.at(place - axis * step), chart.at(place + axis * step) - middle]);
            let normal = (arms[0][0] + arms[0][1]).cross(arms[1][0] + arms[1][1]).normalize_or_zero();
            for (axis, [before, after]) in arms.into_iter().enumerate() {
                let turn = normal.dot(after.normalize_or_zero() - before.normalize_or_zero()) / step;
                sums.lengths[axis] += (before.length() + after.length()) / 2.0 / step;
                sums.headings[axis] += (before + after).normalize_or_zero().truncate().abs();
                sums.turns[axis] += turn;
                sums.windings[axis] += turn.abs();
            }
            count += 1.0;
        }
        (sums.lengths.min_element() > 0.0).then(|| Self {
            lengths: sums.lengths / count,
            windings: sums.windings / count,
            ..sums
        })
    }
}

impl Brief {
    /// Columns and rows across some lengths. Those that it leaves out give square cells.
    fn counts(&self, lengths: DVec2, is_tube: bool) -> Result<[usize; 2], FitError> {
        let pitch = match (self.columns, self.rows) {
            (Some(columns), _) => lengths.x / columns as f64,
            (_, Some(rows)) => lengths.y / rows as f64,
            _ => (lengths.element_product() / self.kind.usual_cells()).sqrt(),
        };
        // A Miura-ori repeats every other cell.
        let unit = if self.kind == Tessellation::Miura { 2 } else { 1 };
        let chosen = |length: f64| ((length / pitch / unit as f64).round().clamp(2.0, 1e6) as usize) * unit;
        let least = if is_tube { 4 * unit } else { 1 };
        let [columns, rows] =
            [self.columns.unwrap_or(chosen(lengths.x).max(least)), self.rows.unwrap_or(chosen(lengths.y))];
        let refuse = |key, problem: String| Err(FitError::Brief(key, problem));
        match () {
            _ if rows == 0 => refuse("rows", "must be at least 1".into()),
            _ if columns < least => refuse("columns", format!("must be at least {least} for this surface")),
            _ if is_tube && columns % unit != 0 => {
                refuse("columns", "must be even for a Miura-ori to close into a tube".into())
            }
            _ if rows.saturating_mul(columns) > MOST_CELLS => {
                refuse("rows", format!("times `columns` must be at most {MOST_CELLS}"))
            }
            _ => Ok([columns, rows]),
        }
    }
}

impl Layout {
    /// Columns follow each other around a tube, or else as nearly as they can along x. The tessellation is turned to curl
    /// where the target curves most, with its front on the outside of that curve.
    pub fn new(brief: &Brief, chart: &Chart) -> Result<Self, FitError> {
        let survey = Survey::new(chart).ok_or(FitError::Surface("is too thin to lay cells on".into()))?;
        let [first, second] = survey.headings.map(|own| 2.0 * own.x + own.y);
        // The chart's axes that the columns follow each other along, and that the lattice curls along.
        let across = usize::from(!chart.is_tube && second > first);
        let counts =
            brief.counts(DVec2::new(survey.lengths[across], survey.lengths[1 - across]), chart.is_tube)?;
        let (usual, curvatures) = (across ^ brief.kind.curl(), survey.windings / survey.lengths);
        let curl = match chart.is_tube {
            true => 0,
            false => {
                usual
                    ^ usize::from(
                        survey.windings[1 - usual] > 1e-3
                            && curvatures[1 - usual] > WORTH_TURNING * curvatures[usual],
                    )
            }
        };
        let is_swapped = curl != brief.kind.curl();
        let is_mirrored = is_swapped != (survey.turns[curl] > 1e-3);
        let swapped = |own: DVec2| if is_swapped { DVec2::new(own.y, own.x) } else { own };
        let (extent, is_turned) = (swapped(survey.lengths), is_swapped != (across == 1));
        let cell = (extent.element_product() / (counts[0] * counts[1]) as f64).sqrt();
        let depth = brief.depth.unwrap_or(brief.kind.usual_depth() * cell);
        if !(0.01 * cell..=3.0 * cell).contains(&depth) {
            return Err(FitError::Brief(
                "depth",
                format!("is in metres, and must be from 0.01 to 3 times these cells' size of {cell:.2e}"),
            ));
        }
        let own_counts = if is_turned { [counts[1], counts[0]] } else { counts };
        let lattice =
            Lattice::new(brief.kind, own_counts, extent, [depth, survey.windings[1 - curl]], chart.is_tube)
                .map_err(|error| FitError::Brief(error.parameter, error.problem.into()))?;

        let place = |point: DVec2| {
            let own = point / lattice.extent;
            swapped(if is_mirrored { own.with_x(1.0 - own.x) } else { own })
        };
        let seat = |point: &DVec3| {
            let at = |step: DVec2| chart.at(place(point.truncate() + step * lattice.pitch));
            let (middle, around) = (at(DVec2::ZERO), [DVec2::X, -DVec2::X, DVec2::Y, -DVec2::Y].map(at));
            let area = (around[0] - around[1]).cross(around[2] - around[3]) / 4.0;
            let (normal, own) = (area.normalize_or_zero(), area.length().sqrt().max(1e-3 * cell));
            // Bumps of a cell's size are levelled, or they would start creases on the wrong side.
            let level = LEVELLED * normal.dot(around.iter().sum::<DVec3>() / 4.0 - middle);
            Seat {
                position: middle + normal * (level + point.z * own / cell),
                normal,
                cell: own,
                is_ridge: point.z == 0.0,
            }
        };
        let seats: Vec<Seat> = lattice.mesh.positions.par_iter().map(seat).collect();
        let is_covered = |face: &&[u32]| {
            let sum: DVec3 = face.iter().map(|&vertex| lattice.mesh.positions[vertex as usize]).sum();
            chart.covers(place(sum.truncate() / face.len() as f64))
        };
        let faces = lattice.mesh.faces.iter().filter(is_covered).map(Vec::from).collect();
        let (faces, surface) = joined(&lattice, &seats, faces)?;
        Ok(Self { lattice, seats, faces, surface, counts, is_turned })
    }
}

/// The largest piece that some faces make, and its surface.
fn joined(
    lattice: &Lattice,
    seats: &[Seat],
    faces: Vec<Vec<u32>>,
) -> Result<(Vec<Vec<u32>>, Surface), FitError> {
    let too_few =
        || FitError::Brief("rows", "and `columns` are too few to follow this surface; use more".into());
    let led = |vertex: &u32| lattice.leaders[*vertex as usize];
    let mut mesh = Mesh {
        positions: seats.iter().map(|seat| seat.position).collect(),
        faces: faces.iter().map(|face| Vec::from_iter(face.iter().map(led))).collect(),
        ..lattice.mesh.clone()
    };
    mesh.creases.iter_mut().for_each(|crease| crease.ends = crease.ends.each_ref().map(led));
    let (mut surface, _, face_of) = Surface::with_faces(&mesh, -1.0).map_err(|_| too_few())?;
    let (pieces, count) = surface.regions(|_| true);
    if count > 1 {
        let (mut sizes, mut of_faces) = (vec![0; count], vec![0; faces.len()]);
        for (&piece, &face) in pieces.iter().zip(&face_of) {
            sizes[piece as usize] += 1;
            of_faces[face as usize] = piece as usize;
        }
        let largest = (0..count).max_by_key(|&piece| sizes[piece]);
        return joined(
            lattice,
            seats,
            faces.into_iter().zip(of_faces).filter(|own| Some(own.1) == largest).map(|own| own.0).collect(),
        );
    }
    // Faces that touch at a corner, or leave a hole, would not unroll.
    let loops = surface.loops(|_| true);
    let mut rim =
        Vec::from_iter(loops.iter().flat_map(|own| &own.rim).map(|&side| surface.corners_of(side)[0]));
    rim.sort_unstable();
    let rims = loops.iter().filter(|own| !own.rim.is_empty()).count();
    if rim.windows(2).any(|two| two[0] == two[1]) || rims != 1 + usize::from(lattice.period.is_some()) {
        return Err(too_few());
    }
    for edge in surface.edges.iter_mut().filter(|edge| edge.role.assignment.is_crease()) {
        let angle = edge.hinge().map_or(0.0, |hinge| flexure_geometry::fold_angle(lattice.together(hinge)));
        edge.role.assignment = Assignment::of_angle(angle, 0.0);
    }
    Ok((faces, surface))
}
