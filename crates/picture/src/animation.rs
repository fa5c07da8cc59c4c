//! Looping GIFs.

use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::repeat_n;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use color_quant::NeuQuant;
use rayon::prelude::*;

use crate::drawing::palette::{BACKGROUND, BONE, LOAD, SUPPORT};
use crate::{Colour, Image};

/// The last frame stays this many hundredths of a second before the loop starts again.
const PAUSE: u16 = 80;

/// Colours that are kept exactly, however little of them there is. They end the palette.
const EXACT: [Colour; 4] = [BACKGROUND, BONE, LOAD, SUPPORT];
const LEARNT: usize = 256 - EXACT.len();

/// One palette for all frames, so that colours do not flicker.
struct Palette {
    network: NeuQuant,
    /// One more than the nearest entry, for each [`cell`] that has been asked for.
    known: Vec<AtomicU16>,
}

/// The colour at six bits a channel.
fn cell(colour: Colour) -> usize {
    colour.iter().fold(0, |cell, &channel| cell << 6 | usize::from(channel >> 2))
}

fn centre(cell: usize) -> [u8; 4] {
    [(cell >> 10) as u8 & !3 | 2, (cell >> 4) as u8 & !3 | 2, (cell << 2) as u8 | 2, 255]
}

impl Palette {
    /// A colour counts by the square root of its area, so that a side which is seldom seen keeps its hue.
    fn learn(images: &[Image]) -> Self {
        let mut areas = vec![0u32; 1 << 18];
        let drawn = images.iter().flat_map(|image| &image.pixels).filter(|&&pixel| pixel != BACKGROUND);
        drawn.chain([&BACKGROUND]).for_each(|&pixel| areas[cell(pixel)] += 1);
        let samples =
            areas.iter().enumerate().flat_map(|(cell, area)| repeat_n(centre(cell), area.isqrt() as usize));
        let network = NeuQuant::new(1, LEARNT, &samples.flatten().collect::<Vec<u8>>());
        Self { network, known: areas.iter().map(|_| AtomicU16::new(0)).collect() }
    }

    fn entry(&self, colour: Colour) -> u8 {
        if let Some(exact) = EXACT.iter().position(|&exact| exact == colour) {
            return (LEARNT + exact) as u8;
        }
        let known = &self.known[cell(colour)];
        if known.load(Relaxed) == 0 {
            known.store(self.network.index_of(&centre(cell(colour))) as u16 + 1, Relaxed);
        }
        (known.load(Relaxed) - 1) as u8
    }
}

/// Writes frames that each show from one of some `times`, in seconds, drawing a few at a time on all threads.
pub fn write_gif(
    out: impl Write,
    times: &[f64],
    draw: impl Fn(usize) -> io::Result<Image> + Sync,
) -> io::Result<()> {
    let count = times.len();
    let samples = (0..count)
        .into_par_iter()
        .rev()
        .step_by(count.div_ceil(12))
        .map(&draw)
        .collect::<io::Result<Vec<Image>>>()?;
    let (palette, width, height) =
        (Palette::learn(&samples), samples[0].width as u16, samples[0].height as u16);
    let colours = [palette.network.color_map_rgb(), EXACT.concat()].concat();
    let mut encoder = gif::Encoder::new(out, width, height, &colours).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;

    let shown_at = |frame: usize| (100.0 * times[frame]).round() as u16;
    let encode = |frame: usize| {
        let buffer = Cow::Owned(draw(frame)?.pixels.iter().map(|&pixel| palette.entry(pixel)).collect());
        let delay = if frame + 1 == count { PAUSE } else { shown_at(frame + 1) - shown_at(frame) };
        let mut frame = gif::Frame { width, height, delay, buffer, ..gif::Frame::default() };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    for batch in Vec::from_iter(0..count).chunks(32) {
        for frame in batch.par_iter().map(|&frame| encode(frame)).collect::<io::Result<Vec<_>>>()? {
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)?;
        }
    }
    encoder.into_inner().map_err(io::Error::other)?.flush()
}
