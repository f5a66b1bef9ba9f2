//! Finds the messages of a trace: the records in a set or a bag whose sender and receiver can be told.
//!
//! Those are the fields with the usual names. Failing that, they are the *processes* that a message
//! names, which are the keys of the variables, and those that take the steps which send and handle it.

use crate::value::Value;
use crate::verdict::Trace;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

const SENDERS: [&str; 7] = ["from", "src", "source", "sender", "msource", "mfrom", "origin"];
const RECEIVERS: [&str; 10] =
    ["to", "dest", "dst", "destination", "receiver", "recipient", "target", "mdest", "mto", "rcv"];
const KINDS: [&str; 5] = ["type", "mtype", "kind", "tag", "op"];

pub struct Message<'t> {
    pub content: &'t Value,
    pub sender: String,
    pub receiver: Option<String>,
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
fn word(value: &Value) -> String {
    value.as_str().map_or_else(|_| value.brief(), |text| text.text().into())
}

fn field<'v>(record: &'v Value, names: &[&str]) -> Option<&'v Value> {
    let is_named = |key: &Value| {
        key.as_str().is_ok_and(|key| names.iter().any(|name| key.text().eq_ignore_ascii_case(name)))
    };
    record.pairs().ok()?.find(|entry| is_named(&entry.0)).map(|entry| entry.1)
}

fn is_record(value: &Value) -> bool {
    matches!(value, Value::Function(fields) if fields.is_record())
}

/// The records in a set, a bag or a queue, or in one for each channel; each with its number of copies.
fn contents(value: &Value) -> Vec<(&Value, i64)> {
    match value {
        Value::Set(items) => items.iter().filter(|it| is_record(it)).map(|it| (it, 1)).collect(),
        Value::Function(bag) if bag.keys().iter().all(is_record) => {
            let copies = |count: &Value| if let Value::Int(count) = count { *count } else { 1 };
            bag.keys().iter().zip(bag.values().iter().map(copies)).collect()
        }
        Value::Tuple(items) if items.iter().all(|it| field(it, &SENDERS).is_some()) => {
            items.iter().map(|item| (item, 1)).collect()
        }
        _ => value.range().unwrap_or_default().iter().flat_map(contents).collect(),
    }
}

pub fn of(trace: &Trace) -> Vec<Message<'_>> {
    let keys = trace.states.iter().take(1).flat_map(|state| &state.values).flat_map(Value::domain);
    let processes: IndexSet<_> =
        keys.flat_map(|keys| keys.to_vec()).filter(|key| matches!(key, Value::Model(_))).collect();
    let (mut all, mut before) = (Vec::<Message>::new(), IndexMap::<&Value, i64>::new());
    for (index, state) in trace.states.iter().enumerate() {
        let mut now = IndexMap::<_, i64>::new();
        for (content, copies) in state.values.iter().flat_map(contents) {
            *now.entry(content).or_default() += copies;
        }
        let picks = state.action.picks();
        let is_picked = |content: &Value| picks.values().any(|&pick| pick == content);
        let mut actors = owners(trace, index, &processes);
        for message in all.iter_mut().filter(|message| message.received.is_none()) {
            let count = |all: &IndexMap<_, i64>| all.get(message.content).copied().unwrap_or(0);
            if count(&now) < count(&before) || is_picked(message.content) {
                message.received = Some(index);
                message.receiver = message.receiver.take().or(actors.first().cloned());
                actors.splice(0..0, message.receiver.clone());
            }
        }
        actors.extend(picks.values().filter(|&&pick| processes.contains(pick)).map(|it| word(it)));
        // A message that its receiver files away is no new one.
        let is_new = |(content, copies): &(&&Value, &i64)| {
            before.get(*content).is_none_or(|was| was < copies) && !is_picked(content)
        };
        for (&content, _) in now.iter().filter(is_new) {
            let message = |(sender, receiver)| Message {
                content,
                sender,
                receiver,
                sent: index,
                received: None,
            };
            all.extend(parties(content, &processes, &actors).map(message));
        }
        before = now;
    }
    all
}

/// The sender of a message, and its receiver if that is known before it is handled.
fn parties(
    content: &Value,
    processes: &IndexSet<Value>,
    actors: &[String],
) -> Option<(String, Option<String>)> {
    let [from, to] = [&SENDERS[..], &RECEIVERS].map(|names| field(content, names).map(word));
    let named = content.range().ok()?.iter().filter(|value| processes.contains(*value));
    let named = named.map(word).chain(to.clone()).unique().collect_vec();
    let actor = actors.iter().find(|actor| named.contains(actor) && Some(*actor) != to.as_ref());
    let sender = from.or(actor.or(actors.first().filter(|_| named.len() == 1)).cloned())?;
    let other = named.into_iter().filter(|process| *process != sender).exactly_one().ok();
    Some((sender, to.or(other)))
}

/// Whose state a step changes: the processes at which a variable changes, and the variables that are records.
fn owners(trace: &Trace, index: usize, processes: &IndexSet<Value>) -> Vec<String> {
    let [before, after] = [index.saturating_sub(1), index].map(|at| &trace.states[at].values);
    let changed = itertools::izip!(&trace.variables, before, after).filter(|it| it.1 != it.2);
    let owners = changed.flat_map(|(variable, old, new)| {
        let entries = new.pairs().into_iter().flatten();
        let own =
            entries.filter(move |(key, it)| processes.contains(key) && old.apply(key) != Ok(it));
        own.map(|entry| word(&entry.0)).chain(is_record(new).then(|| variable.name.to_string()))
    });
    owners.collect()
}
