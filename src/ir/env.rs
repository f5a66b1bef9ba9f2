//! Environments, shared by every interpreter of the core language.
//!
//! An environment is a chain of frames on the interpreter's stack. Arguments and `LET` definitions
//! are bound unevaluated, with room for a cache `C` of the interpreter's choosing, because priming
//! a parameter primes the whole argument and an unused argument may be undefined.

use super::{Binder, ExprId, Kind, Level, LocalId, Op, Program, VarId};
use smallvec::SmallVec;

pub struct Env<'a, V, C>(Option<&'a Frame<'a, V, C>>);

impl<V, C> Clone for Env<'_, V, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V, C> Copy for Env<'_, V, C> {}

pub struct Frame<'a, V, C> {
    slots: &'a [Slot<'a, V, C>],
    parent: Env<'a, V, C>,
}

struct Slot<'a, V, C> {
    local: LocalId,
    content: Content<'a, V, C>,
}

enum Content<'a, V, C> {
    Value(V),
    /// With no environment, it is that of the slot's own frame.
    Delayed(ExprId, Option<Env<'a, V, C>>, C),
    /// A parameter passed on, which shares the cache of the original.
    Alias(Thunk<'a, V, C>),
}

/// An expression that a local stands for.
pub struct Thunk<'a, V, C> {
    pub expr: ExprId,
    pub env: Env<'a, V, C>,
    pub cache: &'a C,
}

impl<V, C> Clone for Thunk<'_, V, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V, C> Copy for Thunk<'_, V, C> {}

pub enum Bound<'a, V, C> {
    Value(&'a V),
    Thunk(Thunk<'a, V, C>),
}

type Slots<'a, V, C> = SmallVec<[Slot<'a, V, C>; 3]>;

impl<'a, V: Clone, C: Default> Env<'a, V, C> {
    pub const EMPTY: Self = Env(None);

