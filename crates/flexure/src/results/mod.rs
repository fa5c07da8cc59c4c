//! What a run leaves.

mod creases;
mod frames;
mod layers;
mod parts;
mod scenery;
mod stresses;
mod summary;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use flexure_formats::Animation;
use flexure_frame::{Beam, Elements, Extremes, Geometry, State, Tubes};
use flexure_geometry::{Skeleton, Surface};
use flexure_skin::Pose;
use flexure_solid::{Embedding, Posed};
use glam::DVec3;
use web_time::Instant;

use crate::error::Error;
use crate::model::{Model, Skin};
use crate::scene::{Analysis, Make, Picture, Scene};
use crate::seconds::Seconds;
use crate::simulation::{Chapter, Snapshot, Step};
pub(crate) use creases::degrees;
use frames::Frames;
pub use frames::Keep;
pub use layers::Facet;
pub(crate) use layers::{Apart, Layered, Viewer};
pub use scenery::{Handle, Piece, PieceKind, Scenery, Spot};
pub use summary::{
    BeamSummary, CurveSummary, FitSummary, FoldSummary, FrameSummary, IllustrationSummary, LayerSummary,
    MeshSummary, RigidSummary, RunSummary, SheetSummary, SkinSummary, SolidSummary, StableState,
    StressSummary, Summary,
};

/// What the frames are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    /// The model as it was read.
    Still,
    /// The same, for the sake of its skeleton.
    Skeleton,
    /// Shapes found by geometry alone, from a flat pattern on.
    Shapes,
    /// After the start, a frame for each rigid freedom.
    Freedoms,
    Motion,
    Loading,
    /// At the end, a frame for each mode.
    Modes,
    Buckling,
}

impl Content {
    pub fn of(analysis: &Analysis) -> Self {
        match analysis {
            Analysis::Dynamic(_) => Self::Motion,
            Analysis::Modes(_) => Self::Modes,
            Analysis::Buckling(_) => Self::Buckling,
            _ => Self::Loading,
        }
    }
}

/// The frames of a run and the record of its steps; or a single frame, for a model that was only read.
///
/// Its *mesh* is the sheet, or the skin, or else tubes around the beams. A skin is moved when a frame of
/// it is asked for, so a long run of a large mesh takes little room.
pub struct Results {
    /// The run in brief.
    pub summary: Summary,
    /// The start, and then each step.
    pub steps: Vec<Step>,
    /// How pictures of it look.
    pub picture: Picture,
    /// How its sheet is written for a cutter or a printer.
    pub make: Make,
    /// The frame that a mesh, a skeleton or a still picture is written of. Default: the last, or in a picture all modes.
    pub still: Option<usize>,
    pub(crate) model: Arc<Model>,
    pub(crate) content: Content,
    pub(crate) frames: Frames,
    pub(crate) geometry: Geometry,
    /// Frequencies or buckling factors; or a zero for each freedom.
    pub(crate) values: Vec<f64>,
    /// At least one.
    pub(crate) chapters: Vec<Chapter>,
    /// A material's, in degrees.
    pub(crate) targets: Option<Vec<f64>>,
    pub(crate) strain: Option<f64>,
    /// The most that each beam has borne, in any step that the scene saves. It is empty with a skin.
    pub(crate) envelope: Vec<Extremes>,
    /// Where the last fold, or else the start, put its layers.
    pub(crate) layered: Option<Layered>,
    /// The files that were read, which no output may replace.
    pub(crate) inputs: Vec<PathBuf>,
    tubes: OnceLock<Tubes>,
    /// Nanoseconds spent moving the skin that the summary does not count yet.
    skinning: AtomicU64,
}

impl std::fmt::Debug for Results {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Results").field("summary", &self.summary).finish_non_exhaustive()
    }
}

impl Results {
    /// With no frame yet.
    pub(crate) fn new(
        model: Arc<Model>,
        scene: &Scene,
        chapters: Vec<Chapter>,
        keep: &Keep,
        seconds: Seconds,
    ) -> Self {
        Self {
            summary: model.summary(seconds),
            steps: Vec::new(),
            picture: scene.picture,
            make: scene.make,
            still: None,
            layered: model
                .sheet()
                .and_then(|sheet| sheet.state.as_ref())
                .map(|state| Layered::new(state, [-1.0, 0.0])),
            model,
            content: Content::Still,
            frames: Frames::new(keep),
            geometry: Geometry::Exact,
            values: Vec::new(),
            chapters,
            targets: None,
            strain: None,
            envelope: Vec::new(),
            inputs: scene.inputs(),
            tubes: OnceLock::new(),
            skinning: AtomicU64::new(0),
        }
    }

    /// Of its frame; none, if it has no frame.
    pub(crate) fn elements(&self) -> &Elements {
        static NONE: LazyLock<Elements> = LazyLock::new(Elements::default);
        self.model.elements().unwrap_or(&NONE)
    }

