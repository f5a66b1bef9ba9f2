//! The operators that write files and run programs, which they may only if the user allows it.

use super::native::{binary, field, json, outcome, picture};
use super::{Error, ErrorKind, Result};
use crate::control::Control;
use crate::files::Permission;
use crate::ir::{Act, Program};
use crate::value::{Fault, Value};
use itertools::Itertools;
use regex_lite::{Captures, Regex};
use std::fs::OpenOptions;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

const REPLACE: &[&str] = &["WRITE", "CREATE", "TRUNCATE_EXISTING"];
const APPEND: &[&str] = &["CREATE", "APPEND"];

/// An evaluation that repeats an earlier one writes nothing, and takes a program's last result.
pub fn perform(
    act: Act,
    operands: &[Value],
    program: &Program,
    control: &Control,
    is_repeat: bool,
) -> Result<Value> {
    let (name, permission) = act.needs();
    if !program.files.permissions.contains(&permission) {
        let (what, option) = match permission {
            Permission::Write => ("writes a file", "write"),
            Permission::Exec => ("runs a program", "exec"),
        };
        let error = Error::new(
            ErrorKind::Unsupported,
            format!("`{name}` {what}, which needs `--allow {option}`"),
        );
        return Err(error.with_help(format!(
            "if you trust the spec, pass that, or set SYMCHECK_ALLOW={option}"
        )));
    }
    if permission == Permission::Exec {
        let known = program.outline.record().results.get(operands).filter(|_| is_repeat).cloned();
        let result = known.map_or_else(|| run(command(act, operands)?, program, control), Ok)?;
        program.outline.record().results.insert(operands.into(), result.clone());
        return Ok(result);
    }
    let (file, bytes, options) = content(act, operands, program)?;
    let written = if is_repeat { Ok(()) } else { write(file.as_ref(), &bytes, &options, program) };
    match (act, written) {
        (Act::Serialize | Act::SvgSerialize, written) => Ok(outcome(
            program,
            written
                .map(|()| String::new())
                .map_err(|error| format!("cannot write {file}: {error}")),
        )),
        (_, Ok(())) => Ok(true.into()),
        (_, Err(error)) => Err(Error::undefined(format!("cannot write {file}: {error}"))),
    }
}

fn texts(sequence: &Value) -> std::result::Result<Vec<&str>, Fault> {
    sequence.as_sequence()?.iter().map(|item| Ok(item.as_str()?.text())).collect()
}

/// The file, what goes into it, and how it is opened, in Java's words.
fn content<'v>(
    act: Act,
    operands: &'v [Value],
    program: &Program,
) -> Result<(String, Vec<u8>, Vec<&'v str>)> {
    let lines = |values: &Value| {
        let lines = values.as_sequence()?.iter().map(|value| Ok(json::text(value)? + "\n"));
        lines.collect::<Result<String>>()
    };
    let (file, text, options) = match (act, operands) {
        (Act::JsonSerialize, [file, value]) => (file, json::text(value)?, REPLACE),
        (Act::NdJsonSerialize, [file, values]) => (file, lines(values)?, REPLACE),
        (Act::CsvWrite, [template, values, file]) => {
            let values = values.as_sequence()?.iter().map(Value::to_string).collect_vec();
            (file, filled(template.as_str()?.text(), &values)? + "\n", APPEND)
        }
        (Act::CsvWriteRecord, [record, separator, has_head, file]) => {
            let (separator, names) = (separator.as_str()?.text(), Value::Tuple(record.domain()?));
            let head = has_head.as_bool()?.then_some(texts(&names)?.join(separator) + "\n");
            (
                file,
                head.unwrap_or_default() + &record.range()?.iter().join(separator) + "\n",
                APPEND,
            )
        }
        (Act::IoSerialize, [value, file, compresses]) => {
            let bytes = binary::bytes(value, compresses.as_bool()?, program)?;
            return Ok((file.as_str()?.text().into(), bytes, REPLACE.into()));
        }
        (Act::Serialize, [value, file, options]) => {
            super::native::require_utf8(options, program)?;
            let text = match field(options, "format", program)?.as_str()?.text() {
                "TXT" => value.as_str()?.text().into(),
                "NDJSON" => lines(value)?,
                other => return Err(Error::unsupported(&format!("the format {other:?}"))),
            };
            let given = texts(field(options, "openOptions", program)?)?;
            let options = if given.is_empty() { REPLACE.into() } else { given };
            return Ok((file.as_str()?.text().into(), text.into(), options));
        }
        (Act::SvgSerialize, [element, prefix, frame]) => {
            let file = format!("{}{:03}.svg", prefix.as_str()?.text(), frame.to_big()?);
            return Ok((file, picture::svg(element, program)?.into(), REPLACE.into()));
        }
        _ => unreachable!("{act:?} writes no file from {} values", operands.len()),
    };
    let file = file.as_str()?.text();
    Ok((file.into(), text.into(), options.into()))
}

