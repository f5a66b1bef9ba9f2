//! The commands and options.

use super::outputs::{
    Format, graph_file, invariant_file, report_file, sarif_file, smt_file, trace_file, typeset_file,
};
use super::tlc::plain::Respelt;
use super::{apalache, tlc};
use crate::files::Permission;
use crate::optimisation::Optimisation;
use bytesize::ByteSize;
use clap::builder::TypedValueParser;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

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
}

impl Common {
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
pub struct Inquiry {
    /// A predicate that must hold in some reachable state; without one, the outcome is `unreachable`
    #[arg(long, value_name = "EXPR", help_heading = "The model")]
    pub reach: Vec<String>,
    /// Show the time, or the gates, that each definition takes
    #[arg(long, help_heading = "What to show")]
    pub profile: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "A long explicit search")]
pub struct Disk {
    /// Keep in this folder what does not fit into memory, and checkpoints
    #[arg(long, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// The time between two checkpoints; Ctrl-C, SIGTERM and a limit write one too [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "state_dir")]
    pub checkpoint: Option<Duration>,
    /// Go on from the folder's checkpoint, if it has one
    #[arg(long, requires = "state_dir")]
    pub resume: bool,
    /// These three are TLC's.
    #[arg(long, hide = true)]
    pub metadir: Option<PathBuf>,
    #[arg(long, hide = true, conflicts_with = "state_dir")]
    pub recover: Option<PathBuf>,
    #[arg(long, hide = true)]
    pub checkpoint_minutes: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "A long explicit search")]
pub struct Cluster {
    /// Be one of several processes, whose `address:port`s are the lines of this file
    #[arg(long = "cluster", value_name = "HOSTS", requires_all = ["rank", "key_file"])]
    pub hosts: Option<PathBuf>,
    /// This process's place among them. Rank 0 sends the spec to the others, and gives the answer
    #[arg(long, value_name = "I", requires = "hosts")]
    pub rank: Option<usize>,
    /// A secret of 16 bytes or more that all ranks have
    #[arg(long, value_name = "FILE", requires = "hosts")]
    pub key_file: Option<PathBuf>,
}

#[derive(Args, Clone, Serialize, Deserialize)]
pub struct Rewriting {
    /// Go through every set as it is written; or leave out only the named rewriting rules
    #[arg(long, value_name = "RULE", help_heading = "The model")]
    #[arg(num_args = 0.., require_equals = true, value_delimiter = ',')]
    pub no_rewrite: Option<Vec<String>>,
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
pub struct Generality {
    /// Prove it for every size of the constant sets of model values or strings
    #[arg(long, conflicts_with = "cinit", help_heading = "The proof")]
    pub all_sizes: bool,
    /// With --all-sizes, write the first-order obligations as SMT-LIB
    #[arg(long, value_name = "F.smt2", requires = "all_sizes", help_heading = "Files to write")]
    pub dump_smt: Option<PathBuf>,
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

#[derive(Args)]
#[command(next_help_heading = "Files to write")]
pub struct Presentation {
    /// Write a counterexample to F.itf.json, in the Informal Trace Format, or to the module F.tla
    #[arg(long, value_name = "FILE", value_parser = trace_file)]
    pub trace: Option<PathBuf>,
    /// Write the verdict and its trace as one HTML page
    #[arg(long, value_name = "F.html", value_parser = report_file)]
    pub report: Option<PathBuf>,
    /// Leave these variables out of a trace
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "What to show")]
    pub hide: Vec<String>,
    /// Show the value of an expression along a trace
    #[arg(long, value_name = "EXPR", help_heading = "What to show")]
    pub show: Vec<String>,
    /// Show each state of a long trace whole, and not only what changes
    #[arg(long, help_heading = "What to show")]
    pub full_trace: bool,
}

#[derive(Args)]
#[command(next_help_heading = "FSP")]
pub struct Fsp {
    /// The process, such as SYSTEM or 'BUFFER(3)' [default: the only composite one]
    #[arg(long, value_name = "P")]
    pub process: Option<String>,
    /// Check the progress properties too; without any, that every action keeps occurring
    #[arg(long)]
    pub progress: bool,
    /// Count, or draw, the states that weak bisimulation leaves
    #[arg(long, alias = "minimize")]
    pub minimise: bool,
    /// Check assertions without assuming that choices are fair
    #[arg(long)]
    pub unfair: bool,
}

