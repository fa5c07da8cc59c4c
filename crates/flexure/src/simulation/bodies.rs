//! All of a model as it is between two stages, and the system that a stage makes of it.

use std::f64::consts::TAU;

use flexure_contact::{Body, Clash, Contacts, Firmness, Search};
use flexure_frame::Cords;
use flexure_solver::{Energy, Hands, Kind, System, Unknown, View};
use glam::{BVec3, DVec3};

use super::live::{Closing, Live};
use crate::drive::Actions;
use crate::model::Model;
use crate::props::FRICTION;
use crate::scene::{Analysis, Fault, Scene};
use crate::select::Sites;
use crate::sheet::Sheet;
use crate::summary::brief;

/// In hertz, of the whole model on the spring of a hand.
const HAND_FREQUENCY: f64 = 25.0;

pub(super) struct Bodies {
    pub sheet: Option<Live>,
    /// Of the nodes of the frame's elements.
    pub positions: Vec<DVec3>,
    pub rotations: Vec<DVec3>,
    /// Of each block; empty unless it is moving.
    pub velocities: Vec<DVec3>,
}

/// A point with weight: its block, its mass, and where it was at the very start.
pub(super) type Mass = (u32, f64, DVec3);

impl Bodies {
    pub fn new(model: &Model, sheet: Option<Live>) -> Self {
        let positions = model.rig.as_ref().map_or(Vec::new(), |rig| rig.elements.fine.skeleton.nodes.clone());
        Self { sheet, rotations: vec![DVec3::ZERO; positions.len()], positions, velocities: Vec::new() }
    }

    /// With its present positions, and its seams joined.
    pub fn joined(&self) -> Option<&Sheet> {
        self.sheet.as_ref().map(|live| &live.sheet)
    }

    pub fn sites<'a>(&'a self, model: &'a Model) -> Sites<'a> {
        Sites::new(model, self.joined(), &self.positions)
    }

    /// Takes up the state at the end of a stage.
    pub fn follow(&mut self, model: &Model, view: View) {
        if let Some(rig) = &model.rig {
            let state = rig.elements.state_in(view, |node| model.blocks_of(node, self.joined()), DVec3::ZERO);
            (self.positions, self.rotations) = (state.positions, state.rotations);
        }
        self.sheet.iter_mut().for_each(|live| live.follow(view));
    }

    /// Far below the square of the lowest angular frequency, and above rounding.
    pub fn shift(&self, model: &Model) -> f64 {
        let shifts =
            self.sheet.iter().map(Live::shift).chain(model.rig.iter().map(|rig| rig.elements.shift(true)));
        shifts.fold(0.0, f64::max)
    }

    /// The system of a stage, with some `energies` more, the points in it that have weight, and its blocks.
    pub fn assemble(
        &mut self,
        model: &Model,
        (actions, analysis): (&Actions, &Analysis),
        mut energies: Vec<Box<dyn Energy>>,
    ) -> (System, Vec<Mass>, Vec<Unknown>) {
        let (mut unknowns, own) = self.sheet.as_mut().map(|live| live.assemble(actions)).unwrap_or_default();
        energies.splice(..0, own);
        let layering = self.sheet.iter().filter(|_| analysis.is_loaded()).filter_map(Live::layering);
        energies.extend(layering.map(|layering| Box::new(layering) as _));
        let vertices = self.joined().into_iter().flat_map(Sheet::vertices);
        let mut masses = Vec::from_iter(vertices.filter_map(|(vertex, _)| {
            Some((vertex, unknowns[vertex as usize].mass, model.sheet()?.surface.positions[vertex as usize]))
        }));
        let outside = Unknown { start: DVec3::ZERO, mass: 1.0, kind: Kind::Outside, held: BVec3::TRUE };
        unknowns.resize(model.blocks() + actions.obstacles.len(), outside);
        if let Some(rig) = &model.rig {
            let blocks = |node: u32| model.blocks_of(node, self.joined());
            let inertias = rig.elements.masses(matches!(analysis, Analysis::Dynamic(_) | Analysis::Modes(_)));
            for (node, &[mass, inertia]) in inertias.as_chunks().0.iter().enumerate() {
                let [position, turn] = blocks(node as u32).map(|block| block as usize);
                unknowns[turn] = Unknown {
                    start: self.rotations[node],
                    mass: inertia,
                    kind: Kind::Turn,
                    held: actions.held[turn],
                };
                match rig.vertices[node] {
                    Some(_) => unknowns[position].mass += mass,
                    None => {
                        unknowns[position] = Unknown {
                            start: self.positions[node],
                            mass,
                            kind: Kind::Position,
                            held: actions.held[position],
                        }
                    }
                }
                masses.push((position as u32, mass, rig.elements.fine.skeleton.nodes[node]));
            }
            energies.push(rig.elements.energy(blocks));
        }
        if !actions.cords.is_empty() {
            energies.push(Box::new(Cords::new(actions.cords.iter().map(|line| line.cord.clone()).collect())));
        }
        if !actions.hands.is_empty() {
            let usual = masses.iter().map(|mass| mass.1).sum::<f64>() * (TAU * HAND_FREQUENCY).powi(2);
            energies.push(Box::new(Hands::new(
                actions.hands.iter().map(|hand| (hand.path.blocks[0].0, hand.stiffness.unwrap_or(usual))),
            )));
        }
        (System::new(&unknowns, energies), masses, unknowns)
    }

