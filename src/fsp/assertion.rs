//! Fluent linear temporal logic (Giannakopoulou and Magee 2003).
//!
//! A position of a behaviour is an action, with the fluents as they are after it. A system that
//! can do nothing more repeats a position without an action; no other state may stutter.

use super::explain::{Course, Leg};
use super::lts::{Action, TAU};
use super::scope::Scope;
use super::search::Worker;
use super::system::{Fluent, System, number, word};
use super::{Model, Result, error, misfit, progress, twice};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::explicit::{Exploration, Graph, Position, Search, Word, satisfying};
use crate::model::Formula;
use crate::source::Span;
use crate::syntax::fsp::ast::{self, Call, Domain, Label, Name, Part, Set};
use crate::verdict::{Breach, Verdict, steps};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use std::sync::Arc;

/// The most parts of a formula, with its quantifiers and assertions expanded; and how deep they lie.
const MAX_PARTS: usize = 200_000;
const MAX_DEPTH: usize = 1_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Atom {
    /// An index into the system's fluents.
    Fluent(usize),
    /// One of these, which ascend, has just occurred.
    Actions(Vec<Action>),
}

/// The `P` of a conjunct `[]P` without further temporal operators, which has a shortest violation.
pub struct Invariant {
    pub name: Arc<str>,
    formula: Formula,
    atoms: Arc<IndexSet<Atom>>,
}

pub struct Assertions {
    pub invariants: Vec<Invariant>,
    pub temporal: Vec<(Arc<str>, Formula)>,
    atoms: Arc<IndexSet<Atom>>,
}

fn truths(atoms: &IndexSet<Atom>, system: &System, action: Action, after: &[Word]) -> Vec<bool> {
    let truth = |atom: &Atom| match atom {
        Atom::Fluent(index) => number(after[system.components.len() + index]) == 1,
        Atom::Actions(actions) => actions.binary_search(&action).is_ok(),
    };
    atoms.iter().map(truth).collect()
}

impl Invariant {
    pub fn holds(&self, system: &System, action: Action, after: &[Word]) -> bool {
        self.formula.holds(&truths(&self.atoms, system, action, after))
    }
}

impl Assertions {
    /// Under fair choice a behaviour ends in a terminal set, and there meets each combination of the
    /// atoms' values again and again.
    pub fn check(
        &self,
        system: &System,
        search: &mut Search<Worker>,
        is_fair: bool,
        control: &Control,
    ) -> Result<Option<Verdict>> {
        if self.temporal.is_empty() {
            return Ok(None);
        }
        let (graph, positions, endings) = self.labelled(system, search, is_fair);
        // After the formulas' own atoms: whether a step is allowed, and which position it is.
        let (allowed, first) = (self.atoms.len(), self.atoms.len() + 1);
        let decode = |_, step: Word| {
            let Some((truths, _)) = positions.get_index(number(step) as usize) else {
                return vec![false; first + positions.len()];
            };
            let which = (0..positions.len()).map(|index| index == number(step) as usize);
            truths.iter().copied().chain([true]).chain(which).collect()
        };
        let fairness = |ending: &Vec<usize>| {
            let each = || ending.iter().map(|position| Formula::Atom(first + position));
            let stays = Formula::Or(each().collect()).always().eventually();
            Formula::And(each().map(|one| one.eventually().always()).chain([stays]).collect())
        };
        let fairness = if is_fair {
            endings.iter().map(fairness).collect()
        } else {
            vec![Formula::constant(true)]
        };
        for ((name, formula), fairness) in self.temporal.iter().cartesian_product(&fairness) {
            let violation = Formula::And(vec![
                Formula::Atom(allowed).always(),
                fairness.clone(),
                !formula.clone(),
            ]);
            let found = satisfying(&graph, &violation, &decode, control)?;
            let Some((lasso, back_to)) = found else { continue };
            let label =
                |at: &Position| at.label.unwrap_or(graph.labels[at.state as usize].stuttering);
            if !violation.along(
                &lasso.iter().map(|at| decode(Word::UNSET, label(at))).collect_vec(),
                back_to,
            )[0]
            {
                return Ok(Some(Verdict::unreplayable("the assertion holds of it")));
            }
            return Ok(Some(violated(system, search, &graph, name, (&lasso, back_to))));
        }
        Ok(None)
    }

