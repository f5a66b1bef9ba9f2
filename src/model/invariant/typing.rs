//! Which parts of a state hold the same kind of thing: terms, ballots, indices or processes.
//!
//! Two expressions have one type if the spec compares them, or lets one flow into the other.
//! Definitions are unfolded at each call, so an operator such as `Max` joins nothing. The types only
//! say which lemmas are worth trying, so they need not be right.

use crate::control::StackGuard;
use crate::eval::{Context, Evaluator};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, DefId, ExprId, Kind, Level, Op, Program};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

/// The expressions that are visited in all, and the calls and loop turns for one constant.
const FUEL: usize = 400_000;
const CONSTANT_FUEL: u64 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(usize);

#[derive(Clone, Default)]
pub struct Class {
    pub element: Option<Type>,
    /// The keys and the values, of a function that is applied to more than literals.
    pub mapping: Option<[Type; 2]>,
    /// Otherwise each key has a type of its own.
    pub fields: BTreeMap<Value, Type>,
    /// The values that the spec singles out, such as `Nil` or a label.
    pub named: BTreeSet<Value>,
    pub is_ordered: bool,
    /// Whether sets of it have their cardinality taken.
    pub is_counted: bool,
    pub modulus: Option<i64>,
}

/// A use of one of the spec's state operators.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub def: DefId,
    /// Each with its value, if that is a constant set.
    pub args: Vec<(Type, Option<Value>)>,
    pub result: Type,
}

/// All types that it gives out are the representatives of their classes.
#[derive(Clone, Default)]
pub struct Typing {
    parents: Vec<Type>,
    classes: Vec<Class>,
    pub variables: Vec<Type>,
    pub calls: Vec<Call>,
    /// The constant sets that stand in the program as values.
    pub sets: Vec<(Value, Type)>,
}

type Env<'a> = crate::ir::env::Env<'a, Type, Cell<Option<Type>>>;

struct Walk<'m> {
    typing: Typing,
    program: &'m Program,
    evaluator: Evaluator<'m>,
    constants: HashMap<ExprId, Option<Value>>,
    /// The bodies that are being unfolded, with the types of their results.
    open: Vec<(ExprId, Type)>,
    stack: StackGuard,
    fuel: usize,
}

impl Typing {
    pub fn of(context: &Context, formulas: impl IntoIterator<Item = ExprId>) -> Typing {
        let mut typing = Typing::default();
        typing.variables = context.program.variables.iter().map(|_| typing.fresh()).collect();
        let mut evaluator = Evaluator::new(context);
        evaluator.quiet = true;
        let mut walk = Walk {
            typing,
            program: context.program,
            evaluator,
            constants: HashMap::default(),
            open: Vec::new(),
            stack: StackGuard::for_this_thread(),
            fuel: FUEL,
        };
        formulas.into_iter().for_each(|formula| _ = walk.of(formula, Env::EMPTY));
        walk.typing.settled()
    }

    pub fn class(&self, of: Type) -> &Class {
        &self.classes[of.0]
    }

    pub fn fresh(&mut self) -> Type {
        self.parents.push(Type(self.classes.len()));
        self.classes.push(Class::default());
        Type(self.classes.len() - 1)
    }

    /// A new type of counts, each of which stands for itself.
    pub fn tally(&mut self, most: usize) -> Type {
        self.with(Class {
            is_ordered: true,
            named: (0..=most).map(Value::from).collect(),
            ..Class::default()
        })
    }

    fn settled(mut self) -> Typing {
        let roots = (0..self.parents.len()).map(|index| self.root(Type(index))).collect_vec();
        let within = self.classes.iter_mut().flat_map(|class| {
            let parts = class.element.iter_mut().chain(class.mapping.iter_mut().flatten());
            parts.chain(class.fields.values_mut())
        });
        let called = self
            .calls
            .iter_mut()
            .flat_map(|call| call.args.iter_mut().map(|arg| &mut arg.0).chain([&mut call.result]));
        within
            .chain(called)
            .chain(self.sets.iter_mut().map(|set| &mut set.1))
            .chain(&mut self.variables)
            .for_each(|one| *one = roots[one.0]);
        self
    }

    fn root(&mut self, mut of: Type) -> Type {
        while self.parents[of.0] != of {
            self.parents[of.0] = self.parents[self.parents[of.0].0];
            of = self.parents[of.0];
        }
        of
    }

