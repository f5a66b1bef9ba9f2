//! The queries of an induction for all sizes: one for each conjunct and branch.

use super::action::Branch;
use super::signature::{Role, Signature};
use super::term::{Sort, Term, all, any, at_most, card, for_all, sort};
use super::theory::Theory;
use super::value::Val;
use super::{Env, FUEL, MAX_SIZE, State, Translator, too_large};
use crate::control::StackGuard;
use crate::eval::{Context, ErrorKind, Evaluator, Result};
use crate::ir::{ExprId, Kind, Variable};
use crate::model::{Induction, Model, Scope};
use crate::source::Span;
use crate::value::Value;
use std::ops::Range;

/// A sort that the assumptions let have more members than this is taken to have no greatest size.
const VERY_MANY: i64 = 1_000_000;

/// What a conjunct says of some state, with the conjunct's index.
pub type Lemma = (usize, Term);

#[derive(Clone)]
pub struct Query {
    /// What is shown if it is unsatisfiable.
    pub what: String,
    pub span: Span,
    /// The conjunct that it is about, if any.
    pub subject: Option<usize>,
    /// How the first state comes about.
    given: Term,
    /// What goes wrong from there.
    fault: Term,
    pub hypothesis: Vec<Lemma>,
    /// The conjuncts before its own, of the state after the step.
    pub earlier: Vec<Lemma>,
}

pub struct Obligations {
    pub(super) signature: Signature,
    pub(super) safety: Vec<Query>,
    /// `None` if deadlock is allowed, or if its absence cannot be said.
    pub(super) deadlock: Option<Vec<Query>>,
    /// By sort. If one is unsatisfiable, the assumptions limit that sort's size.
    pub(super) growth: Vec<Query>,
    /// The conjuncts that are only guesses, and those of them that could not be translated.
    pub(super) guesses: Range<usize>,
    pub(super) rejected: Vec<usize>,
}

struct Meaning {
    /// That a formula is defined, and true.
    holds: Term,
    undefined: Term,
}

struct Builder<'m> {
    translator: Translator<'m>,
    model: &'m Model,
    induction: &'m Induction,
    made: Obligations,
}

fn checked(term: &Term, span: Span) -> Result<Term> {
    if term.size() > MAX_SIZE { Err(too_large().at(span)) } else { Ok(term.clone()) }
}

impl Query {
    /// The same with a fault, or nothing if that is plainly false.
    fn of(&self, what: String, span: Span, fault: Term) -> Result<Option<Query>> {
        let fault = checked(&all([self.fault.clone(), fault]), span)?;
        Ok((!fault.is_false()).then(|| Query { what, span, fault, ..self.clone() }))
    }

    pub fn formulas(&self, lemmas: impl Iterator<Item = Term>) -> Vec<(Term, Role)> {
        let own = [(self.fault.clone(), Role::Goal), (self.given.clone(), Role::Type)];
        own.into_iter().chain(lemmas.map(|lemma| (lemma, Role::Lemma))).collect()
    }

    fn given(guard: &Term, span: Span) -> Result<Query> {
        let (what, hypothesis, earlier) = Default::default();
        Ok(Query {
            what,
            span,
            subject: None,
            given: checked(guard, span)?,
            fault: true.into(),
            hypothesis,
            earlier,
        })
    }
}

