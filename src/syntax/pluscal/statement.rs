//! Statements. A `depth` is that of the statement or block that is being read, and bounds recursion.

use super::ast::{
    Assignment, Binding, Expr, Label, Modifier, Place, Relation, Sequel, Stmt, StmtKind, Value,
    check_depth,
};
use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::syntax::tla::ast::Name;
use crate::syntax::tla::expression::expression;
use crate::syntax::tla::rule::{Input, Outcome, Reader, Rule, enclosed, enclosed_list, list, rule};
use crate::syntax::tla::token::{Kind, Token};
use chumsky::Parser;

/// The rules of one syntax.
pub struct Grammar<'t> {
    /// The C-syntax.
    pub has_braces: bool,
    expr: Rule<'t, Expr>,
    condition: Rule<'t, Expr>,
    arguments: Rule<'t, Vec<Expr>>,
    path: Rule<'t, Expr>,
}

/// The tokens that a rule of the TLA+ grammar takes.
pub fn quoted<'t, T: 't>(text: &'t str, inner: Rule<'t, T>) -> Rule<'t, Expr> {
    rule(move |input| {
        let before = input.rest();
        input.parse(&inner)?;
        Ok(Expr::quote(&before[..before.len() - input.rest().len()], text))
    })
}

fn place(first: Token, input: &mut Input) -> Place {
    Place { span: input.since(first.span), column: first.column }
}

impl<'t> Grammar<'t> {
    pub fn new(text: &'t str, has_braces: bool) -> Self {
        let tree = expression();
        let expr = quoted(text, tree.clone());
        let indices = enclosed(Kind::LeftBracket, list(tree), Kind::RightBracket);
        let path = rule(move |input| {
            loop {
                match input.kind() {
                    Kind::LeftBracket => input.parse((&indices).ignored())?,
                    _ if input.eat(Kind::Dot) => drop(input.word("the name of a field")?),
                    _ => return Ok(()),
                }
            }
        });
        let parenthesized = enclosed(Kind::LeftParen, expr.clone(), Kind::RightParen);
        Grammar {
            has_braces,
            condition: if has_braces { parenthesized } else { expr.clone() },
            arguments: enclosed_list(Kind::LeftParen, expr.clone(), Kind::RightParen),
            path: quoted(text, path),
            expr,
        }
    }

    /// `= e` or `\in e`
    pub fn value(&self, input: &mut Input<'t, '_>) -> Outcome<Value> {
        let relation = match input.kind() {
            Kind::Equals => Relation::Equal,
            Kind::Member => Relation::Member,
            _ => return Err(input.expected(r"`=` or `\in`").into()),
        };
        input.skip();
        Ok(Value { relation, expr: input.parse(&self.expr)? })
    }

