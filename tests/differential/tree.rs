//! Generated text as a tree, so that a failing spec can be shrunk part by part.

use std::fmt;

#[derive(Clone, Default)]
pub struct Tree {
    /// A part can take the place of one around it that has the same sort, unless that is zero.
    sort: u8,
    text: String,
    parts: Vec<Tree>,
    /// The simplest text that can stand here.
    simplest: Option<String>,
    /// Shown only by `{:#}`.
    is_hidden: bool,
}

impl<T: Into<String>> From<T> for Tree {
    fn from(text: T) -> Tree {
        Tree { text: text.into(), ..Tree::default() }
    }
}

impl FromIterator<Tree> for Tree {
    fn from_iter<I: IntoIterator<Item = Tree>>(parts: I) -> Tree {
        Tree { parts: parts.into_iter().collect(), ..Tree::default() }
    }
}

/// Joins texts and trees.
#[macro_export]
macro_rules! tree {
    ($($part:expr),* $(,)?) => { Tree::from_iter([$(Tree::from($part)),*]) };
}

impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_hidden && !out.alternate() {
            return Ok(());
        }
        out.write_str(&self.text)?;
        self.parts.iter().try_for_each(|part| part.fmt(out))
    }
}

impl Tree {
    pub fn of_sort(self, sort: u8) -> Tree {
        Tree { sort, ..self }
    }

    pub fn or(self, simplest: impl Into<String>) -> Tree {
        Tree { simplest: Some(simplest.into()), ..self }
    }

    pub fn hidden(self) -> Tree {
        Tree { is_hidden: true, ..self }
    }

    /// Makes the tree smaller for as long as it `fails`.
    pub fn shrink(&mut self, fails: &mut impl FnMut(&Tree) -> bool) {
        while self.shrink_at(&mut Vec::new(), fails) {}
    }

    fn at(&mut self, path: &[usize]) -> &mut Tree {
        path.iter().fold(self, |tree, &index| &mut tree.parts[index])
    }

    fn shrink_at(&mut self, path: &mut Vec<usize>, fails: &mut impl FnMut(&Tree) -> bool) -> bool {
        let original = self.at(path).clone();
        let simplest = original.simplest.iter().filter(|text| **text != original.to_string());
        let mut candidates: Vec<_> =
            simplest.map(|text| Tree::from(text).of_sort(original.sort)).collect();
        original.nearest(original.sort, &mut candidates);
        for candidate in candidates {
            *self.at(path) = candidate;
            if fails(self) {
                return true;
            }
        }
        let count = if original.is_hidden { 0 } else { original.parts.len() };
        *self.at(path) = original;
        (0..count).fold(false, |has_shrunk, index| {
            path.push(index);
            let has_shrunk = self.shrink_at(path, fails) | has_shrunk;
            path.pop();
            has_shrunk
        })
    }

    /// Collects the outermost parts of a sort.
    fn nearest(&self, sort: u8, found: &mut Vec<Tree>) {
        for part in self.parts.iter().filter(|part| sort != 0 && !part.is_hidden) {
            if part.sort == sort { found.push(part.clone()) } else { part.nearest(sort, found) }
        }
    }
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let number = |tree: Tree| tree.of_sort(b'i').or("0");
    let quotient = number(tree!["(", number("7".into()), " / ", number("n".into()), ")"]);
    let sum = number(tree![number("5".into()), " + ", quotient]);
    let mut spec = tree![Tree::from("unused ").or(""), "x = ", sum];
    spec.shrink(&mut |spec| spec.to_string().contains("/ n"));
    assert_eq!(spec.to_string(), "x = (0 / n)");
}
