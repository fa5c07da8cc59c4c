//! A scene's frame, with its skin if it has one.

use std::path::Path;

use flexure_frame::{Beam, Frame, Section};
use flexure_geometry::{Bounds, Skeleton};
use flexure_skin::{Ownership, Shell, extract};
use glam::{DQuat, DVec3};

use super::character::{Character, fitted};
use super::filling::{self, Filling, Sphere};
use super::input::{Input, Reader, read_mesh};
use super::joints::joints;
use super::select::Places;
use super::sheet::Sheet;
use super::skin::Skin;
use crate::error::Error;
use crate::scene::{self, Fault, Scene, Source};
use crate::seconds::{Seconds, timed};

/// A beam shorter than this share of the frame is a doubled node.
const SHORTEST: f64 = 1e-9;
/// The sine of 5°. A beam that leans no more than this from the common `up` is a column.
const UPRIGHT: f64 = 0.0872;

pub(crate) struct Structure {
    pub frame: Frame,
    pub skin: Option<Skin>,
    /// If the skin can be solved as a solid, with the frame only riding in that.
    pub filling: Option<Filling>,
    /// What stands for the skin in contact.
    pub spheres: Vec<Sphere>,
    /// Whether the skeleton was found in the skin, so that its numbering may change between releases.
    pub extracted: bool,
    pub notes: Vec<String>,
}

impl Structure {
    /// The skin is bound only if it is going to `move`.
    pub fn new(
        scene: &Scene,
        sheet: Option<&Sheet>,
        moves: bool,
        seconds: &mut Seconds,
    ) -> Result<Self, Fault> {
        let (mut table, mut notes) = (scene.frame.clone().unwrap_or_default(), Vec::new());
        let places = sheet.map(Places::of_sheet);
        if let Some((places, list)) = places.as_ref().zip(table.vertices.as_ref()) {
            let vertices = places.listed(list).map_err(|fault| fault.under("frame.vertices"))?;
            table
                .nodes
                .get_or_insert_default()
                .extend(vertices.iter().map(|&vertex| places.positions[vertex as usize]));
        }
        let read_skin = || scene.skin.as_ref().map(|skin| Skin::of_scene(skin, &scene.source)).transpose();
        let mut skin = timed(&mut seconds.read, read_skin).map_err(|fault| fault.under("skin"))?;
        let mut given = timed(&mut seconds.read, || given_skeleton(&table, scene, skin.as_ref(), &mut notes))
            .map_err(|fault| fault.under("frame"))?;
        let extracted = given.is_none();
        if let Some((places, skeleton)) = places.zip(given.as_mut()) {
            // Coordinates typed to a few digits mean the vertex there.
            let margin = places.line_margin();
            for node in &mut skeleton.nodes {
                *node = places
                    .nearest(*node)
                    .filter(|&(distance, _)| distance <= margin)
                    .map_or(*node, |(_, i)| places.positions[i as usize]);
            }
            check(skeleton).map_err(|fault| fault.under("frame"))?;
        }

        // The shell serves both jobs, and is counted with the first that needs it.
        let mut bind = 0.0;
        let shell = skin.as_ref().map(|skin| {
            let shell = timed(if extracted { &mut seconds.setup } else { &mut bind }, || {
                Shell::new(&skin.positions, &skin.triangles)
            });
            shell.ok_or_else(|| skin.has_no_area().under("skin"))
        });
        let shell = shell.transpose()?;
        let found = || shell.as_ref().map(|shell| extract(shell, table.detail.unwrap_or(1.0)));
        let skeleton = given.or_else(|| timed(&mut seconds.setup, found));
        let skeleton = skeleton.ok_or_else(|| {
            Fault::new("frame", "[frame] needs `nodes` and `beams`, or a `file`, or a [skin] to find them in")
        })?;
        let skeleton = match skin.as_ref().zip(shell.as_ref()) {
            Some(both) => timed(&mut seconds.setup, || fitted(scene, both, skeleton, extracted, &mut notes))?,
            None => skeleton,
        };
        let ownership = timed(&mut bind, || shell.as_ref().map(|shell| Ownership::new(shell, &skeleton)));
        let mut beams = timed(&mut seconds.setup, || beams(&table, &skeleton, ownership.as_ref()))
            .map_err(|fault| fault.under("frame"))?;
        let measured = skin.as_ref().zip(shell.as_ref()).filter(|_| table.section.is_none());
        let filling = timed(&mut seconds.setup, || {
            let (skin, shell) = measured?;
            let solid = filling::solid(scene, skin, shell, beams[0].material)?;
            // Beams overlap where they meet, and stop short of the ends.
            let volume: f64 =
                beams.iter().enumerate().map(|(i, beam)| beam.section.area * skeleton.span(i).length()).sum();
            beams.iter_mut().for_each(|beam| beam.material.density *= solid.volume() / volume);
            let is_uniform = beams.iter().all(|beam| beam.material == beams[0].material);
            (extracted && is_uniform && scene.joints.is_empty() && table.bones != Some(true))
                .then(|| Filling::new(solid, skin, shell))
        });
        let spheres = timed(&mut bind, || {
            ownership.as_ref().map_or(Vec::new(), |own| filling::spheres(own, filling.as_ref()))
        });
        let joints = timed(&mut seconds.setup, || joints(&scene.joints, &skeleton, extracted))?;
        let mut frame = Frame { skeleton: skeleton.clone(), beams, joints };
        if let (Some(skin), Some(ownership), Some(options)) = (&mut skin, &ownership, &scene.skin) {
            skin.character =
                timed(&mut seconds.setup, || Character::new(scene, skin, &mut frame, extracted, &mut notes))?;
            skin.binding = timed(&mut bind, || moves.then(|| skin.bind(ownership, options.joints)));
            (seconds.bind, seconds.skin) = (Some(bind), Some(0.0));
        }
        Ok(Self { frame, skin, filling, spheres, extracted, notes })
    }
}

