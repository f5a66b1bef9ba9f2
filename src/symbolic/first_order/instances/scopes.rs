//! Gives each quantifier the scope in which its instances do most: it takes in the quantifiers that
//! it guards, and is split where its body is a disjunction or falls into unrelated parts.

use crate::symbolic::first_order::signature::Problem;
use crate::symbolic::first_order::term::{Kind, Term, Var, all, any, exists};
use foldhash::HashMap;
use itertools::Itertools;

/// The most copies that are made of a body's other conjuncts.
const MAX_COPIES: usize = 24;

/// Does that to all formulas, and lets those parts be one that differ only in their bound variables.
pub fn arrange(problem: &mut Problem) {
    let mut known = HashMap::default();
    for index in 0..problem.formulas.len() {
        let formula = arranged(&problem.formulas[index].0.clone(), problem);
        problem.formulas[index].0 = shared(&formula, &mut known);
    }
}

fn shared(term: &Term, known: &mut HashMap<Term, Term>) -> Term {
    match term.kind() {
        _ if !term.has_quantifier() => term.clone(),
        Kind::Exists(..) => known.entry(canonical(term, 0)).or_insert_with(|| term.clone()).clone(),
        _ => term.map(|operand| shared(operand, known)),
    }
}

/// With each bound variable named after its depth.
fn canonical(term: &Term, depth: usize) -> Term {
    match term.kind() {
        _ if !term.has_quantifier() => term.clone(),
        Kind::Exists(vars, body) => {
            let new = (depth..)
                .zip(vars)
                .map(|(depth, var)| Var(usize::MAX / 4 + depth, var.1))
                .collect_vec();
            let renaming =
                vars.iter().copied().zip(new.iter().map(|&var| var.into())).collect_vec();
            exists(&new, canonical(&body.with(&renaming), depth + vars.len()))
        }
        _ => term.map(|operand| canonical(operand, depth)),
    }
}

/// An equivalent term.
fn arranged(term: &Term, problem: &mut Problem) -> Term {
    match term.kind() {
        _ if !term.has_quantifier() => term.clone(),
        Kind::Exists(vars, body) => scoped(vars.clone(), body.conjuncts(), MAX_COPIES, problem),
        _ => term.map(|operand| arranged(operand, problem)),
    }
}

fn disjuncts(term: &Term) -> Option<Vec<Term>> {
    let Kind::Not(inner) = term.kind() else { return None };
    matches!(inner.kind(), Kind::And(_))
        .then(|| inner.conjuncts().into_iter().map(|part| !part).collect())
}

fn scoped(
    mut vars: Vec<Var>,
    mut pending: Vec<Term>,
    copies: usize,
    problem: &mut Problem,
) -> Term {
    let mut conjuncts = Vec::new();
    pending.reverse();
    while let Some(conjunct) = pending.pop() {
        match conjunct.kind() {
            Kind::Exists(inner, body) => {
                // Another conjunct may bind the same variables.
                let renaming =
                    inner.iter().map(|&var| (var, problem.variable(var.1))).collect_vec();
                vars.extend(renaming.iter().map(|pair| pair.1));
                let renaming =
                    renaming.into_iter().map(|(old, new)| (old, new.into())).collect_vec();
                pending.extend(body.with(&renaming).conjuncts().into_iter().rev());
            }
            _ => conjuncts.push(conjunct),
        }
    }
    let whole = exists(&vars, all(conjuncts.into_iter().unique()));
    let Kind::Exists(vars, body) = whole.kind() else { return arranged(&whole, problem) };
    let mut conjuncts = body.conjuncts();
    let cases = |conjunct: &Term| {
        disjuncts(conjunct).filter(|cases| conjunct.has_quantifier() && cases.len() <= copies)
    };
    if let Some((index, cases)) =
        conjuncts.iter().enumerate().find_map(|(index, conjunct)| Some((index, cases(conjunct)?)))
    {
        conjuncts.remove(index);
        let left = copies / cases.len();
        return any(cases.iter().map(|case| {
            scoped(vars.clone(), [conjuncts.clone(), case.conjuncts()].concat(), left, problem)
        }));
    }
    let mut groups: Vec<(Vec<Var>, Vec<Term>)> = Vec::new();
    for conjunct in conjuncts {
        let own = conjunct.free().iter().copied().filter(|var| vars.contains(var)).collect_vec();
        let (mut shared, mut parts): (Vec<_>, Vec<_>) =
            groups.extract_if(.., |group| group.0.iter().any(|var| own.contains(var))).unzip();
        shared.push(own);
        parts.push(vec![arranged(&conjunct, problem)]);
        groups.push((shared.concat().into_iter().unique().collect(), parts.concat()));
    }
    all(groups.into_iter().map(|(vars, parts)| exists(&vars, all(parts))))
}
