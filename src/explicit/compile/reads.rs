//! What each instruction reads, and so where its results are worth remembering.
//!
//! A *path* is a register, or a path applied to a constant or a register, as in `node[p].term`. An
//! instruction's result is a function of the values of its paths. Paths rather than whole variables
//! make a result carry over to the states in which only other processes have moved. A path filtered
//! by a test of nothing but the element is a path too, such as the messages of one type.

use super::code::{Code, Column, Instruction, Loop, Register, Table};
use crate::explicit::heap::Word;
use crate::ir::{Binder, Op};
use std::ops::Range;

/// Beyond this many paths, the longest are cut back to what they select from.
const MAX_PATHS: usize = 6;
pub const MAX_KEYS: usize = 12;
/// The keys and the results of a memo that is shared fill at most a cache line.
const SLOT_WORDS: usize = 16;

#[derive(Default)]
pub struct Reads {
    /// By node, ascending.
    paths: Vec<Vec<Code>>,
    /// By node: a guess at its work.
    costs: Vec<u32>,
    /// By node: whether it comes to a procedure.
    calls: Vec<bool>,
    /// By procedure: the registers that it reads besides its parameters.
    outer: Vec<Vec<Code>>,
}

/// The function and the key of a path's last step.
fn last_step(table: &Table, path: Code) -> Option<(Code, Code)> {
    match table.instruction(path)? {
        Instruction::Apply(function, key) => Some((*function, *key)),
        Instruction::Each(_, _, set, _) => Some((*set, Code::Constant(Word::TRUE))),
        _ => None,
    }
}

fn prefixes(table: &Table, path: Code) -> impl Iterator<Item = Code> {
    std::iter::successors(Some(path), |&path| last_step(table, path).map(|step| step.0)).skip(1)
}

/// Adds to `out` what a path reads besides `bound`, unless that is the path itself.
fn is_free(table: &Table, path: Code, bound: &Range<Register>, out: &mut Vec<Code>) -> bool {
    let Some((function, key)) = last_step(table, path) else {
        return !matches!(path, Code::Register(register) if bound.contains(&register));
    };
    let parts = [function, key].map(|part| (part, is_free(table, part, bound, out)));
    if parts.iter().all(|part| part.1) {
        return true;
    }
    out.extend(parts.iter().filter(|part| part.1).map(|part| part.0));
    false
}

/// Replaces each path that passes the test by the two halves of its last step.
fn shorten(table: &Table, paths: &mut Vec<Code>, test: impl Fn(&[Code], Code) -> bool) -> bool {
    let before = std::mem::take(paths);
    for &path in &before {
        match last_step(table, path).filter(|_| test(&before, path)) {
            Some((function, key)) => paths.extend([function, key]),
            None => paths.push(path),
        }
    }
    paths.retain(|path| !matches!(path, Code::Constant(_)));
    paths.sort_unstable();
    paths.dedup();
    *paths != before
}

impl Reads {
    pub fn of<'a>(&'a self, code: &'a Code) -> &'a [Code] {
        match code {
            Code::Constant(_) => &[],
            Code::Register(_) => std::slice::from_ref(code),
            Code::Node(index) => &self.paths[*index as usize],
        }
    }

    /// The same, without what is selected from a register or by it.
    pub fn besides(&self, table: &Table, code: Code, bound: Range<Register>) -> Vec<Code> {
        let mut paths = Vec::new();
        for &path in self.of(&code) {
            if is_free(table, path, &bound, &mut paths) {
                paths.push(path);
            }
        }
        paths.retain(|path| !matches!(path, Code::Constant(_)));
        paths
    }

    /// Whether code reads nothing but this register, and is known in full already.
    pub fn is_local(&self, table: &Table, code: Code, register: Register) -> bool {
        self.besides(table, code, register..register + 1).is_empty() && !self.calls(code)
    }

    /// Whether code is known to read none of these registers.
    pub fn avoids(&self, table: &Table, code: Code, registers: Range<Register>) -> bool {
        let mut read = self.of(&code).to_vec();
        while shorten(table, &mut read, |_, _| true) {}
        !self.calls(code)
            && !read
                .iter()
                .any(|code| matches!(code, Code::Register(one) if registers.contains(one)))
    }

    fn calls(&self, code: Code) -> bool {
        matches!(code, Code::Node(index) if self.calls[index as usize])
    }

    fn cost(&self, code: Code) -> u32 {
        if let Code::Node(index) = code { self.costs[index as usize] } else { 0 }
    }

    /// For the node last added. A call of an unfinished procedure gets too few paths for now.
    pub fn add(&mut self, table: &Table) {
        let index = self.paths.len();
        self.paths.push(self.derive(table, index));
        let instruction = &table.nodes[index].instruction;
        let (mut cost, mut calls) =
            (own_cost(instruction), matches!(instruction, Instruction::Call(..)));
        instruction.for_each_operand(&mut |operand, _| {
            cost += self.cost(operand);
            calls |= self.calls(operand);
        });
        self.calls.push(calls);
        self.costs.push(cost.min(1 << 10));
    }

