//! What a ground instance of an action may read and write, in any state. Two instances whose
//! footprints do not meet can be taken in either order, with the same result.

use super::{Encoder, Env};
use crate::eval::Result;
use crate::ir::env::Bound;
use crate::ir::{ActionForm, Assignment, ExprId, Kind, Level, Op, VarId};
use crate::symbolic::arena::CellId;

/// A variable, or the part of it at some keys. `None` is any key.
#[derive(Clone, PartialEq)]
struct Location(VarId, Vec<Option<CellId>>);

#[derive(Default)]
pub struct Footprint {
    reads: Vec<Location>,
    writes: Vec<Location>,
    /// Recursion and side effects are not followed, and count as touching everything.
    is_opaque: bool,
}

fn overlap(these: &[Location], those: &[Location]) -> bool {
    let meet = |a: &Location, b: &Location| {
        a.0 == b.0 && a.1.iter().zip(&b.1).all(|(x, y)| x.is_none() || y.is_none() || x == y)
    };
    these.iter().any(|a| those.iter().any(|b| meet(a, b)))
}

impl Footprint {
    /// Whether taking this may change what the other reads or writes.
    pub fn affects(&self, other: &Footprint) -> bool {
        self.is_opaque
            || other.is_opaque
            || overlap(&self.writes, &other.reads)
            || overlap(&self.writes, &other.writes)
    }
}

/// What a bound variable is bound to while its value is not known.
const UNKNOWN: CellId = CellId::NEVER;
/// The most expressions that are visited for one footprint.
const FUEL: usize = 5_000;

struct Walk<'e, 'm> {
    encoder: &'e mut Encoder<'m>,
    footprint: Footprint,
    fuel: usize,
}

impl Encoder<'_> {
    /// One for each ground instance, in their order.
    pub fn footprints(&mut self, action: ExprId) -> Result<Vec<Footprint>> {
        let mut footprints = Vec::new();
        self.for_each_instance(action, Env::EMPTY, &mut |this, instance, env| {
            footprints.push(this.walk(|walk| walk.action(instance, env)));
            Ok(())
        })?;
        Ok(footprints)
    }

    pub fn footprint_of_predicates(&mut self, predicates: &[ExprId]) -> Footprint {
        self.walk(|walk| {
            predicates.iter().for_each(|&predicate| walk.read(predicate, Env::EMPTY, &[]))
        })
    }

    fn walk(&mut self, run: impl FnOnce(&mut Walk)) -> Footprint {
        let mut walk = Walk { encoder: self, footprint: Footprint::default(), fuel: FUEL };
        run(&mut walk);
        walk.footprint
    }
}

impl Walk<'_, '_> {
    fn has_fuel(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.footprint.is_opaque |= self.fuel == 0;
        !self.footprint.is_opaque
    }

    fn is_known(&mut self, expr: ExprId, env: Env) -> bool {
        let facts = self.encoder.program.facts(expr);
        self.has_fuel()
            && facts.level == Level::Constant
            && !facts.volatile
            && facts.free.iter().all(|&local| match env.get(local) {
                Bound::Value(cell) => *cell != UNKNOWN,
                Bound::Thunk(thunk) => self.is_known(thunk.expr, thunk.env),
            })
    }

    fn key(&mut self, expr: ExprId, env: Env) -> Option<CellId> {
        if !self.is_known(expr, env) {
            self.read(expr, env, &[]);
            return None;
        }
        let key = self.encoder.apart(|this| this.cell(expr, env)).0.ok()?;
        self.encoder.arena.value(key).filter(|key| !key.is_set()).map(|_| key)
    }

    /// Goes on with what a local, a call or a `LET` stands for. Returns whether `expr` is one.
    fn unfold(
        &mut self,
        expr: ExprId,
        env: Env,
        then: &mut dyn FnMut(&mut Self, ExprId, Env),
    ) -> bool {
        let program = self.encoder.program;
        match program.kind(expr) {
            Kind::Local(local) => {
                if let Bound::Thunk(thunk) = env.get(*local) {
                    then(self, thunk.expr, thunk.env);
                }
                true
            }
            _ => env.enter(program, expr, |body, env| then(self, body, env)).is_some(),
        }
    }

