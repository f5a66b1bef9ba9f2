//! Runs compiled code on words. `None` means that it gives up, and says nothing about the spec.

mod each;
mod memo;
mod plan;
mod primitive;
mod routine;

pub use plan::Solutions;

use super::compile::LEVEL;
use super::compile::code::{Code, Column, Instruction, Register, Table};
use super::heap::{Class, Heap, Shape, Store, Word};
use crate::eval::{Context, Evaluator, Ledger, Measure};
use memo::Memo;
use routine::Routine;

/// The words that one worker's memos may take.
const MEMO_ROOM: usize = 12 << 20;
/// Deeper recursion is left to the reference evaluator, which watches its stack.
const MAX_CALLS: u32 = 2_000;
/// The work between two looks at the control, and the most that folding a constant may take.
const STINT: u64 = 100_000;

pub struct Machine<'m> {
    table: &'m Table,
    context: &'m Context<'m>,
    pub store: Store<'m>,
    registers: Vec<Word>,
    /// The number of variables.
    width: usize,
    memos: Vec<Memo>,
    memo_room: usize,
    /// By node, once the table is finished.
    routines: Vec<Routine<'m>>,
    calls: u32,
    /// The work at which the stint ends.
    deadline: u64,
    is_folding: bool,
    /// The action that the plan in progress is in.
    action: u32,
    /// The registers that it has assigned.
    trail: Vec<Register>,
    /// The address of the step that takes only a part of its set, which part, and of how many.
    split: Option<(usize, usize, usize)>,
    ledger: Option<Box<Ledger<'m>>>,
}

impl<'m> Machine<'m> {
    pub fn new(table: &'m Table, heap: &'m Heap, context: &'m Context<'m>) -> Self {
        Machine {
            table,
            context,
            store: Store::new(heap),
            registers: vec![Word::UNSET; table.registers as usize],
            width: context.program.variables.len(),
            memos: table.memos.iter().map(|layout| Memo::new(layout.columns as usize)).collect(),
            memo_room: MEMO_ROOM,
            routines: table
                .nodes
                .iter()
                .take_while(|_| table.is_finished)
                .map(|node| Routine::new(table, node))
                .collect(),
            calls: 0,
            deadline: STINT,
            is_folding: false,
            action: 0,
            trail: Vec::new(),
            split: None,
            ledger: context
                .profile
                .filter(|_| table.is_finished)
                .map(|it| it.ledger(Measure::Microseconds)),
        }
    }

    /// Keeps the memos within so many bytes.
    pub fn within(self, bytes: u64) -> Self {
        Machine { memo_room: MEMO_ROOM.min(bytes as usize / size_of::<Word>()), ..self }
    }

    /// Drops all words but those of the code, after a collection.
    pub fn forget(&mut self) {
        self.store.forget();
        self.memos.iter_mut().for_each(Memo::clear);
        self.routines.iter_mut().for_each(Routine::forget);
        self.registers.fill(Word::UNSET);
    }

    /// The value of code that reads no register, if it comes soon.
    pub fn fold(table: &Table, heap: &Heap, context: &Context, code: Code) -> Option<Word> {
        Machine { is_folding: true, ..Machine::new(table, heap, context) }.eval(code)
    }

    /// Sets the depth of the source state.
    #[inline]
    pub fn set_level(&mut self, level: usize) {
        self.registers[LEVEL as usize] = Word::int(level as i64).unwrap_or(Word::UNSET);
    }

    #[inline]
    pub fn set_source(&mut self, state: &[Word]) {
        self.registers[1..][..state.len()].copy_from_slice(state);
    }

    #[inline]
    pub fn set_target(&mut self, state: &[Word]) {
        self.registers[1 + self.width..][..state.len()].copy_from_slice(state);
    }

    /// The value of a whole formula, in the form that it would take in a state.
    #[inline]
    pub fn run(&mut self, code: Code) -> Option<Word> {
        self.store.stack.clear();
        let value = self.eval(code)?;
        self.store.canonical(value)
    }

    #[inline(always)]
    fn eval(&mut self, code: Code) -> Option<Word> {
        match code {
            Code::Constant(word) => Some(word),
            Code::Register(register) => self.read(register),
            Code::Node(index) => match self.routines.get(index as usize) {
                Some(routine) => (routine.run)(self, index as usize),
                None => self.execute_unfinished(index),
            },
        }
    }

    #[cold]
    fn execute_unfinished(&mut self, index: u32) -> Option<Word> {
        self.execute(&self.table.nodes[index as usize].instruction)
    }

    #[inline(always)]
    fn read(&self, register: Register) -> Option<Word> {
        Some(self.registers[register as usize]).filter(|&word| word != Word::UNSET)
    }

