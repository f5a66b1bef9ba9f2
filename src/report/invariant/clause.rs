//! A clause as a quantified implication. A message stands for the variables that are its fields, and
//! a variable that is only a part's value gives way to that part.

use super::Writer;
use super::formula::{Claim, denial, quantified};
use crate::model::{Clause, Expr, Field, Predicate, Range, Relation};
use crate::value::Value;
use itertools::Itertools;
use std::cell::Cell;
use std::collections::BTreeSet;

#[derive(Default)]
struct Scope {
    /// By variable, what stands for it.
    variables: Vec<Option<String>>,
    member: String,
    witness: String,
    names: Vec<String>,
    /// Those of the whole clause: names with their sets.
    bindings: Vec<(String, String)>,
}

fn values(range: &Range) -> BTreeSet<Value> {
    range.values().cloned().collect()
}

/// Counts how often each variable occurs.
fn uses(clause: &Clause) -> Vec<usize> {
    let counts = vec![Cell::new(0); clause.variables.len()];
    let related = clause.relations.iter().flat_map(|relation| [relation.0, relation.2]);
    let claimed = clause.claims.iter().flat_map(|claim| claim.args.iter().copied());
    related
        .chain(claimed)
        .for_each(|variable| counts[usize::from(variable)].update(|count| count + 1));
    counts.into_iter().map(Cell::into_inner).collect()
}

