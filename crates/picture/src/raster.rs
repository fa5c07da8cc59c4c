//! A depth-buffered rasteriser. Visibility is sampled several times in each pixel, but a triangle is
//! shaded only once there, and draws the lines on its own sides, so they never fight with it for depth.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use rayon::prelude::*;

use crate::camera::unit;
use crate::drawing::{Finish, Ink, Solid, palette};
use crate::{Camera, Colour, Image, View};

/// Rows of pixels that are drawn together; their samples stay in the cache.
const BAND: usize = 16;
/// The cosine between a face's normal and a vertex's, below which the edge there is sharp.
const SMOOTH: f32 = 0.82;
const NOTHING: u32 = u32::MAX;

fn to_vector(colour: Colour) -> Vec3 {
    Vec3::from(colour.map(f32::from))
}

struct Scene<'a> {
    /// Each with its first triangle and its first vertex among all.
    solids: Vec<(&'a Solid<'a>, u32, usize)>,
    view: View,
    /// The vertices in pixels, and their depth.
    points: Vec<Vec3>,
    /// Half of a line's width, in pixels.
    pen: f32,
    samples: usize,
    width: usize,
}

pub(crate) fn render(solids: &[Solid], camera: &Camera, samples: usize) -> Image {
    let [width, height] = camera.size;
    let pen = 0.7 * unit(camera.size);
    let (mut scene, mut count) =
        (Scene { solids: Vec::new(), view: camera.view, points: Vec::new(), pen, samples, width }, 0);
    for solid in solids {
        scene.solids.push((solid, count, scene.points.len()));
        scene.points.extend(solid.positions.iter().map(|&point| camera.project(point)));
        count += solid.triangles.len() as u32;
    }
    scene.pen = pen.min(0.08 * scene.spacing());
    let mut bands = vec![Vec::new(); height.div_ceil(BAND)];
    for triangle in 0..count {
        let [a, b, c] = scene.corners(triangle).map(|corner| (corner.y as usize).min(height - 1) / BAND);
        bands[a.min(b).min(c)..=a.max(b).max(c)].iter_mut().for_each(|band| band.push(triangle));
    }
    let mut image = Image::new(width, height);
    let rows = image.pixels.par_chunks_mut(BAND * width).zip(bands).enumerate();
    rows.for_each(|(band, (pixels, triangles))| scene.draw_band(band * BAND, &triangles, pixels));
    image
}

