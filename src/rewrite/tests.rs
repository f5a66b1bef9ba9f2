//! Compares the evaluator's answers for the two sides of each rule, on random instances of its left
//! side. They are untyped on purpose: many are undefined, and then the right side must be too.

use super::graph::Graph;
use super::language::{Head, Node};
use super::rule::{self, Condition, Rule, Test};
use super::saturate::{Match, without_clock};
use super::write::Writer;
use crate::control::Control;
use crate::eval::{Context, Evaluator};
use crate::ir::{Program, VarId, Variable};
use crate::source::{Sources, Span};
use crate::value::Value;
use egg::{ENodeOrVar, Id, Var};
use foldhash::HashMap;

/// So many instances of each rule meet its conditions.
const INSTANCES: usize = 400;
const ATTEMPTS: u64 = 200_000;
const STATES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Boolean,
    Integer,
    Set,
    /// From integers to integers.
    Function,
}

/// The program has a variable of each of the first three.
const SORTS: [Sort; 3] = [Sort::Boolean, Sort::Integer, Sort::Set];

/// Terms for each sort, in the language of the rules. A variable has the sort that [`sort_of`] gives.
fn forms(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Boolean => &[
            "(>= ?a ?b)",
            "(= ?a ?b)",
            "(in ?a ?S)",
            "(subseteq ?S ?T)",
            "(>= (cardinality ?S) ?a)",
            "(some ?S)",
            "(not (some ?S))",
            "(not ?P)",
            "(and ?P ?R)",
            "(or ?P ?R)",
            "(if ?P ?R ?U)",
            "(>= 1 (div 2 (- ?a 2)))",
        ],
        Sort::Integer => &["(+ ?a ?b)", "(div ?a ?b)", "(* ?a 2)", "(cardinality ?S)"],
        Sort::Set => &[
            "(range ?a ?b)",
            "(set ?a)",
            "(cap ?S ?T)",
            "(minus ?S ?T)",
            "(cup ?S ?T)",
            "(filter ?z ?S ?P)",
        ],
        _ => &[],
    }
}

fn sort_of(var: Var) -> Sort {
    match &var.to_string()[1..] {
        "A" | "P" | "R" | "U" => Sort::Boolean,
        "K" | "S" | "T" | "V" | "Q" => Sort::Set,
        "f" => Sort::Function,
        _ => Sort::Integer,
    }
}

struct Generator {
    graph: Graph,
    random: fastrand::Rng,
    program: Program,
    /// The names in scope.
    bound: Vec<(Id, Sort)>,
    names: u8,
    /// The parts of a `join` never clash.
    is_typed: bool,
}

impl Generator {
    fn new(seed: u64, span: Span) -> Generator {
        let mut program = Program::default();
        for name in ["boolean", "integer", "set"] {
            program.add_variable(Variable { name: name.into(), span, frozen: false });
        }
        let random = fastrand::Rng::with_seed(seed);
        Generator {
            graph: Graph::default(),
            random,
            program,
            bound: Vec::new(),
            names: 0,
            is_typed: false,
        }
    }

    fn value(&mut self, sort: Sort) -> Value {
        match sort {
            _ if self.random.u8(..40) == 0 => Value::Model(self.program.strings.get("model")),
            Sort::Boolean => self.random.bool().into(),
            Sort::Integer => Value::Int(self.random.i64(-1..4)),
            _ => {
                let members = (0..4).filter(|_| self.random.bool()).map(Value::Int);
                Value::set(members.collect()).expect("integers are alike")
            }
        }
    }