    fn class_mut(&mut self, of: Type) -> &mut Class {
        let root = self.root(of);
        &mut self.classes[root.0]
    }

    fn unify(&mut self, a: Type, b: Type) -> Type {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.root(a), self.root(b));
            let (kept, gone) = (a.min(b), a.max(b));
            if kept == gone {
                continue;
            }
            self.parents[gone.0] = kept;
            let gone = std::mem::take(&mut self.classes[gone.0]);
            let kept = &mut self.classes[kept.0];
            pending.extend(gone.element.map(|other| (*kept.element.get_or_insert(other), other)));
            if let Some(other) = gone.mapping {
                pending.extend(kept.mapping.get_or_insert(other).iter().copied().zip(other));
            }
            for (key, other) in gone.fields {
                pending.push((*kept.fields.entry(key).or_insert(other), other));
            }
            if let Some([_, value]) = kept.mapping {
                pending
                    .extend(std::mem::take(&mut kept.fields).into_values().map(|it| (value, it)));
            }
            kept.named.extend(gone.named);
            kept.is_ordered |= gone.is_ordered;
            kept.is_counted |= gone.is_counted;
            kept.modulus = kept.modulus.or(gone.modulus);
        }
        a
    }

    fn with(&mut self, class: Class) -> Type {
        let new = self.fresh();
        self.classes[new.0] = class;
        new
    }

    fn set_of(&mut self, element: Type) -> Type {
        self.with(Class { element: Some(element), ..Class::default() })
    }

    fn function(&mut self, key: Type, value: Type) -> Type {
        self.with(Class { mapping: Some([key, value]), ..Class::default() })
    }

    fn record(&mut self, fields: impl IntoIterator<Item = (Value, Type)>) -> Type {
        self.with(Class { fields: fields.into_iter().collect(), ..Class::default() })
    }

    fn element(&mut self, set: Type) -> Type {
        let element = self.fresh();
        let wanted = self.set_of(element);
        self.unify(set, wanted);
        element
    }

    fn mapping(&mut self, function: Type) -> [Type; 2] {
        let [key, value] = [self.fresh(), self.fresh()];
        let wanted = self.function(key, value);
        self.unify(function, wanted);
        [key, value]
    }

    fn sequence(&mut self, sequence: Type) -> [Type; 2] {
        let [index, item] = self.mapping(sequence);
        self.class_mut(index).is_ordered = true;
        [index, item]
    }
}

