//! From TOML's values to a scene's types. The parser's own way cuts a long list down to size, and takes no `10.0` for ten.

use std::fmt::Display;
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, MapAccess, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// What is wrong with a scene's text, and where.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Slip {
    pub message: String,
    pub span: Option<Range<usize>>,
}

impl de::Error for Slip {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), span: None }
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        let due = expected.to_string();
        let due = due.split(' ').find(|word| word.parse::<usize>().is_ok()).unwrap_or(&due);
        Self::custom(format!("this list has a length of {length}, and needs {due}"))
    }
}

pub(super) fn read<T: de::DeserializeOwned>(root: &DeValue) -> Result<T, Slip> {
    T::deserialize(Entry { key: "", value: Some(root), span: 0..0 })
}

/// A value with its key; or the key alone.
#[derive(Clone)]
struct Entry<'a> {
    key: &'a str,
    value: Option<&'a DeValue<'a>>,
    span: Range<usize>,
}

impl<'a> Entry<'a> {
    fn of(key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key, value: Some(value.get_ref()), span: value.span() }
    }

    /// Gives a slip this place, unless it has a closer one.
    fn placed<T>(&self, outcome: Result<T, Slip>) -> Result<T, Slip> {
        outcome.map_err(|slip| Slip { span: slip.span.or(Some(self.span.clone())), ..slip })
    }

    fn refuse<T>(&self, problem: impl Display) -> Result<T, Slip> {
        self.placed(Err(de::Error::custom(problem)))
    }

    fn whole<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Slip> {
        match self.value.and_then(DeValue::as_float).and_then(|own| own.as_str().parse::<f64>().ok()) {
            Some(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                self.placed(visitor.visit_i64(number as i64))
            }
            _ => self.deserialize_any(visitor),
        }
    }
}

impl<'de> IntoDeserializer<'de, Slip> for Entry<'_> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

/// A table's entries that are left, and the value of the last key that was taken.
struct Entries<'a, I>(I, Option<Entry<'a>>);

fn entries<'a, 'de>(table: &'a DeTable<'a>) -> impl MapAccess<'de, Error = Slip> {
    let pairs = table.iter().map(|(key, value)| {
        [Entry { key: key.get_ref(), value: None, span: key.span() }, Entry::of(key.get_ref(), value)]
    });
    Entries(pairs, None)
}

impl<'a, 'de, I: Iterator<Item = [Entry<'a>; 2]>> MapAccess<'de> for Entries<'a, I> {
    type Error = Slip;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Slip> {
        let Some([key, value]) = self.0.next() else { return Ok(None) };
        self.1 = Some(value);
        seed.deserialize(key).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Slip> {
        let value = self.1.take().ok_or_else(|| de::Error::custom("a value has no key"))?;
        value.placed(seed.deserialize(value.clone()))
    }
}

macro_rules! whole {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Slip> {
            self.whole(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Entry<'_> {
    type Error = Slip;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Slip> {
        self.placed(match self.value {
            None => visitor.visit_str(self.key),
            Some(DeValue::String(text)) => visitor.visit_str(text),
            Some(&DeValue::Boolean(truth)) => visitor.visit_bool(truth),
            Some(DeValue::Integer(number)) => match i64::from_str_radix(number.as_str(), number.radix()) {
                Ok(number) => visitor.visit_i64(number),
                Err(_) => self.refuse("this number is too long; write it with an exponent, as in 1e20"),
            },
            Some(DeValue::Float(number)) => {
                number.as_str().parse().map_err(de::Error::custom).and_then(|own| visitor.visit_f64(own))
            }
            Some(DeValue::Datetime(_)) => self.refuse("a scene has no dates"),
            // This one checks that no item is left over.
            Some(DeValue::Array(items)) => {
                SeqDeserializer::new(items.iter().map(|item| Self::of(self.key, item)))
                    .deserialize_any(visitor)
            }
            Some(DeValue::Table(table)) => visitor.visit_map(entries(table)),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Slip> {
        self.placed(visitor.visit_some(self.clone()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Slip> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Slip> {
        match self.value {
            Some(DeValue::Table(_)) => self.refuse(format!(
                "`{0}` is a list; give each of its tables double brackets, as in [[{0}]]",
                self.key
            )),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Slip> {
        match self.value {
            Some(DeValue::Array(items)) if items.iter().any(|item| item.get_ref().is_table()) => {
                self.refuse(format!("`{0}` is one table; give it single brackets, as in [{0}]", self.key))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Slip> {
        match self.value {
            Some(DeValue::String(name)) => self.placed(visitor.visit_enum(name.as_ref().into_deserializer())),
            Some(DeValue::Table(table)) if table.len() == 1 => {
                self.placed(visitor.visit_enum(MapAccessDeserializer::new(entries(table))))
            }
            _ => self
                .refuse(format!("`{}` takes a name between quotes, or a table with just one key", self.key)),
        }
    }

    whole!(deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    serde::forward_to_deserialize_any! {
        bool i8 i16 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct map identifier ignored_any
    }
}
