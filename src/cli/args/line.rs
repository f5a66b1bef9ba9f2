//! Reads a command line, which may leave out `check` and have the spellings of TLC or Apalache.

use super::Cli;
use crate::cli::tlc::plain::Respelt;
use crate::cli::{apalache, tlc};
use clap::{CommandFactory, FromArgMatches};
use std::ffi::OsString;

pub fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let version =
        || format!("{} ({})", env!("CARGO_PKG_VERSION"), crate::symbolic::solver_versions());
    let mut command = Cli::command().version(version());
    let Respelt { mut arguments, simulates, for_check } = apalache::respelt(arguments)
        .and_then(tlc::plain::respelt)
        .map_err(|message| command.error(clap::error::ErrorKind::UnknownArgument, message))?;
    let implied = if simulates { "simulate" } else { "check" };
    if !names_a_command(&command, &arguments) {
        arguments.insert(1, implied.into());
    } else if let Some(check) = arguments.iter_mut().find(|word| simulates && *word == "check") {
        *check = implied.into();
    }
    if let Some(at) = arguments.iter().position(|word| command.find_subcommand(word).is_some())
        && arguments[at] == "check"
    {
        arguments.splice(at + 1..at + 1, for_check);
    }
    Cli::from_arg_matches(&command.try_get_matches_from_mut(arguments)?)
}

/// Whether a command, or a request for help, comes first after any options that all commands share.
fn names_a_command(command: &clap::Command, arguments: &[OsString]) -> bool {
    let mut words = arguments.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        let long =
            word.strip_prefix("--").map(|option| option.split('=').next().unwrap_or_default());
        match command.get_arguments().find(|shared| long.is_some() && shared.get_long() == long) {
            Some(shared) if shared.get_action().takes_values() && !word.contains('=') => {
                drop(words.next())
            }
            Some(_) => {}
            None if word.starts_with("-v") => {}
            None => {
                return ["help", "-h", "--help", "-V", "--version"].contains(&&*word)
                    || command.find_subcommand(&*word).is_some()
                    || is_unknown_command(&word, words.next().as_deref());
            }
        }
    }
    true
}

/// `check` takes one path, so a word that is no spec and stands before another is meant as a command.
fn is_unknown_command(word: &str, next: Option<&str>) -> bool {
    word.chars().all(|letter| letter.is_ascii_lowercase())
        && next.is_some_and(|next| !next.starts_with('-'))
        && !std::path::Path::new(&format!("{word}.tla")).exists()
}
