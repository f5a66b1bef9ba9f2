//! Modules and their units.

use super::ast::{Module, Name, Unit};
use super::definition::{declaration, definition, instance, mistyped, module_name};
use super::expression::expression;
use super::proof::{citation, proof, statement};
use super::rule::{Input, Reader, Rule, after, enclosed, identifier, list, nesting, rule};
use super::token::Kind;
use crate::diagnostic::Diagnostic;
use chumsky::Parser;
use std::cell::Cell;

const UNIT_KEYWORDS: [&str; 12] = [
    "ASSUME",
    "AXIOM",
    "CONSTANT",
    "CONSTANTS",
    "EXTENDS",
    "INSTANCE",
    "LEMMA",
    "LOCAL",
    "RECURSIVE",
    "THEOREM",
    "VARIABLE",
    "VARIABLES",
];

pub fn module<'t>() -> Rule<'t, Module> {
    module_noting(None)
}

/// `left` gets the number of tokens from the start of each unit on, and so tells which has failed.
pub fn module_noting<'t>(left: Option<&'t Cell<usize>>) -> Rule<'t, Module> {
    nesting(|module| {
        let header = enclosed(Kind::ModuleStart, module_name(), Kind::Separator);
        let extends = after(Kind::Extends, list(module_name()));
        let unit = unit(module);
        rule(move |input| {
            let name = input.parse(&header)?;
            let note =
                |input: &mut Input| left.into_iter().for_each(|it| it.set(input.rest().len()));
            note(input);
            let extends = input.parse(&extends)?.unwrap_or_default();
            let mut units = Vec::new();
            loop {
                note(input);
                match input.kind() {
                    Kind::ModuleEnd => break input.skip(),
                    Kind::Separator => input.skip(),
                    Kind::End => return Err(unfinished(input, &name).into()),
                    _ => units.push(input.parse(&unit)?),
                }
            }
            Ok(Module { name, extends, units })
        })
    })
}

pub fn unit<'t>(module: Rule<'t, Module>) -> Rule<'t, Unit> {
    let expr = expression();
    let declarations = list(declaration());
    let variables = list(identifier());
    let definition = definition(expr.clone());
    let instance = instance(expr.clone());
    let citation = citation(expr.clone());
    let name = after(
        Kind::Head,
        rule(|input| {
            let name = input.identifier()?;
            input.expect(Kind::Defines)?;
            Ok(name)
        }),
    );
    let assumption = name.clone().then(expr.clone()).boxed();
    let theorem = name
        .then(statement(expr.clone()))
        .then(proof(expr))
        .map(|((name, statement), proof)| Unit::Theorem { name, statement, proof })
        .boxed();
    rule(move |input| {
        let local = input.eat(Kind::Local);
        let kind = input.kind();
        Ok(match kind {
            Kind::Head => Unit::Definition { local, definition: input.parse(&definition)? },
            Kind::Instance => Unit::Instance { local, instance: input.parse(&instance)? },
            _ if local => {
                let error = mistyped(input);
                return Err(error
                    .unwrap_or_else(|| input.expected("a definition or `INSTANCE` after `LOCAL`"))
                    .into());
            }
            Kind::ModuleStart => Unit::Module(input.parse(&module)?),
            _ if input.eat(Kind::Constant) => Unit::Constants(input.parse(&declarations)?),
            _ if input.eat(Kind::Variable) => Unit::Variables(input.parse(&variables)?),
            _ if input.eat(Kind::Recursive) => Unit::Recursive(input.parse(&declarations)?),
            _ if input.eat(Kind::Theorem) => input.parse(&theorem)?,
            Kind::Assume | Kind::Assumption | Kind::Axiom => {
                input.skip();
                let (name, body) = input.parse(&assumption)?;
                Unit::Assumption { axiom: kind == Kind::Axiom, name, body }
            }
            Kind::Use | Kind::Hide => Unit::Use(input.parse(&citation)?),
            _ => return Err(stray(input).into()),
        })
    })
}

fn unfinished(input: &mut Input, module: &Name) -> Diagnostic {
    Diagnostic::error(input.look(0).span, format!("module `{}` has no closing `====`", module.text))
        .with_related(module.span, "it starts here")
        .with_help("end it with a line of four or more `=`")
}

/// The error for a token that neither continues the last unit nor starts one.
fn stray(input: &mut Input) -> Diagnostic {
    if let Some(error) = mistyped(input) {
        return error;
    }
    let token = input.look(0);
    let spelling = input.spelling(token.span);
    match token.kind {
        Kind::Extends => {
            Diagnostic::error(token.span, "`EXTENDS` must come right after the module header")
                .with_help("name all the modules in one `EXTENDS`, with commas between them")
        }
        Kind::RightParen
        | Kind::RightBracket
        | Kind::RightBracketSub
        | Kind::RightBrace
        | Kind::RightAngle => {
            Diagnostic::error(token.span, format!("this `{spelling}` closes nothing"))
        }
        _ if token.is_word() && input.look(1).kind == Kind::Defines => Diagnostic::error(
            token.span,
            format!("`{spelling}` is a keyword and cannot be defined"),
        ),
        Kind::Identifier => input
            .expected("a definition or a declaration")
            .with_help("is an operator or a comma missing before it, or `==` after it?")
            .suggesting(spelling, UNIT_KEYWORDS),
        _ => input.expected("a definition or a declaration"),
    }
}
