//! The commands and their options.

mod groups;
mod line;
mod values;

pub use groups::*;
pub use line::parse;
pub use values::{seed, workers};

use super::outputs::{Format, graph_file, invariant_file, sarif_file, smt_file, typeset_file};
use crate::files::Permission;
use crate::optimisation::Optimisation;
use bytesize::ByteSize;
use clap::builder::TypedValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;
use values::{max_len, seconds};

/// Checks TLA+ specs, symbolically or state by state.
///
/// `symcheck SPEC [options]` is short for `symcheck check SPEC [options]`.
#[derive(Parser)]
#[command(name = "symcheck", arg_required_else_help = true, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Every command")]
pub struct Common {
    /// Print the answer as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Log each phase with its time; twice for each solver query too
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
    /// Another folder to look for modules in, before those in TLA_PATH
    #[arg(long, global = true, value_name = "DIR")]
    pub lib: Vec<PathBuf>,
    /// Let the spec write files, or run programs
    #[arg(long, global = true, value_name = "WHAT", env = "SYMCHECK_ALLOW", value_delimiter = ',')]
    pub allow: Vec<Permission>,
    /// Stop after this many seconds, with the outcome `unknown`
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop at this much memory, such as 512MB or 2GB, with the outcome `unknown`; with --state-dir, keep
    /// within it [default: 80% of the machine's]
    #[arg(long, global = true, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// Exit 16 where a pass has a warning
    #[arg(long, global = true, value_name = "warnings", value_parser = ["warnings"], hide_possible_values = true)]
    pub deny: Option<String>,
    /// Write the diagnostics and the verdict as SARIF
    #[arg(long, global = true, value_name = "F.sarif", value_parser = sarif_file)]
    pub sarif: Option<PathBuf>,
    /// The language server has started this, and speaks with it.
    #[arg(long, global = true, hide = true)]
    pub editor: bool,
}

impl Common {
    /// Where modules are looked for, after a spec's own folder.
    pub fn folders(&self) -> Vec<PathBuf> {
        let from_environment = std::env::var_os("TLA_PATH");
        self.lib
            .iter()
            .cloned()
            .chain(from_environment.iter().flat_map(std::env::split_paths))
            .collect()
    }

    pub fn limits_memory(&self) -> bool {
        self.max_memory.is_some()
    }

    /// In bytes.
    pub fn max_memory(&self) -> u64 {
        static DEFAULT: LazyLock<u64> = LazyLock::new(crate::memory::default_limit);
        self.max_memory.map_or_else(|| *DEFAULT, |size| size.as_u64())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Look for a behaviour that violates an invariant or a property, or ends in deadlock
    Check(Box<Check>),
    /// Check that an invariant is inductive, which proves it for behaviours of any length
    Induct(Box<Induct>),
    /// Prove safety for behaviours of any length, by finding an inductive invariant
    Prove(Box<Prove>),
    /// Run both engines to one bound, and show their answers side by side
    Compare(Box<Compare>),
    /// Check random behaviours
    Simulate(Box<Simulate>),
    /// Write many different behaviours, to test an implementation with
    Traces(Box<Traces>),
    /// Walk through a model by hand
    Step(Box<Step>),
    /// Write the state graph as DOT or SVG
    Graph(Box<Graph>),
    /// Check the syntax, names and levels of specs; or list the processes of an FSP file
    Parse(Parse),
    /// For scripts that call Apalache: the same as `parse`, since no check needs types
    #[command(hide = true)]
    Typecheck(Parse),
    /// Evaluate a constant expression
    Eval(Eval),
    /// Translate a PlusCal algorithm to TLA+
    Translate(Translate),
    /// Typeset a spec as LaTeX, PDF or HTML
    Typeset(Typeset),
    /// Serve an editor, by the Language Server Protocol on the standard input and output
    Lsp {
        /// Clients pass this.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Take TLC's command line, and give its output and its exit codes
    Tlc,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    pub fsp: Fsp,

    /// The most cores to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The search")]
    pub workers: usize,

    /// Take members of Seq(S), and subsets of infinite sets, up to this size. Without it,
    /// `--engine symbolic` tries some sizes, and gives no `ok` that rests on one
    #[arg(long, value_name = "N", value_parser = max_len, help_heading = "The search")]
    pub max_len: Option<usize>,

    /// Search explicitly from the newest state, as suits validating a log. A trace need not be a shortest one
    #[arg(long, conflicts_with_all = ["length", "dump_smt"], help_heading = "The search")]
    pub depth_first: bool,
    /// Wait for a shortest trace, where random behaviours would find a longer one sooner
    #[arg(long, conflicts_with = "depth_first", help_heading = "The search")]
    pub shortest: bool,
    /// Go on after a violation, and report each invariant and property that is violated
    #[arg(long = "continue", help_heading = "The search")]
    pub goes_on: bool,
    /// Switch off these optimisations, to check a result by a second route
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "The search")]
    pub without: Vec<Optimisation>,
    /// TLC takes these two without `-simulate`, and its search is the same.
    #[arg(long, hide = true)]
    pub depth: Option<usize>,
    #[arg(long, hide = true, value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<u64>,

