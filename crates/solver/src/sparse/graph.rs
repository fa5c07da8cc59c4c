//! Which blocks share an energy.

/// An undirected graph as adjacency lists. A pair may be listed more than once.
pub(crate) struct Graph {
    starts: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// `pairs` is called twice, and must list the same pairs each time.
    pub fn new(count: usize, pairs: impl Fn(&mut dyn FnMut(u32, u32))) -> Self {
        let mut starts = vec![0; count + 1];
        pairs(&mut |a, b| {
            starts[a as usize] += 1;
            starts[b as usize] += 1;
        });
        for i in 0..count {
            starts[i + 1] += starts[i];
        }
        // Filling each list from its end leaves `starts` at the lists' beginnings.
        let mut neighbours = vec![0; starts[count]];
        pairs(&mut |a, b| {
            for (from, to) in [(a, b), (b, a)] {
                starts[from as usize] -= 1;
                neighbours[starts[from as usize]] = to;
            }
        });
        Self { starts, neighbours }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn neighbours(&self, vertex: u32) -> &[u32] {
        &self.neighbours[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }

    /// The graph on `members`. `renumber` gives a vertex's place among them, or a number past their
    /// end for one that is left out.
    pub fn restricted(&self, members: &[u32], renumber: impl Fn(u32) -> u32) -> Self {
        let most: usize = members.iter().map(|&v| self.neighbours(v).len()).sum();
        let (mut starts, mut neighbours) = (Vec::with_capacity(members.len() + 1), vec![0; most + 1]);
        let mut filled = 0;
        for &member in members {
            starts.push(filled);
            for &other in self.neighbours(member) {
                neighbours[filled] = renumber(other);
                filled += usize::from((neighbours[filled] as usize) < members.len());
            }
        }
        starts.push(filled);
        Self { starts, neighbours }
    }

    /// Steps from `source` to each vertex. Each further component starts two steps past the last,
    /// so an empty level lies between them.
    pub fn distances(&self, source: u32) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.len()];
        let mut queue = vec![0; self.len() + 1];
        let (mut head, mut tail, mut level) = (0, 0, 0);
        for seed in std::iter::once(source).chain(0..self.len() as u32) {
            if distances[seed as usize] != u32::MAX {
                continue;
            }
            (distances[seed as usize], queue[tail]) = (level, seed);
            tail += 1;
            while head < tail {
                let vertex = queue[head];
                head += 1;
                level = distances[vertex as usize] + 1;
                // Without branches: whether a neighbour is new cannot be predicted.
                for &next in self.neighbours(vertex) {
                    let known = distances[next as usize];
                    queue[tail] = next;
                    tail += usize::from(known == u32::MAX);
                    distances[next as usize] = known.min(level);
                }
            }
            level += 1;
        }
        distances
    }
}
