//! Inputs in notations that are recognised but not checked, so that the answer says which.

use crate::diagnostic::Diagnostic;
use std::path::Path;

pub fn fsp(path: &Path) -> Option<Diagnostic> {
    let message = format!("{} is an FSP model, which is not supported", path.display());
    path.extension().is_some_and(|given| given == "lts").then(|| Diagnostic::error(None, message))
}
