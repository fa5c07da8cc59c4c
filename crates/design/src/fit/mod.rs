//! Fitting a tessellation to a surface.
//!
//! ```text
//! Target → Chart → Layout → solve → checks → Fit
//!          square  of a Lattice  Terms
//! ```

mod chart;
mod checks;
mod lattice;
mod layout;
mod solve;
mod target;
mod terms;

use chart::Chart;
pub use checks::Trouble;
use checks::{Failure, clash, flaw, jam};
use flexure_geometry::{Mesh, Nearest, Net, NetError, PanelGraph, Surface, best_motion};
use flexure_solver::TooLarge;
use glam::{DAffine3, DQuat, DVec3};
pub use lattice::Tessellation;
use layout::Layout;
use rayon::prelude::*;
pub use target::{Shape, Target};
use terms::Term;

use crate::frames::{shift, steady};

/// What is asked of a fit.
#[derive(Clone, Copy, Debug)]
pub struct Brief {
    /// The tessellation.
    pub kind: Tessellation,
    /// Cells along y, or along a tube.
    pub rows: Option<usize>,
    /// Cells along x, or around a tube.
    pub columns: Option<usize>,
    /// Of the corrugation, in metres.
    pub depth: Option<f64>,
    /// Whether the pattern must also fold flat.
    pub folds_flat: bool,
}

