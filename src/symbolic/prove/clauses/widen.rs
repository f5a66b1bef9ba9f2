//! From claims about particular values to the most general clause that the evidence allows.

use super::evidence::{Evidence, refutation};
use crate::eval::Result;
use crate::model::{Claim, Clause, Expr, Positions, Predicate, Range, Relation};
use crate::symbolic::prove::system::System;
use crate::value::Value;
use itertools::Itertools;
use std::cmp::Reverse;

/// A clause with more instances takes too long to try, and to assume.
pub const MAX_INSTANCES: usize = 300_000;

fn are_numbers(range: &Range) -> bool {
    range.values().all(Value::is_integer)
}

/// How far a value is taken to stand for others of its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Alike,
    /// A number stands for itself, unless the evidence says more.
    Exact,
}

impl Reach {
    /// The values that the one at a position is tried together with.
    pub fn peers(self, range: &Range, position: u8) -> u64 {
        let universe = &range.universe;
        let singled = match self {
            Reach::Alike => universe.named,
            Reach::Exact => {
                universe.named | universe.mask(|value| value.is_integer() && universe.is_ordered)
            }
        };
        if singled >> position & 1 == 1 {
            1 << position
        } else {
            universe.mask(|_| true) & !singled
        }
    }
}

/// The values that all holes of a variable take.
fn room(clause: &Clause, variable: u8) -> u64 {
    let holes = clause.claims.iter().flat_map(|claim| claim.args.iter().zip(&claim.template.holes));
    holes.filter(|hole| *hole.0 == variable).fold(!0, |room, hole| room & hole.1.mask)
}

/// A clause, with the values of its variables in the state that it was made for.
pub type Lifted = (Clause, Positions);

/// The clause against all values that are related as those of the claims are.
pub fn lifted<'c>(claims: impl IntoIterator<Item = &'c Claim>, reach: Reach) -> Lifted {
    let (mut clause, mut origin) = (Clause::default(), Positions::new());
    for claim in claims {
        let variable = |(hole, &position): (&Range, &u8)| {
            let is_same = |(other, &at): (&Range, &u8)| other.is_like(hole) && at == position;
            let known = clause.variables.iter().zip(&origin).position(is_same);
            let index = known.filter(|_| !hole.universe.is_enumeration()).unwrap_or_else(|| {
                clause.variables.push(hole.with(reach.peers(hole, position)));
                origin.push(position);
                origin.len() - 1
            });
            clause.variables[index].mask &= hole.mask;
            index as u8
        };
        let args = claim.template.holes.iter().zip(&claim.args).map(variable).collect();
        clause.claims.push(Claim { args, ..claim.clone() });
    }
    let pairs = (0..origin.len()).sorted_by_key(|&index| origin[index]).array_combinations();
    for [a, b] in pairs.sorted_by_key(|&[a, b]| origin[b] - origin[a]) {
        let [first, second] = [a, b].map(|index| &clause.variables[index]);
        if first.is_like(second) && !first.universe.is_enumeration() {
            let is_ordered = first.universe.is_ordered && are_numbers(first) && are_numbers(second);
            clause.relations.push((
                a as u8,
                if is_ordered { Relation::Less } else { Relation::Differs },
                b as u8,
            ));
        }
    }
    (clause, origin)
}

struct Widening<'w, 'a, 'm, 's> {
    system: &'w mut System<'a, 'm>,
    evidence: &'w mut Evidence<'s>,
    clause: Clause,
}

fn widened(
    system: &mut System,
    evidence: &mut Evidence,
    (clause, origin): &Lifted,
    reach: Reach,
) -> Result<Clause> {
    let mut widening = Widening { system, evidence, clause: clause.clone() };
    widening.run(origin, reach)?;
    Ok(tidied(widening.clause))
}

/// Widens some clauses as far as the near evidence allows. Those that then rule out most come first.
pub fn widest(
    system: &mut System,
    evidence: &mut Evidence,
    found: Vec<Lifted>,
    reach: Reach,
) -> Result<Vec<(Clause, Lifted)>> {
    let mut ranked = Vec::new();
    for lifted in found {
        let wide = widened(system, evidence, &lifted, reach)?;
        ranked.push((Reverse(evidence.strays_caught(system, &wide)?), wide, lifted));
    }
    ranked.sort_by_key(|one| (one.0, one.1.cost()));
    Ok(ranked.into_iter().map(|one| (one.1, one.2)).unique_by(|one| one.0.clone()).collect())
}

/// Widens a clause again until all the evidence allows it.
pub fn checked(
    system: &mut System,
    evidence: &mut Evidence,
    mut wide: Clause,
    lifted: &Lifted,
    reach: Reach,
) -> Result<Clause> {
    while evidence.refutes(system, &wide)? {
        wide = widened(system, evidence, lifted, reach)?;
    }
    Ok(wide)
}

