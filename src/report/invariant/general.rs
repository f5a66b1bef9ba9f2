//! Types and lemmas that were found at one size, in words that mean something at every size.

use super::formula::Claim;
use super::sets::Text;
use super::{Names, Writer};
use crate::model::{Cover, Interval, Invariant, Lemma, Range, Readings, Shape, Wording};
use crate::value::Value;
use itertools::Itertools;
use std::collections::BTreeSet;

/// What the numbers in an invariant are taken to stand for.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// For the sets in a type.
    pub cover: Option<Cover>,
    threshold: Option<Threshold>,
    /// Whether a range that has the greatest number of its type goes on for ever.
    is_endless: bool,
}

/// How many members of a sort a count asks for.
#[derive(Clone, Copy)]
enum Threshold {
    /// More than this fraction of them.
    Above(usize, usize),
    AtLeastHalf,
    /// All but as many as it leaves out now.
    AllBut,
}

const THRESHOLDS: [Threshold; 5] = [
    Threshold::Above(1, 2),
    Threshold::Above(2, 3),
    Threshold::Above(1, 3),
    Threshold::AtLeastHalf,
    Threshold::AllBut,
];

pub fn covering(names: &Names, name: &str, shape: &Shape, cover: Cover) -> Wording {
    let invariant =
        Invariant { shapes: Vec::new(), sorts: names.sizes.as_sorts(), lemmas: Vec::new() };
    let reading = Reading { cover: Some(cover), ..Reading::default() };
    Writer { reading, ..Writer::new(&invariant, names) }.wording(|it| it.typing(name, shape))
}

pub fn readings(names: &Names, invariant: &Invariant, is_cut: bool) -> Readings {
    let (variables, sorts) = (|| names.variables.iter().zip(&invariant.shapes), &invariant.sorts);
    let cover = if is_cut { Cover::Unbounded } else { Cover::Members };
    let types = variables().map(|(name, shape)| covering(names, name, shape, cover)).collect_vec();
    let writer = |reading| Writer { reading, ..Writer::new(invariant, names) };
    let exact = variables().flat_map(|(name, shape)| {
        [
            covering(names, name, shape, Cover::Members),
            writer(Reading::default()).wording(|it| it.typing(name, shape)),
        ]
    });
    let thresholds = THRESHOLDS.map(Some).into_iter().chain([None]);
    let ways = [is_cut, false]
        .into_iter()
        .cartesian_product(thresholds)
        .map(|(is_endless, threshold)| Reading { cover: None, threshold, is_endless });
    // Members of which a cube says the same may stand for a share of their sort.
    let counted = |lemma: &Lemma| match lemma {
        Lemma::Excludes(cube) => cube
            .interchangeable(sorts)
            .iter()
            .filter_map(|group| cube.counting(group, sorts))
            .map(Lemma::Excludes)
            .collect(),
        _ => Vec::new(),
    };
    let lemmas = invariant
        .lemmas
        .iter()
        .flat_map(|lemma| std::iter::once(lemma.clone()).chain(counted(lemma)));
    let lemmas = lemmas
        .cartesian_product(ways)
        .map(|(lemma, reading)| writer(reading).wording(|it| it.conjunct(&lemma)));
    // A set is named by its value, which another constant may have by chance.
    let twins = names
        .sizes
        .derived
        .iter()
        .permutations(2)
        .filter(|pair| pair[0].value == pair[1].value)
        .collect_vec();
    let renamed = |lemma: Wording| {
        let others = twins.iter().map(|pair| Wording {
            text: with_word(&lemma.text, &pair[0].name, &pair[1].name),
            ..lemma.clone()
        });
        others.chain([lemma.clone()]).collect_vec()
    };
    let guesses =
        exact.chain(lemmas.flat_map(renamed)).filter(|it| !types.contains(it)).unique().collect();
    Readings { guesses, types }
}

fn with_word(text: &str, old: &str, new: &str) -> String {
    let pieces = text.chars().chunk_by(|letter| letter.is_alphanumeric() || *letter == '_');
    pieces
        .into_iter()
        .map(|piece| String::from_iter(piece.1))
        .map(|piece| if piece == old { new.into() } else { piece })
        .collect()
}