#[derive(Args, Clone, Serialize, Deserialize)]
#[command(next_help_heading = "The model")]
pub struct Constants {
    /// A TLC configuration [default: SPEC.cfg, or the CONFIG section of SPEC.tla]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Do not load SPEC.cfg
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// Give a constant the value of a TLA+ expression
    #[arg(long = "const", value_name = "NAME=EXPR", value_parser = assignment)]
    pub values: Vec<(String, String)>,
}

#[derive(Args, Clone, Serialize, Deserialize)]
#[command(next_help_heading = "The model")]
pub struct Formulas {
    /// The initial predicate
    #[arg(long, value_name = "NAME")]
    pub init: Option<String>,
    /// The next-state action
    #[arg(long, value_name = "NAME")]
    pub next: Option<String>,
    /// The specification [default: Spec if it is defined, else Init and Next]
    #[arg(long = "spec", value_name = "NAME")]
    pub specification: Option<String>,
    /// Invariants, which may be actions, in place of the configuration's: names, or an expression
    #[arg(long = "inv", value_name = "EXPR")]
    pub invariants: Vec<String>,
    /// Temporal properties, in place of the configuration's
    #[arg(long = "property", alias = "temporal", value_name = "NAME", value_delimiter = ',')]
    pub properties: Vec<String>,
    /// A predicate that gives the constants their values, perhaps in many ways
    #[arg(long, value_name = "NAME")]
    pub cinit: Option<String>,
    /// Do not report a state without a successor
    #[arg(long)]
    pub no_deadlock: bool,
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

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().map_err(|error| error.to_string())?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

pub fn workers(text: &str) -> Result<usize, String> {
    match text {
        "auto" => Ok(std::thread::available_parallelism().map_or(1, usize::from)),
        _ => text
            .parse::<std::num::NonZeroUsize>()
            .map(usize::from)
            .map_err(|error| error.to_string()),
    }
}

fn max_len(text: &str) -> Result<usize, String> {
    text.parse::<u16>().map(usize::from).map_err(|error| error.to_string())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=EXPR, as in 'N=3'")?;
    Ok((name.trim().into(), value.into()))
}

/// TLC's seeds may be negative.
pub fn seed(text: &str) -> Result<u64, String> {
    let signed = || text.parse().map(i64::cast_unsigned);
    text.parse().or_else(|_| signed()).map_err(|error| error.to_string())
}

pub fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let version =
        || format!("{} ({})", env!("CARGO_PKG_VERSION"), crate::symbolic::solver_versions());
    let mut command = Cli::command().version(version());
    let Respelt { mut arguments, simulates, for_check } = apalache::respelt(arguments)
        .and_then(tlc::plain::respelt)
        .map_err(|message| command.error(clap::error::ErrorKind::UnknownArgument, message))?;
    let implied = if simulates { "simulate" } else { "check" };
    if !names_a_command(&command, &arguments) {
        arguments.insert(1, implied.into());
    } else if let Some(check) = arguments.iter_mut().find(|word| simulates && *word == "check") {
        *check = implied.into();
    }
    if let Some(at) = arguments.iter().position(|word| command.find_subcommand(word).is_some())
        && arguments[at] == "check"
    {
        arguments.splice(at + 1..at + 1, for_check);
    }
    Cli::from_arg_matches(&command.try_get_matches_from_mut(arguments)?)
}

/// Whether a command, or a request for help, comes first after any options that all commands share.
fn names_a_command(command: &clap::Command, arguments: &[OsString]) -> bool {
    let mut words = arguments.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        let long =
            word.strip_prefix("--").map(|option| option.split('=').next().unwrap_or_default());
        match command.get_arguments().find(|shared| long.is_some() && shared.get_long() == long) {
            Some(shared) if shared.get_action().takes_values() && !word.contains('=') => {
                drop(words.next())
            }
            Some(_) => {}
            None if word.starts_with("-v") => {}
            None => {
                return ["help", "-h", "--help", "-V", "--version"].contains(&&*word)
                    || command.find_subcommand(&*word).is_some()
                    || is_unknown_command(&word, words.next().as_deref());
            }
        }
    }
    true
}

/// `check` takes one path, so a word that is no spec and stands before another is meant as a command.
fn is_unknown_command(word: &str, next: Option<&str>) -> bool {
    word.chars().all(|letter| letter.is_ascii_lowercase())
        && next.is_some_and(|next| !next.starts_with('-'))
        && !std::path::Path::new(&format!("{word}.tla")).exists()
}
