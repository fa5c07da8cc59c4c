//! All of a model as it is between two stages, and the system that a stage makes of it.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use flexure_frame::{Cords, Geometry, Node, State};
use flexure_sheet::Pressure;
use flexure_solid::Solid;
use flexure_solver::{Assembly, Hands, Kind, Unknown, View};
use glam::{BVec3, DVec3};

use super::driver::{Driver, Mass};
use super::live::{Closing, Live};
use crate::model::{Dof, Grips, Model, Rig, Sheet, Sites};
use crate::numbers::brief;
use crate::scene::Analysis;
use crate::schedule::Schedule;

/// In hertz, of the whole model on the spring of a hand.
const HAND_FREQUENCY: f64 = 25.0;
/// Every block must have a mass. Those of a solid that have none get this share of an element's.
const SLIGHT: f64 = 1e-6;

pub(super) struct Bodies {
    pub sheet: Option<Live>,
    /// Of the nodes of the frame's elements.
    pub positions: Vec<DVec3>,
    pub rotations: Vec<DVec3>,
    /// Of each of the model's own blocks, which every stage numbers alike. Empty unless it is moving.
    pub velocities: Vec<DVec3>,
    /// The volume of air that the scene's own cavity was sealed with, in m³.
    sealed: Option<f64>,
}

impl Bodies {
    pub fn new(model: &Model, sheet: Option<Live>) -> Self {
        let positions = model.rig.as_ref().map_or(Vec::new(), |rig| rig.elements.fine.skeleton.nodes.clone());
        Self {
            sheet,
            rotations: vec![DVec3::ZERO; positions.len()],
            positions,
            velocities: Vec::new(),
            sealed: None,
        }
    }

    /// With its present positions, and its seams joined.
    pub fn joined(&self) -> Option<&Sheet> {
        self.sheet.as_ref().map(|live| &live.sheet)
    }

    pub fn sites<'a>(&'a self, model: &'a Model) -> Sites<'a> {
        Sites::new(model, self.joined(), [&self.positions, &self.rotations])
    }

    /// Takes up the state at the end of a stage.
    pub fn follow(&mut self, model: &Model, view: View, driver: &Driver) {
        if let Some(rig) = &model.rig {
            let state = State::unloaded(&rig.elements, (view, &driver.nodes), Geometry::Exact);
            (self.positions, self.rotations) = (state.positions, state.rotations);
        }
        self.sheet.iter_mut().for_each(|live| live.follow(view, driver));
    }

    /// Far below the square of the lowest angular frequency; and above rounding, unless it is a frame that is held, and has no joint.
    pub fn shift(&self, model: &Model, is_loose: bool) -> f64 {
        let of_frame = model.rig.iter().map(|rig| {
            rig.elements.shift(
                is_loose || rig.elements.joints().len() > 0,
                self.sheet.as_ref().map(|live| live.masses().iter().sum()),
            )
        });
        let of_solid = model.solid().filter(|_| is_loose).map(|own| own.0.solid.rounding());
        self.sheet.iter().map(Live::shift).chain(of_frame).chain(of_solid).fold(0.0, f64::max)
    }

