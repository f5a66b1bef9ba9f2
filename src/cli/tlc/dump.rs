//! The files that are written while the search goes on: its states, and a simulation's behaviours.

use super::options::Options;
use crate::cli::outputs::{Inputs, unwritable};
use crate::diagnostic::Diagnostic;
use crate::explicit::Event;
use crate::model::Model;
use crate::report::tlc::{self, StateDump};
use atomic_write_file::AtomicWriteFile;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub struct Dumps<'a> {
    options: &'a Options,
    model: &'a Model,
    inputs: Inputs,
    states: Option<(StateDump<'a>, BufWriter<AtomicWriteFile>)>,
    /// The first, after which nothing is written.
    error: Option<Diagnostic>,
}

pub fn make_folder_for(file: &Path) -> Result<(), Diagnostic> {
    file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| unwritable(file, error))
}

impl<'a> Dumps<'a> {
    /// `None` if none is asked for. Fails now, and not after the search, if the states cannot be written.
    pub fn open(
        options: &'a Options,
        model: &'a Model,
        inputs: Inputs,
    ) -> Result<Option<Self>, Diagnostic> {
        let mut dumps = Dumps { options, model, inputs, states: None, error: None };
        let is_wanted = if options.simulates {
            options.behaviour_files.is_some()
        } else {
            options.dump.is_some()
        };
        if is_wanted && !options.simulates {
            dumps.write(Event::Start)?;
        }
        Ok(is_wanted.then_some(dumps))
    }

    pub fn note(&mut self, event: Event) {
        if self.error.is_none() {
            self.error = self.write(event).err();
        }
    }

    fn write(&mut self, event: Event) -> Result<(), Diagnostic> {
        let program = &self.model.program;
        match (event, &self.options.dump, &self.options.behaviour_files) {
            (Event::Behaviour(run, trace), _, Some(start)) => {
                // As TLC names them: by the worker, and by that one's count.
                let each = self.options.runs.unwrap_or(u64::MAX);
                let file = format!("{start}_{}_{}", run / each, run % each);
                make_folder_for(file.as_ref())?;
                let text = tlc::behaviour_module(
                    crate::files::stem(file.as_ref()),
                    trace,
                    &program.outline.sources,
                );
                self.inputs.write(file.as_ref(), text.as_bytes())
            }
            (event, Some((file, style)), _) => {
                if let Event::Start = event {
                    make_folder_for(file)?;
                    let target = file.canonicalize().unwrap_or_else(|_| file.clone());
                    let opened =
                        AtomicWriteFile::open(target).map_err(|error| unwritable(file, error))?;
                    self.states =
                        Some((StateDump::new(&program.variables, *style), BufWriter::new(opened)));
                }
                let Some((dump, out)) = &mut self.states else { return Ok(()) };
                out.write_all(dump.text(event).as_bytes()).map_err(|error| unwritable(file, error))
            }
            _ => Ok(()),
        }
    }

    pub fn close(self) -> Result<(), Diagnostic> {
        let (Some((dump, mut out)), Some((file, _)), None) =
            (self.states, &self.options.dump, &self.error)
        else {
            return self.error.map_or(Ok(()), Err);
        };
        let written = out.write_all(dump.end().as_bytes());
        let closed = written
            .and_then(|()| out.into_inner().map_err(io::IntoInnerError::into_error)?.commit());
        closed.map_err(|error| unwritable(file, error))
    }
}
