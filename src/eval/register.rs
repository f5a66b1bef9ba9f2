//! TLC's registers: those that a spec sets, and those that tell it of the run.

use super::{Error, Evaluator, Label, Result, State};
use crate::ir::{ExprId, Kind, Op, Program, VarId};
use crate::source::Span;
use crate::value::Value;
use itertools::Itertools;

/// The registers behind `Trace` and `CounterExample`.
const TRACE: &str = "_trace";
pub const COUNTEREXAMPLE: &str = "_counterexample";

/// What the spec is told of the run.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub checks_deadlock: bool,
    pub seed: u64,
    /// For a simulation, the number of behaviours and their length.
    pub simulation: Option<(u64, usize)>,
    /// Whether this is the check proper, in which files are written and programs run.
    pub acts: bool,
}

/// The register that a node reads: `Some(None)` if its name is computed.
fn read_by<'p>(program: &'p Program, kind: &Kind) -> Option<Option<&'p Value>> {
    match kind {
        Kind::Op(Op::TlcGet, operands) => Some(match program.kind(operands[0]) {
            Kind::Literal(name) => Some(name),
            _ => None,
        }),
        _ => None,
    }
}

/// Whether a node may read something that depends on the course of the search.
pub fn tells_of_search(program: &Program, kind: &Kind) -> bool {
    matches!(kind, Kind::Op(Op::Named, _))
        || read_by(program, kind).is_some_and(|name| match name {
            Some(Value::Str(name)) => {
                !matches!(name.text(), "level" | "config" | "spec" | "revision")
            }
            name => name.is_none(),
        })
}

/// Whether a node may need [`Evaluator::history`].
pub fn reads_the_past(program: &Program, kind: &Kind) -> bool {
    [TRACE, "action", "stats"].iter().any(|name| may_read(program, kind, name))
}

pub fn may_read(program: &Program, kind: &Kind, register: &str) -> bool {
    let is_it = |name: &Value| name.as_str().is_ok_and(|name| name.text() == register);
    read_by(program, kind).is_some_and(|name| name.is_none_or(is_it))
}

pub fn state_record(program: &Program, state: &[Value]) -> Value {
    let variables = program.variables.iter().zip(state).filter(|pair| !pair.0.frozen);
    Value::record(
        &program.strings,
        variables.map(|(variable, value)| (&*variable.name, value.clone())),
    )
}

/// As TLC describes an action, a formula or a variable. `context` has the values of the parameters.
pub fn action_record<'a>(
    program: &Program,
    name: &str,
    span: Span,
    context: impl IntoIterator<Item = (&'a str, Value)>,
) -> Vec<(&'static str, Value)> {
    let (strings, [first, last]) = (&program.strings, program.outline.sources.ends(span));
    let text = |text: &str| Value::Str(strings.get(text));
    let location = [
        ("module", text(first.module())),
        ("beginLine", first.line.into()),
        ("beginColumn", first.column.into()),
        ("endLine", last.line.into()),
        ("endColumn", last.column.into()),
    ];
    let mut fields = vec![("name", text(name)), ("location", Value::record(strings, location))];
    let context = context.into_iter().collect_vec();
    if !context.is_empty() {
        fields.push(("parameters", Value::tuple(context.iter().map(|pair| text(pair.0)))));
        fields.push(("context", Value::record(strings, context)));
    }
    fields
}

fn number(count: u64) -> Value {
    num_bigint::BigInt::from(count).into()
}

/// Whether a spec may set the register of this name. `-D` stands before a property of Java's.
fn is_own(name: &str) -> bool {
    name.starts_with("s:") || name.starts_with("-D")
}

