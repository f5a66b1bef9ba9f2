//! The spec's own state operators as parts of a state, and its families of quorums.

use super::atoms::{Builder, count, instances};
use super::parts::{Part, Values, scalars};
use super::quorums::Family;
use crate::model::{Call, Expr, Predicate, Range, Shape, Type};
use crate::symbolic::arena::{self, CellId};
use crate::symbolic::circuit::{FALSE, Term};
use crate::symbolic::prove::claims::{Claims, Scope};
use crate::symbolic::prove::system::At;
use crate::value::Value;
use itertools::Itertools;

/// For one use of an operator: the choices of arguments, and the instances of each.
const MAX_CHOICES: usize = 60;
const MAX_CALLS: usize = 2_000;

impl Builder<'_, '_, '_> {
    /// What may be passed for an argument: any value of its type, or else any part of that type.
    fn arguments(&self, (of, constant): &(Type, Option<Value>)) -> Vec<Part> {
        let plain = |expr, holes: Vec<Values>| {
            vec![Part { expr, holes, guards: Vec::new(), shape: scalars([]), of: *of, cost: 0 }]
        };
        let is_scalar = |value: &Value| !value.is_set() && value.domain().is_err();
        match (constant, self.parts.whole(*of).filter(|all| all.values().all(is_scalar))) {
            (Some(set), _) => plain(Expr::Value(set.clone()), Vec::new()),
            (_, Some(all)) => plain(Expr::Hole(0), vec![(*of, all.values().cloned().collect())]),
            _ => {
                let parts = self
                    .parts
                    .all
                    .iter()
                    .filter(|part| part.of == *of && !matches!(part.expr, Expr::Call(..)));
                parts.cloned().collect()
            }
        }
    }

    pub fn add_call(&mut self, call: &Call) {
        let instance = self.system.instance;
        let Some(name) = instance.hints.name_of(&instance.model.program, call.def) else { return };
        let is_constraint =
            instance.model.constraints.iter().any(|&one| instance.model.name_of(one) == name);
        if is_constraint || instance.model.properties.iter().any(|property| property.name == name) {
            return;
        }
        let choices = call.args.iter().map(|arg| self.arguments(arg)).collect_vec();
        for choice in choices.into_iter().multi_cartesian_product().take(MAX_CHOICES) {
            let (mut args, mut holes, mut guards) = (Vec::new(), Vec::new(), Vec::new());
            for arg in choice {
                let arg = arg.after(holes.len());
                args.push(arg.expr);
                holes.extend(arg.holes);
                guards.extend(arg.guards);
            }
            let expr = Expr::Call(call.def, name.clone(), args);
            let types = |holes: &[Values]| holes.iter().map(|hole| hole.0).collect_vec();
            if self.parts.all.iter().any(|part| {
                part.expr == expr && part.guards == guards && types(&part.holes) == types(&holes)
            }) {
                continue;
            }
            let Some(ranges) = self.ranges(&holes).filter(|ranges| count(ranges) <= MAX_CALLS)
            else {
                continue;
            };
            let Some(results) = self.results(&expr, &Predicate::all(guards.clone()), &ranges)
            else {
                continue;
            };
            // An operator is not asked about `Nil`, say, if its answer is then always the same, or undefined.
            let mut results = instances(&ranges).zip(results).collect_vec();
            let is_open = results.iter().any(|result| !result.1.0.is_constant());
            for (index, (hole, range)) in
                holes.iter_mut().zip(&ranges).enumerate().filter(|_| is_open)
            {
                for at in range.with(range.universe.named & range.mask).positions() {
                    let own = || results.iter().filter(|result| result.0[index] == at);
                    if own().all(|result| result.1.0.is_constant())
                        || own().all(|result| result.1.1 != FALSE)
                            && hole.1.len() > 1
                            && self.is_undefined(own().map(|result| result.1.1))
                    {
                        hole.1.remove(range.value(at));
                        results.retain(|result| result.0[index] != at);
                    }
                }
            }
            if self.is_undefined(results.iter().map(|result| result.1.1)) {
                continue;
            }
            let cells = results.into_iter().map(|result| result.1.0).collect_vec();
            if guards.is_empty() && (self.add_family(&expr, ranges, call.result) || !is_open) {
                continue;
            }
            if let Some(shape) = shape_of(&self.system.encoder().arena, &cells) {
                self.parts.all.push(Part { expr, holes, guards, shape, of: call.result, cost: 1 });
            }
        }
    }

    /// Returns whether the type is that of sets of sets.
    pub fn add_family(&mut self, sets: &Expr, holes: Vec<Range>, of: Type) -> bool {
        let element = |of: Type| self.parts.typing.class(of).element;
        let Some(members) = element(of).and_then(element).and_then(|of| self.parts.whole(of))
        else {
            return false;
        };
        let family = Family::Sets { sets: sets.clone(), holes, members };
        if !self.atoms.families.contains(&family) {
            self.atoms.families.push(family);
        }
        true
    }

    fn is_undefined(&mut self, conditions: impl Iterator<Item = Term>) -> bool {
        let undefined = self.system.encoder().arena.circuit.any(conditions);
        self.system.is_possible(&[undefined]).unwrap_or(true)
    }

    /// The cells of a call, each with where it has no value though its guard holds.
    fn results(
        &mut self,
        call: &Expr,
        guard: &Predicate,
        holes: &[Range],
    ) -> Option<Vec<(CellId, Term)>> {
        let (claims, encoder) = self.system.claims(At::Now);
        let (mut cells, mut faults) = (Vec::new(), Vec::new());
        for args in instances(holes) {
            let args = Claims::holes(&mut encoder.arena, holes, &args);
            let is_reached = claims.predicate(encoder, guard, Scope::new(&args)).ok()?;
            claims.undefined = FALSE;
            cells.push(claims.cell(encoder, call, Scope::new(&args)).ok()?);
            faults.push(encoder.arena.circuit.and(is_reached, claims.undefined));
        }
        Some(cells.into_iter().zip(faults).collect())
    }

    /// Where the spec counts the members of a sort and names no quorums, they are its majorities.
    pub fn add_majorities(&mut self) {
        let keys = self.parts.all.iter().flat_map(|part| &part.holes);
        let fields = self.parts.kinds.iter().flat_map(|kind| &kind.fields).map(|field| &field.1);
        let keys = keys.chain(fields).map(|values| values.0).unique();
        for members in keys
            .filter(|&of| self.parts.typing.class(of).is_counted)
            .filter_map(|of| self.parts.whole(of))
        {
            let members = members.with(members.mask & !members.universe.named);
            if members.size() > 2
                && !self.atoms.families.iter().any(|family| family.members().is_like(&members))
            {
                let sizes =
                    [members.size() / 2 + 1, 2 * members.size() / 3 + 1].into_iter().dedup();
                let sizes = sizes.filter(|&least| least < members.size());
                self.atoms
                    .families
                    .extend(sizes.map(|least| Family::AtLeast(least, members.clone())));
            }
        }
    }
}

/// That of cells which are all Booleans, or all other scalars.
fn shape_of(arena: &arena::Arena, cells: &[CellId]) -> Option<Shape> {
    let mut shape = Shape::default();
    for (_, case) in cells.iter().flat_map(|&cell| arena.cases(cell)) {
        match (arena.type_of(case), arena.value(case)) {
            (arena::Type::Set | arena::Type::Function, _) => return None,
            (_, Some(value)) => _ = shape.scalars.insert(value.clone()),
            (arena::Type::Boolean, None) => shape.scalars.extend([false, true].map(Value::Bool)),
            (_, None) => shape.integers = Shape::of_integers(None, None).integers,
        }
    }
    Some(shape)
}
