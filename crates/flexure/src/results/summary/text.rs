//! The summary for people.

use std::fmt::{self, Display, Formatter};

use flexure_frame::Geometry;
use glam::DVec3;

use super::{CurveSummary, FoldSummary, FrameSummary, LayerSummary, RunSummary, SheetSummary, Summary};
use crate::numbers::{brief, rounded};
use crate::seconds::Seconds;
use crate::simulation::{ContactSummary, CreaseAngle, Measure};

/// Layers that keep less than this share of their thickness are squeezed.
const SQUEEZED: f64 = 0.9;

/// The JSON has the rest.
const MOST_SUPPORTS: usize = 8;
/// A reaction below this share of the largest is rounding.
const TRACE: f64 = 1e-7;

/// The first few of a list.
fn some<T>(items: &[T], most: usize, describe: impl Fn(&T) -> String) -> String {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    Vec::from_iter(items.iter().take(most).map(describe).chain(more)).join(", ")
}

fn write_size(f: &mut Formatter, [low, high]: [DVec3; 2]) -> fmt::Result {
    let [x, y, z] = (high - low).to_array().map(rounded);
    writeln!(f, "size     {x} × {y} × {z} m")
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let layers = self.layers();
        if let (Some(sheet), Some(own)) = (&self.sheet, layers.filter(|own| !own.conflict.is_empty())) {
            let places = some(&own.conflict, 4, |&place| brief(place, sheet.size));
            writeln!(
                f,
                "NO ORDER its layers would pass through each other; the panels in conflict are at {places}"
            )?;
        }
        self.sheet.iter().try_for_each(|sheet| write!(f, "{sheet}"))?;
        self.fit.iter().try_for_each(|fit| write!(f, "{fit}"))?;
        self.rigid.iter().try_for_each(|rigid| write!(f, "{rigid}"))?;
        self.frame.iter().try_for_each(|frame| write!(f, "{frame}"))?;
        self.run.iter().try_for_each(|run| write!(f, "{run}"))?;
        layers.iter().try_for_each(|layers| write!(f, "{layers}"))?;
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

impl Display for LayerSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.slip.iter().try_for_each(|&slip| {
            writeln!(f, "slips    creases poke through each other by under {} m, which is taken for slips of the drawing", rounded(slip))
        })?;
        match (self.state, self.states.as_deref()) {
            (Some(state), Some(states)) => writeln!(f, "layers   in state {state} of {states}"),
            (Some(state), None) => {
                writeln!(f, "layers   in state {state}; `flexure info --states` counts them all")
            }
            (None, Some(states)) => writeln!(f, "states   {states}"),
            (None, None) => writeln!(f, "states   too many to count"),
        }
    }
}

impl Display for SheetSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { vertices, edges, faces, mountains, valleys, .. } = self;
        write!(
            f,
            "sheet    {vertices} vertices, {edges} edges, {faces} faces; {mountains} mountains, {valleys} valleys"
        )?;
        writeln!(
            f,
            "{}",
            if self.free_hinges > 0 { format!(", {} free hinges", self.free_hinges) } else { String::new() }
        )?;
        write_size(f, self.bounds)?;
        if !self.groups.is_empty() {
            writeln!(f, "groups   {}", some(&self.groups, 8, |name| name.escape_debug().to_string()))?;
        }
        for alike in self.troubles.chunk_by(|a, b| a.fault == b.fault) {
            let places = some(alike, 3, |trouble| brief(trouble.position, self.size));
            writeln!(f, "trouble  {}: {}, at {places}", alike[0].fault.plural(), alike.len())?;
        }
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
            let model = skin
                .elements
                .map_or("on beams".into(), |elements| format!("as a solid of {elements} elements"));
            writeln!(f, "skin     {} vertices, {} triangles, {model}", skin.vertices, skin.triangles)
        })?;
        writeln!(f, "frame    {nodes} nodes, {beams} beams, {loops} loops; {} kg", rounded(self.mass))?;
        self.bounds.iter().try_for_each(|&bounds| write_size(f, bounds))?;
        let mut nodes = self.node_positions.iter().flatten().enumerate();
        nodes.try_for_each(|(node, &position)| {
            writeln!(f, "node {node:<3} near = {}", brief(position, self.size.unwrap_or(1.0)))
        })
    }
}

