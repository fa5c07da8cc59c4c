//! What the user's gestures mean for a scene.

use std::path::Path;

use flexure::scene::Fold;
use flexure::{DVec3, Input, Spot};
use toml_edit::{InlineTable, Item, Value};

use crate::document::{Document, indices, list, table, tidy, vector};

pub const ANALYSES: [&str; 6] = ["fold", "static", "dynamic", "curve", "modes", "buckling"];

/// The scene that folds a sheet as `flexure fold` does. `source` is the line of TOML that gives the sheet.
pub fn folding(source: &str, amount: f64) -> String {
    format!(
        "version = 1\n\n[sheet]\n{source}\npanels = \"hinges\"\n\n[fold]\namount = {amount:?}\nstrain = {}\n",
        Fold::QUICK_STRAIN
    )
}

/// A scene to start from with a pattern, a mesh or a skeleton; none for a file of another kind.
pub fn scene_around(file: &Path) -> Option<String> {
    let source = format!("file = {}", Value::from(&*file.to_string_lossy()));
    match Input::of(file)? {
        Input::Pattern => Some(folding(&source, 1.0)),
        Input::Mesh => Some(format!("version = 1\n\n[skin]\n{source}\n\n[static]\n")),
        Input::Skeleton => {
            Some(format!("version = 1\n\n[frame]\n{source}\nsection = {{ circle = 0.01 }}\n\n[static]\n"))
        }
        Input::Scene => None,
    }
}

fn selecting(spot: Spot) -> (&'static str, Value) {
    match spot {
        Spot::Vertex(vertex) => ("vertices", indices([vertex])),
        Spot::Node(node) => ("nodes", indices([node])),
    }
}

/// The table that a key is in.
pub fn parent(key: &str) -> &str {
    key.rsplit_once('.').map_or("", |(parent, _)| parent)
}

impl Document {
    /// What the keys of each stage start with; for a scene with no stages, nothing.
    pub fn stages(&self) -> Vec<String> {
        let stages = Vec::from_iter(self.each("stage").into_iter().map(|key| key + "."));
        if stages.is_empty() { vec![String::new()] } else { stages }
    }

    /// The same for the last stage, and its analysis.
    pub fn last_stage(&self) -> (String, &'static str) {
        let prefix = self.stages().pop().unwrap_or_default();
        let analysis = ANALYSES.into_iter().find(|name| self.has(&format!("{prefix}{name}")));
        (prefix, analysis.unwrap_or_default())
    }

    /// Those of the stages that fold.
    pub fn folds(&self) -> Vec<String> {
        self.stages().into_iter().filter(|prefix| self.has(&format!("{prefix}fold"))).collect()
    }

    /// Adds a stage, and gives what its keys start with. The scene's own analysis becomes the first.
    fn add_stage(&mut self, analysis: &str, options: InlineTable) -> String {
        if let (true, (_, own)) = (self.each("stage").is_empty(), self.last_stage())
            && let Some(Ok(options)) = self.remove(own).map(Item::into_value)
        {
            let mut options = options;
            options.decor_mut().clear();
            self.push("stage", table([(own, options)]));
        }
        self.push("stage", table([(analysis, options.into())])) + "."
    }

    /// Sets what the last stage does. After a fold that is a stage more, from the folded shape at rest.
    pub fn choose_analysis(&mut self, analysis: &str) {
        match self.last_stage() {
            (_, own) if own == analysis => {}
            (_, "fold") => {
                self.add_stage(analysis, InlineTable::new());
                let stages = self.stages();
                self.set(&format!("{}rest", stages[stages.len() - 2]), true);
            }
            (prefix, _) if analysis == "fold" && !self.folds().is_empty() => {
                _ = self.remove(prefix.trim_end_matches('.'))
            }
            (prefix, own) => {
                self.remove(&format!("{prefix}{own}"));
                self.remove(&format!("{prefix}hand"));
                self.set(&format!("{prefix}{analysis}"), InlineTable::new());
            }
        }
    }

