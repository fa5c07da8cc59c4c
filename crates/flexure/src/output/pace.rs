//! When an animation shows each frame.

use crate::Results;
use crate::results::Content;

/// Motion plays in real time, unless that would be shorter than the first of these seconds. Any other stage takes
/// that long. The whole is then sped up to the second.
const PLAYING_TIME: [f64; 2] = [2.0, 12.0];
/// In seconds. Browsers slow down a GIF that is much faster.
const SHORTEST: f64 = 0.029;

/// The frames to show, and the time of each.
pub(super) fn paced(results: &Results) -> Vec<(usize, f64)> {
    let (times, chapters) = (results.times(), &results.chapters);
    let ends = chapters.iter().skip(1).map(|chapter| chapter.time).chain([times[results.last()]]);
    let spans = Vec::from_iter(chapters.iter().zip(ends).map(|(chapter, end)| {
        (chapter.time, end - chapter.time, Content::of(&chapter.analysis) == Content::Motion)
    }));
    let motion: f64 = spans.iter().filter(|span| span.2).map(|span| span.1).sum();
    let played = |time: f64| {
        let own = spans.iter().filter(|span| span.1 > 0.0).map(|&(start, length, is_motion)| {
            let pace = if is_motion { (PLAYING_TIME[0] / motion).max(1.0) } else { PLAYING_TIME[0] / length };
            pace * (time - start).clamp(0.0, length)
        });
        own.sum::<f64>()
    };
    let whole = played(times[results.last()]);
    let (scale, mut shown) = ((PLAYING_TIME[1] / whole).min(1.0), vec![(0, 0.0)]);
    for (frame, time) in times.iter().map(|&time| scale * played(time)).enumerate().skip(1) {
        let has_room = time - shown[shown.len() - 1].1 >= SHORTEST && scale * whole - time >= SHORTEST;
        shown.extend((has_room || frame == results.last()).then_some((frame, time)));
    }
    shown
}
