//! The code for the value of an expression.

use super::code::{Code, Instruction, Loop, Register};
use super::{Banks, Compiler, Env, Form, LEVEL};
use crate::explicit::heap::Word;
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, FEW_MEMBERS, Kind, Native, Op, Shortcut};
use crate::optimisation::Optimisation;
use crate::value::Value;

/// Each further clause of an update copies those before it.
const MAX_CLAUSES: usize = 32;

impl<'c> Compiler<'c> {
    pub(super) fn value(&mut self, expr: ExprId, env: Env) -> Code {
        let program = self.program;
        if self.is_spent() {
            return self.give_up();
        }
        if program.facts(expr).constant {
            return self.constant(expr).unwrap_or_else(|| self.give_up());
        }
        match program.kind(expr) {
            Kind::Variable(variable) => match self.banks.now {
                Some(bank) => Code::Register(bank + variable.0),
                None => self.give_up(),
            },
            Kind::Local(local) => match env.get(*local) {
                Bound::Value(local) if local.only_in.is_none_or(|banks| banks == self.banks) => {
                    local.code
                }
                Bound::Value(_) => self.give_up(),
                Bound::Thunk(thunk) => self.force(thunk),
            },
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => self.call(expr, env, false),
            Kind::And(items) | Kind::Or(items) => {
                let deciding = matches!(program.kind(expr), Kind::Or(_));
                let mut codes = Vec::new();
                for &item in items {
                    codes.push(self.value(item, env));
                    if codes.last() == Some(&Code::Constant(deciding.into())) {
                        break;
                    }
                }
                self.junction(deciding, codes)
            }
            Kind::If(parts) => self.branch(*parts, env, &mut Self::value),
            Kind::Bind(binder, binding) => {
                self.each(Loop::Bind(*binder), expr, *binding, env, &mut Self::value)
            }
            Kind::Recursive(this, binding) => env.bind_recursive(*this, expr, |env| {
                let domain = self.value(binding.domain, env);
                self.over(Loop::Bind(Binder::Function), domain, |this, key| {
                    this.recursive_point(expr, key, env)
                })
            }),
            Kind::Update { function, key, old, value } => {
                let (function, key) = (self.value(*function, env), self.value(*key, env));
                self.with_registers(1, |this, register| {
                    let previous = Code::Register(register).into();
                    let value = env.bind(*old, previous, |env| this.value(*value, env));
                    this.update(function, register, [key, value])
                })
            }
            Kind::Op(op, operands) => self.operate(*op, operands, env),
            Kind::Literal(_) | Kind::Lambda(..) | Kind::Unsupported(..) => self.give_up(),
        }
    }

    /// The clauses of an `EXCEPT` are joined, so that no value is built between one and the next.
    fn update(&mut self, function: Code, old: Register, [key, mut value]: [Code; 2]) -> Code {
        let (function, mut clauses) = match self.table.instruction(function) {
            Some(Instruction::Update { function, old: own, clauses })
                if *own == old && clauses.len() < MAX_CLAUSES =>
            {
                (*function, clauses.to_vec())
            }
            _ => (function, Vec::new()),
        };
        if let Some([_, earlier]) = clauses.pop_if(|last| last[0] == key) {
            value = self.after(earlier, old, value);
        }
        clauses.push([key, value]);
        self.emit(Instruction::Update { function, old, clauses: clauses.into() })
    }

    /// What `later` gives with the value of `earlier` in the register.
    fn after(&mut self, earlier: Code, register: Register, later: Code) -> Code {
        if let Some(&Instruction::Update { function, old, ref clauses }) =
            self.table.instruction(later)
            && let [clause] = clauses[..]
            && function == Code::Register(register)
            && clause
                .iter()
                .all(|&part| self.reads.avoids(&self.table, part, register..register + 1))
        {
            return self.update(earlier, old, clause);
        }
        self.emit(Instruction::With(register, earlier, later))
    }

