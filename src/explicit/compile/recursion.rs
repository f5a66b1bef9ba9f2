//! Recursive operators and functions, which become procedures where all else is inlined.

use super::code::{Code, Instruction, Procedure, Register};
use super::{Banks, Compiler, Env, Local};
use crate::ir::env::Bound;
use crate::ir::{DefId, ExprId, Kind, LocalId};
use foldhash::HashMap;

#[derive(Default)]
pub struct Known {
    is_recursive: HashMap<DefId, bool>,
    procedures: HashMap<Key, u32>,
    serials: u32,
}

/// Calls with equal keys run the same code.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    body: ExprId,
    banks: Banks,
    counts_ways: bool,
    /// What each local from outside stands for: some code, or the binding with that serial.
    outer: Vec<Result<(Code, Option<Banks>), u32>>,
}

impl<'c> Compiler<'c> {
    /// Operators of one `LET` that only call each other are missed, and inlined until that is
    /// given up.
    pub(super) fn is_recursive(&mut self, call: ExprId, env: Env) -> bool {
        self.recursive_parameters(call, env).is_some()
    }

    fn recursive_parameters(&mut self, call: ExprId, env: Env) -> Option<&'c [LocalId]> {
        let program = self.program;
        match program.kind(call) {
            Kind::Call(id, _) => {
                let (def, known) = (program.def(*id), &mut self.recursion.is_recursive);
                let calls_it = |kind: &Kind| matches!(kind, Kind::Call(other, _) if other == id);
                let calls_itself = || def.body.is_some_and(|body| program.reaches(body, calls_it));
                known.entry(*id).or_insert_with(calls_itself).then_some(&def.params)
            }
            Kind::CallLocal(local, _) => {
                let Bound::Thunk(thunk) = env.get(*local) else { return None };
                let Kind::Lambda(params, _) = program.kind(thunk.expr) else { return None };
                let is_itself = program.facts(thunk.expr).free.contains(local)
                    && matches!(thunk.env.get(*local), Bound::Thunk(inner) if std::ptr::eq(inner.cache, thunk.cache));
                is_itself.then_some(params)
            }
            _ => None,
        }
    }

    /// The value of a call or a `LET`, or the number of ways through it.
    pub(super) fn call(&mut self, call: ExprId, env: Env, counts_ways: bool) -> Code {
        let program = self.program;
        let form = if counts_ways { Self::ways } else { Self::value };
        let (Some(params), Kind::Call(_, args) | Kind::CallLocal(_, args)) =
            (self.recursive_parameters(call, env), program.kind(call))
        else {
            return self.inline(call, env, form).unwrap_or_else(|| self.give_up());
        };
        let passed = params.iter().zip(args);
        let (params, args): (Vec<LocalId>, Vec<_>) = passed
            .filter(|(param, _)| program.locals[param.index()].arity == 0)
            .map(|(param, &arg)| (*param, self.value(arg, env)))
            .unzip();
        let procedure = self.inline(call, env, |this, body, env| {
            let key = this.key(body, &params, env, counts_ways);
            this.procedure(key, params.len(), |this, first| {
                this.by_value(&params, first, env, &mut |this, env| form(this, body, env))
            })
        });
        let procedure = procedure.expect("a recursive definition has a body");
        self.emit(Instruction::Call(procedure, args.into()))
    }

    /// The value at `key` of a [`Kind::Recursive`], whose own name is bound in `env`.
    pub(super) fn recursive_point(&mut self, function: ExprId, key: Code, env: Env) -> Code {
        let Kind::Recursive(_, binding) = self.program.kind(function) else {
            unreachable!("callers pass a recursive function")
        };
        let identity = self.key(function, &[], env, false);
        let procedure = self.procedure(identity, 1, |this, register| {
            this.deeper(binding.body, |this| this.body_at(*binding, Code::Register(register), env))
        });
        self.emit(Instruction::Call(procedure, [key].into()))
    }

    fn key(&mut self, body: ExprId, params: &[LocalId], env: Env, counts_ways: bool) -> Key {
        let free = self.program.facts(body).free.iter().filter(|local| !params.contains(local));
        let outer = free.map(|&local| match env.get(local) {
            Bound::Value(local) => Ok((local.code, local.only_in)),
            Bound::Thunk(thunk) => {
                if thunk.cache.serial.get() == 0 {
                    self.recursion.serials += 1;
                    thunk.cache.serial.set(self.recursion.serials);
                }
                Err(thunk.cache.serial.get())
            }
        });
        Key { body, outer: outer.collect(), banks: self.banks, counts_ways }
    }

    fn procedure(
        &mut self,
        key: Key,
        arity: usize,
        body: impl FnOnce(&mut Self, Register) -> Code,
    ) -> u32 {
        if let Some(&known) = self.recursion.procedures.get(&key) {
            return known;
        }
        let index = self.table.procedures.len();
        self.recursion.procedures.insert(key, index as u32);
        self.with_registers(arity as u32, |this, first| {
            let unfinished = Procedure { parameters: first..this.depth, body: this.give_up() };
            this.table.procedures.push(unfinished);
            this.table.procedures[index].body = body(this, first);
        });
        self.reads.extend_procedure(&self.table, index);
        index as u32
    }

    fn by_value(
        &mut self,
        params: &[LocalId],
        register: Register,
        env: Env,
        body: &mut dyn FnMut(&mut Self, Env) -> Code,
    ) -> Code {
        let Some((param, later)) = params.split_first() else { return body(self, env) };
        let local = Local { code: Code::Register(register), only_in: Some(self.banks) };
        env.bind(*param, local, |env| self.by_value(later, register + 1, env, body))
    }
}
