//! The part of a model that makes the ground formulas true, and the instances that it falsifies.
//!
//! A relation is false where no formula needs it, and a function has no known value there.

use super::kinds::{Kinds, Place};
use super::lineage::Lineage;
use super::{Instance, Refuter};
use crate::symbolic::first_order::signature::Role;
use crate::symbolic::first_order::term::{Kind, Sort, Symbol, Term, Var};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use smallvec::SmallVec;
use std::rc::Rc;

/// The instances of one formula that a round adds, at each age.
const MAX_INSTANCES: usize = 4;
/// How much older an instance counts if it is false only for some values of terms that have not come
/// up. It makes those terms, and a type conjunct would make them all.
const DOUBT: u32 = 2;
const TYPE_DOUBT: u32 = 4;
/// What asking the solver for a value costs, in steps of evaluation.
const VALUE_COST: u64 = 200;

type Values = SmallVec<[i64; 6]>;

/// The lineage of an instance so far, and the greatest age that it may have.
type Limit<'l> = Option<(&'l Lineage, u32)>;

/// Is given terms, and whether they surely make a body true. Says whether it has had enough.
type Found<'f> = &'f mut dyn FnMut(&[&Element], Limit, bool) -> bool;

#[derive(Clone)]
struct Element {
    value: i64,
    /// The oldest that has the value.
    term: Term,
    lineage: Lineage,
}

pub struct Structure<'r, 'a> {
    refuter: &'r mut Refuter<'a>,
    values: HashMap<Term, Option<i64>>,
    is_needed: HashSet<Term>,
    tables: HashMap<Symbol, Vec<(Values, i64)>>,
    /// By kind, the oldest first.
    domains: HashMap<Place, Rc<Vec<Element>>>,
    /// The quantifiers that must be false.
    universal: Vec<Term>,
    /// The variables that are being gone through, and their values so far.
    bound: Vec<(Var, Option<i64>)>,
    /// The truth of quantified formulas, by the values of the bound variables that are free in them.
    truths: HashMap<(Term, Values), Option<i64>>,
    pub work: u64,
    budget: u64,
}

impl<'r, 'a> Structure<'r, 'a> {
    pub fn of(refuter: &'r mut Refuter<'a>, budget: u64) -> Self {
        let (values, is_needed, tables, domains, universal, bound, truths) = Default::default();
        let mut structure = Structure {
            refuter,
            values,
            is_needed,
            tables,
            domains,
            universal,
            bound,
            truths,
            work: 0,
            budget,
        };
        for (formula, _) in structure.refuter.problem.formulas.clone() {
            structure.need(&formula, None);
        }
        structure
            .domains
            .values_mut()
            .for_each(|domain| Rc::make_mut(domain).sort_by_key(|element| element.lineage.age()));
        structure
    }

    /// That of a ground term in the solver's model.
    fn value(&mut self, term: &Term) -> Option<i64> {
        match term.kind() {
            Kind::Not(inner) => self.value(inner).map(|truth| 1 - truth),
            Kind::Int(number) => Some(*number),
            _ if let Some(&known) = self.values.get(term) => known,
            _ => {
                self.work += VALUE_COST;
                let value = self.refuter.ground.value(term);
                *self.values.entry(term.clone()).or_insert(value)
            }
        }
    }

