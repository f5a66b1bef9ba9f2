//! Integers: choices of constants while their values are few, which keeps a formula Boolean, and
//! solver integers beyond that.

use super::{Arena, Cases, Cell, CellId, Type};
use crate::eval::{Error, Result};
use crate::optimisation::Optimisation;
use crate::symbolic::circuit::{Arithmetic, Bounds, FALSE, Number, TRUE, Term};
use crate::value::Value;

/// Two choices are combined value by value up to this many pairs.
const MAX_PAIRS: usize = 2048;
/// Counting in unary takes quadratically many gates.
const MAX_UNARY_COUNT: usize = 600;
/// The greatest exponent that a solver integer is raised to, by multiplying.
const MAX_EXPONENT: i64 = 64;

impl Arena {
    pub fn integer(&mut self, number: Number) -> CellId {
        match self.circuit.known(number) {
            Some(value) => self.constant(value.clone()),
            None => self.intern(Cell::Integer(number)),
        }
    }

    /// Cases of integers as one solver integer.
    pub(super) fn picked(&mut self, cases: Cases) -> Number {
        let mut numbers = Cases::new();
        for (guard, cell) in cases {
            numbers.push(match self.cell(cell) {
                Cell::Integer(number) => (guard, number),
                Cell::Constant(value) => (guard, self.circuit.integer(value)),
                _ => unreachable!("callers pass integers"),
            });
        }
        // The case of everything else has the newest guard, and needs none at the end of the chain.
        numbers.sort_by_key(|case| case.0.node());
        let last = numbers.pop().map_or_else(|| self.circuit.integer(Value::Int(0)), |case| case.1);
        numbers
            .into_iter()
            .rfold(last, |rest, (guard, number)| self.circuit.pick(guard, number, rest))
    }

    /// The bounds of a cell where it is an integer.
    pub fn bounds(&mut self, id: CellId) -> Bounds {
        let cases = self.cases_of_type(id, Type::Integer).into_iter();
        let bounds = cases.map(|(_, case)| match self.cell(case) {
            Cell::Integer(number) => self.circuit.bounds(number),
            Cell::Constant(value) => Bounds::of(&value),
            _ => unreachable!("the cases are integers"),
        });
        bounds.reduce(Bounds::hull).unwrap_or(Bounds::of(&Value::Int(0)))
    }

    fn are_constants(cases: &Cases) -> bool {
        cases.iter().all(|case| case.1.is_constant())
    }

    pub fn at_most(&mut self, a: CellId, b: CellId) -> Term {
        if let (Some(Value::Int(a)), Some(Value::Int(b))) = (self.value(a), self.value(b)) {
            return (a <= b).into();
        }
        let (left, mut right) =
            (self.cases_of_type(a, Type::Integer), self.cases_of_type(b, Type::Integer));
        if !Arena::are_constants(&left) || !Arena::are_constants(&right) {
            let (a, b) = (self.picked(left), self.picked(right));
            return self.circuit.at_most(a, b);
        }
        if let [(_, limit)] = right[..] {
            return self.select_by(&left, |this, case| this.value(case) <= this.value(limit));
        }
        if let [(_, limit)] = left[..] {
            return self.select_by(&right, |this, case| this.value(limit) <= this.value(case));
        }
        right.sort_by(|x, y| self.value(x.1).cmp(&self.value(y.1)));
        let mut at_least = vec![FALSE; right.len() + 1];
        for index in (1..right.len()).rev() {
            at_least[index] = self.circuit.or(right[index].0, at_least[index + 1]);
        }
        at_least[0] = TRUE;
        let case = |(guard, value)| {
            (guard, at_least[right.partition_point(|case| self.value(case.1) < self.value(value))])
        };
        let cases: Vec<_> = left.into_iter().map(case).collect();
        self.circuit.select(&cases)
    }

    fn select_by(&mut self, cases: &Cases, test: impl Fn(&Self, CellId) -> bool) -> Term {
        let verdicts: Vec<_> =
            cases.iter().map(|&(guard, case)| (guard, test(self, case).into())).collect();
        self.circuit.select(&verdicts)
    }

