//! Writing a flat pattern as DXF of release 12, which every cutter reads.

use std::f64::consts::PI;
use std::io::{self, Write};

use flexure_geometry::Surface;

use super::APPLICATION;
use crate::cutter;

/// The name and the colour for each line's turn.
const LAYERS: [(&str, u8); 5] = [("Mountain", 1), ("Valley", 5), ("Crease", 6), ("Cut", 3), ("Border", 7)];

/// Writes the front of a flat sheet in millimetres, with a layer for each kind of line. With a `perforation`, creases are rows
/// of cuts of that many metres.
pub fn write(mut out: impl Write, surface: &Surface, perforation: Option<f64>) -> io::Result<()> {
    let (lines, sides) = cutter::lines(surface, perforation)?;
    // No value has a space in it.
    let mut put = |pairs: &str| pairs.split(' ').try_for_each(|word| writeln!(out, "{word}"));
    put("0 SECTION 2 HEADER 9 $ACADVER 1 AC1009 9 $INSUNITS 70 4")?;
    put(&format!("9 $EXTMIN 10 0 20 0 30 0 9 $EXTMAX 10 {} 20 {} 30 0 0 ENDSEC", sides.x, sides.y))?;
    put(
        "0 SECTION 2 TABLES 0 TABLE 2 LTYPE 70 1 0 LTYPE 2 CONTINUOUS 70 0 3 Solid 72 65 73 0 40 0 0 ENDTAB",
    )?;
    put(&format!("0 TABLE 2 LAYER 70 {}", LAYERS.len()))?;
    LAYERS
        .iter()
        .try_for_each(|(name, colour)| put(&format!("0 LAYER 2 {name} 70 0 62 {colour} 6 CONTINUOUS")))?;
    put(&format!(
        "0 ENDTAB 0 TABLE 2 APPID 70 1 0 APPID 2 {APPLICATION} 70 0 0 ENDTAB 0 ENDSEC 0 SECTION 2 ENTITIES"
    ))?;
    for line in lines {
        let ([a, b], layer) = (line.ends.map(|end| (end * 1e12).round() / 1e12), LAYERS[line.turn()].0);
        put(&format!("0 LINE 8 {layer} 10 {} 20 {} 30 0 11 {} 21 {} 31 0", a.x, a.y, b.x, b.y))?;
        if let Some(angle) = line.role.magnitude.filter(|&angle| angle < PI) {
            put(&format!("1001 {APPLICATION} 1040 {:.9}", angle.to_degrees()))?;
        }
    }
    put("0 ENDSEC 0 EOF")
}
