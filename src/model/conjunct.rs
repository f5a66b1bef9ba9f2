//! Splits a state predicate into its conjuncts, through definitions, `LET` and instances.
//!
//! Evaluating the conjuncts in order, as far as they are true, is evaluating the predicate.

use crate::ir::env::Env;
use crate::ir::{ExprId, Kind, LocalId, Op, Program, VarId};
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Clone)]
pub struct Conjunct {
    /// Closed, and with the span of the conjunct itself.
    pub expr: ExprId,
    /// The innermost definition that it stands in.
    pub definition: Arc<str>,
    pub shapes: Vec<Shape>,
}

/// A reading of a conjunct as `x = e`, `x \in e` or `x \subseteq e`.
#[derive(Clone)]
pub struct Shape {
    pub variable: VarId,
    pub op: Op,
    /// Closed, with the variable on the left.
    pub formula: ExprId,
    /// The `e`, and what its locals stand for.
    pub sources: Vec<ExprId>,
}

impl Shape {
    /// The variables that must have values before this can give one.
    pub fn needs(&self, program: &Program) -> Vec<VarId> {
        let found = RefCell::new(Vec::new());
        for &source in &self.sources {
            program.reaches(source, |kind| {
                if let Kind::Variable(variable) = kind {
                    found.borrow_mut().push(*variable);
                }
                false
            });
        }
        found.into_inner()
    }
}

type Bindings = Box<[(LocalId, ExprId)]>;

/// A recursive definition may unfold without end; what is left then counts as one conjunct.
const MAX_UNFOLDINGS: usize = 10_000;
const MAX_DEPTH: usize = 200;

pub fn split(program: &mut Program, formula: ExprId, name: &Arc<str>) -> Vec<Conjunct> {
    let mut splitter = Splitter { program, found: Vec::new(), unfoldings: 0 };
    splitter.visit(formula, &[], name);
    splitter.found
}

struct Splitter<'p> {
    program: &'p mut Program,
    found: Vec<Conjunct>,
    unfoldings: usize,
}

/// The innermost scope that binds a local, and what to.
fn lookup(scopes: &[Bindings], local: LocalId) -> Option<(usize, ExprId)> {
    scopes.iter().enumerate().rev().find_map(|(depth, bindings)| {
        bindings.iter().find(|binding| binding.0 == local).map(|binding| (depth, binding.1))
    })
}

impl Splitter<'_> {
    fn visit(&mut self, formula: ExprId, scopes: &[Bindings], name: &Arc<str>) {
        if let Kind::And(items) = self.program.kind(formula).clone() {
            return items.iter().for_each(|&item| self.visit(item, scopes, name));
        }
        if self.unfoldings < MAX_UNFOLDINGS
            && scopes.len() < MAX_DEPTH
            && let Some((body, scopes)) = self.unfolded(formula, scopes)
        {
            self.unfoldings += 1;
            let name = match self.program.kind(formula) {
                Kind::Call(def, _) => self.program.def(*def).name.clone(),
                _ => name.clone(),
            };
            return self.visit(body, &scopes, &name);
        }
        let readings = match self.program.kind(formula) {
            Kind::Op(Op::Equal, sides) => {
                vec![(Op::Equal, sides[0], sides[1]), (Op::Equal, sides[1], sides[0])]
            }
            Kind::Op(op @ (Op::In | Op::Subseteq), sides) => vec![(*op, sides[0], sides[1])],
            _ => Vec::new(),
        };
        let shapes = readings.into_iter().filter_map(|one| self.shape(one, scopes)).collect();
        let expr = self.closed(formula, scopes);
        self.found.push(Conjunct { expr, definition: name.clone(), shapes });
    }

    fn unfolded(&self, formula: ExprId, scopes: &[Bindings]) -> Option<(ExprId, Vec<Bindings>)> {
        let program = &*self.program;
        let inside = |bindings: Bindings| [scopes, &[bindings]].concat();
        let (params, args, body) = match program.kind(formula) {
            Kind::Let(bindings, body) => return Some((*body, inside(bindings.clone()))),
            Kind::Local(local) => {
                let (depth, value) = lookup(scopes, *local)?;
                return Some((value, scopes[..=depth].to_vec()));
            }
            Kind::Call(def, args) if !program.def(*def).built_in => {
                (&program.def(*def).params, args, program.def(*def).body?)
            }
            Kind::CallLocal(local, args) => {
                let (depth, value) = lookup(scopes, *local)?;
                let is_hidden = |&free| lookup(&scopes[depth + 1..], free).is_some();
                match program.kind(value) {
                    Kind::Lambda(params, body)
                        if !program.facts(value).free.iter().any(is_hidden) =>
                    {
                        (params, args, *body)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let passed = params.iter().copied().zip(args.iter().copied());
        let bindings: Bindings =
            passed.filter(|&(param, arg)| *program.kind(arg) != Kind::Local(param)).collect();
        // The bindings of a `LET` see each other, which the arguments of a call must not.
        let is_captured = bindings.iter().any(|(param, _)| {
            bindings.iter().any(|&(_, arg)| program.facts(arg).free.contains(param))
        });
        (!is_captured).then(|| (body, inside(bindings)))
    }

    fn shape(
        &mut self,
        (op, target, source): (Op, ExprId, ExprId),
        scopes: &[Bindings],
    ) -> Option<Shape> {
        let closed = self.closed(target, scopes);
        let (variable, _) = Env::<(), ()>::EMPTY.variable(self.program, closed)?;
        let mut sources = vec![(source, scopes.len())];
        let mut done = 0;
        while let Some(&(expr, depth)) = sources.get(done) {
            for &local in &self.program.facts(expr).free {
                let (depth, value) = lookup(&scopes[..depth], local)?;
                if !sources.contains(&(value, depth + 1)) {
                    sources.push((value, depth + 1));
                }
            }
            done += 1;
        }
        let span = self.program.span(target);
        let formula = self.program.add_op(op, [target, source], span);
        let sources = sources.into_iter().map(|source| source.0).collect();
        Some(Shape { variable, op, formula: self.closed(formula, scopes), sources })
    }

    fn closed(&mut self, formula: ExprId, scopes: &[Bindings]) -> ExprId {
        let span = self.program.span(formula);
        scopes.iter().rfold(formula, |body, bindings| {
            self.program.analyse_new();
            let free = &self.program.facts(body).free;
            if !bindings.iter().any(|binding| free.contains(&binding.0)) {
                return body;
            }
            self.program.add(Kind::Let(bindings.clone(), body), span)
        })
    }
}
