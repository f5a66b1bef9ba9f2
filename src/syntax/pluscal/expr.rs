//! The expressions of an algorithm, as tokens with a layout. The translation repeats them with other
//! text in place of some names, and must keep their bullets aligned.

use crate::source::Span;
use crate::syntax::tla::token::{self, Kind};
use crate::syntax::tla::{lexer, parse_expression};
use std::rc::Rc;
use std::sync::Arc;

/// The precedence of `=`.
const RELATION: u8 = 5;

/// Its first line and its leftmost column are 0.
#[derive(Clone, Default)]
pub struct Expr(Rc<[Token]>);

#[derive(Clone)]
pub struct Token {
    pub text: Arc<str>,
    pub span: Span,
    pub role: Role,
    /// Whether it is a name that a macro binds, which no argument of another macro replaces.
    pub is_bound: bool,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An identifier that is not a field, and so may be a variable or a parameter.
    Name,
    /// The same, but put there by the translation.
    Supplied,
    Opener,
    Closer,
    /// An infix operator that binds no tighter than `=`.
    Loose,
    Other,
}

impl Expr {
    /// Of tokens in `text`.
    pub(super) fn quote(tokens: &[token::Token], text: &str) -> Expr {
        let tokens: Vec<_> = tokens.iter().filter(|token| token.kind != Kind::Head).collect();
        let margin = tokens.iter().map(|token| token.column).min().unwrap_or_default();
        let mut line = 0;
        let quote = |at: usize| {
            let (token, before) = (tokens[at], at.checked_sub(1).map(|at| tokens[at]));
            let gap = before.map_or(token.span.start, |before| before.span.end)..token.span.start;
            line += text[gap.start as usize..gap.end as usize].matches('\n').count();
            let after = tokens.get(at + 1).map(|after| after.kind);
            Token {
                text: text[token.span.range()].into(),
                span: token.span,
                role: role(before.map(|before| before.kind), token, after),
                is_bound: false,
                line,
                column: (token.column - margin) as usize,
            }
        };
        Expr((0..tokens.len()).map(quote).collect())
    }

    /// A text of the translation's own, which stands for `span`.
    pub fn supplied(text: &str, span: Span) -> Expr {
        let lexed = lexer::fragment(span.file, text).expect("it is made of names and symbols");
        let quoted = Expr::quote(&lexed.tokens[..lexed.tokens.len() - 1], text);
        let supply = |token: &Token| {
            let role = if token.role == Role::Name { Role::Supplied } else { token.role };
            Token { span, role, ..token.clone() }
        };
        Expr(quoted.tokens().iter().map(supply).collect())
    }

    pub fn tokens(&self) -> &[Token] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether its tokens are these.
    pub fn is(&self, spellings: &[&str]) -> bool {
        self.0.iter().map(|token| &*token.text).eq(spellings.iter().copied())
    }

    /// The names that it binds within itself.
    pub fn binders(&self) -> Vec<Arc<str>> {
        // The path of an assignment is an expression only after a name.
        let is_path = self.0.first().is_some_and(|first| matches!(&*first.text, "[" | "."));
        let (mut text, mut line, mut column) = (String::new(), 0, 0);
        for token in self.tokens() {
            if token.line > line {
                text.push('\n');
                column = 0;
            }
            text += &" ".repeat(token.column.saturating_sub(column));
            text += &token.text;
            (line, column) = (token.line, token.column + token.text.chars().count());
        }
        let parse = |first: &Token| {
            let parse = |text: &str| parse_expression(first.span.file, text).ok();
            parse(&text).or_else(|| is_path.then(|| parse(&format!("f\n{text}")))?)
        };
        let parsed = self.0.first().and_then(parse);
        parsed.iter().flat_map(|it| it.tree.binders()).map(|name| name.text.clone()).collect()
    }

