//! The constants whose sizes `--all-sizes` leaves open, and their values at other sizes.

use super::{Model, Setup, Sorts, constants};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Error, Evaluator};
use crate::ir::{Kind, Variable};
use crate::resolve::Spec;
use crate::source::Span;
use crate::value::{Strings, Value};
use itertools::Itertools;
use std::sync::Arc;

/// A constant that has more members than this keeps its value.
const MAX_MEMBERS: usize = 1 << 20;

/// A constant set of model values or strings, which is part of no other.
#[derive(Clone)]
pub struct Sort {
    pub name: Arc<str>,
    pub span: Span,
    /// Ascending, and not empty.
    pub members: Vec<Value>,
}

/// Another constant, whose value has members of sorts in it.
#[derive(Clone)]
pub struct Derived {
    pub name: Arc<str>,
    pub span: Span,
    pub value: Value,
}

/// What has no value here, and is a frozen variable.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Openness {
    #[default]
    Nothing,
    Derived,
    Everything,
}

#[derive(Clone, Default)]
pub struct Sizes {
    pub sorts: Vec<Sort>,
    pub derived: Vec<Derived>,
    pub openness: Openness,
    /// The names in the spec and its configuration, which a new member must not have.
    taken: Vec<Value>,
    strings: Arc<Strings>,
}

impl Sort {
    pub fn value(&self) -> Value {
        Value::Set(self.members.iter().cloned().collect())
    }
}

impl Sizes {
    /// Those that the configuration and the command line give.
    pub fn of(mut spec: Spec, setup: &Setup, control: &Control) -> Result<Sizes, Diagnostic> {
        constants::bind(&mut spec, setup)?;
        spec.program.analyse();
        let program = &spec.program;
        let context = Context::new(program, control, &|_| ());
        let value = |name: &Arc<str>| {
            let def = program.def(*spec.definitions.get(name)?);
            let body =
                def.body.filter(|&body| def.params.is_empty() && program.facts(body).constant)?;
            let value = Evaluator::new(&context)
                .constant(body)
                .ok()
                .filter(|it| !it.is_set() || it.has_at_most(MAX_MEMBERS))?;
            Some(Derived { name: name.clone(), span: def.span, value: value.canonical() })
        };
        let names =
            setup.config.constants.iter().map(|setting| &setting.name).chain(&setup.constants);
        let mut values = names.map(|name| &name.text).unique().filter_map(value).collect_vec();
        let members = |value: &Value| match value {
            Value::Set(items)
                if matches!(
                    items[..],
                    [Value::Model(_), .., Value::Model(_)]
                        | [Value::Model(_)]
                        | [Value::Str(_), ..]
                ) =>
            {
                Some(items.to_vec())
            }
            _ => None,
        };
        let sets = values.iter().filter_map(|it| {
            Some(Sort { name: it.name.clone(), span: it.span, members: members(&it.value)? })
        });
        let mut sizes = Sizes {
            taken: program.names().collect(),
            strings: program.strings.clone(),
            ..Sizes::default()
        };
        for sort in sets.sorted_by_key(|sort| std::cmp::Reverse(sort.members.len())) {
            if !sort.members.iter().any(|member| sizes.has(member)) {
                sizes.sorts.push(sort);
            }
        }
        sizes.sorts.sort_by_key(|sort| spec.definitions[&sort.name]);
        let is_typed =
            |member: &Value| matches!(member, Value::Model(name) if name.model_type().is_some());
        if let Some(sort) = sizes.sorts.iter().find(|sort| sort.members.iter().any(is_typed)) {
            let error = Error::unsupported("for all sizes, a set of typed model values");
            return Err(error.at(sort.span).with_help("name them without `_`").into_diagnostic());
        }
        values.retain(|it| {
            sizes.sorts.iter().all(|sort| sort.name != it.name)
                && it.value.has_part(&|part| sizes.has(part))
        });
        Ok(Sizes { derived: values, ..sizes })
    }

    pub fn has(&self, value: &Value) -> bool {
        self.sort_of(value).is_some()
    }

    pub fn sort_of(&self, value: &Value) -> Option<&Sort> {
        self.sorts.iter().find(|sort| sort.members.binary_search(value).is_ok())
    }

    pub fn counts(&self) -> Vec<usize> {
        self.sorts.iter().map(|sort| sort.members.len()).collect()
    }

    pub fn as_sorts(&self) -> Sorts {
        Sorts::new(self.sorts.iter().map(|sort| sort.members.clone()).collect())
    }

    pub fn opened(&self, openness: Openness) -> Sizes {
        Sizes { openness, ..self.clone() }
    }

