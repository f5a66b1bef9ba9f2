//! An algorithm and what it declares: variables, definitions, macros, procedures and processes.

use super::Site;
use super::ast::{
    Algorithm, Binding, DEFAULT_VALUE, Expr, Fairness, FairnessOption, Macro, Name, Options,
    Relation, Routine, Stmt, Value, walk,
};
use super::statement::{Grammar, quoted};
use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::syntax::tla::module::{module, unit};
use crate::syntax::tla::rule::{Input, Outcome, Reader, Rule, enclosed_list, identifier, rule};
use crate::syntax::tla::token::{Kind, Token};

/// From the name of the algorithm to the end of the tokens.
pub fn algorithm<'t>(text: &'t str, site: &Site, options: Options) -> Rule<'t, Algorithm> {
    let (span, is_fair) = (site.opener, site.is_fair);
    rule(move |input| {
        if input.kind() != Kind::Integer && !input.look(0).is_word() {
            return Err(input.expected("the name of the algorithm").into());
        }
        let name = Name { text: input.upcoming().into(), span: input.advance().span };
        let brace = input.look(0);
        let grammar = Grammar::new(text, input.eat(Kind::LeftBrace));
        let opener = if grammar.has_braces { brace } else { Token { span, ..brace } };
        let mut algorithm = Algorithm {
            name,
            is_fair,
            options: options.clone(),
            variables: grammar.variables(input, Grammar::variable)?,
            definitions: grammar.definitions(input, text)?,
            macros: Vec::new(),
            procedures: Vec::new(),
            processes: Vec::new(),
        };
        grammar.code(input, &mut algorithm)?;
        match grammar.has_braces {
            true => drop(input.close(opener, Kind::RightBrace)?),
            false => input.end(opener, "algorithm")?,
        }
        while input.kind() != Kind::End {
            input.skip();
        }
        Ok(algorithm)
    })
}

impl<'t> Grammar<'t> {
    /// All that holds statements.
    fn code(&self, input: &mut Input<'t, '_>, algorithm: &mut Algorithm) -> Outcome<()> {
        while input.upcoming() == "macro" {
            algorithm.macros.push(self.macro_(input)?);
        }
        while input.upcoming() == "procedure" {
            algorithm.procedures.push(self.procedure(input)?);
        }
        loop {
            let fairness = input.accept("fair").then(|| match input.accept("+") {
                true => Fairness::Strong,
                false => Fairness::Weak,
            });
            if input.upcoming() == "process" {
                algorithm.processes.push(Routine { fairness, ..self.process(input)? });
            } else if fairness.is_none() {
                break;
            } else if algorithm.options.version == Some(1.5) && algorithm.processes.is_empty() {
                algorithm.options.fairness = Some(FairnessOption::Processes(Fairness::Weak));
            } else {
                return Err(input.expected("`process` after `fair`").into());
            }
        }
        let opener = if self.has_braces { "{" } else { "begin" };
        match input.upcoming() {
            "variable" | "variables" | "define" | "macro" | "procedure" => {
                let order = "the order is: variables, one `define`, macros, procedures, processes";
                let error =
                    Diagnostic::error(input.look(0).span, "this declaration comes too late");
                Err(error.with_help(order).into())
            }
            _ if !algorithm.processes.is_empty() => Ok(()),
            word if word == opener => {
                let name = Name { text: "".into(), span: algorithm.name.span };
                algorithm.processes.push(routine(name, Vec::new(), self.begin(input)?));
                Ok(())
            }
            _ => Err(input.expected(&format!("a declaration or `{opener}`")).into()),
        }
    }

    fn variables(
        &self,
        input: &mut Input<'t, '_>,
        declaration: fn(&Self, &mut Input<'t, '_>) -> Outcome<Binding>,
    ) -> Outcome<Vec<Binding>> {
        let mut variables = Vec::new();
        if input.accept("variable") || input.accept("variables") {
            while !input.at_closer() && !matches!(input.upcoming(), "variable" | "variables") {
                variables.push(declaration(self, input)?);
                input.separator()?;
            }
        }
        Ok(variables)
    }