    fn term(&mut self, sort: Sort, depth: u32) -> Id {
        let sort = if !self.is_typed && self.random.u8(..60) == 0 {
            SORTS[self.random.usize(..3)]
        } else {
            sort
        };
        let mut names = |sort| {
            self.random.choice(
                self.bound.iter().filter(|it| it.1 == sort).map(|it| it.0).collect::<Vec<_>>(),
            )
        };
        let (name, function, set) = (names(sort), names(Sort::Function), names(Sort::Set));
        match (self.random.u8(if sort == Sort::Boolean { 2..12 } else { 0..8 }), sort) {
            (0..3, Sort::Integer) if let Some(function) = function => {
                let key = self.term(sort, 0);
                self.graph.build("(apply ?f ?k)", &[function, key])
            }
            (0..2, Sort::Set) if let Some(function) = function => {
                self.graph.build("(domain ?f)", &[function])
            }
            (0, Sort::Integer) if let Some(set) = set => {
                let all = self.graph.add(Head::Variable(VarId(Sort::Set as u32)), &[]);
                self.graph.build("(cardinality (minus ?S ?Q))", &[all, set])
            }
            (0..4, _) if let Some(name) = name => name,
            (4.., _) if depth > 0 => {
                let form = self.random.choice(forms(sort)).expect("there are forms");
                let form = rule::pattern(form).expect("it is well formed");
                self.instance(&form, form.root(), &mut HashMap::default(), depth - 1)
            }
            _ if self.random.bool() => self.graph.add(Head::Variable(VarId(sort as u32)), &[]),
            _ => {
                let value = self.value(sort);
                self.graph.literal(value)
            }
        }
    }

    fn instance(
        &mut self,
        pattern: &rule::Pattern,
        part: Id,
        values: &mut HashMap<Var, Id>,
        depth: u32,
    ) -> Id {
        let Node { head, operands } = match &pattern[part] {
            ENodeOrVar::ENode(node) => node,
            ENodeOrVar::Var(var) if let Some(&known) = values.get(var) => return known,
            ENodeOrVar::Var(var) => {
                let depth = self.random.u32(..=depth);
                let term = self.term(sort_of(*var), depth);
                let term = match var.to_string() == "?K" {
                    true => {
                        let form = if self.random.u8(..3) == 0 { "Nat" } else { "(whole ?K)" };
                        self.graph.build(form, &[term])
                    }
                    false => term,
                };
                return *values.entry(*var).or_insert(term);
            }
        };
        let mut classes = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let scope = self.bound.len();
            if head.binds()
                && let ENodeOrVar::Var(var) = pattern[operands[0]]
            {
                if index == 0 {
                    values.entry(var).or_insert(self.graph.add(Head::Name(self.names), &[]));
                    self.names = (self.names + 1).min(super::language::FRESH - 1);
                } else if index + 1 == operands.len() {
                    self.bound.push((classes[0], sort_of(var)));
                }
            }
            classes.push(self.instance(pattern, operand, values, depth));
            self.bound.truncate(scope);
        }
        if *head != Head::Field {
            return self.graph.add(*head, &classes);
        }
        let mut sets = [classes[1], self.term(Sort::Set, 1)];
        self.random.shuffle(&mut sets);
        let keys = [1, 2].map(|key| self.graph.add(Head::Int(key), &[]));
        self.graph.fields(keys.into(), &sets)
    }
}

#[derive(Debug, Default)]
struct Tally {
    instances: usize,
    /// The states in which the right side has a value, and in which the left has none.
    values: usize,
    errors: usize,
    /// The seeds on which the right side has a value that the left lacks.
    differing: Vec<u64>,
}

