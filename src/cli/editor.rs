//! `symcheck lsp`, and the other end of the checks that it starts.

use super::args::Common;
use crate::control::{Control, Stop};
use crate::files::Files;
use crate::lsp::{self, Brief};
use std::io::{self, Write};

/// Returns the exit code.
pub fn serve(common: &Common) -> u8 {
    let folders = common.folders();
    let server = std::thread::Builder::new().stack_size(crate::memory::stack_size());
    match server.spawn(|| lsp::serve(folders)).map(|thread| thread.join()) {
        Ok(Ok(Ok(was_shut_down))) => (!was_shut_down).into(),
        Ok(Ok(Err(error))) | Err(error) => {
            let _ = writeln!(io::stderr(), "error: cannot start the server: {error}");
            2
        }
        Ok(Err(_)) => 1,
    }
}

/// Reads the editor's texts, and has the run stop once the server closes its input.
pub fn with_buffers(files: Files, control: &Control) -> Files {
    let line = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let control = control.clone();
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        control.stop(Stop::Interrupt);
    });
    let buffers = serde_json::from_str(&line).map_or(Vec::new(), |Brief(buffers)| buffers);
    buffers.into_iter().fold(files, |files, (path, text)| files.with_buffer(&path, text))
}
