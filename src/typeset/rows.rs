//! Sets pieces in lines: the symbol and the style of each, the space between them, and subscripts.

use super::scan::Piece;
use super::words::Vocabulary;
use super::{Gap, Item, Line, Row, Run, Script, Style};
use crate::source::FileId;
use crate::syntax::tla::lexeme::Lexeme;
use itertools::Itertools;

/// A longer line is cut, and so is a longer token: TeX cannot measure more than about five metres.
const MAX_COLUMNS: usize = 300;

#[rustfmt::skip]
const PLUSCAL_KEYWORDS: [&str; 31] = [
    "--algorithm", "--fair", "algorithm", "assert", "await", "begin", "call", "define", "do", "either",
    "else", "elsif", "end", "fair", "goto", "if", "macro", "or", "print", "procedure", "process",
    "return", "skip", "then", "variable", "variables", "when", "while", "with", r"\AA", r"\EE",
];

pub fn of(file: FileId, pieces: &[Piece]) -> Vec<Row> {
    let vocabulary = Vocabulary::new(file, pieces);
    let (mut rows, mut rest, mut last_line) = (Vec::new(), pieces, None);
    while let [first, ..] = rest {
        let is_blank = last_line.is_some_and(|last| first.start.line > last + 1);
        if is_blank && !matches!(rows.last(), Some(Row::Blank) | None) {
            rows.push(Row::Blank);
        }
        let (row, length) = match rest {
            [header, name, rule, ..]
                if (header.lexeme, rule.lexeme) == (Lexeme::Header, Lexeme::Separator) =>
            {
                (Some(Row::Header(name.text.into())), 3)
            }
            _ if first.lexeme == Lexeme::Footer => (Some(Row::Footer), 1),
            _ if is_rule(first) => (Some(Row::Separator), 1),
            _ => {
                // What shares its line with a rule, or with the start of a long line, starts anew.
                let margin =
                    if last_line == Some(first.start.line) { first.start.column } else { 0 };
                let (line, length) = line(rest, margin, &vocabulary);
                ((!line.items.is_empty()).then_some(Row::Line(line)), length)
            }
        };
        rows.extend(row);
        last_line = Some(rest[length - 1].end.line);
        rest = &rest[length..];
    }
    rows
}

fn is_rule(piece: &Piece) -> bool {
    matches!(piece.lexeme, Lexeme::Header | Lexeme::Separator | Lexeme::Footer)
}

/// The line that `pieces` start with, and how many of them it takes.
fn line(pieces: &[Piece], margin: usize, vocabulary: &Vocabulary) -> (Line, usize) {
    let start = pieces[0].start;
    let is_on_line = |piece: &&Piece| {
        piece.start.line == start.line && piece.start.column < start.column + MAX_COLUMNS
    };
    let on_line = pieces.iter().take_while(is_on_line).take_while(|piece| !is_rule(piece));
    let all = &pieces[..on_line.take_while_inclusive(|piece| !piece.is_block).count()];
    let (code, comments) = match all {
        [code @ .., last] if last.lexeme == Lexeme::Comment => {
            (code, comment_run(&pieces[code.len()..], !code.is_empty()))
        }
        _ => (all, &[][..]),
    };
    let mut line =
        Line { items: items(code), comment: vocabulary.paragraphs(comments), ..Line::default() };
    if !line.comment.is_empty() {
        line.items.last_mut().into_iter().for_each(|last| last.gap = Gap::Wide);
        let Piece { start, .. } = comments[0];
        let (run, columns) = (Run::new("", Style::Remark), start.column..start.column);
        line.items.push(Item { run, gap: Gap::None, columns, stop: None });
    }
    for Item { columns, .. } in &mut line.items {
        *columns = columns.start - margin..columns.end.saturating_sub(margin);
    }
    (line, code.len() + comments.len())
}

/// The comments that read as one: each alone on the line after the last, and under the first.
fn comment_run<'p, 't>(pieces: &'p [Piece<'t>], follows_code: bool) -> &'p [Piece<'t>] {
    let first = &pieces[0];
    let continues = |&index: &usize| {
        let (last, this, next) = (&pieces[index - 1], &pieces[index], pieces.get(index + 1));
        let is_under = this.start.column == first.start.column
            || follows_code && this.start.column > first.start.column;
        this.lexeme == Lexeme::Comment
            && this.start.line == last.end.line + 1
            && is_under
            && next.is_none_or(|next| next.start.line > this.end.line)
    };
    &pieces[..1 + (1..pieces.len()).take_while(continues).count()]
}

fn items(code: &[Piece]) -> Vec<Item> {
    let item = |(index, piece): (usize, &Piece)| {
        let is_field = index > 0 && code[index - 1].text == ".";
        let mut run = run(piece.lexeme, piece.text);
        let is_keyword = piece.in_algorithm && !is_field || piece.text.starts_with('\\');
        if is_keyword && PLUSCAL_KEYWORDS.contains(&piece.text) {
            run.style = Style::Bold;
        }
        let gap = if index + 1 < code.len() { gap(code, index) } else { Gap::None };
        Item { run, gap, columns: piece.start.column..piece.end.column, stop: None }
    };
    let mut items: Vec<Item> = code.iter().enumerate().map(item).collect();
    for index in 0..code.len() {
        let (script, mark) = match code[index].spelling() {
            "]_" | ">>_" | "WF_" | "SF_" => (Script::Sub, '_'),
            "^" => (Script::Super, '^'),
            _ => continue,
        };
        if let Some(length) = script_length(&code[index + 1..], script)
            && items[index].run.script == Script::Normal
        {
            items[index].run.text.retain(|c| c != mark);
            items[index].gap = Gap::None;
            if script == Script::Super && index > 0 {
                items[index - 1].gap = Gap::None;
            }
            items[index + 1..][..length].iter_mut().for_each(|item| item.run.script = script);
            for inner in &mut items[index + 1..index + length] {
                inner.gap = inner.gap.min(Gap::Thin);
            }
        }
    }
    items
}

