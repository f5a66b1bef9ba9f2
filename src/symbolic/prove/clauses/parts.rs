//! The parts of a state that a clause may speak of, and the values of each type.

use crate::model::{Expr, Predicate, Range, Shape, Sorts, Type, Typing, Universe};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Of a kind with more elements, a part speaks of two fields only.
const FEW_ELEMENTS: usize = 200;

/// Some values of a type.
pub type Values = (Type, BTreeSet<Value>);

/// Such as `log[s][i]`, with holes for the keys.
#[derive(Clone)]
pub struct Part {
    pub expr: Expr,
    pub holes: Vec<Values>,
    /// What must hold for it to have a value.
    pub guards: Vec<Predicate>,
    pub shape: Shape,
    pub of: Type,
    /// What it adds to the cost of a claim.
    pub cost: u32,
}

/// The elements of a set that have one form, such as the messages of one type.
pub struct Kind {
    /// The index of the part that is the set.
    pub set: usize,
    /// Theirs, if no tag tells them from the other elements.
    pub domain: Option<Value>,
    pub tag: Option<(Value, Value)>,
    pub fields: Vec<(Vec<Value>, Values)>,
}

pub struct Parts {
    pub typing: Typing,
    pub all: Vec<Part>,
    pub kinds: Vec<Kind>,
    universes: HashMap<Type, Arc<Universe>>,
}

pub fn scalars(values: impl IntoIterator<Item = Value>) -> Shape {
    Shape { scalars: values.into_iter().collect(), ..Shape::default() }
}

impl Kind {
    /// That the set has such an element, with a further hole for each of some fields.
    pub fn has<'p>(&self, set: &Part, paths: impl Iterator<Item = &'p Vec<Value>>) -> Predicate {
        let tag = self.tag.clone().map(|(key, tag)| (vec![key], Expr::Value(tag)));
        let fields = tag.into_iter().chain(paths.cloned().zip((set.holes.len()..).map(Expr::Hole)));
        Predicate::Has {
            set: set.expr.clone(),
            domain: self.domain.clone(),
            fields: fields.collect(),
        }
    }
}

impl Part {
    /// Whether it is in a message.
    pub fn is_cargo(&self) -> bool {
        self.guards.iter().any(|guard| matches!(guard, Predicate::Has { .. }))
    }

    pub fn is_number(&self) -> bool {
        self.shape.integers.is_some() || self.shape.scalars.iter().any(Value::is_integer)
    }

    /// Its guards, and that it is none of some values.
    pub fn guards_without(&self, is_left_out: impl Fn(&Value) -> bool) -> Vec<Predicate> {
        let others = self.shape.scalars.iter().filter(|value| is_left_out(value));
        let differs = |value: &Value| {
            Predicate::Equal(self.expr.clone(), Expr::Value(value.clone())).negated_unless(false)
        };
        self.guards.iter().cloned().chain(others.map(differs)).collect()
    }

    /// The same part, with holes that follow so many others.
    pub fn after(&self, count: usize) -> Part {
        let hole = |index| Expr::Hole(index + count);
        let guards = self.guards.iter().map(|guard| guard.filled(&hole)).collect();
        Part { expr: self.expr.filled(&hole), guards, ..self.clone() }
    }
}

impl Parts {
    pub fn new(typing: Typing, shapes: &[Shape], sorts: &Sorts) -> Parts {
        let mut this =
            Parts { typing, all: Vec::new(), kinds: Vec::new(), universes: HashMap::default() };
        for (index, shape) in shapes.iter().enumerate() {
            let (expr, of) = (Expr::Variable(index), this.typing.variables[index]);
            let (holes, guards) = Default::default();
            this.add(Part { expr, holes, guards, shape: shape.clone(), of, cost: 0 }, sorts);
        }
        let mut values: BTreeMap<Type, BTreeSet<Value>> = BTreeMap::new();
        let own = this.all.iter().map(|part| (part.of, &part.shape.scalars));
        let keys = this.all.iter().flat_map(|part| &part.holes);
        let fields = this.kinds.iter().flat_map(|kind| &kind.fields).map(|field| &field.1);
        for (of, some) in own.chain(keys.chain(fields).map(|(of, some)| (*of, some))) {
            values.entry(of).or_default().extend(some.iter().cloned());
        }
        values.into_iter().for_each(|values| this.add_universe(values, sorts));
        this
    }