impl Obligations {
    /// The model must be made for an induction, with everything about its sizes open.
    pub fn of(model: &Model, context: &Context, guesses: Range<usize>) -> Result<Obligations> {
        let _phase = tracing::info_span!("translate").entered();
        let (mut evaluator, mut theory) = (Evaluator::new(context), Theory::default());
        evaluator.quiet = true;
        theory.signature.sorts =
            model.sizes.sorts.iter().map(|sort| matches!(sort.members[0], Value::Str(_))).collect();
        let translator = Translator {
            program: &model.program,
            actions: &model.actions.indices,
            sizes: &model.sizes,
            evaluator,
            control: context.control,
            theory,
            now: Vec::new(),
            next: Vec::new(),
            is_initial: true,
            is_primed: false,
            undefined: Vec::new(),
            witnesses: None,
            has_other_witnesses: false,
            open: Vec::new(),
            stack: StackGuard::for_this_thread(),
            fuel: FUEL,
        };
        let (signature, safety, growth, rejected) = Default::default();
        let deadlock = model.check_deadlock.then(Vec::new);
        let made = Obligations { signature, safety, deadlock, growth, guesses, rejected };
        let induction = model.induction.as_ref().expect("the model was made for induction");
        let mut builder = Builder { translator, model, induction, made };
        builder.run()?;
        let Builder { translator, made, .. } = builder;
        let deadlock = made.deadlock.filter(|_| !translator.has_other_witnesses);
        Ok(Obligations { signature: translator.theory.signature, deadlock, ..made })
    }
}

