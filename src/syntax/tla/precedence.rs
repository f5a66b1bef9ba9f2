//! Resolves a flat run of operands and operators into a tree, with an operator stack.
//!
//! Precedences are ranges. Two operators that compete for an operand must have disjoint ranges, or
//! be the same left-associative operator. A prefix operator competes only with what follows it.

use super::ast::{Expr, ExprKind, Junction, Name};
use super::operator::{Fixity, NEGATION, Operator};
use super::rule::{Input, Outcome, Reader, Rule, enclosed, list, rule};
use super::token::{Kind, Token};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The height of a tree, which later phases recurse over. A chain such as `a + b + c` adds to it
/// without any nesting in the text; junctions and products are flat and do not.
const MAX_HEIGHT: u32 = 10_000;

pub struct Operand {
    pub expr: Expr,
    height: u32,
    /// The infix operator at the root, unless parentheses hide it.
    root: Option<Symbol>,
}

#[derive(Clone, Copy)]
struct Symbol {
    operator: &'static Operator,
    span: Span,
    /// For `-` after an operator that binds tighter, that operator. Nothing says what
    /// `a \div -b * c` means, so `-` takes that operator's range and the two conflict.
    range: &'static Operator,
}

/// An operator that waits for its right operand.
struct Pending {
    left: Option<Operand>,
    symbol: Symbol,
}

/// A whole expression. `itself` is this rule, and `expr` is this rule without the extras.
pub fn chain<'t>(
    itself: Rule<'t, Operand>,
    expr: Rule<'t, Expr>,
    atom: Rule<'t, Expr>,
) -> Rule<'t, Operand> {
    let indices = enclosed(Kind::LeftBracket, list(expr), Kind::RightBracket);
    rule(move |input| {
        let tallest_sibling = input.state().tallest;
        let mut stack = Vec::new();
        let whole = loop {
            push_prefixes(input, &mut stack);
            input.state().tallest = 0;
            let expr = input.parse(&atom)?;
            let mut operand = Operand::new(expr, input.state().tallest, None)?;
            if input.kind() == Kind::DoubleColon {
                operand = labelled(input, operand.expr, &itself, stack.last())?;
            }
            operand = suffixes(input, operand, &mut stack, &indices)?;
            let Some(symbol) = Symbol::of(input.look(0)).filter(|s| s.operator.is_infix()) else {
                break stack.into_iter().rev().try_fold(operand, apply)?;
            };
            input.skip();
            let left = Some(reduce(input, &mut stack, operand, symbol)?);
            stack.push(Pending { left, symbol });
        };
        input.state().tallest = tallest_sibling.max(whole.height);
        Ok(whole)
    })
}

impl Operand {
    fn new(expr: Expr, tallest_child: u32, root: Option<Symbol>) -> Outcome<Self> {
        if tallest_child >= MAX_HEIGHT {
            let message =
                format!("this expression is deeper than the limit of {MAX_HEIGHT} operators");
            return Err(Diagnostic::error(root.map_or(expr.span, |root| root.span), message)
                .with_help("split it into several definitions")
                .into());
        }
        Ok(Operand { expr, height: tallest_child + 1, root })
    }
}

impl Symbol {
    fn of(token: Token) -> Option<Self> {
        token.operator.map(|operator| Symbol { operator, span: token.span, range: operator })
    }

    fn name(self) -> Name {
        Name { text: self.operator.name.into(), span: self.span }
    }

    fn junction(self) -> Option<Junction> {
        match self.operator.name {
            r"/\" => Some(Junction::And),
            r"\/" => Some(Junction::Or),
            _ => None,
        }
    }

    fn continues(self, earlier: Symbol) -> bool {
        self.operator.fixity == Fixity::Left && self.operator.name == earlier.operator.name
    }
}

fn push_prefixes(input: &mut Input, stack: &mut Vec<Pending>) {
    loop {
        let token = input.look(0);
        let symbol = match Symbol::of(token) {
            Some(_) if token.kind == Kind::Minus => {
                let before = stack.last().map(|pending| pending.symbol.range);
                let range = before.filter(|range| range.binds_tighter_than(&NEGATION));
                Symbol { operator: &NEGATION, span: token.span, range: range.unwrap_or(&NEGATION) }
            }
            Some(symbol) if token.is_prefix() && token.kind != Kind::Negation => symbol,
            _ => return,
        };
        input.skip();
        stack.push(Pending { left: None, symbol });
    }
}

