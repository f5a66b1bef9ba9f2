//! The level of an expression, and how it depends on the parameters in it.
//!
//! An operator is summed up once, in terms of its parameters. Applying it, instantiating its module
//! and selecting a part of it are then all one step, [`Levels::substitute`]. The outcome is that of
//! section 17.2 of Lamport's *Specifying Systems*, with SANY's additions for operator arguments.

use crate::ir::Level;
use crate::source::Span;
use crate::syntax::tla::ast::Name;
use crate::syntax::tla::tree::Address;
use std::borrow::Cow;

/// A parameter of an operator or of a module, or a bound variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Param {
    Named(Address),
    /// One of an operator that has no text, such as a declared one.
    Position(usize),
}

impl Param {
    pub fn of(name: &Name) -> Param {
        Param::Named(Address::of(name))
    }
}

/// How an expression treats one of its parts.
#[derive(Clone, Copy)]
pub struct Role {
    /// The whole has at least the part's level.
    pub raises: bool,
    /// The highest level that the part may have, if any operator is applied to it.
    pub most: Option<Level>,
    /// Only the part's present value counts, as it would not under a prime.
    pub is_leibniz: bool,
    /// The part is inside an `ENABLED`, a `\cdot` or a fairness condition.
    pub is_enabled: bool,
}

impl Role {
    /// The part is the whole.
    pub const WHOLE: Role = Role { raises: true, most: None, is_leibniz: true, is_enabled: false };
    /// The part only has to be legal, like a definition that is not used.
    pub const ASIDE: Role = Role { raises: false, ..Role::WHOLE };

    pub const fn up_to(most: Level) -> Role {
        Role { most: Some(most), ..Role::WHOLE }
    }

    pub fn allows(self, level: Level) -> bool {
        self.most.is_none_or(|most| level <= most)
    }

    /// For a part that occurs in both roles.
    fn and(self, other: Role) -> Role {
        Role {
            raises: self.raises || other.raises,
            most: self.most.into_iter().chain(other.most).min(),
            is_leibniz: self.is_leibniz && other.is_leibniz,
            is_enabled: self.is_enabled || other.is_enabled,
        }
    }

    /// For a part of something that has the role `outer` in turn.
    fn within(self, outer: Role) -> Role {
        let most = outer.most.filter(|_| self.raises);
        Role { raises: self.raises && outer.raises, ..self.and(Role { most, ..outer }) }
    }
}

/// A parameter that is an operator gets an argument: one of this level, or as high as the `feeder`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    operator: Param,
    position: usize,
    level: Level,
    feeder: Option<Param>,
}

