//! The commands that look at a TLA+ spec without checking it: `parse`, `eval` and `step`.

use super::args::{Eval, Parse, Step};
use super::session::{Result, Session, require_behaviour};
use super::step::Query;
use super::{fsp, step};
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator};
use crate::ir::Level;
use crate::model::{self, Judge, Purpose};
use crate::pluscal;
use crate::project::{Project, Reader, Request, is_fsp};
use crate::report::{Conclusion, cause, text};
use crate::syntax::tla;
use crate::value::Pretty;
use crate::verdict::{Halt, Objection, Refusal, refusal};
use itertools::Itertools;
use std::path::Path;

pub fn parse(session: &mut Session, args: &Parse) -> Result<Conclusion> {
    let mut one = |path: &Path| match is_fsp(path) {
        true => fsp::parse(session, path, args.syntax_only),
        false => parse_module(session, path, args.syntax_only),
    };
    if let [only] = &args.specs[..] {
        return one(only).map(Conclusion::Done);
    }
    let mut refusals = Vec::new();
    for path in &args.specs {
        match one(path) {
            Err(Halt::Refused(refusal)) => refusals.push(refusal),
            result => drop(result?),
        }
    }
    session.products.document = None;
    let Reader { sources, warnings, .. } = &mut session.reader;
    // A module that several import is analysed for each.
    let key =
        |it: &Diagnostic| (it.span.map(|at| sources.locate(at).to_string()), it.message.clone());
    *warnings = warnings.drain(..).unique_by(key).collect();
    let Some(objection) = refusals.first().map(|first| first.objection) else {
        let what = if args.syntax_only { "syntax is" } else { "syntax, names and levels are" };
        return Ok(Conclusion::Done(format!(
            "the {what} correct in all {} files",
            args.specs.len()
        )));
    };
    refusals.iter_mut().for_each(|it| tla::recover::add_later_errors(&mut it.errors, sources));
    let errors = refusals.into_iter().flat_map(|refusal| refusal.errors).unique_by(key).collect();
    Err(Refusal { objection, errors }.into())
}

/// Returns what is correct.
fn parse_module(session: &mut Session, path: &Path, syntax_only: bool) -> Result<String> {
    let (request, reader) = (session.request(Some(path), None), &mut session.reader);
    if syntax_only {
        let root = reader.read_spec(path)?;
        let module = tla::parse_module(root, &reader.sources.get(root).text)
            .map_err(refusal(Objection::Parse))?
            .tree;
        let algorithm = pluscal::prepare(&mut reader.sources, &module, false, None)
            .map_err(refusal(Objection::Parse))?;
        reader.warnings.extend(algorithm.and_then(|it| it.warning));
        return Ok(format!("the syntax of module {} is correct", module.name.text));
    }
    let spec = Project::load(reader, &request)?.resolve()?;
    // The warning at the module's name is that its file has another, which SANY refuses.
    if let Some(misnamed) =
        reader.warnings.extract_if(.., |it| it.span == Some(spec.name.span)).next()
    {
        return Err(Objection::Parse
            .because(Diagnostic::error(misnamed.span, misnamed.message))
            .into());
    }
    reader.warnings.extend(spec.warnings);
    Ok(format!("the syntax, names and levels of module {} are correct", spec.name.text))
}

pub fn typecheck(session: &mut Session, args: &Parse) -> Result<Conclusion> {
    let conclusion = parse(session, args)?;
    session
        .reader
        .warnings
        .push(Diagnostic::warning(None, "types are not checked: symcheck needs none"));
    Ok(conclusion)
}

pub fn eval(session: &mut Session, args: &Eval) -> Result<Conclusion> {
    let expression = Some(args.expression.clone());
    let request =
        Request { expression, ..session.request(args.spec.as_deref(), Some(&args.constants)) };
    let (program, expr) = Project::load(&mut session.reader, &request)?.constant_expression()?;
    let mut context = Context::new(&program, session.control, session.printer);
    context.settings.acts = true;
    let value =
        Evaluator::new(&context).constant(expr).map_err(|error| error.traced(&program.outline))?;
    session.products.value = Some(value.canonical());
    Ok(Conclusion::Done(String::new()))
}

pub fn walk(session: &mut Session, args: &Step) -> Result<Conclusion> {
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let model = session.model(&project, &Purpose::Search)?;
    require_behaviour(&model, "walk")?;
    let model = session.search(1).rewritten(&model, session.control).unwrap_or(model);
    let context = Context::new(&model.program, session.control, session.printer);
    let mut judge = Judge::new(&model, &context);
    judge.inform(&[], None);
    judge.check_assumptions().map_err(Halt::Decided)?;
    let evaluate = |session: &mut Session, query, text: &str, path: &[model::Step]| {
        let project = project.with_expression(&mut session.reader.sources, text);
        let model = project.and_then(|project| project.model(&Purpose::Search, session.control));
        let model = model.map_err(|refusal| refusal.errors)?;
        let model = session.search(1).rewritten(&model, session.control).unwrap_or(model);
        let expr = model.expression.expect("an expression was given");
        let context = Context::new(&model.program, session.control, session.printer);
        let mut evaluator = Evaluator::new(&context);
        evaluator.level = path.len();
        let is_action = model.program.facts(expr).level == Level::Action;
        let explained =
            |heading, causes: &[_]| cause::section(heading, causes, &session.reader.sources);
        match path {
            [.., last] if is_action && query == Query::Why => {
                let causes = evaluator.why_disabled(expr, &last.1);
                return Ok(causes
                    .map_or("It is not disabled.".into(), |it| explained("What blocks it", &it)));
            }
            [.., before, last] if is_action => evaluator.enter_step(&before.1, &last.1),
            [.., last] => evaluator.enter_state(&last.1),
            [] => {}
        }
        let value = evaluator.value(expr).map_err(|error| vec![error.into_diagnostic()])?;
        if query == Query::Why && value == false.into() {
            return Ok(explained("Why it is false", &[evaluator.why_false(expr)]));
        }
        Ok(Pretty { value: &value, column: 0, width: text::WIDTH }.to_string())
    };
    step::run(session, args, &mut judge, &evaluate)
}