fn compare(rule: &Rule) -> Tally {
    let (mut tally, control) = (Tally::default(), Control::default());
    let span = Span { file: Sources::default().add("test", ""), start: 0, end: 0 };
    for seed in 0..ATTEMPTS {
        let mut generator = Generator::new(seed, span);
        generator.is_typed = rule.from.iter().any(|it| {
            matches!(it, ENodeOrVar::ENode(Node { head: Head::Join | Head::JoinAll, .. }))
        });
        let left = generator.instance(&rule.from, rule.from.root(), &mut HashMap::default(), 3);
        let graph = &mut generator.graph;
        let found =
            graph.matches_node(&rule.from, rule.from.root(), graph.first(left), Match::default());
        let Some(right) = found.into_iter().find_map(|found| graph.result(rule, found)) else {
            continue;
        };
        if graph.names(left) != 0 {
            continue;
        }
        let is_sample = graph.first(left).head == Head::Sample;
        let (graph, program) = (&generator.graph, &mut generator.program);
        let exprs = [left, right].map(|side| {
            Writer::new(graph, &|class| graph.first(class).clone(), program, span).write(side)
        });
        program.analyse();
        for _ in 0..STATES {
            let state = SORTS.map(|sort| generator.value(sort));
            let context = Context::new(&generator.program, &control, &|_| ());
            let mut evaluator = Evaluator::new(&context);
            evaluator.enter_state(&state);
            let [before, after] =
                exprs.map(|expr| evaluator.value(expr.expect("it is small")).ok());
            tally.values += usize::from(after.is_some());
            tally.errors += usize::from(before.is_none());
            let agrees = match (&before, &after) {
                (_, None) => before.is_none() || !rule.is_equation,
                (None, _) => false,
                (Some(all), Some(some)) if is_sample && all.is_set() => {
                    some.is_subset(all) == Ok(true) && some.is_empty_set() == all.is_empty_set()
                }
                (Some(before), Some(after)) => before == after,
            };
            tally.differing.extend((!agrees).then_some(seed));
        }
        tally.instances += 1;
        if tally.instances == INSTANCES {
            break;
        }
    }
    tally
}

#[test]
fn every_rule_keeps_values_and_hides_no_error() {
    let is_poor = |(_, tally): &(&str, Tally)| {
        !tally.differing.is_empty() || tally.values < 40 || tally.errors < 20
    };
    let mut rules: Vec<_> =
        rule::FILES.iter().flat_map(|file| rule::parse(file).unwrap()).collect();
    // These only spare work.
    let is_needed = |condition: &Condition| {
        !matches!(
            condition,
            Condition::Test(Test::Outer | Test::Arithmetic | Test::Described | Test::Single, ..)
        )
    };
    rules.iter_mut().for_each(|rule| rule.conditions.retain(is_needed));
    let tallies = rules.iter().map(|rule| (rule.name, without_clock(|| compare(rule))));
    let poor: Vec<_> = tallies.filter(is_poor).collect();
    assert!(poor.is_empty(), "{poor:?}");
}

#[test]
fn the_comparison_finds_unsound_rules() {
    let rules = "
        rule hides-an-error-in-the-domain
          from (filter ?x ?S ?P)
          if   independent ?P ?x
          to   (if ?P ?S {})
        rule overtakes-any-test
          from (filter ?x (filter ?x (range ?a ?b) ?P) (>= ?x ?c))
          if   independent ?c ?x
          to   (filter ?x (range (max ?a ?c) ?b) ?P)
        rule takes-any-test-to-rise
          from (sample (family ?Q ?S Nat ?A))
          to   (sift ?Q (set ?S) ?A)
        rule takes-any-for-each
          from (filter ?Q (subsets ?S) ?P)
          if   any ?P ?Q
          to   (subsets (sift ?n ?S (holds ?Q (set ?n) ?P)))
        rule makes-an-error
          from (exists ?x ?S ?P)
          is   (some (filter ?x ?S ?P))";
    for rule in rule::parse(rules).expect("they are well formed") {
        assert!(!compare(&rule).differing.is_empty(), "{}", rule.name);
    }
}

#[test]
fn malformed_rules_are_refused() {
    for (text, complaint) in [
        ("rule r\nfrom (+ ?a ?b)", "lacks `to`"),
        ("rule r\nfrom (+ ?a)\nto ?a", "`(+ ?a)`"),
        ("rule r\nfrom (+ ?a 0)\nto ?b", "only on its right side"),
        ("rule r\nfrom (+ ?a 0)\nif positive ?b\nto ?a", "is no condition"),
    ] {
        let error = rule::parse(text).err().expect("it is refused");
        assert!(error.contains(complaint), "{error}");
    }
}
