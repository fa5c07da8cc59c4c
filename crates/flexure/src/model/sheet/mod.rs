//! A sheet's geometry, from a file or a generator, in metres.

mod cuts;
mod design;
mod fold;
mod mesh;
mod read;
mod select;

use std::sync::Arc;

pub(crate) use design::Fitted;
use flexure_formats::svg;
use flexure_geometry::{Assignment, Bounds, Role, Sets, Surface, SurfaceError};
use flexure_layers::Given;
use flexure_pattern::{Generator, MOST_VERTICES, Trouble};
use flexure_sheet::{FoldedState, Pattern, SpringCounts, Stock};
pub(crate) use fold::of_fold;
use glam::DVec3;
pub(crate) use mesh::Indicator;
use mesh::Mesh;
pub(crate) use read::Raw;
use read::Textured;

use crate::error::{Error, extension};
use crate::scene::{self, Analysis, Fault, Panels, Scene, SheetMaterial};

/// The longer side of a flat pattern that states no unit: common origami paper.
const PAPER_SIDE: f64 = 0.15;
/// In degrees. A gentler fold in a mesh of a material is taken for curvature.
const SHARP: f64 = 20.0;

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub surface: Surface,
    /// The vertex that each one moves with: itself, unless it was welded to another.
    pub leaders: Vec<u32>,
    /// Whether each vertex belongs to a triangle. The others have no mass.
    pub used: Vec<bool>,
    /// What was mended, assumed or ignored.
    pub notes: Vec<String>,
    /// What reading found; the pattern's own faults are looked for only when they are asked about.
    pub troubles: Vec<Trouble>,
    /// Of its springs, if it has them.
    pub springs: Option<SpringCounts>,
    pub faces: usize,
    /// What its file says of the order of its layers.
    pub given: Given,
    /// If it starts with layers that lie together in that order.
    pub state: Option<Arc<FoldedState>>,
    /// In metres, where no panel has a material of its own.
    pub thickness: f64,
    /// What each triangle is made of, unless it has springs.
    pub stock: Option<Stock>,
    /// If the program chose its mesh. The surface's triangles are then quarters of that one's elements.
    pub mesh: Option<Arc<Mesh>>,
    /// With that, the surface that tables select on, with its seams joined. Its vertices are the first.
    pub coarse: Option<Surface>,
    /// The mean length of an edge before any was refined, in metres.
    pub mean_edge: f64,
    pub textured: Option<Arc<Textured>>,
    /// If it was fitted to a surface.
    pub fitted: Option<Arc<Fitted>>,
    /// What pictures take as up, if it is shown on that surface.
    pub up: Option<DVec3>,
}

impl Sheet {
    pub fn of_scene(table: &scene::Sheet, scene: &Scene) -> Result<Self, Fault> {
        let mut sheet = match (&table.file, &table.svg, &table.generators()[..], &table.design) {
            (None, Some(text), [], None) => read::of_lines(svg::read(text.as_bytes()), table.tolerance)
                .and_then(|raw| Self::new(raw, table).map_err(|error| error.to_string()))
                .map_err(|problem| Fault::new("sheet.svg", format!("in the drawing: {problem}")))?,
            (Some(file), None, [], None) => {
                let path = scene.source.resolve(file);
                let raw = read::read(&path, &scene.source, table.tolerance)
                    .map_err(|error| Fault::new("sheet.file", error))?;
                let counts_from_1 = extension(&path) == "obj" && raw.faces > 0;
                Self::new(raw, table).map_err(|error| {
                    let counting =
                        if counts_from_1 { " (counting from 0, where OBJ counts from 1)" } else { "" };
                    Fault::new("sheet.file", Error::in_file(&path, format!("{error}{counting}")))
                })?
            }
            (None, None, [], Some(design)) => {
                Self::design(design, table, &scene.source).map_err(|fault| fault.under("sheet.design"))?
            }
            (None, None, &[generator], None) => Self::generate(generator, table)
                .map_err(|fault| fault.under(format!("sheet.{}", generator.name())))?,
            _ => {
                return Err(Fault::new(
                    "sheet",
                    "[sheet] needs just one of `file`, `svg`, `design` and a generator's table, such as [sheet.miura]",
                ));
            }
        };
        let refine = table.refine.unwrap_or(0);
        if sheet.surface.triangles.len() << (2 * refine) > 2 * MOST_VERTICES {
            return Err(Fault::new("sheet.refine", "`refine` gives over 5 million vertices; use less"));
        }
        for _ in 0..refine {
            sheet.surface = sheet.surface.refined();
            sheet.given.face_of = sheet.given.face_of.iter().flat_map(|&face| [face; 4]).collect();
            sheet.count_vertices();
        }
        if sheet.may_adapt(scene) {
            sheet.cut_for(scene);
        }
        for (i, crease) in scene.creases.iter().enumerate() {
            let Some(angle) = crease.angle.map(f64::to_radians) else { continue };
            for index in sheet.creases(crease).map_err(|fault| fault.under(format!("crease.{i}")))? {
                let role = &mut sheet.surface.edges[index].role;
                let assignment = if angle == 0.0 && role.assignment.sign() != 0.0 {
                    role.assignment
                } else {
                    Assignment::of_angle(angle, -1e-300)
                };
                *role = Role { assignment, magnitude: Some(angle.abs()), ..*role };
            }
        }
        if !sheet.given.orders.is_empty() {
            let state = sheet.pattern().as_it_lies().map_err(|refusal| Fault::new("sheet", refusal))?;
            sheet.state = state.layers.overlap().then_some(state);
        }
        Ok(sheet)
    }

