//! TLC's command line. An option is honoured, passed over because it only tunes TLC, or refused by name.

use crate::cli::args::{self, Common, Disk};
use crate::project::{Addition, Section};
use crate::report::tlc::{Dialect, DotStyle, TraceFormat};
use crate::value::{Strings, Value};
use clap::{CommandFactory, Parser};
use std::path::PathBuf;
use std::str::FromStr;

/// These tune tables and files that we do not have, or ask for what happens anyway.
pub const TUNING: [&str; 8] = [
    "-modelcheck",
    "-cleanup",
    "-noGenerateSpecTE",
    "-noTE",
    "-noGenerateSpecTEBin",
    "-noTEBin",
    "-gzip",
    "-debug",
];
pub const TUNING_WITH_VALUE: [&str; 5] = ["-fpmem", "-fpbits", "-fp", "-maxSetSize", "-lncheck"];
/// Each with its name in [`Disk`].
pub const DISK: [(&str, &str); 3] =
    [("-metadir", "--metadir"), ("-recover", "--recover"), ("-checkpoint", "--checkpoint-minutes")];
/// TLC takes these in any letter case, and no others.
const CASELESS: [&str; 5] = ["-noTE", "-noTEBin", "-loadTrace", "-dumpTrace", "-postCondition"];

pub const USAGE: &str = "Usage: symcheck tlc [-option]... SPEC

  -config FILE             the configuration [default: SPEC.cfg]
  -workers N|auto          the cores to use [default: 1]
  -deadlock                do not report a state without a successor
  -continue                go on after a violation
  -dfid N                  check behaviours of up to N states
  -simulate [num=N,file=F] check random behaviours; also -generate
  -depth N, -seed N        their length [default: 100], and the seed of all that is drawn
  -inv EXPR, -invlevel N   one more invariant
  -postCondition MOD!OP    one more postcondition
  -dump [dot,...] FILE     write all states; dot takes actionlabels, colorize, constrained and strict
  -dumpTrace FORMAT FILE   write a counterexample as json, tlc, tla, tlcplain, tlcaction, tlcTESpec or dot
  -loadTrace json|tlc FILE keep the search to a counterexample that was written so
  -generateSpecTE          write a counterexample as a spec; -teSpecOutDir says where
  -metadir DIR             keep in a new folder there what does not fit into memory, and checkpoints
  -checkpoint MINUTES      the time between two of those [default: 10]
  -recover DIR             go on from the checkpoint in that folder, or the latest in one below it
  -userFile FILE           write the spec's own output here
  -tool, -difftrace, -coverage N, -nowarning, -suppressMessages CODES
  -Dname=value             a property of Java's, such as TLA-Library

symcheck's own --allow, --depth-first, --lib, --max-memory and --timeout are taken too.
TLC's options for tuning have no effect. Its others are refused.
";

#[derive(Parser)]
#[command(
    no_binary_name = true,
    disable_help_flag = true,
    args_override_self = true,
    override_usage = "symcheck tlc [-option]... SPEC"
)]
pub struct Own {
    #[command(flatten)]
    pub common: Common,
    #[arg(long)]
    pub depth_first: bool,
    #[command(flatten)]
    pub disk: Disk,
}

#[derive(Default)]
pub struct Options {
    pub spec: PathBuf,
    pub config: Option<PathBuf>,
    pub workers: Option<usize>,
    pub allows_deadlock: bool,
    pub goes_on: bool,
    /// The most states in a behaviour of a search.
    pub levels: Option<usize>,
    pub simulates: bool,
    /// For each worker.
    pub runs: Option<u64>,
    pub depth: Option<usize>,
    pub seed: Option<u64>,
    pub additions: Vec<Addition>,
    pub properties: Vec<(String, String)>,
    pub dialect: Dialect,
    pub dump: Option<(PathBuf, Option<DotStyle>)>,
    /// The start of the name of each behaviour's file.
    pub behaviour_files: Option<String>,
    pub traces: Vec<(TraceFormat, PathBuf)>,
    /// A folder, or a module, for the counterexample as a spec.
    pub trace_spec: Option<PathBuf>,
    pub user_file: Option<PathBuf>,
}

struct Words<'a>(std::iter::Peekable<std::slice::Iter<'a, String>>);

impl<'a> Words<'a> {
    fn value(&mut self, option: &str) -> Result<&'a str, String> {
        self.0
            .next()
            .map(|word| &**word)
            .ok_or_else(|| format!("the option {option} needs a value"))
    }

    fn number<N: FromStr>(&mut self, option: &str) -> Result<N, String> {
        number(self.value(option)?, option)
    }

    fn next_if(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        self.0.next_if(|word| test(word)).map(|word| &**word)
    }
}

fn number<N: FromStr>(text: &str, option: &str) -> Result<N, String> {
    text.trim()
        .parse()
        .map_err(|_| format!("the option {option} needs a natural number, not {text}"))
}

