//! Disjoint sets of indices, and the set that some links reach.

/// Indices grouped into sets, each led by its lowest member.
#[derive(Clone, Debug)]
pub struct Sets(Vec<u32>);

impl Sets {
    /// Each index on its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The lowest member of an index's set.
    pub fn leader(&mut self, mut index: u32) -> u32 {
        while self.0[index as usize] != index {
            self.0[index as usize] = self.0[self.0[index as usize] as usize];
            index = self.0[index as usize];
        }
        index
    }

    /// Merges two indices' sets. Returns false if they were one already.
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// The leader of every index.
    pub fn leaders(mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|index| self.leader(index)).collect()
    }

    /// Numbers the sets in the order of their leaders. Gives each index's set, and how many there are.
    pub fn labels(mut self) -> (Vec<u32>, usize) {
        // An index points to a lower one, which has its label by then.
        let mut count = 0;
        for index in 0..self.0.len() {
            let parent = self.0[index] as usize;
            self.0[index] = if parent == index { count } else { self.0[parent] };
            count += u32::from(parent == index);
        }
        (self.0, count as usize)
    }
}

/// For each of `count` things, whether it is `pending` or can be reached from those. `links` go one way, from the
/// first of a pair to the second.
pub fn reached(count: usize, mut links: Vec<[u32; 2]>, mut pending: Vec<u32>) -> Vec<bool> {
    links.sort_unstable();
    let mut is_reached = vec![false; count];
    while let Some(own) = pending.pop() {
        if !std::mem::replace(&mut is_reached[own as usize], true) {
            let from_here = links[links.partition_point(|link| link[0] < own)..].iter();
            pending.extend(from_here.take_while(|link| link[0] == own).map(|link| link[1]));
        }
    }
    is_reached
}
