//! What an element and a joint share: each has six strains between two nodes, and stresses that go with them.

use glam::{DMat3, DQuat, DVec3};

use crate::dual::{Dual, Vector};

/// Three of turning and then three of moving, along x, y and z; or the stresses that go with them.
pub(crate) type Strains<T> = [T; 6];

/// Where the two nodes are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    /// From the start to the end.
    pub chord: DVec3,
    /// Each end's rotation, as a vector for linear theory and as a quaternion for the exact one.
    pub turns: [DVec3; 2],
    pub orientations: [DQuat; 2],
}

/// Changes of the chord, and small turns of the two ends about the fixed axes.
pub(crate) type Rates<const N: usize> = [[DVec3; N]; 3];

/// An energy of two nodes that no rigid motion of both changes.
pub(crate) trait Law: Copy + Send + Sync {
    /// What is worked out on the way to the strains.
    type Kinematics<const N: usize>;

    fn kinematics<const N: usize>(
        &self,
        ends: &Ends,
        rates: &Rates<N>,
    ) -> (Strains<Dual<N>>, Self::Kinematics<N>);

    /// One strain's energy, its stress, and the rate of that.
    fn response(&self, which: usize, strain: f64) -> [f64; 3];

    /// The energy's gradient under some stresses: the force on the end, whose opposite is on the start, and the couples on
    /// the start and the end.
    fn forces<const N: usize>(
        &self,
        kinematics: &Self::Kinematics<N>,
        stresses: Strains<Dual<N>>,
    ) -> [Vector<N>; 3];

    /// In linear theory, the chord at rest.
    fn fixed_chord(&self) -> Option<DVec3>;

    /// Its mass matrix on the start's position and rotation and then the end's, less what those have as points.
    fn mass(&self) -> [[DMat3; 4]; 4] {
        [[DMat3::ZERO; 4]; 4]
    }

    #[inline(always)]
    fn stresses<const N: usize>(&self, mut strains: Strains<Dual<N>>) -> Strains<Dual<N>> {
        for (which, own) in strains.iter_mut().enumerate() {
            let [_, stress, stiffness] = self.response(which, own.value);
            *own = own.through(stress, stiffness);
        }
        strains
    }

    /// The strains, the energy and its gradient.
    #[inline(always)]
    fn evaluate(&self, ends: &Ends) -> (Strains<f64>, f64, [DVec3; 3]) {
        let (strains, kinematics) = self.kinematics::<0>(ends, &[[]; 3]);
        let energy = (0..6).map(|which| self.response(which, strains[which].value)[0]).sum();
        let forces = self.forces(&kinematics, self.stresses(strains));
        (strains.map(|strain| strain.value), energy, forces.map(|force| force.value()))
    }
}

/// Checks a law's forces, and their rates, against finite differences in a random state near some chord.
#[cfg(test)]
pub(crate) fn assert_derivatives(law: &impl Law, chord: DVec3, random: &mut fastrand::Rng) {
    let moved = |ends: &Ends, [chord, start, end]: [DVec3; 3], by: f64| {
        let turn = |i: usize, turn: DVec3| DQuat::from_scaled_axis(turn * by) * ends.orientations[i];
        let turns = [ends.turns[0] + start * by, ends.turns[1] + end * by];
        Ends { chord: ends.chord + chord * by, turns, orientations: [turn(0, start), turn(1, end)] }
    };
    let mut vectors = || [(); 3].map(|()| DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5);
    let rest = Ends { chord, turns: [DVec3::ZERO; 2], orientations: [DQuat::IDENTITY; 2] };
    let (ends, along) = (moved(&rest, vectors(), 1.5), vectors());
    let (strains, kinematics) = law.kinematics(&ends, &along.map(|rate| [rate]));
    let forces = law.forces(&kinematics, law.stresses(strains));
    let [ahead, behind] = [1e-6, -1e-6].map(|by| law.evaluate(&moved(&ends, along, by)));
    let work: f64 = forces.iter().zip(along).map(|(force, rate)| force.value().dot(rate)).sum();
    assert!((work - (ahead.1 - behind.1) / 2e-6).abs() < 1e-7);
    for (i, force) in forces.iter().enumerate() {
        assert!(force.rate(0).distance((ahead.2[i] - behind.2[i]) / 2e-6) < 1e-7);
    }
}
