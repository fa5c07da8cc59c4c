//! What can touch what in a stage.

use flexure_contact::{Body, Clash, Contacts, Firmness, Search};
use flexure_solver::{Contact, System};

use super::bodies::Bodies;
use super::driver::Driver;
use super::live::{Closing, Live};
use crate::model::Model;
use crate::numbers::brief;
use crate::scene::{Analysis, Fault, Scene};
use crate::schedule::FRICTION;

/// The share of their thickness that layers keep under load.
const KEPT: f64 = 0.93;

/// One of the bodies that contact sees.
#[derive(Clone, Copy)]
pub(super) enum Solid {
    Sheet,
    Beams,
    /// By its place in the schedule.
    Obstacle(usize),
}

/// What a stage's contact is made from.
pub(super) struct Solids<'a> {
    pub scene: &'a Scene,
    pub model: &'a Model,
    pub bodies: &'a Bodies,
    pub driver: &'a Driver,
    pub analysis: &'a Analysis,
    pub closing: Option<&'a Closing>,
}

impl Solid {
    /// All of them, in contact's order.
    pub fn all(driver: &Driver) -> impl Iterator<Item = Self> {
        [Self::Sheet, Self::Beams].into_iter().chain((0..driver.obstacles.len()).map(Self::Obstacle))
    }

    /// The obstacle among two of those, if there is one.
    pub fn obstacle(driver: &Driver, bodies: [usize; 2]) -> Option<usize> {
        bodies.into_iter().find_map(|body| {
            if let Self::Obstacle(i) = Self::all(driver).nth(body)? { Some(i) } else { None }
        })
    }
}

impl Solids<'_> {
    /// None if nothing can touch. Refuses a start that intersects.
    pub fn contact(&self, system: &System) -> Result<Option<Box<dyn Contact>>, Fault> {
        if self.driver.obstacles.is_empty() && !self.has_barrier() {
            return Ok(None);
        }
        let bodies = Vec::from_iter(Solid::all(self.driver).map(|solid| self.body(solid)));
        let mut search = Search::new(&bodies);
        if let Some(clash) = search.clash(&search.positions(|block| system.start(block)), true) {
            return Err(self.refusal(&clash, system.size()));
        }
        Ok(Some(Box::new(Contacts::new(search, &bodies, self.firmness(), system.size()))))
    }

    /// Whether a barrier keeps the sheet from itself. Layers that lie together leave no room for one.
    fn has_barrier(&self) -> bool {
        self.scene.contact != Some(false)
            && self.bodies.sheet.as_ref().is_some_and(|live| live.layered.is_none())
    }

    /// It is empty if the model has no such part.
    fn body(&self, solid: Solid) -> Body {
        match solid {
            Solid::Sheet => {
                // A folder's fingers slide the layers over each other.
                let table = self.scene.sheet.as_ref().filter(|_| self.analysis.is_loaded());
                let friction = table.map_or(0.0, |sheet| sheet.friction.unwrap_or(FRICTION));
                let body = self.bodies.sheet.as_ref().map(|live| live.body(self.closing));
                body.unwrap_or_default().on_itself(self.has_barrier().then_some(friction))
            }
            Solid::Beams => {
                let frames = self
                    .model
                    .rig
                    .iter()
                    .filter(|_| !self.driver.obstacles.is_empty())
                    .map(|rig| &rig.elements.fine);
                Body::beams(frames.flat_map(|fine| {
                    let end = |node: u32| {
                        (self.driver.nodes[node as usize].position, fine.skeleton.nodes[node as usize])
                    };
                    fine.skeleton
                        .beams
                        .iter()
                        .zip(&fine.beams)
                        .map(move |(ends, beam)| (ends.map(end), beam.section.radius()))
                }))
            }
            Solid::Obstacle(i) => {
                let obstacle = &self.driver.schedule.obstacles[i];
                Body::obstacle(&obstacle.shape, self.driver.obstacles[i], obstacle.friction)
            }
        }
    }

    /// The barrier's scale runs from the force that bends the model, or the weight of a few of its points, to the one
    /// that crushes it.
    fn firmness(&self) -> Firmness {
        let beams = self.model.rig.iter().flat_map(|rig| &rig.elements.fine.beams);
        let of_beams =
            beams.map(|beam| [1e-5, 1.0].map(|share| share * beam.material.young * beam.section.area));
        let forces = self.bodies.sheet.iter().map(Live::forces).chain(of_beams);
        let [bending, crushing] = forces.fold([f64::MAX, 0.0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let masses = &self.driver.masses;
        let weight = self.scene.gravity.length() * masses.iter().map(|own| own.mass).sum::<f64>()
            / masses.len() as f64;
        match self.analysis.is_loaded() {
            true => Firmness {
                limits: [if weight > 0.0 { bending.min(10.0 * weight) } else { bending }, crushing],
                kept: KEPT,
            },
            false => Firmness::giving([bending, crushing]),
        }
    }

    fn refusal(&self, clash: &Clash, size: f64) -> Fault {
        let obstacles = &self.driver.schedule.obstacles;
        let [one, other] = clash.parts.each_ref().map(|(body, points)| {
            match (Solid::all(self.driver).nth(*body), self.bodies.joined(), &self.model.rig) {
                (Some(Solid::Obstacle(i)), ..) => obstacles[i].key.replace('.', " "),
                (Some(Solid::Beams), _, Some(rig)) => {
                    format!("beam {}", rig.elements.beam_of(Body::capsule_of(points[0])))
                }
                (_, sheet, _) => {
                    let named = sheet
                        .map(|sheet| sheet.carrier(points).0.map(|corner| sheet.leaders[corner as usize]));
                    let mut faces =
                        sheet.into_iter().flat_map(|sheet| &sheet.named_surface().triangles).enumerate();
                    let found = faces
                        .find(|(_, corners)| named.iter().flatten().all(|point| corners.contains(point)));
                    found.map_or(String::new(), |(face, corners)| {
                        format!("face {face} (on vertices {corners:?})")
                    })
                }
            }
        });
        let problem =
            format!("at the start, {one} and {other} intersect, near {}", brief(clash.position, size));
        match Solid::obstacle(self.driver, clash.parts.each_ref().map(|part| part.0)) {
            Some(i) => Fault::new(
                &obstacles[i].key,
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
