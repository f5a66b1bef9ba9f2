//! The operators that read or change something outside the spec.

use super::{Error, Evaluator, Result};
use crate::ir::Op;
use crate::value::Value;

/// What `TLCGet("config")` tells of the run.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub checks_deadlock: bool,
    pub seed: u64,
    /// For a simulation, the number of behaviours and their length.
    pub simulation: Option<(u64, usize)>,
}

impl Evaluator<'_> {
    pub(super) fn effect(&mut self, op: Op, values: &[Value]) -> Result<Value> {
        let registers = || self.context.registers.lock().expect("registers do not panic");
        Ok(match (op, values) {
            (Op::Print, [message, result]) => {
                if !self.quiet {
                    (self.context.printer)(&message.clone().canonical().to_string());
                }
                result.clone()
            }
            (Op::JavaTime, []) => {
                let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
                Value::Int(since_epoch.as_secs() as i64)
            }
            (Op::RandomElement, [set]) => {
                let chosen = self.random.choice(set.listed()?.iter()).cloned();
                chosen.ok_or_else(|| Error::undefined("the empty set has no random element"))?
            }
            (Op::Native(native), _) => {
                let seed = if self.context.fixes_draws { 0 } else { self.random.u64(..) };
                super::native::apply(native, values, self.program, seed)?
            }
            (Op::TlcGet, [Value::Str(name)]) if !name.text().starts_with("s:") => {
                self.named_register(name.text())?
            }
            (Op::TlcGet, [register, default @ ..]) => {
                let unset = || Error::undefined(format!("no `TLCSet` has set register {register}"));
                registers().get(register).or(default.first()).cloned().ok_or_else(unset)?
            }
            (Op::TlcSet, [Value::Str(name), value]) if name.text() == "exit" => {
                if value.as_bool()? && !self.quiet {
                    self.context.control.progress().is_ending = true;
                }
                true.into()
            }
            (Op::TlcSet, [Value::Str(name), _]) if !name.text().starts_with("s:") => {
                return Err(Error::unsupported(&format!(
                    "setting TLC's register {:?}",
                    name.text()
                )));
            }
            (Op::TlcSet, [register, value]) => {
                registers().insert(register.clone(), value.clone());
                true.into()
            }
            _ => unreachable!("{op:?} is not volatile"),
        })
    }

    fn named_register(&self, name: &str) -> Result<Value> {
        let text = |text: &str| Value::Str(self.program.strings.get(text));
        let record = |fields: Vec<(&str, Value)>| {
            Value::from_pairs(fields.into_iter().map(|(name, value)| (text(name), value)).collect())
        };
        let number = |count: u64| Value::from(num_bigint::BigInt::from(count));
        let Settings { checks_deadlock, seed, simulation } = self.context.settings;
        let progress = || *self.context.control.progress();
        let counts = || {
            let without = || format!("`TLCGet({name:?})` outside the explicit engine's search");
            progress().counts.ok_or_else(|| Error::unsupported(&without()))
        };
        Ok(match name {
            "level" => self.level.into(),
            "duration" => number(self.context.started.elapsed().as_secs()),
            "distinct" => number(counts()?.distinct),
            "generated" => number(counts()?.generated),
            "diameter" => counts()?.depth.into(),
            "queue" => counts().map(|_| number(progress().queue))?,
            "stats" => {
                let mut fields = vec![("worker", 0.into()), ("traces", number(progress().runs))];
                fields.truncate(1 + usize::from(simulation.is_some()));
                for field in ["queue", "distinct", "generated", "diameter", "duration"] {
                    fields.push((field, self.named_register(field)?));
                }
                record(fields)?
            }
            "config" => {
                let mut fields = vec![
                    ("mode", text(if simulation.is_some() { "simulate" } else { "bfs" })),
                    ("deadlock", checks_deadlock.into()),
                    // With any number of workers, the search is that of one.
                    ("worker", 1.into()),
                    ("seed", text(&seed.to_string())),
                ];
                if let Some((runs, length)) = simulation {
                    fields.extend([("traces", number(runs)), ("depth", length.into())]);
                }
                record(fields)?
            }
            "all" => {
                let registers = self.context.registers.lock().expect("registers do not panic");
                let numbered = registers.iter().filter(|register| register.0.is_integer());
                let by_worker =
                    |(key, value): (&Value, &Value)| (key.clone(), Value::tuple([value.clone()]));
                Value::from_pairs(numbered.map(by_worker).collect())?
            }
            "spec" | "action" | "revision" | "coverage" | "all:named" => {
                return Err(Error::unsupported(&format!("TLC's register {name:?}")));
            }
            _ => return Err(Error::undefined(format!("there is no register {name:?}"))),
        })
    }
}
