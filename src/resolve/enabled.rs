//! `ENABLED` inside an instance.
//!
//! `ENABLED A` binds the primed variables of its own module before any substitution. Substituting
//! first, as resolution does, means the same only where variables are renamed one to one. For any
//! other variable, `A` is copied with a *phantom* to stand for it in the state that `ENABLED` builds.

use super::Resolver;
use super::scope::Symbol;
use crate::ir::{Def, DefId, ExprId, Kind, Level, Op, Program, VarId, Variable};
use crate::source::Span;
use crate::syntax::tla::ast;
use foldhash::HashMap;
use std::sync::Arc;

/// An `ENABLED`, and what stands for the variables that its instances do not just rename.
pub struct Enabling {
    site: ExprId,
    mapped: Vec<DefId>,
}

impl<'a> Resolver<'a> {
    /// Notes the mapped variables of an instance. Those that share a substitute get one each.
    pub(super) fn map_variables(
        &mut self,
        variables: &[&ast::Name],
        symbols: &mut HashMap<Arc<str>, Symbol<'a>>,
    ) {
        let identity = |symbol: &Symbol| match symbol {
            Symbol::Variable(variable) => Some(Kind::Variable(*variable)),
            Symbol::Def { def, .. } => Some(Kind::Call(*def, [].into())),
            Symbol::Local { .. } | Symbol::Instance(_) => None,
        };
        let all: Vec<_> = variables.iter().map(|name| identity(&symbols[&name.text])).collect();
        for (name, own) in variables.iter().zip(&all) {
            let is_shared = all.iter().filter(|other| *other == own).count() > 1;
            let is_closed =
                !matches!(own, Some(Kind::Call(def, _)) if self.program.def(*def).captured > 0);
            if let Some(own) = own.clone().filter(|_| is_shared && is_closed) {
                let body = self.program.add(own, name.span);
                symbols.insert(
                    name.text.clone(),
                    self.add_definition(name, Vec::new(), Some(body), None),
                );
            }
            if let Symbol::Def { def, .. } = symbols[&name.text] {
                self.mapped.push(def);
                let body = self.program.def(def).body;
                self.limits
                    .extend(body.map(|body| (body, Level::State, "what stands for a variable")));
            }
        }
    }

    pub(super) fn enabled(&mut self, action: ExprId, span: Span) -> ExprId {
        if self.mapped.is_empty() {
            return self.program.add_op(Op::Enabled, [action], span);
        }
        // A parameter's argument is substituted first, and a `LET` name is not copied with the action.
        if self.has_local_formula(action) {
            let what = "`ENABLED` of a parameter or a `LET` name, in an instance that does not rename its variables one to one,";
            return self.program.add(Kind::Unsupported(what, Level::State), span);
        }
        let site = self.program.add_op(Op::Enabled, [action], span);
        self.enablings.push(Enabling { site, mapped: self.mapped.clone() });
        site
    }

    fn has_local_formula(&self, action: ExprId) -> bool {
        let any = |parts: &[ExprId]| parts.iter().any(|&part| self.has_local_formula(part));
        match self.program.kind(action) {
            Kind::Local(_) | Kind::CallLocal(..) => true,
            Kind::And(parts) | Kind::Or(parts) => any(parts),
            Kind::If([_, arms @ ..]) => any(arms),
            Kind::Bind(_, binding) => any(&[binding.body]),
            _ => false,
        }
    }
}

/// Makes the copies. This waits until the configuration has replaced definitions, and added variables.
pub fn add_phantoms(program: &mut Program, enablings: &[Enabling]) {
    let mut phantoms = HashMap::default();
    for Enabling { site, mapped } in enablings {
        let mut copier =
            Copier { program, mapped, phantoms: &mut phantoms, defs: HashMap::default() };
        let copy = copier.copy(*site);
        program.exprs[site.index()].kind = program.kind(copy).clone();
    }
}

struct Copier<'a> {
    program: &'a mut Program,
    mapped: &'a [DefId],
    phantoms: &'a mut HashMap<DefId, VarId>,
    defs: HashMap<DefId, DefId>,
}

impl Copier<'_> {
    fn copy(&mut self, expr: ExprId) -> ExprId {
        let (mut kind, span) = (self.program.kind(expr).clone(), self.program.span(expr));
        match &mut kind {
            Kind::Call(def, _) if self.mapped.contains(def) => {
                let Program { variables, phantoms, defs, .. } = &mut *self.program;
                let phantom = *self.phantoms.entry(*def).or_insert_with(|| {
                    let Def { name, span, .. } = defs[def.index()].clone();
                    phantoms.push(Variable { name, span, frozen: false });
                    VarId((variables.len() + phantoms.len() - 1) as u32)
                });
                let phantom = self.program.add(Kind::Variable(phantom), span);
                return self.program.add_op(Op::Mapped, [phantom, expr], span);
            }
            Kind::Call(def, _) => *def = self.definition(*def),
            Kind::Op(Op::Mapped, _) => return expr,
            _ => {}
        }
        kind.for_each_operand_mut(|operand| *operand = self.copy(*operand));
        if kind == *self.program.kind(expr) { expr } else { self.program.add(kind, span) }
    }

    fn definition(&mut self, id: DefId) -> DefId {
        if let Some(&copy) = self.defs.get(&id) {
            return copy;
        }
        let is_mapped =
            |kind: &Kind| matches!(kind, Kind::Call(def, _) if self.mapped.contains(def));
        let body = self.program.def(id).body.filter(|&body| self.program.reaches(body, is_mapped));
        let copy = body.map_or(id, |_| self.program.add_def(self.program.def(id).clone()));
        self.defs.insert(id, copy);
        if let Some(body) = body {
            self.program.defs[copy.index()].body = Some(self.copy(body));
        }
        copy
    }
}
