//! What must be reachable. Each goal gets a search for a violation of "it is never reached".

use super::Search;
use super::check::once;
use crate::control::{Control, Progress};
use crate::diagnostic::Diagnostic;
use crate::model::{self, Model, Property};
use crate::verdict::{Breach, Claim, Extent, Finding, Role, Verdict, Violation, Witness};

/// For a model of which all else holds. The verdict becomes that of the first goal that is not reached.
pub fn add_goals(finding: &mut Finding, model: &Model, search: &Search, control: &Control) {
    let search = Search { folder: search.folder, coverage: None, dump: None, ..search.quiet() };
    let mut misses = Vec::new();
    for goal in &model.reach {
        *control.progress() = Progress::default();
        let mut seeking = model.seeking(Some(goal));
        // The user's word for the symmetry does not extend to a goal that names one member.
        if model::asymmetry(&seeking, &search.context(&seeking, control)).is_some() {
            seeking = seeking.without_symmetry();
        }
        let found = once(&seeking, &search, control);
        if matches!(finding.verdict, Verdict::Holds(Extent { claim: Claim::Reach, .. })) {
            finding.figures = found.figures;
        }
        match found.verdict {
            Verdict::Violated(violation) if violation.breach == Breach::Safety => {
                let (name, shortest) = (goal.name.clone(), violation.shortest);
                finding.witnesses.push(Witness { name, trace: violation.trace, shortest });
            }
            Verdict::Holds(extent) => misses.push(unreachable(model, goal, extent)),
            verdict => {
                let message = format!("it is open whether `{}` can be reached", goal.name);
                finding.warnings.push(Diagnostic::warning(model.program.span(goal.expr), message));
                misses.push(verdict);
            }
        }
    }
    let mut misses = misses.into_iter();
    misses.next().into_iter().for_each(|first| finding.verdict = first);
    finding.others.extend(misses);
}

pub fn unreachable(model: &Model, goal: &Property, extent: Extent) -> Verdict {
    let error = Diagnostic::error(model.program.span(goal.expr), "this is never true");
    Violation {
        name: Some(goal.name.clone()),
        role: Some(Role::Goal(extent.into())),
        diagnostics: vec![error],
        ..Violation::new(Breach::Unreachable, "")
    }
    .into()
}