impl Scene<'_> {
    /// A triangle's solid, its place there, and that solid's first vertex.
    fn find(&self, triangle: u32) -> (&Solid<'_>, usize, usize) {
        let (solid, first, vertex) = self.solids[self.solids.partition_point(|own| own.1 <= triangle) - 1];
        (solid, (triangle - first) as usize, vertex)
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let (solid, nth, first) = self.find(triangle);
        solid.triangles[nth].map(|vertex| self.points[first + vertex as usize])
    }

    /// The mean distance between lines, in pixels. They thin out where they would be all that shows. That goes by the
    /// whole sheet, since the triangles along a crease of short pieces are small however bare the paper is.
    fn spacing(&self) -> f32 {
        let (mut area, mut length) = (0.0, 0.0);
        for &(solid, first, _) in &self.solids {
            let Finish::Paper(inks, _) = solid.finish else { continue };
            for (triangle, inks) in (first..).zip(inks) {
                let corners @ [a, b, c] = self.corners(triangle);
                let drawn = (0..3).filter(|&i| !matches!(inks[i], Ink::None));
                length += drawn.map(|i| f64::from(corners[i].distance(corners[(i + 1) % 3]))).sum::<f64>();
                area += f64::from((b - a).cross(c - a).length());
            }
        }
        (area / length) as f32
    }

    fn draw_band(&self, top: usize, triangles: &[u32], pixels: &mut [Colour]) {
        let xs =
            triangles.iter().flat_map(|&triangle| self.corners(triangle)).map(|corner| corner.x as usize);
        let Some((left, right)) = xs.map(|x| (x, x + 1)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return;
        };
        let (right, n) = (right.min(self.width), self.samples);
        if left >= right {
            return;
        }
        let stride = (right - left) * n;
        let mut nearest = vec![(f32::NEG_INFINITY, NOTHING); stride * BAND * n];
        let origin = Vec3::new(left as f32, top as f32, 0.0);
        for &triangle in triangles {
            fill(
                self.corners(triangle).map(|corner| (corner - origin) * n as f32),
                triangle,
                &mut nearest,
                stride,
            );
        }

        let mut face = Face::BACKGROUND;
        for (y, row) in pixels.chunks_mut(self.width).enumerate() {
            for (x, pixel) in row[left..right].iter_mut().enumerate() {
                let centre = origin.xy() + vec2(x as f32, y as f32) + 0.5;
                let (mut sum, mut colour) = (Vec3::ZERO, None);
                for line in 0..n {
                    for &(_, triangle) in &nearest[(y * n + line) * stride + x * n..][..n] {
                        if triangle != face.triangle {
                            (face, colour) = (self.face(triangle), None);
                        }
                        sum += *colour.get_or_insert_with(|| face.shade(centre));
                    }
                }
                *pixel = (sum / (n * n) as f32 + 0.5).to_array().map(|channel| channel as u8);
            }
        }
    }

    fn face(&self, triangle: u32) -> Face {
        if triangle == NOTHING {
            return Face::BACKGROUND;
        }
        let (corners @ [a, b, c], (solid, nth, _)) = (self.corners(triangle), self.find(triangle));
        // Pixel rows run downward, which mirrors the triangle.
        let normal = (c - a).cross(b - a);
        let base = to_vector(match (solid.values, solid.finish) {
            (Some((values, scale)), _) => scale.colour(values[nth]),
            (None, Finish::Clay(_, colour) | Finish::Glass(_, colour)) => colour,
            (None, Finish::Paper(_, conflicts)) if conflicts.get(nth) == Some(&true) => palette::CONFLICT,
            (None, Finish::Paper(..)) => [palette::BACK, palette::FRONT][usize::from(normal.z > 0.0)],
        });
        let (facing, gentle) = (normal.normalize_or(Vec3::Z) * normal.z.signum(), solid.values.is_some());
        let colour = base * light(facing, gentle);
        let inks = match solid.finish {
            Finish::Paper(inks, _) => inks[nth],
            Finish::Clay(normals, _) | Finish::Glass(normals, _) => {
                let shades = solid.triangles[nth].map(|vertex| {
                    let own = self.view.turn(normals[vertex as usize]).as_vec3() * Vec3::new(1.0, -1.0, 1.0);
                    let agreement = own.dot(facing);
                    base * light(
                        if agreement.abs() > SMOOTH { own * agreement.signum() } else { facing },
                        gentle,
                    )
                });
                return Face {
                    triangle,
                    blend: Some((corners.map(|corner| corner.xy()), shades)),
                    ..Face::BACKGROUND
                };
            }
        };

        let lines = [0, 1, 2].map(|i| {
            let (from, to) = (corners[i].xy(), corners[(i + 1) % 3].xy());
            let inward = (from - to).perp().normalize_or_zero() * normal.z.signum();
            let (ink, width) = match inks[i] {
                Ink::None => (colour, 0.0),
                Ink::Shared(ink) => (to_vector(ink), self.pen),
                Ink::Whole(ink) => (to_vector(ink), 1.8 * self.pen),
            };
            Line { from, inward, width, ink }
        });
        Face { triangle, colour, lines, blend: None }
    }
}

/// A key light from the upper left, and a fill from the eye. Colours that carry a value are shaded
/// less, so that they can still be read against the legend.
fn light(normal: Vec3, gentle: bool) -> Vec3 {
    let key = Vec3::new(-0.45, -0.66, 0.6);
    let brightness = 0.54 + 0.38 * (0.15 + normal.dot(key)).clamp(0.0, 1.0) + 0.1 * normal.z;
    // Light that has bounced off paper is warmer.
    let warmth = Vec3::new(0.12, 0.0, -0.16) * (1.0 - brightness);
    if gentle { Vec3::splat(0.4 + 0.6 * brightness) } else { warmth + brightness }
}

struct Face {
    triangle: u32,
    colour: Vec3,
    lines: [Line; 3],
    /// The corners and their colours, if it is shaded smoothly.
    blend: Option<([Vec2; 3], [Vec3; 3])>,
}

#[derive(Clone, Copy)]
struct Line {
    from: Vec2,
    inward: Vec2,
    width: f32,
    ink: Vec3,
}

impl Face {
    const BACKGROUND: Self = Self {
        triangle: NOTHING,
        blend: None,
        colour: Vec3::new(
            palette::BACKGROUND[0] as f32,
            palette::BACKGROUND[1] as f32,
            palette::BACKGROUND[2] as f32,
        ),
        lines: [Line { from: Vec2::ZERO, inward: Vec2::ZERO, width: 0.0, ink: Vec3::ZERO }; 3],
    };

