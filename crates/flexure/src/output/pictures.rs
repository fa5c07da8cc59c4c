//! Results as pictures: `.png` and `.gif`.

use std::f64::consts::TAU;
use std::io;
use std::path::Path;

use flexure_formats::sample_frames;
use flexure_geometry::{Assignment, Bounds, first_at_same_place, vertex_normals};
use flexure_layers::is_shut;
use flexure_picture::{Camera, Drawing, Finish, Image, Ink, Mark, Scale, Solid, View, palette, write_gif};
use glam::DVec3;

use super::staging::Staging;
use super::view::{face_on, view};
use crate::numbers::rounded;
use crate::results::{Apart, Content, Viewer};
use crate::scene::{Colouring, Exaggeration};
use crate::{Error, PieceKind, Results, Scenery, Snapshot, Trouble};

const STILL_SIZE: [usize; 2] = [1200, 900];
const ANIMATION_SIZE: [usize; 2] = [640, 480];
/// Pictures show this many modes at most, and an animation swings each through this many frames.
const MOST_MODES: usize = 12;
const SWING: usize = 30;
/// An exaggerated move is at most this share of the model's size, unless the picture says how large.
const VISIBLE: f64 = 0.1;
/// For one load.
const MOST_ARROWS: usize = 40;
/// Nodes beyond this many would be a cloud of numbers.
const MOST_NUMBERED: usize = 400;

/// A frame, with its motion from the start scaled by some share.
type Shot = (usize, f64);

/// All that the frames of one picture or animation share, so that they can be compared.
struct Stage<'a> {
    results: &'a Results,
    camera: Camera,
    rest: Vec<DVec3>,
    /// What is drawn in place of a sheet whose layers lie together.
    apart: Option<Apart<'a>>,
    /// For each triangle that is drawn of a sheet: which it is part of, its lines before and after it has shut, and
    /// whether it is in conflict.
    sources: Vec<usize>,
    inks: [Vec<[Ink; 3]>; 2],
    conflicts: Vec<bool>,
    /// For other meshes, the first vertex at each one's place, and the triangles on those.
    welded: (Vec<u32>, Vec<[u32; 3]>),
    scale: Option<Scale>,
    /// Around all that the model reaches.
    around: [DVec3; 2],
    /// How many times larger moves are shown.
    exaggeration: f64,
}

impl Results {
    /// The mesh in a shot, and the rest of it, with all that has changed since the start some `times` larger.
    fn shot(&self, (frame, share): Shot, times: f64) -> io::Result<(Vec<DVec3>, Snapshot)> {
        let mut snapshot = self.swung_at(frame, share)?;
        if times != 1.0 {
            let numbers = Vec::from_iter(
                self.snapshot_at(0)?.pack().zip(snapshot.pack()).map(|(start, own)| start.lerp(own, times)),
            );
            snapshot = Snapshot::unpack(&self.model, numbers);
        }
        Ok((self.mesh_of(&snapshot), snapshot))
    }

    /// How many times larger some shots show moves. By itself it chooses 1, 2 or 5 times a power of ten.
    fn exaggeration(&self, shots: &[Shot], rest: &[DVec3]) -> io::Result<f64> {
        let mut farthest = 0.0;
        match self.picture.exaggerate {
            None => return Ok(1.0),
            Some(Exaggeration::Times(times)) => return Ok(times),
            Some(Exaggeration::Auto) => {}
        }
        for &shot in shots {
            farthest = self
                .shot(shot, 1.0)?
                .0
                .iter()
                .zip(rest)
                .map(|(own, rest)| own.distance(*rest))
                .fold(farthest, f64::max);
        }
        let most = VISIBLE * Bounds::around(rest.iter().copied()).diagonal() / farthest;
        let round = [5.0, 2.0, 1.0].map(|digit| digit * 10.0_f64.powf(most.log10().floor()));
        Ok(round.into_iter().find(|&own| own <= most && own < 1e12).unwrap_or(1.0).max(1.0))
    }