impl Walk<'_> {
    fn constant(&mut self, expr: ExprId) -> Option<Value> {
        self.program.facts(expr).constant.then_some(())?;
        let value = || match self.program.kind(expr) {
            Kind::Lambda(..) => None,
            _ => self.evaluator.constant_within(expr, CONSTANT_FUEL).ok(),
        };
        self.constants.entry(expr).or_insert_with(value).clone()
    }

    fn of(&mut self, expr: ExprId, env: Env) -> Type {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 || self.stack.is_exhausted() {
            return self.typing.fresh();
        }
        let kind = self.program.kind(expr);
        let result = match self.constant(expr) {
            Some(Value::Function(_) | Value::Tuple(_)) | None => self.compute(expr, kind, env),
            Some(set) if set.is_set() => {
                let own = self.typing.fresh();
                self.typing.sets.extend(matches!(kind, Kind::Literal(_)).then_some((set, own)));
                own
            }
            Some(scalar) => {
                return self.typing.with(Class { named: [scalar].into(), ..Class::default() });
            }
        };
        if let Kind::Call(def, _) = kind
            && self.program.def(*def).body.is_some_and(|body| self.is_state_level(body))
            && self.program.facts(expr).constant
        {
            self.note_constant(*def, kind, result);
        }
        result
    }

    fn is_state_level(&self, body: ExprId) -> bool {
        self.program.facts(body).level <= Level::State
    }

    fn note_constant(&mut self, def: DefId, call: &Kind, result: Type) {
        let mut args = Vec::new();
        call.for_each_operand(|arg| args.push((self.typing.fresh(), self.constant(arg))));
        self.typing.calls.push(Call { def, args, result });
    }

    fn compute(&mut self, expr: ExprId, kind: &Kind, env: Env) -> Type {
        match kind {
            Kind::Variable(variable) => {
                let known = self.typing.variables.get(variable.index()).copied();
                known.unwrap_or_else(|| self.typing.fresh())
            }
            Kind::Local(local) => match env.get(*local) {
                Bound::Value(known) => *known,
                Bound::Thunk(thunk) => thunk.cache.get().unwrap_or_else(|| {
                    let own = self.typing.fresh();
                    thunk.cache.set(Some(own));
                    let found = self.of(thunk.expr, thunk.env);
                    self.typing.unify(own, found)
                }),
            },
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                let entered =
                    env.enter(self.program, expr, |body, inner| self.unfold(expr, body, inner));
                entered.unwrap_or_else(|| self.typing.fresh())
            }
            Kind::If([test, yes, no]) => {
                let [_, yes, no] = [test, yes, no].map(|&part| self.of(part, env));
                self.typing.unify(yes, no)
            }
            Kind::Bind(binder, binding) => self.bind(*binder, *binding, env),
            Kind::Recursive(itself, binding) => {
                let own = self.typing.fresh();
                let found =
                    env.bind(*itself, own, |env| self.bind(Binder::Function, *binding, env));
                self.typing.unify(own, found)
            }
            Kind::Update { function, key, old, value } => {
                let function = self.of(*function, env);
                let part = self.at(function, *key, env);
                let value = env.bind(*old, part, |env| self.of(*value, env));
                self.typing.unify(part, value);
                function
            }
            Kind::Op(op, operands) => self.op(*op, operands, env),
            Kind::And(items) | Kind::Or(items) => {
                items.iter().for_each(|&item| _ = self.of(item, env));
                self.typing.fresh()
            }
            Kind::Literal(_) | Kind::Lambda(..) | Kind::Unsupported(..) => self.typing.fresh(),
        }
    }

    fn unfold(&mut self, call: ExprId, body: ExprId, env: Env) -> Type {
        if let Some(&(_, result)) = self.open.iter().find(|open| open.0 == body) {
            return result;
        }
        let result = self.typing.fresh();
        self.open.push((body, result));
        let found = self.of(body, env);
        self.open.pop();
        if let Kind::Call(def, args) = self.program.kind(call)
            && self.is_state_level(body)
            && !self.program.facts(call).constant
        {
            let params = &self.program.def(*def).params;
            let arg = |(&param, &arg)| {
                let known = match env.get(param) {
                    Bound::Value(known) => Some(*known),
                    Bound::Thunk(thunk) => thunk.cache.get(),
                };
                let set = self.constant(arg).filter(Value::is_set);
                (known.unwrap_or_else(|| self.typing.fresh()), set)
            };
            let args = params.iter().zip(args).map(arg).collect();
            self.typing.calls.push(Call { def: *def, args, result });
        }
        self.typing.unify(result, found)
    }

    fn bind(&mut self, binder: Binder, binding: Binding, env: Env) -> Type {
        let domain = self.of(binding.domain, env);
        let member = self.typing.element(domain);
        let body = env.bind(binding.local, member, |env| self.of(binding.body, env));
        match binder {
            Binder::Forall | Binder::Exists => self.typing.fresh(),
            Binder::Choose => member,
            Binder::Filter => domain,
            Binder::Map => self.typing.set_of(body),
            Binder::Function => self.typing.function(member, body),
        }
    }

    /// What a function gives for a key.
    fn at(&mut self, function: Type, key: ExprId, env: Env) -> Type {
        if let Kind::Literal(key) = self.program.kind(key) {
            let value = self.typing.fresh();
            let wanted = self.typing.record([(key.clone(), value)]);
            self.typing.unify(function, wanted);
            return value;
        }
        let ([keys, value], key) = (self.typing.mapping(function), self.of(key, env));
        self.typing.unify(keys, key);
        value
    }

    /// The one type of some numbers. A constant among them is a step or a limit, and not singled out.
    fn numbers(&mut self, operands: &[ExprId], env: Env) -> Type {
        let all = self.typing.with(Class { is_ordered: true, ..Class::default() });
        for &operand in operands.iter().filter(|&&one| !self.program.facts(one).constant) {
            let own = self.of(operand, env);
            self.typing.unify(all, own);
        }
        all
    }

    fn op(&mut self, op: Op, operands: &[ExprId], env: Env) -> Type {
        match (op, operands) {
            (Op::Apply | Op::Component, &[function, key, ..]) => {
                let function = self.of(function, env);
                self.at(function, key, env)
            }
            (Op::Add | Op::Subtract | Op::Negate | Op::Multiply | Op::Divide, _) => {
                self.numbers(operands, env)
            }
            (Op::Modulo, &[_, modulus]) => {
                let result = self.numbers(operands, env);
                if let Some(Value::Int(modulus @ 2..)) = self.constant(modulus) {
                    self.typing.class_mut(result).modulus = Some(modulus);
                }
                result
            }
            (Op::Less | Op::AtMost | Op::Greater | Op::AtLeast | Op::Range, _) => {
                let numbers = self.numbers(operands, env);
                if op == Op::Range { self.typing.set_of(numbers) } else { self.typing.fresh() }
            }
            (Op::FoldSet | Op::FoldSeq, &[operator, first, all]) => {
                let [first, all] = [first, all].map(|one| self.of(one, env));
                let typing = &mut self.typing;
                let item =
                    if op == Op::FoldSet { typing.element(all) } else { typing.sequence(all)[1] };
                let result = env
                    .apply(self.program, operator, [first, item], |body, env| self.of(body, env));
                self.typing.unify(first, result)
            }
            (Op::Unchanged, _) => self.typing.fresh(),
            _ => {
                let types = operands.iter().map(|&operand| self.of(operand, env)).collect_vec();
                let is_record = matches!(op, Op::Record | Op::RecordSet);
                let keys = match is_record.then(|| self.constant(operands[0])).flatten() {
                    Some(Value::Set(names)) => names.to_vec(),
                    _ => (1..=types.len()).map(Value::from).collect(),
                };
                self.typing.of_op(op, &types[usize::from(is_record)..], keys)
            }
        }
    }
}

