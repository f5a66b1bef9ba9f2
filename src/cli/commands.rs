//! From a command to its answer. Nothing here prints, but for the spec's own output.

use super::args::{Command, Common, Files};
use super::outputs::trace_text;
use super::session::{Result, Session};
use super::{checks, compare, fsp, inspect, proofs, translate, typeset};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::Printer;
use crate::project::is_fsp;
use crate::report::{Answer, Conclusion, html};
use crate::syntax::tla;
use crate::verdict::{Objection, Refusal};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn run(
    command: &Command,
    common: &Common,
    control: &Control,
    printer: Printer,
    started: Instant,
) -> Answer {
    let mut session = Session::new(common, control, printer, outputs(command));
    let mut conclusion = session
        .spare_inputs()
        .and_then(|()| dispatch(command, &mut session))
        .unwrap_or_else(Conclusion::from);
    let shows_coverage = match command {
        Command::Check(args) => args.coverage,
        Command::Simulate(args) => args.coverage,
        _ => false,
    };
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
        products,
        sources: reader.sources,
    };
    let Some((spec, files)) = files(command).filter(|_| !outputs.is_empty()) else { return answer };
    let report = answer.report();
    let trace = files.trace.as_ref().zip(report.statement.trace).map(|(path, trace)| {
        inputs.write(
            path,
            trace_text(trace, &report.statement.summary, path, report.sources)?.as_bytes(),
        )
    });
    let page = files.report.as_ref().map(|path| {
        let page =
            html::page(&spec.display().to_string(), &report, started.elapsed().as_secs_f64());
        inputs.write(path, page.as_bytes())
    });
    let partial = report.statement.shortfall.map(|shortfall| &shortfall.partial);
    let saved = match (command, report.statement.proof.or(partial)) {
        (Command::Prove(args), Some(proof)) => {
            args.save_invariant.as_ref().map(|path| inputs.write(path, proof.module.as_bytes()))
        }
        _ => None,
    };
    answer.errors = [trace, page, saved].into_iter().filter_map(|written| written?.err()).collect();
    answer
}

fn files(command: &Command) -> Option<(&Path, &Files)> {
    match command {
        Command::Check(args) if args.cluster.rank.is_some_and(|rank| rank > 0) => None,
        Command::Check(args) => Some((&args.question.spec, &args.files)),
        Command::Simulate(args) => Some((&args.spec, &args.files)),
        Command::Induct(args) => Some((&args.spec, &args.files)),
        Command::Prove(args) => Some((&args.spec, &args.files)),
        _ => None,
    }
}

fn outputs(command: &Command) -> Vec<&Path> {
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
    let shared =
        files(command).into_iter().flat_map(|(_, files)| [&files.trace, &files.report]).flatten();
    shared.chain(own.into_iter().flatten()).map(PathBuf::as_path).collect()
}

fn dispatch(command: &Command, session: &mut Session) -> Result<Conclusion> {
    match command {
        Command::Check(args) if is_fsp(&args.question.spec) => fsp::check(session, args),
        Command::Graph(args) if is_fsp(&args.spec) => fsp::graph(session, args),
        Command::Parse(args) if is_fsp(&args.spec) => fsp::parse(session, args),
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
        Command::Induct(args) => proofs::induct(session, args),
        Command::Prove(args) => proofs::prove(session, args),
        Command::Compare(args) => compare::run(session, args),
        Command::Translate(args) => translate::run(session, args),
        Command::Typeset(args) => typeset::run(session, args),
        Command::Parse(args) => inspect::parse(session, args),
        Command::Typecheck(args) => inspect::typecheck(session, args),
        Command::Eval(args) => inspect::eval(session, args),
        Command::Tlc => Err(Objection::Usage
            .because(Diagnostic::error(None, "`tlc` must be the first argument"))
            .into()),
    }
}
