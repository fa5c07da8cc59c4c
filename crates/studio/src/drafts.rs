//! Unsaved work, kept where it outlives a reload or a crash.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use web_time::{SystemTime, UNIX_EPOCH};

use crate::document::{Document, Files};
use crate::platform::Store;

/// A draft is two of these, so that its files are not written again with every key that is typed.
#[derive(Serialize, Deserialize)]
enum Record {
    Scene { id: u128, name: String, path: Option<PathBuf>, text: String },
    Files { id: u128, files: Files },
}

pub struct Drafts {
    store: Store,
    /// Those that were there at the start, the newest first, each with its number.
    pub found: Vec<(u128, Document)>,
    /// The number of the open document's. Each window has its own, so that none overwrites another's.
    id: u128,
    /// The revision that it has dealt with, and how many files it has written.
    kept: Option<(u64, usize)>,
    /// The revision that the user has given up.
    abandoned: Option<u64>,
}

fn new_id() -> u128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

impl Drafts {
    pub fn new(store: Store) -> Self {
        Self { store, found: Vec::new(), id: new_id(), kept: None, abandoned: None }
    }

    /// Takes in what its store had. What cannot be read is left there.
    pub fn take(&mut self, records: &[Vec<u8>]) {
        let records =
            Vec::from_iter(records.iter().filter_map(|bytes| postcard::from_bytes::<Record>(bytes).ok()));
        for record in &records {
            let Record::Scene { id, name, path, text } = record else { continue };
            let files = records.iter().find_map(|record| match record {
                Record::Files { id: own, files } if own == id => Some(files.clone()),
                _ => None,
            });
            self.found
                .push((*id, Document::new(text, name, path.clone(), files.unwrap_or_default()).unsaved()));
        }
        self.found.retain(|own| own.0 != self.id);
        self.found.sort_by_key(|own| std::cmp::Reverse(own.0));
    }

    /// Turns to another document, which may be a draft that was found.
    pub fn begin(&mut self, found: Option<u128>) {
        self.found.retain(|own| Some(own.0) != found);
        // No document has this revision, so a found draft is written anew, or goes once it is saved.
        (self.id, self.kept) = (found.unwrap_or_else(new_id), found.map(|_| (0, 0)));
        self.abandoned = None;
    }

    /// Brings the open document's draft up to date. A saved one needs none.
    pub fn keep(&mut self, document: &Document) -> Result<(), String> {
        let (id, state) = (self.id, (document.revision, document.files.len()));
        if !document.is_unsaved() || self.abandoned == Some(document.revision) {
            self.kept.take().into_iter().for_each(|_| self.discard(id));
            return Ok(());
        }
        let earlier = self.kept.replace(state);
        let mut records = Vec::new();
        if earlier.map_or(0, |own| own.1) != state.1 {
            records.push(("files", Record::Files { id, files: document.files.clone() }));
        }
        if earlier != Some(state) {
            let (name, path, text) = (document.name.clone(), document.path.clone(), document.text().into());
            records.push(("scene", Record::Scene { id, name, path, text }));
        }
        let outcome = records.iter().try_for_each(|(kind, record)| {
            self.store
                .put(&format!("{id}.{kind}"), &postcard::to_vec(record).map_err(|error| error.to_string())?)
        });
        // Once is enough to say that it cannot be done.
        outcome.or_else(|problem| {
            earlier.map(drop).ok_or(format!("no draft of this scene can be kept: {problem}"))
        })
    }

    /// Gives up the open document's, until its next edit.
    pub fn abandon(&mut self) {
        self.abandoned = self.kept.take().map(|own| own.0);
        self.discard(self.id);
    }

    pub fn discard(&mut self, id: u128) {
        self.found.retain(|own| own.0 != id);
        ["scene", "files"].iter().for_each(|kind| self.store.remove(&format!("{id}.{kind}")));
    }
}