    /// Marks each use of a name as bound.
    pub fn bind(&mut self, name: &str) {
        if self.0.iter().any(|token| &*token.text == name) {
            let mark = |token: &Token| Token {
                is_bound: token.is_bound || &*token.text == name,
                ..token.clone()
            };
            self.0 = self.0.iter().map(mark).collect();
        }
    }

    /// Whether it needs parentheses after `x =`.
    pub fn is_loose(&self) -> bool {
        let mut depth = 0;
        self.0.iter().any(|token| {
            depth += i32::from(token.role == Role::Opener) - i32::from(token.role == Role::Closer);
            depth == 0 && token.role == Role::Loose
        })
    }

    /// Has `put` write something for each token. A token that starts a line stays to the left of,
    /// below, or to the right of each token above it, so bulleted lists keep their meaning.
    pub fn rewrite<E>(
        &self,
        mut put: impl FnMut(&Token, &mut Builder) -> Result<(), E>,
    ) -> Result<Expr, E> {
        let has_lines = self.0.last().is_some_and(|last| last.line > 0);
        let mut out = Builder::default();
        // The old and the new columns of the tokens that a later line can align with.
        let mut anchors = vec![(0, 0)];
        let (mut line, mut end) = (0, 0);
        for token in self.tokens() {
            while anchors.pop_if(|anchor| anchor.0 > token.column).is_some() {}
            let (old, new) = anchors[anchors.len() - 1];
            let aligned = if has_lines { new + token.column - old } else { 0 };
            out.line += token.line - line;
            out.column = match token.line > line {
                true => aligned,
                false => aligned.max(out.column + token.column.saturating_sub(end)),
            };
            anchors.push((token.column, out.column));
            put(token, &mut out)?;
            (line, end) = (token.line, token.column + token.text.chars().count());
        }
        Ok(out.finish())
    }
}

fn role(before: Option<Kind>, token: &token::Token, after: Option<Kind>) -> Role {
    use Kind::*;
    match (before, token.kind, after) {
        (Some(Dot | Bang), Identifier, _) => Role::Other,
        (Some(LeftBracket | Comma), Identifier, Some(Colon | MapsTo)) => Role::Other,
        (_, Identifier, _) => Role::Name,
        (_, LeftParen | LeftBracket | LeftBrace | LeftAngle, _) => Role::Opener,
        (_, RightParen | RightBracket | RightBracketSub, _) => Role::Closer,
        (_, RightBrace | RightAngle | RightAngleSub, _) => Role::Closer,
        _ if token.operator.is_some_and(|it| it.is_infix() && it.low <= RELATION) => Role::Loose,
        _ => Role::Other,
    }
}

/// Makes an expression from parts, each right after the last.
#[derive(Default)]
pub struct Builder {
    tokens: Vec<Token>,
    line: usize,
    column: usize,
}

impl Builder {
    pub fn token(&mut self, token: &Token) {
        self.tokens.push(Token { line: self.line, column: self.column, ..token.clone() });
        self.column += token.text.chars().count();
    }

    /// Keeps the tokens' places among each other, with their column 0 here.
    pub fn tokens(&mut self, tokens: &[Token]) {
        let (line, column) = (self.line, self.column);
        for token in tokens {
            (self.line, self.column) = (line + token.line, column + token.column);
            self.token(token);
        }
    }

    pub fn symbol(&mut self, text: &str, role: Role, span: Span) {
        self.token(&Token { text: text.into(), span, role, is_bound: false, line: 0, column: 0 });
    }

    pub fn enclosed(&mut self, [open, close]: [&str; 2], expr: &Expr, span: Span) {
        self.symbol(open, Role::Opener, span);
        self.tokens(expr.tokens());
        self.symbol(close, Role::Closer, span);
    }

    pub fn finish(mut self) -> Expr {
        let margin = self.tokens.iter().map(|token| token.column).min().unwrap_or_default();
        self.tokens.iter_mut().for_each(|token| token.column -= margin);
        Expr(self.tokens.into())
    }
}