    /// `{ ... }`
    pub fn braces(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Vec<Stmt>> {
        let opener = input.expect(Kind::LeftBrace)?;
        let block = self.block(input, depth)?;
        input.close(opener, Kind::RightBrace)?;
        Ok(block)
    }

    /// One or more statements.
    pub fn block(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Vec<Stmt>> {
        let mut block = self.labelled(input, depth + 1)?;
        while input.kind() == Kind::LeftBrace || !input.at_closer() && input.kind() != Kind::End {
            block.extend(self.labelled(input, depth + 1)?);
        }
        Ok(block)
    }

    /// A block of a compound statement, which in the C-syntax is one statement.
    fn branch(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Vec<Stmt>> {
        match input.kind() {
            _ if !self.has_braces => self.block(input, depth),
            Kind::LeftBrace => self.labelled(input, depth),
            _ => self.labelled(input, depth + 1),
        }
    }

    /// One statement, or those between braces.
    fn labelled(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Vec<Stmt>> {
        check_depth(depth, input.look(0).span)?;
        let label = label(input)?;
        let mut block = match input.kind() {
            Kind::LeftBrace if self.has_braces => {
                let block = self.braces(input, depth)?;
                input.semicolon()?;
                block
            }
            _ => vec![self.statement(input, depth)?],
        };
        if let Some(label) = label
            && let Some(inner) = block[0].label.replace(label)
        {
            return Err(Diagnostic::error(inner.name.span, "this statement has two labels").into());
        }
        Ok(block)
    }

    fn statement(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Stmt> {
        let (first, keyword) = (input.look(0), input.upcoming());
        let (kind, blocks) = match keyword {
            "if" => self.conditional(input, depth)?,
            "either" => self.either(input, depth)?,
            "while" => {
                input.skip();
                let test = input.parse(&self.condition)?;
                if !self.has_braces {
                    input.require("do")?;
                }
                (StmtKind::While(test), vec![self.branch(input, depth)?])
            }
            "with" => {
                input.skip();
                if self.has_braces {
                    input.expect(Kind::LeftParen)?;
                }
                self.with(input, depth)?
            }
            _ => return self.simple(input),
        };
        let place = place(first, input);
        if !self.has_braces {
            input.end(first, keyword)?;
            input.semicolon()?;
        }
        Ok(Stmt::new(kind, blocks, place))
    }

    /// From `if` or `elsif`.
    fn conditional(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Compound> {
        check_depth(depth, input.advance().span)?;
        let test = input.parse(&self.condition)?;
        if !self.has_braces {
            input.require("then")?;
        }
        let branch = |input: &mut Input<'t, '_>| match !self.has_braces && input.at_closer() {
            true => Ok(Vec::new()),
            false => self.branch(input, depth),
        };
        let then = branch(input)?;
        let otherwise = if input.accept("else") {
            branch(input)?
        } else if !self.has_braces && input.upcoming() == "elsif" {
            let first = input.look(0);
            let (kind, blocks) = self.conditional(input, depth + 1)?;
            vec![Stmt::new(kind, blocks, place(first, input))]
        } else {
            Vec::new()
        };
        Ok((StmtKind::If(test), vec![then, otherwise]))
    }

    fn either(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Compound> {
        let keyword = input.advance().span;
        let mut branches = vec![self.branch(input, depth)?];
        while input.accept("or") {
            branches.push(self.branch(input, depth)?);
        }
        if branches.len() == 1 {
            let error = input.expected("`or`");
            return Err(error.with_related(keyword, "this `either` has only one branch").into());
        }
        Ok((StmtKind::Either, branches))
    }

    /// From a name that `with` binds. Each further name gets a `with` of its own.
    fn with(&self, input: &mut Input<'t, '_>, depth: usize) -> Outcome<Compound> {
        check_depth(depth, input.look(0).span)?;
        let binding = Binding { name: input.identifier()?, value: self.value(input)? };
        let closer = if self.has_braces { ")" } else { "do" };
        let goes_on = input.eat(Kind::Comma) || input.accept(";");
        let body = if goes_on && input.upcoming() != closer {
            let first = input.look(0);
            let (kind, blocks) = self.with(input, depth + 1)?;
            vec![Stmt::new(kind, blocks, place(first, input))]
        } else {
            input.require(closer)?;
            self.branch(input, depth)?
        };
        Ok((StmtKind::With(binding), vec![body]))
    }

    fn simple(&self, input: &mut Input<'t, '_>) -> Outcome<Stmt> {
        let first = input.look(0);
        let mut kind = match first.kind {
            _ if input.accept("await") || input.accept("when") => {
                StmtKind::Await(input.parse(&self.expr)?)
            }
            _ if input.accept("print") => StmtKind::Print(input.parse(&self.expr)?),
            _ if input.accept("assert") => StmtKind::Assert(input.parse(&self.expr)?),
            _ if input.accept("skip") => StmtKind::Skip,
            _ if input.accept("return") => StmtKind::Return,
            _ if input.accept("goto") => StmtKind::Goto(target(input)?),
            _ if input.accept("call") => {
                StmtKind::Call(input.name()?, input.parse(&self.arguments)?, Sequel::Next)
            }
            Kind::Identifier if input.look(1).kind == Kind::LeftParen => {
                StmtKind::Macro(input.take_word(), input.parse(&self.arguments)?)
            }
            Kind::Identifier => {
                let mut parts = vec![self.assignment(input)?];
                while input.accept("||") {
                    parts.push(self.assignment(input)?);
                }
                StmtKind::Assign(parts)
            }
            _ => return Err(input.expected("a statement").into()),
        };
        let place = place(first, input);
        input.semicolon()?;
        if let StmtKind::Call(_, _, sequel) = &mut kind {
            if input.accept("return") {
                *sequel = Sequel::Return;
                input.semicolon()?;
            } else if input.accept("goto") {
                *sequel = Sequel::Goto(target(input)?);
                input.semicolon()?;
            }
        }
        Ok(Stmt::new(kind, Vec::new(), place))
    }

    fn assignment(&self, input: &mut Input<'t, '_>) -> Outcome<Assignment> {
        let (variable, path) = (input.identifier()?, input.parse(&self.path)?);
        if !input.accept(":=") {
            let error = input.expected("`:=`");
            return Err(match input.kind() {
                Kind::Equals => error.with_help("`=` compares, and `:=` assigns"),
                _ => error.suggesting(&variable.text, KEYWORDS.split(' ')),
            }
            .into());
        }
        Ok(Assignment { variable, path, value: input.parse(&self.expr)? })
    }
}

type Compound = (StmtKind, Vec<Vec<Stmt>>);

/// What a name at the start of a statement may be a misspelling of.
const KEYWORDS: &str =
    "assert await call either else elsif end goto if print return skip when while with";

fn label(input: &mut Input) -> Outcome<Option<Label>> {
    if input.look(1).kind != Kind::Colon {
        return Ok(None);
    }
    let name = input.name()?;
    if matches!(&*name.text, "Done" | "Error") {
        let error = Diagnostic::error(name.span, format!("`{}` cannot be a label", name.text));
        return Err(error.with_help("the translation gives `pc` this value").into());
    }
    input.skip();
    let plus = input.accept("+").then_some(Modifier::Plus);
    let modifier = plus.or_else(|| input.accept("-").then_some(Modifier::Minus));
    Ok(Some(Label { name, modifier }))
}

/// Old algorithms have `goto "Done"`.
fn target(input: &mut Input) -> Outcome<Name> {
    if input.kind() == Kind::String { Ok(input.take_word()) } else { input.name() }
}
