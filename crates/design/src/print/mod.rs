//! A flat sheet as one solid: stiff panels on both faces of a thin film, which is left bare to be the hinges.
//!
//! ```text
//!  ______      ______     A valley closes the upper groove, so that one is bevelled (Tachi 2011). The bare film bends
//!        \____/           in an arc of radius r, so it is r ρ wide. The panels' edges, at the height h from its middle,
//!        |‾‾‾‾|           then touch at the angle ρ if each is set back by a further (h − r) tan(ρ/2).
//!  ‾‾‾‾‾‾      ‾‾‾‾‾‾
//! ```

mod inset;

use std::f64::consts::PI;

use flexure_geometry::{Assignment, Net, PanelGraph, Role, Surface};
use glam::DVec3;
use inset::{Inset, Side, cap};

/// The thicknesses of a print, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    /// Of a panel, with the film in its middle.
    pub thickness: f64,
    /// Of the film.
    pub film: f64,
}

impl Slab {
    /// How far a panel stands back from an edge, at the film and at its face: on the front, or else on the back.
    fn setbacks(self, role: Role, is_front: bool) -> [f64; 2] {
        let (height, draft, sign) = (self.thickness / 2.0, self.film / 8.0, role.assignment.sign());
        if !role.assignment.is_crease() {
            return [draft, 2.0 * draft];
        }
        let angle = if sign == 0.0 { PI } else { role.full_angle().abs() };
        // The film is strained by a fifth where there is room. It gets a wider arc where a bevel would overhang by more
        // than 45°, and so can even fold flat.
        let (tan, least) = ((angle / 2.0).tan(), (2.5 * self.film).min(height / 2.0));
        let bevel = ((height - least) * tan).min(height - self.film / 2.0);
        let foot = ((height - bevel / tan) * angle / 2.0).max(draft);
        let closes = sign != 0.0 && (sign > 0.0) == is_front;
        [foot, foot + if closes { bevel.max(draft) } else { self.film / 2.0 }]
    }
}

/// A watertight solid that rests on the plane z = 0.
#[derive(Clone, Debug, Default)]
pub struct Print {
    /// Its vertices.
    pub positions: Vec<DVec3>,
    /// Each counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// How many panels it has.
    pub panels: usize,
    /// A triangle of each panel that the hinges around it leave no room for. Those are bare film.
    pub too_small: Vec<usize>,
}

