//! The routine by which a worker runs each node. It is chosen once, by the node's form, so that running
//! one is a single call that asks nothing which the compiler knew.

use super::Machine;
use crate::explicit::compile::MAX_KEYS;
use crate::explicit::compile::code::{Code, Column, Instruction, Node, Table};
use crate::explicit::heap::Word;
use crate::ir::Op;

type Run<'m> = fn(&mut Machine<'m>, usize) -> Option<Word>;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Routine<'m> {
    pub run: Run<'m>,
    /// What `run` goes on to, if that only looks at what is remembered.
    inner: Run<'m>,
    /// Its operands; or if it has a memo, its keys. A routine for more reads the table.
    operands: [Code; 2],
    column: Column,
    /// The one variable that it reads.
    variable: u32,
    /// A value of that variable, and the result for it.
    latest: [Word; 2],
    /// For a selection by a constant: the keys of the last function, and its place among them.
    keys: Word,
    place: u32,
}

impl<'m> Routine<'m> {
    pub fn new(table: &Table, Node { instruction, memo, variable, owner, .. }: &Node) -> Self {
        use {Code::*, Instruction::*};
        let (inner, given): (Run, &[Code]) =
            match (memo.map(|column| &table.memos[column.memo as usize].keys[..]), instruction) {
                (Some(keys @ [_]), _) => (recall::<1>, keys),
                (Some(keys @ [_, _]), _) => (recall::<2>, keys),
                (Some([_, _, _]), _) => (recall_many::<3>, &[]),
                (Some([_, _, _, _]), _) => (recall_many::<4>, &[]),
                (Some(_), _) => (recall_many::<MAX_KEYS>, &[]),
                (_, &Apply(function, key @ Constant(word))) if word.as_int().is_none() => {
                    (field, &[function, key])
                }
                (_, &Apply(function, key)) => (select, &[function, key]),
                (_, &Equal(left, right)) => (equal, &[left, right]),
                (_, &In(element, set)) => (member, &[element, set]),
                (_, &Not(operand)) => (not, &[operand]),
                (_, If(_)) => (branch, &[]),
                (_, And(_)) => (junction::<false>, &[]),
                (_, Or(_)) => (junction::<true>, &[]),
                (_, &Binary(Op::Less, a, b)) => (compare::<true, false, false>, &[a, b]),
                (_, &Binary(Op::AtMost, a, b)) => (compare::<true, true, false>, &[a, b]),
                (_, &Binary(Op::AtLeast, a, b)) => (compare::<false, true, true>, &[a, b]),
                (_, &Binary(Op::Greater, a, b)) => (compare::<false, false, true>, &[a, b]),
                _ => (execute, &[]),
            };
        let plain: Run<'m> = if variable.is_some() { latest } else { inner };
        Routine {
            run: if owner.is_none() { plain } else { billed },
            inner,
            operands: std::array::from_fn(|at| {
                given.get(at).copied().unwrap_or(Constant(Word::UNSET))
            }),
            column: memo.unwrap_or_default(),
            variable: variable.unwrap_or_default(),
            latest: [Word::UNSET; 2],
            keys: Word::UNSET,
            place: 0,
        }
    }

    pub fn forget(&mut self) {
        (self.latest, self.keys) = ([Word::UNSET; 2], Word::UNSET);
    }
}

fn execute(machine: &mut Machine, index: usize) -> Option<Word> {
    machine.execute(&machine.table.nodes[index].instruction)
}

fn billed(machine: &mut Machine, index: usize) -> Option<Word> {
    let Node { owner, variable, .. } = machine.table.nodes[index];
    let outer = machine.ledger.as_mut()?.switch(owner);
    let result = if variable.is_some() {
        latest(machine, index)
    } else {
        (machine.routines[index].inner)(machine, index)
    };
    machine.ledger.as_mut()?.switch(outer);
    result
}

fn latest(machine: &mut Machine, index: usize) -> Option<Word> {
    let routine = &machine.routines[index];
    match (machine.registers[routine.variable as usize], routine.latest) {
        (value, [key, result]) if value == key && value != Word::UNSET => Some(result),
        (value, _) => refresh(machine, index, value),
    }
}

