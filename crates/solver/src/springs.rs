//! Linear springs between blocks: E = k (length − rest)² / 2.

use fearless_simd::{Level, Simd, SimdBase, SimdCombine, SimdFloat, dispatch, f64x4, f64x8};
use glam::{DMat3, DVec3};

use crate::block::Block;
use crate::energy::{At, Energy, Layout, Step, Tangent};
use crate::parallel::{Part, vectorised};
use crate::sparse::{Columns, Slot};

/// Springs to one square root.
const BATCH: usize = 8;
/// Batches in flight at once.
const GROUP: usize = 8;
/// Stands in for a length of zero, at which a spring has no direction and so exerts no force.
const SHORTEST: f64 = 1e-100;

/// One spring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// The blocks that it joins.
    pub ends: [u32; 2],
    /// In newtons per metre.
    pub stiffness: f64,
    /// In metres.
    pub rest_length: f64,
}

/// A network of springs.
pub struct Springs {
    /// As given, until they are arranged.
    loose: Vec<Spring>,
    /// For each part, the springs whose energy it counts, and the others that touch it.
    parts: Vec<[Batches; 2]>,
}

struct Batches {
    springs: Vec<Batch>,
    slots: Vec<[Slot; BATCH]>,
}

/// Lanes that no spring fills have no stiffness.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Batch {
    stiffness: [f64; BATCH],
    rest_length: [f64; BATCH],
    ends: [[u32; 2]; BATCH],
}

impl Springs {
    /// A network of the given springs.
    pub fn new(springs: Vec<Spring>) -> Self {
        Self { loose: springs, parts: Vec::new() }
    }

    #[inline(always)]
    fn for_each(&self, part: &Part, mut visit: impl FnMut(Spring, Slot)) {
        for batches in &self.parts[part.index] {
            for (batch, slots) in batches.springs.iter().zip(&batches.slots) {
                for (i, &slot) in slots.iter().enumerate() {
                    let (ends, stiffness, rest_length) =
                        (batch.ends[i], batch.stiffness[i], batch.rest_length[i]);
                    visit(Spring { ends, stiffness, rest_length }, slot);
                }
            }
        }
    }
}

impl Batches {
    /// Deals the springs out so that neighbours, which add to the same blocks, do not share a batch.
    fn new(springs: &[Spring], layout: &Layout) -> Self {
        let count = springs.len().div_ceil(BATCH);
        let mut batches =
            Self { springs: vec![Batch::default(); count], slots: vec![[Slot::NONE; BATCH]; count] };
        for (lane, springs) in springs.chunks(count.max(1)).enumerate() {
            for ((spring, batch), slots) in springs.iter().zip(&mut batches.springs).zip(&mut batches.slots) {
                (batch.ends[lane], batch.stiffness[lane]) = (spring.ends, spring.stiffness);
                batch.rest_length[lane] = spring.rest_length;
                slots[lane] = layout.pattern.slot(spring.ends[0], spring.ends[1]);
            }
        }
        batches
    }