impl Builder<'_> {
    fn run(&mut self) -> Result<()> {
        let (model, program) = (self.model, &self.model.program);
        let behaviour = model.behaviour.expect("a model with an invariant has behaviours");
        let index = |it: &Variable| {
            model.sizes.sorts.iter().position(|sort| it.frozen && sort.name == it.name)
        };
        let given: State = program
            .variables
            .iter()
            .map(|it| Some(Val::Leaf(Sort::Set, sort(index(it)?))))
            .collect();
        self.initiation(behaviour.init, given.clone())?;

        let span = program.span(self.induction.shape);
        let states =
            self.translator.quietly(|it| it.branches(self.induction.shape, given, true))?;
        let some_state = Query::given(&any(states.iter().map(|state| state.guard.clone())), span)?;
        for (index, own) in model.sizes.sorts.iter().enumerate() {
            // A small count is spelt out, and has nothing to do with `card`.
            let spelt_out = self.translator.has_at_least(
                super::sets::MAX_SPELT_OUT + 1,
                &Val::Leaf(Sort::Set, sort(index)),
                &[],
            )?;
            let is_large = all([at_most(VERY_MANY.into(), card(sort(index))), spelt_out]);
            self.made.growth.extend(some_state.of(own.name.to_string(), own.span, is_large)?);
        }
        for Branch { guard, state, .. } in states {
            let mut before = Query::given(&guard, span)?;
            for (index, (_, conjunct)) in self.induction.conjuncts.iter().enumerate() {
                let Meaning { holds, undefined } = self.conjunct(index, &state)?;
                let (what, span) = (
                    format!(
                        "this conjunct of {} has a value where those before it hold",
                        conjunct.definition
                    ),
                    program.span(conjunct.expr),
                );
                self.made.safety.extend(
                    before
                        .of(what, span, undefined)?
                        .map(|query| Query { subject: Some(index), ..query }),
                );
                before.hypothesis.push((index, checked(&holds, span)?));
            }
            self.consecution(behaviour.next, &state, &before)?;
        }
        Ok(())
    }

    fn initiation(&mut self, init: ExprId, given: State) -> Result<()> {
        let (model, span) = (self.model, self.model.program.span(init));
        let (starts, undefined) = self.translator.apart(|it| it.branches(init, given, true))?;
        self.made.safety.extend(Query::given(&true.into(), span)?.of(
            "the initial predicate is defined".into(),
            span,
            undefined,
        )?);
        for Branch { guard, state, .. } in starts {
            let start = Query::given(&guard, span)?;
            for (index, (_, conjunct)) in self.induction.conjuncts.iter().enumerate() {
                let what = format!("this conjunct of {} holds initially", conjunct.definition);
                let query = start.of(
                    what,
                    model.program.span(conjunct.expr),
                    !self.conjunct(index, &state)?.holds,
                )?;
                self.made.safety.extend(query.map(|query| Query { subject: Some(index), ..query }));
            }
            for property in model.properties_of(Scope::InitialStates) {
                let fails = !self.meaning(property.expr, &state, &[])?.holds;
                self.made.safety.extend(start.of(
                    format!("{} holds initially", property.name),
                    model.program.span(property.expr),
                    fails,
                )?);
            }
        }
        Ok(())
    }

    /// All that must hold of a state that satisfies the invariant, and of the steps from it.
    fn consecution(&mut self, next: ExprId, now: &State, before: &Query) -> Result<()> {
        let (model, program, induction) = (self.model, &self.model.program, self.induction);
        let implied = |scope| {
            induction
                .implied
                .iter()
                .filter(move |it| it.scope == scope && !induction.evident.contains(&it.expr))
        };
        for property in implied(Scope::States) {
            let fails = !self.meaning(property.expr, now, &[])?.holds;
            self.made.safety.extend(before.of(
                format!("{} follows", property.name),
                program.span(property.expr),
                fails,
            )?);
        }
        let constants = now
            .iter()
            .zip(&program.variables)
            .map(|(value, it)| value.clone().filter(|_| it.frozen))
            .collect();
        (self.translator.now, self.translator.witnesses) = (now.clone(), Some(Vec::new()));
        let (branches, undefined) =
            self.translator.apart(|it| it.branches(next, constants, false))?;
        let witnesses = self.translator.witnesses.take().unwrap_or_default();
        self.made.safety.extend(before.of(
            "each step is defined".into(),
            program.span(next),
            undefined,
        )?);
        if let Some(deadlock) = &mut self.made.deadlock {
            let is_stuck =
                all(branches.iter().map(|branch| for_all(&witnesses, !branch.guard.clone())));
            deadlock.extend(before.of(
                "there is no deadlock".into(),
                program.span(next),
                is_stuck,
            )?);
        }

        for Branch { guard, state: after, is_kept, action } in branches {
            let action = action.map_or("each step", |action| &model.actions.all[action].name);
            let Some(mut step) = before.of(String::new(), program.span(next), guard)? else {
                continue;
            };
            let is_changed = |kind: &Kind| matches!(kind, Kind::Variable(it) if is_kept.get(it.index()) != Some(&true));
            for (index, (_, conjunct)) in induction.conjuncts.iter().enumerate() {
                if program.reaches(conjunct.expr, is_changed) {
                    let (holds, span) =
                        (self.conjunct(index, &after)?.holds, program.span(conjunct.expr));
                    let what = format!("{action} keeps this conjunct of {}", conjunct.definition);
                    self.made.safety.extend(
                        step.of(what, span, !holds.clone())?
                            .map(|query| Query { subject: Some(index), ..query }),
                    );
                    step.earlier.push((index, checked(&holds, span)?));
                }
            }
            for property in implied(Scope::Steps) {
                let fails = !self.meaning(property.expr, now, &after)?.holds;
                self.made.safety.extend(step.of(
                    format!("{action} satisfies {}", property.name),
                    program.span(property.expr),
                    fails,
                )?);
            }
        }
        Ok(())
    }

    /// A guess that cannot be translated is rejected, and says nothing.
    fn conjunct(&mut self, index: usize, state: &State) -> Result<Meaning> {
        match self.meaning(self.induction.conjuncts[index].1.expr, state, &[]) {
            Err(error)
                if error.kind() == ErrorKind::Unsupported && self.made.guesses.contains(&index) =>
            {
                self.made.rejected.push(index);
                Ok(Meaning { holds: true.into(), undefined: false.into() })
            }
            result => result,
        }
    }

    fn meaning(
        &mut self,
        formula: ExprId,
        now: &[Option<Val>],
        next: &[Option<Val>],
    ) -> Result<Meaning> {
        (self.translator.now, self.translator.next) = (now.to_vec(), next.to_vec());
        self.translator.fuel = FUEL;
        let (truth, undefined) = self.translator.apart(|it| it.truth(formula, Env::EMPTY))?;
        Ok(Meaning { holds: all([truth, !undefined.clone()]), undefined })
    }
}
