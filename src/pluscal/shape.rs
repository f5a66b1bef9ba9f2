//! Tells whether two translations say the same, though translators and their versions lay them out
//! differently.
//!
//! The shape of a text is a hash of its tokens and their grouping. It ignores comments, parentheses,
//! the nesting of junctions, conjuncts that are `TRUE`, the order of variables, the way of saying
//! that they are unchanged, the messages of assertions, and whether `Terminating` has a name.

use crate::source::{FileId, Span};
use crate::syntax::tla::ast::{Definition, Expr, ExprKind, Junction, Unit};
use crate::syntax::tla::token::{Kind, Token};
use crate::syntax::tla::{lexer, parse_module};
use itertools::Itertools;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

const HEADER: &str = "---- MODULE Translation ----\n";

/// If the texts have the same shape, the ranges in them that correspond, in order. Where only one
/// names `Terminating`, they are out of step from there on, which is after the last action.
pub fn correspond(file: FileId, texts: [&str; 2]) -> Option<Vec<(Range<usize>, Range<usize>)>> {
    let (one, other) = (of(file, texts[0])?, of(file, texts[1])?);
    let pairs = one.1.into_iter().zip(other.1);
    (one.0 == other.0).then(|| pairs.sorted_by_key(|pair| pair.0.start).collect())
}

/// The shape and its landmarks, or `None` if the text is not TLA+.
fn of(file: FileId, translation: &str) -> Option<(u64, Vec<Range<usize>>)> {
    let text = &format!("{HEADER}{translation}\n====");
    let (tokens, module) = (lexer::module(file, text).ok()?.tokens, parse_module(file, text).ok()?);
    let mut shaper = Shaper { text, tokens: &tokens, terminating: None, landmarks: Vec::new() };
    let (mut parts, mut variables) = (Vec::new(), Vec::new());
    for unit in &module.tree.units {
        match unit {
            Unit::Variables(names) => {
                let keyword = tokens[shaper.index(names[0].span.start) - 1].span;
                parts.push(Part::Ignored(keyword.to(names[names.len() - 1].span)));
                variables.extend(names.iter().map(|name| (&name.text, name.span)));
            }
            Unit::Definition { definition: Definition::Operator { name, body, .. }, .. } => {
                parts.push(match &*name.text {
                    "Terminating" => {
                        shaper.terminating = Some(shaper.unmarked(body));
                        Part::Ignored(name.span.to(body.span))
                    }
                    "vars" => Part::Variables(body),
                    _ => Part::Expr(body),
                });
            }
            _ => {}
        }
    }
    variables.sort();
    let whole = Span::new(file, HEADER.len()..HEADER.len() + translation.len());
    let (names, declarations): (Vec<_>, Vec<_>) = variables.into_iter().unzip();
    let shape = hash((shaper.around(whole, parts), names));
    let range = |span: &Span| span.start as usize - HEADER.len()..span.end as usize - HEADER.len();
    Some((shape, declarations.iter().chain(&shaper.landmarks).map(range).collect()))
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// What is not taken token by token.
enum Part<'e> {
    Expr(&'e Expr),
    Variables(&'e Expr),
    Ignored(Span),
}

struct Shaper<'a> {
    text: &'a str,
    tokens: &'a [Token],
    terminating: Option<u64>,
    /// The tokens that count, and one span for each expression that counts only as a whole.
    landmarks: Vec<Span>,
}

impl Shaper<'_> {
    fn shape(&mut self, expr: &Expr) -> u64 {
        let marked = self.landmarks.len();
        let shape = match &expr.kind {
            ExprKind::Junction { junction, .. } => {
                let items = self.items(expr, *junction);
                match items.into_iter().map(|item| self.shape(item)).collect_vec()[..] {
                    [only] => only,
                    ref shapes => hash((*junction as u8, shapes)),
                }
            }
            _ if self.spelling(expr.span) == "TRUE" => hash((Junction::And as u8, &[0u64; 0][..])),
            ExprKind::Apply(name, operands)
                if let Some(shape) = self.idiom(&name.text, operands) =>
            {
                shape
            }
            _ => {
                let children = expr.children().into_iter().sorted_by_key(|child| child.span);
                let children = children.dedup_by(|one, other| one.span == other.span);
                self.around(expr.span, children.map(Part::Expr).collect())
            }
        };
        if self.landmarks.len() == marked {
            self.landmarks.truncate(marked);
            self.landmarks.push(expr.span);
        }
        shape
    }

    fn idiom(&mut self, operator: &str, operands: &[Expr]) -> Option<u64> {
        match (operator, operands) {
            ("Terminating", []) => self.terminating,
            ("Assert", [test, Expr { kind: ExprKind::String(_), .. }]) => {
                Some(hash((operator, self.shape(test))))
            }
            ("UNCHANGED", [variables]) => Some(self.unordered(variables)),
            ("=", [Expr { kind: ExprKind::Apply(prime, new), .. }, old])
                if &*prime.text == "'" && self.spelling(new[0].span) == self.spelling(old.span) =>
            {
                Some(self.unordered(old))
            }
            _ => None,
        }
    }

    /// The operands of nested junctions of one kind, or of one operand.
    fn items<'e>(&self, expr: &'e Expr, kind: Junction) -> Vec<&'e Expr> {
        match &expr.kind {
            ExprKind::Junction { junction, items, .. } if *junction == kind || items.len() == 1 => {
                items.iter().flat_map(|item| self.items(item, kind)).collect()
            }
            _ if kind == Junction::And && self.spelling(expr.span) == "TRUE" => Vec::new(),
            _ => vec![expr],
        }
    }

    /// Of a tuple of variables, or of one.
    fn unordered(&mut self, variables: &Expr) -> u64 {
        let items = match &variables.kind {
            ExprKind::Tuple(items) => &items[..],
            _ => std::slice::from_ref(variables),
        };
        hash(("unordered", items.iter().map(|item| self.unmarked(item)).sorted().collect_vec()))
    }

    fn unmarked(&mut self, expr: &Expr) -> u64 {
        let (marked, shape) = (self.landmarks.len(), self.shape(expr));
        self.landmarks.truncate(marked);
        shape
    }

    /// Of the tokens in a span, but for its `parts` and the parentheses around it all.
    fn around(&mut self, whole: Span, parts: Vec<Part>) -> u64 {
        let span = |part: &Part| match *part {
            Part::Expr(expr) | Part::Variables(expr) => expr.span,
            Part::Ignored(span) => span,
        };
        let (mut at, mut end) = (self.index(whole.start), self.index(whole.end));
        let first_part = parts.first().map_or(end, |part| self.index(span(part).start));
        while at < first_part && self.tokens[at].kind == Kind::LeftParen {
            (at, end) = (at + 1, end - 1);
        }
        let mut shapes = Vec::new();
        for part in &parts {
            self.take(at..self.index(span(part).start), &mut shapes);
            match part {
                Part::Expr(expr) => shapes.push(self.shape(expr)),
                Part::Variables(expr) => shapes.push(self.unordered(expr)),
                Part::Ignored(_) => {}
            }
            at = self.index(span(part).end);
        }
        self.take(at..end, &mut shapes);
        hash(shapes)
    }

    fn take(&mut self, tokens: Range<usize>, shapes: &mut Vec<u64>) {
        for span in tokens.map(|index| self.tokens[index].span) {
            shapes.push(hash(self.spelling(span)));
            self.landmarks.push(span);
        }
    }

    fn index(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.span.start < offset)
    }

    fn spelling(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
