//! Replacing files atomically: a reader, or a crash, finds either the old file or the new one, whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::error::{Error, folder_of};

pub(super) trait Target: Write + Seek {}
impl<T: Write + Seek> Target for T {}

pub(super) type Stream<'a> = BufWriter<&'a mut dyn Target>;

/// Numbered files in a folder of their own, which belong together.
pub(super) struct Series {
    pub folder: PathBuf,
    pub count: usize,
    pub name: fn(usize) -> String,
}

/// A target that fails once a number is not zero.
struct Stoppable<'a, T>(T, &'a AtomicUsize);

const STOPPED: io::ErrorKind = io::ErrorKind::ConnectionAborted;

fn check_stop(stop: &AtomicUsize) -> io::Result<()> {
    if stop.load(Relaxed) == 0 { Ok(()) } else { Err(io::Error::new(STOPPED, "it was interrupted")) }
}

impl<T: Write> Write for Stoppable<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_stop(self.1).and_then(|()| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        check_stop(self.1).and_then(|()| self.0.flush())
    }
}

impl<T: Seek> Seek for Stoppable<'_, T> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// Finished files that wait beside their places. Dropping this removes them.
#[derive(Default)]
pub(super) struct Staging<'a> {
    files: Vec<(TempPath, PathBuf)>,
    series: Vec<Series>,
    /// Writing fails once this is not zero.
    pub stop: Option<&'a AtomicUsize>,
    /// Whether files are only tried: each writer runs up to its first byte, and nothing is written.
    pub is_trial: bool,
    /// What a user should know of the files.
    pub notes: Vec<String>,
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

impl Staging<'_> {
    pub fn file(&mut self, path: &Path, write: impl FnOnce(&mut Stream) -> io::Result<()>) -> io::Result<()> {
        if self.is_trial {
            let outcome =
                write(&mut BufWriter::with_capacity(0, &mut Stoppable(io::empty(), &AtomicUsize::new(1))));
            return outcome.or_else(|cause| if cause.kind() == STOPPED { Ok(()) } else { Err(cause) });
        }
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
        fill(&mut Stoppable(file.as_file_mut(), self.stop.unwrap_or(&AtomicUsize::new(0))))?;
        self.files.push((file.into_temp_path(), path));
        Ok(())
    }

    pub fn folder(&self, path: &Path) -> io::Result<()> {
        if self.memory.is_some() || self.is_trial { Ok(()) } else { fs::create_dir_all(path) }
    }

    /// Its files replace those of an earlier run as a whole.
    pub fn series(&mut self, series: Series) -> io::Result<()> {
        self.folder(&series.folder).map(|()| self.series.push(series))
    }

    /// Moves the files in, and gives the notes.
    pub fn commit(self) -> Result<Vec<String>, Error> {
        // Runs take turns at a folder, and all take theirs in one order. Not every system can lock one.
        let folders =
            BTreeSet::from_iter(self.series.iter().filter_map(|own| own.folder.canonicalize().ok()));
        let _turns =
            Vec::from_iter(folders.iter().map(|own| File::open(own).inspect(|folder| _ = folder.lock())));
        for (file, path) in self.files {
            file.persist(&path).map_err(|failure| Error::writing(&path)(failure.error))?;
        }
        // A longer run under the same name left more.
        let mut outdated = self.series.iter().flat_map(|Series { folder, count, name }| {
            (*count..).map(|nth| folder.join(name(nth))).take_while(|path| path.is_file())
        });
        outdated.try_for_each(|path| fs::remove_file(&path).map_err(Error::writing(&path)))?;
        Ok(self.notes)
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
    staging.commit().map(drop)
}
