//! The levels that the constructs of TLA+ take and give, and the words for a misfit.

use super::Analyser;
use super::levels::{Levels, Operator, Role};
use crate::diagnostic::Diagnostic;
use crate::ir::Level::{self, Action, Constant, State, Temporal};
use crate::source::Span;
use crate::syntax::tla::ast::{Expr, ExprKind, Subscripted};

/// An operand of logic, which can be any formula.
pub const FORMULA: Role = Role::up_to(Temporal);
/// An operand that needs a value, which a temporal formula does not have.
pub const VALUE: Role = Role::up_to(Action);

/// An operand of an operator that has a level of its own.
pub const fn modal(most: Level) -> Role {
    Role { raises: false, is_leibniz: false, ..Role::up_to(most) }
}

pub const ENABLED: Role = Role { is_enabled: true, ..modal(Action) };

/// The arity, the own level and the operands' role, for an operator that needs no module.
fn core_rule(name: &str) -> Option<(usize, Level, Role)> {
    Some(match name {
        "TRUE" | "FALSE" | "BOOLEAN" | "STRING" => (0, Constant, VALUE),
        "~" => (1, Constant, FORMULA),
        "/\\" | "\\/" | "=>" | "<=>" => (2, Constant, FORMULA),
        "SUBSET" | "UNION" | "DOMAIN" => (1, Constant, VALUE),
        "=" | "#" | "\\in" | "\\notin" | "\\subseteq" => (2, Constant, VALUE),
        "\\cup" | "\\cap" | "\\" | "\\X" => (2, Constant, VALUE),
        "ENABLED" => (1, State, ENABLED),
        "'" | "UNCHANGED" => (1, Action, modal(State)),
        "\\cdot" => (2, Action, ENABLED),
        "[]" | "<>" => (1, Temporal, modal(Temporal)),
        "~>" | "-+->" => (2, Temporal, modal(Temporal)),
        _ => return None,
    })
}

pub fn core_arity(name: &str) -> Option<usize> {
    core_rule(name).map(|rule| rule.0)
}

pub fn core_operator(name: &str, span: Span) -> Option<Operator> {
    let (arity, level, role) = core_rule(name)?;
    Some(Operator::unwritten(own_level(level, span), vec![role; arity]))
}

/// The start of a construct that has this level whatever its operands.
pub fn own_level(level: Level, span: Span) -> Levels {
    let what = match level {
        Constant => return Levels::default(),
        State => "this depends on the state",
        Action => "this is about the next state",
        Temporal => "this is temporal",
    };
    Levels::at(level, Some((span, what)))
}

pub fn noun(level: Level) -> &'static str {
    match level {
        Constant => "a constant expression",
        State => "an expression with variables",
        Action => "an expression with primes",
        Temporal => "a temporal formula",
    }
}

/// Says that `what` cannot be what it is found to be, and shows where that level comes from.
pub fn misfit(span: Span, what: &str, found: &Levels) -> Diagnostic {
    explained(Diagnostic::error(span, format!("{what} cannot be {}", noun(found.level))), found)
}

pub fn explained(error: Diagnostic, found: &Levels) -> Diagnostic {
    found.cause.into_iter().fold(error, |error, (span, what)| error.with_related(span, what))
}

impl<'a> Analyser<'a> {
    /// Adds a part to the construct at `span`, unless its level is too high for its role.
    pub(super) fn fit(
        &mut self,
        whole: &mut Levels,
        part: &Levels,
        role: Role,
        (span, what): (Span, &str),
    ) {
        match role.allows(part.level) {
            true => whole.add(part, role),
            false => self.level_error(misfit(span, what, part)),
        }
    }

    /// `None` unless `name` is an operator of TLA+ itself, with as many operands as it takes.
    pub(super) fn core_application(
        &mut self,
        name: &str,
        operands: &'a [Expr],
        span: Span,
    ) -> Option<Levels> {
        let (_, level, role) = core_rule(name).filter(|rule| rule.0 == operands.len())?;
        if matches!(name, "/\\" | "\\/" | "=>" | "<=>") {
            return Some(self.connective(operands, span));
        }
        let mut whole = own_level(level, span);
        for operand in operands {
            let part = self.expr(operand);
            let what = match name {
                "'" | "UNCHANGED" => "what is primed or left unchanged",
                _ if role.allows(part.level) => "",
                _ => &format!("an operand of `{name}`"),
            };
            self.fit(&mut whole, &part, role, (span, what));
            if part.level == Action {
                self.check_stuttering(name, operand, &part, span);
            }
            if name == "'" && self.is_declared_constant(operand) {
                let warning = Diagnostic::warning(span, "priming a constant has no effect");
                self.warn(warning.with_help("should it be declared with `VARIABLE`?"));
                let what = "this counts as being about the next state, though it primes a constant";
                whole.cause = Some((span, what));
            }
        }
        Some(whole.settled())
    }

    /// An action stands in a temporal formula only in a form that is blind to stuttering steps.
    fn check_stuttering(&mut self, operator: &str, action: &Expr, levels: &Levels, span: Span) {
        let has_form = |wanted| match &action.kind {
            ExprKind::Subscripted { form, .. } => *form == wanted,
            // SANY does not look into these.
            kind => matches!(kind, ExprKind::Let(..) | ExprKind::Label { .. }),
        };
        let message = match operator {
            "[]" if !has_form(Subscripted::Square) => {
                "an action after `[]` must have the form `[A]_v`".into()
            }
            "<>" if !has_form(Subscripted::Angle) => {
                "an action after `<>` must have the form `<<A>>_v`".into()
            }
            "~>" | "-+->" => format!("a side of `{operator}` cannot be an action"),
            _ => return,
        };
        self.level_error(explained(Diagnostic::error(span, message), levels));
    }

    pub(super) fn connective(&mut self, operands: &'a [Expr], span: Span) -> Levels {
        let (mut whole, mut action) = (Levels::default(), None);
        for operand in operands {
            let part = self.expr(operand);
            whole.add(&part, FORMULA);
            action = action.or((part.level == Action).then_some(operand.span));
        }
        if let Some(action) = action.filter(|_| whole.level == Temporal) {
            let error =
                Diagnostic::error(span, "an action cannot be combined with a temporal formula")
                    .with_related(action, "this is an action")
                    .with_help("write the action `A` as `[][A]_v` or `<><<A>>_v`");
            self.level_error(explained(error, &whole));
        }
        whole.settled()
    }
}
