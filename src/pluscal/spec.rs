//! Writes the declarations and definitions of a translation, from `VARIABLES` to `Termination`.

use super::action::{Action, Variables};
use super::program::Program;
use super::steps::{Lowering, after_head};
use super::writer::Writer;
use super::{Result, fairness};
use crate::diagnostic::Diagnostic;
use crate::source::{Origin, Span};
use crate::syntax::pluscal::ast::{
    Algorithm, Binding, Builder, DEFAULT_VALUE, Expr, Name, Relation, Role, Routine, Value,
};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

/// `whole` is the place in `text` for what belongs to no part of the algorithm.
pub fn write(program: &Program, text: &str, whole: Span) -> Result<(String, Vec<Origin>)> {
    let algorithm = &program.algorithm;
    let breaks = text.match_indices('\n').map(|(at, _)| at as u32).collect_vec();
    let mut spec = Spec {
        out: Writer::new(whole, algorithm.options.line_width),
        variables: Variables::of(program),
        line_of: &|span| 1 + breaks.partition_point(|&at| at < span.start),
        program,
        algorithm,
    };
    spec.declarations()?;
    spec.init()?;
    let mut labels = Vec::new();
    for routine in algorithm.routines() {
        labels = spec.actions(routine)?;
    }
    spec.out.origin = whole;
    spec.next(&labels);
    fairness::write_spec(program, &mut spec.out)?;
    if program.can_end {
        let is_done = spec.is_done();
        spec.out.put("Termination == <>(").put(is_done).put(")").paragraph();
    }
    spec.out.finish()
}

struct Spec<'a> {
    out: Writer,
    variables: Variables,
    line_of: &'a dyn Fn(Span) -> usize,
    program: &'a Program,
    algorithm: &'a Algorithm,
}

impl Value {
    fn symbol(&self) -> &'static str {
        if self.relation == Relation::Member { r" \in " } else { " = " }
    }
}

impl<'a> Spec<'a> {
    fn declarations(&mut self) -> Result<()> {
        let (algorithm, out) = (self.algorithm, &mut self.out);
        for renaming in &self.program.renamings {
            let of = if renaming.owner.is_empty() { "" } else { " of " };
            let line = (self.line_of)(renaming.old.span);
            out.put(r"\* ").name(&renaming.old).put(of).put(&renaming.owner);
            out.put(&format!(", in line {line}, is called {} here.", renaming.new)).line(0);
        }
        if algorithm.has_default_value() {
            out.put("CONSTANT ").put(DEFAULT_VALUE).line(0);
        }
        let names = self.variables.names().collect_vec();
        if names.is_empty() {
            return Err(Diagnostic::error(out.origin, "this algorithm has no variables"));
        }
        // The definitions see the global variables, `pc` and `stack`.
        let locals = algorithm.routines().flat_map(Routine::locals).count();
        let later = if algorithm.definitions.is_empty() { 0 } else { locals };
        let (globals, locals) = names.split_at(names.len() - later);
        let declare = |out: &mut Writer, names: &[(&str, Span)]| {
            if !names.is_empty() {
                let keyword = if names.len() == 1 { "VARIABLE " } else { "VARIABLES " };
                out.put(keyword).list(names.iter().copied()).paragraph();
            }
        };
        declare(out, globals);
        if !algorithm.definitions.is_empty() {
            out.put("(* define statement *)").line(0).expr(&algorithm.definitions).paragraph();
        }
        declare(out, locals);
        out.put("vars == << ").list(names).put(" >>").paragraph();
        let identities = algorithm.processes.iter().filter_map(|it| it.identity.as_ref());
        for (index, identity) in identities.enumerate() {
            let [open, close] =
                if identity.relation == Relation::Member { ["(", ")"] } else { ["{", "}"] };
            match index {
                0 => out.put("ProcSet == "),
                _ => out.line("ProcSet".len() - 1).put(r"\cup "),
            };
            out.put(open).expr(&identity.expr).put(close);
        }
        if algorithm.is_multiprocess() {
            out.paragraph();
        }
        Ok(())
    }

