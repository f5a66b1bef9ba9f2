//! Finds the messages of a trace: the records in a set or a bag whose sender and receiver can be told.
//!
//! Those are the fields with the usual names. Failing that, a message has two fields that name
//! processes, which are the keys of the variables, and its sender is the one that takes the step.

use crate::value::Value;
use crate::verdict::Trace;
use indexmap::IndexSet;
use itertools::Itertools;

const SENDERS: [&str; 7] = ["from", "src", "source", "sender", "msource", "mfrom", "origin"];
const RECEIVERS: [&str; 10] =
    ["to", "dest", "dst", "destination", "receiver", "recipient", "target", "mdest", "mto", "rcv"];
const KINDS: [&str; 5] = ["type", "mtype", "kind", "tag", "op"];

pub struct Message<'t> {
    pub content: &'t Value,
    pub sender: &'t Value,
    pub receiver: &'t Value,
    /// The first state that has it, and the step that handles it or takes it away.
    pub sent: usize,
    pub received: Option<usize>,
}

impl Message<'_> {
    pub fn label(&self) -> String {
        field(self.content, &KINDS).map_or_else(|| self.content.brief(), word)
    }
}

/// Without the quotes of a string.
pub fn word(value: &Value) -> String {
    value.as_str().map_or_else(|_| value.brief(), |text| text.text().into())
}

fn field<'v>(record: &'v Value, names: &[&str]) -> Option<&'v Value> {
    let is_named = |key: &Value| {
        key.as_str().is_ok_and(|key| names.iter().any(|name| key.text().eq_ignore_ascii_case(name)))
    };
    record.pairs().ok()?.find(|entry| is_named(&entry.0)).map(|entry| entry.1)
}

/// The records in a set, a bag or a queue, or in one for each channel; each with its number of copies.
fn contents(value: &Value) -> Vec<(&Value, i64)> {
    let is_record = |value: &Value| matches!(value, Value::Function(fields) if fields.is_record());
    match value {
        Value::Set(items) => items.iter().filter(|it| is_record(it)).map(|it| (it, 1)).collect(),
        Value::Function(bag) if bag.keys().iter().all(is_record) => {
            let copies = |count: &Value| if let Value::Int(count) = count { *count } else { 1 };
            bag.keys().iter().zip(bag.values().iter().map(copies)).collect()
        }
        Value::Tuple(items) if items.iter().all(|it| field(it, &SENDERS).is_some()) => {
            items.iter().sorted().dedup_with_count().map(|(count, it)| (it, count as i64)).collect()
        }
        _ => value.range().unwrap_or_default().iter().flat_map(contents).collect(),
    }
}

pub fn of(trace: &Trace) -> Vec<Message<'_>> {
    let keys = trace.states.iter().take(1).flat_map(|state| &state.values).flat_map(Value::domain);
    let processes: IndexSet<_> =
        keys.flat_map(|keys| keys.to_vec()).filter(|key| matches!(key, Value::Model(_))).collect();
    let (mut all, mut before) = (Vec::<Message>::new(), foldhash::HashMap::default());
    for (index, state) in trace.states.iter().enumerate() {
        // A message that the receiver files away is the same message.
        let mut now = indexmap::IndexMap::<_, i64>::new();
        for (content, copies) in state.values.iter().flat_map(contents) {
            *now.entry(content).or_default() += copies;
        }
        let (picks, mut actors) = (state.action.picks(), Vec::new());
        let count = |content| now.get(content).copied().unwrap_or(0);
        for message in all.iter_mut().filter(|message| message.received.is_none()) {
            let is_gone =
                before.get(message.content).is_some_and(|&was| count(message.content) < was);
            if is_gone || picks.values().contains(&message.content) {
                message.received = Some(index);
                actors.push(message.receiver);
            }
        }
        let owners = changed_keys(trace, index);
        let known: IndexSet<_> = all.iter().map(|message| message.content).collect();
        for (&content, &copies) in &now {
            let is_filed = known.contains(content) && picks.values().contains(&content);
            if copies <= before.get(content).copied().unwrap_or(0) || is_filed {
                continue;
            }
            let actors = actors.iter().copied().chain(&owners).chain(picks.values().copied());
            let named = field(content, &SENDERS).zip(field(content, &RECEIVERS));
            let parties = named.or_else(|| parties(content, &processes, actors));
            all.extend(parties.map(|(sender, receiver)| Message {
                content,
                sender,
                receiver,
                sent: index,
                received: None,
            }));
        }
        before = now.into_iter().collect();
    }
    all
}

/// The first of the actors that a message names, and the one other process that it names.
fn parties<'v, 'a>(
    content: &'v Value,
    processes: &IndexSet<Value>,
    mut actors: impl Iterator<Item = &'a Value>,
) -> Option<(&'v Value, &'v Value)> {
    let named = content.range().ok()?.iter().filter(|value| processes.contains(*value));
    let (one, other) = named.unique().collect_tuple()?;
    let sender = actors.find(|actor| [one, other].contains(actor))?;
    Some(if sender == one { (one, other) } else { (other, one) })
}

/// The keys at which a step changes a variable.
fn changed_keys(trace: &Trace, index: usize) -> Vec<Value> {
    let [before, after] = [index.saturating_sub(1), index].map(|at| &trace.states[at].values);
    let entries = before.iter().zip(after).flat_map(|(old, new)| {
        new.pairs().into_iter().flatten().filter(move |(key, value)| old.apply(key) != Ok(value))
    });
    entries.map(|entry| entry.0).collect()
}
