//! The grammar of a configuration: sections in any order, each up to the next keyword.
//!
//! The tokens are those of TLA+, but its keywords are ordinary words here.

use super::ast::{Config, Literal, LiteralKind, Meaning, Setting};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tla::ast::Name;
use crate::syntax::tla::rule::{
    Input, Outcome, Reader, Rule, enclosed, enclosed_list, nesting, parenthesized_list, rule,
};
use crate::syntax::tla::token::Kind;

#[derive(Clone, Copy)]
enum Section {
    Constants,
    One(fn(&mut Config) -> &mut Option<Name>),
    Many(fn(&mut Config) -> &mut Vec<Name>),
    CheckDeadlock,
    Experimental,
}

static SECTIONS: &[(&[&str], Section)] = &[
    (&["CONSTANT", "CONSTANTS"], Section::Constants),
    (&["INIT"], Section::One(|config| &mut config.init)),
    (&["NEXT"], Section::One(|config| &mut config.next)),
    (&["SPECIFICATION"], Section::One(|config| &mut config.specification)),
    (&["SYMMETRY"], Section::One(|config| &mut config.symmetry)),
    (&["VIEW"], Section::One(|config| &mut config.view)),
    (&["ALIAS"], Section::One(|config| &mut config.alias)),
    (&["INVARIANT", "INVARIANTS"], Section::Many(|config| &mut config.invariants)),
    (&["PROPERTY", "PROPERTIES"], Section::Many(|config| &mut config.properties)),
    (&["CONSTRAINT", "CONSTRAINTS"], Section::Many(|config| &mut config.constraints)),
    (
        &["ACTION_CONSTRAINT", "ACTION_CONSTRAINTS"],
        Section::Many(|config| &mut config.action_constraints),
    ),
    (&["POSTCONDITION", "POSTCONDITIONS"], Section::Many(|config| &mut config.postconditions)),
    (&["CHECK_DEADLOCK"], Section::CheckDeadlock),
    (&["_PERIODIC", "_RL_REWARD"], Section::Experimental),
    (&["_POSSIBLE"], Section::Many(|config| &mut config.possible)),
];

/// The words that start sections. A misspelt one after a list of names reads as one more name, so
/// the phase that finds that name undefined should suggest these too.
pub fn keywords<'a>() -> impl Iterator<Item = &'a str> {
    SECTIONS.iter().flat_map(|(keywords, _)| keywords.iter().copied())
}

pub fn config<'t>() -> Rule<'t, Config> {
    let setting = setting();
    rule(move |input| {
        let mut config = Config::default();
        let mut given = Vec::new();
        while input.kind() != Kind::End {
            let Some(section) = section(input) else { return Err(stray(input).into()) };
            let span = input.advance().span;
            let keyword = input.spelling(span);
            if let Section::One(_) | Section::CheckDeadlock | Section::Experimental = section {
                once(&mut given, keyword, span)?;
            }
            match section {
                Section::Constants => {
                    while in_section(input) {
                        config.constants.push(input.parse(&setting)?);
                    }
                }
                Section::One(field) => *field(&mut config) = Some(name(input)?),
                Section::Many(field) => field(&mut config).extend(names(input)?),
                Section::CheckDeadlock => {
                    let value =
                        boolean(input).ok_or_else(|| input.expected("`TRUE` or `FALSE`"))?;
                    config.check_deadlock = Some(value);
                }
                Section::Experimental => {
                    config.experimental.push((Name { text: keyword.into(), span }, name(input)?))
                }
            }
        }
        Ok(config)
    })
}

fn once<'t>(given: &mut Vec<(&'t str, Span)>, keyword: &'t str, span: Span) -> Outcome<()> {
    if let Some(&(_, first)) = given.iter().find(|(earlier, _)| *earlier == keyword) {
        let error = Diagnostic::error(span, format!("`{keyword}` is given twice"));
        return Err(error.with_related(first, "first given here").into());
    }
    given.push((keyword, span));
    Ok(())
}

fn next_spelling<'t>(input: &mut Input<'t, '_>) -> &'t str {
    let span = input.look(0).span;
    input.spelling(span)
}

/// The section that the next token starts.
fn section(input: &mut Input) -> Option<Section> {
    let word = next_spelling(input);
    SECTIONS.iter().find(|(keywords, _)| keywords.contains(&word)).map(|&(_, section)| section)
}

fn in_section(input: &mut Input) -> bool {
    input.kind() != Kind::End && section(input).is_none()
}

fn stray(input: &mut Input) -> Diagnostic {
    let error = input.expected("a keyword such as `CONSTANT`, `SPECIFICATION` or `INVARIANT`");
    error.suggesting(next_spelling(input), keywords())
}

fn names(input: &mut Input) -> Outcome<Vec<Name>> {
    let mut names = Vec::new();
    while in_section(input) {
        // Only a setting starts with a symbol. Here it is more likely part of a formula.
        if input.look(0).operator.is_some() {
            let help =
                "only names can be listed: define the formula in the module, and name it here";
            return Err(input.expected("a name").with_help(help).into());
        }
        names.push(name(input)?);
    }
    Ok(names)
}

