//! A sheet as rigid panels on hinges.
//!
//! Its unknowns are the creases' angles ρ. Around each loop of panels their turns must compose to no motion (belcastro
//! and Hull 2002). To first order that is J ρ̇ = 0, whose rows are
//!
//! ```text
//! Σ ρ̇ᵢ eᵢ = 0        around an inner vertex, with eᵢ the direction of crease i
//! Σ ρ̇ᵢ pᵢ × eᵢ = 0   as well around a hole or a tube, with pᵢ a point on it
//! ```

mod motion;

use flexure_geometry::{Bounds, Loop, PanelGraph, Surface};
use flexure_solver::NormalMatrix;
use glam::{DMat3, DQuat, DVec3};

use crate::frames::steady;

/// A freedom is shown with its largest move this share of the sheet's size.
const SHOWN: f64 = 0.06;

/// A crease as a loop crosses it.
struct Crossing {
    crease: usize,
    /// Where the loop's blocks are in the crease's stencil.
    place: usize,
    /// From the loop's middle, and over its size.
    point: DVec3,
    axis: DVec3,
}

/// A loop that must stay closed. It has a block of three rows for its turn, and around a rim another for its shift.
struct Closure {
    block: usize,
    is_rim: bool,
    crossings: Vec<Crossing>,
}

/// A column of J, on the blocks of its crease's stencil.
type Column = [DVec3; 4];

/// The panels and the loops of a sheet.
pub struct Linkage<'a> {
    surface: &'a Surface,
    graph: PanelGraph,
    closures: Vec<Closure>,
    blocks: usize,
    /// For each crease, the blocks of the loops at its ends.
    stencils: Vec<Vec<u32>>,
    matrix: NormalMatrix,
}

impl<'a> Linkage<'a> {
    /// Gives `None` for a sheet with junctions or handles, which has loops that go around no vertex and no rim.
    pub fn new(surface: &'a Surface) -> Option<Self> {
        let (graph, mut loops) = (PanelGraph::new(surface), surface.loops(|_| true));
        (surface.junctions().next().is_none() && surface.handles(&loops) == 0).then_some(())?;
        // One rim of each piece closes if all its other loops do. The longest would be the costliest.
        let (pieces, count) = surface.regions(|_| true);
        let mut is_spared = vec![false; count];
        loops.sort_by_key(|own| std::cmp::Reverse(own.rim.len()));
        loops.retain(|own| {
            own.rim.first().is_none_or(|&side| {
                std::mem::replace(&mut is_spared[pieces[side as usize / 3] as usize], true)
            })
        });

        let (mut closures, mut blocks, mut stencils) = (Vec::new(), 0, vec![Vec::new(); graph.creases.len()]);
        for Loop { spokes, rim } in loops {
            let ends = |side: u32| surface.corners_of(side).map(|own| surface.positions[own as usize]);
            let (bounds, own) = (
                Bounds::around(spokes.iter().map(|&side| ends(side)[0])),
                blocks..blocks + 1 + u32::from(!rim.is_empty()),
            );
            let crossing = |&side: &u32| {
                let crease =
                    graph.creases.binary_search_by_key(&surface.edge_of(side), |own| own.edge).ok()?;
                let ([from, to, _], stencil) = (ends(side), &mut stencils[crease]);
                if !stencil.contains(&own.start) {
                    stencil.extend(own.clone());
                }
                let point = (from - bounds.centre()) / bounds.diagonal().max(f64::MIN_POSITIVE);
                Some(Crossing {
                    crease,
                    place: stencil.len() - own.len(),
                    point,
                    axis: (from - to).normalize(),
                })
            };
            let crossings = Vec::from_iter(spokes.iter().filter_map(crossing));
            if !crossings.is_empty() {
                closures.push(Closure { block: own.start as usize, is_rim: !rim.is_empty(), crossings });
                blocks = own.end;
            }
        }
        let blocks = blocks.max(1) as usize;
        let matrix = NormalMatrix::new(blocks, stencils.iter().map(Vec::as_slice)).ok()?;
        Some(Self { surface, graph, closures, blocks, stencils, matrix })
    }

    /// How far each loop is from closing when the creases have made some turns, and J there.
    fn closure(&self, turns: &[f64]) -> (Vec<DVec3>, Vec<Column>) {
        let (mut residuals, mut columns) =
            (vec![DVec3::ZERO; self.blocks], vec![Column::default(); turns.len()]);
        for &Closure { block, is_rim, ref crossings } in &self.closures {
            let (mut turn, mut shift) = (DQuat::IDENTITY, DVec3::ZERO);
            for &Crossing { crease, place, point, axis } in crossings {
                let (through, along) = (shift + turn * point, turn * axis);
                columns[crease][place] += along;
                if is_rim {
                    columns[crease][place + 1] += through.cross(along);
                }
                turn *= DQuat::from_axis_angle(axis, turns[crease]);
                shift = through - turn * point;
            }
            residuals[block] = 2.0 * turn.xyz();
            if is_rim {
                residuals[block + 1] = shift;
            }
        }
        (residuals, columns)
    }