    /// The keys of a stage in which supports and loads act, which it adds after a fold.
    fn loaded_stage(&mut self) -> String {
        if matches!(self.last_stage().1, "fold" | "") {
            self.choose_analysis("static");
        }
        self.last_stage().0
    }

    /// Holds a point `moved` from where the last stage begins, and gives the support's key.
    pub fn hold(&mut self, spot: Spot, hold: &str, moved: DVec3) -> String {
        let (was_fold, prefix) = (self.last_stage().1 == "fold", self.loaded_stage());
        let key = self.push(&format!("{prefix}support"), table([selecting(spot), ("hold", hold.into())]));
        if !was_fold && moved != DVec3::ZERO && matches!(self.last_stage().1, "static" | "curve") {
            self.set(&format!("{key}.move"), vector(moved));
        }
        key
    }

    /// Adds a `force` or a `couple`.
    pub fn load(&mut self, spot: Spot, kind: &str, value: DVec3) {
        let prefix = self.loaded_stage();
        self.push(&format!("{prefix}load"), table([selecting(spot), (kind, vector(value))]));
    }

    /// Takes hold of a moving point, and gives the key of the hand's path.
    pub fn grasp(&mut self, spot: Spot, time: f64, position: DVec3) -> String {
        let on = match spot {
            Spot::Vertex(vertex) => table([("vertex", i64::from(vertex).into())]),
            Spot::Node(node) => table([("node", i64::from(node).into())]),
        };
        let key = self.push(&format!("{}hand", self.last_stage().0), table([("on", on.into())])) + ".path";
        self.add_keyframe(&key, time, position);
        key
    }

    pub fn add_keyframe(&mut self, key: &str, time: f64, value: DVec3) {
        self.push(key, table([("time", tidy(time).into()), ("value", vector(value))]));
    }

    /// The table in a list of creases that is about exactly these edges, made if there is none.
    fn creases(&mut self, key: &str, edges: &[[u32; 2]]) -> String {
        self.find_creases(key, edges).unwrap_or_else(|| {
            self.push(key, table([("edges", list(edges.iter().map(|&ends| indices(ends))))]))
        })
    }

    fn find_creases(&self, key: &str, edges: &[[u32; 2]]) -> Option<String> {
        let wanted = Vec::from_iter(edges.as_flattened().iter().map(|&end| f64::from(end)));
        self.each(key).into_iter().rfind(|table| self.numbers(&format!("{table}.edges")) == wanted)
    }

    /// What the last table that lists an edge sets a key of it to.
    pub fn of_crease(&self, list: &str, edge: [u32; 2], name: &str) -> Option<f64> {
        let lists = |table: &String| {
            self.numbers(&format!("{table}.edges")).as_chunks().0.contains(&edge.map(f64::from))
        };
        self.each(list)
            .into_iter()
            .rev()
            .filter(lists)
            .find_map(|table| self.number(&format!("{table}.{name}")))
    }

    /// Sets the `angle` or the `stiffness` of some creases, in a table that comes last and so overrides others.
    pub fn set_creases(&mut self, edges: &[[u32; 2]], name: &str, value: f64) {
        let is_last = |key: &String| self.each("crease").last() == Some(key);
        let key = match self.find_creases("crease", edges) {
            Some(key) if !is_last(&key) => {
                let own =
                    self.remove(&key).and_then(|item| item.into_value().ok()?.as_inline_table().cloned());
                self.push("crease", own.unwrap_or_default())
            }
            _ => self.creases("crease", edges),
        };
        self.set(&format!("{key}.{name}"), tidy(value));
    }

    /// The fold, from 0, in which a crease starts to move.
    pub fn stage_of(&self, edge: [u32; 2]) -> usize {
        self.folds()
            .iter()
            .take_while(|prefix| self.of_crease(&format!("{prefix}crease"), edge, "amount") == Some(0.0))
            .count()
    }

