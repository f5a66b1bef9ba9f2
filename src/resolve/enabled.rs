//! `ENABLED` and `\cdot` inside an instance.
//!
//! `ENABLED A` binds the primed variables of its own module before any substitution. Substituting
//! first, as resolution does, means the same only where variables are renamed one to one. For any
//! other variable, `A` is copied with a *phantom* to stand for it in the state that `ENABLED` builds.
//! The same goes for the middle state of `A \cdot B`.

use super::Resolver;
use super::analysis::Parameter;
use super::operator::Callee;
use super::scope::{Scope, Symbol};
use crate::ir::{Def, DefId, ExprId, Kind, Local, LocalId, Op, Program, VarId, Variable};
use crate::source::Span;
use crate::syntax::tla::ast;
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;
use itertools::Itertools;
use std::rc::Rc;
use std::sync::Arc;

/// What [`add_phantoms`] needs to know of the instances that have mapped variables.
#[derive(Default)]
pub struct Enablings {
    sites: Vec<Site>,
    /// The `LET` that binds each name.
    lets: HashMap<LocalId, ExprId>,
}

/// An `ENABLED` or a `\cdot`, with the lists of the scope that it stands in.
struct Site {
    expr: ExprId,
    mapped: Box<[DefId]>,
    captured: Box<[LocalId]>,
}

impl Resolver<'_> {
    /// The mapped variables inside a new instance. Each is given a definition of its own to be known by.
    pub(super) fn map_variables(
        &mut self,
        parameters: &[Parameter],
        symbols: &mut HashMap<Arc<str>, Symbol>,
    ) -> Rc<[DefId]> {
        let identity = |symbol: &Symbol| match symbol {
            Symbol::Variable(variable) => Kind::Variable(*variable),
            Symbol::Def { def, .. } => Kind::Call(*def, [].into()),
            Symbol::Local { local, .. } => Kind::Local(*local),
            Symbol::Instance(_) => unreachable!("an instance stands for no parameter"),
        };
        let variables = || parameters.iter().filter(|one| one.is_variable).map(|one| one.name);
        let uses = variables().map(|name| identity(&symbols[&name.text])).counts();
        let mut mapped = self.scope().mapped.to_vec();
        for name in variables() {
            let symbol = symbols.get_mut(&name.text).expect("each parameter has a symbol");
            if uses[&identity(symbol)] > 1 || matches!(symbol, Symbol::Local { .. }) {
                let body = self.value_of(name, symbol.clone());
                *symbol = self.add_definition(name, Vec::new(), Some(body));
            }
            if let Symbol::Def { def, .. } = symbol {
                mapped.push(*def);
            }
        }
        mapped.into()
    }

    fn value_of(&mut self, name: &ast::Name, symbol: Symbol) -> ExprId {
        let callee =
            Callee { name, symbol: Some(symbol), is_qualified: false, instance_args: vec![] };
        self.call(&callee, Vec::new(), name.span)
    }

    pub(super) fn enabled(&mut self, action: ExprId, span: Span) -> ExprId {
        self.binding_state(Op::Enabled, vec![action], span)
    }

    pub(super) fn composition(&mut self, actions: Vec<ExprId>, span: Span) -> ExprId {
        let op = if self.scope().mapped.is_empty() { Op::Compose } else { Op::MappedCompose };
        self.binding_state(op, actions, span)
    }

    fn binding_state(&mut self, op: Op, actions: Vec<ExprId>, span: Span) -> ExprId {
        let expr = self.program.add_op(op, actions, span);
        let Scope { mapped, captured, .. } = &self.scopes[self.view.scope.0];
        if !mapped.is_empty() {
            let (mapped, captured) = (mapped[..].into(), captured[..].into());
            self.enablings.sites.push(Site { expr, mapped, captured });
        }
        expr
    }

    pub(super) fn note_let(&mut self, node: ExprId) {
        if let Kind::Let(bindings, _) = self.program.kind(node)
            && !self.scopes[self.view.scope.0].mapped.is_empty()
        {
            self.enablings.lets.extend(bindings.iter().map(|&(local, _)| (local, node)));
        }
    }

    /// What becomes of a call that passes primed variables to an `ENABLED`. In TLA+ that `ENABLED`
    /// binds them, but TLC substitutes first, so either meaning could give a verdict that misleads.
    pub(super) fn enabling_call(&mut self, call: &ast::Expr) -> Option<Kind> {
        if self.scope().mapped.is_empty() {
            return None;
        }
        let what = "passing primed variables to an operator's `ENABLED` or `\\cdot`, in an instance that does not rename its variables one to one,";
        Some(Kind::Unsupported(what, *self.analysis.enabling_calls.get(&Address::of(call))?))
    }
}

