//! Solver integers, each with bounds that hold under every assignment.

use super::{Circuit, FALSE, Node, TRUE, Term};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(u32);

impl Number {
    pub fn of_node(index: usize) -> Number {
        Number(index as u32)
    }

    pub fn node(self) -> usize {
        self.0 as usize
    }
}

/// Division and remainder round down, and are zero for a divisor that is not positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Arithmetic {
    pub fn apply(self, a: &Value, b: &Value) -> Option<Value> {
        match self {
            Arithmetic::Add => a.plus(b),
            Arithmetic::Subtract => a.minus(b),
            Arithmetic::Multiply => a.times(b),
            _ if *b <= Value::Int(0) => Ok(Value::Int(0)),
            Arithmetic::Divide => a.quotient(b),
            Arithmetic::Modulo => a.remainder(b),
        }
        .ok()
    }
}

/// Inclusive. `None` is no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub low: Option<i64>,
    pub high: Option<i64>,
}

impl Bounds {
    pub fn of(value: &Value) -> Bounds {
        match value {
            Value::Int(number) => Bounds { low: Some(*number), high: Some(*number) },
            _ if *value > Value::Int(0) => Bounds { low: Some(i64::MAX), high: None },
            _ => Bounds { low: None, high: Some(i64::MIN) },
        }
    }

    pub fn hull(self, other: Bounds) -> Bounds {
        Bounds {
            low: both(self.low, other.low, |a, b| Some(a.min(b))),
            high: both(self.high, other.high, |a, b| Some(a.max(b))),
        }
    }

    /// The integers within the bounds, if there are at most `limit`.
    pub fn range(self, limit: usize) -> Option<std::ops::RangeInclusive<i64>> {
        let (low, high) = (self.low?, self.high?);
        (high.saturating_sub(low) < limit as i64).then_some(low..=high)
    }

    fn is_natural(self) -> bool {
        self.low >= Some(0)
    }

    fn combine(self, op: Arithmetic, other: Bounds) -> Bounds {
        let (a, b) = (self, other);
        match op {
            Arithmetic::Add => Bounds {
                low: both(a.low, b.low, i64::checked_add),
                high: both(a.high, b.high, i64::checked_add),
            },
            Arithmetic::Subtract => Bounds {
                low: both(a.low, b.high, i64::checked_sub),
                high: both(a.high, b.low, i64::checked_sub),
            },
            Arithmetic::Multiply => {
                let corner = |x, y| both(x, y, i64::checked_mul);
                let corners = [
                    corner(a.low, b.low),
                    corner(a.low, b.high),
                    corner(a.high, b.low),
                    corner(a.high, b.high),
                ];
                match corners.contains(&None) {
                    true => {
                        Bounds { low: (a.is_natural() && b.is_natural()).then_some(0), high: None }
                    }
                    false => Bounds {
                        low: corners.into_iter().min().flatten(),
                        high: corners.into_iter().max().flatten(),
                    },
                }
            }
            Arithmetic::Divide => {
                let least = b.low.unwrap_or(1).max(1);
                Bounds {
                    low: a.low.map(|low| low.min(0).div_euclid(least)),
                    high: a.high.map(|high| high.max(0) / least),
                }
            }
            Arithmetic::Modulo => Bounds { low: Some(0), high: b.high.map(|high| high.max(1) - 1) },
        }
    }
}

fn both(
    a: Option<i64>,
    b: Option<i64>,
    combine: impl FnOnce(i64, i64) -> Option<i64>,
) -> Option<i64> {
    combine(a?, b?)
}

impl Circuit {
    fn number(&mut self, node: Node, bounds: Bounds) -> Number {
        let number = Number::of_node(self.intern(node));
        self.bounds.insert(number, bounds);
        number
    }

    pub fn bounds(&self, number: Number) -> Bounds {
        self.bounds[&number]
    }

    pub fn integer(&mut self, value: Value) -> Number {
        let bounds = Bounds::of(&value);
        self.number(Node::Integer(value), bounds)
    }

