//! Looks through definitions, `LET` and parameters, without copying anything. Arguments are passed
//! unevaluated, so what a call stands for has just the call's meaning.

use super::language::Name;
use super::usage::Usage;
use crate::ir::{Binder, Binding, ExprId, Kind, Level, LocalId, Native, Op, Program};
use crate::value::Value;
use std::rc::Rc;

/// The most calls that one look goes through, and the most conjuncts that are told apart.
const MAX_CALLS: usize = 64;
const MAX_CONJUNCTS: usize = 200;

/// An expression, with what its locals stand for. Any others are bound around the site.
#[derive(Clone)]
pub struct Phrase {
    pub expr: ExprId,
    scope: Option<Rc<Frame>>,
}

struct Frame {
    local: LocalId,
    meaning: Meaning,
    /// A bit for each name that it depends on.
    names: u64,
    parent: Option<Rc<Frame>>,
}

pub enum Meaning {
    /// With the length of the tuples that it ranges over, if that is known.
    Name(Name, Option<usize>),
    Phrase(Phrase),
}

impl From<ExprId> for Phrase {
    fn from(expr: ExprId) -> Phrase {
        Phrase { expr, scope: None }
    }
}

impl Phrase {
    pub fn part(&self, expr: ExprId) -> Phrase {
        Phrase { expr, scope: self.scope.clone() }
    }

    fn frame(&self, local: LocalId) -> Option<&Frame> {
        let mut frames = std::iter::successors(self.scope.as_deref(), |it| it.parent.as_deref());
        frames.find(|frame| frame.local == local)
    }

    pub fn meaning(&self, local: LocalId) -> Option<&Meaning> {
        self.frame(local).map(|frame| &frame.meaning)
    }

    fn with(self, local: LocalId, meaning: Meaning, names: u64) -> Phrase {
        Phrase { scope: Some(Rc::new(Frame { local, meaning, names, parent: self.scope })), ..self }
    }
}

/// Whether each definition of a `LET` uses only those before it.
pub fn is_in_order(program: &Program, bindings: &[(LocalId, ExprId)]) -> bool {
    bindings.iter().enumerate().all(|(index, &(_, value))| {
        bindings[index..].iter().all(|later| !program.facts(value).free.contains(&later.0))
    })
}

