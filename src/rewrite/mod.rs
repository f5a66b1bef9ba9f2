//! Rewrites a model's guards, invariants and assigned values into forms that are cheaper to
//! encode, by the rules in `rewriting-rules/` and equality saturation (egg, Willsey et al. 2021).
//!
//! A rewritten expression keeps its id, its span and its facts, has the same value, and is
//! undefined in the same states. Its new operands are added at the end of the program's table.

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

use crate::ir::{ExprId, Program};
use crate::model::Model;
use itertools::Itertools;
use language::Head;
use rule::Rule;
use sites::Sites;
use tree::Tree;

/// Applies every rule but those named in `left_out`.
pub fn simplify(model: &mut Model, left_out: &[&str]) {
    let _phase = tracing::info_span!("rewrite").entered();
    let Some(behaviour) = model.behaviour else { return };
    let formulas = model.formulas().chain(model.assumptions.iter().map(|one| one.expr));
    let sites = Sites::find(&model.program, formulas.collect(), Some(behaviour.init));
    let rules: Vec<_> = rule::all().iter().filter(|rule| !left_out.contains(&rule.name)).collect();
    let used = rewrite(&mut model.program, &sites, &rules);
    tracing::info!(rules = %used.iter().sorted().dedup().join(","));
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
