//! Apalache's type annotations, which stand in comments: `@type: T;` and `@typeAlias: name = T;`.

use crate::types::Type;
use std::collections::HashMap;
use std::ops::Range;

/// The text of each alias, by name.
pub type Aliases = HashMap<String, String>;

/// Aliases may be circular, or double in size with each one.
const MAX_DEPTH: usize = 64;
const MAX_PARTS: usize = 10_000;

/// The comments of one module.
pub struct Comments<'t> {
    text: &'t str,
    pub ranges: Vec<Range<usize>>,
}

impl<'t> Comments<'t> {
    pub fn of(text: &'t str) -> Self {
        Comments::from(text, text.find("----").unwrap_or(0))
    }

    /// Those from an offset on.
    pub fn from(text: &'t str, mut at: usize) -> Self {
        let (bytes, mut ranges) = (text.as_bytes(), Vec::new());
        while at < bytes.len() {
            let start = at;
            match bytes[at..] {
                [b'\\', b'*', ..] => {
                    at += text[at..].find('\n').unwrap_or(text.len() - at);
                    ranges.push(start..at);
                }
                [b'(', b'*', ..] => {
                    let mut depth = 0;
                    while at < bytes.len() && (depth > 0 || at == start) {
                        (depth, at) = match bytes[at..] {
                            [b'(', b'*', ..] => (depth + 1, at + 2),
                            [b'*', b')', ..] => (depth - 1, at + 2),
                            _ => (depth, at + 1),
                        };
                    }
                    ranges.push(start..at);
                }
                [b'"', ..] => {
                    at += 1;
                    while at < bytes.len() && !matches!(bytes[at], b'"' | b'\n') {
                        at += 1 + usize::from(bytes[at] == b'\\');
                    }
                    at += 1;
                }
                _ => at += 1,
            }
        }
        Comments { text, ranges }
    }

    /// The `@type` in the comments that stand right before the name at an offset.
    pub fn type_before(&self, name: usize) -> Option<String> {
        let end = self.ranges.partition_point(|range| range.end <= name);
        let (mut start, mut next) = (end, name);
        while start > 0
            && matches!(self.text[self.ranges[start - 1].end..next].trim(), "" | "LOCAL")
        {
            start -= 1;
            next = self.ranges[start].start;
        }
        let prose = self.prose(&self.ranges[start..end]);
        let (_, rest) = prose.rsplit_once("@type:")?;
        Some(rest.split(';').next()?.into())
    }

    pub fn aliases(&self) -> Aliases {
        let alias = |rest: &str| {
            let (name, meaning) = rest.split(';').next()?.split_once('=')?;
            Some((name.trim().into(), meaning.into()))
        };
        self.prose(&self.ranges).split("@typeAlias:").skip(1).filter_map(alias).collect()
    }

    /// Without the marks that open lines, and the `//` comments that a type may have in it.
    fn prose(&self, ranges: &[Range<usize>]) -> String {
        let lines = ranges.iter().flat_map(|range| self.text[range.clone()].lines());
        let lines = lines.map(|line| line.split("//").next().unwrap_or_default());
        let lines = lines.map(|line| line.trim().trim_start_matches("(*").trim_end_matches("*)"));
        lines.flat_map(|line| [line.trim_start_matches(['\\', '*']), " "]).collect()
    }
}

/// The type of a value, or of an operator's result.
pub fn parse(text: &str, aliases: &Aliases) -> Result<Type, String> {
    let result = text.rsplit("=>").next().unwrap_or_default();
    Parser { rest: result, aliases, depth: 0, parts: &mut 0 }.whole()
}

struct Parser<'a> {
    rest: &'a str,
    aliases: &'a Aliases,
    depth: usize,
    parts: &'a mut usize,
}

impl<'a> Parser<'a> {
    fn whole(mut self) -> Result<Type, String> {
        let whole = self.function()?;
        if self.rest.trim().is_empty() { Ok(whole) } else { Err(self.expected("the end")) }
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} in the type, before `{};`", self.rest.trim())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        self.rest = &text[end..];
        if end == 0 { Err(self.expected("a name")) } else { Ok(&text[..end]) }
    }

    fn function(&mut self) -> Result<Type, String> {
        (self.depth, *self.parts) = (self.depth + 1, *self.parts + 1);
        if self.depth > MAX_DEPTH || *self.parts > MAX_PARTS {
            return Err("the type is too large, or an alias refers to itself".into());
        }
        let mut whole = self.simple()?;
        if self.eat("->") {
            whole = Type::Function(whole.into(), self.function()?.into());
        }
        self.depth -= 1;
        Ok(whole)
    }

    fn simple(&mut self) -> Result<Type, String> {
        if self.rest.trim_start().starts_with('(') {
            return self.argument();
        }
        if self.eat("<<") {
            return self.list(">>", Self::function).map(Type::Tuple);
        }
        for (open, close) in [("{", "}"), ("[", "]")] {
            if self.eat(open) {
                return self.list(close, Self::field).and_then(distinct).map(Type::Record);
            }
        }
        let is_alias = self.eat("$");
        let name = self.word()?;
        if let Some(rest) = self.aliases.get(name)
            && (is_alias || !self.rest.trim_start().starts_with('('))
        {
            let (aliases, depth) = (self.aliases, self.depth);
            return Parser { rest, aliases, depth, parts: self.parts }.whole();
        }
        Ok(match name {
            _ if is_alias => return Err(format!("no `@typeAlias` defines `${name}`")),
            "Int" => Type::Int,
            "Bool" => Type::Bool,
            "Str" => Type::Str,
            "Set" => Type::Set(self.argument()?.into()),
            "Seq" => Type::Seq(self.argument()?.into()),
            _ if self.rest.trim_start().starts_with('(') => {
                let mut cases = vec![(name.into(), self.argument()?)];
                while self.eat("|") {
                    cases.push((self.word()?.into(), self.argument()?));
                }
                Type::Variant(distinct(cases)?)
            }
            _ if !name.contains(char::is_lowercase) => Type::Uninterpreted(name.into()),
            _ => return Err(format!("`{name}` is no type that has values to generate")),
        })
    }

    fn argument(&mut self) -> Result<Type, String> {
        self.expect("(")?;
        let inner = self.function()?;
        self.expect(")").map(|()| inner)
    }

    fn field(&mut self) -> Result<(String, Type), String> {
        let name = self.word()?;
        self.expect(":")?;
        Ok((name.into(), self.function()?))
    }

    fn list<T>(
        &mut self,
        close: &str,
        item: fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

fn distinct(parts: Vec<(String, Type)>) -> Result<Vec<(String, Type)>, String> {
    match itertools::Itertools::duplicates(parts.iter().map(|part| &part.0)).next() {
        Some(name) => Err(format!("the type has `{name}` twice")),
        None => Ok(parts),
    }
}
