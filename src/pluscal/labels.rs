//! The labelling rules. A step runs from one label to the next, and can assign a variable only once.
//!
//! Missing labels are added to a uniprocess algorithm that has none, or on request; otherwise they
//! are an error. They go exactly where the standard translator puts them, since that decides what
//! the states are.

use super::Result;
use crate::diagnostic::Diagnostic;
use crate::syntax::pluscal::ast::{Algorithm, Label, Name, Sequel, Stmt, StmtKind, walk};
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// How many more missing labels an error points to.
const MAX_RELATED: usize = 10;

const REPEATS: &str = "it assigns a variable that the step has assigned already";

pub fn place(algorithm: &mut Algorithm) -> Result<()> {
    let statements = algorithm.routines().flat_map(|routine| walk(&routine.body));
    let taken: HashSet<_> =
        statements.filter_map(|stmt| Some(stmt.label.as_ref()?.name.text.clone())).collect();
    let is_multiprocess = algorithm.is_multiprocess();
    let may_add = algorithm.options.label || taken.is_empty() && !is_multiprocess;

    let names = algorithm.all_variables().map(|variable| variable.name.text.clone());
    let variables: HashMap<_, _> = names.chain(["pc".into(), "stack".into()]).zip(0..).collect();
    let frames = algorithm.procedures.iter().flat_map(|procedure| procedure.locals());
    let mut labeller = Labeller {
        frames: frames.map(|local| variables[&local.name.text]).collect(),
        variables,
        taken,
        root: &algorithm.options.label_root,
        count: 0,
        routine: "".into(),
        missing: Vec::new(),
    };
    let mut groups = [&mut algorithm.procedures, &mut algorithm.processes];
    if is_multiprocess {
        groups.reverse();
    }
    for routine in groups.into_iter().flatten() {
        labeller.routine = routine.name.text.clone();
        let need = Some("it is the first statement of a body");
        labeller.block(&mut routine.body, need, false, &mut FixedBitSet::new())?;
    }

    labeller.missing.sort_by_key(|error| error.span);
    let mut missing = labeller.missing.into_iter().filter(|_| !may_add);
    let Some(mut error) = missing.next() else { return Ok(()) };
    let others = missing.filter_map(|other| Some((other.span?, other.message)));
    error.related.extend(others.take(MAX_RELATED));
    Err(error
        .with_help("write `name:` before it, or have labels added with `PlusCal options (label)`"))
}

/// Why the next statement must have a label, if it must.
type Need = Option<&'static str>;

struct Labeller<'a> {
    variables: HashMap<Arc<str>, usize>,
    /// The parameters and variables of all procedures.
    frames: FixedBitSet,
    taken: HashSet<Arc<str>>,
    root: &'a str,
    count: usize,
    routine: Arc<str>,
    missing: Vec<Diagnostic>,
}

impl Labeller<'_> {
    /// `assigned` holds the variables that the step has assigned. Returns whether a step may end
    /// inside the block.
    fn block(
        &mut self,
        block: &mut [Stmt],
        mut need: Need,
        in_with: bool,
        assigned: &mut FixedBitSet,
    ) -> Result<bool> {
        let on_entry = assigned.clone();
        for stmt in &mut *block {
            if let Some(label) = stmt.label.as_ref().filter(|_| in_with) {
                return Err(Diagnostic::error(label.name.span, "a `with` cannot hold a label"));
            }
            let written = self.written(stmt);
            let is_loop = matches!(stmt.kind, StmtKind::While(_));
            let repeats = !written.is_disjoint(assigned);
            let need_here =
                (need.or(is_loop.then_some("it is a `while`"))).or(repeats.then_some(REPEATS));
            if let Some(reason) = need_here {
                self.label(stmt, reason, in_with)?;
            }
            if stmt.label.is_some() {
                assigned.clear();
            }
            assigned.union_with(&written);
            need = self.inside(stmt, in_with, &on_entry, assigned)?;
        }
        Ok(need.is_some() || block.iter().any(|stmt| stmt.label.is_some()))
    }

    /// Goes through the blocks of a statement. `on_entry` is what was assigned before its own block.
    fn inside(
        &mut self,
        stmt: &mut Stmt,
        in_with: bool,
        on_entry: &FixedBitSet,
        assigned: &mut FixedBitSet,
    ) -> Result<Need> {
        let mut may_end = false;
        match stmt.kind {
            StmtKind::Call(..) => return Ok(Some("it follows a `call`")),
            StmtKind::Return => return Ok(Some("it follows a `return`")),
            StmtKind::Goto(_) => return Ok(Some("it follows a `goto`")),
            StmtKind::While(_) => {
                self.block(&mut stmt.blocks[0], None, false, &mut FixedBitSet::new())?;
            }
            // This overlooks what was assigned earlier in the same block. Writing the action finds it.
            StmtKind::With(_) => {
                *assigned = if in_with { on_entry.clone() } else { FixedBitSet::new() };
                may_end = self.block(&mut stmt.blocks[0], None, true, assigned)?;
                if !in_with && !assigned.is_disjoint(on_entry) {
                    self.label(stmt, REPEATS, false)?;
                    assigned.clear();
                }
            }
            StmtKind::If(_) | StmtKind::Either => {
                let before = std::mem::take(assigned);
                for branch in &mut stmt.blocks {
                    let mut after = before.clone();
                    may_end |= self.block(branch, None, in_with, &mut after)?;
                    assigned.union_with(&after);
                }
            }
            _ => {}
        }
        Ok(may_end
            .then_some("it follows a statement that holds a label, `call`, `return` or `goto`"))
    }

    /// The variables that a statement itself assigns.
    fn written(&self, stmt: &Stmt) -> FixedBitSet {
        let stack = self.variables["stack"];
        match &stmt.kind {
            StmtKind::Assign(parts) => parts
                .iter()
                .filter_map(|it| self.variables.get(&it.variable.text).copied())
                .collect(),
            StmtKind::Call(to, _, Sequel::Next | Sequel::Goto(_)) if to.text != self.routine => {
                FixedBitSet::from_iter([stack])
            }
            StmtKind::Call(..) | StmtKind::Return => self.frames.ones().chain([stack]).collect(),
            _ => FixedBitSet::new(),
        }
    }

    fn label(&mut self, stmt: &mut Stmt, reason: &str, in_with: bool) -> Result<()> {
        if stmt.label.is_some() {
            return Ok(());
        }
        let mut error = stmt.error(format!("this statement needs a label, because {reason}"));
        if in_with {
            error.message += ", but a `with` cannot hold a label";
            return Err(error);
        }
        self.missing.push(error);
        let text = loop {
            self.count += 1;
            let text: Arc<str> = format!("{}{}", self.root, self.count).into();
            if !self.taken.contains(&text) {
                break text;
            }
        };
        let span = stmt.expanded_at.unwrap_or(stmt.place).span;
        stmt.label = Some(Label { name: Name { text, span }, modifier: None });
        Ok(())
    }
}
