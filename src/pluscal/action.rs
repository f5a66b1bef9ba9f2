//! Writes a step as an action. A variable that the step has assigned is primed from there on, and
//! each path says of all the others that they are unchanged.

use super::Result;
use super::limits::Size;
use super::program::Program;
use super::steps::{Step, in_order};
use super::writer::Writer;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::pluscal::ast::{Assignment, Expr, Place, Relation, Role, Stmt, StmtKind, walk};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use std::sync::Arc;

/// All the variables of a translation, in the order of `vars`.
pub struct Variables(IndexMap<Arc<str>, Variable, foldhash::fast::RandomState>);

struct Variable {
    span: Span,
    sharing: Sharing,
}

#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    Single,
    /// A function of the process.
    PerProcess,
    /// `pc` and `stack`, which are that too, but which the algorithm reads as a whole.
    Control,
}

impl Variables {
    pub fn of(program: &Program) -> Variables {
        let algorithm = &program.algorithm;
        let mut variables = IndexMap::default();
        let mut add = |name: &str, span, sharing| {
            let sharing = if algorithm.is_multiprocess() { sharing } else { Sharing::Single };
            variables.insert(name.into(), Variable { span, sharing });
        };
        if program.has_pc {
            add("pc", algorithm.name.span, Sharing::Control);
        }
        algorithm.variables.iter().for_each(|it| add(&it.name.text, it.name.span, Sharing::Single));
        if let Some(procedure) = algorithm.procedures.first() {
            add("stack", procedure.name.span, Sharing::Control);
        }
        for routine in algorithm.routines() {
            let is_single = routine.single_identity().is_some();
            let sharing = if is_single { Sharing::Single } else { Sharing::PerProcess };
            routine.locals().for_each(|local| add(&local.name.text, local.name.span, sharing));
        }
        Variables(variables)
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = (&str, Span)> {
        self.0.iter().map(|(name, variable)| (&**name, variable.span))
    }

    /// An expression as a `process` reads it, after the assignments to `changed`.
    pub fn read(&self, expr: &Expr, process: &Expr, changed: &FixedBitSet) -> Result<Expr> {
        let mut size = Size::default();
        expr.rewrite(|token, out| {
            out.token(token);
            let is_name = matches!(token.role, Role::Name | Role::Supplied);
            if let Some((index, _, variable)) = self.0.get_full(&token.text).filter(|_| is_name) {
                if changed.contains(index) {
                    out.symbol("'", Role::Other, token.span);
                }
                if variable.sharing == Sharing::PerProcess
                    || variable.sharing == Sharing::Control && token.role == Role::Supplied
                {
                    size.add(Size::of(process), token.span)?;
                    out.enclosed(["[", "]"], process, token.span);
                }
            }
            Ok(())
        })
    }
}

pub struct Action<'a> {
    pub out: &'a mut Writer,
    pub variables: &'a Variables,
    /// `self`, or the identity of a single process.
    pub process: &'a Expr,
    pub line_of: &'a dyn Fn(Span) -> usize,
}

