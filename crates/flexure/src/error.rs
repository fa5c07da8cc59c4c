//! What can go wrong.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::Results;

/// Why Flexure could not do what was asked. Messages name the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, a file or an argument cannot be used.
    #[error("{0}")]
    Input(String),
    /// The analysis failed.
    #[error("{message}")]
    Analysis {
        /// Where, and why.
        message: String,
        /// From [`run`](crate::run), all that was solved before the failure.
        partial: Option<Box<Results>>,
    },
    /// An output could not be written. What was there before is untouched.
    #[error("cannot write {}: {cause}", path.display())]
    Output {
        /// The output.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Output { path: path.into(), cause }
    }
}

/// What becomes of a path from Windows in a scene.
pub(crate) const BACKSLASH: &str =
    "between double quotes a backslash starts an escape; write a path with / or between single quotes";

/// In bytes.
pub(crate) const LARGEST_MESH: u64 = 2_000_000_000;

/// Reads a whole file of at most `limit` bytes.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let unreadable = |cause: io::Error| match cause.kind() {
        _ if path.to_string_lossy().contains(char::is_control) => {
            Error::Input(format!("{path:?}: no such file; {BACKSLASH}"))
        }
        io::ErrorKind::NotFound if cfg!(unix) && path.to_string_lossy().contains('\\') => {
            Error::in_file(path, "no such file; this system parts folders with /")
        }
        io::ErrorKind::NotFound => Error::in_file(path, "no such file; check its name and folder"),
        _ => Error::in_file(path, cause),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::in_file(path, "this is not a file"));
    }
    if metadata.len() > limit {
        return Err(Error::in_file(path, format!("the file is over the limit of {} MB", limit / 1_000_000)));
    }
    std::fs::read(path).map_err(unreadable)
}

/// A path's extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folder that a path is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
