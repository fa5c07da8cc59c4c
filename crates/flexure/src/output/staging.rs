//! Replacing files atomically: a reader, or a crash, finds either the old file or the new one, whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::Error;

pub(super) type Stream<'a> = BufWriter<&'a mut File>;

/// Finished files that wait beside their places. Dropping this removes them.
#[derive(Default)]
pub(super) struct Staging {
    files: Vec<(TempPath, PathBuf)>,
    outdated: Vec<PathBuf>,
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// An empty file beside `path`, with the permissions that any new file would get.
fn beside(path: &Path) -> io::Result<NamedTempFile> {
    if !folder_of(path).is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist; create that first"));
    }
    Builder::new().prefix(".flexure-").make_in(folder_of(path), |name| File::create_new(name))
}

impl Staging {
    pub fn file(&mut self, path: &Path, write: impl FnOnce(&mut Stream) -> io::Result<()>) -> io::Result<()> {
        // Through a link, the file that it points to is the one replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut file = beside(&path)?;
        if let Ok(old) = path.metadata() {
            if !old.is_file() || old.permissions().readonly() {
                return Err(io::Error::other("a folder, a device or a read-only file has that name"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut stream = BufWriter::with_capacity(1 << 18, file.as_file_mut());
        write(&mut stream)?;
        stream.flush()?;
        drop(stream);
        self.files.push((file.into_temp_path(), path));
        Ok(())
    }

    /// Removes a file once all others are in place.
    pub fn retire(&mut self, path: PathBuf) {
        self.outdated.push(path);
    }

    pub fn commit(self) -> Result<(), Error> {
        for (file, path) in self.files {
            file.persist(&path).map_err(|failure| Error::writing(&path)(failure.error))?;
        }
        self.outdated.iter().try_for_each(|path| fs::remove_file(path).map_err(Error::writing(path)))
    }
}

/// Writes a file that must not exist yet.
pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = beside(path)?;
    file.write_all(bytes)?;
    file.persist_noclobber(path).map(drop).map_err(|failure| match failure.error.kind() {
        io::ErrorKind::AlreadyExists => {
            io::Error::other("it exists, and may hold edits; remove it or choose another name")
        }
        _ => failure.error,
    })
}
