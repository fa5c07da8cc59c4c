//! A frame's equilibrium along its loading, on elements as fine as that needs.

use flexure_solver::{Settled, Settling, SpectrumError, Statics};
use glam::DVec3;

use crate::element::Strains;
use crate::energy::{Weight, own_blocks};
use crate::mechanism::Loads;
use crate::rotation_field::RotationField;
use crate::{Elements, Frame, FrameError, Geometry, Loading, State};

/// Elements across the frame to begin with.
const ACROSS: usize = 12;
/// The most that an element may turn from end to end, and slope against its chord, in radians.
const MOST_TURN: f64 = 0.25;
const MOST_SLOPE: f64 = 0.02;
/// An element that turns more than this, at the finest cut, gives no answer.
const UNRESOLVED_TURN: f64 = 1.5;
/// A taut beam bends only in thin layers at its ends, and is not cut finer than this for their sake.
const MOST_FOR_TENSION: f64 = 48.0;
const MOST_CUTS: usize = 6;

/// A frame in equilibrium.
pub struct Equilibrium {
    /// Where it is on the loading.
    pub time: f64,
    /// Its shape and forces.
    pub state: State,
    /// In joules.
    pub elastic_energy: f64,
    /// The potential of the weight that it carries so far, from zero at rest, in joules.
    pub gravity_energy: f64,
    /// What it took to get here from the one before.
    pub work: Settled,
}

/// A static analysis.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    /// What is loaded.
    pub frame: &'a Frame,
    /// And how.
    pub loading: Loading<'a>,
    /// The theory.
    pub geometry: Geometry,
    /// Of positions, over the size, and of forces, over the loads and reactions.
    pub tolerance: f64,
    /// The times at which to report, rising from above zero.
    pub times: &'a [f64],
}

impl Path<'_> {
    /// Tells `report` of the start and of the equilibrium at each time, for as long as it returns true. If
    /// the elements prove too coarse it begins again, from time 0. Returns notes on free motions.
    pub fn follow(
        &self,
        mut report: impl FnMut(&Elements, Equilibrium) -> bool,
    ) -> Result<Vec<String>, FrameError> {
        let (mut elements, mut cuts, mut failures) = (Elements::even(self.frame, ACROSS), 1, 0);
        loop {
            let mut excess = vec![0.0; elements.fine.beams.len()];
            let outcome = self.follow_on(&elements, &mut excess, &mut report);
            failures += usize::from(matches!(outcome, Err(FrameError::Unsettled { .. })));
            let finer = match &outcome {
                Ok(_) => elements.refined(self.frame, |element| excess[element]),
                Err(FrameError::Unsettled { .. }) if failures <= 2 && self.geometry == Geometry::Exact => {
                    elements.refined(self.frame, |element| excess[element].max(2.0))
                }
                Err(_) => None,
            };
            match (
                finer.filter(|_| cuts < MOST_CUTS),
                excess.iter().position(|&over| over > UNRESOLVED_TURN / MOST_TURN),
            ) {
                (Some(finer), _) => (elements, cuts) = (finer, cuts + 1),
                (None, Some(element)) if outcome.is_ok() => {
                    return Err(FrameError::Unresolved(elements.beam_of(element)));
                }
                (None, _) => return outcome,
            }
        }
    }

    /// Raises each element's `excess` to its length over what it may be.
    fn follow_on(
        &self,
        elements: &Elements,
        excess: &mut [f64],
        report: &mut impl FnMut(&Elements, Equilibrium) -> bool,
    ) -> Result<Vec<String>, FrameError> {
        let (loading, linear, loads) =
            (self.loading, self.geometry != Geometry::Exact, Loads::new(elements, self.loading));
        let mut going = report(
            elements,
            Equilibrium {
                time: 0.0,
                state: State::at_rest(elements),
                elastic_energy: 0.0,
                gravity_energy: 0.0,
                work: Settled::default(),
            },
        );
        loads.check()?;
        let (weight, loose) =
            (Weight { gravity: loading.gravity, full_at: loading.corners[0] }, loads.freedoms() > 0);
        let settling = Settling {
            tolerance: if linear { self.tolerance.min(1e-9) } else { self.tolerance },
            shift: if linear && !loose { 0.0 } else { elements.shift(loose) },
            linear,
        };
        let mut statics =
            Statics::new(elements.system(loading.held, &loads.masses, linear, weight), settling)?;
        let mut field = (self.geometry == Geometry::RotationField)
            .then(|| RotationField::new(elements, &loading).ok_or(SpectrumError::Singular))
            .transpose()?;

        let (mut corners, end) =
            (loading.corners.iter().copied().peekable(), self.times[self.times.len() - 1]);
        for &time in self.times {
            if !going {
                excess.fill(0.0);
                break;
            }
            let mut work = Settled::default();
            for stop in std::iter::from_fn(|| corners.next_if(|&corner| corner < time)).chain([time]) {
                work += statics.advance(&loads, stop).map_err(|failure| FrameError::Unsettled {
                    reached: failure.time / end,
                    place: elements.describe(failure.block),
                })?;
            }

            let (mut state, strains) =
                State::read(elements, (&loading, weight, time), linear, (statics.view(), own_blocks));
            field.iter_mut().for_each(|field| field.rebuild(elements, &mut state));
            for (element, strains) in strains.iter().enumerate().filter(|_| self.geometry != Geometry::Linear)
            {
                excess[element] = excess[element].max(self.excess(elements, element, strains));
            }
            let nodes =
                state.positions.iter().zip(&elements.fine.skeleton.nodes).zip(loads.masses.iter().step_by(2));
            let risen: DVec3 = nodes.map(|((now, rest), mass)| (rest - now) * mass).sum();
            let gravity_energy = risen.dot(loading.gravity) * loading.weight_at(time) + 0.0;
            going = report(
                elements,
                Equilibrium {
                    time,
                    state,
                    elastic_energy: statics.view().elastic_energy,
                    gravity_energy,
                    work,
                },
            );
        }
        Ok(loads.notes())
    }

    fn excess(&self, elements: &Elements, element: usize, strains: &Strains<f64>) -> f64 {
        // The slope falls as the square of the length.
        let (turn, slope) = (DVec3::from_slice(strains).length(), strains[4].hypot(strains[5]));
        let bending = (turn / MOST_TURN).max((slope / MOST_SLOPE).sqrt());
        if self.geometry != Geometry::Exact {
            return bending;
        }
        // Under an axial force a beam bends in waves, or layers, √(EI / N) long.
        let (beam, length) = (&elements.fine.beams[element], elements.fine.skeleton.span(element).length());
        let waves = length
            * (beam.material.young * beam.section.area * strains[3].abs() / beam.weakest_bending()).sqrt();
        let room = MOST_FOR_TENSION / elements.of_beam(elements.beam_of(element)).len() as f64;
        bending.max(if strains[3] > 0.0 { waves.min(room).min(4.0) } else { waves })
    }
}