    #[inline(always)]
    fn truth(&mut self, code: Code) -> Option<bool> {
        self.eval(code)?.as_bool()
    }

    #[inline(always)]
    fn ways(&mut self, code: Code) -> Option<u64> {
        self.eval(code).map(ways)
    }

    /// A path without a value is one that a successful evaluation does not get to.
    #[inline(always)]
    fn key(&mut self, path: Code) -> Word {
        let base = self.store.stack.len();
        self.eval(path).unwrap_or_else(|| {
            self.store.stack.truncate(base);
            Word::UNSET
        })
    }

    #[inline(always)]
    fn look_up(
        &mut self,
        key: &[Word],
        column: Column,
        compute: impl FnOnce(&mut Self) -> Option<Word>,
    ) -> Option<Word> {
        self.store.work += 2;
        self.memos[column.memo as usize]
            .get(key, column.index as usize)
            .or_else(|| self.miss(key, column, compute))
    }

    #[inline(never)]
    fn miss(
        &mut self,
        key: &[Word],
        column: Column,
        compute: impl FnOnce(&mut Self) -> Option<Word>,
    ) -> Option<Word> {
        let before = self.store.work;
        let result = compute(self)?;
        self.memos[column.memo as usize].put(
            key,
            (column.index as usize, result),
            self.store.work - before,
            &mut self.memo_room,
        );
        Some(result)
    }

    #[inline(always)]
    fn junction(&mut self, deciding: bool, items: &[Code]) -> Option<Word> {
        for &item in items {
            if self.truth(item)? == deciding {
                return Some(deciding.into());
            }
        }
        Some((!deciding).into())
    }

    #[inline(always)]
    fn branch_on(&mut self, [test, yes, no]: [Code; 3]) -> Option<Word> {
        self.store.work += 1;
        let arm = if self.truth(test)? { yes } else { no };
        self.eval(arm)
    }

    fn execute(&mut self, instruction: &Instruction) -> Option<Word> {
        let heap = self.store.heap;
        self.store.work += 1;
        Some(match instruction {
            Instruction::Apply(function, key) => {
                let (function, key) = (self.eval(*function)?, self.eval(*key)?);
                self.store.apply(function, key)?
            }
            Instruction::Equal(left, right) => {
                heap.equals(self.eval(*left)?, self.eval(*right)?)?.into()
            }
            Instruction::Not(operand) => (!self.truth(*operand)?).into(),
            Instruction::And(items) => self.junction(false, items)?,
            Instruction::Or(items) => self.junction(true, items)?,
            Instruction::If(parts) => self.branch_on(*parts)?,
            Instruction::In(element, set) => {
                let (element, set) = (self.eval(*element)?, self.eval(*set)?);
                self.store.contains(set, element)?.into()
            }
            Instruction::Unary(op, operand) => {
                let operand = self.eval(*operand)?;
                self.unary(*op, operand)?
            }
            Instruction::Binary(op, left, right) => {
                let (left, right) = (self.eval(*left)?, self.eval(*right)?);
                self.binary(*op, left, right)?
            }
            Instruction::With(register, value, body) => {
                let value = self.eval(*value)?;
                self.with(*register, value, *body)?
            }
            Instruction::Each(kind, register, domain, body) => {
                self.each(*kind, *register, *domain, *body)?
            }
            _ => self.execute_rarer(instruction)?,
        })
    }

