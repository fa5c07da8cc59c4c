//! Time steps against closed forms, and checkpoints.

use flexure_solver::{
    Assembly, At, Block, Columns, Drive, Energy, History, Integrator, Layout, Memory, Method, Motion,
    Parameters, Part, Settings, Settling, Spring, Springs, Statics, Stepping, Stop, System, Tangent, Unknown,
};
use glam::{BVec3, DMat3, DVec3};

const METHODS: [Method; 4] = [Method::Auto, Method::LocalGlobal, Method::LBfgs, Method::Newton];

fn stepping(integrator: Integrator, time_step: f64, gravity: DVec3) -> Stepping {
    let solver = Settings { method: Method::Auto, stop: Stop::Tolerance(1e-10) };
    Stepping { integrator, time_step, damping: 0.0, gravity, solver }
}

/// A unit mass at (1, 0, 0), on a spring from the origin.
fn anchored(stiffness: f64, rest_length: f64, held: BVec3) -> Assembly {
    let unknowns = [(DVec3::ZERO, BVec3::TRUE), (DVec3::X, held)].map(|(start, held)| Unknown {
        start,
        mass: 1.0,
        kind: flexure_solver::Kind::Position,
        held,
    });
    let mut assembly = Assembly::default();
    assembly.unknowns.extend(unknowns);
    assembly.add(Springs::new(vec![Spring { ends: [0, 1], stiffness, rest_length }]));
    assembly
}

fn bob(stiffness: f64, rest_length: f64, held: BVec3, stepping: Stepping) -> Motion {
    Motion::new(System::new(anchored(stiffness, rest_length, held)), None, &(), stepping).unwrap()
}

fn after(steps: usize, mut motion: Motion, drive: &dyn Drive) -> Motion {
    for _ in 0..steps {
        motion.step(drive).unwrap();
    }
    motion
}

/// Under a gravity of 10 m/s².
fn energy(motion: &Motion) -> f64 {
    motion.kinetic_energy() + motion.view().state.elastic_energy + 10.0 * motion.view().position(1).z
}

#[test]
fn each_integrator_has_its_order_on_a_damped_oscillator() {
    // x″ + c x′ + k (x − 0.9) = 0, from x = 1 at rest.
    let (k, c) = (25.0, 0.8_f64);
    let frequency = (k - c * c / 4.0).sqrt();
    let due = 0.9 + 0.1 * (-c / 2.0).exp() * (frequency.cos() + c / (2.0 * frequency) * frequency.sin());
    for (integrator, order) in [(Integrator::ImplicitEuler, 1.0), (Integrator::TrBdf2, 2.0)] {
        let [coarse, fine] = [2000, 4000].map(|steps| {
            let stepping = Stepping { damping: c, ..stepping(integrator, 1.0 / steps as f64, DVec3::ZERO) };
            (after(steps, bob(k, 0.9, BVec3::FALSE, stepping), &()).view().position(1).x - due).abs()
        });
        assert!(((coarse / fine).log2() - order).abs() < 0.1, "{integrator:?}: {coarse:e}, {fine:e}");
    }
}

#[test]
fn a_stiff_pendulum_keeps_its_period_and_its_energy() {
    // Released level, it takes 4 K(1/√2) √(L/g) to return.
    let period = 4.0 * 1.854_074_677_301_372 / 10.0_f64.sqrt();
    let swing = |integrator| {
        after(200, bob(1e10, 1.0, BVec3::FALSE, stepping(integrator, period / 200.0, DVec3::Z * -10.0)), &())
    };
    let (second, first) = (swing(Integrator::TrBdf2), swing(Integrator::ImplicitEuler));
    assert!(second.view().position(1).distance(DVec3::X) < 2e-3);
    assert!(energy(&second).abs() < 0.02);
    [&second, &first]
        .into_iter()
        .for_each(|motion| assert!((motion.lost_energy() + energy(motion)).abs() < 1e-9));
    assert!(first.view().position(1).z < -0.1);
}

#[test]
fn tiny_steps_still_feel_the_springs() {
    // Each step moves far less than the tolerance.
    for method in METHODS {
        let solver = Settings { method, ..Settings::default() };
        let stepping = Stepping { solver, ..stepping(Integrator::TrBdf2, 1e-3, DVec3::ZERO) };
        let motion = after(1000, bob(4.0, 0.9, BVec3::FALSE, stepping), &());
        assert!((motion.view().position(1).x - 0.9 - 0.1 * 2.0_f64.cos()).abs() < 1e-5, "{method:?}");
    }
}

