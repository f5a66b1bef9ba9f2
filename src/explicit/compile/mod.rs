//! Specialises a model's formulas for the [`Machine`], by partial evaluation.
//!
//! Definitions are inlined with their arguments unevaluated, constants are folded, and small
//! quantifiers over actions are grounded. The rules mirror those of `eval`, and keep one promise:
//! where compiled code gives a result, the reference evaluator gives the same. It may give up
//! anywhere, and does so wherever the evaluator would fail or have an effect.

mod action;
pub mod code;
mod expr;
mod finish;
mod guard;
mod member;
mod reads;
mod recursion;

pub use reads::MAX_KEYS;

use super::heap::{Heap, Store, Word};
use super::machine::Machine;
use crate::eval::{Context, ErrorKind, Evaluator, Owner};
use crate::ir::env::{Bound, Thunk};
use crate::ir::{ExprId, Kind, Op, Program};
use crate::model::Actions;
use crate::optimisation::Optimisation;
use crate::value::Value;
use code::{Code, Instruction, MASK_BITS, Node, Plan, Register, Table};
use foldhash::HashMap;
use reads::Reads;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

type Env<'a> = crate::ir::env::Env<'a, Local, Cache>;

/// What to make of an expression: its value, or its number of ways.
type Form<'f, 'c> = &'f mut dyn FnMut(&mut Compiler<'c>, ExprId, Env) -> Code;

/// Expressions visited, after which whatever remains is left to the reference evaluator.
const MAX_VISITS: u32 = 2_000_000;
const MAX_INLINED: u32 = 256;
/// The steps that the reference evaluator may spend on a constant that may never be needed.
const CONSTANT_FUEL: u64 = 50_000;

/// Holds the depth of the state in the first bank. The two banks follow.
pub const LEVEL: Register = 0;

#[derive(Clone, Copy)]
struct Local {
    code: Code,
    /// For an argument that was passed by value, the states in which that value is right.
    only_in: Option<Banks>,
}

impl From<Code> for Local {
    fn from(code: Code) -> Self {
        Local { code, only_in: None }
    }
}

#[derive(Default)]
struct Cache {
    codes: RefCell<SmallVec<[(Banks, Code); 1]>>,
    /// Tells this binding from all others, once it is not 0.
    serial: Cell<u32>,
}

/// The first registers of the states that variables are read from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Banks {
    now: Option<Register>,
    next: Option<Register>,
    /// What `TLCGet("level")` adds to [`LEVEL`].
    primes: u8,
}

pub struct Compiler<'c> {
    context: &'c Context<'c>,
    program: &'c Program,
    store: Store<'c>,
    evaluator: Evaluator<'c>,
    table: Table,
    reads: Reads,
    known: HashMap<Instruction, Code>,
    constants: HashMap<ExprId, Option<Code>>,
    recursion: recursion::Known,
    banks: Banks,
    /// The lowest register that nothing in sight uses.
    depth: Register,
    inlined: u32,
    visits: u32,
    /// For a profile: whose text is being compiled.
    owner: Owner,
}

/// Which registers a formula is compiled to read.
#[derive(Clone, Copy)]
pub enum Place {
    /// The first bank: a state that is being expanded.
    Source,
    /// The second: a successor or an initial state.
    Target,
    Step,
}

impl<'c> Compiler<'c> {
    /// One that is not on leaves everything to the reference evaluator.
    pub fn new(context: &'c Context<'c>, heap: &'c Heap, is_on: bool) -> Self {
        let depth = 1 + 2 * context.program.variables.len() as u32;
        Compiler {
            context,
            program: context.program,
            store: Store::new(heap),
            evaluator: Evaluator::new(context),
            table: Table { registers: depth, ..Table::default() },
            reads: Reads::default(),
            known: HashMap::default(),
            constants: HashMap::default(),
            recursion: recursion::Known::default(),
            banks: Banks { now: None, next: None, primes: 0 },
            depth,
            inlined: 0,
            owner: None,
            visits: if is_on { 0 } else { MAX_VISITS },
        }
    }

    fn width(&self) -> u32 {
        self.program.variables.len() as u32
    }

    /// The number of registers in a bank: those of `ENABLED` have the phantoms too.
    fn places(&self, bank: Register) -> u32 {
        self.width() + if bank > 1 + self.width() { self.program.phantoms.len() as u32 } else { 0 }
    }