    /// What each triangle's colour shows, in percent or in megapascals.
    fn colour_values(&self, shot: Shot, rest: &[DVec3]) -> io::Result<Option<Vec<f64>>> {
        Ok(match self.picture.colour {
            Colouring::Paper => None,
            Colouring::Strain => {
                let (positions, snapshot) = self.shot(shot, 1.0)?;
                Some(self.strains(&snapshot, [rest, &positions]).into_iter().map(|own| 100.0 * own).collect())
            }
            Colouring::Stress => Some(
                self.stresses(&self.swung_at(shot.0, shot.1)?)
                    .into_iter()
                    .map(|own| own.max(0.0) / 1e6)
                    .collect(),
            ),
        })
    }

    /// The frames of the modes that pictures show.
    fn modes(&self) -> std::ops::Range<usize> {
        self.end() + 1..self.end() + 1 + self.values.len().min(MOST_MODES)
    }

    /// Draws some frames to one scale, each with `label` before its caption.
    pub fn draw(&self, frames: &[usize], label: &str) -> Result<Vec<Image>, Error> {
        self.check_picture()?;
        frames.iter().try_for_each(|&frame| self.checked(frame, |_, _| Ok(())))?;
        let shots: Vec<Shot> = frames.iter().map(|&frame| (frame, 1.0)).collect();
        self.checked(0, |_, _| {
            let stage = Stage::new(self, &shots, self.picture.size.unwrap_or(STILL_SIZE), None)?;
            shots.iter().map(|&shot| stage.draw(shot, label, 3)).collect()
        })
    }

    pub(super) fn check_picture(&self) -> Result<(), Error> {
        if self.picture.colour == Colouring::Stress && !self.shows_stress() {
            return Err(Error::Input(
                "only a bare frame, a solid, or a sheet of a material that is solved for its forces, has a `stress` to show".into(),
            ));
        }
        self.picture.check().map_err(|fault| Error::Input(format!("the picture's {}", fault.problem)))
    }
}

