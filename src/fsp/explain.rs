//! A system's behaviours and graphs in the terms of the reports, and what is wrong at their ends.

use super::lts::{Action, TAU};
use super::search::{Extent, Watch};
use super::system::{Component, Moves, System, number};
use super::{Model, Result};
use crate::diagnostic::Diagnostic;
use crate::eval::State;
use crate::explicit::{Ending, Exploration, Picture, Word};
use crate::ir::Variable;
use crate::source::Span;
use crate::value::Value;
use crate::verdict::{self, Breach, Loop, Trace, TraceState, Verdict, Violation, steps};
use itertools::Itertools;

/// A list of actions is cut short after this many.
const MAX_LISTED: usize = 12;

/// A state to go to, or one that counts as the same; and the visible action, if that matters.
pub struct Leg<'s> {
    pub state: &'s [Word],
    pub action: Option<Action>,
}

/// A behaviour, each step of which has been taken again.
pub struct Course<'s> {
    system: &'s System,
    states: Vec<(verdict::Action, Vec<Word>)>,
    lasso: Option<Loop>,
}

impl<'s> Course<'s> {
    /// The first leg is the initial state.
    pub fn along<'l>(system: &'s System, legs: impl Iterator<Item = Leg<'l>>) -> Self {
        let (mut states, mut moves) = (vec![(system.start(), system.initial())], Moves::default());
        for Leg { state, action: wanted } in legs.skip(1) {
            system.moves(&states[states.len() - 1].1, &mut moves);
            let (action, span, target) = moves
                .iter()
                .filter(|one| system.fingerprint(one.2) == system.fingerprint(state))
                .filter(|one| wanted.is_none_or(|wanted| wanted == system.visible(one.0)))
                .min_by_key(|one| one.2 != state)
                .expect("the search has taken this step");
            states.push((system.shown(action, span), target.to_vec()));
        }
        Course { system, states, lasso: None }
    }

    /// Its last step leads back to an earlier state; or there is none, and it stays there.
    pub fn looping(mut self, back_to: usize) -> Self {
        let closing = (back_to + 1 < self.states.len()).then(|| self.states.pop()).flatten();
        Course { lasso: Some(Loop { back_to, action: closing.map(|last| last.0) }), ..self }
    }

    pub fn when(&self) -> String {
        match self.states.len() {
            1 => "at the start".into(),
            count => format!("after {}", steps(count - 1)),
        }
    }

    fn last(&self) -> &[Word] {
        &self.states[self.states.len() - 1].1
    }

    pub fn violation(self, breach: Breach, summary: String, violated: Option<&str>) -> Violation {
        let system = self.system;
        let state =
            |(action, state): (_, Vec<Word>)| TraceState::new(action, system.values(&state));
        let states = self.states.into_iter().map(state).collect();
        let trace = Trace {
            lasso: self.lasso,
            is_of_actions: true,
            ..Trace::new(system.variables(), states)
        };
        Violation {
            trace: Some(trace),
            name: violated.map(Into::into),
            ..Violation::new(breach, summary)
        }
    }

    pub fn deadlock(self) -> Verdict {
        let summary = format!(
            "no action is enabled {}:\n{}",
            self.when(),
            self.system.stuck(self.last()).map(|line| format!("  {line}")).join("\n")
        );
        self.violation(Breach::Deadlock, summary, None).into()
    }

    pub fn error(self) -> Verdict {
        let failed =
            self.system.failed(self.last()).next().expect("a component has failed").clone();
        let summary = format!("{} {}", failure(&failed), self.when());
        let last = &self.states[self.states.len() - 1].0;
        let cause = (self.states.len() > 1).then(|| match failed.is_property {
            true => Diagnostic::error(
                last.span,
                format!("`{}` does not allow `{last}` at that point", failed.name),
            ),
            false => {
                Diagnostic::error(last.span, format!("`{last}` takes `{}` to `ERROR`", failed.name))
            }
        });
        Violation {
            diagnostics: cause.into_iter().collect(),
            ..self.violation(Breach::Safety, summary, Some(&failed.name))
        }
        .into()
    }
}

pub fn failure(component: &Component) -> String {
    match component.is_property {
        true => format!("the property {} is violated", component.name),
        false => format!("{} reaches ERROR", component.name),
    }
}

impl System {
    pub(super) fn variables(&self) -> Vec<Variable> {
        let fluents = self.fluents.iter().map(|fluent| (&fluent.name, fluent.span));
        let all = self
            .components
            .iter()
            .map(|component| (&component.name, component.span))
            .chain(fluents);
        all.map(|(name, span)| Variable { name: name.as_str().into(), span, frozen: false })
            .collect()
    }

    /// A component's state is shown by its name, as a model value is.
    fn value(&self, component: &Component, state: u32) -> Value {
        Value::Model(self.strings.get(&component.lts.name(state)))
    }