/// Why there is no fit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FitError {
    /// The mesh is no disc or tube.
    #[error("the surface {0}; give one piece with one border, as a disc has, or with two, as a tube has")]
    Surface(String),
    /// A key of the brief, and what is wrong with it.
    #[error("`{0}` {1}")]
    Brief(&'static str, String),
    /// What fails, and where; and the columns and rows, and the depth, that were tried.
    #[error("{0}")]
    TooCurved(Trouble, DVec3, [usize; 2], f64),
    /// Its factor would not fit in memory.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// A flat pattern whose own angles fold it onto a target, with no strain and no crossing.
#[derive(Clone, Debug)]
pub struct Fit {
    /// What it rests on.
    pub target: Target,
    /// The sheet as it is fitted, with a tube's seam joined. Each crease's full angle is the one that it has.
    pub shape: Surface,
    /// The pattern. Its vertices are the shape's, and then those of a seam's other lip.
    pub net: Net,
    /// Columns and rows.
    pub counts: [usize; 2],
    /// For each vertex of the shape, how far it is in front of the target, in metres.
    pub heights: Vec<f64>,
    /// Whether it is on a ridge. Those rest on the target, and the others lie behind it.
    pub is_ridge: Vec<bool>,
    /// The direction that a disc's front faces, or that a tube runs in.
    pub axis: DVec3,
}

impl Fit {
    /// Finds it.
    pub fn new(brief: &Brief, target: Target) -> Result<Self, FitError> {
        let Surface { positions, triangles, .. } = &target.surface;
        let (chart, nearest) = rayon::join(|| Chart::new(&target), || Nearest::of_mesh(positions, triangles));
        let layout =
            Layout::new(brief, &chart.ok_or(FitError::Surface("is too tangled to lay cells on".into()))?)?;
        let terms = Term::all(&layout, brief.folds_flat);
        let (positions, unmet) = solve::solve(&layout, &terms, &nearest)?;

        let Layout { lattice, seats, counts, .. } = &layout;
        let depth = lattice.mesh.positions.iter().map(|own| -own.z).fold(0.0, f64::max);
        let fail =
            |(trouble, place)| FitError::TooCurved(trouble, nearest.to(place).position, *counts, depth);
        let heights: Vec<f64> = positions
            .par_iter()
            .zip(seats)
            .map(|(&own, seat)| (own - nearest.to(own).position).dot(seat.normal))
            .collect();
        let mut shape = Surface { positions, ..layout.surface.clone() };
        let unmet = unmet.map(|vertex| (Trouble::Stretches, seats[vertex as usize].position));
        flaw(&layout, &shape, &heights)
            .or(unmet)
            .or_else(|| clash(&layout, &shape, &target))
            .map_or(Ok(()), |own| Err(fail(own)))?;

        for edge in shape.edges.iter_mut().filter(|edge| edge.role.assignment.is_crease()) {
            edge.role.magnitude = Some(edge.fold_angle(&shape.positions).abs());
        }
        let used = shape.used();
        let kept = Vec::from_iter((0..used.len()).filter(|&vertex| used[vertex]));
        let shape = compact(shape, &kept);
        let net = unrolled(&layout, &shape, &kept, &target).map_err(fail)?;
        if brief.folds_flat {
            jam(&net.surface, &shape).map_or(Ok(()), |place| Err(fail((Trouble::Jams, place))))?;
        }
        let span = |rim: &Vec<u32>| {
            let ends = rim.iter().map(|&side| {
                target.surface.corners_of(side).map(|own| target.surface.positions[own as usize])
            });
            ends.map(|[from, to, _]| from.cross(to)).sum::<DVec3>()
        };
        let axis = match &target.rims[..] {
            [one, other] => (span(one) - span(other)).normalize_or(DVec3::Z),
            _ => kept.iter().map(|&vertex| seats[vertex].normal).sum::<DVec3>().normalize_or(DVec3::Z),
        };
        let (heights, is_ridge) =
            kept.iter().map(|&vertex| (heights[vertex], seats[vertex].is_ridge)).unzip();
        Ok(Self { target, shape, net, counts: *counts, heights, is_ridge, axis })
    }

    /// For each vertex of the pattern, its vertex of the shape.
    pub fn leaders(&self) -> Vec<u32> {
        let mut leaders = vec![0; self.net.surface.positions.len()];
        let pairs = self.net.surface.triangles.as_flattened().iter().zip(self.shape.triangles.as_flattened());
        pairs.for_each(|(&own, &leader)| leaders[own as usize] = leader);
        leaders
    }

    /// Where the pattern's vertices are in the shape.
    pub fn folded(&self) -> Vec<DVec3> {
        self.leaders().into_iter().map(|leader| self.shape.positions[leader as usize]).collect()
    }

    /// The pattern's vertices at each of some steps after it lies flat, up to the shape. The others are a sketch, in which
    /// all creases turn steadily, and which strains the sheet a little.
    pub fn way(&self, steps: usize) -> Vec<Vec<DVec3>> {
        let (flat, end) = (&self.net.surface, self.folded());
        let turn = |edge: usize, share: f64| share * flat.edges[edge].role.full_angle();
        let sketch = (steps > 1).then(|| flexure_sheet::turning(flat, &PanelGraph::new(flat), turn, steps));
        let (mut frames, weights) = (sketch.flatten().unwrap_or_default(), vec![1.0; end.len()]);
        steady(&mut frames);
        // The way from the sketch's end to the shape is shared out.
        if let Some(last) = frames.pop() {
            let (whole, centre) =
                (best_motion(&last, &end, &weights), last.iter().sum::<DVec3>() / last.len() as f64);
            for (nth, frame) in frames.iter_mut().enumerate() {
                let share = nth as f64 / steps as f64;
                let turn = DQuat::IDENTITY.slerp(DQuat::from_mat3(&whole.matrix3), share);
                shift(
                    frame,
                    DAffine3::from_rotation_translation(
                        turn,
                        centre.lerp(whole.transform_point3(centre), share) - turn * centre,
                    ),
                );
            }
        }
        frames.into_iter().skip(1).chain([end]).collect()
    }
}

/// A surface with only the vertices that are `kept`, in their order.
fn compact(mut surface: Surface, kept: &[usize]) -> Surface {
    let hinges =
        surface.edges.iter_mut().flat_map(|edge| edge.ends.iter_mut().chain(edge.wings.iter_mut().flatten()));
    for vertex in hinges.chain(surface.triangles.as_flattened_mut()) {
        *vertex = kept.partition_point(|&own| own < *vertex as usize) as u32;
    }
    Surface { positions: kept.iter().map(|&vertex| surface.positions[vertex]).collect(), ..surface }
}

/// The pattern, cut where a tube's lattice closes, with its columns along x, and lying under the target.
fn unrolled(
    layout @ Layout { lattice, .. }: &Layout,
    shape: &Surface,
    kept: &[usize],
    target: &Target,
) -> Result<Net, Failure> {
    let mut is_on_seam = vec![false; lattice.leaders.len()];
    (0..).zip(&lattice.leaders).for_each(|(vertex, &leader)| is_on_seam[leader as usize] |= vertex != leader);
    let cuts = Vec::from_iter(
        shape.edges.iter().map(|edge| edge.ends.iter().all(|&end| is_on_seam[kept[end as usize]])),
    );
    let mut net = Net::cut(shape, &cuts).map_err(|error| match error {
        NetError::Overlaps(place) => (Trouble::Overlaps, place),
        NetError::Junction => (Trouble::Overlaps, shape.positions[0]),
    })?;
    let Mesh { positions: planned, .. } = &lattice.mesh;
    let planned = kept
        .iter()
        .map(|&vertex| planned[vertex].truncate())
        .map(|own| if layout.is_turned { -own.perp() } else { own });
    let weights = Vec::from_iter(kept.iter().map(|&vertex| f64::from(!is_on_seam[vertex])));
    let turn =
        best_motion(&net.surface.positions, &Vec::from_iter(planned.map(|own| own.extend(0.0))), &weights)
            .matrix3;
    net.surface.positions.iter_mut().for_each(|own| *own = turn * *own);
    let (bounds, centre) = (target.surface.bounds(), net.surface.bounds().centre());
    net.surface
        .positions
        .iter_mut()
        .for_each(|own| *own = (*own - centre + bounds.centre()).with_z(bounds.min.z));
    Ok(net)
}
