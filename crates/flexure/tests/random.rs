//! Seeded random scenes, with stiffness ratios up to 1e8 and large steps. Each must converge, or fail with its
//! cause. `SCENES=1000 cargo test --release --test random -- --nocapture` runs more, and prints the counts.

use std::collections::BTreeMap;
use std::time::Instant;

use fastrand::Rng;
use flexure::{Error, Numbers, Results};

struct Dice(Rng);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// From 10^low to 10^high, evenly in the logarithm.
    fn power(&mut self, low: f64, high: f64) -> f64 {
        10.0_f64.powf(self.between(low, high))
    }

    fn vector(&mut self, size: f64) -> [f64; 3] {
        [(); 3].map(|()| self.between(-size, size))
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    fn motion(&mut self) -> String {
        let (step, integrator) = (self.power(-3.0, 0.5), self.one_of(&["tr-bdf2", "implicit-euler"]));
        format!("dynamic = {{ steps = 4, time_step = {step:e}, integrator = '{integrator}' }}")
    }

    fn pattern(&mut self, angle: f64) -> String {
        let (rows, columns) = (self.0.u8(1..4), self.0.u8(2..4));
        let grid = format!("rows = {rows}, columns = {columns}");
        match self.0.u8(..if angle > 0.0 { 2 } else { 6 }) {
            0 => format!("miura = {{ {grid}, angle = {angle:e}, acute = {:e} }}", self.between(40.0, 85.0)),
            1 => format!("waterbomb = {{ {grid}, angle = {:e} }}", angle / 3.0),
            2 => format!("yoshimura = {{ {grid} }}"),
            3 => format!("kresling.sides = {}", rows + 3),
            4 => "resch.rings = 1".into(),
            _ => format!("square-twist.twist = {:e}", self.between(15.0, 45.0)),
        }
    }

    /// A folded sheet that is held by a side, and perhaps lies on the ground.
    fn held_sheet(&mut self, force: f64) -> String {
        let (angle, side) = (self.between(5.0, 70.0), self.one_of(&["-x", "+y"]));
        format!(
            "sheet.{}\ngravity = {:?}\ncontact = {}\n{}\nsupport = [{{ side = '{side}' }}]
             load = [{{ near = {:?}, force = {:?} }}]",
            self.pattern(angle),
            self.vector(10.0),
            self.0.bool(),
            self.one_of(&["", "", "", "obstacle = [{ ground = {} }]"]),
            self.vector(0.2),
            self.vector(force)
        )
    }

    fn springs(&mut self) -> String {
        let (stretch, mass) = (self.power(1.0, 7.0), self.power(-3.0, -1.0));
        let bending = stretch * self.power(-8.0, 0.0);
        let (sheet, motion) = (self.held_sheet(10.0 * mass), self.motion());
        format!(
            "{sheet}\n{motion}\nsheet.springs = {{ mass = {mass:e}, stretch = {stretch:e}, bending = {bending:e} }}"
        )
    }

    fn material(&mut self) -> String {
        // Stretching over bending is 12 (edge / thickness)², so up to 1e8.
        let (young, thickness) = (self.power(7.0, 11.3), self.power(-5.0, -3.3));
        let panels = self.one_of(&["plates", "hinges", "rigid"]);
        format!(
            "sheet.material = {{ young = {young:e}, thickness = {thickness:e} }}\nsheet.panels = '{panels}'"
        )
    }

    fn paper(&mut self) -> String {
        let (motion, force) = (self.motion(), self.power(-4.0, 0.0));
        let analysis =
            [&motion, "static.steps = 1", "static.steps = 3", "modes.count = 3"][self.0.usize(..4)];
        format!("{}\n{}\n{analysis}", self.held_sheet(force), self.material())
    }

    fn fold(&mut self) -> String {
        let (amount, steps) = (self.between(-0.9, 0.9), self.0.u8(1..4));
        let strain = self.one_of(&["", ", strain = 0.005"]);
        format!(
            "sheet.{}\n{}\nfold = {{ amount = {amount:e}, steps = {steps}{strain} }}",
            self.pattern(0.0),
            self.material()
        )
    }

    fn frame(&mut self) -> String {
        let count = self.0.u32(2..8);
        let nodes = Vec::from_iter((0..count).map(|_| self.vector(1.0)));
        let mut beams = Vec::from_iter((1..count).map(|node| [self.0.u32(..node), node]));
        beams.extend(Some([0, count - 1]).filter(|last| self.0.bool() && !beams.contains(last)));
        let youngs = Vec::from_iter(beams.iter().map(|_| self.power(4.0, 12.0)));
        let materials =
            Vec::from_iter(youngs.iter().map(|young| format!("{{ young = {young:e} }}"))).join(", ");
        let (radius, motion) = (self.power(-2.5, -1.0), self.motion());
        // From slight loads to ten times what bends the softest beam by a radian.
        let force = youngs.into_iter().fold(f64::INFINITY, f64::min) * radius.powi(4) * self.power(-3.0, 1.0);
        let analyses = [&motion, "static.steps = 1", "curve.steps = 5", "modes.count = 3", "buckling = {}"];
        format!(
            "frame = {{ nodes = {nodes:?}, beams = {beams:?}, section.circle = {radius:e}, material = [{materials}] }}
             support = [{{ nodes = [0], hold = '{}' }}]\nload = [{{ nodes = [{}], force = {:?} }}]\n{}",
            self.one_of(&["fixed", "fixed", "fixed", "fixed", "hinged"]),
            count - 1,
            self.vector(force),
            analyses[self.0.usize(..5)]
        )
    }

    fn skin(&mut self) -> String {
        let (shape, size) = (self.one_of(&["bar", "elbow", "ring"]), self.power(-3.0, 3.0));
        format!(
            "skin = {{ shape = '{shape}', size = {size:e} }}\nframe.material.young = {:e}\nstatic.steps = 1
             support = [{{ side = '-x' }}, {{ side = '+x', move = {:?}, turn = {:?} }}]",
            self.power(4.0, 12.0),
            self.vector(0.4 * size),
            self.vector(90.0)
        )
    }
}