    /// Returns Σ k (length − rest)². Forces are found for several batches before any is applied,
    /// so that nothing waits on a square root.
    #[inline(always)]
    fn add_gradient<S: Simd>(&self, simd: S, first: usize, x: &[Block], gradient: &mut [Block]) -> f64 {
        let mut total = f64x8::splat(simd, 0.0);
        let mut spans = [[f64x4::splat(simd, 0.0); BATCH]; GROUP];
        let mut factors = [total; GROUP];
        for group in self.springs.chunks(GROUP) {
            for ((batch, spans), factor) in group.iter().zip(&mut spans).zip(&mut factors) {
                let mut squares = [total; BATCH / 2];
                for (i, square) in squares.iter_mut().enumerate() {
                    for lane in [2 * i, 2 * i + 1] {
                        let [a, b] = batch.ends[lane];
                        spans[lane] = f64x4::load_array(simd, x[a as usize].0)
                            - f64x4::load_array(simd, x[b as usize].0);
                    }
                    let pair = spans[2 * i].combine(spans[2 * i + 1]);
                    *square = pair * pair;
                }
                *factor = add_pairs(add_pairs(squares[0], squares[1]), add_pairs(squares[2], squares[3]));
            }
            for (batch, factor) in group.iter().zip(&mut factors) {
                let length = factor.sqrt();
                let stretch = length - f64x8::load_array(simd, batch.rest_length);
                let tension = stretch * f64x8::load_array(simd, batch.stiffness);
                total = tension.mul_add(stretch, total);
                *factor = tension / (length + SHORTEST);
            }
            for ((batch, spans), factors) in group.iter().zip(&spans).zip(&factors) {
                for (lane, &[a, b]) in batch.ends.iter().enumerate() {
                    let force = spans[lane] * factors[lane];
                    if let Some(end) = gradient.get_mut((a as usize).wrapping_sub(first)) {
                        end.0 = (f64x4::load_array(simd, end.0) + force).to_array();
                    }
                    if let Some(end) = gradient.get_mut((b as usize).wrapping_sub(first)) {
                        end.0 = (f64x4::load_array(simd, end.0) - force).to_array();
                    }
                }
            }
        }
        total.reduce_sum()
    }
}

/// The sums of neighbouring lanes: those of `a`, then those of `b`.
#[inline(always)]
fn add_pairs<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    let (even, odd) = a.deinterleave(b);
    even + odd
}

impl Spring {
    /// k n nᵀ + (tension / length) (I − n nᵀ), with n the spring's direction.
    #[inline(always)]
    fn hessian(&self, x: &[Block], tangent: Tangent) -> DMat3 {
        let [a, b] = self.ends.map(|end| end as usize);
        let span = (x[a] - x[b]).vector();
        let length = span.length() + SHORTEST;
        let stressed_length = tangent.stress.map_or(length, |Step { from, to }| {
            let old = (from[a] - from[b]).vector();
            old.dot((to[a] - to[b]).vector()) / (old.length() + SHORTEST)
        });
        let inverse = length.recip();
        let strain = (stressed_length - self.rest_length) * inverse;
        let across = self.stiffness * strain.max(strain * tangent.softening);
        let n = span * inverse;
        let along = n * (self.stiffness - across);
        DMat3::from_cols(along * n.x, along * n.y, along * n.z) + DMat3::from_diagonal(DVec3::splat(across))
    }
}

impl Energy for Springs {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        for spring in &self.loose {
            visit(spring.ends[0], spring.ends[1]);
        }
    }

    fn arrange(&mut self, layout: &Layout) {
        let mut lists = vec![[Vec::new(), Vec::new()]; layout.parts.len()];
        for mut spring in std::mem::take(&mut self.loose) {
            spring.ends = spring.ends.map(|end| layout.places[end as usize]);
            spring.ends.sort_unstable();
            for (nth, part) in layout.evaluators(spring.ends).enumerate() {
                lists[part][nth.min(1)].push(spring);
            }
        }
        let batched = |mut springs: Vec<Spring>| {
            springs.sort_unstable_by_key(|spring| spring.ends[0]);
            Batches::new(&springs, layout)
        };
        self.parts = lists.into_iter().map(|lists| lists.map(batched)).collect();
    }

    fn add_gradient(&self, part: &Part, At { x, .. }: At, gradient: &mut [Block]) -> f64 {
        let shares =
            self.parts[part.index].iter().zip([0.5, 0.0]).filter(|(list, _)| !list.springs.is_empty());
        let first = part.blocks.start;
        shares
            .map(|(list, share)| {
                share * dispatch!(Level::new(), simd => list.add_gradient(simd, first, x, gradient))
            })
            .sum()
    }

    fn add_hessian(&self, part: &Part, At { x, .. }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        vectorised(
            #[inline(always)]
            || {
                self.for_each(
                    part,
                    #[inline(always)]
                    |spring, slot| columns.add_between(spring.ends, slot, spring.hessian(x, tangent)),
                );
            },
        );
    }

    fn add_excess(&self, part: &Part, At { x: from, .. }: At, to: &[Block], forces: &mut [Block]) {
        self.for_each(part, |Spring { ends, stiffness, .. }, _| {
            let [old, new] = [from, to].map(|x| (x[ends[0] as usize] - x[ends[1] as usize]).vector());
            let along = old.normalize_or_zero();
            let force = along * (stiffness * (new.length() - along.dot(new)));
            part.add(forces, ends[0], force);
            part.add(forces, ends[1], -force);
        });
    }

    fn is_bounded(&self) -> bool {
        true
    }

    /// The stiffness-weighted graph Laplacian.
    fn add_bound(&self, part: &Part, columns: &mut Columns<f64>) {
        self.for_each(part, |spring, slot| columns.add_between(spring.ends, slot, spring.stiffness));
    }
}

