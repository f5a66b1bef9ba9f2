//! TLC's single-dash options, and TLATeX's `-shade`, in symcheck's own commands: each is respelt,
//! passed over, or refused by name.

use super::options::{DISK, TUNING, TUNING_WITH_VALUE};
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
            "-suppressMessages",
        ],
        "leave it out",
    ),
];

pub struct Respelt {
    pub arguments: Vec<OsString>,
    pub simulates: bool,
    /// Options that mean something to `check` alone.
    pub for_check: Vec<OsString>,
}

/// The same arguments in our spelling.
pub fn respelt(arguments: Vec<OsString>) -> Result<Respelt, String> {
    let mut for_check = Vec::new();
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
            option
                if let own = DISK.iter().find(|pair| pair.0 == option)
                    && (own.is_some() || TUNING_WITH_VALUE.contains(&option)) =>
            {
                let value = next_if(|next| !next.starts_with('-'))
                    .ok_or_else(|| format!("TLC's option `{option}` needs a value"))?;
                for_check.extend(own.map(|own| format!("{}={value}", own.1).into()));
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
    Ok(Respelt { arguments: ours, simulates: is_simulation, for_check })
}
