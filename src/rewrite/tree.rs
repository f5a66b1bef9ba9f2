//! Reads the top of an expression as terms, and writes the cheapest equal term back.

use super::cost::{Cost, Encoding};
use super::language::{Head, Node};
use super::saturate::Graph;
use super::sites::Sites;
use super::summary::{Summaries, Summary};
use crate::ir::{Binder, Binding, ExprId, Kind, Program};
use crate::source::Span;
use crate::value::Value;
use egg::{Extractor, Id};
use foldhash::HashMap;

/// What lies deeper is opaque. No left side is as deep.
const MAX_DEPTH: usize = 4;
/// A longer conjunction is opaque, which bounds the depth of its chain.
const MAX_ITEMS: usize = 64;

/// Operands precede their users, and the root is last.
pub struct Tree {
    pub terms: Vec<Term>,
}

pub struct Term {
    pub node: Node,
    pub summary: Summary,
    cost: Cost,
    /// `None` for a bound variable, and for the tail of a conjunction.
    origin: Option<ExprId>,
}

impl std::ops::Index<Id> for Tree {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.terms[usize::from(id)]
    }
}

impl Tree {
    pub fn read(program: &Program, sites: &Sites, expr: ExprId) -> Tree {
        let mut tree = Tree { terms: Vec::with_capacity(16) };
        tree.add_expr(program, sites, expr, MAX_DEPTH);
        tree
    }

    pub fn root(&self) -> Id {
        (self.terms.len() - 1).into()
    }

    fn add_expr(&mut self, program: &Program, sites: &Sites, expr: ExprId, depth: usize) -> Id {
        let kind = program.kind(expr);
        if let Kind::And(items) = kind
            && let [only] = items[..]
            && is_boolean(program, only)
        {
            return self.add_expr(program, sites, only, depth);
        }
        let is_open = match kind {
            Kind::Literal(_) => true,
            Kind::And(items) if items.len() > MAX_ITEMS => false,
            _ => depth > 0 && !program.facts(expr).constant,
        };
        let Some(head) = Head::of(kind).filter(|_| is_open) else {
            let summary = Summary::of_opaque(program, expr, sites.level(program, expr));
            let node = Node { head: Head::Opaque(expr), operands: Default::default() };
            return self.push(node, summary, Some(expr));
        };
        let mut operands = Vec::new();
        if let Kind::Bind(_, binding) = kind {
            operands.push(self.add(Head::Bound(binding.local), &[], None));
        }
        let mut add = |operand| operands.push(self.add_expr(program, sites, operand, depth - 1));
        kind.for_each_operand(|operand| match program.kind(operand) {
            // `(a /\ b) /\ c` is evaluated just as `a /\ b /\ c` is.
            Kind::And(items) if head == Head::And && (1..=MAX_ITEMS).contains(&items.len()) => {
                items.iter().copied().for_each(&mut add)
            }
            _ => add(operand),
        });
        if head == Head::And {
            if operands.len() == 1 {
                operands.push(self.add(Head::Bool(true), &[], None));
            }
            while operands.len() > 2 {
                let pair = operands.split_off(operands.len() - 2);
                operands.push(self.add(head, &pair, None));
            }
        }
        self.add(head, &operands, Some(expr))
    }

    fn add(&mut self, head: Head, operands: &[Id], origin: Option<ExprId>) -> Id {
        let node = Node { head, operands: operands.into() };
        let summary = Summary::of(&node, |id| &self[id].summary);
        self.push(node, summary, origin)
    }

    fn push(&mut self, node: Node, summary: Summary, origin: Option<ExprId>) -> Id {
        let cost = Cost::of(&node, &summary, |id| (self[id].cost, &self[id].summary));
        self.terms.push(Term { node, summary, cost, origin });
        self.root()
    }

    /// Adds the cheapest form of the root to the program, unless it saves nothing.
    pub fn write_cheapest(&self, graph: &Graph, program: &mut Program) -> Option<ExprId> {
        let best = Extractor::new(&graph.classes, Encoding(&graph.classes));
        let (root, class) = (self.terms.last()?, *graph.of_term.last()?);
        if best.find_best_cost(class).gates >= root.cost.gates {
            return None;
        }
        let originals = (self.terms.iter().zip(&graph.of_term))
            .filter_map(|(term, &id)| Some((graph.classes.find(id), (term.origin?, term.cost))))
            .collect();
        let span = program.span(root.origin?);
        Some(Writer { graph, best, originals, program }.write(class, span))
    }
}

/// A conjunction of one checks that its item is a Boolean, which is needless for these.
fn is_boolean(program: &Program, expr: ExprId) -> bool {
    match program.kind(expr) {
        Kind::If([_, arms @ ..]) => arms.iter().all(|&arm| is_boolean(program, arm)),
        Kind::And(_) | Kind::Or(_) | Kind::Bind(Binder::Forall | Binder::Exists, _) => true,
        kind => matches!(kind, Kind::Literal(Value::Bool(_))),
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    best: Extractor<'a, Encoding<'a>, Node, Summaries>,
    originals: HashMap<Id, (ExprId, Cost)>,
    program: &'a mut Program,
}

impl Writer<'_> {
    /// A new node has the span of the expression that it replaces, or else of the one around it.
    fn write(&mut self, class: Id, around: Span) -> ExprId {
        let span = match self.originals.get(&self.graph.classes.find(class)) {
            Some(&(expr, cost)) if cost.gates <= self.best.find_best_cost(class).gates => {
                return expr;
            }
            Some(&(expr, _)) => self.program.span(expr),
            None => around,
        };
        let Node { head, operands } = self.best.find_best_node(class).clone();
        let bound = operands.first().and_then(|&id| match self.best.find_best_node(id).head {
            Head::Bound(local) => Some(local),
            _ => None,
        });
        let operands = &operands[usize::from(bound.is_some())..];
        let mut exprs: Vec<_> = operands.iter().map(|&id| self.write(id, span)).collect();
        // One wide gate is smaller than a chain of them.
        if head == Head::And
            && let Kind::And(tail) = self.program.kind(exprs[1])
        {
            exprs.splice(1.., tail.iter().copied());
        }
        let quantifier = |binder| {
            let local = bound.expect("a quantifier starts with its variable");
            Kind::Bind(binder, Binding { local, domain: exprs[0], body: exprs[1] })
        };
        let kind = match head {
            Head::Opaque(expr) => return expr,
            Head::Bound(_) => unreachable!("a bound variable stands only in a quantifier"),
            Head::Bool(truth) => Kind::Literal(Value::Bool(truth)),
            Head::Int(number) => Kind::Literal(Value::Int(number)),
            Head::And => Kind::And(exprs.into()),
            Head::If => Kind::If([exprs[0], exprs[1], exprs[2]]),
            Head::Forall => quantifier(Binder::Forall),
            Head::Exists => quantifier(Binder::Exists),
            Head::Op(op) => Kind::Op(op, exprs.into()),
        };
        self.program.add(kind, span)
    }
}