    #[command(flatten)]
    pub inquiry: Inquiry,
    #[command(flatten)]
    pub disk: Disk,
    #[command(flatten)]
    pub cluster: Cluster,

    #[command(flatten)]
    pub presentation: Presentation,
    /// Write the solver's formulas and queries as SMT-LIB
    #[arg(long, value_name = "FILE", value_parser = smt_file, help_heading = "Files to write")]
    #[arg(conflicts_with_all = ["state_dir", "hosts"])]
    pub dump_smt: Option<PathBuf>,
}

/// The options of `check` that decide what an explicit search finds. In a cluster they are rank 0's.
#[derive(Args, Clone, Serialize, Deserialize)]
pub struct Question {
    /// A .tla file, whose extension may be left off, or an FSP .lts file
    #[arg(required_unless_present = "hosts", default_value = "", hide_default_value = true)]
    #[arg(value_parser = clap::builder::OsStringValueParser::new().map(PathBuf::from))]
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub rewriting: Rewriting,

    /// Check behaviours of at most N steps
    #[arg(long, value_name = "N", help_heading = "The search")]
    pub length: Option<usize>,
    #[arg(long, value_enum, default_value_t = EngineChoice::Auto, help_heading = "The search")]
    pub engine: EngineChoice,
    /// Count as one the states that differ only in values which the spec is shown to treat alike
    #[arg(long, value_name = "auto", value_parser = ["auto"], hide_possible_values = true, help_heading = "The search")]
    pub symmetry: Option<String>,
    /// Ignore the VIEW, and a SYMMETRY that cannot be shown to be real
    #[arg(long, help_heading = "The search")]
    pub sound_reductions: bool,
    /// Search explicitly with the reference evaluator alone, which is slow
    #[arg(long, help_heading = "The search")]
    pub interpret: bool,
    /// Show how often each action is taken and each guard passed, each variable's number of values, and
    /// the growth by level
    #[arg(long, help_heading = "The search")]
    pub coverage: bool,
}

#[derive(Args)]
pub struct Induct {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub rewriting: Rewriting,

    #[command(flatten)]
    pub generality: Generality,

    /// State predicates or actions that must follow from the invariant
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "The proof")]
    pub implies: Vec<String>,
    /// Assume the invariant in K states in a row
    #[arg(
        long,
        value_name = "K",
        default_value = "1",
        conflicts_with = "all_sizes",
        help_heading = "The proof"
    )]
    pub k: std::num::NonZeroUsize,
    /// Ask the first-order obligations at the configured sizes only, to test their translation
    #[arg(long, requires = "all_sizes", hide = true)]
    pub fix_sizes: bool,
    /// Take members of Seq(S), and subsets of infinite sets, up to this size. Without it, some
    /// sizes are tried, and there is no `ok` that rests on one
    #[arg(long, value_name = "N", value_parser = max_len, help_heading = "The proof")]
    pub max_len: Option<usize>,
    /// The most cores to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The proof")]
    pub workers: usize,

    #[command(flatten)]
    pub presentation: Presentation,
}

#[derive(Args)]
pub struct Prove {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub rewriting: Rewriting,

    #[command(flatten)]
    pub generality: Generality,

    /// State predicates whose conjuncts may serve as lemmas; false ones are left out
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "The proof")]
    pub candidates: Vec<String>,
    /// Take no lemmas or types from the definitions that the model does not use
    #[arg(long, help_heading = "The proof")]
    pub no_hints: bool,
    /// Wait for a shortest trace, where random behaviours would find a longer one sooner
    #[arg(long, help_heading = "The proof")]
    pub shortest: bool,
    /// The most cores to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The proof")]
    pub workers: usize,
    /// Switch off these optimisations, to check a result by a second route
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "The proof")]
    pub without: Vec<Optimisation>,

    #[command(flatten)]
    pub presentation: Presentation,
    /// Write a module that extends the spec and defines InductiveInv
    #[arg(long, value_name = "F.tla", value_parser = invariant_file, help_heading = "Files to write")]
    pub save_invariant: Option<PathBuf>,
}

#[derive(Args)]
pub struct Simulate {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub rewriting: Rewriting,

    /// The number of behaviours
    #[arg(long, value_name = "N", default_value = "10000", help_heading = "The simulation")]
    pub runs: std::num::NonZeroU64,
    /// The most steps in each
    #[arg(long, value_name = "N", default_value_t = 100, help_heading = "The simulation")]
    pub length: usize,
    /// Draw the same behaviours as an earlier run [default: a random one]
    #[arg(long, value_name = "S", value_parser = seed, allow_negative_numbers = true, help_heading = "The simulation")]
    pub seed: Option<u64>,
    /// The most cores to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The simulation")]
    pub workers: usize,
    /// Go on after a violation, and report each invariant and property that is violated
    #[arg(long = "continue", help_heading = "The simulation")]
    pub goes_on: bool,
    /// Show how often each action is taken and each guard passed, and each variable's number of values
    #[arg(long, help_heading = "The simulation")]
    pub coverage: bool,
    #[command(flatten)]
    pub inquiry: Inquiry,