    fn init(&mut self) -> Result<()> {
        let (algorithm, whole) = (self.algorithm, self.out.origin);
        let column = self.out.put("Init == ").column;
        for variable in &algorithm.variables {
            self.initialise(variable, None, column)?;
        }
        let all = Expr::supplied("ProcSet", whole);
        for routine in algorithm.routines() {
            let owners = match &routine.identity {
                Some(identity) => (identity.relation == Relation::Member).then_some(&identity.expr),
                None => algorithm.is_multiprocess().then_some(&all),
            };
            routine.locals().try_for_each(|local| self.initialise(local, owners, column))?;
        }
        let out = &mut self.out;
        out.origin = whole;
        let (open, close) =
            if algorithm.is_multiprocess() { (r"[self \in ProcSet |-> ", "]") } else { ("", "") };
        if !algorithm.procedures.is_empty() {
            out.bullet(column, r"/\").put("stack = ").put(open).put("<< >>").put(close);
        }
        if self.program.has_pc {
            let margin = out.bullet(column, r"/\").put("pc = ").put(open).column;
            for (index, process) in algorithm.processes.iter().enumerate() {
                if let Some(identity) =
                    process.identity.as_ref().filter(|_| algorithm.processes.len() > 1)
                {
                    out.origin = process.name.span;
                    match index {
                        0 => out.put("CASE "),
                        _ => out.line(margin + 2).put("[] "),
                    };
                    out.put("self").put(identity.symbol()).operand(&identity.expr).put(" -> ");
                }
                out.put(&format!("\"{}\"", after_head(&process.body, "Done")));
            }
            out.put(close);
        }
        out.paragraph().check()
    }

    /// A variable with a value for each of the `owners`, if there are any.
    fn initialise(
        &mut self,
        variable: &Binding,
        owners: Option<&Expr>,
        column: usize,
    ) -> Result<()> {
        let Binding { name, value } = variable;
        let (span, out) = (name.span, &mut self.out);
        out.origin = span;
        out.bullet(column, r"/\").name(name).put(value.symbol());
        let read = |process: Expr| self.variables.read(&value.expr, &process, &FixedBitSet::new());
        match owners {
            None => out.operand(&value.expr),
            // The set cannot depend on the process, so any of them will do.
            Some(owners) if value.relation == Relation::Member => {
                let mut any = Builder::default();
                any.tokens(Expr::supplied(r"CHOOSE self \in", span).tokens());
                any.symbol(" ", Role::Other, span);
                any.tokens(owners.tokens());
                any.symbol(" : TRUE", Role::Other, span);
                out.put("[").expr(owners).put(" -> ").expr(&read(any.finish())?).put("]")
            }
            Some(owners) => {
                let value = read(Expr::supplied("self", span))?;
                out.put(r"[self \in ").expr(owners).put(" |-> ").expr(&value).put("]")
            }
        }
        .check()
    }

    /// Writes one for each step, and their disjunction. Returns the labels.
    fn actions(&mut self, routine: &'a Routine) -> Result<Vec<&'a Name>> {
        let (program, out) = (self.program, &mut self.out);
        let own = Expr::supplied("self", routine.name.span);
        let process = routine.single_identity().unwrap_or(&own);
        let is_generic = self.algorithm.is_multiprocess() && routine.single_identity().is_none();
        let params = if is_generic { "(self)" } else { "" };
        let steps = Lowering { program, routine }.steps();
        for step in &steps {
            out.origin = step.label.span;
            match () {
                _ if program.has_pc => out.name(step.label),
                _ if routine.is_main() => out.put("Next"),
                _ => out.name(&routine.name),
            };
            out.put(params).put(" == ");
            let (variables, line_of) = (&self.variables, self.line_of);
            Action { out, variables, process, line_of }.write(step, program.has_pc)?;
            out.paragraph();
        }
        if program.has_pc && !routine.is_main() {
            out.origin = routine.name.span;
            let column = out.name(&routine.name).put(params).put(" == ").column;
            for step in &steps {
                out.item(column, r"\/", steps.len()).name(step.label).put(params);
            }
            out.paragraph();
        }
        Ok(steps.iter().map(|step| step.label).collect())
    }

    /// `labels` are those of the last process.
    fn next(&mut self, labels: &[&Name]) {
        let (algorithm, is_done) = (self.algorithm, self.is_done());
        let (whole, out) = (self.out.origin, &mut self.out);
        let stutters = self.program.can_end && !algorithm.options.no_done_disjunct;
        if stutters {
            out.put("(* Stuttering at the end is not a deadlock. *)").line(0);
            let column = out.put("Terminating == ").column;
            out.bullet(column, r"/\").put(is_done).bullet(column, r"/\").put("UNCHANGED vars");
            out.paragraph();
        }
        if !self.program.has_pc && !algorithm.is_multiprocess() {
            return;
        }
        let column = out.put("Next == ").column;
        let procedures = algorithm.procedures.iter().map(|procedure| &procedure.name);
        if algorithm.is_multiprocess() {
            let (single, sets): (Vec<_>, Vec<_>) =
                algorithm.processes.iter().partition(|it| it.single_identity().is_some());
            for process in single {
                out.bullet(column, r"\/").name(&process.name);
            }
            if !algorithm.procedures.is_empty() {
                let inner = out.bullet(column, r"\/").put(r"\E self \in ProcSet: ").column;
                for name in procedures {
                    out.item(inner, r"\/", algorithm.procedures.len()).name(name).put("(self)");
                }
            }
            for Routine { name, identity, .. } in sets {
                let set = &identity.as_ref().expect("a process has one").expr;
                out.origin = name.span;
                out.bullet(column, r"\/")
                    .put(r"\E self \in ")
                    .expr(set)
                    .put(": ")
                    .name(name)
                    .put("(self)");
            }
        } else {
            for name in procedures.chain(labels.iter().copied()) {
                out.bullet(column, r"\/").name(name);
            }
        }
        out.origin = whole;
        if stutters {
            out.bullet(column, r"\/").put("Terminating");
        }
        out.paragraph();
    }

    fn is_done(&self) -> &'static str {
        match self.algorithm.is_multiprocess() {
            true => r#"\A self \in ProcSet: pc[self] = "Done""#,
            false => r#"pc = "Done""#,
        }
    }
}