    /// Kept apart so that the common instructions have a small frame.
    #[inline(never)]
    fn execute_rarer(&mut self, instruction: &Instruction) -> Option<Word> {
        let heap = self.store.heap;
        Some(match instruction {
            Instruction::Primitive(op, operands) => self.primitive(*op, operands)?,
            Instruction::Update { function, old, clauses } => {
                self.update(*function, *old, clauses)?
            }
            Instruction::Otherwise(first, second) => match self.key(*first) {
                Word::UNSET => self.eval(*second)?,
                word => word,
            },
            Instruction::Small(written, most, narrowed) => {
                let written = self.eval(*written)?;
                let is_small =
                    heap.shaped(written, Shape::Set).is_some_and(|set| set.len() <= *most);
                let narrowed = if is_small { Word::UNSET } else { self.key(*narrowed) };
                if narrowed == Word::UNSET { written } else { narrowed }
            }
            Instruction::Same(pairs) => {
                let mut are_same = true;
                for &[left, right] in pairs {
                    let (left, right) = (self.eval(left)?, self.eval(right)?);
                    are_same = are_same && heap.equals(left, right)?;
                }
                are_same.into()
            }
            Instruction::Between([element, low, high]) => {
                let (element, low, high) =
                    (self.eval(*element)?, self.eval(*low)?, self.eval(*high)?);
                self.is_between(element, low, high)?.into()
            }
            Instruction::IsSet(value) => {
                let value = self.eval(*value)?;
                let is_set = heap.shaped(value, Shape::Set).map(|_| true);
                is_set.or_else(|| foreign(value))?.into()
            }
            Instruction::IsSequence(value) => {
                let value = self.eval(*value)?;
                let is_sequence = heap.function(value).map(|node| node.shape() == Shape::Tuple);
                is_sequence.or_else(|| foreign(value))?.into()
            }
            Instruction::HasDomain(value, domain) => match self.eval(*value)? {
                value if !value.is_node() => foreign(value)?.into(),
                value => {
                    let domain = self.eval(*domain)?;
                    self.store.has_domain(heap.function(value)?, domain)?.into()
                }
            },
            Instruction::Sum(items) => {
                count(items.iter().try_fold(0, |sum, &item| Some(sum + self.ways(item)?))?)?
            }
            Instruction::Product(items) => count(items.iter().try_fold(1, |product, &item| {
                if product == 0 { Some(0) } else { self.ways(item)?.checked_mul(product) }
            })?)?,
            Instruction::Mask(tests) => {
                let add = |mask, &test| Some(mask << 1 | usize::from(self.truth(test)?));
                Word::count(tests.iter().rev().try_fold(0, add)?)
            }
            Instruction::Fold { op, register, base, collection, body } => {
                self.fold_over(*op, *register, [*base, *collection, *body])?
            }
            Instruction::Call(procedure, arguments) => self.call(*procedure, arguments)?,
            Instruction::AreAssigned(bank) => {
                bank.clone().all(|register| self.read(register).is_some()).into()
            }
            Instruction::Enabled(bank, plan) => self.is_enabled(bank.clone(), plan)?.into(),
            Instruction::Late(expr) if !self.is_folding => {
                self.store.work += STINT;
                self.store.import(&Evaluator::new(self.context).constant(*expr).ok()?)?
            }
            _ => return None,
        })
    }

    #[inline(always)]
    fn with(&mut self, register: Register, value: Word, body: Code) -> Option<Word> {
        let outer = std::mem::replace(&mut self.registers[register as usize], value);
        let result = self.eval(body);
        self.registers[register as usize] = outer;
        result
    }

    fn update(&mut self, function: Code, old: Register, clauses: &[[Code; 2]]) -> Option<Word> {
        let word = self.eval(function)?;
        let (function, base, mut has_changed) =
            (self.store.heap.function(word)?, self.store.stack.len(), false);
        self.store.stack.extend(function.iter());
        for &[key, value] in clauses {
            let key = self.eval(key)?;
            let Some(position) = self.store.position(function, key)? else { continue };
            let value = self.with(old, self.store.stack[base + position], value)?;
            has_changed |=
                std::mem::replace(&mut self.store.stack[base + position], value) != value;
        }
        if has_changed {
            return self.store.intern(function.shape(), function.keys, base);
        }
        self.store.stack.truncate(base);
        Some(word)
    }

    fn call(&mut self, procedure: u32, arguments: &[Code]) -> Option<Word> {
        let procedure = &self.table.procedures[procedure as usize];
        let base = self.push_all(arguments)?;
        self.go_on().filter(|()| self.calls < MAX_CALLS)?;
        let swap = |this: &mut Self| {
            let parameters = &mut this.registers[procedure.parameters.start as usize..];
            let saved = &mut this.store.stack[base..][..arguments.len()];
            parameters[..arguments.len()].swap_with_slice(saved);
        };
        swap(self);
        self.calls += 1;
        let result = self.eval(procedure.body);
        self.calls -= 1;
        swap(self);
        self.store.stack.truncate(base);
        result
    }

    /// Returns where the values start on the stack.
    #[inline]
    fn push_all(&mut self, codes: &[Code]) -> Option<usize> {
        let base = self.store.stack.len();
        for &code in codes {
            let value = self.eval(code)?;
            self.store.stack.push(value);
        }
        Some(base)
    }

    /// Called wherever an evaluation may go on for long.
    #[inline]
    fn go_on(&mut self) -> Option<()> {
        if self.store.work > self.deadline {
            if self.is_folding || self.context.control.is_stopped() {
                return None;
            }
            self.deadline = self.store.work + STINT;
        }
        Some(())
    }
}

/// See [`crate::value::Value::foreign_to`].
fn foreign(value: Word) -> Option<bool> {
    value.is(Class::Model).then_some(false)
}

#[inline(always)]
fn ways(word: Word) -> u64 {
    word.as_int().map_or(u64::from(word == Word::TRUE), |ways| ways as u64)
}

fn count(ways: u64) -> Option<Word> {
    Word::int(ways.try_into().ok()?)
}
