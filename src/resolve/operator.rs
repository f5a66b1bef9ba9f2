//! Applying operators, those of TLA+ itself included, and passing them as arguments.

use super::Resolver;
use super::scope::{Signature, Symbol, first_order};
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, Kind, Level, LocalId, Op};
use crate::source::Span;
use crate::syntax::tla::ast::{self, ExprKind};
use crate::value::{Lazy, Value};

/// The arity of an operator that needs no module.
pub fn core_arity(name: &str) -> Option<usize> {
    match name {
        "TRUE" | "FALSE" | "BOOLEAN" | "STRING" => Some(0),
        "#" | "\\notin" | "=>" | "/\\" | "\\/" | "-+->" => Some(2),
        _ => core_primitive(name).map(|(_, arity)| arity),
    }
}

fn core_primitive(name: &str) -> Option<(Op, usize)> {
    Some(match name {
        "~" => (Op::Not, 1),
        "SUBSET" => (Op::Subsets, 1),
        "UNION" => (Op::BigUnion, 1),
        "DOMAIN" => (Op::Domain, 1),
        "'" => (Op::Prime, 1),
        "UNCHANGED" => (Op::Unchanged, 1),
        "ENABLED" => (Op::Enabled, 1),
        "[]" => (Op::Always, 1),
        "<>" => (Op::Eventually, 1),
        "<=>" => (Op::Equivalent, 2),
        "=" => (Op::Equal, 2),
        "\\in" => (Op::In, 2),
        "\\subseteq" => (Op::Subseteq, 2),
        "\\cup" => (Op::Union, 2),
        "\\cap" => (Op::Intersection, 2),
        "\\" => (Op::Difference, 2),
        "\\X" => (Op::Product, 2),
        "\\cdot" => (Op::Compose, 2),
        "~>" => (Op::LeadsTo, 2),
        _ => return None,
    })
}

/// An operator that is ready to take its own arguments.
pub struct Callee<'a> {
    pub name: &'a ast::Name,
    /// `None` for an operator of TLA+ itself.
    pub symbol: Option<Symbol<'a>>,
    /// Whether it is named through an instance.
    pub is_qualified: bool,
    /// The arguments of the instances on the way to it.
    pub instance_args: Vec<(LocalId, ExprId)>,
}

impl Callee<'_> {
    pub fn signature(&self) -> Signature {
        match &self.symbol {
            Some(symbol) => symbol.signature(),
            None => first_order(core_arity(&self.name.text).unwrap_or(0)),
        }
    }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

