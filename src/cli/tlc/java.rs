//! What symcheck does under the name `java`: it answers for TLC, and hands all else to the real Java.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The launcher's options whose value is the next word.
const WITH_VALUE: [&str; 13] = [
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
    "--limit-modules",
    "--enable-native-access",
    "--source",
    "-d",
    "--describe-module",
];
/// The shells' code for a command that is not found.
const NOT_FOUND: u8 = 127;

pub fn run(arguments: &[OsString]) -> u8 {
    if let Some(arguments) = for_tlc(arguments) {
        return super::run(&arguments);
    }
    let error = match real_java() {
        Some(java) => replace_with(Command::new(java).args(arguments)),
        None => Err(std::io::Error::other("no other `java` is on the PATH or in JAVA_HOME")),
    };
    error.unwrap_or_else(|error| {
        eprintln!("error: this `java` is symcheck, which stands in only for tlc2.TLC, and the real one did not start: {error}");
        NOT_FOUND
    })
}

#[cfg(unix)]
fn replace_with(command: &mut Command) -> std::io::Result<u8> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn replace_with(command: &mut Command) -> std::io::Result<u8> {
    Ok(command.status()?.code().map_or(u8::MAX, |code| code as u8))
}

/// The arguments of `symcheck tlc` that mean the same, if these start TLC.
fn for_tlc(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let implied = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"]
        .map(|name| std::env::var(name).unwrap_or_default());
    let implied = implied
        .iter()
        .flat_map(|words| words.split_whitespace())
        .filter(|word| word.starts_with("-D"));
    let (mut ours, mut words) = (implied.map(OsString::from).collect::<Vec<_>>(), arguments.iter());
    let mut class_path = std::env::var_os("CLASSPATH").unwrap_or_default();
    loop {
        match words.next()?.to_str()? {
            "tlc2.TLC" | "tlc2/TLC" => break,
            // TLC is the main class of the tools' archive.
            "-jar" if crate::files::stem(Path::new(words.next()?)).starts_with("tla2tools") => {
                break;
            }
            "-jar" | "-m" | "--module" => return None,
            "-cp" | "-classpath" | "--class-path" => class_path = words.next()?.clone(),
            option if let Some(path) = option.strip_prefix("--class-path=") => {
                class_path = path.into()
            }
            option if WITH_VALUE.contains(&option) => drop(words.next()),
            option if option.starts_with("-D") => ours.push(option.into()),
            option if option.starts_with('-') => {}
            _ => return None,
        }
    }
    // TLC looks for modules in the folders of the class path too.
    let folders = std::env::split_paths(&class_path).filter(|path| path.is_dir());
    ours.extend(folders.map(|folder| format!("-DTLA-Library={}", folder.display()).into()));
    Some(ours.into_iter().chain(words.cloned()).collect())
}

fn real_java() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
    let name = format!("java{}", std::env::consts::EXE_SUFFIX);
    let own = std::env::current_exe().ok()?;
    // Two stand-ins must not pass the call back and forth.
    let is_real = |java: &PathBuf| {
        java.is_file()
            && !same_file::is_same_file(java, &own).unwrap_or(true)
            && java.canonicalize().is_ok_and(|target| crate::files::stem(&target) != "symcheck")
    };
    std::env::split_paths(&path).chain(home).map(|folder| folder.join(&name)).find(is_real)
}