    /// The blocks and the energies of a stage, and what drives them.
    pub fn assemble(
        &mut self,
        model: &Model,
        mut schedule: Schedule,
        analysis: &Analysis,
        closing: Option<&Closing>,
    ) -> (Assembly, Driver) {
        for own in schedule.cavity.iter_mut().filter(|own| own.is_shared) {
            own.cavity.sealed = *self.sealed.get_or_insert(own.cavity.sealed);
        }
        let schedule = Arc::new(schedule);
        let (mut assembly, is_weighed) = (Assembly::default(), !matches!(analysis, Analysis::Dynamic(_)));
        let mut driver = Driver { schedule: schedule.clone(), is_weighed, ..Driver::default() };
        if let Some((live, start)) = self.sheet.as_mut().zip(model.sheet()) {
            driver.sheet = live.assemble(&mut assembly, &schedule, analysis.is_loaded());
            driver.clamps = clamps(&live.sheet, &schedule);
            driver.seams = closing.and_then(|closing| live.add_ties(&mut assembly, closing));
            let mass = |(block, _): (u32, _)| Mass {
                block,
                mass: assembly.unknowns[block as usize].mass,
                start: start.surface.positions[block as usize],
            };
            driver.masses.extend(live.sheet.vertices().map(mass));
        }
        match (model.solid(), &model.rig) {
            (Some((filling, grips)), _) => {
                self.add_solid((&filling.solid, grips), analysis, &mut assembly, &mut driver)
            }
            (None, Some(rig)) => self.add_frame(model, rig, analysis, &mut assembly, &mut driver),
            (None, None) => {}
        }
        driver.own_blocks = assembly.unknowns.len() as u32;
        self.add_clip(&mut assembly, &mut driver);
        let outside = Unknown { start: DVec3::ZERO, mass: 1.0, kind: Kind::Outside, held: BVec3::TRUE };
        driver.obstacles = schedule.obstacles.iter().map(|_| assembly.block(outside)).collect();
        if !schedule.pressures.is_empty() {
            driver.pressures =
                Some(Pressure::add(&mut assembly, schedule.pressures.iter().map(|own| &own.triangles[..])));
        }
        driver.added = schedule.cavity.as_ref().and_then(|own| own.cavity.add_to(&mut assembly));
        if !schedule.cords.is_empty() {
            let cords = schedule.cords.iter().map(|line| line.cord.on(|dof| driver.block(dof)));
            driver.pulls = Some(Cords::add(&mut assembly, cords.collect()));
        }
        if !schedule.hands.is_empty() {
            let usual =
                driver.masses.iter().map(|own| own.mass).sum::<f64>() * (TAU * HAND_FREQUENCY).powi(2);
            let springs =
                schedule.hands.iter().map(|hand| (driver.block(hand.on), hand.stiffness.unwrap_or(usual)));
            driver.hands = Some(Hands::add(&mut assembly, springs.collect()));
        }
        (assembly, driver)
    }

    fn add_frame(
        &self,
        model: &Model,
        Rig { elements, .. }: &Rig,
        analysis: &Analysis,
        assembly: &mut Assembly,
        driver: &mut Driver,
    ) {
        for (node, [mass, inertia]) in (0..).zip(elements.masses(!driver.is_weighed)) {
            let (held, i) = (|dof| driver.schedule.held(dof), node as usize);
            let position = match model.position_of(node, self.joined()) {
                own if own == Dof::Node(node) => assembly.block(Unknown {
                    start: self.positions[i],
                    mass,
                    kind: Kind::Position,
                    held: held(own),
                }),
                shared => {
                    assembly.unknowns[driver.block(shared) as usize].mass += mass;
                    driver.block(shared)
                }
            };
            let rotation = assembly.block(Unknown {
                start: self.rotations[i],
                mass: inertia,
                kind: Kind::Turn,
                held: held(Dof::Rotation(node)),
            });
            driver.nodes.push(Node { position, rotation });
            driver.masses.push(Mass { block: position, mass, start: elements.fine.skeleton.nodes[i] });
        }
        let is_linear = analysis.geometry() != Geometry::Exact;
        elements.add_to(assembly, &driver.nodes, |node| driver.schedule.held(Dof::Rotation(node)), is_linear);
        let weight = (driver.is_weighed && !driver.schedule.gravity.is_still()).then(|| elements.weight());
        let spreads = Vec::from_iter(driver.spread_forces().map(|own| &own.spread).chain(&weight));
        driver.sag =
            (!spreads.is_empty()).then(|| elements.add_sag(assembly, &driver.nodes, &spreads, is_linear));
    }

