//! An algorithm that is ready to be written out: it has no macro, every step starts at a label, every
//! name means one thing, and every `call` and `goto` has its target.

use super::calls::Calls;
use super::limits::{MAX_ROUTINES, MAX_VARIABLES, at_most};
use super::names::{self, Renaming};
use super::{Deviation, Dialect, Result, labels, macros};
use crate::syntax::pluscal::ast::{
    Algorithm, FairnessOption, Name, Routine, Sequel, Stmt, StmtKind, walk,
};
use foldhash::HashSet;
use std::sync::Arc;

pub struct Program {
    pub algorithm: Algorithm,
    pub renamings: Vec<Renaming>,
    /// False if each process is an endless loop of one step.
    pub has_pc: bool,
    /// False if some process is an endless loop.
    pub can_end: bool,
    /// For each procedure and then each process, the procedures that it calls, by their indices.
    pub callees: Vec<Vec<usize>>,
    /// The procedures whose tail calls restore their parameters.
    pub reentrant: HashSet<Arc<str>>,
    pub deviations: Vec<Deviation>,
}

impl Program {
    pub fn new(mut algorithm: Algorithm, dialect: Dialect) -> Result<Program> {
        let routines = algorithm.routines().map(|routine| routine.name.span);
        at_most(MAX_ROUTINES, "procedures and processes", routines)?;
        at_most(MAX_VARIABLES, "variables", algorithm.all_variables().map(|it| it.name.span))?;
        if let Some(FairnessOption::Processes(fairness)) = algorithm.options.fairness {
            for process in &mut algorithm.processes {
                process.fairness.get_or_insert(fairness);
            }
        }

        // The standard translator settles these before it expands macros.
        let mut callees = Calls::of(&algorithm).callees();
        let bodies = algorithm.routines().map(|routine| &routine.body);
        let bodies = bodies.chain(algorithm.macros.iter().map(|definition| &definition.body));
        let (mut needs_pc, mut jumps_to_end) = (!algorithm.procedures.is_empty(), false);
        for stmt in bodies.flat_map(|body| walk(body)) {
            needs_pc |= stmt.label.as_ref().is_some_and(|label| label.modifier.is_some());
            needs_pc |=
                matches!(stmt.kind, StmtKind::Goto(_) | StmtKind::Call(.., Sequel::Goto(_)));
            jumps_to_end |= matches!(&stmt.kind, StmtKind::Goto(to) if &*to.text == "Done");
        }

        let mut deviations = macros::expand(&mut algorithm, dialect)?;
        labels::place(&mut algorithm)?;
        let renamings = names::settle(&mut algorithm)?;

        let mut reentrant = HashSet::default();
        if dialect == Dialect::Own {
            let calls = Calls::of(&algorithm);
            reentrant = calls.reentrant(&mut deviations);
            for ((routine, written), all) in
                algorithm.routines().zip(&mut callees).zip(calls.callees())
            {
                let is_fair = routine.fairness.is_some() && algorithm.is_multiprocess();
                if let Some(&missed) =
                    all.iter().filter(|_| is_fair).find(|it| !written.contains(it))
                {
                    let missed = &algorithm.procedures[missed].name.text;
                    let fault = format!(
                        "this process is not fair in `{missed}`, which it calls through a macro"
                    );
                    deviations.push(Deviation { span: routine.name.span, fault });
                    *written = all;
                }
            }
        }

        let is_old = algorithm.options.version.is_some_and(|version| version < 1.5);
        let loops = || algorithm.processes.iter().map(endless_loop);
        let is_one_step = |body: &[Stmt]| walk(body).all(|stmt| stmt.label.is_none());
        Ok(Program {
            has_pc: needs_pc || is_old || !loops().all(|body| body.is_some_and(is_one_step)),
            can_end: jumps_to_end
                || is_old && !algorithm.is_multiprocess()
                || loops().all(|body| body.is_none()),
            renamings,
            callees,
            reentrant,
            deviations,
            algorithm,
        })
    }

    pub fn procedure(&self, name: &Name) -> &Routine {
        let mut procedures = self.algorithm.procedures.iter();
        procedures.find(|it| it.name.text == name.text).expect("calls have been checked")
    }
}

/// The body of the `while TRUE` that is all of a process.
fn endless_loop(process: &Routine) -> Option<&[Stmt]> {
    match &process.body[..] {
        [Stmt { kind: StmtKind::While(test), blocks, .. }] if test.is(&["TRUE"]) => {
            Some(&blocks[0])
        }
        _ => None,
    }
}
