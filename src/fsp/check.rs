//! The verdict on a system: deadlock and `ERROR` first, and then progress and assertions.

use super::assertion::Assertions;
use super::explain::{Course, Leg};
use super::search::{Extent, Failure, Watch, Worker};
use super::system::{Component, System};
use super::{Model, Result, minimise};
use crate::control::{Counts, Engine};
use crate::explicit::{Ending, Fault, Search};
use crate::model::{Coverage, Outcome, Verdict, steps};
use crate::syntax::fsp::ast::{Formula, Name};

pub struct Goals {
    pub deadlock: bool,
    pub progress: bool,
    /// Each with its text.
    pub assertions: Vec<(Name, Formula)>,
    /// Whether assertions need only hold where choices are fair.
    pub is_fair: bool,
    pub minimises: bool,
    pub length: Option<usize>,
}

impl Model<'_> {
    pub fn check(&mut self, system: &mut System, goals: &Goals) -> Result<Verdict> {
        let assertions = self.compile(&goals.assertions, system)?;
        let demands = if goals.progress { self.demands(system)? } else { Vec::new() };
        let keeps_graph = goals.progress || !assertions.temporal.is_empty();
        let mut progress = self.control.progress();
        (progress.engine, progress.has_liveness_left) = (Some(Engine::Explicit), keeps_graph);
        drop(progress);
        let watch =
            Watch { deadlock: goals.deadlock, error: true, invariants: &assertions.invariants };
        let extent = Extent { length: goals.length, keeps_graph, most: None };
        let mut verdict = self.explore(system, (watch, extent), |search, ending| {
            let verdict = match ending {
                Ending::Failed(fault, parent) => {
                    failed(system, &assertions, search, (fault, parent))
                }
                Ending::Exhausted | Ending::Bounded(_) => {
                    let mut found = super::progress::check(system, &demands, search);
                    if found.is_none() {
                        found = assertions.check(system, search, goals.is_fair, self.control)?;
                    }
                    found
                        .unwrap_or_else(|| safe(system, goals, matches!(ending, Ending::Exhausted)))
                }
                _ => Verdict::unfinished(
                    "there are more states than can be numbered",
                    *self.control.progress(),
                ),
            };
            Ok(Verdict {
                counts: Some(search.counts),
                coverage: coverage(system, search),
                ..verdict
            })
        })?;
        // The whole is checked first, because minimising can turn a hidden loop into a deadlock.
        if goals.minimises && verdict.outcome == Outcome::Ok {
            let fluents = std::mem::take(&mut system.fluents);
            let distinct = self.minimised(system)?.components[0].lts.size() as u64;
            system.fluents = fluents;
            verdict.summary += &format!(
                "; it minimises to {distinct} state{}",
                if distinct == 1 { "" } else { "s" }
            );
            verdict.counts = verdict.counts.map(|counts| Counts { distinct, ..counts });
        }
        Ok(Verdict { engine: Some(Engine::Explicit), length: goals.length, ..verdict })
    }

    /// The quotient by weak bisimulation, as one component.
    pub fn minimised(&self, system: &System) -> Result<System> {
        let lts = minimise::minimal(&self.composed(system)?, self.control)?.into();
        let whole =
            Component { name: system.name.clone(), span: system.span, lts, is_property: false };
        Ok(System::new(system.name.clone(), system.span, vec![whole], &system.actions))
    }

    /// What a check with these goals covers, and what it leaves out.
    pub fn scope(&self, system: &System, goals: &Goals) -> [Vec<String>; 2] {
        let mut lists =
            [vec![format!("that no component of {} reaches ERROR", system.name)], Vec::new()];
        let mut add = |is_checked: bool, what: String| lists[usize::from(!is_checked)].push(what);
        for property in system.components.iter().filter(|component| component.is_property) {
            add(true, format!("the property {}", property.name));
        }
        add(goals.deadlock, "deadlock".into());
        add(goals.progress, "progress, under fair choice".into());
        for name in self
            .assertions
            .keys()
            .filter(|&name| goals.assertions.iter().all(|one| one.0.text != *name))
        {
            add(false, format!("the assertion {name}"));
        }
        let fairness = if goals.is_fair { ", under fair choice" } else { "" };
        goals
            .assertions
            .iter()
            .for_each(|one| add(true, format!("the assertion {}{fairness}", one.0.text)));
        lists
    }
}

fn safe(system: &System, goals: &Goals, is_whole: bool) -> Verdict {
    let mut faults = vec!["no error"];
    faults.extend(goals.deadlock.then_some("no deadlock"));
    faults.extend(goals.progress.then_some("no lack of progress"));
    faults.extend((!goals.assertions.is_empty()).then_some("no violated assertion"));
    let mut summary = format!("{} has {}", system.name, faults.join(", "));
    if goals.is_fair && !goals.assertions.is_empty() {
        summary += " (under fair choice)";
    }
    match goals.length.filter(|_| !is_whole) {
        Some(length) => {
            Verdict::new(Outcome::Ok, format!("{summary} within {} of its start", steps(length)))
        }
        None => Verdict::safe(&summary),
    }
}

fn failed(
    system: &System,
    assertions: &Assertions,
    search: &mut Search<Worker>,
    (fault, parent): (Fault<Failure>, Option<u32>),
) -> Verdict {
    let Ok(states) = search.behaviour_to(parent) else { return *super::stopped() };
    let action = if let Failure::Violated(_, action) = fault.failure { Some(action) } else { None };
    let legs = states.iter().map(|state| Leg { state, action: None });
    let course = Course::along(
        system,
        legs.chain(fault.successor.iter().map(|state| Leg { state, action })),
    );
    match fault.failure {
        Failure::Violated(index, _) => {
            let name = &assertions.invariants[index].name;
            let summary = format!("the assertion {name} is violated {}", course.when());
            course.verdict(Outcome::SafetyViolated, summary, Some(name))
        }
        Failure::Deadlock => course.deadlock(),
        Failure::Error => course.error(),
        Failure::Stopped => *super::stopped(),
    }
}

fn coverage(system: &System, search: &Search<Worker>) -> Vec<Coverage> {
    let covered = |action: super::lts::Action| {
        let taken = search.crew.explorers.iter().map(|worker| worker.taken[action.0 as usize]);
        let counts = taken.fold((0, 0), |sum, more| (sum.0 + more.0, sum.1 + more.1));
        let span = system.components[system.sharers(action)[0]].span;
        Coverage {
            name: system.actions.name(action).into(),
            span,
            occurs: Some(counts.0 > 0),
            counts: Some(counts),
        }
    };
    system.alphabet().map(covered).collect()
}
