//! Compares the first-order translation with the finite engines, on specs of its own fragment.

use crate::common::{self, Answer, Folder};
use crate::routes::{Finding, open};
use crate::run;
use fastrand::Rng;
use itertools::Itertools;

/// What an expression gives, by the letter that stands for it after `$`.
const FORMS: [(char, &[&str]); 8] = [
    (
        'B',
        &[
            "flag",
            "TRUE",
            "FALSE",
            "$N = $N",
            "$N # $N",
            "$N \\in $S",
            "$N \\notin $S",
            "$I < $I",
            "$I <= $I",
            "$I = $I",
            "$I > $I",
            "$T = $T",
            "$S = $S",
            "$S # {}",
            "$S \\subseteq $S",
            "~$B",
            "$B /\\ $B",
            "$B \\/ $B",
            "$B => $B",
            "$B <=> $B",
            "\\A $n \\in $S : $B",
            "\\E $n \\in $S : $B",
            "\\A $n \\in Nodes : $B",
            "\\E $n \\in Nodes : $B",
            "\\E $s \\in Majorities : \\A $n \\in $^ : $B",
            "\\A $s \\in Majorities : $B",
            "\\E $s \\in SUBSET $S : $B",
            "$S \\in Majorities",
            "\\A $i \\in 0..$I : $B",
            "\\E $i \\in DOMAIN $Q : $B",
            "\\A $m \\in $W : $B",
            "\\E $m \\in $W : $B",
            "2 * Cardinality($S) > Cardinality(Nodes)",
            "3 * Cardinality($S) >= 2 * Cardinality(Nodes)",
            "Cardinality($S) >= 2",
            "Cardinality($S) = 1",
            "Cardinality($W) <= 1",
            "$M \\in $W",
            "$M = $M",
            "$W \\subseteq $W",
            "$W = $W",
            "<<$N, $N>> \\in pairs",
            "\\A <<$n, $n>> \\in pairs : $B",
            "$Q = $Q",
            "$Q = <<>>",
            "$Q \\in Seq($S)",
            "$I \\in $I..$I",
            "$I \\in Nat",
            "IF $B THEN $B ELSE $B",
            "count = [$n \\in Nodes |-> $I]",
            "acks \\in [Nodes -> SUBSET $S]",
            "[at |-> $N, n |-> $I] = record",
            "$N \\in DOMAIN partial",
            "record \\in [at : $S, n : 0..$I]",
            "$S \\in {$S, $S}",
            "$S \\in {acks[$n] : $+ \\in Nodes}",
            "[state EXCEPT ![$N] = $T] = state",
        ],
    ),
    (
        'I',
        &[
            "0",
            "1",
            "2",
            "level",
            "count[$N]",
            "record.n",
            "$I + $I",
            "$I - $I",
            "2 * $I",
            "$I % 2",
            "$I \\div 2",
            "-$I",
            "Len($Q)",
            "Cardinality($S)",
            "IF $B THEN $I ELSE $I",
            "$M.n",
            "partial[$N]",
            "[count EXCEPT ![$N] = @ + $I][$N]",
            "<<$I, $I>>[$I]",
            "CASE $B -> $I [] $B -> $I",
            "(($N :> $I) @@ count)[$N]",
            "[$n \\in $S |-> $I][$N]",
        ],
    ),
    (
        'N',
        &[
            "Boss",
            "Boss",
            "record.at",
            "owner",
            "$M.from",
            "IF $B THEN $N ELSE $N",
            "Head($Q)",
            "$Q[$I]",
            "[record EXCEPT !.at = $N].at",
        ],
    ),
    ('T', &["\"a\"", "\"b\"", "state[$N]", "$M.kind", "CASE $B -> $T [] OTHER -> $T"]),
    (
        'S',
        &[
            "Nodes",
            "{}",
            "group",
            "{$N}",
            "{$N, $N}",
            "acks[$N]",
            "$S \\cup $S",
            "$S \\cap $S",
            "$S \\ $S",
            "{$n \\in $S : $B}",
            "{$m.from : $+ \\in $W}",
            "{$n[2] : $+ \\in pairs}",
            "UNION {acks[$n] : $+ \\in $S}",
            "DOMAIN partial",
            "IF $B THEN $S ELSE $S",
            "{queue[$i] : $+ \\in DOMAIN queue}",
        ],
    ),
    (
        'M',
        &[
            "[kind |-> \"a\", from |-> Boss, n |-> 0]",
            "[kind |-> \"a\", from |-> $N, n |-> $I % 2]",
            "[kind |-> \"b\", from |-> $N, to |-> $N]",
        ],
    ),
    (
        'W',
        &[
            "{}",
            "messages",
            "{$M}",
            "$W \\cup $W",
            "$W \\ $W",
            "{$m \\in $W : $B}",
            "[kind : {\"b\"}, from : $S, to : $S]",
        ],
    ),
    (
        'Q',
        &[
            "<<>>",
            "queue",
            "<<$N>>",
            "Append($Q, $N)",
            "Tail($Q)",
            "$Q \\o $Q",
            "SubSeq($Q, $I, $I)",
            "[$i \\in 1..$I |-> $N]",
            "[queue EXCEPT ![$I] = $N]",
        ],
    ),
];

