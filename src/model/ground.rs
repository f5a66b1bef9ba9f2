//! Brings a temporal expression to a [`Formula`]: definitions are unfolded, quantifiers are
//! expanded over their constant sets, and each atom is closed by putting `LET`s around it.

use super::temporal::{Atom, Formula, Liveness};
use crate::control::Control;
use crate::eval::{Context, Error, ErrorKind, Evaluator, Result};
use crate::ir::{Binder, ExprId, Kind, Level, LocalId, Op, Program};
use crate::value::Value;

const MAX_DEPTH: usize = 1_000;
const MAX_PARTS: usize = 200_000;

/// The bindings in force, outermost first. Those of one layer see each other.
type Scope<'s> = &'s [Box<[(LocalId, ExprId)]>];

pub struct Grounder<'a> {
    program: &'a mut Program,
    control: &'a Control,
    liveness: &'a mut Liveness,
    is_goal: bool,
    depth: usize,
    parts: usize,
}

/// An error is left in `liveness`, and the formula is then of no use.
pub fn ground(
    program: &mut Program,
    control: &Control,
    liveness: &mut Liveness,
    (formula, is_goal): (ExprId, bool),
) -> Formula {
    let mut grounder = Grounder { program, control, liveness, is_goal, depth: 0, parts: 0 };
    grounder.formula(formula, &[]).unwrap_or_else(|error| {
        liveness.error.get_or_insert(error);
        Formula::constant(true)
    })
}

