//! Writes `Spec`, with the fairness that the algorithm and its options ask for.

use super::Result;
use super::program::Program;
use super::writer::Writer;
use crate::syntax::pluscal::ast::{Expr, Fairness, FairnessOption, Modifier, Name, Routine};
use itertools::Itertools;

pub fn write_spec(program: &Program, out: &mut Writer) -> Result<()> {
    let algorithm = &program.algorithm;
    let (option, is_multiprocess) = (algorithm.options.fairness, algorithm.is_multiprocess());
    let is_on = option != Some(FairnessOption::None) || algorithm.is_fair && !is_multiprocess;
    let covers_next = is_on
        && (algorithm.is_fair
            || option == Some(FairnessOption::Next)
            || option.is_some() && !is_multiprocess);
    let processes = algorithm.processes.iter().zip(&program.callees[algorithm.procedures.len()..]);
    let fair = processes.filter(|_| is_on).filter_map(|(process, callees)| {
        Some((process, process.fairness?, &process.identity.as_ref()?.expr, callees))
    });
    let fair = fair.collect_vec();

    let (whole, column) = (out.origin, out.put("Spec == ").column);
    out.item(column, r"/\", 1 + usize::from(covers_next) + fair.len())
        .put(r"Init /\ [][Next]_vars");
    if covers_next {
        out.bullet(column, r"/\").put("WF_vars(Next)");
    }
    let procedures = algorithm.procedures.iter().map(Code::of).collect_vec();
    for (process, fairness, identity, callees) in fair {
        out.origin = process.name.span;
        let (own, code) = (Expr::supplied("self", out.origin), Code::of(process));
        let is_set = process.single_identity().is_none();
        out.bullet(column, r"/\");
        if is_set {
            out.put(r"\A self \in ").expr(identity).put(" : ");
        }
        let conditions = Conditions {
            column: out.column,
            count: 1 + code.strong.len() + callees.len(),
            fairness,
            process: if is_set { &own } else { identity },
        };
        conditions.write(out, &code, is_set)?;
        callees.iter().try_for_each(|&callee| conditions.write(out, &procedures[callee], true))?;
    }
    out.origin = whole;
    out.paragraph().check()
}

/// A process or a procedure, with its labels that have modifiers.
struct Code<'a> {
    name: &'a Name,
    exempt: Vec<&'a Name>,
    strong: Vec<&'a Name>,
}

impl<'a> Code<'a> {
    fn of(routine: &'a Routine) -> Self {
        let [exempt, strong] = [Modifier::Minus, Modifier::Plus].map(|it| routine.labels_with(it));
        Code { name: &routine.name, exempt, strong }
    }
}

/// The list of them for one process.
struct Conditions<'a> {
    column: usize,
    count: usize,
    fairness: Fairness,
    process: &'a Expr,
}

impl Conditions<'_> {
    /// The actions of `code` take the process as an argument if they are `generic`.
    fn write(&self, out: &mut Writer, code: &Code, generic: bool) -> Result<()> {
        let action = |out: &mut Writer, name: &Name| {
            out.name(name);
            if generic {
                out.put("(").expr(self.process).put(")");
            }
            out.put(")").check()
        };
        let is_weak = self.fairness == Fairness::Weak;
        out.item(self.column, r"/\", self.count).put(if is_weak { "WF_vars(" } else { "SF_vars(" });
        if !code.exempt.is_empty() {
            let labels = code.exempt.iter().map(|label| format!("\"{}\"", label.text)).join(", ");
            let test = match code.exempt.len() {
                1 => format!("# {labels}"),
                _ => format!(r"\notin {{{labels}}}"),
            };
            out.put("(pc[").expr(self.process).put("] ").put(&test).put(r") /\ ");
        }
        action(out, code.name)?;
        let mut strong = code.strong.iter().filter(|_| is_weak);
        strong.try_for_each(|label| action(out.bullet(self.column, r"/\").put("SF_vars("), label))
    }
}