    /// The set that a binder goes through. Where ways are counted, they are those of the evaluator.
    pub(super) fn domain(
        &mut self,
        binder: ExprId,
        written: ExprId,
        env: Env,
        counts_ways: bool,
    ) -> Code {
        let Some(shortcut @ Shortcut { concrete: Some(narrowed), .. }) =
            self.program.shortcut(binder)
        else {
            return self.value(written, env);
        };
        let must_count = counts_ways && !shortcut.keeps_ways;
        if shortcut.is_listed && !must_count {
            let [written, narrowed] = [written, narrowed].map(|set| self.value(set, env));
            let most = self.context.optimisations.up_to(Optimisation::Enumeration, FEW_MEMBERS);
            return self.emit(Instruction::Small(written, most, narrowed));
        }
        let is_plain = if must_count { shortcut.is_feasible } else { shortcut.is_small };
        let either = self.branch([is_plain, written, narrowed], env, &mut Self::value);
        if let Code::Constant(_) = either {
            return either;
        }
        match self.value(written, env) {
            written if written == either => written,
            written => self.emit(Instruction::Otherwise(either, written)),
        }
    }

    pub(super) fn each(
        &mut self,
        kind: Loop,
        binder: ExprId,
        binding: Binding,
        env: Env,
        form: Form<'_, 'c>,
    ) -> Code {
        let domain =
            self.domain(binder, binding.domain, env, matches!(kind, Loop::Sum | Loop::Product));
        self.over(kind, domain, |this, element| {
            env.bind(binding.local, element.into(), |env| form(this, binding.body, env))
        })
    }

    pub(super) fn over(
        &mut self,
        kind: Loop,
        domain: Code,
        body: impl FnOnce(&mut Self, Code) -> Code,
    ) -> Code {
        self.with_registers(1, |this, register| {
            let body = body(this, Code::Register(register));
            let kind = match kind {
                Loop::Product if this.table.is_boolean(body) => Loop::Bind(Binder::Forall),
                _ => kind,
            };
            this.narrowed_loop(kind, register, domain, body)
        })
    }

    fn operate(&mut self, op: Op, operands: &[ExprId], env: Env) -> Code {
        let instruction = match (op, operands) {
            (Op::Apply, &[function, key]) => {
                let key = self.value(key, env);
                return match env.is_function_former(self.program, function) {
                    true => self.sharing(key, |this, key| this.point(function, key, env)),
                    false => self.apply(function, key, env),
                };
            }
            (Op::In, &[element, set]) => {
                let element = self.value(element, env);
                return self.membership(element, set, env);
            }
            (Op::Subseteq | Op::Intersection | Op::Difference, &[left, right]) => {
                let left = self.value(left, env);
                return self.sift(op, left, right, env);
            }
            (Op::Prime, &[operand]) => return self.primed(operand, env),
            (Op::Unchanged, &[operand]) => {
                let mut pairs = Vec::new();
                self.for_each_component(operand, env, &mut |this, part, env| {
                    pairs.push([this.primed(part, env), this.value(part, env)]);
                });
                Instruction::Same(pairs.into())
            }
            (Op::Mapped, _) => {
                let places = self.places(self.banks.now.unwrap_or_default());
                return self.value(self.program.mapped(operands, places as usize), env);
            }
            (Op::Enabled, &[action]) => return self.enabled(action, env),
            (Op::FoldSet | Op::FoldSeq, &[operator, base, collection]) => {
                let (base, collection) = (self.value(base, env), self.value(collection, env));
                self.with_registers(2, |this, register| {
                    let arguments = [register, register + 1].map(|one| Code::Register(one).into());
                    let body = env.apply(this.program, operator, arguments, |body, env| {
                        this.deeper(body, |this| this.value(body, env))
                    });
                    Instruction::Fold { op, register, base, collection, body }
                })
            }
            (Op::Assert, &[condition, _]) => {
                let condition = self.value(condition, env);
                Instruction::If([condition, Code::Constant(Word::TRUE), self.give_up()])
            }
            (Op::TlcGet, &[name]) if self.names_the_level(name, env) => {
                let primes = Code::Constant(Word::count(self.banks.primes.into()));
                Instruction::Binary(Op::Add, Code::Register(LEVEL), primes)
            }
            (Op::Defer, _) => return Code::Constant(Word::TRUE),
            // The heap has one word for JSON's `{}` and `[]`.
            (Op::Native(Native::ToJson), _) => Instruction::GiveUp,
            _ if !op.is_strict() => Instruction::GiveUp,
            _ => {
                let codes: Vec<_> = operands.iter().map(|&one| self.value(one, env)).collect();
                match (op, &codes[..]) {
                    (Op::Not, &[operand]) => Instruction::Not(operand),
                    (Op::Equal, &[left, right]) => Instruction::Equal(left, right),
                    (Op::Set | Op::Tuple | Op::Record, _) => {
                        Instruction::Primitive(op, codes.into())
                    }
                    (_, &[operand]) => Instruction::Unary(op, operand),
                    (_, &[left, right]) => Instruction::Binary(op, left, right),
                    _ => Instruction::Primitive(op, codes.into()),
                }
            }
        };
        self.emit(instruction)
    }

