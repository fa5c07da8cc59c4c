//! The order of a scene's analyses.

use flexure::scene::Dynamic;
use toml_edit::InlineTable;

use crate::document::{Document, table};

const ANALYSES: [&str; 6] = ["fold", "static", "dynamic", "curve", "modes", "buckling"];

impl Document {
    /// What the keys of each stage start with; for a scene with no stages, nothing.
    pub fn stages(&self) -> Vec<String> {
        let stages = Vec::from_iter(self.each("stage").into_iter().map(|key| key + "."));
        if stages.is_empty() { vec![String::new()] } else { stages }
    }

    /// The same for the last stage, and its analysis if it has one.
    pub fn last_stage(&self) -> (String, &'static str) {
        let prefix = self.stages().pop().unwrap_or_default();
        let analysis = ANALYSES.into_iter().find(|name| self.has(&format!("{prefix}{name}")));
        (prefix, analysis.unwrap_or_default())
    }

    /// Those of the stages that fold.
    pub fn folds(&self) -> Vec<String> {
        self.stages().into_iter().filter(|prefix| self.has(&format!("{prefix}fold"))).collect()
    }

    /// The last analysis that it runs.
    pub fn analysis(&self) -> &'static str {
        let own = |prefix: &String| ANALYSES.into_iter().find(|name| self.has(&format!("{prefix}{name}")));
        self.stages().iter().rev().find_map(own).unwrap_or_default()
    }

    /// The keys of the tables of one kind: the scene's own, and then each stage's.
    pub fn all(&self, kind: &str) -> Vec<String> {
        let lists = self.each("stage").into_iter().map(|stage| format!("{stage}.{kind}"));
        [kind.into()].into_iter().chain(lists).flat_map(|list| self.each(&list)).collect()
    }

    /// Those of them that act in the last stage.
    pub fn acting(&self, kind: &str) -> Vec<String> {
        let last = self.last_stage().0;
        self.all(kind).into_iter().filter(|key| key.starts_with(kind) || key.starts_with(&last)).collect()
    }

    /// Adds a stage. The scene's own analysis becomes the first.
    pub(super) fn add_stage(&mut self, analysis: &str, options: InlineTable) {
        if let (true, (_, own)) = (self.each("stage").is_empty(), self.last_stage())
            && !own.is_empty()
        {
            let options = self.table(own);
            self.remove(own);
            self.push("stage", table([(own, options.into())]));
        }
        self.push("stage", table([(analysis, options.into())]));
    }

    /// Sets what the last stage does. After a fold that is a stage more, from the folded shape at rest.
    pub fn choose_analysis(&mut self, analysis: &str) {
        let (prefix, own) = self.last_stage();
        if own == analysis {
            return;
        } else if own == "fold" {
            self.add_stage(analysis, InlineTable::new());
            let stages = self.stages();
            return self.set(&format!("{}rest", stages[stages.len() - 2]), true);
        }
        self.remove_all(&prefix, &[if own.is_empty() { "rest" } else { own }, "hand"]);
        let stage = prefix.trim_end_matches('.');
        match analysis {
            "fold" if !self.folds().is_empty() && self.table(stage).is_empty() => _ = self.remove(stage),
            // A stage that only rests does nothing, and keeps its pins and loads for later.
            "fold" if !self.folds().is_empty() => self.set(&format!("{prefix}rest"), true),
            // Beside a stage, the scene's own loads wait in the same way.
            "fold" if stage.is_empty() && self.has("load") => self.add_stage("fold", InlineTable::new()),
            _ => self.set(&format!("{prefix}{analysis}"), InlineTable::new()),
        }
    }

    /// What the keys of a stage in which supports and loads act start with. It adds one after a fold.
    pub fn loaded_stage(&mut self) -> String {
        if matches!(self.last_stage().1, "fold" | "") {
            self.choose_analysis("static");
        }
        self.last_stage().0
    }

    /// Whether the last stage is a loading that may end in another shape than it begins in.
    pub fn is_posed(&self) -> bool {
        let ((last, analysis), stages) = (self.last_stage(), self.stages());
        let moves = |key: &String| self.has(&format!("{key}.move")) || self.has(&format!("{key}.turn"));
        let springs_back = stages.iter().nth_back(1).is_some_and(|own| !self.has(&format!("{own}fold")));
        let acts = ["load", "cord", "obstacle"].iter().any(|kind| !self.acting(kind).is_empty())
            || ["gravity", "cavity", &format!("{last}cavity"), &format!("{last}crease")]
                .iter()
                .any(|key| self.has(key))
            || self.acting("support").iter().any(moves);
        matches!(analysis, "static" | "curve") && (acts || springs_back)
    }

    /// Leaves the mesh to the program, if the sheet has the hinges of a quick fold. Those give a shape, and no forces.
    pub fn ask_for_forces(&mut self) {
        if self.word("sheet.panels") == Some("hinges") && self.folds_quickly() {
            self.remove("sheet.panels");
        }
    }

    /// Whether a fold finds only a shape.
    pub fn folds_quickly(&self) -> bool {
        self.folds().iter().any(|prefix| self.has(&format!("{prefix}fold.strain")))
    }

    /// The seconds in a step of the last stage, as a motion.
    pub fn time_step(&self) -> f64 {
        let key = format!("{}dynamic.time_step", self.last_stage().0);
        self.number(&key).unwrap_or(Dynamic::default().time_step)
    }

    /// Makes that motion last at least this many seconds.
    pub fn prolong(&mut self, seconds: f64) {
        let (key, needed) = (format!("{}dynamic.steps", self.last_stage().0), seconds / self.time_step());
        if needed > self.number(&key).unwrap_or(Dynamic::default().steps as f64) {
            self.set(&key, needed.round() as i64);
        }
    }
}
