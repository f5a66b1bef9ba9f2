//! The claims of clauses in the arena.

use super::cells::{cases_of, descend, joined};
use crate::eval::{Error, Result};
use crate::ir::DefId;
use crate::model::{Expr, Field, Positions, Predicate, Range, Template};
use crate::symbolic::arena::{Arena, CellId, Edge, Type};
use crate::symbolic::circuit::{Arithmetic, FALSE, TRUE, Term};
use crate::symbolic::encode::{Encoder, State};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::collections::hash_map::Entry;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    holes: &'a [CellId],
    member: CellId,
    witness: CellId,
}

impl<'a> Scope<'a> {
    pub fn new(holes: &'a [CellId]) -> Self {
        Scope { holes, member: CellId::NEVER, witness: CellId::NEVER }
    }
}

/// The elements of a set, by some of their fields.
#[derive(Default)]
struct Projection {
    constant: HashMap<Vec<CellId>, Vec<Term>>,
    symbolic: Vec<(Term, Vec<CellId>)>,
}

/// A set, the domain of those of its elements that count, and the paths to their fields.
type ProjectionKey = (CellId, Option<Value>, Vec<Vec<Value>>);

/// The terms of claims in one state.
pub struct Claims {
    state: State,
    known: HashMap<(u64, Positions), Term>,
    applications: HashMap<[CellId; 2], CellId>,
    /// Each with where it is undefined.
    calls: HashMap<(DefId, Vec<CellId>), (CellId, Term)>,
    projections: HashMap<ProjectionKey, Projection>,
    /// Where one of the spec's operators had no value, since this was last reset.
    pub undefined: Term,
}

fn integer(arena: &mut Arena, cell: CellId) -> CellId {
    joined(arena, cases_of(arena, cell, Type::Integer)).1
}

fn edges(arena: &mut Arena, cell: CellId) -> Result<Vec<Edge>> {
    match joined(arena, cases_of(arena, cell, Type::Set)).1 {
        CellId::NEVER => Ok(Vec::new()),
        set => Ok(arena.edges(set)?.to_vec()),
    }
}

impl Claims {
    pub fn new(state: State) -> Claims {
        let (known, applications, calls, projections) = Default::default();
        Claims { state, known, applications, calls, projections, undefined: FALSE }
    }

    pub fn term(
        &mut self,
        encoder: &mut Encoder,
        template: &Template,
        args: Positions,
    ) -> Result<Term> {
        let key = (template.digest(), args);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let holes = Self::holes(&mut encoder.arena, &template.holes, &key.1);
        let term = self.predicate(encoder, &template.predicate, Scope::new(&holes))?;
        Ok(*self.known.entry(key).or_insert(term))
    }

    pub fn holes(arena: &mut Arena, ranges: &[Range], args: &[u8]) -> Vec<CellId> {
        ranges
            .iter()
            .zip(args)
            .map(|(range, &at)| arena.constant(range.value(at).clone()))
            .collect()
    }

