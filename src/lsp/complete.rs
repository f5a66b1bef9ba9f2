//! Completion and signature help. The unit at the cursor seldom parses, so both go by its tokens.

use super::hover::{block, comment, description, head};
use super::snapshot::{Snapshot, in_word};
use super::tokens::{Token, tokens};
use super::workspace::Workspace;
use crate::files::stem;
use crate::resolve::{Sort, library};
use crate::source::Span;
use crate::syntax::config;
use crate::syntax::tla::lexeme::Lexeme;
use crate::syntax::tla::token;
use itertools::Itertools;
use serde_json::{Value as Json, json};

// The protocol's kinds of items.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const MODULE: u8 = 9;
const KEYWORD: u8 = 14;
const CONSTANT: u8 = 21;
const OPERATOR: u8 = 24;

type Item<'t> = (&'t str, u8, String);

pub fn completion(workspace: &Workspace, snapshot: &Snapshot, offset: usize) -> Json {
    let (text, all) = (snapshot.text(), tokens(snapshot));
    let is_prose = |it: &Token| matches!(it.lexeme, Lexeme::Comment | Lexeme::String);
    let is_open = |it: &Token| text[it.range.clone()].starts_with("\\*") && offset == it.range.end;
    if all
        .iter()
        .any(|it| is_prose(it) && it.range.start < offset && (offset < it.range.end || is_open(it)))
    {
        return json!([]);
    }
    let (word, code) = (
        offset - snapshot.word_before(offset).len(),
        all.iter().filter(|it| it.lexeme != Lexeme::Comment).collect_vec(),
    );
    let spelt = |token: &Token| &text[token.range.clone()];
    let before = &code[..code.partition_point(|token| token.range.end <= word)];
    let lead = before.iter().rev().tuples().find(|(comma, _)| spelt(comma) != ",");
    let beside = std::path::Path::new(snapshot.name())
        .parent()
        .into_iter()
        .map(Into::into)
        .chain(workspace.libraries());
    let modules = beside.flat_map(|folder| workspace.in_folder(&folder, "tla")).collect_vec();
    let plain = |kind| move |word| (word, kind, String::new());
    let mut start = word;
    let items: Vec<Item> = match (text[..word].chars().next_back(), lead.map(|it| spelt(it.0))) {
        (Some('\\'), _) => {
            start -= 1;
            let is_word =
                |it: &&str| it.strip_prefix('\\').is_some_and(|rest| rest.starts_with(in_word));
            token::spellings().filter(is_word).map(plain(OPERATOR)).collect()
        }
        (Some('.'), _) if !text[..word].ends_with("..") => {
            let is_field = |[before, _, after]: &[&Token; 3]| {
                spelt(before) == "."
                    || ["[", ","].contains(&spelt(before))
                        && ["|->", "↦", ":"].contains(&spelt(after))
            };
            let fields = code.array_windows().filter(|it| {
                it[1].lexeme == Lexeme::Name && it[1].range.start != word && is_field(it)
            });
            fields.map(|it| spelt(it[1])).map(plain(FIELD)).collect()
        }
        (Some('!'), _) => {
            let is_exported = |item: &Item| ![CONSTANT, VARIABLE].contains(&item.1);
            visible(snapshot, snapshot.scope_at(word).filter(|&it| Some(it) != snapshot.root()))
                .filter(is_exported)
                .collect()
        }
        (_, Some("EXTENDS" | "INSTANCE")) => {
            let built_in = library::names().filter(|name| !library::HELPERS.contains(name));
            let own = modules
                .iter()
                .map(|path| stem(path))
                .filter(|&it| it != stem(snapshot.name().as_ref()));
            own.chain(built_in).map(plain(MODULE)).collect()
        }
        _ if snapshot.is_configuration() => {
            let is_fit = |item: &Item| item.1 != VARIABLE;
            visible(snapshot, snapshot.root())
                .filter(is_fit)
                .chain(config::keywords().map(plain(KEYWORD)))
                .collect()
        }
        _ => {
            // Without a tree, a bound name is any that the unit has so far.
            let has_lost = snapshot
                .modules
                .as_ref()
                .and_then(|it| it.damage.as_ref())
                .is_none_or(|it| it.has_lost_names);
            let unit = if has_lost { 0 } else { unit_start(text, word) };
            let own =
                before.iter().filter(|it| it.range.start >= unit && it.lexeme == Lexeme::Name);
            let own = own.filter(|it| !text[..it.range.start].ends_with('.')).map(|it| spelt(it));
            let keywords = token::spellings()
                .chain(["TRUE", "FALSE", "BOOLEAN", "STRING"])
                .filter(|it| it.chars().all(in_word));
            visible(snapshot, snapshot.root())
                .chain(keywords.map(plain(KEYWORD)))
                .chain(own.map(plain(VARIABLE)))
                .collect()
        }
    };
    let range = snapshot.range(Span::new(snapshot.own, start..offset));
    let item = |(label, kind, detail): Item| json!({"label": label, "kind": kind, "detail": detail, "textEdit": {"range": range, "newText": label}});
    items.into_iter().unique_by(|item| item.0).map(item).collect()
}

