//! Splits a temporal formula into the conjuncts that are checked in different ways.

use crate::ir::{Binder, Binding, ExprId, Kind, Level, LocalId, Op, Outside, Program};

/// A conjunct, with the definitions and quantifiers that stood around it put around it again.
pub enum Part {
    Initial(ExprId),
    /// The `P` of `[]P`.
    Invariant(ExprId),
    /// The `[A]_v` of `[][A]_v`; and an action for those of its steps that do not stutter.
    Steps {
        action: ExprId,
        or_stuttering: ExprId,
    },
    /// An action where a temporal formula belongs.
    Action(ExprId),
    Temporal(ExprId),
}

type Bindings = Box<[(LocalId, ExprId)]>;

/// What stands around a conjunct.
#[derive(Clone)]
enum Layer {
    Let(Bindings),
    Forall(Binding),
    /// A constant condition, and the value that it has on the way to the conjunct.
    Provided(ExprId, bool),
}

/// Recursive definitions may unfold without end; what is left then counts as liveness.
const MAX_UNFOLDINGS: usize = 200;

pub fn split(program: &mut Program, formula: ExprId) -> Vec<Part> {
    let mut splitter = Splitter { program, layers: Vec::new(), parts: Vec::new(), unfoldings: 0 };
    splitter.conjunct(formula, false);
    splitter.program.analyse_new();
    splitter.parts
}

struct Splitter<'p> {
    program: &'p mut Program,
    layers: Vec<Layer>,
    parts: Vec<Part>,
    unfoldings: usize,
}