#[inline(never)]
fn refresh(machine: &mut Machine, index: usize, value: Word) -> Option<Word> {
    let result = (machine.routines[index].inner)(machine, index)?;
    machine.routines[index].latest = [value, result];
    Some(result)
}

/// A key of a known length needs no loops.
fn recall<const N: usize>(machine: &mut Machine, index: usize) -> Option<Word> {
    let Routine { operands, column, .. } = machine.routines[index];
    if machine.memos[column.memo as usize].is_resting() {
        return execute(machine, index);
    }
    let mut key = [Word::UNSET; N];
    for (word, path) in key.iter_mut().zip(operands) {
        *word = machine.key(path);
    }
    machine.look_up(&key, column, |machine| execute(machine, index))
}

/// For exactly so many keys, or for any number up to [`MAX_KEYS`].
fn recall_many<const MOST: usize>(machine: &mut Machine, index: usize) -> Option<Word> {
    let column = machine.routines[index].column;
    let memo = column.memo as usize;
    if machine.memos[memo].is_resting() {
        return execute(machine, index);
    }
    let (mut key, paths) = ([Word::UNSET; MOST], &machine.table.memos[memo].keys);
    for (word, &path) in key.iter_mut().zip(paths) {
        *word = machine.key(path);
    }
    machine.look_up(&key[..if MOST < MAX_KEYS { MOST } else { paths.len() }], column, |machine| {
        execute(machine, index)
    })
}

fn field(machine: &mut Machine, index: usize) -> Option<Word> {
    let Routine { operands: [function, ..], keys, place, .. } = machine.routines[index];
    machine.store.work += 1;
    let function = machine.eval(function)?;
    machine
        .store
        .heap
        .item_if_keyed(function, keys, place)
        .or_else(|| find_field(machine, index, function))
}

#[inline(never)]
fn find_field(machine: &mut Machine, index: usize, function: Word) -> Option<Word> {
    let (function, key) = (
        machine.store.heap.function(function)?,
        machine.eval(machine.routines[index].operands[1])?,
    );
    let place = machine.store.position(function, key)??;
    (machine.routines[index].keys, machine.routines[index].place) = (function.keys, place as u32);
    function.get(place)
}

#[inline(always)]
fn operands(machine: &mut Machine, index: usize) -> Option<(Word, Word)> {
    let [left, right] = machine.routines[index].operands;
    machine.store.work += 1;
    Some((machine.eval(left)?, machine.eval(right)?))
}

fn select(machine: &mut Machine, index: usize) -> Option<Word> {
    let (function, key) = operands(machine, index)?;
    machine.store.apply(function, key)
}

fn equal(machine: &mut Machine, index: usize) -> Option<Word> {
    let (left, right) = operands(machine, index)?;
    machine.store.heap.equals(left, right).map(Word::from)
}

fn member(machine: &mut Machine, index: usize) -> Option<Word> {
    let (element, set) = operands(machine, index)?;
    machine.store.contains(set, element).map(Word::from)
}

/// With the results for each order of the operands.
fn compare<const LESS: bool, const EQUAL: bool, const GREATER: bool>(
    machine: &mut Machine,
    index: usize,
) -> Option<Word> {
    let (left, right) = operands(machine, index)?;
    match (left.as_int().zip(right.as_int()), &machine.table.nodes[index].instruction) {
        (Some((a, b)), _) => Some((LESS && a < b || EQUAL && a == b || GREATER && a > b).into()),
        (None, Instruction::Binary(op, ..)) => machine.binary(*op, left, right),
        _ => None,
    }
}

fn not(machine: &mut Machine, index: usize) -> Option<Word> {
    machine.store.work += 1;
    Some((!machine.truth(machine.routines[index].operands[0])?).into())
}

fn branch(machine: &mut Machine, index: usize) -> Option<Word> {
    let Instruction::If(parts) = machine.table.nodes[index].instruction else { return None };
    machine.branch_on(parts)
}

fn junction<const DECIDING: bool>(machine: &mut Machine, index: usize) -> Option<Word> {
    let (Instruction::And(items) | Instruction::Or(items)) =
        &machine.table.nodes[index].instruction
    else {
        return None;
    };
    machine.store.work += 1;
    machine.junction(DECIDING, items)
}