impl Typing {
    /// `keys` go with the operands of a tuple, a record, or a set of those.
    fn of_op(&mut self, op: Op, operands: &[Type], keys: Vec<Value>) -> Type {
        match (op, operands) {
            (Op::Equal | Op::Subseteq, &[a, b]) => {
                self.unify(a, b);
                self.fresh()
            }
            (Op::In, &[member, set]) => {
                let wanted = self.set_of(member);
                self.unify(set, wanted);
                self.fresh()
            }
            (Op::Union | Op::Intersection | Op::Difference | Op::Merge | Op::Concat, &[a, b]) => {
                self.unify(a, b)
            }
            (Op::Set, _) => {
                let first = self.fresh();
                let element = operands.iter().fold(first, |all, &one| self.unify(all, one));
                self.set_of(element)
            }
            (Op::Subsets, &[set]) => self.set_of(set),
            (Op::BigUnion, &[sets]) => self.element(sets),
            (Op::Guess | Op::RandomElement, &[set]) => self.element(set),
            (Op::Cardinality, &[set]) => {
                let element = self.element(set);
                self.class_mut(element).is_counted = true;
                self.fresh()
            }
            (Op::Tuple | Op::Record, _) => {
                self.record(keys.into_iter().zip(operands.iter().copied()))
            }
            (Op::Product | Op::RecordSet, _) => {
                let parts = operands.iter().map(|&set| self.element(set)).collect_vec();
                let record = self.record(keys.into_iter().zip(parts));
                self.set_of(record)
            }
            (Op::FunctionSet, &[keys, values]) => {
                let [key, value] = [keys, values].map(|set| self.element(set));
                let function = self.function(key, value);
                self.set_of(function)
            }
            (Op::Maplet, &[key, value]) => self.function(key, value),
            (Op::Domain, &[function]) => {
                let [key, _] = self.mapping(function);
                self.set_of(key)
            }
            (Op::Len, &[sequence]) => self.sequence(sequence)[0],
            (Op::Head, &[sequence]) => self.sequence(sequence)[1],
            (Op::Append, &[sequence, last]) => {
                let [_, item] = self.sequence(sequence);
                self.unify(item, last);
                sequence
            }
            (Op::Tail | Op::SubSeq | Op::Prime | Op::Force, &[whole, ..]) => whole,
            (Op::Mapped, &[_, meaning]) => meaning,
            _ => self.fresh(),
        }
    }
}
