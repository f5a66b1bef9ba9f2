//! An inductive invariant as a TLA+ module that extends the spec, in the spec's own names.

mod clause;
mod formula;
mod names;
mod sets;

pub use names::Names;

use crate::model::{Invariant, Lemma, Scribe};
use crate::value::Value;
use crate::verdict::Proof;

use itertools::Itertools;

/// By this line a file is known as ours to overwrite.
pub const SIGNATURE: &str = "\\* An inductive invariant, written by symcheck.";
const SCOPE: &str = "for the constants and constraints that it was found with";
const BULLET: &str = "    /\\ ";

struct Writer<'a> {
    names: &'a Names,
    invariant: &'a Invariant,
    /// The members that stand for bound variables, with those variables' names.
    bound: Vec<(Value, String)>,
    /// How many function constructors enclose what is being written.
    depth: usize,
    /// The standard modules that are needed, and that the spec does not extend.
    instances: Vec<&'static str>,
    needs_integers: bool,
}

impl<'a> Writer<'a> {
    fn new(invariant: &'a Invariant, names: &'a Names) -> Self {
        let (bound, instances) = Default::default();
        Writer { names, invariant, bound, depth: 0, instances, needs_integers: false }
    }

    fn types(&mut self, variables: impl Iterator<Item = usize>) -> Vec<String> {
        let (names, shapes) = (&self.names.variables, &self.invariant.shapes);
        variables.map(|variable| self.typing(&names[variable], &shapes[variable])).collect()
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

impl Scribe for Module {
    fn proof(&self, invariant: &Invariant, k: Option<usize>) -> Proof {
        let mut writer = Writer::new(invariant, &self.names);
        let mut conjuncts = writer.types(0..invariant.shapes.len());
        conjuncts.extend(invariant.lemmas.iter().map(|lemma| writer.conjunct(lemma)));
        // These come last, since they may be undefined where a lemma is false.
        conjuncts.extend(self.names.invariants.iter().map(|name| name.to_string()));
        module(&self.name, writer, ("InductiveInv", &conjuncts), k)
    }

    fn types(&self, invariant: &Invariant, variables: &[usize]) -> Proof {
        let mut writer = Writer::new(invariant, &self.names);
        let conjuncts = writer.types(variables.iter().copied());
        module(&self.name, writer, ("InferredTypes", &conjuncts), None)
    }

    fn lemma(&self, lemma: &Lemma, invariant: &Invariant) -> String {
        Writer::new(invariant, &self.names).conjunct(lemma)
    }
}

fn module(
    module: &str,
    writer: Writer,
    (name, conjuncts): (&str, &[String]),
    k: Option<usize>,
) -> Proof {
    let names = writer.names;
    let indent = format!("\n{:1$}", "", BULLET.len());
    let items = conjuncts.iter().map(|text| format!("{BULLET}{}\n", text.replace('\n', &indent)));
    let instances = writer.instances.iter().unique();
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
        "---- MODULE {module} ----\n{SIGNATURE}\n\\* It is {}.\nEXTENDS {}{}\n\n{order}{definitions}====\n",
        match k {
            None => "not complete: add a lemma, and pass the module to `symcheck prove`".into(),
            Some(1) => format!("inductive {SCOPE}"),
            Some(k) => format!("{k}-inductive {SCOPE}"),
        },
        names.root,
        if writer.needs_integers { ", Integers" } else { "" },
    );
    Proof { name, definitions, module, k: k.unwrap_or(1) }
}
