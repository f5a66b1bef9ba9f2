//! Reads the rule files, whose format `rewriting-rules/README.md` describes.

use super::language::Node;
use egg::{ENodeOrVar, PatternAst, Var};
use itertools::Itertools;
use std::sync::LazyLock;

const FORMS: &str = include_str!("../../rewriting-rules/common.forms");
pub const FILES: &[&str] = &[
    include_str!("../../rewriting-rules/comparisons.rules"),
    include_str!("../../rewriting-rules/extrema.rules"),
    include_str!("../../rewriting-rules/filters.rules"),
    include_str!("../../rewriting-rules/points.rules"),
    include_str!("../../rewriting-rules/products.rules"),
    include_str!("../../rewriting-rules/subsets.rules"),
];

pub type Pattern = PatternAst<Node>;

pub struct Rule {
    pub name: &'static str,
    pub from: Pattern,
    pub conditions: Vec<Condition>,
    pub to: Pattern,
    /// Whether the two sides are defined in the same states.
    pub is_equation: bool,
    /// The names that only the right side has.
    pub fresh: Vec<Var>,
}

pub enum Condition {
    /// Of one or two variables.
    Test(Test, Var, Var),
    Replacing {
        old: Pattern,
        new: Pattern,
        term: Var,
        result: Var,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Independent,
    Dependent,
    Positive,
    Plain,
    Alike,
    Uniform,
    Rising,
    Any,
    Each,
    Outer,
    Arithmetic,
    Described,
    Single,
    Set,
}

const TESTS: &[(&str, Test, usize)] = &[
    ("independent", Test::Independent, 2),
    ("dependent", Test::Dependent, 2),
    ("positive", Test::Positive, 1),
    ("plain", Test::Plain, 1),
    ("alike", Test::Alike, 2),
    ("uniform", Test::Uniform, 2),
    ("rising", Test::Rising, 2),
    ("any", Test::Any, 2),
    ("each", Test::Each, 2),
    ("outer", Test::Outer, 2),
    ("arithmetic", Test::Arithmetic, 1),
    ("described", Test::Described, 1),
    ("single", Test::Single, 1),
    ("set", Test::Set, 1),
];

pub fn all() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let rules = |file| parse(file).unwrap_or_else(|error| panic!("in a rule file: {error}"));
        FILES.iter().copied().flat_map(rules).collect()
    });
    &RULES
}

fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The terms in a text, each a word or in brackets.
fn terms(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_gap = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && letter == ' '
    };
    text.split(is_gap).filter(|term| !term.is_empty()).collect()
}

fn inside(term: &str) -> Option<Vec<&str>> {
    Some(terms(term.strip_prefix('(')?.strip_suffix(')')?))
}

/// A term without abbreviations, and with the `values` for some of its variables.
fn expanded(term: &str, values: &[(&str, String)]) -> String {
    /// The name and parameters of each, and what it stands for.
    static ABBREVIATIONS: LazyLock<Vec<(Vec<&str>, &str)>> = LazyLock::new(|| {
        let form = |line| match terms(line)[..] {
            ["form", head, body] if let Some(head) = inside(head) => (head, body),
            _ => panic!("`{line}` is no form"),
        };
        lines(FORMS).map(form).collect()
    });
    let Some(parts) = inside(term).filter(|parts| !parts.is_empty()) else {
        return values.iter().find(|it| it.0 == term).map_or(term, |it| &it.1).into();
    };
    let mut operands = parts[1..].iter().map(|operand| expanded(operand, values));
    match ABBREVIATIONS.iter().find(|(head, _)| head[0] == parts[0] && head.len() == parts.len()) {
        Some((head, body)) => {
            expanded(body, &head[1..].iter().copied().zip(operands).collect_vec())
        }
        None => format!("({} {})", parts[0], operands.join(" ")),
    }
}

pub fn pattern(text: &str) -> Result<Pattern, String> {
    expanded(text, &[]).parse().map_err(|error| format!("`{text}`: {error}"))
}

pub fn variables(pattern: &Pattern) -> impl Iterator<Item = Var> {
    pattern.iter().filter_map(|node| match node {
        ENodeOrVar::Var(var) => Some(*var),
        ENodeOrVar::ENode(_) => None,
    })
}

/// The variables that stand where a binder has its name.
pub fn names(pattern: &Pattern) -> impl Iterator<Item = Var> {
    pattern.iter().filter_map(|node| match node {
        ENodeOrVar::ENode(Node { head, operands }) if head.binds() => match pattern[operands[0]] {
            ENodeOrVar::Var(var) => Some(var),
            ENodeOrVar::ENode(_) => None,
        },
        _ => None,
    })
}

pub fn parse(file: &'static str) -> Result<Vec<Rule>, String> {
    let (mut lines, mut rules) = (lines(file).peekable(), Vec::new());
    while let Some(&first) = lines.peek() {
        let mut field = |key: &str| {
            let line = lines.next_if(|line| line.split(' ').next() == Some(key));
            line.map(|line| line[key.len()..].trim()).ok_or(format!("`{first}` lacks `{key}`"))
        };
        let (name, from) = (field("rule")?, pattern(field("from")?)?);
        let conditions = std::iter::from_fn(|| field("if").ok()).collect_vec();
        let equal = field("is");
        let is_equation = equal.is_ok();
        let to = pattern(equal.or_else(|_| field("to"))?)?;
        let mut known = variables(&from).collect_vec();
        let fresh = names(&to).filter(|name| !known.contains(name)).unique().collect_vec();
        known.extend(&fresh);
        let condition =
            |text| Condition::parse(text, &mut known).ok_or(format!("`{text}` is no condition"));
        let conditions = conditions.into_iter().map(condition).try_collect()?;
        if variables(&to).any(|var| !known.contains(&var)) {
            return Err(format!("`{first}` has a variable only on its right side"));
        }
        rules.push(Rule { name, from, conditions, to, is_equation, fresh });
    }
    Ok(rules)
}

impl Condition {
    /// Adds the variables that it gives values to the `known` ones.
    fn parse(text: &str, known: &mut Vec<Var>) -> Option<Condition> {
        let words = terms(text);
        let var = |word: &&str| word.parse().ok().filter(|var| known.contains(var));
        if let ["replacing", old, new, term, result] = &words[..] {
            let (old, new) = (pattern(old).ok()?, pattern(new).ok()?);
            let (term, result) = (var(term)?, result.parse().ok()?);
            variables(&new).all(|var| known.contains(&var)).then_some(())?;
            known.extend(variables(&old).chain([result]));
            return Some(Condition::Replacing { old, new, term, result });
        }
        let (name, operands) = words.split_first()?;
        let (_, test, _) = TESTS.iter().find(|it| it.0 == *name && it.2 == operands.len())?;
        Some(Condition::Test(*test, var(operands.first()?)?, var(operands.last()?)?))
    }
}
