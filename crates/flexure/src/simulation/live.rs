//! A sheet as it is between two stages.

use std::sync::Arc;

use flexure_contact::{Body, Search};
use flexure_geometry::{Assignment, Edge, Sets, Surface};
use flexure_sheet::{Fields, FoldedState, Layering, Mechanics, Pattern, Ties};
use flexure_solver::{Assembly, Kind, Parameter, Spring, Springs, Unknown, View};
use glam::{BVec3, DVec3};

use super::driver::Driver;
use crate::model::{Dof, Sheet};
use crate::scene::{self, Fault, Keyed, Scene, Seam};
use crate::schedule::Schedule;

/// Borders this near, over the sheet's size, are joined without being drawn together.
const TOUCHING: f64 = 1e-5;

/// Layers that lie together sink into each other by their thickness under this many times the force that bends them.
/// With stiffer springs, static solves of small models began to fail.
const LAYERING: f64 = 100.0;

pub(super) enum Law {
    Springs { table: scene::Springs, springs: Vec<Spring> },
    Material(Box<Mechanics>),
}

pub(super) struct Live {
    /// With its present positions, and its seams joined.
    pub sheet: Sheet,
    pub law: Law,
    /// Its shape at the start, or when its last seam was joined.
    open: Vec<DVec3>,
    /// Its shape at rest, unless a seam has been joined since.
    rest: Option<Vec<DVec3>>,
    /// If its layers lie together and are kept from passing through each other, their order.
    pub layered: Option<Arc<FoldedState>>,
}

/// Vertices to be joined, and the stiffness of the crease between them.
pub(super) struct Closing(Vec<(Vec<[u32; 2]>, Option<f64>, String)>);

impl Live {
    pub fn new(
        scene: &Scene,
        table: &scene::Sheet,
        sheet: &Sheet,
        springs: Vec<Spring>,
    ) -> Result<Self, Fault> {
        let mut sheet = sheet.clone();
        let layered =
            sheet.state.clone().filter(|state| scene.contact != Some(false) && state.layers.is_ordered());
        let is_parted = scene.contact != Some(false)
            && layered.is_none()
            && sheet.surface.part_lips(sheet.thickness / 4.0) > 0.0;
        let law = match (table.springs, sheet.stock.clone()) {
            (Some(table), None) => Law::Springs { table, springs },
            (springs, stock) => {
                let stock = stock.expect("a sheet has springs or a material");
                let panels = springs.map_or(table.panels.unwrap_or_default(), |_| scene::Panels::Hinges);
                let panels = sheet.mesh.is_none().then_some(panels);
                let mut mechanics = Box::new(Mechanics::new(&sheet.surface, stock, panels));
                for (i, faces) in scene.rigid.iter().enumerate() {
                    let triangles = sheet
                        .triangles(faces.selector())
                        .map_err(|fault| fault.under(format!("rigid.{i}")))?;
                    triangles.into_iter().for_each(|triangle| mechanics.rigid[triangle] = true);
                }
                Law::Material(mechanics)
            }
        };
        let open = sheet.surface.positions.clone();
        let mut live = Self { rest: Some(open.clone()), open, sheet, law, layered };
        if is_parted {
            live.rest();
        }
        Ok(live)
    }

    /// Gives a sheet that has been folded its springs, at rest in its present shape.
    pub fn take_springs(&mut self, table: scene::Springs) {
        if let Law::Material(_) = self.law {
            self.law = Law::Springs { table, springs: table.model().springs(&self.sheet.surface).0 };
        }
    }

    pub fn mechanics(&self) -> Option<&Mechanics> {
        if let Law::Material(mechanics) = &self.law { Some(mechanics) } else { None }
    }

    /// Its pattern, to fold to one `state` of its layers, counted from 0.
    pub fn pattern(&self, state: u64) -> Option<Pattern> {
        let surface = Surface { positions: self.rest.clone()?, ..self.sheet.surface.clone() };
        Some(Pattern::new(surface, self.sheet.given.clone(), state))
    }

    /// Whether any parts of it cross, or touch with no gap.
    pub fn is_crowded(&self) -> bool {
        Search::new(&[self.body(None)]).clash(&self.sheet.surface.positions, true).is_some()
    }

    /// Its edge for each of those that it started with.
    pub fn edges_of(&self, start: &Sheet) -> Vec<usize> {
        let mut edges = vec![0; start.surface.edges.len()];
        let sides = start
            .surface
            .triangle_edges
            .as_flattened()
            .iter()
            .zip(self.sheet.surface.triangle_edges.as_flattened());
        sides.for_each(|(&old, &new)| edges[old as usize] = new as usize);
        edges
    }