    /// Whether a barrier keeps the sheet from itself. Layers that lie together leave no room for one.
    fn has_barrier(&self, scene: &Scene) -> bool {
        scene.contact != Some(false) && self.sheet.as_ref().is_some_and(|live| live.layered.is_none())
    }

    /// What contact sees: the sheet, the beams, and then each obstacle. Either of the first two may be empty.
    fn solids(
        &self,
        (scene, model): (&Scene, &Model),
        (actions, analysis): (&Actions, &Analysis),
        closing: Option<&Closing>,
    ) -> Vec<Body> {
        let sheet = self.sheet.as_ref().map(|live| live.body(closing)).unwrap_or_default();
        let frames = model.rig.iter().filter(|_| !actions.obstacles.is_empty()).map(|rig| &rig.elements.fine);
        let capsules = frames.flat_map(|fine| {
            let end =
                |node: u32| (model.blocks_of(node, self.joined())[0], fine.skeleton.nodes[node as usize]);
            fine.skeleton
                .beams
                .iter()
                .zip(&fine.beams)
                .map(move |(ends, beam)| (ends.map(end), beam.section.radius()))
        });
        let obstacles =
            actions.obstacles.iter().map(|prop| Body::obstacle(&prop.shape, prop.block, prop.friction));
        // A folder's fingers slide the layers over each other.
        let friction = scene
            .sheet
            .as_ref()
            .filter(|_| analysis.is_loaded())
            .map_or(0.0, |sheet| sheet.friction.unwrap_or(FRICTION));
        let sheet = sheet.on_itself(self.has_barrier(scene).then_some(friction));
        [sheet, Body::beams(capsules)].into_iter().chain(obstacles).collect()
    }

    /// Adds contact to a stage's system, if anything can touch. Refuses a start that intersects.
    pub fn guard(
        &self,
        system: System,
        (scene, model): (&Scene, &Model),
        (actions, analysis): (&Actions, &Analysis),
        (closing, masses): (Option<&Closing>, &[Mass]),
    ) -> Result<System, Fault> {
        if actions.obstacles.is_empty() && !self.has_barrier(scene) {
            return Ok(system);
        }
        let solids = self.solids((scene, model), (actions, analysis), closing);
        let mut search = Search::new(&solids);
        if let Some(clash) = search.clash(&search.positions(|block| system.at_start().position(block)), true)
        {
            return Err(self.refusal(model, actions, &clash, system.size()));
        }
        let beams = model.rig.iter().flat_map(|rig| &rig.elements.fine.beams);
        let of_beams =
            beams.map(|beam| [1e-5, 1.0].map(|share| share * beam.material.young * beam.section.area));
        let [bending, crushing] = (self.sheet.iter().map(Live::forces).chain(of_beams))
            .fold([f64::MAX, 0.0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let weight =
            scene.gravity.length() * masses.iter().map(|mass| mass.1).sum::<f64>() / masses.len() as f64;
        let firmness = match analysis {
            Analysis::Fold(_) | Analysis::Close(..) => Firmness::giving([bending, crushing]),
            _ => Firmness {
                limits: [if weight > 0.0 { bending.min(10.0 * weight) } else { bending }, crushing],
                kept: 0.93,
            },
        };
        let contacts = Contacts::new(search, &solids, firmness, system.size());
        Ok(system.with_contact(Box::new(contacts)))
    }

    fn refusal(&self, model: &Model, actions: &Actions, clash: &Clash, size: f64) -> Fault {
        let [one, other] =
            clash.parts.each_ref().map(|(body, points)| match (body, self.joined(), &model.rig) {
                (0, Some(sheet), _) => {
                    let mut faces = sheet.surface.triangles.iter().enumerate();
                    let found = faces.find(|(_, corners)| points.iter().all(|point| corners.contains(point)));
                    found.map_or(String::new(), |(face, corners)| {
                        format!("face {face} (on vertices {corners:?})")
                    })
                }
                (1, _, Some(rig)) => format!("beam {}", rig.elements.beam_of(points[0] as usize / 2)),
                _ => actions.obstacles[body - 2].key.replace('.', " "),
            });
        let problem =
            format!("at the start, {one} and {other} intersect, near {}", brief(clash.position, size));
        match clash.parts.iter().find_map(|(body, _)| actions.obstacles.get(body.checked_sub(2)?)) {
            Some(prop) => Fault::new(
                &prop.key,
                format!("{problem}; put the obstacle clear of the model, and `move` it in"),
            ),
            None => Fault::new(
                "sheet",
                format!(
                    "{problem}. Start from the flat pattern, or from a shape whose layers are apart; or let it pass \
                     through itself, with `contact = false` in a scene or `--no-contact`"
                ),
            ),
        }
    }
}