impl Grounder<'_> {
    fn formula(&mut self, expr: ExprId, scope: Scope) -> Result<Formula> {
        let span = self.program.span(expr);
        self.parts += 1;
        if self.depth == MAX_DEPTH || self.parts > MAX_PARTS {
            let what =
                format!("a temporal formula over {MAX_DEPTH} deep or of over {MAX_PARTS} parts");
            return Err(Error::unsupported(&what).at(span));
        }
        let closed = self.closed(expr, scope);
        let facts = self.program.facts(closed);
        if facts.level < Level::Temporal {
            let is_action = facts.level == Level::Action;
            if facts.constant {
                return Ok(Formula::constant(self.truth(closed)?));
            }
            self.liveness.atoms.push(Atom { expr: closed, is_action });
            return Ok(Formula::Atom(self.liveness.atoms.len() - 1));
        }
        self.depth += 1;
        let formula = self.temporal(expr, scope);
        self.depth -= 1;
        formula.map_err(|error| error.at(span))
    }

    fn temporal(&mut self, expr: ExprId, scope: Scope) -> Result<Formula> {
        let within = |outer: Scope, layer| outer.iter().cloned().chain([layer]).collect::<Vec<_>>();
        match self.program.kind(expr).clone() {
            Kind::And(items) => {
                self.junction(false, items.iter().map(|&item| (item, scope.into())))
            }
            Kind::Or(items) => self.junction(true, items.iter().map(|&item| (item, scope.into()))),
            Kind::If([test, yes, no]) => match self.formula(test, scope)? {
                test if test == Formula::constant(true) => self.formula(yes, scope),
                test if test == Formula::constant(false) => self.formula(no, scope),
                test => Ok(choice(test, self.formula(yes, scope)?, self.formula(no, scope)?)),
            },
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists), binding) => {
                let (domain, span) = (self.closed(binding.domain, scope), self.program.span(expr));
                if self.program.facts(domain).level > Level::Constant {
                    let what = "a temporal formula under a quantifier whose set is not constant";
                    return Err(Error::unsupported(what));
                }
                let elements = self.constant(domain)?.listed()?;
                let instances = elements.iter().take(MAX_PARTS + 1).map(|element| {
                    let element = self.program.add(Kind::Literal(element.clone()), span);
                    (binding.body, within(scope, [(binding.local, element)].into()))
                });
                let instances: Vec<_> = instances.collect();
                self.junction(binder == Binder::Exists, instances)
            }
            Kind::Let(bindings, body) => self.formula(body, &within(scope, bindings)),
            Kind::Local(local) => {
                let (value, home) = lookup(local, scope);
                self.formula(value, home)
            }
            Kind::Call(def, args) => {
                let def = self.program.def(def).clone();
                let passed = self.passed(&def.params, &args, scope);
                self.formula(def.body.expect("a temporal definition has a body"), &[passed])
            }
            Kind::CallLocal(operator, args) => {
                let (mut operator, mut home) = lookup(operator, scope);
                while let Kind::Local(local) = self.program.kind(operator) {
                    (operator, home) = lookup(*local, home);
                }
                let Kind::Lambda(params, body) = self.program.kind(operator).clone() else {
                    unreachable!("resolution checks that an operator is passed")
                };
                let passed = self.passed(&params, &args, scope);
                self.formula(body, &within(home, passed))
            }
            Kind::Op(op, operands) => self.operator(op, &operands, scope),
            Kind::Unsupported(what, _) => Err(Error::unsupported(what)),
            _ => Err(misplaced()),
        }
    }

    /// As in the evaluator, nothing is looked at after a constant that decides.
    fn junction(
        &mut self,
        deciding: bool,
        items: impl IntoIterator<Item = (ExprId, Vec<Box<[(LocalId, ExprId)]>>)>,
    ) -> Result<Formula> {
        let mut formulas = Vec::new();
        for (item, scope) in items {
            match self.formula(item, &scope)? {
                formula if formula == Formula::constant(deciding) => return Ok(formula),
                formula if formula == Formula::constant(!deciding) => {}
                formula => formulas.push(formula),
            }
        }
        Ok(match <[Formula; 1]>::try_from(formulas) {
            Ok([only]) => only,
            Err(formulas) if deciding => Formula::Or(formulas),
            Err(formulas) => Formula::And(formulas),
        })
    }

    fn operator(&mut self, op: Op, operands: &[ExprId], scope: Scope) -> Result<Formula> {
        let mut operand = |index: usize| self.formula(operands[index], scope);
        Ok(match op {
            Op::Not => !operand(0)?,
            Op::Always => operand(0)?.always(),
            Op::Eventually => operand(0)?.eventually(),
            Op::Equivalent => {
                let (left, right) = (operand(0)?, operand(1)?);
                choice(left, right.clone(), !right)
            }
            Op::LeadsTo => {
                let (premise, outcome) = (operand(0)?, operand(1)?);
                self.note_premise(&premise, operands[0]);
                Formula::Or(vec![!premise, outcome.eventually()]).always()
            }
            Op::WeakFairness => Formula::Or(vec![!operand(0)?, operand(1)?]).eventually().always(),
            Op::StrongFairness => {
                let (enabled, taken) = (operand(0)?, operand(1)?);
                Formula::Or(vec![(!enabled).always().eventually(), taken.eventually().always()])
            }
            _ => return Err(misplaced()),
        })
    }

    fn note_premise(&mut self, premise: &Formula, written: ExprId) {
        let (span, Liveness { premises, atoms, .. }) =
            (self.program.span(written), &mut *self.liveness);
        if let (true, &Formula::Atom(atom)) = (self.is_goal, premise)
            && !atoms[atom].is_action
        {
            match premises.iter_mut().find(|known| known.0 == span) {
                Some(known) => known.1.push(atom),
                None => premises.push((span, vec![atom])),
            }
        }
    }

    /// Closed arguments, so that a recursive call does not bind a parameter in terms of itself.
    fn passed(
        &mut self,
        params: &[LocalId],
        args: &[ExprId],
        scope: Scope,
    ) -> Box<[(LocalId, ExprId)]> {
        let pass = |(&param, &arg): (&LocalId, &ExprId)| {
            let (mut arg, mut home) = (arg, scope);
            while let Kind::Local(local) = self.program.kind(arg) {
                (arg, home) = lookup(*local, home);
            }
            let Kind::Lambda(params, body) = self.program.kind(arg).clone() else {
                return (param, self.closed(arg, home));
            };
            // The same parameters may be bound further out, by a call of this very operator.
            let span = self.program.span(arg);
            let fresh: Box<[_]> = params.iter().map(|_| self.program.add_local("_", 0)).collect();
            let reads = fresh.iter().map(|&local| self.program.add(Kind::Local(local), span));
            let renamed = Kind::Let(params.iter().copied().zip(reads).collect(), body);
            let renamed = self.program.add(renamed, span);
            let body = self.closed(renamed, home);
            (param, self.program.add(Kind::Lambda(fresh, body), span))
        };
        params.iter().zip(args).map(pass).collect()
    }

    fn closed(&mut self, expr: ExprId, scope: Scope) -> ExprId {
        self.program.analyse_new();
        scope.iter().rfold(expr, |body, layer| {
            let free = &self.program.facts(body).free;
            if !layer.iter().any(|binding| free.contains(&binding.0)) {
                return body;
            }
            let closed = self.program.add(Kind::Let(layer.clone(), body), self.program.span(expr));
            self.program.analyse_new();
            closed
        })
    }

    fn constant(&self, closed: ExprId) -> Result<Value> {
        Evaluator::new(&Context::new(self.program, self.control, &|_| ())).constant(closed)
    }

    fn truth(&self, closed: ExprId) -> Result<bool> {
        let place = |fault| Error::from(fault).at(self.program.span(closed));
        self.constant(closed)?.as_bool().map_err(place)
    }
}

fn lookup<'s>(local: LocalId, scope: Scope<'s>) -> (ExprId, Scope<'s>) {
    let found = scope.iter().enumerate().rev().find_map(|(index, layer)| {
        layer.iter().find(|binding| binding.0 == local).map(|binding| (binding.1, &scope[..=index]))
    });
    found.expect("resolution binds every local")
}

fn choice(test: Formula, yes: Formula, no: Formula) -> Formula {
    Formula::Or(vec![Formula::And(vec![test.clone(), yes]), Formula::And(vec![!test, no])])
}

fn misplaced() -> Error {
    Error::new(ErrorKind::Undefined, "a temporal formula stands here where a value is needed")
}