fn read_skeleton(path: &Path, source: &Source) -> Result<Skeleton, Error> {
    let skeleton = match Reader::of(path) {
        Some(Reader::Skeleton(read)) => {
            read(source.read(path)?).map_err(|error| Error::in_file(path, error))?
        }
        Some(Reader::Mesh(..)) => read_mesh(path, source)?.skeleton.welded(),
        _ => return Err(Input::refusal(path, &[Input::Mesh, Input::Skeleton])),
    };
    check(&skeleton).map(|()| skeleton).map_err(|fault| Error::in_file(path, fault.problem))
}

/// The skeleton that the scene lists or names, or else the skin's own.
fn given_skeleton(
    table: &scene::Frame,
    scene: &Scene,
    skin: Option<&Skin>,
    notes: &mut Vec<String>,
) -> Result<Option<Skeleton>, Fault> {
    if let (Some(nodes), Some(beams)) = (&table.nodes, &table.beams) {
        let skeleton = Skeleton { nodes: nodes.clone(), beams: beams.clone() };
        return check(&skeleton).map(|()| Some(skeleton));
    }
    let mut skeleton = match &table.file {
        Some(file) => Some(
            read_skeleton(&scene.source.resolve(file), &scene.source)
                .map_err(|error| Fault::new("file", error))?,
        ),
        None => {
            let own = skin
                .filter(|_| table.detail.is_none())
                .and_then(Skin::own_skeleton)
                .filter(|own| check(own).is_ok());
            own.inspect(|_| {
                notes.push("the skeleton is the file's own; give a `detail` to have one found instead".into())
            })
        }
    };
    let scale = skin.map_or(1.0, |skin| skin.scale);
    skeleton.iter_mut().flat_map(|skeleton| &mut skeleton.nodes).for_each(|node| *node *= scale);
    Ok(skeleton)
}

