//! From a command to its answer. Nothing here prints, but for the spec's own output.

use super::args::{Command, Common, Inquiry, Presentation};
use super::outputs::{Inputs, trace_text};
use super::session::{Result, Session};
use super::{checks, compare, fsp, inspect, proofs, traces, translate, typeset};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::Printer;
use crate::project::{Addition, Section, is_fsp};
use crate::report::{Answer, Conclusion, html, sarif};
use crate::syntax::tla;
use crate::verdict::{Objection, Refusal, Showing};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn run(
    command: &Command,
    common: &Common,
    control: &Control,
    printer: Printer,
    started: Instant,
) -> Answer {
    let mut session = Session::new(common, control, printer, outputs(command, common));
    let (shows_coverage, inquiry) = inquiry(command).unzip();
    let shows_coverage = shows_coverage == Some(true);
    let goals = inquiry.iter().flat_map(|inquiry| &inquiry.reach);
    session.additions.extend(goals.map(|text| Addition::of(Section::Goal, text)));
    if let Some(Presentation { hide, show, full_trace, .. }) = presentation(command) {
        session.additions.extend(show.iter().map(|text| Addition::of(Section::Extra, text)));
        let hidden = hide.iter().map(|name| name.trim().into()).collect();
        session.showing = Showing { hidden, is_full: *full_trace };
    }
    let mut conclusion = session
        .spare_inputs()
        .and_then(|()| dispatch(command, &mut session))
        .unwrap_or_else(Conclusion::from);
    conclusion = match conclusion {
        Conclusion::Checked(mut finding) => {
            finding.figures.coverage.retain(|_| shows_coverage);
            finding.map(|verdict| verdict.under(control)).into()
        }
        Conclusion::Refused(Refusal { objection: objection @ Objection::Parse, mut errors }) => {
            tla::recover::add_later_errors(&mut errors, &session.reader.sources);
            Conclusion::Refused(Refusal { objection, errors })
        }
        conclusion => conclusion,
    };
    let inputs = session.inputs();
    let Session { reader, products, outputs, .. } = session;
    let mut answer = Answer {
        conclusion,
        warnings: reader.warnings,
        errors: Vec::new(),
        denies_warnings: common.deny.is_some(),
        products,
        sources: reader.sources,
    };
    if !outputs.is_empty() {
        answer.errors = write_files(&answer, (command, common), &inputs, started);
    }
    answer
}

/// Returns why any is not written.
fn write_files(
    answer: &Answer,
    (command, common): (&Command, &Common),
    inputs: &Inputs,
    started: Instant,
) -> Vec<Diagnostic> {
    let (report, spec) = (answer.report(), spec(command));
    let log =
        common.sarif.as_ref().map(|path| inputs.write(path, sarif::log(&report, spec).as_bytes()));
    let Some((spec, files)) = spec.zip(presentation(command)) else {
        return log.into_iter().filter_map(|written| written.err()).collect();
    };
    let trace = files.trace.as_ref().zip(report.statement.trace).map(|(path, trace)| {
        inputs.write(
            path,
            trace_text(trace, &report.statement.summary, path, report.sources)?.as_bytes(),
        )
    });
    let page = files.report.as_ref().map(|path| {
        let page = html::page(
            &spec.file_name().unwrap_or_default().to_string_lossy(),
            &report,
            started.elapsed().as_secs_f64(),
        );
        inputs.write(path, page.as_bytes())
    });
    let partial = report.statement.shortfall.map(|shortfall| &shortfall.partial);
    let saved = match (command, report.statement.proof.or(partial)) {
        (Command::Prove(args), Some(proof)) => {
            args.save_invariant.as_ref().map(|path| inputs.write(path, proof.module.as_bytes()))
        }
        _ => None,
    };
    [trace, page, saved, log].into_iter().filter_map(|written| written?.err()).collect()
}

fn spec(command: &Command) -> Option<&Path> {
    Some(match command {
        Command::Check(args) => &args.question.spec,
        Command::Simulate(args) => &args.spec,
        Command::Induct(args) => &args.spec,
        Command::Prove(args) => &args.spec,
        Command::Compare(args) => &args.spec,
        Command::Traces(args) => &args.spec,
        Command::Graph(args) => &args.spec,
        Command::Translate(args) => &args.spec,
        _ => return None,
    })
}

fn presentation(command: &Command) -> Option<&Presentation> {
    match command {
        Command::Check(args) if args.cluster.rank.is_some_and(|rank| rank > 0) => None,
        Command::Check(args) => Some(&args.presentation),
        Command::Simulate(args) => Some(&args.presentation),
        Command::Induct(args) => Some(&args.presentation),
        Command::Prove(args) => Some(&args.presentation),
        _ => None,
    }
}

pub fn shows_figures(command: &Command) -> bool {
    inquiry(command).is_some_and(|(shows_coverage, inquiry)| shows_coverage || inquiry.profile)
}

/// With whether the coverage is to be shown.
fn inquiry(command: &Command) -> Option<(bool, &Inquiry)> {
    match command {
        Command::Check(args) => Some((args.question.coverage, &args.inquiry)),
        Command::Simulate(args) => Some((args.coverage, &args.inquiry)),
        _ => None,
    }
}

fn outputs<'a>(command: &'a Command, common: &'a Common) -> Vec<&'a Path> {
    let own = match command {
        Command::Check(args) => vec![args.dump_smt.as_ref()],
        Command::Induct(args) => vec![args.generality.dump_smt.as_ref()],
        Command::Prove(args) => {
            vec![args.save_invariant.as_ref(), args.generality.dump_smt.as_ref()]
        }
        Command::Graph(args) => vec![args.output.as_ref()],
        Command::Typeset(args) => vec![args.output.as_ref().map(|output| &output.0)],
        _ => Vec::new(),
    };
    let shared = presentation(command)
        .into_iter()
        .flat_map(|it| [&it.trace, &it.report])
        .chain([&common.sarif])
        .flatten();
    shared.chain(own.into_iter().flatten()).map(PathBuf::as_path).collect()
}

fn dispatch(command: &Command, session: &mut Session) -> Result<Conclusion> {
    match command {
        Command::Check(args) if is_fsp(&args.question.spec) => fsp::check(session, args),
        Command::Graph(args) if is_fsp(&args.spec) => fsp::graph(session, args),
        Command::Step(args) if is_fsp(&args.spec) => fsp::step(session, args),
        Command::Check(args) => {
            fsp::refuse_options(&args.fsp).and_then(|()| checks::check(session, args))
        }
        Command::Graph(args) => {
            fsp::refuse_options(&args.fsp).and_then(|()| checks::graph(session, args))
        }
        Command::Step(args) => {
            fsp::refuse_options(&args.fsp).and_then(|()| inspect::walk(session, args))
        }
        Command::Simulate(args) => checks::simulate(session, args),
        Command::Traces(args) => traces::run(session, args),
        Command::Induct(args) => proofs::induct(session, args),
        Command::Prove(args) => proofs::prove(session, args),
        Command::Compare(args) => compare::run(session, args),
        Command::Translate(args) => translate::run(session, args),
        Command::Typeset(args) => typeset::run(session, args),
        Command::Parse(args) => inspect::parse(session, args),
        Command::Typecheck(args) => inspect::typecheck(session, args),
        Command::Eval(args) => inspect::eval(session, args),
        Command::Lsp { .. } => unreachable!("the server has no session"),
        Command::Tlc => Err(Objection::Usage
            .because(Diagnostic::error(None, "`tlc` must be the first argument"))
            .into()),
    }
}
