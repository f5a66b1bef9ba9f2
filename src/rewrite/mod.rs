//! Finds shortcuts for the binders whose domains are too large to go through, by the rules in
//! `rewriting-rules/` and an e-graph (egg, Willsey et al. 2021).
//!
//! No expression of the program changes. A [`Shortcut`] is made of new ones, at the end of its table.

mod conditions;
mod cost;
mod graph;
mod language;
mod phrase;
mod read;
mod rule;
mod saturate;
mod site;
#[cfg(test)]
mod tests;
mod usage;
mod write;

use crate::eval::{Context, Evaluator};
use crate::ir::{Binder, ExprId, FEASIBLE_MEMBERS, FEW_MEMBERS, Kind, Program, Shortcut};
use crate::model::Model;
use crate::optimisation::{Optimisation, Optimisations};
use cost::{Costs, Engine};
use egg::Extractor;
use itertools::Itertools;

use read::Reader;
use site::{Domain, Site};
use std::borrow::Cow;
use usage::Usage;
use write::Writer;

/// A shortcut must promise to be this many times as cheap.
const GAIN: usize = 3;
const MIN_NODES: usize = 400;
const MAX_NODES: usize = 3_000;

pub fn rule_names() -> impl Iterator<Item = &'static str> {
    rule::all().iter().map(|rule| rule.name)
}

/// The model with shortcuts, by every rule but those `left_out`. `None` if there are none.
pub fn with_shortcuts(model: &Model, left_out: &[String], context: &Context) -> Option<Model> {
    let _phase = tracing::info_span!("rewrite").entered();
    let written = &model.program;
    let (usage, mut evaluator) = (Usage::of(written), Evaluator::new(context));
    let is_reached = usage::reached(written, model.all_formulas().collect());
    let may_initialise = usage::initialising(written, model.initial_predicates().collect());
    let few = context.optimisations.up_to(Optimisation::Enumeration, FEW_MEMBERS);
    let is_large = usage::is_large(written, &is_reached, few);
    let (mut program, mut used) = (Cow::Borrowed(written), Vec::new());
    for expr in (0..written.exprs.len() as u32).map(ExprId) {
        if is_reached[expr.index()]
            && let Kind::Bind(binder, _) = written.kind(expr)
            && !context.control.is_stopped()
            && let Some(mut site) = Reader::new(&usage, &mut evaluator, few).site(
                expr,
                may_initialise[expr.index()],
                is_large,
            )
            && !site.domains.is_empty()
        {
            let rules =
                rule::all().iter().filter(|rule| !left_out.iter().any(|it| it == rule.name));
            // The more there is to gain, the longer the search.
            let nodes = (site.graph.size(site.written) as usize).clamp(MIN_NODES, MAX_NODES);
            let applied =
                saturate::without_clock(|| site.graph.saturate(&rules.collect_vec(), nodes));

            let has_shortcut =
                site.add_shortcut(expr, *binder, context.optimisations, &mut program).is_some();
            tracing::debug!(
                line = written.outline.sources.locate(written.span(expr)).line,
                nodes = site.graph.classes.total_size(),
                has_shortcut
            );
            used.extend(applied.into_iter().filter(|_| has_shortcut));
        }
    }
    let Cow::Owned(mut program) = program else { return None };
    program.analyse_shortcuts();
    tracing::info!(shortcuts = program.shortcuts.len(), rules = %used.iter().sorted().dedup().join(","));
    Some(model.with_program(program))
}

impl Site {
    fn add_shortcut(
        &mut self,
        expr: ExprId,
        binder: Binder,
        optimisations: Optimisations,
        program: &mut Cow<Program>,
    ) -> Option<()> {
        let [few, feasible, gain] = [FEW_MEMBERS, FEASIBLE_MEMBERS, GAIN]
            .map(|usual| optimisations.up_to(Optimisation::Enumeration, usual));
        let bounds = [few, feasible].map(|most| self.graph.is_within(self.written, most));
        saturate::without_clock(|| self.graph.classes.rebuild());
        let graph = &self.graph;
        let engines = [Engine::Concrete, Engine::Symbolic].map(|engine| {
            let best = Extractor::new(&graph.classes, Costs(graph, engine));
            (self.cheapest(Costs(graph, engine), &best, gain), best)
        });
        engines.iter().find_map(|engine| engine.0)?;
        let program = program.to_mut();
        let span = program.span(expr);
        let [concrete, symbolic] = engines.each_ref().map(|(domain, best)| {
            Writer::new(graph, &|class| best.find_best_node(class).clone(), program, span)
                .write(domain.as_ref()?.term)
        });
        let [is_small, is_feasible] = bounds.map(|bound| {
            Writer::new(graph, &|class| graph.first(class).clone(), program, span).write(bound)
        });
        let [(for_search, _), (for_solver, best)] = engines;
        let shortcut = Shortcut {
            concrete,
            symbolic,
            rivals_witness: for_solver
                .is_some_and(|it| !best.find_best_cost(it.term).lists_subsets),
            keeps_ways: for_search.is_some_and(|it| !it.is_sample) && binder != Binder::Forall,
            is_listed: self.is_listed,
            is_small: is_small?,
            is_feasible: is_feasible?,
        };
        program.analyse_new();
        program.shortcuts.insert(expr, shortcut);
        Some(())
    }

    /// The domain that saves most, if any saves enough.
    fn cheapest(
        &self,
        costs: Costs,
        best: &Extractor<Costs, language::Node, graph::Summaries>,
        gain: usize,
    ) -> Option<Domain> {
        let known = &mut Default::default();
        let tests = self
            .tests
            .iter()
            .map(|&test| (costs.as_written(test, known).work, costs.passing(test)))
            .collect_vec();
        // The body's work for a member that is sure to pass so many tests.
        let body = |passed| {
            let tests = tests.iter().enumerate();
            tests.rfold(8.0, |rest, (index, &(work, share))| {
                work + rest * if index < passed { 1.0 } else { share }
            })
        };
        let written = costs.as_written(self.written, known).total(body(0));
        let total = |domain: &Domain| best.find_best_cost(domain.term).total(body(domain.passed));
        let cheapest = self.domains.iter().min_by(|a, b| total(a).total_cmp(&total(b)))?;
        (total(cheapest) * (gain as f64) < written).then_some(*cheapest)
    }
}