impl Action<'_> {
    /// The body of the definition.
    pub fn write(&mut self, Step { label, body }: &Step, has_pc: bool) -> Result<()> {
        let (column, mut changed) = (self.out.column, FixedBitSet::new());
        self.out.origin = label.span;
        if has_pc {
            let guard = Expr::supplied(&format!("pc = \"{}\"", label.text), label.span);
            self.out.put(r"/\ ").expr(&self.variables.read(&guard, self.process, &changed)?);
        }
        self.conjuncts(body, column, &mut changed, &(0..self.variables.0.len()).collect())
    }

    /// A list with its bullets in `column`, which settles at least the variables of `frame`.
    fn conjuncts(
        &mut self,
        block: &[Stmt],
        column: usize,
        changed: &mut FixedBitSet,
        frame: &FixedBitSet,
    ) -> Result<()> {
        let origin = self.out.origin;
        for stmt in block {
            self.out.origin = stmt.place.span;
            self.statement(stmt, column, changed)?;
            self.out.check()?;
        }
        self.out.origin = origin;
        let name =
            |index| (&**self.variables.0.get_index(index).expect("it is a variable").0, origin);
        match frame.difference(changed).map(name).collect_vec()[..] {
            [] if self.out.column > column => &mut *self.out,
            [] => self.out.bullet(column, r"/\").put("TRUE"),
            [(name, _)] => self.out.bullet(column, r"/\").put("UNCHANGED ").put(name),
            ref names => {
                let out = self.out.bullet(column, r"/\");
                out.put("UNCHANGED << ").list(names.iter().copied()).put(" >>")
            }
        }
        .check()
    }

    fn statement(&mut self, stmt: &Stmt, column: usize, changed: &mut FixedBitSet) -> Result<()> {
        let (variables, process) = (self.variables, self.process);
        let read = |expr: &Expr| variables.read(expr, process, changed);
        let inner = column + r"/\ ".len();
        if let StmtKind::Assign(parts) = &stmt.kind {
            return self.assign(stmt, parts, column, changed);
        }
        let out = self.out.bullet(column, r"/\");
        match &stmt.kind {
            StmtKind::If(test) => {
                out.put("IF ").expr(&read(test)?);
                let lead = |out: &mut Writer, index: usize| {
                    out.line(inner + "IF ".len()).put(["THEN ", "ELSE "][index]).column
                };
                return self.branches(stmt, changed, lead);
            }
            StmtKind::Either => {
                return self.branches(stmt, changed, |out, _| out.bullet(inner, r"\/").column);
            }
            StmtKind::With(binding) => {
                let [lead, link, end] = match binding.value.relation {
                    Relation::Member => [r"\E ", r" \in ", ":"],
                    _ => ["LET ", " == ", " IN"],
                };
                out.put(lead).name(&binding.name).put(link).expr(&read(&binding.value.expr)?);
                out.put(end).line(inner + 2);
                return self.conjuncts(&stmt.blocks[0], inner + 2, changed, &FixedBitSet::new());
            }
            StmtKind::Await(test) => out.expr(&read(test)?),
            StmtKind::Print(value) => out.put("PrintT(").expr(&read(value)?).put(")"),
            StmtKind::Assert(test) => {
                let at = |Place { span, column }| {
                    format!("line {}, column {column}", (self.line_of)(span))
                };
                let call = stmt.expanded_at.map(|call| format!(" of macro called at {}", at(call)));
                let message = format!(
                    "\"Failure of assertion at {}{}.\")",
                    at(stmt.place),
                    call.unwrap_or_default()
                );
                out.put("Assert(").expr(&read(test)?).put(",");
                let fits = out.fits(1 + message.len());
                if fits { out.put(" ") } else { out.line(inner + "Assert(".len()) }.put(&message)
            }
            StmtKind::Skip => out.put("TRUE"),
            _ => unreachable!("macros are expanded, and control is lowered"),
        };
        Ok(())
    }

    /// `lead` starts each branch, and returns the column that it has reached.
    fn branches(
        &mut self,
        stmt: &Stmt,
        changed: &mut FixedBitSet,
        lead: impl Fn(&mut Writer, usize) -> usize,
    ) -> Result<()> {
        let assignments =
            stmt.blocks.iter().flat_map(|block| walk(block)).flat_map(|stmt| match &stmt.kind {
                StmtKind::Assign(parts) => &parts[..],
                _ => &[],
            });
        let frame =
            assignments.filter_map(|it| self.variables.0.get_index_of(&it.variable.text)).collect();
        for (index, block) in stmt.blocks.iter().enumerate() {
            self.out.origin = block.first().unwrap_or(stmt).place.span;
            let column = lead(self.out, index);
            self.conjuncts(block, column, &mut changed.clone(), &frame)?;
        }
        changed.union_with(&frame);
        Ok(())
    }

    /// One conjunct for each variable.
    fn assign(
        &mut self,
        stmt: &Stmt,
        parts: &[Assignment],
        column: usize,
        changed: &mut FixedBitSet,
    ) -> Result<()> {
        let (variables, process, before) = (self.variables, self.process, changed.clone());
        for parts in in_order(parts).chunk_by(|one, other| one.variable.text == other.variable.text)
        {
            let name = &parts[0].variable;
            let Some((index, _, variable)) = variables.0.get_full(&name.text) else {
                let message =
                    format!("`{}` is assigned, but is not a variable of the algorithm", name.text);
                let error = Diagnostic::error(name.span, message);
                return Err(error.suggesting(&name.text, variables.names().map(|(name, _)| name)));
            };
            let is_whole = parts.iter().any(|part| part.path.is_empty());
            if before.contains(index) || is_whole && parts.len() > 1 {
                let error = stmt.error(format!("`{}` is assigned twice in one step", name.text));
                return Err(error.with_help("put a label between the two, outside any `with`"));
            }
            changed.grow_and_insert(index);
            let out = self.out.bullet(column, r"/\").name(name).put("' = ");
            if is_whole && variable.sharing == Sharing::Single {
                out.operand(&variables.read(&parts[0].value, process, &before)?);
                continue;
            }
            let margin = out.put("[").name(name).put(" EXCEPT ").column;
            for Assignment { path, value, .. } in parts {
                if out.column > margin {
                    out.put(",").line(margin);
                }
                out.put("!");
                if variable.sharing != Sharing::Single {
                    out.put("[").expr(process).put("]");
                }
                out.expr(&variables.read(path, process, &before)?).put(" = ");
                out.expr(&variables.read(value, process, &before)?).check()?;
            }
            out.put("]");
        }
        Ok(())
    }
}