impl Usage<'_> {
    pub fn names(&self, phrase: &Phrase) -> u64 {
        let frames = self.program.facts(phrase.expr).free.iter().filter_map(|&it| phrase.frame(it));
        frames.fold(0, |all, frame| all | frame.names)
    }

    /// The highest level that it has in any call. What is volatile counts as temporal.
    pub fn level(&self, phrase: &Phrase) -> Level {
        let (mut level, mut pending, mut seen) = (Level::Constant, vec![phrase], Vec::new());
        while let Some(phrase) = pending.pop() {
            level = level.max(self.own_level(phrase.expr));
            for &local in &self.program.facts(phrase.expr).free {
                match phrase.meaning(local) {
                    None => level = level.max(self.passed_level(local)),
                    Some(Meaning::Phrase(inner)) if !seen.contains(&std::ptr::from_ref(inner)) => {
                        seen.push(inner);
                        pending.push(inner);
                    }
                    Some(_) => {}
                }
            }
        }
        level
    }

    fn passing(&self, phrase: Phrase, local: LocalId, argument: Phrase) -> Phrase {
        let names = self.names(&argument);
        phrase.with(local, Meaning::Phrase(argument), names)
    }

    /// The body of a binder, whose variable gets a name.
    pub fn body(&self, binder: &Phrase, binding: &Binding, name: Name) -> Phrase {
        let length = match self.program.kind(self.base(&binder.part(binding.domain)).expr) {
            Kind::Op(Op::Product, sets) => Some(sets.len()),
            _ => None,
        };
        binder.part(binding.body).with(binding.local, Meaning::Name(name, length), 1 << name)
    }

    fn local(&self, phrase: &Phrase, local: LocalId) -> Option<Phrase> {
        match phrase.meaning(local) {
            Some(Meaning::Phrase(inner)) => Some(inner.clone()),
            Some(Meaning::Name(..)) => None,
            None => self.alias(local).map(Phrase::from),
        }
    }

    fn step(&self, phrase: &Phrase) -> Option<Phrase> {
        let program = self.program;
        let call = |body, params: &[LocalId], args: &[ExprId]| {
            let pairs = params.iter().zip(args);
            pairs.fold(body, |body, (&param, &arg)| self.passing(body, param, phrase.part(arg)))
        };
        match program.kind(phrase.expr) {
            Kind::Local(local) => self.local(phrase, *local),
            Kind::Call(id, args) if program.drawn_once(phrase.expr).is_none() => {
                let def = program.def(*id);
                Some(call(def.body.filter(|_| !self.is_recursive(*id))?.into(), &def.params, args))
            }
            Kind::CallLocal(operator, args) => {
                let lambda = self.unfolded(&self.local(phrase, *operator)?);
                let Kind::Lambda(params, body) = program.kind(lambda.expr) else { return None };
                Some(call(lambda.part(*body), params, args))
            }
            Kind::Let(bindings, body) if is_in_order(program, bindings) => {
                Some(bindings.iter().fold(phrase.part(*body), |body, &(local, value)| {
                    let value = body.part(value);
                    self.passing(body, local, value)
                }))
            }
            _ => None,
        }
    }

    /// What it stands for.
    pub fn unfolded(&self, phrase: &Phrase) -> Phrase {
        let steps = std::iter::successors(Some(phrase.clone()), |phrase| self.step(phrase));
        steps.take(MAX_CALLS).last().expect("there is a first")
    }

    /// The set that a set is filtered from.
    pub fn base(&self, set: &Phrase) -> Phrase {
        let inner = |set: &Phrase| match self.program.kind(set.expr) {
            Kind::Bind(Binder::Filter, binding) => Some(self.unfolded(&set.part(binding.domain))),
            _ => None,
        };
        let sets = std::iter::successors(Some(self.unfolded(set)), inner);
        sets.take(MAX_CALLS).last().expect("there is a first")
    }

    /// Whether a set is taken from one that can be far larger than the text that describes it.
    pub fn is_described(&self, set: &Phrase, depth: u32) -> bool {
        use Op::*;
        let base = self.base(set);
        match self.program.kind(base.expr) {
            Kind::Op(Union, parts) if depth > 0 => {
                parts.iter().any(|&part| self.is_described(&base.part(part), depth - 1))
            }
            Kind::Op(op, _) => {
                matches!(op, Subsets | FunctionSet | RecordSet | Product | Range)
                    || *op == Native(self::Native::SubsetsOfSize)
            }
            _ => false,
        }
    }

    /// The tests that a formula must pass in turn to have the value `wanted`, each with the value
    /// that it must have. One that fails gives the formula the other value at once.
    /// Nothing up to the `highest` level assigns.
    pub fn conjuncts(
        &self,
        formula: &Phrase,
        wanted: bool,
        highest: Level,
        out: &mut Vec<(Phrase, bool)>,
    ) {
        let whole = self.unfolded(formula);
        // TLC goes on to each disjunct of an action, whatever those before it gave.
        let is_test = || self.level(&whole) <= highest;
        let mut all = |items: &[ExprId]| {
            items.iter().for_each(|&item| self.conjuncts(&whole.part(item), wanted, highest, out))
        };
        match self.program.kind(whole.expr) {
            _ if self.names(formula) == 0 => out.push((formula.clone(), wanted)),
            Kind::And(items) if wanted && items.len() < MAX_CONJUNCTS || items.len() == 1 => {
                all(items)
            }
            Kind::Or(items) if !wanted && items.len() < MAX_CONJUNCTS && is_test() => all(items),
            Kind::Op(Op::Not, operand) if is_test() => {
                self.conjuncts(&whole.part(operand[0]), !wanted, highest, out)
            }
            Kind::If([premise, conclusion, otherwise])
                if !wanted
                    && *self.program.kind(*otherwise) == Kind::Literal(Value::Bool(true)) =>
            {
                self.conjuncts(&whole.part(*premise), true, highest, out);
                self.conjuncts(&whole.part(*conclusion), false, highest, out);
            }
            _ => out.push((formula.clone(), wanted)),
        }
    }
}
