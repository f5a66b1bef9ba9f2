//! The grammar of FSP's definitions.
//!
//! A label may be read and then given up for a process's name. No label holds a process, so nothing
//! is read more than twice.

use super::ast::*;
use super::labels::Rules;
use super::lexer::Token;
use super::rule::{Rule, after, between, list, lower, many, one_of, symbol, upper};
use crate::source::Span;
use chumsky::prelude::{IterParser, Parser, choice, just, recursive};

pub fn definitions<'t>() -> Rule<'t, Vec<Definition>> {
    let rules = Rules::new();
    let Rules { expr, domain, index, label, .. } = &rules;
    let indexed = |keyword| {
        symbol(keyword)
            .ignore_then(upper("a name"))
            .then(many(index.clone()))
            .then_ignore(symbol("="))
            .boxed()
    };
    let constant =
        one_of(&["const", "range", "set"]).ignore_then(upper("a name")).then_ignore(symbol("="));
    let constant =
        constant.then(domain.clone()).map(|(name, domain)| Definition::Constant(name, domain));
    let premise = between("if", label.clone(), "then").or_not();
    let progress = indexed("progress").then(premise).then(label.clone());
    let progress = progress.map(|(((name, indices), premise), actions)| {
        Definition::Progress(Progress { name, indices, premise, actions })
    });
    let ends =
        between("<", label.clone().then_ignore(symbol(",")).then(label.clone()).boxed(), ">");
    let fluent = indexed("fluent").then(ends).then(after("initially", expr.clone()));
    let fluent = fluent.map(|(((name, indices), (initiating, terminating)), initially)| {
        Definition::Fluent(Fluent { name, indices, initiating, terminating, initially })
    });
    let assertion = symbol("assert").ignore_then(head(&rules)).then(formula(&rules));
    let assertion = assertion.map(|((name, parameters), formula)| {
        Definition::Assertion(Assertion { name, parameters, formula })
    });
    let menu = indexed("menu").then(label.clone()).ignored();
    let animation = indexed("animation").then(animation(&rules)).ignored();
    let display = menu.or(animation).map(|()| Definition::Display);
    let all = [
        constant.boxed(),
        progress.boxed(),
        fluent.boxed(),
        assertion.boxed(),
        display.boxed(),
        process(&rules),
    ];
    many(choice(all).labelled("a definition").boxed())
}

fn animation<'t>(rules: &Rules<'t>) -> Rule<'t, ()> {
    let word = |word| just(Token::Lower(word));
    let target = word("target").then(upper("a process")).or_not();
    let parts = after("compose", between("{", list(composition(rules), "||"), "}"));
    let bindings = word("actions").or(word("controls")).then(relabels(rules)).repeated();
    just(Token::Text)
        .labelled("a file's name")
        .then(target)
        .then(parts)
        .then(bindings)
        .ignored()
        .boxed()
}

/// `NAME(N = 1) =`
fn head<'t>(rules: &Rules<'t>) -> Rule<'t, (Name, Parameters)> {
    let parameter = upper("a parameter").then_ignore(symbol("=")).then(rules.expr.clone());
    let parameters = between("(", list(parameter.boxed(), ","), ")").or_not();
    upper("a name").then(parameters.map(Option::unwrap_or_default)).then_ignore(symbol("=")).boxed()
}

fn process<'t>(rules: &Rules<'t>) -> Rule<'t, Definition> {
    let local = local(rules);
    let further = upper("a local process").then(many(rules.index.clone())).then_ignore(symbol("="));
    let further =
        further.then(local.clone()).map(|((name, indices), local)| (name, indices, local));
    let locals = local.then(many(symbol(",").ignore_then(further).boxed()));
    let primitive = head(rules)
        .then(locals)
        .then(after("+", rules.set.clone()))
        .then(after("/", relabels(rules)));
    let primitive = primitive.map(|(((head, (first, further)), extension), relabelling)| {
        let locals = std::iter::once((head.0.clone(), Vec::new(), first)).chain(further).collect();
        (head, Body::Primitive { locals, extension, relabelling: relabelling.unwrap_or_default() })
    });
    let priority = one_of(&["<<", ">>"]).then(rules.set.clone());
    let priority = priority.map(|(operator, set)| Priority { is_high: operator == "<<", set });
    let composite = just(Token::Composite)
        .ignore_then(head(rules))
        .then(composition(rules))
        .then(priority.or_not());
    let composite =
        composite.map(|((head, body), priority)| (head, Body::Composite(body, priority)));
    let hiding = one_of(&["\\", "@"]).then(rules.set.clone());
    let hiding = hiding.map(|(operator, set)| Hiding { is_interface: operator == "@", set });
    many(one_of(&["property", "deterministic", "minimal", "compose"]))
        .then(primitive.boxed().or(composite.boxed()))
        .then(hiding.or_not().boxed())
        .then_ignore(symbol("."))
        .map(|((modifiers, ((name, parameters), body)), hiding)| {
            Definition::Process(Process { name, modifiers, parameters, body, hiding })
        })
        .boxed()
}

fn arguments<'t>(rules: &Rules<'t>) -> Rule<'t, Vec<Expr>> {
    between("(", list(rules.expr.clone(), ","), ")")
}

fn call<'t>(rules: &Rules<'t>) -> Rule<'t, Call> {
    let call = upper("a process").then(arguments(rules).or_not());
    call.map(|(name, arguments)| Call { name, arguments: arguments.unwrap_or_default() }).boxed()
}

type Conditional<T> = ((Expr, Box<T>), Option<Box<T>>);

