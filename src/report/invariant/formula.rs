//! A lemma as a quantified implication, which is defined in every state that has the shapes.

use super::Writer;
use crate::model::{Atom, Count, Cube, Literal, Place, Shape};
use crate::report::text::WIDTH;
use crate::value::Value;
use itertools::Itertools;

/// What may stand before the body of a quantifier, on its line.
const MARGIN: usize = 13;

/// A formula and its negation, each fit to be an operand of `/\`.
pub struct Claim {
    pub holds: String,
    pub fails: String,
}

impl Claim {
    pub fn relation(left: &str, [holds, fails]: [&str; 2], right: &str) -> Claim {
        Claim { holds: format!("{left} {holds} {right}"), fails: format!("{left} {fails} {right}") }
    }

    pub fn negated_unless(self, holds: bool) -> Claim {
        if holds { self } else { Claim { holds: self.fails, fails: self.holds } }
    }

    fn guarded(self, guards: Vec<String>) -> Claim {
        if guards.is_empty() {
            return self;
        }
        let guards = guards.iter().unique().join(" /\\ ");
        Claim {
            holds: format!("({guards} /\\ {})", self.holds),
            fails: format!("({guards} => {})", self.fails),
        }
    }
}

/// That not all of the claims hold. Those that are marked read better among the conclusions.
pub fn denial(mut claims: Vec<(Claim, bool)>) -> String {
    if claims.iter().all(|claim| !claim.1)
        && let Some(last) = claims.last_mut()
    {
        last.1 = true;
    }
    let (conclusions, premises): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.1);
    let premises = premises.into_iter().map(|claim| claim.0.holds).collect_vec();
    let conclusions = conclusions.into_iter().map(|claim| claim.0.fails).collect_vec();
    let sides =
        [(premises, "/\\"), (conclusions, "\\/")].into_iter().filter(|side| !side.0.is_empty());
    let text = filled(&sides.map(|(parts, operator)| filled(&parts, operator)).collect_vec(), "=>");
    if text.is_empty() { "FALSE".into() } else { text.replace("\n\\/", "\n   \\/") }
}

/// Binds names to sets. A set that reads one of the names starts a quantifier of its own.
pub fn quantified(bindings: &[(String, String)], body: String) -> String {
    let (mut head, mut open) = (String::new(), Vec::new());
    for group in bindings.chunk_by(|a, b| a.1 == b.1) {
        let mut words = group[0].1.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if words.any(|word| open.contains(&word)) {
            head += " : ";
            open.clear();
        }
        head += if open.is_empty() { "\\A " } else { ", " };
        head +=
            &format!("{} \\in {}", group.iter().map(|binding| &binding.0).join(", "), group[0].1);
        open.extend(group.iter().map(|binding| &*binding.0));
    }
    head += " :";
    let is_short = !body.contains('\n') && super::BULLET.len() + head.len() + body.len() < WIDTH;
    match bindings.is_empty() {
        true => body,
        false if is_short => format!("{head} {body}"),
        false => format!("{head}\n   {}", body.replace('\n', "\n   ")),
    }
}

/// Operands on one line if they fit, and else each later one on its own, after its operator.
fn filled(operands: &[String], operator: &str) -> String {
    let line = operands.join(&format!(" {operator} "));
    match line.len() + MARGIN <= WIDTH && !line.contains('\n') {
        true => line,
        false => operands.join(&format!("\n{operator} ")),
    }
}