    /// The graph with a position as each step's label; the positions, each with the terminal set that
    /// it lies in; and the positions of each terminal set.
    fn labelled(
        &self,
        system: &System,
        search: &Search<Worker>,
        is_fair: bool,
    ) -> (Graph, Positions, Vec<Vec<usize>>) {
        let mut graph = search.graph.clone();
        let at = |action, state| truths(&self.atoms, system, action, search.state(state));
        let of_state = |state: u32| {
            let rests =
                search.graph.ends.len() > state as usize && search.graph.edges_of(state).is_empty();
            let steps = search
                .graph
                .edges_of(state)
                .iter()
                .map(|edge| at(Action(number(edge.label)), edge.target));
            steps.chain(rests.then(|| at(TAU, state))).collect_vec()
        };
        // Terminal sets with the same positions need not be told apart.
        let (mut kinds, mut kind_of) = (IndexSet::new(), vec![None; graph.labels.len()]);
        for set in progress::terminal_sets(&search.graph).into_iter().filter(|_| is_fair) {
            let kind = kinds
                .insert_full(
                    set.iter().flat_map(|&state| of_state(state)).unique().sorted().collect_vec(),
                )
                .0;
            set.iter().for_each(|&state| kind_of[state as usize] = Some(kind));
        }
        let (mut positions, mut edges) = (Positions::new(), graph.edges.iter_mut());
        for (state, labels) in (0..).zip(&mut graph.labels) {
            let mut own = of_state(state).into_iter().map(|truths| {
                word(positions.insert_full((truths, kind_of[state as usize])).0 as u32)
            });
            edges
                .by_ref()
                .take(search.graph.edges_of(state).len())
                .zip(&mut own)
                .for_each(|(edge, label)| edge.label = label);
            labels.stuttering = own.next().unwrap_or(word(FORBIDDEN));
        }
        let endings = (0..kinds.len())
            .map(|kind| positions.iter().positions(|one| one.1 == Some(kind)).collect())
            .collect();
        (graph, positions, endings)
    }
}

type Positions = IndexSet<(Vec<bool>, Option<usize>)>;

/// The label of a step that stutters where the system can go on.
const FORBIDDEN: u32 = Word::MAX_INT as u32;

fn violated(
    system: &System,
    search: &Search<Worker>,
    graph: &Graph,
    name: &str,
    (lasso, back_to): (&[Position], usize),
) -> Verdict {
    let targets = lasso[1..].iter().chain([&lasso[back_to]]);
    let legs = lasso.iter().zip(targets).filter_map(|(from, to)| {
        let is_it = |edge: &crate::explicit::Edge| {
            Some(edge.label) == from.label && edge.target == to.state
        };
        let edge =
            search.graph.edges_of(from.state)[graph.edges_of(from.state).iter().position(is_it)?];
        Some(Leg { state: search.state(to.state), action: Some(Action(number(edge.label))) })
    });
    let course =
        Course::along(system, std::iter::once(Leg { state: &[], action: None }).chain(legs));
    let lead = lasso[..back_to].iter().filter(|at| at.label.is_some()).count();
    let ending = match lasso[back_to].label {
        Some(_) => format!("repeats a loop of {} for ever", steps(lasso.len() - back_to)),
        None => format!("ends after {}", steps(lead)),
    };
    let summary = format!("the assertion {name} is violated by a behaviour that {ending}");
    course.looping(lead).violation(Breach::Liveness, summary, Some(name)).into()
}

/// Expands the quantifiers and the names of formulas.
struct Expander<'e, 'm> {
    model: &'e Model<'m>,
    system: &'e mut System,
    /// By name and indices, each with the scope of its definition.
    fluents: IndexMap<String, (&'m ast::Fluent, Scope)>,
    atoms: IndexSet<Atom>,
    parts: usize,
    warnings: Vec<Diagnostic>,
}

impl<'m> Model<'m> {
    fn expander<'e>(&'e self, system: &'e mut System) -> Result<Expander<'e, 'm>> {
        let mut fluents = IndexMap::new();
        for &fluent in &self.fluents {
            for (key, scope) in
                self.constants.indexed(&fluent.name, &fluent.indices, &Scope::default())?
            {
                if let Some((first, _)) = fluents.insert(key.clone(), (fluent, scope)) {
                    return Err(twice("fluent", &key, first.name.span, fluent.name.span));
                }
            }
        }
        Ok(Expander {
            model: self,
            system,
            fluents,
            atoms: IndexSet::new(),
            parts: 0,
            warnings: Vec::new(),
        })
    }

