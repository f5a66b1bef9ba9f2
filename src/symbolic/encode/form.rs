//! Sees a set as the form that describes it, so that it can be tested or picked from unexpanded.

use super::{Encoder, Env};
use crate::eval::{ErrorKind, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, Op};
use crate::symbolic::arena::{Cases, CellId, Type};
use crate::symbolic::circuit::TRUE;
use crate::value::{Items, Lazy, Value};

/// A set that may not have been evaluated.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Expr(ExprId, Env<'a>),
    Cell(CellId),
}

pub enum Form<'a> {
    /// A cell that has edges, or is no set at all.
    Listed(CellId),
    /// Between the ends that there are.
    Integers(Option<CellId>, Option<CellId>),
    /// Of these, only the integers have cells.
    Reals,
    Strings,
    Everything,
    Union(Vec<Source<'a>>),
    /// `UNION {body : local \in domain}`
    UnionOver(Binding, Env<'a>),
    /// The members of the first that are, or with `false` are not, in the second.
    Narrowed(Source<'a>, Source<'a>, bool),
    Filter(Binding, Env<'a>),
    Subsets(Source<'a>),
    Sequences(Source<'a>),
    /// `[S -> T]`
    Functions(Source<'a>, Source<'a>),
    /// A set of records or tuples: the keys, and a set for each.
    Fields(Items, Vec<Source<'a>>),
}

type OnForm<'t, 'm, R> = &'t mut dyn FnMut(&mut Encoder<'m>, Form) -> Result<R>;

impl<'m> Encoder<'m> {
    pub(super) fn evaluate(&mut self, source: Source) -> Result<CellId> {
        match source {
            Source::Expr(expr, env) => self.cell(expr, env),
            Source::Cell(cell) => Ok(cell),
        }
    }

    /// The set as a cell, unless its members are better, or can only be, tested one by one.
    pub(super) fn settled<'a>(&mut self, source: Source<'a>) -> Result<Source<'a>> {
        let Source::Expr(set, env) = source else { return Ok(source) };
        if let Kind::Local(local) = self.program.kind(set)
            && let Bound::Thunk(thunk) = env.get(*local)
            && let Some(cell) = self.cached(thunk.cache)
        {
            return Ok(Source::Cell(cell));
        }
        if env.is_set_former(self.program, set) {
            return Ok(source);
        }
        match self.cell(set, env) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable => Ok(source),
            cell => cell.map(Source::Cell),
        }
    }

    /// Continues with each form that a set may have.
    pub(super) fn with_form<R>(
        &mut self,
        source: Source,
        then: OnForm<'_, 'm, R>,
    ) -> Result<Cases<R>> {
        let (set, env) = match self.settled(source)? {
            Source::Expr(set, env) => (set, env),
            Source::Cell(cell) => {
                let cases = self.arena.cases(cell);
                if !cases
                    .iter()
                    .any(|case| matches!(self.arena.value(case.1), Some(Value::Lazy(_))))
                {
                    return Ok(vec![(TRUE, then(self, Form::Listed(cell))?)]);
                }
                return self.each(cases, |this, case| {
                    let form = this.form_of_cell(case);
                    then(this, form)
                });
            }
        };
        let form = match self.program.kind(set) {
            Kind::Bind(Binder::Filter, binding) => Form::Filter(*binding, env),
            Kind::Op(op, operands) if op.is_set_former() => {
                self.form_of_op(set, *op, operands, env)?
            }
            kind => {
                let inner = &mut |this: &mut Self, inner, env: Env| {
                    this.with_form(Source::Expr(inner, env), then).map(Some)
                };
                let cases = match kind {
                    Kind::Op(Op::Domain, operands) => {
                        self.through_domain(operands[0], env, inner)?
                    }
                    _ => self.through(set, env, inner)?,
                };
                return match cases {
                    Some(cases) => Ok(cases),
                    None => self
                        .cell(set, env)
                        .and_then(|cell| self.with_form(Source::Cell(cell), then)),
                };
            }
        };
        Ok(vec![(TRUE, then(self, form).map_err(|error| error.at(self.program.span(set)))?)])
    }

    fn form_of_op<'a>(
        &mut self,
        set: ExprId,
        op: Op,
        operands: &[ExprId],
        env: Env<'a>,
    ) -> Result<Form<'a>> {
        let source = |expr| Source::Expr(expr, env);
        let sources = |exprs: &[ExprId]| exprs.iter().copied().map(source).collect();
        Ok(match (op, operands) {
            (Op::Union, _) => Form::Union(sources(operands)),
            (Op::Intersection | Op::Difference, &[a, b]) => {
                Form::Narrowed(source(a), source(b), op == Op::Intersection)
            }
            (Op::Range, &[low, high]) => {
                let ends = [self.cell(low, env)?, self.cell(high, env)?];
                // They must be integers even where nothing is compared with them.
                ends.iter().for_each(|&end| drop(self.arena.cases_of_type(end, Type::Integer)));
                Form::Integers(Some(ends[0]), Some(ends[1]))
            }
            (Op::Subsets, &[base]) => Form::Subsets(source(base)),
            (Op::Seq, &[base]) => Form::Sequences(source(base)),
            (Op::FunctionSet, &[domain, range]) => Form::Functions(source(domain), source(range)),
            (Op::Product, sets) => {
                Form::Fields((1..=sets.len()).map(Value::from).collect(), sources(sets))
            }
            (Op::RecordSet, [fields, sets @ ..]) => {
                Form::Fields(self.evaluator.constant(*fields)?.listed()?, sources(sets))
            }
            (Op::BigUnion, &[sets]) => match self.program.kind(sets) {
                Kind::Bind(Binder::Map, binding) => Form::UnionOver(*binding, env),
                Kind::Op(Op::Set, parts) => Form::Union(sources(parts)),
                _ => {
                    let sets = self.elements(sets, env)?;
                    match sets.iter().all(|edge| edge.guard == TRUE) {
                        true => Form::Union(
                            sets.iter().map(|edge| Source::Cell(edge.element)).collect(),
                        ),
                        false => Form::Listed(self.cell(set, env)?),
                    }
                }
            },
            _ => unreachable!("{op:?} forms no set"),
        })
    }

    fn form_of_cell(&mut self, cell: CellId) -> Form<'static> {
        let Some(Value::Lazy(lazy)) = self.arena.value(cell).cloned() else {
            return Form::Listed(cell);
        };
        let mut constant = |value: &Value| self.arena.constant(value.clone());
        match &*lazy {
            Lazy::Nat => Form::Integers(Some(constant(&Value::Int(0))), None),
            Lazy::Int => Form::Integers(None, None),
            Lazy::Real => Form::Reals,
            Lazy::Strings => Form::Strings,
            Lazy::Everything => Form::Everything,
            Lazy::Range(low, high) => Form::Integers(Some(constant(low)), Some(constant(high))),
            Lazy::Subsets(base) => Form::Subsets(Source::Cell(constant(base))),
            Lazy::SubsetsOfSize(..) => Form::Listed(cell),
            Lazy::Sequences(base) => Form::Sequences(Source::Cell(constant(base))),
            Lazy::Functions(keys, sets) => {
                Form::Fields(keys.clone(), sets.iter().map(constant).map(Source::Cell).collect())
            }
            Lazy::WideFunctions(domain, range) => {
                Form::Functions(Source::Cell(constant(domain)), Source::Cell(constant(range)))
            }
        }
    }
}
