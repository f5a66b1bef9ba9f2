//! Makes a whole spec from a seed.
//!
//! Most random actions fail or stand still at once, so a first search looks for a deep state, and
//! the actions are drawn again if it finds none. And a random invariant mostly fails early or never,
//! so half of the specs *aim* at that state: an engine that loses one behaviour then says `ok`.
//!
//! The hidden parts of a spec make symcheck evaluate all that TLC does. See `tlc.rs`.

use crate::grammar::*;
use crate::tree::Tree;
use crate::{Spec, run, tree};
use fastrand::Rng;
use itertools::Itertools;
use serde_json::Value as Json;

/// Larger specs find no more faults, and take most of the time.
const MAX_GENERATED: u64 = 4_000;

/// These may leave an operand unevaluated.
const SET_OPERATORS: [&str; 5] = ["\\in ", "\\notin", "\\cap", " \\ ", "\\subseteq"];

#[derive(Default)]
pub struct Generator {
    random: Rng,
    variables: Vec<&'static Sort>,
    /// One expression in this many is partial; none if it is zero.
    rarity_of_partial: u32,
    /// Likewise for one of the wrong sort.
    rarity_of_misfit: u32,
    names: usize,
    bound: Vec<(String, u8)>,
    /// Set in an action, once these variables have their next values.
    assigned: Vec<&'static Sort>,
}

fn sort(letter: u8) -> &'static Sort {
    SORTS.iter().find(|sort| sort.letter == letter).expect("a sort's letter")
}

/// A template of [`GENERIC`] or [`ASSIGNMENTS`], for one sort.
fn specialised(template: &str, sort: &Sort) -> String {
    let letter = char::from(sort.letter);
    template
        .replace("$*", &format!("${letter}"))
        .replace("?*", &format!("?{letter}"))
        .replace("$^", &format!("${}", letter.to_ascii_uppercase()))
        .replace("#'", &format!("{}'", sort.variable))
        .replace("# #", "/= #")
        .replace('#', sort.variable)
}

impl Generator {
    pub fn spec(seed: u64) -> Spec {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(1..4);
        let mut others = random.choose_multiple(&SORTS[1..], count);
        // With these the nodes are symmetric.
        others.extend(
            (random.u8(..5) == 0).then(|| b"pca".map(sort)).into_iter().flatten().take(count),
        );
        let mut this = Generator {
            variables: SORTS[..1].iter().chain(others).unique_by(|sort| sort.letter).collect(),
            rarity_of_partial: [0, 0, 40, 12][random.usize(..4)],
            rarity_of_misfit: if random.u8(..12) == 0 { 40 } else { 0 },
            random,
            ..Generator::default()
        };
        // Only a long search takes relaxed steps.
        let length = if this.chance(16) { 16 } else { this.random.usize(2..5) };
        let actions = this.random.usize(2..6);
        let mut tries = if this.chance(8) { 1 } else { 2 };
        let (spec, states) = loop {
            let body =
                tree![this.declarations(), this.actions(actions), this.sections(length == 16)];
            let spec = Spec {
                body,
                length,
                has_misfits: this.rarity_of_misfit > 0,
                layout: Default::default(),
            };
            let Some(states) = this.deep_behaviour(&spec) else { continue };
            tries -= 1;
            if states.len() > 2 || tries == 0 {
                break (spec, states);
            }
        };
        let goal = match this.random.u8(..10) {
            0..5 if states.len() > 1 => Some(this.aim(&states[1..])),
            0..7 => None,
            7 => Some(this.action_property()),
            _ if length < 16 => Some(this.liveness(actions)),
            _ => None,
        };
        let goal = goal.unwrap_or_else(|| this.invariant());
        Spec { body: tree![spec.body, goal], ..spec }
    }

    /// Applies one template, which the seed picks in turn, to symbolic operands. The invariant says
    /// that the result is what the evaluator makes of each choice of constants.
    pub fn table(seed: u64) -> Spec {
        let (random, bound) = (Rng::with_seed(seed), vec![("m".into(), b'i')]);
        let mut this =
            Generator { random, bound, variables: b"ibp".map(sort).into(), ..Generator::default() };
        let templates: Vec<_> = SORTS.iter().flat_map(|sort| sort.templates).collect();
        let depth = this.random.usize(..3);
        let value = this.fill(templates[seed as usize % templates.len()], depth);
        let value = tree![this.stand_ins(), "IN ", value];
        // Unforced, the table would be encoded too. A call might be encoded by cases, on constants.
        let body = tree![
            format!("{CONSTANTS}\nVARIABLES vn, vm, vflag, vwho\n{PRELUDE}\n"),
            "Table == TLCEval([n, m \\in 0..3, flag \\in BOOLEAN, who \\in {Node1, Node2} |-> LET\n",
            value.clone(),
            "])\nValue == LET n == vn  m == vm  flag == vflag  who == vwho\n",
            value,
            "\nInit == vn \\in 0..3 /\\ vm \\in 0..3 /\\ vflag \\in BOOLEAN /\\ vwho \\in {Node1, Node2}
Next == UNCHANGED <<vn, vm, vflag, vwho>>
Inv == Value = Table[vn, vm, vflag, vwho]\n\\* cfg INVARIANT Inv\n",
        ];
        Spec { body, length: 0, has_misfits: false, layout: Default::default() }
    }