    fn shade(&self, at: Vec2) -> Vec3 {
        if let Some(([a, b, c], shades)) = self.blend {
            let side = (b - a).perp_dot(c - a).signum();
            let weights =
                [(b, c), (c, a), (a, b)].map(|(p, q)| ((p - at).perp_dot(q - at) * side).max(1e-20));
            return (shades[0] * weights[0] + shades[1] * weights[1] + shades[2] * weights[2])
                / weights.iter().sum::<f32>();
        }
        self.lines.iter().filter(|line| line.width > 0.0).fold(self.colour, |colour, line| {
            let covered = (line.width + 0.5 - (at - line.from).dot(line.inward))
                .clamp(0.0, (2.0 * line.width).min(1.0));
            colour.lerp(line.ink, covered)
        })
    }
}

/// Records the triangle at each sample where it is the nearest so far.
fn fill(mut corners: [Vec3; 3], triangle: u32, nearest: &mut [(f32, u32)], stride: usize) {
    corners.sort_by(|a, b| a.y.total_cmp(&b.y));
    let [top, middle, bottom] = corners;
    // A sample lies at the centre of its cell. Both triangles at an edge find the same point on it,
    // so no sample falls between them.
    let first_from = |coordinate: f32| (coordinate + 0.5) as usize;
    for row in first_from(top.y)..first_from(bottom.y).min(nearest.len() / stride) {
        let y = row as f32 + 0.5;
        let on = |from: Vec3, to: Vec3| from.lerp(to, (y - from.y) / (to.y - from.y));
        let (one, other) =
            (on(top, bottom), if y <= middle.y { on(top, middle) } else { on(middle, bottom) });
        let (left, right) = if one.x < other.x { (one, other) } else { (other, one) };
        let slope = (right.z - left.z) / (right.x - left.x);
        for column in first_from(left.x)..first_from(right.x).min(stride) {
            let (depth, sample) =
                (left.z + slope * (column as f32 + 0.5 - left.x), &mut nearest[row * stride + column]);
            if depth > sample.0 {
                *sample = (depth, triangle);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    /// A square that faces the eye, and a turned-over triangle at `depth` over its centre.
    fn picture(depth: f64) -> Image {
        let square = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
        let patch = [[-0.5, -0.3, depth], [0.0, 0.5, depth], [0.5, -0.3, depth]];
        let positions: Vec<DVec3> = square.into_iter().chain(patch).map(DVec3::from).collect();
        let (triangles, inks) = ([[0, 1, 2], [0, 2, 3], [4, 5, 6]], [[Ink::None; 3]; 3]);
        let camera = Camera::fit(View::new(DVec3::Y, 0.0, 0.0), -DVec3::ONE, DVec3::ONE, [64, 64], false);
        render(
            &[Solid {
                positions: &positions,
                triangles: &triangles,
                finish: Finish::Paper(&inks, &[]),
                values: None,
            }],
            &camera,
            3,
        )
    }

    #[test]
    fn a_line_of_short_pieces_is_as_bold_as_a_whole_one() {
        let ink = |pieces: u32| {
            let along = (0..=pieces).map(|i| DVec3::X * (2.0 * f64::from(i) / f64::from(pieces) - 1.0));
            let positions = Vec::from_iter([DVec3::Y].into_iter().chain(along));
            let triangles = Vec::from_iter((1..=pieces).map(|i| [i, i + 1, 0]));
            let inks = vec![[Ink::Whole([0; 3]), Ink::None, Ink::None]; triangles.len()];
            let solid = Solid {
                positions: &positions,
                triangles: &triangles,
                finish: Finish::Paper(&inks, &[]),
                values: None,
            };
            let camera =
                Camera::fit(View::new(DVec3::Y, 0.0, 0.0), -DVec3::ONE, DVec3::ONE, [600, 600], false);
            render(&[solid], &camera, 3).pixels.iter().filter(|pixel| pixel[0] < 128).count()
        };
        assert!(ink(1) > 100 && 10 * ink(300) > 9 * ink(1));
    }

    #[test]
    fn the_nearer_face_shows_in_the_colour_of_its_side() {
        let ([red, _, blue], [back_red, _, back_blue]) =
            (picture(-0.1).pixels[32 * 65], picture(0.1).pixels[32 * 65]);
        assert!(red > blue && back_red < back_blue);
    }

    #[test]
    fn triangles_meet_without_a_seam_and_outlines_are_blended() {
        let hidden = picture(-0.1).pixels;
        assert_eq!(hidden[0], palette::BACKGROUND);
        assert!(
            (5..59).all(|y| hidden[64 * y + 5..64 * y + 59].iter().all(|&pixel| pixel == hidden[32 * 65]))
        );
        let mut tones = picture(0.1).pixels;
        tones.sort_unstable();
        tones.dedup();
        assert!(tones.len() > 6);
    }
}
