//! The built-in scenes: the files under `examples/`.

use crate::{Error, Scene};

/// A built-in scene. It needs no other file.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// Its file's name, less `.toml`.
    pub name: &'static str,
    /// Its file's text.
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../../examples/", $name, ".toml")) }),*]
    };
}

/// All built-in scenes, the simplest first.
pub const EXAMPLES: &[Example] = examples![
    "waterbomb",
    "crane",
    "miura",
    "curved",
    "popup",
    "stages",
    "bistable",
    "kresling",
    "crush",
    "wheel",
    "umbrella",
    "gripper",
    "kirigami",
    "actuator",
    "stent",
    "set",
    "drop",
    "paper",
    "tube",
    "arch",
    "stiff",
    "drape",
    "bar",
    "twist",
    "figure",
    "ring",
    "spiral",
    "portal",
    "truss",
    "linkage",
    "pivot",
    "column"
];

impl Example {
    /// The example of that name.
    pub fn named(name: &str) -> Result<Self, Error> {
        EXAMPLES.iter().find(|example| example.name == name).copied().ok_or_else(|| {
            let names: Vec<&str> = EXAMPLES.iter().map(|example| example.name).collect();
            Error::Input(format!("there is no example `{name}`; choose from {}", names.join(", ")))
        })
    }

    /// What it shows, from the comment on its first line.
    pub fn title(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The scene.
    pub fn scene(&self) -> Result<Scene, Error> {
        self.text.parse()
    }

    /// Writes its text to a new file. An existing file may hold someone's edits, and is never replaced.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        crate::output::write_new(path.as_ref(), self.text.as_bytes()).map_err(Error::writing(path.as_ref()))
    }
}