    /// Its mass is all at its elements' frames.
    fn add_solid(
        &self,
        (solid, Grips { grips, .. }): (&Solid, &Grips),
        analysis: &Analysis,
        assembly: &mut Assembly,
        driver: &mut Driver,
    ) {
        let (slight, arm, frames) = (
            SLIGHT * solid.mass() / solid.elements() as f64,
            solid.size() / 10.0,
            grips.len() + solid.elements(),
        );
        for node in 0..frames {
            let element = node.checked_sub(grips.len());
            let [mass, inertia] = element.map_or([slight, slight * arm * arm], |own| solid.masses(own));
            let [moving, turning] =
                [Dof::Node, Dof::Rotation].map(|dof| driver.schedule.held(dof(node as u32)));
            let inertia = if driver.is_weighed { mass * arm * arm } else { inertia };
            let position = assembly.block(Unknown {
                start: self.positions[node],
                mass,
                kind: Kind::Position,
                held: moving,
            });
            let rotation = assembly.block(Unknown {
                start: self.rotations[node],
                mass: inertia,
                kind: Kind::Turn,
                held: turning,
            });
            driver.nodes.push(Node { position, rotation });
            driver.masses.extend(element.map(|own| Mass { block: position, mass, start: solid.centre(own) }));
        }
        // Its nodes do not turn.
        let rotation =
            assembly.block(Unknown { start: DVec3::ZERO, mass: 1.0, kind: Kind::Outside, held: BVec3::TRUE });
        for &start in &self.positions[frames..] {
            let position =
                assembly.block(Unknown { start, mass: slight, kind: Kind::Position, held: BVec3::FALSE });
            driver.nodes.push(Node { position, rotation });
        }
        let (gripping, is_linear) =
            (grips.iter().zip(driver.nodes.iter().copied()), analysis.geometry() != Geometry::Exact);
        assembly.add(solid.energy(gripping, &driver.nodes[grips.len()..], rotation + 1, is_linear));
    }

    /// Where a block is, in the user's terms.
    pub fn describe(&self, model: &Model, driver: &Driver, block: u32) -> String {
        let node = driver.nodes.iter().position(|node| node.position == block || node.rotation == block);
        match (node.zip(model.rig.as_ref()), self.joined()) {
            (Some((node, _)), _) if model.solid().is_some() => {
                format!(
                    "near {}",
                    brief(self.positions[node], model.solid().map_or(1.0, |own| own.0.solid.size()))
                )
            }
            (Some((node, rig)), _) => rig.elements.describe(node as u32),
            (None, sheet) => {
                let vertex = self
                    .sheet
                    .as_ref()
                    .and_then(Live::mechanics)
                    .zip(sheet)
                    .map(|(own, sheet)| own.vertex_near(&sheet.surface, block));
                let added = sheet.zip(vertex).filter(|(sheet, vertex)| sheet.is_added(*vertex));
                match added {
                    Some((sheet, vertex)) => format!(
                        "near {}",
                        brief(sheet.surface.positions[vertex as usize], sheet.bounds().diagonal())
                    ),
                    None => format!("at vertex {}", vertex.unwrap_or(block)),
                }
            }
        }
    }
}

/// For each edge that may be clamped, the first support that keeps both its ends from turning, or else one of them.
fn clamps(sheet: &Sheet, schedule: &Schedule) -> BTreeMap<usize, usize> {
    let fixed = Vec::from_iter((0..schedule.supports.len()).filter(|&i| schedule.supports[i].turning.any()));
    let holds = |support: usize, end: u32| {
        schedule.moves[support].shares.binary_search_by_key(&Dof::Vertex(end), |own| own.0).is_ok()
    };
    let owner = |ends: [u32; 2]| {
        let count = |&support: &usize| ends.iter().filter(|&&end| holds(support, end)).count();
        fixed.iter().copied().rev().max_by_key(count)
    };
    let borders = sheet.surface.edges.iter().enumerate().filter(|(_, edge)| edge.wings.is_none());
    let held = borders.filter(|(_, edge)| edge.ends.iter().all(|&end| schedule.held(Dof::Vertex(end)).any()));
    held.filter_map(|(i, edge)| Some((i, owner(edge.ends)?))).collect()
}