    pub(super) fn values(&self, state: &[Word]) -> State {
        let fluents =
            state[self.components.len()..].iter().map(|&truth| Value::Bool(number(truth) == 1));
        self.states(state).map(|(component, at)| self.value(component, at)).chain(fluents).collect()
    }

    pub(super) fn start(&self) -> verdict::Action {
        verdict::Action::new(self.name.as_str(), self.span)
    }

    /// An action that this system hides is `tau`, with its own name as the argument.
    pub(super) fn shown(&self, action: Action, span: Span) -> verdict::Action {
        let visible = self.visible(action);
        let arguments =
            Vec::from_iter((visible != action).then(|| self.actions.name(action).into()));
        verdict::Action { arguments, ..verdict::Action::new(self.actions.name(visible), span) }
    }

    pub(super) fn listed(&self, actions: impl IntoIterator<Item = Action>) -> String {
        let names = actions
            .into_iter()
            .unique()
            .map(|action| self.actions.name(action))
            .sorted()
            .collect_vec();
        let more = names
            .get(MAX_LISTED..)
            .filter(|more| !more.is_empty())
            .map(|more| format!("and {} more", more.len()));
        names.iter().copied().take(MAX_LISTED).chain(more.as_deref()).join(", ")
    }

    /// Why each component cannot move. A property never stands in the way.
    pub(super) fn stuck<'s>(&'s self, state: &'s [Word]) -> impl Iterator<Item = String> {
        self.states(state).filter(|one| !one.0.is_property).map(
            |(Component { name, lts, .. }, at)| {
                let offers = lts.states[at as usize]
                    .steps
                    .iter()
                    .map(|step| step.action)
                    .filter(|&action| action != TAU)
                    .collect_vec();
                let refuses = |action, index: usize| {
                    self.components[index].lts.steps_on(number(state[index]), action).is_empty()
                };
                let others = offers.iter().filter_map(|&action| {
                    self.sharers(action).iter().find(|&&index| refuses(action, index))
                });
                let others = others
                    .unique()
                    .take(MAX_LISTED)
                    .map(|&index| &self.components[index].name)
                    .join(" or ");
                match offers.is_empty() {
                    true if lts.end == Some(at) => format!("{name} has ended"),
                    true => format!("{name} has stopped"),
                    false => {
                        format!("{name} waits for {}, refused by {others}", self.listed(offers))
                    }
                }
            },
        )
    }

    /// Each component alone, unless it has more than `most` states.
    pub fn machines(&self, most: usize) -> Vec<Option<Picture>> {
        let draw = |(component, variable): (&Component, Variable)| {
            let numbered = || (0..).zip(&component.lts.states);
            let steps = numbered()
                .flat_map(|(from, state)| state.steps.iter().map(move |step| (from, step)));
            let shown = |step: &super::lts::Step| {
                verdict::Action::new(self.actions.name(step.action), step.span)
            };
            (component.lts.states.len() <= most).then(|| Picture {
                variables: vec![variable],
                states: numbered().map(|(at, _)| [self.value(component, at)].into()).collect(),
                initial: 1,
                steps: Picture::grouped(
                    steps.map(|(from, step)| (from as usize, step.target as usize, shown(step))),
                ),
                highlighted: Vec::new(),
            })
        };
        self.components.iter().zip(self.variables()).map(draw).collect()
    }
}

impl Model<'_> {
    /// The graph of a system with a trace on it; `None` if it has more than `most` states.
    pub fn draw(
        &self,
        system: &System,
        (length, most): (Option<usize>, usize),
        trace: Option<&Trace>,
    ) -> Result<Option<Picture>> {
        let extent = Extent { length, keeps_graph: true, most: Some(most as u64) };
        self.explore(system, (Watch::default(), extent), |search, ending| {
            if !matches!(ending, Ending::Exhausted | Ending::Bounded(_)) {
                return Ok(None);
            }
            let all = 0..search.counts.distinct as u32;
            let (mut steps, mut moves) = (Vec::new(), Moves::default());
            for from in all.clone() {
                system.moves(search.state(from), &mut moves);
                let edges = search.graph.edges_of(from).iter().zip(&moves.actions);
                steps.extend(edges.map(|(edge, &(action, span))| {
                    (from as usize, edge.target as usize, system.shown(action, span))
                }));
            }
            let place = |shown: &TraceState| {
                let fingerprint = system.fingerprint(&system.read(&shown.values).ok()?);
                all.clone().position(|state| system.fingerprint(search.state(state)) == fingerprint)
            };
            let highlighted =
                trace.into_iter().flat_map(Trace::with_return).filter_map(place).collect();
            let states = all.map(|state| system.values(search.state(state))).collect();
            Ok(Some(Picture {
                variables: system.variables(),
                states,
                initial: 1,
                steps: Picture::grouped(steps),
                highlighted,
            }))
        })
    }
}