    /// In kilograms; zero for a vertex in no face.
    pub fn masses(&self) -> Vec<f64> {
        match &self.law {
            Law::Material(mechanics) => mechanics.masses(&self.sheet.surface),
            Law::Springs { table, .. } => {
                let each = table.mass / self.sheet.vertices().count() as f64;
                self.sheet.used.iter().map(|&used| if used { each } else { 0.0 }).collect()
            }
        }
    }

    /// Adds its blocks and energies under some supports, and gives a material's fields. If it `is_loaded`, layers
    /// that lie together are kept in their order.
    pub fn assemble(
        &mut self,
        assembly: &mut Assembly,
        schedule: &Schedule,
        is_loaded: bool,
    ) -> Option<Fields> {
        let (masses, surface) = (self.masses(), &self.sheet.surface);
        if let Some(state) = self.layered.as_ref().filter(|_| is_loaded) {
            Layering::add(assembly, surface, state, self.forces()[0] * LAYERING / self.sheet.thickness);
        }
        // A vertex in no face is parked inside the model, so that it does not count toward its size.
        let parked = Unknown {
            start: surface.positions[surface.triangles[0][0] as usize],
            mass: 1.0,
            kind: Kind::Position,
            held: BVec3::TRUE,
        };
        let unknown = |(vertex, &mass): (usize, &f64)| match self.sheet.used[vertex] {
            true => Unknown {
                start: surface.positions[vertex],
                mass,
                held: schedule.held(Dof::Vertex(vertex as u32)),
                ..parked
            },
            false => parked,
        };
        assembly.unknowns.extend(masses.iter().enumerate().map(unknown));
        let mechanics = match &mut self.law {
            Law::Springs { springs, .. } => {
                assembly.add(Springs::new(springs.clone()));
                return None;
            }
            Law::Material(mechanics) => mechanics,
        };
        let mut unturning = vec![BVec3::FALSE; masses.len()];
        for (support, moves) in
            schedule.supports.iter().zip(&schedule.moves).filter(|own| !own.0.arms.is_empty())
        {
            let vertices = moves
                .shares
                .iter()
                .filter_map(|own| if let Dof::Vertex(vertex) = own.0 { Some(vertex) } else { None });
            vertices.for_each(|vertex| unturning[vertex as usize] |= support.turning);
        }
        mechanics.clamp(surface, |edge: &Edge| {
            let [a, b] = edge.ends.map(|end| end as usize);
            let along = (surface.positions[b] - surface.positions[a]).normalize();
            (along * DVec3::from(unturning[a] & unturning[b])).length_squared() > 0.5
        });
        Some(mechanics.add_to(assembly, surface, is_loaded))
    }

    /// Far below the square of its lowest angular frequency, and above rounding.
    pub fn shift(&self) -> f64 {
        match &self.law {
            Law::Material(mechanics) => mechanics.shift(&self.sheet.surface),
            Law::Springs { table, springs } => {
                let (count, stiffnesses) =
                    (self.sheet.vertices().count() as f64, springs.iter().map(|spring| spring.stiffness));
                let weakest = stiffnesses.clone().fold(f64::MAX, f64::min);
                (1e-3 * weakest / count).max(1e-14 * stiffnesses.sum::<f64>()) / table.mass
            }
        }
    }

    /// Where a vertex is in a state of its system.
    pub fn position(&self, view: &View, vertex: usize) -> Option<DVec3> {
        let leader = self.sheet.leaders[vertex];
        self.sheet.used[leader as usize].then(|| view.position(leader))
    }

    /// The largest change in the length of an edge, over its length at rest.
    pub fn largest_strain(&self, view: View) -> f64 {
        match &self.law {
            Law::Material(mechanics) => {
                mechanics.largest_strain(&self.sheet.surface, |vertex| view.position(vertex))
            }
            // The structural springs come first.
            Law::Springs { springs, .. } => {
                let strain = |spring: &Spring| {
                    view.position(spring.ends[0]).distance(view.position(spring.ends[1])) / spring.rest_length
                        - 1.0
                };
                springs[..self.sheet.surface.edges.len()].iter().map(strain).map(f64::abs).fold(0.0, f64::max)
            }
        }
    }

    /// Takes up the state at the end of a stage.
    pub fn follow(&mut self, view: View, driver: &Driver) {
        for vertex in 0..self.sheet.leaders.len() {
            self.sheet.surface.positions[vertex] =
                self.position(&view, vertex).unwrap_or(self.sheet.surface.positions[vertex]);
        }
        if let (Law::Material(mechanics), Some(fields)) = (&mut self.law, &driver.sheet) {
            mechanics.follow(&self.sheet.surface, fields, view);
            let targets = driver.schedule.amounts.iter().flat_map(|amount| amount.targets(view.state.time));
            targets.for_each(|(edge, target)| mechanics.joints[edge].target = target);
        }
    }