    /// Gives the system the fluents that the formulas need. Each comes with its text.
    pub(super) fn compile(
        &mut self,
        formulas: &[(Name, ast::Formula)],
        system: &mut System,
    ) -> Result<Assertions> {
        let mut expander = self.expander(system)?;
        let expand = |(name, formula): &(Name, _)| {
            if let ast::Formula::Named(label) = formula
                && expander.meaning(label).is_none()
            {
                let error = Diagnostic::error(
                    name.span,
                    format!("the model has no assertion `{}`", name.text),
                );
                return Err(misfit(
                    error.suggesting(&name.text, self.assertions.keys().map(|name| &**name)),
                ));
            }
            Ok((name.text.clone(), expander.formula(formula, &Scope::default(), (name.span, 0))?))
        };
        let mut pending: Vec<_> = formulas.iter().rev().map(expand).collect::<Result<_>>()?;
        let Expander { atoms, warnings, .. } = expander;
        self.warnings.extend(warnings);
        let mut all =
            Assertions { invariants: Vec::new(), temporal: Vec::new(), atoms: atoms.into() };
        while let Some((name, formula)) = pending.pop() {
            match formula {
                Formula::And(items) => {
                    pending.extend(items.into_iter().rev().map(|item| (name.clone(), item)))
                }
                Formula::Always(inner) if !inner.is_temporal() => all.invariants.push(Invariant {
                    name,
                    formula: *inner,
                    atoms: all.atoms.clone(),
                }),
                formula => all.temporal.push((name, formula)),
            }
        }
        Ok(all)
    }

    /// Expands every progress property, fluent and assertion, for the sake of their errors.
    pub(super) fn check_declarations(&self, span: Span) -> Result<()> {
        let mut nothing = System::new(String::new(), span, Vec::new(), &self.actions);
        self.demands(&nothing)?;
        let mut expander = self.expander(&mut nothing)?;
        (0..expander.fluents.len()).try_for_each(|index| expander.fluent(index).map(drop))?;
        self.assertions.values().try_for_each(|assertion| {
            expander
                .formula(
                    &assertion.formula,
                    &self.defaults(&assertion.parameters)?,
                    (assertion.name.span, 0),
                )
                .map(drop)
        })
    }
}

/// A place for errors, and how deep it lies.
type Depth = (Span, usize);

impl Expander<'_, '_> {
    fn formula(
        &mut self,
        formula: &ast::Formula,
        scope: &Scope,
        (span, depth): Depth,
    ) -> Result<Formula> {
        self.parts += 1;
        if self.parts > MAX_PARTS || depth > MAX_DEPTH {
            let message = format!(
                "this formula holds itself, or passes the limit of {MAX_PARTS} parts or {MAX_DEPTH} levels"
            );
            return Err(error(span, message));
        }
        let (constants, deeper) = (&self.model.constants, (span, depth + 1));
        Ok(match formula {
            ast::Formula::Rigid(expr) => Formula::constant(constants.holds(expr, scope)?),
            ast::Formula::Call(call) => self.assertion(call, scope, depth)?,
            ast::Formula::Named(label) => self.named(label, scope, depth)?,
            ast::Formula::Quantified(kind, indices, span, body) => {
                let scopes = constants.expand(indices, *span, scope)?;
                let instances = scopes
                    .iter()
                    .map(|(_, scope)| self.formula(body, scope, deeper))
                    .collect::<Result<_>>()?;
                if *kind == "forall" { Formula::And(instances) } else { Formula::Or(instances) }
            }
            ast::Formula::Unary(operator, operand) => {
                match (*operator, self.formula(operand, scope, deeper)?) {
                    ("!", operand) => !operand,
                    ("[]", operand) => operand.always(),
                    ("<>", operand) => operand.eventually(),
                    (_, operand) => Formula::Next(operand.into()),
                }
            }
            ast::Formula::Binary(operator, sides) => {
                let before = self.parts;
                let (left, right) = (
                    self.formula(&sides[0], scope, deeper)?,
                    self.formula(&sides[1], scope, deeper)?,
                );
                // These repeat their sides, here or once they are negated.
                self.parts += if matches!(*operator, "<->" | "U" | "W") {
                    2 * (self.parts - before)
                } else {
                    0
                };
                match *operator {
                    "&&" => Formula::And(vec![left, right]),
                    "||" => Formula::Or(vec![left, right]),
                    "->" => Formula::Or(vec![!left, right]),
                    "U" => Formula::Until([left, right].into()),
                    "W" => left.unless(right),
                    _ => Formula::Or(vec![
                        Formula::And(vec![left.clone(), right.clone()]),
                        Formula::And(vec![!left, !right]),
                    ]),
                }
            }
        })
    }

