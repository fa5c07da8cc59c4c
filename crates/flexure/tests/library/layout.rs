//! The crate's folders import one way.

use std::path::Path;

const ORDER: [&str; 7] = ["scene", "model", "schedule", "simulation", "results", "output", "run"];

fn check(path: &Path, later: &[&str]) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check(&entry.unwrap().path(), later));
    }
    let text = std::fs::read_to_string(path).unwrap();
    for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for module in later {
            assert!(!line.contains(&format!("crate::{module}::")), "{} has `{line}`", path.display());
        }
    }
}

#[test]
fn no_folder_imports_from_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (place, folder) in ORDER[..ORDER.len() - 1].iter().enumerate() {
        check(&source.join(folder), &ORDER[place + 1..]);
    }
}
