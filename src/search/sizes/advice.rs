//! The assumptions that a spec may lack: those that its configured constants happen to satisfy.

use crate::diagnostic::Diagnostic;
use crate::model::{Derived, Model, Sizes};
use crate::value::Value;
use crate::verdict::Instances;
use itertools::Itertools;

/// An assumption about some constants, with its truth for their values if they have the form for it.
type Assumption<'a> = (Vec<&'a Derived>, String, fn(&[&Value]) -> Option<bool>);

fn meet(families: &[&Value]) -> Option<bool> {
    let sets = |family: &&Value| {
        family.listed().ok()?.iter().map(|set| set.listed().ok()).collect::<Option<Vec<_>>>()
    };
    let families: Vec<_> = families.iter().map(sets).collect::<Option<_>>()?;
    let meet = |sets: Vec<&crate::value::Items>| {
        sets[0].iter().any(|member| sets.iter().all(|set| set.contains(member)))
    };
    (families.iter().map(Vec::len).product::<usize>() <= 1 << 20)
        .then(|| families.iter().multi_cartesian_product().all(meet))
}

fn differ(values: &[&Value]) -> Option<bool> {
    values
        .iter()
        .all(|value| !value.is_set() && !value.is_function())
        .then(|| values.iter().all_unique())
}

fn is_filled(values: &[&Value]) -> Option<bool> {
    values[0].is_set().then(|| !values[0].is_empty_set())
}

/// The first that the failing constants do not satisfy; or, with neither those nor any assumption, the first.
pub fn assumptions(sizes: &Sizes, found: &Instances, model: &Model) -> Option<Diagnostic> {
    let mut all: Vec<Assumption> = Vec::new();
    for (index, a @ Derived { name: first, .. }) in sizes.derived.iter().enumerate() {
        all.push((vec![a, a], format!("\\A P, Q \\in {first} : P \\cap Q # {{}}"), meet));
        for b @ Derived { name: second, .. } in &sizes.derived[index + 1..] {
            all.push((
                vec![a, b],
                format!("\\A P \\in {first}, Q \\in {second} : P \\cap Q # {{}}"),
                meet,
            ));
            all.push((vec![a, b], format!("{first} # {second}"), differ));
        }
        all.push((vec![a], format!("{first} # {{}}"), is_filled));
        all.push((
            vec![a, a, a],
            format!("\\A P, Q, R \\in {first} : P \\cap Q \\cap R # {{}}"),
            meet,
        ));
    }
    let failing =
        |constant: &&Derived| found.failing.iter().find(|it| it.0 == constant.name).map(|it| &it.1);
    let (constants, text, _) = all.into_iter().find(|(constants, _, holds)| {
        let is_missed = match constants.iter().map(failing).collect::<Option<Vec<_>>>() {
            Some(values) => holds(&values) == Some(false),
            None => found.open.is_some() && model.assumptions.is_empty(),
        };
        is_missed && holds(&constants.iter().map(|it| &it.value).collect_vec()) == Some(true)
    })?;
    let message = format!(
        "`{}` ranges over all that the assumptions allow, and not only its configured value",
        constants[0].name
    );
    Some(
        Diagnostic::warning(constants[0].span, message)
            .with_help(format!("if the protocol relies on it, add `ASSUME {text}`")),
    )
}
