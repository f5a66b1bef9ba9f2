//! Finds the type of each `Gen`, the one place where nothing but an annotation gives a shape.

use crate::ir::{ExprId, Kind, Op, Program};
use crate::source::{FileId, Sources, Span};
use crate::syntax::annotation::{self, Aliases, Comments};
use crate::types::Type;
use std::collections::BTreeMap;

/// Fills [`Program::generated`]. A definition's own annotation goes before that of a variable.
pub fn annotate(program: &mut Program, sources: &Sources) {
    let mut sites = Vec::new();
    for expr in &program.exprs {
        match &expr.kind {
            Kind::Op(Op::Equal, sides) => {
                if let Some(name) = declaration(program, sides[0]) {
                    results(program, sides[1], &mut |site| sites.push((site, name)));
                }
            }
            Kind::Let(bindings, _) => {
                for &(local, value) in bindings {
                    let name = &program.locals[local.index()].name;
                    results(program, value, &mut |site| {
                        let name = defined_at(name, program.span(site), sources);
                        sites.extend(name.map(|name| (site, name)));
                    });
                }
            }
            _ => {}
        }
    }
    for def in program.defs.iter().filter(|def| !def.built_in) {
        if let Some(body) = def.body {
            results(program, body, &mut |site| sites.push((site, def.span)));
        }
    }
    if sites.is_empty() {
        return;
    }
    let annotations = Annotations::of(program, sources, sites.iter().map(|site| site.1));
    for (site, name) in sites {
        program.generated.extend(annotations.type_at(name).map(|found| (site, found)));
    }
}

/// The comments of a program's modules, and the aliases in them.
pub struct Annotations<'s> {
    comments: BTreeMap<FileId, (Comments<'s>, Aliases)>,
}

impl<'s> Annotations<'s> {
    /// `names` are those whose types will be asked for.
    pub fn of(program: &Program, sources: &'s Sources, names: impl Iterator<Item = Span>) -> Self {
        let mut comments = BTreeMap::new();
        for Span { file, .. } in program.defs.iter().map(|def| def.span).chain(names) {
            comments.entry(file).or_insert_with(|| Comments::of(&sources.get(file).text));
        }
        let everywhere: Aliases = comments.values().rev().flat_map(Comments::aliases).collect();
        let with_aliases = |(file, comments): (FileId, Comments<'s>)| {
            let aliases = everywhere.clone().into_iter().chain(comments.aliases()).collect();
            (file, (comments, aliases))
        };
        Annotations { comments: comments.into_iter().map(with_aliases).collect() }
    }

    /// That of the name which is declared or defined here, or what is wrong with it.
    pub fn type_at(&self, name: Span) -> Option<Result<Type, String>> {
        let (comments, aliases) = &self.comments[&name.file];
        Some(annotation::parse(&comments.type_before(name.start as usize)?, aliases))
    }
}

/// Where the variable, or the constant that became one, is declared.
fn declaration(program: &Program, expr: ExprId) -> Option<Span> {
    match program.kind(expr) {
        Kind::Variable(variable) => program.variables.get(variable.index()).map(|one| one.span),
        Kind::Op(Op::Prime, operands) => declaration(program, operands[0]),
        _ => None,
    }
}

/// Visits each `Gen` whose value may be that of `expr`.
fn results(program: &Program, expr: ExprId, visit: &mut dyn FnMut(ExprId)) {
    match program.kind(expr) {
        Kind::Op(Op::Generate, _) => visit(expr),
        Kind::If([_, arms @ ..]) => arms.iter().for_each(|&arm| results(program, arm, visit)),
        Kind::Let(_, body) | Kind::Lambda(_, body) => results(program, *body, visit),
        _ => {}
    }
}

/// The name in the nearest `name ==` or `name(...) ==` before a place. Locals keep no span.
fn defined_at(name: &str, within: Span, sources: &Sources) -> Option<Span> {
    let before = &sources.get(within.file).text[..within.start as usize];
    let is_definition = |&(at, _): &(usize, &str)| {
        let after = before[at + name.len()..].trim_start();
        let after = match after.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((_, rest)) => rest.trim_start(),
            None => after,
        };
        let is_inside_word = before[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        !is_inside_word && (after.starts_with("==") || after.starts_with('≜'))
    };
    let (start, _) = before.rmatch_indices(name).find(is_definition)?;
    Some(Span { start: start as u32, end: (start + name.len()) as u32, ..within })
}