    fn start(&mut self, place: Place) {
        let (source, target) = (Some(1), Some(1 + self.width()));
        self.banks = match place {
            Place::Source => Banks { now: source, next: None, primes: 0 },
            Place::Target => Banks { now: target, next: None, primes: 1 },
            Place::Step => Banks { now: source, next: target, primes: 0 },
        };
    }

    pub fn expression(&mut self, expr: ExprId, place: Place) -> Code {
        self.start(place);
        self.value(expr, Env::EMPTY)
    }

    pub fn conjunction(&mut self, formulas: impl IntoIterator<Item = (ExprId, Place)>) -> Code {
        let codes = formulas.into_iter().map(|(expr, place)| self.expression(expr, place));
        let codes = codes.collect();
        self.junction(false, codes)
    }

    /// A word that tells which of the formulas hold: one mask, or a tuple of them.
    pub fn truths(&mut self, formulas: impl Iterator<Item = ExprId>, place: Place) -> Code {
        let codes: Vec<_> = formulas.map(|expr| self.expression(expr, place)).collect();
        let masks = codes.chunks(MASK_BITS).map(|tests| self.emit(Instruction::Mask(tests.into())));
        let masks: Box<[_]> = masks.collect();
        if let [only] = *masks { only } else { self.emit(Instruction::Primitive(Op::Tuple, masks)) }
    }

    /// What [`Compiler::truths`] gives for these.
    pub fn packed(truths: &[bool]) -> Value {
        let mask = |bits: &[bool]| {
            Value::Int(bits.iter().rfold(0, |mask, &bit| mask << 1 | i64::from(bit)))
        };
        if truths.len().div_ceil(MASK_BITS) == 1 {
            mask(truths)
        } else {
            Value::tuple(truths.chunks(MASK_BITS).map(mask))
        }
    }

    /// The inverse, with `false` to fill the last mask.
    pub fn unpacked(heap: &Heap, word: Word) -> impl Iterator<Item = bool> {
        let masks = heap.node(word).into_iter().flat_map(|masks| masks.iter()).chain([word]);
        masks
            .filter_map(Word::as_int)
            .flat_map(|mask| (0..MASK_BITS).map(move |bit| mask >> bit & 1 == 1))
    }

    /// The plan that fills the second bank with each initial state.
    pub fn initial(&mut self, init: ExprId) -> Plan {
        let target = Some(1 + self.width());
        self.banks = Banks { now: target, next: target, primes: 0 };
        self.plan(init, Env::EMPTY, true, None)
    }

    /// The plan that fills it with each successor of the first bank.
    pub fn successors(&mut self, next: ExprId, actions: &Actions) -> Plan {
        self.start(Place::Step);
        let plan = self.plan(next, Env::EMPTY, true, Some(actions));
        self.finished(plan)
    }

    /// The plan for the start of an action, which leaves variables without a value.
    pub fn prefix(&mut self, prefix: ExprId) -> Plan {
        self.start(Place::Step);
        self.plan(prefix, Env::EMPTY, false, None)
    }

    pub fn finish(mut self) -> Table {
        let variables = 1..1 + 2 * self.width();
        if self.context.optimisations.has(Optimisation::Memos) {
            self.reads.place_memos(&mut self.table, variables);
        }
        tracing::info!(instructions = self.table.nodes.len(), memos = self.table.memos.len());
        Table { is_finished: true, ..self.table }
    }

    /// Shares equal instructions, and folds one that reads nothing.
    fn emit(&mut self, instruction: Instruction) -> Code {
        if let Some(&code) = self.known.get(&instruction) {
            return code;
        }
        let mut code = Code::Node(self.table.nodes.len() as u32);
        self.table.nodes.push(Node {
            instruction: instruction.clone(),
            memo: None,
            variable: None,
            by_element: None,
            owner: self.owner,
        });
        self.reads.add(&self.table);
        if self.reads.of(&code).is_empty()
            && let Some(word) = Machine::fold(&self.table, self.store.heap, self.context, code)
        {
            code = Code::Constant(word);
        }
        self.known.insert(instruction, code);
        code
    }

    fn give_up(&mut self) -> Code {
        self.emit(Instruction::GiveUp)
    }