    /// The sheet as it starts, if the model is one.
    pub fn sheet(&self) -> Option<&Surface> {
        self.model.sheet().map(|sheet| &sheet.surface)
    }

    /// The corners of the scene's own vertex, edge or face that a vertex of the sheet lies on, with the last
    /// repeated. A scene can name those, and not the vertices that the program adds.
    pub fn carrier(&self, vertex: u32) -> [u32; 3] {
        self.model.sheet().map_or([vertex; 3], |sheet| sheet.carrier(&[vertex]).0)
    }

    /// The frame as it starts, if the model is one.
    pub fn skeleton(&self) -> Option<&Skeleton> {
        self.model.structure().map(|structure| &structure.frame.skeleton)
    }

    /// The same, if its beams bear the loads.
    pub(crate) fn bearing_beams(&self) -> io::Result<&Skeleton> {
        self.skeleton()
            .filter(|_| self.model.solid().is_none())
            .ok_or_else(|| io::Error::other("a sheet or a solid has no forces in beams"))
    }

    /// Each frame's time, in seconds, or its mode's number. The first frame is the start.
    pub fn times(&self) -> &[f64] {
        &self.frames.times
    }

    /// The mesh's triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        let own = self.sheet().map(|surface| &surface.triangles).or(self.skin().map(|skin| &skin.triangles));
        own.unwrap_or_else(|| &self.tubes().triangles)
    }

    /// The mesh's vertices in one frame, in the input's order.
    pub fn positions(&self, frame: usize) -> Result<Vec<DVec3>, Error> {
        self.checked(frame, Self::mesh_at)
    }

    /// The positions, rotations and reactions of a frame's nodes, and the forces in its beams.
    pub fn state(&self, frame: usize) -> Result<State, Error> {
        self.skeleton().ok_or_else(|| Error::Input("a sheet has no nodes or beams".into()))?;
        let mut state = self.checked(frame, Self::state_at)?;
        state.positions.truncate(self.elements().own_nodes);
        state.rotations.truncate(self.elements().own_nodes);
        Ok(state)
    }

    /// The nodes of a frame's elements, and the middle of each of those.
    pub(crate) fn axis_points(&self, frame: usize) -> Result<Vec<DVec3>, Error> {
        let (state, elements) = (self.checked(frame, Self::state_at)?, self.elements());
        let middles = (0..elements.beams())
            .flat_map(|beam| elements.of_beam(beam).map(move |own| (beam, elements.shares(own))));
        let middles = middles
            .map(|(beam, [from, to])| state.place(elements, self.geometry, beam, from.midpoint(to)).position);
        Ok(state.positions.iter().copied().chain(middles).collect())
    }

    /// All that was kept of one frame.
    pub fn snapshot(&self, frame: usize) -> Result<Snapshot, Error> {
        self.checked(frame, Self::snapshot_at)
    }

    /// A mode's frame with its motion scaled by a `share`, to animate it. Any other frame is as it is.
    pub fn swung(&self, frame: usize, share: f64) -> Result<Snapshot, Error> {
        self.checked(frame, |_, _| self.swung_at(frame, share))
    }

    pub(crate) fn swung_at(&self, frame: usize, share: f64) -> io::Result<Snapshot> {
        let mut numbers = self.frames.get(frame)?;
        if share != 1.0 && frame > self.end() {
            numbers
                .iter_mut()
                .zip(self.frames.get(self.end())?)
                .for_each(|(own, base)| *own = base.lerp(*own, share));
        }
        Ok(Snapshot::unpack(&self.model, numbers))
    }

    /// The median of the beams' least bending stiffness EI, in N·m².
    pub fn usual_rigidity(&self) -> Option<f64> {
        let mut rigidities =
            Vec::from_iter(self.model.structure()?.frame.beams.iter().map(Beam::weakest_bending));
        rigidities.sort_by(f64::total_cmp);
        rigidities.get(rigidities.len() / 2).copied()
    }

    /// The direction that pictures take as up.
    pub fn up(&self) -> DVec3 {
        self.model.up()
    }

    /// The first frame of the last stage, and its time.
    pub fn last_stage(&self) -> (usize, f64) {
        let time = self.chapters.last().map_or(0.0, |chapter| chapter.time);
        (self.times().partition_point(|&own| own < time).min(self.last()), time)
    }

    /// In hertz and rising, if natural modes were asked for. The last frames show them.
    pub fn frequencies(&self) -> Option<&[f64]> {
        (self.content == Content::Modes).then_some(&self.values)
    }

    /// Rising multiples of the loads, if buckling was asked for. The last frames show them.
    pub fn buckling_factors(&self) -> Option<&[f64]> {
        (self.content == Content::Buckling).then_some(&self.values)
    }

    pub(crate) fn checked<T>(
        &self,
        frame: usize,
        get: impl Fn(&Self, usize) -> io::Result<T>,
    ) -> Result<T, Error> {
        if frame >= self.times().len() {
            return Err(Error::Input(format!(
                "there is no frame {frame}; they run from 0 to {}",
                self.last()
            )));
        }
        get(self, frame).map_err(|cause| Error::Input(format!("cannot read frame {frame} back: {cause}")))
    }

    pub(crate) fn last(&self) -> usize {
        self.times().len() - 1
    }

    /// The frame that formats of one frame hold.
    pub(crate) fn still_frame(&self) -> usize {
        self.still.map_or(self.last(), |frame| frame.min(self.last()))
    }

    /// The last frame that is not a mode.
    pub fn end(&self) -> usize {
        self.last() - self.values.len()
    }

    /// The stage that a frame belongs to; the first frame, to the first.
    pub(crate) fn chapter(&self, frame: usize) -> &Chapter {
        &self.chapters[self.chapters.partition_point(|chapter| chapter.time < self.times()[frame]).max(1) - 1]
    }

    /// The steps of the last stage that has a load and a displacement.
    pub(crate) fn curve(&self) -> Option<&[Step]> {
        let ends =
            self.chapters.iter().skip(1).map(|chapter| chapter.first_step + 1).chain([self.steps.len()]);
        let stages = self.chapters.iter().zip(ends).filter_map(|(chapter, end)| {
            let steps = self.steps.get(chapter.first_step..end)?;
            // The state that it starts from may be on an earlier stage's curve.
            let is_own = chapter.first_step == 0 || self.steps[chapter.first_step - 1].displacement.is_none();
            let is_own = is_own && steps.first()?.displacement.is_some();
            steps.get(1)?.displacement.map(|_| &steps[usize::from(!is_own)..])
        });
        stages.last()
    }

    pub(crate) fn skin(&self) -> Option<&Skin> {
        self.model.structure().and_then(|structure| structure.skin.as_ref())
    }

    pub(crate) fn tubes(&self) -> &Tubes {
        self.tubes.get_or_init(|| Tubes::new(self.elements()))
    }

    pub(crate) fn state_at(&self, frame: usize) -> io::Result<State> {
        Ok(self.snapshot_at(frame)?.state.unwrap_or_default())
    }

    pub(crate) fn snapshot_at(&self, frame: usize) -> io::Result<Snapshot> {
        Ok(Snapshot::unpack(&self.model, self.frames.get(frame)?))
    }

    pub(crate) fn mesh_at(&self, frame: usize) -> io::Result<Vec<DVec3>> {
        match self.skin() {
            Some(skin) if frame == 0 && self.model.performance().is_none() => Ok(skin.positions.clone()),
            _ => Ok(self.mesh_of(&self.snapshot_at(frame)?)),
        }
    }

    /// The mesh's vertices in any snapshot of this model.
    pub fn mesh_of(&self, snapshot: &Snapshot) -> Vec<DVec3> {
        let of_frame = snapshot.state.as_ref().filter(|_| self.sheet().is_none());
        of_frame.map_or_else(|| snapshot.sheet.clone(), |state| self.mesh_in(state))
    }

    /// The skin's stations in a state, if it is bound.
    pub(crate) fn pose(&self, state: &State) -> Option<Pose<'_>> {
        let binding = self.skin()?.binding.as_ref()?;
        Some(
            binding
                .pose(self.geometry, |beam, along| state.place(self.elements(), self.geometry, beam, along)),
        )
    }

    /// The skin, or the tubes, in a state.
    pub(crate) fn mesh_in(&self, state: &State) -> Vec<DVec3> {
        let begun = Instant::now();
        let Some(skin) = self.skin() else {
            return self.tubes().positions(self.elements(), state, self.geometry);
        };
        let moved = match self.posed(state) {
            Some((posed, embedding)) => Some(posed.apply(embedding, &skin.positions)),
            None => self.pose(state).map(|pose| pose.apply(&skin.positions)),
        };
        self.skinning.fetch_add(begun.elapsed().as_nanos() as u64, Relaxed);
        moved.unwrap_or_else(|| skin.positions.clone())
    }

    /// Its solid in a state, if it has one, and where the skin's vertices are in that.
    pub(crate) fn posed(&self, state: &State) -> Option<(Posed<'_>, &Embedding)> {
        let posed =
            self.model.posed([&state.positions, &state.rotations], self.geometry == Geometry::Linear)?;
        Some((posed, &self.model.solid()?.0.embedding))
    }

    /// Does some work, and counts its time in the summary as moving the skin or else as writing.
    pub fn timed<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        let begun = Instant::now();
        self.skinning.store(0, Relaxed);
        let (outcome, seconds) = (work(self), begun.elapsed().as_secs_f64());
        let skinning = seconds.min(self.skinning.load(Relaxed) as f64 / 1e9);
        self.summary.seconds.skin.iter_mut().for_each(|skin| *skin += skinning);
        self.summary.seconds.write += seconds - skinning;
        outcome
    }

    pub(crate) fn with_animation<R>(&self, work: impl FnOnce(Animation) -> R) -> R {
        work(Animation { times: self.times(), frame: &|frame| self.mesh_at(frame) })
    }
}