impl<'a> Resolver<'a> {
    pub(super) fn callee(&self, name: &'a ast::Name) -> Result<Callee<'a>, Diagnostic> {
        let symbol = match core_arity(&name.text) {
            Some(_) => None,
            None => Some(self.lookup(&name.text).ok_or_else(|| self.unknown_name(name))?.0.clone()),
        };
        Ok(Callee { name, symbol, is_qualified: false, instance_args: Vec::new() })
    }

    pub(super) fn application(
        &mut self,
        name: &'a ast::Name,
        args: &'a [ast::Expr],
        span: Span,
    ) -> ExprId {
        let applied = self.callee(name).and_then(|callee| self.apply(&callee, args, span));
        applied.unwrap_or_else(|error| self.fail(span, error))
    }

    pub(super) fn apply(
        &mut self,
        callee: &Callee<'a>,
        args: &'a [ast::Expr],
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        let args = self.arguments(callee.name, &callee.signature(), args)?;
        self.call(callee, args, span)
    }

    pub(super) fn arguments(
        &mut self,
        name: &ast::Name,
        signature: &[usize],
        args: &'a [ast::Expr],
    ) -> Result<Vec<ExprId>, Diagnostic> {
        if signature.len() != args.len() {
            let takes = count(signature.len(), "argument");
            let message = format!("`{}` takes {takes}, but is given {}", name.text, args.len());
            return Err(Diagnostic::error(name.span, message));
        }
        Ok(args.iter().zip(signature).map(|(arg, &arity)| self.argument(arg, arity)).collect())
    }

    /// An argument for a parameter of this arity. An operator becomes a local or a lambda.
    pub(super) fn argument(&mut self, arg: &'a ast::Expr, arity: usize) -> ExprId {
        let span = arg.span;
        let operator = match &arg.kind {
            _ if arity == 0 => return self.expr(arg),
            ExprKind::Lambda(names, body) if names.len() == arity => {
                let lambda = self.scoped(|this| {
                    let params = names.iter().map(|name| this.bind(name, 0)).collect();
                    Kind::Lambda(params, this.expr(body))
                });
                return self.program.add(lambda, span);
            }
            ExprKind::Path(selectors) => return self.path(selectors, arity, span),
            ExprKind::Apply(name, operands) if operands.is_empty() => {
                self.callee(name).and_then(|callee| self.as_operator(&callee, arity, span))
            }
            _ => Err(expected_operator(arity, span)),
        };
        operator.unwrap_or_else(|error| self.fail(span, error))
    }

    pub(super) fn as_operator(
        &mut self,
        callee: &Callee<'a>,
        arity: usize,
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        if callee.signature() != first_order(arity) {
            return Err(expected_operator(arity, span));
        }
        if let Some(Symbol::Local { local, .. }) = callee.symbol {
            return Ok(self.program.add(Kind::Local(local), span));
        }
        let params: Box<[_]> = (0..arity).map(|_| self.program.add_local("_", 0)).collect();
        let args = params.iter().map(|&param| self.program.add(Kind::Local(param), span)).collect();
        let body = self.call(callee, args, span)?;
        Ok(self.program.add(Kind::Lambda(params, body), span))
    }

    fn call(
        &mut self,
        callee: &Callee<'a>,
        args: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        let name = &callee.name.text;
        let kind = match &callee.symbol {
            None if &**name == "ENABLED" => return Ok(self.enabled(args[0], span)),
            None => self.core(name, args, span),
            Some(Symbol::Variable(variable)) => Kind::Variable(*variable),
            Some(Symbol::Local { local, .. }) if args.is_empty() => Kind::Local(*local),
            Some(Symbol::Local { local, .. }) => Kind::CallLocal(*local, args.into()),
            Some(Symbol::Def { def, .. }) => {
                let definition = self.program.def(*def);
                let captured = definition.params[..definition.captured].to_vec();
                let captured = captured.into_iter().map(|param| {
                    match callee.instance_args.iter().rfind(|given| given.0 == param) {
                        Some(&(_, arg)) => arg,
                        None => self.program.add(Kind::Local(param), span),
                    }
                });
                Kind::Call(*def, captured.chain(args).collect())
            }
            Some(Symbol::Instance(_)) => {
                let error =
                    Diagnostic::error(span, format!("the instance `{name}` is not an expression"));
                return Err(
                    error.with_help(format!("name one of its definitions, as in `{name}!Op`"))
                );
            }
        };
        let call = self.program.add(kind, span);
        self.instance_calls.extend(callee.is_qualified.then_some(call));
        Ok(call)
    }

    fn core(&mut self, name: &str, args: Vec<ExprId>, span: Span) -> Kind {
        let mut negated = |op| Kind::Op(Op::Not, [self.program.add_op(op, &args[..], span)].into());
        match name {
            "TRUE" | "FALSE" => Kind::Literal((name == "TRUE").into()),
            "BOOLEAN" => {
                Kind::Literal(Value::Set([false, true].into_iter().map(Value::Bool).collect()))
            }
            "STRING" => Kind::Literal(Lazy::Strings.into()),
            "#" => negated(Op::Equal),
            "\\notin" => negated(Op::In),
            "/\\" => Kind::And(args.into()),
            "\\/" => Kind::Or(args.into()),
            "=>" => {
                // The conjunction of one makes it an error for the right side not to be a Boolean.
                let then =
                    self.program.add(Kind::And([args[1]].into()), self.program.span(args[1]));
                Kind::If([args[0], then, self.literal(true, span)])
            }
            _ => match core_primitive(name) {
                Some((op, _)) => Kind::Op(op, args.into()),
                None => Kind::Unsupported("`-+->`", Level::Temporal),
            },
        }
    }
}

pub fn expected_operator(arity: usize, span: Span) -> Diagnostic {
    let error = Diagnostic::error(
        span,
        format!("expected an operator that takes {}", count(arity, "argument")),
    );
    error.with_help("pass an operator's name without arguments, or a `LAMBDA`")
}