impl Print {
    /// The lips of a seam are bevelled as the crease that they make.
    pub fn new(net: &Net, slab: Slab) -> Self {
        let (mut sheet, graph) = (net.surface.clone(), PanelGraph::new(&net.surface));
        sheet.part_lips(slab.film);
        // A crease that ends inside a stiff panel cannot fold.
        for crease in graph.creases.iter().filter(|crease| crease.panels[0] == crease.panels[1]) {
            sheet.edges[crease.edge].role = Assignment::Flat.into();
        }
        let mut roles = Vec::from_iter(sheet.edges.iter().map(|edge| edge.role));
        net.seams
            .iter()
            .for_each(|seam| seam.sides.iter().for_each(|&side| roles[sheet.edge_of(side)] = seam.role));
        let (mut outlines, mut parts) =
            (vec![Vec::new(); graph.around.len()], vec![Vec::new(); graph.around.len()]);
        for own in sheet
            .loops(|edge| !edge.role.assignment.is_crease())
            .into_iter()
            .filter(|own| !own.rim.is_empty())
        {
            outlines[graph.of_triangle[own.rim[0] as usize / 3] as usize].push(own.rim);
        }
        graph
            .of_triangle
            .iter()
            .enumerate()
            .for_each(|(triangle, &panel)| parts[panel as usize].push(triangle));

        // The film has two vertices for each of the sheet's: on its back, and on its front.
        let level = |is_front: bool, thickness: f64| {
            (slab.thickness + if is_front { thickness } else { -thickness }) / 2.0
        };
        let film = sheet
            .positions
            .iter()
            .flat_map(|own| [false, true].map(|is_front| own.with_z(level(is_front, slab.film))));
        let mut print = Self { positions: film.collect(), panels: parts.len(), ..Self::default() };
        for side in outlines
            .iter()
            .flatten()
            .flatten()
            .filter(|&&side| sheet.edges[sheet.edge_of(side)].wings.is_none())
        {
            let [from, to, _] = sheet.corners_of(*side).map(|vertex| 2 * vertex);
            print.add(true, [[from, to, to + 1], [from, to + 1, from + 1]]);
        }
        for (outlines, triangles) in outlines.iter().zip(parts) {
            let halves = [false, true].map(|is_front| {
                Half::new(&sheet, outlines, |edge| slab.setbacks(roles[edge], is_front), slab.film / 16.0)
            });
            let is_stiff = halves.iter().all(Option::is_some);
            print.too_small.extend((!is_stiff).then_some(triangles[0]));
            for (half, is_front) in halves.into_iter().zip([false, true]) {
                let on_film = |vertex: u32| 2 * vertex + u32::from(is_front);
                let Some(Half { insets, cap }) = half.filter(|_| is_stiff) else {
                    print.add(is_front, triangles.iter().map(|&own| sheet.triangles[own].map(on_film)));
                    continue;
                };
                let ring = |outline: &Vec<u32>| {
                    Vec::from_iter(outline.iter().map(|&side| on_film(sheet.corners_of(side)[0])))
                };
                let (mut rings, mut first) = (Vec::from_iter(outlines.iter().map(ring)), 0);
                for (insets, thickness) in insets.iter().zip([slab.film, slab.thickness]) {
                    first = print.positions.len();
                    rings.iter_mut().zip(insets).for_each(|(ring, inset)| {
                        print.step_in(is_front, ring, inset, level(is_front, thickness))
                    });
                }
                print.add(is_front, cap.into_iter().map(|own| own.map(|corner| (first + corner) as u32)));
            }
        }
        print
    }

    /// Adds triangles that are wound for the front, but for those that have shrunk to a line.
    fn add(&mut self, is_front: bool, triangles: impl IntoIterator<Item = [u32; 3]>) {
        let whole = triangles.into_iter().filter(|[a, b, c]| a != b && b != c && c != a);
        self.triangles.extend(whole.map(|[a, b, c]| if is_front { [a, b, c] } else { [a, c, b] }));
    }

    /// Adds a band from a ring of vertices to an inset at some level, which then is the ring.
    fn step_in(&mut self, is_front: bool, ring: &mut Vec<u32>, inset: &Inset, level: f64) {
        let inner = Vec::from_iter(inset.starts.iter().map(|own| (self.positions.len() + own) as u32));
        self.positions.extend(inset.corners.iter().map(|own| own.extend(level)));
        let pairs = (0..ring.len()).map(|i| (i, (i + 1) % ring.len()));
        self.add(
            is_front,
            pairs.flat_map(|(i, j)| [[ring[i], ring[j], inner[j]], [ring[i], inner[j], inner[i]]]),
        );
        *ring = inner;
    }
}

/// What stands on one face of a panel's film.
struct Half {
    /// Its outlines at the film, and at its face.
    insets: [Vec<Inset>; 2],
    cap: Vec<[usize; 3]>,
}

impl Half {
    fn new(
        sheet: &Surface,
        outlines: &[Vec<u32>],
        setbacks: impl Fn(usize) -> [f64; 2],
        least: f64,
    ) -> Option<Self> {
        let [foot, face] = [0, 1].map(|level| {
            let side = |&side: &u32| {
                let [from, to, _] =
                    sheet.corners_of(side).map(|own| sheet.positions[own as usize].truncate());
                Side { from, to, setback: setbacks(sheet.edge_of(side))[level] }
            };
            outlines
                .iter()
                .map(|outline| Inset::new(&Vec::from_iter(outline.iter().map(side)), least))
                .collect::<Option<Vec<_>>>()
        });
        let insets = [foot?, face?];
        Some(Self { cap: cap(&insets[1])?, insets })
    }
}
