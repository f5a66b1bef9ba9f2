//! The words of a comment: which are mathematics, and which are just text.

use super::scan::Piece;
use super::{Run, Style, rows};
use crate::source::FileId;
use crate::syntax::tla::lexeme::{self, Lexeme};
use foldhash::HashSet;
use itertools::Itertools;

/// The names in a module's code, which are set as mathematics in its comments too.
pub struct Vocabulary<'t> {
    file: FileId,
    names: HashSet<&'t str>,
}

/// A lexeme of a word, its text, and the rest of the word.
type Part<'s> = (Lexeme, &'s str, &'s str);

/// What is known at a place in a paragraph.
#[derive(Default)]
struct Context {
    is_formula: bool,
    has_tuple: bool,
    is_quoted: bool,
    /// After a `'` at the start of a word, the next at an end is no prime.
    in_apostrophes: bool,
    in_sentence: bool,
    /// The word before was mathematics.
    follows_code: bool,
    /// This word has turned out to be mathematics.
    is_code: bool,
    /// This word has had more than opening brackets and operators.
    is_begun: bool,
}

impl<'t> Vocabulary<'t> {
    pub fn new(file: FileId, pieces: &[Piece<'t>]) -> Self {
        let names = pieces.iter().filter(|piece| piece.lexeme == Lexeme::Name);
        Vocabulary { file, names: names.map(|piece| piece.text).collect() }
    }

    pub fn runs(&self, text: &str) -> Vec<Run> {
        let has_tuple = text.contains("<<") && text.contains(">>");
        let mut context =
            Context { is_formula: self.is_formula(text), has_tuple, ..Context::default() };
        // Between two backquotes is code, as in Markdown. But `this' is a quotation.
        let mut stretches: Vec<&str> = text.split('`').collect();
        let is_unpaired = |code: &&str| code.is_empty() || code.contains("' ");
        if stretches.len().is_multiple_of(2) || stretches.iter().skip(1).step_by(2).any(is_unpaired)
        {
            stretches = vec![text];
        }
        let mut runs = Vec::new();
        for (index, stretch) in stretches.into_iter().enumerate() {
            if index % 2 == 1 {
                runs.push(Run::new(stretch, Style::Verbatim));
                context.is_begun = true;
                continue;
            }
            for word in stretch.split_inclusive(' ') {
                self.add_word(word, &mut context, &mut runs);
            }
        }
        let merge = |left: Run, right: Run| match (left.style, left.script)
            == (right.style, right.script)
        {
            true => Ok(Run { text: left.text + &right.text, ..right }),
            false => Err((left, right)),
        };
        runs.into_iter().coalesce(merge).collect()
    }

    /// Whether a text starts like code, or has a relation and no names but the spec's.
    pub fn is_formula(&self, text: &str) -> bool {
        let parts = || text.split('"').step_by(2).flat_map(|unquoted| self.parts(unquoted));
        let is_known = |(lexeme, own, _): Part| {
            lexeme != Lexeme::Name || own.len() == 1 || self.names.contains(own)
        };
        let words: Vec<_> = text.split_whitespace().take(2).collect();
        matches!(words[..], [r"/\" | r"\/", _])
            || matches!(words[..], [name, "=="] if name.starts_with(char::is_uppercase))
            || parts().all(is_known)
                && parts().any(|part| ["=", "==", "=>", r"\in", ":="].contains(&part.1))
    }

    fn parts<'s>(&self, mut text: &'s str) -> impl Iterator<Item = Part<'s>> {
        std::iter::from_fn(move || {
            let (lexeme, length) = match text.chars().next()? {
                // Quotes and comment marks need not pair up in prose.
                c if matches!(c, '"' | '(') || c.is_whitespace() => (Lexeme::Stray, c.len_utf8()),
                _ => lexeme::first(self.file, text),
            };
            let (own, after) = text.split_at(length);
            text = after;
            Some((lexeme, own, after))
        })
    }

    fn add_word(&self, word: &str, context: &mut Context, runs: &mut Vec<Run>) {
        if word.contains("://") {
            let (address, space) = word.split_at(word.trim_end().len());
            return runs
                .extend([Run::new(address, Style::Verbatim), Run::new(space, Style::Plain)]);
        }
        for part @ (lexeme, own, _) in self.parts(word) {
            context.is_quoted ^= own == "\"";
            let is_code = self.is_mathematics(part, context);
            runs.push(if is_code { rows::run(lexeme, own) } else { Run::new(own, Style::Plain) });
            context.is_code |= is_code;
            if own == "'" {
                context.in_apostrophes = !context.is_begun;
            }
            context.is_begun |= !(rows::nesting(own) > 0
                || own == "'" && !context.is_begun
                || is_code && lexeme != Lexeme::Name);
        }
        context.in_sentence = !word.trim_end().ends_with(['.', ':', '?', '!']);
        (context.follows_code, context.is_code, context.is_begun) = (context.is_code, false, false);
    }

    fn is_mathematics(&self, (lexeme, own, after): Part, context: &Context) -> bool {
        let Context { is_formula, is_code, is_begun, .. } = *context;
        let goes_on = after.starts_with(char::is_alphanumeric);
        match lexeme {
            _ if is_formula && context.is_quoted => false,
            Lexeme::Name | Lexeme::Keyword if is_formula => true,
            Lexeme::Name => {
                self.names.contains(own)
                    && (is_code && own != "s" || self.stands_out(own, after, context))
            }
            Lexeme::Step => true,
            // `\input` is not `\in` and `put`.
            Lexeme::Symbol { .. } if own.starts_with('\\') && own != r"\/" => !is_begun && !goes_on,
            Lexeme::Symbol { .. } if is_formula => !own.ends_with('_') && !own.starts_with('^'),
            Lexeme::Symbol { .. } => match own {
                "'" => is_code && !goes_on && !context.in_apostrophes,
                "<<" | ">>" => context.has_tuple,
                "[]" | "<>" => !is_begun && !after.trim().is_empty(),
                "#" => context.follows_code && after == " ",
                r"/\" | r"\/" | "=>" | "<=>" | "~>" | "|->" | "->" | "<=" | ">=" | "/=" => {
                    is_code || !is_begun
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a name of the spec cannot, here, be just a word of English.
    fn stands_out(&self, name: &str, after: &str, context: &Context) -> bool {
        let field = after.strip_prefix('.').and_then(|rest| self.parts(rest).next());
        match field.filter(|field| field.0 == Lexeme::Name) {
            Some((_, field, _)) => field.len() > 1 && self.names.contains(field),
            _ if after.starts_with(['[', '(']) => true,
            _ if name.len() == 1 => !context.is_begun && !matches!(name, "a" | "A" | "I"),
            _ => {
                name.chars().skip(1).any(|c| !c.is_ascii_lowercase())
                    || !name.contains(|c| "aeiouyAEIOUY".contains(c))
                    || context.in_sentence && name.starts_with(char::is_uppercase)
            }
        }
    }
}
