//! Names with `!`: the definitions of instances, and subexpressions such as `Inv!2`.
//!
//! The analysis has found the route. A subexpression is lowered anew in its definition's scope, with
//! a `LET` around it for all that is bound on the way down.

use super::Resolver;
use super::analysis::{Descent, Enclosure, Leg, Part};
use super::operator::Callee;
use super::scope::Symbol;
use crate::ir::{ExprId, Kind, Level};
use crate::source::Span;
use crate::syntax::tla::ast;
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;

type Arguments = std::vec::IntoIter<ExprId>;

impl<'a> Resolver<'a> {
    /// The expression that a path names; or, for an arity above zero, the operator.
    pub(super) fn path(&mut self, path: &'a ast::Expr, arity: usize) -> ExprId {
        let (route, span) = (&self.analysis.routes[&Address::of(path)], path.span);
        let follow = |this: &mut Self, args: Vec<ExprId>| match route.is_hidden() {
            true => {
                let what = "a subexpression of a built-in definition";
                this.program.add(Kind::Unsupported(what, Level::Constant), span)
            }
            false => this.follow(&route.legs, &mut args.into_iter(), span),
        };
        if arity > 0 {
            return self.lambda(arity, span, follow);
        }
        // With nothing bound, it means the same each time that its own definition is selected from.
        let key = (Address::of(path), self.view.scope);
        let is_closed = route.signature.is_empty()
            && self.locals.iter().all(|(_, symbol)| matches!(symbol, Symbol::Def { .. }));
        if let Some(&known) = self.selections.get(&key).filter(|_| is_closed) {
            return known;
        }
        let args = path.children().into_iter().zip(&route.signature);
        let args = args.map(|(arg, &arity)| self.argument(arg, arity)).collect();
        let expr = follow(self, args);
        self.selections.extend(is_closed.then_some((key, expr)));
        expr
    }

    fn follow(&mut self, legs: &'a [Leg<'a>], args: &mut Arguments, span: Span) -> ExprId {
        let Leg { names, descent } = &legs[0];
        let mut callee = self.callee(names[0]);
        for name in &names[1..] {
            let Some(Symbol::Instance(instance)) = callee.symbol else {
                unreachable!("all but the last name of a leg are instances")
            };
            callee.instance_args.extend(instance.params.iter().copied().zip(&mut *args));
            let symbol = Some(self.scopes[instance.scope.0].names[&name.text].symbol.clone());
            callee = Callee { name, symbol, is_qualified: true, ..callee };
        }
        let Some(descent) = descent else { return self.call(&callee, args.collect(), span) };
        let Some(symbol @ (Symbol::Def { origin, .. } | Symbol::Local { origin, .. })) =
            &callee.symbol
        else {
            unreachable!("only a definition has parts")
        };
        let selected = self.elsewhere(*origin, |this| {
            // A function's definition may use the function.
            if this.lookup(&callee.name.text).is_none() {
                this.locals.push(callee.name.text.clone(), symbol.clone());
            }
            this.descend(descent, &legs[1..], args, span)
        });
        self.let_around(callee.instance_args, selected, span)
    }

    fn descend(
        &mut self,
        Descent { enclosures, params, part }: &'a Descent<'a>,
        onward: &'a [Leg<'a>],
        args: &mut Arguments,
        span: Span,
    ) -> ExprId {
        let given: HashMap<Address, ExprId> = params.iter().copied().zip(&mut *args).collect();
        let bind = |enclosure: &Enclosure<'a>| match *enclosure {
            Enclosure::Let(units) => self.let_units(units),
            _ => (enclosure.names().into_iter())
                .map(|(name, arity)| (self.bind(name, arity), given[&Address::of(name)]))
                .collect(),
        };
        let lets: Vec<_> = enclosures.iter().map(bind).collect();
        let inner = match onward {
            [_, ..] if self.excess.is_none() => self.follow(onward, args, span),
            _ => self.part(*part, args.collect(), span),
        };
        lets.into_iter().rfold(inner, |inner, bindings| self.let_around(bindings, inner, span))
    }

    /// A part that is an operator takes the arguments that are left.
    fn part(&mut self, part: Part<'a>, args: Vec<ExprId>, span: Span) -> ExprId {
        match part {
            Part::Expr(expr) if args.is_empty() => self.expr(expr),
            Part::Expr(expr) => {
                let local = self.program.add_local("_", args.len());
                let operator = self.argument(expr, args.len());
                let call = self.program.add(Kind::CallLocal(local, args.into()), span);
                self.let_around(vec![(local, operator)], call, span)
            }
            Part::Chain(junction, items) => self.junction(junction, items, span),
            Part::Keys(keys) => self.key(keys, span),
            Part::Field(name) => self.field(name),
            Part::Function(name, bounds, body) => self.function(name, bounds, body),
            _ => unreachable!("nothing else is an expression"),
        }
    }
}