    /// Takes in all that gives a ground term its value.
    fn need(&mut self, term: &Term, place: Option<Place>) {
        let Some(value) = self.value(term) else { return };
        if let Some(place) = place.filter(|_| term.sort() != Sort::Bool) {
            self.offer(term, value, place);
        }
        if !self.is_needed.insert(term.clone()) {
            return;
        }
        match term.kind() {
            Kind::And(parts) if value == 0 => {
                let failing = parts.iter().filter(|part| self.value(part) == Some(0)).collect_vec();
                let is_new = |part: &Term| {
                    !self.is_needed.contains(if let Kind::Not(inner) = part.kind() {
                        inner
                    } else {
                        part
                    })
                };
                if let Some(part) =
                    failing.into_iter().min_by_key(|part| (is_new(part), part.has_quantifier()))
                {
                    self.need(part, None);
                }
            }
            Kind::Ite([test, yes, no]) => {
                self.need(test, None);
                let taken = if self.value(test) == Some(1) { yes } else { no };
                self.need(taken, place);
            }
            Kind::Exists(vars, body) => {
                let Some(quantifier) = self.refuter.quantifiers.get(term) else { return };
                if value == 1 {
                    return quantifier
                        .witness
                        .clone()
                        .iter()
                        .for_each(|witness| self.need(witness, None));
                }
                let (lineage, instances) = (
                    quantifier.lineage.clone(),
                    quantifier.instances.iter().map(|it| it.1.clone()).collect_vec(),
                );
                self.universal.push(term.clone());
                self.need_ground_parts(body, &mut vars.clone(), &lineage);
                instances.iter().for_each(|instance| self.need(instance, None));
            }
            Kind::Apply(Symbol::Occurs, _) => {}
            kind => {
                Kinds::operands(term).for_each(|(operand, place)| self.need(operand, place));
                if let Kind::Apply(symbol, args) = kind
                    && !symbol.is_arithmetic()
                    && let Some(args) =
                        args.iter().map(|arg| self.value(arg)).collect::<Option<Values>>()
                {
                    let table = self.tables.entry(*symbol).or_default();
                    if (value == 1 || symbol.sort() != Sort::Bool)
                        && table.iter().all(|row| row.0 != args)
                    {
                        table.push((args, value));
                    }
                }
            }
        }
    }

    fn need_ground_parts(&mut self, term: &Term, bound: &mut Vec<Var>, lineage: &Lineage) {
        self.work += 1;
        if let Kind::Exists(vars, _) = term.kind() {
            bound.extend(vars);
        }
        for (operand, place) in Kinds::operands(term) {
            if operand.has_quantifier() || operand.free().iter().any(|var| bound.contains(var)) {
                self.need_ground_parts(operand, bound, lineage);
            } else {
                operand.walk(&mut |part| {
                    self.refuter.lineages.entry(part.clone()).or_insert_with(|| lineage.clone());
                    true
                });
                self.need(operand, place);
            }
        }
    }

    fn offer(&mut self, term: &Term, value: i64, place: Place) {
        // A sum that is only compared with is seldom the instance that is wanted.
        let is_sum = matches!(term.kind(), Kind::Apply(symbol, _) if symbol.is_arithmetic())
            && !matches!(place, Place::Argument(..));
        let element = Element {
            value,
            term: term.clone(),
            lineage: Lineage::delayed(is_sum.into())
                .with(self.refuter.lineages.get(term).unwrap_or(&Lineage::default())),
        };
        let domain = Rc::make_mut(self.domains.entry(self.refuter.kinds.root(place)).or_default());
        let rank = |element: &Element| (element.lineage.age(), element.term.size());
        match domain.iter_mut().find(|known| known.value == value) {
            Some(known) if rank(&element) < rank(known) => *known = element,
            Some(_) => {}
            None => domain.push(element),
        }
    }

    fn domain(&mut self, var: Var) -> Rc<Vec<Element>> {
        let plain = |value: i64| Element {
            value,
            term: if var.1 == Sort::Bool { (value == 1).into() } else { value.into() },
            lineage: Lineage::default(),
        };
        let kind = self.refuter.kinds.of_variable(var);
        let lacking = || {
            if matches!(var.1, Sort::Bool | Sort::Int) {
                vec![plain(0), plain(1)]
            } else {
                Vec::new()
            }
        };
        self.domains.entry(kind).or_insert_with(|| lacking().into()).clone()
    }

