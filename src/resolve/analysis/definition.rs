//! Definitions in a module, a `LET` or a proof, and `RECURSIVE`.

use super::Analyser;
use super::labels::Enclosure;
use super::levels::{Formal, Levels, Operator, Param, Role};
use super::rules::{FORMULA, VALUE, explained, noun};
use super::select::{Part, Text};
use super::symbols::{Inside, Kind, Symbol, already_defined};
use crate::diagnostic::Diagnostic;
use crate::ir::Level;
use crate::resolve::definition::{defined_name, is_built_in};
use crate::syntax::tla::ast::{Declaration, Definition, Expr, Name, Unit};
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;
use std::rc::Rc;

/// The text from a `RECURSIVE` to where all that it declares is defined.
///
/// Its recursive operators all have one level, which is only known at its end. Until then a
/// parameter stands for that level, and gathers the limits on it.
#[derive(Default)]
pub struct Section<'a> {
    pending: HashMap<&'a str, &'a Declaration>,
    unknown: Option<Param>,
    members: Vec<&'a Name>,
    /// The recursive operators so far.
    joined: Levels,
}

impl<'a> Section<'a> {
    pub fn pending(&self) -> Option<&'a Name> {
        self.pending.values().map(|declared| &declared.name).min_by_key(|name| name.span)
    }

    /// A recursive operator in its own definition, and before.
    fn provisional(&self, params: impl ExactSizeIterator<Item = usize>) -> Operator {
        let base = self.unknown.map(Levels::of).unwrap_or_default();
        let mut operator = Operator::unwritten(base, vec![VALUE; params.len()]);
        operator.formals.iter_mut().zip(params).for_each(|(formal, arity)| formal.arity = arity);
        operator
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn let_in(&mut self, expr: &Expr, units: &'a [Unit], body: &'a Expr) -> Levels {
        let (outer, mut section) = (self.scope.names.len(), Section::default());
        let mut whole = self.enclosed(Enclosure::Let(units), |this| {
            let mut whole = Levels::default();
            for unit in units {
                match unit {
                    Unit::Recursive(declarations) => {
                        this.declare_recursive(declarations, &mut section)
                    }
                    Unit::Definition { definition, .. } => {
                        whole.add(&this.definition(definition, false, &mut section), Role::ASIDE)
                    }
                    _ => unreachable!("the parser allows nothing else in a LET"),
                }
            }
            this.check_all_defined(section);
            whole.with(&this.expr(body), Role::WHOLE)
        });
        let names = self.scope.names.split_off(outer).into_iter().collect();
        self.lets.insert(Address::of(expr), Rc::new(names));
        // SANY loses sight of this in a `LET`.
        whole.change_roles(|_, role| Role { is_leibniz: true, ..role });
        whole
    }

    pub(super) fn declare_recursive(&mut self, all: &'a [Declaration], section: &mut Section<'a>) {
        for declaration @ Declaration { name, arity } in all {
            section.unknown.get_or_insert(Param::of(name));
            let operator = section.provisional(std::iter::repeat_n(0, *arity));
            let known = self.scope.names.len();
            self.define(Symbol::new(name, Kind::Definition, operator, Inside::Nothing));
            if self.scope.names.len() > known {
                section.pending.insert(&name.text, declaration);
            }
        }
    }

    pub(super) fn check_all_defined(&mut self, section: Section) {
        for Declaration { name, .. } in section.pending.into_values() {
            let message = format!("`{}` is declared `RECURSIVE` but never defined", name.text);
            self.error(Diagnostic::error(name.span, message));
        }
    }

    /// Returns the definition's levels as seen from outside.
    pub(super) fn definition(
        &mut self,
        definition: &'a Definition,
        is_local: bool,
        section: &mut Section<'a>,
    ) -> Levels {
        let name = defined_name(definition);
        let (params, part) = match definition {
            Definition::Operator { params, body, .. } => (&params[..], Part::Expr(body)),
            Definition::Function { name, bounds, body } => {
                (&[][..], Part::Function(name, bounds, body))
            }
            Definition::Instance { params, instance, .. } => {
                let symbol = self.scoped(|this| {
                    let formals: Vec<_> =
                        params.iter().map(|p| this.bind(&p.name, p.arity)).collect();
                    let inside = this.instance(instance, &formals);
                    Symbol::new(
                        name,
                        Kind::Instance,
                        Operator { formals, ..Operator::default() },
                        inside,
                    )
                });
                self.define(Symbol { is_local, ..symbol });
                return Levels::default();
            }
        };
        let declared = section.pending.remove(&*name.text);
        if let Some(declared) = declared {
            self.match_declaration(declared, name, params, section);
        }
        let (mut operator, labels) =
            self.with_labels(|this| this.scoped(|this| this.right_side(name, params, part)));
        let part = if self.scope.built_in { Part::Hidden } else { part };
        let inside = Inside::Text(Rc::new(Text::new(params, part, labels)));
        if declared.is_some() {
            self.check_unprimed(name, params, &mut operator);
            section.joined.add(&operator.closed(), Role::WHOLE);
        }
        let levels = operator.closed().into_owned();
        let symbol = Symbol::new(name, Kind::Definition, operator, inside);
        match declared {
            // As in SANY, `LOCAL` has no effect on a recursive operator.
            Some(_) => self.redefine(symbol),
            None => self.define(Symbol { is_local, ..symbol }),
        }
        let unknown = section.unknown;
        if unknown.is_some() {
            section.members.push(name);
            if section.pending.is_empty() {
                self.close(std::mem::take(section));
            }
        }
        levels.without(unknown)
    }

    fn redefine(&mut self, symbol: Symbol<'a>) {
        self.index_symbol(&symbol);
        let present = self.scope.names.get_mut(&symbol.meaning.name.text).expect("it is in scope");
        present.meaning = symbol.meaning;
    }

    fn right_side(
        &mut self,
        name: &'a Name,
        params: &'a [Declaration],
        part: Part<'a>,
    ) -> Operator {
        if let Some(twin) = params.iter().find(|param| param.name.text == name.text) {
            self.error(already_defined(&twin.name, name));
        }
        let formals: Vec<_> = params.iter().map(|p| self.bind(&p.name, p.arity)).collect();
        let body = match part {
            Part::Expr(body) if self.scope.built_in && is_built_in(body) => {
                return self.primitive(formals, body);
            }
            Part::Expr(body) => self.expr(body),
            Part::Function(_, bounds, body) => {
                let domains = self.domains(bounds, name.span);
                let itself = Symbol::new(name, Kind::Bound, Operator::default(), Inside::Nothing);
                self.scope.names.push(name.text.clone(), itself);
                domains.with(&self.bound_in(Enclosure::Bounds(bounds), body).closed(), FORMULA)
            }
            _ => unreachable!("nothing else is a definition"),
        };
        Operator { formals, body }
    }

    /// `BuiltIn(e)` has the levels of `e`. A bare `BuiltIn` needs the values of all its arguments.
    fn primitive(&mut self, formals: Vec<Formal>, body: &'a Expr) -> Operator {
        let body = match body.children()[..] {
            [like] => self.expr(like),
            _ => (formals.iter())
                .fold(Levels::default(), |all, one| all.with(&Levels::of(one.param), VALUE)),
        };
        Operator { formals, body }
    }

    /// SANY lets all but the last parameter be operators. That can only work if nothing has used
    /// the declaration yet.
    fn match_declaration(
        &mut self,
        declared: &'a Declaration,
        name: &'a Name,
        params: &[Declaration],
        section: &Section,
    ) {
        self.index_use(&declared.name, name);
        let fixed = if section.members.is_empty() { params.len().saturating_sub(1) } else { 0 };
        if params.len() != declared.arity || params[fixed..].iter().any(|param| param.arity > 0) {
            let message = format!("the parameters of `{}` differ from its declaration", name.text);
            let error = Diagnostic::error(name.span, message);
            self.error(error.with_related(declared.name.span, "it is declared here"));
        }
        let operator = section.provisional(params.iter().map(|param| param.arity));
        self.redefine(Symbol::new(name, Kind::Definition, operator, Inside::Nothing));
    }

    /// A recursive operator would prime such a parameter again in each call.
    fn check_unprimed(&mut self, name: &Name, params: &[Declaration], operator: &mut Operator) {
        for Declaration { name: param, .. } in params {
            if !operator.body.role(Param::of(param)).allows(Level::Action) {
                let message = format!(
                    "the recursive operator `{}` cannot prime its parameter `{}`",
                    name.text, param.text
                );
                self.level_error(explained(Diagnostic::error(name.span, message), &operator.body));
            }
            operator.body =
                std::mem::take(&mut operator.body).with(&Levels::of(Param::of(param)), VALUE);
        }
    }

    /// As in SANY, every definition in the section gets the level of its recursive operators.
    fn close(&mut self, Section { unknown, members, joined, .. }: Section<'a>) {
        let joined = joined.settled().without(unknown);
        for name in members {
            let Some(Symbol { meaning, .. }) = self.scope.names.get(&name.text).cloned() else {
                continue;
            };
            let Operator { formals, body } = meaning.operator.clone();
            if unknown.is_some_and(|unknown| !body.role(unknown).allows(joined.level)) {
                let message = format!(
                    "a recursive call in `{}` is {}, which cannot stand where it does",
                    name.text,
                    noun(joined.level)
                );
                self.level_error(explained(Diagnostic::error(name.span, message), &joined));
            }
            let operator =
                Operator { formals, body: body.without(unknown).with(&joined, Role::WHOLE) };
            self.redefine(Symbol::new(
                meaning.name,
                meaning.kind,
                operator,
                meaning.inside.clone(),
            ));
        }
    }
}