    #[command(flatten)]
    pub presentation: Presentation,
}

#[derive(Args)]
pub struct Traces {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub rewriting: Rewriting,

    /// The folder for trace-0001.itf.json and the rest. Those of an earlier run are removed
    #[arg(short, long, value_name = "DIR", help_heading = "The traces")]
    pub output: PathBuf,
    /// The most traces [default: 100]
    #[arg(long, alias = "max-error", value_name = "N", help_heading = "The traces")]
    pub count: Option<std::num::NonZeroUsize>,
    /// End each where this predicate first holds, the shortest first; without it they are random
    #[arg(long, value_name = "EXPR", help_heading = "The traces")]
    pub reach: Option<String>,
    /// Have them differ in the values of this expression, and not only in their states
    #[arg(long, value_name = "EXPR", help_heading = "The traces")]
    pub view: Option<String>,
    /// Write few that together take all of these
    #[arg(long, value_enum, conflicts_with_all = ["count", "reach", "view"], help_heading = "The traces")]
    pub cover: Option<Cover>,
    /// The most steps in each [default: 100 for random ones, and 10 for the symbolic engine]
    #[arg(long, value_name = "N", help_heading = "The traces")]
    pub length: Option<usize>,
    /// The engine that looks for a goal. `auto` is explicit, unless the states cannot be listed
    #[arg(long, value_enum, default_value_t = EngineChoice::Auto, hide_possible_values = true, help_heading = "The traces")]
    pub engine: EngineChoice,
    /// Another seed gives other traces
    #[arg(long, value_name = "S", value_parser = seed, default_value = "0", allow_negative_numbers = true, help_heading = "The traces")]
    pub seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cover {
    /// Each action that can be taken
    Actions,
    /// Each step of the state graph
    Transitions,
}

#[derive(Args)]
pub struct Graph {
    /// A .tla file, whose extension may be left off, or an FSP .lts file
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub fsp: Fsp,

    /// Write F.dot, or F.svg through Graphviz [default: DOT on the standard output]
    #[arg(short, long, value_name = "FILE", value_parser = graph_file, help_heading = "The graph")]
    pub output: Option<PathBuf>,
    /// Draw only the states within N steps
    #[arg(long, value_name = "N", help_heading = "The graph")]
    pub length: Option<usize>,
    /// Refuse a graph with more states
    #[arg(long, value_name = "N", default_value_t = 500, help_heading = "The graph")]
    pub max_states: usize,
    /// The most cores to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The graph")]
    pub workers: usize,
}

#[derive(Args)]
pub struct Compare {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,

    /// Check behaviours of at most N steps
    #[arg(long, value_name = "N", help_heading = "The search")]
    pub length: usize,
    /// The most cores for each engine to use, or `auto` for all
    #[arg(long, value_name = "N", value_parser = workers, default_value = "auto", help_heading = "The search")]
    pub workers: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum EngineChoice {
    /// Symbolic with --length and explicit without; the other where that one cannot go on
    Auto,
    /// Never enumerates states; the length defaults to 10
    Symbolic,
    /// Enumerates states; exhaustive without --length
    Explicit,
}

#[derive(Args)]
pub struct Parse {
    /// .tla files, whose extension may be left off, or FSP .lts files
    #[arg(required = true, value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    /// Check the grammar only, and read no imported module
    #[arg(long)]
    pub syntax_only: bool,
}

#[derive(Args)]
pub struct Eval {
    /// A TLA+ expression, which can use Integers, Sequences, FiniteSets, Bags and TLC
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
    /// A spec whose definitions the expression can use
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    pub constants: Constants,
}

#[derive(Args)]
pub struct Step {
    /// A .tla or .lts file
    pub spec: PathBuf,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub formulas: Formulas,
    #[command(flatten)]
    pub fsp: Fsp,
    /// Start at the end of this ITF trace
    #[arg(long, value_name = "FILE", help_heading = "The walk")]
    pub load: Option<String>,
    /// Draw the same random steps as an earlier walk
    #[arg(long, value_name = "S", value_parser = seed, allow_negative_numbers = true, help_heading = "The walk")]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub struct Translate {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    /// Put the translation between the markers in the file, in place of printing the module
    #[arg(long)]
    pub write: bool,
    /// Only check: fail unless the file has the translation of its algorithm
    #[arg(long, conflicts_with = "write")]
    pub check: bool,
    /// With --write, also replace a translation that has been edited
    #[arg(long, requires = "write")]
    pub force: bool,
}

#[derive(Args)]
pub struct Typeset {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    /// A .tex, .pdf or .html file to write [default: LaTeX on the standard output]
    #[arg(short, long, value_name = "FILE", value_parser = typeset_file)]
    pub output: Option<(PathBuf, Format)>,
    /// Set comments on a grey background
    #[arg(long)]
    pub shade: bool,
}
