//! Evaluates the core language symbolically: an expression becomes a cell, and adds the condition
//! under which it is undefined to the arena's.
//!
//! The rules follow those of `eval`, with both sides of a symbolic test taken under its guard. An
//! `Err` means that an expression cannot be encoded, never that it is undefined.

mod action;
mod cache;
mod cases;
mod concrete;
mod eliminate;
mod enabling;
mod expr;
mod footprint;
mod form;
mod formula;
mod function;
mod generate;
mod instance;
mod member;
mod primitive;
mod representative;
mod shortcut;
mod strings;
mod witness;

pub use action::Branch;
pub use formula::Polarity;

use super::arena::{Arena, Cases, CellId, too_large};
use super::circuit::{FALSE, TRUE, Term};
use super::solver::{Answer, Solver};
use crate::control::{Control, StackGuard};
use crate::eval::{Context, Error, ErrorKind, Evaluator, Ledger, Measure, Result};
use crate::ir::env::Bound;
use crate::ir::{Def, DefId, ExprId, Kind, Program};
use crate::optimisation::Optimisation;
use foldhash::HashMap;
use std::rc::Rc;

type Env<'a> = crate::ir::env::Env<'a, CellId, cache::Cache>;

/// A cell for each variable that has a value.
#[derive(Clone)]
pub struct State {
    /// No two states of one encoder have the same.
    id: u32,
    pub cells: Rc<[Option<CellId>]>,
}

#[derive(Clone, Default)]
struct Step {
    now: Option<State>,
    next: Option<State>,
}

#[derive(Clone, Copy, Default)]
struct Recursion {
    /// How many calls are in progress.
    depth: u32,
    /// The length of the path at the innermost of them.
    path_length: usize,
    /// How often in a row the solver has not ruled out a further call.
    vain_questions: u32,
}

/// A call that is active this often may be a recursion that no state gets to, so the solver is asked.
const SUSPECT_RECURSION: u32 = 3;
/// The most times that a recursion is unfolded under a symbolic condition.
const MAX_RECURSION: usize = 256;
/// The conflicts that the solver may spend on showing that a path is not taken.
const PATH_BUDGET: u32 = 20_000;

/// Rough figures for what the process needs with an idle Z3, and what each gate adds once Z3 has it.
const BASE_BYTES: u64 = 50 << 20;
const BYTES_PER_GATE: u64 = 3_000;

pub struct Encoder<'m> {
    pub program: &'m Program,
    pub control: &'m Control,
    evaluator: Evaluator<'m>,
    stack: StackGuard,
    pub arena: Arena,
    pub solver: Solver,
    step: Step,
    states: u32,
    /// The conditions under which the current expression is reached, each with a serial number.
    path: Vec<(Term, u64)>,
    serial: u64,
    memory: cache::Memory,
    /// By the body of a definition.
    recursions: HashMap<ExprId, Recursion>,
    /// The product of the sizes of the quantifiers that are being expanded.
    fanout: f64,
    /// Beyond this product, a quantifier gets a witness.
    pub max_fanout: f64,
    /// Forbids witnesses, for a formula that must not depend on new inputs.
    is_exact: bool,
    /// The elements that quantifiers were given in place of being expanded.
    pub witnesses: Vec<(ExprId, CellId)>,
    /// The quantifiers that were expanded over a large domain, which a replay must go through too.
    pub expanded: foldhash::HashSet<ExprId>,
    candidates: strings::Candidates,
    pub enabling: enabling::Enabling<'m>,
    /// The number of states in the behaviour so far, for `TLCGet("level")`.
    pub level: usize,
    /// The encoding is given up at this many gates and cells.
    pub max_gates: usize,
    /// Or once the solver has had this many queries.
    pub max_queries: usize,
    /// The length to which a witness for `Seq(S)` is limited, if there may be one.
    pub max_len: Option<usize>,
    /// Whether that limit has left out any values.
    pub used_max_len: bool,
    ledger: Option<Box<Ledger<'m>>>,
}