    fn chance(&mut self, one_in: u32) -> bool {
        one_in > 0 && self.random.u32(..one_in) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn declarations(&self) -> Tree {
        let names = self.variables.iter().map(|sort| sort.variable).join(", ");
        let each =
            |part: fn(&Sort) -> String| self.variables.iter().map(|sort| part(sort)).join(" /\\ ");
        tree![
            format!("{CONSTANTS}\nVARIABLES {names}\nvars == <<{names}>>\n"),
            PRELUDE.lines().map(|line| Tree::from(format!("{line}\n")).or("")).collect::<Tree>(),
            self.stand_ins(),
            format!("Init == {}\n", each(|sort| format!("{} {}", sort.variable, sort.initial))),
            Tree::from(format!("Finite == {}\n", each(|sort| sort.bound.into()))).or(""),
        ]
    }

    /// Defines the names that are no variables, each after those that it uses.
    fn stand_ins(&self) -> Tree {
        let ordered =
            b"pbwsqr".iter().map(|&letter| sort(letter)).chain(SORTS).unique_by(|sort| sort.letter);
        let absent =
            ordered.filter(|sort| self.variables.iter().all(|own| own.letter != sort.letter));
        absent
            .map(|sort| Tree::from(format!("{} == {}\n", sort.variable, sort.stand_in)).or(""))
            .collect()
    }

    fn actions(&mut self, count: usize) -> Tree {
        let define = |index| {
            let parameters = self.pick(PARAMETERS);
            tree![format!("A{index} == "), self.fill(parameters, 0).or("FALSE"), "\n"]
        };
        let definitions: Tree = (0..count).map(define).collect();
        let all = (0..count).map(|index| format!("A{index}")).join(" \\/ ");
        let composed = Tree::from(if self.chance(30) { " \\/ A0 \\cdot A1" } else { "" }).or("");
        let kept = self.variables[1..].iter().map(|sort| sort.variable).join(", ");
        let tick = format!(" \\/ (n < 5 /\\ n' = n + 1 /\\ UNCHANGED <<{kept}>>)");
        let tick = Tree::from(if self.chance(2) { &tick } else { "" }).or("");
        tree![definitions, "Next == ", all, tick, composed, "\n"]
    }

    fn action(&mut self) -> Tree {
        let mut conjuncts = Vec::new();
        if !self.chance(3) {
            conjuncts.push(tree![self.guard(), " /\\ "].or(""));
        }
        // An action that touches one variable often commutes with others.
        let only = self.chance(2).then(|| self.random.usize(..self.variables.len()));
        let mut variables = self.variables.clone();
        self.random.shuffle(&mut variables);
        for (index, sort) in variables.into_iter().enumerate() {
            let unchanged = format!("UNCHANGED {}", sort.variable);
            let special = SPECIAL_ASSIGNMENTS.iter().filter(|form| form.0 == sort.letter);
            let forms: Vec<_> =
                special.flat_map(|form| [form.1; 2]).chain(ASSIGNMENTS.iter().copied()).collect();
            let assignment = if only.map_or_else(|| self.chance(3), |only| only != index) {
                unchanged.into()
            } else if self.chance(self.rarity_of_partial * 3) {
                self.fill(&specialised("$b => #' = $*", sort), 1).or(unchanged)
            } else {
                let (form, depth) = (self.pick(&forms), self.random.usize(1..3));
                self.fill(&specialised(form, sort), depth).or(unchanged)
            };
            conjuncts.push(tree![if index > 0 { " /\\ (" } else { "(" }, assignment, ")"]);
            self.assigned.push(sort);
        }
        if self.chance(5) {
            conjuncts.push(tree![" /\\ ", self.guard()].or(""));
        }
        self.assigned.clear();
        conjuncts.into_iter().collect()
    }

    fn guard(&mut self) -> Tree {
        let depth = self.random.usize(..3);
        tree!["(", self.expression(b'b', depth), Tree::from(" = TRUE").hidden(), ")"]
    }

    /// Each line that starts with `\* cfg` goes into the configuration.
    fn sections(&mut self, is_long: bool) -> Tree {
        let mut sections = Vec::new();
        if is_long || self.chance(6) {
            sections.push("\\* cfg CONSTRAINT Finite\n".into());
        }
        if self.chance(8) {
            let within = self.expression(b'b', 1);
            sections.push(tree!["Within == Init \\/ ", within, "\n\\* cfg CONSTRAINT Within\n"]);
        }
        if self.chance(10) {
            let allowed = self.step_formula();
            sections.push(tree!["Allowed == ", allowed, "\n\\* cfg ACTION_CONSTRAINT Allowed\n"]);
        }
        if !self.chance(4) {
            sections.push("\\* cfg CHECK_DEADLOCK FALSE\n".into());
        }
        sections.into_iter().map(|section: Tree| section.or("")).collect()
    }

    fn invariant(&mut self) -> Tree {
        let depth = self.random.usize(1..4);
        let formula = tree![self.expression(b'b', depth), " \\/ ", self.expression(b'b', 2)];
        let excuse = Tree::from(self.pick(&["Init \\/ ", "n < 2 \\/ ", "n < 3 \\/ "])).or("");
        tree!["Inv == ", excuse, formula, "\n\\* cfg INVARIANT Inv\n"]
    }

    /// A shortest behaviour to a state at the bound or just beyond it, or else to what is wrong.
    /// `None` if the spec would take long to check.
    fn deep_behaviour(&mut self, spec: &Spec) -> Option<Vec<Json>> {
        let steps = spec.length.min(5) + usize::from(self.chance(4));
        let shallow = format!("Shallow == TLCGet(\"level\") <= {steps}\n");
        let probe = Spec { body: tree![spec.body.clone(), shallow], ..*spec };
        let options = ["check", "--engine", "explicit", "--inv", "Shallow", "--timeout", "0.5"];
        let answer = run(&probe.folder(), &options);
        let is_small =
            answer.json["stats"]["generated"].as_u64().is_none_or(|count| count < MAX_GENERATED);
        (is_small && answer.json["cleared"].is_null()).then(|| answer.states().into())
    }

    fn aim(&mut self, states: &[Json]) -> Tree {
        let is_mixed = self.chance(4);
        let equality = |(index, sort): (usize, &&Sort)| {
            // Values from different states may never occur together.
            let state = if is_mixed { self.random.usize(..states.len()) } else { states.len() - 1 };
            let equality = Tree::from(format!(
                " /\\ {} = {}",
                sort.variable,
                value(&states[state][sort.variable])
            ));
            // To name a node would break the symmetry.
            let is_kept = index == 0 || !b"pca".contains(&sort.letter) || self.random.bool();
            is_kept.then(|| equality.or(""))
        };
        let equalities: Tree = self.variables.iter().enumerate().filter_map(equality).collect();
        tree!["Inv == ~(TRUE", equalities, ")\n\\* cfg INVARIANT Inv\n"]
    }

    fn step_formula(&mut self) -> Tree {
        self.assigned = self.variables.clone();
        let primed = self.fill("$b \\/ $b \\/ n' = n", 2);
        self.assigned.clear();
        primed
    }

    fn action_property(&mut self) -> Tree {
        tree!["Step == [][", self.step_formula(), "]_vars\n\\* cfg PROPERTY Step\n"]
    }

    fn liveness(&mut self, actions: usize) -> Tree {
        let fairness = |index| {
            let condition = self.pick(&["", "WF_vars", "WF_vars", "SF_vars", "WF_n"]);
            (!condition.is_empty())
                .then(|| Tree::from(format!(" /\\ {condition}(A{index})")).or(""))
        };
        let fairness: Tree = (0..actions).filter_map(fairness).collect();
        let form = self.pick(&[
            "<>$b",
            "[]<>$b",
            "<>[]$b",
            "$b ~> $b",
            "[]<><<A0>>_vars",
            "<>[][A0]_vars \\/ []<>$b",
            "\\A ?i \\in 0..1 : <>$B",
            "WF_vars(A0)",
        ]);
        tree![
            "Spec == Init /\\ [][Next]_vars",
            fairness,
            "\nLive == ",
            self.fill(form, 1),
            "\n\\* cfg SPECIFICATION Spec PROPERTY Live\n",
        ]
    }

    fn expression(&mut self, letter: u8, depth: usize) -> Tree {
        let wanted = sort(letter);
        let sort = match self.chance(self.rarity_of_misfit) {
            true => &SORTS[self.random.usize(..SORTS.len())],
            false => wanted,
        };
        let inner = if depth == 0 || self.chance(5) {
            self.leaf(sort).into()
        } else {
            let (own, generic) = match self.chance(self.rarity_of_partial) {
                true => (sort.partial, GENERIC_PARTIAL),
                false => (sort.templates, GENERIC),
            };
            let template = match own.is_empty() || self.chance(6) {
                true => specialised(self.pick(generic), sort),
                false => self.pick(own).into(),
            };
            // ENABLED cannot see the primes of an action around it.
            let assigned = template.contains("ENABLED").then(|| std::mem::take(&mut self.assigned));
            let filled = self.fill(&template, depth - 1);
            assigned.into_iter().for_each(|assigned| self.assigned = assigned);
            filled
        };
        tree!["(", inner, ")"].of_sort(letter).or(format!("({})", wanted.leaves[0]))
    }

    fn leaf(&mut self, sort: &Sort) -> String {
        let bound =
            self.bound.iter().filter(|name| name.1 == sort.letter).map(|name| name.0.clone());
        let primed = self.assigned.iter().filter(|other| other.letter == sort.letter);
        let mut options: Vec<_> = bound.flat_map(|name| vec![name; 3]).collect();
        options.extend(primed.map(|sort| format!("{}'", sort.variable)));
        options.extend(sort.leaves.iter().map(|&leaf| leaf.into()));
        options.swap_remove(self.random.usize(..options.len()))
    }

    fn fill(&mut self, template: &str, depth: usize) -> Tree {
        self.names += 1;
        let serial = self.names;
        let name = |letter: u8| match letter {
            b'_' => format!("Op{serial}"),
            _ => format!("{}{serial}", char::from(letter)),
        };
        let letters = template.split('?').skip(1).map(|rest| rest.as_bytes()[0]).unique();
        let names: Vec<_> =
            letters.map(|letter| (name(letter), letter.to_ascii_lowercase())).collect();
        let (mut parts, mut operands, mut rest) = (Vec::<Tree>::new(), Vec::new(), template);
        while let Some(at) = rest.find(['$', '?']) {
            parts.push(rest[..at].into());
            let (letter, outer) = (rest.as_bytes()[at + 1], self.bound.len());
            if letter.is_ascii_uppercase() {
                self.bound.extend(names.iter().cloned());
            }
            parts.push(match (rest.as_bytes()[at], letter) {
                (b'?', _) => name(letter).into(),
                (_, b'X') => self.action(),
                _ => self.expression(letter.to_ascii_lowercase(), depth),
            });
            if rest.as_bytes()[at] == b'$' && letter.is_ascii_lowercase() {
                operands.push(tree![parts[parts.len() - 1].clone(), ", "]);
            }
            self.bound.truncate(outer);
            rest = &rest[at + 2..];
        }
        let filled: Tree = parts.into_iter().chain([rest.into()]).collect();
        let has = |words: &[&str]| words.iter().any(|word| template.contains(word));
        if !has(&SET_OPERATORS) || has(&["IF ", "CASE", "LET", "/\\", "$X"]) {
            return filled;
        }
        let forcing = tree!["IF Len(<<", Tree::from_iter(operands), "0>>) > 0 THEN "];
        tree![forcing.hidden(), filled, Tree::from(" ELSE FALSE").hidden()]
    }
}

/// A value of a trace, in TLA+.
fn value(itf: &Json) -> String {
    let items = |list: &Json| list.as_array().into_iter().flatten().map(value).join(", ");
    match itf {
        Json::String(name) if name == "None" => name.clone(),
        Json::String(name) if name.starts_with("node") => format!("Node{}", &name[4..]),
        Json::Bool(_) => itf.to_string().to_uppercase(),
        Json::Array(_) => format!("<<{}>>", items(itf)),
        Json::Object(fields) => match fields.iter().next() {
            Some((key, digits)) if key == "#bigint" => digits.as_str().unwrap_or_default().into(),
            Some((key, list)) if key == "#set" => format!("{{{}}}", items(list)),
            Some((key, list)) if key == "#tup" || key == "#map" && list[0].is_null() => {
                format!("<<{}>>", items(list))
            }
            Some((key, Json::Array(pairs))) if key == "#map" => {
                let maplet = |pair: &Json| format!("({} :> {})", value(&pair[0]), value(&pair[1]));
                format!("({})", pairs.iter().map(maplet).join(" @@ "))
            }
            _ => format!(
                "[{}]",
                fields.iter().map(|(key, item)| format!("{key} |-> {}", value(item))).join(", ")
            ),
        },
        _ => itf.to_string(),
    }
}
