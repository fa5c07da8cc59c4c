//! Counting a formula's solutions: branching, with the rest split into independent components whose counts are
//! remembered (Sang et al. 2004).

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::formula::{Clause, Formula, Literal};

/// A group with fewer solutions than this is counted by listing them.
const FEW: usize = 32;
/// Branches within branches, at most. A thread's stack holds them with room to spare.
const DEEPEST: usize = 1000;
/// The numbers in the keys of remembered components, at most.
const MOST_REMEMBERED: usize = 100_000_000;

/// Open variables, and the unsatisfied clauses among them. Together they say what is left of those clauses.
#[derive(Default, PartialEq, Eq, Hash)]
struct Component {
    variables: Vec<u32>,
    clauses: Vec<u32>,
}

struct Counter<'a> {
    clauses: &'a [Clause],
    /// For each literal, the clauses that have it, and whether it holds.
    occurrences: Vec<Vec<u32>>,
    holds: Vec<bool>,
    /// The literals that hold, in the order in which they came to.
    trail: Vec<Literal>,
    remembered: FxHashMap<Component, BigUint>,
    memory: usize,
    /// For each variable, scratch space of [`Self::split`] and [`Self::count`].
    marks: Vec<u32>,
    /// The clauses that may still be looked at.
    effort: &'a mut u64,
}

impl Formula {
    /// Gives `None` if that takes more looks at a clause than `effort`.
    pub fn count(&self, mut effort: u64) -> Option<BigUint> {
        let mut total = BigUint::from(1_u8);
        for group in &self.groups {
            let (variables, clauses) = (group.variables.len(), &group.clauses[..]);
            // A hard puzzle has few solutions, which clause learning lists far sooner than branching counts them.
            effort = effort.checked_sub((FEW * clauses.len()) as u64)?;
            if let listed @ ..FEW = group.solutions().take(FEW).count() {
                total *= listed;
                continue;
            }
            let mut occurrences = vec![Vec::new(); 2 * variables];
            for (number, clause) in (0..).zip(clauses) {
                clause.iter().for_each(|&literal| occurrences[literal as usize].push(number));
            }
            let mut counter = Counter {
                clauses,
                occurrences,
                holds: vec![false; 2 * variables],
                trail: Vec::new(),
                remembered: FxHashMap::default(),
                memory: 0,
                marks: vec![0; variables],
                effort: &mut effort,
            };
            let whole = Component {
                variables: (0..variables as u32).collect(),
                clauses: (0..clauses.len() as u32).collect(),
            };
            let units = clauses.iter().filter(|clause| clause.len() == 1).map(|clause| clause[0]);
            total *= counter.count_with(&whole, units, 0)?;
        }
        Some(total)
    }
}

impl Counter<'_> {
    fn is_open(&self, variable: u32) -> bool {
        !self.holds[2 * variable as usize] && !self.holds[2 * variable as usize + 1]
    }

    /// The open literals of a clause, unless it is satisfied.
    fn remainder(&self, clause: u32) -> Option<impl Iterator<Item = Literal>> {
        let literals = self.clauses[clause as usize].iter().copied();
        let is_satisfied = literals.clone().any(|literal| self.holds[literal as usize]);
        (!is_satisfied).then(|| literals.filter(|literal| !self.holds[*literal as usize ^ 1]))
    }

    /// Makes a literal hold, with all that follows from it. Returns false at a contradiction.
    fn assume(&mut self, literal: Literal) -> bool {
        let mut due = vec![literal];
        while let Some(literal) = due.pop() {
            if self.holds[literal as usize ^ 1] {
                return false;
            }
            if std::mem::replace(&mut self.holds[literal as usize], true) {
                continue;
            }
            self.trail.push(literal);
            let weakened = &self.occurrences[literal as usize ^ 1];
            *self.effort = self.effort.saturating_sub(weakened.len() as u64);
            for mut open in weakened.iter().filter_map(|&clause| self.remainder(clause)) {
                match (open.next(), open.next()) {
                    (None, _) => return false,
                    (Some(last), None) => due.push(last),
                    _ => {}
                }
            }
        }
        true
    }

    /// What is left of a component, in independent parts.
    fn split(&mut self, whole: &Component) -> Vec<Component> {
        let variables = Vec::from_iter(whole.variables.iter().copied().filter(|&own| self.is_open(own)));
        (0..).zip(&variables).for_each(|(place, &variable)| self.marks[variable as usize] = place);
        let (mut sets, mut active) = (flexure_geometry::Sets::new(variables.len()), Vec::new());
        for &clause in &whole.clauses {
            let Some(open) = self.remainder(clause) else { continue };
            let mut places = open.map(|literal| self.marks[literal as usize / 2]);
            let first = places.next().unwrap_or_default();
            places.for_each(|place| _ = sets.join(first, place));
            active.push((clause, first));
        }
        let (labels, count) = sets.labels();
        let mut parts = Vec::from_iter((0..count).map(|_| Component::default()));
        variables
            .into_iter()
            .zip(&labels)
            .for_each(|(own, &label)| parts[label as usize].variables.push(own));
        active.into_iter().for_each(|(own, place)| parts[labels[place as usize] as usize].clauses.push(own));
        parts
    }

    /// The solutions of a component in which some literals hold.
    fn count_with(
        &mut self,
        whole: &Component,
        mut given: impl Iterator<Item = Literal>,
        depth: usize,
    ) -> Option<BigUint> {
        let mark = self.trail.len();
        let mut total = BigUint::from(u8::from(given.all(|literal| self.assume(literal))));
        if total != BigUint::ZERO {
            *self.effort = self.effort.checked_sub((whole.clauses.len() + whole.variables.len()) as u64)?;
            for part in self.split(whole) {
                if total != BigUint::ZERO {
                    total *= self.count(part, depth)?;
                }
            }
        }
        self.trail.drain(mark..).for_each(|literal| self.holds[literal as usize] = false);
        Some(total)
    }

    fn count(&mut self, part: Component, depth: usize) -> Option<BigUint> {
        if part.clauses.is_empty() {
            return Some(2_u8.into());
        }
        if let Some(known) = self.remembered.get(&part) {
            return Some(known.clone());
        }
        (depth < DEEPEST).then_some(())?;
        // The variable that is in the most clauses decides the most.
        part.variables.iter().for_each(|&variable| self.marks[variable as usize] = 0);
        for literal in part.clauses.iter().flat_map(|&clause| &self.clauses[clause as usize]) {
            self.marks[*literal as usize / 2] = self.marks[*literal as usize / 2].wrapping_add(1);
        }
        let variable = *part.variables.iter().max_by_key(|&&variable| self.marks[variable as usize])?;
        let mut branch = |literal: Literal| self.count_with(&part, std::iter::once(literal), depth + 1);
        let total = branch(2 * variable)? + branch(2 * variable + 1)?;
        self.memory += part.variables.len() + part.clauses.len() + 32;
        if self.memory > MOST_REMEMBERED {
            (self.remembered, self.memory) = (FxHashMap::default(), 0);
        }
        self.remembered.insert(part, total.clone());
        Some(total)
    }
}
