//! A union-find (disjoint-set) structure.

/// The members are the numbers from 0. A set is identified by its smallest member.
pub struct Partition(Vec<usize>);

impl Partition {
    pub fn new(members: usize) -> Self {
        Self((0..members).collect())
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// Each set in rising order, and the sets by their first members.
    pub fn into_sets(mut self) -> Vec<Vec<usize>> {
        let mut positions = vec![0; self.0.len()];
        let mut sets: Vec<Vec<usize>> = Vec::new();
        for member in 0..self.0.len() {
            match self.root(member) {
                root if root == member => {
                    positions[root] = sets.len();
                    sets.push(vec![member]);
                }
                root => sets[positions[root]].push(member),
            }
        }
        sets
    }
}
