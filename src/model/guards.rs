//! The guards and branches inside the actions, for telling how far a step gets.
//!
//! Each is given as the *prefix* of its action that ends with it: what comes before it on the way
//! there, without the other branches and the later conjuncts. It is passed in a state exactly if
//! that prefix has a solution, which either engine can tell as it does for an action.

use super::Actions;
use crate::ir::{ActionForm, Binder, Binding, Def, DefId, ExprId, Kind, Level, Op, Program};
use crate::verdict::{Point, PointKind};
use indexmap::IndexMap;

/// Beyond this many, a call is not looked into.
const MAX_GUARDS: usize = 4_000;

#[derive(Clone)]
pub struct Guard {
    pub action: usize,
    pub point: Point,
    pub prefix: ExprId,
    /// An earlier guard, which is passed wherever this one is.
    pub after: Option<usize>,
}

/// What stands around a formula.
#[derive(Clone)]
enum Layer {
    /// The conjuncts before it.
    After(Vec<ExprId>),
    Exists(Binding),
    /// It is the arm that the test has this value for.
    Arm(ExprId, bool),
    /// The `LET` or the call whose body it is.
    Inside(ExprId),
}

struct Finder<'p> {
    program: &'p mut Program,
    actions: &'p Actions,
    action: usize,
    layers: Vec<Layer>,
    /// Where the action's own definition starts among them, once it has.
    start: Option<usize>,
    /// By the action, and by the calls within it that lead to the formula, which comes last.
    found: IndexMap<(usize, Vec<ExprId>, PointKind), Guard>,
}

/// Where the search for guards has come to.
#[derive(Clone, Copy, Default)]
struct Position {
    after: Option<usize>,
    depth: usize,
}

pub fn of(program: &mut Program, actions: &Actions) -> Vec<Guard> {
    let (layers, found) = Default::default();
    let mut finder = Finder { program, actions, action: 0, layers, start: None, found };
    for (index, action) in actions.all.iter().enumerate() {
        finder.action = index;
        finder.walk(action.expr, Position::default());
    }
    finder.program.analyse();
    finder.found.into_values().collect()
}