impl Evaluator<'_> {
    pub(super) fn register(&mut self, register: &Value, default: Option<&Value>) -> Result<Value> {
        let name = register.as_str().ok().map(|name| name.text());
        if let Some(name) = name.filter(|name| !is_own(name) && default.is_none()) {
            return self.named_register(name);
        }
        let set = self.effects.registers.get(register).filter(|_| self.quiet).cloned();
        let value = set.or_else(|| self.context.registers().get(register).cloned());
        let default = default.or(name.filter(|name| name.starts_with("-D")).map(|_| register));
        let unset = || Error::undefined(format!("no `TLCSet` has set register {register}"));
        value.or(default.cloned()).ok_or_else(unset)
    }

    pub(super) fn set_register(&mut self, register: &Value, value: &Value) -> Result<()> {
        match register.as_str().map(|name| name.text()) {
            Ok("exit") => {
                let ends = value.as_bool()? && !self.quiet;
                self.context.control.progress().is_ending |= ends;
            }
            Ok("pause") if *value == false.into() => {}
            Ok("pause") => return Err(Error::unsupported("waiting for a person at the terminal")),
            Ok(name) if !is_own(name) => {
                return Err(Error::undefined(format!("the register {name:?} cannot be set")));
            }
            _ if self.quiet => drop(self.effects.registers.insert(register.clone(), value.clone())),
            _ => drop(self.context.registers().insert(register.clone(), value.clone())),
        }
        Ok(())
    }

    fn text(&self, text: &str) -> Value {
        Value::Str(self.program.strings.get(text))
    }

    fn named_register(&mut self, name: &str) -> Result<Value> {
        let (context, strings) = (self.context, &self.program.strings);
        let progress = *context.control.progress();
        let unknown = || {
            Error::unsupported(&format!("`TLCGet({name:?})` outside the explicit engine's search"))
        };
        let counts = progress.counts.ok_or_else(unknown);
        let simulation = context.settings.simulation;
        let all = |is_wanted: &dyn Fn(&Value) -> bool| {
            let registers = context.registers();
            let wanted = registers.iter().filter(|register| is_wanted(register.0));
            Value::from_pairs(
                wanted.map(|(key, value)| (key.clone(), Value::tuple([value.clone()]))).collect(),
            )
        };
        Ok(match name {
            "level" => self.level.into(),
            "duration" => number(context.started.elapsed().as_secs()),
            "distinct" => number(counts?.distinct),
            "generated" => number(counts?.generated),
            // In a simulation, TLC gives the number of the behaviour.
            "diameter" if simulation.is_some() => number(progress.begun),
            "diameter" => counts?.depth.max(1).into(),
            "queue" => counts.map(|_| number(progress.queue))?,
            "stats" => {
                let mut fields =
                    vec![("worker", 0.into()), ("initial", number(progress.initial.distinct))];
                for field in ["queue", "distinct", "generated", "diameter", "duration"] {
                    fields.push((field, self.named_register(field)?));
                }
                if simulation.is_some() {
                    let behaviour = [("id", number(progress.begun)), ("actions", self.tally()?)];
                    fields.push(("traces", number(progress.begun)));
                    fields.push(("behavior", Value::record(strings, behaviour)));
                }
                Value::record(strings, fields)
            }
            "config" => self.configuration(),
            "revision" => {
                let version = self.text(concat!("symcheck ", env!("CARGO_PKG_VERSION")));
                let fields =
                    [("tag", version.clone()), ("calver", version), ("date", self.text(""))];
                Value::record(
                    strings,
                    fields.into_iter().chain([("count", 0.into()), ("timestamp", 0.into())]),
                )
            }
            "all" => all(&Value::is_integer)?,
            "all:named" => {
                all(&|key| key.as_str().is_ok_and(|name| name.text().starts_with("s:")))?
            }
            "action" => {
                let behaviour = self.behaviour()?;
                let (name, span, context) = self.last_action(&behaviour)?;
                Value::record(strings, action_record(self.program, name, span, context))
            }
            TRACE => Value::tuple(
                self.behaviour()?.iter().map(|state| state_record(self.program, state)),
            ),
            "spec" | COUNTEREXAMPLE => {
                let provided = context.registers().get(&self.text(name)).cloned();
                provided.ok_or_else(|| {
                    Error::unsupported("asking about a check outside `check` and `simulate`")
                })?
            }
            _ => return Err(Error::undefined(format!("there is no register {name:?}"))),
        })
    }

    fn configuration(&self) -> Value {
        let Settings { checks_deadlock, seed, simulation, .. } = self.context.settings;
        let program = std::env::current_exe().unwrap_or_default();
        let mut fields = vec![
            ("mode", self.text(if simulation.is_some() { "simulate" } else { "bfs" })),
            ("deadlock", checks_deadlock.into()),
            // With any number of workers, the search is that of one.
            ("worker", 1.into()),
            ("seed", self.text(&seed.cast_signed().to_string())),
            ("fingerprint", self.text("0")),
            ("install", self.text(&program.to_string_lossy())),
        ];
        if let Some((runs, length)) = simulation {
            let runs = if runs == u64::MAX { Value::Int(-1) } else { number(runs) };
            fields.extend([("traces", runs), ("depth", length.into())]);
            fields.extend([("aril", self.text("0")), ("sched", self.text("random"))]);
        }
        Value::record(&self.program.strings, fields)
    }

    /// The states up to the unprimed one.
    fn behaviour(&mut self) -> Result<Vec<State>> {
        let variables = (0..self.program.variables.len() as u32).map(VarId);
        let now: State = variables.map(|variable| self.read(variable).cloned()).try_collect()?;
        let before = self.history.get(..self.level.saturating_sub(1));
        let before =
            before.ok_or_else(|| Error::unsupported("asking here how a state was reached"))?;
        Ok(before.iter().cloned().chain([now]).collect())
    }

    /// How often each action occurs in the behaviour so far, which may have no state yet.
    fn tally(&mut self) -> Result<Value> {
        let behaviour = self.behaviour().unwrap_or_default();
        let names =
            (2..=behaviour.len()).map(|end| Ok::<_, Error>(self.last_action(&behaviour[..end])?.0));
        let counts = names.process_results(|names| names.counts())?;
        Ok(Value::record(
            &self.program.strings,
            counts.into_iter().map(|(name, count)| (name, count.into())),
        ))
    }
}

/// A name, a place, and the values of the parameters.
type Description<'p> = (&'p str, Span, Vec<(&'p str, Value)>);

impl<'p> Evaluator<'p> {
    /// What leads to the last of some states.
    fn last_action(&self, states: &[State]) -> Result<Description<'p>> {
        let program = self.program;
        let &[init, next] = program.outline.behaviour.get().expect("a state is of a behaviour");
        let whole = |formula: ExprId, name| match program.kind(formula) {
            Kind::Call(def, _) => {
                let def = program.def(*def);
                (&*def.name, def.body.map_or(def.span, |body| program.span(body)), Vec::new())
            }
            _ => (name, program.span(formula), Vec::new()),
        };
        let [before @ .., from, to] = states else { return Ok(whole(init, "Init")) };
        let mut replay = Evaluator::new(self.context);
        (replay.quiet, replay.salt, replay.level) = (true, self.salt, before.len() + 1);
        replay.history = before.to_vec();
        Ok(match replay.label_of(next, from, to)? {
            Some(label @ Label { def: Some(def), span, .. }) => {
                (&program.def(def).name, span, label.context(program).collect())
            }
            Some(label) => (whole(next, "Next").0, label.span, Vec::new()),
            None => whole(next, "Next"),
        })
    }
}
