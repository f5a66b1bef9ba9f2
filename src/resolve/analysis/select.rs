//! Subexpression names: from a definition or a statement down to the part that selectors name.

use super::Analyser;
use super::labels::{Enclosure, Labels};
use super::levels::{Formal, Levels, Operator, Param, Role};
use super::reference::Walk;
use super::symbols::Names;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tla::ast::{
    Bound, Declaration, Expr, ExprKind, Hypothesis, Junction, Name, Selector, SelectorKind,
    Statement, Subscripted,
};
use crate::syntax::tla::tree::{Address, domains};
use std::cell::Cell;
use std::rc::Rc;

/// What a definition, a theorem or a step says.
pub struct Text<'a> {
    pub params: &'a [Declaration],
    pub part: Part<'a>,
    labels: Labels<'a>,
    /// Whether the names that it declares with `NEW` are in scope at the place being analysed.
    pub is_open: Cell<bool>,
}

impl<'a> Text<'a> {
    pub fn new(params: &'a [Declaration], part: Part<'a>, labels: Labels<'a>) -> Self {
        Text { params, part, labels, is_open: Cell::new(true) }
    }
}

/// What a selector can name. Some parts have no node of their own in the tree.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Expr(&'a Expr),
    /// The `a /\ b` of `a /\ b /\ c`.
    Chain(Junction, &'a [Expr]),
    /// The tuple of the keys in `f[a, b]`.
    Keys(&'a [Expr]),
    /// The string in `r.a`.
    Field(&'a Name),
    /// The right side of `f[x \in S] == e`.
    Function(&'a Name, &'a [Bound], &'a Expr),
    /// Anything in a built-in module, whose texts differ from the originals'.
    Hidden,
    /// The condition, unless it is `OTHER`, and the value.
    Arm(Option<&'a Expr>, &'a Expr),
    /// An `ASSUME ... PROVE`, and whether it is inside another.
    Sequent(&'a [Hypothesis], &'a Expr, bool),
    Suffices(&'a Statement),
    /// `PICK` or `TAKE`.
    Introduction(&'a [Bound], Option<&'a Expr>),
    /// Any other step that starts with a keyword, or a `NEW`.
    Step(&'a [Expr]),
}

impl<'a> Part<'a> {
    pub fn of(statement: &'a Statement, is_inner: bool) -> Self {
        match statement {
            Statement::Formula(formula) => Part::Expr(formula),
            Statement::Sequent { hypotheses, goal, .. } => {
                Part::Sequent(hypotheses, goal, is_inner)
            }
        }
    }

    pub fn is_expression(self) -> bool {
        use Part::*;
        matches!(self, Expr(_) | Chain(..) | Keys(_) | Field(_) | Function(..) | Hidden)
    }

    fn unlabelled(self) -> Self {
        match self {
            Part::Expr(Expr { kind: ExprKind::Label { body, .. }, .. }) => {
                Part::Expr(body).unlabelled()
            }
            _ => self,
        }
    }

    fn chain(junction: Junction, items: &'a [Expr]) -> Self {
        if let [only] = items { Part::Expr(only) } else { Part::Chain(junction, items) }
    }
}

pub struct Descent<'a> {
    /// Outermost first.
    pub enclosures: Vec<Enclosure<'a>>,
    /// The names that they bind, in the order of their arguments.
    pub params: Vec<Address>,
    pub part: Part<'a>,
}

pub enum Reached<'a> {
    End,
    /// The selectors that are left start with one of these names.
    Let(Rc<Names<'a>>, &'a [Selector]),
}

impl<'a> Analyser<'a> {
    /// Labels come first, and then selectors by position.
    pub(super) fn descend(
        &self,
        text: &Text<'a>,
        mut selectors: &'a [Selector],
        walk: &mut Walk<'a>,
    ) -> Result<(Descent<'a>, Reached<'a>), Diagnostic> {
        let first = walk.formals.len() - text.params.len();
        let mut enclosures = vec![Enclosure::Parameters(text.params)];
        let (mut part, mut labels) = (text.part, &text.labels);
        if matches!(part, Part::Hidden) {
            selectors = &[];
        }
        while let [Selector { kind: SelectorKind::Named(name, args), span }, rest @ ..] = selectors
        {
            let label = labels.get(&*name.text).ok_or_else(|| {
                Diagnostic::error(name.span, format!("there is no label `{}` here", name.text))
                    .with_help("the definition `D` of a `LET` is selected with `!:!D`")
                    .suggesting(&name.text, labels.keys().copied())
            })?;
            if label.is_after_new && !text.is_open.get() {
                return Err(out_of_scope(*span));
            }
            walk.meet(&label.formals, args, (name.span, &name.text))?;
            enclosures.extend(&label.enclosures);
            (part, labels, selectors) = (label.part, &label.labels, rest);
        }
        let is_name = |rest: &[Selector]| {
            matches!(rest, [Selector { kind: SelectorKind::Named(..), .. }, ..])
        };
        if let [Selector { kind: SelectorKind::Whole, .. }, rest @ ..] = selectors
            && (is_name(rest) || rest.is_empty() && std::ptr::eq(labels, &text.labels))
        {
            selectors = rest;
        }
        while let [selector, rest @ ..] = selectors
            && !is_name(selectors)
        {
            part = self.select(part.unlabelled(), selector, text, (&mut enclosures, walk))?;
            if matches!(part, Part::Arm(..)) && rest.is_empty() {
                let error =
                    Diagnostic::error(selector.span, "an arm of a `CASE` is not an expression");
                return Err(error.with_help("add `!1` for its condition, or `!2` for its value"));
            }
            selectors = rest;
        }
        let reached = match (selectors, part.unlabelled()) {
            ([], _) => Reached::End,
            (_, Part::Expr(expr @ Expr { kind: ExprKind::Let(units, _), .. })) => {
                enclosures.push(Enclosure::Let(units));
                Reached::Let(self.lets[&Address::of(expr)].clone(), selectors)
            }
            ([name, ..], _) => {
                let message = "a name after a position must be that of a definition in a `LET`";
                return Err(Diagnostic::error(name.span, message));
            }
        };
        let params = walk.formals[first..].iter().filter_map(|formal| match formal.param {
            Param::Named(address) => Some(address),
            Param::Position(_) => None,
        });
        Ok((Descent { enclosures, params: params.collect(), part }, reached))
    }

    fn select(
        &self,
        part: Part<'a>,
        Selector { kind, span }: &'a Selector,
        text: &Text,
        (enclosures, walk): (&mut Vec<Enclosure<'a>>, &mut Walk<'a>),
    ) -> Result<Part<'a>, Diagnostic> {
        let missing = || {
            let error = Diagnostic::error(*span, "there is no such subexpression");
            if let Part::Expr(expr) = part {
                error.with_related(expr.span, "in this")
            } else {
                error
            }
        };
        let args = match kind {
            SelectorKind::Arguments(args) => &args[..],
            SelectorKind::Body => &[],
            _ => {
                if let Part::Expr(Expr { kind: ExprKind::Let(units, _), .. }) = part {
                    enclosures.push(Enclosure::Let(units));
                }
                if let Part::Sequent(hypotheses, _, is_inner) = part
                    && let Some(index) = position(kind, hypotheses.len() + 1)
                    && hypotheses[..index].iter().any(|one| matches!(one, Hypothesis::New { .. }))
                    && (is_inner || !text.is_open.get())
                {
                    return Err(out_of_scope(*span));
                }
                return self.operand(part, kind).ok_or_else(missing);
            }
        };
        let (enclosure, body) = match part {
            Part::Function(_, bounds, body) | Part::Introduction(bounds, Some(body)) => {
                (Enclosure::Bounds(bounds), body)
            }
            Part::Expr(expr) => match &expr.kind {
                ExprKind::Bind(_, bounds, body) => (Enclosure::Bounds(bounds), &**body),
                ExprKind::Lambda(names, body) => (Enclosure::Lambda(names), &**body),
                _ => return Err(missing()),
            },
            _ => return Err(missing()),
        };
        let formal = |(name, arity)| Formal { param: Param::of(name), arity };
        let formals: Vec<_> = enclosure.names().into_iter().map(formal).collect();
        walk.meet(&formals, args, (*span, "!(...)"))?;
        enclosures.push(enclosure);
        Ok(Part::Expr(body))
    }

    /// The operand at a position.
    fn operand(&self, part: Part<'a>, selector: &SelectorKind) -> Option<Part<'a>> {
        let among = |items: &'a [Expr]| Some(Part::Expr(&items[position(selector, items.len())?]));
        let one_of =
            |items: Vec<&'a Expr>| Some(Part::Expr(items[position(selector, items.len())?]));
        let side = |left, right| [left, Some(right)][position(selector, 2)?];
        let only = |part| position(selector, 1).map(|_| part);
        let expr = match part {
            Part::Expr(expr) => expr,
            Part::Chain(junction, items) => {
                let (last, front) = items.split_last()?;
                return side(Some(Part::chain(junction, front)), Part::Expr(last));
            }
            Part::Keys(items) | Part::Step(items) => return among(items),
            Part::Function(_, bounds, _) | Part::Introduction(bounds, _) => {
                return one_of(domains(bounds).collect());
            }
            Part::Arm(condition, value) => {
                return side(condition.map(Part::Expr), Part::Expr(value));
            }
            Part::Suffices(statement) => return only(Part::of(statement, false)),
            Part::Sequent(hypotheses, goal, _) => {
                return Some(match hypotheses.get(position(selector, hypotheses.len() + 1)?) {
                    Some(Hypothesis::Fact(fact)) => Part::of(fact, true),
                    Some(Hypothesis::New { .. }) => Part::Step(&[]),
                    None => Part::Expr(goal),
                });
            }
            Part::Field(_) | Part::Hidden => return None,
        };
        match &expr.kind {
            ExprKind::Junction { junction, bulleted: false, items } => {
                self.operand(Part::Chain(*junction, items), selector)
            }
            ExprKind::Junction { items, .. } => among(items),
            ExprKind::Bind(_, bounds, _) => one_of(domains(bounds).collect()),
            ExprKind::Case { arms, other } => {
                match arms.get(position(selector, arms.len() + usize::from(other.is_some()))?) {
                    Some((condition, value)) => Some(Part::Arm(Some(condition), value)),
                    None => Some(Part::Arm(None, other.as_deref()?)),
                }
            }
            ExprKind::Index(function, keys) => {
                let key = if let [key] = &keys[..] { Part::Expr(key) } else { Part::Keys(keys) };
                side(Some(Part::Expr(function)), key)
            }
            ExprKind::Field(record, field) => side(Some(Part::Expr(record)), Part::Field(field)),
            ExprKind::Except(function, _) => only(Part::Expr(function)),
            ExprKind::Subscripted {
                form: Subscripted::WeakFairness | Subscripted::StrongFairness,
                action,
                subscript,
            } => one_of(vec![subscript, action]),
            ExprKind::Lambda(..) => None,
            // For SANY, a subexpression without arguments is the one operand of its own name.
            ExprKind::Path(_) if expr.children().is_empty() => {
                let route = self.analysis.routes.get(&Address::of(expr))?;
                route.legs[0]
                    .descent
                    .as_ref()
                    .filter(|_| route.signature.is_empty())
                    .and(only(part))
            }
            _ => one_of(expr.children()),
        }
    }

    /// The levels of a part, in terms of the names that are bound around it.
    pub(super) fn selected(&self, part: Part<'a>) -> Operator {
        let known =
            |expr: &Expr| self.operators.get(&Address::of(expr)).cloned().unwrap_or_default();
        let joined = |parts: &mut dyn Iterator<Item = &Expr>| {
            let mut whole = Levels::default();
            parts.for_each(|part| whole.add(&known(part).body, Role::WHOLE));
            whole.settled().into()
        };
        match part {
            Part::Expr(expr) => known(expr),
            Part::Chain(_, items) | Part::Keys(items) => joined(&mut items.iter()),
            Part::Function(_, bounds, body) => joined(&mut domains(bounds).chain([body])),
            _ => Operator::default(),
        }
    }
}

fn out_of_scope(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this part comes after a `NEW`, whose name is not in scope here")
}

fn position(selector: &SelectorKind, operands: usize) -> Option<usize> {
    let position = match selector {
        SelectorKind::Operand(number) => number.checked_sub(1)?,
        SelectorKind::Left => 0,
        SelectorKind::Right if operands == 2 => 1,
        _ => return None,
    };
    (position < operands).then_some(position)
}
