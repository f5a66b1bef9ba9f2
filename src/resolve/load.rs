//! Finds and parses a root module and all that it imports.
//!
//! A file hides the built-in module of its name, but keeps some of that module's operators (see
//! [`library::binds`]). They come from the *original*: the built-in text under a name that no spec
//! can write, which imports only other originals.

use super::definition::defined_name;
use super::library;
use super::ranking::{self, Vocabulary};
use crate::diagnostic::Diagnostic;
use crate::files::{self, Files};
use crate::pluscal::{self, Prepared};
use crate::source::{FileId, Sources, Span};
use crate::syntax::Parsed;
use crate::syntax::tla::ast::{self, ExprKind, Unit};
use crate::syntax::tla::recover::{self, Damage};
use crate::syntax::tla::tree::Contents;
use crate::syntax::tla::{parse_appended_module, parse_module};
use crate::value::Strings;
use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::IndexMap;
use itertools::Itertools;
use std::path::PathBuf;
use std::sync::Arc;

/// The folders to look in, in order. Each hides the built-in modules.
pub type SearchPath = Vec<PathBuf>;

#[derive(Clone)]
pub struct Modules {
    pub strings: Arc<Strings>,
    pub files: Arc<Files>,
    /// Those of the configuration, which an expression from outside the spec may name.
    pub model_values: HashSet<Arc<str>>,
    search_path: SearchPath,
    /// The root comes first.
    trees: IndexMap<Arc<str>, Arc<ast::Module>, RandomState>,
    built_in: HashSet<FileId>,
    originals: HashSet<FileId>,
    /// Empty once the strings are ranked.
    vocabularies: HashMap<Arc<str>, Vocabulary>,
    /// What became of each PlusCal algorithm.
    pub algorithms: Vec<Arc<Prepared>>,
    /// The errors that were passed over, if any may be.
    pub damage: Option<Damage>,
}

fn original_name(module: &str) -> Arc<str> {
    format!("{module} (built in)").into()
}

impl Modules {
    pub fn load(
        sources: &mut Sources,
        root: FileId,
        search_path: SearchPath,
        strings: Arc<Strings>,
        files: Arc<Files>,
    ) -> Result<Modules, Diagnostic> {
        Modules::empty(search_path, strings, files, None).with_root(sources, root)
    }

    /// For an editor. It fails only if the root has no header.
    pub fn load_despite_errors(
        sources: &mut Sources,
        root: FileId,
        search_path: SearchPath,
        files: Arc<Files>,
    ) -> Result<Modules, Diagnostic> {
        Modules::empty(search_path, Arc::default(), files, Some(Damage::default()))
            .with_root(sources, root)
    }

    fn empty(
        search_path: SearchPath,
        strings: Arc<Strings>,
        files: Arc<Files>,
        damage: Option<Damage>,
    ) -> Modules {
        let (trees, built_in, originals, vocabularies, algorithms, model_values) =
            Default::default();
        Modules {
            strings,
            files,
            search_path,
            trees,
            built_in,
            originals,
            vocabularies,
            algorithms,
            model_values,
            damage,
        }
    }

    fn with_root(mut self, sources: &mut Sources, root: FileId) -> Result<Modules, Diagnostic> {
        let root = self.parse(sources, root)?;
        let name = root.name.text.clone();
        self.trees.insert(name.clone(), root.into());
        self.load_original(sources, &name)?;
        self.load_imports(sources, name.clone(), &mut Vec::new(), &mut HashSet::default())?;
        ranking::rank(&self.strings, &name, std::mem::take(&mut self.vocabularies));
        Ok(self)
    }

    fn pass_over(&mut self, error: Diagnostic) -> Result<(), Diagnostic> {
        match &mut self.damage {
            Some(damage) => damage.add_loss(error),
            None => return Err(error),
        }
        Ok(())
    }

    /// The warning for a root that is in a file of another name.
    pub fn misnaming(&self, path: &std::path::Path) -> Option<Diagnostic> {
        let ast::Name { text, span } = &self.root().name;
        let message =
            format!("the module `{text}` is in a file of another name, which TLC would refuse");
        (files::stem(path) != &**text).then(|| Diagnostic::warning(*span, message))
    }

    /// Adds the modules that an expression from outside the spec may use.
    pub fn load_for(
        &mut self,
        sources: &mut Sources,
        expression: &ast::Expr,
    ) -> Result<(), Diagnostic> {
        let standard = library::FOR_EXPRESSIONS
            .map(|name| ast::Name { text: name.into(), span: expression.span });
        let mut imports = Imports::default();
        imports.expr(expression);
        for name in standard.iter().chain(imports.names) {
            self.load_one(sources, name)?;
            self.load_imports(
                sources,
                name.text.clone(),
                &mut Vec::new(),
                &mut HashSet::default(),
            )?;
        }
        Ok(())
    }

