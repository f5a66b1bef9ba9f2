//! `symcheck typeset`.

use super::load::{Loader, Result, refusal};
use crate::diagnostic::Diagnostic;
use crate::model::{Outcome, Verdict};
use crate::report::Document;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Typeset {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
}

pub fn run(loader: &mut Loader, args: &Typeset, _: &mut Option<Document>) -> Result<Verdict> {
    loader.read_spec(&args.spec)?;
    Err(refusal(Outcome::Unsupported)(Diagnostic::error(None, "this command is not supported")))
}
