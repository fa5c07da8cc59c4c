//! Reading the lines of a DXF's model space.

use std::collections::HashMap;

use kurbo::Affine;

use super::APPLICATION;
use super::records::{Record, pairs};
use super::shapes::{outline, plane, point};
use crate::ReadError;
use crate::strokes::{BLACK, Colour, Dashes, Lines, MOST_LINES, Pen, Strokes, by_name};
use crate::text::{quoted, unmarked};

const DEEPEST: usize = 64;
/// The metres in each of `$INSUNITS`, from 1.
const UNITS: [f64; 16] = [
    0.0254, 0.3048, 1609.344, 1e-3, 1e-2, 1.0, 1e3, 2.54e-8, 2.54e-5, 0.9144, 1e-10, 1e-9, 1e-6, 0.1, 10.0,
    100.0,
];
const BY_BLOCK: f64 = 0.0;
const BY_LAYER: f64 = 256.0;

/// What the entities in a block take from where it is inserted.
#[derive(Clone, Copy)]
struct Insertion<'a> {
    placement: Affine,
    layer: &'a [u8],
    colour: Colour,
    dashes: Dashes,
    depth: usize,
}

#[derive(Default)]
struct Reader<'a> {
    /// By their kinds and their names in upper case: layers, line types, and blocks with their entities.
    named: HashMap<(&'a [u8], Vec<u8>), &'a [Record<'a>]>,
    strokes: Strokes,
    visited: usize,
    hidden: usize,
}

/// Reads a file in the text form.
pub fn read(bytes: &[u8]) -> Result<Lines, ReadError> {
    if bytes.starts_with(b"AutoCAD Binary DXF") || bytes.starts_with(b"AC10") {
        return Err(ReadError("this is binary DXF or DWG; save it as ASCII DXF".into()));
    }
    let text = unmarked(bytes.into());
    let pairs = pairs(&text)?;
    let records =
        Vec::from_iter(pairs.chunk_by(|_, next| next.0 != 0).map(|pairs| Record { text: &text, pairs }));
    let (mut reader, mut entities, mut unit) = (Reader::default(), &records[..0], None);
    for section in records.chunk_by(|_, next| next.kind() != b"SECTION") {
        match section[0].get(2).unwrap_or_default() {
            b"HEADER" => {
                let number = section[0].from(9, "$INSUNITS").map_or(Ok(0.0), |own| own.number(70, 0.0))?;
                unit = UNITS.get((number as usize).wrapping_sub(1)).copied();
            }
            b"TABLES" => section.chunks(1).for_each(|entry| reader.name(entry)),
            b"BLOCKS" => {
                section.chunk_by(|_, next| next.kind() != b"BLOCK").for_each(|block| reader.name(block))
            }
            b"ENTITIES" => entities = section,
            _ => {}
        }
    }
    let top = Insertion {
        placement: Affine::IDENTITY,
        layer: b"0",
        colour: BLACK,
        dashes: Dashes::Solid,
        depth: 0,
    };
    reader.draw(entities, top)?;
    if reader.hidden > 0 && reader.strokes.all.is_empty() {
        return Err(ReadError("all its lines are hidden; turn their layers on, and save it again".into()));
    }
    let (hidden, mut lines) = (reader.hidden, Lines { unit, ..reader.strokes.into_lines(false)? });
    lines.notes.extend((hidden > 0).then(|| format!("shapes ignored because they are hidden: {hidden}")));
    Ok(lines)
}

/// Of AutoCAD's index: nine colours, then 24 hues in ten shades each, then greys. White is black on paper.
fn indexed(index: f64) -> Colour {
    let first = [
        [255, 0, 0],
        [255, 255, 0],
        [0, 255, 0],
        [0, 255, 255],
        [0, 0, 255],
        [255, 0, 255],
        BLACK,
        [128; 3],
        [192; 3],
    ];
    match index.abs() as usize {
        index @ 1..=9 => first[index - 1],
        index @ 10..=249 => {
            let (hue, value) =
                ((index / 10 - 1) as f64 / 4.0, [255.0, 204.0, 153.0, 127.0, 76.0][index % 10 / 2]);
            let saturation = if index % 2 == 0 { 1.0 } else { 0.5 };
            let sectors = [5.0, 3.0, 1.0].map(|start: f64| (start + hue) % 6.0);
            sectors.map(|own| (value * (1.0 - saturation * own.min(4.0 - own).clamp(0.0, 1.0))) as u8)
        }
        index @ 251..=254 => [[91, 132, 173, 214][index - 251]; 3],
        _ => BLACK,
    }
}

/// That of a layer, or of an entity that has its own.
fn colour(record: Record) -> Result<Colour, ReadError> {
    Ok(
        match record.get(420).map(|own| record.parse(own)).transpose()?.map(|own| (own as i64).to_be_bytes())
        {
            Some([.., 255, 255, 255]) => BLACK,
            Some([.., red, green, blue]) => [red, green, blue],
            None => indexed(record.number(62, 7.0)?),
        },
    )
}

impl<'a> Reader<'a> {
    fn name(&mut self, records: &'a [Record<'a>]) {
        let key = records[0].get(2).map(|name| (records[0].kind(), name.to_ascii_uppercase()));
        self.named.extend(key.map(|key| (key, records)));
    }

    fn find(&self, kind: &'static str, name: &[u8]) -> Option<&'a [Record<'a>]> {
        self.named.get(&(kind.as_bytes(), name.to_ascii_uppercase())).copied()
    }

    /// A line type's gaps have negative lengths. Small files use the standard ones by name alone.
    fn dashes(&self, name: &[u8]) -> Result<Dashes, ReadError> {
        let lengths = self.find("LTYPE", name).map(|own| own[0].numbers(49)).transpose()?;
        let is = |starts: &[&str]| {
            starts.iter().any(|start| name.to_ascii_uppercase().starts_with(start.as_bytes()))
        };
        Ok(match lengths {
            Some(own) if own.iter().any(|&length| length < 0.0) => {
                Dashes::of(own.into_iter().filter(|&length| length >= 0.0))
            }
            None if is(&["DASHDOT", "CENTER", "PHANTOM", "DIVIDE"]) => Dashes::Dotted,
            None if is(&["DASH", "HIDDEN", "DOT"]) => Dashes::Even,
            _ => Dashes::Solid,
        })
    }

    fn draw(&mut self, records: &'a [Record<'a>], outer: Insertion<'a>) -> Result<(), ReadError> {
        for entity in records.chunk_by(|_, next| next.kind() == b"VERTEX") {
            let record = entity[0];
            self.visited += entity.len() + record.pairs.len() / 20;
            if self.visited > 4 * MOST_LINES || outer.depth > DEEPEST {
                return Err(
                    record.error("blocks nest over 64 deep, hold themselves, or make over 5 million lines")
                );
            }
            let (path, is_on_paper) = (outline(record, &entity[1..])?, record.number(67, 0.0)? != 0.0);
            let name = record.get(8).filter(|&name| name != b"0").unwrap_or(outer.layer);
            // The points that dimensions are measured from are never printed.
            if is_on_paper
                || name.eq_ignore_ascii_case(b"defpoints")
                || (path.is_none() && record.kind() != b"INSERT")
            {
                continue;
            }
            let layer = self.find("LAYER", name).map(|own| own[0]);
            // A layer that is off hides its own lines, and one that is frozen also the blocks on it.
            let is_off =
                |layer: Record| Ok(layer.has(1)? || (path.is_some() && layer.number(62, 7.0)? < 0.0));
            if layer.map_or(Ok(false), is_off)? || record.number(60, 0.0)? != 0.0 {
                self.hidden += 1;
                continue;
            }
            let colour = match record.number(62, BY_LAYER)? {
                BY_BLOCK if record.get(420).is_none() => outer.colour,
                BY_LAYER if record.get(420).is_none() => layer.map_or(Ok(BLACK), colour)?,
                _ => colour(record)?,
            };
            let dashes = match record.get(6).filter(|own| !own.eq_ignore_ascii_case(b"bylayer")) {
                Some(own) if own.eq_ignore_ascii_case(b"byblock") => outer.dashes,
                own => self.dashes(own.or(layer.and_then(|layer| layer.get(6))).unwrap_or_default())?,
            };
            let Some(path) = path else {
                self.insert(
                    record,
                    Insertion { layer: name, colour, dashes, depth: outer.depth + 1, ..outer },
                )?;
                continue;
            };
            let degrees = record.from(1001, APPLICATION).map_or(Ok(180.0), |own| own.number(1040, 180.0))?;
            let name = String::from_utf8_lossy(name);
            let group = (name != "0").then(|| self.strokes.group(&name));
            let pen =
                Pen { colour, share: (degrees.abs() / 180.0).min(1.0), dashes, named: by_name(&name), group };
            self.strokes.push(outer.placement * path, pen)?;
        }
        Ok(())
    }

    /// A block, or an array of it.
    fn insert(&mut self, record: Record, own: Insertion<'a>) -> Result<(), ReadError> {
        let name = record.get(2).unwrap_or_default();
        let block = self
            .find("BLOCK", name)
            .ok_or_else(|| record.error(format!("there is no block {}", quoted(name))))?;
        let place = own.placement
            * plane(record)?
            * Affine::translate(point(record, 10)?.to_vec2())
            * Affine::rotate(record.number(50, 0.0)?.to_radians());
        let scale = Affine::scale_non_uniform(record.number(41, 1.0)?, record.number(42, 1.0)?)
            * Affine::translate(-point(block[0], 10)?.to_vec2());
        let (columns, rows) =
            (record.number(70, 1.0)?.max(1.0) as u32, record.number(71, 1.0)?.max(1.0) as u32);
        let (across, up) = (record.number(44, 0.0)?, record.number(45, 0.0)?);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let shift = Affine::translate((f64::from(column) * across, f64::from(row) * up));
            self.draw(block, Insertion { placement: place * shift * scale, ..own })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use flexure_geometry::Assignment;
    use glam::{DVec2, dvec2};

    use super::*;

    fn dxf(entities: &str) -> Result<Lines, ReadError> {
        let text = format!(
            "0 SECTION 2 HEADER 9 $INSUNITS 70 1 0 ENDSEC \
             0 SECTION 2 TABLES 0 LAYER 2 Reds 62 1 0 LAYER 2 Off 62 -5 0 ENDSEC \
             0 SECTION 2 BLOCKS 0 BLOCK 2 Bar 10 1 20 0 0 LINE 8 0 10 1 20 0 11 2 21 0 0 ENDBLK \
             0 BLOCK 2 Loop 0 INSERT 2 Loop 0 ENDBLK 0 ENDSEC 0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF"
        );
        read(text.replace(' ', "\r\n").as_bytes())
    }

    #[test]
    fn each_entity_gives_the_same_red_half_circle() {
        let weights = format!("41 1 41 {0} 41 1 41 {0} 41 1", 0.5_f64.sqrt());
        let ways = [
            "0 ARC 8 REDS 10 3 20 0 40 1 50 0 51 180",
            "0 ARC 62 12 10 -3 20 0 40 1 50 0 51 180 230 -1",
            "0 ELLIPSE 420 16711680 10 3 20 0 11 1 21 0 40 1 41 0 42 3.141592653589793",
            "0 LWPOLYLINE 8 MountainLine 62 3 90 2 10 4 20 0 42 1 10 2 20 0",
            "0 POLYLINE 8 Reds 0 VERTEX 10 2 20 0 42 -1 0 VERTEX 10 4 20 0 0 SEQEND",
            &format!(
                "0 SPLINE 62 1 71 2 40 0 40 0 40 0 40 1 40 1 40 2 40 2 40 2 {weights} \
                      10 4 20 0 10 4 20 1 10 3 20 1 10 2 20 1 10 2 20 0"
            ),
        ];
        for way in ways {
            let Lines { drawing, unit, .. } =
                dxf(&format!("{way} 0 LINE 8 Off 11 9 0 LINE 67 1 11 9")).unwrap();
            let length: f64 = drawing.points.chunks(2).map(|ends| ends[0].distance(ends[1])).sum();
            let is_on =
                |point: &DVec2| (point.distance(dvec2(3.0, 0.0)) - 1.0).abs() < 1e-4 && point.y > -1e-9;
            assert!((length - PI).abs() < 1e-3 && drawing.points.iter().all(is_on), "{way}");
            assert_eq!(
                (drawing.lines[0].role.assignment, unit),
                (Assignment::Mountain, Some(0.0254)),
                "{way}"
            );
        }
    }

    #[test]
    fn a_block_takes_the_place_and_the_layer_of_each_insertion() {
        let drawing = dxf("0 INSERT 8 Valley 2 BAR 10 5 20 5 41 2 50 90 70 2 44 10").unwrap().drawing;
        let due = [[5.0, 5.0], [5.0, 7.0], [5.0, 15.0], [5.0, 17.0]];
        assert!(
            drawing.points.len() == 4
                && drawing.points.iter().zip(due).all(|(a, b)| a.distance(b.into()) < 1e-12)
        );
        assert_eq!(
            (drawing.lines[1].role.assignment, &drawing.groups[..]),
            (Assignment::Valley, &["Valley".into()][..])
        );
    }

    #[test]
    fn faults_name_their_cause() {
        let cases = [
            ("0 LINE 10 0,5", "has a comma"),
            ("0 LINE x 1", "not a group code"),
            ("0 INSERT 2 Loop", "hold themselves"),
            ("0 INSERT 2 None", "no block `None`"),
            ("0 SPLINE 10 0 20 0 40 1", "do not agree"),
            ("0 LINE 8 Off 11 1", "hidden"),
        ];
        for (entities, cause) in cases {
            let message = dxf(entities).unwrap_err().0;
            assert!(message.contains(cause), "{message}");
        }
    }
}
