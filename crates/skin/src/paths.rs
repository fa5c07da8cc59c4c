//! Shortest paths through the inside of a shell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Shell;

/// For each patch, the way to the nearest of a growing set of sources.
#[derive(Clone)]
pub(crate) struct Paths {
    pub distance: Vec<f32>,
    /// The label of that source.
    pub source: Vec<u32>,
    /// The next patch on the way; itself at a source.
    pub next: Vec<u32>,
}

impl Paths {
    pub fn new(shell: &Shell) -> Self {
        let count = shell.patches.len();
        Self {
            distance: vec![f32::INFINITY; count],
            source: vec![0; count],
            next: (0..count as u32).collect(),
        }
    }

    /// Adds sources, each a patch with a head start's distance and a label, and spreads them as Dijkstra
    /// would. Returns the patches that they took.
    pub fn spread(
        &mut self,
        shell: &Shell,
        sources: impl IntoIterator<Item = (u32, f32, u32)>,
        length: impl Fn(usize, usize) -> f32,
    ) -> Vec<u32> {
        // Bit patterns of non-negative floats sort as they do.
        let (mut queue, mut taken) = (BinaryHeap::new(), Vec::new());
        let offer =
            |own: &mut Self, queue: &mut BinaryHeap<_>, patch: u32, distance: f32, source: u32, next: u32| {
                if distance < own.distance[patch as usize] {
                    (own.distance[patch as usize], own.source[patch as usize], own.next[patch as usize]) =
                        (distance, source, next);
                    queue.push(Reverse(u64::from(distance.to_bits()) << 32 | u64::from(patch)));
                }
            };
        sources
            .into_iter()
            .for_each(|(patch, distance, label)| offer(self, &mut queue, patch, distance, label, patch));
        while let Some(Reverse(key)) = queue.pop() {
            let (patch, distance) = (key as u32, f32::from_bits((key >> 32) as u32));
            if distance == self.distance[patch as usize] {
                taken.push(patch);
                for &other in &shell.inside[patch as usize] {
                    let (further, source) =
                        (distance + length(patch as usize, other as usize), self.source[patch as usize]);
                    offer(self, &mut queue, other, further, source, patch);
                }
            }
        }
        taken
    }
}
