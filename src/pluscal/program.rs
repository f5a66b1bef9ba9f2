//! An algorithm that is ready to be written out: it has no macro, every step starts at a label, every
//! name means one thing, and every `call` and `goto` has its target.

use super::limits::{MAX_ROUTINES, MAX_VARIABLES, at_most};
use super::names::{self, Renaming};
use super::{Result, labels, macros};
use crate::syntax::pluscal::ast::{
    Algorithm, FairnessOption, Name, Routine, Sequel, Stmt, StmtKind, walk,
};
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use itertools::Itertools;

pub struct Program {
    pub algorithm: Algorithm,
    pub renamings: Vec<Renaming>,
    /// False if each process is an endless loop of one step.
    pub has_pc: bool,
    /// False if some process is an endless loop.
    pub can_end: bool,
    /// For each procedure and then each process, the procedures that it calls, by their indices.
    pub callees: Vec<Vec<usize>>,
}

impl Program {
    pub fn new(mut algorithm: Algorithm) -> Result<Program> {
        let routines = algorithm.routines().map(|routine| routine.name.span);
        at_most(MAX_ROUTINES, "procedures and processes", routines)?;
        at_most(MAX_VARIABLES, "variables", algorithm.all_variables().map(|it| it.name.span))?;
        if let Some(FairnessOption::Processes(fairness)) = algorithm.options.fairness {
            for process in &mut algorithm.processes {
                process.fairness.get_or_insert(fairness);
            }
        }

        // The standard translator settles these before it expands macros.
        let callees = callees(&algorithm);
        let bodies = algorithm.routines().map(|routine| &routine.body);
        let bodies = bodies.chain(algorithm.macros.iter().map(|definition| &definition.body));
        let (mut needs_pc, mut jumps_to_end) = (!algorithm.procedures.is_empty(), false);
        for stmt in bodies.flat_map(|body| walk(body)) {
            needs_pc |= stmt.label.as_ref().is_some_and(|label| label.modifier.is_some());
            needs_pc |=
                matches!(stmt.kind, StmtKind::Goto(_) | StmtKind::Call(.., Sequel::Goto(_)));
            jumps_to_end |= matches!(&stmt.kind, StmtKind::Goto(to) if &*to.text == "Done");
        }

        macros::expand(&mut algorithm)?;
        labels::place(&mut algorithm)?;
        let renamings = names::settle(&mut algorithm)?;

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

/// With processes, whose fairness extends to them, this includes indirect calls.
fn callees(algorithm: &Algorithm) -> Vec<Vec<usize>> {
    let indices: HashMap<&str, usize> =
        algorithm.procedures.iter().map(|procedure| &*procedure.name.text).zip(0..).collect();
    let direct = |routine: &Routine| {
        let called = walk(&routine.body).filter_map(|stmt| match &stmt.kind {
            StmtKind::Call(name, ..) => indices.get(&*name.text).copied(),
            _ => None,
        });
        called.unique().collect::<Vec<_>>()
    };
    if !algorithm.is_multiprocess() {
        return algorithm.routines().map(direct).collect();
    }
    let mut reach: Vec<FixedBitSet> =
        algorithm.procedures.iter().map(|it| direct(it).into_iter().collect()).collect();
    for through in 0..reach.len() {
        let onward = reach[through].clone();
        reach.iter_mut().filter(|it| it.contains(through)).for_each(|it| it.union_with(&onward));
    }
    let of_processes = algorithm.processes.iter().map(direct).map(|direct| {
        let indirect = direct.iter().flat_map(|&callee| reach[callee].ones());
        direct.iter().copied().chain(indirect).unique().collect()
    });
    reach.iter().map(|reached| reached.ones().collect()).chain(of_processes).collect()
}