fn conditional<'t, T: 't>(rules: &Rules<'t>, arm: Rule<'t, T>) -> Rule<'t, Conditional<T>> {
    let arm = arm.map(Box::new).boxed();
    between("if", rules.expr.clone(), "then").then(arm.clone()).then(after("else", arm)).boxed()
}

fn local<'t>(rules: &Rules<'t>) -> Rule<'t, Local> {
    let define = |local: Rule<'t, Local>| {
        let actions =
            rules.label.clone().then_ignore(symbol("->")).repeated().at_least(1).collect();
        let prefix = after("when", rules.expr.clone()).then(actions).then(local.clone());
        let prefix = prefix.map(|((guard, actions), then)| Prefix { guard, actions, then });
        let sequence = call(rules).then_ignore(symbol(";")).then(local.clone());
        let reference = upper("a process").then(many(rules.index.clone()));
        choice([
            between("(", list(prefix.boxed(), "|"), ")").map(Local::Choice).boxed(),
            conditional(rules, local).map(|((test, yes), no)| Local::If(test, yes, no)).boxed(),
            sequence.map(|(first, then)| Local::Sequence(first, then.into())).boxed(),
            reference.map(|(name, indices)| Local::Reference(name, indices)).boxed(),
        ])
    };
    recursive(|local| define(local.boxed()).labelled("a process")).boxed()
}

fn quantifier<'t>(
    rules: &Rules<'t>,
    keywords: &[&'static str],
) -> Rule<'t, (&'static str, Vec<Part>, Span)> {
    let head = one_of(keywords).then(rules.index.clone().repeated().at_least(1).collect());
    head.map_with(|(keyword, indices), extra| (keyword, indices, extra.span())).boxed()
}

fn relabels<'t>(rules: &Rules<'t>) -> Rule<'t, Vec<Relabel>> {
    let define = |relabels: Rule<'t, Vec<Relabel>>| {
        let pair = rules.label.clone().then_ignore(symbol("/")).then(rules.label.clone());
        let forall = quantifier(rules, &["forall"]).then(relabels);
        let forall =
            forall.map(|((_, indices, span), inner)| Relabel::Forall(indices, span, inner));
        between(
            "{",
            list(pair.map(|(new, old)| Relabel::Pair(new, old)).or(forall).boxed(), ","),
            "}",
        )
    };
    recursive(|relabels| define(relabels.boxed())).boxed()
}

pub fn composition<'t>(rules: &Rules<'t>) -> Rule<'t, Composition> {
    let define = |composition: Rule<'t, Composition>| {
        let forall = quantifier(rules, &["forall"]).then(composition.clone());
        let parallel =
            between("(", list(composition.clone(), "||"), ")").map(Composition::Parallel);
        let prefixes = rules.label.clone().then(one_of(&["::", ":"])).repeated();
        let prefixed = prefixes.foldr(
            parallel.or(call(rules).map(Composition::Call)),
            |(label, kind), inner| match kind {
                ":" => Composition::Labelled(label, inner.into()),
                _ => Composition::Shared(label, inner.into()),
            },
        );
        let relabelled = prefixed
            .boxed()
            .foldl(symbol("/").ignore_then(relabels(rules)).repeated(), |inner, relabels| {
                Composition::Relabelled(inner.into(), relabels)
            });
        choice([
            forall
                .map(|((_, indices, span), body)| Composition::Forall(indices, span, body.into()))
                .boxed(),
            conditional(rules, composition)
                .map(|((test, yes), no)| Composition::If(test, yes, no))
                .boxed(),
            relabelled.boxed(),
        ])
    };
    recursive(|composition| define(composition.boxed()).labelled("a process")).boxed()
}

/// As in LTSA, `||` binds loosest, then `U`, `W`, `->` and `<->`, which do not chain, and then `&&`.
pub fn formula<'t>(rules: &Rules<'t>) -> Rule<'t, Formula> {
    let letter = |letter: &'static str| just(Token::Upper(letter)).to(letter).boxed();
    let join = |left, (operator, right)| Formula::Binary(operator, [left, right].into());
    let chain = |operand: Rule<'t, Formula>, operator: Rule<'t, &'static str>, most| {
        operand.clone().foldl(operator.then(operand).repeated().at_most(most), join).boxed()
    };
    let define = |formula: Rule<'t, Formula>| {
        let define_unary = |unary: Rule<'t, Formula>| {
            let prefixed = one_of(&["!", "[]", "<>"]).or(letter("X")).then(unary.clone());
            let quantified = quantifier(rules, &["forall", "exists"]).then(unary);
            let rigid = lower("an action").filter(|word| &*word.text == "rigid");
            let call = upper("an assertion").then(arguments(rules));
            choice([
                prefixed
                    .map(|(operator, operand)| Formula::Unary(operator, operand.into()))
                    .boxed(),
                quantified
                    .map(|((kind, indices, span), body)| {
                        Formula::Quantified(kind, indices, span, body.into())
                    })
                    .boxed(),
                between("(", formula.clone(), ")"),
                rigid
                    .ignore_then(between("(", rules.expr.clone(), ")"))
                    .map(Formula::Rigid)
                    .boxed(),
                call.map(|(name, arguments)| Formula::Call(Call { name, arguments })).boxed(),
                rules.label.clone().map(Formula::Named).boxed(),
            ])
        };
        let unary = recursive(|unary| define_unary(unary.boxed()).labelled("a formula")).boxed();
        let binary = choice([one_of(&["->", "<->"]), letter("U"), letter("W")]).boxed();
        chain(chain(chain(unary, symbol("&&"), usize::MAX), binary, 1), symbol("||"), usize::MAX)
    };
    recursive(|formula| define(formula.boxed())).boxed()
}