/// Pulls the bob along x with 3 N, and holds it 0.6 m up.
struct PullAndLift;

impl Drive for PullAndLift {
    fn forces(&self, _: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        apply(1, DVec3::new(3.0, 0.0, 7.0));
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        apply(1, DVec3::new(9.0, 0.0, 0.6 * time.min(1.0)));
    }
}

#[test]
fn a_slider_settles_where_forces_balance() {
    for method in METHODS {
        let mut stepping = Stepping { damping: 8.0, ..stepping(Integrator::TrBdf2, 0.05, DVec3::ZERO) };
        stepping.solver.method = method;
        let end = after(400, bob(20.0, 1.0, BVec3::new(false, false, true), stepping), &PullAndLift)
            .view()
            .position(1);
        assert_eq!((end.y, end.z), (0.0, 0.6));
        assert!((20.0 * (end.length() - 1.0) * end.x / end.length() - 3.0).abs() < 1e-7, "{method:?}");
    }
}

#[test]
fn a_step_that_is_too_hard_is_subdivided() {
    // Local-global crawls on a stiff pendulum, until the step is short enough for inertia to dominate.
    let solver = Settings { method: Method::LocalGlobal, stop: Stop::Tolerance(1e-8) };
    let stepping = Stepping { solver, ..stepping(Integrator::TrBdf2, 0.4, DVec3::Z * -10.0) };
    let mut motion = bob(1e8, 1.0, BVec3::FALSE, stepping);
    let report = motion.step(&()).unwrap();
    assert!(report.steps > 1 && report.error <= 1e-8);
    assert!(energy(&motion).abs() < 0.02 && motion.view().position(1).z < -0.6);
}

#[test]
fn a_step_that_cannot_converge_fails_and_changes_nothing() {
    let solver = Settings { method: Method::LBfgs, stop: Stop::Tolerance(1e-30) };
    let stepping = Stepping { solver, ..stepping(Integrator::TrBdf2, 0.1, DVec3::new(1.0, 2.0, -10.0)) };
    let mut motion = bob(1e3, 0.7, BVec3::FALSE, stepping);
    let failure = motion.step(&()).unwrap_err();
    assert!(failure.block == 1 && failure.cause == flexure_solver::Breakdown::Stalled);
    assert_eq!((motion.view().position(1), motion.velocity(1), motion.time()), (DVec3::X, DVec3::ZERO, 0.0));
}

/// Counts the whole metres that block 1 has ever been along x, and adds no energy.
struct Odometer(Memory<f64>, usize);

impl Energy for Odometer {
    fn couplings(&self, _: &mut dyn FnMut(u32, u32)) {}

    fn arrange(&mut self, layout: &Layout) {
        self.1 = layout.places[1] as usize;
    }

    fn add_gradient(&self, _: &Part, _: At, _: &mut [Block]) -> f64 {
        0.0
    }

    fn add_hessian(&self, _: &Part, _: At, _: Tangent, _: &mut Columns<DMat3>) {}

    fn follow(&self, x: &[Block], _: &Parameters, history: &mut History) -> bool {
        history[self.0][0] = history[self.0][0].max(x[self.1].vector().x.floor());
        false
    }
}

/// Pulls block 1 along x by a newton for each second.
struct Pull;

impl Drive for Pull {
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        apply(1, time * DVec3::X);
    }

    fn moves(&self, _: f64, _: &mut dyn FnMut(u32, DVec3)) {}
}

#[test]
fn a_checkpoint_restores_the_history() {
    let mut assembly = anchored(1.0, 1.0, BVec3::new(false, true, true));
    let farthest = assembly.history.add([0.0]);
    assembly.add(Odometer(farthest, 0));
    let settling = Settling { tolerance: 1e-9, shift: 0.0, duration: 10.0, linear: false };
    let mut statics = Statics::new(System::new(assembly), None, &Pull, settling).unwrap();
    let reading = |statics: &Statics| statics.view().state.history[farthest][0];
    statics.advance(&Pull, 1.5).unwrap();
    let checkpoint = statics.checkpoint();
    statics.advance(&Pull, 6.5).unwrap();
    assert_eq!(reading(&statics), 7.0);
    statics.restore(checkpoint);
    assert_eq!(reading(&statics), 2.0);
    statics.advance(&Pull, 2.5).unwrap();
    assert_eq!(reading(&statics), 3.0);
}