impl Writer<'_> {
    /// Its text and its shape. `guards` gets what must hold for the text to have a value.
    fn place(&mut self, place: &Place, guards: &mut Vec<String>) -> (String, Shape) {
        let mut text = self.names.variables[place.variable].to_string();
        let mut shape = self.invariant.shapes[place.variable].clone();
        for key in &place.keys {
            self.rule_out_scalars(&text, &shape, guards);
            if shape.may_lack(key) {
                guards.push(format!("{} \\in DOMAIN {text}", self.value(key)));
            }
            text = match self.is_field(key) {
                true => format!("{text}.{}", Self::field(key)),
                false => format!("{text}[{}]", self.value(key)),
            };
            shape = shape.at(key, &self.invariant.sorts);
        }
        (text, shape)
    }

    fn rule_out_scalars(&mut self, text: &str, shape: &Shape, guards: &mut Vec<String>) {
        guards.extend(match shape.scalars.iter().at_most_one() {
            Ok(only) => only.map(|only| format!("{text} # {}", self.value(only))),
            Err(_) => Some(format!("{text} \\notin {}", self.set(&shape.scalars).operand())),
        });
    }

    fn atom(&mut self, atom: &Atom) -> Claim {
        let mut guards = Vec::new();
        let claim = match atom {
            Atom::Is(place, value) => match self.place(place, &mut guards) {
                (text, shape) if shape.is_boolean() => {
                    Claim { fails: format!("~{text}"), holds: text }
                        .negated_unless(*value == true.into())
                }
                (text, _) => Claim::relation(&text, ["=", "#"], &self.value(value)),
            },
            Atom::HasElement(place, value) | Atom::HasKey(place, value) => {
                let (text, shape) = self.place(place, &mut guards);
                self.rule_out_scalars(&text, &shape, &mut guards);
                let domain = if matches!(atom, Atom::HasKey(..)) { "DOMAIN " } else { "" };
                Claim::relation(&self.value(value), ["\\in", "\\notin"], &format!("{domain}{text}"))
            }
            Atom::AtMost(sum, most) => self.comparison(sum, *most, &mut guards),
        };
        claim.guarded(guards)
    }

    fn comparison(&mut self, sum: &[(Place, i64)], most: i64, guards: &mut Vec<String>) -> Claim {
        let mut sides = [Vec::new(), Vec::new()];
        for (place, times) in sum {
            let (text, shape) = self.place(place, guards);
            self.rule_out_scalars(&text, &shape, guards);
            sides[usize::from(*times < 0)].push(match times.abs() {
                1 => text,
                times => format!("{times} {} {text}", self.arithmetic("*")),
            });
        }
        let (operators, most) =
            if most < 0 { (["<", ">="], most + 1) } else { (["<=", ">"], most) };
        sides[usize::from(most > 0)].extend((most != 0).then(|| most.abs().to_string()));
        let plus = format!(" {} ", self.arithmetic("+"));
        let [left, right] =
            sides.map(|side| if side.is_empty() { "0".into() } else { side.join(&plus) });
        Claim::relation(&left, operators, &right)
    }

    /// Each with whether it is negative. Values that one place does not have are gathered in a set.
    fn conjuncts(&mut self, literals: &[Literal]) -> Vec<(Claim, bool)> {
        let mut claims = Vec::new();
        for group in literals
            .chunk_by(|a, b| a.inequality().zip(b.inequality()).is_some_and(|(a, b)| a.0 == b.0))
        {
            let (places, values): (Vec<_>, Vec<_>) =
                group.iter().filter_map(Literal::inequality).unzip();
            let (claim, holds) = match group {
                [only] => (self.atom(&only.atom), only.holds),
                _ => {
                    let mut guards = Vec::new();
                    let (text, _) = self.place(&places[0], &mut guards);
                    (
                        Claim::relation(&text, ["\\in", "\\notin"], &self.listed(&values))
                            .guarded(guards),
                        false,
                    )
                }
            };
            claims.push((claim.negated_unless(holds), !holds));
        }
        claims
    }

    fn sort(&mut self, member: &Value) -> super::sets::Text {
        self.set(&self.invariant.sorts.peers(member).unwrap_or_default().iter().cloned().collect())
    }

    /// Names a variable after its sort: `n` alone, or `n1` and `n2`.
    fn bind(&mut self, member: &Value, is_alone: bool) -> String {
        let sort = self.sort(member).text;
        let letter = sort
            .chars()
            .next()
            .filter(char::is_ascii_alphabetic)
            .unwrap_or('x')
            .to_ascii_lowercase();
        let numbered = (1..).map(|number| format!("{letter}{number}"));
        let lettered = [letter, 'x', 'y', 'z'].map(String::from).into_iter().filter(|_| is_alone);
        let is_free = |name: &String| {
            !self.names.taken.contains(&**name) && self.bound.iter().all(|pair| pair.1 != *name)
        };
        let name = lettered.chain(numbered).find(is_free).expect("the numbers never end");
        self.bound.push((member.clone(), name.clone()));
        name
    }

    fn count(&mut self, count: &Count) -> (Claim, bool) {
        let sorts = &self.invariant.sorts;
        let size = sorts.peers(&count.member).map_or(0, <[Value]>::len);
        let peers = self
            .bound
            .iter()
            .filter(|pair| count.is_apart && sorts.are_peers(&pair.0, &count.member));
        let (apart, sort) = (peers.map(|pair| &pair.1).join(", "), self.sort(&count.member));
        let domain =
            if apart.is_empty() { sort.text } else { format!("{} \\ {{{apart}}}", sort.operand()) };
        let outer = self.bound.len();
        let head = format!("{} \\in {domain}", self.bind(&count.member, true));
        let binding =
            |member| format!("{} \\in {}", self.bind(member, true), self.sort(member).text);
        let inner = count.inner.iter().map(binding).join(", ");
        let cases = count.cases.iter().map(|case| self.conjuncts(case)).collect_vec();
        self.bound.truncate(outer);

        let join = |parts: Vec<String>, operator: &str, is_nested: bool| match is_nested
            && parts.len() > 1
        {
            true => format!("({})", parts.join(operator)),
            false => parts.join(operator),
        };
        let body = |side: fn(&Claim) -> &String, [inner, outer]: [&str; 2]| {
            let case = |case: &Vec<(Claim, bool)>| {
                join(
                    case.iter().map(|claim| side(&claim.0).clone()).collect(),
                    inner,
                    cases.len() > 1,
                )
            };
            cases.iter().map(case).join(outer)
        };
        let [all, some] = ["\\A", "\\E"].map(|quantifier| {
            if inner.is_empty() { String::new() } else { format!("{quantifier} {inner} : ") }
        });
        let holds = all + &body(|claim| &claim.holds, [" /\\ ", " \\/ "]);
        let fails = some + &body(|claim| &claim.fails, [" \\/ ", " /\\ "]);
        let is_negative = cases.iter().flatten().all(|claim| claim.1);
        let quantified = |[first, second]: [&str; 2]| Claim {
            holds: format!("({first} {head} : {holds})"),
            fails: format!("({second} {head} : {fails})"),
        };
        if count.least == 1 {
            return (quantified(["\\E", "\\A"]), is_negative);
        } else if count.least == size && apart.is_empty() {
            return (quantified(["\\A", "\\E"]), true);
        }
        let cardinality = self.standard("FiniteSets", "Cardinality");
        let satisfying = format!("{cardinality}({{{head} : {holds}}})");
        if let Some(share) = self.share(&satisfying, count.least, &count.member) {
            return (share, true);
        }
        let (counted, operators, limit) = match is_negative && apart.is_empty() {
            true => (fails, ["<=", ">"], size - count.least),
            false => (holds, [">=", "<"], count.least),
        };
        self.arithmetic("<=");
        let counted = format!("{cardinality}({{{head} : {counted}}})");
        (Claim::relation(&counted, operators, &limit.to_string()), true)
    }

    pub fn lemma(&mut self, cube: &Cube) -> String {
        let sorts = &self.invariant.sorts;
        let members = cube.members(sorts);
        let mut bindings = Vec::new();
        for sort in sorts.all() {
            let own = members.iter().filter(|member| sort.contains(member)).collect_vec();
            for member in &own {
                bindings.push((self.bind(member, own.len() == 1), self.sort(member).text));
            }
        }
        let mut claims = self.conjuncts(&cube.literals);
        claims.extend(cube.count.as_ref().map(|count| self.count(count)));
        for (a, b) in cube.distinct(sorts) {
            claims.push((Claim::relation(&self.value(&a), ["#", "="], &self.value(&b)), false));
        }
        self.bound.clear();
        quantified(&bindings, denial(claims))
    }
}
