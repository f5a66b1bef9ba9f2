//! Why something is false: the part, its values, and its place in the source.

use super::{source, value};
use crate::eval::Cause;
use crate::report::Statement;
use crate::report::cause::{quoted, truth, whereabouts};
use crate::source::Sources;
use maud::{Markup, html};

const MAX_QUOTED: usize = 240;

pub fn sections(statement: &Statement, sources: &Sources) -> Markup {
    let [because, blocked] = statement.cause_headings();
    html! {
        @if let Some(cause) = statement.because {
            h2 { (because) }
            .because { (self::cause(cause, "", sources)) (source::in_definition(cause.span, sources)) }
        }
        @if !statement.blocked.is_empty() {
            h2 { (blocked) }
            .blocked { @for one in statement.blocked { (cause(one, "", sources)) } }
        }
    }
}

fn cause(cause: &Cause, lead: &str, sources: &Sources) -> Markup {
    html! {
        .cause {
            p {
                (lead)
                @if let Some(action) = &cause.action { strong { (action) } ": " }
                code { (quoted(cause.span, sources, MAX_QUOTED)) } " "
                span.false[!cause.is_true] { (truth(cause)) } " "
                span.place { (whereabouts(cause, source::line_of(cause.span, sources))) }
            }
            table.values {
                @for (name, value) in &cause.bindings { tr { th { "for " (name) } td { (value::plain(value)) } } }
                @for (text, value) in &cause.values { tr { th { (text) } td { (value::plain(value)) } } }
            }
            @if let Some(remark) = &cause.remark { p.remark { (remark) } }
            @if !cause.mapped.is_empty() {
                table.values.mapped {
                    tr { th { "mapped" } th { "before the step" } th { "after it" } }
                    @for (name, [before, after]) in &cause.mapped {
                        tr { th { (name) } td { (value::plain(before)) } td { (value::shown(after, Some(before), 0)) } }
                    }
                }
            }
            @for part in &cause.parts { (self::cause(part, "", sources)) }
            @if cause.is_cut_short { p.place { "and more" } }
            @for condition in &cause.conditions { (self::cause(condition, "given that ", sources)) }
        }
    }
}
