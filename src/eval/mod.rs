//! The reference evaluator: TLC's meaning of the core language, and the judge of both engines.
//!
//! Operands are evaluated from left to right, and no further than the result needs. Sets and
//! functions that are only tested or applied are never built, so they may be infinite.

mod act;
mod action;
mod cache;
mod choice;
mod domain;
mod effect;
mod error;
mod expr;
mod function;
mod label;
mod member;
pub mod native;
pub mod primitive;
mod profile;
mod register;
mod why;

pub use action::ActionIndex;
pub use domain::WITNESSED_DOMAIN;
pub use error::{Error, ErrorKind, Result};
pub use label::Label;
pub use profile::{Ledger, Measure, Owner, Profile};
pub use register::{
    COUNTEREXAMPLE, Settings, action_record, may_read, reads_the_past, state_record,
    tells_of_search,
};

pub use why::Cause;

use crate::control::{Control, StackGuard};
use crate::ir::{ExprId, Program, VarId};
use crate::optimisation::Optimisations;
use crate::value::Value;
use foldhash::HashMap;
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

type Env<'a> = crate::ir::env::Env<'a, Value, cache::Cache>;

/// A value for each variable, by [`VarId`].
pub type State = Box<[Value]>;

/// For a quantifier or an `x' \in S` over a large set, and for a `Gen` or a `Guess`, the values worth trying.
pub type Witnesses = HashMap<ExprId, Vec<Value>>;

/// Where the spec's own output goes.
pub type Printer<'p> = &'p (dyn Fn(&str) + Sync);

/// What all the evaluators of one run share.
pub struct Context<'p> {
    pub program: &'p Program,
    pub control: &'p Control,
    pub settings: Settings,
    pub optimisations: Optimisations,
    pub profile: Option<&'p Profile>,
    fixes_draws: bool,
    started: Instant,
    printer: Printer<'p>,
    /// The values of constant expressions, by [`ExprId`].
    constants: Vec<OnceLock<Value>>,
    /// Those of `TLCSet`. What an assumption sets, the search can read.
    registers: Mutex<HashMap<Value, Value>>,
}

impl<'p> Context<'p> {
    pub fn new(program: &'p Program, control: &'p Control, printer: Printer<'p>) -> Self {
        let constants = program.exprs.iter().map(|_| OnceLock::new()).collect();
        let (settings, started) = (Settings::default(), Instant::now());
        Context {
            program,
            control,
            settings,
            optimisations: Optimisations::default(),
            profile: None,
            fixes_draws: false,
            started,
            printer,
            constants,
            registers: Mutex::default(),
        }
    }
}

impl Context<'_> {
    /// Gives `TLCGet` a value that only the caller knows.
    pub fn provide(&self, name: &str, value: Value) {
        self.registers().insert(Value::Str(self.program.strings.get(name)), value);
    }

    fn registers(&self) -> MutexGuard<'_, HashMap<Value, Value>> {
        self.registers.lock().expect("registers do not panic")
    }

    /// A copy for a part of the run that can be stopped by itself.
    pub fn under<'c>(&'c self, control: &'c Control) -> Context<'c> {
        let registers = self.registers().clone();
        Context { control, constants: self.constants.clone(), registers: registers.into(), ..*self }
    }

    /// A copy for a program that has this one's expressions, by the same ids and with the same values.
    pub fn on<'c>(&'c self, program: &'c Program) -> Context<'c> {
        let mut copy = Context { program, ..self.under(self.control) };
        copy.constants.resize_with(program.exprs.len(), OnceLock::new);
        copy
    }

    /// A copy in which `Randomization` draws by the arguments alone, so that an encoding and its
    /// replay agree.
    pub fn with_fixed_draws(&self) -> Context<'_> {
        Context { fixes_draws: true, ..self.under(self.control) }
    }

    /// A copy for going over the same ground again, which prints and writes nothing.
    pub fn quiet(&self) -> Context<'_> {
        let settings = Settings { acts: false, ..self.settings };
        Context { printer: &|_| (), settings, ..self.under(self.control) }
    }
}

/// Indices into [`Evaluator::states`].
#[derive(Clone, Copy, PartialEq, Eq)]
struct Step {
    now: Option<usize>,
    next: Option<usize>,
}

/// The state that is given, and does not change during an evaluation.
const GIVEN: usize = 0;
/// The state that is being built: an initial state or a successor.
const TARGET: usize = 1;

/// Use an evaluator on the thread that made it, or that it has adopted.
pub struct Evaluator<'p> {
    context: &'p Context<'p>,
    program: &'p Program,
    stack: StackGuard,
    /// [`GIVEN`], [`TARGET`], and one for each `ENABLED` or `\cdot` in progress.
    states: Vec<Vec<Option<Value>>>,
    step: Step,
    clock: cache::Clock,
    /// The points so far evaluated of constant functions.
    tables: HashMap<(ExprId, Value), Value>,
    /// When replaying, the state that [`TARGET`] must become.
    goal: Option<State>,
    /// What the `\E`s have taken on the way to it, the innermost first.
    picks: Vec<(Arc<str>, Value)>,
    /// See [`Evaluator::any_instance`].
    last_fits: HashMap<ExprId, usize>,
    /// Seeded anew for each state and each constant, so that a step can be found again.
    random: fastrand::Rng,
    /// Makes the draws differ from one behaviour of a simulation, and one step, to the next.
    pub salt: Option<u64>,
    /// The calls and loop turns that may still be taken.
    fuel: Cell<u64>,
    /// While successors are generated, the action that is being followed.
    action: action::Tracker<'p>,
    pub witnesses: Witnesses,
    choices: choice::Choices,
    /// The number of states in the behaviour up to the unprimed one, for `TLCGet("level")`.
    pub level: usize,
    /// The states that lead to the unprimed one, and perhaps more, for a spec that asks for them.
    pub history: Vec<State>,
    /// For evaluations that repeat earlier ones: they have no effect outside this evaluator.
    pub quiet: bool,
    effects: effect::Effects,
    ledger: Option<Box<Ledger<'p>>>,
}

