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
                self.each(Loop::Sum, *binding, env, &mut Self::ways)
            }
            Kind::Bind(Binder::Forall, binding) => {
                self.each(Loop::Product, *binding, env, &mut Self::ways)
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

    /// Branches on the elements that pass the body's first tests. The tests that read nothing but
    /// the element get a filter of their own, which changes only when the set does.
    pub(super) fn exists(
        &mut self,
        register: Register,
        mut domain: Code,
        mut body: Vec<Step>,
    ) -> Step {
        for is_local in [true, false] {
            let mut tests = Vec::new();
            while let Some((at, test)) = self.first_test(&body) {
                if is_local
                    && !self.reads.besides(&self.table, test, register..register + 1).is_empty()
                {
                    break;
                }
                tests.push(test);
                body.remove(at);
            }
            if !tests.is_empty() {
                let test = self.junction(false, tests);
                let filter = Loop::Bind(Binder::Filter);
                domain = self.emit(Instruction::Each(filter, register, domain, test));
            }
        }
        Step::Exists(register, domain, body.into())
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
