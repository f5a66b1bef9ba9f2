//! Statements and proofs. Steps nest by their level numbers, not by indentation.

use super::ast::{
    Citation, Expr, ExprKind, Hypothesis, Name, NewKind, Proof, Statement, Step, StepKind,
};
use super::bounds::{Domains, bounds};
use super::definition::{declaration, definition, instance, module_name};
use super::expression;
use super::reference::argument;
use super::rule::{Context, Input, Outcome, Reader, Rule, after, list, nesting, rule, token};
use super::token::{Kind, Token};
use crate::diagnostic::Diagnostic;
use chumsky::Parser;

pub fn statement<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Statement> {
    let any = nesting(|statement| {
        let hypotheses = list(hypothesis(expr.clone(), statement));
        rule(move |input| {
            let is_assume = |kind| matches!(kind, Kind::Assume | Kind::BoxAssume);
            let mut label = None;
            if input.look(1).kind == Kind::DoubleColon && is_assume(input.look(2).kind) {
                label = Some(input.identifier()?);
                input.skip();
            }
            if !is_assume(input.kind()) {
                return input.parse(&expr).map(Statement::Formula);
            }
            let opener = input.advance();
            let boxed = opener.kind == Kind::BoxAssume;
            let hypotheses = input.parse(&hypotheses)?;
            input.close(opener, if boxed { Kind::BoxProve } else { Kind::Prove })?;
            let (keyword, goal) = (opener.span, input.parse(&expr)?);
            Ok(Statement::Sequent { label, keyword, boxed, hypotheses, goal })
        })
    });
    rule(move |input| match input.parse(&any)? {
        Statement::Sequent { label: Some(label), .. } => {
            let message = "only an `ASSUME ... PROVE` inside another can have a label";
            Err(Diagnostic::error(label.span, message).into())
        }
        statement => Ok(statement),
    })
}

fn hypothesis<'t>(expr: Rule<'t, Expr>, statement: Rule<'t, Statement>) -> Rule<'t, Hypothesis> {
    let declaration = declaration();
    let domain = after(Kind::Member, expr);
    rule(move |input| {
        let is_new = input.eat(Kind::New);
        let stated = match input.kind() {
            Kind::Constant => Some(NewKind::Constant),
            Kind::Variable => Some(NewKind::Variable),
            Kind::State => Some(NewKind::State),
            Kind::Action => Some(NewKind::Action),
            Kind::Temporal => Some(NewKind::Temporal),
            _ if is_new => None,
            _ => return input.parse(&statement).map(Hypothesis::Fact),
        };
        if stated.is_some() {
            input.skip();
        }
        let kind = stated.unwrap_or(NewKind::Constant);
        let declaration = input.parse(&declaration)?;
        if kind == NewKind::Variable && declaration.arity > 0 {
            return Err(
                Diagnostic::error(declaration.name.span, "a variable takes no arguments").into()
            );
        }
        let takes_domain = kind == NewKind::Constant && declaration.arity == 0;
        let domain = if takes_domain { input.parse(&domain)? } else { None };
        Ok(Hypothesis::New { kind, declaration, domain })
    })
}

/// Starts at `BY`, `USE` or `HIDE`.
pub fn citation<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Citation> {
    let (module, argument) = (module_name(), argument(expr));
    let items = list(rule(move |input| match input.eat(Kind::Module) {
        true => input.parse(&module).map(Cited::Module),
        false => input.parse(&argument).map(Cited::Expr),
    }));
    rule(move |input| {
        let Token { kind, span: keyword, .. } = input.advance();
        let (facts, definitions, modules) = Default::default();
        let mut citation =
            Citation { keyword, hides: kind == Kind::Hide, facts, definitions, modules };
        if !citation.hides {
            input.eat(Kind::Only);
        }
        if input.kind() == Kind::Module || expression::can_start(input.look(0)) {
            for item in input.parse(&items)? {
                match item {
                    Cited::Module(name) => citation.modules.push(name),
                    Cited::Expr(fact) => citation.facts.push(fact),
                }
            }
        }
        if input.eat(Kind::Def) {
            for item in input.parse(&items)? {
                match item {
                    Cited::Module(name) => citation.modules.push(name),
                    Cited::Expr(expr) => citation.definitions.push(definition_name(expr)?),
                }
            }
        }
        Ok(citation)
    })
}

enum Cited {
    Module(Name),
    Expr(Expr),
}

fn definition_name(expr: Expr) -> Outcome<Expr> {
    match &expr.kind {
        ExprKind::Apply(_, operands) if operands.is_empty() => Ok(expr),
        ExprKind::Path(_) => Ok(expr),
        _ => {
            Err(Diagnostic::error(expr.span, "expected the name of a definition after `DEF`")
                .into())
        }
    }
}

/// The proof of the statement just read, if one follows.
pub fn proof<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Option<Proof>> {
    nesting(|proof| {
        let citation = citation(expr.clone());
        let steps = steps(step_kind(expr, citation.clone()), proof);
        rule(move |input| {
            let is_announced = input.eat(Kind::Proof);
            if input.eat(Kind::Obvious) || input.eat(Kind::Omitted) {
                return Ok(Some(Proof::Trivial));
            }
            if input.kind() == Kind::By {
                return Ok(Some(Proof::By(input.parse(&citation)?)));
            }
            let outer = input.ctx().level;
            let below = outer.map_or(0, |level| level.saturating_add(1));
            let level = match step_number(input)?.map(|number| number.level) {
                Some(Level::Deeper) => below,
                Some(Level::Same) if is_announced || outer.is_none() => below,
                Some(Level::Number(level)) if Some(level) > outer => level,
                _ if is_announced => {
                    return Err(input
                        .expected("`BY`, `OBVIOUS`, `OMITTED` or a step of a deeper level")
                        .into());
                }
                _ => return Ok(None),
            };
            let context = Context { level: Some(level), ..*input.ctx() };
            Ok(Some(Proof::Steps(input.parse((&steps).with_ctx(context))?)))
        })
    })
}

