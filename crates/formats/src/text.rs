//! Text, and numbers in it.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;

/// Text as UTF-8, or as its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A word from a file, cut short enough to quote.
pub(crate) fn quoted(word: &str) -> String {
    format!("`{}`", word.chars().take(40).flat_map(char::escape_debug).collect::<String>())
}

pub(crate) fn coordinate(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("the coordinate {} is NaN or infinite; give a finite number", quoted(word))),
        Err(_) if word.contains(',') => {
            Err(format!("{} has a comma; write a decimal point, and spaces between numbers", quoted(word)))
        }
        Err(_) => Err(format!("{} is not a number", quoted(word))),
    }
}

/// Appends a space and the shortest digits that read back as the same number.
pub(crate) fn push_float(line: &mut Vec<u8>, number: f64) {
    line.push(b' ');
    line.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
}

/// Appends a space and an integer.
pub(crate) fn push_integer(line: &mut Vec<u8>, number: u32) {
    line.push(b' ');
    line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Writes the bytes that `format` appends for each item, formatting on all threads.
pub(crate) fn write_each<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    format: impl Fn(&mut Vec<u8>, &T) + Sync,
) -> io::Result<()> {
    const PIECE: usize = 4096;
    for batch in items.chunks(16 * PIECE) {
        let pieces = batch.par_chunks(PIECE).map(|items| {
            let mut bytes = Vec::new();
            items.iter().for_each(|item| format(&mut bytes, item));
            bytes
        });
        pieces.collect::<Vec<_>>().iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}
