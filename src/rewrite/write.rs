//! Writes a term as expressions at the end of a program.
//!
//! No error of theirs is ever shown, so all have the place of the site.

use super::graph::Graph;
use super::language::{Head, Name, Node};
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Native, Op, Program, Shortcut};
use crate::source::Span;
use crate::value::{Lazy, Value};
use egg::Id;
use foldhash::HashMap;

/// An engine may walk a shared operand once for each use, so this counts them all.
const MAX_EXPRS: usize = 20_000;
const MAX_DEPTH: usize = 400;

pub struct Writer<'a> {
    graph: &'a Graph,
    /// The member to write of each class.
    best: &'a dyn Fn(Id) -> Node,
    program: &'a mut Program,
    span: Span,
    names: Vec<(Name, LocalId)>,
    /// By class, whether it is written as it was read, and the locals of its names: with its size.
    written: HashMap<(Id, bool, Vec<LocalId>), (ExprId, usize)>,
    size: usize,
}

impl<'a> Writer<'a> {
    pub fn new(
        graph: &'a Graph,
        best: &'a dyn Fn(Id) -> Node,
        program: &'a mut Program,
        span: Span,
    ) -> Self {
        Writer {
            graph,
            best,
            program,
            span,
            names: Vec::new(),
            written: HashMap::default(),
            size: 0,
        }
    }

    /// `None` if it is too large.
    pub fn write(mut self, class: Id) -> Option<ExprId> {
        self.term(class, false, 0)
    }

    fn local(&self, name: Name) -> LocalId {
        self.names.iter().rfind(|pair| pair.0 == name).expect("a term's names are bound").1
    }

    fn term(&mut self, class: Id, is_lazy: bool, depth: usize) -> Option<ExprId> {
        let (class, names) = (self.graph.classes.find(class), self.graph.names(class));
        let locals = (0..64).filter(|name| names >> name & 1 == 1).map(|name| self.local(name));
        let key = (class, is_lazy, locals.collect());
        if let Some(&(expr, size)) = self.written.get(&key) {
            self.size += size;
            return Some(expr);
        }
        let before = self.size;
        self.size += 1;
        (self.size < MAX_EXPRS && depth < MAX_DEPTH).then_some(())?;
        let node = if is_lazy { self.graph.first(class).clone() } else { (self.best)(class) };
        let is_lazy = is_lazy && node.head != Head::Whole;
        let skipped = usize::from(node.head.binds() || node.head == Head::Refined);
        let name = node.head.binds().then(|| self.graph.name(node.operands[0])).flatten();
        let local = name.map(|_| self.program.add_local("_", 0));
        let mut operands = Vec::new();
        for (index, &operand) in node.operands.iter().enumerate().skip(skipped) {
            let scope = self.names.len();
            self.names.extend(name.zip(local).filter(|_| index + 1 == node.operands.len()));
            operands.push(self.term(operand, is_lazy || node.head.is_lazy(index), depth + 1)?);
            self.names.truncate(scope);
        }
        let expr = self.expr(&node, local, &operands);
        self.written.insert(key, (expr, self.size - before));
        Some(expr)
    }

    fn op<const N: usize>(&mut self, op: Op, operands: [ExprId; N]) -> ExprId {
        self.program.add_op(op, operands, self.span)
    }

    fn add(&mut self, kind: Kind) -> ExprId {
        self.program.add(kind, self.span)
    }