/// What to do with an expression that another one comes down to.
type Then<'t, 'm, R> = &'t mut dyn FnMut(&mut Encoder<'m>, ExprId, Env) -> Result<R>;

impl<'m> Encoder<'m> {
    pub fn new(context: &'m Context<'m>, control: &'m Control, solver: Solver) -> Self {
        let mut evaluator = Evaluator::new(context);
        evaluator.quiet = true;
        Encoder {
            program: context.program,
            control,
            evaluator,
            stack: StackGuard::for_this_thread(),
            arena: Arena::new(context.optimisations),
            solver,
            step: Step::default(),
            states: 0,
            path: Vec::new(),
            serial: 0,
            memory: Default::default(),
            recursions: Default::default(),
            fanout: 1.0,
            max_fanout: witness::MAX_FANOUT,
            is_exact: false,
            witnesses: Vec::new(),
            expanded: Default::default(),
            candidates: Default::default(),
            enabling: Default::default(),
            level: 0,
            max_gates: usize::MAX,
            max_queries: usize::MAX,
            max_len: None,
            used_max_len: false,
            ledger: context.profile.map(|profile| profile.ledger(Measure::Gates)),
        }
    }

    pub fn limit_memory(&mut self, bytes: u64) {
        self.max_gates = (bytes.saturating_sub(BASE_BYTES) / BYTES_PER_GATE).max(1_000) as usize;
    }

    pub fn has(&self, optimisation: Optimisation) -> bool {
        self.arena.optimisations.has(optimisation)
    }

    pub fn state(&mut self, cells: impl IntoIterator<Item = Option<CellId>>) -> State {
        self.states += 1;
        State { id: self.states, cells: cells.into_iter().collect() }
    }

    /// A formula in a state or a step, and the condition under which it is undefined.
    pub fn formula(
        &mut self,
        expr: ExprId,
        now: &State,
        next: Option<&State>,
        polarity: Polarity,
    ) -> Result<(Term, Term)> {
        let step = Step { now: Some(now.clone()), next: next.cloned() };
        let (truth, undefined) =
            self.apart(|this| this.within(step, |this| this.truth(expr, Env::EMPTY, polarity)));
        self.check_strings().map_err(|error| error.at(self.program.span(expr)))?;
        Ok((truth?, undefined))
    }

    /// An expression in a state, wherever it is defined.
    pub fn value(&mut self, expr: ExprId, now: &State) -> Result<CellId> {
        let step = Step { now: Some(now.clone()), next: None };
        self.apart(|this| this.within(step, |this| this.cell(expr, Env::EMPTY))).0
    }

    /// A state operator applied to cells, and the condition under which that is undefined.
    pub fn call(&mut self, def: DefId, args: &[CellId], now: &State) -> Result<(CellId, Term)> {
        let Def { params, body, .. } = self.program.def(def);
        let body = body.expect("every constant has a value");
        let step = Step { now: Some(now.clone()), next: None };
        let (cell, undefined) = self.apart(|this| {
            this.within(step, |this| {
                Env::EMPTY.bind_all(params, args.iter().copied(), |env| this.cell(body, env))
            })
        });
        self.check_strings()?;
        Ok((cell?, undefined))
    }

    pub fn assert(&mut self, term: Term) {
        self.solver.assert(&self.arena.circuit, term);
    }

    /// A budget counts conflicts.
    pub fn check(&mut self, assumptions: &[Term], budget: Option<u32>) -> Answer {
        loop {
            match self.solver.check(&self.arena.circuit, assumptions, budget) {
                Answer::OverBudget if budget.is_none() && !self.control.is_stopped() => {}
                answer => return answer,
            }
        }
    }

