//! Small numbers: how many processes are in some state, distances on a ring, and the linear
//! equations that hold of all the evidence.

use super::atoms::{Builder, UNIT, instances};
use super::evidence::Evidence;
use super::parts::{Part, scalars};
use crate::eval::Result;
use crate::model::{Claim, Clause, Expr, Lemma, Predicate, Template};
use crate::symbolic::arena::Cell;
use crate::symbolic::prove::claims::Scope;
use crate::symbolic::prove::system::{At, System};
use crate::value::Value;
use itertools::Itertools;
use num_integer::Integer;

const MAX_MEASURES: usize = 64;
const MAX_INSTANCES: usize = 12;
const MAX_COEFFICIENT: i128 = 16;

impl Builder<'_, '_, '_> {
    /// The numbers that the spec computes with, and that are whole variables or fields of one.
    fn counters(&self) -> Vec<Part> {
        let is_plain = |part: &&Part| {
            part.holes.is_empty()
                && part.guards.is_empty()
                && part.shape.scalars.iter().all(Value::is_integer)
        };
        self.parts
            .all
            .iter()
            .filter(is_plain)
            .filter(|part| part.is_number() && self.parts.typing.class(part.of).is_ordered)
            .cloned()
            .collect()
    }

    /// How many members have each named value, or are in a set.
    pub fn tallies(&mut self) -> Vec<Part> {
        let mut counted = Vec::new();
        for part in self.parts.all.iter().filter(|part| part.guards.is_empty()) {
            let (member, class) =
                (part.expr.filled(&|_| Expr::Member), self.parts.typing.class(part.of));
            match (self.ranges(&part.holes).as_deref(), &part.shape.subsets, class.element) {
                (Some([members]), ..) => {
                    let named = part
                        .shape
                        .scalars
                        .iter()
                        .filter(|value| class.named.contains(value) && !value.is_integer());
                    let is = |value: &Value| {
                        Predicate::Equal(member.clone(), Expr::Value(value.clone()))
                    };
                    counted.extend(named.map(|value| (members.clone(), is(value))));
                }
                (Some([]), Some(elements), Some(of)) if part.shape.scalars.is_empty() => {
                    let has = Predicate::Has {
                        set: member,
                        domain: None,
                        fields: vec![(Vec::new(), Expr::Member)],
                    };
                    counted.extend(
                        self.parts.range(&(of, elements.clone())).map(|members| (members, has)),
                    );
                }
                _ => {}
            }
        }
        let of = self.parts.typing.tally(counted.iter().map(|one| one.0.size()).max().unwrap_or(0));
        let both = counted.into_iter().flat_map(|(members, body)| {
            [true, false].map(|holds| (members.clone(), body.clone().negated_unless(holds)))
        });
        let tally = |(members, body): (crate::model::Range, Predicate)| {
            let (shape, (holes, guards)) =
                (scalars((0..=members.size()).map(Value::from)), Default::default());
            Part { expr: Expr::Count(members, body.into()), holes, guards, shape, of, cost: 1 }
        };
        both.map(tally).collect()
    }

    /// Compares tallies with the counters, and with how far one number is ahead of another on a ring.
    pub fn of_tallies(&mut self, tallies: &[Part]) -> Result<()> {
        let Some(of) = tallies.first().map(|tally| tally.of) else { return Ok(()) };
        let (counters, mut distances) = (self.counters(), Vec::new());
        for counter in &counters {
            let Some(modulus) = self.parts.typing.class(counter.of).modulus else { continue };
            let others = self.parts.all.iter().filter(|other| {
                other.of == counter.of
                    && other.expr != counter.expr
                    && other.shape.scalars.iter().all(Value::is_integer)
            });
            distances.extend(others.map(|other| Part {
                expr: Expr::Sum(
                    vec![(1, other.expr.clone()), (-1, counter.expr.clone())],
                    Some(modulus),
                ),
                shape: scalars((0..modulus.min(MAX_MEASURES as i64)).map(Value::Int)),
                of,
                ..other.clone()
            }));
        }
        if counters.is_empty() {
            return Ok(());
        }
        let values = tallies.iter().chain(&distances).flat_map(|part| part.shape.scalars.clone());
        self.parts.add_universe((of, values.collect()), &self.system.instance.sorts);
        for tally in tallies {
            self.of_part(tally)?;
            distances.iter().chain(&counters).try_for_each(|other| self.of_pair(tally, other))?;
        }
        distances
            .iter()
            .array_combinations()
            .try_for_each(|[a, b]| self.of_pair(a, &b.after(a.holes.len())))
    }

    /// The instances of a number, if it always has a value and they are few.
    pub fn ground(&self, part: &Part) -> Option<Vec<Expr>> {
        let is_negated =
            matches!(&part.expr, Expr::Count(_, body) if matches!(**body, Predicate::Not(_)));
        let is_plain = part.guards.is_empty()
            && part.is_number()
            && part.shape.scalars.iter().all(Value::is_integer);
        let holes = self
            .ranges(&part.holes)
            .filter(|_| is_plain && !is_negated && !matches!(part.expr, Expr::Call(..)))?;
        let all = instances(&holes)
            .map(|args| part.expr.filled(&|at| Expr::Value(holes[at].value(args[at]).clone())));
        Some(all.take(MAX_INSTANCES + 1).collect_vec()).filter(|all| all.len() <= MAX_INSTANCES)
    }
}

