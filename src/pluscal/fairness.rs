//! Writes `Spec`, with the fairness that the algorithm and its options ask for.

use super::Result;
use super::program::Program;
use super::writer::Writer;
use crate::syntax::pluscal::ast::{Expr, Fairness, FairnessOption, Modifier, Name, Routine};

pub fn write_spec(program: &Program, out: &mut Writer) -> Result<()> {
    let algorithm = &program.algorithm;
    let (option, is_multiprocess) = (algorithm.options.fairness, algorithm.is_multiprocess());
    let is_off = option == Some(FairnessOption::None) && (is_multiprocess || !algorithm.is_fair);
    let covers_next = algorithm.is_fair
        || option == Some(FairnessOption::Next)
        || option.is_some() && !is_multiprocess;

    let (whole, column) = (out.origin, out.put("Spec == ").column);
    out.bullet(column, r"/\").put(r"Init /\ [][Next]_vars");
    if covers_next && !is_off {
        out.bullet(column, r"/\").put("WF_vars(Next)");
    }
    let procedures: Vec<_> = algorithm.procedures.iter().map(Code::of).collect();
    let callees = &program.callees[procedures.len()..];
    for (process, callees) in algorithm.processes.iter().zip(callees).filter(|_| !is_off) {
        let (Some(fairness), Some(identity)) = (process.fairness, &process.identity) else {
            continue;
        };
        out.origin = process.name.span;
        let (own, single) = (Expr::supplied("self", out.origin), process.single_identity());
        let mut column = column;
        if single.is_none() {
            out.bullet(column, r"/\").put(r"\A self \in ").expr(&identity.expr).put(" : ");
            column = out.column;
        }
        let identity = single.unwrap_or(&own);
        Code::of(process).write(out, column, fairness, identity, single.is_none());
        for &callee in callees {
            procedures[callee].write(out, column, fairness, identity, true);
            out.check()?;
        }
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

    /// The conjuncts for one `process`. Its actions take it as an argument if they are `generic`.
    fn write(
        &self,
        out: &mut Writer,
        column: usize,
        fairness: Fairness,
        process: &Expr,
        generic: bool,
    ) {
        let action = |out: &mut Writer, name: &Name| {
            out.name(name);
            if generic {
                out.put("(").expr(process).put(")");
            }
            out.put(")");
        };
        let is_weak = fairness == Fairness::Weak;
        out.bullet(column, r"/\").put(if is_weak { "WF_vars(" } else { "SF_vars(" });
        if !self.exempt.is_empty() {
            let labels = self.exempt.iter().map(|label| format!("\"{}\"", label.text));
            let test = match &labels.collect::<Vec<_>>()[..] {
                [label] => format!("# {label}"),
                labels => format!(r"\notin {{{}}}", labels.join(", ")),
            };
            out.put("(pc[").expr(process).put("] ").put(&test).put(r") /\ ");
        }
        action(out, self.name);
        for label in self.strong.iter().filter(|_| is_weak) {
            action(out.bullet(column, r"/\").put("SF_vars("), label);
        }
    }
}