impl Display for RunSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { steps, error, subdivided_steps, .. } = self;
        let list = |values: &[f64]| values.iter().map(|&value| rounded(value)).collect::<Vec<_>>().join(", ");
        let modes = self
            .frequencies
            .as_deref()
            .filter(|_| self.failure.is_none())
            .map(|frequencies| format!("modes    {} Hz\n", list(frequencies)));
        let mesh = self.mesh.as_ref().map_or(String::new(), ToString::to_string);
        match (self.buckling_factors.as_deref(), &self.stages[..]) {
            (Some([]), _) if self.failure.is_none() => {
                return write!(f, "buckles  never: no multiple of these loads makes it unstable\n{mesh}");
            }
            (Some(factors @ [_, ..]), _) => {
                return write!(f, "buckles  at {} times the loads\n{mesh}", list(factors));
            }
            (_, ["modes"]) => return write!(f, "{}{mesh}", modes.unwrap_or_default()),
            (_, ["dynamic"]) => write!(f, "motion   {steps} steps over {} s", rounded(self.duration))?,
            (_, ["static"]) => {
                let name = match self.geometry.unwrap_or_default() {
                    Geometry::Linear => "linear",
                    Geometry::RotationField => "rotation-field",
                    Geometry::Exact => "exact",
                };
                write!(f, "loading  {steps} steps in {name} geometry")?;
            }
            (_, stages) => write!(f, "steps    {steps} of {}", stages.join(", then "))?,
        }
        self.largest_move
            .iter()
            .try_for_each(|&distance| write!(f, "; largest move {} m", rounded(distance)))?;
        self.largest_strain.iter().filter(|_| self.stress.is_none()).try_for_each(|strain| {
            write!(f, ", strain {:.*}%", if *strain < 1e-3 { 4 } else { 2 }, 100.0 * strain)
        })?;
        let each = self.iterations as f64 / (*steps).max(1) as f64;
        if let Some(hindrance) = self.fold.as_ref().and_then(|fold| fold.hindrance) {
            write!(f, "\nfold     DID NOT ARRIVE: {hindrance}")?;
        } else if self.fold.is_some() {
            write!(f, "\nfold     arrived")?;
        }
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
        write!(f, "\n{mesh}")?;
        if let Some(([euler, all], lost)) = self.euler_steps.zip(self.lost_energy) {
            let scheme = match euler {
                0 => "TR-BDF2".into(),
                _ if euler == all => "implicit Euler".into(),
                _ => format!("TR-BDF2 in {} steps and implicit Euler in {euler}", all - euler),
            };
            writeln!(f, "stepped  by {scheme}; the integrator took {} J", rounded(lost.max(0.0)))?;
        }
        self.fold.iter().try_for_each(|fold| write!(f, "{fold}"))?;
        self.contact.iter().try_for_each(|contact| write!(f, "{contact}"))?;
        self.stress.iter().try_for_each(|stress| write!(f, "{stress}"))?;
        self.solid.iter().try_for_each(|solid| write!(f, "{solid}"))?;
        let reactions = self.support_reactions.iter().enumerate().filter(|(_, own)| own[0].is_finite());
        let largest =
            [0, 1].map(|kind| reactions.clone().map(|own| own.1[kind].length()).fold(0.0, f64::max));
        let least = self.beams.as_ref().map_or([0.0; 2], |own| [own.least, own.least * own.size]);
        if least[0] == f64::INFINITY {
            return write!(f, "beams    bear nothing\n{}", modes.unwrap_or_default());
        }
        for (i, own) in reactions.take(MOST_SUPPORTS).filter(|_| largest != [0.0; 2]) {
            let kinds = (0..2).filter(|&kind| own[kind].length() > least[kind].max(TRACE * largest[kind]));
            let given = Vec::from_iter(
                kinds.map(|kind| format!("{} {}", brief(own[kind], own[kind].length()), ["N", "N·m"][kind])),
            );
            writeln!(
                f,
                "support  {i} gives {}",
                if given.is_empty() { "nothing".into() } else { given.join(" and ") }
            )?;
        }
        self.beams.iter().try_for_each(|beams| write!(f, "{beams}"))?;
        self.curve.iter().try_for_each(|curve| write!(f, "{curve}"))?;
        write!(f, "{}", modes.unwrap_or_default())
    }
}

