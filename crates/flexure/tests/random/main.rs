//! Seeded random scenes. Each must converge, or be named as having no equilibrium to converge to.
//!
//! `SCENES=3000 cargo test --release --test random -- --nocapture` runs more, and prints the counts. With
//! `SCENES_TO=FOLDER`, they are written there instead.

mod scenes;

use std::collections::BTreeMap;
use std::path::PathBuf;

use fastrand::Rng;
use flexure::{Error, Numbers, Results};
use scenes::Dice;

/// The share of a long run's scenes that may stop for any other cause.
const STOPPED: f64 = 0.003;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Converged,
    /// Loads drive a motion that nothing resists.
    Mechanism,
    /// A plate or a support is driven through something.
    Blocked,
    /// A pressure on an open sheet turns it like a windmill, or makes it flutter.
    Circling,
    /// Two supports came to select one vertex, so the scene itself is at fault.
    Contradictory,
    Stopped,
}

/// The kind of scene, and its text.
fn one_stage(seed: u64) -> (&'static str, String) {
    let mut dice = Dice(Rng::with_seed(seed));
    match seed % 10 {
        0..2 => ("springs", dice.springs()),
        2..4 => ("paper", dice.paper()),
        4..6 => ("fold", dice.fold()),
        6..9 => ("frame", dice.frame()),
        _ => ("skin", dice.skin()),
    }
}

fn structure(seed: u64) -> (&'static str, String) {
    ("structure", Dice(Rng::with_seed(seed)).structure())
}

fn two_stages(seed: u64) -> (&'static str, String) {
    ("stages", Dice(Rng::with_seed(seed)).stages())
}

/// The same on a mesh that the program chooses, loosely enough to be quick.
fn adaptive(seed: u64) -> (&'static str, String) {
    let text = two_stages(seed).1;
    let own = |line| if str::starts_with(line, "sheet.panels") { "sheet.accuracy = 0.5" } else { line };
    ("adaptive", Vec::from_iter(text.lines().map(own)).join("\n"))
}

fn run(text: &str) -> Result<Results, Error> {
    flexure::run(&text.parse()?)
}

fn is_finite(results: &Results) -> bool {
    // A fold that finds only a shape has no forces.
    let has_forces = results.steps.iter().all(|step| !step.elastic_energy.is_nan());
    let is_due = |name: &str| {
        has_forces || !["stress", "strain", "moment", "utilisation"].iter().any(|own| name.contains(own))
    };
    results.arrays().iter().filter(|array| is_due(array.name)).all(|array| match array.numbers().unwrap() {
        Numbers::Reals(reals) => reals.iter().all(|real| real.is_finite()),
        Numbers::Indices(_) => true,
    })
}

fn ending(text: &str) -> Ending {
    match run(text) {
        Ok(results) => {
            assert!(is_finite(&results) && results.summary.run.is_some_and(|run| run.converged), "{text}");
            Ending::Converged
        }
        Err(Error::Analysis { message, partial }) => {
            assert!(!message.contains("NaN") && partial.is_none_or(|own| is_finite(&own)), "{text}");
            // Each needs something in the scene that can cause it.
            let causes = [
                ("is a mechanism", "support", Ending::Mechanism),
                ("contact blocks", "move", Ending::Blocked),
                ("keeps it moving round", "pressure", Ending::Circling),
            ];
            if let Some((_, needed, ending)) = causes.into_iter().find(|cause| message.contains(cause.0)) {
                assert!(text.contains(needed), "{message}\n{text}");
                return ending;
            }
            println!("# {message}\n{text}\n");
            Ending::Stopped
        }
        Err(error) if error.to_string().contains("moves it differently") => Ending::Contradictory,
        Err(error) => panic!("{error}\n{text}"),
    }
}

fn check(make: fn(u64) -> (&'static str, String), usual: u64) {
    let (scenes, mut counts) =
        (std::env::var("SCENES").map_or(usual, |own| own.parse().unwrap()), BTreeMap::new());
    for (seed, (kind, text)) in (0..scenes).map(|seed| (seed, make(seed))) {
        match std::env::var_os("SCENES_TO").map(PathBuf::from) {
            Some(folder) => std::fs::write(folder.join(format!("{kind}-{seed}.toml")), text).unwrap(),
            None => *counts.entry((kind, ending(&text))).or_insert(0) += 1,
        }
    }
    println!("{counts:?}");
    let stopped: u32 =
        counts.iter().filter(|(key, _)| key.1 == Ending::Stopped).map(|(_, count)| count).sum();
    let converged: u32 =
        counts.iter().filter(|(key, _)| key.1 == Ending::Converged).map(|(_, count)| count).sum();
    assert!(f64::from(stopped) <= STOPPED * scenes as f64);
    assert!(10 * converged >= 9 * counts.values().sum::<u32>());
}

#[test]
fn jointed_frames_converge_or_have_no_equilibrium() {
    check(structure, 20);
}

#[test]
fn scenes_of_one_stage() {
    check(one_stage, 30);
}

#[test]
fn scenes_of_two_stages() {
    check(two_stages, 30);
}

#[test]
fn scenes_on_meshes_of_the_programs_own() {
    check(adaptive, 4);
}

/// In these, a long step gains energy, and implicit Euler in its place must be halved too.
#[test]
fn long_steps_are_halved_until_they_converge() {
    for seed in [82, 960, 1021] {
        assert_eq!(ending(&one_stage(seed).1), Ending::Converged);
    }
}

/// Just below its buckling load a perfect column stays straight, and just above, it does not.
#[test]
fn columns_of_very_unequal_beams_buckle_at_their_buckling_loads() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let youngs = [(); 3].map(|()| 10.0_f64.powf(6.0 + 6.0 * random.f64()));
        let materials = youngs.map(|young| format!("{{ young = {young:e} }}")).join(", ");
        let column = |force: f64, analysis: &str| {
            run(&format!(
                "frame = {{ nodes = [[0, 0, 0], [0, 0, 1], [0, 0, 2], [0, 0, 3]], beams = [[0, 1], [1, 2], [2, 3]], \
                 section.rectangle = [0.02, 0.03], material = [{materials}] }}
                 support = [{{ nodes = [0] }}]\nload = [{{ nodes = [3], force = [0, 0, {:e}] }}]\n{analysis}",
                -force
            ))
            .unwrap()
        };
        let critical = column(1.0, "buckling = {}").buckling_factors().unwrap()[0];
        let aside = |share: f64| {
            column(share * critical, "static.steps = 1").state(1).unwrap().positions[3].truncate()
        };
        assert!(aside(0.99).length() < 1e-6 && aside(1.01).length() > 0.05, "{youngs:?}");
    }
}