impl Splitter<'_> {
    /// With `always`, the formula stands under `[]`.
    fn conjunct(&mut self, formula: ExprId, always: bool) {
        let level = self.level(formula);
        if level <= Level::State {
            let closed = self.closed(formula);
            return self.parts.push(if always {
                Part::Invariant(closed)
            } else {
                Part::Initial(closed)
            });
        }
        let in_form = level == Level::Temporal || always;
        match self.program.kind(formula).clone() {
            Kind::And(items) if in_form => {
                items.iter().for_each(|&item| self.conjunct(item, always))
            }
            Kind::Op(Op::Always, operands) => self.conjunct(operands[0], true),
            Kind::Or(items) if always && level == Level::Action && self.is_square(&items) => {
                let or_stuttering = self.closed(formula);
                let action = self.moving(items[0], or_stuttering);
                self.parts.push(Part::Steps { action, or_stuttering });
            }
            Kind::Bind(Binder::Forall, binding) if in_form && self.is_rigid(binding.domain) => {
                self.under(Layer::Forall(binding), binding.body, always)
            }
            Kind::If([test, yes, no]) if in_form && self.is_rigid(test) => {
                for (arm, value) in [(yes, true), (no, false)] {
                    self.under(Layer::Provided(test, value), arm, always);
                }
            }
            _ => {
                match self.unfolded(formula).filter(|_| in_form && self.unfoldings < MAX_UNFOLDINGS)
                {
                    Some((bindings, body)) => {
                        self.unfoldings += 1;
                        self.under(Layer::Let(bindings), body, always);
                        self.unfoldings -= (self.unfoldings < MAX_UNFOLDINGS) as usize;
                    }
                    None if level == Level::Action => {
                        let action = self.closed(formula);
                        self.parts.push(Part::Action(action));
                    }
                    None => {
                        let span = self.program.span(formula);
                        let whole = if always {
                            self.program.add_op(Op::Always, [formula], span)
                        } else {
                            formula
                        };
                        let whole = self.closed(whole);
                        self.parts.push(Part::Temporal(whole));
                    }
                }
            }
        }
    }

    /// Under `\A i`, each `[A(i)]_v(i)` may stutter by itself. So one `A(i)` is taken, and all of the
    /// boxes must allow that step.
    fn moving(&mut self, action: ExprId, or_stuttering: ExprId) -> ExprId {
        if !self.layers.iter().any(|layer| matches!(layer, Layer::Forall(_))) {
            return self.closed(action);
        }
        let some = self.closed_by(Binder::Exists, action);
        self.program.add(Kind::And([some, or_stuttering].into()), self.program.span(action))
    }

    fn is_square(&self, disjuncts: &[ExprId]) -> bool {
        matches!(disjuncts, [_, last] if matches!(self.program.kind(*last), Kind::Op(Op::Unchanged, _)))
    }

    fn under(&mut self, layer: Layer, body: ExprId, always: bool) {
        self.layers.push(layer);
        self.conjunct(body, always);
        self.layers.pop();
    }

    /// The bindings and body that a call, a `LET` or a local stands for.
    fn unfolded(&self, formula: ExprId) -> Option<(Bindings, ExprId)> {
        let (params, args, body) = match self.program.kind(formula) {
            Kind::Let(bindings, body) => return Some((bindings.clone(), *body)),
            Kind::Local(local) => return Some(([].into(), self.bound(*local)?)),
            Kind::Call(def, args) => {
                (&self.program.def(*def).params, args, self.program.def(*def).body?)
            }
            Kind::CallLocal(local, args) => match self.program.kind(self.bound(*local)?) {
                Kind::Lambda(params, body) => (params, args, *body),
                _ => return None,
            },
            _ => return None,
        };
        let passed = params.iter().copied().zip(args.iter().copied());
        let bindings: Box<[_]> =
            passed.filter(|&(param, arg)| *self.program.kind(arg) != Kind::Local(param)).collect();
        // A recursive call would bind a parameter in terms of itself.
        bindings
            .iter()
            .all(|&(param, _)| !self.is_free_in_any(param, &bindings))
            .then_some((bindings, body))
    }

    fn is_free_in_any(&self, local: LocalId, bindings: &[(LocalId, ExprId)]) -> bool {
        bindings.iter().any(|&(_, arg)| self.program.facts(arg).free.contains(&local))
    }

    fn bound(&self, local: LocalId) -> Option<ExprId> {
        self.layers.iter().rev().find_map(|layer| match layer {
            Layer::Let(bindings) => {
                bindings.iter().find(|binding| binding.0 == local).map(|binding| binding.1)
            }
            _ => None,
        })
    }

    fn level(&mut self, formula: ExprId) -> Level {
        let mut closed = formula;
        for layer in self.layers.iter().rev() {
            if let Layer::Let(bindings) = layer {
                closed = self
                    .program
                    .add(Kind::Let(bindings.clone(), closed), self.program.span(formula));
            }
        }
        self.program.analyse_new();
        self.program.facts(closed).level
    }

    /// Whether it is the same throughout a behaviour, as a constant that is left open is too.
    fn is_rigid(&mut self, formula: ExprId) -> bool {
        let (level, program) = (self.level(formula), &*self.program);
        let bindings = self
            .layers
            .iter()
            .flat_map(|layer| if let Layer::Let(own) = layer { &own[..] } else { &[] });
        let parts =
            bindings.map(|binding| binding.1).filter(|_| !program.facts(formula).free.is_empty());
        let may_change = |kind: &Kind| match kind {
            Kind::Variable(id) => !program.is_frozen(id.index()),
            _ => kind.outside() != Outside::Nothing,
        };
        level == Level::Constant
            || level == Level::State && program.find(parts.chain([formula]), may_change).is_none()
    }

    fn closed(&mut self, formula: ExprId) -> ExprId {
        self.closed_by(Binder::Forall, formula)
    }

    fn closed_by(&mut self, binder: Binder, formula: ExprId) -> ExprId {
        let span = self.program.span(formula);
        self.layers.iter().rfold(formula, |body, layer| {
            let kind = match layer {
                Layer::Let(bindings) if bindings.is_empty() => return body,
                Layer::Let(bindings) => Kind::Let(bindings.clone(), body),
                Layer::Forall(binding) => Kind::Bind(binder, Binding { body, ..*binding }),
                Layer::Provided(test, value) => {
                    let vacuous =
                        self.program.add(Kind::Literal((binder == Binder::Forall).into()), span);
                    Kind::If(if *value { [*test, body, vacuous] } else { [*test, vacuous, body] })
                }
            };
            self.program.add(kind, span)
        })
    }
}
