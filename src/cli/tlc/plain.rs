//! TLC's single-dash options, and TLATeX's `-shade`, in symcheck's own commands: each is respelt,
//! passed over, or refused by name.

use super::options::{TUNING, TUNING_WITH_VALUE};
use std::ffi::OsString;

/// Those that only `symcheck tlc` takes, if any command does, with what to do here.
const REFUSED: [(&[&str], &str); 6] = [
    (&["-dump"], "`symcheck graph` writes the state graph"),
    (&["-dumpTrace", "-generateSpecTE", "-teSpecOutDir"], "`--trace FILE` writes a counterexample"),
    (&["-inv", "-postCondition"], "name a definition with `--inv`, or in the configuration"),
    (&["-dfid", "-invlevel"], "`--length N` bounds the search"),
    (
        &["-tool", "-difftrace", "-terse", "-view", "-userFile"],
        "`--json` is the output for programs",
    ),
    (
        &[
            "-aril",
            "-debugger",
            "-loadTrace",
            "-messagesAsErrors",
            "-nowarning",
            "-recover",
            "-suppressMessages",
        ],
        "leave it out",
    ),
];

/// The same arguments in our spelling, and whether they ask for a simulation.
pub fn respelt(arguments: Vec<OsString>) -> Result<(Vec<OsString>, bool), String> {
    let simulates = |word: &OsString| word == "-simulate" || word == "-generate";
    let is_simulation = arguments.iter().any(simulates);
    let (mut words, mut ours) = (arguments.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let mut next_if = |test: fn(&str) -> bool| {
            words.next_if(|next| next.to_str().is_some_and(test))?.into_string().ok()
        };
        match word.to_str().unwrap_or_default() {
            "--" => ours.extend(std::iter::once(word).chain(words.by_ref())),
            own @ ("-config" | "-workers" | "-continue" | "-help" | "-seed" | "-shade") => {
                ours.push(format!("-{own}").into())
            }
            "-deadlock" => ours.push("--no-deadlock".into()),
            "-depth" => ours.push(if is_simulation { "--length" } else { "--depth" }.into()),
            "-coverage" => {
                // The minutes between two of TLC's reports.
                next_if(|next| next.parse::<u32>().is_ok());
                ours.push("--coverage".into());
            }
            tuning if TUNING.contains(&tuning) => {}
            tuning if TUNING_WITH_VALUE.contains(&tuning) => {
                next_if(|next| !next.starts_with('-'))
                    .ok_or_else(|| format!("TLC's option `{tuning}` needs a value"))?;
            }
            _ if simulates(&word) => {
                let settings = next_if(|next| next.contains('=') && !next.starts_with('-'));
                for setting in settings.iter().flat_map(|settings| settings.split(',')) {
                    let refusal = || format!("symcheck does not have TLC's `-simulate {setting}`");
                    let runs = setting.strip_prefix("num=").ok_or_else(refusal)?;
                    ours.push(format!("--runs={runs}").into());
                }
            }
            other => match REFUSED.iter().find(|refused| refused.0.contains(&other)) {
                Some((_, hint)) => {
                    return Err(format!(
                        "this command does not have TLC's option `{other}`: {hint}, or see `symcheck tlc -help`"
                    ));
                }
                None => ours.push(word),
            },
        }
    }
    Ok((ours, is_simulation))
}
