//! Apalache's options: each is respelt, passed over, or refused by name.

use std::ffi::OsString;

/// They tune its search or name its files, and no verdict here depends on them. The filters among
/// the tuning options can only leave behaviours or checks out.
const IGNORED: [&str; 18] = [
    "algo",
    "debug",
    "discard-disabled",
    "features",
    "infer-poly",
    "max-error",
    "out-dir",
    "output-traces",
    "profiling",
    "run-dir",
    "smt-encoding",
    "smt-solver",
    "smtprof",
    "timeout-smt",
    "tuning-options",
    "tuning-options-file",
    "view",
    "write-intermediate",
];

/// The same arguments in our spelling. Apalache joins a value to its option with `=`.
pub fn respelt(arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let (mut words, mut ours) = (arguments.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let option = text
            .strip_prefix("--")
            .map(|it| it.split_once('=').map_or((it, None), |(name, value)| (name, Some(value))));
        match option {
            None if ours.len() == 1 && text == "version" => ours.push("--version".into()),
            Some(("", None)) => ours.extend(std::iter::once(word).chain(words.by_ref())),
            Some(("no-deadlock", Some("true"))) => ours.push("--no-deadlock".into()),
            Some(("no-deadlock", Some("false"))) => {}
            Some(("max-run", Some(runs))) => ours.push(format!("--runs={runs}").into()),
            Some(("config-file", _)) => {
                return Err("symcheck does not read Apalache's `--config-file`: give its settings as options".into());
            }
            Some(("view" | "max-error", _)) if ours.iter().any(|it| it == "traces") => {
                ours.push(word)
            }
            Some((name, _)) if IGNORED.contains(&name) => {}
            _ => ours.push(word),
        }
    }
    Ok(ours)
}
