//! Natural modes and buckling.
//!
//! Both are the largest θ of B v = θ K v, with K the stiffness: B is the mass for modes, and the loss of
//! stiffness under load for buckling.

use glam::{DMat3, DVec3};

use crate::block::{Block, add};
use crate::drive::Drive;
use crate::energy::{Step, Tangent};
use crate::hessian::Hessian;
use crate::pencil::Pencil;
use crate::sparse::Matrix;
use crate::statics::Statics;
use crate::system::{Kind, System};

/// Modes that are asked for beyond those wanted, at most, to get past motions that nothing resists.
const MOST_FREE_MOTIONS: usize = 200;
/// Loads that would move a model by this many times its size, by linear theory, are beyond any meaning.
const BEYOND_MEANING: f64 = 1e3;

/// A way in which a system vibrates or buckles.
#[derive(Clone, Debug)]
pub struct Mode {
    /// The square of the angular frequency, or the multiple of the load.
    pub value: f64,
    /// Each block's motion, in the caller's order. The largest is one model size, or one radian.
    pub shape: Vec<DVec3>,
}

/// Why no modes were found.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SpectrumError {
    #[error("over {MOST_FREE_MOTIONS} of its motions meet no stiffness; give its hinges some")]
    Slack,
    #[error(
        "it is a mechanism, which the least of these loads topples. Add a support, or hold more axes of one"
    )]
    Topples,
    #[error(
        "the stiffness is not positive to working precision; check the loads, and that sections and lengths are in one unit"
    )]
    Singular,
    #[error(
        "the eigenvalues did not converge; some parts may be so much stiffer than others that rounding swamps them"
    )]
    Unconverged,
}

impl Statics {
    /// The lowest `count` modes about the last equilibrium, or as many as there are, and how many motions were left out
    /// because nothing resists them. A turning block has only the inertia that an energy gives it.
    pub fn modes(&mut self, drive: &dyn Drive, count: usize) -> Result<(Vec<Mode>, usize), SpectrumError> {
        let mut extra = self.view().loose_pieces(drive, &[]).iter().map(|piece| piece.freedoms).sum();
        let (system, state) = (self.objective.system.clone(), self.view().state.clone());
        let mut mass = Matrix::new(&system.pattern);
        system.assemble(0.0, &mut mass, |energy, part, columns| energy.add_mass(part, columns));
        for block in (0..system.free()).filter(|&block| system.kinds[block] == Kind::Position) {
            mass.columns(&system.pattern).add_diagonal(block as u32, DMat3::IDENTITY * system.masses[block]);
        }
        self.begin(drive, state.time, &[]);
        if state.contact.is_touching() {
            self.objective.guard(&state);
        }
        // Free motions would dwarf the other modes unless a shift brought them near.
        let (least, hessian) = (self.settling.shift, &mut self.newton.hessian);
        let shift = 1e3 * least;
        self.objective.assemble_hessian(0.0, &state.x, Tangent::EXACT, &mut hessian.matrix);
        hessian.matrix.values.iter_mut().zip(&mass.values).for_each(|(k, m)| *k += *m * shift);
        hessian.factor.hold = Default::default();
        hessian.factorise(&system, false).ok_or(SpectrumError::Singular)?;
        let Hessian { matrix, factor, .. } = hessian;
        loop {
            let pairs = Pencil::new(&system, [matrix, &mass], factor)
                .largest(count + extra)
                .ok_or(SpectrumError::Unconverged)?;
            let modes =
                Vec::from_iter(pairs.into_iter().map(|(theta, v)| system.mode(theta.recip() - shift, &v)));
            let (found, free) = (modes.len(), modes.iter().take_while(|mode| mode.value < least).count());
            if free <= extra || found < count + extra {
                return Ok((modes.into_iter().skip(free).take(count).collect(), free));
            }
            (extra < MOST_FREE_MOTIONS).then_some(()).ok_or(SpectrumError::Slack)?;
            extra = if free < found { free } else { 2 * free + 4 }.min(MOST_FREE_MOTIONS);
        }
    }

    /// The lowest `count` positive multiples of the drive at a `time` at which the last equilibrium buckles by
    /// linear theory, or as many as there are. Also gives each block's motion under that drive.
    pub fn buckling(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        count: usize,
    ) -> Result<(Vec<Mode>, Vec<DVec3>), SpectrumError> {
        self.begin(drive, 0.0, &[]);
        let x = self.newton.point.x.clone();
        let (system, Self { objective, newton, .. }) = (self.objective.system.clone(), self);
        newton.hessian.factor.hold.update(objective, &x, true);
        newton.factorise_exact(objective, 0.0, false, false).ok_or(SpectrumError::Singular)?;
        let response = newton.response(objective, drive, [0.0, time]);
        // Stress is linear in the motion, so this scale only keeps it clear of rounding.
        let (scale, mut loaded) = (system.farthest(&response).max(f64::MIN_POSITIVE).recip(), x.clone());
        add(&mut loaded, &response, scale);
        let [mut stiffness, mut loss] = [(); 2].map(|()| Matrix::new(&system.pattern));
        let stress = Some(Step { from: &x, to: &loaded });
        objective.assemble_hessian(0.0, &x, Tangent::EXACT, &mut stiffness);
        // A pressure's own stiffness grows with it too.
        let mut later = objective.parameters.clone();
        drive.parameters(time, &mut later);
        objective
            .parameters
            .0
            .iter_mut()
            .zip(later.0)
            .for_each(|(own, later)| *own += scale * (later - *own));
        objective.assemble_hessian(0.0, &x, Tangent { stress, softening: 1.0 }, &mut loss);
        loss.subtract_from(&stiffness);
        // Its pins stand in for the hold from here on, since a mode is the same with any rigid motion added.
        let (hold, hessian) = (std::mem::take(&mut newton.hessian.factor.hold), &mut newton.hessian);
        hold.is_steady(&system, &loss).then_some(()).ok_or(SpectrumError::Topples)?;

        // K − λB has as many negative eigenvalues as there are factors below λ (Sturm). Under tension, that is none.
        stiffness.values.copy_from_slice(&hessian.matrix.values);
        hessian.matrix.values.iter_mut().zip(&loss.values).for_each(|(k, b)| *k -= *b * BEYOND_MEANING);
        let count = count.min(hessian.factorise(&system, true).unwrap_or(count));
        hessian.matrix = stiffness;
        hessian.factorise(&system, false).ok_or(SpectrumError::Singular)?;
        let pairs = Pencil::new(&system, [&hessian.matrix, &loss], &mut hessian.factor).largest(count);
        let mode = |(theta, mut vector): (f64, Vec<Block>)| {
            hold.project(&mut vector);
            system.mode(scale / theta, &vector)
        };
        let modes = pairs
            .ok_or(SpectrumError::Unconverged)?
            .into_iter()
            .filter(|pair| pair.0 > 0.0)
            .map(mode)
            .collect();
        Ok((modes, system.places.iter().map(|&place| response[place as usize].vector()).collect()))
    }
}

impl System {
    /// Scaled so that its largest component is positive, which makes the sign repeatable.
    fn mode(&self, value: f64, vector: &[Block]) -> Mode {
        let components =
            vector.iter().enumerate().flat_map(|(i, block)| (block.vector() * self.lever(i)).to_array());
        let scale = self.size
            / components.fold(0.0, |most: f64, c| if c.abs() > 1.001 * most.abs() { c } else { most });
        let motion =
            |&place: &u32| vector.get(place as usize).map_or(DVec3::ZERO, |block| block.vector() * scale);
        Mode { value, shape: self.places.iter().map(motion).collect() }
    }
}
