//! "All members of some quorum satisfy this" as one claim.

use super::atoms::{Atom, Atoms, UNIT, binding, instances};
use super::cause::Cause;
use crate::eval::Result;
use crate::model::{Claim, Expr, Positions, Predicate, Range, Template};
use crate::symbolic::prove::claims::{Claims, Scope};
use crate::symbolic::prove::system::{At, System};
use itertools::Itertools;
use std::sync::Arc;

/// The most claims with two bodies that are made for one state.
const MAX_PAIRS: usize = 1_500;
const MAX_BODIES: usize = 600;
const MAX_HOLES: usize = 4;

#[derive(Clone, PartialEq, Eq)]
pub enum Family {
    Sets { sets: Expr, holes: Vec<Range>, members: Range },
    AtLeast(usize, Range),
}

/// A claim about a member, who stands in one of its holes.
#[derive(Clone)]
pub struct Body {
    template: Arc<Template>,
    hole: usize,
    holds: bool,
    /// Whether it says that one part has, or holds, a value.
    pub is_fact: bool,
    is_simple: bool,
}

impl Body {
    pub fn all(templates: &[(Arc<Template>, bool)], families: &[Family]) -> Vec<Body> {
        let mut bodies = Vec::new();
        for (template, is_simple) in templates.iter().filter(|pair| pair.0.holes.len() <= MAX_HOLES)
        {
            let is_order =
                matches!(template.predicate.conjuncts().last(), Some(Predicate::Less(..)));
            for hole in template
                .holes
                .iter()
                .positions(|hole| families.iter().any(|family| family.fits(hole)))
            {
                bodies.extend([true, false].map(|holds| {
                    let (template, is_simple) = (template.clone(), *is_simple);
                    Body {
                        template,
                        hole,
                        holds,
                        is_fact: holds && is_simple && !is_order,
                        is_simple,
                    }
                }));
            }
        }
        bodies
    }
}

/// How far from the cause a claim counts, for being of use only in a small instance. There, that a
/// few members have done something is all but the same as that a quorum has not.
pub fn chance(claim: &Claim) -> u32 {
    let (Predicate::Quorum(.., body) | Predicate::Less(_, Expr::Count(_, body))) =
        &claim.template.predicate
    else {
        return 0;
    };
    let is_absence = |part: &Predicate| matches!(part, Predicate::Not(inner) if matches!(**inner, Predicate::Has { .. }));
    if claim.holds || body.conjuncts().iter().all(is_absence) { UNIT } else { 0 }
}

impl Family {
    pub fn members(&self) -> &Range {
        let (Family::Sets { members, .. } | Family::AtLeast(_, members)) = self;
        members
    }

    fn holes(&self) -> &[Range] {
        match self {
            Family::Sets { holes, .. } => holes,
            Family::AtLeast(..) => &[],
        }
    }

    /// Whether a hole can take every member. A named value, such as `Nil`, need be none.
    fn fits(&self, hole: &Range) -> bool {
        let members = self.members();
        hole.is_like(members) && members.mask & !members.universe.named & !hole.mask == 0
    }

    /// That each member of some quorum satisfies all the bodies, or with `are_all` false one of them.
    /// Its holes are the family's, and then those of each body.
    pub fn of(&self, bodies: &[&Body], are_all: bool) -> Option<Arc<Template>> {
        let (mut holes, mut members, mut parts) =
            (self.holes().to_vec(), self.members().clone(), Vec::new());
        for body in bodies {
            let taken = Some(&body.template.holes[body.hole]).filter(|hole| self.fits(hole))?;
            let (predicate, own) = binding(&body.template, body.hole, &Expr::Member);
            let predicate = predicate.filled(&|index| Expr::Hole(index + holes.len()));
            parts.push(predicate.negated_unless(body.holds == are_all));
            members.mask &= taken.mask;
            holes.extend(own);
        }
        let body = Predicate::all(parts).negated_unless(are_all).into();
        let predicate = match self {
            Family::Sets { sets, .. } => Predicate::Quorum(sets.clone(), members, body),
            Family::AtLeast(least, _) => {
                Predicate::Less(Expr::Value((least - 1).into()), Expr::Count(members, body))
            }
        };
        let cost = bodies.iter().map(|body| body.template.cost).sum::<u32>()
            + 2 * u32::from(bodies.len() == 1);
        Some(Template::new(predicate, holes, cost))
    }