    /// Without the derived constants that a model, in which all is open, does not use. Its formulas
    /// must name no member, since they would then mean something else at another size.
    pub fn used_by(mut self, model: &Model) -> Result<Sizes, Diagnostic> {
        let program = &model.program;
        let names_a_member = |kind: &Kind| match kind {
            Kind::Literal(value) => value.has_part(&|part| self.has(part)),
            _ => false,
        };
        if let Some(place) = program.find(model.checked_formulas(), names_a_member) {
            return Err(naming_a_member().at(program.span(place)).into_diagnostic());
        }
        self.derived.retain(|derived| {
            let is_own = |variable: &Variable| variable.frozen && variable.name == derived.name;
            let is_it = |kind: &Kind| match kind {
                Kind::Variable(id) => program.variables.get(id.index()).is_some_and(is_own),
                _ => false,
            };
            program.find(model.checked_formulas(), is_it).is_some()
        });
        Ok(self)
    }

    /// With so many members in each sort. The derived constants are open, as their values may not fit.
    pub fn resized(&self, counts: &[usize]) -> Sizes {
        let mut sizes = self.opened(Openness::Derived);
        for (Sort { members, .. }, &count) in sizes.sorts.iter_mut().zip(counts) {
            let (Value::Model(first) | Value::Str(first)) = &members[0] else {
                unreachable!("a member is a name")
            };
            let stem = first.text().trim_end_matches(|letter: char| letter.is_ascii_digit());
            let kind = if matches!(members[0], Value::Str(_)) { Value::Str } else { Value::Model };
            let new = (members.len() + 1..)
                .map(|number| kind(self.strings.get(&format!("{stem}{number}"))));
            let new = new.filter(|name| !sizes.taken.contains(name));
            *members = members.iter().cloned().chain(new).take(count).sorted().collect();
            sizes.taken.extend(members.iter().cloned());
        }
        sizes
    }

    /// The same with values that the derived constants may have, for the assumptions to choose from.
    /// A family of sets becomes all sets from some size on, the least size first.
    pub fn likely(&self, counts: &[usize]) -> Vec<Sizes> {
        const MAX_BASE: usize = 8;
        let resized = self.resized(counts).opened(Openness::Nothing);
        let value = |old: &Value, least: usize| {
            let sorts = old
                .names()
                .iter()
                .map(|name| self.sorts.iter().position(|sort| sort.members.contains(name)))
                .collect_vec();
            match (old, sorts.into_iter().all_equal_value()) {
                (Value::Set(sets), Ok(Some(sort)))
                    if sets.iter().all(|set| {
                        set.listed().is_ok_and(|set| set.iter().all(|it| self.has(it)))
                    }) =>
                {
                    let base =
                        Some(&resized.sorts[sort].members).filter(|base| base.len() <= MAX_BASE)?;
                    let sets = base
                        .iter()
                        .cloned()
                        .powerset()
                        .filter(|set| set.len() >= least.min(base.len()));
                    Value::set(sets.map(|set| Value::Set(set.into_iter().collect())).collect()).ok()
                }
                _ => (!old
                    .has_part(&|part| part.is_function() || self.has(part) && !resized.has(part)))
                .then(|| old.clone()),
            }
        };
        let values = |least| {
            self.derived.iter().map(|it| value(&it.value, least)).collect::<Option<Vec<_>>>()
        };
        let with = |values: Vec<Value>| {
            let derived = self
                .derived
                .iter()
                .zip(values)
                .map(|(old, value)| Derived { value, ..old.clone() });
            Sizes { derived: derived.collect(), ..resized.clone() }
        };
        (1..=counts.iter().copied().max().unwrap_or(1))
            .filter_map(values)
            .dedup()
            .map(with)
            .collect()
    }

    /// Gives the constants their values, or freezes them. Returns whether any is frozen.
    pub(super) fn apply(&self, spec: &mut Spec) -> bool {
        let sorts = self.sorts.iter().map(|sort| (&sort.name, sort.value(), Openness::Everything));
        let derived = self.derived.iter().map(|it| (&it.name, it.value.clone(), Openness::Derived));
        let program = &mut spec.program;
        let known = program.variables.len();
        for (name, value, least) in sorts.chain(derived) {
            let def = spec.definitions[name];
            if self.openness >= least {
                constants::freeze(program, def);
            } else {
                let body = program.add(Kind::Literal(value), program.def(def).span);
                constants::set_body(program, def, body);
            }
        }
        program.variables.len() > known
    }
}

pub fn naming_a_member() -> Error {
    Error::unsupported("for all sizes, naming one member of a constant set")
        .with_help("declare a constant for it, which may then be any member; or define the set in the spec, which fixes it")
}