#[cfg(test)]
mod tests {
    use glam::BVec3;

    use super::*;
    use crate::objective::{Objective, Point};
    use crate::{Assembly, System, Unknown};

    fn random_vector(random: &mut fastrand::Rng) -> DVec3 {
        DVec3::new(random.f64(), random.f64(), random.f64())
    }

    /// Enough blocks for several parts, some of them held, with springs stretched and compressed.
    fn network() -> (System, Vec<Spring>) {
        let mut random = fastrand::Rng::with_seed(3);
        let unknown = |i: u32| Unknown {
            start: random_vector(&mut random),
            mass: 1.0,
            kind: crate::Kind::Position,
            held: BVec3::splat(i % 50 < 2),
        };
        let mut assembly = Assembly::default();
        assembly.unknowns.extend((0..9000).map(unknown));
        let ends = (0..8900).flat_map(|i| [[i, i + 1], [i + 100, i]]);
        let springs: Vec<Spring> =
            ends.map(|ends| Spring { ends, stiffness: random.f64(), rest_length: random.f64() }).collect();
        assembly.add(Springs::new(springs.clone()));
        (System::new(assembly), springs)
    }

    #[test]
    fn the_batched_gradient_is_the_plain_one() {
        let (system, springs) = network();
        let mut point = Point::new(&system);
        let objective = Objective::new(system, None, &()).0;
        objective.evaluate(&mut point);
        let system = objective.system;
        let (mut energy, mut gradient) = (0.0, vec![DVec3::ZERO; point.x.len()]);
        for spring in springs {
            let [a, b] = spring.ends.map(|end| system.places[end as usize] as usize);
            let span = (point.x[a] - point.x[b]).vector();
            let stretch = span.length() - spring.rest_length;
            energy += spring.stiffness * stretch * stretch / 2.0;
            gradient[a] += span.normalize() * spring.stiffness * stretch;
            gradient[b] -= span.normalize() * spring.stiffness * stretch;
        }
        assert!(system.parts.list().len() > 2 && (point.value / energy - 1.0).abs() < 1e-12);
        assert!(
            point.gradient.iter().zip(gradient).all(|(fast, plain)| fast.vector().distance(plain) < 1e-13)
        );
    }

    #[test]
    fn the_hessian_meets_finite_differences() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let spring = Spring { ends: [0, 1], stiffness: 3.0, rest_length: random.f64() };
            let (end, along) = (random_vector(&mut random) + 0.1, random_vector(&mut random));
            let gradient =
                |end: DVec3| end.normalize() * spring.stiffness * (end.length() - spring.rest_length);
            let difference = (gradient(end + along * 1e-6) - gradient(end - along * 1e-6)) / 2e-6;
            let x = [end.into(), Block::ZERO];
            assert!((spring.hessian(&x, Tangent::EXACT) * along).distance(difference) < 1e-7);
            let convex = spring.hessian(&x, Tangent { softening: 0.0, stress: None });
            assert!(along.dot(convex * along) >= 0.0);
        }
    }
}