    /// What an import is known by.
    fn key(&self, import: &ast::Name) -> Arc<str> {
        let file = import.span.file;
        let is_helper = self.built_in.contains(&file) && library::HELPERS.contains(&&*import.text);
        match is_helper || self.originals.contains(&file) {
            true => original_name(&import.text),
            false => import.text.clone(),
        }
    }

    /// For a module of the user's that has a built-in one's name.
    fn load_original(&mut self, sources: &mut Sources, module: &str) -> Result<(), Diagnostic> {
        if library::binds_any(module) {
            self.add_original(sources, module)?;
            self.load_imports(
                sources,
                original_name(module),
                &mut Vec::new(),
                &mut HashSet::default(),
            )?;
        }
        Ok(())
    }

    fn add_original(&mut self, sources: &mut Sources, module: &str) -> Result<(), Diagnostic> {
        let name = original_name(module);
        if let Some(text) = library::text_of(module).filter(|_| !self.trees.contains_key(&name)) {
            let file = sources.add_built_in(module, text);
            let mut tree = self.parse(sources, file)?;
            tree.name.text = name.clone();
            self.originals.insert(file);
            self.trees.insert(name, tree.into());
        }
        Ok(())
    }

    fn parse(&mut self, sources: &mut Sources, file: FileId) -> Result<ast::Module, Diagnostic> {
        let source = sources.get(file);
        let parsed = match &mut self.damage {
            Some(damage) => recover::module(file, &source.text, damage)?,
            None => parse_module(file, &source.text)?,
        };
        if source.built_in {
            self.built_in.insert(file);
            if !ranking::is_standard(&parsed.tree.name.text) {
                self.note(&parsed.tree, Vec::new(), Vec::new());
            }
            return Ok(parsed.tree);
        }
        self.complete(sources, parsed, false)
    }

    /// Translates any algorithm that needs it.
    fn complete(
        &mut self,
        sources: &mut Sources,
        mut parsed: Parsed<ast::Module>,
        is_appended: bool,
    ) -> Result<ast::Module, Diagnostic> {
        let prepared = pluscal::prepare(sources, &parsed.tree, is_appended, self.damage.as_mut());
        if let Some(mut algorithm) =
            prepared.or_else(|error| self.pass_over(error).map(|()| None))?
        {
            parsed = algorithm.translated.take().unwrap_or(parsed);
            self.algorithms.push(algorithm.into());
        }
        self.note(&parsed.tree, parsed.bare, parsed.words);
        Ok(parsed.tree)
    }

    /// A user's file comes before the original that stands behind it.
    fn note(&mut self, module: &ast::Module, bare: Vec<Arc<str>>, words: Vec<Arc<str>>) {
        let mut imports = Imports::default();
        imports.units(&module.units);
        let extends = module.extends.iter().map(|name| name.text.clone()).collect();
        let instances = imports.names.iter().map(|name| name.text.clone()).collect();
        self.vocabularies.entry(module.name.text.clone()).or_insert(Vocabulary {
            extends,
            instances,
            bare,
            words,
        });
    }

    fn load_imports(
        &mut self,
        sources: &mut Sources,
        name: Arc<str>,
        path: &mut Vec<Arc<str>>,
        done: &mut HashSet<Arc<str>>,
    ) -> Result<(), Diagnostic> {
        let Some(module) = self.trees.get(&name).filter(|_| !done.contains(&name)) else {
            return Ok(());
        };
        let mut imports = Imports::default();
        imports.module(module);
        let imports = imports.names.into_iter().filter(|name| !imports.nested.contains(&name.text));
        let imports: Vec<ast::Name> = imports.cloned().collect();
        path.push(name.clone());
        for import in &imports {
            if let Some(start) = path.iter().position(|name| *name == self.key(import)) {
                let cycle = path[start..].iter().chain([&import.text]).join(" -> ");
                self.pass_over(Diagnostic::error(
                    import.span,
                    format!("modules import each other: {cycle}"),
                ))?;
            }
            self.load_one(sources, import).or_else(|error| self.pass_over(error))?;
        }
        for import in imports {
            if !path.contains(&self.key(&import)) {
                self.load_imports(sources, self.key(&import), path, done)?;
            }
        }
        path.pop();
        done.insert(name);
        Ok(())
    }