impl<'p> Evaluator<'p> {
    pub fn new(context: &'p Context<'p>) -> Self {
        let blank = vec![None; context.program.variables.len()];
        Evaluator {
            context,
            program: context.program,
            stack: StackGuard::for_this_thread(),
            states: vec![blank.clone(), blank],
            step: Step { now: None, next: None },
            clock: cache::Clock::default(),
            tables: HashMap::default(),
            goal: None,
            picks: Vec::new(),
            last_fits: HashMap::default(),
            random: fastrand::Rng::with_seed(0),
            salt: None,
            fuel: Cell::new(u64::MAX),
            action: action::Tracker::Idle,
            witnesses: Witnesses::default(),
            choices: choice::Choices::default(),
            level: 0,
            history: Vec::new(),
            quiet: false,
            effects: effect::Effects::default(),
            ledger: context.profile.map(|profile| profile.ledger(Measure::Microseconds)),
        }
    }

    /// The value of an expression that needs no state.
    pub fn constant(&mut self, expr: ExprId) -> Result<Value> {
        self.step = Step { now: None, next: None };
        self.eval(expr, Env::EMPTY)
    }

    /// Likewise, but stopped after so many calls and loop turns.
    pub fn constant_within(&mut self, expr: ExprId, fuel: u64) -> Result<Value> {
        self.within_fuel(fuel, |this| this.constant(expr))
    }

    /// Has it stopped after so many more calls and loop turns.
    pub fn refuel(&mut self, fuel: u64) {
        self.fuel.set(fuel);
    }

    pub fn context(&self) -> &'p Context<'p> {
        self.context
    }

    pub fn adopt_thread(&mut self) {
        self.stack = StackGuard::for_this_thread();
    }

    /// Makes `state` the one that unprimed variables are read from.
    pub fn enter_state(&mut self, state: &[Value]) {
        self.fill(GIVEN, state);
        self.step = Step { now: Some(GIVEN), next: None };
    }

    /// Makes `next` the state that primed variables are read from.
    pub fn enter_step(&mut self, state: &[Value], next: &[Value]) {
        self.enter_state(state);
        self.fill(TARGET, next);
        self.step.next = Some(TARGET);
    }

    /// The value in the state or step last entered.
    pub fn value(&mut self, expr: ExprId) -> Result<Value> {
        self.eval(expr, Env::EMPTY).map(Value::canonical)
    }

    /// Whatever `Gen` and `Guess` choose, as a property must.
    pub fn holds(&mut self, expr: ExprId) -> Result<bool> {
        Ok(!self.choosing(|this| Ok(!this.truth(expr, Env::EMPTY)?))?)
    }

    /// For some choice of theirs, which is enough for a step to be taken.
    pub fn can_hold(&mut self, expr: ExprId) -> Result<bool> {
        self.choosing(|this| this.truth(expr, Env::EMPTY))
    }

    /// Like [`Evaluator::holds`], for a formula that needs no state.
    pub fn is_assumable(&mut self, expr: ExprId) -> Result<bool> {
        self.step = Step { now: None, next: None };
        self.holds(expr)
    }

    fn fill(&mut self, index: usize, state: &[Value]) {
        for (slot, value) in self.states[index].iter_mut().zip(state) {
            if slot.as_ref() != Some(value) {
                *slot = Some(value.clone());
            }
        }
    }

    #[inline]
    fn read(&mut self, variable: VarId) -> Result<&Value> {
        if self.step.now != Some(GIVEN) {
            self.clock.depend();
        }
        match self.step.now.and_then(|now| self.states[now][variable.index()].as_ref()) {
            Some(value) => Ok(value),
            None => Err(self.unreadable(variable)),
        }
    }

    #[cold]
    fn unreadable(&self, variable: VarId) -> Error {
        let variable = self.program.variables_and_phantoms().nth(variable.index());
        let name = &variable.expect("it is one or the other").name;
        let name = match self.step {
            Step { now: None, .. } => {
                return Error::undefined(format!("the variable `{name}` has no value here"));
            }
            Step { next: None, .. } => format!("{name}'"),
            _ => name.to_string(),
        };
        Error::undefined(format!("`{name}` is read before it is given a value")).with_help(format!(
            "conjuncts are evaluated in order: put `{name} = ...` or `{name} \\in ...` before this"
        ))
    }

    /// Runs with variables read from other states.
    #[inline]
    fn within<R>(&mut self, step: Step, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.step, step);
        let result = run(self);
        self.step = outer;
        result
    }

    /// Called wherever an evaluation may go on without end.
    #[inline]
    fn check_limits(&self) -> Result<()> {
        let fuel = self.fuel.get().checked_sub(1).filter(|_| !self.context.control.is_stopped());
        self.fuel.set(fuel.ok_or_else(Error::stopped)?);
        if self.stack.is_exhausted() {
            return Err(Error::new(
                ErrorKind::TooDeep,
                "the recursion is too deep, and may never end",
            ));
        }
        Ok(())
    }
}
