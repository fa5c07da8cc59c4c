//! Results as pictures: `.png` and `.gif`.

use std::io;

use flexure_geometry::{Assignment, Bounds};
use flexure_picture::{Camera, Drawing, Image, Ink, Mark, Scale, Solid, View, palette, write_gif};
use glam::DVec3;

use super::staging::Stream;
use crate::scene::Colouring;
use crate::{Error, Results};

const STILL_SIZE: [usize; 2] = [1200, 900];
const ANIMATION_SIZE: [usize; 2] = [640, 480];
/// An animation plays in real time, unless that would be shorter or longer than this many seconds.
const PLAYING_TIME: [f64; 2] = [2.0, 12.0];
/// Browsers slow down a GIF that is much faster.
const FRAMES_A_SECOND: f64 = 34.0;

/// All that the frames of one picture or animation share, so that they can be compared.
struct Stage<'a> {
    results: &'a Results,
    camera: Camera,
    inks: Vec<[Ink; 3]>,
    scale: Option<Scale>,
}

impl<'a> Stage<'a> {
    fn new(results: &'a Results, frames: &[usize], default_size: [usize; 2]) -> io::Result<Self> {
        let (surface, picture) = (results.surface(), results.picture);
        let is_pattern = results.times().len() == 1 && surface.bounds().sides().dot(results.up.abs()) == 0.0;
        let [azimuth, elevation] =
            picture.view.unwrap_or(if is_pattern { [0.0, 90.0] } else { [35.0, 28.0] });
        let view = View::new(results.up, azimuth, elevation);
        let (mut seen, mut strain) = (Bounds::EMPTY, 0.0);
        for &frame in frames {
            let positions = results.frames.get(frame)?;
            let turned =
                results.model.sheet.vertices().map(|(vertex, _)| view.turn(positions[vertex as usize]));
            seen = seen.union(Bounds::around(turned));
            if picture.colour == Colouring::Strain {
                strain = surface.strains(&positions).map(f64::abs).fold(strain, f64::max);
            }
        }
        let scale = (picture.colour == Colouring::Strain).then(|| Scale::signed("Strain, %", 100.0 * strain));
        let ink = |edge: u32| match (surface.edges[edge as usize].assignment, picture.colour) {
            (Assignment::Border, _) => Ink::Border,
            (Assignment::Flat, _) => Ink::None,
            (Assignment::Mountain, Colouring::Paper) => Ink::Shared(palette::MOUNTAIN),
            (Assignment::Valley, Colouring::Paper) => Ink::Shared(palette::VALLEY),
            _ => Ink::Shared(palette::OUTLINE),
        };
        let camera =
            Camera::fit(view, seen.min, seen.max, picture.size.unwrap_or(default_size), scale.is_some());
        Ok(Self {
            results,
            camera,
            inks: surface.triangle_edges.iter().map(|edges| edges.map(ink)).collect(),
            scale,
        })
    }

    fn draw(&self, frame: usize, label: &str, samples: usize) -> io::Result<Image> {
        let Self { results, camera, inks, scale } = self;
        let (surface, positions, time) =
            (results.surface(), results.frames.get(frame)?, results.times()[frame]);
        let strains = scale.as_ref().map(|_| surface.triangle_strains(&positions));
        let percent: Option<Vec<f64>> =
            strains.map(|strains| strains.iter().map(|strain| 100.0 * strain).collect());
        let values = percent.as_deref().zip(scale.as_ref());

        let actions = &results.model.actions;
        let held = positions.iter().zip(&actions.held).filter(|(_, held)| held.any());
        let mut marks: Vec<Mark> = held.map(|(&position, _)| Mark::Dot(position, palette::SUPPORT)).collect();
        for load in actions.forces.iter().filter(|load| load.at(time) != DVec3::ZERO) {
            let vertices = load.vertices.iter().step_by(load.vertices.len().div_ceil(40));
            marks.extend(
                vertices.map(|&(vertex, _)| {
                    Mark::Arrow(positions[vertex as usize], load.at(time), palette::LOAD)
                }),
            );
        }

        let caption = match results.times() {
            [_, .., end] => format!("{label}t = {time:.*} s", (2.0 - end.log10().floor()).max(0.0) as usize),
            _ => label.into(),
        };
        let solid = Solid { positions: &positions, triangles: &surface.triangles, inks, values };
        Ok(Drawing { solid, marks: &marks, caption: &caption }.render(camera, samples))
    }
}

impl Results {
    /// Draws some frames to one scale, each with `label` before its time.
    pub fn draw(&self, frames: &[usize], label: &str) -> Result<Vec<Image>, Error> {
        self.check_picture()?;
        frames.iter().try_for_each(|&frame| self.positions(frame).map(drop))?;
        let stage = Stage::new(self, frames, STILL_SIZE);
        let images =
            stage.and_then(|stage| frames.iter().map(|&frame| stage.draw(frame, label, 3)).collect());
        images.map_err(|cause| Error::Input(format!("cannot read the frames back: {cause}")))
    }

    pub(super) fn check_picture(&self) -> Result<(), Error> {
        self.picture.check().map_err(|fault| Error::Input(format!("the picture's {}", fault.problem)))
    }
}

pub(super) fn png(results: &Results, out: &mut Stream) -> io::Result<()> {
    let last = results.times().len() - 1;
    Stage::new(results, &[last], STILL_SIZE)?.draw(last, "", 3)?.write_png(out)
}

pub(super) fn gif(results: &Results, out: &mut Stream) -> io::Result<()> {
    let seconds = results.times()[results.times().len() - 1].clamp(PLAYING_TIME[0], PLAYING_TIME[1]);
    let frames = results.with_animation(|animation| animation.sample((seconds * FRAMES_A_SECOND) as usize));
    let stage = Stage::new(results, &frames, ANIMATION_SIZE)?;
    write_gif(out, frames.len(), seconds, |i| stage.draw(frames[i], "", 2))
}