/// Each with its type, and the ways to give it a value. The first is for an initial state.
const VARIABLES: [(&str, &str, &[&str]); 12] = [
    ("flag", "BOOLEAN", &["= ($B)", "\\in BOOLEAN"]),
    ("level", "0..2", &["= $I % 3", "\\in 0..($I % 3)"]),
    ("owner", "Nodes \\cup {Nil}", &["= IF $B THEN Nil ELSE $N", "\\in $S"]),
    ("group", "SUBSET Nodes", &["= $S", "\\in SUBSET $S", "\\in Majorities"]),
    (
        "state",
        "[Nodes -> {\"a\", \"b\"}]",
        &["= [$n \\in Nodes |-> $T]", "= [state EXCEPT ![$N] = $T]", "\\in [Nodes -> {$T}]"],
    ),
    (
        "count",
        "[Nodes -> 0..2]",
        &["= [$n \\in Nodes |-> $I % 3]", "= [count EXCEPT ![$N] = (@ + $I) % 3]"],
    ),
    (
        "acks",
        "[Nodes -> SUBSET Nodes]",
        &["= [$n \\in Nodes |-> $S]", "= [acks EXCEPT ![$N] = @ \\cup $S, ![$N] = $S]"],
    ),
    ("messages", "SUBSET Messages", &["= $W", "= messages \\cup {$M}", "\\in SUBSET {$M, $M}"]),
    ("pairs", "SUBSET (Nodes \\X Nodes)", &["= $S \\X $S", "= pairs \\cup {<<$N, $N>>}"]),
    (
        "queue",
        "UNION {[1..n -> Nodes] : n \\in 0..2}",
        &["= IF $B THEN <<>> ELSE <<$N>>", "= LET q == $Q IN IF Len(q) > 2 THEN <<>> ELSE q"],
    ),
    (
        "record",
        "[at : Nodes, n : 0..2]",
        &["= [at |-> $N, n |-> $I % 3]", "= [record EXCEPT !.at = $N]", "\\in [at : $S, n : 0..1]"],
    ),
    (
        "partial",
        "UNION {[keys -> 0..2] : keys \\in SUBSET Nodes}",
        &["= [$n \\in $S |-> $I % 3]", "= ($N :> $I % 3) @@ partial"],
    ),
];

struct Writer {
    random: Rng,
    /// The variables that may not be read.
    hidden: Vec<&'static str>,
    /// Each bound name with the letter of what it holds.
    bound: Vec<(char, String)>,
    names: usize,
}

impl Writer {
    /// In a form, a small letter binds a name for the rest of it. `$^` is the last set that is so bound.
    /// `$+` is the last name again, which is then bound only before.
    fn fill(&mut self, form: &str, depth: usize) -> String {
        let (mut parts, outer) = (form.split('$'), self.bound.len());
        let (mut text, mut waiting) = (parts.next().unwrap_or_default().to_string(), Vec::new());
        for part in parts {
            let (letter, rest) = (part.as_bytes()[0] as char, &part[1..]);
            text += &match letter {
                '^' => {
                    self.bound.iter().rfind(|name| name.0 == 'S').expect("a set is bound").1.clone()
                }
                '+' => format!("x{}", self.names),
                'a'..='z' => {
                    self.names += 1;
                    waiting.push((letter.to_ascii_uppercase(), format!("x{}", self.names)));
                    format!("x{}", self.names)
                }
                _ => format!("({})", self.expression(letter, depth)),
            };
            if rest.contains(" : ") && !form.contains("$+") || rest.contains("|->") {
                self.bound.append(&mut waiting);
            }
            if rest.starts_with("][") {
                self.bound.truncate(outer);
            }
            text += rest;
        }
        self.bound.truncate(outer);
        text
    }

    fn expression(&mut self, letter: char, depth: usize) -> String {
        let names = self.bound.iter().filter(|name| name.0 == letter).collect_vec();
        if let Some(name) = self.random.choice(names).filter(|_| self.random.u8(..3) > 0) {
            return name.1.clone();
        }
        let forms = FORMS.iter().find(|forms| forms.0 == letter).expect("the letter has forms").1;
        let is_fit = |form: &&&str| {
            (depth > 0 || !form.contains('$'))
                && !self.hidden.iter().any(|name| form.contains(name))
        };
        let form = self
            .random
            .choice(forms.iter().filter(is_fit).collect_vec())
            .expect("some form is a constant");
        self.fill(form, depth.saturating_sub(1))
    }
}