/// The value of a number in each near row.
fn values(system: &mut System, evidence: &mut Evidence, measure: &Expr) -> Result<Vec<i128>> {
    let (claims, encoder) = system.claims(At::Now);
    let (cell, arena) = (claims.cell(encoder, measure, Scope::new(&[]))?, &mut encoder.arena);
    let mut cases = Vec::new();
    for (guard, case) in arena.cases(cell) {
        cases.extend(match arena.cell(case) {
            Cell::Integer(number) => Some((guard, number)),
            Cell::Constant(value) => Some((guard, arena.circuit.integer(value))),
            _ => None,
        });
    }
    let zero = arena.circuit.integer(Value::Int(0));
    let number = cases
        .into_iter()
        .fold(zero, |rest, (guard, number)| arena.circuit.pick(guard, number, rest));
    Ok(evidence.near.number(&arena.circuit, number).iter().map(|&value| value.into()).collect())
}

/// The affine hull of the evidence, by Karr's method: each row leaves the equations that it satisfies.
pub fn equations(
    system: &mut System,
    evidence: &mut Evidence,
    measures: &[Expr],
) -> Result<Vec<Lemma>> {
    let measures = &measures[..measures.len().min(MAX_MEASURES)];
    let columns: Vec<_> =
        measures.iter().map(|measure| values(system, evidence, measure)).try_collect()?;
    let Some(rows) = columns.first().map(Vec::len).filter(|&rows| rows > 0) else {
        return Ok(Vec::new());
    };
    let unit = |index| (0..columns.len()).map(|other| i128::from(other == index)).collect_vec();
    let mut basis = (0..columns.len()).map(unit).collect_vec();
    let sum = |equation: &[i128], row: usize| {
        equation
            .iter()
            .zip(&columns)
            .fold(0, |sum: i128, (times, column)| sum.wrapping_add(times.wrapping_mul(column[row])))
    };
    for row in 1..rows {
        let error = |equation: &Vec<i128>| sum(equation, row).wrapping_sub(sum(equation, 0));
        let Some(broken) = basis.iter().position(|equation| error(equation) != 0) else { continue };
        let pivot = basis.remove(broken);
        basis.retain_mut(|equation| {
            let (own, other) = (error(equation), error(&pivot));
            let combine =
                |(a, b): (&i128, &i128)| a.checked_mul(other)?.checked_sub(b.checked_mul(own)?);
            let Some(combined) =
                equation.iter().zip(&pivot).map(combine).collect::<Option<Vec<_>>>()
            else {
                return false;
            };
            let divisor = combined.iter().fold(0, |all: i128, one| all.gcd(one)).max(1);
            *equation = combined.into_iter().map(|times| times / divisor).collect();
            true
        });
    }
    let lemma = |mut equation: Vec<i128>| {
        let sign = equation.iter().find(|&&times| times != 0)?.signum();
        equation.iter_mut().for_each(|times| *times *= sign);
        equation.iter().all(|times| times.abs() <= MAX_COEFFICIENT).then_some(())?;
        let terms = equation.iter().zip(measures).filter(|term| *term.0 != 0);
        let terms = terms.map(|(&times, measure)| (times as i64, measure.clone())).collect_vec();
        let (cost, total) =
            (UNIT * terms.len() as u32, Value::Int(sum(&equation, 0).try_into().ok()?));
        let template = Template::new(
            Predicate::Equal(Expr::Sum(terms, None), Expr::Value(total)),
            Vec::new(),
            cost,
        );
        let claims = vec![Claim { template, holds: false, args: Default::default() }];
        (cost > UNIT).then(|| Lemma::Denies(Clause { claims, ..Clause::default() }))
    };
    Ok(basis.into_iter().filter_map(lemma).collect())
}