    pub fn add_universe(&mut self, (of, values): Values, sorts: &Sorts) {
        if (1..=Universe::CAPACITY).contains(&values.len()) {
            let (class, values) = (self.typing.class(of), values.into_iter().collect());
            let (number, is_ordered) = (self.universes.len(), class.is_ordered);
            let mut universe = Universe { number, values, named: 0, is_ordered };
            universe.named = universe.mask(|value| {
                matches!(value, Value::Bool(_))
                    || class.named.contains(value) && sorts.peers(value).is_none()
            });
            self.universes.insert(of, universe.into());
        }
    }

    /// All values of a type, unless there are too many.
    pub fn whole(&self, of: Type) -> Option<Range> {
        let universe = self.universes.get(&of)?.clone();
        Some(Range { mask: universe.mask(|_| true), universe })
    }

    pub fn range(&self, (of, values): &Values) -> Option<Range> {
        let whole = self.whole(*of)?;
        Some(whole.with(whole.universe.mask(|value| values.contains(value))))
    }

    fn field(&mut self, of: Type, key: &Value) -> Type {
        let class = self.typing.class(of);
        let known = class.mapping.map(|mapping| mapping[1]).or(class.fields.get(key).copied());
        known.unwrap_or_else(|| self.typing.fresh())
    }

    fn add(&mut self, part: Part, sorts: &Sorts) {
        let (shape, index) = (&part.shape, self.all.len());
        self.all.push(part.clone());
        if let Some(elements) = &shape.subsets {
            let of = self.typing.class(part.of).element.unwrap_or_else(|| self.typing.fresh());
            self.add_kinds(index, elements, of, sorts);
        }
        let keys: BTreeSet<_> = shape.keys().into_iter().cloned().collect();
        let inner = |key: Expr, is_optional: bool, shape: Shape, of| {
            let mut guards = part.guards_without(|_| true);
            // Fields that come and go together share a guard.
            let is_with = |own: &Value, other: &Value| {
                part.shape.partial.is_none()
                    && part
                        .shape
                        .functions
                        .keys()
                        .all(|keys| keys.contains(own) == keys.contains(other))
            };
            let first = if let Expr::Value(own) = &key {
                part.shape.keys().into_iter().find(|other| is_with(own, other))
            } else {
                None
            };
            let guard = first.map_or(key.clone(), |first| Expr::Value(first.clone()));
            guards.extend(is_optional.then(|| Predicate::HasKey(part.expr.clone(), guard)));
            Part {
                expr: part.expr.at(key),
                holes: part.holes.clone(),
                guards,
                shape,
                of,
                cost: part.cost,
            }
        };
        let is_record = keys.iter().all(|key| key.is_field_name() && sorts.peers(key).is_none());
        let is_tuple = shape.functions.keys().exactly_one().is_ok_and(|keys| Shape::is_tuple(keys));
        let mapping = self.typing.class(part.of).mapping;
        if keys.is_empty() || mapping.is_none() && (is_record || is_tuple) {
            for key in &keys {
                let of = self.field(part.of, key);
                self.add(
                    inner(Expr::Value(key.clone()), shape.may_lack(key), shape.at(key, sorts), of),
                    sorts,
                );
            }
            return;
        }
        let [key_type, of] = mapping.unwrap_or_else(|| [self.typing.fresh(), self.typing.fresh()]);
        let item = Shape::union(shape.parts(), sorts);
        if shape.is_sequence() {
            let length = Expr::Len(part.expr.clone().into());
            let lengths = scalars(shape.functions.keys().map(|keys| keys.len().into()));
            let mut last = inner(length.clone(), false, item.clone(), of);
            self.all.push(Part {
                expr: length.clone(),
                shape: lengths,
                of: key_type,
                ..last.clone()
            });
            last.guards.push(Predicate::Less(Expr::Value(Value::Int(0)), length));
            self.add(Part { cost: 1, ..last }, sorts);
        }
        let is_optional = keys.iter().any(|key| shape.may_lack(key));
        let mut components = Vec::new();
        self.flatten(Vec::new(), (key_type, keys.clone()), sorts, &mut components);
        let is_product = components.iter().map(|it| it.1.1.len()).product::<usize>() == keys.len()
            && components.iter().zip(1..).all(|(it, index)| it.0 == [Value::Int(index)]);
        let (key, holes) = match is_product {
            true => {
                let holes = (part.holes.len()..).map(Expr::Hole).take(components.len());
                (Expr::Tuple(holes.collect()), components.into_iter().map(|it| it.1).collect())
            }
            false => (Expr::Hole(part.holes.len()), vec![(key_type, keys)]),
        };
        let mut at_any = inner(key, is_optional, item, of);
        at_any.holes.extend(holes);
        self.add(at_any, sorts);
    }