fn refusal(option: &str, why: &str) -> String {
    format!("symcheck does not have TLC's option {option}: {why}")
}

/// `None` asks for [`USAGE`].
pub fn parse(arguments: &[String]) -> Result<Option<(Options, Own)>, String> {
    let (mut words, mut options) = (Words(arguments.iter().peekable()), Options::default());
    let (mut own, mut spec, mut postconditions) = (Vec::new(), None, Vec::new());
    while let Some(word) = words.0.next() {
        let option =
            CASELESS.into_iter().find(|name| name.eq_ignore_ascii_case(word)).unwrap_or(word);
        match option {
            "-h" | "-help" | "--help" => return Ok(None),
            "-config" => options.config = Some(words.value(option)?.into()),
            "-workers" => {
                let count = words.value(option)?.trim().to_lowercase();
                options.workers = Some(args::workers(&count).map_err(|why| {
                    format!("the option -workers needs `auto` or a number: {why}")
                })?);
            }
            "-deadlock" => options.allows_deadlock = true,
            "-continue" => options.goes_on = true,
            "-dfid" => options.levels = Some(words.number(option)?),
            "-simulate" | "-generate" => {
                let is_settings = |word: &str| {
                    ["num=", "file=", "stats=", "sched="].iter().any(|key| word.contains(key))
                };
                options.simulate(words.next_if(is_settings))?;
            }
            "-depth" => options.depth = Some(words.number(option)?),
            "-seed" => {
                options.seed = Some(
                    args::seed(words.value(option)?)
                        .map_err(|why| format!("the option -seed needs an integer: {why}"))?,
                )
            }
            "-inv" => options.add(Section::Invariant, words.value(option)?.into()),
            "-invlevel" => options.add(
                Section::Invariant,
                format!("TLCGet(\"level\") < {}", words.number::<u64>(option)?),
            ),
            "-postCondition" => postconditions.push(words.value(option)?),
            "-dump" => {
                let style = words.next_if(|word| {
                    word == "dot" || word.starts_with("dot,") || word.starts_with("class,")
                });
                let (style, file) = (style.map(dot_style).transpose()?, words.value(option)?);
                let ending = if style.is_some() { ".dot" } else { ".dump" };
                options.dump = Some((
                    format!("{}{ending}", file.strip_suffix(ending).unwrap_or(file)).into(),
                    style,
                ));
            }
            "-dumpTrace" => {
                let name = words.value(option)?;
                let format = TraceFormat::named(name)
                    .ok_or_else(|| format!("-dumpTrace has no format {name}"))?;
                options.traces.push((format, words.value(option)?.into()));
            }
            "-loadTrace" => options.load_trace(words.value(option)?, words.value(option)?)?,
            "-generateSpecTE" => {
                words.next_if(|word| word == "nomonolith");
                options.trace_spec.get_or_insert_default();
            }
            "-teSpecOutDir" => options.trace_spec = Some(words.value(option)?.into()),
            "-userFile" => options.user_file = Some(words.value(option)?.into()),
            "-tool" => options.dialect.is_for_tool = true,
            "-difftrace" => options.dialect.shows_only_changes = true,
            "-coverage" => {
                options.dialect.shows_coverage = words.number::<u32>(option).map(|_| true)?
            }
            "-nowarning" => options.dialect.hides_warnings = true,
            "-suppressMessages" => {
                for code in words.value(option)?.split(',') {
                    options.dialect.suppressed.push(number(code, option)?);
                }
            }
            // A value is never cut short here, and a seed alone gives the same behaviours.
            "-terse" => {}
            "-aril" if words.next_if(|word| word == "0").is_some() => {}
            "-aril" => {
                return Err(refusal(
                    option,
                    "its random numbers are not TLC's, and -seed alone repeats a run",
                ));
            }
            "-debugger" => return Err(refusal(option, "`symcheck step` walks through a model")),
            "-view" => return Err(refusal(option, "an ALIAS changes what a trace shows")),
            "-messagesAsErrors" => return Err(refusal(option, "its warnings are not TLC's")),
            _ if let Some(pair) = DISK.iter().find(|pair| pair.0 == option) => {
                own.extend([pair.1, words.value(option)?])
            }
            _ if TUNING.contains(&option) => {}
            _ if TUNING_WITH_VALUE.contains(&option) => drop(words.value(option)?),
            _ if let Some(property) = option.strip_prefix("-D") => {
                let (name, value) = property.split_once('=').unwrap_or((property, ""));
                options.properties.push((name.into(), value.into()));
            }
            _ if let Some(long) = option.strip_prefix("--").filter(|&long| long != "json") => {
                own.push(option);
                if Own::command()
                    .get_arguments()
                    .any(|it| it.get_long() == Some(long) && it.get_action().takes_values())
                {
                    own.push(words.value(option)?);
                }
            }
            _ if option.starts_with('-') => return Err(format!("unrecognized option: {option}")),
            _ if let Some(other) = spec.replace(option) => {
                return Err(format!("more than one input file: {other} and {option}"));
            }
            _ => {}
        }
    }
    options.spec = spec.ok_or("Missing input TLA+ module.")?.into();
    postconditions.into_iter().try_for_each(|name| options.postcondition(name))?;
    let mut own = Own::try_parse_from(own)
        .map_err(|error| error.to_string().trim_start_matches("error: ").trim_end().to_string())?;
    if let Some((file, _)) = &mut options.dump {
        let metadir =
            own.disk.metadir.as_ref().map_or("states".into(), |path| path.to_string_lossy());
        *file = file.to_string_lossy().replace("${metadir}", &metadir).into();
    }
    options.apply_properties(&mut own)?;
    Ok(Some((options, own)))
}

