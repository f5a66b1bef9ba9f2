//! The plan that finds the states which satisfy a formula, in the order of `eval::action`.

use super::code::{Code, Instruction, Plan, Register, Step};
use super::{Banks, Compiler, Env};
use crate::explicit::heap::Word;
use crate::ir::{ActionForm, Assignment, Binder, Binding, ExprId, Kind, Level, Op};
use crate::model::Actions;
use fixedbitset::FixedBitSet;

/// Quantifiers are grounded while they make at most this many copies of what is inside them.
const MAX_COPIES: usize = 200;
/// How deep a recursive action is unfolded.
const MAX_RECURSION: u32 = 8;

/// A plan so far.
#[derive(Clone)]
struct Draft<'a> {
    steps: Vec<Step>,
    /// The variables that some way to here assigns.
    assigned: FixedBitSet,
    counts_ways: bool,
    copies: usize,
    recursion: u32,
    /// Until the plan is inside one of them.
    actions: Option<&'a Actions>,
}

impl Draft<'_> {
    fn branch(&self) -> Self {
        Draft { steps: Vec::new(), assigned: self.assigned.clone(), ..*self }
    }

    fn join(&mut self, branch: Self) -> Vec<Step> {
        self.assigned.union_with(&branch.assigned);
        branch.steps
    }

    fn guard(&mut self, code: Code) {
        if code != Code::Constant(Word::TRUE) {
            self.steps.push(Step::Guard(code));
        }
    }

    fn keep(&mut self, pair: [Register; 2]) {
        match self.steps.last_mut() {
            Some(Step::Keep(pairs)) => *pairs = pairs.iter().copied().chain([pair]).collect(),
            _ => self.steps.push(Step::Keep([pair].into())),
        }
    }

    fn is_dead(&self) -> bool {
        self.steps.last() == Some(&Step::Guard(Code::Constant(Word::FALSE)))
    }
}

