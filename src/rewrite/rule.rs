//! Reads the rule files, whose format `rewriting-rules/README.md` describes.

use super::language::{Head, Node};
use super::summary::Summary;
use super::tree::Tree;
use crate::ir::Level;
use egg::{ENodeOrVar, Id, Pattern, PatternAst, Var};
use std::sync::LazyLock;

const FILES: &[&str] = &[
    include_str!("../../rewriting-rules/arithmetic.rules"),
    include_str!("../../rewriting-rules/cardinality.rules"),
    include_str!("../../rewriting-rules/scope.rules"),
];

pub struct Rule {
    pub name: &'static str,
    pub from: Pattern<Node>,
    pub to: PatternAst<Node>,
    conditions: Vec<Condition>,
}

enum Condition {
    /// The term does not mention the bound variable.
    Independent(Var, Var),
    Constant(Var),
    Integer(Var),
    Positive(Var),
}

pub fn all() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let rules = |file| parse(file).unwrap_or_else(|error| panic!("in a rule file: {error}"));
        FILES.iter().copied().flat_map(rules).collect()
    });
    &RULES
}

/// Checks the name of a rule.
pub fn named(name: &str) -> Result<&'static str, String> {
    let names = || all().iter().map(|rule| rule.name);
    names()
        .find(|known| *known == name)
        .ok_or_else(|| format!("the rules are {}", names().collect::<Vec<_>>().join(", ")))
}

pub fn parse(file: &'static str) -> Result<Vec<Rule>, String> {
    let lines = file.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    let mut rules = Vec::new();
    while let Some(&first) = lines.peek() {
        let mut field = |key: &str| {
            let line = lines.next_if(|line| line.split(' ').next() == Some(key));
            line.map(|line| line[key.len()..].trim()).ok_or(format!("`{first}` lacks `{key}`"))
        };
        let term = |text: &str| text.parse().map_err(|error| format!("`{text}`: {error}"));
        let name = field("rule")?;
        let (from, to): (PatternAst<Node>, _) = (term(field("from")?)?, term(field("to")?)?);
        let from = Pattern::new(from);
        let known = from.vars();
        if to.iter().any(|node| matches!(node, ENodeOrVar::Var(var) if !known.contains(var))) {
            return Err(format!("`{first}` has a variable only on its right side"));
        }
        let conditions = std::iter::from_fn(|| field("if").ok());
        let conditions = conditions
            .map(|text| Condition::parse(text, &known).ok_or(format!("`{text}` is no condition")))
            .collect::<Result<_, _>>()?;
        rules.push(Rule { name, from, to, conditions });
    }
    Ok(rules)
}

impl Condition {
    fn parse(text: &str, known: &[Var]) -> Option<Condition> {
        let mut words = text.split_whitespace();
        let name = words.next()?;
        let vars = words.map(|word| word.parse().ok().filter(|var| known.contains(var)));
        Some(match (name, &vars.collect::<Option<Vec<_>>>()?[..]) {
            ("independent", &[term, bound]) => Condition::Independent(term, bound),
            ("constant", &[term]) => Condition::Constant(term),
            ("integer", &[term]) => Condition::Integer(term),
            ("positive", &[term]) => Condition::Positive(term),
            _ => return None,
        })
    }
}

impl Rule {
    /// That of the left side.
    pub fn head(&self) -> Option<Head> {
        match self.from.ast.last()? {
            ENodeOrVar::ENode(node) => Some(node.head),
            ENodeOrVar::Var(_) => None,
        }
    }

    /// Whether the side conditions hold.
    pub fn admits<'a>(&self, summary: impl Fn(Var) -> &'a Summary) -> bool {
        self.conditions.iter().all(|condition| match *condition {
            Condition::Independent(term, bound) => {
                summary(bound).free.iter().all(|local| !summary(term).free.contains(local))
            }
            Condition::Constant(term) => summary(term).level == Level::Constant,
            Condition::Integer(term) => summary(term).is_integer,
            Condition::Positive(term) => summary(term).is_positive,
        })
    }

    /// Whether the rule may apply at the root. This is much quicker than to build an e-graph.
    pub fn matches(&self, tree: &Tree) -> bool {
        let mut bindings = Vec::new();
        self.bind(self.from.ast.root(), tree, tree.root(), &mut bindings)
            && self.admits(|var| {
                let binding = bindings.iter().find(|binding| binding.0 == var);
                &tree[binding.expect("conditions name variables of the left side").1].summary
            })
    }

    fn bind(&self, pattern: Id, tree: &Tree, term: Id, bindings: &mut Vec<(Var, Id)>) -> bool {
        match &self.from.ast[pattern] {
            ENodeOrVar::Var(var) => {
                bindings.push((*var, term));
                true
            }
            ENodeOrVar::ENode(wanted) => {
                let node = &tree[term].node;
                let mut pairs = wanted.operands.iter().zip(&node.operands);
                wanted.head == node.head
                    && pairs.all(|(&pattern, &term)| self.bind(pattern, tree, term, bindings))
            }
        }
    }
}
