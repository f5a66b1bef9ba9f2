//! Each command in `docs/tutorial.md` prints what the page shows.

pub mod common;

use common::Folder;
use std::path::Path;

/// In `pattern`, `...` is any text.
fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split("...").map(|part| part.trim_matches('\n'));
    let start = parts.next().and_then(|first| text.strip_prefix(first));
    start
        .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

#[test]
fn the_tutorial_shows_what_happens() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), Folder::with_files(&[]));
    for entry in std::fs::read_dir(root.join("specs/two-phase")).expect("it is checked in") {
        let entry = entry.expect("it can be listed");
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).expect("a copy");
    }
    let page = include_str!("../docs/tutorial.md").replace('\r', "");
    let sessions: Vec<_> = page.split("```console\n$ symcheck ").skip(1).collect();
    assert!(sessions.len() > 5);
    for session in sessions {
        let (session, _) = session.split_once("```").expect("the block ends");
        let (arguments, shown) = session.split_once('\n').expect("output follows");
        let output = common::symcheck(folder.path()).args(arguments.split(' ')).output();
        let printed =
            String::from_utf8(output.expect("it starts").stdout).expect("it prints UTF-8");
        assert!(matches(shown, &printed), "symcheck {arguments}\n{printed}");
    }
}