/// Makes the copies. This waits until the configuration has replaced definitions, and added variables.
pub fn add_phantoms(program: &mut Program, Enablings { sites, lets }: &Enablings) {
    let mut phantoms = HashMap::default();
    for site in sites {
        let (defs, twins, entered) = Default::default();
        let (phantoms, lets) = (&mut phantoms, Some(lets));
        let copy = Copier { program, site, phantoms, defs, lets, twins, entered }.copy(site.expr);
        program.exprs[site.expr.index()].kind = program.kind(copy).clone();
    }
}

struct Copier<'a> {
    program: &'a mut Program,
    site: &'a Site,
    phantoms: &'a mut HashMap<DefId, VarId>,
    defs: HashMap<DefId, DefId>,
    /// `None` inside a definition, from where no `LET` around the site can be seen.
    lets: Option<&'a HashMap<LocalId, ExprId>>,
    /// For a name of a `LET` around the site, the name of its copy.
    twins: HashMap<LocalId, LocalId>,
    /// The `LET`s that are being copied whole.
    entered: Vec<ExprId>,
}

impl Copier<'_> {
    fn copy(&mut self, expr: ExprId) -> ExprId {
        let (mut kind, span) = (self.program.kind(expr).clone(), self.program.span(expr));
        match &mut kind {
            Kind::Call(def, _) if self.site.mapped.contains(def) => {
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
            Kind::Local(local) | Kind::CallLocal(local, _) => *local = self.twin(*local),
            Kind::Let(..) => self.entered.push(expr),
            _ => {}
        }
        kind.for_each_operand_mut(|operand| *operand = self.copy(*operand));
        self.entered.pop_if(|innermost| *innermost == expr);
        if kind == *self.program.kind(expr) { expr } else { self.program.add(kind, span) }
    }

    /// A name that is defined outside the `ENABLED` keeps its meaning there, so its `LET` gets a
    /// second name for the copy.
    fn twin(&mut self, local: LocalId) -> LocalId {
        let is_around =
            |node: &&ExprId| !self.entered.contains(node) && !self.site.captured.contains(&local);
        let Some(&node) = self.lets.and_then(|lets| lets.get(&local)).filter(is_around) else {
            return local;
        };
        if let Some(&twin) = self.twins.get(&local) {
            return twin;
        }
        let Local { name, arity } = self.program.locals[local.index()].clone();
        let twin = self.program.add_local(name, arity);
        self.twins.insert(local, twin);
        let value =
            self.bindings(node).iter().find(|binding| binding.0 == local).map(|binding| binding.1);
        let copy = self.copy(value.expect("this `LET` binds it"));
        let bindings = self.bindings(node);
        *bindings = bindings.iter().copied().chain([(twin, copy)]).collect();
        twin
    }

    fn bindings(&mut self, node: ExprId) -> &mut Box<[(LocalId, ExprId)]> {
        match &mut self.program.exprs[node.index()].kind {
            Kind::Let(bindings, _) => bindings,
            _ => unreachable!("only a `LET` is noted"),
        }
    }

    fn definition(&mut self, id: DefId) -> DefId {
        if let Some(&copy) = self.defs.get(&id) {
            return copy;
        }
        let is_mapped =
            |kind: &Kind| matches!(kind, Kind::Call(def, _) if self.site.mapped.contains(def));
        let body = self.program.def(id).body.filter(|&body| self.program.reaches(body, is_mapped));
        let copy = body.map_or(id, |_| self.program.add_def(self.program.def(id).clone()));
        self.defs.insert(id, copy);
        if let Some(body) = body {
            let lets = self.lets.take();
            self.program.defs[copy.index()].body = Some(self.copy(body));
            self.lets = lets;
        }
        copy
    }
}
