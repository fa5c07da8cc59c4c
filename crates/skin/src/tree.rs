//! A skeleton seen from a root.

use std::collections::VecDeque;

use flexure_geometry::Skeleton;
use glam::DVec3;

/// A skeleton's beams, each led outward. Every further piece has a root of its own.
#[derive(Clone, Debug)]
pub struct Tree {
    /// That of the first piece.
    pub root: u32,
    /// All beams, each after the one that leads to it.
    pub order: Vec<usize>,
    /// Each beam's inner node, and its outer.
    pub ends: Vec<[u32; 2]>,
    /// The beams that lead to each node. Any but the first closes a loop.
    pub(crate) incoming: Vec<Vec<usize>>,
    pub(crate) outgoing: Vec<Vec<usize>>,
}

impl Tree {
    /// From one of its nodes.
    pub fn new(skeleton: &Skeleton, root: u32) -> Self {
        let (at, lists) = (skeleton.beams_at_nodes(), vec![Vec::new(); skeleton.nodes.len()]);
        let mut tree = Self {
            root,
            order: Vec::new(),
            ends: skeleton.beams.clone(),
            incoming: lists.clone(),
            outgoing: lists,
        };
        let mut is_taken = vec![false; skeleton.beams.len()];
        for start in std::iter::once(root).chain(0..at.len() as u32) {
            let mut pending = VecDeque::from([start]);
            while let Some(node) = pending.pop_front() {
                for &beam in
                    at[node as usize].iter().filter(|&&beam| !std::mem::replace(&mut is_taken[beam], true))
                {
                    let other = skeleton.beams[beam][usize::from(skeleton.beams[beam][0] == node)];
                    tree.ends[beam] = [node, other];
                    tree.order.push(beam);
                    tree.outgoing[node as usize].push(beam);
                    tree.incoming[other as usize].push(beam);
                    pending.push_back(other);
                }
            }
        }
        tree
    }

    /// From the fork that is nearest to its middle, or else from its first node.
    pub fn central(skeleton: &Skeleton) -> Self {
        let beams = (0..skeleton.beams.len()).map(|beam| (skeleton.ends(beam), skeleton.span(beam).length()));
        let middle = beams.clone().map(|([a, b], length)| a.midpoint(b) * length).sum::<DVec3>()
            / beams.map(|own| own.1).sum::<f64>();
        let (at, gap) = (skeleton.beams_at_nodes(), |&node: &usize| skeleton.nodes[node].distance(middle));
        let fork = (0..at.len()).filter(|&node| at[node].len() > 2).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        Self::new(skeleton, fork.unwrap_or(0) as u32)
    }

    /// The beam that leads to one.
    pub fn parent(&self, beam: usize) -> Option<usize> {
        self.incoming[self.ends[beam][0] as usize].first().copied()
    }

    /// The runs of beams from a root or a fork to the next fork or a tip, each after the one that leads to it.
    pub(crate) fn runs(&self) -> Vec<Vec<usize>> {
        let next = |&beam: &usize| {
            let node = self.ends[beam][1] as usize;
            (self.incoming[node].len() == 1 && self.outgoing[node].len() == 1).then(|| self.outgoing[node][0])
        };
        let firsts =
            self.order.iter().filter(|&&beam| self.parent(beam).is_none_or(|parent| next(&parent).is_none()));
        firsts.map(|&first| std::iter::successors(Some(first), next).collect()).collect()
    }
}
