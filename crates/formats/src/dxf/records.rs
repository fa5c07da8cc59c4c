//! A DXF file is pairs of lines: a code, and a value. Code 0 starts a record.

use crate::ReadError;
use crate::text::{at_line, lines, number, parsed, quoted};

type Pair<'a> = (i32, &'a [u8]);

pub(super) fn pairs(text: &[u8]) -> Result<Vec<Pair<'_>>, ReadError> {
    let (mut lines, mut pairs) = (lines(text.trim_ascii_start()), Vec::new());
    while let (Some(code), Some(value)) = (lines.next(), lines.next().map(<[u8]>::trim_ascii)) {
        let unreadable = || at_line(text, code, format!("{} is not a group code of DXF", quoted(code)));
        match (parsed(code.trim_ascii()).ok_or_else(unreadable)?, value) {
            (0, b"EOF") => return Ok(pairs),
            (999, _) => {}
            pair => pairs.push(pair),
        }
    }
    match pairs.last() {
        Some((0, b"ENDSEC")) => Ok(pairs),
        None => Err(ReadError("the file is empty".into())),
        _ => Err(ReadError("the file ends in the middle of a section; export it again".into())),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The whole file.
    pub text: &'a [u8],
    pub pairs: &'a [Pair<'a>],
}

impl<'a> Record<'a> {
    pub fn kind(self) -> &'a [u8] {
        self.pairs[0].1
    }

    pub fn error(self, problem: impl std::fmt::Display) -> ReadError {
        at_line(self.text, self.kind(), problem)
    }

    pub fn get(self, code: i32) -> Option<&'a [u8]> {
        self.pairs.iter().find(|pair| pair.0 == code).map(|pair| pair.1)
    }

    /// The rest of it, from a pair on.
    pub fn from(self, code: i32, value: &str) -> Option<Self> {
        let start = self.pairs.iter().position(|&pair| pair == (code, value.as_bytes()))?;
        Some(Self { pairs: &self.pairs[start..], ..self })
    }

    pub fn parse(self, word: &[u8]) -> Result<f64, ReadError> {
        match number(word).map_err(|problem| at_line(self.text, word, problem))? {
            number if number.abs() < 1e30 => Ok(number),
            _ => Err(at_line(self.text, word, "a number is NaN, infinite or beyond 1e30")),
        }
    }

    pub fn number(self, code: i32, default: f64) -> Result<f64, ReadError> {
        self.get(code).map_or(Ok(default), |word| self.parse(word))
    }

    pub fn numbers(self, code: i32) -> Result<Vec<f64>, ReadError> {
        self.pairs.iter().filter(|pair| pair.0 == code).map(|pair| self.parse(pair.1)).collect()
    }

    /// Whether any of some bits of its flags is set.
    pub fn has(self, bits: u32) -> Result<bool, ReadError> {
        Ok(self.number(70, 0.0)? as u32 & bits != 0)
    }
}
