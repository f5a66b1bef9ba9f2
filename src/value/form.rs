//! How a typed format is to write values that have no types. `<<1, 2>>` is a sequence, a pair and a
//! function, and readers take each for something else. So all the values at one place of a
//! variable get one form: the declared one if they fit it, or else one that they all have.

use super::Value;
use crate::types::Type;
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::BTreeSet;

/// A longer sequence is not taken for a tuple.
const MAX_TUPLE: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Form {
    /// No value stands here, as in a set that is always empty.
    #[default]
    Unknown,
    /// With the name of its type.
    Atom(String),
    Set(Box<Form>),
    Seq(Box<Form>),
    Tuple(Vec<Form>),
    /// A tuple of unlike items that nothing declares. It is written as a sequence.
    List(Vec<Form>),
    Map(Box<[Form; 2]>),
    /// With whether some of the records lack some of the fields.
    Record(Fields, bool),
    Variant(Fields),
    /// Values of unlike types: the form of the sets among them, and that of the functions.
    Mixed(Box<[Form; 2]>),
}

type Fields = IndexMap<String, Form>;

/// What a spec says of the forms of its values.
#[derive(Clone, Debug, Default)]
pub struct Forms {
    /// By variable, if there are any.
    pub declared: Vec<Form>,
    /// A variant is a record with one of these for its only field.
    pub tags: BTreeSet<String>,
}

impl From<&Type> for Form {
    fn from(whole: &Type) -> Form {
        let fields = |all: &[(String, Type)]| {
            all.iter().map(|(name, part)| (name.clone(), part.into())).collect()
        };
        match whole {
            Type::Int => Form::Atom("Int".into()),
            Type::Bool => Form::Atom("Bool".into()),
            Type::Str => Form::Atom("Str".into()),
            Type::Uninterpreted(name) => Form::Atom(name.clone()),
            Type::Set(element) => Form::Set(Form::from(&**element).into()),
            Type::Seq(item) => Form::Seq(Form::from(&**item).into()),
            Type::Function(key, value) => {
                Form::Map([key, value].map(|part| Form::from(&**part)).into())
            }
            Type::Tuple(items) => Form::Tuple(items.iter().map(Form::from).collect()),
            Type::Record(all) => Form::Record(fields(all), false),
            Type::Variant(all) => Form::Variant(fields(all)),
        }
    }
}

impl Form {
    /// The part of it that is for a set, or else for a function.
    pub fn side(&self, of_sets: bool) -> &Form {
        match self {
            Form::Mixed(sides) => &sides[usize::from(!of_sets)],
            whole => whole,
        }
    }

    /// The form for the values of either.
    pub fn or(self, other: Form) -> Form {
        let joined = |mut own: Fields, others: Fields| {
            for (name, form) in others {
                let place = own.entry(name).or_default();
                *place = std::mem::take(place).or(form);
            }
            own
        };
        match (self, other) {
            (Form::Unknown, only) | (only, Form::Unknown) => only,
            (one, other) if one == other => one,
            (Form::Set(a), Form::Set(b)) => Form::Set(a.or(*b).into()),
            (Form::Seq(a), Form::Seq(b)) => Form::Seq(a.or(*b).into()),
            (Form::Tuple(a), Form::Tuple(b)) if a.len() == b.len() => {
                Form::Tuple(a.into_iter().zip(b).map(|(a, b)| a.or(b)).collect())
            }
            (Form::Map(a), Form::Map(b)) => {
                let ([a, c], [b, d]) = (*a, *b);
                Form::Map([a.or(b), c.or(d)].into())
            }
            (Form::Record(a, is_ragged), Form::Record(b, is_too)) => {
                let differ = a.len() != b.len() || a.keys().any(|name| !b.contains_key(name));
                Form::Record(joined(a, b), is_ragged || is_too || differ)
            }
            (Form::Variant(a), Form::Variant(b)) => Form::Variant(joined(a, b)),
            (one, other) => {
                let (mut sets, mut functions) = (Form::Unknown, Vec::new());
                for form in [one, other].into_iter().flat_map(|form| match form {
                    Form::Mixed(sides) => Vec::from(*sides),
                    form => vec![form],
                }) {
                    match form {
                        Form::Unknown | Form::Atom(_) => {}
                        Form::Set(_) => sets = sets.or(form),
                        _ => functions.push(form),
                    }
                }
                // Functions of unlike forms say nothing of each other.
                Form::Mixed(
                    [sets, functions.into_iter().all_equal_value().unwrap_or_default()].into(),
                )
            }
        }
    }

