//! `symcheck compare`: each engine in a process of its own, so that its time and memory are its own.

use super::args::{Common, Compare, Constants, Formulas};
use super::session::{Result, Session};
use crate::control::{Control, Engine, Progress};
use crate::model::Purpose;
use crate::report::comparison::{Comparison, Run};
use crate::report::{Conclusion, engine_name};
use crate::schedule;
use crate::search::compare::{self, Agreement};
use crate::verdict::Verdict;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::process::{Command, Stdio};

pub fn run(session: &mut Session, args: &Compare) -> Result<Conclusion> {
    let (common, control) = (session.common, session.control);
    let runs = [Engine::Symbolic, Engine::Explicit].map(|engine| {
        answer(engine, args, common, control)
            .unwrap_or_else(|error| Run::failed(engine, &error.to_string()))
    });
    if control.is_stopped() {
        return Err(Verdict::stopped().into());
    }
    let replies = runs.each_ref().map(Run::reply);
    let mut agreement = compare::agreement(replies, true);
    if agreement == Agreement::Contradiction {
        let model = session
            .load(&args.spec, &args.constants, &args.formulas)?
            .model(&Purpose::Search, control)?;
        agreement = compare::agreement(replies, compare::is_comparable(&model));
    }
    Ok(Conclusion::Compared(Comparison { runs, agreement, length: args.length }.into()))
}

fn answer(engine: Engine, args: &Compare, common: &Common, control: &Control) -> io::Result<Run> {
    if control.is_stopped() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    *control.progress() = Progress { engine: Some(engine), ..Progress::default() };
    let mut child = Command::new(std::env::current_exe()?)
        .args(["check", "--json", "--sound-reductions", "--engine", engine_name(engine)])
        .args(options(args, common))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(if common.verbose > 0 { Stdio::inherit() } else { Stdio::null() })
        .spawn()?;
    let (mut output, mut text) = (child.stdout.take().expect("it is piped"), String::new());
    let read =
        schedule::interrupting(control, || drop(child.kill()), || output.read_to_string(&mut text));
    let status = child.wait()?;
    read?;
    let run = serde_json::from_str(&text).ok().and_then(|answer| Run::of(engine, answer));
    run.ok_or_else(|| io::Error::other(format!("it ended without an answer ({status})")))
}

/// The arguments of `check` for the same model and limits.
fn options(args: &Compare, common: &Common) -> Vec<OsString> {
    let Compare { spec, constants, formulas, length, workers } = args;
    let Constants { config, no_config, values } = constants;
    let Formulas { init, next, specification, invariants, properties, cinit, no_deadlock } =
        formulas;
    let mut all = Vec::new();
    let mut add = |option: &str, value: &dyn AsRef<OsStr>| {
        let mut argument = OsString::from(format!("--{option}="));
        argument.push(value);
        all.push(argument);
    };
    add("length", &length.to_string());
    add("workers", &workers.to_string());
    config.iter().for_each(|file| add("config", file));
    values.iter().for_each(|(name, value)| add("const", &format!("{name}={value}")));
    for (option, names) in [
        ("init", init.as_slice()),
        ("next", next.as_slice()),
        ("spec", specification.as_slice()),
        ("cinit", cinit.as_slice()),
        ("inv", invariants),
        ("property", properties),
    ] {
        names.iter().for_each(|name| add(option, name));
    }
    common.lib.iter().for_each(|folder| add("lib", folder));
    common.timeout.iter().for_each(|limit| add("timeout", &limit.as_secs_f64().to_string()));
    add("max-memory", &common.max_memory().to_string());
    all.extend(no_config.then(|| "--no-config".into()));
    all.extend(no_deadlock.then(|| "--no-deadlock".into()));
    all.extend((0..common.verbose).map(|_| "-v".into()));
    all.extend(["--".into(), spec.into()]);
    all
}
