//! The directions, angles, stiffnesses and stages of creases.

use flexure::scene::{Crease, Timeline};
use flexure::{Assignment, Results, Scene};

use super::renumbering::edges_between;
use crate::document::{Document, indices, list, table, tidy};

/// In degrees. It is as good as flat, and unlike zero it keeps a crease's direction.
const LEAST_ANGLE: f64 = 1e-3;
/// Likewise for a share that keeps the ratios between amounts.
const LEAST_AMOUNT: f64 = 1e-3;

/// What a scene makes of a crease.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Its full fold in degrees, if it has a direction.
    pub angle: Option<f64>,
    /// In N·m per radian per metre, unless it has springs alone.
    pub stiffness: Option<f64>,
    /// The fold, from 0, in which it starts to move.
    pub stage: Option<usize>,
}

impl Setting {
    pub fn is_free(&self) -> bool {
        self.angle.is_none() || self.stiffness == Some(0.0)
    }
}

/// One for each of the sheet's edges.
pub(super) fn settings(scene: &Scene, sheet: &Results) -> Vec<Setting> {
    let given = |edge: &flexure::Edge| Setting {
        angle: (edge.role.assignment.sign() != 0.0).then(|| edge.role.full_angle().to_degrees()),
        stiffness: sheet.crease_stiffness(),
        stage: None,
    };
    let mut all = Vec::from_iter(sheet.sheet().iter().flat_map(|own| &own.edges).map(given));
    for table in &scene.creases {
        for edge in sheet.selected_creases(table) {
            let own = &mut all[edge];
            (own.angle, own.stiffness) = (table.angle.or(own.angle), table.stiffness.or(own.stiffness));
        }
    }
    let stages = scene.stages.iter().map(|stage| (stage.fold, &stage.creases[..]));
    let folds = [(scene.fold, &[][..])].into_iter().chain(stages).filter_map(|own| own.0.zip(Some(own.1)));
    for (nth, (fold, own)) in folds.enumerate() {
        let tables = scene.creases.iter().filter(|_| nth == 0).chain(own).filter(|own| own.amount.is_some());
        let usual = fold.amount.is_some() || tables.clone().next().is_none();
        let mut moves = vec![usual; all.len()];
        for table @ Crease { amount, .. } in tables {
            let is_held = matches!(amount, Some(Timeline::Single(0.0)));
            sheet.selected_creases(table).into_iter().for_each(|edge| moves[edge] = !is_held);
        }
        all.iter_mut().zip(moves).for_each(|(own, moves)| own.stage = own.stage.or(moves.then_some(nth)));
    }
    all
}

impl Document {
    /// Of the creases between some pairs of vertices. None if the scene is at fault, or lacks any of them.
    pub fn settings(&self, edges: &[[u32; 2]]) -> Option<Vec<Setting>> {
        let (scene, sheet) = (self.scene().ok()?, self.outline()?);
        let all = settings(&scene, &sheet);
        let edge = |ends| sheet.sheet()?.find_edge(ends).or_else(|| edges_between(&sheet, ends, true).pop());
        edges.iter().map(|&ends| Some(all[edge(ends)?])).collect()
    }

    /// The last table in a list of creases, if it is about exactly these edges; or else a new one. It takes over any
    /// earlier that is, and so outranks all others.
    fn crease_table(&mut self, key: &str, edges: &[[u32; 2]]) -> String {
        let tables = self.each(key);
        let own = tables.iter().rfind(|own| self.indices(&format!("{own}.edges")) == edges.as_flattened());
        match own {
            Some(own) if tables.last() == Some(own) => own.clone(),
            Some(own) => {
                let moved = self.table(own);
                self.remove(own);
                self.push(key, moved)
            }
            None => self.push(key, table([("edges", list(edges.iter().copied().map(indices)))])),
        }
    }

    /// Sets the `angle` or the `stiffness` of some creases.
    pub fn set_creases(&mut self, edges: &[[u32; 2]], name: &str, value: f64) {
        if !edges.is_empty() {
            let key = self.crease_table("crease", edges);
            self.set(&format!("{key}.{name}"), tidy(value));
        }
    }

    /// Gives each of some creases the angle that a function makes of its own, if that gives any.
    fn set_angles(&mut self, edges: &[[u32; 2]], angle: impl Fn(Option<f64>) -> Option<f64>) {
        let settings = self.settings(edges).unwrap_or_default().into_iter().zip(edges);
        let mut new =
            Vec::from_iter(settings.filter_map(|(own, &ends)| Some((tidy(angle(own.angle)?), ends))));
        new.sort_by(|a, b| a.0.total_cmp(&b.0));
        for alike in new.chunk_by(|a, b| a.0 == b.0) {
            self.set_creases(&Vec::from_iter(alike.iter().map(|own| own.1)), "angle", alike[0].0);
        }
    }

