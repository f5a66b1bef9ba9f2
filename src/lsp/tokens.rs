//! The tokens of a document, with those of its algorithm, and their colours.

use super::snapshot::Snapshot;
use crate::resolve::{Sort, core_constant};
use crate::source::Span;
use crate::syntax::config;
use crate::syntax::pluscal::{self, Site};
use crate::syntax::tla::lexeme::{self, Lexeme};
use serde_json::{Value as Json, json};
use std::ops::Range;

const TYPES: [&str; 9] = [
    "namespace",
    "variable",
    "parameter",
    "function",
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
];
const MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

pub struct Token {
    pub lexeme: Lexeme,
    pub range: Range<usize>,
}

pub fn legend() -> Json {
    json!({"tokenTypes": TYPES, "tokenModifiers": MODIFIERS})
}

/// The prose around a module is a comment.
pub fn tokens(snapshot: &Snapshot) -> Vec<Token> {
    let (text, is_config) = (snapshot.text(), snapshot.is_configuration());
    let sites = if is_config { Vec::new() } else { Site::all(snapshot.own, text) };
    let (mut all, mut depth) = (Vec::new(), 0usize);
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    while let Some(mut token) = next(snapshot, at..text.len(), is_config || depth > 0) {
        at = token.range.end;
        match token.lexeme {
            Lexeme::Header => depth += 1,
            Lexeme::Footer => depth = depth.saturating_sub(1),
            Lexeme::Name
                if is_config && config::keywords().any(|it| *it == text[token.range.clone()]) =>
            {
                token.lexeme = Lexeme::Keyword
            }
            _ => {}
        }
        let site = sites.iter().find(|site| token.range.contains(&(site.opener.start as usize)));
        if let Some(site) = site.filter(|site| site.comment_end == Some(at)) {
            let (opener, end) = (site.opener.range(), at - 2);
            all.push(Token { lexeme: Lexeme::Comment, range: token.range.start..opener.start });
            all.push(Token { lexeme: Lexeme::Keyword, range: opener.clone() });
            while let Some(mut inner) = next(snapshot, all[all.len() - 1].range.end..end, true) {
                if pluscal::is_keyword(&text[inner.range.clone()]) {
                    inner.lexeme = Lexeme::Keyword;
                }
                all.push(inner);
            }
            token.range.start = end;
        }
        all.push(token);
    }
    all
}

fn next(snapshot: &Snapshot, within: Range<usize>, is_code: bool) -> Option<Token> {
    let rest =
        Some(snapshot.text().get(within.clone())?.trim_start()).filter(|rest| !rest.is_empty())?;
    let (lexeme, length) = match lexeme::first(snapshot.own, rest) {
        first @ (Lexeme::Header, _) => first,
        first if is_code => first,
        (Lexeme::Separator, length) => (Lexeme::Comment, length),
        _ => (Lexeme::Comment, rest.find("----").unwrap_or(rest.len())),
    };
    let start = within.end - rest.len();
    Some(Token { lexeme, range: start..start + length })
}

/// The type, and the bits of the modifiers.
fn colour(snapshot: &Snapshot, token: &Token) -> Option<(&'static str, u32)> {
    let name = Span::new(snapshot.own, token.range.clone());
    let word = snapshot.sources.text(name);
    let kind = match token.lexeme {
        Lexeme::Name if core_constant(word).is_some() => "keyword",
        Lexeme::Name => {
            let meaning = *snapshot.occurrences.get(&name)?;
            let sort = snapshot.entry(meaning)?.sort;
            let is_declared = snapshot.places(meaning).contains(&Some(name));
            let is_built_in = snapshot.sources.get(meaning.file).built_in;
            let bits = [is_declared, sort == Sort::Constant, is_built_in];
            let kind = match sort {
                Sort::Module | Sort::Instance(_) => "namespace",
                Sort::Constant | Sort::Variable => "variable",
                Sort::Bound => "parameter",
                Sort::Definition | Sort::Fact => "function",
            };
            return Some((kind, bits.iter().rfold(0, |all, &bit| all << 1 | u32::from(bit))));
        }
        Lexeme::Keyword | Lexeme::Header | Lexeme::Step => "keyword",
        Lexeme::Comment | Lexeme::Separator | Lexeme::Footer => "comment",
        Lexeme::String => "string",
        Lexeme::Number => "number",
        Lexeme::Symbol { .. } if !"()[]{},".contains(word) => "operator",
        Lexeme::Symbol { .. } | Lexeme::Stray => return None,
    };
    Some((kind, 0))
}

/// Each piece of a line is five numbers, with its place counted from the piece before.
pub fn semantic(snapshot: &Snapshot) -> Json {
    let (text, mut data) = (snapshot.text(), Vec::<usize>::new());
    let mut last = text.len() - text.trim_start_matches('\u{feff}').len();
    for token in tokens(snapshot) {
        let Some((kind, modifiers)) = colour(snapshot, &token) else { continue };
        let kind = TYPES.iter().position(|own| *own == kind).expect("it is in the legend");
        for piece in text[token.range].lines().filter(|piece| !piece.trim().is_empty()) {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            let gap = &text[std::mem::replace(&mut last, start)..start];
            let columns = gap.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
            let length = piece.trim_end().encode_utf16().count();
            data.extend([gap.matches('\n').count(), columns, length, kind, modifiers as usize]);
        }
    }
    json!({"data": data})
}
