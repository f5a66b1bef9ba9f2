//! Applying operators, those of TLA+ itself included, and passing them as arguments.

use super::Resolver;
use super::analysis::core_arity;
use super::scope::{Signature, Symbol, first_order};
use crate::ir::{ExprId, Kind, Level, LocalId, Op};
use crate::source::Span;
use crate::syntax::tla::ast::{self, ExprKind};
use crate::value::{Lazy, Value};

fn core_primitive(name: &str) -> Option<Op> {
    Some(match name {
        "~" => Op::Not,
        "SUBSET" => Op::Subsets,
        "UNION" => Op::BigUnion,
        "DOMAIN" => Op::Domain,
        "'" => Op::Prime,
        "UNCHANGED" => Op::Unchanged,
        "ENABLED" => Op::Enabled,
        "[]" => Op::Always,
        "<>" => Op::Eventually,
        "<=>" => Op::Equivalent,
        "=" => Op::Equal,
        "\\in" => Op::In,
        "\\subseteq" => Op::Subseteq,
        "\\cup" => Op::Union,
        "\\cap" => Op::Intersection,
        "\\" => Op::Difference,
        "\\X" => Op::Product,

        "~>" => Op::LeadsTo,
        _ => return None,
    })
}

/// The value of a constant of TLA+ itself.
pub fn core_constant(name: &str) -> Option<Value> {
    Some(match name {
        "TRUE" | "FALSE" => (name == "TRUE").into(),
        "BOOLEAN" => Value::Set([false, true].into_iter().map(Value::Bool).collect()),
        "STRING" => Lazy::Strings.into(),
        _ => return None,
    })
}

/// An operator that is ready to take its own arguments.
pub struct Callee<'a> {
    pub name: &'a ast::Name,
    /// `None` for an operator of TLA+ itself.
    pub symbol: Option<Symbol>,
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

impl<'a> Resolver<'a> {
    pub(super) fn callee(&self, name: &'a ast::Name) -> Callee<'a> {
        let symbol = self.lookup(&name.text).cloned();
        assert!(
            symbol.is_some()
                || core_arity(&name.text).is_some()
                || self.modules.model_values.contains(&name.text),
            "the analysis finds all names"
        );
        Callee { name, symbol, is_qualified: false, instance_args: Vec::new() }
    }

    pub(super) fn application(
        &mut self,
        name: &'a ast::Name,
        args: &'a [ast::Expr],
        span: Span,
    ) -> ExprId {
        let callee = self.callee(name);
        let signature = callee.signature();
        let args = args.iter().zip(&*signature).map(|(arg, &arity)| self.argument(arg, arity));
        let args = args.collect();
        self.call(&callee, args, span)
    }

    /// An argument for a parameter of this arity. An operator becomes a local or a lambda.
    pub(super) fn argument(&mut self, arg: &'a ast::Expr, arity: usize) -> ExprId {
        let span = arg.span;
        match &arg.kind {
            _ if arity == 0 || self.excess.is_some() => self.expr(arg),
            ExprKind::Lambda(names, body) => {
                let lambda = self.scoped(|this| {
                    let params = names.iter().map(|name| this.bind(name, 0)).collect();
                    Kind::Lambda(params, this.expr(body))
                });
                self.program.add(lambda, span)
            }
            ExprKind::Apply(name, _) => match self.callee(name) {
                Callee { symbol: Some(Symbol::Local { local, .. }), .. } => {
                    self.program.add(Kind::Local(local), span)
                }
                callee => self.lambda(arity, span, |this, args| this.call(&callee, args, span)),
            },
            _ => self.path(arg, arity),
        }
    }

    /// The operator that gives its arguments to `apply`.
    pub(super) fn lambda(
        &mut self,
        arity: usize,
        span: Span,
        apply: impl FnOnce(&mut Self, Vec<ExprId>) -> ExprId,
    ) -> ExprId {
        let params: Box<[_]> = (0..arity).map(|_| self.program.add_local("_", 0)).collect();
        let args = params.iter().map(|&param| self.program.add(Kind::Local(param), span)).collect();
        let body = apply(self, args);
        self.program.add(Kind::Lambda(params, body), span)
    }

    pub(super) fn call(&mut self, callee: &Callee, args: Vec<ExprId>, span: Span) -> ExprId {
        let name = &callee.name.text;
        let kind = match &callee.symbol {
            None if &**name == "ENABLED" => return self.enabled(args[0], span),
            None if &**name == "\\cdot" => return self.composition(args, span),
            None if core_arity(name).is_none() => {
                Kind::Literal(Value::Model(self.program.strings.get(name)))
            }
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
            Some(Symbol::Instance(_)) => unreachable!("an instance is not an operator"),
        };
        let call = self.program.add(kind, span);
        self.instance_calls.extend(callee.is_qualified.then_some(call));
        call
    }

    fn core(&mut self, name: &str, args: Vec<ExprId>, span: Span) -> Kind {
        if let Some(value) = core_constant(name) {
            return Kind::Literal(value);
        }
        let mut negated = |op| Kind::Op(Op::Not, [self.program.add_op(op, &args[..], span)].into());
        match name {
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
                Some(op) => Kind::Op(op, args.into()),
                None => Kind::Unsupported("`-+->`", Level::Temporal),
            },
        }
    }
}
