//! The message for a token that the grammar cannot take, with the likely cause.

use super::rule::Bullet;
use super::token::{Kind, Token};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How many characters of a token a message repeats.
const MAX_QUOTED: usize = 40;

pub fn explain(
    text: &str,
    previous: Option<&Token>,
    found: &Token,
    bullet: Option<Bullet>,
    expected: &str,
) -> Diagnostic {
    let quoted = quote(text, found.span);
    let description = match found.kind {
        Kind::End => Kind::End.describe(),
        Kind::ModuleEnd => "the end of the module".into(),
        Kind::Head => format!("the definition {quoted}"),
        _ => quoted.clone(),
    };
    let error = Diagnostic::error(found.span, format!("expected {expected}, found {description}"));
    let starts_unit =
        matches!(found.kind, Kind::End | Kind::ModuleEnd | Kind::Separator | Kind::Head);
    match (bullet, previous) {
        (Some(bullet), _) if found.column <= bullet.column && !starts_unit => {
            let message = format!("expected {expected} before {quoted}, which ends a list item");
            Diagnostic::error(found.span, message)
                .with_related(
                    bullet.span,
                    "the item holds only what is to the right of this bullet",
                )
                .with_help(format!("if {quoted} belongs to the item, indent it further"))
        }
        (_, Some(previous)) if starts_unit && starts_line(text, found.span) => {
            error.with_related(previous.span, "the text before it stops here")
        }
        _ => match hint(previous.map(|token| token.kind), found.kind, &quoted) {
            Some(help) => error.with_help(help),
            None => error,
        },
    }
}

fn hint(previous: Option<Kind>, found: Kind, quoted: &str) -> Option<&'static str> {
    Some(match (previous, found) {
        (_, Kind::Head | Kind::Defines) => "`==` defines a name; to compare values, write `=`",
        (_, Kind::Lambda) => "`LAMBDA` can only be the argument of an operator",
        (Some(Kind::Bang), Kind::Equals) => "write `#` or `/=` for \"not equal\"",
        (
            Some(Kind::Comma),
            Kind::RightParen | Kind::RightBracket | Kind::RightBrace | Kind::RightAngle,
        ) => "remove the comma before it",
        (Some(Kind::Identifier | Kind::Integer), Kind::StepName | Kind::StepStart) => {
            "this reads as the number of a proof step; in a comparison, put spaces around `<`"
        }
        _ if quoted == "`//`" => "a comment starts with `\\*`",
        _ => return None,
    })
}

/// Whether only blanks precede `span` on its line.
fn starts_line(text: &str, span: Span) -> bool {
    text[..span.start as usize].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
}

fn quote(text: &str, span: Span) -> String {
    let whole = &text[span.start as usize..span.end as usize];
    let shown: String =
        whole.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(MAX_QUOTED).collect();
    format!("`{shown}{}`", if shown.len() < whole.len() { "..." } else { "" })
}