    fn variable(&self, input: &mut Input<'t, '_>) -> Outcome<Binding> {
        let name = input.identifier()?;
        let value = match input.kind() {
            Kind::Equals | Kind::Member => self.value(input)?,
            _ if input.upcoming() == ":=" => return Err(input.expected(r"`=` or `\in`").into()),
            _ => Value {
                relation: Relation::Default,
                expr: Expr::supplied(DEFAULT_VALUE, name.span),
            },
        };
        Ok(Binding { name, value })
    }

    fn procedure_variable(&self, input: &mut Input<'t, '_>) -> Outcome<Binding> {
        let binding = self.variable(input)?;
        if binding.value.relation == Relation::Member {
            let message = r"a variable of a procedure cannot be declared with `\in`";
            let error = Diagnostic::error(binding.name.span, message);
            return Err(error.with_help("choose its value in the body, using `with`").into());
        }
        Ok(binding)
    }

    fn definitions(&self, input: &mut Input<'t, '_>, text: &'t str) -> Outcome<Expr> {
        let keyword = input.look(0);
        if !input.accept("define") {
            return Ok(Expr::default());
        }
        let brace = self.has_braces.then(|| input.expect(Kind::LeftBrace)).transpose()?;
        let unit = unit(module());
        let units = rule(move |input| {
            while !matches!(input.kind(), Kind::PlusCal | Kind::RightBrace | Kind::End) {
                input.parse(&unit)?;
            }
            Ok(())
        });
        let definitions = input.parse(quoted(text, units))?;
        match brace {
            Some(brace) => drop(input.close(brace, Kind::RightBrace)?),
            None => input.end(keyword, "define")?,
        }
        input.semicolon()?;
        Ok(definitions)
    }

    fn macro_(&self, input: &mut Input<'t, '_>) -> Outcome<Macro> {
        let (keyword, name) = (input.advance(), input.identifier()?);
        let params = input.parse(enclosed_list(Kind::LeftParen, identifier(), Kind::RightParen))?;
        let body = self.body(input, keyword)?;
        if let Some(label) = walk(&body).find_map(|stmt| stmt.label.as_ref()) {
            let error = Diagnostic::error(label.name.span, "a macro cannot hold a label");
            return Err(error.with_help("make it a procedure, or label its calls").into());
        }
        Ok(Macro { name, params, body })
    }

    fn procedure(&self, input: &mut Input<'t, '_>) -> Outcome<Routine> {
        let (keyword, name) = (input.advance(), input.name()?);
        let opener = input.expect(Kind::LeftParen)?;
        let mut params = Vec::new();
        while if params.is_empty() { input.upcoming() != ")" } else { input.eat(Kind::Comma) } {
            params.push(self.procedure_variable(input)?);
        }
        input.close(opener, Kind::RightParen)?;
        let variables = self.variables(input, Self::procedure_variable)?;
        Ok(Routine { params, ..routine(name, variables, self.body(input, keyword)?) })
    }

    fn process(&self, input: &mut Input<'t, '_>) -> Outcome<Routine> {
        let keyword = input.advance();
        let opener = self.has_braces.then(|| input.expect(Kind::LeftParen)).transpose()?;
        let (name, identity) = (input.name()?, Some(self.value(input)?));
        opener.map(|opener| input.close(opener, Kind::RightParen)).transpose()?;
        let variables = self.variables(input, Self::variable)?;
        Ok(Routine { identity, ..routine(name, variables, self.body(input, keyword)?) })
    }

    /// The statements of what starts with `keyword`, and its end.
    fn body(&self, input: &mut Input<'t, '_>, keyword: Token) -> Outcome<Vec<Stmt>> {
        let body = self.begin(input)?;
        if !self.has_braces {
            let word = input.spelling(keyword.span);
            input.end(keyword, word)?;
        }
        input.accept(";");
        Ok(body)
    }

    fn begin(&self, input: &mut Input<'t, '_>) -> Outcome<Vec<Stmt>> {
        if self.has_braces {
            return self.braces(input, 0);
        }
        input.require("begin")?;
        self.block(input, 0)
    }
}

fn routine(name: Name, variables: Vec<Binding>, body: Vec<Stmt>) -> Routine {
    Routine { name, params: Vec::new(), variables, body, identity: None, fairness: None }
}