    /// Makes the present shape the rest shape.
    pub fn rest(&mut self) {
        self.rest.iter_mut().for_each(|rest| rest.clone_from(&self.sheet.surface.positions));
        match &mut self.law {
            Law::Material(mechanics) => mechanics.rest_at(&self.sheet.surface),
            Law::Springs { springs, .. } => {
                let at = |vertex: u32| self.sheet.surface.positions[vertex as usize];
                springs
                    .iter_mut()
                    .for_each(|spring| spring.rest_length = at(spring.ends[0]).distance(at(spring.ends[1])));
            }
        }
    }

    /// Pairs the vertices of seams, and checks that they can be joined.
    pub fn closing(&self, start: &Sheet, seams: &[Keyed<Seam>]) -> Result<Closing, Fault> {
        let pair = |Keyed { key, table, .. }: &Keyed<Seam>| {
            Ok((start.pairs(table).map_err(|fault| fault.under(key))?, table.stiffness, key.clone()))
        };
        let closing = Closing(seams.iter().map(pair).collect::<Result<_, Fault>>()?);
        closing.0.iter().try_fold(self.sheet.clone(), |sheet, (pairs, _, key)| joined(&sheet, pairs, key))?;
        Ok(closing)
    }

    fn pairs(&self, closing: &Closing) -> Vec<[u32; 2]> {
        let pairs = closing.0.iter().flat_map(|(pairs, ..)| pairs);
        pairs
            .map(|pair| pair.map(|vertex| self.sheet.leaders[vertex as usize]))
            .filter(|[a, b]| a != b)
            .collect()
    }

    /// What contact sees of it.
    pub fn body(&self, closing: Option<&Closing>) -> Body {
        let seams = closing.map_or(Vec::new(), |closing| self.pairs(closing));
        Body::sheet(&self.sheet.surface, &self.open, self.sheet.thicknesses(), &seams)
    }

    /// Forces, in newtons, that bend it noticeably, and that crush it.
    pub fn forces(&self) -> [f64; 2] {
        match &self.law {
            Law::Material(mechanics) => mechanics.forces(),
            Law::Springs { table, .. } => {
                [1.0, 1e5].map(|multiple| multiple * table.stretch * self.sheet.thickness)
            }
        }
    }

    /// Whether the borders of some seams have met.
    pub fn is_closed(&self, closing: &Closing) -> bool {
        let (positions, size) = (&self.sheet.surface.positions, self.sheet.bounds().diagonal());
        self.pairs(closing)
            .iter()
            .all(|&[a, b]| positions[a as usize].distance(positions[b as usize]) <= TOUCHING * size)
    }

    /// Adds the ties that draw them together, and gives the share of their gaps that is left.
    pub fn add_ties(&self, assembly: &mut Assembly, closing: &Closing) -> Option<Parameter<f64>> {
        Some(Ties::add(assembly, &self.pairs(closing), self.mechanics()?.stretching()))
    }

    /// Joins seams whose borders have met.
    pub fn join(&mut self, closing: &Closing) -> Result<(), Fault> {
        for (pairs, stiffness, key) in &closing.0 {
            let sheet = joined(&self.sheet, pairs, key)?;
            if let Law::Material(mechanics) = &mut self.law {
                mechanics.rejoin(&self.sheet.surface, &sheet.surface, *stiffness);
            }
            self.open.clone_from(&sheet.surface.positions);
            (self.sheet, self.rest) = (sheet, None);
        }
        Ok(())
    }
}

fn joined(sheet: &Sheet, pairs: &[[u32; 2]], key: &str) -> Result<Sheet, Fault> {
    let mut sets = Sets::new(sheet.leaders.len());
    (0..)
        .zip(&sheet.leaders)
        .map(|(vertex, &leader)| [vertex, leader])
        .chain(pairs.iter().copied())
        .for_each(|[a, b]| _ = sets.join(a, b));
    let leaders = sets.leaders();
    let join = |surface: &Surface| {
        surface.joined(&leaders, Assignment::Unassigned.into()).ok_or_else(|| {
        Fault::new(key, "this seam would join an edge that is no border, collapse a face, or join a front to a back; check the order of its ends")
    })
    };
    let (surface, coarse) = (join(&sheet.surface)?, sheet.coarse.as_ref().map(join).transpose()?);
    Ok(Sheet { used: surface.used(), surface, coarse, leaders, ..sheet.clone() })
}
