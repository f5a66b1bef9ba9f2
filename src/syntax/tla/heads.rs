//! Finds where definitions start.
//!
//! Nothing ends a definition but the head of the next, and a head such as `a + b` or `f[x \in S]`
//! reads as an expression up to its `==`. Looking back from each `==` and putting a [`Kind::Head`]
//! token before the head lets the grammar decide by the next token alone.

use super::token::{Kind, Token};

pub fn mark(tokens: &[Token]) -> Vec<Token> {
    let mut heads = Vec::new();
    let mut open = Vec::new();
    let mut last_closed = None;
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::LeftParen | Kind::LeftBracket => open.push(at),
            Kind::RightParen | Kind::RightBracket | Kind::RightBracketSub => {
                last_closed = open.pop();
            }
            Kind::Defines => {
                heads.extend(head_start(&tokens[..at], last_closed).map(|start| (start, at)));
            }
            _ => {}
        }
    }
    // The domain in a function's head may hold definitions of its own.
    heads.sort_unstable();

    let mut marked = Vec::with_capacity(tokens.len() + heads.len());
    let mut copied = 0;
    for (start, defines) in heads {
        marked.extend_from_slice(&tokens[copied..start]);
        let span = tokens[start].span.to(tokens[defines].span);
        marked.push(Token { kind: Kind::Head, span, word: None, operator: None, ..tokens[start] });
        copied = start;
    }
    marked.extend_from_slice(&tokens[copied..]);
    marked
}

/// Where the head starts that `before` ends with. `opener` matches its last closing bracket.
fn head_start(before: &[Token], opener: Option<usize>) -> Option<usize> {
    let is_name = |token: &Token| token.kind == Kind::Identifier;
    let length = match before {
        [.., last] if matches!(last.kind, Kind::RightParen | Kind::RightBracket) => {
            return opener?.checked_sub(1).filter(|&name| is_name(&before[name]));
        }
        // In `WITH F <- ~` the symbol is an argument.
        [.., arrow, _, name] if arrow.kind == Kind::LeftArrow && is_name(name) => 1,
        // An operand is missing at the end of a line. Both readings fail, but this one says why.
        [.., earlier, left, symbol, name]
            if (leads_operand(earlier.kind) || earlier.is_infix())
                && symbol.is_infix()
                && is_name(name)
                && name.column < left.column =>
        {
            1
        }
        [.., left, symbol, right] if is_name(left) && symbol.is_infix() && is_name(right) => 3,
        [.., symbol, name] if symbol.is_prefix() && is_name(name) => 2,
        [.., name, symbol] if is_name(name) && symbol.is_postfix() => 2,
        [.., name] if is_name(name) => 1,
        _ => return None,
    };
    Some(before.len() - length)
}

fn leads_operand(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Defines | Colon | Comma | If | Then | Else | In)
        || matches!(kind, LeftParen | LeftBracket | LeftBrace | LeftAngle)
}