    /// Sets how many degrees some creases fold, each in its own direction.
    pub fn set_size(&mut self, edges: &[[u32; 2]], degrees: f64) {
        self.set_angles(edges, |own| Some(degrees.clamp(LEAST_ANGLE, 180.0).copysign(own?)));
    }

    /// Makes some creases mountains, valleys or free hinges. Each keeps its own angle.
    pub fn set_direction(&mut self, edges: &[[u32; 2]], direction: Assignment) {
        if direction == Assignment::Unassigned {
            return self.set_creases(edges, "stiffness", 0.0);
        }
        let settings = self.settings(edges).unwrap_or_default().into_iter().zip(edges);
        let freed = Vec::from_iter(settings.filter(|own| own.0.stiffness == Some(0.0)).map(|own| *own.1));
        let stiffness = self.outline().and_then(|sheet| sheet.crease_stiffness());
        stiffness.into_iter().for_each(|stiffness| self.set_creases(&freed, "stiffness", stiffness));
        self.set_angles(edges, |own| Some(own.map_or(180.0, f64::abs).max(LEAST_ANGLE) * direction.sign()));
    }

    /// The keys of the amounts that a fold gives to some creases alone.
    fn own_amounts(&self, prefix: &str) -> Vec<String> {
        let is_first = self.stages().first().is_some_and(|first| first == prefix);
        let shared = if is_first && !prefix.is_empty() { self.each("crease") } else { Vec::new() };
        let tables = shared.into_iter().chain(self.each(&format!("{prefix}crease")));
        tables.map(|table| table + ".amount").filter(|key| self.has(key)).collect()
    }

    /// The amount that a fold gives to all others, unless it leaves them.
    fn common_amount(&self, prefix: &str) -> Option<f64> {
        self.number(&format!("{prefix}fold.amount")).or(self.own_amounts(prefix).is_empty().then_some(1.0))
    }

    /// Each key that makes creases fold, and its amount.
    pub fn amounts(&self) -> Vec<(String, f64)> {
        let of_fold = |prefix: String| {
            let own = self
                .own_amounts(&prefix)
                .into_iter()
                .filter_map(|key| Some((key.clone(), self.number(&key)?)));
            let common = self.common_amount(&prefix).map(|amount| (format!("{prefix}fold.amount"), amount));
            own.filter(|own| own.1 != 0.0).chain(common)
        };
        self.folds().into_iter().flat_map(of_fold).collect()
    }

    /// The largest of those.
    pub fn amount(&self) -> Option<f64> {
        self.amounts().into_iter().map(|own| own.1).max_by(|a, b| a.abs().total_cmp(&b.abs()))
    }

    /// Sets that, and the others in proportion.
    pub fn set_amount(&mut self, amount: f64) {
        let (all, largest) = (self.amounts(), self.amount().unwrap_or(1.0));
        let may_vanish = all.iter().all(|(key, own)| key.ends_with("fold.amount") && *own == largest);
        let amount = if may_vanish || amount != 0.0 { amount } else { LEAST_AMOUNT };
        for (key, own) in all {
            self.set(&key, tidy(if own == largest { amount } else { amount * own / largest }));
        }
    }

    /// Makes some creases wait until a fold, which may be one more than there are.
    pub fn set_stage(&mut self, edges: &[[u32; 2]], stage: usize) {
        let amount = self.amount().unwrap_or(1.0);
        if let (Some(last), true) = (self.folds().last(), stage == self.folds().len()) {
            self.add_stage("fold", self.table(&format!("{last}fold")));
            // Where each fold moves only its own creases, so does this.
            if self.common_amount(last).is_none() {
                let table = self.crease_table(&format!("{}crease", self.last_stage().0), edges);
                self.set(&format!("{table}.amount"), amount);
            }
        }
        for (nth, prefix) in self.folds().into_iter().enumerate() {
            let (common, key) = (self.common_amount(&prefix), format!("{prefix}crease"));
            for table in self.each(&key).into_iter().rev() {
                let listed = self.indices(&format!("{table}.edges"));
                let others = Vec::from_iter(listed.as_chunks().0.iter().filter(|ends| !edges.contains(ends)));
                match (2 * others.len() < listed.len() && self.table(&table).len() == 2, &others[..]) {
                    (true, []) if self.has(&format!("{table}.amount")) => _ = self.remove(&table),
                    (true, _) if self.has(&format!("{table}.amount")) => {
                        self.set(&format!("{table}.edges"), list(others.into_iter().copied().map(indices)))
                    }
                    _ => {}
                }
            }
            // A fold with no amount at all would move every crease.
            let is_needed =
                nth < stage || (common.is_none() && (nth == stage || self.own_amounts(&prefix).is_empty()));
            if is_needed {
                let table = self.crease_table(&key, edges);
                self.set(&format!("{table}.amount"), if nth < stage { 0.0 } else { amount });
                common.into_iter().for_each(|common| self.set(&format!("{prefix}fold.amount"), common));
            }
        }
    }
}