    /// Its sets in a state, as masks.
    fn sets(&self, system: &mut System, args: &[u8], cause: &mut Cause) -> Result<Vec<u64>> {
        let (sets, holes, members) = match self {
            Family::Sets { sets, holes, members } => (sets, holes, members),
            Family::AtLeast(least, members) => {
                let sets = members.positions().combinations(*least).take(MAX_PAIRS);
                return Ok(sets.map(|set| set.iter().map(|member| 1 << member).sum()).collect());
            }
        };
        let (claims, encoder) = system.claims(At::Now);
        let args = Claims::holes(&mut encoder.arena, holes, args);
        let (family, arena) = (claims.family(encoder, sets, Scope::new(&args))?, &encoder.arena);
        let mut masks = Vec::new();
        for (guard, mut edges) in family {
            edges.retain(|edge| cause.holds(&arena.circuit, edge.guard));
            let has = |value: &_| edges.iter().any(|edge| arena.value(edge.element) == Some(value));
            masks.extend(cause.holds(&arena.circuit, guard).then(|| members.universe.mask(has)));
        }
        Ok(masks)
    }
}

impl Atoms {
    /// The claims with two bodies that hold in a state where neither body alone would do. There are
    /// too many to make them all, so both bodies must have to do with the cause.
    pub fn pairs(&self, system: &mut System, cause: &mut Cause) -> Result<Vec<Atom>> {
        let mut pairs = Vec::new();
        for family in &self.families {
            let mut ground = Vec::new();
            for body in self
                .bodies
                .iter()
                .filter(|body| body.is_simple && family.fits(&body.template.holes[body.hole]))
            {
                let mut holes = body.template.holes.clone();
                let members = holes.remove(body.hole);
                for args in instances(&holes) {
                    let (mut satisfying, mut is_relevant) = (0u64, false);
                    for member in members.positions() {
                        let mut args = args.clone();
                        args.insert(body.hole, member);
                        let term =
                            system.claim(&body.template, args, At::Now)?.negated_if(!body.holds);
                        let circuit = &system.encoder().arena.circuit;
                        satisfying |= u64::from(cause.holds(circuit, term)) << member;
                        is_relevant |= term.node() > 0 && cause.distance(circuit, term) == 0;
                    }
                    ground.extend(is_relevant.then_some((body, args, satisfying)));
                }
            }
            ground.sort_by_key(|one| one.0.template.cost);
            ground.truncate(MAX_BODIES);
            for own in instances(family.holes()) {
                let sets = family.sets(system, &own, cause)?;
                let is_quorum = |members: u64| sets.iter().any(|set| set & !members == 0);
                for [first, second] in ground.iter().array_combinations() {
                    let (has_first, has_second) = (is_quorum(first.2), is_quorum(second.2));
                    let members = if has_first { first.2 & second.2 } else { first.2 | second.2 };
                    if has_first == has_second && is_quorum(members) != has_first {
                        let args: Positions =
                            own.iter().chain(&first.1).chain(&second.1).copied().collect();
                        pairs.push((family, [first.0, second.0], has_first, args));
                    }
                }
            }
        }
        pairs.sort_by_key(|pair| (pair.1[0].template.cost + pair.1[1].template.cost, pair.2));
        let mut atoms = Vec::new();
        for (family, bodies, are_all, args) in pairs.into_iter().take(MAX_PAIRS) {
            let Some(template) = family.of(&bodies, are_all) else { continue };
            let term = system.claim(&template, args.clone(), At::Now)?.negated_if(are_all);
            atoms.push(Atom { claim: Claim { template, holds: !are_all, args }, term });
        }
        Ok(atoms)
    }
}
