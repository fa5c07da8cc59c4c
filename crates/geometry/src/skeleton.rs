//! Points joined by straight lines.

use glam::DVec3;

use crate::Sets;

/// The layout of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    /// The joints.
    pub nodes: Vec<DVec3>,
    /// The nodes at the start and end of each beam.
    pub beams: Vec<[u32; 2]>,
}

impl Skeleton {
    /// Where a beam starts and ends.
    pub fn ends(&self, beam: usize) -> [DVec3; 2] {
        self.beams[beam].map(|node| self.nodes[node as usize])
    }

    /// From a beam's start to its end.
    pub fn span(&self, beam: usize) -> DVec3 {
        let [start, end] = self.ends(beam);
        end - start
    }

    /// The connected piece that each node is in, and how many pieces there are.
    pub fn pieces(&self) -> (Vec<u32>, usize) {
        let mut sets = Sets::new(self.nodes.len());
        self.beams.iter().for_each(|&[a, b]| _ = sets.join(a, b));
        sets.labels()
    }

    /// How many independent loops the beams form.
    pub fn loops(&self) -> usize {
        self.beams.len() + self.pieces().1 - self.nodes.len()
    }

    /// The beams at each node.
    pub fn beams_at_nodes(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.nodes.len()];
        for (beam, ends) in self.beams.iter().enumerate() {
            ends.iter().for_each(|&node| lists[node as usize].push(beam));
        }
        lists
    }

    /// The longest runs of beams with no branch in them, each as its nodes and its beams in order. A run
    /// that is a whole loop ends at the node that it starts from.
    pub fn chains(&self) -> Vec<(Vec<u32>, Vec<usize>)> {
        let (at, mut taken, mut chains) = (self.beams_at_nodes(), vec![false; self.beams.len()], Vec::new());
        let (passing, ending): (Vec<usize>, Vec<usize>) =
            (0..at.len()).partition(|&node| at[node].len() == 2);
        for start in ending.into_iter().chain(passing) {
            for &first in &at[start] {
                let (mut nodes, mut beams, mut next) = (vec![start as u32], Vec::new(), Some(first));
                while let Some(beam) = next.filter(|&beam| !std::mem::replace(&mut taken[beam], true)) {
                    let node = self.beams[beam][usize::from(self.beams[beam][0] == nodes[nodes.len() - 1])];
                    nodes.push(node);
                    beams.push(beam);
                    next = <[usize; 2]>::try_from(&at[node as usize][..]).ok().map(|[a, b]| a + b - beam);
                }
                chains.extend((!beams.is_empty()).then_some((nodes, beams)));
            }
        }
        chains
    }

    /// Merges the nodes in each set into its leader, and drops the beams and nodes that are then idle.
    pub fn merged(&self, sets: Sets) -> Self {
        let (leaders, mut seen) = (sets.leaders(), std::collections::HashSet::new());
        let beams = self.beams.iter().map(|ends| ends.map(|node| leaders[node as usize]));
        let beams: Vec<[u32; 2]> =
            beams.filter(|&[a, b]| a != b && seen.insert([a.min(b), a.max(b)])).collect();
        let mut kept: Vec<u32> = beams.as_flattened().to_vec();
        kept.sort_unstable();
        kept.dedup();
        Self {
            nodes: kept.iter().map(|&node| self.nodes[node as usize]).collect(),
            beams: beams
                .iter()
                .map(|ends| ends.map(|node| kept.partition_point(|&other| other < node) as u32))
                .collect(),
        }
    }

    /// The same skeleton with nodes at the same place made one, as files of loose lines need.
    pub fn welded(&self) -> Self {
        let mut sets = Sets::new(self.nodes.len());
        (0..)
            .zip(crate::first_at_same_place(&self.nodes))
            .for_each(|(node, first)| _ = sets.join(node, first));
        self.merged(sets)
    }
}
