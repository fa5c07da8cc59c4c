//! Supports, loads and hands, by what they select. A table's number changes with every edit, and that does not.

use flexure::{DVec3, Spot};
use serde::{Deserialize, Serialize};
use toml_edit::{InlineTable, Value};

use crate::document::{Document, indices, list, parent, table, tidy, vector};

/// What a table selects, as the scene says it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Vertices(Vec<u32>),
    Nodes(Vec<u32>),
    Near(DVec3),
    Box([DVec3; 2]),
    Line([DVec3; 2]),
    Side(String),
    All,
}

/// How far a point has moved since its stage began, and how far it has turned, in degrees.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub moved: DVec3,
    pub turned: DVec3,
}

impl From<Spot> for Place {
    fn from(spot: Spot) -> Self {
        match spot {
            Spot::Vertex(vertex) => Self::Vertices(vec![vertex]),
            Spot::Node(node) => Self::Nodes(vec![node]),
        }
    }
}

impl Place {
    /// The points that it lists.
    pub fn spots(&self) -> Vec<Spot> {
        match self {
            Self::Vertices(own) => own.iter().copied().map(Spot::Vertex).collect(),
            Self::Nodes(own) => own.iter().copied().map(Spot::Node).collect(),
            _ => Vec::new(),
        }
    }

    /// A table that selects it.
    pub fn table(&self) -> InlineTable {
        let entry: (_, Value) = match self {
            Self::Vertices(own) => ("vertices", indices(own.iter().copied())),
            Self::Nodes(own) => ("nodes", indices(own.iter().copied())),
            Self::Near(point) => ("near", vector(*point)),
            Self::Box(corners) => ("box", list(corners.map(vector))),
            Self::Line(ends) => ("line", list(ends.map(vector))),
            Self::Side(side) => ("side", side.into()),
            Self::All => return InlineTable::new(),
        };
        table([entry])
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Vertices(own) if own.len() == 1 => write!(f, "vertex {}", own[0]),
            Self::Nodes(own) if own.len() == 1 => write!(f, "node {}", own[0]),
            Self::Vertices(own) => write!(f, "{} vertices", own.len()),
            Self::Nodes(own) => write!(f, "{} nodes", own.len()),
            Self::Near(point) => write!(f, "the point near {point:.3}"),
            Self::Box(_) => write!(f, "a box"),
            Self::Line(_) => write!(f, "a line"),
            Self::Side(side) => write!(f, "side {side}"),
            Self::All => write!(f, "all of it"),
        }
    }
}

impl Document {
    /// That of a table.
    pub fn place(&self, table: &str) -> Place {
        let key =
            |names: &[&str]| names.iter().map(|name| format!("{table}.{name}")).find(|key| self.has(key));
        let pair = |name| self.points(&key(&[name])?).first_chunk().copied();
        (key(&["vertices", "on.vertex"]).map(|key| Place::Vertices(self.indices(&key))))
            .or_else(|| Some(Place::Nodes(self.indices(&key(&["nodes", "on.node"])?))))
            .or_else(|| self.vector(&key(&["near", "on.near"])?).map(Place::Near))
            .or_else(|| pair("box").map(Place::Box))
            .or_else(|| pair("line").map(Place::Line))
            .or_else(|| Some(Place::Side(self.word(&key(&["side"])?)?.into())))
            .unwrap_or(Place::All)
    }

    /// Makes a table select another.
    pub fn set_place(&mut self, table: &str, place: &Place) {
        let entries = place.table();
        for name in ["vertices", "nodes", "near", "box", "line", "side"] {
            match entries.get(name) {
                Some(value) => self.set(&format!("{table}.{name}"), value.clone()),
                None => _ = self.remove(&format!("{table}.{name}")),
            }
        }
    }

    /// The supports of the last stage, and the hands that never let go.
    pub fn holders(&self) -> Vec<String> {
        let stays = |hand: &String| self.flag(&format!("{hand}.stays")) == Some(true);
        self.acting("support").into_iter().chain(self.acting("hand").into_iter().filter(stays)).collect()
    }

    /// The key of the last stage's `move`, `turn` or `force` at a place.
    pub fn key_at(&self, place: &Place, name: &str) -> Option<String> {
        let tables = self.acting(if name == "force" { "load" } else { "support" });
        let keys = tables.iter().filter(|own| self.place(own) == *place).map(|own| format!("{own}.{name}"));
        keys.rev().find(|key| self.has(key))
    }

    /// Adds a `support` or a `load` to the last stage, and gives its key.
    pub fn add_at(&mut self, kind: &str, place: &Place) -> String {
        let prefix = self.loaded_stage();
        self.push(&format!("{prefix}{kind}"), place.table())
    }

    /// Makes a support `"fixed"` or `"hinged"`, in a pose unless it has one of its own.
    pub fn set_hold(&mut self, support: &str, hold: &str, pose: Pose) {
        self.set(&format!("{support}.hold"), hold);
        for (name, value) in [("move", pose.moved), ("turn", pose.turned)] {
            let key = format!("{support}.{name}");
            if value != DVec3::ZERO && !self.has(&key) {
                self.set(&key, vector(value));
            }
        }
        if hold == "hinged" {
            self.remove(&format!("{support}.turn"));
        }
    }

    /// One for each axis along which a support holds, and zero for the others.
    pub fn held_axes(&self, support: &str) -> DVec3 {
        let listed = self.each(&format!("{support}.hold"));
        let holds = |axis| listed.is_empty() || listed.iter().any(|key| self.word(key) == Some(axis));
        ["x", "y", "z"].map(|axis| f64::from(holds(axis))).into()
    }

    /// Takes a point out of a table's list. A table that lists no other goes.
    pub fn exempt(&mut self, table: &str, spot: Spot) {
        let mut place = self.place(table);
        if let (Place::Vertices(own), Spot::Vertex(lost)) | (Place::Nodes(own), Spot::Node(lost)) =
            (&mut place, spot)
        {
            own.retain(|&index| index != lost);
            if !own.is_empty() {
                return self.set_place(table, &place);
            }
        }
        self.remove(table);
    }

    /// Removes a `force` or a `couple`, and its table if that has no other load.
    pub fn unload(&mut self, key: &str) {
        self.remove(key);
        if !["force", "couple", "pressure"].iter().any(|name| self.has(&format!("{}.{name}", parent(key)))) {
            self.remove(parent(key));
        }
    }

    /// Takes hold of a moving point, and gives the key of the hand's path.
    pub fn grasp(&mut self, point: &Place, time: f64, position: DVec3) -> String {
        let on = match point.spots()[..] {
            [Spot::Vertex(vertex)] => table([("vertex", i64::from(vertex).into())]),
            [Spot::Node(node)] => table([("node", i64::from(node).into())]),
            _ => point.table(),
        };
        let key = self.push(&format!("{}hand", self.last_stage().0), table([("on", on.into())])) + ".path";
        self.add_keyframe(&key, time, position);
        key
    }

    pub fn add_keyframe(&mut self, key: &str, time: f64, value: DVec3) {
        self.push(key, table([("time", tidy(time).into()), ("value", vector(value))]));
    }
}
