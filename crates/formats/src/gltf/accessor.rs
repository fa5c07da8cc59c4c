//! Reading a document's arrays.

use bytemuck::{Pod, pod_read_unaligned as read};
use serde_json::Value;

use super::{Document, index};
use crate::ReadError;

/// The first `count` elements that are `stride` apart, of components that are `one` at 1 if they are normalised.
fn decode<C: Pod + Into<f64>, T, const N: usize>(
    (bytes, stride, count): (&[u8], usize, usize),
    one: Option<f64>,
    convert: impl Fn([f64; N]) -> T,
) -> Option<Vec<T>> {
    let (size, stride) = (size_of::<C>(), stride.max(N * size_of::<C>()));
    let element = |bytes: &[u8]| {
        let raw: [f64; N] = std::array::from_fn(|i| read::<C>(&bytes[i * size..][..size]).into());
        convert(one.map_or(raw, |one| raw.map(|value| (value / one).max(-1.0))))
    };
    let bytes = bytes.get(..count.saturating_mul(stride).saturating_sub(stride - N * size))?;
    Some(match stride == N * size {
        true => bytes.chunks_exact(N * size).map(element).collect(),
        false => bytes.chunks(stride).map(element).collect(),
    })
}

impl Document {
    /// The elements of the accessor with this number, each of `N` components.
    pub(super) fn array<const N: usize>(&self, number: &Value) -> Result<Vec<[f64; N]>, ReadError> {
        self.converted(number, |element| element)
    }

    /// The same, each turned into something else as it is read.
    pub(super) fn converted<T: Clone, const N: usize>(
        &self,
        number: &Value,
        convert: impl Fn([f64; N]) -> T + Copy,
    ) -> Result<Vec<T>, ReadError> {
        let broken = || {
            ReadError(format!("accessor {number} is missing, of the wrong type, or reaches past its buffer"))
        };
        index(number)
            .and_then(|number| self.elements(&self.json["accessors"][number], convert))
            .ok_or_else(broken)
    }

    /// The same for indices, which are mostly stored just as they are wanted.
    pub(super) fn indices(&self, number: &Value) -> Result<Vec<u32>, ReadError> {
        let accessor = &self.json["accessors"][index(number).unwrap_or(usize::MAX)];
        let is_plain =
            accessor["componentType"] == 5125 && accessor["type"] == "SCALAR" && accessor["sparse"].is_null();
        let plain = || {
            let (bytes, _) = self.view(accessor).filter(|&(_, stride)| is_plain && stride <= 4)?;
            Some(
                bytes
                    .as_chunks()
                    .0
                    .get(..index(&accessor["count"])?)?
                    .iter()
                    .map(|&own| u32::from_le_bytes(own))
                    .collect(),
            )
        };
        plain().map_or_else(|| self.converted(number, |[corner]| corner as u32), Ok)
    }

    /// The bytes from a place to the end of its view, and their stride.
    fn view(&self, place: &Value) -> Option<(&[u8], usize)> {
        let view = &self.json["bufferViews"][index(&place["bufferView"])?];
        let bytes = self.buffer.get(index(&view["byteOffset"])?..)?.get(..index(&view["byteLength"])?)?;
        Some((
            bytes.get(index(&place["byteOffset"]).unwrap_or(0)..)?,
            index(&view["byteStride"]).unwrap_or(0),
        ))
    }

    fn elements<T: Clone, const N: usize>(
        &self,
        accessor: &Value,
        convert: impl Fn([f64; N]) -> T + Copy,
    ) -> Option<Vec<T>> {
        let name = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][N.min(5) - 1];
        let count = index(&accessor["count"])
            .filter(|&count| accessor["type"] == name && count <= self.buffer.len())?;
        let (kind, normalised) = (&accessor["componentType"], accessor["normalized"] == true);
        let mut elements = match accessor.get("bufferView") {
            Some(_) => self.stored(accessor, kind, normalised, count, convert)?,
            None => vec![convert([0.0; N]); count],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (places, count) = (&sparse["indices"], index(&sparse["count"])?);
            let places =
                self.stored(places, &places["componentType"], false, count, |[place]| place as usize)?;
            for (place, value) in
                places.into_iter().zip(self.stored(&sparse["values"], kind, normalised, count, convert)?)
            {
                *elements.get_mut(place)? = value;
            }
        }
        Some(elements)
    }

    fn stored<T, const N: usize>(
        &self,
        place: &Value,
        kind: &Value,
        normalised: bool,
        count: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Option<Vec<T>> {
        let layout = self.view(place).map(|(bytes, stride)| (bytes, stride, count))?;
        match index(kind)? {
            5120 => decode::<i8, T, N>(layout, normalised.then_some(127.0), convert),
            5121 => decode::<u8, T, N>(layout, normalised.then_some(255.0), convert),
            5122 => decode::<i16, T, N>(layout, normalised.then_some(32767.0), convert),
            5123 => decode::<u16, T, N>(layout, normalised.then_some(65535.0), convert),
            5125 => decode::<u32, T, N>(layout, None, convert),
            5126 => decode::<f32, T, N>(layout, None, convert),
            _ => None,
        }
    }
}
