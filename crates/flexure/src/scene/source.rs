//! A scene's text, and errors that point into it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::Scene;
use super::reading::{Slip, read};
use super::slips::explain;
use crate::error::{Error, LARGEST_MESH, read_file};

/// The newest scene format that this release reads.
const VERSION: u32 = 1;

/// Where a scene came from. The default is for a scene made in code.
#[derive(Clone, Debug, Default)]
pub struct Source {
    path: Option<PathBuf>,
    text: Arc<str>,
    /// For a scene made from a command's options, whose keys would mean nothing to its user.
    terse: bool,
    /// Files that are in memory, by their paths from the working folder.
    files: BTreeMap<PathBuf, Arc<[u8]>>,
}

/// What is wrong with the value at a key such as `support.1.vertices.3`.
#[derive(Debug)]
pub(crate) struct Fault {
    key: String,
    pub problem: String,
}

impl Fault {
    pub fn new(key: impl Display, problem: impl Display) -> Self {
        Self { key: key.to_string(), problem: problem.to_string() }
    }

    /// The same fault, seen from the table that holds its key.
    pub fn under(self, table: impl Display) -> Self {
        Self::new(
            format!("{}.{}", table.to_string().trim_end_matches('.'), self.key).trim_matches('.'),
            self.problem,
        )
    }
}

impl Source {
    pub(super) fn new(path: Option<&Path>, text: &str) -> Self {
        Self { path: path.map(Path::to_path_buf), text: text.into(), ..Self::default() }
    }

    pub(crate) fn terse() -> Self {
        Self { terse: true, ..Self::default() }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// A path that the scene names, as seen from the working folder.
    pub fn resolve(&self, file: &Path) -> PathBuf {
        self.path().and_then(Path::parent).unwrap_or(Path::new("")).join(file)
    }

    /// Provides a file that the scene names from memory, so that it is not looked for on disk.
    pub fn attach(&mut self, name: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) {
        self.files.insert(self.resolve(name.as_ref()), bytes.into());
    }

    pub(crate) fn attached(&self, path: &Path) -> Option<Vec<u8>> {
        self.files.get(path).map(|bytes| bytes.to_vec())
    }

    /// A model's file, from memory or from disk.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        self.attached(path).map_or_else(|| read_file(path, LARGEST_MESH), Ok)
    }

    pub(super) fn parse(self) -> Result<Scene, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let refusal = |slip: Slip| self.pointing(slip.span.clone(), &explain(&slip, &self.text));
        let table = DeTable::parse(&self.text)
            .map(|table| DeValue::Table(table.into_inner()))
            .map_err(|error| refusal(Slip { message: error.message().into(), span: error.span() }))?;
        // A later format has keys that this release does not know, so its version is looked at first.
        if let Ok(Versioned { version }) = read(&table)
            && version != VERSION
        {
            let problem =
                format!("this release reads scenes of version {VERSION}, not {version}; upgrade Flexure");
            return Err(self.error(Fault::new("version", problem)));
        }
        let scene = read(&table).map_err(refusal)?;
        Ok(Scene { source: self, ..scene })
    }

    /// The fault as an error that shows its line, or the nearest enclosing table's if the key is absent.
    pub(crate) fn error(&self, fault: Fault) -> Error {
        let root = DeTable::parse(&self.text).map(|table| DeValue::Table(table.into_inner())).ok();
        let (mut value, mut span) = (root.as_ref(), None);
        for step in fault.key.split('.') {
            let next =
                value.and_then(|value| step.parse().map_or(value.get(step), |index: usize| value.get(index)));
            (value, span) = (next.map(|next| next.get_ref()), next.map(|next| next.span()).or(span));
        }
        match span {
            _ if self.terse => Error::Input(fault.problem),
            None if self.text.is_empty() && !fault.key.is_empty() => {
                self.pointing(None, &format!("{} (at `{}`)", fault.problem, fault.key))
            }
            _ => self.pointing(span, &fault.problem),
        }
    }

    fn pointing(&self, span: Option<Range<usize>>, message: &str) -> Error {
        let name = self.path().unwrap_or(Path::new("scene")).to_string_lossy();
        let Some(span) = span else { return Error::Input(format!("{name}: {message}")) };
        let line = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        let snippet = Snippet::source(&*self.text).annotation(AnnotationKind::Primary.span(span));
        let report =
            Level::ERROR.no_name().primary_title(format!("{name}, line {line}: {message}")).element(snippet);
        Error::Input(Renderer::plain().render(&[report]))
    }
}
