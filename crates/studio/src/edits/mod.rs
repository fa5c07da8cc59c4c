//! What the user's gestures mean for a scene. All of it reads the document alone, and none of it a solver's result.

mod creases;
mod drawing;
mod places;
mod renumbering;
mod skeleton;
mod stages;

use std::path::Path;

pub use creases::Setting;
pub use drawing::{Drawing, Stroke};
use flexure::Input;
use flexure::scene::Fold;
pub use places::{Place, Pose};
use toml_edit::Value;

/// The scene that folds a sheet as `flexure fold` does. `source` is the line of TOML that gives the sheet.
pub fn folding(source: &str, amount: f64) -> String {
    format!(
        "version = 1\n\n[sheet]\n{source}\npanels = \"hinges\"\n\n[fold]\namount = {amount:?}\nstrain = {}\n",
        Fold::QUICK_STRAIN
    )
}

/// The scene that fits a waterbomb to a built-in surface or a mesh, and folds it.
pub fn fitting(surface: &str) -> String {
    folding(&format!("design = {{ kind = \"waterbomb\", surface = {} }}", Value::from(surface)), 1.0)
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