    fn is_mixed(&self) -> bool {
        match self {
            Form::Unknown | Form::Atom(_) => false,
            Form::Set(inner) | Form::Seq(inner) => inner.is_mixed(),
            Form::Tuple(items) | Form::List(items) => items.iter().any(Form::is_mixed),
            Form::Map(parts) => parts.iter().any(Form::is_mixed),
            Form::Record(fields, _) | Form::Variant(fields) => fields.values().any(Form::is_mixed),
            Form::Mixed(_) => true,
        }
    }

    /// In Apalache's syntax, if it has one.
    pub fn type_name(&self) -> Option<String> {
        let each = |fields: &Fields, write: fn(&str, String) -> String| {
            fields
                .iter()
                .map(|(name, form)| Some(write(name, form.type_name()?)))
                .collect::<Option<Vec<_>>>()
        };
        let operand = |form: &Form| match form {
            Form::Map(_) | Form::Variant(_) => Some(format!("({})", form.type_name()?)),
            _ => form.type_name(),
        };
        Some(match self {
            Form::Unknown | Form::Mixed(_) | Form::List(_) | Form::Record(_, true) => return None,
            Form::Atom(name) => name.clone(),
            Form::Set(element) => format!("Set({})", element.type_name()?),
            Form::Seq(item) => format!("Seq({})", item.type_name()?),
            Form::Tuple(items) => format!(
                "<<{}>>",
                items.iter().map(Form::type_name).collect::<Option<Vec<_>>>()?.join(", ")
            ),
            Form::Map(parts) => format!("{} -> {}", operand(&parts[0])?, operand(&parts[1])?),
            Form::Record(fields, _) => format!(
                "{{ {} }}",
                each(fields, |name, part| format!("{name}: {part}"))?.join(", ")
            ),
            Form::Variant(cases) => each(cases, |tag, part| format!("{tag}({part})"))?.join(" | "),
        })
    }
}

/// Apalache takes the string `"a_OF_T"` for a value of the type `T`.
fn atom_type(value: &Value) -> &str {
    match value {
        Value::Bool(_) => "Bool",
        Value::Str(name) | Value::Model(name) => {
            let is_type = |name: &&str| {
                name.starts_with(|it: char| it.is_ascii_uppercase())
                    && !name.contains(char::is_lowercase)
            };
            name.text().rsplit_once("_OF_").map(|parts| parts.1).filter(is_type).unwrap_or("Str")
        }
        _ => "Int",
    }
}

/// The names of a record's fields, if readers can take them all for identifiers.
fn field_names(value: &Value) -> Option<Vec<&str>> {
    let Value::Function(function) = value else { return None };
    let names = function.keys().iter().map(|key| {
        let name = key.as_str().ok().filter(|_| key.is_field_name())?.text();
        name.starts_with(|first: char| !first.is_ascii_digit()).then_some(name)
    });
    names.collect()
}

fn parts<'v>(values: &[&'v Value]) -> impl Iterator<Item = &'v Value> {
    values.iter().flat_map(|value| match value {
        Value::Set(elements) => &elements[..],
        _ => value.range().unwrap_or_default(),
    })
}

