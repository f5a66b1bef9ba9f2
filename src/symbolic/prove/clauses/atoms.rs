//! The claims that clauses are made of: comparisons of the parts of a state, the fields of its
//! messages, the spec's own operators, and what a quorum satisfies.

use super::parts::{Kind, Part, Parts, Values};
use super::quorums::{Body, Family};
use crate::eval::Result;
use crate::model::{Claim, Expr, Positions, Predicate, Range, Shape, Template};
use crate::symbolic::circuit::Term;
use crate::symbolic::prove::system::{At, System};
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;
use std::sync::Arc;

/// What the simplest claim costs.
pub const UNIT: u32 = 4;
const MAX_ATOMS: usize = 60_000;
const MAX_CARGO_ATOMS: usize = 12_000;
const MAX_INSTANCES: usize = 8_000;
/// A claim about a message names this many fields at most, or all.
const MAX_FIELDS: usize = 3;

/// A template with values in its holes.
pub struct Atom {
    pub claim: Claim,
    pub term: Term,
}

#[derive(Default)]
pub struct Atoms {
    /// Each with a sign in which it is of use.
    pub all: Vec<Atom>,
    pub families: Vec<Family>,
    /// What each member of a quorum may be said to satisfy.
    pub bodies: Vec<Body>,
    /// The numbers that linear equations may speak of.
    pub measures: Vec<Expr>,
    known: HashSet<Arc<Template>>,
}

pub fn instances(holes: &[Range]) -> impl Iterator<Item = Positions> + use<> {
    holes
        .iter()
        .map(Range::positions)
        .collect_vec()
        .into_iter()
        .multi_cartesian_product()
        .map(Positions::from)
}

pub fn count(holes: &[Range]) -> usize {
    holes.iter().map(Range::size).fold(1, usize::saturating_mul)
}

/// The predicate with `bound` in one of its holes, and the holes that are left.
pub fn binding(template: &Template, hole: usize, bound: &Expr) -> (Predicate, Vec<Range>) {
    let fill = |index| {
        if index == hole { bound.clone() } else { Expr::Hole(index - usize::from(index > hole)) }
    };
    let mut holes = template.holes.clone();
    holes.remove(hole);
    (template.predicate.filled(&fill), holes)
}