impl Finder<'_> {
    /// Returns the last guard that is passed wherever the whole formula is.
    fn walk(&mut self, formula: ExprId, at: Position) -> Option<usize> {
        if self.start.is_none() && self.actions.indices.contains_key(&formula) {
            self.start = Some(self.layers.len());
            self.walk(formula, Position::default());
            self.start = None;
            return None;
        }
        let (is_inside, kind) = (self.start.is_some(), self.program.kind(formula).clone());
        let is_action = !is_inside || self.program.facts(formula).level == Level::Action;
        match (kind, self.program.action_form(formula)) {
            (Kind::And(items), _) => (0..items.len()).fold(at.after, |after, index| {
                let before = Layer::After(items[..index].into());
                self.under(before, |this| this.walk(items[index], Position { after, ..at }))
            }),
            (Kind::Or(items), _) if !is_inside || is_action && items.len() == 1 => {
                items.iter().fold(None, |_, &item| self.walk(item, at))
            }
            (Kind::Or(items), _) if is_action => {
                items.iter().for_each(|&item| self.branch(item, at));
                at.after
            }
            (Kind::Bind(Binder::Exists, binding), _) if is_action => {
                self.under(Layer::Exists(binding), |this| {
                    let may_be_empty = !this.program.facts(binding.domain).constant;
                    let after = match may_be_empty {
                        true => Some(this.add(binding.domain, PointKind::Choice, at)),
                        false => at.after,
                    };
                    this.walk(binding.body, Position { after: after.filter(|_| is_inside), ..at })
                })
            }
            (Kind::If([test, yes, no]), _) if is_action => {
                for (arm, value) in [(yes, true), (no, false)] {
                    self.under(Layer::Arm(test, value), |this| match this.program.kind(arm) {
                        Kind::Literal(_) | Kind::Op(Op::NoArm, _) => {}
                        // The next arm of a `CASE`, or an `ELSE IF`.
                        Kind::If(_) if !value => drop(this.walk(arm, at)),
                        _ => this.branch(arm, at),
                    });
                }
                at.after
            }
            (Kind::Let(_, body), _) => self.under(Layer::Inside(formula), |it| it.walk(body, at)),
            (Kind::Call(def, _), _) if is_action && let Some(body) = self.body_of(def) => {
                self.under(Layer::Inside(formula), |this| this.walk(body, at))
            }
            (_, ActionForm::Unchanged(_)) => at.after,
            (_, ActionForm::Assignment(it))
                if self.program.facts(it.target).level == Level::Action
                    && (it.op != Op::In || self.program.facts(it.source).constant) =>
            {
                at.after
            }
            (Kind::Literal(value), _) if value == true.into() => at.after,
            _ => Some(self.add(formula, PointKind::Guard, at)),
        }
    }

    fn branch(&mut self, formula: ExprId, at: Position) {
        self.add(formula, PointKind::Branch, at);
        self.walk(formula, Position { depth: at.depth + 1, ..at });
    }

    fn body_of(&self, id: DefId) -> Option<ExprId> {
        let def = self.program.def(id);
        let is_open = self.calls(0).any(|call| match self.program.kind(call) {
            Kind::Call(other, _) => *other == id,
            _ => false,
        });
        let has_room = self.start.is_none() || self.found.len() < MAX_GUARDS;
        def.body.filter(|_| !def.built_in && !is_open && has_room)
    }

    fn calls(&self, from: usize) -> impl Iterator<Item = ExprId> {
        self.layers[from..].iter().filter_map(|layer| match layer {
            Layer::Inside(call) => Some(*call),
            _ => None,
        })
    }

    fn under<R>(&mut self, layer: Layer, run: impl FnOnce(&mut Self) -> R) -> R {
        self.layers.push(layer);
        let result = run(self);
        self.layers.pop();
        result
    }

    /// An action that is called in several places has each guard once, with a prefix for each place.
    fn add(&mut self, site: ExprId, kind: PointKind, at: Position) -> usize {
        let span = self.program.span(site);
        let last = match kind {
            PointKind::Choice => self.program.add(Kind::Literal(true.into()), span),
            PointKind::Guard | PointKind::Branch => site,
        };
        let prefix = self.closed(last);
        let calls = self.calls(self.start.unwrap_or(self.layers.len()));
        let entry = self.found.entry((self.action, calls.chain([site]).collect(), kind));
        let (index, point) = (entry.index(), Point { kind, span, depth: at.depth });
        entry
            .and_modify(|known| {
                known.prefix = self.program.add(Kind::Or([known.prefix, prefix].into()), span)
            })
            .or_insert(Guard { action: self.action, point, prefix, after: at.after });
        index
    }

    fn closed(&mut self, formula: ExprId) -> ExprId {
        let (program, span) = (&mut *self.program, self.actions.all[self.action].span);
        self.layers.iter().rfold(formula, |body, layer| {
            let kind = match layer {
                Layer::After(before) => Kind::And(before.iter().copied().chain([body]).collect()),
                Layer::Exists(binding) => Kind::Bind(Binder::Exists, Binding { body, ..*binding }),
                &Layer::Arm(test, value) => {
                    let never = program.add(Kind::Literal(false.into()), span);
                    Kind::If(if value { [test, body, never] } else { [test, never, body] })
                }
                Layer::Inside(outer) => match program.kind(*outer).clone() {
                    Kind::Let(bindings, _) => Kind::Let(bindings, body),
                    Kind::Call(def, args) => {
                        let part = Def { body: Some(body), ..program.def(def).clone() };
                        Kind::Call(program.add_def(part), args)
                    }
                    _ => unreachable!("only these have a body"),
                },
            };
            program.add(kind, span)
        })
    }
}