    /// Arbitrary, or `NEVER`, where a guard of the expression is false.
    pub fn cell(&mut self, encoder: &mut Encoder, expr: &Expr, scope: Scope) -> Result<CellId> {
        Ok(match expr {
            Expr::Hole(index) => scope.holes[*index],
            Expr::Member => scope.member,
            Expr::Witness => scope.witness,
            Expr::Value(value) => encoder.arena.constant(value.clone()),
            Expr::Variable(index) => self.state.cells[*index].unwrap_or(CellId::NEVER),
            Expr::Apply(parts) => {
                let [function, key] = self.cells(encoder, [&parts[0], &parts[1]], scope)?;
                *self.applications.entry([function, key]).or_insert_with(|| match key {
                    CellId::NEVER => key,
                    _ => descend(&mut encoder.arena, function, key).1,
                })
            }
            Expr::Tuple(items) => {
                let items =
                    items.iter().map(|item| self.cell(encoder, item, scope)).try_collect()?;
                encoder.arena.tuple(items)
            }
            Expr::Len(sequence) => {
                let sequence = self.cell(encoder, sequence, scope)?;
                encoder.arena.parts(sequence)?.0
            }
            Expr::Call(def, _, args) => {
                let args: Vec<_> =
                    args.iter().map(|arg| self.cell(encoder, arg, scope)).try_collect()?;
                let is_absent = args.contains(&CellId::NEVER);
                let (cell, undefined) = match self.calls.entry((*def, args)) {
                    _ if is_absent => (CellId::NEVER, TRUE),
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let result = encoder.call(*def, &new.key().1, &self.state)?;
                        *new.insert(result)
                    }
                };
                self.undefined = encoder.arena.circuit.or(self.undefined, undefined);
                cell
            }
            Expr::Count(range, body) => {
                let terms = self.of_members(encoder, range, body, scope)?;
                encoder.arena.count(&terms.into_iter().map(|pair| pair.1).collect_vec())
            }
            Expr::Sum(terms, modulus) => {
                let mut sum = encoder.arena.constant(Value::Int(0));
                for (times, term) in terms {
                    let (term, arena) = (self.cell(encoder, term, scope)?, &mut encoder.arena);
                    let (term, times) = (integer(arena, term), arena.constant(Value::Int(*times)));
                    let multiple = arena.arithmetic(Arithmetic::Multiply, term, times)?;
                    sum = arena.arithmetic(Arithmetic::Add, sum, multiple)?;
                }
                let Some(modulus) = modulus else { return Ok(sum) };
                let modulus = encoder.arena.constant(Value::Int(*modulus));
                encoder.arena.arithmetic(Arithmetic::Modulo, sum, modulus)?
            }
        })
    }

    fn cells(
        &mut self,
        encoder: &mut Encoder,
        [a, b]: [&Expr; 2],
        scope: Scope,
    ) -> Result<[CellId; 2]> {
        Ok([self.cell(encoder, a, scope)?, self.cell(encoder, b, scope)?])
    }

    fn of_members(
        &mut self,
        encoder: &mut Encoder,
        range: &Range,
        body: &Predicate,
        scope: Scope,
    ) -> Result<Vec<(CellId, Term)>> {
        let of_member = |member: &Value| {
            let member = encoder.arena.constant(member.clone());
            Ok((member, self.predicate(encoder, body, Scope { member, ..scope })?))
        };
        range.values().map(of_member).collect()
    }

    /// The sets of a family, each with where the family has it.
    pub fn family(
        &mut self,
        encoder: &mut Encoder,
        family: &Expr,
        scope: Scope,
    ) -> Result<Vec<(Term, Vec<Edge>)>> {
        let (family, arena) = (self.cell(encoder, family, scope)?, &mut encoder.arena);
        let sets = edges(arena, family)?.into_iter();
        sets.map(|set| Ok((set.guard, edges(arena, set.element)?))).collect()
    }

    pub fn predicate(
        &mut self,
        encoder: &mut Encoder,
        predicate: &Predicate,
        scope: Scope,
    ) -> Result<Term> {
        Ok(match predicate {
            Predicate::Equal(a, b) => match self.cells(encoder, [a, b], scope)? {
                [CellId::NEVER, _] | [_, CellId::NEVER] => FALSE,
                [a, b] => encoder.arena.equal(a, b),
            },
            Predicate::Less(a, b) => {
                match self
                    .cells(encoder, [a, b], scope)?
                    .map(|one| integer(&mut encoder.arena, one))
                {
                    [CellId::NEVER, _] | [_, CellId::NEVER] => FALSE,
                    [a, b] => !encoder.arena.at_most(b, a),
                }
            }
            Predicate::HasKey(function, key) => {
                let [function, key] = self.cells(encoder, [function, key], scope)?;
                descend(&mut encoder.arena, function, key).0
            }
            Predicate::Has { set, domain, fields } => {
                self.has(encoder, set, domain, fields, scope)?
            }
            Predicate::Prefix(short, long) => {
                let ([short, long], arena) =
                    (self.cells(encoder, [short, long], scope)?, &mut encoder.arena);
                let (short, long) = (arena.parts(short)?, arena.parts(long)?);
                let mut conditions = vec![arena.at_most(short.0, long.0)];
                for (index, (&a, &b)) in short.1.iter().zip(long.1.iter()).enumerate() {
                    let (is_there, is_same) = (arena.is_longer(short.0, index), arena.equal(a, b));
                    conditions.push(arena.circuit.implies(is_there, is_same));
                }
                arena.circuit.all(conditions)
            }
            Predicate::Not(inner) => !self.predicate(encoder, inner, scope)?,
            Predicate::And(parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|part| self.predicate(encoder, part, scope)).try_collect()?;
                encoder.arena.circuit.all(parts)
            }
            Predicate::Exists(range, body) => {
                let instance = |witness: &Value| {
                    let witness = encoder.arena.constant(witness.clone());
                    self.predicate(encoder, body, Scope { witness, ..scope })
                };
                let instances: Vec<_> = range.values().map(instance).try_collect()?;
                encoder.arena.circuit.any(instances)
            }
            Predicate::Quorum(family, range, body) => {
                let members = self.of_members(encoder, range, body, scope)?;
                let mut ways = Vec::new();
                for (guard, set) in self.family(encoder, family, scope)? {
                    let mut conditions = vec![guard];
                    for Edge { element, guard } in set {
                        let own = members.iter().find(|member| member.0 == element);
                        let own = own.ok_or_else(|| Error::unsupported("a quorum of strangers"))?;
                        conditions.push(encoder.arena.circuit.implies(guard, own.1));
                    }
                    ways.push(encoder.arena.circuit.all(conditions));
                }
                encoder.arena.circuit.any(ways)
            }
        })
    }

    fn has(
        &mut self,
        encoder: &mut Encoder,
        set: &Expr,
        domain: &Option<Value>,
        fields: &[Field],
        scope: Scope,
    ) -> Result<Term> {
        let set = self.cell(encoder, set, scope)?;
        let wanted: Vec<_> =
            fields.iter().map(|field| self.cell(encoder, &field.1, scope)).try_collect()?;
        let arena = &mut encoder.arena;
        let key = (set, domain.clone(), fields.iter().map(|field| field.0.clone()).collect_vec());
        let projection = match self.projections.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(project(arena, set, domain, fields)?),
        };
        let mut ways = projection.constant.get(&wanted).cloned().unwrap_or_default();
        for (guard, parts) in &projection.symbolic {
            let equal = parts.iter().zip(&wanted).map(|(&part, &wanted)| arena.equal(part, wanted));
            let conditions = equal.chain([*guard]).collect_vec();
            ways.push(arena.circuit.all(conditions));
        }
        Ok(arena.circuit.any(ways))
    }
}

fn project(
    arena: &mut Arena,
    set: CellId,
    domain: &Option<Value>,
    fields: &[Field],
) -> Result<Projection> {
    let mut projection = Projection::default();
    for Edge { element, mut guard } in edges(arena, set)? {
        if let Some(domain) = domain {
            let (is_function, function) = joined(arena, cases_of(arena, element, Type::Function));
            let [own, wanted] = [arena.domain(function)?, arena.constant(domain.clone())];
            let is_same = if is_function == FALSE { FALSE } else { arena.equal(own, wanted) };
            guard = arena.circuit.all([guard, is_function, is_same]);
        }
        let part = |(path, _): &Field| {
            path.iter().fold(element, |whole, key| {
                let key = arena.constant(key.clone());
                let (is_there, part) = descend(arena, whole, key);
                if is_there != TRUE {
                    guard = arena.circuit.and(guard, is_there);
                }
                part
            })
        };
        let parts = fields.iter().map(part).collect_vec();
        match parts.iter().all(|part| part.is_constant()) {
            _ if guard == FALSE => {}
            true => projection.constant.entry(parts).or_default().push(guard),
            false => projection.symbolic.push((guard, parts)),
        }
    }
    Ok(projection)
}
