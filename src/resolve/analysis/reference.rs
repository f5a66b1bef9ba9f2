//! Uses of names: `F(a)`, and paths such as `I(a)!F(b)!lab!2`.
//!
//! A path names an operator whose parameters are all those met on the way. As an expression it has
//! an argument for each of them, and as an operator for none.

use super::instance::Substitution;
use super::levels::{Finding, Formal, Levels, Operator, Role};
use super::rules::{core_operator, misfit, noun};
use super::select::{Descent, Part, Reached};
use super::symbols::{Inside, Kind, Symbol, is_step};
use super::{Analyser, count};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tla::ast::{Expr, ExprKind, Name, Selector, SelectorKind};
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Expression,
    Operator,
    /// After `BY`, `USE` or `HIDE`.
    Fact,
    /// After `DEF`.
    Definition,
}

/// Where a path leads.
#[derive(Default)]
pub struct Route<'a> {
    /// The arity of each parameter on the way.
    pub signature: Vec<usize>,
    /// A new one starts at each name that a `LET` inside the last defines.
    pub legs: Vec<Leg<'a>>,
}

pub struct Leg<'a> {
    /// Any number of instances, each in the one before, and then a definition.
    pub names: Vec<&'a Name>,
    pub descent: Option<Descent<'a>>,
}

pub struct Found {
    /// With its arguments in place, if it has any.
    pub operator: Operator,
    /// Whether it is the whole of a theorem, an assumption, a step or an instance, or a part of
    /// one that is no expression.
    pub is_fact: bool,
}

/// What a path has gathered so far.
pub struct Walk<'a> {
    usage: Usage,
    pub formals: Vec<Formal>,
    args: Vec<&'a Expr>,
    /// Outermost first.
    substitutions: Vec<Rc<Substitution>>,
    legs: Vec<Leg<'a>>,
}

impl<'a> Walk<'a> {
    /// Meets the parameters of `what`, and the arguments that are written for them.
    pub fn meet(
        &mut self,
        formals: &[Formal],
        args: &'a [Expr],
        (span, what): (Span, &str),
    ) -> Result<(), Diagnostic> {
        let message = match self.usage {
            Usage::Expression | Usage::Fact if args.len() != formals.len() => {
                let takes = count(formals.len(), "argument");
                format!("`{what}` takes {takes}, but is given {}", args.len())
            }
            Usage::Operator | Usage::Definition if !args.is_empty() => {
                format!("expected an operator, so `{what}` must have no arguments here")
            }
            _ => {
                self.formals.extend(formals);
                self.args.extend(args);
                return Ok(());
            }
        };
        Err(Diagnostic::error(span, message))
    }
}