    fn derive(&self, table: &Table, index: usize) -> Vec<Code> {
        let instruction = &table.nodes[index].instruction;
        let is_path = |code: &Code| self.of(code) == [*code];
        let extends_a_path = match instruction {
            Instruction::Apply(function, Code::Constant(_) | Code::Register(_)) => {
                is_path(function)
            }
            Instruction::Each(Loop::Bind(Binder::Filter), register, set, test) => {
                is_path(set) && self.is_local(table, *test, *register)
            }
            _ => false,
        };
        if extends_a_path {
            return vec![Code::Node(index as u32)];
        }
        let mut paths = Vec::new();
        instruction
            .for_each_operand(&mut |code, bound| paths.extend(self.besides(table, code, bound)));
        if let Instruction::Call(procedure, _) = instruction {
            paths.extend(self.outer.get(*procedure as usize).into_iter().flatten());
        }
        let length = |path| prefixes(table, path).count();
        loop {
            while shorten(table, &mut paths, |all, path| {
                prefixes(table, path).any(|prefix| all.contains(&prefix))
            }) {}
            let longest = paths.iter().map(|&path| length(path)).max().unwrap_or(0);
            if paths.len() <= MAX_PATHS || longest == 0 {
                return paths;
            }
            shorten(table, &mut paths, |_, path| length(path) == longest);
        }
    }

    /// Takes in what a procedure's body is now known to read. Returns whether that is more.
    pub fn extend_procedure(&mut self, table: &Table, index: usize) -> bool {
        self.outer.resize(table.procedures.len(), Vec::new());
        let procedure = &table.procedures[index];
        let mut paths = self.besides(table, procedure.body, procedure.parameters.clone());
        paths.extend(&self.outer[index]);
        while shorten(table, &mut paths, |_, _| true) {}
        paths != std::mem::replace(&mut self.outer[index], paths.clone())
    }

    /// The same messages, say, are in the sets of many states, and a loop asks the same of each.
    fn place_memos_by_element(&self, table: &mut Table) {
        for index in 0..table.nodes.len() {
            if let Instruction::Each(_, register, _, body @ Code::Node(at)) =
                table.nodes[index].instruction
                && self.besides(table, body, register..register + 1).is_empty()
                && table.nodes[at as usize].by_element.is_none()
            {
                let column = table.add_memo(&[Code::Register(register)]);
                table.nodes[at as usize].by_element = Some((register, column));
            }
        }
    }

    /// Makes the paths of recursive calls complete, and then gives a memo to each costly node,
    /// unless its one user reads just the same and so has the same hits.
    pub fn place_memos(mut self, table: &mut Table, variables: Range<Register>) {
        let mut is_growing = !table.procedures.is_empty();
        while std::mem::take(&mut is_growing) {
            for index in 0..table.nodes.len() {
                self.paths[index] = self.derive(table, index);
            }
            for index in 0..table.procedures.len() {
                is_growing |= self.extend_procedure(table, index);
            }
        }
        let mut users = vec![(0u32, false); table.nodes.len()];
        for (index, node) in table.nodes.iter().enumerate() {
            node.instruction.for_each_operand(&mut |operand, bound| {
                if let Code::Node(operand) = operand {
                    let (count, reads_the_same) = &mut users[operand as usize];
                    *count += 1;
                    *reads_the_same =
                        bound.is_empty() && self.paths[operand as usize] == self.paths[index];
                }
            });
        }
        self.place_memos_by_element(table);
        let mut shared = foldhash::HashMap::default();
        for (index, paths) in self.paths.iter().enumerate() {
            let own = Code::Node(index as u32);
            let mut registers = paths.clone();
            while shorten(table, &mut registers, |_, _| true) {}
            if let [Code::Register(only)] = registers[..]
                && variables.contains(&only)
                && self.costs[index] > 1
                && users[index] != (1, true)
            {
                table.nodes[index].variable = Some(only);
            }
            let lookup =
                paths.iter().map(|&path| 2 + prefixes(table, path).count() as u32).sum::<u32>();
            let keys = match table.nodes[index].instruction {
                Instruction::Each(_, _, set, _) if *paths == [own] => vec![set],
                _ if *paths == [own] => continue,
                Instruction::Late(_) => Vec::new(),
                _ if paths.len() > MAX_KEYS || self.costs[index] <= lookup + 1 => continue,
                _ if users[index] == (1, true) => continue,
                _ => paths.clone(),
            };
            // What reads the same parts of a state is asked for together, and so shares a cache line.
            let is_of_state = registers
                .iter()
                .all(|it| matches!(it, Code::Register(one) if variables.contains(one)));
            let has_room = |&&memo: &&u32| {
                is_of_state
                    && keys.len() + (table.memos[memo as usize].columns as usize) < SLOT_WORDS
            };
            let column = match shared.get(&keys).filter(has_room) {
                Some(&memo) => {
                    let columns = &mut table.memos[memo as usize].columns;
                    Column { memo, index: std::mem::replace(columns, *columns + 1) }
                }
                None => table.add_memo(&keys),
            };
            shared.insert(keys, column.memo);
            table.nodes[index].memo = Some(column);
        }
    }
}

fn own_cost(instruction: &Instruction) -> u32 {
    use Instruction::*;
    match instruction {
        Each(Loop::Bind(Binder::Map | Binder::Filter | Binder::Function), ..) => 60,
        Late(_) | Each(..) | Fold { .. } | Call(..) | Enabled(..) => 40,
        Update { .. } | Primitive(..) => 12,
        Unary(Op::Len | Op::Cardinality | Op::Head | Op::Domain | Op::Negate, _) => 1,
        Binary(Op::Add | Op::Subtract | Op::Multiply | Op::Modulo | Op::Divide, ..) => 1,
        Binary(Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, ..) => 1,
        Unary(..) | Binary(..) => 6,
        In(..) => 3,
        _ => 1,
    }
}