#[derive(Clone, Default)]
pub struct Levels {
    /// With every parameter taken as a constant.
    pub level: Level,
    /// The place that the level comes from, and what stands there.
    pub cause: Option<(Span, &'static str)>,
    /// Ascending and without repeats, once settled. So are the calls.
    uses: Vec<(Param, Role)>,
    calls: Vec<Call>,
}

#[derive(Clone, Copy)]
pub struct Formal {
    pub param: Param,
    pub arity: usize,
}

/// An operator; or, without parameters, an expression.
#[derive(Clone, Default)]
pub struct Operator {
    pub formals: Vec<Formal>,
    pub body: Levels,
}

/// What [`Levels::substitute`] finds about the argument of a parameter.
pub enum Finding {
    /// Its level is above this one.
    Exceeds(Param, Level),
    /// It is an operator, and is given at this position something of a level that it cannot take.
    CannotTake(Param, usize, Level),
    /// It brings primed variables into an `ENABLED`.
    IsEnabled,
}

impl Levels {
    pub fn at(level: Level, cause: Option<(Span, &'static str)>) -> Levels {
        Levels { level, cause, ..Levels::default() }
    }

    pub fn of(param: Param) -> Levels {
        Levels { uses: vec![(param, Role::WHOLE)], ..Levels::default() }
    }

    /// Adds a part. Call [`Levels::settled`] after the last.
    pub fn add(&mut self, part: &Levels, role: Role) {
        if role.raises && part.level > self.level {
            (self.level, self.cause) = (part.level, part.cause);
        }
        self.uses.extend(part.uses.iter().map(|&(param, own)| (param, own.within(role))));
        self.calls.extend(&part.calls);
    }

    pub fn with(mut self, part: &Levels, role: Role) -> Levels {
        self.add(part, role);
        self.settled()
    }

    pub fn settled(mut self) -> Levels {
        self.uses.sort_by_key(|&(param, _)| param);
        self.uses.dedup_by(|later, first| {
            let is_repeat = later.0 == first.0;
            if is_repeat {
                first.1 = first.1.and(later.1);
            }
            is_repeat
        });
        self.calls.sort();
        self.calls.dedup();
        self
    }

    pub fn role(&self, param: Param) -> Role {
        let found = self.uses.binary_search_by_key(&param, |&(param, _)| param);
        found.map_or(Role::ASIDE, |index| self.uses[index].1)
    }

    pub fn change_roles(&mut self, change: impl Fn(Param, Role) -> Role) {
        self.uses.iter_mut().for_each(|(param, role)| *role = change(*param, *role));
    }

    /// As seen from outside the scope of these parameters.
    pub fn without(mut self, params: impl IntoIterator<Item = Param>) -> Levels {
        let mut params: Vec<Param> = params.into_iter().collect();
        params.sort_unstable();
        let stays = |param: &Param| params.binary_search(param).is_err();
        self.uses.retain(|(param, _)| stays(param));
        self.calls.retain(|call| stays(&call.operator));
        self.calls.iter_mut().for_each(|call| call.feeder = call.feeder.filter(stays));
        self
    }

    fn add_call(&mut self, operator: Param, position: usize, operand: &Levels) {
        let call = Call { operator, position, level: operand.level, feeder: None };
        let feeders = operand.uses.iter().filter(|(_, role)| role.raises);
        self.calls.extend(feeders.map(|&(feeder, _)| Call { feeder: Some(feeder), ..call }));
        self.calls.push(call);
    }

    /// Puts arguments in place of parameters. One that does not fit is left out, and so causes no
    /// second error further out.
    pub fn substitute<'o>(
        &self,
        argument: impl Fn(Param) -> Option<&'o Operator>,
        findings: &mut Vec<Finding>,
    ) -> Levels {
        let mut check = |level, role: Role, misfit| {
            let is_primed = level == Level::Action || !role.allows(Level::Action);
            if role.is_enabled && level > Level::Constant && is_primed {
                findings.push(Finding::IsEnabled);
            }
            findings.extend((!role.allows(level)).then_some(misfit));
            role.allows(level)
        };
        let mut result = Levels::at(self.level, self.cause);
        for &(param, role) in &self.uses {
            let Some(given) = argument(param) else {
                result.uses.push((param, role));
                continue;
            };
            let misfit = Finding::Exceeds(param, role.most.unwrap_or(Level::Temporal));
            if check(given.body.level, role, misfit) {
                result.add(&given.closed(), role);
            }
        }
        for &Call { operator, position, level, feeder } in &self.calls {
            let mut operand = Levels::at(level, None);
            if let Some(feeder) = feeder {
                let fed = argument(feeder).map_or(Cow::Owned(Levels::of(feeder)), Operator::closed);
                operand.add(&fed, Role::WHOLE);
            }
            let Some(Operator { formals, body }) = argument(operator) else {
                result.add_call(operator, position, &operand);
                continue;
            };
            let Some(own) = formals.get(position).map(|formal| formal.param) else { continue };
            let role = body.role(own);
            check(operand.level, role, Finding::CannotTake(operator, position, operand.level));
            result.add(&operand, Role { raises: false, ..role });
            for onward in body.calls.iter().filter(|call| call.feeder == Some(own)) {
                result.add_call(onward.operator, onward.position, &operand);
            }
        }
        result.settled()
    }
}

impl From<Levels> for Operator {
    fn from(body: Levels) -> Operator {
        Operator { formals: Vec::new(), body }
    }
}

impl Operator {
    /// One without a text: `base`, with each of its parameters in a role.
    pub fn unwritten(mut base: Levels, roles: impl IntoIterator<Item = Role>) -> Operator {
        let mut formals = Vec::new();
        for (position, role) in roles.into_iter().enumerate() {
            formals.push(Formal { param: Param::Position(position), arity: 0 });
            base.uses.push((Param::Position(position), role));
        }
        Operator { formals, body: base.settled() }
    }

    /// What a parameter is until an argument takes its place.
    pub fn of_parameter(param: Param, arity: usize) -> Operator {
        let mut base = Levels::of(param);
        for position in 0..arity {
            base.add_call(param, position, &Levels::of(Param::Position(position)));
        }
        Operator::unwritten(base, vec![Role::WHOLE; arity])
    }

    /// Its body as seen from outside.
    pub fn closed(&self) -> Cow<'_, Levels> {
        match self.formals.is_empty() {
            true => Cow::Borrowed(&self.body),
            false => Cow::Owned(self.body.clone().without(self.params())),
        }
    }

    pub fn params(&self) -> impl Iterator<Item = Param> {
        self.formals.iter().map(|formal| formal.param)
    }

    /// Whether it can be the argument for a parameter of this arity.
    pub fn has_arity(&self, arity: usize) -> bool {
        self.formals.len() == arity && self.formals.iter().all(|formal| formal.arity == 0)
    }

    pub fn is_leibniz(&self) -> bool {
        self.params().all(|param| self.body.role(param).is_leibniz)
    }
}
