//! What can touch what in a stage.

use flexure_contact::{Bar, Body, Clash, Contacts, Firmness, Search};
use flexure_frame::{Geometry, Hull, Neighbours};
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
        if self.driver.obstacles.is_empty() && !self.has_barrier() && !self.beams_meet() {
            return Ok(None);
        }
        let bodies = Vec::from_iter(Solid::all(self.driver).map(|solid| self.body(solid)));
        let mut search = Search::new(&bodies);
        let start = search.positions(|block| system.start(block), |block| system.view().orientation(block));
        let may_clash = !self.driver.obstacles.is_empty() || self.has_barrier();
        if let Some(clash) = may_clash.then(|| search.clash(&start, true)).flatten() {
            return Err(self.refusal(&clash, &bodies, system.size()));
        }
        Ok(Some(Box::new(Contacts::new(search, &bodies, self.firmness(), system.size()))))
    }

    /// Whether a barrier keeps the sheet from itself. Layers that lie together leave no room for one.
    fn has_barrier(&self) -> bool {
        self.scene.contact != Some(false)
            && self.bodies.sheet.as_ref().is_some_and(|live| live.layered.is_none())
    }

    /// Whether beams, or the parts of a skin, meet each other, and a sheet that has a barrier. Small motions close no gap, and a
    /// clip is played as it was keyed.
    fn beams_meet(&self) -> bool {
        self.scene.contact != Some(false)
            && self.analysis.geometry() == Geometry::Exact
            && self.model.rig.is_some()
            && self.scene.skin.as_ref().is_none_or(|own| own.clip.is_none())
    }

    fn beams(&self) -> Option<Body> {
        let (structure, rig) = self.model.structure().zip(self.model.rig.as_ref())?;
        let (elements, skeleton) = (&rig.elements, &rig.elements.fine.skeleton);
        let end = |node: u32| {
            let own = self.driver.nodes[node as usize];
            ([own.position, own.rotation], skeleton.nodes[node as usize])
        };
        if structure.skin.is_some() {
            let balls = structure.spheres.iter().zip(rig.mounts(structure)).enumerate().map(
                |(beam, (sphere, node))| {
                    let rails = [[sphere.centre - skeleton.nodes[node as usize]; 2]; 2];
                    Bar {
                        ends: [end(node); 2],
                        rails,
                        radius: sphere.radius,
                        rolls: true,
                        beam,
                        is_on_sheet: false,
                    }
                },
            );
            // The skin folds into itself at a joint between bones.
            let (spheres, has_bones) = (structure.spheres.clone(), self.model.has_bones());
            let ends = structure.frame.skeleton.beams.clone();
            let kept = move |pair: [usize; 2]| {
                let [a, b] = pair.map(|own| &spheres[own]);
                f64::from(
                    a.meets(b) && !(has_bones && ends[a.beam].iter().any(|end| ends[b.beam].contains(end))),
                )
            };
            return Some(Body::beams(balls.collect(), kept));
        }
        let (pieces, count) = structure.frame.skeleton.pieces();
        let (piece, mut are_on_sheet) = (
            |beam: usize| pieces[structure.frame.skeleton.beams[beam][0] as usize] as usize,
            vec![false; count],
        );
        for (element, ends) in skeleton.beams.iter().enumerate().filter(|_| self.model.sheet.is_some()) {
            are_on_sheet[piece(elements.beam_of(element))] |=
                ends.iter().any(|&end| rig.vertices[end as usize].is_some());
        }
        let (hulls, neighbours) = (elements.hulls(), Neighbours::new(&structure.frame, elements));
        let bar = |&Hull { element, beam, rails, radius }: &Hull| {
            let (rolls, is_on_sheet) = (elements.beam(beam).section.is_round(), are_on_sheet[piece(beam)]);
            Bar { ends: skeleton.beams[element].map(end), rails, radius, rolls, beam, is_on_sheet }
        };
        let bars = Vec::from_iter(hulls.iter().map(bar));
        // Ribs that are pinned in the sheet run together at its vertices, and it is the sheet that keeps them apart.
        let are_ribs = Vec::from_iter(bars.iter().map(|own| own.is_on_sheet));
        Some(Body::beams(bars, move |[a, b]: [usize; 2]| {
            if are_ribs[a] && are_ribs[b] {
                0.0
            } else {
                neighbours.kept([a, b].map(|bar| hulls[bar].element))
            }
        }))
    }

    /// It is empty if the model has no such part.
    fn body(&self, solid: Solid) -> Body {
        match solid {
            Solid::Sheet => {
                // A folder's fingers slide the layers over each other.
                let table = self.scene.sheet.as_ref().filter(|_| self.analysis.is_loaded());
                let friction = table.map_or(0.0, |sheet| sheet.friction.unwrap_or(FRICTION));
                let sheet = self.bodies.sheet.as_ref().zip(self.model.sheet());
                let body =
                    sheet.map(|(live, start)| live.body(self.closing).starting_at(&start.surface.positions));
                body.unwrap_or_default().on_itself(self.has_barrier().then_some(friction))
            }
            Solid::Beams => {
                let friction = self.scene.frame.as_ref().and_then(|frame| frame.friction).unwrap_or(FRICTION);
                let body =
                    (self.beams_meet() || !self.driver.obstacles.is_empty()).then(|| self.beams()).flatten();
                body.unwrap_or_default()
                    .on_itself(self.beams_meet().then_some(friction * f64::from(self.analysis.is_loaded())))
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

    fn refusal(&self, clash: &Clash, bodies: &[Body], size: f64) -> Fault {
        let obstacles = &self.driver.schedule.obstacles;
        let [one, other] = clash.parts.each_ref().map(|(body, points)| {
            match (Solid::all(self.driver).nth(*body), self.bodies.joined(), &self.model.rig) {
                (Some(Solid::Obstacle(i)), ..) => obstacles[i].key.replace('.', " "),
                (Some(Solid::Beams), ..) if self.scene.skin.is_some() => "the skin".into(),
                (Some(Solid::Beams), _, Some(rig)) => {
                    format!("beam {}", rig.elements.hulls()[bodies[*body].bar_of(points[0])].beam)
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