    /// The value of `expr` is used at `keys`. A primed variable is a function of what is read.
    fn read(&mut self, expr: ExprId, env: Env, keys: &[Option<CellId>]) {
        let program = self.encoder.program;
        if program.facts(expr).constant || !self.has_fuel() {
            return;
        }
        match program.kind(expr) {
            Kind::Variable(variable) => {
                self.footprint.reads.push(Location(*variable, keys.to_vec()))
            }
            Kind::Op(Op::Apply, operands) => {
                let key = self.key(operands[1], env);
                self.read(operands[0], env, &[&[key], keys].concat());
            }
            Kind::Op(Op::Mapped, operands) => self.read(operands[1], env, keys),
            Kind::Op(op, _) if op.is_volatile() => self.footprint.is_opaque = true,
            Kind::Bind(_, binding) => {
                self.read(binding.domain, env, &[]);
                env.bind(binding.local, UNKNOWN, |env| self.read(binding.body, env, &[]));
            }
            Kind::Recursive(itself, binding) => env.bind(*itself, UNKNOWN, |env| {
                self.read(binding.domain, env, &[]);
                env.bind(binding.local, UNKNOWN, |env| self.read(binding.body, env, &[]));
            }),
            Kind::Update { function, key, old, value } => {
                [*function, *key].into_iter().for_each(|part| self.read(part, env, &[]));
                env.bind(*old, UNKNOWN, |env| self.read(*value, env, &[]));
            }
            Kind::Lambda(..) => {
                env.apply(program, expr, std::iter::repeat(UNKNOWN), |body, env| {
                    self.read(body, env, &[])
                })
            }
            _ if self.unfold(expr, env, &mut |this, inner, env| this.read(inner, env, keys)) => {}
            kind => kind.for_each_operand(|operand| self.read(operand, env, &[])),
        }
    }

    /// An equation that is really a test, of a variable assigned before, compares only locations
    /// that one of the two writes, and those count as read too.
    fn action(&mut self, expr: ExprId, env: Env) {
        let program = self.encoder.program;
        if !self.has_fuel() {
            return;
        }
        match program.action_form(expr) {
            ActionForm::And(items) | ActionForm::Or(items) => {
                items.iter().for_each(|&item| self.action(item, env))
            }
            ActionForm::If([test, arms @ ..]) => {
                self.read(test, env, &[]);
                arms.iter().for_each(|&arm| self.action(arm, env));
            }
            ActionForm::Exists(binding) | ActionForm::Forall(binding) => {
                self.read(binding.domain, env, &[]);
                env.bind(binding.local, UNKNOWN, |env| self.action(binding.body, env));
            }
            ActionForm::Unchanged(operand) => self.unchanged(operand, env),
            ActionForm::Compose(_) => self.footprint.is_opaque = true,
            ActionForm::Assignment(Assignment { op, target, source })
                if let Some((variable, true)) = env.variable(program, target) =>
            {
                let whole = Location(variable, Vec::new());
                match op {
                    Op::Equal => self.change(source, env, &whole, &|expr, env| {
                        env.variable(program, expr) == Some((variable, false))
                    }),
                    _ => self.overwrite(source, env, &whole),
                }
            }
            ActionForm::Named if self.unfold(expr, env, &mut Self::action) => {}
            ActionForm::Named | ActionForm::Assignment(_) | ActionForm::Test => {
                self.read(expr, env, &[])
            }
        }
    }

    fn unchanged(&mut self, expr: ExprId, env: Env) {
        match self.encoder.program.kind(expr) {
            Kind::Variable(_) => {}
            Kind::Op(Op::Tuple, items) => items.iter().for_each(|&item| self.unchanged(item, env)),
            _ if !self.has_fuel() || self.unfold(expr, env, &mut Self::unchanged) => {}
            _ => self.read(expr, env, &[]),
        }
    }

    fn overwrite(&mut self, value: ExprId, env: Env, location: &Location) {
        self.footprint.writes.push(location.clone());
        self.read(value, env, &[]);
    }

    /// The location gets this value. `is_old` recognises the value that it had.
    fn change(
        &mut self,
        value: ExprId,
        env: Env,
        location: &Location,
        is_old: &dyn Fn(ExprId, Env) -> bool,
    ) {
        let program = self.encoder.program;
        match program.kind(value) {
            _ if is_old(value, env) => {}
            Kind::Update { function, key, old, value } => {
                self.change(*function, env, location, is_old);
                let inner =
                    Location(location.0, [&location.1[..], &[self.key(*key, env)]].concat());
                let names_old = |expr, _: Env| *program.kind(expr) == Kind::Local(*old);
                // `@` anywhere but as the function of a nested update reads all of the old value.
                let nested = matches!(program.kind(*value), Kind::Update { function, key, value, .. }
                    if names_old(*function, env) && [*key, *value].iter().all(|&part| !program.facts(part).free.contains(old)));
                env.bind(*old, UNKNOWN, |env| match nested {
                    true => self.change(*value, env, &inner, &names_old),
                    false => self.overwrite(*value, env, &inner),
                });
            }
            _ => self.overwrite(value, env, location),
        }
    }
}