    /// A field that is a log or a set has parts of its own, for as long as its message is there.
    fn add_cargo(&mut self, kind: &Kind, sorts: &Sorts) {
        let set = self.all[kind.set].clone();
        let open = kind
            .fields
            .iter()
            .filter(|field| field.1.1.len() > 1 && !field.0.is_empty())
            .collect_vec();
        let is_few =
            open.iter().map(|field| field.1.1.len()).fold(1, usize::saturating_mul) <= FEW_ELEMENTS;
        for &cargo in &open {
            let (mut shape, (of, values)) = (Shape::default(), &cargo.1);
            if !shape.add_all(&values.iter().cloned().collect_vec(), sorts)
                || shape.is_only_scalars()
            {
                continue;
            }
            let others = open.iter().copied().filter(|other| other.0 != cargo.0);
            for mut named in if is_few {
                vec![others.collect()]
            } else {
                others.map(|other| vec![other]).collect_vec()
            } {
                named.push(cargo);
                named.sort_by_key(|field| open.iter().position(|other| other.0 == field.0));
                let place = named.iter().position(|field| field.0 == cargo.0).unwrap_or_default();
                let mut guards = set.guards_without(|_| true);
                guards.push(kind.has(&set, named.iter().map(|field| &field.0)));
                let holes =
                    set.holes.iter().chain(named.iter().map(|field| &field.1)).cloned().collect();
                let expr = Expr::Hole(set.holes.len() + place);
                self.add(
                    Part { expr, holes, guards, shape: shape.clone(), of: *of, cost: 0 },
                    sorts,
                );
            }
        }
    }

    fn add_kinds(&mut self, set: usize, elements: &BTreeSet<Value>, of: Type, sorts: &Sorts) {
        let domain = |element: &Value| Some(Value::Set(element.domain().ok()?));
        let mut groups: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        elements
            .iter()
            .for_each(|element| groups.entry(domain(element)).or_default().push(element));
        let is_tag = |key: &Value| {
            let tags = |group: &Vec<&Value>| -> Option<BTreeSet<Value>> {
                group.iter().map(|element| element.apply(key).ok().cloned()).collect()
            };
            let tags: Option<Vec<_>> = groups.values().map(tags).collect();
            tags.is_some_and(|tags| {
                tags.iter().flatten().all_unique()
                    && tags.iter().flatten().all(|it| sorts.peers(it).is_none())
            })
        };
        let keys = groups.keys().flatten().next().and_then(|domain| domain.listed().ok());
        let tag = keys
            .filter(|_| groups.len() > 1)
            .and_then(|keys| keys.iter().find(|key| is_tag(key)).cloned());
        let is_mixed = groups.len() > 1 && tag.is_none();
        let is_opaque = is_mixed
            && groups.keys().any(|keys| {
                keys.as_ref().is_none_or(|keys| sorts.members_in(keys).next().is_some())
            });
        if is_opaque || is_mixed && self.typing.class(of).mapping.is_some() {
            let fields = vec![(Vec::new(), (of, elements.clone()))];
            return self.kinds.push(Kind { set, domain: None, tag: None, fields });
        }
        for (domain, group) in groups {
            let tag_of = |element: &&Value| {
                tag.clone().and_then(|key| Some((key.clone(), element.apply(&key).ok()?.clone())))
            };
            for (tag, group) in group.into_iter().into_group_map_by(tag_of).into_iter().sorted() {
                let mut fields = Vec::new();
                self.flatten(
                    Vec::new(),
                    (of, group.into_iter().cloned().collect()),
                    sorts,
                    &mut fields,
                );
                fields.retain(|field| tag.as_ref().is_none_or(|tag| field.0 != [tag.0.clone()]));
                let kind = Kind { set, domain: domain.clone().filter(|_| is_mixed), tag, fields };
                self.add_cargo(&kind, sorts);
                self.kinds.push(kind);
            }
        }
    }

    /// Goes into values for as long as they are all records or tuples of one form.
    fn flatten(
        &mut self,
        path: Vec<Value>,
        (of, values): Values,
        sorts: &Sorts,
        fields: &mut Vec<(Vec<Value>, Values)>,
    ) {
        let domain =
            values.iter().map(|value| value.domain().ok()).all_equal_value().ok().flatten();
        let is_plain =
            |keys: &[Value]| !keys.is_empty() && keys.iter().all(|key| sorts.peers(key).is_none());
        let Some(keys) = domain.filter(|keys| is_plain(keys)) else {
            return fields.push((path, (of, values)));
        };
        for key in keys.iter() {
            let parts = (
                self.field(of, key),
                values.iter().flat_map(|value| value.apply(key)).cloned().collect(),
            );
            self.flatten([&path[..], std::slice::from_ref(key)].concat(), parts, sorts, fields);
        }
    }
}