enum End<'a> {
    Symbol(Symbol<'a>),
    Part(Part<'a>),
}

impl<'a> Analyser<'a> {
    /// `expr` is an application or a path. `None` after an error.
    pub(super) fn reference(&mut self, expr: &'a Expr, usage: Usage) -> Option<Found> {
        let (formals, args, substitutions, legs) = Default::default();
        let mut walk = Walk { usage, formals, args, substitutions, legs };
        let ended =
            self.walk(expr, &mut walk).and_then(|end| Ok((end.check(&walk, expr.span)?, end)));
        let (is_fact, end) = match ended {
            Ok(ended) => ended,
            Err(error) => {
                self.error(error);
                expr.children().into_iter().for_each(|arg| self.stray_argument(arg));
                return None;
            }
        };
        let Walk { mut formals, args, substitutions, legs, .. } = walk;
        let mut body = match &end {
            End::Symbol(symbol) => symbol.meaning.operator.body.clone(),
            End::Part(part) => {
                let selected = self.selected(*part);
                formals.extend(selected.formals);
                selected.body
            }
        };
        if matches!(&end, End::Symbol(symbol) if symbol.meaning.kind == Kind::Variable) {
            body.cause = Some((expr.span, "this is a variable"));
        }
        let body = substitutions.iter().rev().fold(body, |body, each| each.apply(body));
        if matches!(expr.kind, ExprKind::Path(_)) {
            let signature = formals.iter().map(|formal| formal.arity).collect();
            self.analysis.routes.insert(Address::of(expr), Route { signature, legs });
        }
        let mut operator = Operator { formals, body };
        if matches!(end, End::Part(Part::Hidden)) {
            expr.children().into_iter().for_each(|arg| self.stray_argument(arg));
            operator = Operator::default();
        } else if matches!(usage, Usage::Expression | Usage::Fact) && !operator.formals.is_empty() {
            operator = self.apply(expr, &operator, &args)?.into();
        }
        Some(Found { operator, is_fact })
    }

    /// Whether it is a path into a built-in definition, of which nothing is known.
    pub(super) fn is_hidden(&self, expr: &Expr) -> bool {
        self.analysis.routes.get(&Address::of(expr)).is_some_and(Route::is_hidden)
    }

    fn walk(&mut self, expr: &'a Expr, walk: &mut Walk<'a>) -> Result<End<'a>, Diagnostic> {
        let (mut name, mut args, mut rest) = match &expr.kind {
            ExprKind::Apply(name, args) => (name, &args[..], &[][..]),
            ExprKind::Path(selectors) => next_name(selectors)?,
            _ => unreachable!("callers pass names only"),
        };
        let mut symbol = match core_operator(&name.text, name.span) {
            Some(core) => Symbol::new(name, Kind::Bound, core, Inside::Nothing),
            None => self.lookup(name).or_else(|error| self.model_value(name).ok_or(error))?,
        };
        let mut names = Vec::new();
        loop {
            if !std::ptr::eq(name, symbol.meaning.name) {
                self.index_use(name, symbol.meaning.name);
            }
            walk.meet(&symbol.meaning.operator.formals, args, (name.span, &name.text))?;
            walk.substitutions.extend(symbol.substitutions.iter().rev().cloned());
            names.push(name);
            if rest.is_empty() {
                walk.legs.push(Leg { names, descent: None });
                return Ok(End::Symbol(symbol));
            }
            let (within, owner) = (name, symbol.meaning.clone());
            symbol = match &owner.inside {
                Inside::Nothing => {
                    let message = format!("`{}` has no parts to select with `!` here", name.text);
                    return Err(Diagnostic::error(name.span, message));
                }
                Inside::Module(module, substitution) => {
                    walk.substitutions.push(substitution.clone());
                    (name, args, rest) = next_name(rest)?;
                    let is_exported = |one: &&Symbol| !one.is_local && !one.is_parameter();
                    let found = module.names.get(&name.text).filter(is_exported).cloned();
                    found.ok_or_else(|| {
                        let (module_name, text) = (&module.tree.name.text, &name.text);
                        let message =
                            format!("module `{module_name}` exports no definition of `{text}`");
                        let all = module.names.values().filter(is_exported);
                        Diagnostic::error(name.span, message)
                            .suggesting(text, all.map(|one| &*one.meaning.name.text))
                    })?
                }
                Inside::Text(text) => {
                    let (descent, reached) = self.descend(text, rest, walk)?;
                    let part = descent.part;
                    walk.legs
                        .push(Leg { names: std::mem::take(&mut names), descent: Some(descent) });
                    let Reached::Let(defined, after) = reached else { return Ok(End::Part(part)) };
                    (name, args, rest) = next_name(after)?;
                    defined.get(&name.text).cloned().ok_or_else(|| {
                        let message =
                            format!("that `LET` in `{}` defines no `{}`", within.text, name.text);
                        Diagnostic::error(name.span, message)
                            .suggesting(&name.text, defined.keys().map(|one| &**one))
                    })?
                }
            };
        }
    }

    fn apply(&mut self, expr: &Expr, operator: &Operator, args: &[&'a Expr]) -> Option<Levels> {
        if args.len() < operator.formals.len() {
            self.error(Diagnostic::error(expr.span, "this selects an operator, not an expression"));
            return None;
        }
        let given = operator.formals.iter().zip(args).enumerate();
        let given: HashMap<_, _> = given
            .map(|(index, (formal, arg))| {
                (formal.param, (index + 1, self.argument(arg, formal.arity)))
            })
            .collect();
        let mut findings = Vec::new();
        let mut result =
            operator.body.substitute(|param| Some(&given.get(&param)?.1), &mut findings);
        given.values().for_each(|(_, arg)| result.add(&arg.closed(), Role::ASIDE));
        let name = || match &expr.kind {
            ExprKind::Apply(name, _) => format!("`{}`", name.text),
            _ => "this operator".into(),
        };
        for finding in findings {
            match finding {
                Finding::Exceeds(param, most) => {
                    let (number, arg) = &given[&param];
                    let error =
                        misfit(expr.span, &format!("argument {number} of {}", name()), &arg.body);
                    self.level_error(error.with_help(format!("it can be at most {}", noun(most))));
                }
                Finding::CannotTake(param, position, level) => {
                    let number = given[&param].0;
                    let message = format!(
                        "{} gives {} to its argument {number}, which cannot take that",
                        name(),
                        noun(level)
                    );
                    let note = format!("the level of its argument {} is limited", position + 1);
                    let error = Diagnostic::error(expr.span, message);
                    self.level_error(error.with_related(args[number - 1].span, note));
                }
                Finding::IsEnabled => {
                    self.analysis.enabling_calls.insert(Address::of(expr), result.level);
                }
            }
        }
        Some(result.settled())
    }
}

impl Route<'_> {
    pub fn is_hidden(&self) -> bool {
        let last = self.legs.last().and_then(|leg| leg.descent.as_ref());
        last.is_some_and(|descent| matches!(descent.part, Part::Hidden))
    }
}