/// `A`, `+` or `A!B`
fn name(input: &mut Input) -> Outcome<Name> {
    let first = name_part(input)?;
    if input.kind() != Kind::Bang {
        return Ok(first);
    }
    let mut text = first.text.to_string();
    while input.eat(Kind::Bang) {
        text.push('!');
        text.push_str(&name_part(input)?.text);
    }
    Ok(Name { text: text.into(), span: input.since(first.span) })
}

fn name_part(input: &mut Input) -> Outcome<Name> {
    let token = input.look(0);
    match token.kind {
        Kind::Comma => Err(input
            .expected("a name")
            .with_help("separate entries with spaces or line breaks")
            .into()),
        _ if token.operator.is_some() && token.kind != Kind::Equals => Ok(input.take_name()),
        _ if token.is_word() && in_section(input) => Ok(input.take_word()),
        _ => Err(input.expected("a name").into()),
    }
}

fn setting<'t>() -> Rule<'t, Setting> {
    let literal = literal();
    let arguments = parenthesized_list(literal.clone());
    let module = rule(|input| input.word("the name of a module"));
    let module = enclosed(Kind::LeftBracket, module, Kind::RightBracket);
    rule(move |input| {
        let target = name(input)?;
        let arguments = input.parse(&arguments)?;
        let replaces = arguments.is_empty() && input.eat(Kind::LeftArrow);
        if !replaces && !input.eat(Kind::Equals) {
            let symbols = if arguments.is_empty() { "`=` or `<-`" } else { "`=`" };
            // The name is at fault more often than what follows it, which may be lines away.
            let message = format!("expected {symbols} after `{}`", target.text);
            return Err(Diagnostic::error(target.span, message)
                .with_help(format!(
                    "a setting is written `{0} = value` or `{0} <- Definition`",
                    target.text
                ))
                .suggesting(&target.text, keywords())
                .into());
        }
        let in_module = input.kind() == Kind::LeftBracket;
        if in_module && input.look(2).kind != Kind::RightBracket {
            return Err(not_a_value(input).into());
        }
        let module = in_module.then(|| input.parse(&module)).transpose()?;
        let meaning = if replaces {
            Meaning::Replacement(replacement(input)?)
        } else if arguments.is_empty() {
            Meaning::Value(input.parse(&literal)?)
        } else {
            Meaning::Row(arguments, input.parse(&literal)?)
        };
        // `N = 1..3` would otherwise go on as a setting of the operator `..`.
        let starts_setting =
            matches!(input.look(1).kind, Kind::LeftArrow | Kind::Equals | Kind::LeftParen);
        if input.look(0).operator.is_some() && !starts_setting {
            return Err(input.expected("the next setting").with_help(EXPRESSION_HELP).into());
        }
        Ok(Setting { name: target, module, meaning })
    })
}

fn replacement(input: &mut Input) -> Outcome<Name> {
    match input.kind() {
        Kind::Integer | Kind::String | Kind::LeftBrace | Kind::LeftAngle => {
            let error = input.expected("the name of a definition after `<-`");
            Err(error.with_help("to give a value, write `=`").into())
        }
        _ => name(input),
    }
}

const EXPRESSION_HELP: &str = "a configuration holds only numbers, strings, model values, sets and \
    tuples: define anything else in the module, and write `Constant <- Definition`";

fn not_a_value(input: &mut Input) -> Diagnostic {
    input.expected("a value").with_help(EXPRESSION_HELP)
}

fn literal<'t>() -> Rule<'t, Literal> {
    nesting(|literal| {
        let set = enclosed_list(Kind::LeftBrace, literal.clone(), Kind::RightBrace);
        let tuple = enclosed_list(Kind::LeftAngle, literal, Kind::RightAngle);
        rule(move |input| {
            let first = input.look(0);
            let kind = match first.kind {
                Kind::Integer => LiteralKind::Integer(input.take_integer()),
                Kind::Minus if input.look(1).kind == Kind::Integer => {
                    input.skip();
                    LiteralKind::Integer(-input.take_integer())
                }
                Kind::String => LiteralKind::String(input.take_word().text),
                Kind::LeftBrace => LiteralKind::Set(input.parse(&set)?),
                Kind::LeftAngle => LiteralKind::Tuple(input.parse(&tuple)?),
                _ if !in_section(input) => return Err(input.expected("a value").into()),
                _ if first.is_word() => match boolean(input) {
                    Some(value) => LiteralKind::Boolean(value),
                    None => LiteralKind::ModelValue(input.take_word().text),
                },
                _ => return Err(not_a_value(input).into()),
            };
            Ok(Literal { kind, span: input.since(first.span) })
        })
    })
}

/// Takes `TRUE` or `FALSE`, if that comes next.
fn boolean(input: &mut Input) -> Option<bool> {
    let is_boolean = matches!(next_spelling(input), "TRUE" | "FALSE");
    is_boolean.then(|| &*input.take_word().text == "TRUE")
}
