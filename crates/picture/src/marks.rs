//! Supports, loads and skeletons, drawn over a picture.

use glam::{DVec3, Vec2, Vec3Swizzles, vec2};

use crate::camera::unit;
use crate::drawing::palette;
use crate::image::Align;
use crate::{Camera, Colour, Image, Mark};

pub(crate) fn draw(marks: &[Mark], camera: &Camera, image: &mut Image) {
    let (unit, at) = (unit(camera.size), |point: DVec3| camera.project(point).xy());
    // A long row of marks is drawn finer, so that it does not hide the edge that it is on.
    let crowd =
        marks.iter().filter(|mark| !matches!(mark, Mark::Bone(..) | Mark::Cord(..) | Mark::Node(..))).count();
    let weight = unit * (12.0 / crowd as f32).powf(0.3).clamp(0.35, 1.0);
    let (mut labels, mut key) = (Vec::new(), vec2(16.0, -6.0) * unit);
    for mark in marks {
        match *mark {
            Mark::Dot(point, colour) => {
                image.line(at(point), at(point), 5.0 * weight, palette::BACKGROUND);
                image.line(at(point), at(point), 3.8 * weight, colour);
            }
            Mark::Arrow(point, direction, colour) | Mark::DoubleArrow(point, direction, colour) => {
                let along = camera.view.turn(direction.normalize_or_zero()).as_vec3().xy() * vec2(1.0, -1.0);
                let (tip, barb) =
                    (at(point) + along * 40.0 * weight, along.normalize_or_zero() * 8.0 * weight);
                image.line(at(point), tip, 1.3 * weight, colour);
                for &head in &[tip, tip - barb][..if matches!(mark, Mark::Arrow(..)) { 1 } else { 2 }] {
                    [-0.5, 0.5].into_iter().for_each(|side| {
                        image.line(head - barb + barb.perp() * side, head, 1.3 * weight, colour)
                    });
                }
            }
            Mark::Ring(point, colour) => ring(image, at(point), weight.max(0.6 * unit), colour),
            Mark::Key(ref text, colour) => {
                key.y += 22.0 * unit;
                ring(image, key, 0.8 * unit, colour);
                image.text(text, key + Vec2::X * 14.0 * unit, 15.0 * unit, Align::Left, palette::TEXT);
            }
            Mark::Conflict(from, to) => image.line(at(from), at(to), 1.5 * unit, palette::CONFLICT),
            Mark::Bone(from, to) => image.line(at(from), at(to), 1.1 * unit, palette::BONE),
            Mark::Cord(from, to) => image.line(at(from), at(to), 0.9 * unit, palette::CORD),
            Mark::Label(point, ref text)
                if labels.iter().any(|(place, own): &(Vec2, _)| {
                    own == text && place.distance(at(point)) < 60.0 * unit
                }) => {}
            Mark::Label(point, ref text) => labels.push((at(point), text.clone())),
            Mark::Node(point, number) => {
                image.line(at(point), at(point), 2.8 * unit, palette::BONE);
                labels.extend(number.map(|number| (at(point), number.to_string())));
            }
        }
    }
    // Each label goes on the side of its point that is farthest from other points and labels.
    let mut taken: Vec<Vec2> = labels.iter().map(|label| label.0).collect();
    for (node, text) in labels {
        let places = (0..8).map(|i| {
            node + Vec2::from_angle(i as f32 * std::f32::consts::FRAC_PI_4)
                * vec2(9.0 + Image::width_of(&text, 14.0) / 2.0, 11.0)
                * unit
        });
        let room = |place: Vec2| {
            taken
                .iter()
                .filter(|&&other| other != node)
                .map(|other| other.distance(place))
                .fold(20.0 * unit, f32::min)
        };
        let place =
            places.reduce(|best, place| if room(place) > room(best) { place } else { best }).unwrap_or(node);
        image.text(&text, place, 14.0 * unit, Align::Centre, palette::TEXT);
        taken.push(place);
    }
}

fn ring(image: &mut Image, centre: Vec2, size: f32, colour: Colour) {
    let rim = |i: u8| centre + Vec2::from_angle(f32::from(i) * std::f32::consts::TAU / 20.0) * 8.0 * size;
    (0..20).for_each(|i| image.line(rim(i), rim(i + 1), 1.3 * size, colour));
}