    fn names_the_level(&mut self, name: ExprId, env: Env) -> bool {
        let Code::Constant(name) = self.value(name, env) else { return false };
        matches!(self.store.heap.export(name), Value::Str(name) if name.text() == "level")
    }

    pub(super) fn primed(&mut self, expr: ExprId, env: Env) -> Code {
        let Banks { next, primes, .. } = self.banks;
        let banks = Banks { now: next, next: None, primes: primes.saturating_add(1) };
        self.within(banks, |this| this.value(expr, env))
    }

    /// Looks through definitions and tuples, as `UNCHANGED` does.
    pub(super) fn for_each_component(
        &mut self,
        expr: ExprId,
        env: Env,
        visit: &mut dyn FnMut(&mut Self, ExprId, Env),
    ) {
        if let Kind::Op(Op::Tuple, items) = self.program.kind(expr) {
            return items.iter().for_each(|&item| self.for_each_component(item, env, visit));
        }
        let then = |this: &mut Self, inner, env: Env| this.for_each_component(inner, env, visit);
        if self.is_spent() || self.is_recursive(expr, env) || self.inline(expr, env, then).is_none()
        {
            visit(self, expr, env);
        }
    }

    fn apply(&mut self, function: ExprId, key: Code, env: Env) -> Code {
        let function = self.value(function, env);
        self.emit(Instruction::Apply(function, key))
    }

    /// A function's value at one key, without building a function that is written as a formula.
    fn point(&mut self, function: ExprId, key: Code, env: Env) -> Code {
        let program = self.program;
        if self.is_spent()
            || !env.is_function_former(program, function)
            || self.is_recursive(function, env)
        {
            return self.apply(function, key, env);
        }
        let point = &mut |this: &mut Self, inner, env: Env| this.point(inner, key, env);
        match program.kind(function) {
            Kind::Bind(_, binding) => self.body_at(*binding, key, env),
            Kind::Recursive(this, _) => {
                env.bind_recursive(*this, function, |env| self.recursive_point(function, key, env))
            }
            Kind::If(parts) => self.branch(*parts, env, point),
            _ => self.inline(function, env, point).unwrap_or_else(|| self.give_up()),
        }
    }

    pub(super) fn body_at(&mut self, binding: Binding, key: Code, env: Env) -> Code {
        let (is_inside, outside) = (self.member(key, binding.domain, env), self.give_up());
        if is_inside == Code::Constant(Word::FALSE) {
            return outside;
        }
        let body = env.bind(binding.local, key.into(), |env| self.value(binding.body, env));
        match is_inside {
            Code::Constant(Word::TRUE) => body,
            _ => self.emit(Instruction::If([is_inside, body, outside])),
        }
    }
}