    /// `None` if it depends on an unknown value, or on a variable that has none yet.
    fn evaluate(&mut self, term: &Term) -> Option<i64> {
        self.work += 1;
        match term.kind() {
            Kind::Bool(truth) => Some((*truth).into()),
            Kind::Int(number) => Some(*number),
            Kind::Var(var) => match self.bound.iter().rfind(|pair| pair.0 == *var) {
                Some(pair) => pair.1,
                None => self.value(term),
            },
            Kind::Not(inner) => self.evaluate(inner).map(|truth| 1 - truth),
            Kind::And(parts) => {
                let (plain, quantified) = (
                    parts.iter().filter(|it| !it.has_quantifier()),
                    parts.iter().filter(|it| it.has_quantifier()),
                );
                let mut result = Some(1);
                for part in plain.chain(quantified) {
                    match self.evaluate(part) {
                        Some(0) => return Some(0),
                        truth => result = result.and(truth),
                    }
                }
                result
            }
            Kind::Equal([a, b]) => Some((self.evaluate(a)? == self.evaluate(b)?).into()),
            Kind::Ite([test, yes, no]) => match self.evaluate(test) {
                Some(truth) => self.evaluate(if truth == 1 { yes } else { no }),
                None => self.evaluate(yes).filter(|&value| self.evaluate(no) == Some(value)),
            },
            Kind::Exists(..) if self.is_open(term) => None,
            Kind::Exists(vars, body) => {
                let given = term
                    .free()
                    .iter()
                    .filter_map(|var| self.bound.iter().rfind(|pair| pair.0 == *var)?.1);
                let key = (term.clone(), given.collect());
                if let Some(&known) = self.truths.get(&key) {
                    return known;
                }
                let mut result = Some(0);
                self.search(vars, body, None, &mut |_, _, is_sure| {
                    result = is_sure.then_some(1);
                    is_sure
                });
                *self.truths.entry(key).or_insert(result)
            }
            Kind::Apply(Symbol::Occurs, _) if self.is_open(term) => None,
            Kind::Apply(Symbol::Occurs, args) => {
                let values: Option<Values> = args.iter().map(|arg| self.evaluate(arg)).collect();
                Some(values.is_some_and(|values| values.is_sorted_by(|a, b| a < b)).into())
            }
            Kind::Apply(symbol, args) if symbol.is_arithmetic() => {
                symbol.compute(self.evaluate(&args[0])?, self.evaluate(&args[1])?)
            }
            Kind::Apply(symbol, args) => {
                let args: SmallVec<[_; 6]> = args.iter().map(|arg| self.evaluate(arg)).collect();
                let rows = self.tables.get(symbol).map_or(&[][..], Vec::as_slice);
                self.work += rows.len() as u64 / 8;
                let row = rows.iter().find(|row| {
                    args.iter().zip(&row.0).all(|(arg, &value)| arg.is_none_or(|arg| arg == value))
                });
                match row {
                    None => (symbol.sort() == Sort::Bool).then_some(0),
                    Some(row) => args.iter().all(Option::is_some).then_some(row.1),
                }
            }
        }
    }

    /// Whether it has a variable that has no value yet.
    fn is_open(&self, term: &Term) -> bool {
        self.bound.iter().any(|pair| pair.1.is_none() && term.free().contains(&pair.0))
    }

    /// Goes through the terms up to an age that do not make a body false, until `found` has had enough.
    fn search(&mut self, vars: &[Var], body: &Term, limit: Limit, found: Found) {
        let (start, mut conjuncts) = (self.bound.len(), body.conjuncts());
        conjuncts.sort_by_key(Term::has_quantifier);
        self.bound.extend(vars.iter().map(|&var| (var, None)));
        if let Some(open) = self.narrowed(&conjuncts.iter().collect_vec(), None) {
            self.descend(start, &open, limit, &mut vec![None; vars.len()], found);
        }
        self.bound.truncate(start);
    }

    /// The conjuncts that are not true yet, now that a variable has a value. `None` if one is false.
    fn narrowed<'t>(
        &mut self,
        conjuncts: &[&'t Term],
        var: Option<Var>,
    ) -> Option<SmallVec<[&'t Term; 8]>> {
        let mut open = SmallVec::new();
        for &conjunct in conjuncts {
            match var
                .is_none_or(|var| conjunct.free().contains(&var))
                .then(|| self.evaluate(conjunct))
                .flatten()
            {
                Some(0) => return None,
                Some(_) => {}
                None => open.push(conjunct),
            }
        }
        Some(open)
    }

