//! A scene's TOML with its history. Edits keep the user's comments and layout.
//!
//! A key is a path of names and indices, such as `stage.1.support.0.move`.

use std::path::{Path, PathBuf};

use flexure::DVec3;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use crate::protocol::Files;

#[derive(Default)]
pub struct Document {
    toml: DocumentMut,
    /// Where it was opened from or saved to.
    pub path: Option<PathBuf>,
    /// What to call it and its exports.
    pub name: String,
    pub files: Files,
    /// Rises with every change.
    pub revision: u64,
    /// Its text after each gesture, the present one's place among those, and its revision then.
    history: Vec<String>,
    present: usize,
    committed: u64,
    /// The text that is safe elsewhere.
    saved: String,
}

/// A number to seven digits, which is more than a hand can mean.
pub fn tidy(number: f64) -> f64 {
    format!("{number:.6e}").parse().unwrap_or(number) + 0.0
}

pub fn list<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Value {
    Array::from_iter(items).into()
}

pub fn vector(vector: DVec3) -> Value {
    let slight = 1e-7 * vector.length();
    list(vector.to_array().map(|number| if number.abs() < slight { 0.0 } else { tidy(number) }))
}

pub fn indices(indices: impl IntoIterator<Item = u32>) -> Value {
    list(indices.into_iter().map(i64::from))
}