/// That no value for one of the holes makes a claim true. That some does takes only a variable.
fn denials(template: &Template, holds: bool) -> impl Iterator<Item = Arc<Template>> {
    let open =
        (0..template.holes.len()).filter(|&hole| !template.holes[hole].universe.is_enumeration());
    open.map(move |hole| {
        let (body, holes) = binding(template, hole, &Expr::Witness);
        let some =
            Predicate::Exists(template.holes[hole].clone(), body.negated_unless(holds).into());
        Template::new(some, holes, template.cost + 1)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signs {
    Both,
    /// That a part is not a named value is found by widening the value that it is.
    Valued,
    Negative,
}

pub struct Builder<'b, 'a, 'm> {
    pub system: &'b mut System<'a, 'm>,
    pub parts: Parts,
    pub atoms: Atoms,
    /// The templates that others are built on, each with whether no more than one of its parts has keys.
    basic: Vec<(Arc<Template>, bool)>,
    /// The most atoms that there may be.
    room: usize,
}

impl Atoms {
    pub fn new(system: &mut System, parts: Parts) -> Result<Atoms> {
        let _phase = tracing::info_span!("atoms").entered();
        let mut builder =
            Builder { system, parts, atoms: Atoms::default(), basic: Vec::new(), room: MAX_ATOMS };
        builder.build()?;
        tracing::info!(atoms = builder.atoms.all.len(), templates = builder.atoms.known.len());
        Ok(builder.atoms)
    }
}

impl Builder<'_, '_, '_> {
    fn build(&mut self) -> Result<()> {
        for call in self.parts.typing.calls.clone().into_iter().unique() {
            self.add_call(&call);
        }
        for (set, of) in self.parts.typing.sets.clone() {
            self.add_family(&Expr::Value(set), Vec::new(), of);
        }
        self.add_majorities();
        let tallies = self.tallies();
        let parts = self.parts.all.clone();
        for kind in std::mem::take(&mut self.parts.kinds) {
            self.of_kind(&parts[kind.set], &kind)?;
        }
        self.of_parts(&parts, false)?;
        self.of_tallies(&tallies)?;
        self.atoms.measures =
            parts.iter().chain(&tallies).filter_map(|part| self.ground(part)).flatten().collect();

        let basic = std::mem::take(&mut self.basic);
        for (template, is_simple) in &basic {
            let is_fact =
                matches!(template.predicate.conjuncts().last(), Some(Predicate::Equal(..)));
            for holds in [true, false].into_iter().filter(|_| *is_simple && is_fact) {
                denials(template, holds)
                    .try_for_each(|denial| self.add(denial, Signs::Negative).map(drop))?;
            }
        }
        self.atoms.bodies = Body::all(&basic, &self.atoms.families);
        for (family, body) in
            self.atoms.families.clone().iter().cartesian_product(self.atoms.bodies.clone())
        {
            let Some(template) = family.of(&[&body], true) else { continue };
            if self.add(template.clone(), Signs::Both)? && body.is_fact {
                denials(&template, true)
                    .try_for_each(|denial| self.add(denial, Signs::Negative).map(drop))?;
            }
        }
        self.room = MAX_ATOMS.min(self.atoms.all.len() + MAX_CARGO_ATOMS);
        self.of_parts(&parts, true)
    }

    /// The claims about one part or two: those that go into a message, or else the others.
    fn of_parts(&mut self, parts: &[Part], of_cargo: bool) -> Result<()> {
        parts
            .iter()
            .filter(|part| part.is_cargo() == of_cargo)
            .try_for_each(|part| self.of_part(part))?;
        let pairs = (0..parts.len())
            .flat_map(|first| parts[first..].iter().map(move |second| [&parts[first], second]));
        let pairs =
            pairs.filter(|[a, b]| a.of == b.of && (a.is_cargo() || b.is_cargo()) == of_cargo);
        let size = |pair: &[&Part; 2]| {
            pair.iter()
                .flat_map(|part| &part.holes)
                .map(|hole| hole.1.len())
                .fold(1, usize::saturating_mul)
        };
        pairs
            .sorted_by_key(size)
            .try_for_each(|[first, second]| self.of_pair(first, &second.after(first.holes.len())))
    }

    /// Returns whether the template is new, and says something.
    fn add(&mut self, template: Arc<Template>, signs: Signs) -> Result<bool> {
        let (size, before) = (count(&template.holes), self.atoms.all.len());
        if size > MAX_INSTANCES
            || before + 2 * size > self.room
            || !self.atoms.known.insert(template.clone())
        {
            return Ok(false);
        }
        for args in instances(&template.holes) {
            let term = match self.system.claim(&template, args.clone(), At::Now) {
                Ok(term) if term.node() > 0 => term,
                Err(error) if error.kind() == crate::eval::ErrorKind::Stopped => return Err(error),
                Err(_) => {
                    self.atoms.all.truncate(before);
                    break;
                }
                Ok(_) => continue,
            };
            let is_named = template.holes.last().zip(args.last()).is_some_and(|(hole, &at)| {
                hole.universe.named >> at & 1 == 1 && !hole.universe.is_ordered
            });
            for holds in [true, false] {
                if if holds {
                    signs != Signs::Negative
                } else {
                    signs != Signs::Valued || !is_named
                } {
                    let claim = Claim { template: template.clone(), holds, args: args.clone() };
                    self.atoms.all.push(Atom { claim, term: term.negated_if(!holds) });
                }
            }
        }
        Ok(self.atoms.all.len() > before)
    }

    pub fn ranges(&self, holes: &[Values]) -> Option<Vec<Range>> {
        holes.iter().map(|hole| self.parts.range(hole)).collect()
    }

    /// A claim about some parts, which may have further holes.
    pub fn add_basic(
        &mut self,
        parts: &[&Part],
        (guards, claim): (Vec<Predicate>, Predicate),
        more: &[Range],
        signs: Signs,
    ) -> Result<()> {
        let holes = parts.iter().flat_map(|part| part.holes.clone()).collect_vec();
        let Some(mut holes) = self.ranges(&holes) else { return Ok(()) };
        holes.extend_from_slice(more);
        let cost = UNIT + parts.iter().map(|part| part.cost).sum::<u32>();
        let cost = cost + 2 * u32::from(matches!(claim, Predicate::Prefix(..)));
        // A message that comes first can be written as a bound variable.
        let is_message =
            |guard: &Predicate| matches!(guard, Predicate::Has { set: Expr::Variable(_), .. });

        let guards = guards.into_iter().sorted_by_key(|guard| !is_message(guard));
        let template = Template::new(Predicate::all(guards.chain([claim])), holes, cost);
        if self.add(template.clone(), signs)? {
            self.basic.push((
                template,
                parts.iter().skip(1).all(|part| part.holes.is_empty()) || parts[0].holes.is_empty(),
            ));
        }
        Ok(())
    }

    pub fn of_part(&mut self, part: &Part) -> Result<()> {
        let (it, hole) = (|| part.expr.clone(), || Expr::Hole(part.holes.len()));
        let plain = |claim| (part.guards.clone(), claim);
        let numeric = |claim| (part.guards_without(|value| !value.is_integer()), claim);
        if let Some((Predicate::HasKey(_, Expr::Hole(_) | Expr::Tuple(_)), outer)) =
            part.guards.split_last()
        {
            let guard = part.guards[outer.len()].clone();
            self.add_basic(&[part], (outer.to_vec(), guard), &[], Signs::Both)?;
        }
        if part.shape.is_boolean() {
            return self.add_basic(
                &[part],
                plain(Predicate::Equal(it(), Expr::Value(true.into()))),
                &[],
                Signs::Both,
            );
        }
        if part.shape.integers.is_some() {
            let named =
                self.parts.typing.class(part.of).named.clone().into_iter().chain([Value::Int(0)]);
            for limit in named.filter(Value::is_integer).map(Expr::Value) {
                self.add_basic(
                    &[part],
                    numeric(Predicate::Less(it(), limit.clone())),
                    &[],
                    Signs::Both,
                )?;
                self.add_basic(&[part], numeric(Predicate::Less(limit, it())), &[], Signs::Both)?;
            }
        }
        let Some(own) = self.parts.range(&(part.of, part.shape.scalars.clone())) else {
            return Ok(());
        };
        if own.mask != 0 {
            self.add_basic(
                &[part],
                plain(Predicate::Equal(it(), hole())),
                std::slice::from_ref(&own),
                Signs::Valued,
            )?;
        }
        if own.universe.is_ordered && part.is_number() {
            let numbers = [own.with(own.universe.mask(Value::is_integer))];
            self.add_basic(&[part], numeric(Predicate::Less(it(), hole())), &numbers, Signs::Both)?;
            self.add_basic(&[part], numeric(Predicate::Less(hole(), it())), &numbers, Signs::Both)?;
        }
        Ok(())
    }

    pub fn of_pair(&mut self, first: &Part, second: &Part) -> Result<()> {
        let parts = [first, second];
        let is_enumeration =
            self.parts.whole(first.of).is_some_and(|all| all.universe.is_enumeration());
        let [a, b] = parts.map(|part| part.expr.clone());
        let is_table = |part: &&Part| {
            part.holes.is_empty() && part.shape.has_functions() && !part.shape.is_sequence()
        };
        if is_enumeration || first.shape.is_boolean() || parts.iter().any(is_table) {
            return Ok(());
        }
        let guards = parts.iter().flat_map(|part| part.guards.clone()).collect_vec();
        let is_itself = first.after(first.holes.len()).expr == b;
        self.add_basic(
            &parts,
            (guards.clone(), Predicate::Equal(a.clone(), b.clone())),
            &[],
            Signs::Both,
        )?;
        let is_sequence = |shape: &Shape| {
            shape.scalars.is_empty()
                && shape.partial.is_none()
                && shape.functions.keys().all(|keys| Shape::is_tuple(keys))
        };
        if parts.iter().all(|part| part.shape.functions.len() > 1 && is_sequence(&part.shape)) {
            for [short, long] in [[&a, &b], [&b, &a]].into_iter().take(2 - usize::from(is_itself)) {
                self.add_basic(
                    &parts,
                    (guards.clone(), Predicate::Prefix(short.clone(), long.clone())),
                    &[],
                    Signs::Both,
                )?;
            }
        }
        if self.parts.typing.class(first.of).is_ordered && parts.iter().all(|part| part.is_number())
        {
            let guards = parts
                .iter()
                .flat_map(|part| part.guards_without(|value| !value.is_integer()))
                .collect_vec();
            self.add_basic(
                &parts,
                (guards.clone(), Predicate::Less(a.clone(), b.clone())),
                &[],
                Signs::Both,
            )?;
            if !is_itself {
                self.add_basic(&parts, (guards, Predicate::Less(b, a)), &[], Signs::Both)?;
            }
        }
        Ok(())
    }

    fn of_kind(&mut self, set: &Part, kind: &Kind) -> Result<()> {
        let open = kind.fields.iter().filter(|field| field.1.1.len() > 1);
        let open =
            open.filter_map(|(path, values)| Some((path, self.parts.range(values)?))).collect_vec();
        let sizes = (0..=open.len()).filter(|&size| size <= MAX_FIELDS || size == open.len());
        for chosen in sizes.flat_map(|size| open.iter().combinations(size)) {
            let has = kind.has(set, chosen.iter().map(|field| field.0));
            let ranges = chosen.iter().map(|field| field.1.clone()).collect_vec();
            self.add_basic(&[set], (set.guards_without(|_| true), has), &ranges, Signs::Both)?;
        }
        Ok(())
    }
}
