//! Between words and the reference evaluator's values.

use super::{Class, Heap, Shape, Store, Word};
use crate::eval::primitive;
use crate::ir::{Op, Program};
use crate::value::Value;
use foldhash::HashMap;

/// A larger described set is listed only when it is gone through.
pub(super) const LIST_AT_ONCE: usize = 1 << 12;

impl Heap {
    pub fn export(&self, word: Word) -> Value {
        self.export_with(word, &mut |part| self.export(part))
    }

    /// The states of a behaviour, which share what its steps leave as it is.
    pub fn export_states<'s>(
        &self,
        states: impl IntoIterator<Item = &'s Vec<Word>>,
    ) -> Vec<Box<[Value]>> {
        let mut known = HashMap::default();
        let export = |state: &Vec<Word>| {
            state.iter().map(|&word| self.export_once(word, &mut known)).collect()
        };
        states.into_iter().map(export).collect()
    }

    fn export_once(&self, word: Word, known: &mut HashMap<Word, Value>) -> Value {
        if let Some(value) = known.get(&word) {
            return value.clone();
        }
        let value = self.export_with(word, &mut |part| self.export_once(part, known));
        known.entry(word).or_insert(value).clone()
    }

    #[inline]
    fn export_with(&self, word: Word, part: &mut impl FnMut(Word) -> Value) -> Value {
        if let Some(node) = self.node(word) {
            let keys = (node.shape() == Shape::Function).then(|| part(node.keys));
            let items = node.iter().map(part);
            return match keys {
                Some(keys) => Value::function(
                    keys.listed().expect("the keys of a function are a listed set"),
                    items.collect(),
                ),
                None if node.shape() == Shape::Set => Value::Set(items.collect()),
                None => Value::Tuple(items.collect()),
            };
        }
        match (word.as_int(), word.as_bool()) {
            (Some(number), _) => Value::Int(number),
            (_, Some(truth)) => Value::Bool(truth),
            _ if word.is(Class::Str) => Value::Str(self.strings[word.index()].clone()),
            _ if word.is_model() => Value::Model(self.strings[word.index()].clone()),
            _ => self.table.read().expect("the table does not panic")[word.index()].clone(),
        }
    }

    pub fn export_state(&self, state: &[Word]) -> Box<[Value]> {
        state.iter().map(|&word| self.export(word)).collect()
    }

    fn tabled(&self, class: Class, value: &Value) -> Option<Word> {
        let known = self.table.read().expect("the table does not panic").get_index_of(value);
        let index = known.unwrap_or_else(|| {
            self.table.write().expect("the table does not panic").insert_full(value.clone()).0
        });
        (index < Word::MAX_ATOMS).then(|| Word::atom(class, index))
    }
}

impl Store<'_> {
    /// `None` only if the heap is full.
    pub fn import(&mut self, value: &Value) -> Option<Word> {
        let heap = self.heap;
        let named = |class, name| match heap.strings.binary_search(name) {
            Ok(rank) => Some(Word::atom(class, rank)),
            Err(_) => heap.tabled(Class::Opaque, value),
        };
        match value {
            Value::Bool(truth) => Some((*truth).into()),
            Value::Int(number) => Word::int(*number).or_else(|| heap.tabled(Class::Opaque, value)),
            Value::Big(_) => heap.tabled(Class::Opaque, value),
            Value::Str(text) => named(Class::Str, text),
            Value::Model(name) if name.model_type().is_some() => named(Class::TypedModel, name),
            Value::Model(name) => named(Class::Model, name),
            Value::Set(items) => self.import_all(Shape::Set, Word::UNSET, items),
            Value::Tuple(items) => self.import_all(Shape::Tuple, Word::UNSET, items),
            Value::Function(function) => {
                let keys = self.import_all(Shape::Set, Word::UNSET, function.keys())?;
                self.import_all(Shape::Function, keys, function.values())
            }
            Value::Lazy(_) => match value.is_listable() {
                true if value.has_at_most(LIST_AT_ONCE) => self.import_elements(value),
                true => heap.tabled(Class::Described, value),
                false => heap.tabled(Class::Opaque, value),
            },
        }
    }

    fn import_all(&mut self, shape: Shape, keys: Word, items: &[Value]) -> Option<Word> {
        let base = self.stack.len();
        for item in items {
            let word = self.import(item)?;
            self.stack.push(word);
        }
        self.intern(shape, keys, base)
    }

    pub(super) fn import_elements(&mut self, set: &Value) -> Option<Word> {
        let base = self.stack.len();
        for element in set.elements().ok()? {
            let word = self.import(&element)?;
            self.stack.push(word);
        }
        self.intern(Shape::Set, Word::UNSET, base)
    }

    /// Any primitive, as the reference evaluator computes it.
    #[inline(never)]
    pub fn by_reference(&mut self, op: Op, operands: &[Word], program: &Program) -> Option<Word> {
        let compute = |this: &mut Self| {
            this.work += 100;
            this.import(&primitive::apply(op, &this.heap.export_state(operands), program).ok()?)
        };
        match *operands {
            [only] => self.cached(op, [only, Word::UNSET], compute),
            [left, right] => self.cached(op, [left, right], compute),
            _ => compute(self),
        }
    }
}
