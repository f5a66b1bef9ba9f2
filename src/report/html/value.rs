//! A value with what has changed in it marked: functions as tables, and large values folded.

use crate::value::Value;
use maud::{Markup, html};

/// A value with more parts than this is folded, unless it has changed.
const FOLDED_FROM: usize = 40;
/// A set or a sequence with at most this many parts stays on one line.
const INLINE: usize = 16;
/// Tables are nested no deeper.
const MAX_DEPTH: usize = 5;

/// `old` is the value in the state before, if there was one.
pub fn shown(value: &Value, old: Option<&Value>, depth: usize) -> Markup {
    let has_changed = old != Some(value);
    let alike = old
        .filter(|old| old.is_set() == value.is_set() && old.is_function() == value.is_function());
    let (what, inner) = match (value, alike) {
        _ if depth > MAX_DEPTH => return marked(value, has_changed),
        (Value::Set(items), _) => {
            let before = if let Some(Value::Set(before)) = alike { &before[..] } else { &[] };
            let members =
                items.iter().map(|item| marked(item, before.binary_search(item).is_err()));
            let gone = before
                .iter()
                .filter(|item| items.binary_search(item).is_err())
                .map(|item| html! { del { (item) } });
            ("elements", list(["{", "}"], members.chain(gone), parts(value, INLINE) > INLINE))
        }
        (Value::Tuple(items), _)
            if !value.has_part(&|part| matches!(part, Value::Function(_)))
                && parts(value, INLINE) <= INLINE =>
        {
            let before = alike.and_then(|old| old.as_sequence().ok()).unwrap_or_default();
            let kept =
                items.iter().enumerate().map(|(at, item)| shown(item, before.get(at), depth + 1));
            let gone = before.iter().skip(items.len()).map(|item| html! { del { (item) } });
            ("items", list(["<<", ">>"], kept.chain(gone), false))
        }
        (Value::Tuple(_) | Value::Function(_), _) => ("entries", table(value, alike, depth)),
        _ => return marked(value, has_changed),
    };
    let count =
        value.range().map_or_else(|_| value.listed().map_or(0, |items| items.len()), <[_]>::len);
    html! {
        @if parts(value, FOLDED_FROM) > FOLDED_FROM {
            details open[has_changed] { summary { (count) " " (what) } (inner) }
        } @else if alike.is_none() { mark { (inner) } } @else { (inner) }
    }
}

/// With nothing marked or folded, unless it is large.
pub fn plain(value: &Value) -> Markup {
    if parts(value, FOLDED_FROM) > FOLDED_FROM {
        shown(value, Some(value), 0)
    } else {
        html! { (value) }
    }
}

fn marked(value: &Value, has_changed: bool) -> Markup {
    html! { @if has_changed { mark { (value) } } @else { (value) } }
}

fn list([open, close]: [&str; 2], items: impl Iterator<Item = Markup>, is_long: bool) -> Markup {
    html! {
        @if is_long { ul.members { @for item in items { li { (item) } } } }
        @else { (open) @for (index, item) in items.enumerate() { @if index > 0 { ", " } (item) } (close) }
    }
}

fn table(function: &Value, old: Option<&Value>, depth: usize) -> Markup {
    let pairs = |value| Value::pairs(value).into_iter().flatten();
    let key =
        |key: &Value| key.as_str().map_or_else(|_| key.to_string(), |field| field.text().into());
    html! {
        table.function {
            @for (at, value) in pairs(function) {
                tr { th { (key(&at)) } td { (shown(value, old.and_then(|old| old.apply(&at).ok()), depth + 1)) } }
            }
            @for (at, value) in old.into_iter().flat_map(pairs).filter(|(at, _)| function.apply(at).is_err()) {
                tr { th { del { (key(&at)) } } td { del { (value) } } }
            }
        }
    }
}

/// The number of values in a value, counted only until it passes `most`.
fn parts(value: &Value, most: usize) -> usize {
    let inner =
        if let Value::Set(items) = value { &items[..] } else { value.range().unwrap_or_default() };
    inner
        .iter()
        .fold(1, |count, part| if count > most { count } else { count + parts(part, most - count) })
}