/// The last line before an offset that starts at the margin.
fn unit_start(text: &str, offset: usize) -> usize {
    let starts = text[..offset].rmatch_indices('\n').map(|(at, _)| at + 1);
    starts.into_iter().find(|&at| at < offset && text[at..].starts_with(in_word)).unwrap_or(0)
}

fn visible(snapshot: &Snapshot, module: Option<Span>) -> impl Iterator<Item = Item<'_>> {
    let names = module.and_then(|module| snapshot.index.scopes.get(&module)).into_iter().flatten();
    names.filter(|pair| pair.0.starts_with(in_word)).filter_map(|(name, &meaning)| {
        let entry = snapshot.entry(meaning)?;
        let kind = match entry.sort {
            Sort::Constant => CONSTANT,
            Sort::Variable | Sort::Bound => VARIABLE,
            Sort::Module | Sort::Instance(_) => MODULE,
            Sort::Definition | Sort::Fact => FUNCTION,
        };
        Some((&**name, kind, format!("{}: {}", head(entry), description(entry))))
    })
}

/// For the innermost call around an offset.
pub fn signature(snapshot: &Snapshot, offset: usize) -> Option<Json> {
    let (text, all) = (snapshot.text(), tokens(snapshot));
    let unit = unit_start(text, offset);
    let before = all.iter().filter(|it| unit <= it.range.start && it.range.end <= offset);
    let (mut depth, mut commas) = (0, 0);
    for token in before.rev().filter(|it| matches!(it.lexeme, Lexeme::Symbol { .. })) {
        match &text[token.range.clone()] {
            ")" | "]" | "]_" | "}" | ">>" | ">>_" | "⟩" | "⟩_" => depth += 1,
            "(" | "[" | "{" | "<<" | "⟨" if depth > 0 => depth -= 1,
            "," if depth == 0 => commas += 1,
            "(" if let Some(help) = help(snapshot, token.range.start, commas) => return Some(help),
            "(" | "[" | "{" | "<<" | "⟨" => commas = 0,
            _ => {}
        }
    }
    None
}

fn help(snapshot: &Snapshot, opener: usize, active: usize) -> Option<Json> {
    let end = snapshot.text()[..opener].trim_end_matches(' ').len();
    let (_, meaning) = snapshot.name_at(end).filter(|_| !snapshot.word_before(end).is_empty())?;
    let entry = snapshot.entry(meaning).filter(|entry| !entry.parameters.is_empty())?;
    let parameters = entry.parameters.iter().scan(entry.name.len() + 1, |start, parameter| {
        let label = [*start, *start + parameter.len()];
        *start += parameter.len() + 2;
        Some(json!({"label": label}))
    });
    let mut signature = json!({"label": head(entry), "parameters": Vec::from_iter(parameters)});
    if let Some(text) = comment(snapshot, meaning) {
        signature["documentation"] = json!({"kind": "markdown", "value": block("text", &text)});
    }
    Some(json!({"signatures": [signature], "activeSignature": 0, "activeParameter": active}))
}