    /// As in TLA+, where a divisor may be negative and a modulus may not.
    pub fn arithmetic(&mut self, op: Arithmetic, a: CellId, b: CellId) -> Result<CellId> {
        let (left, right) =
            (self.cases_of_type(a, Type::Integer), self.cases_of_type(b, Type::Integer));
        let are_few = Arena::are_constants(&left)
            && Arena::are_constants(&right)
            && left.len() * right.len()
                <= self.optimisations.up_to(Optimisation::Choices, MAX_PAIRS);
        if are_few {
            return self.on_constants(vec![left, right], |operands| match op {
                Arithmetic::Add => operands[0].plus(&operands[1]),
                Arithmetic::Subtract => operands[0].minus(&operands[1]),
                Arithmetic::Multiply => operands[0].times(&operands[1]),
                Arithmetic::Divide => operands[0].quotient(&operands[1]),
                Arithmetic::Modulo => operands[0].remainder(&operands[1]),
            });
        }
        // Going through the values of one side keeps the arithmetic linear.
        let is_linear = matches!(op, Arithmetic::Add | Arithmetic::Subtract);
        if !is_linear && right.len() > 1 {
            return self.lift(right, |this, b| this.arithmetic(op, a, b));
        }
        if op == Arithmetic::Multiply && left.len() > 1 {
            return self.lift(left, |this, a| this.arithmetic(op, a, b));
        }
        let (a, b) = (self.picked(left), self.picked(right));
        let zero = self.circuit.integer(Value::Int(0));
        let result = match op {
            Arithmetic::Divide => {
                let (is_zero, is_natural) =
                    (self.circuit.equal(b, zero), self.circuit.at_most(zero, b));
                self.undefined_if(is_zero);
                let [a, b] = [a, b].map(|number| {
                    let negated = self.circuit.arithmetic(Arithmetic::Subtract, zero, number);
                    self.circuit.pick(is_natural, number, negated)
                });
                self.circuit.arithmetic(op, a, b)
            }
            Arithmetic::Modulo => {
                let is_wrong = self.circuit.at_most(b, zero);
                self.undefined_if(is_wrong);
                self.circuit.arithmetic(op, a, b)
            }
            _ => self.circuit.arithmetic(op, a, b),
        };
        Ok(self.integer(result))
    }

    pub fn power(&mut self, base: CellId, exponent: CellId) -> Result<CellId> {
        let unbounded = || Error::unsupported("a power whose exponent has no small bounds");
        let exponents = self.split(exponent, MAX_PAIRS).ok_or_else(unbounded)?;
        self.lift(exponents.to_vec(), |this, exponent| {
            let bases = this.cases_of_type(base, Type::Integer);
            if Arena::are_constants(&bases) {
                return this.on_constants(vec![bases, vec![(TRUE, exponent)]], |operands| {
                    operands[0].power(&operands[1])
                });
            }
            match this.value(exponent) {
                Some(Value::Int(0)) => {
                    let is_zero = this.equal(base, exponent);
                    this.undefined_if(is_zero);
                    Ok(this.constant(Value::Int(1)))
                }
                Some(&Value::Int(times @ 1..=MAX_EXPONENT)) => (1..times)
                    .try_fold(base, |product, _| {
                        this.arithmetic(Arithmetic::Multiply, product, base)
                    }),
                Some(value) if value.is_integer() && *value > Value::Int(0) => Err(unbounded()),
                _ => Ok(this.never()),
            }
        })
    }

    /// Applies an operation to every combination of constants.
    pub fn on_constants(
        &mut self,
        operands: Vec<Cases>,
        op: impl Fn(&[Value]) -> std::result::Result<Value, crate::value::Fault>,
    ) -> Result<CellId> {
        let mut results = Cases::new();
        for (guard, row) in self.combinations(TRUE, operands) {
            let result = op(&self.values(row).expect("callers pass constants"));
            results.push((guard, self.guarded(guard, |this| this.folded(result))?));
        }
        Ok(self.merge(results))
    }

    /// How many of the terms are true.
    pub fn count(&mut self, terms: &[Term]) -> CellId {
        let certain = terms.iter().filter(|&&term| term == TRUE).count();
        let open: Vec<_> =
            terms.iter().copied().filter(|&term| term != TRUE && term != FALSE).collect();
        if open.len() <= self.optimisations.up_to(Optimisation::Counters, MAX_UNARY_COUNT) {
            let thresholds = self.thresholds(&open, open.len());
            return self.threshold_count(certain, &thresholds);
        }
        let [zero, one, start] = [0, 1, certain].map(|value| self.circuit.integer(value.into()));
        let sum = open.into_iter().fold(start, |sum, term| {
            let bit = self.circuit.pick(term, one, zero);
            self.circuit.arithmetic(Arithmetic::Add, sum, bit)
        });
        self.integer(sum)
    }

    /// For each `k` from 1 to `most`, whether at least `k` of the terms are true. This is Sinz's
    /// sequential counter.
    pub fn thresholds(&mut self, terms: &[Term], most: usize) -> Vec<Term> {
        let mut at_least = vec![FALSE; most];
        for (seen, &term) in terms.iter().enumerate() {
            self.count_in(&mut at_least[..most.min(seen + 1)], term);
        }
        at_least
    }

    /// One more term for such a counter.
    pub fn count_in(&mut self, at_least: &mut [Term], term: Term) {
        for k in (0..at_least.len()).rev() {
            let reaches =
                self.circuit.and(term, k.checked_sub(1).map_or(TRUE, |fewer| at_least[fewer]));
            at_least[k] = self.circuit.or(at_least[k], reaches);
        }
    }

    /// `base` plus the number of thresholds that hold, of which each implies those before it.
    pub fn threshold_count(&mut self, base: usize, at_least: &[Term]) -> CellId {
        let case = |count: usize| {
            let reached = count.checked_sub(1).map_or(TRUE, |index| at_least[index]);
            (
                self.circuit.and(reached, !at_least.get(count).copied().unwrap_or(FALSE)),
                self.constant((base + count).into()),
            )
        };
        let cases = (0..=at_least.len()).map(case).collect();
        self.choice(cases)
    }
}
