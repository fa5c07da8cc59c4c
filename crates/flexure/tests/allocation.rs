//! Stepping allocates nothing. This is a test program of its own, because it counts for all threads.

use std::alloc::System;

use flexure::{Scene, Simulation};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn stepping_allocates_nothing() {
    let sheets = [(4, "auto"), (4, "newton"), (4, "l-bfgs"), (4, "local-global"), (40, "auto")].map(
        |(side, method)| {
            format!(
                "contact = {}
             sheet.waterbomb = {{ rows = {side}, columns = {side}, angle = 20 }}
             sheet.springs = {{ mass = 0.1, stretch = 800, bending = 5 }}
             support = [{{ side = '-y', hold = ['y', 'z'], move = [0, 0, 0.1] }}]
             solver.method = '{method}'",
                side < 10
            )
        },
    );
    let frame = "contact = false\nskin = { shape = 'bar', solid = false }\nsupport = [{ side = '-x' }]\nload = [{ side = '+x', couple = [1, 1, 0] }]";
    for model in sheets.iter().map(String::as_str).chain([frame]) {
        let scene: Scene = format!("gravity = [0, 0, -10]\ndynamic = {{}}\n{model}").parse().unwrap();
        rayon::scope(|_| {
            let mut simulation = Simulation::new(&scene).unwrap();
            // The pool's threads allocate as they start.
            rayon::broadcast(|_| rayon::yield_now());
            let region = Region::new(ALLOCATOR);
            (0..3).for_each(|_| assert!(simulation.step().is_ok()));
            assert_eq!((region.change().allocations, region.change().reallocations), (0, 0), "{model}");
        });
    }
}