    /// Like [`Encoder::check`] without a budget, for a query whose model is not wanted.
    pub fn probe(&mut self, assumptions: &[Term]) -> Result<Answer> {
        while !self.control.is_stopped() {
            match self.solver.probe(&self.arena.circuit, assumptions, None) {
                Answer::OverBudget => {}
                answer => return Ok(answer),
            }
        }
        Err(Error::stopped())
    }

    fn within<R>(&mut self, step: Step, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.step, step);
        let result = run(self);
        self.step = outer;
        result
    }

    /// Runs, and returns the condition under which that was undefined in place of recording it.
    #[inline]
    fn apart<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> (R, Term) {
        let outer = std::mem::replace(&mut self.arena.undefined, FALSE);
        let result = run(self);
        (result, std::mem::replace(&mut self.arena.undefined, outer))
    }

    /// Runs something that is reached only where `guard` holds, and returns where it is undefined
    /// too. The result is `None` if it is never reached.
    #[inline]
    fn on_path<R>(
        &mut self,
        guard: Term,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<(Option<R>, Term)> {
        if guard == FALSE {
            return Ok((None, FALSE));
        }
        let depth = self.path.len();
        self.assume(guard);
        let (result, undefined) = self.apart(run);
        let result = match result {
            // What cannot be encoded does no harm where it is never reached.
            Err(error)
                if guard != TRUE && error.kind() != ErrorKind::Stopped && self.is_dead_end() =>
            {
                Ok((None, TRUE))
            }
            result => result.map(|result| (Some(result), undefined)),
        };
        self.path.truncate(depth);
        result
    }

    #[inline]
    fn assume(&mut self, guard: Term) {
        if guard != TRUE {
            self.serial += 1;
            self.path.push((guard, self.serial));
        }
    }

    /// Like [`Encoder::on_path`], and records where that is undefined.
    #[inline]
    fn guarded<R>(
        &mut self,
        guard: Term,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<Option<R>> {
        if guard == TRUE {
            return run(self).map(Some);
        }
        let (result, undefined) = self.on_path(guard, run)?;
        let undefined = self.arena.circuit.and(guard, undefined);
        self.arena.undefined_if(undefined);
        Ok(result)
    }

    /// Runs once for each case, under its guard.
    fn each<T, R>(
        &mut self,
        cases: Cases<T>,
        mut run: impl FnMut(&mut Self, T) -> Result<R>,
    ) -> Result<Cases<R>> {
        let mut results = Vec::with_capacity(cases.len());
        for (guard, case) in cases {
            results
                .extend(self.guarded(guard, |this| run(this, case))?.map(|result| (guard, result)));
        }
        Ok(results)
    }

    /// Whether the solver shows that no behaviour gets here with `extra` true. What is left out on
    /// that ground is marked undefined, so a mistake would show as a trace that does not replay.
    fn rules_out(&mut self, extra: Term) -> bool {
        if self.is_full() || self.control.is_stopped() || self.has_asked_too_much() {
            return false;
        }
        let assumptions: Vec<_> = self.path.iter().map(|step| step.0).chain([extra]).collect();
        let is_dead = matches!(self.check(&assumptions, Some(PATH_BUDGET)), Answer::Unsatisfiable);
        self.memory.reads.path |= is_dead;
        is_dead
    }

    fn is_dead_end(&mut self) -> bool {
        self.rules_out(TRUE)
    }

    fn has_asked_too_much(&self) -> bool {
        self.solver.statistics.queries > self.max_queries
    }

    pub fn is_full(&self) -> bool {
        self.arena.circuit.len() + self.arena.len() > self.max_gates
    }

    #[inline]
    fn check_limits(&self) -> Result<()> {
        if self.control.is_stopped() {
            return Err(Error::stopped());
        }
        if self.is_full() {
            let (size, most) = (self.arena.circuit.len() + self.arena.len(), self.max_gates);
            return Err(too_large(format!(
                "here the formula reaches {size} gates and cells, where {most} fit in memory"
            )));
        }
        if self.has_asked_too_much() {
            return Err(too_large("this takes too many queries"));
        }
        if self.stack.is_exhausted() {
            return Err(Error::new(
                ErrorKind::TooDeep,
                "the recursion is too deep to encode, and may never end",
            ));
        }
        Ok(())
    }

    /// For a profile, bills the gates that `run` makes to the definition that `expr` is in.
    #[inline]
    fn billed<R>(&mut self, expr: ExprId, run: impl FnOnce(&mut Self) -> R) -> R {
        let gates = self.arena.circuit.len() as u64;
        let outer = self.ledger.as_mut().and_then(|it| it.switch_at(it.payer(expr), gates));
        let result = run(self);
        let gates = self.arena.circuit.len() as u64;
        self.ledger.as_mut().map(|ledger| ledger.switch_at(outer, gates));
        result
    }

    /// Runs the body of a definition that may be recursive. `None` if no behaviour gets this deep.
    fn recurring<R>(
        &mut self,
        body: ExprId,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<Option<R>> {
        self.check_limits()?;
        let length = self.path.len();
        let recursion = self.recursions.entry(body).or_default();
        let outer = *recursion;
        (recursion.depth, recursion.path_length) = (outer.depth + 1, length);
        // Each vain question puts off the next, so that a recursion that ends by folding asks few.
        let patience = SUSPECT_RECURSION + (outer.vain_questions / 4).checked_ilog2().unwrap_or(0);
        let is_suspect = outer.depth >= patience && length > outer.path_length;
        let is_dead = is_suspect && self.is_dead_end();
        let result = if is_dead {
            self.arena.never();
            Ok(None)
        } else if is_suspect && outer.depth as usize > MAX_RECURSION && length > MAX_RECURSION {
            Err(Error::new(
                ErrorKind::NotEnumerable,
                format!("a recursion may go deeper than {MAX_RECURSION} calls"),
            ))
        } else {
            run(self).map(Some)
        };
        let recursion = self.recursions.entry(body).or_default();
        let vain_questions = if is_dead { 0 } else { recursion.vain_questions + is_suspect as u32 };
        *recursion = Recursion { vain_questions, ..outer };
        result
    }

    /// Continues with each expression that a local, a call, a `LET` or an `IF` may come down to.
    /// Returns `None` for any other expression.
    fn unfold<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        then: Then<'_, 'm, R>,
    ) -> Result<Option<Cases<R>>> {
        let program = self.program;
        let only =
            |result: Option<R>| Some(result.map(|result| (TRUE, result)).into_iter().collect());
        match program.kind(expr) {
            Kind::Local(local) => match env.get(*local) {
                Bound::Thunk(thunk) => {
                    self.check_limits()?;
                    then(self, thunk.expr, thunk.env).map(Some).map(only)
                }
                Bound::Value(_) => Ok(None),
            },
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(expr, env, then).map(only)
            }
            Kind::If([test, yes, no]) => {
                let test = self.truth(*test, env, Polarity::Both)?;
                self.each(vec![(test, *yes), (!test, *no)], |this, arm| then(this, arm, env))
                    .map(Some)
            }
            _ => Ok(None),
        }
    }

    #[inline]
    fn enter<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        run: impl FnOnce(&mut Self, ExprId, Env) -> Result<R>,
    ) -> Result<Option<R>> {
        let program = self.program;
        let entered = env.enter(program, expr, |body, env| match program.kind(expr) {
            Kind::Let(..) => run(self, body, env).map(Some),
            _ => self.recurring(body, |this| this.billed(body, |this| run(this, body, env))),
        });
        let result = entered.expect("callers pass a call or a LET, and every constant has a value");
        match program.kind(expr) {
            Kind::Call(def, _) if program.def(*def).built_in => {
                result.map_err(|error| error.out_of(program.def(*def).span, program.span(expr)))
            }
            _ => result,
        }
    }
}