    /// A module that is nowhere may yet be a nested one, so resolution reports it.
    fn load_one(&mut self, sources: &mut Sources, name: &ast::Name) -> Result<(), Diagnostic> {
        if self.key(name) != name.text {
            return self.add_original(sources, &name.text);
        }
        if self.trees.contains_key(&name.text) {
            return Ok(());
        }
        let mut paths =
            self.search_path.iter().map(|folder| folder.join(format!("{}.tla", name.text)));
        let path = paths.find(|path| self.files.exists(path));
        let root = sources.original(self.root().name.span).file;
        if path.is_none()
            && let Some(appended) =
                parse_appended_module(root, &sources.get(root).text, &name.text)?
        {
            let module = self.complete(sources, appended, true)?;
            self.trees.insert(name.text.clone(), module.into());
            return self.load_original(sources, &name.text);
        }
        let file = match (path, library::text_of(&name.text)) {
            (Some(path), _) => sources.read(&self.files, &path).map_err(|error| {
                Diagnostic::error(name.span, format!("cannot read {}: {error}", path.display()))
            })?,
            (None, Some(text)) => sources.add_built_in(&name.text, text),
            (None, None) => return Ok(()),
        };
        let module = self.parse(sources, file)?;
        if module.name.text != name.text {
            let message =
                format!("the file {}.tla holds a module named `{}`", name.text, module.name.text);
            let error = Diagnostic::error(module.name.span, message)
                .with_related(name.span, "it is imported here");
            return Err(error.with_help("give the module and its file the same name"));
        }
        self.trees.insert(name.text.clone(), module.into());
        if self.built_in.contains(&file) { Ok(()) } else { self.load_original(sources, &name.text) }
    }

    pub fn root(&self) -> &ast::Module {
        &self.trees[0]
    }

    pub(super) fn get(&self, name: &str) -> Option<&ast::Module> {
        self.trees.get(name).map(|tree| &**tree)
    }

    pub(super) fn imported(&self, import: &ast::Name) -> Option<&ast::Module> {
        self.get(&self.key(import))
    }

    pub(super) fn original(&self, module: &str) -> Option<&ast::Module> {
        self.get(&original_name(module))
    }

    /// Those that stand behind a module of the user's.
    pub(super) fn originals(&self) -> impl Iterator<Item = &ast::Module> {
        let copies = self.trees.values().filter(|tree| !self.is_built_in(tree));
        copies.filter_map(|copy| self.original(&copy.name.text))
    }

    pub(super) fn is_built_in(&self, module: &ast::Module) -> bool {
        self.built_in.contains(&module.name.span.file)
    }

    pub(super) fn missing(&self, name: &ast::Name) -> Diagnostic {
        let near = self.search_path.iter().flat_map(|folder| files::names_in(folder)).collect_vec();
        Diagnostic::error(name.span, format!("cannot find the module `{}`", name.text))
            .with_help(format!(
                "put {}.tla beside the spec, or name its folder with --lib",
                name.text
            ))
            .suggesting(
                &name.text,
                near.iter().filter_map(|file| file.strip_suffix(".tla")).chain(library::names()),
            )
    }

    /// Where the file that holds a use of a name defines that name at its top level.
    pub(super) fn introduction_of(&self, name: &ast::Name) -> Option<Span> {
        let module = self.trees.values().find(|module| module.name.span.file == name.span.file)?;
        let mut names = module.units.iter().flat_map(|unit| match unit {
            Unit::Definition { definition, .. } => vec![defined_name(definition)],
            Unit::Constants(declarations) => {
                declarations.iter().map(|declared| &declared.name).collect()
            }
            Unit::Variables(names) => names.iter().collect(),
            _ => Vec::new(),
        });
        names.find(|defined| defined.text == name.text).map(|defined| defined.span)
    }
}

#[derive(Default)]
struct Imports<'a> {
    names: Vec<&'a ast::Name>,
    nested: Vec<Arc<str>>,
}

impl<'a> Imports<'a> {
    fn module(&mut self, module: &'a ast::Module) {
        self.names.extend(&module.extends);
        self.units(&module.units);
    }

    fn units(&mut self, units: &'a [Unit]) {
        for unit in units {
            if let Unit::Module(module) = unit {
                self.nested.push(module.name.text.clone());
                self.module(module);
            }
            let Contents { instances, exprs } = Contents::of(unit);
            self.names.extend(instances.iter().map(|instance| &instance.module));
            exprs.into_iter().for_each(|expr| self.expr(expr));
        }
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        if let ExprKind::Let(units, _) = &expr.kind {
            self.units(units);
        }
        expr.children().into_iter().for_each(|child| self.expr(child));
    }
}
