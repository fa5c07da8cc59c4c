//! Reading and editing a document's keys. A key is a path of names and indices, such as `stage.1.support.0.move`.

use flexure::DVec3;
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value};

use super::Document;

/// A number to seven digits, which is more than a hand can mean.
pub fn tidy(number: f64) -> f64 {
    format!("{number:.6e}").parse().unwrap_or(number) + 0.0
}

pub fn list<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Value {
    Array::from_iter(items).into()
}

/// Likewise a vector.
pub fn tidied(vector: DVec3) -> DVec3 {
    vector.map(|number| if number.abs() < 1e-7 * vector.length() { 0.0 } else { tidy(number) })
}

pub fn vector(vector: DVec3) -> Value {
    list(tidied(vector).to_array())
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

/// The table that a key is in.
pub fn parent(key: &str) -> &str {
    key.rsplit_once('.').map_or("", |(parent, _)| parent)
}

impl Document {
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

    /// The same as indices.
    pub fn indices(&self, key: &str) -> Vec<u32> {
        self.numbers(key).into_iter().map(|index| index as u32).collect()
    }

    /// The same as points.
    pub fn points(&self, key: &str) -> Vec<DVec3> {
        self.numbers(key).as_chunks().0.iter().copied().map(DVec3::from).collect()
    }

    /// A vector, or that of the last of some keyframes.
    pub fn vector(&self, key: &str) -> Option<DVec3> {
        self.points(key).pop().or_else(|| self.points(&format!("{}.value", self.each(key).pop()?)).pop())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    /// A copy of a table, however it is written.
    pub fn table(&self, key: &str) -> InlineTable {
        let value = self.get(key).and_then(|item| item.clone().into_value().ok());
        let mut table = value.and_then(|value| value.as_inline_table().cloned()).unwrap_or_default();
        table.decor_mut().clear();
        table
    }

    /// The key of each item of a list.
    pub fn each(&self, key: &str) -> Vec<String> {
        let count = |item: &Item| {
            item.as_array().map(Array::len).or(item.as_array_of_tables().map(ArrayOfTables::len))
        };
        (0..self.get(key).and_then(count).unwrap_or(0)).map(|i| format!("{key}.{i}")).collect()
    }

    /// The item at a key, with any tables on the way made. None if something else is in the way.
    fn item(&mut self, key: &str) -> Option<&mut Item> {
        key.split('.').filter(|step| !step.is_empty()).enumerate().try_fold(
            self.toml_mut()?.as_item_mut(),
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
        let (Some(item), mut value) = (self.item(key), value.into()) else { return };
        item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
        *item = value.into();
    }

    pub fn remove(&mut self, key: &str) -> Option<Item> {
        let (old, (parent, last)) = (self.get(key)?.clone(), key.rsplit_once('.').unwrap_or(("", key)));
        match (self.item(parent)?, last.parse::<usize>()) {
            (Item::ArrayOfTables(tables), Ok(i)) => _ = tables.remove(i),
            (Item::Value(Value::Array(items)), Ok(i)) => _ = items.remove(i),
            (parent, _) => _ = parent.as_table_like_mut()?.remove(last),
        }
        Some(old)
    }

    /// Removes some keys of a table, or with no `prefix` of the scene.
    pub fn remove_all(&mut self, prefix: &str, names: &[&str]) {
        names.iter().for_each(|name| _ = self.remove(&format!("{prefix}{name}")));
    }

    /// Adds a table to a list, and gives its key.
    pub fn push(&mut self, key: &str, table: InlineTable) -> String {
        let (count, is_top) = (self.each(key).len(), !key.contains('.'));
        match self.item(key) {
            Some(Item::ArrayOfTables(tables)) => tables.push(table.into_table()),
            Some(Item::Value(Value::Array(items))) => items.push(table),
            Some(other) if is_top => *other = ArrayOfTables::from_iter([table.into_table()]).into(),
            Some(other) => *other = list([table]).into(),
            None => {}
        }
        format!("{key}.{count}")
    }
}
