//! The verdict on a system: deadlock and `ERROR` first, and then progress and assertions.

use super::assertion::Assertions;
use super::explain::{Course, Leg};
use super::search::{Extent, Failure, Watch, Worker};
use super::system::{Component, System};
use super::{Model, Result, minimise};
use crate::control::{Counts, Engine};
use crate::explicit::{Ending, Exploration, Fault, Search};
use crate::syntax::fsp::ast::{Formula, Name};
use crate::verdict::{self, Bound, Breach, Checklist, Claim, Coverage, Figures, Finding, Verdict};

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
    pub fn check(&mut self, system: &mut System, goals: &Goals) -> Result<Finding> {
        let assertions = self.compile(&goals.assertions, system)?;
        let demands = if goals.progress { self.demands(system)? } else { Vec::new() };
        let keeps_graph = goals.progress || !assertions.temporal.is_empty();
        let mut progress = self.control.progress();
        (progress.engine, progress.has_liveness_left) = (Some(Engine::Explicit), keeps_graph);
        drop(progress);
        let watch =
            Watch { deadlock: goals.deadlock, error: true, invariants: &assertions.invariants };
        let extent = Extent { length: goals.length, keeps_graph, most: None };
        let mut finding = self.explore(system, (watch, extent), |search, ending| {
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
                _ => Verdict::gave_up("there are more states than can be numbered", self.control),
            };
            let figures = Figures {
                engine: Some(Engine::Explicit),
                length: goals.length,
                counts: Some(search.counts),
                coverage: coverage(system, search),
                ..Figures::default()
            };
            Ok(Finding { figures, checklist: self.checklist(system, goals), ..verdict.into() })
        })?;
        // The whole is checked first, because minimising can turn a hidden loop into a deadlock.
        if goals.minimises
            && let Verdict::Holds(verdict::Extent {
                claim: Claim::Process { minimal_size, .. },
                ..
            }) = &mut finding.verdict
        {
            let fluents = std::mem::take(&mut system.fluents);
            let distinct = self.minimised(system)?.components[0].lts.size() as u64;
            system.fluents = fluents;
            *minimal_size = Some(distinct);
            finding.figures.counts =
                finding.figures.counts.map(|counts| Counts { distinct, ..counts });
        }
        Ok(finding)
    }

    fn checklist(&self, system: &System, goals: &Goals) -> Checklist {
        let properties = system.components.iter().filter(|component| component.is_property);
        let asked = goals.assertions.iter().map(|one| one.0.text.clone());
        let checked: Vec<_> =
            properties.map(|property| property.name.as_str().into()).chain(asked).collect();
        let unchecked =
            self.assertions.keys().filter(|name| !checked.contains(name)).cloned().collect();
        Checklist { checked, unchecked }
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
        for name in self.checklist(system, goals).unchecked {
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
    let mut faults = vec!["error"];
    faults.extend(goals.deadlock.then_some("deadlock"));
    faults.extend(goals.progress.then_some("lack of progress"));
    faults.extend((!goals.assertions.is_empty()).then_some("violated assertion"));
    let is_fair = goals.is_fair && !goals.assertions.is_empty();
    let claim =
        Claim::Process { name: system.name.as_str().into(), faults, is_fair, minimal_size: None };
    Verdict::Holds(verdict::Extent::new(
        claim,
        goals.length.filter(|_| !is_whole).map(Bound::Length),
    ))
}

fn failed(
    system: &System,
    assertions: &Assertions,
    search: &mut Search<Worker>,
    (fault, parent): (Fault<Failure>, Option<u64>),
) -> Verdict {
    let Ok(states) = search.behaviour_to(parent) else { return Verdict::stopped() };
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
            course.violation(Breach::Safety, summary, Some(name)).into()
        }
        Failure::Deadlock => course.deadlock(),
        Failure::Error => course.error(),
        Failure::Stopped => Verdict::stopped(),
    }
}

fn coverage(system: &System, search: &Search<Worker>) -> Vec<Coverage> {
    let covered = |action: super::lts::Action| {
        let counts = search.tally.taken[action.0 as usize];
        let span = system.components[system.sharers(action)[0]].span;
        Coverage {
            name: system.actions.name(action).into(),
            span,
            occurs: Some(counts.0 > 0),
            counts: Some(counts),
            guards: Vec::new(),
        }
    };
    system.alphabet().map(covered).collect()
}