impl<'a> Stage<'a> {
    /// It is seen from the side that suits the shots, unless a view is given.
    fn new(results: &'a Results, shots: &[Shot], size: [usize; 2], given: Option<View>) -> io::Result<Self> {
        let (triangles, rest, colour) = (results.triangles(), results.mesh_at(0)?, results.picture.colour);
        let (mut points, mut before_last, exaggeration) =
            (Vec::new(), 0, results.exaggeration(shots, &rest)?);
        for i in sample_frames(shots.len(), 8) {
            let positions = results.shot(shots[i], exaggeration)?.0;
            before_last = points.len();
            points.extend(
                triangles
                    .iter()
                    .step_by(triangles.len().div_ceil(2000))
                    .flat_map(|triangle| triangle.map(|vertex| positions[vertex as usize])),
            );
        }
        // A sheet is looked at for the shape that it ends in, which may be flat and edge on to some sides.
        let shown = &points[if results.sheet().is_some() { before_last } else { 0 }..];
        let (view, mut seen, mut largest) =
            (given.unwrap_or_else(|| view(results, shown)), Bounds::EMPTY, 0.0);
        let around = Bounds::around(points);
        let around = [around.min, around.max];
        for &shot in shots {
            let (positions, snapshot) = results.shot(shot, exaggeration)?;
            let Scenery { pieces, cords, nodes, .. } = results.scenery(shot.0, &snapshot, around);
            let corners = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
            let others = pieces.into_iter().map(|piece| piece.positions).chain(cords).flatten().chain(nodes);
            seen = seen.union(Bounds::around(corners.chain(others).map(|point| view.turn(point))));
            largest =
                results.legend_limit(&results.colour_values(shot, &rest)?.unwrap_or_default()).max(largest);
        }
        let scale = match colour {
            Colouring::Paper => None,
            Colouring::Strain if !results.has_stresses() => Some(Scale::signed("Strain, %", largest)),
            Colouring::Strain => Some(Scale::rising("Strain, %", largest)),
            Colouring::Stress => Some(Scale::rising("Stress, MPa", largest)),
        };
        let camera = Camera::fit(view, seen.min, seen.max, size, scale.is_some());

        let (apart, edges) = results.in_depth(Viewer::Picture).unzip();
        let sources = apart.as_ref().map_or_else(|| (0..triangles.len()).collect(), Apart::sources);
        let mut conflicts = vec![false; triangles.len()];
        results.conflicting().iter().for_each(|&triangle| conflicts[triangle as usize] = true);
        let conflicts = sources.iter().map(|&source| conflicts[source]).collect();
        let (mut inks, mut welded) = Default::default();
        if let Some(surface) = results.directed() {
            let ink = |edge: u32| match (surface.edges[edge as usize].role.assignment, colour) {
                (Assignment::Border, _) => Ink::Whole(palette::OUTLINE),
                (Assignment::Flat, _) => Ink::None,
                (Assignment::Mountain, Colouring::Paper) => Ink::Shared(palette::MOUNTAIN),
                (Assignment::Valley, Colouring::Paper) => Ink::Shared(palette::VALLEY),
                (_, Colouring::Paper) => Ink::Shared(palette::HINGE),
                _ => Ink::Shared(palette::OUTLINE),
            };
            // A shut crease hides the triangle that would draw the other half of its line.
            let is_shut = |edge: u32| {
                results.layered.as_ref().is_some_and(|own| is_shut(own.state.angles[edge as usize]))
            };
            let edges = edges
                .map_or_else(|| surface.triangle_edges.iter().map(|own| own.map(Some)).collect(), Vec::from);
            inks = [false, true].map(|has_shut| {
                let ink = |edge: u32| match ink(edge) {
                    Ink::Shared(colour) if has_shut && is_shut(edge) => Ink::Whole(colour),
                    other => other,
                };
                Vec::from_iter(edges.iter().map(|edges| edges.map(|edge| edge.map_or(Ink::None, ink))))
            });
        } else {
            let twins = first_at_same_place(&rest);
            let triangles: Vec<_> =
                triangles.iter().map(|triangle| triangle.map(|vertex| twins[vertex as usize])).collect();
            welded = (twins, triangles);
        }
        Ok(Self {
            results,
            camera,
            rest,
            apart,
            sources,
            inks,
            conflicts,
            welded,
            scale,
            around,
            exaggeration,
        })
    }

    fn draw(&self, shot: Shot, label: &str, samples: usize) -> io::Result<Image> {
        let (Self { results, scale, welded, .. }, triangles) = (self, self.results.triangles());
        let (positions, snapshot) = results.shot(shot, self.exaggeration)?;
        let scenery = results.scenery(shot.0, &snapshot, self.around);
        let values = results.colour_values(shot, &self.rest)?;
        let values: Option<Vec<f64>> =
            values.map(|values| self.sources.iter().map(|&source| values[source]).collect());
        let normals = results.sheet().is_none().then(|| match results.shows_beams() {
            true => results.tubes().normals(&positions),
            false => {
                let normals = vertex_normals(&positions, &welded.1);
                welded.0.iter().map(|&twin| normals[twin as usize]).collect()
            }
        });
        let has_shut = self.apart.as_ref().is_some_and(|apart| apart.share(shot.0) == 1.0);
        let finish = normals
            .as_deref()
            .map_or(Finish::Paper(&self.inks[usize::from(has_shut)], &self.conflicts), |normals| {
                Finish::Clay(normals, palette::CLAY)
            });
        let parted = self.apart.as_ref().map(|apart| apart.over(shot.0, &positions));
        let solid = Solid {
            positions: parted.as_ref().unwrap_or(&positions),
            triangles: self.apart.as_ref().map_or(triangles, Apart::triangles),
            finish,
            values: values.as_deref().zip(scale.as_ref()),
        };
        let normals = Vec::from_iter(
            scenery.pieces.iter().map(|piece| vertex_normals(&piece.positions, &piece.triangles)),
        );
        let pieces = scenery.pieces.iter().zip(&normals).map(|(piece, normals)| {
            let finish = match piece.kind {
                PieceKind::Beams => Finish::Clay(normals, palette::ROD),
                PieceKind::Solid => Finish::Clay(normals, palette::OBSTACLE),
                PieceKind::Flat => Finish::Glass(normals, palette::OBSTACLE),
            };
            Solid { positions: &piece.positions, triangles: &piece.triangles, finish, values: None }
        });
        let times = (self.exaggeration != 1.0).then(|| format!("moves × {}", self.exaggeration));
        let captions =
            [Some(results.caption(shot.0)).filter(|own| !own.is_empty()), times].into_iter().flatten();
        let (solids, caption) = (
            Vec::from_iter([solid].into_iter().chain(pieces)),
            format!("{label}{}", Vec::from_iter(captions).join(", ")),
        );
        Ok(Drawing {
            solids: &solids,
            marks: &[self.marks(&scenery), conflict_marks(results, &positions)].concat(),
            caption: caption.trim_end_matches([',', ' ']),
        }
        .render(&self.camera, samples))
    }

