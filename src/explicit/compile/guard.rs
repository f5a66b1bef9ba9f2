//! Guards: the ways through them, and moving them to where one memo answers for many branches.

use super::code::{Code, Instruction, Loop, MASK_BITS, Plan, Register, Step};
use super::{Compiler, Env};
use crate::explicit::heap::Word;
use crate::ir::{Binder, ExprId, Kind};
use itertools::Itertools;

impl Compiler<'_> {
    /// The number of branches that TLC finds through a guard; a Boolean where it is 0 or 1.
    pub(super) fn ways(&mut self, guard: ExprId, env: Env) -> Code {
        if self.is_spent() {
            return self.give_up();
        }
        match self.program.kind(guard) {
            Kind::Or(items) => {
                let mut ways: Vec<_> = items.iter().map(|&item| self.ways(item, env)).collect();
                ways.retain(|&code| code != Code::Constant(Word::FALSE));
                match ways[..] {
                    [] => Code::Constant(Word::FALSE),
                    [only] => only,
                    _ => self.emit(Instruction::Sum(ways.into())),
                }
            }
            Kind::And(items) => {
                let ways: Vec<_> = items.iter().map(|&item| self.ways(item, env)).collect();
                match ways.iter().all(|&code| self.table.is_boolean(code)) {
                    true => self.junction(false, ways),
                    false => self.emit(Instruction::Product(ways.into())),
                }
            }
            Kind::Bind(Binder::Exists, binding) => {
                self.each(Loop::Sum, guard, *binding, env, &mut Self::ways)
            }
            Kind::Bind(Binder::Forall, binding) => {
                self.each(Loop::Product, guard, *binding, env, &mut Self::ways)
            }
            Kind::If(parts) => self.branch(*parts, env, &mut Self::ways),
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => self.call(guard, env, true),
            _ => self.inline(guard, env, Self::ways).unwrap_or_else(|| self.truth(guard, env)),
        }
    }

    pub(super) fn truth(&mut self, formula: ExprId, env: Env) -> Code {
        let value = self.value(formula, env);
        self.junction(false, vec![value])
    }

    /// The place of the guard that a plan starts with, if that is true in at most one way.
    fn first_test(&self, plan: &[Step]) -> Option<(usize, Code)> {
        match plan.iter().find_position(|step| !matches!(step, Step::Action(_)))? {
            (at, Step::Guard(code)) if self.table.is_boolean(*code) => Some((at, *code)),
            _ => None,
        }
    }

    /// Takes the first tests that read nothing but the element, and filters the set by them. The
    /// very first, which mostly asks for a kind of element, gets a filter of its own to share.
    fn narrowed(&mut self, register: Register, mut set: Code, tests: &mut Vec<Code>) -> Code {
        let is_local = |&&test: &&Code| {
            self.table.is_boolean(test) && self.reads.is_local(&self.table, test, register)
        };
        let count = tests.iter().take_while(is_local).count();
        let mut local: Vec<_> = tests.drain(..count).collect();
        let later = local.split_off(count.min(1));
        for tests in [local, later] {
            set = self.filter(register, set, tests);
        }
        set
    }

    fn filter(&mut self, register: Register, set: Code, tests: Vec<Code>) -> Code {
        if tests.is_empty() {
            return set;
        }
        let test = self.junction(false, tests);
        self.emit(Instruction::Each(Loop::Bind(Binder::Filter), register, set, test))
    }

    fn conjuncts(&self, code: Code) -> Vec<Code> {
        match self.table.instruction(code) {
            Some(Instruction::And(items)) => items.to_vec(),
            _ => vec![code],
        }
    }

    /// A loop, over only the elements that its body does not dismiss for what they are.
    pub(super) fn narrowed_loop(
        &mut self,
        kind: Loop,
        register: Register,
        mut set: Code,
        mut body: Code,
    ) -> Code {
        let is_all = matches!(kind, Loop::Bind(Binder::Forall) | Loop::Product);
        let is_some = matches!(
            kind,
            Loop::Bind(Binder::Exists | Binder::Filter | Binder::Choose) | Loop::Sum
        );
        match self.table.instruction(body).cloned() {
            _ if matches!(set, Code::Constant(_)) => {}
            Some(Instruction::And(tests)) if is_some && tests.len() > 1 => {
                let mut tests = tests.into();
                set = self.narrowed(register, set, &mut tests);
                body = self.junction(false, tests);
            }
            Some(Instruction::If([test, then, vacuous @ Code::Constant(Word::TRUE)])) if is_all => {
                let mut tests = self.conjuncts(test);
                set = self.narrowed(register, set, &mut tests);
                body = match self.junction(false, tests) {
                    Code::Constant(Word::TRUE) => then,
                    test => self.emit(Instruction::If([test, then, vacuous])),
                };
            }
            _ => {}
        }
        self.emit(Instruction::Each(kind, register, set, body))
    }

    /// Branches on the elements that pass the body's first tests.
    pub(super) fn exists(&mut self, register: Register, set: Code, mut body: Vec<Step>) -> Step {
        let mut tests = Vec::new();
        while let Some((at, test)) = self.first_test(&body) {
            tests.extend(self.conjuncts(test));
            body.remove(at);
        }
        let set = self.narrowed(register, set, &mut tests);
        Step::Exists(register, self.filter(register, set, tests), body.into())
    }

    /// Neighbours whose first tests read the same, such as the labels of one process, share a mask.
    pub(super) fn either(&mut self, branches: Vec<Vec<Step>>) -> Vec<Step> {
        let mut flat = Vec::new();
        for branch in branches {
            match <[Step; 1]>::try_from(branch) {
                Ok([Step::Either(inner)]) => flat.extend(inner.into_iter().map(Vec::from)),
                Ok(only) => flat.push(only.into()),
                Err(branch) => flat.push(branch),
            }
        }
        flat.retain(|branch| {
            self.first_test(branch).is_none_or(|test| test.1 != Code::Constant(Word::FALSE))
        });
        let mut groups: Vec<Vec<Vec<Step>>> = Vec::new();
        for branch in flat {
            let reads = |plan: &[Step]| Some(self.reads.of(&self.first_test(plan)?.1).to_vec());
            let is_alike = |group: &&mut Vec<Vec<Step>>| {
                group.len() < MASK_BITS
                    && reads(&branch).is_some_and(|own| Some(own) == reads(&group[0]))
            };
            match groups.last_mut().filter(is_alike) {
                Some(group) => group.push(branch),
                None => groups.push(vec![branch]),
            }
        }
        let plans: Vec<Plan> = groups.into_iter().map(|group| self.switch(group)).collect();
        match <[Plan; 1]>::try_from(plans) {
            Ok([only]) => only.into(),
            Err(plans) => vec![Step::Either(plans.into())],
        }
    }

    fn switch(&mut self, mut group: Vec<Vec<Step>>) -> Plan {
        if group.len() == 1 {
            return group.remove(0).into();
        }
        let take_test = |branch: &mut Vec<Step>| {
            let (at, test) = self.first_test(branch).expect("a group is of tested branches");
            branch.remove(at);
            test
        };
        let tests = group.iter_mut().map(take_test).collect();
        let mask = self.emit(Instruction::Mask(tests));
        [Step::Switch(mask, group.into_iter().map(Plan::from).collect())].into()
    }
}