fn dot_style(text: &str) -> Result<DotStyle, String> {
    let mut style = DotStyle::default();
    for word in text.to_lowercase().split(',') {
        match word {
            // The first has TLC write the graph as it grows, and every state may stutter.
            "dot" | "snapshot" | "stuttering" => {}
            "actionlabels" => style.has_labels = true,
            "colorize" => style.has_colours = true,
            "constrained" => style.has_cut_states = true,
            "strict" => style.is_strict = true,
            _ => return Err(refusal(&format!("-dump {word}"), "it writes plain text and dot")),
        }
    }
    Ok(style)
}

impl Options {
    fn add(&mut self, section: Section, text: String) {
        let name = format!("_CommandLine{}", self.additions.len() + 1);
        self.additions.push(Addition { section, name: Some(name), text });
    }

    fn simulate(&mut self, settings: Option<&str>) -> Result<(), String> {
        self.simulates = true;
        for setting in settings.iter().flat_map(|all| all.split(',')) {
            match setting.split_once('=') {
                Some(("num", runs)) => {
                    self.runs = Some(number::<std::num::NonZeroU64>(runs, "-simulate num=")?.get())
                }
                Some(("file", start)) => self.behaviour_files = Some(start.into()),
                _ => {
                    return Err(refusal(
                        &format!("-simulate {setting}"),
                        "it takes num= and file=",
                    ));
                }
            }
        }
        match (&self.behaviour_files, self.runs) {
            (Some(_), None) => Err("-simulate needs num= beside file=".into()),
            _ => Ok(()),
        }
    }

    fn postcondition(&mut self, name: &str) -> Result<(), String> {
        let is_name = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let parts = name.split_once('!').filter(|parts| is_name(parts.0) && is_name(parts.1));
        let (module, operator) =
            parts.ok_or_else(|| format!("-postCondition needs Module!Operator, not {name}"))?;
        let text = match crate::files::stem(&self.spec) == module {
            true => operator.into(),
            false => format!("LET _Module == INSTANCE {module} IN _Module!{operator}"),
        };
        self.additions.push(Addition {
            section: Section::Postcondition,
            name: Some(name.into()),
            text,
        });
        Ok(())
    }

    fn load_trace(&mut self, format: &str, file: &str) -> Result<(), String> {
        let file = Value::Str(Strings::default().get(file));
        let (follows, saved) = match TraceFormat::named(format) {
            Some(TraceFormat::Json) => {
                ("FollowsJson", format!("_Saved!OfJson(_Json!JsonDeserialize({file}))"))
            }
            Some(TraceFormat::Binary) => ("Follows", format!("_Files!IODeserialize({file}, TRUE)")),
            _ => return Err(format!("-loadTrace has no format {format}")),
        };
        for (section, operator, name) in [
            (Section::Constraint, follows, "_LoadedTrace"),
            (Section::View, "Position", "_LoadedPosition"),
        ] {
            let modules =
                "_Saved == INSTANCE SavedTraces _Json == INSTANCE Json _Files == INSTANCE IOUtils";
            self.additions.push(Addition {
                section,
                name: Some(name.into()),
                text: format!("LET {modules} IN _Saved!{operator}({saved})"),
            });
        }
        Ok(())
    }

    /// Those that change the question. The spec can read all.
    fn apply_properties(&self, own: &mut Own) -> Result<(), String> {
        for (name, value) in &self.properties {
            match &**name {
                "TLA-Library" => {
                    own.common.lib.extend(std::env::split_paths(value).filter(|it| it.is_dir()))
                }
                "tlc2.tool.queue.IStateQueue" => own.depth_first |= value.ends_with("StateDeque"),
                "tlc2.TLC.stopAfter" => {
                    own.common.timeout = Some(std::time::Duration::from_secs(number(value, name)?))
                }
                "tlc2.overrides.TLCOverrides"
                    if value.split([':', ';']).any(|class| class != name) =>
                {
                    return Err(format!(
                        "symcheck cannot run the operators that -D{name}={value} gives in Java"
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
