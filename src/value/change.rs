//! What differs in two values, down to the field.

use super::Value;

pub struct Change<'v> {
    /// The way to it, as in `[n1].term`.
    pub path: String,
    pub edit: Edit<'v>,
}

pub enum Edit<'v> {
    Replaced {
        old: &'v Value,
        new: &'v Value,
    },
    /// These two are of a set's members,
    Gained(&'v Value),
    Lost(&'v Value),
    /// and these of a function's entries.
    Added(&'v Value),
    Removed,
}

impl Value {
    /// What takes the entry with this key out of a function: `.field` or `[key]`.
    pub fn selector(&self) -> String {
        match self {
            Value::Str(field) if self.is_field_name() => format!(".{}", field.text()),
            key => format!("[{key}]"),
        }
    }

    pub fn changes_to<'v>(&'v self, new: &'v Value) -> Vec<Change<'v>> {
        changes("", self, new)
    }
}

fn changes<'v>(path: &str, old: &'v Value, new: &'v Value) -> Vec<Change<'v>> {
    let at = |path: &str, edit| Change { path: path.into(), edit };
    match (old, new) {
        _ if old == new => Vec::new(),
        (Value::Set(before), Value::Set(after)) if !before.is_empty() && !after.is_empty() => {
            let gained = after.iter().filter(|one| before.binary_search(one).is_err());
            let lost = before.iter().filter(|one| after.binary_search(one).is_err());
            gained.map(Edit::Gained).chain(lost.map(Edit::Lost)).map(|it| at(path, it)).collect()
        }
        // The items of a queue that has lost its head have all moved.
        (Value::Tuple(before), Value::Tuple(after))
            if before.len() != after.len() && !after.starts_with(before) =>
        {
            vec![at(path, Edit::Replaced { old, new })]
        }
        _ if let (Ok(before), Ok(after)) = (old.pairs(), new.pairs()) => {
            let inner = |key: &Value| format!("{path}{}", key.selector());
            let entries = after.flat_map(|(key, value)| match old.apply(&key) {
                Ok(former) if former == value => Vec::new(),
                Ok(former) => changes(&inner(&key), former, value),
                Err(_) => vec![at(&inner(&key), Edit::Added(value))],
            });
            let removed = before.filter(|entry| new.apply(&entry.0).is_err());
            entries.chain(removed.map(|entry| at(&inner(&entry.0), Edit::Removed))).collect()
        }
        _ => vec![at(path, Edit::Replaced { old, new })],
    }
}
