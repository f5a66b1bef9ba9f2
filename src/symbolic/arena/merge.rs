//! Joins the cells of branches into one, by key, so that its size is bounded by the universe.

use super::{Arena, Cases, Cell, CellId, Entry, Type};
use crate::optimisation::Optimisation;
use crate::symbolic::circuit::{FALSE, TRUE, Term, majority};
use crate::value::Value;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use std::rc::Rc;

/// Beyond this many values, an integer is left to the solver's arithmetic.
const MAX_INTEGER_CASES: usize = 128;
/// Up to this many constant records stay whole, which remembers what fields occur together.
const MAX_RECORD_CASES: usize = 32;
/// Records with more different sets of fields than this are really functions on strings.
const MAX_RECORD_KINDS: usize = 12;

/// Cells of one class merge into one cell; those of different classes stay alternatives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Atom(CellId),
    Boolean,
    Integer,
    Set,
    Sequence,
    /// By a digest of the field names.
    Record(u64),
    Function,
}

impl Arena {
    pub fn ite(&mut self, test: Term, yes: CellId, no: CellId) -> CellId {
        match test {
            TRUE => yes,
            FALSE => no,
            _ if yes == no => yes,
            _ => self.merge(vec![(test, yes), (!test, no)]),
        }
    }

    /// The cell that is equal to that of the case whose guard holds.
    pub fn merge(&mut self, mut cases: Cases) -> CellId {
        cases.retain(|&(guard, cell)| guard != FALSE && cell != CellId::NEVER);
        if let Some(&(_, certain)) = cases.iter().find(|case| case.0 == TRUE) {
            return certain;
        }
        match cases.iter().map(|case| case.1).all_equal_value() {
            Ok(only) => return only,
            Err(_) if cases.is_empty() => return CellId::NEVER,
            Err(_) => {}
        }
        let cases = self.grouped(cases);
        let cases = self.flattened(cases);
        let mut classes: IndexMap<Class, Cases, RandomState> = IndexMap::default();
        for case in cases {
            classes.entry(self.class(case.1)).or_default().push(case);
        }
        self.unite_functions(&mut classes);
        let mut merged = Cases::new();
        for (class, cases) in classes {
            let are_constants = cases.iter().all(|case| case.1.is_constant());
            let kept = match class {
                Class::Integer if are_constants => MAX_INTEGER_CASES,
                Class::Record(_) if are_constants => MAX_RECORD_CASES,
                _ => 1,
            };
            if cases.len() <= self.optimisations.up_to(Optimisation::Choices, kept) {
                merged.extend(cases);
            } else {
                let guard = self.circuit.any(cases.iter().map(|case| case.0));
                merged.push((guard, self.merge_class(class, cases)));
            }
        }
        self.choice(merged)
    }

    /// The same, but any number of constant records stay whole.
    pub fn merge_whole(&mut self, cases: Cases) -> CellId {
        let is_record = |case: &(Term, CellId)| {
            case.1 == CellId::NEVER
                || matches!(self.value(case.1), Some(Value::Function(fields)) if fields.is_record())
        };
        if !cases.iter().all(is_record) {
            return self.merge(cases);
        }
        let cases = self.united(cases);
        self.choice(cases)
    }

    /// A choice of distinct cells that are no choices.
    pub fn choice(&mut self, mut cases: Cases) -> CellId {
        cases.retain(|&(guard, cell)| guard != FALSE && cell != CellId::NEVER);
        cases.sort_unstable_by_key(|case| case.1);
        match &mut cases[..] {
            [] => return CellId::NEVER,
            [(_, only)] => return *only,
            [(first, _), (second, _)] => match first.node() <= second.node() {
                true => *second = !*first,
                false => *first = !*second,
            },
            _ => {}
        }
        match cases.iter().find(|case| case.0 == TRUE) {
            Some(certain) => certain.1,
            None => self.intern(Cell::Choice(cases.into())),
        }
    }

