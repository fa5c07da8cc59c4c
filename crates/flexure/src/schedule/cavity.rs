//! What fills a sheet in one stage.

use flexure_sheet::{Cavity, Filling};

use super::{Pressure, Schedule, Track};
use crate::model::Sheet;
use crate::numbers::rounded;
use crate::scene::{self, Fault, Keyed};

/// In pascals.
const ATMOSPHERE: f64 = 101_325.0;
/// How many times stiffer a liquid is than a vessel that could only stretch.
const LIQUID: f64 = 1e3;

#[derive(Clone, Debug)]
pub(crate) struct Enclosure {
    pub key: String,
    /// Whether it is the scene's own, and so stays sealed from stage to stage.
    pub is_shared: bool,
    pub cavity: Cavity,
    /// In m³.
    pub added: Track<f64>,
}

impl Schedule {
    /// A pressure that is given is the last of the pressures.
    pub(super) fn add_cavity(
        &mut self,
        Keyed { key, table, shared }: &Keyed<scene::Cavity>,
        sheet: &Sheet,
        carried: bool,
    ) -> Result<(), Fault> {
        let (surface, size) = (&sheet.surface, sheet.bounds().diagonal());
        if surface.junctions().next().is_some() {
            return Err(Fault::new(
                key,
                "three or more faces meet at an edge, so the sheet has no one inside",
            ));
        }
        let stretching =
            sheet.stock.iter().flat_map(|stock| &stock.materials).map(|(own, _)| own.stretching());
        let chamber = table.chamber.unwrap_or(0.0);
        let filling = match table {
            scene::Cavity { pressure: Some(_), .. } => None,
            scene::Cavity { added: Some(_), .. } => Some(Filling::Liquid {
                stiffness: LIQUID * stretching.fold(0.0, f64::max) / (0.3 * size).powi(4),
            }),
            _ => Some(Filling::Gas { air: table.air.unwrap_or(ATMOSPHERE), chamber }),
        };
        let (faces, corners) =
            (sheet.weighted(&Vec::from_iter(0..surface.triangles.len())), sheet.named_surface());
        let cavity = Cavity::new(faces, &surface.positions, corners.positions.len() as u32, filling);
        let (added, is_empty) =
            (self.clock.ramped(table.added.as_ref()), cavity.sealed <= 1e-9 * size.powi(3));
        if is_empty && chamber == 0.0 && matches!(filling, Some(Filling::Gas { .. })) {
            return Err(Fault::new(
                key,
                "the sheet is flat, and holds no air; give the `chamber` that it covers",
            ));
        }
        let mut keyframes = table.added.iter().flat_map(|own| own.keyframes(1.0));
        if !is_empty && keyframes.any(|own| own.value <= -cavity.sealed) {
            let problem = format!("the cavity holds only {} m³; draw less out", rounded(cavity.sealed));
            return Err(Fault::new(format!("{key}.added"), problem));
        }
        self.pressures.extend(table.pressure.iter().map(|timeline| Pressure {
            key: format!("{key}.pressure"),
            triangles: cavity.faces.clone(),
            track: self.clock.applied(timeline, *shared && carried),
        }));
        self.cavity = Some(Enclosure { key: format!("{key}.added"), is_shared: *shared, cavity, added });
        Ok(())
    }
}
