//! Rewrites a model's guards, invariants and assigned values into forms that are cheaper to
//! encode, by the rules in `rewriting-rules/` and equality saturation (egg, Willsey et al. 2021).
//!
//! A rewritten expression keeps its id, its span and its facts, has the same value, and is
//! undefined in the same states. Its new operands are added at the end of the program's table.
//!
//! Small laws of logic, sets and sequences are no rules, because the encoder does what they would.
//! Moving tests out of `\E` and filters, membership in a map, quantifiers over unions, and `Len` or
//! `DOMAIN` of a constructor either match only constants or save at most 3% of the gates.

mod cost;
mod language;
mod rule;
mod saturate;
mod sites;
mod summary;
#[cfg(test)]
mod tests;
mod tree;

pub use rule::named;

use crate::ir::{ExprId, Kind, Program};
use crate::model::Model;
use itertools::Itertools;
use language::Head;
use rule::Rule;
use sites::Sites;
use tree::Tree;

/// A copy of the model's program, after every rule but those named in `left_out`. `None` if none applies.
pub fn simplified(model: &Model, left_out: &[&str]) -> Option<Program> {
    let _phase = tracing::info_span!("rewrite").entered();
    let sites =
        Sites::find(&model.program, model.formulas().collect(), Some(model.behaviour?.init));
    let rules: Vec<_> = rule::all().iter().filter(|rule| !left_out.contains(&rule.name)).collect();
    let mut program = model.program.clone();
    let used = rewrite(&mut program, &sites, &rules);
    tracing::info!(rules = %used.iter().sorted().dedup().join(","));
    (!used.is_empty()).then_some(program)
}

/// The quantifiers of the written program that one of the rewritten program has come from, if it
/// has been moved. A witness for it is one for them.
pub fn origins(written: &Program, rewritten: &Program, site: ExprId) -> Vec<ExprId> {
    let is_moved =
        written.exprs.get(site.index()).is_none_or(|old| old.kind != *rewritten.kind(site));
    let Some(Kind::Bind(_, binding)) = Some(rewritten.kind(site)).filter(|_| is_moved) else {
        return Vec::new();
    };
    let binders =
        (0..).map(ExprId).zip(&written.exprs).filter(|(_, expr)| expr.kind.binds(binding.local));
    binders.map(|(id, _)| id).filter(|&id| id != site).collect()
}

/// Returns the names of the rules that matched in the expressions that changed.
fn rewrite(program: &mut Program, sites: &Sites, rules: &[&Rule]) -> Vec<&'static str> {
    let mut used = Vec::new();
    for &site in &sites.open {
        used.extend(rewrite_site(program, sites, site, rules).into_iter().flatten());
    }
    used
}

fn rewrite_site(
    program: &mut Program,
    sites: &Sites,
    site: ExprId,
    rules: &[&Rule],
) -> Option<Vec<&'static str>> {
    let head = Head::of(program.kind(site))?;
    let mut candidates = rules.iter().filter(|rule| rule.head() == Some(head)).peekable();
    candidates.peek()?;
    // Operands come first, so what matches further down has been seen already.
    let tree = Tree::read(program, sites, site);
    candidates.find(|rule| rule.matches(&tree))?;
    let (graph, used) = saturate::saturate(&tree, rules);
    let cheaper = tree.write_cheapest(&graph, program)?;
    program.analyse_new();
    program.exprs[site.index()].kind = program.kind(cheaper).clone();
    Some(used)
}