impl Display for FoldSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "creases  {:.0}% of the way to their targets", (100.0 * self.progress + 0.05).floor())?;
        for (name, angles) in [("mountains", self.mountain_angles), ("valleys", self.valley_angles)] {
            angles.iter().try_for_each(|[least, most]| write!(f, "; {name} at {least:.1}° to {most:.1}°"))?;
        }
        let describe = |&CreaseAngle { vertices: [a, b], angle, target }: &CreaseAngle| {
            format!("{a}–{b} at {angle:.1}° for {target:.1}°")
        };
        writeln!(f)?;
        self.illustration.iter().try_for_each(|own| {
            let [strain, clear] = [own.largest_strain, own.clear].map(|share| 100.0 * share);
            write!(f, "frames   on the way are an illustration: strained by up to {strain:.1}%, and {clear:.0}% free of crossings")?;
            let jammed = own.with_contact.filter(|&share| share < 1.0);
            jammed.iter().try_for_each(|share| write!(f, "; with contact it jams at {:.0}%", (100.0 * share).floor()))?;
            writeln!(f)
        })?;
        let lists =
            [("reversed", "went the wrong way", &self.reversed), ("short   ", "fell short", &self.short)];
        lists.iter().filter(|list| !list.2.is_empty()).try_for_each(|(label, what, creases)| {
            writeln!(f, "{label} {} {what}: {}", creases.len(), some(creases, 3, describe))
        })
    }
}

impl Display for ContactSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.intersects {
            writeln!(f, "contact  the sheet passes through itself")?;
        }
        let own = Vec::from_iter(self.touching.iter().filter(|place| place.obstacle.is_none()));
        if !own.is_empty() {
            writeln!(
                f,
                "contact  it touches itself near {}",
                some(&own, 3, |place| brief(place.position, self.size))
            )?;
        }
        if let Some(place) =
            self.touching.iter().filter(|place| place.gap < SQUEEZED).min_by(|a, b| a.gap.total_cmp(&b.gap))
        {
            let (share, position) = (100.0 * place.gap, brief(place.position, self.size));
            writeln!(f, "squeezed layers keep only {share:.0}% of their thickness near {position}")?;
        }
        for (i, &force) in self.obstacle_forces.iter().enumerate().filter(|(_, force)| force.length() > 0.0) {
            writeln!(f, "obstacle {i} pushes with {} N", brief(force, force.length()))?;
        }
        let mut tensions = self.cord_tensions.iter().enumerate().filter(|(_, tension)| !tension.is_nan());
        tensions.try_for_each(|(i, &tension)| writeln!(f, "cord     {i} pulls with {} N", rounded(tension)))
    }
}

impl Display for CurveSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (range, unit, travel) = match self.measure {
            Measure::Force => (self.force_range, "N", " m"),
            Measure::Torque => (self.torque_range, "N·m", "°"),
            Measure::Volume => (self.pressure_range, "Pa", " m³"),
            Measure::Pressure => (self.pressure_range, "Pa", " m"),
        };
        let [least, most] = range.unwrap_or_default().map(rounded);
        write!(f, "curve    from {least} to {most} {unit}")?;
        if !self.jumps.is_empty() {
            write!(
                f,
                "; jumps after {}{travel}",
                some(&self.jumps, 4, |&displacement| rounded(displacement))
            )?;
        }
        if !self.stable_states.is_empty() {
            write!(
                f,
                "; stable with no load at {}{travel}",
                some(&self.stable_states, 6, |state| rounded(state.displacement))
            )?;
        }
        writeln!(f)
    }
}
