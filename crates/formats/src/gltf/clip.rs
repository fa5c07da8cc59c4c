//! Reading and playing a document's animations, as far as they move its armature.

use glam::{DQuat, DVec3, DVec4};
use serde_json::Value;

use super::{Document, Local, index, list};
use crate::ReadError;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    Scale,
    Rotation,
    Translation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key has a tangent before its value, and one after.
    Cubic,
}

#[derive(Clone, Debug)]
struct Channel {
    joint: usize,
    path: Path,
    interpolation: Interpolation,
    times: Vec<f64>,
    values: Vec<DVec4>,
}

impl Channel {
    fn at(&self, time: f64) -> DVec4 {
        let next = self.times.partition_point(|&own| own <= time);
        let (from, to) = (next.max(1) - 1, next.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let rotation = |key: usize| DQuat::from_vec4(self.values[key]).normalize();
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if self.path == Path::Rotation => {
                rotation(from).slerp(rotation(to), t).into()
            }
            Interpolation::Linear => self.values[from].lerp(self.values[to], t),
            Interpolation::Cubic => {
                let [start, leaving, arriving, end] =
                    [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(|i| self.values[i]);
                start.lerp(end, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }
}

/// One animation.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The times of its first and its last key, in seconds.
    pub span: [f64; 2],
    rest: Vec<Local>,
    channels: Vec<Channel>,
}

impl Clip {
    /// Of the armature's joints. Beyond its keys, a channel stays at the nearest.
    pub fn pose(&self, time: f64) -> Vec<Local> {
        let mut pose = self.rest.clone();
        for channel in &self.channels {
            let (local, value) = (&mut pose[channel.joint], channel.at(time));
            match channel.path {
                Path::Scale => local.scale = value.truncate(),
                Path::Rotation => local.rotation = DQuat::from_vec4(value.normalize_or(DVec4::W)),
                Path::Translation => local.translation = value.truncate(),
            }
        }
        pose
    }

    /// Whether it has a channel for one of the armature's joints.
    pub fn animates(&self, joint: usize) -> bool {
        self.channels.iter().any(|channel| channel.joint == joint)
    }
}

impl Document {
    /// Those of its animations. One that has none goes by its number.
    pub fn clip_names(&self) -> Vec<String> {
        list(&self.json["animations"]).iter().enumerate().map(super::name).collect()
    }

    /// One of those.
    pub fn clip(&self, number: usize) -> Result<Clip, ReadError> {
        let animation = &self.json["animations"][number];
        let mut channels = Vec::new();
        for (nth, channel) in list(&animation["channels"]).iter().enumerate() {
            let sampler = &animation["samplers"][index(&channel["sampler"]).unwrap_or(usize::MAX)];
            let read = self.channel(&channel["target"], sampler);
            channels.extend(read.map_err(|error| ReadError(format!("in its channel {nth}, {error}")))?);
        }
        let ends = channels.iter().map(|own| [own.times[0], own.times[own.times.len() - 1]]);
        let span = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let span = span.ok_or_else(|| ReadError("it moves no joint of the skin".into()))?;
        Ok(Clip { span, rest: self.armature.rest(), channels })
    }

    /// None if it moves something other than the armature.
    fn channel(&self, target: &Value, sampler: &Value) -> Result<Option<Channel>, ReadError> {
        let path = match target["path"].as_str() {
            Some("scale") => Path::Scale,
            Some("rotation") => Path::Rotation,
            Some("translation") => Path::Translation,
            _ => return Ok(None),
        };
        let node = index(&target["node"]);
        let Some(joint) = self.armature.joints.iter().position(|own| Some(own.node) == node) else {
            return Ok(None);
        };
        let (interpolation, width) = match sampler["interpolation"].as_str() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let times = self.converted(&sampler["input"], |[time]| time)?;
        let values = match path {
            Path::Rotation => self.converted(&sampler["output"], DVec4::from)?,
            _ => self.converted(&sampler["output"], |own| DVec3::from(own).extend(0.0))?,
        };
        if times.is_empty() || values.len() != width * times.len() {
            return Err(ReadError(format!("there are {} values for {} times", values.len(), times.len())));
        }
        if !times.is_sorted()
            || !times.iter().all(|own| own.is_finite())
            || !values.iter().all(|own| own.is_finite())
        {
            return Err(ReadError("the times must rise, and all numbers be finite".into()));
        }
        Ok(Some(Channel { joint, path, interpolation, times, values }))
    }
}

#[test]
fn keys_are_joined_as_the_sampler_says() {
    let at = |interpolation, values: &[f64], time| {
        let values = values.iter().map(|&own| DVec4::X * own).collect();
        Channel { joint: 0, path: Path::Translation, interpolation, times: vec![1.0, 3.0], values }.at(time).x
    };
    assert_eq!([0.0, 2.9, 3.0].map(|time| at(Interpolation::Step, &[1.0, 27.0], time)), [1.0, 1.0, 27.0]);
    assert_eq!([0.0, 2.0, 4.0].map(|time| at(Interpolation::Linear, &[1.0, 27.0], time)), [1.0, 14.0, 27.0]);
    // t³, with its slopes.
    assert_eq!(at(Interpolation::Cubic, &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0], 2.0), 8.0);
}