    fn is_spent(&mut self) -> bool {
        self.visits = self.visits.saturating_add(1);
        self.visits > MAX_VISITS || self.inlined > MAX_INLINED || self.context.control.is_stopped()
    }

    /// The code for a constant expression, unless evaluating it fails.
    fn constant(&mut self, expr: ExprId) -> Option<Code> {
        if let Some(&code) = self.constants.get(&expr) {
            return code;
        }
        // What a constant prints, it prints only once it is reached.
        let prints = |kind: &Kind| matches!(kind, Kind::Op(op, _) if op.has_effect());
        let fuel = if self.program.reaches(expr, prints) { 0 } else { CONSTANT_FUEL };
        let code = match self.evaluator.constant_within(expr, fuel) {
            Ok(value) => self.store.import(&value).map(Code::Constant),
            Err(error) if error.kind() == ErrorKind::Stopped => {
                Some(self.emit(Instruction::Late(expr)))
            }
            Err(_) => None,
        };
        self.constants.insert(expr, code);
        code
    }

    fn with_registers<R>(&mut self, count: u32, run: impl FnOnce(&mut Self, Register) -> R) -> R {
        self.depth += count;
        self.table.registers = self.table.registers.max(self.depth);
        let result = run(self, self.depth - count);
        self.depth -= count;
        result
    }

    fn within<R>(&mut self, banks: Banks, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.banks, banks);
        let result = run(self);
        self.banks = outer;
        result
    }

    /// Evaluates `value` once, before what `body` makes of it.
    fn sharing(&mut self, value: Code, body: impl FnOnce(&mut Self, Code) -> Code) -> Code {
        if let Code::Constant(_) = value {
            return body(self, value);
        }
        self.with_registers(1, |this, register| {
            let body = body(this, Code::Register(register));
            this.emit(Instruction::With(register, value, body))
        })
    }

    fn force(&mut self, thunk: Thunk<'_, Local, Cache>) -> Code {
        let codes = &thunk.cache.codes;
        if let Some(&(_, code)) = codes.borrow().iter().find(|known| known.0 == self.banks) {
            return code;
        }
        let code = self.deeper(thunk.expr, |this| this.value(thunk.expr, thunk.env));
        codes.borrow_mut().push((self.banks, code));
        code
    }

    fn deeper<R>(&mut self, expr: ExprId, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.owner;
        self.owner = self.context.profile.and_then(|profile| profile.owner(expr)).or(outer);
        self.inlined += 1;
        let result = run(self);
        self.inlined -= 1;
        self.owner = outer;
        result
    }

    /// Continues with the expression that a local, a call or a `LET` stands for, if it is one.
    fn inline<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        then: impl FnOnce(&mut Self, ExprId, Env) -> R,
    ) -> Option<R> {
        let program = self.program;
        let then = |inner, env: Env| self.deeper(inner, |this| then(this, inner, env));
        match program.kind(expr) {
            Kind::Local(local) => match env.get(*local) {
                Bound::Thunk(thunk) => Some(then(thunk.expr, thunk.env)),
                Bound::Value(_) => None,
            },
            _ => env.enter(program, expr, then),
        }
    }

    /// An `IF`, with `form` for its arms.
    fn branch(&mut self, [test, yes, no]: [ExprId; 3], env: Env, form: Form<'_, 'c>) -> Code {
        match self.value(test, env) {
            Code::Constant(Word::TRUE) => form(self, yes, env),
            Code::Constant(Word::FALSE) => form(self, no, env),
            test => {
                let (yes, no) = (form(self, yes, env), form(self, no, env));
                self.emit(Instruction::If([test, yes, no]))
            }
        }
    }

    /// A disjunction if `TRUE` is the deciding value, or else a conjunction.
    fn junction(&mut self, deciding: bool, mut codes: Vec<Code>) -> Code {
        codes.retain(|&code| code != Code::Constant((!deciding).into()));
        if let Some(last) = codes.iter().position(|&code| code == Code::Constant(deciding.into())) {
            codes.truncate(last + 1);
        }
        match codes[..] {
            [] => Code::Constant((!deciding).into()),
            [only] if self.table.is_boolean(only) => only,
            _ if deciding => self.emit(Instruction::Or(codes.into())),
            _ => self.emit(Instruction::And(codes.into())),
        }
    }
}
