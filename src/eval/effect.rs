//! The operators that read or change something outside the spec, and when they may.

use super::{Env, Evaluator, Result, act, native};
use crate::ir::{Act, ExprId, Op};
use crate::value::Value;
use foldhash::HashMap;

#[derive(Default)]
pub(super) struct Effects {
    /// What `TLCSet` has set while the evaluator was quiet.
    pub registers: HashMap<Value, Value>,
    /// How many constants are being evaluated, one inside the other.
    constants: u32,
    /// Counts the files written and the programs run.
    acts: u64,
    /// Counts the `TLCDefer`s that were reached.
    deferrals: u64,
    /// The one among them that is to be evaluated.
    due: Option<u64>,
}

impl Evaluator<'_> {
    pub(super) fn effect(&mut self, op: Op, values: &[Value]) -> Result<Value> {
        Ok(match (op, values) {
            (Op::Print, [_, result @ ..]) => {
                if !self.quiet {
                    let shown = values.iter().map(|value| value.clone().canonical());
                    (self.context.printer)(&itertools::join(shown, "  "));
                }
                result.first().cloned().unwrap_or(true.into())
            }
            (Op::JavaTime, []) => {
                let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
                Value::Int(since_epoch.as_secs() as i64)
            }
            (Op::RandomElement, [set]) => native::sample::element(&mut self.random, set)?,
            (Op::Native(native), _) => {
                let seed = if self.context.fixes_draws { 0 } else { self.random.u64(..) };
                native::apply(native, values, self.program, seed)?
            }
            (Op::Reread(native), _) => {
                self.program.files.forget(values[native.file_operand()].as_str()?.text().as_ref());
                native::apply(native, values, self.program, 0)?
            }
            (Op::Act(act), _) => self.act(act, values)?,
            (Op::Named, [name]) => self.definition(name)?,
            (Op::TlcGet, [register, default @ ..]) => self.register(register, default.first())?,
            (Op::TlcSet, [register, value]) => {
                self.set_register(register, value).map(|()| true)?.into()
            }
            _ => unreachable!("{op:?} is not volatile"),
        })
    }

    fn definition(&mut self, name: &Value) -> Result<Value> {
        let def = self.program.outline.definitions.get(name.as_str()?.text());
        let body = def.map(|&def| self.program.def(def)).filter(|def| def.params.is_empty());
        let missing = || name.expected("the name of a definition without parameters");
        self.check_limits()?;
        self.eval(body.and_then(|def| def.body).ok_or_else(missing)?, Env::EMPTY)
    }

    fn act(&mut self, act: Act, operands: &[Value]) -> Result<Value> {
        let Evaluator { program, context, effects, .. } = self;
        // A constant is evaluated once for the whole run, by whoever needs it first.
        let is_repeat = effects.constants == 0 && (self.quiet || !context.settings.acts);
        effects.acts += 1;
        act::perform(act, operands, program, context.control, is_repeat)
    }

    /// Evaluates a constant. If that has acted, no other context does it again.
    pub(super) fn once(
        &mut self,
        constant: ExprId,
        compute: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let acts = self.effects.acts;
        self.effects.constants += 1;
        let value = compute(self);
        self.effects.constants -= 1;
        if let (Ok(value), true) = (&value, self.effects.acts != acts) {
            self.program.outline.record().once.insert(constant, value.clone());
        }
        value
    }

    pub(super) fn defer(&mut self, operand: ExprId, env: Env) -> Result<()> {
        self.effects.deferrals += 1;
        if self.effects.due != Some(self.effects.deferrals) {
            return Ok(());
        }
        self.effects.registers.clear();
        self.quiet = false;
        let value = self.eval(operand, env);
        self.quiet = true;
        value.map(drop)
    }

    /// Evaluates the operand of the last `TLCDefer` that `replay` reaches, and nothing else aloud.
    /// An environment cannot be kept, so the step is gone through twice.
    pub fn run_deferred(&mut self, mut replay: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let was_quiet = std::mem::replace(&mut self.quiet, true);
        let mut pass = |this: &mut Self, due| {
            this.effects = Effects { due, ..Effects::default() };
            replay(this).map(|()| this.effects.deferrals)
        };
        let result = match pass(self, None) {
            Ok(last @ 1..) => pass(self, Some(last)),
            none => none,
        };
        (self.quiet, self.effects) = (was_quiet, Effects::default());
        result.map(drop)
    }
}
