//! `PlusCal options (...)`, which stands anywhere in the comments or the prose of a module.

use super::Site;
use super::ast::{Fairness, FairnessOption, Options};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use std::ops::Range;

const NAMES: &str =
    "wf sf wfNext nof termination noDoneDisjunct label labelRoot lineWidth version nocfg noold";

pub fn parse(text: &str, site: &Site) -> Result<Options, Diagnostic> {
    let mut options = Options {
        fairness: None,
        termination: None,
        no_done_disjunct: false,
        label: false,
        label_root: "Lbl_".into(),
        line_width: 78,
        version: None,
    };
    let list = find(&text[site.scope.clone()]).unwrap_or_default();
    let mut at = site.scope.start + list.start;
    let words = text[at..][..list.len()].split(|c: char| c.is_ascii_whitespace() || c == ',');
    let words = words.map(|word| {
        at += word.len() + 1;
        (word, Span::new(site.opener.file, at - word.len() - 1..at - 1))
    });
    let mut words = words.filter(|(word, _)| !word.is_empty());
    while let Some((word, span)) = words.next() {
        let needs =
            |what: &str| Diagnostic::error(span, format!("`{word}` must be followed by {what}"));
        let mut argument = || words.next().map(|(argument, _)| argument);
        let mut fairness = None;
        match word.trim_start_matches('-') {
            "wf" => fairness = Some(FairnessOption::Processes(Fairness::Weak)),
            "sf" => fairness = Some(FairnessOption::Processes(Fairness::Strong)),
            "wfNext" => fairness = Some(FairnessOption::Next),
            "nof" => fairness = Some(FairnessOption::None),
            "termination" => options.termination = Some(span),
            "noDoneDisjunct" => options.no_done_disjunct = true,
            "label" => options.label = true,
            "labelRoot" => {
                let root = argument().filter(|root| is_name(root));
                options.label_root = root.ok_or_else(|| needs("a name"))?.into();
            }
            "lineWidth" => {
                let width = argument().and_then(|width| width.parse().ok());
                let width = width.filter(|&width| width >= 60);
                options.line_width = width.ok_or_else(|| needs("a number, at least 60"))?;
            }
            "version" => {
                let version = argument().and_then(|version| version.parse().ok());
                options.version = Some(version.ok_or_else(|| needs("a number such as 1.5"))?);
            }
            // These keep the standard translator from writing other files.
            "nocfg" | "noold" => {}
            unknown => {
                let error = Diagnostic::error(span, format!("unknown PlusCal option `{word}`"))
                    .with_help(format!("the options are: {}", NAMES.replace(' ', ", ")));
                return Err(error.suggesting(unknown, NAMES.split(' ')));
            }
        }
        if fairness.is_some() && std::mem::replace(&mut options.fairness, fairness).is_some() {
            return Err(Diagnostic::error(
                span,
                "only one of `wf`, `sf`, `wfNext` and `nof` can be given",
            ));
        }
    }
    if options.termination.is_some() {
        options.fairness.get_or_insert(FairnessOption::Processes(Fairness::Weak));
    }
    Ok(options)
}

/// What stands between the parentheses.
fn find(text: &str) -> Option<Range<usize>> {
    let list = text.match_indices("PlusCal").find_map(|(at, word)| {
        let starts_word = !text[..at].ends_with(|c: char| !c.is_whitespace() && c != '\u{feff}');
        let rest = text[at + word.len()..].trim_start().strip_prefix("options")?;
        rest.trim_start().strip_prefix('(').filter(|_| starts_word)
    })?;
    let start = text.len() - list.len();
    Some(start..start + list.find(')').unwrap_or(list.len()))
}

fn is_name(word: &str) -> bool {
    word.len() <= 100
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