/// With an odd seed, the invariant pins the first state, so that it is often inductive.
pub fn spec(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(2..5);
    let variables = random.choose_multiple(VARIABLES, count);
    let all = VARIABLES.map(|variable| variable.0);
    let mut writer = Writer {
        random,
        hidden: all.into(),
        bound: vec![('N', "a".into()), ('N', "b".into())],
        names: 0,
    };
    let init = variables
        .iter()
        .map(|(name, _, ways)| format!("{name} {}", writer.fill(ways[0], 1)))
        .join(") /\\ (");
    writer.hidden.retain(|name| variables.iter().all(|variable| variable.0 != *name));
    let mut action = || {
        let guard = writer.expression('B', 2);
        let mut step =
            |(name, _, ways): &(&str, &str, &[&str])| match writer.random.usize(..2 * ways.len()) {
                way if way < ways.len() => format!("{name}' {}", writer.fill(ways[way], 1)),
                _ => format!("UNCHANGED {name}"),
            };
        format!("({guard}) /\\ ({})", variables.iter().map(&mut step).join(") /\\ ("))
    };
    let next = [action(), action()].join(") \\/ (");
    writer.bound.clear();
    let claim = [3, 2].map(|depth| writer.expression('B', depth)).join(") \\/ (");
    let (guard, inv) = match seed % 2 {
        0 => ("TRUE", "Claim"),
        _ => ("~moved", "IF moved THEN Claim ELSE Init"),
    };
    format!(
        "CONSTANTS Nodes, Boss, Nil
VARIABLES moved, {}
Majorities == {{s \\in SUBSET Nodes : 2 * Cardinality(s) > Cardinality(Nodes)}}
Messages == [kind : {{\"a\"}}, from : Nodes, n : 0..1] \\cup [kind : {{\"b\"}}, from : Nodes, to : Nodes]
Init == moved = FALSE /\\ \\E a, b \\in Nodes : ({init})
Next == {guard} /\\ moved' = TRUE /\\ \\E a, b \\in Nodes : ({next})
Claim == ({claim})
Inv == moved \\in BOOLEAN /\\ {} /\\ ({inv})",
        variables.iter().map(|variable| variable.0).join(", "),
        variables.iter().map(|(name, set, _)| format!("{name} \\in {set}")).join(" /\\ "),
    )
}

fn at(body: &str, size: usize, arguments: &[&str]) -> Answer {
    let nodes = (1..=size).map(|node| format!("n{node}")).join(", ");
    let config = format!(
        "CONSTANTS Nodes = {{{nodes}}} Boss = n1 Nil = Nil INVARIANT Inv CHECK_DEADLOCK FALSE"
    );
    run(
        &Folder::with_files(&[("Test.tla", &common::module("Test", body)), ("Test.cfg", &config)]),
        arguments,
    )
}

fn disagreement(a: &Answer, b: &Answer) -> Finding {
    Finding::Disagreement(format!("{}\n{}", a.json, b.json))
}

/// With the sorts fixed, the translation is to give the verdict of the finite induction.
pub fn compare_fixed(body: &str, size: usize) -> Finding {
    let (finite, translated) =
        (at(body, size, &["induct"]), at(body, size, &["induct", "--all-sizes", "--fix-sizes"]));
    assert!(!matches!(finite.outcome(), "parse-error" | "config-error"), "{body}\n{}", finite.json);
    let is_refuted = translated.json["summary"]
        .as_str()
        .is_some_and(|it| it.contains("is false at these sizes"));
    open(&finite).or_else(|| open(&translated).filter(|_| !is_refuted)).unwrap_or_else(|| {
        match (finite.outcome(), translated.outcome()) {
            ("ok", "ok") => Finding::AgreementOn("ok".into()),
            (_, "ok") => disagreement(&finite, &translated),
            // A quantifier counts as undefined if any instance is, and the evaluator may stop before that one.
            ("ok", _) => Finding::Open("the translation is more cautious".into()),
            _ => Finding::AgreementOn("not ok".into()),
        }
    })
}

/// What is proved for all sizes is so at each, by `finite`; and a violation is one at its size.
pub fn compare_general(body: &str, command: &str, finite: &[&str]) -> Finding {
    let general = at(body, 2, &[command, "--all-sizes"]);
    if let Some(finding) = open(&general) {
        return finding;
    }
    let failing = general.json["sizes"]["failing"]["Nodes"]["#set"].as_array().map(Vec::len);
    let sizes = failing.map_or(1..=4, |size| size..=size);
    let answers = sizes.map(|size| at(body, size, finite)).filter(|answer| open(answer).is_none());
    match answers
        .into_iter()
        .find(|answer| (answer.outcome() == "ok") != (general.outcome() == "ok"))
    {
        // Which instance of a quantifier is met first depends on which node is the boss.
        Some(answer)
            if general.outcome() != "ok"
                && general.json["sizes"]["failing"]["Boss"]
                    .as_str()
                    .is_some_and(|boss| !boss.contains("n1")) =>
        {
            Finding::Open(format!("another boss gives {}", answer.outcome()))
        }
        Some(answer) => disagreement(&answer, &general),
        None => {
            Finding::AgreementOn(if general.outcome() == "ok" { "ok" } else { "not ok" }.into())
        }
    }
}