impl Forms {
    /// One form for all the `values`, as near to the `declared` one as they allow.
    pub fn fit<'v>(&self, declared: &Form, values: impl Iterator<Item = &'v Value>) -> Form {
        let (mut atoms, mut sets, mut functions) = (Vec::new(), Vec::new(), Vec::new());
        for value in values.unique() {
            match value {
                Value::Set(_) | Value::Lazy(_) => sets.push(value),
                Value::Tuple(_) | Value::Function(_) => functions.push(value),
                _ => atoms.push(atom_type(value)),
            }
        }
        if atoms.is_empty() && sets.is_empty() && functions.is_empty() {
            return declared.clone();
        }
        let of_sets = (!sets.is_empty()).then(|| match declared.side(true) {
            Form::Set(element) => Form::Set(self.fit(element, parts(&sets)).into()),
            _ => Form::Set(self.fit(&Form::Unknown, parts(&sets)).into()),
        });
        let of_functions =
            (!functions.is_empty()).then(|| self.of_functions(declared.side(false), &functions));
        match (atoms.into_iter().unique().collect_vec().as_slice(), of_sets, of_functions) {
            ([], Some(only), None) | ([], None, Some(only)) => only,
            ([only], None, None) => Form::Atom((*only).into()),
            (_, sets, functions) => {
                Form::Mixed([sets, functions].map(Option::unwrap_or_default).into())
            }
        }
    }

    fn of_functions(&self, declared: &Form, values: &[&Value]) -> Form {
        let lengths: Option<Vec<_>> =
            values.iter().map(|value| Some(value.as_sequence().ok()?.len())).collect();
        let length = lengths.iter().flatten().copied().all_equal_value().ok();
        let names: Option<Vec<_>> = values.iter().map(|value| field_names(value)).collect();
        let is_tagged = |test: &dyn Fn(&str) -> bool| {
            names.as_ref().is_some_and(|all| {
                all.iter().all(|names| matches!(names[..], [only] if test(only)))
            })
        };
        let tuple = |items: &[Form]| {
            let item = |(at, form)| {
                self.fit(form, values.iter().filter_map(|value| value.range().ok()?.get(at)))
            };
            items.iter().enumerate().map(item).collect_vec()
        };
        let map = |[key, value]: &[Form; 2]| {
            let domains = values.iter().flat_map(|value| value.domain()).dedup().collect_vec();
            Form::Map(
                [
                    self.fit(key, domains.iter().flat_map(|keys| keys.iter())),
                    self.fit(value, parts(values)),
                ]
                .into(),
            )
        };
        let fields = |declared: &Fields| {
            let mut groups = IndexMap::<&str, Vec<&Value>>::new();
            for (&name, value) in names.iter().flatten().flatten().zip(parts(values)) {
                groups.entry(name).or_default().push(value);
            }
            let field = |(name, group): (&str, Vec<_>)| {
                (
                    name.into(),
                    self.fit(declared.get(name).unwrap_or(&Form::Unknown), group.into_iter()),
                )
            };
            groups.into_iter().map(field).collect::<Fields>()
        };
        let record = |declared| Form::Record(fields(declared), !names.iter().flatten().all_equal());
        match (declared, length) {
            (Form::Map(parts), _) => map(parts),
            (Form::Seq(item), _) if lengths.is_some() => {
                Form::Seq(self.fit(item, parts(values)).into())
            }
            (Form::Tuple(items), Some(length)) if items.len() == length => {
                Form::Tuple(tuple(items))
            }
            (Form::Record(declared, _), _) if names.is_some() => record(declared),
            (Form::Variant(cases), _) if is_tagged(&|_| true) => {
                Form::Variant(cases.clone().into_iter().chain(fields(cases)).collect())
            }
            _ if is_tagged(&|tag| self.tags.contains(tag)) => Form::Variant(fields(&Fields::new())),
            _ if names.is_some() => record(&Fields::new()),
            _ if lengths.is_none() => map(&Default::default()),
            (_, Some(length @ 2..=MAX_TUPLE)) => {
                let items = tuple(&vec![Form::Unknown; length]);
                let item = items.iter().cloned().fold(Form::Unknown, Form::or);
                if item.is_mixed() { Form::List(items) } else { Form::Seq(item.into()) }
            }
            _ => Form::Seq(self.fit(&Form::Unknown, parts(values)).into()),
        }
    }
}
