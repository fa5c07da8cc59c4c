//! A frame's natural modes and buckling loads.

use std::f64::consts::TAU;

use flexure_solver::{Mode, Settling, SpectrumError, Statics};
use glam::DVec3;

use crate::energy::{Weight, own_blocks};
use crate::mechanism::Loads;
use crate::{Beam, Elements, Frame, FrameError, Loading, State};

const ACROSS: usize = 16;
/// The most radians of a wave in one element. The error is then about 1e-4.
const MOST_PHASE: f64 = 0.6;
/// How far a shape is shown displaced: in sizes of the frame, or radians.
const AMPLITUDE: f64 = 0.15;
const MOST_CUTS: usize = 6;

/// The lowest modes of a frame.
pub struct Spectrum {
    /// The cut that they were found on.
    pub elements: Elements,
    /// Rising: frequencies in hertz, or multiples of the load.
    pub values: Vec<f64>,
    /// The frame displaced a little in each, as by linear theory.
    pub shapes: Vec<State>,
    /// On free motions, which are left out.
    pub notes: Vec<String>,
}

/// Solves, and cuts finer until no element holds too much of the shortest wave. `solve` gives the modes,
/// and each element's wave number at the highest.
fn refining(
    frame: &Frame,
    loading: Loading,
    across: usize,
    count: usize,
    solve: impl Fn(&Elements, &Loads) -> Result<(Vec<Mode>, Vec<f64>), FrameError>,
) -> Result<Spectrum, FrameError> {
    let (mut elements, mut cuts) = (Elements::even(frame, across), 1);
    loop {
        let loads = Loads::new(&elements, loading);
        let ((modes, waves), notes) = (solve(&elements, &loads)?, loads.notes());
        // One element between stiff joints has no mode of its own to be found.
        let least = if modes.len() < count && cuts <= 2 { 2.0 } else { 0.0 };
        let excess = |element: usize| {
            (waves[element] * elements.fine.skeleton.span(element).length() / MOST_PHASE).max(least)
        };
        if let Some(finer) = elements.refined(frame, excess).filter(|_| cuts < MOST_CUTS) {
            (elements, cuts) = (finer, cuts + 1);
            continue;
        }
        let displaced = |mode: &Mode| {
            let mut state = State::at_rest(&elements);
            for (node, motion) in mode.shape.chunks(2).enumerate() {
                state.positions[node] += motion[0] * AMPLITUDE;
                state.rotations[node] = motion[1] * AMPLITUDE;
            }
            state
        };
        let (values, shapes) = modes.iter().map(|mode| (mode.value, displaced(mode))).unzip();
        return Ok(Spectrum { elements, values, shapes, notes });
    }
}

/// The lowest `count` natural modes of the unloaded frame, on its supports.
pub fn modes(frame: &Frame, loading: Loading, count: usize) -> Result<Spectrum, FrameError> {
    refining(frame, loading, ACROSS, count, |elements, loads| {
        let (system, free) =
            (elements.system(loading.held, &loads.masses, true, Weight::NONE), loads.freedoms());
        // Free motions would dwarf the other modes unless the shift brought them near.
        let shift = if free > 0 { 1e4 * elements.shift(true) } else { 0.0 };
        let mut modes: Vec<Mode> =
            system.at_start().modes(count + free, shift)?.into_iter().skip(free).collect();
        let square = modes.last().map_or(0.0, |mode| mode.value);
        modes.iter_mut().for_each(|mode| mode.value = mode.value.sqrt() / TAU);
        let wave = |beam: &Beam| {
            let bending = (square * beam.line_density() / beam.weakest_bending()).sqrt();
            let slowness =
                (beam.line_inertia() / beam.rigidities().x).max(beam.material.density / beam.material.young);
            bending.max(square * slowness * 2.0).sqrt()
        };
        Ok((modes, elements.fine.beams.iter().map(wave).collect()))
    })
}

/// The lowest `count` positive multiples of the final loading at which the frame buckles, by linear theory.
pub fn buckling(frame: &Frame, loading: Loading, count: usize) -> Result<Spectrum, FrameError> {
    let end = loading.corners[loading.corners.len() - 1];
    // Twist is linear in an element, so tipping sideways needs more of them than bending does.
    refining(frame, loading, 2 * ACROSS, count, |elements, loads| {
        loads.check()?;
        let shift = if loads.freedoms() > 0 { elements.shift(true) } else { 0.0 };
        let weight = Weight { gravity: loading.gravity, full_at: loading.corners[0] };
        let system = |linear, weight| elements.system(loading.held, &loads.masses, linear, weight);
        let mut statics =
            Statics::new(system(true, weight), Settling { tolerance: 1e-9, shift, linear: true })?;
        statics.advance(loads, end).map_err(|_| SpectrumError::Singular)?;

        let (state, strains) =
            State::read(elements, (&loading, weight, end), true, (statics.view(), own_blocks));
        let nodes = state.positions.iter().zip(&elements.fine.skeleton.nodes).zip(&state.rotations);
        let response: Vec<DVec3> = nodes.flat_map(|((now, rest), &turn)| [now - rest, turn]).collect();

        let exact = system(false, Weight::NONE);
        let modes = exact.buckling(count, shift, &response)?;
        // A factor that only the shift sets is a free motion that the load topples.
        if let (Some(mechanism), Some(first)) = (loads.any_mechanism(), modes.first())
            && exact
                .buckling(1, 2.0 * shift, &response)?
                .first()
                .is_none_or(|again| again.value > 1.5 * first.value)
        {
            return Err(mechanism);
        }
        let factor = modes.last().map_or(0.0, |mode| mode.value);
        let wave = |(beam, strains): (&Beam, &[f64; 6])| {
            (beam.material.young * beam.section.area * (-strains[3] * factor).max(0.0)
                / beam.weakest_bending())
            .sqrt()
        };
        Ok((modes, elements.fine.beams.iter().zip(&strains).map(wave).collect()))
    })
}
