//! Where a module has its algorithm, and the place for the translation.
//!
//! This needs only the comments, so that it works on a module whose old translation is broken.

use crate::source::{FileId, Span};
use crate::syntax::annotation::Comments;
use crate::syntax::tla::lexer;
use std::ops::Range;

pub struct Site {
    /// `--algorithm` or `--fair algorithm`
    pub opener: Span,
    pub is_fair: bool,
    /// The end of the text that the algorithm may take.
    pub(super) limit: usize,
    /// The module and the prose after it. For the first module, also the prose before it.
    pub scope: Range<usize>,
    /// The end of the algorithm's comment, if it is in one that is closed.
    pub comment_end: Option<usize>,
    pub markers: Option<Markers>,
}

pub struct Markers {
    /// From `BEGIN TRANSLATION` to the end of its line.
    pub begin: Span,
    /// What lies between the markers: whole lines, if they stand on their own. `None` without
    /// an `END TRANSLATION`.
    pub between: Option<Range<usize>>,
}

/// The words that may follow the name of an algorithm.
const FIRST_WORDS: [&str; 8] =
    ["variable", "variables", "define", "macro", "procedure", "process", "fair", "begin"];

impl Site {
    /// One for each module in `text` that has an algorithm.
    pub fn all(file: FileId, text: &str) -> Vec<Site> {
        if openers(text, 0..text.len()).next().is_none() {
            return Vec::new();
        }
        let module_from = |start: usize| {
            let tokens = lexer::module(file, &text[start..]).ok()?.tokens;
            Some(
                start + tokens.first()?.span.start as usize
                    ..start + tokens.last()?.span.end as usize,
            )
        };
        let first = module_from(0).unwrap_or(0..text.len());
        let modules: Vec<_> =
            std::iter::successors(Some(first), |last| module_from(last.end)).collect();
        let site = |(index, module): (usize, &Range<usize>)| {
            let start = if index == 0 { 0 } else { module.start };
            let end = modules.get(index + 1).map_or(text.len(), |next| next.start);
            Site::find(file, text, module.clone(), start..end)
        };
        modules.iter().enumerate().filter_map(site).collect()
    }

    fn find(file: FileId, text: &str, module: Range<usize>, scope: Range<usize>) -> Option<Site> {
        let mut comments = Comments::of(&text[module.clone()]).ranges;
        for comment in &mut comments {
            *comment = comment.start + module.start..comment.end + module.start;
        }
        let markers = Markers::find(file, text, &comments);
        let blocks = comments.iter().filter(|comment| text[comment.start..].starts_with("(*"));
        let inside =
            blocks.map(|comment| match text[comment.start + 2..comment.end].ends_with("*)") {
                true => (comment.start + 2..comment.end - 2, Some(comment.end)),
                false => (comment.clone(), None),
            });
        // An algorithm may also stand in the prose around a module that has markers for it.
        let around = [(scope.start..module.start, None), (module.end..scope.end, None)];
        let mut regions = inside.chain(around.into_iter().filter(|_| markers.is_some()));
        let (opener, limit, comment_end) = regions.find_map(|(region, comment_end)| {
            let mut openers = openers(text, region.clone());
            let opener = openers.find(|opener| !is_prose(text, opener, &region))?;
            Some((opener, region.end, comment_end))
        })?;
        let is_fair = text[opener.clone()].starts_with("--fair");
        Some(Site { opener: Span::new(file, opener), is_fair, limit, scope, comment_end, markers })
    }
}

fn openers(text: &str, region: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let within = &text[region.clone()];
    within.match_indices("algorithm").filter_map(move |(at, word)| {
        let before = &within[..at];
        let before = before.trim_end().strip_suffix("fair").unwrap_or(before);
        Some(region.start + before.strip_suffix("--")?.len()..region.start + at + word.len())
    })
}

/// Whether an opener is mentioned in a sentence: it follows words, and no algorithm follows it.
fn is_prose(text: &str, opener: &Range<usize>, region: &Range<usize>) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let after_name =
        text[opener.end..region.end].trim_start().trim_start_matches(in_word).trim_start();
    let is_code = ["{", "(*", r"\*"].iter().any(|symbol| after_name.starts_with(symbol))
        || after_name.split(|c| !in_word(c)).next().is_some_and(|word| FIRST_WORDS.contains(&word));
    let before = text[region.start..opener.start].trim_end_matches([' ', '\t', '*', '-']);
    !(is_code || before.is_empty() || before.ends_with('\n'))
}

impl Markers {
    fn find(file: FileId, text: &str, comments: &[Range<usize>]) -> Option<Markers> {
        let mut comments = comments.iter();
        let (begin, after) = comments.find_map(|comment| {
            let line = text[comment.clone()].rsplit('\n').next()?;
            let start = comment.end - marker(line, "BEGIN")?.len();
            Some((start..start + text[start..comment.end].trim_end().len(), comment.end))
        })?;
        let end = comments.find(|&comment| {
            text[comment.clone()].lines().next().is_some_and(|line| marker(line, "END").is_some())
        });
        let between = end.map(|end| {
            let whole = &text[after..end.start];
            let rest = whole.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
            let lines = rest.unwrap_or(whole);
            let start = end.start - lines.len();
            start..start + lines.trim_end_matches([' ', '\t']).len()
        });
        Some(Markers { begin: Span::new(file, begin), between })
    }
}

/// The line from its first word on, if that is `word` and the next is `TRANSLATION`.
fn marker<'t>(line: &'t str, word: &str) -> Option<&'t str> {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    line.strip_prefix(word)?.trim_start().starts_with("TRANSLATION").then_some(line)
}