impl End<'_> {
    /// Whether it can be used in this way; and if so, [`Found::is_fact`].
    fn check(&self, walk: &Walk, span: Span) -> Result<bool, Diagnostic> {
        let (name, kind, part) = match self {
            End::Part(part) => (None, None, Some(*part)),
            End::Symbol(Symbol { meaning, .. }) => match &meaning.inside {
                Inside::Text(text) => (Some(meaning.name), Some(meaning.kind), Some(text.part)),
                _ => (Some(meaning.name), Some(meaning.kind), None),
            },
        };
        let is_expression = part.is_none_or(Part::is_expression);
        let has_definition = match kind {
            Some(Kind::Fact) => !name.is_some_and(is_step),
            Some(Kind::Step { defines }) => defines,
            _ => matches!(kind, Some(Kind::Definition | Kind::Instance)),
        };
        let is_fact = !is_expression || matches!(kind, Some(Kind::Fact | Kind::Instance));
        let what = || name.map_or("this part".into(), |name| format!("`{}`", name.text));
        let error = |message| Err(Diagnostic::error(span, message));
        match (walk.usage, kind) {
            (Usage::Definition, _) if has_definition => Ok(is_fact),
            (Usage::Definition, _) => error(format!("{} has no definition for `DEF` to expand", what())),
            (_, Some(Kind::Step { .. })) => error(format!("the step {} asserts nothing", what())),
            (Usage::Fact, _) => Ok(is_fact),
            (_, Some(Kind::Instance)) => error(format!("the instance {} is not an expression", what()))
                .map_err(|error| error.with_help("name one of its definitions, as in `I!Op`")),
            // SANY takes the whole of any theorem for an expression, once it is instantiated.
            (_, Some(_)) if walk.substitutions.iter().any(|one| !one.is_empty()) => Ok(is_fact),
            _ if is_expression => Ok(is_fact),
            _ => error(format!("{} is not an expression", what())).map_err(|error| {
                error.with_help(
                    "an `ASSUME ... PROVE`, or a step that starts with a keyword, can only be cited",
                )
            }),
        }
    }
}

/// The name that the selectors start with, its arguments, and the selectors after it.
fn next_name(selectors: &[Selector]) -> Result<(&Name, &[Expr], &[Selector]), Diagnostic> {
    match &selectors[0].kind {
        SelectorKind::Named(name, args) => Ok((name, args, &selectors[1..])),
        SelectorKind::Step(name) => Ok((name, &[], &selectors[1..])),
        _ => Err(Diagnostic::error(selectors[0].span, "expected the name of a definition")),
    }
}