impl Compiler<'_> {
    pub(super) fn plan(
        &mut self,
        formula: ExprId,
        env: Env,
        counts_ways: bool,
        actions: Option<&Actions>,
    ) -> Plan {
        let assigned =
            FixedBitSet::with_capacity(self.places(self.banks.next.unwrap_or_default()) as usize);
        let mut draft =
            Draft { steps: Vec::new(), assigned, counts_ways, copies: 1, recursion: 0, actions };
        if let Banks { now: Some(now), next: Some(next), .. } = self.banks
            && now != next
        {
            for (index, _) in (0..).zip(&self.program.variables).filter(|one| one.1.frozen) {
                draft.keep([next + index, now + index]);
                draft.assigned.insert(index as usize);
            }
        }
        self.satisfy(formula, env, &mut draft);
        draft.steps.into()
    }

    pub(super) fn enabled(&mut self, action: ExprId, env: Env) -> Code {
        self.with_registers(self.places(self.depth), |this, bank| {
            let banks = Banks { next: Some(bank), ..this.banks };
            let plan = this.within(banks, |this| this.plan(action, env, false, None));
            this.emit(Instruction::Enabled(bank..this.depth, plan))
        })
    }

    fn satisfy(&mut self, formula: ExprId, env: Env, draft: &mut Draft) {
        let program = self.program;
        if self.is_spent() {
            return draft.guard(self.give_up());
        }
        if let Some(&action) = draft.actions.and_then(|actions| actions.indices.get(&formula)) {
            draft.steps.push(Step::Action(action));
            draft.actions = None;
        }
        let assigning =
            if self.banks.now == self.banks.next { Level::State } else { Level::Action };
        let is_guard = env.level(program, formula) < assigning;
        match program.action_form(formula) {
            // Each conjunct of a guard is a step, so that the first can be moved.
            ActionForm::And(items) => {
                for (index, &item) in items.iter().enumerate() {
                    match index == 0 || is_guard {
                        _ if draft.is_dead() => break,
                        true => self.satisfy(item, env, draft),
                        false => self.continue_with(item, env, draft),
                    }
                }
            }
            _ if is_guard && draft.counts_ways => draft.guard(self.ways(formula, env)),
            _ if is_guard => draft.guard(self.truth(formula, env)),
            ActionForm::Or(items) => {
                let start = draft.branch();
                let branches = items.iter().map(|&item| {
                    let mut branch = start.branch();
                    self.satisfy(item, env, &mut branch);
                    draft.join(branch)
                });
                let branches = branches.collect();
                draft.steps.extend(self.either(branches));
            }
            ActionForm::Exists(binding) => {
                self.quantifier(formula, Binder::Exists, binding, env, draft)
            }
            ActionForm::Forall(binding) => {
                self.quantifier(formula, Binder::Forall, binding, env, draft)
            }
            ActionForm::If([test, yes, no]) => match self.value(test, env) {
                Code::Constant(Word::TRUE) => self.satisfy(yes, env, draft),
                Code::Constant(Word::FALSE) => self.satisfy(no, env, draft),
                test => {
                    let (mut then, mut otherwise) = (draft.branch(), draft.branch());
                    self.satisfy(yes, env, &mut then);
                    self.satisfy(no, env, &mut otherwise);
                    let (then, otherwise) = (draft.join(then), draft.join(otherwise));
                    draft.steps.push(Step::If(test, then.into(), otherwise.into()));
                }
            },
            ActionForm::Unchanged(operand) => {
                self.for_each_component(operand, env, &mut |this, part, env| {
                    this.unchanged(part, env, draft)
                })
            }
            ActionForm::Assignment(assignment) => self.assignment(formula, assignment, env, draft),
            ActionForm::Compose(_) => draft.guard(self.give_up()),
            ActionForm::Test => draft.guard(self.truth(formula, env)),
            ActionForm::Named => {
                let deeper = u32::from(self.is_recursive(formula, env));
                draft.recursion += deeper;
                let inlined = match draft.recursion > MAX_RECURSION {
                    true => {
                        draft.guard(self.give_up());
                        Some(())
                    }
                    false => {
                        self.inline(formula, env, |this, body, env| this.satisfy(body, env, draft))
                    }
                };
                draft.recursion -= deeper;
                inlined.unwrap_or_else(|| draft.guard(self.truth(formula, env)));
            }
        }
    }

    /// Once every variable has a value, what remains is only tested.
    fn continue_with(&mut self, formula: ExprId, env: Env, draft: &mut Draft) {
        let Some(bank) = self.banks.next.filter(|_| draft.assigned.is_full()) else {
            return self.satisfy(formula, env, draft);
        };
        let mut branch = draft.branch();
        self.satisfy(formula, env, &mut branch);
        let does_not_branch = |step: &Step| match step {
            Step::Guard(code) => self.table.is_boolean(*code),
            _ => matches!(step, Step::Assign(..) | Step::Keep(_)),
        };
        if branch.steps.iter().all(does_not_branch) {
            return draft.steps.append(&mut branch.steps);
        }
        let is_whole = self.emit(Instruction::AreAssigned(bank..bank + self.places(bank)));
        let test = Step::Guard(self.truth(formula, env));
        draft.steps.push(Step::If(is_whole, [test].into(), branch.steps.into()));
    }

    fn quantifier(
        &mut self,
        formula: ExprId,
        binder: Binder,
        binding: Binding,
        env: Env,
        draft: &mut Draft,
    ) {
        let domain = self.domain(formula, binding.domain, env, draft.counts_ways);
        let elements = match domain {
            Code::Constant(set) if set.is_node() => self.store.elements(set),
            _ => None,
        };
        let instance = |this: &mut Self, element: Code, draft: &mut Draft| {
            env.bind(binding.local, element.into(), |env| match binder {
                Binder::Exists => this.satisfy(binding.body, env, draft),
                _ => this.continue_with(binding.body, env, draft),
            })
        };
        let Some(elements) = elements.filter(|set| set.len() * draft.copies <= MAX_COPIES) else {
            return self.with_registers(1, |this, register| {
                let mut body = draft.branch();
                if binder == Binder::Forall {
                    // An earlier instance may have assigned anything.
                    body.assigned.insert_range(..);
                }
                instance(this, Code::Register(register), &mut body);
                let body = draft.join(body);
                draft.steps.push(match binder {
                    Binder::Exists => this.exists(register, domain, body),
                    _ => Step::Forall(register, domain, body.into()),
                });
            });
        };
        let outer = draft.copies;
        draft.copies *= elements.len();
        if binder == Binder::Forall {
            elements.iter().for_each(|element| instance(self, Code::Constant(element), draft));
        } else {
            let start = draft.branch();
            let branches = elements.iter().map(|element| {
                let mut branch = start.branch();
                instance(self, Code::Constant(element), &mut branch);
                draft.join(branch)
            });
            let branches = branches.collect();
            draft.steps.extend(self.either(branches));
        }
        draft.copies = outer;
    }

    fn assignment(
        &mut self,
        formula: ExprId,
        Assignment { op, target: left, source: right }: Assignment,
        env: Env,
        draft: &mut Draft,
    ) {
        let Banks { now, next, .. } = self.banks;
        let variable = env.variable(self.program, left).filter(|one| one.1 || now == next);
        let variable = variable.filter(|one| one.0.index() < draft.assigned.len());
        let (Some((variable, _)), Some(bank)) = (variable, next) else {
            return draft.guard(self.truth(formula, env));
        };
        let (target, mut source) = (bank + variable.0, self.value(right, env));
        let may_be_assigned = draft.assigned.put(variable.index());
        if op == Op::Equal {
            return draft.steps.push(Step::Assign(target, source));
        }
        let is_late = matches!(self.table.instruction(source), Some(Instruction::Late(_)));
        if op == Op::In
            && is_late
            && now == next
            && !may_be_assigned
            && !self.program.facts(right).volatile
        {
            let assign = &mut |_: &mut Self, element| vec![Step::Assign(target, element)];
            return draft.steps.extend(self.pick(right, env, assign));
        }
        if op == Op::Subseteq {
            source = self.emit(Instruction::Unary(Op::Subsets, source));
        }
        let mut step = self.with_registers(1, |_, element| {
            Step::Exists(element, source, [Step::Assign(target, Code::Register(element))].into())
        });
        if may_be_assigned {
            let is_assigned = self.emit(Instruction::AreAssigned(target..target + 1));
            let test = Step::Guard(self.truth(formula, env));
            step = Step::If(is_assigned, [test].into(), [step].into());
        }
        draft.steps.push(step);
    }

    /// Branches on the elements of a large constant set without building it, which workers can share.
    fn pick(
        &mut self,
        set: ExprId,
        env: Env,
        then: &mut dyn FnMut(&mut Self, Code) -> Vec<Step>,
    ) -> Vec<Step> {
        match self.program.kind(set) {
            Kind::Bind(Binder::Filter, binding) if self.program.shortcut(set).is_none() => self
                .pick(binding.domain, env, &mut |this, element| {
                    let test = env
                        .bind(binding.local, element.into(), |env| this.truth(binding.body, env));
                    std::iter::once(Step::Guard(test)).chain(then(this, element)).collect()
                }),
            Kind::Op(Op::RecordSet, operands) => {
                let sets: Vec<_> =
                    operands.iter().map(|&operand| self.value(operand, env)).collect();
                self.with_registers(sets.len() as u32 - 1, |this, first| {
                    let fields = (first..this.depth).map(Code::Register);
                    let record = Instruction::Primitive(
                        Op::Record,
                        std::iter::once(sets[0]).chain(fields).collect(),
                    );
                    let (record, registers) = (this.emit(record), first..this.depth);
                    let around = |body: Vec<Step>, (register, &set)| {
                        vec![Step::Exists(register, set, body.into())]
                    };
                    registers.zip(&sets[1..]).rfold(then(this, record), around)
                })
            }
            Kind::Call(_, args)
                if args.is_empty()
                    && env.is_set_former(self.program, set)
                    && !self.is_recursive(set, env) =>
            {
                self.inline(set, env, |this, body, env| this.pick(body, env, then))
                    .expect("it has a body")
            }
            _ => {
                let set = self.value(set, env);
                self.with_registers(1, |this, element| {
                    vec![Step::Exists(element, set, then(this, Code::Register(element)).into())]
                })
            }
        }
    }

    fn unchanged(&mut self, expr: ExprId, env: Env, draft: &mut Draft) {
        if let (Some((variable, false)), Some(next)) =
            (env.variable(self.program, expr), self.banks.next)
            && variable.index() < draft.assigned.len()
        {
            draft.assigned.insert(variable.index());
            return match self.value(expr, env) {
                Code::Register(source) => draft.keep([next + variable.0, source]),
                value => draft.steps.push(Step::Assign(next + variable.0, value)),
            };
        }
        // The evaluator looks for variables to assign inside a recursive definition too.
        let test = match self.is_recursive(expr, env) {
            true => Instruction::GiveUp,
            false => Instruction::Equal(self.primed(expr, env), self.value(expr, env)),
        };
        draft.guard(self.emit(test));
    }
}
