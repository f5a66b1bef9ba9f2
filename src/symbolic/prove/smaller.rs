//! A small instance of a spec, on which lemmas are quick to learn; and what they may mean on a
//! large one. Both are guesses, so neither need be faithful.

use crate::ir::{ExprId, Kind, Op, Program};
use crate::model::{Count, Cube, Lemma, Sorts};
use crate::value::Value;
use foldhash::HashSet;

/// The program with each sort cut down to `size` members, if that cuts any.
pub fn program(original: &Program, sorts: &Sorts, size: usize) -> Option<Program> {
    let removed: HashSet<_> = sorts.all().iter().flat_map(|sort| sort.iter().skip(size)).collect();
    if removed.is_empty() {
        return None;
    }
    let is_gone = |value: &Value| value.has_part(&|part| removed.contains(part));
    let mut program = original.clone();
    // They have the values of constants in them.
    program.shortcuts.clear();
    for expr in &mut program.exprs {
        match &mut expr.kind {
            Kind::Literal(Value::Set(items)) => {
                *items = items.iter().filter(|item| !is_gone(item)).cloned().collect()
            }
            Kind::Op(Op::Set, items) => {
                let is_kept = |item: &ExprId| !spells(original, *item, &is_gone);
                *items = items.iter().copied().filter(is_kept).collect()
            }
            _ => {}
        }
    }
    program.analyse();
    Some(program)
}

/// Whether an expression writes out such a value, itself or by a name for it.
fn spells(program: &Program, expr: ExprId, test: &impl Fn(&Value) -> bool) -> bool {
    match program.kind(expr) {
        Kind::Literal(value) => test(value),
        Kind::Op(Op::Set | Op::Tuple | Op::Record, items) => {
            items.iter().any(|&item| spells(program, item, test))
        }
        _ => false,
    }
}

/// Two members of a small sort may be any two, or half of them, or all but one.
pub fn readings(lemma: Lemma, sorts: &Sorts) -> Vec<Lemma> {
    let Lemma::Excludes(cube) = &lemma else { return vec![lemma] };
    let groups = cube.interchangeable(sorts).into_iter();
    let counting = groups.filter_map(|group| cube.counting(&group, sorts)).chain([cube.clone()]);
    let mut cubes = Vec::from_iter(cube.count.is_none().then(|| cube.clone()));
    for cube in counting {
        let Some(count) = &cube.count else { continue };
        let has_peers = cube.members(sorts).iter().any(|it| sorts.are_peers(it, &count.member));
        for least in 1..=sorts.peers(&count.member).map_or(0, <[Value]>::len) {
            for is_apart in [false].into_iter().chain(has_peers.then_some(true)) {
                let count = Some(Count { least, is_apart, ..count.clone() });
                cubes.push(Cube { count, ..cube.clone() });
            }
        }
    }
    cubes.into_iter().map(Lemma::Excludes).collect()
}