    fn generate(generator: Generator, table: &scene::Sheet) -> Result<Self, Fault> {
        let (mesh, faces) = generator.mesh().map_err(|error| Fault::new(error.parameter, &error))?;
        let notes = match generator {
            Generator::Waterbomb(pattern) if pattern.tube.is_some() => {
                vec![format!("the tube closes at an angle of {:.4}°", pattern.fold_angle())]
            }
            _ => Vec::new(),
        };
        Self::new(Raw { mesh, faces, unit: Some(1.0), notes, ..Raw::default() }, table)
            .map_err(|error| Fault::new("", error))
    }

    fn new(raw: Raw, table: &scene::Sheet) -> Result<Self, SurfaceError> {
        let Raw { mesh, faces, orders, leaders, unit, mut notes, mut troubles, textured } = raw;
        let sharp = table.sharp.unwrap_or(if table.springs.is_some() { 0.0 } else { SHARP });
        let (mut surface, repairs, face_of) =
            Surface::with_faces(&mesh, sharp.to_radians().max(Assignment::FLAT))?;
        let (front, mut size) = (surface.front(), table.size);
        let is_planar = front.is_some() || surface.plane().is_some();
        notes.extend(
            (is_planar && front.is_none())
                .then(|| "it is folded flat already, and is no crease pattern".into()),
        );
        if is_planar && unit.is_none() && size.is_none() {
            notes.push(format!("the pattern states no unit, so its longer side is taken as {PAPER_SIDE} m"));
            size = Some(PAPER_SIDE);
        }
        if let Some(axis) = front.and_then(|front| front.to_array().iter().position(|&share| share < -0.999))
        {
            notes.push(format!("its faces run clockwise, so its front is toward −{}", ["x", "y", "z"][axis]));
        }
        troubles.sort_by_key(|trouble| trouble.fault);
        let scale = size.map_or(unit.unwrap_or(1.0), |size| size / surface.bounds().sides().max_element());
        let marks = troubles.iter_mut().map(|trouble| &mut trouble.position);
        surface.positions.iter_mut().chain(marks).for_each(|position| *position *= scale);

        let lengths = surface.edges.iter().map(|edge| edge.length(&surface.positions));
        let mut sheet = Self {
            mean_edge: lengths.sum::<f64>() / surface.edges.len() as f64,
            surface,
            leaders,
            used: Vec::new(),
            notes,
            troubles,
            springs: None,
            faces,
            given: Given { face_of: if orders.is_empty() { Vec::new() } else { face_of }, orders },
            state: None,
            thickness: 0.0,
            stock: None,
            mesh: None,
            coarse: None,
            fitted: None,
            up: None,
            textured: textured.map(|own| Arc::new(Textured { scale, ..own })),
        };
        sheet.count_vertices();
        sheet.thickness = match table.springs {
            Some(springs) => springs.thickness.unwrap_or(1e-3 * sheet.bounds().sides().max_element()),
            None => table.material.unwrap_or_default().resolved().thickness,
        };
        let welded = (0..).zip(&sheet.leaders).filter(|&(vertex, &leader)| vertex != leader).count();
        let pieces = sheet.pieces();
        let counted = [
            (if pieces > 1 { pieces } else { 0 }, "separate pieces that the sheet falls into"),
            (repairs.polygons, "polygons cut into triangles"),
            (repairs.flipped, "triangles turned over to match their neighbours"),
            (repairs.stray_edges, "edges ignored because they border no face"),
            (repairs.parted, "vertices added to open slits"),
            (welded, "vertices welded to others"),
            (
                sheet.used.iter().filter(|&&used| !used).count() - welded,
                "vertices left still because no face uses them",
            ),
        ];
        sheet.notes.extend(
            counted.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}")),
        );
        sheet.notes.extend(
            repairs.one_sided.then(|| "the sheet is one-sided, so its front changes at a seam".into()),
        );
        Ok(sheet)
    }

    /// Those that share not even a vertex.
    fn pieces(&self) -> usize {
        let mut sets = Sets::new(self.used.len());
        let joins = self.surface.edges.iter().filter(|edge| sets.join(edge.ends[0], edge.ends[1])).count();
        self.used.iter().filter(|&&used| used).count() - joins
    }

    /// Refuses to fold a sheet that has nothing to fold at.
    fn check_creases(&self, scene: &Scene) -> Result<(), Fault> {
        let has = |test: fn(&Analysis) -> bool| scene.plans().iter().any(|plan| test(&plan.analysis));
        if self.surface.creases().next().is_some()
            || !has(|own| matches!(own, Analysis::Fold(_)))
            || has(|own| matches!(own, Analysis::Close(..)))
        {
            return Ok(());
        }
        let file = scene
            .sheet
            .as_ref()
            .and_then(|sheet| sheet.file.as_ref())
            .map(|file| format!("{}: ", file.display()));
        let problem = format!(
            "{}there are no creases to fold. In a drawing, black and green lines are cuts; draw mountains in red and valleys \
             in blue, or put them in layers named `mountain`, `valley` or `crease`",
            file.unwrap_or_default()
        );
        Err(Fault::new("sheet", [&[problem], &self.notes[..]].concat().join("\nnote: ")))
    }

    /// The surface that a scene names: this one, without what the program's mesh adds.
    pub fn named_surface(&self) -> &Surface {
        self.coarse.as_ref().unwrap_or(&self.surface)
    }

    /// Whether the program's mesh added a vertex.
    pub fn is_added(&self, vertex: u32) -> bool {
        self.coarse.as_ref().is_some_and(|coarse| vertex as usize >= coarse.positions.len())
    }

    /// Finds what each triangle is made of. A later `[[panel]]` outranks an earlier.
    fn choose_stock(&mut self, scene: &Scene) -> Result<(), Fault> {
        // Springs are folded as paper on hinges.
        let Some(table) = scene.sheet.as_ref().filter(|table| table.springs.is_none() || scene.folds())
        else {
            return Ok(());
        };
        let own = table.material.unwrap_or_default();
        let panels = scene.panels.iter().map(|panel| panel.material.unwrap_or_default().over(own));
        // With hinges, a crease is as wide as an edge, so that the shape of a fold does not depend on its size.
        let width =
            (table.panels == Some(Panels::Hinges) || table.springs.is_some()).then_some(self.mean_edge);
        let material = |given: SheetMaterial| {
            (given.resolved(), given.crease_stiffness.unwrap_or(given.resolved().crease_stiffness(width)))
        };
        let mut of_triangles =
            vec![0; if scene.panels.is_empty() { 0 } else { self.surface.triangles.len() }];
        for (i, panel) in scene.panels.iter().enumerate() {
            let triangles =
                self.triangles(panel.selector()).map_err(|fault| fault.under(format!("panel.{i}")))?;
            triangles.into_iter().for_each(|triangle| of_triangles[triangle] = i as u32 + 1);
        }
        let materials = [own].into_iter().chain(panels).map(material).collect();
        self.stock = Some(Stock { materials, of_triangles, yielding: own.yielding() });
        Ok(())
    }

    /// Gives that of the thickest triangle at each vertex, in metres.
    pub fn thicknesses(&self) -> impl Fn(u32) -> f64 + Clone + use<> {
        let (mut all, usual) = (Vec::new(), self.thickness);
        if let Some(stock) = self.stock.as_ref().filter(|stock| !stock.of_triangles.is_empty()) {
            all.resize(self.leaders.len(), 0.0);
            for (i, corners) in self.surface.triangles.iter().enumerate() {
                for &corner in corners {
                    all[corner as usize] = stock.material(i).thickness.max(all[corner as usize]);
                }
            }
        }
        move |vertex| all.get(vertex as usize).copied().unwrap_or(usual)
    }

    /// Its pattern, to fold to the first state of its layers.
    pub fn pattern(&self) -> Pattern {
        Pattern::new(self.surface.clone(), self.given.clone(), 0)
    }

    /// Brings `leaders` and `used` up to date with the surface.
    pub fn count_vertices(&mut self) {
        self.leaders.truncate(self.surface.positions.len());
        self.leaders.extend(self.leaders.len() as u32..self.surface.positions.len() as u32);
        self.used = self.surface.used();
    }

    /// The vertices that belong to a triangle, and where they start.
    pub fn vertices(&self) -> impl Iterator<Item = (u32, DVec3)> + Clone {
        (0..).zip(self.surface.positions.iter().copied()).filter(|&(vertex, _)| self.used[vertex as usize])
    }

    /// The names of its creases' groups.
    pub fn groups(&self) -> Vec<String> {
        let used =
            std::collections::BTreeSet::from_iter(self.surface.creases().filter_map(|edge| edge.role.group));
        used.into_iter().map(|group| self.surface.groups[group as usize].clone()).collect()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices().map(|(_, position)| position))
    }
}
