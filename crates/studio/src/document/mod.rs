//! A scene's text with its history. Edits keep the user's comments and layout.

mod files;
mod keys;

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

pub use files::{Files, Opened, SURFACE, name_of};
use flexure::{Results, Scene};
pub use keys::{indices, list, parent, table, tidied, tidy, vector};
use toml_edit::DocumentMut;

#[derive(Default)]
pub struct Document {
    /// The last text that was TOML.
    toml: DocumentMut,
    /// As it was typed; or after an edit of a key, written when it is next asked for.
    text: OnceCell<String>,
    is_broken: bool,
    /// Where it was opened from or saved to.
    pub path: Option<PathBuf>,
    /// What to call it and its exports.
    pub name: String,
    pub files: Files,
    /// Rises with every change.
    pub revision: u64,
    /// Its text after each gesture, and the present one's place among those.
    history: Vec<String>,
    present: usize,
    /// The text that is safe elsewhere.
    saved: Option<String>,
    /// Its text before the gesture that is [trying](Self::retry) values, and its revision after the last try.
    trial: Option<(String, u64)>,
    /// The last sheet that was read, and its table.
    outline: RefCell<Option<(String, Arc<Results>)>>,
}

impl Document {
    /// Any text will do. What is wrong with it is the engine's to say.
    pub fn new(text: &str, name: &str, path: Option<PathBuf>, files: Files) -> Self {
        let (history, saved) = (vec![text.into()], Some(text.into()));
        let mut own = Self { history, saved, path, name: name.into(), files, ..Self::default() };
        own.set_text(text);
        own
    }

    /// The same document with another text, and no history.
    pub fn with_text(&self, text: &str) -> Self {
        Self::new(text, &self.name, self.path.clone(), self.files.clone())
    }

    pub fn text(&self) -> &str {
        self.text.get_or_init(|| self.toml.to_string())
    }

    pub fn set_text(&mut self, text: &str) {
        self.is_broken = text.parse().map(|toml| self.toml = toml).is_err();
        (self.text, self.revision) = (text.to_string().into(), self.revision + 1);
    }

    /// Whether its text is no TOML. Its keys cannot be edited then, since that would drop what was typed.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    fn toml_mut(&mut self) -> Option<&mut DocumentMut> {
        (!self.is_broken).then(|| {
            (self.text, self.revision) = (OnceCell::new(), self.revision + 1);
            &mut self.toml
        })
    }

    /// Its sheet alone, as that starts. It is read here, so that it is of the text as it stands.
    pub fn outline(&self) -> Option<Arc<Results>> {
        let Scene { sheet, source, .. } = self.scene().ok()?;
        let (table, mut last) = (format!("{:?}", sheet.as_ref()?), self.outline.borrow_mut());
        if last.as_ref().is_none_or(|last| last.0 != table) {
            *last = Some((table, flexure::still(&Scene { sheet, source, ..Scene::default() }).ok()?.into()));
        }
        last.as_ref().map(|last| last.1.clone())
    }

    /// Makes an edit in place of the last, if that was made here in the same gesture. So a slider can pass through
    /// values that lose something.
    pub fn retry(&mut self, edit: impl FnOnce(&mut Self)) {
        let before = self.trial.take().filter(|trial| trial.1 == self.revision);
        let before = before.map_or_else(|| self.text().into(), |trial| trial.0);
        self.set_text(&before);
        edit(self);
        self.trial = Some((before, self.revision));
    }

    /// Its text, and then those before it.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.text()].into_iter().chain(self.history[..=self.present].iter().rev().map(String::as_str))
    }

    /// Ends a gesture, so that it is undone as one.
    pub fn commit(&mut self) {
        self.trial = None;
        if self.text() != self.history[self.present] {
            self.history.truncate(self.present + 1);
            self.history.push(self.text().into());
            self.present += 1;
        }
    }

    /// Its text one gesture back, or one forward.
    pub fn neighbour(&self, gestures: isize) -> Option<&str> {
        let place = match self.text() == self.history[self.present] {
            true => self.present.checked_add_signed(gestures),
            false => (gestures < 0).then_some(self.present),
        };
        self.history.get(place?).map(String::as_str)
    }

    pub fn travel(&mut self, gestures: isize) {
        self.commit();
        if let Some(text) = self.neighbour(gestures).map(String::from) {
            self.present = self.present.wrapping_add_signed(gestures);
            self.set_text(&text);
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved.as_deref() != Some(self.text())
    }

    /// The same, with none of it safe elsewhere.
    pub fn unsaved(self) -> Self {
        Self { saved: None, ..self }
    }
}
