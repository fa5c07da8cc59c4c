//! Values that satisfy a formula, by clause learning.

use batsat::{BasicSolver, Lit, SolverInterface, lbool};

use crate::Refusal;
use crate::formula::{Formula, Group};

/// The most solutions of one group that are listed to reach a state.
pub const MOST_LISTED: u64 = 20_000;

impl Group {
    /// Its solutions, always in the same order. Each one found is forbidden, to get the next.
    pub fn solutions(&self) -> impl Iterator<Item = Vec<bool>> {
        let mut solver = BasicSolver::default();
        let variables = Vec::from_iter(self.variables.iter().map(|_| solver.new_var_default()));
        for clause in &self.clauses {
            let literals = clause.iter().map(|own| Lit::new(variables[*own as usize / 2], own % 2 == 0));
            solver.add_clause_reuse(&mut literals.collect());
        }
        std::iter::from_fn(move || {
            (solver.solve_limited(&[]) == lbool::TRUE).then(|| {
                let values =
                    Vec::from_iter(variables.iter().map(|&own| solver.value_var(own) == lbool::TRUE));
                let other =
                    variables.iter().zip(&values).map(|(&variable, &value)| Lit::new(variable, !value));
                solver.add_clause_reuse(&mut other.collect());
                values
            })
        })
    }
}

impl Formula {
    /// The values of the variables in a state, counted from 0; or `None` if there is no state at all. The number
    /// is read as digits, one for each group, with the first running fastest.
    pub fn solve(&self, state: u64) -> Result<Option<Vec<bool>>, Refusal> {
        let (mut values, mut left, mut count) = (vec![false; self.variables], state, 1_u64);
        for group in &self.groups {
            let listed = Vec::from_iter(group.solutions().take(left.min(MOST_LISTED) as usize + 1));
            let size = listed.len() as u64;
            if size == 0 {
                return Ok(None);
            }
            if size > MOST_LISTED {
                return Err(Refusal::TooFar);
            }
            let chosen = group.variables.iter().zip(&listed[(left % size) as usize]);
            chosen.for_each(|(&variable, &value)| values[variable as usize] = value);
            (left, count) = (left / size, count.saturating_mul(size));
        }
        if left == 0 { Ok(Some(values)) } else { Err(Refusal::NoSuchState(count)) }
    }
}
