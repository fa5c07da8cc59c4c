//! The files that a document comes from, names and goes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flexure::{Error, Input, Scene};
use flexure_design::Shape;

use super::Document;
use crate::edits::scene_around;
use crate::platform::HAS_FILES;

/// The key of the surface that a sheet is fitted to: a file, or a built-in shape.
pub const SURFACE: &str = "sheet.design.surface";

/// Files that exist only in memory, by name.
pub type Files = Vec<(String, Arc<[u8]>)>;

/// A file that the user chose or dropped. A browser gives its bytes, and only its name for a path.
pub struct Opened {
    pub path: PathBuf,
    pub bytes: Option<Arc<[u8]>>,
}

pub fn name_of(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into()
}

fn in_memory(opened: &[Opened]) -> Files {
    opened.iter().filter_map(|file| Some((name_of(&file.path), file.bytes.clone()?))).collect()
}

fn folder_of(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.into())
}

impl Opened {
    pub fn is_scene(&self) -> bool {
        Input::of(&self.path) == Some(Input::Scene)
    }

    fn text(&self) -> Result<String, Error> {
        self.bytes.as_ref().map_or_else(|| Scene::text_of(&self.path), |bytes| Ok(Scene::decode(bytes)))
    }
}

impl Document {
    /// The scene among some files, or else one around a pattern, a mesh or a skeleton. None if there are no files.
    pub fn open(opened: &[Opened]) -> Option<Result<Self, Error>> {
        let main = opened.iter().min_by_key(|file| (!file.is_scene(), Input::of(&file.path).is_none()))?;
        let source = match scene_around(&main.path) {
            Some(text) => Ok((text, None)),
            None if main.is_scene() => main.text().map(|text| (text, Some(main.path.clone()))),
            None => Err(Input::refusal(Path::new(&name_of(&main.path)), Input::ALL)),
        };
        let name = main.path.file_stem().unwrap_or_default().to_string_lossy();
        Some(source.map(|(text, path)| Self::new(&text, &name, path, in_memory(opened))))
    }

    /// As the library reads it.
    pub fn scene(&self) -> Result<Scene, Error> {
        let mut scene = Scene::parse(self.text(), self.path.as_deref())?;
        // A browser knows no folders, so its files are in whichever the scene looks in.
        for named in Vec::from_iter(scene.named_files().cloned()) {
            for (name, bytes) in &self.files {
                scene.source.attach(named.with_file_name(name), bytes.clone());
            }
        }
        Ok(scene)
    }

    /// The keys that name files.
    pub fn file_keys(&self) -> Vec<String> {
        let obstacles = self.all("obstacle").into_iter().map(|key| format!("{key}.mesh.file"));
        let models = ["sheet.file", "skin.file", "frame.file", SURFACE].map(String::from);
        let is_file =
            |key: &String| self.word(key).is_some_and(|name| Shape::ALL.iter().all(|own| own.0 != name));
        models.into_iter().chain(obstacles).filter(is_file).collect()
    }

    fn path_at(&self, key: &str) -> PathBuf {
        let folder = self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        folder.join(self.word(key).unwrap_or_default())
    }

    /// Whether it names this file.
    pub fn reads(&self, path: &Path) -> bool {
        let is_same = |own: PathBuf| match HAS_FILES {
            true => own.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|path| path == own)),
            false => name_of(own) == name_of(path),
        };
        self.file_keys().iter().any(|key| is_same(self.path_at(key)))
    }

    /// The keys whose files are not to be had.
    pub fn missing(&self) -> Vec<String> {
        let is_there = |path: PathBuf| {
            self.files.iter().any(|file| file.0 == name_of(&path)) || (HAS_FILES && path.exists())
        };
        self.file_keys().into_iter().filter(|key| !is_there(self.path_at(key))).collect()
    }

    /// The files that it has, for another to use.
    pub fn sources(&self) -> Vec<Opened> {
        let on_disk =
            self.file_keys().into_iter().map(|key| Opened { path: self.path_at(&key), bytes: None });
        let held =
            self.files.iter().map(|(name, bytes)| Opened { path: name.into(), bytes: Some(bytes.clone()) });
        held.chain(on_disk.filter(|file| HAS_FILES && file.path.exists())).collect()
    }

    /// Takes any of some files that have the name of one that is missing. Gives whether there were any.
    pub fn take_missing(&mut self, opened: &[Opened]) -> bool {
        let mut has_taken = false;
        for key in self.missing() {
            let name = name_of(self.path_at(&key));
            if let Some(file) = opened.iter().find(|file| name_of(&file.path) == name) {
                self.take_file(&key, file, opened);
                has_taken = true;
            }
        }
        has_taken
    }

    /// Makes a key name a file, which may need others that were opened with it.
    pub fn take_file(&mut self, key: &str, file: &Opened, all: &[Opened]) {
        let added = in_memory(all);
        self.files.retain(|own| added.iter().all(|other| other.0 != own.0));
        self.files.extend(added);
        if file.bytes.is_none() || name_of(&file.path) != name_of(self.path_at(key)) {
            self.remesh(&[], |own| own.set(key, &*file.path.to_string_lossy()));
        }
    }

    /// Forgets what it has read of its files.
    pub fn reread(&mut self) {
        self.outline.take();
    }

    /// Saves it by `write`, with the files that it names as they are seen from there.
    pub fn save(
        &mut self,
        path: &Path,
        write: impl FnOnce(&Path, &[u8]) -> Result<(), String>,
    ) -> Result<(), String> {
        self.commit();
        let (from, to) = (folder_of(self.path.as_deref().unwrap_or(Path::new("scene"))), folder_of(path));
        let moved = |text: &str| match from.as_ref().zip(to.as_ref()) {
            Some((from, to)) => self.with_text(text).moved(from, to),
            None => text.into(),
        };
        write(path, moved(self.text()).as_bytes())?;
        self.history = self.history.iter().map(|text| moved(text)).collect();
        // It means what it meant, so what was solved still stands.
        let (text, revision) = (self.history[self.present].clone(), self.revision);
        self.set_text(&text);
        (self.saved, self.revision, self.path) = (Some(text), revision, Some(path.into()));
        self.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(())
    }

    /// Its text, for another folder.
    fn moved(mut self, from: &Path, to: &Path) -> String {
        for key in self.file_keys() {
            let file = from.join(self.word(&key).unwrap_or_default());
            let seen = file.strip_prefix(to).unwrap_or(&file).to_string_lossy();
            if self.word(&key) != Some(&seen) {
                self.set(&key, &*seen);
            }
        }
        self.text().into()
    }
}
