//! The options that belong together, most of which several commands take.

use super::values::{assignment, seconds};
use crate::cli::outputs::{report_file, trace_file};
use clap::Args;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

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

#[derive(Args, Clone, Serialize, Deserialize)]
pub struct Rewriting {
    /// Go through every set as it is written; or leave out only the named rewriting rules
    #[arg(long, value_name = "RULE", help_heading = "The model")]
    #[arg(num_args = 0.., require_equals = true, value_delimiter = ',')]
    pub no_rewrite: Option<Vec<String>>,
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

#[derive(Args)]
pub struct Generality {
    /// Prove it for every size of the constant sets of model values or strings
    #[arg(long, conflicts_with = "cinit", help_heading = "The proof")]
    pub all_sizes: bool,
    /// With --all-sizes, write the first-order obligations as SMT-LIB
    #[arg(long, value_name = "F.smt2", requires = "all_sizes", help_heading = "Files to write")]
    pub dump_smt: Option<PathBuf>,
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
