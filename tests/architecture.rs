//! The imports in `src/` keep to the map in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => {
            entries.flat_map(|entry| files_in(&entry.expect("an entry").path())).collect()
        }
        Err(_) => {
            Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then(|| path.into()))
        }
    }
}

/// The first name of each path that starts with `lead`, such as `crate::`.
fn names_after(lead: &str, file: &Path) -> BTreeSet<String> {
    let text = std::fs::read_to_string(file).expect("a source file");
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first = |path: &str| {
        path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    let paths = code.split(lead).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap_or_default().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first).collect()
}

/// The modules of each row from the top, and those that it must not know.
fn map() -> Vec<[Vec<String>; 2]> {
    let text = std::fs::read_to_string(root().join("docs/architecture.md")).expect("the map");
    let rows = text.lines().skip_while(|line| !line.starts_with("| In `src/`")).skip(2);
    let quoted = |cell: &str| {
        cell.split('`').skip(1).step_by(2).map(|name| name.trim_end_matches('/').into()).collect()
    };
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').collect();
        [quoted(cells[1]), quoted(cells[3])]
    };
    rows.take_while(|line| line.starts_with('|')).map(row).collect()
}

#[test]
fn a_module_knows_only_those_above_it() {
    let (map, source) = (map(), root().join("src"));
    let order: Vec<_> = map
        .iter()
        .flat_map(|[modules, unknown]| modules.iter().map(move |one| (one, unknown)))
        .collect();
    let mut faults = Vec::new();
    for file in files_in(&source) {
        let top = file.strip_prefix(&source).expect("it is inside").iter().next().expect("a name");
        let module = top.to_str().expect("a plain name").trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let place = order
            .iter()
            .position(|row| row.0 == module)
            .unwrap_or_else(|| panic!("`{module}` is not on the map"));
        let may_know = |other: &String| {
            order[..=place].iter().any(|row| row.0 == other) && !order[place].1.contains(other)
        };
        let unknown = names_after("crate::", &file).into_iter().filter(|other| !may_know(other));
        faults.extend(unknown.map(|other| format!("{} imports `{other}`", file.display())));
        if !file.starts_with(source.join("symbolic/solver"))
            && !names_after("z3::", &file).is_empty()
        {
            faults.push(format!("{} knows Z3", file.display()));
        }
    }
    assert!(order.len() > 20 && faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_command_line_is_no_circle_of_imports() {
    let imports = |file: PathBuf| {
        (
            file.file_stem().expect("a name").to_string_lossy().into_owned(),
            names_after("super::", &file),
        )
    };
    let mut left: BTreeMap<_, _> =
        files_in(&root().join("src/cli")).into_iter().map(imports).collect();
    assert!(left["commands"].contains("checks"));
    while let Some(leaf) =
        left.keys().find(|file| !left[*file].iter().any(|other| left.contains_key(other))).cloned()
    {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "{left:#?}");
}
