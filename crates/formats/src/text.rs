//! Text, and numbers in it.

use std::borrow::Cow;
use std::io::{self, Write};

use glam::DVec3;
use rayon::prelude::*;

use crate::ReadError;

/// Text as UTF-8, or as its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Text to be parsed as bytes, so that names in any code page are written back as they came.
pub(crate) fn unmarked(bytes: Vec<u8>) -> Vec<u8> {
    if encoding_rs::Encoding::for_bom(&bytes).is_some() { decode(&bytes).into_owned().into() } else { bytes }
}

/// The lines, whichever way they end.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        let any = !text.is_empty();
        text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or(rest);
        any.then_some(line)
    })
}

pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// A line without its `#` comment.
pub(crate) fn uncommented(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// Where a part of `text` starts in it.
pub(crate) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

/// A problem with a part of `text`, with the number of its line.
pub(crate) fn at_line(text: &[u8], part: &[u8], problem: impl std::fmt::Display) -> ReadError {
    ReadError(format!("line {}: {problem}", lines(&text[..text.len().min(offset(text, part) + 1)]).count()))
}

/// A word from a file, cut short enough to quote.
pub(crate) fn quoted(word: impl AsRef<[u8]>) -> String {
    format!(
        "`{}`",
        String::from_utf8_lossy(word.as_ref())
            .chars()
            .take(40)
            .flat_map(char::escape_debug)
            .collect::<String>()
    )
}

pub(crate) fn parsed<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

pub(crate) fn number(word: &[u8]) -> Result<f64, String> {
    parsed(word).ok_or_else(|| match word.contains(&b',') {
        true => format!("{} has a comma; write a decimal point, and spaces between numbers", quoted(word)),
        false => format!("{} is not a number", quoted(word)),
    })
}

/// The next three words as a vector, and the range of `text` that they take up.
pub(crate) fn vector<'a>(
    text: &[u8],
    words: &mut impl Iterator<Item = &'a [u8]>,
) -> Result<(DVec3, std::ops::Range<usize>), String> {
    let mut next = || words.next().ok_or("a vertex needs three coordinates");
    let [x, y, z] = [next()?, next()?, next()?];
    Ok((DVec3::new(number(x)?, number(y)?, number(z)?), offset(text, x)..offset(text, z) + z.len()))
}

/// Like [`vector`], for one that must be finite.
pub(crate) fn point<'a>(
    text: &[u8],
    words: &mut impl Iterator<Item = &'a [u8]>,
) -> Result<(DVec3, std::ops::Range<usize>), String> {
    let (point, range) = vector(text, words)?;
    match point.is_finite() {
        true => Ok((point, range)),
        false => {
            Err(format!("a coordinate in {} is NaN or infinite; give a finite number", quoted(&text[range])))
        }
    }
}

/// Appends the shortest digits that read back as the same numbers, with spaces between them.
pub(crate) fn push_floats<F: zmij::Float>(line: &mut Vec<u8>, numbers: [F; 3]) {
    for number in numbers {
        line.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
        line.push(b' ');
    }
    line.pop();
}

pub(crate) fn push_integer(line: &mut Vec<u8>, before: u8, number: u32) {
    line.push(before);
    line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Writes the bytes that `format` appends for each item, formatting on all threads.
pub(crate) fn write_each<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    format: impl Fn(&mut Vec<u8>, &T) + Sync,
) -> io::Result<()> {
    write_numbered(out, items.len(), |bytes, nth| format(bytes, &items[nth]))
}

/// The same for the numbers below `count`.
pub(crate) fn write_numbered(
    out: &mut dyn Write,
    count: usize,
    format: impl Fn(&mut Vec<u8>, usize) + Sync,
) -> io::Result<()> {
    const PIECE: usize = 4096;
    let mut pieces = vec![Vec::new(); count.div_ceil(PIECE).clamp(1, 16)];
    for first in (0..count).step_by(pieces.len() * PIECE) {
        pieces.par_iter_mut().enumerate().for_each(|(i, piece)| {
            // Pieces are neighbours in memory, so each grows on its own thread's stack.
            let mut bytes = std::mem::take(piece);
            bytes.clear();
            (first + i * PIECE..count).take(PIECE).for_each(|nth| format(&mut bytes, nth));
            *piece = bytes;
        });
        pieces.iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}
