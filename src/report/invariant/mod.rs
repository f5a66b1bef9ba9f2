//! An inductive invariant as a TLA+ module that extends the spec, in the spec's own names.

mod clause;
mod formula;
mod general;
mod names;
mod sets;

pub use names::Names;

use crate::model::{Cover, Invariant, Lemma, Readings, Scribe, Shape, Wording};
use crate::value::Value;
use crate::verdict::Proof;

use itertools::Itertools;

/// By this line a file is known as ours to overwrite.
pub const SIGNATURE: &str = "\\* An inductive invariant, written by symcheck.";
const SCOPE: &str = "for the constants and constraints that it was found with";
const INCOMPLETE: &str = "not complete: add a lemma, and pass the module to `symcheck prove`";
const INVARIANT: &str = "InductiveInv";
const BULLET: &str = "    /\\ ";

struct Writer<'a> {
    names: &'a Names,
    invariant: &'a Invariant,
    /// The members that stand for bound variables, with those variables' names.
    bound: Vec<(Value, String)>,
    /// How many function constructors enclose what is being written.
    depth: usize,
    /// These two are as in [`Wording`].
    instances: Vec<&'static str>,
    needs_integers: bool,
    reading: general::Reading,
}

impl<'a> Writer<'a> {
    fn new(invariant: &'a Invariant, names: &'a Names) -> Self {
        let (bound, instances, reading) = Default::default();
        Writer { names, invariant, bound, depth: 0, instances, needs_integers: false, reading }
    }

    fn wording(mut self, write: impl FnOnce(&mut Self) -> String) -> Wording {
        let text = write(&mut self);
        Wording { text, instances: self.instances, needs_integers: self.needs_integers }
    }

    fn conjunct(&mut self, lemma: &Lemma) -> String {
        match lemma {
            Lemma::Excludes(cube) => self.lemma(cube),
            Lemma::Denies(clause) => self.clause(clause),
            Lemma::Given(index) => self.names.candidates[*index].clone(),
        }
    }

    /// An instance with a name cannot clash with the spec's definitions.
    fn standard(&mut self, module: &'static str, operator: &str) -> String {
        if self.names.standard.contains(operator) {
            return operator.into();
        }
        self.instances.push(module);
        format!("{}!{operator}", self.names.fresh(module))
    }

    /// One of the operators and sets of `Integers`.
    fn arithmetic<'o>(&mut self, operator: &'o str) -> &'o str {
        self.needs_integers |= !self.names.standard.contains(operator);
        operator
    }
}

/// Writes a module by this name.
pub struct Module {
    pub name: String,
    pub names: Names,
}

impl Module {
    fn typing(&self, invariant: &Invariant, variable: usize) -> Wording {
        let (name, shape) = (&self.names.variables[variable], &invariant.shapes[variable]);
        Writer::new(invariant, &self.names).wording(|it| it.typing(name, shape))
    }

    fn wording(&self, lemma: &Lemma, invariant: &Invariant) -> Wording {
        Writer::new(invariant, &self.names).wording(|it| it.conjunct(lemma))
    }

    /// The model's invariants come last, since they may be undefined where a lemma is false.
    fn with_invariants(&self, conjuncts: impl Iterator<Item = Wording>) -> Vec<Wording> {
        let named =
            |name: &std::sync::Arc<str>| Wording { text: name.to_string(), ..Wording::default() };
        conjuncts.chain(self.names.invariants.iter().map(named)).collect()
    }
}

impl Scribe for Module {
    fn proof(&self, invariant: &Invariant, k: Option<usize>) -> Proof {
        let types = (0..invariant.shapes.len()).map(|variable| self.typing(invariant, variable));
        let lemmas = invariant.lemmas.iter().map(|lemma| self.wording(lemma, invariant));
        let status = match k {
            None => INCOMPLETE.into(),
            Some(1) => format!("inductive {SCOPE}"),
            Some(k) => format!("{k}-inductive {SCOPE}"),
        };
        Proof {
            k: k.unwrap_or(1),
            ..module(self, INVARIANT, &self.with_invariants(types.chain(lemmas)), &status)
        }
    }

    fn types(&self, invariant: &Invariant, variables: &[usize]) -> Proof {
        let typing = |&variable: &usize| match self.names.sizes.sorts.is_empty() {
            true => self.typing(invariant, variable),
            false => self.covering(
                &self.names.variables[variable],
                &invariant.shapes[variable],
                Cover::Members,
            ),
        };
        module(self, "InferredTypes", &variables.iter().map(typing).collect_vec(), INCOMPLETE)
    }

    fn lemma(&self, lemma: &Lemma, invariant: &Invariant) -> String {
        self.wording(lemma, invariant).text
    }

    fn covering(&self, name: &str, shape: &Shape, cover: Cover) -> Wording {
        general::covering(&self.names, name, shape, cover)
    }

    fn readings(&self, invariant: &Invariant, is_cut: bool) -> Readings {
        general::readings(&self.names, invariant, is_cut)
    }

    fn general(&self, conjuncts: &[Wording]) -> Proof {
        let sorts = self.names.sizes.sorts.iter().map(|sort| &sort.name).join(", ");
        module(
            self,
            INVARIANT,
            &self.with_invariants(conjuncts.iter().cloned()),
            &format!("inductive for every size of {sorts}"),
        )
    }
}

fn module(
    Module { name: module, names }: &Module,
    name: &str,
    conjuncts: &[Wording],
    status: &str,
) -> Proof {
    let indent = format!("\n{:1$}", "", BULLET.len());
    let items = conjuncts.iter().map(|it| format!("{BULLET}{}\n", it.text.replace('\n', &indent)));
    let instances = conjuncts.iter().flat_map(|it| &it.instances).unique();
    let instances =
        instances.map(|one| format!("{} == INSTANCE {one}\n", names.fresh(one))).join("");
    let name = names.fresh(name);
    let definitions = format!("{instances}{name} ==\n{}", items.format(""));
    let order = match &names.ranked[..] {
        [] => String::new(),
        strings => format!(
            "\\* Strings rank in the order in which they first appear. This keeps the spec's order.\n{} == <<{}>>\n\n",
            names.fresh("StringOrder"),
            strings.iter().join(", ")
        ),
    };
    let module = format!(
        "---- MODULE {module} ----\n{SIGNATURE}\n\\* It is {status}.\nEXTENDS {}{}\n\n{order}{definitions}====\n",
        names.root,
        if conjuncts.iter().any(|it| it.needs_integers) { ", Integers" } else { "" },
    );
    Proof { name, definitions, module, k: 1 }
}
