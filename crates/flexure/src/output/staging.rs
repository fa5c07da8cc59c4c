//! Replacing files atomically: a reader, or a crash, finds either the old file or the new one, whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::error::{Error, folder_of};

pub(super) trait Target: Write + Seek {}
impl<T: Write + Seek> Target for T {}

pub(super) type Stream<'a> = BufWriter<&'a mut dyn Target>;

/// Finished files that wait beside their places. Dropping this removes them.
#[derive(Default)]
pub(super) struct Staging {
    files: Vec<(TempPath, PathBuf)>,
    outdated: Vec<PathBuf>,
    /// If this is there, files go here, and nothing on disk is touched.
    pub memory: Option<Vec<(PathBuf, Vec<u8>)>>,
}

/// Refuses a path whose folder is not there.
pub(super) fn check_folder(path: &Path) -> io::Result<()> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "its folder does not exist; create that first");
    folder_of(path).is_dir().then_some(()).ok_or_else(missing)
}

/// An empty file beside `path`, with the permissions that any new file would get.
fn beside(path: &Path) -> io::Result<NamedTempFile> {
    check_folder(path)?;
    Builder::new().prefix(".flexure-").make_in(folder_of(path), |name| File::create_new(name))
}

impl Staging {
    pub fn file(&mut self, path: &Path, write: impl FnOnce(&mut Stream) -> io::Result<()>) -> io::Result<()> {
        let fill = |target: &mut dyn Target| {
            let mut stream = BufWriter::with_capacity(1 << 18, target);
            write(&mut stream).and_then(|()| stream.flush())
        };
        if let Some(memory) = &mut self.memory {
            let mut bytes = io::Cursor::new(Vec::new());
            return fill(&mut bytes).map(|()| memory.push((path.into(), bytes.into_inner())));
        }
        // Through a link, the file that it points to is the one replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut file = beside(&path)?;
        if let Ok(old) = path.metadata() {
            if !old.is_file() || old.permissions().readonly() {
                return Err(io::Error::other("a folder, a device or a read-only file has that name"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        fill(file.as_file_mut())?;
        self.files.push((file.into_temp_path(), path));
        Ok(())
    }

    pub fn folder(&self, path: &Path) -> io::Result<()> {
        if self.memory.is_some() { Ok(()) } else { fs::create_dir_all(path) }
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

/// Writes a file so that a reader, or a crash, finds either the old one or the new one.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut staging = Staging::default();
    staging.file(path, |out| out.write_all(bytes)).map_err(Error::writing(path))?;
    staging.commit()
}