    /// One case for each cell. The commonest is the case in which no other holds.
    fn grouped(&mut self, mut cases: Cases) -> Cases {
        let usual = majority(cases.iter().map(|case| case.1)).expect("there are cases");
        let usual_count = cases.iter().filter(|case| case.1 == usual).count();
        if usual_count > 1 && usual_count * 2 > cases.len() {
            cases.retain(|case| case.1 != usual);
            cases.push((!self.circuit.any(cases.iter().map(|case| case.0)), usual));
        }
        self.united(cases)
    }

    pub(super) fn united(&mut self, mut cases: Cases) -> Cases {
        cases.sort_unstable_by_key(|case| case.1);
        let groups = cases.chunk_by(|a, b| a.1 == b.1);
        let groups =
            groups.map(|group| (self.circuit.any(group.iter().map(|case| case.0)), group[0].1));
        groups.filter(|case| case.0 != FALSE).collect()
    }

    fn flattened(&mut self, cases: Cases) -> Cases {
        if !cases.iter().any(|case| self.is_choice(case.1)) {
            return cases;
        }
        let mut flat = Cases::new();
        for (outer, cell) in cases {
            flat.extend(
                self.cases(cell)
                    .into_iter()
                    .map(|(inner, case)| (self.circuit.and(outer, inner), case)),
            );
        }
        self.united(flat)
    }

    fn class(&self, id: CellId) -> Class {
        let digest = |so_far: u64, key: &Value| so_far.wrapping_add(key.fingerprint());
        match (self.type_of(id), self.value(id), self.symbolic(id)) {
            (Type::Model | Type::String, ..) | (_, Some(Value::Lazy(_)), _) => Class::Atom(id),
            (Type::Boolean, ..) => Class::Boolean,
            (Type::Integer, ..) => Class::Integer,
            (Type::Set, ..) => Class::Set,
            (_, Some(Value::Function(record)), _) if record.is_record() => {
                Class::Record(record.keys().iter().fold(0, digest))
            }
            (_, Some(Value::Tuple(_)), _) | (.., Some(Cell::Sequence(..))) => Class::Sequence,
            (.., Some(Cell::Function(entries))) => {
                let field = |entry: &Entry| {
                    self.value(entry.key)
                        .filter(|key| entry.guard == TRUE && matches!(key, Value::Str(_)))
                };
                entries
                    .iter()
                    .try_fold(0, |so_far, entry| Some(digest(so_far, field(entry)?)))
                    .map_or(Class::Function, Class::Record)
            }
            _ => Class::Function,
        }
    }

    /// A function whose domain varies passes through forms that look like records or sequences.
    fn unite_functions(&self, classes: &mut IndexMap<Class, Cases, RandomState>) {
        let records = classes.keys().filter(|class| matches!(class, Class::Record(_))).count();
        if classes.contains_key(&Class::Function) || records > MAX_RECORD_KINDS {
            let alike = classes
                .extract_if(.., |class, _| matches!(class, Class::Record(_) | Class::Sequence));
            let alike: Cases = alike.flat_map(|(_, cases)| cases).collect();
            classes.entry(Class::Function).or_default().extend(alike);
        }
    }

    fn merge_class(&mut self, class: Class, cases: Cases) -> CellId {
        match class {
            Class::Atom(cell) => cell,
            Class::Boolean => {
                let cases: Vec<_> =
                    cases.into_iter().map(|(guard, cell)| (guard, self.truth(cell))).collect();
                let term = self.circuit.select(&cases);
                self.boolean(term)
            }
            Class::Integer => {
                let number = self.picked(cases);
                self.integer(number)
            }
            Class::Set => {
                let member = |edge: &super::Edge| Entry {
                    key: edge.element,
                    guard: edge.guard,
                    value: CellId::TRUE,
                };
                let tables = cases.into_iter().map(|(guard, set)| {
                    (guard, self.listed_edges(set).iter().map(member).collect())
                });
                let tables = tables.collect();
                let entries = self.merge_tables(tables);
                self.set_of_edges(
                    entries
                        .into_iter()
                        .map(|entry| super::Edge { element: entry.key, guard: entry.guard })
                        .collect(),
                )
            }
            Class::Record(_) | Class::Function => self.merge_functions(cases),
            Class::Sequence => {
                let parts: Vec<_> = cases
                    .into_iter()
                    .map(|(guard, cell)| (guard, self.sequence_parts(cell)))
                    .collect();
                let length = self
                    .merge(parts.iter().map(|(guard, (length, _))| (*guard, *length)).collect());
                let longest = parts.iter().map(|(_, (_, items))| items.len()).max().unwrap_or(0);
                let item = |index| {
                    self.merge(
                        parts
                            .iter()
                            .filter_map(|(guard, (_, items))| Some((*guard, *items.get(index)?)))
                            .collect(),
                    )
                };
                let items = (0..longest).map(item).collect();
                self.sequence(length, items)
            }
        }
    }