fn is_finite(results: &Results) -> bool {
    results.arrays().iter().all(|array| match array.numbers().unwrap() {
        Numbers::Reals(reals) => reals.iter().all(|real| real.is_finite()),
        Numbers::Indices(_) => true,
    })
}

/// The kind of scene, and how it ended.
fn outcome(seed: u64) -> (&'static str, &'static str) {
    let (mut dice, begun) = (Dice(Rng::with_seed(seed)), Instant::now());
    let (kind, text) = match seed % 10 {
        0..2 => ("springs", dice.springs()),
        2..4 => ("paper", dice.paper()),
        4..6 => ("fold", dice.fold()),
        6..9 => ("frame", dice.frame()),
        _ => ("skin", dice.skin()),
    };
    let outcome = flexure::run(&text.parse().unwrap_or_else(|error| panic!("{error}")));
    let cause = outcome.as_ref().err().map(Error::to_string).unwrap_or_default();
    if !cause.is_empty() || begun.elapsed().as_secs() > 0 {
        println!("# seed {seed}, {kind}, {:.1?}: {cause}\n{text}\n", begun.elapsed());
    }
    assert!(!cause.contains("NaN"), "seed {seed}");
    let ending = match outcome {
        Ok(results) => {
            assert!(
                is_finite(&results) && results.summary.run.is_some_and(|run| run.converged),
                "seed {seed}"
            );
            "converged"
        }
        Err(Error::Analysis { partial, .. }) => {
            assert!(partial.is_none_or(|results| is_finite(&results)), "seed {seed}");
            let causes = ["mechanism", "unstable", "buckl"];
            causes.into_iter().find(|word| cause.contains(word)).unwrap_or("stopped")
        }
        Err(_) => "refused",
    };
    (kind, ending)
}

#[test]
fn each_converges_or_names_its_cause() {
    let scenes: u64 = std::env::var("SCENES").map_or(30, |count| count.parse().unwrap());
    let (outcomes, mut counts) = (Vec::from_iter((0..scenes).map(outcome)), BTreeMap::new());
    outcomes.iter().for_each(|outcome| *counts.entry(outcome).or_insert(0) += 1);
    println!("{counts:?}");
    assert!(outcomes.iter().filter(|outcome| outcome.1 == "converged").count() as u64 > 3 * scenes / 4);
}

#[test]
fn frames_of_very_unequal_beams_find_their_buckling_loads() {
    assert_eq!([586, 718, 738].map(outcome), [("frame", "converged"); 3]);
}
