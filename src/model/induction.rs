//! What a proof by induction needs beside the model: any state that may satisfy the invariant.
//!
//! That state comes from the invariant's own conjuncts, so every state that satisfies the invariant
//! is among those that [`Induction::shape`] generates.

use super::conjunct::{self, Conjunct, Shape};
use super::{Parts, Property, Scope};
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, Kind, Op, Program, VarId};
use crate::source::Span;
use itertools::Itertools;
use std::sync::Arc;

#[derive(Clone)]
pub struct Induction {
    /// The state invariants, which are inductive together if at all.
    pub invariants: Vec<Property>,
    /// Their conjuncts, each with the name of its invariant.
    pub conjuncts: Vec<(Arc<str>, Conjunct)>,
    /// An initial predicate: what holds of the constants, and then one conjunct for each variable.
    pub shape: ExprId,
    /// What must follow, in the states that satisfy the invariants and the steps between them.
    pub implied: Vec<Property>,
    /// Those of them that need no proof, because all their conjuncts are the invariants' too.
    pub evident: Vec<ExprId>,
    /// If some variables have no conjunct, the shape leaves them out, and nothing can be proved yet.
    pub lack: Option<Lack>,
}

#[derive(Clone)]
pub struct Lack {
    pub variables: Vec<usize>,
    pub error: Diagnostic,
}

impl Induction {
    pub fn name(&self) -> String {
        self.invariants.iter().map(|invariant| &invariant.name).join(" /\\ ")
    }
}

/// Turns a model into the base case of an induction. `constants` hold of its frozen variables.
pub fn prepare(
    model: &mut Parts,
    constants: Vec<ExprId>,
    mut implied: Vec<Property>,
) -> Result<Induction, Diagnostic> {
    let is_hypothesis = |one: &Property| one.is_invariant && one.scope == Scope::States;
    let follows = |one: &mut Property| !is_hypothesis(one) && one.scope != Scope::InitialStates;
    implied.extend(model.properties.extract_if(.., follows));
    let invariants: Vec<_> =
        model.properties.iter().filter(|one| is_hypothesis(one)).cloned().collect();
    let program = &mut model.program;
    let Some(span) = invariants.first().map(|first| program.span(first.expr)) else {
        return Err(Diagnostic::error(None, "there is no state invariant to prove")
            .with_help("name one with --inv"));
    };
    let is_variable =
        |kind: &Kind| matches!(kind, Kind::Variable(id) if !program.is_frozen(id.index()));
    if let Some(&formula) = constants.iter().find(|&&one| program.reaches(one, is_variable)) {
        let message = "this speaks of variables, so it cannot be assumed of the constants";
        return Err(Diagnostic::error(program.span(formula), message));
    }

    let mut conjuncts = Vec::new();
    for Property { name, expr, .. } in &invariants {
        let parts = conjunct::split(program, *expr, name);
        conjuncts.extend(parts.into_iter().map(|part| (name.clone(), part)));
    }
    let mut evident = Vec::new();
    for Property { name, expr, .. } in &implied {
        let is_known = |part: &Conjunct| conjuncts.iter().any(|known| known.1.expr == part.expr);
        evident.extend(conjunct::split(program, *expr, name).iter().all(is_known).then_some(*expr));
    }
    let shapes = conjuncts.iter().flat_map(|(_, conjunct)| &conjunct.shapes).collect();
    let (typed, lack) = ordered(program, shapes, span)?;
    let parts = [constants, typed].concat();
    let shape = program.add(Kind::And(parts.into()), span);
    program.analyse();
    Ok(Induction { invariants, conjuncts, shape, implied, evident, lack })
}

/// One formula for each variable, after those for the variables that it reads.
fn ordered(
    program: &Program,
    mut shapes: Vec<&Shape>,
    invariant: Span,
) -> Result<(Vec<ExprId>, Option<Lack>), Diagnostic> {
    shapes.sort_by_cached_key(|shape| cost(program, shape));
    let shapes: Vec<_> = shapes.into_iter().map(|shape| (shape, shape.needs(program))).collect();
    let mut is_known: Vec<_> = program.variables.iter().map(|variable| variable.frozen).collect();
    let mut formulas = Vec::new();
    while let Some((shape, _)) = shapes.iter().find(|(shape, needs)| {
        !is_known[shape.variable.index()] && needs.iter().all(|need| is_known[need.index()])
    }) {
        is_known[shape.variable.index()] = true;
        formulas.push(shape.formula);
    }
    let open: Vec<_> = is_known.iter().positions(|known| !known).collect();
    let has_none =
        |&&index: &&usize| shapes.iter().all(|(shape, _)| shape.variable != VarId(index as u32));
    // A variable that only waits for one without a conjunct needs nothing itself.
    let mut lacking: Vec<_> = open.iter().filter(has_none).collect();
    let is_circular = lacking.is_empty();
    if is_circular {
        lacking.extend(open.first());
    }
    let Some(&&first) = lacking.first() else { return Ok((formulas, None)) };
    let names = || lacking.iter().map(|&&index| &program.variables[index].name);
    let listed = names().map(|name| format!("`{name}`")).join(", ");
    let message = match is_circular {
        true => format!("the conjuncts that give {listed} its values depend on each other"),
        false => format!("the invariant does not say which values {listed} can have"),
    };
    let additions = names().map(|name| format!("/\\ {name} \\in ...")).join(" ");
    let error = Diagnostic::error(program.variables[first].span, message)
        .with_related(invariant, "the invariant")
        .with_help(format!(
            "add `{additions}` to it (`\\subseteq` and `=` do too), or name a type invariant \
             beside it, as in --inv TypeOK,Inv"
        ));
    let variables = lacking.into_iter().copied().collect();
    if is_circular { Err(error) } else { Ok((formulas, Some(Lack { variables, error }))) }
}

/// Prefers what leaves the solver least to choose, and above all what needs no `--max-len`.
fn cost(program: &Program, shape: &Shape) -> u8 {
    let has = |test: &dyn Fn(&Kind) -> bool| {
        shape.sources.iter().any(|&source| program.reaches(source, test))
    };
    let is_infinite = |kind: &Kind| match kind {
        Kind::Literal(set) => set.is_set() && !set.has_at_most(usize::MAX >> 1),
        _ => false,
    };
    match shape.op {
        Op::Equal => 0,
        _ if has(&|kind| matches!(kind, Kind::Op(Op::Seq, _))) => 3,
        Op::Subseteq if has(&is_infinite) => 3,
        _ if has(&is_infinite) => {
            2 + u8::from(has(&|kind| matches!(kind, Kind::Op(Op::Subsets, _))))
        }
        _ => 1,
    }
}
