//! The summary for people.

use std::fmt::{self, Display, Formatter};

use flexure_frame::Geometry;
use flexure_solver::Integrator;
use glam::DVec3;

use super::{FrameSummary, RunSummary, Seconds, SheetSummary, Summary};

/// A number to four significant digits.
pub(crate) fn rounded(number: f64) -> String {
    let short: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if short != 0.0 && !(1e-4..1e7).contains(&short.abs()) { format!("{short:e}") } else { short.to_string() }
}

/// A point as a scene would give it, to about a thousandth of `size`.
pub(crate) fn brief(point: DVec3, size: f64) -> String {
    let decimals = (3.0 - size.log10().floor()).clamp(0.0, 30.0);
    format!(
        "{:.*}",
        decimals as usize,
        (point * 10.0_f64.powf(decimals)).round() / 10.0_f64.powf(decimals) + 0.0
    )
}

fn write_size(f: &mut Formatter, [low, high]: [DVec3; 2]) -> fmt::Result {
    let [x, y, z] = (high - low).to_array().map(rounded);
    writeln!(f, "size     {x} × {y} × {z} m")
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.sheet.iter().try_for_each(|sheet| write!(f, "{sheet}"))?;
        self.frame.iter().try_for_each(|frame| write!(f, "{frame}"))?;
        self.run.iter().try_for_each(|run| write!(f, "{run}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note     {note}"))?;
        let Seconds { read, setup, solve, write, bind, skin, measure } = self.seconds;
        let phases = [
            ("read", Some(read)),
            ("set-up", Some(setup)),
            ("bind", bind),
            ("solve", Some(solve)),
            ("measure", measure),
            ("skin", skin),
            ("write", Some(write)),
        ];
        let spent = phases.into_iter().filter_map(|(name, seconds)| match seconds? {
            0.0 => None,
            seconds @ ..1.0 => Some(format!("{name} {:.1} ms", 1e3 * seconds)),
            seconds => Some(format!("{name} {seconds:.2} s")),
        });
        write!(f, "time     {}", spent.collect::<Vec<_>>().join(", "))
    }
}

impl Display for SheetSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { vertices, edges, faces, mountains, valleys, .. } = self;
        writeln!(
            f,
            "sheet    {vertices} vertices, {edges} edges, {faces} faces; {mountains} mountains, {valleys} valleys"
        )?;
        write_size(f, self.bounds)?;
        self.springs.iter().try_for_each(|counts| {
            let classes: Vec<String> =
                counts.0.iter().map(|(class, count)| format!("{count} {class}")).collect();
            writeln!(f, "springs  {}", classes.join(", "))
        })
    }
}

impl Display for FrameSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { nodes, beams, loops, .. } = self;
        self.skin.iter().try_for_each(|skin| {
            writeln!(f, "skin     {} vertices, {} triangles", skin.vertices, skin.triangles)
        })?;
        writeln!(f, "frame    {nodes} nodes, {beams} beams, {loops} loops; {} kg", rounded(self.mass))?;
        write_size(f, self.bounds)?;
        let mut nodes = self.node_positions.iter().flatten().enumerate();
        nodes.try_for_each(|(node, &position)| {
            writeln!(f, "node {node:<3} near = {}", brief(position, self.size))
        })
    }
}

impl Display for RunSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { steps, error, subdivided_steps, .. } = self;
        let list = |values: &[f64]| values.iter().map(|&value| rounded(value)).collect::<Vec<_>>().join(", ");
        match (&self.frequencies, self.buckling_factors.as_deref(), self.integrator) {
            (Some(frequencies), ..) => return writeln!(f, "modes    {} Hz", list(frequencies)),
            (_, Some([]), _) => {
                return writeln!(f, "buckles  never: no multiple of these loads makes it unstable");
            }
            (_, Some(factors), _) => return writeln!(f, "buckles  at {} times the loads", list(factors)),
            (.., Some(integrator)) => {
                let name = if integrator == Integrator::TrBdf2 { "TR-BDF2" } else { "implicit Euler" };
                write!(f, "motion   {steps} steps of {name} over {} s", rounded(self.duration))?;
            }
            (.., None) => {
                let name = match self.geometry.unwrap_or_default() {
                    Geometry::Linear => "linear",
                    Geometry::RotationField => "rotation-field",
                    Geometry::Exact => "exact",
                };
                write!(f, "loading  {steps} steps in {name} geometry")?;
            }
        }
        self.largest_move
            .iter()
            .try_for_each(|&distance| write!(f, "; largest move {} m", rounded(distance)))?;
        self.largest_strain.iter().try_for_each(|strain| write!(f, ", strain {:.2}%", 100.0 * strain))?;
        let each = self.iterations as f64 / (*steps).max(1) as f64;
        match (&self.failure, self.tolerance) {
            (Some(_), _) => write!(f, "\nsolver   FAILED at step {}", steps + 1)?,
            (None, Some(tolerance)) => write!(
                f,
                "\nsolver   converged to {tolerance:e} of the size, in {each:.1} iterations a step"
            )?,
            (None, None) => write!(
                f,
                "\nsolver   {each} iterations a step, not to convergence: the last is off by {error:.1e} of the size"
            )?,
        }
        if *subdivided_steps > 0 {
            write!(f, "; {subdivided_steps} steps were subdivided")?;
        }
        writeln!(f)
    }
}