    /// Makes some creases wait until a fold, which may be one more than there are.
    pub fn set_stage(&mut self, edges: &[[u32; 2]], stage: usize) {
        if let (Some(last), true) = (self.folds().last(), stage == self.folds().len()) {
            let key = format!("{last}fold");
            self.set(&format!("{key}.amount"), self.number(&format!("{key}.amount")).unwrap_or(1.0));
            let options =
                self.get(&key).cloned().and_then(|item| item.into_value().ok()?.as_inline_table().cloned());
            self.add_stage("fold", options.unwrap_or_default());
        }
        for (nth, prefix) in self.folds().into_iter().enumerate() {
            let key = format!("{prefix}crease");
            for table in self
                .each(&key)
                .into_iter()
                .rev()
                .filter(|table| self.number(&format!("{table}.amount")) == Some(0.0))
                .collect::<Vec<_>>()
            {
                let listed = self.numbers(&format!("{table}.edges"));
                let others = Vec::from_iter(
                    listed
                        .as_chunks::<2>()
                        .0
                        .iter()
                        .map(|ends| ends.map(|end| end as u32))
                        .filter(|ends| !edges.contains(ends)),
                );
                match (listed.is_empty(), others.is_empty()) {
                    (true, _) => {}
                    (false, true) => _ = self.remove(&table),
                    (false, false) => {
                        self.set(&format!("{table}.edges"), list(others.into_iter().map(indices)))
                    }
                }
            }
            if nth < stage {
                let table = self.creases(&key, edges);
                self.set(&format!("{table}.amount"), 0.0);
            }
        }
    }

    /// Lists a skeleton in the scene, so that its nodes keep their numbers. Each beam comes with the one that it
    /// takes its section and material from.
    pub fn set_skeleton(&mut self, nodes: &[DVec3], beams: &[([u32; 2], usize)]) {
        ["frame.file", "frame.detail", "frame.vertices"].iter().for_each(|key| _ = self.remove(key));
        self.set("frame.nodes", list(nodes.iter().map(|&node| vector(node))));
        self.set("frame.beams", list(beams.iter().map(|&(ends, _)| indices(ends))));
        for key in ["frame.section", "frame.material", "frame.up"] {
            let own = |&(_, like): &(_, usize)| {
                self.get(&format!("{key}.{like}"))?
                    .clone()
                    .into_value()
                    .ok()
                    .filter(|value| value.is_array() || value.is_inline_table())
            };
            if let Some(each) = beams.iter().map(own).collect::<Option<Vec<_>>>() {
                self.set(key, list(each));
            }
        }
    }

    /// Follows the removal of a node: tables lose it, and later nodes move up.
    pub fn forget_node(&mut self, node: u32) {
        let prefixes = self.stages().into_iter().filter(|prefix| !prefix.is_empty()).chain([String::new()]);
        let lists =
            Vec::from_iter(prefixes.flat_map(|prefix| {
                ["support", "load", "cord", "hand"].map(|name| format!("{prefix}{name}"))
            }));
        let renumbered =
            |other: f64| (other as u32 != node).then(|| other as u32 - u32::from(other as u32 > node));
        for table in lists.iter().flat_map(|key| self.each(key)).rev().collect::<Vec<_>>() {
            let points = self.each(&format!("{table}.through")).into_iter().chain([format!("{table}.on")]);
            let mut is_lost = false;
            for key in points
                .map(|point| point + ".node")
                .chain([format!("{table}.nodes")])
                .filter(|key| self.has(key))
                .collect::<Vec<_>>()
            {
                match Vec::from_iter(self.numbers(&key).into_iter().filter_map(renumbered))[..] {
                    [] => is_lost = true,
                    [only] if key.ends_with("node") => self.set(&key, i64::from(only)),
                    ref left => self.set(&key, indices(left.iter().copied())),
                }
            }
            if is_lost {
                self.remove(&table);
            }
        }
    }
}