    fn assertion(&mut self, call: &Call, scope: &Scope, depth: usize) -> Result<Formula> {
        let Call { name, .. } = call;
        let assertion =
            self.model.assertions.get(&name.text).ok_or_else(|| {
                error(name.span, format!("there is no assertion `{}`", name.text))
            })?;
        let scope = self.model.constants.bind(&assertion.parameters, Some((call, scope)))?;
        self.formula(&assertion.formula, &scope, (name.span, depth + 1))
    }

    /// The assertion or the fluents that a label starts with the name of.
    fn meaning<'l>(&self, label: &'l Label) -> Option<&'l Name> {
        let Part::Index(None, Domain::Set(Set::Named(name))) = &label.parts[0] else { return None };
        let is_fluent = self.model.fluents.iter().any(|fluent| fluent.name.text == name.text);
        (is_fluent || self.model.assertions.contains_key(&name.text)).then_some(name)
    }

    /// Several fluents or actions mean any of them.
    fn named(&mut self, label: &Label, scope: &Scope, depth: usize) -> Result<Formula> {
        let Some(name) = self.meaning(label) else {
            let actions = self.actions(label, scope)?.into_iter().sorted().collect();
            return Ok(Formula::Atom(self.atoms.insert_full(Atom::Actions(actions)).0));
        };
        if label.parts.len() == 1 && self.model.assertions.contains_key(&name.text) {
            return self.assertion(
                &Call { name: name.clone(), arguments: Vec::new() },
                scope,
                depth,
            );
        }
        let keys = self.model.constants.indexed(name, &label.parts[1..], scope)?;
        let fluent = |(key, _): (String, Scope)| {
            let index = self
                .fluents
                .get_index_of(&key)
                .ok_or_else(|| error(label.span, format!("there is no fluent `{key}`")))?;
            let atom = Atom::Fluent(self.fluent(index)?);
            Ok(Formula::Atom(self.atoms.insert_full(atom).0))
        };
        Ok(Formula::Or(keys.into_iter().map(fluent).collect::<Result<_>>()?))
    }

    fn actions(&mut self, label: &Label, scope: &Scope) -> Result<Vec<Action>> {
        let (names, system) = (self.model.constants.actions(label, scope)?, &*self.system);
        let actions = names
            .iter()
            .filter_map(|name| system.actions.get(name))
            .filter(|&action| system.has(action))
            .collect_vec();
        if actions.is_empty()
            && self.warnings.iter().all(|warning| warning.span != Some(label.span))
        {
            let message = format!(
                "the alphabet of {} has none of these actions, so they never occur",
                system.name
            );
            self.warnings.push(Diagnostic::warning(label.span, message));
        }
        Ok(actions)
    }

    /// Adds a fluent to the system's, and returns its place among them.
    fn fluent(&mut self, index: usize) -> Result<usize> {
        let (name, (fluent, scope)) = self
            .fluents
            .get_index(index)
            .map(|(name, one)| (name.clone(), one.clone()))
            .expect("it is known");
        if let Some(place) = self.system.fluents.iter().position(|known| known.name == name) {
            return Ok(place);
        }
        let constants = &self.model.constants;
        let (starts, ends) = (
            constants.actions(&fluent.initiating, &scope)?,
            constants.actions(&fluent.terminating, &scope)?,
        );
        if let Some(both) = starts.intersection(&ends).next() {
            return Err(error(
                fluent.name.span,
                format!("`{both}` would both start and end the fluent `{name}`"),
            ));
        }
        let initially =
            fluent.initially.as_ref().map_or(Ok(false), |expr| constants.holds(expr, &scope))?;
        let mut effects = foldhash::HashMap::default();
        for (label, truth) in [(&fluent.initiating, true), (&fluent.terminating, false)] {
            effects.extend(self.actions(label, &scope)?.into_iter().map(|action| (action, truth)));
        }
        self.system.fluents.push(Fluent { name, span: fluent.name.span, initially, effects });
        Ok(self.system.fluents.len() - 1)
    }
}
