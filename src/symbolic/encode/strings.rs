//! Witnesses for `STRING`.
//!
//! A spec that only compares strings can tell a string from those that it names and from other
//! witnesses, and no more. So those, and one new string for each witness, stand for all. A spec
//! that looks inside strings or builds new ones can tell more, and is refused.

use super::Encoder;
use crate::eval::{Error, Result};
use crate::symbolic::arena::Edge;
use crate::symbolic::circuit::TRUE;
use crate::value::{Str, Value};

#[derive(Default)]
pub struct Candidates {
    /// Empty until the first witness.
    strings: Vec<Str>,
    /// How many of the arena's constants are known to hold no other string.
    checked: usize,
}

impl Candidates {
    pub fn are_in_use(&self) -> bool {
        !self.strings.is_empty()
    }
}

pub fn refusal() -> Error {
    Error::unsupported(
        "building or looking inside strings, where one may be any member of `STRING`",
    )
}

impl Encoder<'_> {
    /// What stands for all strings that `fits` lets pass, as it does those that end in `suffix`.
    pub(super) fn strings(&mut self, suffix: &str, fits: impl Fn(&str) -> bool) -> Vec<Edge> {
        let (all, strings) = (&self.program.strings, &mut self.candidates.strings);
        if strings.is_empty() {
            *strings = all.all();
        }
        let mut made_up = (1..).map(|number| all.get(&format!("other string {number}{suffix}")));
        strings.extend(made_up.find(|string| !strings.contains(string)));
        let option = |string: &Str| Edge {
            element: self.arena.constant(Value::Str(string.clone())),
            guard: TRUE,
        };
        strings.iter().filter(|string| fits(string.text())).map(option).collect()
    }

    /// Fails if a string has been computed that a witness could not be.
    pub(super) fn check_strings(&mut self) -> Result<()> {
        let Candidates { strings, checked } = &mut self.candidates;
        if strings.is_empty() {
            return Ok(());
        }
        let mut new = self
            .arena
            .all_constants()
            .skip(std::mem::replace(checked, self.arena.all_constants().len()));
        match new.any(|value| value.has_string(&|string| !strings.contains(string))) {
            true => Err(refusal()),
            false => Ok(()),
        }
    }
}