    fn marks(&self, scenery: &Scenery) -> Vec<Mark> {
        let (results, mut marks) = (self.results, trouble_marks(self.results));
        let numbered = results.last() == 0 && scenery.nodes.len() <= MOST_NUMBERED;
        if results.picture.skeleton.unwrap_or(numbered || results.skin().is_some()) {
            marks.extend(scenery.bones.iter().map(|&[from, to]| Mark::Bone(from, to)));
            marks.extend(
                scenery
                    .nodes
                    .iter()
                    .enumerate()
                    .map(|(node, &point)| Mark::Node(point, numbered.then_some(node))),
            );
        }
        marks.extend(
            scenery.cords.iter().flat_map(|path| path.windows(2)).map(|ends| Mark::Cord(ends[0], ends[1])),
        );
        marks.extend(
            scenery
                .supports
                .iter()
                .flat_map(|handle| &handle.points)
                .map(|&(_, point)| Mark::Dot(point, palette::SUPPORT)),
        );
        for load in scenery.loads.iter().filter(|load| load.value != DVec3::ZERO) {
            let arrow = if load.key.ends_with("couple") { Mark::DoubleArrow } else { Mark::Arrow };
            let points = load.points.iter().step_by(load.points.len().div_ceil(MOST_ARROWS));
            marks.extend(points.map(|&(_, point)| arrow(point, load.value, palette::LOAD)));
        }
        marks
    }
}

impl Results {
    /// What a picture of a frame says of it: its time, or its mode.
    pub fn caption(&self, frame: usize) -> String {
        let (results, times) = (self, self.times());
        let mode = frame.saturating_sub(results.end());
        match (results.chapter(frame), mode) {
            (_, 1..) if results.content == Content::Modes => {
                format!("Mode {mode}: {} Hz", rounded(results.values[mode - 1]))
            }
            (_, 1..) if results.content == Content::Freedoms => format!("Freedom {mode}"),
            (_, 1..) => format!("Mode {mode}: {} times the loads", rounded(results.values[mode - 1])),
            (chapter, _) if Content::of(&chapter.analysis) == Content::Motion => {
                let decimals = (2.0 - chapter.schedule.clock.end.log10().floor()).clamp(0.0, 12.0) as usize;
                format!("t = {:.decimals$} s", times[frame] - chapter.time)
            }
            _ => {
                let fit = results
                    .summary
                    .fit
                    .as_ref()
                    .filter(|_| results.content == Content::Shapes && frame == results.last());
                fit.map_or(String::new(), |fit| {
                    format!("Ridges within {} mm of the surface", rounded(1e3 * fit.gap))
                })
            }
        }
    }
}

