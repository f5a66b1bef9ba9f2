//! Conditions on the marks that a cycle meets infinitely often (Emerson and Lei 1987).

use fixedbitset::FixedBitSet;

pub type Marks = FixedBitSet;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Some edge of the cycle has the mark.
    Inf(usize),
    /// None has.
    Fin(usize),
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

impl Condition {
    /// For a cycle with exactly these marks.
    pub fn holds(&self, marks: &Marks) -> bool {
        self.evaluate(marks, false)
    }

    /// Whether it may hold of a cycle with some of them.
    pub fn may_hold(&self, marks: &Marks) -> bool {
        self.evaluate(marks, true)
    }

    fn evaluate(&self, marks: &Marks, can_avoid: bool) -> bool {
        match self {
            Condition::Inf(mark) => marks[*mark],
            Condition::Fin(mark) => can_avoid || !marks[*mark],
            Condition::And(parts) => parts.iter().all(|part| part.evaluate(marks, can_avoid)),
            Condition::Or(parts) => parts.iter().any(|part| part.evaluate(marks, can_avoid)),
        }
    }

    /// Simplified by the truth of those `Inf`s and `Fin`s that have one.
    pub fn given(&self, truth: &impl Fn(&Condition) -> Option<bool>) -> Condition {
        let junction =
            |is_or, parts| if is_or { Condition::Or(parts) } else { Condition::And(parts) };
        let (Condition::And(parts) | Condition::Or(parts)) = self else {
            return truth(self).map_or(self.clone(), |truth| junction(!truth, Vec::new()));
        };
        let (is_or, mut kept) = (matches!(self, Condition::Or(_)), Vec::new());
        for part in parts {
            match (part.given(truth), is_or) {
                (Condition::And(inner), false) | (Condition::Or(inner), true) => kept.extend(inner),
                (Condition::And(inner) | Condition::Or(inner), _) if inner.is_empty() => {
                    return junction(!is_or, inner);
                }
                (part, _) => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { junction(is_or, kept) }
    }

    /// The marks that every accepted cycle avoids.
    pub fn forbidden(&self) -> Vec<usize> {
        match self {
            Condition::Fin(mark) => vec![*mark],
            Condition::And(parts) => parts.iter().flat_map(Condition::forbidden).collect(),
            _ => Vec::new(),
        }
    }

    pub fn any_fin(&self) -> Option<usize> {
        match self {
            Condition::Inf(_) => None,
            Condition::Fin(mark) => Some(*mark),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().find_map(Condition::any_fin)
            }
        }
    }

    /// Given that it holds of `marks`, adds those that suffice to make it hold.
    pub fn add_needed(&self, marks: &Marks, needed: &mut Marks) {
        match self {
            Condition::Inf(mark) => needed.insert(*mark),
            Condition::Fin(_) => {}
            Condition::And(parts) => parts.iter().for_each(|part| part.add_needed(marks, needed)),
            Condition::Or(parts) => {
                let part = parts.iter().find(|part| part.holds(marks));
                part.expect("a disjunction that holds has a part that does")
                    .add_needed(marks, needed)
            }
        }
    }
}
