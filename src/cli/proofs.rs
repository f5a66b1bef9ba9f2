//! `induct` and `prove`: from their options to a call in `search/`.

use super::args::{Generality, Induct, Prove};
use super::checks::{left_out, transcript};
use super::session::{Result, Session};
use crate::diagnostic::Diagnostic;
use crate::files::stem;
use crate::model::{Model, Purpose, Scribe, Sizes};
use crate::optimisation::Optimisations;
use crate::project::Project;
use crate::report::Conclusion;
use crate::report::html::Evidence;
use crate::report::invariant::{Module, Names};
use crate::search::{self, Family, Search};
use crate::source::Sources;
use crate::verdict::{Objection, Proof, Verdict};
use std::path::Path;

/// The project, which knows its sorts if they are to be left open; and then those.
fn with_sizes(
    session: &mut Session,
    project: Project,
    args: &Generality,
    purpose: &Purpose,
    needs_sorts: bool,
) -> Result<(Project, Model, Option<Sizes>)> {
    let model = session.model(&project, purpose)?;
    if !args.all_sizes {
        return Ok((project, model, None));
    }
    let sizes = project.sizes(session.control)?;
    if sizes.sorts.is_empty() && needs_sorts {
        let message = "no constant is a set of model values or strings, so a proof for all sizes is not supported";
        let help = "declare the processes as a `CONSTANT`, and give it a value such as `{p1, p2, p3}`; a number keeps its value";
        return Err(Objection::Unsupported
            .because(Diagnostic::error(None, message).with_help(help))
            .into());
    }
    let project = project.with_sizes(&mut session.reader.sources, sizes.clone(), None)?;
    let model = session.model(&project, purpose)?;
    Ok((project, model, Some(sizes)))
}

/// Writes a module that is named after this file, or else after the spec.
fn scribes(
    file: Option<&Path>,
    session: &Session,
) -> impl Fn(&Model, &Sources) -> Box<dyn Scribe> + use<> {
    let (name, control) = (file.map(|path| stem(path).to_string()), session.control.clone());
    move |model, sources| {
        let names = Names::of(model, sources, &control);
        let name = name.clone().unwrap_or_else(|| names.fresh(&format!("{}Proof", names.root)));
        Box::new(Module { name, names })
    }
}

/// The type conjuncts that the invariant lacks, with the warning that says so.
fn inferred_types(
    session: &mut Session,
    project: &Project,
    model: &Model,
    search: &Search,
) -> Result<Option<(Proof, Diagnostic)>> {
    let Some(lack) = model.induction.as_ref().and_then(|induction| induction.lack.clone()) else {
        return Ok(None);
    };
    let open = session.model(project, &Purpose::Proof { candidates: Vec::new(), borrows: true })?;
    let scribe = scribes(None, session)(&open, &project.sources);
    match search::infer_types(&open, &lack.variables, &*scribe, search, session.control) {
        Some(types) => {
            let message =
                format!("{}, so that is inferred, and checked with the rest", lack.error.message);
            let warning = Diagnostic::warning(lack.error.span, message)
                .with_help(types.definitions.trim_end());
            Ok(Some((types, warning)))
        }
        None if session.control.is_stopped() => Err(Verdict::stopped().into()),
        None => Err(Objection::Config.because(lack.error).into()),
    }
}

pub fn induct(session: &mut Session, args: &Induct) -> Result<Conclusion> {
    let implied = session.reader.names("implies", &args.implies);
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let mut purpose = Purpose::Induction { implied: implied.clone(), types: None };
    let (mut project, mut model, sizes) =
        with_sizes(session, project, &args.generality, &purpose, !args.fix_sizes)?;
    let dump = transcript(session, args.generality.dump_smt.as_deref())?;
    let search = Search {
        max_len: args.max_len,
        rewrites_without: left_out(session, &args.rewriting),
        ..session.search(args.workers)
    };
    let (types, warning) = inferred_types(session, &project, &model, &search)?.unzip();
    if let Some(types) = types {
        project = project.with_expression(&mut session.reader.sources, &types.expression())?;
        purpose = Purpose::Induction { implied, types: Some(types.name.as_str().into()) };
        model = session.model(&project, &purpose)?;
    }
    session.products.evidence = Evidence::of(&model);
    let mut finding = match sizes {
        Some(sizes) => {
            let (scribes, search) =
                (scribes(None, session), Search { dump: dump.as_ref(), ..search });
            let control = session.control.child_apart();
            let mut family = Family::new(
                &project,
                &mut session.reader.sources,
                sizes,
                &scribes,
                &search,
                &control,
            )?;
            family.is_fixed = args.fix_sizes;
            family.induct(&project, &model, &purpose)?
        }
        None => search::induct(&model, args.k.get(), &search, session.control),
    };
    finding.warnings.splice(0..0, warning);
    Ok(finding.into())
}

pub fn prove(session: &mut Session, args: &Prove) -> Result<Conclusion> {
    let candidates = session.reader.names("candidates", &args.candidates);
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let purpose = Purpose::Proof { candidates, borrows: !args.no_hints };
    let (project, model, sizes) = with_sizes(session, project, &args.generality, &purpose, true)?;
    session.products.evidence = Evidence::of(&model);
    let dump = transcript(session, args.generality.dump_smt.as_deref())?;
    let scribes = scribes(args.save_invariant.as_deref(), session);
    let search = Search {
        hunts: !args.shortest,
        optimisations: Optimisations::without(&args.without),
        rewrites_without: left_out(session, &args.rewriting),
        dump: dump.as_ref(),
        ..session.search(args.workers)
    };
    let finding = match sizes {
        Some(sizes) => Family::new(
            &project,
            &mut session.reader.sources,
            sizes,
            &scribes,
            &search,
            &session.control.child_apart(),
        )?
        .prove(&project, &model, &purpose)?,
        None => search::prove(
            &project,
            &model,
            &*scribes(&model, &project.sources),
            &search,
            session.control,
        ),
    };
    Ok(finding.into())
}