    /// Factorises J Jᵀ + `shift` I, and gives how many of its eigenvalues are negative.
    fn factorise(&mut self, columns: &[Column], shift: f64) -> Option<usize> {
        self.matrix.reset(|_| DMat3::IDENTITY * shift);
        columns.iter().enumerate().for_each(|(crease, column)| self.matrix.add(crease, 1.0, column));
        self.matrix.factorise()
    }

    /// Jᵀ (J Jᵀ + shift I)⁻¹ r: the least turns that have some effect on the loops.
    fn least_turns(&mut self, columns: &[Column], effect: &[DVec3]) -> Vec<f64> {
        let forces = self.matrix.solve(effect);
        let moment = |(stencil, column): (&Vec<u32>, &Column)| {
            stencil.iter().zip(column).map(|(&block, own)| own.dot(forces[block as usize])).sum()
        };
        self.stencils.iter().zip(columns).map(moment).collect()
    }

    /// Takes from some turns the part that would open loops.
    fn project(&mut self, columns: &[Column], turns: &mut [f64]) {
        let mut effect = vec![DVec3::ZERO; self.blocks];
        for ((stencil, column), turn) in self.stencils.iter().zip(columns).zip(&*turns) {
            stencil.iter().zip(column).for_each(|(&block, own)| effect[block as usize] += own * turn);
        }
        turns.iter_mut().zip(self.least_turns(columns, &effect)).for_each(|(turn, opening)| *turn -= opening);
    }

    /// The square of the singular value below which a motion is free. That is above what a file's rounding leaves, and
    /// below the bending of the whole sheet, which gets easier as the creases get more.
    fn slack(&self) -> f64 {
        (0.1 / self.stencils.len() as f64).clamp(1e-6, 1e-4).powi(2)
    }

    /// How many independent motions it has to first order, beside those of whole pieces. That is the nullity of J, whose
    /// rank is found from the signs of pivots, by Sylvester's law of inertia.
    pub fn freedoms(&mut self) -> Option<usize> {
        let columns = self.closure(&vec![0.0; self.stencils.len()]).1;
        let rank = 3 * self.blocks - self.factorise(&columns, -self.slack())?;
        self.stencils.len().checked_sub(rank)
    }

    /// Its vertices when the creases have made some turns. Any tears are shared out.
    fn positions(&self, turns: &[f64]) -> Vec<DVec3> {
        let turn = |edge: usize| {
            self.graph.creases.binary_search_by_key(&edge, |own| own.edge).map_or(0.0, |crease| turns[crease])
        };
        let placement = self.graph.place(self.surface, turn, f64::INFINITY);
        placement
            .map_or_else(|| self.surface.positions.clone(), |own| self.graph.positions(self.surface, &own))
    }

    /// For each of a `count` of its freedoms, the vertices moved along it in straight lines, far enough to be seen.
    pub fn shapes(&mut self, count: usize) -> Vec<Vec<DVec3>> {
        let (rest, columns) = (&self.surface.positions, self.closure(&vec![0.0; self.stencils.len()]).1);
        let (mut random, mut found) = (fastrand::Rng::with_seed(1), Vec::<Vec<f64>>::new());
        let count = self.factorise(&columns, self.slack()).map_or(0, |_| count);
        for _ in 0..count {
            let mut turns = Vec::from_iter(columns.iter().map(|_| random.f64() - 0.5));
            // Each round keeps less of what is only nearly free.
            for _ in 0..4 {
                self.project(&columns, &mut turns);
                for other in &found {
                    let shared = dot(&turns, other) / dot(other, other);
                    turns.iter_mut().zip(other).for_each(|(own, other)| *own -= shared * other);
                }
            }
            found.push(turns);
        }
        let shape = |turns: &Vec<f64>| {
            let small = 1e-5 / dot(turns, turns).sqrt();
            let mut pair =
                [rest.clone(), self.positions(&Vec::from_iter(turns.iter().map(|own| small * own)))];
            steady(&mut pair);
            let farthest = rest
                .iter()
                .zip(&pair[1])
                .map(|(from, to)| from.distance(*to))
                .fold(f64::MIN_POSITIVE, f64::max);
            let times = SHOWN * self.surface.bounds().diagonal() / farthest;
            rest.iter().zip(&pair[1]).map(|(from, to)| from + (to - from) * times).collect()
        };
        found.iter().map(shape).collect()
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}
