//! Reading a document's arrays.

use bytemuck::pod_read_unaligned as read;
use serde_json::Value;

use super::{Document, index};
use crate::ReadError;

type Decode = fn(&[u8]) -> f64;

/// Bytes in a component, and the value that a normalised one has at 1.
fn component(kind: &Value) -> Option<(usize, f64, Decode)> {
    Some(match index(kind)? {
        5120 => (1, 127.0, |bytes| read::<i8>(bytes).into()),
        5121 => (1, 255.0, |bytes| read::<u8>(bytes).into()),
        5122 => (2, 32767.0, |bytes| read::<i16>(bytes).into()),
        5123 => (2, 65535.0, |bytes| read::<u16>(bytes).into()),
        5125 => (4, 1.0, |bytes| read::<u32>(bytes).into()),
        5126 => (4, 1.0, |bytes| read::<f32>(bytes).into()),
        _ => return None,
    })
}

impl Document {
    /// The elements of the accessor with this number, each of `N` components.
    pub(super) fn array<const N: usize>(&self, number: &Value) -> Result<Vec<[f64; N]>, ReadError> {
        let broken = || {
            ReadError(format!("accessor {number} is missing, of the wrong type, or reaches past its buffer"))
        };
        index(number).and_then(|number| self.elements(&self.json["accessors"][number])).ok_or_else(broken)
    }

    fn elements<const N: usize>(&self, accessor: &Value) -> Option<Vec<[f64; N]>> {
        let name = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][N.min(5) - 1];
        let count = index(&accessor["count"])
            .filter(|&count| accessor["type"] == name && count <= self.buffer.len())?;
        let (kind, normalised) = (&accessor["componentType"], accessor["normalized"] == true);
        let mut elements = match accessor.get("bufferView") {
            Some(_) => self.stored(accessor, kind, normalised, count)?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (places, count) = (&sparse["indices"], index(&sparse["count"])?);
            let places = self.stored::<1>(places, &places["componentType"], false, count)?;
            for ([place], value) in
                places.into_iter().zip(self.stored(&sparse["values"], kind, normalised, count)?)
            {
                *elements.get_mut(place as usize)? = value;
            }
        }
        Some(elements)
    }

    fn stored<const N: usize>(
        &self,
        place: &Value,
        kind: &Value,
        normalised: bool,
        count: usize,
    ) -> Option<Vec<[f64; N]>> {
        let (view, (size, one, value)) =
            (&self.json["bufferViews"][index(&place["bufferView"])?], component(kind)?);
        let bytes = self.buffer.get(index(&view["byteOffset"])?..)?.get(..index(&view["byteLength"])?)?;
        let bytes = bytes.get(index(&place["byteOffset"]).unwrap_or(0)..)?;
        let stride = index(&view["byteStride"]).unwrap_or(0).max(N * size);
        let element = |bytes: &[u8]| {
            let raw = bytes.get(..N * size)?;
            let value = |i: usize| value(&raw[i * size..][..size]);
            Some(std::array::from_fn(|i| if normalised { (value(i) / one).max(-1.0) } else { value(i) }))
        };
        bytes
            .chunks(stride)
            .take(count)
            .map(element)
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.len() == count)
    }
}
