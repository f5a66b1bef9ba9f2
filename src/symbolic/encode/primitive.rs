//! The primitives that need nothing but the cells of their operands.

use super::Encoder;
use crate::eval::{Error, ErrorKind, Result, primitive};
use crate::ir::{Native, Op, Outside, Sight};
use crate::symbolic::arena::{Arena, Cases, CellId, Edge, Entry, Type, too_large};
use crate::symbolic::circuit::{Arithmetic, Bounds, TRUE, Term};
use crate::value::Value;

/// A primitive without a rule of its own is applied to at most this many combinations of constants.
const MAX_COMBINATIONS: usize = 1 << 14;
/// An interval between solver integers is expanded to at most this many members.
const MAX_OPEN_INTERVAL: i64 = 256;

impl Encoder<'_> {
    pub(super) fn primitive(&mut self, op: Op, cells: &[CellId]) -> Result<CellId> {
        if cells.contains(&CellId::NEVER) {
            return Ok(CellId::NEVER);
        }
        let draws = matches!(op, Op::Native(_)) && op.traits().outside == Outside::Draws;
        if op.is_volatile() && !draws {
            return self.effect(op, cells);
        }
        let is_string = |arena: &Arena, cell| {
            arena.cases(cell).iter().any(|case| arena.type_of(case.1) == Type::String)
        };
        let on_strings = op.traits().sight == Sight::Letters && is_string(&self.arena, cells[0]);
        let reads_text = on_strings || op.traits().sight == Sight::Text;
        if reads_text && self.candidates.are_in_use() {
            return Err(super::strings::refusal());
        }
        if let Some(values) = self.arena.values(cells.iter().copied()) {
            return self.arena.folded(primitive::apply(op, &values, self.program));
        }
        let arena = &mut self.arena;
        match (op, cells) {
            _ if on_strings => self.by_cases(op, cells),
            (Op::Equivalent, &[a, b]) => {
                let (a, b) = (arena.truth(a), arena.truth(b));
                let same = arena.circuit.iff(a, b);
                Ok(arena.boolean(same))
            }
            (Op::Force, &[value]) => Ok(value),
            (Op::Native(test @ (Native::IsFunction | Native::IsInteger)), &[value]) => {
                let wanted =
                    if test == Native::IsFunction { Type::Function } else { Type::Integer };
                let mut cases = arena.cases(value);
                cases.retain(|case| arena.type_of(case.1) == wanted);
                let fits = arena.circuit.any(cases.into_iter().map(|case| case.0));
                Ok(arena.boolean(fits))
            }
            (Op::Set, elements) => {
                arena.set(elements.iter().map(|&element| Edge { element, guard: TRUE }).collect())
            }
            (Op::Union, &[a, b]) => arena.union(a, b),
            (Op::Subsets, &[set]) => arena.subsets(set),
            (Op::Native(Native::SubsetsOfSize), &[size, set])
                if let Some(sizes) = arena.split(size, MAX_COMBINATIONS) =>
            {
                self.for_each_count(&sizes, |arena, size| {
                    arena.subsets_of_size(set, size.try_into().unwrap_or(usize::MAX))
                })
            }
            (Op::Native(Native::Least), &[count, set])
                if let Some(counts) = arena.split(count, MAX_COMBINATIONS) =>
            {
                self.for_each_count(&counts, |arena, count| {
                    arena.first_members(set, count.try_into().unwrap_or(0), false)
                })
            }
            (Op::Native(Native::Greatest), &[set]) => arena.first_members(set, 1, true),
            (Op::Native(Native::Selections), &[sets]) => {
                let keys = arena.domain(sets).and_then(|keys| arena.edges(keys))?;
                let cases = arena.distinct(&keys).into_iter().map(|key| (key.guard, key)).collect();
                let ranges =
                    self.each(cases, |this, key| Ok((key, this.arena.apply(sets, key.element)?)))?;
                self.arena.functions(&ranges.into_iter().map(|case| case.1).collect::<Vec<_>>())
            }
            (Op::BigUnion, &[sets]) => arena.big_union(sets),
            (Op::Cardinality, &[set]) => arena.edges(set).map(|edges| arena.cardinality(&edges)),
            (Op::IsFiniteSet, &[set]) => {
                let sets = arena.cases_of_type(set, Type::Set);
                arena.lift(sets, |arena, set| {
                    arena.folded(
                        arena.value(set).map_or(Ok(true), Value::is_finite).map(Value::Bool),
                    )
                })
            }
            (Op::Product, sets) => {
                let indices = (1..=sets.len())
                    .map(|index| Edge { element: arena.constant(index.into()), guard: TRUE });
                let keys: Vec<_> = indices.zip(sets.iter().copied()).collect();
                arena.functions(&keys)
            }
            (Op::RecordSet, [fields, sets @ ..]) => {
                let fields = arena.edges(*fields).map(|fields| arena.by_value(&fields))?;
                arena.functions(&fields.into_iter().zip(sets.iter().copied()).collect::<Vec<_>>())
            }
            (Op::FunctionSet, &[domain, range]) => {
                let keys = arena.edges(domain).map(|keys| arena.distinct(&keys))?;
                arena.functions(&keys.into_iter().map(|key| (key, range)).collect::<Vec<_>>())
            }
            (Op::Range, &[low, high]) => self.range(low, high),

            (Op::Tuple, items) => Ok(arena.tuple(items.to_vec())),
            (Op::Record, [fields, values @ ..]) => {
                let fields = arena.edges(*fields).map(|fields| arena.by_value(&fields))?;
                let entries = fields.into_iter().zip(values).map(|(field, &value)| Entry {
                    key: field.element,
                    guard: TRUE,
                    value,
                });
                Ok(arena.function_of_entries(entries.collect()))
            }
            (Op::Component, &[tuple, index, length]) => {
                let actual = arena.parts(tuple)?.0;
                let fits = arena.equal(actual, length);
                arena.undefined_if(!fits);
                arena.apply(tuple, index)
            }
            (Op::Domain, &[function]) => arena.domain(function),
            (Op::Maplet, &[key, value]) => arena.maplet(key, value),
            (Op::Merge, &[first, second]) => arena.overlay(first, second),

            (Op::Add, &[a, b]) => arena.arithmetic(Arithmetic::Add, a, b),
            (Op::Subtract, &[a, b]) => arena.arithmetic(Arithmetic::Subtract, a, b),
            (Op::Multiply, &[a, b]) => arena.arithmetic(Arithmetic::Multiply, a, b),
            (Op::Divide, &[a, b]) => arena.arithmetic(Arithmetic::Divide, a, b),
            (Op::Modulo, &[a, b]) => arena.arithmetic(Arithmetic::Modulo, a, b),
            (Op::Power, &[a, b]) => arena.power(a, b),
            (Op::Negate, &[a]) => {
                let zero = arena.constant(Value::Int(0));
                arena.arithmetic(Arithmetic::Subtract, zero, a)
            }

            (
                Op::Len | Op::Head | Op::Tail | Op::SubSeq | Op::Concat | Op::Append,
                [sequence, rest @ ..],
            ) => {
                let parts = arena.parts(*sequence)?;
                match op {
                    Op::Len => Ok(parts.0),
                    Op::Head => Ok(arena.head(parts)),
                    Op::Tail => arena.tail(parts),
                    Op::SubSeq => arena.slice(parts, rest[0], rest[1]),
                    _ => {
                        let second =
                            if op == Op::Append { arena.tuple(rest.to_vec()) } else { rest[0] };
                        let second = arena.parts(second)?;
                        arena.concat(parts, second)
                    }
                }
            }
            _ => self.by_cases(op, cells),
        }
    }

    /// Joins the results for each of some constants, and is undefined where that is no integer.
    fn for_each_count(
        &mut self,
        counts: &[(Term, CellId)],
        result: impl Fn(&mut Arena, i64) -> Result<CellId>,
    ) -> Result<CellId> {
        let results = self.each(counts.to_vec(), |this, count| match this.arena.value(count) {
            Some(count) if count.is_integer() => {
                let count = count.to_clamped()?;
                result(&mut this.arena, count)
            }
            _ => Ok(this.arena.never()),
        })?;
        Ok(self.arena.merge(results))
    }

    fn by_cases(&mut self, op: Op, cells: &[CellId]) -> Result<CellId> {
        let program = self.program;
        let mut operands: Vec<Cases> = Vec::new();
        for &cell in cells {
            let room = MAX_COMBINATIONS / operands.iter().map(Vec::len).product::<usize>().max(1);
            let Some(cases) = self.arena.split(cell, room) else {
                let too_many = || {
                    too_large(format!(
                        "this operator's operands have over {MAX_COMBINATIONS} values"
                    ))
                };
                let rows = self.real_values(cells).ok_or_else(too_many)?;
                let results = self.each(rows, |this, row| this.primitive(op, &row))?;
                return Ok(self.arena.merge(results));
            };
            operands.push(cases.to_vec());
        }
        self.arena.on_constants(operands, |values| primitive::apply(op, values, program))
    }

    fn effect(&mut self, op: Op, cells: &[CellId]) -> Result<CellId> {
        match (op, cells) {
            (Op::Print, &[_, result]) => Ok(result),
            (Op::Print, [_]) => Ok(CellId::TRUE),
            (Op::TlcGet, &[name]) if matches!(self.arena.value(name), Some(Value::Str(name)) if name.text() == "level") =>
            {
                self.memory.reads.now = true;
                Ok(self.arena.constant(self.level.into()))
            }
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                "the symbolic engine does not support `RandomElement`, time, registers or effects on files",
            )),
        }
    }

    fn range(&mut self, low: CellId, high: CellId) -> Result<CellId> {
        let bounds = Bounds { low: self.arena.bounds(low).low, high: self.arena.bounds(high).high };
        let members = if bounds.range(4 * MAX_OPEN_INTERVAL as usize).is_some() {
            Ok(None)
        } else {
            self.open_interval(low, high)
        };
        let members = match members? {
            Some(members) => members,
            None => self.arena.interval(low, high)?,
        };
        self.arena
            .set(members.into_iter().map(|(guard, element)| Edge { element, guard }).collect())
    }

    /// The members as offsets from `low`, if the solver shows that there are few on this path.
    fn open_interval(&mut self, low: CellId, high: CellId) -> Result<Option<Cases>> {
        let width = self.arena.arithmetic(Arithmetic::Subtract, high, low)?;
        let is_narrower = |this: &mut Self, count: i64| {
            let count = this.arena.constant(Value::Int(count));
            let is_wider = this.arena.at_most(count, width);
            this.rules_out(is_wider).then_some(is_wider)
        };
        if is_narrower(self, MAX_OPEN_INTERVAL).is_none() {
            return Ok(None);
        }
        let counts: Vec<i64> = (0..MAX_OPEN_INTERVAL).collect();
        let count = counts.partition_point(|&count| is_narrower(self, count).is_none()) as i64;
        let member = |offset| {
            let offset = self.arena.constant(Value::Int(offset));
            Ok((
                self.arena.at_most(offset, width),
                self.arena.arithmetic(Arithmetic::Add, low, offset)?,
            ))
        };
        (0..count).map(member).collect::<Result<_>>().map(Some)
    }
}