    /// The next variable is one of the conjunct that has the fewest without a value.
    fn descend(
        &mut self,
        start: usize,
        open: &[&Term],
        limit: Limit,
        chosen: &mut [Option<Element>],
        found: Found,
    ) -> bool {
        let unset = (0..chosen.len()).filter(|&at| chosen[at].is_none());
        let lacks = |conjunct: &&Term| {
            unset
                .clone()
                .filter(|at| conjunct.free().contains(&self.bound[start + at].0))
                .collect::<SmallVec<[_; 8]>>()
        };
        let nearest =
            open.iter().map(lacks).filter(|lacking| !lacking.is_empty()).min_by_key(SmallVec::len);
        let Some(at) = nearest.map(|lacking| lacking[0]).or(unset.clone().next()) else {
            return found(
                &chosen.iter().flatten().collect::<SmallVec<[_; 8]>>(),
                limit,
                open.is_empty(),
            );
        };
        let var = self.bound[start + at].0;
        let is_over = self
            .domain(var)
            .iter()
            .take_while(|element| limit.is_none_or(|limit| element.lineage.age() <= limit.1))
            .any(|element| {
                self.work += 1;
                let joined = limit.map(|(lineage, most)| (lineage.with(&element.lineage), most));
                if joined.as_ref().is_some_and(|(lineage, most)| lineage.age() > *most) {
                    return false;
                }
                self.bound[start + at].1 = Some(element.value);
                self.work > self.budget
                    || self.narrowed(open, Some(var)).is_some_and(|open| {
                        chosen[at] = Some(element.clone());
                        self.descend(
                            start,
                            &open,
                            joined.as_ref().map(|it| (&it.0, it.1)),
                            chosen,
                            found,
                        )
                    })
            });
        (self.bound[start + at].1, chosen[at]) = (None, None);
        is_over
    }

    /// Those of the two least ages that have any.
    pub fn false_instances(&mut self, lead: u32) -> Vec<Instance> {
        let oldest = self
            .domains
            .values()
            .filter_map(|domain| domain.last())
            .map(|element| element.lineage.age())
            .max()
            .unwrap_or(0);
        let latest = self
            .universal
            .iter()
            .map(|formula| self.refuter.quantifiers[formula].lineage.age())
            .max()
            .unwrap_or(0);
        let (mut instances, mut first) = (Vec::new(), None);
        for age in (0..=latest + 2 * oldest + TYPE_DOUBT).chain([u32::MAX / 2]) {
            for formula in self.universal.clone() {
                let is_goal = self.refuter.quantifiers[&formula].role == Role::Goal;
                instances.extend(
                    self.false_instances_of(&formula, age + if is_goal { lead } else { 0 }),
                );
            }
            if first.is_some() {
                break;
            }
            first = instances.first().map(|_| age);
        }
        instances.into_iter().unique().collect()
    }

    fn false_instances_of(&mut self, formula: &Term, most: u32) -> Vec<Instance> {
        let (Kind::Exists(vars, body), quantifier) =
            (formula.kind(), &self.refuter.quantifiers[formula])
        else {
            return Vec::new();
        };
        let (own, doubt) = (
            quantifier.lineage.clone(),
            if quantifier.role == Role::Type { TYPE_DOUBT } else { DOUBT },
        );
        if own.age() > most {
            return Vec::new();
        }
        let known = quantifier.instances.iter().map(|instance| instance.0.clone()).collect_vec();
        let known: HashSet<Option<Values>> =
            known.iter().map(|terms| terms.iter().map(|term| self.value(term)).collect()).collect();
        let (mut sure, mut doubtful) = (Vec::new(), Vec::new());
        self.search(vars, body, Some((&own, most)), &mut |chosen, limit, is_sure| {
            let lineage = limit.map_or(&own, |limit| limit.0);
            let is_wanted =
                is_sure || lineage.age() + doubt <= most && doubtful.len() < MAX_INSTANCES;
            if is_wanted
                && !known.contains(&Some(chosen.iter().map(|element| element.value).collect()))
            {
                let terms = chosen.iter().map(|element| element.term.clone()).collect();
                if is_sure { &mut sure } else { &mut doubtful }.push(Instance {
                    formula: formula.clone(),
                    terms,
                    lineage: lineage.clone(),
                });
            }
            sure.len() == MAX_INSTANCES
        });
        sure.into_iter().chain(doubtful).take(MAX_INSTANCES).collect()
    }
}