impl Writer<'_> {
    /// After the set, if that has a name, and else after what its members are.
    fn new_name(&mut self, scope: &mut Scope, set: &str, is_number: bool) -> String {
        let initial =
            set.chars().next().filter(char::is_ascii_uppercase).map(|it| it.to_ascii_lowercase());
        let letters =
            initial.map_or_else(|| if is_number { "ijkl" } else { "xyz" }.into(), String::from);
        let numbered = (2..).map(|number| format!("{}{number}", &letters[..1]));
        let is_free =
            |name: &String| !self.names.taken.contains(&**name) && !scope.names.contains(name);
        let name = letters
            .chars()
            .map(String::from)
            .chain(numbered)
            .find(is_free)
            .expect("the numbers never end");
        scope.names.push(name.clone());
        name
    }

    /// A new name, and the set that it ranges over.
    fn ranging(&mut self, scope: &mut Scope, range: &Range) -> (String, String) {
        let set = self.endless(range).unwrap_or_else(|| self.set(&values(range))).text;
        let name = self.new_name(scope, &set, range.values().all(Value::is_integer));
        (name, set)
    }

    fn term(&mut self, scope: &mut Scope, expr: &Expr) -> String {
        match expr {
            Expr::Hole(variable) => scope.variables[*variable].clone().unwrap_or_default(),
            Expr::Member => scope.member.clone(),
            Expr::Witness => scope.witness.clone(),
            Expr::Value(Value::Set(items)) => self.set(&items.iter().cloned().collect()).operand(),
            Expr::Value(value) => self.value(value),
            Expr::Variable(index) => self.names.variables[*index].to_string(),
            Expr::Apply(parts) => match &**parts {
                [whole, Expr::Value(key)] => {
                    let whole = self.term(scope, whole);
                    self.path(whole, std::slice::from_ref(key))
                }
                [whole, Expr::Tuple(keys)] => format!(
                    "{}[{}]",
                    self.term(scope, whole),
                    keys.iter().map(|key| self.term(scope, key)).join(", ")
                ),
                [whole, key] => format!("{}[{}]", self.term(scope, whole), self.term(scope, key)),
            },
            Expr::Tuple(items) => {
                format!("<<{}>>", items.iter().map(|item| self.term(scope, item)).join(", "))
            }
            Expr::Len(sequence) => {
                format!("{}({})", self.standard("Sequences", "Len"), self.term(scope, sequence))
            }
            Expr::Call(_, name, args) if args.is_empty() => name.to_string(),
            Expr::Call(_, name, args) => {
                format!("{name}({})", args.iter().map(|arg| self.term(scope, arg)).join(", "))
            }
            Expr::Count(range, body) => self.inside(scope, |this, scope| {
                let (name, set) = this.ranging(scope, range);
                let binding = format!("{name} \\in {set}");
                scope.member = name;
                let body = this.predicate(scope, body).holds;
                format!("{}({{{binding} : {body}}})", this.standard("FiniteSets", "Cardinality"))
            }),
            Expr::Sum(terms, modulus) => {
                let mut sum = String::new();
                for (times, term) in terms.iter().sorted_by_key(|term| term.0 < 0) {
                    let sign = match (*times < 0, sum.is_empty()) {
                        (true, true) => "0 - ",
                        (true, false) => " - ",
                        (false, true) => "",
                        (false, false) => " + ",
                    };
                    let factor = if times.abs() == 1 {
                        String::new()
                    } else {
                        format!("{} * ", times.abs())
                    };
                    sum += &format!("{sign}{factor}{}", self.term(scope, term));
                }
                self.arithmetic("+");
                modulus.map_or(sum.clone(), |modulus| format!("({sum}) % {modulus}"))
            }
        }
    }

    fn path(&mut self, whole: String, keys: &[Value]) -> String {
        keys.iter().fold(whole, |text, key| match self.is_field(key) {
            true => format!("{text}.{}", Self::field(key)),
            false => format!("{text}[{}]", self.value(key)),
        })
    }

    /// Frees the names that `write` binds.
    fn inside<R>(
        &mut self,
        scope: &mut Scope,
        write: impl FnOnce(&mut Self, &mut Scope) -> R,
    ) -> R {
        let count = scope.names.len();
        let result = write(self, scope);
        scope.names.truncate(count);
        result
    }

    fn relation(&mut self, scope: &mut Scope, [a, b]: [&Expr; 2], operators: [&str; 2]) -> Claim {
        Claim::relation(&self.term(scope, a), operators, &self.term(scope, b))
    }

    fn predicate(&mut self, scope: &mut Scope, predicate: &Predicate) -> Claim {
        let either = |[some, all]: [String; 2], body: Claim| Claim {
            holds: format!("({some} : {})", body.holds),
            fails: format!("({all} : {})", body.fails),
        };
        match predicate {
            Predicate::Equal(truth, Expr::Value(Value::Bool(true))) => {
                let holds = self.term(scope, truth);
                Claim { fails: format!("~{holds}"), holds }
            }
            Predicate::Equal(a, b) => self.relation(scope, [a, b], ["=", "#"]),
            Predicate::Less(
                Expr::Value(Value::Int(below @ 0..)),
                count @ Expr::Count(range, _),
            ) if let count = self.term(scope, count)
                && let Some(share) = range
                    .values()
                    .last()
                    .and_then(|member| self.share(&count, *below as usize + 1, member)) =>
            {
                share
            }
            Predicate::Less(a @ (Expr::Hole(_) | Expr::Value(_)), b) => {
                let operators = [self.arithmetic(">"), "<="];
                self.relation(scope, [b, a], operators)
            }
            Predicate::Less(a, b) => {
                let operators = [self.arithmetic("<"), ">="];
                self.relation(scope, [a, b], operators)
            }
            Predicate::Prefix(short, long) => {
                let [short, long] = [short, long].map(|one| self.term(scope, one));
                let [length, slice] =
                    ["Len", "SubSeq"].map(|name| self.standard("Sequences", name));
                let at_most = self.arithmetic("<=");
                let holds = format!(
                    "({length}({short}) {at_most} {length}({long}) /\\ {slice}({long}, 1, {length}({short})) = {short})"
                );
                Claim { fails: format!("~{holds}"), holds }
            }
            Predicate::HasKey(function, key) => {
                let domain = format!("DOMAIN {}", self.term(scope, function));
                Claim::relation(&self.term(scope, key), ["\\in", "\\notin"], &domain)
            }
            Predicate::Has { set, domain: None, fields }
                if fields.iter().all(|field| field.0.is_empty()) =>
            {
                match &fields[..] {
                    [(_, element)] => self.relation(scope, [element, set], ["\\in", "\\notin"]),
                    _ => Claim::relation(&self.term(scope, set), ["#", "="], "{}"),
                }
            }
            Predicate::Has { set, domain, fields } => self.inside(scope, |this, scope| {
                let (set, name) = (this.term(scope, set), this.new_name(scope, "M", false));
                let mut conditions = this.form(&name, domain);
                for (path, wanted) in fields {
                    conditions.push(Claim::relation(
                        &this.path(name.clone(), path),
                        ["=", "#"],
                        &this.term(scope, wanted),
                    ));
                }
                let body = conditions.into_iter().map(|claim| claim.holds).join(" /\\ ");
                let holds = format!("(\\E {name} \\in {set} : {body})");
                Claim { fails: format!("~{holds}"), holds }
            }),
            Predicate::Not(inner) => self.predicate(scope, inner).negated_unless(false),
            Predicate::And(parts) => {
                let parts = parts.iter().map(|part| self.predicate(scope, part)).collect_vec();
                Claim {
                    holds: format!("({})", parts.iter().map(|part| &part.holds).join(" /\\ ")),
                    fails: format!("({})", parts.iter().map(|part| &part.fails).join(" \\/ ")),
                }
            }
            Predicate::Exists(range, body) => self.inside(scope, |this, scope| {
                let (name, set) = this.ranging(scope, range);
                let binding = format!("{name} \\in {set}");
                scope.witness = name;
                either(
                    ["\\E", "\\A"].map(|it| format!("{it} {binding}")),
                    this.predicate(scope, body),
                )
            }),
            Predicate::Quorum(family, range, body) => self.inside(scope, |this, scope| {
                let (family, set) = (this.term(scope, family), this.new_name(scope, "Q", false));
                scope.member = this.ranging(scope, range).0;
                let head = |[outer, inner]: [&str; 2]| {
                    format!("{outer} {set} \\in {family} : {inner} {} \\in {set}", scope.member)
                };
                either([["\\E", "\\A"], ["\\A", "\\E"]].map(head), this.predicate(scope, body))
            }),
        }
    }

    fn form(&mut self, element: &str, domain: &Option<Value>) -> Vec<Claim> {
        domain
            .iter()
            .map(|keys| {
                Claim::relation(&format!("DOMAIN {element}"), ["=", "#"], &self.value(keys))
            })
            .collect()
    }

    /// That what can only be in `possible` is in a range.
    fn within(&mut self, text: &str, range: &Range, possible: u64) -> Option<Claim> {
        let (inside, outside) =
            (range.with(range.mask & possible), range.with(possible & !range.mask));
        if let Some(set) = self.endless(&inside).filter(|_| outside.size() > 0) {
            return Some(Claim::relation(text, ["\\in", "\\notin"], &set.text));
        }
        let is_positive = inside.size() <= outside.size() && self.endless(&inside).is_none();
        let listed = if is_positive { &inside } else { &outside };
        let claim = match listed.values().at_most_one() {
            Ok(None) if !is_positive => return None,
            Ok(Some(only)) => Claim::relation(text, ["=", "#"], &self.value(only)),
            _ => Claim::relation(text, ["\\in", "\\notin"], &self.set(&values(listed)).text),
        };
        Some(claim.negated_unless(is_positive))
    }

    /// Gives each variable of a predicate that has none its text.
    fn bind_all(
        &mut self,
        scope: &mut Scope,
        clause: &Clause,
        variables: impl IntoIterator<Item = usize>,
    ) {
        for variable in
            variables.into_iter().filter(|&it| scope.variables[it].is_none()).unique().collect_vec()
        {
            let range = &clause.variables[variable];
            scope.variables[variable] = Some(match range.values().exactly_one() {
                Ok(only) if self.endless(range).is_none() => self.value(only),
                _ => {
                    let (name, set) = self.ranging(scope, range);
                    scope.bindings.push((name.clone(), set));
                    name
                }
            });
        }
    }

    /// Binds an element of a set, and returns what it must satisfy.
    fn element(
        &mut self,
        scope: &mut Scope,
        clause: &Clause,
        set: &Expr,
        fields: &[Field],
        room: &[u64],
    ) -> (String, Vec<Claim>) {
        let set = self.term(scope, set);
        let name = self.new_name(scope, "M", false);
        scope.bindings.push((name.clone(), set));
        let mut conditions = Vec::new();
        for (path, wanted) in fields {
            let text = self.path(name.clone(), path);
            match *wanted {
                Expr::Hole(variable) if scope.variables[variable].is_none() => {
                    conditions.extend(self.within(
                        &text,
                        &clause.variables[variable],
                        room[variable],
                    ));
                    scope.variables[variable] = Some(text);
                }
                _ => conditions.push(Claim::relation(&text, ["=", "#"], &self.term(scope, wanted))),
            }
        }
        (name, conditions)
    }

    pub fn clause(&mut self, clause: &Clause) -> String {
        let mut scope = Scope { variables: vec![None; clause.variables.len()], ..Scope::default() };
        let (uses, mut messages, mut others) = (uses(clause), Vec::new(), Vec::new());
        let mut stated = Vec::new();
        for claim in &clause.claims {
            let predicate =
                claim.template.predicate.filled(&|hole| Expr::Hole(claim.args[hole].into()));
            let mut room = vec![0; uses.len()];
            claim
                .args
                .iter()
                .zip(&claim.template.holes)
                .for_each(|(&it, hole)| room[usize::from(it)] |= hole.mask);
            let mut rest = predicate.conjuncts();
            while let [has @ Predicate::Has { set, domain, fields }, later @ ..] = rest
                && claim.holds
                && fields.iter().any(|field| !field.0.is_empty())
            {
                if !stated.contains(has) {
                    self.bind_all(&mut scope, clause, set.holes());
                    let (name, conditions) = self.element(&mut scope, clause, set, fields, &room);
                    messages.extend(
                        self.form(&name, domain)
                            .into_iter()
                            .chain(conditions)
                            .map(|it| (it, false)),
                    );
                    stated.push(has.clone());
                }
                rest = later;
            }
            others.extend(
                (!rest.is_empty()).then(|| (Predicate::all(rest.to_vec()), claim.holds, room)),
            );
        }
        let is_own = |scope: &Scope, (predicate, holds, _): &(Predicate, bool, _)| match predicate
            .conjuncts()
            .last()
        {
            Some(&Predicate::Equal(_, Expr::Hole(it)))
                if *holds && uses[it] == 1 && scope.variables[it].is_none() =>
            {
                Some(it)
            }
            _ => None,
        };
        let own = others.iter().map(|other| is_own(&scope, other)).collect_vec();
        // An index that must be in a domain is taken from there.
        let mut domains: Vec<(usize, &Predicate, &Expr)> = Vec::new();
        for (predicate, _, room) in others.iter().filter(|other| other.1) {
            if let Some(guard @ Predicate::HasKey(function, Expr::Hole(key))) =
                predicate.conjuncts().first()
                && scope.variables[*key].is_none()
                && clause.variables[*key].mask == room[*key]
                && function
                    .holes()
                    .iter()
                    .all(|hole| hole != key && domains.iter().all(|known| known.0 != *hole))
                && domains.iter().all(|known| known.0 != *key && !known.2.holes().contains(key))
                && predicate.conjuncts().len() > 1
            {
                domains.push((*key, guard, function));
            }
        }
        let is_free = |variable: &usize| {
            !own.contains(&Some(*variable)) && domains.iter().all(|it| it.0 != *variable)
        };
        self.bind_all(
            &mut scope,
            clause,
            (0..uses.len())
                .filter(is_free)
                .sorted_by_key(|&it| clause.variables[it].universe.number),
        );
        for (key, guard, function) in domains {
            let name = self.new_name(
                &mut scope,
                "",
                clause.variables[key].values().all(Value::is_integer),
            );
            let domain = format!("DOMAIN {}", self.term(&mut scope, function));
            scope.bindings.push((name.clone(), domain));
            scope.variables[key] = Some(name);
            stated.push(guard.clone());
        }

        let mut claims = messages;
        for &(a, relation, b) in &clause.relations {
            let operators = match relation {
                Relation::Less => [self.arithmetic("<"), ">="],
                Relation::AtMost => [self.arithmetic("<="), ">"],
                Relation::Differs => ["#", "="],
            };
            claims.push((
                self.relation(
                    &mut scope,
                    [&Expr::Hole(a.into()), &Expr::Hole(b.into())],
                    operators,
                ),
                false,
            ));
        }
        for ((predicate, holds, room), own) in
            others.iter().zip(own).sorted_by_key(|other| !other.0.1)
        {
            let mut parts = predicate.conjuncts().to_vec();
            parts.retain(|part| {
                !stated.contains(part) || Some(part) == predicate.conjuncts().last()
            });
            if !holds {
                claims.push((
                    self.predicate(&mut scope, &Predicate::all(parts)).negated_unless(false),
                    true,
                ));
                continue;
            }
            stated.extend(parts.iter().cloned());
            let value = own.and_then(|variable| Some((variable, parts.pop()?)));
            claims.extend(parts.iter().map(|part| (self.predicate(&mut scope, part), false)));
            if let Some((variable, Predicate::Equal(part, _))) = value {
                let text = self.term(&mut scope, &part);
                claims.extend(
                    self.within(&text, &clause.variables[variable], room[variable])
                        .map(|it| (it, false)),
                );
            }
        }
        let is_alone = claims.len() == 1;
        let body = denial(claims);
        // A quantifier that is all of the body needs no parentheses.
        let bare = body
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'))
            .filter(|it| is_alone && it.starts_with('\\'));
        quantified(&scope.bindings, bare.map_or(body.clone(), String::from))
    }
}