    /// A new input. The bounds must admit a value.
    pub fn unknown(&mut self, bounds: Bounds) -> Number {
        let number = Number::of_node(self.push(Node::Unknown));
        self.bounds.insert(number, bounds);
        number
    }

    pub fn known(&self, number: Number) -> Option<&Value> {
        match &self.nodes[number.node()] {
            Node::Integer(value) => Some(value),
            _ => None,
        }
    }

    /// A number as an unknown part, if it has one, plus a constant.
    fn offset(&self, number: Number) -> (Option<Number>, Value) {
        match &self.nodes[number.node()] {
            Node::Integer(value) => (None, value.clone()),
            Node::Arithmetic(Arithmetic::Add, base, step) if let Some(step) = self.known(*step) => {
                (Some(*base), step.clone())
            }
            _ => (Some(number), Value::Int(0)),
        }
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Number, b: Number) -> Number {
        use Arithmetic::*;
        let (zero, one) = (Value::Int(0), Value::Int(1));
        match (op, self.known(a).cloned(), self.known(b).cloned()) {
            (_, Some(x), Some(y)) if let Some(result) = op.apply(&x, &y) => {
                return self.integer(result);
            }
            (Add | Multiply, Some(_), None) => return self.arithmetic(op, b, a),
            (Add | Multiply, None, None) if b < a => return self.arithmetic(op, b, a),
            (Add, _, Some(y)) if y == zero => return a,
            (Multiply | Divide, _, Some(y)) if y == one => return a,
            (Multiply, _, Some(y)) if y == zero => return b,
            (Subtract, ..) if a == b => return self.integer(zero),
            (Subtract, _, Some(y)) if let Ok(negated) = zero.minus(&y) => {
                let negated = self.integer(negated);
                return self.arithmetic(Add, a, negated);
            }
            (Add, _, Some(y))
                if let (Some(base), x) = self.offset(a)
                    && base != a
                    && let Ok(sum) = x.plus(&y) =>
            {
                let sum = self.integer(sum);
                return self.arithmetic(Add, base, sum);
            }
            _ => {}
        }
        self.number(Node::Arithmetic(op, a, b), self.bounds(a).combine(op, self.bounds(b)))
    }

    pub fn pick(&mut self, test: Term, yes: Number, no: Number) -> Number {
        match test {
            TRUE => yes,
            _ if yes == no => yes,
            _ if test.is_negated() => self.pick(!test, no, yes),
            _ => self.number(Node::Pick(test, yes, no), self.bounds(yes).hull(self.bounds(no))),
        }
    }

    /// `a <= b`, if the forms or the bounds of the two decide it.
    fn evident_order(&self, a: Number, b: Number) -> Option<bool> {
        let ((left, x), (right, y)) = (self.offset(a), self.offset(b));
        let (a, b) = (self.bounds(a), self.bounds(b));
        if left == right {
            Some(x <= y)
        } else if a.high.zip(b.low).is_some_and(|(high, low)| high <= low) {
            Some(true)
        } else {
            a.low.zip(b.high).is_some_and(|(low, high)| low > high).then_some(false)
        }
    }

    pub fn at_most(&mut self, a: Number, b: Number) -> Term {
        let known = self.evident_order(a, b).map(Term::from).or_else(|| self.at_most_by_bits(a, b));
        known.unwrap_or_else(|| Term::of_node(self.intern(Node::AtMost(a, b))))
    }

    pub fn equal(&mut self, a: Number, b: Number) -> Term {
        match (self.evident_order(a, b), self.evident_order(b, a)) {
            (Some(false), _) | (_, Some(false)) => FALSE,
            (Some(true), Some(true)) => TRUE,
            _ => self
                .equal_by_bits(a, b)
                .unwrap_or_else(|| Term::of_node(self.intern(Node::Equal(a.min(b), a.max(b))))),
        }
    }
}
