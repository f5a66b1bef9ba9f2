//! Keeps the alignment of a text in which names change their length. Columns carry meaning in TLA+:
//! they say which bullets make one list, and where a list ends.

use super::snapshot::Snapshot;
use super::tokens::tokens;
use crate::syntax::tla::ast::{ExprKind, Unit};
use crate::syntax::tla::lexer::column_after;
use crate::syntax::tla::tree::Contents;
use itertools::Itertools;
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

/// The edits that put `new` in the place of `names`, and indent the lines that hang from what moves.
/// Both are in the order of the text.
pub fn edits(
    snapshot: &Snapshot,
    names: &[Range<usize>],
    new: &str,
) -> Vec<(Range<usize>, String)> {
    let text = snapshot.text();
    let mut edits = Vec::from_iter(names.iter().map(|name| (name.clone(), new.to_string())));
    // The columns that a line may hang from, from left to right, each with how far it moves.
    let mut anchors: Vec<(u32, isize)> = Vec::new();
    let (mut at, mut column, mut shift, mut is_body) = (0, 1, 0, false);
    for token in tokens(snapshot) {
        let (gap, word) = (&text[at..token.range.start], &text[token.range.clone()]);
        let line = gap.rfind(['\n', '\r']).map(|end| at + end + 1);
        column = column_after(column, gap);
        if let Some(line) = line {
            anchors.truncate(anchors.partition_point(|anchor| anchor.0 <= column));
            shift = anchors.last().map_or(0, |anchor| anchor.1);
            if shift != 0 {
                let indent = (column as usize - 1).saturating_add_signed(shift);
                edits.push((line..token.range.start, " ".repeat(indent)));
            }
        }
        if line.is_some() || is_body || ["/\\", "\\/", "∧", "∨"].contains(&word) {
            anchors.truncate(anchors.partition_point(|anchor| anchor.0 < column));
            anchors.push((column, shift));
        }
        if names.binary_search_by_key(&token.range.start, |name| name.start).is_ok() {
            shift += new.len() as isize - word.len() as isize;
        }
        is_body = ["==", "≜"].contains(&word);
        (at, column) = (token.range.end, column_after(column, word));
    }
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    edits
}

/// The tree of a module without its names: each expression's kind, and the number of its parts.
pub fn shape(snapshot: &Snapshot) -> Vec<(Discriminant<ExprKind>, usize)> {
    let mut units = snapshot.modules.iter().flat_map(|all| &all.root().units).collect_vec();
    let mut shape = Vec::new();
    while let Some(unit) = units.pop() {
        if let Unit::Module(inner) = unit {
            units.extend(&inner.units);
        }
        let mut pending = Contents::of(unit).exprs;
        while let Some(expr) = pending.pop() {
            if let ExprKind::Let(own, _) = &expr.kind {
                units.extend(own);
            }
            let parts = expr.children();
            shape.push((discriminant(&expr.kind), parts.len()));
            pending.extend(parts);
        }
    }
    shape
}