/// Rings around the troubles of a pattern that was only read, and their key.
fn trouble_marks(results: &Results) -> Vec<Mark> {
    let Some(sheet) = results.summary.sheet.as_ref().filter(|_| results.content == Content::Still) else {
        return Vec::new();
    };
    let colour = |trouble: &Trouble| palette::TROUBLES[trouble.fault as usize];
    let key = sheet
        .troubles
        .chunk_by(|a, b| a.fault == b.fault)
        .map(|alike| Mark::Key(format!("{}: {}", alike[0].fault.plural(), alike.len()), colour(&alike[0])));
    sheet
        .troubles
        .iter()
        .take(2000)
        .map(|trouble| Mark::Ring(trouble.position, colour(trouble)))
        .chain(key)
        .collect()
}

/// The outlines of the panels in conflict, which other layers may hide, and their key.
fn conflict_marks(results: &Results, positions: &[DVec3]) -> Vec<Mark> {
    let Some(surface) = results.sheet().filter(|_| !results.conflicting().is_empty()) else {
        return Vec::new();
    };
    let edges = results.conflicting().iter().flat_map(|&triangle| surface.triangle_edges[triangle as usize]);
    let edges = edges
        .map(|edge| surface.edges[edge as usize])
        .filter(|edge| edge.role.assignment != Assignment::Flat);
    let outlines =
        edges.map(|edge| Mark::Conflict(positions[edge.ends[0] as usize], positions[edge.ends[1] as usize]));
    outlines.chain([Mark::Key("Panels in conflict".into(), palette::CONFLICT)]).collect()
}

/// Side by side: a flat model's front and back, or a pattern whose layers have no order and what it folds to.
fn pair(results: &Results) -> Option<[(usize, Option<View>, &'static str); 2]> {
    let last = (results.picture.view.is_none() && results.still.is_none()).then(|| results.last())?;
    if !results.conflicting().is_empty() && last > 0 {
        let pattern = results.sheet()?.front().map(|front| View::new(front, 0.0, 90.0));
        return Some([(0, pattern, "Pattern"), (last, None, "Folded")]);
    }
    face_on(results).map(|front| [(last, Some(front), "Front"), (last, Some(front.opposite()), "Back")])
}

/// The last frame, or a grid of the modes.
pub(super) fn png(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    if let Some(halves) = pair(results) {
        let [width, height] = results.picture.size.unwrap_or(STILL_SIZE);
        let draw = |(frame, view, label)| {
            Stage::new(results, &[(frame, 1.0)], [width / 2, height], view)?.draw((frame, 1.0), label, 3)
        };
        let images = halves.into_iter().map(draw).collect::<io::Result<Vec<_>>>()?;
        return to.file(path, |out| Image::grid(&images, 2).write_png(out));
    }
    let (still, is_single) = (results.still_frame(), results.modes().is_empty() || results.still.is_some());
    let frames = if is_single { still..still + 1 } else { results.modes() };
    let shots: Vec<Shot> = frames.map(|frame| (frame, 1.0)).collect();
    let (columns, [width, height]) =
        ((shots.len() as f64).sqrt().ceil() as usize, results.picture.size.unwrap_or(STILL_SIZE));
    let stage = Stage::new(results, &shots, [width / columns, height / shots.len().div_ceil(columns)], None)?;
    let images = shots.iter().map(|&shot| stage.draw(shot, "", 3)).collect::<io::Result<Vec<_>>>()?;
    to.file(path, |out| Image::grid(&images, columns).write_png(out))
}

/// The frames in turn, or one swing of each mode.
pub(super) fn gif(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let (shots, times): (Vec<Shot>, Vec<f64>) = if !results.modes().is_empty() {
        let swing = |frame: usize| (0..SWING).map(move |i| (frame, (TAU * i as f64 / SWING as f64).sin()));
        results.modes().flat_map(swing).zip((0..).map(|nth| 1.2 * f64::from(nth) / SWING as f64)).unzip()
    } else {
        super::pace::paced(results).into_iter().map(|(frame, time)| ((frame, 1.0), time)).unzip()
    };
    let stage = Stage::new(results, &shots, results.picture.size.unwrap_or(ANIMATION_SIZE), None)?;
    to.file(path, |out| write_gif(out, &times, |i| stage.draw(shots[i], "", 2)))
}
