//! The order in terms of the sheet's own triangles. `surface` and `positions` are those of the layers' shape.

use flexure_geometry::{FaceOrder, Surface};
use glam::{DVec2, DVec3};

use crate::Layers;
use crate::convex::{Line, clipped};
use crate::overlay::Above;
use crate::rows::members;

impl Layers {
    /// Every pair of triangles that overlap.
    pub fn face_orders(
        &self,
        surface: &Surface,
        positions: &[DVec3],
    ) -> impl Iterator<Item = FaceOrder> + use<'_> {
        self.of_triangles(self.over.pairs(), surface, positions)
    }

    /// Those of panels that have nothing between them at some corner of their patch.
    pub fn neighbours(
        &self,
        surface: &Surface,
        positions: &[DVec3],
    ) -> impl Iterator<Item = FaceOrder> + use<'_> {
        let (overlay, mut under) = (&self.overlay, self.over.blank());
        self.over.pairs().for_each(|[a, b]| under.set(b, a));
        let touches = move |&[a, b]: &Above| {
            let (band, patch) = (self.over.shared_band(a, b), overlay.patch([a, b]));
            let centre = patch.iter().sum::<DVec2>() / patch.len() as f64;
            patch.iter().any(|corner| {
                let words = band.clone().zip(self.over.words(a, &band).iter().zip(under.words(b, &band)));
                let mut between = words.flat_map(|(word, (lower, higher))| members(word, lower & higher));
                !between.any(|third| overlay.piece(third).reach(&[corner.lerp(centre, 0.1)]) > 0.0)
            })
        };
        self.of_triangles(self.over.pairs().filter(touches), surface, positions)
    }

    fn of_triangles<'a, I: Iterator<Item = Above>>(
        &'a self,
        pairs: I,
        surface: &Surface,
        positions: &[DVec3],
    ) -> impl Iterator<Item = FaceOrder> + use<'a, I> {
        let outlines =
            Vec::from_iter(surface.triangles.iter().zip(&self.overlay.piece_of).map(|(corners, &piece)| {
                let piece = self.overlay.piece(piece);
                let [a, b, c] =
                    corners.map(|own| self.overlay.planes[piece.plane].flatten(positions[own as usize]));
                let corners = if piece.is_face_up { [a, b, c] } else { [a, c, b] };
                (corners, [0, 1, 2].map(|i| Line::through(corners[i], corners[(i + 1) % 3])))
            }));
        let all = pairs.flat_map(|pair| {
            let [high, low] = pair.map(|piece| self.overlay.piece(piece));
            let faces = high.triangles.iter().flat_map(|&f| low.triangles.iter().map(move |&g| [f, g]));
            faces.map(|faces| FaceOrder { faces, is_in_front: low.is_face_up })
        });
        // A sliver counts, so that a patch is whole however the triangles cut it.
        let least = self.overlay.tolerance / 100.0;
        all.filter(move |&FaceOrder { faces: [f, g], .. }| {
            let enters = |f: u32, g: u32| {
                outlines[g as usize].1.iter().all(|line| line.reach(outlines[f as usize].0) > least)
            };
            enters(f, g) && enters(g, f)
        })
    }

    /// The pieces without their rims, as points and triangles. Pieces that only touch or lie together do not cross
    /// there.
    pub fn insides(&self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        let rim = (2.0 * self.overlay.give).max(self.overlay.slips);
        for piece in &self.overlay.pieces {
            let inside = clipped(&piece.outline, piece.lines().map(|line| line.inset(rim)));
            let first = points.len() as u32;
            points.extend(inside.iter().map(|&point| self.overlay.planes[piece.plane].raise(point, 0.0)));
            triangles.extend((first + 2..points.len() as u32).map(|last| [first, last - 1, last]));
        }
        (points, triangles)
    }
}