/// How many pieces make the subscript or the exponent that comes next, if that is plain to see.
fn script_length(pieces: &[Piece], script: Script) -> Option<usize> {
    let mut depth = 0;
    let closes = |piece: &Piece| {
        depth += nesting(piece.spelling());
        depth <= 0
    };
    let length = 1 + pieces.iter().position(closes)?;
    let is_primary = length > 1 || matches!(pieces[0].lexeme, Lexeme::Name | Lexeme::Number);
    match pieces.get(length).map(Piece::spelling) {
        Some("!") if script == Script::Sub => {
            Some(length + 1 + script_length(&pieces[length + 1..], script)?)
        }
        Some("[" | "(" | "." | "'" | "!") if script == Script::Super => None,
        _ => is_primary.then_some(length),
    }
}

/// 1 for a bracket that opens, and -1 for one that closes. Either spelling of an angle will do.
pub fn nesting(symbol: &str) -> i32 {
    match symbol.trim_end_matches('_') {
        "(" | "[" | "{" | "<<" | "⟨" => 1,
        ")" | "]" | "}" | ">>" | "⟩" => -1,
        _ => 0,
    }
}

/// The space after a piece. The author's spaces are kept, and an infix operator always has some.
fn gap(code: &[Piece], index: usize) -> Gap {
    let (left, right) = (&code[index], &code[index + 1]);
    let is_infix = |at: usize| {
        let follows_operand = at == 0 || ends_operand(&code[at - 1]);
        match code[at].lexeme {
            Lexeme::Symbol { spelling: "==" | "|->" | "->" | "<-" | r"/\" | r"\/", .. } => true,
            Lexeme::Symbol { spelling: "-", .. } => at > 0 && follows_operand,
            Lexeme::Symbol { is_infix, .. } => is_infix && follows_operand,
            _ => false,
        }
    };
    let spaces = right.start.column.saturating_sub(left.end.column);
    match (left.spelling(), right.spelling()) {
        ("==", _) | (_, "==") => Gap::Wide,
        ("..", _) | (_, "..") | (r"\A" | r"\E" | r"\AA" | r"\EE", _) => Gap::Thin,
        ("~" | "<<", _) | (_, ">>" | ">>_" | "," | ";") => Gap::None,
        ("fair", "+") => Gap::None,
        _ if spaces > 1 && !is_infix(index) && !is_infix(index + 1) => Gap::Wide,
        (",", _) => Gap::Space,
        _ if spaces > 0 || is_infix(index) || is_infix(index + 1) => Gap::Space,
        _ => Gap::None,
    }
}

fn ends_operand(piece: &Piece) -> bool {
    matches!(piece.lexeme, Lexeme::Name | Lexeme::Number | Lexeme::String | Lexeme::Step)
        || matches!(piece.spelling(), ")" | "]" | "}" | ">>" | "'")
}

/// How a token is shown.
pub fn run(lexeme: Lexeme, text: &str) -> Run {
    let clean = |text: &str| text.chars().map(super::prose::printable).collect::<String>();
    match lexeme {
        Lexeme::Name if matches!(text, "TRUE" | "FALSE" | "BOOLEAN" | "STRING") => {
            Run::new(text, Style::Keyword)
        }
        Lexeme::Name => Run::new(text, Style::Name),
        Lexeme::Keyword if text.ends_with('_') => Run::new(text, Style::Plain),
        Lexeme::Keyword => Run::new(text.replace("[]", "□"), Style::Keyword),
        Lexeme::String => Run::new(format!("“{}”", clean(&text[1..text.len() - 1])), Style::String),
        Lexeme::Step => Run::new(text.replace('<', "⟨").replace('>', "⟩"), Style::Symbol),
        Lexeme::Comment => {
            Run::new(clean(text.trim_matches(['(', ')']).trim_matches('*').trim()), Style::Remark)
        }
        Lexeme::Symbol { spelling: postfix @ ("^+" | "^*" | "^#"), .. } => Run {
            script: Script::Super,
            ..Run::new(postfix[1..].replace('*', "∗"), Style::Symbol)
        },
        Lexeme::Symbol { spelling, unicode, .. } => {
            let shown = match spelling {
                "-" | "-." => "−",
                "--" => "−−",
                "*" => "∗",
                "**" => "∗∗",
                "'" => "′",
                r"\AA" => "∀",
                r"\EE" => "∃",
                r"\bullet" => "•",
                // Few fonts have these as one character.
                ".." | "::" | ":=" | "::=" | "!!" | "??" | "=|" => spelling,
                _ => unicode.unwrap_or(spelling),
            };
            Run::new(shown, Style::Symbol)
        }
        _ => Run::new(clean(text), Style::Plain),
    }
}
