//! A relation between pieces, as a row of bits for each.
//!
//! Pieces are sorted along x, so those that one overlaps have numbers near its own. A row keeps only that band.

use std::sync::Arc;

/// Where a row is kept, and the words of the full row that it covers.
#[derive(Clone, Copy, Debug)]
struct Band {
    start: usize,
    first: usize,
    end: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Rows {
    bands: Arc<[Band]>,
    words: Vec<u64>,
}

impl Rows {
    /// A symmetric relation, from each piece's later partners in rising order.
    pub fn symmetric(later: &[Vec<u32>]) -> Self {
        let mut least = Vec::from_iter(0..later.len());
        for (a, partners) in later.iter().enumerate().rev() {
            partners.iter().for_each(|&b| least[b as usize] = a);
        }
        let mut count = 0;
        let band = |(a, partners): (usize, &Vec<u32>)| {
            let (first, end) = (least[a] / 64, partners.last().map_or(a, |&b| b as usize) / 64 + 1);
            count += end - first;
            Band { start: count - (end - first), first, end }
        };
        let bands = later.iter().enumerate().map(band).collect();
        let mut rows = Self { bands, words: vec![0; count] };
        for (a, partners) in (0..).zip(later) {
            for &b in partners {
                rows.set(a, b);
                rows.set(b, a);
            }
        }
        rows
    }

    /// One with the same bands, and no bit set.
    pub fn blank(&self) -> Self {
        Self { bands: self.bands.clone(), words: vec![0; self.words.len()] }
    }

    /// The same among the pieces that are `kept`.
    pub fn among(&self, kept: &[u32]) -> Self {
        let (mut rows, mut mask) = (self.blank(), vec![0; self.bands.len().div_ceil(64)]);
        kept.iter().for_each(|&piece| mask[piece as usize / 64] |= 1 << (piece % 64));
        for Band { start, first, end } in kept.iter().map(|&piece| self.bands[piece as usize]) {
            (start..).zip(&mask[first..end]).for_each(|(at, mask)| rows.words[at] = self.words[at] & mask);
        }
        rows
    }

    /// The words of a full row that one covers.
    #[inline(always)]
    pub fn band(&self, a: u32) -> std::ops::Range<usize> {
        self.bands[a as usize].first..self.bands[a as usize].end
    }

    /// Those that two rows both cover.
    #[inline(always)]
    pub fn shared_band(&self, a: u32, b: u32) -> std::ops::Range<usize> {
        let (a, b) = (self.band(a), self.band(b));
        a.start.max(b.start)..a.end.min(b.end)
    }

    /// Where a word that is in its row's band is kept.
    #[inline(always)]
    pub fn place(&self, a: u32, word: usize) -> usize {
        self.bands[a as usize].start + word - self.bands[a as usize].first
    }

    /// Some words within a row's band.
    #[inline(always)]
    pub fn words(&self, a: u32, words: &std::ops::Range<usize>) -> &[u64] {
        &self.words[self.place(a, words.start)..][..words.len()]
    }

    pub fn all_words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn has(&self, a: u32, b: u32) -> bool {
        let word = b as usize / 64;
        self.band(a).contains(&word) && self.words[self.place(a, word)] >> (b % 64) & 1 == 1
    }

    /// `b` must be in the band of `a`.
    #[inline(always)]
    pub fn set(&mut self, a: u32, b: u32) {
        let place = self.place(a, b as usize / 64);
        self.words[place] |= 1 << (b % 64);
    }

    /// Those in a row, rising.
    pub fn row(&self, a: u32) -> impl Iterator<Item = u32> {
        let band = self.band(a);
        band.clone().zip(self.words(a, &band)).flat_map(|(word, &bits)| members(word, bits))
    }

    /// Every pair.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.bands.len() as u32).flat_map(|a| self.row(a).map(move |b| [a, b]))
    }

    /// The pairs that are in neither of two others with the same bands.
    pub fn without(&self, [one, other]: [&Self; 2]) -> Self {
        let taken = one.words.iter().zip(&other.words).map(|(one, other)| one | other);
        let words = self.words.iter().zip(taken).map(|(own, taken)| own & !taken).collect();
        Self { bands: self.bands.clone(), words }
    }
}

/// The pieces whose bits are set in one word of a row.
#[inline(always)]
pub(crate) fn members(word: usize, mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(64 * word as u32 + lowest)
    })
}
