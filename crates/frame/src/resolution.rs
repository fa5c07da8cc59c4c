//! Whether a frame's elements are fine enough for what was found on them.

use glam::DVec3;

use crate::law::Strains;
use crate::{Elements, Geometry, State};

/// The most that an element may turn from end to end, and slope against its chord, in radians.
const MOST_TURN: f64 = 0.25;
const MOST_SLOPE: f64 = 0.02;
/// The most that it may sag between its ends, over half its thickness.
const MOST_SAG: f64 = 0.05;
/// An element that turns more than this gives no answer.
const UNRESOLVED_TURN: f64 = 1.5;
/// A taut beam bends only in thin layers at its ends, and is not cut finer than this for their sake.
const MOST_FOR_TENSION: f64 = 48.0;
/// The most radians of a mode's wave in one element. The error is then about 1e-4.
const MOST_PHASE: f64 = 0.6;
/// A wave of shear counts this many times, by its square.
const SHEAR_WAVE: f64 = 8.0;

/// The most that each element's length has been, over what it may be.
#[derive(Clone, Debug)]
pub struct Coarseness(Vec<f64>);

impl Elements {
    /// The radians of the waves, or the layers, that an element holds under an axial strain: each is √(EI / N) long.
    fn axial_phase(&self, element: usize, strain: f64) -> f64 {
        let beam = &self.fine.beams[element];
        self.length(element)
            * (beam.material.young * beam.section.area * strain.abs() / beam.weakest_bending()).sqrt()
    }
}

impl Coarseness {
    /// Before anything is found.
    pub fn new(elements: &Elements) -> Self {
        Self(vec![0.0; elements.fine.beams.len()])
    }

    fn raise(&mut self, of_element: impl Fn(usize) -> f64) {
        self.0.iter_mut().enumerate().for_each(|(element, own)| *own = own.max(of_element(element)));
    }

    pub(crate) fn add_state(
        &mut self,
        elements: &Elements,
        geometry: Geometry,
        state: &State,
        strains: &[Strains<f64>],
    ) {
        self.raise(|element| {
            let own @ [.., stretch, by_y, by_z] = strains[element];
            // The slope falls as the square of the length.
            let bending =
                (DVec3::from_slice(&own).length() / MOST_TURN).max((by_y.hypot(by_z) / MOST_SLOPE).sqrt());
            let phase = elements.axial_phase(element, stretch);
            let room = MOST_FOR_TENSION / elements.of_beam(elements.beam_of(element)).len() as f64;
            // An element does not feel the stretch that its own sag would take.
            let sag = state.sag(elements, element)[0].length()
                / elements.fine.beams[element].section.half_axes().min_element();
            let bending = bending.max((sag / MOST_SAG).powf(0.25).min(room).min(4.0));
            match geometry {
                // A cubic is exact at its nodes.
                Geometry::Linear => 0.0,
                Geometry::RotationField => bending,
                Geometry::Exact => bending.max(if stretch > 0.0 { phase.min(room).min(4.0) } else { phase }),
            }
        });
    }

    /// Takes in a natural mode, by the square of its angular frequency.
    pub fn add_vibration(&mut self, elements: &Elements, square: f64) {
        self.raise(|element| {
            let beam = &elements.fine.beams[element];
            let bending = (square * beam.line_density() / beam.weakest_bending()).sqrt();
            let slowness = (beam.line_inertias().x / beam.rigidities().x)
                .max(beam.material.density / beam.material.young);
            // The error in shear falls only as the square of the length.
            let slowness =
                slowness.max(SHEAR_WAVE * beam.line_density() / beam.stiffness_across()[1].min_element());
            bending.max(square * slowness * 2.0).sqrt() * elements.length(element) / MOST_PHASE
        });
    }

    /// Takes in a buckling mode, by how far its load has `moved` each node.
    pub fn add_buckling(&mut self, elements: &Elements, moved: impl Fn(u32) -> DVec3) {
        self.raise(|element| {
            let ([start, end], span) =
                (elements.fine.skeleton.beams[element].map(&moved), elements.fine.skeleton.span(element));
            elements.axial_phase(element, ((end - start).dot(span) / span.length_squared()).min(0.0))
                / MOST_PHASE
        });
    }

    /// Takes in that modes were missing. One element between stiff joints has none of its own to be found.
    pub fn add_missing_modes(&mut self, elements: &Elements) {
        self.raise(|element| if elements.of_beam(elements.beam_of(element)).len() < 4 { 2.0 } else { 0.0 });
    }

    /// The elements to a metre that each beam needs, if any is too coarse.
    pub fn densities(&self, elements: &Elements) -> Option<Vec<f64>> {
        // With some to spare, since a finer cut finds sharper peaks.
        let wanted = |element: usize| {
            if self.0[element] > 1.0 {
                (1.3 * self.0[element]).min(16.0) / elements.length(element)
            } else {
                0.0
            }
        };
        let density = |(beam, &own): (usize, &f64)| elements.of_beam(beam).map(wanted).fold(own, f64::max);
        self.0
            .iter()
            .any(|&own| own > 1.0)
            .then(|| elements.densities.iter().enumerate().map(density).collect())
    }

    /// A beam that is far too coarse to give an answer.
    pub fn unresolved(&self, elements: &Elements) -> Option<usize> {
        self.0
            .iter()
            .position(|&own| own > UNRESOLVED_TURN / MOST_TURN)
            .map(|element| elements.beam_of(element))
    }
}