/// The steps of the context's level, up to their `QED`.
fn steps<'t>(kind: Rule<'t, StepKind>, proof: Rule<'t, Option<Proof>>) -> Rule<'t, Vec<Step>> {
    rule(move |input| {
        let level = input.ctx().level.expect("a proof has set the level");
        let opener = input.look(0).span;
        let mut steps = Vec::new();
        loop {
            let belongs = |number: &StepNumber| {
                steps.is_empty() || [Level::Same, Level::Number(level)].contains(&number.level)
            };
            let Some(number) = step_number(input)?.filter(belongs) else {
                let mut error = input.expected(&format!("a step of level {level}"));
                error.help = Some(format!("a proof ends with a step such as `<{level}> QED`"));
                return Err(error.with_related(opener, "the proof starts here").into());
            };
            let first = input.advance().span;
            let name = (!number.label.is_empty())
                .then(|| Name { text: format!("<{level}>{}", number.label).into(), span: first });
            let (kind, span) = (input.parse(&kind)?, input.since(first));
            let proof = input.parse(&proof)?;
            if proof.is_some() && !takes_proof(&kind) {
                let message = "this step asserts nothing, so it takes no proof";
                return Err(Diagnostic::error(first, message).into());
            }
            let is_last = matches!(kind, StepKind::Qed);
            let is_relative = number.level != Level::Number(level);
            steps.push(Step { name, is_relative, kind, proof, span });
            if is_last {
                return Ok(steps);
            }
        }
    })
}

fn takes_proof(kind: &StepKind) -> bool {
    use StepKind::{Assert, Case, Pick, Qed, Suffices};
    matches!(kind, Assert(_) | Suffices(_) | Case(_) | Pick(..) | Qed)
}

fn step_kind<'t>(expr: Rule<'t, Expr>, citation: Rule<'t, Citation>) -> Rule<'t, StepKind> {
    let statement = statement(expr.clone());
    let definition = definition(expr.clone());
    let instance = instance(expr.clone());
    let bounds = bounds(expr.clone(), Domains::Optional);
    let condition = token(Kind::Colon).ignore_then(expr.clone()).boxed();
    let witnesses = list(expr.clone());
    rule(move |input| {
        Ok(match input.kind() {
            Kind::Use | Kind::Hide => StepKind::Use(input.parse(&citation)?),
            Kind::Instance => StepKind::Instance(input.parse(&instance)?),
            Kind::Define | Kind::Head => {
                input.eat(Kind::Define);
                let mut definitions = vec![input.parse(&definition)?];
                while input.kind() == Kind::Head {
                    definitions.push(input.parse(&definition)?);
                }
                StepKind::Define(definitions)
            }
            _ if input.eat(Kind::Qed) => StepKind::Qed,
            _ if input.eat(Kind::Have) => StepKind::Have(input.parse(&expr)?),
            _ if input.eat(Kind::Case) => StepKind::Case(input.parse(&expr)?),
            _ if input.eat(Kind::Take) => StepKind::Take(input.parse(&bounds)?),
            _ if input.eat(Kind::Witness) => StepKind::Witness(input.parse(&witnesses)?),
            _ if input.eat(Kind::Suffices) => StepKind::Suffices(input.parse(&statement)?),
            _ if input.eat(Kind::Pick) => {
                StepKind::Pick(input.parse(&bounds)?, input.parse(&condition)?)
            }
            _ => StepKind::Assert(input.parse(&statement)?),
        })
    })
}

struct StepNumber<'t> {
    level: Level,
    /// The `a` of `<1>a.`; empty for a step that cannot be cited.
    label: &'t str,
}

#[derive(PartialEq)]
enum Level {
    Number(u32),
    /// `<*>`
    Same,
    /// `<+>`
    Deeper,
}

/// The parts of the next token, if it numbers a step.
fn step_number<'t>(input: &mut Input<'t, '_>) -> Outcome<Option<StepNumber<'t>>> {
    let token = input.look(0);
    if !matches!(token.kind, Kind::StepName | Kind::StepStart) {
        return Ok(None);
    }
    let (level, label) = input.spelling(token.span)[1..].split_once('>').expect("a step has a `>`");
    let too_large = |_| Diagnostic::error(token.span, "the level of this step is too large");
    let level = match level {
        "*" => Level::Same,
        "+" => Level::Deeper,
        digits => Level::Number(digits.parse().map_err(too_large)?),
    };
    Ok(Some(StepNumber { level, label: label.trim_end_matches(['.', '*', '-']) }))
}

/// Takes the next token, which is a step's name in an expression. The name gets its level in digits.
pub fn cited_step(input: &mut Input) -> Outcome<Name> {
    let span = input.look(0).span;
    let (Some(current), Some(number)) = (input.ctx().level, step_number(input)?) else {
        return Err(Diagnostic::error(span, "a step can only be cited inside its proof").into());
    };
    let level = match number.level {
        Level::Number(level) => level,
        Level::Same => current,
        Level::Deeper => {
            return Err(
                Diagnostic::error(span, "`<+>` starts a level, and cannot cite a step").into()
            );
        }
    };
    input.skip();
    Ok(Name { text: format!("<{level}>{}", number.label).into(), span })
}
