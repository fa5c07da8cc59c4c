//! The choices that propagation leaves, as clauses.
//!
//! Most rules only say that two pairs are ordered alike, so thousands of pairs move as one flap. Each such class
//! is one variable, and the rules and triples that then say the same thing are one clause.

use flexure_geometry::Sets;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::overlay::Above;
use crate::propagate::Known;
use crate::rows::{Rows, members};

/// Twice a variable, plus one if it is negated.
pub(crate) type Literal = u32;
/// One of its literals holds. They are in rising order.
pub(crate) type Clause = SmallVec<[Literal; 4]>;

/// Variables that depend on each other, and on no others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// Each one's number in the whole formula. The clauses number them as they are here.
    pub variables: Vec<u32>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The pairs that are open, each both ways round.
    open: Rows,
    /// The bits that are set before each of its words.
    ranks: Vec<u32>,
    /// For each of those bits, the literal that says that the row's piece is above the other.
    literals: Vec<Literal>,
    pub variables: usize,
    pub groups: Vec<Group>,
}

impl Formula {
    /// Gives `None` if some pair would have to be ordered both ways.
    pub fn new(known: &Known) -> Option<Self> {
        let open = known.overlaps.without([&known.over, &known.under]);
        let mut count = 0;
        let mut ranks = Vec::from_iter(open.all_words().iter().map(|word| word.count_ones()));
        ranks.iter_mut().for_each(|own| (*own, count) = (count, count + *own));
        let mut formula = Self { open, ranks, literals: Vec::new(), variables: 0, groups: Vec::new() };
        let pairs = Vec::from_iter(formula.open.pairs().filter(|[a, b]| a < b));

        let mut alike = Sets::new(count as usize);
        for &pair in &pairs {
            known.overlay.rules(pair, &mut |rule| {
                if let Some(([[a, b], [c, d], ..], 2, is_odd)) = known.remainder(rule) {
                    let [c, d] = if is_odd { [d, c] } else { [c, d] };
                    alike.join(formula.rank([a, b]), formula.rank([c, d]));
                    alike.join(formula.rank([b, a]), formula.rank([d, c]));
                }
            });
        }
        let (classes, count) = alike.labels();
        let mut of_class = vec![None; count];
        for &[a, b] in &pairs {
            let [class, opposite] =
                [[a, b], [b, a]].map(|pair| classes[formula.rank(pair) as usize] as usize);
            if class == opposite {
                return None;
            }
            if of_class[class].is_none() {
                let literal = 2 * formula.variables as Literal;
                (of_class[class], of_class[opposite]) = (Some(literal), Some(literal + 1));
                formula.variables += 1;
            }
        }
        formula.literals = classes.iter().filter_map(|&class| of_class[class as usize]).collect();

        let gather = |mut clauses: FxHashSet<Clause>, &pair: &Above| {
            formula.add_rules(known, pair, &mut clauses);
            formula.add_triples(known, pair, &mut clauses);
            clauses
        };
        let found = pairs.par_iter().with_min_len(4096).fold(FxHashSet::default, gather);
        let mut clauses = Vec::from_par_iter(found.flatten_iter());
        clauses.par_sort_unstable();
        clauses.dedup();
        formula.groups = groups(formula.variables, clauses)?;
        Some(formula)
    }

    #[inline(always)]
    fn rank(&self, [a, b]: Above) -> u32 {
        let place = self.open.place(a, b as usize / 64);
        self.ranks[place] + (self.open.all_words()[place] & ((1 << (b % 64)) - 1)).count_ones()
    }

    #[inline(always)]
    fn literal(&self, above: Above) -> Literal {
        self.literals[self.rank(above) as usize]
    }

    /// The open statements that hold when the variables have these values.
    pub fn statements(&self, values: &[bool]) -> impl Iterator<Item = Above> {
        let holds = |literal: Literal| values[literal as usize / 2] == literal.is_multiple_of(2);
        self.open
            .pairs()
            .zip(&self.literals)
            .filter(move |&(_, &literal)| holds(literal))
            .map(|(pair, _)| pair)
    }