impl Writer<'_> {
    /// A set that includes some values, and treats all members of a sort alike.
    pub fn cover(&mut self, elements: &BTreeSet<Value>) -> Text {
        let (sizes, sorts) = (&self.names.sizes, &self.invariant.sorts);
        let (compound, scalars): (Vec<_>, Vec<_>) =
            elements.iter().partition(|it| it.is_set() || it.is_function());
        let mut parts = scalars
            .iter()
            .filter_map(|it| sizes.sort_of(it))
            .map(|sort| &sort.name)
            .unique()
            .map(|name| Text::closed(&**name))
            .collect_vec();
        let mut others: BTreeSet<_> =
            scalars.into_iter().filter(|it| !sizes.has(it)).cloned().collect();
        let numbers = others
            .iter()
            .filter_map(|it| if let Value::Int(number) = it { Some(*number) } else { None });
        if let Some(low) = numbers.min().filter(|_| self.reading.cover == Some(Cover::Unbounded)) {
            others.retain(|it| !it.is_integer());
            parts.push(self.numbers_from(low.min(1)));
        }
        if self.reading.cover == Some(Cover::Unbounded)
            && others.iter().any(|it| matches!(it, Value::Bool(_)))
        {
            others.extend([false, true].map(Value::Bool));
        }
        parts.extend((!others.is_empty()).then(|| self.exactly(|this| this.set(&others))));

        // Records go by their fields, and by the first of those that has only names of the spec's own.
        let is_name =
            |part: &Value| matches!(part, Value::Str(_) | Value::Model(_)) && !sizes.has(part);
        let by_fields = compound.into_iter().into_group_map_by(|it| {
            it.domain()
                .ok()
                .filter(|keys| keys.iter().all(|key| self.is_field(key)))
                .map(|keys| keys.to_vec())
        });
        for (fields, alike) in by_fields.into_iter().sorted() {
            let part = |one: &Value, at: usize| one.range().ok().map(|parts| parts[at].clone());
            let is_tag = |&at: &usize| {
                alike.iter().all(|one| part(one, at).is_some_and(|it| is_name(&it)))
                    && !alike.iter().map(|one| part(one, at)).all_equal()
            };
            let tag = (0..fields.map_or(0, |fields| fields.len())).find(is_tag);
            for (_, group) in
                alike.iter().into_group_map_by(|one| part(one, tag?)).into_iter().sorted()
            {
                let shapes =
                    group.into_iter().filter_map(|one| Shape::of_value(one, sorts)).collect_vec();
                parts.push(self.shape(&Shape::union(&shapes, sorts)));
            }
        }
        Text::union(parts)
    }

    pub fn exactly<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let cover = self.reading.cover.take();
        let result = write(self);
        self.reading.cover = cover;
        result
    }

    fn numbers_from(&mut self, low: i64) -> Text {
        let natural = self.interval(Interval { low: Some(0), high: None });
        let (operator, ends) = if low > 0 { ("\\", [0, low - 1]) } else { ("\\cup", [low, -1]) };
        let rest = match ends {
            _ if low == 0 => return natural,
            [first, last] if first == last => format!("{{{}}}", self.number(first)),
            [first, last] => {
                self.interval(Interval { low: Some(first), high: Some(last) }).operand()
            }
        };
        Text::open(format!("{} {operator} {rest}", natural.text))
    }

    /// A range that is read as going on for ever.
    pub fn endless(&mut self, range: &Range) -> Option<Text> {
        let Range { universe, mask } = range;
        let is_upper_part =
            *mask != 0 && mask.count_ones() + mask.trailing_zeros() == universe.values.len() as u32;
        match range.values().next()? {
            &Value::Int(low) if self.reading.is_endless && is_upper_part && universe.is_ordered => {
                Some(self.numbers_from(low))
            }
            _ => None,
        }
    }

    /// That a count of members is at least a number, as the share of their sort that this may be.
    pub fn share(&mut self, count: &str, least: usize, member: &Value) -> Option<Claim> {
        let (sort, threshold) = (self.names.sizes.sort_of(member)?, self.reading.threshold?);
        let size = sort.members.len();
        let times = |factor: usize, text: &str| {
            if factor == 1 { text.to_string() } else { format!("{factor} * {text}") }
        };
        let whole = format!("{}({})", self.standard("FiniteSets", "Cardinality"), sort.name);
        self.arithmetic("*");
        Some(match threshold {
            Threshold::Above(part, of) if least == size * part / of + 1 => {
                Claim::relation(&times(of, count), [">", "<="], &times(part, &whole))
            }
            Threshold::AtLeastHalf if least == size.div_ceil(2) => {
                Claim::relation(&times(2, count), [">=", "<"], &whole)
            }
            Threshold::AllBut if least < size => {
                Claim::relation(count, [">=", "<"], &format!("{whole} - {}", size - least))
            }
            _ => return None,
        })
    }
}