    #[inline]
    pub fn get(self, local: LocalId) -> Bound<'a, V, C> {
        let mut env = self;
        loop {
            let frame = env.0.expect("resolution binds every local");
            if let Some(slot) = frame.slots.iter().find(|slot| slot.local == local) {
                return match &slot.content {
                    Content::Value(value) => Bound::Value(value),
                    Content::Delayed(expr, home, cache) => {
                        Bound::Thunk(Thunk { expr: *expr, env: home.unwrap_or(env), cache })
                    }
                    Content::Alias(thunk) => Bound::Thunk(*thunk),
                };
            }
            env = frame.parent;
        }
    }

    #[inline]
    fn with<R>(self, slots: &[Slot<'_, V, C>], run: impl FnOnce(Env<'_, V, C>) -> R) -> R {
        run(Env(Some(&Frame { slots, parent: self })))
    }

    #[inline]
    pub fn bind<R>(self, local: LocalId, value: V, run: impl FnOnce(Env<'_, V, C>) -> R) -> R {
        self.with(&[Slot { local, content: Content::Value(value) }], run)
    }

    /// Binds a local to an expression of another environment, unevaluated.
    pub fn bind_delayed<R>(
        self,
        local: LocalId,
        (expr, home): (ExprId, Env<'_, V, C>),
        run: impl FnOnce(Env<'_, V, C>) -> R,
    ) -> R {
        self.with(&[Slot { local, content: Content::Delayed(expr, Some(home), C::default()) }], run)
    }

    /// Binds the local of a [`Kind::Recursive`] to that node, unless it is being unfolded already.
    pub fn bind_recursive<R>(
        self,
        this: LocalId,
        node: ExprId,
        run: impl FnOnce(Env<'_, V, C>) -> R,
    ) -> R {
        match self.0 {
            Some(Frame { slots: [slot], .. }) if slot.local == this => run(self),
            _ => {
                let content = Content::Delayed(node, None, C::default());
                self.with(&[Slot { local: this, content }], run)
            }
        }
    }

    /// Continues with the body of a call or a `LET`, in the environment that the body needs.
    /// Returns `None` for any other expression, and for a constant that has no value.
    #[inline]
    pub fn enter<R>(
        self,
        program: &Program,
        expr: ExprId,
        run: impl FnOnce(ExprId, Env<'_, V, C>) -> R,
    ) -> Option<R> {
        Some(match program.kind(expr) {
            Kind::Call(def, args) => {
                let def = program.def(*def);
                let body = def.body?;
                if args.is_empty() {
                    return Some(run(body, Env::EMPTY));
                }
                Env::EMPTY.with(&self.pass(program, &def.params, args), |env| run(body, env))
            }
            Kind::CallLocal(operator, args) => {
                let (params, body, home) = self.operator(program, *operator);
                home.with(&self.pass(program, params, args), |env| run(body, env))
            }
            Kind::Let(bindings, body) => {
                let slot = |&(local, value)| Slot {
                    local,
                    content: Content::Delayed(value, None, C::default()),
                };
                self.with(&bindings.iter().map(slot).collect::<Slots<V, C>>(), |env| {
                    run(*body, env)
                })
            }
            _ => return None,
        })
    }

    /// Continues with the body of the operator that `expr` is or names, applied to values.
    pub fn apply<R>(
        self,
        program: &Program,
        expr: ExprId,
        values: impl IntoIterator<Item = V>,
        run: impl FnOnce(ExprId, Env<'_, V, C>) -> R,
    ) -> R {
        let (params, body, home) = self.lambda(program, expr);
        home.bind_all(params, values, |env| run(body, env))
    }

    pub fn bind_all<R>(
        self,
        locals: &[LocalId],
        values: impl IntoIterator<Item = V>,
        run: impl FnOnce(Env<'_, V, C>) -> R,
    ) -> R {
        let slot = |(&local, value)| Slot { local, content: Content::Value(value) };
        self.with(&locals.iter().zip(values).map(slot).collect::<Slots<V, C>>(), run)
    }

    #[inline]
    fn pass(self, program: &Program, params: &[LocalId], args: &[ExprId]) -> Slots<'a, V, C> {
        let content = |arg| match program.kind(arg) {
            Kind::Local(local) => match self.get(*local) {
                Bound::Value(value) => Content::Value(value.clone()),
                Bound::Thunk(thunk) => Content::Alias(thunk),
            },
            _ => Content::Delayed(arg, Some(self), C::default()),
        };
        params
            .iter()
            .zip(args)
            .map(|(&local, &arg)| Slot { local, content: content(arg) })
            .collect()
    }

    fn operator(self, program: &Program, local: LocalId) -> (&[LocalId], ExprId, Self) {
        match self.get(local) {
            Bound::Thunk(thunk) => thunk.env.lambda(program, thunk.expr),
            Bound::Value(_) => unreachable!("resolution checks that an operator is passed"),
        }
    }

    fn lambda(self, program: &Program, expr: ExprId) -> (&[LocalId], ExprId, Self) {
        match program.kind(expr) {
            Kind::Lambda(params, body) => (params, *body, self),
            Kind::Local(local) => self.operator(program, *local),
            _ => unreachable!("resolution checks that an operator is passed"),
        }
    }

    /// The level of `expr`, with the arguments that its parameters have here.
    pub fn level(self, program: &Program, expr: ExprId) -> Level {
        // A recursion makes a long chain of arguments, which is not worth following.
        self.level_within(program, expr, &mut 64)
    }

    fn level_within(self, program: &Program, expr: ExprId, fuel: &mut u32) -> Level {
        let facts = program.facts(expr);
        facts.raising().iter().fold(facts.level, |level, &param| match self.get(param) {
            Bound::Thunk(thunk) if level < Level::Action => {
                if *fuel == 0 {
                    return Level::Action;
                }
                *fuel -= 1;
                level.max(thunk.env.level_within(program, thunk.expr, fuel))
            }
            _ => level,
        })
    }

    /// The variable that `expr` is another name for, and whether it is primed. It may be a phantom.
    pub fn variable(self, program: &Program, expr: ExprId) -> Option<(VarId, bool)> {
        self.variable_within(program, expr, 64)
    }

    fn variable_within(self, program: &Program, expr: ExprId, fuel: u32) -> Option<(VarId, bool)> {
        let fuel = fuel.checked_sub(1)?;
        match program.kind(expr) {
            Kind::Variable(variable) => Some((*variable, false)),
            Kind::Op(Op::Mapped, operands) => self.variable_within(program, operands[0], fuel),
            Kind::Op(Op::Prime, operands) => {
                match self.variable_within(program, operands[0], fuel)? {
                    (variable, false) => Some((variable, true)),
                    _ => None,
                }
            }
            Kind::Local(local) => match self.get(*local) {
                Bound::Thunk(thunk) => thunk.env.variable_within(program, thunk.expr, fuel),
                Bound::Value(_) => None,
            },
            _ => self.enter(program, expr, |body, env| env.variable_within(program, body, fuel))?,
        }
    }

    /// Whether `expr` may be a set whose members are better tested than listed.
    pub fn is_set_former(self, program: &Program, expr: ExprId) -> bool {
        self.any_head(program, expr, &mut 24, &|kind| match kind {
            Kind::Op(op, _) => op.is_set_former(),
            _ => matches!(kind, Kind::Bind(Binder::Filter, _)),
        })
    }

    /// Whether `expr` may be a function that is better evaluated point by point.
    pub fn is_function_former(self, program: &Program, expr: ExprId) -> bool {
        self.any_head(program, expr, &mut 24, &|kind| {
            matches!(kind, Kind::Bind(Binder::Function, _) | Kind::Recursive(..))
        })
    }

    /// The operator that forms the set which `expr` is, or is filtered from.
    pub fn former(self, program: &Program, expr: ExprId) -> Option<Op> {
        self.former_within(program, expr, 64)
    }

    fn former_within(self, program: &Program, expr: ExprId, fuel: u32) -> Option<Op> {
        let fuel = fuel.checked_sub(1)?;
        match program.kind(expr) {
            Kind::Op(op, _) => Some(*op),
            Kind::Bind(Binder::Filter, binding) => {
                self.former_within(program, binding.domain, fuel)
            }
            Kind::Local(local) => match self.get(*local) {
                Bound::Thunk(thunk) => thunk.env.former_within(program, thunk.expr, fuel),
                Bound::Value(_) => None,
            },
            _ => self.enter(program, expr, |body, env| env.former_within(program, body, fuel))?,
        }
    }

    /// Tests what `expr` may unfold to, as far as can be seen without evaluating anything.
    fn any_head(
        self,
        program: &Program,
        expr: ExprId,
        fuel: &mut u32,
        test: &impl Fn(&Kind) -> bool,
    ) -> bool {
        if *fuel == 0 {
            return false;
        }
        *fuel -= 1;
        match program.kind(expr) {
            Kind::Local(local) => match self.get(*local) {
                Bound::Thunk(thunk) => thunk.env.any_head(program, thunk.expr, fuel, test),
                Bound::Value(_) => false,
            },
            _ if program.drawn_once(expr).is_some() => false,
            Kind::If([_, arms @ ..]) => {
                arms.iter().any(|&arm| self.any_head(program, arm, fuel, test))
            }
            kind => self
                .enter(program, expr, |body, env| env.any_head(program, body, fuel, test))
                .unwrap_or_else(|| test(kind)),
        }
    }
}
