//! Lines of the spec, with a part of them marked.

use crate::report::{cause, tables};
use crate::source::{Sources, Span};
use crate::verdict::Costs;
use maud::{Markup, html};

/// The most lines of an action that are shown.
const MAX_LINES: usize = 40;
/// The most lines before a span that are shown, for the start of its definition.
const MAX_LEAD: usize = 12;
/// The share from which a definition's source is shown.
const NOTABLE: f64 = 0.01;

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines of a span and the indented ones that go on from them, after the start of their definition
/// if that is near.
pub fn in_definition(span: Span, sources: &Sources) -> Markup {
    let span = sources.original(span);
    let text = &sources.get(span.file).text;
    let line = |start: usize| text[start..].lines().next().unwrap_or_default();
    let own = line_at(text, span.start as usize);
    let before = |&start: &usize| Some(line_at(text, start.checked_sub(1)?));
    let lead = std::iter::successors(Some(own), before)
        .take(MAX_LEAD)
        .take_while(|&it| !line(it).trim().is_empty());
    let outermost = lead.min_by_key(|&start| indent(line(start)));
    let head = outermost.filter(|&start| line(start).contains("==") || line(start).contains('≜'));
    lines(span, head.unwrap_or(own), sources)
}

fn lines(span: Span, mut start: usize, sources: &Sources) -> Markup {
    let text = &sources.get(span.file).text;
    let number = sources.locate(Span::new(span.file, start..start)).line;
    let first = indent(text[start..].lines().next().unwrap_or_default());
    let lines = text[start..].split_inclusive('\n').take(MAX_LINES).map_while(|line| {
        let at = start;
        start += line.len();
        let belongs = at <= span.start as usize
            || at < span.end as usize
            || !line.trim().is_empty() && indent(line) > first;
        let (line, within) = (line.trim_end(), |offset: u32| (offset as usize).saturating_sub(at));
        let [from, to] = [span.start, span.end].map(|offset| within(offset).min(line.len()));
        belongs.then(|| [&line[..from], &line[from..to], &line[to..]])
    });
    html! {
        figure.source {
            figcaption { (line_of(span, sources)) }
            pre { @for (number, [before, marked, after]) in (number..).zip(lines) {
                span.number { (number) } (before) b { (marked) } (after) "\n"
            } }
        }
    }
}

/// The costly definitions, each tinted by its share.
pub fn profile(costs: &Costs, sources: &Sources) -> Markup {
    let shares = costs.definitions.iter().map(|one| (one, tables::cost(costs, one.amount)));
    html! {
        section #costs {
            @for (one, (amount, share)) in shares.take_while(|pair| pair.1.1 >= NOTABLE) {
                .cost style=(format!("--share: {:.0}%", 100.0 * share)) {
                    p { strong { (format!("{:.1}%", 100.0 * share)) } " " (one.name) ", " (amount) " " (tables::unit(costs)) }
                    (in_definition(one.span, sources))
                }
            }
        }
    }
}

/// Without the folder, for which a narrow page has no room.
pub fn line_of(span: Span, sources: &Sources) -> String {
    cause::line_of(span, sources).rsplit(std::path::is_separator).next().unwrap_or_default().into()
}