    /// The rules of a pair that are more than a likeness: a clause against each way of getting the parity wrong.
    fn add_rules(&self, known: &Known, pair: Above, clauses: &mut FxHashSet<Clause>) {
        known.overlay.rules(pair, &mut |rule| {
            let Some((open, count @ 3.., mut is_odd)) = known.remainder(rule) else { return };
            let mut variables = Clause::new();
            for literal in open[..count].iter().map(|&above| self.literal(above)) {
                is_odd ^= literal % 2 == 1;
                match variables.binary_search(&(literal & !1)) {
                    Ok(twin) => _ = variables.remove(twin),
                    Err(place) => variables.insert(place, literal & !1),
                }
            }
            for wrong in (0..1_u32 << variables.len()).filter(|set| (set.count_ones() % 2 == 1) != is_odd) {
                clauses
                    .insert((0..).zip(&variables).map(|(i, variable)| variable | (wrong >> i & 1)).collect());
            }
        });
    }

    /// Three pieces that share a patch form no cycle. Each triple is left to the first of its open pairs, and one
    /// with no other open pair is settled already.
    fn add_triples(&self, known: &Known, [a, b]: Above, clauses: &mut FxHashSet<Clause>) {
        let (band, own, mut patch) = (self.open.shared_band(a, b), self.literal([a, b]), None);
        let [meets_a, meets_b] = [a, b].map(|piece| known.overlaps.words(piece, &band));
        let [open_a, open_b] = [a, b].map(|piece| self.open.words(piece, &band));
        for (i, word) in band.clone().enumerate() {
            for c in members(word, meets_a[i] & meets_b[i] & (open_a[i] | open_b[i])) {
                let [with_a, with_b] = [open_a[i], open_b[i]].map(|bits| bits >> (c % 64) & 1 == 1);
                if (with_a && c < b) || (with_b && c < a) {
                    continue;
                }
                let mut clause = Clause::from_slice(&[own]);
                clause.extend(with_b.then(|| self.literal([b, c])));
                clause.extend(with_a.then(|| self.literal([c, a])));
                // A pair that is known leaves only the cycle that runs its way.
                let runs =
                    if with_a && with_b { None } else { known.value(if with_a { [b, c] } else { [c, a] }) };
                clause.iter_mut().for_each(|literal| *literal ^= Literal::from(runs == Some(true)));
                clause.sort_unstable();
                clause.dedup();
                let is_new = clause.windows(2).all(|two| two[0] ^ two[1] != 1);
                let opposite = || clause.iter().map(|literal| literal ^ 1).collect::<Clause>();
                if is_new
                    && !(clauses.contains(&clause) && (runs.is_some() || clauses.contains(&opposite())))
                    && known.overlay.covers(c, patch.get_or_insert_with(|| known.overlay.patch([a, b])))
                {
                    clauses.extend(runs.is_none().then(opposite));
                    clauses.insert(clause);
                }
            }
        }
    }
}

/// Gives `None` if a clause is empty.
fn groups(variables: usize, clauses: Vec<Clause>) -> Option<Vec<Group>> {
    let mut sets = Sets::new(variables);
    clauses.iter().flat_map(|clause| clause.windows(2)).for_each(|two| _ = sets.join(two[0] / 2, two[1] / 2));
    let (labels, count) = sets.labels();
    let (mut groups, mut places) = (vec![Group::default(); count], Vec::new());
    for (variable, &label) in (0..).zip(&labels) {
        places.push(groups[label as usize].variables.len() as u32);
        groups[label as usize].variables.push(variable);
    }
    for mut clause in clauses {
        let group = &mut groups[labels[*clause.first()? as usize / 2] as usize];
        clause.iter_mut().for_each(|literal| *literal = 2 * places[*literal as usize / 2] + *literal % 2);
        group.clauses.push(clause);
    }
    Some(groups)
}