    pub(super) fn merge_functions(&mut self, cases: Cases) -> CellId {
        let tables =
            cases.into_iter().map(|(guard, function)| (guard, self.entries(function))).collect();
        let entries = self.merge_tables(tables);
        self.function_of_entries(entries)
    }

    /// Merges sets or functions. Constant keys, and slots that most tables have, are merged by key.
    fn merge_tables(&mut self, mut tables: Cases<Rc<[Entry]>>) -> Vec<Entry> {
        let mut merged = self.share_slots(&mut tables);
        let mut keys: Vec<CellId> = Vec::new();
        for (_, table) in &tables {
            keys = keys.into_iter().merge(table.iter().map(|entry| entry.key)).dedup().collect();
        }
        let mut rests: Vec<&[Entry]> = tables.iter().map(|table| &table.1[..]).collect();
        let (mut guards, mut values) = (Vec::new(), Cases::new());
        for key in keys {
            guards.clear();
            values.clear();
            for ((case, _), rest) in tables.iter().zip(&mut rests) {
                let entry = rest.first().filter(|entry| entry.key == key);
                guards.push((*case, entry.map_or(FALSE, |entry| entry.guard)));
                if let Some(entry) = entry {
                    values.push((*case, entry.value));
                    *rest = &rest[1..];
                }
            }
            let value = values
                .iter()
                .map(|case| case.1)
                .all_equal_value()
                .unwrap_or_else(|_| self.merge(values.clone()));
            merged.push(Entry { key, guard: self.circuit.select(&guards), value });
        }
        merged
    }

    /// Takes out the slots that few tables have. Only one table counts in any assignment, so those
    /// of different tables can share a place, and a step adds as many slots as its largest action.
    fn share_slots(&mut self, tables: &mut Cases<Rc<[Entry]>>) -> Vec<Entry> {
        let mut counts: HashMap<CellId, usize> = HashMap::default();
        for (_, table) in tables.iter() {
            table
                .iter()
                .rev()
                .take_while(|entry| !entry.key.is_constant())
                .for_each(|slot| *counts.entry(slot.key).or_default() += 1);
        }
        let most = tables.len() / 2;
        let is_rare = |entry: &Entry| !entry.key.is_constant() && counts[&entry.key] <= most;
        let mut places: IndexMap<(Option<Class>, usize), Cases<Entry>, RandomState> =
            IndexMap::default();
        for (case, table) in
            tables.iter_mut().filter(|table| !counts.is_empty() && table.1.iter().any(is_rare))
        {
            let mut used: HashMap<Option<Class>, usize> = HashMap::default();
            for slot in table.iter().filter(|entry| is_rare(entry)) {
                let class = (!self.is_choice(slot.key)).then(|| self.class(slot.key));
                let position = used.entry(class).or_default();
                places.entry((class, *position)).or_default().push((*case, *slot));
                *position += 1;
            }
            *table = table.iter().filter(|entry| !is_rare(entry)).copied().collect();
        }
        let share = |slots: Cases<Entry>| {
            let guards: Vec<_> =
                slots.iter().map(|(case, slot)| self.circuit.and(*case, slot.guard)).collect();
            Entry {
                key: self.merge(slots.iter().map(|(case, slot)| (*case, slot.key)).collect()),
                guard: self.circuit.any(guards),
                value: self.merge(slots.iter().map(|(case, slot)| (*case, slot.value)).collect()),
            }
        };
        places.into_values().map(share).collect()
    }
}