fn write(path: &Path, bytes: &[u8], options: &[&str], program: &Program) -> io::Result<()> {
    let target = path.canonicalize().ok();
    let is_it = |name: &str| target.is_some() && Path::new(name).canonicalize().ok() == target;
    if program.outline.sources.names().any(is_it) {
        return Err(io::Error::other("it is a part of the model"));
    }
    let mut open = OpenOptions::new();
    for &option in options {
        match option {
            "CREATE" => open.create(true),
            "CREATE_NEW" => open.create_new(true),
            "TRUNCATE_EXISTING" => open.truncate(true),
            "APPEND" => open.append(true),
            "WRITE" | "SYNC" | "DSYNC" | "SPARSE" => &mut open,
            other => return Err(io::Error::other(format!("there is no option {other}"))),
        };
    }
    if options == REPLACE {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    }
    open.write(true).open(path)?.write_all(bytes)
}

/// As Java's `String.format` fills in strings.
fn filled(template: &str, values: &[impl AsRef<str>]) -> Result<String> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%(?:([1-9]\d{0,3})\$)?(-?)([1-9]\d{0,3})?(.?)").expect("the pattern is valid")
    });
    let (mut next, mut error) = (0.., None);
    let text = PLACE.replace_all(template, |place: &Captures| {
        let number =
            |group| place.get(group).and_then(|digits| digits.as_str().parse::<usize>().ok());
        let value = match &place[4] {
            "%" => Some("%"),
            "n" => Some("\n"),
            "s" => number(1)
                .map(|number| number - 1)
                .or_else(|| next.next())
                .and_then(|at| Some(values.get(at)?.as_ref())),
            _ => None,
        };
        error = error.take().or_else(|| value.is_none().then(|| place[0].to_string()));
        let (value, width) = (value.unwrap_or_default(), number(3).unwrap_or(0));
        if place[2].is_empty() { format!("{value:>width$}") } else { format!("{value:width$}") }
    });
    error.map_or(Ok(text.into()), |place| {
        Err(Error::undefined(format!("no value fits `{place}` in the template {template:?}")))
    })
}

/// No shell reads the words, so each stays one argument.
fn command(act: Act, operands: &[Value]) -> Result<Command> {
    let (environment, rest) = match act {
        Act::IoEnvExec | Act::IoEnvExecTemplate => (operands.first(), &operands[1..]),
        _ => (None, operands),
    };
    let words: Vec<String> = match rest {
        [words, arguments] => {
            let arguments = texts(arguments)?;
            texts(words)?.into_iter().map(|word| filled(word, &arguments)).try_collect()?
        }
        _ => texts(&rest[0])?.into_iter().map(String::from).collect(),
    };
    let (name, arguments) = words.split_first().ok_or_else(|| rest[0].expected("a command"))?;
    let mut command = Command::new(name);
    for (name, value) in environment.map(Value::pairs).transpose()?.into_iter().flatten() {
        let value = value.as_str().map_or_else(|_| value.to_string(), |text| text.text().into());
        command.env(name.as_str()?.text(), value);
    }
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

fn run(mut command: Command, program: &Program, control: &Control) -> Result<Value> {
    let name = command.get_program().display().to_string();
    let failed = |error: io::Error| Error::undefined(format!("cannot run {name}: {error}"));
    let mut child = command.spawn().map_err(failed)?;
    let drain = |mut pipe: Box<dyn Read + Send>| {
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            pipe.read_to_end(&mut bytes).map(|_| bytes)
        })
    };
    let pipes = [
        drain(Box::new(child.stdout.take().expect("it is piped"))),
        drain(Box::new(child.stderr.take().expect("it is piped"))),
    ];
    let status = loop {
        match child.try_wait().map_err(failed)? {
            Some(status) if pipes.iter().all(|pipe| pipe.is_finished()) => break status,
            _ if control.is_stopped() => {
                child.kill().and_then(|()| child.wait()).map_err(failed)?;
                return Err(Error::stopped());
            }
            _ => std::thread::sleep(Duration::from_millis(1)),
        }
    };
    let [stdout, stderr] = pipes.map(|pipe| {
        let bytes = pipe.join().expect("reading does not panic").map_err(failed)?;
        Ok::<_, Error>(Value::Str(program.strings.get(&String::from_utf8_lossy(&bytes))))
    });
    let code = Value::Int(status.code().unwrap_or(-1).into());
    Ok(Value::record(
        &program.strings,
        [("exitValue", code), ("stdout", stdout?), ("stderr", stderr?)],
    ))
}