/// Applies the `[a]`, `.a` and postfix operators that follow an operand.
fn suffixes<'t>(
    input: &mut Input<'t, '_>,
    mut operand: Operand,
    stack: &mut Vec<Pending>,
    indices: &Rule<'t, Vec<Expr>>,
) -> Outcome<Operand> {
    loop {
        let token = input.look(0);
        let postfix = Symbol::of(token).filter(|_| token.is_postfix());
        if let Some(symbol) = postfix {
            operand = reduce(input, stack, operand, symbol)?;
        }
        let (first, mut height) = (operand.expr.span, operand.height);
        let kind = match token.kind {
            Kind::LeftBracket => {
                let indices = input.parse(indices)?;
                height = height.max(input.state().tallest);
                ExprKind::Index(Box::new(operand.expr), indices)
            }
            Kind::Dot => {
                input.skip();
                ExprKind::Field(Box::new(operand.expr), input.word("the name of a field")?)
            }
            _ if postfix.is_some() => ExprKind::Apply(input.take_name(), vec![operand.expr]),
            _ => return Ok(operand),
        };
        operand = Operand::new(Expr { kind, span: input.since(first) }, height, None)?;
    }
}

/// Applies the pending operators that take `operand` before `next` can.
fn reduce(
    input: &mut Input,
    stack: &mut Vec<Pending>,
    mut operand: Operand,
    next: Symbol,
) -> Outcome<Operand> {
    let goes_first = |pending: &mut Pending| {
        pending.symbol.range.binds_tighter_than(next.range) || next.continues(pending.symbol)
    };
    while let Some(pending) = stack.pop_if(goes_first) {
        operand = apply(operand, pending)?;
    }
    match stack.last() {
        Some(pending) if !next.range.binds_tighter_than(pending.symbol.range) => {
            Err(conflict(input, pending.symbol, next).into())
        }
        _ => Ok(operand),
    }
}

fn apply(right: Operand, Pending { left, symbol }: Pending) -> Outcome<Operand> {
    let Some(mut left) = left else {
        let span = symbol.span.to(right.expr.span);
        let kind = ExprKind::Apply(symbol.name(), vec![right.expr]);
        return Operand::new(Expr { kind, span }, right.height, None);
    };
    let span = left.expr.span.to(right.expr.span);
    if left.root.is_some_and(|root| symbol.continues(root))
        && let ExprKind::Junction { items, .. } | ExprKind::Product(items) = &mut left.expr.kind
    {
        items.push(right.expr);
        let tallest = right.height.max(left.height - 1);
        return Operand::new(Expr { span, ..left.expr }, tallest, Some(symbol));
    }
    let items = vec![left.expr, right.expr];
    let kind = match symbol.junction() {
        Some(junction) => ExprKind::Junction { junction, bulleted: false, items },
        None if symbol.operator.name == r"\X" => ExprKind::Product(items),
        None => ExprKind::Apply(symbol.name(), items),
    };
    Operand::new(Expr { kind, span }, left.height.max(right.height), Some(symbol))
}

fn conflict(input: &mut Input, earlier: Symbol, later: Symbol) -> Diagnostic {
    let (first, second) = (input.spelling(earlier.span), input.spelling(later.span));
    let message = if earlier.operator == later.operator {
        format!("`{second}` is not associative, so a chain of it is ambiguous")
    } else {
        format!("precedence conflict between `{first}` and `{second}`")
    };
    let help = if earlier.junction().is_some() && later.junction().is_some() {
        "add parentheses; or, if these are bullets, align those of one list in one column"
    } else {
        "add parentheses to say which applies first"
    };
    Diagnostic::error(later.span, message)
        .with_related(earlier.span, format!("it competes with this `{first}`"))
        .with_help(help)
}

/// The rest of `label :: body`. The body reaches as far as it can, so it must be all that the
/// pending operator would have taken without the label.
fn labelled<'t>(
    input: &mut Input<'t, '_>,
    label: Expr,
    chain: &Rule<'t, Operand>,
    pending: Option<&Pending>,
) -> Outcome<Operand> {
    let colons = input.advance().span;
    let first = label.span;
    let Some((name, params)) = label_parts(label) else {
        return Err(Diagnostic::error(colons, "`::` must follow a label")
            .with_help("a label is a name, or a name with bound variables such as `step(i, j)`")
            .into());
    };
    let body = input.parse(chain)?;
    if let (Some(Pending { symbol: outer, .. }), Some(inner)) = (pending, body.root)
        && !inner.range.binds_tighter_than(outer.range)
    {
        return Err(Diagnostic::error(first, "this label changes how the expression is grouped")
            .with_related(inner.span, "the label reaches past this operator")
            .with_help("put parentheses around the label and what it names")
            .into());
    }
    let kind = ExprKind::Label { name, params, body: Box::new(body.expr) };
    Operand::new(Expr { kind, span: input.since(first) }, body.height, None)
}

fn label_parts(label: Expr) -> Option<(Name, Vec<Name>)> {
    match label.kind {
        ExprKind::Apply(name, operands) if name.span.start == label.span.start => {
            Some((name, operands.into_iter().map(bare_name).collect::<Option<_>>()?))
        }
        _ => None,
    }
}

/// The name that is the whole of `expr`.
pub fn bare_name(expr: Expr) -> Option<Name> {
    match expr.kind {
        ExprKind::Apply(name, _) if name.span == expr.span => Some(name),
        _ => None,
    }
}