    fn expr(&mut self, node: &Node, local: Option<LocalId>, operands: &[ExprId]) -> ExprId {
        let bind = |binder, domain, body| {
            Kind::Bind(binder, Binding { local: local.expect("a binder has a name"), domain, body })
        };
        let kind = match (node.head, operands) {
            (Head::Refined | Head::Sample, &[only]) => return only,
            (Head::Name(name), _) => Kind::Local(self.local(name)),
            (Head::Outer(local), _) => Kind::Local(local),
            (Head::Variable(variable), _) => Kind::Variable(variable),
            (Head::Bool(truth), _) => Kind::Literal(truth.into()),
            (Head::Int(number), _) => Kind::Literal(Value::Int(number)),
            (Head::Constant(index), _) => {
                Kind::Literal(self.graph.classes.analysis.values[index].clone())
            }
            (Head::Nat, _) => Kind::Literal(Lazy::Nat.into()),
            (Head::Opaque(expr), _) => return self.applied(expr, operands),
            (Head::And, _) => Kind::And(operands.into()),
            (Head::Or, _) => Kind::Or(operands.into()),
            (Head::If, &[test, yes, no]) => Kind::If([test, yes, no]),
            (Head::Op(op), _) => Kind::Op(op, operands.into()),
            (Head::Join, _) => Kind::Op(Op::Union, operands.into()),
            (Head::Bind(binder), &[domain, body]) => bind(binder, domain, body),
            (Head::Sift, &[domain, test]) => bind(Binder::Filter, domain, test),
            (Head::Holds, &[value, test]) => bind(Binder::Exists, self.op(Op::Set, [value]), test),
            (Head::JoinAll, &[domain, part]) => {
                Kind::Op(Op::BigUnion, [self.add(bind(Binder::Map, domain, part))].into())
            }
            (Head::Functions, &[keys, range]) => {
                let ranges = self.add(bind(Binder::Function, keys, range));
                Kind::Op(Op::Native(Native::Selections), [ranges].into())
            }
            (Head::Family, &[base, sizes, test]) => {
                let subset = self.add(Kind::Local(local.expect("a binder has a name")));
                let (size, zero) =
                    (self.op(Op::Cardinality, [subset]), self.add(Kind::Literal(Value::Int(0))));
                let [fits, are_sizes] = [size, zero].map(|size| self.op(Op::In, [size, sizes]));
                let family = bind(
                    Binder::Filter,
                    self.op(Op::Subsets, [base]),
                    self.add(Kind::And([test, fits].into())),
                );
                let family = self.add(family);
                // The sizes are evaluated even if no subset passes the test.
                Kind::If([are_sizes, family, family])
            }
            (Head::Fields, _) => {
                let sets = operands.iter().copied().skip(1).step_by(2);
                let keys =
                    node.operands.iter().step_by(2).map(|&key| self.graph.value(key).cloned());
                match keys.collect() {
                    None => Kind::Op(Op::Product, sets.collect()),
                    Some(keys) => {
                        let keys = self.add(Kind::Literal(Value::Set(keys)));
                        Kind::Op(Op::RecordSet, std::iter::once(keys).chain(sets).collect())
                    }
                }
            }
            (Head::Whole, &[set]) => {
                let (is_finite, undefined) =
                    (self.op(Op::IsFiniteSet, [set]), self.op(Op::NoArm, []));
                Kind::If([is_finite, set, undefined])
            }
            (head, _) => unreachable!("{head:?} does not take {} operands", operands.len()),
        };
        self.add(kind)
    }

    /// An expression of the spec, with these for its free locals.
    fn applied(&mut self, expr: ExprId, values: &[ExprId]) -> ExprId {
        let (mut renaming, mut bindings) = (HashMap::default(), Vec::new());
        for (local, &value) in self.program.facts(expr).free.clone().into_iter().zip(values) {
            let new = match *self.program.kind(value) {
                Kind::Local(same) if same == local => continue,
                Kind::Local(other) => other,
                _ => {
                    bindings.push((self.program.add_local("_", 0), value));
                    bindings[bindings.len() - 1].0
                }
            };
            renaming.insert(local, new);
        }
        let body = self.renamed(expr, &mut renaming);
        if bindings.is_empty() { body } else { self.add(Kind::Let(bindings.into(), body)) }
    }

    /// Its own binders get new locals too, since the facts take each local to stand for one thing.
    fn renamed(&mut self, expr: ExprId, renaming: &mut HashMap<LocalId, LocalId>) -> ExprId {
        let free = self.program.facts(expr).free.clone();
        if !free.iter().any(|local| renaming.contains_key(local)) {
            return expr;
        }
        let mut kind = self.program.kind(expr).clone();
        let mut renew = |local: &mut LocalId| {
            let new = self.program.add_local("_", self.program.locals[local.index()].arity);
            renaming.insert(std::mem::replace(local, new), new);
        };
        match &mut kind {
            Kind::Lambda(params, _) => params.iter_mut().for_each(renew),
            Kind::Let(bindings, _) => bindings.iter_mut().for_each(|binding| renew(&mut binding.0)),
            Kind::Bind(_, Binding { local, .. }) | Kind::Update { old: local, .. } => renew(local),
            Kind::Recursive(this, binding) => {
                [this, &mut binding.local].into_iter().for_each(renew)
            }
            Kind::Local(local) | Kind::CallLocal(local, _) => {
                *local = *renaming.get(local).unwrap_or(local)
            }
            _ => {}
        }
        kind.for_each_operand_mut(|operand| *operand = self.renamed(*operand, renaming));
        let sees_no_more = |shortcut: &Shortcut| {
            shortcut
                .exprs()
                .all(|it| self.program.facts(it).free.iter().all(|local| free.contains(local)))
        };
        let shortcut = self.program.shortcut(expr).filter(sees_no_more);
        let copy = self.add(kind);
        if let Some(shortcut) = shortcut {
            let shortcut = shortcut.map(|part| self.renamed(part, renaming));
            self.program.shortcuts.insert(copy, shortcut);
        }
        copy
    }
}
