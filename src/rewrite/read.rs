//! Puts expressions into the e-graph as terms, as far as they depend on the site's own variables.

use super::graph::Graph;
use super::language::{FRESH, Head, Name};
use super::phrase::{Meaning, Phrase};
use super::usage::Usage;
use crate::eval::Evaluator;
use crate::ir::{Binder, Binding, ExprId, Kind, Level, Native, Op};

use egg::Id;

/// Beyond this many expressions, the rest are opaque.
const MAX_EXPRS: usize = 600;
/// The calls and loop turns that a constant may take.
const FUEL: u64 = 2_000;

pub struct Reader<'a, 'p> {
    pub usage: &'a Usage<'p>,
    evaluator: &'a mut Evaluator<'p>,
    pub graph: Graph,
    exprs: usize,
}

/// What is asked of an expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Value,
    /// Only whether it is true, so that any other value is an error.
    Truth,
    Domain,
}

impl<'a, 'p> Reader<'a, 'p> {
    pub fn new(usage: &'a Usage<'p>, evaluator: &'a mut Evaluator<'p>, few: usize) -> Self {
        let mut graph = Graph::default();
        graph.classes.analysis.few = few;
        Reader { usage, evaluator, graph, exprs: 0 }
    }

    /// `next` is the name for a binder at its top. `None` if it passes an operator to what is opaque.
    pub fn term(&mut self, written: &Phrase, next: Name, asked: Use) -> Option<Id> {
        let (program, phrase) = (self.usage.program, self.usage.unfolded(written));
        let kind = program.kind(phrase.expr);
        let is_closed = self.usage.names(&phrase) == 0;
        let is_set = match kind {
            Kind::Op(op, _) => {
                op.is_set_former() || matches!(op, Op::Set | Op::Native(Native::SubsetsOfSize))
            }
            _ => asked == Use::Domain && matches!(kind, Kind::Bind(Binder::Filter, _)),
        };
        self.exprs += 1;
        let (head, operands) = match kind {
            _ if program.facts(phrase.expr).constant && !is_set => {
                return self.constant(phrase.expr);
            }
            Kind::Variable(variable) => (Head::Variable(*variable), Vec::new()),
            Kind::Local(local) => match phrase.meaning(*local) {
                Some(Meaning::Name(name, _)) => (Head::Name(*name), Vec::new()),
                Some(Meaning::Phrase(_)) => return None,
                None => (Head::Outer(*local), Vec::new()),
            },
            _ if self.exprs > MAX_EXPRS || next + 1 >= FRESH => return self.opaque(&phrase, next),
            Kind::Op(op, operands) if op.is_strict() && self.are_values(operands) => {
                return self.operation(*op, operands, &phrase, next, asked);
            }
            _ if is_closed && !is_set => return self.opaque(written, next),
            Kind::And(items) | Kind::Or(items) if !items.is_empty() => {
                let head = if matches!(kind, Kind::And(_)) { Head::And } else { Head::Or };
                let mut items = self.terms(items, &phrase, next, Use::Truth)?;
                if items.len() == 1 && asked != Use::Truth {
                    items.push(self.graph.add(Head::Bool(head == Head::And), &[]));
                }
                return items
                    .into_iter()
                    .rev()
                    .reduce(|rest, item| self.graph.add(head, &[item, rest]));
            }
            Kind::If([test, arms @ ..]) => {
                let test = self.term(&phrase.part(*test), next, Use::Truth)?;
                let arms = self.terms(arms, &phrase, next, asked)?;
                match self.graph.first(arms[1]).head {
                    Head::Bool(true) if asked == Use::Truth => {
                        (Head::Or, vec![self.negated(test), arms[0]])
                    }
                    _ => (Head::If, vec![test, arms[0], arms[1]]),
                }
            }
            Kind::Bind(binder, binding) => {
                (Head::Bind(*binder), self.binding(*binder, binding, &phrase, next)?)
            }
            _ => return self.opaque(&phrase, next),
        };
        Some(self.graph.add(head, &operands))
    }

    pub fn negated(&mut self, formula: Id) -> Id {
        self.graph.add(Head::Op(Op::Not), &[formula])
    }

    fn terms(
        &mut self,
        exprs: &[ExprId],
        around: &Phrase,
        next: Name,
        asked: Use,
    ) -> Option<Vec<Id>> {
        exprs.iter().map(|&expr| self.term(&around.part(expr), next, asked)).collect()
    }

    fn are_values(&self, operands: &[ExprId]) -> bool {
        operands
            .iter()
            .all(|&operand| !matches!(self.usage.program.kind(operand), Kind::Lambda(..)))
    }