pub fn table<const N: usize>(entries: [(&str, Value); N]) -> InlineTable {
    InlineTable::from_iter(entries)
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

impl Document {
    pub fn new(text: &str, name: &str, path: Option<PathBuf>, files: Files) -> Result<Self, String> {
        // The scene's own reader words the errors.
        flexure::Scene::parse(text, path.as_deref().or(Some(Path::new(name))))
            .map_err(|error| error.to_string())?;
        let toml: DocumentMut = text.parse().map_err(|error| format!("{error}"))?;
        Ok(Self {
            history: vec![toml.to_string()],
            saved: toml.to_string(),
            toml,
            path,
            name: name.into(),
            files,
            ..Self::default()
        })
    }

    pub fn text(&self) -> String {
        self.toml.to_string()
    }

    pub fn set_text(&mut self, text: &str) -> Result<(), String> {
        self.toml = text.parse().map_err(|error| format!("{error}"))?;
        self.revision += 1;
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        let mut steps = key.split('.').filter(|step| !step.is_empty());
        steps.try_fold(self.toml.as_item(), |item, step| {
            step.parse::<usize>().map_or(item.get(step), |i| item.get(i))
        })
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        number(self.get(key)?.as_value()?)
    }

    pub fn word(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// All the numbers in a list, or a list of lists.
    pub fn numbers(&self, key: &str) -> Vec<f64> {
        fn flat(value: &Value) -> Vec<f64> {
            value
                .as_array()
                .map_or_else(|| Vec::from_iter(number(value)), |items| items.iter().flat_map(flat).collect())
        }
        self.get(key).and_then(Item::as_value).map_or(Vec::new(), flat)
    }

    /// The key of each item of a list.
    pub fn each(&self, key: &str) -> Vec<String> {
        let count = |item: &Item| {
            item.as_array().map(Array::len).or(item.as_array_of_tables().map(ArrayOfTables::len))
        };
        (0..self.get(key).and_then(count).unwrap_or(0)).map(|i| format!("{key}.{i}")).collect()
    }

    /// The item at a key, with any tables on the way made. None if something else is in the way.
    fn place(&mut self, key: &str) -> Option<&mut Item> {
        self.revision += 1;
        key.split('.').filter(|step| !step.is_empty()).enumerate().try_fold(
            self.toml.as_item_mut(),
            |item, (depth, step)| {
                if item.is_none() && depth == 1 {
                    *item = Table::new().into();
                }
                match step.parse::<usize>() {
                    Ok(i) => item.get_mut(i),
                    Err(_) => item.get_mut(step),
                }
            },
        )
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let (Some(item), mut value) = (self.place(key), value.into()) else { return };
        item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
        *item = value.into();
    }

    pub fn remove(&mut self, key: &str) -> Option<Item> {
        let (old, (parent, last)) = (self.get(key)?.clone(), key.rsplit_once('.').unwrap_or(("", key)));
        match (self.place(parent)?, last.parse::<usize>()) {
            (Item::ArrayOfTables(tables), Ok(i)) => _ = tables.remove(i),
            (Item::Value(Value::Array(items)), Ok(i)) => _ = items.remove(i),
            (parent, _) => _ = parent.as_table_like_mut()?.remove(last),
        }
        Some(old)
    }

    /// Adds a table to a list, and gives its key.
    pub fn push(&mut self, key: &str, table: InlineTable) -> String {
        let (count, is_top) = (self.each(key).len(), !key.contains('.'));
        match self.place(key) {
            Some(Item::ArrayOfTables(tables)) => tables.push(table.into_table()),
            Some(Item::Value(Value::Array(items))) => items.push(table),
            Some(other) if is_top => *other = ArrayOfTables::from_iter([table.into_table()]).into(),
            Some(other) => *other = list([table]).into(),
            None => {}
        }
        format!("{key}.{count}")
    }

    /// Ends a gesture, so that it is undone as one.
    pub fn commit(&mut self) {
        if std::mem::replace(&mut self.committed, self.revision) != self.revision
            && self.text() != self.history[self.present]
        {
            self.history.truncate(self.present + 1);
            self.history.push(self.text());
            self.present += 1;
        }
    }

    /// Whether it can go this many gestures forward, or back.
    pub fn can_travel(&self, gestures: isize) -> bool {
        self.present.checked_add_signed(gestures).is_some_and(|place| place < self.history.len())
    }

    pub fn travel(&mut self, gestures: isize) {
        self.commit();
        if self.can_travel(gestures) {
            self.present = self.present.wrapping_add_signed(gestures);
            _ = self.set_text(&self.history[self.present].clone());
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.history.get(self.present).is_some_and(|text| *text != self.saved)
    }

    /// The keys that name files.
    pub fn file_keys(&self) -> Vec<String> {
        let stages = self.each("stage").into_iter().map(|stage| format!("{stage}.obstacle"));
        let obstacles = stages
            .chain(["obstacle".into()])
            .flat_map(|key| self.each(&key))
            .map(|key| format!("{key}.mesh.file"));
        ["sheet.file", "skin.file", "frame.file"]
            .map(String::from)
            .into_iter()
            .chain(obstacles)
            .filter(|key| self.has(key))
            .collect()
    }

    /// Saves it by `write`, with the files that it names as they are seen from there.
    pub fn save(
        &mut self,
        path: &Path,
        write: impl FnOnce(&Path, &[u8]) -> Result<(), String>,
    ) -> Result<(), String> {
        let folder_of =
            |path: &Path| std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.to_path_buf()));
        let (mut moved, from) = (
            Self { toml: self.toml.clone(), ..Self::default() },
            folder_of(self.path.as_deref().unwrap_or(Path::new("scene"))),
        );
        for (key, (from, to)) in self.file_keys().iter().zip(from.zip(folder_of(path)).iter().cycle()) {
            let file = from.join(self.word(key).unwrap_or_default());
            moved.set(key, &*file.strip_prefix(to).unwrap_or(&file).to_string_lossy());
        }
        write(path, moved.text().as_bytes())?;
        if moved.text() != self.text() {
            // Earlier texts name their files from the old folder, so they get whole paths.
            let from = folder_of(self.path.as_deref().unwrap_or(Path::new("scene"))).unwrap_or_default();
            self.history.iter_mut().for_each(|text| *text = Self::rooted(text, &from));
        }
        (self.saved, self.toml, self.path) = (moved.text(), moved.toml, Some(path.into()));
        self.history[self.present].clone_from(&self.saved);
        self.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(())
    }

    fn rooted(text: &str, folder: &Path) -> String {
        let mut old = Self { toml: text.parse().unwrap_or_default(), ..Self::default() };
        for key in old.file_keys() {
            old.set(&key, &*folder.join(old.word(&key).unwrap_or_default()).to_string_lossy());
        }
        old.text()
    }
}