fn check(skeleton: &Skeleton) -> Result<(), Fault> {
    let (count, size) = (skeleton.nodes.len(), Bounds::around(skeleton.nodes.iter().copied()).diagonal());
    if skeleton.beams.is_empty() {
        return Err(Fault::new(
            "beams",
            "there are no beams; a skeleton needs lines, edges or a skin with joints",
        ));
    }
    for (beam, ends) in skeleton.beams.iter().enumerate() {
        let problem = match ends.iter().find(|&&node| node as usize >= count) {
            Some(node) => {
                format!("beam {beam} uses node {node}, but there are only {count} nodes, counted from 0")
            }
            None if skeleton.span(beam).length() > SHORTEST * size => continue,
            None => format!(
                "beam {beam} has no length: nodes {} and {} are at one place; merge them",
                ends[0], ends[1]
            ),
        };
        return Err(Fault::new(format!("beams.{beam}"), problem));
    }
    match skeleton.beams_at_nodes().iter().position(Vec::is_empty) {
        Some(node) => Err(Fault::new(
            format!("nodes.{node}"),
            format!("node {node} is on no beam; join it or remove it"),
        )),
        None => Ok(()),
    }
}

fn beams(
    table: &scene::Frame,
    skeleton: &Skeleton,
    ownership: Option<&Ownership>,
) -> Result<Vec<Beam>, Fault> {
    let count = skeleton.beams.len();
    let lengths = [
        ("up", table.up.as_ref().map(|each| each.0.len())),
        ("section", table.section.as_ref().map(|each| each.0.len())),
        ("material", table.material.as_ref().map(|each| each.0.len())),
    ];
    if let Some((key, Some(length))) =
        lengths.into_iter().find(|(_, length)| length.is_some_and(|length| length != 1 && length != count))
    {
        return Err(Fault::new(
            key,
            format!("`{key}` has {length} entries for {count} beams; give one for all, or one each"),
        ));
    }
    let sections: Vec<_> = match (&table.section, ownership) {
        (Some(sections), _) => {
            let sections = sections.try_map("section", scene::Section::properties)?;
            (0..count)
                .map(|beam| (*sections.of(beam), table.up.as_ref().map_or(DVec3::Z, |ups| *ups.of(beam))))
                .collect()
        }
        (None, Some(_)) if table.up.is_some() => {
            return Err(Fault::new(
                "up",
                "sections from the skin have their own axes; give a `section`, or remove `up`",
            ));
        }
        (None, Some(ownership)) => ownership.sections(),
        (None, None) => {
            return Err(Fault::new(
                "section",
                "with no skin to measure, [frame] needs a `section`, such as { circle = 0.01 }",
            ));
        }
    };
    let own_ups = count > 1 && table.up.as_ref().is_some_and(|ups| ups.0.len() == count);
    let beam = |(beam, (section, up)): (usize, (Section, DVec3))| {
        // A column takes the fixed y, or else x, as its own y, whichever way it leans.
        let span = skeleton.span(beam).normalize();
        let is_column = !own_ups && table.section.is_some() && span.cross(up.normalize()).length() <= UPRIGHT;
        let y = if up.normalize().cross(DVec3::Y).length() > 2.0 * UPRIGHT { DVec3::Y } else { DVec3::X };
        let axes = Beam::axes_toward(span, if is_column { span.cross(y) } else { up });
        let axes = axes.ok_or_else(|| {
            Fault::new(
                format!("up.{beam}"),
                format!("`up` runs along beam {beam}; give a direction across it"),
            )
        })?;
        Ok(Beam {
            axes: axes * DQuat::from_rotation_x(section.tilt),
            section,
            material: table.material.as_ref().map_or_else(Default::default, |materials| *materials.of(beam)),
        })
    };
    sections.into_iter().enumerate().map(beam).collect()
}