    fn binding(
        &mut self,
        binder: Binder,
        binding: &Binding,
        phrase: &Phrase,
        next: Name,
    ) -> Option<Vec<Id>> {
        let asked =
            if matches!(binder, Binder::Map | Binder::Function) { Use::Value } else { Use::Truth };
        Some(vec![
            self.graph.add(Head::Name(next), &[]),
            self.term(&phrase.part(binding.domain), next, Use::Domain)?,
            self.term(&self.usage.body(phrase, binding, next), next + 1, asked)?,
        ])
    }

    fn operation(
        &mut self,
        op: Op,
        exprs: &[ExprId],
        phrase: &Phrase,
        next: Name,
        asked: Use,
    ) -> Option<Id> {
        let inner = match op {
            Op::Not => Use::Truth,
            _ if asked == Use::Domain && op.is_set_former() => asked,
            _ => Use::Value,
        };
        let operands = self.terms(exprs, phrase, next, inner)?;
        let graph = &mut self.graph;
        Some(match (op, &operands[..]) {
            // Membership in these forms would differ in where it is undefined.
            (
                Op::RecordSet | Op::Product | Op::FunctionSet | Op::Native(Native::SubsetsOfSize),
                _,
            ) if asked != Use::Domain => graph.add(Head::Op(op), &operands),
            (Op::RecordSet, [fields, sets @ ..]) => {
                let keys = graph.value(*fields)?.listed().ok()?;
                let keys: Vec<_> = keys.iter().map(|key| graph.literal(key.clone())).collect();
                graph.fields(keys, sets)
            }
            (Op::Product, sets) => {
                let keys = (1..=sets.len()).map(|key| graph.literal(key.into())).collect();
                graph.fields(keys, sets)
            }
            (Op::FunctionSet, &[keys, range]) => {
                // The range must be a set even where there is no key.
                let keys = graph.build("(after (some (sample ?T)) ?S)", &[range, keys]);
                let key = graph.add(Head::Name(next + 1), &[]);
                graph.add(Head::Functions, &[key, keys, range])
            }
            (Op::Native(Native::SubsetsOfSize), _) => {
                graph.build("(sized (set (+ ?k 0)) ?S)", &operands)
            }
            (Op::Component, &[tuple, index, length]) => {
                let tuples = self.usage.unfolded(&phrase.part(exprs[0]));
                let is_sure = matches!(self.usage.program.kind(tuples.expr), Kind::Local(local)
                    if matches!(tuples.meaning(*local), Some(Meaning::Name(_, Some(known)))
                        if graph.first(length).head == Head::Int(*known as i64)));
                match is_sure {
                    true => graph.add(Head::Op(Op::Apply), &[tuple, index]),
                    false => graph.add(Head::Op(op), &operands),
                }
            }
            _ => graph.add(Head::Op(op), &operands),
        })
    }

    fn constant(&mut self, expr: ExprId) -> Option<Id> {
        let value = match self.usage.program.kind(expr) {
            Kind::Literal(value) => Some(value.clone()),
            Kind::Lambda(..) => return None,
            _ if self.usage.own_level(expr) > Level::Constant => None,
            _ => self.evaluator.constant_within(expr, FUEL).ok(),
        };
        Some(match value {
            Some(value) => self.graph.literal(value),
            None => self.graph.add(Head::Opaque(expr), &[]),
        })
    }

    fn opaque(&mut self, phrase: &Phrase, next: Name) -> Option<Id> {
        let program = self.usage.program;
        if let Kind::Local(local) = program.kind(phrase.expr)
            && let Some(Meaning::Phrase(inner)) = phrase.meaning(*local)
        {
            return self.opaque(inner, next);
        }
        self.exprs += 1;
        let facts = program.facts(phrase.expr);
        if facts.level > Level::Constant {
            self.graph.classes.analysis.varying.insert(phrase.expr);
        }
        let mut operands = Vec::new();
        for &local in &facts.free {
            operands.push(match phrase.meaning(local) {
                None => self.graph.add(Head::Outer(local), &[]),
                Some(Meaning::Name(name, _)) => self.graph.add(Head::Name(*name), &[]),
                Some(_)
                    if program.locals[local.index()].arity > 0 || self.exprs > 4 * MAX_EXPRS =>
                {
                    return None;
                }
                Some(Meaning::Phrase(inner)) => self.term(inner, next, Use::Value)?,
            });
        }
        Some(self.graph.add(Head::Opaque(phrase.expr), &operands))
    }
}
