//! The code for membership, from the form of the set's expression, as in `eval::member`.

use super::code::{Code, Instruction, Loop};
use super::{Compiler, Env};
use crate::explicit::heap::Word;
use crate::ir::{Binder, ExprId, Kind, Op};

impl Compiler<'_> {
    pub(super) fn membership(&mut self, element: Code, set: ExprId, env: Env) -> Code {
        match env.is_set_former(self.program, set) {
            true => self.sharing(element, |this, element| this.member(element, set, env)),
            false => self.member(element, set, env),
        }
    }

    /// If the set is a former, `element` is evaluated any number of times, or not at all.
    pub(super) fn member(&mut self, element: Code, set: ExprId, env: Env) -> Code {
        let program = self.program;
        if self.is_spent() || !env.is_set_former(program, set) || self.is_recursive(set, env) {
            let set = self.value(set, env);
            return self.emit(Instruction::In(element, set));
        }
        let member = &mut |this: &mut Self, inner, env: Env| this.member(element, inner, env);
        match program.kind(set) {
            Kind::Op(op, operands) => self.member_of_former(element, *op, operands, env),
            Kind::Bind(_, binding) => {
                let is_inside = self.member(element, binding.domain, env);
                let passes =
                    env.bind(binding.local, element.into(), |env| self.value(binding.body, env));
                self.junction(false, vec![is_inside, passes])
            }
            Kind::If(parts) => self.branch(*parts, env, member),
            _ => self.inline(set, env, member).unwrap_or_else(|| self.give_up()),
        }
    }

    fn member_of_former(&mut self, element: Code, op: Op, operands: &[ExprId], env: Env) -> Code {
        let tests = match (op, operands) {
            (Op::Union | Op::Intersection | Op::Difference, &[left, right]) => {
                let (left, right) =
                    (self.member(element, left, env), self.member(element, right, env));
                match op {
                    Op::Difference => vec![left, self.emit(Instruction::Not(right))],
                    _ => vec![left, right],
                }
            }
            (Op::BigUnion, &[sets]) => return self.member_of_any(element, sets, env),
            (Op::Range, &[low, high]) => {
                let (low, high) = (self.value(low, env), self.value(high, env));
                return self.emit(Instruction::Between([element, low, high]));
            }
            (Op::Subsets, &[base]) => vec![
                self.emit(Instruction::IsSet(element)),
                self.sift(Op::Subseteq, element, base, env),
            ],
            (Op::Seq, &[base]) => vec![
                self.emit(Instruction::IsSequence(element)),
                self.over(Loop::AllValues, element, |this, item| this.member(item, base, env)),
            ],
            (Op::FunctionSet, &[domain, range]) => {
                let domain = self.value(domain, env);
                vec![
                    self.emit(Instruction::HasDomain(element, domain)),
                    self.over(Loop::AllValues, element, |this, item| this.member(item, range, env)),
                ]
            }
            (Op::Product, sets) => {
                let indices = self.store.range(Word::count(1), Word::count(sets.len()));
                self.each_in_its_set(element, indices, sets, env)
            }
            (Op::RecordSet, [fields, sets @ ..]) => match self.value(*fields, env) {
                Code::Constant(fields) => self.each_in_its_set(element, Some(fields), sets, env),
                _ => vec![self.give_up()],
            },
            _ => unreachable!("{op:?} forms no set"),
        };
        self.junction(op == Op::Union, tests)
    }

    fn each_in_its_set(
        &mut self,
        element: Code,
        keys: Option<Word>,
        sets: &[ExprId],
        env: Env,
    ) -> Vec<Code> {
        let Some((domain, keys)) = keys.and_then(|keys| Some((keys, self.store.elements(keys)?)))
        else {
            return vec![self.give_up()];
        };
        let mut tests = vec![self.emit(Instruction::HasDomain(element, Code::Constant(domain)))];
        for (key, &set) in keys.iter().zip(sets) {
            let field = self.emit(Instruction::Apply(element, Code::Constant(key)));
            tests.push(self.member(field, set, env));
        }
        tests
    }

    /// Membership in `UNION sets`.
    fn member_of_any(&mut self, element: Code, sets: ExprId, env: Env) -> Code {
        let any = Loop::Bind(Binder::Exists);
        match self.program.kind(sets) {
            Kind::Bind(Binder::Map, binding) => {
                self.each(any, sets, *binding, env, &mut |this, set, env| {
                    this.member(element, set, env)
                })
            }
            Kind::Op(Op::Set, parts) => {
                let tests = parts.iter().map(|&part| self.member(element, part, env)).collect();
                self.junction(true, tests)
            }
            _ => {
                let sets = self.value(sets, env);
                self.over(any, sets, |this, set| this.emit(Instruction::In(element, set)))
            }
        }
    }

    /// `\subseteq`, `\cap` or `\`, which all test the elements of `left` against `right`.
    pub(super) fn sift(&mut self, op: Op, left: Code, right: ExprId, env: Env) -> Code {
        if !env.is_set_former(self.program, right) {
            let right = self.value(right, env);
            return self.emit(Instruction::Binary(op, left, right));
        }
        let binder = if op == Op::Subseteq { Binder::Forall } else { Binder::Filter };
        self.over(Loop::Bind(binder), left, |this, element| {
            let is_in = this.member(element, right, env);
            if op == Op::Difference { this.emit(Instruction::Not(is_in)) } else { is_in }
        })
    }
}
