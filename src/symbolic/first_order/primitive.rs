//! The operators that need nothing but the values of their operands.

use super::relations::not_a_sequence;
use super::term::{self, Sort, Symbol, Term, all, any, apply, at_most, is_index, plus};
use super::value::{Piece, Val, boolean, integer, merge, tuple};
use super::{SEE_DOCS, Translator, outside};
use crate::eval::Result;
use crate::ir::{ExprId, Kind, Op};
use crate::value::Value;

fn minus(a: Term, b: Term) -> Term {
    apply(Symbol::Subtract, [a, b])
}

impl Translator<'_> {
    /// The length of a value, and the value where it is a sequence.
    fn length(&mut self, sequence: &Val) -> Result<Term> {
        let length = self.lift(sequence, |this, case| match (case.length(), case) {
            (Some(length), _) => Ok(integer(length)),
            (_, Val::Function(_)) => Err(not_a_sequence()),
            _ => Ok(this.never()),
        })?;
        Ok(self.leaf(&length, Sort::Int))
    }

    fn sequence(&mut self, length: Term, item: impl FnOnce(Term) -> Val) -> Val {
        let index = self.theory.variable(Sort::Int);
        Val::Sequence(length, index, item(index.into()).into())
    }

    fn concatenated(&mut self, first: &Val, second: &Val) -> Result<Val> {
        let (before, after) = (self.length(first)?, self.length(second)?);
        Ok(self.sequence(plus(before.clone(), after), |at| {
            let is_early = at_most(at.clone(), before.clone());
            merge([
                (is_early.clone(), first.item(&at)),
                (!is_early, second.item(&minus(at, before))),
            ])
        }))
    }

    pub fn strict(&mut self, op: Op, operands: &[ExprId], values: &[Val]) -> Result<Val> {
        let named = |this: &Self| match this.program.kind(operands[0]) {
            Kind::Literal(Value::Set(names)) => {
                names.iter().cloned().zip(values[1..].iter().cloned()).collect()
            }
            _ => unreachable!("a record's names are a literal"),
        };
        let is_former = matches!(
            op,
            Op::Union
                | Op::Subsets
                | Op::Product
                | Op::FunctionSet
                | Op::RecordSet
                | Op::Seq
                | Op::BigUnion
                | Op::IsFiniteSet
        );
        values.iter().filter(|_| is_former).for_each(|set| self.expect_set(set));
        Ok(match (op, values) {
            (Op::Not, [a]) => boolean(!self.leaf(a, Sort::Bool)),
            (Op::Equivalent, [a, b]) => {
                boolean(term::equal(self.leaf(a, Sort::Bool), self.leaf(b, Sort::Bool)))
            }
            (Op::Equal, [a, b]) => boolean(self.equal(a, b)?),
            (Op::NoArm, _) => self.never(),
            (Op::Force, [value]) => value.clone(),

            (Op::Set, _) => self.comparable(values.iter().cloned().map(Piece::only).collect())?,
            (Op::Union, [a, b]) => match (self.pieces(a), self.pieces(b)) {
                (Ok(a), Ok(b)) => {
                    self.some_element(&Val::Set(b.clone()), |this, new| {
                        this.member(new, &Val::Set(a.clone())).map(|_| false.into())
                    })?;
                    Val::Set([a, b].concat())
                }
                _ => self
                    .unlisted_union(&Val::Set(values.iter().cloned().map(Piece::only).collect()))?,
            },
            (Op::BigUnion, [sets]) => match self.pieces(&Val::Union(sets.clone().into())) {
                Ok(pieces) => self.comparable(pieces)?,
                Err(_) => self.unlisted_union(sets)?,
            },
            (Op::Subsets, [base]) => Val::Subsets(base.clone().into()),
            (Op::Seq, [items]) => Val::Sequences(items.clone().into()),
            (Op::FunctionSet, [_, range]) if let Some(keys) = self.few_keys(operands[0]) => {
                Val::Records(keys.into_iter().map(|key| (key, range.clone())).collect())
            }
            (Op::FunctionSet, [keys, range]) => {
                Val::Functions([keys.clone(), range.clone()].into())
            }
            (Op::Product, _) => Val::Records(tuple(values.iter().cloned())),
            (Op::RecordSet, _) => Val::Records(named(self)),
            (Op::Cardinality, [set]) => integer(self.cardinality(set)?),
            (Op::IsFiniteSet, [set]) if self.name(set)?.is_some() => boolean(true.into()),

            (Op::Tuple, _) => Val::Record(tuple(values.iter().cloned())),
            (Op::Record, _) => Val::Record(named(self)),
            (Op::Apply | Op::Component, [function, key, rest @ ..]) => {
                let (is_there, value) = self.lookup(function, key)?;
                self.undefined.push(!is_there);
                if let [wanted] = rest {
                    let fits = term::equal(self.length(function)?, self.leaf(wanted, Sort::Int));
                    self.undefined.push(!fits);
                }
                value
            }
            (Op::Domain, [function]) => self.domain(function)?,
            (Op::Maplet, [key, value]) => {
                Val::Function(vec![Piece { value: value.clone(), ..Piece::only(key.clone()) }])
            }
            (Op::Merge, [first, second]) => self.lift(first, |this, first| {
                this.lift(second, |this, second| {
                    let entries = [this.entries(first)?, this.entries(second)?].concat();
                    this.comparable(entries.clone())?;
                    Ok(Val::Function(entries))
                })
            })?,

            (Op::Negate, [a]) => integer(minus(0.into(), self.leaf(a, Sort::Int))),
            (
                Op::Range | Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo,
                [a, b],
            ) => {
                let (a, b) = (self.leaf(a, Sort::Int), self.leaf(b, Sort::Int));
                let symbol = match op {
                    Op::Range => return Ok(self.interval(a, b)),
                    Op::Add => Symbol::Add,
                    Op::Subtract => Symbol::Subtract,
                    Op::Multiply => Symbol::Multiply,
                    // SMT-LIB's division rounds down only for a positive divisor.
                    _ if b.as_int() <= Some(0) => {
                        return Err(outside("this division", "divide by a positive constant"));
                    }
                    Op::Divide => Symbol::Divide,
                    _ => Symbol::Modulo,
                };
                integer(apply(symbol, [a, b]))
            }

            (Op::Len | Op::Concat, [Val::Leaf(Sort::Atom, _), ..]) => {
                return Err(outside("a string as a sequence", "use a tuple"));
            }
            (Op::Len, [sequence]) => integer(self.length(sequence)?),
            (Op::Concat, [first, second]) => self.concatenated(first, second)?,
            (Op::Append, [first, last]) => {
                self.concatenated(first, &Val::Record(tuple([last.clone()])))?
            }
            (Op::Head | Op::Tail, [sequence]) => {
                let length = self.length(sequence)?;
                self.undefined.push(at_most(length.clone(), 0.into()));
                match op {
                    Op::Head => sequence.item(&1.into()),
                    _ => self
                        .sequence(minus(length, 1.into()), |at| sequence.item(&plus(at, 1.into()))),
                }
            }
            (Op::SubSeq, [sequence, first, last]) => {
                let (length, first, last) = (
                    self.length(sequence)?,
                    self.leaf(first, Sort::Int),
                    self.leaf(last, Sort::Int),
                );
                let (is_filled, skipped) =
                    (at_most(first.clone(), last.clone()), minus(first.clone(), 1.into()));
                self.undefined.push(all([
                    is_filled.clone(),
                    any([!is_index(&first, &length), !is_index(&last, &length)]),
                ]));
                let length = term::ite(is_filled, minus(last, skipped.clone()), 0.into());
                self.sequence(length, |at| sequence.item(&plus(at, skipped)))
            }
            _ => return Err(outside("this operator", SEE_DOCS)),
        })
    }
}