impl Widening<'_, '_, '_, '_> {
    fn attempt(&mut self, change: impl FnOnce(&mut Clause)) -> Result<bool> {
        let mut other = self.clause.clone();
        change(&mut other);
        let is_defined = |&(a, relation, b): &(u8, Relation, u8)| {
            relation == Relation::Differs
                || [a, b].iter().all(|&one| are_numbers(&other.variables[usize::from(one)]))
        };
        let is_kept = other != self.clause
            && other.size() <= MAX_INSTANCES
            && other.relations.iter().all(is_defined)
            && refutation(self.system, &mut self.evidence.near, &other)?.is_none();
        if is_kept {
            self.clause = other;
        }
        Ok(is_kept)
    }

    fn run(&mut self, origin: &[u8], reach: Reach) -> Result<()> {
        self.widen_ranges(reach)?;
        self.weaken_relations()?;
        self.part_variables(origin, reach)?;
        self.widen_ranges(reach)
    }

    fn widen_ranges(&mut self, reach: Reach) -> Result<()> {
        for index in 0..self.clause.variables.len() {
            let (range, room) =
                (self.clause.variables[index].clone(), room(&self.clause, index as u8));
            let groups = range.with(room).positions().map(|position| reach.peers(&range, position));
            for more in [room].into_iter().chain(groups.unique()) {
                self.attempt(|clause| clause.variables[index].mask |= more & room)?;
            }
        }
        Ok(())
    }

    fn weaken_relations(&mut self) -> Result<()> {
        for index in (0..self.clause.relations.len()).rev() {
            if !self.attempt(|clause| _ = clause.relations.remove(index))?
                && self.clause.relations[index].1 == Relation::Less
                && !self.attempt(|clause| clause.relations[index].1 = Relation::AtMost)?
            {
                self.attempt(|clause| clause.relations[index].1 = Relation::Differs)?;
            }
        }
        Ok(())
    }

    /// Two roles may have had one value by chance. A further variable must be seen to be of use.
    fn part_variables(&mut self, origin: &[u8], reach: Reach) -> Result<()> {
        for variable in 0..origin.len() as u8 {
            let claims = self.clause.claims.iter().enumerate();
            let uses = claims.flat_map(|(index, claim)| {
                claim.args.iter().positions(|&arg| arg == variable).map(move |at| (index, at))
            });
            let uses = uses.collect_vec();
            let range = self.clause.variables[usize::from(variable)].clone();
            let own = reach.peers(&range, origin[usize::from(variable)]) | range.mask;
            let parts =
                (1..=(uses.len() / 2).min(2)).flat_map(|size| uses.iter().combinations(size));
            for (moved, order) in parts.cartesian_product([None, Some(false), Some(true)]) {
                let part = |clause: &mut Clause| {
                    let new = clause.variables.len() as u8;
                    moved.iter().for_each(|&&(claim, at)| clause.claims[claim].args[at] = new);
                    clause.variables.push(range.with(own & room(clause, new)));
                    let ends = order
                        .map(|is_above| if is_above { (variable, new) } else { (new, variable) });
                    clause.relations.extend(ends.map(|(low, high)| (low, Relation::AtMost, high)));
                };
                let before = self.clause.clone();
                if (order.is_none() || range.universe.is_ordered && range.size() > 1)
                    && self.attempt(part)?
                {
                    let mut caught = |clause| self.evidence.strays_caught(self.system, clause);
                    if caught(&self.clause)? > caught(&before)? {
                        break;
                    }
                    self.clause = before;
                }
            }
        }
        Ok(())
    }
}

/// The same clause, with as much as can be left to the ranges of its variables.
fn tidied(mut clause: Clause) -> Clause {
    let Clause { variables, relations, .. } = &mut clause;
    relations.retain(|&(a, relation, b)| {
        let [a, b] = [a, b].map(usize::from);
        let Some((fixed, open)) =
            [(a, b), (b, a)].into_iter().find(|pair| variables[pair.0].size() == 1)
        else {
            return true;
        };
        let limit = variables[fixed].mask.trailing_zeros() as u8;
        let is_allowed =
            |at: &u8| relation.allows(if open == a { at.cmp(&limit) } else { limit.cmp(at) });
        variables[open].mask =
            variables[open].positions().filter(is_allowed).map(|at| 1 << at).sum();
        false
    });
    // Of the limits that a number is compared with, the loosest says it all.
    for Claim { template, holds, args } in &clause.claims {
        let (hole, is_upper) = match template.predicate.conjuncts().last() {
            Some(&Predicate::Less(_, Expr::Hole(hole))) => (hole, *holds),
            Some(&Predicate::Less(Expr::Hole(hole), _)) => (hole, !holds),
            _ => continue,
        };
        let related = clause.relations.iter().flat_map(|relation| [relation.0, relation.2]);
        let mut uses = clause
            .claims
            .iter()
            .flat_map(|claim| claim.args.iter().copied())
            .chain(related)
            .filter(|&it| it == args[hole]);
        let range = &mut clause.variables[usize::from(args[hole])];
        if uses.nth(1).is_none() && range.mask != 0 {
            range.mask =
                1 << if is_upper { range.mask.ilog2() } else { range.mask.trailing_zeros() };
        }
    }
    clause
}
